/* Keeps a summary's storage at canonical slots, and says where those may not stand for the real
 * ones. */
#include "explore/sequence/builder.h"

#include "base/each.h"
#include "explore/sequence/canonical.h"

enum {
    LENGTH_BITS = 64,
};

/* The account's slots that have been placed, and the layout that they all were placed by. */
struct placement {
    const struct layout *layout;
    GHashTable *places; /* each slot -> its canonical one */
};

static void placement_release(void *placement) {
    g_hash_table_unref(((struct placement *)placement)->places);
}

static const struct contract *contract_at(const struct scene *scene, const struct state *state,
                                          u256 account) {
    if (scene->contract != NULL && u256_eq(account, scene->address))
        return scene->contract;
    for (const struct frame *frame = state->frame; frame != NULL; frame = frame->caller)
        if (message_creates(&frame->message) && u256_eq(frame->account, account))
            return naming_contract(scene->naming, CODE_CREATION, frame->code);
    return naming_contract(scene->naming, CODE_RUNTIME,
                           world_account(&state->world, account)->code);
}

static const struct placement *placement_of(struct builder *builder, const struct state *state,
                                            u256 account) {
    /* The trie is never copied. */
    static const struct trie_type type = {sizeof(struct placement), NULL, placement_release};
    struct placement *placement = trie_edit(&builder->placements, &type, account);
    if (placement->places == NULL) {
        const struct contract *contract = contract_at(builder->summary->scene, state, account);
        *placement = (struct placement){contract != NULL ? contract_layout(contract) : NULL,
                                        g_hash_table_new(NULL, NULL)};
    }
    return placement;
}

/* `lengths` is the `storage` of struct slot_owner. */
static term note_place(struct builder *builder, const struct placement *placement,
                       const struct store *lengths, term slot, struct slot_doubts *doubts) {
    term canonical = slot_canonical(
        &(struct slot_owner){&builder->caller.evm, placement->layout, lengths}, slot, doubts);
    if (!g_hash_table_contains(placement->places, GUINT_TO_POINTER(slot)))
        g_hash_table_insert(placement->places, GUINT_TO_POINTER(slot), GUINT_TO_POINTER(canonical));
    return canonical;
}

void builder_place_start(struct builder *builder, struct state *state) {
    g_autoptr(GArray) contracts = world_contracts(&state->world);
    FOR_EACH(u256, address, contracts) {
        const struct placement *placement = placement_of(builder, state, *address);
        struct store *storage = &world_edit_account(&state->world, *address)->storage;
        g_autoptr(GArray) slots = store_written(storage);
        FOR_EACH(struct word, slot, slots)
            note_place(builder, placement, NULL, word_term(builder->caller.tt, *slot), NULL);
        builder->has_moved_slots |= store_make_canonical(
            &(struct slot_owner){&builder->caller.evm, placement->layout, NULL}, NULL, storage);
    }
}

static bool is_length(const struct builder *builder, const struct placement *placement, term slot) {
    const struct layout_type *type = cell_type(builder->caller.tt, placement->layout, slot);
    return type != NULL && type->kind == LAYOUT_ARRAY;
}

struct word builder_place(void *context, struct state *state, u256 account, struct word slot) {
    struct builder *builder = context;
    struct terms *tt = builder->caller.tt;
    const struct placement *placement = placement_of(builder, state, account);
    const struct store *storage = &world_account(&state->world, account)->storage;
    struct slot_doubts doubts = {.strays = TERM_FALSE};
    /* Without its length, an array gives no excuse for an index that is too large. */
    bool hides_lengths = builder->summary->scene->has_unchecked_lengths;
    term canonical = note_place(builder, placement, hides_lengths ? NULL : storage,
                                word_term(tt, slot), &doubts);
    slot = word_from_term(tt, canonical);
    builder->has_moved_slots |= doubts.has_moved;
    /* A property that reads storage outside any frame may index past the end of an array. */
    if (state->frame == NULL)
        return slot;
    if (builder_add_doubt(builder, state, doubts.strays,
                          "a storage slot that could lie in any array"))
        builder_last_duty(builder)->needs_moved_slots = true;
    FOR_EACH(struct pin, pin, builder->summary->pins)
        pin->is_used |= u256_eq(pin->account, account) && word_same(slot, word_of(pin->slot));
    if (!is_length(builder, placement, canonical))
        return slot;
    assume_below(state, store_read(tt, NULL, &(struct store){.start = storage->start}, slot),
                 LENGTH_BITS);
    if (state->frame->code != NULL && frame_opcode(state->frame) == EVM_SSTORE)
        builder_add_doubt(builder, state,
                          word_lt(tt, word_of(u256_pow2(LENGTH_BITS + 1)), stack_top(state)[-1]),
                          "an array of more than 2^64 entries");
    return slot;
}

static bool places_stay(void *evm, u256 account, const void *value) {
    (void)account;
    const struct placement *placement = value;
    GHashTableIter entries;
    void *real;
    void *canonical;
    for (g_hash_table_iter_init(&entries, placement->places);
         g_hash_table_iter_next(&entries, &real, &canonical);)
        if (slot_canonical(&(struct slot_owner){evm, placement->layout, NULL},
                           GPOINTER_TO_UINT(real), NULL) != GPOINTER_TO_UINT(canonical))
            return false;
    return true;
}

bool builder_places_are_stale(struct builder *builder) {
    return !trie_each(builder->placements, places_stay, &builder->caller.evm);
}
