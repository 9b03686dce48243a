#include "report/formats.h"
#include "report/text.h"

#include <string.h>

static void add_attribute(GString *xml, const char *name, const char *value) {
    g_autoptr(GString) printable = g_string_new(NULL);
    text_add(&(struct text){printable, false}, STYLE_PLAIN, "%s", value);
    g_autofree char *escaped = g_markup_escape_text(printable->str, -1);
    g_string_append_printf(xml, " %s=\"%s\"", name, escaped);
}

/* "Contract.function(types)" is a case of the class Contract. A model's name is a file's or a
 * symbol. */
static void add_names(GString *xml, const struct run *run, const char *name) {
    size_t length = strcspn(name, ".(/: ");
    bool has_class = name[length] == '.' && strcmp(run->command, "model") != 0;
    g_autofree char *class = has_class ? g_strndup(name, length) : g_strdup(run->command);
    add_attribute(xml, "classname", class);
    add_attribute(xml, "name", has_class ? name + length + 1 : name);
}

static void add_case(GString *xml, const struct run *run, const struct result *result) {
    g_string_append(xml, "    <testcase");
    add_names(xml, run, result->name);
    g_string_append_printf(xml, " time=\"%.3f\">\n", result->seconds);

    const char *verdict = verdict_name(result->verdict);
    bool passes = result_passes(result, run->allow_bounded);
    const char *element = passes ? "system-out" : result->counterexample ? "failure" : "error";
    g_string_append_printf(xml, "      <%s", element);
    if (!passes) {
        const char *message =
            result->counterexample ? result->counterexample->failure : result->reason.message;
        add_attribute(xml, "type", verdict);
        add_attribute(xml, "message", message ? message : verdict);
    }
    g_autoptr(GString) details = g_string_new(NULL);
    text_add_details(&(struct text){details, false}, result, "");
    g_autofree char *escaped = g_markup_escape_text(details->str, -1);
    g_string_append_printf(xml, ">%s\n%s</%s>\n    </testcase>\n", verdict, escaped, element);
}

char *report_junit(const struct run *run) {
    unsigned failures = run_count(run, VERDICT_VIOLATED);
    unsigned not_passed = 0;
    for (unsigned i = 0; i < run->results->len; i++)
        not_passed += !result_passes(run->results->pdata[i], run->allow_bounded);
    g_autofree char *totals =
        g_strdup_printf("tests=\"%u\" failures=\"%u\" errors=\"%u\" time=\"%.3f\"",
                        run->results->len, failures, not_passed - failures, run->seconds);

    GString *xml = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    g_string_append_printf(xml, "<testsuites name=\"assay\" %s>\n  <testsuite", totals);
    g_autofree char *name = g_strconcat("assay ", run->command, NULL);
    add_attribute(xml, "name", name);
    g_string_append_printf(xml, " %s skipped=\"0\">\n", totals);
    for (unsigned i = 0; i < run->results->len; i++)
        add_case(xml, run, run->results->pdata[i]);
    g_string_append(xml, "  </testsuite>\n</testsuites>\n");
    return g_string_free(xml, false);
}
