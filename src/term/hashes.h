/* Hashes of inputs of known length, under the standing assumption that they do not collide, and
 * land far from small numbers and from each other.
 *
 * "Far" is 2^64 or more, either way round the 256-bit circle, and "small" is within 2^160 of zero.
 * Both are assumed of whole Keccak and SHA-256 digests only: of RIPEMD-160 only that it does not
 * collide, and of a truncated digest nothing. A hash is also far from each large constant in its
 * own input, and may have a small multiple of a word of that input added to it. So term_eq decides
 * `hash + offset == other + offset` by the inputs, where `other` is a hash or a constant near a
 * remembered digest. Any other large constant may equal any hash, because the optimiser folds
 * hashes into constants. */
#pragma once

#include "term/term.h"

enum {
    HASH_FAR_BITS = 64,
    HASH_SMALL_BITS = 160,
    RIPEMD_BITS = 160,
};

/* The digest as a word. The input is `count` pieces, all words but the last, which may be any
 * whole number of bytes. These are the arguments of the OP_HASH term. A constant input gives a
 * constant, and is remembered. */
term term_hash(struct terms *tt, enum hash_kind kind, const term *pieces, unsigned count);
enum hash_kind term_hash_kind(const struct terms *tt, term hash);

/* Hashes concrete bytes and remembers the preimage. It makes no term. */
u256 terms_remember_hash(struct terms *tt, enum hash_kind kind, const uint8_t *data, size_t size);

struct preimage {
    enum hash_kind kind;
    u256 digest;
    const uint8_t *data; /* lives as long as the table */
    size_t size;
};

/* Finds the remembered digest that is not far from `value`. Hashes of small slot numbers, alone
 * and after small keys, count as remembered. */
bool terms_find_preimage(struct terms *tt, u256 value, struct preimage *found);
/* Finds a remembered digest that has this value in `width` bits from `low`, by going through all.
 */
bool terms_find_cut_preimage(const struct terms *tt, u256 value, unsigned low, unsigned width,
                             struct preimage *found);
