/* The engines of the ladder's table. */
#pragma once

#include "solve/engine.h"

/* The search of solve/arith on the integer encoding. */
extern const struct engine arithmetic_engine;
/* Sub-queries for the values of an operand, the arms of a choice or those of a disjunction. */
extern const struct engine split_engine;
/* Evaluation at every value of a few narrow variables. */
extern const struct engine exhaustion_engine;
/* Z3 on the integer encoding, with its usual arithmetic and with cylindrical decomposition. */
extern const struct engine z3_integers_engine;
extern const struct engine z3_cells_engine;
/* On the formula's circuit: SAT sweeping and then CaDiCaL, and binary decision diagrams. */
extern const struct engine sweep_engine;
extern const struct engine diagram_engine;
/* Lemmas at cut points: bounds on the iterates of Newton's method, the low bits of modular
 * inverses, and equalities between intermediate terms. */
extern const struct engine iteration_engine;
extern const struct engine inverse_engine;
extern const struct engine equality_engine;
/* The query with the products and quotients of its first steps made free. */
extern const struct engine tail_engine;
