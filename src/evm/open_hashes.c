/* Digests of data whose size is symbolic. Each is a variable, and the standing assumptions about
 * hashes are stated of it pair by pair. */
#include "evm/instructions.h"

#include "base/each.h"
#include "term/hashes.h"
#include "term/walk.h"

enum {
    /* A new digest is related on its path to this many earlier ones. */
    RELATED_HASHES = 8,
    /* Longer input of a known size is not compared with it. */
    COMPARED_SIZE = 1 << 10,
};

struct open_hash {
    enum hash_kind kind;
    struct data data;
    term digest;
    bool is_on_no_path; /* see evm_hash_anywhere */
    struct path *stated_on;
};

static void open_hash_clear(void *hash) {
    data_clear(&((struct open_hash *)hash)->data);
    path_unref(((struct open_hash *)hash)->stated_on);
}

/* At least 2^bits from zero, either way round. */
static term is_far_from_zero(struct terms *tt, term word, unsigned bits) {
    u256 distance = u256_pow2(bits);
    return term_and(tt, term_le(tt, term_const(tt, SORT_WORD, distance), word),
                    term_le(tt, word, term_const(tt, SORT_WORD, u256_neg(distance))));
}

static term are_apart(struct terms *tt, term a, term b) {
    return term_sort_of(tt, a) == SORT_WORD
               ? is_far_from_zero(tt, term_sub(tt, a, b), HASH_FAR_BITS)
               : TERM_TRUE;
}

/* Equal digests mean equal data, of which only the size, the first word and the last are stated.
 * The last is where a mapping's slot goes. */
static term relation(struct terms *tt, const struct open_hash *a, const struct open_hash *b) {
    struct word places[] = {word_small(0), word_sub(tt, a->data.size, word_small(U256_BYTES))};
    term alike = word_eq(tt, a->data.size, b->data.size);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        alike = term_and(
            tt, alike,
            word_eq(tt, data_load(tt, a->data, places[i]), data_load(tt, b->data, places[i])));
    g_autofree char *witness = g_strdup_printf("index %u %u", a->digest, b->digest);
    term differ = data_differs(tt, a->data, b->data, term_var(tt, INDEX_BITS, witness));
    return term_ite(tt, term_eq(tt, a->digest, b->digest), alike,
                    term_and(tt, differ, are_apart(tt, a->digest, b->digest)));
}

/* Takes over the data. */
static void add_hash(struct evm *evm, struct open_hash hash) {
    evm->approximated = true;
    if (evm->open_hashes == NULL) {
        evm->open_hashes = g_array_new(false, false, sizeof(struct open_hash));
        g_array_set_clear_func(evm->open_hashes, open_hash_clear);
    }
    g_array_append_val(evm->open_hashes, hash);
}

static unsigned count_hashes(const struct evm *evm) {
    return evm->open_hashes != NULL ? evm->open_hashes->len : 0;
}

static const struct open_hash *hash_at(const struct evm *evm, unsigned index) {
    return &g_array_index(evm->open_hashes, struct open_hash, index);
}

static const struct open_hash *find_open(const struct evm *evm, term digest) {
    for (unsigned i = count_hashes(evm); i-- > 0;)
        if (hash_at(evm, i)->digest == digest)
            return hash_at(evm, i);
    return NULL;
}

/* The byte at the index, as read on the path by one who stays within the data. */
static term any_byte(struct terms *tt, struct path *path, struct data data, term index) {
    struct path *within = path_ref(path);
    path_assume(tt, &within, word_lt(tt, word_from_term(tt, index), data.size));
    term byte = bytes_term_on(tt, within, data.bytes, word_from_term(tt, index), 1);
    path_unref(within);
    return byte;
}

static bool is_repeated(const struct state *state, const struct open_hash *earlier,
                        struct data data) {
    struct terms *tt = state->evm->tt;
    term index = term_var(tt, INDEX_BITS, "byte of data hashed again");
    return word_same(earlier->data.size, data.size) &&
           path_common_ancestor(state->path, earlier->stated_on) == earlier->stated_on &&
           any_byte(tt, state->path, earlier->data, index) ==
               any_byte(tt, state->path, data, index);
}

struct word open_hash(struct state *state, enum hash_kind kind, struct data data) {
    struct evm *evm = state->evm;
    struct terms *tt = evm->tt;
    g_autoptr(GPtrArray) related = g_ptr_array_new();
    unsigned count = count_hashes(evm);
    for (unsigned i = count - MIN(count, RELATED_HASHES); i < count; i++)
        if (hash_at(evm, i)->kind == kind && !hash_at(evm, i)->is_on_no_path)
            g_ptr_array_add(related, (void *)hash_at(evm, i));
    FOR_EACH_POINTER(const struct open_hash, earlier, related)
        if (is_repeated(state, earlier, data))
            return word_from_term(tt, earlier->digest);

    term_sort sort = kind == HASH_RIPEMD160 ? ADDRESS_BITS : SORT_WORD;
    struct open_hash hash = {
        .kind = kind, .data = data_ref(data), .digest = term_fresh(tt, sort, "digest")};
    if (sort == SORT_WORD)
        evm_assume(state, is_far_from_zero(tt, hash.digest, HASH_SMALL_BITS));
    FOR_EACH_POINTER(const struct open_hash, earlier, related)
        evm_assume(state, relation(tt, &hash, earlier));
    hash.stated_on = path_ref(state->path);
    add_hash(evm, hash);
    return word_from_term(tt, hash.digest);
}

/* Copies of one string are alike in their size and in any one byte, and so get one variable. */
term evm_hash_anywhere(struct evm *evm, struct data data) {
    struct terms *tt = evm->tt;
    if (word_is_concrete(data.size)) {
        struct state scratch = {.evm = evm};
        term digest = word_term(tt, evm_hash(&scratch, HASH_KECCAK, data));
        path_unref(scratch.path);
        return digest;
    }
    term index = term_var(tt, INDEX_BITS, "byte of hashed data");
    term byte = any_byte(tt, NULL, data, index);
    g_autofree char *name = g_strdup_printf("digest of %u, %u", byte, data.size.symbol);
    term digest = term_var(tt, SORT_WORD, name);
    if (find_open(evm, digest) == NULL) {
        struct bytes *content = bytes_tabulated(byte, index, 1);
        add_hash(evm,
                 (struct open_hash){HASH_KECCAK, data_slice(tt, content, word_small(0), data.size),
                                    digest, true, NULL});
        bytes_unref(content);
    }
    return digest;
}

/* Reads a term as a digest of known size: a hash, or a constant near a remembered one. */
static bool as_known_hash(struct terms *tt, term t, struct open_hash *hash) {
    struct preimage preimage;
    if (term_sort_of(tt, t) != SORT_WORD)
        return false;
    if (term_is_const(tt, t) && terms_find_preimage(tt, term_value(tt, t), &preimage)) {
        *hash = (struct open_hash){preimage.kind, data_new(preimage.data, preimage.size),
                                   term_const(tt, SORT_WORD, preimage.digest), false, NULL};
        return true;
    }
    if (term_op(tt, t) != OP_HASH)
        return false;
    *hash = (struct open_hash){.kind = term_hash_kind(tt, t), .digest = t};
    for (unsigned i = 0; i < term_arity(tt, t); i++)
        data_append_word(tt, &hash->data, word_from_term(tt, term_arg(tt, t, i)),
                         term_sort_of(tt, term_arg(tt, t, i)) / 8);
    return true;
}

term evm_hashed_data(const struct evm *evm, term t, struct data *data) {
    const struct open_hash *open = term_op(evm->tt, t) == OP_VAR ? find_open(evm, t) : NULL;
    struct open_hash hash;
    if (open != NULL)
        hash = (struct open_hash){open->kind, data_ref(open->data), t, false, NULL};
    else if (!as_known_hash(evm->tt, t, &hash))
        return TERM_NONE;
    if (hash.kind != HASH_KECCAK)
        data_clear(&hash.data);
    *data = hash.data;
    return hash.kind == HASH_KECCAK ? hash.digest : TERM_NONE;
}

static void relate_to_known(struct terms *tt, const struct open_hash *open, const GArray *cone,
                            GArray *conjuncts) {
    FOR_EACH(term, t, cone) {
        struct open_hash known;
        if (!as_known_hash(tt, *t, &known))
            continue;
        if (known.kind == open->kind && u256_clamp64(known.data.size.value) <= COMPARED_SIZE) {
            term fact = term_ite(tt, data_differs(tt, open->data, known.data, TERM_NONE),
                                 are_apart(tt, open->digest, known.digest),
                                 term_eq(tt, open->digest, known.digest));
            g_array_append_val(conjuncts, fact);
        }
        data_clear(&known.data);
    }
}

void evm_relate_hashes(const struct evm *evm, GArray *conjuncts) {
    if (evm->open_hashes == NULL)
        return;
    g_autoptr(GArray) cone = term_cone(evm->tt, (const term *)conjuncts->data, conjuncts->len);
    g_autoptr(GPtrArray) unrelated = g_ptr_array_new();
    FOR_EACH(term, t, cone) {
        const struct open_hash *open = term_op(evm->tt, *t) == OP_VAR ? find_open(evm, *t) : NULL;
        if (open != NULL && open->kind != HASH_RIPEMD160)
            relate_to_known(evm->tt, open, cone, conjuncts);
        if (open == NULL || !open->is_on_no_path)
            continue;
        FOR_EACH_POINTER(const struct open_hash, other, unrelated) {
            term fact = relation(evm->tt, open, other);
            g_array_append_val(conjuncts, fact);
        }
        g_ptr_array_add(unrelated, (void *)open);
    }
}

/* TERM_NONE if the model has the real digest, or too much data. */
static term pin_to_model(struct terms *tt, const struct open_hash *open, struct model *model) {
    struct data data;
    if (!data_evaluate(tt, open->data, model, COMPARED_SIZE, &data))
        return TERM_NONE;
    g_autoptr(GByteArray) content = data_concrete(tt, data);
    u256 real = terms_remember_hash(tt, open->kind, content->data, content->len);
    term is_real = term_eq(tt, open->digest, term_const(tt, term_sort_of(tt, open->digest), real));
    term is_same = term_not(tt, data_differs(tt, open->data, data, TERM_NONE));
    data_clear(&data);
    return model_holds(model, is_real) ? TERM_NONE : term_and(tt, is_same, is_real);
}

bool evm_pin_false_digest(const struct evm *evm, GArray *conjuncts, struct model *model) {
    if (evm->open_hashes == NULL)
        return false;
    g_autoptr(GArray) cone = term_cone(evm->tt, (const term *)conjuncts->data, conjuncts->len);
    FOR_EACH(term, t, cone) {
        const struct open_hash *open = term_op(evm->tt, *t) == OP_VAR ? find_open(evm, *t) : NULL;
        term pin = open != NULL ? pin_to_model(evm->tt, open, model) : TERM_NONE;
        if (pin != TERM_NONE) {
            g_array_append_val(conjuncts, pin);
            return true;
        }
    }
    return false;
}
