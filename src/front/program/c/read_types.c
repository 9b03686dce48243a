#include "front/program/c/reader.h"

struct c_type *reader_new_type(struct reader *reader, struct c_type type) {
    struct c_type *copy = g_memdup2(&type, sizeof type);
    g_ptr_array_add(reader->unit->types, copy);
    return copy;
}

const struct c_type *reader_decayed(struct reader *reader, const struct c_type *type) {
    if (type->kind != C_ARRAY && type->kind != C_FUNCTION)
        return type;
    return reader_new_type(reader,
                           (struct c_type){.kind = C_POINTER,
                                           .name = "pointer",
                                           .size = reader->pointer_size,
                                           .element = type->element ? type->element : type});
}

static const struct c_type *read_type(struct reader *reader, CXType from, unsigned depth);

struct field_visit {
    struct reader *reader;
    unsigned depth;
    struct c_type *record;
};

static enum CXVisitorResult count_field(CXCursor cursor, CXClientData data) {
    const struct field_visit *visit = data;
    struct reader *reader = visit->reader;
    visit->record->members +=
        1 + read_type(reader, reader->api.clang_getCursorType(cursor), visit->depth + 1)->members;
    if (visit->record->members > READER_MOST_MEMBERS)
        reader_refuse(reader, "a struct has more members, nested ones included,",
                      READER_MOST_MEMBERS);
    return reader->excess ? CXVisit_Break : CXVisit_Continue;
}

static enum CXVisitorResult add_field(CXCursor cursor, CXClientData data) {
    struct reader *reader = ((struct field_visit *)data)->reader;
    struct c_type *record = ((struct field_visit *)data)->record;
    const struct clang *api = &reader->api;
    const struct c_type *type = read_type(reader, api->clang_getCursorType(cursor), 0);
    int bit_width = api->clang_getFieldDeclBitWidth(cursor);
    struct c_field field = {reader_text(reader, api->clang_getCursorSpelling(cursor)), type,
                            (uint64_t)api->clang_Cursor_getOffsetOfField(cursor),
                            (unsigned)MAX(bit_width, 0)};
    record->is_bytes = record->is_bytes || bit_width >= 0;
    if (strchr(field.name, '('))
        field.name = ""; /* newer versions describe an anonymous member in words */
    if (bit_width < 0 || *field.name)
        g_array_append_val(record->fields, field);
    return CXVisit_Continue;
}

static void describe(struct reader *reader, CXType from, struct c_type *type, unsigned depth) {
    const struct clang *api = &reader->api;
    if (from.kind >= CXType_Bool && from.kind <= CXType_Int128) {
        type->kind = C_INTEGER;
        type->is_bool = from.kind == CXType_Bool;
        type->is_signed = from.kind >= CXType_Char_S;
    } else if (from.kind == CXType_Float || from.kind == CXType_Double) {
        type->kind = C_FLOAT;
    } else if (from.kind == CXType_Pointer) {
        type->kind = C_POINTER;
        struct unread_pointer pointer = {type, api->clang_getPointeeType(from)};
        g_array_append_val(reader->pointers, pointer);
    } else if (from.kind == CXType_ConstantArray || from.kind == CXType_IncompleteArray ||
               from.kind == CXType_VariableArray) {
        type->kind = C_ARRAY;
        type->element = read_type(reader, api->clang_getArrayElementType(from), depth + 1);
        type->members = type->element->members;
        type->length = type->size > 0 ? (uint64_t)api->clang_getArraySize(from) : 0;
    } else if (from.kind == CXType_Record) {
        type->kind = C_RECORD;
        type->is_bytes = type->is_union =
            api->clang_getTypeDeclaration(from).kind == CXCursor_UnionDecl;
        type->fields = g_array_new(false, false, sizeof(struct c_field));
        struct field_visit visit = {reader, depth, type};
        api->clang_Type_visitFields(from, count_field, &visit);
        if (!reader->excess)
            api->clang_Type_visitFields(from, add_field, &visit);
    } else if (from.kind == CXType_FunctionProto || from.kind == CXType_FunctionNoProto) {
        type->kind = C_FUNCTION;
    }
}

static const struct c_type *read_type(struct reader *reader, CXType from, unsigned depth) {
    const struct clang *api = &reader->api;
    from = api->clang_getCanonicalType(from);
    if (depth > READER_DEEPEST_TYPE)
        reader_refuse(reader, "structs or arrays are nested deeper", READER_DEEPEST_TYPE);
    if (from.kind == CXType_Void || from.kind == CXType_Invalid || depth > READER_DEEPEST_TYPE)
        return reader->unit->void_type;
    if (from.kind == CXType_Enum)
        return read_type(
            reader, api->clang_getEnumDeclIntegerType(api->clang_getTypeDeclaration(from)), depth);
    struct c_type *type = g_hash_table_lookup(reader->types, from.data[0]);
    if (type)
        return type;
    /* libclang crashes if it is asked the size of a built-in function's name. */
    long long size = from.kind == CXType_Unexposed ? 0 : api->clang_Type_getSizeOf(from);
    type =
        reader_new_type(reader, (struct c_type){.kind = C_OTHER, .size = (uint64_t)MAX(size, 0)});
    g_hash_table_insert(reader->types, from.data[0], type);
    describe(reader, from, type, depth);
    type->name = reader->excess ? "" : reader_text(reader, api->clang_getTypeSpelling(from));
    return type;
}

/* Targets of pointers wait, so that a struct is complete before another one holds it. */
const struct c_type *reader_type(struct reader *reader, CXType from) {
    const struct c_type *type = read_type(reader, from, 0);
    for (unsigned i = 0; i < reader->pointers->len; i++) {
        struct unread_pointer pointer = g_array_index(reader->pointers, struct unread_pointer, i);
        pointer.type->element = read_type(reader, pointer.target, 0);
    }
    g_array_set_size(reader->pointers, 0);
    return type;
}

bool reader_type_has_effects(struct reader *reader, CXCursor cursor, CXCursor other) {
    const struct c_type *type = reader_type(reader, reader->api.clang_getCursorType(cursor));
    while (type->element && (type->kind == C_POINTER || type->size > 0))
        type = type->element;
    if (type->kind != C_ARRAY)
        return false;
    g_autoptr(GArray) children = reader_children(reader, cursor);
    FOR_EACH(CXCursor, child, children)
        if (reader->api.clang_isExpression(child->kind) &&
            !reader->api.clang_equalCursors(*child, other) &&
            reader_node(reader, *child)->has_effects)
            return true;
    return false;
}
