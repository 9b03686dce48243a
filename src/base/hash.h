/* The hash functions that contracts can call. Each digest is read as a big-endian number. */
#pragma once

#include "base/u256.h"

enum hash_kind {
    HASH_KECCAK,
    HASH_SHA256,
    HASH_RIPEMD160,
};

u256 hash_bytes(enum hash_kind kind, const uint8_t *data, size_t size);

enum {
    SELECTOR_BYTES = 4,
};

/* The first four bytes of the Keccak hash of a signature such as "transfer(address,uint256)". */
uint32_t hash_selector(const char *signature);
