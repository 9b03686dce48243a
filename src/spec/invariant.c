/* Invariants, in the states where they are assumed or asserted. */
#include "spec/evaluator_parts.h"

/* A strong invariant that has been come to, by the executions that meet the guard. */
struct watched_invariant {
    const struct expr *expr;
    const struct value *arguments;
    term guard;
};

/* The state after a call that havocked, in the executions that meet the guard. */
struct past_havoc {
    const struct snapshot *after;
    term guard;
};

static void go_to(struct state *state, const struct snapshot *snapshot) {
    snapshot_restore(state, snapshot);
    notes_of(state)->ghosts = snapshot->ghosts;
}

/* `when` is NULL for the present state. An invariant that reverts gives `if_reverted`. */
static term holds_in(struct flow *flow, const struct snapshot *when,
                     const struct watched_invariant *invariant, term if_reverted) {
    if (flow->state == NULL)
        return TERM_TRUE;
    const struct snapshot *now = snapshot_take(flow->state);
    term last = notes_of(flow->state)->reverted;
    go_to(flow->state, when != NULL ? when : now);
    term reverted;
    term holds = flow_try(flow, invariant->expr->target, invariant->arguments, &reverted).term;
    if (flow->state != NULL) {
        go_to(flow->state, now);
        notes_of(flow->state)->reverted = last;
    }
    return term_ite(flow->evaluator->tt, reverted, if_reverted, holds);
}

/* Only the executions that meet the guard evaluate the invariant, as in a replay. */
static void check_where(struct flow *flow, term guard, const struct snapshot *when,
                        const struct watched_invariant *invariant, bool asserts) {
    if (flow->state == NULL)
        return;
    struct flow others = {.evaluator = flow->evaluator, .state = state_fork(flow->state)};
    flow_assume(&others, term_not(flow->evaluator->tt, guard));
    flow_assume(flow, guard);
    term holds = holds_in(flow, when, invariant, TERM_TRUE);
    if (asserts)
        flow_imply(flow, invariant->expr,
                   "the strong invariant does not hold at a call to unknown code", holds);
    else
        flow_assume(flow, holds);
    states_unite(&flow->state, others.state);
}

struct value evaluate_invariant(struct flow *flow, const struct expr *expr,
                                const struct value *operands) {
    struct evaluator *evaluator = flow->evaluator;
    struct pool *pool = evaluator->valuer.pool;
    bool at_start = (expr->index & INVARIANT_AT_START) != 0;
    /* Nothing can be taken to hold before the constructor has run. */
    if (at_start && evaluator->setup.is_before_deployment)
        return value_of_term(&type_bool, TERM_TRUE);
    struct watched_invariant invariant = {expr, operands, TERM_NONE};
    if ((expr->index & INVARIANT_AFTER_HAVOC) != 0) {
        invariant.arguments = pool_copy(pool, operands, expr->count * sizeof *operands);
        invariant.guard = path_since(evaluator->tt, flow->state->path, NULL);
        for (unsigned i = 0, count = evaluator->havocs->len; i < count; i++) {
            const struct past_havoc *havoc = evaluator->havocs->pdata[i];
            check_where(flow, havoc->guard, havoc->after, &invariant, false);
        }
        g_ptr_array_add(evaluator->watched, pool_copy(pool, &invariant, sizeof invariant));
    }
    return value_of_term(&type_bool, holds_in(flow, at_start ? evaluator->start : NULL, &invariant,
                                              term_bool(!at_start)));
}

/* Should an invariant itself call unknown code, none is watched there. */
static void check_watched(struct flow *flow, bool asserts) {
    struct evaluator *evaluator = flow->evaluator;
    GPtrArray *watched = evaluator->watched;
    evaluator->watched = pool_list(evaluator->valuer.pool);
    FOR_EACH_POINTER(const struct watched_invariant, invariant, watched)
        if (!asserts || (invariant->expr->index & INVARIANT_BEFORE_HAVOC) != 0)
            check_where(flow, invariant->guard, NULL, invariant, asserts);
    evaluator->watched = watched;
}

void strong_invariants_assert(struct flow *flow) {
    check_watched(flow, true);
}

void strong_invariants_assume(struct flow *flow) {
    struct evaluator *evaluator = flow->evaluator;
    /* A round that havocs never becomes a summary. */
    if (flow->state != NULL && evaluator->trials == 0)
        g_ptr_array_add(evaluator->havocs,
                        POOL_NEW(evaluator->valuer.pool, struct past_havoc,
                                 snapshot_take(flow->state),
                                 path_since(evaluator->tt, flow->state->path, NULL)));
    check_watched(flow, false);
}
