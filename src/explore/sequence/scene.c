#include "explore/sequence/scene.h"

#include "base/each.h"
#include "evm/precompile.h"
#include "explore/spelling.h"

enum {
    /* The block in which counterexamples start. */
    START_TIMESTAMP = 1800000000,
    START_NUMBER = 25000000,
    BLOCK_GAS_LIMIT = 60000000,
};

struct state *scene_genesis(struct evm *evm) {
    static const uint64_t environment[ENV_COUNT] = {
        [ENV_TIMESTAMP] = START_TIMESTAMP, [ENV_NUMBER] = START_NUMBER, [ENV_CHAIN_ID] = 1,
        [ENV_GAS_LIMIT] = BLOCK_GAS_LIMIT, [ENV_BLOB_BASE_FEE] = 1,
    };
    struct state *state = state_new(evm);
    for (int i = 0; i < ENV_COUNT; i++)
        state->environment[i] = word_small(environment[i]);
    return state;
}

static bool add_if_contract(void *context, u256 address, const void *account) {
    if (((const struct account *)account)->code != NULL)
        g_array_append_val((GArray *)context, address);
    return true;
}

GArray *world_contracts(const struct world *world) {
    GArray *addresses = g_array_new(false, false, sizeof(u256));
    trie_each(world->accounts, add_if_contract, addresses);
    return addresses;
}

struct entry deployment_entry(const struct scene *scene) {
    return (struct entry){scene->address, scene->contract,
                          contract_entry(scene->contract, ABI_CONSTRUCTOR)};
}

GArray *scene_entries(const struct scene *scene, const struct world *world) {
    GArray *entries = scene->entries != NULL ? g_array_copy((GArray *)scene->entries)
                                             : g_array_new(false, false, sizeof(struct entry));
    if (scene->entries != NULL && !scene->adds_created)
        return entries;
    g_autoptr(GArray) addresses = world_contracts(world);
    FOR_EACH(u256, address, addresses) {
        if (world_account(&scene->start->world, *address)->code != NULL)
            continue;
        const struct contract *contract =
            naming_contract(scene->naming, CODE_RUNTIME, world_account(world, *address)->code);
        unsigned count = entries->len;
        for (size_t i = 0; contract != NULL && i < contract->entry_count; i++) {
            enum abi_entry_kind kind = contract->entries[i]->kind;
            if (kind == ABI_FUNCTION || kind == ABI_RECEIVE || kind == ABI_FALLBACK)
                g_array_append_vals(entries,
                                    &(struct entry){*address, contract, contract->entries[i]}, 1);
        }
        /* Even a contract without functions can be sent ether. */
        if (entries->len == count)
            g_array_append_vals(entries, &(struct entry){*address, contract, NULL}, 1);
        for (unsigned i = entries->len; scene->admits != NULL && i-- > count;)
            if (!scene->admits(scene->admitter, &g_array_index(entries, struct entry, i)))
                g_array_remove_index(entries, i);
    }
    return entries;
}

char *scene_name_of(const struct scene *scene, const struct world *world, u256 address) {
    const struct speller speller = {scene->evm->tt, scene->naming, world, 0};
    g_autofree char *name = spell_account(&speller, address);
    g_autoptr(GArray) addresses = world_contracts(world);
    unsigned count = 0;
    unsigned rank = 0;
    FOR_EACH(u256, other, addresses) {
        g_autofree char *other_name = spell_account(&speller, *other);
        count += g_str_equal(name, other_name);
        rank += g_str_equal(name, other_name) && u256_le(*other, address);
    }
    if (count <= 1)
        return g_steal_pointer(&name);
    /* The first of two ERC20s is not an ERC201. */
    return g_strdup_printf("%s%s%u", name, g_ascii_isdigit(name[strlen(name) - 1]) ? "_" : "",
                           rank);
}

bool words_include(const GArray *words, u256 word) {
    for (unsigned i = 0; words != NULL && i < words->len; i++)
        if (u256_eq(g_array_index(words, u256, i), word))
            return true;
    return false;
}

uint64_t scene_last_unused_sender(const struct scene *scene) {
    return scene->has_outsiders ? PRECOMPILE_LAST : 0;
}

bool scene_has_bystander_at(const struct scene *scene, u256 address) {
    const struct account *account = world_account(&scene->start->world, address);
    if (scene->has_outsiders || scene->entries == NULL || account->code == NULL ||
        account->is_fixture)
        return false;
    FOR_EACH(const struct entry, entry, scene->entries)
        if (u256_eq(entry->target, address))
            return false;
    return true;
}

bool scene_allows_sender(const struct scene *scene, const struct world *world, u256 sender) {
    if (scene->senders != NULL && scene->senders->len > 0)
        return words_include(scene->senders, sender);
    return u256_bit_length(sender) <= ADDRESS_BITS &&
           u256_clamp64(sender) > scene_last_unused_sender(scene) &&
           (world_account(world, sender)->code == NULL || u256_eq(sender, scene->owner) ||
            scene_has_bystander_at(scene, sender)) &&
           !words_include(scene->barred, sender) &&
           (scene->contract == NULL || !u256_eq(sender, scene->address));
}

bool scene_has_attacker_at(const struct scene *scene, u256 address) {
    return scene->has_outsiders && u256_clamp64(address) >= FIRST_ATTACKER;
}

term property_invariant_fails(const struct property *property, struct state *state) {
    struct terms *tt = state->evm->tt;
    term holds = TERM_TRUE;
    for (unsigned i = 0; i < property->own_invariants; i++)
        holds = term_and(tt, holds, property->invariant(property->context, state, i));
    return term_not(tt, holds);
}

struct evm scene_evm(const struct scene *scene) {
    return (struct evm){.tt = scene->evm->tt,
                        .fork = scene->evm->fork,
                        .runs_newer_code = scene->evm->runs_newer_code,
                        .spectator = scene->evm->spectator,
                        .remembers_hashes = scene->needs_preimages};
}

struct model *scene_choices(const struct scene *scene) {
    return scene->choices != NULL ? model_copy(scene->choices) : model_new(scene->evm->tt);
}

struct state *state_fork_onto(const struct state *state, struct evm *evm) {
    struct state *fork = state_fork(state);
    fork->evm = evm;
    return fork;
}

bool scene_entering(const struct scene *scene, struct state *state) {
    const struct evm_hooks *hooks = &scene->evm->hooks;
    return hooks->entering == NULL || hooks->entering(hooks->context, state);
}

bool scene_leaving(const struct scene *scene, struct state *state) {
    const struct evm_hooks *hooks = &scene->evm->hooks;
    return hooks->leaving == NULL || hooks->leaving(hooks->context, state);
}

void give_ether(struct state *state, struct word address, struct word amount) {
    if (!word_is(amount, 0))
        store_write(&state->world.balances, address,
                    word_add(state->evm->tt, evm_balance(state, address), amount));
}

void scene_begin(const struct scene *scene, struct state *state, bool deploys,
                 struct message message) {
    message.kind = deploys ? EVM_CREATE : EVM_CALL;
    message.code_address = deploys ? word_small(0) : message.recipient;
    message.is_placed = deploys;
    if (deploys) {
        struct data code = data_ref(scene->creation_code);
        data_append(state->evm->tt, &code, message.input);
        data_clear(&message.input);
        message.input = code;
    }
    give_ether(state, message.sender, message.value);
    state_begin(state, message);
}

void invent_block_hash(struct state *state) {
    struct data number = {0};
    data_append_word(state->evm->tt, &number, *stack_top(state), U256_BYTES);
    store_write(&state->block_hashes, *stack_top(state), evm_hash(state, HASH_KECCAK, number));
    data_clear(&number);
}

enum stop evm_finish(struct state *state) {
    enum stop stop;
    do
        stop = evm_run(state, WATCH_NOTHING);
    while (stop == STOP_PAUSE);
    return stop;
}
