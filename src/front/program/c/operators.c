/* Conversions and operators on values. Signed arithmetic wraps. */
#include "front/program/c/builder.h"

static struct floats floats_of(struct builder *b, const struct c_type *type) {
    return (struct floats){b->tt, format_of(type), ROUND_NEAREST_EVEN};
}

static unsigned width_of(const struct c_type *type) {
    return (unsigned)type->size * 8;
}

static term resize(struct builder *b, struct value value, unsigned width) {
    if (width <= width_of(value.type))
        return term_extract(b->tt, value.cells[0], 0, width);
    return (value.type->is_signed ? term_sign_extend : term_zero_extend)(b->tt, value.cells[0],
                                                                         width);
}

term as_offset(struct builder *b, struct value value) {
    return resize(b, value, OFFSET_SORT);
}

static bool is_scalar(const struct c_type *type) {
    return type->kind == C_INTEGER || type->kind == C_FLOAT || type->kind == C_POINTER;
}

term truth_of(struct builder *b, struct value value) {
    if (!is_scalar(value.type))
        return truth_of(b, give_up(b, b->unit->int_type, "a condition of this type"));
    return compare(b, "!=", value, zero_value(b, value.type));
}

static struct value to_integer(struct builder *b, struct value value, const struct c_type *type) {
    if (type->is_bool)
        return scalar(b, type, term_from_bool(b->tt, truth_of(b, value), width_of(type)));
    if (value.type->kind == C_INTEGER)
        return scalar(b, type, resize(b, value, width_of(type)));
    if (value.type->kind == C_FLOAT) {
        term fits = TERM_TRUE;
        term whole = float_to_integer(floats_of(b, value.type), value.cells[0], width_of(type),
                                      type->is_signed, &fits);
        require(b, fits, "undefined behaviour: this number does not fit the integer type");
        return scalar(b, type, whole);
    }
    require(b, term_is_zero(b->tt, value.cells[ROLE_OBJECT]),
            "not supported: the address of an object as an integer");
    term address = term_extract(b->tt, value.cells[ROLE_OFFSET], 0, width_of(value.type));
    struct c_type word = {.kind = C_INTEGER, .size = value.type->size};
    return scalar(b, type, resize(b, (struct value){&word, &address}, width_of(type)));
}

struct value convert(struct builder *b, struct value value, const struct c_type *type) {
    enum c_kind from = value.type->kind;
    if (type->kind == C_VOID)
        return zero_value(b, type);
    if (type == value.type || (from == C_POINTER && type->kind == C_POINTER) ||
        (from == C_RECORD && type->kind == C_RECORD && same_layout(b, type, value.type)))
        return (struct value){type, value.cells};
    if (type->kind == C_INTEGER && is_scalar(value.type))
        return to_integer(b, value, type);
    if (type->kind == C_FLOAT && from == C_FLOAT)
        return scalar(
            b, type,
            type->size == value.type->size
                ? value.cells[0]
                : float_convert(floats_of(b, type), format_of(value.type), value.cells[0]));
    if (type->kind == C_FLOAT && from == C_INTEGER)
        return scalar(
            b, type, float_from_integer(floats_of(b, type), value.cells[0], value.type->is_signed));
    if (type->kind == C_POINTER && from == C_INTEGER) {
        term address = term_zero_extend(b->tt, resize(b, value, width_of(type)), OFFSET_SORT);
        return (struct value){type, pointer_plus(b, pointer_to(b, OBJECT_NULL), address)};
    }
    return give_up(b, type,
                   intern_printf("a conversion from `%s` to `%s`", value.type->name, type->name));
}

bool is_comparison(const char *sign) {
    return sign[1] == '=' || (strchr("<>", sign[0]) && !sign[1]);
}

static term same_object(struct builder *b, struct value left, struct value right) {
    return term_and(b->tt, term_eq(b->tt, left.cells[ROLE_OBJECT], right.cells[ROLE_OBJECT]),
                    term_eq(b->tt, left.cells[ROLE_INSTANCE], right.cells[ROLE_INSTANCE]));
}

static term equal(struct builder *b, struct value left, struct value right) {
    struct terms *tt = b->tt;
    if (left.type->kind == C_FLOAT)
        return float_equal(floats_of(b, left.type), left.cells[0], right.cells[0]);
    if (left.type->kind == C_INTEGER)
        return term_eq(tt, left.cells[0], right.cells[0]);
    term invalid = term_small(tt, OBJECT_SORT, OBJECT_INVALID);
    require(b,
            term_not(tt, term_or(tt, term_eq(tt, left.cells[ROLE_OBJECT], invalid),
                                 term_eq(tt, right.cells[ROLE_OBJECT], invalid))),
            "undefined behaviour: this tests a pointer that was never set");
    require(b, term_or(tt, same_object(b, left, right), term_not(tt, may_coincide(b, left, right))),
            "not supported: a comparison of pointers that depends on where objects lie");
    return term_and(tt, same_object(b, left, right),
                    term_eq(tt, left.cells[ROLE_OFFSET], right.cells[ROLE_OFFSET]));
}

static term less(struct builder *b, struct value left, struct value right) {
    if (left.type->kind == C_FLOAT)
        return float_less(floats_of(b, left.type), left.cells[0], right.cells[0]);
    if (left.type->kind == C_INTEGER)
        return (left.type->is_signed ? term_slt : term_lt)(b->tt, left.cells[0], right.cells[0]);
    require(b, same_object(b, left, right),
            "undefined behaviour: this orders pointers to different objects");
    return term_slt(b->tt, left.cells[ROLE_OFFSET], right.cells[ROLE_OFFSET]);
}

term compare(struct builder *b, const char *sign, struct value left, struct value right) {
    if (right.type->kind == C_POINTER)
        left = convert(b, left, right.type);
    right = convert(b, right, left.type);
    if (!is_scalar(left.type))
        return truth_of(b, left);
    if (sign[0] == '=' || sign[0] == '!')
        return sign[0] == '=' ? equal(b, left, right) : term_not(b->tt, equal(b, left, right));
    struct value low = sign[0] == '<' ? left : right;
    struct value high = sign[0] == '<' ? right : left;
    if (!sign[1])
        return less(b, low, high);
    return left.type->kind == C_FLOAT ? term_or(b->tt, less(b, low, high), equal(b, low, high))
                                      : term_not(b->tt, less(b, high, low));
}

static struct value on_pointer(struct builder *b, char sign, struct value pointer,
                               struct value other, const struct c_type *type) {
    struct terms *tt = b->tt;
    const struct c_type *element = pointer.type->element;
    if (element->size == 0 && element->kind != C_VOID)
        return give_up(b, type, intern_printf("arithmetic on a pointer to `%s`", element->name));
    term stride = term_small(tt, OFFSET_SORT, MAX(element->size, 1));
    if (other.type->kind != C_POINTER) {
        term bytes = term_mul(tt, as_offset(b, other), stride);
        return (struct value){
            type, pointer_plus(b, pointer.cells, sign == '-' ? term_neg(tt, bytes) : bytes)};
    }
    require(b, same_object(b, pointer, other),
            "undefined behaviour: this subtracts pointers to different objects");
    term bytes = term_sub(tt, pointer.cells[ROLE_OFFSET], other.cells[ROLE_OFFSET]);
    return scalar(b, type, term_extract(tt, term_sdiv(tt, bytes, stride), 0, width_of(type)));
}

static term on_floats(struct floats f, char sign, term left, term right) {
    if (sign == '*' || sign == '/')
        return (sign == '*' ? float_multiply : float_divide)(f, left, right);
    return float_add(f, left, sign == '-' ? float_negate(f, right) : right);
}

static term shift(struct builder *b, char sign, struct value left, struct value right) {
    struct terms *tt = b->tt;
    unsigned width = width_of(left.type);
    require(b, term_lt(tt, right.cells[0], term_small(tt, width_of(right.type), width)),
            "undefined behaviour: the count of this shift is out of range");
    return (sign == '<'            ? term_shl
            : left.type->is_signed ? term_sar
                                   : term_shr)(tt, left.cells[0], resize(b, right, width));
}

static term on_integers(struct builder *b, char sign, bool is_signed, term left, term right) {
    static const char signs[] = "+-*&|^/%";
    static term (*const operations[])(struct terms *, term, term) = {
        term_add,     term_sub, term_mul, term_bit_and, term_bit_or,
        term_bit_xor, term_div, term_mod, term_sdiv,    term_smod};
    bool divides = sign == '/' || sign == '%';
    if (divides)
        require(b, term_not(b->tt, term_is_zero(b->tt, right)),
                "undefined behaviour: this divides by zero");
    return operations[strchr(signs, sign) - signs + (divides && is_signed ? 2 : 0)](b->tt, left,
                                                                                    right);
}

struct value compute(struct builder *b, const char *sign, struct value left, struct value right,
                     const struct c_type *type) {
    if (left.type->kind == C_POINTER)
        return on_pointer(b, *sign, left, right, type);
    if (right.type->kind == C_POINTER)
        return on_pointer(b, *sign, right, left, type);
    if (!is_scalar(type) || !is_scalar(right.type))
        return give_up(b, type, intern_printf("`%s` on this type", sign));
    left = convert(b, left, type);
    if (sign[1])
        return scalar(b, type, shift(b, *sign, left, right));
    right = convert(b, right, type);
    return scalar(b, type,
                  type->kind == C_FLOAT
                      ? on_floats(floats_of(b, type), *sign, left.cells[0], right.cells[0])
                      : on_integers(b, *sign, type->is_signed, left.cells[0], right.cells[0]));
}
