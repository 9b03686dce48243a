/* Two contracts on one kind of calldata. */
#pragma once

#include "front/equiv/difference.h"

struct pair_of_targets {
    struct target *sides[2];
    GArray *selectors; /* uint32_t, of either */
    unsigned ignored;  /* a set of enum aspect */
    unsigned loop_bound;
    char *key; /* of each job */
};

struct comparison {
    const struct pair_of_targets *pair;
    struct opening opening;
};

/* A job's `verify`. */
void comparison_verify(const void *comparison, struct worker *worker, struct result *result);
enum replayed comparison_replay(const struct comparison *comparison, struct terms *tt,
                                const struct replay_request *request);

void comparison_open_arena(const struct comparison *comparison, struct arena *arena,
                           struct terms *tt, struct model *model);
/* From either side's ABI, or NULL. */
const struct abi_entry *pair_function(const struct pair_of_targets *pair, uint32_t selector);

/* Knows the code of both sides. */
struct naming pair_naming(const struct pair_of_targets *pair);
