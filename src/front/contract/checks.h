/* The places in the source at which something can go wrong: each `assert`, and on request the
 * operations that the compiler checks. */
#pragma once

#include "base/result.h"
#include "front/contract/build.h"
#include "solidity/ast.h"

enum check_kind {
    CHECK_ASSERT,
    CHECK_OVERFLOW,
    CHECK_DIVISION,
    CHECK_BOUNDS,
    CHECK_ENUM,
    CHECK_POP,
    CHECK_KIND_COUNT,
};

extern const struct check_info {
    const char *name;
    unsigned panic;
    const char *failure;
} check_table[CHECK_KIND_COUNT];

struct check {
    enum check_kind kind;
    unsigned span; /* the number of its range of source, from 1 */
    struct place place;
    unsigned column;
    struct json_object *owner; /* the definition of its contract; NULL in a free function */
    const char *function;
    unsigned marker; /* see front/contract/markers.h; 0 for none */
    /* Of arithmetic that wraps, and does not panic: the opcode, and the type. */
    uint8_t wrapping;
    unsigned bits;
    bool is_signed;
};

/* What some code does, which its opcodes do not tell from the compiler's own work. */
enum trait {
    TRAIT_READS_RAW_CALLDATA = 1,
    TRAIT_DELEGATES = 2, /* other than to a linked library */
};

/* The traits of a function or modifier. Its whole range counts, since the optimiser moves code. */
struct trait_range {
    const char *path;
    struct range range;
    unsigned traits;
};

struct checks {
    GArray *all;       /* struct check, of every kind, in the order of the source */
    GHashTable *spans; /* "path:offset:size" -> its number */
    GArray *kinds;     /* of unsigned, by span: a bit for each kind of check there */
    GHashTable *names; /* an immutable's AST id, in decimal -> its name */
    GArray *traits;    /* struct trait_range */
    /* Before Solidity 0.6, code could assign to `.length`. */
    bool resizes_arrays;
    bool resizes_bytes;
};

void checks_init(struct checks *checks, const struct build *build);
void checks_clear(struct checks *checks);
/* 0 if no check has exactly this range. */
unsigned checks_span(const struct checks *checks, const struct source_place *place);
/* A union of enum trait: those of the function that the place lies in. */
unsigned checks_traits(const struct checks *checks, const struct source_place *place);

/* Reads a list such as "overflow,bounds" into a bit for each kind. Asserts are always there. */
bool checks_parse(const char *text, unsigned *kinds, GError **error);
