/* The instructions that read or write memory, and those that read the frame's own data. */
#include "evm/instructions.h"

#include "evm/allocation.h"
#include "term/walk.h"

enum {
    MEMORY_BITS = 32,
    MEMORY_BITS_WITH_SYMBOLIC_LENGTHS = 64,
    /* An offset with at most this many values is tried at each, and stays on the fast path. */
    FEW_OFFSETS = 32,
    WIDE_BITS = 128,
    GAS_LOG_BYTE = 8,
};

static uint64_t memory_cost(uint64_t size) {
    uint64_t words = size / U256_BYTES;
    return 3 * words + words * words / 512;
}

static bool use_concrete_memory(struct state *state, u256 offset, u256 size) {
    uint64_t limit = (uint64_t)1 << MEMORY_BITS;
    if (u256_clamp64(offset) > limit || u256_clamp64(size) > limit - offset.limb[0])
        return halt(state, OUTCOME_OUT_OF_GAS);
    struct frame *frame = state->frame;
    uint64_t old = frame->memory_size.value.limb[0];
    uint64_t end = (offset.limb[0] + size.limb[0] + U256_BYTES - 1) / U256_BYTES * U256_BYTES;
    if (end <= old || !(state->evm->metered || frame->code->reads_memory_size))
        return true;
    frame->memory_size = word_small(end);
    return charge(state, memory_cost(end) - memory_cost(old));
}

static bool use_symbolic_memory(struct state *state, struct word offset, struct word size) {
    struct terms *tt = state->evm->tt;
    struct frame *frame = state->frame;
    struct word end = word_add(tt, offset, size);
    bool lenient = state->evm->has_symbolic_lengths && !word_is_concrete(end);
    struct word limit =
        word_of(u256_pow2(lenient ? MEMORY_BITS_WITH_SYMBOLIC_LENGTHS : MEMORY_BITS));
    term beyond[] = {word_lt(tt, limit, offset), word_lt(tt, limit, size), word_lt(tt, limit, end)};
    term used = word_nonzero(tt, size);
    bool enormous;
    if (!evm_choose(state, term_and(tt, used, term_any(tt, beyond, G_N_ELEMENTS(beyond))),
                    &enormous))
        return false;
    if (enormous)
        return halt(state, OUTCOME_OUT_OF_GAS);
    if (frame->code->reads_memory_size) {
        end = word_round_up(tt, end);
        term grows = term_and(tt, used, word_lt(tt, frame->memory_size, end));
        frame->memory_size = word_ite(tt, grows, end, frame->memory_size);
    }
    return true;
}

static bool is_wide(const struct terms *tt, term t) {
    return u256_bit_length(term_facts(tt, t).max) > WIDE_BITS;
}

/* The path knows that an offset or size in use is small, but its term does not, and then no read
 * could be told apart from the write. Narrowing each addend keeps the base that offsets share. */
static bool narrow(struct state *state, struct word *word) {
    struct terms *tt = state->evm->tt;
    term t = word->symbol;
    if (word_is_concrete(*word) || !is_wide(tt, t))
        return true;
    if (term_op(tt, t) != OP_SUM) {
        *word = word_from_term(tt, index_of(tt, t));
        return true;
    }
    g_autofree term *args = g_new(term, term_arity(tt, t));
    for (unsigned i = 0; i < term_arity(tt, t); i++) {
        args[i] = term_arg(tt, t, i);
        bool small = false;
        if (!term_is_const(tt, args[i]) && is_wide(tt, args[i]) &&
            !evm_choose(state,
                        term_lt(tt, args[i], term_const(tt, SORT_WORD, u256_pow2(INDEX_BITS))),
                        &small))
            return false;
        if (small)
            args[i] = index_of(tt, args[i]);
    }
    *word = word_from_term(tt, term_rebuild(tt, t, args));
    return true;
}

bool use_memory(struct state *state, struct word *offset, struct word *size) {
    if (!word_is_concrete(*offset) || !word_is_concrete(*size)) {
        *offset = path_simplify_word(state->evm->tt, state->path, *offset);
        *size = path_simplify_word(state->evm->tt, state->path, *size);
    }
    if (word_is(*size, 0))
        return true;
    if (word_is_concrete(*offset) && word_is_concrete(*size) &&
        word_is_concrete(state->frame->memory_size))
        return use_concrete_memory(state, offset->value, size->value);
    return use_symbolic_memory(state, *offset, *size) && narrow(state, offset) &&
           narrow(state, size);
}

/* Lists the values of a symbolic offset that are possible on this path, if they are few. */
static unsigned few_offsets(struct state *state, struct word offset, u256 values[FEW_OFFSETS],
                            term hits[FEW_OFFSETS]) {
    struct terms *tt = state->evm->tt;
    if (offset_floats(tt, state->frame, offset))
        return 0;
    unsigned count = term_few_values(tt, offset.symbol, values, FEW_OFFSETS);
    unsigned kept = 0;
    for (unsigned i = 0; i < count; i++) {
        values[kept] = values[i];
        hits[kept] = path_simplify(tt, state->path, word_eq(tt, offset, word_of(values[i])));
        kept += hits[kept] != TERM_FALSE && u256_fits64(values[i]);
    }
    return kept;
}

static bool load(struct state *state, struct word *top) {
    struct terms *tt = state->evm->tt;
    struct word size = word_small(U256_BYTES);
    if (!use_memory(state, top, &size))
        return false;
    struct bytes *memory = state->frame->memory;
    u256 values[FEW_OFFSETS];
    term hits[FEW_OFFSETS];
    unsigned count = word_is_concrete(*top) ? 0 : few_offsets(state, *top, values, hits);
    *top =
        bytes_load_on(tt, state->path, memory, count > 0 ? word_of(values[0]) : *top, U256_BYTES);
    for (unsigned i = 1; i < count; i++)
        *top = word_ite(tt, hits[i], bytes_load(tt, memory, word_of(values[i]), U256_BYTES), *top);
    if (!word_is_concrete(*top))
        *top = path_simplify_word(tt, state->path, *top);
    return true;
}

static bool store(struct state *state, struct word *top) {
    struct terms *tt = state->evm->tt;
    unsigned width = frame_opcode(state->frame) == EVM_MSTORE ? U256_BYTES : 1;
    struct word size = word_small(width);
    if (!use_memory(state, top, &size))
        return false;
    struct bytes **memory = &state->frame->memory;
    u256 values[FEW_OFFSETS];
    term hits[FEW_OFFSETS];
    unsigned count = word_is_concrete(*top) ? 0 : few_offsets(state, *top, values, hits);
    if (count == 0)
        bytes_store(tt, memory, *top, top[-1], width);
    for (unsigned i = 0; i < count; i++) {
        struct word at = word_of(values[i]);
        bytes_store(tt, memory, at,
                    word_ite(tt, hits[i], top[-1], bytes_load(tt, *memory, at, width)), width);
    }
    return true;
}

static bool memory_size(struct state *state, struct word *top) {
    top[1] = state->frame->memory_size;
    return true;
}

static bool copy_within_memory(struct state *state, struct word *top) {
    if (!use_memory(state, &top[0], &top[-2]) || !use_memory(state, &top[-1], &top[-2]) ||
        !charge_words(state, top[-2], GAS_COPY_WORD))
        return false;
    struct frame *frame = state->frame;
    bytes_copy(state->evm->tt, &frame->memory, top[0], frame->memory, top[-1], top[-2]);
    return true;
}

bool copy_to_memory(struct state *state, struct word *top, struct data source) {
    struct terms *tt = state->evm->tt;
    if (!use_memory(state, &top[0], &top[-2]) || !charge_words(state, top[-2], GAS_COPY_WORD))
        return false;
    /* An offset near 2^256 must not wrap round to the start of the source. */
    struct word from = word_min(tt, top[-1], word_of(u256_pow2(U256_BITS / 2)));
    /* The compiler zeroes memory by copying from the end of calldata. */
    struct bytes *bytes = word_lt(tt, from, source.size) == TERM_FALSE ? NULL : source.bytes;
    bytes_copy(tt, &state->frame->memory, top[0], bytes, from, top[-2]);
    return true;
}

/* A creation's input is its code, and it has no calldata. */
static struct data calldata(const struct state *state) {
    const struct message *message = &state->frame->message;
    return message_creates(message) ? (struct data){0} : message->input;
}

static bool load_calldata(struct state *state, struct word *top) {
    *top = data_load_on(state->evm->tt, state->path, calldata(state), *top);
    return true;
}

static bool calldata_size(struct state *state, struct word *top) {
    top[1] = calldata(state).size;
    return true;
}

static bool copy_calldata(struct state *state, struct word *top) {
    return copy_to_memory(state, top, calldata(state));
}

static bool code_size(struct state *state, struct word *top) {
    top[1] = state->frame->code->data.size;
    return true;
}

static bool copy_code(struct state *state, struct word *top) {
    return copy_to_memory(state, top, state->frame->code->data);
}

static bool return_data_size(struct state *state, struct word *top) {
    top[1] = state->frame->return_data.size;
    return true;
}

static bool copy_return_data(struct state *state, struct word *top) {
    struct terms *tt = state->evm->tt;
    struct data source = state->frame->return_data;
    term overruns = term_or(tt, word_lt(tt, source.size, top[-1]),
                            word_lt(tt, word_sub(tt, source.size, top[-1]), top[-2]));
    bool faults;
    if (!evm_choose(state, overruns, &faults))
        return false;
    return faults ? halt(state, OUTCOME_FAULT) : copy_to_memory(state, top, source);
}

/* The range that the two top operands name, once use_memory has accepted it. */
static struct data memory_range(struct state *state, const struct word *top) {
    return data_slice(state->evm->tt, state->frame->memory, top[0], top[-1]);
}

static bool keccak(struct state *state, struct word *top) {
    if (!use_memory(state, &top[0], &top[-1]) || !charge_words(state, top[-1], GAS_HASH_WORD))
        return false;
    struct data input = memory_range(state, top);
    top[-1] = evm_hash(state, HASH_KECCAK, input);
    data_clear(&input);
    return true;
}

static bool emit_log(struct state *state, struct word *top) {
    const struct evm_hooks *hooks = &state->evm->hooks;
    if (!require_mutable(state) || !use_memory(state, &top[0], &top[-1]) ||
        !charge(state, top[-1].value.limb[0] * GAS_LOG_BYTE))
        return false;
    const struct attachment_type *attached = state->attachment_type;
    bool watches = attached != NULL && attached->logging != NULL;
    if (hooks->logging == NULL && !watches && !state->evm->keeps_logs)
        return true;
    struct log log = {.address = state->frame->message.recipient,
                      .topic_count = frame_opcode(state->frame) - EVM_LOG0,
                      .data = memory_range(state, top)};
    for (unsigned i = 0; i < log.topic_count; i++)
        log.topics[i] = *(top - 2 - i);
    bool done = (!watches || attached->logging(state, &log)) &&
                (hooks->logging == NULL || hooks->logging(hooks->context, state, &log));
    if (done && state->evm->keeps_logs)
        world_add_log(&state->world, &log);
    data_clear(&log.data);
    return done;
}

static bool halt_with_output(struct state *state, struct word *top) {
    if (use_memory(state, &top[0], &top[-1]))
        frame_halt(state->frame,
                   frame_opcode(state->frame) == EVM_RETURN ? OUTCOME_RETURNED : OUTCOME_REVERTED,
                   memory_range(state, top));
    return false;
}

const instruction memory_instructions[256] = {
    [EVM_KECCAK256] = keccak,
    [EVM_CALLDATALOAD] = load_calldata,
    [EVM_CALLDATASIZE] = calldata_size,
    [EVM_CALLDATACOPY] = copy_calldata,
    [EVM_CODESIZE] = code_size,
    [EVM_CODECOPY] = copy_code,
    [EVM_RETURNDATASIZE] = return_data_size,
    [EVM_RETURNDATACOPY] = copy_return_data,
    [EVM_MLOAD] = load,
    [EVM_MSTORE] = store,
    [EVM_MSTORE8] = store,
    [EVM_MSIZE] = memory_size,
    [EVM_MCOPY] = copy_within_memory,
    [EVM_LOG0] = emit_log,
    [EVM_LOG1] = emit_log,
    [EVM_LOG2] = emit_log,
    [EVM_LOG3] = emit_log,
    [EVM_LOG4] = emit_log,
    [EVM_RETURN] = halt_with_output,
    [EVM_REVERT] = halt_with_output,
};
