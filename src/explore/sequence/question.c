#include "explore/sequence/question.h"

#include "base/each.h"
#include "explore/loop/universals.h"
#include "solve/formula.h"
#include "term/walk.h"

enum {
    CHOICE_LIMIT = 14,
};

static GArray *leaves_of(struct terms *tt, const term *roots, size_t count) {
    GArray *cone = term_cone(tt, roots, count);
    unsigned kept = 0;
    FOR_EACH(term, t, cone)
        if (term_op(tt, *t) == OP_VAR || term_op(tt, *t) == OP_APPLY)
            g_array_index(cone, term, kept++) = *t;
    return g_array_set_size(cone, kept);
}

static bool lists(const GArray *terms, term t) {
    return list_find(terms, t) < terms->len;
}

/* Returns the families of the leaves, and adds the keys that they suggest. */
static uint64_t survey(struct vocabulary *vocabulary, const GArray *leaves, GArray *choices) {
    struct terms *tt = vocabulary->tt;
    uint64_t families = 0;
    FOR_EACH(term, leaf, leaves) {
        const struct source *source = summary_source(vocabulary->summary, *leaf);
        term argument = term_op(tt, *leaf) == OP_APPLY ? term_arg(tt, *leaf, 0) : TERM_NONE;
        if (source == NULL)
            continue;
        families |= vocabulary_family(vocabulary, source, argument);
        key_choices_add(vocabulary, choices, source, argument);
    }
    return families;
}

static void outlook_clear(void *data) {
    struct outlook *outlook = data;
    reading_clear(&outlook->reading);
    g_free(outlook->history);
}

static void open_outlooks(struct question *question, const GArray *choices, const GArray *leaves) {
    const struct vocabulary *vocabulary = question->vocabulary;
    term zero = term_small(vocabulary->tt, SORT_WORD, 0);
    question->outlooks = g_array_new(false, false, sizeof(struct outlook));
    g_array_set_clear_func(question->outlooks, outlook_clear);
    for (unsigned i = 0; i < question->duty->given->len; i++) {
        const struct view *view = question->duty->given->pdata[i];
        if (view->guard != TERM_TRUE && !lists(leaves, view->guard))
            continue;
        for (unsigned j = 0; j <= MIN(choices->len, CHOICE_LIMIT); j++) {
            struct key_choice choice = j > 0 ? g_array_index(choices, struct key_choice, j - 1)
                                             : (struct key_choice){{zero, zero}, 0};
            struct outlook outlook = {.reading = reading_new(vocabulary, view, choice)};
            g_array_append_val(question->outlooks, outlook);
        }
    }
}

static term lemma_at(const struct vocabulary *vocabulary, const struct view *view,
                     const struct lemma *lemma, struct key_choice choice) {
    struct reading reading = reading_new(vocabulary, view, choice);
    term holds = reading_of(&reading, lemma->holds);
    reading_clear(&reading);
    return holds;
}

/* Keys that stand for all. One is an address if the lemma sees no more of it. */
static struct key_choice any_keys(const struct vocabulary *vocabulary, const struct view *view,
                                  const struct lemma *lemma) {
    static const char *const names[KEY_VARIABLES] = {"some key", "another key"};
    struct terms *tt = vocabulary->tt;
    struct key_choice any = {.families = UINT64_MAX};
    for (unsigned i = 0; i < KEY_VARIABLES; i++)
        any.keys[i] = lemma->scope.keys >> i & 1 ? term_var(tt, SORT_WORD, names[i])
                                                 : term_small(tt, SORT_WORD, 0);
    for (unsigned i = 0; i < KEY_VARIABLES; i++) {
        struct key_choice cut = any;
        cut.keys[i] =
            term_zero_extend(tt, term_extract(tt, any.keys[i], 0, ADDRESS_BITS), SORT_WORD);
        if (cut.keys[i] != any.keys[i] &&
            lemma_at(vocabulary, view, lemma, cut) == lemma_at(vocabulary, view, lemma, any))
            any.keys[i] = term_zero_extend(tt, term_var(tt, ADDRESS_BITS, names[i]), SORT_WORD);
    }
    return any;
}

void question_init(struct question *question, struct vocabulary *vocabulary,
                   const struct duty *duty, const struct lemma *lemma) {
    struct terms *tt = vocabulary->tt;
    *question = (struct question){.vocabulary = vocabulary, .duty = duty, .goal = TERM_FALSE};
    g_autoptr(GArray) choices = g_array_new(false, false, sizeof(struct key_choice));
    const term *conditions = (const term *)duty->conditions->data;
    term point = duty->conditions->len > 0 ? conditions[duty->conditions->len - 1] : TERM_TRUE;
    if (lemma != NULL) {
        struct key_choice any = any_keys(vocabulary, duty->view, lemma);
        question->conclusion = reading_new(vocabulary, duty->view, any);
        point = question->goal = reading_of(&question->conclusion, lemma->holds);
        question->focus = lemma->scope.families;
        if (lemma->scope.keys != 0)
            key_choices_include(choices, any);
    }
    g_autoptr(GArray) nearest = leaves_of(tt, &point, 1);
    g_autoptr(GArray) leaves = leaves_of(tt, conditions, duty->conditions->len);
    question->focus |= survey(vocabulary, nearest, choices);
    question->relevant = question->focus | survey(vocabulary, leaves, choices);
    open_outlooks(question, choices, leaves);
}

void question_clear(struct question *question) {
    if (question->conclusion.view != NULL)
        reading_clear(&question->conclusion);
    g_array_unref(question->outlooks);
    g_clear_pointer(&question->leaves, g_array_unref);
}

bool question_is_trivial(struct question *question, const struct lemma *lemma) {
    FOR_EACH(struct outlook, outlook, question->outlooks) {
        struct reading *reading = &outlook->reading;
        if (reading->view->guard == TERM_TRUE && reading->view->boundary == lemma->boundary &&
            lemma_applies(lemma, &reading->choice) &&
            reading_of(reading, lemma->holds) == question->goal)
            return true;
    }
    return question->goal == TERM_TRUE;
}

/* ---- Totals ---- */

/* Visits each total before any write, at the states that the reading sees. */
static void each_total(struct question *question, struct reading *reading,
                       void (*visit)(struct question *question, const struct total *total,
                                     const char *start, term key, void *context),
                       void *context) {
    const GPtrArray *quantities = question->vocabulary->quantities;
    for (unsigned i = 0; i < quantities->len; i++) {
        const struct quantity *quantity = quantities->pdata[i];
        if (!quantity->is_total || (quantity->scope.keys != 0) != (reading->choice.families != 0))
            continue;
        const struct moment *moment = quantity->is_old ? reading->view->old : reading->view->now;
        const char *start = total_base(question->vocabulary->tt, &quantity->total, &moment->world);
        if (start != NULL)
            visit(question, &quantity->total, start, reading_of(reading, quantity->argument),
                  context);
    }
}

static void state_facts(struct question *question, const struct total *total, const char *start,
                        term key, void *query) {
    struct terms *tt = question->vocabulary->tt;
    term sum = total_start(tt, total, start, key);
    g_autoptr(GArray) facts = g_array_new(false, false, sizeof(term));
    if (total->prefix_lanes > 0) {
        total_relate_prefixes(tt, total, start, question->leaves, facts);
    } else if (lists(question->leaves, sum)) {
        term floor = term_le(tt, total_floor(tt, total, start, key, question->leaves), sum);
        g_array_append_val(facts, floor);
    }
    FOR_EACH(term, fact, facts)
        if (!lists(query, *fact))
            g_array_append_val((GArray *)query, *fact);
}

/* The solver has said nothing of a total that the query left out. */
static void raise_to_floor(struct question *question, const struct total *total, const char *start,
                           term key, void *model) {
    struct terms *tt = question->vocabulary->tt;
    term sum = total_start(tt, total, start, key);
    FOR_EACH(term, leaf, question->leaves)
        if (term_name(tt, *leaf) == term_name(tt, sum) &&
            u256_eq(model_value(model, term_arg(tt, *leaf, 0)), model_value(model, key)))
            return;
    mpz_t floor;
    mpz_init_set(floor, model_integer(model, total_floor(tt, total, start, key, question->leaves)));
    model_set_integer(model, sum, floor);
    mpz_clear(floor);
}

/* ---- Asking ---- */

GArray *question_query(struct question *question, const GPtrArray *lemmas) {
    struct terms *tt = question->vocabulary->tt;
    const GArray *axioms = question->vocabulary->summary->axioms;
    const GArray *conditions = question->duty->conditions;
    GArray *query = g_array_new(false, false, sizeof(term));
    /* They say that the deployment has succeeded, which it cannot assume itself. */
    if (!duty_is_in_deployment(question->duty))
        g_array_append_vals(query, axioms->data, axioms->len);
    FOR_EACH(struct outlook, outlook, question->outlooks) {
        struct reading *reading = &outlook->reading;
        for (unsigned i = 0; i < lemmas->len; i++) {
            const struct lemma *lemma = lemmas->pdata[i];
            if (lemma->boundary != reading->view->boundary ||
                !lemma_applies(lemma, &reading->choice))
                continue;
            term known = term_implies(tt, reading->view->guard, reading_of(reading, lemma->holds));
            if (known != TERM_TRUE && !lists(query, known))
                g_array_append_val(query, known);
        }
    }
    g_array_append_vals(query, conditions->data, conditions->len);
    term denial = term_not(tt, question->goal);
    g_array_append_val(query, denial);
    universals_instantiate(
        &(struct evm){.tt = tt, .universals = question->vocabulary->summary->universals}, query,
        NULL);
    g_clear_pointer(&question->leaves, g_array_unref);
    question->leaves = leaves_of(tt, (const term *)query->data, query->len);
    FOR_EACH(struct outlook, outlook, question->outlooks)
        each_total(question, &outlook->reading, state_facts, query);
    evm_relate_hashes(
        &(struct evm){.tt = tt, .open_hashes = question->vocabulary->summary->open_hashes}, query);
    return query;
}

static void look(struct outlook *outlook, const struct outlook *without_keys,
                 struct model *values) {
    const GArray *atoms = outlook->reading.vocabulary->atoms;
    if (outlook->history == NULL)
        outlook->history = g_new0(uint8_t, atoms->len + 1);
    outlook->looks = (uint8_t)(outlook->looks << 1 | 1);
    for (unsigned i = 0; i < atoms->len; i++) {
        const struct atom *atom = &g_array_index(atoms, struct atom, i);
        if (!atom_belongs_at(atom, outlook->reading.view->boundary))
            continue;
        if (atom->scope.keys == 0 && outlook != without_keys)
            outlook->history[i] = without_keys->history[i];
        else if (atom->scope.keys == 0 || outlook != without_keys)
            outlook->history[i] =
                (uint8_t)(outlook->history[i] << 1 | model_holds(values, atom->holds));
    }
}

void question_search(struct question *question, struct model *model, struct lemma_search *search) {
    struct model *values = model_new(question->vocabulary->tt);
    const struct outlook *without_keys = NULL;
    search->relevant = question->relevant;
    search->focus = question->focus;
    FOR_EACH(struct outlook, outlook, question->outlooks) {
        if (!model_holds(model, outlook->reading.view->guard))
            continue;
        without_keys = outlook->reading.choice.families == 0 ? outlook : without_keys;
        each_total(question, &outlook->reading, raise_to_floor, model);
        reading_load(&outlook->reading, model, values, outlook != without_keys);
        look(outlook, without_keys, values);
        lemma_search_at(search, outlook);
    }
    model_free(values);
}

static void extend_table(struct terms *tt, struct atom *atom, struct model *values) {
    term row = TERM_TRUE;
    for (size_t i = 0; i < G_N_ELEMENTS(atom->table); i++) {
        term field = atom->table[i];
        row =
            term_and(tt, row,
                     term_eq(tt, field,
                             term_const(tt, term_sort_of(tt, field), model_value(values, field))));
    }
    atom->holds = term_or(tt, atom->holds, row);
    atom->room--;
}

void question_concede(struct question *question, struct model *model, struct evidence *evidence) {
    struct model *values = model_new(question->vocabulary->tt);
    reading_load(&question->conclusion, model, values, false);
    FOR_EACH(struct atom, atom, question->vocabulary->atoms)
        if (atom->room > 0 && (atom->scope.families & ~question->relevant) == 0 &&
            !model_holds(values, atom->holds))
            extend_table(question->vocabulary->tt, atom, values);
    evidence_add(evidence, question->duty->view->boundary, values,
                 duty_is_in_deployment(question->duty) ? UINT64_MAX : question->relevant);
    model_free(values);
}
