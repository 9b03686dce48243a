/* How one test is run. Options are tables from a flag's name to its value. They come in Halmos's
 * layers, each over the last: halmos.toml, `@custom:halmos` on the contract and on the function,
 * and the command line. */
#pragma once

#include "explore/arbitrary.h"
#include "run/sequences.h"
#include "solidity/project.h"

struct test_settings {
    struct lengths lengths;
    struct sequence_options sequences; /* its loop bound is that of every kind of test */
    GArray *panics;                    /* the u256 codes that fail a test; NULL for all */
    bool expects_own_reverts;
    bool isolates_calls;
    bool fails_on_revert; /* in a transaction of an invariant test */
    bool is_for_halmos;   /* a file or a comment has options for it */
};

struct option_layers {
    GHashTable *file;
    GHashTable *command_line;
};

/* It owns its names and values. */
GHashTable *options_new(void);
/* Empty if the project has no halmos.toml. */
GHashTable *options_read_file(const struct project *project, GError **error);
/* For an option that comments cannot set. NULL if it is not given, or empty. */
const char *layers_value(const struct option_layers *layers, const char *name);

/* The function may be NULL, and the contract with it. Clear the settings either way. */
bool test_settings_read(struct test_settings *settings, const struct option_layers *layers,
                        const struct contract *contract, const struct abi_entry *function,
                        GError **error);
void test_settings_clear(struct test_settings *settings);
/* One of Forge's flags, as a `forge-config:` comment on the function, which may be NULL, or on the
 * contract sets it. The key is a regular expression. */
bool forge_flag(const struct contract *contract, const struct abi_entry *function, const char *key,
                bool otherwise);
