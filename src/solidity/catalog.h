/* The contracts of a project or compilation, found by name, function or code. An artifact is
 * parsed only once a glance at its text says that it may be the one. project.h has the contracts of
 * the searches. */
#pragma once

#include "solidity/contract.h"

struct catalog *catalog_new(void);
void catalog_free(struct catalog *catalog);

/* The catalog frees the contract. */
void catalog_add_contract(struct catalog *catalog, struct contract *contract);
/* If one contract was built in several ways, the first added is the one found by name. */
void catalog_add_artifact(struct catalog *catalog, const char *file, const char *path,
                          const char *name, struct sources *sources);
/* Call it after the last artifact, and before any search. */
void catalog_close(struct catalog *catalog);

GPtrArray *catalog_with_functions(struct catalog *catalog, const GRegex *names,
                                  const char *const *prefixes, GError **error);
const struct contract *catalog_named(struct catalog *catalog, const char *name, GError **error);
GPtrArray *catalog_all_named(struct catalog *catalog, const char *name, GError **error);
const struct contract *catalog_library(struct catalog *catalog, const struct link_reference *link,
                                       GError **error);
unsigned catalog_library_rank(struct catalog *catalog, const struct link_reference *link);
const struct contract *catalog_with_code(struct catalog *catalog, enum code_kind kind,
                                         const uint8_t *code, size_t size);
const struct abi_entry *catalog_function(struct catalog *catalog, uint32_t selector);
