/* The cheatcodes that give arbitrary values: Forge's random*, Halmos's create* and Kontrol's
 * fresh*. */
#include "spec/cheats/call.h"

#include "solidity/decode.h"

enum variant {
    VALUE_UINT,
    VALUE_INT,
    VALUE_ADDRESS,
    VALUE_BOOL,
    VALUE_BYTES4,
    VALUE_BYTES8,
    VALUE_BYTES32,
    VALUE_BYTES,
    VALUE_STRING,
};

static const char *const type_names[] = {
    "uint256", "int256", "address", "bool", "bytes4", "bytes8", "bytes32", "bytes", "string",
};

/* The user's name for the value, or else the cheatcode's. */
static char *given_name(const struct cheat_call *call) {
    const struct abi_type *inputs = call->function->inputs;
    char *name = NULL;
    for (unsigned i = 0; name == NULL && i < inputs->count; i++)
        if (inputs->components[i]->kind == ABI_STRING)
            name = cheat_text(call, i);
    return name != NULL ? name : g_strconcat(call->function->name, "()", NULL);
}

/* Numbered along the execution, so that a replay asks for the same variable. */
static char *next_variable(const struct cheat_call *call) {
    return g_strdup_printf("%s#%u", call->function->name, ++cheat_state_of(call->state)->created);
}

static void report(const struct cheat_call *call, const char *type, const char *value) {
    g_autofree char *name = given_name(call);
    bindings_add(call->cheats->created, name, type, value);
}

static bool answer_word(const struct cheat_call *call, unsigned bits,
                        term (*allowed)(const struct cheat_call *, struct word)) {
    g_autofree char *variable = next_variable(call);
    struct abi_type *type = abi_type_parse(type_names[call->variant], NULL);
    struct word_shape shape = abi_word_shape(type);
    shape.bits = MIN(shape.bits, bits);
    struct word value =
        shape.bits > 0 ? arbitrary_word(call->state->evm, variable, shape) : word_small(0);
    if (allowed != NULL)
        evm_assume(call->state, allowed(call, value));
    if (call->cheats->created != NULL) {
        g_autoptr(GString) text = g_string_new(NULL);
        decode_word(text, NULL, type, value.value);
        report(call, type->text, text->str);
    }
    abi_type_free(type);
    return cheat_return(call, value);
}

static bool any_word(const struct cheat_call *call) {
    return answer_word(call, U256_BITS, NULL);
}

static bool word_of_width(const struct cheat_call *call) {
    struct word bits = cheat_word(call, 0);
    if (!evm_pin(call->state, &bits, "a number of bits"))
        return false;
    /* Kontrol counts bytes, in a uint8. */
    if (cheat_type(call, 0)->bits < U256_BITS)
        bits = word_small(8 * (bits.value.limb[0] & UINT8_MAX));
    if (u256_clamp64(bits.value) > U256_BITS)
        return cheat_refuse(call, "number of bits cannot exceed 256");
    return answer_word(call, (unsigned)bits.value.limb[0], NULL);
}

/* The range is the last two arguments. */
static struct word range_end(const struct cheat_call *call, bool upper) {
    return cheat_word(call, (unsigned)call->function->inputs->count - 2 + upper);
}

static term in_range(const struct cheat_call *call, struct word value) {
    struct terms *tt = call->tt;
    return term_not(tt, term_or(tt, word_lt(tt, value, range_end(call, false)),
                                word_lt(tt, range_end(call, true), value)));
}

static bool word_in_range(const struct cheat_call *call) {
    bool empty;
    if (!evm_decide(call->state, word_lt(call->tt, range_end(call, true), range_end(call, false)),
                    &empty))
        return false;
    if (empty)
        return cheat_refuse(call, "min must be less than or equal to max");
    return answer_word(
        call, MAX(1, u256_bit_length(word_greatest(call->tt, range_end(call, true)))), in_range);
}

static bool any_bytes(const struct cheat_call *call) {
    struct word size = cheat_word(call, 0);
    bool enormous;
    if (!evm_choose(call->state, word_lt(call->tt, word_small(UINT32_MAX), size), &enormous))
        return false;
    if (enormous)
        return cheat_refuse(call, "the length is too large");
    g_autofree char *variable = next_variable(call);
    struct data content;
    if (!arbitrary_bytes(call->state, variable, size, &content))
        return false;
    if (call->cheats->created != NULL) {
        g_autoptr(GByteArray) bytes = data_concrete(call->tt, content);
        g_autoptr(GString) text = g_string_new(NULL);
        (call->variant == VALUE_STRING ? decode_string : decode_hex)(text, bytes->data, bytes->len);
        report(call, type_names[call->variant], text->str);
    }
    return cheat_return_bytes(call, content);
}

const struct cheat arbitrary_cheats[] = {
    {"randomUint()", any_word, VALUE_UINT},
    {"randomUint(uint256)", word_of_width, VALUE_UINT},
    {"randomUint(uint256,uint256)", word_in_range, VALUE_UINT},
    {"randomInt()", any_word, VALUE_INT},
    {"randomInt(uint256)", word_of_width, VALUE_INT},
    {"randomAddress()", any_word, VALUE_ADDRESS},
    {"randomBool()", any_word, VALUE_BOOL},
    {"randomBytes4()", any_word, VALUE_BYTES4},
    {"randomBytes8()", any_word, VALUE_BYTES8},
    {"randomBytes(uint256)", any_bytes, VALUE_BYTES},
    {"createUint256(string)", any_word, VALUE_UINT},
    {"createUint256(string,uint256,uint256)", word_in_range, VALUE_UINT},
    {"createUint(uint256,string)", word_of_width, VALUE_UINT},
    {"createInt256(string)", any_word, VALUE_INT},
    {"createInt(uint256,string)", word_of_width, VALUE_INT},
    {"createAddress(string)", any_word, VALUE_ADDRESS},
    {"createBool(string)", any_word, VALUE_BOOL},
    {"createBytes4(string)", any_word, VALUE_BYTES4},
    {"createBytes32(string)", any_word, VALUE_BYTES32},
    {"createBytes(uint256,string)", any_bytes, VALUE_BYTES},
    {"createString(uint256,string)", any_bytes, VALUE_STRING},
    {"freshUInt(uint8,string?)", word_of_width, VALUE_UINT},
    {"freshAddress(string?)", any_word, VALUE_ADDRESS},
    {"freshBool(string?)", any_word, VALUE_BOOL},
    {"freshBytes(uint256,string?)", any_bytes, VALUE_BYTES},
    {NULL, NULL, 0},
};
