/* A small object has a state variable for each of its cells. A large one, and the heap, has an
 * array for each kind of cell. An access through a pointer chooses among the objects that escape,
 * and constants decide that choice in most programs. Numbers in small objects can be read and
 * written at any width. */
#include "front/program/c/builder.h"

#include "system/array.h"

enum {
    MOST_CELLS_IN_VARIABLES = 256,
    PAGE_BYTES = 4096,
    KINDS = 8, /* of cell: three of a pointer, and numbers of 1 to 16 bytes */
};

static const term_sort kind_sorts[KINDS] = {OBJECT_SORT, INSTANCE_SORT, OFFSET_SORT, 8, 16, 32, 64,
                                            128};

struct object {
    const struct c_variable *variable; /* NULL for the heap */
    unsigned number;
    const char *name;
    const GArray *cells; /* NULL if it is kept in arrays */
    term *leaves;        /* for each cell, or for each kind of cell */
};

struct memory {
    GPtrArray *objects; /* by number; NULL where nothing is stored */
    GHashTable *by_variable;
    GHashTable *lenders; /* the functions that have a local which escapes */
    GPtrArray *shapes;   /* the types that an allocation can be an array of */
};

/* One cell that is being read or written. */
struct access {
    const term *pointer;
    const struct cell *cell;
    term offset;
    term value; /* to write, or read so far */
    term valid; /* so far */
    bool writes;
};

static unsigned kind_of(const struct cell *cell) {
    return cell->role == ROLE_NUMBER ? ROLE_NUMBER + g_bit_storage(cell->sort / 8) - 1 : cell->role;
}

/* ---- Objects ---- */

static void keep_in_arrays(struct builder *b, struct object *object, bool zeroed) {
    object->leaves = g_new(term, KINDS);
    for (unsigned kind = 0; kind < KINDS; kind++) {
        const char *name = intern_printf("%s#%u", object->name, kind);
        uint64_t first = kind == ROLE_OBJECT && !zeroed ? OBJECT_INVALID : 0;
        object->leaves[kind] =
            zeroed || kind < ROLE_NUMBER
                ? new_counter(b, name,
                              array_filled(b->tt, term_small(b->tt, kind_sorts[kind], first)))
                : new_variable(b, ARRAY_SORT, VARIABLE_ARRAY, name);
    }
}

static void keep_in_variables(struct builder *b, struct object *object) {
    object->cells = cells_of(b, object->variable->type);
    object->leaves = g_new(term, object->cells->len + 1);
    for (unsigned i = 0; i < object->cells->len; i++) {
        struct cell cell = g_array_index(object->cells, struct cell, i);
        const char *name = intern_printf("%s%s", object->name, cell.suffix);
        bool is_signed = cell.type->is_signed || cell.role == ROLE_OFFSET;
        object->leaves[i] =
            new_variable(b, cell.sort, is_signed ? VARIABLE_SIGNED : VARIABLE_UNSIGNED, name);
        if (cell.role == ROLE_NUMBER && !object->variable->is_string && object->variable->at.file)
            automaton_label(b->automaton, object->leaves[i], label_of(cell.type, name));
    }
}

static struct object *add_object(struct memory *memory, const struct c_variable *variable,
                                 const char *name) {
    struct object *object = g_new(struct object, 1);
    *object = (struct object){.variable = variable, .number = memory->objects->len, .name = name};
    g_ptr_array_add(memory->objects, object);
    g_hash_table_insert(memory->by_variable, (void *)variable, object);
    return object;
}

static void free_object(void *object) {
    if (object)
        g_free(((struct object *)object)->leaves);
    g_free(object);
}

/* A name that is taken gets its function before it, and then a number after it. */
static const char *unique_name(GHashTable *taken, const struct c_variable *variable) {
    const char *name = variable->name;
    if (variable->owner && g_hash_table_contains(taken, name))
        name = intern_printf("%s::%s", variable->owner->name, name);
    unsigned uses = GPOINTER_TO_UINT(g_hash_table_lookup(taken, name)) + 1;
    g_hash_table_insert(taken, (void *)name, GUINT_TO_POINTER(uses));
    return uses > 1 ? intern_printf("%s'%u", name, uses) : name;
}

static void list_shapes(const struct c_unit *unit, GPtrArray *shapes) {
    g_ptr_array_add(shapes, (void *)unit->char_type);
    for (unsigned i = 0; i < unit->nodes->len; i++) {
        const struct c_node *node = unit->nodes->pdata[i];
        bool may_allocate = node->form == C_CAST
                                ? c_child(node, 0)->has_effects
                                : node->form == C_DECLARE && node->variable->length;
        const struct c_type *type = node->form == C_DECLARE ? node->variable->type : node->type;
        if (may_allocate && type->kind == C_POINTER && type->element->size > 0 &&
            !g_ptr_array_find(shapes, type->element, NULL))
            g_ptr_array_add(shapes, (void *)type->element);
    }
}

static bool uses_heap(const struct c_unit *unit) {
    bool uses = false;
    for (unsigned i = 0; i < unit->functions->len; i++)
        uses = uses ||
               g_str_has_suffix(((struct c_function *)unit->functions->pdata[i])->name, "alloc") ||
               g_str_has_suffix(((struct c_function *)unit->functions->pdata[i])->name, "alloca");
    for (unsigned i = 0; i < unit->variables->len; i++)
        uses = uses || ((struct c_variable *)unit->variables->pdata[i])->length;
    return uses;
}

struct memory *memory_new(struct builder *b) {
    struct memory *memory = g_new(struct memory, 1);
    *memory =
        (struct memory){g_ptr_array_new_with_free_func(free_object), g_hash_table_new(NULL, NULL),
                        g_hash_table_new(NULL, NULL), g_ptr_array_new()};
    g_ptr_array_set_size(memory->objects, OBJECT_HEAP);
    if (uses_heap(b->unit)) {
        keep_in_arrays(b, add_object(memory, NULL, "#heap"), false);
        keep_in_arrays(b, add_object(memory, NULL, "#zeroed"), true);
        list_shapes(b->unit, memory->shapes);
    }
    g_ptr_array_set_size(memory->objects, OBJECT_FIRST_VARIABLE);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < b->unit->variables->len; i++) {
        const struct c_variable *variable = b->unit->variables->pdata[i];
        struct object *object = add_object(memory, variable, unique_name(taken, variable));
        if (variable->owner && variable->escapes)
            g_hash_table_add(memory->lenders, (void *)variable->owner);
        if (cell_count(variable->type) > MOST_CELLS_IN_VARIABLES)
            keep_in_arrays(b, object, false);
        else
            keep_in_variables(b, object);
    }
    return memory;
}

void memory_free(struct memory *memory) {
    g_ptr_array_unref(memory->objects);
    g_hash_table_unref(memory->by_variable);
    g_hash_table_unref(memory->lenders);
    g_ptr_array_unref(memory->shapes);
    g_free(memory);
}

struct lvalue variable_place(struct builder *b, const struct c_variable *variable) {
    const struct object *object = g_hash_table_lookup(b->memory->by_variable, variable);
    return (struct lvalue){.type = variable->type, .pointer = pointer_to(b, object->number)};
}

void clear_variable(struct builder *b, const struct c_variable *variable, bool to_zero) {
    struct terms *tt = b->tt;
    const struct object *object = g_hash_table_lookup(b->memory->by_variable, variable);
    if (object->cells) {
        set_value(b, (struct value){variable->type, object->leaves},
                  to_zero ? zero_value(b, variable->type)
                          : any_value(b, variable->type, variable->name, true));
        return;
    }
    for (unsigned kind = 0; kind < KINDS; kind++) {
        uint64_t first = kind == ROLE_OBJECT && !to_zero ? OBJECT_INVALID : 0;
        set(b, object->leaves[kind],
            to_zero || kind < ROLE_NUMBER
                ? array_filled(tt, term_small(tt, kind_sorts[kind], first))
                : term_fresh(tt, ARRAY_SORT, "contents"));
    }
}

bool list_locals(struct builder *b, const struct c_function *function, GArray *variables) {
    for (unsigned i = OBJECT_FIRST_VARIABLE; i < b->memory->objects->len; i++) {
        const struct object *object = b->memory->objects->pdata[i];
        if (object->variable->owner != function)
            continue;
        if (object->variable->escapes || !object->cells)
            return false;
        g_array_append_vals(variables, object->leaves, object->cells->len);
    }
    return true;
}

/* NULL stands for the owner of what lasts for the whole run. */
static term is_running(struct builder *b, const struct c_function *function) {
    return function ? new_counter(b, intern_printf("#in %s", function->name), TERM_FALSE)
                    : TERM_TRUE;
}

void set_running(struct builder *b, const struct c_function *function, bool runs) {
    if (g_hash_table_contains(b->memory->lenders, function))
        set(b, is_running(b, function), term_bool(runs));
}

/* ---- The heap. Each allocation has a size, which is zero once it is freed, and a shape. ---- */

static term heap_table(struct builder *b, const char *name, term_sort sort) {
    return new_counter(b, name, array_filled(b->tt, term_small(b->tt, sort, 0)));
}

static term heap_sizes(struct builder *b) {
    return heap_table(b, "#sizes", OFFSET_SORT);
}

static term heap_shapes(struct builder *b) {
    return heap_table(b, "#shapes", OBJECT_SORT);
}

term *allocate(struct builder *b, const struct c_type *element, term bytes, bool zeroed) {
    struct terms *tt = b->tt;
    guint shape = 0;
    g_ptr_array_find(b->memory->shapes, element, &shape);
    term count = new_counter(b, "#allocations", term_small(tt, INSTANCE_SORT, 0));
    term *pointer = pointer_to(b, zeroed ? OBJECT_ZEROED_HEAP : OBJECT_HEAP);
    pointer[ROLE_INSTANCE] = count;
    set(b, count, term_add(tt, count, term_small(tt, INSTANCE_SORT, 1)));
    set(b, heap_sizes(b), array_write(tt, heap_sizes(b), count, bytes));
    set(b, heap_shapes(b),
        array_write(tt, heap_shapes(b), count, term_small(tt, OBJECT_SORT, shape)));
    automaton_assume(b->automaton, "allocating memory never fails");
    return pointer;
}

static term points_to(struct builder *b, const term *pointer, unsigned object) {
    return term_eq(b->tt, pointer[ROLE_OBJECT], term_small(b->tt, OBJECT_SORT, object));
}

void release(struct builder *b, const term *pointer) {
    struct terms *tt = b->tt;
    term sizes = heap_sizes(b);
    term is_null = points_to(b, pointer, OBJECT_NULL);
    term is_live = term_and(
        tt,
        term_or(tt, points_to(b, pointer, OBJECT_HEAP), points_to(b, pointer, OBJECT_ZEROED_HEAP)),
        term_not(tt, term_is_zero(tt, array_read(tt, sizes, pointer[ROLE_INSTANCE], OFFSET_SORT))));
    require(b, term_and(tt, term_is_zero(tt, pointer[ROLE_OFFSET]), term_or(tt, is_null, is_live)),
            "undefined behaviour: this frees what is not allocated");
    term freed = array_write(tt, sizes, pointer[ROLE_INSTANCE], term_small(tt, OFFSET_SORT, 0));
    set(b, sizes, term_ite(tt, is_null, sizes, freed));
}

/* ---- Addresses ---- */

/* What is known of where a pointer points. */
struct whereabouts {
    term is_nowhere; /* null, or so near it that no object lies there */
    term is_inside;  /* an object that is alive, or a function */
    term in_string;
};

static struct whereabouts whereabouts_of(struct builder *b, struct value value) {
    struct terms *tt = b->tt;
    const term *pointer = value.cells;
    const GPtrArray *objects = b->memory->objects;
    term offset = pointer[ROLE_OFFSET];
    unsigned width = (unsigned)b->unit->pointer_type->size * 8;
    term shifted =
        term_add(tt, term_extract(tt, offset, 0, width), term_small(tt, width, PAGE_BYTES));
    struct whereabouts found = {
        term_and(tt, points_to(b, pointer, OBJECT_NULL),
                 term_lt(tt, shifted, term_small(tt, width, PAGE_BYTES + PAGE_BYTES))),
        term_le(tt, term_small(tt, OBJECT_SORT, objects->len), pointer[ROLE_OBJECT]), TERM_FALSE};
    for (unsigned i = 0; found.is_nowhere != TERM_TRUE && i < objects->len; i++) {
        const struct object *object = objects->pdata[i];
        const struct c_variable *variable = object ? object->variable : NULL;
        if (!object || (variable && !variable->escapes))
            continue;
        term here = points_to(b, pointer, i);
        term size = variable ? term_small(tt, OFFSET_SORT, MAX(variable->type->size, 1))
                             : array_read(tt, heap_sizes(b), pointer[ROLE_INSTANCE], OFFSET_SORT);
        term inside[] = {here, term_lt(tt, offset, size),
                         is_running(b, variable ? variable->owner : NULL)};
        found.is_inside = term_or(tt, found.is_inside, term_all(tt, inside, G_N_ELEMENTS(inside)));
        if (variable && variable->is_string)
            found.in_string = term_or(tt, found.in_string, here);
    }
    return found;
}

/* One object may start where another ends or used to be, and equal strings may be shared. */
term may_coincide(struct builder *b, struct value one, struct value other) {
    struct terms *tt = b->tt;
    struct whereabouts y = whereabouts_of(b, other);
    if (y.is_nowhere == TERM_TRUE)
        return TERM_FALSE;
    struct whereabouts x = whereabouts_of(b, one);
    term apart = term_and(tt, term_and(tt, x.is_inside, y.is_inside),
                          term_not(tt, term_and(tt, x.in_string, y.in_string)));
    return term_not(tt, term_any(tt, (term[]){x.is_nowhere, y.is_nowhere, apart}, 3));
}

/* ---- Access ---- */

static term fits_allocation(struct builder *b, const struct access *access) {
    struct terms *tt = b->tt;
    term instance = access->pointer[ROLE_INSTANCE];
    term shape = array_read(tt, heap_shapes(b), instance, OBJECT_SORT);
    term aligned = TERM_FALSE;
    for (unsigned i = 0; i < b->memory->shapes->len; i++)
        aligned = term_or(
            tt, aligned,
            term_and(tt, term_eq(tt, shape, term_small(tt, OBJECT_SORT, i)),
                     has_cell(b, b->memory->shapes->pdata[i], access->offset, access->cell)));
    term size = array_read(tt, heap_sizes(b), instance, OFFSET_SORT);
    term last =
        term_add(tt, access->offset, term_small(tt, OFFSET_SORT, access->cell->type->size - 1));
    return term_all(
        tt, (term[]){aligned, term_lt(tt, access->offset, size), term_lt(tt, last, size)}, 3);
}

static void access_arrays(struct builder *b, const struct object *object, term here,
                          struct access *access) {
    struct terms *tt = b->tt;
    term key = access->offset;
    term fits;
    if (object->variable) {
        const struct c_type *type = object->variable->type;
        fits = term_and(tt, term_lt(tt, key, term_small(tt, OFFSET_SORT, type->size)),
                        has_cell(b, type, key, access->cell));
    } else {
        fits = fits_allocation(b, access);
        key = term_concat(tt, (term[]){access->pointer[ROLE_INSTANCE], key}, 2);
    }
    if (fits == TERM_FALSE)
        return;
    access->valid = term_or(tt, access->valid, term_and(tt, here, fits));
    term leaf = object->leaves[kind_of(access->cell)];
    term array = pending_value(b, leaf);
    if (access->writes) {
        set(b, leaf, term_ite(tt, here, array_write(tt, array, key, access->value), array));
        return;
    }
    term found = array_read(tt, leaf, key, access->cell->sort);
    access->value = access->value ? term_ite(tt, here, found, access->value) : found;
}

static term splice(struct terms *tt, term whole, unsigned low, term part) {
    unsigned width = term_sort_of(tt, whole);
    unsigned high = low + term_sort_of(tt, part);
    term pieces[3];
    unsigned count = 0;
    if (high < width)
        pieces[count++] = term_extract(tt, whole, high, width - high);
    pieces[count++] = part;
    if (low > 0)
        pieces[count++] = term_extract(tt, whole, 0, low);
    return count == 1 ? part : term_concat(tt, pieces, count);
}

/* How many cells from `first` on hold the bytes of the access at `start`; 0 if they do not. */
static unsigned cells_spanned(const struct object *object, unsigned first, uint64_t start,
                              const struct cell *wanted) {
    const struct cell *cells = (const struct cell *)(void *)object->cells->data;
    if (wanted->role != ROLE_NUMBER)
        return cells[first].role == wanted->role && cells[first].offset == start;
    uint64_t reached = cells[first].offset;
    for (unsigned i = first; i < object->cells->len; i++) {
        if (cells[i].role != ROLE_NUMBER || cells[i].offset != reached)
            break;
        reached += cells[i].sort / 8;
        if (reached >= start + wanted->sort / 8)
            return i - first + 1;
    }
    return 0;
}

/* The access, if it is to the byte `start`, which lies in the cell `first`. */
static void access_at(struct builder *b, const struct object *object, unsigned first,
                      uint64_t start, term here, struct access *access) {
    struct terms *tt = b->tt;
    unsigned count = cells_spanned(object, first, start, access->cell);
    if (count > 0)
        here = term_and(tt, here, term_eq(tt, access->offset, term_small(tt, OFFSET_SORT, start)));
    if (count == 0 || here == TERM_FALSE)
        return;
    access->valid = term_or(tt, access->valid, here);
    term found = TERM_NONE;
    for (unsigned i = first, done = 0; i < first + count; i++) {
        struct cell cell = g_array_index(object->cells, struct cell, i);
        unsigned low = i == first ? (unsigned)(start - cell.offset) * 8 : 0;
        unsigned width = MIN(cell.sort - low, access->cell->sort - done);
        term leaf = object->leaves[i];
        if (access->writes) {
            term old = pending_value(b, leaf);
            term part = term_extract(tt, access->value, done, width);
            set(b, leaf, term_ite(tt, here, splice(tt, old, low, part), old));
        } else {
            term part = term_extract(tt, leaf, low, width);
            found = found ? term_concat(tt, (term[]){part, found}, 2) : part;
        }
        done += width;
    }
    if (!access->writes)
        access->value = access->value ? term_ite(tt, here, found, access->value) : found;
}

/* An offset that is not constant is taken to be aligned, or else to be where a cell starts. */
static void access_variables(struct builder *b, const struct object *object, term here,
                             struct access *access) {
    bool is_fixed = term_is_const(b->tt, access->offset);
    uint64_t fixed = is_fixed ? u256_clamp64(term_value(b->tt, access->offset)) : 0;
    for (unsigned i = object->cells->len; i-- > 0;) {
        struct cell cell = g_array_index(object->cells, struct cell, i);
        uint64_t end = cell.offset + (cell.role == ROLE_NUMBER ? cell.sort / 8 : 1);
        for (uint64_t start = cell.offset; start < end; start++)
            if (is_fixed ? start == fixed
                         : start % access->cell->type->size == 0 ||
                               (start == cell.offset && cell.sort == access->cell->sort))
                access_at(b, object, i, start, here, access);
    }
}

static void access_cell(struct builder *b, struct access *access) {
    const GPtrArray *objects = b->memory->objects;
    term which = access->pointer[ROLE_OBJECT];
    bool is_fixed = term_is_const(b->tt, which);
    uint64_t first = is_fixed ? u256_clamp64(term_value(b->tt, which)) : 0;
    access->valid = TERM_FALSE;
    access->offset = term_add(b->tt, access->pointer[ROLE_OFFSET],
                              term_small(b->tt, OFFSET_SORT, access->cell->offset));
    for (uint64_t i = first; i < MIN(objects->len, is_fixed ? first + 1 : UINT64_MAX); i++) {
        const struct object *object = objects->pdata[i];
        const struct c_variable *variable = object && !is_fixed ? object->variable : NULL;
        if (!object ||
            (variable && (!variable->escapes || (variable->is_string && access->writes))))
            continue;
        term here = term_and(b->tt, points_to(b, access->pointer, object->number),
                             is_running(b, variable ? variable->owner : NULL));
        (object->cells ? access_variables : access_arrays)(b, object, here, access);
    }
}

static struct value access_cells(struct builder *b, const term *pointer, const GArray *cells,
                                 struct value value, bool writes) {
    g_autoptr(GArray) valid = term_array_new();
    for (unsigned i = 0; i < cells->len; i++) {
        struct access access = {.pointer = pointer,
                                .cell = &g_array_index(cells, struct cell, i),
                                .value = writes ? value.cells[i] : TERM_NONE,
                                .writes = writes};
        access_cell(b, &access);
        term_array_add(valid, access.valid);
        if (!writes && access.value != TERM_NONE)
            value.cells[i] = access.value;
    }
    require(
        b, term_all(b->tt, terms_in(valid), valid->len),
        "this access is out of bounds, through an invalid pointer, or to memory of another type");
    return value;
}

/* Padding has no cells of its own, but may lie over those of another type, as in a union. This
 * lists its offsets. */
static GArray *padding_of(struct builder *b, const struct c_type *type) {
    GArray *offsets = g_array_new(false, false, sizeof(uint64_t));
    const GArray *cells = cells_of(b, type);
    uint64_t reached = 0;
    for (unsigned i = 0; cells->len > 0 && i <= cells->len; i++) {
        const struct cell *cell = i < cells->len ? &g_array_index(cells, struct cell, i) : NULL;
        for (; reached < (cell ? cell->offset : type->size); reached++)
            g_array_append_val(offsets, reached);
        reached = cell ? cell->offset + cell->type->size : reached;
    }
    return offsets;
}

/* Reads, or writes `value`, if there is a cell at that byte. */
static struct access access_byte(struct builder *b, const term *pointer, uint64_t offset,
                                 term value) {
    struct cell byte = {offset, ROLE_NUMBER, 8, b->unit->char_type, ""};
    struct access access = {pointer, &byte, .value = value, .writes = value != TERM_NONE};
    access_cell(b, &access);
    access.cell = NULL;
    return access;
}

void store_padding(struct builder *b, struct lvalue to, const term *from) {
    term zero = term_small(b->tt, 8, 0);
    g_autoptr(GArray) padding = padding_of(b, to.type);
    FOR_EACH(uint64_t, offset, padding) {
        struct access read =
            from ? access_byte(b, from, *offset, TERM_NONE) : (struct access){.valid = TERM_TRUE};
        struct access written = access_byte(b, to.pointer, *offset, read.value ? read.value : zero);
        require(b, term_implies(b->tt, written.valid, read.valid),
                "not supported: a copy of padding to memory of another type");
    }
}

/* The bytes that hold a bit-field, as one number. */
static term access_bytes(struct builder *b, struct lvalue place, term to_write) {
    struct terms *tt = b->tt;
    term bytes = TERM_NONE;
    for (unsigned i = 0; i * 8 < place.low_bit + place.bit_width; i++) {
        struct lvalue byte = {.type = b->unit->char_type,
                              .pointer =
                                  pointer_plus(b, place.pointer, term_small(tt, OFFSET_SORT, i))};
        term part = to_write ? term_extract(tt, to_write, i * 8, 8) : load(b, byte).cells[0];
        if (to_write)
            store(b, byte, scalar(b, byte.type, part));
        bytes = bytes ? term_concat(tt, (term[]){part, bytes}, 2) : part;
    }
    return bytes;
}

struct value load(struct builder *b, struct lvalue from) {
    if (from.bit_width == 0)
        return access_cells(b, from.pointer, cells_of(b, from.type), zero_value(b, from.type),
                            false);
    term bits = term_extract(b->tt, access_bytes(b, from, TERM_NONE), from.low_bit, from.bit_width);
    return scalar(b, from.type,
                  (from.type->is_signed ? term_sign_extend : term_zero_extend)(
                      b->tt, bits, (unsigned)from.type->size * 8));
}

void store(struct builder *b, struct lvalue to, struct value value) {
    g_autoptr(GArray) padding = padding_of(b, to.type);
    FOR_EACH(uint64_t, offset, padding)
        access_byte(b, to.pointer, *offset,
                    any_value(b, b->unit->char_type, "padding", true).cells[0]);
    if (to.bit_width == 0)
        access_cells(b, to.pointer, cells_of(b, to.type), value, true);
    else
        access_bytes(b, to,
                     splice(b->tt, access_bytes(b, to, TERM_NONE), to.low_bit,
                            term_extract(b->tt, value.cells[0], 0, to.bit_width)));
}
