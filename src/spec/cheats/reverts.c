/* expectRevert and assumeNoRevert. A note has the reverter as its address, the reason as its data,
 * and how many calls are still to revert as its count. `seen` is who has reverted. */
#include "spec/cheats/call.h"

enum {
    PARTIAL = FIRST_OWN_FLAG,
    HAS_REVERTED = FIRST_OWN_FLAG << 1,
    REPEATS = FIRST_OWN_FLAG << 2,
    /* An expected revert returns this many zeros, so that the caller can decode a result. */
    STAND_IN_OUTPUT_SIZE = 8192,
    TEXT_START = SELECTOR_SIZE + 2 * U256_BYTES,
};

static bool expect_revert(const struct cheat_call *call) {
    if (notes_count(call->state, NOTE_REVERT) > 0)
        return cheat_refuse(call,
                            "you must call another function prior to expecting a second revert");
    struct note note;
    if (!cheat_note(call, &note))
        return false;
    note.flags |= note.count > 1 ? REPEATS : 0;
    notes_add(call->state, NOTE_REVERT, note);
    return true;
}

/* The struct PotentialRevert at `offset`. */
static bool read_potential_revert(const struct cheat_call *call, struct word offset,
                                  struct note *note) {
    struct terms *tt = call->tt;
    struct word partial = cheat_word_at(call, word_plus(tt, offset, U256_BYTES));
    struct word reason = cheat_word_at(call, word_plus(tt, offset, (uint64_t)2 * U256_BYTES));
    bool is_partial;
    bool has_address;
    note->address = cheat_word_at(call, offset);
    if (!evm_decide(call->state, word_nonzero(tt, partial), &is_partial) ||
        !evm_decide(call->state, word_nonzero(tt, note->address), &has_address))
        return false;
    note->flags = HAS_DATA | (is_partial ? PARTIAL : 0) | (has_address ? HAS_ADDRESS : 0);
    note->data = cheat_content_at(call, word_add(tt, offset, reason), 1);
    return true;
}

static bool assume_no_revert(const struct cheat_call *call) {
    struct state *state = call->state;
    if (notes_count(state, NOTE_NO_REVERT) > 0)
        return cheat_refuse(call, "you must make another external call first");
    bool is_list = cheat_arity(call) > 0 && cheat_type(call, 0)->kind == ABI_ARRAY;
    uint64_t count = cheat_arity(call);
    if (is_list && !cheat_length(call, 0, &count))
        return false;
    for (uint64_t i = 0; i < MAX(count, 1); i++) {
        struct note note = {.depth = state->frame->depth};
        if (count > 0 &&
            !read_potential_revert(call, is_list ? cheat_element(call, 0, i) : cheat_word(call, 0),
                                   &note)) {
            notes_forget(state, NOTE_NO_REVERT);
            return false;
        }
        notes_add(state, NOTE_NO_REVERT, note);
    }
    return true;
}

static struct word selector_of(struct terms *tt, struct data data) {
    return bytes_load(tt, data.bytes, word_small(0), SELECTOR_SIZE);
}

static term has_selector(struct terms *tt, struct data data, const char *signature) {
    return word_eq(tt, selector_of(tt, data), word_small(hash_selector(signature)));
}

/* The text of an Error(string), or else the data as it is. The caller clears it. */
static struct data plain_reason(struct state *state, struct data data) {
    struct terms *tt = state->evm->tt;
    struct word length = data_load(tt, data, word_small(SELECTOR_SIZE + U256_BYTES));
    term parts[] = {
        term_or(tt, has_selector(tt, data, "Error(string)"), has_selector(tt, data, CHEAT_ERROR)),
        word_eq(tt, data_load(tt, data, word_small(SELECTOR_SIZE)), word_small(U256_BYTES)),
        word_lt(tt, length, data.size),
        term_not(tt, word_lt(tt, data.size, word_plus(tt, length, TEXT_START))),
    };
    term is_text = path_simplify(tt, state->path, term_all(tt, parts, G_N_ELEMENTS(parts)));
    if (is_text == TERM_FALSE)
        return data_ref(data);
    struct data text =
        data_slice(tt, data.bytes, word_small(TEXT_START), word_min(tt, length, data.size));
    if (is_text != TERM_TRUE) {
        bytes_join(tt, is_text, &text.bytes, data.bytes);
        text.size = word_ite(tt, is_text, text.size, data.size);
    }
    return text;
}

static term reason_matches(struct state *state, const struct note *note) {
    struct terms *tt = state->evm->tt;
    struct data output = state->frame->output;
    if (!(note->flags & HAS_DATA))
        return TERM_TRUE;
    struct data actual = plain_reason(state, output);
    struct data expected = plain_reason(state, note->data);
    term matches = cheat_data_equal(state, actual, expected);
    data_clear(&actual);
    data_clear(&expected);
    if (!(note->flags & PARTIAL))
        return matches;
    term starts_alike = term_and(tt, word_lt(tt, word_small(SELECTOR_SIZE - 1), output.size),
                                 word_eq(tt, selector_of(tt, output), selector_of(tt, note->data)));
    return term_or(tt, matches, starts_alike);
}

static term reverter_matches(struct terms *tt, const struct note *note) {
    return note->flags & HAS_ADDRESS && note->flags & HAS_REVERTED
               ? word_eq(tt, note->address, note->seen)
               : TERM_TRUE;
}

/* As opposed to an exceptional halt. */
static bool has_reverted(const struct frame *frame) {
    return frame->outcome == OUTCOME_REVERTED || frame->outcome == OUTCOME_REFUSED;
}

static void note_reverter(struct state *state, enum note_kind kind) {
    const struct frame *frame = state->frame;
    for (unsigned i = 0; has_reverted(frame) && i < notes_count(state, kind); i++) {
        struct note *note = note_at(state, kind, i);
        /* For Forge, a constructor that reverts further in is not the one that has reverted. */
        if (message_creates(&frame->message) && frame->depth > note->depth)
            continue;
        if (note->flags & HAS_ADDRESS && (!(note->flags & HAS_REVERTED) || note->flags & REPEATS)) {
            note->flags |= HAS_REVERTED;
            note->seen = frame->message.recipient;
        }
    }
}

static bool is_due(const struct state *state, enum note_kind kind) {
    return notes_count(state, kind) > 0 && state->frame->depth <= note_at(state, kind, 0)->depth;
}

static bool discard_assumed_revert(struct state *state) {
    struct terms *tt = state->evm->tt;
    term assumed = TERM_FALSE;
    for (unsigned i = 0; has_reverted(state->frame) && i < notes_count(state, NOTE_NO_REVERT);
         i++) {
        const struct note *note = note_at(state, NOTE_NO_REVERT, i);
        assumed = term_or(tt, assumed,
                          term_and(tt, reverter_matches(tt, note), reason_matches(state, note)));
    }
    return cheat_assume(state, term_not(tt, assumed));
}

/* Sets `failure` to what is wrong, if anything is. */
static bool judge_revert(struct state *state, const struct note *note, const char **failure) {
    struct terms *tt = state->evm->tt;
    bool returned = state->frame->outcome == OUTCOME_RETURNED;
    if (note->count == 0 || returned) {
        if (returned != (note->count == 0))
            *failure = returned ? "the call did not revert as expected"
                                : "the call reverted, and was expected not to";
        return true;
    }
    bool right_reverter;
    bool right_reason;
    if (!evm_decide(state, reverter_matches(tt, note), &right_reverter) ||
        !evm_decide(state, reason_matches(state, note), &right_reason))
        return false;
    if (!right_reason && has_selector(tt, state->frame->output, CHEAT_ERROR) == TERM_TRUE)
        return evm_unsupported(state, "expecting the wording of a cheatcode's error");
    if (!right_reverter || !right_reason)
        *failure = right_reason ? "another contract reverted than the one expected"
                                : "the call reverted with other data than expected";
    return true;
}

static bool settle_expected_revert(struct state *state) {
    struct frame *frame = state->frame;
    struct note *note = note_at(state, NOTE_REVERT, 0);
    if (frame->depth < note->depth && frame->outcome != OUTCOME_RETURNED &&
        !cheat_state_of(state)->rules.expects_own_reverts) {
        notes_forget(state, NOTE_REVERT);
        return true;
    }
    const char *failure = NULL;
    if (!judge_revert(state, note, &failure))
        return false;
    if (failure != NULL || note->count-- <= 1)
        notes_forget(state, NOTE_REVERT);
    if (failure != NULL)
        return cheat_fail(state, failure);
    frame->outcome = OUTCOME_RETURNED;
    data_clear(&frame->output);
    if (message_creates(&frame->message))
        frame->message.recipient = word_small(1);
    else
        frame->output = (struct data){.size = word_small(STAND_IN_OUTPUT_SIZE)};
    return true;
}

bool reverts_leaving(struct state *state, bool *settled) {
    note_reverter(state, NOTE_REVERT);
    note_reverter(state, NOTE_NO_REVERT);
    if (is_due(state, NOTE_NO_REVERT) && !message_creates(&state->frame->message)) {
        if (!discard_assumed_revert(state))
            return false;
        notes_forget(state, NOTE_NO_REVERT);
    }
    *settled = is_due(state, NOTE_REVERT);
    return !*settled || settle_expected_revert(state);
}

const struct cheat revert_cheats[] = {
    {"expectRevert(bytes4|bytes?,address?,uint64?)", expect_revert, 0},
    {"expectPartialRevert(bytes4,address?)", expect_revert, PARTIAL},
    {"assumeNoRevert()", assume_no_revert, 0},
    {"assumeNoRevert((address,bool,bytes))", assume_no_revert, 0},
    {"assumeNoRevert((address,bool,bytes)[])", assume_no_revert, 0},
    {NULL, NULL, 0},
};
