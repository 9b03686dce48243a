/* The expressions of doc annotations, as they are written. */
#pragma once

#include "base/result.h"
#include "solidity/ast.h"
#include "solidity/compile.h"
#include "solidity/tokens.h"

enum syntax_kind {
    SYNTAX_NAME,
    SYNTAX_NUMBER,   /* its operand, if any, is the name of a unit */
    SYNTAX_STRING,   /* `text` is what lies between the quotes */
    SYNTAX_OPERATOR, /* `text` is the operator, or "?" */
    SYNTAX_MEMBER,   /* `text` is the member */
    SYNTAX_INDEX,
    SYNTAX_CALL, /* the callee, then the arguments */
    /* `text` is "forall" or "exists". The operands are a type, a name and the body. */
    SYNTAX_QUANTIFIER,
    SYNTAX_PROPERTY, /* an array, the name of an index, and the body */
    SYNTAX_CASE,     /* a condition on the old state, and what then holds */
};

struct syntax {
    enum syntax_kind kind;
    size_t offset; /* in the source file */
    char *text;
    GPtrArray *operands;
};

static inline const struct syntax *syntax_operand(const struct syntax *syntax, unsigned index) {
    return syntax->operands->pdata[index];
}

/* Reads from `text`, which is laid out like the unit's own, up to `range.end`. */
struct parser {
    const struct source_unit *unit;
    const char *text;
    struct range range;
    GPtrArray *nodes; /* takes over each node; see syntax_nodes_new */
    GError **error;
    struct range token; /* this and the rest start zeroed */
    unsigned token_count;
    unsigned depth;
};

GPtrArray *syntax_nodes_new(void);
/* Each of these three sets the error if it returns NULL or false. */
const struct syntax *parse_expression(struct parser *parser);
/* `[ case A: B; ... ]`, as the conjunction of its cases. */
const struct syntax *parse_cases(struct parser *parser);
bool parse_end(struct parser *parser);
/* Passes the next token if it is this one. */
bool parse_accept(struct parser *parser, const char *token);

/* The line at an offset. Returns the column. */
unsigned source_place(const struct source_unit *unit, size_t offset, struct place *place);
/* An error that starts with the file, line and column. Returns NULL. */
void *fail_in_source(GError **error, const struct source_unit *unit, size_t offset,
                     const char *format, ...) G_GNUC_PRINTF(4, 5);
