#include "explore/sequence/templates.h"

#include "base/each.h"
#include "explore/sequence/measures.h"

enum {
    FEW_VALUES = 10,
    TABLE_LIMIT = 32,
};

static void compare(struct survey *survey, term a, term b, unsigned weight) {
    survey_add_comparisons(survey, (term[SIDE_LIMIT]){a}, (term[SIDE_LIMIT]){b}, weight);
}

static void add_plain(struct survey *survey, term holds, unsigned weight) {
    vocabulary_add(
        survey->vocabulary,
        (struct atom){.holds = holds, .weight = weight, .is_flag = weight == WEIGHT_FLAG});
}

/* ---- One measure ---- */

static term number(struct terms *tt, const struct measure *measure, u256 value) {
    return term_const(tt, term_sort_of(tt, measure->value), value);
}

static void add_values(struct survey *survey, const struct measure *measure) {
    u256 values[FEW_VALUES + 1];
    unsigned count = 0;
    for (unsigned row = 0; row < survey->rows && count <= FEW_VALUES; row++) {
        unsigned at = 0;
        for (values[count] = seen_in(measure, row); !u256_eq(values[at], values[count]);)
            at++;
        count += at == count;
    }

    bool is_telling =
        measure->kind == FIELD_IDENTITY ? count == 1 : is_small(survey, measure) || count <= 3;
    for (unsigned i = 0;
         count <= FEW_VALUES && is_telling && measure->kind != FIELD_FLAG && i < count; i++)
        add_plain(survey,
                  term_eq(survey->tt, measure->value, number(survey->tt, measure, values[i])),
                  measure->kind == FIELD_ENUM ? WEIGHT_FLAG
                  : is_small(survey, measure) ? WEIGHT_LINEAR
                                              : WEIGHT_VALUE);
}

static u256 common_divisor(u256 a, u256 b) {
    while (!u256_is_zero(b)) {
        u256 rest = u256_mod(a, b);
        a = b;
        b = rest;
    }
    return a;
}

static void add_range(struct survey *survey, const struct measure *measure,
                      const GArray *constants) {
    struct terms *tt = survey->tt;
    u256 least = u256_mask(U256_BITS);
    u256 most = u256_from(0);
    u256 step = u256_from(0);
    for (unsigned row = 0; row < survey->rows; row++) {
        least = u256_min(least, seen_in(measure, row));
        most = u256_max(most, seen_in(measure, row));
    }
    for (unsigned row = 0; row < survey->rows && !u256_eq(step, u256_from(1)); row++)
        step = common_divisor(u256_sub(seen_in(measure, row), least), step);
    if (u256_clamp64(step) > 1)
        add_plain(survey,
                  term_eq(tt, term_mod(tt, measure->value, number(tt, measure, step)),
                          number(tt, measure, u256_mod(least, step))),
                  WEIGHT_ORDER);
    u256 floor = u256_from(0);
    u256 ceiling = u256_mask(U256_BITS);
    FOR_EACH(u256, constant, constants) {
        floor = u256_le(*constant, least) ? u256_max(floor, *constant) : floor;
        ceiling = u256_le(most, *constant) ? u256_min(ceiling, *constant) : ceiling;
    }
    const u256 bounds[] = {floor, least, ceiling, most};
    for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++) {
        term bound = number(tt, measure, bounds[i]);
        /* How far the samples happened to go says little of a wide counter. */
        bool is_telling =
            i < 2 || is_small(survey, measure) || (i == 2 && u256_lt(u256_shr(ceiling, 1), most));
        if (is_telling &&
            u256_bit_length(bounds[i]) <= (i % 2 ? SMALL_FIELD_BITS : term_sort_of(tt, bound)))
            add_plain(survey,
                      i < 2 ? term_le(tt, bound, measure->value)
                            : term_le(tt, measure->value, bound),
                      WEIGHT_VALUE + i % 2);
    }
}

static void describe_measure(struct survey *survey, const struct measure *measure,
                             const GArray *constants) {
    struct terms *tt = survey->tt;
    add_plain(survey, term_eq(tt, measure->value, number(tt, measure, u256_from(0))),
              measure->kind == FIELD_FLAG || measure->kind == FIELD_ENUM ? WEIGHT_FLAG
                                                                         : WEIGHT_ORDER);
    add_values(survey, measure);
    if (measure->kind == FIELD_SIGNED)
        compare(survey, measure_integer(tt, measure), term_small(tt, SORT_INT, 0), WEIGHT_ORDER);
    else if (measure->kind <= FIELD_ENUM)
        add_range(survey, measure, constants);
    /* Nothing has been stored yet beyond a counter, and a list may know each member's place. */
    term key = survey->vocabulary->keys[0];
    if (measure->scope.keys == 0 && is_amount(measure) &&
        term_sort_of(tt, measure->value) != SORT_INT && survey->rows > 0 &&
        u256_bit_length(seen_in(measure, survey->rows - 1)) <= SMALL_FIELD_BITS)
        compare(survey, term_to_int(tt, key), measure_integer(tt, measure), WEIGHT_VALUE);
}

/* ---- Two measures ---- */

/* Two small fields of which few combinations occur, such as a set of bits and its size. */
static void add_table(struct survey *survey, const struct measure *a, const struct measure *b) {
    struct terms *tt = survey->tt;
    if (!is_small(survey, a) || !is_small(survey, b) || a->kind == FIELD_FLAG ||
        b->kind == FIELD_FLAG || a->scope.keys != b->scope.keys)
        return;
    GHashTable *sets[3];
    term table = TERM_FALSE;
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        sets[i] = g_hash_table_new(NULL, NULL);
    for (unsigned row = 0; row < survey->rows && g_hash_table_size(sets[2]) <= TABLE_LIMIT; row++) {
        u256 x = seen_in(a, row);
        u256 y = seen_in(b, row);
        g_hash_table_add(sets[0], GSIZE_TO_POINTER(x.limb[0]));
        g_hash_table_add(sets[1], GSIZE_TO_POINTER(y.limb[0]));
        if (g_hash_table_add(sets[2], GSIZE_TO_POINTER(x.limb[0] << 32 ^ y.limb[0])))
            table = term_or(tt, table,
                            term_and(tt, term_eq(tt, a->value, number(tt, a, x)),
                                     term_eq(tt, b->value, number(tt, b, y))));
    }
    unsigned size = g_hash_table_size(sets[2]);
    if (size <= TABLE_LIMIT && size < g_hash_table_size(sets[0]) * g_hash_table_size(sets[1]))
        vocabulary_add(survey->vocabulary, (struct atom){.holds = table,
                                                         .table = {a->value, b->value},
                                                         .room = TABLE_LIMIT - size});
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        g_hash_table_unref(sets[i]);
}

static bool is_prefix(const struct survey *survey, const struct measure *measure) {
    const struct quantity *quantity = vocabulary_find(survey->vocabulary, measure->value);
    return quantity != NULL && quantity->total.prefix_lanes > 0;
}

static void compare_measures(struct survey *survey, const struct measure *a,
                             const struct measure *b) {
    struct terms *tt = survey->tt;
    add_table(survey, a, b);
    unsigned equal = 0;
    bool is_below = false;
    bool is_above = false;
    for (unsigned row = 0; row < survey->rows; row++) {
        u256 x = seen_in(a, row);
        u256 y = seen_in(b, row);
        equal += u256_eq(x, y) && !u256_is_zero(x);
        is_below |= u256_lt(x, y);
        is_above |= u256_lt(y, x);
    }
    /* It says more than any fact about one entry, which would otherwise be tried first. */
    if (equal > 0 && !is_below && !is_above && is_prefix(survey, a) != is_prefix(survey, b))
        survey_add_relation(survey, (term[SIDE_LIMIT]){measure_integer(tt, a)},
                            (term[SIDE_LIMIT]){measure_integer(tt, b)}, true, WEIGHT_FLAG);
    if (is_amount(a) && is_amount(b) && (equal > 0 || is_below != is_above))
        compare(survey, measure_integer(tt, a), measure_integer(tt, b),
                !is_below && !is_above ? WEIGHT_LINEAR
                : equal > 0            ? WEIGHT_ORDER
                                       : WEIGHT_LOOSE);
    else if (equal > 0 && (a->kind == FIELD_IDENTITY || b->kind == FIELD_IDENTITY))
        add_plain(survey, term_eq(tt, measure_integer(tt, a), measure_integer(tt, b)),
                  WEIGHT_ORDER);
}

/* The factor by which `whole` most often exceeds `count`, if that is so for several counts. */
static bool find_factor(const struct survey *survey, const struct measure *whole,
                        const struct measure *count, u256 *factor) {
    u256 first = u256_from(0);
    for (unsigned row = 0; row < survey->rows; row++) {
        u256 n = seen_in(count, row);
        u256 ratio = u256_div(seen_in(whole, row), n);
        if (u256_clamp64(ratio) < 2 || !u256_eq(u256_mul(ratio, n), seen_in(whole, row)))
            continue;
        if (!u256_is_zero(first) && u256_eq(ratio, *factor) && !u256_eq(n, first) &&
            u256_clamp64(ratio) > FEW_VALUES)
            return true;
        if (!u256_eq(ratio, *factor) || u256_is_zero(first))
            first = n;
        *factor = ratio;
    }
    return false;
}

static bool is_product(const struct survey *survey, const struct measure *whole,
                       const struct measure *a, const struct measure *b) {
    unsigned hits = 0;
    for (unsigned row = 0; row < survey->rows; row++)
        hits += u256_clamp64(seen_in(a, row)) > 1 && u256_clamp64(seen_in(b, row)) > FEW_VALUES &&
                u256_eq(u256_mul(seen_in(a, row), seen_in(b, row)), seen_in(whole, row));
    return hits > FEW_VALUES;
}

static void add_product(struct survey *survey, unsigned count, term by, const struct measure *other,
                        u256 factor) {
    term value = term_mul(survey->tt, by, measure_integer(survey->tt, measure_at(survey, count)));
    FOR_EACH(struct measure, known, survey->measures)
        if (known->value == value)
            return;
    const GArray *factors = other != NULL ? other->seen : NULL;
    struct measure *product = survey_add_measure(survey, value, FIELD_NUMBER);
    for (unsigned row = 0; row < survey->rows; row++) {
        u256 seen = u256_mul(seen_in(measure_at(survey, count), row),
                             factors != NULL ? g_array_index(factors, u256, row) : factor);
        g_array_append_val(product->seen, seen);
    }
}

static bool is_counter(const struct survey *survey, const struct measure *measure) {
    u256 most = u256_from(0);
    for (unsigned row = 0; row < survey->rows; row++)
        most = u256_max(most, seen_in(measure, row));
    return is_amount(measure) && u256_clamp64(most) > 1 &&
           u256_bit_length(most) <= SMALL_FIELD_BITS;
}

/* A price times a count. */
static void add_products(struct survey *survey) {
    struct terms *tt = survey->tt;
    unsigned plain = survey->measures->len;
    for (unsigned count = 0; count < plain; count++) {
        bool counts = is_counter(survey, measure_at(survey, count));
        for (unsigned whole = 0; counts && whole < plain; whole++) {
            u256 factor = u256_from(0);
            bool has_price = false;
            for (unsigned price = 0; price < plain && is_amount(measure_at(survey, whole));
                 price++) {
                const struct measure *other = measure_at(survey, price);
                if (is_amount(other) && is_product(survey, measure_at(survey, whole),
                                                   measure_at(survey, count), other)) {
                    add_product(survey, count, measure_integer(tt, other), other, factor);
                    has_price = true;
                }
            }
            if (!has_price && is_amount(measure_at(survey, whole)) &&
                find_factor(survey, measure_at(survey, whole), measure_at(survey, count), &factor))
                add_product(survey, count, term_const(tt, SORT_INT, factor), NULL, factor);
        }
    }
}

/* ---- Across an untrusted call ---- */

static void add_changes(struct survey *survey) {
    struct vocabulary *vocabulary = survey->vocabulary;
    struct terms *tt = survey->tt;
    for (unsigned i = 0, count = vocabulary->atoms->len; i < count; i++) {
        struct atom atom = g_array_index(vocabulary->atoms, struct atom, i);
        if (atom.scope.has_old || atom.scope.loops != 0 || atom.weight > WEIGHT_ORDER)
            continue;
        if (atom.sides[0][0] == TERM_NONE) {
            atom.holds = vocabulary_old(vocabulary, atom.holds);
            atom.room = 0;
            vocabulary_add(vocabulary, atom);
        } else if (atom.is_equality && atom.sides[0][1] == TERM_NONE &&
                   atom.sides[1][1] == TERM_NONE) {
            /* How the difference of the two changes. */
            term a = atom.sides[0][0];
            term b = atom.sides[1][0];
            survey_add_comparisons(survey, (term[SIDE_LIMIT]){a, vocabulary_old(vocabulary, b)},
                                   (term[SIDE_LIMIT]){b, vocabulary_old(vocabulary, a)},
                                   atom.weight + WEIGHT_ORDER);
        }
    }
    FOR_EACH(struct measure, measure, survey->measures) {
        term now = measure_integer(tt, measure);
        term old = vocabulary_old(vocabulary, now);
        if (measure->kind <= FIELD_ENUM)
            compare(survey, now, old, WEIGHT_LINEAR);
        else
            add_plain(survey, term_eq(tt, now, old), WEIGHT_LINEAR);
    }
}

/* The numbers that the code compares its state with, as an array of u256. */
static GArray *landmarks_of(const struct vocabulary *vocabulary) {
    struct terms *tt = vocabulary->tt;
    GArray *constants = g_array_new(false, false, sizeof(u256));
    FOR_EACH(struct atom, atom, vocabulary->atoms) {
        term test = term_op(tt, atom->holds) == OP_NOT ? term_arg(tt, atom->holds, 0) : atom->holds;
        for (unsigned i = 0; atom->scope.families != 0 && i < term_arity(tt, test); i++) {
            term part = term_arg(tt, test, i);
            if (term_is_const(tt, part) && term_sort_of(tt, part) != SORT_INT) {
                u256 value = term_value(tt, part);
                g_array_append_val(constants, value);
            }
        }
    }
    return constants;
}

/* Between transactions and at untrusted calls, or else at the head of one loop. */
static void survey_boundary(struct vocabulary *vocabulary, const struct samples *samples,
                            const GArray *constants, enum boundary boundary, bool has_old) {
    struct survey survey = survey_new(vocabulary, samples, boundary);
    FOR_EACH(struct measure, measure, survey.measures)
        if (measure->scope.loops == survey.loops)
            describe_measure(&survey, measure, constants);
    survey_add_shares(&survey);
    if (boundary < BOUNDARY_LOOP)
        survey_take_rows(&survey, samples, BOUNDARY_CALL);
    add_products(&survey);
    for (unsigned i = 0; i < survey.measures->len; i++)
        for (unsigned j = 0; j < i; j++)
            if (measures_go_together(&survey, measure_at(&survey, j), measure_at(&survey, i)))
                compare_measures(&survey, measure_at(&survey, j), measure_at(&survey, i));
    survey_add_coincidences(&survey);
    if (has_old)
        add_changes(&survey);
    survey_clear(&survey);
}

void add_templates(struct vocabulary *vocabulary, const struct samples *samples) {
    g_autoptr(GArray) constants = landmarks_of(vocabulary);
    bool is_kept[BOUNDARY_COUNT] = {false};
    FOR_EACH(struct duty, duty, vocabulary->summary->duties)
        if (duty->kind == DUTY_KEEP)
            is_kept[duty->view->boundary] = true;
    survey_boundary(vocabulary, samples, constants, BOUNDARY_TRANSACTION,
                    is_kept[BOUNDARY_CALL] || is_kept[BOUNDARY_STIPEND]);
    for (int boundary = BOUNDARY_LOOP; boundary < BOUNDARY_COUNT; boundary++)
        if (is_kept[boundary])
            survey_boundary(vocabulary, samples, constants, boundary, true);
}
