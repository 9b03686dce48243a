/* The methods block: which methods need no environment, and the summaries. */
#include "front/cvl/checker.h"

#include "solidity/markers.h"

#include <string.h>

/* An internal function that has a stand-in, whose id is its place in the checker's list. */
struct replaced {
    const struct cvl_node *entry;
    const struct declaration *function;
};

static bool is_wild(const char *name) {
    return g_strcmp0(name, "_") == 0;
}

static bool is_entry(const struct cvl_node *node, unsigned flags) {
    return node->kind == CVL_ENTRY &&
           (node->flags & (FLAG_INTERNAL | FLAG_UNKNOWN_SELECTOR)) == flags;
}

/* ---- Internal functions ---- */

/* A type that a specification cannot hold, such as a struct with a mapping, goes by its name. */
static bool is_same_parameter(struct checker *checker, const struct cvl_node *written,
                              json_object *parameter) {
    const struct type *own = type_of_syntax(&checker->spec->types, json_get(parameter, "typeName"));
    const struct type *given = try_type(checker, written);
    const struct cvl_node *name = written->parts[0];
    if ((g_strcmp0(written->tag, "storage") == 0) !=
        ast_says(parameter, "storageLocation", "storage"))
        return false;
    if (own != NULL)
        return given != NULL && g_strcmp0(own->abi, given->abi) == 0;
    while (name->kind == CVL_ARRAY)
        name = name->parts[0];
    return given == NULL &&
           (name->kind != CVL_TYPE || strstr(ast_type(parameter), name->text) != NULL);
}

static bool has_signature(struct checker *checker, const struct declaration *function,
                          const struct cvl_node *signature) {
    json_object *parameters = ast_parameters(function->node, "parameters");
    bool same = g_str_equal(function->kind, "FunctionDefinition") &&
                g_str_equal(function->name, signature->text) &&
                json_get(function->node, "body") != NULL &&
                json_length(parameters) == signature->items->len;
    for (unsigned i = 0; same && i < signature->items->len; i++)
        same = is_same_parameter(checker, cvl_item(signature, i), ast_item(parameters, i));
    return same;
}

static bool is_internal_match(struct checker *checker, const struct declaration *function,
                              const struct cvl_node *signature) {
    return has_signature(checker, function, signature) &&
           !ast_says(function->node, "visibility", "external");
}

/* The function that the named contract has or inherits, or else one at the level of a file. */
static const struct declaration *function_of(struct checker *checker, const char *name,
                                             const struct cvl_node *signature) {
    const struct declarations *declarations = checker->spec->types.declarations;
    const struct instance *instance = find_instance(checker, name);
    const struct declaration *contract =
        declaration_of_contract(declarations, contract_name(checker, name),
                                instance != NULL ? instance->contract->path : NULL);
    for (size_t i = 0; contract != NULL; i++) {
        const struct declaration *base = declaration_base(declarations, contract, i);
        FOR_EACH_POINTER(const struct declaration, function, declarations->all)
            if (function->owner == base && is_internal_match(checker, function, signature))
                return function;
        if (base == NULL)
            break;
    }
    return NULL;
}

static void add_replaced(struct checker *checker, const struct cvl_node *entry,
                         const struct declaration *function) {
    FOR_EACH_POINTER(struct replaced, known, checker->replaced)
        if (known->function == function) {
            known->entry = is_wild(entry->parts[0]->tag) ? known->entry : entry;
            return;
        }
    append(checker->replaced, POOL_NEW(checker->pool, struct replaced, entry, function));
}

static void find_replaced(struct checker *checker, const struct cvl_node *entry) {
    const struct cvl_node *signature = entry->parts[0];
    if (is_wild(signature->tag)) {
        FOR_EACH_POINTER(const struct declaration, function, checker->spec->types.declarations->all)
            if (is_internal_match(checker, function, signature))
                add_replaced(checker, entry, function);
        return;
    }
    const struct declaration *function = function_of(checker, signature->tag, signature);
    if (function == NULL) {
        if ((entry->flags & FLAG_OPTIONAL) == 0)
            reject(checker, signature, "%s has no internal function `%s` with these parameters",
                   contract_name(checker, signature->tag), signature->text);
        return;
    }
    const struct instance *named = find_instance(checker, signature->tag);
    FOR_EACH_POINTER(const struct instance, other, checker->spec->instances)
        if (named != NULL && other != named && function->owner != NULL &&
            !g_str_equal(function->owner->name, named->name) &&
            function_of(checker, other->name, signature) == function)
            reject(checker, signature,
                   "%s inherits this function too, and a summary for one heir alone is not "
                   "supported: name %s",
                   other->name, function->owner->name);
    add_replaced(checker, entry, function);
}

void replace_internal_functions(struct checker *checker) {
    FOR_EACH_POINTER(const struct cvl_node, entry, checker->nodes)
        if (is_entry(entry, FLAG_INTERNAL) && entry->parts[1] != NULL)
            find_replaced(checker, entry);
    if (checker->replaced->len == 0)
        return;
    struct marking *marking = marking_new(checker->contracts->compilation);
    for (unsigned id = 0; id < checker->replaced->len; id++) {
        const struct replaced *replaced = checker->replaced->pdata[id];
        if (!mark_replaced(marking, replaced->function->unit, replaced->function->node, id))
            reject(checker, replaced->entry,
                   "a summary of a function that returns a reference to storage or calldata is not "
                   "supported");
    }
    GHashTable *sources =
        pool_keep(checker->pool, marking_apply(marking), (GDestroyNotify)g_hash_table_unref);
    marking_free(marking);
    if (checker->error == NULL &&
        !contracts_recompile(checker->contracts, sources, checker->spec, &checker->error))
        g_prefix_error(&checker->error,
                       "with the internal functions replaced by their summaries, ");
}

/* ---- Declarations ---- */

static void declare_method(struct checker *checker, const struct cvl_node *entry,
                           const struct method *method) {
    const struct type *declared =
        entry->parts[2] != NULL ? try_type(checker, entry->parts[2]) : NULL;
    if (declared != NULL && g_strcmp0(declared->abi, method->outputs->abi) != 0)
        reject(checker, entry->parts[2], "%s returns %s, not %s", method->entry->signature,
               method->outputs->name, declared->name);
    if ((entry->flags & FLAG_ENVFREE) != 0 && method->entry->mutability == ABI_PAYABLE)
        reject(checker, entry, "%s is payable, so it is not envfree", method->entry->signature);
    if ((entry->flags & FLAG_ENVFREE) != 0)
        g_hash_table_add(checker->envfree, (void *)method);
    if ((entry->flags & FLAG_DELETE) != 0)
        g_hash_table_add(checker->deleted, (void *)method);
}

/* The methods that `C.f()`, `_.f()`, `C._` or `_._` stands for. */
static GPtrArray *methods_matching(struct checker *checker, const struct cvl_node *pattern) {
    GPtrArray *methods = pool_list(checker->pool);
    const struct instance *named = find_instance(checker, pattern->tag);
    if (named == NULL && !is_wild(pattern->tag) &&
        declaration_of_contract(checker->spec->types.declarations, pattern->tag, NULL) == NULL)
        reject_unknown(checker, pattern, "contract", pattern->tag);
    FOR_EACH_POINTER(const struct instance, instance, checker->spec->instances) {
        if (instance != named && !is_wild(pattern->tag))
            continue;
        if (is_wild(pattern->text))
            g_ptr_array_extend(methods, instance->methods, NULL, NULL);
        else if (find_method(checker, instance, pattern) != NULL)
            append(methods, find_method(checker, instance, pattern));
    }
    return methods;
}

void check_declared_methods(struct checker *checker) {
    FOR_EACH_POINTER(const struct cvl_node, entry, checker->nodes) {
        const GPtrArray *methods =
            is_entry(entry, 0) ? methods_matching(checker, entry->parts[0]) : NULL;
        for (unsigned i = 0; methods != NULL && i < methods->len; i++)
            declare_method(checker, entry, methods->pdata[i]);
    }
}

/* ---- Summaries ---- */

static const struct expr *summary_result(struct checker *checker, const struct cvl_node *node,
                                         struct call_summary *summary) {
    if (cvl_is(node, CVL_SUMMARY, "ASSERT_FALSE")) {
        const struct expr *never = emit_constant(checker, node, &type_bool, TERM_FALSE);
        const struct expr *failure = EMIT(checker, node, EXPR_ASSERT, &type_void, OPERANDS(never),
                                          .text = "a call has reached ASSERT_FALSE");
        summary->outputs = &type_void;
        return EMIT(
            checker, node, EXPR_BLOCK, &type_void,
            OPERANDS(failure, EMIT(checker, node, EXPR_REQUIRE, &type_void, OPERANDS(never))));
    }
    const struct cvl_node *callee =
        node->parts[0]->kind == CVL_CALL ? node->parts[0]->parts[0] : node;
    const struct instance *owner =
        callee->kind == CVL_FIELD ? instance_named(checker, callee->parts[0]) : NULL;
    if (owner != NULL && !u256_is_zero(owner->library_address)) {
        summary->outputs = &type_void;
        return EMIT(checker, node, EXPR_UNSUPPORTED, &type_void,
                    .text = "a summary that reroutes to a library");
    }
    const struct expr *result = check_expression(checker, node->parts[0]);
    const struct type *type = result->type;
    if (type == &type_integer)
        type = try_convert(checker, result, &type_uint256) != NULL ? &type_uint256 : &type_int256;
    if (node->parts[1] != NULL)
        summary->outputs = check_tuple(checker, node->parts[1]);
    if (summary->outputs == NULL)
        summary->outputs = type->kind == TYPE_STRUCT && type->names == NULL
                               ? type
                               : type_struct(&checker->spec->types, NULL, NULL, &type, 1);
    if (summary->outputs->abi == NULL)
        return reject(checker, node, "a contract cannot take a result of type %s",
                      result_type(summary->outputs)->name);
    type = result_type(summary->outputs);
    if (type == &type_void)
        return EMIT(checker, node, EXPR_BLOCK, type, OPERANDS(result));
    /* ALWAYS takes a plain number for any type of one word. */
    if (result->kind == EXPR_CONSTANT && result->type == &type_integer && type->kind != TYPE_INT &&
        type->head_size == U256_BYTES && type_is_scalar(type))
        return EMIT(checker, node, EXPR_CONSTANT, type,
                    .value = value_of_word(checker->spec->tt, type,
                                           value_word(checker->spec->tt, result->value)));
    return convert_to(checker, node->parts[0], result, type);
}

static void check_routine(struct checker *checker, const struct cvl_node *entry,
                          const struct cvl_node *node, struct call_summary *summary) {
    struct scope scope;
    scope_open(checker, &scope, summary->text, &type_void);
    declare_parameter(checker, entry, "calledContract", &type_address);
    declare_parameter(checker, entry, "executingContract", &type_address);
    declare_parameter(checker, entry,
                      entry->parts[3] != NULL && entry->parts[3]->items->len > 0
                          ? cvl_item(entry->parts[3], 0)->text
                          : NULL,
                      checker->spec->environment);
    GPtrArray *types = pool_list(checker->pool);
    for (unsigned i = 0; !summary->is_for_unknown_selectors && i < entry->parts[0]->items->len;
         i++) {
        const struct cvl_node *parameter = cvl_item(entry->parts[0], i);
        bool is_stored = g_strcmp0(parameter->tag, "storage") == 0;
        if (is_stored && (entry->flags & FLAG_INTERNAL) != 0)
            continue;
        append(types, is_stored ? &type_uint256 : check_type(checker, parameter));
        declare_parameter(checker, parameter, is_stored ? NULL : parameter->text,
                          types->pdata[types->len - 1]);
    }
    summary->inputs = tuple_of(checker, types);
    const struct expr *body = summary_result(checker, node, summary);
    scope.routine->type = body->type;
    checker->ambient_traits |= scope.traits;
    summary->routine = scope_close(checker, body);
    summary->kind = SUMMARY_ROUTINE;
}

static void add_fallbacks(struct checker *checker, const struct cvl_node *pattern,
                          GPtrArray *targets) {
    FOR_EACH_POINTER(const struct instance, instance, checker->spec->instances)
        FOR_EACH_POINTER(const struct method, method, instance->methods)
            if (method->entry->kind != ABI_FUNCTION &&
                (is_wild(pattern->tag) || find_instance(checker, pattern->tag) == instance))
                append(targets, method);
}

static const struct call_summary *check_summary(struct checker *checker,
                                                const struct cvl_node *entry,
                                                const struct cvl_node *node,
                                                struct call_summary summary);

static void check_dispatch(struct checker *checker, const struct cvl_node *entry,
                           const struct cvl_node *node, struct call_summary *summary) {
    static const struct call_summary automatic = {.kind = SUMMARY_AUTO};
    if ((entry->flags & FLAG_INTERNAL) != 0)
        reject(checker, node, "an internal function cannot be dispatched");
    if (node->parts[0] != NULL)
        summary->otherwise = check_summary(checker, entry, node->parts[0], *summary);
    else if ((node->flags & FLAG_OPTIMISTIC) == 0)
        summary->otherwise = &automatic;
    summary->kind = SUMMARY_DISPATCH;
    summary->targets = pool_list(checker->pool);
    GPtrArray *patterns = node->items;
    if (g_str_equal(node->text, "DISPATCHER"))
        append(patterns = pool_list(checker->pool), entry->parts[0]);
    FOR_EACH_POINTER(const struct cvl_node, pattern, patterns) {
        const GPtrArray *methods = methods_matching(checker, pattern);
        FOR_EACH_POINTER(const struct method, method, methods)
            if (method->entry->kind == ABI_FUNCTION
                    ? !summary->has_selector || summary->is_for_unknown_selectors ||
                          method->entry->selector == summary->selector
                    : summary->is_for_unknown_selectors)
                append(summary->targets, method);
        if ((node->flags & FLAG_USE_FALLBACK) != 0)
            add_fallbacks(checker, pattern, summary->targets);
    }
}

static const struct call_summary *check_summary(struct checker *checker,
                                                const struct cvl_node *entry,
                                                const struct cvl_node *node,
                                                struct call_summary summary) {
    static const char *const keywords[] = {[SUMMARY_AUTO] = "AUTO",
                                           [SUMMARY_NONDET] = "NONDET",
                                           [SUMMARY_CONSTANT] = "CONSTANT",
                                           [SUMMARY_PER_CALLEE_CONSTANT] = "PER_CALLEE_CONSTANT",
                                           [SUMMARY_HAVOC_OTHERS] = "HAVOC_ECF",
                                           [SUMMARY_HAVOC_ALL] = "HAVOC_ALL"};
    const struct cvl_node *pattern = entry->parts[0];
    summary.text =
        pool_printf(checker->pool, "the summary of %s%s.%s at %s:%u (%s)",
                    summary.is_for_unknown_selectors ? "unresolved calls in " : "",
                    contract_name(checker, pattern->tag), pattern->text, node->origin->file,
                    node->origin->line, node->text != NULL ? node->text : "an expression");
    summary.kind = SUMMARY_ROUTINE;
    for (unsigned kind = 0; kind < G_N_ELEMENTS(keywords); kind++)
        if (cvl_is(node, CVL_SUMMARY, keywords[kind]))
            summary.kind = kind;
    if (node->text != NULL && g_str_has_prefix(node->text, "DISPATCH"))
        check_dispatch(checker, entry, node, &summary);
    else if (summary.kind == SUMMARY_ROUTINE)
        check_routine(checker, entry, node, &summary);
    return pool_copy(checker->pool, &summary, sizeof summary);
}

static void check_stand_in(struct checker *checker, const struct replaced *replaced) {
    struct call_summary summary = {.outputs =
                                       results_of(checker, replaced->entry, replaced->function)};
    GPtrArray *types = pool_list(checker->pool);
    AST_EACH(parameter, ast_parameters(replaced->function->node, "parameters"))
        if (stand_in_gets(parameter))
            append(types, type_of_syntax(&checker->spec->types, json_get(parameter, "typeName")));
    const struct type *inputs = tuple_of(checker, types);
    if (inputs != NULL)
        summary.function =
            pool_keep(checker->pool,
                      abi_entry_parse(pool_printf(checker->pool, "%s%s%s", replaced->function->name,
                                                  inputs->abi, summary.outputs->abi),
                                      NULL),
                      (GDestroyNotify)abi_entry_free);
    append(checker->spec->stand_ins,
           check_summary(checker, replaced->entry, replaced->entry->parts[1], summary));
}

/* A library spells the structs, enums and references in its signatures in its own way. */
static GArray *selectors_of(struct checker *checker, const struct cvl_node *signature) {
    GArray *selectors = pool_vector(checker->pool, sizeof(uint32_t));
    FOR_EACH_POINTER(const struct declaration, function, checker->spec->types.declarations->all) {
        const char *digits = json_text(function->node, "functionSelector");
        if (digits != NULL && ast_says(function->owner->node, "contractKind", "library") &&
            has_signature(checker, function, signature))
            g_array_append_vals(selectors,
                                &(uint32_t){(uint32_t)g_ascii_strtoull(digits, NULL, 16)}, 1);
    }
    bool is_for_libraries = false;
    FOR_EACH_POINTER(const struct cvl_node, parameter, signature->items)
        is_for_libraries |= g_strcmp0(parameter->tag, "storage") == 0;
    if (!is_for_libraries)
        g_array_append_vals(selectors, &(uint32_t){signature_selector(checker, signature)}, 1);
    return selectors;
}

static void check_external(struct checker *checker, const struct cvl_node *entry) {
    const struct cvl_node *pattern = entry->parts[0];
    const struct instance *instance = find_instance(checker, pattern->tag);
    const GPtrArray *methods = methods_matching(checker, pattern);
    struct call_summary summary = {
        .instance = instance != NULL ? (int)instance->index : NO_INSTANCE,
        .has_selector = !is_wild(pattern->text),
        .is_for_unknown_selectors = (entry->flags & FLAG_UNKNOWN_SELECTOR) != 0,
        .is_for_known_callees = (entry->flags & (FLAG_ALL | FLAG_DELETE)) != 0 ||
                                (instance != NULL && (entry->flags & FLAG_UNRESOLVED) == 0)};
    if (instance == NULL && !is_wild(pattern->tag)) {
        const struct declaration *contract =
            declaration_of_contract(checker->spec->types.declarations, pattern->tag, NULL);
        if (contract != NULL && !ast_says(contract->node, "contractKind", "library"))
            reject(checker, pattern,
                   "%s is not among the `files` of the configuration: write `_.%s` for any callee",
                   pattern->tag, pattern->text);
        return;
    }
    if (entry->parts[2] != NULL)
        summary.outputs = check_tuple(checker, entry->parts[2]);
    else if (instance != NULL && summary.has_selector && !summary.is_for_unknown_selectors &&
             methods->len > 0)
        summary.outputs = ((const struct method *)methods->pdata[0])->outputs;
    if (!summary.has_selector) {
        append(checker->spec->summaries, check_summary(checker, entry, entry->parts[1], summary));
        return;
    }
    const GArray *selectors = selectors_of(checker, pattern);
    FOR_EACH(uint32_t, selector, selectors) {
        summary.selector = *selector;
        append(checker->spec->summaries, check_summary(checker, entry, entry->parts[1], summary));
    }
}

/* As if each selector that some contract has were given DISPATCHER(true). */
static void dispatch_all(struct checker *checker) {
    const GPtrArray *methods =
        methods_matching(checker, &(struct cvl_node){.text = "_", .tag = "_"});
    FOR_EACH_POINTER(const struct method, method, methods)
        if (method->entry->kind == ABI_FUNCTION)
            append(checker->spec->summaries,
                   POOL_NEW(checker->pool, struct call_summary, .kind = SUMMARY_DISPATCH,
                            .text = "auto_dispatcher: an unknown callee is one of the contracts "
                                    "that have the method",
                            .instance = NO_INSTANCE, .has_selector = true,
                            .selector = method->entry->selector, .targets = (GPtrArray *)methods));
}

void check_summaries(struct checker *checker) {
    FOR_EACH_POINTER(const struct replaced, replaced, checker->replaced)
        check_stand_in(checker, replaced);
    /* Of two that fit alike the first applies, and that should be the importer's. */
    for (unsigned i = checker->nodes->len; i-- > 0;) {
        const struct cvl_node *entry = checker->nodes->pdata[i];
        if (entry->kind == CVL_ENTRY && (entry->flags & FLAG_INTERNAL) == 0 &&
            entry->parts[1] != NULL)
            check_external(checker, entry);
    }
    if (conf_flag(checker->contracts->conf, "auto_dispatcher"))
        dispatch_all(checker);
}
