/* The declarations at the level of files and contracts, from a compilation with syntax trees. */
#pragma once

#include "solidity/ast.h"
#include "solidity/compile.h"

struct declaration {
    json_object *node;
    const char *kind; /* its nodeType */
    const char *name;
    const struct declaration *owner; /* the contract, or NULL at the level of a file */
    const struct source_unit *unit;
};

struct declarations {
    GPtrArray *all; /* struct declaration, in the order of the sources */
    GHashTable *by_id;
};

struct declarations *declarations_new(const struct compilation *compilation);
void declarations_free(struct declarations *declarations);

/* Each of these is NULL if there is none. */
const struct declaration *declaration_with_id(const struct declarations *declarations, uint64_t id);
/* What a name means at the level of a file: what `unit`, which may be NULL, declares or imports by
 * it, or else what some file declares, if no other does. */
const struct declaration *declaration_in_file(const struct declarations *declarations,
                                              const struct source_unit *unit, const char *name);
/* `path` tells contracts of one name apart, and may be NULL. */
const struct declaration *declaration_of_contract(const struct declarations *declarations,
                                                  const char *name, const char *path);
/* Entry 0 is the contract itself, and its bases follow, the most derived first. */
const struct declaration *declaration_base(const struct declarations *declarations,
                                           const struct declaration *contract, size_t index);
