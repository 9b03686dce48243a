#include "support/harness.h"

#include "solidity/compile.h"
#include "solidity/decode.h"
#include "solidity/details.h"

static const char folder[] = "front/equiv/cases";

static void write_code(json_object *artifact, const char *key, const struct bytecode *code) {
    g_autoptr(GString) text = g_string_new(NULL);
    decode_hex(text, code->bytes, code->size);
    json_set_text(artifact, key, text->str);
}

/* Compiles once, and saves each contract as a Hardhat artifact. */
static int make_artifacts(void **state) {
    g_autofree char *cases = stage(folder);
    char *artifacts = *state = scratch_folder("equiv artifacts");
    struct compilation *compilation = compile_solidity(
        &(struct compile_options){.files = ARGUMENTS("Pairs.sol"), .directory = cases}, NULL);
    for (unsigned i = 0; compilation != NULL && i < compilation->contracts->len; i++) {
        const struct contract *contract = compilation->contracts->pdata[i];
        g_autoptr(json_object) artifact = json_object_new_object();
        json_object_object_add(artifact, "abi",
                               json_object_get(json_get(contract->details->json, "abi")));
        write_code(artifact, "bytecode", &contract->code[CODE_CREATION]);
        write_code(artifact, "deployedBytecode", &contract->code[CODE_RUNTIME]);
        g_free(scratch_file(artifacts, contract->name, json_compact(artifact)));
    }
    compilation_free(compilation);
    return compilation == NULL;
}

static int free_path(void **state) {
    g_free(*state);
    return 0;
}

/* `failure` is part of the report of a difference, or NULL if all must be proved. */
static void expect(const char *directory, const char *const *arguments, const char *failure) {
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_ptr_array_add(all, "equiv");
    g_ptr_array_add(all, "--no-cache");
    do
        g_ptr_array_add(all, (void *)*arguments);
    while (*arguments++ != NULL);
    struct outcome outcome = run_assay(directory, (const char *const *)all->pdata);
    assert_contains(outcome.out, failure != NULL ? failure : "proved");
    assert_int_equal(outcome.status, failure != NULL);
    outcome_clear(&outcome);
}

static void rewritings_are_proved(void **state) {
    const char *const names[] = {"Average",   "Series", "Ledger", "Packed",
                                 "Forwarder", "Basket", "Minter"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *rewritten = g_strconcat(names[i], "Rewritten", NULL);
        expect(*state, ARGUMENTS(names[i], rewritten), NULL);
    }
}

static void each_kind_of_difference_is_found(void **state) {
    expect(*state, ARGUMENTS("Digits", "DigitsRewritten"), "log10(10000000000000000)");
    expect(*state, ARGUMENTS("Ledger", "LedgerEarlyLoad"), "the final storage differs");
    expect(*state, ARGUMENTS("Ledger", "LedgerOriginLogged"), "the logs differ");
    expect(*state, ARGUMENTS("Ledger", "LedgerShortError"), "the revert data differs");
    expect(*state, ARGUMENTS("Packed", "PackedBlindStore"), "the final storage differs");
    expect(*state, ARGUMENTS("Forwarder", "ForwarderRounding"), "the outgoing calls differ");
    expect(*state, ARGUMENTS("Basket", "BasketSkipsOne", "--loop=10"), "violated");
    expect(*state, ARGUMENTS("Minter", "MinterLateSlip"), "the final storage differs");
    expect(*state, ARGUMENTS("Latch", "LatchUnread"), "transient storage: slot 0x0");
    expect(*state, ARGUMENTS("Average", "Series"), "one succeeds and the other fails");
}

static void options_narrow_the_comparison(void **state) {
    expect(*state, ARGUMENTS("Ledger", "LedgerOriginLogged", "--ignore", "logs"), NULL);
    expect(*state, ARGUMENTS("Ledger", "LedgerShortError", "--ignore", "Revert-Data,logs"), NULL);
    expect(*state, ARGUMENTS("Digits", "DigitsRewritten", "--function", "log10"), "violated");
    expect(*state, ARGUMENTS("Guarded", "GuardedLate", "--create"), NULL);
    expect(*state, ARGUMENTS("Guarded", "Fee", "--create"), "violated");
    expect_refusal(*state, ARGUMENTS("equiv", "Ledger", "Ledger", "--ignore", "calls"),
                   "is not one of");
    expect_refusal(*state, ARGUMENTS("equiv", "Ledger", "Ledger", "--function", "nothing()"),
                   "neither side");
}

static void immutables_are_arbitrary(void **state) {
    g_autofree char *cases = stage(folder);
    expect(cases, ARGUMENTS("Pairs.sol:Namesakes", "Pairs.sol:NoFee"), "immutable rate");
    expect(cases, ARGUMENTS("Pairs.sol:Guarded", "Pairs.sol:GuardedLate"),
           "the state in which one is made");
    expect_refusal(*state, ARGUMENTS("equiv", "Fee", "NoFee"), "has immutables");
}

static void two_builds_in_hex_are_proved(void **unused) {
    (void)unused;
    g_autofree char *cases = stage(folder);
    struct outcome outcome =
        run_assay(cases, ARGUMENTS("equiv", "Chip-optimised.hex", "Chip-via-ir.hex", "--no-cache"));
    assert_contains(outcome.out, "0xa9059cbb");
    assert_contains(outcome.out, "9 proved");
    outcome_clear(&outcome);
}

static void hex_is_read_as_people_save_it(void **unused) {
    (void)unused;
    g_autofree char *files = scratch_folder("equiv hex");
    /* Each returns its first word of calldata, doubled. */
    g_free(scratch_file(files, "add.hex", "5f3580015f5260205ff3"));
    g_free(scratch_file(files, "shift left.bin",
                        "\xef\xbb\xbf"
                        "0X5F3560011B\r\n5F5260205FF3\r\n"));
    expect(files, ARGUMENTS("add.hex", "shift left.bin"), NULL);
    const char *const faults[][2] = {
        {"5f3", "odd number"},
        {"5f\n3g", "bad.hex:2: 'g' is not a hexadecimal digit"},
        {"73__$0123456789abcdef0123456789abcdef01$__", "library that is not linked"},
        {"600a8060095f395ff35f3580015f5260205ff3", "is init code"},
        {"0x", "has no code"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_free(scratch_file(files, "bad.hex", faults[i][0]));
        expect_refusal(files, ARGUMENTS("equiv", "add.hex", "bad.hex"), faults[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rewritings_are_proved),
        cmocka_unit_test(each_kind_of_difference_is_found),
        cmocka_unit_test(options_narrow_the_comparison),
        cmocka_unit_test(immutables_are_arbitrary),
        cmocka_unit_test(two_builds_in_hex_are_proved),
        cmocka_unit_test(hex_is_read_as_people_save_it),
    };
    return cmocka_run_group_tests(tests, make_artifacts, free_path);
}
