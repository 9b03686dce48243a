/* A call is inlined, unless its function is already being inlined. Then it jumps back to that copy,
 * and keeps the caller's variables on a stack of arrays, so recursion of any depth is exact. */
#include "front/program/c/builder.h"

#include "system/array.h"

enum {
    DEPTH_SORT = 32,
    SITE_SORT = 24,
};

static void set_parameters(struct builder *b, const struct c_function *function,
                           const GArray *arguments) {
    for (unsigned i = 0; i < function->parameters->len; i++) {
        const struct c_variable *parameter = function->parameters->pdata[i];
        store(b, variable_place(b, parameter),
              convert(b, g_array_index(arguments, struct value, i), parameter->type));
    }
}

static term stack_of(struct builder *b, term variable) {
    term_sort sort = term_sort_of(b->tt, variable);
    return new_counter(b, intern_printf("#stack of %s:%u", term_name(b->tt, variable), sort),
                       array_filled(b->tt, term_small(b->tt, sort, 0)));
}

static struct value call_again(struct builder *b, struct frame *frame, const GArray *arguments) {
    struct terms *tt = b->tt;
    g_autoptr(GArray) kept = term_array_new();
    g_array_append_vals(kept, terms_in(b->temporaries) + frame->first_temporary,
                        b->temporaries->len - frame->first_temporary);
    for (const struct frame *inner = b->frame; inner != frame->caller; inner = inner->caller)
        if (!list_locals(b, inner->function, kept))
            return give_up(b, frame->result.type,
                           "recursion with a large local, or one whose address is taken");
    term depth = new_counter(b, "#depth", term_small(tt, DEPTH_SORT, 0));
    term one = term_small(tt, DEPTH_SORT, 1);
    unsigned back = new_location(b);
    g_array_append_val(frame->returns, back);
    set_parameters(b, frame->function, arguments);
    FOR_EACH(term, variable, kept)
        set(b, stack_of(b, *variable), array_write(tt, stack_of(b, *variable), depth, *variable));
    set(b, depth, term_add(tt, depth, one));
    set(b, frame->return_site, term_small(tt, SITE_SORT, frame->returns->len));
    commit(b);
    fall_into(b, frame->entry);

    b->at = back;
    term below = term_sub(tt, depth, one);
    FOR_EACH(term, variable, kept)
        set(b, *variable,
            array_read(tt, stack_of(b, *variable), below, term_sort_of(tt, *variable)));
    set(b, depth, below);
    struct value result = saved(b, frame->result);
    commit(b);
    return result;
}

static void leave(struct builder *b, const struct frame *frame) {
    struct terms *tt = b->tt;
    term outermost = TERM_TRUE;
    for (unsigned i = 0; i < frame->returns->len; i++) {
        term is_site = term_eq(tt, frame->return_site, term_small(tt, SITE_SORT, i + 1));
        add_exit(b, g_array_index(frame->returns, unsigned, i), is_site);
        outermost = term_and(tt, outermost, term_not(tt, is_site));
    }
    assume(b, outermost);
}

struct value call_defined(struct builder *b, const struct c_function *function,
                          const GArray *arguments) {
    if (arguments->len < function->parameters->len)
        return give_up(b, function->result, "a call with too few arguments");
    for (struct frame *frame = b->frame; frame; frame = frame->caller)
        if (frame->function == function)
            return call_again(b, frame, arguments);
    g_autoptr(GArray) returns = g_array_new(false, false, sizeof(unsigned));
    g_autoptr(GHashTable) labels = g_hash_table_new(NULL, NULL);
    struct frame frame = {.caller = b->frame,
                          .function = function,
                          .entry = new_location(b),
                          .exit = new_location(b),
                          .returns = returns,
                          .labels = labels,
                          .wanted = b->wanted};
    struct source_line line = b->line;
    frame.result = temporary_value(b, function->result);
    frame.first_temporary = b->temporaries->len;
    frame.return_site = new_temporary(b, SITE_SORT, false);
    set_parameters(b, function, arguments);
    set(b, frame.return_site, term_small(b->tt, SITE_SORT, 0));
    set_running(b, function, true);
    commit(b);
    fall_into(b, frame.entry);

    b->frame = &frame;
    execute(b, function->body);
    b->frame = frame.caller;
    b->line.file = NULL;
    set_value(
        b, frame.result,
        any_value(b, function->result, intern_printf("the result of %s", function->name), true));
    commit(b);
    fall_into(b, frame.exit);
    leave(b, &frame);
    set_running(b, function, false);
    commit_quietly(b);
    g_array_set_size(b->temporaries, frame.first_temporary);
    b->line = line;
    return frame.result;
}

static struct value call_function(struct builder *b, const struct c_node *node,
                                  const struct c_function *function, const GArray *arguments,
                                  bool is_used) {
    if (is_failure(function->name)) {
        fail(b, strstr(function->name, "assert") ? "an assertion fails"
                                                 : intern_printf("%s() is called", function->name));
        return zero_value(b, node->type);
    }
    struct value result = zero_value(b, node->type);
    bool is_own = function->body && function->body->at.file;
    struct builtin_call builtin = {node, function->name, arguments, is_used};
    if (!is_own && call_builtin(b, &builtin, &result))
        return result;
    if (!function->body)
        return give_up(b, node->type,
                       intern_printf("`%s`, which has no body here", function->name));
    return convert(b, call_defined(b, function, arguments), node->type);
}

/* Chooses among the functions whose addresses are taken. */
static struct value call_through(struct builder *b, const struct c_node *node, struct value pointer,
                                 const GArray *arguments, bool is_used) {
    struct value result = temporary_value(b, node->type);
    unsigned end = new_location(b);
    for (unsigned i = 0; i < b->unit->functions->len; i++) {
        const struct c_function *function = b->unit->functions->pdata[i];
        if (!function->escapes || (function->body && function->parameters->len != arguments->len))
            continue;
        term is_it =
            term_eq(b->tt, pointer.cells[ROLE_OBJECT], function_pointer(b, function)[ROLE_OBJECT]);
        unsigned otherwise = new_location(b);
        add_exit(b, otherwise, term_not(b->tt, is_it));
        assume(b, is_it);
        set_value(b, result, call_function(b, node, function, arguments, is_used));
        commit(b);
        fall_into(b, end);
        b->at = otherwise;
    }
    require(b, TERM_FALSE, "undefined behaviour: this calls what is not a function of its type");
    b->at = end;
    return result;
}

struct value call(struct builder *b, const struct c_node *node) {
    bool is_used = node != b->discarded;
    const struct c_node *callee = c_child(node, 0);
    bool is_direct = callee->form == C_ROUTINE;
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(struct value));
    if (is_direct && is_failure(callee->function->name))
        return call_function(b, node, callee->function, values, is_used);
    note_order(b, node);
    unsigned last_effect = 0;
    for (unsigned i = 0; i < node->children->len; i++)
        last_effect = c_child(node, i)->has_effects ? i : last_effect;
    for (unsigned i = 0; i < node->children->len; i++) {
        struct value value = evaluate(b, c_child(node, i));
        if (i < last_effect) {
            value = saved(b, value);
            commit(b);
        }
        g_array_append_val(values, value);
    }
    struct value pointer = g_array_index(values, struct value, 0);
    g_array_remove_index(values, 0);
    return is_direct ? call_function(b, node, callee->function, values, is_used)
                     : call_through(b, node, pointer, values, is_used);
}
