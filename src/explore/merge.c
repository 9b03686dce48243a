#include "explore/merge.h"

#include "base/each.h"
#include "evm/allocation.h"
#include "evm/evm.h"

enum {
    /* States of different shapes are joined only when there are more than this many. */
    SHAPE_LIMIT = 16,
};

/* The values that a join would turn from constants into symbolic offsets and sizes, or into a
 * condition on which the very next branch would split again. */
struct shape {
    struct word free_pointer;
    struct word data_size;
    struct word call_result;
    size_t forgotten; /* stands for what loops have made arbitrary, as a total would take it for
                         both */
};

struct member {
    struct state *state;
    struct shape shape;
    bool ignores_garbage;
};

static bool note_pattern(void *digest, term pattern, const char *name) {
    (void)pattern;
    *(size_t *)digest += GPOINTER_TO_SIZE(name);
    return false;
}

static bool note_forgotten(void *digest, u256 key, const void *account) {
    (void)key;
    store_each_forgotten(&((const struct account *)account)->storage, note_pattern, digest);
    return true;
}

static struct shape shape_of(const struct state *state, enum meeting meeting) {
    const struct frame *frame = state->frame;
    size_t forgotten = 0;
    if (state->evm->approximated && !state->evm->has_no_totals)
        trie_each(state->world.accounts, note_forgotten, &forgotten);
    if (frame == NULL)
        return (struct shape){.forgotten = forgotten};
    if (frame->phase != PHASE_RUN)
        return (struct shape){.data_size = frame->output.size, .forgotten = forgotten};
    return (struct shape){
        free_pointer(state->evm->tt, frame),
        meeting == MEETING_PAST_RETURN_DATA ? word_small(0) : frame->return_data.size,
        meeting == MEETING_AFTER_CALL ? frame->stack[frame->height - 1] : word_small(0),
        forgotten,
    };
}

static bool is_running(const struct state *state) {
    return state->frame != NULL && state->frame->phase == PHASE_RUN;
}

static bool same_shape(const struct member *first, const struct member *second) {
    const struct shape *a = &first->shape;
    const struct shape *b = &second->shape;
    bool are_running = is_running(first->state) && is_running(second->state);
    return word_same(a->data_size, b->data_size) && word_same(a->call_result, b->call_result) &&
           a->forgotten == b->forgotten &&
           (word_same(a->free_pointer, b->free_pointer) ||
            (first->ignores_garbage && are_running &&
             allocations_differ_by_garbage(first->state->evm->tt, first->state->frame,
                                           second->state->frame)));
}

/* The member whose path parted last from that of `own`, or -1. Among equals, `favourite`. */
static int nearest(const GArray *members, int own, int favourite, bool by_shape) {
    const struct member *all = (const struct member *)members->data;
    int best = -1;
    unsigned best_shared = 0;
    for (int i = 0; i < (int)members->len; i++) {
        if (i == own || (by_shape && !same_shape(&all[own], &all[i])))
            continue;
        unsigned shared =
            path_length(path_common_ancestor(all[own].state->path, all[i].state->path));
        bool better = best < 0 || shared > best_shared || (shared == best_shared && i == favourite);
        if (better && state_can_join(all[own].state, all[i].state)) {
            best = i;
            best_shared = shared;
        }
    }
    return best;
}

static void join(struct state *a, const struct state *b) {
    const struct evm_spectator *spectator = &a->evm->spectator;
    if (spectator->join != NULL)
        spectator->join(spectator->context, a, b);
    else
        state_join(a, b);
}

/* Joining mutual nearest neighbours first undoes the forks in reverse, so that their conditions
 * cancel instead of piling up in disjunctions. */
static void join_members(GArray *members, bool by_shape) {
    for (int start = (int)members->len - 1; start > 0; start = MIN(start, (int)members->len - 1)) {
        int own = start;
        int other = nearest(members, own, -1, by_shape);
        if (other < 0) {
            start--;
            continue;
        }
        for (int next; (next = nearest(members, other, own, by_shape)) != own; other = next)
            own = other;
        struct state *absorbed = g_array_index(members, struct member, MAX(own, other)).state;
        join(g_array_index(members, struct member, MIN(own, other)).state, absorbed);
        state_free(absorbed);
        g_array_remove_index(members, (unsigned)MAX(own, other));
    }
}

static size_t digest_of(const struct state *state) {
    const struct attachment_type *type = state->attachment_type;
    return type != NULL && type->digest != NULL ? type->digest(state->attachment) : 0;
}

/* Seeking partners takes quadratic time, so a crowd is first parted by what its members remember.
 */
static void join_by_kind(GArray *members, bool by_shape) {
    if (members->len <= SHAPE_LIMIT) {
        join_members(members, by_shape);
        return;
    }
    g_autoptr(GHashTable) group_of = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    FOR_EACH(struct member, member, members) {
        void *digest = GSIZE_TO_POINTER(digest_of(member->state));
        GArray *group = g_hash_table_lookup(group_of, digest);
        if (group == NULL) {
            group = g_array_new(false, false, sizeof(struct member));
            g_hash_table_insert(group_of, digest, group);
            g_ptr_array_add(groups, group);
        }
        g_array_append_vals(group, member, 1);
    }
    g_array_set_size(members, 0);
    for (unsigned i = 0; i < groups->len; i++) {
        GArray *group = groups->pdata[i];
        join_members(group, by_shape);
        g_array_append_vals(members, group->data, group->len);
    }
}

static void merge_once(GPtrArray *states, enum meeting meeting, bool ignores_garbage,
                       bool across_shapes) {
    g_autoptr(GArray) members = g_array_sized_new(false, false, sizeof(struct member), states->len);
    while (states->len > 0) {
        struct state *state = g_ptr_array_steal_index(states, 0);
        struct member member = {state, shape_of(state, meeting), ignores_garbage};
        g_array_append_val(members, member);
    }
    join_by_kind(members, true);
    if (across_shapes && members->len > SHAPE_LIMIT)
        join_by_kind(members, false);
    for (unsigned i = 0; i < members->len; i++)
        g_ptr_array_add(states, g_array_index(members, struct member, i).state);
}

static void merge(GPtrArray *states, enum meeting meeting, bool across_shapes) {
    if (states->len < 2)
        return;
    bool defers = ((const struct state *)states->pdata[0])->evm->defers_garbage_joins;
    if (defers)
        merge_once(states, meeting == MEETING_PAST_RETURN_DATA ? MEETING_ANYWHERE : meeting, false,
                   false);
    if (!defers || states->len > SHAPE_LIMIT)
        merge_once(states, meeting, true, across_shapes);
}

void merge_states(GPtrArray *states, enum meeting meeting) {
    merge(states, meeting, true);
}

bool merge_alike_states(GPtrArray *states, enum meeting meeting) {
    merge(states, meeting, false);
    return states->len > SHAPE_LIMIT;
}
