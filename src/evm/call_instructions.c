/* The instructions that open a frame. What happens to it then is in phases.c. */
#include "evm/instructions.h"

enum {
    GAS_CALL_VALUE = 9000,
};

/* EIP-150: a frame keeps a 64th of its gas. */
static uint64_t take_gas(struct frame *frame, uint64_t wanted) {
    uint64_t gas = MIN(wanted, frame->gas - frame->gas / 64);
    frame->gas -= gas;
    return gas;
}

/* The caller's program counter stays at the instruction until the new frame leaves. */
static struct frame *open_frame(struct state *state, struct message message) {
    state->frame->height -= opcode_table[message.kind].inputs;
    state_begin(state, message);
    state->frame->has_only_stipend = state->frame->caller->has_only_stipend;
    return state->frame;
}

static bool charge_call(struct state *state, struct message *message, u256 wanted_gas) {
    struct word target = message->code_address;
    bool pays = message->kind != EVM_DELEGATECALL && !word_is(message->value, 0);
    bool creates = false;
    if (pays && message->kind == EVM_CALL &&
        !evm_decide(state, account_is_empty(state, target), &creates))
        return false;
    if (!charge_access(state, target) ||
        !charge(state, (pays ? GAS_CALL_VALUE : 0) + (creates ? GAS_NEW_ACCOUNT : 0)))
        return false;
    u256 delegate;
    if (code_delegates(world_account(&state->world, target.value)->code, &delegate) &&
        !(charge(state, GAS_WARM_ACCESS) && charge_access(state, word_of(delegate))))
        return false;
    message->gas = take_gas(state->frame, u256_clamp64(wanted_gas)) + (pays ? GAS_STIPEND : 0);
    return true;
}

/* Solidity's `transfer` and `send` ask for no gas when they pay, and for the stipend when not. */
static bool gets_only_stipend(struct state *state, struct word gas, struct word value) {
    struct terms *tt = state->evm->tt;
    term pays = word_nonzero(tt, value);
    struct word most = word_ite(tt, pays, word_small(0), word_small(GAS_STIPEND));
    if (word_is_concrete(gas) && u256_clamp64(gas.value) > GAS_STIPEND)
        return false;
    return word_same(gas, most) || word_lt(tt, most, gas) == TERM_FALSE;
}

static struct message call_message(struct state *state, enum opcode kind, const struct word *top) {
    const struct message *own = &state->frame->message;
    struct word target = word_address(state->evm->tt, top[-1]);
    struct message message = {
        .kind = kind,
        .sender = kind == EVM_DELEGATECALL ? own->sender : own->recipient,
        .recipient = kind == EVM_CALL || kind == EVM_STATICCALL ? target : own->recipient,
        .code_address = target,
        .is_static = own->is_static || kind == EVM_STATICCALL,
    };
    if (kind == EVM_DELEGATECALL)
        message.value = own->value;
    else if (kind != EVM_STATICCALL)
        message.value = top[-2];
    return message;
}

static bool call(struct state *state, struct word *top) {
    struct terms *tt = state->evm->tt;
    enum opcode kind = frame_opcode(state->frame);
    bool has_value = kind == EVM_CALL || kind == EVM_CALLCODE;
    struct word *ranges = top - (has_value ? 3 : 2);
    struct message message = call_message(state, kind, top);
    bool pays_while_static = false;
    if (kind == EVM_CALL && message.is_static &&
        !evm_decide(state, word_nonzero(tt, message.value), &pays_while_static))
        return false;
    if (pays_while_static)
        return halt(state, OUTCOME_FAULT);
    if (!use_memory(state, &ranges[0], &ranges[-1]) || !use_memory(state, &ranges[-2], &ranges[-3]))
        return false;
    if (state->evm->metered && !charge_call(state, &message, top->value))
        return false;

    message.input = data_slice(tt, state->frame->memory, ranges[0], ranges[-1]);
    struct frame *callee = open_frame(state, message);
    callee->asked_gas = *top;
    callee->output_offset = ranges[-2];
    callee->output_size = ranges[-3];
    if (!state->evm->metered)
        callee->has_only_stipend |=
            gets_only_stipend(state, *top, has_value ? message.value : word_small(0));
    return false;
}

static bool create(struct state *state, struct word *top) {
    struct terms *tt = state->evm->tt;
    enum opcode kind = frame_opcode(state->frame);
    if (!require_mutable(state) || !use_memory(state, &top[-1], &top[-2]))
        return false;
    bool oversized = false;
    if (state->evm->limits_code_size &&
        !evm_choose(state, word_lt(tt, word_small(2 * (uint64_t)CODE_SIZE_LIMIT), top[-2]),
                    &oversized))
        return false;
    if (oversized)
        return halt(state, OUTCOME_OUT_OF_GAS);
    if (!charge_words(state, top[-2],
                      GAS_INIT_CODE_WORD + (kind == EVM_CREATE2 ? GAS_HASH_WORD : 0)))
        return false;
    open_frame(state, (struct message){
                          .kind = kind,
                          .sender = state->frame->message.recipient,
                          .value = top[0],
                          .salt = kind == EVM_CREATE2 ? top[-3] : word_small(0),
                          .input = data_slice(tt, state->frame->memory, top[-1], top[-2]),
                          .gas = take_gas(state->frame, UINT64_MAX),
                      });
    return false;
}

const instruction call_instructions[256] = {
    [EVM_CREATE] = create,     [EVM_CALL] = call,      [EVM_CALLCODE] = call,
    [EVM_DELEGATECALL] = call, [EVM_CREATE2] = create, [EVM_STATICCALL] = call,
};
