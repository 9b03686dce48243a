/* Finds intermediate terms that agree on samples, proves each pair equal from the bottom up, and
 * merges it. All that is built on the pair then merges too, so two versions of one long computation
 * cost only the steps in which they are spelled differently. */
#include "solve/engines.h"

#include "solve/sample.h"

enum {
    SHARE = 60,
    FIRST_TURN = 2000,
    SAMPLES = 48,
    SAMPLE_WORK = 100,
    FAILURES_PER_TURN = 3,
};

struct sweep {
    const struct query *query;
    GArray *assumptions; /* the conjuncts without a hard operator, under which pairs are proved */
    GArray *candidates;  /* in rising order */
    GArray *signatures;  /* uint64_t: a hash of each candidate's values so far */
    GHashTable *merged;  /* a candidate -> the earlier one that it equals */
};

static unsigned share(const struct query *query) {
    return query->depth == 0 && query->census.nonlinear >= 2 ? SHARE : 0;
}

/* ---- Guessing ---- */

static void add_sample(struct sweep *sweep, struct model *model) {
    for (guint i = 0; i < sweep->candidates->len; i++) {
        uint64_t *signature = &g_array_index(sweep->signatures, uint64_t, i);
        u256 value = model_value(model, list_at(sweep->candidates, i));
        *signature = u256_hash((u256){{*signature, u256_hash(value), 0, 0}});
    }
}

/* Values of every magnitude, since uniform ones make nearly all products overflow. */
static void draw_samples(struct sweep *sweep) {
    struct terms *tt = sweep->query->tt;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GArray) variables = formula_variables(tt, sweep->query->conjuncts);
    struct model *model = model_new(tt);
    struct sampler *sampler = sampler_new(tt, sweep->assumptions, 1);
    for (unsigned sample = 0; sample < SAMPLES; sample++) {
        for (guint i = 0; i < variables->len; i++) {
            term_sort sort = term_sort_of(tt, list_at(variables, i));
            u256 value;
            for (int k = 0; k < U256_LIMBS; k++)
                value.limb[k] = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
            int bits = g_rand_int_range(random, 1, (int)CLAMP(sort, 1, U256_BITS) + 1);
            value = u256_and(value, u256_mask((unsigned)bits));
            formula_assign(tt, model, list_at(variables, i), term_const(tt, sort, value));
        }
        if (formula_holds(model, sweep->assumptions) || sampler_run(sampler, model, SAMPLE_WORK))
            add_sample(sweep, model);
    }
    sampler_free(sampler);
    model_free(model);
}

/* The candidates are the hard terms and their operands. */
static void *start(const struct query *query) {
    struct terms *tt = query->tt;
    struct sweep *sweep = g_new(struct sweep, 1);
    *sweep =
        (struct sweep){query, list_new(), list_new(), g_array_new(FALSE, TRUE, sizeof(uint64_t)),
                       g_hash_table_new(NULL, NULL)};
    g_autoptr(GArray) cone = list_cone(tt, query->conjuncts);
    g_autoptr(GHashTable) above_hard = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < cone->len; i++) {
        term t = list_at(cone, i);
        for (unsigned k = 0; k < term_arity(tt, t); k++) {
            if (formula_is_nonlinear(tt, t) || table_get(above_hard, term_arg(tt, t, k)))
                table_put(above_hard, t, true);
            if (formula_is_nonlinear(tt, t))
                table_put(wanted, term_arg(tt, t, k), true);
        }
    }
    for (guint i = 0; i < cone->len; i++) {
        term t = list_at(cone, i);
        if ((formula_is_nonlinear(tt, t) || table_get(wanted, t)) && !term_is_const(tt, t) &&
            sort_is_vector(term_sort_of(tt, t)))
            list_add(sweep->candidates, t);
    }
    for (guint i = 0; i < query->conjuncts->len; i++)
        if (!table_get(above_hard, list_at(query->conjuncts, i)))
            list_add(sweep->assumptions, list_at(query->conjuncts, i));
    g_array_set_size(sweep->signatures, sweep->candidates->len);
    draw_samples(sweep);
    return sweep;
}

/* The earliest candidate that has agreed with this one so far, which may be itself. */
static term first_alike(const struct sweep *sweep, guint index) {
    const struct terms *tt = sweep->query->tt;
    const uint64_t *signatures = (const uint64_t *)sweep->signatures->data;
    guint i = 0;
    while (signatures[i] != signatures[index] ||
           term_sort_of(tt, list_at(sweep->candidates, i)) !=
               term_sort_of(tt, list_at(sweep->candidates, index)))
        i++;
    return list_at(sweep->candidates, i);
}

/* ---- Proving ---- */

/* Rewrites terms by the merges so far. A merged term takes the rewritten form of its partner. */
static struct substitution *merging(const struct sweep *sweep) {
    struct terms *tt = sweep->query->tt;
    struct substitution *substitution = substitution_new(tt);
    for (guint i = 0; i < sweep->candidates->len; i++) {
        term t = list_at(sweep->candidates, i);
        if (table_get(sweep->merged, t) != TERM_NONE)
            substitution_bind(substitution, t, table_get(sweep->merged, t));
    }
    return substitution;
}

/* `a != b` with the hard terms that both are built on made free. */
static term differ_freely(struct terms *tt, term a, term b) {
    g_autoptr(GHashTable) under_a = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) cone_a = term_cone(tt, &a, 1);
    g_autoptr(GArray) cone_b = term_cone(tt, &b, 1);
    for (guint i = 0; i < cone_a->len; i++)
        table_put(under_a, list_at(cone_a, i), true);
    struct substitution *freeing = substitution_new(tt);
    for (guint i = 0; i < cone_b->len; i++) {
        term t = list_at(cone_b, i);
        if (!formula_is_nonlinear(tt, t) || !table_get(under_a, t) ||
            !sort_is_vector(term_sort_of(tt, t)))
            continue;
        substitution_bind(freeing, t, formula_stand_in(tt, t));
    }
    term differ = substitution_apply(freeing, term_not(tt, term_eq(tt, a, b)));
    substitution_free(freeing);
    return differ;
}

static enum answer check_with(const struct sweep *sweep, term claim, uint64_t work,
                              struct model **model) {
    g_autoptr(GArray) conjuncts = list_of(list_items(sweep->assumptions), sweep->assumptions->len);
    list_add(conjuncts, claim);
    return solver_check_within(sweep->query->solver, list_items(conjuncts), conjuncts->len, work,
                               model);
}

/* ANSWER_SAT means that a new sample tells the two apart. */
static enum answer may_differ(struct sweep *sweep, term a, term b, uint64_t work) {
    struct terms *tt = sweep->query->tt;
    term differ = term_not(tt, term_eq(tt, a, b));
    term freely = differ_freely(tt, a, b);
    if (freely != differ && check_with(sweep, freely, work, NULL) == ANSWER_UNSAT)
        return ANSWER_UNSAT;
    struct model *model = NULL;
    enum answer answer = check_with(sweep, differ, work, &model);
    if (answer == ANSWER_SAT) {
        add_sample(sweep, model);
        model_free(model);
    }
    return answer;
}

static void merge_pairs(struct sweep *sweep, uint64_t work) {
    struct solver *solver = sweep->query->solver;
    struct substitution *merges = merging(sweep);
    unsigned failures = 0;
    for (guint i = 0;
         i < sweep->candidates->len && failures < FAILURES_PER_TURN && !solver_is_late(solver);) {
        term t = list_at(sweep->candidates, i);
        term partner = first_alike(sweep, i);
        term a = substitution_apply(merges, partner);
        term b = substitution_apply(merges, t);
        enum answer answer =
            a == b ? ANSWER_UNKNOWN : may_differ(sweep, a, b, work / FAILURES_PER_TURN);
        failures += a != b && answer == ANSWER_UNKNOWN;
        if (answer == ANSWER_UNSAT) {
            table_put(sweep->merged, t, a);
            solver_count(solver, "lemmas", 1);
            substitution_free(merges);
            merges = merging(sweep);
        }
        i += answer != ANSWER_SAT || first_alike(sweep, i) == partner;
    }
    substitution_free(merges);
}

static enum answer run(void *state, uint64_t work, struct model *model) {
    struct sweep *sweep = state;
    const struct query *query = sweep->query;
    merge_pairs(sweep, work);
    if (g_hash_table_size(sweep->merged) == 0)
        return ANSWER_UNKNOWN;
    /* The merges rest on the assumptions, so those stay as they are. */
    g_autoptr(GArray) conjuncts = list_of(list_items(sweep->assumptions), sweep->assumptions->len);
    struct substitution *merges = merging(sweep);
    for (guint i = 0; i < query->conjuncts->len; i++)
        list_add(conjuncts, substitution_apply(merges, list_at(query->conjuncts, i)));
    substitution_free(merges);
    return solver_check_part(query, conjuncts, work, model);
}

static void stop(void *state) {
    struct sweep *sweep = state;
    g_array_unref(sweep->assumptions);
    g_array_unref(sweep->candidates);
    g_array_unref(sweep->signatures);
    g_hash_table_unref(sweep->merged);
    g_free(sweep);
}

const struct engine equality_engine = {"merged terms", FIRST_TURN, share, start, run, stop};
