/* Gives annotations their meaning in a state, through the values and operators of spec/. There is
 * no separate checker: every part of an expression is always evaluated, so one evaluation in any
 * state finds each mistake. */
#pragma once

#include "front/annotations/annotations.h"
#include "spec/storage_path.h"

/* What an evaluation may look back on. */
struct snapshot {
    struct world world;
    struct bytes *memory;
    struct word balance; /* the contract's, with the value of the call, which `world` may lack */
};

/* How the run keeps the elements of stored arrays; see explore/sequence/canonical.h. */
enum slot_keeping {
    SLOTS_CANONICAL, /* by the `place` of its observer */
    /* A quantified index would reach other variables, so it reads from a canonical copy. */
    SLOTS_REAL,
    /* For guesses, which have to be exact functions of a symbolic state. */
    SLOTS_REAL_ONLY,
};

struct setting {
    const struct annotations *annotations;
    const struct subject *subject;
    const struct contract *contract; /* whose code runs, and whose layout applies */
    GHashTable *immutable_names;     /* see struct checks; may be NULL */
    struct state *state;             /* with no frame for a contract's invariant */
    u256 account;
    enum slot_keeping keeping;
    const struct snapshot *old; /* NULL where there is none */
    bool is_in_the_past;        /* the whole expression speaks of `old` */
    /* Those of the subject's variables, as a marker gives them. Variables past the end, which are
     * results, may not be named. */
    const struct word *words;
    unsigned word_count;
};

/* A mistake in the annotation, or something that assay cannot evaluate. */
struct complaint {
    GError *error;
    bool is_unsupported;
};

struct verdict_terms {
    term holds;
    term doubt; /* where `holds` may leave something out */
};

/* Each of these gives TERM_FALSE after setting the complaint. */

term annotation_holds(const struct setting *setting, const struct syntax *syntax,
                      struct complaint *complaint);
/* That what a sum's argument names is zero past the end of each array, as a proof about `push`
 * needs. */
term evaluate_tidiness(const struct setting *setting, const struct syntax *argument,
                       struct complaint *complaint);
/* That nothing has changed since `old` but what the subject's `modifies` annotations allow. */
struct verdict_terms evaluate_changes(const struct setting *setting, struct complaint *complaint);
/* That they allow a change to this account's balance. */
term evaluate_payee(const struct setting *setting, struct word payee, struct complaint *complaint);
/* That no variable which the subject, an event, tracks has changed since `old`. */
struct verdict_terms evaluate_stillness(const struct setting *setting, struct complaint *complaint);

/* Sets the complaint if the annotation would ever cause one. The setting needs no state. */
void rehearse(struct setting setting, const struct annotation *annotation,
              struct complaint *complaint);

/* Whether an event's annotations name this state variable. */
bool subject_tracks(const struct subject *subject, const char *variable);
