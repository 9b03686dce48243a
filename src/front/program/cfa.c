#include "front/program/cfa.h"

#include "base/error.h"
#include "front/program/cfa_parser.h"
#include "system/array.h"
#include "system/symbolic.h"

#include <string.h>

enum {
    /* Long sums and chains of writes take time in the square of their length. */
    MOST_TOKENS_IN_AN_EDGE = 20000,
};

/* Edges may come before the declarations that they use, so they are read last. */
struct process {
    GHashTable *locations; /* interned name -> number + 1 */
    GArray *edge_starts;   /* token positions */
    unsigned initial;      /* LOCATION_START while there is none */
    bool has_error;
};

static struct label label_for(const char *name, struct cfa_type type) {
    return (struct label){name, cfa_type_name(type), type.sort == SORT_INT, type.format, false};
}

static void declare_variable(struct cfa_parser *parser) {
    const char *name = cfa_name(parser);
    if (g_hash_table_contains(parser->variables, name))
        cfa_fail(parser, "the variable `%s` is declared twice", name);
    cfa_expect(parser, ":");
    struct cfa_variable variable = {.type = cfa_type(parser)};
    if (cfa_failed(parser))
        return;
    variable.leaf =
        term_var(parser->tt, variable.type.is_array ? ARRAY_SORT : variable.type.sort, name);
    variable.number = system_add_variable(parser->automaton->system, variable.leaf,
                                          variable.type.is_array           ? VARIABLE_ARRAY
                                          : variable.type.sort == SORT_INT ? VARIABLE_SIGNED
                                                                           : VARIABLE_UNSIGNED);
    automaton_label(parser->automaton, variable.leaf, label_for(name, variable.type));
    g_hash_table_insert(parser->variables, (void *)name, g_memdup2(&variable, sizeof variable));
}

static void declare_location(struct cfa_parser *parser, struct process *process) {
    bool is_initial = cfa_accept(parser, "init");
    bool is_error = !is_initial && cfa_accept(parser, "error");
    if (!is_initial && !is_error)
        cfa_accept(parser, "final");
    if (!cfa_accept(parser, "loc"))
        cfa_fail_expecting(parser, "a variable, a location, an edge or `}`");
    const char *name = cfa_name(parser);
    if (g_hash_table_contains(process->locations, name))
        cfa_fail(parser, "the location `%s` is declared twice", name);
    if (is_initial && process->initial != LOCATION_START)
        cfa_fail(parser, "`%s` is a second initial location", name);
    unsigned number = is_error ? LOCATION_ERROR : system_add_location(parser->automaton->system);
    process->initial = is_initial ? number : process->initial;
    process->has_error = process->has_error || is_error;
    g_hash_table_insert(process->locations, (void *)name, GUINT_TO_POINTER(number + 1));
    g_hash_table_insert(parser->automaton->location_names, GUINT_TO_POINTER(number), (void *)name);
}

/* From after an opening brace to after its partner. */
static void skip_braces(struct cfa_parser *parser) {
    for (unsigned open = 1; open > 0 && !cfa_failed(parser); parser->next++) {
        char first = *cfa_peek(parser, 0).text;
        if (!first)
            cfa_fail_expecting(parser, "`}`");
        open += (first == '{') - (first == '}');
    }
}

static void read_members(struct cfa_parser *parser, struct process *process) {
    while (!cfa_failed(parser) && !cfa_accept(parser, "}")) {
        if (strcmp(cfa_peek(parser, 1).text, "->") == 0) {
            g_array_append_val(process->edge_starts, parser->next);
            parser->next += 2;
            cfa_name(parser);
            unsigned start = parser->next;
            if (cfa_accept(parser, "{"))
                skip_braces(parser);
            if (parser->next - start > MOST_TOKENS_IN_AN_EDGE) {
                parser->next = start;
                cfa_fail(parser, "this edge is longer than the limit of %d tokens",
                         MOST_TOKENS_IN_AN_EDGE);
            }
        } else if (cfa_accept(parser, "var")) {
            declare_variable(parser);
        } else {
            declare_location(parser, process);
        }
    }
    if (process->initial == LOCATION_START || !process->has_error)
        cfa_fail(parser, "the main process has no `%s loc`", process->has_error ? "init" : "error");
}

static void read_declarations(struct cfa_parser *parser, struct process *process) {
    while (*cfa_peek(parser, 0).text) {
        if (cfa_accept(parser, "var")) {
            declare_variable(parser);
            continue;
        }
        bool is_main = cfa_accept(parser, "main");
        if (is_main && process->has_error)
            cfa_fail(parser, "this is a second main process");
        cfa_expect(parser, "process");
        cfa_name(parser);
        if (cfa_accept(parser, "(") && !cfa_accept(parser, ")"))
            cfa_unsupported(parser, "a process with parameters");
        cfa_expect(parser, "{");
        if (is_main)
            read_members(parser, process);
        else
            skip_braces(parser);
    }
    if (!process->has_error)
        cfa_fail(parser, "there is no `main process`");
}

static term any_value(struct cfa_parser *parser, const struct cfa_variable *variable,
                      const char *when, bool is_incidental) {
    term input = term_fresh(parser->tt, term_sort_of(parser->tt, variable->leaf), "any");
    struct label label = label_for(
        intern_printf("%s %s", term_name(parser->tt, variable->leaf), when), variable->type);
    label.is_incidental = is_incidental;
    if (!variable->type.is_array)
        automaton_label(parser->automaton, input, label);
    return input;
}

/* Returns what it assumes. */
static term read_statement(struct cfa_parser *parser) {
    term *state = parser->state;
    unsigned line = cfa_peek(parser, 0).line;
    if (cfa_accept(parser, "assume")) {
        struct cfa_value condition = cfa_expression(parser);
        return cfa_require(parser, condition, (struct cfa_type){.sort = SORT_BOOL}) ? condition.t
                                                                                    : TERM_TRUE;
    }
    if (cfa_accept(parser, "return"))
        cfa_unsupported(parser, "`return`");
    bool is_havoc = cfa_accept(parser, "havoc");
    const struct cfa_variable *variable = cfa_variable(parser);
    if (variable)
        g_array_append_val(parser->assigned, variable->number);
    if (variable && is_havoc) {
        state[variable->number] =
            any_value(parser, variable, intern_printf("at line %u", line), false);
    } else if (variable) {
        cfa_expect(parser, ":=");
        struct cfa_value value = cfa_expression(parser);
        if (cfa_require(parser, value, variable->type))
            state[variable->number] = value.t;
    }
    return TERM_TRUE;
}

static unsigned read_location(struct cfa_parser *parser, const struct process *process) {
    const char *name = cfa_name(parser);
    unsigned found = GPOINTER_TO_UINT(g_hash_table_lookup(process->locations, name));
    if (!found)
        cfa_fail(parser, "the location `%s` is not declared", name);
    return found - 1;
}

static void read_edge(struct cfa_parser *parser, const struct process *process) {
    struct system *system = parser->automaton->system;
    struct step_note note = {.at = {parser->path, cfa_peek(parser, 0).line}};
    unsigned source = read_location(parser, process);
    cfa_expect(parser, "->");
    note.text = intern_printf("the error location %s is reached", cfa_peek(parser, 0).text);
    unsigned target = read_location(parser, process);
    note.kind = target == LOCATION_ERROR ? STEP_FAILURE : STEP_PLAIN;
    g_autoptr(GArray) conditions = term_array_new();
    if (cfa_accept(parser, "{"))
        while (!cfa_failed(parser) && !cfa_accept(parser, "}"))
            term_array_add(conditions, read_statement(parser));
    bool counts = !cfa_failed(parser) && source != LOCATION_ERROR;
    term guard = term_all(parser->tt, terms_in(conditions), conditions->len);
    unsigned edge = counts ? automaton_add_edge(parser->automaton, source, target, guard, note) : 0;
    FOR_EACH(unsigned, i, parser->assigned) {
        term leaf = system_variable(system, *i)->leaf;
        if (counts)
            system_add_update(system, edge, leaf, parser->state[*i]);
        parser->state[*i] = leaf;
    }
    g_array_set_size(parser->assigned, 0);
}

static void read_automaton(struct cfa_parser *parser) {
    g_autoptr(GHashTable) locations = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) edge_starts = g_array_new(false, false, sizeof(unsigned));
    struct process process = {locations, edge_starts, LOCATION_START, false};
    read_declarations(parser, &process);
    if (cfa_failed(parser))
        return;
    struct system *system = parser->automaton->system;
    unsigned first = automaton_add_edge(parser->automaton, LOCATION_START, process.initial,
                                        TERM_TRUE, (struct step_note){0});
    FOR_EACH(struct variable, declared, system->variables) {
        const struct cfa_variable *variable = g_hash_table_lookup(
            parser->variables, g_intern_string(term_name(parser->tt, declared->leaf)));
        system_add_update(system, first, variable->leaf,
                          any_value(parser, variable, "at the start", true));
    }
    g_autofree term *state = symbolic_identity(system);
    g_autoptr(GArray) assigned = g_array_new(false, false, sizeof(unsigned));
    parser->state = state;
    parser->assigned = assigned;
    FOR_EACH(unsigned, start, edge_starts) {
        parser->next = *start;
        read_edge(parser, &process);
    }
    parser->state = NULL;
    parser->assigned = NULL;
    system_separate_edges(system);
}

struct automaton *cfa_parse(const char *path, const char *text, GError **error) {
    g_autoptr(GArray) tokens = g_array_new(false, false, sizeof(struct cfa_token));
    g_autoptr(GHashTable) variables = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct automaton *automaton = automaton_new();
    struct cfa_parser parser = {.path = g_intern_string(path),
                                .tokens = tokens,
                                .automaton = automaton,
                                .tt = automaton->tt,
                                .variables = variables};
    cfa_tokenize(&parser, text);
    read_automaton(&parser);
    g_autofree char *fault = parser.fault;
    if (!fault)
        return automaton;
    automaton_free(automaton);
    if (parser.is_unsupported)
        return automaton_giving_up((struct source_line){parser.path, parser.fault_line},
                                   intern_printf("not supported: %s", fault));
    fail_with(error, "%s:%u: %s", path, parser.fault_line, fault);
    return NULL;
}
