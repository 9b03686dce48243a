/* The numbers that a state has, with their values in the samples. Private to the templates. */
#pragma once

#include "explore/sequence/templates.h"

enum {
    SMALL_FIELD_BITS = 16,
};

enum {
    WEIGHT_FLAG = 0,
    WEIGHT_LINEAR = 1,
    WEIGHT_ORDER = 2,
    WEIGHT_VALUE = 3,
    WEIGHT_LOOSE = 5,
};

/* A number that a state has, with its value in each row. */
struct measure {
    term value; /* a bit-vector or an integer */
    enum field_kind kind;
    struct scope scope;
    GArray *seen; /* of u256 */
};

struct survey {
    struct vocabulary *vocabulary;
    struct terms *tt;
    GArray *measures;
    unsigned rows;
    unsigned loops; /* as in struct scope: the one whose locals count */
};

static inline struct measure *measure_at(const struct survey *survey, unsigned index) {
    return &g_array_index(survey->measures, struct measure, index);
}

static inline u256 seen_in(const struct measure *measure, unsigned row) {
    return g_array_index(measure->seen, u256, row);
}

static inline bool is_amount(const struct measure *measure) {
    return measure->kind <= FIELD_LENGTH;
}

static inline bool is_small(const struct survey *survey, const struct measure *measure) {
    return term_sort_of(survey->tt, measure->value) <= SMALL_FIELD_BITS;
}

/* With a row for each sample at the boundary. */
struct survey survey_new(struct vocabulary *vocabulary, const struct samples *samples,
                         enum boundary boundary);
void survey_clear(struct survey *survey);
void survey_take_rows(struct survey *survey, const struct samples *samples, enum boundary boundary);
/* The caller gives it a value for each row. */
struct measure *survey_add_measure(struct survey *survey, term value, enum field_kind kind);

/* A total over all keys has nothing to do with any one entry, beyond being at least that. */
bool measures_go_together(const struct survey *survey, const struct measure *a,
                          const struct measure *b);
term measure_integer(struct terms *tt, const struct measure *measure);

/* Adds the atom that the sum on the left equals, or is at least, that on the right. */
void survey_add_relation(struct survey *survey, const term left[SIDE_LIMIT],
                         const term right[SIDE_LIMIT], bool is_equality, unsigned weight);
/* Adds their equality, and their order both ways. */
void survey_add_comparisons(struct survey *survey, const term left[SIDE_LIMIT],
                            const term right[SIDE_LIMIT], unsigned weight);

/* ---- coincidences.c ---- */

/* Compares the sums of measures that the samples show to be equal. */
void survey_add_coincidences(struct survey *survey);
/* Compares with a constant the amounts that share a fixed whole. */
void survey_add_shares(struct survey *survey);
