/* Walking and rewriting whole formulas. Nothing here recurses on the depth of a term. */
#pragma once

#include "term/term.h"

#include <glib.h>

/* Every term under the roots, each once, arguments first. The caller frees the array of `term`. */
GArray *term_cone(const struct terms *tt, const term *roots, size_t count);

/* Replaces terms by others of the same sort, and normalises what is built on them. */
struct substitution;

struct substitution *substitution_new(struct terms *tt);
void substitution_free(struct substitution *substitution);
/* Every binding comes before the first application. */
void substitution_bind(struct substitution *substitution, term from, term to);
/* Gives the image of a variable or an application, from those of its arguments. */
typedef term symbol_map(void *context, term symbol, const term *args);
/* For the symbols that are not bound. */
void substitution_map_symbols(struct substitution *substitution, symbol_map *map, void *context);
term substitution_apply(struct substitution *substitution, term t);

/* Lists, in rising order, at most `limit` values among which the bit-vector's value must be, going
 * by its if-then-else structure and its facts. Returns how many, or 0 if there may be more. */
unsigned term_few_values(struct terms *tt, term t, u256 *values, unsigned limit);

/* An S-expression for debugging, cut below `depth`. The caller frees it. */
char *term_show(const struct terms *tt, term t, unsigned depth);
