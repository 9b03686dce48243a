#include "evm/transaction.h"

#include "evm/instructions.h"
#include "evm/precompile.h"
#include "evm/rlp.h"
#include "evm/signature.h"

enum {
    GAS_TRANSACTION = 21000,
    GAS_CREATION = 32000,
    GAS_DATA_TOKEN = 4,
    GAS_FLOOR_TOKEN = 10,
    GAS_LISTED_ADDRESS = 2400,
    GAS_LISTED_SLOT = 1900,
    GAS_PER_BLOB = 1 << 17,
    REFUND_EXISTING_AUTHORITY = 12500,
    REFUND_QUOTIENT = 5,
    TOKENS_PER_NONZERO_BYTE = 4,
    AUTHORIZATION_MAGIC = 0x05,
};

static const struct {
    unsigned blob_limit; /* for one transaction */
    uint64_t blob_fee_fraction;
    uint64_t gas_limit;
} rules[] = {
    [FORK_CANCUN] = {6, 3338477, UINT64_MAX},
    [FORK_PRAGUE] = {9, 5007716, UINT64_MAX},
    [FORK_OSAKA] = {6, 5007716, 1 << 24},
};

void transaction_clear(struct transaction *transaction) {
    g_byte_array_unref(transaction->data);
    g_array_unref(transaction->accesses);
    g_array_unref(transaction->blob_hashes);
    g_array_unref(transaction->authorizations);
}

/* e^(excess / fraction), by the integer series that the EIP prescribes. */
u256 blob_base_fee(enum fork fork, u256 excess_blob_gas) {
    u256 fraction = u256_from(rules[fork].blob_fee_fraction);
    u256 sum = {0};
    u256 addend = fraction;
    for (uint64_t i = 1; !u256_is_zero(addend); i++) {
        sum = u256_add(sum, addend);
        addend = u256_muldiv(addend, excess_blob_gas, u256_mul(fraction, u256_from(i)));
    }
    return u256_div(sum, fraction);
}

static uint64_t data_tokens(const GByteArray *data) {
    uint64_t tokens = 0;
    for (unsigned i = 0; i < data->len; i++)
        tokens += data->data[i] ? TOKENS_PER_NONZERO_BYTE : 1;
    return tokens;
}

static uint64_t intrinsic_gas(const struct transaction *transaction) {
    uint64_t gas = GAS_TRANSACTION + GAS_DATA_TOKEN * data_tokens(transaction->data) +
                   (uint64_t)GAS_NEW_ACCOUNT * transaction->authorizations->len;
    if (transaction->creates)
        gas +=
            GAS_CREATION +
            GAS_INIT_CODE_WORD * (((uint64_t)transaction->data->len + U256_BYTES - 1) / U256_BYTES);
    for (unsigned i = 0; i < transaction->accesses->len; i++)
        gas += g_array_index(transaction->accesses, struct access, i).has_slot ? GAS_LISTED_SLOT
                                                                               : GAS_LISTED_ADDRESS;
    return gas;
}

/* EIP-7623: the least that a transaction pays for. */
static uint64_t floor_gas(enum fork fork, const struct transaction *transaction) {
    return fork < FORK_PRAGUE ? 0
                              : GAS_TRANSACTION + GAS_FLOOR_TOKEN * data_tokens(transaction->data);
}

static u256 blob_gas(const struct transaction *transaction) {
    return u256_from((uint64_t)GAS_PER_BLOB * transaction->blob_hashes->len);
}

static bool spend(u256 *funds, u256 amount, u256 price) {
    u256 cost = u256_mul(amount, price);
    if (!u256_is_zero(u256_mul_high(amount, price)) || u256_lt(*funds, cost))
        return false;
    *funds = u256_sub(*funds, cost);
    return true;
}

static bool is_affordable(struct state *state, const struct transaction *transaction) {
    u256 funds = evm_balance(state, word_of(transaction->sender)).value;
    return spend(&funds, transaction->gas_limit, transaction->max_fee) &&
           spend(&funds, blob_gas(transaction), transaction->max_blob_fee) &&
           u256_le(transaction->value, funds);
}

static bool are_versioned(const GArray *blob_hashes) {
    for (unsigned i = 0; i < blob_hashes->len; i++)
        if (u256_shr(g_array_index(blob_hashes, u256, i), U256_BITS - 8).limb[0] !=
            KZG_HASH_VERSION)
            return false;
    return true;
}

static bool is_key_holder(enum fork fork, const struct account *account) {
    u256 delegate;
    return account->code == NULL ||
           (fork >= FORK_PRAGUE && code_delegates(account->code, &delegate));
}

const char *transaction_rejection(struct state *state, const struct transaction *transaction) {
    enum fork fork = state->evm->fork;
    const struct word *environment = state->environment;
    const struct account *sender = world_account(&state->world, transaction->sender);
    uint64_t gas = u256_clamp64(transaction->gas_limit);
    bool has_blobs = transaction->type == TRANSACTION_BLOB;
    bool sets_code = transaction->type == TRANSACTION_SET_CODE;
    const struct {
        bool applies;
        const char *reason;
    } faults[] = {
        {sets_code && fork < FORK_PRAGUE, "TYPE_4_TX_PRE_FORK"},
        {sets_code && transaction->creates, "TYPE_4_TX_CONTRACT_CREATION"},
        {sets_code && transaction->authorizations->len == 0, "TYPE_4_EMPTY_AUTHORIZATION_LIST"},
        {has_blobs && transaction->creates, "TYPE_3_TX_CONTRACT_CREATION"},
        {has_blobs && transaction->blob_hashes->len == 0, "TYPE_3_TX_ZERO_BLOBS"},
        {transaction->blob_hashes->len > rules[fork].blob_limit, "TYPE_3_TX_BLOB_COUNT_EXCEEDED"},
        {!are_versioned(transaction->blob_hashes), "TYPE_3_TX_INVALID_BLOB_VERSIONED_HASH"},
        {gas < intrinsic_gas(transaction), "INTRINSIC_GAS_TOO_LOW"},
        {gas < floor_gas(fork, transaction), "INTRINSIC_GAS_BELOW_FLOOR_GAS_COST"},
        {transaction->creates && transaction->data->len > 2 * CODE_SIZE_LIMIT,
         "INITCODE_SIZE_EXCEEDED"},
        {gas > rules[fork].gas_limit, "GAS_LIMIT_EXCEEDS_MAXIMUM"},
        {u256_lt(environment[ENV_GAS_LIMIT].value, transaction->gas_limit),
         "GAS_ALLOWANCE_EXCEEDED"},
        {u256_lt(transaction->max_fee, transaction->max_priority_fee),
         "PRIORITY_GREATER_THAN_MAX_FEE_PER_GAS"},
        {u256_lt(transaction->max_fee, environment[ENV_BASE_FEE].value),
         "INSUFFICIENT_MAX_FEE_PER_GAS"},
        {has_blobs && u256_lt(transaction->max_blob_fee, environment[ENV_BLOB_BASE_FEE].value),
         "INSUFFICIENT_MAX_FEE_PER_BLOB_GAS"},
        {u256_clamp64(transaction->nonce) == UINT64_MAX, "NONCE_IS_MAX"},
        {u256_clamp64(transaction->nonce) < sender->nonce, "NONCE_MISMATCH_TOO_LOW"},
        {u256_clamp64(transaction->nonce) > sender->nonce, "NONCE_MISMATCH_TOO_HIGH"},
        {!is_affordable(state, transaction), "INSUFFICIENT_ACCOUNT_FUNDS"},
        {!is_key_holder(fork, sender), "SENDER_NOT_EOA"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
        if (faults[i].applies)
            return faults[i].reason;
    return NULL;
}

u256 authorization_digest(const struct authorization *authorization) {
    g_autoptr(GByteArray) message = g_byte_array_new();
    g_byte_array_append(message, &(uint8_t){AUTHORIZATION_MAGIC}, 1);
    rlp_add_number(message, authorization->chain_id);
    rlp_add_word(message, authorization->address, ADDRESS_BITS / 8);
    rlp_add_number(message, authorization->nonce);
    rlp_close_list(message, 1);
    return hash_bytes(HASH_KECCAK, message->data, message->len);
}

bool authorization_signer(const struct authorization *authorization, u256 *authority) {
    struct signature signature = {u256_add(authorization->y_parity, u256_from(FIRST_V)),
                                  authorization->r, authorization->s};
    return u256_clamp64(authorization->y_parity) <= 1 &&
           u256_le(authorization->s, u256_shr(signature_group_order(), 1)) &&
           signature_recover(authorization_digest(authorization), &signature, authority);
}

/* One that is not valid is skipped, and the transaction goes on. */
static void authorize(struct state *state, const struct authorization *authorization) {
    struct world *world = &state->world;
    uint64_t nonce = u256_clamp64(authorization->nonce);
    bool on_this_chain = u256_is_zero(authorization->chain_id) ||
                         u256_eq(authorization->chain_id, state->environment[ENV_CHAIN_ID].value);
    u256 authority;
    if (!on_this_chain || nonce == UINT64_MAX || !authorization_signer(authorization, &authority))
        return;
    world_warm_account(world, authority);
    const struct account *account = world_account(world, authority);
    if (!is_key_holder(state->evm->fork, account) || account->nonce != nonce)
        return;
    if (account_is_empty(state, word_of(authority)) == TERM_FALSE)
        world->refund += REFUND_EXISTING_AUTHORITY;
    world_set_code(world, authority,
                   u256_is_zero(authorization->address)
                       ? NULL
                       : code_new_delegation(state->evm->tt, authorization->address));
    world_edit_account(world, authority)->nonce++;
}

static void warm_up(struct state *state, const struct transaction *transaction) {
    struct world *world = &state->world;
    world_warm_account(world, transaction->sender);
    world_warm_account(world, state->environment[ENV_COINBASE].value);
    for (unsigned i = 0; i < transaction->accesses->len; i++) {
        const struct access *access = &g_array_index(transaction->accesses, struct access, i);
        world_warm_account(world, access->address);
        if (access->has_slot)
            world_warm_slot(world, access->address, access->slot);
    }
    if (transaction->creates)
        return;
    world_warm_account(world, transaction->recipient);
    u256 delegate;
    if (state->evm->fork >= FORK_PRAGUE &&
        code_delegates(world_account(world, transaction->recipient)->code, &delegate))
        world_warm_account(world, delegate);
}

/* Wraps, so a negated amount is a debit. */
static void credit(struct state *state, struct word address, u256 amount) {
    store_write(&state->world.balances, address,
                word_add(state->evm->tt, evm_balance(state, address), word_of(amount)));
}

struct message transaction_prepare(struct state *state, const struct transaction *transaction) {
    struct word *environment = state->environment;
    u256 base_fee = environment[ENV_BASE_FEE].value;
    u256 tip = u256_min(transaction->max_priority_fee, u256_sub(transaction->max_fee, base_fee));
    environment[ENV_ORIGIN] = word_of(transaction->sender);
    environment[ENV_GAS_PRICE] = word_of(u256_add(base_fee, tip));
    u256 fee = u256_add(u256_mul(transaction->gas_limit, environment[ENV_GAS_PRICE].value),
                        u256_mul(blob_gas(transaction), environment[ENV_BLOB_BASE_FEE].value));
    credit(state, word_of(transaction->sender), u256_neg(fee));
    if (!transaction->creates)
        world_edit_account(&state->world, transaction->sender)->nonce++;

    store_clear(&state->blob_hashes);
    for (unsigned i = 0; i < transaction->blob_hashes->len; i++)
        store_write(&state->blob_hashes, word_small(i),
                    word_of(g_array_index(transaction->blob_hashes, u256, i)));
    for (unsigned i = 0; i < transaction->authorizations->len; i++)
        authorize(state, &g_array_index(transaction->authorizations, struct authorization, i));
    warm_up(state, transaction);

    struct word recipient = word_of(transaction->creates ? u256_from(0) : transaction->recipient);
    return (struct message){
        .kind = transaction->creates ? EVM_CREATE : EVM_CALL,
        .sender = word_of(transaction->sender),
        .recipient = recipient,
        .code_address = recipient,
        .value = word_of(transaction->value),
        .input = data_new(transaction->data->data, transaction->data->len),
        .gas = u256_clamp64(transaction->gas_limit) - intrinsic_gas(transaction),
    };
}

void transaction_settle(struct state *state, const struct transaction *transaction,
                        uint64_t gas_left, uint64_t refund) {
    uint64_t limit = u256_clamp64(transaction->gas_limit);
    uint64_t used = limit - gas_left;
    used -= MIN(refund, used / REFUND_QUOTIENT);
    uint64_t least = floor_gas(state->evm->fork, transaction);
    used = MAX(used, least);
    u256 price = state->environment[ENV_GAS_PRICE].value;
    u256 tip = u256_sub(price, state->environment[ENV_BASE_FEE].value);
    credit(state, word_of(transaction->sender), u256_mul(u256_from(limit - used), price));
    credit(state, state->environment[ENV_COINBASE], u256_mul(u256_from(used), tip));
}
