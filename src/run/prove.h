/* Turns explorations of one property into a verdict. It deepens the bounds, asks the solver about
 * each way to fail, and has every witness replayed. */
#pragma once

#include "explore/arbitrary.h"
#include "explore/explore.h"
#include "explore/site.h"
#include "run/job.h"

/* Where the executions of one exploration ended. */
struct findings;

/* Some execution of the state fails the property if it meets the condition. False means that this
 * has been confirmed, and that exploring should stop. */
bool findings_add_failure(struct findings *findings, const struct state *state, term condition);
/* Such an execution ran to its end, so the property is not vacuous. */
void findings_add_completion(struct findings *findings, const struct state *state, term condition);
/* For a state whose request is STOP_CUT or STOP_UNSUPPORTED. */
void findings_add_gap(struct findings *findings, const struct state *state);

/* The limits of one exploration. */
struct attempt {
    struct exploration exploration; /* all but `on_end` and `context` */
    struct lengths lengths;
    bool only_proves; /* its ways to fail are not worth a replay */
};

enum replayed {
    REPLAYED_OTHERWISE,
    REPLAYED_COMPLETES,
    REPLAYED_FAILS,
};

struct replay_request {
    struct model *model;
    const struct lengths *lengths; /* those of the attempt that found the model */
    enum replayed expected;
    int64_t deadline;
    struct result *result; /* gets the counterexample of a failure */
    GArray *lessons;       /* gets the evm's `lessons` */
    bool wants_steps;      /* of a failure: see explore/stepper.h */
};

struct claim {
    void *context;
    struct evm *evm; /* that the explorations run on */
    const struct naming *naming;
    unsigned loop_bound; /* the user's, or 0 */
    /* If not 0, a bound that the user would accept. Deepening then starts at one round, and has all
     * the time to get this far. */
    unsigned enough_rounds;
    bool sketches;                 /* whether to start with a sketch; see explore/explore.h */
    bool has_dynamic_inputs;       /* known beforehand: bytes, strings or arrays of any length */
    const struct lengths *lengths; /* the user's */
    /* Explores all executions within the limits. The result is that of `explore`. */
    bool (*explore)(void *context, const struct attempt *attempt, struct findings *findings);
    /* Runs the property concretely from its start. */
    enum replayed (*replay)(void *context, const struct replay_request *request);
    /* Appends to the conjuncts of a query, an array of term, facts that hold of them. Given a model
     * of them, only facts that it breaks. May be NULL.
     */
    void (*instantiate)(void *context, GArray *conjuncts, const struct model *model);
};

void prove(const struct claim *claim, struct worker *worker, struct result *result);
