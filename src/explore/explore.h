/* Follows every execution of a transaction, joining states where their control flow meets. */
#pragma once

#include "explore/branch.h"
#include "explore/loop/invariant.h"
#include "explore/nearby.h"

/* The `detail` of a STOP_CUT at a loop. */
#define LOOP_ROUNDS "rounds of the loop"

/* Summaries of loops that are quick to make, for properties that care little what loops compute.
 * They know what a loop leaves alone, which words only grow, and what the advisor can prove. */
struct sketch {
    term is_loose;      /* a variable, assumed by each execution that is not followed exactly */
    bool is_used;       /* from then on, choices are put only to the conditions nearby */
    bool has_long_loop; /* one that was not shown to end within 2^65 rounds is taken to */
    bool takes_bytes_as_empty; /* in storage, which leaves out executions and so cannot prove */
    /* A set of terms that only keep offsets in bounds, and so seldom matter. May be NULL. */
    GHashTable *bookkeeping;
    /* A front end may have several ways to sketch, from the roughest, which is 0. If one loses
     * something that another keeps, it sets `finer_detail` to that other. */
    unsigned detail;
    unsigned finer_detail;
};

struct sketch sketch_new(struct terms *tt);
void sketch_clear(struct sketch *sketch);

struct exploration {
    struct solver *solver;
    int64_t deadline; /* on g_get_monotonic_time's clock; 0 for none */
    /* How many rounds a loop may go on while the inputs could also have ended it. */
    unsigned loop_bound;
    bool loop_bound_chosen;
    /* Follows a loop for any number of rounds at once, from a state in which what the rounds change
     * is arbitrary but for an inferred invariant. That over-approximates, so it can only prove. */
    bool summarizes_loops;
    struct loop_options loop_options;
    struct nearby *nearby; /* may be NULL, unless there is a sketch */
    struct sketch *sketch; /* if not NULL, the summaries are of that kind */
    struct loop_advisor advisor;
    bool keeps_apart; /* never joins: for checking that joins change nothing */
    /* Takes over each state that has ended: its request is STOP_FINISHED, STOP_FAILED,
     * STOP_UNSUPPORTED or STOP_CUT. Its path may well be infeasible. False ends the exploration. */
    bool (*on_end)(void *context, struct state *state);
    void *context;
};

static inline bool is_sketching(const struct exploration *exploration) {
    return exploration->sketch != NULL && exploration->sketch->is_used;
}

/* Takes over a state with an open frame. True if the states handed to `on_end`, with those that a
 * hook discarded, stand for all its executions; false if time ran out or `on_end` said to stop. */
bool explore(const struct exploration *exploration, struct state *state);
