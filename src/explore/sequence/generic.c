#include "explore/sequence/generic.h"

#include "base/each.h"
#include "explore/sequence/caller.h"
#include "term/walk.h"

static const char *add_source(struct generic *generic, struct source source) {
    struct summary *summary = generic->summary;
    static const char *const names[] = {"storage", "transient", "balances", "clock", "immutable"};
    const char *name =
        term_name(summary->tt, term_fresh(summary->tt, SORT_BOOL, names[source.kind]));
    source.generation = generic->generations;
    g_hash_table_insert(summary->sources, (void *)name, g_memdup2(&source, sizeof source));
    return name;
}

static struct word source_word(struct generic *generic, struct source source) {
    struct terms *tt = generic->summary->tt;
    return word_from_term(tt, term_var(tt, SORT_WORD, add_source(generic, source)));
}

static void restart(struct generic *generic, struct store *store, struct source source) {
    store_clear(store);
    store->start = add_source(generic, source);
}

/* ---- Immutables ---- */

static struct word immutable_in(const struct state *state, u256 account, size_t offset) {
    return data_load(state->evm->tt, world_account(&state->world, account)->code->data,
                     word_small(offset));
}

/* The value that all deployments give, if it is concrete, or else a variable tied to each one's. */
static struct word generalise_immutable(struct generic *generic, const GPtrArray *deployed,
                                        u256 account, size_t offset, GArray *values) {
    struct terms *tt = generic->summary->tt;
    struct word first = immutable_in(deployed->pdata[0], account, offset);
    bool varies = !word_is_concrete(first);
    for (unsigned i = 1; i < deployed->len; i++)
        varies |= !word_same(first, immutable_in(deployed->pdata[i], account, offset));
    if (!varies)
        return first;
    struct word variable =
        source_word(generic, (struct source){SOURCE_IMMUTABLE, account, offset, 0});
    for (unsigned i = 0; i < deployed->len; i++) {
        term tie = word_eq(tt, variable, immutable_in(deployed->pdata[i], account, offset));
        evm_assume(deployed->pdata[i], tie);
        g_array_append_val(values, tie);
    }
    return variable;
}

static void generalise_code(struct generic *generic, const GPtrArray *deployed, u256 account,
                            GArray *values) {
    struct summary *summary = generic->summary;
    const struct contract *contract = summary_contract(summary, account);
    const struct code *code = world_account(&summary->world, account)->code;
    g_autoptr(GHashTable) by_id = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    struct data data = data_ref(code->data);
    for (size_t pc = 0; pc < code->scanned;
         pc += 1 + opcode_immediate_size(code->instructions[pc])) {
        generic->has_transient |= code->instructions[pc] == EVM_TSTORE;
        const char *id = code->instructions[pc] == EVM_PUSH32 && contract != NULL
                             ? contract_immutable_at(contract, pc + 1)
                             : NULL;
        if (id == NULL || summary->scene->contract == NULL)
            continue;
        if (!g_hash_table_contains(by_id, id)) {
            struct word word = generalise_immutable(generic, deployed, account, pc + 1, values);
            g_hash_table_insert(by_id, (void *)id, g_memdup2(&word, sizeof word));
        }
        bytes_store(summary->tt, &data.bytes, word_small(pc + 1),
                    *(struct word *)g_hash_table_lookup(by_id, id), U256_BYTES);
    }
    if (g_hash_table_size(by_id) > 0)
        world_set_code(&summary->world, account, code_new(summary->tt, data));
    data_clear(&data);
}

static bool has_only_leaves(struct terms *tt, term t, GHashTable *leaves) {
    g_autoptr(GArray) cone = term_cone(tt, &t, 1);
    FOR_EACH(term, part, cone)
        if ((term_op(tt, *part) == OP_VAR || term_op(tt, *part) == OP_APPLY) &&
            !g_hash_table_contains(leaves, GUINT_TO_POINTER(*part)))
            return false;
    return true;
}

/* The conditions of the deployment that speak of nothing but what the immutables are made of. */
static void state_axioms(struct summary *summary, const GPtrArray *deployed, const GArray *values) {
    struct terms *tt = summary->tt;
    g_autoptr(GArray) cone = term_cone(tt, (const term *)values->data, values->len);
    g_autoptr(GHashTable) leaves = g_hash_table_new(NULL, NULL);
    FOR_EACH(term, part, cone)
        g_hash_table_add(leaves, GUINT_TO_POINTER(*part));
    term either = TERM_FALSE;
    for (unsigned i = 0; i < deployed->len; i++) {
        g_autoptr(GArray) conditions = g_array_new(false, false, sizeof(term));
        path_list(((struct state *)deployed->pdata[i])->path, NULL, conditions);
        term all = TERM_TRUE;
        FOR_EACH(term, condition, conditions)
            if (has_only_leaves(tt, *condition, leaves))
                all = term_and(tt, all, *condition);
        either = term_or(tt, either, all);
    }
    g_array_append_val(summary->axioms, either);
}

/* ---- Pins ---- */

static bool keeps_pin(struct terms *tt, const struct pin *pin, const struct world *world,
                      const struct path *path) {
    const struct store *storage = &world_account(world, pin->account)->storage;
    if (pin->width == 0)
        return storage->start == NULL && storage->concrete == NULL && storage->symbolic == NULL;
    struct word word = store_read(tt, path, storage, word_of(pin->slot));
    term same = term_eq(tt, term_extract(tt, word_term(tt, word), pin->low, pin->width),
                        term_const(tt, pin->width, pin->value));
    return path_simplify(tt, path, same) == TERM_TRUE;
}

static void offer_pin(struct summary *summary, struct pin pin, const struct samples *samples) {
    for (unsigned i = 0; i < samples->moments->len; i++)
        if (!keeps_pin(summary->tt, &pin, &((struct moment *)samples->moments->pdata[i])->world,
                       NULL))
            return;
    g_array_append_val(summary->pins, pin);
}

static void offer_part(struct summary *summary, struct pin pin, term word,
                       const struct samples *samples) {
    term value = term_extract(summary->tt, word, pin.low, pin.width);
    if (!term_is_const(summary->tt, value))
        return;
    pin.value = term_value(summary->tt, value);
    offer_pin(summary, pin, samples);
}

static void guess_pins(struct summary *summary, u256 account, const struct samples *samples) {
    struct terms *tt = summary->tt;
    const struct store *storage = &world_account(&summary->world, account)->storage;
    g_autoptr(GArray) written = store_written(storage);
    if (summary_contract(summary, account) == NULL)
        offer_pin(summary, (struct pin){.account = account}, samples);
    FOR_EACH(struct word, slot, written) {
        if (!word_is_concrete(*slot) || cell_parts(tt, word_term(tt, *slot)).has_mapping)
            continue;
        term word = word_term(tt, store_read(tt, NULL, storage, *slot));
        g_autoptr(GArray) fields = cell_fields(tt, summary_layout(summary, SOURCE_STORAGE, account),
                                               word_term(tt, *slot), NULL, NULL);
        struct pin pin = {.account = account, .slot = slot->value, .width = U256_BITS};
        if (fields->len == 0)
            offer_part(summary, pin, word, samples);
        FOR_EACH(struct field, field, fields) {
            pin.low = field->low;
            pin.width = field->width;
            offer_part(summary, pin, word, samples);
        }
    }
}

bool generic_drop_pins(struct generic *generic, const struct state *state) {
    GArray *pins = generic->summary->pins;
    unsigned count = pins->len;
    for (unsigned i = count; i-- > 0;)
        if (!keeps_pin(state->evm->tt, &g_array_index(pins, struct pin, i), &state->world,
                       state->path))
            g_array_remove_index(pins, i);
    return pins->len < count;
}

static void apply_pin(struct terms *tt, const struct pin *pin, struct store *storage) {
    if (pin->width == 0) {
        store_clear(storage);
        return;
    }
    term word = word_term(tt, store_read(tt, NULL, storage, word_of(pin->slot)));
    word = with_field(tt, word, pin->low, term_const(tt, pin->width, pin->value));
    store_write(storage, word_of(pin->slot), word_from_term(tt, word));
}

/* ---- The state ---- */

static bool has_accounts(const struct generic *generic, const struct state *state, bool exactly) {
    const struct summary *summary = generic->summary;
    g_autoptr(GArray) contracts = world_contracts(&state->world);
    bool same = contracts->len == generic->contracts->len;
    FOR_EACH(u256, address, generic->contracts) {
        const struct account *own = world_account(&state->world, *address);
        const struct account *model = world_account(&summary->world, *address);
        const struct contract *contract = exactly ? NULL : summary_contract(summary, *address);
        same &= own->nonce == model->nonce &&
                (own->code == model->code ||
                 (contract != NULL &&
                  contract == naming_contract(summary->scene->naming, CODE_RUNTIME, own->code)));
    }
    return same && !state->world.has_symbolic_address;
}

/* Cheatcodes can write to an account that has no code, which no step forgets. */
static bool keeps_if_plain(void *worlds, u256 address, const void *unused) {
    (void)unused;
    const struct account *own = world_account(((const struct world **)worlds)[0], address);
    const struct account *model = world_account(((const struct world **)worlds)[1], address);
    return own->code != NULL ||
           (own->nonce == model->nonce && store_same(&own->storage, &model->storage));
}

bool generic_fits(const struct generic *generic, const struct state *state) {
    const struct world *worlds[] = {&state->world, &generic->summary->world};
    return has_accounts(generic, state, true) &&
           trie_each_difference(worlds[0]->accounts, worlds[1]->accounts, keeps_if_plain,
                                (void *)worlds);
}

bool generic_init(struct generic *generic, const GPtrArray *deployed,
                  const struct samples *samples) {
    struct summary *summary = generic->summary;
    summary->world = world_copy(&((struct state *)deployed->pdata[0])->world);
    generic->contracts = world_contracts(&summary->world);
    for (unsigned i = 0; i < deployed->len; i++)
        if (!has_accounts(generic, deployed->pdata[i], false))
            return false;
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(term));
    FOR_EACH(u256, address, generic->contracts) {
        generalise_code(generic, deployed, *address, values);
        guess_pins(summary, *address, samples);
    }
    if (values->len > 0)
        state_axioms(summary, deployed, values);
    for (unsigned i = 0; i < deployed->len; i++) {
        struct state *state = deployed->pdata[i];
        FOR_EACH(u256, address, generic->contracts)
            world_set_code(&state->world, *address,
                           code_ref(world_account(&summary->world, *address)->code));
        generic_drop_pins(generic, state);
    }
    return true;
}

void generic_clear(struct generic *generic) {
    g_clear_pointer(&generic->contracts, g_array_unref);
}

void generic_forget_balances(struct generic *generic, struct state *state) {
    restart(generic, &state->world.balances, (struct source){.kind = SOURCE_BALANCE});
    g_autoptr(GArray) contracts = world_contracts(&state->world);
    for (unsigned i = 0; generic->summary->scene->has_outsiders && i < contracts->len; i++)
        assume_below(state, evm_balance(state, account_address(g_array_index(contracts, u256, i))),
                     ETHER_BITS);
}

void generic_forget_clocks(struct generic *generic, struct state *state) {
    static const enum environment_field clocks[] = {ENV_TIMESTAMP, ENV_NUMBER};
    for (size_t i = 0; i < G_N_ELEMENTS(clocks); i++) {
        struct word clock =
            source_word(generic, (struct source){.kind = SOURCE_CLOCK, .index = clocks[i]});
        state->environment[clocks[i]] = clock;
        if (generic->summary->scene->time_passes) {
            assume_below(state, clock, CLOCK_BITS);
            evm_assume(state, word_nonzero(state->evm->tt, clock));
        }
    }
}

void generic_forget(struct generic *generic, struct state *state, enum boundary boundary) {
    const struct summary *summary = generic->summary;
    struct world *world = &state->world;
    generic->generations++;
    if (boundary == BOUNDARY_STATIC)
        return;
    FOR_EACH(u256, address, generic->contracts) {
        if (generic->has_transient && boundary != BOUNDARY_TRANSACTION)
            restart(generic, &world_edit_activity(world, *address)->transient,
                    (struct source){.kind = SOURCE_TRANSIENT, .account = *address});
        if (boundary != BOUNDARY_STIPEND)
            restart(generic, &world_edit_account(world, *address)->storage,
                    (struct source){.kind = SOURCE_STORAGE, .account = *address});
    }
    if (boundary == BOUNDARY_STIPEND)
        return;
    FOR_EACH(struct pin, pin, summary->pins)
        apply_pin(summary->tt, pin, &world_edit_account(world, pin->account)->storage);
    generic_forget_balances(generic, state);
}

static void share_store(struct store *store, const struct store *like) {
    store_clear(store);
    *store = store_copy(like);
}

void generic_share(const struct generic *generic, struct state *state, const struct state *like) {
    FOR_EACH(u256, address, generic->contracts) {
        share_store(&world_edit_account(&state->world, *address)->storage,
                    &world_account(&like->world, *address)->storage);
        if (generic->has_transient)
            share_store(&world_edit_activity(&state->world, *address)->transient,
                        &world_activity(&like->world, *address)->transient);
    }
    share_store(&state->world.balances, &like->world.balances);
}
