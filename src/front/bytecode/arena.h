/* One call to one contract, in a world of which nothing is known: any calldata, sender, value,
 * block, balances and starting storage. Each such input is named after its place, so two contracts
 * that run in arenas over one table of terms get the same ones.
 *
 * A call to any other code is an event. It may fail, return any bytes and, by re-entering, change
 * any storage and balance. The nth event of every execution has the same answer. */
#pragma once

#include "explore/sequence/scene.h"
#include "front/bytecode/target.h"
#include "run/prove.h"

/* Which calldata a call has. */
struct opening {
    bool has_selector;
    uint32_t selector;
    const GArray *others; /* without one, the uint32_t selectors that it does not start with */
};

struct event {
    struct event *older;
    unsigned number; /* from 1 */
    struct message message;
    struct world world; /* as the callee finds it */
    unsigned references;
};

/* It must stay where it is made. Fill in the first group, and call arena_init. */
struct arena {
    struct evm evm;        /* its terms and model */
    bool callees_are_idle; /* they answer, and change nothing */
    bool reads_loosely;    /* see bytes_arbitrary_loosely; it may change between explorations */

    bool may_reenter;  /* false if no contract under test can write storage at all */
    bool starts_empty; /* as in a creation: storage is zero, and there is no code yet */
    /* The call may be a call back, and so find transient storage as another has left it. */
    bool may_be_nested;
    struct evm_observer observer;
    struct word self;
    struct data calldata;
    struct bytes *arguments; /* the calldata after its selector, without an end */
};

/* For the targets that are to run in it, which are all of one kind. */
void arena_init(struct arena *arena, struct target *const *targets, unsigned count);
void arena_clear(struct arena *arena);

/* A state about to run the target. NULL if a replay's calldata is too long. */
struct state *arena_begin(struct arena *arena, const struct target *target,
                          const struct opening *opening);
/* findings_add_failure, with the executions whose loose reads are exact tried apart from the rest.
 */
bool arena_add_failure(struct findings *findings, const struct state *state, term condition);
/* Runs a replay to its end. False if it does not get there. */
bool arena_replay(struct state *state, int64_t deadline);

/* Of a replay: whether other code is at the address. */
bool arena_has_code(const struct arena *arena, struct state *state, struct word address);
/* The newest first; NULL if there is none. */
const struct event *arena_events(const struct state *state);
const struct store *arena_storage(const struct arena *arena, const struct world *world);
const struct store *arena_transient(const struct arena *arena, const struct world *world);

/* Adds a replay's calldata to an array of struct binding. `function` may be NULL. */
void arena_list_calldata(const struct arena *arena, const struct abi_entry *function,
                         GArray *bindings);
/* The same for the other inputs that it read, but for storage. Those that are zero are left out. */
void arena_list_inputs(const struct arena *arena, GArray *bindings);
/* The same for the storage that it read and did not find zero. */
void arena_list_storage(const struct arena *arena, const struct target *target, GArray *bindings);
/* The names and values of the variables in a slot. The caller frees the text. */
char *arena_spell_slot(const struct arena *arena, const struct target *target, u256 slot,
                       u256 value);
