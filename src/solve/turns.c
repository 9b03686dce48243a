#include "solve/turns.h"

#include "solve/child.h"
#include "solve/engines.h"

static const struct engine *const engines[] = {
    &arithmetic_engine,  &split_engine,      &diagram_engine,   &sweep_engine,
    &z3_integers_engine, &z3_cells_engine,   &iteration_engine, &equality_engine,
    &inverse_engine,     &exhaustion_engine, &tail_engine,
};

enum {
    ENGINE_COUNT = G_N_ELEMENTS(engines),
    FIRST_LENGTH = 2000,
    RACING_LENGTH = 32000,
    INTERLUDE_SHARE = 20,
};

struct runner {
    const struct engine *engine;
    unsigned share;
    void *state;
    bool is_racing; /* it belongs to the child */
};

struct field {
    struct turns *turns;
    GArray *conjuncts;
    uint64_t length; /* of a turn with a full share */
    struct query query;
    struct runner runners[ENGINE_COUNT];
    struct child *racer;
    bool has_raced;
};

static int by_falling_share(const void *a, const void *b) {
    const struct runner *left = a;
    const struct runner *right = b;
    if (left->share != right->share)
        return left->share > right->share ? -1 : 1;
    return strcmp(left->engine->name, right->engine->name);
}

static bool may_go_on(const struct turns *turns) {
    return turns->work > 0 && !solver_is_late(turns->solver);
}

static uint64_t turn_length(const struct field *f, unsigned share) {
    return MIN(f->length / 100 * share, f->turns->work);
}

static enum answer take_turn(struct field *f, struct runner *runner, struct model *model) {
    uint64_t work = turn_length(f, runner->share);
    if (work < MAX(runner->engine->first_turn, 1))
        return ANSWER_UNKNOWN;
    if (!runner->state)
        runner->state = runner->engine->start(&f->query);
    f->turns->work -= work;
    enum answer answer = runner->engine->run(runner->state, work, model);
    solver_spend(f->turns->solver, f->turns->depth == 0 ? work : 0);
    if (answer == ANSWER_SAT && !formula_holds(model, f->query.conjuncts))
        return ANSWER_UNKNOWN;
    if (answer != ANSWER_UNKNOWN)
        solver_count(f->turns->solver, runner->engine->name, 1);
    return answer;
}

static enum answer run_round(struct field *f, bool in_child, struct model *model) {
    enum answer answer = ANSWER_UNKNOWN;
    for (size_t i = 0; i < ENGINE_COUNT && answer == ANSWER_UNKNOWN && may_go_on(f->turns); i++)
        if (in_child == (f->runners[i].is_racing && (in_child || f->racer)))
            answer = take_turn(f, &f->runners[i], model);
    return answer;
}

static void lengthen(struct field *f) {
    if (f->turns->work > 0 && f->length < solver_work(EFFORT_FULL))
        f->length *= 2;
}

static enum answer race(void *field, struct model *model) {
    struct field *f = field;
    enum answer answer = ANSWER_UNKNOWN;
    for (; answer == ANSWER_UNKNOWN && may_go_on(f->turns); lengthen(f))
        answer = run_round(f, true, model);
    return answer;
}

static void consider_racing(struct field *f, struct model *model) {
    const struct solver_options *options = solver_options_of(f->turns->solver);
    if (f->has_raced || f->query.depth > 0 || f->length < RACING_LENGTH ||
        f->turns->work < solver_work(EFFORT_FAIR) || !options->core_is_idle ||
        !options->core_is_idle(options->context))
        return;
    f->has_raced = true;
    for (size_t i = 1; i < ENGINE_COUNT; i += 2)
        f->runners[i].is_racing = true;
    struct child_task task = {race, f, f->query.tt, f->query.conjuncts, 0, options->deadline};
    f->racer = child_start(&task, model);
    solver_watch(f->turns->solver, f->racer);
}

static enum answer collect_racer(struct field *f, struct model *model) {
    solver_watch(f->turns->solver, NULL);
    enum answer answer = child_finish(g_steal_pointer(&f->racer), model);
    if (answer == ANSWER_SAT && !formula_holds(model, f->query.conjuncts))
        return ANSWER_UNKNOWN;
    solver_count(f->turns->solver, "races won by the second core", answer != ANSWER_UNKNOWN);
    return answer;
}

static enum answer run_rounds(struct field *f, struct model *model) {
    struct turns *turns = f->turns;
    for (;; lengthen(f)) {
        enum answer answer = ANSWER_UNKNOWN;
        bool go_on = may_go_on(turns);
        if (f->racer && child_has_ended(f->racer)) {
            answer = collect_racer(f, model);
            go_on = may_go_on(turns);
        }
        if (answer != ANSWER_UNKNOWN || !go_on)
            return answer;
        consider_racing(f, model);
        answer = run_round(f, false, model);
        if (answer != ANSWER_UNKNOWN)
            return answer;
        uint64_t work = turn_length(f, INTERLUDE_SHARE);
        turns->work -= work;
        if (turns->interlude(turns->context, work))
            return ANSWER_SAT;
    }
}

static struct field *field_new(const struct turns *turns, const GArray *conjuncts) {
    struct terms *tt = solver_terms(turns->solver);
    struct field *f = g_new0(struct field, 1);
    f->conjuncts = list_of(list_items(conjuncts), conjuncts->len);
    f->length = FIRST_LENGTH;
    f->query =
        (struct query){turns->solver, tt, f->conjuncts, census_take(tt, conjuncts), turns->depth};
    for (size_t i = 0; i < ENGINE_COUNT; i++)
        f->runners[i] = (struct runner){engines[i], .share = engines[i]->share(&f->query)};
    qsort(f->runners, ENGINE_COUNT, sizeof *f->runners, by_falling_share);
    return f;
}

void field_free(struct field *f) {
    for (size_t i = 0; i < ENGINE_COUNT; i++)
        if (f->runners[i].state)
            f->runners[i].engine->stop(f->runners[i].state);
    g_array_unref(f->conjuncts);
    g_free(f);
}

static bool is_for(const struct field *f, const GArray *conjuncts) {
    return f && f->conjuncts->len == conjuncts->len &&
           memcmp(f->conjuncts->data, conjuncts->data, conjuncts->len * sizeof(term)) == 0;
}

enum answer turns_run(struct turns *turns, const GArray *conjuncts, struct model *model) {
    struct field *f = is_for(*turns->paused, conjuncts) ? g_steal_pointer(turns->paused)
                                                        : field_new(turns, conjuncts);
    f->turns = turns;
    f->has_raced = false;
    turns->nonlinear = f->query.census.nonlinear > 0;
    enum answer answer = run_rounds(f, model);
    if (f->racer) {
        solver_watch(turns->solver, NULL);
        child_cancel(g_steal_pointer(&f->racer));
    }
    if (answer != ANSWER_UNKNOWN) {
        field_free(f);
    } else {
        g_clear_pointer(turns->paused, field_free);
        *turns->paused = f;
    }
    return answer;
}
