/* The words of a state that a loop may change. */
#pragma once

#include "evm/evm.h"

/* A word of the state. */
struct location {
    enum {
        IN_STACK,
        IN_MEMORY,
        IN_ENVIRONMENT,
        IN_MEMORY_SIZE,
        IN_STORAGE,
        IN_TRANSIENT,
        IN_BALANCES,
    } area;
    u256 account;    /* for storage, transient or not */
    struct word key; /* the position, offset, field, slot or address */
};

bool same_location(const struct location *a, const struct location *b);
struct word location_read(const struct state *state, const struct location *location);
void location_write(struct state *state, const struct location *location, struct word value);
/* Of a location in storage, transient or not, or in the balances. */
const struct store *store_of(const struct state *state, const struct location *location);
struct store *store_to_edit(struct state *state, const struct location *location);

/* Appends to `changed` at least the locations at which `next` differs from `head`, which it came
 * from, and to `ranges` the struct byte_range of memory at symbolic offsets. False if it cannot
 * tell. */
bool locations_changed(const struct state *head, const struct state *next, GArray *changed,
                       GArray *ranges);
