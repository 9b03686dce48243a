/* The one interpreter. It runs a state, concrete or symbolic, until it needs its driver. */
#pragma once

#include "evm/state.h"

/* Each hook may be NULL. A hook returns false after it has set a request, usually through one of
 * the questions below, and is called again when the state resumes. So it asks first, and changes
 * the state afterwards. */
struct evm_hooks {
    void *context;
    /* Sees each new frame before its code is looked up. It may rewrite the message, or answer it
     * with frame_halt. */
    bool (*entering)(void *context, struct state *state);
    /* Sees each frame after any rollback, and may rewrite its outcome and output. */
    bool (*leaving)(void *context, struct state *state);
    bool (*logging)(void *context, struct state *state, const struct log *log);
};

/* Sees single instructions and storage slots. Each callback may be NULL. */
struct evm_observer {
    void *context;
    bool opcodes[256]; /* those that `before` sees */
    /* A hook, called when the operands are on the stack. It may change them, or return evm_answer
     * to take the instruction's place. */
    bool (*before)(void *context, struct state *state);
    /* Where evm_load and evm_store keep a slot. */
    struct word (*place)(void *context, struct state *state, u256 account, struct word slot);
};

/* Watches a run for a record of it, and changes nothing but a state's `mark`. Each may be NULL. The
 * interpreter calls the first before each instruction, and its driver calls the others. */
struct evm_spectator {
    void *context;
    void (*step)(void *context, const struct state *state);
    void (*calling)(void *context, struct state *state); /* as it takes on a new call */
    void (*splitting)(void *context, struct state *state);
    void (*join)(void *context, struct state *a, const struct state *b); /* calls state_join */
    void (*ended)(void *context, struct state *state);
};

/* See explore/loop/universals.h. Each may be NULL. */
struct universals {
    struct quantifiers *written;
    struct quantifiers *rounds;
    GArray *totals;
    GArray *entries;
};

void universals_clear(struct universals *universals);

/* What the states of one run share. Fill in the first group, and zero the rest. */
struct evm {
    struct terms *tt;
    enum fork fork;
    bool runs_newer_code; /* built for a later fork, so an undefined opcode may have a meaning */
    /* Exact gas. Whatever gas depends on is then made concrete, by STOP_VALUE if need be. Otherwise
     * gas never runs out, except on enormous memory, and GAS is arbitrary. */
    bool metered;
    bool limits_code_size; /* EIP-170 and EIP-3860, which Forge lifts */
    bool keeps_logs;
    bool remembers_hashes; /* of concrete input; any run whose storage meets symbolic keys must */
    /* Some input has a symbolic length. A few copies of it could pass 2^32 bytes of memory only
     * with more calldata than gas can pay for, so symbolic offsets then count as enormous from
     * 2^64. */
    bool has_symbolic_lengths;
    bool allows_long_arrays; /* so arbitrary storage is not assumed to have only short ones */
    bool has_no_totals; /* over mappings in storage, for whose sake some states are kept apart */
    /* States that seem to differ only by dead memory join only in a crowd. That suits code which
     * goes on to decode and compare what its calls have returned, as tests do. */
    bool defers_garbage_joins;
    struct evm_hooks hooks;
    const struct evm_observer *observer; /* may be NULL */
    struct evm_spectator spectator;
    /* Makes this a replay: each arbitrary input takes its value from the model. */
    struct model *replay;

    /* Of a replay, each an array of term or NULL: the inputs that it read, and true facts about the
     * functions that a symbolic run leaves uninterpreted. */
    GArray *inputs_read;
    GArray *lessons;
    /* Whether some value was left freer than it really is, so that a model may not replay. */
    bool approximated;
    bool read_gas;
    bool has_long_loop;  /* a summary has met one that may run more rounds than gas can pay for */
    bool has_inputs;     /* whether any arbitrary value has been made or read */
    GArray *open_hashes; /* see evm_hash */
    struct trie *opaque_slots; /* those whose preimage has been looked for */
    struct trie *tried_keys;   /* the constants that were hashed to find one */
    struct universals universals;
    uint64_t frames_entered;
    uint64_t steps;
    uint64_t joins;
};

/* Frees the second group. */
void evm_clear(struct evm *evm);

enum {
    WATCH_NOTHING = -1,
};

/* Runs until the state's request is set, and returns its kind. The frame at depth `watched` also
 * gives STOP_BLOCK and STOP_RETURNED. */
enum stop evm_run(struct state *state, int watched);

/* ---- Questions. Each returns false after setting the request that will settle it. ---- */

bool evm_stop(struct state *state, enum stop stop, const char *detail);
bool evm_cut(struct state *state, const char *what, const char *limit, bool chosen);
bool evm_unsupported(struct state *state, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool evm_decide(struct state *state, term condition, bool *holds);
/* The same, by STOP_CHOICE. */
bool evm_choose(struct state *state, term condition, bool *holds);
/* Makes the word concrete. `what` names it, should it have too many values to follow. */
bool evm_pin(struct state *state, struct word *word, const char *what);
/* Whether the address is that of a test framework's own contract. An arbitrary address stands for
 * the rest of the chain, so it is assumed not to be, unless it was made from that very constant. */
bool evm_is_fixture(struct state *state, struct word address, u256 fixture, bool *is);
/* The key of the account at an address, which need not be present. */
bool evm_find_account(struct state *state, struct word address, u256 *key);
bool evm_nonce(struct state *state, u256 key, uint64_t *nonce);

/* ---- Services ---- */

/* Narrows the state's path. */
void evm_assume(struct state *state, term condition);
/* Every arbitrary value passes through here, so that a replay can put the model's in its place. */
struct word evm_input(struct evm *evm, struct word arbitrary);
/* An amount of gas that is not known. No model speaks for it, so a replay that needs it stops. */
struct word evm_some_gas(struct evm *evm);
/* In a replay, records that an uninterpreted application of constants has this value. */
void evm_learn(struct evm *evm, term application, u256 value);
/* A digest of data whose size is symbolic is arbitrary, but for conditions added to the path: it is
 * not small, and it equals another such digest when their data is equal. */
struct word evm_hash(struct state *state, enum hash_kind kind, struct data data);
/* Appends to a query, an array of term, how such digests in it stand to its other hashes. */
void evm_relate_hashes(const struct evm *evm, GArray *conjuncts);
/* If the model of a query gets such a digest wrong, appends that the oldest one's data is as in the
 * model, and its digest the real one. False if there is none. */
bool evm_pin_false_digest(const struct evm *evm, GArray *conjuncts, struct model *model);
/* A Keccak digest that adds nothing to any path. Only evm_relate_hashes tells of it. */
term evm_hash_anywhere(struct evm *evm, struct data data);
/* If the term is a Keccak digest, or a constant near one, returns that digest and sets what was
 * hashed, which the caller clears. Otherwise TERM_NONE. */
term evm_hashed_data(const struct evm *evm, term t, struct data *data);
struct word evm_code_hash(struct state *state, struct code *code);
struct word evm_balance(struct state *state, struct word address);
/* The sender can pay. */
void evm_transfer(struct state *state, struct word from, struct word to, struct word amount);
struct word evm_load(struct state *state, u256 account, struct word slot);
void evm_store(struct state *state, u256 account, struct word slot, struct word value);
/* Ends the current instruction, which has one result, free of gas. It returns false. */
bool evm_answer(struct state *state, struct word result);
/* The addresses that CREATE and CREATE2 give. */
struct word evm_create_address(struct state *state, struct word creator, uint64_t nonce);
/* A question, for any nonce that the path keeps below 2^64. */
bool evm_create_address_of_word(struct state *state, struct word creator, struct word nonce,
                                struct word *address);
struct word evm_create2_address(struct state *state, struct word creator, struct word salt,
                                struct word code_hash);
