/* A Foundry project: its settings, and its artifacts, each read when it is first needed. */
#pragma once

#include "solidity/contract.h"

/* What `forge config` says, with Forge's defaults filled in. */
struct project_settings {
    char *root; /* absolute, as is `out` */
    char *out;
    char *test;        /* the folder of tests, as configured */
    char *evm_version; /* in lower case */
    u256 sender;
    u256 tx_origin;
    u256 initial_balance;
    u256 chain_id;
    u256 gas_limit;
    u256 gas_price;
    u256 block_number;
    u256 block_timestamp;
    u256 block_coinbase;
    u256 block_base_fee;
    u256 block_difficulty;
    u256 block_prevrandao;
    u256 block_gas_limit;
    bool has_node;    /* eth_rpc_url is set */
    char *fork_block; /* or NULL */
    bool ffi;
    bool expects_own_reverts; /* allow_internal_expect_revert */
    bool isolates_calls;
    char **
        permissions; /* each a path, after + if tests may read there and - if not; ends with NULL */
    bool fail_on_revert; /* of invariant tests, as is the next */
    bool delays_calls;
    char **remappings; /* each "prefix=path"; ends with NULL */
    char *summary;     /* all of these but the paths, as a text for cache keys */
};

struct project;

/* Opens the project in or above `directory`, after `forge build` if `build` is set. Without it no
 * program starts, unless the configuration has changed since the project was last opened. */
struct project *project_open(const char *directory, bool build, GError **error);
void project_free(struct project *project);
const struct project_settings *project_settings(const struct project *project);

/* The deployable contracts that have a function whose name starts with one of `prefixes` (which
 * ends with NULL), sorted by path and name. The caller frees the array, but not the contracts. */
GPtrArray *project_contracts_with(struct project *project, const char *const *prefixes,
                                  GError **error);
/* Those of them whose names match, or all for NULL. */
GPtrArray *project_contracts_matching(struct project *project, const GRegex *names,
                                      const char *const *prefixes, GError **error);
/* By "Name", "File.sol", "File.sol:Name" or "path/File.sol:Name". It is an error if no contract
 * matches, or several do. */
const struct contract *project_contract(struct project *project, const char *name, GError **error);
/* The same for a name that several may have. The caller frees the array. */
GPtrArray *project_namesakes(struct project *project, const char *name, GError **error);
const struct contract *project_library(struct project *project, const struct link_reference *link,
                                       GError **error);
/* How many of the libraries that any contract needs come before this one in Forge's order. The
 * first call looks into every artifact. */
unsigned project_library_rank(struct project *project, const struct link_reference *link);
/* The contract that has this code (see contract_has_code), or NULL. It may read every artifact. */
const struct contract *project_contract_with_code(struct project *project, enum code_kind kind,
                                                  const uint8_t *code, size_t size);
/* Any contract's or interface's function with this selector, or NULL. It may read every artifact.
 */
const struct abi_entry *project_function(struct project *project, uint32_t selector);
