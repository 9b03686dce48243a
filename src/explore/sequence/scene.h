/* Contracts that receive any sequence of transactions, and a property that no sequence may break.
 * A front end describes both. The rest of this folder proves or refutes the property. */
#pragma once

#include "evm/evm.h"
#include "explore/site.h"

enum {
    /* All ether together is below this power of two, and so are times and block numbers. */
    ETHER_BITS = 128,
    CLOCK_BITS = 64,
    /* In a counterexample, the outsiders from here up have code, and those below have none. */
    FIRST_ATTACKER = 0x30000,
    FIRST_USER = 0x10000,
};

/* For a proof about code that writes transient storage. */
#define SINGLE_CALLS "no outsider makes two calls in a row within one transaction"

struct entry;

struct scene {
    const struct evm *evm; /* whose terms, fork and hooks each run takes */
    const struct naming *naming;
    const struct state *start; /* concrete, and between transactions */
    /* What the first transaction deploys, with any arguments. NULL if `start` has it all. */
    const struct contract *contract;
    struct data creation_code;
    u256 address;
    /* struct entry. NULL for all those of the contracts that transactions have created. */
    const GArray *entries;
    bool adds_created; /* has those too, besides `entries` */
    /* If not NULL, only those of them that it admits. */
    bool (*admits)(const void *admitter, const struct entry *entry);
    const void *admitter;

    /* Unknown accounts may have any code, ether may be forced in, and blocks differ at will. */
    bool has_outsiders;
    bool time_passes;
    bool reads_raw_calldata;    /* so the canonical encoding of arguments does not stand for all */
    bool has_unchecked_lengths; /* code sets lengths of stored data that no layout shows as such */
    bool needs_preimages;       /* properties ask of concrete states which keys their slots have */
    const GArray *senders;      /* of u256; NULL or empty for everyone but the contracts */
    const GArray *barred;       /* of u256, who send nothing; may be NULL */
    u256 owner;                 /* a likely sender, who may even be a contract; 0 for none */

    /* If the code has markers, the same scene without them. A counterexample has to run alike in
     * both. */
    const struct scene *original;

    /* What concrete runs take for the arbitrary values that hooks make; NULL for zeros. */
    const struct model *choices;
    /* If not NULL, `start` is only one case of this symbolic state, and nothing can be proved. */
    const struct state *open_start;

    void *context;
    /* Needed with `open_start`: its case under a model, or NULL. The caller frees it. */
    struct state *(*start_under)(void *context, struct model *model);
    /* May be NULL, and may return NULL. */
    const char *(*immutable_name)(void *context, const struct contract *contract, size_t offset);
};

/* Each callback may be NULL. One that returns a term gives the condition under which the property
 * is broken there. In a concrete run, which is always metered, only TERM_TRUE counts. */
struct property {
    void *context;
    const char *failure; /* what a counterexample says */
    struct place place;

    term (*at_return)(void *context, struct state *state); /* as each frame ends */
    term (*at_instruction)(void *context, struct state *state);
    bool opcodes[256]; /* those that `at_instruction` sees */
    /* As a transaction or a call back ends, with STOP_FINISHED or STOP_FAILED. */
    term (*after_call)(void *context, struct state *state);
    /* A call that is tried between transactions and then undone, and the judge of its end. */
    void (*begin_probe)(void *context, struct state *state, uint64_t gas);
    term (*after_probe)(void *context, struct state *state);
    /* Adds to the counterexample of a script what only the front end knows. */
    void (*amend)(const struct property *property, const struct scene *scene,
                  const GPtrArray *script, struct counterexample *counterexample);
    /* Whether the property can be broken in this code, or in code that it creates. NULL says yes.
     */
    bool (*concerns)(void *context, const struct contract *contract);
    /* Whether it has been proved of such code, whoever creates it and however it is then called. */
    bool (*holds_alone)(void *context, const struct contract *contract);

    /* What the user says holds at each boundary. The first so many are a part of the property. The
     * rest are guesses, which a proof uses only if it can show them too. */
    term (*invariant)(void *context, struct state *state, unsigned index);
    unsigned own_invariants;
    unsigned invariant_count;
    /* As in struct loop_advisor. */
    void (*guess)(void *context, const struct state *state, GArray *guesses);
};

/* The condition under which one of the property's own invariants is false. */
term property_invariant_fails(const struct property *property, struct state *state);

/* One way into the contracts. */
struct entry {
    u256 target;
    const struct contract *contract;  /* NULL if it is not known */
    const struct abi_entry *function; /* a function or `receive`; else any other calldata */
};

/* An empty world, in a block of these days. */
struct state *scene_genesis(struct evm *evm);
struct entry deployment_entry(const struct scene *scene);
/* Of the contracts in a world, as an array of struct entry. */
GArray *scene_entries(const struct scene *scene, const struct world *world);
/* The addresses that have code, as an array of u256. */
GArray *world_contracts(const struct world *world);
/* A contract's label or name, numbered if the world has others like it. The caller frees it. */
char *scene_name_of(const struct scene *scene, const struct world *world, u256 address);
/* Of an array of u256, which may be NULL. */
bool words_include(const GArray *words, u256 word);
bool scene_allows_sender(const struct scene *scene, const struct world *world, u256 sender);
/* Whether a counterexample gives code to an address that has none in the world. */
bool scene_has_attacker_at(const struct scene *scene, u256 address);

/* An interpreter like the scene's, which has not run yet. */
struct evm scene_evm(const struct scene *scene);
/* A copy of its choices, for the `replay` of a concrete run. */
struct model *scene_choices(const struct scene *scene);
/* A fork of the state that runs on another interpreter. */
struct state *state_fork_onto(const struct state *state, struct evm *evm);
/* Run the scene's own hooks. */
bool scene_entering(const struct scene *scene, struct state *state);
bool scene_leaving(const struct scene *scene, struct state *state);

/* Opens a call or, with `deploys`, the scene's creation. The sender is first given the value, as
 * anyone could have done. */
void scene_begin(const struct scene *scene, struct state *state, bool deploys,
                 struct message message);
/* Runs a metered state to its end, or to a request. */
enum stop evm_finish(struct state *state);
void give_ether(struct state *state, struct word address, struct word amount);
/* For a counterexample, before BLOCKHASH: gives the block a hash. */
void invent_block_hash(struct state *state);

static inline bool entry_takes_ether(const struct entry *entry) {
    return entry->function == NULL || entry->function->mutability == ABI_PAYABLE;
}

static inline bool entry_is_fallback(const struct entry *entry) {
    return entry->function == NULL || entry->function->kind == ABI_FALLBACK;
}
/* No address up to this one sends. On a chain nobody has their keys, but tests use `address(1)`. */
uint64_t scene_last_unused_sender(const struct scene *scene);
/* Whether a test's set-up has made a contract there that is no target. Such a one may send, as an
 * attacker's contract would. */
bool scene_has_bystander_at(const struct scene *scene, u256 address);
