/* What a front end hands to the runner: one job for each property. */
#pragma once

#include "base/result.h"
#include "explore/recording.h"
#include "solve/solver.h"

/* A job's line to the parent process. */
struct worker;
struct contract;

struct job {
    char *name;
    /* Runs in a forked worker, which sees all that the front end had set up. It fills in `result`,
     * which is named and timed for it. It should return by the deadline, and is killed soon after.
     */
    void (*verify)(const void *subject, struct worker *worker, struct result *result);
    void *subject;
    GDestroyNotify free_subject; /* may be NULL */
    struct place place;          /* where the property is stated, if known; owned */
    /* From key_finish (run/key.h): all the input that can change this result. The runner adds the
     * name, the command's options and the versions. A job with no key is never cached. Owned. */
    char *key;
};

/* A list that owns its jobs, with the front end's shared data, which is freed after them. */
struct plan {
    GArray *jobs;       /* struct job */
    GPtrArray *sources; /* see plan_keep */
    const GRegex *match;
    const char *const *only; /* exact names, ending with NULL; NULL for all */
    unsigned passed_over;    /* how often plan_wants said no */
    const char *root;        /* the folder that places are relative to; NULL for the current one */
    json_object *coverage;   /* NULL unless it is asked for */
    GHashTable *listed;      /* the contracts that plan_cover has put in it */
};

/* `match` may be NULL. */
void plan_init(struct plan *plan, const GRegex *match);
void plan_clear(struct plan *plan);

/* Whether --match selects a result of this name. Ask before doing work for it. */
bool plan_wants(struct plan *plan, const char *name);
/* Takes ownership of the job's name, subject, place and key. */
void plan_add(struct plan *plan, struct job job);
/* Counts the contract for coverage, whether or not it runs. That spares each result a list of what
 * it did not reach. */
void plan_cover(struct plan *plan, const struct contract *contract);
/* Keeps `data` alive for as long as the jobs. What is kept last is freed first. */
void plan_keep(struct plan *plan, void *data, GDestroyNotify free_data);

/* On g_get_monotonic_time's clock. */
int64_t worker_deadline(const struct worker *worker);
/* The deadline, --dump-smt and the idle-core probe, ready for solver_new. */
struct solver_options worker_solver_options(const struct worker *worker);
/* For recorder_new. */
const struct recording *worker_recording(const struct worker *worker);
/* Sends what is known so far: it stands if the worker is killed. A partial VERDICT_UNKNOWN lends
 * its message and place to the timeout or crash. */
void worker_send_partial(struct worker *worker, const struct result *result);
/* The same, and no later partial result replaces it. */
void worker_send_last_partial(struct worker *worker, const struct result *result);
/* Adds the solver's counters to the result if --stats asks for them. */
void worker_record_statistics(const struct worker *worker, const struct solver *solver,
                              struct result *result);
