/* The instruction set, as one table. */
#pragma once

#include "evm/fork.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* name, byte, inputs, outputs, fixed gas, and the first of our forks that has it */
#define EACH_OPCODE(X)                       \
    X(STOP, 0x00, 0, 0, 0, CANCUN)           \
    X(ADD, 0x01, 2, 1, 3, CANCUN)            \
    X(MUL, 0x02, 2, 1, 5, CANCUN)            \
    X(SUB, 0x03, 2, 1, 3, CANCUN)            \
    X(DIV, 0x04, 2, 1, 5, CANCUN)            \
    X(SDIV, 0x05, 2, 1, 5, CANCUN)           \
    X(MOD, 0x06, 2, 1, 5, CANCUN)            \
    X(SMOD, 0x07, 2, 1, 5, CANCUN)           \
    X(ADDMOD, 0x08, 3, 1, 8, CANCUN)         \
    X(MULMOD, 0x09, 3, 1, 8, CANCUN)         \
    X(EXP, 0x0a, 2, 1, 10, CANCUN)           \
    X(SIGNEXTEND, 0x0b, 2, 1, 5, CANCUN)     \
    X(LT, 0x10, 2, 1, 3, CANCUN)             \
    X(GT, 0x11, 2, 1, 3, CANCUN)             \
    X(SLT, 0x12, 2, 1, 3, CANCUN)            \
    X(SGT, 0x13, 2, 1, 3, CANCUN)            \
    X(EQ, 0x14, 2, 1, 3, CANCUN)             \
    X(ISZERO, 0x15, 1, 1, 3, CANCUN)         \
    X(AND, 0x16, 2, 1, 3, CANCUN)            \
    X(OR, 0x17, 2, 1, 3, CANCUN)             \
    X(XOR, 0x18, 2, 1, 3, CANCUN)            \
    X(NOT, 0x19, 1, 1, 3, CANCUN)            \
    X(BYTE, 0x1a, 2, 1, 3, CANCUN)           \
    X(SHL, 0x1b, 2, 1, 3, CANCUN)            \
    X(SHR, 0x1c, 2, 1, 3, CANCUN)            \
    X(SAR, 0x1d, 2, 1, 3, CANCUN)            \
    X(CLZ, 0x1e, 1, 1, 5, OSAKA)             \
    X(KECCAK256, 0x20, 2, 1, 30, CANCUN)     \
    X(ADDRESS, 0x30, 0, 1, 2, CANCUN)        \
    X(BALANCE, 0x31, 1, 1, 100, CANCUN)      \
    X(ORIGIN, 0x32, 0, 1, 2, CANCUN)         \
    X(CALLER, 0x33, 0, 1, 2, CANCUN)         \
    X(CALLVALUE, 0x34, 0, 1, 2, CANCUN)      \
    X(CALLDATALOAD, 0x35, 1, 1, 3, CANCUN)   \
    X(CALLDATASIZE, 0x36, 0, 1, 2, CANCUN)   \
    X(CALLDATACOPY, 0x37, 3, 0, 3, CANCUN)   \
    X(CODESIZE, 0x38, 0, 1, 2, CANCUN)       \
    X(CODECOPY, 0x39, 3, 0, 3, CANCUN)       \
    X(GASPRICE, 0x3a, 0, 1, 2, CANCUN)       \
    X(EXTCODESIZE, 0x3b, 1, 1, 100, CANCUN)  \
    X(EXTCODECOPY, 0x3c, 4, 0, 100, CANCUN)  \
    X(RETURNDATASIZE, 0x3d, 0, 1, 2, CANCUN) \
    X(RETURNDATACOPY, 0x3e, 3, 0, 3, CANCUN) \
    X(EXTCODEHASH, 0x3f, 1, 1, 100, CANCUN)  \
    X(BLOCKHASH, 0x40, 1, 1, 20, CANCUN)     \
    X(COINBASE, 0x41, 0, 1, 2, CANCUN)       \
    X(TIMESTAMP, 0x42, 0, 1, 2, CANCUN)      \
    X(NUMBER, 0x43, 0, 1, 2, CANCUN)         \
    X(PREVRANDAO, 0x44, 0, 1, 2, CANCUN)     \
    X(GASLIMIT, 0x45, 0, 1, 2, CANCUN)       \
    X(CHAINID, 0x46, 0, 1, 2, CANCUN)        \
    X(SELFBALANCE, 0x47, 0, 1, 5, CANCUN)    \
    X(BASEFEE, 0x48, 0, 1, 2, CANCUN)        \
    X(BLOBHASH, 0x49, 1, 1, 3, CANCUN)       \
    X(BLOBBASEFEE, 0x4a, 0, 1, 2, CANCUN)    \
    X(POP, 0x50, 1, 0, 2, CANCUN)            \
    X(MLOAD, 0x51, 1, 1, 3, CANCUN)          \
    X(MSTORE, 0x52, 2, 0, 3, CANCUN)         \
    X(MSTORE8, 0x53, 2, 0, 3, CANCUN)        \
    X(SLOAD, 0x54, 1, 1, 100, CANCUN)        \
    X(SSTORE, 0x55, 2, 0, 0, CANCUN)         \
    X(JUMP, 0x56, 1, 0, 8, CANCUN)           \
    X(JUMPI, 0x57, 2, 0, 10, CANCUN)         \
    X(PC, 0x58, 0, 1, 2, CANCUN)             \
    X(MSIZE, 0x59, 0, 1, 2, CANCUN)          \
    X(GAS, 0x5a, 0, 1, 2, CANCUN)            \
    X(JUMPDEST, 0x5b, 0, 0, 1, CANCUN)       \
    X(TLOAD, 0x5c, 1, 1, 100, CANCUN)        \
    X(TSTORE, 0x5d, 2, 0, 100, CANCUN)       \
    X(MCOPY, 0x5e, 3, 0, 3, CANCUN)          \
    X(PUSH0, 0x5f, 0, 1, 2, CANCUN)          \
    X(LOG0, 0xa0, 2, 0, 375, CANCUN)         \
    X(LOG1, 0xa1, 3, 0, 750, CANCUN)         \
    X(LOG2, 0xa2, 4, 0, 1125, CANCUN)        \
    X(LOG3, 0xa3, 5, 0, 1500, CANCUN)        \
    X(LOG4, 0xa4, 6, 0, 1875, CANCUN)        \
    X(CREATE, 0xf0, 3, 1, 32000, CANCUN)     \
    X(CALL, 0xf1, 7, 1, 100, CANCUN)         \
    X(CALLCODE, 0xf2, 7, 1, 100, CANCUN)     \
    X(RETURN, 0xf3, 2, 0, 0, CANCUN)         \
    X(DELEGATECALL, 0xf4, 6, 1, 100, CANCUN) \
    X(CREATE2, 0xf5, 4, 1, 32000, CANCUN)    \
    X(STATICCALL, 0xfa, 6, 1, 100, CANCUN)   \
    X(REVERT, 0xfd, 2, 0, 0, CANCUN)         \
    X(INVALID, 0xfe, 0, 0, 0, CANCUN)        \
    X(SELFDESTRUCT, 0xff, 1, 0, 5000, CANCUN)

enum opcode {
#define OPCODE_ENUMERATOR(name, byte, ...) EVM_##name = (byte),
    EACH_OPCODE(OPCODE_ENUMERATOR)
#undef OPCODE_ENUMERATOR
    EVM_PUSH1 = 0x60,
    EVM_PUSH32 = 0x7f,
    EVM_DUP1 = 0x80,
    EVM_DUP16 = 0x8f,
    EVM_SWAP1 = 0x90,
    EVM_SWAP16 = 0x9f,
};

enum {
    STACK_LIMIT = 1024,
};

struct opcode_info {
    const char *name; /* NULL for a byte that no fork defines */
    uint8_t inputs;
    uint8_t outputs;
    uint16_t gas;  /* the part that does not depend on operands; a warm access where one applies */
    uint8_t since; /* an enum fork */
};

extern const struct opcode_info opcode_table[256];

/* How many bytes of operand follow the opcode. */
static inline unsigned opcode_immediate_size(uint8_t opcode) {
    return opcode >= EVM_PUSH1 && opcode <= EVM_PUSH32 ? opcode - EVM_PUSH0 : 0;
}

static inline bool opcode_is_call(uint8_t opcode) {
    return opcode == EVM_CALL || opcode == EVM_CALLCODE || opcode == EVM_DELEGATECALL ||
           opcode == EVM_STATICCALL;
}

static inline bool opcode_exists(uint8_t opcode, enum fork fork) {
    return opcode_table[opcode].name != NULL && fork >= opcode_table[opcode].since;
}

/* Whether its result follows from its operands alone. The EVM keeps a range of bytes for those. */
static inline bool opcode_computes(uint8_t opcode) {
    return opcode > EVM_STOP && opcode < EVM_KECCAK256;
}
