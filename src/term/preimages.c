#include "term/preimages.h"

#include "term/facts.h"
#include "term/hashes.h"

#include <string.h>

/* Together these cost about a millisecond, which only a run that meets an unknown large constant
 * pays. */
enum {
    SMALL_SLOTS = 256,
    SMALL_MAPPING_SLOTS = 32,
    SMALL_KEYS = 32,
    /* A limb above the distance that counts as far, which every kind of digest has. */
    KEY_LIMB = 2,
};

struct entry {
    struct preimage preimage;
    struct entry *next; /* with the same key */
    uint8_t data[];
};

struct preimages {
    GHashTable *by_key;
    bool has_small_slots;
};

struct preimages *preimages_new(void) {
    struct preimages *preimages = g_new0(struct preimages, 1);
    preimages->by_key = g_hash_table_new(NULL, NULL);
    return preimages;
}

void preimages_free(struct preimages *preimages) {
    g_hash_table_unref(preimages->by_key);
    g_free(preimages);
}

static void *key_of(u256 value) {
    return GUINT_TO_POINTER((uint32_t)value.limb[KEY_LIMB]);
}

u256 terms_remember_hash(struct terms *tt, enum hash_kind kind, const uint8_t *data, size_t size) {
    u256 digest = hash_bytes(kind, data, size);
    struct entry *first = g_hash_table_lookup(tt->preimages->by_key, key_of(digest));
    for (const struct entry *entry = first; entry; entry = entry->next)
        if (u256_eq(entry->preimage.digest, digest))
            return digest;
    struct entry *entry = node_allocate(tt, sizeof *entry + size);
    if (size > 0)
        memcpy(entry->data, data, size);
    entry->preimage = (struct preimage){kind, digest, entry->data, size};
    entry->next = first;
    g_hash_table_insert(tt->preimages->by_key, key_of(digest), entry);
    return digest;
}

static void remember_small_slots(struct terms *tt) {
    uint8_t input[2 * U256_BYTES];
    for (unsigned slot = 0; slot < SMALL_SLOTS; slot++) {
        u256_to_bytes(u256_from(slot), input + U256_BYTES);
        terms_remember_hash(tt, HASH_KECCAK, input + U256_BYTES, U256_BYTES);
        for (unsigned key = 0; slot < SMALL_MAPPING_SLOTS && key < SMALL_KEYS; key++) {
            u256_to_bytes(u256_from(key), input);
            terms_remember_hash(tt, HASH_KECCAK, input, sizeof input);
        }
    }
    tt->preimages->has_small_slots = true;
}

static bool is_near(const struct preimage *preimage, u256 value) {
    struct arc distance = {.start = u256_sub(value, preimage->digest)};
    return arc_is_near_zero(distance, U256_BITS,
                            preimage->kind == HASH_RIPEMD160 ? 0 : HASH_FAR_BITS);
}

static bool find_remembered(const struct terms *tt, u256 value, struct preimage *found) {
    u256 reach = u256_mask(HASH_FAR_BITS);
    u256 ends[] = {u256_sub(value, reach), u256_add(value, reach)};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        const struct entry *entry = g_hash_table_lookup(tt->preimages->by_key, key_of(ends[i]));
        for (; entry; entry = entry->next)
            if (is_near(&entry->preimage, value)) {
                *found = entry->preimage;
                return true;
            }
    }
    return false;
}

bool terms_find_preimage(struct terms *tt, u256 value, struct preimage *found) {
    if (find_remembered(tt, value, found))
        return true;
    if (tt->preimages->has_small_slots ||
        arc_is_near_zero((struct arc){.start = value}, U256_BITS, HASH_SMALL_BITS))
        return false;
    remember_small_slots(tt);
    return find_remembered(tt, value, found);
}

bool terms_find_cut_preimage(const struct terms *tt, u256 value, unsigned low, unsigned width,
                             struct preimage *found) {
    GHashTableIter all;
    g_hash_table_iter_init(&all, tt->preimages->by_key);
    for (void *first; g_hash_table_iter_next(&all, NULL, &first);)
        for (const struct entry *entry = first; entry; entry = entry->next)
            if (u256_eq(u256_and(u256_shr(entry->preimage.digest, low), u256_mask(width)), value)) {
                *found = entry->preimage;
                return true;
            }
    return false;
}
