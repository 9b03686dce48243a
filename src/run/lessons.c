#include "run/lessons.h"

#include "base/each.h"
#include "evm/precompile_call.h"
#include "solve/formula.h"

enum {
    PAIR_LIMIT = 2000,
};

/* What the next model is asked to do, in the order of trying. */
enum wish {
    WISH_SAME_ARGUMENTS, /* now with the results that they really give */
    WISH_TAUGHT_ARGUMENTS,
    WISH_MOSTLY_TAUGHT, /* a joined path has applications that its executions do not all come to */
    WISH_KNOWN_SIGNER,  /* whose signatures the next replay will teach */
    WISH_COUNT,
};

struct applications {
    struct terms *tt;
    GArray *taught; /* at constants */
    GArray *open;   /* the others, of functions that the last replay taught */
};

static bool has_constant_arguments(const struct terms *tt, term t) {
    for (unsigned i = 0; i < term_arity(tt, t); i++)
        if (!term_is_const(tt, term_arg(tt, t, i)))
            return false;
    return true;
}

static void list_applications(const struct applications *found, const GArray *conjuncts,
                              const GArray *lessons) {
    const struct terms *tt = found->tt;
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) known = list_cone(tt, lessons);
    FOR_EACH(term, t, known)
        if (term_op(tt, *t) == OP_APPLY)
            g_hash_table_add(names, (void *)term_name(tt, *t));
    g_autoptr(GArray) cone = list_cone(tt, conjuncts);
    FOR_EACH(term, t, cone)
        if (term_op(tt, *t) == OP_APPLY && g_hash_table_contains(names, term_name(tt, *t)))
            list_add(has_constant_arguments(tt, *t) ? found->taught : found->open, *t);
}

/* That the arguments of one application have the values of another's. */
static term meets(struct terms *tt, term application, term other, struct model *model) {
    term same = TERM_TRUE;
    for (unsigned i = 0; i < term_arity(tt, application); i++)
        same = term_and(tt, same,
                        term_eq(tt, term_arg(tt, application, i),
                                formula_value(tt, model, term_arg(tt, other, i))));
    return same;
}

static term wish_for(const struct applications *all, enum wish wish, term application,
                     struct model *last) {
    struct terms *tt = all->tt;
    if (wish == WISH_SAME_ARGUMENTS)
        return meets(tt, application, application, last);
    if (wish == WISH_KNOWN_SIGNER)
        return recovers_known_signer(tt, application);
    term is_taught = TERM_FALSE;
    for (guint i = 0; i < all->taught->len && all->taught->len * all->open->len <= PAIR_LIMIT; i++)
        if (term_name(tt, list_at(all->taught, i)) == term_name(tt, application))
            is_taught =
                term_or(tt, is_taught, meets(tt, application, list_at(all->taught, i), last));
    return is_taught;
}

/* False if the wish would ask for nothing. */
static bool add_wishes(const struct applications *all, enum wish wish, struct model *last,
                       GArray *query) {
    struct terms *tt = all->tt;
    term all_so_far = TERM_TRUE;
    FOR_EACH(term, application, all->open) {
        term granted = wish_for(all, wish, *application, last);
        list_add(query, wish == WISH_MOSTLY_TAUGHT ? term_or(tt, granted, all_so_far) : granted);
        all_so_far = term_and(tt, all_so_far, granted);
    }
    return wish != WISH_MOSTLY_TAUGHT || all->open->len > 1;
}

enum answer lessons_improve(struct solver *solver, struct terms *tt, GArray *conjuncts,
                            const GArray *lessons, enum effort effort, struct model **model) {
    struct model *last = g_steal_pointer(model);
    g_array_append_vals(conjuncts, lessons->data, lessons->len);
    g_autoptr(GArray) taught = list_new();
    g_autoptr(GArray) open = list_new();
    const struct applications all = {tt, taught, open};
    list_applications(&all, conjuncts, lessons);
    enum answer answer = ANSWER_UNKNOWN;
    for (enum wish wish = 0; wish < WISH_COUNT && answer != ANSWER_SAT; wish++) {
        g_autoptr(GArray) query = g_array_copy(conjuncts);
        if (!add_wishes(&all, wish, last, query))
            continue;
        answer = solver_check(solver, list_items(query), query->len,
                              wish == WISH_SAME_ARGUMENTS ? EFFORT_BRIEF : EFFORT_FAIR, model);
    }
    model_free(last);
    return answer == ANSWER_SAT ? answer
                                : solver_check(solver, list_items(conjuncts), conjuncts->len,
                                               MAX(effort, EFFORT_BRIEF), model);
}
