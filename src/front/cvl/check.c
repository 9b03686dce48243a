#include "front/cvl/checker.h"

static GHashTable *index_by_name(struct pool *pool, const GPtrArray *nodes) {
    GHashTable *index = pool_keep(pool, g_hash_table_new(g_str_hash, g_str_equal),
                                  (GDestroyNotify)g_hash_table_unref);
    FOR_EACH_POINTER(const struct cvl_node, node, nodes) {
        if (node->text == NULL)
            continue;
        if (!g_hash_table_contains(index, node->text))
            g_hash_table_insert(index, (void *)node->text, pool_list(pool));
        append(g_hash_table_lookup(index, node->text), node);
    }
    return index;
}

static void check_names(struct checker *checker) {
    FOR_EACH_POINTER(const struct cvl_node, node, checker->nodes) {
        bool is_unique =
            node->kind == CVL_RULE || node->kind == CVL_INVARIANT || node->kind == CVL_GHOST;
        const struct cvl_node *last =
            is_unique ? find_declaration(checker, node->kind, node->text) : node;
        if (last != node && (node->kind == CVL_GHOST || (node->flags & FLAG_IMPORTED) == 0))
            reject(checker, last, "`%s` is already declared, at %s:%u", node->text,
                   node->origin->file, node->origin->line);
        if (node->kind == CVL_USING && find_instance(checker, node->text) == NULL)
            reject(checker, node, "%s is not among the `files` of the configuration", node->tag);
    }
}

static void check_functions(struct checker *checker) {
    FOR_EACH_POINTER(const struct cvl_node, node, checker->nodes)
        if (node->kind == CVL_FUNCTION && (node->flags & FLAG_IMPORTED) == 0)
            check_callable(checker, node, node);
}

GPtrArray *cvl_check(struct specification *spec, struct contracts *contracts,
                     const GPtrArray *nodes, GError **error) {
    static void (*const passes[])(struct checker *) = {check_names,
                                                       replace_internal_functions,
                                                       check_declared_methods,
                                                       check_ghosts,
                                                       check_links,
                                                       check_summaries,
                                                       check_hooks,
                                                       check_functions,
                                                       check_properties};
    struct pool *pool = spec->types.pool;
    struct checker checker = {.pool = pool,
                              .spec = spec,
                              .contracts = contracts,
                              .nodes = nodes,
                              .namesakes = index_by_name(pool, nodes),
                              .callables = pool_list(pool),
                              .ghost_nodes = pool_list(pool),
                              .envfree = pool_table(pool),
                              .deleted = pool_table(pool),
                              .replaced = pool_list(pool),
                              .tasks = pool_list(pool)};
    spec->environment = type_environment(&spec->types);
    spec->ghosts = pool_list(pool);
    spec->storage_hooks = pool_list(pool);
    spec->summaries = pool_list(pool);
    spec->stand_ins = pool_list(pool);
    spec->wants_real_creations = conf_flag(contracts->conf, "dynamic_bound") &&
                                 !g_str_equal(conf_text(contracts->conf, "dynamic_bound"), "0");
    spec->satisfies_apart = conf_flag(contracts->conf, "independent_satisfy");
    spec->trusts_transfers = conf_flag(contracts->conf, "optimistic_fallback") ||
                             conf_passes(contracts->conf, "-optimisticFallback true");
    checker.namespaces = namespaces_find(contracts, spec, &checker.error);
    for (size_t i = 0; i < G_N_ELEMENTS(passes) && checker.error == NULL; i++)
        passes[i](&checker);
    if (checker.error == NULL)
        return checker.tasks;
    g_propagate_error(error, checker.error);
    return NULL;
}
