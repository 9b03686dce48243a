#define _GNU_SOURCE // NOLINT: asks for memmem.
#include "front/bytecode/target.h"

#include "base/each.h"
#include "base/json.h"
#include "explore/arbitrary.h"
#include "solidity/declarations.h"
#include "solidity/sources.h"

#include <string.h>

enum {
    HEX_FILE_LIMIT = 16 * MEBIBYTE,
};

static void immutable_clear(void *immutable) {
    g_free(((struct immutable *)immutable)->name);
}

struct target *target_of_code(const char *label, const uint8_t *code, size_t size) {
    struct target *target = g_new0(struct target, 1);
    target->label = g_strdup(label);
    target->code = g_byte_array_append(g_byte_array_new(), code, (unsigned)size);
    target->kind = CODE_RUNTIME;
    target->immutables = g_array_new(false, false, sizeof(struct immutable));
    g_array_set_clear_func(target->immutables, immutable_clear);
    return target;
}

void target_free(struct target *target) {
    g_free(target->label);
    g_byte_array_unref(target->code);
    g_array_unref(target->immutables);
    g_free(target->source);
    if (target->build != NULL)
        g_rc_box_release_full(target->build, (GDestroyNotify)build_clear);
    contract_free(target->artifact);
    g_clear_pointer(&target->sources, sources_free);
    g_free(target);
}

/* ---- Hex ---- */

static bool read_hex(struct target *target, const char *text, GError **error) {
    g_autoptr(GString) digits = g_string_new(NULL);
    unsigned line = 1;
    for (const char *at = text; *at != '\0'; at++) {
        line += *at == '\n';
        if (digits->len == 0 && g_ascii_strncasecmp(at, "0x", 2) == 0)
            at++;
        else if (g_ascii_isxdigit(*at))
            g_string_append_c(digits, *at);
        else if (g_str_has_prefix(at, "__"))
            return fail_with(error,
                             "%s:%u: the code has a placeholder for a library that is not linked",
                             target->label, line);
        else if (!g_ascii_isspace(*at))
            return fail_with(error, "%s:%u: '%.1s' is not a hexadecimal digit", target->label, line,
                             g_ascii_isprint(*at) ? at : "?");
    }
    if (digits->len % 2 != 0)
        return fail_with(error, "%s has an odd number of hexadecimal digits, %zu", target->label,
                         digits->len);
    g_byte_array_unref(target->code);
    target->code = json_hex_bytes(digits->str);
    return true;
}

/* ---- Immutables ---- */

/* Optimised code relies on an immutable being clean, so its type matters. */
static struct word_shape declared_shape(json_object *declaration) {
    const char *text = json_text(json_get(declaration, "typeDescriptions"), "typeString");
    if (text != NULL && (g_str_has_prefix(text, "contract ") || g_str_has_prefix(text, "address")))
        text = "address";
    else if (text != NULL && g_str_has_prefix(text, "enum "))
        text = "uint8";
    struct abi_type *type = text != NULL ? abi_type_parse(text, NULL) : NULL;
    struct word_shape shape =
        type != NULL ? abi_word_shape(type) : (struct word_shape){SHAPE_UNSIGNED, U256_BITS};
    g_clear_pointer(&type, abi_type_free);
    return shape;
}

static int by_number(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* The AST id of the immutable at an offset, or 0. */
static uint64_t id_at(const struct target *target, size_t offset) {
    const char *id = target->code->data[offset - 1] == EVM_PUSH32
                         ? contract_immutable_at(target->contract, offset)
                         : NULL;
    return id != NULL ? g_ascii_strtoull(id, NULL, 10) : 0;
}

/* `declarations` may be NULL. */
static json_object *node_with_id(const struct declarations *declarations, uint64_t id) {
    const struct declaration *found =
        declarations != NULL ? declaration_with_id(declarations, id) : NULL;
    return found != NULL ? found->node : NULL;
}

/* It is known by its rank among those of the same name, which without a syntax tree is all. */
static char *name_of(const struct declarations *declarations, const GArray *ids, uint64_t id) {
    const char *name = json_text(node_with_id(declarations, id), "name");
    unsigned rank = 1;
    FOR_EACH(uint64_t, other, ids)
        rank += *other < id &&
                g_strcmp0(name, json_text(node_with_id(declarations, *other), "name")) == 0;
    if (name == NULL)
        return g_strdup_printf("immutable #%u", rank);
    return rank > 1 ? g_strdup_printf("immutable %s #%u", name, rank)
                    : g_strconcat("immutable ", name, NULL);
}

static void list_immutables(struct target *target) {
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(uint64_t));
    for (size_t offset = 1; offset < target->code->len; offset++) {
        uint64_t id = id_at(target, offset);
        if (id != 0)
            g_array_append_vals(target->immutables, &(struct immutable){.offset = offset}, 1);
        if (id != 0 && !g_array_binary_search(ids, &id, by_number, NULL))
            g_array_sort(g_array_append_val(ids, id), by_number);
    }
    struct declarations *declarations =
        target->build != NULL ? declarations_new(target->build->compilation) : NULL;
    FOR_EACH(struct immutable, immutable, target->immutables) {
        uint64_t id = id_at(target, immutable->offset);
        immutable->shape = declared_shape(node_with_id(declarations, id));
        immutable->name = name_of(declarations, ids, id);
    }
    g_clear_pointer(&declarations, declarations_free);
}

/* solc pushes a whole word of zeros only where an immutable will go. */
static bool has_blank_immutable(const GByteArray *code) {
    for (size_t pc = 0; pc + U256_BYTES < code->len;
         pc += 1 + opcode_immediate_size(code->data[pc]))
        if (code->data[pc] == EVM_PUSH32 &&
            u256_is_zero(u256_from_bytes(code->data + pc + 1, U256_BYTES)))
            return true;
    return false;
}

/* ---- Contracts ---- */

static bool take_contract(struct target *target, const struct contract *contract, GError **error) {
    const struct bytecode *code = &contract->code[target->kind];
    if (code->link_count > 0)
        return fail_with(error, "%s has a placeholder for the library %s, which is not linked",
                         target->label, code->links[0].name);
    target->contract = contract;
    g_byte_array_append(target->code, code->bytes, (unsigned)code->size);
    if (target->kind == CODE_RUNTIME)
        list_immutables(target);
    return true;
}

/* Hardhat keeps each kind of code as a string, where Foundry has an object. */
static void convert_hardhat_code(json_object *artifact, const char *key, const char *links) {
    if (json_text(artifact, key) == NULL)
        return;
    json_object *code = json_object_new_object();
    json_object_object_add(code, "object", json_object_get(json_get(artifact, key)));
    json_object_object_add(code, "linkReferences", json_object_get(json_get(artifact, links)));
    json_object_object_add(code, "immutableReferences",
                           json_object_get(json_get(artifact, "immutableReferences")));
    json_object_object_add(artifact, key, code);
}

static bool read_artifact(struct target *target, const char *text, GError **error) {
    g_autoptr(json_object) artifact = json_parse(text, target->label, error);
    if (artifact == NULL)
        return false;
    convert_hardhat_code(artifact, "bytecode", "linkReferences");
    convert_hardhat_code(artifact, "deployedBytecode", "deployedLinkReferences");
    g_autofree char *name = g_path_get_basename(target->label);
    name[strcspn(name, ".")] = '\0';
    target->sources = sources_new(NULL, NULL);
    target->artifact = contract_from_json(artifact, target->label, name, target->sources, error);
    if (target->artifact == NULL) {
        g_prefix_error(error, "%s is not a Foundry or Hardhat artifact: ", target->label);
        return false;
    }
    if (!take_contract(target, target->artifact, error))
        return false;
    return target->kind == CODE_CREATION || target->immutables->len > 0 ||
           !has_blank_immutable(target->code) ||
           fail_with(
               error,
               "%s has immutables, but does not say where: give its source, or its deployed code",
               target->label);
}

static bool read_source(struct target *target, const char *path, const char *name, const char *solc,
                        const struct target *sibling, GError **error) {
    bool shares = sibling != NULL && g_strcmp0(sibling->source, path) == 0;
    target->source = g_strdup(path);
    target->build = shares ? g_rc_box_acquire(sibling->build) : g_rc_box_new0(struct build);
    if (!shares && !build_open(target->build, path, solc, NULL, error))
        return false;
    g_autoptr(GPtrArray) contracts = build_contracts(target->build, name, error);
    if (contracts == NULL)
        return false;
    if (contracts->len != 1)
        return fail_with(error, "%s has %u contracts: name one, as in %s:Name", path,
                         contracts->len, path);
    return take_contract(target, contracts->pdata[0], error);
}

static bool read_target(struct target *target, const char *solc, const struct target *sibling,
                        GError **error) {
    g_autofree char *lower = g_ascii_strdown(target->label, -1);
    const char *colon = g_strrstr(lower, ".sol:");
    if (colon != NULL || g_str_has_suffix(lower, ".sol")) {
        size_t length = colon != NULL ? (size_t)(colon - lower) + strlen(".sol") : strlen(lower);
        g_autofree char *path = g_strndup(target->label, length);
        return read_source(target, path, colon != NULL ? target->label + length + 1 : NULL, solc,
                           sibling, error);
    }
    g_autofree char *text = file_read_text(
        target->label, g_str_has_suffix(lower, ".json") ? MAX_ARTIFACT_SIZE : HEX_FILE_LIMIT,
        error);
    if (text == NULL)
        return false;
    return text[strspn(text, " \t\n")] == '{' ? read_artifact(target, text, error)
                                              : read_hex(target, text, error);
}

struct target *target_open(const char *label, enum code_kind kind, const char *solc,
                           const struct target *sibling, GError **error) {
    struct target *target = target_of_code(label, NULL, 0);
    target->kind = kind;
    if (!read_target(target, solc, sibling, error) ||
        (target->code->len == 0 && !fail_with(error, "%s has no code", label)))
        g_clear_pointer(&target, target_free);
    return target;
}

/* ---- Running ---- */

bool target_has(const struct target *target, enum opcode opcode) {
    const GByteArray *code = target->code;
    for (size_t pc = 0; pc < code->len; pc += 1 + opcode_immediate_size(code->data[pc]))
        if (code->data[pc] == opcode)
            return true;
    return false;
}

bool target_may_delegate(const struct target *target) {
    return target_has(target, EVM_DELEGATECALL) || target_has(target, EVM_CALLCODE);
}

bool target_may_set_lengths(const struct target *target) {
    static const char key[] = "\x65"
                              "bzzr";
    return memmem(target->code->data, target->code->len, key, strlen(key)) != NULL;
}

struct code *target_code(const struct target *target, struct evm *evm, struct data arguments) {
    struct data data = data_new(target->code->data, target->code->len);
    FOR_EACH(struct immutable, immutable, target->immutables)
        bytes_store(evm->tt, &data.bytes, word_small(immutable->offset),
                    arbitrary_word(evm, immutable->name, immutable->shape), U256_BYTES);
    data_append(evm->tt, &data, arguments);
    struct code *code = code_new(evm->tt, data);
    data_clear(&data);
    return code;
}

static const struct contract *contract_with_code(void *context, enum code_kind kind,
                                                 const uint8_t *code, size_t size) {
    const struct target *target = context;
    bool is_own = target->contract != NULL && kind == target->kind &&
                  contract_has_code(target->contract, kind, code, size);
    return is_own ? target->contract : NULL;
}

struct naming target_naming(const struct target *target) {
    return (struct naming){.context = (void *)target, .contract_with_code = contract_with_code};
}
