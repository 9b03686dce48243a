/* A state runs freely until it splits. Its parts then make a region: they run in the order of the
 * flow graph from that point, the earliest first, so that the later ones wait to be joined. A split
 * inside a callee makes a region of its own, whose states have all returned before the caller goes
 * on. So states only ever meet within one frame. */
#include "explore/region.h"

#include "explore/loop/sketch.h"
#include "explore/merge.h"

enum {
    /* More states than this at one node are worth asking the solver about. */
    CROWD = 8,
    /* A loop that no input has ended is checked for feasibility at each power of two from here. */
    LONG_LOOP = 512,
    VALUE_LIMIT = 64,
    /* From here on, a question about a whole path is worth trying to avoid. */
    MANY_TERMS = 4000,
    STEPS_IN_A_UNIT = 16, /* of counted work */
};

struct state *states_take(GPtrArray *states) {
    return states->len > 0 ? g_ptr_array_steal_index(states, states->len - 1) : NULL;
}

bool explorer_should_stop(struct explorer *explorer) {
    int64_t deadline = explorer->settings->deadline;
    explorer->stopped |= (deadline != 0 && g_get_monotonic_time() > deadline) ||
                         solver_is_over_budget(explorer->settings->solver);
    return explorer->stopped;
}

void explorer_end(struct explorer *explorer, struct state *state) {
    const struct exploration *settings = explorer->settings;
    const struct evm_spectator *spectator = &state->evm->spectator;
    if (explorer->stopped || state->request.stop == STOP_DISCARDED) {
        state_free(state);
        return;
    }
    if (spectator->ended != NULL)
        spectator->ended(spectator->context, state);
    if (!settings->on_end(settings->context, state))
        explorer->stopped = true;
}

static enum stop run(struct explorer *explorer, struct state *state, int depth) {
    uint64_t steps = state->evm->steps;
    enum stop stop = evm_run(state, depth);
    solver_spend(explorer->settings->solver, 1 + (state->evm->steps - steps) / STEPS_IN_A_UNIT);
    return stop;
}

static void cut(struct explorer *explorer, GPtrArray *states, const char *what) {
    const struct exploration *settings = explorer->settings;
    for (struct state *state; (state = states_take(states)) != NULL;) {
        evm_cut(state, what, u256_decimal(u256_from(settings->loop_bound)).text,
                settings->loop_bound_chosen);
        explorer_end(explorer, state);
    }
}

static void drop_unreachable(struct explorer *explorer, GPtrArray *states) {
    for (unsigned i = is_sketching(explorer->settings) ? 0 : states->len; i-- > 0;)
        if (!may_be_reached(explorer->settings->solver, states->pdata[i]))
            g_ptr_array_remove_index(states, i);
}

static void merge(struct explorer *explorer, GPtrArray *states, enum meeting meeting) {
    if (explorer->settings->keeps_apart)
        return;
    bool is_too_many = merge_alike_states(states, meeting);
    if (states->len > CROWD + explorer->real_crowd &&
        (is_too_many || meeting != MEETING_AFTER_CALL)) {
        drop_unreachable(explorer, states);
        /* Asking about the same states at every node would only get the same answers. */
        explorer->real_crowd = states->len > CROWD ? 2 * states->len - CROWD : 0;
    }
    if (is_too_many)
        merge_states(states, meeting);
}

static GPtrArray *finish_frame(struct explorer *explorer, GPtrArray *states);

static int depth_of(const struct state *state) {
    return (int)state->frame->depth;
}

/* True if that left one arm. Otherwise a sketch makes do with a plain branch. */
static bool choose_by_nearby(const struct exploration *settings, struct state *state) {
    bool sketches = is_sketching(settings);
    struct nearby *nearby = settings->nearby;
    if (state->request.stop != STOP_CHOICE || nearby == NULL ||
        (!sketches && terms_count(state->evm->tt) < MANY_TERMS))
        return false;
    term yes = state->request.subject;
    term no = term_not(state->evm->tt, yes);
    term only = nearby_implies_directly(nearby, state->path, no)       ? no
                : nearby_implies(nearby, state->path, yes)             ? yes
                : !sketches && nearby_implies(nearby, state->path, no) ? no
                                                                       : TERM_NONE;
    if (only != TERM_NONE)
        evm_assume(state, only);
    else if (sketches)
        state->request.stop = STOP_BRANCH;
    return only != TERM_NONE;
}

/* Splits a state, and runs its parts until they are back in a frame at `depth` or above. */
static GPtrArray *split(struct explorer *explorer, struct state *state, int depth) {
    const struct exploration *settings = explorer->settings;
    GPtrArray *parts = state_list_new();
    if (state->evm->spectator.splitting != NULL)
        state->evm->spectator.splitting(state->evm->spectator.context, state);
    if (settings->sketch != NULL && state->request.stop == STOP_CHOICE)
        sketch_note_choice(settings->sketch, state->evm->tt, state->request.subject);
    if (choose_by_nearby(settings, state))
        g_ptr_array_add(parts, state);
    else
        split_state(settings->solver, state, MAX(VALUE_LIMIT, settings->loop_bound), parts);
    if (parts->len > 0 && ((struct state *)parts->pdata[parts->len - 1])->request.stop == STOP_CUT)
        explorer_end(explorer, states_take(parts));
    while (parts->len > 0 && depth_of(parts->pdata[0]) > depth)
        parts = finish_frame(explorer, parts);
    return parts;
}

static bool wants_split(enum stop stop) {
    return stop == STOP_BRANCH || stop == STOP_CHOICE || stop == STOP_VALUE;
}

/* ---- Within one flow graph ---- */

/* Marks the loops around `from` that an execution leaves by going to `to`, which is NULL when it
 * leaves the frame. A failed `require` does not count, or every loop would look input-dependent. */
static void note_departure(struct region *region, const struct flow_node *from,
                           const struct flow_node *to) {
    for (const struct flow_node *head = from->back_rank != 0 ? from : from->loop; head != NULL;
         head = head->loop)
        if (to == NULL ||
            (!flow_loop_contains(head, to) && (to->may_succeed || !head->may_succeed)))
            region->loops[head->index].was_left = true;
}

void region_wait_at(struct region *region, struct state *state, const struct flow_node *node,
                    unsigned rank) {
    struct waiting waiting = {state, node, rank};
    g_array_append_val(region->waiting, waiting);
}

static void follow_edge(struct region *region, struct state *state, const struct flow_node *from) {
    const struct flow_node *to = flow_successor(from, state->frame->pc);
    if (to == NULL) {
        g_ptr_array_add(region->strays, state);
        return;
    }
    note_departure(region, from, to);
    region_wait_at(region, state, to, to->rank <= from->rank ? to->back_rank : to->rank);
}

static bool left_normally(const struct state *state) {
    const struct frame *frame = state->frame;
    if (state->request.stop == STOP_RETURNED)
        return !word_is(frame->stack[frame->height - 1], 0);
    return state->request.stop == STOP_FINISHED && frame->outcome == OUTCOME_RETURNED;
}

void region_run_node(struct region *region, const struct flow_node *node, GPtrArray *ready) {
    struct explorer *explorer = region->explorer;
    for (struct state *state; !explorer->stopped && (state = states_take(ready)) != NULL;) {
        enum stop stop = run(explorer, state, region->depth);
        if (stop == STOP_BLOCK) {
            follow_edge(region, state, node);
        } else if (stop == STOP_PAUSE) {
            explorer_should_stop(explorer);
            g_ptr_array_add(ready, state);
        } else if (wants_split(stop)) {
            explorer_should_stop(explorer);
            g_ptr_array_extend_and_steal(ready, split(explorer, state, region->depth));
        } else {
            if (left_normally(state)) {
                note_departure(region, node, NULL);
                region->completed = true;
            }
            if (stop == STOP_RETURNED)
                g_ptr_array_add(region->exits, state);
            else
                explorer_end(explorer, state);
        }
    }
}

/* The states are about to go round again. */
static void count_round(struct region *region, struct loop *loop, GPtrArray *states) {
    struct explorer *explorer = region->explorer;
    bool optional = loop->was_left && loop->free_rounds == 0;
    loop->free_rounds -= loop->free_rounds > 0;
    loop->was_left = false;
    loop->rounds++;
    loop->optional_rounds += optional;
    if (optional && loop->optional_rounds > explorer->settings->loop_bound)
        cut(explorer, states, LOOP_ROUNDS);
    else if (optional || (loop->rounds >= LONG_LOOP && (loop->rounds & (loop->rounds - 1)) == 0))
        drop_unreachable(explorer, states);
}

struct waiting region_take_earliest(struct region *region, GPtrArray *states) {
    struct waiting *all = (struct waiting *)region->waiting->data;
    struct waiting earliest = all[0];
    for (unsigned i = 1; i < region->waiting->len; i++)
        if (all[i].rank < earliest.rank)
            earliest = all[i];
    unsigned kept = 0;
    for (unsigned i = 0; i < region->waiting->len; i++) {
        if (all[i].rank == earliest.rank)
            g_ptr_array_add(states, all[i].state);
        else
            all[kept++] = all[i];
    }
    g_array_set_size(region->waiting, kept);
    return earliest;
}

bool region_waits_below(const struct region *region, unsigned rank) {
    for (unsigned i = 0; i < region->waiting->len; i++)
        if (g_array_index(region->waiting, struct waiting, i).rank < rank)
            return true;
    return false;
}

void region_run_waiting(struct region *region, unsigned rank) {
    struct explorer *explorer = region->explorer;
    g_autoptr(GPtrArray) states = state_list_new();
    while (region_waits_below(region, rank)) {
        struct waiting earliest = region_take_earliest(region, states);
        struct loop *loop = &region->loops[earliest.node->index];
        if (explorer->stopped)
            continue;
        merge(explorer, states,
              earliest.node->needs_return_data ? MEETING_ANYWHERE : MEETING_PAST_RETURN_DATA);
        if (earliest.rank == earliest.node->rank)
            *loop = (struct loop){0};
        else if (!region_summarize(region, earliest.node, states))
            count_round(region, loop, states);
        region_run_node(region, earliest.node, states);
    }
}

/* Runs states that are all at one instruction until each has left the frame or the graph. */
static void run_graph(struct region *region, GPtrArray *states) {
    const struct flow_graph *graph = flow_graph_from(region->explorer->graphs, states->pdata[0]);
    g_autofree struct loop *loops = region->loops = g_new0(struct loop, graph->nodes->len);
    region_run_node(region, graph->nodes->pdata[0], states);
    region_run_waiting(region, UINT_MAX);
    region->loops = NULL;
}

/* ---- Within one frame ---- */

static GPtrArray *take_alike(GPtrArray *states) {
    GPtrArray *alike = state_list_new();
    const struct frame *model = ((struct state *)states->pdata[0])->frame;
    for (unsigned i = states->len; i-- > 0;) {
        const struct frame *frame = ((struct state *)states->pdata[i])->frame;
        if (frame->pc == model->pc && frame->height == model->height)
            g_ptr_array_add(alike, g_ptr_array_steal_index(states, i));
    }
    return alike;
}

/* Recursion and computed jumps lead out of a graph. Such states start again from where they are,
 * and each start that the inputs could have avoided counts as a round of a loop. */
static void run_frame(struct explorer *explorer, GPtrArray *states, GPtrArray *exits) {
    g_autoptr(GArray) waiting = g_array_new(false, false, sizeof(struct waiting));
    g_autoptr(GPtrArray) strays = state_list_new();
    struct region region = {explorer, depth_of(states->pdata[0]), waiting, NULL, strays, exits,
                            false};
    for (unsigned starts = 0; states->len > 0 && !explorer->stopped;) {
        region.completed = false;
        while (states->len > 0) {
            g_autoptr(GPtrArray) alike = take_alike(states);
            if (starts > 0)
                merge(explorer, alike, MEETING_ANYWHERE);
            if (alike->len > 0)
                run_graph(&region, alike);
        }
        bool optional = region.completed || strays->len > 1;
        if (optional && ++starts > explorer->settings->loop_bound)
            cut(explorer, strays, "computed jumps and recursive calls");
        if (optional)
            drop_unreachable(explorer, strays);
        for (struct state *state; (state = states_take(strays)) != NULL;)
            g_ptr_array_add(states, state);
    }
}

/* Runs a state that has not split in this frame's code yet, so needs no graph. Parts that are still
 * as free go back to `states`. */
static void run_freely(struct explorer *explorer, struct state *state, GPtrArray *states,
                       GPtrArray *exits) {
    int depth = depth_of(state);
    enum stop stop;
    do
        stop = run(explorer, state, depth);
    while (stop == STOP_BLOCK || (stop == STOP_PAUSE && !explorer_should_stop(explorer)));
    if (stop == STOP_RETURNED) {
        g_ptr_array_add(exits, state);
    } else if (wants_split(stop)) {
        GPtrArray *parts = split(explorer, state, depth);
        if (parts->len > 0 && ((struct state *)parts->pdata[0])->frame->phase == PHASE_RUN)
            run_frame(explorer, parts, exits);
        g_ptr_array_extend_and_steal(states, parts);
    } else {
        explorer_end(explorer, state);
    }
}

/* Takes over states that are all at one point of one frame. Returns those that come back to its
 * caller, merged. */
static GPtrArray *finish_frame(struct explorer *explorer, GPtrArray *states) {
    GPtrArray *exits = state_list_new();
    if (((struct state *)states->pdata[0])->frame->phase == PHASE_RUN)
        run_frame(explorer, states, exits);
    for (struct state *state; !explorer->stopped && (state = states_take(states)) != NULL;)
        run_freely(explorer, state, states, exits);
    g_ptr_array_unref(states);
    if (explorer->stopped)
        g_ptr_array_set_size(exits, 0);
    merge(explorer, exits, MEETING_AFTER_CALL);
    return exits;
}

bool explore(const struct exploration *exploration, struct state *state) {
    const struct evm_spectator *spectator = &state->evm->spectator;
    if (spectator->calling != NULL && state->frame->phase == PHASE_ANNOUNCE)
        spectator->calling(spectator->context, state);
    struct explorer explorer = {exploration, flow_cache_new(), false, 0};
    GPtrArray *states = state_list_new();
    g_ptr_array_add(states, state);
    while (states->len > 0)
        states = finish_frame(&explorer, states);
    g_ptr_array_unref(states);
    flow_cache_free(explorer.graphs);
    return !explorer.stopped;
}
