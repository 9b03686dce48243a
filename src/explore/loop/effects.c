#include "explore/loop/effects.h"

#include "base/each.h"
#include "evm/allocation.h"
#include "explore/loop/misses.h"
#include "explore/loop/narrow.h"
#include "term/matching.h"

enum {
    /* Narrow variables let facts show that offsets and slots stay apart. These are tried in turn.
     */
    LENGTH_BITS = 33,
    COUNT_BITS = 65,
    SIZE_BITS = 32,
    GAIN_BITS = 80,
    CHOICE_DEPTH = 4,
    SCRATCH_SIZE = 0x40,
    ENTRY_WORD_LIMIT = 16,
};

/* Memory that rounds write at an offset which is symbolic. */
struct span {
    struct byte_range range; /* of one round's write */
    uint64_t stride;         /* how far that moves from round to round; 0 if it stays */
    bool is_unbounded;       /* it moves in some other way */
    term value;              /* what the round writes there, if it is a copy; or TERM_NONE */
    term later_words[ENTRY_WORD_LIMIT - 1]; /* of a copy of several words a round */
};

/* A slot that each round writes anew. */
struct moving_slot {
    struct location pattern;
    term key;   /* of this round, if that can be told from a slot; or TERM_NONE */
    term value; /* what the round leaves there, if the slots make a table; or TERM_NONE */
};

static struct terms *terms_of(const struct effects *effects) {
    return effects->entry->evm->tt;
}

static char *name_of(const struct effects *effects, const char *what, unsigned index) {
    return g_strdup_printf(LOOP_PREFIX "%" G_GUINT64_FORMAT " %s %u", effects->id, what, index);
}

term effects_variable(const struct effects *effects, const char *what, unsigned index,
                      unsigned bits) {
    g_autofree char *name = name_of(effects, what, index);
    return term_zero_extend(terms_of(effects), term_var(terms_of(effects), bits, name), SORT_WORD);
}

static unsigned wider(unsigned bits) {
    return bits < LENGTH_BITS ? LENGTH_BITS : bits < COUNT_BITS ? COUNT_BITS : U256_BITS;
}

void effects_init(struct effects *effects, const struct state *entry, struct loop_options options,
                  bool is_sketch) {
    struct terms *tt = entry->evm->tt;
    *effects = (struct effects){
        .options = options,
        .entry = entry,
        .id = terms_count(tt),
        .boundary = terms_count(tt),
        .functions = g_hash_table_new(NULL, NULL),
        .counter_bits = is_sketch ? COUNT_BITS : LENGTH_BITS,
        .cells = g_array_new(false, false, sizeof(struct loop_cell)),
        .slots = g_array_new(false, false, sizeof(struct moving_slot)),
        .spans = g_array_new(false, false, sizeof(struct span)),
        .may_copy = true,
        .is_sketch = is_sketch,
    };
    for (term t = TERM_TRUE; t < effects->boundary; t++)
        if (term_op(tt, t) == OP_APPLY)
            g_hash_table_add(effects->functions, (void *)term_name(tt, t));
    effects->counter = effects_variable(effects, "rounds", 0, effects->counter_bits);
}

void effects_clear(struct effects *effects) {
    g_hash_table_unref(effects->functions);
    g_array_unref(effects->cells);
    g_array_unref(effects->slots);
    g_array_unref(effects->spans);
}

static struct loop_cell *cell_at(const struct effects *effects, unsigned index) {
    return &g_array_index(effects->cells, struct loop_cell, index);
}

static struct span *span_at(const struct effects *effects, unsigned index) {
    return &g_array_index(effects->spans, struct span, index);
}

static unsigned variance_of_leaf(const struct effects *effects, term t) {
    const struct terms *tt = terms_of(effects);
    if (term_op(tt, t) == OP_APPLY)
        return g_hash_table_contains(effects->functions, term_name(tt, t)) ? VARIES_NOT
                                                                           : VARIES_OTHERWISE;
    if (term_op(tt, t) != OP_VAR || t < effects->boundary)
        return VARIES_NOT;
    if (t == variable_in(tt, effects->counter))
        return VARIES_WITH_COUNTER;
    for (unsigned i = 0; i < effects->cells->len; i++)
        if (!cell_at(effects, i)->is_affine && t == variable_in(tt, cell_at(effects, i)->variable))
            return VARIES_WITH_CELLS;
    return VARIES_OTHERWISE;
}

unsigned effects_variance(const struct effects *effects, term t) {
    if (t < effects->boundary)
        return VARIES_NOT;
    g_autoptr(GArray) cone = term_cone(terms_of(effects), &t, 1);
    unsigned variance = VARIES_NOT;
    for (unsigned i = 0; i < cone->len; i++)
        variance |= variance_of_leaf(effects, g_array_index(cone, term, i));
    return variance;
}

term effects_at_round(const struct effects *effects, term t, term round) {
    return with_word(terms_of(effects), t, effects->counter, round);
}

term loop_cell_read(const struct state *state, const struct loop_cell *cell) {
    struct terms *tt = state->evm->tt;
    return word_term(tt, word_sub(tt, location_read(state, &cell->location),
                                  cell->grows ? cell->start : word_small(0)));
}

/* ---- The state at the head ---- */

/* Less than half of what an unbounded span covers. */
static bool is_small(struct terms *tt, struct word word) {
    return u256_bit_length(word_greatest(tt, word)) < U256_BITS / 2 - 1;
}

static struct word times_counter(const struct effects *effects, struct word step) {
    struct terms *tt = terms_of(effects);
    return word_from_term(tt, term_mul(tt, word_term(tt, step), effects->counter));
}

static struct word value_at_head(const struct effects *effects, const struct loop_cell *cell) {
    struct terms *tt = terms_of(effects);
    if (cell->is_affine)
        return word_add(tt, cell->start, times_counter(effects, cell->step));
    return word_add(tt, cell->grows ? cell->start : word_small(0),
                    word_from_term(tt, cell->variable));
}

/* An offset that no round's is below: in a sketch, the sum of its addends that do not vary. */
static struct word lowest_offset(const struct effects *effects, struct word offset) {
    struct terms *tt = terms_of(effects);
    term t = word_term(tt, offset);
    if (!effects->is_sketch || term_op(tt, t) != OP_SUM)
        return word_of(word_least(tt, offset));
    g_autofree term *args = g_new(term, term_arity(tt, t));
    for (unsigned i = 0; i < term_arity(tt, t); i++)
        args[i] = effects_variance(effects, term_arg(tt, t, i)) == VARIES_NOT
                      ? term_arg(tt, t, i)
                      : term_small(tt, SORT_WORD, 0);
    struct word base = word_from_term(tt, term_rebuild(tt, t, args));
    return is_small(tt, base) && is_small(tt, word_sub(tt, offset, base))
               ? base
               : word_of(word_least(tt, offset));
}

static term span_word(const struct span *span, unsigned index) {
    return index == 0 ? span->value : span->later_words[index - 1];
}

static struct bytes *table_of(const struct effects *effects, const struct span *span) {
    struct terms *tt = terms_of(effects);
    if (span->stride <= U256_BYTES)
        return bytes_tabulated(span->value, variable_in(tt, effects->counter),
                               (unsigned)span->stride);
    term index = term_var(tt, SORT_WORD, "word of a table");
    term count = term_small(tt, SORT_WORD, span->stride / U256_BYTES);
    term word = span->value;
    for (unsigned i = 1; i < span->stride / U256_BYTES; i++)
        word = term_ite(tt, term_eq(tt, term_mod(tt, index, count), term_small(tt, SORT_WORD, i)),
                        span_word(span, i), word);
    return bytes_tabulated(effects_at_round(effects, word, term_div(tt, index, count)), index,
                           U256_BYTES);
}

static void apply_span(const struct effects *effects, unsigned index, struct bytes **memory) {
    struct terms *tt = terms_of(effects);
    const struct span *span = span_at(effects, index);
    struct byte_range range = span->range;
    if (span->is_unbounded) {
        range = (struct byte_range){lowest_offset(effects, range.offset),
                                    word_of(u256_pow2(U256_BITS / 2))};
    } else if (span->stride > 0) {
        uint64_t size = range.size.value.limb[0];
        range.offset = word_from_term(
            tt, effects_at_round(effects, range.offset.symbol, term_small(tt, SORT_WORD, 0)));
        range.size = word_plus(tt, times_counter(effects, word_small(span->stride)),
                               size - MIN(size, span->stride));
    }
    g_autofree char *name = name_of(effects, "memory", index);
    struct word_shape shape = {SHAPE_UNSIGNED, U256_BITS};
    struct bytes *content =
        span->value != TERM_NONE ? table_of(effects, span) : bytes_arbitrary(name, &shape, 1);
    bytes_copy(tt, memory, range.offset, content, word_small(0), range.size);
    bytes_unref(content);
}

static void apply_slots(const struct effects *effects, bool tables, const char *what, term rounds,
                        struct state *state) {
    term round = variable_in(terms_of(effects), effects->counter);
    for (unsigned i = 0; i < effects->slots->len; i++) {
        const struct moving_slot *slot = &g_array_index(effects->slots, struct moving_slot, i);
        g_autofree char *name = name_of(effects, what, i);
        if ((slot->value != TERM_NONE) == tables)
            store_forget(store_to_edit(state, &slot->pattern), slot->pattern.key.symbol, name,
                         (struct store_table){round, rounds, slot->key, slot->value});
    }
}

struct state *effects_head(const struct effects *effects) {
    struct terms *tt = terms_of(effects);
    struct state *head = state_fork(effects->entry);
    /* A copy is only right where no other write lands, so it goes underneath. */
    for (int copies = 1; copies >= 0; copies--)
        for (unsigned i = 0; i < effects->spans->len; i++)
            if ((span_at(effects, i)->value != TERM_NONE) == copies)
                apply_span(effects, i, &head->frame->memory);
    apply_slots(effects, true, "slots", effects->counter, head);
    apply_slots(effects, false, "slots", effects->counter, head);
    for (unsigned i = 0; i < effects->cells->len; i++)
        location_write(head, &cell_at(effects, i)->location,
                       value_at_head(effects, cell_at(effects, i)));
    if (effects->changes_return_data) {
        g_autofree char *name = name_of(effects, "return data", 0);
        struct bytes *content = bytes_arbitrary(name, NULL, 0);
        data_clear(&head->frame->return_data);
        head->frame->return_data =
            data_slice(tt, content, word_small(0),
                       word_from_term(tt, effects_variable(effects, "return size", 0, SIZE_BITS)));
        bytes_unref(content);
    }
    return head;
}

/* ---- Covering a round ---- */

struct cover {
    struct effects *effects;
    const struct state *head;
    const struct state *next;
    GArray *changed; /* struct location */
};

/* Patterns and spans speak of the cells' values, so they are found again when those change. */
static void forget_symbolic_places(struct effects *effects) {
    g_array_set_size(effects->slots, 0);
    g_array_set_size(effects->spans, 0);
}

static bool is_free_pointer(const struct loop_cell *cell) {
    return cell->location.area == IN_MEMORY && word_is(cell->location.key, FREE_POINTER_OFFSET);
}

static void make_free(struct effects *effects, unsigned index, unsigned bits) {
    struct loop_cell *cell = cell_at(effects, index);
    cell->is_affine = false;
    cell->grows = (effects->is_sketch || (effects->memory_grows && is_free_pointer(cell))) &&
                  bits < U256_BITS;
    cell->bits = bits;
    cell->variable = effects_variable(effects, "cell", cell->number, bits);
    forget_symbolic_places(effects);
}

static bool names_its_round(const struct effects *effects, term key) {
    struct terms *tt = terms_of(effects);
    if (effects->counter_bits == U256_BITS ||
        (effects_variance(effects, key) & VARIES_WITH_COUNTER) == 0)
        return false;
    g_autoptr(GHashTable) dependents = term_dependents(tt, key, variable_in(tt, effects->counter));
    return term_match(tt, dependents, key, key).is_only;
}

/* A slot with a wildcard for each part that varies, but for its hashes and sums, and perhaps for
 * what tells the round. */
static term pattern_of(const struct effects *effects, term key, bool keeps_round, unsigned *parts) {
    struct terms *tt = terms_of(effects);
    unsigned variance = effects_variance(effects, key);
    if (variance == VARIES_NOT ||
        (keeps_round && variance == VARIES_WITH_COUNTER && names_its_round(effects, key)))
        return key;
    if (term_op(tt, key) != OP_HASH && term_op(tt, key) != OP_SUM) {
        g_autofree char *name =
            g_strdup_printf(STORE_WILDCARD "%" G_GUINT64_FORMAT " %u", effects->id, (*parts)++);
        unsigned bits = MAX(1, u256_bit_length(term_facts(tt, key).max));
        return term_zero_extend(tt, term_var(tt, bits, name), term_sort_of(tt, key));
    }
    g_autofree term *args = g_new(term, term_arity(tt, key));
    for (unsigned i = 0; i < term_arity(tt, key); i++)
        args[i] = pattern_of(effects, term_arg(tt, key, i), keeps_round, parts);
    return term_rebuild(tt, key, args);
}

/* Each of the next five says whether the effects have changed. */

static bool cover_slot(const struct cover *cover, struct location place) {
    struct effects *effects = cover->effects;
    term key = place.key.symbol;
    term of_round = pattern_of(effects, key, true, &(unsigned){0});
    struct moving_slot slot = {.pattern = place};
    slot.pattern.key.symbol = pattern_of(effects, key, false, &(unsigned){0});
    FOR_EACH(struct moving_slot, known, effects->slots)
        if (same_location(&known->pattern, &slot.pattern) &&
            (known->key == TERM_NONE || known->key == of_round))
            return false;
    bool tabulates = effects->options.tabulates_slots && of_round == key;
    if ((tabulates || effects->is_sketch) && names_its_round(effects, of_round)) {
        term value = word_term(terms_of(effects), location_read(cover->next, &place));
        if (tabulates && effects_variance(effects, value) <= VARIES_WITH_COUNTER)
            slot.value = value;
        if (slot.value != TERM_NONE || effects->is_sketch)
            slot.key = of_round;
    }
    g_array_append_val(effects->slots, slot);
    return true;
}

/* A table would be of little use under slots that are arbitrary, and if it is wrong all are lost.
 */
static void drop_covered_tables(struct effects *effects) {
    FOR_EACH(struct moving_slot, table, effects->slots)
        FOR_EACH(struct moving_slot, other, effects->slots)
            if (table->value != TERM_NONE && other->value == TERM_NONE &&
                term_eq(terms_of(effects), table->key,
                        other->key != TERM_NONE ? other->key : other->pattern.key.symbol) !=
                    TERM_FALSE)
                table->value = TERM_NONE;
}

/* A slot may have looked fixed only until the cell that moves it was found, as when rounds push. */
static bool drop_idle_cells(const struct cover *cover) {
    GArray *cells = cover->effects->cells;
    unsigned count = cells->len;
    for (unsigned i = count; i-- > 0;) {
        const struct location *place = &cell_at(cover->effects, i)->location;
        bool is_idle = place->area == IN_STORAGE || place->area == IN_TRANSIENT;
        FOR_EACH(struct location, written, cover->changed)
            is_idle &= !same_location(written, place);
        if (is_idle)
            g_array_remove_index(cells, i);
    }
    if (cells->len < count)
        forget_symbolic_places(cover->effects);
    return cells->len < count;
}

/* A new cell is first taken to gain in every round what it gained in this one. */
static bool cover_cell(const struct cover *cover, struct location place) {
    struct effects *effects = cover->effects;
    struct terms *tt = terms_of(effects);
    for (unsigned i = 0; i < effects->cells->len; i++)
        if (same_location(&cell_at(effects, i)->location, &place))
            return false;
    struct word step =
        word_sub(tt, location_read(cover->next, &place), location_read(cover->head, &place));
    struct loop_cell cell = {.location = place,
                             .start = location_read(effects->entry, &place),
                             .is_affine = true,
                             .step = step,
                             .number = effects->cells_made++};
    g_array_append_val(effects->cells, cell);
    if (effects->is_sketch && place.area == IN_MEMORY &&
        u256_clamp64(place.key.value) < SCRATCH_SIZE)
        make_free(effects, effects->cells->len - 1, U256_BITS);
    return true;
}

static u256 greatest_on(struct terms *tt, const struct path *path, term t, unsigned depth) {
    u256 most = path_range_of(tt, path, t).max;
    if (term_op(tt, t) != OP_ITE || depth == 0)
        return most;
    return u256_min(most, u256_max(greatest_on(tt, path, term_arg(tt, t, 1), depth - 1),
                                   greatest_on(tt, path, term_arg(tt, t, 2), depth - 1)));
}

term pick_of(const struct terms *tt, term before, term after) {
    for (unsigned arm = 1; term_op(tt, after) == OP_ITE && arm <= 2; arm++)
        if (term_arg(tt, after, arm) == before)
            return term_arg(tt, after, 3 - arm);
    return TERM_NONE;
}

/* A word that a round keeps or sets is as narrow as its choices, and anything else may grow. */
static void free_in_sketch(const struct cover *cover, unsigned index) {
    struct effects *effects = cover->effects;
    struct terms *tt = terms_of(effects);
    struct loop_cell *cell = cell_at(effects, index);
    term pick = pick_of(tt, word_term(tt, location_read(cover->head, &cell->location)),
                        word_term(tt, location_read(cover->next, &cell->location)));
    if (pick == TERM_NONE || effects_variance(effects, pick) > VARIES_WITH_COUNTER ||
        is_free_pointer(cell)) {
        make_free(effects, index, cell->location.area <= IN_MEMORY ? GAIN_BITS : U256_BITS);
        return;
    }
    u256 most =
        u256_max(greatest_on(tt, effects->entry->path, word_term(tt, cell->start), CHOICE_DEPTH),
                 greatest_on(tt, cover->next->path, pick, CHOICE_DEPTH));
    make_free(effects, index, MAX(1, u256_bit_length(most)));
    cell->grows = false;
}

static bool check_steps(const struct cover *cover, unsigned count) {
    struct effects *effects = cover->effects;
    struct terms *tt = terms_of(effects);
    bool grown = false;
    for (unsigned i = 0; i < count; i++) {
        const struct loop_cell *cell = cell_at(effects, i);
        if (!cell->is_affine)
            continue;
        struct word after = location_read(cover->next, &cell->location);
        if (word_same(word_sub(tt, after, value_at_head(effects, cell)), cell->step) &&
            effects_variance(effects, word_term(tt, cell->step)) == VARIES_NOT)
            continue;
        if (effects->is_sketch)
            free_in_sketch(cover, i);
        else
            make_free(effects, i, wider(u256_bit_length(word_greatest(tt, cell->start))));
        grown = true;
    }
    return grown;
}

static term written_word(const struct span *span, const struct state *next, unsigned index) {
    struct terms *tt = next->evm->tt;
    return bytes_term(tt, next->frame->memory,
                      word_plus(tt, span->range.offset, (uint64_t)index * U256_BYTES),
                      (unsigned)MIN(span->stride, U256_BYTES));
}

/* Makes one range of those that adjoin or overlap, as the fields of a struct do. */
static void join_ranges(struct terms *tt, GArray *ranges) {
    for (unsigned i = 0; i < ranges->len; i++)
        for (unsigned j = 0; j < ranges->len; j++) {
            struct byte_range *first = &g_array_index(ranges, struct byte_range, i);
            struct byte_range second = g_array_index(ranges, struct byte_range, j);
            struct word distance = word_sub(tt, second.offset, first->offset);
            if (i == j || !word_is_concrete(distance) || !word_is_concrete(first->size) ||
                !word_is_concrete(second.size) || u256_lt(first->size.value, distance.value))
                continue;
            first->size =
                word_of(u256_max(first->size.value, u256_add(distance.value, second.size.value)));
            g_array_remove_index(ranges, j);
            join_ranges(tt, ranges);
            return;
        }
}

static bool cover_range(const struct cover *cover, struct byte_range range, bool is_only) {
    struct effects *effects = cover->effects;
    struct terms *tt = terms_of(effects);
    term offset = word_term(tt, range.offset);
    unsigned variance = effects_variance(effects, offset);
    struct span span = {range,
                        0,
                        variance != VARIES_NOT ||
                            effects_variance(effects, word_term(tt, range.size)) != VARIES_NOT,
                        TERM_NONE,
                        {0}};
    if (variance == VARIES_WITH_COUNTER && word_is_concrete(range.size) &&
        effects->counter_bits < U256_BITS) {
        term first = effects_at_round(effects, offset, term_small(tt, SORT_WORD, 0));
        struct word stride = word_from_term(
            tt,
            term_sub(tt, effects_at_round(effects, offset, term_small(tt, SORT_WORD, 1)), first));
        if (word_is_concrete(stride) && u256_clamp64(stride.value) <= UINT32_MAX &&
            word_same(word_sub(tt, range.offset, word_from_term(tt, first)),
                      times_counter(effects, stride)))
            span = (struct span){range, stride.value.limb[0], false, TERM_NONE, {0}};
    }
    for (unsigned i = 0; i < effects->spans->len; i++) {
        const struct span *known = span_at(effects, i);
        if (known->is_unbounded
                ? is_small(tt, word_sub(tt, lowest_offset(effects, range.offset),
                                        lowest_offset(effects, known->range.offset)))
                : word_same(known->range.offset, range.offset) &&
                      word_same(known->range.size, range.size))
            return false;
    }
    uint64_t words = span.stride % U256_BYTES == 0 ? span.stride / U256_BYTES : span.stride == 1;
    if ((is_only || effects->is_sketch) && effects->may_copy && words > 0 &&
        words <= ENTRY_WORD_LIMIT && word_is(range.size, span.stride)) {
        unsigned most = VARIES_NOT;
        for (unsigned i = 0; i < words; i++) {
            term *word = i == 0 ? &span.value : &span.later_words[i - 1];
            *word = written_word(&span, cover->next, i);
            most |= effects_variance(effects, *word);
        }
        span.value = most <= VARIES_WITH_COUNTER ? span.value : TERM_NONE;
    }
    g_array_append_val(effects->spans, span);
    return true;
}

static bool is_fixed(const struct effects *effects, const struct location *place) {
    return word_is_concrete(place->key) ||
           effects_variance(effects, place->key.symbol) == VARIES_NOT;
}

/* In a sketch the scratch space and the free-memory pointer come first too, which saves a round. */
static bool gives_places(const struct effects *effects, const struct location *place) {
    return place->area == IN_STACK || (effects->is_sketch && place->area == IN_MEMORY &&
                                       u256_clamp64(place->key.value) <= SCRATCH_SIZE);
}

static bool same_store(const struct store *a, const struct store *b) {
    return a->concrete == b->concrete && a->symbolic == b->symbolic;
}

enum coverage_of_round effects_cover(struct effects *effects, const struct state *head,
                                     const struct state *next) {
    if (head->attachment_type != NULL &&
        !head->attachment_type->same(head->attachment, next->attachment))
        return ROUND_UNMODELLED;
    if (!state_can_join(head, next) || !same_store(&head->block_hashes, &next->block_hashes) ||
        !same_store(&head->blob_hashes, &next->blob_hashes))
        return ROUND_UNMODELLED;
    g_autoptr(GArray) changed = g_array_new(false, false, sizeof(struct location));
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(struct byte_range));
    struct cover cover = {effects, head, next, changed};
    if (!locations_changed(head, next, changed, ranges))
        return ROUND_UNMODELLED;
    const struct location *places = (const struct location *)changed->data;
    /* Places are told in terms of the stack's cells, so those are settled first. */
    if (drop_idle_cells(&cover))
        return ROUND_WIDENED;
    bool grown = check_steps(&cover, effects->cells->len);
    for (unsigned i = 0; i < changed->len; i++)
        if (gives_places(effects, &places[i]) && cover_cell(&cover, places[i])) {
            forget_symbolic_places(effects);
            grown = true;
        }
    if (grown)
        return ROUND_WIDENED;
    for (unsigned i = 0; i < changed->len; i++)
        grown |= is_fixed(effects, &places[i]) ? cover_cell(&cover, places[i])
                                               : cover_slot(&cover, places[i]);
    if (effects->is_sketch && grown)
        drop_covered_tables(effects);
    if (effects->is_sketch)
        join_ranges(terms_of(effects), ranges);
    for (unsigned i = 0; i < ranges->len; i++)
        grown |= cover_range(&cover, g_array_index(ranges, struct byte_range, i), ranges->len == 1);
    struct data before = head->frame->return_data;
    struct data after = next->frame->return_data;
    if (!effects->changes_return_data &&
        (before.bytes != after.bytes || !word_same(before.size, after.size)))
        grown = effects->changes_return_data = true;
    return grown ? ROUND_WIDENED : ROUND_COVERED;
}

bool effects_tabulate_slots(const struct effects *effects) {
    FOR_EACH(struct moving_slot, slot, effects->slots)
        if (slot->value != TERM_NONE)
            return true;
    return false;
}

/* ---- Conditions ---- */

static term fits(struct terms *tt, term word, unsigned bits) {
    return term_le(tt, word, term_const(tt, SORT_WORD, u256_mask(bits)));
}

/* Whether this round's write of a copy misses all that the copy on top of it has written so far. */
static term spares(const struct effects *effects, const struct span *lower,
                   const struct span *upper) {
    struct terms *tt = terms_of(effects);
    term write = word_term(tt, lower->range.offset);
    term last = word_term(tt, upper->range.offset);
    term first = effects_at_round(effects, last, term_small(tt, SORT_WORD, 0));
    return term_or(tt, term_le(tt, term_add(tt, write, word_term(tt, lower->range.size)), first),
                   term_le(tt, term_add(tt, last, word_term(tt, upper->range.size)), write));
}

static term counter_fits(const struct effects *effects) {
    struct terms *tt = terms_of(effects);
    return fits(tt, term_add(tt, effects->counter, term_small(tt, SORT_WORD, 1)),
                effects->counter_bits);
}

term effects_given(const struct effects *effects) {
    return effects->counter_bits == PAYABLE_ROUND_BITS ? counter_fits(effects) : TERM_TRUE;
}

static term copies_are_right(const struct effects *effects, const struct state *next) {
    struct terms *tt = terms_of(effects);
    term holds = TERM_TRUE;
    for (unsigned i = 0; i < effects->spans->len; i++) {
        const struct span *span = span_at(effects, i);
        for (unsigned j = 0; span->value != TERM_NONE && j * U256_BYTES < span->stride; j++)
            holds = term_and(tt, holds,
                             equal_by_misses(tt, span_word(span, j), written_word(span, next, j)));
        for (unsigned j = 0; span->value != TERM_NONE && j < i; j++)
            if (span_at(effects, j)->value != TERM_NONE)
                holds = term_and(tt, holds, spares(effects, span_at(effects, j), span));
    }
    return holds;
}

/* Tables may overlap, so the round is compared with all of them together, one round longer. */
static term tables_are_right(const struct effects *effects, const struct state *next) {
    struct terms *tt = terms_of(effects);
    struct state *foreseen = state_fork(effects->entry);
    apply_slots(effects, true, "slots a round later",
                term_add(tt, effects->counter, term_small(tt, SORT_WORD, 1)), foreseen);
    term holds = TERM_TRUE;
    FOR_EACH(struct moving_slot, slot, effects->slots) {
        struct location place = slot->pattern;
        place.key.symbol = slot->key;
        if (slot->value != TERM_NONE)
            holds =
                term_and(tt, holds,
                         word_eq(tt, location_read(next, &place), location_read(foreseen, &place)));
    }
    state_free(foreseen);
    return holds;
}

void effects_list_conditions(const struct effects *effects, const struct state *next,
                             GArray *conditions) {
    struct terms *tt = terms_of(effects);
    term general[] = {counter_fits(effects), copies_are_right(effects, next),
                      tables_are_right(effects, next)};
    g_array_append_vals(conditions, general, G_N_ELEMENTS(general));
    FOR_EACH(struct loop_cell, cell, effects->cells) {
        term holds = cell->is_affine ? TERM_TRUE : fits(tt, loop_cell_read(next, cell), cell->bits);
        g_array_append_val(conditions, holds);
    }
}

bool effects_relax(struct effects *effects, const bool *holds) {
    enum {
        COUNTER,
        COPIES,
        TABLES,
        FIRST_CELL
    };
    bool widens = !holds[COUNTER];
    if (widens) {
        effects->counter_bits =
            effects->options.limits_rounds ? PAYABLE_ROUND_BITS : wider(effects->counter_bits);
        effects->counter = effects_variable(effects, "rounds", 0, effects->counter_bits);
    }
    for (unsigned i = 0; i < effects->cells->len; i++)
        if (!holds[FIRST_CELL + i]) {
            make_free(effects, i, wider(cell_at(effects, i)->bits));
            widens = true;
        }
    if (!widens && holds[COPIES] && holds[TABLES])
        return false;
    /* Whether a copy or a table is right is only asked once the variables are wide enough. */
    effects->may_copy &= widens || holds[COPIES];
    effects->options.tabulates_slots &= widens || holds[TABLES];
    forget_symbolic_places(effects);
    return true;
}
