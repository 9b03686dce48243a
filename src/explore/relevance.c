#include "explore/relevance.h"

#include "base/each.h"
#include "explore/sequence/cell.h"

enum {
    NOVELTY_PER_STEP = 12
};

struct search {
    struct terms *tt;
    const GArray *cone;
    GHashTable *barred;
    GHashTable *reached; /* the values, and all between them and the atoms that were taken */
    unsigned novelty;    /* how many terms an atom may bring in */
};

static bool has(GHashTable *set, term t) {
    return g_hash_table_contains(set, term_key(t));
}

static bool is_connective(const struct terms *tt, term t) {
    return term_op(tt, t) == OP_AND || term_op(tt, t) == OP_NOT;
}

/* Where an entry of calldata or memory lies does not bear on what it holds. */
static bool is_read_at_offset(struct terms *tt, term t) {
    return term_op(tt, t) == OP_APPLY && term_op(tt, term_arg(tt, t, 0)) == OP_SUM &&
           slot_link_of(tt, term_arg(tt, t, 0)).kind == LINK_ROOT;
}

static bool may_be_same_read(struct terms *tt, term a, term b) {
    bool same = term_op(tt, b) == OP_APPLY && term_name(tt, a) == term_name(tt, b) &&
                !is_read_at_offset(tt, b);
    for (unsigned i = 0; same && i < term_arity(tt, a); i++)
        same = term_eq(tt, term_arg(tt, a, i), term_arg(tt, b, i)) != TERM_FALSE;
    return same;
}

/* Nothing changes if that would bring in more terms than the limit. */
static void reach(struct search *search, term root, unsigned limit) {
    struct terms *tt = search->tt;
    g_autoptr(GArray) pending = list_of(&root, 1);
    g_autoptr(GArray) added = list_new();
    for (unsigned i = 0; i < pending->len && added->len <= limit; i++) {
        term t = list_at(pending, i);
        if (term_is_const(tt, t) || !g_hash_table_add(search->reached, term_key(t)))
            continue;
        list_add(added, t);
        if (!is_read_at_offset(tt, t))
            g_array_append_vals(pending, term_args(tt, t), term_arity(tt, t));
    }
    for (unsigned i = 0; added->len > limit && i < added->len; i++)
        g_hash_table_remove(search->reached, term_key(list_at(added, i)));
}

/* The terms that have a value which was reached, or which may be the same as one. */
static GHashTable *find_touching(const struct search *search) {
    struct terms *tt = search->tt;
    g_autoptr(GArray) reads = list_new();
    FOR_EACH(term, t, search->cone)
        if (term_op(tt, *t) == OP_APPLY && has(search->reached, *t) && !is_read_at_offset(tt, *t))
            list_add(reads, *t);
    GHashTable *touching = g_hash_table_new(NULL, NULL);
    FOR_EACH(term, t, search->cone) {
        enum term_op op = term_op(tt, *t);
        bool touches = has(search->reached, *t);
        for (unsigned i = 0; !touches && op == OP_APPLY && i < reads->len; i++)
            touches = may_be_same_read(tt, list_at(reads, i), *t);
        for (unsigned i = 0; !touches && op > OP_HASH && i < term_arity(tt, *t); i++)
            touches = has(touching, term_arg(tt, *t, i));
        if (touches && (is_connective(tt, *t) || !has(search->barred, *t)))
            g_hash_table_add(touching, term_key(*t));
    }
    return touching;
}

/* A choice says nothing if one of its arms is left out, so an arm that is a literal comes along. */
static void take(struct search *search, GHashTable *touching, GHashTable *seen[2], term t,
                 bool is_denied) {
    struct terms *tt = search->tt;
    if (!g_hash_table_add(seen[is_denied], term_key(t)))
        return;
    if (!is_connective(tt, t) && !has(search->barred, t))
        reach(search, t, search->novelty);
    bool flips = term_op(tt, t) == OP_NOT;
    for (unsigned i = 0; is_connective(tt, t) && i < term_arity(tt, t); i++) {
        term part = term_arg(tt, t, i);
        term atom = term_op(tt, part) == OP_NOT ? term_arg(tt, part, 0) : part;
        if (flips || has(touching, part) || (is_denied && !is_connective(tt, atom)))
            take(search, touching, seen, part, is_denied != flips);
    }
}

static GHashTable *atoms_left(const struct search *search, const GArray *conjuncts) {
    GHashTable *left = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) pending = list_of(list_items(conjuncts), conjuncts->len);
    for (unsigned i = 0; i < pending->len; i++) {
        term t = list_at(pending, i);
        if (!g_hash_table_add(seen, term_key(t)))
            continue;
        if (is_connective(search->tt, t))
            g_array_append_vals(pending, term_args(search->tt, t), term_arity(search->tt, t));
        else if (!has(search->reached, t) && t != TERM_FALSE)
            g_hash_table_add(left, term_key(t));
    }
    return left;
}

void keep_relevant(struct terms *tt, GArray *conjuncts, GHashTable *bookkeeping, unsigned steps) {
    term question = list_at(conjuncts, conjuncts->len - 1);
    g_autoptr(GArray) cone = list_cone(tt, conjuncts);
    g_autoptr(GHashTable) barred = formula_holders(tt, conjuncts, bookkeeping);
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    struct search search = {tt, cone, barred, reached, steps * NOVELTY_PER_STEP};
    reach(&search, question, UINT_MAX);
    for (unsigned size = 0; steps > 0 && g_hash_table_size(reached) > size; steps--) {
        size = g_hash_table_size(reached);
        g_autoptr(GHashTable) touching = find_touching(&search);
        g_autoptr(GHashTable) asserted = g_hash_table_new(NULL, NULL);
        g_autoptr(GHashTable) denied = g_hash_table_new(NULL, NULL);
        FOR_EACH(term, conjunct, conjuncts)
            if (has(touching, *conjunct))
                take(&search, touching, (GHashTable *[]){asserted, denied}, *conjunct, false);
    }
    g_autoptr(GHashTable) left = atoms_left(&search, conjuncts);
    formula_weaken(tt, conjuncts, left);
    list_items(conjuncts)[conjuncts->len - 1] = question;
}
