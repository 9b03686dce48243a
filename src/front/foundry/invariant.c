#include "front/foundry/invariant.h"

#include "front/foundry/retelling.h"
#include "front/foundry/targets.h"

bool is_echidna(const struct abi_entry *function) {
    return g_str_has_prefix(function->name, "echidna_");
}

bool is_invariant_test(const struct abi_entry *function) {
    return function->kind == ABI_FUNCTION && function->inputs->count == 0 &&
           (is_echidna(function) || g_str_has_prefix(function->name, "invariant") ||
            g_str_has_prefix(function->name, "statefulFuzz"));
}

static bool has_returned(const struct state *state) {
    return state->request.stop == STOP_FINISHED && state->frame->outcome == OUTCOME_RETURNED;
}

static bool ran_out_of_gas(const struct state *state) {
    return state->request.stop == STOP_FINISHED && state->frame->outcome == OUTCOME_OUT_OF_GAS;
}

static void begin_probe(void *context, struct state *state, uint64_t gas) {
    const struct test *test = context;
    suite_begin_call(test->suite, state, test->function, gas);
    arbitrary_tuple(state, &(struct lengths){0}, "argument ", test->function->inputs,
                    &state->frame->message.input);
}

static term after_probe(void *context, struct state *state) {
    const struct test *test = context;
    struct terms *tt = state->evm->tt;
    if (g_str_has_prefix(test->function->name, "echidna_revert_"))
        return term_bool(has_returned(state));
    if (!has_returned(state))
        return term_bool(!ran_out_of_gas(state));
    if (is_echidna(test->function) && test->function->outputs->count > 0)
        return word_eq(tt, data_load(tt, state->frame->output, word_small(0)), word_small(0));
    return test_ending(test, state).fails;
}

/* As in Forge, an assertion that fails in a target fails the invariant. */
static term after_call(void *context, struct state *state) {
    const struct test *test = context;
    if (has_returned(state) || ran_out_of_gas(state))
        return TERM_FALSE;
    if (state->request.stop == STOP_FAILED || test->settings.fails_on_revert)
        return TERM_TRUE;
    return panic_condition(&test->settings, state);
}

/* The scene's context. */
struct starter {
    const struct suite *suite;
    int64_t deadline;
};

static struct state *start_under(void *context, struct model *model) {
    struct starter *starter = context;
    struct rig rig;
    rig_init(&rig, starter->suite, model);
    struct state *state = replay_set_up(&rig, starter->deadline);
    if (state != NULL)
        state->evm = ((struct state *)starter->suite->ready->pdata[0])->evm;
    rig_clear(&rig);
    return state;
}

/* Values for which set-up completes, or NULL. */
static struct model *some_values(const struct suite *suite, struct worker *worker) {
    struct solver_options options = worker_solver_options(worker);
    struct solver *solver = solver_new(suite->workspace->tt, &options);
    struct model *model = NULL;
    check_path(solver, ((struct state *)suite->ready->pdata[0])->path, TERM_TRUE, EFFORT_FULL,
               &model);
    solver_free(solver);
    return model;
}

/* What keeps an invariant from being checked at all, or NULL. */
static const char *obstacle_to(const struct test *test) {
    const struct abi_type *inputs = test->function->inputs;
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->components[i]->dynamic)
            return "an invariant with a parameter of dynamic size";
    if (test->suite->gaps->len > 0)
        return "an invariant after a set-up that could not be followed";
    return test->suite->ready->len != 1
               ? "an invariant after a set-up whose contracts depend on arbitrary values"
               : NULL;
}

static void verify_from(struct test *test, struct scene scene, struct worker *worker,
                        struct result *result) {
    struct suite *suite = test->suite;
    const struct project_settings *settings = project_settings(suite->workspace->project);
    bool echidna = is_echidna(test->function);
    struct targets targets;
    targets_init(&targets, suite, scene.start, echidna);
    scene.evm = &suite->rig.evm;
    scene.naming = &suite->rig.naming;
    scene.entries = targets.entries;
    scene.adds_created = !echidna;
    scene.admits = targets_admit;
    scene.admitter = &targets;
    scene.time_passes = echidna || settings->delays_calls || test->settings.is_for_halmos;
    scene.senders = targets.senders;
    scene.barred = targets.barred;
    scene.owner = echidna ? settings->sender : suite_address(suite, suite->ready->pdata[0]).value;
    struct property property = {.context = test,
                                .failure = "the invariant is broken",
                                .place = result->place,
                                .after_call = echidna ? NULL : after_call,
                                .begin_probe = begin_probe,
                                .after_probe = after_probe,
                                .amend = invariant_amend};
    if (targets.are_open)
        result_give_up(result, REASON_UNSUPPORTED, NULL,
                       "not supported: targets or senders that depend on arbitrary values");
    else if (targets.entries->len == 0)
        result_give_up(result, REASON_UNSUPPORTED, NULL,
                       "there is no function for transactions to call: set-up creates no target");
    else
        prove_sequences(&scene, &property, &test->settings.sequences, worker, result);
    targets_clear(&targets);
}

/* The fuzzer starts from one case of the set-up, and the unroller from all. */
static void verify_from_any(struct test *test, struct worker *worker, struct result *result) {
    struct starter starter = {test->suite, worker_deadline(worker)};
    struct model *model = some_values(test->suite, worker);
    struct state *start = model != NULL ? start_under(&starter, model) : NULL;
    if (start == NULL)
        result_give_up(result, REASON_TOO_HARD, NULL, "found no values for which set-up completes");
    else
        verify_from(test,
                    (struct scene){.start = start,
                                   .choices = model,
                                   .open_start = test->suite->ready->pdata[0],
                                   .context = &starter,
                                   .start_under = start_under},
                    worker, result);
    state_free(start);
    model_free(model);
}

void invariant_verify(const void *subject, struct worker *worker, struct result *result) {
    struct test test = *(const struct test *)subject;
    struct suite *suite = test.suite;
    suite->rig.cheats.lengths = &test.settings.lengths;
    const char *obstacle = obstacle_to(&test);
    if (obstacle != NULL)
        result_give_up(result, REASON_UNSUPPORTED, NULL, "not supported: %s", obstacle);
    else if (suite->is_concrete)
        verify_from(&test, (struct scene){.start = suite->ready->pdata[0]}, worker, result);
    else
        verify_from_any(&test, worker, result);
    cheats_review(&suite->rig.cheats, result);
}
