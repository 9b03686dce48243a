/* Typed expressions, into which front ends lower specifications. A statement is an expression of
 * type void. All operands already have the types that their kind needs. */
#pragma once

#include "spec/value.h"

struct origin {
    const char *file;
    unsigned line;
    unsigned column;
    const char *text; /* of the whole line */
};

enum expr_kind {
    /* The operands of these are evaluated first, in order. */
    EXPR_CONSTANT,    /* `value` */
    EXPR_LOCAL,       /* number `index` of its routine */
    EXPR_ARBITRARY,   /* a new value each time, named after `text` */
    EXPR_ADDRESS,     /* of instance `index` */
    EXPR_METHOD,      /* number `index` of those that the property ranges over */
    EXPR_METHOD_FACT, /* enum method_fact `index` */
    EXPR_MEMBER,      /* number `index` */
    EXPR_ELEMENT,
    EXPR_LENGTH,
    EXPR_COMPOSE, /* a struct or an array of the operands */
    EXPR_NOT,
    EXPR_OPERATE, /* enum operation `index` */
    EXPR_SAME, /* any two values of one type; snapshots in struct snapshot_part `target`, or in all
                */
    EXPR_CAST, /* enum cast `index` */
    EXPR_HASH, /* Keccak of bytes, or of words */
    EXPR_RECOVER,   /* ecrecover */
    EXPR_GHOST,     /* `target` at the keys; if `index` is 1, as it was before the current havoc */
    EXPR_GHOST_SUM, /* over the keys whose bits are set in `index`, at the others */
    EXPR_STORED,    /* struct storage_path `target` of instance `index`, at the keys */
    EXPR_IMMUTABLE, /* struct immutable `target` of instance `index` */
    EXPR_BALANCE,
    EXPR_CODE_SIZE,
    EXPR_REVERTED, /* whether the last call did */
    EXPR_SNAPSHOT,
    EXPR_CALL,   /* see enum call_operand; `index` is a union of enum call_flag */
    EXPR_DEPLOY, /* runs the main instance's constructor in the environment */
    EXPR_INVOKE, /* struct routine `target`; `index` is a union of enum call_flag */
    /* Whether the routine `target` gives true or reverts. It changes nothing. `index` is a union of
     * enum invariant_flag. */
    EXPR_INVARIANT,
    EXPR_ASSIGN,  /* to the expression `target`: a local, a ghost or something stored */
    EXPR_REQUIRE, /* `text`, if any, is an assumption for the result to list */
    EXPR_ASSERT,  /* `text` says what fails */
    EXPR_SATISFY,
    EXPR_RETURN,
    EXPR_REVERT,
    EXPR_UNSUPPORTED, /* of any type; what comes here is not followed, because of `text` */
    EXPR_RESET,       /* zeroes the storage at an address; without one, all transient storage */
    /* The rest evaluate their own. */
    EXPR_BLOCK,  /* gives its last operand, unless it is void */
    EXPR_CHOOSE, /* condition, then, otherwise */
    EXPR_FORALL, /* locals, then the body */
    EXPR_HAVOC,  /* of the ghost `target`, and then a statement */
};

enum cast {
    CAST_WRAP,
    CAST_REQUIRE,
    CAST_ASSERT
};

enum method_fact {
    METHOD_SELECTOR,
    METHOD_IS_PURE,
    METHOD_IS_VIEW,
    METHOD_IS_PAYABLE,
    METHOD_IS_FALLBACK,
    METHOD_ARGUMENT_COUNT,
    METHOD_CONTRACT
};

enum call_operand {
    CALL_METHOD,
    CALL_ENVIRONMENT, /* or void, for a method that is declared to need none */
    CALL_ARGUMENTS,   /* a tuple, or calldata */
    CALL_SNAPSHOT,    /* to start from, or void */
    CALL_OPERAND_COUNT,
};

enum call_flag {
    CALL_CATCHES = 1,            /* a revert ends the call alone */
    CALL_SETS_REVERTED = 2,      /* as a call of a contract always does */
    CALL_CHECKS_ENVIRONMENT = 4, /* to read an environment that was not given is a failure */
};

enum invariant_flag {
    INVARIANT_AT_START = 1,     /* in the property's first state, and without reverting */
    INVARIANT_AFTER_HAVOC = 2,  /* and after each call that havocs, earlier or later */
    INVARIANT_BEFORE_HAVOC = 4, /* it is asserted before each later one */
};

struct expr {
    enum expr_kind kind;
    const struct type *type;
    const struct origin *origin;
    const struct expr **operands;
    unsigned count;
    bool has_effects; /* it may change the state or narrow the path */
    unsigned index;
    const void *target;
    const char *text;
    struct value value;
};

struct local {
    const char *name;
    const struct type *type;
};

struct routine {
    const char *name;
    GPtrArray *locals; /* struct local, the parameters first */
    unsigned parameter_count;
    const struct type *type;
    const struct expr *body; /* gives the result if it is not void, and otherwise returns it */
};

static inline const struct local *routine_local(const struct routine *routine, unsigned index) {
    return routine->locals->pdata[index];
}

/* Copies the expression and its array of operands, and works out `has_effects`. */
const struct expr *expr_new(struct pool *pool, struct expr expr);

/* The type of the environment of a call: `msg`, `block` and `tx`. */
const struct type *type_environment(const struct types *types);
