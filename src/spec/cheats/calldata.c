/* Halmos's createCalldata: an arbitrary well-formed call of a contract. */
#include "spec/cheats/call.h"

#include "solidity/decode.h"

static const struct contract *deployed_contract(const struct cheat_call *call) {
    u256 account;
    if (!cheat_account(call, 0, &account))
        return NULL;
    const struct code *code = world_account(&call->state->world, account)->code;
    call->cheats->read_outside = true;
    const struct contract *contract =
        code != NULL ? project_contract_with_code(
                           call->cheats->project, CODE_RUNTIME, code->instructions,
                           code->complete ? u256_clamp64(code->data.size.value) : code->scanned)
                     : NULL;
    if (contract == NULL)
        evm_unsupported(call->state, "createCalldata for an address whose code has no artifact");
    return contract;
}

/* Libraries often have interfaces of one name. A call is then one of any of them. */
static GPtrArray *callees(const struct cheat_call *call) {
    if (cheat_type(call, 0)->kind == ABI_ADDRESS) {
        const struct contract *contract = deployed_contract(call);
        GPtrArray *contracts = contract != NULL ? g_ptr_array_new() : NULL;
        if (contract != NULL)
            g_ptr_array_add(contracts, (void *)contract);
        return contracts;
    }
    g_auto(GStrv) texts = cheat_known_texts(call);
    g_autofree char *name = texts != NULL ? g_strjoinv(":", texts) : NULL;
    call->cheats->read_outside = true;
    g_autoptr(GError) error = NULL;
    GPtrArray *contracts =
        name != NULL ? project_namesakes(call->cheats->project, name, &error) : NULL;
    if (error != NULL)
        evm_unsupported(call->state, "createCalldata, since %s", error->message);
    return contracts;
}

/* The function that the selector calls, or NULL for none. */
static bool choose_function(const struct cheat_call *call, const GPtrArray *contracts,
                            struct word selector, const struct abi_entry **function) {
    unsigned last = cheat_arity(call) - 1;
    bool with_views = false;
    if (cheat_type(call, last)->kind == ABI_BOOL && !cheat_flag(call, last, &with_views))
        return false;
    term is_view = TERM_FALSE;
    for (unsigned i = 0; i < contracts->len; i++) {
        const struct contract *contract = contracts->pdata[i];
        for (size_t k = 0; k < contract->entry_count; k++) {
            *function = contract->entries[k];
            if ((*function)->kind != ABI_FUNCTION)
                continue;
            term is_called = word_eq(call->tt, selector, word_small((*function)->selector));
            bool called = false;
            if (!with_views && (*function)->mutability <= ABI_VIEW)
                is_view = term_or(call->tt, is_view, is_called);
            else if (!evm_decide(call->state, is_called, &called))
                return false;
            if (called)
                return true;
        }
    }
    *function = NULL;
    return cheat_assume(call->state, term_not(call->tt, is_view));
}

/* Calldata for the fallback: any bytes after the selector, or none at all. */
static bool add_stray_input(const struct cheat_call *call, const char *name, struct data *input) {
    struct evm *evm = call->state->evm;
    g_autofree char *choice = g_strconcat(name, "empty", NULL);
    struct word is_empty = arbitrary_word(evm, choice, (struct word_shape){SHAPE_UNSIGNED, 1});
    bool empty;
    if (!evm_decide(call->state, word_nonzero(call->tt, is_empty), &empty))
        return false;
    if (empty) {
        data_clear(input);
        return true;
    }
    struct data rest = {0};
    bool made = arbitrary_sized_bytes(call->state, call->cheats->lengths, name, "fallback", &rest);
    data_append(call->tt, input, rest);
    data_clear(&rest);
    return made;
}

/* Calls of different shapes would join into calldata with symbolic offsets, only to be told apart
 * again. Until the next is made, a note that differs with the call keeps their states apart. */
static void keep_apart(struct state *state, struct data input) {
    struct word mark =
        word_is_concrete(input.size) ? evm_hash(state, HASH_KECCAK, input) : input.size;
    notes_forget(state, NOTE_CALLDATA);
    notes_add(state, NOTE_CALLDATA, (struct note){.value = mark});
}

static bool create_calldata(const struct cheat_call *call) {
    g_autoptr(GPtrArray) contracts = callees(call);
    if (contracts == NULL)
        return false;
    unsigned *created = &cheat_state_of(call->state)->created;
    g_autofree char *name = g_strdup_printf("createCalldata#%u ", *created + 1);
    struct word selector = arbitrary_word(call->state->evm, name,
                                          (struct word_shape){SHAPE_UNSIGNED, 8 * SELECTOR_SIZE});
    const struct abi_entry *function;
    if (!choose_function(call, contracts, selector, &function))
        return false;
    struct data input = {0};
    data_append_word(call->tt, &input, function != NULL ? word_small(function->selector) : selector,
                     SELECTOR_SIZE);
    g_autofree char *prefix =
        g_strconcat(name, function != NULL ? function->signature : "", " ", NULL);
    if (function != NULL
            ? !arbitrary_tuple(call->state, call->cheats->lengths, prefix, function->inputs, &input)
            : !add_stray_input(call, prefix, &input)) {
        data_clear(&input);
        return false;
    }
    ++*created;
    keep_apart(call->state, input);
    if (call->cheats->created != NULL) {
        g_autoptr(GByteArray) bytes = data_concrete(call->tt, input);
        g_autoptr(GString) text = g_string_new(NULL);
        decode_call(text, NULL, function, bytes->data, bytes->len);
        bindings_add(call->cheats->created, "createCalldata()", "bytes", text->str);
    }
    return cheat_return_bytes(call, input);
}

const struct cheat calldata_cheats[] = {
    {"createCalldata(address,bool?)", create_calldata, 0},
    {"createCalldata(string,string?,bool?)", create_calldata, 0},
    {NULL, NULL, 0},
};
