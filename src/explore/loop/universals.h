/* What a run knows of all entries at once: the quantifiers and sums that a user wrote, and facts
 * about every earlier round of a loop, such as "no entry so far was zero". Each is a symbol in
 * terms, and gets its meaning from the true facts that universals_instantiate adds to a query. So a
 * query without a model is refuted, while a model may be spurious. */
#pragma once

#include "evm/evm.h"
#include "explore/sequence/moment.h"
#include "solve/quantifiers.h"

/* The variable is a quantifier_variable. */
term universal_written(struct evm *evm, term variable, term body);
/* That `fact` holds with any smaller value in the place of `counter`, a word that is one variable.
 */
term universal_of_rounds(struct evm *evm, term fact, term counter);
/* The same, for good, and instantiated only at the rounds that a query compares with the counter,
 * as a read of a table does. An execution that does not come to the loop has run no rounds. */
void universal_of_entries(struct evm *evm, term fact, term counter);
/* total_at, for queries that know it to be at least its entries. */
term universal_total(struct state *state, const struct total *total, term key);

/* Appends to the conjuncts the instances that they and the `others`, which may be NULL, call for.
 */
void universals_instantiate(const struct evm *evm, GArray *conjuncts, const GArray *others);

/* Of a formula about a concrete state: whether it has been shown to hold. The work counts towards
 * the evm's steps. */
bool universals_confirm(struct evm *evm, term formula);
