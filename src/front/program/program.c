#include "front/program/program.h"

#include "base/file.h"
#include "front/program/c/translate.h"
#include "front/program/cfa.h"
#include "front/program/drawing.h"
#include "front/program/explain.h"
#include "run/key.h"

enum {
    LARGEST_FILE = 64 * MEBIBYTE,
    REPORTING_TIME = 50000, /* microseconds */
};

struct program {
    struct automaton *automaton;
    char *drawing; /* a path, or NULL */
    unsigned engines;
    struct cegar_strategy strategy;
    bool statistics;
};

/* One verification of a program, in its worker. */
struct verification {
    const struct program *program;
    struct worker *worker;
    struct solver *solver;
    struct result *result;
    bool met_trouble; /* then `result` says where, and only a violation can replace that */
};

static void program_free(void *data) {
    struct program *program = data;
    automaton_free(program->automaton);
    g_free(program->drawing);
    g_free(program);
}

static void report_open(struct verification *v, unsigned safe_rounds) {
    if (v->met_trouble)
        return;
    result_conclude(v->result, VERDICT_UNKNOWN);
    bool is_late = g_get_monotonic_time() >= worker_deadline(v->worker) - REPORTING_TIME;
    result_give_up(v->result, is_late ? REASON_TIMEOUT : REASON_TOO_HARD, NULL,
                   "found neither a violation nor an invariant");
    if (safe_rounds > 0) {
        g_autofree char *rounds = g_strdup_printf("%u", safe_rounds);
        result_conclude(v->result, VERDICT_BOUNDED);
        result_add_bound(v->result, "rounds of each loop or recursion", rounds, false, NULL);
    }
}

static void send_progress(void *context, unsigned safe_rounds) {
    struct verification *v = context;
    report_open(v, safe_rounds);
    worker_send_partial(v->worker, v->result);
}

/* Returns whether the witness ends in trouble rather than in the error. */
static bool report_witness(struct verification *v, const struct attempt_on *on,
                           const struct witness *witness) {
    g_autoptr(GArray) path = explain_path(on, witness);
    if (!path) {
        result_give_up(v->result, REASON_NOT_REPLAYED, NULL, "the witness did not replay");
        return false;
    }
    g_autoptr(GError) error = NULL;
    if (v->program->drawing && !automaton_draw(on->automaton, path, v->program->drawing, &error))
        g_printerr("assay: %s\n", error->message);
    unsigned last = g_array_index(path, unsigned, path->len - 1);
    bool is_trouble = automaton_note(on->automaton, last).kind == STEP_TROUBLE;
    if (is_trouble)
        explain_trouble(on->automaton, path, v->result);
    else
        explain_violation(on, witness, path, v->result);
    return is_trouble;
}

static void attempt(struct verification *v, const struct system *fine) {
    struct blocks *blocks = blocks_new(fine);
    struct attempt_on on = {v->program->automaton, fine, blocks};
    struct decide_options options = {.deadline = worker_deadline(v->worker) - REPORTING_TIME,
                                     .engines = v->program->engines,
                                     .strategy = &v->program->strategy,
                                     .progress = send_progress,
                                     .context = v};
    struct decision decision = system_decide(blocks->system, v->solver, &options);
    if (decision.outcome == DECISION_UNSAFE)
        v->met_trouble |= report_witness(v, &on, decision.witness);
    else if (decision.outcome == DECISION_OPEN)
        report_open(v, decision.safe_rounds);
    else if (!v->met_trouble)
        explain_proof(&on, &decision, v->result);
    if (decision.outcome != DECISION_OPEN && v->program->statistics)
        result_count(v->result, intern_printf("decided by %s", engine_name(decision.engine)), 1);
    decision_clear(&decision);
    blocks_free(blocks);
}

/* A run that meets trouble rules out a proof. Another run may still reach the error. */
static void verify(const void *subject, struct worker *worker, struct result *result) {
    const struct program *program = subject;
    const struct automaton *automaton = program->automaton;
    struct solver_options options = worker_solver_options(worker);
    struct verification v = {program, worker, solver_new(automaton->tt, &options), result, false};
    attempt(&v, automaton->system);
    if (v.met_trouble) {
        worker_send_partial(worker, result);
        struct system *untroubled = system_copy(automaton->system);
        for (unsigned i = 0; i < untroubled->edges->len; i++)
            if (automaton_note(automaton, i).kind == STEP_TROUBLE)
                system_edge(untroubled, i)->guard = TERM_FALSE;
        attempt(&v, untroubled);
        system_free(untroubled);
    }
    for (unsigned i = 0; result->verdict == VERDICT_PROVED && i < automaton->assumptions->len; i++)
        g_ptr_array_add(result->assumptions, g_strdup(automaton->assumptions->pdata[i]));
    worker_record_statistics(worker, v.solver, result);
    solver_free(v.solver);
}

static bool add_job(const struct program_options *options, struct automaton *automaton,
                    const char *text, struct plan *plan, GError **error) {
    if (!automaton)
        return false;
    struct program *program = g_new(struct program, 1);
    *program = (struct program){automaton, g_strdup(options->dot), options->engines,
                                options->strategy, options->statistics};
    plan_keep(plan, program, program_free);
    g_autofree char *name = g_path_get_basename(options->file);
    if (!plan_wants(plan, name))
        return true;
    struct key key = key_start();
    key_add_text(&key, options->file);
    key_add_text(&key, text);
    plan_add(plan, (struct job){.name = g_steal_pointer(&name),
                                .verify = verify,
                                .subject = program,
                                .place = {.file = g_strdup(options->file)},
                                .key = options->dot ? NULL : key_finish(key)});
    /* Drawing it now shows that the file can be written. */
    return !options->dot || automaton_draw(automaton, NULL, options->dot, error);
}

bool program_plan_c(const struct program_options *options, struct plan *plan, GError **error) {
    struct c_options c = {options->file, options->lp64, options->include_folders,
                          options->definitions};
    g_autofree char *text = file_read_text(options->file, LARGEST_FILE, error);
    g_autofree char *expanded = text ? c_preprocess(&c, text, error) : NULL;
    return expanded && add_job(options, c_translate(&c, expanded, error), expanded, plan, error);
}

bool program_plan_cfa(const struct program_options *options, struct plan *plan, GError **error) {
    g_autofree char *text = file_read_text(options->file, LARGEST_FILE, error);
    return text && add_job(options, cfa_parse(options->file, text, error), text, plan, error);
}
