/* Visits every concrete state, breadth first. The machine takes the steps, and the solver only
 * lists the inputs that make a difference. It decides finite controllers, small ranges of inputs,
 * and long runs with no input at all. */
#include "solve/session.h"
#include "system/array.h"
#include "system/box.h"
#include "system/engine.h"
#include "system/symbolic.h"
#include "system/walker.h"
#include "term/walk.h"

enum {
    FEW_CHOICES = 64,
    MOST_CHOICES = 1024,
    MOST_FIXED_CHOICES = 512, /* tried in every state */
    MOST_FIRST_CHOICES = 1 << 18,
    MOST_STEPS = 30000000,
    MOST_STATES = 2000000,
    COAST = 4096, /* steps with no input between two stored states */
};

/* Values for a list of inputs, one row after another. */
struct choices {
    GArray *inputs;
    GArray *values; /* u256 */
    unsigned rows;
    unsigned done;
};

struct enumeration {
    struct walker *walker;
    unsigned done;          /* of the walker's checkpoints */
    struct choices *always; /* for each edge, all that it allows in any state, where that is few */
    unsigned edge_count;
};

enum listing {
    LISTING_COMPLETE,
    LISTING_LONG,
    LISTING_FAILED,
};

static void choices_clear(struct choices *choices) {
    g_clear_pointer(&choices->inputs, g_array_unref);
    g_clear_pointer(&choices->values, g_array_unref);
}

/* Lists values of the inputs that meet the guard, a row for each value of the observed terms. */
static enum listing list_choices(struct search *search, term guard, const GArray *observed,
                                 unsigned limit, struct choices *choices) {
    struct terms *tt = search->tt;
    choices->values = g_array_new(false, false, sizeof(u256));
    if (guard == TERM_FALSE)
        return LISTING_COMPLETE;
    struct session *session = session_new(search->solver, guard, terms_in(observed), observed->len);
    enum answer answer;
    bool fits = true;
    while ((answer = session_check(session, NULL, 0, EFFORT_FULL)) == ANSWER_SAT &&
           choices->rows < limit) {
        struct model *model = session_model(session);
        FOR_EACH(term, input, choices->inputs) {
            u256 value = model_value(model, *input);
            fits = fits && value_fits(tt, model, *input);
            g_array_append_val(choices->values, value);
        }
        choices->rows++;
        term same = TERM_TRUE;
        FOR_EACH(term, t, observed)
            same = term_and(tt, same, term_eq(tt, *t, constant_in_model(tt, model, *t)));
        session_assert(session, term_not(tt, same));
    }
    session_free(session);
    return !fits ? LISTING_FAILED : answer == ANSWER_UNSAT ? LISTING_COMPLETE : LISTING_LONG;
}

static bool has_application(const struct terms *tt, const GArray *roots, bool of_arrays) {
    g_autoptr(GArray) cone = term_cone(tt, terms_in(roots), roots->len);
    FOR_EACH(term, t, cone)
        if (term_op(tt, *t) == OP_HASH || term_op(tt, *t) == OP_EXP ||
            (term_op(tt, *t) == OP_APPLY && (array_form(tt, *t) != ARRAY_OTHER) == of_arrays))
            return true;
    return false;
}

/* Leaves out the inputs that are arrays: the machine notices if their contents ever matter. */
static GArray *scalar_inputs(const struct system *system, const GArray *roots) {
    struct terms *tt = system->tt;
    g_autoptr(GArray) arrays = term_array_new();
    FOR_EACH(struct edge, edge, system->edges)
        FOR_EACH(struct update, update, edge->updates)
            if (system_variable(system, update->variable)->kind == VARIABLE_ARRAY)
                term_array_include(arrays, update->value);
    for (unsigned i = 0; i < arrays->len; i++) {
        term array = terms_in(arrays)[i];
        if (array_form(tt, array) == ARRAY_WRITE)
            term_array_include(arrays, term_arg(tt, array, 0));
        for (unsigned k = 1; term_op(tt, array) == OP_ITE && k <= 2; k++)
            term_array_include(arrays, term_arg(tt, array, k));
    }
    GArray *inputs = system_inputs_of(system, terms_in(roots), roots->len);
    for (unsigned i = inputs->len; i-- > 0;)
        FOR_EACH(term, array, arrays)
            if (i < inputs->len && *array == terms_in(inputs)[i])
                g_array_remove_index(inputs, i);
    return inputs;
}

/* The solver sees the current scalars, and arbitrary arrays. So where arrays are read, or written
 * by inputs, equal scalars after the step do not mean equal states, and every input counts. */
static enum listing list_here(struct enumeration *enumeration, struct search *search,
                              const struct edge *edge, unsigned limit, struct choices *choices) {
    const struct system *system = search->system;
    g_autofree term *state = symbolic_identity(system);
    FOR_EACH(unsigned, i, search_live(search, edge->source))
        if (system_variable(system, *i)->kind != VARIABLE_ARRAY)
            state[*i] = constant_in_model(search->tt, machine_model(enumeration->walker->machine),
                                          state[*i]);
    struct instance *instance = instance_new(system, state, NULL);
    term guard = instance_of(instance, edge->guard);
    g_autofree term *after = guard == TERM_FALSE ? NULL : instance_after(instance, edge);
    instance_free(instance);
    g_autoptr(GArray) scalars = term_array_new();
    g_autoptr(GArray) arrays = term_array_new();
    FOR_EACH(unsigned, i, search_live(search, edge->target))
        if (after && !term_is_const(search->tt, after[*i]))
            term_array_add(system_variable(system, *i)->kind == VARIABLE_ARRAY ? arrays : scalars,
                           after[*i]);
    g_autoptr(GArray) written = scalar_inputs(system, arrays);
    g_autoptr(GArray) all = g_array_copy(scalars);
    term_array_add(all, guard);
    bool by_inputs = written->len > 0 || has_application(search->tt, all, true);
    g_array_append_vals(all, arrays->data, arrays->len);
    choices->inputs = scalar_inputs(system, all);
    return list_choices(search, guard, by_inputs ? choices->inputs : scalars, limit, choices);
}

static bool takes_inputs(const struct walker *walker) {
    const GArray *inputs = g_ptr_array_index(walker->inputs, machine_location(walker->machine));
    return inputs->len > 0;
}

/* Goes on for a while where there is no choice, and stores the state that this ends in. */
static void coast(struct enumeration *enumeration, struct search *search) {
    struct walker *walker = enumeration->walker;
    for (unsigned steps = 0; steps < COAST && !takes_inputs(walker); steps++) {
        if (machine_location(walker->machine) == LOCATION_ERROR) {
            search_refute(search, walker_witness(walker));
            return;
        }
        if (!walker_step(walker))
            return;
    }
    walker_remember(enumeration->walker, search->live);
}

/* Goes on from `choices->done`. False if the turn ended first. */
static bool try_choices(struct enumeration *enumeration, struct search *search, unsigned from,
                        unsigned edge, struct choices *choices) {
    struct walker *walker = enumeration->walker;
    for (; choices->done < choices->rows && !search->decision->witness; choices->done++) {
        if (choices->rows > MOST_CHOICES && search_is_late(search))
            return false;
        unsigned next = choices->done * choices->inputs->len;
        walker_return(walker, from);
        FOR_EACH(term, input, choices->inputs)
            value_to_model(search->tt, machine_model(walker->machine), *input,
                           g_array_index(choices->values, u256, next++));
        if (!machine_take(walker->machine, edge))
            continue;
        walker_record(walker, edge);
        coast(enumeration, search);
    }
    /* Only the first step has that many, and it is taken once. */
    choices->done = choices->rows > MOST_CHOICES ? choices->rows : 0;
    return true;
}

static void look_for_few(struct enumeration *enumeration, struct search *search, unsigned number) {
    const struct edge *edge = system_edge(search->system, number);
    struct choices *always = &enumeration->always[number];
    g_autoptr(GArray) terms = term_array_new();
    FOR_EACH(unsigned, i, search_live(search, edge->target))
        term_array_add(terms, system_variable(search->system, *i)->leaf);
    symbolic_pull_back(search->system, edge, terms_in(terms), terms->len);
    term_array_add(terms, edge->guard);
    always->inputs = scalar_inputs(search->system, terms);
    always->values = g_array_new(false, false, sizeof(u256));
    always->rows = box_list(
        search->tt, search->solver, edge->guard, always->inputs,
        edge->source == LOCATION_START ? MOST_FIRST_CHOICES : MOST_FIXED_CHOICES, always->values);
    if (always->rows == 0 && search_is_late(search))
        choices_clear(always);
}

static enum listing expand(struct enumeration *enumeration, struct search *search, unsigned from) {
    struct walker *walker = enumeration->walker;
    walker_return(walker, from);
    if (!takes_inputs(walker)) {
        coast(enumeration, search);
        return LISTING_COMPLETE;
    }
    unsigned limit = search->round == 0 ? FEW_CHOICES : MOST_CHOICES;
    const GArray *outgoing = system_outgoing(search->system, machine_location(walker->machine));
    FOR_EACH(unsigned, edge, outgoing) {
        if (!enumeration->always[*edge].inputs)
            look_for_few(enumeration, search, *edge);
        if (enumeration->always[*edge].rows > 0) {
            if (!try_choices(enumeration, search, from, *edge, &enumeration->always[*edge]))
                return LISTING_LONG;
            continue;
        }
        struct choices choices = {0};
        walker_return(walker, from);
        enum listing listing =
            list_here(enumeration, search, system_edge(search->system, *edge), limit, &choices);
        if (listing == LISTING_COMPLETE)
            try_choices(enumeration, search, from, *edge, &choices);
        choices_clear(&choices);
        if (listing != LISTING_COMPLETE)
            return choices.rows == MOST_CHOICES ? LISTING_FAILED : listing;
    }
    return LISTING_COMPLETE;
}

static void *start(struct search *search) {
    struct enumeration *enumeration = g_new0(struct enumeration, 1);
    enumeration->walker = walker_new(search->system, model_new(search->tt));
    machine_watch_exactness(enumeration->walker->machine);
    enumeration->edge_count = search->system->edges->len;
    enumeration->always = g_new0(struct choices, enumeration->edge_count + 1);
    walker_remember(enumeration->walker, search->live);
    return enumeration;
}

static void stop(void *state) {
    struct enumeration *enumeration = state;
    for (unsigned i = 0; i < enumeration->edge_count; i++)
        choices_clear(&enumeration->always[i]);
    g_free(enumeration->always);
    walker_free(enumeration->walker);
    g_free(enumeration);
}

static bool run(void *state, struct search *search) {
    struct enumeration *enumeration = state;
    struct walker *walker = enumeration->walker;
    g_autoptr(GArray) terms = system_terms(search->system);
    if (has_application(search->tt, terms, false))
        return false;
    for (; enumeration->done < walker->checkpoints->len; enumeration->done++) {
        if (search_is_late(search))
            return true;
        enum listing listing = expand(enumeration, search, enumeration->done);
        if (search->decision->witness || machine_was_inexact(walker->machine) ||
            walker->parents->len > MOST_STEPS || walker->checkpoints->len > MOST_STATES)
            return false;
        if (listing != LISTING_COMPLETE)
            return listing == LISTING_LONG;
    }
    search_prove(search, walker->parents->len);
    return false;
}

const struct method enumeration_method = {start, run, stop};
