#include "front/equiv/comparison.h"

#include "base/each.h"
#include "explore/loop/lockstep.h"
#include "explore/merge.h"
#include "explore/sequence/caller.h"

enum {
    MODEST_SIZE = 1 << 24,
};

const struct abi_entry *pair_function(const struct pair_of_targets *pair, uint32_t selector) {
    const struct abi_entry *function = NULL;
    for (int i = 0; function == NULL && i < 2; i++)
        if (pair->sides[i]->contract != NULL)
            function = contract_function(pair->sides[i]->contract, selector);
    return function;
}

void comparison_open_arena(const struct comparison *comparison, struct arena *arena,
                           struct terms *tt, struct model *model) {
    *arena = (struct arena){.evm = {.tt = tt, .replay = model}};
    arena_init(arena, comparison->pair->sides, G_N_ELEMENTS(comparison->pair->sides));
}

struct run_of_sides {
    const struct comparison *comparison;
    struct arena arena;
    struct findings *findings;
    GPtrArray *ends; /* of the side being explored */
};

static bool keep_end(void *context, struct state *state) {
    const struct run_of_sides *run = context;
    if (state->request.stop == STOP_FINISHED) {
        /* Nothing outside can tell one failure from another, but by its data. */
        if (state->frame->outcome != OUTCOME_OUT_OF_GAS)
            state->frame->outcome = MIN(state->frame->outcome, OUTCOME_REVERTED);
        g_ptr_array_add(run->ends, state);
    } else {
        findings_add_gap(run->findings, state);
        state_free(state);
    }
    return true;
}

/* What else the executions of `a` need to be those of `b`. */
static term both_paths(const struct state *a, const struct state *b) {
    struct terms *tt = a->evm->tt;
    g_autoptr(GArray) conditions = g_array_new(false, false, sizeof(term));
    path_list(b->path, NULL, conditions);
    term both = TERM_TRUE;
    for (unsigned i = 0; both != TERM_FALSE && i < conditions->len; i++)
        both = term_and(tt, both, path_simplify(tt, a->path, g_array_index(conditions, term, i)));
    return both;
}

/* Two builds lay memory out differently, so one runs out of it a little before the other. Gas is
 * ignored, so that counts only where the other side succeeds, and on data of a modest size. */
static term gas_aside(const struct state *a, const struct state *b, term both) {
    struct terms *tt = a->evm->tt;
    if (a->frame->outcome != OUTCOME_OUT_OF_GAS && b->frame->outcome != OUTCOME_OUT_OF_GAS)
        return TERM_TRUE;
    const struct frame *other = a->frame->outcome == OUTCOME_OUT_OF_GAS ? b->frame : a->frame;
    if (other->outcome != OUTCOME_RETURNED)
        return TERM_FALSE;
    g_autoptr(GArray) conditions = g_array_new(false, false, sizeof(term));
    g_autoptr(GArray) lengths = g_array_new(false, false, sizeof(term));
    path_list(a->path, NULL, conditions);
    g_array_append_val(conditions, both);
    arbitrary_list_lengths(tt, (const term *)conditions->data, conditions->len, lengths);
    term modest = word_lt(tt, other->output.size, word_small(MODEST_SIZE));
    FOR_EACH(term, length, lengths)
        modest =
            term_and(tt, modest, word_lt(tt, word_from_term(tt, *length), word_small(MODEST_SIZE)));
    return modest;
}

static bool compare_ends(struct run_of_sides *run, const struct state *a, const struct state *b,
                         term in_step) {
    struct terms *tt = run->arena.evm.tt;
    term both = both_paths(a, b);
    if (both == TERM_FALSE)
        return true;
    term differences[ASPECT_COUNT];
    list_differences(&run->arena, run->comparison->pair->ignored, a, b, differences);
    term parts[] = {both, gas_aside(a, b, both), in_step};
    term given = term_all(tt, parts, G_N_ELEMENTS(parts));
    term alike = term_not(tt, term_any(tt, differences, ASPECT_COUNT));
    if (term_op(tt, alike) != OP_AND || term_arity(tt, alike) < U256_BYTES)
        return arena_add_failure(run->findings, a, term_and(tt, given, term_not(tt, alike)));
    /* The bytes of long data are far easier one at a time. */
    bool go_on = true;
    for (unsigned i = 0; go_on && i < term_arity(tt, alike); i++)
        go_on = arena_add_failure(run->findings, a,
                                  term_and(tt, given, term_not(tt, term_arg(tt, alike, i))));
    return go_on;
}

static bool explore_sides(void *context, const struct attempt *attempt, struct findings *findings) {
    struct run_of_sides *run = context;
    const struct comparison *comparison = run->comparison;
    g_autoptr(GPtrArray) first = state_list_new();
    g_autoptr(GPtrArray) second = state_list_new();
    struct lockstep *lockstep = lockstep_new(run->arena.evm.tt);
    struct exploration exploration = attempt->exploration;
    exploration.on_end = keep_end;
    exploration.context = run;
    run->findings = findings;
    /* The prover asks for concrete lengths when witnesses do not replay. */
    run->arena.reads_loosely = !attempt->lengths.enumerate_all;
    bool go_on = true;
    for (int side = 0; go_on && side < 2; side++) {
        run->ends = side == 0 ? first : second;
        exploration.advisor = lockstep_advisor(lockstep, side);
        go_on = explore(&exploration, arena_begin(&run->arena, comparison->pair->sides[side],
                                                  &comparison->opening));
        merge_states(run->ends, MEETING_ANYWHERE);
    }
    term in_step = go_on ? lockstep_facts(lockstep, exploration.solver) : TERM_TRUE;
    lockstep_free(lockstep);
    for (unsigned i = 0; go_on && i < first->len; i++) {
        findings_add_completion(findings, first->pdata[i], TERM_TRUE);
        for (unsigned j = 0; go_on && j < second->len; j++)
            go_on = compare_ends(run, first->pdata[i], second->pdata[j], in_step);
    }
    return go_on;
}

static enum replayed replay(void *context, const struct replay_request *request) {
    const struct run_of_sides *run = context;
    return comparison_replay(run->comparison, run->arena.evm.tt, request);
}

static const struct contract *either_contract(void *context, enum code_kind kind,
                                              const uint8_t *code, size_t size) {
    const struct pair_of_targets *pair = context;
    const struct contract *contract = NULL;
    for (int i = 0; contract == NULL && i < 2; i++) {
        struct naming own = target_naming(pair->sides[i]);
        contract = own.contract_with_code(own.context, kind, code, size);
    }
    return contract;
}

struct naming pair_naming(const struct pair_of_targets *pair) {
    return (struct naming){.context = (void *)pair, .contract_with_code = either_contract};
}

static void say_what_was_compared(const struct pair_of_targets *pair, struct result *result) {
    GString *text = g_string_new("only these matter:");
    for (int i = 0; i < ASPECT_COUNT; i++)
        if (!(pair->ignored >> i & 1))
            g_string_append_printf(text, "%s %s", i > 0 ? "," : "", aspect_table[i].name);
    g_ptr_array_add(result->assumptions, g_string_free(text, false));
}

void comparison_verify(const void *subject, struct worker *worker, struct result *result) {
    const struct comparison *comparison = subject;
    struct terms *tt = terms_new();
    struct run_of_sides run = {.comparison = comparison};
    comparison_open_arena(comparison, &run.arena, tt, NULL);
    say_what_was_compared(comparison->pair, result);
    struct target *const *sides = comparison->pair->sides;
    if (!run.arena.may_be_nested && !run.arena.starts_empty &&
        (target_has(sides[0], EVM_TSTORE) || target_has(sides[1], EVM_TSTORE)))
        g_ptr_array_add(result->assumptions, g_strdup(SINGLE_CALLS));
    struct naming naming = pair_naming(comparison->pair);
    struct claim claim = {
        .context = &run,
        .evm = &run.arena.evm,
        .naming = &naming,
        .loop_bound = comparison->pair->loop_bound,
        .lengths = &(struct lengths){0},
        .explore = explore_sides,
        .replay = replay,
    };
    prove(&claim, worker, result);
    arena_clear(&run.arena);
    terms_free(tt);
}
