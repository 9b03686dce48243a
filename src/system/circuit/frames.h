/* The frames of IC3. Frame 0 is the reset states, and frame k holds at least the states reachable
 * in k steps. A lemma excludes a cube of states from one frame and all those before it. */
#pragma once

#include "solve/sat.h"
#include "system/circuit/circuit.h"

/* A conjunction of state signals. It is freed with g_free. */
struct cube {
    uint64_t signature; /* a bit for each literal, by its hash */
    uint32_t size;
    aig_lit lits[]; /* in rising order */
};

/* The literals must be in rising order. */
struct cube *cube_new(const aig_lit *lits, size_t size);
struct cube *cube_copy(const struct cube *cube);
bool cube_has(const struct cube *cube, aig_lit lit);

struct frames;

/* Starts with frame 0 alone. After an interrupt, answers mean nothing: see frames_are_stopped. */
struct frames *frames_new(const struct circuit *circuit, bool with_gates,
                          struct interrupt interrupt);
void frames_free(struct frames *frames);
bool frames_are_stopped(const struct frames *frames);
unsigned frames_top(const struct frames *frames);
void frames_extend(struct frames *frames);

bool frames_meet_reset(const struct frames *frames, const struct cube *cube);
/* Sorts literals by how often their signals were in recent lemmas, most often first. */
void frames_sort_by_activity(struct frames *frames, aig_lit *lits, size_t count);

/* Whether the top frame has a state that can break the property. */
bool frames_reach_bad(struct frames *frames);
/* Whether the frame before `level` has a state outside the cube that can step into it. If not,
 * `*core` receives a part of the cube of which that is true too, and which has no reset state. */
bool frames_reach(struct frames *frames, unsigned level, const struct cube *cube,
                  struct cube **core);
/* After one of those two said yes: whether that state has this literal. */
bool frames_state_has(const struct frames *frames, aig_lit lit);
/* Widens that state to a cube whose states all step into `target` (or break the property, if it is
 * NULL) on the same inputs. The inputs that are true go to `inputs`, unless it is NULL. */
struct cube *frames_lift(struct frames *frames, const struct cube *target, GArray *inputs);

/* Takes ownership of the cube. */
void frames_add_lemma(struct frames *frames, unsigned level, struct cube *cube);
/* A lemma of exactly this frame that excludes the cube, or NULL. */
const struct cube *frames_find_lemma(const struct frames *frames, unsigned level,
                                     const struct cube *cube);
/* Moves lemmas forward. If two frames become equal, returns their clauses as struct proof has them.
 */
GArray *frames_propagate(struct frames *frames);
