#define _GNU_SOURCE
#include "solidity/markers.h"

#include "base/each.h"
#include "solidity/tokens.h"

#include <string.h>

/* A marker's first word is this, then 32 bits of its id and 32 of its number of words. */
static const uint64_t signature = 0xa55a7a9c0de5f1a6U;

/* With a size that it knows to be zero, the optimiser drops the other operands. */
#define ZERO "iszero(codesize())"

struct edit {
    const struct source_unit *unit;
    struct range range;
    char *text;
};

struct marking {
    GArray *edits;
    bool has_old_assembly; /* which spells `x.slot` as `x_slot` */
};

static void edit_clear(void *edit) {
    g_free(((struct edit *)edit)->text);
}

struct marking *marking_new(const struct compilation *compilation) {
    struct marking *marking = g_new0(struct marking, 1);
    marking->edits = g_array_new(false, false, sizeof(struct edit));
    g_array_set_clear_func(marking->edits, edit_clear);
    for (unsigned i = 0; i < compilation->contracts->len; i++) {
        const char *version = contract_compiler_version(compilation->contracts->pdata[i]);
        marking->has_old_assembly |=
            version != NULL && g_regex_match_simple("^0\\.[56]\\.", version, 0, 0);
    }
    return marking;
}

void marking_free(struct marking *marking) {
    g_array_unref(marking->edits);
    g_free(marking);
}

/* Takes over the text. */
static void replace(struct marking *marking, const struct source_unit *unit, struct range range,
                    char *text) {
    struct edit edit = {unit, range, text};
    g_array_append_val(marking->edits, edit);
}

static void insert(struct marking *marking, const struct source_unit *unit, size_t offset,
                   char *text) {
    replace(marking, unit, (struct range){offset, offset}, text);
}

static char *text_of(const struct source_unit *unit, json_object *node) {
    struct range range = ast_range(node);
    return g_strndup(unit->text + range.start, range.end - range.start);
}

/* Removes a node, and returns its text, which has to go elsewhere for the lines to add up. */
static char *cut(struct marking *marking, const struct source_unit *unit, json_object *node) {
    replace(marking, unit, ast_range(node), g_strdup(""));
    return text_of(unit, node);
}

static int last_first(const void *first, const void *second) {
    struct range a = ((const struct edit *)first)->range;
    struct range b = ((const struct edit *)second)->range;
    return a.start != b.start ? (a.start < b.start) - (a.start > b.start)
                              : (a.end < b.end) - (a.end > b.end);
}

GHashTable *marking_apply(const struct marking *marking) {
    GHashTable *texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GArray) edits = g_array_copy(marking->edits);
    g_array_sort(edits, last_first);
    FOR_EACH(struct edit, edit, edits) {
        const char *known = g_hash_table_lookup(texts, edit->unit->name);
        GString *text = g_string_new(known != NULL ? known : edit->unit->text);
        g_string_erase(text, (gssize)edit->range.start,
                       (gssize)(edit->range.end - edit->range.start));
        g_string_insert(text, (gssize)edit->range.start, edit->text);
        g_hash_table_insert(texts, g_strdup(edit->unit->name), g_string_free(text, false));
    }
    return texts;
}

/* ---- The marker itself ---- */

unsigned marker_width(json_object *variable) {
    const char *type = ast_type(variable);
    bool has_length =
        g_str_has_suffix(type, "[]") || g_str_equal(type, "bytes") || g_str_equal(type, "string");
    return has_length && ast_says(variable, "storageLocation", "calldata") ? 2 : 1;
}

static char *marker_text(const struct marking *marking, struct marker marker) {
    g_autoptr(GString) words = g_string_new(NULL);
    unsigned count = 0;
    for (unsigned i = 0; i < marker.variables->len; i++) {
        json_object *variable = marker.variables->pdata[i];
        const char *part = marker_width(variable) == 2 ? ".offset" : "";
        if (ast_says(variable, "storageLocation", "storage"))
            part = marking->has_old_assembly ? "_slot" : ".slot";
        for (unsigned j = 0; j < marker_width(variable); j++, count++)
            g_string_append_printf(words, " returndatacopy(%s%s, 0, " ZERO ")", ast_name(variable),
                                   j == 0 ? part : ".length");
    }
    return g_strdup_printf("/** @solidity memory-safe-assembly */ assembly { "
                           "returndatacopy(0x%" G_GINT64_MODIFIER "x%08x%08x, 0, " ZERO ")%s }",
                           signature, marker.id, count, words->str);
}

bool marker_is_in(const struct contract *contract, unsigned id) {
    const struct bytecode *code = &contract->code[CODE_CREATION];
    uint8_t word[U256_BYTES];
    u256_to_bytes((u256){{(uint64_t)id << 32, signature}}, word);
    const uint8_t *start = word + U256_BYTES - 2 * sizeof signature;
    return memmem(code->bytes, code->size, start, sizeof signature + sizeof(uint32_t)) != NULL;
}

bool marker_read(struct marker_reader *reader, const struct frame *frame) {
    struct word word = frame->stack[frame->height - 1];
    if (reader->missing > 0) {
        reader->words[reader->count++] = word;
        return --reader->missing == 0;
    }
    uint32_t count = (uint32_t)word.value.limb[0];
    if (word.value.limb[1] != signature || count > MARKER_WORDS)
        return false;
    reader->id = (unsigned)(word.value.limb[0] >> 32);
    reader->count = 0;
    reader->missing = count;
    return count == 0;
}

/* ---- Functions ---- */

static bool is_named(json_object *variable) {
    return !ast_says(variable, "name", "");
}

static char *name_of(json_object *variable) {
    return is_named(variable) ? g_strdup(ast_name(variable))
                              : g_strdup_printf("unnamed%" G_GUINT64_FORMAT MARKED_SUFFIX,
                                                json_count(variable, "id"));
}

static char *declaration_of(const struct source_unit *unit, json_object *variable) {
    g_autofree char *type =
        g_strdelimit(text_of(unit, json_get(variable, "typeName")), "\r\n", ' ');
    g_autofree char *name = name_of(variable);
    bool has_location = !ast_says(variable, "storageLocation", "default");
    return g_strconcat(type, " ", has_location ? json_text(variable, "storageLocation") : "", " ",
                       name, NULL);
}

/* With a unit the list declares the variables, and without one it names them. */
static char *list_of(const struct source_unit *unit, json_object *variables) {
    GString *list = g_string_new(NULL);
    AST_EACH(variable, variables) {
        g_autofree char *item = unit != NULL ? declaration_of(unit, variable) : name_of(variable);
        g_string_append_printf(list, "%s%s", list->len > 0 ? ", " : "", item);
    }
    return g_string_free(list, false);
}

/* A constructor's body has to stay where it is, since it alone may set immutables. */
static void add_modifier(struct marking *marking, const struct source_unit *unit,
                         json_object *function, const char *entry, const char *exit) {
    g_autofree char *declared = list_of(unit, ast_parameters(function, "parameters"));
    g_autofree char *passed = list_of(NULL, ast_parameters(function, "parameters"));
    g_autofree char *name =
        g_strdup_printf("around%" G_GUINT64_FORMAT MARKED_SUFFIX, json_count(function, "id"));
    insert(marking, unit, ast_range(json_get(function, "parameters")).end,
           g_strdup_printf(" %s(%s) ", name, passed));
    insert(marking, unit, ast_range(function).end,
           g_strdup_printf(" modifier %s(%s) { %s _; %s }", name, declared, entry, exit));
}

static char *wrapper_body(const struct source_unit *unit, json_object *function, const char *name,
                          const char *entry, const char *exit) {
    json_object *results = ast_parameters(function, "returnParameters");
    g_autofree char *passed = list_of(NULL, ast_parameters(function, "parameters"));
    g_autofree char *returned = list_of(NULL, results);
    GString *body = g_string_new(NULL);
    g_string_printf(body, "{ %s ", entry);
    AST_EACH(result, results) {
        g_autofree char *declaration = declaration_of(unit, result);
        if (!is_named(result))
            g_string_append_printf(body, "%s; ", declaration);
    }
    if (json_length(results) > 0)
        g_string_append_printf(body, "(%s) = %s(%s); %s return (%s); }", returned, name, passed,
                               exit, returned);
    else
        g_string_append_printf(body, "%s(%s); %s }", name, passed, exit);
    return g_string_free(body, false);
}

/* The header gets a new body, which calls a private function with the old modifiers and body. */
static void wrap(struct marking *marking, const struct source_unit *unit, json_object *function,
                 const char *entry, const char *exit) {
    g_autofree char *name = g_strdup_printf("%s" MARKED_SUFFIX "%" G_GUINT64_FORMAT,
                                            ast_name(function), json_count(function, "id"));
    g_autofree char *body = wrapper_body(unit, function, name, entry, exit);
    g_autofree char *declared = list_of(unit, ast_parameters(function, "parameters"));
    g_autofree char *results = list_of(unit, ast_parameters(function, "returnParameters"));
    const char *mutability = json_text(function, "stateMutability");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s function %s(%s) %s %s ", body, name, declared,
                    ast_says(function, "kind", "freeFunction") ? "" : "private",
                    g_str_has_suffix(mutability, "payable") ? "" : mutability);
    AST_EACH(modifier, json_get(function, "modifiers")) {
        g_autofree char *invocation = cut(marking, unit, modifier);
        g_string_append_printf(text, "%s ", invocation);
    }
    if (results[0] != '\0')
        g_string_append_printf(text, "returns (%s) ", results);
    insert(marking, unit, ast_range(json_get(function, "body")).start, g_string_free(text, false));
}

void mark_function(struct marking *marking, const struct source_unit *unit, json_object *function,
                   struct marker entry, struct marker exit) {
    g_autofree char *first = marker_text(marking, entry);
    g_autofree char *last = marker_text(marking, exit);
    AST_EACH(parameter, ast_parameters(function, "parameters")) {
        g_autofree char *name = name_of(parameter);
        if (!is_named(parameter))
            insert(marking, unit, ast_range(parameter).end, g_strconcat(" ", name, NULL));
    }
    (ast_says(function, "kind", "constructor") ? add_modifier : wrap)(marking, unit, function,
                                                                      first, last);
}

/* ---- Stand-ins ---- */

/* The letters of "assay marker", above 32 bits for the id. */
static const u256 first_stand_in = {{0x726b657200000000U, 0x6173736179206d61U, 0, 0}};

bool stand_in_at(u256 address, unsigned *id) {
    u256 distance = u256_sub(address, first_stand_in);
    *id = (unsigned)distance.limb[0];
    return u256_clamp64(distance) <= UINT32_MAX;
}

bool stand_in_gets(json_object *parameter) {
    return !ast_says(parameter, "storageLocation", "storage") &&
           !ast_is(json_get(parameter, "typeName"), "FunctionTypeName");
}

/* The call may change state. Assembly passes it off as pure, so that any function can make it. */
static char *stand_in_callers(json_object *function, unsigned id) {
    const char *visibility = ast_says(function, "kind", "freeFunction") ? "" : "private";
    return g_strdup_printf(
        " function call%u" MARKED_SUFFIX "(bytes memory input_) %s returns (bytes memory) {"
        " (bool done_, bytes memory output_) = address(uint160(%s)).call(input_);"
        " if (!done_) revert(); return output_; }"
        " function ask%u" MARKED_SUFFIX "(bytes memory input_) %s pure returns (bytes memory) {"
        " function(bytes memory) returns (bytes memory) call_ = call%u" MARKED_SUFFIX ";"
        " function(bytes memory) pure returns (bytes memory) cast_;"
        " /** @solidity memory-safe-assembly */ assembly { cast_ := call_ } return cast_(input_); "
        "}",
        id, visibility, u256_decimal(u256_add(first_stand_in, u256_from(id))).text, id, visibility,
        id);
}

/* Puts text in the place of a node, and keeps its line breaks. */
static void overwrite(struct marking *marking, const struct source_unit *unit, json_object *node,
                      const char *text) {
    struct range range = ast_range(node);
    GString *lines = g_string_new(text);
    for (size_t i = range.start; i < range.end; i++)
        if (unit->text[i] == '\n')
            g_string_append_c(lines, '\n');
    replace(marking, unit, range, g_string_free(lines, false));
}

bool mark_replaced(struct marking *marking, const struct source_unit *unit, json_object *function,
                   unsigned id) {
    g_autoptr(GString) types = g_string_new(NULL);
    AST_EACH(result, ast_parameters(function, "returnParameters")) {
        if (!stand_in_gets(result) || ast_says(result, "storageLocation", "calldata"))
            return false;
        g_autofree char *type =
            g_strdelimit(text_of(unit, json_get(result, "typeName")), "\r\n", ' ');
        g_string_append_printf(types, "%s%s", types->len > 0 ? ", " : "",
                               g_str_equal(type, "address payable") ? "address" : type);
    }
    g_autoptr(GString) body = g_string_new(types->len > 0 ? "{ return abi.decode(" : "{ ");
    g_string_append_printf(body, "ask%u" MARKED_SUFFIX "(abi.encodeWithSelector(bytes4(0)", id);
    AST_EACH(parameter, ast_parameters(function, "parameters")) {
        g_autofree char *name = name_of(parameter);
        if (!is_named(parameter))
            insert(marking, unit, ast_range(parameter).end, g_strconcat(" ", name, NULL));
        if (stand_in_gets(parameter))
            g_string_append_printf(body, ", %s", name);
    }
    g_string_append(body, "))");
    if (types->len > 0)
        g_string_append_printf(body, ", (%s))", types->str);
    AST_EACH(modifier, json_get(function, "modifiers"))
        overwrite(marking, unit, modifier, "");
    overwrite(marking, unit, json_get(function, "body"), g_string_append(body, "; }")->str);
    insert(marking, unit, ast_range(function).end, stand_in_callers(function, id));
    return true;
}

/* ---- Loops ---- */

/* The range of a simple statement leaves out its semicolon. */
static size_t statement_end(const struct source_unit *unit, json_object *statement) {
    size_t end = ast_range(statement).end;
    size_t next = source_skip_blanks(unit->text, end);
    return unit->text[next] == ';' ? next + 1 : end;
}

void mark_loop(struct marking *marking, const struct source_unit *unit, json_object *loop,
               struct marker marker) {
    json_object *body = json_get(loop, "body");
    json_object *condition = json_get(loop, "condition");
    g_autofree char *text = marker_text(marking, marker);
    g_autofree char *test = NULL;
    if (condition != NULL && !ast_is(loop, "DoWhileStatement")) {
        g_autofree char *moved = cut(marking, unit, condition);
        test = g_strdup_printf("if (!(%s)) break; ", moved);
    }
    if (ast_is(loop, "WhileStatement")) {
        size_t start = ast_range(loop).start;
        size_t bracket = source_skip_blanks(unit->text, start + strlen("while"));
        replace(marking, unit, (struct range){start, start + strlen("while")}, g_strdup("for"));
        replace(marking, unit, (struct range){bracket, bracket + 1}, g_strdup("(;;"));
    }
    insert(marking, unit, ast_range(body).start, g_strconcat("{ ", text, " ", test, NULL));
    insert(marking, unit, statement_end(unit, body), g_strdup("}"));
}
