#include "front/contract/monitor.h"

#include "base/each.h"
#include "base/hash.h"
#include "explore/loop/universals.h"
#include "front/annotations/guesses.h"

enum {
    CACHED_CODE_LIMIT = 64,
    /* A concrete loop can run until gas is out. After so many rounds, only some are checked. */
    ROUNDS_CHECKED = 256,
    ROUNDS_SKIPPED = 128,
    /* What an evaluation takes, in instructions, so that the fuzzer keeps to its turn. */
    EVALUATION_COST = 1000,
};

/* ---- Evaluating ---- */

static const struct contract *contract_with(struct monitor *monitor, enum code_kind kind,
                                            struct code *code) {
    void *contract = NULL;
    if (code == NULL || g_hash_table_lookup_extended(monitor->contracts, code, NULL, &contract))
        return contract;
    if (g_hash_table_size(monitor->contracts) == CACHED_CODE_LIMIT)
        g_hash_table_remove_all(monitor->contracts);
    contract = (void *)naming_contract(&monitor->deployment->naming, kind, code);
    g_hash_table_insert(monitor->contracts, code_ref(code), contract);
    return contract;
}

static const struct contract *contract_in(struct monitor *monitor, const struct frame *frame) {
    return contract_with(monitor, message_creates(&frame->message) ? CODE_CREATION : CODE_RUNTIME,
                         frame->code);
}

static const struct contract *contract_at(struct monitor *monitor, const struct state *state,
                                          u256 address) {
    return contract_with(monitor, CODE_RUNTIME, world_account(&state->world, address)->code);
}

static term is_outsider(struct monitor *monitor, const struct state *state, struct word address) {
    struct terms *tt = state->evm->tt;
    g_autoptr(GArray) accounts = world_contracts(&state->world);
    term outside = TERM_TRUE;
    FOR_EACH(u256, account, accounts)
        if (contract_at(monitor, state, *account) != NULL)
            outside = term_and(tt, outside,
                               term_not(tt, word_eq(tt, address, account_address(*account))));
    return outside;
}

/* Of the symbolic runs, only those of a proof move slots. */
static bool is_proof(const struct state *state) {
    const struct evm *evm = state->evm;
    return !evm->metered && evm->observer != NULL && evm->observer->place != NULL;
}

static struct setting setting_at(const struct monitor *monitor, struct state *state,
                                 const struct subject *subject, const struct contract *contract,
                                 u256 account) {
    bool applies = contract != NULL && subject_applies(monitor->annotations, subject, contract);
    return (struct setting){.annotations = monitor->annotations,
                            .subject = subject,
                            .contract = applies ? contract : NULL,
                            .immutable_names = monitor->deployment->checks->names,
                            .state = state,
                            .account = account,
                            .keeping = is_proof(state) ? SLOTS_CANONICAL : SLOTS_REAL};
}

struct setting monitor_setting(struct monitor *monitor, struct state *state,
                               const struct subject *subject) {
    return setting_at(monitor, state, subject, contract_in(monitor, state->frame),
                      state->frame->account);
}

/* In a concrete run the answer is TERM_TRUE only if the formula is sure to hold. */
static term settle(struct monitor *monitor, struct state *state, term formula,
                   struct complaint *complaint) {
    struct evm *evm = state->evm;
    if (complaint->error != NULL) {
        if (monitor->obstacle == NULL)
            monitor->obstacle = g_strdup(complaint->error->message);
        g_clear_error(&complaint->error);
        formula = term_bool(!evm->metered);
    }
    if (!evm->metered)
        return formula;
    evm->steps += EVALUATION_COST;
    formula = term_bool(universals_confirm(evm, formula));
    universals_clear(&evm->universals);
    return formula;
}

term monitor_judge(struct monitor *monitor, struct state *state, struct verdict_terms terms,
                   struct complaint *complaint) {
    struct terms *tt = state->evm->tt;
    return settle(monitor, state, term_or(tt, term_not(tt, terms.holds), terms.doubt), complaint);
}

static term is_false(struct monitor *monitor, const struct setting *setting,
                     const struct syntax *syntax) {
    struct complaint complaint = {0};
    term holds = annotation_holds(setting, syntax, &complaint);
    return monitor_judge(monitor, setting->state, (struct verdict_terms){holds, TERM_FALSE},
                         &complaint);
}

/* ---- Invariants of contracts ---- */

static term invariant(void *context, struct state *state, unsigned index) {
    struct monitor *monitor = context;
    struct terms *tt = state->evm->tt;
    const struct clause *clause = &g_array_index(monitor->clauses, struct clause, index);
    g_autoptr(GArray) accounts = world_contracts(&state->world);
    term holds = TERM_TRUE;
    FOR_EACH(u256, account, accounts) {
        struct setting setting = setting_at(monitor, state, clause->subject,
                                            contract_at(monitor, state, *account), *account);
        if (setting.contract == NULL)
            continue;
        struct complaint complaint = {0};
        term fails = term_not(tt, clause->evaluate(&setting, clause->syntax, &complaint));
        holds = term_and(tt, holds, term_not(tt, settle(monitor, state, fails, &complaint)));
    }
    return holds;
}

/* A proof has these boundaries already. The value has left by the time that the callee runs. */
static term at_call(struct monitor *monitor, struct state *state) {
    struct terms *tt = state->evm->tt;
    const struct word *top = stack_top(state);
    struct word callee = word_address(tt, top[-1]);
    struct word self = state->frame->message.recipient;
    struct word value = frame_opcode(state->frame) == EVM_CALL ? top[-2] : word_small(0);
    term happens = term_and(tt, word_lt(tt, word_small(FIRST_ATTACKER - 1), callee),
                            term_not(tt, word_lt(tt, evm_balance(state, self), value)));
    happens = term_and(tt, happens, is_outsider(monitor, state, callee));
    if (is_proof(state) || happens == TERM_FALSE || contract_in(monitor, state->frame) == NULL)
        return TERM_FALSE;
    struct state *later = state_fork(state);
    evm_transfer(later, self, callee, value);
    term broken = property_invariant_fails(&monitor->property, later);
    state_free(later);
    return term_and(tt, happens, broken);
}

/* ---- Functions ---- */

/* False if it has none. Compilers before 0.6 do not say. */
static bool selector_of(const struct setting *setting, json_object *function, uint32_t *selector) {
    const char *digits = json_text(function, "functionSelector");
    g_autofree char *signature =
        digits == NULL ? declared_signature(setting->annotations, function) : NULL;
    *selector = digits != NULL      ? (uint32_t)g_ascii_strtoull(digits, NULL, 16)
                : signature != NULL ? hash_selector(signature)
                                    : 0;
    return (digits != NULL || signature != NULL) && (ast_says(function, "visibility", "public") ||
                                                     ast_says(function, "visibility", "external"));
}

static bool is_overridden(const struct setting *setting, uint32_t selector) {
    const struct declarations *declarations = setting->annotations->declarations;
    const struct declaration *contract =
        declaration_of_contract(declarations, setting->contract->name, setting->contract->path);
    json_object *function = setting->subject->node;
    const struct declaration *base;
    uint32_t same;
    for (size_t i = 0; (base = declaration_base(declarations, contract, i)) != NULL &&
                       base->node != setting->subject->contract;
         i++) {
        AST_EACH(other, json_get(base->node, "nodes"))
            if (ast_says(other, "name", ast_name(function)) && json_get(other, "body") != NULL &&
                selector_of(setting, other, &same) && same == selector)
                return true;
    }
    return base == NULL;
}

/* Holds if the function, which has just begun, is what the running frame was opened for. */
static term is_entry(const struct setting *setting) {
    struct terms *tt = setting->state->evm->tt;
    const struct frame *frame = setting->state->frame;
    json_object *function = setting->subject->node;
    if (ast_says(function, "kind", "constructor"))
        return term_bool(ast_says(setting->subject->contract, "name", setting->contract->name));
    if (ast_says(function, "kind", "fallback") || ast_says(function, "kind", "receive"))
        return TERM_TRUE;
    uint32_t own;
    if (message_creates(&frame->message) ||
        history_find(setting->state, MEMO_CALL, setting->subject) != NULL ||
        !selector_of(setting, function, &own) || is_overridden(setting, own))
        return TERM_FALSE;
    struct word selector =
        bytes_load(tt, frame->message.input.bytes, word_small(0), SELECTOR_BYTES);
    return path_simplify(tt, setting->state->path, word_eq(tt, selector, word_small(own)));
}

/* A concrete call that should not have been made is failed, by making its marker fault. */
static void demand(struct monitor *monitor, struct state *state, term condition,
                   struct complaint *complaint) {
    condition = settle(monitor, state, condition, complaint);
    if (!state->evm->metered)
        evm_assume(state, condition);
    else if (condition != TERM_TRUE)
        stack_top(state)[-1] = word_of(u256_mask(U256_BITS));
}

static term check_preconditions(struct monitor *monitor, const struct setting *setting,
                                term is_external) {
    struct terms *tt = setting->state->evm->tt;
    term broken = TERM_FALSE;
    FOR_EACH(struct annotation, annotation, setting->subject->annotations) {
        if (annotation->kind != ANNOTATION_PRECONDITION)
            continue;
        if (monitor->goal != NULL && monitor->goal->annotation == annotation &&
            is_external != TERM_TRUE)
            broken = term_and(tt, term_not(tt, is_external),
                              is_false(monitor, setting, annotation->syntax));
        struct complaint complaint = {0};
        if (is_external != TERM_FALSE)
            demand(monitor, setting->state,
                   term_implies(tt, is_external,
                                annotation_holds(setting, annotation->syntax, &complaint)),
                   &complaint);
    }
    return broken;
}

static term at_entry(struct monitor *monitor, struct setting setting) {
    struct state *state = setting.state;
    struct terms *tt = state->evm->tt;
    const struct frame *frame = state->frame;
    term opens = is_entry(&setting);
    struct memo *memo = history_push(state, MEMO_CALL, setting.subject);
    memcpy(memo->words, setting.words, sizeof memo->words);
    memo->word_count = setting.word_count;
    if (opens == TERM_TRUE && frame->has_checkpoint) {
        store_clear(&memo->snapshot.world.balances);
        memo->snapshot.world.balances = store_copy(&frame->checkpoint.balances);
    }
    memo->snapshot.balance = evm_balance(state, frame->message.recipient);
    bool is_inside = frame->caller != NULL && contract_in(monitor, frame->caller) != NULL;
    term is_external =
        is_inside ? TERM_FALSE
                  : term_and(tt, opens, is_outsider(monitor, state, frame->message.sender));
    setting.old = &memo->snapshot;
    setting.is_in_the_past = true;
    return check_preconditions(monitor, &setting, path_simplify(tt, state->path, is_external));
}

static struct setting recalled(struct monitor *monitor, struct state *state,
                               const struct memo *call) {
    struct setting setting = monitor_setting(monitor, state, call->subject);
    setting.old = &call->snapshot;
    setting.words = call->words;
    setting.word_count = call->word_count;
    return setting;
}

/* A payee can pass the ether on, so its balance at the end would tell nothing. */
static term at_payment(struct monitor *monitor, struct state *state) {
    struct terms *tt = state->evm->tt;
    const struct word *top = stack_top(state);
    const struct memo *call = history_find(state, MEMO_CALL, monitor->goal->subject);
    if (call == NULL || word_is(top[-2], 0))
        return TERM_FALSE;
    struct word self = state->frame->message.recipient;
    struct word payee = word_address(tt, top[-1]);
    term pays = term_and(tt, word_nonzero(tt, top[-2]), term_not(tt, word_eq(tt, payee, self)));
    pays = term_and(tt, pays, term_not(tt, word_lt(tt, evm_balance(state, self), top[-2])));
    struct setting setting = recalled(monitor, state, call);
    struct complaint complaint = {0};
    term holds = term_implies(tt, pays, evaluate_payee(&setting, payee, &complaint));
    return monitor_judge(monitor, state, (struct verdict_terms){holds, TERM_FALSE}, &complaint);
}

static term check_exit(struct monitor *monitor, const struct setting *setting) {
    const struct goal *goal = monitor->goal;
    if (goal == NULL || goal->subject != setting->subject || goal->kind == GOAL_EVENTS)
        return TERM_FALSE;
    struct complaint complaint = {0};
    if (goal->kind == GOAL_CHANGES)
        return monitor_judge(monitor, setting->state, evaluate_changes(setting, &complaint),
                             &complaint);
    return goal->annotation->kind == ANNOTATION_PRECONDITION
               ? TERM_FALSE
               : is_false(monitor, setting, goal->annotation->syntax);
}

static term at_exit(struct monitor *monitor, struct setting setting) {
    const struct memo *memo = history_find(setting.state, MEMO_CALL, NULL);
    /* The last constructor is judged once its code, with the immutables, has been deposited. */
    if (memo == NULL ||
        (ast_says(setting.subject->node, "kind", "constructor") && is_entry(&setting) == TERM_TRUE))
        return TERM_FALSE;
    setting.old = &memo->snapshot;
    term broken = check_exit(monitor, &setting);
    history_pop(setting.state, MEMO_CALL);
    return broken;
}

/* Assembly can end the frame from within a function. */
static term leave_functions(struct monitor *monitor, struct state *state) {
    term broken = TERM_FALSE;
    for (const struct memo *memo; (memo = history_find(state, MEMO_CALL, NULL)) != NULL;
         history_pop(state, MEMO_CALL)) {
        struct setting setting = recalled(monitor, state, memo);
        if (state->frame->outcome == OUTCOME_RETURNED)
            broken = term_or(state->evm->tt, broken, check_exit(monitor, &setting));
    }
    return broken;
}

/* ---- Loops ---- */

static struct setting marker_setting(struct monitor *monitor, struct state *state,
                                     const struct subject *loop,
                                     const struct marker_reader *reader) {
    struct setting setting = monitor_setting(monitor, state, loop);
    const struct memo *memo =
        loop->outer != NULL ? history_find(state, MEMO_CALL, loop->outer) : NULL;
    setting.old = memo != NULL ? &memo->snapshot : NULL;
    setting.words = reader->words;
    setting.word_count = reader->count;
    return setting;
}

static bool checks_round(struct monitor *monitor, const struct state *state) {
    monitor->rounds = monitor->looping_frame == state->frame->serial ? monitor->rounds + 1 : 0;
    monitor->looping_frame = state->frame->serial;
    return !state->evm->metered || monitor->rounds < ROUNDS_CHECKED ||
           monitor->rounds % ROUNDS_SKIPPED == 0;
}

static void guess(void *context, const struct state *state, GArray *guesses) {
    struct monitor *monitor = context;
    struct marker_reader reader;
    const struct subject *loop = loop_ahead(monitor->annotations, state, &reader);
    struct state *fork = state_fork(state);
    struct setting setting =
        loop != NULL ? marker_setting(monitor, fork, loop, &reader) : (struct setting){0};
    if (setting.contract != NULL)
        guess_invariants(&setting, guesses);
    for (unsigned i = 0; i < monitor->clauses->len; i++) {
        term holds = invariant(monitor, fork, i);
        g_array_append_val(guesses, holds);
    }
    state_free(fork);
}

/* ---- Hooks ---- */

static term at_marker(struct monitor *monitor, struct state *state) {
    const struct subject *subject = marker_subject(monitor->annotations, &monitor->reader);
    const struct goal *goal = monitor->goal;
    if (subject == NULL ||
        (subject->kind == SUBJECT_LOOP &&
         (goal == NULL || goal->subject != subject || !checks_round(monitor, state))))
        return TERM_FALSE;
    struct setting setting = marker_setting(monitor, state, subject, &monitor->reader);
    if (setting.contract == NULL)
        return TERM_FALSE;
    if (subject->kind == SUBJECT_LOOP)
        return is_false(monitor, &setting, goal->annotation->syntax);
    return (monitor->reader.id % 2 == 0 ? at_entry : at_exit)(monitor, setting);
}

static bool is_call(uint8_t opcode) {
    return opcode == EVM_CALL || opcode == EVM_STATICCALL || opcode == EVM_DELEGATECALL ||
           opcode == EVM_CALLCODE;
}

static term at_instruction(void *context, struct state *state) {
    struct monitor *monitor = context;
    uint8_t opcode = frame_opcode(state->frame);
    if (opcode == MARKER_OPCODE)
        return marker_read(&monitor->reader, state->frame) ? at_marker(monitor, state) : TERM_FALSE;
    if (monitor->check != NULL)
        return monitor->check->at_instruction(monitor->check->context, state);
    if (monitor->goal->kind == GOAL_CHANGES)
        return at_payment(monitor, state);
    return (monitor->goal->subject->kind == SUBJECT_CONTRACT ? at_call : events_at_instruction)(
        monitor, state);
}

static term at_return(void *context, struct state *state) {
    struct monitor *monitor = context;
    const struct property *check = monitor->check;
    term broken = check != NULL && check->at_return != NULL
                      ? check->at_return(check->context, state)
                      : TERM_FALSE;
    if (state->frame->code == NULL)
        return broken;
    broken = term_or(state->evm->tt, broken, leave_functions(monitor, state));
    return term_or(state->evm->tt, broken, events_at_return(monitor, state));
}

static bool concerns(void *context, const struct contract *contract) {
    const struct monitor *monitor = context;
    if (monitor->check != NULL)
        return monitor->check->concerns(monitor->check->context, contract);
    FOR_EACH(struct member, member, monitor->deployment->members)
        if (creation_can_run(monitor->deployment, contract, member) &&
            subject_applies(monitor->annotations, monitor->goal->subject, member->contract))
            return true;
    return false;
}

/* ---- Setting up ---- */

static void add_clauses(struct monitor *monitor, const struct goal *goal) {
    if (goal == NULL || goal->subject->kind != SUBJECT_CONTRACT || goal->obstacle != NULL)
        return;
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    syntax_conjuncts(goal->annotation->syntax, parts);
    FOR_EACH_POINTER(const struct syntax, part, parts)
        g_array_append_vals(monitor->clauses,
                            &(struct clause){goal->subject, part, annotation_holds}, 1);
}

static void add_guesses_for_sums(struct monitor *monitor, const struct subject *subject,
                                 const struct syntax *syntax) {
    if (syntax->kind == SYNTAX_CALL &&
        g_str_has_prefix(syntax_operand(syntax, 0)->text, "__verifier_sum_"))
        g_array_append_vals(monitor->clauses,
                            &(struct clause){subject, syntax_operand(syntax, 1), evaluate_tidiness},
                            1);
    else if (syntax->kind != SYNTAX_QUANTIFIER && syntax->kind != SYNTAX_PROPERTY)
        for (unsigned i = 0; i < syntax->operands->len; i++)
            add_guesses_for_sums(monitor, subject, syntax_operand(syntax, i));
}

static void watch_for_goal(struct monitor *monitor) {
    const struct subject *subject = monitor->goal->subject;
    bool *opcodes = monitor->property.opcodes;
    for (unsigned opcode = 0; opcode <= UINT8_MAX; opcode++) {
        bool is_log = opcode >= EVM_LOG0 && opcode <= EVM_LOG4;
        opcodes[opcode] = subject->kind == SUBJECT_CONTRACT ? is_call((uint8_t)opcode)
                          : subject->kind == SUBJECT_EVENT
                              ? is_log || opcode == EVM_SSTORE || opcode == EVM_DELEGATECALL
                              : is_log && monitor->goal->kind == GOAL_EVENTS;
    }
    opcodes[EVM_CALL] |= monitor->goal->kind == GOAL_CHANGES;
    u256 topic;
    if (subject->kind == SUBJECT_EVENT && event_topic(monitor->annotations, subject->node, &topic))
        g_array_append_val(monitor->topics, topic);
    FOR_EACH(struct annotation, annotation, subject->annotations) {
        g_autoptr(GArray) listed =
            annotation->kind == ANNOTATION_EMITS
                ? event_topics(monitor->annotations, annotation->syntax->text)
                : NULL;
        if (listed != NULL)
            g_array_append_vals(monitor->topics, listed->data, listed->len);
    }
}

void monitor_init(struct monitor *monitor, const struct annotations *annotations,
                  const struct deployment *deployment, const GArray *goals, const struct goal *goal,
                  const struct property *check) {
    *monitor = (struct monitor){
        .property = {.context = monitor,
                     .failure = goal != NULL ? goal->failure : check->failure,
                     .place = goal != NULL ? goal->place : check->place,
                     .at_return = at_return,
                     .at_instruction = at_instruction,
                     .concerns = concerns,
                     .invariant = invariant,
                     .guess = guess},
        .annotations = annotations,
        .deployment = deployment,
        .goal = goal,
        .check = check,
        .clauses = g_array_new(false, false, sizeof(struct clause)),
        .topics = g_array_new(false, false, sizeof(u256)),
        .contracts = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)code_unref, NULL)};
    add_clauses(monitor, goal);
    monitor->property.own_invariants = monitor->clauses->len;
    FOR_EACH(struct goal, other, goals)
        if (other != goal)
            add_clauses(monitor, other);
    FOR_EACH(struct goal, other, goals)
        if (other->subject->kind == SUBJECT_CONTRACT && other->obstacle == NULL)
            add_guesses_for_sums(monitor, other->subject, other->annotation->syntax);
    monitor->property.invariant_count = monitor->clauses->len;
    if (goal != NULL)
        watch_for_goal(monitor);
    else
        memcpy(monitor->property.opcodes, check->opcodes, sizeof check->opcodes);
    monitor->property.opcodes[MARKER_OPCODE] = true;
}

void monitor_clear(struct monitor *monitor) {
    g_array_unref(monitor->clauses);
    g_array_unref(monitor->topics);
    g_hash_table_unref(monitor->contracts);
    g_free(monitor->obstacle);
}
