/* The questions and services of evm.h that need no more than a state. */
#include "evm/evm.h"

#include "evm/instructions.h"
#include "evm/remote.h"
#include "solve/quantifiers.h"
#include "term/walk.h"

void universals_clear(struct universals *universals) {
    g_clear_pointer(&universals->entries, g_array_unref);
    g_clear_pointer(&universals->written, quantifiers_free);
    g_clear_pointer(&universals->rounds, quantifiers_free);
    g_clear_pointer(&universals->totals, g_array_unref);
}

void evm_clear(struct evm *evm) {
    g_clear_pointer(&evm->inputs_read, g_array_unref);
    g_clear_pointer(&evm->lessons, g_array_unref);
    g_clear_pointer(&evm->open_hashes, g_array_unref);
    universals_clear(&evm->universals);
    g_clear_pointer(&evm->opaque_slots, trie_unref);
    g_clear_pointer(&evm->tried_keys, trie_unref);
}

/* Appends to an array that may still be NULL. */
static void record_term(GArray **terms, term t) {
    if (*terms == NULL)
        *terms = g_array_new(false, false, sizeof(term));
    g_array_append_val(*terms, t);
}

bool evm_stop(struct state *state, enum stop stop, const char *detail) {
    state->request = (struct request){.stop = stop, .detail = g_intern_string(detail)};
    return false;
}

bool evm_cut(struct state *state, const char *what, const char *limit, bool chosen) {
    evm_stop(state, STOP_CUT, what);
    state->request.limit = g_intern_string(limit);
    state->request.chosen = chosen;
    return false;
}

bool evm_unsupported(struct state *state, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return evm_stop(state, STOP_UNSUPPORTED, detail);
}

static bool ask(struct state *state, enum stop stop, term condition, bool *holds) {
    term open = path_simplify(state->evm->tt, state->path, condition);
    *holds = open == TERM_TRUE;
    if (open == TERM_TRUE || open == TERM_FALSE)
        return true;
    state->request = (struct request){.stop = stop, .subject = open};
    return false;
}

bool evm_decide(struct state *state, term condition, bool *holds) {
    return ask(state, STOP_BRANCH, condition, holds);
}

bool evm_choose(struct state *state, term condition, bool *holds) {
    return ask(state, STOP_CHOICE, condition, holds);
}

bool evm_pin(struct state *state, struct word *word, const char *what) {
    if (word_is_concrete(*word))
        return true;
    *word = path_simplify_word(state->evm->tt, state->path, *word);
    if (word_is_concrete(*word))
        return true;
    state->request = (struct request){.stop = STOP_VALUE, .subject = word->symbol, .detail = what};
    return false;
}

static bool has_constant(struct terms *tt, term t, u256 value) {
    g_autoptr(GArray) cone = term_cone(tt, &t, 1);
    for (unsigned i = 0; i < cone->len; i++) {
        term part = g_array_index(cone, term, i);
        if (term_is_const(tt, part) && term_sort_of(tt, part) != SORT_INT &&
            u256_eq(term_value(tt, part), value))
            return true;
    }
    return false;
}

term fixture_condition(struct state *state, struct word address, u256 fixture) {
    struct terms *tt = state->evm->tt;
    term same = path_simplify(tt, state->path, word_eq(tt, address, word_of(fixture)));
    if (same == TERM_TRUE || same == TERM_FALSE || has_constant(tt, address.symbol, fixture))
        return same;
    evm_assume(state, term_not(tt, same));
    return TERM_FALSE;
}

bool evm_is_fixture(struct state *state, struct word address, u256 fixture, bool *is) {
    return evm_choose(state, fixture_condition(state, address, fixture), is);
}

struct account_search {
    struct state *state;
    struct word address;
    u256 key;
    bool found;
};

static bool differs_from_account(void *context, u256 key, const void *account) {
    struct account_search *search = context;
    search->key = key;
    if (((const struct account *)account)->is_fixture)
        return evm_is_fixture(search->state, search->address, key, &search->found) &&
               !search->found;
    term same = word_eq(search->state->evm->tt, search->address, account_address(key));
    return evm_choose(search->state, same, &search->found) && !search->found;
}

bool evm_find_account(struct state *state, struct word address, u256 *key) {
    address = path_simplify_word(state->evm->tt, state->path, address);
    *key = account_key(address);
    const struct world *world = &state->world;
    if ((word_is_concrete(address) && !world->has_symbolic_address) ||
        trie_find(world->accounts, *key) != NULL)
        return true;
    struct account_search search = {.state = state, .address = address};
    if (!trie_each(world->accounts, differs_from_account, &search)) {
        *key = search.key;
        return search.found;
    }
    if (world->chain != NULL && !word_is_concrete(address) && !remote_resolve(state, &address))
        return false;
    *key = account_key(address);
    return true;
}

bool evm_nonce(struct state *state, u256 key, uint64_t *nonce) {
    const struct account *account = world_account(&state->world, key);
    *nonce = account->nonce;
    return !account->is_unknown ||
           evm_unsupported(state, "the nonce of a symbolic address on the chain");
}

void evm_assume(struct state *state, term condition) {
    struct terms *tt = state->evm->tt;
    path_assume(tt, &state->path, path_simplify(tt, state->path, condition));
}

struct word evm_input(struct evm *evm, struct word arbitrary) {
    evm->has_inputs |= !word_is_concrete(arbitrary);
    if (evm->replay == NULL || word_is_concrete(arbitrary))
        return arbitrary;
    record_term(&evm->inputs_read, arbitrary.symbol);
    return word_of(model_value(evm->replay, arbitrary.symbol));
}

void evm_learn(struct evm *evm, term application, u256 value) {
    term constant = term_const(evm->tt, term_sort_of(evm->tt, application), value);
    record_term(&evm->lessons, term_eq(evm->tt, application, constant));
}

struct word evm_balance(struct state *state, struct word address) {
    remote_note_read(state->evm, &state->world.balances, address);
    return evm_input(state->evm,
                     store_read(state->evm->tt, state->path, &state->world.balances, address));
}

void evm_transfer(struct state *state, struct word from, struct word to, struct word amount) {
    struct terms *tt = state->evm->tt;
    if (word_is(amount, 0))
        return;
    store_write(&state->world.balances, from, word_sub(tt, evm_balance(state, from), amount));
    struct word credited = word_add(tt, evm_balance(state, to), amount);
    /* There is not enough ether for a balance to wrap. */
    if (!word_is_concrete(credited))
        evm_assume(state, term_not(tt, word_lt(tt, credited, amount)));
    store_write(&state->world.balances, to, credited);
}

static struct word place_of(struct state *state, u256 account, struct word slot) {
    const struct evm_observer *observer = state->evm->observer;
    return observer != NULL && observer->place != NULL
               ? observer->place(observer->context, state, account, slot)
               : slot;
}

struct word evm_load(struct state *state, u256 account, struct word slot) {
    struct terms *tt = state->evm->tt;
    slot = place_of(state, account, slot);
    const struct store *storage = &world_account(&state->world, account)->storage;
    remote_note_read(state->evm, storage, slot);
    struct word value = store_read(tt, state->path, storage, slot);
    return evm_input(state->evm, path_simplify_word(tt, state->path, value));
}

void evm_store(struct state *state, u256 account, struct word slot, struct word value) {
    slot = place_of(state, account, slot);
    store_write(&world_edit_account(&state->world, account)->storage, slot, value);
}

bool evm_answer(struct state *state, struct word result) {
    struct frame *frame = state->frame;
    frame->height -= opcode_table[frame_opcode(state->frame)].inputs;
    frame->stack[frame->height++] = result;
    frame->pc++;
    return false;
}
