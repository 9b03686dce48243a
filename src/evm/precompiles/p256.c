/* ECDSA on the curve P-256: EIP-7951, by Nettle. */
#include "evm/precompiles/precompiles.h"

#include "evm/signature.h"

#include <nettle/ecc-curve.h>
#include <nettle/ecdsa.h>

enum field {
    DIGEST,
    R,
    S,
    X,
    Y,
    FIELDS,
};

static const u256 order = {
    {0xf3b9cac2fc632551, 0xbce6faada7179e84, UINT64_MAX, 0xffffffff00000000}};

/* `base` times a nonzero scalar, where NULL is the generator. */
static void multiply(const struct ecc_point *base, u256 factor, u256 *x, u256 *y) {
    struct ecc_scalar scalar;
    struct ecc_point product;
    mpz_t first;
    mpz_t second;
    ecc_scalar_init(&scalar, nettle_get_secp_256r1());
    ecc_point_init(&product, nettle_get_secp_256r1());
    mpz_inits(first, second, NULL);
    u256_to_mpz(factor, first);
    ecc_scalar_set(&scalar, first);
    if (base)
        ecc_point_mul(&product, &scalar, base);
    else
        ecc_point_mul_g(&product, &scalar);
    ecc_point_get(&product, first, second);
    *x = u256_from_mpz(first);
    *y = u256_from_mpz(second);
    mpz_clears(first, second, NULL);
    ecc_point_clear(&product);
    ecc_scalar_clear(&scalar);
}

/* Verifying adds (digest / s) G and (r / s) key. Before version 3.9, Nettle rejects a valid
 * signature for which those two points are equal. */
static bool verifies_by_doubling(const struct ecc_point *key, const u256 words[FIELDS]) {
    u256 digest = u256_mod(words[DIGEST], order);
    if (u256_is_zero(digest) || u256_is_zero(words[R]) || u256_is_zero(words[S]) ||
        !u256_lt(u256_max(words[R], words[S]), order))
        return false;
    u256 x[2];
    u256 y[2];
    multiply(NULL, digest, &x[0], &y[0]);
    multiply(key, words[R], &x[1], &y[1]);
    if (!u256_eq(x[0], x[1]) || !u256_eq(y[0], y[1]))
        return false;
    multiply(NULL,
             u256_mulmod(u256_addmod(digest, digest, order), u256_invmod(words[S], order), order),
             x, y);
    return u256_eq(u256_mod(x[0], order), words[R]);
}

static bool verifies(const uint8_t *input, size_t size) {
    u256 words[FIELDS];
    for (int i = 0; i < FIELDS; i++)
        words[i] = input_word(input, size, i);
    struct dsa_signature signature;
    struct ecc_point key;
    mpz_t x;
    mpz_t y;
    dsa_signature_init(&signature);
    ecc_point_init(&key, nettle_get_secp_256r1());
    mpz_inits(x, y, NULL);
    u256_to_mpz(words[R], signature.r);
    u256_to_mpz(words[S], signature.s);
    u256_to_mpz(words[X], x);
    u256_to_mpz(words[Y], y);
    bool valid = ecc_point_set(&key, x, y) && (ecdsa_verify(&key, U256_BYTES, input, &signature) ||
                                               verifies_by_doubling(&key, words));
    mpz_clears(x, y, NULL);
    ecc_point_clear(&key);
    dsa_signature_clear(&signature);
    return valid;
}

bool p256_verify_run(enum fork fork, const uint8_t *input, size_t size, GByteArray *output) {
    (void)fork;
    if (size == (size_t)FIELDS * U256_BYTES && verifies(input, size))
        output_word(output, u256_from(1));
    return true;
}

static bool is_scalar(u256 number) {
    return !u256_is_zero(number) && u256_lt(number, order);
}

bool p256_public_key(u256 key, struct public_key *point) {
    if (!is_scalar(key))
        return false;
    multiply(NULL, key, &point->x, &point->y);
    return true;
}

/* Nettle's own signing takes no nonce. */
bool p256_sign(u256 key, u256 digest, struct signature *signature) {
    if (!is_scalar(key))
        return false;
    u256 nonce;
    struct public_key point;
    unsigned round = 0;
    do
        nonce = signature_nonce(key, digest, round++);
    while (!p256_public_key(nonce, &point));
    u256 r = u256_mod(point.x, order);
    u256 s = u256_mulmod(u256_invmod(nonce, order),
                         u256_addmod(digest, u256_mulmod(r, key, order), order), order);
    *signature = (struct signature){.r = r, .s = u256_min(s, u256_sub(order, s))};
    return true;
}
