/* Calls from a specification to a contract. */
#include "spec/evaluator_parts.h"

#include "explore/loop/narrow.h"
#include "explore/merge.h"
#include "explore/region.h"

enum {
    NESTING_LIMIT = 6,
    CALLDATA_BITS = 32,

    PART_MESSAGE = 0,
    PART_BLOCK = 1,
    PART_TRANSACTION = 2
};

struct ghost_checkpoint {
    ghost_values ghosts;
    const struct ghost_checkpoint *outer;
};

/* Where type_environment has each field. */
static const struct {
    unsigned part;
    unsigned member;
    enum environment_field field;
} fields[] = {
    {PART_BLOCK, 0, ENV_TIMESTAMP},       {PART_BLOCK, 1, ENV_NUMBER},
    {PART_BLOCK, 2, ENV_BASE_FEE},        {PART_BLOCK, 3, ENV_COINBASE},
    {PART_BLOCK, 4, ENV_PREVRANDAO},      {PART_BLOCK, 5, ENV_GAS_LIMIT},
    {PART_BLOCK, 6, ENV_BLOB_BASE_FEE},   {PART_TRANSACTION, 0, ENV_ORIGIN},
    {PART_TRANSACTION, 1, ENV_GAS_PRICE},
};

struct value environment_value(struct state *state, struct word sender, struct word value) {
    struct evaluator *evaluator = notes_of(state)->evaluator;
    struct value environment = value_zero(&evaluator->valuer, evaluator->spec->environment);
    struct value *message = (struct value *)environment.members[PART_MESSAGE].members;
    message[0].term = word_term(evaluator->tt, sender);
    message[1].term = word_term(evaluator->tt, value);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        ((struct value *)environment.members[fields[i].part].members)[fields[i].member].term =
            word_term(evaluator->tt, state->environment[fields[i].field]);
    return environment;
}

static void use_environment(struct state *state, struct value environment,
                            struct message *message) {
    struct terms *tt = state->evm->tt;
    message->sender = value_word(tt, environment.members[PART_MESSAGE].members[0]);
    message->value = path_simplify_word(
        tt, state->path, value_word(tt, environment.members[PART_MESSAGE].members[1]));
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        state->environment[fields[i].field] =
            value_word(tt, environment.members[fields[i].part].members[fields[i].member]);
}

/* ---- Frames ---- */

/* Any input that runs no function. */
static bool give_fallback_input(const struct outer_call *call, struct state *state,
                                const char *name, struct data *input) {
    struct terms *tt = state->evm->tt;
    if (call->method->entry->kind == ABI_RECEIVE)
        return true;
    if (!arbitrary_sized_bytes(state, call->evaluator->setup.lengths, name, "input", input))
        return false;
    struct word selector = bytes_load(tt, input->bytes, word_small(0), SELECTOR_BYTES_COUNT);
    term is_short = word_lt(tt, input->size, word_small(SELECTOR_BYTES_COUNT));
    FOR_EACH_POINTER(const struct method, other, call->method->instance->methods)
        if (other->entry->kind == ABI_FUNCTION)
            evm_assume(state, term_or(tt, is_short,
                                      term_not(tt, word_eq(tt, selector,
                                                           word_small(other->entry->selector)))));
    return true;
}

/* Any words at all, which stand for every length of an array whose elements vary in size. */
static bool give_sketched_input(struct outer_call *call, struct state *state, const char *name) {
    struct terms *tt = state->evm->tt;
    struct data *input = &state->frame->message.input;
    g_autofree char *function = g_strconcat(name, " as words", NULL);
    g_autofree char *length = g_strconcat(function, ".size", NULL);
    struct bytes *words = bytes_arbitrary_loosely(function);
    bytes_copy(tt, &input->bytes, input->size, words, word_small(0),
               word_of(u256_pow2(U256_BITS / 2)));
    bytes_unref(words);
    struct word size =
        arbitrary_word(state->evm, length, (struct word_shape){SHAPE_UNSIGNED, CALLDATA_BITS});
    input->size = word_add(tt, input->size, size);
    call->sketched_input = pool_printf(call->evaluator->valuer.pool, "%s at", name);
    struct sketch *sketch = call->evaluator->setup.exploration.sketch;
    evm_assume(state, sketch->is_loose);
    g_hash_table_add(sketch->bookkeeping, term_key(variable_in(tt, size.symbol)));
    sketch->is_used = state->evm->approximated = true;
    return true;
}

static bool has_ragged_array(const struct abi_type *type) {
    for (size_t i = 0; type->kind == ABI_TUPLE && i < type->count; i++)
        if (has_ragged_array(type->components[i]))
            return true;
    return type->kind == ABI_ARRAY
               ? type->element->dynamic
               : type->kind == ABI_FIXED_ARRAY && has_ragged_array(type->element);
}

/* Methods whose parameters have the same types get the same values from one name. They are made
 * within the execution, so that a length which must be concrete splits it as any branch does. */
static bool give_arguments(struct outer_call *call, struct state *state) {
    const struct method *method = call->method;
    const struct abi_entry *entry =
        method != NULL
            ? method->entry
            : contract_entry(instance_at(call->evaluator->spec, 0)->contract, ABI_CONSTRUCTOR);
    if (entry == NULL)
        return true;
    const char *types = method != NULL ? method->inputs->abi : entry->inputs->text;
    g_autofree char *name = g_strconcat(call->arguments, types, NULL);
    if (method != NULL && call->evaluator->setup.exploration.sketch != NULL &&
        call->evaluator->setup.exploration.summarizes_loops && entry->kind == ABI_FUNCTION &&
        has_ragged_array(entry->inputs))
        return give_sketched_input(call, state, name);
    struct data input = data_ref(state->frame->message.input);
    struct abi_type *nameless = abi_type_parse(types, NULL);
    bool made = method != NULL && entry->kind != ABI_FUNCTION
                    ? give_fallback_input(call, state, name, &input)
                    : arbitrary_tuple(state, call->evaluator->setup.lengths, name,
                                      nameless != NULL ? nameless : entry->inputs, &input);
    abi_type_free(nameless);
    data_clear(made ? &state->frame->message.input : &input);
    if (made)
        state->frame->message.input = input;
    return made;
}

/* Turns a call of a function that an extension gives into a DELEGATECALL of that. */
static bool reach_extension(struct evaluator *evaluator, struct state *state) {
    struct message *message = &state->frame->message;
    const struct instance *callee =
        evaluator_instance(evaluator, account_key(message->code_address));
    if (callee == NULL || state->frame->phase != PHASE_ANNOUNCE || message_creates(message))
        return true;
    struct word selector =
        bytes_load(evaluator->tt, message->input.bytes, word_small(0), SELECTOR_BYTES_COUNT);
    FOR_EACH_POINTER(const struct method, method, callee->methods) {
        bool is_it = false;
        if (method->extension != NULL &&
            !evm_decide(state,
                        word_eq(evaluator->tt, selector, word_small(method->entry->selector)),
                        &is_it))
            return false;
        if (is_it && method->entry->mutability == ABI_PAYABLE)
            return evm_unsupported(state, "a payable function of an extension");
        if (is_it) {
            message->kind = EVM_DELEGATECALL;
            message->code_address = evaluator->addresses[method->extension->index];
        }
    }
    return true;
}

bool enter_frame(void *context, struct state *state) {
    struct evaluator *evaluator = context;
    struct notes *notes = notes_of(state);
    if (state->frame->depth > 0 && !summarize_call(state))
        return false;
    if (state->frame->depth == 0 && notes->passage.stage == PASSAGE_NEW &&
        evaluator->call->arguments != NULL && !give_arguments(evaluator->call, state))
        return false;
    notes->passage.stage = PASSAGE_ROUTED;
    if (!reach_extension(evaluator, state))
        return false;
    notes->passage = (struct passage){0};
    notes->checkpoints = POOL_NEW(evaluator->valuer.pool, struct ghost_checkpoint, notes->ghosts,
                                  notes->checkpoints);
    return true;
}

bool leave_frame(void *context, struct state *state) {
    struct notes *notes = notes_of(state);
    if (state->frame->outcome != OUTCOME_RETURNED)
        notes->ghosts = ghosts_restore(context, notes->ghosts, notes->checkpoints->ghosts);
    notes->checkpoints = notes->checkpoints->outer;
    hooks_leave(state);
    return true;
}

/* ---- Following a call ---- */

static bool collect_end(void *context, struct state *state) {
    struct outer_call *call = context;
    const struct evaluator_client *client = &call->evaluator->setup.client;
    if (state->request.stop != STOP_FINISHED)
        client->on_gap(client->context, state);
    else if (state->frame->outcome == OUTCOME_RETURNED)
        g_ptr_array_add(call->returned, g_steal_pointer(&state));
    else if (call->is_caught)
        g_ptr_array_add(call->reverted, g_steal_pointer(&state));
    state_free(state);
    return !call->evaluator->stopped;
}

static struct flow_exit gather(struct evaluator *evaluator, GPtrArray *ends,
                               const struct type *outputs) {
    struct flow_exit exit = {0};
    if (outputs->count == 0) {
        FOR_EACH_POINTER(struct state, state, ends)
            state_drop_frames(state);
    }
    merge_states(ends, MEETING_ANYWHERE);
    for (struct state *state; (state = states_take(ends)) != NULL;) {
        struct value result = outputs->count > 0 ? value_decode(&evaluator->valuer, outputs,
                                                                state->frame->output, word_small(0))
                                                 : (struct value){.type = outputs};
        state_drop_frames(state);
        flow_exit_add(&exit, state, result);
    }
    return exit;
}

struct message message_to(const struct evaluator *evaluator, const struct method *method) {
    struct word address = evaluator->addresses[method->instance->index];
    struct message message = {.kind = EVM_CALL, .recipient = address, .code_address = address};
    if (method->entry->kind == ABI_FUNCTION)
        data_append_word(evaluator->tt, &message.input, word_small(method->entry->selector),
                         SELECTOR_BYTES_COUNT);
    return message;
}

struct state *call_explore(struct flow *flow, struct outer_call call, struct message message,
                           const struct type *outputs, struct value *result) {
    struct evaluator *evaluator = flow->evaluator;
    struct outer_call *outer = evaluator->call;
    struct state *state = g_steal_pointer(&flow->state);
    g_autoptr(GPtrArray) returned = call.returned = state_list_new();
    g_autoptr(GPtrArray) reverted = call.reverted = state_list_new();
    call.evaluator = evaluator;
    call.nesting = outer != NULL ? outer->nesting + 1 : 0;
    call.required_count = evaluator->required->len;
    call.read_count = evaluator->slots_read->len;
    struct exploration exploration = evaluator->setup.exploration;
    exploration.on_end = collect_end;
    exploration.context = &call;
    state_begin(state, message);
    evaluator->call = &call;
    unsigned earlier_strays = evaluator->strays->len;
    if (call.nesting < NESTING_LIMIT) {
        evaluator->stopped |= !explore(&exploration, state);
    } else {
        evm_cut(state, "calls within summaries", u256_decimal(u256_from(NESTING_LIMIT)).text,
                false);
        collect_end(&call, state);
    }
    report_strays(evaluator, earlier_strays);
    evaluator->call = outer;
    struct flow_exit exit = gather(evaluator, returned, outputs);
    flow->state = exit.state;
    *result = exit.state != NULL ? exit.value : value_zero(&evaluator->valuer, outputs);
    return gather(evaluator, reverted, &type_void).state;
}

struct value evaluate_call(struct flow *flow, const struct expr *expr,
                           const struct value *operands) {
    struct evaluator *evaluator = flow->evaluator;
    const struct method *method = operands[CALL_METHOD].object;
    bool catches = (expr->index & CALL_CATCHES) != 0;
    struct outer_call call = {.expr = expr,
                              .method = method,
                              .arguments = operands[CALL_ARGUMENTS].object,
                              .has_environment = operands[CALL_ENVIRONMENT].type->count > 0,
                              .is_caught = catches || evaluator->catcher != NULL};
    struct message message = message_to(evaluator, method);
    if (operands[CALL_SNAPSHOT].object != NULL)
        snapshot_restore(flow->state, operands[CALL_SNAPSHOT].object);
    if (call.has_environment)
        use_environment(flow->state, operands[CALL_ENVIRONMENT], &message);
    if (call.arguments == NULL)
        value_encode(evaluator->tt, operands[CALL_ARGUMENTS], &message.input);

    const struct type *outputs = expr->type == &type_void ? &type_void : method->outputs;
    struct value result;
    struct state *failed;
    if (call_by_outline(flow, &call, &message, outputs, &result, &failed))
        data_clear(&message.input);
    else
        failed = call_explore(flow, call, message, outputs, &result);
    term reverted = TERM_FALSE;
    if (catches)
        reverted = term_not(evaluator->tt, states_unite(&flow->state, failed));
    else
        evaluator_revert(evaluator, failed);
    if (flow->state != NULL && outputs->count > 0 && catches &&
        (reverted != TERM_FALSE || !outputs->is_dynamic))
        result = values_choose(evaluator, reverted,
                               flow_arbitrary(flow, outputs, "result of a revert"), result);
    if (flow->state != NULL)
        notes_of(flow->state)->reverted = reverted;
    return outputs->count == 1 ? result.members[0] : result;
}

struct value evaluate_deploy(struct flow *flow, const struct expr *expr,
                             const struct value *operands) {
    struct evaluator *evaluator = flow->evaluator;
    const struct instance *instance = instance_at(evaluator->spec, 0);
    u256 key = account_of(evaluator, 0);
    struct message message = {.kind = EVM_CREATE,
                              .recipient = evaluator->addresses[0],
                              .is_placed = true,
                              .input = data_new(instance->code[CODE_CREATION],
                                                instance->contract->code[CODE_CREATION].size)};
    use_environment(flow->state, operands[0], &message);
    world_set_code(&flow->state->world, key, NULL);
    struct account *account = world_edit_account(&flow->state->world, key);
    account->nonce = 0;
    store_clear(&account->storage);
    struct value result;
    call_explore(
        flow,
        (struct outer_call){.expr = expr, .arguments = "constructor", .has_environment = true},
        message, &type_void, &result);
    flow_link(flow, instance);
    FOR_EACH_POINTER(const struct immutable, immutable, instance->immutables)
        if (immutable->link != NO_INSTANCE && flow->state != NULL) {
            struct word held =
                data_load(evaluator->tt, code_data(world_account(&flow->state->world, key)->code),
                          word_small(immutable->offset));
            flow_assume(flow, word_eq(evaluator->tt, held, evaluator->addresses[immutable->link]));
        }
    return result;
}
