#include "solve/ladder.h"

#include "solve/fields.h"
#include "solve/identities.h"
#include "solve/narrow.h"
#include "solve/purify.h"
#include "solve/sample.h"
#include "solve/session.h"
#include "solve/turns.h"

enum {
    SAMPLING_SLICE = 10000, /* work between looks at the clock */
    REPAIR_WORK = 100,
    PREPARING_WORK = 2,      /* for each term */
    LUCKY_HASH_WORK = 50000, /* for a few bits of a hash to come out right by chance */
    MAX_PINS = 12,           /* layers of hashes */
    MAX_INVENTIONS = 3,      /* models that could not be repaired */
    TERMS_PER_BITWISE = 16,  /* with fewer, integers suit a query ill */
};

struct climb {
    struct turns turns;
    struct terms *tt;
    const GArray *conjuncts;
    struct model *model;
    struct sampler *sampler;
    bool sampled; /* the model is one of the original conjuncts */
};

static bool sample(void *climb, uint64_t work) {
    struct climb *c = climb;
    for (; work > 0 && !c->sampled && !solver_is_late(c->turns.solver);
         work -= MIN(work, SAMPLING_SLICE))
        c->sampled = sampler_run(c->sampler, c->model, MIN(work, SAMPLING_SLICE));
    solver_count(c->turns.solver, "samples", c->sampled);
    return c->sampled;
}

/* Hundreds of cases cost far more than a passing question about a path may. */
static bool is_worth_cases(const struct climb *c) {
    return c->turns.depth == 0 &&
           (solver_wants_models(c->turns.solver) || c->turns.work > solver_work(EFFORT_BRIEF));
}

static enum answer decide_once(struct climb *c, struct purification *purification,
                               const GArray *pins) {
    const GArray *pure = purification_conjuncts(purification);
    g_autoptr(GArray) all = list_of(list_items(pure), pure->len);
    g_array_append_vals(all, pins->data, pins->len);
    g_autoptr(GArray) cone = list_cone(c->tt, all);
    uint64_t cost = (uint64_t)cone->len * PREPARING_WORK;
    if (cost > c->turns.work || solver_is_late(c->turns.solver))
        return ANSWER_UNKNOWN;
    c->turns.work -= cost;
    struct propagation unpacked = fields_unpack(c->tt, all);
    struct propagation simple = propagate(c->tt, unpacked.conjuncts);
    enum answer answer = simple.refuted ? ANSWER_UNSAT : ANSWER_SAT;
    if (simple.refuted) {
        solver_count(c->turns.solver, "propagation", 1);
    } else if (is_worth_cases(c) && narrow_refutes(c->turns.solver, simple.conjuncts)) {
        solver_count(c->turns.solver, "narrow shifts", 1);
        answer = ANSWER_UNSAT;
    } else if (simple.conjuncts->len > 0) {
        identities_eliminate(c->tt, &simple);
        answer = turns_run(&c->turns, simple.conjuncts, c->model);
    }
    if (answer == ANSWER_SAT && !c->sampled) {
        propagation_extend(&simple, c->tt, c->model);
        propagation_extend(&unpacked, c->tt, c->model);
        purification_extend(purification, c->model);
    }
    propagation_clear(&simple);
    propagation_clear(&unpacked);
    return answer;
}

static enum answer decide_pure(struct climb *c, struct purification *purification,
                               const GArray *pins) {
    for (;;) {
        enum answer answer = decide_once(c, purification, pins);
        if (answer != ANSWER_SAT || formula_holds(c->model, c->conjuncts) ||
            !purification_refine(purification, c->model))
            return answer;
        if (sample(c, REPAIR_WORK))
            return answer;
    }
}

/* Given a model of the pure conjuncts, pins the inputs of its invented hashes and solves again. */
static bool repair_hashes(struct climb *c, struct purification *purification) {
    g_autoptr(GArray) pins = list_new();
    for (int layer = 0; layer < MAX_PINS; layer++) {
        if (formula_holds(c->model, c->conjuncts))
            return true;
        solver_count(c->turns.solver, "hash repairs", 1);
        bool pinned = purification_pin(purification, c->model, pins);
        if (sample(c, REPAIR_WORK))
            return true;
        if (!pinned || decide_pure(c, purification, pins) != ANSWER_SAT)
            return false;
    }
    return formula_holds(c->model, c->conjuncts);
}

/* Z3 closes functions under congruence as it searches, where each pair added here starts anew. */
static enum answer decide_with_functions(struct climb *c) {
    struct census census = census_take(c->tt, c->conjuncts);
    if (census.nonlinear > 0 || census.bitwise > census.terms / TERMS_PER_BITWISE)
        return ANSWER_UNKNOWN;
    enum answer answer = session_decide(c->turns.solver, c->conjuncts, EFFORT_FAIR, c->model);
    solver_count(c->turns.solver, "z3 functions", answer != ANSWER_UNKNOWN);
    solver_spend(c->turns.solver,
                 solver_work(answer == ANSWER_UNKNOWN ? EFFORT_FAIR : EFFORT_BRIEF));
    return answer;
}

enum answer ladder_climb(struct solver *solver, const GArray *conjuncts, uint64_t work,
                         unsigned depth, struct attempt *attempt, struct model *model) {
    struct terms *tt = solver_terms(solver);
    struct climb c = {
        .turns = {solver, depth, work, &attempt->paused, sample, &c, false},
        .tt = tt,
        .conjuncts = conjuncts,
        .model = model,
        .sampler = sampler_new(tt, conjuncts, attempt->budget + 1),
    };
    struct purification *purification = purify(tt, conjuncts);
    g_autoptr(GArray) no_pins = list_new();
    enum answer answer = ANSWER_UNKNOWN;
    int inventions = 0;
    bool abandoned = false;
    if (purification_is_lazy(purification) && depth == 0 &&
        attempt->budget < solver_work(EFFORT_FAIR) && work >= solver_work(EFFORT_FAIR))
        answer = decide_with_functions(&c);
    for (; answer == ANSWER_UNKNOWN && inventions < MAX_INVENTIONS; inventions++) {
        answer = decide_pure(&c, purification, no_pins);
        if (answer != ANSWER_SAT || formula_holds(model, conjuncts))
            break;
        answer = ANSWER_UNKNOWN;
        abandoned = !solver_wants_models(solver) && purification_has_hashes(purification);
        if (abandoned)
            break;
        if (repair_hashes(&c, purification)) {
            answer = ANSWER_SAT;
            break;
        }
    }
    if (inventions == MAX_INVENTIONS && sample(&c, MIN(work / 200, LUCKY_HASH_WORK)))
        answer = ANSWER_SAT;
    attempt->obstacle = c.turns.nonlinear ? OBSTACLE_NONLINEAR : OBSTACLE_TOO_HARD;
    if (inventions > 0 && purification_has_hashes(purification))
        attempt->obstacle = OBSTACLE_NEEDS_PREIMAGE;
    if (answer == ANSWER_UNKNOWN && !abandoned && !solver_is_late(solver))
        attempt->budget = work;
    purification_free(purification);
    sampler_free(c.sampler);
    return answer;
}
