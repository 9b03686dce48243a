/* expectEmit and recordLogs. Expected logs form a queue, with those already found at its end. A
 * note has the emitter as its address, and how many logs are still to come as its count. */
#include "spec/cheats/call.h"

#include "base/json.h"
#include "solidity/decode.h"

#include <string.h>

enum {
    ANONYMOUS = FIRST_OWN_FLAG,
    FOUND = FIRST_OWN_FLAG << 1,
    /* One flag for each topic, and then one for the data. */
    IGNORES_FIRST_TOPIC = FIRST_OWN_FLAG << 2,
    IGNORES_DATA = IGNORES_FIRST_TOPIC << TOPIC_LIMIT,
};

static unsigned count_unfound(const struct state *state) {
    unsigned count = 0;
    while (count < notes_count(state, NOTE_EMIT) &&
           !(note_at(state, NOTE_EMIT, count)->flags & FOUND))
        count++;
    return count;
}

static bool expect_emit(const struct cheat_call *call) {
    struct note note;
    if (!cheat_note(call, &note))
        return false;
    unsigned flag = note.flags & ANONYMOUS ? IGNORES_FIRST_TOPIC : IGNORES_FIRST_TOPIC << 1;
    for (unsigned i = 0; i < cheat_arity(call) && cheat_type(call, i)->kind == ABI_BOOL; i++) {
        bool checked;
        if (!cheat_flag(call, i, &checked))
            return false;
        note.flags |= checked ? 0 : flag << i;
    }
    notes_insert(call->state, NOTE_EMIT, count_unfound(call->state), note);
    return true;
}

static term log_matches(struct state *state, const struct note *note, const struct log *log) {
    struct terms *tt = state->evm->tt;
    if (!(note->flags & HAS_DATA) || note->topic_count != log->topic_count)
        return TERM_FALSE;
    term matches = note->flags & HAS_ADDRESS ? word_eq(tt, note->address, log->address) : TERM_TRUE;
    for (unsigned i = 0; i < log->topic_count; i++)
        if (!(note->flags & IGNORES_FIRST_TOPIC << i))
            matches = term_and(tt, matches, word_eq(tt, note->topics[i], log->topics[i]));
    if (matches == TERM_FALSE || note->flags & IGNORES_DATA)
        return matches;
    return term_and(tt, matches, cheat_data_equal(state, note->data, log->data));
}

/* The expectation that the next log fills in or is compared with, or -1. */
static int next_expected(const struct state *state) {
    int last = (int)count_unfound(state) - 1;
    int first = -1;
    for (int i = last; i >= 0; i--) {
        const struct note *note = note_at(state, NOTE_EMIT, i);
        if (!(note->flags & HAS_DATA))
            return last;
        if (note->count > 0)
            first = i;
    }
    return first;
}

/* Ends the instruction too. */
static bool refuse_log(struct state *state, const char *failure) {
    cheat_fail(state, failure);
    return false;
}

static bool fill_in(struct state *state, struct note *note, const struct log *log) {
    if (log->topic_count == 0 && !(note->flags & ANONYMOUS))
        return refuse_log(state, "use vm.expectEmitAnonymous to match anonymous events");
    note->flags |= HAS_DATA;
    note->topic_count = log->topic_count;
    memcpy(note->topics, log->topics, sizeof note->topics);
    note->data = data_ref(log->data);
    return true;
}

static bool compare_with_expected(struct state *state, const struct log *log) {
    bool matches = false;
    for (unsigned i = 0; !matches && i < count_unfound(state); i++) {
        const struct note *note = note_at(state, NOTE_EMIT, i);
        if (note->count == 0 && !evm_decide(state, log_matches(state, note, log), &matches))
            return false;
    }
    if (matches)
        return refuse_log(state, "a log was emitted that was expected not to be");
    int index = next_expected(state);
    if (index < 0)
        return true;
    struct note *next = note_at(state, NOTE_EMIT, index);
    if (!(next->flags & HAS_DATA))
        return fill_in(state, next, log);
    if (!evm_decide(state, log_matches(state, next, log), &matches))
        return false;
    struct note note = note_ref(*next);
    notes_remove(state, NOTE_EMIT, index);
    if (matches && --note.count == 0)
        note.flags |= FOUND;
    notes_insert(state, NOTE_EMIT, note.flags & FOUND ? notes_count(state, NOTE_EMIT) : 0, note);
    return true;
}

bool logs_logging(struct state *state, const struct log *log) {
    if (!compare_with_expected(state, log))
        return false;
    if (switch_is_on(state, RECORDS_LOGS))
        notes_add(state, NOTE_LOG, note_of_log(log));
    return true;
}

bool logs_leaving(struct state *state) {
    const struct frame *frame = state->frame;
    bool can_log = !frame->message.is_static && !message_creates(&frame->message);
    bool is_due = frame->depth == 0;
    bool is_missing = false;
    for (unsigned i = 0; i < notes_count(state, NOTE_EMIT); i++) {
        const struct note *note = note_at(state, NOTE_EMIT, i);
        is_due |= can_log && note->depth == frame->depth;
        is_missing |= note->count > 0;
    }
    if (!is_due)
        return true;
    if (!is_missing)
        notes_forget(state, NOTE_EMIT);
    return !is_missing || cheat_fail(state, "an expected log was not emitted");
}

static bool record_logs(const struct cheat_call *call) {
    switch_set(call->state, RECORDS_LOGS, true);
    notes_forget(call->state, NOTE_LOG);
    return true;
}

static bool get_recorded_logs(const struct cheat_call *call) {
    struct tuple *logs = tuple_new(call->tt);
    for (unsigned i = 0; i < notes_count(call->state, NOTE_LOG); i++) {
        const struct note *note = note_at(call->state, NOTE_LOG, i);
        struct tuple *topics = tuple_new(call->tt);
        for (unsigned j = 0; j < note->topic_count; j++)
            tuple_add_word(topics, note->topics[j]);
        struct tuple *log = tuple_add_array(tuple_new(call->tt), topics);
        tuple_add_bytes(log, data_ref(note->data));
        tuple_add_struct(logs, tuple_add_word(log, note->address));
    }
    record_logs(call);
    return cheat_return_tuple(call, tuple_add_array(tuple_new(call->tt), logs));
}

/* NULL if any of it is symbolic. */
static json_object *log_as_json(struct terms *tt, const struct note *note) {
    g_autoptr(json_object) log = json_object_new_object();
    json_object *topics = json_set_array(log, "topics");
    for (unsigned i = 0; i < note->topic_count; i++) {
        if (!word_is_concrete(note->topics[i]))
            return NULL;
        json_object_array_add(topics,
                              json_new_text(u256_hex(note->topics[i].value, 2 * U256_BYTES).text));
    }
    g_autoptr(GByteArray) data = data_concrete(tt, note->data);
    if (data == NULL || !word_is_concrete(note->address))
        return NULL;
    g_autoptr(GString) digits = g_string_new(NULL);
    decode_hex(digits, data->data, data->len);
    json_set_text(log, "data", digits->str);
    json_set_text(log, "emitter", decode_address(note->address.value).text);
    return g_steal_pointer(&log);
}

static bool get_recorded_json(const struct cheat_call *call) {
    g_autoptr(json_object) logs = json_object_new_array();
    for (unsigned i = 0; i < notes_count(call->state, NOTE_LOG); i++) {
        json_object *log = log_as_json(call->tt, note_at(call->state, NOTE_LOG, i));
        if (log == NULL)
            return evm_unsupported(call->state, "a symbolic log as JSON");
        json_object_array_add(logs, log);
    }
    return record_logs(call) && cheat_return_text(call, json_compact(logs));
}

const struct cheat log_cheats[] = {
    {"expectEmit(address?,uint64?)", expect_emit, 0},
    {"expectEmit(bool,bool,bool,bool,address?,uint64?)", expect_emit, 0},
    {"expectEmitAnonymous(address?)", expect_emit, ANONYMOUS},
    {"expectEmitAnonymous(bool,bool,bool,bool,bool,address?)", expect_emit, ANONYMOUS},
    {"recordLogs()", record_logs, 0},
    {"getRecordedLogs()", get_recorded_logs, 0},
    {"getRecordedLogsJson()", get_recorded_json, 0},
    {NULL, NULL, 0},
};
