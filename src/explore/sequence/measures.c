#include "explore/sequence/measures.h"

#include "base/each.h"

enum {
    MEASURE_LIMIT = 72,
};

bool measures_go_together(const struct survey *survey, const struct measure *a,
                          const struct measure *b) {
    const struct measure *keyed = a->scope.keys != 0 ? a : b;
    const struct measure *other = keyed == a ? b : a;
    return keyed->scope.keys == 0 || other->scope.keys != 0 ||
           term_op(survey->tt, other->value) != OP_VAR ||
           term_sort_of(survey->tt, other->value) != SORT_INT;
}

struct measure *survey_add_measure(struct survey *survey, term value, enum field_kind kind) {
    struct measure measure = {value, kind, vocabulary_scope(survey->vocabulary, value),
                              g_array_new(false, false, sizeof(u256))};
    g_array_append_val(survey->measures, measure);
    return measure_at(survey, survey->measures->len - 1);
}

static bool is_pinned(const struct survey *survey, const struct quantity *quantity,
                      const struct field *field) {
    FOR_EACH(struct pin, pin, survey->vocabulary->summary->pins)
        if (quantity->source.kind == SOURCE_STORAGE && pin->low == field->low &&
            u256_eq(pin->account, quantity->source.account) &&
            quantity->argument == term_const(survey->tt, SORT_WORD, pin->slot))
            return true;
    return false;
}

static void list_measures(struct survey *survey) {
    struct vocabulary *vocabulary = survey->vocabulary;
    for (unsigned i = 0; i < vocabulary->quantities->len; i++) {
        const struct quantity *quantity = vocabulary->quantities->pdata[i];
        if (quantity->scope.has_old || quantity->scope.keys == 2 ||
            (quantity->scope.loops & ~survey->loops) != 0 || survey->measures->len >= MEASURE_LIMIT)
            continue;
        if (quantity->is_total) {
            survey_add_measure(survey, quantity->variable, FIELD_NUMBER);
            continue;
        }
        g_autoptr(GArray) fields = quantity_fields(vocabulary, quantity, NULL, NULL);
        FOR_EACH(struct field, field, fields)
            if (!is_pinned(survey, quantity, field))
                survey_add_measure(
                    survey, term_extract(survey->tt, quantity->variable, field->low, field->width),
                    field->kind);
    }
}

static void record_row(void *context, struct model *values, bool is_same_state) {
    (void)is_same_state;
    struct survey *survey = context;
    FOR_EACH(struct measure, measure, survey->measures) {
        term_sort sort = term_sort_of(survey->tt, measure->value);
        u256 value = sort == SORT_INT ? u256_from_mpz(model_integer(values, measure->value))
                                      : model_value(values, measure->value);
        if (measure->kind == FIELD_SIGNED)
            value = u256_sign_extend(value, sort);
        g_array_append_val(measure->seen, value);
    }
    survey->rows++;
}

static bool is_like_earlier_total(const struct survey *survey, unsigned index) {
    const GArray *own = measure_at(survey, index)->seen;
    bool is_zero = true;
    for (unsigned row = 0; row < survey->rows; row++)
        is_zero &= u256_is_zero(g_array_index(own, u256, row));
    for (unsigned i = 0; i < index && !is_zero; i++)
        if (term_sort_of(survey->tt, measure_at(survey, i)->value) == SORT_INT &&
            memcmp(own->data, measure_at(survey, i)->seen->data, own->len * sizeof(u256)) == 0)
            return true;
    return is_zero;
}

static void drop_idle_totals(struct survey *survey) {
    for (unsigned i = survey->measures->len; i-- > 0;) {
        const struct quantity *quantity =
            vocabulary_find(survey->vocabulary, measure_at(survey, i)->value);
        if (quantity != NULL && quantity->total.summand != TERM_NONE &&
            is_like_earlier_total(survey, i)) {
            g_array_unref(measure_at(survey, i)->seen);
            g_array_remove_index(survey->measures, i);
        }
    }
}

void survey_take_rows(struct survey *survey, const struct samples *samples,
                      enum boundary boundary) {
    samples_each_row(survey->vocabulary, samples, boundary, record_row, survey);
}

struct survey survey_new(struct vocabulary *vocabulary, const struct samples *samples,
                         enum boundary boundary) {
    struct survey survey = {.vocabulary = vocabulary,
                            .tt = vocabulary->tt,
                            .measures = g_array_new(false, false, sizeof(struct measure)),
                            .loops = boundary >= BOUNDARY_LOOP ? 1U << boundary : 0};
    list_measures(&survey);
    survey_take_rows(&survey, samples, boundary);
    drop_idle_totals(&survey);
    return survey;
}

void survey_clear(struct survey *survey) {
    FOR_EACH(struct measure, measure, survey->measures)
        g_array_unref(measure->seen);
    g_array_unref(survey->measures);
}

/* ---- Comparing ---- */

term measure_integer(struct terms *tt, const struct measure *measure) {
    if (term_sort_of(tt, measure->value) == SORT_INT)
        return measure->value;
    return (measure->kind == FIELD_SIGNED ? term_to_signed_int : term_to_int)(tt, measure->value);
}

static term add_up(struct terms *tt, const term side[SIDE_LIMIT]) {
    term sum = term_small(tt, SORT_INT, 0);
    for (unsigned i = 0; i < SIDE_LIMIT && side[i] != TERM_NONE; i++)
        sum = term_add(tt, sum, side[i]);
    return sum;
}

void survey_add_relation(struct survey *survey, const term left[SIDE_LIMIT],
                         const term right[SIDE_LIMIT], bool is_equality, unsigned weight) {
    struct terms *tt = survey->tt;
    struct atom atom = {.weight = weight, .is_equality = is_equality};
    memcpy(atom.sides[0], left, sizeof atom.sides[0]);
    memcpy(atom.sides[1], right, sizeof atom.sides[1]);
    atom.holds = (is_equality ? term_eq : term_le)(tt, add_up(tt, right), add_up(tt, left));
    vocabulary_add(survey->vocabulary, atom);
}

void survey_add_comparisons(struct survey *survey, const term left[SIDE_LIMIT],
                            const term right[SIDE_LIMIT], unsigned weight) {
    survey_add_relation(survey, left, right, true, weight);
    survey_add_relation(survey, left, right, false, weight);
    survey_add_relation(survey, right, left, false, weight);
}
