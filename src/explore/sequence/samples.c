#include "explore/sequence/samples.h"

#include "base/each.h"
#include "explore/sequence/canonical.h"

enum {
    WANDER_LENGTH = 24,
    /* A state that has grown by more slots than this is slow to read, and says no more. */
    GROWTH_LIMIT = 40,
    INSTRUCTIONS_PER_SAMPLE = 80000,
    GIFT_BITS = 101,
    WAIT_BITS = 37,
    /* Only the last states of a script, which others do not share, are taken. */
    TAIL_LENGTH = 6,
    BOUNDARY_SAMPLES_PER_SCRIPT = 12,
    LOOP_SAMPLES_PER_SCRIPT = 6,
};

/* The last frame that came to a loop. */
struct visit {
    uint64_t frame; /* its serial, plus one */
    struct moment *entry;
};

struct gathering {
    struct samples *samples;
    const struct scene *scene;
    GHashTable *layouts; /* by code */
    unsigned limits[BOUNDARY_COUNT];
    unsigned fewest_slots; /* of any state so far */
    bool wants_loops;
    unsigned loop_limits[BOUNDARY_COUNT];
    struct visit visits[BOUNDARY_COUNT];
};

struct samples *samples_new(void) {
    struct samples *samples = g_new0(struct samples, 1);
    samples->heads = loop_heads_new();
    for (int i = 0; i < BOUNDARY_COUNT; i++)
        samples->at[i] = g_array_new(false, false, sizeof(struct sample));
    samples->moments = g_ptr_array_new_with_free_func((GDestroyNotify)moment_free);
    samples->seen = g_hash_table_new(NULL, NULL);
    return samples;
}

void samples_free(struct samples *samples) {
    for (int i = 0; i < BOUNDARY_COUNT; i++)
        g_array_unref(samples->at[i]);
    g_ptr_array_unref(samples->moments);
    g_hash_table_unref(samples->seen);
    g_array_unref(samples->heads);
    g_free(samples);
}

struct digest {
    uint64_t sum;
    unsigned slots;
};

static void mix_slot(void *context, u256 slot, struct word value) {
    struct digest *digest = context;
    digest->sum += u256_hash((u256){{u256_hash(slot), u256_hash(value.value), 1, 0}});
    digest->slots++;
}

static bool mix_account(void *digest, u256 address, const void *account) {
    (void)address;
    store_each_concrete(&((const struct account *)account)->storage, mix_slot, digest);
    return true;
}

static struct digest digest_of(const struct world *world) {
    struct digest digest = {0};
    trie_each(world->accounts, mix_account, &digest);
    store_each_concrete(&world->balances, mix_slot, &digest);
    return digest;
}

/* The code may be a constructor's. */
static const struct layout *layout_of(struct gathering *gathering, struct code *code) {
    void *layout = NULL;
    if (g_hash_table_lookup_extended(gathering->layouts, code, NULL, &layout))
        return layout;
    const struct naming *naming = gathering->scene->naming;
    const struct contract *contract = naming_contract(naming, CODE_RUNTIME, code);
    contract = contract != NULL ? contract : naming_contract(naming, CODE_CREATION, code);
    layout = contract != NULL ? (void *)contract_layout(contract) : NULL;
    g_hash_table_insert(gathering->layouts, code_ref(code), layout);
    return layout;
}

static struct moment *keep_moment(struct gathering *gathering, const struct world *world,
                                  const struct state *state) {
    struct moment *moment = moment_of(state);
    world_clear(&moment->world);
    moment->world = world_copy(world);
    g_autoptr(GArray) contracts = world_contracts(world);
    FOR_EACH(u256, address, contracts) {
        struct account *account = world_edit_account(&moment->world, *address);
        struct slot_owner owner = {state->evm, layout_of(gathering, account->code), NULL};
        store_make_canonical(&owner, NULL, &account->storage);
    }
    g_ptr_array_add(gathering->samples->moments, moment);
    return moment;
}

/* The state after some ether has been forced in, and if that can be, some time has passed. */
static void add_idle_twin(struct gathering *gathering, enum boundary boundary, struct sample sample,
                          const struct state *state) {
    GArray *list = gathering->samples->at[boundary];
    struct state *later = state_fork(state);
    u256 amount = u256_pow2(list->len % GIFT_BITS);
    g_autoptr(GArray) contracts = world_contracts(&state->world);
    if (gathering->scene->has_outsiders && contracts->len > 0)
        give_ether(later, word_of(g_array_index(contracts, u256, list->len % contracts->len)),
                   word_of(amount));
    struct call wait = {.sender = state->environment[ENV_ORIGIN].value};
    wait.environment[list->len % 2 ? ENV_TIMESTAMP : ENV_NUMBER] = u256_pow2(list->len % WAIT_BITS);
    if (boundary == BOUNDARY_TRANSACTION)
        call_enter_block(gathering->scene, &wait, later);
    sample.now = keep_moment(gathering, &later->world, later);
    if (gathering->scene->has_outsiders || gathering->scene->time_passes)
        g_array_append_val(list, sample);
    state_free(later);
}

static void take(void *context, enum boundary boundary, const struct world *old,
                 const struct state *state) {
    struct gathering *gathering = context;
    GArray *list = gathering->samples->at[boundary];
    struct digest digest = digest_of(&state->world);
    gathering->fewest_slots = MIN(gathering->fewest_slots, digest.slots);
    u256 parts = {{digest_of(old).sum, digest.sum, boundary,
                   state->environment[ENV_TIMESTAMP].value.limb[0]}};
    if (list->len >= gathering->limits[boundary] ||
        digest.slots > 2 * gathering->fewest_slots + GROWTH_LIMIT ||
        !g_hash_table_add(gathering->samples->seen, GSIZE_TO_POINTER(u256_hash(parts))))
        return;
    struct sample sample = {.now = keep_moment(gathering, &state->world, state)};
    sample.old = old->accounts == state->world.accounts && parts.limb[0] == parts.limb[1] &&
                         old->activity == state->world.activity
                     ? sample.now
                     : keep_moment(gathering, old, state);
    g_array_append_val(list, sample);
    if (list->len % 3 == 0 && boundary <= BOUNDARY_CALL)
        add_idle_twin(gathering, boundary, sample, state);
}

/* A call made while the constructor runs is not one that the invariants speak of. */
static void take_at_call(void *context, enum boundary boundary, const struct world *old,
                         const struct state *state) {
    if (((struct gathering *)context)->limits[BOUNDARY_TRANSACTION] > 0)
        take(context, boundary, old, state);
}

static void take_at_loop(void *context, const struct state *state) {
    struct gathering *gathering = context;
    enum boundary boundary;
    if (!gathering->wants_loops ||
        !loop_heads_find(gathering->samples->heads, state->frame, &boundary) ||
        gathering->samples->at[boundary]->len >=
            MIN(gathering->limits[boundary], gathering->loop_limits[boundary]))
        return;
    if (digest_of(&state->world).slots / 2 > (uint64_t)gathering->fewest_slots + GROWTH_LIMIT) {
        gathering->limits[boundary] = 0;
        return;
    }
    /* A summary starts after the first round. */
    struct visit *visit = &gathering->visits[boundary];
    bool is_first = visit->frame != state->frame->serial + 1;
    *visit = (struct visit){state->frame->serial + 1, is_first ? NULL : visit->entry};
    if (is_first)
        return;
    /* Only accounts with code count as contracts, and a constructor's has none yet. */
    struct world world = world_copy(&state->world);
    if (message_creates(&state->frame->message))
        world_set_code(&world, state->frame->account, code_ref(state->frame->code));
    struct moment *now = keep_moment(gathering, &world, state);
    world_clear(&world);
    moment_keep_locals(now, boundary, state->frame);
    visit->entry = visit->entry != NULL ? visit->entry : now;
    g_array_append_vals(gathering->samples->at[boundary], &(struct sample){visit->entry, now}, 1);
}

/* Scripts leave out the calls that change nothing, such as those that add entries up. */
static void call_readers(struct player *player, const struct state *state) {
    g_autoptr(GArray) entries = scene_entries(player->scene, &state->world);
    FOR_EACH(struct entry, entry, entries) {
        const struct abi_entry *function = entry->function;
        if (function == NULL || function->kind != ABI_FUNCTION ||
            function->mutability != ABI_VIEW || function->inputs->dynamic)
            continue;
        struct call *call = call_new(CALL_ENTRY, *entry);
        uint32_t selector = GUINT32_TO_BE(function->selector);
        g_byte_array_append(call->input, (const uint8_t *)&selector, sizeof selector);
        for (size_t size = 0; size < abi_type_heads_size(function->inputs); size += U256_BYTES)
            bytes_append_word(call->input, u256_from(0));
        call->sender = u256_from(FIRST_USER);
        struct state *fork = state_fork(state);
        player_transact(player, fork, call);
        state_free(fork);
        call_free(call);
    }
}

static void replay(struct gathering *gathering, struct player *player, const GPtrArray *script,
                   unsigned tail) {
    struct state *state = state_fork_onto(player->scene->start, &player->evm);
    for (int i = 0; i < BOUNDARY_COUNT; i++)
        gathering->limits[i] =
            gathering->samples->at[i]->len +
            (i < BOUNDARY_LOOP ? BOUNDARY_SAMPLES_PER_SCRIPT : LOOP_SAMPLES_PER_SCRIPT);
    unsigned limit = gathering->limits[BOUNDARY_TRANSACTION];
    if (player->scene->contract == NULL)
        take(gathering, BOUNDARY_TRANSACTION, &state->world, state);
    unsigned i = 0;
    for (; i < script->len; i++) {
        struct call *call = script->pdata[i];
        bool is_wanted = i + tail >= script->len;
        gathering->wants_loops = is_wanted || call->kind == CALL_DEPLOY;
        gathering->limits[BOUNDARY_TRANSACTION] =
            is_wanted && call->kind != CALL_DEPLOY ? limit : 0;
        if (!player_transact(player, state, call))
            break;
        gathering->limits[BOUNDARY_TRANSACTION] = limit;
        if (is_wanted)
            take(gathering, BOUNDARY_TRANSACTION, &state->world, state);
    }
    if (i == script->len && gathering->samples->heads->len > 0)
        call_readers(player, state);
    state_free(state);
}

void samples_gather(struct samples *samples, const struct scene *scene,
                    const struct property *property, struct fuzzer *fuzzer, unsigned count) {
    g_autoptr(GHashTable) layouts =
        g_hash_table_new_full(NULL, NULL, (GDestroyNotify)code_unref, NULL);
    struct gathering gathering = {
        .samples = samples, .scene = scene, .layouts = layouts, .fewest_slots = UINT_MAX};
    for (int i = BOUNDARY_LOOP; i < BOUNDARY_COUNT; i++)
        gathering.loop_limits[i] = samples->at[i]->len + 2 * count;
    /* The property is not judged here, but its probe may have loops. */
    struct property probing = {.context = property->context,
                               .begin_probe =
                                   samples->heads->len > 0 ? property->begin_probe : NULL,
                               .after_probe = property->after_probe};
    struct player player;
    struct audience audience = {
        .context = &gathering, .on_boundary = take_at_call, .on_instruction = take_at_loop};
    audience.opcodes[EVM_JUMPDEST] = samples->heads->len > 0;
    samples->heads_sampled = samples->heads->len;
    player_init(&player, scene, &probing, &audience);
    player.evm.remembers_hashes = true;
    unsigned kept = fuzzer_state_count(fuzzer);
    unsigned taken = MIN(kept, 2 * count);
    uint64_t budget = (uint64_t)count * INSTRUCTIONS_PER_SAMPLE;
    for (unsigned i = 0; i < taken && player.evm.steps < budget / 2; i++) {
        g_autoptr(GPtrArray) script =
            fuzzer_script(fuzzer, (unsigned)((uint64_t)i * SCATTERING % kept));
        replay(&gathering, &player, script, 1);
    }
    /* Calls that run out of gas are in no script, so the fuzzer's own work counts too. */
    budget += fuzzer_instructions(fuzzer);
    for (unsigned i = 0; kept > 0 && i < count / TAIL_LENGTH &&
                         player.evm.steps + fuzzer_instructions(fuzzer) < budget;
         i++) {
        g_autoptr(GPtrArray) script = fuzzer_wander(fuzzer, WANDER_LENGTH);
        replay(&gathering, &player, script, TAIL_LENGTH);
    }
    player_clear(&player);
}
