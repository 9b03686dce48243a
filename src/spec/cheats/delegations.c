/* EIP-7702 delegations, of concrete keys. Until a broadcast sends it, an attached one has a note,
 * with its signer as the address and its nonce as the count. */
#include "spec/cheats/keys.h"

#include "evm/signature.h"
#include "evm/transaction.h"

/* Forge's struct SignedDelegation. */
#define DELEGATION "(uint8,bytes32,bytes32,uint64,address)"

enum {
    MEMBERS = 5,
};

static bool next_nonce(struct state *state, u256 signer, u256 *next) {
    u256 account;
    uint64_t nonce;
    if (!evm_find_account(state, word_of(signer), &account) || !evm_nonce(state, account, &nonce))
        return false;
    nonce += notes_count(state, NOTE_BROADCAST) > 0 &&
             word_same(note_at(state, NOTE_BROADCAST, 0)->address, word_of(signer));
    for (unsigned i = 0; i < notes_count(state, NOTE_DELEGATION); i++)
        if (word_same(note_at(state, NOTE_DELEGATION, i)->address, word_of(signer)))
            nonce = note_at(state, NOTE_DELEGATION, i)->count + 1;
    *next = u256_from(nonce);
    return true;
}

/* A last flag makes it hold on every chain. */
static bool read_chain(const struct cheat_call *call, u256 *id) {
    unsigned last = cheat_arity(call) - 1;
    bool everywhere = false;
    return (cheat_type(call, last)->kind != ABI_BOOL || cheat_flag(call, last, &everywhere)) &&
           cheat_known(call, everywhere ? word_small(0) : call->state->environment[ENV_CHAIN_ID],
                       id);
}

/* False after a refusal or a request. */
static bool attach(const struct cheat_call *call, const struct authorization *delegation) {
    struct state *state = call->state;
    u256 signer;
    u256 nonce;
    u256 account;
    if (!authorization_signer(delegation, &signer))
        return !cheat_refuse(call, "the signature is not valid");
    if (!next_nonce(state, signer, &nonce) || !evm_find_account(state, word_of(signer), &account))
        return false;
    if (!u256_eq(nonce, delegation->nonce))
        return !cheat_refuse(call, "invalid nonce");
    world_set_code(&state->world, account,
                   u256_is_zero(delegation->address)
                       ? NULL
                       : code_new_delegation(call->tt, delegation->address));
    notes_add(state, NOTE_DELEGATION,
              (struct note){.address = word_of(signer), .count = u256_clamp64(nonce)});
    return true;
}

static bool attach_given(const struct cheat_call *call) {
    struct authorization given;
    u256 *members[MEMBERS] = {&given.y_parity, &given.r, &given.s, &given.nonce, &given.address};
    for (unsigned i = 0; i < MEMBERS; i++)
        if (!cheat_known(call, cheat_member(call, 0, i), members[i]))
            return false;
    return read_chain(call, &given.chain_id) && (attach(call, &given) || cheat_is_answered(call));
}

/* The variant attaches it too. */
static bool sign_delegation(const struct cheat_call *call) {
    struct authorization made = {0};
    u256 key;
    if (!cheat_known(call, cheat_word(call, 0), &made.address) ||
        !cheat_known(call, cheat_word(call, 1), &key) || !read_chain(call, &made.chain_id) ||
        !key_is_valid(call, word_of(key)))
        return cheat_is_answered(call);
    bool has_nonce =
        cheat_type(call, cheat_arity(call) - 1)->kind == ABI_UINT && cheat_arity(call) > 2;
    if (has_nonce
            ? !cheat_known(call, cheat_word(call, 2), &made.nonce)
            : !next_nonce(call->state, key_address(call->state, word_of(key)).value, &made.nonce))
        return false;
    struct signature signature = {0};
    signature_sign(key, authorization_digest(&made), &signature);
    made.y_parity = u256_sub(signature.v, u256_from(FIRST_V));
    made.r = signature.r;
    made.s = signature.s;
    if (call->variant && !attach(call, &made))
        return cheat_is_answered(call);
    struct word members[MEMBERS] = {word_of(made.y_parity), word_of(made.r), word_of(made.s),
                                    word_of(made.nonce), word_of(made.address)};
    return cheat_return_words(call, members, MEMBERS);
}

const struct cheat delegation_cheats[] = {
    {"signDelegation(address,uint256,uint64|bool?)", sign_delegation, false},
    {"signAndAttachDelegation(address,uint256,uint64|bool?)", sign_delegation, true},
    {"attachDelegation(" DELEGATION ",bool?)", attach_given, 0},
    {NULL, NULL, 0},
};
