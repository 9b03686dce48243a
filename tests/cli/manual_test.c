/* Runs the examples in docs/. After `$ assay`, the lines shown must appear in the output. A command
 * shown without `$` runs on the files in manual/, and must give verdicts. */
#include "base/each.h"
#include "cli/arguments.h"
#include "support/harness.h"

#include <unistd.h>

struct places {
    char *tutorial; /* where its commands run */
    char *checkout; /* stands for the repository's root */
    char *manual;
};

static void link_in(const char *folder, const char *name, const char *target) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    assert_int_equal(g_mkdir_with_parents(parent, 0777), 0);
    assert_int_equal(symlink(target, path), 0);
}

/* Times differ, and so may the invariants of whichever engine was quickest. */
static void expect_shown(const char *output, const char *line, bool is_exact) {
    g_autoptr(GRegex) time = g_regex_new("( in)? +[0-9.]+ s$", 0, 0, NULL);
    g_autofree char *shown = g_strstrip(g_regex_replace_literal(time, line, -1, 0, "", 0, NULL));
    if (!is_exact && g_str_has_prefix(shown, "invariant: "))
        shown[strlen("invariant: ")] = '\0';
    if (!g_str_equal(shown, "..."))
        assert_contains(output, shown);
}

/* What needs a node or a shell has its own tests. Here its options are only checked. */
static void expect_valid(char **words) {
    struct arguments arguments;
    g_autoptr(GError) error = NULL;
    if (!arguments_parse((const char *const *)words, &arguments, &error))
        fail_msg("%s", error->message);
    arguments_clear(&arguments);
}

static void run_example(const struct places *places, bool is_tutorial, char **line) {
    const char *command = strstr(*line, "assay ") + strlen("assay ");
    g_auto(GStrv) words = NULL;
    assert_true(g_shell_parse_argv(command, NULL, &words, NULL));
    if (strstr(command, "://") || strstr(command, "*.") || strstr(command, ">/")) {
        expect_valid(words);
        return;
    }
    bool shows_output = strstr(*line, "$ assay ") != NULL;
    const char *folder = is_tutorial    ? places->tutorial
                         : shows_output ? places->checkout
                                        : places->manual;
    struct outcome outcome = run_assay(folder, (const char *const *)words);
    if (outcome.status > 1)
        fail_msg("`%s` gave:\n%s%s", *line, outcome.out, outcome.err);
    while (shows_output && (is_tutorial ? !g_str_equal(*++line, "```") : **++line == ' '))
        expect_shown(outcome.out, *line, is_tutorial);
    outcome_clear(&outcome);
}

static void the_commands_do_what_the_pages_say(void **unused) {
    (void)unused;
    g_autofree char *tutorial = stage("../examples/tutorial");
    g_autofree char *vault = stage("../examples/vault");
    g_autofree char *checkout = scratch_folder("checkout");
    g_autofree char *manual = stage("cli/manual");
    link_in(checkout, "tests", ASSAY_SOURCE_DIR "/tests");
    link_in(checkout, "examples/vault", vault);
    g_autoptr(GPtrArray) pages = list_files(ASSAY_SOURCE_DIR "/docs");
    unsigned examples = 0;
    FOR_EACH_POINTER(const char, page, pages) {
        if (!g_str_has_suffix(page, ".md") || g_str_equal(page, "benchmarks.md"))
            continue;
        g_autofree char *text = read_file(ASSAY_SOURCE_DIR "/docs", page);
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        for (char **line = lines; *line != NULL; line++) {
            if (!g_regex_match_simple("^(    |\\$ |    \\$ )assay ", *line, 0, 0))
                continue;
            run_example(&(struct places){tutorial, checkout, manual},
                        g_str_equal(page, "tutorial.md"), line);
            examples++;
        }
    }
    assert_true(examples > 20);
}

static char *without_space(const char *text) {
    g_autoptr(GRegex) space = g_regex_new("\\s+", 0, 0, NULL);
    return g_regex_replace_literal(space, text, -1, 0, "", 0, NULL);
}

static void the_solidity_shown_is_what_the_tests_compile(void **unused) {
    (void)unused;
    static const char *const sources[][3] = {
        {"docs/tutorial.md", "examples/tutorial/test/Points.t.sol",
         "examples/tutorial/src/Points.sol"},
        {"docs/annotations.md", "tests/cli/manual/Bank.sol",
         "tests/front/annotations/loops/test/Loops.t.sol"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        g_autofree char *page = read_file(ASSAY_SOURCE_DIR, sources[i][0]);
        g_autofree char *first = read_file(ASSAY_SOURCE_DIR, sources[i][1]);
        g_autofree char *second = read_file(ASSAY_SOURCE_DIR, sources[i][2]);
        g_autofree char *both = g_strconcat(first, second, NULL);
        g_autofree char *compiled = without_space(both);
        g_auto(GStrv) blocks = g_strsplit(page, "```solidity", -1);
        assert_non_null(blocks[1]);
        for (char **block = blocks + 1; *block != NULL; block++) {
            *strstr(*block, "```") = '\0';
            g_autofree char *shown = without_space(*block);
            assert_contains(compiled, shown);
        }
    }
}

/* As GitHub names the anchors of headings. */
static bool has_anchor(const char *page, const char *anchor) {
    g_autoptr(GRegex) marks = g_regex_new("^#+ |[^\\w \\n-]", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *bare = g_regex_replace_literal(marks, page, -1, 0, "", 0, NULL);
    g_autofree char *lower = g_ascii_strdown(g_strdelimit(bare, " ", '-'), -1);
    g_auto(GStrv) lines = g_strsplit(lower, "\n", -1);
    return g_strv_contains((const char *const *)lines, anchor);
}

static void expect_links(const char *folder, const char *name) {
    g_autoptr(GRegex) link = g_regex_new("\\]\\(([\\w./]*\\.md)?#?([\\w-]*)\\)", 0, 0, NULL);
    g_autofree char *text = read_file(folder, name);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(link, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        if (!*parts[1] && !strchr(parts[0], '#'))
            continue;
        g_autofree char *target = read_file(folder, *parts[1] ? parts[1] : name);
        if (*parts[2] && !has_anchor(target, parts[2]))
            fail_msg("%s links to no heading: %s", name, parts[0]);
    }
}

static void links_lead_somewhere(void **unused) {
    (void)unused;
    expect_links(ASSAY_SOURCE_DIR, "README.md");
    g_autoptr(GPtrArray) pages = list_files(ASSAY_SOURCE_DIR "/docs");
    FOR_EACH_POINTER(const char, page, pages)
        if (g_str_has_suffix(page, ".md"))
            expect_links(ASSAY_SOURCE_DIR "/docs", page);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_commands_do_what_the_pages_say),
        cmocka_unit_test(links_lead_somewhere),
        cmocka_unit_test(the_solidity_shown_is_what_the_tests_compile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
