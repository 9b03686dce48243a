/* A persistent map from words to fixed-size values. A copy costs one reference; an edit copies only
 * the shared nodes on the way to its key, and changes an unshared map in place. NULL is empty. */
#pragma once

#include "base/u256.h"

struct trie;

struct trie_type {
    size_t value_size;
    /* For values that hold references; otherwise NULL. */
    void (*retain)(void *value);
    void (*release)(void *value);
};

struct trie *trie_ref(struct trie *trie);
void trie_unref(struct trie *trie);

/* NULL if the key is absent. */
const void *trie_find(const struct trie *trie, u256 key);
/* The key's value, zeroed if it is new. It may be changed until the map is next copied. */
void *trie_edit(struct trie **trie, const struct trie_type *type, u256 key);
/* For a trie that is a set, and has no values. True if the key is new. */
bool trie_add(struct trie **trie, u256 key);

/* Visiting ends when a visitor returns false, which the functions below then return too. */
typedef bool (*trie_visitor)(void *context, u256 key, const void *value);

/* The order depends only on the keys and the order in which they were added. */
bool trie_each(const struct trie *trie, trie_visitor visit, void *context);
/* Visits at least the keys at which the maps differ, some of them twice, skipping shared parts. */
bool trie_each_difference(const struct trie *a, const struct trie *b, trie_visitor visit,
                          void *context);
