/* Unit propagation and conflict-driven clause learning, for callers that run the search themselves:
 * the light SAT solver, and the arithmetic search, which follows the trail with a simplex. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Twice a variable, plus one if it is negated. */
typedef uint32_t literal;

static inline literal literal_not(literal l) {
    return l ^ 1U;
}

enum value {
    VALUE_FALSE = -1,
    VALUE_OPEN,
    VALUE_ASIDE, /* unassigned and never decided; see `ignores_aside` */
    VALUE_TRUE,
};

enum {
    NO_CLAUSE = 0,
    NO_DECISION = UINT32_MAX,
};

struct stack {
    uint32_t *items;
    uint32_t count;
    uint32_t capacity;
};

static inline void stack_push(struct stack *stack, uint32_t item) {
    if (stack->count == stack->capacity) {
        stack->capacity = 2 * stack->capacity + 16;
        stack->items = g_renew(uint32_t, stack->items, stack->capacity);
    }
    stack->items[stack->count++] = item;
}

/* Callers may read the first group, and set `ignores_aside`. */
struct clauses {
    uint32_t variable_count;
    int8_t *values;      /* by literal */
    struct stack trail;  /* the true literals, in order */
    struct stack levels; /* where each starts on the trail */
    struct stack learnt; /* the last clause that was learnt or added */
    uint64_t conflicts;
    bool refuted;
    bool ignores_aside; /* a clause with such a literal counts as satisfied */

    int64_t *work;
    uint32_t capacity;
    struct clause_variable *variables;
    struct watches *watches; /* by literal */
    struct stack arena;      /* clauses, which are named by their offset */
    uint32_t propagated;
    uint32_t unchanged;
    /* The variables to decide, last bumped last. A bumped one leaves a hole that names variable 0.
     * None from `cursor` on is open. */
    struct stack queue;
    uint32_t cursor;
    struct stack seen;
    uint32_t learnt_count;
    uint32_t learnt_limit;
    uint32_t garbage_words;
};

/* It has variable 0, which is open and never offered for a decision. It takes what it spends from
 * `*work`, in units of about ten nanoseconds. */
struct clauses *clauses_new(int64_t *work);
void clauses_free(struct clauses *c);

/* The positive literal of a new variable, which is open. */
literal clauses_variable(struct clauses *c);
/* Only such variables are offered for decisions, the latest first. */
void clauses_make_decidable(struct clauses *c, literal l);

/* 1, -1, or 0 if it is unassigned. */
static inline int clauses_value(const struct clauses *c, literal l) {
    return (c->values[l] == VALUE_TRUE) - (c->values[l] == VALUE_FALSE);
}

/* Moves a variable between VALUE_OPEN and VALUE_ASIDE, at level 0. One with a value keeps it. */
static inline void clauses_set_aside(struct clauses *c, literal l, bool aside) {
    if (clauses_value(c, l) == 0)
        c->values[l] = c->values[literal_not(l)] = aside ? VALUE_ASIDE : VALUE_OPEN;
    c->cursor = c->queue.count;
}

/* At any time. If the clause is false now, it learns from that and jumps back. The result names the
 * clause until the next collection, or is NO_CLAUSE if there was no need to store it. */
uint32_t clauses_add(struct clauses *c, const literal *literals, size_t count);
/* For one that is cheap to find again. */
uint32_t clauses_add_forgettable(struct clauses *c, const literal *literals, size_t count);
#define CLAUSE(c, ...) \
    clauses_add(c, (literal[]){__VA_ARGS__}, sizeof((literal[]){__VA_ARGS__}) / sizeof(literal))
/* At level 0. */
void clauses_remove(struct clauses *c, uint32_t clause);

/* Propagates until nothing follows, or returns a clause that is false. */
uint32_t clauses_find_conflict(struct clauses *c);
/* Learns from such a clause, and jumps back. The result is as that of clauses_add. */
uint32_t clauses_learn(struct clauses *c, uint32_t conflict);
/* Does both until nothing follows. False if the clauses are refuted. */
bool clauses_propagate(struct clauses *c);

/* The open variable that was bumped last, in the phase that it had last; or NO_DECISION. */
literal clauses_next_decision(struct clauses *c);
/* Opens a level. The literal may be true already. */
void clauses_decide(struct clauses *c, literal l);
/* Appends the decisions from which a literal's being false follows. */
void clauses_blame(struct clauses *c, literal l, struct stack *decisions);
void clauses_jump_back(struct clauses *c, uint32_t level);
/* Jumps back to level 0, and if they have grown many, drops clauses that have been of no use. */
void clauses_restart(struct clauses *c);
/* At level 0: makes a variable open again that no clause has but negated, and propagates once more
 * from that height of the trail on. */
void clauses_release(struct clauses *c, literal l, uint32_t height);
/* How much of the trail has stood since the last call. */
uint32_t clauses_unchanged(struct clauses *c);
