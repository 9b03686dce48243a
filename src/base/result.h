/* What was shown about one property. Front ends fill results in, workers stream them, and reports
 * print them. All text is plain and unescaped: each report escapes it for its own medium. */
#pragma once

#include <glib.h>
#include <json-c/json_types.h>
#include <stdbool.h>
#include <stdint.h>

enum verdict {
    VERDICT_UNKNOWN,
    VERDICT_PROVED,
    VERDICT_VIOLATED,
    VERDICT_BOUNDED,
    VERDICT_VACUOUS,
    VERDICT_COUNT,
};

enum reason_kind {
    REASON_NONE,
    REASON_TIMEOUT,
    REASON_MEMORY,
    REASON_CRASH,
    REASON_INTERRUPTED,
    REASON_UNSUPPORTED,  /* a named construct that assay does not model */
    REASON_TOO_HARD,     /* the solvers gave up */
    REASON_NOT_REPLAYED, /* a witness of an over-approximation that does not happen concretely */
    REASON_LIMIT,        /* a stated limit of size or nesting */
    REASON_NODE,         /* the node of a fork failed to answer */
    REASON_COUNT,
};

/* A line of the user's source. `file` is NULL when it is not known. */
struct place {
    char *file;
    unsigned line;
    char *text;
};

struct reason {
    enum reason_kind kind;
    char *message;
    char *advice; /* what to try next; NULL for the kind's usual advice */
    struct place place;
};

/* A limit that cut off real executions. */
struct bound {
    char *what; /* "rounds of the loop", "length of `data`" */
    char *limit;
    bool chosen; /* the user set it */
    struct place place;
};

struct binding {
    char *name;
    char *type; /* may be NULL */
    char *value;
};

struct trace_line {
    unsigned depth;
    char *text;
};

struct counterexample {
    char *failure; /* "assertion failed: Panic(1)" */
    struct place place;
    GArray *inputs;      /* struct binding */
    GArray *storage;     /* struct binding: the starting state that the failure needs */
    GArray *trace;       /* struct trace_line */
    json_object *recipe; /* see explore/recipe.h; may be NULL */
};

struct statistic {
    char *name;
    uint64_t value;
};

/* Owns everything that it points to. The arrays are never NULL. */
struct result {
    char *name;
    enum verdict verdict;
    double seconds;
    bool cached;                           /* an earlier run found it */
    bool fleeting;                         /* it rests on more than its job's key: never cache it */
    struct place place;                    /* where the property is stated */
    struct reason reason;                  /* with VERDICT_UNKNOWN, and where it explains another */
    struct counterexample *counterexample; /* with VERDICT_VIOLATED, else NULL */
    struct counterexample *witness;        /* proves a claim that some run exists; else NULL */
    GArray *bounds;                        /* struct bound */
    GPtrArray *invariants;                 /* strings, in the user's own names */
    GPtrArray *assumptions;                /* strings; those beyond the standing ones */
    GArray *statistics;                    /* struct statistic */
    json_object *record;                   /* see explore/recorder.h; NULL unless asked for */
};

const char *verdict_name(enum verdict verdict);
/* One sentence. */
const char *verdict_meaning(enum verdict verdict);
const char *reason_name(enum reason_kind kind);
/* The reason's own advice, or else its kind's. May be NULL. */
const char *reason_advice(const struct reason *reason);
void reason_clear(struct reason *reason);

/* Starts as VERDICT_UNKNOWN with no reason. */
struct result *result_new(const char *name);
void result_free(struct result *result);
/* Proved, or bounded only by bounds that the user chose or accepted. */
bool result_passes(const struct result *result, bool allow_bounded);

/* The functions below copy what they are given. A NULL place is an unknown one. */
void place_set(struct place *place, const char *file, unsigned line, const char *text);
void place_copy(struct place *place, const struct place *from);
void place_clear(struct place *place);
/* Makes the verdict VERDICT_UNKNOWN. */
void result_give_up(struct result *result, enum reason_kind kind, const struct place *place,
                    const char *format, ...) G_GNUC_PRINTF(4, 5);
/* Makes the verdict VERDICT_VIOLATED, and returns the counterexample to fill in. */
struct counterexample *result_violate(struct result *result, const char *failure,
                                      const struct place *place);
/* Makes the verdict VERDICT_PROVED, and returns the witness to fill in. */
struct counterexample *result_witness(struct result *result, const char *summary);
/* Lists an assumption once, or takes it off the list. */
void result_assume(struct result *result, const char *assumption, bool is_used);
/* Sets a verdict that needs no reason, and forgets any earlier reason and bounds. */
void result_conclude(struct result *result, enum verdict verdict);
void result_add_bound(struct result *result, const char *what, const char *limit, bool chosen,
                      const struct place *place);
/* Adds to the counter of that name. */
void result_count(struct result *result, const char *name, uint64_t value);
/* An array of struct binding that owns their text. */
GArray *bindings_new(void);
/* Adds the microseconds since `*clock` to the counter, and restarts the clock. */
void result_count_time(struct result *result, const char *name, int64_t *clock);
void bindings_add(GArray *bindings, const char *name, const char *type, const char *value);
void trace_add(GArray *trace, unsigned depth, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Gives the result's record an empty object of this name, and returns it borrowed. */
json_object *result_record(struct result *result, const char *name);
/* Sets the parent's "place", if it is known. */
void place_to_json(const struct place *place, json_object *parent);
/* Borrows from the parent. */
struct place place_from_json(const json_object *parent);

/* The form in which --json prints a result and workers send one. Reading returns NULL if the
 * object is not a result. */
json_object *result_to_json(const struct result *result);
struct result *result_from_json(json_object *object);
