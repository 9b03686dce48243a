/* Reads the functions by which a test contract tells Forge how to run it. */
#pragma once

#include "front/foundry/suite.h"

/* An item of a getter's list, which names a contract by its address or its artifact. With
 * selectors, there is one of these for each. */
struct mention {
    u256 address;
    char *artifact;
    bool has_selector;
    uint32_t selector;
};

enum shape {
    SHAPE_ADDRESS,
    SHAPE_ARTIFACT,
    SHAPE_ADDRESS_SELECTORS,
    SHAPE_ARTIFACT_SELECTORS,
    SHAPE_ADDRESS_ARTIFACTS,
};

/* An array of struct mention that owns their names. */
GArray *mentions_new(void);
/* Appends what the getter, if the contract has it, gives after set-up. False if that depends on
 * arbitrary values. */
bool getter_mentions(struct suite *suite, const char *signature, enum shape shape,
                     GArray *mentions);
/* Likewise the calls, each a GByteArray, that `beforeTestSetup` asks for before a test. */
bool getter_preparations(struct suite *suite, const struct abi_entry *test, GPtrArray *calls);
