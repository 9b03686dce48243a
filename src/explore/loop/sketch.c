#include "explore/loop/sketch.h"

#include "base/each.h"
#include "explore/loop/universals.h"
#include "solve/formula.h"

struct sketch sketch_new(struct terms *tt) {
    return (struct sketch){.is_loose = term_var(tt, SORT_BOOL, "sketched"),
                           .bookkeeping = g_hash_table_new(NULL, NULL)};
}

void sketch_clear(struct sketch *sketch) {
    g_clear_pointer(&sketch->bookkeeping, g_hash_table_unref);
}

void sketch_note_choice(struct sketch *sketch, const struct terms *tt, term condition) {
    enum term_op op = term_op(tt, condition);
    if (op == OP_LT && sketch->bookkeeping != NULL)
        g_hash_table_add(sketch->bookkeeping, GUINT_TO_POINTER(condition));
    for (unsigned i = 0; (op == OP_NOT || op == OP_AND) && i < term_arity(tt, condition); i++)
        sketch_note_choice(sketch, tt, term_arg(tt, condition, i));
}

/* Of the conditions under which a round goes on, those that depend on its number alone. */
static GArray *counted_conditions(const struct effects *effects, const struct state *head,
                                  const struct state *next) {
    GArray *conditions = g_array_new(false, false, sizeof(term));
    path_list(next->path, head->path, conditions);
    for (unsigned i = conditions->len; i-- > 0;)
        if (effects_variance(effects, g_array_index(conditions, term, i)) != VARIES_WITH_COUNTER)
            g_array_remove_index(conditions, i);
    return conditions;
}

/* The first of them is the loop's own test, which bounds the counter. */
static term last_round_went_on(struct terms *tt, const struct effects *effects,
                               const GArray *conditions) {
    if (conditions->len == 0)
        return TERM_TRUE;
    term previous = term_sub(tt, effects->counter, term_small(tt, SORT_WORD, 1));
    return term_or(tt, term_is_zero(tt, effects->counter),
                   effects_at_round(effects, g_array_index(conditions, term, 0), previous));
}

term sketch_round_of_pick(const struct effects *effects, const struct loop_cell *cell) {
    return effects_variable(effects, "round of a pick", cell->number, effects->counter_bits);
}

/* A cell that a round either keeps or sets, such as a maximum, holds its first value or that of
 * some round which went on. */
static term holds_a_pick(const struct effects *effects, const struct loop_cell *cell,
                         const struct state *head, const struct state *next,
                         const GArray *conditions) {
    struct terms *tt = head->evm->tt;
    term before = word_term(tt, location_read(head, &cell->location));
    term pick = pick_of(tt, before, word_term(tt, location_read(next, &cell->location)));
    if (cell->is_affine || pick == TERM_NONE ||
        effects_variance(effects, pick) > VARIES_WITH_COUNTER)
        return TERM_TRUE;
    term round = sketch_round_of_pick(effects, cell);
    term facts[] = {
        term_lt(tt, round, effects->counter),
        term_eq(tt, before, effects_at_round(effects, pick, round)),
        effects_at_round(effects, term_all(tt, (const term *)conditions->data, conditions->len),
                         round),
    };
    return term_or(tt, term_eq(tt, before, word_term(tt, cell->start)),
                   term_all(tt, facts, G_N_ELEMENTS(facts)));
}

static term is_at_least(struct terms *tt, term a, term b) {
    return term_le(tt, b, a);
}

/* If the cell is the greatest or the least of its picks, that it is no less or no greater than
 * this round's, and than its first value. */
static term is_an_extreme(const struct exploration *settings, const struct effects *effects,
                          const struct loop_cell *cell, const struct state *head,
                          const struct state *next, GArray *of_each_round) {
    struct terms *tt = head->evm->tt;
    term before = word_term(tt, location_read(head, &cell->location));
    term after = word_term(tt, location_read(next, &cell->location));
    term pick = cell->is_affine ? TERM_NONE : pick_of(tt, before, after);
    if (pick == TERM_NONE || effects_variance(effects, pick) != VARIES_WITH_COUNTER)
        return TERM_TRUE;
    term (*const orders[])(struct terms *, term, term) = {term_le, is_at_least};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        if (nearby_implies(
                settings->nearby, next->path,
                term_and(tt, orders[i](tt, before, after), orders[i](tt, pick, after)))) {
            list_add(of_each_round, orders[i](tt, pick, before));
            return orders[i](tt, word_term(tt, cell->start), before);
        }
    return TERM_TRUE;
}

/* What is known of the entries of a table. */
static term held_in_each_round(const struct exploration *settings, const struct effects *effects,
                               const struct state *head, const struct state *next,
                               const GArray *conditions) {
    struct terms *tt = head->evm->tt;
    g_autoptr(GArray) facts = list_of(list_items(conditions), conditions->len);
    formula_weaken(tt, facts, settings->sketch->bookkeeping);
    term known = TERM_TRUE;
    FOR_EACH(struct loop_cell, cell, effects->cells)
        known = term_and(tt, known, is_an_extreme(settings, effects, cell, head, next, facts));
    universal_of_entries(head->evm, term_all(tt, list_items(facts), facts->len), effects->counter);
    return known;
}

static bool keeps_conditions(const struct exploration *settings, struct effects *effects,
                             const struct state *next) {
    g_autoptr(GArray) conditions = g_array_new(false, false, sizeof(term));
    effects_list_conditions(effects, next, conditions);
    g_autofree bool *kept = g_new(bool, conditions->len);
    for (unsigned i = 0; i < conditions->len; i++)
        kept[i] = i == 0 ||
                  nearby_implies(settings->nearby, next->path, g_array_index(conditions, term, i));
    bool holds = !effects_relax(effects, kept);
    if (holds && !settings->sketch->has_long_loop)
        settings->sketch->has_long_loop =
            !nearby_implies(settings->nearby, next->path, g_array_index(conditions, term, 0));
    return holds;
}

term sketch_invariant(const struct exploration *settings, struct effects *effects,
                      const struct state *head, const struct state *next) {
    if (!keeps_conditions(settings, effects, next))
        return TERM_NONE;
    struct terms *tt = head->evm->tt;
    g_autoptr(GArray) conditions = counted_conditions(effects, head, next);
    term known =
        term_and(tt, settings->sketch->is_loose, last_round_went_on(tt, effects, conditions));
    FOR_EACH(struct loop_cell, cell, effects->cells)
        known = term_and(tt, known, holds_a_pick(effects, cell, head, next, conditions));
    if (effects_tabulate_slots(effects))
        known = term_and(tt, known, held_in_each_round(settings, effects, head, next, conditions));
    bool writes_storage = effects->slots->len > 0;
    FOR_EACH(struct loop_cell, cell, effects->cells)
        writes_storage |= cell->location.area == IN_STORAGE;
    if (!writes_storage)
        return known;
    return term_and(
        tt, known,
        loop_prove_advice(settings->solver, &settings->advisor, effects->entry, head, next, known));
}
