/* What the rounds of a loop change, and from that a state that stands for the loop's head after any
 * number of them. The effects are guessed from one round, and hold once a round run from that state
 * changes nothing else. */
#pragma once

#include "explore/loop/location.h"

struct loop_cell {
    struct location location;
    struct word start; /* its value on entry */
    bool is_affine;    /* each round adds `step` */
    struct word step;
    unsigned number; /* names its variable */
    unsigned bits;   /* of `variable` */
    term variable;   /* its value at the head, unless it is affine */
    bool grows;      /* `variable` is what it has gained */
};

enum {
    /* A round costs at least 16 gas, so no gas limit of 64 bits pays for 2^60 of them. */
    PAYABLE_ROUND_BITS = 60,
};

struct loop_options {
    bool limits_rounds;   /* leaves out the executions with more than PAYABLE_ROUND_BITS of them */
    bool tabulates_slots; /* see store_forget; it hides from a total what a loop has added */
};

struct effects {
    struct loop_options options;
    const struct state *entry;
    uint64_t id;           /* no other loop on this table of terms has it */
    term boundary;         /* the terms from here on were made after entry */
    GHashTable *functions; /* the names of those that had been applied by then */
    unsigned counter_bits;
    term counter;  /* how many rounds have run, as a word */
    GArray *cells; /* struct loop_cell */
    GArray *slots; /* those that vary from round to round; see effects.c */
    GArray *spans; /* of memory at symbolic offsets; see effects.c */
    unsigned cells_made;
    bool changes_return_data;
    bool may_copy; /* whether to guess that a span is a copy of other data */
    bool is_sketch;
    bool memory_grows;  /* so does the free-memory pointer, which keeps writes off earlier words */
    bool forgets_world; /* the advisor makes all storage arbitrary at the head */
};

/* The entry state is at the loop's head, and outlives the effects. */
void effects_init(struct effects *effects, const struct state *entry, struct loop_options options,
                  bool is_sketch);
void effects_clear(struct effects *effects);

/* A variable of this loop, as a word. */
term effects_variable(const struct effects *effects, const char *what, unsigned index,
                      unsigned bits);
struct state *effects_head(const struct effects *effects);

enum coverage_of_round {
    ROUND_COVERED,
    ROUND_WIDENED,    /* the effects have grown, so run the round again */
    ROUND_UNMODELLED, /* it creates accounts, say */
};

/* Compares a state at the head with the one in which it came round again. */
enum coverage_of_round effects_cover(struct effects *effects, const struct state *head,
                                     const struct state *next);

bool effects_tabulate_slots(const struct effects *effects);

/* What may be assumed of a round that comes round again. */
term effects_given(const struct effects *effects);
/* What a covered round must also keep, for the head to stand for its end: that narrow variables do
 * not overflow, and that copies and tables are right. Appends each to an array of term, the
 * counter's first. */
void effects_list_conditions(const struct effects *effects, const struct state *next,
                             GArray *conditions);
/* Takes, for each condition, whether it holds. Gives up what those that do not were needed for, and
 * says whether there were any. */
bool effects_relax(struct effects *effects, const bool *holds);

/* If `after` is a choice between `before` and something else, that; or TERM_NONE. */
term pick_of(const struct terms *tt, term before, term after);

/* What the cell's variable would be in the state. */
term loop_cell_read(const struct state *state, const struct loop_cell *cell);

enum variance {
    VARIES_NOT = 0,
    VARIES_WITH_COUNTER = 1,
    VARIES_WITH_CELLS = 2,
    VARIES_OTHERWISE = 4,
};

/* A union of enum variance. */
unsigned effects_variance(const struct effects *effects, term t);
/* The term with the counter replaced by a word. */
term effects_at_round(const struct effects *effects, term t, term round);
