/* An EVM word: a concrete number or a 256-bit term that is not constant. Operations on concrete
 * words never touch the term table. */
#pragma once

#include "term/term.h"

enum {
    ADDRESS_BITS = 160,
    ADDRESS_BYTES = ADDRESS_BITS / 8,
};

struct word {
    u256 value;  /* zero when symbolic */
    term symbol; /* TERM_NONE when concrete */
};

static inline struct word word_of(u256 value) {
    return (struct word){.value = value};
}

static inline struct word word_small(uint64_t value) {
    return word_of(u256_from(value));
}

static inline bool word_is_concrete(struct word word) {
    return word.symbol == TERM_NONE;
}

/* The same number or the same term. Words that are not the same may still be equal. */
static inline bool word_same(struct word a, struct word b) {
    return a.symbol == b.symbol && u256_eq(a.value, b.value);
}

static inline bool word_is(struct word word, uint64_t value) {
    return word_same(word, word_small(value));
}

static inline term word_term(struct terms *tt, struct word word) {
    return word_is_concrete(word) ? term_const(tt, SORT_WORD, word.value) : word.symbol;
}

/* Takes a bit-vector of any width, which it extends with zeros, or a Boolean. */
struct word word_from_term(struct terms *tt, term t);
struct word word_add(struct terms *tt, struct word a, struct word b);
struct word word_sub(struct terms *tt, struct word a, struct word b);
/* a + constant */
struct word word_plus(struct terms *tt, struct word a, uint64_t constant);
struct word word_ite(struct terms *tt, term condition, struct word then, struct word otherwise);
struct word word_min(struct terms *tt, struct word a, struct word b);
/* The next multiple of 32. */
struct word word_round_up(struct terms *tt, struct word size);
/* The low 160 bits. */
struct word word_address(struct terms *tt, struct word word);
term word_eq(struct terms *tt, struct word a, struct word b);
term word_lt(struct terms *tt, struct word a, struct word b);
term word_nonzero(struct terms *tt, struct word word);
/* Bounds that hold on every path. */
u256 word_least(const struct terms *tt, struct word word);
u256 word_greatest(const struct terms *tt, struct word word);
