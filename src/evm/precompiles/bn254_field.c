#include "evm/precompiles/bn254_field.h"

static const u256 prime = {
    {0x3c208c16d87cfd47, 0x97816a916871ca8d, 0xb85045b68181585d, 0x30644e72e131a029}};
static const u256 order = {
    {0x43e1f593f0000001, 0x2833e84879b97091, 0xb85045b68181585d, 0x30644e72e131a029}};
/* 2^512 modulo the prime, and -1 / prime modulo 2^64. */
static const u256 radix_squared = {
    {0xf32cfc5b538afa89, 0xb5e71911d44501fb, 0x47ab1eff0a417ff6, 0x06d89f71cab8351f}};
static const uint64_t negated_inverse = 0x87d20782e4866389;

u256 bn254_prime(void) {
    return prime;
}

u256 bn254_order(void) {
    return order;
}

static inline u256 reduce_once(u256 a) {
    u256 less = u256_sub(a, prime);
    return u256_is_negative(less) ? a : less;
}

static inline u256 fp_add(u256 a, u256 b) {
    return reduce_once(u256_add(a, b));
}

static inline u256 fp_sub(u256 a, u256 b) {
    u256 difference = u256_sub(a, b);
    return u256_is_negative(difference) ? u256_add(difference, prime) : difference;
}

/* a * b / 2^256. The prime has two spare bits, so the running sum needs no fifth limb. */
static u256 fp_mul(u256 a, u256 b) {
    u256 sum = {0};
    for (int i = 0; i < U256_LIMBS; i++) {
        u128 product = (u128)a.limb[0] * b.limb[i] + sum.limb[0];
        uint64_t factor = (uint64_t)product * negated_inverse;
        u128 reduced = (u128)factor * prime.limb[0] + (uint64_t)product;
#pragma GCC unroll 3
        for (int j = 1; j < U256_LIMBS; j++) {
            product = (u128)a.limb[j] * b.limb[i] + sum.limb[j] + (uint64_t)(product >> 64);
            reduced = (u128)factor * prime.limb[j] + (uint64_t)product + (uint64_t)(reduced >> 64);
            sum.limb[j - 1] = (uint64_t)reduced;
        }
        sum.limb[U256_LIMBS - 1] = (uint64_t)(product >> 64) + (uint64_t)(reduced >> 64);
    }
    return reduce_once(sum);
}

static u256 fp_invert(u256 a) {
    return fp_mul(fp_mul(u256_invmod(a, prime), radix_squared), radix_squared);
}

fp2 fp2_from(u256 real, u256 imaginary) {
    return (fp2){fp_mul(real, radix_squared), fp_mul(imaginary, radix_squared)};
}

fp2 fp2_small(uint64_t real, uint64_t imaginary) {
    return fp2_from(u256_from(real), u256_from(imaginary));
}

u256 fp2_real(fp2 a) {
    return fp_mul(a.real, u256_from(1));
}

bool fp2_is_zero(fp2 a) {
    return u256_is_zero(a.real) && u256_is_zero(a.imaginary);
}

fp2 fp2_add(fp2 a, fp2 b) {
    return (fp2){fp_add(a.real, b.real), fp_add(a.imaginary, b.imaginary)};
}

fp2 fp2_sub(fp2 a, fp2 b) {
    return (fp2){fp_sub(a.real, b.real), fp_sub(a.imaginary, b.imaginary)};
}

fp2 fp2_neg(fp2 a) {
    return fp2_sub((fp2){0}, a);
}

fp2 fp2_conjugate(fp2 a) {
    return (fp2){a.real, fp_sub(u256_from(0), a.imaginary)};
}

fp2 fp2_mul(fp2 a, fp2 b) {
    u256 reals = fp_mul(a.real, b.real);
    if (u256_is_zero(a.imaginary) && u256_is_zero(b.imaginary))
        return (fp2){.real = reals};
    u256 imaginaries = fp_mul(a.imaginary, b.imaginary);
    u256 sums = fp_mul(fp_add(a.real, a.imaginary), fp_add(b.real, b.imaginary));
    return (fp2){fp_sub(reals, imaginaries), fp_sub(sums, fp_add(reals, imaginaries))};
}

fp2 fp2_div(fp2 a, fp2 b) {
    u256 norm = fp2_mul(b, fp2_conjugate(b)).real;
    return fp2_mul(fp2_mul(a, fp2_conjugate(b)), (fp2){.real = fp_invert(norm)});
}

fp12 fp12_mul(const fp12 *a, const fp12 *b) {
    fp2 wide[2 * FP12_DEGREE] = {0};
    for (int j = 0; j < FP12_DEGREE; j++)
        for (int i = 0; i < FP12_DEGREE && !fp2_is_zero(b->at[j]); i++)
            wide[i + j] = fp2_add(wide[i + j], fp2_mul(a->at[i], b->at[j]));
    fp2 sixth_power = fp2_small(9, 1);
    fp12 product;
    for (int i = 0; i < FP12_DEGREE; i++)
        product.at[i] = fp2_add(wide[i], fp2_mul(wide[i + FP12_DEGREE], sixth_power));
    return product;
}

fp2 fp12_frobenius_factor(void) {
    u256 exponent = u256_div(prime, u256_from(FP12_DEGREE));
    fp2 base = fp2_small(9, 1);
    fp2 power = fp2_small(1, 0);
    for (unsigned bit = U256_BITS; bit-- > 0;) {
        power = fp2_mul(power, power);
        if (u256_bit(exponent, bit))
            power = fp2_mul(power, base);
    }
    return power;
}

/* a^p. */
static fp12 frobenius(fp12 a, fp2 factor) {
    fp2 power = fp2_small(1, 0);
    for (int i = 0; i < FP12_DEGREE; i++) {
        a.at[i] = fp2_mul(fp2_conjugate(a.at[i]), power);
        power = fp2_mul(power, factor);
    }
    return a;
}

enum {
    HARD_DIGITS = 4,
};

/* (p^4 - p^2 + 1) / order in base p, from the lowest digit. */
static const u256 hard_exponent[HARD_DIGITS] = {
    {{0x85989436d0f9fa91, 0x5cea24f6fd736bea, 0x048b6e193fd84104, 0x30644e72e131a029}},
    {{0x138f3176606a30c5, 0x3b852988dae41fe4, 0x048b6e193fd84105, 0x30644e72e131a029}},
    {{0xf83e9682e87cfd46, 0x6f4d8248eeb859fb, 0x0000000000000000, 0x0000000000000000}},
    {{0x0000000000000001, 0x0000000000000000, 0x0000000000000000, 0x0000000000000000}},
};

/* The exponent is (p^2 + 1) * hard_exponent * (p^6 - 1). Powers of p are cheap, so the middle
 * factor's digits are raised together. The last factor gives one just when its base lies in Fp6,
 * that is, has no odd power of w. */
bool fp12_reduces_to_one(const fp12 *a) {
    fp2 factor = fp12_frobenius_factor();
    fp12 base = frobenius(frobenius(*a, factor), factor);
    base = fp12_mul(&base, a);
    fp12 subsets[1 << HARD_DIGITS] = {{{fp2_small(1, 0)}}};
    for (unsigned digit = 0; digit < HARD_DIGITS; digit++) {
        for (unsigned lower = 0; lower < 1U << digit; lower++)
            subsets[1U << digit | lower] = fp12_mul(&base, &subsets[lower]);
        base = frobenius(base, factor);
    }
    fp12 power = subsets[0];
    for (unsigned bit = u256_bit_length(prime); bit-- > 0;) {
        unsigned subset = 0;
        for (unsigned digit = 0; digit < HARD_DIGITS; digit++)
            subset |= (unsigned)u256_bit(hard_exponent[digit], bit) << digit;
        power = fp12_mul(&power, &power);
        power = fp12_mul(&power, &subsets[subset]);
    }
    return fp2_is_zero(power.at[1]) && fp2_is_zero(power.at[3]) && fp2_is_zero(power.at[5]);
}
