/* The control flow that can follow a point in a frame. A node is a program counter together with
 * the jump labels on the stack, so each call of an internal function has nodes of its own.
 *
 * The graph only says in which order to run states and where to try joining them. A state may leave
 * it, by a computed jump, and no verdict rests on its being right. */
#pragma once

#include "evm/state.h"

struct flow_node {
    size_t pc;             /* the start of a block, except at the root */
    unsigned height;       /* of the stack */
    GPtrArray *successors; /* struct flow_node */
    /* Nodes are in a weak topological order: an edge leads to a higher rank unless it goes back to
     * the head of a loop, whose `back_rank` follows all of the loop's body. */
    unsigned rank;
    unsigned back_rank;     /* 0 unless this is the head of a loop */
    struct flow_node *loop; /* the head of the nearest loop around this node, itself aside */
    unsigned index;         /* below the graph's node count */
    bool may_succeed;       /* false if every way on ends in a revert or fault */
    bool calls;             /* and so replaces the return data */
    bool needs_return_data; /* some way on that may succeed reads what there is now */
};

struct flow_graph {
    GPtrArray *nodes; /* struct flow_node; the root is first */
};

/* Keeps graphs, which depend only on the code and the root. */
struct flow_cache;

struct flow_cache *flow_cache_new(void);
void flow_cache_free(struct flow_cache *cache);
/* The graph whose root is where the running frame is now. */
const struct flow_graph *flow_graph_from(struct flow_cache *cache, const struct state *state);

/* NULL if the graph has no such edge. */
const struct flow_node *flow_successor(const struct flow_node *node, size_t pc);

static inline bool flow_loop_contains(const struct flow_node *head, const struct flow_node *node) {
    return head->rank <= node->rank && node->rank < head->back_rank;
}

/* Sets the ranks and loops of a graph whose nodes and edges are there. */
void flow_graph_order(struct flow_graph *graph);
