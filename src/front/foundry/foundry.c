#include "front/foundry/foundry.h"

#include "base/error.h"
#include "evm/chain.h"
#include "front/foundry/getters.h"
#include "front/foundry/invariant.h"
#include "front/foundry/keys.h"
#include "front/foundry/written.h"

#include <string.h>

static void workspace_free(void *data) {
    struct workspace *workspace = data;
    test_choice_clear(&workspace->choice);
    g_clear_pointer(&workspace->options.file, g_hash_table_unref);
    g_hash_table_unref(workspace->options.command_line);
    g_hash_table_unref(workspace->plain_sources);
    cheat_table_free(workspace->cheat_table);
    project_free(workspace->project);
    chains_free(workspace->chains);
    terms_free(workspace->tt);
    g_free(workspace);
}

/* A mistyped value should not have to wait for the build, or for a test that uses it. */
static bool check_options(const struct option_layers *options, GError **error) {
    struct test_settings settings;
    bool valid = test_settings_read(&settings, options, NULL, NULL, error);
    test_settings_clear(&settings);
    return valid;
}

static bool open_chain(struct workspace *workspace, GHashTable *options, GError **error) {
    const struct project_settings *settings = project_settings(workspace->project);
    const char *node = g_hash_table_lookup(options, "fork-url");
    const char *number = g_hash_table_lookup(options, "fork-block");
    uint64_t block;
    if (node == NULL && !settings->has_node)
        return number == NULL || fail_with(error, "--fork-block needs --fork-url");
    if (!block_parse(number != NULL ? number : settings->fork_block, &block, error))
        return false;
    g_autofree char *url =
        cheats_node_url(&(struct cheats){.project = workspace->project}, NULL, node, error);
    workspace->chain = url != NULL ? chains_open(workspace->chains, url, block, error) : NULL;
    return workspace->chain != NULL;
}

static bool open_workspace(struct workspace *workspace, const char *directory, GHashTable *options,
                           GError **error) {
    workspace->tt = terms_new();
    workspace->chains = chains_new(workspace->tt, !g_hash_table_contains(options, "no-cache"));
    workspace->plain_sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    workspace->cheat_table = cheat_table_new();
    workspace->options.command_line = g_hash_table_ref(options);
    if (!check_options(&(struct option_layers){options, options}, error))
        return false;
    workspace->project =
        project_open(directory, !g_hash_table_contains(options, "no-build"), error);
    if (workspace->project == NULL)
        return false;
    const struct project_settings *settings = project_settings(workspace->project);
    workspace->fork = fork_for_version(settings->evm_version);
    workspace->options.file = options_read_file(workspace->project, error);
    if (workspace->options.file == NULL || !check_options(&workspace->options, error))
        return false;
    workspace->allows_ffi =
        settings->ffi || g_strcmp0(layers_value(&workspace->options, "ffi"), "true") == 0;
    return open_chain(workspace, options, error) &&
           test_choice_read(&workspace->choice, workspace->project, &workspace->options, error);
}

static void test_free(void *test) {
    test_settings_clear(&((struct test *)test)->settings);
    g_free(test);
}

static struct test *test_new(struct suite *suite, const struct abi_entry *function,
                             enum test_kind kind, GError **error) {
    struct test *test = g_new(struct test, 1);
    *test = (struct test){
        .suite = suite,
        .function = function,
        .fails_by_revert = kind == TEST_FUZZ,
        .must_fail = g_str_has_prefix(function->name, kind == TEST_FUZZ ? "testFail" : "proveFail"),
    };
    if (!suite_read_settings(suite, function, &test->settings, error))
        g_clear_pointer(&test, test_free);
    return test;
}

/* Forge cannot deploy a contract whose constructor wants arguments, so it is not a test. */
static bool is_test_contract(const struct contract *contract) {
    const struct abi_entry *constructor = contract_entry(contract, ABI_CONSTRUCTOR);
    return constructor == NULL || constructor->inputs->count == 0;
}

static struct suite *add_suite(const struct workspace *workspace, const struct contract *contract,
                               GPtrArray *preparations, struct plan *plan, GError **error) {
    struct suite *suite = suite_new(workspace, contract, preparations, error);
    if (suite == NULL)
        return NULL;
    plan_keep(plan, suite, (GDestroyNotify)suite_free);
    return written_read(suite, error) ? suite : NULL;
}

/* A test for which `beforeTestSetup` asks for further calls gets a suite of its own. */
static struct suite *prepared_suite(struct suite *suite, const struct abi_entry *function,
                                    struct plan *plan, GError **error) {
    g_autoptr(GPtrArray) calls = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
    if (getter_preparations(suite, function, calls))
        return calls->len > 0 ? add_suite(suite->workspace, suite->contract, calls, plan, error)
                              : suite;
    fail_with(error, "%s: beforeTestSetup of %s depends on arbitrary values", suite->contract->path,
              suite->contract->name);
    return NULL;
}

static bool plan_contract(const struct workspace *workspace, const struct contract *contract,
                          struct plan *plan, GError **error) {
    struct suite *suite = NULL;
    g_autofree char *key = NULL;
    for (size_t i = 0; i < contract->entry_count; i++) {
        const struct abi_entry *function = contract->entries[i];
        g_autofree char *name = g_strconcat(contract->name, ".", function->signature, NULL);
        enum test_kind kind = test_kind_of(&workspace->choice, contract, function);
        if (kind == TEST_NONE || !plan_wants(plan, name))
            continue;
        if (suite == NULL) {
            suite = add_suite(workspace, contract, NULL, plan, error);
            if (suite == NULL)
                return false;
            key = suite_key(suite);
        }
        struct suite *own =
            kind == TEST_FUZZ ? prepared_suite(suite, function, plan, error) : suite;
        struct test *test = own != NULL ? test_new(own, function, kind, error) : NULL;
        if (test == NULL)
            return false;
        plan_add(plan,
                 (struct job){.name = g_steal_pointer(&name),
                              .verify = kind == TEST_INVARIANT ? invariant_verify : test_verify,
                              .subject = test,
                              .free_subject = test_free,
                              .place = {.file = g_strdup(contract->path)},
                              .key = own == suite ? g_strdup(key) : NULL});
    }
    return true;
}

/* Contracts that no test deploys count for coverage too, unless they are dependencies. */
static bool list_own_code(struct project *project, struct plan *plan, GError **error) {
    g_autoptr(GPtrArray) contracts =
        project_contracts_with(project, (const char *[]){"", NULL}, error);
    for (unsigned i = 0; contracts != NULL && i < contracts->len; i++) {
        const struct contract *contract = contracts->pdata[i];
        if (!g_str_has_prefix(contract->path, "lib/") && !g_str_has_prefix(contract->path, "../") &&
            !g_path_is_absolute(contract->path) && strstr(contract->path, "node_modules/") == NULL)
            plan_cover(plan, contract);
    }
    return contracts != NULL;
}

bool foundry_plan(const char *directory, GHashTable *options, struct plan *plan, GError **error) {
    struct workspace *workspace = g_new0(struct workspace, 1);
    plan_keep(plan, workspace, workspace_free);
    if (!open_workspace(workspace, directory, options, error))
        return false;
    plan->root = project_settings(workspace->project)->root;
    if (plan->coverage != NULL && !list_own_code(workspace->project, plan, error))
        return false;
    g_autoptr(GPtrArray) contracts =
        test_choice_contracts(&workspace->choice, workspace->project, error);
    for (unsigned i = 0; contracts != NULL && i < contracts->len; i++)
        if (is_test_contract(contracts->pdata[i]) &&
            !plan_contract(workspace, contracts->pdata[i], plan, error))
            return false;
    return contracts != NULL;
}
