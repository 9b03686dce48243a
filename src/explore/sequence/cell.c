#include "explore/sequence/cell.h"

#include "solidity/decode.h"
#include "term/hashes.h"
#include "term/walk.h"

enum {
    DEPTH_LIMIT = 12,
};

/* The last word hashed for a canonical element. */
static const u256 element_mark = {{0x656c656d656e7473U, 0x61727261792020U, 0, 0}};

static term constant(struct terms *tt, u256 value) {
    return term_const(tt, SORT_WORD, value);
}

/* Sets all but the offset, if the hashed words have one of the known shapes. */
static bool link_words(struct terms *tt, const term *words, size_t count, struct slot_link *link) {
    if (count == 1)
        *link = (struct slot_link){.kind = LINK_ARRAY, .parent = words[0]};
    else if (count == 2 || (count == 3 && words[2] == constant(tt, element_mark)))
        *link = (struct slot_link){count == 2 ? LINK_MAPPING : LINK_ELEMENT, words[0], words[1], 0};
    else
        return false;
    return term_sort_of(tt, words[count - 1]) == SORT_WORD;
}

static bool link_hash(struct terms *tt, term hash, struct slot_link *link) {
    return term_op(tt, hash) == OP_HASH && term_hash_kind(tt, hash) == HASH_KECCAK &&
           link_words(tt, term_args(tt, hash), term_arity(tt, hash), link);
}

static term link_digest(struct terms *tt, u256 near, struct slot_link *link) {
    struct preimage preimage;
    term words[3];
    if (u256_bit_length(near) <= HASH_SMALL_BITS || !terms_find_preimage(tt, near, &preimage) ||
        preimage.kind != HASH_KECCAK || preimage.size % U256_BYTES != 0 ||
        preimage.size / U256_BYTES > G_N_ELEMENTS(words))
        return TERM_NONE;
    for (size_t i = 0; i < preimage.size / U256_BYTES; i++)
        words[i] = constant(tt, u256_from_bytes(preimage.data + i * U256_BYTES, U256_BYTES));
    return link_words(tt, words, preimage.size / U256_BYTES, link) ? constant(tt, preimage.digest)
                                                                   : TERM_NONE;
}

u256 constant_part(struct terms *tt, term t) {
    if (term_op(tt, t) == OP_SUM)
        t = term_arg(tt, t, 0);
    return term_is_const(tt, t) ? term_value(tt, t) : u256_from(0);
}

struct slot_link slot_link_of(struct terms *tt, term slot) {
    struct slot_link link;
    term base = link_hash(tt, slot, &link) ? slot : TERM_NONE;
    for (unsigned i = 1;
         term_op(tt, slot) == OP_SUM && base == TERM_NONE && i < term_arity(tt, slot); i += 2)
        if (term_arg(tt, slot, i) == term_small(tt, SORT_WORD, 1) &&
            link_hash(tt, term_arg(tt, slot, i + 1), &link))
            base = term_arg(tt, slot, i + 1);
    if (base == TERM_NONE)
        base = link_digest(tt, constant_part(tt, slot), &link);
    if (base != TERM_NONE)
        link.offset = term_sub(tt, slot, base);
    /* A namespace lies a little below a hash. */
    if (base == TERM_NONE ||
        (term_is_const(tt, link.offset) && u256_is_negative(term_value(tt, link.offset))))
        return (struct slot_link){.kind = LINK_ROOT, .offset = slot};
    return link;
}

term slot_of_link(struct terms *tt, struct slot_link link) {
    if (link.kind == LINK_ROOT)
        return link.offset;
    term words[] = {link.key, link.parent, constant(tt, element_mark)};
    return term_add(tt, term_hash(tt, HASH_KECCAK, words, link.kind == LINK_MAPPING ? 2 : 3),
                    link.offset);
}

/* ---- Families ---- */

static term placeholder(struct terms *tt, unsigned index) {
    static const char *const names[CELL_KEYS] = {"key 0", "key 1", "key 2", "key 3"};
    return term_var(tt, SORT_WORD, names[index]);
}

static term take_key(struct terms *tt, struct cell_parts *parts, term key) {
    if (parts->key_count == CELL_KEYS) {
        parts->is_regular = false;
        return key;
    }
    parts->keys[parts->key_count] = key;
    return placeholder(tt, parts->key_count++);
}

static bool may_be_folded_hash(struct terms *tt, u256 slot) {
    struct preimage preimage;
    return u256_bit_length(slot) > HASH_SMALL_BITS && !terms_find_preimage(tt, slot, &preimage);
}

static term pattern_of(struct terms *tt, term slot, struct cell_parts *parts) {
    struct slot_link link = slot_link_of(tt, slot);
    if (link.kind == LINK_ARRAY)
        link = (struct slot_link){.kind = LINK_ROOT, .offset = slot};
    if (link.kind != LINK_ROOT) {
        link.parent = pattern_of(tt, link.parent, parts);
        link.key = take_key(tt, parts, link.key);
        parts->has_mapping |= link.kind == LINK_MAPPING;
    }
    if (term_is_const(tt, link.offset)) {
        parts->is_regular &= !may_be_folded_hash(tt, term_value(tt, link.offset));
    } else {
        term fixed = constant(tt, constant_part(tt, link.offset));
        link.offset = term_add(tt, fixed, take_key(tt, parts, term_sub(tt, link.offset, fixed)));
        parts->is_regular = false;
    }
    return slot_of_link(tt, link);
}

struct cell_parts cell_parts(struct terms *tt, term slot) {
    struct cell_parts parts = {.is_regular = true};
    parts.pattern = pattern_of(tt, slot, &parts);
    return parts;
}

term cell_slot(struct terms *tt, term pattern, const term *keys, unsigned count) {
    struct substitution *substitution = substitution_new(tt);
    for (unsigned i = 0; i < count; i++)
        substitution_bind(substitution, placeholder(tt, i), keys[i]);
    term slot = substitution_apply(substitution, pattern);
    substitution_free(substitution);
    return slot;
}

term with_field(struct terms *tt, term word, unsigned low, term bits) {
    term_sort sort = term_sort_of(tt, word);
    u256 mask = u256_shl(u256_mask(term_sort_of(tt, bits)), low);
    return term_bit_or(tt, term_bit_and(tt, word, term_const(tt, sort, u256_not(mask))),
                       term_shl(tt, term_zero_extend(tt, bits, sort), term_small(tt, sort, low)));
}

/* ---- Names ---- */

/* Something within one slot: a value, or the head of a mapping or an array. */
struct resident {
    char *name;
    const struct layout_type *type; /* NULL for a word of packed elements or of bytes */
    unsigned offset;
    unsigned stride;
    unsigned lane_bits;
};

struct survey {
    struct terms *tt;
    const struct layout *layout;
    key_speller *spell;
    void *context;
};

static void resident_clear(void *resident) {
    g_free(((struct resident *)resident)->name);
}

static char *indexed(const struct survey *survey, const char *name, term key) {
    g_autofree char *text = survey->spell != NULL ? survey->spell(survey->context, key) : NULL;
    return g_strconcat(name, "[", text != NULL ? text : "", "]", NULL);
}

/* A key that is a string is kept as its hash. */
static char *entry_name(const struct survey *survey, const struct resident *mapping, term key) {
    struct preimage text;
    if (survey->spell == NULL || mapping->type->key->kind != LAYOUT_BYTES ||
        !term_is_const(survey->tt, key) ||
        !terms_find_preimage(survey->tt, term_value(survey->tt, key), &text))
        return indexed(survey, mapping->name, key);
    GString *name = g_string_append_c(g_string_new(mapping->name), '[');
    decode_string(name, text.data, text.size);
    return g_string_free(g_string_append_c(name, ']'), false);
}

static enum field_kind kind_of(const struct layout_type *type) {
    if (type != NULL && type->kind == LAYOUT_ARRAY)
        return FIELD_LENGTH;
    if (type == NULL || type->kind != LAYOUT_VALUE)
        return FIELD_IDENTITY;
    if (g_str_has_prefix(type->label, "enum "))
        return FIELD_ENUM;
    switch (type->abi->kind) {
    case ABI_UINT:
        return FIELD_NUMBER;
    case ABI_INT:
        return FIELD_SIGNED;
    case ABI_BOOL:
        return FIELD_FLAG;
    default:
        return FIELD_IDENTITY;
    }
}

static void descend(const struct survey *survey, GArray *residents, struct resident outer,
                    term offset);

static void descend_array(const struct survey *survey, GArray *residents, struct resident array,
                          term offset) {
    struct terms *tt = survey->tt;
    const struct layout_type *element = array.type->element;
    if (element == NULL || u256_clamp64(element->size) <= U256_BYTES / 2) {
        g_autofree char *words = g_strconcat(array.name, ".words", NULL);
        bool is_number = element != NULL && kind_of(element) == FIELD_NUMBER;
        struct resident word = {.name = indexed(survey, words, offset),
                                .lane_bits = is_number ? 8 * (unsigned)element->size.limb[0] : 0};
        g_array_append_val(residents, word);
        return;
    }
    u256 stride = layout_slot_count(element);
    term rest = term_mod(tt, offset, constant(tt, stride));
    u256 member = term_is_const(tt, rest) ? term_value(tt, rest)
                                          : u256_smod(constant_part(tt, offset), stride);
    member = u256_is_negative(member) ? u256_add(member, stride) : member;
    term start = term_sub(tt, offset, constant(tt, member));
    term index = term_div(tt, start, constant(tt, stride));
    if (term_op(tt, start) == OP_SUM && term_arity(tt, start) == 3 &&
        term_arg(tt, start, 1) == constant(tt, stride))
        index = term_add(tt, term_arg(tt, start, 2),
                         constant(tt, u256_sdiv(constant_part(tt, start), stride)));
    if (term_op(tt, index) == OP_CONCAT && term_op(tt, term_arg(tt, index, 1)) == OP_EXTRACT &&
        term_sort_of(tt, term_arg(tt, index, 1)) > ADDRESS_BITS)
        index = term_arg(tt, term_arg(tt, index, 1), 0);
    g_autofree char *name = indexed(survey, array.name, index);
    descend(survey, residents,
            (struct resident){.name = name, .type = element, .stride = (unsigned)stride.limb[0]},
            constant(tt, member));
}

/* Adds what lies `offset` slots into a variable. */
static void descend(const struct survey *survey, GArray *residents, struct resident outer,
                    term offset) {
    struct terms *tt = survey->tt;
    const struct layout_type *type = outer.type;
    if (type != &survey->layout->root &&
        !u256_lt(constant_part(tt, offset), layout_slot_count(type)))
        return;
    if (type->kind == LAYOUT_FIXED_ARRAY) {
        descend_array(survey, residents, outer, offset);
    } else if (type->kind == LAYOUT_STRUCT) {
        for (size_t i = 0; i < type->field_count; i++) {
            const struct layout_field *field = &type->fields[i];
            g_autofree char *name =
                g_strconcat(outer.name, outer.name[0] != '\0' ? "." : "", field->name, NULL);
            descend(survey, residents,
                    (struct resident){name, field->type, field->offset, outer.stride, 0},
                    term_sub(tt, offset, constant(tt, field->slot)));
        }
    } else if (term_is_const(tt, offset)) {
        outer.name = g_strdup(outer.name);
        g_array_append_val(residents, outer);
    }
}

static GArray *residents_of(const struct survey *survey, term slot, unsigned depth) {
    GArray *residents = g_array_new(false, false, sizeof(struct resident));
    g_array_set_clear_func(residents, resident_clear);
    if (survey->layout == NULL || depth > DEPTH_LIMIT)
        return residents;
    struct slot_link link = slot_link_of(survey->tt, slot);
    if (link.kind == LINK_ROOT) {
        descend(survey, residents, (struct resident){.name = "", .type = &survey->layout->root},
                slot);
        return residents;
    }
    g_autoptr(GArray) parents = residents_of(survey, link.parent, depth + 1);
    const struct resident *parent = (const struct resident *)parents->data;
    if (parents->len != 1 || parent->type == NULL)
        return residents;
    if (link.kind == LINK_MAPPING && parent->type->kind == LAYOUT_MAPPING) {
        g_autofree char *name = entry_name(survey, parent, link.key);
        descend(survey, residents, (struct resident){.name = name, .type = parent->type->element},
                link.offset);
    } else if (link.kind == LINK_ELEMENT &&
               (parent->type->kind == LAYOUT_ARRAY || parent->type->kind == LAYOUT_BYTES)) {
        descend_array(survey, residents, *parent, link.key);
    }
    return residents;
}

const struct layout_type *cell_type(struct terms *tt, const struct layout *layout, term slot) {
    g_autoptr(GArray) residents =
        residents_of(&(struct survey){.tt = tt, .layout = layout}, slot, 0);
    return residents->len > 0 ? g_array_index(residents, struct resident, 0).type : NULL;
}

static void field_clear(void *field) {
    g_free(((struct field *)field)->name);
}

GArray *cell_fields(struct terms *tt, const struct layout *layout, term slot, key_speller *spell,
                    void *context) {
    GArray *fields = g_array_new(false, false, sizeof(struct field));
    g_array_set_clear_func(fields, field_clear);
    g_autoptr(GArray) residents =
        residents_of(&(struct survey){tt, layout, spell, context}, slot, 0);
    for (unsigned i = 0; i < residents->len; i++) {
        const struct resident *resident = &g_array_index(residents, struct resident, i);
        const struct layout_type *type = resident->type;
        struct field field = {.kind = kind_of(type),
                              .low = 8 * resident->offset,
                              .stride = resident->stride,
                              .lane_bits = resident->lane_bits};
        field.name = g_strconcat(resident->name, field.kind == FIELD_LENGTH ? ".length" : "", NULL);
        field.is_bytes = type != NULL && type->kind == LAYOUT_BYTES;
        field.width = type != NULL ? 8 * (unsigned)type->size.limb[0] : U256_BITS;
        g_array_append_val(fields, field);
    }
    return fields;
}
