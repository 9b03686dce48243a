/* What the files that implement cheatcodes share. To add one, write its function and give it a row
 * in its file's table. */
#pragma once

#include "spec/cheats/cheats.h"
#include "spec/cheats/notes.h"
#include "spec/cheats/tuple.h"

#define CHEAT_ERROR "CheatcodeError(string)"

enum {
    SELECTOR_SIZE = 4,
};

struct cheat_call {
    struct cheats *cheats;
    struct state *state;
    struct terms *tt;
    const struct abi_entry *function;
    int variant; /* from the row */
};

struct cheat {
    const char *signature;
    /* Follows the hooks' convention: asks, then acts, and returns false if it set a request. Unless
     * it answers otherwise, the call returns nothing. */
    bool (*run)(const struct cheat_call *call);
    int variant;
};

/* Each table ends with a row that has no signature. In a signature, `|` parts the choices for the
 * name or a parameter, `?` follows a parameter that may be left out, and results may come last. */
#define EACH_CHEAT_TABLE(X) \
    X(arbitrary_cheats)     \
    X(assertion_cheats)     \
    X(calldata_cheats)      \
    X(code_cheats)          \
    X(curve_cheats)         \
    X(delegation_cheats)    \
    X(expected_call_cheats) \
    X(file_cheats)          \
    X(fork_cheats)          \
    X(gas_cheats)           \
    X(json_cheats)          \
    X(key_cheats)           \
    X(log_cheats)           \
    X(mnemonic_cheats)      \
    X(mock_cheats)          \
    X(revert_cheats)        \
    X(sender_cheats)        \
    X(snapshot_cheats)      \
    X(state_cheats)         \
    X(string_cheats)        \
    X(text_cheats)          \
    X(variable_cheats)
#define DECLARE_CHEAT_TABLE(name) extern const struct cheat name[];
EACH_CHEAT_TABLE(DECLARE_CHEAT_TABLE)

#define EACH_PARSED_TYPE(ROWS)                                                            \
    ROWS("Uint", "uint256"), ROWS("Int", "int256"), ROWS("Bool", "bool"),                 \
        ROWS("Address", "address"), ROWS("Bytes32", "bytes32"), ROWS("String", "string"), \
        ROWS("Bytes", "bytes")

/* NULL if assay does not have it. */
const struct cheat *cheat_with_selector(struct cheat_table *table, uint32_t selector,
                                        const struct abi_entry **function);
/* The overload of console.log that has this selector, or NULL. */
const struct abi_entry *console_function(struct cheat_table *table, uint32_t selector);

u256 cheat_vm_address(void);
u256 cheat_svm_address(void);
u256 cheat_create2_deployer(void);
/* Replaces each ${NAME} from the environment, the project's .env file, and what setEnv has set in
 * the state, which may be NULL. It is an error if one is not set. The caller frees it. */
char *cheats_expand_variables(const struct cheats *cheats, const struct state *state,
                              const char *text, GError **error);
/* The real path of a file that the test may read. NULL after setting a request. */
char *cheat_readable_path(const struct cheat_call *call, const char *given);
/* Appends to an array of u256 the addresses that the project's libraries have been given. */
void cheat_list_libraries(struct state *state, GArray *addresses);
/* Names an address in traces, by the string at a position. */
void cheat_label(const struct cheat_call *call, struct word address, unsigned index);
/* Solidity checks that a callee has code. */
void cheat_give_code(struct state *state, u256 account);

/* ---- Arguments, by position. False means that a request is set. ---- */

static inline unsigned cheat_arity(const struct cheat_call *call) {
    return (unsigned)call->function->inputs->count;
}

static inline const struct abi_type *cheat_type(const struct cheat_call *call, unsigned index) {
    return call->function->inputs->components[index];
}

static inline const struct abi_type *cheat_result_type(const struct cheat_call *call) {
    return call->function->outputs->components[0];
}

struct word cheat_word(const struct cheat_call *call, unsigned index);
/* A word of a struct that has no dynamic member. */
struct word cheat_member(const struct cheat_call *call, unsigned index, unsigned member);
/* The encoded arguments from `offset` on, as a word. */
struct word cheat_word_at(const struct cheat_call *call, struct word offset);
/* The content of bytes or a string. The caller clears it. */
struct data cheat_bytes(const struct cheat_call *call, unsigned index);
/* The same for a value whose length is at `offset`, with elements of this many bytes. */
struct data cheat_content_at(const struct cheat_call *call, struct word offset,
                             size_t element_size);
/* NULL if it is symbolic. The caller frees it. */
char *cheat_text_at(const struct cheat_call *call, struct word offset);
char *cheat_text(const struct cheat_call *call, unsigned index);
/* For cheatcodes that need concrete values. Each reports others as unsupported, and then returns
 * NULL or false. The texts are the strings that come first among the arguments. */
char *cheat_known_text(const struct cheat_call *call, unsigned index);
char **cheat_known_texts(const struct cheat_call *call);
GByteArray *cheat_known_bytes(const struct cheat_call *call, unsigned index);
bool cheat_known(const struct cheat_call *call, struct word word, u256 *value);
bool cheat_flag(const struct cheat_call *call, unsigned index, bool *value);
bool cheat_account(const struct cheat_call *call, unsigned index, u256 *key);
/* The length of an array, and the offset of an element if those are dynamic. */
bool cheat_length(const struct cheat_call *call, unsigned index, uint64_t *length);
struct word cheat_element(const struct cheat_call *call, unsigned index, uint64_t position);
/* Reads the first address, uint256, and bytes or bytes4, and a last uint64 into a note's address,
 * value, data and count, which is otherwise 1. The note has the row's variant among its flags. */
bool cheat_note(const struct cheat_call *call, struct note *note);

/* Long or symbolic sizes are compared at one arbitrary index: equal data always meets the
 * condition, and other data can fail it. */
term cheat_data_equal(struct state *state, struct data a, struct data b);

/* ---- Answers. Each returns true, and takes over what it is given. ---- */

bool cheat_return(const struct cheat_call *call, struct word word);
bool cheat_return_words(const struct cheat_call *call, const struct word *words, size_t count);
bool cheat_return_bytes(const struct cheat_call *call, struct data content);
bool cheat_return_text(const struct cheat_call *call, const char *text);
bool cheat_return_tuple(const struct cheat_call *call, struct tuple *results);
/* Reverts as Forge does when a cheatcode is misused: the current frame, or the call. */
bool cheat_revert(struct state *state, const char *text);
bool cheat_refuse(const struct cheat_call *call, const char *message);

/* What to return after a check that has either refused the call or set a request. */
static inline bool cheat_is_answered(const struct cheat_call *call) {
    return call->state->frame->phase != PHASE_ANNOUNCE;
}

/* Adds a text as a value of an elementary type. False if it does not parse. */
bool tuple_add_parsed(struct tuple *tuple, const struct abi_type *type, const char *text);
/* Returns one text, or for an array any number up to NULL, as a value of the type. False, with no
 * answer given, if one does not parse. */
bool cheat_return_parsed(const struct cheat_call *call, const struct abi_type *type,
                         const char *const *texts);
/* For the cheatcodes that have no effect on a verdict. */
bool cheat_do_nothing(const struct cheat_call *call);
/* An assertion or expectation is broken: the test fails, or the current frame reverts. */
bool cheat_fail(struct state *state, const char *message);
/* Discards the executions that do not meet the condition. */
bool cheat_assume(struct state *state, term condition);

/* ---- What earlier cheatcodes do to other calls, by the hooks' convention ---- */

/* Asks all that senders_entering needs to know. */
bool senders_find(struct state *state);
/* Who the call that is being entered will come from. */
struct word senders_next(const struct state *state);
void senders_entering(struct state *state);
void senders_leaving(struct state *state);
void isolation_entering(struct state *state);
void isolation_leaving(struct state *state);
void gas_entering(struct state *state);
/* What a call that sends this value gets beside the gas that it asks for. */
struct word stipend_for(struct terms *tt, struct word value);
/* The gas that the call being entered was given. */
struct word gas_given(struct cheats *cheats, struct state *state);
/* Whether that call has a note's address as callee, its data at the start, and any value of it. */
term call_matches(struct state *state, const struct note *note);
bool mocks_entering(struct cheats *cheats, struct state *state);
void expected_calls_entering(struct cheats *cheats, struct state *state);
/* Sets `settled` if the call was one that had to revert. */
bool reverts_leaving(struct state *state, bool *settled);
/* These two are for a call that has returned. */
bool logs_leaving(struct state *state);
bool expected_calls_leaving(struct state *state);
/* For the creation that a deployCode has become. */
void deployment_leaving(struct state *state);
bool logs_logging(struct state *state, const struct log *log);
void accesses_touching(struct state *state, struct word slot, bool writes);

/* The parts of cheats_review. */
void gas_review(const struct cheats *cheats, struct result *result);
void forks_review(const struct cheats *cheats, struct result *result);
