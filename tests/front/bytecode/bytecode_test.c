/* Bytecode written by hand.
 *
 * latch.hex: 0x11111111 stores its argument in slot 0. INVALID is reached by 0x22222222 if slot 0
 * holds 7, by 0x33333333 if slot 1 is not zero, and by any calldata of three bytes.
 * relay.hex: 0x44444444 panics if the sender answers 42. Other calldata passes on its revert. */
#include "support/harness.h"

#define CODES ASSAY_SOURCE_DIR "/tests/front/bytecode/codes/"

/* The verdicts of all results, in order. */
static void expect_list(const char *file, const char *option, const char *value,
                        const char *expected) {
    g_autofree char *folder = scratch_folder("bytecode");
    struct outcome outcome = run_assay(folder, ARGUMENTS("check", file, "--json", option, value));
    g_autoptr(GString) list = g_string_new(NULL);
    json_object *results = json_get(outcome.json, "results");
    for (size_t i = 0; i < json_length(results); i++) {
        json_object *result = json_object_array_get_idx(results, i);
        g_string_append_printf(list, "%s %s; ", json_text(result, "name"),
                               json_text(result, "verdict"));
    }
    assert_string_equal(list->str, expected);
    outcome_clear(&outcome);
}

static void the_starting_storage_matters(void **unused) {
    (void)unused;
    expect_list(
        CODES "latch.hex", "--storage", "zero",
        "0x11111111 proved; 0x22222222 violated; 0x33333333 proved; other calldata violated; ");
    expect_list(
        CODES "latch.hex", NULL, NULL,
        "0x11111111 proved; 0x22222222 violated; 0x33333333 violated; other calldata violated; ");
    expect_list(CODES "latch.hex", "--sig", "0x11111111", "0x11111111 proved; ");
}

static void a_callees_panic_is_not_the_callers(void **unused) {
    (void)unused;
    expect_list(CODES "relay.hex", "--storage", "zero",
                "0x44444444 violated; other calldata proved; ");
    expect_list(CODES "relay.hex", "--storage", "arbitrary",
                "0x44444444 violated; other calldata proved; ");
}

static void expect_of_code(const char *code, const char *expected) {
    g_autofree char *folder = scratch_folder("bytecode input");
    g_autofree char *file = scratch_file(folder, "code.hex", code);
    expect_list(file, NULL, NULL, expected);
}

static void what_cannot_happen_is_no_violation(void **unused) {
    (void)unused;
    /* Writes slot 0, calls the sender, and fails if the slot has changed, which nothing can do. */
    expect_of_code("5f5f55 5f5f5f5f5f335af150 5f54601257 00 5bfe", "any calldata unknown; ");
    /* Fails if the sender's code hash is 5. */
    expect_of_code("333f600514600957005bfe", "any calldata unknown; ");
    /* Fails if gas has grown. */
    expect_of_code("5a5a11600757 00 5bfe", "any calldata unknown; ");
}

static void a_call_back_may_find_transient_storage_set(void **unused) {
    (void)unused;
    /* Fails if transient slot 0 is set, and otherwise sets it. The first then calls the sender. */
    expect_of_code("5f5c601357 60015f5d 5f5f5f5f5f335af150 00 5bfe", "any calldata unknown; ");
    expect_of_code("5f5c600a57 60015f5d 00 5bfe", "any calldata proved; ");
}

static void a_word_is_no_length_for_having_a_hash(void **unused) {
    (void)unused;
    /* Reads at keccak256(0) + i, if i is below the low byte of slot 0. Then it fails if the top bit
     * of slot 0 is set. */
    expect_of_code("5f5460ff165f3510600c57 00 5b 5f3560205f20015450 5f5460ff1c602057 00 00 5bfe",
                   "any calldata violated; ");
}

static void the_solver_finds_calldata_that_fuzzing_does_not(void **unused) {
    (void)unused;
    g_autofree char *folder = scratch_folder("bytecode input");
    /* Fails if the first word is a product of two constants. */
    g_autofree char *file =
        scratch_file(folder, "code.hex", "62abcdef62123457025f3514601057005bfe");
    expect_list(file, "--storage", "zero", "any calldata violated; ");
}

static void misuse_is_refused(void **unused) {
    (void)unused;
    g_autofree char *folder = scratch_folder("bytecode misuse");
    expect_refusal(folder, ARGUMENTS("check", CODES "latch.hex", "--sig", "f(uint256)"),
                   "has no function");
    expect_refusal(folder, ARGUMENTS("check", CODES "latch.hex", "--sig", "f("),
                   "neither a selector");
    expect_refusal(folder, ARGUMENTS("check", CODES "latch.hex", "--checks", "all"),
                   "needs the source");
    expect_refusal(folder, ARGUMENTS("check", "--address", "0x1"), "both --fork-url and --address");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_starting_storage_matters),
        cmocka_unit_test(a_callees_panic_is_not_the_callers),
        cmocka_unit_test(what_cannot_happen_is_no_violation),
        cmocka_unit_test(a_call_back_may_find_transient_storage_set),
        cmocka_unit_test(a_word_is_no_length_for_having_a_hash),
        cmocka_unit_test(the_solver_finds_calldata_that_fuzzing_does_not),
        cmocka_unit_test(misuse_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
