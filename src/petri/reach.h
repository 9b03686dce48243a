/* Decides whether a net can reach a marking that meets a goal. The net is reduced, then several
 * engines take turns on it, and a witness is replayed on the original. */
#pragma once

#include "petri/goal.h"

/* The parts of the portfolio that can be left out. */
enum technique {
    TECHNIQUE_REDUCTIONS,
    TECHNIQUE_WALKS,
    TECHNIQUE_SEARCH,
    TECHNIQUE_DIAGRAMS,
    TECHNIQUE_EQUATION,
    TECHNIQUE_TRAPS,
    TECHNIQUE_CEGAR,
    TECHNIQUE_PREDICATES,
    TECHNIQUE_INHIBITORS,
    TECHNIQUE_DISTANT,
    TECHNIQUE_COUNT,
};

/* The order in which CEGAR visits its refinements. */
enum refinement_order {
    ORDER_HYBRID,
    ORDER_DEPTH,
    ORDER_BREADTH,
};

/* All zeros is the default. */
struct reach_options {
    bool without[TECHNIQUE_COUNT];
    enum refinement_order order;
};

enum finding {
    FINDING_OPEN,      /* time ran out */
    FINDING_STUCK,     /* more time would not help */
    FINDING_TOO_LARGE, /* stuck at TOKEN_LIMIT, or at a witness too long to replay */
    FINDING_REACHABLE,
    FINDING_UNREACHABLE,
};

enum reach_counter {
    COUNTER_PLACES,
    COUNTER_TRANSITIONS,
    COUNTER_FIRINGS,
    COUNTER_MARKINGS,
    COUNTER_PROGRAMS,
    COUNTER_CUTS,
    COUNTER_SOLUTIONS,
    COUNTER_DISTANT,
    COUNTER_COUNT,
};

struct reach_outcome {
    enum finding finding;
    const char *method; /* what decided it */
    GArray *witness;    /* with FINDING_REACHABLE: a firing sequence */
    tokens *marking;    /* and the marking that it ends in */
    uint64_t counters[COUNTER_COUNT];
};

/* `solving` must have a deadline. */
struct reach_outcome reach_decide(const struct net *net, const struct goal *goal,
                                  const struct reach_options *options,
                                  const struct solver_options *solving);
void reach_outcome_clear(struct reach_outcome *outcome);
