#include "explore/loop/universals.h"

#include "base/each.h"
#include "explore/loop/narrow.h"

enum {
    /* What rewriting a term takes, in instructions. */
    REWRITING_COST = 20,
};

struct known_total {
    const char *name; /* of the function that gives it */
    struct total total;
    const char *base; /* the function that gives its entries */
};

struct entry_fact {
    term fact;
    term counter;
};

term universal_written(struct evm *evm, term variable, term body) {
    if (evm->universals.written == NULL)
        evm->universals.written = quantifiers_new(evm->tt, INSTANCES_THOROUGH);
    return quantifiers_forall(evm->universals.written, &variable, 1, body);
}

/* The variable is a whole word, so that an instance at `key - first` gives back the very key. */
term universal_of_rounds(struct evm *evm, term fact, term counter) {
    struct terms *tt = evm->tt;
    if (evm->universals.rounds == NULL)
        evm->universals.rounds = quantifiers_new(tt, INSTANCES_SPARING);
    term round = quantifier_variable(tt, 0, SORT_WORD);
    struct substitution *at_round = substitution_new(tt);
    substitution_bind_word(tt, at_round, counter, round);
    if (counter != variable_in(tt, counter))
        substitution_bind(at_round, counter, round);
    term body = term_implies(tt, term_lt(tt, round, counter), substitution_apply(at_round, fact));
    substitution_free(at_round);
    return quantifiers_forall(evm->universals.rounds, &round, 1, body);
}

void universal_of_entries(struct evm *evm, term fact, term counter) {
    if (evm->universals.entries == NULL)
        evm->universals.entries = g_array_new(false, false, sizeof(struct entry_fact));
    g_array_append_vals(evm->universals.entries, &(struct entry_fact){fact, counter}, 1);
}

static void add_entry_facts(const struct evm *evm, GArray *conjuncts, const GArray *cone) {
    struct terms *tt = evm->tt;
    FOR_EACH(term, t, cone)
        FOR_EACH(struct entry_fact, known, evm->universals.entries) {
            if (term_op(tt, *t) != OP_LT || term_arg(tt, *t, 1) != variable_in(tt, known->counter))
                continue;
            term round = term_zero_extend(tt, term_arg(tt, *t, 0), SORT_WORD);
            term fact = term_implies(tt, *t, with_word(tt, known->fact, known->counter, round));
            g_array_append_val(conjuncts, fact);
        }
}

static const struct known_total *total_of(const struct evm *evm, term t) {
    const struct terms *tt = evm->tt;
    if (term_sort_of(tt, t) != SORT_INT || (term_op(tt, t) != OP_VAR && term_op(tt, t) != OP_APPLY))
        return NULL;
    FOR_EACH(struct known_total, known, evm->universals.totals)
        if (known->name == term_name(tt, t))
            return known;
    return NULL;
}

term universal_total(struct state *state, const struct total *total, term key) {
    struct evm *evm = state->evm;
    struct terms *tt = evm->tt;
    const char *base = total_base(tt, total, &state->world);
    if (base != NULL) {
        term start = total_start(tt, total, base, key);
        struct known_total known = {term_name(tt, start), *total, base};
        if (evm->universals.totals == NULL)
            evm->universals.totals = g_array_new(false, false, sizeof known);
        if (total_of(evm, start) == NULL)
            g_array_append_val(evm->universals.totals, known);
    }
    return total_at(tt, total, &(struct moment){.world = state->world, .path = state->path}, key);
}

static GArray *cone_of(const struct terms *tt, const GArray *conjuncts, const GArray *others) {
    g_autoptr(GArray) roots = g_array_copy((GArray *)conjuncts);
    if (others != NULL)
        g_array_append_vals(roots, others->data, others->len);
    return term_cone(tt, (const term *)roots->data, roots->len);
}

static void add_floors(const struct evm *evm, GArray *conjuncts, const GArray *cone) {
    struct terms *tt = evm->tt;
    FOR_EACH(term, sum, cone) {
        const struct known_total *known = total_of(evm, *sum);
        if (known == NULL)
            continue;
        term floor = total_floor(tt, &known->total, known->base, term_arg(tt, *sum, 0), cone);
        term fact = term_le(tt, floor, *sum);
        g_array_append_val(conjuncts, fact);
    }
}

void universals_instantiate(const struct evm *evm, GArray *conjuncts, const GArray *others) {
    if (evm->universals.written != NULL)
        quantifiers_add_facts(evm->universals.written, conjuncts, others);
    g_autoptr(GArray) cone = evm->universals.totals != NULL || evm->universals.entries != NULL
                                 ? cone_of(evm->tt, conjuncts, others)
                                 : NULL;
    if (evm->universals.totals != NULL)
        add_floors(evm, conjuncts, cone);
    if (evm->universals.entries != NULL)
        add_entry_facts(evm, conjuncts, cone);
    if (evm->universals.rounds != NULL)
        quantifiers_add_facts(evm->universals.rounds, conjuncts, others);
}

bool universals_confirm(struct evm *evm, term formula) {
    if (term_is_const(evm->tt, formula) || evm->universals.written == NULL)
        return formula == TERM_TRUE;
    uint64_t work = 0;
    bool holds = quantifiers_confirm(evm->universals.written, formula, &work);
    evm->steps += work * REWRITING_COST;
    return holds;
}
