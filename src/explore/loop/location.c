#include "explore/loop/location.h"

const struct store *store_of(const struct state *state, const struct location *location) {
    if (location->area == IN_STORAGE)
        return &world_account(&state->world, location->account)->storage;
    return location->area == IN_TRANSIENT
               ? &world_activity(&state->world, location->account)->transient
               : &state->world.balances;
}

struct store *store_to_edit(struct state *state, const struct location *location) {
    if (location->area == IN_STORAGE)
        return &world_edit_account(&state->world, location->account)->storage;
    return location->area == IN_TRANSIENT
               ? &world_edit_activity(&state->world, location->account)->transient
               : &state->world.balances;
}

struct word location_read(const struct state *state, const struct location *location) {
    uint64_t index = location->key.value.limb[0];
    switch (location->area) {
    case IN_STACK:
        return state->frame->stack[index];
    case IN_MEMORY:
        return bytes_load(state->evm->tt, state->frame->memory, location->key, U256_BYTES);
    case IN_ENVIRONMENT:
        return state->environment[index];
    case IN_MEMORY_SIZE:
        return state->frame->memory_size;
    default:
        return store_read(state->evm->tt, state->path, store_of(state, location), location->key);
    }
}

void location_write(struct state *state, const struct location *location, struct word value) {
    uint64_t index = location->key.value.limb[0];
    if (location->area == IN_STACK)
        state->frame->stack[index] = value;
    else if (location->area == IN_MEMORY)
        bytes_store(state->evm->tt, &state->frame->memory, location->key, value, U256_BYTES);
    else if (location->area == IN_ENVIRONMENT)
        state->environment[index] = value;
    else if (location->area == IN_MEMORY_SIZE)
        state->frame->memory_size = value;
    else
        store_write(store_to_edit(state, location), location->key, value);
}

bool same_location(const struct location *a, const struct location *b) {
    return a->area == b->area && u256_eq(a->account, b->account) && word_same(a->key, b->key);
}

/* ---- Comparing ---- */

struct comparison {
    const struct state *head;
    const struct state *next;
    GArray *changed;
};

static void list_store_changes(struct comparison *comparison, struct location place) {
    const struct store *before = store_of(comparison->head, &place);
    const struct store *after = store_of(comparison->next, &place);
    g_autoptr(GArray) keys = g_array_new(false, false, sizeof(struct word));
    store_list_differences(before, after, keys);
    for (unsigned i = 0; i < keys->len; i++) {
        place.key = g_array_index(keys, struct word, i);
        g_array_append_val(comparison->changed, place);
    }
}

static bool list_account_changes(void *context, u256 key, const void *unused) {
    (void)unused;
    list_store_changes(context, (struct location){.area = IN_STORAGE, .account = key});
    list_store_changes(context, (struct location){.area = IN_TRANSIENT, .account = key});
    return true;
}

static void note_if_changed(struct comparison *comparison, struct location place) {
    if (!word_same(location_read(comparison->head, &place),
                   location_read(comparison->next, &place)))
        g_array_append_val(comparison->changed, place);
}

bool locations_changed(const struct state *head, const struct state *next, GArray *changed,
                       GArray *ranges) {
    struct comparison *comparison = &(struct comparison){head, next, changed};
    for (unsigned i = 0; i < head->frame->height; i++)
        note_if_changed(comparison, (struct location){.area = IN_STACK, .key = word_small(i)});
    for (unsigned i = 0; i < ENV_COUNT; i++)
        note_if_changed(comparison,
                        (struct location){.area = IN_ENVIRONMENT, .key = word_small(i)});
    note_if_changed(comparison, (struct location){.area = IN_MEMORY_SIZE});
    trie_each_difference(head->world.accounts, next->world.accounts, list_account_changes,
                         comparison);
    trie_each_difference(head->world.activity, next->world.activity, list_account_changes,
                         comparison);
    list_store_changes(comparison, (struct location){.area = IN_BALANCES});
    g_autoptr(GArray) words = g_array_new(false, false, sizeof(uint64_t));
    bool is_modelled =
        bytes_list_changes(head->evm->tt, head->frame->memory, next->frame->memory, words, ranges);
    for (unsigned i = 0; i < words->len; i++) {
        struct location place = {.area = IN_MEMORY,
                                 .key = word_small(g_array_index(words, uint64_t, i))};
        g_array_append_val(comparison->changed, place);
    }
    return is_modelled;
}
