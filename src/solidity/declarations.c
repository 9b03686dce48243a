#include "solidity/declarations.h"

#include "base/each.h"

static void add_children(struct declarations *declarations, const json_object *parent,
                         const struct declaration *owner, const struct source_unit *unit) {
    json_object *nodes = json_get(parent, "nodes");
    for (size_t i = 0; i < json_length(nodes); i++) {
        json_object *node = json_object_array_get_idx(nodes, i);
        struct declaration found = {node, json_text(node, "nodeType"), json_text(node, "name"),
                                    owner, unit};
        if (found.kind == NULL || found.name == NULL)
            continue;
        struct declaration *declaration = g_memdup2(&found, sizeof found);
        g_ptr_array_add(declarations->all, declaration);
        g_hash_table_insert(declarations->by_id, GSIZE_TO_POINTER(json_count(node, "id")),
                            declaration);
        add_children(declarations, node, declaration, unit);
    }
}

struct declarations *declarations_new(const struct compilation *compilation) {
    struct declarations *declarations = g_new(struct declarations, 1);
    declarations->all = g_ptr_array_new_with_free_func(g_free);
    declarations->by_id = g_hash_table_new(NULL, NULL);
    FOR_EACH_POINTER(const struct source_unit, unit, compilation->units)
        add_children(declarations, unit->ast, NULL, unit);
    return declarations;
}

void declarations_free(struct declarations *declarations) {
    g_ptr_array_unref(declarations->all);
    g_hash_table_unref(declarations->by_id);
    g_free(declarations);
}

const struct declaration *declaration_with_id(const struct declarations *declarations,
                                              uint64_t id) {
    return g_hash_table_lookup(declarations->by_id, GSIZE_TO_POINTER(id));
}

const struct declaration *declaration_in_file(const struct declarations *declarations,
                                              const struct source_unit *unit, const char *name) {
    json_object *ids = unit ? json_get(json_get(unit->ast, "exportedSymbols"), name) : NULL;
    if (json_length(ids) > 0)
        return declaration_with_id(declarations,
                                   json_object_get_uint64(json_object_array_get_idx(ids, 0)));
    const struct declaration *found = NULL;
    FOR_EACH_POINTER(const struct declaration, declaration, declarations->all) {
        if (declaration->owner != NULL || !g_str_equal(declaration->name, name))
            continue;
        if (found != NULL)
            return NULL;
        found = declaration;
    }
    return found;
}

const struct declaration *declaration_of_contract(const struct declarations *declarations,
                                                  const char *name, const char *path) {
    FOR_EACH_POINTER(const struct declaration, declaration, declarations->all)
        if (g_str_equal(declaration->name, name) &&
            g_str_equal(declaration->kind, "ContractDefinition") &&
            (path == NULL || g_str_equal(declaration->unit->name, path)))
            return declaration;
    return NULL;
}

const struct declaration *declaration_base(const struct declarations *declarations,
                                           const struct declaration *contract, size_t index) {
    json_object *bases = json_get(contract->node, "linearizedBaseContracts");
    if (index >= json_length(bases))
        return NULL;
    return declaration_with_id(declarations,
                               json_object_get_uint64(json_object_array_get_idx(bases, index)));
}
