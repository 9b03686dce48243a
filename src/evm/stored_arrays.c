/* Arbitrary storage could give an array so many entries that they wrap round onto other variables.
 * No execution can, so that is assumed away where the code indexes an array by its length. */
#include "evm/instructions.h"

#include "base/each.h"
#include "term/hashes.h"
#include "term/walk.h"

enum {
    /* The check of an index against the length is among this many of the path's last conditions. */
    RECENT_CONDITIONS = 8,
    /* Multiplying or dividing a length by up to 32 keeps this many of its bits. */
    WHOLE_BITS = U256_BITS - 5,
    CHOICE_DEPTH = 4,
};

/* The slot whose hash the term is, or is near; TERM_NONE if it is no such thing. */
static term hashed_slot(struct terms *tt, term t) {
    struct preimage preimage;
    if (term_is_const(tt, t))
        return terms_find_preimage(tt, term_value(tt, t), &preimage) && preimage.size == U256_BYTES
                   ? term_const(tt, SORT_WORD, u256_from_bytes(preimage.data, U256_BYTES))
                   : TERM_NONE;
    bool is_of_word = term_op(tt, t) == OP_HASH && term_arity(tt, t) == 1 &&
                      term_sort_of(tt, term_arg(tt, t, 0)) == SORT_WORD;
    return is_of_word ? term_arg(tt, t, 0) : TERM_NONE;
}

/* The slot of what may be an element, and the word that would be its array's length. */
struct suspect {
    struct state *state;
    term first; /* what that word started with */
    term now;
    GHashTable
        *users; /* the terms that are made of `first`, other than by a choice that it decides */
    GHashTable *index; /* the other variables and applications of the offset */
};

static bool has(GHashTable *set, term t) {
    return g_hash_table_contains(set, GUINT_TO_POINTER(t));
}

static bool is_leaf(const struct terms *tt, term t) {
    return term_op(tt, t) == OP_VAR || term_op(tt, t) == OP_APPLY;
}

static bool has_index(const struct suspect *suspect, term t) {
    g_autoptr(GArray) cone = term_cone(suspect->state->evm->tt, &t, 1);
    FOR_EACH(term, part, cone)
        if (has(suspect->index, *part))
            return true;
    return false;
}

/* Whether the term is a multiple or a share of the whole word, and not of one field in it. */
static bool scales_word(const struct suspect *suspect, term t) {
    const struct terms *tt = suspect->state->evm->tt;
    enum term_op op = term_op(tt, t);
    bool scales = op == OP_SUM || op == OP_CONCAT || op == OP_DIV ||
                  (op == OP_EXTRACT && term_sort_of(tt, t) >= WHOLE_BITS);
    for (unsigned i = 0; scales && i < term_arity(tt, t); i++)
        if (has(suspect->users, term_arg(tt, t, i)) && scales_word(suspect, term_arg(tt, t, i)))
            return true;
    return t == suspect->first || t == suspect->now;
}

static void assume_below_limit(struct state *state, term guard, term length) {
    struct terms *tt = state->evm->tt;
    term limit = term_const(tt, SORT_WORD, u256_pow2(HASH_FAR_BITS));
    evm_assume(state, term_implies(tt, guard, term_lt(tt, length, limit)));
}

/* Takes a term by which the code finds or checks an index, where the guard holds. Assembly may keep
 * other data in the same word as a length, and a short string its bytes, so the word is assumed
 * to be small only where it is used whole. Nothing is assumed of any other word. */
static void take_as_length(const struct suspect *suspect, term t, term guard, unsigned depth) {
    struct state *state = suspect->state;
    struct terms *tt = state->evm->tt;
    if (!has(suspect->users, t) || guard == TERM_FALSE)
        return;
    if (scales_word(suspect, t)) {
        assume_below_limit(state, guard, suspect->now);
        /* A push or pop has changed the length by now, and may have wrapped it. */
        if (term_is_const(tt, term_sub(tt, suspect->now, suspect->first)))
            assume_below_limit(state, guard, suspect->first);
    } else if (term_op(tt, t) == OP_SUM) {
        for (unsigned i = 2; i < term_arity(tt, t); i += 2)
            take_as_length(suspect, term_arg(tt, t, i), guard, depth);
    } else if (term_op(tt, t) == OP_ITE && depth > 0) {
        term choice = term_arg(tt, t, 0);
        take_as_length(suspect, term_arg(tt, t, 1), term_and(tt, guard, choice), depth - 1);
        take_as_length(suspect, term_arg(tt, t, 2), term_and(tt, guard, term_not(tt, choice)),
                       depth - 1);
    }
}

static void examine(struct suspect *suspect, term offset) {
    struct terms *tt = suspect->state->evm->tt;
    g_autoptr(GArray) roots = g_array_new(false, false, sizeof(term));
    path_list(suspect->state->path, NULL, roots);
    g_array_append_val(roots, offset);
    unsigned count = MIN(roots->len, RECENT_CONDITIONS + 1);
    g_autoptr(GArray) cone = term_cone(tt, &g_array_index(roots, term, roots->len - count), count);
    g_autoptr(GArray) own = term_cone(tt, &offset, 1);
    g_autoptr(GHashTable) users = suspect->users = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) index = suspect->index = g_hash_table_new(NULL, NULL);
    FOR_EACH(term, t, own)
        if (is_leaf(tt, *t) && *t != suspect->first)
            g_hash_table_add(index, GUINT_TO_POINTER(*t));
    FOR_EACH(term, t, cone) {
        bool uses = *t == suspect->first;
        bool is_choice = term_op(tt, *t) == OP_ITE;
        for (unsigned i = is_choice; !is_leaf(tt, *t) && i < term_arity(tt, *t); i++)
            uses |= has(users, term_arg(tt, *t, i));
        if (uses)
            g_hash_table_add(users, GUINT_TO_POINTER(*t));
        bool compares = term_op(tt, *t) == OP_LT || term_op(tt, *t) == OP_EQ;
        for (unsigned i = 0; uses && compares && i < 2 && has_index(suspect, *t); i++)
            take_as_length(suspect, term_arg(tt, *t, i), TERM_TRUE, CHOICE_DEPTH);
    }
    take_as_length(suspect, offset, TERM_TRUE, CHOICE_DEPTH);
}

void assume_array_is_short(struct state *state, struct word slot) {
    struct terms *tt = state->evm->tt;
    const struct store *storage = &world_account(&state->world, state->frame->account)->storage;
    if (state->evm->allows_long_arrays || storage->start == NULL || word_is_concrete(slot) ||
        term_op(tt, slot.symbol) != OP_SUM)
        return;
    /* The constant comes first, and then each addend after its coefficient. */
    for (unsigned i = 0; i < term_arity(tt, slot.symbol); i += 2) {
        term base = term_arg(tt, slot.symbol, i);
        term home = hashed_slot(tt, base);
        term offset = home != TERM_NONE ? term_sub(tt, slot.symbol, base) : TERM_NONE;
        if (offset == TERM_NONE || u256_fits64(term_facts(tt, offset).max))
            continue;
        struct word now = store_read(tt, state->path, storage, word_from_term(tt, home));
        examine(&(struct suspect){.state = state,
                                  .first = term_apply(tt, SORT_WORD, storage->start, &home, 1),
                                  .now = word_term(tt, now)},
                offset);
    }
}
