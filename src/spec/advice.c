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

/* A term whose arguments speak of the state, made to do so itself. */
static term moved_to(const struct evaluator *evaluator, const struct state *state, term t) {
    struct terms *tt = evaluator->tt;
    for (unsigned i = 0; term_op(tt, t) == OP_APPLY && i < evaluator->spec->instances->len; i++) {
        u256 account = account_of(evaluator, i);
        if (term_name(tt, t) == world_account(&evaluator->start->world, account)->storage.start)
            return held_in(state, account, word_from_term(tt, term_arg(tt, t, 0)));
    }
    return t;
}

static void guess(void *context, const struct state *entry, const struct state *state,
                  GArray *guesses) {
    const struct evaluator *evaluator = context;
    struct terms *tt = evaluator->tt;
    const term *required = (const term *)evaluator->required->data;
    g_autoptr(GArray) cone = term_cone(tt, required, evaluator->call->required_count);
    g_autoptr(GHashTable) moved = g_hash_table_new(NULL, NULL);
    FOR_EACH(term, t, cone) {
        g_autofree term *args = g_new(term, term_arity(tt, *t) + 1);
        for (unsigned i = 0; i < term_arity(tt, *t); i++)
            args[i] =
                GPOINTER_TO_UINT(g_hash_table_lookup(moved, GUINT_TO_POINTER(term_arg(tt, *t, i))));
        term rebuilt = term_arity(tt, *t) > 0 ? term_rebuild(tt, *t, args) : *t;
        if (term_op(tt, *t) == OP_APPLY)
            rebuilt = moved_to(evaluator, state, rebuilt);
        g_hash_table_insert(moved, GUINT_TO_POINTER(*t), GUINT_TO_POINTER(rebuilt));
    }
    for (unsigned i = 0; i < evaluator->call->required_count; i++) {
        term holds = GPOINTER_TO_UINT(g_hash_table_lookup(moved, GUINT_TO_POINTER(required[i])));
        g_array_append_val(guesses, holds);
    }
    for (unsigned i = 0; i < evaluator->call->read_count; i++) {
        const struct slot_read *read = &g_array_index(evaluator->slots_read, struct slot_read, i);
        term stays = term_eq(tt, held_in(state, read->account, read->place),
                             held_in(entry, read->account, read->place));
        g_array_append_val(guesses, stays);
    }
}

static unsigned trial_begins(void *evaluator) {
    return ((struct evaluator *)evaluator)->strays->len;
}

static void trial_ends(void *evaluator, unsigned mark, term invariant) {
    if (invariant == TERM_NONE)
        g_ptr_array_set_size(((struct evaluator *)evaluator)->strays, (int)mark);
}

void advice_init(struct evaluator *evaluator) {
    struct pool *pool = evaluator->valuer.pool;
    evaluator->required =
        pool_keep(pool, g_array_new(false, false, sizeof(term)), (GDestroyNotify)g_array_unref);
    evaluator->slots_read = pool_keep(pool, g_array_new(false, false, sizeof(struct slot_read)),
                                      (GDestroyNotify)g_array_unref);
    evaluator->strays = pool_keep(pool, state_list_new(), (GDestroyNotify)g_ptr_array_unref);
    evaluator->setup.exploration.advisor = (struct loop_advisor){.context = evaluator,
                                                                 .guess = guess,
                                                                 .trial_begins = trial_begins,
                                                                 .trial_ends = trial_ends};
}
