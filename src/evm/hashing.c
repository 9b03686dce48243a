/* Hashes of data, and the addresses that are made from them. */
#include "evm/instructions.h"

#include "term/hashes.h"
#include "term/walk.h"

enum {
    /* A size with at most this many values gives an exact digest for each. */
    FEW_SIZES = 8,
    /* Longer symbolic input is treated as if its size were unknown. */
    PIECE_LIMIT = 1 << 12,
    RLP_STRING = 0x80,
    RLP_LIST = 0xc0,
};

static struct word hash_of_known_size(struct state *state, enum hash_kind kind, struct data data) {
    struct terms *tt = state->evm->tt;
    g_autoptr(GByteArray) content = data_concrete(tt, data);
    if (content != NULL)
        return word_of(state->evm->remembers_hashes
                           ? terms_remember_hash(tt, kind, content->data, content->len)
                           : hash_bytes(kind, content->data, content->len));
    uint64_t size = u256_clamp64(data.size.value);
    if (size > (uint64_t)PIECE_LIMIT * U256_BYTES)
        return open_hash(state, kind, data);
    unsigned count = (unsigned)((size + U256_BYTES - 1) / U256_BYTES);
    g_autofree term *pieces = g_new(term, count);
    for (unsigned i = 0; i < count; i++) {
        uint64_t offset = (uint64_t)i * U256_BYTES;
        pieces[i] = bytes_term(tt, data.bytes, word_small(offset),
                               (unsigned)MIN(U256_BYTES, size - offset));
    }
    return word_from_term(tt, term_hash(tt, kind, pieces, count));
}

struct word evm_hash(struct state *state, enum hash_kind kind, struct data data) {
    struct terms *tt = state->evm->tt;
    struct word size = data.size = path_simplify_word(tt, state->path, data.size);
    if (word_is_concrete(size))
        return hash_of_known_size(state, kind, data);
    u256 sizes[FEW_SIZES];
    unsigned count = term_few_values(tt, size.symbol, sizes, FEW_SIZES);
    if (count == 0 || u256_clamp64(sizes[count - 1]) > PIECE_LIMIT)
        return open_hash(state, kind, data);
    struct word digest = {0};
    for (unsigned i = 0; i < count; i++) {
        data.size = word_of(sizes[i]);
        struct word exact = hash_of_known_size(state, kind, data);
        digest = i == 0 ? exact : word_ite(tt, word_eq(tt, size, data.size), exact, digest);
    }
    return digest;
}

struct word evm_code_hash(struct state *state, struct code *code) {
    if (code == NULL || !word_is_concrete(code->data.size))
        return evm_hash(state, HASH_KECCAK, code_data(code));
    if (!code->hashed)
        code->hash = evm_hash(state, HASH_KECCAK, code->data);
    code->hashed = true;
    return code->hash;
}

/* Takes over the preimage. */
static struct word address_from(struct state *state, struct data preimage) {
    struct word digest = evm_hash(state, HASH_KECCAK, preimage);
    data_clear(&preimage);
    return word_address(state->evm->tt, digest);
}

/* The nonce has this many bytes, and needs a prefix unless it is one byte below RLP_STRING. */
static struct word address_with_nonce(struct state *state, struct word creator, struct word nonce,
                                      unsigned nonce_size, bool prefixed) {
    struct terms *tt = state->evm->tt;
    struct data list = {0};
    data_append_word(tt, &list, word_small(RLP_LIST + 1 + ADDRESS_BYTES + prefixed + nonce_size),
                     1);
    data_append_word(tt, &list, word_small(RLP_STRING + ADDRESS_BYTES), 1);
    data_append_word(tt, &list, creator, ADDRESS_BYTES);
    if (prefixed)
        data_append_word(tt, &list, word_small(RLP_STRING + nonce_size), 1);
    if (nonce_size > 0)
        data_append_word(tt, &list, nonce, nonce_size);
    return address_from(state, list);
}

bool evm_create_address_of_word(struct state *state, struct word creator, struct word nonce,
                                struct word *address) {
    struct terms *tt = state->evm->tt;
    unsigned size = 0;
    bool fits = false;
    bool small;
    for (; !fits; size += !fits)
        if (!evm_decide(state, word_lt(tt, nonce, word_of(u256_pow2(8 * size))), &fits))
            return false;
    if (!evm_decide(state, word_lt(tt, nonce, word_small(RLP_STRING)), &small))
        return false;
    *address = address_with_nonce(state, creator, nonce, size, size == 0 || !small);
    return true;
}

struct word evm_create_address(struct state *state, struct word creator, uint64_t nonce) {
    unsigned size = (u256_bit_length(u256_from(nonce)) + 7) / 8;
    return address_with_nonce(state, creator, word_small(nonce), size,
                              nonce == 0 || nonce >= RLP_STRING);
}

struct word evm_create2_address(struct state *state, struct word creator, struct word salt,
                                struct word code_hash) {
    struct terms *tt = state->evm->tt;
    struct data preimage = {0};
    data_append_word(tt, &preimage, word_small(0xff), 1);
    data_append_word(tt, &preimage, creator, ADDRESS_BYTES);
    data_append_word(tt, &preimage, salt, U256_BYTES);
    data_append_word(tt, &preimage, code_hash, U256_BYTES);
    return address_from(state, preimage);
}
