/* Names a slot by undoing its hashes until a state variable is reached, and then following the
 * types back down. */
#include "solidity/layout.h"

#include <string.h>

enum {
    MAX_DEPTH = 64,
};

/* Something that lies within one slot: a value, or the head of a mapping, array or bytes. */
struct leaf {
    char *name;
    const struct layout_type *type; /* NULL for a word of long bytes */
    unsigned offset;
};

struct search {
    const struct layout *layout;
    slot_preimage_finder *find;
    void *context;
    const struct decoder *decoder;
};

static void clear_leaf(void *data) {
    g_free(((struct leaf *)data)->name);
}

static void add_leaf(GArray *leaves, const char *name, const struct layout_type *type,
                     unsigned offset) {
    struct leaf leaf = {g_strdup(name), type, offset};
    g_array_append_val(leaves, leaf);
}

static void descend(GArray *leaves, const char *name, const struct layout_type *type, u256 slot,
                    unsigned offset, unsigned depth);

static void descend_array(GArray *leaves, const char *name, const struct layout_type *element,
                          u256 length, u256 slot, unsigned depth) {
    unsigned size = (unsigned)MIN(u256_clamp64(element->size), U256_BYTES);
    unsigned per_slot = U256_BYTES / size;
    u256 first = u256_mul(u256_div(slot, layout_slot_count(element)), u256_from(per_slot));
    for (unsigned i = 0; i < per_slot; i++) {
        u256 index = u256_add(first, u256_from(i));
        g_autofree char *item = g_strdup_printf("%s[%s]", name, u256_decimal(index).text);
        if (u256_lt(index, length))
            descend(leaves, item, element, u256_mod(slot, layout_slot_count(element)), i * size,
                    depth + 1);
    }
}

static void descend_fields(GArray *leaves, const char *name, const struct layout_type *type,
                           u256 slot, unsigned depth) {
    for (size_t i = 0; i < type->field_count; i++) {
        const struct layout_field *field = &type->fields[i];
        g_autofree char *member = g_strconcat(name, *name ? "." : "", field->name, NULL);
        descend(leaves, member, field->type, u256_sub(slot, field->slot), field->offset, depth + 1);
    }
}

/* Adds what lies `slot` slots into a variable of this type. */
static void descend(GArray *leaves, const char *name, const struct layout_type *type, u256 slot,
                    unsigned offset, unsigned depth) {
    if (depth > MAX_DEPTH || !u256_lt(slot, layout_slot_count(type)))
        return;
    if (type->kind == LAYOUT_STRUCT)
        descend_fields(leaves, name, type, slot, depth);
    else if (type->kind == LAYOUT_FIXED_ARRAY)
        descend_array(leaves, name, type->element, type->length, slot, depth);
    else
        add_leaf(leaves, name, type, offset);
}

static bool append_key(GString *name, const struct search *search, const struct layout_type *key,
                       const uint8_t *data, size_t size) {
    if (key->kind == LAYOUT_BYTES)
        (key->abi->kind == ABI_STRING ? decode_string : decode_hex)(name, data, size);
    else if (key->kind == LAYOUT_VALUE && size == U256_BYTES)
        decode_word(name, search->decoder, key->abi, u256_from_bytes(data, size));
    else
        return false;
    return true;
}

/* Adds what lies `slot` slots past the hash of a key and the slot of `parent`. */
static void descend_hashed(GArray *leaves, const struct search *search, const struct leaf *parent,
                           const struct slot_preimage *preimage, u256 slot) {
    const struct layout_type *type = parent->type;
    size_t key_size = preimage->size - U256_BYTES;
    g_autoptr(GString) name = g_string_new(parent->name);
    if (type->kind == LAYOUT_MAPPING) {
        g_string_append_printf(name, "[%s", preimage->key ? preimage->key : "");
        if (preimage->key || append_key(name, search, type->key, preimage->data, key_size))
            descend(leaves, g_string_append_c(name, ']')->str, type->element, slot, 0, 0);
    } else if (type->kind == LAYOUT_ARRAY && key_size == 0) {
        descend_array(leaves, name->str, type->element, u256_mask(U256_BITS), slot, 0);
    } else if (type->kind == LAYOUT_BYTES && key_size == 0) {
        u256 start = u256_shl(slot, 5);
        g_string_append_printf(name, "[%s:%s]", u256_decimal(start).text,
                               u256_decimal(u256_add(start, u256_from(U256_BYTES))).text);
        add_leaf(leaves, name->str, NULL, 0);
    }
}

static GArray *leaves_in(const struct search *search, u256 slot, unsigned depth) {
    GArray *leaves = g_array_new(false, false, sizeof(struct leaf));
    g_array_set_clear_func(leaves, clear_leaf);
    descend_fields(leaves, "", &search->layout->root, slot, 0);
    struct slot_preimage preimage;
    if (leaves->len || depth > MAX_DEPTH || !search->find ||
        !search->find(search->context, slot, &preimage) || preimage.size < U256_BYTES ||
        !u256_fits64(u256_sub(slot, preimage.digest)))
        return leaves;
    u256 parent_slot = u256_from_bytes(preimage.data + preimage.size - U256_BYTES, U256_BYTES);
    g_autoptr(GArray) parents = leaves_in(search, parent_slot, depth + 1);
    const struct leaf *parent = parents->len ? &g_array_index(parents, struct leaf, 0) : NULL;
    if (parent && parent->type)
        descend_hashed(leaves, search, parent, &preimage, u256_sub(slot, preimage.digest));
    return leaves;
}

/* Storage packs every value at the low end, where the ABI aligns some left and extends others. */
static u256 unpack(const struct leaf *leaf, u256 word) {
    unsigned bits = 8 * (unsigned)leaf->type->size.limb[0];
    word = u256_and(u256_shr(word, 8 * (uint64_t)leaf->offset), u256_mask(bits));
    if (leaf->type->abi->kind == ABI_INT)
        return u256_sign_extend(word, bits);
    return leaf->type->abi->kind == ABI_FIXED_BYTES ? u256_shl(word, U256_BITS - bits) : word;
}

static struct slot_variable describe(const struct leaf *leaf, u256 word,
                                     const struct decoder *decoder) {
    const struct layout_type *type = leaf->type;
    struct slot_variable variable = {
        .type = type ? type->label : "bytes32", .offset = leaf->offset, .size = U256_BYTES};
    GString *value = g_string_new(NULL);
    uint8_t bytes[U256_BYTES];
    u256_to_bytes(word, bytes);
    bool is_bytes = type && type->kind == LAYOUT_BYTES;
    bool is_length = type && (type->kind == LAYOUT_ARRAY || (is_bytes && u256_bit(word, 0)));
    size_t short_size = bytes[U256_BYTES - 1] / 2;
    if (is_length) {
        variable.type = "uint256";
        g_string_append(value, u256_decimal(u256_shr(word, is_bytes)).text);
    } else if (is_bytes && short_size < U256_BYTES) {
        (type->abi->kind == ABI_STRING ? decode_string : decode_hex)(value, bytes, short_size);
    } else if (type && type->kind == LAYOUT_VALUE) {
        variable.size = (unsigned)type->size.limb[0];
        decode_word(value, decoder, type->abi, unpack(leaf, word));
    } else {
        decode_hex(value, bytes, sizeof bytes);
    }
    variable.name = g_strconcat(leaf->name, is_length ? ".length" : "", NULL);
    variable.value = g_string_free(value, false);
    return variable;
}

static void clear_variable(void *data) {
    struct slot_variable *variable = data;
    g_free(variable->name);
    g_free(variable->value);
}

GArray *layout_name_slot(const struct layout *layout, u256 slot, u256 value,
                         slot_preimage_finder *find, void *context, const struct decoder *decoder) {
    GArray *variables = g_array_new(false, false, sizeof(struct slot_variable));
    g_array_set_clear_func(variables, clear_variable);
    if (!layout)
        return variables;
    g_autoptr(GArray) leaves = leaves_in(&(struct search){layout, find, context, decoder}, slot, 0);
    for (unsigned i = 0; i < leaves->len; i++) {
        struct slot_variable variable =
            describe(&g_array_index(leaves, struct leaf, i), value, decoder);
        g_array_append_val(variables, variable);
    }
    return variables;
}
