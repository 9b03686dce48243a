/* What the files of the .cfa reader share. After the first fault every function returns at once,
 * with a value of no meaning, so callers check `cfa_failed` only to end their loops. */
#pragma once

#include "front/program/automaton.h"

struct cfa_token {
    const char *text; /* interned; empty at the end */
    unsigned line;
};

/* With `exponent` set, a floating-point number. With `is_array`, a map from `key` to the rest. */
struct cfa_type {
    term_sort sort;
    struct float_format format;
    bool is_array;
    term_sort key;
};

struct cfa_value {
    term t;
    struct cfa_type type;
};

struct cfa_variable {
    term leaf;
    struct cfa_type type;
    unsigned number;
};

struct cfa_parser {
    const char *path;
    GArray *tokens;
    unsigned next;
    unsigned depth;
    struct automaton *automaton;
    struct terms *tt;
    GHashTable *variables; /* interned name -> struct cfa_variable */
    term *state;           /* the variables' values so far in the edge being read */
    GArray *assigned;      /* unsigned: the variables that it has changed */
    char *fault;
    unsigned fault_line;
    bool is_unsupported; /* the fault is a construct that assay does not model */
};

void cfa_tokenize(struct cfa_parser *parser, const char *text);
struct cfa_token cfa_peek(const struct cfa_parser *parser, unsigned ahead);
bool cfa_accept(struct cfa_parser *parser, const char *text);
void cfa_expect(struct cfa_parser *parser, const char *text);
const char *cfa_name(struct cfa_parser *parser);
unsigned cfa_count(struct cfa_parser *parser, unsigned least, unsigned most);
void cfa_fail(struct cfa_parser *parser, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Complains of the next token. */
void cfa_fail_expecting(struct cfa_parser *parser, const char *what);
void cfa_unsupported(struct cfa_parser *parser, const char *what);

static inline bool cfa_failed(const struct cfa_parser *parser) {
    return parser->fault != NULL;
}

struct cfa_type cfa_type(struct cfa_parser *parser);
struct float_format cfa_float_format(struct cfa_parser *parser);
const char *cfa_type_name(struct cfa_type type);
/* Fails unless the value has the type, and returns whether all is well. */
bool cfa_require(struct cfa_parser *parser, struct cfa_value value, struct cfa_type type);
/* NULL after a fault. */
const struct cfa_variable *cfa_variable(struct cfa_parser *parser);
struct cfa_value cfa_expression(struct cfa_parser *parser);

/* The level at which a binary operator binds, from 1 upwards, or 0 for any other token. */
unsigned cfa_level_of(const char *name);
bool cfa_binds_right(const char *name);
struct cfa_value cfa_binary(struct cfa_parser *parser, const char *name, enum rounding rounding,
                            struct cfa_value a, struct cfa_value b);
/* `not` binds between `and` and `=`, and a change of width tightest of all. */
enum {
    CFA_LEVEL_EQUALITY = 7,
    CFA_LEVEL_EXTENSION = 16,
    CFA_MOST_TERMS = 2000000,
};
