#include "explore/flow.h"

#include "base/each.h"
#include "evm/evm.h"

#include <string.h>

enum {
    NODE_LIMIT = 20000,
    /* A label that is on the stack more often than this shows recursion, which is not followed. */
    LABEL_REPEATS = 4,
    /* A dispatcher has read the selector by this offset of the code. */
    PROLOGUE_BYTES = 32,
};

/* What is known of a stack word: a label, or one of these. */
enum {
    NO_LABEL = UINT32_MAX,
    KNOWN_SELECTOR = UINT32_MAX - 1,
    KNOWN_ZERO = UINT32_MAX - 2,
    LABEL_MASK = UINT32_MAX - 3, /* all ones; unoptimised code masks labels before it jumps */
};

/* The identity of a node. */
struct point {
    const struct code *code;
    uint32_t selector; /* 0 unless it is concrete, and the root lies before the dispatcher */
    uint32_t pc;
    uint32_t height;
    uint32_t stack[STACK_LIMIT];
};

struct flow_cache {
    GHashTable *graphs; /* the root's point, as GBytes -> struct flow_graph */
    GPtrArray *codes;   /* keeps alive the code that the points refer to */
};

struct builder {
    struct flow_graph *graph;
    GHashTable *nodes; /* point -> struct flow_node */
    GPtrArray *points; /* by node index */
    /* The labels that a jump has taken from the stack, and not from the instruction before it. */
    GHashTable *carried;
    bool keeps_only_carried;
};

static GBytes *point_key(const struct point *point) {
    return g_bytes_new(point, offsetof(struct point, stack) + point->height * sizeof(uint32_t));
}

static uint32_t label_of(const struct code *code, u256 value) {
    if (code_is_jump_destination(code, value))
        return (uint32_t)value.limb[0];
    return u256_eq(value, u256_from(UINT32_MAX)) ? LABEL_MASK : NO_LABEL;
}

static void node_free(void *node) {
    g_ptr_array_unref(((struct flow_node *)node)->successors);
    g_free(node);
}

static void graph_free(void *graph) {
    g_ptr_array_unref(((struct flow_graph *)graph)->nodes);
    g_free(graph);
}

static bool shows_recursion(const struct point *point) {
    for (unsigned i = 0; i < point->height; i++) {
        unsigned repeats = 1;
        if (point->stack[i] >= LABEL_MASK)
            continue;
        for (unsigned j = i + 1; j < point->height; j++)
            repeats += point->stack[j] == point->stack[i];
        if (repeats > LABEL_REPEATS)
            return true;
    }
    return false;
}

/* A counter or a pointer may happen to equal the offset of a JUMPDEST. */
static bool is_mere_number(const struct builder *builder, uint32_t label) {
    return label < LABEL_MASK && !g_hash_table_contains(builder->carried, GUINT_TO_POINTER(label));
}

/* NULL if the graph may not grow that way. */
static struct flow_node *node_at(struct builder *builder, struct point *point) {
    for (unsigned i = 0; builder->keeps_only_carried && i < point->height; i++)
        if (is_mere_number(builder, point->stack[i]))
            point->stack[i] = NO_LABEL;
    g_autoptr(GBytes) key = point_key(point);
    struct flow_node *node = g_hash_table_lookup(builder->nodes, key);
    unsigned count = builder->graph->nodes->len;
    if (node != NULL || count == NODE_LIMIT || (count > 0 && shows_recursion(point)))
        return node;
    node = g_new0(struct flow_node, 1);
    node->pc = point->pc;
    node->height = point->height;
    node->successors = g_ptr_array_new();
    node->index = count;
    g_ptr_array_add(builder->graph->nodes, node);
    g_ptr_array_add(builder->points, key);
    g_hash_table_insert(builder->nodes, g_steal_pointer(&key), node);
    return node;
}

static void add_edge(struct builder *builder, struct flow_node *from, struct point *point,
                     uint32_t destination) {
    uint32_t pc = point->pc;
    point->pc = destination + 1;
    struct flow_node *to = destination < LABEL_MASK ? node_at(builder, point) : NULL;
    point->pc = pc;
    if (to != NULL)
        g_ptr_array_add(from->successors, to);
    else
        from->may_succeed = true;
}

/* Applies an instruction that does not transfer control. */
static void move_labels(struct point *point, uint8_t opcode) {
    const struct opcode_info *info = &opcode_table[opcode];
    uint32_t *end = point->stack + point->height;
    uint32_t *deepest = end - info->inputs;
    unsigned size = opcode_immediate_size(opcode);
    if (size > 0) {
        const uint8_t *operand = point->code->instructions + point->pc + 1;
        *end = label_of(point->code, u256_from_bytes(operand, size));
    } else if (opcode >= EVM_DUP1 && opcode <= EVM_DUP16) {
        *end = *deepest;
    } else if (opcode >= EVM_SWAP1 && opcode <= EVM_SWAP16) {
        uint32_t held = end[-1];
        end[-1] = *deepest;
        *deepest = held;
    } else if (opcode == EVM_AND && (end[-1] == LABEL_MASK || end[-2] == LABEL_MASK)) {
        *deepest = MIN(end[-1], end[-2]) < LABEL_MASK ? MIN(end[-1], end[-2]) : NO_LABEL;
    } else if (info->outputs > 0) {
        *deepest = NO_LABEL;
    }
    point->height += info->outputs - info->inputs;
    point->pc += 1 + size;
}

/* A call that splits at once, on its value, need not pay for a graph of every other function. So
 * the selector is followed from its load to each comparison. False if this is neither. */
static bool follow_selector(struct point *point) {
    static const uint8_t load[] = {EVM_CALLDATALOAD, EVM_PUSH1, 0xe0, EVM_SHR};
    const uint8_t *at = point->code->instructions + point->pc;
    unsigned size = opcode_immediate_size(*at);
    if (point->selector == 0 || (size == 0 && *at != EVM_PUSH0) || size > SELECTOR_BYTES ||
        point->pc + 1 + size + sizeof load > point->code->scanned)
        return false;
    u256 operand = u256_from_bytes(at + 1, size);
    if (u256_is_zero(operand) && memcmp(at + 1 + size, load, sizeof load) == 0) {
        point->stack[point->height++] = KNOWN_SELECTOR;
        point->pc += 1 + size + sizeof load;
        return true;
    }
    if (point->height == 0 || point->stack[point->height - 1] != KNOWN_SELECTOR ||
        at[1 + size] != EVM_EQ || u256_eq(operand, u256_from(point->selector)))
        return false;
    point->stack[point->height - 1] = KNOWN_ZERO;
    point->pc += 2 + size;
    return true;
}

/* Follows a node's instructions to the end of its block, adding an edge for each way out. */
static void expand(struct builder *builder, struct flow_node *node, struct point *point) {
    for (uint8_t opcode, previous = EVM_JUMPDEST;; previous = opcode) {
        opcode = point->code->instructions[point->pc];
        const struct opcode_info *info = &opcode_table[opcode];
        if (info->name == NULL || point->height < info->inputs ||
            point->height - info->inputs + info->outputs > STACK_LIMIT || opcode == EVM_REVERT ||
            opcode == EVM_INVALID)
            return;
        if (opcode == EVM_STOP || opcode == EVM_RETURN || opcode == EVM_SELFDESTRUCT) {
            node->may_succeed = true;
            return;
        }
        if (opcode == EVM_JUMPDEST) {
            add_edge(builder, node, point, point->pc);
            return;
        }
        node->needs_return_data |=
            !node->calls && (opcode == EVM_RETURNDATASIZE || opcode == EVM_RETURNDATACOPY);
        node->calls |= opcode_is_call(opcode);
        if (follow_selector(point))
            continue;
        bool jumps = opcode == EVM_JUMP ||
                     (opcode == EVM_JUMPI && point->stack[point->height - 2] != KNOWN_ZERO);
        uint32_t destination = jumps ? point->stack[point->height - 1] : NO_LABEL;
        if (jumps && opcode_immediate_size(previous) == 0)
            g_hash_table_add(builder->carried, GUINT_TO_POINTER(destination));
        move_labels(point, opcode);
        if (jumps)
            add_edge(builder, node, point, destination);
        if (opcode == EVM_JUMP)
            return;
        if (code_starts_block(point->code, opcode, point->pc)) {
            add_edge(builder, node, point, point->pc - 1);
            return;
        }
    }
}

static void spread_success(const struct flow_graph *graph) {
    for (bool changed = true; changed;) {
        changed = false;
        for (unsigned i = graph->nodes->len; i-- > 0;) {
            struct flow_node *node = graph->nodes->pdata[i];
            for (unsigned j = 0; !node->may_succeed && j < node->successors->len; j++)
                if (((struct flow_node *)node->successors->pdata[j])->may_succeed)
                    changed = node->may_succeed = true;
        }
    }
}

static void spread_need_for_return_data(const struct flow_graph *graph) {
    FOR_EACH_POINTER(struct flow_node, node, graph->nodes)
        node->needs_return_data &= node->may_succeed;
    for (bool changed = true; changed;) {
        changed = false;
        for (unsigned i = graph->nodes->len; i-- > 0;) {
            struct flow_node *node = graph->nodes->pdata[i];
            FOR_EACH_POINTER(const struct flow_node, next, node->successors)
                if (next->needs_return_data && !node->needs_return_data && !node->calls)
                    changed = node->needs_return_data = true;
        }
    }
}

static void load_point(const struct builder *builder, unsigned index, struct point *point) {
    gsize size;
    const void *saved = g_bytes_get_data(builder->points->pdata[index], &size);
    memcpy(point, saved, size);
}

/* Starts anew, from the point. It is left spoilt. */
static void grow(struct builder *builder, struct point *point) {
    struct flow_graph *graph = builder->graph;
    g_ptr_array_set_size(graph->nodes, 0);
    g_ptr_array_set_size(builder->points, 0);
    g_hash_table_remove_all(builder->nodes);
    node_at(builder, point);
    for (unsigned i = 0; i < builder->points->len; i++) {
        load_point(builder, i, point);
        expand(builder, graph->nodes->pdata[i], point);
    }
    spread_success(graph);
    spread_need_for_return_data(graph);
    flow_graph_order(graph);
}

/* A round that changes such a number would seem to leave its loop for another. */
static bool has_loop_with_mere_number(const struct builder *builder, struct point *point) {
    FOR_EACH_POINTER(const struct flow_node, node, builder->graph->nodes) {
        if (node->back_rank == 0)
            continue;
        load_point(builder, node->index, point);
        for (unsigned i = 0; i < point->height; i++)
            if (is_mere_number(builder, point->stack[i]))
                return true;
    }
    return false;
}

static struct flow_graph *build(struct point *point) {
    struct flow_graph *graph = g_new(struct flow_graph, 1);
    graph->nodes = g_ptr_array_new_with_free_func(node_free);
    g_autoptr(GHashTable) nodes =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(GPtrArray) points = g_ptr_array_new();
    g_autoptr(GHashTable) carried = g_hash_table_new(NULL, NULL);
    struct builder builder = {graph, nodes, points, carried, false};
    grow(&builder, point);
    if (has_loop_with_mere_number(&builder, point)) {
        builder.keeps_only_carried = true;
        load_point(&builder, 0, point);
        grow(&builder, point);
    }
    return graph;
}

struct flow_cache *flow_cache_new(void) {
    struct flow_cache *cache = g_new(struct flow_cache, 1);
    cache->graphs = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                          (GDestroyNotify)g_bytes_unref, graph_free);
    cache->codes = g_ptr_array_new_with_free_func((GDestroyNotify)code_unref);
    return cache;
}

void flow_cache_free(struct flow_cache *cache) {
    g_hash_table_unref(cache->graphs);
    g_ptr_array_unref(cache->codes);
    g_free(cache);
}

static uint32_t selector_ahead(const struct state *state) {
    const struct frame *frame = state->frame;
    if (frame->pc >= PROLOGUE_BYTES || message_creates(&frame->message))
        return 0;
    struct word selector =
        bytes_load(state->evm->tt, frame->message.input.bytes, word_small(0), SELECTOR_BYTES);
    return word_is_concrete(selector) ? (uint32_t)selector.value.limb[0] : 0;
}

const struct flow_graph *flow_graph_from(struct flow_cache *cache, const struct state *state) {
    const struct frame *frame = state->frame;
    struct point point;
    point.code = frame->code;
    point.selector = selector_ahead(state);
    point.pc = (uint32_t)frame->pc;
    point.height = frame->height;
    for (unsigned i = 0; i < frame->height; i++)
        point.stack[i] = word_is_concrete(frame->stack[i])
                             ? label_of(frame->code, frame->stack[i].value)
                             : NO_LABEL;
    g_autoptr(GBytes) key = point_key(&point);
    struct flow_graph *graph = g_hash_table_lookup(cache->graphs, key);
    if (graph == NULL) {
        graph = build(&point);
        g_hash_table_insert(cache->graphs, g_steal_pointer(&key), graph);
        g_ptr_array_add(cache->codes, code_ref(frame->code));
    }
    return graph;
}

const struct flow_node *flow_successor(const struct flow_node *node, size_t pc) {
    for (unsigned i = 0; i < node->successors->len; i++)
        if (((const struct flow_node *)node->successors->pdata[i])->pc == pc)
            return node->successors->pdata[i];
    return NULL;
}
