/* What every command does with files as people save them, with input past its limits, and on a
 * machine that lets it down. */
#include "base/file.h"
#include "cli/guard.h"
#include "support/harness.h"

#include <sys/wait.h>
#include <unistd.h>

#define COMMENT "// gr\u00fc\u00df dich, \u4e16\u754c \U0001f600\n"
#define CIRCUIT "aag 1 1 0 0 0 2\n2\n0\n0\n"
#define NET "<place id='p' initialMarking='1'/>"
#define GAUGE "contract Gauge { uint public x; function set(uint y) external { x = y; } }"
#define CONF "{files: ['Gauge.sol'], verify: 'Gauge:a.spec'}"

struct file {
    const char *name;
    const char *text;
};

/* ---- Spellings ---- */

static void save_as_on_windows(const char *folder, struct file file) {
    g_autoptr(GString) text = g_string_new(file.text);
    g_string_replace(text, "\n", "\r\n", 0);
    /* Forge refuses a mark at the start of a source; see the last case. */
    if (!g_str_has_suffix(file.name, ".t.sol"))
        g_string_prepend(text, "\ufeff");
    g_free(scratch_file(folder, file.name, text->str));
}

static void every_kind_of_file_keeps_its_verdict_and_line(void **state) {
    (void)state;
    static const struct {
        struct file files[3];
        const char *words[5];
        int status;
        const char *says;
    } cases[] = {
        {{{"my file.SOL",
           COMMENT "contract C {\nfunction f(uint x) public pure { assert(x != 7); } }"}},
         {"check", "my file.SOL"},
         1,
         "my file.SOL:3"},
        {{{"my file.sol", COMMENT "contract C {\n/// @notice postcondition x !=\n/// 7\n"
                                  "function f(uint x) public pure {} }"}},
         {"check", "my file.sol"},
         1,
         "my file.sol:3"},
        {{{"foundry.toml", "# \u00e9\n[profile.default]\n"},
          {"halmos.toml", "# \u00e9\n[global]\nfunction = 'mine'\n"},
          {"test/my file.t.sol", COMMENT "contract C {\nfunction mine(uint x) public pure {\n"
                                         "assert(x != 7); } }"}},
         {"test"},
         1,
         "my file.t.sol:4"},
        {{{"my file.sol", COMMENT GAUGE},
          {"my file.spec", COMMENT "rule r(env e) {\nset(e, 7);\nassert x(e) != 7; }"},
          {"my file.CONF",
           COMMENT "{files: ['my file.sol:Gauge'],\nverify: 'Gauge:my file.spec'}"}},
         {"spec", "my file.CONF"},
         1,
         "my file.spec:4"},
        {{{"my file.HEX", "0X5F3560011B\n5F5260205FF3\n"},
          {"my file.JSON", "{\"bytecode\": \"\", \"note\": \"\u00e9\",\n"
                           "\"deployedBytecode\": \"0X5F3580015F5260205FF3\"}\n"}},
         {"equiv", "my file.HEX", "my file.JSON"},
         0,
         "1 proved"},
        {{{"my file.C", COMMENT "#include <assert.h>\nint main() {\nassert(0); }"}},
         {"model", "my file.C"},
         1,
         "my file.C:4"},
        {{{"my file.CFA", COMMENT "main process p { init loc a error loc b\na -> b }"}},
         {"model", "my file.CFA"},
         1,
         "my file.CFA:3"},
        {{{"my file.AAG", CIRCUIT "b0 \u00e9\nc\n" COMMENT}},
         {"model", "my file.AAG"},
         0,
         "2 proved"},
        {{{"my file.PNML", "<!-- \u00e9 -->\n<pnml><net>\n" NET "</net></pnml>"},
          {"my file.XML", "<!-- \u00e9 -->\n<property-set>\n<property/></property-set>"}},
         {"net", "my file.PNML", "--properties", "my file.XML"},
         2,
         "my file.XML:3"},
        {{{"my file.JSON", "{\"schema\": 1, \"command\": \"test\", \"results\": [],\n\"shard\": "
                           "{\"index\": 1, \"count\": 2, \"total\": 0, \"plan\": \"\u00e9\"}}"}},
         {"merge", "my file.JSON"},
         2,
         "shard 2 of 2 is missing"},
        {{{"foundry.toml", "[profile.default]\n"}, {"src/my file.sol", GAUGE}},
         {"test"},
         2,
         "src/my file.sol starts with a byte-order mark"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *folder = scratch_folder("as pe\u00f6ple save them");
        for (size_t j = 0; j < G_N_ELEMENTS(cases[i].files) && cases[i].files[j].name; j++)
            save_as_on_windows(folder, cases[i].files[j]);
        struct outcome outcome = run_assay(folder, cases[i].words);
        g_autofree char *all = g_strconcat(outcome.out, outcome.err, NULL);
        assert_contains(all, cases[i].says);
        assert_int_equal(outcome.status, cases[i].status);
        outcome_clear(&outcome);
    }
}

/* ---- Limits ---- */

/* `$0` in the script is assay. */
static void expect_script(const char *folder, const char *script, int status, const char *says) {
    g_autofree char *whole = g_strconcat("exec 2>&1; set -o pipefail; ", script, NULL);
    struct outcome outcome = run_program(folder, ARGUMENTS("bash", "-c", whole, ASSAY_PROGRAM));
    assert_contains(outcome.out, says);
    assert_int_equal(outcome.status, status);
    outcome_clear(&outcome);
}

#ifdef __SANITIZE_ADDRESS__ /* its shadow memory is past any cap */
#define CAPPED "ulimit -s 8192 -t 30; \"$0\" "
#else
#define CAPPED "ulimit -s 8192 -t 10 -d 1000000; \"$0\" "
#endif

static void input_past_a_limit_is_refused_in_little_time_and_memory(void **state) {
    (void)state;
    /* The file is its start, then `piece` 100,000 times, then its end. */
    static const struct {
        const char *name, *start, *piece, *end, *command;
        int status;
        const char *says;
    } cases[] = {
        {"a.c", "int main() { return ", "(", "", "model a.c", 2, "maximum of 1024"},
        {"a.c", "int main() { return ", "!", "1; }", "model a.c --json", 2,
         "\"error\": \"the input is nested too deeply"},
        {"a.c", "int main() { int ", "*", "x; }", "model a.c", 2, "nested too deeply"},
        {"a.c", "#define A \"", "text",
         "\"\n#define B A A A A A A A A\n#define C B B B B B B B B\n"
         "C C C C C C C C",
         "model a.c", 2, "larger than the limit of 8 MiB"},
        {"a.cfa", "var x : int main process p { init loc a error loc b a -> b { x := 3 ",
         "x := x * x ", "} }", "model a.cfa", 2, "limit of 20000 tokens"},
        {"a.aag", "aag 4000000000 0 0 0 0", "", "", "model a.aag", 2, "more than the limit"},
        {"a.spec", "rule r() { assert ", "!", "true; }", "spec a.conf", 2, "more than 400 deep"},
        {"a.spec", "rule r() ", "{", "", "spec a.conf", 2, "more than 400 deep"},
        {"b.conf", "{files: ", "[", "", "spec b.conf", 2, "more than 400 deep"},
        {"a.sol", "/// @notice invariant ", "(", "\ncontract C {}", "check a.sol", 2, "200 deep"},
        {"a.json", "{\"abi\": ", "[", "", "check a.json", 2, "nesting too deep"},
        {"a.pnml", "<pnml>", "<page>", "", "net a.pnml", 2, "more than 250 deep"},
    };
    g_autofree char *folder = scratch_folder("limits");
    g_free(scratch_file(folder, "a.conf", CONF));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) text = g_string_new(cases[i].start);
        for (unsigned count = 0; count < 100000; count++)
            g_string_append(text, cases[i].piece);
        g_free(scratch_file(folder, cases[i].name, g_string_append(text, cases[i].end)->str));
        g_autofree char *script = g_strconcat(CAPPED, cases[i].command, NULL);
        expect_script(folder, script, cases[i].status, cases[i].says);
    }
    static const char *const huge[] = {"model a.c",   "model a.cfa", "model a.aag", "spec a.conf",
                                       "spec b.conf", "check a.sol", "check a.hex", "check a.json",
                                       "net a.pnml",  "merge a.json"};
    expect_script(folder, "truncate -s 2G a.{c,cfa,aag,spec,sol,hex,json,pnml} b.conf", 0, "");
    for (size_t i = 0; i < G_N_ELEMENTS(huge); i++) {
        g_autofree char *script = g_strconcat(CAPPED, huge[i], NULL);
        expect_script(folder, script, 2, "is larger than the limit of");
    }
    expect_script(folder, CAPPED "check /dev/zero", 2, "is larger than the limit of");
    g_free(scratch_folder("limits"));
}

static void expect_guard(struct guard_options options, size_t bytes_a_round, const char *says) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDERR_FILENO);
        guard_start(options);
        for (char *volatile kept = NULL;;)
            kept = bytes_a_round ? g_strnfill(bytes_a_round, 'x') : kept;
    }
    close(ends[1]);
    char message[200] = "";
    assert_true(read(ends[0], message, sizeof message - 1) > 0);
    close(ends[0]);
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_contains(message, says);
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) == 2);
}

static void a_reader_that_runs_away_is_stopped(void **state) {
    (void)state;
    unsigned progress = 0;
    expect_guard((struct guard_options){SIZE_MAX, 0.1, &progress, false}, 0,
                 "takes more than 0.1 s");
    expect_guard((struct guard_options){MEBIBYTE, 60, &progress, false}, 1, "needs more than 1 MB");
}

/* ---- The machine ---- */

static char *folder_with_circuit(void) {
    char *folder = scratch_folder("machine");
    g_free(scratch_file(folder, "a.aag", CIRCUIT));
    return folder;
}

static void a_full_disk_fails_a_report_and_leaves_no_stale_run(void **state) {
    (void)state;
    g_autofree char *folder = folder_with_circuit();
    expect_script(folder, "\"$0\" model a.aag >/dev/full", 2, "standard output: No space left");
    expect_script(folder, "\"$0\" model a.aag --json >/dev/full", 2, "output: No space left");
    expect_script(folder, "\"$0\" model a.aag --sarif /dev/full", 2, "/dev/full: No space left");
    /* Like a full disk, this limit lets files be made, and not filled. */
    expect_script(folder, "ulimit -f 0; \"$0\" model a.aag --no-cache", 0, "this run is not kept");
    expect_script(folder, "\"$0\" view", 2, "run a verifying command in this folder first");
    expect_script(folder, "ulimit -f 0; \"$0\" model a.aag --html a.html; echo $? *", 0,
                  "2 a.aag\n");
    expect_script(folder, "\"$0\" model a.aag", 0, "2 from the cache");
}

static void a_closed_pipe_stops_the_run(void **state) {
    (void)state;
    g_autofree char *folder = folder_with_circuit();
#define INTO_CLOSED_PIPE(words) "exec 3> >(:); wait $!; \"$0\" " words " >&3"
    expect_script(folder, INTO_CLOSED_PIPE("model a.aag --junit a.xml"), 2, "output: Broken pipe");
    g_autofree char *report = read_file(folder, "a.xml");
    assert_contains(report, "</testsuites>");
    expect_script(folder, INTO_CLOSED_PIPE("model a.aag --json"), 2, "output: Broken pipe");
    expect_script(folder, INTO_CLOSED_PIPE("model a.aag --watch"), 2, "output: Broken pipe");
    expect_script(folder, INTO_CLOSED_PIPE("manual"), 2, "output: Broken pipe");
}

/* Root writes anywhere, unless it gives that right up. */
#define READING_ONLY(words)                        \
    "chmod -R a-w .; trap 'chmod -R u+w .' EXIT; " \
    "$([ $UID = 0 ] && echo setpriv --bounding-set=-dac_override --inh-caps=-all) \"$0\" " words

static void a_read_only_project_is_verified_if_it_is_built(void **state) {
    (void)state;
    g_autofree char *folder = stage_apart("cli/project", "read-only");
    expect_script(folder, READING_ONLY("test --no-build --no-cache"), 1, "3 proved, 2 violated");
    expect_script(folder, READING_ONLY("test --no-build -m small"), 1, "this run is not kept");
    edit_file(folder, "src/Ledger.sol", "+= amount", "+= 2 * amount");
    expect_script(folder, READING_ONLY("test"), 2, "Permission denied");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_file_keeps_its_verdict_and_line),
        cmocka_unit_test(input_past_a_limit_is_refused_in_little_time_and_memory),
        cmocka_unit_test(a_reader_that_runs_away_is_stopped),
        cmocka_unit_test(a_full_disk_fails_a_report_and_leaves_no_stale_run),
        cmocka_unit_test(a_closed_pipe_stops_the_run),
        cmocka_unit_test(a_read_only_project_is_verified_if_it_is_built),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
