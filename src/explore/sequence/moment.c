#include "explore/sequence/moment.h"

#include "base/each.h"
#include "explore/sequence/scene.h"
#include "term/walk.h"

enum {
    PREFIX_STEP_LIMIT = 8,
};

struct moment *moment_of(const struct state *state) {
    struct moment *moment = g_new0(struct moment, 1);
    moment->world = world_copy(&state->world);
    memcpy(moment->environment, state->environment, sizeof moment->environment);
    moment->path = path_ref(state->path);
    moment->parts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    moment->totals = g_hash_table_new(NULL, NULL);
    return moment;
}

void moment_keep_locals(struct moment *moment, unsigned loop, const struct frame *frame) {
    moment->loop = loop;
    moment->locals = g_new0(struct word, LOCAL_LIMIT);
    for (unsigned depth = 0; depth < LOCAL_LIMIT && depth < frame->height; depth++)
        moment->locals[depth] = frame->stack[frame->height - 1 - depth];
}

void moment_free(struct moment *moment) {
    g_free(moment->locals);
    world_clear(&moment->world);
    path_unref(moment->path);
    g_hash_table_unref(moment->parts);
    g_hash_table_unref(moment->totals);
    g_free(moment);
}

static struct cell_parts moment_parts(struct terms *tt, const struct moment *moment, term slot) {
    const struct cell_parts *known =
        moment->parts != NULL ? g_hash_table_lookup(moment->parts, GUINT_TO_POINTER(slot)) : NULL;
    struct cell_parts parts = known != NULL ? *known : cell_parts(tt, slot);
    if (known == NULL && moment->parts != NULL)
        g_hash_table_insert(moment->parts, GUINT_TO_POINTER(slot), g_memdup2(&parts, sizeof parts));
    return parts;
}

GArray *store_written(const struct store *store) {
    GArray *slots = g_array_new(false, false, sizeof(struct word));
    store_list_differences(store, &(struct store){.start = store->start}, slots);
    return slots;
}

/* ---- Totals ---- */

term total_part(struct terms *tt, enum total_part part) {
    static const char *const names[] = {"summed word", "summed partner", "summed at"};
    return term_var(tt, SORT_WORD, names[part]);
}

term total_summand(struct terms *tt, const struct total *total) {
    return total->summand != TERM_NONE ? total->summand
                                       : term_to_int(tt, term_extract(tt, total_part(tt, PART_WORD),
                                                                      total->low, total->width));
}

struct tally {
    struct terms *tt;
    const struct total *total;
    term key;
    const struct moment *moment; /* NULL to add up the entries of the base itself */
    struct store base;
    GArray *counted; /* struct total_entry */
    term sum;
};

struct total_entry {
    term slots[2]; /* by enum total_part */
    term counts;   /* whether it is one of the total's at all */
    term last_key;
};

static term lane_of(struct terms *tt, const struct total *total, term word, unsigned lane) {
    return term_to_int(tt, term_extract(tt, word, total->low + lane * total->width, total->width));
}

static term prefix_summand(const struct tally *tally, term last_key, term word) {
    struct terms *tt = tally->tt;
    const struct total *total = tally->total;
    term zero = term_small(tt, SORT_INT, 0);
    term first =
        term_mul(tt, term_to_int(tt, last_key), term_small(tt, SORT_INT, total->prefix_lanes));
    term end =
        term_mul(tt, term_to_int(tt, tally->key), term_small(tt, SORT_INT, MAX(1, total->stride)));
    term sum = zero;
    for (unsigned lane = 0; lane < total->prefix_lanes; lane++) {
        term is_within = term_lt(tt, term_add(tt, first, term_small(tt, SORT_INT, lane)), end);
        sum = term_add(tt, sum, term_ite(tt, is_within, lane_of(tt, total, word, lane), zero));
    }
    return sum;
}

static term summand_in(const struct tally *tally, const struct total_entry *entry,
                       const struct store *store, const struct path *path) {
    struct terms *tt = tally->tt;
    const struct total *total = tally->total;
    term words[2] = {0};
    for (int i = 0; i < 2 && entry->slots[i] != TERM_NONE; i++)
        words[i] = word_term(tt, store_read(tt, path, store, word_from_term(tt, entry->slots[i])));
    if (total->prefix_lanes > 0)
        return prefix_summand(tally, entry->last_key, words[0]);
    if (total->summand == TERM_NONE)
        return term_to_int(tt, term_extract(tt, words[0], total->low, total->width));
    struct substitution *substitution = substitution_new(tt);
    for (int i = 0; i < 2 && words[i] != TERM_NONE; i++)
        substitution_bind(substitution, total_part(tt, i), words[i]);
    substitution_bind(substitution, total_part(tt, PART_KEY), tally->key);
    term summand = substitution_apply(substitution, total->summand);
    substitution_free(substitution);
    return summand;
}

/* The entry of which the slot is the word or the partner, if it is either. */
static struct total_entry entry_with(const struct tally *tally, term slot, struct cell_parts parts,
                                     enum total_part role) {
    struct terms *tt = tally->tt;
    const struct total *total = tally->total;
    const term patterns[] = {total->pattern, total->partner};
    const unsigned phases[] = {total->phase, total->partner_phase};
    struct total_entry entry = {.counts = term_bool(parts.pattern == patterns[role])};
    if (entry.counts == TERM_FALSE)
        return entry;
    term *last = &parts.keys[parts.key_count - 1];
    if (total->held >= 0)
        entry.counts = term_eq(tt, parts.keys[total->held], tally->key);
    if (total->stride > 1) {
        term phase = term_mod(tt, *last, term_small(tt, SORT_WORD, total->stride));
        entry.counts =
            term_and(tt, entry.counts, term_eq(tt, phase, term_small(tt, SORT_WORD, phases[role])));
    }
    entry.slots[role] = slot;
    entry.last_key = *last;
    *last = term_add(
        tt, *last,
        term_const(tt, SORT_WORD, u256_sub(u256_from(phases[!role]), u256_from(phases[role]))));
    if (total->partner != TERM_NONE && entry.counts != TERM_FALSE)
        entry.slots[!role] = cell_slot(tt, patterns[!role], parts.keys, parts.key_count);
    return entry;
}

/* Adds what the entry brings, unless it is one that has been counted. */
static void count_entry(struct tally *tally, struct total_entry entry) {
    struct terms *tt = tally->tt;
    term counts = entry.counts;
    for (unsigned i = 0; counts != TERM_FALSE && i < tally->counted->len; i++) {
        const struct total_entry *earlier = &g_array_index(tally->counted, struct total_entry, i);
        if (term_is_const(tt, entry.slots[0]) && term_is_const(tt, earlier->slots[0]) &&
            entry.slots[0] != earlier->slots[0])
            continue;
        term is_again =
            term_and(tt, earlier->counts, term_eq(tt, entry.slots[0], earlier->slots[0]));
        counts = term_and(tt, counts, term_not(tt, is_again));
    }
    if (counts == TERM_FALSE)
        return;
    g_array_append_val(tally->counted, entry);
    term amount = summand_in(tally, &entry, &tally->base, NULL);
    if (tally->moment != NULL) {
        const struct account *account = world_account(&tally->moment->world, tally->total->account);
        amount =
            term_sub(tt, summand_in(tally, &entry, &account->storage, tally->moment->path), amount);
    }
    tally->sum =
        term_add(tt, tally->sum, term_ite(tt, counts, amount, term_small(tt, SORT_INT, 0)));
}

static void count_slot(struct tally *tally, term slot, struct cell_parts parts) {
    count_entry(tally, entry_with(tally, slot, parts, PART_WORD));
    count_entry(tally, entry_with(tally, slot, parts, PART_PARTNER));
}

term total_start(struct terms *tt, const struct total *total, const char *start, term key) {
    g_autofree char *name =
        g_strdup_printf("sum of %u over %u.%u %u.%u at %d by %u in %s", total_summand(tt, total),
                        total->pattern, total->phase, total->partner, total->partner_phase,
                        total->held, total->prefix_lanes, start);
    return term_apply(tt, SORT_INT, name, &key, 1);
}

/* A write to a slot of no known family may have hit any entry. */
static term after_stray_write(struct terms *tt, const struct total *total, term slot, term sum) {
    term keys[CELL_KEYS];
    for (unsigned i = 0; i < total->key_count; i++)
        keys[i] = term_fresh(tt, SORT_WORD, "any key");
    term hit = term_eq(tt, slot, cell_slot(tt, total->pattern, keys, total->key_count));
    if (total->partner != TERM_NONE)
        hit = term_or(tt, hit,
                      term_eq(tt, slot, cell_slot(tt, total->partner, keys, total->key_count)));
    return term_ite(tt, hit, term_fresh(tt, SORT_INT, "any sum"), sum);
}

struct forgetting {
    struct terms *tt;
    const struct total *total;
    const char *name;
};

static bool misses_entries(void *context, term pattern, const char *name) {
    struct forgetting *forgetting = context;
    const struct total *total = forgetting->total;
    if (term_eq(forgetting->tt, pattern, total->pattern) != TERM_FALSE ||
        (total->partner != TERM_NONE &&
         term_eq(forgetting->tt, pattern, total->partner) != TERM_FALSE))
        forgetting->name = name;
    return forgetting->name == NULL;
}

const char *total_base(struct terms *tt, const struct total *total, const struct world *world) {
    const struct store *storage = &world_account(world, total->account)->storage;
    struct forgetting forgetting = {tt, total, NULL};
    store_each_forgotten(storage, misses_entries, &forgetting);
    return forgetting.name != NULL ? forgetting.name : storage->start;
}

struct pattern_search {
    term slot;
    bool found;
};

static bool is_other_pattern(void *context, term pattern, const char *name) {
    (void)name;
    struct pattern_search *search = context;
    search->found = pattern == search->slot;
    return !search->found;
}

/* After a loop has forgotten entries, the total is arbitrary whatever was written before. So it may
 * as well count those writes against the new base, which can be taken for all of storage then. */
static term add_up(struct terms *tt, const struct total *total, const struct moment *moment,
                   term key) {
    const struct store *storage = &world_account(&moment->world, total->account)->storage;
    const char *base = total_base(tt, total, &moment->world);
    g_autoptr(GArray) written = store_written(storage);
    g_autoptr(GArray) counted = g_array_new(false, false, sizeof(struct total_entry));
    struct tally tally = {tt,
                          total,
                          key,
                          moment,
                          {.start = base},
                          counted,
                          base != NULL ? total_start(tt, total, base, key)
                                       : term_small(tt, SORT_INT, 0)};
    FOR_EACH(struct word, slot, written) {
        struct pattern_search forgotten = {word_term(tt, *slot), false};
        store_each_forgotten(storage, is_other_pattern, &forgotten);
        if (forgotten.found)
            continue;
        struct cell_parts parts = moment_parts(tt, moment, forgotten.slot);
        if (parts.pattern == total->pattern || parts.pattern == total->partner)
            count_slot(&tally, forgotten.slot, parts);
        else if (!parts.is_regular)
            tally.sum = after_stray_write(tt, total, forgotten.slot, tally.sum);
    }
    return tally.sum;
}

term total_at(struct terms *tt, const struct total *total, const struct moment *moment, term key) {
    if (moment->totals == NULL)
        return add_up(tt, total, moment, key);
    void *name = GUINT_TO_POINTER(total_start(tt, total, u256_hex(total->account, 0).text, key));
    if (!g_hash_table_contains(moment->totals, name))
        g_hash_table_insert(moment->totals, name, GUINT_TO_POINTER(add_up(tt, total, moment, key)));
    return GPOINTER_TO_UINT(g_hash_table_lookup(moment->totals, name));
}

term total_floor(struct terms *tt, const struct total *total, const char *start, term key,
                 const GArray *leaves) {
    g_autoptr(GArray) counted = g_array_new(false, false, sizeof(struct total_entry));
    struct tally tally = {
        tt, total, key, NULL, {.start = start}, counted, term_small(tt, SORT_INT, 0)};
    FOR_EACH(term, leaf, leaves)
        if (term_op(tt, *leaf) == OP_APPLY && g_str_equal(term_name(tt, *leaf), start))
            count_slot(&tally, term_arg(tt, *leaf, 0), cell_parts(tt, term_arg(tt, *leaf, 0)));
    return tally.sum;
}

/* The field of the element at an index that is not enormous. */
static term element_at(struct terms *tt, const struct total *total, const char *start, term index) {
    term lanes = term_small(tt, SORT_WORD, total->prefix_lanes);
    term key = term_add(
        tt,
        term_mul(tt, term_div(tt, index, lanes), term_small(tt, SORT_WORD, MAX(1, total->stride))),
        term_small(tt, SORT_WORD, total->phase));
    term slot = cell_slot(tt, total->pattern, &key, 1);
    term word = term_apply(tt, SORT_WORD, start, &slot, 1);
    term element = lane_of(tt, total, word, 0);
    for (unsigned lane = 1; lane < total->prefix_lanes; lane++)
        element =
            term_ite(tt, term_eq(tt, term_mod(tt, index, lanes), term_small(tt, SORT_WORD, lane)),
                     lane_of(tt, total, word, lane), element);
    return element;
}

/* Relates the prefix that ends at `end` and comes to `sum` to another one. */
static term prefix_grows(struct terms *tt, const struct total *total, const char *start, term end,
                         term sum, term longer) {
    term large = term_const(tt, SORT_WORD, u256_pow2(U256_BITS / 2));
    term other = term_arg(tt, longer, 0);
    term gap = term_sub(tt, other, end);
    uint64_t steps = term_is_const(tt, gap) ? u256_clamp64(term_value(tt, gap)) : 1;
    steps = steps <= PREFIX_STEP_LIMIT ? steps : 1;
    term next = sum;
    for (uint64_t i = 0; i < steps; i++)
        next =
            term_add(tt, next,
                     element_at(tt, total, start, term_add(tt, end, term_small(tt, SORT_WORD, i))));
    term is_next = term_eq(tt, other, term_add(tt, end, term_small(tt, SORT_WORD, steps)));
    return term_implies(
        tt, term_and(tt, term_lt(tt, end, other), term_lt(tt, end, large)),
        term_ite(tt, is_next, term_eq(tt, next, longer), term_le(tt, next, longer)));
}

void total_relate_prefixes(struct terms *tt, const struct total *total, const char *start,
                           const GArray *leaves, GArray *facts) {
    term zero = term_small(tt, SORT_WORD, 0);
    const char *name = term_name(tt, total_start(tt, total, start, zero));
    FOR_EACH(term, prefix, leaves) {
        if (term_name(tt, *prefix) != name)
            continue;
        term end = term_arg(tt, *prefix, 0);
        const term own[] = {
            term_le(tt, total_floor(tt, total, start, end, leaves), *prefix),
            term_implies(tt, term_is_zero(tt, end), term_is_zero(tt, *prefix)),
            prefix_grows(tt, total, start, zero, term_small(tt, SORT_INT, 0), *prefix),
        };
        g_array_append_vals(facts, own, G_N_ELEMENTS(own));
        FOR_EACH(term, other, leaves) {
            if (other == prefix || term_name(tt, *other) != name)
                continue;
            term fact = prefix_grows(tt, total, start, end, *prefix, *other);
            g_array_append_val(facts, fact);
        }
    }
}
