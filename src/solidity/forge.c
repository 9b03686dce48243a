#include "solidity/forge.h"

#include "solidity/sources.h"
#include "solidity/tools.h"

#include <string.h>

/* npm's launcher of Forge ends with status 0 whatever happens. */
#define FAILURE_MARK "Error:"

/* Only these are kept, because the rest includes API keys. */
static const char *const kept_keys[] = {
    "out",
    "test",
    "cache",
    "cache_path",
    "build_info_path",
    "extra_output",
    "solc",
    "remappings",
    "evm_version",
    "ffi",
    "fs_permissions",
    "allow_internal_expect_revert",
    "isolate",
    "src",
    "invariant",
    "sender",
    "tx_origin",
    "initial_balance",
    "chain_id",
    "fork_block_number",
    "gas_limit",
    "gas_price",
    "block_number",
    "block_timestamp",
    "block_coinbase",
    "block_difficulty",
    "block_prevrandao",
    "block_gas_limit",
    "block_base_fee_per_gas",
};

char *forge_find_root(const char *directory, GError **error) {
    char *root = realpath(directory, NULL);
    if (!root || !g_file_test(root, G_FILE_TEST_IS_DIR)) {
        fail_with(error, "%s is not a folder", directory);
        free(root);
        return NULL;
    }
    g_autofree char *start = g_strdup(root);
    for (char *slash = root + strlen(root); slash; slash = strrchr(root, '/')) {
        *slash = '\0';
        g_autofree char *file = g_strconcat(root, "/foundry.toml", NULL);
        if (g_file_test(file, G_FILE_TEST_EXISTS)) {
            free(root);
            return g_path_get_dirname(file);
        }
    }
    free(root);
    fail_with(error, "no Foundry project: there is no foundry.toml in or above %s", start);
    return NULL;
}

static void add_text(GChecksum *sum, const char *text) {
    g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* A digest of all that the configuration depends on, or NULL if that cannot be told. */
static char *fingerprint(const char *root) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add_text(sum, root);
    for (size_t i = 0; i < G_N_ELEMENTS(kept_keys); i++)
        add_text(sum, kept_keys[i]);
    g_auto(GStrv) environment = g_get_environ();
    qsort((void *)environment, g_strv_length(environment), sizeof *environment, compare_texts);
    for (char **variable = environment; *variable; variable++)
        if (g_str_has_prefix(*variable, "FOUNDRY_") || g_str_has_prefix(*variable, "DAPP_"))
            add_text(sum, *variable);
    g_autofree char *global = g_build_filename(g_get_home_dir(), ".foundry", "foundry.toml", NULL);
    const char *files[] = {"foundry.toml", "remappings.txt", ".env", global,
                           g_getenv("FOUNDRY_CONFIG")};
    for (size_t i = 0; i < G_N_ELEMENTS(files) && files[i]; i++) {
        g_autofree char *path = g_canonicalize_filename(files[i], root);
        g_autofree char *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL) && strstr(text, "extends"))
            return NULL;
        add_text(sum, text ? text : "");
    }
    return g_strdup(g_checksum_get_string(sum));
}

static json_object *whole_config(const char *root, GError **error) {
    g_autofree char *forge = tool_find("forge", error);
    const char *arguments[] = {forge, "config", "--json", "--root", root, NULL};
    g_autofree char *text = forge ? tool_run(&(struct tool_call){.arguments = arguments,
                                                                 .directory = root,
                                                                 .failure_mark = FAILURE_MARK},
                                             error)
                                  : NULL;
    return text ? json_parse(text, "the output of `forge config`", error) : NULL;
}

char *forge_node_url(const char *root, const char *name, GError **error) {
    g_autoptr(json_object) all = whole_config(root, error);
    const char *given = name ? name : json_text(all, "eth_rpc_url");
    json_object *entry = given ? json_get(json_get(all, "rpc_endpoints"), given) : NULL;
    const char *url = json_object_is_type(entry, json_type_string) ? json_object_get_string(entry)
                                                                   : json_text(entry, "endpoint");
    if (all && name && !url)
        fail_with(error,
                  "the node is neither an http:// or https:// URL nor a name in rpc_endpoints");
    return g_strdup(url || name ? url : given);
}

static json_object *ask_for_config(const char *root, GError **error) {
    g_autoptr(json_object) all = whole_config(root, error);
    if (!all)
        return NULL;
    json_object *config = json_object_new_object();
    for (size_t i = 0; i < G_N_ELEMENTS(kept_keys); i++)
        json_object_object_add(config, kept_keys[i], json_object_get(json_get(all, kept_keys[i])));
    json_set_flag(config, "has_node", json_text(all, "eth_rpc_url") != NULL);
    return config;
}

json_object *forge_config(const char *root, bool fresh, GError **error) {
    g_autofree char *file = g_build_filename(root, "cache", "assay-settings.json", NULL);
    g_autofree char *print = fingerprint(root);
    g_autoptr(json_object) saved =
        fresh || !print ? NULL : json_read_file(file, MAX_ARTIFACT_SIZE, NULL);
    if (saved && g_strcmp0(json_text(saved, "fingerprint"), print) == 0)
        return g_steal_pointer(&saved);
    json_object *config = ask_for_config(root, error);
    if (config && print) {
        json_set_text(config, "fingerprint", print);
        const char *text = json_compact(config);
        file_write(file, text, strlen(text), NULL);
    }
    return config;
}

/* Whether Forge has downloaded this version of solc, or any if `version` is NULL. */
static bool forge_has_compiler(const char *version) {
    g_autofree char *old = g_build_filename(g_get_home_dir(), ".svm", NULL);
    g_autofree char *new = g_build_filename(g_get_user_data_dir(), "svm", NULL);
    g_autoptr(GDir) folder = g_dir_open(g_file_test(old, G_FILE_TEST_IS_DIR) ? old : new, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        if (version ? strcmp(name, version) == 0 : g_ascii_isdigit(*name))
            return true;
    return false;
}

static bool has_version(const char *solc, const char *version) {
    const char *arguments[] = {solc, "--version", NULL};
    g_autofree char *answer = tool_run(&(struct tool_call){.arguments = arguments}, NULL);
    g_autofree char *wanted = g_strconcat(" ", version, "+", NULL);
    return answer && strstr(answer, wanted);
}

/* The solc to lend to Forge, so that it need not download one. NULL leaves the choice to Forge:
 * when it has compilers of its own, or when the project asks for another. */
static char *compiler_to_lend(const char *pinned) {
    if ((pinned && !g_ascii_isdigit(*pinned)) || forge_has_compiler(pinned))
        return NULL;
    g_autofree char *solc = tool_find("solc", NULL);
    return solc && (!pinned || has_version(solc, pinned)) ? g_steal_pointer(&solc) : NULL;
}

static bool run_build(const char *root, json_object *config, const char *solc, GError **error) {
    g_autofree char *forge = tool_find("forge", error);
    if (!forge)
        return false;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, forge, "build", "--root", root, NULL);
    if (solc)
        g_strv_builder_add_many(builder, "--use", solc, NULL);
    g_strv_builder_add_many(builder, "--extra-output", "storageLayout", NULL);
    json_object *extras = json_get(config, "extra_output");
    for (size_t i = 0; i < json_length(extras); i++)
        g_strv_builder_add(builder, json_object_get_string(json_object_array_get_idx(extras, i)));
    g_auto(GStrv) arguments = g_strv_builder_end(builder);

    g_auto(GStrv) environment = g_get_environ();
    environment = g_environ_setenv(environment, "NO_COLOR", "1", true);
    environment = g_environ_setenv(environment, "FOUNDRY_LINT_LINT_ON_BUILD", "false", true);
    /* This shortcut compiles rewritten tests, whose source maps would not fit the user's files. */
    environment = g_environ_setenv(environment, "FOUNDRY_DYNAMIC_TEST_LINKING", "false", true);
    struct tool_call call = {.arguments = (const char *const *)arguments,
                             .directory = root,
                             .environment = environment,
                             .failure_mark = FAILURE_MARK};
    g_autofree char *output = tool_run(&call, error);
    return output != NULL;
}

static bool blames_version(const GError *error) {
    return strstr(error->message, "compiler version") || strstr(error->message, "solc version");
}

/* solc shows the line, on which nothing seems to be wrong. */
static void name_invisible_cause(GError **error) {
    g_autoptr(GRegex) pattern =
        g_regex_new("--> (.*):1:1:\\s*\\|\\s*1 \\| \xef\xbb\xbf", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, (*error)->message, 0, &match))
        return;
    g_autofree char *file = g_match_info_fetch(match, 1);
    g_prefix_error(
        error,
        "%s starts with a byte-order mark, which Forge does not accept: save it without one\n",
        file);
}

bool forge_build(const char *root, json_object *config, GError **error) {
    const char *pinned = json_text(config, "solc");
    g_autofree char *solc = compiler_to_lend(pinned);
    g_autoptr(GError) failure = NULL;
    if (run_build(root, config, solc, &failure))
        return true;
    /* The pragmas rule out the lent compiler, but Forge may be able to fetch one that fits. */
    if (solc && !pinned && blames_version(failure) && run_build(root, config, NULL, NULL))
        return true;
    name_invisible_cause(&failure);
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}
