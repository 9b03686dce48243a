/* Replaces applications, hashes and powers by variables, and adds what is known of them: that equal
 * arguments give equal results, and the assumptions of term/hashes.h. The result is weaker than the
 * original only in that it lets a model invent the values of hashes and powers. */
#pragma once

#include "solve/formula.h"

struct purification;

/* If there are hundreds, facts about pairs of applications wait until a model breaks them. */
struct purification *purify(struct terms *tt, const GArray *conjuncts);
void purification_free(struct purification *purification);
const GArray *purification_conjuncts(const struct purification *purification);

/* Sets the functions of a model of the pure conjuncts as their variables say. */
void purification_extend(struct purification *purification, struct model *model);

/* After that, adds the facts about pairs that were left out and that the model breaks. False if
 * there are none. */
bool purification_refine(struct purification *purification, struct model *model);

/* Finds the innermost hashes and powers whose variables do not have their real values. Appends to
 * `pins` what holds their inputs in place, and adds their real values there to the conjuncts.
 * False if there are none. */
bool purification_pin(struct purification *purification, struct model *model, GArray *pins);
/* Whether facts about pairs have been left out. */
bool purification_is_lazy(const struct purification *purification);
/* Whether the pure conjuncts speak of the value of a hash. */
bool purification_has_hashes(const struct purification *purification);
