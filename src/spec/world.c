/* The arbitrary state that a property starts from, and the ways to make parts of it arbitrary
 * again. */
#include "spec/outline.h"

#include "evm/precompile.h"
#include "explore/sequence/canonical.h"
#include "explore/sequence/scene.h"

enum {
    LENGTH_BITS = 64,
    CODE_SIZE_BITS = 32,
    VALUE_LIMIT = 64,
    SHORT_TERM_SIZE = 256
};

static const char storage_label[] = "storage";

static void restart(struct store *store, const char *name) {
    store_clear(store);
    store->start = name;
}

static struct word named_word(struct evaluator *evaluator, const struct type *type,
                              const char *name) {
    struct terms *tt = evaluator->tt;
    return value_word(
        tt, value_of_free(tt, type,
                          evaluator_input(evaluator, term_var(tt, type_free_sort(type), name))));
}

void flow_link(struct flow *flow, const struct instance *instance) {
    FOR_EACH_POINTER(const struct routine, link, instance->links)
        flow_invoke(flow, link, NULL);
}

static void forget_storage(struct state *state, const struct instance *instance) {
    u256 key = account_of(notes_of(state)->evaluator, instance->index);
    restart(&world_edit_account(&state->world, key)->storage, evaluator_draw(state, storage_label));
    restart(&world_edit_activity(&state->world, key)->transient,
            evaluator_draw(state, "transient storage"));
}

void flow_havoc_storage(struct flow *flow, const struct instance *instance) {
    if (flow->state == NULL || !u256_is_zero(instance->library_address))
        return;
    forget_storage(flow->state, instance);
    flow_link(flow, instance);
}

void flow_havoc_balances(struct flow *flow) {
    if (flow->state != NULL)
        restart(&flow->state->world.balances, evaluator_draw(flow->state, "balances"));
}

void flow_reset(struct flow *flow, const struct value *address) {
    struct evaluator *evaluator = flow->evaluator;
    struct world *world = &flow->state->world;
    if (address == NULL) {
        for (unsigned i = 0; i < evaluator->spec->instances->len; i++)
            store_clear(&world_edit_activity(world, account_of(evaluator, i))->transient);
        return;
    }
    const struct instance *instance =
        evaluator_instance(evaluator, account_key(value_word(evaluator->tt, *address)));
    if (instance == NULL) {
        flow_give_up(flow, "reset_storage of an address that is not known to be a contract's");
        return;
    }
    store_clear(&world_edit_account(world, account_of(evaluator, instance->index))->storage);
    flow_link(flow, instance);
}

/* ---- The start ---- */

static void place_instance(struct flow *flow, const struct instance *instance) {
    struct evaluator *evaluator = flow->evaluator;
    struct terms *tt = evaluator->tt;
    g_autofree char *name = g_strconcat("address of ", instance->name, NULL);
    struct word address = evaluator->addresses[instance->index] =
        u256_is_zero(instance->library_address) ? named_word(evaluator, &type_address, name)
                                                : word_of(instance->library_address);
    flow_assume(flow, word_lt(tt, word_small(PRECOMPILE_LAST), address));
    for (unsigned i = 0; i < instance->index; i++)
        flow_assume(flow, term_not(tt, word_eq(tt, address, evaluator->addresses[i])));
}

static void install_code(struct state *state, const struct instance *instance) {
    struct evaluator *evaluator = notes_of(state)->evaluator;
    struct data code =
        data_new(instance->code[CODE_RUNTIME], instance->contract->code[CODE_RUNTIME].size);
    FOR_EACH_POINTER(const struct immutable, immutable, instance->immutables) {
        g_autofree char *name = g_strconcat("immutable ", instance->name, ".", immutable->id, NULL);
        struct word value = immutable->link != NO_INSTANCE
                                ? evaluator->addresses[immutable->link]
                                : named_word(evaluator, immutable->type, name);
        if (immutable->type->kind == TYPE_ENUM)
            evm_assume(state, value_is_valid(evaluator->tt,
                                             value_of_word(evaluator->tt, immutable->type, value)));
        bytes_store(evaluator->tt, &code.bytes, word_small(immutable->offset), value, U256_BYTES);
    }
    u256 key = account_of(evaluator, instance->index);
    world_set_code(&state->world, key,
                   word_is(code.size, 0) ? NULL : code_new(evaluator->tt, code));
    world_edit_account(&state->world, key)->nonce = 1;
    data_clear(&code);
}

void flow_place_contracts(struct flow *flow) {
    const struct evaluator *evaluator = flow->evaluator;
    FOR_EACH_POINTER(const struct instance, instance, evaluator->spec->instances)
        place_instance(flow, instance);
    FOR_EACH_POINTER(const struct instance, instance, evaluator->spec->instances)
        if (flow->state != NULL && !evaluator->setup.needs_only_addresses)
            install_code(flow->state, instance);
}

void flow_start(struct flow *flow) {
    struct evaluator *evaluator = flow->evaluator;
    const struct specification *spec = evaluator->spec;
    flow_place_contracts(flow);
    if (flow->state == NULL || evaluator->setup.needs_only_addresses)
        return;
    struct state *state = flow->state;
    state->environment[ENV_CHAIN_ID] = named_word(evaluator, &type_uint256, "chain id");
    state->block_hashes.start = g_intern_string("block hashes");
    state->blob_hashes.start = g_intern_string("blob hashes");
    flow_havoc_balances(flow);
    FOR_EACH_POINTER(const struct ghost, ghost, spec->ghosts)
        ghost_havoc(state, ghost);
    FOR_EACH_POINTER(const struct instance, instance, spec->instances)
        if (instance->index > 0 || !evaluator->setup.is_before_deployment)
            forget_storage(state, instance);
    FOR_EACH_POINTER(const struct instance, instance, spec->instances)
        flow_link(flow, instance);
    if (flow->state != NULL)
        evaluator->start = snapshot_take(flow->state);
    FOR_EACH_POINTER(const struct ghost, ghost, spec->ghosts) {
        ghost_assume(flow, ghost, ghost->axioms);
        if (evaluator->setup.is_before_deployment)
            ghost_assume(flow, ghost, ghost->initial_axioms);
    }
}

/* ---- Arbitrary values ---- */

/* Takes over the state. Where a length has to be concrete it splits, and the parts are joined. */
static void make_encoded(struct state *state, const struct type *type, const struct abi_type *tuple,
                         const char *name, struct flow_exit *made) {
    struct evaluator *evaluator = notes_of(state)->evaluator;
    struct data data = {0};
    if (arbitrary_tuple(state, evaluator->setup.lengths, name, tuple, &data)) {
        struct type wrapped = {.kind = TYPE_STRUCT, .count = 1, .members = &type};
        flow_exit_add(made, state,
                      value_decode(&evaluator->valuer, &wrapped, data, word_small(0)).members[0]);
    } else if (state->request.stop == STOP_BRANCH) {
        g_autoptr(GPtrArray) parts = g_ptr_array_new();
        split_state(evaluator->setup.exploration.solver, state, VALUE_LIMIT, parts);
        FOR_EACH_POINTER(struct state, part, parts)
            make_encoded(part, type, tuple, name, made);
    } else {
        evaluator->setup.client.on_gap(evaluator->setup.client.context, state);
        state_free(state);
    }
    data_clear(&data);
}

static struct value make_arbitrary(struct flow *flow, const struct type *type, const char *name) {
    struct evaluator *evaluator = flow->evaluator;
    struct terms *tt = evaluator->tt;
    if (type_is_scalar(type))
        return value_of_free(tt, type,
                             evaluator_input(evaluator, term_var(tt, type_free_sort(type), name)));
    if (type->kind == TYPE_CALLDATA)
        return (struct value){.type = type, .object = name};
    if (type->kind == TYPE_STRUCT || type->kind == TYPE_FIXED_ARRAY) {
        struct value *members = pool_array(evaluator->valuer.pool, type->count, sizeof *members);
        for (size_t i = 0; i < type->count; i++) {
            g_autofree char *inner = g_strdup_printf("%s.%zu", name, i);
            members[i] = make_arbitrary(flow, type_member(type, i), inner);
        }
        return (struct value){.type = type, .members = members};
    }
    struct flow_exit made = {.value = value_zero(&evaluator->valuer, type)};
    g_autofree char *text = g_strdup_printf("(%s)", type->abi);
    struct abi_type *tuple = abi_type_parse(text, NULL);
    if (tuple == NULL)
        flow_give_up(flow, "an arbitrary value of such a type");
    if (flow->state != NULL)
        make_encoded(flow->state, type, tuple, name, &made);
    flow->state = made.state;
    abi_type_free(tuple);
    return made.value;
}

struct value flow_arbitrary(struct flow *flow, const struct type *type, const char *name) {
    if (type->kind == TYPE_STRUCT && type->count == 0)
        return (struct value){.type = type};
    struct value value = make_arbitrary(flow, type, evaluator_draw(flow->state, name));
    flow_assume(flow, value_is_valid(flow->evaluator->tt, value));
    return value;
}

/* ---- Accounts and slots ---- */

struct word code_property(struct state *state, struct word address, enum opcode opcode) {
    struct evaluator *evaluator = notes_of(state)->evaluator;
    struct terms *tt = evaluator->tt;
    bool is_size = opcode == EVM_EXTCODESIZE;
    term argument = word_term(tt, address);
    struct word value = evm_input(
        state->evm, word_from_term(tt, term_apply(tt, is_size ? CODE_SIZE_BITS : SORT_WORD,
                                                  opcode_table[opcode].name, &argument, 1)));
    for (unsigned i = 0; i < evaluator->spec->instances->len; i++) {
        term hit = path_simplify(tt, state->path, word_eq(tt, address, evaluator->addresses[i]));
        struct code *code = world_account(&state->world, account_of(evaluator, i))->code;
        if (hit != TERM_FALSE)
            value = word_ite(tt, hit, is_size ? code_data(code).size : evm_code_hash(state, code),
                             value);
    }
    return value;
}

enum length_kind {
    NO_LENGTH,
    ARRAY_LENGTH,
    BYTES_LENGTH
};

static enum length_kind length_in(struct evaluator *evaluator, const struct instance *instance,
                                  term slot) {
    void *key = GSIZE_TO_POINTER((size_t)slot * evaluator->spec->instances->len + instance->index);
    void *known = NULL;
    if (!g_hash_table_lookup_extended(evaluator->lengths_known, key, NULL, &known)) {
        g_autoptr(GArray) fields =
            cell_fields(evaluator->tt, contract_layout(instance->contract), slot, NULL, NULL);
        const struct field *field = (const struct field *)fields->data;
        if (fields->len == 1 && (field->kind == FIELD_LENGTH || field->is_bytes))
            known = GINT_TO_POINTER(field->is_bytes ? BYTES_LENGTH : ARRAY_LENGTH);
        g_hash_table_insert(evaluator->lengths_known, key, known);
    }
    return GPOINTER_TO_INT(known);
}

/* Long bytes hold twice their length plus one, and short ones an even word. */
static void assume_bytes_are_short(struct state *state, struct word head) {
    struct terms *tt = state->evm->tt;
    evm_assume(state, term_or(tt, term_is_zero(tt, term_extract(tt, word_term(tt, head), 0, 1)),
                              word_lt(tt, head, word_of(u256_pow2(LENGTH_BITS + 1)))));
}

void assume_array_starts_short(struct state *state, const struct store *storage,
                               struct word length_place) {
    struct terms *tt = state->evm->tt;
    struct draft *draft = notes_of(state)->evaluator->draft;
    struct word length =
        store_read(tt, NULL, &(struct store){.start = storage->start}, length_place);
    evm_assume(state, word_lt(tt, length, word_of(u256_pow2(LENGTH_BITS))));
    if (draft != NULL && !word_is_concrete(length))
        list_add_once(draft->outline->lengths, length.symbol);
}

static bool is_short_term(const struct terms *tt, term t) {
    g_autoptr(GArray) cone = term_cone(tt, &t, 1);
    return cone->len <= SHORT_TERM_SIZE;
}

bool sketch_length(struct evaluator *evaluator, struct state *state) {
    struct terms *tt = evaluator->tt;
    u256 account = state->frame->account;
    const struct instance *instance = evaluator_instance(evaluator, account);
    struct slot_owner owner = {.evm = state->evm};
    term place = slot_canonical(&owner, word_term(tt, *stack_top(state)), NULL);
    enum length_kind kind = instance != NULL ? length_in(evaluator, instance, place) : NO_LENGTH;
    struct word held =
        kind != NO_LENGTH ? evm_load(state, account, *stack_top(state)) : word_small(0);
    if (kind == BYTES_LENGTH && evaluator->setup.exploration.sketch->takes_bytes_as_empty &&
        !quantifiers_are_open(evaluator->quantifiers)) {
        evm_assume(state, word_eq(tt, held, word_small(0)));
        return evm_answer(state, word_small(0));
    }
    if (word_is_concrete(held) || is_short_term(tt, held.symbol) ||
        quantifiers_are_open(evaluator->quantifiers))
        return true;
    struct word named = word_from_term(tt, term_fresh(tt, SORT_WORD, "stored length"));
    evm_assume(state, word_eq(tt, named, held));
    if (kind == ARRAY_LENGTH)
        evm_assume(state, word_lt(tt, named, word_of(u256_pow2(LENGTH_BITS))));
    else
        assume_bytes_are_short(state, named);
    return evm_answer(state, named);
}

static void assume_links(struct state *state, const struct instance *instance, struct word slot,
                         struct word place) {
    struct evaluator *evaluator = notes_of(state)->evaluator;
    struct terms *tt = evaluator->tt;
    const struct store *storage =
        &world_account(&state->world, account_of(evaluator, instance->index))->storage;
    FOR_EACH_POINTER(const struct field_link, link, instance->field_links) {
        term keys[2 * PATH_STEP_LIMIT];
        term hit = storage_path_match(tt, &link->path, word_term(tt, slot), keys);
        if (hit == TERM_FALSE)
            continue;
        /* A link is of the storage that a rule starts from, which an outline does not see. */
        evaluator->stopped |= evaluator->draft != NULL;
        evaluator_assume(evaluator, link->text);
        term content = word_term(tt, store_read(tt, state->path, storage, place));
        g_autoptr(GArray) cone = term_cone(tt, &content, 1);
        FOR_EACH(term, t, cone)
            if (term_op(tt, *t) == OP_APPLY && g_str_has_prefix(term_name(tt, *t), storage_label) &&
                term_arg(tt, *t, 0) == word_term(tt, place)) {
                struct value held =
                    stored_value(tt, &type_address, word_from_term(tt, *t), link->path.offset);
                evm_assume(state, term_implies(tt, hit,
                                               word_eq(tt, value_word(tt, held),
                                                       evaluator->addresses[link->target])));
            }
    }
}

static struct state *state_where(const struct state *state, term condition) {
    struct state *fork = state_fork(state);
    fork->request.subject = condition;
    return fork;
}

void report_strays(struct evaluator *evaluator, unsigned first) {
    for (unsigned i = first; i < evaluator->strays->len; i++) {
        const struct state *state = evaluator->strays->pdata[i];
        if (!nearby_implies(evaluator->setup.exploration.nearby, state->path,
                            term_not(evaluator->tt, state->request.subject)))
            evaluator_doubt(state, state->request.subject,
                            "a storage slot that could lie in any array");
    }
    g_ptr_array_set_size(evaluator->strays, (int)first);
}

/* Keeps the elements of arrays apart from all else; see explore/sequence/canonical.h. */
struct word place_slot(void *context, struct state *state, u256 account, struct word slot) {
    struct evaluator *evaluator = context;
    struct terms *tt = evaluator->tt;
    const struct instance *instance = evaluator_instance(evaluator, account);
    const struct store *storage = &world_account(&state->world, account)->storage;
    struct slot_doubts doubts = {.strays = TERM_FALSE};
    struct word place =
        word_from_term(tt, slot_canonical(&(struct slot_owner){state->evm, NULL, storage},
                                          word_term(tt, slot), &doubts));
    if (instance == NULL || quantifiers_are_open(evaluator->quantifiers))
        return place;
    if (evaluator->original != NULL) {
        g_ptr_array_add(evaluator->reads,
                        POOL_NEW(evaluator->valuer.pool, struct start_read, .instance = instance,
                                 .slot = slot.value, .place = place));
        return place;
    }
    if (state->frame != NULL && doubts.strays != TERM_FALSE)
        g_ptr_array_add(evaluator->strays, state_where(state, doubts.strays));
    bool loads = state->frame != NULL && state->frame->code != NULL &&
                 frame_opcode(state->frame) == EVM_SLOAD;
    if (loads && !is_sketching(&evaluator->setup.exploration))
        advice_note_read(evaluator, account, place);
    assume_links(state, instance, slot, place);
    enum length_kind kind = length_in(evaluator, instance, word_term(tt, place));
    if (kind == BYTES_LENGTH && loads)
        assume_bytes_are_short(state, store_read(tt, state->path, storage, place));
    if (kind == ARRAY_LENGTH)
        assume_array_starts_short(state, storage, place);
    return place;
}
