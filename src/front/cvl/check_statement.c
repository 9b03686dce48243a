#include "front/cvl/checker.h"

#include <string.h>

const struct expr *declare_arbitrary(struct checker *checker, const struct cvl_node *parameter) {
    const struct type *type = check_type(checker, parameter);
    const struct expr *variable = declare(checker, parameter, parameter->text, type);
    GPtrArray *ranges = checker->scope->ranges;
    if (type == &type_snapshot)
        return emit_assignment(
            checker, parameter, variable,
            EMIT(checker, parameter, EXPR_CONSTANT, type, .value = {.type = type}));
    if (type != &type_method)
        return emit_assignment(checker, parameter, variable,
                               EMIT(checker, parameter, EXPR_ARBITRARY, type,
                                    .text = parameter->text != NULL ? parameter->text : "_"));
    if (ranges == NULL)
        return reject(checker, parameter, "only a rule can declare a variable of type method");
    append(ranges, POOL_NEW(checker->pool, struct method_range, .name = parameter->text));
    return emit_assignment(checker, parameter, variable,
                           EMIT(checker, parameter, EXPR_METHOD, type, .index = ranges->len - 1));
}

static const struct expr *check_declaration(struct checker *checker, const struct cvl_node *node) {
    const struct cvl_node *parameter = node->parts[0];
    if (parameter->text == NULL)
        return reject(checker, parameter, "this variable needs a name");
    if (find_local(checker, node, parameter->text) != NULL)
        return reject(checker, parameter, "`%s` is already declared", parameter->text);
    if (node->parts[1] == NULL)
        return declare_arbitrary(checker, parameter);
    const struct type *type = check_type(checker, parameter);
    const struct expr *value = check_as(checker, node->parts[1], type);
    return emit_assignment(checker, node, declare(checker, node, parameter->text, type), value);
}

static const struct expr *check_target(struct checker *checker, const struct cvl_node *node) {
    const struct expr *target = check_expression(checker, node);
    if ((target->kind != EXPR_LOCAL && target->kind != EXPR_GHOST) || target->type == &type_method)
        return reject(checker, node, "only a variable or an entry of a ghost can be assigned");
    return target;
}

static const struct expr *check_assignment(struct checker *checker, const struct cvl_node *node) {
    const struct cvl_node *left = node->parts[0];
    const struct expr *value = check_expression(checker, node->parts[1]);
    if (left->kind != CVL_LIST)
        return cvl_is(left, CVL_NAME, "_")
                   ? EMIT(checker, node, EXPR_BLOCK, &type_void, OPERANDS(value))
                   : emit_assignment(checker, node->parts[1], check_target(checker, left), value);
    if (value->type->kind != TYPE_STRUCT || value->type->count != left->items->len)
        return reject(checker, node, "expected %u values, not %s", left->items->len,
                      value->type->name);
    const struct expr *held = declare(checker, node, NULL, value->type);
    GPtrArray *steps = pool_list(checker->pool);
    append(steps, emit_assignment(checker, node, held, value));
    for (unsigned i = 0; i < left->items->len; i++)
        if (!cvl_is(cvl_item(left, i), CVL_NAME, "_"))
            append(steps,
                   emit_assignment(
                       checker, cvl_item(left, i), check_target(checker, cvl_item(left, i)),
                       value->kind == EXPR_COMPOSE && value->operands[i]->kind == EXPR_CONSTANT
                           ? value->operands[i]
                           : EMIT(checker, node, EXPR_MEMBER, value->type->members[i],
                                  OPERANDS(held), .index = i)));
    return EMIT(checker, node, EXPR_BLOCK, &type_void, LIST_OPERANDS(steps));
}

static const struct expr *check_assumption(struct checker *checker, const struct cvl_node *node) {
    if (node == NULL)
        return NULL;
    const struct expr *condition = check_as(checker, node, &type_bool);
    return EMIT(checker, node, EXPR_REQUIRE, &type_void, OPERANDS(condition));
}

static const struct expr *check_havoc(struct checker *checker, const struct cvl_node *node) {
    const struct cvl_node *subject = node->parts[0];
    struct scope *scope = checker->scope;
    const struct ghost *ghost =
        subject->kind == CVL_NAME && find_local(checker, subject, subject->text) == NULL
            ? find_ghost(checker, subject->text)
            : NULL;
    if (ghost != NULL) {
        const struct expr *then = node->parts[1] != NULL ? check_assumption(checker, node->parts[1])
                                                         : emit_nothing(checker, node);
        return EMIT(checker, node, EXPR_HAVOC, &type_void, OPERANDS(then), .target = ghost);
    }
    const struct expr *target = check_expression(checker, subject);
    if ((target->kind != EXPR_LOCAL && target->kind != EXPR_GHOST && target->kind != EXPR_STORED) ||
        target->type == &type_method || target->type == &type_snapshot)
        return reject(checker, subject,
                      "only a variable, a ghost or a value in storage can be havocked");
    GPtrArray *steps = pool_list(checker->pool);
    if (target->kind == EXPR_LOCAL) {
        scope->havocked = target;
        scope->before_havoc = declare(checker, node, NULL, target->type);
        append(steps, emit_assignment(checker, node, scope->before_havoc, target));
    }
    append(steps,
           emit_assignment(checker, node, target,
                           EMIT(checker, node, EXPR_ARBITRARY, target->type, .text = "havoc")));
    if (node->parts[1] != NULL)
        append(steps, check_assumption(checker, node->parts[1]));
    scope->havocked = NULL;
    return EMIT(checker, node, EXPR_BLOCK, &type_void, LIST_OPERANDS(steps));
}

static const struct expr *require_invariant(struct checker *checker, const struct cvl_node *call) {
    if (call->kind == CVL_NAME)
        call = POOL_NEW(checker->pool, struct cvl_node, .kind = CVL_CALL, .origin = call->origin,
                        .parts = {call}, .items = call->items);
    if (call->kind != CVL_CALL)
        return reject(checker, call, "expected an invariant with its arguments");
    const struct cvl_node *invariant =
        find_declaration(checker, CVL_INVARIANT, call->parts[0]->text);
    if (invariant == NULL)
        return reject_unknown(checker, call, "invariant", call->parts[0]->text);
    const struct callable *callable = check_callable(checker, invariant, call);
    checker->scope->traits |= callable->traits & TRAIT_NEEDS_MISSING_METHOD;
    GPtrArray *arguments = check_arguments(checker, call, callable->routine);
    const struct expr *holds =
        EMIT(checker, call, EXPR_INVARIANT, &type_bool, LIST_OPERANDS(arguments),
             .target = callable->routine,
             .index = INVARIANT_AT_START |
                      ((invariant->flags & FLAG_STRONG) != 0 ? INVARIANT_AFTER_HAVOC : 0));
    return EMIT(checker, call, EXPR_REQUIRE, &type_void, OPERANDS(holds),
                .text = pool_printf(checker->pool, "the invariant %s holds, and does not revert",
                                    invariant->text));
}

static const struct expr *check_return(struct checker *checker, const struct cvl_node *node) {
    if (!checker->scope->may_return)
        return reject(checker, node, "only a function can return");
    const struct expr *value =
        convert_to(checker, node,
                   node->parts[0] != NULL ? check_expression(checker, node->parts[0])
                                          : emit_nothing(checker, node),
                   checker->scope->routine->type);
    return EMIT(checker, node, EXPR_RETURN, &type_void, OPERANDS(value));
}

static const struct expr *reset_all(struct checker *checker, const struct cvl_node *node) {
    GPtrArray *steps = pool_list(checker->pool);
    FOR_EACH_POINTER(const struct instance, instance, checker->spec->instances)
        append(steps, EMIT(checker, node, EXPR_RESET, &type_void,
                           OPERANDS(emit_address(checker, node, instance))));
    return EMIT(checker, node, EXPR_BLOCK, &type_void, LIST_OPERANDS(steps));
}

static const struct expr *check_command(struct checker *checker, const struct cvl_node *node) {
    const char *keyword = node->text;
    if (g_str_equal(keyword, "return"))
        return check_return(checker, node);
    if (g_str_equal(keyword, "revert"))
        return EMIT(checker, node, EXPR_REVERT, &type_void);
    if (node->parts[0] == NULL)
        return reject(checker, node, "`%s` needs an operand", keyword);
    if (g_str_equal(keyword, "havoc"))
        return check_havoc(checker, node);
    if (g_str_equal(keyword, "requireInvariant"))
        return require_invariant(checker, node->parts[0]);
    if (g_str_equal(keyword, "require"))
        return check_assumption(checker, node->parts[0]);
    bool resets = g_str_equal(keyword, "reset_storage");
    if (resets && cvl_is(node->parts[0], CVL_NAME, "allContracts"))
        return reset_all(checker, node);
    const struct expr *operand =
        check_as(checker, node->parts[0], resets ? &type_address : &type_bool);
    if (resets)
        return EMIT(checker, node, EXPR_RESET, &type_void, OPERANDS(operand));
    bool asserts = g_str_equal(keyword, "assert");
    checker->scope->traits |= asserts ? TRAIT_ASSERTS : TRAIT_SATISFIES;
    const char *text = pool_printf(
        checker->pool, "%s%s%s", asserts ? "assertion failed" : "no execution satisfies this",
        node->tag != NULL ? ": " : "", node->tag != NULL ? node->tag : "");
    return EMIT(checker, node, asserts ? EXPR_ASSERT : EXPR_SATISFY, &type_void, OPERANDS(operand),
                .text = text);
}

/* What the statements declare is visible only to them. */
static const struct expr *check_sequence(struct checker *checker, const struct cvl_node *node) {
    unsigned visible = checker->scope->visible->len;
    GPtrArray *steps = pool_list(checker->pool);
    if (node->kind != CVL_BLOCK)
        append(steps, check_statement(checker, node));
    for (unsigned i = 0; node->kind == CVL_BLOCK && i < node->items->len; i++)
        append(steps, check_statement(checker, cvl_item(node, i)));
    g_ptr_array_set_size(checker->scope->visible, (int)visible);
    return EMIT(checker, node, EXPR_BLOCK, &type_void, LIST_OPERANDS(steps));
}

const struct expr *check_statement(struct checker *checker, const struct cvl_node *node) {
    switch (node->kind) {
    case CVL_BLOCK:
        return check_sequence(checker, node);
    case CVL_DECLARATION:
        return check_declaration(checker, node);
    case CVL_ASSIGNMENT:
        return check_assignment(checker, node);
    case CVL_COMMAND:
        return check_command(checker, node);
    case CVL_TERNARY: {
        const struct expr *condition = check_as(checker, node->parts[0], &type_bool);
        const struct expr *then = check_sequence(checker, node->parts[1]);
        const struct expr *otherwise = node->parts[2] != NULL
                                           ? check_sequence(checker, node->parts[2])
                                           : emit_nothing(checker, node);
        return EMIT(checker, node, EXPR_CHOOSE, &type_void, OPERANDS(condition, then, otherwise));
    }
    default: {
        /* A result that is not used need not be decoded. */
        struct expr call = *check_expression(checker, node);
        call.type = call.kind == EXPR_CALL ? &type_void : call.type;
        return expr_new(checker->pool, call);
    }
    }
}
