#include "report/text.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_TRACE_DEPTH = 64
};

bool colour_is_allowed(void) {
    const char *refusal = g_getenv("NO_COLOR");
    return !refusal || !*refusal;
}

enum style verdict_style(enum verdict verdict) {
    if (verdict == VERDICT_PROVED)
        return STYLE_GOOD;
    return verdict == VERDICT_VIOLATED ? STYLE_BAD : STYLE_DOUBTFUL;
}

static void append_escaped(GString *out, const char *raw) {
    while (*raw) {
        gunichar character = g_utf8_get_char_validated(raw, -1);
        if (!g_unichar_validate(character) || (character < 0x80 && g_ascii_iscntrl(*raw))) {
            if (*raw == '\t')
                g_string_append(out, "    ");
            else
                g_string_append_printf(out, "\\x%02x", (unsigned char)*raw);
            raw++;
            continue;
        }
        if (g_unichar_isprint(character))
            g_string_append_unichar(out, character);
        else
            g_string_append_printf(out, "\\u%04x", character);
        raw = g_utf8_next_char(raw);
    }
}

static const char *const escapes[STYLE_COUNT] = {
    [STYLE_PLAIN] = "\033[0m",   [STYLE_FAINT] = "\033[2m",  [STYLE_BOLD] = "\033[1m",
    [STYLE_GOOD] = "\033[1;32m", [STYLE_BAD] = "\033[1;31m", [STYLE_DOUBTFUL] = "\033[1;33m",
};

const char *text_skip_style(const char *at, enum style *style) {
    for (enum style known = 0; *at == '\033' && known < STYLE_COUNT; known++) {
        if (g_str_has_prefix(at, escapes[known])) {
            *style = known;
            return text_skip_style(at + strlen(escapes[known]), style);
        }
    }
    return at;
}

void text_add(struct text *text, enum style style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    bool styled = text->colour && style != STYLE_PLAIN;
    if (styled)
        g_string_append(text->out, escapes[style]);
    append_escaped(text->out, raw);
    if (styled)
        g_string_append(text->out, escapes[STYLE_PLAIN]);
}

void text_end_line(struct text *text) {
    g_string_append_c(text->out, '\n');
}

void text_add_lines(struct text *text, const char *lines) {
    while (*lines) {
        int length = (int)strcspn(lines, "\n");
        text_add(text, STYLE_PLAIN, "%.*s", length, lines);
        text_end_line(text);
        lines += length + (lines[length] == '\n');
    }
}

void text_add_heading(struct text *text, const struct result *result) {
    text_add(text, verdict_style(result->verdict), "%-8s", verdict_name(result->verdict));
    text_add(text, STYLE_PLAIN, "  %s  ", result->name);
    if (result->cached)
        text_add(text, STYLE_FAINT, "cached");
    else
        text_add(text, STYLE_FAINT, "%.2f s", result->seconds);
    text_end_line(text);
}

static void add_line(struct text *text, const char *indent, const char *label, const char *line) {
    text_add(text, STYLE_PLAIN, "%s", indent);
    if (*label)
        text_add(text, STYLE_FAINT, "%s", label);
    text_add(text, STYLE_PLAIN, "%s", line);
    text_end_line(text);
}

static void add_place(struct text *text, const struct place *place, const char *indent) {
    if (!place->file)
        return;
    text_add(text, STYLE_FAINT, "%sat ", indent);
    text_add(text, STYLE_PLAIN, place->line ? "%s:%u" : "%s", place->file, place->line);
    if (place->text)
        text_add(text, STYLE_FAINT, "  %s", place->text + strspn(place->text, " \t"));
    text_end_line(text);
}

static void add_bindings(struct text *text, const char *title, const GArray *bindings,
                         const char *indent) {
    if (bindings->len)
        add_line(text, indent, title, "");
    for (unsigned i = 0; i < bindings->len; i++) {
        const struct binding *binding = &g_array_index(bindings, struct binding, i);
        text_add(text, STYLE_PLAIN, "%s  ", indent);
        if (binding->type)
            text_add(text, STYLE_FAINT, "%s ", binding->type);
        text_add(text, STYLE_PLAIN, "%s = ", binding->name);
        text_add(text, STYLE_BOLD, "%s", binding->value);
        text_end_line(text);
    }
}

static unsigned depth_at(const GArray *trace, unsigned index) {
    return MIN(g_array_index(trace, struct trace_line, index).depth, MAX_TRACE_DEPTH);
}

static bool has_later_sibling(const GArray *trace, unsigned index) {
    unsigned next = index + 1;
    while (next < trace->len && depth_at(trace, next) > depth_at(trace, index))
        next++;
    return next < trace->len && depth_at(trace, next) == depth_at(trace, index);
}

static void add_trace(struct text *text, const GArray *trace, const char *indent) {
    if (trace->len)
        add_line(text, indent, "trace:", "");
    bool open[MAX_TRACE_DEPTH + 1] = {false};
    for (unsigned i = 0; i < trace->len; i++) {
        unsigned depth = depth_at(trace, i);
        open[depth] = has_later_sibling(trace, i);
        g_autoptr(GString) branches = g_string_new("  ");
        for (unsigned level = 1; level < depth; level++)
            g_string_append(branches, open[level] ? "│  " : "   ");
        if (depth > 0)
            g_string_append(branches, open[depth] ? "├─ " : "└─ ");
        add_line(text, indent, branches->str, g_array_index(trace, struct trace_line, i).text);
    }
}

static void add_counterexample(struct text *text, const struct counterexample *counterexample,
                               const char *indent) {
    add_line(text, indent, "", counterexample->failure);
    add_place(text, &counterexample->place, indent);
    add_bindings(text, "inputs:", counterexample->inputs, indent);
    add_bindings(text, "starting state:", counterexample->storage, indent);
    add_trace(text, counterexample->trace, indent);
}

static void add_reason(struct text *text, const struct reason *reason, const char *indent) {
    add_line(text, indent, "", reason->message);
    add_place(text, &reason->place, indent);
    if (reason_advice(reason))
        add_line(text, indent, "next: ", reason_advice(reason));
}

static void add_bound(struct text *text, const struct bound *bound, const char *indent) {
    g_autofree char *line =
        g_strdup_printf("%s: %s%s", bound->what, bound->limit, bound->chosen ? " (as asked)" : "");
    add_line(text, indent, "bound on ", line);
    add_place(text, &bound->place, indent);
}

void text_add_statistics(struct text *text, const GArray *statistics, const char *indent) {
    for (unsigned i = 0; i < statistics->len; i++) {
        const struct statistic *statistic = &g_array_index(statistics, struct statistic, i);
        text_add(text, STYLE_FAINT, "%s%12" PRIu64 "  %s", indent, statistic->value,
                 statistic->name);
        text_end_line(text);
    }
}

void text_add_details(struct text *text, const struct result *result, const char *indent) {
    if (result->counterexample)
        add_counterexample(text, result->counterexample, indent);
    if (result->witness)
        add_counterexample(text, result->witness, indent);
    for (unsigned i = 0; i < result->bounds->len; i++)
        add_bound(text, &g_array_index(result->bounds, struct bound, i), indent);
    if (result->reason.message)
        add_reason(text, &result->reason, indent);
    for (unsigned i = 0; i < result->invariants->len; i++)
        add_line(text, indent, "invariant: ", result->invariants->pdata[i]);
    for (unsigned i = 0; i < result->assumptions->len; i++)
        add_line(text, indent, "assumes: ", result->assumptions->pdata[i]);
    text_add_statistics(text, result->statistics, indent);
}

void text_add_tally(struct text *text, const struct run *run) {
    static const enum verdict order[] = {VERDICT_PROVED, VERDICT_VIOLATED, VERDICT_BOUNDED,
                                         VERDICT_VACUOUS, VERDICT_UNKNOWN};
    const char *separator = "";
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        unsigned count = run_count(run, order[i]);
        if (!count)
            continue;
        text_add(text, STYLE_PLAIN, "%s", separator);
        text_add(text, verdict_style(order[i]), "%u %s", count, verdict_name(order[i]));
        separator = ", ";
    }
    if (!run->results->len)
        text_add(text, STYLE_PLAIN, "no results");
}
