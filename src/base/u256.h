/* Unsigned 256-bit words, passed by value. Arithmetic wraps modulo 2^256 and follows the EVM:
 * dividing by zero gives zero, and signed operations read two's complement. */
#pragma once

#include <gmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    U256_BITS = 256,
    U256_BYTES = 32,
    U256_LIMBS = 4,
};

/* The least significant limb comes first. */
typedef struct {
    uint64_t limb[U256_LIMBS];
} u256;

__extension__ typedef unsigned __int128 u128;

static inline u256 u256_from(uint64_t value) {
    return (u256){{value, 0, 0, 0}};
}

static inline bool u256_fits64(u256 a) {
    return (a.limb[1] | a.limb[2] | a.limb[3]) == 0;
}

/* The value, or UINT64_MAX if it is larger. */
static inline uint64_t u256_clamp64(u256 a) {
    return u256_fits64(a) ? a.limb[0] : UINT64_MAX;
}

static inline bool u256_is_zero(u256 a) {
    return a.limb[0] == 0 && u256_fits64(a);
}

static inline bool u256_bit(u256 a, unsigned index) {
    return (a.limb[index / 64] >> (index % 64)) & 1U;
}

static inline u256 u256_not(u256 a) {
    return (u256){{~a.limb[0], ~a.limb[1], ~a.limb[2], ~a.limb[3]}};
}

static inline u256 u256_and(u256 a, u256 b) {
    for (int i = 0; i < U256_LIMBS; i++)
        a.limb[i] &= b.limb[i];
    return a;
}

static inline u256 u256_or(u256 a, u256 b) {
    for (int i = 0; i < U256_LIMBS; i++)
        a.limb[i] |= b.limb[i];
    return a;
}

static inline u256 u256_xor(u256 a, u256 b) {
    for (int i = 0; i < U256_LIMBS; i++)
        a.limb[i] ^= b.limb[i];
    return a;
}

static inline bool u256_eq(u256 a, u256 b) {
    return u256_is_zero(u256_xor(a, b));
}

static inline bool u256_lt(u256 a, u256 b) {
    for (int i = U256_LIMBS - 1; i > 0; i--)
        if (a.limb[i] != b.limb[i])
            return a.limb[i] < b.limb[i];
    return a.limb[0] < b.limb[0];
}

static inline bool u256_le(u256 a, u256 b) {
    return !u256_lt(b, a);
}

static inline u256 u256_min(u256 a, u256 b) {
    return u256_lt(a, b) ? a : b;
}

static inline u256 u256_max(u256 a, u256 b) {
    return u256_lt(a, b) ? b : a;
}

static inline bool u256_is_negative(u256 a) {
    return u256_bit(a, U256_BITS - 1);
}

static inline bool u256_slt(u256 a, u256 b) {
    return u256_is_negative(a) != u256_is_negative(b) ? u256_is_negative(a) : u256_lt(a, b);
}

static inline u256 u256_add(u256 a, u256 b) {
    u128 carry = 0;
    for (int i = 0; i < U256_LIMBS; i++) {
        carry += (u128)a.limb[i] + b.limb[i];
        a.limb[i] = (uint64_t)carry;
        carry >>= 64;
    }
    return a;
}

static inline u256 u256_sub(u256 a, u256 b) {
    return u256_not(u256_add(u256_not(a), b));
}

static inline u256 u256_neg(u256 a) {
    return u256_sub(u256_from(0), a);
}

static inline uint64_t u256_hash(u256 a) {
    uint64_t hash = 0;
    for (int i = 0; i < U256_LIMBS; i++) {
        hash = (hash ^ a.limb[i]) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 32;
    }
    return hash;
}

u256 u256_mul(u256 a, u256 b);
/* The upper half of the 512-bit product. */
u256 u256_mul_high(u256 a, u256 b);
u256 u256_div(u256 a, u256 b);
u256 u256_mod(u256 a, u256 b);
u256 u256_sdiv(u256 a, u256 b);
u256 u256_smod(u256 a, u256 b);
/* These three keep every bit of the intermediate sum or product. */
u256 u256_addmod(u256 a, u256 b, u256 modulus);
u256 u256_mulmod(u256 a, u256 b, u256 modulus);
/* The inverse of a number that has one. */
u256 u256_invmod(u256 a, u256 modulus);
u256 u256_muldiv(u256 a, u256 b, u256 divisor);
u256 u256_exp(u256 base, u256 exponent);

/* Shifts accept any count. */
u256 u256_shl(u256 a, uint64_t count);
u256 u256_shr(u256 a, uint64_t count);
u256 u256_sar(u256 a, uint64_t count);
/* 2^bits - 1, for bits in 0..256. */
static inline u256 u256_mask(unsigned bits) {
    u256 mask;
    for (unsigned i = 0; i < U256_LIMBS; i++)
        mask.limb[i] = i < bits / 64    ? UINT64_MAX
                       : i == bits / 64 ? (UINT64_C(1) << bits % 64) - 1
                                        : 0;
    return mask;
}

/* 2^exponent, for exponent in 0..255. */
u256 u256_pow2(unsigned exponent);
/* Reads the low `bits` bits (1..256) as signed. */
u256 u256_sign_extend(u256 a, unsigned bits);
unsigned u256_bit_length(u256 a);
/* 256 for zero. */
unsigned u256_trailing_zeros(u256 a);

/* Big-endian bytes; `size` is at most 32. */
u256 u256_from_bytes(const uint8_t *bytes, size_t size);
void u256_to_bytes(u256 a, uint8_t bytes[U256_BYTES]);
/* Reduces modulo 2^256, so a negative number becomes its two's complement. */
u256 u256_from_mpz(const mpz_t number);
void u256_to_mpz(u256 a, mpz_t number);

/* Reads decimal digits, or hexadecimal ones after 0x. False on anything else, or on overflow. */
bool u256_parse(const char *text, u256 *value);

typedef struct {
    char text[80];
} u256_text;

u256_text u256_decimal(u256 a);
/* With 0x, padded with zeros to `digits` (at most 64). */
u256_text u256_hex(u256 a, int digits);
