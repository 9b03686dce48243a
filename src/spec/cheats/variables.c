/* Environment variables. What setEnv sets is a note, with the name as its data and the value as its
 * answer, so it stays within one execution. */
#include "spec/cheats/call.h"

#include "base/file.h"

#include <string.h>

enum {
    /* Of Forge's enum ForgeContext, the last that `forge test` is in. */
    CONTEXT_TEST = 1,
};

static char *text_of(struct terms *tt, struct data data) {
    g_autoptr(GByteArray) bytes = data_concrete(tt, data);
    return g_strdup_printf("%.*s", (int)bytes->len, bytes->len > 0 ? (char *)bytes->data : "");
}

static bool set_variable(const struct cheat_call *call) {
    g_auto(GStrv) texts = cheat_known_texts(call);
    if (texts == NULL)
        return false;
    if (texts[0][0] == '\0' || strchr(texts[0], '=') != NULL)
        return cheat_refuse(call, "not the name of an environment variable");
    notes_insert(call->state, NOTE_VARIABLE, 0,
                 (struct note){.data = cheat_bytes(call, 0), .answer = cheat_bytes(call, 1)});
    return true;
}

static gboolean expand_reference(const GMatchInfo *match, GString *out, void *variables) {
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_autofree char *escaped = g_match_info_fetch(match, 2);
    const char *value =
        g_getenv(name) != NULL ? g_getenv(name) : g_hash_table_lookup(variables, name);
    if (name[0] == '\0')
        value = g_str_equal(escaped, "n") ? "\n" : escaped;
    g_string_append(out, value != NULL ? value : "");
    return false;
}

/* Values may use variables and escapes, except in single quotes. The first of a name counts. Halmos
 * allows spaces without quotes, where Forge stops reading. */
static GHashTable *read_env_file(const char *root) {
    GHashTable *variables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *path = g_build_filename(root, ".env", NULL);
    g_autofree char *text = file_read_text(path, MEBIBYTE, NULL);
    g_auto(GStrv) parts =
        g_regex_split_simple("^\\h*(?:export\\h+)?([\\w.]+)\\h*=\\h*(?|(')([^']*)'|(\")((?:[^"
                             "\"\\\\]|\\\\.)*+)\"|()((?:[^#\\s]\\S*)(?:\\h+[^#\\s]\\S*)*)|()())",
                             text != NULL ? text : "", G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    g_autoptr(GRegex) reference =
        g_regex_new("(?|\\$\\{([\\w.]+)\\}|\\$([[:alnum:]]+)|()\\\\(.))", G_REGEX_RAW, 0, NULL);
    for (size_t i = 1, count = g_strv_length(parts); i + 2 < count; i += 4)
        if (!g_hash_table_contains(variables, parts[i]))
            g_hash_table_insert(variables, g_strdup(parts[i]),
                                parts[i + 1][0] == '\''
                                    ? g_strdup(parts[i + 2])
                                    : g_regex_replace_eval(reference, parts[i + 2], -1, 0, 0,
                                                           expand_reference, variables, NULL));
    return variables;
}

/* Forge loads the project's .env file under its own environment. */
static char *outer_variable(const struct cheats *cheats, const char *name) {
    if (g_getenv(name) != NULL)
        return g_strdup(g_getenv(name));
    g_autoptr(GHashTable) variables = read_env_file(project_settings(cheats->project)->root);
    return g_strdup(g_hash_table_lookup(variables, name));
}

/* NULL if it is not set. */
static char *variable_named(const struct cheats *cheats, const struct state *state,
                            const char *name) {
    for (unsigned i = 0; state != NULL && i < notes_count(state, NOTE_VARIABLE); i++) {
        const struct note *note = note_at(state, NOTE_VARIABLE, i);
        g_autofree char *own = text_of(state->evm->tt, note->data);
        if (g_str_equal(own, name))
            return text_of(state->evm->tt, note->answer);
    }
    return outer_variable(cheats, name);
}

static char *read_named(const struct cheat_call *call, const char *name) {
    call->cheats->read_outside = true;
    return variable_named(call->cheats, call->state, name);
}

static bool variable_exists(const struct cheat_call *call) {
    g_autofree char *name = cheat_known_text(call, 0);
    g_autofree char *value = name != NULL ? read_named(call, name) : NULL;
    return name != NULL && cheat_return(call, word_small(value != NULL));
}

/* A dynamic value is encoded last, so it is all of the input from its offset on. */
static bool return_last_argument(const struct cheat_call *call) {
    struct terms *tt = call->tt;
    unsigned last = cheat_arity(call) - 1;
    if (!cheat_type(call, last)->dynamic)
        return cheat_return(call, cheat_word(call, last));
    struct data input = call->state->frame->message.input;
    struct word start =
        word_min(tt, word_plus(tt, cheat_word(call, last), SELECTOR_SIZE), input.size);
    struct data value = data_slice(tt, input.bytes, start, word_sub(tt, input.size, start));
    struct data output = {0};
    data_append_word(tt, &output, word_small(U256_BYTES), U256_BYTES);
    data_append(tt, &output, value);
    data_clear(&value);
    frame_halt(call->state->frame, OUTCOME_RETURNED, output);
    return true;
}

/* Forge's parser of values drops the quotes around a string, or else the space after it. False if
 * an opening quote is not closed at the very end. */
static bool bare(char *text) {
    size_t length = strlen(text);
    if (text[0] != '"' && text[0] != '\'')
        return g_strchomp(text) != NULL;
    if (strchr(text + 1, text[0]) != text + length - 1)
        return false;
    memmove(text, text + 1, length - 2);
    text[length - 2] = '\0';
    return true;
}

static bool read_variable(const struct cheat_call *call) {
    bool has_default = call->variant;
    const struct abi_type *type =
        has_default ? cheat_type(call, cheat_arity(call) - 1) : cheat_result_type(call);
    bool is_list = type->kind == ABI_ARRAY;
    g_autofree char *name = cheat_known_text(call, 0);
    g_autofree char *separator = is_list && name != NULL ? cheat_known_text(call, 1) : NULL;
    if (name == NULL || (is_list && separator == NULL))
        return false;
    if (is_list && separator[0] == '\0')
        return evm_unsupported(call->state, "an empty delimiter");
    g_autofree char *value = read_named(call, name);
    g_auto(GStrv) items = is_list && value != NULL ? g_strsplit(value, separator, -1) : NULL;
    for (char **item = items; item != NULL && *item != NULL; item++)
        g_strstrip(*item);
    /* For Forge, a list whose first item is empty has none. */
    if (items != NULL && items[0] != NULL && items[0][0] == '\0') {
        g_strfreev(items);
        items = g_new0(char *, 1);
    }
    char **texts = is_list ? items : (char *[]){value, NULL};
    bool has_strings = (is_list ? type->element : type)->kind == ABI_STRING;
    bool parses = value != NULL;
    for (char **text = texts; has_strings && parses && *text != NULL; text++)
        parses = bare(*text);
    if (parses && cheat_return_parsed(call, type, (const char **)texts))
        return true;
    if (has_default)
        return return_last_argument(call);
    g_autofree char *message = g_strdup_printf(
        value == NULL ? "environment variable \"%s\" not found" : "failed parsing $%s", name);
    return cheat_refuse(call, message);
}

char *cheats_expand_variables(const struct cheats *cheats, const struct state *state,
                              const char *text, GError **error) {
    g_auto(GStrv) parts = g_regex_split_simple("\\$\\{(\\w+)\\}", text, G_REGEX_RAW, 0);
    for (size_t i = 1; i < g_strv_length(parts); i += 2) {
        g_autofree char *name = parts[i];
        parts[i] = variable_named(cheats, state, name);
        if (parts[i] == NULL) {
            fail_with(error, "the environment variable %s is not set", name);
            parts[i] = g_steal_pointer(&name);
            return NULL;
        }
    }
    return g_strjoinv("", parts);
}

static bool resolve_variables(const struct cheat_call *call) {
    g_autofree char *text = cheat_known_text(call, 0);
    if (text == NULL)
        return false;
    call->cheats->read_outside = true;
    g_autoptr(GError) error = NULL;
    g_autofree char *resolved = cheats_expand_variables(call->cheats, call->state, text, &error);
    return resolved != NULL ? cheat_return_text(call, resolved)
                            : cheat_refuse(call, error->message);
}

static bool is_context(const struct cheat_call *call) {
    term is = word_lt(call->tt, cheat_word(call, 0), word_small(CONTEXT_TEST + 1));
    return cheat_return(call, word_from_term(call->tt, is));
}

// clang-format off
#define FROM_VARIABLE(name, type)                                        \
    {"env" name "(string)(" type ")", read_variable, false},             \
    {"env" name "(string,string)(" type "[])", read_variable, false},    \
    {"envOr(string," type ")", read_variable, true},                     \
    {"envOr(string,string," type "[])", read_variable, true}

const struct cheat variable_cheats[] = {
    EACH_PARSED_TYPE(FROM_VARIABLE),
    {"envExists(string)", variable_exists, 0},
    {"setEnv(string,string)", set_variable, 0},
    {"resolveEnv(string)", resolve_variables, 0},
    {"isContext(uint8)", is_context, 0},
    {NULL, NULL, 0},
};
// clang-format on
