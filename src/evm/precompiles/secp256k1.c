#include "evm/signature.h"

#include "base/hash.h"

#include <glib.h>
#include <secp256k1_recovery.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(secp256k1_context, secp256k1_context_destroy)

enum {
    ADDRESS_BITS = 160,
};

u256 signature_group_order(void) {
    return (u256){{0xbfd25e8cd0364141, 0xbaaedce6af48a03b, 0xfffffffffffffffe, UINT64_MAX}};
}

static secp256k1_context *new_context(void) {
    // NOLINTNEXTLINE(misc-redundant-expression): libsecp256k1 before 0.2 needs both flags.
    return secp256k1_context_create(SECP256K1_CONTEXT_SIGN | SECP256K1_CONTEXT_VERIFY);
}

static struct public_key point_of(const secp256k1_context *context, const secp256k1_pubkey *key) {
    uint8_t bytes[1 + 2 * U256_BYTES];
    secp256k1_ec_pubkey_serialize(context, bytes, &(size_t){sizeof bytes}, key,
                                  SECP256K1_EC_UNCOMPRESSED);
    return (struct public_key){u256_from_bytes(bytes + 1, U256_BYTES),
                               u256_from_bytes(bytes + 1 + U256_BYTES, U256_BYTES)};
}

static u256 address_of(struct public_key point) {
    uint8_t bytes[2 * U256_BYTES];
    u256_to_bytes(point.x, bytes);
    u256_to_bytes(point.y, bytes + U256_BYTES);
    return u256_and(hash_bytes(HASH_KECCAK, bytes, sizeof bytes), u256_mask(ADDRESS_BITS));
}

bool signature_public_key(u256 key, struct public_key *point) {
    g_autoptr(secp256k1_context) context = new_context();
    uint8_t secret[U256_BYTES];
    u256_to_bytes(key, secret);
    secp256k1_pubkey public_key;
    if (!secp256k1_ec_pubkey_create(context, &public_key, secret))
        return false;
    *point = point_of(context, &public_key);
    return true;
}

bool signature_address_of_key(u256 key, u256 *address) {
    struct public_key point;
    if (!signature_public_key(key, &point))
        return false;
    *address = address_of(point);
    return true;
}

/* `out` may be the key, or lie in the text. */
static void hmac(const uint8_t *key, const uint8_t *text, size_t size, uint8_t *out) {
    GHmac *state = g_hmac_new(G_CHECKSUM_SHA256, key, U256_BYTES);
    g_hmac_update(state, text, (gssize)size);
    g_hmac_get_digest(state, out, &(gsize){U256_BYTES});
    g_hmac_unref(state);
}

u256 signature_nonce(u256 private_key, u256 digest, unsigned round) {
    struct {
        uint8_t value[U256_BYTES];
        uint8_t stage;
        uint8_t secret[U256_BYTES];
        uint8_t digest[U256_BYTES];
    } text;
    uint8_t key[U256_BYTES] = {0};
    memset(text.value, 1, U256_BYTES);
    u256_to_bytes(private_key, text.secret);
    u256_to_bytes(digest, text.digest);
    for (unsigned step = 0; step < 2 + round; step++) {
        text.stage = step == 1;
        hmac(key, (const uint8_t *)&text, step < 2 ? sizeof text : U256_BYTES + 1, key);
        hmac(key, text.value, U256_BYTES, text.value);
        if (step > 0)
            hmac(key, text.value, U256_BYTES, text.value);
    }
    return u256_from_bytes(text.value, U256_BYTES);
}

static int give_nonce(unsigned char *out, const unsigned char *digest, const unsigned char *secret,
                      const unsigned char *algorithm, void *nonce, unsigned attempt) {
    (void)digest;
    (void)secret;
    (void)algorithm;
    u256_to_bytes(*(const u256 *)nonce, out);
    return attempt == 0;
}

bool signature_sign_with_nonce(u256 key, u256 digest, u256 nonce, struct signature *signature) {
    g_autoptr(secp256k1_context) context = new_context();
    uint8_t secret[U256_BYTES];
    uint8_t message[U256_BYTES];
    u256_to_bytes(key, secret);
    u256_to_bytes(digest, message);
    secp256k1_ecdsa_recoverable_signature made;
    if (!secp256k1_ecdsa_sign_recoverable(context, &made, message, secret, give_nonce, &nonce))
        return false;
    uint8_t compact[2 * U256_BYTES];
    int parity = 0;
    secp256k1_ecdsa_recoverable_signature_serialize_compact(context, compact, &parity, &made);
    *signature =
        (struct signature){u256_from(FIRST_V + parity), u256_from_bytes(compact, U256_BYTES),
                           u256_from_bytes(compact + U256_BYTES, U256_BYTES)};
    return true;
}

bool signature_sign(u256 key, u256 digest, struct signature *signature) {
    return signature_sign_with_nonce(key, digest, signature_nonce(key, digest, 0), signature);
}

bool signature_sign_again(u256 key, u256 digest, struct signature *signature) {
    return signature_sign_with_nonce(key, digest, signature_nonce(key, digest, 1), signature);
}

bool signature_recover(u256 digest, const struct signature *signature, u256 *address) {
    uint64_t parity = u256_clamp64(signature->v) - FIRST_V;
    if (parity > 1)
        return false;
    g_autoptr(secp256k1_context) context = new_context();
    uint8_t compact[2 * U256_BYTES];
    uint8_t message[U256_BYTES];
    u256_to_bytes(signature->r, compact);
    u256_to_bytes(signature->s, compact + U256_BYTES);
    u256_to_bytes(digest, message);
    secp256k1_ecdsa_recoverable_signature parsed;
    secp256k1_pubkey key;
    if (!secp256k1_ecdsa_recoverable_signature_parse_compact(context, &parsed, compact,
                                                             (int)parity) ||
        !secp256k1_ecdsa_recover(context, &key, &parsed, message))
        return false;
    *address = address_of(point_of(context, &key));
    return true;
}
