#include "evm/code.h"

#include "evm/opcodes.h"

#include <string.h>

enum {
    /* Room for a PUSH32 that the end cuts off, and the instruction after it. */
    PADDING = U256_BYTES + 1,
    SCAN_LIMIT = 1 << 24,
};

static const uint8_t delegation_prefix[] = {0xef, 0x01, 0x00};

/* Fills in the instruction at `pc`, of code that is not all concrete. False if it is symbolic. */
static bool fetch(struct terms *tt, struct code *code, size_t pc) {
    struct bytes *bytes = code->data.bytes;
    if (!bytes_get(tt, bytes, word_small(pc), 1, code->instructions + pc))
        return false;
    unsigned size = opcode_immediate_size(code->instructions[pc]);
    if (!bytes_get(tt, bytes, word_small(pc + 1), size, code->instructions + pc + 1)) {
        memset(code->instructions + pc + 1, 0, size);
        code->marks[pc] = MARK_SYMBOLIC_PUSH;
    }
    return true;
}

static void scan(struct terms *tt, struct code *code, size_t size) {
    bool concrete = bytes_get(tt, code->data.bytes, word_small(0), size, code->instructions);
    size_t pc = 0;
    while (pc < size && (concrete || fetch(tt, code, pc))) {
        uint8_t opcode = code->instructions[pc];
        if (opcode == EVM_JUMPDEST)
            code->marks[pc] = MARK_JUMP_DESTINATION;
        code->reads_memory_size |= opcode == EVM_MSIZE;
        pc += 1 + opcode_immediate_size(opcode);
    }
    code->scanned = pc;
    code->complete = pc >= size && word_is(code->data.size, size);
    code->instructions[pc] = code->complete ? EVM_STOP : EVM_INVALID;
}

struct code *code_new(struct terms *tt, struct data data) {
    if (word_is(data.size, 0))
        return NULL;
    size_t size = MIN(u256_clamp64(word_least(tt, data.size)), SCAN_LIMIT);
    struct code *code = g_new0(struct code, 1);
    code->data = data_ref(data);
    code->instructions = g_malloc0(size + PADDING);
    code->marks = g_malloc0(size + PADDING);
    code->references = 1;
    scan(tt, code, size);
    return code;
}

struct code *code_from_bytes(struct terms *tt, const uint8_t *content, size_t size) {
    struct data data = data_new(content, size);
    struct code *code = code_new(tt, data);
    data_clear(&data);
    return code;
}

struct code *code_ref(struct code *code) {
    if (code != NULL)
        code->references++;
    return code;
}

void code_unref(struct code *code) {
    if (code == NULL || --code->references > 0)
        return;
    data_clear(&code->data);
    g_free(code->instructions);
    g_free(code->marks);
    g_free(code);
}

bool code_delegates(const struct code *code, u256 *address) {
    if (code == NULL || !code->complete ||
        !word_is(code->data.size, sizeof delegation_prefix + ADDRESS_BYTES) ||
        memcmp(code->instructions, delegation_prefix, sizeof delegation_prefix) != 0)
        return false;
    *address = u256_from_bytes(code->instructions + sizeof delegation_prefix, ADDRESS_BYTES);
    return true;
}

struct code *code_new_delegation(struct terms *tt, u256 address) {
    struct data data = data_new(delegation_prefix, sizeof delegation_prefix);
    data_append_word(tt, &data, word_of(address), ADDRESS_BYTES);
    struct code *code = code_new(tt, data);
    data_clear(&data);
    return code;
}
