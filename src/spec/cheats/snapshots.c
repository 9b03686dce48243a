/* Snapshots, whose notes have their id as the count, and records of the slots that are accessed,
 * whose notes have the slot as the value. */
#include "spec/cheats/call.h"

#include "base/each.h"
#include "explore/link.h"

#include <string.h>

enum {
    RESTORES = 1,
    DELETES = 2,
};

static bool snapshot_state(const struct cheat_call *call) {
    unsigned id = cheat_state_of(call->state)->snapshots++;
    notes_add(call->state, NOTE_STATE,
              (struct note){.count = id,
                            .seen = word_small(cheat_state_of(call->state)->excess_blob_gas),
                            .saved = state_save(call->state)});
    return cheat_return(call, word_small(id));
}

/* As in Forge, going back undoes neither a failed assertion nor the libraries. */
static void restore(struct state *state, const struct note *note) {
    const struct saved_state *saved = note->saved;
    cheat_state_of(state)->excess_blob_gas = note->seen.value.limb[0];
    struct world world = world_copy(&saved->world);
    world_put_account(&world, cheat_vm_address(), world_account(&state->world, cheat_vm_address()));
    g_autoptr(GArray) libraries = g_array_new(false, false, sizeof(u256));
    cheat_list_libraries(state, libraries);
    g_array_append_val(libraries, library_deployer);
    FOR_EACH(u256, address, libraries) {
        const struct account *account = trie_find(state->world.accounts, *address);
        if (account != NULL && world_account(&world, *address)->code == NULL)
            world_put_account(&world, *address, account);
    }
    world_clear(&state->world);
    state->world = world;
    memcpy(state->environment, saved->environment, sizeof state->environment);
}

static bool use_snapshot(const struct cheat_call *call) {
    struct state *state = call->state;
    for (unsigned i = 0; i < notes_count(state, NOTE_STATE); i++) {
        const struct note *note = note_at(state, NOTE_STATE, i);
        bool is_meant;
        if (!evm_decide(state, word_eq(call->tt, cheat_word(call, 0), word_small(note->count)),
                        &is_meant))
            return false;
        if (!is_meant)
            continue;
        if (call->variant & RESTORES)
            restore(state, note);
        if (call->variant & DELETES)
            notes_remove(state, NOTE_STATE, i);
        return cheat_return(call, word_small(true));
    }
    return cheat_return(call, word_small(false));
}

static bool delete_snapshots(const struct cheat_call *call) {
    notes_forget(call->state, NOTE_STATE);
    return true;
}

static term same_storage(const struct cheat_call *call, const struct store *a,
                         const struct store *b) {
    struct terms *tt = call->tt;
    if (a->start != b->start)
        return TERM_FALSE;
    g_autoptr(GArray) keys = g_array_new(false, false, sizeof(struct word));
    store_list_differences(a, b, keys);
    term same = TERM_TRUE;
    for (unsigned i = 0; i < keys->len; i++) {
        struct word key = g_array_index(keys, struct word, i);
        struct word left = evm_input(call->state->evm, store_read(tt, call->state->path, a, key));
        struct word right = evm_input(call->state->evm, store_read(tt, call->state->path, b, key));
        same = term_and(tt, same, word_eq(tt, left, right));
    }
    return same;
}

/* The id is that of the first snapshot with the same contents. */
static bool snapshot_storage(const struct cheat_call *call) {
    struct state *state = call->state;
    u256 account;
    if (!cheat_account(call, 0, &account))
        return false;
    const struct store *storage = &world_account(&state->world, account)->storage;
    struct word id = word_small(notes_count(state, NOTE_STORAGE) + 1);
    for (unsigned i = notes_count(state, NOTE_STORAGE); i-- > 0;) {
        const struct note *note = note_at(state, NOTE_STORAGE, i);
        const struct account *earlier =
            world_account(&note->saved->world, account_key(note->address));
        id = word_ite(call->tt, same_storage(call, storage, &earlier->storage), word_small(i + 1),
                      id);
    }
    notes_add(state, NOTE_STORAGE,
              (struct note){.address = account_address(account), .saved = state_save(state)});
    return cheat_return(call, id);
}

/* ---- Accesses ---- */

void accesses_touching(struct state *state, struct word slot, bool writes) {
    if (!switch_is_on(state, RECORDS_ACCESSES))
        return;
    struct note note = {.address = state->frame->message.recipient, .value = slot};
    notes_add(state, NOTE_READ, note);
    if (writes)
        notes_add(state, NOTE_WRITE, note);
}

static bool record(const struct cheat_call *call) {
    switch_set(call->state, RECORDS_ACCESSES, call->variant);
    if (call->variant) {
        notes_forget(call->state, NOTE_READ);
        notes_forget(call->state, NOTE_WRITE);
    }
    return true;
}

static bool list_slots(const struct cheat_call *call, enum note_kind kind, struct tuple *lists) {
    struct tuple *slots = tuple_new(call->tt);
    bool answered = true;
    for (unsigned i = 0; answered && i < notes_count(call->state, kind); i++) {
        const struct note *note = note_at(call->state, kind, i);
        bool is_meant;
        answered = evm_decide(call->state, word_eq(call->tt, note->address, cheat_word(call, 0)),
                              &is_meant);
        if (is_meant)
            tuple_add_word(slots, note->value);
    }
    tuple_add_array(lists, slots);
    return answered;
}

static bool accesses(const struct cheat_call *call) {
    struct tuple *lists = tuple_new(call->tt);
    if (list_slots(call, NOTE_READ, lists) && list_slots(call, NOTE_WRITE, lists))
        return cheat_return_tuple(call, lists);
    tuple_free(lists);
    return false;
}

const struct cheat snapshot_cheats[] = {
    {"snapshotState|snapshot()", snapshot_state, 0},
    {"revertToState|revertTo(uint256)", use_snapshot, RESTORES},
    {"revertToStateAndDelete|revertToAndDelete(uint256)", use_snapshot, RESTORES | DELETES},
    {"deleteStateSnapshot|deleteSnapshot(uint256)", use_snapshot, DELETES},
    {"deleteStateSnapshots|deleteSnapshots()", delete_snapshots, 0},
    {"snapshotStorage(address)", snapshot_storage, 0},
    {"record()", record, true},
    {"stopRecord()", record, false},
    {"accesses(address)", accesses, 0},
    {NULL, NULL, 0},
};
