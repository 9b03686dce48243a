/* The recipes (explore/recipe.h) of tests' counterexamples. */
#pragma once

#include "explore/recipe.h"
#include "front/foundry/test.h"

/* For a replay that has failed the test. `gas` is 0 for the project's limit. */
json_object *test_recipe(const struct test *test, const struct rig *rig, const struct state *state,
                         uint64_t gas);
/* Completes the recipe of a script that the rig has played. `check` is the invariant's calldata. */
void invariant_complete_recipe(const struct test *test, const struct rig *rig,
                               const GByteArray *check, json_object *recipe);
