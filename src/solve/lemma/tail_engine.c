/* A property seldom depends on how the early steps of a long computation work: a vault's round trip
 * holds whatever interest has accrued before it. So this makes every product and quotient a free
 * value, and while that has a model, brings them back from the last step towards the first. */
#include "solve/engines.h"

#include "base/each.h"
#include "term/walk.h"

enum {
    SHARE = 150,
    FIRST_TURN = 2000,
    FEWEST_STEPS = 4,
};

struct tail {
    const struct query *query;
    GArray *cone;
    /* For each term, the most products and quotients that lie above it on one way to a conjunct. */
    GHashTable *depths;
    unsigned kept;     /* the depth from which they are free */
    GArray *conjuncts; /* with those free; NULL once there are none */
};

static bool is_overflow(const struct terms *tt, term t) {
    return term_op(tt, t) == OP_MUL_OVERFLOWS || term_op(tt, t) == OP_SMUL_OVERFLOWS;
}

static unsigned share(const struct query *query) {
    return query->depth == 0 && query->census.nonlinear >= FEWEST_STEPS ? SHARE : 0;
}

static void measure_depths(struct tail *tail) {
    const struct terms *tt = tail->query->tt;
    for (guint i = tail->cone->len; i-- > 0;) {
        term t = list_at(tail->cone, i);
        unsigned below = table_get(tail->depths, t) + formula_is_nonlinear(tt, t);
        for (unsigned k = 0; k < term_arity(tt, t); k++)
            if (table_get(tail->depths, term_arg(tt, t, k)) < below)
                table_put(tail->depths, term_arg(tt, t, k), below);
    }
}

/* A test for overflow goes with its product. */
static bool is_free(const struct tail *tail, term t) {
    struct terms *tt = tail->query->tt;
    term step = is_overflow(tt, t) ? term_mul(tt, term_arg(tt, t, 0), term_arg(tt, t, 1)) : t;
    return formula_is_nonlinear(tt, step) && table_get(tail->depths, step) >= tail->kept;
}

static void free_the_head(struct tail *tail) {
    struct terms *tt = tail->query->tt;
    struct substitution *freeing = substitution_new(tt);
    bool frees = false;
    FOR_EACH(term, t, tail->cone) {
        if (is_free(tail, *t)) {
            substitution_bind(freeing, *t, formula_stand_in(tt, *t));
            frees = true;
        }
    }
    g_clear_pointer(&tail->conjuncts, g_array_unref);
    if (frees)
        tail->conjuncts = list_substituted(freeing, tail->query->conjuncts);
    substitution_free(freeing);
}

static void *start(const struct query *query) {
    struct tail *tail = g_new(struct tail, 1);
    *tail = (struct tail){query, list_cone(query->tt, query->conjuncts),
                          g_hash_table_new(NULL, NULL), 0, NULL};
    measure_depths(tail);
    free_the_head(tail);
    return tail;
}

static enum answer run(void *state, uint64_t work, struct model *model) {
    struct tail *tail = state;
    while (tail->conjuncts != NULL) {
        enum answer answer = solver_check_part(tail->query, tail->conjuncts, work, model);
        if (answer != ANSWER_SAT || formula_holds(model, tail->query->conjuncts))
            return answer;
        /* Two at a time, since a quotient is mostly that of a product. */
        tail->kept += 2;
        free_the_head(tail);
    }
    return ANSWER_UNKNOWN;
}

static void stop(void *state) {
    struct tail *tail = state;
    g_array_unref(tail->cone);
    g_hash_table_unref(tail->depths);
    g_clear_pointer(&tail->conjuncts, g_array_unref);
    g_free(tail);
}

const struct engine tail_engine = {"last steps", FIRST_TURN, share, start, run, stop};
