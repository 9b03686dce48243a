#include "explore/sequence/unroller.h"

#include "base/each.h"
#include "evm/precompile.h"
#include "explore/loop/universals.h"
#include "explore/merge.h"
#include "explore/sequence/caller.h"
#include "explore/sequence/gap.h"

enum {
    PICK_BITS = 16,
    WAIT_BITS = 40,
    OUTPUT_LIMIT = 1 << 16,
    BRANCH_LIMIT = 12,
};

/* A choice of one call among many. */
struct move {
    struct party party;
    term pick;
    GPtrArray *options; /* struct alternative; a greater pick is no call */
};

struct alternative {
    struct open_call call;
    GPtrArray *answers; /* struct open_reply, in the order in which they can happen */
};

/* What untrusted code does at one point of an option, if an execution comes there. */
struct open_reply {
    struct path *path;
    bool fails;
    struct data output;
    struct move *move; /* may be NULL */
    bool stores;
    struct word slot;
    struct word stored;
};

struct target {
    struct path *path;
    term condition;
    bool is_failure;
    enum effort effort; /* to try next */
};

struct unroller {
    struct unrolling settings;
    struct caller caller;
    GPtrArray *frontier; /* states between transactions */
    GPtrArray *moves;    /* the transactions that lead to it */
    GArray *targets;     /* struct target; the open ones, all in the last move */
    GArray *gaps;
    GHashTable *sought; /* branches that are targets already */
    struct alternative *running;
    bool has_begun;
    bool has_reentry;
    bool is_doubtful; /* some way to fail was neither ruled out nor confirmed */
    int explored;     /* transactions */
    int depth;
};

static void move_free(void *data) {
    struct move *move = data;
    if (move != NULL)
        g_ptr_array_unref(move->options);
    g_free(move);
}

static void answer_free(void *data) {
    struct open_reply *answer = data;
    path_unref(answer->path);
    data_clear(&answer->output);
    move_free(answer->move);
    g_free(answer);
}

static void option_free(void *data) {
    g_ptr_array_unref(((struct alternative *)data)->answers);
    g_free(data);
}

static struct move *move_new(struct unroller *unroller) {
    struct move *move = g_new(struct move, 1);
    *move = (struct move){party_new(&unroller->caller),
                          term_fresh(unroller->caller.tt, PICK_BITS, "pick"),
                          g_ptr_array_new_with_free_func(option_free)};
    return move;
}

/* ---- Exploring ---- */

static term picks(struct terms *tt, const struct move *move, unsigned index) {
    return term_eq(tt, move->pick, term_small(tt, PICK_BITS, index));
}

static bool is_unchanged(const struct state *end, const struct state *start) {
    const struct world *a = &end->world;
    const struct world *b = &start->world;
    for (int i = 0; i < ENV_COUNT; i++)
        if (!word_same(end->environment[i], start->environment[i]))
            return false;
    return a->accounts == b->accounts && a->activity == b->activity &&
           store_same(&a->balances, &b->balances);
}

static void add_option(struct unroller *unroller, struct move *move, const struct state *from,
                       struct open_call call, GPtrArray *ends) {
    struct caller *caller = &unroller->caller;
    struct state *state = state_fork(from);
    evm_assume(state, picks(caller->tt, move, move->options->len));
    struct alternative *option = g_new(struct alternative, 1);
    *option = (struct alternative){call, g_ptr_array_new_with_free_func(answer_free)};
    option->call.party = &move->party;
    option->call.name = caller_name(caller, "call");
    g_ptr_array_add(move->options, option);
    struct alternative *outer = unroller->running;
    unroller->running = option;
    unsigned first = ends->len;
    caller_call(caller, state, &option->call, ends);
    unroller->running = outer;
    for (unsigned i = ends->len; i-- > first;) {
        const struct state *end = ends->pdata[i];
        if (is_unchanged(end, from))
            g_ptr_array_remove_index(ends, i);
    }
    state_free(state);
}

static void add_options(struct unroller *unroller, struct move *move, const struct state *from,
                        struct open_call call, GPtrArray *ends) {
    const struct scene *scene = unroller->settings.scene;
    g_autoptr(GArray) entries = scene_entries(scene, &from->world);
    bool takes_gifts = scene->has_outsiders && !call.is_static && !call.has_only_stipend;
    for (unsigned i = 0; i < entries->len && !unroller->caller.is_late; i++) {
        bool is_new_target =
            i == 0 || !u256_eq(call.entry.target, g_array_index(entries, struct entry, i).target);
        call.entry = g_array_index(entries, struct entry, i);
        call.kind = CALL_ENTRY;
        add_option(unroller, move, from, call, ends);
        call.kind = CALL_GIFT;
        if (takes_gifts && is_new_target)
            add_option(unroller, move, from, call, ends);
    }
}

/* Lets the callee make one call, or none. */
static void call_back(struct unroller *unroller, struct state *state, struct move *move,
                      term has_code) {
    struct terms *tt = unroller->caller.tt;
    const struct frame *frame = state->frame;
    struct state *idle = state_fork(state);
    state_drop_frames(idle);
    struct state *busy = state_fork(idle);
    evm_assume(busy, has_code);
    evm_assume(busy, word_lt(tt, word_small(FIRST_ATTACKER - 1), move->party.sender));
    g_autoptr(GPtrArray) ends = state_list_new();
    add_options(unroller, move, busy,
                (struct open_call){.is_nested = true,
                                   .is_static = frame->message.is_static,
                                   .has_only_stipend = frame->has_only_stipend},
                ends);
    state_free(busy);
    evm_assume(idle, picks(tt, move, move->options->len));
    for (unsigned i = 0; i < ends->len; i++)
        if (state_can_join(idle, ends->pdata[i]))
            state_join(idle, ends->pdata[i]);
    world_clear(&state->world);
    state->world = world_copy(&idle->world);
    path_unref(state->path);
    state->path = path_ref(idle->path);
    state_free(idle);
    unroller->has_reentry = true;
}

static void answer_call(struct unroller *unroller, struct state *state, bool fails) {
    struct caller *caller = &unroller->caller;
    struct terms *tt = caller->tt;
    struct frame *frame = state->frame;
    const struct message *message = &frame->message;
    struct open_reply *answer = g_new0(struct open_reply, 1);
    term has_code = word_lt(tt, word_small(FIRST_ATTACKER - 1), message->code_address);
    answer->fails = fails;
    answer->output = reply_output(state);
    term is_plain =
        term_and(tt, word_eq(tt, answer->output.size, word_small(0)),
                 term_or(tt, word_eq(tt, message->code_address, word_small(0)),
                         word_lt(tt, word_small(PRECOMPILE_LAST), message->code_address)));
    evm_assume(state, term_or(tt, has_code, fails ? TERM_FALSE : is_plain));
    answer->path = path_ref(state->path);
    path_assume(tt, &answer->path, has_code);
    g_ptr_array_add(unroller->running->answers, answer);
    if (!fails && message->kind == EVM_CALL)
        evm_transfer(state, message->sender, message->code_address, message->value);
    answer->stores = !fails && message->kind == EVM_DELEGATECALL && !message->is_static;
    if (answer->stores) {
        const char *name = caller_name(caller, "guest");
        answer->slot = caller_word(caller, name, "slot", U256_BITS);
        answer->stored = caller_word(caller, name, "value", U256_BITS);
        u256 account = frame->caller->account;
        evm_store(state, account, answer->slot,
                  word_ite(tt, has_code, answer->stored, evm_load(state, account, answer->slot)));
    }
    if (!fails && !unroller->running->call.is_nested) {
        answer->move = move_new(unroller);
        call_back(unroller, state, answer->move, has_code);
    }
    frame_halt(frame, fails ? OUTCOME_REVERTED : OUTCOME_RETURNED, data_ref(answer->output));
}

static bool entering(void *context, struct state *state) {
    struct unroller *unroller = context;
    bool is_outsider = false;
    bool fails;
    if (!message_creates(&state->frame->message) && !find_outsider(state, &is_outsider))
        return false;
    if (!is_outsider || unroller->running == NULL)
        return true;
    if (!check_funds(state))
        return false;
    if (state->frame->phase != PHASE_ANNOUNCE)
        return true;
    if (!evm_decide(state, reply_fails(state), &fails))
        return false;
    answer_call(unroller, state, fails);
    return true;
}

static void add_target(struct unroller *unroller, const struct state *state, term condition,
                       bool is_failure) {
    struct target target = {path_ref(state->path), condition, is_failure, EFFORT_BRIEF};
    g_array_append_val(unroller->targets, target);
}

static void seek_branch(struct unroller *unroller, const struct state *state) {
    struct terms *tt = unroller->caller.tt;
    const struct frame *frame = state->frame;
    term taken = word_nonzero(tt, stack_top(state)[-1]);
    for (int way = 0; way < 2; way++) {
        term condition = path_simplify(tt, state->path, way ? taken : term_not(tt, taken));
        size_t branch = (frame->code->scanned << 24) + 2 * frame->pc + way;
        if (condition != TERM_FALSE && !fuzzer_has_seen(unroller->settings.fuzzer, frame, way) &&
            g_hash_table_add(unroller->sought, GSIZE_TO_POINTER(branch)))
            add_target(unroller, state, condition, false);
    }
}

static bool before(void *context, struct state *state) {
    struct unroller *unroller = context;
    struct terms *tt = unroller->caller.tt;
    uint8_t opcode = frame_opcode(state->frame);
    if (opcode == EVM_JUMPI) {
        seek_branch(unroller, state);
        return true;
    }
    if (opcode == EVM_BLOCKHASH) {
        invent_block_hash(state);
        return true;
    }
    struct word address = word_address(tt, *stack_top(state));
    term is_attacker =
        term_and(tt, word_lt(tt, word_small(FIRST_ATTACKER - 1), address),
                 term_not(tt, word_eq(tt, address, word_of(unroller->settings.scene->address))));
    bool answers;
    if (!evm_decide(state, term_and(tt, is_attacker, is_outside(state, address)), &answers))
        return false;
    return !answers || evm_answer(state, word_small(1));
}

static void on_failure(void *context, const struct state *state, term condition) {
    add_target(context, state, condition, true);
}

static void on_gap(void *context, const struct state *state) {
    struct unroller *unroller = context;
    if (unroller->settings.fuzzer == NULL && may_be_reached(unroller->settings.solver, state))
        gaps_add(unroller->gaps, state, unroller->settings.scene->naming);
}

static void let_time_pass(struct caller *caller, struct party *party, struct state *state) {
    struct terms *tt = caller->tt;
    struct word *steps = party->environment;
    steps[ENV_TIMESTAMP] = caller_word(caller, party->name, "seconds", WAIT_BITS);
    steps[ENV_NUMBER] = caller_word(caller, party->name, "blocks", WAIT_BITS);
    state->environment[ENV_TIMESTAMP] =
        word_add(tt, state->environment[ENV_TIMESTAMP], steps[ENV_TIMESTAMP]);
    state->environment[ENV_NUMBER] =
        word_add(tt, state->environment[ENV_NUMBER], steps[ENV_NUMBER]);
    evm_assume(state, term_or(tt, word_eq(tt, steps[ENV_TIMESTAMP], word_small(0)),
                              word_lt(tt, state->environment[ENV_TIMESTAMP],
                                      word_of(u256_pow2(CLOCK_BITS)))));
}

static GPtrArray *explore_transaction(struct unroller *unroller, struct move *move, bool deploys) {
    struct caller *caller = &unroller->caller;
    GPtrArray *ends = state_list_new();
    for (unsigned i = 0; i < unroller->frontier->len; i++) {
        struct state *state = state_fork(unroller->frontier->pdata[i]);
        party_enter_block(caller, &move->party, state);
        if (caller->scene->time_passes)
            let_time_pass(caller, &move->party, state);
        if (deploys)
            add_option(
                unroller, move, state,
                (struct open_call){.kind = CALL_DEPLOY, .entry = deployment_entry(caller->scene)},
                ends);
        else
            add_options(unroller, move, state, (struct open_call){0}, ends);
        state_free(state);
    }
    merge_states(ends, MEETING_ANYWHERE);
    return ends;
}

static void explore_further(struct unroller *unroller, int64_t deadline) {
    struct caller *caller = &unroller->caller;
    const GPtrArray *prefix = unroller->settings.prefix;
    bool deploys = !unroller->has_begun && caller->scene->contract != NULL &&
                   (prefix == NULL || prefix->len == 0);
    bool moves = unroller->has_begun || deploys || prefix != NULL;
    caller->exploration.deadline = deadline;
    caller->is_late = false;
    struct move *move = moves ? move_new(unroller) : NULL;
    g_autoptr(GPtrArray) ends =
        moves ? explore_transaction(unroller, move, deploys) : g_ptr_array_ref(unroller->frontier);
    for (unsigned i = 0; i < ends->len; i++)
        caller_probe(caller, ends->pdata[i]);
    if (caller->is_late && prefix == NULL) {
        g_array_set_size(unroller->targets, 0);
        move_free(move);
        return;
    }
    if (moves)
        g_ptr_array_add(unroller->moves, move);
    g_ptr_array_unref(unroller->frontier);
    unroller->frontier = g_steal_pointer(&ends);
    unroller->has_begun = true;
    unroller->explored++;
}

/* ---- From a model to a script ---- */

static bool path_holds(const struct path *path, struct model *model) {
    g_autoptr(GArray) conjuncts = g_array_new(false, false, sizeof(term));
    path_list(path, NULL, conjuncts);
    FOR_EACH(term, conjunct, conjuncts)
        if (!model_holds(model, *conjunct))
            return false;
    return true;
}

static void evaluate_move(struct caller *caller, const struct move *move, struct model *model,
                          GPtrArray *script);

static void evaluate_answer(struct caller *caller, const struct open_reply *answer,
                            struct model *model, struct reply *reply) {
    struct terms *tt = caller->tt;
    struct data output = {0};
    data_evaluate(tt, answer->output, model, OUTPUT_LIMIT, &output);
    g_byte_array_unref(reply->output);
    reply->output = data_concrete(tt, output);
    data_clear(&output);
    reply->fails = answer->fails;
    reply->stores = answer->stores;
    reply->slot = model_value(model, word_term(tt, answer->slot));
    reply->stored = model_value(model, word_term(tt, answer->stored));
    if (answer->move != NULL)
        evaluate_move(caller, answer->move, model, reply->calls);
}

static void evaluate_move(struct caller *caller, const struct move *move, struct model *model,
                          GPtrArray *script) {
    uint64_t index = model_value(model, move->pick).limb[0];
    const struct alternative *option =
        index < move->options->len ? move->options->pdata[index] : NULL;
    struct call *call = option != NULL ? caller_evaluate(caller, &option->call, model) : NULL;
    if (call == NULL)
        return;
    g_ptr_array_add(script, call);
    for (unsigned i = 0; i < option->answers->len; i++) {
        const struct open_reply *answer = option->answers->pdata[i];
        if (path_holds(answer->path, model))
            evaluate_answer(caller, answer, model, call_add_reply(call));
    }
}

static enum answer solve(struct unroller *unroller, const struct target *target,
                         GPtrArray *scripts) {
    struct solver *solver = unroller->settings.solver;
    g_autoptr(GArray) query = g_array_new(false, false, sizeof(term));
    path_list(target->path, NULL, query);
    g_array_append_val(query, target->condition);
    universals_instantiate(&unroller->caller.evm, query, NULL);
    const term *conjuncts = (const term *)query->data;
    struct model *model = NULL;
    enum answer answer = solver_check(solver, conjuncts, query->len, target->effort, &model);
    if (answer != ANSWER_SAT)
        return answer;
    g_autoptr(GArray) lengths = g_array_new(false, false, sizeof(term));
    arbitrary_list_lengths(unroller->caller.tt, conjuncts, query->len, lengths);
    if (lengths->len > 0)
        model = solver_shrink(solver, conjuncts, query->len, (const term *)lengths->data,
                              lengths->len, model);
    const GPtrArray *prefix = unroller->settings.prefix;
    GPtrArray *script = prefix != NULL ? script_copy(prefix) : script_new();
    for (unsigned i = 0; i < unroller->moves->len; i++)
        evaluate_move(&unroller->caller, unroller->moves->pdata[i], model, script);
    g_ptr_array_add(scripts, script);
    if (target->is_failure && unroller->settings.on_model != NULL)
        unroller->settings.on_model(unroller->settings.context, script, model);
    model_free(model);
    return answer;
}

void unroller_explore(struct unroller *unroller, int depth, int64_t deadline) {
    for (int round = unroller->explored; round < depth && g_get_monotonic_time() < deadline;
         round++)
        explore_further(unroller, deadline);
}

void unroller_advance(struct unroller *unroller, int64_t deadline, GPtrArray *scripts) {
    if (unroller->targets->len == 0)
        explore_further(unroller, deadline);
    unsigned branches = 0;
    for (unsigned i = unroller->targets->len; i-- > 0 && g_get_monotonic_time() < deadline;) {
        struct target *target = &g_array_index(unroller->targets, struct target, i);
        enum answer answer = target->is_failure || branches++ < BRANCH_LIMIT
                                 ? solve(unroller, target, scripts)
                                 : ANSWER_UNSAT;
        if (answer == ANSWER_UNKNOWN && target->is_failure) {
            target->effort = MIN(target->effort + 1, EFFORT_FULL);
            continue;
        }
        unroller->is_doubtful |= target->is_failure && answer != ANSWER_UNSAT;
        g_array_remove_index(unroller->targets, i);
    }
    if (unroller->targets->len == 0 && !unroller->is_doubtful)
        unroller->depth = unroller->explored;
}

int unroller_depth(const struct unroller *unroller) {
    return unroller->depth;
}

bool unroller_can_deepen(const struct unroller *unroller) {
    return unroller->frontier->len > 0 || unroller->targets->len > 0;
}

void unroller_conclude(const struct unroller *unroller, bool depth_chosen, struct result *result) {
    if (!gaps_conclude(unroller->gaps, result))
        return;
    result_add_bound(result, "transactions", u256_decimal(u256_from(unroller->depth)).text,
                     depth_chosen, NULL);
    if (unroller->has_reentry)
        result_add_bound(result, "calls back from each untrusted call", "1", depth_chosen, NULL);
}

static void target_clear(void *target) {
    path_unref(((struct target *)target)->path);
}

static struct state *state_after_prefix(const struct unrolling *unrolling, struct evm *evm) {
    const struct scene *scene = unrolling->scene;
    if (unrolling->prefix == NULL)
        return state_fork_onto(scene->open_start != NULL ? scene->open_start : scene->start, evm);
    struct player player;
    static const struct property nothing;
    player_init(&player, scene, &nothing, NULL);
    player.evm.remembers_hashes = true;
    unsigned played;
    struct state *state = player_run(&player, unrolling->prefix, &played);
    state->evm = evm;
    player_clear(&player);
    return state;
}

struct unroller *unroller_new(const struct unrolling *unrolling) {
    struct unroller *unroller = g_new(struct unroller, 1);
    *unroller = (struct unroller){.settings = *unrolling,
                                  .frontier = state_list_new(),
                                  .moves = g_ptr_array_new_with_free_func(move_free),
                                  .targets = g_array_new(false, false, sizeof(struct target)),
                                  .gaps = gaps_new(),
                                  .sought = g_hash_table_new(NULL, NULL),
                                  .explored = -1,
                                  .depth = -1};
    g_array_set_clear_func(unroller->targets, target_clear);
    struct caller_client client = {.context = unroller,
                                   .on_failure = on_failure,
                                   .on_gap = on_gap,
                                   .entering = entering,
                                   .before = before};
    client.opcodes[EVM_JUMPI] = unrolling->fuzzer != NULL;
    client.opcodes[EVM_EXTCODESIZE] = client.opcodes[EVM_EXTCODEHASH] =
        client.opcodes[EVM_BLOCKHASH] = unrolling->scene->has_outsiders;
    struct caller *caller = &unroller->caller;
    caller_init(caller, unrolling->scene, unrolling->property, &client);
    caller->exploration = (struct exploration){.solver = unrolling->solver,
                                               .loop_bound = unrolling->loop_bound,
                                               .loop_bound_chosen = unrolling->loop_bound_chosen};
    g_ptr_array_add(unroller->frontier, state_after_prefix(unrolling, &caller->evm));
    return unroller;
}

void unroller_free(struct unroller *unroller) {
    g_ptr_array_unref(unroller->frontier);
    g_ptr_array_unref(unroller->moves);
    g_array_unref(unroller->targets);
    g_array_unref(unroller->gaps);
    g_hash_table_unref(unroller->sought);
    caller_clear(&unroller->caller);
    g_free(unroller);
}
