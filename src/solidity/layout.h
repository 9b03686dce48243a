/* A contract's storage layout, and the names that it gives to concrete slots. */
#pragma once

#include "solidity/decode.h"

enum layout_kind {
    LAYOUT_VALUE,
    LAYOUT_BYTES, /* bytes or string */
    LAYOUT_STRUCT,
    LAYOUT_FIXED_ARRAY,
    LAYOUT_ARRAY,
    LAYOUT_MAPPING,
};

struct layout_field {
    const char *name;
    u256 slot;       /* from the start of the struct */
    unsigned offset; /* in bytes, from the low end of the slot */
    const struct layout_type *type;
};

/* Types may form cycles, through mappings and dynamic arrays. */
struct layout_type {
    enum layout_kind kind;
    const char *label; /* "uint128", "mapping(address => struct Pool.Info)" */
    u256 size;         /* in bytes */
    /* How a value, bytes or string is read. A user-defined value type reads as unsigned. */
    struct abi_type *abi;
    const char
        *file; /* that declares an enum or a value type, if the compilation has syntax trees */
    const struct layout_type *key;     /* of a mapping */
    const struct layout_type *element; /* of an array, or the values of a mapping */
    u256 length;                       /* of a fixed array */
    struct layout_field *fields;       /* of a struct */
    size_t field_count;
};

struct layout {
    struct layout_type root; /* a struct of the state variables */
    GHashTable *types;
};

/* Reads solc's `storageLayout`, which must outlive the result. NULL if it is malformed. */
struct layout *layout_from_json(struct json_object *json);
void layout_free(struct layout *layout);
/* How many slots a variable of the type takes, whole or in part. */
u256 layout_slot_count(const struct layout_type *type);

struct slot_preimage {
    u256 digest;
    const uint8_t *data;
    size_t size;
    const char *key; /* if not NULL, stands for a mapping's key in place of `data`'s */
};

/* Finds the Keccak digest at or shortly below `slot`, with its input. */
typedef bool slot_preimage_finder(void *context, u256 slot, struct slot_preimage *found);

/* One of the variables that share a slot. */
struct slot_variable {
    char *name;  /* `balances[0x12..]`, `s.items[3].owner`, `items.length` */
    char *value; /* decoded */
    const char *type;
    unsigned offset; /* in bytes, from the low end of the slot */
    unsigned size;
};

/* The variables in a slot that holds `value`, as a GArray of struct slot_variable that frees its
 * strings. It is empty if the layout, which may be NULL, does not explain the slot. */
GArray *layout_name_slot(const struct layout *layout, u256 slot, u256 value,
                         slot_preimage_finder *find, void *context, const struct decoder *decoder);
