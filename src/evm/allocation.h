/* Solidity's free-memory pointer, across joins. Its convention only guides how terms are spelled,
 * so code that keeps something else in that word is followed just as exactly. */
#pragma once

#include "evm/state.h"

enum {
    FREE_POINTER_OFFSET = 0x40,
};

struct word free_pointer(struct terms *tt, const struct frame *frame);
/* Whether what only one of two running frames has allocated looks dead, as the structs and return
 * data of a finished internal call are. A join then costs little: later allocations move as a
 * whole, and nothing reads across their start. */
bool allocations_differ_by_garbage(struct terms *tt, const struct frame *a, const struct frame *b);
/* Makes the memory of `a` read as itself where `guard` holds, and as that of `b` elsewhere. */
void memories_join(struct terms *tt, term guard, struct frame *a, const struct frame *b);
/* Whether the offset lies in what was allocated after a join had made the pointer a choice. It is
 * then best told from others by its distance, and not by its values. */
bool offset_floats(const struct terms *tt, const struct frame *frame, struct word offset);
