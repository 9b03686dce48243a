/* Many small queries against one formula, with assumptions and unsatisfiable cores. Unlike
 * solver_check, a session treats hashes and powers as uninterpreted, also in its models. */
#pragma once

#include "solve/solver.h"

#include <glib.h>

struct session;

/* Asserts `base`. The terms in `typical`, which may have any sort, help to choose the encoding. */
struct session *session_new(struct solver *solver, term base, const term *typical, size_t count);
void session_free(struct session *session);

void session_assert(struct session *session, term condition);
/* One level only: `session_pop` takes back what was asserted since `session_push`. */
void session_push(struct session *session);
void session_pop(struct session *session);

enum answer session_check(struct session *session, const term *assumptions, size_t count,
                          enum effort effort);
/* After ANSWER_SAT. It belongs to the session, and changes with the next check. */
struct model *session_model(struct session *session);
/* After ANSWER_UNSAT: whether the core has this assumption. */
bool session_needed(struct session *session, term assumption);

/* One query, on integers, which should be linear. With ANSWER_SAT the conjuncts hold in `model`. */
enum answer session_decide(struct solver *solver, const GArray *conjuncts, enum effort effort,
                           struct model *model);
