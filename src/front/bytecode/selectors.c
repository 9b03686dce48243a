#define _GNU_SOURCE // NOLINT: asks for memmem.
#include "front/bytecode/selectors.h"

#include "base/each.h"
#include "base/error.h"
#include "base/json.h"
#include "explore/branch.h"
#include "explore/sequence/scene.h"
#include "term/walk.h"

#include <string.h>

enum {
    SPLIT_LIMIT = 4096,
    JUMP_TABLE_LIMIT = 256,
    /* A path that splits this often on other things than the selector is past the dispatcher. */
    DETOUR_LIMIT = 4,
    SECONDS = 5,
    /* Init code returns at least this much of itself. */
    LEAST_RUNTIME = 8,
};

void selectors_add(GArray *selectors, uint32_t selector) {
    unsigned index = 0;
    while (index < selectors->len && g_array_index(selectors, uint32_t, index) < selector)
        index++;
    if (index == selectors->len || g_array_index(selectors, uint32_t, index) != selector)
        g_array_insert_val(selectors, index, selector);
}

bool selectors_include(const GArray *selectors, uint32_t wanted) {
    FOR_EACH(uint32_t, selector, selectors)
        if (*selector == wanted)
            return true;
    return false;
}

static bool depends_on(const struct terms *tt, term t, term variable) {
    g_autoptr(GArray) cone = term_cone(tt, &t, 1);
    for (unsigned i = 0; i < cone->len; i++)
        if (g_array_index(cone, term, i) == variable)
            return true;
    return false;
}

struct search {
    struct solver *solver;
    term selector;
    GArray *found;
    unsigned splits;
};

static void search_from(struct search *search, struct state *state, unsigned detours) {
    struct terms *tt = state->evm->tt;
    struct word fixed =
        path_simplify_word(tt, state->path, (struct word){.symbol = search->selector});
    enum stop stop = word_is_concrete(fixed) ? STOP_NONE : evm_run(state, WATCH_NOTHING);
    if (word_is_concrete(fixed))
        selectors_add(search->found, (uint32_t)fixed.value.limb[0]);
    bool splits = stop == STOP_BRANCH || stop == STOP_CHOICE || stop == STOP_VALUE;
    bool dispatches = splits && depends_on(tt, state->request.subject, search->selector);
    if (!splits || search->splits++ > SPLIT_LIMIT ||
        (!dispatches && (detours == DETOUR_LIMIT || stop == STOP_VALUE))) {
        state_free(state);
        return;
    }
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    split_state(search->solver, state, JUMP_TABLE_LIMIT, parts);
    for (unsigned i = 0; i < parts->len; i++) {
        struct state *part = parts->pdata[i];
        if (part->request.stop == STOP_CUT)
            state_free(part);
        else
            search_from(search, part, detours + !dispatches);
    }
}

/* Takes over the input. */
static struct state *begin_call(struct evm *evm, const struct target *target, struct data input) {
    struct state *state = state_new(evm);
    struct word address = word_small(FIRST_USER);
    world_set_code(&state->world, address.value, target_code(target, evm, (struct data){0}));
    state_begin(state, (struct message){.kind = EVM_CALL,
                                        .recipient = address,
                                        .code_address = address,
                                        .input = input});
    return state;
}

void target_selectors(const struct target *target, GArray *selectors) {
    for (size_t i = 0; target->contract != NULL && i < target->contract->entry_count; i++)
        if (target->contract->entries[i]->kind == ABI_FUNCTION)
            selectors_add(selectors, target->contract->entries[i]->selector);
    if (target->contract != NULL)
        return;
    struct evm evm = {.tt = terms_new()};
    struct solver_options options = {.deadline = g_get_monotonic_time() +
                                                 (int64_t)SECONDS * G_USEC_PER_SEC};
    struct search search = {solver_new(evm.tt, &options),
                            term_var(evm.tt, 8 * SELECTOR_BYTES, "selector"), selectors, 0};
    struct data input = {0};
    data_append_word(evm.tt, &input, word_from_term(evm.tt, search.selector), SELECTOR_BYTES);
    /* Some dispatchers test the size along with the selector. */
    input.size = word_small(UINT16_MAX);
    search_from(&search, begin_call(&evm, target, input), 0);
    solver_free(search.solver);
    evm_clear(&evm);
    terms_free(evm.tt);
}

static bool returns_part_of_itself(const struct target *target) {
    struct evm evm = {.tt = terms_new()};
    struct state *state = begin_call(&evm, target, (struct data){0});
    bool returned =
        evm_run(state, WATCH_NOTHING) == STOP_FINISHED && state->frame->outcome == OUTCOME_RETURNED;
    g_autoptr(GByteArray) output =
        returned && u256_clamp64(state->frame->output.size.value) < target->code->len
            ? data_concrete(evm.tt, state->frame->output)
            : NULL;
    state_free(state);
    evm_clear(&evm);
    terms_free(evm.tt);
    static const uint8_t zeros[LEAST_RUNTIME];
    /* Immutables aside, so only the start is compared. A number is not code. */
    return output != NULL && output->len >= LEAST_RUNTIME && output->len != U256_BYTES &&
           memcmp(output->data, zeros, LEAST_RUNTIME) != 0 &&
           memmem(target->code->data, target->code->len, output->data, LEAST_RUNTIME) != NULL;
}

/* A constructor that needs arguments returns nothing here, but solc's is followed by a second
 * program, which starts by setting the free-memory pointer. */
static bool has_solc_runtime_inside(const GByteArray *code) {
    static const uint8_t starts[][5] = {{EVM_INVALID, EVM_PUSH1, 0x80, EVM_PUSH1, 0x40},
                                        {EVM_INVALID, EVM_PUSH1, 0x80, EVM_DUP1, EVM_PUSH1}};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        if (memmem(code->data, code->len, starts[i], sizeof starts[i]) != NULL)
            return true;
    return false;
}

static bool reads_calldata(const GByteArray *code) {
    for (size_t pc = 0; pc < code->len && code->data[pc] != EVM_INVALID;
         pc += 1 + opcode_immediate_size(code->data[pc]))
        if (code->data[pc] >= EVM_CALLDATALOAD && code->data[pc] <= EVM_CALLDATASIZE)
            return true;
    return false;
}

bool target_expect_runtime(const struct target *target, const char *remedy, GError **error) {
    if (target->contract != NULL)
        return true;
    g_autoptr(GArray) selectors = g_array_new(false, false, sizeof(uint32_t));
    bool deploys = returns_part_of_itself(target) ||
                   (has_solc_runtime_inside(target->code) && !reads_calldata(target->code));
    if (deploys)
        target_selectors(target, selectors);
    return !deploys || selectors->len > 0 ||
           fail_with(error, "%s is init code, not deployed code: %s", target->label, remedy);
}

bool selector_parse(const char *text, uint32_t *selector, GError **error) {
    g_autoptr(GByteArray) bytes = json_hex_bytes(text);
    if (bytes != NULL && bytes->len == SELECTOR_BYTES) {
        *selector = (uint32_t)u256_from_bytes(bytes->data, SELECTOR_BYTES).limb[0];
        return true;
    }
    struct abi_entry *function = abi_entry_parse(text, error);
    if (function == NULL)
        return false;
    *selector = function->selector;
    abi_entry_free(function);
    return true;
}
