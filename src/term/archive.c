/* A term is written as the nodes under it that are new to the archive, and then its handle. */
#include "term/archive.h"

#include "base/each.h"
#include "term/hashes.h"
#include "term/rewrite.h"
#include "term/walk.h"

#include <string.h>

enum {
    HEX = 16
};

struct archive {
    struct terms *tt;
    GByteArray *written; /* NULL when reading */
    GBytes *source;
    const char *mark;
    const uint8_t *next;
    GHashTable *known; /* the writer's handle -> this table's */
};

static struct archive *archive_new(struct archive archive) {
    archive.known = g_hash_table_new(NULL, NULL);
    return g_memdup2(&archive, sizeof archive);
}

struct archive *archive_to_write(struct terms *tt) {
    return archive_new((struct archive){.tt = tt, .written = g_byte_array_new()});
}

struct archive *archive_to_read(struct terms *tt, GBytes *bytes, const char *mark) {
    return archive_new((struct archive){.tt = tt,
                                        .mark = mark,
                                        .source = g_bytes_ref(bytes),
                                        .next = g_bytes_get_data(bytes, NULL)});
}

GBytes *archive_close(struct archive *archive) {
    GBytes *bytes =
        archive->written != NULL ? g_byte_array_free_to_bytes(archive->written) : archive->source;
    g_hash_table_unref(archive->known);
    g_free(archive);
    return bytes;
}

static void put(struct archive *archive, const void *item, size_t size) {
    g_byte_array_append(archive->written, item, (unsigned)size);
}

static const void *take(struct archive *archive, size_t size) {
    archive->next += size;
    return archive->next - size;
}

void archive_plain(struct archive *archive, void *item, size_t size) {
    if (archive->written != NULL)
        put(archive, item, size);
    else if (size > 0)
        memcpy(item, take(archive, size), size);
}

void archive_text(struct archive *archive, const char **text) {
    size_t size = archive->written != NULL && *text != NULL ? strlen(*text) + 1 : 0;
    archive_plain(archive, &size, sizeof size);
    if (archive->written != NULL)
        put(archive, *text, size);
    else
        *text = size > 0 ? g_intern_string(take(archive, size)) : NULL;
}

void archive_length(struct archive *archive, GArray *array) {
    unsigned length = array->len;
    archive_plain(archive, &length, sizeof length);
    g_array_set_size(array, length);
}

/* ---- Nodes ---- */

struct header {
    term handle; /* TERM_NONE ends the list of nodes */
    uint32_t op;
    uint32_t detail;
    term_sort sort;
    uint32_t arity;
};

static term own_handle(const struct archive *archive, term t) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(archive->known, GUINT_TO_POINTER(t)));
}

static void write_constant(struct archive *archive, const struct node *node) {
    if (node->sort == SORT_INT) {
        g_autofree char *digits = g_malloc(mpz_sizeinbase(node->integer, HEX) + 2);
        archive_text(archive, &(const char *){mpz_get_str(digits, HEX, node->integer)});
        return;
    }
    put(archive, node->value, sizeof *node->value);
    struct preimage known = {0};
    bool is_digest = u256_bit_length(*node->value) > HASH_SMALL_BITS &&
                     terms_find_preimage(archive->tt, *node->value, &known);
    put(archive, &is_digest, sizeof is_digest);
    if (is_digest) {
        put(archive, &known.kind, sizeof known.kind);
        put(archive, &known.size, sizeof known.size);
        put(archive, known.data, known.size);
    }
}

static term read_constant(struct archive *archive, term_sort sort) {
    if (sort == SORT_INT) {
        const char *digits;
        archive_text(archive, &digits);
        mpz_t number;
        mpz_init_set_str(number, digits, HEX);
        term t = term_int(archive->tt, number);
        mpz_clear(number);
        return t;
    }
    u256 value = {0};
    bool is_digest = false;
    archive_plain(archive, &value, sizeof value);
    archive_plain(archive, &is_digest, sizeof is_digest);
    if (is_digest) {
        struct preimage known = {0};
        archive_plain(archive, &known.kind, sizeof known.kind);
        archive_plain(archive, &known.size, sizeof known.size);
        terms_remember_hash(archive->tt, known.kind, take(archive, known.size), known.size);
    }
    return sort == SORT_BOOL ? term_bool(!u256_is_zero(value))
                             : term_const(archive->tt, sort, value);
}

static void write_nodes(struct archive *archive, term root) {
    g_autoptr(GArray) cone = term_cone(archive->tt, &root, root != TERM_NONE);
    FOR_EACH(term, t, cone) {
        if (!g_hash_table_add(archive->known, GUINT_TO_POINTER(*t)))
            continue;
        const struct node *node = node_of(archive->tt, *t);
        struct header header = {*t, node->op, node->detail, node->sort, node->arity};
        put(archive, &header, sizeof header);
        put(archive, node->args, node->arity * sizeof(term));
        if (node->op == OP_CONST)
            write_constant(archive, node);
        else if (node->op == OP_VAR || node->op == OP_APPLY)
            archive_text(archive, &(const char *){node->name});
    }
    put(archive, &(struct header){0}, sizeof(struct header));
}

static term read_node(struct archive *archive, struct header header) {
    struct node shape = {
        .op = header.op, .detail = header.detail, .sort = header.sort, .arity = header.arity};
    g_autofree term *args = g_new0(term, shape.arity + 1);
    archive_plain(archive, args, shape.arity * sizeof(term));
    for (unsigned i = 0; i < shape.arity; i++)
        args[i] = own_handle(archive, args[i]);
    if (shape.op == OP_CONST)
        return read_constant(archive, shape.sort);
    if (shape.op != OP_VAR && shape.op != OP_APPLY)
        return node_construct(archive->tt, &shape, args);
    archive_text(archive, &shape.name);
    g_autofree char *name = g_strconcat(archive->mark, shape.name, NULL);
    return shape.op == OP_VAR ? term_var(archive->tt, shape.sort, name)
                              : term_apply(archive->tt, shape.sort, name, args, shape.arity);
}

static void read_nodes(struct archive *archive) {
    for (;;) {
        struct header header = {0};
        archive_plain(archive, &header, sizeof header);
        if (header.handle == TERM_NONE)
            return;
        g_hash_table_insert(archive->known, GUINT_TO_POINTER(header.handle),
                            GUINT_TO_POINTER(read_node(archive, header)));
    }
}

void archive_term(struct archive *archive, term *t) {
    if (archive->written != NULL)
        write_nodes(archive, *t);
    else
        read_nodes(archive);
    archive_plain(archive, t, sizeof *t);
    *t = own_handle(archive, *t);
}

void archive_terms(struct archive *archive, GArray *list) {
    archive_length(archive, list);
    FOR_EACH(term, t, list)
        archive_term(archive, t);
}
