/* Forge's `isolate`: each call and creation that the test makes is a transaction of its own. The
 * note holds the state of the test's own transaction meanwhile. */
#include "spec/cheats/call.h"

void isolation_entering(struct state *state) {
    const struct frame *frame = state->frame;
    const struct message *message = &frame->message;
    if (!cheat_state_of(state)->rules.isolates_calls || frame->depth != 1 ||
        frame->phase != PHASE_ANNOUNCE)
        return;
    state->gas_is_unknown = true;
    if (message->kind != EVM_CALL && message->kind != EVM_CREATE)
        return;
    notes_add(state, NOTE_TRANSACTION, (struct note){.saved = state_save(state)});
    trie_unref(g_steal_pointer(&state->world.activity));
    /* Finding the account of a symbolic sender would split the state once for each account. */
    if (message->kind == EVM_CALL && word_is_concrete(message->sender) &&
        (!state->world.has_symbolic_address ||
         trie_find(state->world.accounts, message->sender.value) != NULL))
        world_edit_account(&state->world, message->sender.value)->nonce++;
    else if (message->kind == EVM_CALL)
        switch_set(state, NONCES_ARE_UNKNOWN, true);
}

void isolation_leaving(struct state *state) {
    if (state->frame->depth != 1 || notes_count(state, NOTE_TRANSACTION) == 0)
        return;
    world_end_transaction(&state->world);
    state->world.activity = trie_ref(note_at(state, NOTE_TRANSACTION, 0)->saved->world.activity);
    notes_forget(state, NOTE_TRANSACTION);
}
