/* One execution in progress: its call frames, world, environment and path. */
#pragma once

#include "evm/environment.h"
#include "evm/opcodes.h"
#include "evm/world.h"

struct evm;
struct state;

struct message {
    enum opcode kind; /* one of the four calls and two creations */
    struct word sender;
    struct word recipient;    /* of a creation, known once it has entered */
    struct word code_address; /* unused by a creation */
    struct word value;
    struct word salt;
    struct data input; /* a creation's is its init code */
    uint64_t gas;      /* used when the evm is metered */
    bool is_static;
    bool is_redirected; /* a hook has given a call other code than its recipient's */
    bool is_placed; /* a creation at the given recipient, which needs no account of the sender's */
};

static inline bool message_creates(const struct message *message) {
    return message->kind == EVM_CREATE || message->kind == EVM_CREATE2;
}

/* Whether it runs the callee's code in the caller's account. */
static inline bool message_borrows_code(const struct message *message) {
    return message->kind == EVM_DELEGATECALL || message->kind == EVM_CALLCODE;
}

enum outcome {
    OUTCOME_RETURNED,
    OUTCOME_REVERTED,
    OUTCOME_REFUSED, /* it never began, for lack of ether or depth, and keeps its gas */
    /* The rest consume all gas. */
    OUTCOME_INVALID, /* the INVALID instruction */
    OUTCOME_OUT_OF_GAS,
    OUTCOME_FAULT, /* any other exceptional halt */
};

/* A frame passes through these in order. A request may interrupt any of them, which then starts
 * again, so each asks all its questions before it changes anything. */
enum phase {
    PHASE_ANNOUNCE, /* the `entering` hook */
    PHASE_ENTER,
    PHASE_PRECOMPILE,
    PHASE_RUN,
    PHASE_CLOSE, /* deposit code, or roll back */
    PHASE_LEAVE, /* the `leaving` hook */
    PHASE_DONE,  /* only the outermost frame stays for this */
};

enum {
    BRANCH_HISTORY = 8,
};

struct frame {
    struct frame *caller; /* shared among forks, and so never changed through this pointer */
    unsigned references;
    unsigned depth;  /* 0 for the outermost */
    uint64_t serial; /* the same in all forks of a frame, and new once it has its code */
    enum phase phase;
    struct message message;
    struct word output_offset; /* where the caller wants the output */
    struct word output_size;
    struct word asked_gas; /* a call's operand */
    bool has_only_stipend; /* too little gas to write storage, even though gas is not metered */

    struct code *code;
    u256 account; /* the recipient's key */
    size_t pc;
    uint64_t gas;
    struct word *stack;
    unsigned height;
    struct bytes *memory;
    struct word memory_size; /* kept only if the evm is metered or the code reads it */
    uint64_t floating_from;  /* for offset_floats in evm/allocation.h; 0 if nothing does */
    struct data return_data;
    /* The last few conditional jumps, from which a failure's source line is found. */
    uint32_t branches[BRANCH_HISTORY];
    unsigned branch_count;

    bool has_checkpoint;
    struct world checkpoint; /* what a failure rolls back to */
    enum outcome outcome;
    struct data output;
};

enum stop {
    STOP_NONE,
    STOP_FINISHED,    /* the outermost frame is done */
    STOP_BRANCH,      /* assume `subject` or its negation, and run again */
    STOP_CHOICE,      /* the same, but one arm is likely infeasible and costly to follow */
    STOP_VALUE,       /* assume one value of the word `subject`, and run again */
    STOP_BLOCK,       /* the watched frame is at the start of a block */
    STOP_RETURNED,    /* the watched frame has returned to its caller */
    STOP_PAUSE,       /* many steps have passed; run again */
    STOP_DISCARDED,   /* a hook ruled this execution out */
    STOP_FAILED,      /* a hook found the property broken; see `detail` */
    STOP_UNSUPPORTED, /* see `detail` */
    STOP_CUT,         /* the driver went no further than a bound on `detail` */
};

struct request {
    enum stop stop;
    term subject;
    const char *detail; /* interned; for STOP_VALUE, what the word is */
    const char *limit;  /* interned; for STOP_CUT, the bound's value */
    bool chosen;        /* for STOP_CUT, whether the user set that bound */
};

/* What a higher layer keeps for each execution. Unlike the world, it outlives reverts. */
struct attachment_type {
    void *(*copy)(const void *attachment);
    void (*free)(void *attachment);
    /* States join only if either's attachment can stand for both. */
    bool (*same)(const void *a, const void *b);
    /* If not NULL, it is equal for attachments that are the same. */
    size_t (*digest)(const void *attachment);
    /* If not NULL, they always can: it makes `a` stand for `b` where the guard is false. */
    void (*join)(void *a, const void *b, term guard);
    /* If not NULL, these see each log, as a hook does, and each SLOAD and SSTORE. */
    bool (*logging)(struct state *state, const struct log *log);
    void (*touching)(struct state *state, struct word slot, bool writes);
};

struct state {
    struct evm *evm;
    struct frame *frame; /* innermost; NULL between transactions */
    struct world world;
    struct world committed; /* as the transaction found it; kept when the evm is metered */
    struct word environment[ENV_COUNT];
    struct store block_hashes; /* by number; BLOCKHASH applies the window of 256 */
    struct store blob_hashes;  /* by index */
    /* As in Forge, a block that has no hash there has that of its number in decimal. */
    bool invents_block_hashes;
    /* A hook has changed what gas is spent, so GAS is not exact for the rest of the transaction. */
    bool gas_is_unknown;
    struct path *path;
    struct request request;
    unsigned mark;                                 /* the evm's spectator's */
    const struct attachment_type *attachment_type; /* NULL if there is no attachment */
    void *attachment;
};

static inline const struct frame *outermost_frame(const struct state *state) {
    const struct frame *frame = state->frame;
    while (frame->caller != NULL)
        frame = frame->caller;
    return frame;
}

static inline struct word *stack_top(const struct state *state) {
    return &state->frame->stack[state->frame->height - 1];
}

static inline uint8_t frame_opcode(const struct frame *frame) {
    return frame->code->instructions[frame->pc];
}

/* Starts with the empty world and an environment of zeros. */
struct state *state_new(struct evm *evm);
struct state *state_fork(const struct state *state);
void state_free(struct state *state);
/* An array that owns its states. */
GPtrArray *state_list_new(void);

/* Opens a frame for the message, and takes over its input. With no frame open it begins a
 * transaction. Fees, and the sender's nonce for a call, are not its concern. */
void state_begin(struct state *state, struct message message);
/* Closes the innermost frame, and makes its caller this state's own. */
void state_pop_frame(struct state *state);
/* Leaves the world as it is, so that state_begin opens another call in the same transaction. */
void state_drop_frames(struct state *state);
/* Drops all frames, and what the world holds for one transaction only. */
void state_end_transaction(struct state *state);

/* Ends the frame's code, and takes over the output. */
void frame_halt(struct frame *frame, enum outcome outcome, struct data output);

/* Whether the two are at one point of one frame, or both done with one outcome, or both between
 * transactions, and differ only in values that a join can express. */
bool state_can_join(const struct state *a, const struct state *b);
/* Makes `a` stand for the executions of both. No execution belongs to both. */
void state_join(struct state *a, const struct state *b);
