/* Code with the addresses of its libraries filled in. */
#pragma once

#include "evm/evm.h"
#include "solidity/project.h"

struct linked {
    const struct contract *contract;
    uint64_t nonce; /* of library_deployer, which gives the address */
    struct data code;
};

/* It may change the nonce, which is at first the number of libraries found so far. */
typedef const struct contract *library_finder(void *context, const struct link_reference *link,
                                              uint64_t *nonce, GError **error);

/* An array of struct linked that owns their code. */
GArray *libraries_new(void);
/* Gives the creation code, which the caller clears. It adds to `libraries` those that the contract
 * needs, and remembers the hashes among its constants. */
bool link_contract(struct terms *tt, const struct contract *contract, library_finder *find,
                   void *context, GArray *libraries, struct data *code, GError **error);
/* The same for either kind of code, with the addresses that Forge gives to libraries. */
bool link_in_project(struct terms *tt, struct project *project, const struct contract *contract,
                     enum code_kind kind, GArray *libraries, struct data *code, GError **error);
/* The last part of that, for code that needs no library. */
void remember_hashed_constants(struct terms *tt, const struct contract *contract);

/* Forge deploys libraries from an account of their own, so the test's address does not move. */
extern const u256 library_deployer;

u256 library_address(struct terms *tt, uint64_t nonce);
/* Puts it at its address unless that has code, at any point of an execution. */
void library_deploy(struct state *state, const struct linked *library);
