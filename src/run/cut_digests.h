/* Digests that have been cut short, of which the standing assumptions say nothing. The arrays are
 * of term. */
#pragma once

#include "term/term.h"

#include <glib.h>

#define CUT_DIGESTS_ASSUMPTION                                                                   \
    "digests cut to 160 bits or more, as in an address, neither collide nor start with 96 zero " \
    "bits"

/* The conjuncts, and what that assumption says of their digests. NULL if it says nothing. */
GArray *cut_digests_apart(struct terms *tt, const GArray *conjuncts);
