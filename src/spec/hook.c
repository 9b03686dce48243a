/* Hooks on storage and on instructions, and the instructions that a specification sees otherwise.
 */
#include "spec/evaluator_parts.h"

#include "evm/allocation.h"
#include "explore/sequence/scene.h"
#include "solidity/markers.h"

enum {
    OPERAND_LIMIT = 7,
    HOOK_OPERANDS = 2,
    WORD_SHIFT = 5,
    /* The interpreter runs out of gas beyond this. */
    MEMORY_BITS = 64,
};

/* An instruction whose hook runs once its frame has moved on. */
struct awaited_hook {
    const struct awaited_hook *outer;
    unsigned depth;
    size_t pc;
    uint8_t opcode;
    struct word words[HOOK_OPERANDS + OPERAND_LIMIT + 1];
};

static const uint8_t environment_opcodes[] = {
    EVM_CALLER, EVM_ORIGIN,     EVM_GASPRICE, EVM_COINBASE, EVM_TIMESTAMP,
    EVM_NUMBER, EVM_PREVRANDAO, EVM_GASLIMIT, EVM_BASEFEE,  EVM_BLOBBASEFEE};

/* Runs the routine in the executions that meet the condition. */
static bool run_hook(struct state *state, const struct routine *routine,
                     const struct value *arguments, term condition) {
    struct flow flow = flow_interrupt(state);
    struct evaluator *evaluator = flow.evaluator;
    struct state *unhooked = NULL;
    if (condition != TERM_TRUE) {
        unhooked = state_fork(flow.state);
        evm_assume(unhooked, term_not(evaluator->tt, condition));
        evm_assume(flow.state, condition);
    }
    struct state *reverted = NULL;
    struct state **catcher = evaluator->catcher;
    evaluator->catcher = evaluator->call->is_caught ? &reverted : NULL;
    evaluator->hooks_are_off = true;
    flow_invoke(&flow, routine, arguments);
    evaluator->hooks_are_off = false;
    evaluator->catcher = catcher;
    flow_give_up(&(struct flow){.evaluator = evaluator, .state = reverted}, "a hook that reverts");
    states_unite(&flow.state, unhooked);
    return flow_resume(&flow, state);
}

/* ---- Storage ---- */

/* The compiler writes a field back with its neighbours as they were, and their terms show that. */
static bool changes_field(struct state *state, const struct storage_hook *hook, struct value stored,
                          struct value replaced) {
    struct terms *tt = state->evm->tt;
    const struct load_use *load = &notes_of(state)->last_load;
    if (load->stored != TERM_NONE && load->store_pc == state->frame->pc) {
        stored = stored_value(tt, stored.type, word_from_term(tt, load->stored), hook->path.offset);
        replaced =
            stored_value(tt, stored.type, word_from_term(tt, load->loaded), hook->path.offset);
    }
    bool differs = stored.term != replaced.term;
    return evaluator_recall(state, "field written", differs) != 0 || differs;
}

static bool run_storage_hook(struct state *state, const struct storage_hook *hook, bool is_store) {
    struct terms *tt = state->evm->tt;
    const struct routine *routine = hook->routine;
    const struct word *top = stack_top(state);
    term keys[2 * PATH_STEP_LIMIT];
    term hit = path_simplify(tt, state->path,
                             storage_path_match(tt, &hook->path, word_term(tt, *top), keys));
    if (hit == TERM_FALSE)
        return true;
    unsigned last_key = routine->parameter_count - 2 - hook->is_store;
    const struct type *type = routine_local(routine, last_key + 1)->type;
    bool is_field = hook->path.shares_slot && stored_bits(type) < U256_BITS;
    struct load_use use = is_field && !is_store
                              ? load_use_of(state, 8 * hook->path.offset, stored_bits(type))
                              : (struct load_use){.reads_field = true};
    if (is_field && !is_store)
        notes_of(state)->last_load = use;
    if (is_store != hook->is_store || !use.reads_field)
        return true;
    struct value arguments[2 * PATH_STEP_LIMIT + 3] = {
        value_of_word(tt, &type_address, state->frame->message.recipient)};
    for (unsigned i = 1; i <= last_key; i++)
        arguments[i] =
            value_of_word(tt, routine_local(routine, i)->type, word_from_term(tt, keys[i - 1]));
    struct value held = stored_value(
        tt, type, storage_path_content(state, state->frame->account, &hook->path, *top),
        hook->path.offset);
    arguments[last_key + 1] =
        hook->is_store ? stored_value(tt, type, top[-1], hook->path.offset) : held;
    arguments[last_key + 2] = held;
    if (is_field && is_store && !changes_field(state, hook, arguments[last_key + 1], held))
        return true;
    return run_hook(state, routine, arguments, hit);
}

static bool run_storage_hooks(struct evaluator *evaluator, struct state *state, uint8_t opcode) {
    bool is_store = opcode == EVM_SSTORE || opcode == EVM_TSTORE;
    bool is_transient = opcode == EVM_TLOAD || opcode == EVM_TSTORE;
    if (!is_store && !is_transient && opcode != EVM_SLOAD)
        return true;
    FOR_EACH_POINTER(const struct storage_hook, hook, evaluator->spec->storage_hooks)
        if ((hook->is_store || !is_store) && hook->path.is_transient == is_transient &&
            u256_eq(account_of(evaluator, hook->instance->index), state->frame->account) &&
            !run_storage_hook(state, hook, is_store))
            return false;
    if (is_store)
        notes_of(state)->last_load.stored = TERM_NONE;
    return true;
}

/* ---- Instructions ---- */

static bool is_call(uint8_t opcode) {
    return opcode == EVM_CALL || opcode == EVM_CALLCODE || opcode == EVM_DELEGATECALL ||
           opcode == EVM_STATICCALL;
}

static bool run_opcode_hook(struct state *state, struct awaited_hook hook) {
    const struct routine *routine = notes_of(state)->evaluator->spec->opcode_hooks[hook.opcode];
    if (opcode_table[hook.opcode].outputs > 0)
        hook.words[HOOK_OPERANDS + opcode_table[hook.opcode].inputs] = *stack_top(state);
    struct value arguments[G_N_ELEMENTS(hook.words)];
    for (unsigned i = 0; i < routine->parameter_count; i++)
        arguments[i] =
            value_of_word(state->evm->tt, routine_local(routine, i)->type, hook.words[i]);
    return run_hook(state, routine, arguments, TERM_TRUE);
}

static bool await_hook(struct state *state, uint8_t opcode) {
    struct notes *notes = notes_of(state);
    struct terms *tt = state->evm->tt;
    const struct frame *frame = state->frame;
    const struct word *top = stack_top(state);
    struct awaited_hook hook = {
        notes->awaited, frame->depth, frame->pc, opcode, {frame->message.recipient}};
    for (unsigned i = 0; i < opcode_table[opcode].inputs; i++)
        hook.words[HOOK_OPERANDS + i] = *(top - i);
    if (is_call(opcode)) {
        unsigned id;
        if (word_is_concrete(top[-1]) && stand_in_at(top[-1].value, &id))
            return true;
        const struct word *input = top - (opcode_table[opcode].inputs - 4);
        hook.words[1] =
            word_ite(tt, word_lt(tt, input[-1], word_small(SELECTOR_BYTES_COUNT)), word_small(0),
                     bytes_load(tt, frame->memory, *input, SELECTOR_BYTES_COUNT));
    }
    if (opcode == EVM_REVERT || opcode == EVM_RETURN || opcode == EVM_SELFDESTRUCT)
        return run_opcode_hook(state, hook);
    notes->awaited = pool_copy(notes->evaluator->valuer.pool, &hook, sizeof hook);
    return true;
}

void hooks_leave(struct state *state) {
    struct notes *notes = notes_of(state);
    if (notes->awaited != NULL && notes->awaited->depth == state->frame->depth)
        notes->awaited = notes->awaited->outer;
}

static bool run_hooks(struct evaluator *evaluator, struct state *state, uint8_t opcode) {
    const struct awaited_hook *awaited = notes_of(state)->awaited;
    if (awaited != NULL && awaited->depth == state->frame->depth) {
        /* The instruction has asked a question, and starts again. */
        if (awaited->pc == state->frame->pc)
            return true;
        hooks_leave(state);
        if (!run_opcode_hook(state, *awaited))
            return false;
    }
    return run_storage_hooks(evaluator, state, opcode) &&
           (evaluator->spec->opcode_hooks[opcode] == NULL || await_hook(state, opcode));
}

static bool refuse_environment(struct evaluator *evaluator, struct state *state, uint8_t opcode) {
    const struct outer_call *call = evaluator->call;
    for (const struct frame *frame = state->frame; opcode == EVM_CALLER && frame->caller != NULL;
         frame = frame->caller)
        if (frame->message.kind != EVM_DELEGATECALL)
            return true;
    const char *text = pool_printf(evaluator->valuer.pool, "%s is declared envfree, but runs %s",
                                   call->method->entry->signature, opcode_table[opcode].name);
    if ((call->expr->index & CALL_CHECKS_ENVIRONMENT) == 0)
        return evm_unsupported(state, "%s", text);
    struct flow flow = flow_interrupt(state);
    flow_imply(&flow, call->expr, text, TERM_FALSE);
    return flow_resume(&flow, state);
}

/* A word at an offset of unknown alignment would be made of bytes from every write before it. */
static bool sketch_load(struct evaluator *evaluator, struct state *state) {
    struct terms *tt = evaluator->tt;
    struct word *offset = stack_top(state);
    *offset = nearby_narrow(evaluator->setup.exploration.nearby, state->path, *offset);
    if (word_is_concrete(*offset) || state->frame->code->reads_memory_size ||
        term_is_const(tt, term_extract(tt, offset->symbol, 0, WORD_SHIFT)) ||
        !evaluator->setup.exploration.summarizes_loops)
        return true;
    bool is_enormous;
    if (!evm_decide(state, word_lt(tt, word_of(u256_pow2(MEMORY_BITS)), *offset), &is_enormous))
        return false;
    if (is_enormous)
        return true;
    evm_assume(state, evaluator->setup.exploration.sketch->is_loose);
    state->evm->approximated = true;
    return evm_answer(state, word_from_term(tt, term_fresh(tt, SORT_WORD, "unaligned word")));
}

static bool before(void *context, struct state *state) {
    struct evaluator *evaluator = context;
    const struct frame *frame = state->frame;
    uint8_t opcode = frame_opcode(frame);
    bool is_watched =
        !evaluator->hooks_are_off && (evaluator->call->expr->index & CALL_CHECKS_ENVIRONMENT) == 0;
    if (is_watched && !run_hooks(evaluator, state, opcode))
        return false;
    /* Loops are told apart from what was allocated before them by the facts of this pointer. */
    if (opcode == EVM_MSTORE && word_is(*stack_top(state), FREE_POINTER_OFFSET))
        stack_top(state)[-1] =
            nearby_narrow(evaluator->setup.exploration.nearby, state->path, stack_top(state)[-1]);
    if (opcode == EVM_MLOAD && is_sketching(&evaluator->setup.exploration) &&
        !sketch_load(evaluator, state))
        return false;
    if (opcode == EVM_SLOAD && is_sketching(&evaluator->setup.exploration) &&
        !sketch_length(evaluator, state))
        return false;
    /* A plain function of the offset keeps the decoder's checks short. */
    if (opcode == EVM_CALLDATALOAD && frame->depth == 0 &&
        evaluator->call->sketched_input != NULL && !word_is(*stack_top(state), 0)) {
        term offset = word_term(evaluator->tt, *stack_top(state));
        return evm_answer(
            state,
            word_from_term(evaluator->tt, term_apply(evaluator->tt, SORT_WORD,
                                                     evaluator->call->sketched_input, &offset, 1)));
    }
    if (opcode == EVM_EXTCODESIZE || opcode == EVM_EXTCODEHASH)
        return evm_answer(
            state, code_property(state, word_address(evaluator->tt, *stack_top(state)), opcode));
    if (opcode == EVM_EXTCODECOPY &&
        evaluator_instance(evaluator,
                           account_key(word_address(evaluator->tt, *stack_top(state)))) == NULL)
        return evm_unsupported(state, "copying the code of an unknown account");
    if (opcode == EVM_GAS && !is_call(frame->code->instructions[frame->pc + 1]))
        return evm_answer(state, arbitrary_word(state->evm, evaluator_draw(state, "gas"),
                                                (struct word_shape){SHAPE_UNSIGNED, 64}));
    if (!evaluator->call->has_environment &&
        memchr(environment_opcodes, opcode, sizeof environment_opcodes) != NULL)
        return refuse_environment(evaluator, state, opcode);
    return true;
}

void hooks_observe(struct evaluator *evaluator) {
    static const uint8_t always[] = {EVM_EXTCODESIZE, EVM_EXTCODEHASH, EVM_EXTCODECOPY, EVM_GAS,
                                     EVM_SLOAD,       EVM_SSTORE,      EVM_TLOAD,       EVM_TSTORE,
                                     EVM_MSTORE,      EVM_MLOAD,       EVM_CALLDATALOAD};
    struct evm_observer *observer = &evaluator->observer;
    *observer = (struct evm_observer){.context = evaluator, .before = before, .place = place_slot};
    for (size_t i = 0; i < G_N_ELEMENTS(always); i++)
        observer->opcodes[always[i]] = true;
    for (size_t i = 0; i < G_N_ELEMENTS(environment_opcodes); i++)
        observer->opcodes[environment_opcodes[i]] = true;
    for (size_t i = 0; i < G_N_ELEMENTS(observer->opcodes); i++)
        if (evaluator->spec->opcode_hooks[i] != NULL)
            memset(observer->opcodes, true, sizeof observer->opcodes);
}
