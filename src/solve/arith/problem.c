#include "solve/arith/problem.h"

#include "base/each.h"

enum {
    MAX_FACTOR_SIZE = 6, /* monomials */
    ORDERED_GATES = 3,   /* each gate is compared with this many earlier ones */
};

static void free_atom(void *atom) {
    if (atom)
        mpz_clear(((struct atom *)atom)->value);
    g_free(atom);
}

static void free_ladder(void *ladder) {
    if (ladder)
        g_ptr_array_unref(ladder);
}

static void put_at(GPtrArray *array, guint index, void *item) {
    if (index >= array->len)
        g_ptr_array_set_size(array, (gint)index + 1);
    array->pdata[index] = item;
}

literal problem_at_most(struct problem *p, uint32_t variable, mpz_srcptr value) {
    if (variable >= p->ladders->len || !g_ptr_array_index(p->ladders, variable))
        put_at(p->ladders, variable, g_ptr_array_new());
    GPtrArray *ladder = g_ptr_array_index(p->ladders, variable);
    struct atom **rungs = (struct atom **)ladder->pdata;
    guint place = 0;
    while (place < ladder->len && mpz_cmp(rungs[place]->value, value) < 0)
        place++;
    if (place < ladder->len && mpz_cmp(rungs[place]->value, value) == 0)
        return rungs[place]->holds;

    struct atom *atom = g_new(struct atom, 1);
    atom->variable = variable;
    atom->holds = clauses_variable(p->clauses);
    mpz_init_set(atom->value, value);
    put_at(p->atoms, atom->holds / 2, atom);
    if (place > 0)
        CLAUSE(p->clauses, literal_not(rungs[place - 1]->holds), atom->holds);
    if (place < ladder->len)
        CLAUSE(p->clauses, literal_not(atom->holds), rungs[place]->holds);
    g_ptr_array_insert(ladder, (gint)place, atom);
    return atom->holds;
}

literal problem_claim(struct problem *p, const struct sparse *claim) {
    if (poly_is_constant(claim))
        return poly_constant_sign(claim) >= 0 ? LITERAL_TRUE : LITERAL_FALSE;
    mpz_t value;
    mpz_init(value);
    enum side side;
    uint32_t variable = relaxation_bound(&p->relaxation, claim, &side, value);
    mpz_sub_ui(value, value, side == SIDE_LOWER);
    literal l = problem_at_most(p, variable, value) + (side == SIDE_LOWER);
    mpz_clear(value);
    return l;
}

/* a >= b */
static literal at_least(struct problem *p, const struct sparse *a, const struct sparse *b) {
    SPARSE(difference);
    sparse_copy(&difference, a);
    sparse_subtract(&difference, b);
    return problem_claim(p, &difference);
}

static void equal_if(struct problem *p, literal guard, const struct sparse *a,
                     const struct sparse *b) {
    CLAUSE(p->clauses, literal_not(guard), at_least(p, a, b));
    CLAUSE(p->clauses, literal_not(guard), at_least(p, b, a));
}

/* Going by the bounds alone. */
static bool implies(const struct problem *p, literal a, literal b) {
    const struct atom *x = problem_atom(p, a);
    const struct atom *y = problem_atom(p, b);
    if (!x || !y || x->variable != y->variable || (a & 1) != (b & 1))
        return b == LITERAL_TRUE;
    return a & 1 ? mpz_cmp(x->value, y->value) >= 0 : mpz_cmp(x->value, y->value) <= 0;
}

/* ---- Integer terms ---- */

static const struct sparse *poly_of(const struct problem *p, term t) {
    return g_hash_table_lookup(p->poly, term_key(t));
}

static literal literal_of(const struct problem *p, term t) {
    return table_get(p->literal, t);
}

static uint32_t set_to_variable(struct problem *p, struct sparse *to) {
    uint32_t variable = ring_variable(p->ring);
    to->count = 0;
    sparse_add_small(to, variable, 1);
    return variable;
}

/* Where the guard compares the arms, the result is their maximum or minimum: saying so spares the
 * search the cases. */
static void define_choice(struct problem *p, const struct sparse *result, literal guard,
                          const struct sparse *then, const struct sparse *otherwise) {
    equal_if(p, guard, result, then);
    equal_if(p, literal_not(guard), result, otherwise);
    SPARSE(difference);
    sparse_copy(&difference, then);
    sparse_subtract(&difference, otherwise);
    const struct atom *atom = problem_atom(p, guard);
    uint32_t size = difference.count - (poly_constant_sign(&difference) != 0);
    if (size > 0 && (!atom || relaxation_form(&p->relaxation, atom->variable)->count != size))
        return;
    literal rises = at_least(p, then, otherwise);
    literal falls = at_least(p, otherwise, then);
    if (implies(p, guard, rises))
        CLAUSE(p->clauses, at_least(p, result, otherwise));
    if (implies(p, guard, falls))
        CLAUSE(p->clauses, at_least(p, otherwise, result));
    if (implies(p, literal_not(guard), rises))
        CLAUSE(p->clauses, at_least(p, then, result));
    if (implies(p, literal_not(guard), falls))
        CLAUSE(p->clauses, at_least(p, result, then));
}

/* Its variable is some step if the guard holds, and else zero. */
struct gate {
    literal guard;
    uint32_t variable;
};

/* If one guard implies the other, the gates are in order. That turns a comparison of two long sums
 * of choices into one of each pair of choices. */
static void order_gates(struct problem *p, const struct sparse *step, struct gate low,
                        struct gate high) {
    SPARSE(gap);
    sparse_add_small(&gap, high.variable, 1);
    sparse_add_small(&gap, low.variable, -1);
    literal ordered = problem_claim(p, &gap);
    literal falls = literal_not(problem_claim(p, step));
    CLAUSE(p->clauses, falls, low.guard, ordered);
    CLAUSE(p->clauses, falls, literal_not(high.guard), ordered);
    g_array_append_val(p->hunches, ordered);
}

/* Choices that differ by the same step share its gates, so that they cancel without a look at their
 * cases. */
static uint32_t gate(struct problem *p, literal guard, const struct sparse *step) {
    GArray *gates = g_hash_table_lookup(p->gated, step);
    if (!gates) {
        gates = g_array_new(FALSE, FALSE, sizeof(struct gate));
        g_hash_table_insert(p->gated, sparse_clone(step), gates);
    }
    FOR_EACH(struct gate, known, gates)
        if (known->guard == guard)
            return known->variable;
    SPARSE(result);
    struct gate added = {guard, set_to_variable(p, &result)};
    define_choice(p, &result, guard, step, &(struct sparse){0});
    for (guint i = 0; i < MIN(gates->len, ORDERED_GATES) && !poly_is_constant(step); i++) {
        struct gate earlier = g_array_index(gates, struct gate, gates->len - 1 - i);
        order_gates(p, step, earlier, added);
        order_gates(p, step, added, earlier);
    }
    g_array_append_val(gates, added);
    return added.variable;
}

static void translate_choice(struct problem *p, term t, struct sparse *result) {
    literal guard = literal_of(p, term_arg(p->tt, t, 0));
    const struct sparse *then = poly_of(p, term_arg(p->tt, t, guard & 1 ? 2 : 1));
    const struct sparse *otherwise = poly_of(p, term_arg(p->tt, t, guard & 1 ? 1 : 2));
    guard &= ~1U;
    SPARSE(step);
    sparse_copy(&step, then);
    sparse_subtract(&step, otherwise);
    if (guard == LITERAL_TRUE || step.count == 0) {
        sparse_copy(result, then);
        return;
    }
    if (step.count > MAX(then->count, otherwise->count) ||
        (then->count + otherwise->count <= 2 && !poly_is_constant(&step) && step.count > 1)) {
        set_to_variable(p, result);
        define_choice(p, result, guard, then, otherwise);
        return;
    }
    mpz_t scale;
    mpz_init(scale);
    sparse_reduce(&step, NULL, scale);
    if (mpz_sgn(step.entries[step.count - 1].value) < 0) {
        sparse_negate(&step);
        mpz_neg(scale, scale);
    }
    sparse_copy(result, otherwise);
    sparse_add_at(result, gate(p, guard, &step), scale, NULL);
    mpz_clear(scale);
}

/* A factor that is nonlinear or long gets a name, so that all products stay of degree two. */
static void translate_product(struct problem *p, term t, struct sparse *result) {
    struct sparse *factors[2];
    for (unsigned k = 0; k < 2; k++) {
        factors[k] = g_hash_table_lookup(p->poly, term_key(term_arg(p->tt, t, k)));
        if (factors[k]->count <= MAX_FACTOR_SIZE && poly_degree(p->ring, factors[k]) < 2)
            continue;
        SPARSE(name);
        set_to_variable(p, &name);
        equal_if(p, LITERAL_TRUE, &name, factors[k]);
        sparse_swap(&name, factors[k]);
    }
    poly_multiply(p->ring, result, factors[0], factors[1]);
}

static void assert_span(struct problem *p, const struct sparse *value, struct span span) {
    if (!span.min)
        return;
    SPARSE(end);
    sparse_add_at(&end, MONOMIAL_ONE, term_integer(p->tt, span.min), NULL);
    CLAUSE(p->clauses, at_least(p, value, &end));
    end.count = 0;
    sparse_add_at(&end, MONOMIAL_ONE, term_integer(p->tt, span.max), NULL);
    CLAUSE(p->clauses, at_least(p, &end, value));
}

static void translate_integer(struct problem *p, term t, struct spans *spans) {
    struct terms *tt = p->tt;
    struct sparse *result = g_new0(struct sparse, 1);
    enum term_op op = term_op(tt, t);
    if (op == OP_CONST) {
        sparse_add_at(result, MONOMIAL_ONE, term_integer(tt, t), NULL);
    } else if (op == OP_SUM) {
        sparse_copy(result, poly_of(p, term_arg(tt, t, 0)));
        for (unsigned k = 1; k < term_arity(tt, t); k += 2)
            sparse_add(result, term_integer(tt, term_arg(tt, t, k)),
                       poly_of(p, term_arg(tt, t, k + 1)));
    } else if (op == OP_MUL) {
        translate_product(p, t, result);
    } else if (op == OP_ITE) {
        translate_choice(p, t, result);
    } else {
        relaxation_unknown(&p->relaxation, set_to_variable(p, result));
    }
    if (op == OP_MUL || op == OP_ITE)
        assert_span(p, result, span_of(spans, t));
    g_hash_table_insert(p->poly, term_key(t), result);
}

/* ---- Boolean terms ---- */

static literal define_all(struct problem *p, const literal *parts, size_t count) {
    literal all = clauses_variable(p->clauses);
    g_autofree literal *clause = g_new(literal, count + 1);
    for (size_t k = 0; k < count; k++) {
        CLAUSE(p->clauses, literal_not(all), parts[k]);
        clause[k] = literal_not(parts[k]);
    }
    clause[count] = all;
    clauses_add(p->clauses, clause, count + 1);
    return all;
}

static literal define_select(struct problem *p, literal guard, literal then, literal otherwise) {
    literal result = clauses_variable(p->clauses);
    for (literal sign = 0; sign < 2; sign++) {
        CLAUSE(p->clauses, literal_not(guard), then ^ sign, literal_not(result ^ sign));
        CLAUSE(p->clauses, guard, otherwise ^ sign, literal_not(result ^ sign));
    }
    return result;
}

static literal translate_equality(struct problem *p, term a, term b) {
    if (term_sort_of(p->tt, a) == SORT_BOOL)
        return define_select(p, literal_of(p, a), literal_of(p, b), literal_not(literal_of(p, b)));
    literal sides[] = {at_least(p, poly_of(p, b), poly_of(p, a)),
                       at_least(p, poly_of(p, a), poly_of(p, b))};
    struct equality equality = {define_all(p, sides, 2), sides[0], sides[1]};
    g_array_append_val(p->equalities, equality);
    return equality.equal;
}

static literal translate_boolean(struct problem *p, term t) {
    struct terms *tt = p->tt;
    g_autofree literal *parts = g_new0(literal, term_arity(tt, t) + 3);
    for (unsigned k = 0; k < term_arity(tt, t); k++)
        parts[k] = literal_of(p, term_arg(tt, t, k));
    switch (term_op(tt, t)) {
    case OP_CONST:
        return t == TERM_TRUE ? LITERAL_TRUE : LITERAL_FALSE;
    case OP_NOT:
        return literal_not(parts[0]);
    case OP_AND:
        return define_all(p, parts, term_arity(tt, t));
    case OP_ITE:
        return define_select(p, parts[0], parts[1], parts[2]);
    case OP_EQ:
        return translate_equality(p, term_arg(tt, t, 0), term_arg(tt, t, 1));
    case OP_LT:
        return literal_not(
            at_least(p, poly_of(p, term_arg(tt, t, 0)), poly_of(p, term_arg(tt, t, 1))));
    default:
        return clauses_variable(p->clauses);
    }
}

struct problem *problem_new(struct terms *tt, const GArray *conjuncts, struct spans *spans) {
    struct problem *p = g_new(struct problem, 1);
    *p = (struct problem){
        .tt = tt,
        .ring = ring_new(),
        .clauses = clauses_new(&p->work),
        .atoms = g_ptr_array_new_with_free_func(free_atom),
        .ladders = g_ptr_array_new_with_free_func(free_ladder),
        .equalities = g_array_new(FALSE, FALSE, sizeof(struct equality)),
        .literal = g_hash_table_new(NULL, NULL),
        .poly = g_hash_table_new_full(NULL, NULL, NULL, sparse_free),
        .gated = g_hash_table_new_full(sparse_hash, sparse_equal, sparse_free,
                                       (GDestroyNotify)g_array_unref),
        .hunches = g_array_new(FALSE, FALSE, sizeof(literal)),
        .variables = list_new(),
    };
    CLAUSE(p->clauses, LITERAL_TRUE);
    relaxation_init(&p->relaxation, p->ring, &p->work);
    g_autoptr(GArray) cone = list_cone(tt, conjuncts);
    for (guint i = 0; i < cone->len; i++) {
        term t = list_at(cone, i);
        if (term_sort_of(tt, t) == SORT_INT)
            translate_integer(p, t, spans);
        else if (term_sort_of(tt, t) == SORT_BOOL)
            table_put(p->literal, t, translate_boolean(p, t));
        if (term_op(tt, t) == OP_VAR)
            list_add(p->variables, t);
    }
    /* The first decisions are then the first conditions of the program. */
    for (guint i = cone->len; i-- > 0;)
        clauses_make_decidable(p->clauses, literal_of(p, list_at(cone, i)));
    for (guint i = 0; i < conjuncts->len; i++)
        CLAUSE(p->clauses, literal_of(p, list_at(conjuncts, i)));
    return p;
}

void problem_free(struct problem *p) {
    relaxation_clear(&p->relaxation);
    ring_free(p->ring);
    clauses_free(p->clauses);
    g_ptr_array_unref(p->atoms);
    g_ptr_array_unref(p->ladders);
    g_array_unref(p->equalities);
    g_hash_table_unref(p->literal);
    g_hash_table_unref(p->poly);
    g_hash_table_unref(p->gated);
    g_array_unref(p->hunches);
    g_array_unref(p->variables);
    g_free(p);
}

void problem_read_model(struct problem *p, struct model *model) {
    mpz_t value;
    mpz_init(value);
    for (guint i = 0; i < p->variables->len; i++) {
        term t = list_at(p->variables, i);
        if (term_sort_of(p->tt, t) == SORT_INT)
            relaxation_floor(&p->relaxation,
                             relaxation_unknown(&p->relaxation, poly_of(p, t)->entries[0].index),
                             value);
        else
            mpz_set_ui(value, clauses_value(p->clauses, literal_of(p, t)) > 0);
        model_set_integer(model, t, value);
    }
    mpz_clear(value);
}
