/* How types divide into cells. */
#include "front/program/c/builder.h"

static const term_sort pointer_sorts[POINTER_CELLS] = {OBJECT_SORT, INSTANCE_SORT, OFFSET_SORT};

uint64_t cell_count(const struct c_type *type) {
    if (type->kind == C_ARRAY)
        return MIN(type->length, MOST_CELLS_IN_A_VALUE + 1) *
               MIN(cell_count(type->element), MOST_CELLS_IN_A_VALUE + 1);
    if (type->kind == C_RECORD && type->is_bytes)
        return type->size;
    uint64_t count =
        type->kind == C_POINTER ? POINTER_CELLS : type->kind == C_INTEGER || type->kind == C_FLOAT;
    if (type->kind == C_RECORD)
        FOR_EACH(struct c_field, field, type->fields)
            if (count <= MOST_CELLS_IN_A_VALUE)
                count += cell_count(field->type);
    return count;
}

static void add_cells(const struct builder *b, GArray *cells, const struct c_type *type,
                      uint64_t offset, const char *suffix) {
    static const char *const roles[POINTER_CELLS] = {"object", "allocation", "offset"};
    if (type->kind == C_INTEGER || type->kind == C_FLOAT) {
        struct cell cell = {offset, ROLE_NUMBER, (term_sort)type->size * 8, type, suffix};
        g_array_append_val(cells, cell);
    }
    for (unsigned role = 0; type->kind == C_POINTER && role < POINTER_CELLS; role++) {
        struct cell cell = {offset, role, pointer_sorts[role], type,
                            intern_printf("%s.%s", suffix, roles[role])};
        g_array_append_val(cells, cell);
    }
    uint64_t length = type->kind == C_ARRAY && cell_count(type) > 0 ? type->length : 0;
    for (uint64_t i = 0; i < length; i++)
        add_cells(b, cells, type->element, offset + i * type->element->size,
                  intern_printf("%s[%u]", suffix, (unsigned)i));
    for (uint64_t i = 0; type->is_bytes && i < type->size; i++)
        add_cells(b, cells, b->unit->char_type, offset + i,
                  intern_printf("%s.byte%u", suffix, (unsigned)i));
    if (type->kind == C_RECORD && !type->is_bytes)
        FOR_EACH(struct c_field, field, type->fields)
            add_cells(b, cells, field->type, offset + field->bit_offset / 8,
                      *field->name
                          ? intern_printf("%s.%s", suffix, field->name)
                          : intern_printf("%s.@%u", suffix, (unsigned)field->bit_offset / 8));
}

/* A type that is too large to be a value has none. Nothing evaluates to one; see `evaluate`. */
const GArray *cells_of(struct builder *b, const struct c_type *type) {
    GArray *cells = g_hash_table_lookup(b->layouts, type);
    if (cells)
        return cells;
    cells = g_array_new(false, false, sizeof(struct cell));
    if (cell_count(type) <= MOST_CELLS_IN_A_VALUE)
        add_cells(b, cells, type, 0, "");
    g_hash_table_insert(b->layouts, (void *)type, cells);
    return cells;
}

bool is_all_cells(const struct c_type *type) {
    bool covered = type->kind != C_OTHER && type->kind != C_FUNCTION &&
                   cell_count(type) <= MOST_CELLS_IN_A_VALUE;
    if (type->kind == C_RECORD)
        FOR_EACH(struct c_field, field, type->fields)
            covered = covered && is_all_cells(field->type);
    return covered && (type->kind != C_ARRAY || is_all_cells(type->element));
}

bool same_layout(struct builder *b, const struct c_type *one, const struct c_type *other) {
    const GArray *left = cells_of(b, one);
    const GArray *right = cells_of(b, other);
    bool same = one->size == other->size && left->len == right->len;
    for (unsigned i = 0; same && i < left->len; i++) {
        struct cell x = g_array_index(left, struct cell, i);
        struct cell y = g_array_index(right, struct cell, i);
        same = x.offset == y.offset && x.role == y.role && x.sort == y.sort;
    }
    return same;
}

static term is_at(struct builder *b, const struct c_type *type, term offset,
                  const struct cell *cell) {
    struct terms *tt = b->tt;
    term inside = term_lt(tt, offset, term_small(tt, OFFSET_SORT, type->size));
    if (type->kind == C_ARRAY)
        return term_and(tt, inside, has_cell(b, type->element, offset, cell));
    if (type->is_bytes)
        return cell->role == ROLE_NUMBER && cell->sort == 8 ? inside : TERM_FALSE;
    term found = TERM_FALSE;
    if (type->kind == C_RECORD) {
        FOR_EACH(struct c_field, field, type->fields) {
            term start = term_small(tt, OFFSET_SORT, field->bit_offset / 8);
            found = term_or(tt, found, is_at(b, field->type, term_sub(tt, offset, start), cell));
        }
        return found;
    }
    FOR_EACH(struct cell, own, cells_of(b, type))
        if (own->role == cell->role && own->sort == cell->sort)
            found = term_is_zero(tt, offset);
    return found;
}

term has_cell(struct builder *b, const struct c_type *type, term offset, const struct cell *cell) {
    while (type->kind == C_ARRAY)
        type = type->element;
    if (type->size == 0)
        return TERM_FALSE;
    return is_at(b, type, term_mod(b->tt, offset, term_small(b->tt, OFFSET_SORT, type->size)),
                 cell);
}

struct float_format format_of(const struct c_type *type) {
    if (type->kind != C_FLOAT)
        return (struct float_format){0, 0};
    return type->size == 4 ? (struct float_format){8, 24} : (struct float_format){11, 53};
}

struct label label_of(const struct c_type *type, const char *name) {
    return (struct label){name, type->name, type->is_signed, format_of(type), false};
}

static term *new_cells(struct builder *b, unsigned count) {
    term *cells = g_new0(term, count + 1);
    g_ptr_array_add(b->owned, cells);
    return cells;
}

struct value zero_value(struct builder *b, const struct c_type *type) {
    const GArray *cells = cells_of(b, type);
    struct value value = {type, new_cells(b, cells->len)};
    for (unsigned i = 0; i < cells->len; i++)
        value.cells[i] = term_small(b->tt, g_array_index(cells, struct cell, i).sort, 0);
    return value;
}

struct value scalar(struct builder *b, const struct c_type *type, term t) {
    struct value value = {type, new_cells(b, 1)};
    value.cells[0] = t;
    return value;
}

term *pointer_to(struct builder *b, unsigned object) {
    term *pointer = new_cells(b, POINTER_CELLS);
    for (unsigned role = 0; role < POINTER_CELLS; role++)
        pointer[role] = term_small(b->tt, pointer_sorts[role], role == ROLE_OBJECT ? object : 0);
    return pointer;
}

term *pointer_plus(struct builder *b, const term *pointer, term bytes) {
    term *moved = memcpy(new_cells(b, POINTER_CELLS), pointer, POINTER_CELLS * sizeof(term));
    moved[ROLE_OFFSET] = term_add(b->tt, pointer[ROLE_OFFSET], bytes);
    return moved;
}

struct value any_value(struct builder *b, const struct c_type *type, const char *name,
                       bool is_incidental) {
    struct value value = zero_value(b, type);
    const GArray *cells = cells_of(b, type);
    for (unsigned i = 0; i < cells->len; i++) {
        struct cell cell = g_array_index(cells, struct cell, i);
        if (cell.role == ROLE_OBJECT)
            value.cells[i] = term_small(b->tt, OBJECT_SORT, OBJECT_INVALID);
        if (cell.role != ROLE_NUMBER)
            continue;
        term input = term_fresh(b->tt, cell.type->is_bool ? 1 : cell.sort, "input");
        struct label label =
            label_of(cell.type, intern_printf("%s%s at line %u", name, cell.suffix, b->line.line));
        label.is_incidental = is_incidental;
        automaton_label(b->automaton, input, label);
        value.cells[i] = term_zero_extend(b->tt, input, cell.sort);
    }
    return value;
}
