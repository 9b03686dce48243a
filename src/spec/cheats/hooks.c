/* The hooks: which calls are cheatcodes, and what earlier cheatcodes do to the other calls. */
#include "spec/cheats/call.h"

#include "base/json.h"
#include "term/hashes.h"

#include <string.h>

/* The ends of the hashes of "hevm cheat code" and "svm cheat code", and the text "console.log". */
static const u256 vm_address = {{0x9d68f67f5b1dd12dU, 0xcfa91a80626ff398U, 0x7109709eU, 0}};
static const u256 svm_address = {{0x740a5390411e8bc9U, 0x377bcd56ae39d773U, 0xf3993a62U, 0}};
static const u256 console_address = {{0x736f6c652e6c6f67U, 0x0000000000636f6eU, 0x0U, 0}};

/* The proxy that most chains have, and Forge too. Its calldata is a salt and then creation code. */
static const u256 create2_deployer = {{0xa78fbf26c0b4956cU, 0x47b379578588920cU, 0x4e59b448U, 0}};
static const char create2_deployer_code[] =
    "7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe03601600081602082378035828234"
    "f58015156039578182fd5b8082525050506014600cf3";

u256 cheat_vm_address(void) {
    return vm_address;
}

u256 cheat_svm_address(void) {
    return svm_address;
}

u256 cheat_create2_deployer(void) {
    return create2_deployer;
}

static bool is_cheat_address(struct word address) {
    return word_same(address, word_of(vm_address)) || word_same(address, word_of(svm_address));
}

static bool is_intercepted(const struct message *message) {
    return !message_creates(message) &&
           (is_cheat_address(message->code_address) ||
            word_same(message->code_address, word_of(console_address)));
}

static bool refuse_unknown(struct cheats *cheats, struct state *state, uint32_t selector) {
    const struct abi_entry *function = project_function(cheats->project, selector);
    if (function != NULL)
        return evm_unsupported(state, "the cheatcode %s", function->signature);
    return evm_unsupported(state, "the cheatcode with selector 0x%08x", selector);
}

static bool run_cheat(struct cheats *cheats, struct state *state) {
    struct terms *tt = state->evm->tt;
    struct frame *frame = state->frame;
    struct word selector = bytes_load(tt, frame->message.input.bytes, word_small(0), SELECTOR_SIZE);
    if (!evm_pin(state, &selector, "the selector of a cheatcode"))
        return false;
    struct cheat_call call = {.cheats = cheats, .state = state, .tt = tt};
    const struct cheat *cheat =
        cheat_with_selector(cheats->table, (uint32_t)selector.value.limb[0], &call.function);
    if (cheat == NULL)
        return refuse_unknown(cheats, state, (uint32_t)selector.value.limb[0]);
    call.variant = cheat->variant;
    unsigned created = cheat_state_of(state)->created;
    if (!cheat->run(&call))
        return false;
    bool is_arbitrary = created != cheat_state_of(state)->created ||
                        word_same(frame->message.code_address, word_of(svm_address));
    if (cheats->answers != NULL && is_arbitrary && !word_is(frame->output.size, 0))
        g_ptr_array_add(cheats->answers, data_concrete(tt, frame->output));
    return true;
}

/* Makes the callee concrete where it is a cheatcode contract. */
static bool separate_cheats(struct state *state, struct word *callee) {
    const u256 addresses[] = {vm_address, svm_address};
    *callee = path_simplify_word(state->evm->tt, state->path, *callee);
    for (size_t i = 0; i < G_N_ELEMENTS(addresses) && !word_is_concrete(*callee); i++) {
        bool is;
        if (!evm_is_fixture(state, *callee, addresses[i], &is))
            return false;
        *callee = is ? word_of(addresses[i]) : *callee;
    }
    return true;
}

static bool entering(void *context, struct state *state) {
    struct frame *frame = state->frame;
    struct message *message = &frame->message;
    if (!separate_cheats(state, &message->code_address))
        return false;
    if (is_cheat_address(message->code_address) && !run_cheat(context, state))
        return false;
    if (is_intercepted(message)) {
        if (frame->phase == PHASE_ANNOUNCE)
            frame_halt(frame, OUTCOME_RETURNED, (struct data){0});
        return true;
    }
    if (!senders_find(state) || !mocks_entering(context, state))
        return false;
    senders_entering(state);
    isolation_entering(state);
    gas_entering(state);
    return true;
}

static bool meets_expectations(struct state *state) {
    const struct frame *frame = state->frame;
    bool settled;
    if (!reverts_leaving(state, &settled))
        return false;
    if (settled || frame->outcome != OUTCOME_RETURNED)
        return true;
    return expected_calls_leaving(state) && logs_leaving(state);
}

static bool leaving(void *context, struct state *state) {
    (void)context;
    const struct message *message = &state->frame->message;
    if (is_intercepted(message))
        return true;
    if (!meets_expectations(state))
        return false;
    isolation_leaving(state);
    senders_leaving(state);
    if (is_cheat_address(message->code_address))
        deployment_leaving(state);
    return true;
}

struct evm_hooks cheats_hooks(struct cheats *cheats) {
    return (struct evm_hooks){.context = cheats, .entering = entering, .leaving = leaving};
}

void cheats_clear(struct cheats *cheats) {
    g_clear_pointer(&cheats->created, g_array_unref);
    g_clear_pointer(&cheats->answers, g_ptr_array_unref);
    g_clear_pointer(&cheats->labels, g_hash_table_unref);
    g_clear_pointer(&cheats->arbitrary_accounts, g_array_unref);
    g_clear_pointer(&cheats->structs, g_ptr_array_unref);
    g_clear_pointer(&cheats->chains_used, g_ptr_array_unref);
}

/* ---- What each execution remembers ---- */

static const struct attachment_type attachment_type = {.copy = cheat_state_copy,
                                                       .free = cheat_state_free,
                                                       .same = cheat_states_same,
                                                       .digest = cheat_state_digest,
                                                       .logging = logs_logging,
                                                       .touching = accesses_touching};

void cheat_give_code(struct state *state, u256 account) {
    const uint8_t stop = EVM_STOP;
    world_set_code(&state->world, account, code_from_bytes(state->evm->tt, &stop, 1));
}

void cheats_prepare(struct state *state) {
    struct terms *tt = state->evm->tt;
    struct world *world = &state->world;
    state->attachment_type = &attachment_type;
    state->attachment = g_new0(struct cheat_state, 1);
    state->invents_block_hashes = true;
    cheat_give_code(state, vm_address);
    cheat_give_code(state, svm_address);
    /* Forge gives that code the hash of its address. */
    struct data address = {0};
    data_append_word(tt, &address, word_of(vm_address), ADDRESS_BITS / 8);
    struct code *code = world_account(world, vm_address)->code;
    code->hash = evm_hash(state, HASH_KECCAK, address);
    code->hashed = true;
    data_clear(&address);
    /* Neither Forge nor Halmos has an account for Halmos's cheatcodes. */
    code = world_account(world, svm_address)->code;
    code->hash = word_small(0);
    code->hashed = true;
    g_autoptr(GByteArray) deployer = json_hex_bytes(create2_deployer_code);
    world_set_code(world, create2_deployer, code_from_bytes(tt, deployer->data, deployer->len));
    /* So that an address made by hashing is known to differ from these accounts. */
    static const char *const accounts[] = {"foundry default caller", "foundry library deployer"};
    for (size_t i = 0; i < G_N_ELEMENTS(accounts); i++)
        terms_remember_hash(tt, HASH_KECCAK, (const uint8_t *)accounts[i], strlen(accounts[i]));
    const u256 fixtures[] = {vm_address, svm_address, create2_deployer};
    for (size_t i = 0; i < G_N_ELEMENTS(fixtures); i++)
        world_edit_account(world, fixtures[i])->is_fixture = true;
}

void cheats_set_rules(struct state *state, struct cheat_rules rules) {
    cheat_state_of(state)->rules = rules;
}

void cheats_review(const struct cheats *cheats, struct result *result) {
    result->fleeting = cheats->read_outside;
    gas_review(cheats, result);
    forks_review(cheats, result);
}

term cheats_failed_flag(struct state *state) {
    static const uint8_t slot[U256_BYTES] = "failed";
    struct word flag = evm_load(state, vm_address, word_of(u256_from_bytes(slot, sizeof slot)));
    return word_nonzero(state->evm->tt, flag);
}

/* ---- Names ---- */

const char *cheats_label(const struct cheats *cheats, u256 address) {
    if (is_cheat_address(word_of(address)))
        return u256_eq(address, vm_address) ? "VM" : "SVM";
    if (u256_eq(address, console_address))
        return "console";
    return cheats->labels != NULL ? g_hash_table_lookup(cheats->labels, u256_hex(address, 0).text)
                                  : NULL;
}

const struct abi_entry *cheats_function(const struct cheats *cheats, u256 address,
                                        uint32_t selector) {
    const struct abi_entry *function = NULL;
    if (u256_eq(address, console_address))
        return console_function(cheats->table, selector);
    if (is_cheat_address(word_of(address)) &&
        cheat_with_selector(cheats->table, selector, &function) != NULL)
        return function;
    return project_function(cheats->project, selector);
}
