/* Makes an outline, by sketching one call from a state of which nothing is known. */
#include "spec/outline.h"

enum {
    DRAFT_WORK = 30000000,
    OFFSET_BITS = 64
};

static void note_gap(void *draft, const struct state *state) {
    list_add(((struct draft *)draft)->gaps, path_since(state->evm->tt, state->path, NULL));
}

static bool has_no_gap(const struct evaluator *evaluator) {
    FOR_EACH(term, gap, evaluator->draft->gaps)
        if (!solver_refutes(evaluator->setup.exploration.solver, gap, 1, EFFORT_FAIR))
            return false;
    return true;
}

static struct word input_word(struct terms *tt, unsigned number, unsigned bits) {
    g_autofree char *name = g_strdup_printf(OUTLINE_WORD "%u", number);
    return word_from_term(tt, term_var(tt, bits, name));
}

static struct message arbitrary_call(struct flow *flow, struct outline_key key) {
    struct evaluator *evaluator = flow->evaluator;
    struct terms *tt = evaluator->tt;
    for (unsigned i = 0; i < store_count(evaluator); i++) {
        g_autofree char *name = g_strdup_printf(OUTLINE_STORE "%u", i);
        store_numbered(evaluator, &flow->state->world, i)->start = g_intern_string(name);
    }
    for (unsigned i = 0; i < ENV_COUNT; i++)
        flow->state->environment[i] = input_word(tt, WORD_ENVIRONMENT + i, SORT_WORD);
    struct message message = message_to(evaluator, key.method);
    if (key.has_environment) {
        message.sender = input_word(tt, WORD_SENDER, ADDRESS_BITS);
        message.value = input_word(tt, WORD_VALUE, SORT_WORD);
    }
    for (unsigned i = 0; !key.has_named_arguments && i < key.method->inputs->head_size / U256_BYTES;
         i++)
        data_append_word(tt, &message.input, input_word(tt, WORD_CALLDATA + i, SORT_WORD),
                         U256_BYTES);
    return message;
}

static void list_writes(const struct evaluator *evaluator, struct world *world) {
    for (unsigned i = 0; i < store_count(evaluator); i++) {
        g_autoptr(GArray) entries =
            store_list_entries(evaluator->tt, store_numbered(evaluator, world, i));
        FOR_EACH(struct store_entry, entry, entries)
            g_array_append_vals(evaluator->draft->outline->writes,
                                &(struct outline_write){i, *entry}, 1);
    }
}

static void list_results(const struct evaluator *evaluator, struct value value) {
    struct terms *tt = evaluator->tt;
    struct outline *outline = evaluator->draft->outline;
    if (type_has_members(value.type)) {
        for (size_t i = 0; i < value.type->count; i++)
            list_results(evaluator, value.members[i]);
        return;
    }
    list_add(outline->results, value.term);
    if (type_is_scalar(value.type))
        return;
    list_add(outline->results, word_term(tt, value.data.size));
    term offset = term_fresh(tt, OFFSET_BITS, "offset");
    g_hash_table_insert(evaluator->draft->deciders, term_key(offset), list_new());
    struct veil veil =
        veil_over(evaluator, value.type->kind == TYPE_BYTES
                                 ? bytes_term(tt, value.data.bytes, word_from_term(tt, offset), 1)
                                 : TERM_NONE);
    g_array_append_val(outline->contents, veil);
}

/* False if there can be no outline. */
static bool fill_in(struct flow *flow, struct outline_key key) {
    struct evaluator *evaluator = flow->evaluator;
    struct outline *outline = evaluator->draft->outline;
    const struct sketch *sketch = evaluator->setup.exploration.sketch;
    flow_place_contracts(flow);
    if (flow->state == NULL)
        return false;
    for (term t = TERM_TRUE; t < terms_count(evaluator->tt); t++)
        if (term_op(evaluator->tt, t) == OP_VAR)
            list_add(outline->constants, t);
    struct message message = arbitrary_call(flow, key);
    const struct snapshot *before = snapshot_take(flow->state);
    struct path *since =
        pool_keep(evaluator->valuer.pool, path_ref(flow->state->path), (GDestroyNotify)path_unref);
    struct value result;
    call_explore(
        flow,
        (struct outer_call){.expr = &(struct expr){.kind = EXPR_CALL},
                            .method = key.method,
                            .arguments = key.has_named_arguments ? OUTLINE_ARGUMENTS : NULL,
                            .has_environment = key.has_environment},
        message, key.outputs, &result);
    if (evaluator->stopped || !sketch->is_used || flow->state == NULL ||
        evaluator->evm->open_hashes != NULL ||
        !world_can_join(&before->world, &flow->state->world) || !has_no_gap(evaluator))
        return false;
    list_writes(evaluator, &flow->state->world);
    list_results(evaluator, result);
    outline->returns = veil_conditions(evaluator, flow->state->path, since);
    g_array_append_vals(outline->assumptions, evaluator->assumptions->pdata,
                        evaluator->assumptions->len);
    outline->has_long_loop = sketch->has_long_loop;
    return true;
}

GBytes *outline_draft(const struct evaluator *client, struct outline_key key) {
    struct pool *pool = pool_new();
    struct specification spec = *client->spec;
    struct terms *tt = spec.tt = pool_keep(pool, terms_new(), (GDestroyNotify)terms_free);
    int64_t deadline = client->setup.exploration.deadline;
    struct solver *solver =
        pool_keep(pool, solver_new(tt, &(struct solver_options){.deadline = deadline}),
                  (GDestroyNotify)solver_free);
    solver_set_budget(solver, DRAFT_WORK);
    struct sketch sketch = sketch_new(tt);
    struct draft draft = {
        outline_new(pool), pool_vector(pool, sizeof(term)),
        pool_keep(pool, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                  (GDestroyNotify)g_hash_table_unref)};
    struct evm evm = {0};
    struct evaluator *evaluator = evaluator_new(
        &(struct evaluator_setup){
            .spec = &spec,
            .exploration = {.solver = solver,
                            .deadline = deadline,
                            .loop_bound = 1,
                            .summarizes_loops = true,
                            .nearby = pool_keep(pool, nearby_new(tt), (GDestroyNotify)nearby_free),
                            .sketch = &sketch},
            .lengths = &(struct lengths){.limit = 1},
            .client = {.context = &draft, .on_gap = note_gap}},
        &evm);
    evaluator->draft = &draft;
    evaluator->setup.exploration.advisor.summarized = veil_note_loop;

    struct flow flow = flow_new(evaluator);
    struct archive *archive = archive_to_write(tt);
    if (fill_in(&flow, key))
        outline_archive(draft.outline, pool, archive);
    GBytes *bytes = archive_close(archive);
    if (deadline != 0 && g_get_monotonic_time() > deadline)
        g_clear_pointer(&bytes, g_bytes_unref);
    flow_end(&flow);
    evaluator_free(evaluator);
    evm_clear(&evm);
    sketch_clear(&sketch);
    pool_free(pool);
    return bytes;
}
