#include "spec/evaluator_parts.h"

#include "explore/loop/universals.h"
#include "explore/trace.h"

/* Something that the executions of a path did. Those of one execution are in its order. */
struct event {
    struct path *path;
    const char *name;
    int64_t choice;
};

/* ---- Notes ---- */

static void *notes_copy(const void *notes) {
    return g_memdup2(notes, sizeof(struct notes));
}

static bool notes_are_same(const void *a, const void *b) {
    return ((const struct notes *)a)->ghosts == ((const struct notes *)b)->ghosts;
}

static void notes_join(void *first, const void *second, term guard) {
    struct notes *a = first;
    const struct notes *b = second;
    a->ghosts = ghosts_choose(a->evaluator, guard, a->ghosts, b->ghosts);
    if (a->last_load.loaded != b->last_load.loaded)
        a->last_load.stored = TERM_NONE;
    a->reverted = term_ite(a->evaluator->tt, guard, a->reverted, b->reverted);
}

static const struct attachment_type notes_type = {
    .copy = notes_copy, .free = g_free, .same = notes_are_same, .join = notes_join};

/* ---- History ---- */

static void record(struct state *state, const char *label, struct event event) {
    struct evaluator *evaluator = notes_of(state)->evaluator;
    GArray *events = g_hash_table_lookup(evaluator->history, label);
    if (events == NULL) {
        events = pool_vector(evaluator->valuer.pool, sizeof event);
        g_hash_table_insert(evaluator->history, (void *)label, events);
    }
    event.path =
        pool_keep(evaluator->valuer.pool, path_ref(state->path), (GDestroyNotify)path_unref);
    g_array_append_val(events, event);
}

static bool is_taken(struct model *model, const struct path *path) {
    g_autoptr(GArray) conditions = g_array_new(false, false, sizeof(term));
    path_list(path, NULL, conditions);
    FOR_EACH(term, condition, conditions)
        if (!model_holds(model, *condition))
            return false;
    return true;
}

/* The next event of the model's execution, or NULL. */
static const struct event *next_event(struct evaluator *evaluator, const char *label) {
    const GArray *events = g_hash_table_lookup(evaluator->original->history, label);
    for (unsigned i = GPOINTER_TO_UINT(g_hash_table_lookup(evaluator->history, label));
         events != NULL && i < events->len; i++) {
        const struct event *event = &g_array_index(events, struct event, i);
        if (is_taken(evaluator->model, event->path)) {
            g_hash_table_insert(evaluator->history, (void *)label, GUINT_TO_POINTER(i + 1));
            return event;
        }
    }
    return NULL;
}

const char *evaluator_draw(struct state *state, const char *label) {
    struct evaluator *evaluator = notes_of(state)->evaluator;
    if (quantifiers_are_open(evaluator->quantifiers))
        evaluator_doubt(state, TERM_TRUE, "an arbitrary choice within a quantifier");
    label = g_intern_string(label);
    const struct event *event = evaluator->original != NULL ? next_event(evaluator, label) : NULL;
    if (event != NULL)
        return event->name;
    const char *name = term_name(evaluator->tt, term_fresh(evaluator->tt, SORT_BOOL, label));
    if (evaluator->original == NULL)
        record(state, label, (struct event){.name = name});
    return name;
}

int64_t evaluator_recall(struct state *state, const char *label, int64_t choice) {
    struct evaluator *evaluator = notes_of(state)->evaluator;
    label = g_intern_string(label);
    if (quantifiers_are_open(evaluator->quantifiers))
        return choice;
    if (evaluator->original == NULL) {
        record(state, label, (struct event){.choice = choice});
        return choice;
    }
    const struct event *event = next_event(evaluator, label);
    return event != NULL ? event->choice : choice;
}

/* ---- Services ---- */

term evaluator_input(struct evaluator *evaluator, term leaf) {
    if (evaluator->evm->replay == NULL)
        return leaf;
    return evaluator->interpretation != NULL
               ? interpretation_apply(evaluator->interpretation, leaf)
               : model_constant(evaluator->tt, evaluator->model, leaf);
}

void evaluator_doubt(const struct state *state, term condition, const char *what) {
    const struct evaluator_client *client = &notes_of(state)->evaluator->setup.client;
    if (path_simplify(state->evm->tt, state->path, condition) == TERM_FALSE)
        return;
    struct state *doubted = state_fork(state);
    evm_assume(doubted, condition);
    evm_unsupported(doubted, "%s", what);
    client->on_gap(client->context, doubted);
    state_free(doubted);
}

void evaluator_assume(struct evaluator *evaluator, const char *assumption) {
    assumption = g_intern_string(assumption);
    if (assumption != NULL && !g_ptr_array_find(evaluator->assumptions, assumption, NULL))
        g_ptr_array_add(evaluator->assumptions, (void *)assumption);
}

const GPtrArray *evaluator_assumptions(const struct evaluator *evaluator) {
    return evaluator->assumptions;
}

const struct instance *evaluator_instance(const struct evaluator *evaluator, u256 account) {
    FOR_EACH_POINTER(const struct instance, instance, evaluator->spec->instances)
        if (u256_eq(account_of(evaluator, instance->index), account))
            return instance;
    return NULL;
}

void evaluator_instantiate(struct evaluator *evaluator, GArray *conjuncts,
                           const struct model *model) {
    guint count = conjuncts->len;
    if (model == NULL)
        quantifiers_add_facts(evaluator->quantifiers, conjuncts, NULL);
    else
        quantifiers_refute_model(evaluator->quantifiers, conjuncts, model);
    if (model == NULL || conjuncts->len > count)
        ghosts_bound_sums(evaluator, conjuncts);
    if (model == NULL)
        universals_instantiate(evaluator->evm, conjuncts, NULL);
    g_array_set_size(evaluator->last_query, 0);
    g_array_append_vals(evaluator->last_query, conjuncts->data, conjuncts->len);
}

bool evaluator_has_quantifiers(const struct evaluator *evaluator) {
    return quantifiers_exist(evaluator->quantifiers);
}

/* ---- Life ---- */

struct evaluator *evaluator_new(const struct evaluator_setup *setup, struct evm *evm) {
    const struct specification *spec = setup->spec;
    struct pool *pool = pool_new();
    struct evaluator *evaluator = POOL_NEW(
        pool, struct evaluator, .setup = *setup, .spec = spec, .tt = spec->tt,
        .valuer = {spec->tt, pool}, .evm = evm,
        .addresses = pool_array(pool, spec->instances->len, sizeof(struct word)),
        .quantifiers = pool_keep(pool, quantifiers_new(spec->tt, INSTANCES_THOROUGH),
                                 (GDestroyNotify)quantifiers_free),
        .assumptions = pool_list(pool), .watched = pool_list(pool), .havocs = pool_list(pool),
        .unsigned_reads = pool_list(pool), .lengths_known = pool_table(pool),
        .history = pool_table(pool), .last_query = pool_vector(pool, sizeof(term)),
        .outlines = pool_table(pool), .outline_uses = pool_list(pool),
        .ghosts_used = pool_array(pool, spec->ghosts->len, sizeof(bool)), .reads = pool_list(pool));
    evm->tt = spec->tt;
    evm->fork = spec->fork;
    evm->remembers_hashes = evm->has_no_totals = true;
    evm->hooks = (struct evm_hooks){evaluator, enter_frame, leave_frame, NULL};
    evm->observer = &evaluator->observer;
    hooks_observe(evaluator);
    advice_init(evaluator);
    return evaluator;
}

struct evaluator *evaluator_new_replay(const struct evaluator_setup *setup, struct evm *evm,
                                       const struct evaluator *original, struct model *model,
                                       unsigned way) {
    struct evaluator *evaluator = evaluator_new(setup, evm);
    evaluator->original = original;
    if (evaluator_has_quantifiers(original)) {
        evaluator->interpretation =
            pool_keep(evaluator->valuer.pool,
                      interpretation_new(evaluator->tt, original->last_query, model, way),
                      (GDestroyNotify)interpretation_free);
        model = interpretation_model(evaluator->interpretation);
    }
    evm->replay = evaluator->model = model;
    return evaluator;
}

void evaluator_free(struct evaluator *evaluator) {
    if (evaluator != NULL)
        pool_free(evaluator->valuer.pool);
}

struct flow flow_new(struct evaluator *evaluator) {
    struct flow flow = {.evaluator = evaluator, .state = state_new(evaluator->evm)};
    flow.state->attachment_type = &notes_type;
    flow.state->attachment =
        notes_copy(&(struct notes){.evaluator = evaluator, .reverted = TERM_FALSE});
    return flow;
}

bool evaluator_run(struct evaluator *evaluator) {
    struct flow flow = flow_new(evaluator);
    flow_start(&flow);
    struct value result = flow_invoke(&flow, evaluator->setup.routine, NULL);
    if (flow.state != NULL && !evaluator->stopped)
        evaluator->setup.client.on_end(evaluator->setup.client.context, flow.state, result);
    flow_end(&flow);
    return !evaluator->stopped;
}

/* ---- Describing a replay ---- */

const char *evaluator_label(const struct evaluator *evaluator, u256 address) {
    const struct instance *instance = evaluator_instance(evaluator, address);
    return instance != NULL ? instance->name : NULL;
}

static void bind_once(GArray *bindings, const char *name, const char *type, const char *value) {
    FOR_EACH(struct binding, binding, bindings)
        if (g_str_equal(binding->name, name))
            return;
    bindings_add(bindings, name, type, value);
}

static const char *shown(struct evaluator *evaluator, struct value value,
                         const struct decoder *decoder) {
    GString *text = g_string_new(NULL);
    value_show(&evaluator->valuer, value, decoder, text);
    return pool_keep(evaluator->valuer.pool, g_string_free(text, false), g_free);
}

/* Of an environment, only the sender and what is not zero. */
static void bind_environment(struct evaluator *evaluator, const char *name, struct value value,
                             const struct decoder *decoder, GArray *bindings) {
    for (size_t i = 0; i < value.type->count; i++) {
        struct value member = value.members[i];
        const char *inner =
            pool_printf(evaluator->valuer.pool, "%s.%s", name, value.type->names[i]);
        if (member.type->kind == TYPE_STRUCT)
            bind_environment(evaluator, inner, member, decoder, bindings);
        else if (g_str_has_suffix(inner, ".sender") ||
                 term_is_zero(evaluator->tt, member.term) != TERM_TRUE)
            bindings_add(bindings, inner, member.type->name, shown(evaluator, member, decoder));
    }
}

static void describe_slot(struct evaluator *evaluator, const struct start_read *read,
                          const struct decoder *decoder, GArray *bindings) {
    const struct store *storage =
        &world_account(&evaluator->start->world, account_of(evaluator, read->instance->index))
             ->storage;
    u256 content = model_value(
        evaluator->model,
        word_term(evaluator->tt, store_read(evaluator->tt, NULL, storage, read->place)));
    g_autoptr(GArray) variables =
        layout_name_slot(contract_layout(read->instance->contract), read->slot, content,
                         find_slot_preimage, evaluator->tt, decoder);
    struct pool *pool = evaluator->valuer.pool;
    FOR_EACH(struct slot_variable, variable, variables)
        bind_once(bindings, pool_printf(pool, "%s.%s", read->instance->name, variable->name),
                  variable->type, variable->value);
    if (variables->len == 0 && !u256_is_zero(content))
        bind_once(
            bindings,
            pool_printf(pool, "%s slot %s", read->instance->name, u256_hex(read->slot, 0).text),
            NULL, u256_hex(content, 0).text);
}

static void describe_start(struct evaluator *evaluator, const struct decoder *decoder,
                           GArray *bindings) {
    struct terms *tt = evaluator->tt;
    struct pool *pool = evaluator->valuer.pool;
    FOR_EACH_POINTER(const struct start_read, read, evaluator->reads) {
        if (read->instance != NULL)
            describe_slot(evaluator, read, decoder, bindings);
        else
            bind_once(bindings,
                      pool_printf(pool, "ghost %s%s", read->ghost->name,
                                  read->keys.type->count > 0 ? shown(evaluator, read->keys, decoder)
                                                             : ""),
                      read->ghost->type->name, shown(evaluator, read->value, decoder));
    }
    for (unsigned i = 0;
         evaluator->evm->inputs_read != NULL && i < evaluator->evm->inputs_read->len; i++) {
        term read = g_array_index(evaluator->evm->inputs_read, term, i);
        if (term_op(tt, read) == OP_APPLY &&
            term_name(tt, read) == evaluator->start->world.balances.start)
            bind_once(
                bindings,
                pool_printf(
                    pool, "nativeBalances[%s]",
                    shown(evaluator, value_of_term(&type_address, term_arg(tt, read, 0)), decoder)),
                "uint256", u256_decimal(model_value(evaluator->model, read)).text);
    }
}

void evaluator_describe(struct evaluator *evaluator, const struct decoder *decoder,
                        GArray *variables, GArray *start) {
    const struct routine *routine = evaluator->setup.routine;
    for (unsigned i = 0; evaluator->variables != NULL && i < routine->locals->len; i++) {
        const char *name = routine_local(routine, i)->name;
        struct value value = evaluator->variables[i];
        if (name == NULL || value.type == NULL || value.type->kind >= TYPE_METHOD)
            continue;
        if (value.type == evaluator->spec->environment)
            bind_environment(evaluator, name, value, decoder, variables);
        else
            bindings_add(variables, name, value.type->name, shown(evaluator, value, decoder));
    }
    FOR_EACH_POINTER(const struct instance, instance, evaluator->spec->instances)
        bindings_add(start, instance->name, "address",
                     decode_address(account_of(evaluator, instance->index)).text);
    if (evaluator->start != NULL)
        describe_start(evaluator, decoder, start);
}
