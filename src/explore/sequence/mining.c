#include "explore/sequence/mining.h"

#include "base/each.h"
#include "term/walk.h"

enum {
    SIZE_LIMIT = 120,
    SIZE_PER_WEIGHT = 8,
    MINED_WEIGHT = 1,
    NONLINEAR_WEIGHT = 3,
    PIVOT_WEIGHT = 1,
    PIVOT_LIMIT = 24,
};

/* An input, and something of the state that the step compares it with or stores it in. */
struct pivot {
    term input;
    term replacement;
};

/* The terms of one step. */
struct mine {
    struct vocabulary *vocabulary;
    struct terms *tt;
    GArray *roots;
    GArray *pivots;
    GHashTable *keys; /* each term that is used as a key, or is the low part of one -> that key */
};

/* ---- From a step's terms to quantities ---- */

struct lifting {
    const struct mine *mine;
    bool frees_all_keys; /* and not just those that are inputs */
    bool swaps_keys;
    unsigned newest; /* generation */
    term freed[KEY_VARIABLES];
    unsigned size;
    bool is_nonlinear;
};

static bool is_input(const struct mine *mine, term t) {
    enum term_op op = term_op(mine->tt, t);
    return (op == OP_VAR || op == OP_APPLY) && !summary_source(mine->vocabulary->summary, t);
}

static bool depends_on_input(const struct mine *mine, term t, unsigned *budget) {
    if (*budget == 0 || is_input(mine, t))
        return true;
    --*budget;
    for (unsigned i = 0; term_op(mine->tt, t) != OP_APPLY && i < term_arity(mine->tt, t); i++)
        if (depends_on_input(mine, term_arg(mine->tt, t, i), budget))
            return true;
    return false;
}

static term lift_key(struct lifting *lifting, term t, term key) {
    struct terms *tt = lifting->mine->tt;
    for (unsigned i = 0; i < KEY_VARIABLES; i++) {
        if (lifting->freed[i] != TERM_NONE && lifting->freed[i] != key)
            continue;
        lifting->freed[i] = key;
        /* An address stays one, whatever the variable. */
        term narrow = term_extract(tt, lifting->mine->vocabulary->keys[i ^ lifting->swaps_keys], 0,
                                   term_sort_of(tt, without_zeros(tt, key)));
        return term_zero_extend(tt, narrow, term_sort_of(tt, t));
    }
    return TERM_NONE;
}

/* TERM_NONE if it has an input that is not a key, or is too large. */
static term lift(struct lifting *lifting, term t) {
    const struct mine *mine = lifting->mine;
    struct terms *tt = mine->tt;
    term key = GPOINTER_TO_UINT(g_hash_table_lookup(mine->keys, GUINT_TO_POINTER(t)));
    if (key != TERM_NONE &&
        (lifting->frees_all_keys || depends_on_input(mine, key, &(unsigned){SIZE_LIMIT})))
        return lift_key(lifting, t, key);
    if (term_is_const(tt, t))
        return t;
    if (++lifting->size > SIZE_LIMIT || is_input(mine, t))
        return TERM_NONE;
    unsigned arity = term_arity(tt, t);
    g_autofree term *args = g_new(term, arity);
    for (unsigned i = 0; i < arity; i++)
        if ((args[i] = lift(lifting, term_arg(tt, t, i))) == TERM_NONE)
            return TERM_NONE;
    const struct source *source = summary_source(mine->vocabulary->summary, t);
    lifting->is_nonlinear |=
        term_op(tt, t) >= OP_MUL && term_op(tt, t) <= OP_EXP && !term_is_const(tt, args[1]);
    if (source == NULL)
        return term_rebuild(tt, t, args);
    return vocabulary_quantity(mine->vocabulary,
                               (struct quantity){.source = *source,
                                                 .argument = arity > 0 ? args[0] : TERM_NONE,
                                                 .is_old = source->generation < lifting->newest});
}

static unsigned newest_generation(const struct mine *mine, term t, unsigned *budget) {
    const struct source *source = summary_source(mine->vocabulary->summary, t);
    unsigned newest = source != NULL && term_op(mine->tt, t) == OP_APPLY ? source->generation : 0;
    for (unsigned i = 0; *budget > 0 && i < term_arity(mine->tt, t); i++) {
        --*budget;
        unsigned part = newest_generation(mine, term_arg(mine->tt, t, i), budget);
        newest = MAX(newest, part);
    }
    return newest;
}

static void lift_every_way(const struct mine *mine, term t, unsigned weight) {
    unsigned newest = newest_generation(mine, t, &(unsigned){4 * SIZE_LIMIT});
    bool has_two_keys = false;
    for (int way = 0; way < 4; way++) {
        struct lifting lifting = {mine, way / 2, way % 2, newest, {0}, 0, false};
        if (lifting.swaps_keys && !has_two_keys)
            continue;
        term lifted = lift(&lifting, t);
        has_two_keys = lifted != TERM_NONE && lifting.freed[1] != TERM_NONE;
        if (lifted != TERM_NONE && term_sort_of(mine->tt, lifted) == SORT_BOOL)
            vocabulary_add(mine->vocabulary,
                           (struct atom){.holds = lifted,
                                         .weight = MINED_WEIGHT + weight +
                                                   NONLINEAR_WEIGHT * lifting.is_nonlinear +
                                                   lifting.size / SIZE_PER_WEIGHT});
    }
}

/* ---- Surveying a step ---- */

static void note_keys(struct mine *mine, term slot) {
    struct terms *tt = mine->tt;
    struct cell_parts parts = cell_parts(tt, slot);
    for (unsigned i = 0; i < parts.key_count; i++) {
        term key = key_core(tt, parts.keys[i]);
        if (term_is_const(tt, key))
            continue;
        g_hash_table_insert(mine->keys, GUINT_TO_POINTER(key), GUINT_TO_POINTER(key));
        g_hash_table_insert(mine->keys, GUINT_TO_POINTER(without_zeros(tt, key)),
                            GUINT_TO_POINTER(key));
    }
}

static void note_pivot(struct mine *mine, term from, term to) {
    struct terms *tt = mine->tt;
    from = without_zeros(tt, from);
    const struct source *source = summary_source(mine->vocabulary->summary, from);
    if (term_op(tt, from) != OP_VAR || (source != NULL && source->kind != SOURCE_CLOCK) ||
        term_sort_of(tt, from) == SORT_BOOL || term_sort_of(tt, from) == SORT_INT ||
        term_is_const(tt, to) || depends_on_input(mine, to, &(unsigned){SIZE_LIMIT}) ||
        mine->pivots->len == PIVOT_LIMIT)
        return;
    struct pivot pivot = {from, term_extract(tt, to, 0, term_sort_of(tt, from))};
    FOR_EACH(struct pivot, known, mine->pivots)
        if (known->input == pivot.input && known->replacement == pivot.replacement)
            return;
    g_array_append_val(mine->pivots, pivot);
}

static void note_writes(struct mine *mine, const struct moment *moment, const struct store *store,
                        const struct layout *layout) {
    struct terms *tt = mine->tt;
    g_autoptr(GArray) written = store->start != NULL ? store_written(store) : NULL;
    for (unsigned i = 0; written != NULL && i < written->len; i++) {
        struct word slot = g_array_index(written, struct word, i);
        term value = word_term(tt, store_read(tt, moment->path, store, slot));
        term cell =
            word_term(tt, store_read(tt, NULL, &(struct store){.start = store->start}, slot));
        g_array_append_val(mine->roots, value);
        g_array_append_val(mine->roots, cell);
        g_autoptr(GArray) fields = cell_fields(tt, layout, word_term(tt, slot), NULL, NULL);
        FOR_EACH(struct field, field, fields)
            note_pivot(mine, term_extract(tt, value, field->low, field->width),
                       term_extract(tt, cell, field->low, field->width));
    }
}

static void note_duty(struct mine *mine, const struct duty *duty) {
    const struct summary *summary = mine->vocabulary->summary;
    if (!duty->needs_moved_slots)
        g_array_append_vals(mine->roots, duty->conditions->data, duty->conditions->len);
    if (duty->kind != DUTY_KEEP)
        return;
    const struct moment *now = duty->view->now;
    g_autoptr(GArray) contracts = world_contracts(&now->world);
    FOR_EACH(u256, address, contracts) {
        note_writes(mine, now, &world_account(&now->world, *address)->storage,
                    summary_layout(summary, SOURCE_STORAGE, *address));
        note_writes(mine, now, &world_activity(&now->world, *address)->transient,
                    summary_layout(summary, SOURCE_TRANSIENT, *address));
    }
}

static bool is_test(struct terms *tt, term t) {
    enum term_op op = term_op(tt, t);
    return (op == OP_EQ && term_sort_of(tt, term_arg(tt, t, 0)) != SORT_BOOL) || op == OP_LT ||
           op == OP_SLT || op == OP_MUL_OVERFLOWS || op == OP_SMUL_OVERFLOWS;
}

static void mine_pivots(const struct mine *mine, const GArray *tests, unsigned weight) {
    FOR_EACH(struct pivot, pivot, mine->pivots) {
        struct substitution *substitution = substitution_new(mine->tt);
        substitution_bind(substitution, pivot->input, pivot->replacement);
        FOR_EACH(term, test, tests) {
            term changed = substitution_apply(substitution, *test);
            if (changed != *test)
                lift_every_way(mine, changed, weight + PIVOT_WEIGHT);
        }
        substitution_free(substitution);
    }
}

static void dig(struct mine *mine, unsigned weight) {
    struct terms *tt = mine->tt;
    const struct summary *summary = mine->vocabulary->summary;
    g_autoptr(GArray) cone = term_cone(tt, (const term *)mine->roots->data, mine->roots->len);
    g_autoptr(GArray) tests = g_array_new(false, false, sizeof(term));
    FOR_EACH(term, t, cone) {
        const struct source *source = summary_source(summary, *t);
        if (source != NULL && source->kind <= SOURCE_TRANSIENT)
            note_keys(mine, term_arg(tt, *t, 0));
        if (!is_test(tt, *t))
            continue;
        g_array_append_val(tests, *t);
        for (unsigned side = 0; term_op(tt, *t) <= OP_SLT && side < 2; side++)
            note_pivot(mine, term_arg(tt, *t, side), term_arg(tt, *t, 1 - side));
    }
    FOR_EACH(term, t, cone) {
        const struct source *source = summary_source(summary, *t);
        /* Every call touches its sender's balance. */
        bool is_idle = source != NULL && source->kind == SOURCE_BALANCE &&
                       !term_is_const(tt, term_arg(tt, *t, 0));
        if (is_test(tt, *t) || (source != NULL && !is_idle))
            lift_every_way(mine, *t, weight);
    }
    mine_pivots(mine, tests, weight);
}

static struct mine mine_open(struct vocabulary *vocabulary) {
    return (struct mine){vocabulary, vocabulary->tt, g_array_new(false, false, sizeof(term)),
                         g_array_new(false, false, sizeof(struct pivot)),
                         g_hash_table_new(NULL, NULL)};
}

static void mine_close(struct mine *mine) {
    g_array_unref(mine->roots);
    g_array_unref(mine->pivots);
    g_hash_table_unref(mine->keys);
}

void mine_summary(struct vocabulary *vocabulary) {
    const GArray *duties = vocabulary->summary->duties;
    const struct duty *all = (const struct duty *)duties->data;
    FOR_EACH(struct duty, duty, duties) {
        if (duty->kind != DUTY_KEEP || duty->view->boundary < BOUNDARY_LOOP)
            continue;
        unsigned locals = loop_head_of(vocabulary->summary->heads, duty->view->boundary)->locals;
        for (unsigned depth = 0; depth < LOCAL_LIMIT; depth++)
            if (locals >> depth & 1)
                vocabulary_local(vocabulary, duty->view->boundary, depth);
    }
    for (unsigned first = 0, end = 0; first < duties->len; first = end) {
        struct mine mine = mine_open(vocabulary);
        for (; end < duties->len && all[end].given == all[first].given; end++)
            note_duty(&mine, &all[end]);
        dig(&mine, 0);
        mine_close(&mine);
    }
}

void mine_formula(struct vocabulary *vocabulary, term formula, unsigned weight) {
    struct mine mine = mine_open(vocabulary);
    g_array_append_val(mine.roots, formula);
    dig(&mine, weight);
    mine_close(&mine);
}
