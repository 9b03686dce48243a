#include "system/system.h"

#include "term/walk.h"

enum {
    MOST_RIVALS = 128, /* edges from one location that are compared in pairs */
};

static void clear_edge(void *edge) {
    g_array_unref(((struct edge *)edge)->updates);
}

struct system *system_new(struct terms *tt) {
    struct system *system = g_new0(struct system, 1);
    system->tt = tt;
    system->variables = g_array_new(false, false, sizeof(struct variable));
    system->edges = g_array_new(false, false, sizeof(struct edge));
    g_array_set_clear_func(system->edges, clear_edge);
    system->outgoing = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    system->numbers = g_hash_table_new(NULL, NULL);
    system_add_location(system);
    system_add_location(system);
    return system;
}

struct system *system_new_like(const struct system *system) {
    struct system *like = system_new(system->tt);
    FOR_EACH(struct variable, variable, system->variables)
        system_add_variable(like, variable->leaf, variable->kind);
    return like;
}

struct system *system_copy(const struct system *system) {
    struct system *copy = system_new_like(system);
    copy->separate = system->separate;
    while (system_location_count(copy) < system_location_count(system))
        system_add_location(copy);
    FOR_EACH(struct edge, edge, system->edges) {
        unsigned number = system_add_edge(copy, edge->source, edge->target, edge->guard);
        g_array_append_vals(system_edge(copy, number)->updates, edge->updates->data,
                            edge->updates->len);
    }
    return copy;
}

void system_free(struct system *system) {
    if (!system)
        return;
    g_array_unref(system->variables);
    g_array_unref(system->edges);
    g_ptr_array_unref(system->outgoing);
    g_hash_table_unref(system->numbers);
    g_free(system);
}

unsigned system_add_location(struct system *system) {
    g_ptr_array_add(system->outgoing, g_array_new(false, false, sizeof(unsigned)));
    return system->outgoing->len - 1;
}

unsigned system_add_variable(struct system *system, term leaf, enum variable_kind kind) {
    struct variable variable = {leaf, kind};
    g_array_append_val(system->variables, variable);
    g_hash_table_insert(system->numbers, GUINT_TO_POINTER(leaf),
                        GUINT_TO_POINTER(system->variables->len));
    return system->variables->len - 1;
}

unsigned system_add_edge(struct system *system, unsigned source, unsigned target, term guard) {
    g_assert(source != LOCATION_ERROR && target != LOCATION_START);
    unsigned number = system->edges->len;
    struct edge edge = {source, target, guard, g_array_new(false, false, sizeof(struct update))};
    g_array_append_val(system->edges, edge);
    g_array_append_val(g_ptr_array_index(system->outgoing, source), number);
    return number;
}

void system_add_update(struct system *system, unsigned edge, term leaf, term value) {
    int variable = system_find_variable(system, leaf);
    g_assert(variable >= 0 && term_sort_of(system->tt, leaf) == term_sort_of(system->tt, value));
    struct update update = {(unsigned)variable, value};
    if (value != leaf)
        g_array_append_val(system_edge(system, edge)->updates, update);
}

/* An edge gives way to an earlier one that is taken, and may give way to a later one that is
 * enabled. So some edge is taken whenever one is enabled, which keeps random runs going. */
static void separate_at(struct system *system, const GArray *outgoing) {
    struct terms *tt = system->tt;
    g_autoptr(GArray) guards = term_array_new();
    FOR_EACH(unsigned, number, outgoing)
        term_array_add(guards, system_edge(system, *number)->guard);
    for (unsigned i = 0; i < outgoing->len; i++) {
        struct edge *edge = system_edge(system, g_array_index(outgoing, unsigned, i));
        term earlier = TERM_FALSE;
        term later = TERM_FALSE;
        for (unsigned j = 0; j < outgoing->len; j++) {
            if (j == i || term_and(tt, terms_in(guards)[i], terms_in(guards)[j]) == TERM_FALSE)
                continue;
            term *rivals = j < i ? &earlier : &later;
            *rivals = term_or(tt, *rivals,
                              system_edge(system, g_array_index(outgoing, unsigned, j))->guard);
        }
        if (later != TERM_FALSE)
            later = term_and(tt, later, term_fresh(tt, SORT_BOOL, "choice"));
        edge->guard = term_and(tt, edge->guard, term_not(tt, term_or(tt, earlier, later)));
    }
}

static void separate_by_number(struct system *system, const GArray *outgoing) {
    struct terms *tt = system->tt;
    term_sort sort = g_bit_storage(outgoing->len);
    term choice = term_fresh(tt, sort, "choice");
    for (unsigned i = 0; i < outgoing->len; i++) {
        struct edge *edge = system_edge(system, g_array_index(outgoing, unsigned, i));
        edge->guard = term_and(tt, edge->guard, term_eq(tt, choice, term_small(tt, sort, i)));
    }
}

void system_separate_edges(struct system *system) {
    for (unsigned at = 0; !system->separate && at < system_location_count(system); at++) {
        const GArray *outgoing = system_outgoing(system, at);
        (outgoing->len > MOST_RIVALS ? separate_by_number : separate_at)(system, outgoing);
    }
    system->separate = true;
}

int system_find_variable(const struct system *system, term leaf) {
    return GPOINTER_TO_INT(g_hash_table_lookup(system->numbers, GUINT_TO_POINTER(leaf))) - 1;
}

GArray *system_inputs_of(const struct system *system, const term *roots, size_t count) {
    GArray *inputs = term_array_new();
    g_autoptr(GArray) cone = term_cone(system->tt, roots, count);
    FOR_EACH(term, t, cone)
        if (term_op(system->tt, *t) == OP_VAR && system_find_variable(system, *t) < 0)
            term_array_add(inputs, *t);
    return inputs;
}

static GArray *add_terms(GArray *terms, const struct edge *edge) {
    term_array_add(terms, edge->guard);
    FOR_EACH(struct update, update, edge->updates)
        term_array_add(terms, update->value);
    return terms;
}

GArray *edge_terms(const struct edge *edge) {
    return add_terms(term_array_new(), edge);
}

GArray *system_terms_from(const struct system *system, unsigned location) {
    GArray *terms = term_array_new();
    FOR_EACH(unsigned, number, system_outgoing(system, location))
        add_terms(terms, system_edge(system, *number));
    return terms;
}

GArray *system_terms(const struct system *system) {
    GArray *terms = term_array_new();
    FOR_EACH(struct edge, edge, system->edges)
        add_terms(terms, edge);
    return terms;
}

void term_array_include(GArray *array, term t) {
    FOR_EACH(term, member, array)
        if (*member == t)
            return;
    term_array_add(array, t);
}

/* Returns whether `before` grew. */
static bool add_needs(const struct system *system, const struct edge *edge, const bool *after,
                      bool *before) {
    unsigned count = system->variables->len;
    g_autofree bool *needed = g_memdup2(after, count + 1);
    g_autoptr(GArray) roots = term_array_new();
    term_array_add(roots, edge->guard);
    FOR_EACH(struct update, update, edge->updates) {
        if (after[update->variable])
            term_array_add(roots, update->value);
        needed[update->variable] = false;
    }
    g_autoptr(GArray) cone = term_cone(system->tt, terms_in(roots), roots->len);
    FOR_EACH(term, t, cone) {
        int variable = term_op(system->tt, *t) == OP_VAR ? system_find_variable(system, *t) : -1;
        if (variable >= 0)
            needed[variable] = true;
    }
    bool grew = false;
    for (unsigned i = 0; i < count; i++) {
        grew = grew || (needed[i] && !before[i]);
        before[i] = before[i] || needed[i];
    }
    return grew;
}

GPtrArray *system_live_variables(const struct system *system) {
    size_t row = system->variables->len + 1;
    g_autofree bool *live = g_new0(bool, row *system_location_count(system));
    for (bool grew = true; grew;) {
        grew = false;
        for (unsigned i = system->edges->len; i-- > 0;) {
            const struct edge *edge = system_edge(system, i);
            grew |= add_needs(system, edge, live + row * edge->target, live + row * edge->source);
        }
    }
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (unsigned at = 0; at < system_location_count(system); at++) {
        GArray *list = g_array_new(false, false, sizeof(unsigned));
        for (unsigned i = 0; i < system->variables->len; i++)
            if (live[row * at + i])
                g_array_append_val(list, i);
        g_ptr_array_add(lists, list);
    }
    return lists;
}

GArray *system_compared_constants(const struct system *system) {
    struct terms *tt = system->tt;
    g_autoptr(GArray) roots = system_terms(system);
    g_autoptr(GArray) cone = term_cone(tt, terms_in(roots), roots->len);
    GArray *constants = term_array_new();
    FOR_EACH(term, t, cone) {
        enum term_op op = term_op(tt, *t);
        for (unsigned i = 0; i < 2 && (op == OP_EQ || op == OP_LT || op == OP_SLT); i++)
            if (term_is_const(tt, term_arg(tt, *t, i)))
                term_array_include(constants, term_arg(tt, *t, i));
    }
    return constants;
}
