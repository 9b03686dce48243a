#include "evm/state.h"

#include "evm/allocation.h"
#include "evm/evm.h"
#include "evm/line_join.h"

#include <string.h>

static void frame_unref(struct frame *frame) {
    while (frame != NULL && --frame->references == 0) {
        struct frame *caller = frame->caller;
        data_clear(&frame->message.input);
        code_unref(frame->code);
        g_free(frame->stack);
        bytes_unref(frame->memory);
        data_clear(&frame->return_data);
        world_clear(&frame->checkpoint);
        data_clear(&frame->output);
        g_free(frame);
        frame = caller;
    }
}

static struct frame *frame_copy(const struct frame *frame) {
    struct frame *copy = g_memdup2(frame, sizeof *frame);
    copy->references = 1;
    if (copy->caller != NULL)
        copy->caller->references++;
    data_ref(copy->message.input);
    code_ref(copy->code);
    if (frame->stack != NULL) {
        copy->stack = g_new(struct word, STACK_LIMIT);
        memcpy(copy->stack, frame->stack, frame->height * sizeof *frame->stack);
    }
    bytes_ref(copy->memory);
    data_ref(copy->return_data);
    copy->checkpoint = world_copy(&frame->checkpoint);
    data_ref(copy->output);
    return copy;
}

void frame_halt(struct frame *frame, enum outcome outcome, struct data output) {
    data_clear(&frame->output);
    frame->output = output;
    frame->outcome = outcome;
    frame->phase = PHASE_CLOSE;
}

struct state *state_new(struct evm *evm) {
    struct state *state = g_new0(struct state, 1);
    state->evm = evm;
    return state;
}

struct state *state_fork(const struct state *state) {
    struct state *fork = g_memdup2(state, sizeof *state);
    if (state->frame != NULL)
        fork->frame = frame_copy(state->frame);
    fork->world = world_copy(&state->world);
    fork->committed = world_copy(&state->committed);
    fork->block_hashes = store_copy(&state->block_hashes);
    fork->blob_hashes = store_copy(&state->blob_hashes);
    path_ref(fork->path);
    if (state->attachment_type != NULL)
        fork->attachment = state->attachment_type->copy(state->attachment);
    return fork;
}

void state_free(struct state *state) {
    if (state == NULL)
        return;
    frame_unref(state->frame);
    world_clear(&state->world);
    world_clear(&state->committed);
    store_clear(&state->block_hashes);
    store_clear(&state->blob_hashes);
    path_unref(state->path);
    if (state->attachment_type != NULL)
        state->attachment_type->free(state->attachment);
    g_free(state);
}

GPtrArray *state_list_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)state_free);
}

void state_begin(struct state *state, struct message message) {
    struct frame *frame = g_new0(struct frame, 1);
    frame->caller = state->frame;
    frame->references = 1;
    frame->depth = state->frame != NULL ? state->frame->depth + 1 : 0;
    frame->serial = ++state->evm->frames_entered;
    frame->message = message;
    frame->gas = message.gas;
    if (state->frame == NULL && state->evm->metered) {
        world_clear(&state->committed);
        state->committed = world_copy(&state->world);
    }
    state->frame = frame;
}

void state_pop_frame(struct state *state) {
    struct frame *caller = g_steal_pointer(&state->frame->caller);
    frame_unref(state->frame);
    if (caller != NULL && caller->references > 1) {
        caller->references--;
        caller = frame_copy(caller);
    }
    state->frame = caller;
}

void state_drop_frames(struct state *state) {
    frame_unref(g_steal_pointer(&state->frame));
}

void state_end_transaction(struct state *state) {
    state_drop_frames(state);
    state->gas_is_unknown = false;
    world_end_transaction(&state->world);
    world_clear(&state->committed);
}

/* ---- Joining ---- */

static bool frames_can_join(const struct frame *a, const struct frame *b) {
    if (a == NULL || b == NULL)
        return a == b;
    if (a->phase == PHASE_DONE && b->phase == PHASE_DONE)
        return a->outcome == b->outcome;
    return a->phase == PHASE_RUN && b->phase == PHASE_RUN && a->serial == b->serial &&
           a->caller == b->caller && a->pc == b->pc && a->height == b->height;
}

bool state_can_join(const struct state *a, const struct state *b) {
    return !a->evm->metered && frames_can_join(a->frame, b->frame) &&
           a->block_hashes.start == b->block_hashes.start &&
           a->blob_hashes.start == b->blob_hashes.start && world_can_join(&a->world, &b->world) &&
           (a->attachment_type == NULL || a->attachment_type->join != NULL ||
            a->attachment_type->same(a->attachment, b->attachment));
}

static void join_data(struct terms *tt, term guard, struct data *a, struct data b) {
    bytes_join(tt, guard, &a->bytes, b.bytes);
    a->size = word_ite(tt, guard, a->size, b.size);
}

static void join_frames(const struct line_join *join, struct frame *a, const struct frame *b) {
    struct terms *tt = join->tt;
    term guard = join->guard;
    if (a->phase == PHASE_DONE) {
        join_data(tt, guard, &a->output, b->output);
        return;
    }
    memories_join(tt, guard, a, b);
    for (unsigned i = 0; i < a->height; i++)
        a->stack[i] = line_join_words(join, a->stack[i], b->stack[i]);
    a->memory_size = word_ite(tt, guard, a->memory_size, b->memory_size);
    join_data(tt, guard, &a->return_data, b->return_data);
}

void state_join(struct state *a, const struct state *b) {
    struct terms *tt = a->evm->tt;
    term guard;
    struct path *joined = path_join(tt, a->path, b->path, &guard);
    struct line_join lines = line_join_of(tt, guard, a->path, b->path);
    path_unref(a->path);
    a->path = joined;
    a->evm->joins++;
    if (a->frame != NULL)
        join_frames(&lines, a->frame, b->frame);
    world_join(tt, guard, &a->world, &b->world);
    for (unsigned i = 0; i < ENV_COUNT; i++)
        a->environment[i] = word_ite(tt, guard, a->environment[i], b->environment[i]);
    store_join(tt, guard, &a->block_hashes, &b->block_hashes);
    store_join(tt, guard, &a->blob_hashes, &b->blob_hashes);
    if (a->attachment_type != NULL && a->attachment_type->join != NULL)
        a->attachment_type->join(a->attachment, b->attachment, guard);
}
