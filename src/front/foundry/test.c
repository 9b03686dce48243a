#include "front/foundry/test.h"

#include "front/foundry/written.h"

enum {
    GETTER_BRANCH_LIMIT = 8,
};

/* The arguments are made inside the execution, so that a length which must be concrete splits it as
 * any branch does. */
static bool give_arguments(void *context, struct state *state) {
    const struct argument_hook *hook = context;
    struct frame *frame = state->frame;
    if (frame->depth == 0) {
        struct data input = data_ref(frame->message.input);
        if (!arbitrary_tuple(state, hook->lengths, "argument ", hook->test->function->inputs,
                             &input)) {
            data_clear(&input);
            return false;
        }
        data_clear(&frame->message.input);
        frame->message.input = input;
        const struct test *test = hook->test;
        cheats_set_rules(
            state, (struct cheat_rules){.failures_revert = test->fails_by_revert,
                                        .expects_own_reverts = test->settings.expects_own_reverts,
                                        .isolates_calls = test->fails_by_revert &&
                                                          test->settings.isolates_calls});
    }
    return hook->inner.entering(hook->inner.context, state);
}

static bool pass_leaving(void *context, struct state *state) {
    const struct argument_hook *hook = context;
    /* Exact gas would have every arbitrary value enumerated. */
    if (hook->test->is_single_run && state->evm->replay == NULL && state->evm->has_inputs)
        return evm_unsupported(state, "arbitrary values under exact gas");
    return hook->inner.leaving(hook->inner.context, state);
}

static bool pass_logging(void *context, struct state *state, const struct log *log) {
    const struct argument_hook *hook = context;
    return hook->inner.logging(hook->inner.context, state, log);
}

void argument_hook_install(struct argument_hook *hook, struct evm *evm) {
    hook->inner = evm->hooks;
    evm->hooks = (struct evm_hooks){hook, give_arguments, pass_leaving,
                                    hook->inner.logging != NULL ? pass_logging : NULL};
}

/* When a getter returns true. What cannot be followed counts as true, for a replay to settle. */
static term returns_true(struct state *state, unsigned branches) {
    struct terms *tt = state->evm->tt;
    enum stop stop = evm_run(state, WATCH_NOTHING);
    if (stop == STOP_FINISHED)
        return state->frame->outcome == OUTCOME_RETURNED
                   ? word_nonzero(tt, data_load(tt, state->frame->output, word_small(0)))
                   : TERM_FALSE;
    if (stop != STOP_BRANCH || branches == 0)
        return term_bool(state->evm->replay == NULL);
    term condition = state->request.subject;
    struct state *other = state_fork(state);
    evm_assume(state, condition);
    evm_assume(other, term_not(tt, condition));
    term result = term_ite(tt, condition, returns_true(state, branches - 1),
                           returns_true(other, branches - 1));
    state_free(other);
    return result;
}

/* A ds-test older than the flag in the cheatcode contract keeps its own, in a variable. */
static term own_failed_flag(const struct test *test, struct state *state) {
    const struct abi_entry *getter =
        contract_function(test->suite->contract, hash_selector("failed()"));
    if (getter == NULL || getter->outputs->count != 1)
        return TERM_FALSE;
    struct evm *evm = state->evm;
    struct evm_hooks hooks = evm->hooks;
    struct state *reader = state_fork(state);
    evm->hooks = cheats_hooks(&test->suite->rig.cheats);
    state_end_transaction(reader);
    /* A test that makes its own storage arbitrary has not failed by that. */
    world_edit_account(&reader->world, suite_address(test->suite, reader).value)->storage.start =
        NULL;
    suite_begin_call(test->suite, reader, getter, UINT32_MAX);
    term flag = returns_true(reader, GETTER_BRANCH_LIMIT);
    evm->hooks = hooks;
    state_free(reader);
    return flag;
}

struct ending test_ending(const struct test *test, struct state *state) {
    struct terms *tt = state->evm->tt;
    bool returned =
        state->request.stop == STOP_FINISHED && state->frame->outcome == OUTCOME_RETURNED;
    term failed = TERM_TRUE;
    if (returned)
        failed = term_or(tt, cheats_failed_flag(state), own_failed_flag(test, state));
    else if (state->request.stop == STOP_FINISHED && !test->fails_by_revert)
        failed = panic_condition(&test->settings, state);
    else if (state->request.stop == STOP_FINISHED)
        failed = term_bool(state->frame->outcome != OUTCOME_OUT_OF_GAS || !state->evm->metered);
    term passed = returned ? term_not(tt, failed) : TERM_FALSE;
    if (test->must_fail)
        return (struct ending){passed, term_not(tt, passed)};
    return (struct ending){failed, passed};
}

struct test_run {
    struct test *test;
    struct findings *findings;
};

static bool on_end(void *context, struct state *state) {
    const struct test_run *run = context;
    bool go_on = true;
    if (run->test->is_single_run &&
        (state->evm->has_inputs ||
         (state->request.stop == STOP_FINISHED && state->frame->outcome == OUTCOME_OUT_OF_GAS))) {
        go_on = run->test->is_single_run = false;
    } else if (state->request.stop == STOP_CUT || state->request.stop == STOP_UNSUPPORTED) {
        findings_add_gap(run->findings, state);
    } else {
        struct ending ending = test_ending(run->test, state);
        findings_add_completion(run->findings, state, ending.completes);
        go_on = findings_add_failure(run->findings, state, ending.fails);
    }
    state_free(state);
    return go_on;
}

static bool explore_once(struct test *test, const struct attempt *attempt,
                         struct findings *findings) {
    struct suite *suite = test->suite;
    struct argument_hook hook = {.test = test, .lengths = &attempt->lengths};
    argument_hook_install(&hook, &suite->rig.evm);
    suite->rig.cheats.lengths = &attempt->lengths;
    struct exploration exploration = attempt->exploration;
    exploration.on_end = on_end;
    exploration.context = &(struct test_run){test, findings};
    test->runs_marked =
        exploration.summarizes_loops && suite->written != NULL && suite->written->suite != NULL;
    const GPtrArray *ready = (test->runs_marked ? suite->written->suite : suite)->ready;
    if (test->runs_marked)
        exploration.advisor = written_advisor(suite->written);

    for (unsigned i = 0; i < suite->gaps->len; i++)
        findings_add_gap(findings, suite->gaps->pdata[i]);
    bool explored = true;
    suite->rig.evm.metered = test->is_single_run;
    for (unsigned i = 0; explored && i < ready->len; i++) {
        struct state *state = state_fork_onto(ready->pdata[i], &suite->rig.evm);
        suite_begin_call(suite, state, test->function, test->is_single_run ? test_gas(test) : 0);
        explored = explore(&exploration, state);
    }
    suite->rig.evm.hooks = hook.inner;
    return explored;
}

static bool explore_test(void *context, const struct attempt *attempt, struct findings *findings) {
    struct test *test = context;
    bool seemed_single = test->is_single_run;
    bool explored = explore_once(test, attempt, findings);
    return seemed_single && !test->is_single_run ? explore_once(test, attempt, findings) : explored;
}

static enum replayed replay(void *context, const struct replay_request *request) {
    return test_replay(context, request);
}

void test_verify(const void *subject, struct worker *worker, struct result *result) {
    struct test test = *(const struct test *)subject;
    struct suite *suite = test.suite;
    struct claim claim = {
        .context = &test,
        .evm = &suite->rig.evm,
        .naming = &suite->rig.naming,
        .loop_bound = test.settings.sequences.loop_bound,
        .has_dynamic_inputs = test.function->inputs->dynamic,
        .lengths = &test.settings.lengths,
        .explore = explore_test,
        .replay = replay,
    };
    test.is_single_run =
        test.fails_by_revert && test.function->inputs->count == 0 && suite->is_concrete;
    prove(&claim, worker, result);
    if (test.is_single_run && suite->rig.evm.read_gas && result->verdict == VERDICT_PROVED)
        g_ptr_array_add(result->assumptions,
                        g_strdup("the test runs with the project's gas limit"));
    if (suite->written != NULL)
        written_explain(suite->written, test.runs_marked, result);
    cheats_review(&suite->rig.cheats, result);
}
