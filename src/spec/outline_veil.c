/* Hides from rules what a method's loops did, as far as its writes and results do not rest on that.
 *
 * A loop's variables get their values from its rounds, and those from what the rounds read. So a
 * hidden term is a function of the inputs that are found by following its variables in that way. */
#include "spec/outline.h"

#include "explore/loop/narrow.h"
#include "explore/loop/sketch.h"
#include "explore/sequence/cell.h"

static bool is_symbol(const struct terms *tt, term t) {
    return term_op(tt, t) == OP_VAR || term_op(tt, t) == OP_APPLY;
}

term veil_note_loop(void *context, const struct effects *effects, const struct state *head,
                    const struct state *next) {
    const struct evaluator *evaluator = context;
    struct terms *tt = evaluator->tt;
    GHashTable *deciders = evaluator->draft->deciders;
    term goes_on = path_since(tt, next->path, path_common_ancestor(next->path, head->path));
    g_hash_table_insert(deciders, term_key(variable_in(tt, effects->counter)),
                        list_of(&goes_on, 1));
    FOR_EACH(struct loop_cell, cell, effects->cells) {
        term all[] = {effects->counter, word_term(tt, cell->start), loop_cell_read(next, cell)};
        term words[] = {cell->variable, sketch_round_of_pick(effects, cell)};
        for (size_t i = 0; !cell->is_affine && i < G_N_ELEMENTS(words); i++)
            g_hash_table_insert(deciders, term_key(variable_in(tt, words[i])),
                                list_of(all, G_N_ELEMENTS(all)));
    }
    return TERM_TRUE;
}

/* False if the term has a symbol whose value the inputs may not decide. */
static bool list_inputs(const struct evaluator *evaluator, term root, GHashTable *seen,
                        GArray *inputs) {
    const struct terms *tt = evaluator->tt;
    g_autoptr(GArray) cone = term_cone(tt, &root, 1);
    FOR_EACH(term, t, cone) {
        if (!is_symbol(tt, *t) || !g_hash_table_add(seen, term_key(*t)) ||
            outline_is_constant(evaluator->draft->outline, *t))
            continue;
        const GArray *deciders = g_hash_table_lookup(evaluator->draft->deciders, term_key(*t));
        if (outline_is_input(tt, *t))
            list_add(inputs, *t);
        else if (deciders == NULL)
            return false;
        for (unsigned i = 0; deciders != NULL && i < deciders->len; i++)
            if (!list_inputs(evaluator, list_at(deciders, i), seen, inputs))
                return false;
    }
    return true;
}

struct veil veil_over(const struct evaluator *evaluator, term hidden) {
    struct terms *tt = evaluator->tt;
    struct veil veil = {term_name(tt, term_fresh(tt, SORT_BOOL, "veil")),
                        pool_vector(evaluator->valuer.pool, sizeof(term)), false};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    veil.is_determined = hidden != TERM_NONE && list_inputs(evaluator, hidden, seen, veil.inputs);
    if (!veil.is_determined)
        g_array_set_size(veil.inputs, 0);
    return veil;
}

/* ---- Conditions ---- */

/* The symbols of one loop matter together. */
static const char *family_of(const struct terms *tt, term symbol) {
    int loop = outline_number(term_name(tt, symbol), LOOP_PREFIX);
    g_autofree char *name = g_strdup_printf(LOOP_PREFIX "%d", loop);
    return loop >= 0 ? g_intern_string(name) : term_name(tt, symbol);
}

static GHashTable *families_in_effects(const struct evaluator *evaluator) {
    const struct outline *outline = evaluator->draft->outline;
    g_autoptr(GArray) roots = g_array_copy(outline->results);
    FOR_EACH(struct outline_write, write, outline->writes) {
        term *terms[STORE_ENTRY_TERMS];
        store_entry_terms(&write->entry, terms);
        for (unsigned i = 0; i < STORE_ENTRY_TERMS; i++)
            if (*terms[i] != TERM_NONE)
                list_add(roots, *terms[i]);
    }
    GHashTable *families = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) cone = list_cone(evaluator->tt, roots);
    FOR_EACH(term, t, cone)
        if (is_symbol(evaluator->tt, *t))
            g_hash_table_add(families, (void *)family_of(evaluator->tt, *t));
    return families;
}

/* Adds the symbols that the call made and that no write or result rests on. */
static void add_idle_terms(const struct evaluator *evaluator, const GArray *cone, GHashTable *set) {
    const struct terms *tt = evaluator->tt;
    g_autoptr(GHashTable) used = families_in_effects(evaluator);
    FOR_EACH(term, t, cone)
        if (g_hash_table_contains(evaluator->setup.exploration.sketch->bookkeeping, term_key(*t)) ||
            (is_symbol(tt, *t) && !outline_is_constant(evaluator->draft->outline, *t) &&
             !outline_is_input(tt, *t) && !g_hash_table_contains(used, family_of(tt, *t))))
            g_hash_table_add(set, term_key(*t));
}

/* The first round of a loop runs apart from the rest, and has none of its symbols. */
static void add_stored_elements(struct terms *tt, const GArray *cone, GHashTable *set) {
    FOR_EACH(term, t, cone)
        if (term_op(tt, *t) == OP_APPLY && g_str_has_prefix(term_name(tt, *t), OUTLINE_STORE) &&
            slot_link_of(tt, term_arg(tt, *t, 0)).kind == LINK_ELEMENT)
            g_hash_table_add(set, term_key(*t));
}

term veil_conditions(const struct evaluator *evaluator, const struct path *path,
                     const struct path *since) {
    struct terms *tt = evaluator->tt;
    term whole = path_since(tt, path, since);
    g_autoptr(GArray) conjuncts = term_op(tt, whole) == OP_AND
                                      ? list_of(term_args(tt, whole), term_arity(tt, whole))
                                      : list_of(&whole, 1);
    g_autoptr(GArray) cone = list_cone(tt, conjuncts);
    g_autoptr(GHashTable) unwanted = g_hash_table_new(NULL, NULL);
    add_idle_terms(evaluator, cone, unwanted);
    g_autoptr(GHashTable) holders = formula_holders(tt, conjuncts, unwanted);
    g_autoptr(GArray) shown = list_new();
    g_autoptr(GArray) hidden = list_new();
    FOR_EACH(term, conjunct, conjuncts)
        list_add(g_hash_table_contains(holders, term_key(*conjunct)) ? hidden : shown, *conjunct);
    FOR_EACH(term, conjunct, hidden) {
        struct veil veil = veil_over(evaluator, *conjunct);
        g_array_append_val(evaluator->draft->outline->conditions, veil);
        list_add(shown, term_var(tt, SORT_BOOL, veil.name));
    }
    add_stored_elements(tt, cone, unwanted);
    formula_weaken(tt, hidden, unwanted);
    g_array_append_vals(shown, hidden->data, hidden->len);
    return term_all(tt, list_items(shown), shown->len);
}
