/* A map from words to words, for storage, transient storage and balances: a log of writes over a
 * zero, arbitrary or remote start. Reads resolve while their term is built, so no array reaches a
 * solver. A zeroed struct is the map of zeros. Copies share structure. */
#pragma once

#include "base/trie.h"
#include "evm/path.h"

struct symbolic_write;
struct store_fork;

/* Knows the values of the function of this name at concrete keys. */
struct store_source {
    const char *name;
    u256 (*read)(struct store_source *source, u256 key);
};

struct store {
    struct trie *concrete;           /* the last write to each concrete key */
    struct symbolic_write *symbolic; /* newest first */
    const char *start; /* interned name of the function that gives unwritten values, or NULL */
    struct store_fork *fork;     /* if not NULL, gives them instead; see store_choose */
    struct store_source *source; /* may be NULL; it counts only while `start` is its name */
};

static inline bool store_is_remote(const struct store *store) {
    return store->source != NULL && store->source->name == store->start;
}

/* Whether one is a copy of the other. Stores that are not may still read alike. */
static inline bool store_same(const struct store *a, const struct store *b) {
    return a->concrete == b->concrete && a->symbolic == b->symbolic && a->start == b->start;
}

struct store store_copy(const struct store *store);
void store_clear(struct store *store);

/* The result is right on `path`, which may be NULL. */
struct word store_read(struct terms *tt, const struct path *path, const struct store *store,
                       struct word key);
void store_write(struct store *store, struct word key, struct word value);

/* Starts the name of each variable that stands for any value in a pattern. */
#define STORE_WILDCARD "any part of a slot "

/* For each value below `count` of the variable `round`, `key` holds `value`. */
struct store_table {
    term round;
    term count; /* a word */
    term key;   /* differs from round to round, in a way that term_match can undo */
    term value; /* TERM_NONE if it is arbitrary; `key` may then have wildcards */
};

/* Makes each key that fits the pattern read as the function `name`. With a table, whose keys the
 * pattern covers, that is only for keys of which it cannot be told which round they belong to. */
void store_forget(struct store *store, term pattern, const char *name, struct store_table table);

/* One write or pattern in the log. */
struct store_entry {
    term key;
    term value;
    const char *function; /* of a pattern, as are the next two; else NULL */
    term guard;           /* elsewhere nothing is forgotten */
    struct store_table table;
};

enum {
    STORE_ENTRY_TERMS = 7
};

/* Some of them may be TERM_NONE. */
void store_entry_terms(struct store_entry *entry, term *terms[STORE_ENTRY_TERMS]);
/* Entries which, added in turn to the store's start, give the store. The caller frees the array. */
GArray *store_list_entries(struct terms *tt, const struct store *store);
void store_add_entry(struct terms *tt, struct store *store, struct store_entry entry);

/* Visits each concrete key that was written, with the last value written under that very key. */
void store_each_concrete(const struct store *store,
                         void (*visit)(void *context, u256 key, struct word value), void *context);
/* Appends to an array of struct word, each once, at least the keys at which the stores differ,
 * given that they have one start. For store_forget it lists the pattern. */
void store_list_differences(const struct store *a, const struct store *b, GArray *keys);

/* Visits the patterns given to store_forget, newest first, until the visitor returns false. */
void store_each_forgotten(const struct store *store,
                          bool (*visit)(void *context, term pattern, const char *name),
                          void *context);

/* Makes `a` read as itself where `guard` holds, and as `b` elsewhere. They have one start.
 * What either has forgotten stays so on its side. */
void store_join(struct terms *tt, term guard, struct store *a, const struct store *b);
/* The same for stores of any two starts, as a new store. Its start is `name`, which no other has.
 */
struct store store_choose(term guard, const struct store *a, const struct store *b,
                          const char *name);
