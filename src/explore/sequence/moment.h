/* The state of the contracts at a boundary, with arrays at their canonical slots, and the sums over
 * its mappings. */
#pragma once

#include "evm/state.h"
#include "explore/sequence/cell.h"

enum {
    LOCAL_LIMIT = 16,
};

struct moment {
    struct world world;
    struct word environment[ENV_COUNT];
    struct path *path;
    GHashTable *totals; /* a cache, by total_start; may be NULL */
    GHashTable *parts;  /* a cache: each slot's struct cell_parts; may be NULL */
    /* At the head of a loop: its boundary, and the top LOCAL_LIMIT words of the stack, top first.
     */
    unsigned loop;
    struct word *locals;
};

struct moment *moment_of(const struct state *state);
void moment_keep_locals(struct moment *moment, unsigned loop, const struct frame *frame);
void moment_free(struct moment *moment);
/* The slots that have been written, as an array of struct word. */
GArray *store_written(const struct store *store);

/* A summand over all the entries of a family, added up as a mathematical integer. */
struct total {
    u256 account;
    term pattern;
    unsigned key_count;
    int held; /* the position of a key that is not summed over, or -1 */
    /* The field that is the summand. */
    unsigned low;
    unsigned width;
    /* Of an array whose elements take several slots: how many, and which of them. Otherwise 0. */
    unsigned stride;
    unsigned phase;
    /* Or else the summand is this integer, made of total_part's. It is never negative, and is zero
     * for an entry that is zero. The partner has the same keys, and may be TERM_NONE. */
    term summand;
    term partner;
    unsigned partner_phase;
    /* A prefix adds up the field of only those elements whose index is below the key. Each slot may
     * have several, side by side. 0 for any other total. */
    unsigned prefix_lanes;
};

enum total_part {
    PART_WORD,
    PART_PARTNER,
    PART_KEY, /* the one that the total is taken at */
};

term total_part(struct terms *tt, enum total_part part);
term total_summand(struct terms *tt, const struct total *total);

/* `key` is the held one, or the summand's, if there is any. */
term total_at(struct terms *tt, const struct total *total, const struct moment *moment, term key);
/* The function that gives the entries that have not been written since a loop last forgot them, or
 * since the start. NULL if they are zero. */
const char *total_base(struct terms *tt, const struct total *total, const struct world *world);
/* Its value before any write to a store with this start: an application to `key`. */
term total_start(struct terms *tt, const struct total *total, const char *start, term key);
/* Appends what holds of those applications among `leaves`, if the total is a prefix. */
void total_relate_prefixes(struct terms *tt, const struct total *total, const char *start,
                           const GArray *leaves, GArray *facts);
/* What total_start is at least, going by the reads of that store among `leaves`. */
term total_floor(struct terms *tt, const struct total *total, const char *start, term key,
                 const GArray *leaves);
