/* What each kind of expression does. */
#include "spec/evaluator_parts.h"

static const struct value nothing = {.type = &type_void};

static struct value truth(term t) {
    return value_of_term(&type_bool, t);
}

/* ---- Routines ---- */

struct value flow_invoke(struct flow *flow, const struct routine *routine,
                         const struct value *arguments) {
    struct evaluator *evaluator = flow->evaluator;
    /* What a routine does may depend on the rule, and its terms are of another table. */
    evaluator->stopped |= evaluator->draft != NULL;
    struct flow_exit exit = {0};
    struct value *locals = pool_array(evaluator->valuer.pool, routine->locals->len, sizeof *locals);
    for (unsigned i = 0; i < routine->parameter_count; i++)
        locals[i] = arguments[i];
    if (routine == evaluator->setup.routine)
        evaluator->variables = locals;
    struct flow inner = {evaluator, g_steal_pointer(&flow->state), routine, locals, &exit};
    struct value result = flow_evaluate(&inner, routine->body);
    if (routine->body->type == &type_void && routine->type != &type_void)
        flow_give_up(&inner, "a function that ends without returning a value");
    flow_exit_add(&exit, inner.state, result);
    flow->state = exit.state;
    return exit.state != NULL ? exit.value : value_zero(&evaluator->valuer, routine->type);
}

struct value flow_try(struct flow *flow, const struct routine *routine,
                      const struct value *arguments, term *reverted) {
    struct evaluator *evaluator = flow->evaluator;
    const struct snapshot *before = snapshot_take(flow->state);
    struct state *caught = NULL;
    struct state **outer = evaluator->catcher;
    evaluator->catcher = &caught;
    struct value result = flow_invoke(flow, routine, arguments);
    evaluator->catcher = outer;
    if (caught != NULL)
        snapshot_restore(caught, before);
    *reverted = term_not(evaluator->tt, states_unite(&flow->state, caught));
    return result;
}

static struct value evaluate_invoke(struct flow *flow, const struct expr *expr,
                                    const struct value *operands) {
    term reverted = TERM_FALSE;
    struct value result = (expr->index & CALL_CATCHES) != 0
                              ? flow_try(flow, expr->target, operands, &reverted)
                              : flow_invoke(flow, expr->target, operands);
    if ((expr->index & CALL_CATCHES) != 0 && (reverted != TERM_FALSE || !expr->type->is_dynamic) &&
        flow->state != NULL && expr->type->kind < TYPE_METHOD)
        result = values_choose(flow->evaluator, reverted,
                               flow_arbitrary(flow, expr->type, "result of a revert"), result);
    if (flow->state != NULL && (expr->index & CALL_SETS_REVERTED) != 0)
        notes_of(flow->state)->reverted = reverted;
    return result;
}

/* ---- Expressions that evaluate their own operands ---- */

static struct flow flow_fork(const struct flow *flow) {
    struct flow fork = *flow;
    fork.state = state_fork(flow->state);
    fork.locals = pool_copy(flow->evaluator->valuer.pool, flow->locals,
                            flow->routine->locals->len * sizeof *flow->locals);
    return fork;
}

static struct value evaluate_choose(struct flow *flow, const struct expr *expr) {
    struct evaluator *evaluator = flow->evaluator;
    term condition = flow_evaluate(flow, expr->operands[0]).term;
    condition = flow->state != NULL ? path_simplify(evaluator->tt, flow->state->path, condition)
                                    : TERM_TRUE;
    if (condition == TERM_TRUE || condition == TERM_FALSE)
        return flow_evaluate(flow, expr->operands[condition == TERM_TRUE ? 1 : 2]);
    if (!expr->operands[1]->has_effects && !expr->operands[2]->has_effects) {
        struct value then = flow_evaluate(flow, expr->operands[1]);
        return values_choose(evaluator, condition, then, flow_evaluate(flow, expr->operands[2]));
    }
    struct flow other = flow_fork(flow);
    evm_assume(flow->state, condition);
    evm_assume(other.state, term_not(evaluator->tt, condition));
    struct value then = flow_evaluate(flow, expr->operands[1]);
    struct value otherwise = flow_evaluate(&other, expr->operands[2]);
    if (flow->state == NULL || other.state == NULL)
        condition = term_bool(other.state == NULL);
    states_unite(&flow->state, other.state);
    for (unsigned i = 0; i < flow->routine->locals->len; i++) {
        const struct value *a = &flow->locals[i];
        if (!term_is_const(evaluator->tt, condition) && a->type == &type_calldata &&
            other.locals[i].type != NULL && a->object != other.locals[i].object)
            flow_give_up(flow, "a choice between two values of type calldataarg");
        flow->locals[i] = values_choose(evaluator, condition, *a, other.locals[i]);
    }
    return values_choose(evaluator, condition, then, otherwise);
}

/* Values at which the body reverts, or at which a `require` in it fails, do not count. */
static struct value evaluate_forall(struct flow *flow, const struct expr *expr) {
    struct evaluator *evaluator = flow->evaluator;
    struct evm *evm = evaluator->evm;
    struct flow inner = flow_fork(flow);
    struct state **catcher = g_steal_pointer(&evaluator->catcher);
    bool hooks_were_off = evaluator->hooks_are_off;
    bool approximated = evm->approximated;
    evaluator->hooks_are_off = true;
    evm->approximated = false;
    for (unsigned i = 0; i + 1 < expr->count; i++) {
        struct value variable = inner.locals[expr->operands[i]->index] =
            forall_open(evaluator, expr->operands[i]->type);
        flow_assume(&inner, value_is_valid(evaluator->tt, variable));
    }
    term body = flow_evaluate(&inner, expr->operands[expr->count - 1]).term;
    body = inner.state != NULL
               ? term_implies(evaluator->tt,
                              path_since(evaluator->tt, inner.state->path, flow->state->path), body)
               : TERM_TRUE;
    flow_end(&inner);
    if (evm->approximated)
        flow_give_up(flow, "a loop or a hash of unknown length within a quantifier");
    evm->approximated |= approximated;
    evaluator->hooks_are_off = hooks_were_off;
    evaluator->catcher = catcher;
    return truth(forall_close(flow, expr->count - 1, body));
}

static struct value evaluate_havoc(struct flow *flow, const struct expr *expr) {
    struct evaluator *evaluator = flow->evaluator;
    const struct ghost *ghost = expr->target;
    ghost_values outer = evaluator->old_ghosts;
    evaluator->old_ghosts = notes_of(flow->state)->ghosts;
    ghost_havoc(flow->state, ghost);
    ghost_assume(flow, ghost, ghost->axioms);
    flow_evaluate(flow, expr->operands[0]);
    evaluator->old_ghosts = outer;
    return nothing;
}

static struct value evaluate_block(struct flow *flow, const struct expr *expr) {
    struct value last = nothing;
    for (unsigned i = 0; i < expr->count; i++)
        last = flow_evaluate(flow, expr->operands[i]);
    return expr->type != &type_void ? last : nothing;
}

/* ---- The others ---- */

static struct value method_fact(struct evaluator *evaluator, const struct expr *expr,
                                const struct method *method) {
    const struct abi_entry *entry = method->entry;
    bool is_function = entry->kind == ABI_FUNCTION;
    const struct word facts[] = {
        [METHOD_SELECTOR] = word_small(is_function ? entry->selector : UINT32_MAX),
        [METHOD_IS_PURE] = word_small(entry->mutability == ABI_PURE),
        [METHOD_IS_VIEW] = word_small(entry->mutability == ABI_VIEW),
        [METHOD_IS_PAYABLE] = word_small(entry->mutability == ABI_PAYABLE),
        [METHOD_IS_FALLBACK] = word_small(!is_function),
        [METHOD_ARGUMENT_COUNT] = word_small(method->inputs->count),
        [METHOD_CONTRACT] = evaluator->addresses[method->instance->index],
    };
    return value_of_word(evaluator->tt, expr->type, facts[expr->index]);
}

static struct value operate(struct flow *flow, const struct expr *expr,
                            const struct value *operands) {
    struct terms *tt = flow->evaluator->tt;
    if (expr->index >= OPERATION_DIVIDE && expr->index <= OPERATION_POWER) {
        term second = value_integer(tt, operands[1]);
        if (expr->index == OPERATION_POWER)
            evaluator_doubt(flow->state,
                            term_or(tt, term_lt(tt, second, term_small(tt, SORT_INT, 0)),
                                    term_lt(tt, term_small(tt, SORT_INT, POWER_LIMIT), second)),
                            "an exponent that is negative or very large");
        else if (!quantifiers_are_open(flow->evaluator->quantifiers))
            flow_imply(flow, expr, "division by zero", term_not(tt, term_is_zero(tt, second)));
    }
    return value_operate(tt, expr->index, expr->type, operands[0], operands[1]);
}

static struct value cast(struct flow *flow, const struct expr *expr, struct value value) {
    struct evaluator *evaluator = flow->evaluator;
    if (expr->index == CAST_REQUIRE)
        flow_assume(flow, value_in_range(evaluator->tt, value, expr->type));
    else if (expr->index == CAST_ASSERT)
        flow_imply(flow, expr, "a cast is out of range",
                   value_in_range(evaluator->tt, value, expr->type));
    return value_convert(&evaluator->valuer, value, expr->type);
}

/* Past the end it is arbitrary, but the same each time. */
static struct value element(struct flow *flow, const struct expr *expr, struct value array,
                            struct value index) {
    struct evaluator *evaluator = flow->evaluator;
    struct terms *tt = evaluator->tt;
    term length = array.type->kind == TYPE_FIXED_ARRAY
                      ? term_small(tt, SORT_WORD, array.type->count)
                      : array.term;
    term inside = path_simplify(tt, flow->state->path, term_lt(tt, index.term, length));
    struct value value = value_element(&evaluator->valuer, array, value_word(tt, index));
    if (inside == TERM_TRUE)
        return value;
    if (!type_is_scalar(expr->type))
        return values_choose(evaluator, inside, value,
                             flow_arbitrary(flow, expr->type, "element past the end"));
    g_autofree char *name = g_strconcat(expr->type->abi, " past the end", NULL);
    term identity[] = {length, word_term(tt, data_load(tt, array.data, word_small(0))), index.term};
    term other = evaluator_input(evaluator, term_apply(tt, type_free_sort(expr->type), name,
                                                       identity, G_N_ELEMENTS(identity)));
    return values_choose(evaluator, inside, value, value_of_free(tt, expr->type, other));
}

static struct value compose(struct evaluator *evaluator, const struct expr *expr,
                            const struct value *operands) {
    struct value value = {
        .type = expr->type,
        .members = pool_copy(evaluator->valuer.pool, operands, expr->count * sizeof *operands)};
    if (expr->type->kind != TYPE_ARRAY)
        return value;
    struct data data = {0};
    value.type = &(struct type){
        .kind = TYPE_FIXED_ARRAY, .count = expr->count, .element = expr->type->element};
    value_encode(evaluator->tt, value, &data);
    value = value_of_bytes(&evaluator->valuer, expr->type, data);
    value.term = term_small(evaluator->tt, SORT_WORD, expr->count);
    return value;
}

static struct word hash(struct flow *flow, const struct expr *expr, const struct value *operands) {
    struct terms *tt = flow->evaluator->tt;
    if (expr->count == 1 && operands[0].type->kind == TYPE_BYTES)
        return evm_hash(flow->state, HASH_KECCAK, operands[0].data);
    struct data data = {0};
    for (unsigned i = 0; i < expr->count; i++)
        data_append_word(tt, &data, value_word(tt, operands[i]), U256_BYTES);
    struct word digest = evm_hash(flow->state, HASH_KECCAK, data);
    data_clear(&data);
    return digest;
}

static struct value *evaluate_operands(struct flow *flow, const struct expr *expr) {
    struct value *operands = g_new(struct value, expr->count + 1);
    for (unsigned i = 0; i < expr->count; i++)
        operands[i] = flow_evaluate(flow, expr->operands[i]);
    return operands;
}

static void assign(struct flow *flow, const struct expr *target, struct value value) {
    g_autofree struct value *keys = evaluate_operands(flow, target);
    if (flow->state == NULL)
        return;
    if (target->kind == EXPR_LOCAL)
        flow->locals[target->index] = value;
    else if (target->kind == EXPR_GHOST)
        ghost_assign(flow, target, keys, value);
    else
        storage_path_write(flow->state, account_of(flow->evaluator, target->index), target->target,
                           keys, value);
}

static void execute(struct flow *flow, const struct expr *expr, const struct value *operands) {
    switch (expr->kind) {
    case EXPR_ASSIGN:
        assign(flow, expr->target, operands[0]);
        break;
    case EXPR_REQUIRE:
        evaluator_assume(flow->evaluator, expr->text);
        g_array_append_val(flow->evaluator->required, operands[0].term);
        flow_assume(flow, operands[0].term);
        break;
    case EXPR_ASSERT:
    case EXPR_SATISFY:
        if (quantifiers_are_open(flow->evaluator->quantifiers))
            flow_give_up(flow, "an assertion within a quantifier");
        flow_check(flow, expr, operands[0].term);
        break;
    case EXPR_RETURN:
        flow_exit_add(flow->exit, g_steal_pointer(&flow->state), operands[0]);
        break;
    case EXPR_UNSUPPORTED:
        flow_give_up(flow, expr->text);
        break;
    case EXPR_REVERT:
        evaluator_revert(flow->evaluator, g_steal_pointer(&flow->state));
        break;
    default:
        flow_reset(flow, expr->count > 0 ? operands : NULL);
    }
}

/* Of the kinds that give one word of the world. */
static struct word look_up(struct flow *flow, const struct expr *expr,
                           const struct value *operands) {
    struct evaluator *evaluator = flow->evaluator;
    struct terms *tt = evaluator->tt;
    switch (expr->kind) {
    case EXPR_ADDRESS:
        return evaluator->addresses[expr->index];
    case EXPR_HASH:
        return hash(flow, expr, operands);
    case EXPR_RECOVER:
        return recover_signer(
            flow->state, (struct word[]){value_word(tt, operands[0]), value_word(tt, operands[1]),
                                         value_word(tt, operands[2]), value_word(tt, operands[3])});
    case EXPR_IMMUTABLE:
        return data_load(
            tt,
            code_data(world_account(&flow->state->world, account_of(evaluator, expr->index))->code),
            word_small(((const struct immutable *)expr->target)->offset));
    case EXPR_BALANCE:
        return evm_balance(flow->state, value_word(tt, operands[0]));
    default:
        return code_property(flow->state, value_word(tt, operands[0]), EVM_EXTCODESIZE);
    }
}

static struct value apply(struct flow *flow, const struct expr *expr,
                          const struct value *operands) {
    struct evaluator *evaluator = flow->evaluator;
    const struct notes *notes = notes_of(flow->state);
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return expr->value;
    case EXPR_LOCAL:
        return flow->locals[expr->index];
    case EXPR_ARBITRARY:
        return flow_arbitrary(flow, expr->type, expr->text);
    case EXPR_METHOD:
        return (struct value){.type = expr->type, .object = evaluator->setup.methods[expr->index]};
    case EXPR_METHOD_FACT:
        return method_fact(evaluator, expr, operands[0].object);
    case EXPR_MEMBER:
        return operands[0].members[expr->index];
    case EXPR_ELEMENT:
        return element(flow, expr, operands[0], operands[1]);
    case EXPR_LENGTH:
        return value_of_term(expr->type, operands[0].term);
    case EXPR_COMPOSE:
        return compose(evaluator, expr, operands);
    case EXPR_NOT:
        return truth(term_not(evaluator->tt, operands[0].term));
    case EXPR_OPERATE:
        return operate(flow, expr, operands);
    case EXPR_SAME:
        return truth(values_equal(flow, operands[0], operands[1], expr->target));
    case EXPR_CAST:
        return cast(flow, expr, operands[0]);
    case EXPR_GHOST:
        return ghost_read(evaluator,
                          expr->index != 0 && evaluator->old_ghosts != NULL ? evaluator->old_ghosts
                                                                            : notes->ghosts,
                          expr->target, operands);
    case EXPR_GHOST_SUM:
        return value_of_term(
            expr->type, ghost_sum(evaluator, notes->ghosts, expr->target, expr->index, operands));
    case EXPR_STORED:
        return storage_path_read(flow->state, account_of(evaluator, expr->index), expr->target,
                                 operands, expr->type);
    case EXPR_REVERTED:
        return truth(notes->reverted);
    case EXPR_SNAPSHOT:
        return (struct value){.type = expr->type, .object = snapshot_take(flow->state)};
    case EXPR_CALL:
        return evaluate_call(flow, expr, operands);
    case EXPR_DEPLOY:
        return evaluate_deploy(flow, expr, operands);
    case EXPR_INVOKE:
        return evaluate_invoke(flow, expr, operands);
    case EXPR_INVARIANT:
        return evaluate_invariant(flow, expr, operands);
    default:
        if (expr->kind < EXPR_ASSIGN)
            return value_of_word(evaluator->tt, expr->type, look_up(flow, expr, operands));
        execute(flow, expr, operands);
        return value_zero(&evaluator->valuer, expr->type);
    }
}

struct value flow_evaluate(struct flow *flow, const struct expr *expr) {
    static struct value (*const lazy[])(struct flow *,
                                        const struct expr *) = {[EXPR_BLOCK] = evaluate_block,
                                                                [EXPR_CHOOSE] = evaluate_choose,
                                                                [EXPR_FORALL] = evaluate_forall,
                                                                [EXPR_HAVOC] = evaluate_havoc};
    if (flow->evaluator->stopped)
        flow_end(flow);
    if (flow->state != NULL && lazy[expr->kind] != NULL)
        return lazy[expr->kind](flow, expr);
    g_autofree struct value *operands = flow->state != NULL ? evaluate_operands(flow, expr) : NULL;
    return flow->state != NULL ? apply(flow, expr, operands)
                               : value_zero(&flow->evaluator->valuer, expr->type);
}
