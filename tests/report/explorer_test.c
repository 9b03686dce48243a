/* Coverage, `assay view` and the page, as users meet them. */
#include "report/formats.h"
#include "support/sample_run.h"
#include "support/terminal.h"

#include <unistd.h>

static char *project_after(const char *scratch, const char *const *arguments) {
    char *folder = stage_apart("cli/project", scratch);
    struct outcome outcome = run_assay(folder, arguments);
    assert_int_equal(outcome.status, 1);
    g_free(scratch_file(folder, "output", outcome.out));
    outcome_clear(&outcome);
    return folder;
}

static void coverage_counts_feasible_paths_only(void **state) {
    (void)state;
    g_autofree char *folder = project_after(
        "coverage", ARGUMENTS("test", "--no-build", "--coverage", "--lcov=lcov.info"));
    g_autofree char *lcov = read_file(folder, "lcov.info");
    assert_contains(lcov, "SF:src/Ledger.sol\n");
    assert_contains(lcov, "DA:8,2\nDA:9,0\nDA:11,2\n");
    assert_contains(lcov, "BRF:2\nBRH:1\n");
    assert_null(strstr(lcov, ".t.sol"));
    g_autofree char *output = read_file(folder, "output");
    assert_contains(output, "no property reaches forget at src/Ledger.sol:14\n"
                            "no property reaches idle at src/Ledger.sol:20\n");
}

/* A result holds only what it reached, and the rest of its contract comes from the plan. */
static void a_cached_result_leaves_out_no_unreached_line(void **state) {
    (void)state;
    g_autofree char *folder = stage_apart("cli/project", "cached-coverage");
    for (int run = 0; run < 2; run++) {
        struct outcome outcome =
            run_assay(folder, ARGUMENTS("equiv", "src/Ledger.sol:Ledger", "src/Ledger.sol:Ledger",
                                        "--function=forget", "--coverage"));
        assert_contains(outcome.out, run == 0 ? "1 proved" : "1 from the cache");
        assert_contains(outcome.out, "no property reaches credit at src/Ledger.sol:7");
        assert_null(strstr(outcome.out, "reaches forget"));
        outcome_clear(&outcome);
    }
}

static void sequences_have_coverage_a_graph_and_steps(void **state) {
    (void)state;
    g_autofree char *folder = scratch_folder("sequence record");
    g_free(scratch_file(folder, "Stairs.sol",
                        "contract Stairs {\n"
                        "    uint8 stage;\n"
                        "    function climb(uint8 to) external {\n"
                        "        if (to == stage + 1)\n"
                        "            stage = to;\n"
                        "        if (stage == 2)\n"
                        "            to = 0;\n"
                        "        if (stage == 9)\n"
                        "            stage = 0;\n"
                        "        assert(stage != 3);\n"
                        "    }\n"
                        "}\n"));
    struct outcome outcome =
        run_assay(folder, ARGUMENTS("check", "Stairs.sol", "--record", "--json"));
    json_object *lines =
        json_get(json_get(json_get(outcome.json, "coverage"), "Stairs.sol"), "lines");
    assert_int_equal(json_count(lines, "7"), 1);
    assert_non_null(json_get(lines, "9"));
    assert_int_equal(json_count(lines, "9"), 0);
    json_object *record = json_get(outcome_result(&outcome, "*"), "record");
    assert_contains(json_compact(json_get(record, "graph")), "Stairs.climb(uint8)");
    assert_contains(json_compact(json_get(record, "graph")), "\"to == 1\"");
    assert_contains(json_compact(json_get(record, "graph")), "msg.sender");
    assert_contains(json_compact(json_get(record, "replay")), "Stairs.stage = 3");
    outcome_clear(&outcome);
}

static void the_explorer_shows_graphs_and_steps(void **state) {
    (void)state;
    g_autofree char *folder =
        project_after("view", ARGUMENTS("test", "--no-build", "--no-cache", "--early-exit", "-j1"));
    struct session session = session_start(folder, ARGUMENTS(ASSAY_PROGRAM, "view"));
    session_expect(&session, "uint64 amount = 7");
    session_type(&session, ARGUMENTS("c", "End"));
    session_expect(&session, "= 7");
    session_expect(&session, "▶  18");
    session_type(&session, ARGUMENTS("Home", "Right", "Right", "Left"));
    session_expect(&session, "step 2 of");

    session_type(&session, ARGUMENTS("Escape"));
    session_expect(&session, "assay test");
    session_type(&session, ARGUMENTS("Home", "Enter", "End"));
    session_expect(&session, "Ledger.balances[who] = ");
    session_expect(&session, "on amount * amount ");
    session_type(&session, ARGUMENTS("Home", "p"));
    g_autofree char *pruned = session_await(&session, "start (pruned)");
    assert_null(strstr(pruned, "branch"));

    session_type(&session, ARGUMENTS("Escape"));
    session_expect(&session, "assay test");
    session_type(&session, ARGUMENTS("End", "r"));
    session_expect(&session, "violated, given 240 s");
    session_expect(&session, "</script><img src=x onerror=\"document.title=1\"> \\x1b[2J");
    session_type(&session, ARGUMENTS("Enter"));
    session_expect(&session, "violation: reverts Panic(0x01)");
    session_expect(&session, "\\x1b[2J");
    session_end(&session, "q", "0");
}

/* The record is altered to what too small a budget would have left. */
static void the_explorer_decides_one_node_again(void **state) {
    (void)state;
    g_autofree char *folder = project_after(
        "retry", ARGUMENTS("test", "--no-build", "--no-cache", "--record", "--match=square|text"));
    edit_file(folder, ".assay/last-run.json", "\"reached\":\"no\",\"fails\":\"no\"",
              "\"reached\":\"undecided\",\"fails\":\"undecided\"");
    struct session session = session_start(folder, ARGUMENTS(ASSAY_PROGRAM, "view"));
    session_expect(&session, "assay test");
    session_type(&session, ARGUMENTS("Home", "Enter"));
    session_expect(&session, "undecided: reverts Panic(0x01)");
    session_type(&session, ARGUMENTS("r"));
    session_expect(&session, "given 240 s: cannot fail");
    session_end(&session, "q", "0");
}

/* Loads the page with a script after it, and returns the text that the script has reported. */
static char *browse(const char *folder, const char *page, const char *script) {
    g_autofree char *chromium = g_find_program_in_path("chromium");
    if (!chromium)
        return NULL;
    g_autofree char *driven =
        g_strconcat(page,
                    "<script>(async () => { let report = '';"
                    "const note = () => report += document.body.innerText + '\\n';"
                    "const press = async (key, on = document.body) => {"
                    "  on.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));"
                    "  await new Promise((done) => setTimeout(done, 50)); note(); };"
                    "note();",
                    script,
                    "report += `title ${document.title}, ${document.images.length} images`;"
                    "document.documentElement.textContent = report; })()</script>",
                    NULL);
    g_autofree char *path = scratch_file(folder, "driven.html", driven);
    struct outcome outcome =
        run_program(folder, ARGUMENTS(chromium, "--headless", "--disable-gpu", "--disable-quic",
                                      "--no-first-run", "--disable-background-networking",
                                      "--disable-component-update", "--disable-sync",
                                      "--user-data-dir=browser", "--virtual-time-budget=5000",
                                      "--dump-dom", path, geteuid() == 0 ? "--no-sandbox" : NULL));
    char *report = g_steal_pointer(&outcome.out);
    outcome_clear(&outcome);
    assert_contains(report, "title assay, 0 images</html>");
    return report;
}

static void the_page_shows_hostile_text_as_text(void **state) {
    (void)state;
    g_autofree char *folder = scratch_folder("page text");
    struct run run = sample_run();
    g_autofree char *page = report_html(&run);
    run_clear(&run);
    g_autofree char *report = browse(folder, page, "for (let i = 0; i < 4; i++) await press('j');");
    if (!report)
        skip();
    for (const char *const *before =
             ARGUMENTS("failed ", "no answer ", "total &gt;= 0 ", "a summary ");
         *before; before++) {
        g_autofree char *shown = g_strconcat(*before, "&lt;/script&gt;&lt;img src=x", NULL);
        assert_contains(report, shown);
    }
    assert_contains(report, "\\u001b[2J\\u202e");
    assert_contains(report, "rounds of the loop: 8");
}

static void the_page_works_by_keyboard(void **state) {
    (void)state;
    g_autofree char *folder =
        project_after("page", ARGUMENTS("test", "--no-build", "--html=page.html"));
    g_autofree char *page = read_file(folder, "page.html");
    g_autofree char *report =
        browse(folder, page,
               "await press('Home', document.querySelector('.graph'));"
               "report += 'at ' + document.querySelector('[aria-selected=true]').innerText + '.';"
               "await press('j'); await press('/'); document.activeElement.value = 'CREDIT';"
               "document.activeElement.dispatchEvent(new Event('input'));"
               "await press('Enter', document.activeElement);"
               "location.hash = 'file='; await press('x');");
    if (!report)
        skip();
    assert_contains(report, "violation: reverts Panic(0x01)");
    assert_contains(report, "at start.");
    assert_contains(report, "step 1 of");
    assert_contains(report, "assert(x != 3); // &lt;/script&gt;");
    assert_contains(report, "Ledger.balances[who] = ");
    assert_contains(report, "forget src/Ledger.sol:14");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(coverage_counts_feasible_paths_only),
        cmocka_unit_test(a_cached_result_leaves_out_no_unreached_line),
        cmocka_unit_test(sequences_have_coverage_a_graph_and_steps),
        cmocka_unit_test(the_explorer_shows_graphs_and_steps),
        cmocka_unit_test(the_explorer_decides_one_node_again),
        cmocka_unit_test(the_page_shows_hostile_text_as_text),
        cmocka_unit_test(the_page_works_by_keyboard),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
