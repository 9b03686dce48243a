/* The arbitrary state from which a summary's steps start. Private to the summary. */
#pragma once

#include "explore/sequence/summary.h"

struct generic {
    struct summary *summary;
    GArray *contracts; /* their addresses */
    bool has_transient;
    unsigned generations;
};

/* Gives the summary its world, axioms and pins, from the states that the deployment can end in, and
 * makes those states agree with it. False if they have different accounts. */
bool generic_init(struct generic *generic, const GPtrArray *deployed,
                  const struct samples *samples);
void generic_clear(struct generic *generic);

/* Forgets what can change at the boundary. */
void generic_forget(struct generic *generic, struct state *state, enum boundary boundary);
/* Gives the state what generic_forget has made arbitrary in another. */
void generic_share(const struct generic *generic, struct state *state, const struct state *like);
void generic_forget_balances(struct generic *generic, struct state *state);
void generic_forget_clocks(struct generic *generic, struct state *state);

/* Removes the pins that the state may not keep, and returns whether there were any. */
bool generic_drop_pins(struct generic *generic, const struct state *state);
/* Whether the state has the summary's accounts and code, and differs only in what is forgotten. */
bool generic_fits(const struct generic *generic, const struct state *state);
