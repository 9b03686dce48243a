/* Compares the state variables with their old values, for `modifies` and for tracked data. */
#include "front/annotations/operand.h"

#include "base/each.h"
#include "explore/sequence/moment.h"

#include <string.h>

enum {
    KEY_DEPTH_LIMIT = 6,
};

/* Something that may change, if its condition held. */
struct allowance {
    const struct stored *target; /* NULL for everything */
    term condition;
};

struct comparison {
    struct evaluator *e;
    GArray *allowances;
    struct word owner;  /* of the balance in question */
    term pays;          /* it may change */
    GPtrArray *skipped; /* the routes of parts that must not change, but could not be compared */
};

static term allows(struct evaluator *e, const struct allowance *allowance,
                   const struct stored *part) {
    const struct stored *target = allowance->target;
    if (target == NULL)
        return allowance->condition;
    if (!g_str_has_prefix(part->route, target->route) ||
        is_name_character(part->route[strlen(target->route)]))
        return TERM_FALSE;
    term allowed = allowance->condition;
    for (unsigned i = 0; i < target->key_count; i++)
        allowed = term_and(
            e->tt, allowed,
            operands_equal(e, NULL, operand_of(part->keys[i]), operand_of(target->keys[i])));
    return allowed;
}

static term is_allowed(const struct comparison *comparison, const struct stored *part) {
    term allowed = TERM_FALSE;
    FOR_EACH(struct allowance, allowance, comparison->allowances)
        allowed = term_or(comparison->e->tt, allowed, allows(comparison->e, allowance, part));
    return allowed;
}

static term same_value(struct evaluator *e, const struct stored *part) {
    return operands_equal(e, NULL, operand_of_stored(e, part, ERA_NOW),
                          operand_of_stored(e, part, ERA_OLD));
}

static term is_kept(struct comparison *comparison, struct operand part);

static term entries_are_kept(struct comparison *comparison, struct operand part,
                             const struct type *key) {
    struct evaluator *e = comparison->e;
    struct value index = bind_any(e, key);
    term kept = is_kept(comparison, operand_index(e, NULL, part, operand_of(index)));
    const struct layout_type *layout = part.stored->path.layout;
    if (layout != NULL && layout->kind == LAYOUT_FIXED_ARRAY)
        kept = term_implies(e->tt, operand_has_index(e, part, index), kept);
    return for_all(e, key, kept);
}

/* Bytes are laid out like an array of words, but for what their first slot means. */
static struct operand as_words(struct evaluator *e, struct operand bytes) {
    static const struct layout_type word = {
        .kind = LAYOUT_VALUE, .label = "uint256", .size = {{U256_BYTES}}};
    struct layout_type *element = pool_copy(e->valuer.pool, &word, sizeof word);
    element->abi =
        pool_keep(e->valuer.pool, abi_type_parse(word.label, NULL), (GDestroyNotify)abi_type_free);
    struct stored words = *bytes.stored;
    words.path.layout = POOL_NEW(e->valuer.pool, struct layout_type, .kind = LAYOUT_ARRAY,
                                 .label = "bytes", .element = element);
    return operand_of_stored(e, &words, bytes.era);
}

static term is_kept(struct comparison *comparison, struct operand part) {
    struct evaluator *e = comparison->e;
    if (part.kind != OPERAND_STORED)
        return TERM_FALSE;
    const struct layout_type *layout = part.stored->path.layout;
    term kept = is_allowed(comparison, part.stored);
    if (kept == TERM_TRUE || layout == NULL || layout->kind == LAYOUT_VALUE)
        return kept == TERM_TRUE ? kept : term_or(e->tt, kept, same_value(e, part.stored));
    if (layout->kind == LAYOUT_BYTES)
        return is_kept(comparison, as_words(e, part));
    const struct type *key = operand_key_type(e, part);
    if (key != NULL && (!type_is_scalar(key) || e->quantifier_depth >= KEY_DEPTH_LIMIT)) {
        g_ptr_array_add(comparison->skipped, (void *)part.stored->route);
        return TERM_TRUE;
    }
    kept = key != NULL ? entries_are_kept(comparison, part, key) : TERM_TRUE;
    if (layout->kind == LAYOUT_ARRAY)
        kept = term_and(e->tt, kept, is_kept(comparison, operand_member(e, NULL, part, "length")));
    for (size_t i = 0; i < layout->field_count; i++) {
        /* By position, since inherited private variables may share a name. */
        struct layout_type only = {
            .kind = LAYOUT_STRUCT, .fields = &layout->fields[i], .field_count = 1};
        struct stored holder = *part.stored;
        holder.path.layout = &only;
        kept = term_and(
            e->tt, kept,
            is_kept(comparison, operand_member(e, NULL, operand_of_stored(e, &holder, part.era),
                                               layout->fields[i].name)));
    }
    return kept;
}

static const struct store *storage_in(const struct evaluator *e, enum era era) {
    return &world_account(&e->views[era].world, e->setting->account)->storage;
}

/* Compares what the layout has, and says when there may have been a change to something else. */
static struct verdict_terms compare_storage(struct comparison *comparison,
                                            const struct layout *layout) {
    struct evaluator *e = comparison->e;
    if (store_same(storage_in(e, ERA_NOW), storage_in(e, ERA_OLD)))
        return (struct verdict_terms){TERM_TRUE, TERM_FALSE};
    struct operand all = operand_storage(e, layout, false);
    term kept = is_kept(comparison, all);
    if (e->setting->state->evm->metered)
        return (struct verdict_terms){kept, TERM_FALSE};
    const struct store *now = storage_in(e, ERA_NOW);
    const struct store *old = storage_in(e, ERA_OLD);
    if (now->start != old->start || comparison->skipped->len == 0)
        return (struct verdict_terms){kept, term_bool(comparison->skipped->len > 0)};
    g_autoptr(GArray) slots = g_array_new(false, false, sizeof(struct word));
    store_list_differences(now, old, slots);
    bool is_explained = true;
    FOR_EACH(struct word, slot, slots) {
        struct cell_parts parts = cell_parts(e->tt, word_term(e->tt, *slot));
        g_autoptr(GArray) fields = cell_fields(e->tt, layout, word_term(e->tt, *slot), NULL, NULL);
        is_explained &= fields->len > 0 && parts.is_regular;
        FOR_EACH_POINTER(const char, route, comparison->skipped)
            is_explained =
                is_explained &&
                !g_str_has_prefix(g_array_index(fields, struct field, 0).name, route + 1);
    }
    return (struct verdict_terms){kept, term_bool(!is_explained)};
}

/* ---- modifies ---- */

static void allow(struct comparison *comparison, const struct annotation *annotation) {
    struct evaluator *e = comparison->e;
    struct terms *tt = e->tt;
    const struct syntax *syntax = annotation->syntax;
    struct allowance allowance = {NULL, annotation->condition != NULL
                                            ? evaluate_boolean(e, annotation->condition)
                                            : TERM_TRUE};
    struct operand target = syntax != NULL ? evaluate_syntax(e, syntax) : (struct operand){0};
    if (syntax == NULL) {
        comparison->pays = term_or(tt, comparison->pays, allowance.condition);
    } else if (target.kind == OPERAND_VALUE && syntax->kind == SYNTAX_MEMBER &&
               g_str_equal(syntax->text, "balance")) {
        struct operand owner = evaluate_loaded(e, syntax_operand(syntax, 0));
        term is_own = operands_equal(
            e, syntax, owner, operand_of(value_of_word(tt, &type_address, comparison->owner)));
        comparison->pays = term_or(tt, comparison->pays, term_and(tt, allowance.condition, is_own));
        return;
    } else if (target.kind != OPERAND_STORED) {
        mistake(e, syntax, "`modifies` needs a state variable, a part of one, a balance or `*`");
    } else if (target.stored->route == NULL) {
        unsupported(e, syntax, "`modifies` through a storage pointer");
    }
    allowance.target = target.stored;
    if (e->complaint->error == NULL)
        g_array_append_val(comparison->allowances, allowance);
}

static struct comparison read_allowances(struct evaluator *e, struct word owner) {
    struct comparison comparison = {e,
                                    pool_keep(e->valuer.pool,
                                              g_array_new(false, false, sizeof(struct allowance)),
                                              (GDestroyNotify)g_array_unref),
                                    owner, TERM_FALSE, pool_list(e->valuer.pool)};
    e->era = ERA_OLD;
    FOR_EACH(struct annotation, annotation, e->setting->subject->annotations)
        if (annotation->kind == ANNOTATION_MODIFIES)
            allow(&comparison, annotation);
    return comparison;
}

term evaluate_payee(const struct setting *setting, struct word payee, struct complaint *complaint) {
    struct evaluator e;
    evaluator_open(&e, setting, complaint);
    term is_listed = read_allowances(&e, payee).pays;
    evaluator_close(&e);
    return is_listed;
}

struct verdict_terms evaluate_changes(const struct setting *setting, struct complaint *complaint) {
    struct evaluator e;
    evaluator_open(&e, setting, complaint);
    struct comparison comparison = read_allowances(&e, account_address(setting->account));
    const struct layout *layout = contract_layout(setting->contract);
    if (layout == NULL)
        unsupported(&e, NULL, "`modifies` without a storage layout from the compiler");
    struct verdict_terms terms = {TERM_FALSE, TERM_FALSE};
    if (complaint->error == NULL) {
        terms = compare_storage(&comparison, layout);

        const struct layout *transient = contract_transient_layout(setting->contract);
        if (transient != NULL)
            terms.holds = term_and(e.tt, terms.holds,
                                   is_kept(&comparison, operand_storage(&e, transient, true)));
        term same =
            word_eq(e.tt, evm_balance(&e.views[ERA_NOW], comparison.owner), setting->old->balance);
        terms.holds = term_and(e.tt, terms.holds, term_or(e.tt, comparison.pays, same));
    }
    evaluator_close(&e);
    return terms;
}

/* ---- Tracked data ---- */

bool subject_tracks(const struct subject *subject, const char *variable) {
    FOR_EACH_POINTER(json_object, parameter, subject->variables)
        if (ast_says(parameter, "name", variable))
            return false;
    return subject_names(subject, variable, false);
}

struct verdict_terms evaluate_stillness(const struct setting *setting,
                                        struct complaint *complaint) {
    struct evaluator e;
    evaluator_open(&e, setting, complaint);
    FOR_EACH(struct annotation, annotation, setting->subject->annotations)
        if (annotation->kind == ANNOTATION_TRACKS &&
            (annotation->syntax->kind != SYNTAX_NAME ||
             evaluate_syntax(&e, annotation->syntax).kind != OPERAND_STORED))
            mistake(&e, annotation->syntax,
                    "`tracks-changes-in` needs the name of a state variable");
    g_autoptr(GArray) allowances = g_array_new(false, false, sizeof(struct allowance));
    struct comparison comparison = {
        .e = &e, .allowances = allowances, .skipped = pool_list(e.valuer.pool)};
    const struct layout *layout = contract_layout(setting->contract);
    if (layout == NULL)
        unsupported(&e, NULL, "tracking without a storage layout from the compiler");
    for (size_t i = 0; layout != NULL && i < layout->root.field_count; i++) {
        const char *name = layout->root.fields[i].name;
        struct allowance untracked = {POOL_NEW(e.valuer.pool, struct stored,
                                               .route = pool_printf(e.valuer.pool, ".%s", name)),
                                      TERM_TRUE};
        if (!subject_tracks(setting->subject, name))
            g_array_append_val(allowances, untracked);
    }
    struct verdict_terms terms = complaint->error == NULL
                                     ? compare_storage(&comparison, layout)
                                     : (struct verdict_terms){TERM_FALSE, TERM_FALSE};
    evaluator_close(&e);
    return terms;
}
