/* Where proofs keep what lies in storage.
 *
 * An element of an array lies at a hash plus an index, and nothing in its term keeps it from any
 * other slot. So it is kept at a canonical slot, as if the array were a mapping. An entry whose key
 * is a string lies at a hash of any size, and is kept as if the hash of the string were its key. */
#pragma once

#include "evm/evm.h"
#include "explore/sequence/cell.h"

/* An account's storage. All its slots have to be placed with one layout, which may be NULL. */
struct slot_owner {
    struct evm *evm; /* which has made the slots, and remembers hashes */
    const struct layout *layout;
    /* Gives the lengths of arrays, which are taken to be short. NULL takes nothing of them. */
    const struct store *storage;
};

/* Why a canonical slot might not stand for the real one. */
struct slot_doubts {
    bool has_moved; /* it is not the real one, which a stray would hit */
    term strays;    /* holds if an offset is so large that it could reach any other slot */
};

/* Takes a real slot. `doubts` may be NULL, and is otherwise added to. */
term slot_canonical(const struct slot_owner *owner, term slot, struct slot_doubts *doubts);
/* Moves each slot that has been written. True if that changes any. */
bool store_make_canonical(const struct slot_owner *owner, const struct path *path,
                          struct store *store);
