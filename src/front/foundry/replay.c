/* Runs a test on a model's values, with real hashes and exact gas, and describes a failure. */
#include "front/foundry/test.h"

#include "explore/stepper.h"
#include "explore/trace.h"
#include "front/foundry/recipes.h"

enum {
    SELECTOR_SIZE = 4,
    INTRINSIC_GAS = 21000,
    /* A test that reads GAS is tried with limits in this range too. */
    LEAST_GAS = 256,
    MOST_GAS_BITS = 62,
};

struct replay {
    const struct test *test;
    const struct replay_request *request;
    struct rig rig;
    struct trace *trace;
    uint64_t unusual_gas; /* 0 with the project's limit */
};

/* True if the transaction came to an end that says something about the test. */
static bool run_to_end(struct state *state, int64_t deadline) {
    enum stop stop;
    do
        stop = evm_run(state, WATCH_NOTHING);
    while (stop == STOP_PAUSE && g_get_monotonic_time() < deadline);
    return stop == STOP_FINISHED || stop == STOP_FAILED;
}

struct state *replay_set_up(struct rig *rig, int64_t deadline) {
    const struct suite *suite = rig->suite;
    if (suite->is_concrete) {
        struct state *state = state_fork(suite->ready->pdata[0]);
        state->evm = &rig->evm;
        return state;
    }
    struct state *state = suite_genesis(suite, rig);
    for (unsigned step = 0; suite_begin_step(suite, state, step); step++) {
        if (!run_to_end(state, deadline) || state->request.stop != STOP_FINISHED ||
            state->frame->outcome != OUTCOME_RETURNED) {
            state_free(state);
            return NULL;
        }
        state_end_transaction(state);
    }
    cheats_set_rules(state, (struct cheat_rules){0});
    return state;
}

static char *describe_failure(struct replay *replay, const struct state *state) {
    const struct frame *frame = state->frame;
    if (replay->test->must_fail)
        return g_strdup("the test ends without failing");
    if (state->request.stop == STOP_FAILED)
        return g_strdup(state->request.detail);
    if (frame->outcome == OUTCOME_RETURNED)
        return g_strdup("the test set its failed flag");
    if (frame->outcome == OUTCOME_INVALID)
        return g_strdup("the INVALID instruction was reached");
    if (word_is(frame->output.size, 0))
        return g_strdup("the test reverted with no data");
    struct decoder decoder = trace_decoder(replay->trace);
    g_autoptr(GByteArray) output = data_concrete(state->evm->tt, frame->output);
    GString *text = g_string_new(NULL);
    decode_revert(text, &decoder, output->data, output->len);
    return g_string_free(text, false);
}

static void list_arguments(struct replay *replay, const struct state *state, GArray *bindings) {
    const struct frame *outermost = outermost_frame(state);
    g_autoptr(GByteArray) input = data_concrete(state->evm->tt, outermost->message.input);
    const struct abi_type *inputs = replay->test->function->inputs;
    for (size_t i = 0; i < inputs->count; i++) {
        const struct abi_type *type = inputs->components[i];
        g_autoptr(GString) value = g_string_new(NULL);
        decode_component(value, NULL, inputs, i, input->data + SELECTOR_SIZE,
                         input->len - SELECTOR_SIZE);
        g_autofree char *position = g_strdup_printf("#%zu", i);
        bindings_add(bindings, type->name[0] != '\0' ? type->name : position, type->text,
                     value->str);
    }
}

static struct counterexample *describe(struct replay *replay, const struct state *state) {
    struct counterexample *counterexample = result_violate(replay->request->result, "", NULL);
    trace_render(replay->trace, counterexample->trace);
    g_free(counterexample->failure);
    counterexample->failure = describe_failure(replay, state);
    struct site own = site_of(state->frame);
    bool reverted =
        state->request.stop == STOP_FINISHED && state->frame->outcome != OUTCOME_RETURNED;
    site_locate(reverted ? trace_failure_site(replay->trace) : &own, &replay->rig.naming,
                &counterexample->place);
    site_clear(&own);
    list_arguments(replay, state, counterexample->inputs);
    rig_list_values(&replay->rig, counterexample->inputs);
    trace_starting_storage(replay->trace, state, counterexample->storage);
    counterexample->recipe = test_recipe(replay->test, &replay->rig, state, replay->unusual_gas);
    return counterexample;
}

/* Amounts of gas that are not known stay symbolic in a replay. */
static bool is_describable(const struct state *state) {
    const struct frame *frame = state->frame;
    g_autoptr(GByteArray) output = data_concrete(state->evm->tt, frame->output);
    g_autoptr(GByteArray) input = data_concrete(
        state->evm->tt, (frame->caller != NULL ? frame->caller : frame)->message.input);
    return output != NULL && input != NULL;
}

static enum replayed judge(struct replay *replay, struct state *state) {
    struct ending ending = test_ending(replay->test, state);
    if (ending.completes == TERM_TRUE)
        return REPLAYED_COMPLETES;
    if (ending.fails != TERM_TRUE || !is_describable(state))
        return REPLAYED_OTHERWISE;
    describe(replay, state);
    return REPLAYED_FAILS;
}

static enum replayed replay_with_gas(const struct test *test, const struct replay_request *request,
                                     uint64_t gas, bool is_usual) {
    struct replay replay = {.test = test, .request = request, .unusual_gas = is_usual ? 0 : gas};
    struct evm *evm = &replay.rig.evm;
    rig_init(&replay.rig, test->suite, request->model);
    enum replayed replayed = REPLAYED_OTHERWISE;
    struct state *state = replay_set_up(&replay.rig, request->deadline);
    if (state != NULL) {
        struct argument_hook hook = {.test = test, .lengths = request->lengths};
        argument_hook_install(&hook, evm);
        replay.rig.cheats.lengths = request->lengths;
        replay.trace = trace_new(evm, &replay.rig.naming);
        suite_begin_call(test->suite, state, test->function, gas);
        struct stepper *stepper =
            request->wants_steps ? stepper_new(evm, &replay.rig.naming) : NULL;
        if (run_to_end(state, request->deadline))
            replayed = judge(&replay, state);
        if (replayed == REPLAYED_FAILS)
            stepper_write(stepper, request->result);
        stepper_free(stepper);
        trace_free(replay.trace);
        state_free(state);
    }
    if (evm->lessons != NULL)
        g_array_append_vals(request->lessons, evm->lessons->data, evm->lessons->len);
    rig_clear(&replay.rig);
    return replayed;
}

static bool is_enough(enum replayed replayed, const struct replay_request *request) {
    return replayed == request->expected || replayed == REPLAYED_FAILS ||
           g_get_monotonic_time() > request->deadline;
}

uint64_t test_gas(const struct test *test) {
    u256 limit = project_settings(test->suite->workspace->project)->gas_limit;
    return CLAMP(u256_clamp64(limit), INTRINSIC_GAS, (uint64_t)1 << MOST_GAS_BITS) - INTRINSIC_GAS;
}

enum replayed test_replay(const struct test *test, const struct replay_request *request) {
    uint64_t most = (uint64_t)1 << MOST_GAS_BITS;
    uint64_t usual = test_gas(test);
    enum replayed replayed = replay_with_gas(test, request, usual, true);
    /* Forge runs a fuzz test with one limit, and less gas would fail any. */
    if (!test->suite->rig.evm.read_gas || test->fails_by_revert)
        return replayed;
    for (uint64_t gas = LEAST_GAS; !is_enough(replayed, request) && gas < most;
         gas += gas < usual ? gas / 4 : 3 * gas) {
        replayed = replay_with_gas(test, request, gas, false);
        if (replayed == REPLAYED_FAILS)
            bindings_add(request->result->counterexample->inputs, "gas limit", NULL,
                         u256_decimal(u256_from(gas + INTRINSIC_GAS)).text);
    }
    return replayed;
}
