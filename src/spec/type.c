#include "spec/type.h"

#include "base/each.h"

#include <string.h>

enum {
    ENUM_BITS = 8,
    FIXED_LENGTH_LIMIT = 1 << 12
};

#define WORD_TYPE(its_kind, text, width) \
    { .kind = (its_kind), .name = (text), .abi = (text), .bits = (width), .head_size = U256_BYTES }

const struct type type_void = {.kind = TYPE_STRUCT, .name = "void", .abi = "()"};
const struct type type_bool = WORD_TYPE(TYPE_BOOL, "bool", 1);
const struct type type_integer = {.kind = TYPE_INTEGER, .name = "mathint"};
const struct type type_uint256 = WORD_TYPE(TYPE_UINT, "uint256", 256);
const struct type type_int256 = WORD_TYPE(TYPE_INT, "int256", 256);
const struct type type_address = WORD_TYPE(TYPE_ADDRESS, "address", 160);
const struct type type_bytes32 = WORD_TYPE(TYPE_FIXED_BYTES, "bytes32", 256);
const struct type type_bytes = {.kind = TYPE_BYTES,
                                .name = "bytes",
                                .abi = "bytes",
                                .is_dynamic = true,
                                .head_size = U256_BYTES};
const struct type type_method = {.kind = TYPE_METHOD, .name = "method"};
const struct type type_calldata = {.kind = TYPE_CALLDATA, .name = "calldataarg"};
const struct type type_snapshot = {.kind = TYPE_SNAPSHOT, .name = "storage"};

const struct type *type_array(const struct types *types, const struct type *element,
                              size_t length) {
    if (element == NULL || element->abi == NULL || length > FIXED_LENGTH_LIMIT ||
        length * element->head_size > ABI_MAX_HEAD_SIZE)
        return NULL;
    const char *suffix = length > 0 ? pool_printf(types->pool, "[%zu]", length) : "[]";
    bool is_dynamic = length == 0 || element->is_dynamic;
    return POOL_NEW(types->pool, struct type, .kind = length > 0 ? TYPE_FIXED_ARRAY : TYPE_ARRAY,
                    .name = pool_printf(types->pool, "%s%s", element->name, suffix),
                    .abi = pool_printf(types->pool, "%s%s", element->abi, suffix), .count = length,
                    .element = element, .is_dynamic = is_dynamic,
                    .head_size = is_dynamic ? U256_BYTES : length * element->head_size);
}

const struct type *type_struct(const struct types *types, const char *name,
                               const char *const *names, const struct type *const *members,
                               size_t count) {
    struct type type = {.kind = TYPE_STRUCT, .count = count};
    g_autoptr(GString) abi = g_string_new(NULL);
    g_autoptr(GString) shown = g_string_new(NULL);
    bool has_abi = true;
    for (size_t i = 0; i < count; i++) {
        if (members[i] == NULL)
            return NULL;
        has_abi &= members[i]->abi != NULL;
        g_string_append_printf(abi, "%s%s", i > 0 ? "," : "", has_abi ? members[i]->abi : "");
        g_string_append_printf(shown, "%s%s", i > 0 ? ", " : "", members[i]->name);
        type.is_dynamic |= members[i]->is_dynamic;
        type.head_size += members[i]->head_size;
    }
    type.head_size = type.is_dynamic ? U256_BYTES : type.head_size;
    type.name = name != NULL ? name : pool_printf(types->pool, "(%s)", shown->str);
    type.abi = has_abi ? pool_printf(types->pool, "(%s)", abi->str) : NULL;
    type.names = pool_copy(types->pool, names, count * sizeof *names);
    type.members = pool_copy(types->pool, members, count * sizeof(void *));
    return pool_copy(types->pool, &type, sizeof type);
}

/* By the compiler's name for it, such as "Pool.Kind", and the file that declares it, if known. */
static const struct type *type_qualified(const struct types *types, const char *file,
                                         const char *name) {
    struct types scope = {types->pool, types->declarations, NULL};
    FOR_EACH_POINTER(const struct declaration, declaration, types->declarations->all)
        if (file != NULL && scope.unit == NULL && g_str_equal(declaration->unit->name, file))
            scope.unit = declaration->unit;
    const char *dot = strrchr(name, '.');
    g_autofree char *contract = dot != NULL ? g_strndup(name, dot - name) : NULL;
    return type_declared(&scope, contract, dot != NULL ? dot + 1 : name);
}

static const struct type *struct_of_abi(const struct types *types, const struct abi_type *abi) {
    g_autofree const char **names = g_new0(const char *, abi->count + 1);
    g_autofree const struct type **members = g_new0(const struct type *, abi->count + 1);
    for (size_t i = 0; i < abi->count; i++) {
        names[i] = abi->components[i]->name;
        members[i] = type_of_abi(types, abi->components[i]);
    }
    const char *name = abi->internal_type != NULL ? strchr(abi->internal_type, ' ') : NULL;
    return type_struct(types, name != NULL ? name + 1 : NULL, names, members, abi->count);
}

const struct type *type_of_abi(const struct types *types, const struct abi_type *abi) {
    static const enum type_kind kinds[] = {[ABI_UINT] = TYPE_UINT,
                                           [ABI_INT] = TYPE_INT,
                                           [ABI_ADDRESS] = TYPE_ADDRESS,
                                           [ABI_BOOL] = TYPE_BOOL,
                                           [ABI_FIXED_BYTES] = TYPE_FIXED_BYTES,
                                           [ABI_BYTES] = TYPE_BYTES,
                                           [ABI_STRING] = TYPE_BYTES};
    if (abi->kind == ABI_TUPLE)
        return struct_of_abi(types, abi);
    if (abi->kind == ABI_ARRAY || abi->kind == ABI_FIXED_ARRAY)
        return type_array(types, type_of_abi(types, abi->element),
                          abi->kind == ABI_ARRAY ? 0 : abi->count);
    const struct type *declared =
        abi->internal_type != NULL && g_str_has_prefix(abi->internal_type, "enum ")
            ? type_qualified(types, NULL, abi->internal_type + strlen("enum "))
            : NULL;
    if (declared != NULL)
        return declared;
    const char *text = pool_printf(types->pool, "%s", abi->text);
    return POOL_NEW(types->pool, struct type, .kind = kinds[abi->kind], .name = text, .abi = text,
                    .bits = abi->bits, .is_dynamic = abi->dynamic, .head_size = U256_BYTES);
}

const struct type *type_elementary(const struct types *types, const char *name) {
    struct abi_type *abi = abi_type_parse(g_str_equal(name, "byte") ? "bytes1" : name, NULL);
    const struct type *type = abi != NULL ? type_of_abi(types, abi) : NULL;
    abi_type_free(abi);
    return type;
}

const struct type *type_of_layout(const struct types *types, const struct layout_type *layout) {
    if (layout->abi == NULL)
        return NULL;
    const char *space = strchr(layout->label, ' ');
    const struct type *declared =
        type_qualified(types, layout->file, space != NULL ? space + 1 : layout->label);
    return declared != NULL && type_is_scalar(declared) ? declared
                                                        : type_of_abi(types, layout->abi);
}

/* ---- From syntax trees ---- */

static const struct type *from_syntax(const struct types *types, const json_object *node,
                                      unsigned depth);

static const struct type *from_declaration(const struct types *types,
                                           const struct declaration *declaration, unsigned depth) {
    if (g_str_equal(declaration->kind, "ContractDefinition"))
        return &type_address;
    if (g_str_equal(declaration->kind, "UserDefinedValueTypeDefinition"))
        return from_syntax(types, json_get(declaration->node, "underlyingType"), depth);
    bool is_enum = g_str_equal(declaration->kind, "EnumDefinition");
    if (!is_enum && !g_str_equal(declaration->kind, "StructDefinition"))
        return NULL;
    json_object *list = json_get(declaration->node, "members");
    size_t count = json_length(list);
    const char *name = json_text(declaration->node, "canonicalName");
    const char **names = pool_array(types->pool, count, sizeof *names);
    g_autofree const struct type **members = g_new0(const struct type *, count + 1);
    for (size_t i = 0; i < count; i++) {
        json_object *member = json_object_array_get_idx(list, i);
        names[i] = json_text(member, "name");
        if (!is_enum &&
            (members[i] = from_syntax(types, json_get(member, "typeName"), depth + 1)) == NULL)
            return NULL;
    }
    if (!is_enum)
        return type_struct(types, name, names, members, count);
    return POOL_NEW(types->pool, struct type, .kind = TYPE_ENUM, .name = name, .abi = "uint8",
                    .bits = ENUM_BITS, .count = count, .names = names, .head_size = U256_BYTES);
}

static const struct type *from_syntax(const struct types *types, const json_object *node,
                                      unsigned depth) {
    const char *kind = json_text(node, "nodeType");
    if (kind == NULL || depth > ABI_MAX_DEPTH)
        return NULL;
    if (g_str_equal(kind, "ElementaryTypeName"))
        return type_elementary(types, json_text(node, "name"));
    if (g_str_equal(kind, "ArrayTypeName")) {
        const char *text = json_text(json_get(node, "typeDescriptions"), "typeString");
        const char *bracket = text != NULL ? strrchr(text, '[') : NULL;
        return type_array(types, from_syntax(types, json_get(node, "baseType"), depth + 1),
                          bracket != NULL ? g_ascii_strtoull(bracket + 1, NULL, 10) : 0);
    }
    const struct declaration *declaration =
        g_str_equal(kind, "UserDefinedTypeName")
            ? declaration_with_id(types->declarations, json_count(node, "referencedDeclaration"))
            : NULL;
    return declaration != NULL ? from_declaration(types, declaration, depth) : NULL;
}

const struct type *type_of_syntax(const struct types *types, const json_object *node) {
    return from_syntax(types, node, 0);
}

static const struct type *declared_in(const struct types *types, const struct declaration *owner,
                                      const char *name) {
    FOR_EACH_POINTER(const struct declaration, declaration, types->declarations->all) {
        const struct type *type =
            declaration->owner == owner && g_str_equal(declaration->name, name)
                ? from_declaration(types, declaration, 0)
                : NULL;
        if (type != NULL)
            return type;
    }
    return NULL;
}

const struct type *type_declared(const struct types *types, const char *contract,
                                 const char *name) {
    const struct declaration *owner =
        contract != NULL ? declaration_in_file(types->declarations, types->unit, contract) : NULL;
    if (contract != NULL && owner == NULL)
        return NULL;
    const struct declaration *base = NULL;
    for (size_t i = 0;
         owner != NULL && (base = declaration_base(types->declarations, owner, i)) != NULL; i++) {
        const struct type *type = declared_in(types, base, name);
        if (type != NULL)
            return type;
    }
    const struct declaration *declaration =
        declaration_in_file(types->declarations, types->unit, name);
    return declaration != NULL ? from_declaration(types, declaration, 0) : NULL;
}

/* ---- Questions ---- */

bool type_fits(const struct type *type, const struct type *wider) {
    if (wider->kind == TYPE_INTEGER)
        return type_is_number(type);
    if (type->kind == TYPE_UINT && wider->kind == TYPE_INT)
        return type->bits < wider->bits;
    if (type->kind != wider->kind)
        return false;
    if (type->kind == TYPE_OPAQUE || type->kind == TYPE_ENUM)
        return g_str_equal(type->name, wider->name);
    if (type_is_word(type))
        return type->bits <= wider->bits;
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_FIXED_ARRAY)
        return g_str_equal(type->abi, wider->abi);
    bool fits = type->count == wider->count;
    for (size_t i = 0; fits && i < type->count; i++)
        fits = type_fits(type->members[i], wider->members[i]);
    return fits;
}

int type_find_member(const struct type *type, const char *name) {
    for (size_t i = 0; type->names != NULL && i < type->count; i++)
        if (g_strcmp0(type->names[i], name) == 0)
            return (int)i;
    return -1;
}

const struct type *type_member(const struct type *type, size_t index) {
    return type->kind == TYPE_STRUCT ? type->members[index] : type->element;
}
