/* Values of JSON as Forge encodes them for Solidity. It puts the members of an object in the order
 * of a struct that the sources declare with those names, and otherwise in that of the alphabet. */
#pragma once

#include "base/json.h"
#include "spec/cheats/call.h"

/* Each of these is false if the value, which is NULL for null, does not fit. */

bool tuple_add_json_as(struct tuple *tuple, const struct cheat_call *call, json_object *value,
                       const struct abi_type *type);
/* The type is guessed from the value. */
bool tuple_add_json(struct tuple *tuple, const struct cheat_call *call, json_object *value);

/* Reads a type, or a struct as EIP-712 writes it. NULL if it is neither. */
struct abi_type *described_type(const struct cheat_call *call, const char *description);
