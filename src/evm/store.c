#include "evm/store.h"

#include "base/each.h"
#include "term/matching.h"

#include <string.h>

struct symbolic_write {
    struct symbolic_write *older;
    struct word value;
    term key;
    const char *function; /* with store_forget, what stands in for `value` */
    unsigned count;       /* of this write and all older ones */
    unsigned references;
    term guard;               /* of `function`: elsewhere nothing is forgotten */
    struct store_table table; /* may be zeroed */
};

struct store_fork {
    term guard;
    struct store then;
    struct store otherwise;
    unsigned references;
};

struct concrete_write {
    struct word value;
    unsigned after; /* how many symbolic writes came before it */
};

static const struct trie_type concrete_type = {.value_size = sizeof(struct concrete_write)};

static unsigned count_of(const struct symbolic_write *write) {
    return write != NULL ? write->count : 0;
}

static struct symbolic_write *writes_ref(struct symbolic_write *write) {
    if (write != NULL)
        write->references++;
    return write;
}

static void writes_unref(struct symbolic_write *write) {
    while (write != NULL && --write->references == 0) {
        struct symbolic_write *older = write->older;
        g_free(write);
        write = older;
    }
}

static struct store_fork *fork_ref(struct store_fork *fork) {
    if (fork != NULL)
        fork->references++;
    return fork;
}

struct store store_copy(const struct store *store) {
    return (struct store){trie_ref(store->concrete), writes_ref(store->symbolic), store->start,
                          fork_ref(store->fork), store->source};
}

void store_clear(struct store *store) {
    trie_unref(store->concrete);
    writes_unref(store->symbolic);
    if (store->fork != NULL && --store->fork->references == 0) {
        store_clear(&store->fork->then);
        store_clear(&store->fork->otherwise);
        g_free(store->fork);
    }
    *store = (struct store){0};
}

void store_write(struct store *store, struct word key, struct word value) {
    unsigned count = count_of(store->symbolic);
    if (word_is_concrete(key)) {
        struct concrete_write *write = trie_edit(&store->concrete, &concrete_type, key.value);
        *write = (struct concrete_write){value, count};
        return;
    }
    struct symbolic_write *write = g_new(struct symbolic_write, 1);
    *write = (struct symbolic_write){store->symbolic, value, key.symbol, NULL,
                                     count + 1,       1,     TERM_TRUE,  {0}};
    store->symbolic = write;
}

void store_forget(struct store *store, term pattern, const char *name, struct store_table table) {
    store_write(store, (struct word){.symbol = pattern}, word_small(0));
    store->symbolic->function = g_intern_string(name);
    store->symbolic->table = table;
}

void store_each_forgotten(const struct store *store,
                          bool (*visit)(void *context, term pattern, const char *name),
                          void *context) {
    for (const struct symbolic_write *write = store->symbolic; write != NULL; write = write->older)
        if (write->function != NULL && !visit(context, write->key, write->function))
            return;
}

/* ---- The log as data ---- */

void store_entry_terms(struct store_entry *entry, term *terms[STORE_ENTRY_TERMS]) {
    term *all[STORE_ENTRY_TERMS] = {&entry->key,         &entry->value,       &entry->guard,
                                    &entry->table.round, &entry->table.count, &entry->table.key,
                                    &entry->table.value};
    for (unsigned i = 0; i < STORE_ENTRY_TERMS; i++)
        terms[i] = all[i];
}

struct timed_entry {
    unsigned time;
    struct store_entry entry;
};

struct listing {
    struct terms *tt;
    GArray *entries; /* struct timed_entry */
};

static bool list_concrete(void *context, u256 key, const void *value) {
    const struct listing *listing = context;
    const struct concrete_write *write = value;
    struct timed_entry timed = {2 * write->after + 1,
                                {.key = term_const(listing->tt, SORT_WORD, key),
                                 .value = word_term(listing->tt, write->value)}};
    g_array_append_val(listing->entries, timed);
    return true;
}

/* Of structs that start with their time. */
static int compare_times(const void *a, const void *b) {
    unsigned first = *(const unsigned *)a;
    unsigned second = *(const unsigned *)b;
    return (first > second) - (first < second);
}

GArray *store_list_entries(struct terms *tt, const struct store *store) {
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct timed_entry));
    for (const struct symbolic_write *write = store->symbolic; write != NULL;
         write = write->older) {
        struct timed_entry timed = {
            2 * write->count,
            {write->key, word_term(tt, write->value), write->function, write->guard, write->table}};
        g_array_append_val(all, timed);
    }
    trie_each(store->concrete, list_concrete, &(struct listing){tt, all});
    g_array_sort(all, compare_times);
    GArray *entries = g_array_new(false, false, sizeof(struct store_entry));
    FOR_EACH(struct timed_entry, timed, all)
        g_array_append_val(entries, timed->entry);
    return entries;
}

void store_add_entry(struct terms *tt, struct store *store, struct store_entry entry) {
    if (entry.function == NULL) {
        store_write(store, word_from_term(tt, entry.key), word_from_term(tt, entry.value));
        return;
    }
    store_forget(store, entry.key, entry.function, entry.table);
    store->symbolic->guard = entry.guard;
}

/* ---- Reading ---- */

/* A write that the key being read may hit. */
struct candidate {
    unsigned time;
    term hit;
    struct word value;
};

struct search {
    struct terms *tt;
    const struct path *path;
    struct word key;
    GArray *candidates;
};

/* Zero if there is no function. */
static struct word function_value(struct terms *tt, const char *function, struct word key) {
    if (function == NULL)
        return word_small(0);
    term argument = word_term(tt, key);
    return word_from_term(tt, term_apply(tt, SORT_WORD, function, &argument, 1));
}

static struct word unwritten_value(struct terms *tt, const struct path *path,
                                   const struct store *store, struct word key) {
    const struct store_fork *fork = store->fork;
    if (store_is_remote(store) && word_is_concrete(key))
        return word_of(store->source->read(store->source, key.value));
    if (fork == NULL)
        return function_value(tt, store->start, key);
    term guard = path_simplify(tt, path, fork->guard);
    if (guard == TERM_TRUE || guard == TERM_FALSE)
        return store_read(tt, path, guard == TERM_TRUE ? &fork->then : &fork->otherwise, key);
    return word_ite(tt, guard, store_read(tt, path, &fork->then, key),
                    store_read(tt, path, &fork->otherwise, key));
}

/* True if the write is certainly hit. */
static bool consider_if(struct search *search, term hit, struct word value, unsigned time) {
    hit = path_simplify(search->tt, search->path, hit);
    if (hit != TERM_FALSE) {
        struct candidate candidate = {time, hit, value};
        g_array_append_val(search->candidates, candidate);
    }
    return hit == TERM_TRUE;
}

static bool consider(struct search *search, struct word key, struct word value, unsigned time) {
    return consider_if(search, word_eq(search->tt, search->key, key), value, time);
}

static bool has_wildcard(const struct terms *tt, term root) {
    g_autoptr(GArray) cone = term_cone(tt, &root, 1);
    FOR_EACH(term, t, cone)
        if (term_op(tt, *t) == OP_VAR && g_str_has_prefix(term_name(tt, *t), STORE_WILDCARD))
            return true;
    return false;
}

/* Holds at least where the key fits the pattern. */
static term may_fit(struct terms *tt, struct word key, term pattern) {
    term equal = term_eq(tt, word_term(tt, key), pattern);
    if (term_op(tt, equal) != OP_AND)
        return has_wildcard(tt, equal) ? TERM_TRUE : equal;
    term fits = TERM_TRUE;
    for (unsigned i = 0; i < term_arity(tt, equal); i++)
        if (!has_wildcard(tt, term_arg(tt, equal, i)))
            fits = term_and(tt, fits, term_arg(tt, equal, i));
    return fits;
}

/* The one round that may have written the key; TERM_NONE if that cannot be told. */
static term round_of(struct terms *tt, const struct store_table *table, struct word key) {
    if (table->key == TERM_NONE)
        return TERM_NONE;
    g_autoptr(GHashTable) dependents = term_dependents(tt, table->key, table->round);
    struct match match = term_match(tt, dependents, table->key, word_term(tt, key));
    bool is_told = match.is_only && (table->value != TERM_NONE || !has_wildcard(tt, match.value));
    return is_told ? match.value : TERM_NONE;
}

static bool consider_round(struct search *search, const struct symbolic_write *write, term round) {
    const struct store_table *table = &write->table;
    struct terms *tt = search->tt;
    struct substitution *at_round = substitution_new(tt);
    substitution_bind(at_round, table->round, round);
    term key = substitution_apply(at_round, table->key);
    bool is_arbitrary = table->value == TERM_NONE;
    term hit = term_and(tt, term_lt(tt, term_zero_extend(tt, round, SORT_WORD), table->count),
                        is_arbitrary ? may_fit(tt, search->key, key)
                                     : term_eq(tt, word_term(tt, search->key), key));
    struct word value = is_arbitrary
                            ? function_value(tt, write->function, search->key)
                            : word_from_term(tt, substitution_apply(at_round, table->value));
    substitution_free(at_round);
    return consider_if(search, term_and(tt, write->guard, hit), value, 2 * write->count);
}

static bool consider_symbolic(struct search *search, const struct symbolic_write *write) {
    struct word key = {.symbol = write->key};
    if (write->function == NULL)
        return consider(search, key, write->value, 2 * write->count);
    term fits = may_fit(search->tt, search->key, write->key);
    if (fits == TERM_FALSE)
        return false;
    term round = round_of(search->tt, &write->table, search->key);
    if (round != TERM_NONE)
        return consider_round(search, write, round);
    return consider_if(search, term_and(search->tt, write->guard, fits),
                       function_value(search->tt, write->function, search->key), 2 * write->count);
}

static bool consider_concrete(void *context, u256 key, const void *entry) {
    const struct concrete_write *write = entry;
    consider(context, word_of(key), write->value, 2 * write->after + 1);
    return true;
}

static bool hit_again_later(const GArray *candidates, unsigned index) {
    for (unsigned later = index + 1; later < candidates->len; later++)
        if (g_array_index(candidates, struct candidate, later).hit ==
            g_array_index(candidates, struct candidate, index).hit)
            return true;
    return false;
}

struct word store_read(struct terms *tt, const struct path *path, const struct store *store,
                       struct word key) {
    const struct concrete_write *direct =
        word_is_concrete(key) ? trie_find(store->concrete, key.value) : NULL;
    unsigned hidden = direct != NULL ? direct->after : 0;
    struct word value = direct != NULL ? direct->value : unwritten_value(tt, path, store, key);
    if (word_is_concrete(key) && hidden == count_of(store->symbolic))
        return value;

    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(struct candidate));
    struct search search = {tt, path, key, candidates};
    for (const struct symbolic_write *write = store->symbolic; count_of(write) > hidden;
         write = write->older)
        if (consider_symbolic(&search, write))
            break;
    if (!word_is_concrete(key))
        trie_each(store->concrete, consider_concrete, &search);
    g_array_sort(candidates, compare_times);
    for (unsigned i = 0; i < candidates->len; i++) {
        const struct candidate *candidate = &g_array_index(candidates, struct candidate, i);
        if (!hit_again_later(candidates, i))
            value = word_ite(tt, candidate->hit, candidate->value, value);
    }
    return value;
}

struct concrete_visit {
    void (*visit)(void *context, u256 key, struct word value);
    void *context;
};

static bool visit_concrete(void *context, u256 key, const void *entry) {
    const struct concrete_visit *visit = context;
    visit->visit(visit->context, key, ((const struct concrete_write *)entry)->value);
    return true;
}

void store_each_concrete(const struct store *store,
                         void (*visit)(void *context, u256 key, struct word value), void *context) {
    trie_each(store->concrete, visit_concrete, &(struct concrete_visit){visit, context});
}

/* ---- Joining ---- */

struct comparison {
    const struct store *a;
    const struct store *b;
    unsigned shared; /* how many symbolic writes the two have in common */
    GArray *keys;
};

static void add_key(GArray *keys, struct word key) {
    for (unsigned i = 0; i < keys->len; i++)
        if (word_same(g_array_index(keys, struct word, i), key))
            return;
    g_array_append_val(keys, key);
}

static bool add_if_different(void *context, u256 key, const void *entry) {
    (void)entry;
    const struct comparison *comparison = context;
    const struct concrete_write *a = trie_find(comparison->a->concrete, key);
    const struct concrete_write *b = trie_find(comparison->b->concrete, key);
    if (a == NULL || b == NULL || a->after != b->after || a->after > comparison->shared ||
        !word_same(a->value, b->value))
        add_key(comparison->keys, word_of(key));
    return true;
}

static struct symbolic_write *shared_writes(struct symbolic_write *a, struct symbolic_write *b) {
    while (a != NULL && b != NULL && a != b) {
        if (a->count >= b->count)
            a = a->older;
        else
            b = b->older;
    }
    return a == b ? a : NULL;
}

static void add_keys_since(GArray *keys, const struct symbolic_write *write,
                           const struct symbolic_write *shared, bool with_patterns) {
    for (; write != shared; write = write->older)
        if (with_patterns || write->function == NULL)
            add_key(keys, (struct word){.symbol = write->key});
}

static void list_differences(const struct store *a, const struct store *b, bool with_patterns,
                             GArray *keys) {
    const struct symbolic_write *shared = shared_writes(a->symbolic, b->symbolic);
    struct comparison comparison = {a, b, count_of(shared), keys};
    trie_each_difference(a->concrete, b->concrete, add_if_different, &comparison);
    add_keys_since(keys, a->symbolic, shared, with_patterns);
    add_keys_since(keys, b->symbolic, shared, with_patterns);
}

void store_list_differences(const struct store *a, const struct store *b, GArray *keys) {
    list_differences(a, b, true, keys);
}

/* Oldest first. */
static GPtrArray *patterns_since(const struct symbolic_write *write,
                                 const struct symbolic_write *shared) {
    GPtrArray *patterns = g_ptr_array_new();
    for (; write != shared; write = write->older)
        if (write->function != NULL)
            g_ptr_array_insert(patterns, 0, (void *)write);
    return patterns;
}

static gboolean is_same_pattern(const void *first, const void *second) {
    const struct symbolic_write *a = first;
    const struct symbolic_write *b = second;
    return a->function == b->function && a->key == b->key &&
           memcmp(&a->table, &b->table, sizeof a->table) == 0;
}

static void forget_again(struct store *store, const struct symbolic_write *write, term guard) {
    store_forget(store, write->key, write->function, write->table);
    store->symbolic->guard = guard;
}

/* Each side's patterns keep their order. One that both have is added once, or else every join would
 * double them. */
static void join_patterns(struct terms *tt, term guard, struct store *joined, const struct store *a,
                          const struct store *b) {
    g_autoptr(GPtrArray) own = patterns_since(a->symbolic, joined->symbolic);
    g_autoptr(GPtrArray) others = patterns_since(b->symbolic, joined->symbolic);
    FOR_EACH_POINTER(const struct symbolic_write, write, own) {
        term otherwise = TERM_FALSE;
        unsigned twin;
        if (g_ptr_array_find_with_equal_func(others, write, is_same_pattern, &twin)) {
            for (; twin > 0; twin--) {
                const struct symbolic_write *other = g_ptr_array_remove_index(others, 0);
                forget_again(joined, other, term_ite(tt, guard, TERM_FALSE, other->guard));
            }
            otherwise = ((const struct symbolic_write *)g_ptr_array_remove_index(others, 0))->guard;
        }
        forget_again(joined, write, term_ite(tt, guard, write->guard, otherwise));
    }
    FOR_EACH_POINTER(const struct symbolic_write, other, others)
        forget_again(joined, other, term_ite(tt, guard, TERM_FALSE, other->guard));
}

/* Each key that either side wrote gets its final value. All such values are right for the joined
 * state, so the order of the new writes does not matter, even where keys alias. */
void store_join(struct terms *tt, term guard, struct store *a, const struct store *b) {
    if (a->concrete == b->concrete && a->symbolic == b->symbolic)
        return;
    g_autoptr(GArray) keys = g_array_new(false, false, sizeof(struct word));
    list_differences(a, b, false, keys);
    struct store joined = {trie_ref(a->concrete),
                           writes_ref(shared_writes(a->symbolic, b->symbolic)), a->start,
                           fork_ref(a->fork), a->source};
    join_patterns(tt, guard, &joined, a, b);
    for (unsigned i = 0; i < keys->len; i++) {
        struct word key = g_array_index(keys, struct word, i);
        store_write(
            &joined, key,
            word_ite(tt, guard, store_read(tt, NULL, a, key), store_read(tt, NULL, b, key)));
    }
    store_clear(a);
    *a = joined;
}

struct store store_choose(term guard, const struct store *a, const struct store *b,
                          const char *name) {
    struct store_fork fork = {guard, store_copy(a), store_copy(b), 1};
    return (struct store){.start = g_intern_string(name), .fork = g_memdup2(&fork, sizeof fork)};
}
