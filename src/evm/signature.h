/* Keys and signatures: on secp256k1, as Ethereum uses them, and on P-256. */
#pragma once

#include "base/u256.h"

enum {
    FIRST_V = 27,
};

struct signature {
    u256 v; /* 27 or 28 */
    u256 r;
    u256 s;
};

struct public_key {
    u256 x;
    u256 y;
};

/* Private keys lie in 1 .. order - 1. */
u256 signature_group_order(void);
/* Each of these is false if the key or signature is not valid. */
bool signature_address_of_key(u256 key, u256 *address);
bool signature_public_key(u256 key, struct public_key *point);
/* Deterministic (RFC 6979), with the low `s`. */
bool signature_sign(u256 key, u256 digest, struct signature *signature);
/* The same with another nonce. */
bool signature_sign_again(u256 key, u256 digest, struct signature *signature);
bool signature_sign_with_nonce(u256 key, u256 digest, u256 nonce, struct signature *signature);
bool signature_recover(u256 digest, const struct signature *signature, u256 *address);

/* RFC 6979 as Forge has it, without reducing the digest. `round` counts the nonces to pass over. */
u256 signature_nonce(u256 key, u256 digest, unsigned round);

/* The same on P-256. Each is false if the key is not valid, and a signature has no `v`. */
bool p256_public_key(u256 key, struct public_key *point);
bool p256_sign(u256 key, u256 digest, struct signature *signature);
