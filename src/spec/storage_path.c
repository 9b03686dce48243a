#include "spec/storage_path.h"

#include "explore/sequence/cell.h"

static struct path_step *last_step(struct storage_path *path) {
    return &path->steps[path->step_count - 1];
}

static bool has_index(const struct path_step *step) {
    return !u256_is_zero(step->element_size);
}

static bool is_packed(const struct path_step *step) {
    return has_index(step) && u256_clamp64(step->element_size) <= U256_BYTES / 2;
}

static u256 stride_of(const struct path_step *step) {
    return u256_div(u256_add(step->element_size, u256_from(U256_BYTES - 1)), u256_from(U256_BYTES));
}

struct storage_path storage_path_at(const struct layout_type *layout, u256 slot) {
    return (struct storage_path){.steps = {{.slots = slot}}, .step_count = 1, .layout = layout};
}

bool storage_path_field(struct storage_path *path, const char *name) {
    const struct layout_type *outer = path->layout;
    if (outer != NULL && outer->kind == LAYOUT_ARRAY && g_str_equal(name, "length")) {
        path->layout = NULL;
        return true;
    }
    for (size_t i = outer != NULL ? outer->field_count : 0; i-- > 0;) {
        const struct layout_field *field = &outer->fields[i];
        if (!g_str_equal(field->name, name))
            continue;
        last_step(path)->slots = u256_add(last_step(path)->slots, field->slot);
        path->layout = field->type;
        path->offset = field->offset;
        path->shares_slot =
            field->offset > 0 || (i + 1 < outer->field_count && field[1].offset > 0);
        return true;
    }
    return false;
}

static bool add_step(struct storage_path *path, struct path_step step) {
    if (path->step_count == PATH_STEP_LIMIT || path->offset != 0)
        return false;
    path->steps[path->step_count++] = step;
    path->layout = path->layout != NULL ? path->layout->element : NULL;
    path->shares_slot = false;
    return true;
}

bool storage_path_key(struct storage_path *path) {
    return (path->layout == NULL || path->layout->kind == LAYOUT_MAPPING) &&
           add_step(path, (struct path_step){.base = BASE_MAPPING});
}

bool storage_path_index(struct storage_path *path) {
    const struct layout_type *array = path->layout;
    if (array == NULL || array->kind == LAYOUT_ARRAY)
        return add_step(path,
                        (struct path_step){.base = BASE_ARRAY,
                                           .element_size = array != NULL ? array->element->size
                                                                         : u256_from(U256_BYTES)});
    if (array->kind != LAYOUT_FIXED_ARRAY)
        return false;
    struct path_step step =
        has_index(last_step(path)) ? (struct path_step){0} : path->steps[--path->step_count];
    step.element_size = array->element->size;
    step.length = array->length;
    return add_step(path, step);
}

void storage_path_skip(struct storage_path *path, u256 bytes) {
    bytes = u256_add(bytes, u256_from(path->offset));
    last_step(path)->slots =
        u256_add(last_step(path)->slots, u256_div(bytes, u256_from(U256_BYTES)));
    path->offset = (unsigned)(bytes.limb[0] % U256_BYTES);
    path->layout = NULL;
    path->shares_slot = true;
}

/* ---- Reading and writing ---- */

struct spot {
    struct word slot;
    term shift; /* in bits */
};

static struct word hashed(struct state *state, const struct value *key, struct word slot) {
    struct terms *tt = state->evm->tt;
    struct data input = {0};
    if (key != NULL && key->type->kind == TYPE_BYTES)
        data_append(tt, &input, key->data);
    else if (key != NULL)
        data_append_word(tt, &input, value_word(tt, *key), U256_BYTES);
    data_append_word(tt, &input, slot, U256_BYTES);
    struct word digest = evm_hash(state, HASH_KECCAK, input);
    data_clear(&input);
    return digest;
}

static struct spot locate(struct state *state, const struct storage_path *path,
                          const struct value *keys) {
    struct terms *tt = state->evm->tt;
    struct spot spot = {path->origin, term_small(tt, SORT_WORD, (uint64_t)8 * path->offset)};
    for (const struct path_step *step = path->steps; step < path->steps + path->step_count;
         step++) {
        if (step->base != BASE_SAME)
            spot.slot = hashed(state, step->base == BASE_MAPPING ? keys++ : NULL, spot.slot);
        spot.slot = word_add(tt, spot.slot, word_of(step->slots));
        if (!has_index(step))
            continue;
        term index = word_term(tt, value_word(tt, *keys++));
        term distance = term_mul(tt, index, term_const(tt, SORT_WORD, stride_of(step)));
        if (is_packed(step)) {
            uint64_t size = step->element_size.limb[0];
            term per_slot = term_small(tt, SORT_WORD, U256_BYTES / size);
            distance = term_div(tt, index, per_slot);
            spot.shift =
                term_mul(tt, term_mod(tt, index, per_slot), term_small(tt, SORT_WORD, 8 * size));
        }
        spot.slot = word_add(tt, spot.slot, word_from_term(tt, distance));
    }
    return spot;
}

struct word storage_path_slot(struct state *state, const struct storage_path *path,
                              const struct value *keys) {
    return locate(state, path, keys).slot;
}

unsigned stored_bits(const struct type *type) {
    return MAX(type->bits, 8);
}

struct value stored_value(struct terms *tt, const struct type *type, struct word content,
                          unsigned offset) {
    term bits = term_extract(tt, word_term(tt, content), 8 * offset, stored_bits(type));
    return value_of_free(tt, type,
                         type->kind == TYPE_BOOL ? term_not(tt, term_is_zero(tt, bits)) : bits);
}

struct word storage_path_content(struct state *state, u256 account, const struct storage_path *path,
                                 struct word slot) {
    if (!path->is_transient)
        return evm_load(state, account, slot);
    return evm_input(state->evm,
                     store_read(state->evm->tt, state->path,
                                &world_activity(&state->world, account)->transient, slot));
}

struct value storage_path_read(struct state *state, u256 account, const struct storage_path *path,
                               const struct value *keys, const struct type *type) {
    struct terms *tt = state->evm->tt;
    struct spot spot = locate(state, path, keys);
    term content = word_term(tt, storage_path_content(state, account, path, spot.slot));
    return stored_value(tt, type, word_from_term(tt, term_shr(tt, content, spot.shift)), 0);
}

void storage_path_write(struct state *state, u256 account, const struct storage_path *path,
                        const struct value *keys, struct value value) {
    struct terms *tt = state->evm->tt;
    struct spot spot = locate(state, path, keys);
    unsigned width = stored_bits(value.type);
    term bits = term_extract(tt, word_term(tt, value_word(tt, value)),
                             value.type->kind == TYPE_FIXED_BYTES ? U256_BITS - width : 0, width);
    term mask = term_shl(tt, term_const(tt, SORT_WORD, u256_mask(width)), spot.shift);
    term rest =
        term_bit_and(tt, word_term(tt, storage_path_content(state, account, path, spot.slot)),
                     term_bit_not(tt, mask));
    struct word content = word_from_term(
        tt, term_bit_or(tt, rest, term_shl(tt, term_zero_extend(tt, bits, SORT_WORD), spot.shift)));
    if (path->is_transient)
        store_write(&world_edit_activity(&state->world, account)->transient, spot.slot, content);
    else
        evm_store(state, account, spot.slot, content);
}

/* ---- Matching ---- */

bool storage_path_is_matchable(const struct storage_path *path) {
    for (unsigned i = 0; i < path->step_count; i++)
        if (is_packed(&path->steps[i]) || (i > 0 && path->steps[i].base == BASE_SAME))
            return false;
    return true;
}

static term match_offset(struct terms *tt, const struct path_step *step, term offset, term *index) {
    term distance = term_sub(tt, offset, term_const(tt, SORT_WORD, step->slots));
    if (!has_index(step))
        return term_is_zero(tt, distance);
    term stride = term_const(tt, SORT_WORD, stride_of(step));
    *index = term_div(tt, distance, stride);
    term inside = u256_is_zero(step->length)
                      ? TERM_TRUE
                      : term_lt(tt, *index, term_const(tt, SORT_WORD, step->length));
    return term_and(tt, inside, term_is_zero(tt, term_mod(tt, distance, stride)));
}

/* Matches the steps up to `step`, whose keys are the first `count`. */
static term match_steps(struct terms *tt, const struct path_step *step, term slot, term *keys,
                        unsigned count) {
    if (term_op(tt, slot) == OP_ITE) {
        term others[2 * PATH_STEP_LIMIT];
        term guard = term_arg(tt, slot, 0);
        term then = match_steps(tt, step, term_arg(tt, slot, 1), keys, count);
        term otherwise = match_steps(tt, step, term_arg(tt, slot, 2), others, count);
        for (unsigned i = 0; otherwise != TERM_FALSE && i < count; i++)
            keys[i] = then != TERM_FALSE ? term_ite(tt, guard, keys[i], others[i]) : others[i];
        return term_ite(tt, guard, then, otherwise);
    }
    struct slot_link link = slot_link_of(tt, slot);
    count -= has_index(step);
    if (step->base == BASE_SAME)
        return link.kind == LINK_ROOT || term_is_const(tt, slot)
                   ? match_offset(tt, step, slot, &keys[count])
                   : TERM_FALSE;
    if (link.kind != (step->base == BASE_MAPPING ? LINK_MAPPING : LINK_ARRAY))
        return TERM_FALSE;
    term here = match_offset(tt, step, link.offset, &keys[count]);
    if (step->base == BASE_MAPPING)
        keys[--count] = link.key;
    return here == TERM_FALSE
               ? here
               : term_and(tt, here, match_steps(tt, step - 1, link.parent, keys, count));
}

term storage_path_match(struct terms *tt, const struct storage_path *path, term slot, term *keys) {
    unsigned count = 0;
    for (unsigned i = 0; i < path->step_count; i++)
        count += (path->steps[i].base == BASE_MAPPING) + has_index(&path->steps[i]);
    return match_steps(tt, &path->steps[path->step_count - 1], slot, keys, count);
}
