/* Reads solc's storage layout into a graph of types. */
#include "solidity/layout.h"

#include "base/json.h"

#include <string.h>

static void free_type(void *data) {
    struct layout_type *type = data;
    abi_type_free(type->abi);
    g_free(type->fields);
    g_free(type);
}

static const struct layout_type *type_at(GHashTable *types, json_object *json, const char *key) {
    const char *id = json_text(json, key);
    return id ? g_hash_table_lookup(types, id) : NULL;
}

static bool read_fields(struct layout_type *type, json_object *members, GHashTable *types) {
    type->kind = LAYOUT_STRUCT;
    type->field_count = json_length(members);
    type->fields = g_new0(struct layout_field, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        json_object *member = json_object_array_get_idx(members, i);
        struct layout_field *field = &type->fields[i];
        field->name = json_text(member, "label");
        field->offset = (unsigned)json_count(member, "offset");
        field->type = type_at(types, member, "type");
        if (!field->name || !field->type || field->offset >= U256_BYTES ||
            !json_word(json_get(member, "slot"), &field->slot))
            return false;
    }
    return json_object_is_type(members, json_type_array);
}

static struct abi_type *value_type(const struct layout_type *type) {
    if (g_str_has_prefix(type->label, "contract ") || g_str_has_prefix(type->label, "address "))
        return abi_type_parse("address", NULL);
    struct abi_type *abi = abi_type_parse(type->label, NULL);
    if (abi)
        return abi;
    g_autofree char *name = g_strdup_printf("uint%u", 8 * (unsigned)type->size.limb[0]);
    return abi_type_parse(name, NULL);
}

/* The id of a fixed array is "t_array(ELEMENT)LENGTH_storage". */
static bool read_length(const char *id, u256 *length) {
    const char *bracket = strrchr(id, ')');
    if (!bracket)
        return false;
    g_autofree char *digits = g_strndup(bracket + 1, strspn(bracket + 1, G_CSET_DIGITS));
    return u256_parse(digits, length);
}

static bool read_type(const char *id, json_object *json, GHashTable *types) {
    struct layout_type *type = g_hash_table_lookup(types, id);
    const char *encoding = json_text(json, "encoding");
    type->label = json_text(json, "label");
    if (!encoding || !type->label || !json_word(json_get(json, "numberOfBytes"), &type->size) ||
        u256_is_zero(type->size))
        return false;
    if (json_get(json, "members"))
        return read_fields(type, json_get(json, "members"), types);
    if (strcmp(encoding, "mapping") == 0) {
        type->kind = LAYOUT_MAPPING;
        type->key = type_at(types, json, "key");
        type->element = type_at(types, json, "value");
        return type->key && type->element;
    }
    if (json_get(json, "base")) {
        type->kind = strcmp(encoding, "inplace") == 0 ? LAYOUT_FIXED_ARRAY : LAYOUT_ARRAY;
        type->element = type_at(types, json, "base");
        return type->element && (type->kind == LAYOUT_ARRAY || read_length(id, &type->length));
    }
    type->kind = strcmp(encoding, "bytes") == 0 ? LAYOUT_BYTES : LAYOUT_VALUE;
    type->abi = value_type(type);
    type->file = json_text(json, "file");
    return type->abi && u256_clamp64(type->size) <= U256_BYTES;
}

struct layout *layout_from_json(json_object *json) {
    struct layout *layout = g_new0(struct layout, 1);
    layout->types = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_type);
    layout->root.label = "";
    JSON_EACH(type, json_get(json, "types"))
        g_hash_table_insert(layout->types, (char *)json_key(type), g_new0(struct layout_type, 1));
    bool valid = read_fields(&layout->root, json_get(json, "storage"), layout->types);
    JSON_EACH(type, json_get(json, "types"))
        valid = valid && read_type(json_key(type), json_value(type), layout->types);
    if (!valid)
        g_clear_pointer(&layout, layout_free);
    return layout;
}

u256 layout_slot_count(const struct layout_type *type) {
    return u256_shr(u256_add(type->size, u256_from(U256_BYTES - 1)), 5);
}

void layout_free(struct layout *layout) {
    if (!layout)
        return;
    g_hash_table_unref(layout->types);
    g_free(layout->root.fields);
    g_free(layout);
}
