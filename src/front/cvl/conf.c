#include "front/cvl/conf.h"

#include "base/suggest.h"
#include "front/cvl/lexer.h"

#include <string.h>

enum {
    BASE_LIMIT = 8
};

static const char *const used_keys[] = {
    "files",
    "verify",
    "link",
    "struct_link",
    "packages",
    "packages_path",
    "solc",
    "solc_map",
    "compiler_map",
    "solc_optimize",
    "solc_optimize_map",
    "solc_via_ir",
    "solc_via_ir_map",
    "solc_evm_version",
    "solc_evm_version_map",
    "rule",
    "exclude_rule",
    "method",
    "exclude_method",
    "parametric_contracts",
    "loop_iter",
    "optimistic_loop",
    "independent_satisfy",
    "optimistic_fallback",
    "auto_dispatcher",
    "storage_extension_annotation",
    "storage_extension_harnesses",
    "dynamic_bound",
    "contract_extensions",
    "contract_extensions_override",
    "override_base_config",
    NULL,
};

/* Each is for Certora's service, tunes its prover, or sets a limit that assay does not have. */
static const char *const ignored_keys[] = {
    "msg",
    "process",
    "cloud",
    "server",
    "staging",
    "prover_version",
    "wait_for_results",
    "url_visibility",
    "send_only",
    "group_id",
    "run_source",
    "commit_sha1",
    "protocol_name",
    "protocol_author",
    "cache",
    "build_cache",
    "build_dir",
    "debug",
    "debug_topics",
    "short_output",
    "tool_output",
    "java_args",
    "jar",
    "smt_timeout",
    "global_timeout",
    "max_concurrent_rules",
    "max_graph_depth",
    "split_rules",
    "coverage_info",
    "rule_sanity",
    "multi_assert_check",
    "multi_example",
    "prover_args",
    "prover_resource_files",
    "precise_bitwise_ops",
    "smt_use_bv",
    "hashing_length_bound",
    "optimistic_hashing",
    "contract_recursion_limit",
    "optimistic_contract_recursion",
    "summary_recursion_limit",
    "optimistic_summary_recursion",
    "nondet_difficult_funcs",
    "nondet_minimal_difficulty",
    "solc_allow_path",
    "ignore_solidity_warnings",
    "disable_local_type_checking",
    "disable_auto_cache_key_gen",
    "disable_internal_function_instrumentation",
    "disable_source_finders",
    "function_finder_mode",
    "use_memory_safe_autofinders",
    "auto_nondet_difficult_internal_funcs",
    "enforce_require_reason",
    "compilation_steps_only",
    "mutations",
    "extract_storage_extension_annotation",
    "unused_summary_hard_fail",
    "assert_autofinder_success",
    "strict_solc_optimizer",
    "use_relpaths_for_solc_json",
    NULL,
};

static json_object *parse_value(struct cvl_reader *reader);

static json_object *parse_members(struct cvl_reader *reader, bool is_object) {
    json_object *json = is_object ? json_object_new_object() : json_object_new_array();
    const char *close = is_object ? "}" : "]";
    reader_descend(reader);
    while (reader_continues(reader, close)) {
        if (is_object) {
            const char *key = reader_peek(reader, 0)->kind == TOKEN_STRING
                                  ? reader_take(reader)->text
                                  : reader_name(reader);
            reader_expect(reader, ":");
            json_object_object_add(json, key, parse_value(reader));
        } else {
            json_object_array_add(json, parse_value(reader));
        }
        if (!token_is(reader_peek(reader, 0), close))
            reader_expect(reader, ",");
    }
    reader->depth--;
    return json;
}

/* Numbers and Booleans become text, since people write them either way. */
static json_object *parse_value(struct cvl_reader *reader) {
    bool is_object = reader_accept(reader, "{");
    if (is_object || reader_accept(reader, "["))
        return parse_members(reader, is_object);
    const struct cvl_token *token = reader_peek(reader, 0);
    if (token->kind != TOKEN_STRING && token->kind != TOKEN_NUMBER && !token_is(token, "true") &&
        !token_is(token, "false"))
        reader_fail(reader, "a value");
    return json_object_new_string(reader_take(reader)->text);
}

/* Paths start from the current folder, as with Certora's tools, or else from the nearest folder
 * around the file in which they lead somewhere. */
static const char *folder_with(const struct conf *conf, const char *path) {
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return ".";
    char *folder = pool_keep(conf->pool, g_canonicalize_filename(conf->path, NULL), g_free);
    while (!g_str_equal(folder, "/")) {
        folder = pool_keep(conf->pool, g_path_get_dirname(folder), g_free);
        if (g_file_test(pool_printf(conf->pool, "%s/%s", folder, path), G_FILE_TEST_EXISTS))
            return folder;
    }
    return ".";
}

static const char *path_from(const struct conf *conf, const char *folder, const char *path) {
    return g_str_equal(folder, ".") ? path : pool_printf(conf->pool, "%s/%s", folder, path);
}

static json_object *read_merged(struct conf *conf, const char *path, unsigned depth,
                                GError **error) {
    struct cvl_reader reader = reader_open(conf->pool, path);
    reader_expect(&reader, "{");
    json_object *json = pool_keep(conf->pool, parse_members(&reader, true), json_release);
    if (reader_peek(&reader, 0)->kind != TOKEN_END)
        reader_fail(&reader, "the end of the file");
    const char *base = json_text(json, "override_base_config");
    if (reader.error == NULL && depth == BASE_LIMIT)
        fail_with(&reader.error, "%s: `override_base_config` goes round in a circle", path);
    if (reader.error != NULL) {
        g_propagate_error(error, reader.error);
        return NULL;
    }
    json_object *merged =
        base != NULL
            ? read_merged(conf, path_from(conf, folder_with(conf, base), base), depth + 1, error)
            : json;
    if (merged != NULL && merged != json)
        JSON_EACH(member, json)
            json_object_object_add(merged, json_key(member), json_object_get(json_value(member)));
    return merged;
}

static bool check_keys(struct conf *conf, GError **error) {
    JSON_EACH(member, conf->json) {
        const char *key = json_key(member);
        if (g_strv_contains(ignored_keys, key))
            conf->ignored =
                conf->ignored != NULL ? pool_printf(conf->pool, "%s, %s", conf->ignored, key) : key;
        if (g_strv_contains(ignored_keys, key) || g_strv_contains(used_keys, key) ||
            g_strcmp0(json_text(conf->json, key), "false") == 0)
            continue;
        struct suggestion suggestion = suggestion_for(key);
        for (const char *const *known = used_keys; *known != NULL; known++)
            suggestion_consider(&suggestion, *known);
        return fail_with(error,
                         "%s: the key `%s` is not supported, and it could change the meaning%s",
                         conf->path, key,
                         suggestion.best != NULL
                             ? pool_printf(conf->pool, ". Did you mean `%s`?", suggestion.best)
                             : "");
    }
    return true;
}

bool conf_read(struct conf *conf, struct pool *pool, const char *path, GError **error) {
    *conf = (struct conf){.pool = pool, .path = pool_printf(pool, "%s", path)};
    if (g_str_has_suffix(path, ".spec"))
        return fail_with(
            error, "%s is a specification: give the .conf file that names it and its contracts",
            path);
    conf->json = read_merged(conf, path, 0, error);
    if (conf->json == NULL || !check_keys(conf, error))
        return false;
    const char *verify = json_text(conf->json, "verify");
    const char *colon = verify != NULL ? strchr(verify, ':') : NULL;
    if (colon == NULL || conf_list(conf, "files")[0] == NULL)
        return fail_with(
            error, "%s: it needs \"files\": [\"File.sol\"] and \"verify\": \"Contract:File.spec\"",
            path);
    conf->contract = pool_printf(pool, "%.*s", (int)(colon - verify), verify);
    conf->directory = folder_with(conf, colon + 1);
    conf->spec = path_from(conf, conf->directory, colon + 1);
    return true;
}

const char **conf_list(const struct conf *conf, const char *key) {
    json_object *list = json_get(conf->json, key);
    if (json_text(conf->json, key) != NULL)
        return pool_keep(conf->pool, g_strsplit(json_text(conf->json, key), " ", -1),
                         (GDestroyNotify)g_strfreev);
    const char **texts = pool_array(conf->pool, json_length(list) + 1, sizeof *texts);
    for (size_t i = 0; i < json_length(list); i++)
        texts[i] = json_object_get_string(json_object_array_get_idx(list, i));
    return texts;
}

const char *conf_text(const struct conf *conf, const char *key) {
    json_object *map = json_get(conf->json, pool_printf(conf->pool, "%s_map", key));
    if (json_text(map, conf->contract) != NULL)
        return json_text(map, conf->contract);
    return json_first_member(map) != NULL ? json_text(map, json_key(json_first_member(map)))
                                          : json_text(conf->json, key);
}

bool conf_flag(const struct conf *conf, const char *key) {
    const char *text = conf_text(conf, key);
    return text != NULL && g_ascii_strcasecmp(text, "false") != 0;
}

bool conf_passes(const struct conf *conf, const char *setting) {
    g_autofree char *all = g_strjoinv(" ", (char **)conf_list(conf, "prover_args"));
    return strstr(all, setting) != NULL;
}
