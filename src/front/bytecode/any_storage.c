/* One call in an arena. A proof lets each callee re-enter and change anything. A counterexample may
 * not, since nothing shows that the contract has a way to make those changes. */
#include "front/bytecode/entrance.h"

#include "base/each.h"
#include "explore/recipe.h"
#include "explore/sequence/caller.h"
#include "solidity/decode.h"
#include "term/walk.h"

enum {
    USUAL_GAS_BITS = 26,
    LEAST_GAS_BITS = 8,
    MOST_GAS_BITS = 40,
    PANIC_ASSERTION = 1,
};

/* It must stay where it is made. */
struct call_run {
    struct arena arena; /* first, since the arena's hooks get its address */
    const struct entrance *entrance;
    bool refutes;
    struct findings *findings;
    bool met_foreign_revert;
    json_object *recipe; /* of a replay */
};

term frame_fails(struct terms *tt, const struct frame *frame) {
    if (frame->outcome != OUTCOME_REVERTED)
        return term_bool(frame->outcome == OUTCOME_INVALID);
    term sized = word_eq(tt, frame->output.size, word_small(SELECTOR_BYTES + U256_BYTES));
    if (sized == TERM_FALSE)
        return TERM_FALSE;
    struct bytes *output = frame->output.bytes;
    term parts[] = {sized,
                    word_eq(tt, bytes_load(tt, output, word_small(0), SELECTOR_BYTES),
                            word_small(PANIC_SELECTOR)),
                    word_eq(tt, bytes_load(tt, output, word_small(SELECTOR_BYTES), U256_BYTES),
                            word_small(PANIC_ASSERTION))};
    return term_all(tt, parts, G_N_ELEMENTS(parts));
}

bool frame_is_foreign_revert(const struct frame *frame) {
    return frame->code == NULL && frame->outcome == OUTCOME_REVERTED &&
           !message_borrows_code(&frame->message);
}

static void say_answer(struct call_run *run, const struct state *state) {
    const struct frame *frame = state->frame;
    const struct event *event = arena_events(state);
    bool is_event = frame->code == NULL && event != NULL &&
                    word_same(event->message.code_address, frame->message.code_address);
    if (!is_event ||
        !arena_has_code(&run->arena, (struct state *)state, frame->message.code_address))
        return;
    g_autoptr(GByteArray) output = data_concrete(state->evm->tt, frame->output);
    recipe_say(recipe_part(run->recipe, RECIPE_ATTACKERS),
               "placeAttacker(%a, type(Attacker).runtimeCode);", frame->message.code_address.value);
    recipe_say(recipe_add_turn(run->recipe, RECIPE_REPLIES), "return Outcome(%s, %b);",
               frame->outcome == OUTCOME_RETURNED ? "true" : "false", output);
}

static bool leaving(void *context, struct state *state) {
    struct call_run *run = context;
    struct terms *tt = state->evm->tt;
    if (run->recipe != NULL)
        say_answer(run, state);
    /* A precompile would not give the answer that was chosen for it. */
    struct word callee = state->frame->message.code_address;
    if (run->arena.callees_are_idle && !word_is_concrete(callee))
        evm_assume(state, word_lt(tt, word_small(UINT16_MAX), callee));
    if (!frame_is_foreign_revert(state->frame))
        return true;
    run->met_foreign_revert = true;
    term fails = frame_fails(tt, state->frame);
    if (fails == TERM_TRUE)
        return evm_stop(state, STOP_DISCARDED, NULL);
    evm_assume(state, term_not(tt, fails));
    return true;
}

static void open_run(struct call_run *run, bool callees_are_idle, struct model *model) {
    const struct checked_code *code = run->entrance->code;
    run->arena = (struct arena){.evm = {.tt = code->tt, .replay = model, .metered = model != NULL},
                                .callees_are_idle = callees_are_idle};
    arena_init(&run->arena, &code->target, 1);
    run->arena.evm.hooks.leaving = leaving;
    run->arena.evm.keeps_logs = false;
    run->arena.observer.opcodes[EVM_GAS] = false;
}

/* ---- Replaying ---- */

static void say_call(struct call_run *run, const struct state *state, uint64_t gas) {
    const struct evm *evm = &run->arena.evm;
    const struct message *message = &state->frame->message;
    u256 self = run->arena.self.value;
    json_object *set_up = recipe_part(run->recipe, RECIPE_SET_UP);
    json_object *steps = recipe_part(run->recipe, RECIPE_STEPS);
    g_autoptr(GByteArray) code = data_concrete(evm->tt, state->frame->code->data);
    g_autoptr(GByteArray) input = data_concrete(evm->tt, message->input);
    g_autofree char *store = g_strdup_printf("vm.store(%s, %%w, %%w);", decode_address(self).text);
    recipe_say(set_up, "place(%a, %b);", self, code);
    recipe_say_reads(set_up, evm, "storage", store);
    recipe_say_reads(set_up, evm, "balance", "vm.deal(%a, %n);");
    recipe_say_reads(recipe_part(run->recipe, RECIPE_OPENING), evm, "code size",
                     "vm.etch(%a, new bytes(%n));");
    recipe_say_block(steps, NULL, state->environment);
    /* The arena's balance has the value in it already. */
    if (!word_is(message->value, 0))
        recipe_say(steps, "vm.deal(%a, %a.balance - %n);", self, self, message->value.value);
    recipe_say(steps, "last = send(%a, %a, %a, %n, %b, %n);", message->sender.value,
               state->environment[ENV_ORIGIN].value, self, message->value.value, input,
               u256_from(gas));
    recipe_say_failure(steps, state);
}

static void describe(struct call_run *run, const struct state *state, uint64_t gas,
                     struct result *result) {
    const struct checked_code *code = run->entrance->code;
    const struct opening *opening = &run->entrance->opening;
    struct naming naming = target_naming(code->target);
    g_autofree char *failure = g_strdup_printf("%s at pc 0x%zx",
                                               state->frame->outcome == OUTCOME_INVALID
                                                   ? "the INVALID instruction was reached"
                                                   : "assertion failed: Panic(0x01)",
                                               state->frame->pc);
    struct counterexample *counterexample = result_violate(result, failure, NULL);
    struct site site = site_of(state->frame);
    site_locate(&site, &naming, &counterexample->place);
    site_clear(&site);
    const struct abi_entry *function =
        opening->has_selector ? contract_function(code->view, opening->selector) : NULL;
    arena_list_calldata(
        &run->arena, function != NULL && !g_str_has_prefix(function->name, "0x") ? function : NULL,
        counterexample->inputs);
    arena_list_inputs(&run->arena, counterexample->inputs);
    if (gas != (uint64_t)1 << USUAL_GAS_BITS)
        bindings_add(counterexample->inputs, "gas", NULL, u256_decimal(u256_from(gas)).text);
    arena_list_storage(&run->arena, code->target, counterexample->storage);
    say_call(run, state, gas);
    counterexample->recipe = json_object_get(run->recipe);
}

/* Nothing ties an unknown account's hash to any code that there could be. */
static bool read_a_code_hash(const struct evm *evm) {
    g_autoptr(GArray) cone =
        term_cone(evm->tt, (const term *)evm->inputs_read->data, evm->inputs_read->len);
    FOR_EACH(term, t, cone)
        if (term_op(evm->tt, *t) == OP_APPLY && g_str_equal(term_name(evm->tt, *t), "code hash"))
            return true;
    return false;
}

static enum replayed replay_with_gas(const struct call_run *searched,
                                     const struct replay_request *request, unsigned gas_bits) {
    struct call_run run = {.entrance = searched->entrance, .recipe = json_object_new_object()};
    uint64_t gas = (uint64_t)1 << gas_bits;
    open_run(&run, true, request->model);
    struct state *state =
        arena_begin(&run.arena, run.entrance->code->target, &run.entrance->opening);
    enum replayed replayed = REPLAYED_OTHERWISE;
    if (state != NULL) {
        state->frame->gas = gas;
        bool is_real = !word_same(state->frame->message.sender, run.arena.self) &&
                       arena_replay(state, request->deadline) && !read_a_code_hash(&run.arena.evm);
        if (is_real && searched->refutes &&
            frame_fails(run.arena.evm.tt, state->frame) == TERM_TRUE) {
            describe(&run, state, gas, request->result);
            replayed = REPLAYED_FAILS;
        }
    }
    const GArray *lessons = run.arena.evm.lessons;
    if (lessons != NULL)
        g_array_append_vals(request->lessons, lessons->data, lessons->len);
    state_free(state);
    arena_clear(&run.arena);
    json_object_put(run.recipe);
    return replayed;
}

static enum replayed replay(void *context, const struct replay_request *request) {
    const struct call_run *run = context;
    /* An assertion that no call reaches is proved, so any end will do. */
    if (request->expected == REPLAYED_COMPLETES)
        return REPLAYED_COMPLETES;
    enum replayed replayed = replay_with_gas(run, request, USUAL_GAS_BITS);
    for (unsigned bits = LEAST_GAS_BITS;
         run->arena.evm.read_gas && replayed != REPLAYED_FAILS && bits <= MOST_GAS_BITS; bits++)
        replayed = replay_with_gas(run, request, bits);
    return replayed;
}

/* ---- Exploring ---- */

static bool on_end(void *context, struct state *state) {
    const struct call_run *run = context;
    bool go_on = true;
    if (state->request.stop == STOP_FINISHED)
        go_on = arena_add_failure(run->findings, state, frame_fails(state->evm->tt, state->frame));
    else
        findings_add_gap(run->findings, state);
    state_free(state);
    return go_on;
}

static bool explore_call(void *context, const struct attempt *attempt, struct findings *findings) {
    struct call_run *run = context;
    struct terms *tt = run->arena.evm.tt;
    struct exploration exploration = attempt->exploration;
    exploration.on_end = on_end;
    exploration.context = run;
    run->findings = findings;
    run->arena.reads_loosely = !attempt->lengths.enumerate_all;
    struct state *state =
        arena_begin(&run->arena, run->entrance->code->target, &run->entrance->opening);
    /* Its calls to itself are followed where it makes them. */
    if (run->arena.callees_are_idle)
        evm_assume(state, term_not(tt, word_eq(tt, state->frame->message.sender, run->arena.self)));
    findings_add_completion(findings, state, TERM_TRUE);
    return explore(&exploration, state);
}

static bool decide(struct call_run *run, bool callees_are_idle, struct worker *worker,
                   struct result *result) {
    const struct checked_code *code = run->entrance->code;
    struct naming naming = target_naming(code->target);
    open_run(run, callees_are_idle, NULL);
    struct claim claim = {.context = run,
                          .evm = &run->arena.evm,
                          .naming = &naming,
                          .loop_bound = code->sequences.loop_bound,
                          .lengths = &(struct lengths){0},
                          .explore = explore_call,
                          .replay = replay};
    prove(&claim, worker, result);
    arena_clear(&run->arena);
    return result->verdict == VERDICT_VIOLATED;
}

void entrance_decide_call(const struct entrance *entrance, bool refutes, struct worker *worker,
                          struct result *result) {
    struct call_run run = {.entrance = entrance, .refutes = refutes};
    decide(&run, false, worker, result);
    if (refutes && result->verdict == VERDICT_UNKNOWN &&
        result->reason.kind == REASON_NOT_REPLAYED) {
        result_give_up(
            result, REASON_NOT_REPLAYED, &result->reason.place,
            "could not tell whether this can fail: each way found needs a callee to change "
            "the storage or balances, or does otherwise with real gas and hashes");
        /* With idle callees, `bounded` or `proved` would claim too much. */
        worker_send_last_partial(worker, result);
        struct result *idle = result_new(result->name);
        if (decide(&run, true, worker, idle)) {
            struct counterexample *blank = result_violate(result, "", NULL);
            result->counterexample = idle->counterexample;
            idle->counterexample = blank;
        }
        result_free(idle);
    }
    if (run.met_foreign_revert && result->verdict != VERDICT_VIOLATED &&
        (refutes || result->verdict == VERDICT_PROVED))
        g_ptr_array_add(result->assumptions, g_strdup(FOREIGN_PANICS));
}
