/* The structure of storage slots, as Solidity lays them out. Every function here takes canonical
 * slots: see explore/sequence/canonical.h. */
#pragma once

#include "evm/store.h"
#include "solidity/layout.h"

enum {
    CELL_KEYS = 4,
};

/* A slot is `offset` past its base: a hash of the parent, or zero for a root. */
struct slot_link {
    enum {
        LINK_ROOT,
        LINK_MAPPING,
        LINK_ARRAY,
        LINK_ELEMENT,
    } kind;
    term key;
    term parent;
    term offset;
};

/* Takes a real slot too. */
struct slot_link slot_link_of(struct terms *tt, term slot);

term slot_of_link(struct terms *tt, struct slot_link link);
/* Of a sum or a constant; otherwise zero. */
u256 constant_part(struct terms *tt, term t);

/* A slot as a member of a family, such as that of `balances[k]`. */
struct cell_parts {
    term pattern; /* the slot, with a placeholder for each key */
    term keys[CELL_KEYS];
    unsigned key_count;
    bool has_mapping;
    bool is_regular; /* no slot of another regular pattern is the same */
};

struct cell_parts cell_parts(struct terms *tt, term slot);
term cell_slot(struct terms *tt, term pattern, const term *keys, unsigned count);

/* The word with other bits from `low` up. */
term with_field(struct terms *tt, term word, unsigned low, term bits);

enum field_kind {
    FIELD_NUMBER,
    FIELD_SIGNED,
    FIELD_LENGTH,
    FIELD_ENUM,
    FIELD_FLAG,
    FIELD_IDENTITY, /* an address, or bytes */
};

struct field {
    char *name;
    enum field_kind kind;
    unsigned low; /* bit */
    unsigned width;
    unsigned stride; /* the slots that an element takes, if this is in the last array's; else 0 */
    bool is_bytes;   /* the head of `bytes` or a `string` */
    unsigned lane_bits; /* if it is a word of packed unsigned elements, the width of each; else 0 */
};

/* The caller of this frees the text. */
typedef char *key_speller(void *context, term key);

/* The variables in a slot, lowest first, as an array of struct field that owns them. It is empty if
 * the layout, which may be NULL, does not explain the slot. `spell` may be NULL too. */
GArray *cell_fields(struct terms *tt, const struct layout *layout, term slot, key_speller *spell,
                    void *context);
/* The type of the lowest of those, or of the mapping whose slot it is. NULL if it is not known. */
const struct layout_type *cell_type(struct terms *tt, const struct layout *layout, term slot);
