#include "explore/sequence/canonical.h"

#include "base/each.h"
#include "explore/sequence/moment.h"

enum {
    LENGTH_BITS = 64,
    /* Room for elements of many slots. */
    OFFSET_BITS = 96,
};

static term is_below(struct terms *tt, term t, unsigned bits) {
    return term_lt(tt, t, term_const(tt, SORT_WORD, u256_pow2(bits)));
}

static void doubt(struct terms *tt, struct slot_doubts *doubts, term strays) {
    doubts->strays = term_or(tt, doubts->strays, strays);
}

/* Holds if an offset from a hash, or from zero, could reach any other slot. */
static term is_far(struct terms *tt, term offset) {
    term moving = term_sub(tt, offset, term_const(tt, SORT_WORD, constant_part(tt, offset)));
    return term_not(tt, is_below(tt, moving, OFFSET_BITS));
}

/* The same for an element, leaving out the states in which its array is longer than any can be. */
static term is_far_element(const struct slot_owner *owner, struct slot_link link) {
    struct terms *tt = owner->evm->tt;
    term far = term_not(tt, is_below(tt, link.offset, OFFSET_BITS));
    if (far == TERM_FALSE || owner->storage == NULL)
        return far;
    const struct layout_type *type = cell_type(tt, owner->layout, link.parent);
    if (type != NULL && type->kind != LAYOUT_ARRAY && type->kind != LAYOUT_BYTES)
        return far;
    const struct store stores[] = {*owner->storage, {.start = owner->storage->start}};
    for (size_t i = 0; i < G_N_ELEMENTS(stores); i++) {
        struct word length = store_read(tt, NULL, &stores[i], word_from_term(tt, link.parent));
        far = term_and(tt, far, is_below(tt, word_term(tt, length), LENGTH_BITS));
    }
    return far;
}

/* Takes a link whose parent is canonical. */
static term place_link(const struct slot_owner *owner, struct slot_link link,
                       struct slot_doubts *doubts) {
    struct terms *tt = owner->evm->tt;
    doubt(tt, doubts,
          link.kind == LINK_ARRAY ? is_far_element(owner, link) : is_far(tt, link.offset));
    if (link.kind != LINK_ARRAY)
        return slot_of_link(tt, link);
    doubts->has_moved = true;
    return slot_of_link(tt, (struct slot_link){LINK_ELEMENT, link.offset, link.parent,
                                               term_small(tt, SORT_WORD, 0)});
}

/* ---- Hashes of any size ---- */

/* A slot as `offset` past the hash of `data`, whose last word would be a mapping's slot. */
struct hashed {
    struct data data;
    struct word key_size;
    term offset;
};

/* The caller clears the data. */
static bool find_hash(const struct evm *evm, term slot, struct hashed *found) {
    struct terms *tt = evm->tt;
    term digest = evm_hashed_data(evm, slot, &found->data);
    bool is_sum = term_op(tt, slot) == OP_SUM;
    for (unsigned i = 1; is_sum && digest == TERM_NONE && i < term_arity(tt, slot); i += 2)
        if (term_arg(tt, slot, i) == term_small(tt, SORT_WORD, 1))
            digest = evm_hashed_data(evm, term_arg(tt, slot, i + 1), &found->data);
    if (is_sum && digest == TERM_NONE)
        digest = evm_hashed_data(evm, term_arg(tt, slot, 0), &found->data);
    if (digest == TERM_NONE)
        return false;
    found->key_size = word_sub(tt, found->data.size, word_small(U256_BYTES));
    found->offset = term_sub(tt, slot, digest);
    return true;
}

static bool has_string_keys(const struct layout_type *type) {
    return type != NULL && type->kind == LAYOUT_MAPPING && type->key->kind == LAYOUT_BYTES;
}

static gboolean type_has_string_keys(void *id, void *type, void *unused) {
    (void)id, (void)unused;
    return has_string_keys(type);
}

static bool uses_string_keys(const struct layout *layout) {
    return layout != NULL && g_hash_table_find(layout->types, type_has_string_keys, NULL) != NULL;
}

static bool has_fixed_root(struct terms *tt, term slot) {
    struct slot_link link = slot_link_of(tt, slot);
    return link.kind == LINK_ROOT ? term_is_const(tt, slot) : has_fixed_root(tt, link.parent);
}

/* Whether the mapping at a canonical slot has strings for keys. Two terms for one slot must get one
 * answer, so there is a doubt where the term does not tell. */
static bool is_string_mapping(const struct slot_owner *owner, term slot,
                              struct slot_doubts *doubts) {
    struct terms *tt = owner->evm->tt;
    if (term_op(tt, slot) == OP_ITE) {
        bool first = is_string_mapping(owner, term_arg(tt, slot, 1), doubts);
        doubt(tt, doubts,
              term_bool(first != is_string_mapping(owner, term_arg(tt, slot, 2), doubts)));
        return first;
    }
    const struct layout_type *type = cell_type(tt, owner->layout, slot);
    doubt(tt, doubts, term_bool(type == NULL && !has_fixed_root(tt, slot)));
    return has_string_keys(type);
}

/* With no layout to tell, an empty key looks like an array, and one of 32 bytes like any other key.
 * So a key of unknown size has to go where those do. */
static term place_by_size(const struct slot_owner *owner, term slot, const struct hashed *hashed,
                          term real_parent, struct slot_doubts *doubts) {
    struct terms *tt = owner->evm->tt;
    struct slot_doubts own = {.strays = TERM_FALSE};
    struct slot_link link = {LINK_MAPPING,
                             word_term(tt, data_load(tt, hashed->data, word_small(0))),
                             slot_canonical(owner, real_parent, &own), hashed->offset};
    term is_word = word_eq(tt, hashed->key_size, word_small(U256_BYTES));
    term is_empty = word_eq(tt, hashed->key_size, word_small(0));
    if (link.parent != real_parent)
        slot = term_ite(tt, is_word, slot_of_link(tt, link), slot);
    link.kind = LINK_ARRAY;
    slot = term_ite(tt, is_empty, place_link(owner, link, &own), slot);
    doubts->has_moved = true;
    doubt(tt, doubts, term_and(tt, term_or(tt, is_word, is_empty), own.strays));
    return slot;
}

/* TERM_NONE unless the slot needs more than slot_link_of can tell. */
static term place_hashed(const struct slot_owner *owner, term slot, const struct hashed *hashed,
                         struct slot_doubts *doubts) {
    struct terms *tt = owner->evm->tt;
    bool is_open = !word_is_concrete(hashed->key_size);
    bool may_be_short = word_lt(tt, hashed->data.size, word_small(U256_BYTES)) != TERM_FALSE;
    bool has_strings = uses_string_keys(owner->layout);
    if (!is_open && (may_be_short || !has_strings))
        return TERM_NONE;
    term real_parent = word_term(tt, data_load(tt, hashed->data, hashed->key_size));
    struct slot_doubts own = {.strays = TERM_FALSE};
    term parent = has_strings ? slot_canonical(owner, real_parent, &own) : TERM_NONE;
    if (has_strings && is_string_mapping(owner, parent, doubts)) {
        doubts->has_moved = true;
        doubt(tt, doubts, term_or(tt, own.strays, term_bool(may_be_short)));
        struct data key = data_slice(tt, hashed->data.bytes, word_small(0), hashed->key_size);
        struct slot_link link = {LINK_MAPPING, evm_hash_anywhere(owner->evm, key), parent,
                                 hashed->offset};
        data_clear(&key);
        return place_link(owner, link, doubts);
    }
    if (!is_open)
        return TERM_NONE;
    doubt(tt, doubts, is_far(tt, hashed->offset));
    return place_by_size(owner, slot, hashed, real_parent, doubts);
}

/* ---- Any slot ---- */

term slot_canonical(const struct slot_owner *owner, term slot, struct slot_doubts *doubts) {
    struct terms *tt = owner->evm->tt;
    struct slot_doubts ignored = {.strays = TERM_TRUE};
    doubts = doubts != NULL ? doubts : &ignored;
    if (term_op(tt, slot) == OP_ITE)
        return term_ite(tt, term_arg(tt, slot, 0),
                        slot_canonical(owner, term_arg(tt, slot, 1), doubts),
                        slot_canonical(owner, term_arg(tt, slot, 2), doubts));
    struct hashed hashed = {0};
    bool is_hashed = find_hash(owner->evm, slot, &hashed);
    term placed = is_hashed ? place_hashed(owner, slot, &hashed, doubts) : TERM_NONE;
    data_clear(&hashed.data);
    if (placed != TERM_NONE)
        return placed;
    struct slot_link link = slot_link_of(tt, slot);
    if (link.kind == LINK_ROOT) {
        doubt(tt, doubts, is_far(tt, is_hashed ? hashed.offset : slot));
        return slot;
    }
    term real_parent = link.parent;
    link.parent = slot_canonical(owner, real_parent, doubts);
    if (link.kind == LINK_ARRAY || link.parent != real_parent)
        return place_link(owner, link, doubts);
    doubt(tt, doubts, is_far(tt, link.offset));
    return slot;
}

bool store_make_canonical(const struct slot_owner *owner, const struct path *path,
                          struct store *store) {
    struct terms *tt = owner->evm->tt;
    struct store moved = {.start = store->start};
    struct slot_doubts doubts = {.strays = TERM_TRUE};
    g_autoptr(GArray) slots = store_written(store);
    FOR_EACH(struct word, slot, slots)
        store_write(&moved,
                    word_from_term(tt, slot_canonical(owner, word_term(tt, *slot), &doubts)),
                    store_read(tt, path, store, *slot));
    store_clear(store);
    *store = moved;
    return doubts.has_moved;
}
