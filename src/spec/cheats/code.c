/* The cheatcodes that read and deploy the code of artifacts. */
#include "spec/cheats/call.h"

#include "base/each.h"
#include "base/json.h"
#include "explore/link.h"
#include "solidity/sources.h"

#include <string.h>

/* ---- Libraries ---- */

void cheat_list_libraries(struct state *state, GArray *addresses) {
    const struct account *deployer = trie_find(state->world.accounts, library_deployer);
    for (uint64_t nonce = 0; deployer != NULL && nonce < deployer->nonce; nonce++)
        g_array_append_vals(addresses, (u256[]){library_address(state->evm->tt, nonce)}, 1);
}

/* Forge deploys all of a project's libraries first. Here that is made up for when a test asks for
 * code that needs them. */
static bool add_libraries(const struct cheat_call *call, const GArray *libraries) {
    struct state *state = call->state;
    u256 account;
    FOR_EACH(struct linked, library, libraries)
        if (!evm_find_account(state, word_of(library_address(call->tt, library->nonce)), &account))
            return false;
    FOR_EACH(struct linked, library, libraries)
        library_deploy(state, library);
    return true;
}

/* ---- Finding code ---- */

static bool give_up(const struct cheat_call *call, const GError *error) {
    return evm_unsupported(call->state, "%s, since %s", call->function->name, error->message);
}

/* A name may end with the compiler's version. */
static const struct contract *find_contract(const struct cheat_call *call, const char *given,
                                            GError **error) {
    g_auto(GStrv) parts = g_regex_split_simple(":(\\d+\\.\\d+\\.\\d+)$", given, 0, 0);
    const struct contract *contract =
        project_contract(call->cheats->project, parts[0] != NULL ? parts[0] : "", error);
    if (contract == NULL || parts[1] == NULL)
        return contract;
    g_autofree char *wanted = g_strconcat(parts[1], "+", NULL);
    const char *version = contract_compiler_version(contract);
    if (version != NULL && g_str_has_prefix(version, wanted))
        return contract;
    fail_with(error, "%s is not from solc %s", contract->name, parts[1]);
    return NULL;
}

static bool read_compiled(const struct cheat_call *call, const char *name, enum code_kind kind,
                          struct data *code) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) libraries = libraries_new();
    const struct contract *contract = find_contract(call, name, &error);
    bool linked = contract != NULL && link_in_project(call->tt, call->cheats->project, contract,
                                                      kind, libraries, code, &error);
    if (linked && add_libraries(call, libraries))
        return true;
    data_clear(code);
    return !linked && give_up(call, error);
}

/* The artifact may be from Forge, Hardhat, Huff or solc. False after a refusal or a request. */
static bool read_artifact(const struct cheat_call *call, const char *given, enum code_kind kind,
                          struct data *code) {
    static const char *const keys[][2] = {
        [CODE_CREATION] = {"bytecode", "bin"}, [CODE_RUNTIME] = {"deployedBytecode", "runtime"}};
    g_autofree char *path = cheat_readable_path(call, given);
    if (path == NULL)
        return false;
    g_autoptr(GError) error = NULL;
    g_autoptr(json_object) artifact = json_read_file(path, MAX_ARTIFACT_SIZE, &error);
    if (artifact == NULL)
        return !cheat_refuse(call, error->message);
    const char *text = json_text(json_get(artifact, keys[kind][0]), "object");
    for (size_t i = 0; text == NULL && i < G_N_ELEMENTS(keys[kind]); i++)
        text = json_text(artifact, keys[kind][i]);
    if (text == NULL)
        return evm_unsupported(call->state, "the format of %s", given);
    g_autoptr(GByteArray) bytes = json_hex_bytes(text);
    if (bytes == NULL)
        return !cheat_refuse(call, "no bytecode for contract; is it abstract or unlinked?");
    const struct contract *contract =
        project_contract_with_code(call->cheats->project, kind, bytes->data, bytes->len);
    if (contract != NULL)
        remember_hashed_constants(call->tt, contract);
    *code = data_new(bytes->data, bytes->len);
    return true;
}

/* False after a refusal or a request. */
static bool read_code(const struct cheat_call *call, enum code_kind kind, struct data *code) {
    g_autofree char *name = cheat_known_text(call, 0);
    call->cheats->read_outside = true;
    return name != NULL && (g_str_has_suffix(name, ".json") ? read_artifact : read_compiled)(
                               call, name, kind, code);
}

/* ---- Cheatcodes ---- */

static bool get_code(const struct cheat_call *call) {
    struct data code = {0};
    return read_code(call, call->variant, &code) ? cheat_return_bytes(call, code)
                                                 : cheat_is_answered(call);
}

/* The call becomes a creation, which keeps the cheatcodes' address as a mark for its way back. */
static bool deploy_code(const struct cheat_call *call) {
    struct message *message = &call->state->frame->message;
    struct message creation = {.kind = EVM_CREATE,
                               .sender = message->sender,
                               .code_address = message->code_address,
                               .gas = message->gas};
    if (message->is_static)
        return cheat_refuse(call, "cannot deploy in a static call");
    if (!read_code(call, CODE_CREATION, &creation.input))
        return cheat_is_answered(call);
    for (unsigned i = 1; i < cheat_arity(call); i++) {
        if (cheat_type(call, i)->kind == ABI_BYTES) {
            struct data arguments = cheat_bytes(call, i);
            data_append(call->tt, &creation.input, arguments);
            data_clear(&arguments);
        } else if (cheat_type(call, i)->kind == ABI_UINT) {
            creation.value = cheat_word(call, i);
        } else {
            creation.kind = EVM_CREATE2;
            creation.salt = cheat_word(call, i);
        }
    }
    data_clear(&message->input);
    *message = creation;
    return true;
}

void deployment_leaving(struct state *state) {
    struct frame *frame = state->frame;
    frame->message.kind = EVM_CALL;
    if (frame->outcome != OUTCOME_RETURNED)
        return;
    data_clear(&frame->output);
    data_append_word(state->evm->tt, &frame->output, frame->message.recipient, U256_BYTES);
}

const struct cheat code_cheats[] = {
    {"getCode(string)", get_code, CODE_CREATION},
    {"getDeployedCode(string)", get_code, CODE_RUNTIME},
    {"deployCode(string,bytes?,uint256?,bytes32?)", deploy_code, 0},
    {NULL, NULL, 0},
};
