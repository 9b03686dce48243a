/* Calls that contracts make. One whose callee is plain to see runs its code, unless a summary says
 * otherwise. Any other gets a summary. */
#include "spec/outline.h"

#include "evm/precompile.h"
#include "evm/precompile_call.h"
#include "explore/sequence/caller.h"
#include "solidity/markers.h"

enum {
    DEPTH_LIMIT = 8,
    ROUTE_CODE = -1,
    ROUTE_AUTO = -2,
    CONSTANT_WORD_LIMIT = 64,
    LOWEST_V = 27
};

static const struct call_summary automatic = {.kind = SUMMARY_AUTO};

static struct word selector_of(struct state *state, const struct message *message) {
    struct terms *tt = state->evm->tt;
    return path_simplify_word(
        tt, state->path, bytes_load(tt, message->input.bytes, word_small(0), SELECTOR_BYTES_COUNT));
}

static void send_to(struct message *message, struct word address) {
    message->code_address = address;
    if (message->kind == EVM_CALL || message->kind == EVM_STATICCALL)
        message->recipient = address;
}

struct word recover_signer(struct state *state, const struct word arguments[4]) {
    struct terms *tt = state->evm->tt;
    evaluator_assume(notes_of(state)->evaluator, "a signature may recover to any address");
    term needs[] = {
        term_or(tt, word_eq(tt, arguments[1], word_small(LOWEST_V)),
                word_eq(tt, arguments[1], word_small(LOWEST_V + 1))),
        is_curve_scalar(tt, arguments[2]),
        is_curve_scalar(tt, arguments[3]),
    };
    struct word signer = evm_input(state->evm, word_from_term(tt, recovered_signer(tt, arguments)));
    return word_ite(tt, term_all(tt, needs, G_N_ELEMENTS(needs)), signer, word_small(0));
}

/* ---- Choosing what happens ---- */

static int known_callee(struct state *state, struct word address) {
    struct evaluator *evaluator = notes_of(state)->evaluator;
    for (unsigned i = 0; i < evaluator->spec->instances->len; i++)
        if (path_simplify(evaluator->tt, state->path,
                          word_eq(evaluator->tt, address, evaluator->addresses[i])) == TERM_TRUE)
            return (int)i;
    return NO_INSTANCE;
}

/* How closely a summary fits an instance and a selector, either of which may be unknown; 0 if not.
 */
static unsigned closeness(const struct call_summary *summary, int instance, struct word selector) {
    if ((summary->instance != NO_INSTANCE && summary->instance != instance) ||
        (summary->has_selector && !word_is(selector, summary->selector)))
        return 0;
    return 1 + 2 * summary->has_selector + (summary->instance != NO_INSTANCE);
}

/* The index of a summary, or one of the two routes. */
static int choose_route(struct state *state, int callee) {
    struct evaluator *evaluator = notes_of(state)->evaluator;
    const struct frame *frame = state->frame;
    struct word selector = selector_of(state, &frame->message);
    bool is_unknown = !word_is_concrete(selector) ||
                      (callee == NO_INSTANCE && word_is(frame->message.input.size, 0));
    const struct instance *caller =
        evaluator_instance(evaluator, account_key(frame->caller->message.code_address));
    int route = callee != NO_INSTANCE ? ROUTE_CODE : ROUTE_AUTO;
    unsigned best = 0;
    for (unsigned i = 0; !message_creates(&frame->message) && i < evaluator->spec->summaries->len;
         i++) {
        const struct call_summary *summary = evaluator->spec->summaries->pdata[i];
        unsigned fit = 0;
        if (summary->is_for_unknown_selectors && is_unknown)
            fit = closeness(summary, caller != NULL ? (int)caller->index : 0,
                            selector_of(state, &frame->caller->message));
        else if (!summary->is_for_unknown_selectors &&
                 (callee == NO_INSTANCE || summary->is_for_known_callees))
            fit = closeness(summary, callee, selector);
        route = fit > best ? (int)i : route;
        best = MAX(best, fit);
    }
    return route;
}

static bool is_precompile(const struct state *state, struct word address) {
    return word_is_concrete(address) && precompile_at(state->evm->fork, address.value) != NULL;
}

bool may_be_known_callee(struct state *state, term address) {
    struct terms *tt = state->evm->tt;
    term low = term_extract(tt, address, 0, ADDRESS_BITS);
    if (term_op(tt, low) == OP_ITE)
        return may_be_known_callee(state, term_arg(tt, low, 1)) ||
               may_be_known_callee(state, term_arg(tt, low, 2));
    struct word plain = path_simplify_word(tt, state->path, word_from_term(tt, low));
    return word_is_concrete(plain) || known_callee(state, plain) != NO_INSTANCE;
}

/* A route rests on how much is plain to see, and a rule's call may see more than the draft. */
static void note_route(struct state *state, struct word address, int callee) {
    struct evaluator *evaluator = notes_of(state)->evaluator;
    if (evaluator->draft == NULL || is_precompile(state, address))
        return;
    evaluator->stopped |= !word_is_concrete(selector_of(state, &state->frame->message));
    if (callee == NO_INSTANCE && !word_is_concrete(address))
        list_add_once(evaluator->draft->outline->callees, address.symbol);
}

static bool route_call(struct state *state, struct passage *passage) {
    struct evaluator *evaluator = notes_of(state)->evaluator;
    struct message *message = &state->frame->message;
    struct word address = path_simplify_word(evaluator->tt, state->path, message->code_address);
    /* A choice between addresses may be one between known callees. */
    term low = term_extract(evaluator->tt, word_term(evaluator->tt, address), 0, ADDRESS_BITS);
    for (bool holds; term_op(evaluator->tt, low) == OP_ITE;
         low = term_arg(evaluator->tt, low, holds ? 1 : 2))
        if (!evm_decide(state, term_arg(evaluator->tt, low, 0), &holds))
            return false;
    address = word_from_term(evaluator->tt, low);
    unsigned id;
    passage->stage = PASSAGE_ROUTED;
    if (word_is_concrete(address) && stand_in_at(address.value, &id) &&
        id < evaluator->spec->stand_ins->len) {
        passage->summary = evaluator->spec->stand_ins->pdata[id];
        return true;
    }
    int callee = known_callee(state, address);
    note_route(state, address, callee);
    int route = (int)evaluator_recall(
        state, "route", is_precompile(state, address) ? ROUTE_CODE : choose_route(state, callee));
    if (!message_creates(message))
        send_to(message, callee != NO_INSTANCE ? evaluator->addresses[callee] : address);
    passage->summary = route >= 0            ? evaluator->spec->summaries->pdata[route]
                       : route == ROUTE_AUTO ? &automatic
                                             : NULL;
    return true;
}

static term runs_method(struct state *state, const struct method *method) {
    struct terms *tt = state->evm->tt;
    const struct message *message = &state->frame->message;
    struct word selector = selector_of(state, message);
    term is_long = term_not(tt, word_lt(tt, message->input.size, word_small(SELECTOR_BYTES_COUNT)));
    if (method->entry->kind == ABI_FUNCTION)
        return term_and(tt, is_long, word_eq(tt, selector, word_small(method->entry->selector)));
    term runs = TERM_TRUE;
    FOR_EACH_POINTER(const struct method, other, method->instance->methods)
        if (other != method)
            runs = term_and(tt, runs, term_not(tt, runs_method(state, other)));
    return runs;
}

static bool dispatch(struct state *state, struct passage *passage) {
    struct evaluator *evaluator = notes_of(state)->evaluator;
    struct message *message = &state->frame->message;
    FOR_EACH_POINTER(const struct method, method, passage->summary->targets) {
        struct word address = evaluator->addresses[method->instance->index];
        bool is_it;
        if (!evm_decide(state,
                        term_and(evaluator->tt,
                                 word_eq(evaluator->tt, message->code_address, address),
                                 runs_method(state, method)),
                        &is_it))
            return false;
        if (is_it) {
            send_to(message, address);
            passage->summary = NULL;
            return true;
        }
    }
    if (passage->summary->otherwise == NULL && passage->summary->targets->len == 0)
        return evm_unsupported(state, "an optimistic dispatch of a method that no contract has");
    passage->summary = passage->summary->otherwise;
    return passage->summary != NULL || evm_stop(state, STOP_DISCARDED, NULL);
}

/* ---- Summaries ---- */

static bool is_stand_in(const struct state *state, const struct call_summary *summary) {
    return g_ptr_array_find(notes_of(state)->evaluator->spec->stand_ins, summary, NULL);
}

static struct value encoded(struct evaluator *evaluator, struct value value,
                            const struct type *outputs) {
    struct data data = {0};
    if (value.type->kind != TYPE_STRUCT || (outputs->count == 1 && value.type != outputs))
        value = (struct value){.type = outputs,
                               .members = pool_copy(evaluator->valuer.pool, &value, sizeof value)};
    value_encode(evaluator->tt, value, &data);
    return value_of_bytes(&evaluator->valuer, &type_bytes, data);
}

static void run_routine(struct flow *flow, struct state *state, struct passage *passage) {
    struct evaluator *evaluator = flow->evaluator;
    const struct call_summary *summary = passage->summary;
    const struct frame *frame = state->frame;
    const struct message *message =
        is_stand_in(state, summary) ? &frame->caller->message : &frame->message;
    g_autofree struct value *arguments =
        g_new(struct value, SUMMARY_ARGUMENTS + summary->inputs->count);
    arguments[SUMMARY_CALLEE] = value_of_word(evaluator->tt, &type_address, message->recipient);
    arguments[SUMMARY_CALLER] =
        value_of_word(evaluator->tt, &type_address, frame->caller->message.recipient);
    arguments[SUMMARY_ENVIRONMENT] = environment_value(state, message->sender, message->value);
    struct value inputs = value_decode(&evaluator->valuer, summary->inputs, frame->message.input,
                                       word_small(SELECTOR_BYTES_COUNT));
    for (size_t i = 0; i < summary->inputs->count; i++)
        arguments[SUMMARY_ARGUMENTS + i] = inputs.members[i];
    passage->output = encoded(
        evaluator, flow_try(flow, summary->routine, arguments, &passage->fails), summary->outputs);
}

/* As many words as the caller has room for. */
static struct value constant_output(struct state *state, const struct call_summary *summary) {
    struct evaluator *evaluator = notes_of(state)->evaluator;
    struct terms *tt = evaluator->tt;
    const struct frame *frame = state->frame;
    const struct type *outputs = summary->outputs;
    bool is_typed = outputs != NULL && !outputs->is_dynamic;
    uint64_t count =
        (is_typed ? outputs->head_size : u256_clamp64(frame->output_size.value)) / U256_BYTES;
    if ((count == 0 && !is_typed) || count > CONSTANT_WORD_LIMIT)
        evaluator_doubt(state, TERM_TRUE,
                        "a constant summary of a call whose result has no fixed size");
    struct word callee = is_stand_in(state, summary) ? frame->caller->message.recipient
                                                     : frame->message.code_address;
    struct data data = {0};
    for (uint64_t i = 0; i < MIN(count, CONSTANT_WORD_LIMIT); i++) {
        term key[] = {word_term(tt, selector_of(state, &frame->message)),
                      term_small(tt, SORT_WORD, i),
                      word_term(tt, summary->kind == SUMMARY_CONSTANT ? word_small(0) : callee)};
        data_append_word(
            tt, &data,
            evm_input(state->evm, word_from_term(tt, term_apply(tt, SORT_WORD, summary->text, key,
                                                                G_N_ELEMENTS(key)))),
            U256_BYTES);
    }
    struct value output = value_of_bytes(&evaluator->valuer, &type_bytes, data);
    return is_typed
               ? encoded(evaluator, value_decode(&evaluator->valuer, outputs, data, word_small(0)),
                         outputs)
               : output;
}

static bool is_plain_transfer(const struct state *state, const struct call_summary *summary) {
    return summary->kind == SUMMARY_AUTO && notes_of(state)->evaluator->spec->trusts_transfers &&
           state->frame->message.kind == EVM_CALL && word_is(state->frame->message.input.size, 0);
}

/* Works out whether the call fails, and its output. A routine has its effects now too. */
static bool prepare_answer(struct state *state, struct passage *passage) {
    const struct call_summary *summary = passage->summary;
    struct flow flow = flow_interrupt(state);
    passage->stage = PASSAGE_ANSWERED;
    passage->fails = TERM_FALSE;
    if (summary->kind == SUMMARY_ROUTINE) {
        run_routine(&flow, state, passage);
    } else if (summary->kind == SUMMARY_CONSTANT || summary->kind == SUMMARY_PER_CALLEE_CONSTANT) {
        passage->output = constant_output(state, summary);
    } else if (is_stand_in(state, summary)) {
        passage->output = encoded(flow.evaluator, flow_arbitrary(&flow, summary->outputs, "result"),
                                  summary->outputs);
    } else if (is_plain_transfer(state, summary)) {
        evaluator_assume(flow.evaluator,
                         "a call with no input to an unknown account only moves ether");
    } else {
        if (summary->kind != SUMMARY_NONDET)
            passage->fails = flow_arbitrary(&flow, &type_bool, "call fails").term;
        struct data output = {0};
        if (!arbitrary_sized_bytes(state, &(struct lengths){0}, evaluator_draw(state, "output"), "",
                                   &output))
            flow_give_up(&flow, state->request.detail);
        passage->output = value_of_bytes(&flow.evaluator->valuer, &type_bytes, output);
    }
    return flow_resume(&flow, state);
}

static bool is_running(const struct frame *frame, u256 account) {
    return frame != NULL &&
           (u256_eq(frame->account, account) || is_running(frame->caller, account));
}

/* Spares the contracts of the frame, which may be NULL, and of its callers. */
static void havoc_world(struct flow *flow, const struct frame *spared) {
    struct evaluator *evaluator = flow->evaluator;
    struct state *before = state_fork(flow->state);
    flow_havoc_balances(flow);
    FOR_EACH_POINTER(const struct instance, instance, evaluator->spec->instances) {
        struct word own = evaluator->addresses[instance->index];
        if (!is_running(spared, account_of(evaluator, instance->index)))
            flow_havoc_storage(flow, instance);
        else if (flow->state != NULL)
            flow_assume(
                flow, term_not(evaluator->tt, word_lt(evaluator->tt, evm_balance(flow->state, own),
                                                      evm_balance(before, own))));
    }
    state_free(before);
}

static void havoc_ghosts(struct flow *flow) {
    const GPtrArray *ghosts = flow->evaluator->spec->ghosts;
    FOR_EACH_POINTER(const struct ghost, ghost, ghosts)
        if (!ghost->is_persistent && flow->state != NULL)
            ghost_havoc(flow->state, ghost);
    FOR_EACH_POINTER(const struct ghost, ghost, ghosts)
        if (!ghost->is_persistent)
            ghost_assume(flow, ghost, ghost->axioms);
}

static bool havocs(const struct state *state, const struct call_summary *summary) {
    if (summary->kind == SUMMARY_AUTO)
        return !state->frame->message.is_static && !is_plain_transfer(state, summary);
    return summary->kind == SUMMARY_HAVOC_ALL || summary->kind == SUMMARY_HAVOC_OTHERS;
}

/* The effects of a call that succeeds. */
static bool take_effect(struct state *state, const struct call_summary *summary) {
    struct message *message = &state->frame->message;
    bool delegates = message->kind == EVM_DELEGATECALL || message->kind == EVM_CALLCODE;
    struct flow flow = flow_interrupt(state);
    const struct instance *caller =
        evaluator_instance(flow.evaluator, state->frame->caller->account);
    if (message_creates(message)) {
        message->recipient =
            value_word(state->evm->tt, flow_arbitrary(&flow, &type_address, "new contract"));
        flow_assume(&flow, word_nonzero(state->evm->tt, message->recipient));
        for (unsigned i = 0; i < flow.evaluator->spec->instances->len; i++)
            flow_assume(&flow, term_not(state->evm->tt, word_eq(state->evm->tt, message->recipient,
                                                                flow.evaluator->addresses[i])));
    }
    if (!delegates && flow.state != NULL)
        evm_transfer(flow.state, message->sender, message->recipient, message->value);
    if (flow.evaluator->draft != NULL && havocs(state, summary)) {
        flow.evaluator->stopped = true;
        flow_end(&flow);
    }
    if (!havocs(state, summary) || flow.state == NULL)
        return flow_resume(&flow, state);
    strong_invariants_assert(&flow);
    bool changes_caller = delegates && summary->kind == SUMMARY_AUTO;
    if (summary->kind == SUMMARY_AUTO)
        evaluator_assume(flow.evaluator,
                         changes_caller
                             ? "a DELEGATECALL to unknown code changes only its caller's storage"
                             : "a call to unknown code does not re-enter its callers");
    if (changes_caller)
        flow_havoc_storage(&flow, caller);
    else if (flow.state != NULL)
        havoc_world(&flow, summary->kind == SUMMARY_HAVOC_ALL ? NULL : state->frame->caller);
    havoc_ghosts(&flow);
    if (changes_caller)
        strong_invariants_assert(&flow);
    else
        strong_invariants_assume(&flow);
    return flow_resume(&flow, state);
}

static bool answer_recovery(struct state *state) {
    struct terms *tt = state->evm->tt;
    struct word arguments[4];
    for (unsigned i = 0; i < G_N_ELEMENTS(arguments); i++)
        arguments[i] =
            data_load(tt, state->frame->message.input, word_small((uint64_t)i * U256_BYTES));
    struct word signer = recover_signer(state, arguments);
    bool recovers;
    if (!evm_decide(state, word_nonzero(tt, signer), &recovers))
        return false;
    struct data output = {0};
    if (recovers)
        data_append_word(tt, &output, signer, U256_BYTES);
    frame_halt(state->frame, OUTCOME_RETURNED, output);
    return true;
}

bool summarize_call(struct state *state) {
    struct notes *notes = notes_of(state);
    struct passage *passage = &notes->passage;
    struct frame *frame = state->frame;
    if (frame->depth > DEPTH_LIMIT)
        return evm_cut(state, "nested calls", u256_decimal(u256_from(DEPTH_LIMIT)).text, false);
    if (message_creates(&frame->message) && notes->evaluator->spec->wants_real_creations)
        return evm_unsupported(state, "creating a contract, with dynamic_bound");
    if (passage->stage == PASSAGE_NEW && !route_call(state, passage))
        return false;
    while (passage->summary != NULL && passage->summary->kind == SUMMARY_DISPATCH) {
        evaluator_assume(notes->evaluator, passage->summary->text);
        if (!dispatch(state, passage))
            return false;
    }
    if (passage->summary == NULL)
        return !word_is(frame->message.code_address, PRECOMPILE_ECRECOVER) ||
               answer_recovery(state);
    if (passage->stage == PASSAGE_ROUTED) {
        if (!word_is(frame->message.value, 0) && !check_funds(state))
            return false;
        if (frame->phase != PHASE_ANNOUNCE)
            return true;
        evaluator_assume(notes->evaluator, passage->summary->text);
        if (!prepare_answer(state, passage))
            return false;
    }
    bool fails;
    if (!evm_decide(state, passage->fails, &fails) ||
        (!fails && !take_effect(state, passage->summary)))
        return false;
    bool has_output = !fails || passage->summary->kind != SUMMARY_ROUTINE;
    frame_halt(frame, fails ? OUTCOME_REVERTED : OUTCOME_RETURNED,
               has_output ? data_ref(passage->output.data) : (struct data){0});
    return true;
}
