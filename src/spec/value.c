#include "spec/value.h"

enum {
    SHOWN_ELEMENTS = 16
};

static struct word_shape shape_of(const struct type *type) {
    if (type->kind == TYPE_INT)
        return (struct word_shape){SHAPE_SIGNED, type->bits};
    return (struct word_shape){type->kind == TYPE_FIXED_BYTES ? SHAPE_LEFT_ALIGNED : SHAPE_UNSIGNED,
                               type->bits};
}

static bool has_length(const struct type *type) {
    return type->kind == TYPE_BYTES || type->kind == TYPE_ARRAY;
}

term_sort type_sort(const struct type *type) {
    if (type->kind == TYPE_BOOL)
        return SORT_BOOL;
    return type_is_word(type) ? SORT_WORD : SORT_INT;
}

term_sort type_free_sort(const struct type *type) {
    return type_is_word(type) ? type->bits : type_sort(type);
}

struct value value_of_free(struct terms *tt, const struct type *type, term free_bits) {
    return value_of_term(type, type_is_word(type) ? word_shape_fill(tt, shape_of(type), free_bits)
                                                  : free_bits);
}

term value_is_valid(struct terms *tt, struct value value) {
    if (value.type->kind == TYPE_ENUM)
        return term_lt(tt, value.term, term_small(tt, SORT_WORD, value.type->count));
    term valid = TERM_TRUE;
    for (size_t i = 0; type_has_members(value.type) && i < value.type->count; i++)
        valid = term_and(tt, valid, value_is_valid(tt, value.members[i]));
    return valid;
}

static struct value *members_new(const struct valuer *valuer, const struct type *type) {
    return pool_array(valuer->pool, type->count, sizeof(struct value));
}

struct value value_zero(const struct valuer *valuer, const struct type *type) {
    if (!type_has_members(type))
        return value_of_term(
            type, term_small(valuer->tt, type_is_scalar(type) ? type_sort(type) : SORT_WORD, 0));
    struct value *members = type->count > 0 ? members_new(valuer, type) : NULL;
    for (size_t i = 0; i < type->count; i++)
        members[i] = value_zero(valuer, type_member(type, i));
    return (struct value){.type = type, .members = members};
}

static struct value with_data(const struct valuer *valuer, const struct type *type,
                              struct word length, struct data data) {
    pool_keep(valuer->pool, data.bytes, (GDestroyNotify)bytes_unref);
    return (struct value){.type = type, .term = word_term(valuer->tt, length), .data = data};
}

struct value value_of_bytes(const struct valuer *valuer, const struct type *type,
                            struct data data) {
    return with_data(valuer, type, data.size, data);
}

struct value value_of_word(struct terms *tt, const struct type *type, struct word word) {
    term t = word_term(tt, word);
    if (!type_is_word(type))
        return value_of_term(type,
                             type->kind == TYPE_BOOL ? word_nonzero(tt, word) : term_to_int(tt, t));
    return value_of_free(tt, type,
                         term_extract(tt, t,
                                      type->kind == TYPE_FIXED_BYTES ? U256_BITS - type->bits : 0,
                                      type->bits));
}

struct word value_word(struct terms *tt, struct value value) {
    return word_from_term(tt, term_sort_of(tt, value.term) == SORT_INT
                                  ? term_from_int(tt, value.term, SORT_WORD)
                                  : value.term);
}

term value_integer(struct terms *tt, struct value value) {
    const struct type *type = value.type;
    if (!type_is_word(type))
        return value.term;
    if (type->kind == TYPE_FIXED_BYTES)
        return term_to_int(tt, term_extract(tt, value.term, U256_BITS - type->bits, type->bits));
    return type->kind == TYPE_INT ? term_to_signed_int(tt, value.term)
                                  : term_to_int(tt, value.term);
}

term value_in_range(struct terms *tt, struct value value, const struct type *type) {
    if (!type_is_word(type) || type_fits(value.type, type))
        return TERM_TRUE;
    bool is_signed = type->kind == TYPE_INT;
    term most = term_const(tt, SORT_INT,
                           type->kind == TYPE_ENUM ? u256_from(type->count - 1)
                                                   : u256_mask(type->bits - is_signed));
    term least = is_signed ? term_neg(tt, term_const(tt, SORT_INT, u256_pow2(type->bits - 1)))
                           : term_small(tt, SORT_INT, 0);
    term number = value_integer(tt, value);
    return term_and(tt, term_le(tt, least, number), term_le(tt, number, most));
}

struct value value_convert(const struct valuer *valuer, struct value value,
                           const struct type *type) {
    struct terms *tt = valuer->tt;
    if (type->kind == TYPE_INTEGER)
        return value_of_term(type, value_integer(tt, value));
    if (type_is_word(type) && !type_fits(value.type, type))
        return value_of_free(tt, type, term_from_int(tt, value_integer(tt, value), type->bits));
    if (type->kind == TYPE_STRUCT && type != value.type) {
        struct value *members = members_new(valuer, type);
        for (size_t i = 0; i < type->count; i++)
            members[i] = value_convert(valuer, value.members[i], type->members[i]);
        value.members = members;
    }
    value.type = type;
    return value;
}

struct value value_choose(const struct valuer *valuer, term condition, struct value then,
                          struct value otherwise) {
    struct terms *tt = valuer->tt;
    if (type_has_members(then.type) && then.members != otherwise.members) {
        struct value *members = members_new(valuer, then.type);
        for (size_t i = 0; i < then.type->count; i++)
            members[i] = value_choose(valuer, condition, then.members[i], otherwise.members[i]);
        then.members = members;
    } else if (has_length(then.type)) {
        struct data data = {bytes_ref(then.data.bytes),
                            word_ite(tt, condition, then.data.size, otherwise.data.size)};
        bytes_join(tt, condition, &data.bytes, otherwise.data.bytes);
        return with_data(valuer, then.type,
                         word_from_term(tt, term_ite(tt, condition, then.term, otherwise.term)),
                         data);
    } else if (type_is_scalar(then.type)) {
        then.term = term_ite(tt, condition, then.term, otherwise.term);
    }
    return then;
}

/* ---- The ABI ---- */

static struct word times(struct terms *tt, struct word word, size_t factor) {
    return word_from_term(tt, term_mul(tt, word_term(tt, word), term_small(tt, SORT_WORD, factor)));
}

static struct value decode_body(const struct valuer *valuer, const struct type *type,
                                struct data data, struct word at) {
    struct terms *tt = valuer->tt;
    if (type_has_members(type))
        return value_decode(valuer, type, data, at);
    struct word first = data_load(tt, data, at);
    if (!has_length(type))
        return value_of_word(tt, type, first);
    at = word_plus(tt, at, U256_BYTES);
    struct word size = first;
    if (type->kind == TYPE_ARRAY)
        size = type->element->is_dynamic ? word_sub(tt, data.size, at)
                                         : times(tt, first, type->element->head_size);
    return with_data(valuer, type, first, data_slice(tt, data.bytes, at, size));
}

/* The member whose head is at `head`, in a tuple that starts at `start`. */
static struct value decode_member(const struct valuer *valuer, const struct type *type,
                                  struct data data, struct word start, struct word head) {
    return decode_body(
        valuer, type, data,
        type->is_dynamic ? word_add(valuer->tt, start, data_load(valuer->tt, data, head)) : head);
}

struct value value_decode(const struct valuer *valuer, const struct type *tuple, struct data data,
                          struct word offset) {
    struct value *members = members_new(valuer, tuple);
    struct word head = offset;
    for (size_t i = 0; i < tuple->count; i++) {
        members[i] = decode_member(valuer, type_member(tuple, i), data, offset, head);
        head = word_plus(valuer->tt, head, type_member(tuple, i)->head_size);
    }
    return (struct value){.type = tuple, .members = members};
}

struct value value_element(const struct valuer *valuer, struct value array, struct word index) {
    static const struct type one_byte = {.kind = TYPE_FIXED_BYTES,
                                         .name = "bytes1",
                                         .abi = "bytes1",
                                         .bits = 8,
                                         .head_size = U256_BYTES};
    struct terms *tt = valuer->tt;
    const struct type *type = array.type;
    if (type->kind == TYPE_BYTES)
        return value_of_word(tt, &one_byte, data_load(tt, array.data, index));
    if (type->kind == TYPE_ARRAY)
        return decode_member(valuer, type->element, array.data, word_small(0),
                             times(tt, index, type->element->head_size));
    struct value element = array.members[0];
    for (size_t i = 1; i < type->count; i++)
        element =
            value_choose(valuer, word_eq(tt, index, word_small(i)), array.members[i], element);
    return element;
}

static void encode_body(struct terms *tt, struct value value, struct data *out) {
    if (type_has_members(value.type)) {
        value_encode(tt, value, out);
        return;
    }
    data_append_word(tt, out, value_word(tt, value), U256_BYTES);
    if (has_length(value.type)) {
        struct word end = word_add(
            tt, out->size,
            value.type->kind == TYPE_BYTES ? word_round_up(tt, value.data.size) : value.data.size);
        data_append(tt, out, value.data);
        out->size = end;
    }
}

void value_encode(struct terms *tt, struct value tuple, struct data *out) {
    size_t heads_size = 0;
    for (size_t i = 0; i < tuple.type->count; i++)
        heads_size += type_member(tuple.type, i)->head_size;
    struct data tails = {0};
    for (size_t i = 0; i < tuple.type->count; i++) {
        bool is_dynamic = type_member(tuple.type, i)->is_dynamic;
        if (is_dynamic)
            data_append_word(tt, out, word_plus(tt, tails.size, heads_size), U256_BYTES);
        encode_body(tt, tuple.members[i], is_dynamic ? &tails : out);
    }
    data_append(tt, out, tails);
    data_clear(&tails);
}

/* ---- Showing ---- */

static void show_scalar(struct terms *tt, struct value value, const struct decoder *decoder,
                        GString *out) {
    const struct type *type = value.type;
    if (type_sort(type) == SORT_INT) {
        mpz_srcptr number = term_integer(tt, value.term);
        g_autofree char *digits = g_malloc(mpz_sizeinbase(number, 10) + 2);
        g_string_append(out, mpz_get_str(digits, 10, number));
        return;
    }
    u256 word = term_value(tt, value.term);
    if (type->kind == TYPE_ENUM && u256_clamp64(word) < type->count) {
        g_string_append(out, type->names[word.limb[0]]);
        return;
    }
    struct abi_type *abi = abi_type_parse(type->abi, NULL);
    decode_word(out, decoder, abi, word);
    abi_type_free(abi);
}

static void show_members(const struct valuer *valuer, struct value value,
                         const struct decoder *decoder, GString *out) {
    const struct type *type = value.type;
    bool is_struct = type->kind == TYPE_STRUCT;
    uint64_t count =
        type_has_members(type) ? type->count : u256_clamp64(term_value(valuer->tt, value.term));
    g_string_append_c(out, is_struct ? '(' : '[');
    for (size_t i = 0; i < count && (is_struct || i < SHOWN_ELEMENTS); i++) {
        g_string_append(out, i > 0 ? ", " : "");
        if (type->names != NULL && type->names[i][0] != '\0')
            g_string_append_printf(out, "%s: ", type->names[i]);
        value_show(valuer,
                   is_struct ? value.members[i] : value_element(valuer, value, word_small(i)),
                   decoder, out);
    }
    g_string_append(out, is_struct ? ")" : count > SHOWN_ELEMENTS ? ", …]" : "]");
}

void value_show(const struct valuer *valuer, struct value value, const struct decoder *decoder,
                GString *out) {
    if (!type_has_members(value.type) && !term_is_const(valuer->tt, value.term)) {
        g_string_append_c(out, '?');
    } else if (type_is_scalar(value.type)) {
        show_scalar(valuer->tt, value, decoder, out);
    } else if (value.type->kind == TYPE_BYTES) {
        g_autoptr(GByteArray) content = data_concrete(valuer->tt, value.data);
        if (content != NULL)
            (g_str_equal(value.type->abi, "string") ? decode_string
                                                    : decode_hex)(out, content->data, content->len);
    } else {
        show_members(valuer, value, decoder, out);
    }
}
