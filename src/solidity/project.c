#include "solidity/project.h"

#include "base/error.h"
#include "solidity/catalog.h"
#include "solidity/forge.h"
#include "solidity/sources.h"

#include <string.h>

struct project {
    struct project_settings settings;
    struct catalog *catalog;
    char *build_infos;  /* the folder */
    GHashTable *builds; /* a build's id -> struct sources */
};

static const char *text_or(json_object *config, const char *key, const char *otherwise) {
    return json_text(config, key) ? json_text(config, key) : otherwise;
}

/* `forge config` gives a chain that it knows by name, even if it was set by number. */
static bool read_chain(json_object *config, u256 *id, GError **error) {
    static const struct {
        const char *name;
        uint64_t id;
    } chains[] = {
        {"mainnet", 1},
        {"goerli", 5},
        {"optimism", 10},
        {"cronos", 25},
        {"bsc", 56},
        {"bsc-testnet", 97},
        {"xdai", 100},
        {"unichain", 130},
        {"polygon", 137},
        {"sonic", 146},
        {"fantom", 250},
        {"fraxtal", 252},
        {"filecoin-mainnet", 314},
        {"zksync", 324},
        {"world", 480},
        {"moonbeam", 1284},
        {"sei", 1329},
        {"dev", 1337},
        {"mantle", 5000},
        {"base", 8453},
        {"holesky", 17000},
        {"anvil-hardhat", 31337},
        {"mode", 34443},
        {"arbitrum", 42161},
        {"arbitrum-nova", 42170},
        {"celo", 42220},
        {"fuji", 43113},
        {"avalanche", 43114},
        {"linea", 59144},
        {"amoy", 80002},
        {"berachain", 80094},
        {"blast", 81457},
        {"base-sepolia", 84532},
        {"arbitrum-sepolia", 421614},
        {"scroll", 534352},
        {"hoodi", 560048},
        {"zora", 7777777},
        {"sepolia", 11155111},
        {"optimism-sepolia", 11155420},
    };
    *id = u256_from(31337);
    const char *name = json_text(config, "chain_id");
    if (json_word(json_get(config, "chain_id"), id) || !name)
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(chains); i++) {
        if (strcmp(name, chains[i].name) == 0) {
            *id = u256_from(chains[i].id);
            return true;
        }
    }
    return fail_with(error,
                     "the id of the chain `%s` is not known: set FOUNDRY_CHAIN_ID=31337, and call "
                     "vm.chainId in setUp",
                     name);
}

static bool read_numbers(struct project_settings *settings, json_object *config, GError **error) {
    const struct {
        const char *key;
        u256 *value;
    } numbers[] = {
        {"sender", &settings->sender},
        {"tx_origin", &settings->tx_origin},
        {"initial_balance", &settings->initial_balance},
        {"gas_limit", &settings->gas_limit},
        {"gas_price", &settings->gas_price},
        {"block_number", &settings->block_number},
        {"block_timestamp", &settings->block_timestamp},
        {"block_coinbase", &settings->block_coinbase},
        {"block_base_fee_per_gas", &settings->block_base_fee},
        {"block_difficulty", &settings->block_difficulty},
        {"block_prevrandao", &settings->block_prevrandao},
        {"block_gas_limit", &settings->block_gas_limit},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        json_object *value = json_get(config, numbers[i].key);
        if (g_strcmp0(json_text(config, numbers[i].key), "max") == 0)
            *numbers[i].value = u256_from(UINT64_MAX);
        else if (value && !json_word(value, numbers[i].value))
            return fail_with(error, "cannot read the setting %s = %s as a number", numbers[i].key,
                             json_object_to_json_string(value));
    }
    if (!json_get(config, "block_gas_limit"))
        settings->block_gas_limit = settings->gas_limit;
    return true;
}

static char *summarise(json_object *config) {
    static const char *const paths[] = {
        "out", "cache_path", "build_info_path", "remappings", "solc", "fingerprint", NULL};
    GString *summary = g_string_new(NULL);
    JSON_EACH(setting, config) {
        if (!g_strv_contains(paths, json_key(setting)))
            g_string_append_printf(summary, "%s=%s\n", json_key(setting),
                                   json_compact(json_value(setting)));
    }
    return g_string_free(summary, false);
}

static char **read_permissions(json_object *rules) {
    char **permissions = g_new0(char *, json_length(rules) + 1);
    for (size_t i = 0; i < json_length(rules); i++) {
        json_object *rule = json_object_array_get_idx(rules, i);
        bool reads =
            json_flag(rule, "access") || g_str_has_prefix(text_or(rule, "access", ""), "read");
        permissions[i] = g_strconcat(reads ? "+" : "-", text_or(rule, "path", ""), NULL);
    }
    return permissions;
}

static bool read_settings(struct project_settings *settings, json_object *config, GError **error) {
    settings->out = g_canonicalize_filename(text_or(config, "out", "out"), settings->root);
    settings->test = g_strdup(text_or(config, "test", "test"));
    settings->evm_version = g_ascii_strdown(text_or(config, "evm_version", ""), -1);
    settings->summary = summarise(config);
    settings->has_node = json_flag(config, "has_node");
    settings->fork_block = g_strdup(json_object_get_string(json_get(config, "fork_block_number")));
    settings->ffi = json_flag(config, "ffi");
    settings->expects_own_reverts = json_flag(config, "allow_internal_expect_revert");
    settings->isolates_calls = json_flag(config, "isolate");
    settings->permissions = read_permissions(json_get(config, "fs_permissions"));
    json_object *invariant = json_get(config, "invariant");
    settings->fail_on_revert = json_flag(invariant, "fail_on_revert");
    settings->delays_calls =
        json_count(invariant, "max_time_delay") > 0 || json_count(invariant, "max_block_delay") > 0;
    json_object *remappings = json_get(config, "remappings");
    settings->remappings = g_new0(char *, json_length(remappings) + 1);
    for (size_t i = 0; i < json_length(remappings); i++)
        settings->remappings[i] =
            g_strdup(json_object_get_string(json_object_array_get_idx(remappings, i)));
    return read_numbers(settings, config, error) && read_chain(config, &settings->chain_id, error);
}

static struct sources *sources_of(struct project *project, const char *build) {
    struct sources *sources = g_hash_table_lookup(project->builds, build);
    if (!sources) {
        g_autofree char *info = g_strconcat(project->build_infos, "/", build, ".json", NULL);
        sources = sources_new(project->settings.root, info);
        g_hash_table_insert(project->builds, g_strdup(build), sources);
    }
    return sources;
}

static bool source_exists(const struct project *project, const char *path) {
    g_autofree char *file = g_canonicalize_filename(path, project->settings.root);
    return g_file_test(file, G_FILE_TEST_EXISTS);
}

static void add_cached(struct project *project, const char *path, const char *name,
                       json_object *artifact) {
    if (!json_text(artifact, "path"))
        return;
    g_autofree char *file =
        g_canonicalize_filename(json_text(artifact, "path"), project->settings.out);
    catalog_add_artifact(project->catalog, file, path, name,
                         sources_of(project, text_or(artifact, "build_id", "")));
}

/* A contract has an artifact for each compiler version and profile that built it. */
static void add_versions(struct project *project, const char *path, const char *name,
                         json_object *versions) {
    JSON_EACH(version, versions) {
        add_cached(project, path, name, json_value(version)); /* from a Forge without profiles */
        add_cached(project, path, name, json_get(json_value(version), "default"));
    }
    JSON_EACH(version, versions)
        JSON_EACH(profile, json_value(version))
            if (strcmp(json_key(profile), "default") != 0)
                add_cached(project, path, name, json_value(profile));
}

/* Forge's cache lists the current artifacts, so none has to be opened to learn what it holds. */
static bool list_from_cache(struct project *project, json_object *config) {
    g_autofree char *folder =
        g_canonicalize_filename(text_or(config, "cache_path", "cache"), project->settings.root);
    g_autofree char *file = g_build_filename(folder, "solidity-files-cache.json", NULL);
    g_autoptr(json_object) cache =
        json_flag(config, "cache") ? json_read_file(file, MAX_ARTIFACT_SIZE, NULL) : NULL;
    JSON_EACH(source, json_get(cache, "files"))
        if (source_exists(project, json_key(source)))
            JSON_EACH(contract, json_get(json_value(source), "artifacts"))
                add_versions(project, json_key(source), json_key(contract), json_value(contract));
    return json_get(cache, "files") != NULL;
}

/* Without the cache nothing ties an artifact to its build, but its own file has a number. */
static bool add_uncached(struct project *project, const char *file, GError **error) {
    g_autoptr(json_object) json = json_read_file(file, MAX_ARTIFACT_SIZE, error);
    json_object *settings = json_get(json_get(json, "metadata"), "settings");
    JSON_EACH(target, json_get(settings, "compilationTarget")) {
        const char *path = json_key(target);
        const char *name = json_object_get_string(json_value(target));
        if (!name || !source_exists(project, path))
            continue;
        struct sources *sources = sources_of(project, file);
        sources_number(sources, (int)json_count(json, "id"), path);
        catalog_add_artifact(project->catalog, file, path, name, sources);
    }
    return json != NULL;
}

static bool list_folder(struct project *project, const char *folder, GError **error) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        bool is_artifact = g_str_has_suffix(folder, ".sol") && g_str_has_suffix(name, ".json") &&
                           !g_str_has_suffix(name, ".abi.json");
        if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
            !(is_artifact ? add_uncached : list_folder)(project, path, error))
            return false;
    }
    return true;
}

static bool load_project(struct project *project, bool build, GError **error) {
    struct project_settings *settings = &project->settings;
    g_autoptr(json_object) config = forge_config(settings->root, build, error);
    if (!config || !read_settings(settings, config, error) ||
        (build && !forge_build(settings->root, config, error)))
        return false;
    if (!build && !g_file_test(settings->out, G_FILE_TEST_IS_DIR))
        return fail_with(error, "there are no artifacts in %s: build the project first",
                         settings->out);
    const char *infos = json_text(config, "build_info_path");
    project->build_infos = infos ? g_canonicalize_filename(infos, settings->root)
                                 : g_build_filename(settings->out, "build-info", NULL);
    bool listed = list_from_cache(project, config) || list_folder(project, settings->out, error);
    catalog_close(project->catalog);
    return listed;
}

struct project *project_open(const char *directory, bool build, GError **error) {
    char *root = forge_find_root(directory, error);
    if (!root)
        return NULL;
    struct project *project = g_new0(struct project, 1);
    project->settings.root = root;
    project->catalog = catalog_new();
    project->builds =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)sources_free);
    if (!load_project(project, build, error))
        g_clear_pointer(&project, project_free);
    return project;
}

void project_free(struct project *project) {
    if (!project)
        return;
    catalog_free(project->catalog);
    g_hash_table_unref(project->builds);
    g_free(project->build_infos);
    g_free(project->settings.root);
    g_free(project->settings.out);
    g_free(project->settings.test);
    g_free(project->settings.summary);
    g_free(project->settings.evm_version);
    g_free(project->settings.fork_block);
    g_strfreev(project->settings.remappings);
    g_strfreev(project->settings.permissions);
    g_free(project);
}

const struct project_settings *project_settings(const struct project *project) {
    return &project->settings;
}

GPtrArray *project_contracts_with(struct project *project, const char *const *prefixes,
                                  GError **error) {
    return catalog_with_functions(project->catalog, NULL, prefixes, error);
}

GPtrArray *project_contracts_matching(struct project *project, const GRegex *names,
                                      const char *const *prefixes, GError **error) {
    return catalog_with_functions(project->catalog, names, prefixes, error);
}

const struct contract *project_contract(struct project *project, const char *name, GError **error) {
    return catalog_named(project->catalog, name, error);
}

GPtrArray *project_namesakes(struct project *project, const char *name, GError **error) {
    return catalog_all_named(project->catalog, name, error);
}

const struct contract *project_library(struct project *project, const struct link_reference *link,
                                       GError **error) {
    return catalog_library(project->catalog, link, error);
}

unsigned project_library_rank(struct project *project, const struct link_reference *link) {
    return catalog_library_rank(project->catalog, link);
}

const struct contract *project_contract_with_code(struct project *project, enum code_kind kind,
                                                  const uint8_t *code, size_t size) {
    return catalog_with_code(project->catalog, kind, code, size);
}

const struct abi_entry *project_function(struct project *project, uint32_t selector) {
    return catalog_function(project->catalog, selector);
}
