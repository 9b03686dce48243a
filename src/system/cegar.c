/* Counterexample-guided abstraction refinement. It grows an abstract reachability graph until an
 * edge into the error is enabled. If the path there is not real, interpolants say what else to
 * track, and the graph is pruned from the first node that knew too little. */
#include "system/graph.h"
#include "system/symbolic.h"
#include "term/walk.h"

static const struct cegar_strategy cegar_default_strategy = {
    .max_values = 16, .toward_error = true, .backward = false, .refine_from = 1};

struct cegar {
    struct graph *graph;
    bool explicit_values;
    GArray *failures; /* struct task: enabled edges into the error */
};

struct path {
    struct node **nodes;
    unsigned *edges; /* the last enters the error */
    unsigned length;
};

static struct path path_to(struct task failure) {
    unsigned length = failure.node->depth + 1;
    struct path path = {g_new(struct node *, length), g_new(unsigned, length), length};
    for (struct task at = failure; at.node; at = (struct task){at.node->parent, at.node->edge}) {
        path.nodes[at.node->depth] = at.node;
        path.edges[at.node->depth] = at.edge;
    }
    return path;
}

/* With ANSWER_SAT the path is real, and refutes. */
static enum answer check_path(struct search *search, struct path path) {
    const struct system *system = search->system;
    g_autoptr(GArray) guards = term_array_new();
    g_autoptr(GArray) renamings = g_array_new(false, false, sizeof(struct renaming));
    g_autofree unsigned *starts = g_new0(unsigned, path.length + 1);
    g_autofree term *state = symbolic_identity(system);
    for (unsigned i = 0; i < path.length; i++) {
        const struct edge *edge = system_edge(system, path.edges[i]);
        g_autofree term *before = state;
        struct instance *instance = instance_new(system, before, renamings);
        term_array_add(guards, instance_of(instance, edge->guard));
        state = instance_after(instance, edge);
        instance_free(instance);
        starts[i + 1] = renamings->len;
    }
    struct model *model = NULL;
    enum answer answer =
        solver_check(search->solver, terms_in(guards), guards->len, EFFORT_FULL, &model);
    if (answer != ANSWER_SAT)
        return answer;
    struct witness *witness = witness_new(model);
    for (unsigned i = 0; i < path.length; i++)
        witness_add_renamed_step(witness, path.edges[i], renamings, starts[i],
                                 starts[i + 1] - starts[i]);
    search_refute(search, witness);
    return answer;
}

/* Tracks the atoms, or their variables, at the node's location. Returns whether the node was made
 * without one of them. */
static bool track(struct cegar *cegar, const struct node *node, const GArray *atoms) {
    const struct system *system = cegar->graph->search->system;
    GArray *tracked = cegar->graph->tracked->pdata[node->location];
    g_autoptr(GArray) cone = term_cone(system->tt, terms_in(atoms), atoms->len);
    bool was_missing = false;
    FOR_EACH(term, t, cegar->explicit_values ? cone : atoms) {
        int variable = system_find_variable(system, *t);
        if (cegar->explicit_values &&
            (variable < 0 || system_variable(system, (unsigned)variable)->kind == VARIABLE_ARRAY))
            continue;
        term_array_include(tracked, *t);
        for (unsigned i = node->tracked; i < tracked->len; i++)
            was_missing = was_missing || terms_in(tracked)[i] == *t;
    }
    return was_missing;
}

/* These two return the node to prune, or NULL if they learned nothing. */
static struct node *refine_forwards(struct cegar *cegar, struct path path, const term *suffixes) {
    struct node *first = NULL;
    term known = TERM_TRUE;
    for (unsigned i = 1; i < path.length && known != TERM_FALSE; i++) {
        g_autoptr(GArray) atoms = term_array_new();
        known = interpolate(&cegar->graph->sessions, known, path.edges[i - 1], suffixes[i], atoms);
        if (track(cegar, path.nodes[i], atoms) && !first)
            first = path.nodes[i];
    }
    return first;
}

/* Follows the path backwards for as long as the abstract states allow, and explains only the step
 * at which they stop doing so. */
static struct node *refine_backwards(struct cegar *cegar, struct path path, const term *suffixes) {
    struct search *search = cegar->graph->search;
    struct terms *tt = search->tt;
    for (unsigned i = path.length - 1; i > 0; i--) {
        term before = node_label(tt, path.nodes[i - 1]);
        if (solver_check(search->solver, (term[]){before, suffixes[i - 1]}, 2, EFFORT_FULL, NULL) !=
            ANSWER_UNSAT)
            continue;
        g_autoptr(GArray) atoms = term_array_new();
        interpolate(&cegar->graph->sessions, before, path.edges[i - 1], suffixes[i], atoms);
        if (track(cegar, path.nodes[i], atoms))
            return path.nodes[i];
    }
    return NULL;
}

/* A value may be unknown only because one that it came from was not tracked at the time. */
static struct node *first_outdated(const struct graph *graph, struct path path) {
    for (unsigned i = 1; i < path.length; i++) {
        const GArray *tracked = graph->tracked->pdata[path.nodes[i]->location];
        if (path.nodes[i]->tracked < tracked->len)
            return path.nodes[i];
    }
    return NULL;
}

/* Returns whether the graph changed. */
static bool refine(struct cegar *cegar, struct search *search) {
    g_autoptr(GPtrArray) to_prune = g_ptr_array_new();
    FOR_EACH(struct task, failure, cegar->failures) {
        struct path path = path_to(*failure);
        if (!search->decision->witness && check_path(search, path) == ANSWER_UNSAT) {
            g_autofree term *suffixes = path_suffixes(search, path.edges, path.length);
            struct node *node =
                (cegar->graph->strategy.backward ? refine_backwards : refine_forwards)(cegar, path,
                                                                                       suffixes);
            node = node ? node : first_outdated(cegar->graph, path);
            if (node)
                g_ptr_array_add(to_prune, node);
        }
        g_free(path.nodes);
        g_free(path.edges);
    }
    for (unsigned i = 0; i < to_prune->len; i++)
        graph_prune(cegar->graph, to_prune->pdata[i]);
    FOR_EACH(struct task, failure, cegar->failures)
        graph_add_task(cegar->graph, *failure);
    g_array_set_size(cegar->failures, 0);
    return to_prune->len > 0;
}

static void claim_graph(const struct graph *graph, struct search *search) {
    for (unsigned at = LOCATION_ERROR + 1; at < graph->nodes->len; at++) {
        const GPtrArray *nodes = graph->nodes->pdata[at];
        g_autoptr(GArray) labels = term_array_new();
        for (unsigned i = 0; i < nodes->len; i++)
            term_array_add(labels, node_label(search->tt, nodes->pdata[i]));
        search_claim(search, at, term_any(search->tt, terms_in(labels), labels->len));
    }
    search->claims_are_ready = true;
}

static bool run(void *state, struct search *search) {
    struct cegar *cegar = state;
    struct graph *graph = cegar->graph;
    /* Fresh sessions take in the invariants that other engines have found meanwhile. */
    edge_sessions_clear(&graph->sessions);
    graph->sessions = edge_sessions_new(search);
    while (!search_is_late(search) && !search->decision->witness) {
        struct task task;
        if (cegar->failures->len < graph->strategy.refine_from && graph_next_task(graph, &task)) {
            enum answer answer = graph_follow(graph, task);
            if (answer == ANSWER_UNKNOWN)
                graph_add_task(graph, task);
            if (answer == ANSWER_SAT &&
                system_edge(search->system, task.edge)->target == LOCATION_ERROR)
                g_array_append_val(cegar->failures, task);
        } else if (cegar->failures->len == 0) {
            claim_graph(graph, search);
            return false;
        } else if (!refine(cegar, search)) {
            return search_is_late(search);
        }
    }
    return true;
}

static void *start(struct search *search, bool explicit_values) {
    struct cegar_strategy strategy =
        search->options->strategy ? *search->options->strategy : cegar_default_strategy;
    if (!explicit_values)
        strategy.max_values = 2;
    struct cegar *cegar = g_new(struct cegar, 1);
    *cegar = (struct cegar){graph_new(search, strategy), explicit_values,
                            g_array_new(false, false, sizeof(struct task))};
    return cegar;
}

static void *start_predicates(struct search *search) {
    return start(search, false);
}

static void *start_values(struct search *search) {
    return start(search, true);
}

static void stop(void *state) {
    struct cegar *cegar = state;
    graph_free(cegar->graph);
    g_array_unref(cegar->failures);
    g_free(cegar);
}

const struct method predicates_method = {start_predicates, run, stop};
const struct method values_method = {start_values, run, stop};
