#define _GNU_SOURCE
#include "cli/verify.h"

#include "base/file.h"
#include "cli/last_run.h"
#include "cli/selection.h"
#include "cli/watch.h"
#include "report/coverage.h"
#include "report/formats.h"
#include "report/replay/replay.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *option;
    char *(*render)(const struct run *run);
} file_reports[] = {
    {"junit", report_junit},
    {"sarif", report_sarif},
    {"lcov", report_lcov},
    {"html", report_html},
};

enum exit_status publish(const struct arguments *arguments, struct terminal *terminal,
                         const struct run *run, GError **error) {
    terminal->shows_coverage = option_given(arguments, "coverage");
    terminal_print_summary(terminal, run);
    for (size_t i = 0; i < G_N_ELEMENTS(file_reports); i++) {
        const char *path = option_text(arguments, file_reports[i].option);
        g_autofree char *text = path ? file_reports[i].render(run) : NULL;
        if (text && !file_write(path, text, strlen(text), error))
            return STATUS_BAD_INPUT;
    }
    if (option_given(arguments, "json")) {
        g_autoptr(json_object) object = run_to_json(run);
        if (puts(json_pretty(object)) == EOF || fflush(stdout) != 0)
            terminal->trouble = errno;
    }
    if (terminal->trouble)
        terminal_fail(terminal->trouble, error);
    return terminal->trouble ? STATUS_BAD_INPUT : run_status(run);
}

static unsigned usable_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores)
                                                           : g_get_num_processors();
}

/* A result from the cache would leave those files unwritten. */
static bool jobs_write_files(const struct arguments *arguments) {
    for (const struct option *option = option_table; option->name; option++)
        if (option->kind == VALUE_OUTPUT && strcmp(option->commands, REPORTING) != 0 &&
            g_hash_table_contains(arguments->values, option))
            return true;
    return false;
}

static bool read_run_options(const struct arguments *arguments, struct run_options *options,
                             GError **error) {
    const char *dumps = option_text(arguments, "dump-smt");
    bool statistics = option_given(arguments, "stats");
    *options = (struct run_options){
        .timeout = option_seconds(arguments, "timeout"),
        .memory = (size_t)option_count(arguments, "memory") * MEBIBYTE,
        .workers =
            option_given(arguments, "jobs") ? option_count(arguments, "jobs") : usable_cores(),
        .statistics = statistics,
        .early_exit = option_given(arguments, "early-exit"),
        .dump_directory = dumps,
        .reuse =
            !option_given(arguments, "no-cache") && !statistics && !jobs_write_files(arguments),
    };
    return !dumps || g_mkdir_with_parents(dumps, 0777) == 0 ||
           fail_with(error, "cannot make the folder %s: %s", dumps, g_strerror(errno));
}

/* A new folder tells git to ignore it. Where none can be made, nothing is kept. */
static struct cache *open_state(const char *directory, const char *context) {
    g_autofree char *ignore = g_build_filename(directory, ".gitignore", NULL);
    if (!g_file_test(directory, G_FILE_TEST_EXISTS))
        file_write(ignore, "*\n", 2, NULL);
    g_autofree char *results = g_build_filename(directory, "results", NULL);
    return cache_open(results, context);
}

static double seconds_since(int64_t start) {
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

static char *relative_to_here(const char *folder) {
    g_autofree char *here = g_get_current_dir();
    g_autofree char *prefix = g_strconcat(here, "/", NULL);
    if (!folder || strcmp(folder, here) == 0)
        return NULL;
    return g_strdup(g_str_has_prefix(folder, prefix) ? folder + strlen(prefix) : folder);
}

/* A result with a record is kept apart from one without. */
static struct cache *open_cache(const struct arguments *arguments, const char *context,
                                const struct recording *recording) {
    g_autofree char *whole =
        g_strdup_printf("%s %d %d", context, recording->coverage, recording->graph);
    return recording->retry ? NULL : open_state(option_text(arguments, "state-dir"), whole);
}

static bool emit_tests(const struct arguments *arguments, struct run *run, GError **error) {
    const char *folder = option_named(arguments->command, "emit-tests")
                             ? option_text(arguments, "emit-tests")
                             : NULL;
    g_autoptr(GPtrArray) written = g_ptr_array_new_with_free_func(g_free);
    bool done = !folder || replays_write(run, folder, written, error);
    if (done && folder)
        fprintf(stderr, "wrote %u Foundry test%s to %s\n", written->len,
                written->len == 1 ? "" : "s", folder);
    if (done && folder && written->len < run_count(run, VERDICT_VIOLATED))
        fputs("the other violations are of annotations, which Forge cannot see\n", stderr);
    replays_forget(run);
    return done;
}

bool verify_into(const struct arguments *arguments, struct recording recording,
                 const struct run_observer *observer, struct run *run, GError **error) {
    int64_t started = g_get_monotonic_time();
    *run = (struct run){
        .command = g_strdup(arguments->command->name),
        .allow_bounded = option_given(arguments, "allow-bounded"),
        .coverage = recording.coverage ? json_object_new_object() : NULL,
    };
    struct selection selection;
    struct run_options options;
    bool planned = selection_make(arguments, run->coverage, &selection, error) &&
                   read_run_options(arguments, &options, error);
    if (planned) {
        struct cache *cache = open_cache(arguments, selection.context, &recording);
        options.cache = cache;
        options.recording = recording;
        options.recording.listed = selection.plan.listed;
        options.gather = coverage_gather;
        options.sum = &run->coverage;
        run->root = relative_to_here(selection.plan.root);
        run->shard = selection.shard;
        selection.shard.plan = NULL;
        run->planning_seconds = seconds_since(started);
        run->results = run_plan(&selection.plan, &options, observer, &run->interrupted);
        run->seconds = seconds_since(started);
        cache_free(cache);
        if (recording.graph)
            run_read_sources(run);
        planned = emit_tests(arguments, run, error);
    }
    selection_clear(&selection);
    return planned;
}

static struct recording read_recording(const struct arguments *arguments) {
    bool all = option_given(arguments, "record") || option_given(arguments, "html");
    return (struct recording){
        .coverage = all || option_given(arguments, "coverage") || option_given(arguments, "lcov"),
        .graph = all,
    };
}

static enum exit_status verify_once(const struct arguments *arguments, bool *interrupted,
                                    GError **error) {
    struct terminal terminal = terminal_open(option_given(arguments, "json"));
    struct run_observer observer = terminal_observer(&terminal);
    struct run run;
    terminal_status(&terminal, "building and setting up");
    bool ran = verify_into(arguments, read_recording(arguments), &observer, &run, error);
    terminal_status(&terminal, NULL);
    enum exit_status status = STATUS_BAD_INPUT;
    if (ran) {
        g_autoptr(GError) unsaved = NULL;
        if (!last_run_save(option_text(arguments, "state-dir"), arguments->words, &run, &unsaved))
            fprintf(stderr, "note: this run is not kept for the cache or `assay view`: %s\n",
                    unsaved->message);
        status = publish(arguments, &terminal, &run, error);
    }
    *interrupted = run.interrupted;
    run_clear(&run);
    return status;
}

enum exit_status verify(const struct arguments *arguments, GError **error) {
    bool interrupted = false;
    if (!option_given(arguments, "watch"))
        return verify_once(arguments, &interrupted, error);
    for (;;) {
        uint64_t snapshot = watch_snapshot(arguments);
        g_autoptr(GError) trouble = NULL;
        enum exit_status status = verify_once(arguments, &interrupted, &trouble);
        if (trouble)
            terminal_print_error(trouble->message);
        if (interrupted || ferror(stdout)) {
            clearerr(stdout);
            return status;
        }
        fflush(stdout);
        fputs("watching for changes; Ctrl-C ends this\n\n", stderr);
        watch_wait(arguments, snapshot);
    }
}
