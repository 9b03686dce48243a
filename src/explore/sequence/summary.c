#include "explore/sequence/summary.h"

#include "base/each.h"
#include "evm/precompile.h"
#include "explore/sequence/builder.h"

enum {
    CODE_SIZE_BITS = 24,
};

static void on_failure(void *context, const struct state *state, term condition) {
    struct builder *builder = context;
    builder_add_duty(builder, DUTY_FAILURE, state, condition);
}

static void on_gap(void *context, const struct state *state) {
    struct builder *builder = context;
    builder_add_gap(builder, state, TERM_TRUE);
}

/* ---- Outsiders ---- */

/* Code can be deployed whenever balances are forgotten. */
static struct word outside_code(struct state *state, struct word address, bool wants_hash) {
    struct terms *tt = state->evm->tt;
    g_autofree char *name =
        g_strconcat(wants_hash ? "code hash " : "code size ", state->world.balances.start, NULL);
    term argument = word_term(tt, address);
    return word_from_term(
        tt, term_apply(tt, wants_hash ? SORT_WORD : CODE_SIZE_BITS, name, &argument, 1));
}

/* Ether alone brings an account into being, and it can arrive without any code's running. */
static struct word outside_hash(struct state *state, struct word address) {
    struct terms *tt = state->evm->tt;
    struct word hash = outside_code(state, address, true);
    term is_only_funded = term_and(tt, word_eq(tt, hash, word_small(0)),
                                   word_nonzero(tt, evm_balance(state, address)));
    return word_ite(tt, is_only_funded, evm_code_hash(state, NULL), hash);
}

static bool before(void *context, struct state *state) {
    const struct builder *builder = context;
    struct terms *tt = state->evm->tt;
    uint8_t opcode = frame_opcode(state->frame);
    struct word address = word_address(tt, *stack_top(state));
    term outside = term_and(tt, is_outside(state, address), word_nonzero(tt, address));
    if (builder->deployed == NULL)
        outside = term_and(tt, outside,
                           term_not(tt, word_eq(tt, address, state->frame->message.recipient)));
    bool is_outsider;
    if (!evm_choose(state, outside, &is_outsider))
        return false;
    if (!is_outsider)
        return true;
    if (opcode == EVM_EXTCODECOPY)
        return evm_unsupported(state, "copying the code of an unknown account");
    return evm_answer(state, opcode == EVM_EXTCODEHASH ? outside_hash(state, address)
                                                       : outside_code(state, address, false));
}

static bool concerns(const struct builder *builder, const struct contract *contract) {
    const struct property *property = builder->caller.property;
    return contract == NULL || property->concerns == NULL ||
           property->concerns(property->context, contract);
}

/* There is no invariant yet, so a callee must have nothing to call back that matters. */
static bool call_while_deploying(struct builder *builder, struct state *state) {
    const struct message *message = &state->frame->message;
    g_autoptr(GArray) entries = scene_entries(builder->summary->scene, &state->world);
    bool matters = message_borrows_code(message);
    FOR_EACH(struct entry, entry, entries)
        matters |= !message->is_static || concerns(builder, entry->contract);
    if (matters)
        return evm_unsupported(state, "untrusted code that can reach a half-deployed contract");
    if (message->is_static)
        return true;
    struct word own = evm_balance(state, message->sender);
    generic_forget_balances(&builder->generic, state);
    struct word now = evm_balance(state, message->sender);
    assume_below(state, now, ETHER_BITS);
    evm_assume(state,
               term_not(state->evm->tt, word_lt(state->evm->tt, now,
                                                word_sub(state->evm->tt, own, message->value))));
    return true;
}

static void need_insiders(struct builder *builder) {
    builder->must_restart |= !builder->has_insiders;
    builder->has_insiders = true;
}

static void cross_boundary(struct builder *builder, struct state *state) {
    const struct frame *frame = state->frame;
    const struct message *message = &frame->message;
    bool is_guest = message_borrows_code(message);
    enum boundary boundary = frame->has_only_stipend ? BOUNDARY_STIPEND : BOUNDARY_CALL;
    boundary = message->is_static ? BOUNDARY_STATIC : boundary;
    builder->is_needed[boundary] = true;
    if (is_guest) {
        /* A guest can do in its host's name whatever it likes, before and after each call back. */
        need_insiders(builder);
        builder->must_restart |= builder->summary->pins->len > 0 || !builder->generic.has_transient;
        builder->generic.has_transient = true;
        g_array_set_size(builder->summary->pins, 0);
        generic_forget(&builder->generic, state, boundary);
    } else if (boundary == BOUNDARY_STIPEND) {
        evm_transfer(state, message->sender, message->recipient, message->value);
    } else {
        /* Should the callee be one of the contracts, its own step brings the value in. */
        give_ether(state, message->sender,
                   word_sub(builder->caller.tt, word_small(0), message->value));
    }
    struct moment *old = builder_add_moment(builder, state);
    builder_add_keep(builder, state, (struct view){boundary, old, old, TERM_TRUE});
    generic_forget(&builder->generic, state, boundary);
    if (is_guest || boundary == BOUNDARY_STATIC)
        return;
    builder_assume_invariants(builder, state);
    term passed = term_fresh(builder->caller.tt, SORT_BOOL, "passed");
    evm_assume(state, passed);
    g_ptr_array_add(
        builder->given,
        builder_add_view(builder,
                         (struct view){boundary, old, builder_add_moment(builder, state), passed}));
}

/* A later creation is as good as untrusted code, unless the property can break in it. */
static bool check_creation(struct builder *builder, struct state *state) {
    struct message *message = &state->frame->message;
    struct code *code = code_new(state->evm->tt, message->input);
    const struct contract *contract =
        naming_contract(builder->summary->scene->naming, CODE_CREATION, code);
    code_unref(code);
    const struct property *property = builder->caller.property;
    if (concerns(builder, contract) && (contract == NULL || property->holds_alone == NULL ||
                                        !property->holds_alone(property->context, contract)))
        return evm_unsupported(
            state, "a proof that depends on who creates a contract after the deployment");
    g_autofree char *name = g_strdup_printf("creation %" G_GUINT64_FORMAT, state->frame->serial);
    message->recipient = caller_word(&builder->caller, name, "address", ADDRESS_BITS);
    evm_assume(state, word_lt(state->evm->tt, word_small(PRECOMPILE_LAST), message->recipient));
    evm_assume(state, is_outside(state, message->recipient));
    return true;
}

/* A call of any function at any address is one more call back, from one of the contracts. But no
 * call back runs one contract's code in another's account. */
static bool is_any_call(struct builder *builder, const struct state *state) {
    const struct message *message = &state->frame->message;
    struct terms *tt = builder->caller.tt;
    bool is_any =
        builder->deployed != NULL && !state->frame->has_only_stipend &&
        (!message_borrows_code(message) || builder->generic.contracts->len == 1) &&
        !word_is_concrete(path_simplify_word(tt, state->path, message->code_address)) &&
        !word_is_concrete(bytes_load(tt, message->input.bytes, word_small(0), SELECTOR_BYTES));
    if (is_any)
        need_insiders(builder);
    return is_any;
}

static bool has_no_code(struct state *state) {
    struct terms *tt = state->evm->tt;
    const struct message *message = &state->frame->message;
    term empty = word_eq(tt, outside_code(state, message->code_address, false), word_small(0));
    term is_precompile = word_lt(tt, message->code_address, word_small(PRECOMPILE_LAST + 1));
    return !message_creates(message) && path_simplify(tt, state->path, empty) == TERM_TRUE &&
           path_simplify(tt, state->path, is_precompile) == TERM_FALSE;
}

static bool entering(void *context, struct state *state) {
    struct builder *builder = context;
    struct frame *frame = state->frame;
    bool creates = message_creates(&frame->message);
    bool is_outsider = true;
    if (creates && builder->deployed == NULL)
        return true;
    if (creates ? !check_creation(builder, state)
                : !is_any_call(builder, state) && !find_outsider(state, &is_outsider))
        return false;
    if (!is_outsider || has_no_code(state))
        return true;
    bool fails;
    if (!check_funds(state) ||
        (frame->phase == PHASE_ANNOUNCE && !evm_decide(state, reply_fails(state), &fails)))
        return false;
    if (frame->phase != PHASE_ANNOUNCE)
        return true;
    /* Whatever a failing callee does is undone, and a succeeding one could do it as well. */
    if (!fails && builder->deployed != NULL)
        cross_boundary(builder, state);
    else if (!fails && !call_while_deploying(builder, state))
        return false;
    frame_halt(frame, fails ? OUTCOME_REVERTED : OUTCOME_RETURNED, reply_output(state));
    return true;
}

/* ---- Steps ---- */

static bool keeps_setting(const struct builder *builder, const struct state *start,
                          const struct state *end) {
    for (int i = 0; i < ENV_COUNT; i++)
        if (i != ENV_TIMESTAMP && i != ENV_NUMBER &&
            !word_same(start->environment[i], end->environment[i]))
            return false;
    return generic_fits(&builder->generic, end) &&
           store_same(&start->block_hashes, &end->block_hashes) &&
           store_same(&start->blob_hashes, &end->blob_hashes) &&
           (end->attachment_type == NULL ||
            end->attachment_type->same(start->attachment, end->attachment));
}

static void end_step(struct builder *builder, struct state *end, const struct view *start) {
    struct moment *now = builder_add_moment(builder, end);
    bool is_nested = start->boundary != BOUNDARY_TRANSACTION;
    builder_add_keep(builder, end,
                     (struct view){start->boundary, is_nested ? start->old : now, now, TERM_TRUE});
}

static void add_call(struct builder *builder, const struct state *from, struct view *start,
                     struct open_call call) {
    struct caller *caller = &builder->caller;
    struct party party = party_new(caller);
    struct state *state = state_fork(from);
    party_enter_block(caller, &party, state);
    if (caller->scene->has_outsiders)
        state->blob_hashes.start = caller_name(caller, "blob hashes");
    call.party = &party;
    call.name = caller_name(caller, "call");
    builder_begin_step(builder, start);
    g_autoptr(GPtrArray) ends = state_list_new();
    caller_call(caller, state, &call, ends);
    for (unsigned i = 0; i < ends->len && !call.is_static; i++) {
        struct state *end = ends->pdata[i];
        if (!keeps_setting(builder, state, end)) {
            builder_add_doubt(
                builder, end, TERM_TRUE,
                "a proof over calls that create contracts or leave cheatcodes in force");
            continue;
        }
        end_step(builder, end, start);
    }
    state_free(state);
}

static void add_waiting(struct builder *builder, const struct state *from, struct view *start) {
    struct terms *tt = builder->caller.tt;
    struct state *later = state_fork(from);
    builder->generic.generations++;
    generic_forget_clocks(&builder->generic, later);
    for (int i = ENV_TIMESTAMP; i <= ENV_NUMBER; i++)
        evm_assume(later, term_not(tt, word_lt(tt, later->environment[i], from->environment[i])));
    builder_begin_step(builder, start);
    end_step(builder, later, start);
    state_free(later);
}

/* Outsiders pay each other as they please. */
static void add_trading(struct builder *builder, struct state *from, struct view *start) {
    struct state *later = state_fork(from);
    builder->generic.generations++;
    generic_forget_balances(&builder->generic, later);
    FOR_EACH(u256, address, builder->generic.contracts)
        store_write(&later->world.balances, account_address(*address),
                    evm_balance(from, account_address(*address)));
    builder_begin_step(builder, start);
    end_step(builder, later, start);
    state_free(later);
}

static void add_steps(struct builder *builder, enum boundary boundary) {
    const struct scene *scene = builder->summary->scene;
    struct state *state = state_fork(builder->deployed);
    bool is_nested = boundary != BOUNDARY_TRANSACTION;
    path_unref(g_steal_pointer(&state->path));
    generic_forget(&builder->generic, state, is_nested ? BOUNDARY_CALL : BOUNDARY_TRANSACTION);
    generic_forget_clocks(&builder->generic, state);
    struct moment *old = builder_add_moment(builder, state);
    if (is_nested)
        generic_forget(&builder->generic, state, boundary);
    builder_assume_invariants(builder, state);
    struct view *start = builder_add_view(
        builder, (struct view){boundary, old, builder_add_moment(builder, state), TERM_TRUE});
    struct open_call call = {.is_nested = is_nested,
                             .is_static = boundary == BOUNDARY_STATIC,
                             .has_only_stipend = boundary == BOUNDARY_STIPEND,
                             .may_be_insider = is_nested && builder->has_insiders};
    if (!is_nested) {
        builder_begin_step(builder, start);
        caller_probe(&builder->caller, state);
    }
    g_autoptr(GArray) entries = scene_entries(scene, &state->world);
    for (unsigned i = 0; i < entries->len && !builder->caller.is_late; i++) {
        call.entry = g_array_index(entries, struct entry, i);
        add_call(builder, state, start, call);
    }
    call.kind = CALL_GIFT;
    FOR_EACH(u256, address, builder->generic.contracts) {
        call.entry = (struct entry){.target = *address};
        if (scene->has_outsiders && boundary <= BOUNDARY_CALL)
            add_call(builder, state, start, call);
    }
    if (scene->has_outsiders && boundary <= BOUNDARY_CALL)
        add_trading(builder, state, start);
    if (scene->time_passes && !is_nested)
        add_waiting(builder, state, start);
    state_free(state);
}

static GPtrArray *deploy(struct builder *builder) {
    struct caller *caller = &builder->caller;
    const struct scene *scene = caller->scene;
    GPtrArray *ends = state_list_new();
    struct state *state = state_fork_onto(scene->start, &caller->evm);
    builder_place_start(builder, state);
    builder_begin_step(builder, NULL);
    if (scene->has_outsiders) {
        state->block_hashes.start = caller_name(caller, "block hashes");
        state->blob_hashes.start = caller_name(caller, "blob hashes");
        state->environment[ENV_CHAIN_ID] = caller_word(caller, "chain", "id", CLOCK_BITS);
        generic_forget_balances(&builder->generic, state);
    }
    if (scene->contract == NULL) {
        g_ptr_array_add(ends, state);
        return ends;
    }
    struct party party = party_new(caller);
    party_enter_block(caller, &party, state);
    generic_forget_clocks(&builder->generic, state);
    assume_below(state, evm_balance(state, word_of(scene->address)), ETHER_BITS);
    struct open_call call = {.kind = CALL_DEPLOY,
                             .entry = deployment_entry(scene),
                             .party = &party,
                             .name = caller_name(caller, "deployment")};
    caller_call(caller, state, &call, ends);
    state_free(state);
    /* What the immutables keep of the deployment's state is not a part of any later one. */
    g_hash_table_remove_all(builder->summary->sources);
    return ends;
}

static void add_all_steps(struct builder *builder) {
    struct summary *summary = builder->summary;
    unsigned duty_count = summary->duties->len;
    do {
        builder->must_restart = false;
        g_array_set_size(summary->duties, duty_count);

        /* A boundary's steps lead only to itself and to later ones. */
        for (int boundary = 0; boundary < BOUNDARY_COUNT && !builder->must_restart; boundary++)
            if (boundary == BOUNDARY_TRANSACTION || builder->is_needed[boundary])
                add_steps(builder, boundary);
    } while (!builder->caller.is_late && builder->must_restart);
}

static void build(struct builder *builder, const struct samples *samples) {
    struct summary *summary = builder->summary;
    g_autoptr(GPtrArray) ends = deploy(builder);
    for (unsigned i = ends->len; i-- > 0;)
        if (!may_be_reached(builder->caller.exploration.solver, ends->pdata[i]))
            g_ptr_array_remove_index(ends, i);
    summary->deploys = ends->len > 0;
    if (!summary->deploys || builder->caller.is_late)
        return;
    if (!generic_init(&builder->generic, ends, samples)) {
        FOR_EACH_POINTER(struct state, end, ends)
            builder_add_doubt(
                builder, end, TERM_TRUE,
                "a proof about contracts whose number or addresses depend on the deployment");
        return;
    }
    for (unsigned i = 0; i < ends->len; i++) {
        struct moment *now = builder_add_moment(builder, ends->pdata[i]);
        builder_add_keep(builder, ends->pdata[i],
                         (struct view){BOUNDARY_TRANSACTION, now, now, TERM_TRUE});
    }
    builder->deployed = ends->pdata[0];
    add_all_steps(builder);
}

static void duty_clear(void *duty) {
    g_array_unref(((struct duty *)duty)->conditions);
}

static GArray *duties_new(void) {
    GArray *duties = g_array_new(false, false, sizeof(struct duty));
    g_array_set_clear_func(duties, duty_clear);
    return duties;
}

struct summary *summary_new(const struct summary_options *options) {
    const struct scene *scene = options->scene;
    struct summary *summary = g_new(struct summary, 1);
    *summary = (struct summary){
        .scene = scene,
        .tt = scene->evm->tt,
        .duties = duties_new(),
        .axioms = g_array_new(false, false, sizeof(term)),
        .sources = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .contracts = g_hash_table_new(NULL, NULL),
        .pins = g_array_new(false, false, sizeof(struct pin)),
        .heads = options->samples->heads,
        .gaps = gaps_new(),
        .moments = g_ptr_array_new_with_free_func((GDestroyNotify)moment_free),
        .views = g_ptr_array_new_with_free_func(g_free),
        .steps = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
    };
    struct builder builder = {.summary = summary,
                              .generic = {.summary = summary},
                              .failed_guesses = options->failed_guesses};
    struct caller_client client = {&builder, on_failure, on_gap,       entering,
                                   before,   {0},        builder_place};
    client.opcodes[EVM_EXTCODESIZE] = client.opcodes[EVM_EXTCODEHASH] =
        client.opcodes[EVM_EXTCODECOPY] = scene->has_outsiders;
    caller_init(&builder.caller, scene, options->property, &client);
    builder.caller.evm.allows_long_arrays = scene->has_unchecked_lengths;
    builder.caller.exploration =
        (struct exploration){.solver = options->solver,
                             .deadline = options->deadline,
                             .loop_bound = options->loop_bound,
                             .loop_bound_chosen = options->loop_bound_chosen,
                             .summarizes_loops = options->summarizes_loops,
                             .advisor = builder_loop_advisor(&builder)};
    build(&builder, options->samples);
    for (unsigned i = summary->duties->len; !builder.has_moved_slots && i-- > 0;)
        if (g_array_index(summary->duties, struct duty, i).needs_moved_slots)
            g_array_remove_index(summary->duties, i);
    bool is_stale = !builder.caller.is_late && builder_places_are_stale(&builder);
    trie_unref(builder.placements);
    summary->universals = builder.caller.evm.universals;
    builder.caller.evm.universals = (struct universals){0};
    summary->open_hashes = g_steal_pointer(&builder.caller.evm.open_hashes);
    if (builder.caller.is_late || is_stale)
        g_clear_pointer(&summary, summary_free);
    generic_clear(&builder.generic);
    caller_clear(&builder.caller);
    return is_stale ? summary_new(options) : summary;
}

void summary_free(struct summary *summary) {
    world_clear(&summary->world);
    g_array_unref(summary->duties);
    g_array_unref(summary->axioms);
    universals_clear(&summary->universals);
    g_clear_pointer(&summary->open_hashes, g_array_unref);
    g_hash_table_unref(summary->sources);
    g_hash_table_unref(summary->contracts);
    g_array_unref(summary->pins);
    g_array_unref(summary->gaps);
    g_ptr_array_unref(summary->moments);
    g_ptr_array_unref(summary->views);
    g_ptr_array_unref(summary->steps);
    g_free(summary);
}

const struct source *summary_source(const struct summary *summary, term leaf) {
    enum term_op op = term_op(summary->tt, leaf);
    return op == OP_VAR || op == OP_APPLY
               ? g_hash_table_lookup(summary->sources, term_name(summary->tt, leaf))
               : NULL;
}

const struct contract *summary_contract(const struct summary *summary, u256 account) {
    const struct code *code = world_account(&summary->world, account)->code;
    void *address = GSIZE_TO_POINTER(u256_hash(account));
    if (code != NULL && !g_hash_table_contains(summary->contracts, address))
        g_hash_table_insert(summary->contracts, address,
                            (void *)naming_contract(summary->scene->naming, CODE_RUNTIME, code));
    return g_hash_table_lookup(summary->contracts, address);
}

const struct layout *summary_layout(const struct summary *summary, enum source_kind kind,
                                    u256 account) {
    const struct contract *contract = summary_contract(summary, account);
    if (contract == NULL)
        return NULL;
    return kind == SOURCE_TRANSIENT ? contract_transient_layout(contract)
                                    : contract_layout(contract);
}
