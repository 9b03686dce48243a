#include "front/cvl/contracts.h"

#include "base/each.h"
#include "evm/opcodes.h"
#include "solidity/forge.h"
#include "solidity/tools.h"

#include <string.h>

enum {
    LIBRARY_ADDRESS_BIT = 156
};

/* ---- Compiling ---- */

/* "0.8.20" for "solc8.20", "solc-0.8.20" or the like; NULL if the name has no version. */
static const char *version_in(struct pool *pool, const char *name) {
    g_autoptr(GRegex) pattern = g_regex_new("(\\d+\\.\\d+)$", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, name, 0, &match))
        return NULL;
    g_autofree char *digits = g_match_info_fetch(match, 1);
    return pool_printf(pool, "0.%s", digits);
}

/* Looks on PATH, and where Foundry and solc-select keep their compilers. */
static const char *find_compiler(struct pool *pool, const char *name) {
    const char *version = version_in(pool, name);
    const char *home = g_get_home_dir();
    const char *candidates[] = {
        name,
        version != NULL ? pool_printf(pool, "solc-%s", version) : NULL,
        pool_printf(pool, "%s/.svm/%s/solc-%s", home, version != NULL ? version : "",
                    version != NULL ? version : ""),
        pool_printf(pool, "%s/.solc-select/artifacts/solc-%s/solc-%s", home,
                    version != NULL ? version : "", version != NULL ? version : ""),
    };
    char *path = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(candidates) && candidates[i] != NULL && path == NULL; i++)
        path = tool_find(candidates[i], NULL);
    return pool_keep(pool, path, g_free);
}

static const char *compiler_name(const struct conf *conf) {
    return conf_text(conf, "compiler") != NULL ? conf_text(conf, "compiler")
                                               : conf_text(conf, "solc");
}

/* Those of the configuration, or else the project's own. */
static const char **remappings_of(const struct conf *conf) {
    const char **packages = conf_list(conf, "packages");
    GPtrArray *list = pool_list(conf->pool);
    for (; *packages != NULL; packages++) {
        const char *equals = strchr(*packages, '=');
        int length = equals != NULL ? (int)(equals - *packages) : 0;
        if (length > 0)
            g_ptr_array_add(list, (void *)pool_printf(conf->pool, "%.*s%s%s%s", length, *packages,
                                                      equals[-1] != '/' ? "/" : "", equals,
                                                      g_str_has_suffix(equals, "/") ? "" : "/"));
    }
    if (list->len == 0 && g_file_test(pool_printf(conf->pool, "%s/foundry.toml", conf->directory),
                                      G_FILE_TEST_EXISTS)) {
        g_autofree char *root = g_canonicalize_filename(conf->directory, NULL);
        json_object *config = pool_keep(conf->pool, forge_config(root, false, NULL), json_release);
        AST_EACH(remapping, json_get(config, "remappings"))
            g_ptr_array_add(list, (void *)json_object_get_string(remapping));
    }
    const char *folder = conf_text(conf, "packages_path");
    g_autoptr(GDir) entries =
        folder != NULL
            ? g_dir_open(pool_printf(conf->pool, "%s/%s", conf->directory, folder), 0, NULL)
            : NULL;
    for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;)
        g_ptr_array_insert(list, 0,
                           (void *)pool_printf(conf->pool, "%s/=%s/%s/", name, folder, name));
    g_ptr_array_add(list, NULL);
    return (const char **)list->pdata;
}

/* An entry of `files` is "path/File.sol:Contract", or just the path if the two are named alike. */
static const char *path_in(struct pool *pool, const char *entry) {
    const char *colon = strrchr(entry, ':');
    return colon != NULL ? pool_printf(pool, "%.*s", (int)(colon - entry), entry) : entry;
}

static const char *name_in(struct pool *pool, const char *entry) {
    if (strchr(entry, ':') != NULL)
        return strrchr(entry, ':') + 1;
    const char *file = strrchr(entry, '/') != NULL ? strrchr(entry, '/') + 1 : entry;
    return pool_printf(pool, "%.*s", (int)strcspn(file, "."), file);
}

static bool compile(struct contracts *contracts, GError **error) {
    struct pool *pool = contracts->conf->pool;
    const char *name = compiler_name(contracts->conf);
    g_autoptr(GError) failure = NULL;
    struct compilation *compilation = pool_keep(
        pool, compile_solidity(&contracts->options, &failure), (GDestroyNotify)compilation_free);
    const char *version =
        name != NULL && contracts->options.solc == NULL ? version_in(pool, name) : NULL;
    if (compilation == NULL && version != NULL &&
        strstr(failure->message, "compiling failed") != NULL)
        return fail_with(error,
                         "%s\n\nThat is with the default compiler, since %s was not found. Get it "
                         "with `solc-select install %s`, or put a program of that name on PATH.",
                         failure->message, name, version);
    if (compilation == NULL)
        return fail_with(error, "%s", failure->message);
    contracts->compilation = compilation;
    contracts->declarations =
        pool_keep(pool, declarations_new(compilation), (GDestroyNotify)declarations_free);
    return true;
}

/* ---- Instances ---- */

static struct instance *add_instance(const struct contracts *contracts, struct specification *spec,
                                     const struct contract *contract) {
    FOR_EACH_POINTER(struct instance, known, spec->instances)
        if (known->contract == contract)
            return known;
    struct pool *pool = spec->types.pool;
    const struct declaration *declaration =
        declaration_of_contract(contracts->declarations, contract->name, contract->path);
    struct instance *instance =
        POOL_NEW(pool, struct instance, .name = contract->name, .index = spec->instances->len,
                 .contract = contract, .immutables = pool_list(pool), .methods = pool_list(pool),
                 .links = pool_list(pool), .field_links = pool_list(pool));
    if (declaration != NULL && ast_says(declaration->node, "contractKind", "library") &&
        instance->index > 0)
        instance->library_address =
            u256_add(u256_pow2(LIBRARY_ADDRESS_BIT), u256_from(instance->index));
    g_ptr_array_add(spec->instances, instance);
    return instance;
}

static void link_code(const struct contracts *contracts, struct specification *spec,
                      struct instance *instance, enum code_kind kind) {
    const struct bytecode *code = &instance->contract->code[kind];
    uint8_t *bytes = pool_copy(spec->types.pool, code->bytes, code->size);
    for (size_t i = 0; i < code->link_count; i++) {
        const struct contract *library =
            compilation_library(contracts->compilation, &code->links[i]);
        if (library != NULL)
            link_reference_fill(&code->links[i],
                                add_instance(contracts, spec, library)->library_address, bytes);
    }
    instance->code[kind] = bytes;
}

static void find_immutables(const struct contracts *contracts, struct specification *spec,
                            struct instance *instance) {
    const struct types types = {spec->types.pool, contracts->declarations, NULL};
    const struct bytecode *code = &instance->contract->code[CODE_RUNTIME];
    for (size_t pc = 0; pc < code->size; pc += 1 + opcode_immediate_size(code->bytes[pc])) {
        const char *id = code->bytes[pc] == EVM_PUSH32
                             ? contract_immutable_at(instance->contract, pc + 1)
                             : NULL;
        const struct declaration *declaration =
            id != NULL && g_ascii_isdigit(*id)
                ? declaration_with_id(types.declarations, g_ascii_strtoull(id, NULL, 10))
                : NULL;
        if (declaration == NULL)
            continue;
        const struct type *type = type_of_syntax(&types, json_get(declaration->node, "typeName"));
        g_ptr_array_add(instance->immutables,
                        POOL_NEW(types.pool, struct immutable, declaration->name,
                                 type != NULL ? type : &type_uint256, pc + 1, NO_INSTANCE, id));
    }
}

static bool find_methods(struct specification *spec, struct instance *instance, GError **error) {
    const struct contract *contract = instance->contract;
    bool has_fallback = contract_entry(contract, ABI_FALLBACK) != NULL;
    for (size_t i = 0; i < contract->entry_count; i++) {
        const struct abi_entry *entry = contract->entries[i];
        if (entry->kind != ABI_FUNCTION &&
            entry->kind != (has_fallback ? ABI_FALLBACK : ABI_RECEIVE))
            continue;
        struct method method = {instance, entry, type_of_abi(&spec->types, entry->inputs),
                                type_of_abi(&spec->types, entry->outputs), NULL};
        if (method.inputs == NULL || method.outputs == NULL)
            return fail_with(error, "%s.%s has a fixed array that is too long", contract->name,
                             entry->signature);
        g_ptr_array_add(instance->methods, pool_copy(spec->types.pool, &method, sizeof method));
    }
    return true;
}

static struct instance *instance_called(const struct specification *spec, const char *name) {
    FOR_EACH_POINTER(struct instance, instance, spec->instances)
        if (g_strcmp0(instance->name, name) == 0)
            return instance;
    return NULL;
}

/* Moves the functions of an extension to the contract that delegates to it. */
static bool extend(const struct conf *conf, struct instance *base, const struct instance *extension,
                   json_object *excluded, GError **error) {
    FOR_EACH_POINTER(const struct method, method, extension->methods) {
        bool is_wanted = method->entry->kind == ABI_FUNCTION;
        AST_EACH(name, excluded)
            is_wanted &= !g_str_equal(json_object_get_string(name), method->entry->name);
        for (unsigned i = base->methods->len; is_wanted && i-- > 0;) {
            const struct abi_entry *own = ((const struct method *)base->methods->pdata[i])->entry;
            if (own->kind != ABI_FUNCTION || own->selector != method->entry->selector)
                continue;
            if (!conf_flag(conf, "contract_extensions_override"))
                return fail_with(error, "%s: both %s and its extension %s have %s", conf->path,
                                 base->name, extension->name, own->signature);
            g_ptr_array_remove_index(base->methods, i);
        }
        if (is_wanted)
            g_ptr_array_add(base->methods, POOL_NEW(conf->pool, struct method, base, method->entry,
                                                    method->inputs, method->outputs, extension));
    }
    return true;
}

static bool add_extensions(const struct conf *conf, struct specification *spec, GError **error) {
    g_autoptr(GPtrArray) extensions = g_ptr_array_new();
    JSON_EACH(member, json_get(conf->json, "contract_extensions"))
        AST_EACH(entry, json_value(member)) {
            struct instance *base = instance_called(spec, json_key(member));
            struct instance *extension = instance_called(spec, json_text(entry, "extension"));
            if (base == NULL || extension == NULL || base == extension)
                return fail_with(error,
                                 "%s: `contract_extensions` needs two contracts from the `files`",
                                 conf->path);
            if (!extend(conf, base, extension, json_get(entry, "exclude"), error))
                return false;
            g_ptr_array_add(extensions, extension);
        }
    FOR_EACH_POINTER(struct instance, extension, extensions)
        g_ptr_array_set_size(extension->methods, 0);
    return true;
}

static const struct contract *contract_in(const struct contracts *contracts, const char *entry) {
    const struct conf *conf = contracts->conf;
    g_autofree char *folder = g_canonicalize_filename(conf->directory, NULL);
    g_autofree char *file = g_canonicalize_filename(path_in(conf->pool, entry), folder);
    FOR_EACH_POINTER(const struct source_unit, unit, contracts->compilation->units)
        FOR_EACH_POINTER(const struct contract, contract, contracts->compilation->contracts)
            if (g_str_equal(unit->name, contract->path) && g_str_equal(unit->file, file) &&
                g_str_equal(contract->name, name_in(conf->pool, entry)))
                return contract;
    return compilation_contract(contracts->compilation, name_in(conf->pool, entry), NULL);
}

static bool make_instances(struct contracts *contracts, struct specification *spec,
                           GError **error) {
    const struct conf *conf = contracts->conf;
    spec->instances = pool_list(conf->pool);
    for (int wants_main = 1; wants_main >= 0; wants_main--) {
        for (const char **entry = conf_list(conf, "files"); *entry != NULL; entry++) {
            const struct contract *contract = contract_in(contracts, *entry);
            if (contract == NULL)
                return fail_with(error, "%s: %s has no contract %s", conf->path,
                                 path_in(conf->pool, *entry), name_in(conf->pool, *entry));
            if (g_str_equal(contract->name, conf->contract) == wants_main &&
                (contract->code[CODE_RUNTIME].size > 0 || !wants_main))
                add_instance(contracts, spec, contract);
        }
        if (spec->instances->len == 0)
            return fail_with(error,
                             "%s: `verify` names %s, which is abstract or not among the `files`",
                             conf->path, conf->contract);
    }

    FOR_EACH_POINTER(struct instance, instance, spec->instances) {
        link_code(contracts, spec, instance, CODE_CREATION);
        link_code(contracts, spec, instance, CODE_RUNTIME);
        find_immutables(contracts, spec, instance);
        if (instance->contract->code[CODE_RUNTIME].size > 0 && !find_methods(spec, instance, error))
            return false;
    }
    return add_extensions(conf, spec, error);
}

bool contracts_open(struct contracts *contracts, const struct conf *conf,
                    struct specification *spec, GError **error) {
    const char **files = conf_list(conf, "files");
    const char **paths = pool_array(conf->pool, g_strv_length((char **)files) + 1, sizeof *paths);
    for (unsigned count = 0; *files != NULL; files++)
        if (!g_strv_contains(paths, path_in(conf->pool, *files)))
            paths[count++] = path_in(conf->pool, *files);
    const char *name = compiler_name(conf);
    const char *runs = conf_text(conf, "solc_optimize");
    *contracts = (struct contracts){
        .conf = conf,
        .options = {.files = paths,
                    .directory = conf->directory,
                    .remappings = remappings_of(conf),
                    .solc = name != NULL ? find_compiler(conf->pool, name) : NULL,
                    .evm_version = conf_text(conf, "solc_evm_version"),
                    .optimize = conf_flag(conf, "solc_optimize"),
                    .optimizer_runs = runs != NULL ? (unsigned)g_ascii_strtoull(runs, NULL, 10) : 0,
                    .via_ir = conf_flag(conf, "solc_via_ir"),
                    .ast = true}};
    if (!compile(contracts, error))
        return false;
    spec->types = (struct types){conf->pool, contracts->declarations, NULL};
    spec->fork = contracts->options.evm_version != NULL
                     ? fork_for_version(contracts->options.evm_version)
                     : FORK_OSAKA;
    if (!make_instances(contracts, spec, error))
        return false;
    const struct contract *verified = instance_at(spec, 0)->contract;
    const struct declaration *declaration =
        declaration_of_contract(contracts->declarations, verified->name, verified->path);
    spec->types.unit = declaration != NULL ? declaration->unit : NULL;
    const char *used = contract_compiler_version(verified);
    if (name != NULL && contracts->options.solc == NULL && used != NULL)
        contracts->caveat =
            pool_printf(conf->pool, "solc %.*s stands in for %s, which was not found",
                        (int)strcspn(used, "+"), used, name);
    return true;
}

bool contracts_recompile(struct contracts *contracts, GHashTable *overrides,
                         struct specification *spec, GError **error) {
    contracts->options.overrides = overrides;
    return compile(contracts, error) && make_instances(contracts, spec, error);
}
