/* The cheatcodes that query concrete JSON or TOML by a path. */
#include "spec/cheats/json_values.h"

#include "base/toml.h"

#include <string.h>

/* A row's variant is one of these, and TOML for that language. */
enum query {
    QUERY_TYPED,
    QUERY_GUESSED,
    QUERY_DESCRIBED,
    QUERY_DESCRIBED_LIST,
    QUERY_KEYS,
    QUERY_EXISTS,
    TOML = 1 << 4,
};

/* Applies the replacement to each match of the pattern outside a string. */
static char *rewrite(const char *json, const char *pattern, const char *replacement) {
    g_autofree char *outside =
        g_strconcat(pattern, "|\"(?:[^\"\\\\]++|\\\\.)*+\"(*SKIP)(*FAIL)", NULL);
    g_autoptr(GRegex) regex = g_regex_new(outside, G_REGEX_RAW, 0, NULL);
    return g_regex_replace(regex, json, -1, 0, replacement, 0, NULL);
}

/* json-c clamps an integer to 64 bits, but keeps the text of a number that has an exponent. TOML
 * has no null, and Forge takes the string for one. */
static json_object *parse_document(const char *text, bool is_toml) {
    g_autoptr(json_object) table = is_toml ? toml_parse(text, "TOML", NULL) : NULL;
    if (is_toml && table == NULL)
        return NULL;
    g_autofree char *json = is_toml ? rewrite(json_compact(table), "\"null\"(?!:)", "null")
                                    : rewrite(text, "(?<![\\d.])\\d{19,}+(?![.eE])", "\\0e0");
    return json != NULL ? json_parse(json, "JSON", NULL) : NULL;
}

/* A step is a key, an index or `*`. */
static void take_step(json_object *node, const char *step, GPtrArray *found) {
    bool takes_all = g_str_equal(step, "*");
    guint64 index = 0;
    bool is_index = g_ascii_string_to_unsigned(step, 10, 0, UINT64_MAX, &index, NULL);
    for (size_t i = 0; i < json_length(node); i++)
        if (takes_all || (is_index && i == index))
            g_ptr_array_add(found, json_object_array_get_idx(node, i));
    JSON_EACH(member, node)
        if (takes_all || g_str_equal(json_key(member), step))
            g_ptr_array_add(found, json_value(member));
}

/* The values at a path such as `.owners[*]["full name"]`. NULL if it has any other form. */
static GPtrArray *follow_path(json_object *root, const char *path) {
    path += *path == '$';
    g_auto(GStrv) parts = g_regex_split_simple("(?|\\.([\\w-]+|\\*)|\\.?\\[(\\d+|\\*)\\]|\\.?\\['(["
                                               "^'*\\\\]+)'\\]|\\.?\\[\"([^\"*\\\\]+)\"\\])",
                                               g_str_equal(path, ".") ? "" : path, 0, 0);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    g_ptr_array_add(nodes, root);
    for (size_t i = 0; parts[i] != NULL; i++) {
        if (i % 2 == 0 && parts[i][0] != '\0')
            return NULL;
        if (i % 2 == 0)
            continue;
        g_autoptr(GPtrArray) outer = nodes;
        nodes = g_ptr_array_new();
        for (unsigned k = 0; k < outer->len; k++)
            take_step(outer->pdata[k], parts[i], nodes);
    }
    return g_steal_pointer(&nodes);
}

/* Several values are an array. */
static bool add_guessed(struct tuple *values, const struct cheat_call *call,
                        const GPtrArray *nodes) {
    g_autoptr(json_object) list = json_object_new_array();
    for (unsigned i = 0; i < nodes->len; i++)
        json_object_array_add(list, json_object_get(nodes->pdata[i]));
    return nodes->len == 0 ||
           tuple_add_json(values, call, nodes->len == 1 ? nodes->pdata[0] : list);
}

static bool add_described(struct tuple *values, const struct cheat_call *call, json_object *node,
                          const char *description, bool is_list) {
    struct abi_type *type = described_type(call, description);
    if (type == NULL)
        return false;
    bool fits =
        tuple_add_json_as(values, call, node,
                          is_list ? &(struct abi_type){.kind = ABI_ARRAY, .element = type} : type);
    abi_type_free(type);
    return fits;
}

static bool add_keys(struct tuple *values, const struct cheat_call *call, json_object *node) {
    struct tuple *keys = tuple_new(call->tt);
    JSON_EACH(member, node)
        tuple_add_text(keys, json_key(member));
    tuple_add_array(values, keys);
    return json_object_is_type(node, json_type_object);
}

static bool add_answer(struct tuple *values, const struct cheat_call *call, enum query query,
                       const GPtrArray *nodes, const char *last_text) {
    if (query == QUERY_EXISTS)
        return tuple_add_word(values, word_small(nodes->len > 0));
    if (query == QUERY_GUESSED)
        return add_guessed(values, call, nodes);
    if (nodes->len != 1)
        return false;
    if (query == QUERY_TYPED)
        return tuple_add_json_as(values, call, nodes->pdata[0], cheat_result_type(call));
    return query == QUERY_KEYS ? add_keys(values, call, nodes->pdata[0])
                               : add_described(values, call, nodes->pdata[0], last_text,
                                               query == QUERY_DESCRIBED_LIST);
}

static bool run_query(const struct cheat_call *call) {
    enum query query = call->variant & ~TOML;
    bool is_described = query == QUERY_DESCRIBED || query == QUERY_DESCRIBED_LIST;
    g_auto(GStrv) texts = cheat_known_texts(call);
    if (texts == NULL)
        return false;
    const char *path = cheat_arity(call) - is_described > 1 ? texts[1] : "$";
    g_autoptr(json_object) root = parse_document(texts[0], call->variant & TOML);
    if (root == NULL)
        return cheat_refuse(call, "failed parsing the document");
    g_autoptr(GPtrArray) nodes = follow_path(root, path);
    if (nodes == NULL)
        return evm_unsupported(call->state, "the path %s", path);
    struct tuple *values = tuple_new(call->tt);
    if (!add_answer(values, call, query, nodes, texts[cheat_arity(call) - 1])) {
        tuple_free(values);
        return cheat_refuse(call, "the path does not lead to one value of this type");
    }
    if (query != QUERY_GUESSED && !is_described)
        return cheat_return_tuple(call, values);
    struct data encoding = {0};
    tuple_finish(values, &encoding);
    return cheat_return_bytes(call, encoding);
}

// clang-format off
#define IN_BOTH(verb, rest, query) \
    {verb "Json" rest, run_query, query}, {verb "Toml" rest, run_query, (query) | TOML}
#define TYPED(name, type)                                         \
    IN_BOTH("parse", name "(string,string)(" type ")", QUERY_TYPED), \
    IN_BOTH("parse", name "Array(string,string)(" type "[])", QUERY_TYPED)

const struct cheat json_cheats[] = {
    EACH_PARSED_TYPE(TYPED),
    IN_BOTH("parse", "(string,string?)", QUERY_GUESSED),
    IN_BOTH("parse", "Type(string,string,string?)", QUERY_DESCRIBED),
    IN_BOTH("parse", "TypeArray(string,string,string)", QUERY_DESCRIBED_LIST),
    IN_BOTH("keyExists", "(string,string)", QUERY_EXISTS),
    {"keyExists(string,string)", run_query, QUERY_EXISTS},
    IN_BOTH("parse", "Keys(string,string)", QUERY_KEYS),
    {NULL, NULL, 0},
};
// clang-format on
