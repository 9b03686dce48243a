/* Decides one task of a specification. */
#pragma once

#include "base/shelf.h"
#include "front/cvl/check.h"
#include "run/job.h"

/* What all tasks of a configuration share. */
struct cvl_setting {
    const struct specification *spec;
    const struct contracts *contracts;
    unsigned loop_bound; /* the user's, or 0 */
    unsigned
        accepted_rounds; /* a bound on loops of this or more is one that the user chose; or 0 */
    struct shelf *shelf;
};

struct cvl_job {
    const struct cvl_setting *setting;
    const struct task *task;
};

void place_at(struct place *place, const struct origin *origin);

/* The `verify` of a job whose subject is a struct cvl_job. */
void cvl_verify(const void *subject, struct worker *worker, struct result *result);
