/* Linear relations, found as sums of measures that happen to be equal in the samples. */
#include "explore/sequence/measures.h"

enum {
    SEARCHED_ROWS = 160,
    SEARCHED_MEASURES = 20,
    RELATION_LIMIT = 160,
};

/* Up to SIDE_LIMIT measures, a byte each, counted from one. */
typedef uint32_t side;

struct subtotal {
    uint64_t digest;
    side members;
    unsigned count;
};

struct coincidence {
    uint64_t sides; /* two of them */
    unsigned score;
};

static int by_digest(const void *a, const void *b) {
    const struct subtotal *x = a;
    const struct subtotal *y = b;
    return x->digest != y->digest ? (x->digest > y->digest) - (x->digest < y->digest)
                                  : (x->members > y->members) - (x->members < y->members);
}

static void list_subtotals(const struct survey *survey, unsigned row, const GArray *present,
                           unsigned from, u256 sum, struct subtotal so_far, GArray *subtotals) {
    for (unsigned i = from; i < present->len && so_far.count < SIDE_LIMIT; i++) {
        unsigned index = g_array_index(present, unsigned, i);
        u256 more = u256_add(sum, seen_in(measure_at(survey, index), row));
        struct subtotal next = {u256_hash(more), so_far.members << 8 | (index + 1),
                                so_far.count + 1};
        g_array_append_val(subtotals, next);
        list_subtotals(survey, row, present, i + 1, more, next, subtotals);
    }
}

static bool sides_overlap(side a, side b) {
    for (; a != 0; a >>= 8)
        for (side rest = b; rest != 0; rest >>= 8)
            if ((uint8_t)a == (uint8_t)rest)
                return true;
    return false;
}

/* Equal sums made of equal parts say nothing new. */
static bool is_news(const struct survey *survey, unsigned row, const struct subtotal *a,
                    const struct subtotal *b) {
    if (a->count + b->count > SIDE_LIMIT + 1 || a->count + b->count < 3 ||
        sides_overlap(a->members, b->members))
        return false;
    u256 first = seen_in(measure_at(survey, (uint8_t)a->members - 1), row);
    for (side rest = b->members; rest != 0; rest >>= 8)
        if (u256_eq(first, seen_in(measure_at(survey, (uint8_t)rest - 1), row)))
            return false;
    side all = a->members << 8 * b->count | b->members;
    for (side one = all; one != 0; one >>= 8)
        for (side other = one >> 8; other != 0; other >>= 8)
            if (!measures_go_together(survey, measure_at(survey, (uint8_t)one - 1),
                                      measure_at(survey, (uint8_t)other - 1)))
                return false;
    return true;
}

/* Each new value at which two sides meet is a point, and a large one is no accident. */
static void search_row(const struct survey *survey, unsigned row, GHashTable *scores,
                       GHashTable *counted) {
    g_autoptr(GArray) present = g_array_new(false, false, sizeof(unsigned));
    for (unsigned i = 0;
         i < MIN(survey->measures->len, UINT8_MAX) && present->len < SEARCHED_MEASURES; i++)
        if (is_amount(measure_at(survey, i)) && !u256_is_zero(seen_in(measure_at(survey, i), row)))
            g_array_append_val(present, i);
    g_autoptr(GArray) subtotals = g_array_new(false, false, sizeof(struct subtotal));
    list_subtotals(survey, row, present, 0, u256_from(0), (struct subtotal){0}, subtotals);
    g_array_sort(subtotals, by_digest);
    const struct subtotal *all = (const struct subtotal *)subtotals->data;
    for (unsigned i = 0; i < subtotals->len; i++) {
        for (unsigned j = i + 1; j < subtotals->len && all[j].digest == all[i].digest; j++) {
            void *sides = GSIZE_TO_POINTER((uint64_t)all[i].members << 32 | all[j].members);
            if (!is_news(survey, row, &all[i], &all[j]) ||
                !g_hash_table_add(counted, GSIZE_TO_POINTER((size_t)sides * 31 + all[i].digest)))
                continue;
            unsigned points = all[i].count + all[j].count == 3 ? 3 : 2;
            g_hash_table_insert(scores, sides, (char *)g_hash_table_lookup(scores, sides) + points);
        }
    }
}

static int by_score(const void *a, const void *b) {
    const struct coincidence *x = a;
    const struct coincidence *y = b;
    return x->score != y->score ? (int)y->score - (int)x->score
                                : (x->sides > y->sides) - (x->sides < y->sides);
}

static void spell_side(const struct survey *survey, side members, term addends[SIDE_LIMIT]) {
    for (unsigned i = 0; members != 0; members >>= 8)
        addends[i++] = measure_integer(survey->tt, measure_at(survey, (uint8_t)members - 1));
}

void survey_add_coincidences(struct survey *survey) {
    g_autoptr(GHashTable) scores = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
    unsigned searched = MIN(survey->rows, SEARCHED_ROWS * (1 + survey->rows / 512));
    for (unsigned i = 0; i < searched; i++)
        search_row(survey, (unsigned)((uint64_t)i * survey->rows / searched), scores, counted);
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct coincidence));
    GHashTableIter entries;
    void *sides;
    void *score;
    for (g_hash_table_iter_init(&entries, scores);
         g_hash_table_iter_next(&entries, &sides, &score);)
        g_array_append_vals(found, &(struct coincidence){(size_t)sides, GPOINTER_TO_UINT(score)},
                            1);
    g_array_sort(found, by_score);
    for (unsigned i = 0; i < MIN(found->len, RELATION_LIMIT); i++) {
        const struct coincidence *coincidence = &g_array_index(found, struct coincidence, i);
        term left[SIDE_LIMIT] = {0};
        term right[SIDE_LIMIT] = {0};
        spell_side(survey, (side)(coincidence->sides >> 32), left);
        spell_side(survey, (side)coincidence->sides, right);
        unsigned size = (left[1] != TERM_NONE) + (right[1] != TERM_NONE) + (right[2] != TERM_NONE);
        survey_add_comparisons(survey, left, right,
                               WEIGHT_LINEAR + size + (coincidence->score <= 6) * 2);
    }
}

static bool is_constant_sum(const struct survey *survey, const unsigned *members, unsigned count,
                            u256 *sum) {
    for (unsigned i = 0; i < survey->rows; i++) {
        /* Neighbouring rows are often of one state. */
        unsigned row = (unsigned)((uint64_t)i * SCATTERING % survey->rows);
        u256 here = u256_from(0);
        for (unsigned j = 0; j < count; j++)
            here = u256_add(here, seen_in(measure_at(survey, members[j]), row));
        if (i > 0 && !u256_eq(here, *sum))
            return false;
        *sum = here;
    }
    return true;
}

/* The first `count` members are chosen. */
static void add_shares(struct survey *survey, unsigned members[SIDE_LIMIT], unsigned count) {
    for (unsigned i = count > 0 ? members[count - 1] + 1 : 0; i < survey->measures->len; i++) {
        const struct measure *measure = measure_at(survey, i);
        u256 sum;
        members[count] = i;
        if (!is_amount(measure) || measure->scope.keys != 0 || is_constant_sum(survey, &i, 1, &sum))
            continue;
        if (is_constant_sum(survey, members, count + 1, &sum)) {
            term parts[SIDE_LIMIT] = {0};
            for (unsigned j = 0; j <= count; j++)
                parts[j] = measure_integer(survey->tt, measure_at(survey, members[j]));
            survey_add_comparisons(survey, parts,
                                   (term[SIDE_LIMIT]){term_const(survey->tt, SORT_INT, sum)},
                                   WEIGHT_LINEAR + count);
        } else if (count + 1 < SIDE_LIMIT) {
            add_shares(survey, members, count + 1);
        }
    }
}

void survey_add_shares(struct survey *survey) {
    add_shares(survey, (unsigned[SIDE_LIMIT]){0}, 0);
}
