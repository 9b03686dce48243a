/* Decides by really hashing what the solver cannot, where there is little to try. The arrays are of
 * term. */
#pragma once

#include "solve/solver.h"

#include <glib.h>

/* The conjuncts, with a table in the place of each digest whose inputs have few values. NULL if
 * there is none. */
GArray *digests_tabulate(struct terms *tt, const GArray *conjuncts);

/* Hashes many inputs to find some on which digests of a few bits collide, or take a wanted value.
 * Returns a model of the conjuncts, or NULL. */
struct model *digests_search(struct solver *solver, struct terms *tt, const GArray *conjuncts);
