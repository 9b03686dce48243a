/* Concrete keys and signatures on the curves that accounts do not use: P-256 and Ed25519. */
#include "spec/cheats/call.h"

#include "evm/signature.h"

#include <nettle/eddsa.h>

static bool return_pair(const struct cheat_call *call, bool valid, u256 first, u256 second) {
    return valid ? cheat_return_words(call, (struct word[]){word_of(first), word_of(second)}, 2)
                 : cheat_refuse(call,
                                "private key must be positive, and less than the curve's order");
}

static bool public_key_p256(const struct cheat_call *call) {
    u256 key;
    struct public_key point = {0};
    if (!cheat_known(call, cheat_word(call, 0), &key))
        return false;
    bool valid = p256_public_key(key, &point);
    return return_pair(call, valid, point.x, point.y);
}

static bool sign_p256(const struct cheat_call *call) {
    u256 key;
    u256 digest;
    struct signature made = {0};
    if (!cheat_known(call, cheat_word(call, 0), &key) ||
        !cheat_known(call, cheat_word(call, 1), &digest))
        return false;
    bool valid = p256_sign(key, digest, &made);
    return return_pair(call, valid, made.r, made.s);
}

/* ---- Ed25519 ---- */

/* It is the last argument. */
static bool read_key(const struct cheat_call *call, uint8_t key[ED25519_KEY_SIZE]) {
    u256 value;
    bool known = cheat_known(call, cheat_word(call, cheat_arity(call) - 1), &value);
    u256_to_bytes(value, key);
    return known;
}

/* A namespace and a text, which come before the key. */
static GByteArray *read_message(const struct cheat_call *call) {
    g_autoptr(GByteArray) space = cheat_known_bytes(call, cheat_arity(call) - 3);
    g_autoptr(GByteArray) text = cheat_known_bytes(call, cheat_arity(call) - 2);
    return space != NULL && text != NULL
               ? g_byte_array_append(g_steal_pointer(&space), text->data, text->len)
               : NULL;
}

/* The variant is how many results there are. The second is the private key. */
static bool public_key_ed25519(const struct cheat_call *call) {
    uint8_t secret[ED25519_KEY_SIZE];
    uint8_t key[ED25519_KEY_SIZE];
    if (!read_key(call, secret))
        return false;
    ed25519_sha512_public_key(key, secret);
    struct word results[] = {word_of(u256_from_bytes(key, sizeof key)), cheat_word(call, 0)};
    return cheat_return_words(call, results, call->variant);
}

static bool sign_ed25519(const struct cheat_call *call) {
    uint8_t secret[ED25519_KEY_SIZE];
    g_autoptr(GByteArray) message = read_message(call);
    if (message == NULL || !read_key(call, secret))
        return false;
    uint8_t key[ED25519_KEY_SIZE];
    uint8_t signature[ED25519_SIGNATURE_SIZE];
    ed25519_sha512_public_key(key, secret);
    ed25519_sha512_sign(key, secret, message->len, message->data, signature);
    return cheat_return_bytes(call, data_new(signature, sizeof signature));
}

static bool verify_ed25519(const struct cheat_call *call) {
    uint8_t key[ED25519_KEY_SIZE];
    g_autoptr(GByteArray) signature = cheat_known_bytes(call, 0);
    g_autoptr(GByteArray) message = read_message(call);
    if (signature == NULL || message == NULL || !read_key(call, key))
        return false;
    return cheat_return(
        call, word_small(signature->len == ED25519_SIGNATURE_SIZE &&
                         ed25519_sha512_verify(key, message->len, message->data, signature->data)));
}

const struct cheat curve_cheats[] = {
    {"publicKeyP256(uint256)", public_key_p256, 0},
    {"signP256(uint256,bytes32)", sign_p256, 0},
    {"publicKeyEd25519(bytes32)", public_key_ed25519, 1},
    {"createEd25519Key(bytes32)", public_key_ed25519, 2},
    {"signEd25519(bytes,bytes,bytes32)", sign_ed25519, 0},
    {"verifyEd25519(bytes,bytes,bytes,bytes32)", verify_ed25519, 0},
    {NULL, NULL, 0},
};
