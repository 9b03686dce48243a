#include "explore/sequence/shrink.h"

#include "base/each.h"

enum {
    ROUNDS = 4,
    ATTEMPT_LIMIT = 6000,
};

struct shrinker {
    struct player player;
    GPtrArray *script;
    int64_t deadline;
    unsigned attempts;
    bool improved;
};

/* A number of the script: a field, or a word among some bytes. */
struct spot {
    u256 *field;
    uint8_t *bytes;
};

static bool still_breaks(struct shrinker *shrinker) {
    if (++shrinker->attempts > ATTEMPT_LIMIT || g_get_monotonic_time() > shrinker->deadline)
        return false;
    unsigned played;
    state_free(player_run(&shrinker->player, shrinker->script, &played));
    shrinker->improved |= shrinker->player.broken;
    return shrinker->player.broken;
}

/* ---- Dropping calls ---- */

static void shift_clocks(struct call *call, const struct call *dropped,
                         u256 (*combine)(u256, u256)) {
    static const enum environment_field clocks[] = {ENV_TIMESTAMP, ENV_NUMBER};
    for (size_t i = 0; i < G_N_ELEMENTS(clocks); i++)
        call->environment[clocks[i]] =
            combine(call->environment[clocks[i]], dropped->environment[clocks[i]]);
}

/* The next call waits for as long as the dropped ones did. */
static void try_dropping(struct shrinker *shrinker, GPtrArray *calls, unsigned start,
                         unsigned count) {
    struct call *next = start + count < calls->len ? calls->pdata[start + count] : NULL;
    g_autoptr(GPtrArray) dropped = script_new();
    for (unsigned i = 0; i < count; i++) {
        g_ptr_array_add(dropped, g_ptr_array_steal_index(calls, start));
        if (next != NULL)
            shift_clocks(next, dropped->pdata[i], u256_add);
    }
    if (still_breaks(shrinker))
        return;
    while (dropped->len > 0) {
        struct call *call = g_ptr_array_steal_index(dropped, dropped->len - 1);
        g_ptr_array_insert(calls, (int)start, call);
        if (next != NULL)
            shift_clocks(next, call, u256_sub);
    }
}

static void drop_calls(struct shrinker *shrinker, GPtrArray *calls) {
    for (unsigned count = calls->len; count > 0; count /= 2)
        for (unsigned end = calls->len; end >= count; end -= count > 2 ? count : 1)
            if (end <= calls->len &&
                ((struct call *)calls->pdata[end - count])->kind != CALL_DEPLOY)
                try_dropping(shrinker, calls, end - count, count);
}

static void try_clearing(struct shrinker *shrinker, bool *flag) {
    if (*flag) {
        *flag = false;
        *flag = !still_breaks(shrinker);
    }
}

static void simplify_replies(void *context, struct call *call) {
    struct shrinker *shrinker = context;
    while (call->replies->len > 0) {
        void *last = g_ptr_array_steal_index(call->replies, call->replies->len - 1);
        bool needed = !still_breaks(shrinker);
        g_ptr_array_add(call->replies, last);
        if (needed)
            break;
        g_ptr_array_remove_index(call->replies, call->replies->len - 1);
    }
    for (unsigned i = 0; i < call->replies->len; i++) {
        struct reply *reply = call->replies->pdata[i];
        drop_calls(shrinker, reply->calls);
        try_clearing(shrinker, &reply->fails);
        try_clearing(shrinker, &reply->stores);
        for (unsigned size = 0; size < reply->output->len; size += U256_BYTES) {
            unsigned full = reply->output->len;
            reply->output->len = size;
            reply->output->len = still_breaks(shrinker) ? size : full;
        }
    }
}

/* ---- Lowering numbers ---- */

static u256 spot_value(const struct spot *spot) {
    return spot->field != NULL ? *spot->field : u256_from_bytes(spot->bytes, U256_BYTES);
}

static void set_spots(const GArray *spots, u256 value) {
    FOR_EACH(struct spot, spot, spots) {
        if (spot->field != NULL)
            *spot->field = value;
        else
            u256_to_bytes(value, spot->bytes);
    }
}

static bool try_value(struct shrinker *shrinker, const GArray *spots, u256 value) {
    u256 old = spot_value(&g_array_index(spots, struct spot, 0));
    if (!u256_lt(value, old))
        return false;
    set_spots(spots, value);
    if (still_breaks(shrinker))
        return true;
    set_spots(spots, old);
    return false;
}

/* The spots all have one value. It is tried at some round numbers, and then halved. */
static void lower(struct shrinker *shrinker, const GArray *spots, bool is_party) {
    static const uint64_t numbers[] = {0, 1, 2, 3, 10, 100};
    static const uint64_t parties[] = {FIRST_USER, 2 * FIRST_USER, FIRST_ATTACKER,
                                       FIRST_ATTACKER + FIRST_USER};
    const uint64_t *tries = is_party ? parties : numbers;
    for (size_t i = 0; i < (is_party ? G_N_ELEMENTS(parties) : G_N_ELEMENTS(numbers)); i++)
        if (try_value(shrinker, spots, u256_from(tries[i])))
            return;
    u256 high = spot_value(&g_array_index(spots, struct spot, 0));
    u256 low = u256_from(0);
    if (is_party || !try_value(shrinker, spots, u256_sub(high, u256_from(1))))
        return;
    for (unsigned bits = 16; bits < u256_bit_length(high); bits += 8)
        if (try_value(shrinker, spots, u256_pow2(bits)))
            high = u256_pow2(bits);
    for (int step = 0; step < 32 && u256_lt(u256_add(low, u256_from(1)), high); step++) {
        u256 middle = u256_add(low, u256_shr(u256_sub(high, low), 1));
        *(try_value(shrinker, spots, middle) ? &high : &low) = middle;
    }
}

static void add_words(GArray *spots, GByteArray *bytes, unsigned start) {
    for (unsigned at = start; at + U256_BYTES <= bytes->len; at += U256_BYTES)
        g_array_append_vals(spots, &(struct spot){.bytes = bytes->data + at}, 1);
}

static void list_spots(void *spots, struct call *call) {
    g_array_append_vals(spots, &(struct spot){.field = &call->sender}, 1);
    g_array_append_vals(spots, &(struct spot){.field = &call->value}, 1);
    for (int i = 0; i < ENV_COUNT; i++)
        g_array_append_vals(spots, &(struct spot){.field = &call->environment[i]}, 1);
    add_words(spots, call->input, call_head(call));
    for (unsigned i = 0; i < call->replies->len; i++)
        add_words(spots, ((struct reply *)call->replies->pdata[i])->output, 0);
}

static void list_senders(void *senders, struct call *call) {
    g_array_append_val((GArray *)senders, call->sender);
}

/* Equal numbers often have to stay equal, so they first move together. */
static void lower_numbers(struct shrinker *shrinker, bool together) {
    g_autoptr(GArray) spots = g_array_new(false, false, sizeof(struct spot));
    g_autoptr(GArray) senders = g_array_new(false, false, sizeof(u256));
    g_autoptr(GArray) tried = g_array_new(false, false, sizeof(u256));
    for (unsigned i = 0; i < shrinker->script->len; i++) {
        call_visit(shrinker->script->pdata[i], list_spots, spots);
        call_visit(shrinker->script->pdata[i], list_senders, senders);
    }
    FOR_EACH(struct spot, spot, spots) {
        u256 value = spot_value(spot);
        if (u256_is_zero(value) || (together && words_include(tried, value)))
            continue;
        g_array_append_val(tried, value);
        g_autoptr(GArray) group = g_array_new(false, false, sizeof(struct spot));
        FOR_EACH(struct spot, other, spots)
            if (other == spot || (together && u256_eq(spot_value(other), value)))
                g_array_append_val(group, *other);
        if (!together || group->len > 1)
            lower(shrinker, group, words_include(senders, value));
    }
}

/* A contract that was created late may have an earlier twin, which needs fewer calls. */
static void try_first_twin(struct shrinker *shrinker, unsigned index) {
    struct call *call = shrinker->script->pdata[index];
    struct entry own = call->entry;
    for (unsigned count = 1; count < index && own.contract != shrinker->player.scene->contract;
         count++) {
        g_autoptr(GPtrArray) start = g_ptr_array_new();
        for (unsigned i = 0; i < count; i++)
            g_ptr_array_add(start, shrinker->script->pdata[i]);
        unsigned played;
        struct state *state = player_run(&shrinker->player, start, &played);
        g_autoptr(GArray) entries = scene_entries(shrinker->player.scene, &state->world);
        bool exists = world_account(&state->world, own.target)->code != NULL;
        state_free(state);
        FOR_EACH(struct entry, entry, entries) {
            if (exists || entry->function != own.function)
                continue;
            call->entry = *entry;
            if (!still_breaks(shrinker))
                call->entry = own;
            return;
        }
        if (exists)
            return;
    }
}

static void try_usual_block(struct shrinker *shrinker, struct call *call) {
    static const struct call usual;
    struct call saved = *call;
    if (memcmp(call->environment, usual.environment, sizeof usual.environment) == 0)
        return;
    memset(call->environment, 0, sizeof call->environment);
    if (still_breaks(shrinker))
        return;
    call->environment[ENV_TIMESTAMP] = saved.environment[ENV_TIMESTAMP];
    call->environment[ENV_NUMBER] = saved.environment[ENV_NUMBER];
    if (memcmp(call->environment, saved.environment, sizeof saved.environment) == 0 ||
        !still_breaks(shrinker))
        *call = saved;
}

GPtrArray *script_shrink(const struct scene *scene, const struct property *property,
                         const GPtrArray *script, int64_t deadline) {
    struct shrinker shrinker = {.script = script_copy(script), .deadline = deadline};
    player_init(&shrinker.player, scene, property, NULL);
    shrinker.improved = true;
    for (int round = 0; round < ROUNDS && shrinker.improved; round++) {
        shrinker.improved = false;
        drop_calls(&shrinker, shrinker.script);
        for (unsigned i = 0; i < shrinker.script->len; i++) {
            call_visit(shrinker.script->pdata[i], simplify_replies, &shrinker);
            try_usual_block(&shrinker, shrinker.script->pdata[i]);
            try_first_twin(&shrinker, i);
        }
        lower_numbers(&shrinker, true);
        lower_numbers(&shrinker, false);
    }
    player_clear(&shrinker.player);
    return shrinker.script;
}
