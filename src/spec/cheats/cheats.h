/* Foundry's and Halmos's cheatcodes, and console.log, attached to the interpreter by its hooks. */
#pragma once

#include "base/result.h"
#include "evm/evm.h"
#include "explore/arbitrary.h"
#include "solidity/project.h"

/* Finds cheatcodes by their selectors. Making one takes some hundreds of hashes, so runs share it.
 */
struct cheat_table *cheat_table_new(void);
void cheat_table_free(struct cheat_table *table);

/* What the cheatcodes of one run share. Fill in the first group, and zero the rest. */
struct cheats {
    struct cheat_table *table;
    struct project *project;
    const struct contract *test;
    struct chains *chains;
    bool allows_ffi;
    const struct lengths *lengths;
    GArray *created; /* in a replay, gets a struct binding for each arbitrary value; may be NULL */
    GPtrArray *answers; /* likewise, a GByteArray for what each such call has returned */

    bool read_outside;  /* some result came from beyond the code being run, as from a file */
    bool compared_gas;  /* of a call, without exact gas */
    bool skipped;       /* by vm.skip */
    GHashTable *labels; /* address, in hexadecimal -> name */
    GArray *arbitrary_accounts; /* u256: those whose storage was made arbitrary; may be NULL */
    GPtrArray *chains_used;     /* may be NULL */
    GPtrArray *structs;         /* those of the test's sources, once JSON has needed them */
    const char *node_trouble;   /* interned: why a fork could not be made */
};

/* Frees `created` and `answers` too. */
void cheats_clear(struct cheats *cheats);
struct evm_hooks cheats_hooks(struct cheats *cheats);
/* Gives a new state what Forge's has: the cheatcode contracts and the CREATE2 deployer. */
void cheats_prepare(struct state *state);

/* A new state has none of these. */
struct cheat_rules {
    /* A failed assertion or expectation is a revert that a caller can catch, as in Forge, and not
     * STOP_FAILED. */
    bool failures_revert;
    bool expects_own_reverts; /* Forge's allow_internal_expect_revert */
    bool isolates_calls;      /* Forge's isolate */
};

void cheats_set_rules(struct state *state, struct cheat_rules rules);

/* Puts a new state on a chain, as --fork-url does. */
void cheats_start_on(struct cheats *cheats, struct state *state, struct chain *chain);
/* From a URL, a name among the project's rpc_endpoints, or NULL for its eth_rpc_url. The state may
 * be NULL. The caller frees it. */
char *cheats_node_url(struct cheats *cheats, const struct state *state, const char *given,
                      GError **error);
/* Tells a result what it rests on beyond the code: files, the environment, gas and chains. */
void cheats_review(const struct cheats *cheats, struct result *result);

/* Holds if ds-test's `fail` has been called. */
term cheats_failed_flag(struct state *state);

/* For traces. Each is NULL if there is none. */
const char *cheats_label(const struct cheats *cheats, u256 address);
const struct abi_entry *cheats_function(const struct cheats *cheats, u256 address,
                                        uint32_t selector);
