/* A small conflict-driven solver for the millions of easy queries that IC3 and sweeping ask.
 *
 * A general solver must assign every variable to say "satisfiable". This one works within the
 * query's domain: the cones of the assumptions, and of the clauses that are not definitions. Gates
 * outside it can always be evaluated afterwards, so they are set aside. */
#include "solve/clauses.h"
#include "solve/sat_engine.h"

enum {
    /* Variable 0 is assumed first, and its negation guards the clause that holds for one query
     * and all that is learnt from it. The caller's variables follow. */
    GUARD = 0,
    FIRST_LITERAL = 2,
    RESTART_CONFLICTS = 64,
    FIRST_ROUND_CONFLICTS = 1000,
    POLL_INTERVAL = 64,
};

#define ALWAYS_IN_DOMAIN UINT64_MAX

struct gate {
    uint64_t domain; /* the last query whose domain held it */
    uint32_t operands[CUT_LEAVES];
    uint8_t operand_count;
    uint8_t needed; /* a bit for each sign that the core has */
};

struct light {
    struct interrupt interrupt;
    struct clauses *clauses;
    int64_t work;        /* budgets are in conflicts, so this is not read */
    GArray *gates;       /* by variable */
    struct stack domain; /* the part that belongs to this query alone */
    struct stack guarded;
    struct stack core;
    struct stack assumptions;
    struct stack shifted;
    uint32_t settled; /* the length of the trail when the query began */
    uint64_t queries;
    uint32_t polls;
};

static inline struct gate *gate_at(const struct light *s, uint32_t variable) {
    return &g_array_index(s->gates, struct gate, variable);
}

static void append_shifted(struct stack *stack, const aig_lit *lits, size_t count) {
    for (size_t i = 0; i < count; i++)
        stack_push(stack, lits[i] + FIRST_LITERAL);
}

/* ---- Queries ---- */

static inline void admit(struct light *s, uint32_t variable, uint64_t stamp) {
    if (gate_at(s, variable)->domain >= stamp)
        return;
    gate_at(s, variable)->domain = stamp;
    clauses_set_aside(s->clauses, aig_literal(variable), false);
    stack_push(&s->domain, variable);
}

static void admit_cones(struct light *s, const aig_lit *lits, size_t count, uint64_t stamp) {
    uint32_t next = s->domain.count;
    for (size_t i = 0; i < count; i++)
        admit(s, aig_index(lits[i] + FIRST_LITERAL), stamp);
    for (; next < s->domain.count; next++) {
        const struct gate *gate = gate_at(s, s->domain.items[next]);
        for (unsigned i = 0; i < gate->operand_count; i++)
            admit(s, gate->operands[i], stamp);
    }
}

static void end_query(struct light *s) {
    struct clauses *c = s->clauses;
    if (!c->ignores_aside)
        return;
    c->ignores_aside = false;
    clauses_jump_back(c, 0);
    while (s->core.count)
        gate_at(s, aig_index(s->core.items[--s->core.count]))->needed = 0;
    while (s->guarded.count)
        clauses_remove(c, s->guarded.items[--s->guarded.count]);
    while (s->domain.count)
        clauses_set_aside(c, aig_literal(s->domain.items[--s->domain.count]), true);
    /* New units have been propagated within the domain only, and the guard is not one. */
    clauses_release(c, aig_literal(GUARD), s->settled);
    clauses_propagate(c);
}

static void note_if_guarded(struct light *s, uint32_t clause) {
    const struct stack *literals = &s->clauses->learnt;
    for (uint32_t i = 0; clause != NO_CLAUSE && i < literals->count; i++)
        if (aig_index(literals->items[i]) == GUARD)
            stack_push(&s->guarded, clause);
}

static void begin_query(struct light *s, const struct sat_query *query) {
    struct clauses *c = s->clauses;
    clauses_restart(c);
    c->ignores_aside = true;
    s->settled = c->trail.count;
    admit_cones(s, query->assumptions, query->assumption_count, ++s->queries);
    admit_cones(s, query->clause, query->clause_size, s->queries);
    s->assumptions.count = s->shifted.count = 0;
    stack_push(&s->assumptions, aig_literal(GUARD));
    append_shifted(&s->assumptions, query->assumptions, query->assumption_count);
    if (query->clause_size == 0)
        return;
    append_shifted(&s->shifted, query->clause, query->clause_size);
    stack_push(&s->shifted, aig_not(aig_literal(GUARD)));
    note_if_guarded(s, clauses_add(c, s->shifted.items, s->shifted.count));
}

/* Finds the assumptions that make this one false. */
static void find_core(struct light *s, aig_lit failed) {
    stack_push(&s->core, failed);
    clauses_blame(s->clauses, failed, &s->core);
    for (uint32_t i = 0; i < s->core.count; i++)
        gate_at(s, aig_index(s->core.items[i]))->needed |= 1U << aig_is_negated(s->core.items[i]);
}

/* Runs until an answer, or until it has used up `conflicts`. */
static enum answer search(struct light *s, unsigned conflicts) {
    struct clauses *c = s->clauses;
    for (unsigned spent = 0;;) {
        uint32_t conflict = clauses_find_conflict(c);
        if (conflict != NO_CLAUSE) {
            note_if_guarded(s, clauses_learn(c, conflict));
            if (c->refuted || ++spent == conflicts)
                return c->refuted ? ANSWER_UNSAT : ANSWER_UNKNOWN;
            if (spent % RESTART_CONFLICTS == 0)
                clauses_jump_back(c, s->assumptions.count);
            continue;
        }
        literal decision = c->levels.count < s->assumptions.count
                               ? s->assumptions.items[c->levels.count]
                               : clauses_next_decision(c);
        if (decision == NO_DECISION)
            return ANSWER_SAT;
        if (c->values[decision] == VALUE_FALSE) {
            find_core(s, decision);
            return ANSWER_UNSAT;
        }
        clauses_decide(c, decision);
    }
}

static bool is_interrupted(struct light *s) {
    return ++s->polls % POLL_INTERVAL == 0 && interrupt_is_due(s->interrupt);
}

/* A long query is asked again in rounds, between which clauses are collected. */
static enum answer solve(void *engine, struct sat_query query) {
    struct light *s = engine;
    for (unsigned round = FIRST_ROUND_CONFLICTS, spent = 0;; round += round / 4) {
        end_query(s);
        if (s->clauses->refuted)
            return ANSWER_UNSAT;
        if (spent ? interrupt_is_due(s->interrupt) : is_interrupted(s))
            return ANSWER_UNKNOWN;
        begin_query(s, &query);
        unsigned conflicts = query.conflicts ? MIN(round, query.conflicts - spent) : round;
        enum answer answer = search(s, conflicts);
        spent += conflicts;
        if (answer != ANSWER_UNKNOWN || spent == query.conflicts)
            return answer;
    }
}

/* ---- The engine's other calls ---- */

static void declare(void *engine, const uint32_t *operands, unsigned count) {
    struct light *s = engine;
    end_query(s);
    struct gate gate = {.operand_count = (uint8_t)count};
    for (unsigned i = 0; i < count; i++)
        gate.operands[i] = operands[i] + aig_index(FIRST_LITERAL);
    g_array_append_val(s->gates, gate);
    literal l = clauses_variable(s->clauses);
    clauses_make_decidable(s->clauses, l);
    clauses_set_aside(s->clauses, l, true);
}

static void add_clause(void *engine, const aig_lit *clause, size_t size, bool defines) {
    struct light *s = engine;
    struct clauses *c = s->clauses;
    end_query(s);
    s->shifted.count = 0;
    append_shifted(&s->shifted, clause, size);
    uint32_t height = c->trail.count;
    bool is_news = clauses_add(c, s->shifted.items, size) != NO_CLAUSE || c->trail.count > height;
    if (is_news && !defines) {
        admit_cones(s, clause, size, ALWAYS_IN_DOMAIN);
        s->domain.count = 0;
    }
    clauses_propagate(c);
}

static aig_lit value(void *engine, aig_lit lit) {
    enum value found = (enum value)((struct light *)engine)->clauses->values[lit + FIRST_LITERAL];
    return found == VALUE_ASIDE ? AIG_NONE : found == VALUE_TRUE;
}

static bool needed(void *engine, aig_lit assumption) {
    return gate_at(engine, aig_index(assumption + FIRST_LITERAL))->needed >>
               aig_is_negated(assumption) &
           1U;
}

static void *create(struct interrupt interrupt) {
    struct light *s = g_new0(struct light, 1);
    s->interrupt = interrupt;
    s->clauses = clauses_new(&s->work);
    s->gates = g_array_set_size(g_array_new(false, true, sizeof(struct gate)), GUARD + 1);
    return s;
}

static void destroy(void *engine) {
    struct light *s = engine;
    struct stack *stacks[] = {&s->domain, &s->guarded, &s->core, &s->assumptions, &s->shifted};
    for (size_t i = 0; i < G_N_ELEMENTS(stacks); i++)
        g_free(stacks[i]->items);
    g_array_unref(s->gates);
    clauses_free(s->clauses);
    g_free(s);
}

const struct sat_engine SAT_LIGHT_ENGINE = {create, destroy, declare, add_clause,
                                            solve,  value,   needed};
