#include "base/pool.h"

#include <stdbool.h>

struct kept {
    void *item;
    GDestroyNotify free_item;
};

struct pool {
    GArray *kept;
};

struct pool *pool_new(void) {
    struct pool *pool = g_new(struct pool, 1);
    pool->kept = g_array_new(false, false, sizeof(struct kept));
    return pool;
}

void pool_free(struct pool *pool) {
    for (unsigned i = pool->kept->len; i-- > 0;) {
        struct kept kept = g_array_index(pool->kept, struct kept, i);
        kept.free_item(kept.item);
    }
    g_array_unref(pool->kept);
    g_free(pool);
}

void *pool_keep(struct pool *pool, void *item, GDestroyNotify free_item) {
    if (item != NULL)
        g_array_append_vals(pool->kept, &(struct kept){item, free_item}, 1);
    return item;
}

void *pool_array(struct pool *pool, size_t count, size_t size) {
    return pool_keep(pool, g_malloc0_n(MAX(count, 1), size), g_free);
}

void *pool_copy(struct pool *pool, const void *data, size_t size) {
    return pool_keep(pool, g_memdup2(data, size), g_free);
}

const char *pool_printf(struct pool *pool, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return pool_keep(pool, text, g_free);
}

GPtrArray *pool_list(struct pool *pool) {
    return pool_keep(pool, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

GArray *pool_vector(struct pool *pool, size_t element_size) {
    return pool_keep(pool, g_array_new(false, true, (unsigned)element_size),
                     (GDestroyNotify)g_array_unref);
}

GHashTable *pool_table(struct pool *pool) {
    return pool_keep(pool, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref);
}
