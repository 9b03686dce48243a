#include "front/program/cfa_parser.h"

#include <string.h>

static size_t token_length(const char *at) {
    static const char *const pairs[] = {"->", "<-", ":=", "/=", "<=", ">=", "++"};
    size_t length = 0;
    bool is_number = g_ascii_isdigit(*at);
    while (g_ascii_isalnum(at[length]) || at[length] == '_' || (is_number && at[length] == '\'') ||
           (is_number && length > 2 && at[length] && strchr("+-", at[length]) &&
            strncmp(at + length - 2, "'d", 2) == 0))
        length++;
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (g_str_has_prefix(at, pairs[i]))
            return 2;
    return MAX(length, 1);
}

void cfa_tokenize(struct cfa_parser *parser, const char *text) {
    unsigned line = 1;
    for (const char *at = text; *at;) {
        const char *end = at + 1;
        if (at[0] == '/' && at[1] == '/') {
            end = at + strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            end = strstr(at + 2, "*/");
            if (!end) {
                cfa_fail(parser, "this comment does not end");
                parser->fault_line = line;
                break;
            }
            end += 2;
        } else if (!g_ascii_isspace(*at)) {
            end = at + token_length(at);
            struct cfa_token token = {intern_printf("%.*s", (int)(end - at), at), line};
            g_array_append_val(parser->tokens, token);
        }
        for (; at < end; at++)
            line += *at == '\n';
    }
}

struct cfa_token cfa_peek(const struct cfa_parser *parser, unsigned ahead) {
    const GArray *tokens = parser->tokens;
    if (parser->next + ahead < tokens->len && !cfa_failed(parser))
        return g_array_index(tokens, struct cfa_token, parser->next + ahead);
    unsigned line = tokens->len ? g_array_index(tokens, struct cfa_token, tokens->len - 1).line : 1;
    return (struct cfa_token){"", line};
}

bool cfa_accept(struct cfa_parser *parser, const char *text) {
    bool found = strcmp(cfa_peek(parser, 0).text, text) == 0;
    parser->next += found;
    return found;
}

void cfa_fail(struct cfa_parser *parser, const char *format, ...) {
    if (cfa_failed(parser))
        return;
    parser->next -= parser->next > 0;
    parser->fault_line = cfa_peek(parser, 0).line;
    va_list arguments;
    va_start(arguments, format);
    parser->fault = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

void cfa_fail_expecting(struct cfa_parser *parser, const char *what) {
    const char *found = cfa_peek(parser, 0).text;
    parser->next++;
    if (*found)
        cfa_fail(parser, "expected %s, but found `%.40s`", what, found);
    else
        cfa_fail(parser, "expected %s, but the file ends", what);
}

void cfa_unsupported(struct cfa_parser *parser, const char *what) {
    parser->is_unsupported = parser->is_unsupported || !cfa_failed(parser);
    cfa_fail(parser, "%s", what);
}

void cfa_expect(struct cfa_parser *parser, const char *text) {
    if (!cfa_accept(parser, text))
        cfa_fail_expecting(parser, intern_printf("`%s`", text));
}

const char *cfa_name(struct cfa_parser *parser) {
    const char *text = cfa_peek(parser, 0).text;
    if (g_ascii_isalpha(*text) || *text == '_')
        parser->next++;
    else
        cfa_fail_expecting(parser, "a name");
    return text;
}

unsigned cfa_count(struct cfa_parser *parser, unsigned least, unsigned most) {
    guint64 count = least;
    if (g_ascii_string_to_unsigned(cfa_peek(parser, 0).text, 10, least, most, &count, NULL))
        parser->next++;
    else
        cfa_fail_expecting(parser, intern_printf("a number from %u to %u", least, most));
    return cfa_failed(parser) ? least : (unsigned)count;
}

/* ---- Types ---- */

struct float_format cfa_float_format(struct cfa_parser *parser) {
    cfa_expect(parser, "[");
    unsigned exponent = cfa_count(parser, 2, FLOAT_MOST_EXPONENT);
    cfa_expect(parser, ",");
    unsigned significand = cfa_count(parser, 2, FLOAT_MOST_SIGNIFICAND);
    cfa_expect(parser, "]");
    return (struct float_format){exponent, significand};
}

static struct cfa_type scalar_type(struct cfa_parser *parser) {
    struct cfa_type type = {.sort = SORT_BOOL};
    if (cfa_accept(parser, "int")) {
        type.sort = SORT_INT;
    } else if (cfa_accept(parser, "bv")) {
        cfa_expect(parser, "[");
        type.sort = cfa_count(parser, 1, SORT_WORD);
        cfa_expect(parser, "]");
    } else if (cfa_accept(parser, "fp")) {
        type.format = cfa_float_format(parser);
        type.sort = float_width(type.format);
    } else if (cfa_accept(parser, "rat")) {
        cfa_unsupported(parser, "rational numbers");
    } else if (cfa_accept(parser, "[")) {
        cfa_unsupported(parser, "arrays of arrays");
    } else if (cfa_accept(parser, "(")) {
        cfa_unsupported(parser, "function types");
    } else if (!cfa_accept(parser, "bool")) {
        cfa_fail_expecting(parser, "a type");
    }
    return type;
}

struct cfa_type cfa_type(struct cfa_parser *parser) {
    if (!cfa_accept(parser, "["))
        return scalar_type(parser);
    struct cfa_type key = scalar_type(parser);
    if (key.format.exponent > 0)
        cfa_unsupported(parser, "arrays with floating-point keys");
    cfa_expect(parser, "]");
    cfa_expect(parser, "->");
    struct cfa_type type = scalar_type(parser);
    type.is_array = true;
    type.key = key.sort;
    return type;
}

static bool same_type(struct cfa_type a, struct cfa_type b) {
    return a.sort == b.sort && a.format.exponent == b.format.exponent && a.is_array == b.is_array &&
           (!a.is_array || a.key == b.key);
}

const char *cfa_type_name(struct cfa_type type) {
    if (type.is_array) {
        type.is_array = false;
        return intern_printf("[%s] -> %s", cfa_type_name((struct cfa_type){.sort = type.key}),
                             cfa_type_name(type));
    }
    if (type.format.exponent > 0)
        return intern_printf("fp[%u,%u]", type.format.exponent, type.format.significand);
    if (type.sort == SORT_BOOL || type.sort == SORT_INT)
        return type.sort == SORT_BOOL ? "bool" : "int";
    return intern_printf("bv[%u]", type.sort);
}

bool cfa_require(struct cfa_parser *parser, struct cfa_value value, struct cfa_type type) {
    if (!same_type(value.type, type))
        cfa_fail(parser, "expected a value of type %s, but found one of type %s",
                 cfa_type_name(type), cfa_type_name(value.type));
    return !cfa_failed(parser);
}
