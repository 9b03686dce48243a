#include "cli/selection.h"

#include "base/file.h"
#include "cli/commands.h"
#include "cli/guard.h"
#include "report/text.h"
#include "run/key.h"

#include <stdio.h>
#include <string.h>

enum {
    READING_MEGABYTES = 2000,
    READING_SECONDS = 60, /* a test's `setUp` may take this long */
};

static char *digest_context(const struct arguments *arguments) {
    struct key key = key_start();
    key_add_text(&key, arguments->command->name);
    for (const struct option *option = option_table; option->name; option++) {
        if (option_is_common(option) || !option_applies(option, arguments->command))
            continue;
        const char *const *values = option_values(arguments, option->name);
        for (; values && *values; values++) {
            key_add_text(&key, option->name);
            key_add_text(&key, *values);
        }
    }
    return key_finish(key);
}

static bool read_match(const char *pattern, GRegex **match, GError **error) {
    g_autoptr(GError) cause = NULL;
    *match = pattern ? g_regex_new(pattern, 0, 0, &cause) : NULL;
    return !cause || fail_with(error, "--match: %s", cause->message);
}

static bool read_shard(const char *text, struct shard *shard, GError **error) {
    if (!text)
        return true;
    g_auto(GStrv) parts = g_strsplit(text, "/", -1);
    guint64 index = 0;
    guint64 count = 0;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, G_MAXINT, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &index, NULL))
        return fail_with(error, "--shard takes I/N with I from 1 to N, as in 2/4, not `%s`", text);
    *shard = (struct shard){.index = index, .count = count};
    return true;
}

static void keep_shard(struct selection *selection) {
    GArray *jobs = selection->plan.jobs;
    struct shard *shard = &selection->shard;
    struct key key = key_start();
    key_add_text(&key, ASSAY_VERSION);
    key_add_text(&key, selection->context);
    shard->total = jobs->len;
    unsigned kept = 0;
    for (unsigned i = 0; i < jobs->len; i++) {
        struct job job = g_array_index(jobs, struct job, i);
        key_add_text(&key, job.name);
        key_add_text(&key, job.key);
        if (i % shard->count != shard->index - 1)
            continue;
        g_array_index(jobs, struct job, i) = g_array_index(jobs, struct job, kept);
        g_array_index(jobs, struct job, kept++) = job;
    }
    g_array_set_size(jobs, kept);
    shard->plan = key_finish(key);
}

static bool has_job(const struct plan *plan, const char *name) {
    for (unsigned i = 0; i < plan->jobs->len; i++) {
        g_autofree char *own = g_utf8_make_valid(g_array_index(plan->jobs, struct job, i).name, -1);
        if (strcmp(own, name) == 0)
            return true;
    }
    return false;
}

static bool check_plan(const struct plan *plan, GError **error) {
    for (const char *const *name = plan->only; name && *name; name++)
        if (!has_job(plan, *name))
            return fail_with(error, "no property is named `%s`; `assay list` shows the names",
                             *name);
    if (plan->jobs->len)
        return true;
    if (plan->match && plan->passed_over)
        return fail_with(error, "no property's name matches `%s`; `assay list` shows the names",
                         g_regex_get_pattern(plan->match));
    return fail_with(error, "there is nothing to verify");
}

/* The options are for one property, so lowering them does not make input unreadable. */
static bool make_plan(const struct arguments *arguments, struct plan *plan, GError **error) {
    guard_start((struct guard_options){
        .memory = (size_t)MAX(option_count(arguments, "memory"), READING_MEGABYTES) * MEBIBYTE,
        .seconds = option_seconds(arguments, "timeout") + READING_SECONDS,
        .progress = &plan->jobs->len,
        .json = option_given(arguments, "json")});
    bool made = arguments->command->plan(arguments, plan, error);
    guard_stop();
    return made;
}

bool selection_make(const struct arguments *arguments, json_object *coverage,
                    struct selection *selection, GError **error) {
    *selection = (struct selection){.context = digest_context(arguments)};
    bool fine = read_match(option_text(arguments, "match"), &selection->match, error) &&
                read_shard(option_text(arguments, "shard"), &selection->shard, error);
    plan_init(&selection->plan, selection->match);
    selection->plan.coverage = coverage;
    selection->plan.only = option_values(arguments, "only");
    fine = fine && make_plan(arguments, &selection->plan, error) &&
           check_plan(&selection->plan, error);
    if (fine && selection->shard.count)
        keep_shard(selection);
    return fine;
}

void selection_clear(struct selection *selection) {
    plan_clear(&selection->plan);
    g_clear_pointer(&selection->match, g_regex_unref);
    g_free(selection->shard.plan);
    g_free(selection->context);
}

static void print_names(const struct plan *plan, bool as_json) {
    g_autoptr(json_object) object = run_new_document();
    json_object *names = json_set_array(object, "properties");
    g_autoptr(GString) lines = g_string_new(NULL);
    struct text text = {lines, false};
    for (unsigned i = 0; i < plan->jobs->len; i++) {
        const char *name = g_array_index(plan->jobs, struct job, i).name;
        json_object_array_add(names, json_new_text(name));
        text_add(&text, STYLE_PLAIN, "%s", name);
        text_end_line(&text);
    }
    if (as_json)
        puts(json_pretty(object));
    else
        fputs(lines->str, stdout);
}

enum exit_status run_list(const struct arguments *arguments, GError **error) {
    g_auto(GStrv) words = g_strdupv(arguments->words);
    const struct command *named = words[1] ? command_named(words[1]) : NULL;
    g_free(words[0]);
    words[0] = g_strdup("test");

    struct arguments listed;
    bool fine = arguments_parse((const char **)words + (named && named->plan), &listed, error);
    if (fine) {
        struct selection selection;
        fine = selection_make(&listed, NULL, &selection, error);
        if (fine)
            print_names(&selection.plan, option_given(&listed, "json"));
        selection_clear(&selection);
    }
    arguments_clear(&listed);
    return fine ? STATUS_PASSED : STATUS_BAD_INPUT;
}
