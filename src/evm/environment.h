/* The values that an instruction reads from the block or the transaction, as one table. */
#pragma once

#include "evm/opcodes.h"
#include "evm/word.h"

/* field, opcode, name in Solidity, bits, whether outsiders choose it anew for each transaction */
#define EACH_ENVIRONMENT_FIELD(X)                                  \
    X(ORIGIN, ORIGIN, "tx.origin", ADDRESS_BITS, false)            \
    X(GAS_PRICE, GASPRICE, "tx.gasprice", U256_BITS, true)         \
    X(COINBASE, COINBASE, "block.coinbase", ADDRESS_BITS, true)    \
    X(TIMESTAMP, TIMESTAMP, "block.timestamp", U256_BITS, false)   \
    X(NUMBER, NUMBER, "block.number", U256_BITS, false)            \
    X(PREVRANDAO, PREVRANDAO, "block.prevrandao", U256_BITS, true) \
    X(GAS_LIMIT, GASLIMIT, "block.gaslimit", U256_BITS, true)      \
    X(CHAIN_ID, CHAINID, "block.chainid", U256_BITS, false)        \
    X(BASE_FEE, BASEFEE, "block.basefee", U256_BITS, true)         \
    X(BLOB_BASE_FEE, BLOBBASEFEE, "block.blobbasefee", U256_BITS, true)

enum environment_field {
#define FIELD_ENUMERATOR(field, ...) ENV_##field,
    EACH_ENVIRONMENT_FIELD(FIELD_ENUMERATOR)
#undef FIELD_ENUMERATOR
    ENV_COUNT,
};

struct environment_info {
    enum opcode opcode;
    const char *name;
    unsigned bits;
    bool is_free; /* as opposed to the origin, the clocks and the chain, which have rules */
};

extern const struct environment_info environment_table[ENV_COUNT];

/* ENV_COUNT if the opcode reads none. */
enum environment_field environment_field_of(uint8_t opcode);
