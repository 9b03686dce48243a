#include "base/trie.h"

#include <glib.h>
#include <string.h>

/* A digital search tree: every node holds an entry, and the key's hash spells the way down. Entries
 * never move, so maps with a common ancestor can be compared node by node. */
enum {
    DIGIT_BITS = 2,
    FAN_OUT = 1 << DIGIT_BITS,
};

struct trie {
    u256 key;
    struct trie *children[FAN_OUT];
    const struct trie_type *type;
    size_t references;
    uint64_t value[];
};

struct trie *trie_ref(struct trie *trie) {
    if (trie != NULL)
        trie->references++;
    return trie;
}

void trie_unref(struct trie *trie) {
    if (trie == NULL || --trie->references > 0)
        return;
    for (int i = 0; i < FAN_OUT; i++)
        trie_unref(trie->children[i]);
    if (trie->type->release != NULL)
        trie->type->release(trie->value);
    g_free(trie);
}

const void *trie_find(const struct trie *trie, u256 key) {
    for (uint64_t way = u256_hash(key); trie != NULL; way >>= DIGIT_BITS) {
        if (u256_eq(trie->key, key))
            return trie->value;
        trie = trie->children[way % FAN_OUT];
    }
    return NULL;
}

static struct trie *unshared(struct trie *node) {
    if (node->references == 1)
        return node;
    node->references--;
    struct trie *copy = g_memdup2(node, sizeof *node + node->type->value_size);
    copy->references = 1;
    for (int i = 0; i < FAN_OUT; i++)
        trie_ref(copy->children[i]);
    if (copy->type->retain != NULL)
        copy->type->retain(copy->value);
    return copy;
}

void *trie_edit(struct trie **trie, const struct trie_type *type, u256 key) {
    for (uint64_t way = u256_hash(key); *trie != NULL; way >>= DIGIT_BITS) {
        struct trie *node = *trie = unshared(*trie);
        if (u256_eq(node->key, key))
            return node->value;
        trie = &node->children[way % FAN_OUT];
    }
    struct trie *node = *trie = g_malloc0(sizeof *node + type->value_size);
    node->key = key;
    node->type = type;
    node->references = 1;
    return node->value;
}

bool trie_add(struct trie **trie, u256 key) {
    static const struct trie_type member_type = {0};
    bool is_new = trie_find(*trie, key) == NULL;
    if (is_new)
        trie_edit(trie, &member_type, key);
    return is_new;
}

bool trie_each(const struct trie *trie, trie_visitor visit, void *context) {
    return trie_each_difference(trie, NULL, visit, context);
}

bool trie_each_difference(const struct trie *a, const struct trie *b, trie_visitor visit,
                          void *context) {
    if (a == b)
        return true;
    if (a != NULL && !visit(context, a->key, a->value))
        return false;
    if (b != NULL && (a == NULL || !u256_eq(a->key, b->key)) && !visit(context, b->key, b->value))
        return false;
    for (int i = 0; i < FAN_OUT; i++)
        if (!trie_each_difference(a != NULL ? a->children[i] : NULL,
                                  b != NULL ? b->children[i] : NULL, visit, context))
            return false;
    return true;
}
