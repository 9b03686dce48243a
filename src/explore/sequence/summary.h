/* What each way into the contracts does from an arbitrary state, as formulas between boundaries.
 *
 * An invariant belongs to a boundary. Between transactions it speaks of one state. At an untrusted
 * call it speaks of two: the old one in which the call was made, and any that calls back can lead
 * to. It has to hold when the two are the same, and to be kept by each call back. Then it is known
 * when the call returns, however often and however deeply the callee has re-entered. At the head of
 * a loop, the old state is the one in which the loop was entered. */
#pragma once

#include "explore/sequence/gap.h"
#include "explore/sequence/samples.h"
#include "solve/solver.h"

/* Where an invariant may be assumed, or has to be shown. */
struct view {
    enum boundary boundary;
    struct moment *old;
    struct moment *now;
    term guard; /* a variable that the paths through this point assume, or TERM_TRUE */
};

enum duty_kind {
    DUTY_KEEP,    /* the invariants hold at `view` */
    DUTY_FAILURE, /* the conditions never hold, as for the next */
    DUTY_GAP,
};

struct duty {
    enum duty_kind kind;
    GArray *conditions;     /* of term */
    const GPtrArray *given; /* struct view: those of its step, which it may not have come to */
    const struct view *view;
    unsigned gap;
    bool needs_moved_slots; /* it is void unless some canonical slot is not the real one */
};

/* Any other step starts from its first view. */
static inline bool duty_is_in_deployment(const struct duty *duty) {
    return duty->given->len == 0 ||
           ((const struct view *)duty->given->pdata[0])->guard != TERM_TRUE;
}

enum source_kind {
    SOURCE_STORAGE,
    SOURCE_TRANSIENT,
    SOURCE_BALANCE,
    SOURCE_CLOCK,
    SOURCE_IMMUTABLE,
    SOURCE_LOCAL,
};

/* What an arbitrary state's variable or function stands for. */
struct source {
    enum source_kind kind;
    u256 account;
    size_t index; /* the environment's field, the offset in the code, or as local_index gives */
    unsigned generation; /* later states have greater ones */
};

static inline size_t local_index(enum boundary boundary, unsigned depth) {
    return (size_t)boundary * LOCAL_LIMIT + depth;
}

/* A part of a slot that keeps its value from the deployment for ever. */
struct pin {
    u256 account;
    u256 slot;
    unsigned low;
    unsigned width; /* 0 pins the whole storage, as empty */
    u256 value;
    bool is_used;
};

struct summary {
    const struct scene *scene;
    struct terms *tt;
    struct world world;    /* has the accounts and their code */
    GArray *duties;        /* struct duty, the deployment's first */
    GArray *axioms;        /* of term: what the deployment says of the immutables */
    GHashTable *sources;   /* by interned name */
    GHashTable *contracts; /* a cache for summary_contract */
    GArray *pins;
    GArray *heads; /* the samples' */
    GArray *gaps;
    GArray *open_hashes;          /* the evm's */
    struct universals universals; /* the evm's */
    bool has_summarised_loop;
    bool deploys;       /* false if the deployment cannot succeed */
    GPtrArray *moments; /* owns them, as the next does each step's views */
    GPtrArray *views;
    GPtrArray *steps;
};

struct summary_options {
    const struct scene *scene;
    const struct property *property;
    struct solver *solver;
    const struct samples *samples; /* to guess which slots never change */
    int64_t deadline;
    unsigned loop_bound;
    bool loop_bound_chosen;
    bool summarizes_loops;
    uint64_t failed_guesses; /* a bit for each of the property's guesses that is not to be used */
};

/* NULL if time ran out. */
struct summary *summary_new(const struct summary_options *options);
void summary_free(struct summary *summary);

/* NULL unless the term is a variable or an application that reads an arbitrary state. */
const struct source *summary_source(const struct summary *summary, term leaf);
/* Each may be NULL. */
const struct contract *summary_contract(const struct summary *summary, u256 account);
const struct layout *summary_layout(const struct summary *summary, enum source_kind kind,
                                    u256 account);
