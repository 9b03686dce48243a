#include "front/foundry/getters.h"

#include "explore/sequence/scene.h"

enum {
    GETTER_GAS = 1 << 30,
    ITEM_LIMIT = 1 << 12,
};

static u256 word_at(const GByteArray *data, uint64_t offset) {
    return offset <= data->len && data->len - offset >= U256_BYTES
               ? u256_from_bytes(data->data + offset, U256_BYTES)
               : u256_from(0);
}

/* Where the value lies whose offset from `base` is written at `at`. */
static uint64_t follow(const GByteArray *data, uint64_t base, uint64_t at) {
    return base + MIN(u256_clamp64(word_at(data, at)), data->len);
}

static uint64_t length_at(const GByteArray *data, uint64_t offset) {
    return MIN(u256_clamp64(word_at(data, offset)), ITEM_LIMIT);
}

static char *text_at(const GByteArray *data, uint64_t offset) {
    uint64_t start = MIN(offset + U256_BYTES, data->len);
    return g_strndup((const char *)data->data + start,
                     MIN(length_at(data, offset), data->len - start));
}

static void read_pair(const GByteArray *data, uint64_t pair, enum shape shape, GArray *mentions) {
    uint64_t list = follow(data, pair, pair + U256_BYTES);
    for (uint64_t i = 1; i <= length_at(data, list); i++) {
        uint64_t at = list + i * U256_BYTES;
        struct mention mention = {.has_selector = shape != SHAPE_ADDRESS_ARTIFACTS,
                                  .selector = (uint32_t)(word_at(data, at).limb[3] >> 32)};
        if (shape == SHAPE_ARTIFACT_SELECTORS)
            mention.artifact = text_at(data, follow(data, pair, pair));
        else
            mention.address = word_at(data, pair);
        if (shape == SHAPE_ADDRESS_ARTIFACTS)
            mention.artifact = text_at(data, follow(data, list + U256_BYTES, at));
        g_array_append_val(mentions, mention);
    }
}

/* Sets `output` if it returns. A getter that has no parameter ignores the selector. */
static bool call_getter(struct suite *suite, const char *signature, uint32_t selector,
                        GByteArray **output) {
    const struct abi_entry *getter = contract_function(suite->contract, hash_selector(signature));
    if (getter == NULL || suite->ready->len == 0)
        return true;
    struct evm evm = {.tt = suite->rig.evm.tt,
                      .fork = suite->rig.evm.fork,
                      .metered = true,
                      .hooks = suite->rig.evm.hooks};
    struct state *state = state_fork_onto(suite->ready->pdata[0], &evm);
    suite_begin_call(suite, state, getter, GETTER_GAS);
    data_append_word(evm.tt, &state->frame->message.input,
                     word_of(u256_shl(u256_from(selector), U256_BITS - 32)), U256_BYTES);
    bool returned = evm_finish(state) == STOP_FINISHED && state->frame->outcome == OUTCOME_RETURNED;
    *output = returned ? data_concrete(evm.tt, state->frame->output) : NULL;
    bool is_known = *output != NULL || (!returned && state->request.stop == STOP_FINISHED);
    state_free(state);
    evm_clear(&evm);
    return is_known;
}

static void mention_clear(void *mention) {
    g_free(((struct mention *)mention)->artifact);
}

GArray *mentions_new(void) {
    GArray *mentions = g_array_new(false, false, sizeof(struct mention));
    g_array_set_clear_func(mentions, mention_clear);
    return mentions;
}

bool getter_mentions(struct suite *suite, const char *signature, enum shape shape,
                     GArray *mentions) {
    g_autoptr(GByteArray) data = NULL;
    bool is_known = call_getter(suite, signature, 0, &data);
    uint64_t list = data != NULL ? follow(data, 0, 0) : 0;
    for (uint64_t i = 1; data != NULL && i <= length_at(data, list); i++) {
        uint64_t at = list + i * U256_BYTES;
        uint64_t item = follow(data, list + U256_BYTES, at);
        if (shape == SHAPE_ADDRESS)
            g_array_append_vals(mentions, &(struct mention){.address = word_at(data, at)}, 1);
        else if (shape == SHAPE_ARTIFACT)
            g_array_append_vals(mentions, &(struct mention){.artifact = text_at(data, item)}, 1);
        else
            read_pair(data, item, shape, mentions);
    }
    return is_known;
}

bool getter_preparations(struct suite *suite, const struct abi_entry *test, GPtrArray *calls) {
    g_autoptr(GByteArray) data = NULL;
    bool is_known = call_getter(suite, "beforeTestSetup(bytes4)", test->selector, &data);
    uint64_t list = data != NULL ? follow(data, 0, 0) : 0;
    for (uint64_t i = 1; data != NULL && i <= length_at(data, list); i++) {
        uint64_t item = follow(data, list + U256_BYTES, list + i * U256_BYTES);
        uint64_t start = MIN(item + U256_BYTES, data->len);
        uint64_t size = MIN(u256_clamp64(word_at(data, item)), data->len - start);
        g_ptr_array_add(calls, g_byte_array_append(g_byte_array_new(), data->data + start, size));
    }
    return is_known;
}
