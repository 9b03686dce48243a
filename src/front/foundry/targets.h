/* What an invariant test lets transactions call, and who may send them, by its `target*` and
 * `exclude*` getters. */
#pragma once

#include "explore/sequence/scene.h"
#include "front/foundry/suite.h"

struct targets {
    struct suite *suite;
    GArray *wanted; /* struct mention, as is the next */
    GArray *unwanted;
    GArray *entries; /* struct entry */
    GArray *senders; /* of u256; empty for anyone */
    GArray *barred;
    bool are_open; /* they depend on arbitrary values, so the lists are wrong */
};

/* The suite has one ready state, of which `start` is a concrete case. Echidna's transactions go to
 * the test contract, and Forge's to the contracts that it has created. */
void targets_init(struct targets *targets, struct suite *suite, const struct state *start,
                  bool is_echidna);
void targets_clear(struct targets *targets);
/* Whether a function of a contract that a transaction has created is a target too. */
bool targets_admit(const void *targets, const struct entry *entry);
