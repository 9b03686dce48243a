/* Markers: statements added to a copy of the source, which show a run the values of local
 * variables. A marker is a row of RETURNDATACOPY instructions that copy nothing. So it has no
 * effect, is allowed in pure functions, and is kept by the optimiser. The copy keeps its line
 * numbers. */
#pragma once

#include "evm/state.h"
#include "solidity/ast.h"
#include "solidity/compile.h"

/* A function's own body goes by its name and this. */
#define MARKED_SUFFIX "__marked"
/* For a result that was shown on a marked copy. */
#define MARKED_ASSUMPTION "markers for the annotations do not change what the compiled code does"

enum {
    MARKER_OPCODE = EVM_RETURNDATACOPY,
    MARKER_WORDS = 32,
};

/* Changes to the units of a compilation that has syntax trees. */
struct marking;

struct marking *marking_new(const struct compilation *compilation);
void marking_free(struct marking *marking);
/* The changed texts, for `overrides` in struct compile_options. The caller frees the table. */
GHashTable *marking_apply(const struct marking *marking);

struct marker {
    unsigned id;
    /* Named VariableDeclaration nodes that are in scope, of at most MARKER_WORDS words in all. */
    const GPtrArray *variables;
};

/* A value is one word, whose unused bits may be dirty. So is a reference: a slot, or an offset in
 * memory or calldata. A dynamic array in calldata is two: where its entries start, and how many. */
unsigned marker_width(json_object *variable);

/* For a function with a body: before its modifiers begin, and after they end. Parameters show the
 * values that they were called with. */
void mark_function(struct marking *marking, const struct source_unit *unit, json_object *function,
                   struct marker entry, struct marker exit);
/* Before each test of a loop's condition, or each round of a `do` loop. No branch lies between the
 * head of the loop and the marker. */
void mark_loop(struct marking *marking, const struct source_unit *unit, json_object *loop,
               struct marker marker);

/* Replaces a function's modifiers and body by a CALL without value to a stand-in, even if it is
 * pure. The input is four zero bytes and the ABI encoding of the parameters that can be passed. The
 * output gives the results, and a revert is passed on. False if the results cannot be passed. */
bool mark_replaced(struct marking *marking, const struct source_unit *unit, json_object *function,
                   unsigned id);
/* A reference to storage cannot, nor can a function. */
bool stand_in_gets(json_object *parameter);
/* False if no stand-in can have the address. */
bool stand_in_at(u256 address, unsigned *id);

/* False if the compiler has left the marker out, or changed it. */
bool marker_is_in(const struct contract *contract, unsigned id);

/* Starts zeroed. One reader serves all states, since none splits or waits within a marker. */
struct marker_reader {
    unsigned id;
    unsigned count;
    unsigned missing;
    struct word words[MARKER_WORDS];
};

/* Call it before each MARKER_OPCODE. True when that ends a marker, which the reader then holds. */
bool marker_read(struct marker_reader *reader, const struct frame *frame);
