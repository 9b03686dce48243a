/* Outlines as data, and the shelf on which workers leave them for each other. */
#include "spec/outline.h"

#include <string.h>

struct outline *outline_new(struct pool *pool) {
    return POOL_NEW(pool, struct outline, .writes = pool_vector(pool, sizeof(struct outline_write)),
                    .results = pool_vector(pool, sizeof(term)),
                    .conditions = pool_vector(pool, sizeof(struct veil)),
                    .contents = pool_vector(pool, sizeof(struct veil)),
                    .callees = pool_vector(pool, sizeof(term)),
                    .lengths = pool_vector(pool, sizeof(term)),
                    .assumptions = pool_vector(pool, sizeof(const char *)),
                    .constants = pool_vector(pool, sizeof(term)));
}

unsigned store_count(const struct evaluator *evaluator) {
    return 2 * evaluator->spec->instances->len + 1;
}

/* The balances, and then the storage and the transient storage of each instance. */
struct store *store_numbered(const struct evaluator *evaluator, struct world *world,
                             unsigned number) {
    if (number == 0)
        return &world->balances;
    u256 key = account_of(evaluator, (number - 1) / 2);
    return number % 2 == 1 ? &world_edit_account(world, key)->storage
                           : &world_edit_activity(world, key)->transient;
}

int outline_number(const char *name, const char *prefix) {
    return g_str_has_prefix(name, prefix) ? (int)g_ascii_strtoull(name + strlen(prefix), NULL, 10)
                                          : -1;
}

bool outline_is_input(const struct terms *tt, term symbol) {
    const char *name = term_name(tt, symbol);
    return g_str_has_prefix(name, OUTLINE_WORD) || g_str_has_prefix(name, OUTLINE_STORE) ||
           g_str_has_prefix(name, OUTLINE_ARGUMENTS);
}

bool outline_is_constant(const struct outline *outline, term symbol) {
    return list_find(outline->constants, symbol) < outline->constants->len;
}

/* ---- Sharing ---- */

static void archive_veils(GArray *veils, struct pool *pool, struct archive *archive) {
    archive_length(archive, veils);
    FOR_EACH(struct veil, veil, veils) {
        veil->inputs = veil->inputs != NULL ? veil->inputs : pool_vector(pool, sizeof(term));
        archive_text(archive, &veil->name);
        archive_terms(archive, veil->inputs);
        archive_plain(archive, &veil->is_determined, sizeof veil->is_determined);
    }
}

void outline_archive(struct outline *outline, struct pool *pool, struct archive *archive) {
    archive_term(archive, &outline->returns);
    archive_length(archive, outline->writes);
    FOR_EACH(struct outline_write, write, outline->writes) {
        archive_plain(archive, &write->store, sizeof write->store);
        archive_text(archive, &write->entry.function);
        term *terms[STORE_ENTRY_TERMS];
        store_entry_terms(&write->entry, terms);
        for (unsigned i = 0; i < STORE_ENTRY_TERMS; i++)
            archive_term(archive, terms[i]);
    }
    archive_veils(outline->conditions, pool, archive);
    archive_veils(outline->contents, pool, archive);
    GArray *lists[] = {outline->results, outline->callees, outline->lengths, outline->constants};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        archive_terms(archive, lists[i]);
    archive_length(archive, outline->assumptions);
    FOR_EACH(const char *, assumption, outline->assumptions)
        archive_text(archive, assumption);
    archive_plain(archive, &outline->has_long_loop, sizeof outline->has_long_loop);
}

/* A draft has a table of its own, so its bytes are the same whichever worker makes it. */
static const struct outline *load(struct evaluator *evaluator, struct outline_key key,
                                  const char *name) {
    struct shelf *shelf = evaluator->setup.shelf;
    g_autoptr(GBytes) bytes = shelf_find(shelf, name);
    if (bytes == NULL && (bytes = outline_draft(evaluator, key)) != NULL)
        shelf_put(shelf, name, bytes);
    if (bytes == NULL || g_bytes_get_size(bytes) == 0)
        return NULL;
    struct outline *outline = outline_new(evaluator->valuer.pool);
    struct archive *archive = archive_to_read(evaluator->tt, bytes, OUTLINE_MARK);
    outline_archive(outline, evaluator->valuer.pool, archive);
    g_bytes_unref(archive_close(archive));
    return outline;
}

const struct outline *outline_find(struct evaluator *evaluator, struct outline_key key) {
    const struct abi_entry *entry = key.method->entry;
    g_autofree char *text =
        g_strdup_printf("%u %s %zu %d %d", key.method->instance->index,
                        entry->kind == ABI_FUNCTION ? entry->signature : entry->name,
                        key.outputs->count, key.has_environment, key.has_named_arguments);
    char *name = (char *)g_intern_string(text);
    if (!g_hash_table_contains(evaluator->outlines, name))
        g_hash_table_insert(evaluator->outlines, name, (void *)load(evaluator, key, name));
    return g_hash_table_lookup(evaluator->outlines, name);
}
