/* The functions of bytecode that has no ABI. */
#pragma once

#include "front/bytecode/target.h"

/* Adds to a sorted array of uint32_t the selectors of the target's ABI or, with none, each one that
 * a path through its dispatcher requires. That assumes nothing of how the dispatcher is written. It
 * may miss some, so callers also cover all other calldata. */
void target_selectors(const struct target *target, GArray *selectors);

/* Keeps the array sorted, and without repeats. */
void selectors_add(GArray *selectors, uint32_t selector);
bool selectors_include(const GArray *selectors, uint32_t wanted);

/* An error if code that should be deployed is init code. `remedy` ends the message. */
bool target_expect_runtime(const struct target *target, const char *remedy, GError **error);

/* Reads "0xa9059cbb" or "transfer(address,uint256)". */
bool selector_parse(const char *text, uint32_t *selector, GError **error);
