/* Concrete runs that branch: a machine, random inputs for it, and a tree of the steps taken. */
#pragma once

#include "system/machine.h"

/* A state that the walker can return to. */
struct checkpoint {
    const struct snapshot *snapshot;
    unsigned position;
};

struct walker {
    const struct system *system;
    struct model *start;
    struct machine *machine;
    GPtrArray *inputs; /* for each location, a GArray of the inputs of its edges */
    GArray *constants; /* u256: worth trying as inputs */
    GRand *random;
    uint32_t taste; /* picks each input's favourite value */
    unsigned habit; /* how often, in percent, an input takes it */
    struct witness *steps;
    GArray *parents;   /* for each step, the `position` before it */
    unsigned position; /* one more than the number of the last step; 0 at the start */
    GArray *checkpoints;
    GHashTable *seen; /* owns their snapshots */
};

/* Takes ownership of `start`. */
struct walker *walker_new(const struct system *system, struct model *start);
void walker_free(struct walker *walker);

/* Adds the step that the machine has just taken to the tree. */
void walker_record(struct walker *walker, unsigned edge);
/* Forgets the steps past the first `count`. */
void walker_forget(struct walker *walker, unsigned count);
/* The steps that lead to the current position. */
struct witness *walker_witness(const struct walker *walker);

/* Adds the current state to the checkpoints, unless it is there. `live` is as from
 * system_live_variables. Returns whether it was new. */
bool walker_remember(struct walker *walker, const GPtrArray *live);
void walker_return(struct walker *walker, unsigned checkpoint);

/* Draws new habits, so that one run is unlike the last. */
void walker_shuffle(struct walker *walker);
/* Takes and records a random step. False if a few tries find none. */
bool walker_step(struct walker *walker);
