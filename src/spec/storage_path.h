/* A way into storage, such as `users[k].items[i].owner`, apart from the values of its keys. */
#pragma once

#include "evm/evm.h"
#include "spec/value.h"

enum {
    PATH_STEP_LIMIT = 12
};

/* The slot after a step is its base, plus `slots`, plus the room of the elements before its index.
 */
struct path_step {
    enum {
        BASE_SAME,
        BASE_MAPPING,
        BASE_ARRAY
    } base; /* the slot so far, or a hash of it */
    u256 slots;
    u256 element_size; /* in bytes; 0 for a step without an index */
    u256 length;       /* of a fixed array; else 0 */
};

/* A plain value. Each mapping and each index has one key. */
struct storage_path {
    struct word origin; /* added to the first step's slots, for a path from a storage pointer */
    struct path_step steps[PATH_STEP_LIMIT];
    unsigned step_count;
    const struct layout_type *layout; /* of what it leads to; NULL if that is not known */
    unsigned offset;                  /* in bytes, from the low end of the slot */
    bool shares_slot;                 /* with other variables */
    bool is_transient;
};

/* `layout` is that of a contract's `root`, or NULL. */
struct storage_path storage_path_at(const struct layout_type *layout, u256 slot);
/* Each of these is false if the path does not lead to something that has such a part. */
/* A field, or the "length" of a dynamic array. */
bool storage_path_field(struct storage_path *path, const char *name);
bool storage_path_key(struct storage_path *path);
/* Where the layout is not known, the array is dynamic and its elements are whole slots. */
bool storage_path_index(struct storage_path *path);
/* Moves on by bytes. */
void storage_path_skip(struct storage_path *path, u256 bytes);

struct word storage_path_slot(struct state *state, const struct storage_path *path,
                              const struct value *keys);
/* Reads and writes go through the evm's observer's `place`, but no instruction runs. */
struct word storage_path_content(struct state *state, u256 account, const struct storage_path *path,
                                 struct word slot);
struct value storage_path_read(struct state *state, u256 account, const struct storage_path *path,
                               const struct value *keys, const struct type *type);
void storage_path_write(struct state *state, u256 account, const struct storage_path *path,
                        const struct value *keys, struct value value);

/* How many bits a scalar takes in storage, and its value there. */
unsigned stored_bits(const struct type *type);
struct value stored_value(struct terms *tt, const struct type *type, struct word content,
                          unsigned offset);

/* Whether storage_path_match can tell the keys: elements that share slots defeat it. */
bool storage_path_is_matchable(const struct storage_path *path);
/* Holds if the slot is the path's, for keys that it then gives as words. It has room for two a
 * step. A slot with no visible hash in it is taken to be in no mapping or dynamic array. */
term storage_path_match(struct terms *tt, const struct storage_path *path, term slot, term *keys);
