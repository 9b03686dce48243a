/* Runs a routine of a specification from an arbitrary state, symbolically or on a model's values.
 *
 * The executions of a routine are one state, which forks at each choice and call, and is joined
 * after it. Hooks and summaries interrupt the interpreter, and may call contracts in turn. */
#pragma once

#include "base/shelf.h"
#include "explore/arbitrary.h"
#include "explore/explore.h"
#include "explore/site.h"
#include "spec/specification.h"

struct evaluator;

struct evaluator_client {
    void *context;
    /* An assertion, written or implied, or else a `satisfy`. False stops the evaluator. */
    bool (*on_check)(void *context, const struct state *state, const struct expr *check,
                     term holds);
    /* The state's request is STOP_CUT or STOP_UNSUPPORTED. */
    void (*on_gap)(void *context, const struct state *state);
    /* The state has run the whole routine. */
    void (*on_end)(void *context, const struct state *state, struct value result);
};

struct evaluator_setup {
    const struct specification *spec;
    const struct routine *routine;       /* has no parameters */
    const struct method *const *methods; /* for EXPR_METHOD */
    bool is_before_deployment;           /* the initial axioms hold, and the main storage is zero */
    bool needs_only_addresses;      /* the routine looks at no contract's state, and at no ghost */
    bool assumes_checks;            /* after each */
    struct exploration exploration; /* all but `on_end` and `context` */
    const struct lengths *lengths;
    struct evaluator_client client;
    struct shelf *shelf; /* where sketches share the outlines of methods; may be NULL */
};

/* Both install their hooks in the evm, which is otherwise fresh, and which outlives them. */
struct evaluator *evaluator_new(const struct evaluator_setup *setup, struct evm *evm);
/* Replays a model of the last query that `original` instantiated. A model gives each ghost finitely
 * many values, and `way`, from 0 to below REPLAY_WAYS, says how to fill in the rest. */
struct evaluator *evaluator_new_replay(const struct evaluator_setup *setup, struct evm *evm,
                                       const struct evaluator *original, struct model *model,
                                       unsigned way);
void evaluator_free(struct evaluator *evaluator);

enum {
    REPLAY_WAYS = 3
};

/* False if it was stopped, or ran out of time. */
bool evaluator_run(struct evaluator *evaluator);

/* Appends to the conjuncts of a query what they need to know about their quantifiers. Given a model
 * of them, only what it gets wrong. */
void evaluator_instantiate(struct evaluator *evaluator, GArray *conjuncts,
                           const struct model *model);
bool evaluator_has_quantifiers(const struct evaluator *evaluator);

/* Interned strings: the summaries and the like that the run has used. */
const GPtrArray *evaluator_assumptions(const struct evaluator *evaluator);

/* Of a replay. The first is NULL if no instance is there. */
const char *evaluator_label(const struct evaluator *evaluator, u256 address);
/* Adds to arrays of struct binding the routine's variables, and the storage, ghosts and balances
 * that the run has read from its starting state. */
void evaluator_describe(struct evaluator *evaluator, const struct decoder *decoder,
                        GArray *variables, GArray *start);
