#include "spec/cheats/json_values.h"

#include "base/each.h"
#include "base/file.h"
#include "solidity/tokens.h"

#include <string.h>

enum {
    SOURCE_LIMIT = 16 * MEBIBYTE,
    DESCRIPTION_LIMIT = 1 << 16,
};

/* ---- Structs in the sources ---- */

static char *without_comments(const char *text) {
    GString *code = g_string_new(NULL);
    for (const char *end; *text != '\0'; text = end) {
        end = source_token_end(text);
        bool is_code = *text != '"' && *text != '\'' && !g_str_has_prefix(text, "//") &&
                       !g_str_has_prefix(text, "/*");
        g_string_append_len(code, is_code ? text : " ", is_code ? end - text : 1);
    }
    return g_string_free(code, false);
}

static void add_structs(GPtrArray *structs, const char *text) {
    g_autofree char *code = without_comments(text);
    g_auto(GStrv) parts =
        g_regex_split_simple("\\bstruct\\s+([\\w$]+)\\s*\\{([^}]*)\\}", code, G_REGEX_RAW, 0);
    for (size_t i = 1; i + 1 < g_strv_length(parts); i += 3) {
        g_auto(GStrv) pieces = g_regex_split_simple("([\\w$]+)\\s*;", parts[i + 1], G_REGEX_RAW, 0);
        g_autoptr(GStrvBuilder) names = g_strv_builder_new();
        g_strv_builder_add(names, parts[i]);
        for (size_t k = 1; k < g_strv_length(pieces); k += 2)
            g_strv_builder_add(names, pieces[k]);
        g_ptr_array_add(structs, g_strv_builder_end(names));
    }
}

/* Each is the name of a struct, and then those of its members. */
static const GPtrArray *structs_of(struct cheats *cheats) {
    if (cheats->structs != NULL)
        return cheats->structs;
    cheats->structs = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    const char *text = contract_metadata_text(cheats->test);
    g_autoptr(json_object) metadata = text != NULL ? json_parse(text, "metadata", NULL) : NULL;
    JSON_EACH(source, json_get(metadata, "sources")) {
        g_autofree char *path =
            g_canonicalize_filename(json_key(source), project_settings(cheats->project)->root);
        g_autofree char *content = file_read_text(path, SOURCE_LIMIT, NULL);
        add_structs(cheats->structs, content != NULL ? content : "");
    }
    return cheats->structs;
}

/* The members of a struct that has the object's keys, and the name unless that is NULL. */
static char **declared_order(struct cheats *cheats, const char *name, json_object *object) {
    FOR_EACH_POINTER(char *, names, structs_of(cheats)) {
        bool fits = (name == NULL || g_str_equal(names[0], name)) &&
                    (int)g_strv_length(names + 1) == json_object_object_length(object);
        for (char **member = names + 1; fits && *member != NULL; member++)
            fits = json_object_object_get_ex(object, *member, NULL);
        if (fits)
            return names + 1;
    }
    return NULL;
}

static int compare_keys(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Without a declaration they are sorted, or for a named struct left as they are. */
static GPtrArray *ordered_keys(struct cheats *cheats, const char *name, json_object *object) {
    GPtrArray *keys = g_ptr_array_new();
    char **declared = declared_order(cheats, name, object);
    JSON_EACH(member, object)
        g_ptr_array_add(keys, declared != NULL ? declared[keys->len] : (char *)json_key(member));
    if (declared == NULL && name == NULL)
        g_ptr_array_sort(keys, compare_keys);
    return keys;
}

/* ---- Given types ---- */

/* `structs` maps the name of each struct to an object from its members' names to their types. */
static bool spell_type(struct cheats *cheats, json_object *structs, const char *type,
                       unsigned depth, GString *out) {
    g_autofree char *name = g_strndup(type, strcspn(type, "["));
    json_object *members = json_get(structs, name);
    if (members == NULL || depth > ABI_MAX_DEPTH || out->len > DESCRIPTION_LIMIT) {
        g_string_append(out, type);
        return members == NULL;
    }
    g_autoptr(GPtrArray) keys = ordered_keys(cheats, name, members);
    for (unsigned i = 0; i < keys->len; i++) {
        g_string_append_c(out, i == 0 ? '(' : ',');
        if (!spell_type(cheats, structs, json_text(members, keys->pdata[i]), depth + 1, out))
            return false;
        g_string_append_printf(out, " %s", (const char *)keys->pdata[i]);
    }
    g_string_append_printf(out, ")%s", type + strlen(name));
    return true;
}

struct abi_type *described_type(const struct cheat_call *call, const char *description) {
    struct abi_type *plain = abi_type_parse(description, NULL);
    g_auto(GStrv) parts = g_regex_split_simple("([\\w$]+)\\(([^()]*)\\)", description, 0, 0);
    if (plain != NULL || g_strv_length(parts) < 3)
        return plain;
    g_autoptr(json_object) structs = json_object_new_object();
    for (size_t i = 1; i + 1 < g_strv_length(parts); i += 3) {
        json_object *members = json_set_object(structs, parts[i]);
        g_auto(GStrv) words = g_regex_split_simple("[\\s,]+", g_strstrip(parts[i + 1]), 0, 0);
        for (size_t k = 0; k + 1 < g_strv_length(words); k += 2)
            json_set_text(members, words[k + 1], words[k]);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    return spell_type(call->cheats, structs, parts[1], 0, text) ? abi_type_parse(text->str, NULL)
                                                                : NULL;
}

/* Takes over the members. */
static bool add_members(struct tuple *tuple, struct tuple *members, bool is_array, bool fit) {
    if (fit)
        (is_array ? tuple_add_array : tuple_add_struct)(tuple, members);
    else
        tuple_free(members);
    return fit;
}

bool tuple_add_json_as(struct tuple *tuple, const struct cheat_call *call, json_object *value,
                       const struct abi_type *type) {
    bool is_list = json_object_is_type(value, json_type_array);
    if (!is_list && !json_object_is_type(value, json_type_object))
        return tuple_add_parsed(tuple, type,
                                value != NULL ? json_object_get_string(value) : "null");
    size_t count = is_list ? json_length(value) : type->count;
    bool fit = type->kind == ABI_ARRAY ? is_list
               : type->kind == ABI_TUPLE
                   ? count == type->count
                   : type->kind == ABI_FIXED_ARRAY && is_list && count == type->count;
    struct tuple *members = tuple_new(call->tt);
    for (size_t i = 0; fit && i < count; i++) {
        const struct abi_type *inner =
            type->kind == ABI_TUPLE ? type->components[i] : type->element;
        json_object *member = is_list ? json_object_array_get_idx(value, i) : NULL;
        fit = (is_list || json_object_object_get_ex(value, inner->name, &member)) &&
              tuple_add_json_as(members, call, member, inner);
    }
    return add_members(tuple, members, type->kind == ABI_ARRAY, fit);
}

/* ---- Guessed types ---- */

static bool add_number(struct tuple *tuple, const char *text) {
    return tuple_add_parsed(
        tuple, &(struct abi_type){.kind = *text == '-' ? ABI_INT : ABI_UINT, .bits = U256_BITS},
        text);
}

/* Hexadecimal digits are bytes, an address or a word, and decimal ones past 64 bits a number. */
static bool add_string(struct tuple *tuple, const char *text) {
    if (g_regex_match_simple("^0x[[:xdigit:]]*\\z", text, G_REGEX_RAW, 0)) {
        size_t digits = strlen(text + 2);
        g_autofree char *even = g_strconcat(digits % 2 != 0 ? "0" : "", text + 2, NULL);
        g_autoptr(GByteArray) bytes = json_hex_bytes(even);
        if (8 * bytes->len != ADDRESS_BITS && bytes->len != U256_BYTES)
            return tuple_add_bytes(tuple, data_new(bytes->data, bytes->len));
        return 4 * (digits + 1) != ADDRESS_BITS &&
               tuple_add_word(tuple, word_of(u256_from_bytes(bytes->data, bytes->len)));
    }
    bool is_long = g_regex_match_simple("^[+-]?\\d+\\z", text, G_REGEX_RAW, 0) &&
                   !g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, NULL, NULL);
    return (is_long && add_number(tuple, text)) || tuple_add_text(tuple, text);
}

bool tuple_add_json(struct tuple *tuple, const struct cheat_call *call, json_object *value) {
    json_type kind = json_object_get_type(value);
    if (kind == json_type_null || kind == json_type_boolean)
        return tuple_add_word(tuple, word_small(json_object_get_boolean(value) != 0));
    if (kind != json_type_array && kind != json_type_object)
        return (kind == json_type_string ? add_string : add_number)(tuple,
                                                                    json_object_get_string(value));
    g_autoptr(GPtrArray) keys =
        kind == json_type_object ? ordered_keys(call->cheats, NULL, value) : NULL;
    struct tuple *members = tuple_new(call->tt);
    bool fit = true;
    for (size_t i = 0; fit && i < (keys != NULL ? keys->len : json_length(value)); i++)
        fit = tuple_add_json(members, call,
                             keys != NULL ? json_get(value, keys->pdata[i])
                                          : json_object_array_get_idx(value, i));
    return add_members(tuple, members, keys == NULL, fit);
}
