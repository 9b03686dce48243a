#include "solidity/imports.h"

#include "base/error.h"
#include "solidity/sources.h"
#include "solidity/tokens.h"

#include <string.h>

struct gatherer {
    const struct compile_options *options;
    char *directory; /* absolute */
    GPtrArray *units;
    GHashTable *by_name;
};

static const char *override_of(const struct gatherer *gatherer, const char *name) {
    GHashTable *overrides = gatherer->options->overrides;
    return overrides ? g_hash_table_lookup(overrides, name) : NULL;
}

static bool add_unit(struct gatherer *gatherer, const char *name, const char *file,
                     GError **error) {
    const char *override = override_of(gatherer, name);
    const struct source_unit *known = g_hash_table_lookup(gatherer->by_name, name);
    if (known && (override || strcmp(known->file, file) == 0))
        return true;
    g_autofree char *text =
        override ? g_strdup(override) : file_read_text(file, MAX_SOURCE_SIZE, error);
    if (!text)
        return false;
    if (known)
        return strcmp(known->text, text) == 0 ||
               fail_with(error, "%s and %s are both imported as %s", known->file, file, name);
    if (!g_utf8_validate(text, -1, NULL))
        return fail_with(error, "%s is not UTF-8 text", file);
    struct source_unit *unit = g_new0(struct source_unit, 1);
    unit->name = g_strdup(name);
    unit->file = g_strdup(file);
    unit->imports = g_ptr_array_new_with_free_func(g_free);
    unit->text = g_steal_pointer(&text);
    g_ptr_array_add(gatherer->units, unit);
    g_hash_table_insert(gatherer->by_name, unit->name, unit);
    return true;
}

static bool is_relative(const char *path) {
    return g_str_has_prefix(path, "./") || g_str_has_prefix(path, "../");
}

static void drop_last_segment(GString *path) {
    const char *slash = strrchr(path->str, '/');
    g_string_truncate(path, !slash || path->len == 1 ? 0 : MAX(slash - path->str, 1));
}

/* As solc does it: the importer's name is not normalised, and a `..` too many is dropped. */
static char *join_relative(const char *importer, const char *path) {
    GString *name = g_string_new(importer);
    drop_last_segment(name);
    g_auto(GStrv) segments = g_strsplit(path, "/", -1);
    for (char **segment = segments; *segment; segment++) {
        if (strcmp(*segment, "..") == 0)
            drop_last_segment(name);
        else if (**segment && strcmp(*segment, ".") != 0)
            g_string_append_printf(
                name, "%s%s", name->len && !g_str_has_suffix(name->str, "/") ? "/" : "", *segment);
    }
    return g_string_free(name, false);
}

/* The longest context wins, then the longest prefix, then the last given. NULL if none applies. */
static char *remap(const char *const *remappings, const char *importer, const char *name) {
    char *best = NULL;
    size_t best_context = 0;
    size_t best_prefix = 0;
    for (; remappings && *remappings; remappings++) {
        const char *equals = strchr(*remappings, '=');
        if (!equals)
            continue;
        const char *colon = memchr(*remappings, ':', equals - *remappings);
        const char *from = colon ? colon + 1 : *remappings;
        size_t context = colon ? colon - *remappings : 0;
        size_t prefix = equals - from;
        if (strncmp(importer, *remappings, context) != 0 || strncmp(name, from, prefix) != 0 ||
            context < best_context || (context == best_context && prefix < best_prefix))
            continue;
        g_free(best);
        best = g_strconcat(equals + 1, name + prefix, NULL);
        best_context = context;
        best_prefix = prefix;
    }
    return best;
}

static char *existing(const char *folder, const char *path) {
    g_autofree char *file = g_canonicalize_filename(path, folder);
    return g_file_test(file, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&file) : NULL;
}

static char *search(const struct gatherer *gatherer, const char *beside, const char *name) {
    char *file = existing(gatherer->directory, name);
    g_autoptr(GString) folder = g_string_new(beside);
    for (; !file && folder->len; drop_last_segment(folder)) {
        g_autofree char *modules = g_build_filename(folder->str, "node_modules", NULL);
        file = existing(modules, name);
    }
    return file ? file : existing(beside, name);
}

static bool add_import(struct gatherer *gatherer, const struct source_unit *importer,
                       const char *path, GError **error) {
    g_autofree char *direct =
        is_relative(path) ? join_relative(importer->name, path) : g_strdup(path);
    g_autofree char *remapped = remap(gatherer->options->remappings, importer->name, direct);
    const char *name = remapped ? remapped : direct;
    g_ptr_array_add(importer->imports, g_strdup(name));
    g_autofree char *beside = g_path_get_dirname(importer->file);
    g_autofree char *file =
        is_relative(path) && !remapped ? existing(beside, path) : search(gatherer, beside, name);
    if (!file && override_of(gatherer, name))
        file = g_canonicalize_filename(name, gatherer->directory);
    return file ? add_unit(gatherer, name, file, error)
                : fail_with(error, "cannot find the import \"%s\"", path);
}

static bool add_imports(struct gatherer *gatherer, const struct source_unit *unit, GError **error) {
    bool importing = false;
    for (const char *at = unit->text, *end = NULL; *at; at = end) {
        end = source_token_end(at);
        size_t size = end - at;
        if (size == strlen("import") && strncmp(at, "import", size) == 0) {
            importing = true;
        } else if (importing && size >= 2 && (*at == '"' || *at == '\'')) {
            g_autofree char *path = g_strndup(at + 1, size - 2);
            if (!add_import(gatherer, unit, path, error)) {
                g_prefix_error(error, "%s:%u: ", unit->name,
                               source_line(unit->text, (size_t)(at - unit->text), NULL));
                return false;
            }
            importing = false;
        }
    }
    return true;
}

bool imports_gather(const struct compile_options *options, GPtrArray *units, GError **error) {
    g_autofree char *directory =
        g_canonicalize_filename(options->directory ? options->directory : ".", NULL);
    g_autofree char *below = g_strconcat(directory, "/", NULL);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    struct gatherer gatherer = {options, directory, units, by_name};
    for (const char *const *given = options->files; *given; given++) {
        g_autofree char *file = g_canonicalize_filename(*given, directory);
        const char *name = g_str_has_prefix(file, below) ? file + strlen(below) : file;
        if (!add_unit(&gatherer, name, file, error))
            return false;
    }
    for (unsigned i = 0; i < units->len; i++)
        if (!add_imports(&gatherer, units->pdata[i], error))
            return false;
    return true;
}
