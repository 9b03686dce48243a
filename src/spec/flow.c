/* Narrowing, ending and joining the executions of a routine. */
#include "spec/evaluator_parts.h"

term path_since(struct terms *tt, const struct path *path, const struct path *ancestor) {
    g_autoptr(GArray) conditions = list_new();
    path_list(path, ancestor, conditions);
    return term_all(tt, list_items(conditions), conditions->len);
}

void flow_end(struct flow *flow) {
    g_clear_pointer(&flow->state, state_free);
}

void flow_give_up(struct flow *flow, const char *what) {
    if (flow->state != NULL)
        evaluator_doubt(flow->state, TERM_TRUE, what);
    flow_end(flow);
}

void flow_assume(struct flow *flow, term condition) {
    if (flow->state == NULL ||
        path_simplify(flow->evaluator->tt, flow->state->path, condition) == TERM_FALSE)
        flow_end(flow);
    else
        evm_assume(flow->state, condition);
}

void flow_check(struct flow *flow, const struct expr *check, term holds) {
    struct evaluator *evaluator = flow->evaluator;
    const struct evaluator_client *client = &evaluator->setup.client;
    if (flow->state == NULL)
        return;
    holds = path_simplify(evaluator->tt, flow->state->path, holds);
    evaluator->stopped =
        evaluator->stopped || !client->on_check(client->context, flow->state, check, holds);
    if (evaluator->stopped)
        flow_end(flow);
    else if (evaluator->setup.assumes_checks &&
             (check->kind != EXPR_SATISFY || !evaluator->spec->satisfies_apart))
        flow_assume(flow, holds);
}

void flow_imply(struct flow *flow, const struct expr *expr, const char *failure, term holds) {
    if (holds == TERM_TRUE)
        return;
    if (!quantifiers_are_open(flow->evaluator->quantifiers))
        flow_check(flow,
                   &(struct expr){.kind = EXPR_ASSERT, .origin = expr->origin, .text = failure},
                   holds);
    flow_assume(flow, holds);
}

void evaluator_revert(struct evaluator *evaluator, struct state *state) {
    if (evaluator->catcher != NULL)
        states_unite(evaluator->catcher, state);
    else
        state_free(state);
}

/* ---- Joining ---- */

static void align_stores(struct terms *tt, term guard, struct store *a, struct store *b) {
    if (a->start == b->start)
        return;
    struct store both =
        store_choose(guard, a, b, term_name(tt, term_fresh(tt, SORT_BOOL, "either store")));
    store_clear(a);
    store_clear(b);
    *a = store_copy(&both);
    *b = both;
}

/* Two runs of a constructor give codes that differ in their immutables. */
static void align_code(struct terms *tt, term guard, struct world *a, struct world *b, u256 key) {
    struct data first = code_data(world_account(a, key)->code);
    struct data second = code_data(world_account(b, key)->code);
    if (world_account(a, key)->code == world_account(b, key)->code ||
        !word_same(first.size, second.size))
        return;
    first = data_ref(first);
    bytes_join(tt, guard, &first.bytes, second.bytes);
    world_set_code(a, key, code_new(tt, first));
    world_set_code(b, key, code_ref(world_account(a, key)->code));
    data_clear(&first);
}

/* Puts what world_join cannot express into both worlds. */
static void align_worlds(struct evaluator *evaluator, term guard, struct world *a,
                         struct world *b) {
    struct terms *tt = evaluator->tt;
    align_stores(tt, guard, &a->balances, &b->balances);
    for (unsigned i = 0; i < evaluator->spec->instances->len; i++) {
        u256 key = account_of(evaluator, i);
        align_stores(tt, guard, &world_edit_account(a, key)->storage,
                     &world_edit_account(b, key)->storage);
        align_stores(tt, guard, &world_edit_activity(a, key)->transient,
                     &world_edit_activity(b, key)->transient);
        align_code(tt, guard, a, b, key);
    }
}

term states_unite(struct state **into, struct state *other) {
    if (*into == NULL || other == NULL) {
        term guard = term_bool(other == NULL);
        *into = other != NULL ? other : *into;
        return guard;
    }
    struct evaluator *evaluator = notes_of(other)->evaluator;
    term guard;
    path_unref(path_join(evaluator->tt, (*into)->path, other->path, &guard));
    if (!state_can_join(*into, other))
        align_worlds(evaluator, guard, &(*into)->world, &other->world);
    if (state_can_join(*into, other)) {
        state_join(*into, other);
    } else {
        evaluator_doubt(other, TERM_TRUE, "executions that differ in which contracts exist");
        guard = TERM_TRUE;
    }
    state_free(other);
    return guard;
}

void flow_exit_add(struct flow_exit *exit, struct state *state, struct value value) {
    if (state == NULL)
        return;
    struct evaluator *evaluator = notes_of(state)->evaluator;
    term guard = states_unite(&exit->state, state);
    exit->value = values_choose(evaluator, guard, exit->value, value);
}

/* ---- Snapshots ---- */

static struct snapshot *snapshot_new(struct evaluator *evaluator, const struct world *world,
                                     ghost_values ghosts) {
    struct snapshot *snapshot =
        POOL_NEW(evaluator->valuer.pool, struct snapshot, world_copy(world), ghosts);
    pool_keep(evaluator->valuer.pool, &snapshot->world, (GDestroyNotify)world_clear);
    return snapshot;
}

const struct snapshot *snapshot_take(const struct state *state) {
    return snapshot_new(notes_of(state)->evaluator, &state->world, notes_of(state)->ghosts);
}

void snapshot_restore(struct state *state, const struct snapshot *snapshot) {
    struct notes *notes = notes_of(state);
    world_clear(&state->world);
    state->world = world_copy(&snapshot->world);
    notes->ghosts = ghosts_restore(notes->evaluator, notes->ghosts, snapshot->ghosts);
}

static const struct snapshot *snapshots_choose(struct evaluator *evaluator, term guard,
                                               const struct snapshot *then,
                                               const struct snapshot *otherwise) {
    struct snapshot *both = snapshot_new(
        evaluator, &then->world, ghosts_choose(evaluator, guard, then->ghosts, otherwise->ghosts));
    struct world other = world_copy(&otherwise->world);
    align_worlds(evaluator, guard, &both->world, &other);
    world_join(evaluator->tt, guard, &both->world, &other);
    world_clear(&other);
    return both;
}

/* A value with no type has not been set. */
struct value values_choose(struct evaluator *evaluator, term guard, struct value then,
                           struct value otherwise) {
    if (guard == TERM_FALSE || then.type == NULL)
        return otherwise;
    if (guard == TERM_TRUE || otherwise.type == NULL ||
        (then.term == otherwise.term && then.data.bytes == otherwise.data.bytes &&
         then.members == otherwise.members && then.object == otherwise.object))
        return then;
    if (then.type->kind != TYPE_SNAPSHOT)
        return value_choose(&evaluator->valuer, guard, then, otherwise);
    if (then.object == NULL || otherwise.object == NULL)
        return then.object != NULL ? then : otherwise;
    then.object = snapshots_choose(evaluator, guard, then.object, otherwise.object);
    return then;
}

/* ---- Interrupting the interpreter ---- */

struct flow flow_interrupt(struct state *state) {
    struct frame *frame = g_steal_pointer(&state->frame);
    struct flow flow = {.evaluator = notes_of(state)->evaluator, .state = state_fork(state)};
    state->frame = frame;
    notes_of(flow.state)->awaited = NULL;
    notes_of(flow.state)->passage = (struct passage){0};
    return flow;
}

bool flow_resume(struct flow *flow, struct state *state) {
    if (flow->state == NULL)
        return evm_stop(state, STOP_DISCARDED, NULL);
    world_clear(&state->world);
    state->world = world_copy(&flow->state->world);
    path_unref(state->path);
    state->path = path_ref(flow->state->path);
    notes_of(state)->ghosts = notes_of(flow->state)->ghosts;
    flow_end(flow);
    return true;
}
