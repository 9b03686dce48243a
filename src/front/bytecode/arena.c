#include "front/bytecode/arena.h"

#include "base/each.h"
#include "evm/precompile.h"
#include "explore/sequence/caller.h"
#include "term/walk.h"

enum {
    SIZE_BITS = 32,
    GAS_BITS = 64,
    ALIGNMENT_BITS = 5,
};

/* ---- What each execution remembers ---- */

struct history {
    struct event *events;
    unsigned gas_readings;
};

static void events_unref(struct event *event) {
    while (event != NULL && --event->references == 0) {
        struct event *older = event->older;
        data_clear(&event->message.input);
        world_clear(&event->world);
        g_free(event);
        event = older;
    }
}

static void *history_copy(const void *original) {
    struct history *history = g_memdup2(original, sizeof *history);
    if (history->events != NULL)
        history->events->references++;
    return history;
}

static void history_free(void *history) {
    events_unref(((struct history *)history)->events);
    g_free(history);
}

static bool same_history(const void *first, const void *second) {
    const struct history *a = first;
    const struct history *b = second;
    return a->events == b->events && a->gas_readings == b->gas_readings;
}

static const struct attachment_type history_type = {
    .copy = history_copy, .free = history_free, .same = same_history};

const struct event *arena_events(const struct state *state) {
    return ((const struct history *)state->attachment)->events;
}

static unsigned event_count(const struct state *state) {
    return arena_events(state) != NULL ? arena_events(state)->number : 0;
}

const struct store *arena_storage(const struct arena *arena, const struct world *world) {
    return &world_account(world, account_key(arena->self))->storage;
}

const struct store *arena_transient(const struct arena *arena, const struct world *world) {
    return &world_activity(world, account_key(arena->self))->transient;
}

/* ---- Inputs ---- */

/* "storage", or "storage after call 2". */
static const char *name_after(const char *what, unsigned calls) {
    g_autofree char *name =
        calls > 0 ? g_strdup_printf("%s after call %u", what, calls) : g_strdup(what);
    return g_intern_string(name);
}

static struct word any_word(struct arena *arena, const char *name, unsigned bits) {
    return arbitrary_word(&arena->evm, name, (struct word_shape){SHAPE_UNSIGNED, bits});
}

static struct word any_function(const struct arena *arena, struct state *state, const char *what,
                                unsigned bits, struct word address) {
    struct terms *tt = state->evm->tt;
    term argument = word_term(tt, address);
    return evm_input(
        state->evm,
        word_from_term(
            tt,
            term_apply(tt, bits, name_after(what, arena->callees_are_idle ? 0 : event_count(state)),
                       &argument, 1)));
}

/* `content` is arbitrary words, which suit ABI data better than bytes do. */
static bool any_data(struct arena *arena, const char *name, struct bytes **content,
                     struct data *data) {
    enum {
        REPLAY_LIMIT = 1 << 20
    };
    struct evm *evm = &arena->evm;
    g_autofree char *length = g_strconcat(name, ".length", NULL);
    struct word size = word_from_term(evm->tt, term_var(evm->tt, SIZE_BITS, length));
    *content = arena->reads_loosely
                   ? bytes_arbitrary_loosely(name)
                   : bytes_arbitrary(name, &(struct word_shape){SHAPE_UNSIGNED, U256_BITS}, 1);
    if (evm->replay != NULL)
        return data_evaluate(evm->tt, (struct data){*content, size}, evm->replay, REPLAY_LIMIT,
                             data);
    *data = data_slice(evm->tt, *content, word_small(0), size);
    return true;
}

static void forget(struct store *store, const char *what, unsigned calls) {
    store_clear(store);
    store->start = name_after(what, calls);
}

static void forget_storage(const struct arena *arena, struct world *world, unsigned calls) {
    forget(&world_edit_account(world, account_key(arena->self))->storage, "storage", calls);
    if (calls > 0 || arena->may_be_nested)
        forget(&world_edit_activity(world, account_key(arena->self))->transient,
               "transient storage", calls);
}

/* ---- Calls to other code ---- */

static struct word code_size_at(const struct arena *arena, struct state *state,
                                struct word address) {
    struct terms *tt = state->evm->tt;
    struct word own = code_data(world_account(&state->world, account_key(arena->self))->code).size;
    return word_ite(tt, word_eq(tt, address, arena->self),
                    arena->starts_empty ? word_small(0) : own,
                    any_function(arena, state, "code size", SIZE_BITS, address));
}

bool arena_has_code(const struct arena *arena, struct state *state, struct word address) {
    return !word_is(code_size_at(arena, state, address), 0);
}

static term is_precompile(const struct arena *arena, struct word address) {
    struct terms *tt = arena->evm.tt;
    uint64_t end = 1;
    while (precompile_at(arena->evm.fork, u256_from(end)) != NULL)
        end++;
    term is_low = term_and(tt, word_nonzero(tt, address), word_lt(tt, address, word_small(end)));
    return term_or(tt, is_low, word_eq(tt, address, word_small(PRECOMPILE_LAST)));
}

static void add_event(struct state *state) {
    struct history *history = state->attachment;
    struct event *event = g_new(struct event, 1);
    *event = (struct event){history->events, event_count(state) + 1, state->frame->message,
                            world_copy(&state->world), 1};
    data_ref(event->message.input);
    history->events = event;
}

static bool answer(struct arena *arena, struct state *state, bool fails) {
    struct frame *frame = state->frame;
    struct message *message = &frame->message;
    unsigned number = event_count(state);
    g_autofree char *name = g_strdup_printf("answer to call %u", number);
    struct data output = {0};
    if (message_creates(message) && !fails) {
        message->recipient = any_word(arena, name, ADDRESS_BITS);
        evm_assume(state, word_nonzero(arena->evm.tt, message->recipient));
    } else {
        struct bytes *content;
        bool made = any_data(arena, name, &content, &output);
        bytes_unref(content);
        if (!made)
            return evm_unsupported(state, "replaying so long an answer");
    }
    if (!fails && arena->callees_are_idle && message->kind == EVM_CALL)
        evm_transfer(state, message->sender, message->code_address, message->value);
    if (!fails && !message->is_static && !arena->callees_are_idle) {
        forget(&state->world.balances, "balance", number);
        if (arena->may_reenter)
            forget_storage(arena, &state->world, number);
    }
    frame_halt(frame, fails ? OUTCOME_REVERTED : OUTCOME_RETURNED, output);
    return true;
}

/* An arbitrary callee may be the contract itself. That is an event too: if all shallower calls
 * agree, so does this one. */
static bool entering(void *context, struct state *state) {
    struct arena *arena = context;
    struct terms *tt = arena->evm.tt;
    const struct message *message = &state->frame->message;
    struct word callee = message->code_address;
    bool is_known =
        word_is_concrete(callee) && precompile_at(arena->evm.fork, callee.value) != NULL;
    if (state->frame->depth == 0 ||
        (!message_creates(message) && (is_known || word_same(callee, arena->self))))
        return true;
    if (!check_funds(state))
        return false;
    if (state->frame->phase != PHASE_ANNOUNCE)
        return true;
    term has_code = message_creates(message)
                        ? TERM_TRUE
                        : term_or(tt, word_nonzero(tt, code_size_at(arena, state, callee)),
                                  is_precompile(arena, callee));
    g_autofree char *name = g_strdup_printf("call %u fails", event_count(state) + 1);
    bool runs;
    bool fails = false;
    if (!evm_decide(state, has_code, &runs) ||
        (runs && !evm_decide(state, word_nonzero(tt, any_word(arena, name, 1)), &fails)))
        return false;
    add_event(state);
    if (runs)
        return answer(arena, state, fails);
    if (message->kind == EVM_CALL)
        evm_transfer(state, message->sender, callee, message->value);
    frame_halt(state->frame, OUTCOME_RETURNED, (struct data){0});
    return true;
}

/* ---- Instructions that look at the world ---- */

/* Where the path shows that a word lies within calldata, its term need not test for the end. */
static bool load_calldata(const struct arena *arena, struct state *state, struct word offset) {
    struct terms *tt = arena->evm.tt;
    if (state->frame->depth > 0 || arena->evm.replay != NULL || arena->arguments == NULL ||
        word_is(offset, 0))
        return true;
    struct word start = word_sub(tt, offset, word_small(SELECTOR_BYTES));
    struct word size = word_sub(tt, arena->calldata.size, word_small(SELECTOR_BYTES));
    term inside = term_and(tt, word_lt(tt, start, word_of(u256_pow2(SIZE_BITS))),
                           term_not(tt, word_lt(tt, size, word_plus(tt, start, U256_BYTES))));
    bool is_inside;
    if (!evm_choose(state, inside, &is_inside))
        return false;
    return !is_inside || evm_answer(state, bytes_load(tt, arena->arguments, start, U256_BYTES));
}

static bool read_gas(struct arena *arena, struct state *state) {
    uint8_t next = state->frame->code->instructions[state->frame->pc + 1];
    if (next == EVM_CALL || next == EVM_STATICCALL || next == EVM_DELEGATECALL)
        return true;
    g_autofree char *name =
        g_strdup_printf("gas reading %u", ++((struct history *)state->attachment)->gas_readings);
    return evm_answer(state, any_word(arena, name, GAS_BITS));
}

static bool before(void *context, struct state *state) {
    struct arena *arena = context;
    struct terms *tt = arena->evm.tt;
    uint8_t opcode = frame_opcode(state->frame);
    if (opcode == EVM_GAS)
        return read_gas(arena, state);
    if (opcode == EVM_CALLDATALOAD)
        return load_calldata(arena, state, *stack_top(state));
    struct word address = word_address(tt, *stack_top(state));
    if (opcode == EVM_EXTCODESIZE)
        return evm_answer(state, code_size_at(arena, state, address));
    if (word_same(address, arena->self))
        return true;
    if (opcode == EVM_EXTCODEHASH)
        return evm_answer(state, any_function(arena, state, "code hash", U256_BITS, address));
    return evm_unsupported(state, "copying the code of an unknown account");
}

/* ---- Starting ---- */

static void admit(struct arena *arena, const struct target *target) {
    bool writes_transient = target_may_delegate(target) || target_has(target, EVM_TSTORE);
    bool gives_control = target_may_delegate(target) || target_has(target, EVM_CALL) ||
                         target_has(target, EVM_STATICCALL) || target_has(target, EVM_CREATE) ||
                         target_has(target, EVM_CREATE2);
    arena->starts_empty = target->kind == CODE_CREATION;
    arena->may_reenter |= writes_transient || target_has(target, EVM_SSTORE);
    arena->may_be_nested |=
        writes_transient && gives_control && !arena->starts_empty && !arena->callees_are_idle;
    arena->evm.runs_newer_code |=
        target->contract != NULL && contract_is_newer(target->contract, arena->evm.fork);
}

void arena_init(struct arena *arena, struct target *const *targets, unsigned count) {
    arena->evm.fork = FORK_OSAKA;
    for (unsigned i = 0; i < count; i++)
        admit(arena, targets[i]);
    arena->observer = (struct evm_observer){
        .context = arena,
        .before = before,
        .opcodes = {[EVM_GAS] = true,
                    [EVM_CALLDATALOAD] = true,
                    [EVM_EXTCODESIZE] = true,
                    [EVM_EXTCODEHASH] = true,
                    [EVM_EXTCODECOPY] = true},
    };
    arena->evm.observer = &arena->observer;
    arena->evm.hooks = (struct evm_hooks){.context = arena, .entering = entering};
    arena->evm.keeps_logs = arena->evm.remembers_hashes = arena->evm.has_symbolic_lengths = true;
    arena->self = any_word(arena, "address(this)", ADDRESS_BITS);
}

void arena_clear(struct arena *arena) {
    evm_clear(&arena->evm);
    data_clear(&arena->calldata);
    g_clear_pointer(&arena->arguments, bytes_unref);
}

static bool make_calldata(struct arena *arena, struct state *state, const struct opening *opening) {
    struct terms *tt = arena->evm.tt;
    struct data rest;
    data_clear(&arena->calldata);
    g_clear_pointer(&arena->arguments, bytes_unref);
    if (!any_data(arena, "calldata", &arena->arguments, &rest))
        return false;
    if (opening->has_selector) {
        data_append_word(tt, &arena->calldata, word_small(opening->selector), SELECTOR_BYTES);
        data_append(tt, &arena->calldata, rest);
        data_clear(&rest);
        return true;
    }
    g_clear_pointer(&arena->arguments, bytes_unref);
    arena->calldata = rest;
    term is_short = word_lt(tt, rest.size, word_small(SELECTOR_BYTES));
    struct word selector = bytes_load(tt, rest.bytes, word_small(0), SELECTOR_BYTES);
    for (unsigned i = 0; opening->others != NULL && i < opening->others->len; i++) {
        uint32_t other = g_array_index(opening->others, uint32_t, i);
        term differs = term_not(tt, word_eq(tt, selector, word_small(other)));
        /* Short calldata is padded with zeros, so it can pass only for a selector that ends in one.
         */
        evm_assume(state, (uint8_t)other == 0 ? term_or(tt, is_short, differs) : differs);
    }
    return true;
}

static void make_environment(struct arena *arena, struct state *state) {
    for (int i = 0; i < ENV_COUNT; i++)
        state->environment[i] =
            any_word(arena, environment_table[i].name, environment_table[i].bits);
    state->block_hashes.start = g_intern_static_string("blockhash");
    state->blob_hashes.start = g_intern_static_string("blobhash");
    forget(&state->world.balances, "balance", 0);
}

struct state *arena_begin(struct arena *arena, const struct target *target,
                          const struct opening *opening) {
    struct terms *tt = arena->evm.tt;
    struct state *state = state_new(&arena->evm);
    state->attachment_type = &history_type;
    state->attachment = g_new0(struct history, 1);
    if (!make_calldata(arena, state, opening)) {
        state_free(state);
        return NULL;
    }
    make_environment(arena, state);
    /* Init code takes its arguments after itself, and has no calldata. */
    bool creates = target->kind == CODE_CREATION;
    world_set_code(&state->world, account_key(arena->self),
                   target_code(target, &arena->evm, creates ? arena->calldata : (struct data){0}));
    if (!arena->starts_empty)
        forget_storage(arena, &state->world, 0);
    evm_assume(state, word_lt(tt, word_small(UINT16_MAX), arena->self));
    /* The value has arrived already, so that the call needs no funds of the sender's. */
    struct word value = any_word(arena, "msg.value", ETHER_BITS);
    evm_assume(state, term_not(tt, word_lt(tt, evm_balance(state, arena->self), value)));
    assume_below(state, evm_balance(state, arena->self), ETHER_BITS);
    state_begin(state,
                (struct message){.kind = EVM_DELEGATECALL,
                                 .sender = any_word(arena, "msg.sender", ADDRESS_BITS),
                                 .recipient = arena->self,
                                 .code_address = arena->self,
                                 .value = value,
                                 .input = creates ? (struct data){0} : data_ref(arena->calldata)});
    return state;
}

/* Holds if each read of calldata or of an answer that the conditions make is aligned. */
static term reads_are_aligned(struct terms *tt, const GArray *conditions) {
    g_autoptr(GArray) cone = term_cone(tt, (const term *)conditions->data, conditions->len);
    term aligned = TERM_TRUE;
    FOR_EACH(term, t, cone)
        if (term_op(tt, *t) == OP_APPLY && (g_str_equal(term_name(tt, *t), "calldata") ||
                                            g_str_has_prefix(term_name(tt, *t), "answer")))
            aligned = term_and(
                tt, aligned,
                term_is_zero(tt, term_extract(tt, term_arg(tt, *t, 0), 0, ALIGNMENT_BITS)));
    return aligned;
}

bool arena_add_failure(struct findings *findings, const struct state *state, term condition) {
    struct terms *tt = state->evm->tt;
    g_autoptr(GArray) conditions = g_array_new(false, false, sizeof(term));
    path_list(state->path, NULL, conditions);
    g_array_append_val(conditions, condition);
    term aligned = condition != TERM_FALSE ? reads_are_aligned(tt, conditions) : TERM_TRUE;
    return findings_add_failure(findings, state, term_and(tt, condition, aligned)) &&
           findings_add_failure(findings, state, term_and(tt, condition, term_not(tt, aligned)));
}

bool arena_replay(struct state *state, int64_t deadline) {
    enum stop stop;
    do
        stop = evm_run(state, WATCH_NOTHING);
    while (stop == STOP_PAUSE && g_get_monotonic_time() < deadline);
    return stop == STOP_FINISHED;
}
