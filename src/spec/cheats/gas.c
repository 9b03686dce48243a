/* The cheatcodes about gas. None gives or depends on an invented amount: what Forge would measure
 * is arbitrary here, in a replay too. The note of a gas snapshot has its name as its data, and its
 * group as its answer. */
#include "spec/cheats/call.h"

#include "evm/instructions.h"

#include <string.h>

enum {
    AMPLE_GAS_BITS = 36,
    GAS_STRUCT_WORDS = 5,
    REFUND_MEMBER = 3,
    REFUND_BITS = 64,
};

/* ---- Metering ---- */

/* An exact run counts gas all the same, so the frame gets more than it can use. */
static void stop_counting(struct state *state) {
    state->frame->gas += (uint64_t)1 << AMPLE_GAS_BITS;
    state->gas_is_unknown = true;
}

static bool lift_limit(const struct cheat_call *call) {
    stop_counting(call->state);
    return true;
}

static bool set_paused(const struct cheat_call *call) {
    switch_set(call->state, GAS_IS_PAUSED, call->variant);
    return !call->variant || lift_limit(call);
}

void gas_entering(struct state *state) {
    if (switch_is_on(state, GAS_IS_PAUSED))
        stop_counting(state);
}

static bool change_costs(const struct cheat_call *call) {
    call->state->gas_is_unknown = true;
    return true;
}

/* ---- Measuring ---- */

static bool return_amount(const struct cheat_call *call) {
    return cheat_return(call, evm_some_gas(call->state->evm));
}

static bool last_call_gas(const struct cheat_call *call) {
    struct word words[GAS_STRUCT_WORDS];
    for (int i = 0; i < GAS_STRUCT_WORDS; i++)
        words[i] = evm_some_gas(call->state->evm);
    term refund = term_extract(call->tt, words[REFUND_MEMBER].symbol, 0, REFUND_BITS);
    words[REFUND_MEMBER] = word_from_term(call->tt, term_sign_extend(call->tt, refund, SORT_WORD));
    return cheat_return_words(call, words, GAS_STRUCT_WORDS);
}

static bool start_snapshot(const struct cheat_call *call) {
    if (notes_count(call->state, NOTE_GAS_SNAPSHOT) > 0)
        return cheat_refuse(call, "a gas snapshot was already started");
    const char *own = call->cheats->test->name;
    unsigned last = cheat_arity(call) - 1;
    notes_add(call->state, NOTE_GAS_SNAPSHOT,
              (struct note){.data = cheat_bytes(call, last),
                            .answer = last > 0 ? cheat_bytes(call, 0)
                                               : data_new((const uint8_t *)own, strlen(own))});
    return true;
}

static term argument_equals(const struct cheat_call *call, unsigned index, struct data other) {
    struct data given = cheat_bytes(call, index);
    term same = cheat_data_equal(call->state, given, other);
    data_clear(&given);
    return same;
}

/* Forge looks at the name only if the group is given too. */
static bool stop_snapshot(const struct cheat_call *call) {
    bool started = notes_count(call->state, NOTE_GAS_SNAPSHOT) > 0;
    if (started && cheat_arity(call) > 1) {
        const struct note *note = note_at(call->state, NOTE_GAS_SNAPSHOT, 0);
        if (!evm_decide(call->state,
                        term_and(call->tt, argument_equals(call, 0, note->answer),
                                 argument_equals(call, 1, note->data)),
                        &started))
            return false;
    }
    if (!started)
        return cheat_refuse(call, "no such gas snapshot was started");
    notes_forget(call->state, NOTE_GAS_SNAPSHOT);
    return return_amount(call);
}

/* ---- The gas of a call ---- */

struct word stipend_for(struct terms *tt, struct word value) {
    return word_ite(tt, word_nonzero(tt, value), word_small(GAS_STIPEND), word_small(0));
}

static struct word half_of(struct terms *tt, struct word word) {
    return word_from_term(tt, term_extract(tt, word_term(tt, word), 1, U256_BITS - 1));
}

/* What a frame is sure to get, by the assumption in gas_review. */
static struct word least_gas(const struct cheats *cheats, struct terms *tt,
                             const struct frame *frame) {
    if (frame->caller == NULL)
        return word_of(project_settings(cheats->project)->gas_limit);
    struct word spare = half_of(tt, least_gas(cheats, tt, frame->caller));
    return message_creates(&frame->message) ? spare : word_min(tt, frame->asked_gas, spare);
}

struct word gas_given(struct cheats *cheats, struct state *state) {
    struct terms *tt = state->evm->tt;
    const struct frame *frame = state->frame;
    const struct message *message = &frame->message;
    struct word stipend =
        message->kind == EVM_DELEGATECALL ? word_small(0) : stipend_for(tt, message->value);
    if (state->evm->metered && !state->gas_is_unknown)
        return word_small(message->gas);
    cheats->compared_gas = true;
    struct word least = least_gas(cheats, tt, frame);
    if (frame->caller != NULL && !word_same(least, frame->asked_gas))
        least = word_min(tt, frame->asked_gas, word_add(tt, least, evm_some_gas(state->evm)));
    return word_add(tt, least, stipend);
}

void gas_review(const struct cheats *cheats, struct result *result) {
    if (cheats->compared_gas && result->verdict != VERDICT_VIOLATED)
        g_ptr_array_add(result->assumptions,
                        g_strdup("on the way to a call whose gas is expected, each caller can "
                                 "pass on half of the gas that it was given"));
}

const struct cheat gas_cheats[] = {
    {"pauseGasMetering()", set_paused, true},
    {"resumeGasMetering()", set_paused, false},
    {"resetGasMetering|infiniteGas()", lift_limit, 0},
    {"cool(address)", change_costs, 0},
    {"coolSlot|warmSlot(address,bytes32)", change_costs, 0},
    {"accessList((address,bytes32[])[])", change_costs, 0},
    {"noAccessList()", change_costs, 0},
    {"lastCallGas()", last_call_gas, 0},
    {"snapshotGasLastCall(string,string?)", return_amount, 0},
    {"startSnapshotGas(string,string?)", start_snapshot, 0},
    {"stopSnapshotGas(string?,string?)", stop_snapshot, 0},
    {"snapshotValue(string,string?,uint256)", cheat_do_nothing, 0},
    {NULL, NULL, 0},
};
