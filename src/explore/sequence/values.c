#include "explore/sequence/values.h"

#include "base/each.h"
#include "explore/sequence/scene.h"

#include <string.h>

enum {
    SHORT_ARRAY = 4,
    LONG_ARRAY = 40,
    LONG_BYTES = 130,
    /* Past this many bytes, arrays are empty. */
    ENCODING_LIMIT = 1 << 14,
};

void values_init(struct values *values, uint64_t seed) {
    *values = (struct values){.seed = seed,
                              .functions = g_ptr_array_new(),
                              .constants = g_array_new(false, false, sizeof(u256)),
                              .addresses = g_array_new(false, false, sizeof(u256))};
}

void values_clear(struct values *values) {
    g_array_unref(values->constants);
    g_array_unref(values->addresses);
    g_ptr_array_unref(values->functions);
    trie_unref(values->known_constants);
}

void values_read_code(struct values *values, const struct code *code) {
    for (size_t pc = 0; pc < code->scanned;) {
        unsigned size = opcode_immediate_size(code->instructions[pc]);
        u256 value = u256_from_bytes(code->instructions + pc + 1, size);
        pc += 1 + size;
        if (size > 0 && !code_is_jump_destination(code, value) &&
            trie_add(&values->known_constants, value))
            g_array_append_val(values->constants, value);
    }
}

void values_add_address(struct values *values, u256 address) {
    if (!words_include(values->addresses, address))
        g_array_append_val(values->addresses, address);
}

void values_remember(struct values *values, u256 value) {
    values->recent[values->recent_count++ % RECENT_VALUES] = value;
}

/* SplitMix64. */
static uint64_t random_bits(struct values *values) {
    uint64_t bits = values->seed += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

unsigned random_below(struct values *values, unsigned count) {
    return (unsigned)((random_bits(values) >> 32) * count >> 32);
}

static u256 random_word(struct values *values) {
    u256 word;
    for (int i = 0; i < U256_LIMBS; i++)
        word.limb[i] = random_bits(values);
    return word;
}

static u256 any_of(struct values *values, const GArray *list) {
    return list->len > 0 ? g_array_index(list, u256, random_below(values, list->len))
                         : u256_from(0);
}

static u256 nudged(struct values *values, u256 value) {
    if (!one_in(values, 4))
        return value;
    return one_in(values, 2) ? u256_add(value, u256_from(1)) : u256_sub(value, u256_from(1));
}

static u256 any_number(struct values *values, unsigned bits) {
    u256 recent = values->recent[random_below(values, RECENT_VALUES)];
    switch (random_below(values, 16)) {
    case 0 ... 3:
        return u256_from(random_below(values, 4));
    case 4:
        return u256_from(random_below(values, 32));
    case 5 ... 6:
        return u256_from(random_below(values, 100000));
    case 7 ... 9:
        return nudged(values, recent);
    case 10:
        return u256_div(recent, u256_from(2 + random_below(values, 3)));
    case 11 ... 12:
        return nudged(values, any_of(values, values->constants));
    case 13:
        return u256_mul(u256_from(1 + random_below(values, 100)),
                        u256_exp(u256_from(10), u256_from(random_below(values, 20))));
    case 14:
        /* A half or a quarter of the range wraps to nothing when it is multiplied. */
        if (bits > 2 && one_in(values, 3))
            return u256_pow2(bits - 1 - random_below(values, 2));
        return nudged(values, u256_mask(one_in(values, 2) ? bits : 8 * random_below(values, 33)));
    default:
        return u256_and(random_word(values), u256_mask(1 + random_below(values, bits)));
    }
}

u256 random_number(struct values *values, unsigned bits) {
    return u256_and(any_number(values, bits), u256_mask(bits));
}

u256 random_address(struct values *values) {
    if (one_in(values, 16))
        return one_in(values, 2) ? u256_from(0) : random_number(values, ADDRESS_BITS);
    return any_of(values, values->addresses);
}

static u256 random_value(struct values *values, const struct abi_type *type) {
    if (type->kind == ABI_ADDRESS)
        return random_address(values);
    if (type->kind == ABI_BOOL)
        return u256_from(random_below(values, 2));
    u256 number = random_number(values, type->bits);
    if (type->kind == ABI_INT)
        return u256_sign_extend(one_in(values, 3) ? u256_neg(number) : number, type->bits);
    if (type->kind == ABI_FIXED_BYTES)
        return u256_shl(number, U256_BITS - type->bits);
    values_remember(values, number);
    return number;
}

static void encode_members(struct values *values, const struct abi_type *type, size_t count,
                           GByteArray *out) {
    size_t heads =
        type->kind == ABI_TUPLE ? abi_type_heads_size(type) : count * type->element->head_size;
    g_autoptr(GByteArray) tails = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct abi_type *member =
            type->kind == ABI_TUPLE ? type->components[i] : type->element;
        if (member->dynamic) {
            tails = tails != NULL ? tails : g_byte_array_new();
            bytes_append_word(out, u256_from(heads + tails->len));
        }
        random_encoding(values, member, member->dynamic ? tails : out);
    }
    if (tails != NULL)
        g_byte_array_append(out, tails->data, tails->len);
}

void random_calldata(struct values *values, const struct abi_entry *function, GByteArray *out) {
    uint32_t selector = GUINT32_TO_BE(function->selector);
    g_byte_array_append(out, (const uint8_t *)&selector, sizeof selector);
    random_encoding(values, function->inputs, out);
}

/* A wallet or a governor makes the calls that it is given. */
static void encode_call(struct values *values, GByteArray *out) {
    static const uint8_t padding[U256_BYTES - SELECTOR_BYTES];
    g_autoptr(GByteArray) call = g_byte_array_new();
    values->nesting++;
    random_calldata(values, values->functions->pdata[random_below(values, values->functions->len)],
                    call);
    values->nesting--;
    bytes_append_word(out, u256_from(call->len));
    g_byte_array_append(out, call->data, call->len);
    g_byte_array_append(out, padding, sizeof padding);
}

static void encode_bytes(struct values *values, GByteArray *out) {
    unsigned size = one_in(values, 2) ? U256_BYTES * random_below(values, SHORT_ARRAY)
                                      : (unsigned)(random_number(values, 8).limb[0] % LONG_BYTES);
    bytes_append_word(out, u256_from(size));
    unsigned start = out->len;
    while (out->len < start + size)
        bytes_append_word(out, one_in(values, 2) ? random_number(values, U256_BITS)
                                                 : random_word(values));
    memset(out->data + start + size, 0, out->len - start - size);
}

void random_encoding(struct values *values, const struct abi_type *type, GByteArray *out) {
    if (type->kind == ABI_TUPLE || type->kind == ABI_FIXED_ARRAY) {
        encode_members(values, type, type->count, out);
    } else if (type->kind == ABI_ARRAY) {
        bool may_be_long = !type->element->dynamic && one_in(values, 16);
        unsigned length = out->len + type->element->head_size > ENCODING_LIMIT
                              ? 0
                              : random_below(values, may_be_long ? LONG_ARRAY : SHORT_ARRAY);
        bytes_append_word(out, u256_from(length));
        encode_members(values, type, length, out);
    } else if (type->kind == ABI_BYTES && values->functions->len > 0 && values->nesting < 2 &&
               one_in(values, 3)) {
        encode_call(values, out);
    } else if (type->dynamic) {
        encode_bytes(values, out);
    } else {
        bytes_append_word(out, random_value(values, type));
    }
}
