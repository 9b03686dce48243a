#include "front/program/c/translate.h"

#include "base/file.h"
#include "front/program/c/builder.h"
#include "solidity/tools.h"

enum {
    LARGEST_EXPANSION = 8 * MEBIBYTE, /* beyond the size of the file itself */
    PREPROCESSING_SECONDS = 5,
    PREPROCESSING_MEMORY = 1024 * MEBIBYTE,
};

/* Functions that a program may call without defining them. Each name follows C_LIBRARY_PREFIX. */
static const char library[] =
    "# 1 \"" C_LIBRARY_FILE "\"\n"
    "int __assay_abs(int x) { return x < 0 ? -x : x; }\n"
    "long __assay_labs(long x) { return x < 0 ? -x : x; }\n"
    "long long __assay_llabs(long long x) { return x < 0 ? -x : x; }\n"
    "double __assay_fabs(double x) { return x <= 0 ? 0 - x : x; }\n"
    "float __assay_fabsf(float x) { return x <= 0 ? 0 - x : x; }\n"
    "void *__assay_memset(char *to, int byte, unsigned long count) {\n"
    "  for (unsigned long i = 0; i < count; i++) to[i] = byte;\n"
    "  return to; }\n"
    "void *__assay_memcpy(char *to, char *from, unsigned long count) {\n"
    "  for (unsigned long i = 0; i < count; i++) to[i] = from[i];\n"
    "  return to; }\n"
    "int __assay_memcmp(unsigned char *a, unsigned char *b, unsigned long count) {\n"
    "  for (unsigned long i = 0; i < count; i++) if (a[i] != b[i]) return a[i] - b[i];\n"
    "  return 0; }\n"
    "unsigned long __assay_strlen(char *text) {\n"
    "  unsigned long i = 0; while (text[i]) i++;\n"
    "  return i; }\n"
    "int __assay_strcmp(unsigned char *a, unsigned char *b) {\n"
    "  unsigned long i = 0; while (a[i] && a[i] == b[i]) i++;\n"
    "  return a[i] - b[i]; }\n"
    "char *__assay_strcpy(char *to, char *from) {\n"
    "  for (unsigned long i = 0; (to[i] = from[i]); i++);\n"
    "  return to; }\n";

static void add_all(GPtrArray *words, const char *flag, const char *const *values) {
    for (; values && *values; values++)
        g_ptr_array_add(words, g_strconcat(flag, *values, NULL));
}

/* libclang does not show the tokens that a macro expands to, or that a backslash joins, so clang
 * goes first. Of the predefined macros, only the floats' exponents hold an operator. */
char *c_preprocess(const struct c_options *options, const char *text, GError **error) {
    if (!options->definitions &&
        !g_regex_match_simple("#(?! \\d)|%:|\\\\\\s*\n|_EXP__", text, G_REGEX_RAW, 0)) {
        g_autofree char *name = g_strescape(options->path, NULL);
        return g_strdup_printf("# 1 \"%s\"\n%s", name, text);
    }
    char *clang = tool_find("clang", error);
    if (!clang)
        return NULL;
    const char *headers = options->lp64 ? "-idirafter/usr/x86_64-linux-gnu/include"
                                        : "-isystem/usr/i686-linux-gnu/include";
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(words, clang);
    add_all(words, "",
            (const char *const[]){"-E", "-xc", "-std=gnu11", "-w", "-fno-crash-diagnostics",
                                  c_target(options->lp64), headers, NULL});
    add_all(words, "-I", options->include_folders);
    add_all(words, "-D", options->definitions);
    add_all(words, strchr("-@", options->path[0]) ? "./" : "",
            (const char *const[]){options->path, NULL});
    g_ptr_array_add(words, NULL);
    return tool_run(&(struct tool_call){.arguments = (const char *const *)words->pdata,
                                        .output_limit = LARGEST_EXPANSION + strlen(text),
                                        .seconds = PREPROCESSING_SECONDS,
                                        .memory = PREPROCESSING_MEMORY},
                    error);
}

static void translate_run(struct builder *b) {
    const struct c_function *main = b->unit->functions->pdata[0];
    for (unsigned i = 0; i < b->unit->variables->len; i++) {
        const struct c_variable *variable = b->unit->variables->pdata[i];
        b->line = (struct source_line){NULL, variable->at.line};
        if (!variable->owner)
            initialise(b, variable);
    }
    g_autoptr(GArray) arguments = g_array_new(false, false, sizeof(struct value));
    for (unsigned i = 0; i < main->parameters->len; i++) {
        const struct c_variable *parameter = main->parameters->pdata[i];
        b->line.line = parameter->at.line;
        struct value value = saved(b, any_value(b, parameter->type, parameter->name, true));
        commit(b);
        if (i == 0)
            assume(b, compare(b, ">", value, zero_value(b, value.type)));
        g_array_append_val(arguments, value);
    }
    call_defined(b, main, arguments);
}

static struct automaton *translate_unit(const struct c_unit *unit, bool *is_too_large) {
    struct automaton *automaton = automaton_new();
    g_autoptr(GHashTable) pending = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) pending_order = term_array_new();
    g_autoptr(GArray) temporaries = term_array_new();
    g_autoptr(GHashTable) layouts =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    struct builder b = {.unit = unit,
                        .automaton = automaton,
                        .tt = automaton->tt,
                        .at = LOCATION_START,
                        .context = TERM_TRUE,
                        .pending = pending,
                        .pending_order = pending_order,
                        .temporaries = temporaries,
                        .layouts = layouts,
                        .owned = owned};
    commit(&b);
    b.memory = memory_new(&b);
    translate_run(&b);
    memory_free(b.memory);
    automaton->system->separate = true;
    *is_too_large = b.is_too_large;
    return automaton;
}

/* These run code that no statement calls, or give one variable two names. */
static bool has_hidden_effects(const char *text) {
    return g_regex_match_simple("__attribute(__)?\\s*\\(\\s*\\([^;{]*[(,]?\\b(__)?(constructor|"
                                "destructor|cleanup|alias|ifunc)(__)?\\s*[(),]|"
                                "\"\\.(preinit_array|init_array|fini_array|ctors|dtors)\\b",
                                text, G_REGEX_RAW, 0);
}

struct automaton *c_translate(const struct c_options *options, const char *preprocessed,
                              GError **error) {
    struct c_unit *unit = c_read(options->path, preprocessed, library, options->lp64, error);
    if (!unit)
        return NULL;
    if (!g_regex_match_simple("reach_error|__VERIFIER_error|assert", preprocessed, G_REGEX_RAW,
                              0)) {
        c_unit_free(unit);
        fail_with(error, "%s: nothing to verify: there is no reach_error() and no assert",
                  options->path);
        return NULL;
    }
    bool is_too_large = false;
    struct automaton *automaton = translate_unit(unit, &is_too_large);
    c_unit_free(unit);
    if (!is_too_large && !has_hidden_effects(preprocessed))
        return automaton;
    automaton_free(automaton);
    return automaton_giving_up(
        (struct source_line){0},
        is_too_large ? "not supported: a program this large once its calls are inlined"
                     : "not supported: the attributes constructor, destructor, cleanup and alias");
}
