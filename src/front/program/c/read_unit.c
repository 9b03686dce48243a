#include "front/program/c/reader.h"

const char *reader_text(struct reader *reader, CXString string) {
    const char *text = reader->api.clang_getCString(string);
    text = g_intern_string(text ? text : "");
    reader->api.clang_disposeString(string);
    return text;
}

struct source_line reader_line(struct reader *reader, CXSourceLocation location) {
    CXString name;
    unsigned line = 0;
    reader->api.clang_getPresumedLocation(location, &name, &line, NULL);
    const char *file = reader_text(reader, name);
    return (struct source_line){strcmp(file, C_LIBRARY_FILE) == 0 ? NULL : file, line};
}

unsigned reader_offset(struct reader *reader, CXSourceLocation location) {
    unsigned offset = 0;
    reader->api.clang_getExpansionLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

void reader_refuse(struct reader *reader, const char *what, unsigned limit) {
    if (!reader->excess)
        reader->excess = intern_printf("%s than the limit of %u", what, limit);
}

static enum CXChildVisitResult add_child(CXCursor cursor, CXCursor parent, CXClientData children) {
    (void)parent;
    g_array_append_val(children, cursor);
    return CXChildVisit_Continue;
}

GArray *reader_children(struct reader *reader, CXCursor parent) {
    GArray *children = g_array_new(false, false, sizeof(CXCursor));
    reader->api.clang_visitChildren(parent, add_child, children);
    return children;
}

struct c_variable *reader_new_variable(struct reader *reader, const char *name,
                                       const struct c_type *type, struct source_line at) {
    struct c_variable *variable = g_new(struct c_variable, 1);
    *variable = (struct c_variable){.name = name, .type = type, .at = at};
    g_ptr_array_add(reader->unit->variables, variable);
    return variable;
}

struct c_variable *reader_variable(struct reader *reader, CXCursor cursor) {
    const struct clang *api = &reader->api;
    const char *name = reader_text(reader, api->clang_getCursorSpelling(cursor));
    bool is_local = api->clang_getCursorLinkage(cursor) == CXLinkage_NoLinkage;
    void *key = is_local ? (void *)cursor.data[0] : (void *)name;
    struct c_variable *variable = g_hash_table_lookup(reader->variables, key);
    if (variable)
        return variable;
    const CXCursor *fullest = is_local ? NULL : g_hash_table_lookup(reader->declarations, name);
    cursor = fullest ? *fullest : cursor;
    CXType type = api->clang_getCursorType(cursor);
    unsigned position = reader->unit->variables->len;
    variable = reader_new_variable(reader, name, reader_type(reader, type),
                                   reader_line(reader, api->clang_getCursorLocation(cursor)));
    g_hash_table_insert(reader->variables, key, variable);
    enum CX_StorageClass storage = api->clang_Cursor_getStorageClass(cursor);
    variable->owner = is_local && storage != CX_SC_Static ? reader->function : NULL;
    if (cursor.kind == CXCursor_ParmDecl) {
        variable->type = reader_decayed(reader, variable->type);
        return variable;
    }
    if (type.kind == CXType_VariableArray) {
        g_autoptr(GArray) children = reader_children(reader, cursor);
        variable->type = reader_decayed(reader, variable->type);
        variable->length =
            reader_node(reader, g_array_index(children, CXCursor, children->len - 1));
    }
    CXCursor initialiser = api->clang_Cursor_getVarDeclInitializer(cursor);
    struct c_function *function = reader->function;
    reader->function = variable->owner ? function : NULL;
    if (!api->clang_Cursor_isNull(initialiser))
        variable->initialiser = reader_value(reader, initialiser);
    reader->function = function;
    variable->names_itself = variable->is_named;
    variable->has_attributes = api->clang_Cursor_hasAttrs(cursor);
    /* It goes after the constants that its initialiser reads. */
    if (!variable->owner)
        g_ptr_array_add(reader->unit->variables,
                        g_ptr_array_steal_index(reader->unit->variables, position));
    variable->is_external = storage == CX_SC_Extern && !variable->initialiser;
    return variable;
}

static const CXCursor *definition_of(struct reader *reader, const char *name) {
    const CXCursor *cursor = g_hash_table_lookup(reader->declarations, name);
    return cursor && cursor->kind == CXCursor_FunctionDecl &&
                   reader->api.clang_isCursorDefinition(*cursor)
               ? cursor
               : NULL;
}

struct c_function *reader_function(struct reader *reader, const char *name) {
    struct c_function *function = g_hash_table_lookup(reader->functions, name);
    if (function)
        return function;
    function = g_new(struct c_function, 1);
    *function = (struct c_function){.name = name, .parameters = g_ptr_array_new()};
    g_hash_table_insert(reader->functions, (void *)name, function);
    g_ptr_array_add(reader->unit->functions, function);
    return function;
}

static void read_body(struct reader *reader, struct c_function *function) {
    const struct clang *api = &reader->api;
    const char *name = function->name;
    if (g_str_has_prefix(name, "__builtin_"))
        name += strlen("__builtin_");
    const CXCursor *definition = definition_of(reader, function->name);
    if (!definition)
        definition = definition_of(reader, intern_printf(C_LIBRARY_PREFIX "%s", name));
    if (!definition)
        return;
    reader->function = function;
    function->result = reader_type(reader, api->clang_getCursorResultType(*definition));
    bool has_effects = false;
    for (int i = 0; i < api->clang_Cursor_getNumArguments(*definition); i++) {
        CXCursor parameter = api->clang_Cursor_getArgument(*definition, (unsigned)i);
        g_ptr_array_add(function->parameters, reader_variable(reader, parameter));
        has_effects |= reader_type_has_effects(reader, parameter, api->clang_getNullCursor());
    }
    g_autoptr(GArray) children = reader_children(reader, *definition);
    struct c_node *body = reader_node(reader, g_array_index(children, CXCursor, children->len - 1));
    function->body = has_effects ? reader_unsupported(body, READER_TYPE_EFFECTS) : body;
}

/* Of several declarations of one name, a definition says most, and then a tentative one. */
static int weight_of(const struct clang *api, CXCursor cursor) {
    return api->clang_isCursorDefinition(cursor)
               ? 2
               : api->clang_Cursor_getStorageClass(cursor) != CX_SC_Extern;
}

static void list_declarations(struct reader *reader, CXCursor root) {
    const struct clang *api = &reader->api;
    g_autoptr(GArray) children = reader_children(reader, root);
    FOR_EACH(CXCursor, child, children) {
        if (child->kind != CXCursor_FunctionDecl && child->kind != CXCursor_VarDecl)
            continue;
        const char *name = reader_text(reader, api->clang_getCursorSpelling(*child));
        const CXCursor *earlier = g_hash_table_lookup(reader->declarations, name);
        if (!earlier || weight_of(api, *child) >= weight_of(api, *earlier))
            g_hash_table_insert(reader->declarations, (void *)name,
                                g_memdup2(child, sizeof *child));
    }
}

/* A line marker's `#` is no operator. */
static void list_punctuation(struct reader *reader, CXTranslationUnit parsed, CXCursor root) {
    const struct clang *api = &reader->api;
    CXToken *tokens = NULL;
    unsigned count = 0;
    unsigned directive_end = 0;
    api->clang_tokenize(parsed, api->clang_getCursorExtent(root), &tokens, &count);
    for (unsigned i = 0; i < count; i++) {
        if (api->clang_getTokenKind(tokens[i]) != CXToken_Punctuation)
            continue;
        struct punctuation mark = {
            reader_offset(reader, api->clang_getTokenLocation(parsed, tokens[i])),
            reader_text(reader, api->clang_getTokenSpelling(parsed, tokens[i]))};
        if (*mark.text == '#')
            directive_end = mark.offset + (unsigned)strcspn(reader->text + mark.offset, "\n");
        if (mark.offset >= directive_end)
            g_array_append_val(reader->punctuation, mark);
    }
    api->clang_disposeTokens(parsed, tokens, count);
}

static bool check_diagnostics(struct reader *reader, CXTranslationUnit parsed, const char *path,
                              GError **error) {
    const struct clang *api = &reader->api;
    bool clean = true;
    for (unsigned i = 0; clean && i < api->clang_getNumDiagnostics(parsed); i++) {
        CXDiagnostic diagnostic = api->clang_getDiagnostic(parsed, i);
        if (api->clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
            struct source_line at =
                reader_line(reader, api->clang_getDiagnosticLocation(diagnostic));
            clean = fail_with(error, "%s:%u: %s", at.file ? at.file : path, at.line,
                              reader_text(reader, api->clang_getDiagnosticSpelling(diagnostic)));
        }
        api->clang_disposeDiagnostic(diagnostic);
    }
    return clean;
}

static void free_function(void *function) {
    g_ptr_array_unref(((struct c_function *)function)->parameters);
    g_free(function);
}

static void free_type(void *type) {
    g_clear_pointer(&((struct c_type *)type)->fields, g_array_unref);
    g_free(type);
}

static void free_node(void *node) {
    g_ptr_array_unref(((struct c_node *)node)->children);
    g_free(node);
}

void c_unit_free(struct c_unit *unit) {
    g_ptr_array_unref(unit->variables);
    g_ptr_array_unref(unit->functions);
    g_ptr_array_unref(unit->types);
    g_ptr_array_unref(unit->nodes);
    g_hash_table_unref(unit->labels);
    g_free(unit);
}

static struct c_unit *copy_unit(struct reader *reader, CXTranslationUnit parsed, const char *path,
                                GError **error) {
    g_autoptr(GArray) punctuation = g_array_new(false, false, sizeof(struct punctuation));
    g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) declarations = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) variables = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) pointers = g_array_new(false, false, sizeof(struct unread_pointer));
    struct reader copier = *reader;
    copier.pointers = pointers;
    copier.punctuation = punctuation;
    copier.types = types;
    copier.declarations = declarations;
    copier.variables = variables;
    copier.functions = functions;
    CXCursor root = reader->api.clang_getTranslationUnitCursor(parsed);
    list_declarations(&copier, root);
    if (!definition_of(&copier, g_intern_string("main"))) {
        fail_with(error, "%s: the program has no function `main`", path);
        return NULL;
    }
    list_punctuation(&copier, parsed, root);
    struct c_unit *unit = copier.unit = g_new(struct c_unit, 1);
    unit->variables = g_ptr_array_new_with_free_func(g_free);
    unit->functions = g_ptr_array_new_with_free_func(free_function);
    unit->types = g_ptr_array_new_with_free_func(free_type);
    unit->nodes = g_ptr_array_new_with_free_func(free_node);
    unit->labels = g_hash_table_new(NULL, NULL);
    unit->void_type = reader_new_type(&copier, (struct c_type){.kind = C_VOID, .name = "void"});
    unit->int_type =
        reader_new_type(&copier, (struct c_type){C_INTEGER, "int", 4, .is_signed = true});
    unit->char_type = reader_new_type(&copier, (struct c_type){C_INTEGER, "char", .size = 1});
    unit->bool_type =
        reader_new_type(&copier, (struct c_type){C_INTEGER, "_Bool", 1, .is_bool = true});
    unit->pointer_type =
        reader_new_type(&copier, (struct c_type){C_POINTER, "void *", reader->pointer_size,
                                                 .element = unit->void_type});
    reader_function(&copier, g_intern_string("main"));
    for (unsigned i = 0; i < unit->functions->len; i++)
        read_body(&copier, unit->functions->pdata[i]);
    if (!copier.excess)
        return unit;
    fail_with(error, "%s: %s", path, copier.excess);
    c_unit_free(unit);
    return NULL;
}

struct c_unit *c_read(const char *path, const char *own, const char *library, bool lp64,
                      GError **error) {
    g_autofree char *text = g_strconcat(library, own, NULL);
    struct reader reader = {.text = text, .pointer_size = lp64 ? 8 : 4};
    if (!clang_load(&reader.api, LAZY_CLANG, error))
        return NULL;
    const struct clang *api = &reader.api;
    const char *arguments[] = {
        "-xc",     "-std=gnu11", "-Wno-everything", "-fbracket-depth=1024", "-Ui386",
        "-Ulinux", "-Uunix",     "-nostdinc",       c_target(lp64)};
    struct CXUnsavedFile file = {"program.c", text, strlen(text)};
    /* On this thread, and with its own handlers off, a parse that exhausts the stack is reported.
     */
    g_setenv("LIBCLANG_NOTHREADS", "1", true);
    CXIndex index = api->clang_createIndex(0, 0);
    api->clang_toggleCrashRecovery(false);
    CXTranslationUnit parsed = NULL;
    struct c_unit *unit = NULL;
    if (api->clang_parseTranslationUnit2(index, file.Filename, arguments, G_N_ELEMENTS(arguments),
                                         &file, 1, 0, &parsed) != CXError_Success)
        fail_with(error, "%s: libclang could not parse the program", path);
    else if (check_diagnostics(&reader, parsed, path, error))
        unit = copy_unit(&reader, parsed, path, error);
    api->clang_disposeTranslationUnit(parsed);
    api->clang_disposeIndex(index);
    return unit;
}
