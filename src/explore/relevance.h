/* The part of a long path that bears on one question. What it leaves out can only make room for
 * more models, so it serves to refute. */
#pragma once

#include "solve/formula.h"

/* Weakens the conjuncts to the atoms that are at most `steps` away from the last of them, which
 * stays. A step leads to an atom that has a value in common, and little that is new. None leads to
 * one with a term of the set `bookkeeping`. */
void keep_relevant(struct terms *tt, GArray *conjuncts, GHashTable *bookkeeping, unsigned steps);
