/* Owns many small objects that die together. */
#pragma once

#include <glib.h>

struct pool;

struct pool *pool_new(void);
/* Frees what it holds, newest first. */
void pool_free(struct pool *pool);

/* Returns the item, which is now the pool's. */
void *pool_keep(struct pool *pool, void *item, GDestroyNotify free_item);
/* Zeroed. */
void *pool_array(struct pool *pool, size_t count, size_t size);
void *pool_copy(struct pool *pool, const void *data, size_t size);
const char *pool_printf(struct pool *pool, const char *format, ...) G_GNUC_PRINTF(2, 3);
GPtrArray *pool_list(struct pool *pool);
/* Its new elements are zeroed. */
GArray *pool_vector(struct pool *pool, size_t element_size);
/* With pointers for keys. */
GHashTable *pool_table(struct pool *pool);

/* An object with the given initialisers. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): `type` is a type.
#define POOL_NEW(pool, type, ...) ((type *)pool_copy(pool, &(type){__VA_ARGS__}, sizeof(type)))
