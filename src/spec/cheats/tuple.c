#include "spec/cheats/tuple.h"

#include "base/each.h"

#include <string.h>

struct member {
    bool is_dynamic;
    struct word word;
    struct data tail;
};

struct tuple {
    struct terms *tt;
    GArray *members; /* one for each word of the head */
    unsigned count;  /* of values */
};

static void member_clear(void *member) {
    data_clear(&((struct member *)member)->tail);
}

struct tuple *tuple_new(struct terms *tt) {
    struct tuple *tuple = g_new(struct tuple, 1);
    *tuple = (struct tuple){tt, g_array_new(false, false, sizeof(struct member)), 0};
    g_array_set_clear_func(tuple->members, member_clear);
    return tuple;
}

void tuple_free(struct tuple *tuple) {
    g_array_unref(tuple->members);
    g_free(tuple);
}

static struct tuple *add(struct tuple *tuple, struct member member) {
    g_array_append_val(tuple->members, member);
    tuple->count++;
    return tuple;
}

struct tuple *tuple_add_word(struct tuple *tuple, struct word word) {
    return add(tuple, (struct member){.word = word});
}

struct tuple *tuple_add_bytes(struct tuple *tuple, struct data content) {
    struct member member = {.is_dynamic = true};
    data_append_word(tuple->tt, &member.tail, content.size, U256_BYTES);
    data_append(tuple->tt, &member.tail, content);
    member.tail.size = word_plus(tuple->tt, word_round_up(tuple->tt, content.size), U256_BYTES);
    data_clear(&content);
    return add(tuple, member);
}

struct tuple *tuple_add_text(struct tuple *tuple, const char *text) {
    return tuple_add_bytes(tuple, data_new((const uint8_t *)text, strlen(text)));
}

struct tuple *tuple_add_array(struct tuple *tuple, struct tuple *elements) {
    struct member member = {.is_dynamic = true};
    data_append_word(tuple->tt, &member.tail, word_small(elements->count), U256_BYTES);
    tuple_finish(elements, &member.tail);
    return add(tuple, member);
}

struct tuple *tuple_add_struct(struct tuple *tuple, struct tuple *members) {
    struct member member = {0};
    FOR_EACH(struct member, inner, members->members)
        member.is_dynamic |= inner->is_dynamic;
    if (member.is_dynamic) {
        tuple_finish(members, &member.tail);
        return add(tuple, member);
    }
    FOR_EACH(struct member, inner, members->members)
        tuple_add_word(tuple, inner->word);
    tuple->count -= members->members->len - 1;
    tuple_free(members);
    return tuple;
}

void tuple_finish(struct tuple *tuple, struct data *out) {
    struct terms *tt = tuple->tt;
    const struct member *members = (const struct member *)tuple->members->data;
    struct word offset = word_small((uint64_t)tuple->members->len * U256_BYTES);
    for (unsigned i = 0; i < tuple->members->len; i++) {
        data_append_word(tt, out, members[i].is_dynamic ? offset : members[i].word, U256_BYTES);
        offset = word_add(tt, offset, members[i].tail.size);
    }
    for (unsigned i = 0; i < tuple->members->len; i++)
        if (members[i].is_dynamic)
            data_append(tt, out, members[i].tail);
    tuple_free(tuple);
}
