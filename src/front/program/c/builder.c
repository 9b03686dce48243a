#include "front/program/c/builder.h"

#include "system/array.h"

enum {
    MOST_EDGES = 1000000,
    FIRST_EDGE = 0, /* it leaves LOCATION_START */
};

unsigned new_location(struct builder *b) {
    return system_add_location(b->automaton->system);
}

static unsigned add_edge(struct builder *b, unsigned target, term guard, enum step_kind kind,
                         const char *text) {
    b->is_too_large = b->is_too_large || b->automaton->notes->len > MOST_EDGES;
    return automaton_add_edge(b->automaton, b->at, target, guard,
                              (struct step_note){kind, b->line, text});
}

void add_exit(struct builder *b, unsigned target, term guard) {
    if (guard != TERM_FALSE)
        add_edge(b, target, guard, STEP_PLAIN, NULL);
}

void jump(struct builder *b, unsigned target) {
    add_exit(b, target, TERM_TRUE);
    b->at = new_location(b);
}

void fall_into(struct builder *b, unsigned target) {
    struct source_line line = b->line;
    b->line.file = NULL;
    add_exit(b, target, TERM_TRUE);
    b->line = line;
    b->at = target;
}

void assume(struct builder *b, term condition) {
    unsigned next = new_location(b);
    add_exit(b, next, condition);
    b->at = next;
}

void fail(struct builder *b, const char *message) {
    add_edge(b, LOCATION_ERROR, TERM_TRUE, STEP_FAILURE, message);
    b->at = new_location(b);
}

void require(struct builder *b, term condition, const char *trouble) {
    term holds = term_implies(b->tt, b->context, condition);
    if (holds == TERM_TRUE)
        return;
    add_edge(b, LOCATION_ERROR, term_not(b->tt, holds), STEP_TROUBLE, trouble);
    assume(b, holds);
}

struct value give_up(struct builder *b, const struct c_type *type, const char *what) {
    require(b, TERM_FALSE, intern_printf("not supported: %s", what));
    return zero_value(b, type);
}

term new_variable(struct builder *b, term_sort sort, enum variable_kind kind, const char *name) {
    term leaf = term_var(b->tt, sort, name);
    if (system_find_variable(b->automaton->system, leaf) < 0)
        system_add_variable(b->automaton->system, leaf, kind);
    return leaf;
}

term new_counter(struct builder *b, const char *name, term first) {
    struct system *system = b->automaton->system;
    unsigned count = system->variables->len;
    bool is_array = array_form(b->tt, first) == ARRAY_FILLED;
    term leaf = new_variable(b, term_sort_of(b->tt, first),
                             is_array ? VARIABLE_ARRAY : VARIABLE_UNSIGNED, name);
    if (system->variables->len > count)
        system_add_update(system, FIRST_EDGE, leaf, first);
    return leaf;
}

void set(struct builder *b, term variable, term value) {
    if (g_hash_table_insert(b->pending, GUINT_TO_POINTER(variable), GUINT_TO_POINTER(value)))
        term_array_add(b->pending_order, variable);
}

term pending_value(const struct builder *b, term variable) {
    term value = GPOINTER_TO_UINT(g_hash_table_lookup(b->pending, GUINT_TO_POINTER(variable)));
    return value == TERM_NONE ? variable : value;
}

void commit(struct builder *b) {
    unsigned next = new_location(b);
    unsigned edge = add_edge(b, next, TERM_TRUE, STEP_PLAIN, NULL);
    FOR_EACH(term, variable, b->pending_order)
        system_add_update(b->automaton->system, edge, *variable, pending_value(b, *variable));
    g_array_set_size(b->pending_order, 0);
    g_hash_table_remove_all(b->pending);
    b->at = next;
}

void commit_quietly(struct builder *b) {
    struct source_line line = b->line;
    b->line.file = NULL;
    if (b->pending_order->len > 0)
        commit(b);
    b->line = line;
}

term new_temporary(struct builder *b, term_sort sort, bool is_signed) {
    term leaf = new_variable(b, sort, is_signed ? VARIABLE_SIGNED : VARIABLE_UNSIGNED,
                             intern_printf("#%s%u", is_signed ? "t" : "u", b->temporaries->len));
    term_array_add(b->temporaries, leaf);
    return leaf;
}

struct value temporary_value(struct builder *b, const struct c_type *type) {
    struct value value = zero_value(b, type);
    term *next = value.cells;
    FOR_EACH(struct cell, cell, cells_of(b, type))
        *next++ = new_temporary(b, cell->sort, cell->type->is_signed);
    return value;
}

void set_value(struct builder *b, struct value variables, struct value value) {
    for (unsigned i = 0; i < cells_of(b, variables.type)->len; i++)
        set(b, variables.cells[i], value.cells[i]);
}

struct value saved(struct builder *b, struct value value) {
    struct value copy = zero_value(b, value.type);
    const GArray *cells = cells_of(b, value.type);
    for (unsigned i = 0; i < cells->len; i++) {
        struct cell cell = g_array_index(cells, struct cell, i);
        copy.cells[i] = value.cells[i];
        if (term_is_const(b->tt, value.cells[i]))
            continue;
        copy.cells[i] = new_temporary(b, cell.sort, cell.type->is_signed);
        set(b, copy.cells[i], value.cells[i]);
    }
    return copy;
}
