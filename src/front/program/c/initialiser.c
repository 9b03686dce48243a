#include "front/program/c/builder.h"

/* What an initialiser has done so far, which later designators may undo. */
struct filling {
    uint64_t end;        /* of the furthest part that has had a value */
    GHashTable *members; /* a union's type and offset, interned -> the number of its member + 1 */
};

/* A place in the items of one pair of braces. */
struct items {
    const struct c_node *list;
    unsigned next;
    unsigned designators_done; /* of the next item */
    struct filling *filling;
};

static bool is_aggregate(const struct c_type *type) {
    return type->kind == C_ARRAY || type->kind == C_RECORD;
}

static uint64_t part_count(const struct c_type *type) {
    return type->kind == C_ARRAY ? type->length : type->kind == C_RECORD ? type->fields->len : 1;
}

static struct lvalue part_of(struct builder *b, struct lvalue whole, uint64_t index) {
    const struct c_type *type = whole.type;
    if (!is_aggregate(type))
        return whole;
    return member_place(b, whole,
                        type->kind == C_RECORD
                            ? g_array_index(type->fields, struct c_field, index)
                            : (struct c_field){.type = type->element,
                                               .bit_offset = index * type->element->size * 8});
}

/* The next designator of the next item, if it has one left. */
static const struct c_node *designator_of(const struct items *items) {
    const struct c_node *item = c_child(items->list, items->next);
    return item->form == C_DESIGNATED && items->designators_done + 1 < item->children->len
               ? c_child(item, items->designators_done)
               : NULL;
}

/* Which part the designator leads to. It is used up, unless that is an anonymous member. */
static uint64_t follow(struct builder *b, const struct c_type *type, struct items *items) {
    const struct c_node *designator = designator_of(items);
    for (unsigned i = 0; type->kind == C_RECORD && i < type->fields->len; i++) {
        struct c_field field = g_array_index(type->fields, struct c_field, i);
        struct c_field inner;
        bool is_named = *field.name ? field.name == designator->text : !*designator->text;
        if (is_named || (!*field.name && c_find_field(field.type, designator->text, &inner))) {
            items->designators_done += is_named;
            return i;
        }
    }
    items->designators_done++;
    term index = designator->form == C_LABEL ? TERM_NONE : evaluate(b, designator).cells[0];
    return index && term_is_const(b->tt, index) ? u256_clamp64(term_value(b->tt, index))
                                                : UINT64_MAX;
}

static const struct c_node *as_list(const struct c_node *node, const struct c_type *type) {
    if (node->form == C_NAME && node->variable->is_string && type->kind == C_ARRAY &&
        type->element->kind == C_INTEGER)
        return node->variable->initialiser;
    return node->form == C_LIST ? node : NULL;
}

static uint64_t offset_of(const struct builder *b, struct lvalue place) {
    return u256_clamp64(term_value(b->tt, place.pointer[ROLE_OFFSET]));
}

static void start_again(struct builder *b, struct lvalue place) {
    store(b, place,
          cell_count(place.type) <= MOST_CELLS_IN_A_VALUE
              ? zero_value(b, place.type)
              : give_up(b, place.type, "this initialiser"));
    store_padding(b, place, NULL);
    commit_quietly(b);
}

static void choose_member(struct builder *b, struct lvalue place, uint64_t index,
                          struct filling *filling) {
    const char *key =
        intern_printf("%p %" G_GUINT64_FORMAT, (const void *)place.type, offset_of(b, place));
    uint64_t earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(filling->members, key));
    if (earlier && earlier != index + 1)
        start_again(b, place);
    g_hash_table_insert(filling->members, (void *)key, GSIZE_TO_POINTER(index + 1));
}

static void fill_parts(struct builder *b, struct lvalue whole, struct items *items, bool is_braced);

static void fill(struct builder *b, struct lvalue place, const struct c_node *node,
                 struct filling *filling) {
    const struct c_node *list = as_list(node, place.type);
    if (list && list->children->len == 1 && c_child(list, 0)->form != C_LIST &&
        as_list(c_child(list, 0), place.type))
        list = as_list(c_child(list, 0), place.type);
    if (list) {
        /* Braces replace all that earlier designators gave to the part. */
        if (offset_of(b, place) < filling->end && is_aggregate(place.type))
            start_again(b, place);
        fill_parts(b, place, &(struct items){.list = list, .filling = filling}, true);
        return;
    }
    filling->end = MAX(filling->end, offset_of(b, place) + place.type->size);
    store(b, place, convert(b, evaluate(b, node), place.type));
    commit(b);
}

/* Without braces of its own, an aggregate takes as many items as it has parts. */
static void fill_part(struct builder *b, struct lvalue part, struct items *items) {
    const struct c_node *item = c_child(items->list, items->next);
    if (item->form == C_DESIGNATED)
        item = c_last_child(item);
    bool is_whole = !is_aggregate(part.type) || as_list(item, part.type) ||
                    (item->type->kind == C_RECORD && part.type->kind == C_RECORD &&
                     same_layout(b, item->type, part.type));
    if (designator_of(items) || (!is_whole && part_count(part.type) > 0)) {
        fill_parts(b, part, items, false);
        return;
    }
    items->next++;
    items->designators_done = 0;
    fill(b, part, item, items->filling);
}

static void fill_parts(struct builder *b, struct lvalue whole, struct items *items,
                       bool is_braced) {
    unsigned first = items->next;
    for (uint64_t index = 0; items->next < items->list->children->len; index++) {
        bool is_designated = designator_of(items) != NULL;
        if (is_designated && !is_braced && items->next > first)
            return;
        if (is_designated)
            index = follow(b, whole.type, items);
        if (index < part_count(whole.type) &&
            (is_designated || !whole.type->is_union || items->next == first)) {
            if (whole.type->is_union)
                choose_member(b, whole, index, items->filling);
            fill_part(b, part_of(b, whole, index), items);
        } else if (is_braced || is_designated) {
            if (c_child(items->list, items->next)->form != C_CONSTANT)
                give_up(b, b->unit->void_type, "this initialiser");
            items->next = items->list->children->len;
        } else {
            return;
        }
    }
}

static void allocate_array(struct builder *b, const struct c_variable *variable) {
    const struct c_type *element = variable->type->element;
    struct value length = evaluate(b, variable->length);
    if (length.type->kind != C_INTEGER || element->size == 0) {
        give_up(b, variable->type, "this variable-length array");
        return;
    }
    term count = as_offset(b, length);
    require(b, term_slt(b->tt, term_small(b->tt, OFFSET_SORT, 0), count),
            "undefined behaviour: the length of this array is not positive");
    term bytes = term_mul(b->tt, count, term_small(b->tt, OFFSET_SORT, element->size));
    store(b, variable_place(b, variable),
          (struct value){variable->type, allocate(b, element, bytes, false)});
    commit(b);
}

void initialise(struct builder *b, const struct c_variable *variable) {
    const struct c_node *initialiser = variable->initialiser;
    if (variable->length) {
        allocate_array(b, variable);
        return;
    }
    bool is_list = initialiser && as_list(initialiser, variable->type);
    if (!initialiser || is_list || variable->names_itself) {
        clear_variable(b, variable, is_list || (!variable->owner && !variable->is_external));
        commit_quietly(b);
    }
    g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);
    if (initialiser)
        fill(b, variable_place(b, variable), initialiser, &(struct filling){.members = members});
}
