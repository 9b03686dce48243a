#include "spec/interpretation.h"

#include "base/each.h"
#include "solve/quantifiers.h"

struct interpretation {
    struct terms *tt;
    struct model *model;
    GHashTable *points; /* a function's name -> GArray of its applications to constants */
    enum filling filling;
};

term model_constant(struct terms *tt, struct model *model, term t) {
    term_sort sort = term_sort_of(tt, t);
    if (sort == SORT_BOOL)
        return term_bool(model_holds(model, t));
    return sort == SORT_INT ? term_int(tt, model_integer(model, t))
                            : term_const(tt, sort, model_value(model, t));
}

static void copy_leaf(struct interpretation *interpretation, struct model *model, term leaf) {
    struct terms *tt = interpretation->tt;
    if (term_sort_of(tt, leaf) == SORT_INT)
        model_set_integer(interpretation->model, leaf, model_integer(model, leaf));
    else
        model_set(interpretation->model, leaf, model_value(model, leaf));
    if (term_op(tt, leaf) != OP_APPLY)
        return;
    GArray *points = g_hash_table_lookup(interpretation->points, term_name(tt, leaf));
    if (points == NULL)
        g_hash_table_insert(interpretation->points, (void *)term_name(tt, leaf),
                            points = g_array_new(false, false, sizeof(term)));
    g_array_append_val(points, leaf);
}

struct interpretation *interpretation_new(struct terms *tt, const GArray *conjuncts,
                                          struct model *model, enum filling filling) {
    struct interpretation *interpretation = g_new(struct interpretation, 1);
    *interpretation = (struct interpretation){
        tt, model_new(tt), g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        filling};
    g_autoptr(GArray) cone = term_cone(tt, (const term *)conjuncts->data, conjuncts->len);
    FOR_EACH(term, t, cone) {
        enum term_op op = term_op(tt, *t);
        if (op != OP_VAR && op != OP_APPLY && op != OP_HASH)
            continue;
        g_autofree term *arguments = g_new(term, term_arity(tt, *t) + 1);
        for (unsigned i = 0; i < term_arity(tt, *t); i++)
            arguments[i] = model_constant(tt, model, term_arg(tt, *t, i));
        /* Making a hash has its preimage remembered. */
        term point = op == OP_VAR ? *t : term_rebuild(tt, *t, arguments);
        if (op != OP_HASH)
            copy_leaf(interpretation, model, point);
    }
    return interpretation;
}

void interpretation_free(struct interpretation *interpretation) {
    model_free(interpretation->model);
    g_hash_table_unref(interpretation->points);
    g_free(interpretation);
}

struct model *interpretation_model(const struct interpretation *interpretation) {
    return interpretation->model;
}

static term is_below(struct terms *tt, term a, term b) {
    return term_sort_of(tt, a) == SORT_BOOL ? term_and(tt, term_not(tt, a), b) : term_lt(tt, a, b);
}

/* Whether the arguments `a` come before `b`, seen from the side that is filled from. */
static term precedes(const struct interpretation *interpretation, const term *a, const term *b,
                     unsigned count) {
    struct terms *tt = interpretation->tt;
    term before = TERM_FALSE;
    for (unsigned i = count; i-- > 0;)
        before = term_ite(tt, term_eq(tt, a[i], b[i]), before,
                          interpretation->filling == FILL_FROM_ABOVE ? is_below(tt, b[i], a[i])
                                                                     : is_below(tt, a[i], b[i]));
    return before;
}

static int compare_points(const void *first, const void *second, void *context) {
    const struct interpretation *interpretation = context;
    term a = *(const term *)first;
    term b = *(const term *)second;
    const struct terms *tt = interpretation->tt;
    if (a == b)
        return 0;
    return precedes(interpretation, term_args(tt, a), term_args(tt, b), term_arity(tt, a)) ==
                   TERM_TRUE
               ? -1
               : 1;
}

static term look_up(const struct interpretation *interpretation, term application,
                    const term *arguments) {
    struct terms *tt = interpretation->tt;
    unsigned count = term_arity(tt, application);
    GArray *points = g_hash_table_lookup(interpretation->points, term_name(tt, application));
    term value = term_small(tt, term_sort_of(tt, application), 0);
    if (points == NULL)
        return value;
    bool repeats = interpretation->filling != FILL_WITH_ZERO &&
                   g_str_has_prefix(term_name(tt, application), GHOST_PREFIX);
    if (repeats) {
        g_array_sort_with_data(points, compare_points, (void *)interpretation);
        value = model_constant(tt, interpretation->model, g_array_index(points, term, 0));
    }
    FOR_EACH(term, point, points) {
        term hit =
            repeats
                ? term_not(tt, precedes(interpretation, arguments, term_args(tt, *point), count))
                : TERM_TRUE;
        for (unsigned i = 0; !repeats && i < count; i++)
            hit = term_and(tt, hit, term_eq(tt, arguments[i], term_arg(tt, *point, i)));
        value = term_ite(tt, hit, model_constant(tt, interpretation->model, *point), value);
    }
    return value;
}

static term interpreted(void *context, term symbol, const term *arguments) {
    const struct interpretation *interpretation = context;
    struct terms *tt = interpretation->tt;
    if (quantifiers_own(tt, symbol))
        return term_rebuild(tt, symbol, arguments);
    return term_op(tt, symbol) == OP_VAR ? model_constant(tt, interpretation->model, symbol)
                                         : look_up(interpretation, symbol, arguments);
}

term interpretation_apply(const struct interpretation *interpretation, term t) {
    struct substitution *substitution = substitution_new(interpretation->tt);
    substitution_map_symbols(substitution, interpreted, (void *)interpretation);
    t = substitution_apply(substitution, t);
    substitution_free(substitution);
    return t;
}
