/* Plays an invariant's counterexample once more from the deployment, to learn which arbitrary
 * values it needs, and in which order. */
#pragma once

#include "explore/sequence/scene.h"

/* A property's `amend`, whose context is a struct test. */
void invariant_amend(const struct property *property, const struct scene *scene,
                     const GPtrArray *script, struct counterexample *counterexample);
