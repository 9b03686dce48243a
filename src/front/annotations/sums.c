/* `__verifier_sum_*`, as totals over families of slots. */
#include "front/annotations/operand.h"

#include "base/each.h"
#include "explore/loop/universals.h"
#include "term/walk.h"

enum {
    FIXED_LENGTH_LIMIT = 256,
};

static const char index_name[] = "summed index";

struct value sum_index(struct evaluator *e, const struct type *type) {
    return value_of_term(type, term_var(e->tt, type_sort(type), index_name));
}

static bool is_summed(const struct evaluator *e, struct value key) {
    return type_is_scalar(key.type) && key.term == term_var(e->tt, type_sort(key.type), index_name);
}

static bool varies_with_index(const struct evaluator *e, struct value key) {
    if (!type_is_scalar(key.type))
        return false;
    g_autoptr(GArray) cone = term_cone(e->tt, &key.term, 1);
    FOR_EACH(term, t, cone)
        if (term_op(e->tt, *t) == OP_VAR && g_str_equal(term_name(e->tt, *t), index_name))
            return true;
    return false;
}

struct summing {
    struct evaluator *e;
    const struct syntax *at;
    struct stored stored; /* whose summed keys are filled in one by one */
    enum era era;
    const struct type *type;
    /* Of the hashes on the way so far. */
    unsigned hash_count;
    unsigned held_count;
    int held;
    unsigned stride; /* in slots, of the last if that is a summed array of larger elements */
    unsigned lane;
    bool is_family;
    bool is_irregular;
};

static term sum_family(const struct summing *summing) {
    struct evaluator *e = summing->e;
    struct terms *tt = e->tt;
    struct state *view = &e->views[summing->era];
    const struct storage_path *path = &summing->stored.path;
    struct word slot = evaluator_place(e, storage_path_slot(view, path, summing->stored.keys));
    struct cell_parts parts = cell_parts(tt, word_term(tt, slot));
    if (summing->is_irregular || summing->held_count > 1 || !parts.is_regular ||
        parts.key_count != summing->hash_count) {
        unsupported(e, summing->at, "a sum over storage of this shape");
        return term_small(tt, SORT_INT, 0);
    }
    struct total total = {.account = e->setting->account,
                          .pattern = parts.pattern,
                          .key_count = parts.key_count,
                          .held = summing->held,
                          .low = 8 * path->offset + summing->lane * summing->type->bits,
                          .width = summing->type->bits};
    if (summing->stride > 1) {
        total.stride = summing->stride;
        total.phase = (unsigned)term_value(tt, parts.keys[parts.key_count - 1]).limb[0];
    }
    term key = total.held >= 0 ? parts.keys[total.held] : term_small(tt, SORT_WORD, 0);
    term sum = universal_total(view, &total, key);
    if (summing->type->kind != TYPE_INT)
        return sum;
    term weight = term_const(tt, SORT_INT, u256_pow2(total.width - 1));
    total.low += total.width - 1;
    total.width = 1;
    return term_sub(tt, sum,
                    term_mul(tt, term_add(tt, weight, weight), universal_total(view, &total, key)));
}

static void note_hash(struct summing *summing, bool is_over_all) {
    summing->is_irregular |= summing->stride > 1;
    summing->is_family |= is_over_all;
    summing->held = is_over_all ? summing->held : (int)summing->hash_count;
    summing->held_count += !is_over_all;
    summing->hash_count++;
}

/* Goes on from a step, whose first key is `key`. A fixed array is added up entry by entry, and a
 * packed one by the positions in a slot. */
static term sum_from(struct summing summing, unsigned step_index, unsigned key) {
    struct evaluator *e = summing.e;
    struct value *keys = summing.stored.keys;
    if (step_index == summing.stored.path.step_count)
        return summing.is_family
                   ? sum_family(&summing)
                   : value_integer(
                         e->tt,
                         operand_load(e, operand_of_stored(e, &summing.stored, summing.era)).value);
    const struct path_step *step = &summing.stored.path.steps[step_index];
    const struct value zero = value_zero(&e->valuer, &type_uint256);
    if (step->base == BASE_MAPPING) {
        note_hash(&summing, is_summed(e, keys[key]));
        keys[key] = is_summed(e, keys[key]) ? zero : keys[key];
        key++;
    }
    if (u256_is_zero(step->element_size))
        return sum_from(summing, step_index + 1, key);
    uint64_t size = u256_clamp64(step->element_size);
    bool is_over_all = is_summed(e, keys[key]);
    if (step->base == BASE_ARRAY)
        note_hash(&summing, is_over_all);
    else
        summing.is_irregular |= summing.stride > 1;
    summing.is_irregular |= !is_over_all && size < U256_BYTES;
    if (!is_over_all)
        return sum_from(summing, step_index + 1, key + 1);
    uint64_t per_slot = MAX(1, U256_BYTES / size);
    uint64_t count = step->base == BASE_ARRAY ? per_slot : u256_clamp64(step->length);
    summing.stride = step->base == BASE_ARRAY ? (unsigned)(size / U256_BYTES) : summing.stride;
    term sum = term_small(e->tt, SORT_INT, 0);
    if (count > FIXED_LENGTH_LIMIT || size > UINT32_MAX)
        unsupported(e, summing.at, "a sum over a fixed array of more than 256 entries");
    for (uint64_t i = 0; i < count && e->complaint->error == NULL; i++) {
        keys[key] = value_of_term(&type_uint256, term_small(e->tt, SORT_WORD, i));
        summing.lane = (unsigned)(i % per_slot);
        sum = term_add(e->tt, sum, sum_from(summing, step_index + 1, key + 1));
    }
    return sum;
}

/* Any one of the entries, whose summed keys are sum_index. */
static struct operand summed_entry(struct evaluator *e, const struct syntax *argument) {
    evaluator_make_canonical(e);
    bool was_in_sum = e->is_in_sum;
    e->is_in_sum = true;
    struct operand entry = evaluate_syntax(e, argument);
    e->is_in_sum = was_in_sum;
    for (const struct type *key; (key = operand_key_type(e, entry)) != NULL;) {
        if (entry.kind != OPERAND_STORED || !type_is_scalar(key))
            return unsupported(e, argument, "a sum over memory, calldata or keys that are strings");
        entry = operand_index(e, argument, entry, operand_of(sum_index(e, key)));
    }
    const struct layout_type *layout =
        entry.kind == OPERAND_STORED ? entry.stored->path.layout : NULL;
    const struct type *type = layout != NULL ? type_of_layout(&e->types, layout) : NULL;
    bool has_index = false;
    for (unsigned i = 0; type != NULL && i < entry.stored->key_count; i++) {
        struct value key = entry.stored->keys[i];
        has_index |= is_summed(e, key);
        if (!is_summed(e, key) && varies_with_index(e, key))
            return unsupported(e, argument, "a sum with a key that is computed from its index");
    }
    if (!has_index || (type->kind != TYPE_UINT && type->kind != TYPE_INT))
        return mistake(e, argument,
                       "a sum needs a mapping or array of integers, or a member such "
                       "as `users[__verifier_idx_address].credit`");
    if (entry.stored->route == NULL || entry.stored->path.is_transient ||
        (!e->is_canonical &&
         entry.stored->path.steps[entry.stored->path.step_count - 1].base != BASE_MAPPING))
        return unsupported(e, argument, "a sum over storage of this shape");
    return entry;
}

struct operand evaluate_sum(struct evaluator *e, const struct syntax *argument) {
    struct operand entry = summed_entry(e, argument);
    if (entry.kind == OPERAND_NONE)
        return entry;
    struct summing summing = {.e = e,
                              .at = argument,
                              .stored = *entry.stored,
                              .era = entry.era,
                              .type = type_of_layout(&e->types, entry.stored->path.layout),
                              .held = -1};
    return operand_of_term(&type_integer, sum_from(summing, 0, 0));
}

static term is_zero_past_the_ends(struct evaluator *e, struct stored entry) {
    struct terms *tt = e->tt;
    const struct type *bound[KEY_LIMIT];
    unsigned count = 0;
    term is_outside = TERM_FALSE;
    for (unsigned i = 0, key = 0; i < entry.path.step_count; i++) {
        const struct path_step *step = &entry.path.steps[i];
        for (unsigned end = key + (step->base == BASE_MAPPING) + !u256_is_zero(step->element_size);
             key < end; key++) {
            if (!is_summed(e, entry.keys[key]))
                continue;
            /* An index that is narrow cannot wrap round to another entry. */
            bound[count] = step->base == BASE_ARRAY ? type_elementary(&e->types, "uint128")
                                                    : entry.keys[key].type;
            entry.keys[key] = bind_any(e, bound[count++]);
            if (step->base != BASE_ARRAY)
                continue;
            struct stored length = entry;
            length.path.step_count = i;
            length.path.layout = NULL;
            length.path.offset = 0;
            is_outside = term_or(
                tt, is_outside,
                term_le(tt, operand_load(e, operand_of_stored(e, &length, ERA_NOW)).value.term,
                        entry.keys[key].term));
        }
    }
    term holds = term_implies(
        tt, is_outside,
        term_is_zero(tt, operand_load(e, operand_of_stored(e, &entry, ERA_NOW)).value.term));
    while (count > 0)
        holds = for_all(e, bound[--count], holds);
    return holds;
}

term evaluate_tidiness(const struct setting *setting, const struct syntax *argument,
                       struct complaint *complaint) {
    struct evaluator e;
    evaluator_open(&e, setting, complaint);
    struct operand entry = summed_entry(&e, argument);
    term holds = entry.kind != OPERAND_NONE ? is_zero_past_the_ends(&e, *entry.stored) : TERM_FALSE;
    evaluator_close(&e);
    return holds;
}
