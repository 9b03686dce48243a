/* The optimiser folds the slot of `mapping[constant]` into one number, which hides its key. Without
 * the key, a symbolic read of that mapping could neither hit the entry nor be told apart from it.
 */
#include "evm/instructions.h"

#include "term/hashes.h"

enum {
    MAPPING_SLOTS = 32,
};

static bool is_jump(uint8_t opcode) {
    return opcode == EVM_JUMP || opcode == EVM_JUMPI;
}

static void try_key(struct evm *evm, u256 key) {
    if (!trie_add(&evm->tried_keys, key))
        return;
    uint8_t input[2 * U256_BYTES];
    u256_to_bytes(key, input);
    for (unsigned mapping = 0; mapping < MAPPING_SLOTS; mapping++) {
        u256_to_bytes(u256_from(mapping), input + U256_BYTES);
        terms_remember_hash(evm->tt, HASH_KECCAK, input, sizeof input);
    }
}

static void try_constants(struct evm *evm, const struct code *code) {
    for (size_t pc = 0; code != NULL && pc < code->scanned;) {
        unsigned size = opcode_immediate_size(code->instructions[pc]);
        u256 value = u256_from_bytes(code->instructions + pc + 1, size);
        pc += 1 + size;
        const uint8_t *next = code->instructions + pc;
        if (size == 0 || is_jump(next[0]))
            continue;
        /* A selector or a short string is pushed short, and shifted into place. */
        bool is_shifted = pc + 2 < code->scanned && next[0] == EVM_PUSH1 && next[2] == EVM_SHL;
        try_key(evm, value);
        if (is_shifted)
            try_key(evm, u256_shl(value, next[1]));
    }
}

/* Tries each constant of the code as the key. It is usually there, since some other function or an
 * event mentions it. */
void recall_folded_slot(struct state *state, struct word slot) {
    struct evm *evm = state->evm;
    struct preimage known;
    if (!evm->remembers_hashes || u256_bit_length(slot.value) <= HASH_SMALL_BITS ||
        trie_find(evm->opaque_slots, slot.value) != NULL ||
        terms_find_preimage(evm->tt, slot.value, &known))
        return;
    try_constants(evm, state->frame->code);
    trie_add(&evm->opaque_slots, slot.value);
}
