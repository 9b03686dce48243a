/* vm.assume and vm.assert*. */
#include "spec/cheats/call.h"

enum relation {
    EQUAL,
    UNEQUAL,
    LESS,
    AT_MOST,
    GREATER,
    AT_LEAST,
};

static bool assume(const struct cheat_call *call) {
    return cheat_assume(call->state, word_nonzero(call->tt, cheat_word(call, 0)));
}

static bool skip(const struct cheat_call *call) {
    bool skips;
    if (!cheat_flag(call, 0, &skips))
        return false;
    if (skips && call->state->frame->depth > 1)
        return cheat_refuse(call, "`skip` can only be used at test level");
    call->cheats->skipped |= skips;
    return cheat_assume(call->state, term_bool(!skips));
}

static bool require(const struct cheat_call *call, term condition) {
    bool holds;
    if (!evm_decide(call->state, condition, &holds))
        return false;
    if (holds)
        return true;
    const struct abi_type *inputs = call->function->inputs;
    unsigned last = (unsigned)inputs->count - 1;
    bool has_message = inputs->components[last]->kind == ABI_STRING &&
                       (last > 1 || inputs->components[0]->kind == ABI_BOOL);
    g_autofree char *message = has_message ? cheat_text(call, last) : NULL;
    g_autofree char *failure = g_strconcat("vm.", call->function->name, " failed",
                                           message != NULL ? ": " : NULL, message, NULL);
    return cheat_fail(call->state, failure);
}

static bool assert_truth(const struct cheat_call *call) {
    term nonzero = word_nonzero(call->tt, cheat_word(call, 0));
    return require(call, call->variant ? nonzero : term_not(call->tt, nonzero));
}

static term contents_differ(const struct cheat_call *call, struct word a, struct word b,
                            size_t element_size) {
    struct data left = cheat_content_at(call, a, element_size);
    struct data right = cheat_content_at(call, b, element_size);
    term differ = term_not(call->tt, cheat_data_equal(call->state, left, right));
    data_clear(&left);
    data_clear(&right);
    return differ;
}

static bool arguments_differ(const struct cheat_call *call, term *differ) {
    struct terms *tt = call->tt;
    const struct abi_type *type = call->function->inputs->components[0];
    struct word a = cheat_word(call, 0);
    struct word b = cheat_word(call, 1);
    if (!type->dynamic) {
        *differ = term_not(tt, word_eq(tt, a, b));
    } else if (type->kind != ABI_ARRAY || !type->element->dynamic) {
        *differ = contents_differ(call, a, b, type->kind == ABI_ARRAY ? U256_BYTES : 1);
    } else {
        uint64_t count;
        if (!cheat_length(call, 0, &count))
            return false;
        *differ = term_not(tt, word_eq(tt, word_small(count), cheat_word_at(call, b)));
        for (uint64_t i = 0; *differ != TERM_TRUE && i < count; i++)
            *differ = term_or(
                tt, *differ,
                contents_differ(call, cheat_element(call, 0, i), cheat_element(call, 1, i), 1));
    }
    return true;
}

static bool assert_equality(const struct cheat_call *call) {
    term differ;
    return arguments_differ(call, &differ) &&
           require(call, call->variant == UNEQUAL ? differ : term_not(call->tt, differ));
}

static bool assert_order(const struct cheat_call *call) {
    struct terms *tt = call->tt;
    bool swapped = call->variant == GREATER || call->variant == AT_MOST;
    term a = word_term(tt, cheat_word(call, swapped));
    term b = word_term(tt, cheat_word(call, !swapped));
    bool is_signed = call->function->inputs->components[0]->kind == ABI_INT;
    term less = is_signed ? term_slt(tt, a, b) : term_lt(tt, a, b);
    return require(call,
                   call->variant == LESS || call->variant == GREATER ? less : term_not(tt, less));
}

static term distance(struct terms *tt, bool is_signed, term a, term b) {
    term less = is_signed ? term_slt(tt, a, b) : term_lt(tt, a, b);
    return term_ite(tt, less, term_sub(tt, b, a), term_sub(tt, a, b));
}

/* A relative distance counts in units of 1e-18 of the right side, rounded down. */
static bool assert_nearness(const struct cheat_call *call) {
    struct terms *tt = call->tt;
    bool is_signed = cheat_type(call, 0)->kind == ABI_INT;
    term right = word_term(tt, cheat_word(call, 1));
    term most = word_term(tt, cheat_word(call, 2));
    term apart = distance(tt, is_signed, word_term(tt, cheat_word(call, 0)), right);
    if (!call->variant)
        return require(call, term_le(tt, apart, most));
    term unit = term_small(tt, SORT_WORD, 1000000000000000000U);
    term size = distance(tt, is_signed, right, term_small(tt, SORT_WORD, 0));
    term near = term_and(tt, term_lt(tt, term_mul_high(tt, apart, unit), size),
                         term_le(tt, term_muldiv(tt, apart, unit, size), most));
    return require(call, term_or(tt, term_is_zero(tt, apart), near));
}

// clang-format off
/* The forms for decimals differ only in how Forge prints a failure. */
#define NUMERIC(name, more, run, variant)                                    \
    {name "(uint256,uint256," more "string?)", run, variant},                \
    {name "(int256,int256," more "string?)", run, variant},                  \
    {name "Decimal(uint256,uint256," more "uint256,string?)", run, variant}, \
    {name "Decimal(int256,int256," more "uint256,string?)", run, variant}
#define EQUALITY(type)                                                  \
    {"assertEq(" type "," type ",string?)", assert_equality, EQUAL},    \
    {"assertNotEq(" type "," type ",string?)", assert_equality, UNEQUAL}

const struct cheat assertion_cheats[] = {
    {"assume(bool)", assume, 0},
    {"skip(bool,string?)", skip, 0},
    {"assertTrue(bool,string?)", assert_truth, true},
    {"assertFalse(bool,string?)", assert_truth, false},
    EQUALITY("bool"), EQUALITY("address"), EQUALITY("bytes32"), EQUALITY("string"),
    EQUALITY("bytes"), EQUALITY("bool[]"), EQUALITY("uint256[]"), EQUALITY("int256[]"),
    EQUALITY("address[]"), EQUALITY("bytes32[]"), EQUALITY("string[]"), EQUALITY("bytes[]"),
    NUMERIC("assertEq", "", assert_equality, EQUAL),
    NUMERIC("assertNotEq", "", assert_equality, UNEQUAL),
    NUMERIC("assertLt", "", assert_order, LESS),
    NUMERIC("assertLe", "", assert_order, AT_MOST),
    NUMERIC("assertGt", "", assert_order, GREATER),
    NUMERIC("assertGe", "", assert_order, AT_LEAST),
    NUMERIC("assertApproxEqAbs", "uint256,", assert_nearness, false),
    NUMERIC("assertApproxEqRel", "uint256,", assert_nearness, true),
    {NULL, NULL, 0},
};
// clang-format on
