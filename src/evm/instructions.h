/* What the files of the interpreter share. Nothing outside evm/ includes this. */
#pragma once

#include "evm/evm.h"

enum {
    GAS_COPY_WORD = 3,
    GAS_HASH_WORD = 6,
    GAS_INIT_CODE_WORD = 2,
    GAS_COLD_ACCOUNT = 2600,
    GAS_WARM_ACCESS = 100,
    GAS_NEW_ACCOUNT = 25000,
    GAS_STIPEND = 2300,
    CODE_SIZE_LIMIT = 24576,
};

/* Runs the instruction at the frame's pc, whose stack needs and fixed gas have been checked. Its
 * operands are top[0], top[-1] and so on, and its result replaces the deepest of them. True means
 * that the interpreter should move on. False means that it has set a request, halted the frame or
 * opened another. */
typedef bool (*instruction)(struct state *state, struct word *top);

/* The function of each opcode that the main loop does not run itself, or NULL. */
extern const instruction memory_instructions[256];
extern const instruction world_instructions[256];
extern const instruction call_instructions[256];

/* For an opcode that is in none of those, and so reads a field of evm/environment.h. */
bool read_environment(struct state *state, struct word *top);

/* The result of an opcode that computes. */
u256 compute_concrete(enum opcode opcode, u256 a, u256 b, u256 c);
struct word compute_symbolic(struct terms *tt, enum opcode opcode, const struct word *top);

/* Runs the frame's phase, which is any but PHASE_RUN and PHASE_DONE. */
void advance_phase(struct state *state);
/* The steps of PHASE_ENTER and PHASE_CLOSE that are particular to a creation. */
bool enter_creation(struct state *state);
bool deposit_code(struct state *state);
/* Starts the frame's code, taking over the reference to it. */
void start_code(struct state *state, struct code *code);
bool run_precompile(struct state *state);

/* Halts the frame with no output, and returns false. */
static inline bool halt(struct state *state, enum outcome outcome) {
    frame_halt(state->frame, outcome, (struct data){0});
    return false;
}

static inline bool charge(struct state *state, uint64_t gas) {
    if (!state->evm->metered)
        return true;
    if (gas > state->frame->gas)
        return halt(state, OUTCOME_OUT_OF_GAS);
    state->frame->gas -= gas;
    return true;
}

/* For a size that use_memory has accepted. */
static inline bool charge_words(struct state *state, struct word size, uint64_t gas_per_word) {
    return charge(state, (size.value.limb[0] + U256_BYTES - 1) / U256_BYTES * gas_per_word);
}

/* Halts the frame if it is static. */
static inline bool require_mutable(struct state *state) {
    return !state->frame->message.is_static || halt(state, OUTCOME_FAULT);
}

/* Grows memory to cover the range, or halts the frame if that is out of reach. It may make the two
 * words simpler. */
bool use_memory(struct state *state, struct word *offset, struct word *size);
/* Copies to memory as CALLDATACOPY does, given its three operands. */
bool copy_to_memory(struct state *state, struct word *top, struct data source);
/* Charges what a cold address costs beyond a warm one, and warms it. */
bool charge_access(struct state *state, struct word address);
/* The condition that evm_is_fixture asks about. */
term fixture_condition(struct state *state, struct word address, u256 fixture);
/* Holds if the account at a concrete address has no code, nonce or ether. */
term account_is_empty(struct state *state, struct word address);

/* The digest of data whose size is symbolic; see evm_hash. */
struct word open_hash(struct state *state, enum hash_kind kind, struct data data);
/* Applies the standing assumption about the length of a stored array, if the slot is an element's.
 */
void assume_array_is_short(struct state *state, struct word slot);
/* Looks for the preimage of a concrete slot that the running code uses, and remembers it. */
void recall_folded_slot(struct state *state, struct word slot);
