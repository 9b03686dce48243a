/* What the parts of an expression stand for. Private to the evaluation. */
#pragma once

#include "front/annotations/evaluation.h"

enum {
    KEY_LIMIT = 2 * PATH_STEP_LIMIT,
};

enum era {
    ERA_NOW,
    ERA_OLD,
    ERA_COUNT,
};

/* A variable in storage, or a part of one. */
struct stored {
    struct storage_path path;
    struct value keys[KEY_LIMIT];
    unsigned key_count;
    const char *route; /* such as ".users[].score"; NULL if it starts at a storage pointer */
};

struct operand {
    enum operand_kind {
        OPERAND_NONE, /* after a complaint */
        OPERAND_VALUE,
        OPERAND_STORED,
        OPERAND_MEMORY, /* `value` has the type, and its term is the offset */
    } kind;
    struct value value;
    const struct stored *stored;
    enum era era;
};

struct binding_chain {
    const char *name;
    struct value value;
    const struct binding_chain *outer;
};

struct evaluator {
    const struct setting *setting;
    struct complaint *complaint;
    struct terms *tt;
    struct valuer valuer;
    struct types types;
    struct state views[ERA_COUNT];
    bool is_canonical;
    enum era era;
    const struct binding_chain *bindings;
    unsigned quantifier_depth;
    unsigned constant_depth;
    bool is_in_sum;
    /* Where names are looked up: those of the subject, or of a constant's declaration. */
    const struct source_unit *unit;
    json_object *contract;

    struct evm_observer observer;
    struct evm saved;
};

/* The evaluator must stay where it is, and the state's evm is its own until it is closed. */
void evaluator_open(struct evaluator *e, const struct setting *setting,
                    struct complaint *complaint);
void evaluator_close(struct evaluator *e);
/* Before a key or index that is not concrete. */
void evaluator_make_canonical(struct evaluator *e);
/* The canonical slot of a real one. */
struct word evaluator_place(struct evaluator *e, struct word slot);

/* Each returns OPERAND_NONE. Only the first complaint counts. `at` may be NULL. */
struct operand mistake(struct evaluator *e, const struct syntax *at, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
struct operand unsupported(struct evaluator *e, const struct syntax *at, const char *what);

static inline struct operand operand_of(struct value value) {
    return (struct operand){.kind = OPERAND_VALUE, .value = value};
}

static inline struct operand operand_of_term(const struct type *type, term t) {
    return operand_of(value_of_term(type, t));
}

static inline bool operand_is_scalar(struct operand operand) {
    return operand.kind == OPERAND_VALUE && type_is_scalar(operand.value.type);
}

/* ---- operand.c. Each function passes OPERAND_NONE on. ---- */

const char *operand_type_name(struct operand operand);
/* All the state variables, as one struct. */
struct operand operand_storage(struct evaluator *e, const struct layout *layout, bool is_transient);
struct operand operand_of_stored(struct evaluator *e, const struct stored *stored, enum era era);
/* Reads it if it is a stored scalar. */
struct operand operand_load(struct evaluator *e, struct operand operand);
/* A field, or "length". */
struct operand operand_member(struct evaluator *e, const struct syntax *at, struct operand outer,
                              const char *name);
struct operand operand_index(struct evaluator *e, const struct syntax *at, struct operand outer,
                             struct operand key);
/* The type of a mapping's keys, or uint256 for an array or bytes. NULL for anything else. */
const struct type *operand_key_type(struct evaluator *e, struct operand operand);
bool operand_is_mapping(struct operand operand);
/* Holds if the index is below the length, or is a key of a mapping. */
term operand_has_index(struct evaluator *e, struct operand operand, struct value index);
/* Compares whole structs, arrays and mappings. */
term operands_equal(struct evaluator *e, const struct syntax *at, struct operand a,
                    struct operand b);

/* A value for a quantifier to bind, until the matching call of the next function. */
struct value bind_any(struct evaluator *e, const struct type *type);
term for_all(struct evaluator *e, const struct type *type, term body);

/* ---- expression.c ---- */

struct operand evaluate_syntax(struct evaluator *e, const struct syntax *syntax);
struct operand evaluate_loaded(struct evaluator *e, const struct syntax *syntax);
term evaluate_boolean(struct evaluator *e, const struct syntax *syntax);

/* ---- names.c ---- */

struct operand evaluate_name(struct evaluator *e, const struct syntax *syntax);
/* For `msg.sender`, `State.Open`, `type(uint8).max` and the like. False for any other member. */
bool evaluate_qualified(struct evaluator *e, const struct syntax *syntax, struct operand *result);
/* NULL if the syntax does not name a type. */
const struct type *type_named(struct evaluator *e, const struct syntax *syntax);

/* ---- sums.c ---- */

struct operand evaluate_sum(struct evaluator *e, const struct syntax *argument);
/* What `__verifier_idx_*` stands for. */
struct value sum_index(struct evaluator *e, const struct type *type);
