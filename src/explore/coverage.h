/* Which lines, branches and public functions of runtime code were reached. Tests, scripts and their
 * libraries are left out. */
#pragma once

#include "base/json.h"
#include "explore/site.h"

struct coverage;

/* `listed` is as in struct recording. */
struct coverage *coverage_new(const struct naming *naming, GHashTable *listed);
void coverage_free(struct coverage *coverage);
/* Call before each instruction. */
void coverage_step(struct coverage *coverage, const struct state *state);
/* Adds each contract that ran to `files`, counting 1 where `is_feasible` accepts a path there. Of a
 * listed one it adds only what was reached. */
void coverage_write(const struct coverage *coverage,
                    bool (*is_feasible)(void *context, struct path *path), void *context,
                    json_object *files);
/* Adds a contract to `files` as if nothing had reached it. */
void coverage_write_unreached(const struct contract *contract, json_object *files);
