#include "spec/cheats/notes.h"

#include <string.h>

struct saved_state *state_save(const struct state *state) {
    struct saved_state *saved = g_rc_box_new(struct saved_state);
    saved->world = world_copy(&state->world);
    memcpy(saved->environment, state->environment, sizeof saved->environment);
    return saved;
}

static void saved_state_clear(void *saved) {
    world_clear(&((struct saved_state *)saved)->world);
}

struct note note_of_log(const struct log *log) {
    struct note note = {
        .address = log->address, .topic_count = log->topic_count, .data = data_ref(log->data)};
    memcpy(note.topics, log->topics, log->topic_count * sizeof *log->topics);
    return note;
}

struct note note_ref(struct note note) {
    data_ref(note.data);
    data_ref(note.answer);
    if (note.saved != NULL)
        note.saved = g_rc_box_acquire(note.saved);
    return note;
}

void note_clear(struct note *note) {
    data_clear(&note->data);
    data_clear(&note->answer);
    if (note->saved != NULL)
        g_rc_box_release_full(g_steal_pointer(&note->saved), saved_state_clear);
}

static unsigned length_of(const GArray *notes) {
    return notes != NULL ? notes->len : 0;
}

static void insert(GArray **notes, unsigned index, struct note note) {
    if (*notes == NULL) {
        *notes = g_array_new(false, false, sizeof note);
        g_array_set_clear_func(*notes, (GDestroyNotify)note_clear);
    }
    g_array_insert_val(*notes, index, note);
}

unsigned notes_count(const struct state *state, enum note_kind kind) {
    return length_of(cheat_state_of(state)->notes[kind]);
}

struct note *note_at(const struct state *state, enum note_kind kind, unsigned index) {
    return &g_array_index(cheat_state_of(state)->notes[kind], struct note, index);
}

void notes_insert(struct state *state, enum note_kind kind, unsigned index, struct note note) {
    insert(&cheat_state_of(state)->notes[kind], index, note);
}

void notes_add(struct state *state, enum note_kind kind, struct note note) {
    notes_insert(state, kind, notes_count(state, kind), note);
}

void notes_remove(struct state *state, enum note_kind kind, unsigned index) {
    g_array_remove_index(cheat_state_of(state)->notes[kind], index);
}

void notes_forget(struct state *state, enum note_kind kind) {
    g_clear_pointer(&cheat_state_of(state)->notes[kind], g_array_unref);
}

void *cheat_state_copy(const void *attachment) {
    struct cheat_state *copy = g_memdup2(attachment, sizeof *copy);
    for (int kind = 0; kind < NOTE_KINDS; kind++) {
        const GArray *notes = g_steal_pointer(&copy->notes[kind]);
        for (unsigned i = 0; i < length_of(notes); i++)
            insert(&copy->notes[kind], i, note_ref(g_array_index(notes, struct note, i)));
    }
    return copy;
}

void cheat_state_free(void *attachment) {
    struct cheat_state *state = attachment;
    for (int kind = 0; kind < NOTE_KINDS; kind++)
        g_clear_pointer(&state->notes[kind], g_array_unref);
    g_free(state);
}

static bool same_data(struct data a, struct data b) {
    return a.bytes == b.bytes && word_same(a.size, b.size);
}

static bool same_note(const struct note *a, const struct note *b) {
    bool same = a->flags == b->flags && a->depth == b->depth && a->count == b->count &&
                word_same(a->address, b->address) && word_same(a->value, b->value) &&
                word_same(a->seen, b->seen) && word_same(a->extra, b->extra) &&
                a->topic_count == b->topic_count && same_data(a->data, b->data) &&
                same_data(a->answer, b->answer) && a->saved == b->saved;
    for (unsigned i = 0; same && i < a->topic_count; i++)
        same = word_same(a->topics[i], b->topics[i]);
    return same;
}

static bool same_notes(const GArray *a, const GArray *b) {
    bool same = length_of(a) == length_of(b);
    for (unsigned i = 0; same && i < length_of(a); i++)
        same = same_note(&g_array_index(a, struct note, i), &g_array_index(b, struct note, i));
    return same;
}

bool cheat_states_same(const void *first, const void *second) {
    const struct cheat_state *a = first;
    const struct cheat_state *b = second;
    bool same = a->created == b->created && a->snapshots == b->snapshots &&
                a->blob_count == b->blob_count && a->excess_blob_gas == b->excess_blob_gas &&
                a->switches == b->switches;
    for (int kind = 0; same && kind < NOTE_KINDS; kind++)
        same = same_notes(a->notes[kind], b->notes[kind]);
    return same;
}

size_t cheat_state_digest(const void *attachment) {
    const struct cheat_state *state = attachment;
    size_t digest = state->created;
    for (int kind = 0; kind < NOTE_KINDS; kind++) {
        for (unsigned i = 0; i < length_of(state->notes[kind]); i++) {
            const struct note *note = &g_array_index(state->notes[kind], struct note, i);
            digest =
                31 * digest + GPOINTER_TO_SIZE(note->saved) +
                (word_is_concrete(note->value) ? note->value.value.limb[0] : note->value.symbol);
        }
    }
    return digest;
}
