/* The binary operators of .cfa files, which mean what they do in SMT-LIB. */
#include "front/program/cfa_parser.h"

#include <string.h>

enum {
    MOST_CONSTANT_BITS = 1 << 16,
};

typedef term (*on_terms)(struct terms *tt, term a, term b);
typedef term (*on_floats)(struct floats f, term a, term b);

static term is_below_zero(struct terms *tt, term a) {
    term zero = term_small(tt, term_sort_of(tt, a), 0);
    return (term_sort_of(tt, a) == SORT_INT ? term_lt : term_slt)(tt, a, zero);
}

static term unless_by_zero(struct terms *tt, term divisor, term by_zero, term result) {
    return term_ite(tt, term_is_zero(tt, divisor), by_zero, result);
}

static term int_div(struct terms *tt, term a, term b) {
    return unless_by_zero(tt, b, term_apply(tt, SORT_INT, "div0", &a, 1), term_div(tt, a, b));
}

static term int_mod(struct terms *tt, term a, term b) {
    return unless_by_zero(tt, b, term_apply(tt, SORT_INT, "mod0", &a, 1), term_mod(tt, a, b));
}

static term int_rem(struct terms *tt, term a, term b) {
    return term_ite(tt, is_below_zero(tt, b), term_neg(tt, int_mod(tt, a, b)), int_mod(tt, a, b));
}

static term all_ones(struct terms *tt, term like) {
    return term_const(tt, term_sort_of(tt, like), u256_mask(SORT_WORD));
}

static term bv_udiv(struct terms *tt, term a, term b) {
    return unless_by_zero(tt, b, all_ones(tt, a), term_div(tt, a, b));
}

static term bv_urem(struct terms *tt, term a, term b) {
    return unless_by_zero(tt, b, a, term_mod(tt, a, b));
}

static term bv_sdiv(struct terms *tt, term a, term b) {
    term by_zero =
        term_ite(tt, is_below_zero(tt, a), term_neg(tt, all_ones(tt, a)), all_ones(tt, a));
    return unless_by_zero(tt, b, by_zero, term_sdiv(tt, a, b));
}

static term bv_srem(struct terms *tt, term a, term b) {
    return unless_by_zero(tt, b, a, term_smod(tt, a, b));
}

/* Its sign is the divisor's. */
static term bv_smod(struct terms *tt, term a, term b) {
    term rest = bv_srem(tt, a, b);
    term agrees = term_eq(tt, is_below_zero(tt, rest), is_below_zero(tt, b));
    return term_ite(tt, term_or(tt, agrees, term_is_zero(tt, rest)), rest, term_add(tt, rest, b));
}

static term rotate(struct terms *tt, term a, term count, on_terms forth, on_terms back) {
    term width = term_small(tt, term_sort_of(tt, a), term_sort_of(tt, a));
    count = term_mod(tt, count, width);
    return term_bit_or(tt, forth(tt, a, count), back(tt, a, term_sub(tt, width, count)));
}

static term bv_rol(struct terms *tt, term a, term b) {
    return rotate(tt, a, b, term_shl, term_shr);
}

static term bv_ror(struct terms *tt, term a, term b) {
    return rotate(tt, a, b, term_shr, term_shl);
}

static term float_at_most(struct floats f, term a, term b) {
    return term_or(f.tt, float_less(f, a, b), float_equal(f, a, b));
}

static term float_subtract(struct floats f, term a, term b) {
    return float_add(f, a, float_negate(f, b));
}

enum {
    SWAPS = 1,
    NEGATES = 2,
    RIGHT = 4, /* associates to the right */
};

static const struct operation {
    const char *name;
    unsigned level;
    unsigned flags;
    on_terms booleans;
    on_terms integers;
    on_terms vectors;
    on_floats floats;
} operations[] = {
    // clang-format off
    {"iff", 1, RIGHT, .booleans = term_eq},
    {"imply", 2, RIGHT, .booleans = term_implies},
    {"fpmin", 3, .flags = 0},
    {"fpmax", 3, .flags = 0},
    {"or", 4, .booleans = term_or},
    {"xor", 5, RIGHT | NEGATES, .booleans = term_eq},
    {"and", 6, .booleans = term_and},
    {"=", CFA_LEVEL_EQUALITY, 0, term_eq, term_eq, term_eq, float_equal},
    {"/=", CFA_LEVEL_EQUALITY, NEGATES, term_eq, term_eq, term_eq, float_equal},
    {"<", 8, .integers = term_lt, .floats = float_less},
    {"<=", 8, .integers = term_le, .floats = float_at_most},
    {">", 8, SWAPS, .integers = term_lt, .floats = float_less},
    {">=", 8, SWAPS, .integers = term_le, .floats = float_at_most},
    {"bvult", 8, .vectors = term_lt},
    {"bvule", 8, .vectors = term_le},
    {"bvugt", 8, SWAPS, .vectors = term_lt},
    {"bvuge", 8, SWAPS, .vectors = term_le},
    {"bvslt", 8, .vectors = term_slt},
    {"bvsle", 8, SWAPS | NEGATES, .vectors = term_slt},
    {"bvsgt", 8, SWAPS, .vectors = term_slt},
    {"bvsge", 8, NEGATES, .vectors = term_slt},
    {"bvor", 9, .vectors = term_bit_or},
    {"bvxor", 10, .vectors = term_bit_xor},
    {"bvand", 11, .vectors = term_bit_and},
    {"bvshl", 12, .vectors = term_shl},
    {"bvashr", 12, .vectors = term_sar},
    {"bvlshr", 12, .vectors = term_shr},
    {"bvrol", 12, .vectors = bv_rol},
    {"bvror", 12, .vectors = bv_ror},
    {"+", 13, .integers = term_add, .floats = float_add},
    {"-", 13, .integers = term_sub, .floats = float_subtract},
    {"bvadd", 13, .vectors = term_add},
    {"bvsub", 13, .vectors = term_sub},
    {"fpadd", 13, .floats = float_add},
    {"fpsub", 13, .floats = float_subtract},
    {"*", 14, .integers = term_mul, .floats = float_multiply},
    {"/", 14, .integers = int_div, .floats = float_divide},
    {"mod", 14, .integers = int_mod},
    {"rem", 14, .integers = int_rem},
    {"bvmul", 14, .vectors = term_mul},
    {"bvudiv", 14, .vectors = bv_udiv},
    {"bvsdiv", 14, .vectors = bv_sdiv},
    {"bvsmod", 14, .vectors = bv_smod},
    {"bvurem", 14, .vectors = bv_urem},
    {"bvsrem", 14, .vectors = bv_srem},
    {"fpmul", 14, .floats = float_multiply},
    {"fpdiv", 14, .floats = float_divide},
    {"fprem", 14, .flags = 0},
    {"++", 15, .flags = 0},
    {"bv_zero_extend", CFA_LEVEL_EXTENSION, .flags = 0},
    {"bv_sign_extend", CFA_LEVEL_EXTENSION, .flags = 0},
    // clang-format on
};

static const struct operation *operation_named(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++)
        if (strcmp(operations[i].name, name) == 0)
            return &operations[i];
    return NULL;
}

unsigned cfa_level_of(const char *name) {
    const struct operation *operation = operation_named(name);
    return operation ? operation->level : 0;
}

bool cfa_binds_right(const char *name) {
    return operation_named(name)->flags & RIGHT;
}

static bool is_vector(struct cfa_type type) {
    return !type.is_array && !type.format.exponent && type.sort != SORT_BOOL &&
           type.sort != SORT_INT;
}

/* Concatenation, and extension to the type of `b`. */
static struct cfa_value widen(struct cfa_parser *parser, const char *name, struct cfa_value a,
                              struct cfa_value b) {
    bool joins = strcmp(name, "++") == 0;
    struct cfa_type type = {.sort = joins ? a.type.sort + b.type.sort : b.type.sort};
    if (!is_vector(a.type) || !is_vector(b.type) || type.sort < a.type.sort)
        cfa_fail(parser, "`%s` does not apply to %s and %s", name, cfa_type_name(a.type),
                 cfa_type_name(b.type));
    else if (type.sort > SORT_WORD)
        cfa_unsupported(parser, "bit-vectors of more than 256 bits");
    if (cfa_failed(parser))
        return a;
    if (joins)
        return (struct cfa_value){term_concat(parser->tt, (term[]){a.t, b.t}, 2), type};
    bool is_signed = strcmp(name, "bv_sign_extend") == 0;
    return (struct cfa_value){
        (is_signed ? term_sign_extend : term_zero_extend)(parser->tt, a.t, type.sort), type};
}

struct cfa_value cfa_binary(struct cfa_parser *parser, const char *name, enum rounding rounding,
                            struct cfa_value a, struct cfa_value b) {
    struct terms *tt = parser->tt;
    const struct operation *operation = operation_named(name);
    if (operation->level >= CFA_LEVEL_EXTENSION - 1)
        return widen(parser, name, a, b);
    if (!cfa_require(parser, b, a.type))
        return a;
    term left = operation->flags & SWAPS ? b.t : a.t;
    term right = operation->flags & SWAPS ? a.t : b.t;
    bool is_float = a.type.format.exponent > 0;
    on_terms apply = is_vector(a.type)          ? operation->vectors
                     : a.type.sort == SORT_INT  ? operation->integers
                     : a.type.sort == SORT_BOOL ? operation->booleans
                                                : NULL;
    term result = TERM_NONE;
    if (a.type.is_array && operation->level == CFA_LEVEL_EQUALITY)
        cfa_unsupported(parser, "a comparison of arrays");
    else if (!a.type.is_array && apply)
        result = apply(tt, left, right);
    else if (!a.type.is_array && is_float && operation->floats)
        result = operation->floats((struct floats){tt, a.type.format, rounding}, left, right);
    else if (is_float && g_str_has_prefix(name, "fp"))
        cfa_unsupported(parser, intern_printf("`%s`", name));
    else
        cfa_fail(parser, "`%s` does not apply to %s", name, cfa_type_name(a.type));
    if (result == TERM_NONE)
        return a;
    /* Each squaring doubles a constant's size, so a short file could fill the memory. */
    if (term_sort_of(tt, result) == SORT_INT && term_is_const(tt, result) &&
        mpz_sizeinbase(term_integer(tt, result), 2) > MOST_CONSTANT_BITS)
        cfa_unsupported(parser,
                        intern_printf("constants of more than %d bits", MOST_CONSTANT_BITS));
    if (terms_count(tt) > CFA_MOST_TERMS)
        cfa_fail(parser, "the automaton's formulas have more nodes than the limit of %d",
                 CFA_MOST_TERMS);
    if (term_sort_of(tt, result) == SORT_BOOL)
        a.type = (struct cfa_type){.sort = SORT_BOOL};
    return (struct cfa_value){operation->flags & NEGATES ? term_not(tt, result) : result, a.type};
}
