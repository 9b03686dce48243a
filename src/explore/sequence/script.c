#include "explore/sequence/script.h"

static void reply_free(void *data) {
    struct reply *reply = data;
    g_ptr_array_unref(reply->calls);
    g_byte_array_unref(reply->output);
    g_free(reply);
}

struct call *call_new(enum call_kind kind, struct entry entry) {
    struct call *call = g_new0(struct call, 1);
    call->kind = kind;
    call->entry = entry;
    call->input = g_byte_array_new();
    call->replies = g_ptr_array_new_with_free_func(reply_free);
    return call;
}

static GByteArray *bytes_copied(const GByteArray *bytes) {
    return g_byte_array_append(g_byte_array_new(), bytes->data, bytes->len);
}

struct call *call_copy(const struct call *call) {
    struct call *copy = g_memdup2(call, sizeof *call);
    copy->input = bytes_copied(call->input);
    copy->replies = g_ptr_array_new_with_free_func(reply_free);
    for (unsigned i = 0; i < call->replies->len; i++) {
        struct reply *reply = g_memdup2(call->replies->pdata[i], sizeof *reply);
        reply->calls = script_copy(reply->calls);
        reply->output = bytes_copied(reply->output);
        g_ptr_array_add(copy->replies, reply);
    }
    return copy;
}

void call_free(struct call *call) {
    g_byte_array_unref(call->input);
    g_ptr_array_unref(call->replies);
    g_free(call);
}

struct reply *call_add_reply(struct call *call) {
    struct reply *reply = g_new0(struct reply, 1);
    reply->calls = script_new();
    reply->output = g_byte_array_new();
    g_ptr_array_add(call->replies, reply);
    return reply;
}

GPtrArray *script_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)call_free);
}

GPtrArray *script_copy(const GPtrArray *script) {
    GPtrArray *copy = script_new();
    for (unsigned i = 0; i < script->len; i++)
        g_ptr_array_add(copy, call_copy(script->pdata[i]));
    return copy;
}

void call_visit(struct call *call, void (*visit)(void *context, struct call *call), void *context) {
    visit(context, call);
    for (unsigned i = 0; i < call->replies->len; i++) {
        const struct reply *reply = call->replies->pdata[i];
        for (unsigned j = 0; j < reply->calls->len; j++)
            call_visit(reply->calls->pdata[j], visit, context);
    }
}

static void advance_clock(struct word *clock, u256 step) {
    u256 last = u256_mask(CLOCK_BITS);
    if (u256_lt(clock->value, last))
        clock->value = u256_min(u256_add(clock->value, u256_min(step, last)), last);
}

void call_enter_block(const struct scene *scene, const struct call *call, struct state *state) {
    u256 origin = call->environment[ENV_ORIGIN];
    state->environment[ENV_ORIGIN] = word_of(u256_is_zero(origin) ? call->sender : origin);
    if (scene->time_passes) {
        advance_clock(&state->environment[ENV_TIMESTAMP], call->environment[ENV_TIMESTAMP]);
        advance_clock(&state->environment[ENV_NUMBER], call->environment[ENV_NUMBER]);
    }
    for (int i = 0; scene->has_outsiders && i < ENV_COUNT; i++)
        if (environment_table[i].is_free)
            state->environment[i] =
                word_of(u256_xor(scene->start->environment[i].value, call->environment[i]));
}

void call_begin(const struct scene *scene, const struct call *call, struct state *state,
                uint64_t gas, bool is_static) {
    world_warm_account(&state->world, call->sender);
    world_warm_account(&state->world, call->entry.target);
    scene_begin(scene, state, call->kind == CALL_DEPLOY,
                (struct message){.sender = word_of(call->sender),
                                 .recipient = word_of(call->entry.target),
                                 .value = word_of(call->value),
                                 .input = data_new(call->input->data, call->input->len),
                                 .gas = gas,
                                 .is_static = is_static});
}

bool call_finish(const struct property *property, struct state *state, bool *broken) {
    enum stop stop = evm_finish(state);
    if (property->after_call != NULL && (stop == STOP_FINISHED || stop == STOP_FAILED))
        *broken |= property->after_call(property->context, state) == TERM_TRUE;
    return stop == STOP_FINISHED && state->frame->outcome == OUTCOME_RETURNED;
}

void bytes_append_word(GByteArray *bytes, u256 word) {
    g_byte_array_set_size(bytes, bytes->len + U256_BYTES);
    u256_to_bytes(word, bytes->data + bytes->len - U256_BYTES);
}
