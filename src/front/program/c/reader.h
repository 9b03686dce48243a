/* What the files that copy libclang's trees share. */
#pragma once

#include "base/lazy.h"
#include "front/program/c/syntax.h"

#include <clang-c/Index.h>

// clang-format off
#define CLANG_FUNCTIONS(X) \
    X(clang_createIndex) X(clang_disposeIndex) X(clang_toggleCrashRecovery) \
    X(clang_parseTranslationUnit2) X(clang_disposeTranslationUnit) \
    X(clang_getTranslationUnitCursor) X(clang_getNumDiagnostics) X(clang_getDiagnostic) \
    X(clang_getDiagnosticSeverity) X(clang_getDiagnosticLocation) X(clang_getDiagnosticSpelling) \
    X(clang_disposeDiagnostic) X(clang_getCString) X(clang_disposeString) X(clang_visitChildren) \
    X(clang_tokenize) X(clang_disposeTokens) X(clang_getTokenKind) X(clang_getTokenSpelling) \
    X(clang_getTokenLocation) X(clang_getCursorExtent) X(clang_getRangeStart) \
    X(clang_getRangeEnd) X(clang_equalRanges) X(clang_getExpansionLocation) \
    X(clang_getPresumedLocation) X(clang_getCursorLocation) X(clang_getCursorSpelling) \
    X(clang_getCursorKindSpelling) X(clang_getCursorReferenced) X(clang_getCursorLinkage) \
    X(clang_isCursorDefinition) X(clang_isExpression) X(clang_Cursor_isNull) \
    X(clang_Cursor_getStorageClass) X(clang_Cursor_getVarDeclInitializer) \
    X(clang_Cursor_getNumArguments) X(clang_Cursor_getArgument) X(clang_Cursor_Evaluate) \
    X(clang_EvalResult_getKind) X(clang_EvalResult_getAsLongLong) \
    X(clang_EvalResult_getAsDouble) X(clang_EvalResult_dispose) X(clang_getCursorType) \
    X(clang_getCursorResultType) X(clang_getCanonicalType) X(clang_getTypeSpelling) \
    X(clang_getTypeDeclaration) X(clang_getEnumDeclIntegerType) X(clang_getPointeeType) \
    X(clang_getArrayElementType) X(clang_getArraySize) X(clang_Type_getSizeOf) \
    X(clang_equalCursors) X(clang_Cursor_hasAttrs) X(clang_getNullCursor) \
    X(clang_Type_visitFields) X(clang_Cursor_getOffsetOfField) X(clang_getFieldDeclBitWidth)
// clang-format on

LAZY_LIBRARY(clang, CLANG_FUNCTIONS)

enum {
    READER_DEEPEST = 4000,
    READER_DEEPEST_TYPE = 256,
    /* libclang walks all of them for the offset of each. */
    READER_MOST_MEMBERS = 10000,
};

/* libclang before version 17 does not say which operator an expression has, so that is read from
 * the tokens between the operands. */
struct punctuation {
    unsigned offset;
    const char *text;
};

/* A pointer type whose target is still to be read. */
struct unread_pointer {
    struct c_type *type;
    CXType target;
};

struct reader {
    struct clang api;
    const char *text;
    struct c_unit *unit;
    GArray *punctuation;
    GHashTable *types;        /* libclang's canonical type -> struct c_type */
    GHashTable *declarations; /* name at file scope -> the CXCursor that says most about it */
    GHashTable *variables;    /* name at file scope, or else libclang's declaration -> variable */
    GHashTable *functions;    /* by name */
    struct c_function *function; /* the one being read */
    uint64_t pointer_size;
    GArray *pointers; /* struct unread_pointer */
    unsigned depth;
    const char *excess; /* the first limit that the program passed, or NULL */
};

/* Interns and disposes of the string. */
const char *reader_text(struct reader *reader, CXString string);
struct source_line reader_line(struct reader *reader, CXSourceLocation location);
unsigned reader_offset(struct reader *reader, CXSourceLocation location);
/* An array of CXCursor that the caller frees. */
GArray *reader_children(struct reader *reader, CXCursor parent);

/* Notes that the program passes a limit. Reading then ends quickly, with meaningless trees. */
void reader_refuse(struct reader *reader, const char *what, unsigned limit);

const struct c_type *reader_type(struct reader *reader, CXType type);
struct c_type *reader_new_type(struct reader *reader, struct c_type type);
/* The pointer that an array or a function turns into. Other types stay. */
const struct c_type *reader_decayed(struct reader *reader, const struct c_type *type);

struct c_variable *reader_new_variable(struct reader *reader, const char *name,
                                       const struct c_type *type, struct source_line at);
struct c_variable *reader_variable(struct reader *reader, CXCursor declaration);
/* Its body is read later. */
struct c_function *reader_function(struct reader *reader, const char *name);
/* Whether the lengths of arrays in the type of a declaration or a cast have side effects. The child
 * `other` is no part of the type. */
bool reader_type_has_effects(struct reader *reader, CXCursor cursor, CXCursor other);
#define READER_TYPE_EFFECTS "a side effect in the length of an array type"
/* Returns the node, which now stands for something that is not modelled. */
struct c_node *reader_unsupported(struct c_node *node, const char *what);
struct c_node *reader_node(struct reader *reader, CXCursor cursor);
/* The same, where the value is used, so that an array or a function becomes a pointer. */
struct c_node *reader_value(struct reader *reader, CXCursor cursor);
