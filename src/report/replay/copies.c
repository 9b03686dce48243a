#include "report/replay/copies.h"

#include "base/file.h"
#include "explore/recipe.h"
#include "explore/site.h"
#include "solidity/imports.h"
#include "solidity/tokens.h"

#include <string.h>

#define CHEAT_HOLDER "^(\\w*vm|\\w*cheat\\w*|symbols)$"
#define TEST_FUNCTION "\\bfunction\\s+(test|invariant|statefulFuzz|check_|prove|echidna_)"

struct copier {
    const char *values; /* the text of AssayValues.sol */
    const char *subject;
    GPtrArray *units;
    GHashTable *copied; /* a unit's name -> the file name of its copy */
};

void append_literal(GString *out, const char *text) {
    g_string_append_c(out, '"');
    for (const char *at = text; *at != '\0'; at++) {
        if (g_ascii_isprint(*at) && *at != '"' && *at != '\\')
            g_string_append_c(out, *at);
        else
            g_string_append_printf(out, "\\x%02x", (unsigned char)*at);
    }
    g_string_append_c(out, '"');
}

/* ---- Tokens ---- */

/* Returns the next token that is neither space nor a comment, and moves past it. */
static char *take_token(const char **at) {
    while (g_ascii_isspace(**at) || g_str_has_prefix(*at, "//") || g_str_has_prefix(*at, "/*"))
        *at = source_token_end(*at);
    const char *start = *at;
    *at = *start != '\0' ? source_token_end(start) : start;
    return g_strndup(start, (size_t)(*at - start));
}

static bool takes(const char **at, const char *expected) {
    g_autofree char *token = take_token(at);
    return g_str_equal(token, expected);
}

/* Whether `holder` and what follows are a call such as `vm.randomUint(`. */
static bool is_value_call(const struct copier *copier, const char *holder, const char *rest) {
    if (!takes(&rest, "."))
        return false;
    g_autofree char *name = take_token(&rest);
    g_autofree char *declaration = g_strconcat("function ", name, "(", NULL);
    return takes(&rest, "(") && strstr(copier->values, declaration) != NULL &&
           g_regex_match_simple(CHEAT_HOLDER, holder, G_REGEX_CASELESS, 0);
}

static bool is_created(const struct copier *copier, const char *name) {
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strconcat("\\b(new\\s+|type\\s*\\(\\s*)", escaped, "\\b", NULL);
    for (unsigned i = 0; i < copier->units->len; i++)
        if (g_regex_match_simple(pattern, ((struct source_unit *)copier->units->pdata[i])->text, 0,
                                 0))
            return true;
    return false;
}

/* After `contract`. Neither Forge nor assay should find a copy's tests again. */
static bool has_tests(const struct copier *copier, const char *rest) {
    g_autofree char *name = take_token(&rest);
    const char *end = rest;
    for (int depth = 0; *end != '\0' && !(*end == '}' && depth == 1); end = source_token_end(end))
        depth += (*end == '{') - (*end == '}');
    g_autofree char *body = g_strndup(rest, (size_t)(end - rest));
    return (g_str_equal(name, copier->subject) ||
            g_regex_match_simple(TEST_FUNCTION, body, 0, 0)) &&
           !is_created(copier, name);
}

/* ---- Copying ---- */

static void append_import(const struct copier *copier, GString *out, const char *literal,
                          const char *name) {
    const char *copy = g_hash_table_lookup(copier->copied, name);
    if (copy == NULL && literal[1] != '.') {
        g_string_append(out, literal);
        return;
    }
    g_autofree char *path = copy != NULL ? g_strconcat("./", copy, NULL) : g_strdup(name);
    append_literal(out, path);
}

/* Lines keep their numbers. Returns whether the unit asks for any value. */
static bool rewrite(const struct copier *copier, const struct source_unit *unit, GString *out) {
    g_autofree char *previous = g_strdup("");
    bool asks = false;
    bool importing = false;
    unsigned imports = 0;
    for (const char *at = unit->text; *at != '\0';) {
        const char *start = at;
        char *token = take_token(&at);
        g_string_append_len(out, start, at - start - (gssize)strlen(token));
        if (importing && (*token == '"' || *token == '\'') && imports < unit->imports->len) {
            append_import(copier, out, token, unit->imports->pdata[imports++]);
            importing = false;
        } else if (!g_str_equal(previous, ".") && is_value_call(copier, token, at)) {
            g_string_append(out, "AssayValues");
            asks = true;
        } else {
            bool hides = g_str_equal(token, "contract") && !g_str_equal(previous, "abstract") &&
                         has_tests(copier, at);
            g_string_append_printf(out, "%s%s", hides ? "abstract " : "", token);
            importing |= g_str_equal(token, "import");
        }
        g_free(previous);
        previous = token;
    }
    g_string_append(out, "\nimport {AssayValues} from \"./AssayValues.sol\";\n");
    return asks;
}

static bool add_copy(struct copier *copier, unsigned index) {
    const struct source_unit *unit = copier->units->pdata[index];
    g_autofree char *base = g_path_get_basename(unit->name);
    base[strcspn(base, ".")] = '\0';
    g_strcanon(base, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    return g_hash_table_insert(copier->copied, unit->name,
                               g_strdup_printf("%s.copy%u.sol", base, index));
}

static void choose_copies(struct copier *copier) {
    add_copy(copier, 0);
    for (unsigned i = 1; i < copier->units->len; i++) {
        const struct source_unit *unit = copier->units->pdata[i];
        g_autoptr(GString) unused = g_string_new(NULL);
        if (!is_test_library(unit->name) && rewrite(copier, unit, unused))
            add_copy(copier, i);
    }
    for (bool grew = true; grew;) {
        grew = false;
        for (unsigned i = 1; i < copier->units->len; i++) {
            const struct source_unit *unit = copier->units->pdata[i];
            for (unsigned j = 0; j < unit->imports->len; j++)
                if (g_hash_table_contains(copier->copied, unit->imports->pdata[j]))
                    grew |= add_copy(copier, i);
        }
    }
}

static bool gather(json_object *recipe, const char *root, GPtrArray *units, GError **error) {
    json_object *list = json_get(recipe, RECIPE_REMAPPINGS);
    g_autofree const char **remappings = g_new0(const char *, json_length(list) + 1);
    for (size_t i = 0; i < json_length(list); i++)
        remappings[i] = json_object_get_string(json_object_array_get_idx(list, i));
    struct compile_options options = {.files = (const char *[]){json_text(recipe, "source"), NULL},
                                      .directory = root,
                                      .remappings = remappings};
    return imports_gather(&options, units, error);
}

char *copies_write(json_object *recipe, const char *root, const char *folder, const char *values,
                   GError **error) {
    g_autoptr(GPtrArray) units = g_ptr_array_new_with_free_func(source_unit_free);
    g_autoptr(GHashTable) copied = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    struct copier copier = {values, json_text(recipe, "contract"), units, copied};
    g_autofree char *library = g_build_filename(folder, "AssayValues.sol", NULL);
    if (!gather(recipe, root, units, error) || !file_write(library, values, strlen(values), error))
        return NULL;
    choose_copies(&copier);
    for (unsigned i = 0; i < units->len; i++) {
        const struct source_unit *unit = units->pdata[i];
        if (!g_hash_table_contains(copied, unit->name))
            continue;
        g_autofree char *path =
            g_build_filename(folder, g_hash_table_lookup(copied, unit->name), NULL);
        g_autoptr(GString) text = g_string_new(NULL);
        rewrite(&copier, unit, text);
        if (!file_write(path, text->str, text->len, error))
            return NULL;
    }
    return g_strdup(g_hash_table_lookup(copied, ((struct source_unit *)units->pdata[0])->name));
}
