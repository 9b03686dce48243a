/* Guesses about the loops of a contract that write storage: that what the routine has required of
 * the starting storage holds in every round, and that the slots which it has read stay the same. */
#include "spec/evaluator_parts.h"

#include "explore/region.h"
#include "term/walk.h"

enum {
    SLOT_LIMIT = 64
};

struct slot_read {
    u256 account;
    struct word place;
};

void advice_note_read(struct evaluator *evaluator, u256 account, struct word place) {
    FOR_EACH(struct slot_read, read, evaluator->slots_read)
        if (u256_eq(read->account, account) && word_same(read->place, place))
            return;
    if (evaluator->slots_read->len < SLOT_LIMIT)
        g_array_append_vals(evaluator->slots_read, &(struct slot_read){account, place}, 1);
}

static term held_in(const struct state *state, u256 account, struct word place) {
    struct terms *tt = state->evm->tt;
    return word_term(tt,
                     store_read(tt, NULL, &world_account(&state->world, account)->storage, place));
}

/* Makes a read of the starting storage one of the state's. */
static term moved_to(void *context, term symbol, const term *args) {
    const struct state *state = context;
    const struct evaluator *evaluator = notes_of(state)->evaluator;
    struct terms *tt = evaluator->tt;
    for (unsigned i = 0; term_op(tt, symbol) == OP_APPLY && i < evaluator->spec->instances->len;
         i++) {
        u256 account = account_of(evaluator, i);
        if (term_name(tt, symbol) ==
            world_account(&evaluator->start->world, account)->storage.start)
            return held_in(state, account, word_from_term(tt, args[0]));
    }
    return term_rebuild(tt, symbol, args);
}

static void guess(void *context, const struct state *entry, const struct state *state,
                  GArray *guesses) {
    const struct evaluator *evaluator = context;
    struct terms *tt = evaluator->tt;
    struct substitution *moved = substitution_new(tt);
    substitution_map_symbols(moved, moved_to, (void *)state);
    for (unsigned i = 0; i < evaluator->call->required_count; i++)
        list_add(guesses, substitution_apply(moved, list_at(evaluator->required, i)));
    substitution_free(moved);
    for (unsigned i = 0; i < evaluator->call->read_count; i++) {
        const struct slot_read *read = &g_array_index(evaluator->slots_read, struct slot_read, i);
        term stays = term_eq(tt, held_in(state, read->account, read->place),
                             held_in(entry, read->account, read->place));
        g_array_append_val(guesses, stays);
    }
}

static unsigned trial_begins(void *context) {
    struct evaluator *evaluator = context;
    evaluator->trials++;
    return evaluator->strays->len;
}

static void trial_ends(void *context, unsigned mark, term invariant) {
    struct evaluator *evaluator = context;
    evaluator->trials--;
    if (invariant == TERM_NONE)
        g_ptr_array_set_size(evaluator->strays, (int)mark);
}

void advice_init(struct evaluator *evaluator) {
    struct pool *pool = evaluator->valuer.pool;
    evaluator->required = pool_vector(pool, sizeof(term));
    evaluator->slots_read = pool_vector(pool, sizeof(struct slot_read));
    evaluator->strays = pool_keep(pool, state_list_new(), (GDestroyNotify)g_ptr_array_unref);
    evaluator->setup.exploration.advisor = (struct loop_advisor){.context = evaluator,
                                                                 .guess = guess,
                                                                 .trial_begins = trial_begins,
                                                                 .trial_ends = trial_ends};
}
