#include "solidity/abi.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/json.h"

#include <string.h>

static const char name_characters[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$.";

static struct abi_type *new_type(enum abi_kind kind, char *text, unsigned bits) {
    struct abi_type *type = g_new0(struct abi_type, 1);
    type->kind = kind;
    type->text = text;
    type->name = g_strdup("");
    type->bits = bits;
    type->dynamic = kind == ABI_BYTES || kind == ABI_STRING || kind == ABI_ARRAY;
    type->head_size = U256_BYTES;
    return type;
}

void abi_type_free(struct abi_type *type) {
    if (!type)
        return;
    for (size_t i = 0; type->components && i < type->count; i++)
        abi_type_free(type->components[i]);
    abi_type_free(type->element);
    g_free((void *)type->components);
    g_free(type->text);
    g_free(type->name);
    g_free(type->internal_type);
    g_free(type);
}

size_t abi_type_heads_size(const struct abi_type *type) {
    if (type->kind == ABI_FIXED_ARRAY)
        return type->count * type->element->head_size;
    size_t size = 0;
    for (size_t i = 0; i < type->count; i++)
        size += type->components[i]->head_size;
    return size;
}

static unsigned depth_of(const struct abi_type *type) {
    unsigned depth = type->element ? depth_of(type->element) + 1 : 0;
    for (size_t i = 0; type->components && i < type->count; i++) {
        unsigned inner = depth_of(type->components[i]) + 1;
        depth = MAX(depth, inner);
    }
    return depth;
}

static struct abi_type *refuse_depth(GError **error) {
    fail_with(error, "an ABI type is nested more than %d deep", ABI_MAX_DEPTH);
    return NULL;
}

/* Sets the head size of an array or tuple, or frees it if it is past a limit. */
static struct abi_type *finish_compound(struct abi_type *type, GError **error) {
    size_t heads = abi_type_heads_size(type);
    if (!type->dynamic)
        type->head_size = heads;
    if (heads > ABI_MAX_HEAD_SIZE)
        fail_with(error, "the ABI type %s takes over %d bytes", type->text, ABI_MAX_HEAD_SIZE);
    else if (depth_of(type) > ABI_MAX_DEPTH)
        refuse_depth(error);
    else
        return type;
    abi_type_free(type);
    return NULL;
}

static GPtrArray *new_components(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)abi_type_free);
}

/* Empties `components`. */
static struct abi_type *new_tuple(GPtrArray *components, GError **error) {
    struct abi_type *tuple = new_type(ABI_TUPLE, NULL, 0);
    tuple->components = (struct abi_type **)g_ptr_array_steal(components, &tuple->count);
    GString *text = g_string_new("(");
    for (size_t i = 0; i < tuple->count; i++) {
        g_string_append(g_string_append(text, i ? "," : ""), tuple->components[i]->text);
        tuple->dynamic |= tuple->components[i]->dynamic;
    }
    tuple->text = g_string_free(g_string_append_c(text, ')'), false);
    return finish_compound(tuple, error);
}

/* The N of "uintN", "bytesN" or "fixedNx18", or 0. */
static unsigned size_after(const char *name, const char *prefix, bool decimals) {
    if (!g_str_has_prefix(name, prefix) || name[strlen(prefix)] == '0')
        return 0;
    char *end = NULL;
    uint64_t size = g_ascii_strtoull(name + strlen(prefix), &end, 10);
    if (decimals && *end == 'x')
        end += 1 + strspn(end + 1, G_CSET_DIGITS);
    return *end == '\0' && size <= U256_BITS ? (unsigned)size : 0;
}

/* NULL if there is no such type. */
static struct abi_type *new_elementary(const char *name) {
    static const struct {
        const char *name, *canonical;
        enum abi_kind kind;
        unsigned bits;
    } plain[] = {
        {"address", "address", ABI_ADDRESS, 160}, {"bool", "bool", ABI_BOOL, 1},
        {"bytes", "bytes", ABI_BYTES, 0},         {"string", "string", ABI_STRING, 0},
        {"uint", "uint256", ABI_UINT, 256},       {"int", "int256", ABI_INT, 256},
        {"byte", "bytes1", ABI_FIXED_BYTES, 8},   {"function", "function", ABI_FIXED_BYTES, 192},
    };
    static const struct {
        const char *prefix;
        enum abi_kind kind;
        unsigned unit;
        bool decimals;
    } sized[] = {
        {"uint", ABI_UINT, 1, false},         {"int", ABI_INT, 1, false},
        {"ufixed", ABI_UINT, 1, true},        {"fixed", ABI_INT, 1, true},
        {"bytes", ABI_FIXED_BYTES, 8, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(plain); i++)
        if (strcmp(name, plain[i].name) == 0)
            return new_type(plain[i].kind, g_strdup(plain[i].canonical), plain[i].bits);
    for (size_t i = 0; i < G_N_ELEMENTS(sized); i++) {
        unsigned bits = size_after(name, sized[i].prefix, sized[i].decimals) * sized[i].unit;
        if (bits && bits % 8 == 0 && bits <= U256_BITS)
            return new_type(sized[i].kind, g_strdup(name), bits);
    }
    return NULL;
}

static bool accept(const char **at, char wanted) {
    *at += strspn(*at, " \t\r\n");
    if (**at != wanted)
        return false;
    *at += wanted != '\0';
    return true;
}

static char *take_word(const char **at) {
    *at += strspn(*at, " \t\r\n");
    size_t size = strspn(*at, name_characters);
    *at += size;
    return g_strndup(*at - size, size);
}

static struct abi_type *refuse_text(struct abi_type *partial, const char *at, GError **error) {
    abi_type_free(partial);
    if (*at)
        fail_with(error, "cannot read an ABI type at `%.40s`", at);
    else
        fail_with(error, "an ABI type ends early");
    return NULL;
}

/* Wraps `type`, which may be NULL after an error, in each `[]` or `[N]` that follows. */
static struct abi_type *parse_dimensions(struct abi_type *type, const char **at, GError **error) {
    while (type && accept(at, '[')) {
        const char *start = *at;
        g_autofree char *digits = take_word(at);
        guint64 count = 0;
        if ((*digits && !g_ascii_string_to_unsigned(digits, 10, 0, G_MAXUINT32, &count, NULL)) ||
            !accept(at, ']'))
            return refuse_text(type, start, error);
        struct abi_type *array = new_type(*digits ? ABI_FIXED_ARRAY : ABI_ARRAY,
                                          g_strconcat(type->text, "[", digits, "]", NULL), 0);
        array->element = type;
        array->count = count;
        array->dynamic |= type->dynamic;
        type = finish_compound(array, error);
    }
    return type;
}

static void parse_parameter_name(struct abi_type *type, const char **at) {
    static const char *const keywords[] = {"memory", "calldata", "payable", "indexed", NULL};
    do {
        type->indexed |= strcmp(type->name, "indexed") == 0;
        g_free(type->name);
        type->name = take_word(at);
    } while (g_strv_contains(keywords, type->name));
}

static struct abi_type *parse_type(const char **at, unsigned depth, GError **error);

/* Starts after the opening bracket. */
static struct abi_type *parse_tuple(const char **at, unsigned depth, GError **error) {
    if (depth > ABI_MAX_DEPTH)
        return refuse_depth(error);
    g_autoptr(GPtrArray) components = new_components();
    while (!accept(at, ')')) {
        if (components->len && !accept(at, ','))
            return refuse_text(NULL, *at, error);
        struct abi_type *component = parse_type(at, depth + 1, error);
        if (!component)
            return NULL;
        parse_parameter_name(component, at);
        g_ptr_array_add(components, component);
    }
    return new_tuple(components, error);
}

static struct abi_type *parse_type(const char **at, unsigned depth, GError **error) {
    if (accept(at, '('))
        return parse_dimensions(parse_tuple(at, depth, error), at, error);
    const char *start = *at;
    g_autofree char *name = take_word(at);
    struct abi_type *type = new_elementary(name);
    return type ? parse_dimensions(type, at, error) : refuse_text(NULL, start, error);
}

static struct abi_type *expect_end(struct abi_type *type, const char *at, GError **error) {
    return !type || accept(&at, '\0') ? type : refuse_text(type, at, error);
}

struct abi_type *abi_type_parse(const char *text, GError **error) {
    struct abi_type *type = parse_type(&text, 0, error);
    return expect_end(type, text, error);
}

/* The ABI of a library calls enums and contracts by their own names. Before solc 0.5.11 nothing
 * says which is which, but only an enum is declared inside a contract. */
static struct abi_type *new_named(const char *name, const char *internal) {
    if (internal ? g_str_has_prefix(internal, "enum ") : strchr(name, '.') != NULL)
        return new_type(ABI_UINT, g_strdup(name), 8);
    if (internal ? g_str_has_prefix(internal, "contract ") : g_ascii_isupper(*name))
        return new_type(ABI_ADDRESS, g_strdup(name), 160);
    return NULL;
}

static struct abi_type *tuple_from_json(json_object *parameters, unsigned depth, GError **error);

static struct abi_type *parameter_from_json(json_object *json, unsigned depth, GError **error) {
    const char *text = json_text(json, "type");
    const char *internal = json_text(json, "internalType");
    const char *at = text = text ? text : "";
    g_autofree char *base = take_word(&at);
    struct abi_type *type = NULL;
    if (g_str_has_suffix(text, " storage")) /* a slot, in old ABIs of libraries */
        return new_type(ABI_UINT, g_strdup(text), U256_BITS);
    if (strcmp(base, "tuple") == 0)
        type = tuple_from_json(json_get(json, "components"), depth + 1, error);
    else if (!(type = new_elementary(base)) && !(type = new_named(base, internal)))
        return refuse_text(NULL, text, error);
    type = parse_dimensions(type, &at, error);
    type = expect_end(type, at, error);
    if (!type)
        return NULL;
    if (json_text(json, "name")) {
        g_free(type->name);
        type->name = g_strdup(json_text(json, "name"));
    }
    type->internal_type = g_strdup(internal);
    type->indexed = json_flag(json, "indexed");
    return type;
}

static struct abi_type *tuple_from_json(json_object *parameters, unsigned depth, GError **error) {
    if (depth > ABI_MAX_DEPTH)
        return refuse_depth(error);
    g_autoptr(GPtrArray) components = new_components();
    for (size_t i = 0; i < json_length(parameters); i++) {
        struct abi_type *component =
            parameter_from_json(json_object_array_get_idx(parameters, i), depth, error);
        if (!component)
            return NULL;
        g_ptr_array_add(components, component);
    }
    return new_tuple(components, error);
}

void abi_entry_free(struct abi_entry *entry) {
    if (!entry)
        return;
    abi_type_free(entry->inputs);
    abi_type_free(entry->outputs);
    g_free(entry->name);
    g_free(entry->signature);
    g_free(entry);
}

/* Frees an entry whose types could not be read. */
static struct abi_entry *finish_entry(struct abi_entry *entry) {
    if (!entry->outputs) {
        abi_entry_free(entry);
        return NULL;
    }
    entry->signature = g_strconcat(entry->name, entry->inputs->text, NULL);
    entry->selector = hash_selector(entry->signature);
    return entry;
}

struct abi_entry *abi_entry_parse(const char *signature, GError **error) {
    const char *at = signature;
    struct abi_entry *entry = g_new0(struct abi_entry, 1);
    entry->mutability = ABI_NONPAYABLE;
    entry->name = take_word(&at);
    if (*entry->name && accept(&at, '('))
        entry->inputs = parse_tuple(&at, 0, error);
    else
        fail_with(error, "`%s` is not a signature such as `f(uint256)`", signature);
    if (entry->inputs) {
        struct abi_type *outputs =
            accept(&at, '(') ? parse_tuple(&at, 0, error) : tuple_from_json(NULL, 0, error);
        entry->outputs = expect_end(outputs, at, error);
    }
    return finish_entry(entry);
}

static int index_in(const char *const *names, const char *name) {
    for (int i = 0; names[i]; i++)
        if (g_strcmp0(names[i], name) == 0)
            return i;
    return -1;
}

struct abi_entry *abi_entry_from_json(json_object *json, GError **error) {
    static const char *const kinds[] = {"function", "constructor", "fallback", "receive",
                                        "event",    "error",       NULL};
    static const char *const mutabilities[] = {"pure", "view", "nonpayable", "payable", NULL};
    int kind = index_in(kinds, json_text(json, "type"));
    if (kind < 0) {
        fail_with(error, "an entry of the ABI has no known type");
        return NULL;
    }
    int mutability = index_in(mutabilities, json_text(json, "stateMutability"));
    struct abi_entry *entry = g_new0(struct abi_entry, 1);
    entry->kind = (enum abi_entry_kind)kind;
    entry->name = g_strdup(json_text(json, "name") ? json_text(json, "name") : kinds[kind]);
    entry->mutability = mutability < 0 ? ABI_NONPAYABLE : (enum abi_mutability)mutability;
    entry->anonymous = json_flag(json, "anonymous");
    entry->inputs = tuple_from_json(json_get(json, "inputs"), 0, error);
    if (entry->inputs)
        entry->outputs = tuple_from_json(json_get(json, "outputs"), 0, error);
    return finish_entry(entry);
}
