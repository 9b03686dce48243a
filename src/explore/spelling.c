#include "explore/spelling.h"

#include "solidity/decode.h"
#include "term/hashes.h"

#include <string.h>

enum {
    MAX_TEXT = 600,
    MAX_DEPTH = 24,
    DECIMAL_BITS = 80,
};

/* Solidity's levels of precedence, loosest first. */
enum level {
    LEVEL_ANY,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_COMPARE,
    LEVEL_BITS,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_UNARY,
};

/* An operator of level LEVEL_ANY is written as a call. */
static const struct form {
    const char *text;
    const char *negated;
    enum level level;
    bool is_signed;
} forms[OP_COUNT] = {
    [OP_AND] = {"&&", "||", LEVEL_AND, false},
    [OP_EQ] = {"==", "!=", LEVEL_COMPARE, false},
    [OP_LT] = {"<", ">=", LEVEL_COMPARE, false},
    [OP_SLT] = {"<", ">=", LEVEL_COMPARE, true},
    [OP_MUL] = {"*", NULL, LEVEL_PRODUCT, false},
    [OP_DIV] = {"/", NULL, LEVEL_PRODUCT, false},
    [OP_MOD] = {"%", NULL, LEVEL_PRODUCT, false},
    [OP_SDIV] = {"/", NULL, LEVEL_PRODUCT, true},
    [OP_SMOD] = {"%", NULL, LEVEL_PRODUCT, true},
    [OP_EXP] = {"**", NULL, LEVEL_PRODUCT, false},
    [OP_BIT_AND] = {"&", NULL, LEVEL_BITS, false},
    [OP_BIT_OR] = {"|", NULL, LEVEL_BITS, false},
    [OP_BIT_XOR] = {"^", NULL, LEVEL_BITS, false},
    [OP_SHL] = {"<<", NULL, LEVEL_BITS, false},
    [OP_SHR] = {">>", NULL, LEVEL_BITS, false},
    [OP_SAR] = {">>", NULL, LEVEL_BITS, true},
    [OP_MUL_OVERFLOWS] = {.text = "mulOverflows"},
    [OP_SMUL_OVERFLOWS] = {.text = "mulOverflows", .is_signed = true},
    [OP_ADDMOD] = {.text = "addmod"},
    [OP_MULMOD] = {.text = "mulmod"},
    [OP_MULDIV] = {.text = "mulDiv"},
    [OP_MUL_HIGH] = {.text = "mulHigh"},
    [OP_TO_INT] = {.text = "mathint"},
    [OP_FROM_INT] = {.text = "wrap"},
};

struct writer {
    const struct speller *speller;
    struct terms *tt;
    GString *out;
    unsigned depth;
};

static void write_term(struct writer *writer, term t, enum level context);

static void put(struct writer *writer, const char *text) {
    g_string_append(writer->out, text);
}

static void open_group(struct writer *writer, enum level level, enum level context) {
    put(writer, level < context ? "(" : "");
}

static void close_group(struct writer *writer, enum level level, enum level context) {
    put(writer, level < context ? ")" : "");
}

static void write_number(struct writer *writer, u256 value) {
    unsigned bits = u256_bit_length(value);
    const struct world *world = writer->speller->world;
    if (bits <= DECIMAL_BITS) {
        put(writer, u256_decimal(value).text);
    } else if (u256_eq(value, u256_mask(bits)) && bits % 8 == 0) {
        g_string_append_printf(writer->out, "type(uint%u).max", bits);
    } else if (bits <= ADDRESS_BITS && world_account(world, value)->code != NULL) {
        g_autofree char *name = spell_account(writer->speller, value);
        g_string_append_printf(writer->out, "address(%s)", name);
    } else {
        put(writer, u256_hex(value, 0).text);
    }
}

static void write_constant(struct writer *writer, term t) {
    term_sort sort = term_sort_of(writer->tt, t);
    if (sort == SORT_BOOL) {
        put(writer, t == TERM_TRUE ? "true" : "false");
    } else if (sort == SORT_INT) {
        g_autofree char *digits = g_malloc(mpz_sizeinbase(term_integer(writer->tt, t), 10) + 2);
        put(writer, mpz_get_str(digits, 10, term_integer(writer->tt, t)));
    } else {
        write_number(writer, term_value(writer->tt, t));
    }
}

/* The size of a constant that reads better with a minus sign, or else zero. */
static u256 negative_part(const struct terms *tt, term t) {
    term_sort sort = term_sort_of(tt, t);
    if (!term_is_const(tt, t) || sort == SORT_INT || !u256_bit(term_value(tt, t), sort - 1))
        return u256_from(0);
    return u256_and(u256_neg(term_value(tt, t)), u256_mask(sort));
}

static void write_cast(struct writer *writer, const char *type, unsigned bits, term t) {
    g_string_append_printf(writer->out, "%s%u(", type, bits);
    write_term(writer, t, LEVEL_ANY);
    put(writer, ")");
}

static void write_signed(struct writer *writer, term t) {
    u256 size = negative_part(writer->tt, t);
    if (!u256_is_zero(size)) {
        put(writer, "-");
        write_number(writer, size);
    } else if (term_is_const(writer->tt, t) || term_op(writer->tt, t) == OP_SIGN_EXTEND) {
        write_term(writer, t, LEVEL_UNARY);
    } else {
        write_cast(writer, "int", term_sort_of(writer->tt, t), t);
    }
}

static void write_list(struct writer *writer, term t, const char *open, bool is_signed) {
    put(writer, open);
    for (unsigned i = 0; i < term_arity(writer->tt, t) && writer->out->len < MAX_TEXT; i++) {
        put(writer, i > 0 ? ", " : "");
        if (is_signed)
            write_signed(writer, term_arg(writer->tt, t, i));
        else
            write_term(writer, term_arg(writer->tt, t, i), LEVEL_ANY);
    }
    put(writer, g_str_has_suffix(open, "[") ? "]" : ")");
}

static void write_infix(struct writer *writer, term t, bool negated, enum level context) {
    enum term_op op = term_op(writer->tt, t);
    const struct form *form = &forms[op];
    enum level level = negated && op == OP_AND ? LEVEL_OR : form->level;
    /* Few people know how bit operations rank, so what they join is always in brackets. */
    enum level inner = level == LEVEL_BITS || op == OP_EXP ? LEVEL_UNARY : level + 1;
    /* People put a constant last. */
    bool mirrored = op == OP_EQ && term_is_const(writer->tt, term_arg(writer->tt, t, 0));
    open_group(writer, level, context);
    for (unsigned i = 0; i < term_arity(writer->tt, t) && writer->out->len < MAX_TEXT; i++) {
        term operand = term_arg(writer->tt, t, i ^ mirrored);
        if (i > 0)
            g_string_append_printf(writer->out, " %s ", negated ? form->negated : form->text);
        if (form->is_signed && !(op == OP_SAR && i > 0))
            write_signed(writer, operand);
        else
            write_term(writer, level == LEVEL_OR ? term_not(writer->tt, operand) : operand, inner);
    }
    close_group(writer, level, context);
}

static void write_addend(struct writer *writer, term coefficient, term x, bool first) {
    struct terms *tt = writer->tt;
    u256 size = negative_part(tt, coefficient);
    bool minus = !u256_is_zero(size);
    if (minus)
        coefficient = term_const(tt, term_sort_of(tt, coefficient), size);
    put(writer, first ? (minus ? "0 - " : "") : (minus ? " - " : " + "));
    bool is_one = coefficient == term_small(tt, term_sort_of(tt, coefficient), 1);
    if (x == TERM_NONE || !is_one)
        write_constant(writer, coefficient);
    if (x != TERM_NONE) {
        put(writer, is_one ? "" : " * ");
        write_term(writer, x, is_one ? LEVEL_PRODUCT : LEVEL_UNARY);
    }
}

/* What is added comes before what is subtracted, and among each the constant comes last. */
static void write_sum(struct writer *writer, term t, enum level context) {
    struct terms *tt = writer->tt;
    const term *args = term_args(tt, t);
    unsigned arity = term_arity(tt, t);
    term zero = term_small(tt, term_sort_of(tt, t), 0);
    bool first = true;
    open_group(writer, LEVEL_SUM, context);
    for (int minus = 0; minus < 2; minus++) {
        for (unsigned i = 1; i <= arity && writer->out->len < MAX_TEXT; i += 2) {
            term coefficient = args[i % arity];
            if (coefficient == zero || u256_is_zero(negative_part(tt, coefficient)) == minus)
                continue;
            write_addend(writer, coefficient, i < arity ? args[i + 1] : TERM_NONE, first);
            first = false;
        }
    }
    close_group(writer, LEVEL_SUM, context);
}

static bool is_zero(const struct terms *tt, term t) {
    return term_is_const(tt, t) && u256_is_zero(term_value(tt, t));
}

static void write_concat(struct writer *writer, term t, enum level context) {
    struct terms *tt = writer->tt;
    if (term_arity(tt, t) == 2 && is_zero(tt, term_arg(tt, t, 0))) {
        write_term(writer, term_arg(tt, t, 1), context);
        return;
    }
    open_group(writer, LEVEL_BITS, context);
    const char *separator = "";
    unsigned shift = term_sort_of(tt, t);
    for (unsigned i = 0; i < term_arity(tt, t); i++) {
        term piece = term_arg(tt, t, i);
        shift -= term_sort_of(tt, piece);
        if (is_zero(tt, piece))
            continue;
        put(writer, separator);
        separator = " | ";
        write_term(writer, piece, LEVEL_UNARY);
        if (shift > 0)
            g_string_append_printf(writer->out, " << %u", shift);
    }
    close_group(writer, LEVEL_BITS, context);
}

static void write_extract(struct writer *writer, term t, enum level context) {
    term whole = term_arg(writer->tt, t, 0);
    unsigned low = term_low_bit(writer->tt, t);
    unsigned width = term_sort_of(writer->tt, t);
    bool cuts_top = low + width < term_sort_of(writer->tt, whole);
    bool masks = cuts_top && width % 8 != 0;
    if (cuts_top && !masks) {
        g_string_append_printf(writer->out, "uint%u", width);
        context = LEVEL_UNARY;
    }
    open_group(writer, LEVEL_BITS, context);
    write_term(writer, whole, low > 0 || masks ? LEVEL_UNARY : LEVEL_ANY);
    if (low > 0)
        g_string_append_printf(writer->out, " >> %u", low);
    if (masks) {
        put(writer, " & ");
        write_number(writer, u256_mask(width));
    }
    close_group(writer, LEVEL_BITS, context);
}

/* An input is named after what it belongs to: "argument x", "call!7 x", "party!3 sender". */
static const char *own_name(const char *name) {
    const char *part = strchr(name, ' ');
    if (part++ == NULL)
        return name;
    if (g_str_has_prefix(name, "argument ") || g_str_has_prefix(name, "call!"))
        return part;
    if (!g_str_has_prefix(name, "party!"))
        return name;
    guint64 field = 0;
    if (g_str_has_prefix(part, "block ") &&
        g_ascii_string_to_unsigned(strchr(part, ' ') + 1, 10, 0, ENV_COUNT - 1, &field, NULL))
        return environment_table[field].name;
    return g_str_equal(part, "sender")  ? "msg.sender"
           : g_str_equal(part, "value") ? "msg.value"
                                        : name;
}

static void write_named(struct writer *writer, term t) {
    g_autofree char *stored =
        term_op(writer->tt, t) == OP_APPLY ? spell_stored(writer->speller, t) : NULL;
    const char *name = stored ? stored : term_name(writer->tt, t);
    put(writer, own_name(name));
    if (stored || term_op(writer->tt, t) == OP_VAR)
        return;
    bool is_array = g_str_has_suffix(name, "[]");
    g_string_truncate(writer->out, writer->out->len - (is_array ? 2 : 0));
    write_list(writer, t, is_array ? "[" : "(", false);
}

static void write_choice(struct writer *writer, term t, enum level context) {
    open_group(writer, LEVEL_ANY, context);
    for (unsigned i = 0; i < 3; i++) {
        put(writer, (const char *[]){"", " ? ", " : "}[i]);
        write_term(writer, term_arg(writer->tt, t, i), i < 2 ? LEVEL_OR : LEVEL_ANY);
    }
    close_group(writer, LEVEL_ANY, context);
}

/* The rewriter's form of "a + b does not fit". */
static bool write_overflow(struct writer *writer, term t) {
    struct terms *tt = writer->tt;
    bool negated = term_op(tt, t) == OP_NOT;
    term less = negated ? term_arg(tt, t, 0) : t;
    if (term_op(tt, less) != OP_LT || term_op(tt, term_arg(tt, less, 0)) != OP_BIT_NOT)
        return false;
    put(writer, negated ? "!addOverflows(" : "addOverflows(");
    write_term(writer, term_arg(tt, term_arg(tt, less, 0), 0), LEVEL_ANY);
    put(writer, ", ");
    write_term(writer, term_arg(tt, less, 1), LEVEL_ANY);
    put(writer, ")");
    return true;
}

static void write_operation(struct writer *writer, term t, enum level context) {
    static const char *const hashes[] = {
        [HASH_KECCAK] = "keccak256(", [HASH_SHA256] = "sha256(", [HASH_RIPEMD160] = "ripemd160("};
    struct terms *tt = writer->tt;
    enum term_op op = term_op(tt, t);
    term first = term_arg(tt, t, 0);
    if (op == OP_NOT && forms[term_op(tt, first)].negated) {
        write_infix(writer, first, true, context);
    } else if (op == OP_NOT || op == OP_BIT_NOT) {
        put(writer, op == OP_NOT ? "!" : "~");
        write_term(writer, first, LEVEL_UNARY);
    } else if (op == OP_ITE) {
        write_choice(writer, t, context);
    } else if (op == OP_SUM) {
        write_sum(writer, t, context);
    } else if (op == OP_CONCAT) {
        write_concat(writer, t, context);
    } else if (op == OP_EXTRACT) {
        write_extract(writer, t, context);
    } else if (op == OP_SIGN_EXTEND) {
        write_cast(writer, "int", term_sort_of(tt, first), first);
    } else if (op == OP_HASH) {
        write_list(writer, t, hashes[term_hash_kind(tt, t)], false);
    } else if (forms[op].level != LEVEL_ANY) {
        write_infix(writer, t, false, context);
    } else {
        put(writer, forms[op].text ? forms[op].text : "operation");
        write_list(writer, t, "(", forms[op].is_signed);
    }
}

static void write_term(struct writer *writer, term t, enum level context) {
    enum term_op op = term_op(writer->tt, t);
    if (writer->out->len >= MAX_TEXT || writer->depth >= MAX_DEPTH) {
        put(writer, "…");
        return;
    }
    writer->depth++;
    if (op == OP_CONST)
        write_constant(writer, t);
    else if (op == OP_VAR || op == OP_APPLY)
        write_named(writer, t);
    else if (!write_overflow(writer, t))
        write_operation(writer, t, context);
    writer->depth--;
}

char *spell_term(const struct speller *speller, term t) {
    struct speller inner = *speller;
    inner.nesting++;
    struct writer writer = {&inner, speller->tt, g_string_new(NULL),
                            speller->nesting * MAX_DEPTH / 3};
    write_term(&writer, t, LEVEL_ANY);
    if (writer.out->len >= MAX_TEXT && !strstr(writer.out->str, "…"))
        put(&writer, " …");
    return g_string_free(writer.out, false);
}

char *spell_word(const struct speller *speller, struct word word) {
    return spell_term(speller, word_term(speller->tt, word));
}
