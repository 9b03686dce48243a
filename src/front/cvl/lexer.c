#include "front/cvl/lexer.h"

#include "base/file.h"

#include <string.h>

enum {
    FILE_LIMIT = 4 * MEBIBYTE,
    NESTING_LIMIT = 400,
    SHOWN_LINE_LIMIT = 200
};

static const struct cvl_token end_of_file = {
    .kind = TOKEN_END, .text = "", .origin = {.file = "", .text = ""}};

/* Longest first. */
static const char *const long_symbols[] = {
    "<=>", ">>>", "=>", "->", "==", "!=", "<=", ">=", "&&", "||", "<<", ">>"};

void cvl_fail_at(GError **error, const struct origin *origin, const char *format, ...) {
    if (*error != NULL)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = g_strdelimit(g_strndup(origin->text, SHOWN_LINE_LIMIT), "\t", ' ');
    fail_with(error, "%s:%u:%u: %s\n    %s\n    %*s", origin->file, origin->line, origin->column,
              message, line, (int)MIN(origin->column, SHOWN_LINE_LIMIT), "^");
}

static size_t name_length(const char *at) {
    return strspn(at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$");
}

/* Each of these is 0 if the comment or string does not end. */
static size_t comment_length(const char *at) {
    if (at[1] == '/')
        return strcspn(at, "\n");
    const char *end = strstr(at + 2, "*/");
    return end != NULL ? (size_t)(end - at) + 2 : 0;
}

static size_t string_length(const char *at) {
    for (size_t i = 1; at[i] != '\0'; i += at[i] == '\\' && at[i + 1] != '\0' ? 2 : 1)
        if (at[i] == at[0])
            return i + 1;
    return 0;
}

static char *unquoted(const char *at, size_t length) {
    GString *text = g_string_new(NULL);
    for (size_t i = 1; i + 1 < length; i++) {
        bool escaped = at[i] == '\\';
        i += escaped;
        g_string_append_c(text, escaped && at[i] == 'n' ? '\n' : at[i]);
    }
    return g_string_free(text, false);
}

static size_t symbol_length(const char *at) {
    for (size_t i = 0; i < G_N_ELEMENTS(long_symbols); i++)
        if (strncmp(at, long_symbols[i], strlen(long_symbols[i])) == 0)
            return strlen(long_symbols[i]);
    return g_ascii_ispunct(*at) ? 1 : 0;
}

/* Leaves the kind TOKEN_END for a blank or a comment. */
static size_t scan(struct cvl_reader *reader, const char *at, struct cvl_token *token) {
    /* Editors leave invisible characters behind, and Certora's tools pass over a stray backslash.
     */
    static const char *const blanks[] = {" ",  "\t",     "\n",     "\f",    "\v",
                                         "\\", "\u00a0", "\u200b", "\ufeff"};
    for (size_t i = 0; i < G_N_ELEMENTS(blanks); i++)
        if (strncmp(at, blanks[i], strlen(blanks[i])) == 0)
            return strlen(blanks[i]);
    bool is_comment = at[0] == '/' && (at[1] == '/' || at[1] == '*');
    bool is_string = *at == '"' || *at == '\'';
    size_t length = is_comment            ? comment_length(at)
                    : is_string           ? string_length(at)
                    : name_length(at) > 0 ? name_length(at)
                                          : symbol_length(at);
    if (length == 0)
        cvl_fail_at(&reader->error, &token->origin, "%s",
                    is_comment  ? "this comment does not end"
                    : is_string ? "this string does not end"
                                : "this character is not allowed here");
    if (length == 0 || is_comment)
        return length;
    token->kind = is_string              ? TOKEN_STRING
                  : g_ascii_isdigit(*at) ? TOKEN_NUMBER
                  : name_length(at) > 0  ? TOKEN_NAME
                                         : TOKEN_SYMBOL;
    token->text =
        pool_keep(reader->pool, is_string ? unquoted(at, length) : g_strndup(at, length), g_free);
    return length;
}

struct cvl_reader reader_open(struct pool *pool, const char *path) {
    struct cvl_reader reader = {.pool = pool, .next = &end_of_file};
    reader.text = pool_keep(pool, file_read_text(path, FILE_LIMIT, &reader.error), g_free);
    if (reader.text == NULL)
        return reader;
    char **lines = pool_keep(pool, g_strsplit(reader.text, "\n", -1), (GDestroyNotify)g_strfreev);
    GArray *tokens = pool_vector(pool, sizeof(struct cvl_token));
    struct origin origin = {pool_printf(pool, "%s", path), 1, 1, lines[0] != NULL ? lines[0] : ""};
    for (const char *at = reader.text; *at != '\0' && reader.error == NULL;) {
        struct cvl_token token = {.origin = origin};
        const char *end = at + scan(&reader, at, &token);
        if (token.kind != TOKEN_END)
            g_array_append_val(tokens, token);
        for (; at < end; at++)
            origin =
                *at == '\n'
                    ? (struct origin){origin.file, origin.line + 1, 1, lines[origin.line]}
                    : (struct origin){origin.file, origin.line, origin.column + 1, origin.text};
    }
    g_array_append_vals(tokens, &(struct cvl_token){TOKEN_END, "", origin}, 1);
    reader.next = (const struct cvl_token *)tokens->data;
    return reader;
}

const struct cvl_token *reader_peek(const struct cvl_reader *reader, unsigned ahead) {
    const struct cvl_token *token = reader->error == NULL ? reader->next : &end_of_file;
    for (; ahead > 0 && token->kind != TOKEN_END; ahead--)
        token++;
    return token;
}

bool token_is(const struct cvl_token *token, const char *text) {
    return token->kind != TOKEN_STRING && g_str_equal(token->text, text);
}

const struct cvl_token *reader_take(struct cvl_reader *reader) {
    const struct cvl_token *token = reader_peek(reader, 0);
    reader->next = reader_peek(reader, 1);
    return token;
}

bool reader_accept(struct cvl_reader *reader, const char *text) {
    return token_is(reader_peek(reader, 0), text) && reader_take(reader) != NULL;
}

void reader_fail(struct cvl_reader *reader, const char *expected) {
    const struct cvl_token *token = reader_peek(reader, 0);
    if (token->kind == TOKEN_END)
        cvl_fail_at(&reader->error, &token->origin, "expected %s before the end of the file",
                    expected);
    else
        cvl_fail_at(&reader->error, &token->origin, "expected %s, not `%.60s`", expected,
                    token->text);
}

void reader_expect(struct cvl_reader *reader, const char *text) {
    if (!reader_accept(reader, text))
        reader_fail(reader, pool_printf(reader->pool, "`%s`", text));
}

bool reader_continues(struct cvl_reader *reader, const char *close) {
    if (reader_peek(reader, 0)->kind != TOKEN_END)
        return !reader_accept(reader, close);
    reader_expect(reader, close);
    return false;
}

const char *reader_name(struct cvl_reader *reader) {
    if (reader_peek(reader, 0)->kind != TOKEN_NAME)
        reader_fail(reader, "a name");
    return reader_take(reader)->text;
}

void reader_descend(struct cvl_reader *reader) {
    if (++reader->depth > NESTING_LIMIT)
        cvl_fail_at(&reader->error, &reader_peek(reader, 0)->origin,
                    "this is nested more than %d deep", NESTING_LIMIT);
}
