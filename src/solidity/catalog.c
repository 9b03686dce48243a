#define _GNU_SOURCE // NOLINT: asks for memmem.
#include "solidity/catalog.h"

#include "base/file.h"
#include "base/json.h"
#include "solidity/sources.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

enum {
    TAIL_SIZE = 32, /* reaches into the hash of the metadata */
    SELECTOR_BUCKETS = 1 << 13,
    SELECTOR_DIGITS = 8,
};

/* Enough of an artifact's code to rule out nearly all other code. */
struct glance {
    size_t size;
    uint8_t tail[TAIL_SIZE]; /* zero where a byte may be anything */
};

/* What searches need to know of an artifact. */
struct outline {
    atomic_bool is_made;
    struct glance glances[2]; /* by enum code_kind */
    bool has_links;
    uint8_t selectors[SELECTOR_BUCKETS / CHAR_BIT]; /* a bit for the remainder of each */
};

struct item {
    char *id; /* "path:name" */
    char *path;
    const char *name;
    bool repeated; /* an earlier item has the same id */
    char *file;
    struct sources *sources;
    struct contract *contract;
    bool is_needed; /* a library that some contract links */
};

struct catalog {
    GPtrArray *items;
    GHashTable *by_id;
    bool knows_needs;
    /* One for each item, in memory that forked workers share, so each is made once in a run. */
    struct outline *outlines;
};

static void free_item(void *data) {
    struct item *item = data;
    contract_free(item->contract);
    g_free(item->id);
    g_free(item->path);
    g_free(item->file);
    g_free(item);
}

struct catalog *catalog_new(void) {
    struct catalog *catalog = g_new0(struct catalog, 1);
    catalog->items = g_ptr_array_new_with_free_func(free_item);
    catalog->by_id = g_hash_table_new(g_str_hash, g_str_equal);
    return catalog;
}

static size_t outlines_size(const struct catalog *catalog) {
    return (catalog->items->len + 1) * sizeof(struct outline);
}

void catalog_close(struct catalog *catalog) {
    catalog->outlines = mmap(NULL, outlines_size(catalog), PROT_READ | PROT_WRITE,
                             MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (catalog->outlines == MAP_FAILED)
        g_error("out of memory");
}

void catalog_free(struct catalog *catalog) {
    if (catalog->outlines)
        munmap(catalog->outlines, outlines_size(catalog));
    g_hash_table_unref(catalog->by_id);
    g_ptr_array_unref(catalog->items);
    g_free(catalog);
}

static struct item *add_item(struct catalog *catalog, const char *path, const char *name) {
    struct item *item = g_new0(struct item, 1);
    item->id = g_strconcat(path, ":", name, NULL);
    item->path = g_strdup(path);
    item->name = item->id + strlen(path) + 1;
    item->repeated = g_hash_table_contains(catalog->by_id, item->id);
    if (!item->repeated)
        g_hash_table_insert(catalog->by_id, item->id, item);
    g_ptr_array_add(catalog->items, item);
    return item;
}

void catalog_add_contract(struct catalog *catalog, struct contract *contract) {
    add_item(catalog, contract->path, contract->name)->contract = contract;
}

void catalog_add_artifact(struct catalog *catalog, const char *file, const char *path,
                          const char *name, struct sources *sources) {
    struct item *item = add_item(catalog, path, name);
    item->file = g_strdup(file);
    item->sources = sources;
}

struct text {
    const char *at;
    const char *end;
};

static GMappedFile *map_artifact(const struct item *item, struct text *text) {
    GMappedFile *file = g_mapped_file_new(item->file, false, NULL);
    const char *contents = file ? g_mapped_file_get_contents(file) : NULL;
    text->at = contents ? contents : "";
    text->end = text->at + (contents ? g_mapped_file_get_length(file) : 0);
    return file;
}

static bool skip_past(struct text *text, const char *needle) {
    const char *found = memmem(text->at, text->end - text->at, needle, strlen(needle));
    if (found)
        text->at = found + strlen(needle);
    return found != NULL;
}

/* A build for Halmos leaves each source's syntax tree in its artifacts, as nearly all of their
 * size. Forge writes only the source's id after it. */
static json_object *read_without_tree(const struct item *item, GError **error) {
    static const char key[] = ",\"ast\":{";
    struct text text;
    G_GNUC_UNUSED g_autoptr(GMappedFile) file = map_artifact(item, &text);
    const char *start = text.at;
    const char *last = skip_past(&text, key) ? memrchr(text.at, ',', text.end - text.at) : NULL;
    g_autofree char *tail = last ? g_strndup(last - 1, text.end - last + 1) : NULL;
    if (!tail || !g_str_has_prefix(tail, "},\"id\":") || strstr(tail, "}}") ||
        text.end - start > MAX_ARTIFACT_SIZE)
        return json_read_file(item->file, MAX_ARTIFACT_SIZE, error);
    g_autoptr(GString) kept = g_string_new_len(start, text.at - strlen(key) - start);
    return json_parse(g_string_append(kept, tail + 1)->str, item->file, error);
}

/* What stays in memory makes each fork of a worker slower. */
static void drop_unused_members(json_object *artifact) {
    json_object_object_del(artifact, "abi");
    json_object_object_del(artifact, "methodIdentifiers");
    if (json_text(artifact, "rawMetadata"))
        json_object_object_del(artifact, "metadata");
    JSON_EACH(member, artifact)
        if (json_text(json_value(member), "object"))
            json_object_object_del(json_value(member), "object");
    /* As text it is a tenth of its tree. */
    json_object *layout = json_get(artifact, "storageLayout");
    if (layout)
        json_set_text(artifact, "storageLayout", json_compact(layout));
}

static struct contract *load(struct item *item, GError **error) {
    if (item->contract)
        return item->contract;
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_object) json = read_without_tree(item, &cause);
    if (json)
        item->contract = contract_from_json(json, item->path, item->name, item->sources, &cause);
    if (item->contract)
        drop_unused_members(json);
    if (json && cause)
        g_prefix_error(&cause, "%s is damaged: ", item->file);
    if (cause)
        fail_with(error, "cannot read the artifact of %s: %s; run `forge clean` and build again",
                  item->id, cause->message);
    return item->contract;
}

static struct glance glance_at(struct text text, const char *key) {
    struct glance glance = {0};
    if (!skip_past(&text, key) || !skip_past(&text, "\"object\":") || !skip_past(&text, "\"0x"))
        return glance;
    const char *start = text.at;
    if (skip_past(&text, "\""))
        glance.size = (text.at - 1 - start) / 2;
    if (glance.size >= TAIL_SIZE) {
        g_autofree char *digits = g_strndup(text.at - 1 - 2L * TAIL_SIZE, 2L * TAIL_SIZE);
        g_autoptr(GByteArray) tail = json_hex_bytes(digits);
        if (tail)
            memcpy(glance.tail, tail->data, tail->len);
    }
    return glance;
}

static void list_selectors(struct text text, struct outline *outline) {
    if (!skip_past(&text, "\"methodIdentifiers\":"))
        return;
    const char *end = memchr(text.at, '}', text.end - text.at);
    text.end = end ? end : text.at;
    while (skip_past(&text, ":") && skip_past(&text, "\"") &&
           text.end - text.at > SELECTOR_DIGITS) {
        uint32_t selector = (uint32_t)g_ascii_strtoull(text.at, NULL, 16);
        outline->selectors[selector % SELECTOR_BUCKETS / CHAR_BIT] |= 1 << selector % CHAR_BIT;
    }
}

/* Workers that make one at the same time write the same bytes. */
static const struct outline *outline_of(struct catalog *catalog, unsigned index) {
    struct outline *outline = &catalog->outlines[index];
    if (outline->is_made)
        return outline;
    struct text text;
    G_GNUC_UNUSED g_autoptr(GMappedFile) file = map_artifact(catalog->items->pdata[index], &text);
    outline->glances[CODE_CREATION] = glance_at(text, "\"bytecode\":");
    outline->glances[CODE_RUNTIME] = glance_at(text, "\"deployedBytecode\":");
    list_selectors(text, outline);
    /* Creation code holds the runtime code, and comes first. */
    outline->has_links =
        skip_past(&text, "\"linkReferences\":") && text.end - text.at > 1 && text.at[1] != '}';
    outline->is_made = true;
    return outline;
}

/* Forge writes the ABI first, so only that much of the file is touched. */
static bool may_have_function(const struct item *item, const char *const *prefixes) {
    struct text rest;
    G_GNUC_UNUSED g_autoptr(GMappedFile) file = map_artifact(item, &rest);
    struct text abi = rest;
    if (!skip_past(&rest, "\"bytecode\":"))
        return true;
    abi.end = rest.at;
    if (!skip_past(&abi, "\"abi\":"))
        return true;
    for (; *prefixes; prefixes++) {
        g_autofree char *quoted = g_strconcat("\"", *prefixes, NULL);
        if (skip_past(&abi, quoted))
            return true;
    }
    return false;
}

static bool has_function(const struct contract *contract, const char *const *prefixes) {
    for (size_t i = 0; i < contract->entry_count; i++)
        for (const char *const *prefix = prefixes; *prefix; prefix++)
            if (contract->entries[i]->kind == ABI_FUNCTION &&
                g_str_has_prefix(contract->entries[i]->name, *prefix))
                return true;
    return false;
}

static int compare_contracts(const void *left, const void *right) {
    const struct contract *a = *(const struct contract *const *)left;
    const struct contract *b = *(const struct contract *const *)right;
    int order = strcmp(a->path, b->path);
    return order ? order : strcmp(a->name, b->name);
}

GPtrArray *catalog_with_functions(struct catalog *catalog, const GRegex *names,
                                  const char *const *prefixes, GError **error) {
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (unsigned i = 0; i < catalog->items->len; i++) {
        struct item *item = catalog->items->pdata[i];
        if (item->repeated || (names && !g_regex_match(names, item->name, 0, NULL)) ||
            (!item->contract && !may_have_function(item, prefixes)))
            continue;
        if (!load(item, error))
            return NULL;
        if (item->contract->code[CODE_CREATION].size && has_function(item->contract, prefixes))
            g_ptr_array_add(found, item->contract);
    }
    g_ptr_array_sort(found, compare_contracts);
    return g_steal_pointer(&found);
}

static bool ends_with_path(const char *path, const char *end) {
    if (!g_str_has_suffix(path, end))
        return false;
    size_t before = strlen(path) - strlen(end);
    return before == 0 || path[before - 1] == '/';
}

static bool is_called(const struct item *item, const char *name) {
    return strcmp(item->name, name) == 0 || ends_with_path(item->id, name) ||
           ends_with_path(item->path, name);
}

const struct contract *catalog_named(struct catalog *catalog, const char *name, GError **error) {
    if (g_str_has_prefix(name, "./"))
        name += 2;
    struct item *found = g_hash_table_lookup(catalog->by_id, name);
    if (found)
        return load(found, error);
    for (unsigned i = 0; i < catalog->items->len; i++) {
        struct item *item = catalog->items->pdata[i];
        if (item->repeated || !is_called(item, name))
            continue;
        if (found) {
            fail_with(error, "`%s` could be %s or %s: give the path and the name", name, found->id,
                      item->id);
            return NULL;
        }
        found = item;
    }
    if (!found)
        fail_with(error, "there is no contract `%s`", name);
    return found ? load(found, error) : NULL;
}

GPtrArray *catalog_all_named(struct catalog *catalog, const char *name, GError **error) {
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (unsigned i = 0; i < catalog->items->len; i++) {
        struct item *item = catalog->items->pdata[i];
        if (item->repeated || !is_called(item, name))
            continue;
        if (!load(item, error))
            return NULL;
        g_ptr_array_add(found, item->contract);
    }
    if (found->len == 0)
        fail_with(error, "there is no contract `%s`", name);
    return found->len > 0 ? g_steal_pointer(&found) : NULL;
}

const struct contract *catalog_library(struct catalog *catalog, const struct link_reference *link,
                                       GError **error) {
    g_autofree char *id = g_strconcat(link->path, ":", link->name, NULL);
    return catalog_named(catalog, id, error);
}

static struct item *linked_item(const struct catalog *catalog, const struct link_reference *link) {
    g_autofree char *id = g_strconcat(link->path, ":", link->name, NULL);
    return g_hash_table_lookup(catalog->by_id, id);
}

static void find_needs(struct catalog *catalog) {
    for (unsigned i = 0; i < catalog->items->len; i++) {
        struct item *item = catalog->items->pdata[i];
        if (!item->contract && !(outline_of(catalog, i)->has_links && load(item, NULL)))
            continue;
        const struct bytecode *code = &item->contract->code[CODE_CREATION];
        for (size_t k = 0; k < code->link_count; k++) {
            struct item *library = linked_item(catalog, &code->links[k]);
            if (library)
                library->is_needed = true;
        }
    }
    catalog->knows_needs = true;
}

/* Forge sorts by the artifact's path, folder by folder. */
static char *sorting_key(const struct item *item) {
    return g_strdelimit(g_strdup(item->file), "/", '\1');
}

unsigned catalog_library_rank(struct catalog *catalog, const struct link_reference *link) {
    if (!catalog->knows_needs)
        find_needs(catalog);
    const struct item *library = linked_item(catalog, link);
    g_autofree char *own = library ? sorting_key(library) : NULL;
    unsigned rank = 0;
    for (unsigned i = 0; i < catalog->items->len; i++) {
        const struct item *item = catalog->items->pdata[i];
        g_autofree char *other = item->is_needed ? sorting_key(item) : NULL;
        rank += other && g_strcmp0(other, own) < 0;
    }
    return rank;
}

static bool may_have_code(const struct glance *glance, enum code_kind kind, const uint8_t *code,
                          size_t size) {
    if (glance->size == 0 || (kind == CODE_RUNTIME ? size != glance->size : size < glance->size))
        return false;
    for (size_t i = 0; i < TAIL_SIZE; i++)
        if (glance->tail[i] && glance->tail[i] != code[glance->size - TAIL_SIZE + i])
            return false;
    return true;
}

const struct contract *catalog_with_code(struct catalog *catalog, enum code_kind kind,
                                         const uint8_t *code, size_t size) {
    for (unsigned i = 0; i < catalog->items->len; i++) {
        const struct item *item = catalog->items->pdata[i];
        if (item->contract && contract_has_code(item->contract, kind, code, size))
            return item->contract;
    }
    for (unsigned i = 0; i < catalog->items->len; i++) {
        struct item *item = catalog->items->pdata[i];
        if (!item->contract &&
            may_have_code(&outline_of(catalog, i)->glances[kind], kind, code, size) &&
            load(item, NULL) && contract_has_code(item->contract, kind, code, size))
            return item->contract;
    }
    return NULL;
}

static bool may_have_selector(const struct outline *outline, uint32_t selector) {
    return outline->selectors[selector % SELECTOR_BUCKETS / CHAR_BIT] >> selector % CHAR_BIT & 1;
}

const struct abi_entry *catalog_function(struct catalog *catalog, uint32_t selector) {
    const struct abi_entry *function = NULL;
    for (unsigned i = 0; !function && i < catalog->items->len; i++) {
        struct item *item = catalog->items->pdata[i];
        if (item->contract ||
            (may_have_selector(outline_of(catalog, i), selector) && load(item, NULL)))
            function = contract_function(item->contract, selector);
    }
    return function;
}
