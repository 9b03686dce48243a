#include "front/contract/checks.h"

#include "base/each.h"
#include "base/json.h"
#include "evm/opcodes.h"
#include "front/annotations/syntax.h"
#include "front/contract/markers.h"

#include <string.h>

const struct check_info check_table[CHECK_KIND_COUNT] = {
    [CHECK_ASSERT] = {"assert", 0x01, "the assertion fails"},
    [CHECK_OVERFLOW] = {"overflow", 0x11, "the arithmetic overflows or underflows"},
    [CHECK_DIVISION] = {"division", 0x12, "the divisor is zero"},
    [CHECK_BOUNDS] = {"bounds", 0x32, "the index is out of bounds"},
    [CHECK_ENUM] = {"enum", 0x21, "the value is not one of the enum's"},
    [CHECK_POP] = {"pop", 0x31, "the array is empty"},
};

/* Where in a tree the walk is. */
struct surroundings {
    struct checks *checks;
    const struct source_unit *unit;
    json_object *owner;
    json_object *function; /* or modifier; NULL in the first value of a variable */
    bool wraps;
};

static const char *type_of(json_object *node) {
    const char *type = json_text(json_get(node, "typeDescriptions"), "typeIdentifier");
    return type != NULL ? type : "";
}

static char *span_key(const char *path, size_t offset, size_t size) {
    return g_strdup_printf("%s:%zu:%zu", path, offset, size);
}

unsigned checks_span(const struct checks *checks, const struct source_place *place) {
    g_autofree char *key = span_key(place->path, place->offset, place->text_size);
    return GPOINTER_TO_UINT(g_hash_table_lookup(checks->spans, key));
}

static void add_check(const struct surroundings *here, json_object *node, struct check check) {
    struct checks *checks = here->checks;
    struct range range = ast_range(node);
    char *key = span_key(here->unit->name, range.start, range.end - range.start);
    check.span = GPOINTER_TO_UINT(g_hash_table_lookup(checks->spans, key));
    if (check.span == 0)
        check.span = g_array_set_size(checks->kinds, checks->kinds->len + 1)->len - 1;
    g_hash_table_insert(checks->spans, key, GUINT_TO_POINTER(check.span));
    g_array_index(checks->kinds, unsigned, check.span) |= 1U << check.kind;
    check.owner = here->owner;
    check.function = here->function != NULL ? ast_name(here->function) : "constructor";
    check.column = source_place(here->unit, range.start, &check.place);
    g_autofree char *marked = check.place.text;
    check.place.text = markers_remove(marked);
    g_array_append_val(checks->all, check);
}

/* Zero for an operation whose result always fits. */
static uint8_t opcode_of(const char *operator, bool is_signed) {
    if (operator[0] == '*')
        return operator[1] == '*' ? EVM_EXP : EVM_MUL;
    if (operator[0] == '+')
        return EVM_ADD;
    if (operator[0] == '/')
        return is_signed ? EVM_SDIV : 0;
    return operator[0] == '-' ? EVM_SUB : 0;
}

static void visit_operation(const struct surroundings *here, json_object *node) {
    const char *operator= json_text(node, "operator");
    const char *type = type_of(node);
    struct check check = {.kind = CHECK_OVERFLOW, .is_signed = g_str_has_prefix(type, "t_int")};
    if (!check.is_signed && !g_str_has_prefix(type, "t_uint"))
        return;
    check.bits = (unsigned)g_ascii_strtoull(type + strcspn(type, G_CSET_DIGITS), NULL, 10);
    uint8_t opcode = opcode_of(operator, check.is_signed);
    check.wrapping = here->wraps ? opcode : 0;
    if (opcode != 0)
        add_check(here, node, check);
    json_object *divisor =
        json_get(node, json_get(node, "rightHandSide") ? "rightHandSide" : "rightExpression");
    if (strchr("/%", operator[0]) != NULL && !g_str_has_prefix(type_of(divisor), "t_rational"))
        add_check(here, node, (struct check){.kind = CHECK_DIVISION});
}

static void visit_call(const struct surroundings *here, json_object *node) {
    static const struct {
        const char *callee;
        enum check_kind kind;
    } calls[] = {
        {"t_function_assert", CHECK_ASSERT},   {"t_function_addmod", CHECK_DIVISION},
        {"t_function_mulmod", CHECK_DIVISION}, {"t_function_arraypop", CHECK_POP},
        {"t_type$_t_enum", CHECK_ENUM},
    };
    unsigned marker = marker_offset(json_text(json_get(node, "expression"), "name"));
    if (marker != 0)
        add_check(here, node, (struct check){.kind = CHECK_ASSERT, .marker = marker});
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
        if (g_str_has_prefix(type_of(json_get(node, "expression")), calls[i].callee))
            add_check(here, node, (struct check){.kind = calls[i].kind});
}

static void add_trait(const struct surroundings *here, json_object *node, enum trait trait) {
    struct trait_range found = {here->unit->name,
                                ast_range(here->function != NULL ? here->function : node), trait};
    g_array_append_val(here->checks->traits, found);
}

unsigned checks_traits(const struct checks *checks, const struct source_place *place) {
    unsigned traits = 0;
    FOR_EACH(struct trait_range, known, checks->traits)
        if (known->range.start <= place->offset && place->offset < known->range.end &&
            g_str_equal(known->path, place->path))
            traits |= known->traits;
    return traits;
}

static void visit_assembly(const struct surroundings *here, json_object *node) {
    struct range range = ast_range(node);
    g_autofree char *text = g_strndup(here->unit->text + range.start, range.end - range.start);
    /* Where an array lies in calldata tells of the encoding too. */
    if (g_regex_match_simple("calldata(load|size|copy)|\\.offset|\\.length\\s*:=", text,
                             G_REGEX_RAW, 0))
        add_trait(here, node, TRAIT_READS_RAW_CALLDATA);
    if (strstr(text, "delegatecall") != NULL || strstr(text, "callcode") != NULL)
        add_trait(here, node, TRAIT_DELEGATES);
}

static void visit_member(const struct surroundings *here, json_object *node) {
    const char *outer = type_of(json_get(node, "expression"));
    if (ast_says(node, "memberName", "length") && json_flag(node, "lValueRequested"))
        *(g_str_has_prefix(outer, "t_bytes") ? &here->checks->resizes_bytes
                                             : &here->checks->resizes_arrays) = true;
    else if (ast_says(node, "memberName", "data") && g_str_equal(outer, "t_magic_message"))
        add_trait(here, node, TRAIT_READS_RAW_CALLDATA);
    else if (g_str_has_prefix(type_of(node), "t_function_baredelegatecall"))
        add_trait(here, node, TRAIT_DELEGATES);
}

static void visit_node(struct surroundings *here, json_object *node) {
    const char *base = type_of(json_get(node, "baseExpression"));
    if (ast_is(node, "ContractDefinition"))
        here->owner = node;
    else if (ast_is(node, "FunctionDefinition") || ast_is(node, "ModifierDefinition"))
        here->function = node;
    else if (ast_is(node, "UncheckedBlock"))
        here->wraps = true;
    else if (ast_is(node, "FunctionCall"))
        visit_call(here, node);
    else if (json_text(node, "operator") != NULL)
        visit_operation(here, node);
    else if (ast_is(node, "IndexAccess") &&
             (g_str_has_prefix(base, "t_array") || g_str_has_prefix(base, "t_bytes")))
        add_check(here, node, (struct check){.kind = CHECK_BOUNDS});
    else if (ast_is(node, "MemberAccess"))
        visit_member(here, node);
    else if (ast_is(node, "InlineAssembly"))
        visit_assembly(here, node);
    else if (ast_says(node, "mutability", "immutable"))
        g_hash_table_insert(here->checks->names,
                            g_strdup_printf("%" G_GUINT64_FORMAT, json_count(node, "id")),
                            (void *)json_text(node, "name"));
}

static void walk(struct surroundings here, json_object *node) {
    if (json_text(node, "src") != NULL)
        visit_node(&here, node);
    for (size_t i = 0; i < json_length(node); i++)
        walk(here, json_object_array_get_idx(node, i));
    JSON_EACH(member, node)
        walk(here, json_value(member));
}

static void check_clear(void *check) {
    place_clear(&((struct check *)check)->place);
}

static int by_position(const void *first, const void *second) {
    const struct check *a = first;
    const struct check *b = second;
    int order = strcmp(a->place.file, b->place.file);
    order = order != 0 ? order : (int)a->place.line - (int)b->place.line;
    return order != 0 ? order : (int)a->column - (int)b->column;
}

static bool wraps_everywhere(const struct compilation *compilation) {
    for (unsigned i = 0; i < compilation->contracts->len; i++) {
        const char *version = contract_compiler_version(compilation->contracts->pdata[i]);
        if (version != NULL)
            return g_regex_match_simple("^0\\.[0-7]\\.", version, 0, 0);
    }
    return false;
}

void checks_init(struct checks *checks, const struct build *build) {
    *checks = (struct checks){
        .all = g_array_new(false, false, sizeof(struct check)),
        .spans = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .kinds = g_array_set_size(g_array_new(false, true, sizeof(unsigned)), 1),
        .traits = g_array_new(false, false, sizeof(struct trait_range)),
        .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    g_array_set_clear_func(checks->all, check_clear);
    const GPtrArray *units = build->compilation->units;
    bool wraps = wraps_everywhere(build->compilation);
    for (unsigned i = 0; i < units->len; i++) {
        const struct source_unit *unit = units->pdata[i];
        walk((struct surroundings){checks, unit, NULL, NULL, wraps}, unit->ast);
    }
    g_array_sort(checks->all, by_position);
}

void checks_clear(struct checks *checks) {
    g_array_unref(checks->all);
    g_hash_table_unref(checks->spans);
    g_array_unref(checks->kinds);
    g_array_unref(checks->traits);
    g_hash_table_unref(checks->names);
}

bool checks_parse(const char *text, unsigned *kinds, GError **error) {
    *kinds = 1U << CHECK_ASSERT;
    g_auto(GStrv) names = g_strsplit_set(text != NULL ? text : "", ", ", -1);
    for (char **name = names; *name != NULL; name++) {
        unsigned named = g_ascii_strcasecmp(*name, "all") == 0 ? (1U << CHECK_KIND_COUNT) - 1 : 0;
        for (int kind = 0; kind < CHECK_KIND_COUNT; kind++)
            named |= (unsigned)(g_ascii_strcasecmp(*name, check_table[kind].name) == 0) << kind;
        if (named == 0 && **name != '\0')
            return fail_with(
                error, "--checks: '%s' is not overflow, division, bounds, enum, pop or all", *name);
        *kinds |= named;
    }
    return true;
}
