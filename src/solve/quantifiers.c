#include "solve/quantifiers.h"

#include "base/each.h"
#include "solve/formula.h"
#include "solve/solver.h"
#include "term/matching.h"

enum {
    ROUND_LIMIT = 3,
    INSTANCE_LIMIT = 256, /* of one flag */
    SPARING_LIMIT = 64,
    TOTAL_LIMIT = 1200,
    /* Of one flag: the instances to evaluate in a model, and how many false ones to take. */
    EVALUATED_LIMIT = 20000,
    BROKEN_LIMIT = 32,
    /* The terms that confirming one formula may rewrite. */
    SEARCH_LIMIT = 200000,
    MAY_HOLD = 1,
    MAY_FAIL = 2,
};

static const char prefix[] = "forall ";

/* Its flag takes as arguments the variables of the quantifiers around it. */
struct quantifier {
    GArray *variables;
    term body;
    term flag;
};

struct quantifiers {
    struct terms *tt;
    enum instancing instancing;
    GArray *bound;
    GHashTable *by_name; /* of the flag */
    GHashTable *bodies;  /* a fact that has been added -> the same without its flag */
};

static bool has(const GArray *list, term t) {
    FOR_EACH(term, known, list)
        if (*known == t)
            return true;
    return false;
}

static void add_once(GArray *list, term t) {
    if (!has(list, t))
        g_array_append_val(list, t);
}

static void quantifier_free(void *quantifier) {
    g_array_unref(((struct quantifier *)quantifier)->variables);
    g_free(quantifier);
}

struct quantifiers *quantifiers_new(struct terms *tt, enum instancing instancing) {
    struct quantifiers made = {tt, instancing, list_new(),
                               g_hash_table_new_full(NULL, NULL, NULL, quantifier_free),
                               g_hash_table_new(NULL, NULL)};
    return g_memdup2(&made, sizeof made);
}

void quantifiers_free(struct quantifiers *quantifiers) {
    g_array_unref(quantifiers->bound);
    g_hash_table_unref(quantifiers->by_name);
    g_hash_table_unref(quantifiers->bodies);
    g_free(quantifiers);
}

bool quantifiers_exist(const struct quantifiers *quantifiers) {
    return g_hash_table_size(quantifiers->by_name) > 0;
}

bool quantifiers_own(const struct terms *tt, term leaf) {
    return g_str_has_prefix(term_name(tt, leaf), prefix);
}

static const struct quantifier *quantifier_of(const struct quantifiers *quantifiers, term t) {
    const struct terms *tt = quantifiers->tt;
    return term_sort_of(tt, t) == SORT_BOOL &&
                   (term_op(tt, t) == OP_VAR || term_op(tt, t) == OP_APPLY)
               ? g_hash_table_lookup(quantifiers->by_name, term_name(tt, t))
               : NULL;
}

/* ---- Making formulas ---- */

static const char variable_prefix[] = "forall variable ";

static bool is_bound(const struct terms *tt, term t) {
    return term_op(tt, t) == OP_VAR && g_str_has_prefix(term_name(tt, t), variable_prefix);
}

term quantifier_variable(struct terms *tt, unsigned depth, term_sort sort) {
    g_autofree char *name = g_strdup_printf("%s%u", variable_prefix, depth);
    return term_var(tt, sort, name);
}

term quantifiers_forall(struct quantifiers *quantifiers, const term *variables, unsigned count,
                        term body) {
    struct terms *tt = quantifiers->tt;
    g_autoptr(GArray) offered = list_of(variables, count);
    g_autoptr(GArray) cone = term_cone(tt, &body, 1);
    g_autoptr(GArray) own = list_new();
    g_autoptr(GArray) outer = list_new();
    FOR_EACH(term, t, cone)
        if (is_bound(tt, *t))
            add_once(has(offered, *t) ? own : outer, *t);
    if (own->len == 0)
        return body;
    g_autoptr(GString) name = g_string_new(prefix);
    FOR_EACH(term, variable, own)
        g_string_append_printf(name, "%u ", *variable);
    g_string_append_printf(name, "of %u", body);
    term flag = outer->len > 0 ? term_apply(tt, SORT_BOOL, name->str, list_items(outer), outer->len)
                               : term_var(tt, SORT_BOOL, name->str);
    struct quantifier quantifier = {g_steal_pointer(&own), body, flag};
    g_hash_table_insert(quantifiers->by_name, (void *)term_name(tt, flag),
                        g_memdup2(&quantifier, sizeof quantifier));
    return flag;
}

term quantifiers_bind(struct quantifiers *quantifiers, term_sort sort) {
    term variable = quantifier_variable(quantifiers->tt, quantifiers->bound->len, sort);
    g_array_append_val(quantifiers->bound, variable);
    return variable;
}

term quantifiers_close(struct quantifiers *quantifiers, unsigned count, term body) {
    GArray *bound = quantifiers->bound;
    term flag =
        quantifiers_forall(quantifiers, list_items(bound) + (bound->len - count), count, body);
    g_array_set_size(bound, bound->len - count);
    return flag;
}

bool quantifiers_are_open(const struct quantifiers *quantifiers) {
    return quantifiers->bound->len > 0;
}

/* The body at one use of the flag. With NULL for the values, its own variables stay. */
static term body_at(struct terms *tt, const struct quantifier *quantifier, term use,
                    const term *values) {
    struct substitution *substitution = substitution_new(tt);
    for (unsigned i = 0; i < term_arity(tt, use); i++)
        substitution_bind(substitution, term_arg(tt, quantifier->flag, i), term_arg(tt, use, i));
    for (unsigned i = 0; values != NULL && i < quantifier->variables->len; i++)
        substitution_bind(substitution, list_at(quantifier->variables, i), values[i]);
    term body = substitution_apply(substitution, quantifier->body);
    substitution_free(substitution);
    return body;
}

/* ---- Which values matter. Any would give a true instance, so none of this has to be exact. ----
 */

struct matcher {
    const struct quantifiers *quantifiers;
    struct terms *tt;
    const GArray *ground; /* the terms of the query; NULL when confirming */
    term variable;
    GArray *keys;
    GArray *bounds;         /* where its comparisons turn */
    GHashTable *dependents; /* in the body at hand */
};

static bool depends(const struct matcher *matcher, term t) {
    return g_hash_table_contains(matcher->dependents, GUINT_TO_POINTER(t));
}

static void offer(const struct matcher *matcher, GArray *values, term pattern, term goal) {
    struct terms *tt = matcher->tt;
    term value = depends(matcher, pattern)
                     ? term_match(tt, matcher->dependents, pattern, goal).value
                     : TERM_NONE;
    if (value == TERM_NONE || has(values, value))
        return;
    g_autoptr(GArray) cone = term_cone(tt, &value, 1);
    FOR_EACH(term, t, cone)
        if (is_bound(tt, *t))
            return;
    g_array_append_val(values, value);
}

static void match_comparison(const struct matcher *matcher, term comparison) {
    struct terms *tt = matcher->tt;
    bool is_order = term_op(tt, comparison) != OP_EQ;
    for (unsigned side = 0; side < 2; side++) {
        term pattern = term_arg(tt, comparison, side);
        term goal = term_arg(tt, comparison, 1 - side);
        if (term_sort_of(tt, goal) == SORT_BOOL || depends(matcher, goal))
            continue;
        term one = term_small(tt, term_sort_of(tt, goal), 1);
        offer(matcher, is_order ? matcher->bounds : matcher->keys, pattern, goal);
        offer(matcher, matcher->bounds, pattern,
              (is_order && side == 0 ? term_sub : term_add)(tt, goal, one));
    }
}

/* Of an application or a hash: the argument that `other` has there, or TERM_NONE. */
static term counterpart(struct terms *tt, term pattern, unsigned position, term other) {
    if (term_op(tt, pattern) == OP_HASH)
        return hash_counterpart(tt, pattern, position, other);
    return term_op(tt, other) == OP_APPLY && term_name(tt, other) == term_name(tt, pattern)
               ? term_arg(tt, other, position)
               : TERM_NONE;
}

static void match_application(const struct matcher *matcher, term pattern) {
    struct terms *tt = matcher->tt;
    unsigned arity = term_arity(tt, pattern);
    for (unsigned i = matcher->ground != NULL ? matcher->ground->len : 0; i-- > 0;) {
        term other = list_at(matcher->ground, i);
        bool may_be_same = true;
        for (unsigned j = 0; may_be_same && j < arity; j++) {
            term theirs = counterpart(tt, pattern, j, other);
            may_be_same =
                theirs != TERM_NONE && term_eq(tt, theirs, term_arg(tt, pattern, j)) != TERM_FALSE;
        }
        for (unsigned j = 0; may_be_same && j < arity; j++)
            offer(matcher, matcher->keys, term_arg(tt, pattern, j),
                  counterpart(tt, pattern, j, other));
    }
}

static void match_body(struct matcher matcher, term body) {
    struct terms *tt = matcher.tt;
    g_autoptr(GHashTable) dependents = matcher.dependents =
        term_dependents(tt, body, matcher.variable);
    g_autoptr(GArray) cone = term_cone(tt, &body, 1);
    FOR_EACH(term, t, cone) {
        if (!depends(&matcher, *t))
            continue;
        enum term_op op = term_op(tt, *t);
        const struct quantifier *inner = quantifier_of(matcher.quantifiers, *t);
        if (inner != NULL)
            match_body(matcher, body_at(tt, inner, *t, NULL));
        else if (op == OP_APPLY || op == OP_HASH)
            match_application(&matcher, *t);
        else if (op == OP_EQ || op == OP_LT || op == OP_SLT)
            match_comparison(&matcher, *t);
    }
}

static GArray *values_for(const struct quantifiers *quantifiers, term body, term variable,
                          const GArray *ground) {
    struct terms *tt = quantifiers->tt;
    g_autoptr(GArray) bounds = list_new();
    GArray *values = list_new();
    match_body((struct matcher){quantifiers, tt, ground, variable, values, bounds, NULL}, body);
    if (ground != NULL && (values->len > 0 || quantifiers->instancing == INSTANCES_SPARING))
        return values;
    term_sort sort = term_sort_of(tt, variable);
    FOR_EACH(term, bound, bounds)
        add_once(values, *bound);
    add_once(values, term_small(tt, sort, 0));
    if (sort == SORT_BOOL)
        add_once(values, TERM_TRUE);
    for (unsigned i = 0; ground != NULL && sort != SORT_BOOL && i < ground->len; i++)
        if (term_op(tt, list_at(ground, i)) == OP_VAR &&
            term_sort_of(tt, list_at(ground, i)) == sort)
            add_once(values, list_at(ground, i));
    return values;
}

/* For each variable, an array of its values. */
static GPtrArray *choices_for(const struct quantifiers *quantifiers,
                              const struct quantifier *quantifier, term use, const GArray *ground) {
    GPtrArray *choices = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    term body = body_at(quantifiers->tt, quantifier, use, NULL);
    FOR_EACH(term, variable, quantifier->variables)
        g_ptr_array_add(choices, values_for(quantifiers, body, *variable, ground));
    return choices;
}

/* The nth combination of the choices. False if there are no more. */
static bool choose_nth(const GPtrArray *choices, unsigned n, term *chosen) {
    for (unsigned i = 0; i < choices->len; i++) {
        const GArray *values = choices->pdata[i];
        if (values->len == 0)
            return false;
        chosen[i] = list_at(values, n % values->len);
        n /= values->len;
    }
    return n == 0;
}

/* The body there, or TERM_NONE. */
static term nth_instance(struct terms *tt, const struct quantifier *quantifier, term use,
                         const GPtrArray *choices, unsigned n) {
    g_autofree term *chosen = g_new(term, choices->len);
    return choose_nth(choices, n, chosen) ? body_at(tt, quantifier, use, chosen) : TERM_NONE;
}

/* ---- Facts for a query ---- */

struct search {
    const struct quantifiers *quantifiers;
    struct terms *tt;
    GArray *conjuncts;
    GArray *roots;       /* the query and the bodies added, without the flags that guard them */
    GHashTable *done;    /* the facts added */
    struct model *model; /* if not NULL, only instances that are false in it are added */
    bool is_exact;
};

static void add_fact(struct search *search, term guard, term body) {
    term fact = term_implies(search->tt, guard, body);
    if (fact != TERM_TRUE && g_hash_table_add(search->done, GUINT_TO_POINTER(fact))) {
        g_array_append_val(search->conjuncts, fact);
        g_array_append_val(search->roots, body);
        table_put(search->quantifiers->bodies, fact, body);
    }
}

static void add_witness(struct search *search, const struct quantifier *quantifier, term use) {
    struct terms *tt = search->tt;
    g_autoptr(GArray) values = list_new();
    FOR_EACH(term, variable, quantifier->variables) {
        g_autofree char *name = g_strdup_printf("witness %u of %u", values->len, use);
        term witness = term_var(tt, term_sort_of(tt, *variable), name);
        g_array_append_val(values, witness);
    }
    add_fact(search, term_not(tt, use),
             term_not(tt, body_at(tt, quantifier, use, list_items(values))));
}

static void keep_distinct_values(struct terms *tt, struct model *model, GArray *values) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    guint kept = 0;
    FOR_EACH(term, value, values)
        if (g_hash_table_add(seen, term_key(formula_value(tt, model, *value))))
            list_items(values)[kept++] = *value;
    g_array_set_size(values, kept);
}

/* Evaluating makes no terms, so far more instances can be looked at than a query could hold. */
static void add_broken_instances(struct search *search, const struct quantifier *quantifier,
                                 term use, const GPtrArray *choices) {
    struct terms *tt = search->tt;
    term body = body_at(tt, quantifier, use, NULL);
    FOR_EACH_POINTER(GArray, values, choices)
        keep_distinct_values(tt, search->model, values);
    g_autofree term *chosen = g_new(term, choices->len);
    for (unsigned n = 0, broken = 0;
         n < EVALUATED_LIMIT && broken < BROKEN_LIMIT && choose_nth(choices, n, chosen); n++) {
        for (unsigned i = 0; i < choices->len; i++)
            formula_assign(tt, search->model, list_at(quantifier->variables, i), chosen[i]);
        if (!model_holds(search->model, body)) {
            add_fact(search, use, body_at(tt, quantifier, use, chosen));
            broken++;
        }
    }
}

static void add_instances(struct search *search, const struct quantifier *quantifier, term use,
                          const GArray *ground) {
    g_autoptr(GPtrArray) choices = choices_for(search->quantifiers, quantifier, use, ground);
    if (search->model != NULL) {
        add_broken_instances(search, quantifier, use, choices);
        return;
    }
    unsigned limit =
        search->quantifiers->instancing == INSTANCES_SPARING ? SPARING_LIMIT : INSTANCE_LIMIT;
    for (unsigned n = 0; n < limit && g_hash_table_size(search->done) < TOTAL_LIMIT; n++) {
        term instance = nth_instance(search->tt, quantifier, use, choices, n);
        if (instance == TERM_NONE)
            break;
        add_fact(search, use, instance);
    }
    search->is_exact = false;
}

/* For each term of the cone, whether its being true or false can help the roots to hold. */
static uint8_t *polarities(const struct search *search, const GArray *cone) {
    const struct terms *tt = search->tt;
    uint8_t *signs = g_new0(uint8_t, terms_count(tt));
    FOR_EACH(term, root, search->roots)
        signs[*root] |= MAY_HOLD;
    for (unsigned i = cone->len; i-- > 0;) {
        term t = list_at(cone, i);
        enum term_op op = term_op(tt, t);
        for (unsigned j = 0; j < term_arity(tt, t); j++) {
            uint8_t sign = MAY_HOLD | MAY_FAIL;
            if (op == OP_NOT && signs[t] != sign)
                sign ^= signs[t];
            else if (op == OP_AND || (op == OP_ITE && j > 0))
                sign = signs[t];
            signs[term_arg(tt, t, j)] |= sign;
        }
    }
    return signs;
}

/* True if it added something. */
static bool add_facts(struct search *search, uint8_t sign) {
    unsigned before = search->conjuncts->len;
    g_autoptr(GArray) cone = list_cone(search->tt, search->roots);
    g_autofree uint8_t *signs = polarities(search, cone);
    FOR_EACH(term, t, cone) {
        const struct quantifier *quantifier = quantifier_of(search->quantifiers, *t);
        if (quantifier == NULL || (signs[*t] & sign) == 0)
            continue;
        if (sign == MAY_FAIL)
            add_witness(search, quantifier, *t);
        else if (search->model == NULL || model_holds(search->model, *t))
            add_instances(search, quantifier, *t, cone);
    }
    return search->conjuncts->len > before;
}

bool quantifiers_add_facts(const struct quantifiers *quantifiers, GArray *conjuncts,
                           const GArray *others) {
    if (!quantifiers_exist(quantifiers))
        return true;
    g_autoptr(GArray) roots = g_array_copy(conjuncts);
    if (others != NULL)
        g_array_append_vals(roots, others->data, others->len);
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    struct search search = {quantifiers, quantifiers->tt, conjuncts, roots, done, NULL, true};
    unsigned rounds = quantifiers->instancing == INSTANCES_SPARING ? 1 : ROUND_LIMIT;
    for (unsigned round = 0;; round++) {
        while (add_facts(&search, MAY_FAIL))
            continue;
        if (round == rounds || !add_facts(&search, MAY_HOLD))
            return search.is_exact;
    }
}

void quantifiers_refute_model(const struct quantifiers *quantifiers, GArray *conjuncts,
                              const struct model *model) {
    if (!quantifiers_exist(quantifiers))
        return;
    g_autoptr(GArray) roots = list_new();
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    FOR_EACH(term, conjunct, conjuncts) {
        term body = table_get(quantifiers->bodies, *conjunct);
        list_add(roots, body != TERM_NONE ? body : *conjunct);
        g_hash_table_add(done, term_key(*conjunct));
    }
    struct search search = {quantifiers, quantifiers->tt,   conjuncts, roots,
                            done,        model_copy(model), false};
    add_facts(&search, MAY_HOLD);
    while (add_facts(&search, MAY_FAIL))
        continue;
    model_free(search.model);
}

/* ---- Formulas with no other unknowns ---- */

struct trial {
    const struct quantifiers *quantifiers;
    GArray *reasons; /* the instances that refuted a quantifier */
    unsigned work;
};

static bool seems_true(struct trial *trial, term formula);

static bool has_no_false_instance(struct trial *trial, const struct quantifier *quantifier,
                                  term use) {
    struct terms *tt = trial->quantifiers->tt;
    g_autoptr(GPtrArray) choices = choices_for(trial->quantifiers, quantifier, use, NULL);
    g_autoptr(GArray) body = term_cone(tt, &quantifier->body, 1);
    for (unsigned n = 0; trial->work < SEARCH_LIMIT; n++) {
        term instance = nth_instance(tt, quantifier, use, choices, n);
        if (instance == TERM_NONE)
            break;
        trial->work += body->len;
        if (!seems_true(trial, instance)) {
            add_once(trial->reasons, term_implies(tt, use, instance));
            return false;
        }
    }
    return true;
}

/* Takes each quantifier to hold unless a value that matters refutes it. */
static bool seems_true(struct trial *trial, term formula) {
    struct terms *tt = trial->quantifiers->tt;
    if (term_is_const(tt, formula))
        return formula == TERM_TRUE;
    g_autoptr(GArray) cone = term_cone(tt, &formula, 1);
    struct substitution *verdicts = substitution_new(tt);
    FOR_EACH(term, use, cone) {
        const struct quantifier *quantifier = quantifier_of(trial->quantifiers, *use);
        if (quantifier != NULL)
            substitution_bind(verdicts, *use,
                              term_bool(has_no_false_instance(trial, quantifier, *use)));
    }
    formula = substitution_apply(verdicts, formula);
    substitution_free(verdicts);
    return formula == TERM_TRUE;
}

bool quantifiers_confirm(const struct quantifiers *quantifiers, term formula, uint64_t *work) {
    g_autoptr(GArray) query = list_new();
    struct trial trial = {quantifiers, query, 0};
    bool is_likely = seems_true(&trial, formula);
    *work += trial.work;
    if (!is_likely)
        return false;
    add_once(query, term_not(quantifiers->tt, formula));
    quantifiers_add_facts(quantifiers, query, NULL);
    struct solver *solver = solver_new(quantifiers->tt, &(struct solver_options){0});
    bool holds = solver_refutes(solver, list_items(query), query->len, EFFORT_FAIR);
    solver_free(solver);
    return holds;
}
