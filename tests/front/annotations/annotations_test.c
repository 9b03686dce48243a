#include "support/harness.h"

static void expect_in(const char *file) {
    expect_verdicts("front/annotations/sources", file, ARGUMENTS("check", file));
}

static void conditions_of_functions(void **state) {
    (void)state;
    expect_in("Functions.sol");
}

static void invariants_of_contracts(void **state) {
    (void)state;
    expect_in("Invariants.sol");
}

static void changes_and_events(void **state) {
    (void)state;
    expect_in("Effects.sol");
}

static void invariants_of_loops(void **state) {
    (void)state;
    expect_in("Loops.sol");
}

static void names_mean_what_they_do_in_their_file(void **state) {
    (void)state;
    expect_in("Namesakes.sol");
}

static void markers_survive_the_optimiser(void **state) {
    (void)state;
    expect_in("Optimised.sol");
}

static void invariants_of_loops_in_tests(void **state) {
    (void)state;
    expect_verdicts("front/annotations/loops", NULL, ARGUMENTS("test"));
}

static void a_mistake_ends_the_run(void **state) {
    (void)state;
    g_autofree char *folder = scratch_folder("annotation-mistake");
    g_free(scratch_file(folder, "C.sol",
                        "pragma solidity ^0.8.0;\r\ncontract C {\r\n/// @notice emits "
                        "Gone\r\nfunction f() public {} }"));
    expect_refusal(folder, ARGUMENTS("check", "C.sol"), "C.sol:3:19: there is no event `Gone`");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(conditions_of_functions),
        cmocka_unit_test(invariants_of_contracts),
        cmocka_unit_test(changes_and_events),
        cmocka_unit_test(invariants_of_loops),
        cmocka_unit_test(invariants_of_loops_in_tests),
        cmocka_unit_test(names_mean_what_they_do_in_their_file),
        cmocka_unit_test(markers_survive_the_optimiser),
        cmocka_unit_test(a_mistake_ends_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
