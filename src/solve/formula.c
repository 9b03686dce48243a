#include "solve/formula.h"

static gint compare_terms(gconstpointer a, gconstpointer b) {
    term left = *(const term *)a;
    term right = *(const term *)b;
    return (left > right) - (left < right);
}

void list_sort(GArray *list) {
    g_array_sort(list, compare_terms);
}

guint list_find(const GArray *list, term t) {
    guint position = 0;
    while (position < list->len && list_at(list, position) != t)
        position++;
    return position;
}

GArray *list_substituted(struct substitution *substitution, const GArray *terms) {
    GArray *results = list_new();
    for (guint i = 0; i < terms->len; i++)
        list_add(results, substitution_apply(substitution, list_at(terms, i)));
    return results;
}

bool formula_is_nonlinear(const struct terms *tt, term t) {
    enum term_op op = term_op(tt, t);
    return op >= OP_MUL && op <= OP_EXP &&
           !term_is_const(tt, term_arg(tt, t, term_arity(tt, t) - 1));
}

term formula_stand_in(struct terms *tt, term t) {
    char name[24];
    g_snprintf(name, sizeof name, "term %u", t);
    term_sort sort = term_sort_of(tt, t);
    if (!sort_is_vector(sort))
        return term_var(tt, sort, name);
    unsigned bits = MAX(1, u256_bit_length(term_facts(tt, t).max));
    return term_zero_extend(tt, term_var(tt, bits, name), sort);
}

GArray *formula_variables(const struct terms *tt, const GArray *roots) {
    GArray *cone = list_cone(tt, roots);
    guint kept = 0;
    for (guint i = 0; i < cone->len; i++)
        if (term_op(tt, list_at(cone, i)) == OP_VAR)
            list_items(cone)[kept++] = list_at(cone, i);
    return g_array_set_size(cone, kept);
}

size_t formula_failures(struct model *model, const GArray *conjuncts, size_t limit) {
    size_t failures = 0;
    for (guint i = conjuncts->len; i-- > 0 && failures < limit;)
        failures += !model_holds(model, list_at(conjuncts, i));
    return failures;
}

term formula_value(struct terms *tt, struct model *model, term t) {
    term_sort sort = term_sort_of(tt, t);
    if (sort == SORT_BOOL)
        return term_bool(model_holds(model, t));
    if (sort == SORT_INT)
        return term_int(tt, model_integer(model, t));
    return term_const(tt, sort, model_value(model, t));
}

void formula_assign(struct terms *tt, struct model *model, term leaf, term source) {
    term_sort sort = term_sort_of(tt, leaf);
    if (term_sort_of(tt, source) != SORT_INT) {
        model_set(model, leaf, model_value(model, source));
    } else if (sort == SORT_INT) {
        model_set_integer(model, leaf, term_integer(tt, formula_value(tt, model, source)));
    } else {
        u256 value = u256_from_mpz(model_integer(model, source));
        model_set(model, leaf, u256_and(value, u256_mask(sort)));
    }
}

static uint32_t find_root(uint32_t *parent, uint32_t node) {
    while (parent[node] != node)
        node = parent[node] = parent[parent[node]];
    return node;
}

/* Joins each term with its arguments, and the applications of each function with one another. */
static void connect_cone(const struct terms *tt, const GArray *cone, GHashTable *index,
                         uint32_t *parent) {
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < cone->len; i++) {
        term t = list_at(cone, i);
        table_put(index, t, i);
        parent[i] = i;
        for (unsigned k = 0; k < term_arity(tt, t); k++)
            if (!term_is_const(tt, term_arg(tt, t, k)))
                parent[find_root(parent, table_get(index, term_arg(tt, t, k)))] = i;
        if (term_op(tt, t) != OP_APPLY)
            continue;
        gpointer earlier;
        if (g_hash_table_lookup_extended(functions, term_name(tt, t), NULL, &earlier))
            parent[find_root(parent, GPOINTER_TO_UINT(earlier))] = i;
        else
            g_hash_table_insert(functions, (gpointer)term_name(tt, t), GUINT_TO_POINTER(i));
    }
}

GPtrArray *formula_slices(const struct terms *tt, const GArray *conjuncts) {
    g_autoptr(GArray) cone = list_cone(tt, conjuncts);
    g_autoptr(GHashTable) index = g_hash_table_new(NULL, NULL);
    g_autofree uint32_t *parent = g_new(uint32_t, cone->len);
    g_autofree GArray **slice_of = g_new0(GArray *, cone->len);
    connect_cone(tt, cone, index, parent);

    GPtrArray *slices = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < conjuncts->len; i++) {
        uint32_t root = find_root(parent, table_get(index, list_at(conjuncts, i)));
        if (!slice_of[root])
            g_ptr_array_add(slices, slice_of[root] = list_new());
        list_add(slice_of[root], list_at(conjuncts, i));
    }
    return slices;
}

GHashTable *formula_holders(const struct terms *tt, const GArray *roots, GHashTable *set) {
    GHashTable *holders = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) cone = list_cone(tt, roots);
    for (guint i = 0; i < cone->len; i++) {
        term t = list_at(cone, i);
        bool holds = g_hash_table_contains(set, term_key(t));
        for (unsigned j = 0; !holds && j < term_arity(tt, t); j++)
            holds = g_hash_table_contains(holders, term_key(term_arg(tt, t, j)));
        if (holds)
            g_hash_table_add(holders, term_key(t));
    }
    return holders;
}

void formula_weaken(struct terms *tt, GArray *conjuncts, GHashTable *unwanted) {
    g_autoptr(GHashTable) holders = formula_holders(tt, conjuncts, unwanted);
    g_autoptr(GHashTable) weaker = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) stronger = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) cone = list_cone(tt, conjuncts);
    for (guint i = 0; i < cone->len; i++) {
        term t = list_at(cone, i);
        if (term_sort_of(tt, t) != SORT_BOOL)
            continue;
        bool is_kept = !g_hash_table_contains(holders, term_key(t));
        term weak = is_kept ? t : TERM_TRUE;
        term strong = is_kept ? t : TERM_FALSE;
        if (!is_kept && term_op(tt, t) == OP_NOT) {
            weak = term_not(tt, table_get(stronger, term_arg(tt, t, 0)));
            strong = term_not(tt, table_get(weaker, term_arg(tt, t, 0)));
        } else if (!is_kept && term_op(tt, t) == OP_AND) {
            g_autoptr(GArray) weak_parts = list_new();
            g_autoptr(GArray) strong_parts = list_new();
            for (unsigned j = 0; j < term_arity(tt, t); j++) {
                list_add(weak_parts, table_get(weaker, term_arg(tt, t, j)));
                list_add(strong_parts, table_get(stronger, term_arg(tt, t, j)));
            }
            weak = term_all(tt, list_items(weak_parts), weak_parts->len);
            strong = term_all(tt, list_items(strong_parts), strong_parts->len);
        }
        table_put(weaker, t, weak);
        table_put(stronger, t, strong);
    }
    for (guint i = 0; i < conjuncts->len; i++)
        list_items(conjuncts)[i] = table_get(weaker, list_at(conjuncts, i));
}
