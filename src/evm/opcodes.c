#include "evm/opcodes.h"

#define ROW(name, byte, inputs, outputs, gas, since) \
    [byte] = {#name, inputs, outputs, gas, FORK_##since},

/* The numbered families: PUSHn and PUSH(n + 16), DUPn and SWAPn. */
#define FAMILIES(n, upper)                                                      \
    [EVM_PUSH0 + (n)] = {"PUSH" #n, 0, 1, 3, FORK_CANCUN},                      \
                 [EVM_PUSH0 + (upper)] = {"PUSH" #upper, 0, 1, 3, FORK_CANCUN}, \
                 [EVM_DUP1 - 1 + (n)] = {"DUP" #n, n, (n) + 1, 3, FORK_CANCUN}, \
                 [EVM_SWAP1 - 1 + (n)] = {"SWAP" #n, (n) + 1, (n) + 1, 3, FORK_CANCUN}

const struct opcode_info opcode_table[256] = {
    FAMILIES(1, 17),  FAMILIES(2, 18),  FAMILIES(3, 19),  FAMILIES(4, 20),  FAMILIES(5, 21),
    FAMILIES(6, 22),  FAMILIES(7, 23),  FAMILIES(8, 24),  FAMILIES(9, 25),  FAMILIES(10, 26),
    FAMILIES(11, 27), FAMILIES(12, 28), FAMILIES(13, 29), FAMILIES(14, 30), FAMILIES(15, 31),
    FAMILIES(16, 32), EACH_OPCODE(ROW)};
