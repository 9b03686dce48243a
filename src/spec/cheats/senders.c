/* Pranks and broadcasts: a contract's next call, or all its calls at one depth, come from another
 * sender. A note has that sender as its address, any origin as its value, the contract as `extra`,
 * and as `seen` the origin to restore after the call. */
#include "spec/cheats/call.h"

#include "spec/cheats/keys.h"

enum {
    LASTS = FIRST_OWN_FLAG,
    COVERS_DELEGATE_CALLS = FIRST_OWN_FLAG << 1,
    WAS_USED = FIRST_OWN_FLAG << 2,
    IN_CALL = FIRST_OWN_FLAG << 3,
    /* Of Forge's enum CallerMode. The mode that lasts follows each. */
    MODE_BROADCAST = 1,
    MODE_PRANK = 3,
};

/* The innermost note of the kind that is about the current frame or one of its callers, or NULL. */
static struct note *innermost(const struct state *state, enum note_kind kind) {
    struct note *found = NULL;
    for (unsigned i = 0; i < notes_count(state, kind); i++) {
        struct note *note = note_at(state, kind, i);
        if (note->depth <= state->frame->depth && (found == NULL || note->depth > found->depth))
            found = note;
    }
    return found;
}

/* The one that is about the current frame itself. */
static struct note *current(const struct state *state, enum note_kind kind) {
    struct note *note = innermost(state, kind);
    return note != NULL && note->depth == state->frame->depth ? note : NULL;
}

static void end_current(struct state *state, enum note_kind kind) {
    const struct note *note = current(state, kind);
    if (note != NULL)
        notes_remove(state, kind, (unsigned)(note - note_at(state, kind, 0)));
}

static struct note new_note(const struct cheat_call *call, struct word sender) {
    const struct frame *frame = call->state->frame;
    return (struct note){.flags = call->variant,
                         .depth = frame->depth,
                         .address = sender,
                         .extra = frame->message.sender};
}

/* ---- Cheatcodes ---- */

static bool start_prank(const struct cheat_call *call) {
    unsigned last = cheat_arity(call) - 1;
    struct note prank = new_note(call, cheat_word(call, 0));
    if (last > 0 && cheat_type(call, 1)->kind == ABI_ADDRESS) {
        prank.flags |= HAS_VALUE;
        prank.value = cheat_word(call, 1);
    }
    bool delegates = false;
    u256 account = {0};
    if ((cheat_type(call, last)->kind == ABI_BOOL && !cheat_flag(call, last, &delegates)) ||
        (delegates && !cheat_account(call, 0, &account)))
        return false;
    if (delegates && world_account(&call->state->world, account)->code == NULL)
        return cheat_refuse(call, "cannot `prank` delegate call from an EOA");
    const struct note *old = innermost(call->state, NOTE_PRANK);
    if (old != NULL && !(old->flags & WAS_USED))
        return cheat_refuse(call, "cannot overwrite a prank until it is applied at least once");
    if (old != NULL && (old->flags ^ prank.flags) & LASTS)
        return cheat_refuse(call, "cannot override an ongoing prank with a single vm.prank");
    if (notes_count(call->state, NOTE_BROADCAST) > 0)
        return cheat_refuse(call, "cannot `prank` for a broadcasted transaction");
    end_current(call->state, NOTE_PRANK);
    prank.flags |= delegates ? COVERS_DELEGATE_CALLS : 0;
    notes_add(call->state, NOTE_PRANK, prank);
    return true;
}

static bool stop_prank(const struct cheat_call *call) {
    end_current(call->state, NOTE_PRANK);
    return true;
}

static bool start_broadcast(const struct cheat_call *call) {
    struct state *state = call->state;
    if (innermost(state, NOTE_PRANK) != NULL || notes_count(state, NOTE_BROADCAST) > 0)
        return cheat_refuse(call, "a prank or a broadcast is active already");
    struct word sender = state->environment[ENV_ORIGIN];
    if (cheat_arity(call) == 0 && notes_count(state, NOTE_KEY) == 1) {
        sender = note_at(state, NOTE_KEY, 0)->address;
    } else if (cheat_arity(call) > 0 && cheat_type(call, 0)->kind == ABI_ADDRESS) {
        sender = cheat_word(call, 0);
    } else if (cheat_arity(call) > 0) {
        if (!key_is_valid(call, cheat_word(call, 0)))
            return cheat_is_answered(call);
        sender = key_remember(state, cheat_word(call, 0));
    }
    struct note broadcast = new_note(call, sender);
    broadcast.flags |= HAS_VALUE;
    broadcast.value = sender;
    notes_add(state, NOTE_BROADCAST, broadcast);
    return true;
}

static bool stop_broadcast(const struct cheat_call *call) {
    if (notes_count(call->state, NOTE_BROADCAST) == 0)
        return cheat_refuse(call, "no broadcast in progress to stop");
    notes_forget(call->state, NOTE_BROADCAST);
    return true;
}

static bool read_callers(const struct cheat_call *call) {
    const struct note *note = innermost(call->state, NOTE_PRANK);
    unsigned mode = note != NULL ? MODE_PRANK : MODE_BROADCAST;
    if (note == NULL && notes_count(call->state, NOTE_BROADCAST) > 0)
        note = note_at(call->state, NOTE_BROADCAST, 0);
    struct word origin = call->state->environment[ENV_ORIGIN];
    struct word words[] = {word_small(0), origin, origin};
    if (note != NULL) {
        words[0] = word_small(mode + ((note->flags & LASTS) != 0));
        words[1] = note->address;
        words[2] = note->flags & HAS_VALUE ? note->value : origin;
    }
    return cheat_return_words(call, words, G_N_ELEMENTS(words));
}

/* ---- Calls ---- */

/* A delegate call has its caller's sender, and so is not usually covered. */
static bool covers(const struct note *note, const struct frame *frame) {
    if (note == NULL || frame->caller == NULL)
        return false;
    return word_same(note->extra, frame->message.sender) ||
           (frame->message.kind == EVM_DELEGATECALL && note->flags & COVERS_DELEGATE_CALLS &&
            note->depth == frame->depth);
}

struct word senders_next(const struct state *state) {
    const struct note *prank = current(state, NOTE_PRANK);
    return covers(prank, state->frame) ? prank->address : state->frame->message.sender;
}

bool senders_find(struct state *state) {
    struct note *broadcast = current(state, NOTE_BROADCAST);
    const struct message *message = &state->frame->message;
    if (!covers(broadcast, state->frame))
        return true;
    if (message->kind == EVM_CREATE2 && !word_is(message->value, 0))
        return evm_unsupported(state, "broadcasting a creation that has a salt and a value");
    u256 account;
    if (!evm_find_account(state, broadcast->address, &account))
        return false;
    broadcast->address = account_address(account);
    return true;
}

/* Returns whether the note has changed the frame's sender. */
static bool apply(struct state *state, enum note_kind kind) {
    struct frame *frame = state->frame;
    struct note *note = innermost(state, kind);
    bool is_current = note != NULL && note->depth == frame->depth;
    if (is_current) {
        note->flags |= IN_CALL;
        note->seen = state->environment[ENV_ORIGIN];
    }
    if (!covers(note, frame))
        return false;
    if (note->flags & HAS_VALUE && note->flags & IN_CALL)
        state->environment[ENV_ORIGIN] = note->value;
    if (!is_current)
        return false;
    note->flags |= WAS_USED;
    frame->message.sender = note->address;
    if (frame->message.kind == EVM_DELEGATECALL && note->flags & COVERS_DELEGATE_CALLS)
        frame->message.recipient = note->address;
    return true;
}

/* A broadcast is a transaction, which uses a nonce. One with a salt goes through the deployer. */
void senders_entering(struct state *state) {
    struct message *message = &state->frame->message;
    apply(state, NOTE_PRANK);
    if (!apply(state, NOTE_BROADCAST) || state->frame->phase != PHASE_ANNOUNCE)
        return;
    if (message->is_static && !(current(state, NOTE_BROADCAST)->flags & LASTS))
        cheat_revert(state, "`staticcall`s are not allowed after `broadcast`");
    if (message->is_static)
        return;
    notes_forget(state, NOTE_DELEGATION);
    bool is_counted = cheat_state_of(state)->rules.isolates_calls && message->kind == EVM_CALL;
    if (message->kind != EVM_CREATE && !is_counted)
        world_edit_account(&state->world, account_key(message->sender))->nonce++;
    if (message->kind == EVM_CREATE2)
        message->sender = word_of(cheat_create2_deployer());
}

static void leave(struct state *state, enum note_kind kind) {
    struct note *note = current(state, kind);
    if (note == NULL || !(note->flags & IN_CALL))
        return;
    note->flags &= ~(unsigned)IN_CALL;
    state->environment[ENV_ORIGIN] = note->seen;
    if (!(note->flags & LASTS))
        end_current(state, kind);
}

void senders_leaving(struct state *state) {
    leave(state, NOTE_PRANK);
    leave(state, NOTE_BROADCAST);
}

const struct cheat sender_cheats[] = {
    {"prank(address,address?,bool?)", start_prank, 0},
    {"startPrank(address,address?,bool?)", start_prank, LASTS},
    {"stopPrank()", stop_prank, 0},
    {"broadcast(address|uint256?)", start_broadcast, 0},
    {"startBroadcast(address|uint256?)", start_broadcast, LASTS},
    {"stopBroadcast()", stop_broadcast, 0},
    {"readCallers()", read_callers, 0},
    {NULL, NULL, 0},
};
