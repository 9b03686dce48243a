#include "support/harness.h"

#include <sys/stat.h>

#define SOURCES "front/contract/sources"

static const char old_solc[] = ASSAY_TOOLS_DIR "/../old-solc/node_modules/solc/solcjs";

static void contracts_are_proved_for_any_transactions(void **unused) {
    (void)unused;
    expect_verdicts(SOURCES, "Proved.sol", ARGUMENTS("check", "Proved.sol"));
}

static void violations_are_shrunk_and_replayed(void **unused) {
    (void)unused;
    expect_verdicts(SOURCES, "Violated.sol", ARGUMENTS("check", "Violated.sol"));
}

/* The fuzzer runs first, and would hide a false proof. */
static void expect_no_proofs(const char *file, const char *const *arguments) {
    g_autofree char *folder = stage(SOURCES);
    g_autofree char *source = read_file(folder, file);
    g_autoptr(GRegex) pattern = g_regex_new("expect: violated (\\S+)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    struct outcome outcome = run_assay(folder, arguments);
    assert_true(g_regex_match(pattern, source, 0, &match));
    do {
        g_autofree char *name = g_match_info_fetch(match, 1);
        json_object *result = outcome_result(&outcome, name);
        if (strstr("unknown or bounded", json_text(result, "verdict")) == NULL)
            fail_msg("%s", json_compact(result));
    } while (g_match_info_next(match, NULL));
    outcome_clear(&outcome);
}

static void what_is_violated_has_no_proof(void **unused) {
    (void)unused;
    expect_no_proofs("Violated.sol",
                     ARGUMENTS("check", "Violated.sol", "--only-prove", "--json", "--no-cache"));
}

static void the_compilers_checks_are_results_on_request(void **unused) {
    (void)unused;
    expect_verdicts(SOURCES, "Checks.sol", ARGUMENTS("check", "Checks.sol", "--checks", "all"));
}

static void an_old_compilers_output_is_read(void **unused) {
    (void)unused;
    expect_verdicts(SOURCES, "Old.sol",
                    ARGUMENTS("check", "Old.sol", "--checks", "all", "--solc", old_solc));
}

/* Compilers before 0.5.13 give none, and one that is not asked for it does the same. */
static void a_missing_layout_hides_no_failure(void **unused) {
    (void)unused;
    g_autofree char *folder = scratch_folder("older solc");
    g_autofree char *quoted = g_shell_quote(old_solc);
    g_autofree char *script =
        g_strdup_printf("#!/bin/sh\nsed 's/\"storageLayout\"/\"abi\"/' | %s \"$@\"\n", quoted);
    g_autofree char *solc = scratch_file(folder, "solc", script);
    assert_int_equal(chmod(solc, S_IRWXU), 0);
    expect_no_proofs("Old.sol", ARGUMENTS("check", "Old.sol", "--checks", "all", "--solc", solc,
                                          "--only-prove", "--json", "--no-cache"));
}

static void optimised_and_deep_contracts_get_honest_verdicts(void **unused) {
    (void)unused;
    expect_verdicts(SOURCES, "Deep.sol", ARGUMENTS("check", "Deep.sol", "--invariant-depth", "3"));
}

static void invariant_tests_heed_their_targets(void **unused) {
    (void)unused;
    expect_verdicts("front/foundry/invariants", NULL, ARGUMENTS("test"));
}

static void a_project_is_checked_by_its_sources(void **unused) {
    (void)unused;
    g_autofree char *project = stage("front/foundry/invariants");
    struct outcome outcome = run_assay(project, ARGUMENTS("check", "--json", "--no-cache"));
    assert_int_equal(json_length(json_get(outcome.json, "results")), 1);
    assert_string_equal(json_text(outcome_result(&outcome, "Coin.burn:17"), "verdict"), "proved");
    outcome_clear(&outcome);
}

static void mistakes_are_refused(void **unused) {
    (void)unused;
    g_autofree char *folder = stage(SOURCES);
    expect_refusal(folder, ARGUMENTS("check", "Checks.sol"), "there is no `assert`");
    expect_refusal(folder, ARGUMENTS("check", "Checks.sol", "--checks", "bound"), "'bound' is not");
    expect_refusal(folder, ARGUMENTS("check", "Missing.sol"), "Missing.sol");
}

/* ---- Mutants ---- */

/* Appends a copy of the contract with one line changed, under a name that ends in `number`. */
static void add_mutant(GString *out, char **lines, unsigned changed, const GMatchInfo *change,
                       unsigned number) {
    unsigned first = changed;
    while (!g_str_has_prefix(lines[first], "contract "))
        first--;
    g_string_append_printf(out, "contract Mutant%u {\n", number);
    for (unsigned i = first + 1; !g_str_equal(lines[i], "}"); i++) {
        g_autoptr(GString) line = g_string_new(lines[i]);
        g_autofree char *old = g_match_info_fetch(change, 1);
        g_autofree char *new = g_match_info_fetch(change, 2);
        if (i == changed)
            assert_int_equal(g_string_replace(line, old, new, 1), 1);
        g_string_append_printf(out, "%s\n", line->str);
    }
    g_string_append(out, "}\n");
}

static unsigned write_mutants(const char *folder) {
    g_autofree char *source = read_file(ASSAY_SOURCE_DIR "/tests/" SOURCES, "Proved.sol");
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    g_autoptr(GRegex) marker = g_regex_new("; // mutant: (.*) => (.*)", 0, 0, NULL);
    g_autoptr(GString) out = g_string_new(source);
    unsigned count = 0;
    for (unsigned i = 0; lines[i] != NULL; i++) {
        g_autoptr(GMatchInfo) change = NULL;
        if (g_regex_match(marker, lines[i], 0, &change))
            add_mutant(out, lines, i, change, count++);
    }
    g_free(scratch_file(folder, "Mutants.sol", out->str));
    return count;
}

/* `option` may be NULL. */
static void judge_mutants(const char *folder, unsigned count, const char *option,
                          const char *verdicts) {
    struct outcome outcome =
        run_assay(folder, ARGUMENTS("check", "Mutants.sol", "--json", "--no-cache", "-m",
                                    "^Mutant\\d+\\.(?!unused)", option));
    json_object *results = json_get(outcome.json, "results");
    assert_int_equal(json_length(results), count);
    for (size_t i = 0; i < count; i++) {
        json_object *result = json_object_array_get_idx(results, i);
        if (strstr(verdicts, json_text(result, "verdict")) == NULL)
            fail_msg("not %s: %s", verdicts, json_compact(result));
    }
    outcome_clear(&outcome);
}

/* A replay shows each to be broken. The search for a proof is then run alone, since the fuzzer
 * would otherwise hide a false one. */
static void no_mutant_is_proved(void **unused) {
    (void)unused;
    g_autofree char *folder = scratch_folder("mutants");
    unsigned count = write_mutants(folder);
    assert_true(count >= 10);
    judge_mutants(folder, count, NULL, "violated");
    judge_mutants(folder, count, "--only-prove", "unknown or bounded");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(contracts_are_proved_for_any_transactions),
        cmocka_unit_test(violations_are_shrunk_and_replayed),
        cmocka_unit_test(what_is_violated_has_no_proof),
        cmocka_unit_test(the_compilers_checks_are_results_on_request),
        cmocka_unit_test(an_old_compilers_output_is_read),
        cmocka_unit_test(a_missing_layout_hides_no_failure),
        cmocka_unit_test(optimised_and_deep_contracts_get_honest_verdicts),
        cmocka_unit_test(invariant_tests_heed_their_targets),
        cmocka_unit_test(a_project_is_checked_by_its_sources),
        cmocka_unit_test(mistakes_are_refused),
        cmocka_unit_test(no_mutant_is_proved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
