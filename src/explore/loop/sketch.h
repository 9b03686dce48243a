/* What a sketch knows of a loop's head. See explore/explore.h. */
#pragma once

#include "explore/explore.h"

/* Takes the subject of a STOP_CHOICE. */
void sketch_note_choice(struct sketch *sketch, const struct terms *tt, term condition);

/* The variable for the last round that set a cell which other rounds keep. */
term sketch_round_of_pick(const struct effects *effects, const struct loop_cell *cell);

/* As loop_invariant, but it guesses nothing itself: it has only what follows from the form of the
 * round, and the advisor's guesses. */
term sketch_invariant(const struct exploration *settings, struct effects *effects,
                      const struct state *head, const struct state *next);
