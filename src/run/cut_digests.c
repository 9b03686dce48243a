#include "run/cut_digests.h"

#include "base/each.h"
#include "evm/word.h"
#include "solve/formula.h"
#include "term/hashes.h"

enum {
    /* Finding this many zero bits is more work than a collision of addresses. */
    ZERO_BITS = 96,
    CUT_LIMIT = 48,
    /* Enough for a collision of 32 bits, or a chosen value of 16. */
    TRIES = 1 << 18,
    SEARCHED_BITS = 36,
    SEARCHED_SIZE = 64, /* terms */
    SEARCH_LIMIT = 2,
    HIT_LIMIT = 4,
};

/* ---- Assuming ---- */

static bool is_long_cut(const struct terms *tt, term t) {
    return term_op(tt, t) == OP_EXTRACT && term_sort_of(tt, t) >= ADDRESS_BITS &&
           term_op(tt, term_arg(tt, t, 0)) == OP_HASH &&
           term_hash_kind(tt, term_arg(tt, t, 0)) != HASH_RIPEMD160;
}

/* That a cut equals the same cut of another digest only if the whole digests are equal. */
static term cut_is_faithful(struct terms *tt, term cut, term other) {
    term same =
        term_eq(tt, cut, term_extract(tt, other, term_low_bit(tt, cut), term_sort_of(tt, cut)));
    return term_or(tt, term_not(tt, same), term_eq(tt, term_arg(tt, cut, 0), other));
}

/* Any other constant may be the digest of an input that the compiler or the user knew. */
static void add_known_digests(struct terms *tt, term cut, const GArray *cone, GArray *facts) {
    FOR_EACH(term, t, cone) {
        struct preimage known;
        if (term_is_const(tt, *t) && sort_is_vector(term_sort_of(tt, *t)) &&
            u256_bit_length(term_value(tt, *t)) > term_sort_of(tt, cut) - ZERO_BITS &&
            terms_find_cut_preimage(tt, term_value(tt, *t), term_low_bit(tt, cut),
                                    term_sort_of(tt, cut), &known))
            list_add(facts, cut_is_faithful(tt, cut, term_const(tt, SORT_WORD, known.digest)));
    }
}

GArray *cut_digests_apart(struct terms *tt, const GArray *conjuncts) {
    g_autoptr(GArray) cone = list_cone(tt, conjuncts);
    g_autoptr(GArray) cuts = list_new();
    FOR_EACH(term, t, cone)
        if (is_long_cut(tt, *t) && cuts->len < CUT_LIMIT)
            list_add(cuts, *t);
    if (cuts->len == 0)
        return NULL;
    GArray *all = list_of(list_items(conjuncts), conjuncts->len);
    for (guint i = 0; i < cuts->len; i++) {
        term cut = list_at(cuts, i);
        term_sort width = term_sort_of(tt, cut);
        list_add(all, term_le(tt, term_const(tt, width, u256_pow2(width - ZERO_BITS)), cut));
        add_known_digests(tt, cut, cone, all);
        for (guint k = 0; k < i; k++)
            list_add(all, cut_is_faithful(tt, cut, term_arg(tt, list_at(cuts, k), 0)));
    }
    return all;
}

/* ---- Searching ---- */

/* One side of an equation, and the variable that is counted up to vary it. */
struct side {
    term value;
    term variable; /* TERM_NONE if it stays as it is */
    u256 start;
};

struct search {
    struct solver *solver;
    struct terms *tt;
    const GArray *conjuncts;
    struct model *start; /* of the conjuncts that have no digest */
};

/* The widest variable that is hashed in one term and absent from the other. */
static term own_input(struct terms *tt, term t, term other) {
    g_autoptr(GArray) cone = term_cone(tt, &t, 1);
    g_autoptr(GArray) others = term_cone(tt, &other, 1);
    g_autoptr(GArray) hashes = list_new();
    FOR_EACH(term, part, cone)
        if (term_op(tt, *part) == OP_HASH && cone->len + others->len <= SEARCHED_SIZE)
            list_add(hashes, *part);
    g_autoptr(GArray) inputs = formula_variables(tt, hashes);
    term widest = TERM_NONE;
    FOR_EACH(term, input, inputs)
        if (sort_is_vector(term_sort_of(tt, *input)) && list_find(others, *input) == others->len &&
            (widest == TERM_NONE || term_sort_of(tt, *input) > term_sort_of(tt, widest)))
            widest = *input;
    return widest;
}

static u256 input_at(const struct terms *tt, const struct side *side, uint64_t step) {
    return u256_and(u256_add(side->start, u256_from(step)),
                    u256_mask(term_sort_of(tt, side->variable)));
}

/* As the key of a table. */
static void *value_at(const struct search *search, struct model *model, const struct side *side,
                      uint64_t step) {
    if (side->variable != TERM_NONE)
        model_set(model, side->variable, input_at(search->tt, side, step));
    return GSIZE_TO_POINTER(model_value(model, side->value).limb[0]);
}

/* The solver gives values to all that the digests do not depend on. */
static struct model *complete(const struct search *search, struct model *model, term equation) {
    struct terms *tt = search->tt;
    g_autoptr(GArray) query = list_of(&equation, 1);
    g_autoptr(GArray) inputs = formula_variables(tt, query);
    g_array_append_vals(query, search->conjuncts->data, search->conjuncts->len);
    FOR_EACH(term, input, inputs)
        list_add(query, term_eq(tt, *input, formula_value(tt, model, *input)));
    struct model *found = NULL;
    solver_check(search->solver, list_items(query), query->len, EFFORT_BRIEF, &found);
    return found;
}

/* The first side varies. Its values go through a table of the second's. */
static struct model *meet(const struct search *search, term equation, const struct side sides[2]) {
    struct model *model = model_copy(search->start);
    g_autoptr(GHashTable) steps = g_hash_table_new(NULL, NULL);
    struct model *found = NULL;
    unsigned hits = 0;
    for (uint64_t step = 0; found == NULL && hits < HIT_LIMIT && step < TRIES; step++) {
        void *key = value_at(search, model, &sides[1], step);
        if (!g_hash_table_contains(steps, key))
            g_hash_table_insert(steps, key, GSIZE_TO_POINTER(step + 1));
        size_t other =
            GPOINTER_TO_SIZE(g_hash_table_lookup(steps, value_at(search, model, &sides[0], step)));
        if (other == 0)
            continue;
        value_at(search, model, &sides[1], other - 1);
        if (sides[1].variable != TERM_NONE &&
            u256_eq(model_value(model, sides[0].variable), model_value(model, sides[1].variable)))
            continue;
        hits++;
        found = complete(search, model, equation);
    }
    model_free(model);
    return found;
}

static bool has_digest(const struct terms *tt, term t) {
    g_autoptr(GArray) cone = term_cone(tt, &t, 1);
    FOR_EACH(term, part, cone)
        if (term_op(tt, *part) == OP_HASH)
            return true;
    return false;
}

static bool find_start(struct search *search) {
    if (search->start != NULL)
        return true;
    g_autoptr(GArray) plain = list_new();
    FOR_EACH(term, conjunct, search->conjuncts)
        if (!has_digest(search->tt, *conjunct))
            list_add(plain, *conjunct);
    return solver_check(search->solver, list_items(plain), plain->len, EFFORT_BRIEF,
                        &search->start) == ANSWER_SAT;
}

/* False unless it equates words of few values, of which one can be varied. */
static bool read_sides(struct search *search, term equation, struct side sides[2]) {
    struct terms *tt = search->tt;
    if (term_op(tt, equation) != OP_EQ ||
        !sort_is_vector(term_sort_of(tt, term_arg(tt, equation, 0))))
        return false;
    for (unsigned i = 0; i < 2; i++) {
        sides[i] = (struct side){.value = term_arg(tt, equation, i)};
        if (u256_bit_length(term_facts(tt, sides[i].value).max) > SEARCHED_BITS)
            return false;
        sides[i].variable = own_input(tt, sides[i].value, term_arg(tt, equation, !i));
    }
    if (sides[0].variable == TERM_NONE) {
        struct side fixed = sides[0];
        sides[0] = sides[1];
        sides[1] = fixed;
    }
    if (sides[0].variable == TERM_NONE || !find_start(search))
        return false;
    for (unsigned i = 0; i < 2 && sides[i].variable != TERM_NONE; i++)
        sides[i].start = model_value(search->start, sides[i].variable);
    return true;
}

struct model *cut_digests_search(struct solver *solver, struct terms *tt, const GArray *conjuncts) {
    struct search search = {solver, tt, conjuncts, NULL};
    g_autoptr(GArray) cone = list_cone(tt, conjuncts);
    struct model *found = NULL;
    unsigned searches = 0;
    for (guint i = cone->len; i-- > 0 && found == NULL && searches < SEARCH_LIMIT;) {
        struct side sides[2];
        if (!read_sides(&search, list_at(cone, i), sides))
            continue;
        searches++;
        found = meet(&search, list_at(cone, i), sides);
    }
    model_free(search.start);
    return found;
}
