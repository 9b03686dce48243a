#include "support/random_code.h"

#include "evm/opcodes.h"

struct generator {
    GRand *random;
    GByteArray *code;
    bool may_call;
};

static unsigned below(struct generator *generator, unsigned limit) {
    return (unsigned)g_rand_int_range(generator->random, 0, (int)limit);
}

static void emit(struct generator *generator, unsigned opcode) {
    g_byte_array_append(generator->code, &(uint8_t){(uint8_t)opcode}, 1);
}

u256 interesting_value(GRand *random) {
    u256 value = u256_from((uint64_t)g_rand_int_range(random, 0, 4));
    switch (g_rand_int_range(random, 0, 6)) {
    case 0:
        for (int i = 0; i < U256_LIMBS; i++)
            value.limb[i] = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
        return value;
    case 1:
        return u256_sub(u256_pow2((unsigned)g_rand_int_range(random, 0, U256_BITS)), value);
    case 2:
        return u256_neg(value);
    case 3:
        return u256_from((uint64_t)g_rand_int_range(random, 0, 300));
    default:
        return value;
    }
}

static void push(struct generator *generator, u256 value) {
    uint8_t bytes[U256_BYTES];
    u256_to_bytes(value, bytes);
    unsigned size = MAX(2, (u256_bit_length(value) + 7) / 8);
    emit(generator, EVM_PUSH0 + size);
    g_byte_array_append(generator->code, bytes + U256_BYTES - size, size);
}

static void push_small(struct generator *generator, unsigned value) {
    push(generator, u256_from(value));
}

/* Emits a jump, and returns where its target goes. */
static unsigned jump_forward(struct generator *generator, enum opcode opcode) {
    push_small(generator, 0);
    emit(generator, opcode);
    return generator->code->len - 3;
}

static void land(struct generator *generator, unsigned jump) {
    generator->code->data[jump] = (uint8_t)(generator->code->len >> 8);
    generator->code->data[jump + 1] = (uint8_t)generator->code->len;
    emit(generator, EVM_JUMPDEST);
}

static void expression(struct generator *generator, unsigned depth);

static void masked(struct generator *generator, unsigned depth, unsigned mask) {
    expression(generator, depth);
    push_small(generator, mask);
    emit(generator, EVM_AND);
}

static void offset(struct generator *generator, unsigned depth) {
    static const unsigned masks[] = {0x60, 0x21, 0xe0, 0x3f};
    unsigned choice = below(generator, 16);
    if (choice == 0) {
        expression(generator, 0);
    } else if (choice < 8) {
        push_small(generator, choice < 6 ? choice * U256_BYTES : below(generator, 200));
    } else {
        masked(generator, depth, masks[choice % G_N_ELEMENTS(masks)]);
        push_small(generator, below(generator, 4) * U256_BYTES);
        emit(generator, EVM_ADD);
    }
}

static void size(struct generator *generator) {
    if (below(generator, 2) == 0)
        push_small(generator, below(generator, 70));
    else
        masked(generator, 1, below(generator, 2) == 0 ? 0x3f : 0x60);
}

static void hash_top(struct generator *generator) {
    push_small(generator, 0);
    emit(generator, EVM_MSTORE);
    push_small(generator, U256_BYTES);
    push_small(generator, 0);
    emit(generator, EVM_KECCAK256);
}

/* Plain slots, and mappings with an offset, whose keys are likely to collide. */
static void slot(struct generator *generator, unsigned depth) {
    masked(generator, depth, 3);
    if (below(generator, 2) == 0)
        return;
    hash_top(generator);
    masked(generator, 0, 1);
    emit(generator, EVM_ADD);
}

/* One of the contracts, or an empty account beside them. */
static void address(struct generator *generator) {
    masked(generator, 0, 2);
    push_small(generator, FIRST_CONTRACT + 1);
    emit(generator, EVM_ADD);
}

static void read_state(struct generator *generator, unsigned depth) {
    static const enum opcode of_address[] = {EVM_BALANCE, EVM_EXTCODESIZE, EVM_EXTCODEHASH};
    static const enum opcode plain[] = {EVM_MSIZE, EVM_RETURNDATASIZE, EVM_CALLVALUE,
                                        EVM_CALLDATASIZE};
    unsigned choice = below(generator, 9);
    if (choice < 4) {
        offset(generator, depth);
        emit(generator, choice < 3 ? EVM_MLOAD : EVM_CALLDATALOAD);
    } else if (choice < 7) {
        slot(generator, depth);
        emit(generator, choice < 6 ? EVM_SLOAD : EVM_TLOAD);
    } else if (choice == 7) {
        address(generator);
        emit(generator, of_address[below(generator, G_N_ELEMENTS(of_address))]);
    } else {
        emit(generator, plain[below(generator, G_N_ELEMENTS(plain))]);
    }
}

static void expression(struct generator *generator, unsigned depth) {
    unsigned choice = below(generator, depth == 0 ? 4 : 12);
    if (choice == 0) {
        push(generator, interesting_value(generator->random));
    } else if (choice < 4) {
        push_small(generator, below(generator, INPUT_WORDS) * U256_BYTES);
        emit(generator, EVM_CALLDATALOAD);
    } else if (choice < 7) {
        read_state(generator, depth - 1);
    } else {
        uint8_t opcode;
        do
            opcode = (uint8_t)(EVM_ADD + below(generator, EVM_KECCAK256 - EVM_ADD));
        while (!opcode_exists(opcode, FORK_OSAKA));
        for (unsigned i = 0; i < opcode_table[opcode].inputs; i++)
            expression(generator, depth - 1);
        emit(generator, opcode);
    }
}

static void block(struct generator *generator, unsigned depth);

static void branch(struct generator *generator, unsigned depth) {
    expression(generator, 2);
    unsigned to_then = jump_forward(generator, EVM_JUMPI);
    block(generator, depth);
    unsigned to_end = jump_forward(generator, EVM_JUMP);
    land(generator, to_then);
    if (below(generator, 6) == 0) {
        size(generator);
        offset(generator, 0);
        emit(generator, below(generator, 2) == 0 ? EVM_REVERT : EVM_RETURN);
    }
    block(generator, depth);
    land(generator, to_end);
}

/* Writes to memory or to a mapping at a place that the counter, which is on top, decides. */
static void indexed_write(struct generator *generator) {
    expression(generator, 1);
    if (below(generator, 2) == 0) {
        emit(generator, EVM_DUP1 + 1);
        emit(generator, EVM_ADD);
    }
    emit(generator, EVM_DUP1 + 1);
    if (below(generator, 2) == 0) {
        hash_top(generator);
        emit(generator, EVM_SSTORE);
        return;
    }
    push_small(generator, below(generator, 2) == 0 ? U256_BYTES : below(generator, 40));
    emit(generator, EVM_MUL);
    push_small(generator, below(generator, 4) * U256_BYTES);
    emit(generator, EVM_ADD);
    emit(generator, below(generator, 4) == 0 ? EVM_MSTORE8 : EVM_MSTORE);
}

/* Counts up to a small number, or halves one until it is zero. */
static void loop(struct generator *generator, unsigned depth) {
    bool counts = below(generator, 3) > 0;
    masked(generator, 0, counts ? 3 : 7);
    if (counts)
        push_small(generator, 0);
    else
        emit(generator, EVM_DUP1);
    unsigned head = generator->code->len;
    emit(generator, EVM_JUMPDEST);
    if (counts)
        emit(generator, EVM_DUP1 + 1);
    emit(generator, EVM_DUP1 + counts);
    if (counts)
        emit(generator, EVM_LT);
    emit(generator, EVM_ISZERO);
    unsigned to_end = jump_forward(generator, EVM_JUMPI);
    if (below(generator, 2) == 0)
        indexed_write(generator);
    block(generator, depth);
    push_small(generator, 1);
    emit(generator, counts ? EVM_ADD : EVM_SHR);
    push_small(generator, head);
    emit(generator, EVM_JUMP);
    land(generator, to_end);
    emit(generator, EVM_POP);
    emit(generator, EVM_POP);
}

static void call(struct generator *generator) {
    static const enum opcode kinds[] = {EVM_CALL, EVM_CALL, EVM_STATICCALL, EVM_DELEGATECALL};
    enum opcode kind = kinds[below(generator, G_N_ELEMENTS(kinds))];
    size(generator);
    offset(generator, 0);
    push_small(generator, INPUT_WORDS * U256_BYTES);
    offset(generator, 0);
    if (kind == EVM_CALL)
        masked(generator, 0, 0x7f);
    address(generator);
    emit(generator, EVM_GAS);
    emit(generator, kind);
    push_small(generator, DUMP_SIZE - U256_BYTES);
    emit(generator, EVM_MSTORE);
}

static void statement(struct generator *generator, unsigned depth) {
    static const enum opcode copies[] = {EVM_MCOPY, EVM_MCOPY, EVM_CALLDATACOPY, EVM_CODECOPY,
                                         EVM_RETURNDATACOPY};
    unsigned choice = below(generator, depth == 0 ? 7 : 12);
    if (choice < 3) {
        expression(generator, 2);
        offset(generator, 1);
        emit(generator, choice < 2 ? EVM_MSTORE : EVM_MSTORE8);
    } else if (choice < 6) {
        expression(generator, 2);
        slot(generator, 1);
        emit(generator, choice < 5 ? EVM_SSTORE : EVM_TSTORE);
    } else if (choice == 6) {
        enum opcode copy = copies[below(generator, G_N_ELEMENTS(copies))];
        size(generator);
        if (copy == EVM_CODECOPY)
            push_small(generator, below(generator, 100));
        else
            offset(generator, 1);
        offset(generator, 1);
        emit(generator, copy);
    } else if (choice == 7) {
        loop(generator, depth - 1);
    } else if (choice < 10 && generator->may_call) {
        call(generator);
    } else {
        branch(generator, depth - 1);
    }
}

static void block(struct generator *generator, unsigned depth) {
    for (unsigned count = below(generator, 3); count > 0; count--)
        statement(generator, depth);
}

struct code *random_code(struct terms *tt, GRand *random, enum program_kind kind) {
    bool may_call = kind == PROGRAM_CALLER;
    g_autoptr(GByteArray) code = g_byte_array_new();
    struct generator generator = {random, code, may_call};
    for (int i = 0; i < (may_call ? 4 : 2); i++)
        statement(&generator, may_call ? 2 : kind == PROGRAM_CALLEE);
    if (kind == PROGRAM_LOOP)
        loop(&generator, 1);
    push_small(&generator, kind == PROGRAM_CALLEE ? 2 * U256_BYTES : DUMP_SIZE);
    push_small(&generator, 0);
    emit(&generator, EVM_RETURN);
    return code_from_bytes(tt, code->data, code->len);
}
