/* Bytes under names, in memory that all processes forked after shelf_new share. What one of them
 * has put there, the others find. A process may be killed at any moment, and then either all of its
 * entry is there or none of it. */
#pragma once

#include <glib.h>

struct shelf;

/* Room that is not used costs nothing. */
struct shelf *shelf_new(size_t room);
void shelf_free(struct shelf *shelf);

/* Does nothing if there is no room left. */
void shelf_put(struct shelf *shelf, const char *name, GBytes *content);
/* NULL if there is none. The bytes must be released before the shelf is. */
GBytes *shelf_find(const struct shelf *shelf, const char *name);
