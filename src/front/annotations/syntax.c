#include "front/annotations/syntax.h"

#include <string.h>

enum {
    DEPTH_LIMIT = 200,
    TOKEN_LIMIT = 2000,
    POWER_LEVEL = 11,
};

/* Solidity's precedence. Each comes before those that it starts with. */
static const struct {
    const char *text;
    unsigned level;
} operators[] = {
    {"||", 1}, {"&&", 2}, {"==", 3},
    {"!=", 3}, {"<=", 4}, {">=", 4},
    {"<<", 8}, {">>", 8}, {"**", POWER_LEVEL},
    {"<", 4},  {">", 4},  {"|", 5},
    {"^", 6},  {"&", 7},  {"+", 9},
    {"-", 9},  {"*", 10}, {"/", 10},
    {"%", 10},
};

unsigned source_place(const struct source_unit *unit, size_t offset, struct place *place) {
    const char *newline = g_strrstr_len(unit->text, (gssize)offset, "\n");
    const char *start = newline != NULL ? newline + 1 : unit->text;
    g_autofree char *text = g_strstrip(g_strndup(start, strcspn(start, "\n")));
    unsigned column;
    place_set(place, unit->name, source_line(unit->text, offset, &column), text);
    return column;
}

void *fail_in_source(GError **error, const struct source_unit *unit, size_t offset,
                     const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    unsigned column;
    unsigned line = source_line(unit->text, offset, &column);
    if (error != NULL && *error == NULL)
        fail_with(error, "%s:%u:%u: %s", unit->name, line, column, message);
    return NULL;
}

/* ---- Tokens ---- */

static size_t token_end(const char *text, size_t start, size_t limit) {
    size_t end = start + 1;
    if (text[start] == '"' || text[start] == '\'') {
        while (end < limit && text[end] != text[start])
            end += text[end] == '\\' ? 2 : 1;
        return MIN(end + 1, limit);
    }
    if (is_name_character(text[start])) {
        bool is_number = g_ascii_isdigit(text[start]);
        while (end < limit && (is_name_character(text[end]) || (is_number && text[end] == '.')))
            end++;
        return end;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++)
        if (g_str_has_prefix(text + start, operators[i].text))
            return MIN(start + strlen(operators[i].text), limit);
    return MIN((size_t)(g_utf8_next_char(text + start) - text), limit);
}

/* Empty at the end, where it lies just after the last token. */
static struct range peek(struct parser *parser) {
    size_t start = parser->range.start;
    while (start < parser->range.end && g_ascii_isspace(parser->text[start]))
        start++;
    parser->token = start < parser->range.end
                        ? (struct range){start, token_end(parser->text, start, parser->range.end)}
                        : (struct range){parser->range.start, parser->range.start};
    return parser->token;
}

static bool sees(struct parser *parser, const char *text) {
    struct range token = peek(parser);
    return token.end - token.start == strlen(text) &&
           memcmp(parser->text + token.start, text, strlen(text)) == 0;
}

static void pass(struct parser *parser) {
    parser->range.start = peek(parser).end;
    parser->token_count++;
}

bool parse_accept(struct parser *parser, const char *token) {
    bool is_there = sees(parser, token);
    if (is_there)
        pass(parser);
    return is_there;
}

static void *expected(struct parser *parser, const char *what) {
    struct range token = peek(parser);
    if (token.start == token.end)
        return fail_in_source(parser->error, parser->unit, token.start,
                              "expected %s, but the annotation ends", what);
    return fail_in_source(parser->error, parser->unit, token.start, "expected %s, not `%.*s`", what,
                          (int)(token.end - token.start), parser->text + token.start);
}

static bool expect(struct parser *parser, const char *token) {
    g_autofree char *quoted = g_strdup_printf("`%s`", token);
    return parse_accept(parser, token) || expected(parser, quoted) != NULL;
}

bool parse_end(struct parser *parser) {
    return sees(parser, "") || expected(parser, "the end of the annotation") != NULL;
}

/* ---- Nodes ---- */

static void syntax_free(void *data) {
    struct syntax *syntax = data;
    g_free(syntax->text);
    g_ptr_array_unref(syntax->operands);
    g_free(syntax);
}

GPtrArray *syntax_nodes_new(void) {
    return g_ptr_array_new_with_free_func(syntax_free);
}

/* A node whose text is a token. */
static struct syntax *node_at(struct parser *parser, enum syntax_kind kind, struct range token) {
    struct syntax *node = g_new(struct syntax, 1);
    *node = (struct syntax){kind, token.start,
                            g_strndup(parser->text + token.start, token.end - token.start),
                            g_ptr_array_new()};
    g_ptr_array_add(parser->nodes, node);
    return node;
}

static struct syntax *take(struct parser *parser, enum syntax_kind kind) {
    struct syntax *node = node_at(parser, kind, peek(parser));
    pass(parser);
    return node;
}

/* NULL if either is. */
static struct syntax *with(struct syntax *node, const struct syntax *operand) {
    if (node != NULL && operand != NULL)
        g_ptr_array_add(node->operands, (void *)operand);
    return operand != NULL ? node : NULL;
}

static struct syntax *closed_by(struct parser *parser, struct syntax *node, const char *token) {
    return node != NULL && expect(parser, token) ? node : NULL;
}

static struct syntax *with_expression(struct parser *parser, struct syntax *node) {
    return node != NULL ? with(node, parse_expression(parser)) : NULL;
}

/* ---- Expressions ---- */

static bool sees_name(struct parser *parser) {
    struct range token = peek(parser);
    char first = parser->text[token.start];
    return token.start < token.end && is_name_character(first) && !g_ascii_isdigit(first);
}

static struct syntax *parse_name(struct parser *parser, enum syntax_kind kind) {
    return sees_name(parser) ? take(parser, kind) : expected(parser, "a name");
}

/* Several variables make as many nodes, one within the other. `array` is NULL for a quantifier. */
static const struct syntax *parse_bound(struct parser *parser, struct range keyword,
                                        const struct syntax *array) {
    struct syntax *first = NULL;
    struct syntax *last = NULL;
    do {
        struct syntax *node =
            node_at(parser, array != NULL ? SYNTAX_PROPERTY : SYNTAX_QUANTIFIER, keyword);
        if (with(node, array != NULL ? array : parse_name(parser, SYNTAX_NAME)) == NULL ||
            with(node, parse_name(parser, SYNTAX_NAME)) == NULL)
            return NULL;
        first = first != NULL ? first : node;
        with(last, node);
        last = node;
    } while (parser->token_count < TOKEN_LIMIT && parse_accept(parser, ","));
    return with_expression(parser, closed_by(parser, last, ")")) != NULL ? first : NULL;
}

static const struct syntax *parse_word(struct parser *parser) {
    struct range keyword = peek(parser);
    bool is_property = sees(parser, "property");
    bool binds = is_property || sees(parser, "forall") || sees(parser, "exists");
    const struct syntax *name = take(parser, SYNTAX_NAME);
    if (!binds || !parse_accept(parser, "("))
        return name;
    if (!is_property)
        return parse_bound(parser, keyword, NULL);
    const struct syntax *array = parse_expression(parser);
    return array != NULL && expect(parser, ")") && expect(parser, "(")
               ? parse_bound(parser, keyword, array)
               : NULL;
}

static const struct syntax *parse_primary(struct parser *parser) {
    struct range token = peek(parser);
    char first = token.start < token.end ? parser->text[token.start] : '\0';
    if (sees_name(parser))
        return parse_word(parser);
    if (g_ascii_isdigit(first)) {
        struct syntax *number = take(parser, SYNTAX_NUMBER);
        return sees_name(parser) && !sees(parser, "if") ? with(number, take(parser, SYNTAX_NAME))
                                                        : number;
    }
    if (first == '"' || first == '\'') {
        if (token.end - token.start < 2 || parser->text[token.end - 1] != first)
            return fail_in_source(parser->error, parser->unit, token.start,
                                  "this string does not end");
        pass(parser);
        return node_at(parser, SYNTAX_STRING, (struct range){token.start + 1, token.end - 1});
    }
    if (!parse_accept(parser, "("))
        return expected(parser, "an expression");
    const struct syntax *inner = parse_expression(parser);
    return inner != NULL && expect(parser, ")") ? inner : NULL;
}

static const struct syntax *parse_call(struct parser *parser, const struct syntax *callee) {
    struct syntax *call = with(take(parser, SYNTAX_CALL), callee);
    call->offset = callee->offset;
    if (parse_accept(parser, ")"))
        return call;
    do
        call = with_expression(parser, call);
    while (call != NULL && parse_accept(parser, ","));
    return closed_by(parser, call, ")");
}

static const struct syntax *parse_postfix(struct parser *parser) {
    const struct syntax *node = parse_primary(parser);
    while (node != NULL && parser->token_count < TOKEN_LIMIT) {
        if (parse_accept(parser, "."))
            node = with(parse_name(parser, SYNTAX_MEMBER), node);
        else if (sees(parser, "["))
            node = closed_by(parser,
                             with_expression(parser, with(take(parser, SYNTAX_INDEX), node)), "]");
        else if (sees(parser, "("))
            node = parse_call(parser, node);
        else
            break;
    }
    return node;
}

static unsigned next_level(struct parser *parser) {
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++)
        if (sees(parser, operators[i].text))
            return operators[i].level;
    return 0;
}

static const struct syntax *parse_above(struct parser *parser, unsigned floor) {
    const struct syntax *left;
    if (++parser->depth > DEPTH_LIMIT || parser->token_count >= TOKEN_LIMIT)
        return fail_in_source(parser->error, parser->unit, peek(parser).start,
                              "an annotation may have at most %d tokens, nested %d deep",
                              TOKEN_LIMIT, DEPTH_LIMIT);
    if (sees(parser, "!") || sees(parser, "-") || sees(parser, "~")) {
        struct syntax *sign = take(parser, SYNTAX_OPERATOR);
        left = with(sign, parse_above(parser, POWER_LEVEL));
    } else {
        left = parse_postfix(parser);
    }
    for (unsigned level; left != NULL && (level = next_level(parser)) > floor;) {
        struct syntax *node = with(take(parser, SYNTAX_OPERATOR), left);
        left = with(node, parse_above(parser, level - (level == POWER_LEVEL)));
    }
    if (floor == 0 && left != NULL && sees(parser, "?")) {
        struct syntax *node = with_expression(parser, with(take(parser, SYNTAX_OPERATOR), left));
        left = with_expression(parser, closed_by(parser, node, ":"));
    }
    parser->depth--;
    return left;
}

const struct syntax *parse_expression(struct parser *parser) {
    return parse_above(parser, 0);
}

const struct syntax *parse_cases(struct parser *parser) {
    const struct syntax *all = NULL;
    if (!expect(parser, "["))
        return NULL;
    do {
        if (!sees(parser, "case"))
            return expected(parser, all == NULL ? "`case`" : "`case` or `]`");
        struct syntax *one = with_expression(parser, take(parser, SYNTAX_CASE));
        one = with_expression(parser, closed_by(parser, one, ":"));
        if (one == NULL || (!sees(parser, "]") && !expect(parser, ";")))
            return NULL;
        struct syntax *both = node_at(parser, SYNTAX_OPERATOR, parser->token);
        g_free(both->text);
        both->text = g_strdup("&&");
        all = all != NULL ? with(with(both, all), one) : one;
    } while (!parse_accept(parser, "]"));
    return all;
}
