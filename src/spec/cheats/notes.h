/* What the cheatcodes remember for each execution. Unlike the world, it outlives reverts. */
#pragma once

#include "spec/cheats/cheats.h"

enum note_kind {
    NOTE_PRANK,
    NOTE_BROADCAST,
    NOTE_TRANSACTION, /* the call that is being isolated */
    NOTE_REVERT,      /* expectRevert */
    NOTE_NO_REVERT,   /* assumeNoRevert */
    NOTE_EMIT,        /* expectEmit */
    NOTE_CALL,        /* expectCall */
    NOTE_CREATE,      /* expectCreate */
    NOTE_MOCK,
    NOTE_REDIRECT, /* mockFunction */
    NOTE_LOG,      /* recordLogs */
    NOTE_READ,     /* record, as is the next */
    NOTE_WRITE,
    NOTE_STATE,     /* snapshotState */
    NOTE_STORAGE,   /* snapshotStorage */
    NOTE_VARIABLE,  /* setEnv */
    NOTE_OPEN_FILE, /* readLine */
    NOTE_KEY,       /* rememberKey */
    NOTE_DELEGATION,
    NOTE_GAS_SNAPSHOT,
    NOTE_CALLDATA, /* the last createCalldata */
    NOTE_FORK,
    NOTE_BEFORE_FORKS, /* the state as the first fork was selected */
    NOTE_PERSISTENT,
    NOTE_KINDS,
};

enum {
    /* Which of a note's optional members are set. */
    HAS_ADDRESS = 1 << 0,
    HAS_VALUE = 1 << 1,
    HAS_DATA = 1 << 2,
    HAS_COUNT = 1 << 3,
    /* The flags from here on belong to the note's kind. */
    FIRST_OWN_FLAG = 1 << 4,
};

/* In a GRcBox. */
struct saved_state {
    struct world world;
    struct word environment[ENV_COUNT];
};

/* One thing to remember. The file that makes a kind says what the members mean for it. */
struct note {
    unsigned flags;
    unsigned depth; /* of the calls that it is about */
    uint64_t count;
    struct word address;
    struct word value;
    struct word seen;
    struct word extra;
    struct word topics[TOPIC_LIMIT];
    unsigned topic_count;
    struct data data;
    struct data answer;
    struct saved_state *saved;
};

enum cheat_switch {
    RECORDS_LOGS = 1 << 0,
    RECORDS_ACCESSES = 1 << 1,
    GAS_IS_PAUSED = 1 << 2,
    NONCES_ARE_UNKNOWN = 1 << 3,
};

struct cheat_state {
    GArray *notes[NOTE_KINDS]; /* each NULL until it is needed */
    unsigned switches;
    unsigned created; /* how many arbitrary values have been made, which numbers the next */
    unsigned snapshots;
    uint64_t excess_blob_gas;
    uint64_t blob_count;
    struct cheat_rules rules; /* the same in all states of a transaction */
};

static inline struct cheat_state *cheat_state_of(const struct state *state) {
    return state->attachment;
}

static inline bool switch_is_on(const struct state *state, enum cheat_switch which) {
    return (cheat_state_of(state)->switches & which) != 0;
}

static inline void switch_set(struct state *state, enum cheat_switch which, bool on) {
    unsigned *switches = &cheat_state_of(state)->switches;
    *switches = on ? *switches | which : *switches & ~(unsigned)which;
}

/* The members of an attachment_type. */
void *cheat_state_copy(const void *attachment);
void cheat_state_free(void *attachment);
bool cheat_states_same(const void *first, const void *second);
size_t cheat_state_digest(const void *attachment);

unsigned notes_count(const struct state *state, enum note_kind kind);
/* It may be changed, and lasts until a note of its kind is added or removed. */
struct note *note_at(const struct state *state, enum note_kind kind, unsigned index);
/* These two take over what the note refers to. */
void notes_add(struct state *state, enum note_kind kind, struct note note);
void notes_insert(struct state *state, enum note_kind kind, unsigned index, struct note note);
void notes_remove(struct state *state, enum note_kind kind, unsigned index);
void notes_forget(struct state *state, enum note_kind kind);
struct note note_ref(struct note note);
void note_clear(struct note *note);

struct saved_state *state_save(const struct state *state);
/* Takes the address, topics and data of a log. */
struct note note_of_log(const struct log *log);
