/* Addresses, wallets and signatures of private keys. The note of a remembered key has the key as
 * its value. */
#include "spec/cheats/keys.h"

#include "evm/precompile_call.h"
#include "evm/signature.h"
#include "term/hashes.h"

enum {
    WALLET_KEY_MEMBER = 3,
};

static term key_of(struct terms *tt, term address) {
    return term_apply(tt, SORT_WORD, "key of address", &address, 1);
}

/* An uninterpreted function of a symbolic key. Different keys have different addresses, and no
 * address is small, as with hashes. */
struct word key_address(struct state *state, struct word key) {
    struct evm *evm = state->evm;
    struct terms *tt = evm->tt;
    term secret = word_term(tt, key);
    term address = address_of_key(tt, secret);
    struct public_key point;
    if (word_is_concrete(key) && signature_public_key(key.value, &point)) {
        term pieces[] = {term_const(tt, SORT_WORD, point.x), term_const(tt, SORT_WORD, point.y)};
        u256 real =
            word_address(tt, word_from_term(tt, term_hash(tt, HASH_KECCAK, pieces, 2))).value;
        if (evm->replay != NULL) {
            evm_learn(evm, address, real);
            evm_learn(evm, key_of(tt, term_const(tt, ADDRESS_BITS, real)), key.value);
        }
        return word_of(real);
    }
    evm->approximated = true;
    evm_assume(state, term_eq(tt, key_of(tt, address), secret));
    evm_assume(state, term_lt(tt, term_small(tt, ADDRESS_BITS, UINT32_MAX), address));
    return word_from_term(tt, address);
}

bool key_is_valid(const struct cheat_call *call, struct word key) {
    bool valid;
    return evm_decide(call->state, is_curve_scalar(call->tt, key), &valid) &&
           (valid ||
            !cheat_refuse(call, "private key must be positive, and less than the curve's order"));
}

struct word key_remember(struct state *state, struct word key) {
    struct word address = key_address(state, key);
    for (unsigned i = 0; i < notes_count(state, NOTE_KEY); i++)
        if (word_same(note_at(state, NOTE_KEY, i)->value, key))
            return address;
    notes_add(state, NOTE_KEY, (struct note){.address = address, .value = key});
    return address;
}

static bool address(const struct cheat_call *call) {
    struct word key = cheat_word(call, 0);
    if (!key_is_valid(call, key))
        return cheat_is_answered(call);
    return cheat_return(call, (call->variant ? key_remember : key_address)(call->state, key));
}

/* Of a symbolic key it is an uninterpreted function, which says nothing of the address. */
static struct word coordinate(struct state *state, struct word key, bool is_x) {
    struct terms *tt = state->evm->tt;
    term secret = word_term(tt, key);
    term open = term_apply(tt, SORT_WORD, is_x ? "x of key" : "y of key", &secret, 1);
    struct public_key point;
    if (!word_is_concrete(key) || !signature_public_key(key.value, &point))
        return word_from_term(tt, open);
    if (state->evm->replay != NULL)
        evm_learn(state->evm, open, is_x ? point.x : point.y);
    return word_of(is_x ? point.x : point.y);
}

/* A name alone is hashed into the key. */
static bool create_wallet(const struct cheat_call *call) {
    struct state *state = call->state;
    struct word key = cheat_word(call, 0);
    if (cheat_type(call, 0)->kind == ABI_STRING) {
        struct data name = cheat_bytes(call, 0);
        bool is_sized = evm_pin(state, &name.size, "the length of a wallet's name");
        key = is_sized ? evm_hash(state, HASH_KECCAK, name) : key;
        data_clear(&name);
        if (!is_sized)
            return false;
        evm_assume(state, is_curve_scalar(call->tt, key));
    } else if (!key_is_valid(call, key)) {
        return cheat_is_answered(call);
    }
    struct word wallet[] = {key_address(state, key), coordinate(state, key, true),
                            coordinate(state, key, false), key};
    if (cheat_type(call, cheat_arity(call) - 1)->kind == ABI_STRING)
        cheat_label(call, wallet[0], cheat_arity(call) - 1);
    return cheat_return_words(call, wallet, G_N_ELEMENTS(wallet));
}

/* ---- Signing ---- */

static void assume_recovers(struct state *state, const struct word arguments[4],
                            struct word signer) {
    struct terms *tt = state->evm->tt;
    evm_assume(state, word_eq(tt, word_from_term(tt, recovered_signer(tt, arguments)), signer));
    assume_one_digest(state, arguments);
}

/* Of symbolic values the parts are uninterpreted functions, which recover the signer, and so does
 * their mirror image. */
void key_sign(struct state *state, struct word key, struct word digest, struct word parts[3]) {
    struct evm *evm = state->evm;
    struct terms *tt = evm->tt;
    term inputs[] = {word_term(tt, key), word_term(tt, digest)};
    term parity = term_apply(tt, 1, "parity of signature", inputs, 2);
    term r = term_apply(tt, SORT_WORD, "r of signature", inputs, 2);
    term s = term_apply(tt, U256_BITS - 1, "s of signature", inputs, 2);
    struct word signer = key_address(state, key);
    struct signature real;
    if (word_is_concrete(key) && word_is_concrete(digest) &&
        signature_sign(key.value, digest.value, &real)) {
        parts[0] = word_of(real.v);
        parts[1] = word_of(real.r);
        parts[2] = word_of(real.s);
        if (evm->replay != NULL) {
            evm_learn(evm, parity, u256_sub(real.v, u256_from(FIRST_V)));
            evm_learn(evm, r, real.r);
            evm_learn(evm, s, real.s);
            teach_signatures(evm, key.value, digest.value);
        }
        return;
    }
    evm->approximated = true;
    struct word order = word_of(signature_group_order());
    parts[0] = word_plus(tt, word_from_term(tt, parity), FIRST_V);
    parts[1] = word_from_term(tt, r);
    parts[2] = word_from_term(tt, s);
    evm_assume(state, is_curve_scalar(tt, parts[1]));
    evm_assume(state, word_nonzero(tt, parts[2]));
    /* The nonce is a hash of the key and the digest. */
    term drawn_for = term_apply(tt, SORT_WORD, "digest of nonce", (term[]){inputs[0], r}, 2);
    evm_assume(state, term_eq(tt, drawn_for, inputs[1]));
    evm_assume(state, term_not(tt, word_lt(tt, word_of(u256_shr(order.value, 1)), parts[2])));
    assume_recovers(state, (struct word[]){digest, parts[0], parts[1], parts[2]}, signer);
    assume_recovers(state,
                    (struct word[]){digest, word_sub(tt, word_small(2 * FIRST_V + 1), parts[0]),
                                    parts[1], word_sub(tt, order, parts[2])},
                    signer);
}

/* The key is given, is in a wallet, or has been remembered. False after a refusal or a request. */
static bool find_key(const struct cheat_call *call, struct word *key) {
    enum abi_kind kind = cheat_type(call, 0)->kind;
    if (kind == ABI_UINT || kind == ABI_TUPLE) {
        *key = cheat_member(call, 0, kind == ABI_TUPLE ? WALLET_KEY_MEMBER : 0);
        return key_is_valid(call, *key);
    }
    unsigned count = notes_count(call->state, NOTE_KEY);
    for (unsigned i = 0; i < count; i++) {
        const struct note *note = note_at(call->state, NOTE_KEY, i);
        bool is_meant = count == 1;
        if (kind == ABI_ADDRESS &&
            !evm_decide(call->state, word_eq(call->tt, note->address, cheat_word(call, 0)),
                        &is_meant))
            return false;
        *key = note->value;
        if (is_meant)
            return true;
    }
    return !cheat_refuse(call, "the signer is not one remembered key");
}

static bool sign(const struct cheat_call *call) {
    struct terms *tt = call->tt;
    struct word key = {0};
    if (!find_key(call, &key))
        return cheat_is_answered(call);
    struct word parts[3];
    key_sign(call->state, key, cheat_word(call, cheat_arity(call) - 1), parts);
    if (!call->variant)
        return cheat_return_words(call, parts, 3);
    /* EIP-2098 keeps the parity in the top bit of s. */
    struct word parity = word_sub(tt, parts[0], word_small(FIRST_V));
    term packed[] = {term_extract(tt, word_term(tt, parity), 0, 1),
                     term_extract(tt, word_term(tt, parts[2]), 0, U256_BITS - 1)};
    parts[2] = word_from_term(tt, term_concat(tt, packed, 2));
    return cheat_return_words(call, parts + 1, 2);
}

static bool sign_with_nonce(const struct cheat_call *call) {
    u256 given[3];
    for (unsigned i = 0; i < G_N_ELEMENTS(given); i++)
        if (!cheat_known(call, cheat_word(call, i), &given[i]))
            return false;
    struct signature made;
    if (!signature_sign_with_nonce(given[0], given[1], given[2], &made))
        return cheat_refuse(
            call, "the key and the nonce must be positive, and less than the curve's order");
    return cheat_return_words(
        call, (struct word[]){word_of(made.v), word_of(made.r), word_of(made.s)}, 3);
}

const struct cheat key_cheats[] = {
    {"addr(uint256)", address, false},
    {"rememberKey(uint256)", address, true},
    {"createWallet(string|uint256)", create_wallet, 0},
    {"createWallet(uint256,string)", create_wallet, 0},
    {"sign(uint256|address|" WALLET "?,bytes32)", sign, false},
    {"signCompact(uint256|address|" WALLET "?,bytes32)", sign, true},
    {"signWithNonceUnsafe(uint256,bytes32,uint256)", sign_with_nonce, 0},
    {NULL, NULL, 0},
};
