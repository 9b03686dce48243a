/* The instructions that read the message or hashes of blocks, or read and write accounts. */
#include "evm/instructions.h"

#include "evm/precompile.h"
#include "evm/remote.h"

#include <string.h>

enum {
    GAS_COLD_SLOT = 2100,
    GAS_SET_SLOT = 20000,
    GAS_RESET_SLOT = 2900,
    REFUND_CLEAR_SLOT = 4800,
    BLOCK_HASH_WINDOW = 256,
    GAS_BITS = 64,
};

static bool own_address(struct state *state, struct word *top) {
    top[1] = state->frame->message.recipient;
    return true;
}

static bool caller(struct state *state, struct word *top) {
    top[1] = state->frame->message.sender;
    return true;
}

static bool call_value(struct state *state, struct word *top) {
    top[1] = state->frame->message.value;
    return true;
}

static struct word invented_block_hash(struct evm *evm, struct word number) {
    term argument = word_term(evm->tt, number);
    term unknown = term_apply(evm->tt, SORT_WORD, "hash of block", &argument, 1);
    evm->approximated |= !word_is_concrete(number);
    if (!word_is_concrete(number))
        return word_from_term(evm->tt, unknown);
    u256_text digits = u256_decimal(number.value);
    u256 hash = hash_bytes(HASH_KECCAK, (const uint8_t *)digits.text, strlen(digits.text));
    if (evm->replay != NULL)
        evm_learn(evm, unknown, hash);
    return word_of(hash);
}

static bool block_hash(struct state *state, struct word *top) {
    struct terms *tt = state->evm->tt;
    struct word number = state->environment[ENV_NUMBER];
    term recent =
        term_and(tt, word_lt(tt, *top, number),
                 word_lt(tt, word_sub(tt, number, *top), word_small(BLOCK_HASH_WINDOW + 1)));
    remote_note_read(state->evm, &state->block_hashes, *top);
    struct word hash =
        evm_input(state->evm, store_read(tt, state->path, &state->block_hashes, *top));
    if (state->invents_block_hashes)
        hash = word_ite(tt, word_nonzero(tt, hash), hash, invented_block_hash(state->evm, *top));
    *top = word_ite(tt, recent, hash, word_small(0));
    return true;
}

static bool blob_hash(struct state *state, struct word *top) {
    *top =
        evm_input(state->evm, store_read(state->evm->tt, state->path, &state->blob_hashes, *top));
    return true;
}

static bool gas_left(struct state *state, struct word *top) {
    struct evm *evm = state->evm;
    const struct frame *frame = state->frame;
    uint8_t next = frame->code->instructions[frame->pc + 1];
    bool is_passed_on = next == EVM_CALL || next == EVM_STATICCALL || next == EVM_DELEGATECALL;
    evm->read_gas |= !is_passed_on;
    if (evm->metered && (is_passed_on || !state->gas_is_unknown)) {
        top[1] = word_small(frame->gas);
    } else if (is_passed_on) {
        /* "All the gas there is", which nothing else gets to see. */
        top[1] = word_small(UINT64_MAX);
    } else {
        /* With none left, no instruction could use the value. */
        struct word reading = word_plus(evm->tt, evm_some_gas(evm), 1);
        top[1] = evm->metered ? reading : evm_input(evm, reading);
    }
    return true;
}

struct word evm_some_gas(struct evm *evm) {
    evm->approximated = evm->has_inputs = true;
    return word_from_term(evm->tt, term_fresh(evm->tt, GAS_BITS, "gas"));
}

/* ---- Other accounts ---- */

bool charge_access(struct state *state, struct word address) {
    if (!state->evm->metered || precompile_at(state->evm->fork, address.value) != NULL)
        return true;
    return !world_warm_account(&state->world, address.value) ||
           charge(state, GAS_COLD_ACCOUNT - GAS_WARM_ACCESS);
}

term account_is_empty(struct state *state, struct word address) {
    const struct account *account = world_account(&state->world, address.value);
    if (account->code != NULL || account->nonce != 0)
        return TERM_FALSE;
    return word_eq(state->evm->tt, evm_balance(state, address), word_small(0));
}

/* Cuts the top operand to an address, and pays for looking there. */
static bool access_address(struct state *state, struct word *top) {
    struct terms *tt = state->evm->tt;
    *top = path_simplify_word(tt, state->path, word_address(tt, *top));
    return charge_access(state, *top);
}

static bool balance(struct state *state, struct word *top) {
    if (!access_address(state, top))
        return false;
    *top = evm_balance(state, *top);
    return true;
}

static bool own_balance(struct state *state, struct word *top) {
    top[1] = evm_balance(state, state->frame->message.recipient);
    return true;
}

/* Reads a property of whichever account an address names, without forking. */
struct account_query {
    struct state *state;
    struct word address;
    struct word (*property)(struct state *state, struct word address,
                            const struct account *account);
    struct word value;
};

static bool query_account(void *context, u256 key, const void *account) {
    struct account_query *query = context;
    struct state *state = query->state;
    struct terms *tt = state->evm->tt;
    term hit =
        ((const struct account *)account)->is_fixture
            ? fixture_condition(state, query->address, key)
            : path_simplify(tt, state->path, word_eq(tt, query->address, account_address(key)));
    if (hit != TERM_FALSE)
        query->value =
            word_ite(tt, hit, query->property(state, query->address, account), query->value);
    return true;
}

static bool read_property(struct account_query query, struct word *top) {
    struct state *state = query.state;
    const struct world *world = &state->world;
    if (!access_address(state, top))
        return false;
    query.address = *top;
    query.value = query.property(state, *top, world_account(world, account_key(*top)));
    if (trie_find(world->accounts, account_key(*top)) == NULL &&
        (!word_is_concrete(*top) || world->has_symbolic_address))
        trie_each(world->accounts, query_account, &query);
    *top = query.value;
    return true;
}

static bool is_the_chains(const struct state *state, struct word address,
                          const struct account *account) {
    const struct world *world = &state->world;
    if (account->is_unknown)
        return account->code == NULL;
    return world->chain != NULL && !world->has_symbolic_address && word_is_concrete(address) &&
           trie_find(world->accounts, address.value) == NULL;
}

static struct word code_size_of(struct state *state, struct word address,
                                const struct account *account) {
    if (is_the_chains(state, address, account))
        return remote_code_size(state, address);
    return code_data(account->code).size;
}

static struct word code_hash_of(struct state *state, struct word address,
                                const struct account *account) {
    struct terms *tt = state->evm->tt;
    term exists = account->code != NULL || account->nonce != 0
                      ? TERM_TRUE
                      : word_nonzero(tt, evm_balance(state, address));
    struct word hash = word_ite(tt, exists, evm_code_hash(state, account->code), word_small(0));
    if (!is_the_chains(state, address, account))
        return hash;
    struct word remote = remote_code_hash(state, address);
    return word_ite(tt, word_nonzero(tt, remote), remote, hash);
}

static bool external_code_size(struct state *state, struct word *top) {
    return read_property((struct account_query){.state = state, .property = code_size_of}, top);
}

static bool external_code_hash(struct state *state, struct word *top) {
    return read_property((struct account_query){.state = state, .property = code_hash_of}, top);
}

static bool copy_external_code(struct state *state, struct word *top) {
    u256 key;
    return access_address(state, top) && evm_find_account(state, *top, &key) &&
           copy_to_memory(state, top - 1, code_data(world_account(&state->world, key)->code));
}

static bool self_destruct(struct state *state, struct word *top) {
    struct world *world = &state->world;
    struct word self = state->frame->message.recipient;
    struct word heir = word_address(state->evm->tt, *top);
    struct word funds = evm_balance(state, self);
    if (!require_mutable(state))
        return false;
    if (state->evm->metered) {
        struct terms *tt = state->evm->tt;
        bool creates;
        if (!evm_decide(state, term_and(tt, word_nonzero(tt, funds), account_is_empty(state, heir)),
                        &creates))
            return false;
        bool cold = precompile_at(state->evm->fork, heir.value) == NULL &&
                    world_warm_account(world, heir.value);
        if (!charge(state, (cold ? GAS_COLD_ACCOUNT : 0) + (creates ? GAS_NEW_ACCOUNT : 0)))
            return false;
    }
    evm_transfer(state, self, heir, funds);
    /* EIP-6780: only an account that this transaction created goes away. */
    if (world_activity(world, state->frame->account)->created) {
        store_write(&world->balances, self, word_small(0));
        world_edit_activity(world, state->frame->account)->destroyed = true;
    }
    return halt(state, OUTCOME_RETURNED);
}

/* ---- Storage ---- */

static void touch_slot(struct state *state, struct word slot, bool writes) {
    recall_folded_slot(state, slot);
    assume_array_is_short(state, slot);
    if (state->attachment_type != NULL && state->attachment_type->touching != NULL)
        state->attachment_type->touching(state, slot, writes);
}

static bool load_storage(struct state *state, struct word *top) {
    u256 account = state->frame->account;
    if (state->evm->metered && world_warm_slot(&state->world, account, top->value) &&
        !charge(state, GAS_COLD_SLOT - GAS_WARM_ACCESS))
        return false;
    touch_slot(state, *top, false);
    *top = evm_load(state, account, *top);
    return true;
}

/* EIP-2200, with the prices of EIP-2929 and the refunds of EIP-3529. */
static uint64_t write_cost(u256 original, u256 current, u256 value, int64_t *refund) {
    if (u256_eq(current, value))
        return GAS_WARM_ACCESS;
    uint64_t first_write = u256_is_zero(original) ? GAS_SET_SLOT : GAS_RESET_SLOT;
    if (!u256_is_zero(original))
        *refund += (int64_t)REFUND_CLEAR_SLOT * (u256_is_zero(value) - u256_is_zero(current));
    if (u256_eq(original, value))
        *refund += (int64_t)first_write - GAS_WARM_ACCESS;
    return u256_eq(original, current) ? first_write : GAS_WARM_ACCESS;
}

static bool charge_write(struct state *state, struct word slot, struct word value) {
    struct evm *evm = state->evm;
    u256 account = state->frame->account;
    const struct store *committed = &world_account(&state->committed, account)->storage;
    struct word original = evm_input(evm, store_read(evm->tt, state->path, committed, slot));
    struct word current = evm_load(state, account, slot);
    if (!evm_pin(state, &original, "a stored value") || !evm_pin(state, &current, "a stored value"))
        return false;
    if (state->frame->gas <= GAS_STIPEND)
        return halt(state, OUTCOME_OUT_OF_GAS);
    uint64_t cost = write_cost(original.value, current.value, value.value, &state->world.refund);
    bool cold = world_warm_slot(&state->world, account, slot.value);
    return charge(state, cost + (cold ? GAS_COLD_SLOT : 0));
}

static bool write_storage(struct state *state, struct word *top) {
    if (!require_mutable(state) || (state->evm->metered && !charge_write(state, top[0], top[-1])))
        return false;
    if (state->frame->has_only_stipend)
        return halt(state, OUTCOME_OUT_OF_GAS);
    touch_slot(state, top[0], true);
    evm_store(state, state->frame->account, top[0], top[-1]);
    return true;
}

static bool load_transient(struct state *state, struct word *top) {
    const struct activity *activity = world_activity(&state->world, state->frame->account);
    *top =
        evm_input(state->evm, store_read(state->evm->tt, state->path, &activity->transient, *top));
    return true;
}

static bool write_transient(struct state *state, struct word *top) {
    if (!require_mutable(state))
        return false;
    store_write(&world_edit_activity(&state->world, state->frame->account)->transient, top[0],
                top[-1]);
    return true;
}

const instruction world_instructions[256] = {
    [EVM_ADDRESS] = own_address,
    [EVM_BALANCE] = balance,
    [EVM_CALLER] = caller,
    [EVM_CALLVALUE] = call_value,
    [EVM_EXTCODESIZE] = external_code_size,
    [EVM_EXTCODECOPY] = copy_external_code,
    [EVM_EXTCODEHASH] = external_code_hash,
    [EVM_BLOCKHASH] = block_hash,
    [EVM_SELFBALANCE] = own_balance,
    [EVM_BLOBHASH] = blob_hash,
    [EVM_SLOAD] = load_storage,
    [EVM_SSTORE] = write_storage,
    [EVM_GAS] = gas_left,
    [EVM_TLOAD] = load_transient,
    [EVM_TSTORE] = write_transient,
    [EVM_SELFDESTRUCT] = self_destruct,
};
