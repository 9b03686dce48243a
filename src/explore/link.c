#include "explore/link.h"

#include "base/each.h"
#include "term/hashes.h"

const u256 library_deployer = {{0x9d5a6eaa97647353U, 0x27ea0dea9c252fc0U, 0x1f95d37fU, 0}};

struct linker {
    struct terms *tt;
    library_finder *find;
    void *context;
    GArray *libraries;
};

static void linked_clear(void *linked) {
    data_clear(&((struct linked *)linked)->code);
}

GArray *libraries_new(void) {
    GArray *libraries = g_array_new(false, false, sizeof(struct linked));
    g_array_set_clear_func(libraries, linked_clear);
    return libraries;
}

u256 library_address(struct terms *tt, uint64_t nonce) {
    struct state scratch = {.evm = &(struct evm){.tt = tt, .remembers_hashes = true}};
    return evm_create_address(&scratch, word_of(library_deployer), nonce).value;
}

/* Returns its nonce. */
static uint64_t add_library(GArray *libraries, struct linked library) {
    FOR_EACH(struct linked, known, libraries)
        if (known->contract == library.contract)
            return known->nonce;
    g_array_append_val(libraries, library);
    return library.nonce;
}

static bool link_one(const struct linker *linker, const struct bytecode *unlinked,
                     struct data *code, GError **error) {
    g_autofree uint8_t *bytes = g_memdup2(unlinked->bytes, unlinked->size);
    for (size_t i = 0; i < unlinked->link_count; i++) {
        struct linked library = {.nonce = linker->libraries->len};
        library.contract =
            linker->find(linker->context, &unlinked->links[i], &library.nonce, error);
        if (library.contract == NULL)
            return false;
        link_reference_fill(&unlinked->links[i],
                            library_address(linker->tt, add_library(linker->libraries, library)),
                            bytes);
    }
    *code = data_new(bytes, unlinked->size);
    return true;
}

void remember_hashed_constants(struct terms *tt, const struct contract *contract) {
    g_autoptr(GPtrArray) preimages = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    contract_hashed_constants(contract, preimages);
    for (unsigned i = 0; i < preimages->len; i++) {
        gsize size;
        const uint8_t *data = g_bytes_get_data(preimages->pdata[i], &size);
        terms_remember_hash(tt, HASH_KECCAK, data, size);
    }
}

static bool link_all(const struct linker *linker, const struct contract *contract,
                     enum code_kind kind, struct data *code, GError **error) {
    GArray *libraries = linker->libraries;
    remember_hashed_constants(linker->tt, contract);
    if (!link_one(linker, &contract->code[kind], code, error))
        return false;
    for (unsigned i = 0; i < libraries->len; i++) {
        struct data own;
        if (!link_one(linker,
                      &g_array_index(libraries, struct linked, i).contract->code[CODE_CREATION],
                      &own, error))
            return false;
        g_array_index(libraries, struct linked, i).code = own;
    }
    return true;
}

bool link_contract(struct terms *tt, const struct contract *contract, library_finder *find,
                   void *context, GArray *libraries, struct data *code, GError **error) {
    return link_all(&(struct linker){tt, find, context, libraries}, contract, CODE_CREATION, code,
                    error);
}

static const struct contract *find_in_project(void *project, const struct link_reference *link,
                                              uint64_t *nonce, GError **error) {
    *nonce = project_library_rank(project, link);
    return project_library(project, link, error);
}

bool link_in_project(struct terms *tt, struct project *project, const struct contract *contract,
                     enum code_kind kind, GArray *libraries, struct data *code, GError **error) {
    return link_all(&(struct linker){tt, find_in_project, project, libraries}, contract, kind, code,
                    error);
}

/* A library's constructor reads nothing but its address, so it runs in a world of its own. */
void library_deploy(struct state *state, const struct linked *library) {
    struct evm evm = {.tt = state->evm->tt, .fork = state->evm->fork};
    u256 address = library_address(evm.tt, library->nonce);
    if (world_account(&state->world, address)->code != NULL)
        return;
    struct state *scratch = state_new(&evm);
    state_begin(scratch, (struct message){.kind = EVM_CREATE,
                                          .recipient = word_of(address),
                                          .input = data_ref(library->code),
                                          .is_placed = true});
    evm_run(scratch, WATCH_NOTHING);
    world_put_account(&state->world, address, world_account(&scratch->world, address));
    struct account *deployer = world_edit_account(&state->world, library_deployer);
    deployer->nonce = MAX(deployer->nonce, library->nonce + 1);
    state_free(scratch);
    evm_clear(&evm);
}
