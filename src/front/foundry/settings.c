#include "front/foundry/settings.h"

#include "base/toml.h"

#include <string.h>

enum {
    PANIC_ASSERTION = 1,
};

GHashTable *options_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

GHashTable *options_read_file(const struct project *project, GError **error) {
    g_autofree char *path = g_build_filename(project_settings(project)->root, "halmos.toml", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return options_new();
    g_autoptr(json_object) file = toml_read_file(path, error);
    if (file == NULL)
        return NULL;
    json_object *global = json_member(file, "global", json_type_object);
    if (json_object_object_length(file) != (global != NULL)) {
        fail_with(error, "%s: the options belong in one section, [global]", path);
        return NULL;
    }
    GHashTable *options = options_new();
    JSON_EACH(option, global) {
        g_hash_table_insert(options, g_strdelimit(g_strdup(json_key(option)), "_", '-'),
                            g_strdup(json_object_get_string(json_value(option))));
    }
    return options;
}

const char *layers_value(const struct option_layers *layers, const char *name) {
    const char *value = g_hash_table_lookup(layers->command_line, name);
    if (value == NULL)
        value = g_hash_table_lookup(layers->file, name);
    return value != NULL && value[0] != '\0' ? value : NULL;
}

/* ---- Values ---- */

/* In Python's notation, as Halmos takes it. */
static bool parse_code(const char *text, u256 *code) {
    guint64 number = 0;
    if (!g_str_has_prefix(text, "0b") && !g_str_has_prefix(text, "0o"))
        return u256_parse(text, code);
    bool valid =
        g_ascii_string_to_unsigned(text + 2, text[1] == 'b' ? 2 : 8, 0, UINT64_MAX, &number, NULL);
    *code = u256_from(number);
    return valid;
}

static bool add_panics(struct test_settings *settings, const char *text, GError **error) {
    g_auto(GStrv) items = g_strsplit_set(text, ", ", -1);
    for (char **item = items; *item != NULL && settings->panics != NULL; item++) {
        u256 code;
        if (g_str_equal(*item, "*") || g_ascii_strcasecmp(*item, "all") == 0)
            g_clear_pointer(&settings->panics, g_array_unref);
        else if (parse_code(*item, &code))
            g_array_append_val(settings->panics, code);
        else if (**item != '\0')
            return fail_with(error, "'%s' is not a code such as 0x11, or 'all'", *item);
    }
    return true;
}

static bool set_panics(struct test_settings *settings, const char *text, GError **error) {
    g_array_set_size(settings->panics, 0);
    return add_panics(settings, text, error);
}

static bool parse_count(const char *text, unsigned *count, GError **error) {
    guint64 number;
    if (!g_ascii_string_to_unsigned(text, 10, 0, INT_MAX, &number, NULL))
        return fail_with(error, "'%s' is not a whole number", text);
    *count = (unsigned)number;
    return true;
}

static bool set_loop(struct test_settings *settings, const char *text, GError **error) {
    return parse_count(text, &settings->sequences.loop_bound, error);
}

static bool set_depth(struct test_settings *settings, const char *text, GError **error) {
    return parse_count(text, &settings->sequences.depth, error);
}

static bool set_seed(struct test_settings *settings, const char *text, GError **error) {
    unsigned seed = 0;
    bool valid = parse_count(text, &seed, error);
    settings->sequences.seed = seed;
    return valid;
}

static bool set_lengths(struct test_settings *settings, const char *text, GError **error) {
    return lengths_parse(&settings->lengths, text, error);
}

static bool set_array_lengths(struct test_settings *settings, const char *text, GError **error) {
    settings->lengths.default_array = lengths_parse_list(text, error);
    return settings->lengths.default_array != NULL;
}

static bool set_bytes_lengths(struct test_settings *settings, const char *text, GError **error) {
    settings->lengths.default_bytes = lengths_parse_list(text, error);
    return settings->lengths.default_bytes != NULL;
}

/* Halmos's other options choose tests, or tune its solver and its output. */
static const struct {
    const char *name;
    bool (*set)(struct test_settings *settings, const char *text, GError **error);
} setters[] = {
    {"loop", set_loop},
    {"invariant-depth", set_depth},
    {"seed", set_seed},
    {"array-lengths", set_lengths},
    {"default-array-lengths", set_array_lengths},
    {"default-bytes-lengths", set_bytes_lengths},
    {"panic-error-codes", set_panics},
    {"panics", add_panics},
};

/* ---- Comments ---- */

static bool read_flags(GHashTable *options, const char *text, GError **error) {
    g_auto(GStrv) words = NULL;
    if (text == NULL || text[0] == '\0')
        return true;
    /* The compiler joins the texts of repeated tags with nothing between them. */
    g_autoptr(GString) spaced = g_string_new(text);
    g_string_replace(spaced, "--", " --", 0);
    if (!g_shell_parse_argv(spaced->str, NULL, &words, NULL))
        return fail_with(error, "`@custom:halmos %s` has an open quote", text);
    for (char **word = words; *word != NULL; word++) {
        if (!g_str_has_prefix(*word, "--"))
            continue;
        const char *equals = strchr(*word, '=');
        const char *value = equals != NULL ? equals + 1 : word[1];
        g_hash_table_insert(options, g_strndup(*word + 2, strcspn(*word + 2, "=")),
                            g_strdup(value != NULL ? value : ""));
    }
    return true;
}

static bool read_comment(GHashTable *options, const struct contract *contract,
                         const struct abi_entry *function, GError **error) {
    return read_flags(options, contract_custom_doc(contract, function, "halmos"), error);
}

bool forge_flag(const struct contract *contract, const struct abi_entry *function, const char *key,
                bool otherwise) {
    g_autofree char *doc = contract_plain_doc(contract, function);
    g_autofree char *pattern =
        g_strdup_printf("forge-config:\\s*[\\w-]+(?:\\.invariant)?\\.%s\\s*=\\s*(true|false)", key);
    g_auto(GStrv) parts =
        strstr(doc, "forge-config:") != NULL ? g_regex_split_simple(pattern, doc, 0, 0) : NULL;
    if (parts != NULL && parts[1] != NULL)
        return g_str_equal(parts[1], "true");
    return function != NULL ? forge_flag(contract, NULL, key, otherwise) : otherwise;
}

bool test_settings_read(struct test_settings *settings, const struct option_layers *layers,
                        const struct contract *contract, const struct abi_entry *function,
                        GError **error) {
    *settings = (struct test_settings){.panics = g_array_new(false, false, sizeof(u256))};
    u256 assertion = u256_from(PANIC_ASSERTION);
    g_array_append_val(settings->panics, assertion);
    g_autoptr(GHashTable) commented = options_new();
    if ((contract != NULL && !read_comment(commented, contract, NULL, error)) ||
        (function != NULL && !read_comment(commented, contract, function, error)))
        return false;
    settings->is_for_halmos =
        g_hash_table_size(commented) > 0 || g_hash_table_size(layers->file) > 0;
    for (size_t i = 0; i < G_N_ELEMENTS(setters); i++) {
        const char *name = setters[i].name;
        const char *typed = g_hash_table_lookup(layers->command_line, name);
        const char *value = typed != NULL ? typed : g_hash_table_lookup(commented, name);
        const char *source = value == NULL ? "halmos.toml: " : "@custom:halmos --";
        if (value == NULL)
            value = layers_value(layers, name);
        if (value != NULL && !setters[i].set(settings, value, error)) {
            g_prefix_error(error, "%s%s: ", typed != NULL ? "--" : source, name);
            return false;
        }
    }
    return true;
}

void test_settings_clear(struct test_settings *settings) {
    lengths_clear(&settings->lengths);
    g_clear_pointer(&settings->panics, g_array_unref);
}
