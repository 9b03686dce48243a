#include "explore/trace.h"

#include "evm/precompile.h"
#include "solidity/layout.h"
#include "term/hashes.h"

enum {
    /* A longer trace keeps its start and its end. */
    EVENT_LIMIT = 2000,
};

struct event {
    enum {
        EVENT_CALL,
        EVENT_RETURN,
        EVENT_LOG,
        EVENT_GAP,
    } kind;
    unsigned depth;
    struct message message; /* without its input */
    enum outcome outcome;
    struct code *code;         /* that ran */
    const char *storage_start; /* of the account that a call ran in */
    GByteArray *input;
    GByteArray *output; /* or a log's data */
    u256 topics[TOPIC_LIMIT];
    unsigned topic_count;
};

struct trace {
    struct evm *evm;
    struct evm_hooks inner;
    const struct naming *naming;
    GArray *events;
    GPtrArray *contracts; /* those seen so far, whose errors and events may turn up anywhere */
    struct site failure;
    GByteArray *failure_data;
    unsigned failure_depth;
};

static void event_clear(void *item) {
    struct event *event = item;
    code_unref(event->code);
    g_clear_pointer(&event->input, g_byte_array_unref);
    g_clear_pointer(&event->output, g_byte_array_unref);
}

/* ---- Recording ---- */

static GByteArray *content_of(const struct trace *trace, struct data data) {
    GByteArray *content = data_concrete(trace->evm->tt, data);
    return content != NULL ? content : g_byte_array_new();
}

static struct event *add_event(struct trace *trace, const struct frame *frame, struct code *code) {
    if (trace->events->len == 2 * EVENT_LIMIT) {
        g_array_remove_range(trace->events, EVENT_LIMIT / 2, EVENT_LIMIT);
        g_array_insert_vals(trace->events, EVENT_LIMIT / 2, &(struct event){.kind = EVENT_GAP}, 1);
    }
    struct event event = {.depth = frame->depth, .message = frame->message, .code = code_ref(code)};
    event.message.input = (struct data){0};
    g_array_append_val(trace->events, event);
    return &g_array_index(trace->events, struct event, trace->events->len - 1);
}

static bool record_call(void *context, struct state *state) {
    struct trace *trace = context;
    const struct frame *frame = state->frame;
    const struct message *message = &frame->message;
    bool done = trace->inner.entering == NULL || trace->inner.entering(trace->inner.context, state);
    struct event *event =
        add_event(trace, frame, world_account(&state->world, message->code_address.value)->code);
    event->kind = EVENT_CALL;
    event->storage_start = world_account(&state->world, message->recipient.value)->storage.start;
    event->input = content_of(trace, message->input);
    return done;
}

static void note_failure(struct trace *trace, const struct frame *frame, GByteArray *data) {
    bool passed_on =
        trace->failure_data != NULL && frame->depth + 1 == trace->failure_depth &&
        data->len == trace->failure_data->len &&
        (data->len == 0 || memcmp(data->data, trace->failure_data->data, data->len) == 0);
    trace->failure_depth = frame->depth;
    if (passed_on)
        return;
    site_clear(&trace->failure);
    trace->failure = site_of(frame);
    g_clear_pointer(&trace->failure_data, g_byte_array_unref);
    trace->failure_data = g_byte_array_ref(data);
}

static bool record_return(void *context, struct state *state) {
    struct trace *trace = context;
    const struct frame *frame = state->frame;
    struct event *event = add_event(trace, frame, frame->code);
    event->kind = EVENT_RETURN;
    event->outcome = frame->outcome;
    event->input = content_of(trace, frame->message.input);
    event->output = content_of(trace, frame->output);
    if (frame->outcome != OUTCOME_RETURNED)
        note_failure(trace, frame, event->output);
    return trace->inner.leaving == NULL || trace->inner.leaving(trace->inner.context, state);
}

static bool record_log(void *context, struct state *state, const struct log *log) {
    struct trace *trace = context;
    struct event *event = add_event(trace, state->frame, state->frame->code);
    event->kind = EVENT_LOG;
    event->output = content_of(trace, log->data);
    event->topic_count = log->topic_count;
    for (unsigned i = 0; i < log->topic_count; i++)
        event->topics[i] = log->topics[i].value;
    return trace->inner.logging == NULL || trace->inner.logging(trace->inner.context, state, log);
}

struct trace *trace_new(struct evm *evm, const struct naming *naming) {
    struct trace *trace = g_new0(struct trace, 1);
    trace->evm = evm;
    trace->inner = evm->hooks;
    trace->naming = naming;
    trace->events = g_array_new(false, false, sizeof(struct event));
    g_array_set_clear_func(trace->events, event_clear);
    trace->contracts = g_ptr_array_new();
    evm->hooks = (struct evm_hooks){trace, record_call, record_return, record_log};
    return trace;
}

void trace_free(struct trace *trace) {
    trace->evm->hooks = trace->inner;
    g_array_unref(trace->events);
    g_ptr_array_unref(trace->contracts);
    site_clear(&trace->failure);
    g_clear_pointer(&trace->failure_data, g_byte_array_unref);
    g_free(trace);
}

void trace_restart(struct trace *trace) {
    g_array_set_size(trace->events, 0);
}

const struct site *trace_failure_site(const struct trace *trace) {
    return &trace->failure;
}

/* ---- Naming ---- */

static const char *label_of(void *context, u256 address) {
    const struct naming *naming = ((struct trace *)context)->naming;
    return naming->label != NULL ? naming->label(naming->context, address) : NULL;
}

static const struct abi_entry *find_error(void *context, uint32_t selector) {
    const GPtrArray *contracts = ((struct trace *)context)->contracts;
    const struct abi_entry *error = NULL;
    for (unsigned i = 0; error == NULL && i < contracts->len; i++)
        error = contract_error(contracts->pdata[i], selector);
    return error;
}

struct decoder trace_decoder(struct trace *trace) {
    return (struct decoder){label_of, find_error, trace};
}

static const struct contract *contract_of(struct trace *trace, const struct event *event) {
    const struct naming *naming = trace->naming;
    bool creates = message_creates(&event->message);
    const struct contract *contract =
        creates && event->kind == EVENT_CALL && naming->contract_with_code != NULL
            ? naming->contract_with_code(naming->context, CODE_CREATION, event->input->data,
                                         event->input->len)
            : naming_contract(naming, creates ? CODE_CREATION : CODE_RUNTIME, event->code);
    if (contract != NULL && !g_ptr_array_find(trace->contracts, contract, NULL))
        g_ptr_array_add(trace->contracts, (void *)contract);
    return contract;
}

static const struct abi_entry *function_of(struct trace *trace, const struct event *event) {
    if (event->input->len < SELECTOR_BYTES)
        return NULL;
    uint32_t selector = (uint32_t)u256_from_bytes(event->input->data, SELECTOR_BYTES).limb[0];
    const struct naming *naming = trace->naming;
    const struct contract *contract = contract_of(trace, event);
    const struct abi_entry *function =
        contract != NULL ? contract_function(contract, selector) : NULL;
    if (function == NULL && naming->function_at != NULL)
        function =
            naming->function_at(naming->context, event->message.code_address.value, selector);
    return function;
}

static void append_callee(struct trace *trace, GString *out, u256 address,
                          const struct contract *contract) {
    const struct precompile *precompile = precompile_at(trace->evm->fork, address);
    const char *name = label_of(trace, address);
    if (name == NULL && (contract != NULL || precompile != NULL))
        name = contract != NULL ? contract->name : precompile->name;
    g_string_append(out, name != NULL ? name : decode_address(address).text);
}

static void render_creation(struct trace *trace, GString *out, const struct event *event) {
    struct decoder decoder = trace_decoder(trace);
    const struct contract *contract = contract_of(trace, event);
    const struct abi_entry *constructor =
        contract != NULL ? contract_entry(contract, ABI_CONSTRUCTOR) : NULL;
    g_string_append_printf(out, "new %s(", contract != NULL ? contract->name : "<unknown>");
    if (constructor != NULL) {
        size_t size = contract->code[CODE_CREATION].size;
        decode_values(out, &decoder, constructor->inputs, event->input->data + size,
                      event->input->len - size);
    }
    g_string_append_c(out, ')');
}

static void render_call(struct trace *trace, GString *out, const struct event *event) {
    const struct message *message = &event->message;
    struct decoder decoder = trace_decoder(trace);
    if (message_creates(message)) {
        render_creation(trace, out, event);
    } else {
        append_callee(trace, out, message->code_address.value, contract_of(trace, event));
        g_string_append(out, "::");
        decode_call(out, &decoder, function_of(trace, event), event->input->data,
                    event->input->len);
    }
    if (!word_is(message->value, 0) && message->kind != EVM_DELEGATECALL)
        g_string_append_printf(out, " {value: %s}", u256_decimal(message->value.value).text);
    if (message->kind == EVM_STATICCALL || message->kind == EVM_DELEGATECALL)
        g_string_append(out, message->kind == EVM_STATICCALL ? " [staticcall]" : " [delegatecall]");
}

static void render_return(struct trace *trace, GString *out, const struct event *event) {
    static const char *const outcomes[] = {
        [OUTCOME_RETURNED] = "Return",     [OUTCOME_REVERTED] = "Revert",
        [OUTCOME_REFUSED] = "OutOfFunds",  [OUTCOME_INVALID] = "InvalidOpcode",
        [OUTCOME_OUT_OF_GAS] = "OutOfGas", [OUTCOME_FAULT] = "Fault",
    };
    struct decoder decoder = trace_decoder(trace);
    const GByteArray *output = event->output;
    bool returned = event->outcome == OUTCOME_RETURNED;
    g_string_append_printf(out, "← [%s]", outcomes[event->outcome]);
    if (output->len == 0)
        return;
    g_string_append_c(out, ' ');
    const struct abi_entry *function = function_of(trace, event);
    if (!returned)
        decode_revert(out, &decoder, output->data, output->len);
    else if (message_creates(&event->message))
        g_string_append_printf(out, "%u bytes of code at %s", output->len,
                               decode_address(event->message.recipient.value).text);
    else if (function != NULL && function->outputs->count > 0)
        decode_values(out, &decoder, function->outputs, output->data, output->len);
    else
        decode_hex(out, output->data, output->len);
}

static void render_log(struct trace *trace, GString *out, const struct event *event) {
    struct decoder decoder = trace_decoder(trace);
    const struct contract *contract = contract_of(trace, event);
    const struct abi_entry *entry = contract != NULL && event->topic_count > 0
                                        ? contract_event(contract, event->topics[0])
                                        : NULL;
    g_string_append(out, "emit ");
    decode_event(out, &decoder, entry, event->topics, event->topic_count, event->output->data,
                 event->output->len);
}

void trace_render(struct trace *trace, GArray *lines) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < trace->events->len; i++) {
        const struct event *event = &g_array_index(trace->events, struct event, i);
        g_string_truncate(text, 0);
        if (event->kind == EVENT_CALL)
            render_call(trace, text, event);
        else if (event->kind == EVENT_RETURN)
            render_return(trace, text, event);
        else if (event->kind == EVENT_LOG)
            render_log(trace, text, event);
        else
            g_string_append(text, "…");
        trace_add(lines, event->depth + (event->kind != EVENT_CALL), "%s", text->str);
    }
}

/* ---- Starting storage ---- */

const char *arbitrary_storage_name(u256 account) {
    g_autofree char *name = g_strconcat("storage of ", u256_hex(account, 0).text, NULL);
    return g_intern_string(name);
}

bool find_slot_preimage(void *terms, u256 slot, struct slot_preimage *found) {
    struct preimage preimage;
    if (!terms_find_preimage(terms, slot, &preimage) || preimage.kind != HASH_KECCAK)
        return false;
    *found = (struct slot_preimage){preimage.digest, preimage.data, preimage.size, NULL};
    return true;
}

static void name_slot(struct trace *trace, u256 address, const struct code *code, term read,
                      GArray *bindings) {
    struct terms *tt = trace->evm->tt;
    struct decoder decoder = trace_decoder(trace);
    const struct contract *contract = naming_contract(trace->naming, CODE_RUNTIME, code);
    u256 slot = term_value(tt, term_arg(tt, read, 0));
    u256 value = model_value(trace->evm->replay, read);
    g_autoptr(GString) owner = g_string_new(NULL);
    append_callee(trace, owner, address, contract);
    g_autoptr(GArray) variables =
        layout_name_slot(contract != NULL ? contract_layout(contract) : NULL, slot, value,
                         find_slot_preimage, tt, &decoder);
    for (unsigned i = 0; i < variables->len; i++) {
        const struct slot_variable *variable = &g_array_index(variables, struct slot_variable, i);
        g_autofree char *name = g_strconcat(owner->str, ".", variable->name, NULL);
        bindings_add(bindings, name, variable->type, variable->value);
    }
    if (variables->len == 0) {
        g_string_append_printf(owner, " slot %s", u256_hex(slot, 0).text);
        bindings_add(bindings, owner->str, NULL, u256_hex(value, 0).text);
    }
}

struct storage_listing {
    struct trace *trace;
    GArray *bindings;
    GHashTable *listed;
};

static void list_reads(const struct storage_listing *listing, u256 address, const struct code *code,
                       const char *start) {
    const struct evm *evm = listing->trace->evm;
    for (unsigned i = 0; start != NULL && i < evm->inputs_read->len; i++) {
        term read = g_array_index(evm->inputs_read, term, i);
        if (term_op(evm->tt, read) == OP_APPLY && g_str_equal(term_name(evm->tt, read), start) &&
            !u256_is_zero(model_value(evm->replay, read)) &&
            g_hash_table_add(listing->listed, GUINT_TO_POINTER(read)))
            name_slot(listing->trace, address, code, read, listing->bindings);
    }
}

static bool list_account(void *listing, u256 address, const void *value) {
    const struct account *account = value;
    list_reads(listing, address, account->code, account->storage.start);
    return true;
}

void trace_starting_storage(struct trace *trace, const struct state *state, GArray *bindings) {
    if (trace->evm->inputs_read == NULL)
        return;
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    struct storage_listing listing = {trace, bindings, listed};
    trie_each(state->world.accounts, list_account, &listing);
    /* A revert has undone what the transaction itself made arbitrary. */
    for (unsigned i = 0; i < trace->events->len; i++) {
        const struct event *event = &g_array_index(trace->events, struct event, i);
        list_reads(&listing, event->message.recipient.value, event->code, event->storage_start);
    }
}
