#include "run/cut_digests.h"

#include "base/each.h"
#include "evm/precompile_call.h"
#include "solve/formula.h"
#include "term/hashes.h"

enum {
    /* Finding this many zero bits is more work than a collision of addresses. */
    ZERO_BITS = 96,
    CUT_LIMIT = 48,
    CHOICE_DEPTH = 6,
};

/* Lists the same cut of each digest that a term may be. */
static void list_cuts(struct terms *tt, term cut, term whole, unsigned depth, GArray *cuts) {
    if (term_op(tt, whole) == OP_ITE && depth < CHOICE_DEPTH) {
        list_cuts(tt, cut, term_arg(tt, whole, 1), depth + 1, cuts);
        list_cuts(tt, cut, term_arg(tt, whole, 2), depth + 1, cuts);
    }
    if (term_op(tt, whole) != OP_HASH || term_hash_kind(tt, whole) == HASH_RIPEMD160)
        return;
    term own = term_extract(tt, whole, term_low_bit(tt, cut), term_sort_of(tt, cut));
    if (term_op(tt, own) == OP_EXTRACT && cuts->len < CUT_LIMIT &&
        list_find(cuts, own) == cuts->len)
        list_add(cuts, own);
}

/* That a cut equals the same cut of another digest only if the whole digests are equal. */
static term cut_is_faithful(struct terms *tt, term cut, term other) {
    term same =
        term_eq(tt, cut, term_extract(tt, other, term_low_bit(tt, cut), term_sort_of(tt, cut)));
    return term_or(tt, term_not(tt, same), term_eq(tt, term_arg(tt, cut, 0), other));
}

/* Lists the known digests that have constants of the cone at these bits. Any other constant may be
 * from an input that the compiler or the user knew. */
static GArray *known_digests(struct terms *tt, const GArray *cone, unsigned low, term_sort width) {
    GArray *digests = g_array_new(false, false, sizeof(struct preimage));
    FOR_EACH(term, t, cone) {
        struct preimage known;
        if (term_is_const(tt, *t) && sort_is_vector(term_sort_of(tt, *t)) &&
            u256_bit_length(term_value(tt, *t)) > width - ZERO_BITS &&
            terms_find_cut_preimage(tt, term_value(tt, *t), low, width, &known))
            g_array_append_val(digests, known);
    }
    return digests;
}

static term is_large(struct terms *tt, term cut) {
    term_sort width = term_sort_of(tt, cut);
    return term_le(tt, term_const(tt, width, u256_pow2(width - ZERO_BITS)), cut);
}

static void state_of_cut(struct terms *tt, const GArray *cone, const GArray *cuts, guint index,
                         GArray *facts) {
    term cut = list_at(cuts, index);
    list_add(facts, is_large(tt, cut));
    g_autoptr(GArray) digests =
        known_digests(tt, cone, term_low_bit(tt, cut), term_sort_of(tt, cut));
    FOR_EACH(struct preimage, known, digests)
        list_add(facts, cut_is_faithful(tt, cut, term_const(tt, SORT_WORD, known->digest)));
    for (guint i = 0; i < index; i++)
        list_add(facts, cut_is_faithful(tt, cut, term_arg(tt, list_at(cuts, i), 0)));
}

static bool may_hash_a_key(const struct terms *tt, term hash) {
    return term_arity(tt, hash) == 2 && term_sort_of(tt, term_arg(tt, hash, 1)) == SORT_WORD;
}

/* It is the digest of a public key, and so of no input of another size, as a contract's address is.
 */
static void state_of_signer(struct terms *tt, const GArray *cone, const GArray *cuts, term signer,
                            GArray *facts) {
    g_autoptr(GArray) others = list_new();
    g_autoptr(GArray) digests = known_digests(tt, cone, 0, ADDRESS_BITS);
    FOR_EACH(struct preimage, known, digests)
        if (known->size != (size_t)2 * U256_BYTES)
            list_add(others, term_const(tt, SORT_WORD, known->digest));
    FOR_EACH(term, cut, cuts)
        if (!may_hash_a_key(tt, term_arg(tt, *cut, 0)))
            list_add(others, term_arg(tt, *cut, 0));
    list_add(facts, term_or(tt, term_is_zero(tt, signer), is_large(tt, signer)));
    FOR_EACH(term, other, others)
        list_add(facts,
                 term_not(tt, term_eq(tt, signer, term_extract(tt, *other, 0, ADDRESS_BITS))));
}

GArray *cut_digests_apart(struct terms *tt, const GArray *conjuncts) {
    g_autoptr(GArray) cone = list_cone(tt, conjuncts);
    g_autoptr(GArray) cuts = list_new();
    g_autoptr(GArray) signers = list_new();
    FOR_EACH(term, t, cone) {
        if (term_op(tt, *t) == OP_EXTRACT && term_sort_of(tt, *t) >= ADDRESS_BITS)
            list_cuts(tt, *t, term_arg(tt, *t, 0), 0, cuts);
        if (is_signer(tt, *t) && signers->len < CUT_LIMIT)
            list_add(signers, *t);
    }
    if (cuts->len + signers->len == 0)
        return NULL;
    GArray *all = list_of(list_items(conjuncts), conjuncts->len);
    for (guint i = 0; i < cuts->len; i++)
        state_of_cut(tt, cone, cuts, i, all);
    FOR_EACH(term, signer, signers)
        state_of_signer(tt, cone, cuts, *signer, all);
    return all;
}
