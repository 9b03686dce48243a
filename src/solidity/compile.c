#include "solidity/compile.h"

#include "base/error.h"
#include "base/json.h"
#include "solidity/catalog.h"
#include "solidity/declarations.h"
#include "solidity/imports.h"
#include "solidity/sources.h"
#include "solidity/tools.h"

#include <string.h>

enum {
    DEFAULT_OPTIMIZER_RUNS = 200,
};

static void add_list(json_object *parent, const char *key, const char *const *texts) {
    json_object *list = json_set_array(parent, key);
    for (; texts && *texts; texts++)
        json_object_array_add(list, json_object_new_string(*texts));
}

/* Old compilers reject settings that they do not know, so only those in use are written. */
static void add_settings(json_object *settings, const struct compile_options *options) {
    static const char *const outputs[] = {
        "abi",
        "metadata",
        "storageLayout",
        "transientStorageLayout",
        "evm.bytecode.object",
        "evm.bytecode.sourceMap",
        "evm.bytecode.linkReferences",
        "evm.deployedBytecode.object",
        "evm.deployedBytecode.sourceMap",
        "evm.deployedBytecode.linkReferences",
        "evm.deployedBytecode.immutableReferences",
        NULL,
    };
    json_object *selection = json_set_object(json_set_object(settings, "outputSelection"), "*");
    add_list(selection, "*", outputs);
    if (options->ast)
        add_list(selection, "", (const char *[]){"ast", NULL});
    add_list(settings, "remappings", options->remappings);
    json_object *optimizer = json_set_object(settings, "optimizer");
    unsigned runs = options->optimizer_runs ? options->optimizer_runs : DEFAULT_OPTIMIZER_RUNS;
    json_object_object_add(optimizer, "enabled", json_object_new_boolean(options->optimize));
    json_set_count(optimizer, "runs", runs);
    if (options->via_ir)
        json_object_object_add(settings, "viaIR", json_object_new_boolean(true));
    json_set_text(settings, "evmVersion", options->evm_version);
}

static json_object *run_solc(const struct compile_options *options, const GPtrArray *units,
                             GError **error) {
    g_autoptr(json_object) input = json_object_new_object();
    json_set_text(input, "language", "Solidity");
    json_object *sources = json_set_object(input, "sources");
    for (unsigned i = 0; i < units->len; i++) {
        const struct source_unit *unit = units->pdata[i];
        json_set_text(json_set_object(sources, unit->name), "content", unit->text);
    }
    add_settings(json_set_object(input, "settings"), options);

    g_autofree char *solc = tool_find(options->solc ? options->solc : "solc", error);
    const char *arguments[] = {solc, "--standard-json", NULL};
    struct tool_call call = {.arguments = arguments, .input = json_compact(input)};
    g_autofree char *text = solc ? tool_run(&call, error) : NULL;
    return text ? json_parse(text, "the output of solc", error) : NULL;
}

static bool check_messages(json_object *messages, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < json_length(messages); i++) {
        json_object *message = json_object_array_get_idx(messages, i);
        const char *formatted = json_text(message, "formattedMessage");
        if (g_strcmp0(json_text(message, "severity"), "error") == 0)
            g_string_append_printf(text, "\n%s",
                                   formatted ? formatted : json_object_to_json_string(message));
    }
    return text->len == 0 || fail_with(error, "compiling failed:%s", g_strchomp(text->str));
}

static bool read_output(struct compilation *compilation, GError **error) {
    for (unsigned i = 0; i < compilation->units->len; i++) {
        struct source_unit *unit = compilation->units->pdata[i];
        json_object *source = json_get(json_get(compilation->output, "sources"), unit->name);
        if (!source)
            return fail_with(error, "the output of solc leaves out %s", unit->name);
        unit->id = (int)json_count(source, "id");
        unit->ast = json_get(source, "ast");
        sources_add(compilation->sources, unit->id, unit->name, unit->text);
        JSON_EACH(member, json_get(json_get(compilation->output, "contracts"), unit->name)) {
            struct contract *contract = contract_from_json(
                json_value(member), unit->name, json_key(member), compilation->sources, error);
            if (!contract) {
                g_prefix_error(error, "cannot use %s:%s: ", unit->name, json_key(member));
                return false;
            }
            catalog_add_contract(compilation->catalog, contract);
            g_ptr_array_add(compilation->contracts, contract);
        }
    }
    return true;
}

/* Two files may declare types of one name. Only a layout's id for a type, such as "t_enum(Mode)7",
 * tells which is meant, and only within one compilation. */
static void note_files_of_types(struct compilation *compilation) {
    struct declarations *declarations = declarations_new(compilation);
    JSON_EACH(file, json_get(compilation->output, "contracts"))
        JSON_EACH(contract, json_value(file))
            JSON_EACH(layout, json_value(contract))
                JSON_EACH(type, json_get(json_value(layout), "types")) {
                    const char *end = strrchr(json_key(type), ')');
                    const struct declaration *declaration =
                        end ? declaration_with_id(declarations, g_ascii_strtoull(end + 1, NULL, 10))
                            : NULL;
                    if (declaration != NULL)
                        json_object_object_add(json_value(type), "file",
                                               json_object_new_string(declaration->unit->name));
                }
    declarations_free(declarations);
}

void source_unit_free(void *data) {
    struct source_unit *unit = data;
    g_free(unit->name);
    g_free(unit->file);
    g_free(unit->text);
    g_ptr_array_unref(unit->imports);
    g_free(unit);
}

struct compilation *compile_solidity(const struct compile_options *options, GError **error) {
    struct compilation *compilation = g_new0(struct compilation, 1);
    compilation->contracts = g_ptr_array_new();
    compilation->units = g_ptr_array_new_with_free_func(source_unit_free);
    compilation->sources = sources_new(NULL, NULL);
    compilation->catalog = catalog_new();
    if (imports_gather(options, compilation->units, error))
        compilation->output = run_solc(options, compilation->units, error);
    if (!compilation->output || !check_messages(json_get(compilation->output, "errors"), error) ||
        !read_output(compilation, error))
        g_clear_pointer(&compilation, compilation_free);
    else if (options->ast)
        note_files_of_types(compilation);
    return compilation;
}

void compilation_free(struct compilation *compilation) {
    if (!compilation)
        return;
    g_ptr_array_unref(compilation->contracts);
    g_ptr_array_unref(compilation->units);
    catalog_free(compilation->catalog);
    sources_free(compilation->sources);
    json_object_put(compilation->output);
    g_free(compilation);
}

const struct contract *compilation_contract(const struct compilation *compilation, const char *name,
                                            GError **error) {
    return catalog_named(compilation->catalog, name, error);
}

const struct contract *compilation_library(const struct compilation *compilation,
                                           const struct link_reference *link) {
    return catalog_library(compilation->catalog, link, NULL);
}

const struct contract *compilation_contract_with_code(const struct compilation *compilation,
                                                      enum code_kind kind, const uint8_t *code,
                                                      size_t size) {
    return catalog_with_code(compilation->catalog, kind, code, size);
}
