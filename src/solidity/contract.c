#include "solidity/contract.h"

#include "base/error.h"
#include "base/hash.h"
#include "solidity/details.h"
#include "solidity/layout.h"

#include <string.h>

enum {
    ADDRESS_SIZE = 20,
};

/* Reads the start of a {"start", "length"} range, if `length` bytes from there lie in the code. */
static bool range_start(json_object *range, size_t length, size_t code_size, size_t *start) {
    *start = json_count(range, "start");
    return code_size >= length && *start <= code_size - length;
}

/* Reads the references to libraries, and writes zeros over their placeholders. */
static bool read_links(json_object *json, char *digits, struct bytecode *code) {
    size_t size = strlen(digits) / 2;
    JSON_EACH(file, json_get(json, "linkReferences")) {
        JSON_EACH(library, json_value(file)) {
            for (size_t i = 0; i < json_length(json_value(library)); i++) {
                size_t start = 0;
                if (!range_start(json_object_array_get_idx(json_value(library), i), ADDRESS_SIZE,
                                 size, &start))
                    return false;
                memset(digits + 2 * start, '0', 2 * (size_t)ADDRESS_SIZE);
                code->links = g_renew(struct link_reference, code->links, code->link_count + 1);
                code->links[code->link_count++] = (struct link_reference){
                    g_strdup(json_key(file)), g_strdup(json_key(library)), start};
            }
        }
    }
    return true;
}

static bool read_code(json_object *json, struct bytecode *code) {
    const char *object = json_text(json, "object");
    if (!object)
        return false;
    g_autofree char *digits =
        g_strdup(g_ascii_strncasecmp(object, "0x", 2) == 0 ? object + 2 : object);
    GByteArray *bytes = read_links(json, digits, code) ? json_hex_bytes(digits) : NULL;
    if (!bytes)
        return false;
    code->size = bytes->len;
    code->bytes = g_byte_array_free(bytes, false);
    return true;
}

static bool read_contract(struct contract *contract, json_object *json, GError **error) {
    static const char *const keys[] = {"bytecode", "deployedBytecode"};
    json_object *evm = json_get(json, "bytecode") ? json : json_get(json, "evm");
    for (int kind = CODE_CREATION; kind <= CODE_RUNTIME; kind++) {
        contract->details->code[kind] = json_get(evm, keys[kind]);
        if (!read_code(contract->details->code[kind], &contract->code[kind]))
            return fail_with(error, "its %s is missing or is not hexadecimal", keys[kind]);
    }
    json_object *abi = json_get(json, "abi");
    if (abi && !json_object_is_type(abi, json_type_array))
        return fail_with(error, "its ABI is not a list");
    contract->entries = g_new(struct abi_entry *, json_length(abi));
    for (size_t i = 0; i < json_length(abi); i++) {
        contract->entries[i] = abi_entry_from_json(json_object_array_get_idx(abi, i), error);
        if (!contract->entries[i])
            return false;
        contract->entry_count++;
    }
    return true;
}

struct contract *contract_from_json(json_object *json, const char *path, const char *name,
                                    struct sources *sources, GError **error) {
    struct contract *contract = g_new0(struct contract, 1);
    contract->name = g_strdup(name);
    contract->path = g_strdup(path);
    contract->details = g_new0(struct contract_details, 1);
    contract->details->json = json_object_get(json);
    contract->details->sources = sources;
    if (!read_contract(contract, json, error))
        g_clear_pointer(&contract, contract_free);
    return contract;
}

void contract_free(struct contract *contract) {
    if (!contract)
        return;
    for (size_t i = 0; i < contract->entry_count; i++)
        abi_entry_free(contract->entries[i]);
    for (int kind = CODE_CREATION; kind <= CODE_RUNTIME; kind++) {
        struct bytecode *code = &contract->code[kind];
        for (size_t i = 0; i < code->link_count; i++) {
            g_free(code->links[i].path);
            g_free(code->links[i].name);
        }
        g_free(code->links);
        g_free(code->bytes);
        g_free(contract->details->maps[kind]);
    }
    layout_free(contract->details->layout);
    layout_free(contract->details->transient_layout);
    json_object_put(contract->details->metadata);
    json_object_put(contract->details->json);
    g_free(contract->details);
    g_free((void *)contract->entries);
    g_free(contract->name);
    g_free(contract->path);
    g_free(contract);
}

static const struct abi_entry *find_selector(const struct contract *contract,
                                             enum abi_entry_kind kind, uint32_t selector) {
    for (size_t i = 0; i < contract->entry_count; i++)
        if (contract->entries[i]->kind == kind && contract->entries[i]->selector == selector)
            return contract->entries[i];
    return NULL;
}

const struct abi_entry *contract_function(const struct contract *contract, uint32_t selector) {
    return find_selector(contract, ABI_FUNCTION, selector);
}

const struct abi_entry *contract_error(const struct contract *contract, uint32_t selector) {
    return find_selector(contract, ABI_ERROR, selector);
}

const struct abi_entry *contract_event(const struct contract *contract, u256 topic) {
    const struct abi_entry *event =
        find_selector(contract, ABI_EVENT, (uint32_t)u256_shr(topic, U256_BITS - 32).limb[0]);
    if (!event)
        return NULL;
    const uint8_t *signature = (const uint8_t *)event->signature;
    return u256_eq(topic, hash_bytes(HASH_KECCAK, signature, strlen(event->signature))) ? event
                                                                                        : NULL;
}

const struct abi_entry *contract_entry(const struct contract *contract, enum abi_entry_kind kind) {
    for (size_t i = 0; i < contract->entry_count; i++)
        if (contract->entries[i]->kind == kind)
            return contract->entries[i];
    return NULL;
}

/* Forge's parsed copy drops a contract's own tags, so read the text that solc wrote. */
const char *contract_metadata_text(const struct contract *contract) {
    const char *text = json_text(contract->details->json, "rawMetadata");
    return text ? text : json_text(contract->details->json, "metadata");
}

json_object *contract_metadata(const struct contract *contract) {
    struct contract_details *details = contract->details;
    if (details->metadata)
        return details->metadata;
    const char *text = contract_metadata_text(contract);
    if (text)
        details->metadata = json_parse(text, contract->name, NULL);
    /* The entries have it already, and it is most of the size. */
    json_object *output = json_member(details->metadata, "output", json_type_object);
    if (output)
        json_object_object_del(output, "abi");
    return details->metadata;
}

static json_object *docs_of(const struct contract *contract, const struct abi_entry *function,
                            const char *kind) {
    json_object *doc = json_get(json_get(contract_metadata(contract), "output"), kind);
    if (!function)
        return doc;
    return json_get(json_get(doc, "methods"),
                    function->kind == ABI_FUNCTION ? function->signature : function->name);
}

const char *contract_custom_doc(const struct contract *contract, const struct abi_entry *function,
                                const char *tag) {
    g_autofree char *key = g_strconcat("custom:", tag, NULL);
    return json_text(docs_of(contract, function, "devdoc"), key);
}

char *contract_plain_doc(const struct contract *contract, const struct abi_entry *function) {
    const char *notice = json_text(docs_of(contract, function, "userdoc"), "notice");
    return g_strconcat(notice ? notice : "", "\n",
                       json_text(docs_of(contract, function, "devdoc"), "details"), NULL);
}

const char *contract_compiler_version(const struct contract *contract) {
    return json_text(json_get(contract_metadata(contract), "compiler"), "version");
}

/* The catalog keeps it as text. The layout borrows from its tree. */
static struct layout *read_layout(json_object *artifact, const char *key) {
    if (json_text(artifact, key))
        json_object_object_add(artifact, key, json_parse(json_text(artifact, key), key, NULL));
    return layout_from_json(json_get(artifact, key));
}

bool contract_is_newer(const struct contract *contract, enum fork fork) {
    const char *version =
        json_text(json_get(contract_metadata(contract), "settings"), "evmVersion");
    return version != NULL && (fork_is_unknown(version) || fork_for_version(version) > fork);
}

const struct layout *contract_layout(const struct contract *contract) {
    struct contract_details *details = contract->details;
    if (!details->layout)
        details->layout = read_layout(details->json, "storageLayout");
    return details->layout;
}

const struct layout *contract_transient_layout(const struct contract *contract) {
    struct contract_details *details = contract->details;
    if (!details->transient_layout)
        details->transient_layout = read_layout(details->json, "transientStorageLayout");
    return details->transient_layout;
}

const char *contract_immutable_at(const struct contract *contract, size_t offset) {
    JSON_EACH(immutable, json_get(contract->details->code[CODE_RUNTIME], "immutableReferences"))
        for (size_t i = 0; i < json_length(json_value(immutable)); i++)
            if (json_count(json_object_array_get_idx(json_value(immutable), i), "start") == offset)
                return json_key(immutable);
    return NULL;
}

void link_reference_fill(const struct link_reference *link, u256 address, uint8_t *bytes) {
    uint8_t word[U256_BYTES];
    u256_to_bytes(address, word);
    memcpy(bytes + link->offset, word + U256_BYTES - ADDRESS_SIZE, ADDRESS_SIZE);
}

/* A library's code starts by comparing ADDRESS with a constant that its constructor fills in. */
static bool has_own_address(const struct bytecode *code) {
    static const uint8_t guard[ADDRESS_SIZE + 2] = {[0] = 0x73, [ADDRESS_SIZE + 1] = 0x30};
    return code->size >= sizeof guard && memcmp(code->bytes, guard, sizeof guard) == 0;
}

bool contract_has_code(const struct contract *contract, enum code_kind kind, const uint8_t *code,
                       size_t size) {
    const struct bytecode *own = &contract->code[kind];
    if (own->size == 0 || (kind == CODE_RUNTIME ? size != own->size : size < own->size))
        return false;
    g_autofree uint8_t *blanked = g_memdup2(code, own->size);
    for (size_t i = 0; i < own->link_count; i++)
        link_reference_fill(&own->links[i], u256_from(0), blanked);
    JSON_EACH(immutable, json_get(contract->details->code[kind], "immutableReferences")) {
        for (size_t i = 0, start = 0; i < json_length(json_value(immutable)); i++)
            if (range_start(json_object_array_get_idx(json_value(immutable), i), U256_BYTES,
                            own->size, &start))
                memset(blanked + start, 0, U256_BYTES);
    }
    if (has_own_address(own))
        memset(blanked + 1, 0, ADDRESS_SIZE);
    return memcmp(blanked, own->bytes, own->size) == 0;
}
