/* The types of specifications: Solidity's, mathematical integers, and a few that stand for parts of
 * an execution. A user-defined value type is its underlying type, and a contract an address. */
#pragma once

#include "base/pool.h"
#include "solidity/declarations.h"
#include "solidity/layout.h"

enum type_kind {
    TYPE_BOOL,
    TYPE_INTEGER, /* mathematical */
    TYPE_OPAQUE,  /* endlessly many values that can only be compared */
    /* These five fit a word. */
    TYPE_UINT,
    TYPE_INT,
    TYPE_ADDRESS,
    TYPE_ENUM,
    TYPE_FIXED_BYTES,
    TYPE_BYTES, /* also string */
    TYPE_ARRAY,
    TYPE_FIXED_ARRAY,
    TYPE_STRUCT, /* also a tuple; that of no members is void */
    TYPE_METHOD,
    TYPE_CALLDATA, /* arbitrary arguments for any method */
    TYPE_SNAPSHOT, /* all storage, balances and ghosts */
};

struct type {
    enum type_kind kind;
    const char *name;   /* for people */
    const char *abi;    /* canonical; NULL if contracts have no such type */
    unsigned bits;      /* of a word or Boolean */
    size_t count;       /* the members of a struct or enum, or the length of a fixed array */
    const char **names; /* of those members; NULL for a tuple */
    const struct type **members;
    const struct type *element;
    bool is_dynamic;
    size_t head_size; /* as in struct abi_type */
};

/* Where types come from. They live as long as the pool. */
struct types {
    struct pool *pool;
    const struct declarations *declarations;
    const struct source_unit *unit; /* whose imports say what a name means, or NULL */
};

extern const struct type type_void, type_bool, type_integer, type_uint256, type_int256,
    type_address, type_bytes32, type_bytes, type_method, type_calldata, type_snapshot;

/* Each of these is NULL if there is no such type. A mapping or a function has none. */

/* "uint8", "bytes4", "string" and the like. */
const struct type *type_elementary(const struct types *types, const char *name);
/* A struct, enum or value type that the contract declares or inherits, or else that some file
 * declares. `contract` may be NULL. */
const struct type *type_declared(const struct types *types, const char *contract, const char *name);
const struct type *type_of_abi(const struct types *types, const struct abi_type *abi);
/* Of a variable that fits a word. */
const struct type *type_of_layout(const struct types *types, const struct layout_type *layout);
/* Of the `typeName` of a declaration in a syntax tree. */
const struct type *type_of_syntax(const struct types *types, const json_object *node);
/* A length of 0 makes it dynamic. */
const struct type *type_array(const struct types *types, const struct type *element, size_t length);
/* Copies both arrays. A tuple has NULL for `name` and `names`. */
const struct type *type_struct(const struct types *types, const char *name,
                               const char *const *names, const struct type *const *members,
                               size_t count);

static inline bool type_is_word(const struct type *type) {
    return type->kind >= TYPE_UINT && type->kind <= TYPE_FIXED_BYTES;
}

/* Whether one term holds a value of it. */
static inline bool type_is_scalar(const struct type *type) {
    return type->kind <= TYPE_FIXED_BYTES;
}

static inline bool type_has_members(const struct type *type) {
    return type->kind == TYPE_STRUCT || type->kind == TYPE_FIXED_ARRAY;
}

static inline bool type_is_number(const struct type *type) {
    return type->kind == TYPE_INTEGER || (type_is_word(type) && type->kind != TYPE_FIXED_BYTES);
}

/* Whether every value of `type` is also one of `wider`. */
bool type_fits(const struct type *type, const struct type *wider);
/* The index of a member of a struct or enum, or -1. */
int type_find_member(const struct type *type, const char *name);
/* Of a struct or a fixed array. */
const struct type *type_member(const struct type *type, size_t index);
