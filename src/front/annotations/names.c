/* What names stand for: bound variables, locals, state variables, constants and the built-in ones.
 */
#include "front/annotations/operand.h"

#include "base/each.h"
#include "base/suggest.h"

#include <string.h>

enum {
    CONSTANT_DEPTH_LIMIT = 16,
};

static const char index_prefix[] = "__verifier_idx_";

static struct operand address_operand(struct word address, struct terms *tt) {
    return operand_of(value_of_word(tt, &type_address, address));
}

/* ---- Locals ---- */

static struct operand storage_pointer(struct evaluator *e, const struct syntax *at,
                                      json_object *variable, struct word slot) {
    const struct layout *layout = contract_layout(e->setting->contract);
    g_autoptr(GList) types = layout != NULL ? g_hash_table_get_values(layout->types) : NULL;
    for (const GList *item = types; item != NULL; item = item->next) {
        const struct layout_type *type = item->data;
        if (!g_str_equal(type->label, ast_type(variable)))
            continue;
        struct stored stored = {.path = storage_path_at(type, u256_from(0))};
        stored.path.origin = slot;
        return operand_of_stored(e, &stored, e->era);
    }
    return unsupported(e, at, "a storage pointer of a type that no state variable has");
}

static struct operand in_calldata(struct evaluator *e, const struct type *type,
                                  const struct word *words) {
    struct terms *tt = e->tt;
    struct data input = e->setting->state->frame->message.input;
    if (type->kind == TYPE_STRUCT || type->kind == TYPE_FIXED_ARRAY)
        return operand_of(value_decode(&e->valuer, type, input, words[0]));
    struct word size = type->kind == TYPE_BYTES ? words[1] : word_sub(tt, input.size, words[0]);
    struct value value =
        value_of_bytes(&e->valuer, type, data_slice(tt, input.bytes, words[0], size));
    value.term = word_term(tt, words[1]);
    return operand_of(value);
}

static bool is_written(const GPtrArray *parents, json_object *name) {
    json_object *parent = parents->pdata[parents->len - 1];
    return json_get(parent, "leftHandSide") == name || ast_is(parent, "UnaryOperation") ||
           ast_is(parent, "TupleExpression");
}

struct assignment_search {
    uint64_t id;
    bool found;
};

static void find_assignment(void *context, json_object *node, const GPtrArray *parents) {
    struct assignment_search *search = context;
    search->found |=
        ast_is(node, "InlineAssembly") ||
        (ast_is(node, "Identifier") && json_count(node, "referencedDeclaration") == search->id &&
         is_written(parents, node));
}

static bool is_assigned(json_object *function, json_object *variable) {
    struct assignment_search search = {json_count(variable, "id"), false};
    ast_walk(function, find_assignment, &search);
    return search.found;
}

static struct operand local(struct evaluator *e, const struct syntax *at, json_object *variable,
                            unsigned position) {
    const struct setting *setting = e->setting;
    const struct subject *subject = setting->subject;
    bool is_parameter =
        ast_range(variable).end <= ast_range(json_get(subject->function, "parameters")).end;
    if (position >= setting->word_count ||
        (e->era == ERA_OLD && subject->kind == SUBJECT_FUNCTION && !is_parameter))
        return mistake(e, at, "`%s` is a result, and has no value before the call", at->text);
    if (e->era == ERA_OLD && subject->kind == SUBJECT_LOOP && is_parameter &&
        is_assigned(subject->function, variable))
        return unsupported(e, at, "in a loop, the old value of a parameter that is assigned to");
    const struct word *words = setting->words + position;
    if (ast_says(variable, "storageLocation", "storage"))
        return storage_pointer(e, at, variable, words[0]);
    const struct type *type = type_of_syntax(&e->types, json_get(variable, "typeName"));
    if (type == NULL || (subject->kind == SUBJECT_EVENT && !type_is_scalar(type)))
        return unsupported(
            e, at, pool_printf(e->valuer.pool, "here, a variable of type %s", ast_type(variable)));
    if (type_is_scalar(type))
        return operand_of(value_of_word(e->tt, type, words[0]));
    if (ast_says(variable, "storageLocation", "calldata"))
        return in_calldata(e, type, words);
    return (struct operand){.kind = OPERAND_MEMORY,
                            .value = value_of_term(type, word_term(e->tt, words[0])),
                            .era = e->era};
}

/* ---- Declarations ---- */

/* What the contract, which may be NULL, declares or inherits, or else what a file declares. */
static const struct declaration *find_declaration(const struct evaluator *e, json_object *contract,
                                                  const char *name, struct suggestion *suggestion) {
    const struct declaration *found = NULL;
    FOR_EACH_POINTER(const struct declaration, declaration, e->types.declarations->all) {
        const struct declaration *owner = declaration->owner;
        if (owner != NULL && !contract_inherits(contract, owner->node))
            continue;
        if (suggestion != NULL && g_str_equal(declaration->kind, "VariableDeclaration"))
            suggestion_consider(suggestion, declaration->name);
        if (owner != NULL && g_str_equal(declaration->name, name) &&
            (found == NULL || owner->node == contract))
            found = declaration;
    }
    return found != NULL ? found : declaration_in_file(e->types.declarations, e->unit, name);
}

static struct operand constant(struct evaluator *e, const struct syntax *at,
                               const struct declaration *declaration, const struct type *type) {
    struct complaint own = {0};
    struct evaluator outer = *e;
    g_autoptr(GPtrArray) nodes = syntax_nodes_new();
    struct parser parser = {.unit = declaration->unit,
                            .text = declaration->unit->text,
                            .range = ast_range(json_get(declaration->node, "value")),
                            .nodes = nodes,
                            .error = &own.error};
    const struct syntax *syntax = parse_expression(&parser);
    e->complaint = &own;
    e->unit = declaration->unit;
    e->contract = declaration->owner != NULL ? declaration->owner->node : NULL;
    e->bindings = NULL;
    e->constant_depth++;
    struct operand operand = {0};
    if (syntax != NULL && parse_end(&parser) && e->constant_depth < CONSTANT_DEPTH_LIMIT)
        operand = evaluate_syntax(e, syntax);
    *e = outer;
    bool failed = own.error != NULL || operand.kind != OPERAND_VALUE || type == NULL ||
                  type_is_scalar(type) != type_is_scalar(operand.value.type);
    g_clear_error(&own.error);
    if (failed)
        return unsupported(
            e, at,
            pool_printf(e->valuer.pool, "the value of the constant `%s`", declaration->name));
    return operand_of(value_convert(&e->valuer, operand.value, type));
}

/* A constructor's code does not have the values yet. */
static struct operand immutable(struct evaluator *e, const struct syntax *at,
                                const struct declaration *declaration, const struct type *type) {
    const struct setting *setting = e->setting;
    const struct code *code = world_account(&setting->state->world, setting->account)->code;
    const struct bytecode *compiled = &setting->contract->code[CODE_RUNTIME];
    const char *found = NULL;
    size_t place = 0;
    for (size_t offset = 1; code && setting->immutable_names && offset < compiled->size; offset++) {
        const char *id = compiled->bytes[offset - 1] == EVM_PUSH32 && compiled->bytes[offset] == 0
                             ? contract_immutable_at(setting->contract, offset)
                             : NULL;
        if (id == NULL ||
            g_strcmp0(g_hash_table_lookup(setting->immutable_names, id), declaration->name) != 0)
            continue;
        if (found != NULL && !g_str_equal(found, id))
            return unsupported(e, at, "a name that two inherited state variables have");
        found = id;
        place = offset;
    }
    if (found != NULL && type != NULL)
        return operand_of(
            value_of_word(e->tt, type, data_load(e->tt, code->data, word_small(place))));
    return unsupported(e, at, "an immutable during the deployment, or one that no function reads");
}

static struct operand state_variable(struct evaluator *e, const struct syntax *at,
                                     const struct declaration *declaration) {
    json_object *node = declaration->node;
    if (json_flag(node, "constant") || ast_says(node, "mutability", "immutable"))
        return (json_flag(node, "constant") ? constant : immutable)(
            e, at, declaration, type_of_syntax(&e->types, json_get(node, "typeName")));
    bool is_transient = ast_says(node, "storageLocation", "transient");
    const struct layout *layout =
        (is_transient ? contract_transient_layout : contract_layout)(e->setting->contract);
    if (layout == NULL)
        return unsupported(e, at, "state variables without a storage layout from the compiler");
    unsigned namesakes = 0;
    for (size_t i = 0; i < layout->root.field_count; i++)
        namesakes += g_str_equal(layout->root.fields[i].name, declaration->name);
    if (namesakes > 1)
        return unsupported(e, at, "a name that two inherited state variables have");
    return operand_member(e, at, operand_storage(e, layout, is_transient), declaration->name);
}

static struct operand declared(struct evaluator *e, const struct syntax *at,
                               json_object *contract) {
    const struct declaration *declaration = find_declaration(e, contract, at->text, NULL);
    if (declaration != NULL && g_str_equal(declaration->kind, "VariableDeclaration"))
        return state_variable(e, at, declaration);
    if (declaration != NULL)
        return mistake(e, at, "`%s` is not a variable%s", at->text,
                       g_str_equal(declaration->kind, "FunctionDefinition")
                           ? ", and an annotation cannot call functions"
                           : "");
    struct suggestion suggestion = suggestion_for(at->text);
    find_declaration(e, contract, at->text, &suggestion);
    return suggestion.best != NULL ? mistake(e, at, "there is no `%s` here; did you mean `%s`?",
                                             at->text, suggestion.best)
                                   : mistake(e, at, "there is no `%s` here", at->text);
}

const struct type *type_named(struct evaluator *e, const struct syntax *syntax) {
    struct types types = {e->types.pool, e->types.declarations, e->unit};
    if (syntax->kind == SYNTAX_MEMBER && syntax_operand(syntax, 0)->kind == SYNTAX_NAME)
        return type_declared(&types, syntax_operand(syntax, 0)->text, syntax->text);
    if (syntax->kind != SYNTAX_NAME)
        return NULL;
    const struct type *type =
        type_elementary(&e->types, g_str_equal(syntax->text, "payable") ? "address" : syntax->text);
    return type != NULL ? type
                        : type_declared(&types, json_text(e->contract, "name"), syntax->text);
}

/* False if no quantifier binds the name, and no local has it. */
static bool find_local(struct evaluator *e, const struct syntax *syntax, struct operand *result) {
    for (const struct binding_chain *binding = e->bindings; binding; binding = binding->outer) {
        *result = operand_of(binding->value);
        if (g_str_equal(binding->name, syntax->text))
            return true;
    }
    unsigned position = 0;
    FOR_EACH_POINTER(json_object, variable, e->setting->subject->variables) {
        if (e->constant_depth == 0 && ast_says(variable, "name", syntax->text)) {
            *result = local(e, syntax, variable, position);
            return true;
        }
        position += marker_width(variable);
    }
    return false;
}

struct operand evaluate_name(struct evaluator *e, const struct syntax *syntax) {
    const char *name = syntax->text;
    struct operand operand;
    if (find_local(e, syntax, &operand))
        return operand;
    if (g_str_equal(name, "true") || g_str_equal(name, "false"))
        return operand_of_term(&type_bool, term_bool(name[0] == 't'));
    if (g_str_equal(name, "this"))
        return address_operand(account_address(e->setting->account), e->tt);
    if (!g_str_has_prefix(name, index_prefix))
        return declared(e, syntax, e->contract);
    const struct type *type = type_elementary(&e->types, name + strlen(index_prefix));
    if (!e->is_in_sum || type == NULL || !type_is_scalar(type))
        return mistake(e, syntax, "%sTYPE belongs in a sum, and needs a value type", index_prefix);
    return operand_of(sum_index(e, type));
}

/* ---- Qualified names ---- */

static struct operand of_message(struct evaluator *e, const struct syntax *syntax) {
    const struct message *message = &e->setting->state->frame->message;
    if (g_str_equal(syntax->text, "sender"))
        return address_operand(message->sender, e->tt);
    if (g_str_equal(syntax->text, "value"))
        return operand_of(value_of_word(e->tt, &type_uint256, message->value));
    if (g_str_equal(syntax->text, "data"))
        return operand_of(value_of_bytes(&e->valuer, &type_bytes, data_ref(message->input)));
    if (g_str_equal(syntax->text, "sig"))
        return operand_of(value_of_word(e->tt, type_elementary(&e->types, "bytes4"),
                                        data_load(e->tt, message->input, word_small(0))));
    return mistake(e, syntax, "`msg` has no member `%s`", syntax->text);
}

static struct operand of_environment(struct evaluator *e, const struct syntax *syntax,
                                     const char *group) {
    const char *whole = pool_printf(e->valuer.pool, "%s.%s", group, syntax->text);
    int field = 0;
    while (field < ENV_COUNT && !g_str_equal(environment_table[field].name, whole))
        field++;
    bool lasts = field == ENV_TIMESTAMP || field == ENV_NUMBER || field == ENV_CHAIN_ID;
    if (e->setting->subject->kind == SUBJECT_CONTRACT && !lasts)
        return mistake(e, syntax_operand(syntax, 0), "`%s` has no value between transactions",
                       whole);
    if (g_str_equal(group, "msg"))
        return of_message(e, syntax);
    if (field == ENV_COUNT)
        return mistake(e, syntax, "`%s` has no member `%s`", group, syntax->text);
    return operand_of(value_of_word(
        e->tt, environment_table[field].bits == ADDRESS_BITS ? &type_address : &type_uint256,
        e->setting->state->environment[field]));
}

static struct operand extreme(struct evaluator *e, const struct syntax *syntax,
                              const struct type *type) {
    bool is_max = g_str_equal(syntax->text, "max");
    if (type == NULL || !type_is_number(type) || (!is_max && !g_str_equal(syntax->text, "min")))
        return unsupported(e, syntax, "anything of `type(...)` but a number's `min` and `max`");
    bool is_signed = type->kind == TYPE_INT;
    u256 most =
        type->kind == TYPE_ENUM ? u256_from(type->count - 1) : u256_mask(type->bits - is_signed);
    u256 least = is_signed ? u256_not(most) : u256_from(0);
    return operand_of(value_of_word(e->tt, type, word_of(is_max ? most : least)));
}

static bool is_name(const struct syntax *syntax, const char *name) {
    return syntax->kind == SYNTAX_NAME && g_str_equal(syntax->text, name);
}

bool evaluate_qualified(struct evaluator *e, const struct syntax *syntax, struct operand *result) {
    const struct syntax *outer = syntax_operand(syntax, 0);
    const struct declaration *declaration = NULL;
    if (outer->kind == SYNTAX_NAME) {
        if (find_local(e, outer, result))
            return false;
        declaration = find_declaration(e, e->contract, outer->text, NULL);
    }
    if (declaration != NULL && g_str_equal(declaration->kind, "VariableDeclaration"))
        return false;
    const struct type *type = type_named(e, outer);
    int member =
        type != NULL && type->kind == TYPE_ENUM ? type_find_member(type, syntax->text) : -1;
    if (is_name(outer, "msg") || is_name(outer, "block") || is_name(outer, "tx"))
        *result = of_environment(e, syntax, outer->text);
    else if (outer->kind == SYNTAX_CALL && outer->operands->len == 2 &&
             is_name(syntax_operand(outer, 0), "type"))
        *result = extreme(e, syntax, type_named(e, syntax_operand(outer, 1)));
    else if (declaration != NULL && g_str_equal(declaration->kind, "ContractDefinition"))
        *result = declared(e, syntax, declaration->node);
    else if (member >= 0)
        *result = operand_of(value_of_word(e->tt, type, word_small((uint64_t)member)));
    else if (type != NULL)
        *result = mistake(e, syntax, "%s has no member `%s`", type->name, syntax->text);
    else
        return false;
    return true;
}
