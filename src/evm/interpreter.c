/* The main loop, with the instructions that only move the stack or the program counter. */
#include "evm/chain.h"
#include "evm/instructions.h"

enum {
    /* A power of two. */
    STEPS_BETWEEN_PAUSES = 1 << 20,
    GAS_EXPONENT_BYTE = 50,
};

static bool push(struct state *state, struct word *top, uint8_t opcode) {
    struct frame *frame = state->frame;
    const struct code *code = frame->code;
    const uint8_t *operand = code->instructions + frame->pc + 1;
    unsigned size = opcode - EVM_PUSH0;
    if (code->marks[frame->pc] == MARK_SYMBOLIC_PUSH)
        top[1] = bytes_load(state->evm->tt, code->data.bytes, word_small(frame->pc + 1), size);
    else if (size == 1)
        top[1] = word_small(operand[0]);
    else if (size == 2)
        top[1] = word_small((unsigned)operand[0] << 8 | operand[1]);
    else
        top[1] = word_of(u256_from_bytes(operand, size));
    frame->pc += size;
    return true;
}

static bool compute(struct state *state, struct word *top, uint8_t opcode) {
    if (opcode == EVM_EXP && state->evm->metered &&
        !(evm_pin(state, &top[-1], "an exponent") &&
          charge(state, (uint64_t)(u256_bit_length(top[-1].value) + 7) / 8 * GAS_EXPONENT_BYTE)))
        return false;
    /* All counts and indices from 256 on act alike, which the path may know and the term does not.
     */
    if (!word_is_concrete(*top) &&
        (opcode == EVM_SIGNEXTEND || (opcode >= EVM_BYTE && opcode <= EVM_SAR))) {
        struct terms *tt = state->evm->tt;
        if (path_simplify(tt, state->path, word_lt(tt, *top, word_small(U256_BITS))) == TERM_FALSE)
            *top = word_small(U256_BITS);
    }
    struct word *last = top + 1 - opcode_table[opcode].inputs;
    const struct word *second = last < top ? top - 1 : top;
    if (word_is_concrete(*top) && word_is_concrete(*second) && word_is_concrete(*last))
        last->value = compute_concrete(opcode, top->value, second->value, last->value);
    else
        *last = compute_symbolic(state->evm->tt, opcode, top);
    return true;
}

/* Leaves the program counter one short of the target, since the main loop then steps it. */
static bool jump(struct state *state, struct word *target) {
    struct frame *frame = state->frame;
    const struct code *code = frame->code;
    if (!word_is_concrete(*target)) {
        struct word end = code->complete ? word_small(code->scanned) : code->data.size;
        bool inside;
        if (!evm_choose(state, word_lt(state->evm->tt, *target, end), &inside))
            return false;
        if (!inside)
            return halt(state, OUTCOME_FAULT);
        if (!evm_pin(state, target, "a jump target"))
            return false;
    }
    if (code_is_jump_destination(code, target->value)) {
        frame->pc = target->value.limb[0] - 1;
        return true;
    }
    if (!code->complete && u256_clamp64(target->value) >= code->scanned)
        return evm_unsupported(state, "a jump into symbolic code");
    return halt(state, OUTCOME_FAULT);
}

static bool jump_if(struct state *state, struct word *top) {
    struct frame *frame = state->frame;
    bool taken = !u256_is_zero(top[-1].value);
    if (!word_is_concrete(top[-1]) &&
        !evm_decide(state, word_nonzero(state->evm->tt, top[-1]), &taken))
        return false;
    frame->branches[frame->branch_count++ % BRANCH_HISTORY] = (uint32_t)frame->pc;
    return !taken || jump(state, top);
}

/* Gas depends on every operand of these instructions but the value that a store puts in memory. */
static bool pin_operands(struct state *state, struct word *top, uint8_t opcode) {
    unsigned count =
        opcode == EVM_MSTORE || opcode == EVM_MSTORE8 ? 1 : opcode_table[opcode].inputs;
    for (unsigned i = 0; i < count; i++)
        if (!word_is_concrete(*(top - i)) && !evm_pin(state, top - i, "an operand that costs gas"))
            return false;
    return true;
}

static bool meet_undefined(struct state *state, uint8_t opcode) {
    if (state->evm->runs_newer_code)
        return evm_unsupported(state, "the opcode 0x%02x, which a newer fork may define", opcode);
    return halt(state, OUTCOME_FAULT);
}

static bool delegate(struct state *state, struct word *top, uint8_t opcode) {
    instruction run = memory_instructions[opcode];
    if (run == NULL)
        run = world_instructions[opcode];
    if (run == NULL)
        run = call_instructions[opcode];
    if (run == NULL)
        run = read_environment;
    return (!state->evm->metered || pin_operands(state, top, opcode)) && run(state, top);
}

static inline bool execute(struct state *state, struct word *top, uint8_t opcode) {
    if (opcode >= EVM_PUSH1 && opcode <= EVM_PUSH32)
        return push(state, top, opcode);
    if (opcode >= EVM_DUP1 && opcode <= EVM_DUP16) {
        top[1] = top[EVM_DUP1 - opcode];
        return true;
    }
    if (opcode >= EVM_SWAP1 && opcode <= EVM_SWAP16) {
        struct word held = *top;
        *top = top[EVM_SWAP1 - 1 - opcode];
        top[EVM_SWAP1 - 1 - opcode] = held;
        return true;
    }
    if (!opcode_exists(opcode, state->evm->fork))
        return meet_undefined(state, opcode);
    if (opcode_computes(opcode))
        return compute(state, top, opcode);
    switch (opcode) {
    case EVM_POP:
    case EVM_JUMPDEST:
        return true;
    case EVM_PUSH0:
        top[1] = word_small(0);
        return true;
    case EVM_PC:
        top[1] = word_small(state->frame->pc);
        return true;
    case EVM_JUMP:
        return jump(state, top);
    case EVM_JUMPI:
        return jump_if(state, top);
    case EVM_STOP:
        return halt(state, OUTCOME_RETURNED);
    case EVM_INVALID:
        if (state->frame->pc == state->frame->code->scanned)
            return evm_unsupported(state, "running symbolic code");
        return halt(state, OUTCOME_INVALID);
    default:
        return delegate(state, top, opcode);
    }
}

/* Runs instructions until the frame halts, calls another or has a request. */
static void run_code(struct state *state, bool watched) {
    struct frame *frame = state->frame;
    struct evm *evm = state->evm;
    const uint8_t *instructions = frame->code->instructions;
    const struct evm_observer *observer = evm->observer;
    for (;;) {
        uint8_t opcode = instructions[frame->pc];
        const struct opcode_info *info = &opcode_table[opcode];
        unsigned height = frame->height - info->inputs + info->outputs;
        if (frame->height < info->inputs || height > STACK_LIMIT) {
            halt(state, OUTCOME_FAULT);
            return;
        }
        if (G_UNLIKELY(evm->spectator.step != NULL))
            evm->spectator.step(evm->spectator.context, state);
        if (observer != NULL && observer->opcodes[opcode] &&
            !observer->before(observer->context, state))
            return;
        if (!charge(state, info->gas))
            return;
        if (!execute(state, frame->stack + frame->height - 1, opcode)) {
            if (state->request.stop != STOP_NONE && evm->metered)
                frame->gas += info->gas;
            return;
        }
        frame->height = height;
        frame->pc++;
        if (watched && code_starts_block(frame->code, opcode, frame->pc)) {
            state->request.stop = STOP_BLOCK;
            return;
        }
        if (++evm->steps % STEPS_BETWEEN_PAUSES == 0) {
            state->request.stop = STOP_PAUSE;
            return;
        }
    }
}

enum stop evm_run(struct state *state, int watched) {
    state->request = (struct request){0};
    while (state->request.stop == STOP_NONE) {
        const struct frame *frame = state->frame;
        if ((int)frame->depth < watched)
            state->request.stop = STOP_RETURNED;
        else if (frame->phase == PHASE_DONE)
            state->request.stop = STOP_FINISHED;
        else if (frame->phase == PHASE_RUN)
            run_code(state, (int)frame->depth == watched);
        else
            advance_phase(state);
    }
    if (state->world.chain != NULL && chain_failure(state->world.chain) != NULL)
        evm_unsupported(state, "%s", chain_failure(state->world.chain));
    return state->request.stop;
}
