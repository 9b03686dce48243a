#include "run/worker.h"

#include <errno.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum {
    /* Memory is measured this often, and cannot grow by more than the margin meanwhile. */
    TICK_MS = 25,
    MEMORY_MARGIN_PERCENT = 5,
    /* How long past its deadline a job may take to report. */
    GRACE_MS = 500,
};

struct runner {
    const struct plan *plan;
    const struct run_options *options;
    const struct run_observer *observer;
    GPtrArray *results;
    unsigned next; /* the first job not yet started */
    unsigned finished;
    bool stopping;
    unsigned slots;
    struct worker *workers; /* a slot is free while its job is NULL */
    atomic_bool *may_race;
    struct pollfd *waits; /* one for each slot, then one for signals */
    int64_t last_tick;
};

static const struct job *job_at(const struct runner *runner, unsigned index) {
    return &g_array_index(runner->plan->jobs, struct job, index);
}

static void deliver(struct runner *runner, const struct job *job, struct result *result) {
    if (job->place.file)
        place_copy(&result->place, &job->place);
    runner->results->pdata[job - job_at(runner, 0)] = result;
    runner->finished++;
    if (runner->options->gather)
        runner->options->gather(runner->options->sum, result);
    if (result->verdict == VERDICT_VIOLATED && runner->options->early_exit)
        runner->stopping = true;
    if (runner->observer->finished && result->reason.kind != REASON_INTERRUPTED)
        runner->observer->finished(runner->observer->context, result);
}

static void retire(struct runner *runner, struct worker *worker, enum reason_kind cause) {
    const struct run_options *options = runner->options;
    struct result *result = worker_finish(worker, cause);
    if (options->cache)
        cache_store(options->cache, worker->job, options->timeout, result);
    deliver(runner, worker->job, result);
    worker->job = NULL;
}

/* Answers a job from the cache, or starts it in the slot. */
static void start(struct runner *runner, unsigned slot, const struct job *job) {
    const struct run_options *options = runner->options;
    struct result *result = NULL;
    if (options->cache && options->reuse)
        result = cache_find(options->cache, job, options->timeout);
    if (!result) {
        struct worker worker = {
            .job = job, .options = options, .may_race = &runner->may_race[slot]};
        atomic_store(worker.may_race, false);
        if (worker_start(&worker)) {
            runner->workers[slot] = worker;
            return;
        }
        const char *cause = g_strerror(errno);
        result = result_new(job->name);
        result_give_up(result, REASON_LIMIT, NULL, "cannot start a worker: %s", cause);
        result->reason.advice = g_strdup("lower --jobs");
    }
    deliver(runner, job, result);
}

/* Returns how many workers are running. */
static unsigned fill_slots(struct runner *runner) {
    unsigned running = 0;
    for (unsigned slot = 0; slot < runner->slots; slot++) {
        const struct worker *worker = &runner->workers[slot];
        while (!worker->job && !runner->stopping && runner->next < runner->plan->jobs->len)
            start(runner, slot, job_at(runner, runner->next++));
        runner->waits[slot] = (struct pollfd){worker->job ? worker->pipe : -1, POLLIN, 0};
        running += worker->job != NULL;
    }
    return running;
}

static void lend_cores(struct runner *runner, unsigned spare) {
    for (unsigned slot = 0; slot < runner->slots && spare > 0; slot++) {
        if (runner->workers[slot].job) {
            atomic_store(&runner->may_race[slot], true);
            spare--;
        }
    }
}

static void enforce_limits(struct runner *runner, struct worker *worker, int64_t now) {
    size_t most = runner->options->memory / 100 * (100 - MEMORY_MARGIN_PERCENT);
    const struct recording *recording = worker_recording(worker);
    int64_t grace =
        recording->graph || recording->coverage ? RECORDING_SECONDS * G_TIME_SPAN_SECOND : 0;
    if (now > worker_deadline(worker) + grace + GRACE_MS * G_TIME_SPAN_MILLISECOND)
        retire(runner, worker, REASON_TIMEOUT);
    else if (worker->peak_bytes > most)
        retire(runner, worker, REASON_MEMORY);
}

static void tick(struct runner *runner) {
    int64_t now = g_get_monotonic_time();
    if (now - runner->last_tick < TICK_MS * G_TIME_SPAN_MILLISECOND)
        return;
    runner->last_tick = now;
    workers_measure(runner->workers, runner->slots);
    const struct worker *oldest = NULL;
    for (unsigned slot = 0; slot < runner->slots; slot++) {
        struct worker *worker = &runner->workers[slot];
        if (worker->job)
            enforce_limits(runner, worker, now);
        if (worker->job && (!oldest || worker->started < oldest->started))
            oldest = worker;
    }
    if (!oldest || !runner->observer->waiting)
        return;
    struct progress progress = {runner->finished, runner->plan->jobs->len, oldest->job->name,
                                (double)(now - oldest->started) / G_USEC_PER_SEC};
    runner->observer->waiting(runner->observer->context, &progress);
}

/* False if a signal ended it. */
static bool supervise(struct runner *runner, int signals) {
    runner->waits[runner->slots] = (struct pollfd){signals, POLLIN, 0};
    for (unsigned running; (running = fill_slots(runner)) > 0 && !runner->stopping;) {
        lend_cores(runner, runner->options->workers - running);
        poll(runner->waits, runner->slots + 1, TICK_MS);
        for (unsigned slot = 0; slot < runner->slots; slot++)
            if (runner->waits[slot].revents && !worker_receive(&runner->workers[slot]))
                retire(runner, &runner->workers[slot], REASON_CRASH);
        struct signalfd_siginfo signal;
        if (runner->waits[runner->slots].revents && read(signals, &signal, sizeof signal) > 0)
            return false;
        tick(runner);
    }
    return true;
}

static void abandon_rest(struct runner *runner) {
    for (unsigned slot = 0; slot < runner->slots; slot++)
        if (runner->workers[slot].job)
            retire(runner, &runner->workers[slot], REASON_INTERRUPTED);
    while (runner->next < runner->plan->jobs->len) {
        const struct job *job = job_at(runner, runner->next++);
        struct result *result = result_new(job->name);
        result_give_up(result, REASON_INTERRUPTED, NULL, "not started");
        deliver(runner, job, result);
    }
}

/* Returns a descriptor that the signals to stop arrive on. One that is ignored stays so. */
static int catch_signals(sigset_t *previous) {
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    sigset_t caught;
    sigemptyset(&caught);
    for (size_t i = 0; i < G_N_ELEMENTS(stops); i++) {
        struct sigaction action;
        if (sigaction(stops[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&caught, stops[i]);
    }
    sigprocmask(SIG_BLOCK, &caught, previous);
    return signalfd(-1, &caught, SFD_CLOEXEC);
}

GPtrArray *run_plan(const struct plan *plan, const struct run_options *options,
                    const struct run_observer *observer, bool *interrupted) {
    unsigned slots = CLAMP(plan->jobs->len, 1, options->workers);
    struct runner runner = {
        .plan = plan,
        .options = options,
        .observer = observer,
        .results = g_ptr_array_new_with_free_func((GDestroyNotify)result_free),
        .slots = slots,
        .workers = g_new0(struct worker, slots),
        .may_race = mmap(NULL, slots * sizeof(atomic_bool), PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0),
        .waits = g_new0(struct pollfd, slots + 1),
        .last_tick = g_get_monotonic_time(),
    };
    if (runner.may_race == MAP_FAILED)
        g_error("out of memory");
    g_ptr_array_set_size(runner.results, (int)plan->jobs->len);

    /* A fork costs by the page, and each worker would otherwise tidy the freed memory again. */
    malloc_trim(0);

    sigset_t previous;
    int signals = catch_signals(&previous);
    *interrupted = !supervise(&runner, signals);
    abandon_rest(&runner);
    close(signals);
    sigprocmask(SIG_SETMASK, &previous, NULL);

    munmap(runner.may_race, slots * sizeof(atomic_bool));
    g_free(runner.workers);
    g_free(runner.waits);
    return runner.results;
}
