/* Builds the ABI encoding of what a cheatcode returns. Each `add` takes over what it is given, and
 * returns the tuple. */
#pragma once

#include "evm/bytes.h"

struct tuple;

struct tuple *tuple_new(struct terms *tt);
void tuple_free(struct tuple *tuple);

struct tuple *tuple_add_word(struct tuple *tuple, struct word word);
struct tuple *tuple_add_bytes(struct tuple *tuple, struct data content);
/* A copy of the text. */
struct tuple *tuple_add_text(struct tuple *tuple, const char *text);
struct tuple *tuple_add_array(struct tuple *tuple, struct tuple *elements);
/* A struct, or an array of fixed size. */
struct tuple *tuple_add_struct(struct tuple *tuple, struct tuple *members);

/* Appends the encoding to `out`, and frees the tuple. */
void tuple_finish(struct tuple *tuple, struct data *out);
