/* The part of a C program that `main` can reach, as trees with types. Names are interned. */
#pragma once

#include "front/program/automaton.h"

enum c_kind {
    C_VOID,
    C_INTEGER,
    C_FLOAT,
    C_POINTER,
    C_ARRAY,
    C_RECORD,
    C_FUNCTION,
    C_OTHER, /* not modelled */
};

struct c_field {
    const char *name; /* empty for an anonymous one */
    const struct c_type *type;
    uint64_t bit_offset;
    unsigned bit_width; /* 0 unless it is a bit-field */
};

struct c_type {
    enum c_kind kind;
    const char *name;
    uint64_t size; /* in bytes; 0 if it is not a constant */
    bool is_signed;
    bool is_bool;
    bool is_union;
    bool is_bytes; /* a union, or a struct with bit-fields: it is kept as its bytes */
    const struct c_type *element; /* of a pointer or an array */
    uint64_t length;
    GArray *fields;   /* struct c_field */
    unsigned members; /* with those of the structs inside it */
};

enum c_form {
    C_CONSTANT,
    C_NAME,     /* of `variable` */
    C_ROUTINE,  /* the name of `function` */
    C_LITERAL,  /* a compound literal: `variable`, initialised here */
    C_MEMBER,   /* `field` of a record */
    C_INDIRECT, /* what a pointer points to; a subscript is this of a sum */
    C_ADDRESS,
    C_UNARY,
    C_BINARY,
    C_ASSIGN,  /* with the operator of a compound assignment, or an empty one */
    C_POSTFIX, /* the same, yielding the old value */
    C_CHOICE,
    C_CAST,
    C_CALL,       /* the callee, then the arguments */
    C_LIST,       /* an initialiser in braces */
    C_DESIGNATED, /* constants and C_LABELs for fields, then the initialiser */
    C_BLOCK,      /* as an expression, it has the value of its last child */
    C_DECLARE,
    C_IF,
    C_FOR, /* start, condition, step, body; any but the last may be NULL */
    C_DO,  /* likewise */
    C_SWITCH,
    C_CASE, /* one or two bounds, or none for `default`, then the statement */
    C_BREAK,
    C_CONTINUE,
    C_GOTO,
    C_LABEL,
    C_RETURN,
    C_UNSUPPORTED, /* `text` says what */
};

struct c_node {
    enum c_form form;
    const struct c_type *type; /* void for a statement */
    struct source_line at;
    const char *text; /* an operator, or a label made unique */
    GPtrArray *children;
    const struct c_node *parent;
    bool has_effects;
    bool has_label; /* or a `case` */
    uint64_t bits;  /* of a constant */
    struct c_field field;
    struct c_variable *variable;
    struct c_function *function;
};

struct c_variable {
    const char *name;
    const struct c_type *type;
    const struct c_function *owner; /* NULL if it lasts for the whole run */
    struct source_line at;
    const struct c_node *initialiser;
    const struct c_node *length; /* of a variable-length array, which is kept as a pointer */
    bool is_external;            /* defined in no file that we see */
    bool is_string;
    bool escapes; /* a pointer to it may be kept */
    bool is_named;
    bool names_itself; /* in its initialiser */
    bool has_attributes;
};

struct c_function {
    const char *name;
    const struct c_type *result;
    GPtrArray *parameters;     /* struct c_variable */
    const struct c_node *body; /* NULL if it is not defined */
    bool escapes;
};

struct c_unit {
    GPtrArray *variables; /* in an order in which they can be initialised */
    GPtrArray *functions; /* `main` first */
    GPtrArray *types;
    GPtrArray *nodes;
    GHashTable *labels; /* the text of a C_GOTO -> its C_LABEL */
    const struct c_type *int_type;
    const struct c_type *char_type;
    const struct c_type *bool_type;
    const struct c_type *void_type;
    const struct c_type *pointer_type;
};

/* The file name of the library functions that come before the user's text, and their prefix. */
#define C_LIBRARY_FILE "<library>"
#define C_LIBRARY_PREFIX "__assay_"

static inline const char *c_target(bool lp64) {
    return lp64 ? "--target=x86_64-linux-gnu" : "--target=i686-linux-gnu";
}

/* Neither the program's own text nor the library's has macros. */
struct c_unit *c_read(const char *path, const char *own, const char *library, bool lp64,
                      GError **error);
void c_unit_free(struct c_unit *unit);

/* Also looks inside anonymous members. */
bool c_find_field(const struct c_type *record, const char *name, struct c_field *found);

static inline const struct c_node *c_child(const struct c_node *node, unsigned index) {
    return index < node->children->len ? node->children->pdata[index] : NULL;
}

static inline const struct c_node *c_last_child(const struct c_node *node) {
    return c_child(node, node->children->len - 1);
}
