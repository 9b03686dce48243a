/* Decides whether a transition system can reach its error, by a portfolio of engines that take
 * turns in growing slices of time. */
#pragma once

#include "solve/solver.h"
#include "system/system.h"
#include "system/witness.h"

enum engine {
    ENGINE_SIMULATION,  /* random concrete runs */
    ENGINE_ENUMERATION, /* every concrete state, where they are few */
    ENGINE_UNROLLING,
    ENGINE_LEAPS,   /* unrolling with many like rounds in one step; it only refutes */
    ENGINE_HOUDINI, /* over the caller's candidates and guesses from samples */
    ENGINE_INDUCTION,
    ENGINE_SPACER,
    ENGINE_PREDICATES, /* CEGAR */
    ENGINE_VALUES,     /* CEGAR */
    ENGINE_COUNT,
};

struct cegar_strategy {
    unsigned max_values;  /* enumerate this many values of an unknown before giving it up */
    bool toward_error;    /* expand the state nearest to the error first, not the oldest */
    bool backward;        /* backward binary interpolants, not a sequence of them */
    unsigned refine_from; /* collect this many counterexamples for one refinement */
};

/* A Boolean term over the state variables, claimed of every state at a location. */
struct claim {
    unsigned location;
    term holds;
};

struct decision {
    enum {
        DECISION_OPEN,
        DECISION_SAFE,
        DECISION_UNSAFE,
    } outcome;
    enum engine engine;      /* the one that decided */
    struct witness *witness; /* when unsafe; it was replayed on the system */
    /* struct claim. They are inductive together, as rechecked by plain queries, whatever the
     * outcome. They exclude the error unless `depth` says what else the proof needed. */
    GArray *invariants;
    /* When safe: the steps enumerated, the rounds unrolled, or the k of k-induction. */
    uint64_t depth;
    /* When open: no run fails while it goes round each loop at most this often. */
    unsigned safe_rounds;
};

struct decide_options {
    int64_t deadline;                      /* on g_get_monotonic_time's clock */
    unsigned engines;                      /* a bit for each enum engine; 0 for all */
    const GArray *candidates;              /* struct claim; may be NULL */
    const struct cegar_strategy *strategy; /* NULL for the default */
    /* Called when `safe_rounds` grows. May be NULL. */
    void (*progress)(void *context, unsigned safe_rounds);
    void *context;
};

/* Edges should be large blocks (see system/blocks.h): each step costs the engines a round. The
 * solver is left with the deadline of the options. */
struct decision system_decide(const struct system *system, struct solver *solver,
                              const struct decide_options *options);
void decision_clear(struct decision *decision);
const char *engine_name(enum engine engine);

/* Whether plain queries show that every edge keeps the claims, and with `exclude_error`, that no
 * edge into the error is enabled under them. */
bool system_recheck(const struct system *system, struct solver *solver, const GArray *claims,
                    bool exclude_error);
