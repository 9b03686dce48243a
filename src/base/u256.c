#include "base/u256.h"

#include <glib.h>
#include <string.h>

G_STATIC_ASSERT(sizeof(mp_limb_t) == sizeof(uint64_t));

enum {
    WIDE_LIMBS = 2 * U256_LIMBS,
};

struct division {
    u256 quotient; /* its low 256 bits */
    u256 remainder;
};

static mp_size_t significant_limbs(const uint64_t *limbs, mp_size_t count) {
    while (count > 0 && limbs[count - 1] == 0)
        count--;
    return count;
}

static struct division divide(const uint64_t *dividend, mp_size_t count, u256 divisor) {
    struct division result = {0};
    mp_size_t divisor_count = significant_limbs(divisor.limb, U256_LIMBS);
    if (divisor_count == 0)
        return result;
    count = MAX(significant_limbs(dividend, count), divisor_count);
    uint64_t quotient[WIDE_LIMBS] = {0};
    mpn_tdiv_qr(quotient, result.remainder.limb, 0, dividend, count, divisor.limb, divisor_count);
    memcpy(result.quotient.limb, quotient, sizeof result.quotient.limb);
    return result;
}

static struct division divide_product(u256 a, u256 b, u256 divisor) {
    uint64_t product[WIDE_LIMBS];
    mpn_mul_n(product, a.limb, b.limb, U256_LIMBS);
    return divide(product, WIDE_LIMBS, divisor);
}

static u256 magnitude(u256 a) {
    return u256_is_negative(a) ? u256_neg(a) : a;
}

u256 u256_mul(u256 a, u256 b) {
    u256 product = {{0}};
    for (int i = 0; i < U256_LIMBS; i++) {
        u128 carry = 0;
        for (int j = 0; i + j < U256_LIMBS; j++) {
            carry += (u128)a.limb[i] * b.limb[j] + product.limb[i + j];
            product.limb[i + j] = (uint64_t)carry;
            carry >>= 64;
        }
    }
    return product;
}

u256 u256_mul_high(u256 a, u256 b) {
    uint64_t product[WIDE_LIMBS];
    mpn_mul_n(product, a.limb, b.limb, U256_LIMBS);
    return (u256){{product[4], product[5], product[6], product[7]}};
}

u256 u256_div(u256 a, u256 b) {
    return divide(a.limb, U256_LIMBS, b).quotient;
}

u256 u256_mod(u256 a, u256 b) {
    return divide(a.limb, U256_LIMBS, b).remainder;
}

u256 u256_sdiv(u256 a, u256 b) {
    u256 quotient = u256_div(magnitude(a), magnitude(b));
    return u256_is_negative(a) != u256_is_negative(b) ? u256_neg(quotient) : quotient;
}

u256 u256_smod(u256 a, u256 b) {
    u256 remainder = u256_mod(magnitude(a), magnitude(b));
    return u256_is_negative(a) ? u256_neg(remainder) : remainder;
}

u256 u256_addmod(u256 a, u256 b, u256 modulus) {
    uint64_t sum[U256_LIMBS + 1];
    sum[U256_LIMBS] = mpn_add_n(sum, a.limb, b.limb, U256_LIMBS);
    return divide(sum, U256_LIMBS + 1, modulus).remainder;
}

u256 u256_mulmod(u256 a, u256 b, u256 modulus) {
    return divide_product(a, b, modulus).remainder;
}

u256 u256_muldiv(u256 a, u256 b, u256 divisor) {
    return divide_product(a, b, divisor).quotient;
}

u256 u256_exp(u256 base, u256 exponent) {
    u256 power = u256_from(1);
    for (unsigned bit = u256_bit_length(exponent); bit-- > 0;) {
        power = u256_mul(power, power);
        if (u256_bit(exponent, bit))
            power = u256_mul(power, base);
    }
    return power;
}

/* The 256 bits that start `position` bits above the least significant of `limbs`. */
static u256 window(const uint64_t *limbs, uint64_t position) {
    limbs += position / 64;
    u256 bits;
    for (int i = 0; i < U256_LIMBS; i++)
        bits.limb[i] = (uint64_t)(((u128)limbs[i + 1] << 64 | limbs[i]) >> (position % 64));
    return bits;
}

u256 u256_shl(u256 a, uint64_t count) {
    uint64_t limbs[WIDE_LIMBS + 1] = {0, 0, 0, 0, a.limb[0], a.limb[1], a.limb[2], a.limb[3]};
    return window(limbs, U256_BITS - MIN(count, U256_BITS));
}

u256 u256_shr(u256 a, uint64_t count) {
    uint64_t limbs[WIDE_LIMBS + 1] = {a.limb[0], a.limb[1], a.limb[2], a.limb[3]};
    return window(limbs, MIN(count, U256_BITS));
}

u256 u256_sar(u256 a, uint64_t count) {
    return u256_is_negative(a) ? u256_not(u256_shr(u256_not(a), count)) : u256_shr(a, count);
}

u256 u256_pow2(unsigned exponent) {
    return u256_shl(u256_from(1), exponent);
}

u256 u256_sign_extend(u256 a, unsigned bits) {
    return u256_sar(u256_shl(a, U256_BITS - bits), U256_BITS - bits);
}

unsigned u256_bit_length(u256 a) {
    unsigned count = (unsigned)significant_limbs(a.limb, U256_LIMBS);
    return count == 0 ? 0 : count * 64 - (unsigned)__builtin_clzll(a.limb[count - 1]);
}

unsigned u256_trailing_zeros(u256 a) {
    for (unsigned i = 0; i < U256_LIMBS; i++)
        if (a.limb[i] != 0)
            return i * 64 + (unsigned)__builtin_ctzll(a.limb[i]);
    return U256_BITS;
}

u256 u256_from_bytes(const uint8_t *bytes, size_t size) {
    uint64_t padded[U256_LIMBS] = {0};
    if (size > 0)
        memcpy((uint8_t *)padded + U256_BYTES - size, bytes, size);
    u256 value;
    for (int i = 0; i < U256_LIMBS; i++)
        value.limb[i] = GUINT64_FROM_BE(padded[U256_LIMBS - 1 - i]);
    return value;
}

void u256_to_bytes(u256 a, uint8_t bytes[U256_BYTES]) {
    uint64_t swapped[U256_LIMBS];
    for (int i = 0; i < U256_LIMBS; i++)
        swapped[i] = GUINT64_TO_BE(a.limb[U256_LIMBS - 1 - i]);
    memcpy(bytes, swapped, U256_BYTES);
}

u256 u256_from_mpz(const mpz_t number) {
    u256 value;
    for (int i = 0; i < U256_LIMBS; i++)
        value.limb[i] = mpz_getlimbn(number, i);
    return mpz_sgn(number) < 0 ? u256_neg(value) : value;
}

void u256_to_mpz(u256 a, mpz_t number) {
    memcpy(mpz_limbs_write(number, U256_LIMBS), a.limb, sizeof a.limb);
    mpz_limbs_finish(number, U256_LIMBS);
}

bool u256_parse(const char *text, u256 *value) {
    bool hex = g_ascii_strncasecmp(text, "0x", 2) == 0;
    const char *digits = hex ? text + 2 : text;
    if (digits[strspn(digits, "0123456789abcdefABCDEF")] != '\0')
        return false;
    mpz_t number;
    bool valid = mpz_init_set_str(number, digits, hex ? 16 : 10) == 0 &&
                 mpz_sizeinbase(number, 2) <= U256_BITS;
    if (valid)
        *value = u256_from_mpz(number);
    mpz_clear(number);
    return valid;
}

u256_text u256_decimal(u256 a) {
    u256_text out;
    gmp_snprintf(out.text, sizeof out.text, "%Nu", a.limb, (mp_size_t)U256_LIMBS);
    return out;
}

u256_text u256_hex(u256 a, int digits) {
    u256_text out;
    gmp_snprintf(out.text, sizeof out.text, "0x%0*Nx", digits, a.limb, (mp_size_t)U256_LIMBS);
    return out;
}

u256 u256_invmod(u256 a, u256 modulus) {
    mpz_t number;
    mpz_t divisor;
    mpz_inits(number, divisor, NULL);
    u256_to_mpz(a, number);
    u256_to_mpz(modulus, divisor);
    mpz_invert(number, number, divisor);
    u256 inverse = u256_from_mpz(number);
    mpz_clears(number, divisor, NULL);
    return inverse;
}
