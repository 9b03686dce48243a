/* All that surrounds the properties of one specification: the contracts, ghosts, hooks and
 * summaries. A front end fills it in, and one pool owns it. */
#pragma once

#include "spec/expr.h"
#include "spec/storage_path.h"

enum {
    NO_INSTANCE = -1,
    SELECTOR_BYTES_COUNT = 4
};

/* One place in the runtime code. */
struct immutable {
    const char *name;
    const struct type *type;
    size_t offset;
    int link;       /* the instance whose address it holds, or NO_INSTANCE */
    const char *id; /* the same for all places of one variable */
};

/* Wherever the path leads, storage that is arbitrary holds the address of an instance. */
struct field_link {
    struct storage_path path;
    unsigned target;
    const char *text; /* for the result's assumptions */
};

/* A contract that is there, at an arbitrary address of its own. The first is the main one. */
struct instance {
    const char *name;
    unsigned index;
    const struct contract *contract;
    u256 library_address;   /* not zero for a library, which has just this address */
    const uint8_t *code[2]; /* by enum code_kind, with the addresses of libraries */
    GPtrArray *immutables;
    GPtrArray *methods;
    GPtrArray *links; /* routines that set it up whenever its storage has become arbitrary */
    GPtrArray *field_links;
};

struct method {
    const struct instance *instance;
    const struct abi_entry *entry; /* the fallback also stands for `receive` */
    const struct type *inputs;     /* tuples */
    const struct type *outputs;
    const struct instance *extension; /* if not NULL, its code runs, on the instance's storage */
};

struct ghost {
    const char *name;
    unsigned index;
    const struct type *keys;   /* a tuple */
    const struct type *type;   /* a scalar */
    bool is_persistent;        /* no revert, havoc or snapshot touches it */
    GPtrArray *axioms;         /* routines that require what holds whenever it is arbitrary */
    GPtrArray *initial_axioms; /* those that hold before the constructor */
    bool is_unsigned;          /* a `usum` is taken of it, so no entry may be negative */
};

/* One of an instance's storage, a ghost, and, with neither, the balances. */
struct snapshot_part {
    const struct instance *instance;
    const struct ghost *ghost;
};

/* Runs before the access. The routine takes the running contract, the keys, the value loaded or
 * stored, and for a store the value that it replaces. */
struct storage_hook {
    const struct instance *instance;
    struct storage_path path;
    bool is_store;
    const struct routine *routine;
};

enum summary_kind {
    SUMMARY_AUTO,
    SUMMARY_NONDET,
    SUMMARY_CONSTANT,
    SUMMARY_PER_CALLEE_CONSTANT,
    SUMMARY_HAVOC_OTHERS,
    SUMMARY_HAVOC_ALL,
    SUMMARY_ROUTINE,
    SUMMARY_DISPATCH,
};

/* The parameters of a summary's routine, before those of the call. */
enum {
    SUMMARY_CALLEE,
    SUMMARY_CALLER,
    SUMMARY_ENVIRONMENT,
    SUMMARY_ARGUMENTS
};

/* What happens in the place of a call from a contract. */
struct call_summary {
    enum summary_kind kind;
    const char *text; /* for the result's assumptions */
    /* The calls that it is for, or with `is_for_unknown_selectors` the methods that make them. */
    int instance; /* NO_INSTANCE for any */
    bool has_selector;
    uint32_t selector;
    bool is_for_unknown_selectors;
    bool is_for_known_callees; /* too */

    const struct type *inputs;        /* a tuple */
    const struct type *outputs;       /* a tuple, or NULL if it is not known */
    const struct abi_entry *function; /* of a stand-in, for traces; may be NULL */
    const struct routine *routine;
    GPtrArray *targets;                   /* the methods that a dispatch may run */
    const struct call_summary *otherwise; /* if none of them fits; NULL assumes that one does */
};

struct specification {
    struct terms *tt;
    struct types types;
    enum fork fork;
    const struct type *environment;
    GPtrArray *instances;
    GPtrArray *ghosts;
    GPtrArray *storage_hooks;
    /* Each runs after its instruction, unless that halts. It takes the running contract, the
     * selector of a call, the operands and the result. */
    const struct routine *opcode_hooks[256];
    GPtrArray *summaries;
    GPtrArray *stand_ins;  /* the summaries of internal functions, by id; see solidity/markers.h */
    bool trusts_transfers; /* a call with no input to an unknown account only moves ether */
    bool satisfies_apart;  /* a `satisfy` is not assumed for those after it */
    bool wants_real_creations; /* which is not supported; otherwise one is a call to unknown code */
};

static inline struct instance *instance_at(const struct specification *spec, unsigned index) {
    return spec->instances->pdata[index];
}
