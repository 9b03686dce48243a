/* A state's `mark` is the last node that it passed. Node 0 is the start. */
#include "explore/recorder.h"

#include "explore/branch.h"
#include "explore/coverage.h"
#include "explore/snapshot.h"
#include "solidity/decode.h"

enum {
    MAX_NODES = 1000,
    UNRECORDED = MAX_NODES,
};

struct edge {
    unsigned from;
    struct path *path; /* on arrival */
};

struct node {
    const char *kind;
    char *id; /* the same when the exploration is repeated */
    struct state *state;
    struct edge edges[2];
    unsigned edge_count;
    bool may_fail;
    enum answer failure;
};

struct graph {
    GArray *nodes;
    GHashTable *namesakes; /* how many ids begin alike */
    json_object *attempt;
    bool is_cut_short;
};

struct recorder {
    struct evm_spectator spectator;
    struct evm *evm;
    const struct naming *naming;
    struct coverage *coverage; /* NULL unless asked for */
    bool wants_graph;
    struct graph current;
    struct graph kept;
    unsigned focus;
    struct solver *solver;
    GHashTable *answers; /* struct path -> enum answer */
};

/* ---- Watching ---- */

static void clear_node(void *data) {
    struct node *node = data;
    g_free(node->id);
    g_clear_pointer(&node->state, state_free);
    for (unsigned i = 0; i < node->edge_count; i++)
        path_unref(node->edges[i].path);
}

static struct graph graph_new(void) {
    struct graph graph = {.nodes = g_array_new(false, false, sizeof(struct node)),
                          .namesakes =
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_array_set_clear_func(graph.nodes, clear_node);
    g_array_append_vals(graph.nodes, &(struct node){.kind = "start", .id = g_strdup("start")}, 1);
    return graph;
}

static void graph_clear(struct graph *graph) {
    g_clear_pointer(&graph->nodes, g_array_unref);
    g_clear_pointer(&graph->namesakes, g_hash_table_unref);
    g_clear_pointer(&graph->attempt, json_release);
}

static struct node *node_at(const struct graph *graph, unsigned mark) {
    return &g_array_index(graph->nodes, struct node, mark);
}

static struct edge edge_of(const struct graph *graph, const struct state *state) {
    return (struct edge){state->mark < graph->nodes->len ? state->mark : 0, path_ref(state->path)};
}

static char *new_id(struct graph *graph, const char *kind, const struct state *state) {
    char *stem = g_strdup_printf("%s %zu %u", kind, state->frame != NULL ? state->frame->pc : 0,
                                 path_length(state->path));
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(graph->namesakes, stem));
    char *id = g_strdup_printf("%s %u", stem, count);
    g_hash_table_insert(graph->namesakes, stem, GUINT_TO_POINTER(count + 1));
    return id;
}

/* Takes over the node. */
static void add_node(struct graph *graph, struct node node, struct state *state) {
    state->mark = MIN(graph->nodes->len, UNRECORDED);
    if (state->mark == UNRECORDED) {
        graph->is_cut_short = true;
        clear_node(&node);
        return;
    }
    node.id = new_id(graph, node.kind, state);
    node.state = state_fork(state);
    g_array_append_val(graph->nodes, node);
}

static void add_simple_node(struct recorder *recorder, const char *kind, struct state *state) {
    struct graph *graph = &recorder->current;
    add_node(graph, (struct node){.kind = kind, .edges = {edge_of(graph, state)}, .edge_count = 1},
             state);
}

static void on_call(void *recorder, struct state *state) {
    add_simple_node(recorder, "call", state);
}

static void on_split(void *recorder, struct state *state) {
    add_simple_node(recorder, "branch", state);
}

static void on_end(void *recorder, struct state *state) {
    add_simple_node(recorder, "end", state);
}

static void on_join(void *recorder, struct state *a, const struct state *b) {
    struct graph *graph = &((struct recorder *)recorder)->current;
    struct node node = {
        .kind = "join", .edges = {edge_of(graph, a), edge_of(graph, b)}, .edge_count = 2};
    state_join(a, b);
    add_node(graph, node, a);
}

static void on_step(void *recorder, const struct state *state) {
    coverage_step(((struct recorder *)recorder)->coverage, state);
}

struct recorder *recorder_new(const struct recording *recording, struct evm *evm,
                              const struct naming *naming) {
    if (!recording->coverage && !recording->graph)
        return NULL;
    struct recorder *recorder = g_new(struct recorder, 1);
    *recorder = (struct recorder){
        .spectator = {.context = recorder},
        .evm = evm,
        .naming = naming,
        .wants_graph = recording->graph,
        .current = graph_new(),
        .answers = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)path_unref, NULL),
    };
    if (recording->graph)
        recorder->spectator =
            (struct evm_spectator){recorder, NULL, on_call, on_split, on_join, on_end};
    if (recording->coverage) {
        recorder->coverage = coverage_new(naming, recording->listed);
        recorder->spectator.step = on_step;
    }
    evm->spectator = recorder->spectator;
    return recorder;
}

void recorder_drop_graph(struct recorder *recorder) {
    if (recorder == NULL)
        return;
    graph_clear(&recorder->current);
    recorder->current = graph_new();
}

void recorder_keep_graph(struct recorder *recorder, json_object *attempt) {
    if (recorder == NULL)
        return;
    graph_clear(&recorder->kept);
    recorder->kept = recorder->current;
    recorder->kept.attempt = json_object_get(attempt);
    recorder->current = graph_new();
}

void recorder_note_failure(struct recorder *recorder, unsigned mark, enum answer answer) {
    if (recorder == NULL || mark == 0 || mark >= recorder->current.nodes->len)
        return;
    node_at(&recorder->current, mark)->may_fail = true;
    node_at(&recorder->current, mark)->failure = answer;
}

unsigned recorder_find(const struct recorder *recorder, const char *id) {
    for (unsigned mark = 1; recorder != NULL && mark < recorder->current.nodes->len; mark++)
        if (g_strcmp0(node_at(&recorder->current, mark)->id, id) == 0)
            return mark;
    return 0;
}

/* ---- Writing ---- */

static enum answer reach(struct recorder *recorder, struct solver *solver, struct path *path,
                         enum effort effort) {
    void *answer = NULL;
    if (!g_hash_table_lookup_extended(recorder->answers, path, NULL, &answer)) {
        answer = GUINT_TO_POINTER(check_path(solver, path, TERM_TRUE, effort, NULL));
        g_hash_table_insert(recorder->answers, path_ref(path), answer);
    }
    return GPOINTER_TO_UINT(answer);
}

void recorder_focus(struct recorder *recorder, unsigned mark, struct solver *solver,
                    enum effort effort) {
    if (recorder == NULL || mark == 0)
        return;
    recorder->focus = mark;
    reach(recorder, solver, node_at(&recorder->current, mark)->state->path, effort);
}

static bool is_feasible(void *context, struct path *path) {
    struct recorder *recorder = context;
    return reach(recorder, recorder->solver, path, EFFORT_BRIEF) == ANSWER_SAT;
}

static void write_ending(const struct state *state, json_object *object) {
    const struct request *request = &state->request;
    g_autoptr(GString) detail =
        g_string_new(request->stop == STOP_FINISHED ? NULL : request->detail);
    const char *ending = "reverts";
    if (request->stop != STOP_FINISHED)
        ending = request->stop == STOP_FAILED ? "fails"
                 : request->stop == STOP_CUT  ? "cut off"
                                              : "unsupported";
    else if (state->frame->outcome == OUTCOME_RETURNED)
        ending = "returns";
    else if (state->frame->outcome == OUTCOME_INVALID)
        g_string_assign(detail, "INVALID");
    else if (word_is_concrete(state->frame->output.size)) {
        g_autoptr(GByteArray) output = data_concrete(state->evm->tt, state->frame->output);
        if (output != NULL)
            decode_revert(detail, NULL, output->data, output->len);
    }
    json_set_text(object, "ending", ending);
    json_set_text(object, "detail", detail->len > 0 ? detail->str : NULL);
}

static void write_callee(const struct recorder *recorder, const struct state *state,
                         json_object *object) {
    const struct message *message = &state->frame->message;
    const struct code *code = world_account(&state->world, account_key(message->recipient))->code;
    const struct contract *contract = naming_contract(recorder->naming, CODE_RUNTIME, code);
    struct word selector =
        bytes_load(state->evm->tt, message->input.bytes, word_small(0), sizeof(uint32_t));
    const struct abi_entry *function =
        contract != NULL ? contract_function(contract, (uint32_t)selector.value.limb[0]) : NULL;
    g_autofree char *name =
        contract != NULL ? g_strconcat(contract->name, ".",
                                       function != NULL ? function->signature : "fallback", NULL)
                         : NULL;
    json_set_text(object, "detail", message_creates(message) ? "constructor" : name);
}

static void write_node(struct recorder *recorder, struct snapshots *snapshots,
                       const struct node *node, json_object *object) {
    static const char *const answers[] = {
        [ANSWER_UNKNOWN] = "undecided", [ANSWER_SAT] = "yes", [ANSWER_UNSAT] = "no"};
    json_set_text(object, "id", node->id);
    json_set_text(object, "kind", node->kind);
    json_object *edges = json_set_array(object, "from");
    for (unsigned i = 0; i < node->edge_count; i++) {
        const struct state *earlier = node_at(&recorder->kept, node->edges[i].from)->state;
        json_object *edge = json_append_object(edges);
        json_set_count(edge, "node", node->edges[i].from);
        json_object_object_add(edge, "when",
                               snapshot_conditions(snapshots, node->state, node->edges[i].path,
                                                   earlier != NULL ? earlier->path : NULL));
    }
    enum answer reached = ANSWER_SAT;
    if (node->state != NULL) {
        snapshot_describe(snapshots, node->state, object);
        if (!node->may_fail || node->failure != ANSWER_SAT)
            reached = reach(recorder, recorder->solver, node->state->path, EFFORT_BRIEF);
    }
    json_set_text(object, "reached", answers[reached]);
    if (node->may_fail)
        json_set_text(object, "fails", answers[reached == ANSWER_UNSAT ? reached : node->failure]);
    if (g_str_equal(node->kind, "call"))
        write_callee(recorder, node->state, object);
    if (g_str_equal(node->kind, "branch"))
        json_object_object_add(object, "on",
                               snapshot_term(snapshots, node->state, node->state->request.subject));
    if (g_str_equal(node->kind, "end"))
        write_ending(node->state, object);
}

static void write_graph(struct recorder *recorder, json_object *object) {
    const struct graph *graph = &recorder->kept;
    if (graph->attempt != NULL)
        json_object_object_add(object, "attempt", json_object_get(graph->attempt));
    json_set_flag(object, "cut_short", graph->is_cut_short);
    struct snapshots *snapshots = snapshots_new(recorder->naming, object);
    json_object *nodes = json_set_array(object, "nodes");
    for (unsigned mark = 0; mark < graph->nodes->len; mark++)
        if (recorder->focus == 0 || mark == recorder->focus)
            write_node(recorder, snapshots, node_at(graph, mark), json_append_object(nodes));
    snapshots_free(snapshots);
}

void recorder_finish(struct recorder *recorder, struct result *result) {
    if (recorder == NULL)
        return;
    recorder->evm->spectator = (struct evm_spectator){0};
    if (recorder->kept.nodes == NULL)
        recorder_keep_graph(recorder, NULL);
    int64_t deadline = g_get_monotonic_time() + RECORDING_SECONDS * G_USEC_PER_SEC / 2;
    recorder->solver =
        solver_new(recorder->evm->tt, &(struct solver_options){.deadline = deadline});
    if (recorder->coverage != NULL) {
        coverage_write(recorder->coverage, is_feasible, recorder,
                       result_record(result, "coverage"));
        coverage_free(recorder->coverage);
    }
    if (recorder->wants_graph)
        write_graph(recorder, result_record(result, "graph"));
    solver_free(recorder->solver);
    graph_clear(&recorder->current);
    graph_clear(&recorder->kept);
    g_hash_table_unref(recorder->answers);
    g_free(recorder);
}
