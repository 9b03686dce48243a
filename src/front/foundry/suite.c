#include "front/foundry/suite.h"

#include "base/each.h"
#include "base/error.h"
#include "explore/merge.h"
#include "front/foundry/written.h"
#include "solidity/decode.h"

enum {
    SELECTOR_SIZE = 4,
    SET_UP_SECONDS = 60,
    SET_UP_LOOP_BOUND = 256,
    /* Set-up never runs out of gas, in a replay either. */
    SET_UP_GAS_BITS = 62,
};

/* ---- Rigs ---- */

static const struct contract *contract_with_code(void *context, enum code_kind kind,
                                                 const uint8_t *code, size_t size) {
    const struct suite *suite = ((struct rig *)context)->suite;
    if (contract_has_code(suite->contract, kind, code, size))
        return suite->contract;
    return project_contract_with_code(suite->workspace->project, kind, code, size);
}

static const char *label(void *context, u256 address) {
    struct rig *rig = context;
    const char *own = cheats_label(&rig->cheats, address);
    return own != NULL ? own : cheats_label(&rig->suite->rig.cheats, address);
}

static const struct abi_entry *function_at(void *context, u256 address, uint32_t selector) {
    return cheats_function(&((struct rig *)context)->cheats, address, selector);
}

void rig_init(struct rig *rig, const struct suite *suite, struct model *model) {
    const struct workspace *workspace = suite->workspace;
    *rig = (struct rig){
        .evm = {.tt = workspace->tt,
                .fork = workspace->fork,
                .runs_newer_code =
                    fork_is_unknown(project_settings(workspace->project)->evm_version),
                .metered = model != NULL,
                .remembers_hashes = true,
                .defers_garbage_joins = true,
                .hooks = cheats_hooks(&rig->cheats),
                .replay = model},
        .cheats = {.table = workspace->cheat_table,
                   .project = workspace->project,
                   .test = suite->contract,
                   .chains = workspace->chains,
                   .allows_ffi = workspace->allows_ffi,
                   .lengths = &suite->settings.lengths},
        .naming = {rig, contract_with_code, label, function_at},
        .suite = suite,
    };
    if (model == NULL)
        return;
    rig->cheats.created = bindings_new();
    rig->cheats.answers = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
}

void rig_list_values(const struct rig *rig, GArray *bindings) {
    FOR_EACH(struct binding, value, rig->cheats.created)
        bindings_add(bindings, value->name, value->type, value->value);
}

void rig_clear(struct rig *rig) {
    evm_clear(&rig->evm);
    cheats_clear(&rig->cheats);
}

/* ---- Transactions ---- */

static const struct project_settings *settings_of(const struct suite *suite) {
    return project_settings(suite->workspace->project);
}

struct word suite_address(const struct suite *suite, struct state *state) {
    return evm_create_address(state, word_of(settings_of(suite)->sender), 1);
}

struct state *suite_genesis(const struct suite *suite, struct rig *rig) {
    const struct project_settings *settings = settings_of(suite);
    struct state *state = state_new(&rig->evm);
    const u256 environment[ENV_COUNT] = {
        [ENV_ORIGIN] = settings->tx_origin,          [ENV_GAS_PRICE] = settings->gas_price,
        [ENV_COINBASE] = settings->block_coinbase,   [ENV_TIMESTAMP] = settings->block_timestamp,
        [ENV_NUMBER] = settings->block_number,       [ENV_PREVRANDAO] = settings->block_prevrandao,
        [ENV_GAS_LIMIT] = settings->block_gas_limit, [ENV_CHAIN_ID] = settings->chain_id,
        [ENV_BASE_FEE] = settings->block_base_fee,   [ENV_BLOB_BASE_FEE] = u256_from(1),
    };
    for (int i = 0; i < ENV_COUNT; i++)
        state->environment[i] = word_of(environment[i]);
    cheats_prepare(state);
    struct word funds = word_of(settings->initial_balance);
    world_edit_account(&state->world, settings->sender)->nonce = 1;
    store_write(&state->world.balances, word_of(settings->sender), funds);
    store_write(&state->world.balances, suite_address(suite, state), funds);
    if (suite->workspace->chain != NULL)
        cheats_start_on(&rig->cheats, state, suite->workspace->chain);
    FOR_EACH(struct linked, library, suite->libraries)
        library_deploy(state, library);
    cheats_set_rules(
        state, (struct cheat_rules){.isolates_calls = suite->settings.isolates_calls &&
                                                      suite->workspace->choice.takes_fuzz_tests});
    return state;
}

static void begin_call(const struct suite *suite, struct state *state, struct data input,
                       uint64_t gas) {
    struct word address = suite_address(suite, state);
    state_begin(state, (struct message){.kind = EVM_CALL,
                                        .sender = word_of(settings_of(suite)->sender),
                                        .recipient = address,
                                        .code_address = address,
                                        .input = input,
                                        .gas = gas});
}

void suite_begin_call(const struct suite *suite, struct state *state,
                      const struct abi_entry *function, uint64_t gas) {
    struct data input = {0};
    data_append_word(state->evm->tt, &input, word_small(function->selector), SELECTOR_SIZE);
    begin_call(suite, state, input, gas);
}

static const struct abi_entry *set_up_of(const struct suite *suite) {
    return contract_function(suite->contract, hash_selector("setUp()"));
}

bool suite_begin_step(const struct suite *suite, struct state *state, unsigned step) {
    uint64_t gas = (uint64_t)1 << SET_UP_GAS_BITS;
    const struct abi_entry *set_up = set_up_of(suite);
    if (step == 0) {
        state_begin(state, (struct message){.kind = EVM_CREATE,
                                            .sender = word_of(settings_of(suite)->sender),
                                            .input = data_ref(suite->code),
                                            .gas = gas});
        return true;
    }
    if (step == 1 && set_up != NULL) {
        suite_begin_call(suite, state, set_up, gas);
        return true;
    }
    unsigned index = step - 1 - (set_up != NULL);
    if (index >= suite->preparations->len)
        return false;
    const GByteArray *input = suite->preparations->pdata[index];
    begin_call(suite, state, data_new(input->data, input->len), gas);
    return true;
}

term panic_condition(const struct test_settings *settings, const struct state *state) {
    struct terms *tt = state->evm->tt;
    const struct frame *frame = state->frame;
    if (frame->outcome != OUTCOME_REVERTED)
        return term_bool(frame->outcome == OUTCOME_INVALID);
    term sized = word_eq(tt, frame->output.size, word_small(SELECTOR_SIZE + U256_BYTES));
    if (sized == TERM_FALSE)
        return TERM_FALSE;
    struct word selector = bytes_load(tt, frame->output.bytes, word_small(0), SELECTOR_SIZE);
    struct word code = data_load(tt, frame->output, word_small(SELECTOR_SIZE));
    term listed = term_bool(settings->panics == NULL);
    for (unsigned i = 0; settings->panics != NULL && i < settings->panics->len; i++)
        listed = term_or(tt, listed,
                         word_eq(tt, code, word_of(g_array_index(settings->panics, u256, i))));
    term parts[] = {sized, word_eq(tt, selector, word_small(hash_selector("Panic(uint256)"))),
                    listed};
    return term_all(tt, parts, G_N_ELEMENTS(parts));
}

/* ---- Setting up ---- */

struct set_up {
    struct suite *suite;
    struct solver *solver;
    struct state *stumbled; /* the last that reverted, or the first that failed an assertion */
    bool failed;
};

static bool collect(void *context, struct state *state) {
    struct set_up *set_up = context;
    enum stop stop = state->request.stop;
    if (stop == STOP_CUT || stop == STOP_UNSUPPORTED) {
        g_ptr_array_add(set_up->suite->gaps, state);
    } else if (stop == STOP_FINISHED && state->frame->outcome == OUTCOME_RETURNED) {
        state_end_transaction(state);
        g_ptr_array_add(set_up->suite->ready, state);
    } else {
        term fails =
            stop == STOP_FAILED ? TERM_TRUE : panic_condition(&set_up->suite->settings, state);
        set_up->failed = fails != TERM_FALSE && check_path(set_up->solver, state->path, fails,
                                                           EFFORT_FAIR, NULL) == ANSWER_SAT;
        state_free(set_up->stumbled);
        set_up->stumbled = state;
    }
    return !set_up->failed;
}

static bool explain_failure(const struct set_up *set_up, const char *what, GError **error) {
    const struct suite *suite = set_up->suite;
    const struct state *state = set_up->stumbled;
    if (state == NULL)
        return fail_with(error, "%s: an assumption in %s never holds", suite->contract->name, what);
    g_autoptr(GString) cause =
        g_string_new(state->request.stop == STOP_FAILED ? state->request.detail : NULL);
    g_autoptr(GByteArray) output = data_concrete(suite->workspace->tt, state->frame->output);
    if (output != NULL)
        decode_revert(cause, NULL, output->data, output->len);
    struct site site = site_of(state->frame);
    struct place place = {0};
    site_locate(&site, &suite->rig.naming, &place);
    g_autofree char *where = place.file != NULL ? g_strdup_printf("%s:%u", place.file, place.line)
                                                : g_strdup(suite->contract->path);
    site_clear(&site);
    place_clear(&place);
    return fail_with(error, "%s: %s of %s reverts%s%s", where, what, suite->contract->name,
                     cause->len > 0 ? " with " : "", cause->str);
}

static bool run_set_up(struct set_up *set_up, const struct exploration *exploration,
                       GError **error) {
    struct suite *suite = set_up->suite;
    for (unsigned step = 0; suite->ready->len > 0; step++) {
        for (unsigned i = 0; i < suite->ready->len; i++)
            if (!suite_begin_step(suite, suite->ready->pdata[i], step))
                return true;
        const char *what = step == 0                               ? "the constructor"
                           : step == 1 && set_up_of(suite) != NULL ? "setUp"
                                                                   : "a call from beforeTestSetup";
        g_autoptr(GPtrArray) begun = suite->ready;
        suite->ready = state_list_new();
        bool explored = true;
        while (explored && begun->len > 0)
            explored = explore(exploration, g_ptr_array_steal_index(begun, 0));
        if (!explored && !set_up->failed)
            return fail_with(error, "%s of %s did not end within %d seconds", what,
                             suite->contract->name, SET_UP_SECONDS);
        if (set_up->failed ||
            (suite->ready->len == 0 && suite->gaps->len == 0 && !suite->rig.cheats.skipped))
            return explain_failure(set_up, what, error);
        merge_states(suite->ready, MEETING_ANYWHERE);
    }
    return true;
}

static bool set_up_suite(struct suite *suite, GError **error) {
    const struct workspace *workspace = suite->workspace;
    unsigned loop_bound = suite->settings.sequences.loop_bound;
    int64_t deadline = g_get_monotonic_time() + (int64_t)SET_UP_SECONDS * G_USEC_PER_SEC;
    struct set_up set_up = {
        suite, solver_new(workspace->tt, &(struct solver_options){.deadline = deadline}), NULL,
        false};
    struct exploration exploration = {
        .solver = set_up.solver,
        .deadline = deadline,
        .loop_bound = loop_bound != 0 ? loop_bound : SET_UP_LOOP_BOUND,
        .loop_bound_chosen = loop_bound != 0,
        .on_end = collect,
        .context = &set_up,
    };
    g_ptr_array_add(suite->ready, suite_genesis(suite, &suite->rig));
    bool done = run_set_up(&set_up, &exploration, error);
    FOR_EACH_POINTER(struct state, state, suite->ready)
        cheats_set_rules(state, (struct cheat_rules){0});
    suite->is_concrete = suite->ready->len == 1 && !suite->rig.evm.has_inputs;
    state_free(set_up.stumbled);
    solver_free(set_up.solver);
    return done;
}

bool suite_read_settings(const struct suite *suite, const struct abi_entry *function,
                         struct test_settings *settings, GError **error) {
    const struct contract *contract = suite->contract;
    if (!test_settings_read(settings, &suite->workspace->options, contract, function, error)) {
        g_prefix_error(error, "%s: %s: ", contract->path,
                       function != NULL ? function->name : contract->name);
        return false;
    }
    settings->expects_own_reverts =
        forge_flag(contract, function, "allow[_-]internal[_-]expect[_-]revert",
                   settings_of(suite)->expects_own_reverts);
    settings->fails_on_revert =
        forge_flag(contract, function, "fail[_-]on[_-]revert", settings_of(suite)->fail_on_revert);
    settings->isolates_calls =
        forge_flag(contract, function, "isolate", settings_of(suite)->isolates_calls);
    return true;
}

struct suite *suite_new(const struct workspace *workspace, const struct contract *contract,
                        GPtrArray *preparations, GError **error) {
    struct suite *suite = g_new0(struct suite, 1);
    suite->workspace = workspace;
    suite->contract = contract;
    suite->preparations = preparations != NULL ? g_ptr_array_ref(preparations) : g_ptr_array_new();
    suite->libraries = libraries_new();
    suite->ready = state_list_new();
    suite->gaps = state_list_new();
    rig_init(&suite->rig, suite, NULL);
    if (!suite_read_settings(suite, set_up_of(suite), &suite->settings, error) ||
        !link_in_project(workspace->tt, workspace->project, contract, CODE_CREATION,
                         suite->libraries, &suite->code, error) ||
        !set_up_suite(suite, error))
        g_clear_pointer(&suite, suite_free);
    return suite;
}

void suite_free(struct suite *suite) {
    g_clear_pointer(&suite->written, written_free);
    g_ptr_array_unref(suite->ready);
    g_ptr_array_unref(suite->gaps);
    g_ptr_array_unref(suite->preparations);
    g_array_unref(suite->libraries);
    data_clear(&suite->code);
    rig_clear(&suite->rig);
    test_settings_clear(&suite->settings);
    g_free(suite);
}
