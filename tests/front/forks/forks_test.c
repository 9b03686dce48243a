/* Forks of a real anvil, and of a mock that misbehaves. Both listen on loopback. */
#include "base/file.h"
#include "support/harness.h"

#include "base/rpc.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define KEY "s3cr3tK3y"
#define PROJECT "front/forks/project"
#define READER "0x0000000000000000000000000000000000c0de00"
#define LATCH "0x0000000000000000000000000000000000c0de01"
#define LISTENING "Listening on "

struct server {
    GPid process;
    FILE *output;
    char *url;
};

struct servers {
    struct server anvil;
    struct server mock;
};

static void die_with_parent(void *unused) {
    (void)unused;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static struct server start(const char *const *arguments) {
    struct server server = {0};
    int output;
    assert_true(g_spawn_async_with_pipes(
        NULL, (char **)arguments, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
        die_with_parent, NULL, &server.process, NULL, &output, NULL, NULL));
    server.output = fdopen(output, "r");
    char line[256] = "";
    while (!g_str_has_prefix(line, LISTENING))
        assert_non_null(fgets(line, sizeof line, server.output));
    server.url = g_strconcat("http://", g_strchomp(line) + strlen(LISTENING), NULL);
    return server;
}

static void stop(struct server *server) {
    /* One that never started has no number, and zero would signal our own process group. */
    if (server->process == 0)
        return;
    kill(server->process, SIGKILL);
    waitpid(server->process, NULL, 0);
    fclose(server->output);
    g_free(server->url);
}

/* LATCH fails an assertion if its calldata is the word in its slot 0. */
static void fill_chain(const char *url) {
    static const char *const requests[][2] = {
        {"evm_mine", "[]"},
        {"anvil_setCode", "[\"" READER "\",\"0x5f35545f5260205ff3\"]"},
        {"anvil_setBalance", "[\"" READER "\",\"0x3e8\"]"},
        {"anvil_setStorageAt",
         "[\"" READER
         "\",\"0x5\",\"0x000000000000000000000000000000000000000000000000000000000000002a\"]"},
        {"anvil_setCode", "[\"" LATCH "\",\"0x5f545f3514600957005bfe\"]"},
        {"anvil_setStorageAt",
         "[\"" LATCH
         "\",\"0x0\",\"0x0000000000000000000000000000000000000000000000000000000000abcdef\"]"},
        {"evm_mine", "[]"},
    };
    struct rpc *rpc = rpc_new(url, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++)
        json_object_put(rpc_call(rpc, requests[i][0], requests[i][1], NULL));
    rpc_free(rpc);
}

static int set_up(void **state) {
    struct servers *servers = *state = g_new(struct servers, 1);
    g_autofree char *cache = scratch_folder("chain cache");
    g_setenv("XDG_CACHE_HOME", cache, true);
    servers->anvil = start(ARGUMENTS(ASSAY_TOOLS_DIR "/anvil", "--port", "0", "--chain-id", "777"));
    servers->mock = start(ARGUMENTS("python3", ASSAY_SOURCE_DIR "/tests/front/forks/mock_node.py"));
    fill_chain(servers->anvil.url);
    return 0;
}

static int tear_down(void **state) {
    struct servers *servers = *state;
    stop(&servers->anvil);
    stop(&servers->mock);
    g_free(servers);
    return 0;
}

static void tests_on_a_fork_get_their_verdicts(void **state) {
    const struct servers *servers = *state;
    g_setenv("NODE_URL", servers->anvil.url, true);
    expect_verdicts(
        PROJECT, "test/Launched.t.sol",
        ARGUMENTS("test", "--match", "Launched", "--fork-url", "local", "--fork-block", "2"));
}

static void forks_are_selected_as_in_forge(void **state) {
    const struct servers *servers = *state;
    g_setenv("NODE_URL", servers->anvil.url, true);
    expect_verdicts(PROJECT, "test/Selecting.t.sol",
                    ARGUMENTS("test", "--fuzz-tests", "--match", "Selecting|Secret|Sequence"));
    g_autofree char *project = stage_apart(PROJECT, "forge on forks");
    g_setenv("ETH_RPC_URL", servers->anvil.url, true);
    struct outcome emitted =
        run_assay(project, ARGUMENTS("test", "--match", "nearSlot", "--fork-url", "local",
                                     "--emit-tests", "test/replays"));
    struct outcome forge =
        run_program(project, FORGE("test", "--no-storage-caching", "--match-test", "^test"));
    g_unsetenv("ETH_RPC_URL");
    assert_contains(forge.out, "[FAIL: panic: assertion failed (0x01)] test_counterexample");
    assert_contains(forge.out, "2 tests passed, 1 failed");
    outcome_clear(&emitted);
    outcome_clear(&forge);
}

static void a_deployed_contract_is_checked_on_its_own_storage(void **state) {
    const char *url = ((struct servers *)*state)->anvil.url;
    g_autofree char *folder = scratch_folder("deployed");
    struct outcome latch = run_assay(
        folder, ARGUMENTS("check", "--fork-url", url, "--address", LATCH, "--sig", "0x00000000"));
    assert_int_equal(latch.status, 1);
    assert_contains(latch.out, "abcdef");
    struct outcome reader =
        run_assay(folder, ARGUMENTS("check", "--fork-url", url, "--address", READER));
    g_autofree char *record = g_build_filename(folder, ".assay", "last-run.json", NULL);
    g_autofree char *saved = file_read_text(record, MEBIBYTE, NULL);
    assert_contains(saved, "\"--fork-url\",\"http://\",");
    assert_int_equal(reader.status, 0);
    assert_contains(reader.out, "chain 777 at block 2");
    expect_refusal(folder,
                   ARGUMENTS("check", "--fork-url", url, "--fork-block", "0", "--address", READER),
                   "has no code on chain 777 at block 0");
    expect_refusal(folder,
                   ARGUMENTS("check", "--fork-url", url, "--fork-block", "99", "--address", READER),
                   "block 99");
    expect_refusal(folder, ARGUMENTS("check", "--fork-url", "file:///node", "--address", READER),
                   "must start with http");
    outcome_clear(&latch);
    outcome_clear(&reader);
}

static void expect_of_mock(const struct servers *servers, const char *manner, const char *flag,
                           const char *said) {
    g_autofree char *url = g_strdup_printf("%s/%s/" KEY, servers->mock.url, manner);
    g_autofree char *project = stage(PROJECT);
    g_setenv("NODE_URL", url, true);
    struct outcome outcome = run_assay(project, ARGUMENTS("test", "--match", "Secret", flag));
    assert_contains(outcome.out, said);
    assert_null(strstr(outcome.out, KEY));
    assert_null(strstr(outcome.err, KEY));
    outcome_clear(&outcome);
}

static void bad_answers_give_no_verdict(void **state) {
    expect_of_mock(*state, "null", "--no-cache", "it has no such thing");
    expect_of_mock(*state, "text", "--no-cache", "malformed answer");
    expect_of_mock(*state, "long", "--no-cache", "malformed answer");
    expect_of_mock(*state, "stranger", "--no-cache", "not JSON-RPC");
    expect_of_mock(*state, "html", "--no-cache", "not JSON-RPC");
    expect_of_mock(*state, "echo", "--no-cache", "no plan for /echo/***");
}

static void a_rate_limit_is_waited_out_and_the_answer_kept(void **state) {
    expect_of_mock(*state, "busy", NULL, "x = 42");
    expect_of_mock(*state, "null", NULL, "x = 42");
    expect_of_mock(*state, "null", "--no-cache", "it has no such thing");
}

static void the_blob_fee_is_the_nodes(void **state) {
    expect_of_mock(*state, "plain", "--no-cache", "fee = 7");
    expect_of_mock(*state, "feeless", "--no-cache", "which the node does not give");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tests_on_a_fork_get_their_verdicts),
        cmocka_unit_test(forks_are_selected_as_in_forge),
        cmocka_unit_test(a_deployed_contract_is_checked_on_its_own_storage),
        cmocka_unit_test(bad_answers_give_no_verdict),
        cmocka_unit_test(a_rate_limit_is_waited_out_and_the_answer_kept),
        cmocka_unit_test(the_blob_fee_is_the_nodes),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
