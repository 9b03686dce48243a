/* What the protocol does around a transaction's outermost call: validity, fees, access lists, blobs
 * and EIP-7702 authorisations. The evm is metered. The environment, and the accounts that the
 * transaction names, are concrete until transaction_prepare has returned. */
#pragma once

#include "evm/evm.h"

enum transaction_type {
    TRANSACTION_PLAIN, /* types 0 to 2 */
    TRANSACTION_BLOB,
    TRANSACTION_SET_CODE,
};

struct access {
    u256 address;
    bool has_slot; /* an entry of the list is one of these without, then one for each slot */
    u256 slot;
};

struct authorization {
    u256 chain_id;
    u256 address;
    u256 nonce;
    u256 y_parity;
    u256 r;
    u256 s;
};

/* What is signed. */
u256 authorization_digest(const struct authorization *authorization);
/* False if the signature is not valid. */
bool authorization_signer(const struct authorization *authorization, u256 *authority);

struct transaction {
    enum transaction_type type;
    u256 sender;
    bool creates;
    u256 recipient;
    u256 nonce;
    u256 value;
    u256 gas_limit;
    u256 max_fee; /* a plain gas price is both of these */
    u256 max_priority_fee;
    u256 max_blob_fee;
    GByteArray *data;
    GArray *accesses;       /* of struct access */
    GArray *blob_hashes;    /* of u256 */
    GArray *authorizations; /* of struct authorization */
};

/* Frees the arrays. */
void transaction_clear(struct transaction *transaction);

/* Why no block may hold the transaction, by the name that the execution specification gives the
 * reason, or NULL if it is valid. */
const char *transaction_rejection(struct state *state, const struct transaction *transaction);

/* Buys a valid transaction's gas, applies its lists, and returns the message for state_begin. */
struct message transaction_prepare(struct state *state, const struct transaction *transaction);

/* Pays the sender and the coinbase, given the gas that the outermost frame has left and the refund
 * that it earned. Call state_end_transaction next. */
void transaction_settle(struct state *state, const struct transaction *transaction,
                        uint64_t gas_left, uint64_t refund);

/* EIP-4844's price of blob gas in a block. */
u256 blob_base_fee(enum fork fork, u256 excess_blob_gas);
