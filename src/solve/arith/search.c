#include "solve/arith/search.h"

#include "solve/arith/products.h"

enum {
    STEPS_PER_WORK = 100,
    STEPS_BETWEEN_LOOKS = 200000, /* at the clock */
    RESTART_CONFLICTS = 64,
    FIRST_GUESSES = 24, /* splits and pins in the first turn */
    MAX_SPLIT_BITS = 300,
};

struct search {
    struct problem *problem;
    struct relaxation *relaxation;
    struct simplex *simplex;
    struct clauses *clauses;
    GArray *marks; /* for each literal of the trail that the simplex has, its mark before */

    uint64_t next_restart;
    unsigned restarts;
    unsigned turns;
    unsigned tried_hunches;
    unsigned guesses; /* that are left in this turn */
    unsigned stage;   /* of multiplying claims, to be tried next */
    uint32_t tried_level;
    uint64_t last_pin; /* the number of conflicts at the time */
    bool hunts;
    bool is_stuck;
    mpz_t x, y;
};

enum step {
    STEP_ON,
    STEP_MODEL,
    STEP_STUCK,
};

struct search *search_new(struct problem *problem, bool hunts) {
    struct search *s = g_new(struct search, 1);
    *s = (struct search){
        .problem = problem,
        .relaxation = &problem->relaxation,
        .simplex = problem->relaxation.simplex,
        .clauses = problem->clauses,
        .marks = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .hunts = hunts,
        .next_restart = RESTART_CONFLICTS,

    };
    mpz_inits(s->x, s->y, NULL);
    return s;
}

void search_free(struct search *s) {
    problem_free(s->problem);
    g_array_unref(s->marks);

    mpz_clears(s->x, s->y, NULL);
    g_free(s);
}

static void add_implication(struct search *s, const GArray *premises, literal conclusion,
                            bool is_costly) {
    g_autofree literal *clause = g_new(literal, premises->len + 1);
    for (guint i = 0; i < premises->len; i++)
        clause[i] = literal_not(g_array_index(premises, literal, i));
    clause[premises->len] = conclusion;
    (is_costly ? clauses_add : clauses_add_forgettable)(s->clauses, clause, premises->len + 1);
}

static enum feasibility follow_trail(struct search *s) {
    uint32_t unchanged = clauses_unchanged(s->clauses);
    if (unchanged < s->marks->len) {
        simplex_undo(s->simplex, g_array_index(s->marks, uint32_t, unchanged));
        g_array_set_size(s->marks, unchanged);
    }
    const struct stack *trail = &s->clauses->trail;
    while (s->marks->len < trail->count) {
        literal l = trail->items[s->marks->len];
        uint32_t mark = simplex_mark(s->simplex);
        const struct atom *atom = problem_atom(s->problem, l);
        if (atom) {
            mpz_add_ui(s->x, atom->value, l & 1);
            if (!simplex_bound(s->simplex, atom->variable, l & 1 ? SIDE_LOWER : SIDE_UPPER, s->x,
                               l))
                return INFEASIBLE;
        }
        g_array_append_val(s->marks, mark);
    }
    return simplex_check(s->simplex);
}

/* The phase that the current solution meets costs no pivot. */
static literal easier_phase(struct search *s, literal l) {
    const struct atom *atom = problem_atom(s->problem, l);
    if (!atom)
        return l;
    return atom->holds + (simplex_compare(s->simplex, atom->variable, atom->value) > 0);
}

/* A new atom may already be implied, and then propagation comes first. */
static void branch(struct search *s, literal l) {
    if (clauses_value(s->clauses, l) == 0 && s->clauses->trail.count == s->marks->len)
        clauses_decide(s->clauses, l);
}

/* One that the solution breaks, or with `all` any: products need to know which side is larger. */
static bool split_disequality(struct search *s, bool all) {
    const GArray *equalities = s->problem->equalities;
    s->problem->work -= equalities->len;
    for (guint i = 0; i < equalities->len; i++) {
        struct equality e = g_array_index(equalities, struct equality, i);
        if (clauses_value(s->clauses, e.equal) >= 0 || clauses_value(s->clauses, e.at_most) != 0 ||
            clauses_value(s->clauses, e.at_least) != 0)
            continue;
        bool is_below = easier_phase(s, e.at_least) != e.at_least;
        if (all || (!is_below && easier_phase(s, e.at_most) == e.at_most)) {
            branch(s, literal_not(is_below ? e.at_least : e.at_most));
            return true;
        }
    }
    return false;
}

/* ---- Fractions ---- */

/* The variable less the whole parts of its row's coefficients. Splitting on that, and not on the
 * variable, settles at once that two quotients of close numbers are close. */
static bool fractional_part(struct search *s, uint32_t variable, struct sparse *form) {
    mpz_srcptr denominator;
    simplex_value(s->simplex, variable, &denominator);
    const struct sparse *row = simplex_row(s->simplex, variable);
    sparse_copy(form, relaxation_form(s->relaxation, variable));
    relaxation_floor(s->relaxation, variable, s->x);
    for (uint32_t i = 0; i < row->count; i++) {
        mpz_fdiv_q_2exp(s->y, denominator, 1);
        mpz_sub(s->y, s->y, row->entries[i].value);
        mpz_fdiv_q(s->y, s->y, denominator);
        if (mpz_sizeinbase(s->y, 2) > MAX_SPLIT_BITS)
            return false;
        sparse_add(form, s->y, relaxation_form(s->relaxation, row->entries[i].index));
        mpz_srcptr one;
        mpz_addmul(s->x, s->y, simplex_value(s->simplex, row->entries[i].index, &one));
    }
    sparse_negate(form);
    sparse_add_at(form, MONOMIAL_ONE, s->x, NULL);
    return true;
}

static bool split_fraction(struct search *s) {
    uint32_t best = UINT32_MAX;
    uint32_t size = simplex_size(s->simplex);
    s->problem->work -= 4 * (int64_t)size;
    for (uint32_t i = 0; i < size; i++) {
        uint32_t variable = (i + s->guesses * 7) % size;
        if (relaxation_form(s->relaxation, variable)->count > 1 ||
            relaxation_floor(s->relaxation, variable, s->x))
            continue;
        if (best == UINT32_MAX ||
            simplex_row(s->simplex, variable)->count < simplex_row(s->simplex, best)->count)
            best = variable;
    }
    if (best == UINT32_MAX)
        return false;
    SPARSE(form);
    literal l;
    if (s->guesses % 4 != 1 && fractional_part(s, best, &form)) {
        l = problem_claim(s->problem, &form);
    } else {
        relaxation_floor(s->relaxation, best, s->x);
        l = problem_at_most(s->problem, best, s->x);
    }
    branch(s, l ^ (s->guesses / 2 % 2));
    return true;
}

/* ---- Products ---- */

static bool is_broken(struct search *s, uint32_t monomial) {
    const struct monomial *m = ring_monomial(s->problem->ring, monomial);
    if (m->degree < 2 || !relaxation_has(s->relaxation, monomial))
        return false;
    mpz_set_ui(s->y, 1);
    for (unsigned k = 0; k < m->degree; k++) {
        if (!relaxation_floor(s->relaxation, relaxation_unknown(s->relaxation, m->factors[k]),
                              s->x))
            return true;
        mpz_mul(s->y, s->y, s->x);
    }
    return simplex_compare(s->simplex, relaxation_unknown(s->relaxation, monomial), s->y) != 0;
}

/* The first monomial from `first` on that is not the product of its factors, or MONOMIAL_ONE. */
static uint32_t next_broken(struct search *s, uint32_t first) {
    for (uint32_t monomial = first; monomial < s->relaxation->of_monomial->len; monomial++)
        if (is_broken(s, monomial))
            return monomial;
    return MONOMIAL_ONE;
}

static bool is_fixed(const struct search *s, uint32_t variable) {
    mpz_srcptr lower = simplex_bound_of(s->simplex, variable, SIDE_LOWER, NULL);
    mpz_srcptr upper = simplex_bound_of(s->simplex, variable, SIDE_UPPER, NULL);
    return lower && upper && mpz_cmp(lower, upper) == 0;
}

/* A monomial with a fixed factor is a multiple of the rest. False if that holds already. */
static bool linearise(struct search *s, uint32_t monomial, unsigned position) {
    struct ring *ring = s->problem->ring;
    uint32_t factor =
        relaxation_unknown(s->relaxation, ring_monomial(ring, monomial)->factors[position]);
    if (!is_fixed(s, factor))
        return false;
    literal lower;
    literal upper;
    SPARSE(form);
    simplex_bound_of(s->simplex, factor, SIDE_UPPER, &upper);
    sparse_add_at(&form, ring_cofactor(ring, monomial, position),
                  simplex_bound_of(s->simplex, factor, SIDE_LOWER, &lower), NULL);
    sparse_add_small(&form, monomial, -1);
    bool is_news = false;
    for (int half = 0; half < 2; half++, sparse_negate(&form)) {
        literal l = problem_claim(s->problem, &form);
        if (clauses_value(s->clauses, l) > 0)
            continue;
        CLAUSE(s->clauses, literal_not(lower), literal_not(upper), l);
        is_news = true;
    }
    return is_news;
}

static bool linearise_any(struct search *s) {
    for (uint32_t m = next_broken(s, 1); m; m = next_broken(s, m + 1))
        for (unsigned k = 0; k < ring_monomial(s->problem->ring, m)->degree; k++)
            if (linearise(s, m, k))
                return true;
    return false;
}

/* Products of claims say little about a factor whose sign is open. */
static bool split_sign(struct search *s) {
    mpz_t minus_one;
    mp_limb_t one = 1;
    mpz_roinit_n(minus_one, &one, -1);
    for (uint32_t m = next_broken(s, 1); m; m = next_broken(s, m + 1)) {
        const struct monomial *monomial = ring_monomial(s->problem->ring, m);
        for (unsigned k = 0; k < monomial->degree; k++) {
            uint32_t factor = relaxation_unknown(s->relaxation, monomial->factors[k]);
            mpz_srcptr lower = simplex_bound_of(s->simplex, factor, SIDE_LOWER, NULL);
            mpz_srcptr upper = simplex_bound_of(s->simplex, factor, SIDE_UPPER, NULL);
            if ((lower && mpz_sgn(lower) >= 0) || (upper && mpz_sgn(upper) <= 0))
                continue;
            branch(s, easier_phase(s, problem_at_most(s->problem, factor, minus_one)));
            return true;
        }
    }
    return false;
}

/* Whether it learnt anything. Lemmas outlast the assignment, so no other has to prove them again.
 */
static bool multiply_claims(struct search *s, unsigned stage) {
    bool refuted;
    g_autoptr(GPtrArray) lemmas =
        products_refute(s->relaxation, stage, &s->problem->work, &refuted);
    bool is_news = refuted;
    for (guint i = 0; i < lemmas->len; i++) {
        const struct lemma *lemma = lemmas->pdata[i];
        literal conclusion = problem_claim(s->problem, &lemma->claim);
        if (clauses_value(s->clauses, conclusion) > 0)
            continue;
        add_implication(s, lemma->reasons, conclusion, true);
        is_news = true;
    }
    if (refuted)
        s->stage = 0;
    return is_news;
}

/* Goes on from the stage that last fell short. */
static bool multiply_further(struct search *s) {
    while (s->stage < (s->hunts ? PLAIN_STAGES : STAGE_COUNT)) {
        if (s->stage == PLAIN_STAGES && split_sign(s)) {
            s->stage = 0;
            return true;
        }
        unsigned stage = s->stage++;
        s->tried_level = s->clauses->levels.count;
        bool is_news = multiply_claims(s, stage);
        if (s->problem->work <= 0)
            s->stage = MIN(s->stage, stage);
        if (is_news || s->problem->work <= 0)
            return true;
    }
    return false;
}

/* Once pins have failed, they creep along a factor's range. Halving it, by magnitude while that
 * is open, lets the products of its bounds close in on a solution. */
static bool halve(struct search *s, uint32_t factor) {
    mpz_srcptr lower = simplex_bound_of(s->simplex, factor, SIDE_LOWER, NULL);
    mpz_srcptr upper = simplex_bound_of(s->simplex, factor, SIDE_UPPER, NULL);
    if (!lower || !upper || s->last_pin == s->clauses->conflicts)
        return false;
    s->last_pin = s->clauses->conflicts;
    size_t least = mpz_sizeinbase(lower, 2);
    size_t most = mpz_sizeinbase(upper, 2);
    if (mpz_sgn(lower) >= 0 && most > least + 2) {
        mpz_ui_pow_ui(s->y, 2, (least + most) / 2);
    } else {
        mpz_add(s->y, lower, upper);
        mpz_fdiv_q_2exp(s->y, s->y, 1);
    }
    branch(s, problem_at_most(s->problem, factor, s->y) ^ (s->guesses % 3 == 0));
    s->stage = 0;
    return true;
}

/* Holds one factor of a broken monomial at its value, which makes the monomial linear. */
static void pin_factor(struct search *s, uint32_t broken) {
    const struct monomial *monomial = ring_monomial(s->problem->ring, broken);
    for (unsigned k = 0; k < monomial->degree; k++) {
        uint32_t factor = relaxation_unknown(
            s->relaxation, monomial->factors[(k + s->restarts / 2) % monomial->degree]);
        if (is_fixed(s, factor))
            continue;
        if (halve(s, factor))
            return;
        relaxation_floor(s->relaxation, factor, s->y);
        literal l = problem_at_most(s->problem, factor, s->y);
        if (clauses_value(s->clauses, l) > 0) {
            mpz_sub_ui(s->y, s->y, 1);
            l = literal_not(problem_at_most(s->problem, factor, s->y));
        }
        branch(s, l);
        return;
    }
}

/* Every clause holds, and the relaxation has a solution. */
static enum step finish(struct search *s) {
    if (split_disequality(s, false))
        return STEP_ON;
    uint32_t broken = next_broken(s, 1);
    if (broken && !s->hunts && split_disequality(s, true))
        return STEP_ON;
    if (broken && (multiply_further(s) || linearise_any(s)))
        return STEP_ON;
    if (s->guesses == 0)
        return STEP_STUCK;
    s->guesses--;
    if (broken && s->guesses % 4 == 0 && multiply_claims(s, 0))
        return STEP_ON;
    if (!broken)
        return split_fraction(s) ? STEP_ON : STEP_MODEL;
    if (!s->hunts)
        return s->guesses % FIRST_GUESSES > 0 && split_fraction(s) ? STEP_ON : STEP_STUCK;
    if (!split_fraction(s))
        pin_factor(s, broken);
    return STEP_ON;
}

static void restart(struct search *s) {
    unsigned count = ++s->restarts;
    s->next_restart = s->clauses->conflicts + RESTART_CONFLICTS * (uint64_t)(count & -count);
    clauses_restart(s->clauses);
}

/* Denies the next hunch. If that leads to a conflict, what is learnt stays. */
static void test_hunch(struct search *s) {
    if (s->clauses->levels.count > 0) {
        clauses_restart(s->clauses);
        s->tried_hunches++;
        return;
    }
    literal hunch = g_array_index(s->problem->hunches, literal, s->tried_hunches);
    if (clauses_value(s->clauses, hunch) == 0)
        clauses_decide(s->clauses, literal_not(hunch));
    else
        s->tried_hunches++;
}

static enum step advance(struct search *s) {
    enum feasibility feasibility = follow_trail(s);
    if (feasibility == INFEASIBLE) {
        add_implication(s, simplex_conflict(s->simplex), LITERAL_FALSE, false);
        if (s->clauses->levels.count < s->tried_level)
            s->stage = 0;
    }
    if (feasibility != FEASIBLE)
        return STEP_ON;

    if (s->tried_hunches < s->problem->hunches->len) {
        test_hunch(s);
        return STEP_ON;
    }
    literal decision = clauses_next_decision(s->clauses);
    if (decision == NO_DECISION)
        return finish(s);
    if (s->clauses->conflicts >= s->next_restart)
        restart(s);
    else
        clauses_decide(s->clauses, easier_phase(s, decision));
    return STEP_ON;
}

enum answer search_run(struct search *s, const struct solver *solver, uint64_t *work,
                       struct model *model) {
    s->problem->work = (int64_t)MIN(*work, INT64_MAX / STEPS_PER_WORK) * STEPS_PER_WORK;
    s->guesses = FIRST_GUESSES << MIN(s->turns, 10);
    if (s->is_stuck) {
        restart(s);
        s->stage = 0;
    }
    enum step step = STEP_ON;
    bool open = true;
    int64_t next_look = s->problem->work - STEPS_BETWEEN_LOOKS;
    while (step == STEP_ON && (open = clauses_propagate(s->clauses)) && s->problem->work > 0) {
        s->problem->work -= 10;
        if (s->problem->work < next_look && solver_is_late(solver))
            break;
        if (s->problem->work < next_look)
            next_look = s->problem->work - STEPS_BETWEEN_LOOKS;
        step = advance(s);
    }
    s->turns++;
    s->is_stuck = step == STEP_STUCK;
    *work = (uint64_t)MAX(s->problem->work, 0) / STEPS_PER_WORK;
    if (step == STEP_MODEL)
        problem_read_model(s->problem, model);
    if (!open)
        return ANSWER_UNSAT;
    return step == STEP_MODEL ? ANSWER_SAT : ANSWER_UNKNOWN;
}
