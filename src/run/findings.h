/* The inside of `struct findings`, and the questions that prove.c asks of it. */
#pragma once

#include "run/prove.h"

struct finding {
    struct path *path;
    term condition;
    GArray *conjuncts; /* kept by settle_by_relevance, which is asked many times */
    struct site site;
    unsigned mark;          /* the state's */
    struct request request; /* of a gap */
    enum {
        FINDING_OPEN,
        FINDING_IMPOSSIBLE,
        FINDING_POSSIBLE,
        FINDING_NOT_REPLAYED, /* it has models, but none that happens concretely was found */
    } status;
    enum obstacle obstacle;
};

struct findings {
    const struct claim *claim;
    const struct attempt *attempt;
    struct solver *solver;
    struct result *result;
    GArray *failures; /* struct finding, as are the next three */
    GArray *completions;
    GArray *unsupported;
    GArray *cuts;
    bool wants_steps;
    bool cannot_fail; /* that is known, so only a completion is sought */
    bool violated;
    bool completes;
};

void findings_init(struct findings *findings, const struct claim *claim,
                   const struct attempt *attempt, struct result *result);
void findings_clear(struct findings *findings);

/* Each of these spends the effort on one open finding. */
void settle_failure(struct findings *findings, struct finding *failure, enum effort effort);
void settle_completion(struct findings *findings, struct finding *completion, enum effort effort);
/* Only refutes; see explore/relevance.h. */
void settle_by_relevance(struct findings *findings, struct finding *finding,
                         GHashTable *bookkeeping, unsigned steps, enum effort effort);
void settle_gap(struct findings *findings, struct finding *gap, enum effort effort);
