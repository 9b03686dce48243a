#include "solve/clauses.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_LEARNT_LIMIT = 1000,
    LASTING_GLUE = 3,
    MINIMISE_DEPTH = 16,
    GARBAGE_WORDS = 4096, /* that are not worth a collection */
};

struct clause {
    uint32_t size;
    uint16_t glue; /* the number of levels in one that may be forgotten, and else 0 */
    bool used;
    bool garbage;
    literal literals[];
};

enum {
    HEADER_WORDS = sizeof(struct clause) / sizeof(uint32_t)
};

struct watch {
    literal blocker;
    uint32_t clause;
};

struct watches {
    struct watch *items;
    uint32_t count;
    uint32_t capacity;
};

struct clause_variable {
    uint32_t level;
    uint32_t reason;
    uint32_t position; /* in the queue; 0 unless it is decidable */
    bool was_positive;
    bool seen;
    uint8_t signs; /* a bit for each that the clause being loaded has */
};

static inline struct clause *clause_at(const struct clauses *c, uint32_t offset) {
    return (struct clause *)&c->arena.items[offset];
}

static inline struct clause_variable *variable_of(const struct clauses *c, literal l) {
    return &c->variables[l / 2];
}

static inline void unassign(struct clauses *c, literal l) {
    c->values[l] = c->values[literal_not(l)] = VALUE_OPEN;
}

struct clauses *clauses_new(int64_t *work) {
    struct clauses *c = g_new0(struct clauses, 1);
    c->work = work;
    c->learnt_limit = FIRST_LEARNT_LIMIT;
    stack_push(&c->arena, 0);
    stack_push(&c->queue, clauses_variable(c));
    return c;
}

void clauses_free(struct clauses *c) {
    for (literal l = 0; l < 2 * c->variable_count; l++)
        g_free(c->watches[l].items);
    struct stack *stacks[] = {&c->trail, &c->levels, &c->learnt, &c->arena, &c->queue, &c->seen};
    for (size_t i = 0; i < G_N_ELEMENTS(stacks); i++)
        g_free(stacks[i]->items);
    g_free(c->variables);
    g_free(c->values);
    g_free(c->watches);
    g_free(c);
}

literal clauses_variable(struct clauses *c) {
    if (c->variable_count == c->capacity) {
        c->capacity = 2 * c->capacity + 64;
        c->variables = g_renew(struct clause_variable, c->variables, c->capacity);
        c->values = g_renew(int8_t, c->values, 2 * (size_t)c->capacity);
        c->watches = g_renew(struct watches, c->watches, 2 * (size_t)c->capacity);
        c->trail.items = g_renew(uint32_t, c->trail.items, c->capacity);
    }
    literal l = 2 * c->variable_count++;
    *variable_of(c, l) = (struct clause_variable){0};
    memset(&c->watches[l], 0, 2 * sizeof *c->watches);
    unassign(c, l);
    return l;
}

/* ---- The trail ---- */

static inline void assign(struct clauses *c, literal l, uint32_t reason) {
    struct clause_variable *variable = variable_of(c, l);
    variable->level = c->levels.count;
    variable->reason = reason;
    c->values[l] = VALUE_TRUE;
    c->values[literal_not(l)] = VALUE_FALSE;
    c->trail.items[c->trail.count++] = l;
}

void clauses_jump_back(struct clauses *c, uint32_t level) {
    if (c->levels.count <= level)
        return;
    uint32_t kept = c->levels.items[level];
    for (uint32_t i = kept; i < c->trail.count; i++) {
        literal l = c->trail.items[i];
        struct clause_variable *variable = variable_of(c, l);
        variable->was_positive = l % 2 == 0;
        c->cursor = MAX(c->cursor, variable->position + 1);
        unassign(c, l);
    }
    c->trail.count = kept;
    c->propagated = MIN(c->propagated, kept);
    c->unchanged = MIN(c->unchanged, kept);
    c->levels.count = level;
}

void clauses_release(struct clauses *c, literal l, uint32_t height) {
    uint32_t count = c->trail.count;
    c->trail.count = c->propagated = height;
    c->unchanged = MIN(c->unchanged, height);
    for (uint32_t i = height; i < count; i++)
        if (c->trail.items[i] / 2 != l / 2)
            c->trail.items[c->trail.count++] = c->trail.items[i];
    unassign(c, l);
}

uint32_t clauses_unchanged(struct clauses *c) {
    uint32_t unchanged = c->unchanged;
    c->unchanged = c->trail.count;
    return unchanged;
}

/* ---- Decisions ---- */

static void enqueue(struct clauses *c, uint32_t variable) {
    c->variables[variable].position = c->queue.count;
    stack_push(&c->queue, variable);
}

void clauses_make_decidable(struct clauses *c, literal l) {
    if (l / 2 != 0 && variable_of(c, l)->position == 0)
        enqueue(c, l / 2);
    c->cursor = c->queue.count;
}

static void close_holes(struct clauses *c) {
    uint32_t count = c->queue.count;
    c->queue.count = 1;
    for (uint32_t i = 1; i < count; i++)
        if (c->queue.items[i] != 0)
            enqueue(c, c->queue.items[i]);
    c->cursor = c->queue.count;
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Moves the first `count` seen variables to the front of the queue, keeping their order. */
static void bump_and_forget(struct clauses *c, uint32_t count) {
    uint32_t *positions = c->seen.items;
    for (uint32_t i = 0; i < c->seen.count; i++) {
        struct clause_variable *variable = &c->variables[c->seen.items[i]];
        variable->seen = false;
        positions[i] = variable->position;
    }
    qsort(positions, count, sizeof *positions, compare_numbers);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t variable = c->queue.items[positions[i]];
        c->queue.items[positions[i]] = 0;
        if (variable != 0)
            enqueue(c, variable);
    }
    *c->work -= 10 * (int64_t)c->seen.count;
    c->seen.count = 0;
    if (c->queue.count > c->variable_count + c->variable_count / 2)
        close_holes(c);
}

literal clauses_next_decision(struct clauses *c) {
    for (uint32_t cursor = c->cursor; cursor > 1; cursor--) {
        literal l = 2 * c->queue.items[cursor - 1];
        if (l != 0 && c->values[l] == VALUE_OPEN) {
            c->cursor = cursor;
            return l + !variable_of(c, l)->was_positive;
        }
    }
    return NO_DECISION;
}

void clauses_decide(struct clauses *c, literal l) {
    g_assert(c->values[l] != VALUE_FALSE);
    stack_push(&c->levels, c->trail.count);
    if (c->values[l] != VALUE_TRUE)
        assign(c, l, NO_CLAUSE);
}

/* ---- Propagation ---- */

static inline void watch(struct clauses *c, literal l, literal blocker, uint32_t clause) {
    struct watches *list = &c->watches[l];
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 4;
        list->items = g_renew(struct watch, list->items, list->capacity);
    }
    list->items[list->count++] = (struct watch){blocker, clause};
}

/* Visits the clauses that watch a literal which has become false. A clause with a literal whose
 * value is at least `enough` is left alone. */
static inline uint32_t visit_watches(struct clauses *c, literal falsified, int enough) {
    const int8_t *values = c->values;
    struct watches *list = &c->watches[falsified];
    struct watch *kept = list->items;
    uint32_t conflict = NO_CLAUSE;
    *c->work -= 2 + 2 * (int64_t)list->count;
    for (uint32_t w = 0, count = list->count; w < count; w++) {
        struct watch current = *kept++ = list->items[w];
        if (values[current.blocker] >= enough || conflict)
            continue;
        struct clause *clause = clause_at(c, current.clause);
        literal other = clause->literals[0] ^ clause->literals[1] ^ falsified;
        kept[-1].blocker = other;
        if (values[other] >= enough)
            continue;
        uint32_t i = 2;
        while (i < clause->size && values[clause->literals[i]] == VALUE_FALSE)
            i++;
        if (i < clause->size) {
            clause->literals[0] = other;
            clause->literals[1] = clause->literals[i];
            clause->literals[i] = falsified;
            watch(c, clause->literals[1], other, current.clause);
            kept--;
        } else if (values[other] == VALUE_FALSE) {
            conflict = current.clause;
        } else {
            assign(c, other, current.clause);
        }
    }
    if (kept)
        list->count = (uint32_t)(kept - list->items);
    return conflict;
}

uint32_t clauses_find_conflict(struct clauses *c) {
    int enough = c->ignores_aside ? VALUE_ASIDE : VALUE_TRUE;
    uint32_t conflict = NO_CLAUSE;
    while (!conflict && c->propagated < c->trail.count)
        conflict = visit_watches(c, literal_not(c->trail.items[c->propagated++]), enough);
    return conflict;
}

bool clauses_propagate(struct clauses *c) {
    for (uint32_t conflict; !c->refuted && (conflict = clauses_find_conflict(c)) != NO_CLAUSE;)
        clauses_learn(c, conflict);
    return !c->refuted;
}

/* ---- Storing ---- */

/* Literals that are not false rank highest, then those that became false last. */
static inline uint32_t rank(const struct clauses *c, literal l) {
    return c->values[l] != VALUE_FALSE ? UINT32_MAX : variable_of(c, l)->level;
}

/* Stores `learnt`, with its two literals of the highest rank in front, unless it is a unit. */
static uint32_t store(struct clauses *c, size_t glue) {
    literal *literals = c->learnt.items;
    uint32_t count = c->learnt.count;
    if (count < 2)
        return NO_CLAUSE;
    for (uint32_t place = 0; place < 2; place++) {
        for (uint32_t i = place + 1; i < count && rank(c, literals[place]) != UINT32_MAX; i++) {
            literal kept = literals[place];
            if (rank(c, literals[i]) > rank(c, kept)) {
                literals[place] = literals[i];
                literals[i] = kept;
            }
        }
    }
    uint32_t offset = c->arena.count;
    for (unsigned i = 0; i < HEADER_WORDS; i++)
        stack_push(&c->arena, 0);
    *clause_at(c, offset) = (struct clause){.size = count, .glue = (uint16_t)MIN(glue, UINT16_MAX)};
    for (uint32_t i = 0; i < count; i++)
        stack_push(&c->arena, literals[i]);
    watch(c, literals[0], literals[1], offset);
    watch(c, literals[1], literals[0], offset);
    c->learnt_count += glue > LASTING_GLUE;
    return offset;
}

/* Copies the clause to `learnt`, without repeats or what level 0 denies. False if it always holds.
 */
static bool load(struct clauses *c, const literal *literals, size_t count) {
    c->learnt.count = 0;
    bool satisfied = false;
    for (size_t i = 0; i < count; i++) {
        literal l = literals[i];
        struct clause_variable *variable = variable_of(c, l);
        bool is_settled = clauses_value(c, l) != 0 && variable->level == 0;
        satisfied |= is_settled && c->values[l] == VALUE_TRUE;
        if (!is_settled && !(variable->signs & 1U << l % 2)) {
            satisfied |= variable->signs != 0;
            variable->signs |= 1U << l % 2;
            stack_push(&c->learnt, l);
        }
    }
    for (uint32_t i = 0; i < c->learnt.count; i++)
        variable_of(c, c->learnt.items[i])->signs = 0;
    return !satisfied;
}

static uint32_t add(struct clauses *c, const literal *literals, size_t count, size_t glue) {
    if (c->refuted || !load(c, literals, count))
        return NO_CLAUSE;
    c->refuted = c->learnt.count == 0;
    if (c->refuted)
        return NO_CLAUSE;
    uint32_t clause = store(c, glue);
    literal first = c->learnt.items[0];
    if (clause == NO_CLAUSE)
        clauses_jump_back(c, 0);
    if (c->values[first] == VALUE_FALSE) {
        clauses_jump_back(c, variable_of(c, first)->level);
        clauses_learn(c, clause);
    } else if (c->values[first] != VALUE_TRUE &&
               (clause == NO_CLAUSE || c->values[c->learnt.items[1]] == VALUE_FALSE)) {
        assign(c, first, clause);
    }
    return clause;
}

uint32_t clauses_add(struct clauses *c, const literal *literals, size_t count) {
    return add(c, literals, count, 0);
}

uint32_t clauses_add_forgettable(struct clauses *c, const literal *literals, size_t count) {
    return add(c, literals, count, count);
}

void clauses_remove(struct clauses *c, uint32_t offset) {
    struct clause *clause = clause_at(c, offset);
    for (unsigned side = 0; side < 2; side++) {
        struct watches *list = &c->watches[clause->literals[side]];
        uint32_t i = list->count - 1;
        while (list->items[i].clause != offset)
            i--;
        list->items[i] = list->items[--list->count];
    }
    clause->garbage = true;
    c->learnt_count -= clause->glue > LASTING_GLUE;
    c->garbage_words += HEADER_WORDS + clause->size;
}

/* At level 0, where no reason is ever looked at. */
static void collect_garbage(struct clauses *c) {
    struct stack old = c->arena;
    bool reduce = c->learnt_count > c->learnt_limit;
    c->arena = (struct stack){0};
    stack_push(&c->arena, 0);
    for (literal l = 0; l < 2 * c->variable_count; l++)
        c->watches[l].count = 0;
    c->learnt_count = c->garbage_words = 0;
    for (uint32_t offset = 1; offset < old.count;) {
        const struct clause *clause = (struct clause *)&old.items[offset];
        offset += HEADER_WORDS + clause->size;
        if (clause->garbage || (reduce && clause->glue > LASTING_GLUE && !clause->used))
            continue;
        uint32_t moved = add(c, clause->literals, clause->size, clause->glue);
        if (moved != NO_CLAUSE)
            clause_at(c, moved)->used = clause->used && !reduce;
    }
    if (reduce)
        c->learnt_limit = c->learnt_count + FIRST_LEARNT_LIMIT + c->variable_count / 8;
    g_free(old.items);
}

void clauses_restart(struct clauses *c) {
    clauses_jump_back(c, 0);
    if (c->learnt_count > c->learnt_limit || c->garbage_words > c->arena.count / 2 + GARBAGE_WORDS)
        collect_garbage(c);
}

/* ---- Learning ---- */

static bool see(struct clauses *c, literal l) {
    struct clause_variable *variable = variable_of(c, l);
    if (variable->seen || variable->level == 0)
        return false;
    variable->seen = true;
    stack_push(&c->seen, l / 2);
    return true;
}

/* Whether the seen literals imply this one. */
static bool is_redundant(struct clauses *c, literal l, unsigned depth) {
    uint32_t reason = variable_of(c, l)->reason;
    if (reason == NO_CLAUSE || depth == MINIMISE_DEPTH)
        return false;
    const struct clause *clause = clause_at(c, reason);
    for (uint32_t i = 0; i < clause->size; i++) {
        literal other = clause->literals[i];
        const struct clause_variable *variable = variable_of(c, other);
        if (other == literal_not(l) || variable->seen || variable->level == 0)
            continue;
        if (!is_redundant(c, other, depth + 1))
            return false;
        see(c, other);
    }
    return true;
}

/* Resolves back to the first unique implication point, whose negation starts `learnt`. */
static void analyse(struct clauses *c, uint32_t conflict) {
    c->learnt.count = 0;
    stack_push(&c->learnt, 0);
    uint32_t open = 0;
    uint32_t index = c->trail.count;
    for (uint32_t reason = conflict;; open--) {
        struct clause *clause = clause_at(c, reason);
        clause->used = true;
        *c->work -= clause->size;
        for (uint32_t i = 0; i < clause->size; i++) {
            if (!see(c, clause->literals[i]))
                continue;
            if (variable_of(c, clause->literals[i])->level == c->levels.count)
                open++;
            else
                stack_push(&c->learnt, clause->literals[i]);
        }
        while (!variable_of(c, c->trail.items[--index])->seen)
            continue;
        if (open == 1)
            break;
        reason = variable_of(c, c->trail.items[index])->reason;
    }
    c->learnt.items[0] = literal_not(c->trail.items[index]);
}

uint32_t clauses_learn(struct clauses *c, uint32_t conflict) {
    c->conflicts++;
    c->refuted |= c->levels.count == 0;
    if (c->refuted)
        return NO_CLAUSE;
    analyse(c, conflict);
    uint32_t involved = c->seen.count;
    literal *literals = c->learnt.items;
    uint32_t size = 1;
    uint32_t jump = 0;
    uint64_t levels = 0;
    for (uint32_t i = 1; i < c->learnt.count; i++) {
        if (is_redundant(c, literals[i], 0))
            continue;
        uint32_t level = variable_of(c, literals[i])->level;
        levels |= (uint64_t)1 << level % 64;
        jump = MAX(jump, level);
        literals[size++] = literals[i];
    }
    c->learnt.count = size;
    bump_and_forget(c, involved);
    clauses_jump_back(c, jump);
    uint32_t reason = store(c, (size_t)__builtin_popcountll(levels) + 1);
    assign(c, literals[0], reason);
    return reason;
}

void clauses_blame(struct clauses *c, literal l, struct stack *decisions) {
    see(c, l);
    for (uint32_t i = 0; i < c->seen.count; i++) {
        literal positive = 2 * c->seen.items[i];
        uint32_t reason = variable_of(c, positive)->reason;
        if (reason == NO_CLAUSE)
            stack_push(decisions, positive + (c->values[positive] == VALUE_FALSE));
        for (uint32_t j = 0; reason != NO_CLAUSE && j < clause_at(c, reason)->size; j++)
            see(c, clause_at(c, reason)->literals[j]);
    }
    while (c->seen.count > 0)
        c->variables[c->seen.items[--c->seen.count]].seen = false;
}
