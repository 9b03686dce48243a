#include "front/program/c/reader.h"

static struct c_node *new_node(struct reader *reader, enum c_form form, const struct c_type *type,
                               struct source_line at) {
    struct c_node *node = g_new(struct c_node, 1);
    *node = (struct c_node){.form = form, .type = type, .at = at, .children = g_ptr_array_new()};
    g_ptr_array_add(reader->unit->nodes, node);
    return node;
}

static struct c_node *adopt(struct c_node *parent, struct c_node *child) {
    g_ptr_array_add(parent->children, child);
    if (child) {
        child->parent = parent;
        parent->has_effects |= child->has_effects;
        parent->has_label |= child->has_label;
    }
    return parent;
}

static struct c_node *constant(struct reader *reader, uint64_t bits, struct source_line at) {
    struct c_node *node = new_node(reader, C_CONSTANT, reader->unit->int_type, at);
    node->bits = bits;
    return node;
}

struct c_node *reader_unsupported(struct c_node *node, const char *what) {
    node->form = C_UNSUPPORTED;
    node->text = what;
    return node;
}

static unsigned start_of(struct reader *reader, CXCursor cursor) {
    return reader_offset(
        reader, reader->api.clang_getRangeStart(reader->api.clang_getCursorExtent(cursor)));
}

static unsigned end_of(struct reader *reader, CXCursor cursor) {
    return reader_offset(reader,
                         reader->api.clang_getRangeEnd(reader->api.clang_getCursorExtent(cursor)));
}

/* The first at or after the offset. Every expression has one after it. */
static const struct punctuation *punctuation_from(const struct reader *reader, unsigned offset) {
    const struct punctuation *marks = (const struct punctuation *)(void *)reader->punctuation->data;
    unsigned low = 0;
    for (unsigned high = reader->punctuation->len - 1; low < high;) {
        unsigned middle = (low + high) / 2;
        if (marks[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return &marks[low];
}

static bool is_one_of(const char *text, const char *words) {
    g_auto(GStrv) list = g_strsplit(words, " ", -1);
    return g_strv_contains((const char *const *)list, text);
}

/* The variable that an lvalue is a part of, unless a pointer leads there. */
static struct c_variable *root_of(const struct c_node *node) {
    while (node->form == C_MEMBER)
        node = c_child(node, 0);
    if (node->form == C_INDIRECT && c_child(node, 0)->form == C_BINARY &&
        c_child(c_child(node, 0), 0)->type->kind == C_ARRAY)
        return root_of(c_child(c_child(node, 0), 0));
    return node->form == C_NAME || node->form == C_LITERAL ? node->variable : NULL;
}

static void let_escape(const struct c_node *node) {
    if (node->form == C_ROUTINE)
        node->function->escapes = true;
    else if (root_of(node))
        root_of(node)->escapes = true;
}

struct c_node *reader_value(struct reader *reader, CXCursor cursor) {
    struct c_node *node = reader_node(reader, cursor);
    if (node->type->kind == C_ARRAY || node->type->kind == C_FUNCTION)
        let_escape(node);
    return node;
}

static struct c_node *with_children(struct reader *reader, struct c_node *node, enum c_form form,
                                    const GArray *children) {
    node->form = form;
    FOR_EACH(CXCursor, child, children)
        adopt(node, reader_value(reader, *child));
    return node;
}

/* ---- Expressions ---- */

static struct c_node *read_constant(struct reader *reader, CXCursor cursor, struct c_node *node,
                                    const char *otherwise) {
    const struct clang *api = &reader->api;
    CXEvalResult result = api->clang_Cursor_Evaluate(cursor);
    CXEvalResultKind kind = result ? api->clang_EvalResult_getKind(result) : CXEval_UnExposed;
    if (kind == CXEval_Int && node->type->size <= sizeof node->bits) {
        node->bits = (uint64_t)api->clang_EvalResult_getAsLongLong(result);
    } else if (kind == CXEval_Float) {
        double value = api->clang_EvalResult_getAsDouble(result);
        memcpy(&node->bits, &value, sizeof value);
    } else {
        reader_unsupported(node, otherwise);
    }
    if (result)
        api->clang_EvalResult_dispose(result);
    return node;
}

/* libclang spells a string with octal escapes, and a few letters. */
static struct c_node *read_string(struct reader *reader, CXCursor cursor, struct c_node *node) {
    static const char letters[] = "abfnrtv";
    const char *at = reader_text(reader, reader->api.clang_getCursorSpelling(cursor));
    if (*at != '"')
        return reader_unsupported(node, "a wide string");
    struct c_node *list = new_node(reader, C_LIST, node->type, node->at);
    for (at++; *at != '"'; at++) {
        unsigned byte = (unsigned char)*at;
        if (byte == '\\' && g_ascii_isdigit(*++at)) {
            byte = (unsigned)((at[0] - '0') * 64 + (at[1] - '0') * 8 + (at[2] - '0'));
            at += 2;
        } else if (byte == '\\') {
            const char *letter = strchr(letters, *at);
            byte = (unsigned char)(letter ? "\a\b\f\n\r\t\v"[letter - letters] : *at);
        }
        adopt(list, constant(reader, byte, node->at));
    }
    node->form = C_NAME;
    node->variable = reader_new_variable(reader, "string", node->type, node->at);
    node->variable->initialiser = list;
    node->variable->is_string = true;
    return node;
}

/* C gives a function that is not declared the result `int`, whatever its name promises. */
static bool lacks_its_type(struct reader *reader, CXCursor declaration, const char *name) {
    if (!g_str_has_prefix(name, "__VERIFIER_nondet_") ||
        is_one_of(name, "__VERIFIER_nondet_int __VERIFIER_nondet_bool"))
        return false;
    unsigned start = start_of(reader, declaration);
    return start == 0 ||
           start == reader_offset(reader, reader->api.clang_getCursorLocation(declaration));
}

static struct c_node *read_name(struct reader *reader, CXCursor cursor, struct c_node *node) {
    CXCursor declaration = reader->api.clang_getCursorReferenced(cursor);
    if (declaration.kind == CXCursor_EnumConstantDecl)
        return read_constant(reader, cursor, node, "this constant");
    if (declaration.kind == CXCursor_FunctionDecl) {
        node->form = C_ROUTINE;
        node->function = reader_function(
            reader, reader_text(reader, reader->api.clang_getCursorSpelling(declaration)));
        node->type = reader_type(reader, reader->api.clang_getCursorType(declaration));
        return lacks_its_type(reader, declaration, node->function->name)
                   ? reader_unsupported(
                         node, intern_printf("`%s` without a declaration", node->function->name))
                   : node;
    }
    node->form = C_NAME;
    node->variable = reader_variable(reader, declaration);
    node->variable->is_named = true;
    node->type = node->variable->type;
    /* It may be another name for a variable, or have no address. */
    if (node->variable->is_external && node->variable->has_attributes)
        return reader_unsupported(node, "an external variable with attributes");
    return node;
}

static struct c_node *pointed_to(struct reader *reader, struct c_node *pointer) {
    const struct c_type *type = reader_decayed(reader, pointer->type);
    if (type->kind != C_POINTER)
        return reader_unsupported(pointer, "an element of a vector");
    return adopt(new_node(reader, C_INDIRECT, type->element, pointer->at), pointer);
}

static struct c_node *read_subscript(struct reader *reader, const GArray *children,
                                     struct c_node *sum) {
    struct c_node *left = reader_node(reader, g_array_index(children, CXCursor, 0));
    struct c_node *right = reader_node(reader, g_array_index(children, CXCursor, 1));
    struct c_node *base = left->type->kind == C_INTEGER ? right : left;
    sum->form = C_BINARY;
    sum->text = "+";
    sum->type = reader_decayed(reader, base->type);
    return pointed_to(reader, adopt(adopt(sum, base), base == left ? right : left));
}

static struct c_node *read_member(struct reader *reader, CXCursor cursor, const GArray *children,
                                  struct c_node *node) {
    struct c_node *base = reader_node(reader, g_array_index(children, CXCursor, 0));
    if (base->type->kind == C_ARRAY)
        let_escape(base);
    if (base->type->kind != C_RECORD)
        base = pointed_to(reader, base);
    const char *name = reader_text(reader, reader->api.clang_getCursorSpelling(cursor));
    if (!*name)
        return base;
    if (!c_find_field(base->type, name, &node->field))
        return reader_unsupported(node, "this member");
    node->form = C_MEMBER;
    node->type = node->field.type;
    return adopt(node, base);
}

static struct c_node *read_unary(struct reader *reader, CXCursor cursor, CXCursor operand,
                                 struct c_node *node) {
    unsigned start = start_of(reader, cursor);
    bool is_postfix = start == start_of(reader, operand);
    const struct punctuation *mark =
        punctuation_from(reader, is_postfix ? end_of(reader, operand) : start);
    if (!is_postfix && mark->offset != start)
        return g_str_has_prefix(reader->text + start, "__extension__")
                   ? reader_node(reader, operand)
                   : reader_unsupported(node, "a part of a complex number");
    struct c_node *child = reader_value(reader, operand);
    if (*mark->text == '*')
        return child->form == C_ROUTINE ? child : pointed_to(reader, child);
    node->form = *mark->text == '&' ? C_ADDRESS : C_UNARY;
    node->text = mark->text;
    adopt(node, child);
    if (node->form == C_ADDRESS && child->form == C_NAME && child->variable->length)
        node->form = C_CAST;
    if (node->form == C_ADDRESS)
        let_escape(child);
    if (mark->text[1]) {
        node->form = is_postfix ? C_POSTFIX : C_ASSIGN;
        node->text = g_intern_string(mark->text + 1);
        node->has_effects = true;
        adopt(node, constant(reader, 1, node->at));
    }
    return node;
}

static struct c_node *read_binary(struct reader *reader, const GArray *children,
                                  struct c_node *node) {
    const char *sign =
        punctuation_from(reader, end_of(reader, g_array_index(children, CXCursor, 0)))->text;
    bool assigns = g_str_has_suffix(sign, "=") && !is_one_of(sign, "== != <= >=");
    node->text = assigns ? intern_printf("%.*s", (int)strlen(sign) - 1, sign) : sign;
    node->has_effects = assigns;
    return with_children(reader, node, assigns ? C_ASSIGN : C_BINARY, children);
}

static struct c_node *read_call(struct reader *reader, const GArray *children,
                                struct c_node *node) {
    node->form = C_CALL;
    node->has_effects = true;
    for (unsigned i = 0; i < children->len; i++)
        adopt(node,
              (i == 0 ? reader_node : reader_value)(reader, g_array_index(children, CXCursor, i)));
    return node;
}

static struct c_node *read_designated(struct reader *reader, const GArray *children,
                                      struct c_node *node) {
    node->form = C_DESIGNATED;
    for (unsigned i = 0; i < children->len; i++) {
        CXCursor child = g_array_index(children, CXCursor, i);
        struct c_node *field = NULL;
        if (child.kind == CXCursor_MemberRef) {
            field = new_node(reader, C_LABEL, reader->unit->void_type, node->at);
            field->text = reader_text(reader, reader->api.clang_getCursorSpelling(child));
        } else if (i + 1 < children->len &&
                   strcmp(punctuation_from(reader, end_of(reader, child))->text, "...") == 0) {
            return reader_unsupported(node, "a range of elements in an initialiser");
        }
        adopt(node, field ? field : reader_value(reader, child));
    }
    return node;
}

/* Implicit conversions, designated initialisers, and some rarer things. An array stays an array
 * until its value is taken, so that a subscript does not make it escape. */
static struct c_node *read_unexposed(struct reader *reader, CXCursor cursor, const GArray *children,
                                     struct c_node *node) {
    const struct clang *api = &reader->api;
    CXCursor first = children->len > 0 ? g_array_index(children, CXCursor, 0) : cursor;
    if (children->len == 1 && api->clang_equalRanges(api->clang_getCursorExtent(cursor),
                                                     api->clang_getCursorExtent(first))) {
        struct c_node *child = reader_node(reader, first);
        if (child->type == node->type || child->type->kind == C_ARRAY ||
            child->type->kind == C_FUNCTION)
            return child;
        node->form = C_CAST;
        return adopt(node, child);
    }
    if (children->len > 1 && node->type->kind == C_VOID)
        return read_designated(reader, children, node);
    if (g_str_has_prefix(reader->text + start_of(reader, cursor), "__builtin_offsetof"))
        return read_constant(reader, cursor, node, "this offset");
    return reader_unsupported(node, "this kind of expression");
}

static struct c_node *read_literal(struct reader *reader, CXCursor list, struct c_node *node) {
    node->form = C_LITERAL;
    node->has_effects = true;
    node->variable = reader_new_variable(reader, "literal", node->type, node->at);
    node->variable->owner = reader->function;
    node->variable->initialiser = reader_node(reader, list);
    return node;
}

/* ---- Statements ---- */

/* libclang leaves out the parts that are missing, so the semicolons say which is which. */
static struct c_node *read_for(struct reader *reader, CXCursor cursor, const GArray *children,
                               struct c_node *node) {
    unsigned ends[2];
    const struct punctuation *mark = punctuation_from(reader, start_of(reader, cursor));
    for (int found = 0, open = 0; found < 2; mark++) {
        open += (strchr("({", *mark->text) != NULL) - (strchr(")}", *mark->text) != NULL);
        if (open == 1 && *mark->text == ';')
            ends[found++] = mark->offset;
    }
    struct c_node *parts[4] = {NULL};
    for (unsigned i = 0; i < children->len; i++) {
        CXCursor child = g_array_index(children, CXCursor, i);
        unsigned start = start_of(reader, child);
        parts[i + 1 == children->len ? 3 : (start > ends[0]) + (start > ends[1])] =
            reader_value(reader, child);
    }
    node->form = C_FOR;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        adopt(node, parts[i]);
    return node;
}

static struct c_node *read_while(struct reader *reader, enum c_form form, const GArray *children,
                                 struct c_node *node) {
    struct c_node *first = reader_value(reader, g_array_index(children, CXCursor, 0));
    struct c_node *second = reader_value(reader, g_array_index(children, CXCursor, 1));
    node->form = form;
    adopt(adopt(adopt(node, NULL), form == C_DO ? second : first), NULL);
    return adopt(node, form == C_DO ? first : second);
}

static struct c_node *read_declarations(struct reader *reader, const GArray *children,
                                        struct c_node *node) {
    node->form = C_BLOCK;
    FOR_EACH(CXCursor, child, children) {
        if (child->kind == CXCursor_TypedefDecl &&
            reader_type_has_effects(reader, *child, reader->api.clang_getNullCursor()))
            return reader_unsupported(node, READER_TYPE_EFFECTS);
        if (child->kind != CXCursor_VarDecl)
            continue;
        struct c_variable *variable = reader_variable(reader, *child);
        if (!variable->length &&
            reader_type_has_effects(reader, *child,
                                    reader->api.clang_Cursor_getVarDeclInitializer(*child)))
            return reader_unsupported(node, READER_TYPE_EFFECTS);
        struct c_node *declaration = new_node(reader, C_DECLARE, node->type, variable->at);
        declaration->variable = variable;
        if (variable->owner)
            adopt(node, declaration);
    }
    return node;
}

/* `__label__` lets one function have several labels of one name. */
static const char *label_name(struct reader *reader, CXCursor statement) {
    return intern_printf("%u", start_of(reader, statement));
}

static struct c_node *read_by_kind(struct reader *reader, CXCursor cursor, const GArray *children,
                                   struct c_node *node) {
    static const enum c_form plain[] = {
        [CXCursor_ConditionalOperator] = C_CHOICE,
        [CXCursor_InitListExpr] = C_LIST,
        [CXCursor_CompoundStmt] = C_BLOCK,
        [CXCursor_NullStmt] = C_BLOCK,
        [CXCursor_IfStmt] = C_IF,
        [CXCursor_SwitchStmt] = C_SWITCH,
        [CXCursor_CaseStmt] = C_CASE,
        [CXCursor_DefaultStmt] = C_CASE,
        [CXCursor_BreakStmt] = C_BREAK,
        [CXCursor_ContinueStmt] = C_CONTINUE,
        [CXCursor_ReturnStmt] = C_RETURN,
        [CXCursor_UnexposedStmt] = C_BLOCK,
    };
    const struct clang *api = &reader->api;
    CXCursor last = children->len ? g_array_index(children, CXCursor, children->len - 1) : cursor;
    node->has_label = cursor.kind == CXCursor_CaseStmt || cursor.kind == CXCursor_DefaultStmt;
    if (cursor.kind < G_N_ELEMENTS(plain) && plain[cursor.kind] != C_CONSTANT)
        return with_children(reader, node, plain[cursor.kind], children);
    switch (cursor.kind) {
    case CXCursor_IntegerLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_UnaryExpr:
        return read_constant(reader, cursor, node, "the size of a variable-length array");
    case CXCursor_StringLiteral:
        return read_string(reader, cursor, node);
    case CXCursor_DeclRefExpr:
        return read_name(reader, cursor, node);
    case CXCursor_ParenExpr:
        return reader_node(reader, last);
    case CXCursor_ArraySubscriptExpr:
        return read_subscript(reader, children, node);
    case CXCursor_MemberRefExpr:
        return read_member(reader, cursor, children, node);
    case CXCursor_UnaryOperator:
        return read_unary(reader, cursor, last, node);
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        return read_binary(reader, children, node);
    case CXCursor_CallExpr:
        return read_call(reader, children, node);
    case CXCursor_CStyleCastExpr:
        if (reader_type_has_effects(reader, cursor, last))
            return reader_unsupported(node, READER_TYPE_EFFECTS);
        node->form = C_CAST;
        return adopt(node, reader_value(reader, last));
    case CXCursor_UnexposedExpr:
        return read_unexposed(reader, cursor, children, node);
    case CXCursor_CompoundLiteralExpr:
        return read_literal(reader, last, node);
    case CXCursor_StmtExpr: {
        struct c_node *block = reader_node(reader, last);
        block->type = node->type;
        block->has_effects = true;
        return block;
    }
    case CXCursor_ForStmt:
        return read_for(reader, cursor, children, node);
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt:
        return read_while(reader, cursor.kind == CXCursor_DoStmt ? C_DO : C_FOR, children, node);
    case CXCursor_DeclStmt:
        return read_declarations(reader, children, node);
    case CXCursor_LabelStmt:
        node->text = label_name(reader, cursor);
        node->has_label = true;
        g_hash_table_insert(reader->unit->labels, (void *)node->text, node);
        return with_children(reader, node, C_LABEL, children);
    case CXCursor_GotoStmt:
        node->form = C_GOTO;
        node->text = label_name(reader, api->clang_getCursorReferenced(last));
        return node;
    case CXCursor_GCCAsmStmt:
        return reader_unsupported(node, "inline assembly");
    default:
        return reader_unsupported(
            node, reader_text(reader, api->clang_getCursorKindSpelling(cursor.kind)));
    }
}

struct c_node *reader_node(struct reader *reader, CXCursor cursor) {
    const struct clang *api = &reader->api;
    const struct c_type *type = api->clang_isExpression(cursor.kind)
                                    ? reader_type(reader, api->clang_getCursorType(cursor))
                                    : reader->unit->void_type;
    /* libclang gives a parameter, and what is computed from it, the type that it was written with.
     */
    if (cursor.kind != CXCursor_StringLiteral && cursor.kind != CXCursor_CompoundLiteralExpr &&
        cursor.kind != CXCursor_InitListExpr)
        type = reader_decayed(reader, type);
    struct c_node *node = new_node(reader, C_CONSTANT, type,
                                   reader_line(reader, api->clang_getCursorLocation(cursor)));
    if (reader->depth == READER_DEEPEST)
        reader_refuse(reader, "statements or expressions are nested deeper", READER_DEEPEST);
    if (reader->excess)
        return node;
    g_autoptr(GArray) children = reader_children(reader, cursor);
    reader->depth++;
    node = read_by_kind(reader, cursor, children, node);
    reader->depth--;
    return node;
}

bool c_find_field(const struct c_type *record, const char *name, struct c_field *found) {
    if (record->kind != C_RECORD)
        return false;
    FOR_EACH(struct c_field, field, record->fields) {
        if (field->name == name) {
            *found = *field;
            return true;
        }
        if (!*field->name && c_find_field(field->type, name, found)) {
            found->bit_offset += field->bit_offset;
            return true;
        }
    }
    return false;
}
