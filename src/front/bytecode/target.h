/* A contract given as `FILE.sol:Contract`, as a Foundry or Hardhat artifact, or as a file of hex.
 */
#pragma once

#include "evm/evm.h"
#include "explore/site.h"
#include "front/contract/build.h"

struct immutable {
    char *name; /* the same in two versions of a contract */
    size_t offset;
    struct word_shape shape;
};

struct target {
    char *label; /* as the user wrote it */
    GByteArray *code;
    enum code_kind kind;
    GArray *immutables;              /* struct immutable: each place in the code that holds one */
    const struct contract *contract; /* NULL for hex */
    /* What holds the contract. */
    char *source;
    struct build *build; /* counted by g_rc_box, since two targets may share it */
    struct contract *artifact;
    struct sources *sources;
};

/* `solc` may be NULL. So may `sibling`, whose build is used if it is of the same file. */
struct target *target_open(const char *label, enum code_kind kind, const char *solc,
                           const struct target *sibling, GError **error);
struct target *target_of_code(const char *label, const uint8_t *code, size_t size);
void target_free(struct target *target);

/* Whether the opcode is among its instructions. */
bool target_has(const struct target *target, enum opcode opcode);
bool target_may_delegate(const struct target *target);
/* Whether its metadata is that of solc before 0.6, which let code assign to `.length`. */
bool target_may_set_lengths(const struct target *target);

/* The code with each immutable arbitrary, and then `arguments`. */
struct code *target_code(const struct target *target, struct evm *evm, struct data arguments);
/* Names the target's code, and no other. */
struct naming target_naming(const struct target *target);
