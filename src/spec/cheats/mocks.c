/* Mocked calls. A note has the callee as its address, and the start of the calldata as its data.
 * `seen` is where mockFunction leads. */
#include "spec/cheats/call.h"

enum {
    REVERTS = FIRST_OWN_FLAG,
    ANSWERS_ONCE = FIRST_OWN_FLAG << 1,
    IS_WHOLE = FIRST_OWN_FLAG << 2, /* its data is all of the calldata */
};

term call_matches(struct state *state, const struct note *note) {
    struct terms *tt = state->evm->tt;
    const struct message *message = &state->frame->message;
    term matches = term_and(tt, word_eq(tt, note->address, message->code_address),
                            term_not(tt, word_lt(tt, message->input.size, note->data.size)));
    if (note->flags & HAS_VALUE)
        matches = message->kind == EVM_DELEGATECALL
                      ? TERM_FALSE
                      : term_and(tt, matches, word_eq(tt, note->value, message->value));
    if (matches == TERM_FALSE)
        return matches;
    struct data start = data_slice(tt, message->input.bytes, word_small(0), note->data.size);
    matches = term_and(tt, matches, cheat_data_equal(state, start, note->data));
    data_clear(&start);
    return matches;
}

static uint64_t specificity(const struct note *note) {
    return 2 * u256_clamp64(note->data.size.value) + ((note->flags & HAS_VALUE) != 0);
}

/* The first mock that matches a call answers it: the most specific, and of those the newest. */
static void add_mock(struct state *state, enum note_kind kind, struct note note) {
    unsigned index = 0;
    while (index < notes_count(state, kind) &&
           specificity(note_at(state, kind, index)) > specificity(&note))
        index++;
    notes_insert(state, kind, index, note);
}

static bool read_mock(const struct cheat_call *call, struct note *note) {
    if (!cheat_note(call, note))
        return false;
    if (evm_pin(call->state, &note->data.size, "the length of mocked calldata"))
        return true;
    note_clear(note);
    return false;
}

static bool mock_call(const struct cheat_call *call) {
    unsigned last = cheat_arity(call) - 1;
    bool is_list = cheat_type(call, last)->kind == ABI_ARRAY;
    uint64_t count = 1;
    u256 callee;
    struct note note;
    if ((is_list && !cheat_length(call, last, &count)) || !cheat_account(call, 0, &callee) ||
        !read_mock(call, &note))
        return false;
    if (world_account(&call->state->world, callee)->code == NULL)
        cheat_give_code(call->state, callee);
    for (uint64_t i = count; i-- > 0;) {
        struct note answer = note_ref(note);
        answer.answer = cheat_content_at(
            call, is_list ? cheat_element(call, last, i) : cheat_word(call, last), 1);
        answer.flags |= i + 1 < count ? ANSWERS_ONCE : 0;
        add_mock(call->state, NOTE_MOCK, answer);
    }
    note_clear(&note);
    return true;
}

static bool mock_function(const struct cheat_call *call) {
    struct note note;
    if (!read_mock(call, &note))
        return false;
    note.seen = cheat_word(call, 1);
    note.flags |= word_is(note.data.size, SELECTOR_SIZE) ? 0 : IS_WHOLE;
    add_mock(call->state, NOTE_REDIRECT, note);
    return true;
}

static bool clear_mocks(const struct cheat_call *call) {
    notes_forget(call->state, NOTE_MOCK);
    return true;
}

/* The index of the first note that the current call matches, or -1. */
static bool find_mock(struct state *state, enum note_kind kind, int *index) {
    struct terms *tt = state->evm->tt;
    *index = -1;
    for (unsigned i = 0; *index < 0 && i < notes_count(state, kind); i++) {
        const struct note *note = note_at(state, kind, i);
        term fits = note->flags & IS_WHOLE
                        ? word_eq(tt, note->data.size, state->frame->message.input.size)
                        : TERM_TRUE;
        bool matches;
        if (!evm_decide(state, term_and(tt, fits, call_matches(state, note)), &matches))
            return false;
        *index = matches ? (int)i : -1;
    }
    return true;
}

static bool answer_with_mock(struct state *state, unsigned index) {
    const struct message *message = &state->frame->message;
    struct word sender = senders_next(state);
    bool pays = message->kind == EVM_CALL && !word_is(message->value, 0);
    bool overdrawn = false;
    if (pays &&
        !evm_decide(state, word_lt(state->evm->tt, evm_balance(state, sender), message->value),
                    &overdrawn))
        return false;
    if (overdrawn) {
        frame_halt(state->frame, OUTCOME_REFUSED, (struct data){0});
        return true;
    }
    const struct note *mock = note_at(state, NOTE_MOCK, index);
    if (pays && !(mock->flags & REVERTS))
        evm_transfer(state, sender, message->recipient, message->value);
    frame_halt(state->frame, mock->flags & REVERTS ? OUTCOME_REVERTED : OUTCOME_RETURNED,
               data_ref(mock->answer));
    if (mock->flags & ANSWERS_ONCE)
        notes_remove(state, NOTE_MOCK, index);
    return true;
}

bool mocks_entering(struct cheats *cheats, struct state *state) {
    struct message *message = &state->frame->message;
    struct word callee = message->code_address;
    int index;
    if (message_creates(message))
        return true;
    if (!find_mock(state, NOTE_REDIRECT, &index))
        return false;
    message->is_redirected = index >= 0;
    if (index >= 0)
        message->code_address = note_at(state, NOTE_REDIRECT, index)->seen;
    if (!find_mock(state, NOTE_MOCK, &index) || (index >= 0 && !answer_with_mock(state, index))) {
        message->code_address = callee;
        return false;
    }
    expected_calls_entering(cheats, state);
    return true;
}

const struct cheat mock_cheats[] = {
    {"mockCall(address,uint256?,bytes4|bytes,bytes)", mock_call, 0},
    {"mockCalls(address,uint256?,bytes,bytes[])", mock_call, 0},
    {"mockCallRevert(address,uint256?,bytes4|bytes,bytes)", mock_call, REVERTS},
    {"mockFunction(address,address,bytes)", mock_function, 0},
    {"clearMockedCalls()", clear_mocks, 0},
    {NULL, NULL, 0},
};
