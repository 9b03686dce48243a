#include "base/json.h"

#include "base/file.h"

#include <string.h>

enum {
    MAX_DEPTH = 2048 /* solc's syntax trees are deep */
};

void json_release(void *object) {
    json_object_put(object);
}

json_object *json_parse(const char *text, const char *origin, GError **error) {
    /* json-c clears its whole stack first, which would be most of the work for a short text. */
    json_tokener *tokener = json_tokener_new_ex((int)strnlen(text, MAX_DEPTH - 1) + 1);
    json_object *value = json_tokener_parse_ex(tokener, text, -1);
    enum json_tokener_error cause = json_tokener_get_error(tokener);
    size_t end = MIN(json_tokener_get_parse_end(tokener), strlen(text));
    json_tokener_free(tokener);
    if (value && !text[end])
        return value;
    json_object_put(value);
    unsigned line = 1;
    for (size_t i = 0; i < end; i++)
        line += text[i] == '\n';
    fail_with(error, "%s:%u: not valid JSON: %s", origin, line,
              cause == json_tokener_success ? "expected one value"
                                            : json_tokener_error_desc(cause));
    return NULL;
}

json_object *json_read_file(const char *path, size_t limit, GError **error) {
    g_autofree char *text = file_read_text(path, limit, error);
    return text ? json_parse(text, path, error) : NULL;
}

json_object *json_get(const json_object *object, const char *key) {
    json_object *member = NULL;
    json_object_object_get_ex(object, key, &member);
    return member;
}

json_object *json_member(const json_object *object, const char *key, json_type type) {
    json_object *member = json_get(object, key);
    return json_object_is_type(member, type) ? member : NULL;
}

const char *json_text(const json_object *object, const char *key) {
    return json_object_get_string(json_member(object, key, json_type_string));
}

uint64_t json_count(const json_object *object, const char *key) {
    return json_object_get_uint64(json_member(object, key, json_type_int));
}

double json_number(const json_object *object, const char *key) {
    json_object *fraction = json_member(object, key, json_type_double);
    return json_object_get_double(fraction ? fraction : json_member(object, key, json_type_int));
}

bool json_flag(const json_object *object, const char *key) {
    return json_object_get_boolean(json_member(object, key, json_type_boolean));
}

size_t json_length(const json_object *array) {
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

bool json_word(json_object *json, u256 *value) {
    u256 parsed;
    if (!json || !u256_parse(json_object_get_string(json), &parsed))
        return false;
    *value = parsed;
    return true;
}

GByteArray *json_hex_bytes(const char *text) {
    if (!text)
        return NULL;
    if (g_ascii_strncasecmp(text, "0x", 2) == 0)
        text += 2;
    size_t size = (strlen(text) + 1) / 2;
    GByteArray *bytes = g_byte_array_set_size(g_byte_array_sized_new(size + 1), size);
    for (size_t i = 0; i < size; i++) {
        int high = g_ascii_xdigit_value(text[2 * i]);
        int low = g_ascii_xdigit_value(text[2 * i + 1]);
        if (high < 0 || low < 0) {
            g_byte_array_unref(bytes);
            return NULL;
        }
        bytes->data[i] = (uint8_t)(high * 16 + low);
    }
    return bytes;
}

struct lh_entry *json_first_member(const json_object *object) {
    return json_object_is_type(object, json_type_object) ? json_object_get_object(object)->head
                                                         : NULL;
}

json_object *json_new_text(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_object_new_string(valid);
}

void json_set_text(json_object *object, const char *key, const char *text) {
    if (text)
        json_object_object_add(object, key, json_new_text(text));
}

void json_set_count(json_object *object, const char *key, uint64_t count) {
    json_object_object_add(object, key, json_object_new_uint64(count));
}

void json_set_flag(json_object *object, const char *key, bool flag) {
    json_object_object_add(object, key, json_object_new_boolean(flag));
}

void json_set_seconds(json_object *object, const char *key, double seconds) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, "%.4f", seconds);
    json_object_object_add(object, key, json_object_new_double_s(seconds, text));
}

json_object *json_set_object(json_object *object, const char *key) {
    json_object *member = json_object_new_object();
    json_object_object_add(object, key, member);
    return member;
}

json_object *json_ensure_object(json_object *object, const char *key) {
    json_object *member = json_member(object, key, json_type_object);
    return member ? member : json_set_object(object, key);
}

json_object *json_set_array(json_object *object, const char *key) {
    json_object *member = json_object_new_array();
    json_object_object_add(object, key, member);
    return member;
}

json_object *json_append_object(json_object *array) {
    json_object *element = json_object_new_object();
    json_object_array_add(array, element);
    return element;
}

const char *json_compact(json_object *object) {
    return json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE);
}

const char *json_pretty(json_object *object) {
    return json_object_to_json_string_ext(
        object, JSON_C_TO_STRING_NOSLASHESCAPE | JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED);
}
