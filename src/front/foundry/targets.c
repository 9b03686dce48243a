#include "front/foundry/targets.h"

#include "base/each.h"
#include "front/foundry/getters.h"

#include <string.h>

static void read_getter(struct targets *targets, const char *signature, enum shape shape,
                        GArray *mentions) {
    targets->are_open |= !getter_mentions(targets->suite, signature, shape, mentions);
}

static GArray *read_addresses(struct targets *targets, const char *signature) {
    g_autoptr(GArray) mentions = mentions_new();
    read_getter(targets, signature, SHAPE_ADDRESS, mentions);
    GArray *addresses = g_array_new(false, false, sizeof(u256));
    FOR_EACH(struct mention, mention, mentions)
        g_array_append_val(addresses, mention->address);
    return addresses;
}

static bool names_contract(const struct targets *targets, const struct mention *mention,
                           const struct entry *entry) {
    return mention->artifact != NULL ? project_contract(targets->suite->workspace->project,
                                                        mention->artifact, NULL) == entry->contract
                                     : u256_eq(mention->address, entry->target);
}

static bool is_reserved(const char *name) {
    static const char *const prefixes[] = {"invariant", "statefulFuzz", "echidna_", "test",
                                           "check_",    "prove_",       "fixture"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(name, prefixes[i]))
            return true;
    return g_str_equal(name, "setUp") || g_str_equal(name, "afterInvariant");
}

static bool is_callable(const struct suite *suite, const struct entry *entry) {
    const struct abi_entry *function = entry->function;
    return function->kind == ABI_FUNCTION && function->mutability > ABI_VIEW &&
           !(entry->contract == suite->contract && is_reserved(function->name));
}

/* How a contract comes to be considered. */
enum standing {
    STANDING_NONE,      /* it is a target only if it is named */
    STANDING_USUAL,     /* or if no other is */
    STANDING_INTERFACE, /* whatever else is named */
};

/* What the lists of targets say of a function. Each pair is by address, and then by artifact. */
struct listing {
    bool narrows[2]; /* the list leaves out whatever it does not name */
    bool is_named[2];
    bool has_selectors;
    bool is_selected;
};

static struct listing look_up(const struct targets *targets, const struct entry *entry) {
    struct listing found = {0};
    FOR_EACH(struct mention, mention, targets->wanted) {
        bool by_artifact = mention->artifact != NULL;
        found.narrows[by_artifact] |= by_artifact || !mention->has_selector;
        if (!names_contract(targets, mention, entry))
            continue;
        found.is_named[by_artifact] = true;
        found.has_selectors |= mention->has_selector;
        found.is_selected |=
            mention->has_selector && mention->selector == entry->function->selector;
    }
    return found;
}

/* Selectors narrow a contract down, and a contract that has some needs no other mention. */
static bool is_chosen(const struct targets *targets, const struct entry *entry,
                      enum standing standing) {
    if (entry->contract == NULL || entry->function == NULL || entry->function->kind != ABI_FUNCTION)
        return false;
    struct listing found = look_up(targets, entry);
    FOR_EACH(struct mention, mention, targets->unwanted)
        if (names_contract(targets, mention, entry) && !found.is_selected &&
            (!mention->has_selector || mention->selector == entry->function->selector))
            return false;
    if (found.has_selectors)
        return found.is_selected;
    bool by_address = found.is_named[0] || (standing == STANDING_USUAL && !found.narrows[0]);
    bool by_artifact =
        found.is_named[1] || !found.narrows[1] || entry->contract == targets->suite->contract;
    return is_callable(targets->suite, entry) &&
           (standing == STANDING_INTERFACE || (by_address && by_artifact));
}

bool targets_admit(const void *targets, const struct entry *entry) {
    return is_chosen(targets, entry, STANDING_USUAL);
}

static void add_entries(struct targets *targets, u256 address, const struct contract *contract,
                        enum standing standing) {
    for (size_t i = 0; contract != NULL && i < contract->entry_count; i++) {
        struct entry entry = {address, contract, contract->entries[i]};
        if (is_chosen(targets, &entry, standing))
            g_array_append_val(targets->entries, entry);
    }
}

static void add_interfaces(struct targets *targets) {
    g_autoptr(GArray) interfaces = mentions_new();
    read_getter(targets, "targetInterfaces()", SHAPE_ADDRESS_ARTIFACTS, interfaces);
    FOR_EACH(struct mention, mention, interfaces)
        add_entries(targets, mention->address,
                    project_contract(targets->suite->workspace->project, mention->artifact, NULL),
                    STANDING_INTERFACE);
}

/* If that leaves no sender, anyone else may send. */
static void drop_barred(struct targets *targets) {
    FOR_EACH(u256, barred, targets->barred)
        for (unsigned i = targets->senders->len; i-- > 0;)
            if (u256_eq(g_array_index(targets->senders, u256, i), *barred))
                g_array_remove_index(targets->senders, i);
}

/* A clone (EIP-1167) has the functions of its implementation. */
static const struct code *code_behind(const struct world *world, u256 address) {
    static const uint8_t start[] = {0x36, 0x3d, 0x3d, 0x37, 0x3d, 0x3d, 0x3d, 0x36, 0x3d, 0x73};
    const struct code *code = world_account(world, address)->code;
    if (code->scanned < sizeof start + ADDRESS_BITS / 8 ||
        memcmp(code->instructions, start, sizeof start) != 0)
        return code;
    return world_account(world,
                         u256_from_bytes(code->instructions + sizeof start, ADDRESS_BITS / 8))
        ->code;
}

void targets_init(struct targets *targets, struct suite *suite, const struct state *start,
                  bool is_echidna) {
    static const struct {
        const char *signature;
        enum shape shape;
    } getters[] = {
        {"targetContracts()", SHAPE_ADDRESS},
        {"targetArtifacts()", SHAPE_ARTIFACT},
        {"targetSelectors()", SHAPE_ADDRESS_SELECTORS},
        {"targetArtifactSelectors()", SHAPE_ARTIFACT_SELECTORS},
        {"excludeContracts()", SHAPE_ADDRESS},
        {"excludeArtifacts()", SHAPE_ARTIFACT},
        {"excludeSelectors()", SHAPE_ADDRESS_SELECTORS},
    };
    *targets = (struct targets){.suite = suite,
                                .entries = g_array_new(false, false, sizeof(struct entry)),
                                .wanted = mentions_new(),
                                .unwanted = mentions_new()};
    for (size_t i = 0; !is_echidna && i < G_N_ELEMENTS(getters); i++)
        read_getter(targets, getters[i].signature, getters[i].shape,
                    g_str_has_prefix(getters[i].signature, "target") ? targets->wanted
                                                                     : targets->unwanted);
    targets->senders = read_addresses(targets, "targetSenders()");
    targets->barred = read_addresses(targets, "excludeSenders()");
    drop_barred(targets);
    const struct world *world = &start->world;
    g_autoptr(GArray) addresses = world_contracts(world);
    const struct state *ready = suite->ready->pdata[0];
    FOR_EACH(u256, address, addresses) {
        targets->are_open |= world_account(&ready->world, *address)->code == NULL;
        const struct contract *contract =
            naming_contract(&suite->rig.naming, CODE_RUNTIME, code_behind(world, *address));
        add_entries(targets, *address, contract,
                    (contract == suite->contract) == is_echidna ? STANDING_USUAL : STANDING_NONE);
    }
    add_interfaces(targets);
}

void targets_clear(struct targets *targets) {
    g_array_unref(targets->entries);
    g_array_unref(targets->senders);
    g_array_unref(targets->barred);
    g_array_unref(targets->wanted);
    g_array_unref(targets->unwanted);
}
