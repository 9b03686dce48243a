/* A concrete sequence of transactions, with what untrusted code does when it is called. A script
 * is a GPtrArray that owns its struct call. */
#pragma once

#include "explore/sequence/scene.h"

enum call_kind {
    CALL_ENTRY,
    CALL_DEPLOY, /* its input is the constructor's arguments */
    CALL_GIFT,   /* ether that is forced in */
};

struct call {
    enum call_kind kind;
    struct entry entry;
    u256 sender;
    u256 value;
    GByteArray *input;
    /* Of a transaction, and zero for what is usual. The timestamp and the number are added to those
     * before it, the usual origin is the sender, and the rest flip bits of the scene's values. */
    u256 environment[ENV_COUNT];
    /* struct reply, one for each untrusted call in turn. Further ones succeed with no output. */
    GPtrArray *replies;
};

struct reply {
    GPtrArray *calls; /* a script, which the callee runs first */
    bool fails;
    GByteArray *output;
    /* What the callee stores, if it was reached by DELEGATECALL. */
    bool stores;
    u256 slot;
    u256 stored;
};

struct call *call_new(enum call_kind kind, struct entry entry);
struct call *call_copy(const struct call *call);
void call_free(struct call *call);
/* Adds a reply that does nothing. */
struct reply *call_add_reply(struct call *call);

GPtrArray *script_new(void);
GPtrArray *script_copy(const GPtrArray *script);
/* Visits the call and those nested in it. */
void call_visit(struct call *call, void (*visit)(void *context, struct call *call), void *context);

/* Moves a state between transactions into the call's block. */
void call_enter_block(const struct scene *scene, const struct call *call, struct state *state);
/* Opens the frame of a call or a deployment. */
void call_begin(const struct scene *scene, const struct call *call, struct state *state,
                uint64_t gas, bool is_static);

/* Runs it to its end, and returns whether it succeeded. Sets `*broken` if that end breaks the
 * property. */
bool call_finish(const struct property *property, struct state *state, bool *broken);

/* Where the words of the arguments start. */
static inline unsigned call_head(const struct call *call) {
    return call->kind == CALL_DEPLOY ? 0 : SELECTOR_BYTES;
}

void bytes_append_word(GByteArray *bytes, u256 word);
