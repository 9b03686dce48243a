#include "run/digest_search.h"

#include "base/each.h"
#include "solve/formula.h"

enum {
    TABULATED_BITS = 8,
    TABULATED_SIZE = 256, /* terms */
    /* Enough for a collision of 32 bits, or a chosen value of 16. */
    TRIES = 1 << 18,
    SEARCHED_BITS = 36,
    SEARCHED_SIZE = 64, /* terms */
    SEARCH_LIMIT = 2,
    HIT_LIMIT = 4,
};

/* ---- Few inputs ---- */

/* The variables of a term, or NULL if they have many values or do not settle it. */
static GArray *few_inputs(const struct terms *tt, term t) {
    g_autoptr(GArray) cone = term_cone(tt, &t, 1);
    g_autoptr(GArray) inputs = list_new();
    unsigned bits = cone->len > TABULATED_SIZE ? U256_BITS : 0;
    FOR_EACH(term, part, cone) {
        if (term_op(tt, *part) == OP_APPLY || term_sort_of(tt, *part) == SORT_INT)
            return NULL;
        if (term_op(tt, *part) == OP_VAR) {
            list_add(inputs, *part);
            bits += MAX(1, term_sort_of(tt, *part));
        }
    }
    return bits <= TABULATED_BITS ? g_steal_pointer(&inputs) : NULL;
}

/* Chooses among the values that `t` has, bit by bit of the inputs from the given one on. */
static term table_of(struct terms *tt, struct model *model, term t, const GArray *inputs,
                     guint index, unsigned bit) {
    if (index == inputs->len)
        return formula_value(tt, model, t);
    term input = list_at(inputs, index);
    bool is_flag = term_sort_of(tt, input) == SORT_BOOL;
    if (bit == MAX(1, term_sort_of(tt, input)))
        return table_of(tt, model, t, inputs, index + 1, 0);
    u256 lower = u256_and(model_value(model, input), u256_mask(bit));
    model_set(model, input, lower);
    term if_clear = table_of(tt, model, t, inputs, index, bit + 1);
    model_set(model, input, u256_or(lower, u256_pow2(bit)));
    term if_set = table_of(tt, model, t, inputs, index, bit + 1);
    term is_clear =
        is_flag ? term_not(tt, input) : term_is_zero(tt, term_extract(tt, input, bit, 1));
    return term_ite(tt, is_clear, if_clear, if_set);
}

GArray *digests_tabulate(struct terms *tt, const GArray *conjuncts) {
    g_autoptr(GArray) cone = list_cone(tt, conjuncts);
    struct substitution *tables = substitution_new(tt);
    struct model *model = model_new(tt);
    GArray *changed = NULL;
    FOR_EACH(term, t, cone) {
        g_autoptr(GArray) inputs = term_op(tt, *t) == OP_HASH ? few_inputs(tt, *t) : NULL;
        if (inputs == NULL)
            continue;
        substitution_bind(tables, *t, table_of(tt, model, *t, inputs, 0, 0));
        changed = changed != NULL ? changed : list_new();
    }
    for (guint i = 0; changed != NULL && i < conjuncts->len; i++)
        list_add(changed, substitution_apply(tables, list_at(conjuncts, i)));
    model_free(model);
    substitution_free(tables);
    return changed;
}

/* ---- Few bits ---- */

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

struct model *digests_search(struct solver *solver, struct terms *tt, const GArray *conjuncts) {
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
