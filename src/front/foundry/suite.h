/* One test contract, deployed and set up as Forge would do it. */
#pragma once

#include "explore/explore.h"
#include "explore/link.h"
#include "explore/site.h"
#include "front/foundry/choice.h"
#include "spec/cheats/cheats.h"

/* What the suites of one run share. */
struct workspace {
    struct project *project;
    struct terms *tt;
    enum fork fork;
    struct cheat_table *cheat_table;
    struct option_layers options;
    struct test_choice choice;
    bool allows_ffi;
    GHashTable *plain_sources; /* the paths of those seen to have no written invariant */
    struct chains *chains;
    struct chain *chain; /* that set-up starts on; may be NULL */
};

/* An interpreter with cheatcodes. It must stay where it is made. */
struct rig {
    struct evm evm;
    struct cheats cheats;
    struct naming naming;
    const struct suite *suite;
};

struct suite {
    const struct workspace *workspace;
    const struct contract *contract;
    struct test_settings settings; /* of set-up */
    GArray *libraries;             /* struct linked */
    struct data code;
    GPtrArray *preparations; /* the calls that follow setUp, each a GByteArray */
    struct rig rig;
    GPtrArray *ready;        /* the states that setUp can end in */
    GPtrArray *gaps;         /* the states in which it was cut off, or met something unsupported */
    bool is_concrete;        /* `ready` is one state that depends on no arbitrary value */
    struct written *written; /* see front/foundry/written.h; may be NULL */
};

/* A constructor or setUp that can fail an assertion, or always reverts, is an error. The
 * preparations may be NULL. */
struct suite *suite_new(const struct workspace *workspace, const struct contract *contract,
                        GPtrArray *preparations, GError **error);
void suite_free(struct suite *suite);
/* Of one of its functions, or for NULL of the contract. Clear the settings either way. */
bool suite_read_settings(const struct suite *suite, const struct abi_entry *function,
                         struct test_settings *settings, GError **error);

/* With a model the rig replays it, on exact gas. */
void rig_init(struct rig *rig, const struct suite *suite, struct model *model);
void rig_clear(struct rig *rig);
/* Appends the arbitrary values that a replay has made. */
void rig_list_values(const struct rig *rig, GArray *bindings);

struct word suite_address(const struct suite *suite, struct state *state);
/* The state before the test contract is deployed. */
struct state *suite_genesis(const struct suite *suite, struct rig *rig);
/* Set-up is a list of transactions: the constructor, setUp and the preparations. False past the
 * last. */
bool suite_begin_step(const struct suite *suite, struct state *state, unsigned step);
/* Begins a call from Forge's sender to the test contract, with the selector alone as input. */
void suite_begin_call(const struct suite *suite, struct state *state,
                      const struct abi_entry *function, uint64_t gas);

/* Holds if the finished frame has failed an assertion. */
term panic_condition(const struct test_settings *settings, const struct state *state);
