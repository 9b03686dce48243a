#include "report/terminal.h"

#include "report/coverage.h"
#include "report/text.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static bool is_terminal(int descriptor) {
    return isatty(descriptor) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static bool wants_colour(int descriptor) {
    return is_terminal(descriptor) && colour_is_allowed();
}

struct terminal terminal_open(bool quiet) {
    return (struct terminal){
        .quiet = quiet,
        .colour = wants_colour(STDOUT_FILENO),
        .shows_progress = is_terminal(STDERR_FILENO),
    };
}

void terminal_status(struct terminal *terminal, const char *status) {
    if (!terminal->shows_progress || g_strcmp0(status, terminal->status) == 0)
        return;
    g_free(terminal->status);
    terminal->status = g_strdup(status);
    g_autoptr(GString) line = g_string_new(NULL);
    if (status)
        text_add(&(struct text){line, wants_colour(STDERR_FILENO)}, STYLE_FAINT, "%s", status);
    /* With wrapping off, a long line cannot leave rows behind. */
    fprintf(stderr, "\r\033[K\033[?7l%s\033[?7h\r", line->str);
}

static void print(struct terminal *terminal, const GString *text) {
    if (terminal->quiet)
        return;
    terminal_status(terminal, NULL);
    if (fputs(text->str, stdout) == EOF || fflush(stdout) != 0)
        terminal->trouble = errno;
}

void terminal_print_result(struct terminal *terminal, const struct result *result) {
    g_autoptr(GString) out = g_string_new(NULL);
    struct text text = {out, terminal->colour};
    text_add_heading(&text, result);
    text_add_details(&text, result, "    ");
    print(terminal, out);
}

static void on_finished(void *terminal, const struct result *result) {
    terminal_print_result(terminal, result);
}

static void on_waiting(void *terminal, const struct progress *progress) {
    g_autofree char *status =
        g_strdup_printf("[%u/%u] %.0f s  %s", progress->finished, progress->total,
                        progress->oldest_seconds, progress->oldest);
    terminal_status(terminal, status);
}

struct run_observer terminal_observer(struct terminal *terminal) {
    return (struct run_observer){on_finished, on_waiting, terminal};
}

static void add_totals(struct text *text, const struct run *run) {
    struct result *totals = result_new("");
    for (unsigned i = 0; i < run->results->len; i++) {
        const GArray *statistics = ((struct result *)run->results->pdata[i])->statistics;
        for (unsigned j = 0; j < statistics->len; j++) {
            const struct statistic *statistic = &g_array_index(statistics, struct statistic, j);
            if (!g_str_has_prefix(statistic->name, "peak "))
                result_count(totals, statistic->name, statistic->value);
        }
    }
    if (totals->statistics->len) {
        text_add(text, STYLE_PLAIN,
                 "in all, after %.3f s of building and set-up:", run->planning_seconds);
        text_end_line(text);
        text_add_statistics(text, totals->statistics, "    ");
    }
    result_free(totals);
}

void terminal_print_summary(struct terminal *terminal, const struct run *run) {
    unsigned cached = 0;
    unsigned unfinished = 0;
    for (unsigned i = 0; i < run->results->len; i++) {
        const struct result *result = run->results->pdata[i];
        cached += result->cached;
        unfinished += result->reason.kind == REASON_INTERRUPTED;
    }
    g_autoptr(GString) out = g_string_new("\n");
    struct text text = {out, terminal->colour};
    add_totals(&text, run);
    if (terminal->shows_coverage)
        coverage_summarise(&text, run->coverage);
    text_add_tally(&text, run);
    if (unfinished)
        text_add(&text, STYLE_PLAIN, " (stopped with %u unfinished)", unfinished);
    text_add(&text, STYLE_PLAIN, " in %.2f s", run->seconds);
    if (cached)
        text_add(&text, STYLE_FAINT, ", %u from the cache", cached);
    if (run->shard.count)
        text_add(&text, STYLE_FAINT, ", as shard %u of %u", run->shard.index, run->shard.count);
    text_end_line(&text);
    print(terminal, out);
}

void terminal_print_row(const char *label, bool good, const char *line) {
    g_autoptr(GString) out = g_string_new(NULL);
    struct text text = {out, wants_colour(STDOUT_FILENO)};
    text_add(&text, good ? STYLE_GOOD : STYLE_BAD, "%-8s", label);
    text_add(&text, STYLE_PLAIN, "  %s", line);
    puts(out->str);
}

void terminal_fail(int trouble, GError **error) {
    fail_with(error, "cannot write to standard output: %s", g_strerror(trouble));
}

char *terminal_error_text(const char *message) {
    GString *out = g_string_new(NULL);
    struct text text = {out, wants_colour(STDERR_FILENO)};
    text_add(&text, STYLE_BAD, "assay: ");
    text_add_lines(&text, message);
    return g_string_free(out, false);
}

void terminal_print_error(const char *message) {
    g_autofree char *text = terminal_error_text(message);
    fputs(text, stderr);
}
