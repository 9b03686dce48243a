/* What a method with loops does, sketched once from an arbitrary state and shared by all rules.
 *
 * An outline is a few terms over the inputs of a call: the condition under which it returns, what
 * it writes, and its results. A call in a rule puts its own state and arguments in their place.
 * Like any sketch, that over-approximates. These are the insides of the outline_*.c files. */
#pragma once

#include "spec/evaluator_parts.h"
#include "term/archive.h"

/* The names of the inputs. The first two go on with a number. */
#define OUTLINE_WORD "outline word "
#define OUTLINE_STORE "outline store "
#define OUTLINE_ARGUMENTS "outline arguments"

/* Outside its draft, each symbol of an outline has this before its name. */
#define OUTLINE_MARK "~"

/* The numbers of the words. Those of calldata follow, unless it is a `calldataarg`. */
enum {
    WORD_SENDER,
    WORD_VALUE,
    WORD_ENVIRONMENT,
    WORD_CALLDATA = WORD_ENVIRONMENT + ENV_COUNT
};

/* The calls that one outline is for. */
struct outline_key {
    const struct method *method;
    const struct type *outputs; /* the method's, or void */
    bool has_environment;
    bool has_named_arguments;
};

/* A part of a call that rules seldom care about, and so see as an arbitrary symbol: a condition on
 * what its loops came across, or the bytes of a result. */
struct veil {
    const char *name; /* of a Boolean variable, or of a function for the bytes */
    /* The words, reads and arguments that decide it. The keys of the reads may hold variables, for
     * the round in which they are made. */
    GArray *inputs;
    bool is_determined; /* by those alone */
};

struct outline_write {
    unsigned store;
    struct store_entry entry;
};

struct outline {
    term returns;
    GArray *writes;     /* struct outline_write, oldest first */
    GArray *results;    /* a term for each scalar, and the length and size of anything else */
    GArray *conditions; /* struct veil */
    GArray *contents;   /* struct veil, for each of those others */
    GArray *callees;    /* terms, which were taken to be no known contract */
    GArray *lengths;    /* reads of the lengths of arrays, which were taken to be short */
    GArray *assumptions;
    GArray *constants; /* the variables that mean the same in each call */
    bool has_long_loop;
};

/* What the evaluator that makes an outline notes on its way. */
struct draft {
    struct outline *outline;
    GArray *gaps;         /* the condition of each */
    GHashTable *deciders; /* a variable of a loop -> GArray of the terms that decide its value */
};

/* ---- outline.c ---- */

struct outline *outline_new(struct pool *pool);
void outline_archive(struct outline *outline, struct pool *pool, struct archive *archive);
/* NULL if the method has no loop, or does something that an outline cannot say. */
const struct outline *outline_find(struct evaluator *evaluator, struct outline_key key);

unsigned store_count(const struct evaluator *evaluator);
struct store *store_numbered(const struct evaluator *evaluator, struct world *world,
                             unsigned number);
/* The number in a name that starts with the prefix; else -1. */
int outline_number(const char *name, const char *prefix);
/* Of a variable or an application. */
bool outline_is_input(const struct terms *tt, term symbol);
bool outline_is_constant(const struct outline *outline, term symbol);

/* ---- outline_draft.c ---- */

/* The outline in an archive, no bytes if there is none, and NULL if time ran out. */
GBytes *outline_draft(const struct evaluator *client, struct outline_key key);

/* ---- outline_veil.c ---- */

/* A loop_advisor's `summarized`, for the evaluator of a draft. */
term veil_note_loop(void *evaluator, const struct effects *effects, const struct state *head,
                    const struct state *next);
/* A veil over the term, which may be TERM_NONE. */
struct veil veil_over(const struct evaluator *evaluator, term hidden);
/* The conjunction of the path, with veils over what the writes and results do not rest on. */
term veil_conditions(const struct evaluator *evaluator, const struct path *path,
                     const struct path *since);
