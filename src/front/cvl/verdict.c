#include "front/cvl/verdict.h"

#include "base/each.h"
#include "explore/stepper.h"
#include "explore/trace.h"
#include "run/prove.h"
#include "solidity/markers.h"
#include "spec/evaluator.h"

#include <string.h>

/* One claim about a task: that no assertion fails, or that no execution meets one `satisfy`. */
struct inquiry {
    const struct cvl_job *job;
    struct evm evm;
    struct naming naming;
    struct evaluator_setup setup;
    struct evaluator *evaluator; /* of the latest attempt */
    struct findings *findings;
    GPtrArray *assumptions;
    GPtrArray *goals; /* each `satisfy` that has been come to */
    int goal;         /* an index of those, or -1 for the assertions */
    bool is_refuted;
    const struct evaluator *replaying;
};

void place_at(struct place *place, const struct origin *origin) {
    place_set(place, origin->file, origin->line, origin->text + strspn(origin->text, " \t"));
}

/* When the check refutes the claim. */
static term refutes(struct inquiry *inquiry, const struct expr *check, term holds) {
    if (check->kind == EXPR_ASSERT)
        return inquiry->goal < 0 ? term_not(inquiry->evm.tt, holds) : TERM_FALSE;
    if (!g_ptr_array_find(inquiry->goals, check, NULL))
        g_ptr_array_add(inquiry->goals, (void *)check);
    return inquiry->goal >= 0 && (unsigned)inquiry->goal < inquiry->goals->len &&
                   inquiry->goals->pdata[inquiry->goal] == check
               ? holds
               : TERM_FALSE;
}

/* ---- Exploring ---- */

static bool on_check(void *context, const struct state *state, const struct expr *check,
                     term holds) {
    struct inquiry *inquiry = context;
    term refuted = refutes(inquiry, check, holds);
    if (check->kind == EXPR_SATISFY && inquiry->goal >= 0)
        findings_add_completion(inquiry->findings, state, TERM_TRUE);
    inquiry->is_refuted =
        inquiry->is_refuted || !findings_add_failure(inquiry->findings, state, refuted);
    /* Each later `satisfy` has to be come to. */
    return !inquiry->is_refuted || inquiry->goal >= 0;
}

static void on_gap(void *context, const struct state *state) {
    findings_add_gap(((struct inquiry *)context)->findings, state);
}

static void on_end(void *context, const struct state *state, struct value result) {
    (void)result;
    findings_add_completion(((struct inquiry *)context)->findings, state, TERM_TRUE);
}

static void add_once(GPtrArray *texts, const char *text) {
    if (text != NULL && !g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
        g_ptr_array_add(texts, g_strdup(text));
}

static bool explore_task(void *context, const struct attempt *attempt, struct findings *findings) {
    struct inquiry *inquiry = context;
    inquiry->findings = findings;
    inquiry->setup.exploration = attempt->exploration;
    inquiry->setup.lengths = &attempt->lengths;
    inquiry->setup.client = (struct evaluator_client){inquiry, on_check, on_gap, on_end};
    evaluator_free(inquiry->evaluator);
    inquiry->evaluator = evaluator_new(&inquiry->setup, &inquiry->evm);
    bool explored = evaluator_run(inquiry->evaluator);
    FOR_EACH_POINTER(const char, assumption, evaluator_assumptions(inquiry->evaluator))
        add_once(inquiry->assumptions, assumption);
    return explored && !inquiry->is_refuted;
}

static void instantiate(void *context, GArray *conjuncts, const struct model *model) {
    evaluator_instantiate(((struct inquiry *)context)->evaluator, conjuncts, model);
}

/* ---- Replaying ---- */

struct replay {
    struct inquiry *inquiry;
    struct evaluator *evaluator;
    struct trace *trace;
    struct result *result;
    enum replayed outcome;
    bool is_spoilt;
};

static const struct contract *contract_with_code(void *context, enum code_kind kind,
                                                 const uint8_t *code, size_t size) {
    return compilation_contract_with_code(
        ((struct inquiry *)context)->job->setting->contracts->compilation, kind, code, size);
}

static const struct call_summary *stand_in_with(const struct inquiry *inquiry, u256 address) {
    const GPtrArray *stand_ins = inquiry->setup.spec->stand_ins;
    unsigned id;
    return stand_in_at(address, &id) && id < stand_ins->len ? stand_ins->pdata[id] : NULL;
}

static const char *label(void *context, u256 address) {
    const struct inquiry *inquiry = context;
    if (stand_in_with(inquiry, address) != NULL)
        return "summary";
    return inquiry->replaying != NULL ? evaluator_label(inquiry->replaying, address) : NULL;
}

static const struct abi_entry *function_at(void *context, u256 address, uint32_t selector) {
    if (stand_in_with(context, address) != NULL)
        return stand_in_with(context, address)->function;
    FOR_EACH_POINTER(const struct contract, contract,
                     ((struct inquiry *)context)->job->setting->contracts->compilation->contracts)
        if (contract_function(contract, selector) != NULL)
            return contract_function(contract, selector);
    return NULL;
}

static bool replay_check(void *context, const struct state *state, const struct expr *check,
                         term holds) {
    (void)state;
    struct replay *replay = context;
    if (replay->is_spoilt)
        return false;
    if (check->kind == EXPR_SATISFY && replay->inquiry->goal >= 0)
        replay->outcome = REPLAYED_COMPLETES;
    if (refutes(replay->inquiry, check, holds) != TERM_TRUE)
        return true;
    replay->outcome = REPLAYED_FAILS;
    struct counterexample *counterexample = result_violate(replay->result, check->text, NULL);
    place_at(&counterexample->place, check->origin);
    trace_render(replay->trace, counterexample->trace);
    struct decoder decoder = trace_decoder(replay->trace);
    evaluator_describe(replay->evaluator, &decoder, counterexample->inputs,
                       counterexample->storage);
    return false;
}

static void replay_gap(void *context, const struct state *state) {
    (void)state;
    ((struct replay *)context)->is_spoilt = true;
}

static void replay_end(void *context, const struct state *state, struct value result) {
    (void)state, (void)result;
    struct replay *replay = context;
    replay->outcome = replay->is_spoilt ? REPLAYED_OTHERWISE : REPLAYED_COMPLETES;
}

static enum replayed replay_one_way(struct inquiry *inquiry, const struct replay_request *request,
                                    unsigned way) {
    struct replay replay = {.inquiry = inquiry, .result = request->result};
    struct evaluator_setup setup = inquiry->setup;
    setup.client = (struct evaluator_client){&replay, replay_check, replay_gap, replay_end};
    setup.exploration.summarizes_loops = false;
    setup.exploration.sketch = NULL;
    struct evm evm = {0};
    inquiry->replaying = replay.evaluator =
        evaluator_new_replay(&setup, &evm, inquiry->evaluator, request->model, way);
    replay.trace = trace_new(&evm, &inquiry->naming);
    struct stepper *stepper = request->wants_steps ? stepper_new(&evm, &inquiry->naming) : NULL;
    evaluator_run(replay.evaluator);
    if (replay.outcome == REPLAYED_FAILS)
        stepper_write(stepper, request->result);
    stepper_free(stepper);
    if (evm.lessons != NULL)
        g_array_append_vals(request->lessons, evm.lessons->data, evm.lessons->len);
    inquiry->replaying = NULL;
    trace_free(replay.trace);
    evaluator_free(replay.evaluator);
    evm_clear(&evm);
    return replay.outcome;
}

static enum replayed replay_task(void *context, const struct replay_request *request) {
    struct inquiry *inquiry = context;
    enum replayed outcome = REPLAYED_OTHERWISE;
    for (unsigned way = 0;
         way < (evaluator_has_quantifiers(inquiry->evaluator) ? REPLAY_WAYS : 1) &&
         outcome != REPLAYED_FAILS && outcome != request->expected;
         way++)
        outcome = replay_one_way(inquiry, request, way);
    return outcome;
}

/* ---- Verdicts ---- */

static void inquire(struct inquiry *inquiry, int goal, struct worker *worker,
                    struct result *result) {
    inquiry->goal = goal;
    inquiry->is_refuted = false;
    inquiry->setup.assumes_checks = goal >= 0;
    inquiry->evm = (struct evm){.tt = inquiry->setup.spec->tt};
    prove(&(struct claim){.context = inquiry,
                          .evm = &inquiry->evm,
                          .naming = &inquiry->naming,
                          .loop_bound = inquiry->job->setting->loop_bound,
                          .enough_rounds = inquiry->job->setting->accepted_rounds,
                          .sketches = goal < 0,
                          .lengths = &(struct lengths){0},
                          .explore = explore_task,
                          .replay = replay_task,
                          .instantiate = instantiate},
          worker, result);
    g_clear_pointer(&inquiry->evaluator, evaluator_free);
    evm_clear(&inquiry->evm);
}

/* To refute that no execution meets the `satisfy` is to prove it. True if that was done. */
static bool turn_round(const struct expr *goal, struct result *result) {
    struct place place = {0};
    place_at(&place, goal->origin);
    bool is_met = result->verdict == VERDICT_VIOLATED;
    if (is_met) {
        result->witness = g_steal_pointer(&result->counterexample);
        g_free(result->witness->failure);
        result->witness->failure = g_strdup("this execution satisfies it");
        result_conclude(result, VERDICT_PROVED);
    } else if (result->verdict == VERDICT_PROVED) {
        result_violate(result, goal->text, &place);
    } else if (result->verdict == VERDICT_BOUNDED) {
        result_give_up(result, REASON_LIMIT, &place,
                       "no execution within the bounds satisfies this");
    }
    place_clear(&place);
    return is_met;
}

static void accept_bounds(const struct cvl_setting *setting, struct result *result) {
    FOR_EACH(struct bound, bound, result->bounds)
        bound->chosen |= setting->accepted_rounds > 0 && g_str_equal(bound->what, LOOP_ROUNDS) &&
                         g_ascii_strtoull(bound->limit, NULL, 10) >= setting->accepted_rounds;
}

/* The assertions' verdict stands if each `satisfy` is met. */
static void seek_goals(struct inquiry *inquiry, struct worker *worker, struct result *result) {
    bool stands = inquiry->job->task->asserts;
    for (unsigned goal = 0; goal == 0 || goal < inquiry->goals->len; goal++) {
        struct result *own = result_new(result->name);
        inquire(inquiry, (int)goal, worker, own);
        bool is_met = goal < inquiry->goals->len && turn_round(inquiry->goals->pdata[goal], own);
        if (!is_met || !stands || result->verdict == VERDICT_PROVED) {
            struct result earlier = *result;
            *result = *own;
            *own = earlier;
            place_copy(&result->place, &own->place);
        }
        result_free(own);
        if (!is_met)
            return;
    }
}

void cvl_verify(const void *subject, struct worker *worker, struct result *result) {
    const struct cvl_job *job = subject;
    const struct task *task = job->task;
    g_autoptr(GPtrArray) goals = g_ptr_array_new();
    g_autoptr(GPtrArray) assumptions = g_ptr_array_new_with_free_func(g_free);
    struct inquiry inquiry = {.job = job,
                              .naming = {&inquiry, contract_with_code, label, function_at},
                              .setup = {.spec = job->setting->spec,
                                        .routine = task->routine,
                                        .methods = task->methods,
                                        .is_before_deployment = task->is_before_deployment,
                                        .shelf = job->setting->shelf},
                              .assumptions = assumptions,
                              .goals = goals};
    if (task->asserts)
        inquire(&inquiry, -1, worker, result);
    if (task->satisfies &&
        (!task->asserts || (goals->len > 0 && (result->verdict == VERDICT_PROVED ||
                                               result->verdict == VERDICT_BOUNDED))))
        seek_goals(&inquiry, worker, result);
    accept_bounds(job->setting, result);
    add_once(assumptions, job->setting->contracts->caveat);
    FOR_EACH_POINTER(const char, assumption, assumptions)
        add_once(result->assumptions, assumption);
    if (result->verdict == VERDICT_UNKNOWN && result->reason.place.file == NULL)
        place_at(&result->reason.place, task->origin);
}
