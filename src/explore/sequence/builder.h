/* What the files that build a summary share. */
#pragma once

#include "explore/sequence/caller.h"
#include "explore/sequence/generic.h"

struct builder {
    struct summary *summary;
    struct caller caller;
    struct generic generic;
    struct state *deployed; /* NULL while deploying */
    GPtrArray *given;       /* the views of the step at hand */
    bool is_needed[BOUNDARY_COUNT];
    bool has_insiders; /* one of the contracts may be the sender of a call back */
    bool must_restart; /* the steps so far assumed too much */
    bool has_moved_slots;
    uint64_t failed_guesses;
    const struct state *loop_entry; /* of the loop that has just been summarised, or NULL */
    struct view *loop_entry_view;
    struct trie *placements; /* by account; see builder_storage.c */
};

/* The summary owns what these two return. */
struct moment *builder_add_moment(struct builder *builder, const struct state *state);
struct view *builder_add_view(struct builder *builder, struct view view);
/* `start` is NULL for the deployment. */
void builder_begin_step(struct builder *builder, struct view *start);

struct duty *builder_add_duty(struct builder *builder, enum duty_kind kind,
                              const struct state *state, term condition);
struct duty *builder_last_duty(const struct builder *builder);
/* Each written invariant is shown before control leaves the contracts, and assumed when it is back.
 */
void builder_add_keep(struct builder *builder, struct state *state, struct view view);
void builder_assume_invariants(const struct builder *builder, struct state *state);
void builder_add_gap(struct builder *builder, const struct state *state, term condition);
/* The state goes on, but the executions that meet the condition are not covered. False if there are
 * none. */
bool builder_add_doubt(struct builder *builder, struct state *state, term condition,
                       const char *what);

/* Makes the head of each summarised loop that touches the contracts' state a boundary. */
struct loop_advisor builder_loop_advisor(struct builder *builder);

/* Moves the concrete storage that a scene starts with to canonical slots. */
void builder_place_start(struct builder *builder, struct state *state);
/* The `place` of struct caller_client. */
struct word builder_place(void *context, struct state *state, u256 account, struct word slot);
/* A constant may turn out to be the hash of an array's slot only after it has been used. */
bool builder_places_are_stale(struct builder *builder);
