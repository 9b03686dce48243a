#include "front/program/c/builder.h"

static bool is_lvalue(const struct c_node *node) {
    while (node->form == C_MEMBER)
        node = c_child(node, 0);
    return node->form == C_NAME || node->form == C_LITERAL || node->form == C_INDIRECT;
}

struct lvalue member_place(struct builder *b, struct lvalue record, struct c_field field) {
    term bytes = term_small(b->tt, OFFSET_SORT, field.bit_offset / 8);
    return (struct lvalue){field.type, pointer_plus(b, record.pointer, bytes),
                           (unsigned)(field.bit_offset % 8), field.bit_width};
}

term *function_pointer(struct builder *b, const struct c_function *function) {
    guint index = 0;
    g_ptr_array_find(b->unit->functions, function, &index);
    return pointer_to(b, OBJECT_FIRST_VARIABLE + b->unit->variables->len + index);
}

static struct lvalue locate(struct builder *b, const struct c_node *node) {
    if (node->form == C_LITERAL && node->variable->owner)
        initialise(b, node->variable);
    if (node->form == C_NAME || node->form == C_LITERAL)
        return variable_place(b, node->variable);
    if (node->form == C_MEMBER)
        return member_place(b, locate(b, c_child(node, 0)), node->field);
    struct lvalue place = {.type = node->type, .pointer = pointer_to(b, OBJECT_INVALID)};
    if (node->form == C_ROUTINE)
        place.pointer = function_pointer(b, node->function);
    else if (node->form == C_INDIRECT)
        place.pointer = evaluate(b, c_child(node, 0)).cells;
    else
        give_up(b, node->type, node->form == C_UNSUPPORTED ? node->text : "the address of a value");
    return place;
}

/* Whether a side effect elsewhere could change the value. */
static bool is_shared(const struct c_node *node) {
    bool shared = node->has_effects || node->form == C_INDIRECT ||
                  (node->form == C_NAME && !node->variable->is_string &&
                   (!node->variable->owner || node->variable->escapes));
    for (unsigned i = 0; !shared && i < node->children->len; i++)
        shared = is_shared(c_child(node, i));
    return shared;
}

void note_order(struct builder *b, const struct c_node *node) {
    bool only_writes = node->form == C_ASSIGN && !*node->text && c_child(node, 0)->form == C_NAME;
    unsigned effects = 0;
    unsigned shared = 0;
    for (unsigned i = 0; i < node->children->len; i++)
        effects += c_child(node, i)->has_effects;
    for (unsigned i = only_writes; effects > 0 && i < node->children->len; i++)
        shared += is_shared(c_child(node, i));
    if (shared > 1)
        automaton_assume(b->automaton, "operands are evaluated from left to right");
}

/* Keeps a value across the side effects of the expression that is evaluated next. */
static struct value outlasting(struct builder *b, struct value value, const struct c_node *next) {
    if (!next->has_effects)
        return value;
    value = saved(b, value);
    commit(b);
    return value;
}

static struct value evaluate_if(struct builder *b, term condition, const struct c_node *node) {
    term context = b->context;
    b->context = term_and(b->tt, context, condition);
    struct value value = evaluate(b, node);
    b->context = context;
    return value;
}

/* Takes one of two ways, which each put a value in `result`, and joins them. */
static void branch(struct builder *b, term condition, const struct c_node *const arms[2],
                   struct value result, bool as_truth) {
    unsigned starts[2] = {new_location(b), new_location(b)};
    unsigned end = new_location(b);
    add_exit(b, starts[0], condition);
    add_exit(b, starts[1], term_not(b->tt, condition));
    for (int side = 0; side < 2; side++) {
        b->at = starts[side];
        term holds = !as_truth    ? TERM_NONE
                     : arms[side] ? evaluate_condition(b, arms[side])
                                  : term_bool(side == 0);
        if (as_truth)
            set(b, result.cells[0], holds);
        else
            set_value(b, result, convert(b, evaluate(b, arms[side]), result.type));
        commit(b);
        fall_into(b, end);
    }
}

static term evaluate_logic(struct builder *b, const struct c_node *node) {
    struct terms *tt = b->tt;
    bool is_and = node->text[0] == '&';
    const struct c_node *second = c_child(node, 1);
    term first = evaluate_condition(b, c_child(node, 0));
    if (second->has_effects) {
        term result = new_temporary(b, SORT_BOOL, false);
        const struct c_node *arms[2] = {is_and ? second : NULL, is_and ? NULL : second};
        branch(b, first, arms, (struct value){NULL, &result}, true);
        return result;
    }
    term context = b->context;
    b->context = term_and(tt, context, is_and ? first : term_not(tt, first));
    term result = (is_and ? term_and : term_or)(tt, first, evaluate_condition(b, second));
    b->context = context;
    return result;
}

static bool is_logic(const struct c_node *node) {
    return node->form == C_BINARY && (!strcmp(node->text, "&&") || !strcmp(node->text, "||"));
}

static bool is_condition(const struct c_node *node) {
    return is_logic(node) || (node->form == C_BINARY && is_comparison(node->text)) ||
           (node->form == C_UNARY && node->text[0] == '!');
}

term evaluate_condition(struct builder *b, const struct c_node *node) {
    if (!is_condition(node))
        return truth_of(b, evaluate(b, node));
    if (is_logic(node))
        return evaluate_logic(b, node);
    if (node->form == C_UNARY)
        return term_not(b->tt, evaluate_condition(b, c_child(node, 0)));
    note_order(b, node);
    struct value left = outlasting(b, evaluate(b, c_child(node, 0)), c_child(node, 1));
    return compare(b, node->text, left, evaluate(b, c_child(node, 1)));
}

static struct value evaluate_choice(struct builder *b, const struct c_node *node) {
    const struct c_node *arms[2] = {c_child(node, 1), c_child(node, 2)};
    term condition = evaluate_condition(b, c_child(node, 0));
    if (arms[0]->has_effects || arms[1]->has_effects) {
        struct value result = temporary_value(b, node->type);
        branch(b, condition, arms, result, false);
        return result;
    }
    struct value then = convert(b, evaluate_if(b, condition, arms[0]), node->type);
    struct value otherwise =
        convert(b, evaluate_if(b, term_not(b->tt, condition), arms[1]), node->type);
    struct value result = zero_value(b, node->type);
    for (unsigned i = 0; i < cells_of(b, node->type)->len; i++)
        result.cells[i] = term_ite(b->tt, condition, then.cells[i], otherwise.cells[i]);
    return result;
}

static struct value evaluate_unary(struct builder *b, const struct c_node *node) {
    struct value value = convert(b, evaluate(b, c_child(node, 0)), node->type);
    if (node->text[0] == '+')
        return value;
    if (node->type->kind == C_FLOAT)
        return scalar(b, node->type,
                      float_negate((struct floats){.tt = b->tt, .format = format_of(node->type)},
                                   value.cells[0]));
    return scalar(b, node->type,
                  (node->text[0] == '-' ? term_neg : term_bit_not)(b->tt, value.cells[0]));
}

/* The right operand of a compound assignment already has the type of the computation, unless that
 * is a shift, or it is the 1 of an increment. */
static const struct c_type *working_type(struct builder *b, const char *sign,
                                         const struct c_type *left, const struct c_type *right) {
    if (left->kind == C_INTEGER && left->size < b->unit->int_type->size)
        left = b->unit->int_type;
    return sign[1] || left->kind == C_POINTER || right == b->unit->int_type ? left : right;
}

static struct value cut_to_field(struct builder *b, struct value value, unsigned bit_width) {
    if (bit_width == 0)
        return value;
    return scalar(b, value.type,
                  (value.type->is_signed ? term_sign_extend : term_zero_extend)(
                      b->tt, term_extract(b->tt, value.cells[0], 0, bit_width),
                      (unsigned)value.type->size * 8));
}

static struct value evaluate_assignment(struct builder *b, const struct c_node *node) {
    bool is_used = node != b->discarded;
    const struct c_node *target = c_child(node, 0);
    note_order(b, node);
    struct lvalue place = locate(b, target);
    if (target->form != C_NAME)
        place.pointer =
            outlasting(b, (struct value){b->unit->pointer_type, place.pointer}, c_child(node, 1))
                .cells;
    struct value value = evaluate(b, c_child(node, 1));
    struct value old = value;
    if (*node->text) {
        old = load(b, place);
        value =
            compute(b, node->text, old, value, working_type(b, node->text, old.type, value.type));
    }
    value = cut_to_field(b, convert(b, value, place.type), place.bit_width);
    store(b, place, value);
    if (is_used)
        value = saved(b, node->form == C_POSTFIX ? old : value);
    commit(b);
    return value;
}

static struct value evaluate_member(struct builder *b, const struct c_node *node) {
    struct value record = evaluate(b, c_child(node, 0));
    const GArray *cells = cells_of(b, record.type);
    const GArray *own = cells_of(b, node->type);
    for (unsigned i = 0; !node->field.bit_width && own->len > 0 && i + own->len <= cells->len;
         i++) {
        struct cell cell = g_array_index(cells, struct cell, i);
        if (cell.offset == node->field.bit_offset / 8 && !record.type->is_bytes &&
            cell.sort == g_array_index(own, struct cell, 0).sort)
            return (struct value){node->type, record.cells + i};
    }
    return give_up(b, node->type, "this member of a value");
}

static struct value evaluate_constant(struct builder *b, const struct c_node *node) {
    if (node->type->kind != C_FLOAT)
        return scalar(b, node->type, term_small(b->tt, (unsigned)node->type->size * 8, node->bits));
    struct floats f = {b->tt, format_of(node->type), ROUND_NEAREST_EVEN};
    return scalar(
        b, node->type,
        float_convert(f, (struct float_format){11, 53}, term_small(b->tt, 64, node->bits)));
}

static struct value evaluate_cast(struct builder *b, const struct c_node *node) {
    const struct c_type *outer = b->wanted;
    if (node->type->kind == C_VOID)
        b->discarded = c_child(node, 0);
    if (node->type->kind == C_POINTER && node->type->element->kind != C_VOID)
        b->wanted = node->type->element;
    struct value value = evaluate(b, c_child(node, 0));
    b->wanted = outer;
    return convert(b, value, node->type);
}

static struct value evaluate_binary(struct builder *b, const struct c_node *node) {
    if (node->text[0] == ',') {
        bool is_used = node != b->discarded;
        evaluate_for_effects(b, c_child(node, 0));
        b->discarded = is_used ? NULL : c_child(node, 1);
        return evaluate(b, c_child(node, 1));
    }
    note_order(b, node);
    struct value left = outlasting(b, evaluate(b, c_child(node, 0)), c_child(node, 1));
    return compute(b, node->text, left, evaluate(b, c_child(node, 1)), node->type);
}

static struct value evaluate_by_form(struct builder *b, const struct c_node *node) {
    switch (node->form) {
    case C_CONSTANT:
        return evaluate_constant(b, node);
    case C_MEMBER:
        return evaluate_member(b, node);
    case C_ADDRESS:
        return (struct value){node->type, locate(b, c_child(node, 0)).pointer};
    case C_UNARY:
        return evaluate_unary(b, node);
    case C_BINARY:
        return evaluate_binary(b, node);
    case C_ASSIGN:
    case C_POSTFIX:
        return evaluate_assignment(b, node);
    case C_CHOICE:
        return evaluate_choice(b, node);
    case C_CAST:
        return evaluate_cast(b, node);
    case C_CALL:
        return call(b, node);
    case C_BLOCK:
        return evaluate_block(b, node);
    default:
        return give_up(b, node->type,
                       node->form == C_UNSUPPORTED ? node->text : "this initialiser");
    }
}

struct value evaluate(struct builder *b, const struct c_node *node) {
    const struct c_type *type = node->type;
    if (type->kind == C_ARRAY || type->kind == C_FUNCTION) {
        struct c_type *pointer = g_memdup2(b->unit->pointer_type, sizeof *pointer);
        g_ptr_array_add(b->owned, pointer);
        pointer->element = type->kind == C_ARRAY ? type->element : type;
        return (struct value){pointer, locate(b, node).pointer};
    }
    if (type->kind == C_OTHER || cell_count(type) > MOST_CELLS_IN_A_VALUE)
        return give_up(b, type, intern_printf("a value of type `%s`", type->name));
    if (is_lvalue(node))
        return load(b, locate(b, node));
    if (is_condition(node))
        return scalar(b, type,
                      term_from_bool(b->tt, evaluate_condition(b, node), (unsigned)type->size * 8));
    return evaluate_by_form(b, node);
}

void evaluate_for_effects(struct builder *b, const struct c_node *node) {
    b->discarded = node;
    evaluate(b, node);
}
