/* What the files behind spec/evaluator.h share. */
#pragma once

#include "base/each.h"
#include "solve/formula.h"
#include "solve/quantifiers.h"
#include "spec/evaluator.h"
#include "spec/field_use.h"
#include "spec/interpretation.h"

/* The values of all ghosts, by index. Like each of them, it never changes. */
typedef const struct ghost_version *const *ghost_values;

/* How far the `entering` hook has come with a call, should it have to ask and start again. */
struct passage {
    enum {
        PASSAGE_NEW,
        PASSAGE_ROUTED,
        PASSAGE_ANSWERED
    } stage;
    const struct call_summary *summary; /* NULL runs the callee's code */
    term fails;
    struct value output;
};

/* The attachment of each state. */
struct notes {
    struct evaluator *evaluator;
    ghost_values ghosts;
    term reverted;
    const struct ghost_checkpoint *checkpoints; /* one for each open frame */
    const struct awaited_hook *awaited;
    struct passage passage;
    struct load_use last_load; /* of a slot that has a hook on a store to one of its fields */
};

struct snapshot {
    struct world world;
    ghost_values ghosts;
};

/* A call that the specification has made, while it runs. */
struct outer_call {
    struct evaluator *evaluator;
    const struct expr *expr;
    const struct method *method; /* NULL for the constructor */
    const char *arguments;       /* the name of arbitrary ones, or NULL */
    const char *sketched_input;  /* the function that gives the words of its input, or NULL */
    bool has_environment;
    bool is_caught;
    unsigned nesting;
    unsigned required_count; /* how long the evaluator's lists were before it */
    unsigned read_count;
    GPtrArray *returned;
    GPtrArray *reverted;
};

/* The `detail` of a sketch: which calls it makes by their outlines. */
enum sharing {
    SHARES_ALL,
    SHARES_VIEWS, /* so loops that write get the advice of the rule at hand */
    SHARES_NOTHING
};

struct evaluator {
    struct evaluator_setup setup;
    const struct specification *spec;
    struct terms *tt;
    struct valuer valuer;
    struct evm *evm;
    struct evm_observer observer;
    struct word *addresses; /* by instance */
    const struct snapshot *start;
    struct quantifiers *quantifiers;
    GPtrArray *assumptions;
    GPtrArray *watched; /* and the next: see invariant.c */
    GPtrArray *havocs;
    GHashTable *lengths_known; /* the slots that have been looked at for being a length */
    GArray *required;          /* terms, and the next: see advice.c */
    GArray *slots_read;
    /* States whose `request.subject` would put a slot out of its place. They wait for the end of
     * the call, since most come from rounds of a loop that are only run on trial. */
    GPtrArray *strays;
    GPtrArray *unsigned_reads; /* see ghost.c */
    GHashTable *outlines;      /* these three: see outline.h */
    GPtrArray *outline_uses;
    struct draft *draft; /* NULL unless it is making one */
    bool stopped;

    /* Of whatever is being evaluated. */
    struct outer_call *call;
    struct state **catcher; /* collects the executions that revert; NULL drops them */
    ghost_values old_ghosts;
    const struct ghost *axiom_owner;
    bool hooks_are_off;
    unsigned trials; /* the rounds of loops, one within the other, that are being run on trial */

    /* What a replay needs to know of the run that it follows. */
    GHashTable *history; /* a label -> GArray of struct event; in a replay, how many are past */
    GArray *last_query;
    bool *ghosts_used;

    /* Of a replay. */
    const struct evaluator *original;
    struct model *model;
    struct interpretation *interpretation; /* NULL if there are no quantifiers */
    const struct value *variables;
    GPtrArray *reads; /* struct start_read */
};

/* Something in the starting state that a replay has looked at. */
struct start_read {
    const struct instance *instance; /* with the slot and where that is kept */
    u256 slot;
    struct word place;
    const struct ghost *ghost; /* with the keys and the value */
    struct value keys;
    struct value value;
};

/* The executions at one point of a routine. */
struct flow {
    struct evaluator *evaluator;
    struct state *state; /* between calls; NULL if there are none */
    const struct routine *routine;
    struct value *locals;
    struct flow_exit *exit;
};

/* Executions that have a result. */
struct flow_exit {
    struct state *state;
    struct value value;
};

static inline struct notes *notes_of(const struct state *state) {
    return state->attachment;
}

static inline u256 account_of(const struct evaluator *evaluator, unsigned instance) {
    return account_key(evaluator->addresses[instance]);
}

/* ---- evaluator.c ---- */

/* Executions with no contracts yet. */
struct flow flow_new(struct evaluator *evaluator);
/* A name for new arbitrary values. A replay gets that of the same occasion. */
const char *evaluator_draw(struct state *state, const char *label);
/* Notes a choice that the form of terms has made. A replay gets that of the same occasion, if any.
 */
int64_t evaluator_recall(struct state *state, const char *label, int64_t choice);
/* Of any sort; in a replay, the leaf's value. */
term evaluator_input(struct evaluator *evaluator, term leaf);
/* The executions of the state that meet the condition are not followed faithfully. */
void evaluator_doubt(const struct state *state, term condition, const char *what);
void evaluator_assume(struct evaluator *evaluator, const char *assumption);
/* NULL if it is none's. */
const struct instance *evaluator_instance(const struct evaluator *evaluator, u256 account);

/* ---- flow.c ---- */

/* The conjunction of the conditions after `ancestor`, which may be NULL. */
term path_since(struct terms *tt, const struct path *path, const struct path *ancestor);
void flow_end(struct flow *flow);
void flow_give_up(struct flow *flow, const char *what);
void flow_assume(struct flow *flow, term condition);
void flow_check(struct flow *flow, const struct expr *check, term holds);
/* For an assertion that `expr` implies. */
void flow_imply(struct flow *flow, const struct expr *expr, const char *failure, term holds);
/* Takes over the state, which may be NULL. */
void evaluator_revert(struct evaluator *evaluator, struct state *state);
/* Makes `*into` stand for `other` too, which it takes over. Either may be NULL. The result holds of
 * the executions that `*into` had, and of no others. */
term states_unite(struct state **into, struct state *other);
void flow_exit_add(struct flow_exit *exit, struct state *state, struct value value);

const struct snapshot *snapshot_take(const struct state *state);
void snapshot_restore(struct state *state, const struct snapshot *snapshot);
struct value values_choose(struct evaluator *evaluator, term guard, struct value then,
                           struct value otherwise);

/* A flow from a state that is within a call, and the way back. That is false, as a hook's result,
 * if no execution is left. */
struct flow flow_interrupt(struct state *state);
bool flow_resume(struct flow *flow, struct state *state);

/* ---- evaluate.c ---- */

struct value flow_evaluate(struct flow *flow, const struct expr *expr);
struct value flow_invoke(struct flow *flow, const struct routine *routine,
                         const struct value *arguments);
/* Executions that revert are rolled back, and go on. */
struct value flow_try(struct flow *flow, const struct routine *routine,
                      const struct value *arguments, term *reverted);

/* ---- invariant.c ---- */

struct value evaluate_invariant(struct flow *flow, const struct expr *expr,
                                const struct value *operands);
/* Before and after a call that havocs. */
void strong_invariants_assert(struct flow *flow);
void strong_invariants_assume(struct flow *flow);

/* ---- comparison.c ---- */

/* Binds a variable. It returns the flag of "for all of the last `count`, `body`", or in a replay
 * its value. In between, a replay is symbolic. */
struct value forall_open(struct evaluator *evaluator, const struct type *type);
term forall_close(struct flow *flow, unsigned count, term body);
term values_equal(struct flow *flow, struct value a, struct value b,
                  const struct snapshot_part *part);

/* ---- ghost.c ---- */

ghost_values ghosts_choose(struct evaluator *evaluator, term guard, ghost_values then,
                           ghost_values otherwise);
/* Those of `others`, but for the persistent ones. */
ghost_values ghosts_restore(struct evaluator *evaluator, ghost_values now, ghost_values others);
struct value ghost_read(struct evaluator *evaluator, ghost_values ghosts, const struct ghost *ghost,
                        const struct value *keys);
/* As EXPR_GHOST_SUM. */
term ghost_sum(struct evaluator *evaluator, ghost_values ghosts, const struct ghost *ghost,
               unsigned summed, const struct value *keys);
/* Appends to a query's conjuncts that no `usum` in them is less than the entries in them. */
void ghosts_bound_sums(struct evaluator *evaluator, GArray *conjuncts);
/* `entry` is an EXPR_GHOST. */
void ghost_assign(struct flow *flow, const struct expr *entry, const struct value *keys,
                  struct value value);
void ghost_havoc(struct state *state, const struct ghost *ghost);
void ghost_assume(struct flow *flow, const struct ghost *ghost, const GPtrArray *axioms);

/* ---- world.c ---- */

/* Gives each instance its address and its code. */
void flow_place_contracts(struct flow *flow);
/* Makes a new flow's state the arbitrary one that a property starts from. */
void flow_start(struct flow *flow);
void flow_link(struct flow *flow, const struct instance *instance);
void flow_havoc_storage(struct flow *flow, const struct instance *instance);
void flow_havoc_balances(struct flow *flow);
void flow_reset(struct flow *flow, const struct value *address);
struct value flow_arbitrary(struct flow *flow, const struct type *type, const char *name);
/* EXTCODESIZE or EXTCODEHASH. Accounts other than the instances have arbitrary code. */
struct word code_property(struct state *state, struct word address, enum opcode opcode);
/* A hook on SLOAD. A length that is a choice among earlier writes may be too long a term for the
 * conditions nearby to show that it is small, so this says so outright. */
bool sketch_length(struct evaluator *evaluator, struct state *state);
void assume_array_starts_short(struct state *state, const struct store *storage,
                               struct word length_place);
/* Makes gaps of the `strays` from this index on. */
void report_strays(struct evaluator *evaluator, unsigned first);
struct word place_slot(void *evaluator, struct state *state, u256 account, struct word slot);

/* ---- call.c ---- */

/* A call with no sender or value, and with no input but the selector. */
struct message message_to(const struct evaluator *evaluator, const struct method *method);
/* Takes over the message. Leaves the flow with the executions that return, and gives those that
 * revert if the call is caught. */
struct state *call_explore(struct flow *flow, struct outer_call call, struct message message,
                           const struct type *outputs, struct value *result);
struct value evaluate_call(struct flow *flow, const struct expr *expr,
                           const struct value *operands);
struct value evaluate_deploy(struct flow *flow, const struct expr *expr,
                             const struct value *operands);
struct value environment_value(struct state *state, struct word sender, struct word value);
bool enter_frame(void *evaluator, struct state *state);
bool leave_frame(void *evaluator, struct state *state);

/* ---- outline_use.c ---- */

/* As call_explore, but it leaves the message be. False if no outline stands for this call. */
bool call_by_outline(struct flow *flow, const struct outer_call *call,
                     const struct message *message, const struct type *outputs,
                     struct value *result, struct state **reverted);

/* ---- advice.c ---- */

void advice_init(struct evaluator *evaluator);
void advice_note_read(struct evaluator *evaluator, u256 account, struct word place);

/* ---- summary.c ---- */

/* The `entering` hook for a call that a contract makes. */
bool summarize_call(struct state *state);
/* False only if a call of the address would count as one of unknown code. */
bool may_be_known_callee(struct state *state, term address);
/* The address that ecrecover gives, or zero. */
struct word recover_signer(struct state *state, const struct word arguments[4]);

/* ---- hook.c ---- */

void hooks_observe(struct evaluator *evaluator);
/* Forgets the hooks that wait in the frame, which has ended. */
void hooks_leave(struct state *state);
