/* Builds the set of all reachable markings as a decision diagram, by Ciardo's saturation: a node is
 * closed under the transitions that touch only its level and those below, before any above fires.
 * Level 0 is the top. */
#include "petri/diagram.h"
#include "petri/engine.h"
#include "petri/order.h"

enum {
    MOST_LEVELS = 4000, /* operations recurse once for each */
    MOST_TOKENS = 4096, /* on one place */
    MOST_BYTES = 384 << 20,
};

enum operation {
    OPERATION_FIRE = 1,
    OPERATION_FILTER, /* and up, one for each inequality */
};

/* What a transition does at one level. */
struct action {
    uint32_t level;
    tokens least, most, effect;
};

struct saturation {
    const struct question *question;
    uint32_t *levels;   /* by place */
    uint32_t *places;   /* by level */
    GPtrArray *actions; /* by transition: a GArray in the order of levels */
    GPtrArray *topmost; /* by level: a GArray of the transitions that start there */
    struct diagrams *all;
    GArray *closures; /* by node: its saturated form, once that is known */
    uint32_t filters;
    bool overflowed;
};

/* One step in saturating a node: firing a transition along one edge gave another. */
struct gain {
    struct edge source, closure;
    int64_t transition; /* -1 if the source was only saturated */
};

/* A transition on its way down the levels. */
struct descent {
    uint32_t transition;
    guint next;      /* its first action at or below the current level */
    bool saturating; /* each node that it makes */
};

static GPtrArray *arrays_new(uint32_t count, guint element_size) {
    GPtrArray *arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    while (arrays->len < count)
        g_ptr_array_add(arrays, g_array_new(false, false, element_size));
    return arrays;
}

static struct action *action_at(GArray *actions, uint32_t level) {
    if (!actions->len || g_array_index(actions, struct action, actions->len - 1).level != level)
        g_array_append_vals(actions, &(struct action){level, 0, TOKEN_LIMIT, 0}, 1);
    return &g_array_index(actions, struct action, actions->len - 1);
}

static void set_up(struct saturation *s) {
    const struct net *net = s->question->net;
    s->levels = place_order(net);
    s->places = g_new(uint32_t, net->place_count);
    s->actions = arrays_new(net->transition_count, sizeof(struct action));
    s->topmost = arrays_new(net->place_count, sizeof(uint32_t));
    s->all = diagrams_new();
    s->closures = g_array_new(false, true, sizeof(diagram));
    for (uint32_t p = 0; p < net->place_count; p++)
        s->places[s->levels[p]] = p;
    for (uint32_t level = 0; level < net->place_count; level++) {
        const struct net_place *place = &net->places[s->places[level]];
        EACH_ENTRY(effect, place->effects)
            action_at(s->actions->pdata[effect->index], level)->effect = effect->value;
        EACH_ENTRY(guard, place->guards) {
            struct action *action = action_at(s->actions->pdata[guard->index], level);
            if (guard->value > 0)
                action->least = guard->value;
            else
                action->most = -guard->value - 1;
        }
    }
    for (uint32_t t = 0; t < net->transition_count; t++) {
        const GArray *actions = s->actions->pdata[t];
        if (actions->len)
            g_array_append_val(s->topmost->pdata[g_array_index(actions, struct action, 0).level],
                               t);
    }
}

static void tear_down(struct saturation *s) {
    if (!s->all)
        return;
    g_free(s->levels);
    g_free(s->places);
    g_ptr_array_unref(s->actions);
    g_ptr_array_unref(s->topmost);
    g_array_unref(s->closures);
    g_clear_pointer(&s->all, diagrams_free);
}

static diagram fire(struct saturation *s, struct descent descent, uint32_t level, diagram node);
static diagram saturate(struct saturation *s, uint32_t level, diagram node);

static struct edge fire_edge(struct saturation *s, struct descent descent, uint32_t level,
                             struct edge edge) {
    const struct action *action = &g_array_index((GArray *)s->actions->pdata[descent.transition],
                                                 struct action, descent.next);
    if (action->level != level)
        return (struct edge){edge.count, fire(s, descent, level + 1, edge.below)};
    if (edge.count < action->least || edge.count > action->most)
        return (struct edge){0, DIAGRAM_EMPTY};
    descent.next++;
    diagram below = fire(s, descent, level + 1, edge.below);
    if (edge.count + action->effect <= MOST_TOKENS)
        return (struct edge){(uint32_t)(edge.count + action->effect), below};
    s->overflowed = s->overflowed || below != DIAGRAM_EMPTY;
    return (struct edge){0, DIAGRAM_EMPTY};
}

/* The node is saturated. */
static diagram fire(struct saturation *s, struct descent descent, uint32_t level, diagram node) {
    uint32_t key = 2 * descent.transition + descent.saturating;
    diagram result = node;
    if (descent.next == ((GArray *)s->actions->pdata[descent.transition])->len ||
        diagram_recall(s->all, OPERATION_FIRE, node, key, &result))
        return result;
    size_t opened = diagram_open(s->all);
    for (uint32_t i = 0; i < diagram_width(s->all, node); i++) {
        struct edge edge = fire_edge(s, descent, level, diagram_edge(s->all, node, i));
        diagram_add(s->all, edge.count, edge.below);
    }
    result = diagram_close(s->all, opened);
    if (descent.saturating)
        result = saturate(s, level, result);
    return diagram_remember(s->all, OPERATION_FIRE, node, key, result);
}

/* A node that is being saturated has one of these for each count. */
struct branch {
    diagram below;
    bool pending;
};

static void absorb(struct saturation *s, struct gain gain, GArray *branches, GArray *history) {
    if (gain.closure.below == DIAGRAM_EMPTY)
        return;
    if (gain.closure.count >= branches->len)
        g_array_set_size(branches, gain.closure.count + 1);
    struct branch *branch = &g_array_index(branches, struct branch, gain.closure.count);
    diagram joined = diagram_union(s->all, branch->below, gain.closure.below);
    if (joined == branch->below)
        return;
    *branch = (struct branch){joined, true};
    if (history)
        g_array_append_val(history, gain);
}

/* Writes down how the node grew, unless `history` is NULL. */
static diagram grow_node(struct saturation *s, uint32_t level, diagram node, GArray *history) {
    g_autoptr(GArray) branches = g_array_new(false, true, sizeof(struct branch));
    for (uint32_t i = 0; i < diagram_width(s->all, node); i++) {
        struct edge edge = diagram_edge(s->all, node, i);
        struct edge closure = {edge.count, saturate(s, level + 1, edge.below)};
        absorb(s, (struct gain){edge, closure, -1}, branches, history);
    }
    for (bool busy = true, upwards = true; busy && !diagrams_interrupted(s->all); upwards ^= true) {
        busy = false;
        guint top = branches->len - 1;
        for (guint count = upwards ? 0 : top; count < branches->len; count += upwards ? 1 : -1U) {
            if (!g_array_index(branches, struct branch, count).pending)
                continue;
            busy = true;
            g_array_index(branches, struct branch, count).pending = false;
            FOR_EACH(uint32_t, t, (GArray *)s->topmost->pdata[level]) {
                struct edge edge = {count, g_array_index(branches, struct branch, count).below};
                struct edge closure = fire_edge(s, (struct descent){*t, 0, true}, level, edge);
                absorb(s, (struct gain){edge, closure, *t}, branches, history);
            }
        }
    }
    size_t opened = diagram_open(s->all);
    for (uint32_t count = 0; count < branches->len; count++)
        diagram_add(s->all, count, g_array_index(branches, struct branch, count).below);
    return diagram_close(s->all, opened);
}

static diagram saturate(struct saturation *s, uint32_t level, diagram node) {
    if (node <= DIAGRAM_UNIT || diagrams_interrupted(s->all))
        return node;
    if (node < s->closures->len && g_array_index(s->closures, diagram, node))
        return g_array_index(s->closures, diagram, node);
    diagram closure = grow_node(s, level, node, NULL);
    if (diagrams_interrupted(s->all))
        return DIAGRAM_EMPTY;
    g_array_set_size(s->closures, MAX(s->closures->len, MAX(node, closure) + 1));
    g_array_index(s->closures, diagram, node) = closure;
    g_array_index(s->closures, diagram, closure) = closure;
    return closure;
}

/* An inequality by level, with the range of what the levels from each one down can add. */
struct filter {
    uint32_t operation;
    struct {
        tokens factor, least, most;
    } * levels;
};

static diagram at_least(struct saturation *s, const struct filter *filter, uint32_t level,
                        diagram node, tokens bound) {
    if (bound <= filter->levels[level].least || bound > filter->levels[level].most)
        return bound <= filter->levels[level].least ? node : DIAGRAM_EMPTY;
    diagram result;
    /* A bound that does not fit the cache's key gets a key of its own. */
    uint32_t operation = bound == (int32_t)bound ? filter->operation : s->filters++;
    if (diagram_recall(s->all, operation, node, (uint32_t)bound, &result))
        return result;
    size_t opened = diagram_open(s->all);
    for (uint32_t i = 0; i < diagram_width(s->all, node); i++) {
        struct edge edge = diagram_edge(s->all, node, i);
        diagram_add(s->all, edge.count,
                    at_least(s, filter, level + 1, edge.below,
                             bound - filter->levels[level].factor * edge.count));
    }
    return diagram_remember(s->all, operation, node, (uint32_t)bound,
                            diagram_close(s->all, opened));
}

/* The markings of the set that meet the goal. If `some` is enough, only some of them. */
static diagram select_goal(struct saturation *s, const struct goal *goal, diagram set, bool some) {
    if (goal->kind == GOAL_AT_LEAST) {
        uint32_t count = s->question->net->place_count;
        struct filter filter = {s->filters++, g_malloc0_n(count + 1, sizeof *filter.levels)};
        for (uint32_t level = count; level--;) {
            tokens factor = filter.levels[level].factor = vector_get(goal->sum, s->places[level]);
            filter.levels[level].least =
                filter.levels[level + 1].least + MIN(factor, 0) * MOST_TOKENS;
            filter.levels[level].most =
                filter.levels[level + 1].most + MAX(factor, 0) * MOST_TOKENS;
        }
        set = at_least(s, &filter, 0, set, goal->bound);
        g_free(filter.levels);
        return set;
    }
    diagram found = DIAGRAM_EMPTY;
    for (uint32_t i = 0; i < goal->part_count && set && !(some && found); i++) {
        if (goal->kind == GOAL_ALL)
            set = select_goal(s, goal->parts[i], set, some && i + 1 == goal->part_count);
        else
            found = diagram_union(s->all, found, select_goal(s, goal->parts[i], set, some));
    }
    return goal->kind == GOAL_ALL ? set : found;
}

static bool contains(const struct saturation *s, uint32_t level, diagram node,
                     const tokens *marking) {
    for (; node > DIAGRAM_UNIT; level++)
        node = diagram_below(s->all, node, marking[s->places[level]]);
    return node == DIAGRAM_UNIT;
}

/* Takes firings back until the marking, which is in the node's closure, is in the node. The first
 * gain that holds a marking came from earlier gains, so the history is read ever further back. */
static void trace_back(struct saturation *s, uint32_t level, diagram node, tokens *marking,
                       GArray *backwards) {
    if (contains(s, level, node, marking))
        return;
    g_autoptr(GArray) history = g_array_new(false, false, sizeof(struct gain));
    grow_node(s, level, node, history);
    for (guint i = 0; i < history->len && !diagrams_interrupted(s->all);) {
        struct gain gain = g_array_index(history, struct gain, i++);
        if (gain.closure.count != marking[s->places[level]] ||
            !contains(s, level + 1, gain.closure.below, marking))
            continue;
        struct descent descent = {(uint32_t)gain.transition, 0, false};
        struct edge fresh =
            gain.transition < 0 ? gain.source : fire_edge(s, descent, level, gain.source);
        trace_back(s, level + 1, fresh.below, marking, backwards);
        if (gain.transition < 0)
            return;
        transition_apply(&s->question->net->transitions[gain.transition], -1, marking);
        sequence_append(backwards, descent.transition, 1);
        i = 0;
    }
}

static void write_witness(struct saturation *s, diagram start, diagram targets) {
    const struct net *net = s->question->net;
    g_autofree tokens *marking = g_new(tokens, net->place_count);
    for (uint32_t level = 0; level < net->place_count; level++) {
        marking[s->places[level]] = diagram_edge(s->all, targets, 0).count;
        targets = diagram_edge(s->all, targets, 0).below;
    }
    g_autoptr(GArray) backwards = sequence_new();
    trace_back(s, 0, start, marking, backwards);
    for (guint i = backwards->len; i-- && !diagrams_interrupted(s->all);)
        g_array_append_val(s->question->witness, g_array_index(backwards, struct firing, i));
}

static enum finding decide(struct saturation *s) {
    const struct net *net = s->question->net;
    diagram start = DIAGRAM_UNIT;
    for (uint32_t level = net->place_count; level--;) {
        size_t opened = diagram_open(s->all);
        diagram_add(s->all, (uint32_t)net->initial[s->places[level]], start);
        start = diagram_close(s->all, opened);
    }
    diagram reachable = saturate(s, 0, start);
    s->filters = MAX(s->filters, OPERATION_FILTER);
    diagram targets = select_goal(s, s->question->goal, reachable, true);
    if (diagrams_interrupted(s->all))
        return FINDING_OPEN;
    if (targets == DIAGRAM_EMPTY)
        return s->overflowed ? FINDING_STUCK : FINDING_UNREACHABLE;
    /* The answer is known now, so the rest is worth all the time that is left. */
    diagrams_resume(s->all, s->question->solving->deadline, MOST_BYTES);
    write_witness(s, start, targets);
    return diagrams_interrupted(s->all) ? FINDING_OPEN : FINDING_REACHABLE;
}

static bool fits(const struct net *net) {
    for (uint32_t p = 0; p < net->place_count; p++)
        if (net->initial[p] > MOST_TOKENS)
            return false;
    return net->place_count && net->place_count <= MOST_LEVELS;
}

static enum finding run(void *state, int64_t until) {
    struct saturation *s = state;
    if (!fits(s->question->net))
        return FINDING_STUCK;
    if (!s->all)
        set_up(s);
    diagrams_resume(s->all, until, MOST_BYTES);
    enum finding finding = decide(s);
    return finding == FINDING_OPEN && diagrams_bytes(s->all) > MOST_BYTES ? FINDING_STUCK : finding;
}

static void *start(const struct question *question) {
    struct saturation *s = g_new0(struct saturation, 1);
    s->question = question;
    return s;
}

static void stop(void *state) {
    tear_down(state);
    g_free(state);
}

const struct net_engine petri_saturation = {"a decision diagram", TECHNIQUE_DIAGRAMS, start, run,
                                            stop};
