/* expectCall and expectCreate. The note of a call is as that of a mock, with the calls so far as
 * `seen` and any gas as `extra`. That of a creation has the creator, and the code as its data. */
#include "spec/cheats/call.h"

enum {
    EXACT_GAS = FIRST_OWN_FLAG,
    LEAST_GAS = FIRST_OWN_FLAG << 1,
    SALTED = FIRST_OWN_FLAG << 2,
    GAS_ARGUMENT = 2,
};

/* The expectation that has the same callee and calldata, or NULL. */
static bool find_twin(struct state *state, const struct note *note, struct note **twin) {
    struct terms *tt = state->evm->tt;
    *twin = NULL;
    for (unsigned i = 0; *twin == NULL && i < notes_count(state, NOTE_CALL); i++) {
        struct note *other = note_at(state, NOTE_CALL, i);
        bool same;
        if (!evm_decide(state,
                        term_and(tt, word_eq(tt, note->address, other->address),
                                 cheat_data_equal(state, note->data, other->data)),
                        &same))
            return false;
        *twin = same ? other : NULL;
    }
    return true;
}

static bool expect_call(const struct cheat_call *call) {
    struct terms *tt = call->tt;
    struct note note;
    struct note *twin;
    if (!cheat_note(call, &note))
        return false;
    if (note.flags & (EXACT_GAS | LEAST_GAS))
        note.extra = word_add(tt, cheat_word(call, GAS_ARGUMENT), stipend_for(tt, note.value));
    bool answered = find_twin(call->state, &note, &twin);
    if (answered && twin == NULL)
        notes_add(call->state, NOTE_CALL, note_ref(note));
    else if (answered && (note.flags | twin->flags) & HAS_COUNT)
        cheat_refuse(call, "counted expected calls can only be set once");
    else if (answered)
        twin->count++;
    note_clear(&note);
    return answered;
}

void expected_calls_entering(struct cheats *cheats, struct state *state) {
    struct terms *tt = state->evm->tt;
    for (unsigned i = 0; i < notes_count(state, NOTE_CALL); i++) {
        struct note *note = note_at(state, NOTE_CALL, i);
        term matches = path_simplify(tt, state->path, call_matches(state, note));
        if (matches != TERM_FALSE && note->flags & (EXACT_GAS | LEAST_GAS)) {
            struct word gas = gas_given(cheats, state);
            matches =
                term_and(tt, matches,
                         note->flags & EXACT_GAS ? word_eq(tt, gas, note->extra)
                                                 : term_not(tt, word_lt(tt, gas, note->extra)));
        }
        note->seen = word_add(tt, note->seen, word_from_term(tt, matches));
    }
}

static bool expect_creation(const struct cheat_call *call) {
    struct note note;
    if (!cheat_note(call, &note))
        return false;
    notes_add(call->state, NOTE_CREATE, note);
    return true;
}

/* A creation meets one expectation at most. */
static bool creation_leaving(struct state *state) {
    struct terms *tt = state->evm->tt;
    const struct frame *frame = state->frame;
    for (unsigned i = 0; i < notes_count(state, NOTE_CREATE); i++) {
        const struct note *note = note_at(state, NOTE_CREATE, i);
        bool matches = false;
        if ((frame->message.kind == EVM_CREATE2) == ((note->flags & SALTED) != 0) &&
            !evm_decide(state,
                        term_and(tt, word_eq(tt, note->address, frame->message.sender),
                                 cheat_data_equal(state, note->data, frame->output)),
                        &matches))
            return false;
        if (matches) {
            notes_remove(state, NOTE_CREATE, i);
            break;
        }
    }
    return true;
}

bool expected_calls_leaving(struct state *state) {
    struct terms *tt = state->evm->tt;
    if (message_creates(&state->frame->message))
        return creation_leaving(state);
    if (state->frame->depth > 0)
        return true;
    if (notes_count(state, NOTE_CREATE) > 0)
        return cheat_fail(state, "an expected contract was not created");
    term unmet = TERM_FALSE;
    for (unsigned i = 0; i < notes_count(state, NOTE_CALL); i++) {
        const struct note *note = note_at(state, NOTE_CALL, i);
        struct word count = word_small(note->count);
        unmet = term_or(tt, unmet,
                        note->flags & HAS_COUNT ? term_not(tt, word_eq(tt, note->seen, count))
                                                : word_lt(tt, note->seen, count));
    }
    bool fails;
    return evm_decide(state, unmet, &fails) &&
           (!fails || cheat_fail(state, "a call was not made as often as expected"));
}

const struct cheat expected_call_cheats[] = {
    {"expectCall(address,uint256?,bytes,uint64?)", expect_call, 0},
    {"expectCall(address,uint256,uint64,bytes,uint64?)", expect_call, EXACT_GAS},
    {"expectCallMinGas(address,uint256,uint64,bytes,uint64?)", expect_call, LEAST_GAS},
    {"expectCreate(bytes,address)", expect_creation, 0},
    {"expectCreate2(bytes,address)", expect_creation, SALTED},
    {NULL, NULL, 0},
};
