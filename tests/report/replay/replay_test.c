/* Runs Forge on the tests that --emit-tests writes. */
#include "support/harness.h"

#define CODES ASSAY_SOURCE_DIR "/tests/front/bytecode/codes/"

static unsigned emit(const char *project, const char *const *arguments) {
    struct outcome outcome = run_assay(project, arguments);
    assert_int_equal(outcome.status, 1);
    assert_null(strstr(outcome.out, "recipe"));
    json_object *results = json_get(outcome.json, "results");
    unsigned count = 0;
    for (size_t i = 0; i < json_length(results); i++)
        count +=
            g_str_equal(json_text(json_object_array_get_idx(results, i), "verdict"), "violated");
    outcome_clear(&outcome);
    return count;
}

/* A bug that one call reaches may as well be found within a call back. */
static bool has_failed_rightly(const char *suite, json_object *tests) {
    const char *reason = json_text(json_get(tests, "test_counterexample()"), "reason");
    const char *expected = strstr(suite, "proveFail") != NULL ? "the call succeeds"
                           : strstr(suite, "latch") != NULL   ? "EvmError: Revert"
                           : strstr(suite, "caught") != NULL  ? "an inner call fails"
                           : strstr(suite, "of tests") != NULL
                               ? "assertion failed"
                               : "assertion failed|an inner call fails";
    return reason != NULL && g_regex_match_simple(expected, reason, 0, 0);
}

static void each_counterexample_fails_under_forge(void **unused) {
    (void)unused;
    g_autofree char *project = stage_apart("report/replay/project", "replays");
    unsigned count = emit(project, ARGUMENTS("test", "--json", "--emit-tests", "test/of tests"));
    assert_int_equal(count, 8);
    count += emit(project,
                  ARGUMENTS("check", "src/Bank.sol", "--json", "--emit-tests", "test/of checks"));
    count += emit(project, ARGUMENTS("check", CODES "latch.hex", "--storage", "zero", "--json",
                                     "--emit-tests", "test/latch"));
    count += emit(
        project, ARGUMENTS("check", CODES "latch.hex", "--json", "--emit-tests", "test/any latch"));
    count += emit(project,
                  ARGUMENTS("check", CODES "relay.hex", "--json", "--emit-tests", "test/relay"));
    assert_int_equal(count, 20);

    struct outcome forge = run_program(project, FORGE("test", "--json", "--match-test", "^test"));
    unsigned failed = 0;
    JSON_EACH(suite, forge.json) {
        if (!has_failed_rightly(json_key(suite), json_get(json_value(suite), "test_results")))
            fail_msg("%s: %.300s", json_key(suite), json_compact(json_value(suite)));
        failed++;
    }
    assert_int_equal(failed, count);
    outcome_clear(&forge);

    edit_file(project, "src/Bank.sol", "assert(!busy);", "");
    forge = run_program(project, FORGE("test", "--match-path", "*peek*"));
    assert_contains(forge.out, "1 tests passed");
    outcome_clear(&forge);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_counterexample_fails_under_forge)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
