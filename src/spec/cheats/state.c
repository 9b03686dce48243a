/* The cheatcodes that read and write accounts and the block. */
#include "spec/cheats/call.h"

#include "evm/precompile.h"
#include "evm/transaction.h"
#include "explore/trace.h"
#include "spec/cheats/keys.h"

enum {
    BLOB_GAS_BITS = 27,
};

static bool set_environment(const struct cheat_call *call) {
    call->state->environment[call->variant] = cheat_word(call, 0);
    return true;
}

/* False after a refusal or a request. */
static bool is_at_most(const struct cheat_call *call, unsigned index, struct word most,
                       const char *complaint) {
    bool too_large;
    return evm_decide(call->state, word_lt(call->tt, most, cheat_word(call, index)), &too_large) &&
           !(too_large && cheat_refuse(call, complaint));
}

static bool fits_64_bits(const struct cheat_call *call, unsigned index) {
    return is_at_most(call, index, word_small(UINT64_MAX), "the value must be less than 2^64");
}

static bool set_narrow_environment(const struct cheat_call *call) {
    return fits_64_bits(call, 0) ? set_environment(call) : cheat_is_answered(call);
}

static bool set_block_hash(const struct cheat_call *call) {
    struct word latest =
        word_min(call->tt, call->state->environment[ENV_NUMBER], word_small(UINT64_MAX));
    if (!is_at_most(call, 0, latest,
                    "block number must be at most the current one, and below 2^64"))
        return cheat_is_answered(call);
    store_write(&call->state->block_hashes, cheat_word(call, 0), cheat_word(call, 1));
    return true;
}

static bool set_blob_hashes(const struct cheat_call *call) {
    uint64_t count;
    if (!cheat_length(call, 0, &count))
        return false;
    store_clear(&call->state->blob_hashes);
    cheat_state_of(call->state)->blob_count = count;
    for (uint64_t i = 0; i < count; i++)
        store_write(
            &call->state->blob_hashes, word_small(i),
            cheat_word_at(call, word_plus(call->tt, cheat_word(call, 0), (i + 1) * U256_BYTES)));
    return true;
}

static bool get_blob_hashes(const struct cheat_call *call) {
    const struct state *state = call->state;
    struct tuple *hashes = tuple_new(call->tt);
    for (uint64_t i = 0; i < cheat_state_of(state)->blob_count; i++)
        tuple_add_word(hashes,
                       store_read(call->tt, state->path, &state->blob_hashes, word_small(i)));
    return cheat_return_tuple(call, tuple_add_array(tuple_new(call->tt), hashes));
}

/* In spite of their names, Forge's two cheatcodes take and give the excess of blob gas. */
static bool set_blob_fee(const struct cheat_call *call) {
    struct state *state = call->state;
    struct word excess = cheat_word(call, 0);
    if (!evm_pin(state, &excess, "an excess of blob gas"))
        return false;
    if (u256_bit_length(excess.value) > BLOB_GAS_BITS)
        return evm_unsupported(state, "blobBaseFee of 2^%d or more", BLOB_GAS_BITS);
    cheat_state_of(state)->excess_blob_gas = excess.value.limb[0];
    state->environment[ENV_BLOB_BASE_FEE] = word_of(blob_base_fee(state->evm->fork, excess.value));
    return true;
}

static bool get_blob_fee(const struct cheat_call *call) {
    return cheat_return(call, word_small(cheat_state_of(call->state)->excess_blob_gas));
}

static bool get_environment(const struct cheat_call *call) {
    return cheat_return(call, call->state->environment[call->variant]);
}

static bool deal(const struct cheat_call *call) {
    store_write(&call->state->world.balances, cheat_word(call, 0), cheat_word(call, 1));
    return true;
}

/* The account that the first argument names. False after a refusal or a request. */
static bool ordinary_account(const struct cheat_call *call, u256 *account) {
    struct terms *tt = call->tt;
    term is_precompile = TERM_FALSE;
    struct word address = cheat_word(call, 0);
    for (uint64_t i = 1;
         u256_clamp64(word_least(tt, address)) <= PRECOMPILE_LAST && i <= PRECOMPILE_LAST; i++)
        if (precompile_at(call->state->evm->fork, u256_from(i)) != NULL)
            is_precompile = term_or(tt, is_precompile, word_eq(tt, address, word_small(i)));
    bool refuses;
    return evm_choose(call->state, is_precompile, &refuses) &&
           !(refuses && cheat_refuse(call, "cannot use a precompile as an argument")) &&
           evm_find_account(call->state, address, account);
}

static bool load(const struct cheat_call *call) {
    u256 account;
    if (!ordinary_account(call, &account))
        return cheat_is_answered(call);
    return cheat_return(call, evm_load(call->state, account, cheat_word(call, 1)));
}

static bool store(const struct cheat_call *call) {
    u256 account;
    if (!ordinary_account(call, &account))
        return cheat_is_answered(call);
    evm_store(call->state, account, cheat_word(call, 1), cheat_word(call, 2));
    return true;
}

static bool etch(const struct cheat_call *call) {
    struct terms *tt = call->tt;
    u256 account;
    if (!ordinary_account(call, &account))
        return cheat_is_answered(call);
    struct data code = cheat_bytes(call, 1);
    world_set_code(&call->state->world, account, code_new(tt, code));
    data_clear(&code);
    return true;
}

static void list_once(GArray **accounts, u256 account) {
    if (*accounts == NULL)
        *accounts = g_array_new(false, false, sizeof account);
    for (unsigned i = 0; i < (*accounts)->len; i++)
        if (u256_eq(g_array_index(*accounts, u256, i), account))
            return;
    g_array_append_val(*accounts, account);
}

/* Slots that have been written keep their values. */
static bool make_storage_arbitrary(const struct cheat_call *call) {
    u256 account;
    bool overwrites = false;
    if ((cheat_arity(call) > 1 && !cheat_flag(call, 1, &overwrites)) ||
        !cheat_account(call, 0, &account))
        return false;
    if (!word_is_concrete(account_address(account)))
        return evm_unsupported(call->state, "arbitrary storage at a symbolic address");
    if (overwrites)
        return evm_unsupported(call->state, "arbitrary storage that overwrites");
    list_once(&call->cheats->arbitrary_accounts, account);
    world_edit_account(&call->state->world, account)->storage.start =
        arbitrary_storage_name(account);
    return true;
}

static bool copy_storage(const struct cheat_call *call) {
    struct world *world = &call->state->world;
    u256 from;
    u256 to;
    if (!cheat_account(call, 0, &from) || !cheat_account(call, 1, &to))
        return false;
    if (world_account(world, to)->storage.start != NULL)
        return cheat_refuse(call, "target address cannot have arbitrary storage");
    struct store copy = store_copy(&world_account(world, from)->storage);
    store_clear(&world_edit_account(world, to)->storage);
    world_edit_account(world, to)->storage = copy;
    return true;
}

static bool get_nonce(const struct cheat_call *call) {
    u256 account;
    uint64_t nonce;
    if (switch_is_on(call->state, NONCES_ARE_UNKNOWN))
        return evm_unsupported(call->state, "getNonce after an isolated call by a symbolic sender");
    return cheat_account(call, 0, &account) && evm_nonce(call->state, account, &nonce) &&
           cheat_return(call, word_small(nonce));
}

/* The variant allows going down. With no nonce given, it is that of a new account. */
static bool set_nonce(const struct cheat_call *call) {
    u256 key;
    if (!cheat_account(call, 0, &key))
        return false;
    const struct account *account = world_account(&call->state->world, key);
    struct word nonce =
        cheat_arity(call) > 1 ? cheat_word(call, 1) : word_small(account->code != NULL);
    if (!evm_pin(call->state, &nonce, "a nonce"))
        return false;
    if (!call->variant && u256_clamp64(nonce.value) < account->nonce)
        return cheat_refuse(call, "new nonce must be at least the account's current nonce");
    world_edit_account(&call->state->world, key)->nonce = u256_clamp64(nonce.value);
    return true;
}

/* The encoding of the nonce depends on its length in bytes. */
static bool compute_create_address(const struct cheat_call *call) {
    struct word address;
    if (!fits_64_bits(call, 1))
        return cheat_is_answered(call);
    return evm_create_address_of_word(call->state, cheat_word(call, 0), cheat_word(call, 1),
                                      &address) &&
           cheat_return(call, address);
}

static bool compute_create2_address(const struct cheat_call *call) {
    struct word creator =
        cheat_arity(call) > 2 ? cheat_word(call, 2) : word_of(cheat_create2_deployer());
    return cheat_return(
        call, evm_create2_address(call->state, creator, cheat_word(call, 0), cheat_word(call, 1)));
}

void cheat_label(const struct cheat_call *call, struct word address, unsigned index) {
    struct cheats *cheats = call->cheats;
    g_autofree char *name = cheat_text(call, index);
    if (name == NULL || !word_is_concrete(address))
        return;
    if (cheats->labels == NULL)
        cheats->labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_hash_table_insert(cheats->labels, g_strdup(u256_hex(address.value, 0).text),
                        g_steal_pointer(&name));
}

static bool label(const struct cheat_call *call) {
    cheat_label(call, cheat_word(call, 0), 1);
    return true;
}

const struct cheat state_cheats[] = {
    {"warp(uint256)", set_environment, ENV_TIMESTAMP},
    {"roll(uint256)", set_environment, ENV_NUMBER},
    {"fee(uint256)", set_narrow_environment, ENV_BASE_FEE},
    {"chainId(uint256)", set_narrow_environment, ENV_CHAIN_ID},
    {"coinbase(address)", set_environment, ENV_COINBASE},
    {"prevrandao(bytes32|uint256)", set_environment, ENV_PREVRANDAO},
    {"difficulty(uint256)", set_environment, ENV_PREVRANDAO},
    {"setBlockhash(uint256,bytes32)", set_block_hash, 0},
    {"blobhashes(bytes32[])", set_blob_hashes, 0},
    {"getBlobhashes()", get_blob_hashes, 0},
    {"blobBaseFee(uint256)", set_blob_fee, 0},
    {"getBlobBaseFee()", get_blob_fee, 0},
    {"getChainId()", get_environment, ENV_CHAIN_ID},
    {"txGasPrice(uint256)", set_narrow_environment, ENV_GAS_PRICE},
    {"getBlockTimestamp()", get_environment, ENV_TIMESTAMP},
    {"getBlockNumber()", get_environment, ENV_NUMBER},
    {"deal(address,uint256)", deal, 0},
    {"load(address,bytes32)", load, 0},
    {"store(address,bytes32,bytes32)", store, 0},
    {"etch(address,bytes)", etch, 0},
    {"setArbitraryStorage|enableSymbolicStorage|symbolicStorage(address)", make_storage_arbitrary,
     0},
    {"setArbitraryStorage(address,bool)", make_storage_arbitrary, 0},
    {"copyStorage(address,address)", copy_storage, 0},
    {"getNonce(address|" WALLET ")", get_nonce, 0},
    {"setNonce(address,uint64)", set_nonce, false},
    {"setNonceUnsafe(address,uint64)", set_nonce, true},
    {"resetNonce(address)", set_nonce, true},
    {"computeCreateAddress(address,uint256)", compute_create_address, 0},
    {"computeCreate2Address(bytes32,bytes32,address?)", compute_create2_address, 0},
    {"pauseTracing|resumeTracing()", cheat_do_nothing, 0},
    {"breakpoint(string,bool?)", cheat_do_nothing, 0},
    {"label(address,string)", label, 0},
    {NULL, NULL, 0},
};
