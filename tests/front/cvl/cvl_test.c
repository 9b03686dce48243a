#include "support/harness.h"

static void the_language_means_what_it_should(void **unused) {
    (void)unused;
    expect_verdicts("front/cvl/specs", "Language.spec", ARGUMENTS("spec", "Language.conf"));
    expect_verdicts("front/cvl/specs", "Chain.spec", ARGUMENTS("spec", "Chain.conf"));
}

static void invariants_and_summaries_mean_what_they_should(void **unused) {
    (void)unused;
    expect_verdicts("front/cvl/specs", "Scene.spec", ARGUMENTS("spec", "Scene.conf"));
}

/* `settings` goes into the configuration. Free the path. */
static char *project_with(const char *settings, const char *spec) {
    char *folder = scratch_folder("cvl with spaces");
    g_autofree char *conf =
        g_strdup_printf("{\"files\": [\"C.sol\"], \"verify\": \"C:C.spec\", %s}", settings);
    g_free(scratch_file(folder, "confs/C.conf", conf));
    g_free(scratch_file(folder, "C.spec", spec));
    g_free(scratch_file(folder, "C.sol",
                        "contract C { uint256 public x; function mix(uint256 n) external { for (; "
                        "n > 0; n--) x = (x * x + n) % 1009; } }"));
    return folder;
}

static void expect_error(const char *settings, const char *spec, const char *message) {
    g_autofree char *folder = project_with(settings, spec);
    expect_refusal(folder, ARGUMENTS("spec", "confs/C.conf"), message);
}

static void bad_syntax_shows_its_place(void **unused) {
    (void)unused;
    expect_error(
        "", "rule r() {\n  assert 1 +;\n}",
        "C.spec:2:13: expected an expression, not `;`\n      assert 1 +;\n                ^");
    expect_error("", "rule r() { /* assert true; }", "C.spec:1:12: this comment does not end");
    expect_error("", "rule r() { assert true;", "expected `}` before the end of the file");
    expect_error("", "import \"Other.spec\";", "there is no file Other.spec");
    g_autofree char *brackets = g_strnfill(100000, '(');
    g_autofree char *deep = g_strconcat("rule r() { assert ", brackets, NULL);
    expect_error("", deep, "nested more than");
}

static void bad_configurations_are_refused(void **unused) {
    (void)unused;
    expect_error("\"optimistic_lop\": true", "", "Did you mean `optimistic_loop`?");
    expect_error("\"struct_link\": [\"C:a=C\"]", "", "no struct in the storage of C has");
    expect_error("\"foundry_tests_mode\": true", "", "`foundry_tests_mode` is not supported");
    expect_error("\"rule\" []", "", "C.conf:1:");
    expect_error("\"override_base_config\": \"confs/C.conf\"", "", "in a circle");
}

static void bad_types_and_unsupported_constructs_are_named(void **unused) {
    (void)unused;
    expect_error("", "rule r(uint256 a) { uint256 b = a + 1; assert true; }",
                 "C.spec:1:35: expected uint256, not mathint: cast it with require_uint256");
    expect_error("", "rule r() { assert x() > 0; }", "`x` needs an `env`");
    expect_error("", "hook MLOAD(uint a) uint b {}", "a hook on `MLOAD` is not supported");
}

static void files_as_people_save_them_run_from_any_folder(void **unused) {
    (void)unused;
    g_autofree char *folder = project_with(
        "\"optimistic_loop\": true, \"solc\": \"solc8.999\", \"msg\": \"\"",
        "\xef\xbb\xbf"
        "rule r(env e, uint256 n) {\r\n  mix(e, n);\r\n  assert n > 0 => x(e) < 1009;\r\n}\r\n");
    g_autofree char *inner = g_build_filename(folder, "confs", NULL);
    struct outcome outcome =
        run_assay(inner, ARGUMENTS("spec", "C.conf", "--json", "--no-cache", "--loop", "2"));
    assert_string_equal(json_text(outcome_result(&outcome, "r"), "verdict"), "bounded");
    assert_contains(outcome.out, "stands in for solc8.999");
    assert_contains(outcome.err, "no effect here: msg");
    assert_int_equal(outcome.status, 0);
    outcome_clear(&outcome);
}

static void a_satisfy_is_assumed_unless_they_are_independent(void **unused) {
    (void)unused;
    for (int is_apart = 0; is_apart <= 1; is_apart++) {
        g_autofree char *folder = project_with(is_apart ? "\"independent_satisfy\": true" : "",
                                               "rule r(bool b) { satisfy b; satisfy !b; }");
        struct outcome outcome =
            run_assay(folder, ARGUMENTS("spec", "confs/C.conf", "--json", "--no-cache"));
        assert_string_equal(json_text(outcome_result(&outcome, "r"), "verdict"),
                            is_apart ? "proved" : "violated");
        outcome_clear(&outcome);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_language_means_what_it_should),
        cmocka_unit_test(invariants_and_summaries_mean_what_they_should),
        cmocka_unit_test(bad_syntax_shows_its_place),
        cmocka_unit_test(bad_configurations_are_refused),
        cmocka_unit_test(bad_types_and_unsupported_constructs_are_named),
        cmocka_unit_test(files_as_people_save_them_run_from_any_folder),
        cmocka_unit_test(a_satisfy_is_assumed_unless_they_are_independent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
