#include "explore/sequence/caller.h"

#include "base/each.h"
#include "evm/precompile.h"
#include "explore/merge.h"
#include "explore/sequence/scout.h"

enum {
    DATA_SIZE_BITS = 32,
    LENGTH_LIMIT = 2,
    VALUE_LIMIT = 64,
    /* How often one contract may be on the stack of calls. */
    RECURSION_LIMIT = 4,
};

const char *caller_name(struct caller *caller, const char *what) {
    return term_name(caller->tt, term_fresh(caller->tt, SORT_BOOL, what));
}

struct word caller_word(struct caller *caller, const char *name, const char *part, unsigned bits) {
    g_autofree char *full = g_strconcat(name, " ", part, NULL);
    return arbitrary_word(&caller->evm, full, (struct word_shape){SHAPE_UNSIGNED, bits});
}

void assume_below(struct state *state, struct word word, unsigned bits) {
    evm_assume(state, word_lt(state->evm->tt, word, word_of(u256_pow2(bits))));
}

/* ---- Hooks ---- */

static void note_failure(struct caller *caller, const struct state *state, term condition) {
    condition = path_simplify(caller->tt, state->path, condition);
    if (condition != TERM_FALSE)
        caller->client.on_failure(caller->client.context, state, condition);
}

static bool limit_recursion(struct state *state) {
    const struct frame *frame = state->frame;
    unsigned count = 0;
    for (const struct frame *outer = frame->caller; outer != NULL; outer = outer->caller)
        count += word_same(outer->message.code_address, frame->message.code_address);
    return frame->phase != PHASE_ANNOUNCE || count < RECURSION_LIMIT ||
           message_creates(&frame->message) ||
           evm_cut(state, "nested calls of one contract",
                   u256_decimal(u256_from(RECURSION_LIMIT)).text, false);
}

static bool entering(void *context, struct state *state) {
    struct caller *caller = context;
    const struct frame *frame = state->frame;
    return scene_entering(caller->scene, state) &&
           (frame->phase != PHASE_ANNOUNCE || frame->caller == NULL ||
            !caller->scene->has_outsiders ||
            caller->client.entering(caller->client.context, state)) &&
           limit_recursion(state);
}

static bool leaving(void *context, struct state *state) {
    struct caller *caller = context;
    const struct property *property = caller->property;
    if (property->at_return != NULL)
        note_failure(caller, state, property->at_return(property->context, state));
    return scene_leaving(caller->scene, state);
}

static bool before(void *context, struct state *state) {
    struct caller *caller = context;
    const struct property *property = caller->property;
    uint8_t opcode = frame_opcode(state->frame);
    if (property->opcodes[opcode])
        note_failure(caller, state, property->at_instruction(property->context, state));
    return !caller->client.opcodes[opcode] || caller->client.before(caller->client.context, state);
}

static struct word place(void *context, struct state *state, u256 account, struct word slot) {
    const struct caller_client *client = &((struct caller *)context)->client;
    return client->place(client->context, state, account, slot);
}

void caller_init(struct caller *caller, const struct scene *scene, const struct property *property,
                 const struct caller_client *client) {
    *caller = (struct caller){.scene = scene,
                              .property = property,
                              .client = *client,
                              .tt = scene->evm->tt,
                              .evm = scene_evm(scene),
                              .observer = {.context = caller,
                                           .before = before,
                                           .place = client->place != NULL ? place : NULL},
                              .lengths = {.limit = LENGTH_LIMIT}};
    for (unsigned i = 0; i < G_N_ELEMENTS(property->opcodes); i++)
        caller->observer.opcodes[i] = property->opcodes[i] || client->opcodes[i];
    caller->evm.remembers_hashes = true;
    caller->evm.hooks = (struct evm_hooks){caller, entering, leaving, NULL};
    caller->evm.observer = &caller->observer;
}

void caller_clear(struct caller *caller) {
    evm_clear(&caller->evm);
}

/* ---- Untrusted callees ---- */

struct outsider_search {
    struct state *state;
    bool is_known;
};

static bool differs_from_callee(void *context, u256 address, const void *value) {
    const struct account *account = value;
    struct outsider_search *search = context;
    struct message *message = &search->state->frame->message;
    if (account->code == NULL && account->nonce == 0)
        return true;
    term same = word_eq(search->state->evm->tt, message->code_address, account_address(address));
    if (!evm_choose(search->state, same, &search->is_known))
        return false;
    if (search->is_known)
        message->code_address = account_address(address);
    return !search->is_known;
}

static bool is_on_chain(const struct state *state, struct word address) {
    return state->world.chain != NULL && word_is_concrete(address) &&
           world_account(&state->world, address.value)->code != NULL;
}

bool find_outsider(struct state *state, bool *is_outsider) {
    struct message *message = &state->frame->message;
    message->code_address = path_simplify_word(state->evm->tt, state->path, message->code_address);
    struct outsider_search search = {state, false};
    bool is_none = trie_each(state->world.accounts, differs_from_callee, &search);
    *is_outsider = is_none && !is_on_chain(state, message->code_address) &&
                   (!word_is_concrete(message->code_address) ||
                    u256_clamp64(message->code_address.value) > PRECOMPILE_LAST);
    return is_none || search.is_known;
}

bool check_funds(struct state *state) {
    const struct message *message = &state->frame->message;
    bool overdrawn = false;
    if (message->kind != EVM_DELEGATECALL &&
        !evm_decide(state,
                    word_lt(state->evm->tt, evm_balance(state, message->sender), message->value),
                    &overdrawn))
        return false;
    if (overdrawn)
        frame_halt(state->frame, OUTCOME_REFUSED, (struct data){0});
    return true;
}

term is_outside(struct state *state, struct word address) {
    struct terms *tt = state->evm->tt;
    g_autoptr(GArray) contracts = world_contracts(&state->world);
    term outside = term_bool(!is_on_chain(state, address));
    FOR_EACH(u256, contract, contracts)
        outside =
            term_and(tt, outside, term_not(tt, word_eq(tt, address, account_address(*contract))));
    return outside;
}

static char *reply_name(const struct state *state, const char *part) {
    return g_strdup_printf("reply %" G_GUINT64_FORMAT " %s", state->frame->serial, part);
}

term reply_fails(const struct state *state) {
    g_autofree char *name = reply_name(state, "fails");
    return term_var(state->evm->tt, SORT_BOOL, name);
}

static struct data any_bytes(struct state *state, const char *name) {
    g_autofree char *length = g_strconcat(name, ".length", NULL);
    struct word size =
        arbitrary_word(state->evm, length, (struct word_shape){SHAPE_UNSIGNED, DATA_SIZE_BITS});
    struct data data = {0};
    arbitrary_bytes(state, name, size, &data);
    return data;
}

struct data reply_output(struct state *state) {
    g_autofree char *name = reply_name(state, "output");
    return any_bytes(state, name);
}

/* ---- Making a call ---- */

struct party party_new(struct caller *caller) {
    const char *name = caller_name(caller, "party");
    return (struct party){.name = name,
                          .sender = caller_word(caller, name, "sender", ADDRESS_BITS),
                          .value = caller_word(caller, name, "value", ETHER_BITS)};
}

static term is_listed(struct terms *tt, struct word address, const GArray *list) {
    term listed = TERM_FALSE;
    for (unsigned i = 0; list != NULL && i < list->len; i++)
        listed = term_or(tt, listed, word_eq(tt, address, word_of(g_array_index(list, u256, i))));
    return listed;
}

static term is_sending_contract(const struct scene *scene, struct terms *tt, struct word sender) {
    term is = u256_is_zero(scene->owner) ? TERM_FALSE : word_eq(tt, sender, word_of(scene->owner));
    g_autoptr(GArray) contracts = world_contracts(&scene->start->world);
    FOR_EACH(u256, address, contracts)
        if (scene_has_bystander_at(scene, *address))
            is = term_or(tt, is, word_eq(tt, sender, word_of(*address)));
    return is;
}

static void restrict_sender(const struct scene *scene, struct state *state, struct word sender,
                            bool may_be_insider) {
    struct terms *tt = state->evm->tt;
    if (scene->senders != NULL && scene->senders->len > 0) {
        evm_assume(state, is_listed(tt, sender, scene->senders));
        return;
    }
    evm_assume(state, word_lt(tt, word_small(scene_last_unused_sender(scene)), sender));
    evm_assume(state, term_not(tt, is_listed(tt, sender, scene->barred)));
    if (!may_be_insider)
        evm_assume(state,
                   term_or(tt, is_outside(state, sender), is_sending_contract(scene, tt, sender)));
    if (!may_be_insider && scene->contract != NULL)
        evm_assume(state, term_not(tt, word_eq(tt, sender, word_of(scene->address))));
}

void party_enter_block(struct caller *caller, struct party *party, struct state *state) {
    state->environment[ENV_ORIGIN] = party->sender;
    if (!caller->scene->has_outsiders)
        return;
    for (int field = 0; field < ENV_COUNT; field++) {
        g_autofree char *part = g_strdup_printf("block %d", field);
        if (environment_table[field].is_free || field == ENV_ORIGIN)
            state->environment[field] = party->environment[field] =
                caller_word(caller, party->name, part, environment_table[field].bits);
    }
    restrict_sender(caller->scene, state, state->environment[ENV_ORIGIN], false);
}

/* The functions have calls of their own. Short input could pass for a selector that ends in zero.
 */
static void avoid_functions(struct state *state, const struct contract *contract,
                            struct data input) {
    struct terms *tt = state->evm->tt;
    struct word selector = bytes_load(tt, input.bytes, word_small(0), SELECTOR_BYTES);
    for (size_t i = 0; contract != NULL && i < contract->entry_count; i++) {
        const struct abi_entry *entry = contract->entries[i];
        if (entry->kind == ABI_FUNCTION && (uint8_t)entry->selector != 0)
            evm_assume(state, term_not(tt, word_eq(tt, selector, word_small(entry->selector))));
    }
}

static bool make_input(struct caller *caller, struct state *state, const struct open_call *call,
                       struct data *input) {
    const struct abi_entry *function = call->entry.function;
    g_autofree char *prefix = g_strconcat(call->name, " ", NULL);
    if (call->kind == CALL_DEPLOY)
        return function == NULL ||
               arbitrary_tuple(state, &caller->lengths, prefix, function->inputs, input);
    if (call->kind == CALL_GIFT || (function != NULL && function->kind == ABI_RECEIVE))
        return true;
    if (entry_is_fallback(&call->entry)) {
        *input = any_bytes(state, prefix);
        avoid_functions(state, call->entry.contract, *input);
        return true;
    }
    data_append_word(caller->tt, input, word_small(function->selector), SELECTOR_BYTES);
    if (!caller->scene->reads_raw_calldata)
        return arbitrary_tuple(state, &caller->lengths, prefix, function->inputs, input);
    struct data rest = any_bytes(state, prefix);
    data_append(caller->tt, input, rest);
    data_clear(&rest);
    return true;
}

static struct word value_of(const struct open_call *call) {
    bool pays =
        call->kind == CALL_GIFT || (call->kind == CALL_DEPLOY && call->entry.function == NULL
                                        ? false
                                        : entry_takes_ether(&call->entry));
    return pays && !call->is_static && !call->has_only_stipend ? call->party->value : word_small(0);
}

struct ending {
    struct caller *caller;
    const struct open_call *call; /* NULL for the probe */
    GPtrArray *ends;
};

static bool on_end(void *context, struct state *state) {
    const struct ending *ending = context;
    struct caller *caller = ending->caller;
    const struct property *property = caller->property;
    enum stop stop = state->request.stop;
    bool is_gap = stop == STOP_CUT || stop == STOP_UNSUPPORTED;
    if (!is_gap && ending->call != NULL && property->after_call != NULL)
        note_failure(caller, state, property->after_call(property->context, state));
    if (is_gap) {
        caller->client.on_gap(caller->client.context, state);
    } else if (ending->call == NULL) {
        note_failure(caller, state, property->after_probe(property->context, state));
    } else if (stop == STOP_FINISHED && state->frame->outcome == OUTCOME_RETURNED) {
        (ending->call->is_nested ? state_drop_frames : state_end_transaction)(state);
        g_ptr_array_add(ending->ends, g_steal_pointer(&state));
    }
    state_free(state);
    return true;
}

static void follow(struct ending *ending, struct state *state) {
    struct exploration exploration = ending->caller->exploration;
    exploration.on_end = on_end;
    exploration.context = ending;
    ending->caller->is_late |= !explore(&exploration, state);
}

static void begin_and_follow(struct ending *ending, struct state *state) {
    struct caller *caller = ending->caller;
    const struct open_call *call = ending->call;
    struct data input = {0};
    if (make_input(caller, state, call, &input)) {
        scene_begin(caller->scene, state, call->kind == CALL_DEPLOY,
                    (struct message){.sender = call->party->sender,
                                     .recipient = word_of(call->entry.target),
                                     .value = value_of(call),
                                     .input = input,
                                     .is_static = call->is_static});
        state->frame->has_only_stipend = call->has_only_stipend;
        follow(ending, state);
        return;
    }
    data_clear(&input);
    if (state->request.stop == STOP_CUT || state->request.stop == STOP_UNSUPPORTED) {
        on_end(ending, state);
        return;
    }
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    split_state(caller->exploration.solver, state, VALUE_LIMIT, parts);
    for (unsigned i = 0; i < parts->len; i++)
        begin_and_follow(ending, parts->pdata[i]);
}

static GArray *lengths_asked_for(struct caller *caller, const struct state *from,
                                 const struct open_call *call) {
    const struct abi_entry *function = call->entry.function;
    if (call->kind != CALL_ENTRY || function == NULL || !function->inputs->dynamic)
        return NULL;
    struct state *state = state_fork(from);
    struct message message = {.sender = call->party->sender,
                              .recipient = word_of(call->entry.target),
                              .value = value_of(call)};
    GArray *lengths = NULL;
    if (make_input(caller, state, call, &message.input)) {
        scene_begin(caller->scene, state, false, message);
        lengths = scout_lengths(&caller->exploration, state);
    } else {
        data_clear(&message.input);
    }
    state_free(state);
    return lengths;
}

/* Takes over the state. */
static void follow_by_lengths(struct ending *ending, struct state *state) {
    g_autoptr(GArray) lengths = lengths_asked_for(ending->caller, state, ending->call);
    for (unsigned i = 0; lengths != NULL && i < lengths->len; i++) {
        term asked = g_array_index(lengths, term, i);
        struct state *otherwise = state_fork(state);
        evm_assume(otherwise, term_not(ending->caller->tt, asked));
        begin_and_follow(ending, otherwise);
        assume_length(state, asked);
    }
    begin_and_follow(ending, state);
}

void caller_call(struct caller *caller, const struct state *from, const struct open_call *call,
                 GPtrArray *ends) {
    struct state *state = state_fork_onto(from, &caller->evm);
    struct word target = word_of(call->entry.target);
    struct word value = value_of(call);
    state_drop_frames(state);
    restrict_sender(caller->scene, state, call->party->sender, call->may_be_insider);
    if (!word_is(value, 0) && caller->scene->has_outsiders) {
        assume_below(state, evm_balance(state, target), ETHER_BITS);
        assume_below(state, word_add(caller->tt, evm_balance(state, target), value), ETHER_BITS);
    }
    if (call->kind == CALL_GIFT) {
        give_ether(state, target, value);
        g_ptr_array_add(ends, state);
        return;
    }
    GPtrArray *own = state_list_new();
    follow_by_lengths(&(struct ending){caller, call, own}, state);
    merge_states(own, MEETING_ANYWHERE);
    g_ptr_array_extend_and_steal(ends, own);
}

void caller_probe(struct caller *caller, struct state *from) {
    const struct property *property = caller->property;
    note_failure(caller, from, property_invariant_fails(property, from));
    if (property->begin_probe == NULL)
        return;
    struct state *state = state_fork_onto(from, &caller->evm);
    property->begin_probe(property->context, state, 0);
    follow(&(struct ending){.caller = caller}, state);
}

struct call *caller_evaluate(struct caller *caller, const struct open_call *call,
                             struct model *model) {
    struct terms *tt = caller->tt;
    struct evm evm = scene_evm(caller->scene);
    evm.replay = model;
    struct state scratch = {.evm = &evm};
    struct data input = {0};
    bool made = make_input(caller, &scratch, call, &input) && scratch.request.stop == STOP_NONE;
    g_autoptr(GByteArray) bytes = made ? data_concrete(tt, input) : NULL;
    data_clear(&input);
    path_unref(scratch.path);
    evm_clear(&evm);
    if (bytes == NULL)
        return NULL;
    struct call *concrete = call_new(call->kind, call->entry);
    g_byte_array_append(concrete->input, bytes->data, bytes->len);
    concrete->sender = model_value(model, word_term(tt, call->party->sender));
    concrete->value = model_value(model, word_term(tt, value_of(call)));
    for (int i = 0; i < ENV_COUNT; i++) {
        struct word field = call->party->environment[i];
        u256 value = model_value(model, word_term(tt, field));
        if (!word_is_concrete(field))
            concrete->environment[i] =
                environment_table[i].is_free
                    ? u256_xor(value, caller->scene->start->environment[i].value)
                    : value;
    }
    return concrete;
}
