/* Makes calls whose sender, value and arguments are arbitrary, and follows them to their ends. Both
 * the unroller and the summary are built on it. */
#pragma once

#include "explore/arbitrary.h"
#include "explore/explore.h"
#include "explore/sequence/script.h"

struct caller_client {
    void *context;
    /* The executions of the state that meet the condition break the property. */
    void (*on_failure)(void *context, const struct state *state, term condition);
    void (*on_gap)(void *context, const struct state *state); /* cut off, or unsupported */
    /* Hooks, for what the scene's own and the property's have let through. */
    bool (*entering)(void *context, struct state *state);
    bool (*before)(void *context, struct state *state);
    bool opcodes[256]; /* those that `before` sees */
    struct word (*place)(void *context, struct state *state, u256 account, struct word slot);
};

/* It must stay where it is made. */
struct caller {
    const struct scene *scene;
    const struct property *property;
    struct caller_client client;
    struct terms *tt;
    struct evm evm;
    struct evm_observer observer;
    struct exploration exploration; /* the client sets the solver, deadline and bound */
    struct lengths lengths;
    bool is_late; /* some exploration was not finished */
};

/* Who calls, with how much, and in which block. */
struct party {
    const char *name; /* interned; the variables are named after it */
    struct word sender;
    struct word value;
    struct word environment[ENV_COUNT]; /* those that party_enter_block set */
};

struct open_call {
    enum call_kind kind;
    struct entry entry;
    const struct party *party;
    const char *name; /* interned, like the party's */
    bool is_nested;   /* so its end is not that of a transaction */
    bool is_static;
    bool has_only_stipend;
    bool may_be_insider; /* the sender may be one of the contracts */
};

void caller_init(struct caller *caller, const struct scene *scene, const struct property *property,
                 const struct caller_client *client);
void caller_clear(struct caller *caller);
/* An interned name that is new in this table of terms. */
const char *caller_name(struct caller *caller, const char *what);
struct word caller_word(struct caller *caller, const char *name, const char *part, unsigned bits);

struct party party_new(struct caller *caller);
/* Makes arbitrary what differs from one transaction to the next, the clocks aside. */
void party_enter_block(struct caller *caller, struct party *party, struct state *state);

/* Adds to `ends` the states in which the call has succeeded, with no frame and merged. */
void caller_call(struct caller *caller, const struct state *from, const struct open_call *call,
                 GPtrArray *ends);
/* Runs the property's probe, if it has one. */
void caller_probe(struct caller *caller, struct state *from);
/* The call in a model, without replies. NULL if it is too long. */
struct call *caller_evaluate(struct caller *caller, const struct open_call *call,
                             struct model *model);

/* ---- For the client's hooks. Those that return bool follow their convention. ---- */

/* Splits until the callee of the announced frame is a known account, or is none of them. */
bool find_outsider(struct state *state, bool *is_outsider);
/* Ends the frame if its sender cannot pay. */
bool check_funds(struct state *state);
/* Holds if the address is not that of a contract. */
term is_outside(struct state *state, struct word address);
/* The outcome of the announced call to untrusted code. It is the same each time it is asked for. */
term reply_fails(const struct state *state);
struct data reply_output(struct state *state);
void assume_below(struct state *state, struct word word, unsigned bits);
