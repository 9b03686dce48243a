/* Gathers the sources of a compilation, because not every build of solc can read files. */
#pragma once

#include "solidity/compile.h"

/* Adds to `units` the files of `options` and all that they import, under the names by which solc
 * will ask for them. */
bool imports_gather(const struct compile_options *options, GPtrArray *units, GError **error);
