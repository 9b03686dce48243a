/* How symbolic runs see ecrecover, for whoever knows more about one signature. */
#pragma once

#include "evm/state.h"

/* The address recovered from digest, v, r and s, or zero if there is none. It is uninterpreted. */
term recovered_signer(struct terms *tt, const struct word arguments[4]);
/* The address of a private key, likewise. */
term address_of_key(struct terms *tt, term key);
/* Whether a term is from one of those two. */
bool is_signer(const struct terms *tt, term t);
/* A signature recovers different keys from digests that differ modulo the curve's order. That their
 * addresses differ too, and that a hash lies below the order, is assumed as for other hashes. */
void assume_one_digest(struct state *state, const struct word arguments[4]);
/* Has a replay teach what a few real signatures of the digest recover, which no solver would find.
 */
void teach_signatures(struct evm *evm, u256 key, u256 digest);
/* That an application of ecrecover gives an address whose signatures a replay teaches, whatever the
 * digest. TERM_TRUE for any other term. */
term recovers_known_signer(struct terms *tt, term application);
/* Whether a word can be a private key, or the r or s of a signature. */
term is_curve_scalar(struct terms *tt, struct word word);
