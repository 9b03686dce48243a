#include "front/net/condition.h"

#include "base/error.h"
#include "front/net/linear.h"

#include <string.h>

enum {
    DEEPEST_NESTING = 250,
};

struct parser {
    const struct pnml *pnml;
    const char *text, *at;
    unsigned depth;
    GError **error;
};

/* A condition or a number, since a bracket may open either. After an error it is neither. */
struct value {
    struct goal *goal;
    struct linear number;
};

/* Longer symbols come before their prefixes. */
static const struct {
    const char *symbol;
    enum comparison comparison;
} comparisons[] = {
    {"<=", COMPARE_LE}, {">=", COMPARE_GE}, {"==", COMPARE_EQ}, {"!=", COMPARE_NE},
    {"<", COMPARE_LT},  {">", COMPARE_GT},  {"=", COMPARE_EQ},
};

static bool is_name_character(char c) {
    return g_ascii_isalnum(c) || c == '_' || c == '.' || (unsigned char)c >= 0x80;
}

static char peek(struct parser *parser) {
    while (g_ascii_isspace(*parser->at))
        parser->at++;
    return *parser->at;
}

static bool accept(struct parser *parser, const char *symbol) {
    size_t length = strlen(symbol);
    if (!peek(parser) || g_ascii_strncasecmp(parser->at, symbol, length) != 0 ||
        (is_name_character(*symbol) && is_name_character(parser->at[length])))
        return false;
    parser->at += length;
    return true;
}

static bool expect(struct parser *parser, const char *symbol) {
    return accept(parser, symbol) || fail_with(parser->error, "expected `%s`", symbol);
}

static size_t name_length(const char *text) {
    size_t length = 0;
    while (is_name_character(text[length]))
        length++;
    return length;
}

/* Ids often hold hyphens, so the longest run of words that names a node is taken as one. */
static size_t known_length(const struct parser *parser, enum node_kind kind) {
    size_t known = 0;
    for (size_t end = name_length(parser->at);; end += 1 + name_length(parser->at + end + 1)) {
        g_autofree char *name = g_strndup(parser->at, end);
        uint32_t number;
        if (end && pnml_find(parser->pnml, kind, name, &number, NULL))
            known = end;
        if (parser->at[end] != '-')
            return known;
    }
}

static bool parse_node(struct parser *parser, enum node_kind kind, uint32_t *number) {
    bool quoted = peek(parser) == '"';
    size_t length = quoted ? strcspn(parser->at + 1, "\"") : known_length(parser, kind);
    if (quoted && !parser->at[1 + length])
        return fail_with(parser->error, "the quotation mark is not closed");
    if (!length && !(length = name_length(parser->at)))
        return fail_with(parser->error, "expected %s",
                         kind == NODE_PLACE ? "a place or a number" : "a transition");
    g_autofree char *name = g_strndup(parser->at + quoted, length);
    if (!pnml_find(parser->pnml, kind, name, number, parser->error))
        return false;
    parser->at += length + (quoted ? 2 : 0);
    return true;
}

static bool parse_count(struct parser *parser, tokens *count) {
    peek(parser);
    g_autofree char *word = g_strndup(parser->at, name_length(parser->at));
    if (!parse_tokens(word, 0, count, parser->error))
        return false;
    parser->at += strlen(word);
    return true;
}

static bool is_valid(const struct value *value) {
    return value->goal || value->number.sum;
}

/* Returns the value of an error. */
static struct value discard(struct value *value) {
    goal_unref(value->goal);
    linear_clear(&value->number);
    return *value = (struct value){0};
}

static bool is_number(struct parser *parser, const struct value *value) {
    return is_valid(value) &&
           (!value->goal || fail_with(parser->error, "expected a number, not a condition"));
}

static struct goal *to_goal(struct parser *parser, struct value value) {
    if (value.number.sum)
        fail_with(parser->error, "expected a comparison, such as `>= 1`");
    linear_clear(&value.number);
    return value.goal;
}

static struct value calculate(struct parser *parser, struct value left, enum arithmetic operation,
                              struct value right) {
    if (!is_number(parser, &right) ||
        !linear_apply(&left.number, operation, &right.number, parser->error))
        discard(&left);
    discard(&right);
    return left;
}

static struct value parse_fireable(struct parser *parser) {
    struct value value = {.goal = goal_constant(false)};
    if (!expect(parser, "("))
        return discard(&value);
    do {
        uint32_t t = 0;
        if (!parse_node(parser, NODE_TRANSITION, &t))
            return discard(&value);
        value.goal =
            goal_pair(GOAL_ANY, value.goal, goal_enabled(&parser->pnml->net->transitions[t]));
    } while (accept(parser, ","));
    return expect(parser, ")") ? value : discard(&value);
}

static struct value parse_disjunction(struct parser *parser);
static struct value parse_comparison(struct parser *parser);

static struct value nested(struct parser *parser, struct value (*parse)(struct parser *)) {
    struct value value = {0};
    if (++parser->depth > DEEPEST_NESTING)
        fail_with(parser->error, "the condition is nested more than %d deep", DEEPEST_NESTING);
    else
        value = parse(parser);
    parser->depth--;
    return value;
}

static struct value parse_operand(struct parser *parser) {
    if (accept(parser, "(")) {
        struct value value = nested(parser, parse_disjunction);
        return is_valid(&value) && expect(parser, ")") ? value : discard(&value);
    }
    bool is_count = g_ascii_isdigit(peek(parser)) &&
                    strspn(parser->at, "0123456789") ==
                        MAX(name_length(parser->at), known_length(parser, NODE_PLACE));
    if (!known_length(parser, NODE_PLACE)) {
        if (accept(parser, "fireable"))
            return parse_fireable(parser);
        if (accept(parser, "deadlock"))
            return (struct value){.goal = goal_deadlock(parser->pnml->net)};
        bool truth = accept(parser, "true");
        if (truth || accept(parser, "false"))
            return (struct value){.goal = goal_constant(truth)};
    }
    struct value value = {.number = {vector_new(), 0}};
    if (accept(parser, "-"))
        return calculate(parser, value, ARITHMETIC_SUBTRACT, nested(parser, parse_operand));
    if (is_count)
        return parse_count(parser, &value.number.constant) ? value : discard(&value);
    uint32_t place = 0;
    if (!parse_node(parser, NODE_PLACE, &place))
        return discard(&value);
    vector_set(value.number.sum, place, 1);
    return value;
}

static struct value parse_product(struct parser *parser) {
    struct value value = parse_operand(parser);
    while (value.number.sum && accept(parser, "*"))
        value = calculate(parser, value, ARITHMETIC_MULTIPLY, parse_operand(parser));
    return value;
}

static struct value parse_sum(struct parser *parser) {
    struct value value = parse_product(parser);
    while (value.number.sum && (peek(parser) == '+' || peek(parser) == '-')) {
        enum arithmetic operation = *parser->at++ == '+' ? ARITHMETIC_ADD : ARITHMETIC_SUBTRACT;
        value = calculate(parser, value, operation, parse_product(parser));
    }
    return value;
}

static struct value parse_comparison(struct parser *parser) {
    if (accept(parser, "!") || (!known_length(parser, NODE_PLACE) && accept(parser, "not"))) {
        struct goal *operand = to_goal(parser, nested(parser, parse_comparison));
        return (struct value){.goal = operand ? goal_not(operand) : NULL};
    }
    struct value left = parse_sum(parser);
    for (size_t i = 0; i < G_N_ELEMENTS(comparisons) && left.number.sum; i++) {
        if (!accept(parser, comparisons[i].symbol))
            continue;
        struct value right = parse_sum(parser);
        if (is_number(parser, &right))
            left.goal = linear_compare(&left.number, comparisons[i].comparison, &right.number,
                                       parser->error);
        linear_clear(&left.number);
        discard(&right);
    }
    return left;
}

static struct value parse_list(struct parser *parser, enum goal_kind kind,
                               struct value (*parse)(struct parser *)) {
    bool all = kind == GOAL_ALL;
    struct value value = parse(parser);
    while (value.goal &&
           (accept(parser, all ? "&&" : "||") || accept(parser, all ? "and" : "or"))) {
        struct goal *next = to_goal(parser, parse(parser));
        if (!next)
            return discard(&value);
        value.goal = goal_pair(kind, value.goal, next);
    }
    return value;
}

static struct value parse_conjunction(struct parser *parser) {
    return parse_list(parser, GOAL_ALL, parse_comparison);
}

static struct value parse_disjunction(struct parser *parser) {
    return parse_list(parser, GOAL_ANY, parse_conjunction);
}

static struct goal *finish(struct parser *parser, struct goal *goal) {
    if (goal && peek(parser)) {
        fail_with(parser->error, "unexpected `%s`", parser->at);
        g_clear_pointer(&goal, goal_unref);
    }
    if (!goal)
        g_prefix_error(parser->error, "`%s`, column %td: ", parser->text,
                       parser->at - parser->text + 1);
    return goal;
}

struct goal *condition_parse(const struct pnml *pnml, const char *text, GError **error) {
    struct parser parser = {pnml, text, text, 0, error};
    return finish(&parser, to_goal(&parser, parse_disjunction(&parser)));
}

struct goal *marking_parse(const struct pnml *pnml, const char *text, GError **error) {
    struct parser parser = {pnml, text, text, 0, error};
    g_autofree tokens *marking = g_new0(tokens, pnml->net->place_count + 1);
    g_autofree bool *given = g_new0(bool, pnml->net->place_count + 1);
    while (peek(&parser)) {
        uint32_t p = 0;
        if (!parse_node(&parser, NODE_PLACE, &p) ||
            (given[p] && !fail_with(error, "`%s` is given twice", pnml->net->places[p].id)))
            return finish(&parser, NULL);
        given[p] = true;
        marking[p] = 1;
        if (accept(&parser, "=") && !parse_count(&parser, &marking[p]))
            return finish(&parser, NULL);
        accept(&parser, ",");
    }
    GPtrArray *parts = g_ptr_array_new();
    for (uint32_t p = 0; p < pnml->net->place_count; p++)
        g_ptr_array_add(parts, goal_compare(vector_of(p, 1), COMPARE_EQ, marking[p]));
    return goal_join(GOAL_ALL, parts);
}
