/* Quantifiers, for a solver that has none. A quantified formula is a flag, and each query gets the
 * facts that tie its flags to their bodies: a witness where one may be false, and where one may be
 * true its instances at the keys that the query speaks of. So a query without a model is truly
 * false, and a model has to be checked. */
#pragma once

#include "term/model.h"
#include "term/walk.h"

struct quantifiers;

enum instancing {
    INSTANCES_THOROUGH, /* also at the keys that instances bring in, and at guesses if there is none
                         */
    INSTANCES_SPARING,  /* at the query's own keys alone */
};

struct quantifiers *quantifiers_new(struct terms *tt, enum instancing instancing);
void quantifiers_free(struct quantifiers *quantifiers);
bool quantifiers_exist(const struct quantifiers *quantifiers);

/* The variable to bind inside `depth` others. */
term quantifier_variable(struct terms *tt, unsigned depth, term_sort sort);
/* "For all values of these variables, `body`". Equal formulas give equal terms. */
term quantifiers_forall(struct quantifiers *quantifiers, const term *variables, unsigned count,
                        term body);

/* The same two, for callers that leave the counting to this module. */
term quantifiers_bind(struct quantifiers *quantifiers, term_sort sort);
/* Closes the last `count` that were bound. */
term quantifiers_close(struct quantifiers *quantifiers, unsigned count, term body);
bool quantifiers_are_open(const struct quantifiers *quantifiers);

/* Whether a variable or an application is a bound variable or a flag. */
bool quantifiers_own(const struct terms *tt, term leaf);

/* Appends to the conjuncts, an array of term, the facts that they and the `others`, which may be
 * NULL, call for. True if they say all there is to say, so that every model is a real one. */
bool quantifiers_add_facts(const struct quantifiers *quantifiers, GArray *conjuncts,
                           const GArray *others);

/* Appends instances, at the keys of the conjuncts, that a model of them does not satisfy. */
void quantifiers_refute_model(const struct quantifiers *quantifiers, GArray *conjuncts,
                              const struct model *model);
/* Of a formula with no unknowns but quantifiers: whether it has been shown to hold. Adds to `work`
 * the number of terms that it rewrote. */
bool quantifiers_confirm(const struct quantifiers *quantifiers, term formula, uint64_t *work);
