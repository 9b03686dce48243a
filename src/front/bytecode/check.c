#include "front/bytecode/check.h"

#include "base/each.h"
#include "base/json.h"
#include "evm/chain.h"
#include "explore/sequence/scene.h"
#include "front/bytecode/entrance.h"
#include "front/bytecode/selectors.h"
#include "run/key.h"
#include "solidity/decode.h"
#include "solidity/sources.h"

/* What the fuzzer gives a function whose parameters are not known. */
#define GUESSED_PARAMETERS "(uint256,address,uint256)"

struct run_of_code {
    struct checked_code code;
    struct chains *chains;
    struct sources *sources;
    struct contract *view;
    bool starts_anywhere;
};

static void run_free(void *data) {
    struct run_of_code *run = data;
    g_clear_pointer(&run->code.target, target_free);
    g_array_unref(run->code.selectors);
    contract_free(run->view);
    sources_free(run->sources);
    chains_free(run->chains);
    terms_free(run->code.tt);
    g_free(run);
}

/* ---- The code ---- */

static bool fetch_code(struct run_of_code *run, const struct bytecode_options *options,
                       GError **error) {
    g_autofree char *digits = g_ascii_strdown(options->address, -1);
    g_autoptr(GByteArray) address = json_hex_bytes(g_strstrip(digits));
    uint64_t block;
    if (address == NULL || address->len != ADDRESS_BYTES)
        return fail_with(error, "--address: '%s' is not 40 hexadecimal digits", options->address);
    struct checked_code *code = &run->code;
    code->address = u256_from_bytes(address->data, address->len);
    if (!block_parse(options->block, &block, error) ||
        (code->chain = chains_open(run->chains, options->url, block, error)) == NULL)
        return false;
    const struct code *deployed = chain_account(code->chain, code->address)->code;
    u256_text label = decode_address(code->address);
    u256 delegate;
    if (chain_failure(code->chain) != NULL)
        return fail_with(error, "%s", chain_failure(code->chain));
    if (deployed == NULL)
        return fail_with(error, "%s has no code on %s", label.text, chain_name(code->chain));
    if (code_delegates(deployed, &delegate))
        return fail_with(error, "%s only delegates to %s: check that", label.text,
                         decode_address(delegate).text);
    g_autoptr(GByteArray) bytes = data_concrete(code->tt, deployed->data);
    code->target = target_of_code(label.text, bytes->data, bytes->len);
    return true;
}

static bool read_code(struct run_of_code *run, const struct bytecode_options *options,
                      GError **error) {
    struct checked_code *code = &run->code;
    code->address = hash_bytes(HASH_RIPEMD160, (const uint8_t *)"assay", strlen("assay"));
    code->target = target_open(options->path, CODE_RUNTIME, options->solc, NULL, error);
    if (code->target == NULL ||
        !target_expect_runtime(code->target, "give the code that it returns", error))
        return false;
    return run->starts_anywhere || code->target->immutables->len == 0 ||
           fail_with(error,
                     "%s has immutables, which only its constructor can set: give its deployed "
                     "code, or use --storage arbitrary",
                     options->path);
}

static bool open_code(struct run_of_code *run, const struct bytecode_options *options,
                      GError **error) {
    bool is_zero = g_strcmp0(options->storage, "zero") == 0;
    if ((options->url == NULL) != (options->address == NULL) ||
        (options->block != NULL && options->url == NULL))
        return fail_with(error, "to check a deployed contract, give both --fork-url and --address");
    if (options->url != NULL && options->path != NULL)
        return fail_with(error, "give either a file or --address, and not both");
    if (options->url != NULL && is_zero)
        return fail_with(error,
                         "a deployed contract has its own storage: leave out --storage zero");
    if (options->url == NULL && options->path == NULL)
        return fail_with(error, "--storage and --sig need a file of code, or --address");
    run->starts_anywhere = options->url == NULL ? !is_zero : options->storage != NULL;
    return options->url != NULL ? fetch_code(run, options, error) : read_code(run, options, error);
}

/* ---- Its functions ---- */

/* Nothing is taken on trust from an ABI: each function may get ether, and change anything. */
static struct abi_entry *function_for(const struct target *target, const char *const *signatures,
                                      uint32_t selector) {
    const struct abi_entry *own =
        target->contract != NULL ? contract_function(target->contract, selector) : NULL;
    struct abi_entry *function = own != NULL ? abi_entry_parse(own->signature, NULL) : NULL;
    for (; function == NULL && signatures != NULL && *signatures != NULL; signatures++) {
        function = strchr(*signatures, '(') != NULL ? abi_entry_parse(*signatures, NULL) : NULL;
        if (function != NULL && function->selector != selector)
            g_clear_pointer(&function, abi_entry_free);
    }
    if (function == NULL) {
        function = abi_entry_parse("f" GUESSED_PARAMETERS, NULL);
        g_free(function->name);
        g_free(function->signature);
        function->name = g_strdup_printf("0x%08x", selector);
        function->signature = g_strdup(function->name);
        function->selector = selector;
    }
    function->mutability = ABI_PAYABLE;
    return function;
}

static void make_view(struct run_of_code *run, const char *const *signatures) {
    const struct target *target = run->code.target;
    g_autoptr(GString) digits = g_string_new(NULL);
    decode_hex(digits, target->code->data, target->code->len);
    g_autoptr(json_object) artifact = json_object_new_object();
    json_set_text(json_set_object(artifact, "bytecode"), "object", "");
    json_set_text(json_set_object(artifact, "deployedBytecode"), "object", digits->str);
    struct contract *view = contract_from_json(
        artifact, target->label, target->contract != NULL ? target->contract->name : "Contract",
        run->sources, NULL);
    view->entries = g_renew(struct abi_entry *, view->entries, run->code.selectors->len);
    FOR_EACH(uint32_t, selector, run->code.selectors)
        view->entries[view->entry_count++] = function_for(target, signatures, *selector);
    run->code.view = run->view = view;
}

/* A dispatcher need not show each function, as a proxy's does not. */
static bool read_chosen(const char *const *signatures, GArray *chosen, GError **error) {
    for (; signatures != NULL && *signatures != NULL; signatures++) {
        uint32_t selector;
        if (!selector_parse(*signatures, &selector, NULL))
            return fail_with(
                error, "--sig: '%s' is neither a selector nor a signature such as 'f(uint256)'",
                *signatures);
        selectors_add(chosen, selector);
    }
    return true;
}

/* A mistyped signature would be proved, as the call only reverts. */
static bool add_chosen(struct checked_code *code, const GArray *chosen, GError **error) {
    bool is_open = code->selectors->len == 0 || target_may_delegate(code->target);
    FOR_EACH(uint32_t, selector, chosen) {
        if (!is_open && !selectors_include(code->selectors, *selector))
            return fail_with(error, "--sig: %s has no function with the selector 0x%08x",
                             code->target->label, *selector);
        selectors_add(code->selectors, *selector);
    }
    return true;
}

/* ---- Jobs ---- */

static void verify(const void *subject, struct worker *worker, struct result *result) {
    const struct entrance *entrance = subject;
    const struct run_of_code *run = (const struct run_of_code *)entrance->code;
    struct chain *chain = run->code.chain;
    if (run->starts_anywhere || chain != NULL)
        entrance_decide_call(entrance, run->starts_anywhere, worker, result);
    if (!run->starts_anywhere && result->verdict != VERDICT_PROVED) {
        result_conclude(result, VERDICT_UNKNOWN);
        entrance_decide_sequences(entrance, worker, result);
    }
    if (!run->starts_anywhere && chain == NULL)
        g_ptr_array_add(result->assumptions,
                        g_strdup("storage starts as zero, with no constructor run"));
    if (target_has(run->code.target, EVM_TSTORE) && result->verdict != VERDICT_VIOLATED)
        g_ptr_array_add(result->assumptions, g_strdup(SINGLE_CALLS));
    if (chain != NULL)
        chain_review(chain, result);
}

static char *key_of(const struct checked_code *code) {
    const struct target *target = code->target;
    struct key key = key_start();
    key_add_bytes(&key, target->code->data, target->code->len);
    key_add_text(&key, target->contract != NULL ? contract_metadata_text(target->contract) : NULL);
    key_add_bytes(&key, code->selectors->data, code->selectors->len * sizeof(uint32_t));
    FOR_EACH(struct immutable, immutable, target->immutables)
        key_add_number(&key, immutable->offset);
    return code->chain == NULL ? key_finish(key) : NULL;
}

static void add_job(const struct checked_code *code, struct opening opening, const char *name,
                    struct plan *plan) {
    struct entrance entrance = {code, opening};
    if (plan_wants(plan, name))
        plan_add(plan, (struct job){.name = g_strdup(name),
                                    .verify = verify,
                                    .subject = g_memdup2(&entrance, sizeof entrance),
                                    .free_subject = g_free,
                                    .key = key_of(code)});
}

bool bytecode_plan(const struct bytecode_options *options, struct plan *plan, GError **error) {
    struct run_of_code *run = g_new0(struct run_of_code, 1);
    struct checked_code *code = &run->code;
    code->tt = terms_new();
    code->selectors = g_array_new(false, false, sizeof(uint32_t));
    code->sequences = options->sequences;
    run->chains = chains_new(code->tt, options->reads_cache);
    run->sources = sources_new(NULL, NULL);
    plan_keep(plan, run, run_free);
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(uint32_t));
    if (!read_chosen(options->signatures, chosen, error) || !open_code(run, options, error))
        return false;
    plan->root = code->target->build != NULL ? code->target->build->root : NULL;
    target_selectors(code->target, code->selectors);
    if (!add_chosen(code, chosen, error))
        return false;
    make_view(run, options->signatures);
    const GArray *wanted = chosen->len > 0 ? chosen : code->selectors;
    FOR_EACH(uint32_t, selector, wanted)
        add_job(code, (struct opening){true, *selector, NULL},
                contract_function(code->view, *selector)->signature, plan);
    if (chosen->len == 0)
        add_job(code, (struct opening){.others = code->selectors},
                code->selectors->len > 0 ? "other calldata" : "any calldata", plan);
    return true;
}
