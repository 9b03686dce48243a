#include "report/formats.h"
#include "report/text.h"
#include "support/sample_run.h"
#include "support/test.h"

static void json_survives_a_round_trip(void **state) {
    (void)state;
    struct run run = sample_run();
    g_autoptr(json_object) first = run_to_json(&run);
    run_clear(&run);
    assert_true(g_utf8_validate(json_compact(first), -1, NULL));
    g_autoptr(json_object) parsed = json_parse(json_pretty(first), "", NULL);
    assert_true(run_from_json(parsed, "", &run, NULL));
    g_autoptr(json_object) second = run_to_json(&run);
    assert_string_equal(json_compact(first), json_compact(second));
    run_clear(&run);
}

static void the_status_follows_the_worst_result(void **state) {
    (void)state;
    struct run run = sample_run();
    assert_int_equal(run_status(&run), STATUS_VIOLATED);
    g_ptr_array_remove_index(run.results, 1);
    run.allow_bounded = true;
    assert_int_equal(run_status(&run), STATUS_UNDECIDED);
    g_ptr_array_remove_index(run.results, 3);
    assert_int_equal(run_status(&run), STATUS_UNDECIDED);
    g_ptr_array_remove_index(run.results, 2);
    assert_int_equal(run_status(&run), STATUS_PASSED);

    run.allow_bounded = false;
    assert_int_equal(run_status(&run), STATUS_UNDECIDED);
    struct result *bounded = run.results->pdata[1];
    g_array_index(bounded->bounds, struct bound, 0).chosen = true;
    assert_int_equal(run_status(&run), STATUS_PASSED);
    result_add_bound(bounded, "length", "2", false, NULL);
    assert_int_equal(run_status(&run), STATUS_UNDECIDED);
    run_clear(&run);
}

static void a_counterexample_reads_as_inert_text(void **state) {
    (void)state;
    struct run run = sample_run();
    g_autoptr(GString) out = g_string_new(NULL);
    struct text text = {out, false};
    text_add_heading(&text, run.results->pdata[1]);
    text_add_details(&text, run.results->pdata[1], "");
    text_add_tally(&text, &run);
    assert_null(strchr(out->str, '\033'));
    assert_contains(out->str, "]]>&\\x1b[2J\\u202e\\xff\n");
    assert_contains(out->str, "at src/a b.sol:12  assert(x > 0);");
    assert_contains(out->str, "  string s = </script>");
    assert_contains(out->str, "  ├─ Vault::deposit(1)\n"
                              "  │  └─ ← [Return] 1\n"
                              "  └─ ← [Revert] Panic(1)\n");
    assert_contains(out->str, "1 proved, 1 violated, 1 bounded, 1 vacuous, 1 unknown");
    run_clear(&run);
}

static void list_element(GMarkupParseContext *context, const char *name, const char **keys,
                         const char **values, void *names, GError **error) {
    (void)context, (void)keys, (void)values, (void)error;
    g_string_append_printf(names, "%s ", name);
}

static void junit_is_well_formed(void **state) {
    (void)state;
    struct run run = sample_run();
    g_autofree char *xml = report_junit(&run);
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&(GMarkupParser){.start_element = list_element}, 0, names, NULL);
    assert_true(g_markup_parse_context_parse(context, xml, -1, NULL));
    assert_string_equal(names->str, "testsuites testsuite testcase system-out testcase failure "
                                    "testcase error testcase error testcase error ");
    assert_null(strstr(xml, "&#x1b;"));
    assert_contains(xml, "tests=\"5\" failures=\"1\" errors=\"3\"");
    assert_contains(xml, "classname=\"T\" name=\"check_proved()\"");
    g_free(run.command);
    run.command = g_strdup("model");
    g_autofree char *of_a_model = report_junit(&run);
    assert_contains(of_a_model, "classname=\"model\" name=\"T.check_proved()\"");
    run_clear(&run);
}

static const char *pointed_at(json_object *root, const char *pointer) {
    json_object *found = NULL;
    return json_pointer_get(root, pointer, &found) == 0 ? json_object_get_string(found) : NULL;
}

static void sarif_places_each_finding(void **state) {
    (void)state;
    struct run run = sample_run();
    g_autofree char *text = report_sarif(&run);
    g_autoptr(json_object) log = json_parse(text, "", NULL);
    assert_string_equal(pointed_at(log, "/runs/0/results/0/level"), "error");
    assert_string_equal(
        pointed_at(log, "/runs/0/results/0/locations/0/physicalLocation/artifactLocation/uri"),
        "src/a%20b.sol");
    assert_string_equal(pointed_at(log, "/runs/0/results/3/ruleId"), "unknown");
    assert_null(pointed_at(log, "/runs/0/results/4"));
    run_clear(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_survives_a_round_trip),
        cmocka_unit_test(the_status_follows_the_worst_result),
        cmocka_unit_test(a_counterexample_reads_as_inert_text),
        cmocka_unit_test(junit_is_well_formed),
        cmocka_unit_test(sarif_places_each_finding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
