/* Values as text, and text as values. */
#include "spec/cheats/call.h"

#include "base/json.h"
#include "solidity/decode.h"

#include <string.h>

enum {
    DECIMAL_LENGTH_BITS = 7,
};

static void spell_word(GString *text, const struct abi_type *type, u256 value) {
    bool negative = type->kind == ABI_INT && u256_is_negative(value);
    if (type->kind == ABI_ADDRESS)
        g_string_append(text, decode_address(value).text);
    else if (type->kind == ABI_BOOL)
        g_string_append(text, u256_is_zero(value) ? "false" : "true");
    else if (type->kind == ABI_FIXED_BYTES)
        g_string_append(text, u256_hex(value, 2 * U256_BYTES).text);
    else
        g_string_append_printf(text, negative ? "-%s" : "%s",
                               u256_decimal(negative ? u256_neg(value) : value).text);
}

/* The text of a symbolic value is left arbitrary, since it seldom serves more than a message. */
static bool return_unknown_text(const struct cheat_call *call, const char *name, struct word size) {
    struct data text;
    if (call->state->evm->replay != NULL)
        return evm_unsupported(call->state, "the text of an amount of gas");
    call->state->evm->approximated = true;
    return arbitrary_bytes(call->state, name, size, &text) && cheat_return_bytes(call, text);
}

static bool word_to_string(const struct cheat_call *call) {
    const struct abi_type *type = cheat_type(call, 0);
    struct word word = cheat_word(call, 0);
    if (type->kind == ABI_BOOL && !evm_pin(call->state, &word, "a flag"))
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    spell_word(text, type, word.value);
    if (word_is_concrete(word))
        return cheat_return_text(call, text->str);
    g_autofree char *name = g_strdup_printf("text of %s#%u", type->text, word.symbol);
    bool is_decimal = type->kind == ABI_UINT || type->kind == ABI_INT;
    struct word size = is_decimal
                           ? word_from_term(call->tt, term_var(call->tt, DECIMAL_LENGTH_BITS, name))
                           : word_small(text->len);
    return return_unknown_text(call, name, size);
}

static bool bytes_to_string(const struct cheat_call *call) {
    struct terms *tt = call->tt;
    struct data data = cheat_bytes(call, 0);
    struct word size = word_plus(tt, word_add(tt, data.size, data.size), strlen("0x"));
    g_autoptr(GByteArray) bytes = data_concrete(tt, data);
    data_clear(&data);
    if (bytes == NULL) {
        g_autofree char *name =
            g_strdup_printf("text#%" G_GUINT64_FORMAT, call->state->frame->serial);
        return return_unknown_text(call, name, size);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    decode_hex(text, bytes->data, bytes->len);
    return cheat_return_text(call, text->str);
}

/* ---- Parsing ---- */

/* Decimal with a fraction, an exponent and a unit, as in "1.5 ether" and "2e18". */
static bool parse_amount(const char *text, u256 *value) {
    g_autoptr(GRegex) form = g_regex_new(
        "^(\\d[\\d_]*)(?:\\.(\\d+))?(?:[eE]\\+?(\\d\\d?))? *(ether|gwei|wei)?$", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, text, 0, &match))
        return false;
    g_autofree char *unit = g_match_info_expand_references(match, "\\4", NULL);
    g_autofree char *power = g_match_info_expand_references(match, "\\3", NULL);
    g_autofree char *fraction = g_match_info_expand_references(match, "\\2", NULL);
    g_autoptr(GString) digits = g_string_new(NULL);
    g_autofree char *written = g_match_info_expand_references(match, "\\1\\2", NULL);
    g_string_replace(g_string_append(digits, written), "_", "", 0);
    int64_t zeros = g_ascii_strtoll(power, NULL, 10) - (int64_t)strlen(fraction);
    zeros += unit[0] == 'e' ? 18 : 0;
    zeros += unit[0] == 'g' ? 9 : 0;
    for (; zeros > 0; zeros--)
        g_string_append_c(digits, '0');
    return zeros == 0 && u256_parse(digits->str, value);
}

static bool parse_number(const char *text, bool is_signed, u256 *value) {
    bool negative = is_signed && *text == '-';
    text += negative || *text == '+';
    if (!u256_parse(text, value) && !parse_amount(text, value))
        return false;
    *value = negative ? u256_neg(*value) : *value;
    return !is_signed || u256_is_zero(*value) || u256_is_negative(*value) == negative;
}

static bool parse_word(const char *text, const struct abi_type *type, u256 *value) {
    if (type->kind == ABI_UINT)
        return parse_number(text, false, value) && u256_bit_length(*value) <= type->bits;
    if (type->kind == ABI_INT)
        return parse_number(text, true, value) &&
               u256_eq(u256_sign_extend(*value, type->bits), *value);
    if (type->kind == ABI_BOOL) {
        bool yes = g_ascii_strcasecmp(text, "true") == 0 || g_str_equal(text, "1");
        *value = u256_from(yes);
        return yes || g_ascii_strcasecmp(text, "false") == 0 || g_str_equal(text, "0");
    }
    g_autoptr(GByteArray) bytes = json_hex_bytes(text);
    if (bytes == NULL || 8 * bytes->len != type->bits)
        return false;
    *value = u256_shl(u256_from_bytes(bytes->data, bytes->len),
                      type->kind == ABI_FIXED_BYTES ? U256_BITS - type->bits : 0);
    return true;
}

bool tuple_add_parsed(struct tuple *tuple, const struct abi_type *type, const char *text) {
    if (type->kind == ABI_STRING)
        return tuple_add_text(tuple, text);
    if (type->kind == ABI_BYTES) {
        g_autoptr(GByteArray) bytes = json_hex_bytes(text);
        return bytes != NULL && tuple_add_bytes(tuple, data_new(bytes->data, bytes->len));
    }
    u256 value;
    return type->kind <= ABI_FIXED_BYTES && parse_word(text, type, &value) &&
           tuple_add_word(tuple, word_of(value));
}

bool cheat_return_parsed(const struct cheat_call *call, const struct abi_type *type,
                         const char *const *texts) {
    bool is_list = type->kind == ABI_ARRAY;
    struct tuple *values = tuple_new(call->tt);
    for (; *texts != NULL; texts++) {
        if (!tuple_add_parsed(values, is_list ? type->element : type, *texts)) {
            tuple_free(values);
            return false;
        }
    }
    return cheat_return_tuple(call,
                              is_list ? tuple_add_array(tuple_new(call->tt), values) : values);
}

static bool parse(const struct cheat_call *call) {
    g_autofree char *text = cheat_known_text(call, 0);
    return text != NULL &&
           (cheat_return_parsed(call, cheat_result_type(call), (const char *[]){text, NULL}) ||
            cheat_refuse(call, "failed parsing the text"));
}

const struct cheat text_cheats[] = {
    {"toString(address|bool|bytes32|uint256|int256)", word_to_string, 0},
    {"toString(bytes)", bytes_to_string, 0},
    {"parseUint(string)(uint256)", parse, 0},
    {"parseInt(string)(int256)", parse, 0},
    {"parseBool(string)(bool)", parse, 0},
    {"parseAddress(string)(address)", parse, 0},
    {"parseBytes32(string)(bytes32)", parse, 0},
    {"parseBytes(string)(bytes)", parse, 0},
    {NULL, NULL, 0},
};
