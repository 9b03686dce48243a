/* Ghost variables and functions. Each is a graph of writes and choices over arbitrary functions,
 * and as with storage a read resolves while its term is built. */
#include "spec/evaluator_parts.h"

#include "term/walk.h"

struct ghost_version {
    const char *function; /* if it is arbitrary */
    bool is_first;
    const struct ghost_version *older;
    /* A choice: `then` where the guard holds, and `older` elsewhere. */
    term guard;
    const struct ghost_version *then;
    /* A write over `older`. */
    const struct value *keys;
    term value;
};

static const struct ghost_version **values_copy(struct evaluator *evaluator, ghost_values ghosts) {
    const struct ghost_version **copy =
        pool_array(evaluator->valuer.pool, evaluator->spec->ghosts->len, sizeof(void *));
    for (unsigned i = 0; ghosts != NULL && i < evaluator->spec->ghosts->len; i++)
        copy[i] = ghosts[i];
    return copy;
}

ghost_values ghosts_choose(struct evaluator *evaluator, term guard, ghost_values then,
                           ghost_values otherwise) {
    if (then == otherwise)
        return then;
    const struct ghost_version **both = values_copy(evaluator, then);
    for (unsigned i = 0; i < evaluator->spec->ghosts->len; i++)
        if (then[i] != otherwise[i])
            both[i] = POOL_NEW(evaluator->valuer.pool, struct ghost_version, .older = otherwise[i],
                               .guard = guard, .then = then[i]);
    return both;
}

ghost_values ghosts_restore(struct evaluator *evaluator, ghost_values now, ghost_values others) {
    if (now == others)
        return now;
    const struct ghost_version **mixed = NULL;
    FOR_EACH_POINTER(const struct ghost, ghost, evaluator->spec->ghosts)
        if (ghost->is_persistent && now[ghost->index] != others[ghost->index]) {
            mixed = mixed != NULL ? mixed : values_copy(evaluator, others);
            mixed[ghost->index] = now[ghost->index];
        }
    return mixed != NULL ? mixed : others;
}

static void replace(struct state *state, const struct ghost *ghost, struct ghost_version version) {
    struct notes *notes = notes_of(state);
    const struct ghost_version **ghosts = values_copy(notes->evaluator, notes->ghosts);
    version.older = ghosts[ghost->index];
    version.is_first = version.older == NULL;
    ghosts[ghost->index] = pool_copy(notes->evaluator->valuer.pool, &version, sizeof version);
    notes->ghosts = ghosts;
}

static term is_not_negative(struct terms *tt, term integer) {
    return term_le(tt, term_small(tt, SORT_INT, 0), integer);
}

void ghost_assign(struct flow *flow, const struct expr *entry, const struct value *keys,
                  struct value value) {
    const struct ghost *ghost = entry->target;
    struct terms *tt = flow->evaluator->tt;
    struct pool *pool = flow->evaluator->valuer.pool;
    if (ghost->is_unsigned)
        flow_imply(flow, entry, "a negative number is written to a ghost that has a `usum`",
                   is_not_negative(tt, value_integer(tt, value)));
    if (flow->state != NULL)
        replace(
            flow->state, ghost,
            (struct ghost_version){.keys = pool_copy(pool, keys, ghost->keys->count * sizeof *keys),
                                   .value = value.term});
}

void ghost_havoc(struct state *state, const struct ghost *ghost) {
    g_autofree char *label = g_strconcat(GHOST_PREFIX, ghost->name, NULL);
    replace(state, ghost, (struct ghost_version){.function = evaluator_draw(state, label)});
}

/* A replay need not find values for a ghost that nothing but its own axioms looks at. */
void ghost_assume(struct flow *flow, const struct ghost *ghost, const GPtrArray *axioms) {
    struct evaluator *evaluator = flow->evaluator;
    if (evaluator->original != NULL && !evaluator->original->ghosts_used[ghost->index])
        return;
    evaluator->axiom_owner = ghost;
    FOR_EACH_POINTER(const struct routine, axiom, axioms)
        flow_invoke(flow, axiom, NULL);
    evaluator->axiom_owner = NULL;
}

/* ---- Reading ---- */

struct reading {
    struct evaluator *evaluator;
    const struct ghost *ghost;
    const struct value *keys; /* but for those that are summed over */
    unsigned summed;
    GHashTable *known; /* a version -> its term */
};

/* The name of the function that gives the entries, or some sums, of an arbitrary unsigned ghost. */
struct unsigned_read {
    const char *name;
    const struct ghost_version *version;
    unsigned summed;
};

static void note_unsigned_read(struct evaluator *evaluator, struct unsigned_read read) {
    FOR_EACH_POINTER(const struct unsigned_read, known, evaluator->unsigned_reads)
        if (known->name == read.name)
            return;
    g_ptr_array_add(evaluator->unsigned_reads,
                    pool_copy(evaluator->valuer.pool, &read, sizeof read));
}

static term read_version(struct evaluator *evaluator, const struct ghost *ghost,
                         const struct ghost_version *version, const struct value *keys,
                         unsigned summed);

static term read_arbitrary(const struct reading *reading, const struct ghost_version *version) {
    struct evaluator *evaluator = reading->evaluator;
    struct terms *tt = evaluator->tt;
    const struct ghost *ghost = reading->ghost;
    unsigned count = ghost->keys->count - __builtin_popcount(reading->summed);
    g_autofree term *arguments = g_new(term, count + 1);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = reading->keys[i].term;
    const struct type *type = reading->summed != 0 ? &type_integer : ghost->type;
    g_autofree char *name = g_strdup_printf("%s/%u", version->function, reading->summed);
    term leaf = count > 0 ? term_apply(tt, type_free_sort(type), name, arguments, count)
                          : term_var(tt, type_free_sort(type), name);
    if (ghost->is_unsigned)
        note_unsigned_read(evaluator,
                           (struct unsigned_read){term_name(tt, leaf), version, reading->summed});
    struct value value = value_of_free(tt, type, evaluator_input(evaluator, leaf));
    value.term =
        term_ite(tt, value_is_valid(tt, value), value.term, term_small(tt, type_sort(type), 0));
    if (evaluator->evm->replay != NULL && version->is_first && reading->summed == 0) {
        struct value keys = {
            .type = ghost->keys,
            .members = pool_copy(evaluator->valuer.pool, reading->keys, count * sizeof keys)};
        g_ptr_array_add(evaluator->reads, POOL_NEW(evaluator->valuer.pool, struct start_read,
                                                   .ghost = ghost, .keys = keys, .value = value));
    }
    return value.term;
}

static term resolve(const struct reading *reading, const struct ghost_version *version);

static term read_write(const struct reading *reading, const struct ghost_version *write) {
    struct terms *tt = reading->evaluator->tt;
    const struct ghost *ghost = reading->ghost;
    const struct value *key = reading->keys;
    term hit = TERM_TRUE;
    for (unsigned i = 0; i < ghost->keys->count; i++)
        if ((reading->summed >> i & 1) == 0)
            hit = term_and(tt, hit, term_eq(tt, (key++)->term, write->keys[i].term));
    if (reading->summed == 0)
        return hit == TERM_TRUE ? write->value
                                : term_ite(tt, hit, write->value, resolve(reading, write->older));
    term replaced = read_version(reading->evaluator, ghost, write->older, write->keys, 0);
    term change = term_sub(tt, value_integer(tt, value_of_term(ghost->type, write->value)),
                           value_integer(tt, value_of_term(ghost->type, replaced)));
    return term_add(tt, resolve(reading, write->older),
                    term_ite(tt, hit, change, term_small(tt, SORT_INT, 0)));
}

static term resolve(const struct reading *reading, const struct ghost_version *version) {
    term t = GPOINTER_TO_UINT(g_hash_table_lookup(reading->known, version));
    if (t != TERM_NONE)
        return t;
    if (version->function != NULL)
        t = read_arbitrary(reading, version);
    else if (version->then != NULL)
        t = term_ite(reading->evaluator->tt, version->guard, resolve(reading, version->then),
                     resolve(reading, version->older));
    else
        t = read_write(reading, version);
    g_hash_table_insert(reading->known, (void *)version, GUINT_TO_POINTER(t));
    return t;
}

static term read_version(struct evaluator *evaluator, const struct ghost *ghost,
                         const struct ghost_version *version, const struct value *keys,
                         unsigned summed) {
    if (evaluator->axiom_owner != ghost) {
        evaluator->ghosts_used[ghost->index] = true;
        if (evaluator->axiom_owner != NULL)
            evaluator->ghosts_used[evaluator->axiom_owner->index] = true;
    }
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    return resolve(&(struct reading){evaluator, ghost, keys, summed, known}, version);
}

struct value ghost_read(struct evaluator *evaluator, ghost_values ghosts, const struct ghost *ghost,
                        const struct value *keys) {
    return value_of_term(ghost->type,
                         read_version(evaluator, ghost, ghosts[ghost->index], keys, 0));
}

term ghost_sum(struct evaluator *evaluator, ghost_values ghosts, const struct ghost *ghost,
               unsigned summed, const struct value *keys) {
    return read_version(evaluator, ghost, ghosts[ghost->index], keys, summed);
}

/* ---- Unsigned sums ---- */

struct unsigned_leaf {
    term leaf;
    const struct unsigned_read *read;
};

static term number_in(struct terms *tt, term leaf) {
    return term_sort_of(tt, leaf) == SORT_INT ? leaf : term_to_int(tt, leaf);
}

/* Whether the entry has the keys of the other leaf, but for those that this sums over. */
static term has_keys_of(struct terms *tt, term entry, struct unsigned_leaf other) {
    term same = TERM_TRUE;
    for (unsigned i = 0, fixed = 0; i < term_arity(tt, entry); i++)
        if ((other.read->summed >> i & 1) == 0)
            same = term_and(tt, same,
                            term_eq(tt, term_arg(tt, entry, i), term_arg(tt, other.leaf, fixed++)));
    return same;
}

static term total_within(struct terms *tt, const GArray *leaves, struct unsigned_leaf sum) {
    term zero = term_small(tt, SORT_INT, 0);
    term total = zero;
    FOR_EACH(struct unsigned_leaf, entry, leaves) {
        if (entry->read->version != sum.read->version || entry->read->summed != 0)
            continue;
        term counts = has_keys_of(tt, entry->leaf, sum);
        for (const struct unsigned_leaf *other = (void *)leaves->data; other < entry; other++)
            if (other->read == entry->read)
                counts = term_and(tt, counts, term_not(tt, has_keys_of(tt, entry->leaf, *other)));
        total = term_add(tt, total, term_ite(tt, counts, number_in(tt, entry->leaf), zero));
    }
    return total;
}

void ghosts_bound_sums(struct evaluator *evaluator, GArray *conjuncts) {
    struct terms *tt = evaluator->tt;
    if (evaluator->unsigned_reads->len == 0)
        return;
    g_autoptr(GArray) cone = term_cone(tt, (const term *)conjuncts->data, conjuncts->len);
    g_autoptr(GArray) leaves = g_array_new(false, false, sizeof(struct unsigned_leaf));
    FOR_EACH(term, t, cone)
        FOR_EACH_POINTER(const struct unsigned_read, read, evaluator->unsigned_reads)
            if ((term_op(tt, *t) == OP_VAR || term_op(tt, *t) == OP_APPLY) &&
                term_name(tt, *t) == read->name)
                g_array_append_vals(leaves, &(struct unsigned_leaf){*t, read}, 1);
    FOR_EACH(struct unsigned_leaf, leaf, leaves) {
        term fact = leaf->read->summed != 0
                        ? term_le(tt, total_within(tt, leaves, *leaf), leaf->leaf)
                        : is_not_negative(tt, number_in(tt, leaf->leaf));
        g_array_append_val(conjuncts, fact);
    }
}
