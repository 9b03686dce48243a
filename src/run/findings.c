#include "run/findings.h"

#include "base/each.h"
#include "explore/loop/universals.h"
#include "explore/relevance.h"
#include "run/cut_digests.h"
#include "run/digest_search.h"
#include "run/lessons.h"

enum {
    /* How many models of one finding are replayed, each knowing what the earlier ones taught. */
    REPLAY_LIMIT = 6,
    /* How often a model is held against the quantifiers, and against the digests, between replays.
     */
    INSTANCE_ROUNDS = 64,
    DIGEST_ROUNDS = 4,
};

static void finding_clear(void *item) {
    struct finding *finding = item;
    path_unref(finding->path);
    g_clear_pointer(&finding->conjuncts, g_array_unref);
    site_clear(&finding->site);
}

static GArray *finding_list_new(void) {
    GArray *list = g_array_new(false, false, sizeof(struct finding));
    g_array_set_clear_func(list, finding_clear);
    return list;
}

void findings_init(struct findings *findings, const struct claim *claim,
                   const struct attempt *attempt, struct result *result) {
    *findings = (struct findings){
        .claim = claim,
        .attempt = attempt,
        .solver = attempt->exploration.solver,
        .result = result,
        .failures = finding_list_new(),
        .completions = finding_list_new(),
        .unsupported = finding_list_new(),
        .cuts = finding_list_new(),
    };
}

void findings_clear(struct findings *findings) {
    g_array_unref(findings->failures);
    g_array_unref(findings->completions);
    g_array_unref(findings->unsupported);
    g_array_unref(findings->cuts);
}

/* ---- Settling ---- */

static enum answer ask(const struct findings *findings, const GArray *conjuncts, enum effort effort,
                       struct model **model) {
    return solver_check(findings->solver, list_items(conjuncts), conjuncts->len, effort, model);
}

/* For a question that may turn on the values of digests. */
static enum answer ask_again(struct findings *findings, const GArray *conjuncts, enum effort effort,
                             struct model **model) {
    struct terms *tt = findings->claim->evm->tt;
    g_autoptr(GArray) tabulated = digests_tabulate(tt, conjuncts);
    enum answer answer =
        tabulated != NULL ? ask(findings, tabulated, effort, model) : ANSWER_UNKNOWN;
    if (answer != ANSWER_UNKNOWN)
        return answer;
    if (model != NULL && effort == EFFORT_FAIR &&
        (*model = digests_search(findings->solver, tt, conjuncts)) != NULL)
        return ANSWER_SAT;
    g_autoptr(GArray) apart = cut_digests_apart(tt, conjuncts);
    answer = apart != NULL ? ask(findings, apart, effort, model) : ANSWER_UNKNOWN;
    if (answer == ANSWER_UNSAT)
        result_assume(findings->result, CUT_DIGESTS_ASSUMPTION, true);
    return answer;
}

static enum answer check(struct findings *findings, const GArray *conjuncts, enum effort effort,
                         struct model **model) {
    enum answer answer = ask(findings, conjuncts, effort, model);
    /* Unless it is asked for a model, the solver does not tell what stopped it. */
    if (answer != ANSWER_UNKNOWN || effort == EFFORT_GLANCE ||
        (model != NULL && solver_obstacle(findings->solver) != OBSTACLE_NEEDS_PREIMAGE))
        return answer;
    return ask_again(findings, conjuncts, effort, model);
}

/* Adds the assumption about cut digests if the model breaks it, as by giving a key the address of
 * a contract. */
static bool rule_out_collision(struct terms *tt, GArray **conjuncts, struct model *model) {
    g_autoptr(GArray) apart = cut_digests_apart(tt, *conjuncts);
    if (apart == NULL || formula_holds(model, apart))
        return false;
    g_array_unref(*conjuncts);
    *conjuncts = g_steal_pointer(&apart);
    return true;
}

static struct model *shrink(struct findings *findings, const GArray *conjuncts,
                            struct model *model) {
    const term *all = (const term *)conjuncts->data;
    g_autoptr(GArray) lengths = g_array_new(false, false, sizeof(term));
    arbitrary_list_lengths(findings->claim->evm->tt, all, conjuncts->len, lengths);
    return solver_shrink(findings->solver, all, conjuncts->len, (const term *)lengths->data,
                         lengths->len, model);
}

static void note_answer(struct findings *findings, struct finding *finding, enum answer answer) {
    if (answer == ANSWER_UNKNOWN)
        finding->obstacle = solver_obstacle(findings->solver);
    else
        finding->status = answer == ANSWER_SAT ? FINDING_POSSIBLE : FINDING_IMPOSSIBLE;
}

static GArray *conjuncts_of(const struct claim *claim, const struct finding *finding) {
    GArray *conjuncts = g_array_new(false, false, sizeof(term));
    path_list(finding->path, NULL, conjuncts);
    g_array_append_val(conjuncts, finding->condition);
    if (claim->instantiate != NULL)
        claim->instantiate(claim->context, conjuncts, NULL);
    return conjuncts;
}

/* Solves again while the model breaks a quantifier at the query's keys. False if it broke none. */
static bool add_missing_instances(struct findings *findings, GArray *conjuncts, enum effort effort,
                                  struct model **model, enum answer *answer) {
    const struct claim *claim = findings->claim;
    unsigned round = 0;
    for (; claim->instantiate != NULL && *answer == ANSWER_SAT && round < INSTANCE_ROUNDS;
         round++) {
        guint count = conjuncts->len;
        claim->instantiate(claim->context, conjuncts, *model);
        if (conjuncts->len == count)
            break;
        model_free(*model);
        *answer = check(findings, conjuncts, effort, model);
    }
    return round > 0;
}

/* Seeks a model in which the digests of data of unknown length are real, and keeps the best. */
static void make_digests_real(struct findings *findings, const GArray *conjuncts,
                              struct model **model) {
    g_autoptr(GArray) pinned = g_array_copy((GArray *)conjuncts);
    struct model *better;
    for (unsigned round = 0;
         round < DIGEST_ROUNDS && evm_pin_false_digest(findings->claim->evm, pinned, *model) &&
         check(findings, pinned, EFFORT_BRIEF, &better) == ANSWER_SAT;
         round++) {
        model_free(*model);
        *model = better;
    }
}

static void settle_by_replay(struct findings *findings, struct finding *finding, enum effort effort,
                             enum replayed expected) {
    const struct claim *claim = findings->claim;
    g_autoptr(GArray) conjuncts = conjuncts_of(claim, finding);
    universals_instantiate(claim->evm, conjuncts, NULL);
    evm_relate_hashes(claim->evm, conjuncts);
    struct model *model = NULL;
    enum answer answer = check(findings, conjuncts, effort, &model);
    if (answer == ANSWER_SAT && expected == REPLAYED_FAILS && findings->attempt->only_proves)
        finding->status = FINDING_NOT_REPLAYED;
    bool assumes_apart = false;
    for (unsigned tries = 1; answer == ANSWER_SAT && finding->status == FINDING_OPEN; tries++) {
        g_autoptr(GArray) lessons = g_array_new(false, false, sizeof(term));
        model = shrink(findings, conjuncts, model);
        make_digests_real(findings, conjuncts, &model);
        struct replay_request request = {model,
                                         &findings->attempt->lengths,
                                         expected,
                                         findings->attempt->exploration.deadline,
                                         findings->result,
                                         lessons,
                                         findings->wants_steps && expected == REPLAYED_FAILS};
        int64_t clock = g_get_monotonic_time();
        enum replayed replayed = claim->replay(claim->context, &request);
        result_count_time(findings->result, "microseconds: of those, replaying", &clock);
        findings->violated |= replayed == REPLAYED_FAILS;
        findings->completes |= replayed == REPLAYED_COMPLETES;
        if (replayed == expected || findings->violated)
            break;
        if (tries == 1 && add_missing_instances(findings, conjuncts, effort, &model, &answer))
            continue;
        bool has_collided = rule_out_collision(claim->evm->tt, &conjuncts, model);
        assumes_apart |= has_collided;
        if ((lessons->len == 0 && !has_collided) || tries == REPLAY_LIMIT) {
            finding->status = FINDING_NOT_REPLAYED;
            break;
        }
        answer =
            lessons_improve(findings->solver, claim->evm->tt, conjuncts, lessons, effort, &model);
    }
    if (answer == ANSWER_UNSAT && assumes_apart)
        result_assume(findings->result, CUT_DIGESTS_ASSUMPTION, true);
    if (finding->status == FINDING_OPEN)
        note_answer(findings, finding, answer);
    if (model != NULL)
        model_free(model);
}

void settle_gap(struct findings *findings, struct finding *gap, enum effort effort) {
    g_autoptr(GArray) conjuncts = conjuncts_of(findings->claim, gap);
    note_answer(findings, gap, check(findings, conjuncts, effort, NULL));
}

void settle_by_relevance(struct findings *findings, struct finding *finding,
                         GHashTable *bookkeeping, unsigned steps, enum effort effort) {
    if (finding->conjuncts == NULL)
        finding->conjuncts = conjuncts_of(findings->claim, finding);
    g_autoptr(GArray) conjuncts = g_array_copy(finding->conjuncts);
    /* What a gap asks is the last condition of its path. */
    unsigned length = path_length(finding->path);
    list_add(conjuncts,
             list_at(conjuncts, length - (finding->condition == TERM_TRUE && length > 0)));
    keep_relevant(findings->claim->evm->tt, conjuncts, bookkeeping, steps);
    if (solver_refutes(findings->solver, list_items(conjuncts), conjuncts->len, effort))
        finding->status = FINDING_IMPOSSIBLE;
}

void settle_failure(struct findings *findings, struct finding *failure, enum effort effort) {
    settle_by_replay(findings, failure, effort, REPLAYED_FAILS);
}

void settle_completion(struct findings *findings, struct finding *completion, enum effort effort) {
    g_autoptr(GArray) conjuncts = conjuncts_of(findings->claim, completion);
    if (findings->claim->evm->approximated || bytes_blur_in(findings->claim->evm->tt, conjuncts)) {
        settle_by_replay(findings, completion, effort, REPLAYED_COMPLETES);
        return;
    }
    settle_gap(findings, completion, effort);
    findings->completes |= completion->status == FINDING_POSSIBLE;
}

/* ---- Collecting ---- */

static struct finding *add(GArray *list, const struct state *state, term condition) {
    struct finding finding = {.path = path_ref(state->path),
                              .condition = condition,
                              .site = site_of(state->frame),
                              .mark = state->mark,
                              .request = state->request};
    g_array_append_val(list, finding);
    return &g_array_index(list, struct finding, list->len - 1);
}

bool findings_add_failure(struct findings *findings, const struct state *state, term condition) {
    condition = path_simplify(state->evm->tt, state->path, condition);
    if (condition == TERM_FALSE || findings->cannot_fail)
        return true;
    struct finding *failure = add(findings->failures, state, condition);
    /* The models of a sketch cannot be replayed. */
    if (!is_sketching(&findings->attempt->exploration))
        settle_failure(findings, failure, EFFORT_GLANCE);
    return !findings->violated;
}

void findings_add_completion(struct findings *findings, const struct state *state, term condition) {
    if (condition != TERM_FALSE)
        add(findings->completions, state, condition);
}

void findings_add_gap(struct findings *findings, const struct state *state) {
    add(state->request.stop == STOP_CUT ? findings->cuts : findings->unsupported, state, TERM_TRUE);
}
