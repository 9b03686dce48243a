/* Decides which of the states that have met should become one. */
#pragma once

#include "evm/state.h"

/* Where the states are. */
enum meeting {
    MEETING_ANYWHERE,
    MEETING_AFTER_CALL,       /* each has just had a call return */
    MEETING_PAST_RETURN_DATA, /* none is likely to read the return data that it has */
};

/* Joins, in place, those of the states that can and should be. No execution belongs to two of them.
 */
void merge_states(GPtrArray *states, enum meeting meeting);
/* Makes only the joins that cost little. True if so many are left that merge_states would go on to
 * those that make offsets symbolic. */
bool merge_alike_states(GPtrArray *states, enum meeting meeting);
