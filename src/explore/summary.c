/* Runs one round of a loop that stands for any number of them. See explore/loop/. */
#include "explore/region.h"

#include "base/each.h"
#include "explore/loop/rounds.h"
#include "explore/loop/sketch.h"
#include "explore/merge.h"

enum {
    TRIAL_LIMIT = 24,
    SHORT_LOOP = 32,
    ENTRY_LIMIT = 4, /* states that cannot be joined, and get a summary each */
};

/* One round of a loop, whose results are held back until it is known what they may assume. */
struct trial {
    struct exploration settings;
    struct explorer explorer;
    struct region region;
    GPtrArray *ends;
    GPtrArray *again; /* the states that came round to the head */
};

static bool hold_end(void *ends, struct state *state) {
    g_ptr_array_add(ends, state);
    return true;
}

static bool join_all(GPtrArray *states) {
    merge_states(states, MEETING_ANYWHERE);
    for (unsigned i = 0; i < states->len; i++) {
        for (unsigned j = i + 1; j < states->len;) {
            if (!state_can_join(states->pdata[i], states->pdata[j])) {
                j++;
                continue;
            }
            state_join(states->pdata[i], states->pdata[j]);
            g_ptr_array_remove_index(states, j);
        }
    }
    if (states->len != 1)
        return false;
    /* A word that the loop's test fixes, as in a search for the first entry that is not zero, then
     * does not seem to change. */
    struct state *state = states->pdata[0];
    for (unsigned i = 0; i < state->frame->height; i++)
        state->frame->stack[i] =
            path_simplify_word(state->evm->tt, state->path, state->frame->stack[i]);
    return true;
}

static void run_trial(struct trial *trial, const struct region *outer, const struct flow_node *head,
                      const struct state *start) {
    trial->ends = state_list_new();
    trial->again = state_list_new();
    trial->settings = *outer->explorer->settings;
    trial->settings.on_end = hold_end;
    trial->settings.context = trial->ends;
    trial->explorer = (struct explorer){&trial->settings, outer->explorer->graphs, false, 0};
    trial->region = (struct region){&trial->explorer,
                                    outer->depth,
                                    g_array_new(false, false, sizeof(struct waiting)),
                                    outer->loops,
                                    state_list_new(),
                                    state_list_new(),
                                    false};
    g_autoptr(GPtrArray) ready = state_list_new();
    g_ptr_array_add(ready, state_fork(start));
    region_run_node(&trial->region, head, ready);
    region_run_waiting(&trial->region, head->back_rank);
    if (region_waits_below(&trial->region, head->back_rank + 1))
        region_take_earliest(&trial->region, trial->again);
}

static void hand_over(GPtrArray *from, term invariant, GPtrArray *to) {
    for (struct state *state; (state = states_take(from)) != NULL;) {
        evm_assume(state, invariant);
        g_ptr_array_add(to, state);
    }
}

/* With an invariant, all that left the loop goes on under it. With TERM_NONE, nothing does. */
static void end_trial(struct trial *trial, struct region *outer, const struct effects *effects,
                      const struct state *start, term invariant) {
    for (unsigned i = 0; i < trial->region.waiting->len; i++) {
        struct waiting waiting = g_array_index(trial->region.waiting, struct waiting, i);
        if (invariant == TERM_NONE) {
            state_free(waiting.state);
            continue;
        }
        evm_assume(waiting.state, invariant);
        if (waiting.node->may_succeed && trial->settings.sketch == NULL)
            rounds_settle(trial->settings.solver, effects, start, waiting.state);
        region_wait_at(outer, waiting.state, waiting.node, waiting.rank);
    }
    if (invariant != TERM_NONE) {
        hand_over(trial->region.strays, invariant, outer->strays);
        hand_over(trial->region.exits, invariant, outer->exits);
        outer->completed |= trial->region.completed;
        for (struct state *state; (state = states_take(trial->ends)) != NULL;) {
            evm_assume(state, invariant);
            explorer_end(outer->explorer, state);
        }
    }
    g_array_unref(trial->region.waiting);
    g_ptr_array_unref(trial->region.strays);
    g_ptr_array_unref(trial->region.exits);
    g_ptr_array_unref(trial->ends);
    g_ptr_array_unref(trial->again);
}

/* Copies the states that came round to `ends`. With `forgets_world`, it then gives each the head's
 * world, which stands for any. False if the two cannot be compared. */
static bool compare_worlds(const struct trial *trial, const struct effects *effects,
                           const struct state *start, GPtrArray *ends) {
    const struct loop_advisor *advisor = &trial->settings.advisor;
    bool comparable = true;
    merge_states(trial->again, MEETING_ANYWHERE);
    FOR_EACH_POINTER(struct state, state, trial->again) {
        g_ptr_array_add(ends, state_fork(state));
        if (effects->forgets_world)
            advisor->forget_world(advisor->context, state, start);
        comparable &= world_can_join(&start->world, &state->world);
    }
    return comparable;
}

/* A few rounds that write no storage are quicker to unroll than to sum up, and lose nothing. */
static bool is_short(const struct effects *effects, const struct state *head,
                     const struct state *next) {
    bool writes = effects->forgets_world || effects->slots->len > 0;
    FOR_EACH(struct loop_cell, cell, effects->cells)
        writes |= cell->location.area >= IN_STORAGE;
    g_autoptr(GArray) conditions = g_array_new(false, false, sizeof(term));
    path_list(next->path, head->path, conditions);
    term last = term_small(head->evm->tt, SORT_WORD, SHORT_LOOP);
    FOR_EACH(term, condition, conditions)
        if (!writes && effects_at_round(effects, *condition, last) == TERM_FALSE)
            return true;
    return false;
}

static bool summarize_from(struct region *region, const struct flow_node *head,
                           const struct state *entry, bool forgets_world) {
    struct explorer *explorer = region->explorer;
    const struct exploration *settings = explorer->settings;
    struct loop before = region->loops[head->index];
    struct loop_advisor advisor = settings->advisor;
    /* Guesses may read the world, in which a round would seem to change nothing. */
    advisor.guess = forgets_world ? NULL : advisor.guess;
    bool comparable = true;
    struct effects effects;
    struct evm *evm = entry->evm;
    struct loop_options options = settings->loop_options;
    options.tabulates_slots &= evm->universals.totals == NULL;
    effects_init(&effects, entry, options, settings->sketch != NULL);
    if (settings->sketch != NULL)
        settings->sketch->is_used = true;
    effects.memory_grows = advisor.cut != NULL;
    effects.forgets_world = forgets_world;
    term invariant = TERM_NONE;
    /* Known during the round, it keeps an index that counts down from seeming to wrap. */
    term limit = TERM_NONE;
    enum coverage_of_round coverage = ROUND_WIDENED;
    for (unsigned i = 0; i < TRIAL_LIMIT && coverage != ROUND_UNMODELLED && invariant == TERM_NONE;
         i++) {
        struct state *start = effects_head(&effects);
        if (forgets_world && !advisor.forget_world(advisor.context, start, NULL)) {
            state_free(start);
            break;
        }
        if (limit != TERM_NONE)
            evm_assume(start, term_le(evm->tt, effects.counter, limit));
        struct trial trial;
        g_autoptr(GPtrArray) ends = state_list_new();
        unsigned mark = advisor.trial_begins != NULL ? advisor.trial_begins(advisor.context) : 0;
        run_trial(&trial, region, head, start);
        comparable = advisor.cut == NULL || compare_worlds(&trial, &effects, start, ends);
        coverage = comparable && !explorer_should_stop(explorer) && !trial.explorer.stopped &&
                           join_all(trial.again)
                       ? effects_cover(&effects, start, trial.again->pdata[0])
                       : ROUND_UNMODELLED;
        term assumed = limit;
        if (coverage != ROUND_UNMODELLED)
            limit = rounds_limit(&effects, start, trial.again->pdata[0]);
        if (coverage == ROUND_COVERED && advisor.cut != NULL &&
            is_short(&effects, start, trial.again->pdata[0])) {
            before.free_rounds = SHORT_LOOP + 1;
            coverage = ROUND_UNMODELLED;
        }
        if (coverage == ROUND_COVERED && limit == assumed) {
            evm_assume(trial.again->pdata[0], effects_given(&effects));
            invariant = settings->sketch != NULL
                            ? sketch_invariant(settings, &effects, start, trial.again->pdata[0])
                            : loop_invariant(settings->solver, &advisor, &effects, start,
                                             trial.again->pdata[0]);
        }
        if (invariant != TERM_NONE && advisor.summarized != NULL)
            invariant = term_and(
                start->evm->tt, invariant,
                advisor.summarized(advisor.context, &effects, start, trial.again->pdata[0]));
        if (invariant != TERM_NONE && advisor.cut != NULL)
            invariant = term_and(start->evm->tt, invariant,
                                 advisor.cut(advisor.context, &effects, start, ends));
        start->evm->approximated |= invariant != TERM_NONE;
        if (advisor.trial_ends != NULL)
            advisor.trial_ends(advisor.context, mark, invariant);
        end_trial(&trial, region, &effects, start, invariant);
        state_free(start);
    }
    evm->has_long_loop |= !effects.is_sketch && effects.counter_bits >= PAYABLE_ROUND_BITS;
    effects_clear(&effects);
    region->loops[head->index] = before;
    return invariant != TERM_NONE ||
           (!comparable && !forgets_world && summarize_from(region, head, entry, true));
}

bool region_summarize(struct region *region, const struct flow_node *head, GPtrArray *states) {
    const struct exploration *settings = region->explorer->settings;
    const struct loop *loop = &region->loops[head->index];
    if (!settings->summarizes_loops || !loop->was_left || loop->optional_rounds > 0 ||
        loop->free_rounds > 0 ||
        (!join_all(states) && (settings->advisor.cut == NULL || states->len > ENTRY_LIMIT)))
        return false;
    while (states->len > 0 && summarize_from(region, head, states->pdata[0], false))
        g_ptr_array_remove_index(states, 0);
    return states->len == 0;
}
