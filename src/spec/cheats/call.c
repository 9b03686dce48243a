#include "spec/cheats/call.h"

#include <string.h>

enum {
    LIST_LIMIT = 1 << 16,
};

struct word cheat_word_at(const struct cheat_call *call, struct word offset) {
    return data_load(call->tt, call->state->frame->message.input,
                     word_plus(call->tt, offset, SELECTOR_SIZE));
}

struct word cheat_member(const struct cheat_call *call, unsigned index, unsigned member) {
    const struct abi_type *type = cheat_type(call, index);
    uint64_t offset = (uint64_t)member * U256_BYTES;
    for (unsigned i = 0; i < index; i++)
        offset += cheat_type(call, i)->head_size;
    if (type->kind == ABI_TUPLE && !type->dynamic)
        type = type->components[member];
    struct word word = cheat_word_at(call, word_small(offset));
    return path_simplify_word(call->tt, call->state->path,
                              type->kind == ABI_ADDRESS ? word_address(call->tt, word) : word);
}

struct word cheat_word(const struct cheat_call *call, unsigned index) {
    return cheat_member(call, index, 0);
}

struct data cheat_content_at(const struct cheat_call *call, struct word offset,
                             size_t element_size) {
    struct terms *tt = call->tt;
    struct word length = path_simplify_word(tt, call->state->path, cheat_word_at(call, offset));
    struct word size = word_from_term(
        tt, term_mul(tt, word_term(tt, length), term_small(tt, SORT_WORD, element_size)));
    if (u256_bit_length(word_greatest(tt, size)) >= INDEX_BITS)
        size = word_min(tt, size, call->state->frame->message.input.size);
    return data_slice(tt, call->state->frame->message.input.bytes,
                      word_plus(tt, offset, SELECTOR_SIZE + U256_BYTES), size);
}

struct data cheat_bytes(const struct cheat_call *call, unsigned index) {
    return cheat_content_at(call, cheat_word(call, index), 1);
}

char *cheat_text_at(const struct cheat_call *call, struct word offset) {
    struct data data = cheat_content_at(call, offset, 1);
    g_autoptr(GByteArray) content = data_concrete(call->tt, data);
    data_clear(&data);
    if (content == NULL)
        return NULL;
    return content->len > 0 ? g_strndup((const char *)content->data, content->len) : g_strdup("");
}

char *cheat_text(const struct cheat_call *call, unsigned index) {
    return cheat_text_at(call, cheat_word(call, index));
}

GByteArray *cheat_known_bytes(const struct cheat_call *call, unsigned index) {
    struct data data = cheat_bytes(call, index);
    GByteArray *content = data_concrete(call->tt, data);
    data_clear(&data);
    if (content == NULL)
        evm_unsupported(call->state, "%s of a symbolic string", call->function->name);
    return content;
}

char *cheat_known_text(const struct cheat_call *call, unsigned index) {
    g_autoptr(GByteArray) content = cheat_known_bytes(call, index);
    if (content == NULL)
        return NULL;
    if (content->len == 0 || g_utf8_validate_len((const char *)content->data, content->len, NULL))
        return cheat_text(call, index);
    evm_unsupported(call->state, "%s of bytes that are not text", call->function->name);
    return NULL;
}

char **cheat_known_texts(const struct cheat_call *call) {
    g_auto(GStrv) texts = g_new0(char *, cheat_arity(call) + 1);
    for (unsigned i = 0; i < cheat_arity(call) && cheat_type(call, i)->kind == ABI_STRING; i++)
        if ((texts[i] = cheat_known_text(call, i)) == NULL)
            return NULL;
    return g_steal_pointer(&texts);
}

bool cheat_known(const struct cheat_call *call, struct word word, u256 *value) {
    *value = word.value;
    return word_is_concrete(word) ||
           evm_unsupported(call->state, "%s of a symbolic value", call->function->name);
}

bool cheat_flag(const struct cheat_call *call, unsigned index, bool *value) {
    return evm_decide(call->state, word_nonzero(call->tt, cheat_word(call, index)), value);
}

bool cheat_account(const struct cheat_call *call, unsigned index, u256 *key) {
    return evm_find_account(call->state, cheat_word(call, index), key);
}

bool cheat_length(const struct cheat_call *call, unsigned index, uint64_t *length) {
    struct word word = cheat_word_at(call, cheat_word(call, index));
    if (!evm_pin(call->state, &word, "the length of an array given to a cheatcode"))
        return false;
    *length = u256_clamp64(word.value);
    return *length <= LIST_LIMIT ||
           evm_unsupported(call->state, "a cheatcode's array of more than %d entries", LIST_LIMIT);
}

struct word cheat_element(const struct cheat_call *call, unsigned index, uint64_t position) {
    struct word heads = word_plus(call->tt, cheat_word(call, index), U256_BYTES);
    return word_add(call->tt, heads,
                    cheat_word_at(call, word_plus(call->tt, heads, position * U256_BYTES)));
}

/* The position of the first parameter of this type, or -1. */
static int parameter_of(const struct cheat_call *call, const char *type) {
    for (unsigned i = 0; i < cheat_arity(call); i++)
        if (g_str_equal(cheat_type(call, i)->text, type))
            return (int)i;
    return -1;
}

/* Returns the flag if there is such a parameter. */
static unsigned read_optional(const struct cheat_call *call, const char *type, struct word *word,
                              unsigned flag) {
    int index = parameter_of(call, type);
    if (index >= 0)
        *word = cheat_word(call, index);
    return index >= 0 ? flag : 0;
}

bool cheat_note(const struct cheat_call *call, struct note *note) {
    struct word count = word_small(1);
    struct word selector = {0};
    *note = (struct note){.flags = call->variant, .depth = call->state->frame->depth};
    note->flags |= read_optional(call, "address", &note->address, HAS_ADDRESS) |
                   read_optional(call, "uint256", &note->value, HAS_VALUE) |
                   read_optional(call, "bytes4", &selector, HAS_DATA);
    unsigned arity = cheat_arity(call);
    if (arity > 0 && g_str_equal(cheat_type(call, arity - 1)->text, "uint64")) {
        note->flags |= HAS_COUNT;
        count = cheat_word(call, arity - 1);
    }
    if (!evm_pin(call->state, &count, "an expected count"))
        return false;
    note->count = u256_clamp64(count.value);
    if (note->flags & HAS_DATA) {
        term bits = term_extract(call->tt, word_term(call->tt, selector),
                                 U256_BITS - 8 * SELECTOR_SIZE, 8 * SELECTOR_SIZE);
        data_append_word(call->tt, &note->data, word_from_term(call->tt, bits), SELECTOR_SIZE);
    } else if (parameter_of(call, "bytes") >= 0) {
        note->flags |= HAS_DATA;
        note->data = cheat_bytes(call, parameter_of(call, "bytes"));
    }
    return true;
}

term cheat_data_equal(struct state *state, struct data a, struct data b) {
    struct terms *tt = state->evm->tt;
    a.size = path_simplify_word(tt, state->path, a.size);
    b.size = path_simplify_word(tt, state->path, b.size);
    g_autoptr(GByteArray) left = data_concrete(tt, a);
    g_autoptr(GByteArray) right = left != NULL ? data_concrete(tt, b) : NULL;
    if (right != NULL)
        return term_bool(left->len == right->len &&
                         (left->len == 0 || memcmp(left->data, right->data, left->len) == 0));
    /* Named after the comparison, the index is the same however often a hook starts again. */
    term pattern = data_differs(tt, a, b, term_var(tt, INDEX_BITS, "index"));
    g_autofree char *name = g_strdup_printf("index of #%u", pattern);
    term differs = data_differs(tt, a, b, term_var(tt, INDEX_BITS, name));
    state->evm->approximated |= differs != pattern;
    return term_not(tt, differs);
}

bool cheat_return_tuple(const struct cheat_call *call, struct tuple *results) {
    struct data output = {0};
    tuple_finish(results, &output);
    frame_halt(call->state->frame, OUTCOME_RETURNED, output);
    return true;
}

bool cheat_return_words(const struct cheat_call *call, const struct word *words, size_t count) {
    struct tuple *results = tuple_new(call->tt);
    for (size_t i = 0; i < count; i++)
        tuple_add_word(results, words[i]);
    return cheat_return_tuple(call, results);
}

bool cheat_return(const struct cheat_call *call, struct word word) {
    return cheat_return_words(call, &word, 1);
}

bool cheat_return_bytes(const struct cheat_call *call, struct data content) {
    return cheat_return_tuple(call, tuple_add_bytes(tuple_new(call->tt), content));
}

bool cheat_return_text(const struct cheat_call *call, const char *text) {
    return cheat_return_tuple(call, tuple_add_text(tuple_new(call->tt), text));
}

bool cheat_do_nothing(const struct cheat_call *call) {
    (void)call;
    return true;
}

/* A frame that is already leaving keeps what it did, as in Forge. */
bool cheat_revert(struct state *state, const char *text) {
    struct terms *tt = state->evm->tt;
    struct frame *frame = state->frame;
    bool is_leaving = frame->phase == PHASE_LEAVE;
    struct data output = {0};
    data_append_word(tt, &output, word_small(hash_selector(CHEAT_ERROR)), SELECTOR_SIZE);
    tuple_finish(tuple_add_text(tuple_new(tt), text), &output);
    frame_halt(frame, OUTCOME_REVERTED, output);
    if (is_leaving)
        frame->phase = PHASE_LEAVE;
    return true;
}

bool cheat_refuse(const struct cheat_call *call, const char *message) {
    g_autofree char *text = g_strdup_printf("vm.%s: %s", call->function->name, message);
    return cheat_revert(call->state, text);
}

bool cheat_fail(struct state *state, const char *message) {
    return cheat_state_of(state)->rules.failures_revert ? cheat_revert(state, message)
                                                        : evm_stop(state, STOP_FAILED, message);
}

bool cheat_assume(struct state *state, term condition) {
    term holds = path_simplify(state->evm->tt, state->path, condition);
    if (holds == TERM_FALSE)
        return evm_stop(state, STOP_DISCARDED, NULL);
    if (holds != TERM_TRUE && state->evm->replay != NULL)
        return evm_unsupported(state, "an assumption about an amount of gas");
    evm_assume(state, holds);
    return true;
}
