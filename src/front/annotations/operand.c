#include "front/annotations/operand.h"

#include "explore/loop/universals.h"
#include "explore/sequence/canonical.h"

enum {
    COMPARISON_DEPTH_LIMIT = 8,
};

/* ---- The evaluator ---- */

static struct slot_owner owner_of(const struct evaluator *e) {
    return (struct slot_owner){e->setting->state->evm, contract_layout(e->setting->contract), NULL};
}

struct word evaluator_place(struct evaluator *e, struct word slot) {
    const struct evm_observer *run = e->saved.observer;
    if (e->setting->keeping == SLOTS_CANONICAL)
        return run->place(run->context, &e->views[ERA_NOW], e->setting->account, slot);
    struct slot_owner owner = owner_of(e);
    return word_from_term(e->tt, slot_canonical(&owner, word_term(e->tt, slot), NULL));
}

static struct word place(void *context, struct state *state, u256 account, struct word slot) {
    (void)state, (void)account;
    struct evaluator *e = context;
    return e->is_canonical ? evaluator_place(e, slot) : slot;
}

void evaluator_open(struct evaluator *e, const struct setting *setting,
                    struct complaint *complaint) {
    const struct state *state = setting->state;
    struct evm *evm = state->evm;
    struct pool *pool = pool_new();
    *e = (struct evaluator){.setting = setting,
                            .complaint = complaint,
                            .tt = evm->tt,
                            .valuer = {evm->tt, pool},
                            .types = {pool, setting->annotations->declarations, NULL},
                            .is_canonical = setting->keeping == SLOTS_CANONICAL,
                            .era = setting->is_in_the_past ? ERA_OLD : ERA_NOW,
                            .unit = setting->subject->unit,
                            .contract = setting->subject->contract,
                            .observer = {.context = e, .place = place},
                            .saved = *evm};
    for (int era = 0; era < ERA_COUNT; era++) {
        bool is_old = era == ERA_OLD && setting->old != NULL;
        e->views[era] =
            (struct state){.evm = evm,
                           .world = world_copy(is_old ? &setting->old->world : &state->world),
                           .path = path_ref(state->path)};
    }
    evm->observer = &e->observer;
    evm->replay = NULL;
    evm->remembers_hashes = true;
}

void evaluator_close(struct evaluator *e) {
    struct evm *evm = e->setting->state->evm;
    evm->observer = e->saved.observer;
    evm->replay = e->saved.replay;
    evm->remembers_hashes = e->saved.remembers_hashes;
    for (int era = 0; era < ERA_COUNT; era++) {
        world_clear(&e->views[era].world);
        path_unref(e->views[era].path);
    }
    pool_free(e->valuer.pool);
}

void evaluator_make_canonical(struct evaluator *e) {
    if (e->is_canonical || e->setting->keeping != SLOTS_REAL)
        return;
    e->is_canonical = true;
    struct slot_owner owner = owner_of(e);
    for (int era = 0; era < (e->setting->old != NULL ? ERA_COUNT : 1); era++)
        store_make_canonical(
            &owner, e->views[era].path,
            &world_edit_account(&e->views[era].world, e->setting->account)->storage);
}

struct operand mistake(struct evaluator *e, const struct syntax *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const struct subject *subject = e->setting->subject;
    fail_in_source(&e->complaint->error, at != NULL ? e->unit : subject->unit,
                   at != NULL ? at->offset : ast_range(subject->node).start, "%s", message);
    return (struct operand){0};
}

struct operand unsupported(struct evaluator *e, const struct syntax *at, const char *what) {
    e->complaint->is_unsupported |= e->complaint->error == NULL;
    return mistake(e, at, "%s", what);
}

struct value bind_any(struct evaluator *e, const struct type *type) {
    evaluator_make_canonical(e);
    term variable = quantifier_variable(e->tt, e->quantifier_depth++, type->bits);
    return value_of_free(e->tt, type,
                         type->kind == TYPE_BOOL ? term_is_zero(e->tt, variable) : variable);
}

term for_all(struct evaluator *e, const struct type *type, term body) {
    term variable = quantifier_variable(e->tt, --e->quantifier_depth, type->bits);
    if (type->kind == TYPE_ENUM)
        body =
            term_implies(e->tt, value_is_valid(e->tt, value_of_free(e->tt, type, variable)), body);
    return universal_written(e->setting->state->evm, variable, body);
}

/* ---- Storage ---- */

static const struct layout_type *layout_of(struct operand operand) {
    return operand.kind == OPERAND_STORED ? operand.stored->path.layout : NULL;
}

static bool is_stored(struct operand operand, enum layout_kind kind) {
    return layout_of(operand) != NULL && layout_of(operand)->kind == kind;
}

bool operand_is_mapping(struct operand operand) {
    return is_stored(operand, LAYOUT_MAPPING);
}

struct operand operand_of_stored(struct evaluator *e, const struct stored *stored, enum era era) {
    return (struct operand){.kind = OPERAND_STORED,
                            .stored = pool_copy(e->valuer.pool, stored, sizeof *stored),
                            .era = era};
}

struct operand operand_storage(struct evaluator *e, const struct layout *layout,
                               bool is_transient) {
    struct stored all = {.path = storage_path_at(&layout->root, u256_from(0)), .route = ""};
    all.path.is_transient = is_transient;
    return operand_of_stored(e, &all, e->era);
}

static struct value read_stored(struct evaluator *e, const struct stored *stored, enum era era,
                                const struct type *type) {
    return storage_path_read(&e->views[era], e->setting->account, &stored->path, stored->keys,
                             type);
}

struct operand operand_load(struct evaluator *e, struct operand operand) {
    const struct layout_type *layout = layout_of(operand);
    if (operand.kind != OPERAND_STORED || (layout != NULL && layout->kind != LAYOUT_VALUE))
        return operand;
    const struct type *type = layout != NULL ? type_of_layout(&e->types, layout) : &type_uint256;
    return operand_of(read_stored(e, operand.stored, operand.era, type));
}

static struct operand stored_step(struct evaluator *e, struct stored *next, enum era era,
                                  const char *separator, const char *name) {
    if (next->route != NULL)
        next->route = pool_printf(e->valuer.pool, "%s%s%s", next->route, separator, name);
    return operand_of_stored(e, next, era);
}

/* Short bytes lie in their own slot, over twice their length. Longer ones leave an odd number. */
static term stored_bytes_length(struct terms *tt, term head) {
    return term_ite(tt, term_is_zero(tt, term_extract(tt, head, 0, 1)),
                    term_zero_extend(tt, term_extract(tt, head, 1, 7), SORT_WORD),
                    term_zero_extend(tt, term_extract(tt, head, 1, U256_BITS - 1), SORT_WORD));
}

static struct operand stored_byte(struct evaluator *e, struct operand bytes, struct value index) {
    struct terms *tt = e->tt;
    term head = read_stored(e, bytes.stored, bytes.era, &type_uint256).term;
    term at = word_term(tt, value_word(tt, index));
    term size = term_small(tt, SORT_WORD, U256_BYTES);
    struct stored data = *bytes.stored;
    data.path.layout = NULL;
    if (!storage_path_index(&data.path))
        return unsupported(e, NULL, "storage that is nested so deeply");
    data.keys[data.key_count++] = value_of_term(&type_uint256, term_div(tt, at, size));
    term word = term_ite(tt, term_is_zero(tt, term_extract(tt, head, 0, 1)), head,
                         read_stored(e, &data, bytes.era, &type_uint256).term);
    word = term_shl(tt, word, term_mul(tt, term_mod(tt, at, size), term_small(tt, SORT_WORD, 8)));
    return operand_of(
        value_of_word(tt, type_elementary(&e->types, "bytes1"), word_from_term(tt, word)));
}

/* ---- Memory ---- */

static struct bytes *memory_of(const struct evaluator *e, enum era era) {
    return era == ERA_OLD ? e->setting->old->memory : e->setting->state->frame->memory;
}

/* What the word at an offset into an object is, or points to. */
static struct operand in_memory(struct evaluator *e, struct operand outer, term offset,
                                const struct type *type) {
    struct word at = word_from_term(e->tt, term_add(e->tt, outer.value.term, offset));
    struct word word = bytes_load(e->tt, memory_of(e, outer.era), at, U256_BYTES);
    if (type_is_scalar(type))
        return operand_of(value_of_word(e->tt, type, word));
    outer.value = value_of_term(type, word_term(e->tt, word));
    return outer;
}

/* Bytes in memory as a value; anything else as it is. */
static struct operand without_memory_bytes(struct evaluator *e, struct operand operand) {
    if (operand.kind != OPERAND_MEMORY || operand.value.type->kind != TYPE_BYTES)
        return operand;
    struct terms *tt = e->tt;
    struct word start = word_from_term(tt, operand.value.term);
    struct bytes *memory = memory_of(e, operand.era);
    return operand_of(value_of_bytes(&e->valuer, operand.value.type,
                                     data_slice(tt, memory, word_plus(tt, start, U256_BYTES),
                                                bytes_load(tt, memory, start, U256_BYTES))));
}

/* ---- Parts ---- */

const char *operand_type_name(struct operand operand) {
    if (operand.kind == OPERAND_STORED)
        return layout_of(operand) != NULL ? layout_of(operand)->label : type_uint256.name;
    return operand.kind == OPERAND_NONE || operand.value.type == &type_integer
               ? "a number"
               : operand.value.type->name;
}

static bool is_of_kind(struct operand operand, enum type_kind kind) {
    return (operand.kind == OPERAND_VALUE || operand.kind == OPERAND_MEMORY) &&
           operand.value.type->kind == kind;
}

static struct operand length_of(struct evaluator *e, struct operand outer) {
    struct terms *tt = e->tt;
    term length = outer.value.term;
    if (is_stored(outer, LAYOUT_FIXED_ARRAY))
        length = term_const(tt, SORT_WORD, layout_of(outer)->length);
    else if (outer.kind == OPERAND_STORED)
        length =
            stored_bytes_length(tt, read_stored(e, outer.stored, outer.era, &type_uint256).term);
    else if (is_of_kind(outer, TYPE_FIXED_ARRAY))
        length = term_small(tt, SORT_WORD, outer.value.type->count);
    else if (outer.kind == OPERAND_MEMORY)
        return in_memory(e, outer, term_small(tt, SORT_WORD, 0), &type_uint256);
    return operand_of_term(&type_uint256, length);
}

struct operand operand_member(struct evaluator *e, const struct syntax *at, struct operand outer,
                              const char *name) {
    if (outer.kind == OPERAND_STORED) {
        struct stored next = *outer.stored;
        if (storage_path_field(&next.path, name))
            return stored_step(e, &next, outer.era, ".", name);
    }
    if (g_str_equal(name, "length") && operand_key_type(e, outer) && !operand_is_mapping(outer))
        return length_of(e, outer);
    int index = is_of_kind(outer, TYPE_STRUCT) ? type_find_member(outer.value.type, name) : -1;
    if (index < 0)
        return mistake(e, at, "%s has no member `%s`", operand_type_name(outer), name);
    if (outer.kind == OPERAND_VALUE)
        return operand_of(outer.value.members[index]);
    return in_memory(e, outer, term_small(e->tt, SORT_WORD, (uint64_t)index * U256_BYTES),
                     outer.value.type->members[index]);
}

const struct type *operand_key_type(struct evaluator *e, struct operand operand) {
    if (operand_is_mapping(operand))
        return type_of_layout(&e->types, layout_of(operand)->key);
    bool has_elements = is_stored(operand, LAYOUT_ARRAY) || is_stored(operand, LAYOUT_BYTES) ||
                        is_stored(operand, LAYOUT_FIXED_ARRAY) || is_of_kind(operand, TYPE_ARRAY) ||
                        is_of_kind(operand, TYPE_BYTES) || is_of_kind(operand, TYPE_FIXED_ARRAY);
    return has_elements ? &type_uint256 : NULL;
}

term operand_has_index(struct evaluator *e, struct operand operand, struct value index) {
    if (operand_is_mapping(operand))
        return TERM_TRUE;
    struct operand length = operand_load(e, operand_member(e, NULL, operand, "length"));
    return term_lt(e->tt, word_term(e->tt, value_word(e->tt, index)), length.value.term);
}

static bool can_be_key(const struct type *key, const struct type *wanted) {
    return type_is_number(wanted) ? type_is_number(key)
                                  : key->kind == wanted->kind ||
                                        (key == &type_integer && wanted->kind == TYPE_FIXED_BYTES);
}

/* Only a dynamic array in storage has nothing else past its end. */
static struct operand zero_past_the_end(struct evaluator *e, struct operand outer,
                                        struct value index, struct operand element) {
    if (operand_is_scalar(element))
        element.value = value_choose(&e->valuer, operand_has_index(e, outer, index), element.value,
                                     value_zero(&e->valuer, element.value.type));
    return element;
}

struct operand operand_index(struct evaluator *e, const struct syntax *at, struct operand outer,
                             struct operand key) {
    struct terms *tt = e->tt;
    const struct type *wanted = operand_key_type(e, outer);
    key = without_memory_bytes(e, key);
    if (wanted == NULL)
        return mistake(e, at, "%s cannot be indexed", operand_type_name(outer));
    if (wanted->kind == TYPE_BYTES && is_stored(key, LAYOUT_BYTES))
        return unsupported(e, at, "a stored string as the key of a mapping");
    if (key.kind != OPERAND_VALUE || !can_be_key(key.value.type, wanted))
        return mistake(e, at, "the index should be %s, not %s", wanted->name,
                       operand_type_name(key));
    if (is_stored(outer, LAYOUT_BYTES))
        return stored_byte(e, outer, key.value);
    if (outer.kind == OPERAND_STORED) {
        struct stored next = *outer.stored;
        if (!(operand_is_mapping(outer) ? storage_path_key : storage_path_index)(&next.path))
            return unsupported(e, at, "storage that is nested so deeply");
        next.keys[next.key_count++] =
            wanted->kind == TYPE_FIXED_BYTES && key.value.type == &type_integer
                ? value_convert(&e->valuer, key.value, wanted)
                : key.value;
        return stored_step(e, &next, outer.era, "[]", "");
    }
    outer = without_memory_bytes(e, outer);
    struct word index = value_word(tt, key.value);
    if (outer.kind == OPERAND_VALUE)
        return zero_past_the_end(e, outer, key.value,
                                 operand_of(value_element(&e->valuer, outer.value, index)));
    term words = word_term(tt, word_plus(tt, index, is_of_kind(outer, TYPE_ARRAY)));
    term offset = term_mul(tt, words, term_small(tt, SORT_WORD, U256_BYTES));
    return zero_past_the_end(e, outer, key.value,
                             in_memory(e, outer, offset, outer.value.type->element));
}

/* The name of a struct's field, or NULL past the last. */
static const char *operand_field(struct operand operand, size_t index) {
    if (is_stored(operand, LAYOUT_STRUCT) && index < layout_of(operand)->field_count)
        return layout_of(operand)->fields[index].name;
    return is_of_kind(operand, TYPE_STRUCT) && index < operand.value.type->count
               ? operand.value.type->names[index]
               : NULL;
}

/* ---- Equality ---- */

static bool scalars_compare(const struct type *a, const struct type *b) {
    return can_be_key(a, b) || can_be_key(b, a);
}

term operands_equal(struct evaluator *e, const struct syntax *at, struct operand a,
                    struct operand b) {
    struct terms *tt = e->tt;
    a = operand_load(e, a);
    b = operand_load(e, b);
    if (operand_is_scalar(a) && operand_is_scalar(b) && scalars_compare(a.value.type, b.value.type))
        return value_operate(tt, OPERATION_EQUAL, &type_bool, a.value, b.value).term;
    term equal = TERM_TRUE;
    const struct type *key = operand_key_type(e, a);
    if (operand_field(a, 0) != NULL && operand_field(b, 0) != NULL) {
        const char *name;
        for (size_t i = 0; e->complaint->error == NULL && (name = operand_field(a, i)) != NULL; i++)
            equal = term_and(tt, equal,
                             operands_equal(e, at, operand_member(e, at, a, name),
                                            operand_member(e, at, b, name)));
    } else if (key == NULL || operand_key_type(e, b) == NULL ||
               operand_is_mapping(a) != operand_is_mapping(b)) {
        mistake(e, at, "%s cannot be compared with %s", operand_type_name(a), operand_type_name(b));
    } else if (!type_is_scalar(key) || e->quantifier_depth >= COMPARISON_DEPTH_LIMIT) {
        unsupported(e, at, "comparing recursive types, or mappings whose keys are strings");
    } else {
        if (!operand_is_mapping(a))
            equal = operands_equal(e, at, operand_member(e, at, a, "length"),
                                   operand_member(e, at, b, "length"));
        struct operand index = operand_of(bind_any(e, key));
        term same =
            operands_equal(e, at, operand_index(e, at, a, index), operand_index(e, at, b, index));
        same = term_implies(tt, operand_has_index(e, a, index.value), same);
        equal = term_and(tt, equal, for_all(e, key, same));
    }
    return equal;
}
