#include "system/walker.h"

enum {
    TRIES = 12,
    SEED = 1,
};

struct walker *walker_new(const struct system *system, struct model *start) {
    struct walker *walker = g_new0(struct walker, 1);
    walker->system = system;
    walker->start = start;
    walker->machine = machine_new(system, start);
    walker->inputs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (unsigned at = 0; at < system_location_count(system); at++) {
        g_autoptr(GArray) roots = system_terms_from(system, at);
        g_ptr_array_add(walker->inputs, system_inputs_of(system, terms_in(roots), roots->len));
    }
    walker->constants = g_array_new(false, false, sizeof(u256));
    g_autoptr(GArray) constants = system_compared_constants(system);
    FOR_EACH(term, constant, constants) {
        u256 value = model_value(start, *constant);
        g_array_append_val(walker->constants, value);
    }
    walker->random = g_rand_new_with_seed(SEED);
    walker->steps = witness_new(NULL);
    walker->parents = g_array_new(false, false, sizeof(unsigned));
    walker->checkpoints = g_array_new(false, false, sizeof(struct checkpoint));
    walker->seen = snapshot_set_new();
    return walker;
}

void walker_free(struct walker *walker) {
    machine_free(walker->machine);
    model_free(walker->start);
    g_ptr_array_unref(walker->inputs);
    g_array_unref(walker->constants);
    g_rand_free(walker->random);
    witness_free(walker->steps);
    g_array_unref(walker->parents);
    g_array_unref(walker->checkpoints);
    g_hash_table_unref(walker->seen);
    g_free(walker);
}

void walker_record(struct walker *walker, unsigned edge) {
    witness_add_step(walker->steps, edge);
    unsigned source = system_edge(walker->system, edge)->source;
    FOR_EACH(term, input, (GArray *)g_ptr_array_index(walker->inputs, source))
        witness_add_input(walker->steps, *input,
                          model_value(machine_model(walker->machine), *input));
    g_array_append_val(walker->parents, walker->position);
    walker->position = walker->parents->len;
}

void walker_forget(struct walker *walker, unsigned count) {
    GArray *steps = walker->steps->steps;
    if (count >= steps->len)
        return;
    g_array_set_size(walker->steps->inputs,
                     g_array_index(steps, struct witness_step, count).first_input);
    g_array_set_size(steps, count);
    g_array_set_size(walker->parents, count);
}

struct witness *walker_witness(const struct walker *walker) {
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(unsigned));
    for (unsigned at = walker->position; at > 0;
         at = g_array_index(walker->parents, unsigned, at - 1))
        g_array_append_val(path, at);
    struct witness *witness = witness_new(model_copy(walker->start));
    for (unsigned i = path->len; i-- > 0;) {
        struct witness_step step = g_array_index(walker->steps->steps, struct witness_step,
                                                 g_array_index(path, unsigned, i) - 1);
        witness_add_step(witness, step.edge);
        for (unsigned k = 0; k < step.input_count; k++) {
            struct input_value input =
                g_array_index(walker->steps->inputs, struct input_value, step.first_input + k);
            witness_add_input(witness, input.leaf, input.value);
        }
    }
    return witness;
}

bool walker_remember(struct walker *walker, const GPtrArray *live) {
    struct snapshot *snapshot =
        machine_save(walker->machine, live->pdata[machine_location(walker->machine)]);
    if (g_hash_table_contains(walker->seen, snapshot)) {
        snapshot_free(snapshot);
        return false;
    }
    g_hash_table_add(walker->seen, snapshot);
    struct checkpoint checkpoint = {snapshot, walker->position};
    g_array_append_val(walker->checkpoints, checkpoint);
    return true;
}

void walker_return(struct walker *walker, unsigned checkpoint) {
    struct checkpoint to = g_array_index(walker->checkpoints, struct checkpoint, checkpoint);
    machine_restore(walker->machine, to.snapshot);
    walker->position = to.position;
}

void walker_shuffle(struct walker *walker) {
    static const unsigned habits[] = {0, 0, 0, 50, 90, 100};
    walker->taste = g_rand_int(walker->random);
    walker->habit = habits[g_rand_int(walker->random) % G_N_ELEMENTS(habits)];
}

/* Spreads 64 random bits over small numbers, the system's constants and numbers of any length. */
static u256 value_from(const struct walker *walker, term_sort sort, uint64_t bits) {
    unsigned kind = bits % 16;
    bits /= 16;
    if (sort == SORT_BOOL || kind < 3)
        return u256_from(bits % 2);
    if (kind < 8 && walker->constants->len > 0) {
        u256 constant = g_array_index(walker->constants, u256, bits / 4 % walker->constants->len);
        return bits % 2 ? constant : u256_add(constant, bits % 4 ? u256_from(1) : u256_mask(256));
    }
    if (kind < 12)
        return u256_from(bits % (kind < 10 ? 8 : 32));
    if (kind == 12)
        return u256_neg(u256_from(1 + bits % 8));
    unsigned width = sort == SORT_INT ? 32 : sort;
    u256 value = u256_from(bits);
    for (int i = 0; i < U256_LIMBS; i++)
        value.limb[i] = u256_hash(value);
    return u256_and(value, u256_mask(kind == 13 ? width : 1 + bits % width));
}

bool walker_step(struct walker *walker) {
    struct terms *tt = walker->system->tt;
    const GArray *inputs = g_ptr_array_index(walker->inputs, machine_location(walker->machine));
    for (unsigned try = 0; try < (inputs->len > 0 ? TRIES : 1); try++) {
        FOR_EACH(term, input, inputs) {
            uint32_t draw = g_rand_int(walker->random);
            bool usual = try == 0 && draw % 100 < walker->habit;
            uint64_t bits = u256_hash((u256){{usual ? walker->taste : draw, *input}});
            value_to_model(tt, machine_model(walker->machine), *input,
                           value_from(walker, term_sort_of(tt, *input), bits));
        }
        int edge = machine_step(walker->machine);
        if (edge >= 0) {
            walker_record(walker, (unsigned)edge);
            return true;
        }
    }
    return false;
}
