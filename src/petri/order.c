/* The FORCE heuristic of Aloul, Markov and Sakallah: move each place to the mean centre of its
 * transitions, again and again. It finds a local best, so it starts from several orders. */
#include "petri/order.h"

#include <stdlib.h>

enum {
    ROUNDS = 60,
    STARTS = 4,
};

struct pull {
    double sum, weight;
    uint32_t place;
};

/* For each transition, a vector with its places. */
static GPtrArray *neighbourhoods(const struct net *net) {
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (uint32_t t = 0; t < net->transition_count; t++) {
        GArray *places = g_array_copy(net->transitions[t].effects);
        EACH_ENTRY(guard, net->transitions[t].guards)
            vector_set(places, guard->index, 1);
        g_ptr_array_add(groups, places);
    }
    return groups;
}

static uint64_t total_span(const GPtrArray *groups, const uint32_t *positions) {
    uint64_t total = 0;
    for (guint t = 0; t < groups->len; t++) {
        uint32_t low = UINT32_MAX;
        uint32_t high = 0;
        EACH_ENTRY(place, (GArray *)groups->pdata[t]) {
            low = MIN(low, positions[place->index]);
            high = MAX(high, positions[place->index]);
        }
        total += high > low ? high - low : 0;
    }
    return total;
}

static int by_mean(const void *first, const void *second) {
    const struct pull *a = first;
    const struct pull *b = second;
    double difference = a->sum / a->weight - b->sum / b->weight;
    return difference == 0  ? (a->place > b->place) - (a->place < b->place)
           : difference > 0 ? 1
                            : -1;
}

static void pull_together(const GPtrArray *groups, uint32_t count, uint32_t *positions) {
    g_autofree struct pull *pulls = g_new(struct pull, count + 1);
    for (uint32_t p = 0; p < count; p++)
        pulls[p] = (struct pull){0.01 * positions[p], 0.01, p};
    for (guint t = 0; t < groups->len; t++) {
        const GArray *places = groups->pdata[t];
        double centre = 0;
        EACH_ENTRY(place, places)
            centre += (double)positions[place->index] / places->len;
        EACH_ENTRY(place, places) {
            pulls[place->index].sum += centre;
            pulls[place->index].weight++;
        }
    }
    qsort(pulls, count, sizeof *pulls, by_mean);
    for (uint32_t i = 0; i < count; i++)
        positions[pulls[i].place] = i;
}

/* Numbers the places breadth first from `seed`, and returns the last one. */
static uint32_t spread_from(const struct net *net, const GPtrArray *groups, uint32_t seed,
                            uint32_t *positions) {
    g_autofree uint32_t *queue = g_new(uint32_t, net->place_count);
    g_autofree bool *seen = g_new0(bool, net->place_count);
    uint32_t length = 0;
    for (uint32_t i = 0; i < net->place_count; i++) {
        while (i == length && seen[seed])
            seed = (seed + 1) % net->place_count;
        if (i == length)
            seen[queue[length++] = seed] = true;
        positions[queue[i]] = i;
        const GArray *arcs[] = {net->places[queue[i]].effects, net->places[queue[i]].guards};
        for (size_t kind = 0; kind < G_N_ELEMENTS(arcs); kind++)
            EACH_ENTRY(arc, arcs[kind])
                EACH_ENTRY(place, (GArray *)groups->pdata[arc->index])
                    if (!seen[place->index])
                        seen[queue[length++] = place->index] = true;
    }
    return queue[length - 1];
}

uint32_t *place_order(const struct net *net) {
    uint32_t count = net->place_count;
    g_autoptr(GPtrArray) groups = neighbourhoods(net);
    g_autofree uint32_t *positions = g_new(uint32_t, count);
    uint32_t *best = g_new(uint32_t, count);
    uint64_t best_span = UINT64_MAX;
    for (unsigned start = 0; start < STARTS; start++) {
        for (uint32_t p = 0; p < count; p++)
            positions[p] = p;
        uint32_t seed = (uint32_t)(scramble(start) % count);
        if (start)
            spread_from(net, groups, spread_from(net, groups, seed, positions), positions);
        for (unsigned round = 0; round < ROUNDS; round++) {
            uint64_t span = total_span(groups, positions);
            for (uint32_t p = 0; p < count && span < best_span; p++)
                best[p] = positions[p];
            best_span = MIN(span, best_span);
            pull_together(groups, count, positions);
        }
    }
    return best;
}
