/* The scheduler of explore.c, as summary.c also needs it. */
#pragma once

#include "explore/explore.h"
#include "explore/flow.h"

struct explorer {
    const struct exploration *settings;
    struct flow_cache *graphs;
    bool stopped;
    unsigned
        real_crowd; /* how many more states to bear, since the last crowd could not be thinned */
};

struct waiting {
    struct state *state;
    const struct flow_node *node;
    unsigned rank;
};

struct loop {
    unsigned rounds;
    unsigned optional_rounds; /* those in which some execution left the loop */
    bool was_left;            /* in this round */
    unsigned free_rounds;     /* those to come that do not count as optional, since they are few */
};

struct region {
    struct explorer *explorer;
    int depth;
    GArray *waiting;    /* struct waiting */
    struct loop *loops; /* by the index of the head */
    GPtrArray *strays;  /* states that have left the graph but not the frame */
    GPtrArray *exits;   /* states that have returned to the caller */
    bool completed;     /* some execution has left the frame normally */
};

/* The order in which the states come out does not matter. */
struct state *states_take(GPtrArray *states);
bool explorer_should_stop(struct explorer *explorer);
void explorer_end(struct explorer *explorer, struct state *state);
void region_wait_at(struct region *region, struct state *state, const struct flow_node *node,
                    unsigned rank);
/* Runs states from one node to the next, taking them over. */
void region_run_node(struct region *region, const struct flow_node *node, GPtrArray *ready);
bool region_waits_below(const struct region *region, unsigned rank);
/* Runs the waiting states, earliest first, until none waits below the rank. */
void region_run_waiting(struct region *region, unsigned rank);
/* Moves all the states that wait at the earliest rank to `states`. */
struct waiting region_take_earliest(struct region *region, GPtrArray *states);

/* Tries to put a summary in the place of all the rounds that the states may still run. */
bool region_summarize(struct region *region, const struct flow_node *head, GPtrArray *states);
