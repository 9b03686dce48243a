#include "solidity/decode.h"

#include "base/hash.h"

#include <string.h>

enum {
    ADDRESS_BITS = 160,
    /* Offsets may overlap, so little data can stand for a vast value. */
    MAX_TEXT_SIZE = 1 << 22,
    ERROR_SELECTOR = 0x08c379a0,
};

struct span {
    const uint8_t *data;
    size_t size;
};

void decode_hex(GString *out, const uint8_t *data, size_t size) {
    static const char digits[] = "0123456789abcdef";
    g_string_append(out, "0x");
    for (size_t i = 0; i < size; i++) {
        g_string_append_c(out, digits[data[i] >> 4]);
        g_string_append_c(out, digits[data[i] & 15]);
    }
}

void decode_string(GString *out, const uint8_t *data, size_t size) {
    g_string_append_c(out, '"');
    for (size_t i = 0; i < size; i++) {
        if (data[i] == '"' || data[i] == '\\')
            g_string_append_printf(out, "\\%c", data[i]);
        else if (data[i] == '\n')
            g_string_append(out, "\\n");
        else if (g_ascii_isprint(data[i]))
            g_string_append_c(out, (char)data[i]);
        else
            g_string_append_printf(out, "\\x%02x", data[i]);
    }
    g_string_append_c(out, '"');
}

u256_text decode_address(u256 address) {
    enum {
        DIGITS = ADDRESS_BITS / 4
    };
    u256_text hex = u256_hex(u256_and(address, u256_mask(ADDRESS_BITS)), DIGITS);
    char *digits = hex.text + 2;
    u256 checksum = hash_bytes(HASH_KECCAK, (const uint8_t *)digits, DIGITS);
    for (unsigned i = 0; i < DIGITS; i++)
        if (u256_bit(checksum, U256_BITS - 1 - 4 * i))
            digits[i] = g_ascii_toupper(digits[i]);
    return hex;
}

/* NULL for a code that the compiler does not use. */
static const char *decode_panic_meaning(u256 code) {
    static const char *const meanings[] = {
        [0x00] = "generic panic",
        [0x01] = "assertion failed",
        [0x11] = "arithmetic overflow or underflow",
        [0x12] = "division or modulo by zero",
        [0x21] = "value out of range for its enum",
        [0x22] = "badly encoded byte array in storage",
        [0x31] = "pop from an empty array",
        [0x32] = "array index out of bounds",
        [0x41] = "too much memory allocated",
        [0x51] = "call to an uninitialised function variable",
    };
    return u256_clamp64(code) < G_N_ELEMENTS(meanings) ? meanings[code.limb[0]] : NULL;
}

static bool word_fits(const struct abi_type *type, u256 word) {
    if (type->bits == 0)
        return false;
    if (type->kind == ABI_INT)
        return u256_eq(word, u256_sign_extend(word, type->bits));
    if (type->kind == ABI_FIXED_BYTES)
        return u256_is_zero(u256_shl(word, type->bits));
    return u256_bit_length(word) <= type->bits;
}

static void append_address(GString *out, const struct decoder *decoder, u256 address) {
    const char *label =
        decoder && decoder->label ? decoder->label(decoder->context, address) : NULL;
    if (!label) {
        g_string_append(out, decode_address(address).text);
        return;
    }
    g_autofree char *escaped = g_strescape(label, NULL);
    g_string_append(out, escaped);
}

void decode_word(GString *out, const struct decoder *decoder, const struct abi_type *type,
                 u256 word) {
    if (!word_fits(type, word))
        g_string_append(out, u256_hex(word, 2 * U256_BYTES).text);
    else if (type->kind == ABI_ADDRESS)
        append_address(out, decoder, word);
    else if (type->kind == ABI_BOOL)
        g_string_append(out, u256_is_zero(word) ? "false" : "true");
    else if (type->kind == ABI_FIXED_BYTES)
        g_string_append(out,
                        u256_hex(u256_shr(word, U256_BITS - type->bits), (int)type->bits / 4).text);
    else if (type->kind == ABI_INT && u256_is_negative(word))
        g_string_append_printf(out, "-%s", u256_decimal(u256_neg(word)).text);
    else
        g_string_append(out, u256_decimal(word).text);
}

static bool skip(struct span *span, uint64_t size) {
    if (size > span->size)
        return false;
    if (size)
        *span = (struct span){span->data + size, span->size - size};
    return true;
}

static bool take_word(struct span *span, u256 *word) {
    if (span->size < U256_BYTES)
        return false;
    *word = u256_from_bytes(span->data, U256_BYTES);
    return skip(span, U256_BYTES);
}

static bool append_value(GString *out, const struct decoder *decoder, const struct abi_type *type,
                         struct span span);

/* The item whose head is `head` bytes into `list`. */
static bool append_item(GString *out, const struct decoder *decoder, const struct abi_type *type,
                        struct span list, size_t head) {
    struct span at = list;
    u256 offset;
    if (out->len > MAX_TEXT_SIZE || !skip(&at, head))
        return false;
    if (!type->dynamic)
        return append_value(out, decoder, type, at);
    return take_word(&at, &offset) && skip(&list, u256_clamp64(offset)) &&
           append_value(out, decoder, type, list);
}

static void append_name(GString *out, const struct abi_type *type) {
    if (*type->name)
        g_string_append_printf(out, "%s: ", type->name);
}

static bool append_items(GString *out, const struct decoder *decoder, const struct abi_type *type,
                         uint64_t count, struct span list, bool named) {
    size_t head = 0;
    for (uint64_t i = 0; i < count; i++) {
        const struct abi_type *item = type->element ? type->element : type->components[i];
        g_string_append(out, i ? ", " : "");
        if (named)
            append_name(out, item);
        if (!append_item(out, decoder, item, list, head))
            return false;
        head += item->head_size;
    }
    return true;
}

static bool append_tuple(GString *out, const struct decoder *decoder, const struct abi_type *type,
                         struct span span) {
    bool named = type->count && *type->components[0]->name;
    g_string_append_c(out, named ? '{' : '(');
    bool valid = append_items(out, decoder, type, type->count, span, named);
    g_string_append_c(out, named ? '}' : ')');
    return valid;
}

static bool append_value(GString *out, const struct decoder *decoder, const struct abi_type *type,
                         struct span span) {
    if (type->kind == ABI_TUPLE)
        return append_tuple(out, decoder, type, span);
    u256 word = u256_from(type->count);
    if (type->kind != ABI_FIXED_ARRAY && !take_word(&span, &word))
        return false;
    if (type->element) {
        g_string_append_c(out, '[');
        bool valid = append_items(out, decoder, type, u256_clamp64(word), span, false);
        g_string_append_c(out, ']');
        return valid;
    }
    if (!type->dynamic)
        decode_word(out, decoder, type, word);
    else if (u256_clamp64(word) > span.size)
        return false;
    else
        (type->kind == ABI_STRING ? decode_string : decode_hex)(out, span.data, word.limb[0]);
    return true;
}

bool decode_component(GString *out, const struct decoder *decoder, const struct abi_type *tuple,
                      size_t index, const uint8_t *data, size_t size) {
    size_t head = 0;
    for (size_t i = 0; i < index; i++)
        head += tuple->components[i]->head_size;
    g_autoptr(GString) text = g_string_new(NULL);
    if (!append_item(text, decoder, tuple->components[index], (struct span){data, size}, head))
        return false;
    g_string_append(out, text->str);
    return true;
}

void decode_values(GString *out, const struct decoder *decoder, const struct abi_type *tuple,
                   const uint8_t *data, size_t size) {
    g_autoptr(GString) text = g_string_new(NULL);
    if (append_items(text, decoder, tuple, tuple->count, (struct span){data, size}, false))
        g_string_append(out, text->str);
    else
        decode_hex(out, data, size);
}

void decode_call(GString *out, const struct decoder *decoder, const struct abi_entry *function,
                 const uint8_t *data, size_t size) {
    if (!function || size < SELECTOR_BYTES) {
        decode_hex(out, data, size);
        return;
    }
    g_string_append_printf(out, "%s(", function->name);
    decode_values(out, decoder, function->inputs, data + SELECTOR_BYTES, size - SELECTOR_BYTES);
    g_string_append_c(out, ')');
}

static bool append_event(GString *out, const struct decoder *decoder, const struct abi_entry *event,
                         const u256 *topics, unsigned topic_count, struct span data) {
    unsigned topic = event->anonymous ? 0 : 1;
    size_t head = 0;
    g_string_append_printf(out, "%s(", event->name);
    for (size_t i = 0; i < event->inputs->count; i++) {
        const struct abi_type *type = event->inputs->components[i];
        g_string_append(out, i ? ", " : "");
        append_name(out, type);
        if (type->indexed ? topic >= topic_count : !append_item(out, decoder, type, data, head))
            return false;
        if (type->indexed)
            decode_word(out, decoder, type, topics[topic++]);
        else
            head += type->head_size;
    }
    g_string_append_c(out, ')');
    return topic == topic_count;
}

void decode_event(GString *out, const struct decoder *decoder, const struct abi_entry *event,
                  const u256 *topics, unsigned topic_count, const uint8_t *data, size_t size) {
    size_t start = out->len;
    if (event && append_event(out, decoder, event, topics, topic_count, (struct span){data, size}))
        return;
    g_string_append(g_string_truncate(out, start), "log(topics: [");
    for (unsigned i = 0; i < topic_count; i++)
        g_string_append_printf(out, "%s%s", i ? ", " : "", u256_hex(topics[i], 64).text);
    g_string_append(out, "], data: ");
    decode_hex(out, data, size);
    g_string_append_c(out, ')');
}

static void append_panic(GString *out, u256 code) {
    g_string_append_printf(out, "Panic(%s)", u256_hex(code, 2).text);
    if (decode_panic_meaning(code))
        g_string_append_printf(out, ": %s", decode_panic_meaning(code));
}

void decode_revert(GString *out, const struct decoder *decoder, const uint8_t *data, size_t size) {
    if (size == 0)
        return;
    uint32_t selector = (uint32_t)u256_from_bytes(data, MIN(size, SELECTOR_BYTES)).limb[0];
    if (selector == PANIC_SELECTOR && size == SELECTOR_BYTES + U256_BYTES) {
        append_panic(out, u256_from_bytes(data + SELECTOR_BYTES, U256_BYTES));
    } else if (selector == ERROR_SELECTOR || selector == hash_selector("CheatcodeError(string)")) {
        struct abi_entry *error = abi_entry_parse(
            selector == ERROR_SELECTOR ? "Error(string)" : "CheatcodeError(string)", NULL);
        decode_call(out, decoder, error, data, size);
        abi_entry_free(error);
    } else {
        bool can_find = decoder && decoder->find_error;
        decode_call(out, decoder, can_find ? decoder->find_error(decoder->context, selector) : NULL,
                    data, size);
    }
}
