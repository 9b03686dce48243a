/* The types of the contract ABI as trees, and the functions, events and errors of a contract. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct json_object;

enum {
    ABI_MAX_DEPTH = 32,          /* arrays and tuples within each other */
    ABI_MAX_HEAD_SIZE = 1 << 24, /* bytes */
};

enum abi_kind {
    ABI_UINT, /* also enums and ufixed */
    ABI_INT,  /* also fixed */
    ABI_ADDRESS,
    ABI_BOOL,
    ABI_FIXED_BYTES, /* bytes1 to bytes32, and function; at the high end of its word */
    ABI_BYTES,
    ABI_STRING,
    ABI_ARRAY,       /* T[] */
    ABI_FIXED_ARRAY, /* T[count] */
    ABI_TUPLE,
};

struct abi_type {
    enum abi_kind kind;
    char *text;          /* canonical: "(uint256,bytes)[]" */
    char *name;          /* of the parameter or component; "" if it has none */
    char *internal_type; /* as solc writes it: "struct Pool.Key[]", "enum E"; or NULL */
    unsigned bits;       /* that a one-word value uses: 160 for address, 1 for bool */
    bool indexed;        /* a parameter of an event that is a topic */
    bool dynamic;
    /* The bytes it takes in the head of the enclosing tuple: 32 if it is dynamic. */
    size_t head_size;
    size_t count;                 /* the components of a tuple, or the length of a fixed array */
    struct abi_type *element;     /* of either kind of array */
    struct abi_type **components; /* of a tuple */
};

/* Reads a type such as "uint256[2][]" or "(address to, uint amount)". */
struct abi_type *abi_type_parse(const char *text, GError **error);
void abi_type_free(struct abi_type *type);
/* The size of the heads of a tuple's components or a fixed array's elements, together. */
size_t abi_type_heads_size(const struct abi_type *type);

enum abi_entry_kind {
    ABI_FUNCTION,
    ABI_CONSTRUCTOR,
    ABI_FALLBACK,
    ABI_RECEIVE,
    ABI_EVENT,
    ABI_ERROR,
};

enum abi_mutability {
    ABI_PURE,
    ABI_VIEW,
    ABI_NONPAYABLE,
    ABI_PAYABLE,
};

struct abi_entry {
    enum abi_entry_kind kind;
    char *name;      /* the keyword for a constructor, fallback or receive */
    char *signature; /* "transfer(address,uint256)" */
    uint32_t selector;
    enum abi_mutability mutability;
    bool anonymous;           /* an event without a topic for its signature */
    struct abi_type *inputs;  /* a tuple */
    struct abi_type *outputs; /* a tuple */
};

/* Reads a function from "name(inputs)" or "name(inputs)(outputs)". */
struct abi_entry *abi_entry_parse(const char *signature, GError **error);
struct abi_entry *abi_entry_from_json(struct json_object *json, GError **error);
void abi_entry_free(struct abi_entry *entry);
