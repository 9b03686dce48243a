/* Lists of terms, and tables keyed by them, as the files of this layer pass them around. */
#pragma once

#include "term/model.h"
#include "term/walk.h"

static inline GArray *list_new(void) {
    return g_array_new(FALSE, FALSE, sizeof(term));
}

static inline term *list_items(const GArray *list) {
    return (term *)(void *)list->data;
}

static inline term list_at(const GArray *list, size_t index) {
    return list_items(list)[index];
}

static inline void list_add(GArray *list, term t) {
    g_array_append_val(list, t);
}

static inline GArray *list_of(const term *items, size_t count) {
    return g_array_append_vals(list_new(), items, (guint)count);
}

static inline GArray *list_cone(const struct terms *tt, const GArray *roots) {
    return term_cone(tt, list_items(roots), roots->len);
}

void list_sort(GArray *list);
/* The position of `t`, or the length of the list. */
guint list_find(const GArray *list, term t);

static inline void list_add_once(GArray *list, term t) {
    if (list_find(list, t) == list->len)
        list_add(list, t);
}

static inline gpointer term_key(term t) {
    return GUINT_TO_POINTER(t);
}

/* In a table from terms to terms or other numbers; 0 if there is none. */
static inline uint32_t table_get(GHashTable *table, term key) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(table, term_key(key)));
}

static inline void table_put(GHashTable *table, term key, uint32_t value) {
    g_hash_table_insert(table, term_key(key), GUINT_TO_POINTER(value));
}

static inline bool sort_is_vector(term_sort sort) {
    return sort != SORT_BOOL && sort != SORT_INT;
}

/* The terms, each with the substitution applied. */
GArray *list_substituted(struct substitution *substitution, const GArray *terms);

/* Whether it is a product or power of unknowns, or a quotient or remainder by one. */
bool formula_is_nonlinear(const struct terms *tt, term t);
/* A variable for the term, always the same, and no wider than the term's facts need. */
term formula_stand_in(struct terms *tt, term t);

/* The variables under the roots. */
GArray *formula_variables(const struct terms *tt, const GArray *roots);
/* How many conjuncts are false in the model, counting no further than `limit`. */
size_t formula_failures(struct model *model, const GArray *conjuncts, size_t limit);

static inline bool formula_holds(struct model *model, const GArray *conjuncts) {
    return formula_failures(model, conjuncts, 1) == 0;
}

/* The constant that `t` equals in the model. */
term formula_value(struct terms *tt, struct model *model, term t);
/* Gives `leaf` the value of `source`, which may be an integer where `leaf` is a bit-vector. */
void formula_assign(struct terms *tt, struct model *model, term leaf, term source);
/* Makes each conjunct one that it implies, by leaving out the atoms that hold a term of the set. */
void formula_weaken(struct terms *tt, GArray *conjuncts, GHashTable *unwanted);
/* The terms under the roots that hold a term of the set, as a new set. */
GHashTable *formula_holders(const struct terms *tt, const GArray *roots, GHashTable *set);
/* Groups of conjuncts (each a list) of which no two share a variable or a function. */
GPtrArray *formula_slices(const struct terms *tt, const GArray *conjuncts);
