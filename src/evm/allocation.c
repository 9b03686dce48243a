#include "evm/allocation.h"

#include "term/addends.h"

enum {
    FIRST_ALLOCATION = 0x80,
    /* The input of a call is written past the free pointer, and never allocated. */
    UNALLOCATED_REACH = 1 << 12,
    /* A pointer that may be larger depends on more than a few lengths of calldata or return data.
     */
    POINTER_BITS = 44,
};

struct word free_pointer(struct terms *tt, const struct frame *frame) {
    return bytes_load(tt, frame->memory, word_small(FREE_POINTER_OFFSET), U256_BYTES);
}

static bool may_be_pointer(const struct terms *tt, struct word word, u256 end) {
    return u256_clamp64(word_least(tt, word)) >= FIRST_ALLOCATION &&
           u256_le(word_greatest(tt, word), u256_add(end, u256_from(UNALLOCATED_REACH)));
}

bool allocations_differ_by_garbage(struct terms *tt, const struct frame *a, const struct frame *b) {
    u256 end =
        u256_max(word_greatest(tt, free_pointer(tt, a)), word_greatest(tt, free_pointer(tt, b)));
    if (u256_bit_length(end) > POINTER_BITS || a->height != b->height)
        return false;
    for (unsigned i = 0; i < a->height; i++)
        if (!word_same(a->stack[i], b->stack[i]) &&
            (may_be_pointer(tt, a->stack[i], end) || may_be_pointer(tt, b->stack[i], end)))
            return false;
    return true;
}

/* What both had before they parted, plus one choice that is never negative. A plain choice would
 * regroup into sums whose facts no longer show that the pointer has passed the earlier ones. */
static struct word join_pointers(struct terms *tt, term guard, struct word a, struct word b) {
    ADDENDS(shared, tt, SORT_WORD);
    ADDENDS(first, tt, SORT_WORD);
    ADDENDS(second, tt, SORT_WORD);
    addends_add(&first, word_term(tt, a));
    addends_add(&second, word_term(tt, b));
    addends_move_common(&shared, &first, &second);
    u256 starts[] = {addends_arc(&first).start, addends_arc(&second).start};
    term least = term_const(tt, SORT_WORD, starts[u256_slt(starts[1], starts[0])]);
    addends_subtract(&first, least);
    addends_subtract(&second, least);
    addends_add(&shared, least);
    addends_add(&shared, term_ite(tt, guard, addends_term(&first), addends_term(&second)));
    return word_from_term(tt, addends_term(&shared));
}

static void float_from(struct frame *frame, uint64_t offset) {
    if (offset != 0 && (frame->floating_from == 0 || offset < frame->floating_from))
        frame->floating_from = offset;
}

void memories_join(struct terms *tt, term guard, struct frame *a, const struct frame *b) {
    struct word pointers[] = {free_pointer(tt, a), free_pointer(tt, b)};
    bool floats = !word_same(pointers[0], pointers[1]) && allocations_differ_by_garbage(tt, a, b);
    bytes_join(tt, guard, &a->memory, b->memory);
    float_from(a, b->floating_from);
    if (!floats)
        return;
    struct word pointer = join_pointers(tt, guard, pointers[0], pointers[1]);
    bytes_store(tt, &a->memory, word_small(FREE_POINTER_OFFSET), pointer, U256_BYTES);
    float_from(a, u256_clamp64(word_least(tt, pointer)));
}

bool offset_floats(const struct terms *tt, const struct frame *frame, struct word offset) {
    return frame->floating_from != 0 &&
           u256_clamp64(word_least(tt, offset)) >= frame->floating_from;
}
