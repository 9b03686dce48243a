/* One compiled contract, library or interface, from a Foundry artifact or from solc's output. It
 * belongs to the project or compilation that gave it, as does all that these functions return. */
#pragma once

#include "base/u256.h"
#include "evm/fork.h"
#include "solidity/abi.h"

struct layout;
struct sources;

enum code_kind {
    CODE_CREATION,
    CODE_RUNTIME,
};

/* A place in the code for the 20-byte address of a library. */
struct link_reference {
    char *path;
    char *name;
    size_t offset;
};

struct bytecode {
    uint8_t *bytes; /* zeros stand for library addresses and immutables */
    size_t size;    /* 0 for an interface or an abstract contract */
    struct link_reference *links;
    size_t link_count;
};

struct contract {
    char *name;
    char *path;                 /* of its source, as the compiler saw it */
    struct abi_entry **entries; /* in the order of the ABI */
    size_t entry_count;
    struct bytecode code[2]; /* by enum code_kind */
    struct contract_details *details;
};

/* Reads a Foundry artifact, or one contract of solc's standard-JSON output. It keeps a reference
 * to `json`. `sources` must outlive the contract. */
struct contract *contract_from_json(struct json_object *json, const char *path, const char *name,
                                    struct sources *sources, GError **error);
void contract_free(struct contract *contract);

/* Each of these is NULL if there is none. */
const struct abi_entry *contract_function(const struct contract *contract, uint32_t selector);
const struct abi_entry *contract_error(const struct contract *contract, uint32_t selector);
const struct abi_entry *contract_event(const struct contract *contract, u256 topic);
/* The first entry of a kind: for the constructor, fallback and receive. */
const struct abi_entry *contract_entry(const struct contract *contract, enum abi_entry_kind kind);
/* The text of `@custom:TAG` on a function, or on the contract if `function` is NULL. */
const char *contract_custom_doc(const struct contract *contract, const struct abi_entry *function,
                                const char *tag);
/* Likewise its untagged text, `@notice` and `@dev` together. The caller frees it. */
char *contract_plain_doc(const struct contract *contract, const struct abi_entry *function);
/* Artifacts of a plain `forge build` have none. */
const struct layout *contract_layout(const struct contract *contract);
const struct layout *contract_transient_layout(const struct contract *contract);
/* The AST id, in decimal, of the immutable whose value starts at this offset of the runtime code.
 */
const char *contract_immutable_at(const struct contract *contract, size_t offset);
/* The compiler's metadata, which holds its settings and the hash of each source. */
const char *contract_metadata_text(const struct contract *contract);
/* Such as "0.8.28+commit.7893614a". */
const char *contract_compiler_version(const struct contract *contract);
/* Whether it was compiled for a later version of the EVM. */
bool contract_is_newer(const struct contract *contract, enum fork fork);

/* Writes a library's address into `bytes`, a copy of the code that has the reference. */
void link_reference_fill(const struct link_reference *link, u256 address, uint8_t *bytes);

/* Whether `code` is this contract's, whatever its immutables and library addresses. Creation code
 * may have arguments after it. */
bool contract_has_code(const struct contract *contract, enum code_kind kind, const uint8_t *code,
                       size_t size);

struct source_place {
    const char *path;
    unsigned line;   /* from 1 */
    unsigned column; /* from 1, in bytes */
    /* The source that the instruction came from, and the whole line on which that starts, without
     * its indentation. Neither ends in a NUL. */
    const char *text;
    size_t text_size;
    const char *line_text;
    size_t line_size;
    size_t offset; /* of `text` in the file */
    char jump;     /* 'i' into a function, 'o' out of one, else '-' */
};

/* Where the instruction at `pc` came from. False for code that the compiler generated, and if the
 * source is gone or has changed since. The first call reads the source map. */
bool contract_locate(const struct contract *contract, enum code_kind kind, size_t pc,
                     struct source_place *place);

/* Adds to `preimages`, as GBytes that it must free, the inputs of hashes that the compiler may have
 * folded into this contract's constants: string literals given to keccak256, and the ids and
 * second-round inputs of `erc7201:` namespaces. */
void contract_hashed_constants(const struct contract *contract, GPtrArray *preimages);
