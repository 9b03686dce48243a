#include "explore/recorder.h"
#include "run/cut_digests.h"
#include "run/findings.h"

enum {
    FIRST_LOOP_BOUND = 4,
    LOOP_GROWTH = 4,
    LAST_LOOP_BOUND = 1 << 14,
    FIRST_LENGTH_LIMIT = 2,
    LAST_COMPLETION_BOUND = 4,
    RELEVANCE_STEPS = 8,
    /* In counted work. Each attempt costs several times the last, so none starts after a third. */
    DEEPENING_WORK = 6000000,
    /* For proving again, without the assumption that gas ends a loop. */
    REPROVING_WORK = 1000000,
    EASY_BUG_WORK = 1000000,
    /* For inputs of any length, before short ones are tried. */
    ANY_LENGTH_WORK = 3000000,
};

struct prover {
    const struct claim *claim;
    struct worker *worker;
    struct result *result;
    struct attempt attempt;
    struct recorder *recorder; /* NULL unless asked for */
    /* Whether `result` holds a verdict which a further attempt that comes to nothing leaves be. */
    bool has_fallback;
    unsigned conclusions;
    bool cut_a_loop; /* in the last attempt that was `bounded` */
};

enum progress {
    PROGRESS_FINAL,
    PROGRESS_MAY_DEEPEN,
    PROGRESS_STUCK,
};

static struct finding *finding_at(const GArray *list, unsigned index) {
    return &g_array_index(list, struct finding, index);
}

static bool has_status(const GArray *list, unsigned status) {
    for (unsigned i = 0; i < list->len; i++)
        if (finding_at(list, i)->status == status)
            return true;
    return false;
}

/* The first finding that has not been ruled out, or NULL. */
static const struct finding *first_remaining(const GArray *list) {
    for (unsigned i = 0; i < list->len; i++)
        if (finding_at(list, i)->status != FINDING_IMPOSSIBLE)
            return finding_at(list, i);
    return NULL;
}

static void give_up(struct prover *prover, enum reason_kind kind, const struct finding *finding,
                    const char *message) {
    if (prover->has_fallback)
        return;
    struct place place = {0};
    if (finding != NULL)
        site_locate(&finding->site, prover->claim->naming, &place);
    result_give_up(prover->result, kind, &place, "%s", message);
    place_clear(&place);
}

static void give_up_on(struct prover *prover, const struct finding *finding, const char *question) {
    static const char *const obstacles[] = {
        [OBSTACLE_TOO_HARD] = "",
        [OBSTACLE_NONLINEAR] = ", which depends on products or quotients of unknowns",
        [OBSTACLE_NEEDS_PREIMAGE] = ": each way found needs a hash to take a chosen value",
    };
    bool spurious = finding->status == FINDING_NOT_REPLAYED;
    g_autofree char *message =
        spurious
            ? g_strdup_printf("could not tell whether %s: the inputs found do otherwise with real "
                              "gas, hashes and signatures",
                              question)
            : g_strdup_printf("could not decide whether %s%s", question,
                              obstacles[finding->obstacle]);
    give_up(prover, spurious ? REASON_NOT_REPLAYED : REASON_TOO_HARD, finding, message);
}

/* ---- Settling one attempt's findings ---- */

static bool out_of_time(const struct prover *prover) {
    const struct exploration *exploration = &prover->attempt.exploration;
    return g_get_monotonic_time() > exploration->deadline ||
           solver_is_over_budget(exploration->solver);
}

static void settle_failures(struct prover *prover, struct findings *findings, enum effort effort) {
    for (unsigned i = 0; i < findings->failures->len && !findings->violated; i++) {
        struct finding *failure = finding_at(findings->failures, i);
        if (failure->status != FINDING_OPEN || out_of_time(prover))
            continue;
        if (effort == EFFORT_FULL && !prover->has_fallback) {
            give_up_on(prover, failure, "this can fail");
            worker_send_partial(prover->worker, prover->result);
        }
        settle_failure(findings, failure, effort);
    }
}

/* One gap that can be reached decides the verdict, so the rest get no more than a glance. */
static void settle_gaps(struct findings *findings, GArray *gaps, enum effort effort) {
    for (unsigned i = 0; i < gaps->len; i++)
        if (finding_at(gaps, i)->status == FINDING_OPEN)
            settle_gap(findings, finding_at(gaps, i),
                       has_status(gaps, FINDING_POSSIBLE) ? EFFORT_GLANCE : effort);
}

static void settle_completions(struct findings *findings, enum effort effort) {
    for (unsigned i = 0; i < findings->completions->len; i++)
        if (!findings->completes && !findings->violated &&
            finding_at(findings->completions, i)->status == FINDING_OPEN)
            settle_completion(findings, finding_at(findings->completions, i), effort);
}

static bool is_cut_by_default(const struct findings *findings) {
    for (unsigned i = 0; i < findings->cuts->len; i++) {
        const struct finding *cut = finding_at(findings->cuts, i);
        if (cut->status != FINDING_IMPOSSIBLE && !cut->request.chosen)
            return true;
    }
    return false;
}

/* All questions get a little effort before any gets a lot, so a hard one hides no easy bug. */
static void settle(struct prover *prover, struct findings *findings) {
    settle_completions(findings, EFFORT_GLANCE);
    for (enum effort effort = EFFORT_BRIEF; effort <= EFFORT_FULL; effort++) {
        if (effort == EFFORT_FULL && prover->has_fallback && is_cut_by_default(findings))
            return;
        settle_failures(prover, findings, effort);
        if (findings->violated || out_of_time(prover) ||
            (prover->has_fallback && has_status(findings->failures, FINDING_NOT_REPLAYED)))
            return;
        settle_gaps(findings, findings->unsupported, effort);
        if (effort < EFFORT_FULL)
            settle_gaps(findings, findings->cuts, effort);
        if (first_remaining(findings->cuts) == NULL || !is_cut_by_default(findings))
            settle_completions(findings, effort);
    }
}

/* ---- Verdicts ---- */

static bool has_bound(const struct result *result, const char *what, const struct place *place) {
    for (unsigned i = 0; i < result->bounds->len; i++) {
        const struct bound *bound = &g_array_index(result->bounds, struct bound, i);
        if (g_str_equal(bound->what, what) && bound->place.line == place->line &&
            g_strcmp0(bound->place.file, place->file) == 0)
            return true;
    }
    return false;
}

static void say_whether_rounds_are_limited(struct result *result, bool are_limited) {
    g_autofree char *text = g_strdup_printf(
        "no loop runs 2^%d rounds, for which there is never the gas", PAYABLE_ROUND_BITS);
    result_assume(result, text, are_limited);
}

static void conclude(struct prover *prover, enum verdict verdict) {
    prover->conclusions++;
    result_conclude(prover->result, verdict);
    prover->has_fallback = verdict == VERDICT_BOUNDED;
    const struct exploration *exploration = &prover->attempt.exploration;
    say_whether_rounds_are_limited(prover->result, exploration->summarizes_loops &&
                                                       exploration->loop_options.limits_rounds &&
                                                       prover->claim->evm->has_long_loop);
}

static void conclude_bounded(struct prover *prover, const struct findings *findings) {
    conclude(prover, VERDICT_BOUNDED);
    prover->cut_a_loop = false;
    for (unsigned i = 0; i < findings->cuts->len; i++) {
        const struct finding *cut = finding_at(findings->cuts, i);
        if (cut->status == FINDING_IMPOSSIBLE)
            continue;
        prover->cut_a_loop |= g_str_equal(cut->request.detail, LOOP_ROUNDS);
        struct place place = {0};
        site_locate(&cut->site, prover->claim->naming, &place);
        if (!has_bound(prover->result, cut->request.detail, &place))
            result_add_bound(prover->result, cut->request.detail, cut->request.limit,
                             cut->request.chosen, &place);
        place_clear(&place);
    }
    worker_send_partial(prover->worker, prover->result);
}

static enum progress judge(struct prover *prover, const struct findings *findings) {
    const struct finding *failure = first_remaining(findings->failures);
    const struct finding *unsupported = first_remaining(findings->unsupported);
    const struct finding *completion = first_remaining(findings->completions);
    if (unsupported != NULL) {
        g_autofree char *message =
            g_strconcat("not supported: ", unsupported->request.detail, NULL);
        give_up(prover, REASON_UNSUPPORTED, unsupported, message);
    } else if (failure != NULL) {
        give_up_on(prover, failure, "this can fail");
    } else if (first_remaining(findings->cuts) != NULL && prover->has_fallback &&
               prover->result->verdict != VERDICT_BOUNDED) {
        return PROGRESS_STUCK;
    } else if (is_cut_by_default(findings)) {
        conclude_bounded(prover, findings);
        return PROGRESS_MAY_DEEPEN;
    } else if (!findings->completes && completion != NULL) {
        give_up_on(prover, completion, "any execution completes");
    } else if (first_remaining(findings->cuts) != NULL) {
        if (findings->completes)
            conclude_bounded(prover, findings);
        else
            give_up(prover, REASON_LIMIT, first_remaining(findings->cuts),
                    "no execution completes within the bounds that were chosen");
        return PROGRESS_FINAL;
    } else {
        conclude(prover, findings->completes ? VERDICT_PROVED : VERDICT_VACUOUS);
        return PROGRESS_FINAL;
    }
    return PROGRESS_STUCK;
}

/* ---- Recording ---- */

/* Of several attempts, the graph kept is that of the verdict, or for `bounded` the smallest. */
static void record_attempt(struct prover *prover, const struct findings *findings, bool keep) {
    if (prover->recorder == NULL || !keep) {
        recorder_drop_graph(prover->recorder);
        return;
    }
    for (unsigned i = 0; i < findings->failures->len; i++) {
        const struct finding *failure = finding_at(findings->failures, i);
        enum answer answer = failure->status == FINDING_POSSIBLE     ? ANSWER_SAT
                             : failure->status == FINDING_IMPOSSIBLE ? ANSWER_UNSAT
                                                                     : ANSWER_UNKNOWN;
        recorder_note_failure(prover->recorder, failure->mark, answer);
    }
    g_autoptr(json_object) attempt = json_object_new_object();
    json_set_count(attempt, "loop_bound", prover->attempt.exploration.loop_bound);
    json_set_count(attempt, "length_limit", prover->attempt.lengths.limit);
    json_set_flag(attempt, "enumerate_lengths", prover->attempt.lengths.enumerate_all);
    recorder_keep_graph(prover->recorder, attempt);
}

static void start_findings(struct prover *prover, struct findings *findings) {
    findings_init(findings, prover->claim, &prover->attempt, prover->result);
    findings->wants_steps = worker_recording(prover->worker)->graph;
}

/* Explores a recorded graph again, and spends all the time on one of its nodes. */
static void retry_node(struct prover *prover, const json_object *retry) {
    const json_object *attempt = json_member(retry, "attempt", json_type_object);
    prover->attempt.exploration.deadline = worker_deadline(prover->worker);
    prover->attempt.exploration.loop_bound = json_count(attempt, "loop_bound");
    prover->attempt.lengths.limit = json_count(attempt, "length_limit");
    prover->attempt.lengths.enumerate_all = json_flag(attempt, "enumerate_lengths");
    struct findings findings;
    start_findings(prover, &findings);
    prover->claim->explore(prover->claim->context, &prover->attempt, &findings);
    unsigned mark = recorder_find(prover->recorder, json_text(retry, "node"));
    bool may_fail = false;
    for (unsigned i = 0; mark != 0 && i < findings.failures->len; i++) {
        struct finding *failure = finding_at(findings.failures, i);
        may_fail |= failure->mark == mark;
        if (failure->mark == mark && failure->status == FINDING_OPEN)
            settle_failure(&findings, failure, EFFORT_FULL);
    }
    recorder_focus(prover->recorder, mark, findings.solver, may_fail ? EFFORT_BRIEF : EFFORT_FULL);
    record_attempt(prover, &findings, true);
    findings_clear(&findings);
}

/* ---- Deepening ---- */

/* Clears the findings. */
static enum progress finish_attempt(struct prover *prover, struct findings *findings,
                                    bool explored) {
    bool had_fallback = prover->has_fallback;
    unsigned conclusions = prover->conclusions;
    int64_t clock = g_get_monotonic_time();
    if (explored)
        settle(prover, findings);
    result_count_time(prover->result, "microseconds: deciding", &clock);
    enum progress progress = PROGRESS_FINAL;
    if (!findings->violated && explored)
        progress = judge(prover, findings);
    else if (!findings->violated)
        give_up(prover, REASON_TIMEOUT, first_remaining(findings->failures),
                "there was not enough time to follow every execution");
    bool is_better =
        findings->violated || (prover->conclusions > conclusions && !prover->has_fallback);
    record_attempt(prover, findings, !had_fallback || is_better);
    findings_clear(findings);
    return progress;
}

static enum progress make_attempt(struct prover *prover) {
    const struct claim *claim = prover->claim;
    struct findings findings;
    start_findings(prover, &findings);
    int64_t clock = g_get_monotonic_time();
    bool explored = claim->explore(claim->context, &prover->attempt, &findings);
    result_count_time(prover->result, "microseconds: exploring", &clock);
    return finish_attempt(prover, &findings, explored);
}

static bool deepen(struct attempt *attempt) {
    struct exploration *exploration = &attempt->exploration;
    if (exploration->loop_bound >= LAST_LOOP_BOUND || attempt->lengths.limit >= U256_BYTES)
        return false;
    if (!exploration->loop_bound_chosen)
        exploration->loop_bound *= LOOP_GROWTH;
    attempt->lengths.limit += attempt->lengths.limit / 2;
    return true;
}

static void set_deadline(struct prover *prover, int64_t deadline) {
    prover->attempt.exploration.deadline = deadline;
    solver_set_deadline(prover->attempt.exploration.solver, deadline);
}

static void allow_a_third(struct prover *prover) {
    int64_t now = g_get_monotonic_time();
    set_deadline(prover, now + (worker_deadline(prover->worker) - now) / 3);
}

static bool is_settled(const struct prover *prover, enum progress progress) {
    return progress == PROGRESS_FINAL && prover->result->verdict != VERDICT_BOUNDED;
}

/* With a `bounded` to fall back on, tries to follow each loop for any number of rounds. Narrow
 * counts of rounds are easier, so the rounds that gas cannot pay for are left out at first. */
static bool attempt_summaries(struct prover *prover) {
    struct exploration *exploration = &prover->attempt.exploration;
    if (exploration->loop_bound_chosen || !prover->cut_a_loop)
        return false;
    allow_a_third(prover);
    exploration->summarizes_loops = true;
    exploration->loop_options =
        (struct loop_options){.limits_rounds = true, .tabulates_slots = true};
    enum progress progress = make_attempt(prover);
    bool settled = is_settled(prover, progress);
    if (prover->claim->evm->has_long_loop && prover->result->verdict != VERDICT_VIOLATED &&
        progress != PROGRESS_MAY_DEEPEN) {
        allow_a_third(prover);
        solver_set_budget(exploration->solver, settled ? REPROVING_WORK : DEEPENING_WORK / 3);
        exploration->loop_options.limits_rounds = false;
        prover->has_fallback = prover->attempt.only_proves = true;
        progress = make_attempt(prover);
        prover->attempt.only_proves = false;
        solver_set_budget(exploration->solver, 0);
    }
    /* What is left to deepen may be a length. */
    exploration->summarizes_loops = progress == PROGRESS_MAY_DEEPEN && !prover->cut_a_loop;
    return settled || is_settled(prover, progress);
}

/* ---- Sketching ---- */

/* Most of a sketch's path is about loops that the property does not look at. */
static bool is_impossible(struct findings *findings, struct finding *finding,
                          const struct sketch *sketch) {
    enum effort most = sketch->finer_detail != 0 ? EFFORT_FAIR : EFFORT_FULL;
    for (enum effort effort = EFFORT_BRIEF; effort <= most; effort++) {
        for (unsigned steps = 1; steps <= RELEVANCE_STEPS && effort < EFFORT_FULL; steps *= 2)
            if (finding->status == FINDING_OPEN)
                settle_by_relevance(findings, finding, sketch->bookkeeping, steps, effort);
        if (finding->status == FINDING_OPEN)
            settle_gap(findings, finding, effort);
    }
    return finding->status == FINDING_IMPOSSIBLE;
}

static bool are_impossible(struct findings *findings, GArray *list, const struct sketch *sketch) {
    for (unsigned i = 0; i < list->len; i++)
        if (!is_impossible(findings, finding_at(list, i), sketch))
            return false;
    return true;
}

/* Among the executions that a sketch has followed exactly, such as those that skip its loops. */
static bool completes_in_sketch(struct findings *findings, const struct sketch *sketch) {
    struct terms *tt = findings->claim->evm->tt;
    for (unsigned i = 0; i < findings->completions->len; i++) {
        struct finding *completion = finding_at(findings->completions, i);
        completion->condition = term_and(tt, completion->condition, term_not(tt, sketch->is_loose));
    }
    settle_completions(findings, EFFORT_BRIEF);
    return findings->completes;
}

/* Follows a few rounds exactly, with choices as cheap as in a sketch, and settles what is easy.
 * True if that found an execution which completes. */
static bool probe(struct prover *prover, unsigned bound, bool takes_bytes_as_empty,
                  bool cannot_fail) {
    struct attempt attempt = prover->attempt;
    attempt.exploration.sketch =
        &(struct sketch){.is_used = true, .takes_bytes_as_empty = takes_bytes_as_empty};
    g_autoptr(GArray) empty = lengths_parse_list("0", NULL);
    if (takes_bytes_as_empty)
        attempt.lengths.default_bytes = empty;
    attempt.exploration.loop_bound = attempt.lengths.limit = bound;
    struct findings findings;
    findings_init(&findings, prover->claim, &attempt, prover->result);
    findings.cannot_fail = cannot_fail;
    findings.wants_steps = worker_recording(prover->worker)->graph;
    prover->claim->explore(prover->claim->context, &attempt, &findings);
    for (enum effort effort = EFFORT_BRIEF; effort <= EFFORT_FAIR; effort++) {
        if (cannot_fail)
            settle_completions(&findings, effort);
        else
            settle_failures(prover, &findings, effort);
    }
    bool completes = findings.completes;
    record_attempt(prover, &findings, findings.violated);
    findings_clear(&findings);
    return completes;
}

static bool completes_within_bounds(struct prover *prover) {
    if (probe(prover, 1, true, true))
        return true;
    for (unsigned bound = 1;
         bound <= LAST_COMPLETION_BOUND && prover->result->verdict != VERDICT_VIOLATED; bound *= 2)
        if (probe(prover, bound, false, true))
            return true;
    return false;
}

/* A sketch that meets no loop is an ordinary attempt. Any other can only prove. */
static enum progress attempt_sketch(struct prover *prover, unsigned detail, int64_t deadline) {
    struct exploration *exploration = &prover->attempt.exploration;
    const struct exploration ordinary = *exploration;
    struct evm *evm = prover->claim->evm;
    bool approximated = evm->approximated;
    __attribute__((cleanup(sketch_clear))) struct sketch sketch = sketch_new(evm->tt);
    sketch.detail = detail;
    struct findings findings;
    start_findings(prover, &findings);
    int64_t clock = g_get_monotonic_time();
    exploration->sketch = &sketch;
    exploration->loop_options.tabulates_slots = true;
    exploration->summarizes_loops = true;
    exploration->deadline = deadline;
    bool explored = prover->claim->explore(prover->claim->context, &prover->attempt, &findings);
    *exploration = ordinary;
    result_count_time(prover->result, "microseconds: exploring", &clock);
    if (findings.violated || (explored && !sketch.is_used))
        return finish_attempt(prover, &findings, explored);

    solver_set_deadline(exploration->solver, deadline);
    bool is_whole = explored && are_impossible(&findings, findings.cuts, &sketch) &&
                    are_impossible(&findings, findings.unsupported, &sketch);
    bool is_safe = is_whole && are_impossible(&findings, findings.failures, &sketch);
    solver_set_deadline(exploration->solver, exploration->deadline);
    bool completes = is_safe && completes_in_sketch(&findings, &sketch);
    record_attempt(prover, &findings, is_safe);
    findings_clear(&findings);
    evm->approximated = approximated;
    completes = completes || (is_safe && completes_within_bounds(prover));
    if (is_whole && !is_safe && detail == 0) {
        solver_set_budget(exploration->solver, EASY_BUG_WORK);
        probe(prover, 1, true, false);
        solver_set_budget(exploration->solver, 0);
    }
    result_count_time(prover->result, "microseconds: deciding", &clock);
    if (prover->result->verdict == VERDICT_VIOLATED)
        return PROGRESS_FINAL;
    if (explored && !is_safe && sketch.finer_detail != 0)
        return attempt_sketch(prover, sketch.finer_detail, deadline);
    if (!completes)
        return make_attempt(prover);
    conclude(prover, VERDICT_PROVED);
    say_whether_rounds_are_limited(prover->result, sketch.has_long_loop);
    return PROGRESS_FINAL;
}

/* ---- All attempts in turn ---- */

/* Inputs of any length can take all the time and settle nothing. If they are slow, short ones get
 * a turn, which finds most bugs and leaves a `bounded` to fall back on. */
static enum progress attempt_any_length(struct prover *prover) {
    struct solver *solver = prover->attempt.exploration.solver;
    struct lengths *lengths = &prover->attempt.lengths;
    if (!prover->claim->has_dynamic_inputs || lengths->enumerate_all)
        return make_attempt(prover);
    allow_a_third(prover);
    solver_set_budget(solver, ANY_LENGTH_WORK);
    enum progress progress = make_attempt(prover);
    bool ran_out = out_of_time(prover) && prover->result->verdict == VERDICT_UNKNOWN;
    solver_set_budget(solver, 0);
    if (ran_out && prover->claim->evm->has_symbolic_lengths) {
        allow_a_third(prover);
        lengths->enumerate_all = true;
        progress = make_attempt(prover);
        lengths->enumerate_all = false;
    }
    set_deadline(prover, worker_deadline(prover->worker));
    return ran_out && prover->result->verdict != VERDICT_VIOLATED ? make_attempt(prover) : progress;
}

static enum progress attempt_ever_deeper(struct prover *prover) {
    struct exploration *exploration = &prover->attempt.exploration;
    int64_t deadline = worker_deadline(prover->worker);
    set_deadline(prover, deadline);
    unsigned enough = prover->claim->enough_rounds;
    unsigned first = enough != 0 ? 1 : FIRST_LOOP_BOUND;
    exploration->loop_bound = exploration->loop_bound_chosen ? prover->claim->loop_bound : first;
    prover->attempt.lengths.limit = FIRST_LENGTH_LIMIT;
    bool sketches = prover->claim->sketches && !exploration->loop_bound_chosen &&
                    !prover->attempt.lengths.enumerate_all;
    int64_t halfway = deadline - (deadline - g_get_monotonic_time()) / 2;
    enum progress progress =
        sketches ? attempt_sketch(prover, 0, halfway) : attempt_any_length(prover);
    if (progress == PROGRESS_MAY_DEEPEN && attempt_summaries(prover))
        return PROGRESS_FINAL;
    if (progress == PROGRESS_MAY_DEEPEN && prover->cut_a_loop && !exploration->loop_bound_chosen &&
        exploration->loop_bound < enough) {
        set_deadline(prover, deadline);
        exploration->loop_bound = enough;
        progress = make_attempt(prover);
    }
    int64_t start = g_get_monotonic_time();
    set_deadline(prover, deadline - (deadline - start) / 4);
    solver_set_budget(exploration->solver, DEEPENING_WORK);
    uint64_t last_start = solver_spent(exploration->solver) + DEEPENING_WORK / 3;
    while (progress == PROGRESS_MAY_DEEPEN && !out_of_time(prover) &&
           solver_spent(exploration->solver) < last_start && deepen(&prover->attempt))
        progress = make_attempt(prover);
    solver_set_budget(exploration->solver, 0);
    return progress;
}

void prove(const struct claim *claim, struct worker *worker, struct result *result) {
    struct solver_options options = worker_solver_options(worker);
    struct solver *solver = solver_new(claim->evm->tt, &options);
    struct prover prover = {.claim = claim, .worker = worker, .result = result};
    prover.attempt.exploration.solver = solver;
    prover.attempt.exploration.nearby = nearby_new(claim->evm->tt);
    prover.attempt.exploration.loop_bound_chosen = claim->loop_bound != 0;
    prover.attempt.lengths = *claim->lengths;
    const struct recording *recording = worker_recording(worker);
    prover.recorder = recorder_new(recording, claim->evm, claim->naming);
    if (recording->retry != NULL) {
        retry_node(&prover, recording->retry);
    } else if (attempt_ever_deeper(&prover) == PROGRESS_STUCK && claim->evm->has_symbolic_lengths &&
               !prover.has_fallback && !out_of_time(&prover)) {
        /* Concrete lengths make hashes exact and queries easier, at the price of a bound. */
        prover.attempt.lengths.enumerate_all = true;
        attempt_ever_deeper(&prover);
    }
    if (result->verdict == VERDICT_VIOLATED)
        say_whether_rounds_are_limited(result, false);
    if (result->verdict == VERDICT_VIOLATED || result->verdict == VERDICT_UNKNOWN)
        result_assume(result, CUT_DIGESTS_ASSUMPTION, false);
    result_count(result, "instructions run", claim->evm->steps);
    result_count(result, "joins", claim->evm->joins);
    worker_record_statistics(worker, solver, result);
    recorder_finish(prover.recorder, result);
    nearby_free(prover.attempt.exploration.nearby);
    solver_free(solver);
}
