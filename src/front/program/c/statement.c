#include "front/program/c/builder.h"

enum {
    DEEPEST = 6000, /* statements, through inlined calls */
};

/* A `switch`, whose edges are added as its cases come. */
struct dispatch {
    unsigned location;
    struct source_line line;
    struct value value;
    term matched;
    unsigned otherwise;
};

/* The variables of a block begin their lives with any values, even if a jump passes their
 * declarations. With `inner`, so do those of the blocks inside it that have labels. */
static void open_scope(struct builder *b, const struct c_node *block, bool inner) {
    for (unsigned i = 0; i < block->children->len; i++) {
        const struct c_node *child = c_child(block, i);
        for (unsigned k = 0; child && k < child->children->len; k++)
            if (c_child(child, k) && c_child(child, k)->form == C_DECLARE)
                clear_variable(b, c_child(child, k)->variable, false);
        if (child && inner && child->has_label)
            open_scope(b, child, true);
    }
}

static bool is_inside(const struct c_node *node, const struct c_node *block) {
    while (node && node != block)
        node = node->parent;
    return node != NULL;
}

static void execute_if(struct builder *b, const struct c_node *node) {
    term condition = evaluate_condition(b, c_child(node, 0));
    unsigned starts[2] = {new_location(b), new_location(b)};
    unsigned end = new_location(b);
    add_exit(b, starts[0], condition);
    add_exit(b, starts[1], term_not(b->tt, condition));
    for (unsigned side = 0; side < 2; side++) {
        b->at = starts[side];
        if (c_child(node, side + 1))
            execute(b, c_child(node, side + 1));
        fall_into(b, end);
    }
}

static void execute_loop(struct builder *b, const struct c_node *node) {
    const struct c_node *condition = c_child(node, 1);
    unsigned test = new_location(b);
    unsigned body = new_location(b);
    struct targets outer = b->targets;
    struct targets inner = {new_location(b), new_location(b), outer.dispatch};
    if (c_child(node, 0))
        execute(b, c_child(node, 0));
    fall_into(b, node->form == C_DO ? body : test);

    b->at = test;
    b->line = condition ? condition->at : node->at;
    term holds = condition ? evaluate_condition(b, condition) : TERM_TRUE;
    add_exit(b, body, holds);
    add_exit(b, inner.on_break, term_not(b->tt, holds));

    b->at = body;
    b->targets = inner;
    execute(b, c_child(node, 3));
    b->targets = outer;
    fall_into(b, inner.on_continue);
    if (c_child(node, 2))
        execute(b, c_child(node, 2));
    fall_into(b, test);
    b->at = inner.on_break;
}

static void add_case(struct builder *b, struct dispatch *dispatch, unsigned target, term guard) {
    b->at = dispatch->location;
    b->line = dispatch->line;
    add_exit(b, target, guard);
    dispatch->matched = term_or(b->tt, dispatch->matched, guard);
}

static void execute_switch(struct builder *b, const struct c_node *node) {
    struct value value = evaluate(b, c_child(node, 0));
    /* The value does not speak of the variables that this changes. */
    open_scope(b, c_child(node, 1), true);
    commit_quietly(b);
    struct targets outer = b->targets;
    unsigned end = new_location(b);
    struct dispatch dispatch = {b->at, b->line, value, TERM_FALSE, end};
    b->at = new_location(b);
    b->targets = (struct targets){end, outer.on_continue, &dispatch};
    execute(b, c_child(node, 1));
    b->targets = outer;
    fall_into(b, end);
    add_case(b, &dispatch, dispatch.otherwise, term_not(b->tt, dispatch.matched));
    b->at = end;
}

static void execute_case(struct builder *b, const struct c_node *node) {
    struct dispatch *dispatch = b->targets.dispatch;
    unsigned bounds = node->children->len - 1;
    unsigned start = new_location(b);
    fall_into(b, start);
    if (bounds == 0) {
        dispatch->otherwise = start;
    } else {
        struct value value = dispatch->value;
        term guard = compare(b, bounds == 1 ? "==" : ">=", value, evaluate(b, c_child(node, 0)));
        if (bounds == 2)
            guard = term_and(b->tt, guard, compare(b, "<=", value, evaluate(b, c_child(node, 1))));
        start = b->at;
        add_case(b, dispatch, start, guard);
        b->at = start;
    }
    execute(b, c_last_child(node));
}

static unsigned label_location(struct builder *b, const char *name) {
    GHashTable *labels = b->frame->labels;
    if (!g_hash_table_contains(labels, name))
        g_hash_table_insert(labels, (void *)name, GUINT_TO_POINTER(new_location(b)));
    return GPOINTER_TO_UINT(g_hash_table_lookup(labels, name));
}

static void execute_goto(struct builder *b, const struct c_node *node) {
    const struct c_node *label = g_hash_table_lookup(b->unit->labels, node->text);
    for (const struct c_node *block = label; block && !is_inside(node, block);
         block = block->parent)
        open_scope(b, block, false);
    commit_quietly(b);
    jump(b, label_location(b, node->text));
}

static void execute_return(struct builder *b, const struct c_node *node) {
    struct value result = b->frame->result;
    if (c_child(node, 0)) {
        set_value(b, result, convert(b, evaluate(b, c_child(node, 0)), result.type));
        commit(b);
    }
    jump(b, b->frame->exit);
}

static void execute_by_form(struct builder *b, const struct c_node *node) {
    switch (node->form) {
    case C_BLOCK:
        if (node->has_label) {
            open_scope(b, node, false);
            commit_quietly(b);
        }
        for (unsigned i = 0; i < node->children->len; i++)
            execute(b, c_child(node, i));
        break;
    case C_DECLARE:
        initialise(b, node->variable);
        break;
    case C_IF:
        execute_if(b, node);
        break;
    case C_FOR:
    case C_DO:
        execute_loop(b, node);
        break;
    case C_SWITCH:
        execute_switch(b, node);
        break;
    case C_CASE:
        execute_case(b, node);
        break;
    case C_BREAK:
    case C_CONTINUE:
        jump(b, node->form == C_BREAK ? b->targets.on_break : b->targets.on_continue);
        break;
    case C_GOTO:
        execute_goto(b, node);
        break;
    case C_LABEL:
        fall_into(b, label_location(b, node->text));
        execute(b, c_child(node, 0));
        break;
    case C_RETURN:
        execute_return(b, node);
        break;
    default:
        evaluate_for_effects(b, node);
    }
}

void execute(struct builder *b, const struct c_node *node) {
    b->is_too_large = b->is_too_large || b->depth == DEEPEST;
    if (b->is_too_large)
        return;
    unsigned temporaries = b->temporaries->len;
    const struct c_type *wanted = b->wanted;
    b->line = node->at;
    b->wanted = b->frame->wanted;
    b->depth++;
    execute_by_form(b, node);
    b->depth--;
    b->wanted = wanted;
    g_array_set_size(b->temporaries, temporaries);
}

struct value evaluate_block(struct builder *b, const struct c_node *node) {
    unsigned count = node->children->len;
    bool has_value = node->type->kind != C_VOID;
    for (unsigned i = 0; i + has_value < count; i++)
        execute(b, c_child(node, i));
    return has_value ? convert(b, evaluate(b, c_last_child(node)), node->type)
                     : zero_value(b, node->type);
}
