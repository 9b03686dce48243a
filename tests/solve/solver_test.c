/* Queries shaped like those of contracts, and which rung is to answer them. */
#include "support/test.h"

#include "solve/solver.h"
#include "term/hashes.h"

#include <sys/wait.h>

struct bench {
    struct terms *tt;
    struct solver *solver;
    term path[256];
    size_t length;
};

static int open_bench(void **state) {
    struct bench *b = *state = g_new0(struct bench, 1);
    b->tt = terms_new();
    b->solver = solver_new(b->tt, &(struct solver_options){0});
    return 0;
}

static int close_bench(void **state) {
    struct bench *b = *state;
    solver_free(b->solver);
    terms_free(b->tt);
    g_free(b);
    return 0;
}

static term input(struct bench *b, unsigned width) {
    return term_zero_extend(b->tt, term_fresh(b->tt, width, "input"), SORT_WORD);
}

static term number(struct bench *b, uint64_t value) {
    return term_small(b->tt, SORT_WORD, value);
}

static term wad(struct bench *b) {
    return number(b, 1000000000000000000U);
}

static void assume(struct bench *b, term condition) {
    assert_true(b->length < G_N_ELEMENTS(b->path) - 1);
    b->path[b->length++] = condition;
}

/* Checked arithmetic, as the compiler has it. */
static term add(struct bench *b, term x, term y) {
    assume(b, term_le(b->tt, x, term_add(b->tt, x, y)));
    return term_add(b->tt, x, y);
}

static term sub(struct bench *b, term x, term y) {
    assume(b, term_le(b->tt, y, x));
    return term_sub(b->tt, x, y);
}

static term mul(struct bench *b, term x, term y) {
    assume(b, term_not(b->tt, term_mul_overflows(b->tt, x, y)));
    return term_mul(b->tt, x, y);
}

static term scale(struct bench *b, term x, term numerator, term denominator) {
    assume(b, term_not(b->tt, term_is_zero(b->tt, denominator)));
    return term_div(b->tt, mul(b, x, numerator), denominator);
}

static term keccak(struct bench *b, term key, term slot) {
    return term_hash(b->tt, HASH_KECCAK, (term[]){key, slot}, 2);
}

static enum answer ask(struct bench *b, term goal, enum effort effort, struct model **model) {
    b->path[b->length] = goal;
    return solver_check(b->solver, b->path, b->length + 1, effort, model);
}

static void note_z3(void *context, const char *name, uint64_t value) {
    (void)value;
    *(bool *)context |= strstr(name, "z3") != NULL;
}

static bool started_z3(const struct bench *b) {
    bool started = false;
    solver_each_statistic(b->solver, note_z3, &started);
    return started;
}

static void assert_found(struct bench *b, term goal, enum effort effort) {
    struct model *model;
    assert_int_equal(ask(b, goal, effort, &model), ANSWER_SAT);
    for (size_t i = 0; i <= b->length; i++)
        assert_true(model_holds(model, b->path[i]));
    model_free(model);
}

/* The path has a model, and the claim is proved without Z3. */
static void assert_proved(struct bench *b, term claim) {
    assert_found(b, TERM_TRUE, EFFORT_BRIEF);
    assert_int_equal(ask(b, term_not(b->tt, claim), EFFORT_BRIEF, NULL), ANSWER_UNSAT);
    assert_false(started_z3(b));
}

static term quote(struct bench *b, term x, term y, term amount) {
    term net = mul(b, amount, number(b, 997));
    return scale(b, net, y, add(b, mul(b, x, number(b, 1000)), net));
}

static void swaps_keep_the_product_and_gain_nothing(void **state) {
    struct bench *b = *state;
    term x = input(b, 112);
    term y = input(b, 112);
    term amount = input(b, 112);
    assume(b, term_lt(b->tt, number(b, 0), x));
    assume(b, term_lt(b->tt, number(b, 0), y));
    term out = quote(b, x, y, amount);
    term new_x = add(b, x, amount);
    term new_y = sub(b, y, out);
    term before = mul(b, x, y);
    assert_proved(b, term_le(b->tt, before, mul(b, new_x, new_y)));
    assert_proved(b, term_le(b->tt, quote(b, new_y, new_x, out), amount));
}

static void a_round_trip_needs_no_look_at_the_interest_before_it(void **state) {
    struct bench *b = *state;
    term supply = add(b, input(b, 112), number(b, 1));
    term held = add(b, input(b, 112), number(b, 1));
    for (int period = 0; period < 12; period++) {
        term rate = mul(b, input(b, 64), input(b, 32));
        term growth = add(b, rate, scale(b, rate, rate, mul(b, number(b, 2), wad(b))));
        term interest = scale(b, held, growth, wad(b));
        supply = add(b, supply, scale(b, scale(b, interest, input(b, 56), wad(b)), supply, held));
        held = add(b, held, interest);
    }
    term amount = input(b, 112);
    term shares = scale(b, amount, supply, held);
    term back = scale(b, shares, add(b, held, amount), add(b, supply, shares));
    assert_int_equal(ask(b, term_lt(b->tt, amount, back), EFFORT_BRIEF, NULL), ANSWER_UNSAT);
    assert_found(b, term_lt(b->tt, back, amount), EFFORT_FAIR);
}

static void vault_round_trips_gain_nothing(void **state) {
    struct bench *b = *state;
    term supply = add(b, input(b, 112), number(b, 1));
    term held = add(b, input(b, 112), number(b, 1));
    term amount = input(b, 112);
    term shares = scale(b, amount, supply, held);
    term new_held = add(b, held, amount);
    term back = scale(b, shares, new_held, add(b, supply, shares));
    assert_proved(b, term_le(b->tt, back, amount));
    assert_found(b, term_lt(b->tt, back, amount), EFFORT_BRIEF);
    term price = scale(b, held, wad(b), supply);
    assert_proved(
        b, term_le(b->tt, price, scale(b, new_held, wad(b), term_add(b->tt, supply, shares))));
}

static void monotony_passes_through_a_chain_of_roundings(void **state) {
    struct bench *b = *state;
    term low = input(b, 256);
    term high = input(b, 256);
    assume(b, term_le(b->tt, low, high));
    for (int step = 0; step < 3; step++) {
        term rate = input(b, 256);
        low = scale(b, low, rate, wad(b));
        high = scale(b, high, rate, wad(b));
    }
    assert_proved(b, term_le(b->tt, low, high));
}

static void a_round_trip_loses_one_only_above_par(void **state) {
    struct bench *b = *state;
    term x = input(b, 256);
    term price = input(b, 256);
    term back = scale(b, scale(b, x, price, wad(b)), wad(b), price);
    term close = term_le(b->tt, sub(b, x, back), number(b, 1));
    assume(b, term_le(b->tt, number(b, 500000000000000000U), price));
    assert_found(b, term_not(b->tt, close), EFFORT_BRIEF);
    assume(b, term_le(b->tt, wad(b), price));
    assert_proved(b, close);
}

static void remainders_distribute(void **state) {
    struct bench *b = *state;
    struct terms *tt = b->tt;
    term x = input(b, 256);
    term y = input(b, 256);
    term modulus = input(b, 256);
    term reduced = term_mod(tt, x, modulus);
    assert_proved(
        b, term_eq(tt, term_addmod(tt, reduced, y, modulus), term_addmod(tt, x, y, modulus)));
    assert_proved(
        b, term_eq(tt, term_mulmod(tt, reduced, y, modulus), term_mulmod(tt, x, y, modulus)));
}

static void equal_keys_are_transitive(void **state) {
    struct bench *b = *state;
    struct terms *tt = b->tt;
    term keys[4];
    term matches = number(b, 0);
    for (int i = 0; i < 4; i++)
        keys[i] = input(b, 160);
    for (int i = 0; i < 4; i++)
        matches = term_add(tt, matches,
                           term_from_bool(tt, term_eq(tt, keys[i], keys[(i + 1) % 4]), SORT_WORD));
    assert_proved(b, term_not(tt, term_eq(tt, matches, number(b, 3))));
    assert_found(b, term_eq(tt, matches, number(b, 2)), EFFORT_BRIEF);
}

/* Lets a race start, and ends the query soon after. */
static bool is_idle_for_a_moment(void *bench) {
    solver_set_deadline(((struct bench *)bench)->solver, g_get_monotonic_time() + 20000);
    return true;
}

static void a_lost_race_leaves_no_answer_and_no_process(void **state) {
    struct bench *b = *state;
    solver_free(b->solver);
    b->solver = solver_new(
        b->tt, &(struct solver_options){.core_is_idle = is_idle_for_a_moment, .context = b});
    u256 semiprime;
    assert_true(
        u256_parse("1000000000000000000000000000156000000000000000000000000005643", &semiprime));
    term x = input(b, 128);
    term y = input(b, 128);
    term factors = term_eq(b->tt, term_mul(b->tt, x, y), term_const(b->tt, SORT_WORD, semiprime));
    assert_int_equal(ask(b, factors, EFFORT_FULL, NULL), ANSWER_UNKNOWN);
    assert_int_equal(solver_obstacle(b->solver), OBSTACLE_NONLINEAR);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

static void two_deposits_buy_no_more_than_one(void **state) {
    struct bench *b = *state;
    term supply = input(b, 96);
    term held = input(b, 96);
    term first = input(b, 96);
    term second = input(b, 96);
    term early = scale(b, first, supply, held);
    term new_supply = add(b, supply, early);
    term late = scale(b, second, new_supply, add(b, held, first));
    term at_once = scale(b, add(b, first, second), supply, held);
    assert_int_equal(ask(b, term_lt(b->tt, at_once, add(b, early, late)), EFFORT_FAIR, NULL),
                     ANSWER_UNSAT);
}

static void capped_terms_need_no_cases(void **state) {
    struct bench *b = *state;
    term cap = input(b, 128);
    term total = number(b, 0);
    for (int i = 0; i < 40; i++) {
        term value = input(b, 128);
        total = term_ite(b->tt, term_lt(b->tt, cap, value), term_add(b->tt, total, cap),
                         term_add(b->tt, total, value));
    }
    assert_proved(b, term_le(b->tt, total, term_mul(b->tt, cap, number(b, 40))));
}

static term balance(struct bench *b, term owner) {
    term slot = keccak(b, owner, number(b, 3));
    return term_apply(b->tt, SORT_WORD, "storage", &slot, 1);
}

static void equal_keys_read_equal_balances(void **state) {
    struct bench *b = *state;
    term from = input(b, 160);
    term to = input(b, 160);
    assert_found(b, term_lt(b->tt, balance(b, from), balance(b, to)), EFFORT_GLANCE);
    assume(b, term_le(b->tt, from, to));
    assume(b, term_le(b->tt, to, from));
    assert_proved(b, term_eq(b->tt, balance(b, from), balance(b, to)));
}

/* There are more pairs than are related at once. */
static void many_applications_are_related_on_demand(void **state) {
    struct bench *b = *state;
    term keys[40];
    term values[40];
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        keys[i] = input(b, 160);
        values[i] = balance(b, keys[i]);
        assume(b, term_le(b->tt, number(b, i), values[i]));
    }
    assume(b, term_le(b->tt, keys[38], keys[39]));
    assume(b, term_le(b->tt, keys[39], keys[38]));
    assert_int_equal(ask(b, term_lt(b->tt, values[38], number(b, 39)), EFFORT_FAIR, NULL),
                     ANSWER_UNSAT);
}

static void variables_follow_hashes(void **state) {
    struct bench *b = *state;
    term key = input(b, 256);
    term inner = input(b, 256);
    term outer = input(b, 256);
    assume(b, term_eq(b->tt, term_mul(b->tt, key, key), number(b, 1234321)));
    assume(b, term_lt(b->tt, key, number(b, 100000)));
    assume(b, term_eq(b->tt, term_add(b->tt, inner, key), keccak(b, key, key)));
    assert_found(b, term_eq(b->tt, term_add(b->tt, outer, key), keccak(b, inner, key)),
                 EFFORT_FAIR);
}

static void hashes_land_far_away(void **state) {
    struct bench *b = *state;
    term x = keccak(b, input(b, 256), number(b, 0));
    term y = keccak(b, input(b, 256), number(b, 1));
    term index = input(b, 60);
    assert_proved(b, term_not(b->tt, term_eq(b->tt, term_add(b->tt, x, index), y)));
    assert_proved(b, term_lt(b->tt, input(b, 160), x));
}

static void preimages_are_remembered_and_never_invented(void **state) {
    struct bench *b = *state;
    term key = input(b, 256);
    term alias = input(b, 256);
    assume(b, term_eq(b->tt, term_bit_xor(b->tt, alias, key), keccak(b, key, number(b, 1))));
    term slot = term_bit_xor(b->tt, alias, key);
    assert_found(b, term_eq(b->tt, slot, keccak(b, number(b, 0xc0ffee), number(b, 1))),
                 EFFORT_FAIR);
    term unrelated = term_const(b->tt, SORT_WORD, u256_pow2(200));
    assert_int_equal(ask(b, term_eq(b->tt, slot, unrelated), EFFORT_FAIR, NULL), ANSWER_UNKNOWN);
    assert_int_equal(solver_obstacle(b->solver), OBSTACLE_NEEDS_PREIMAGE);
}

static void truncated_hashes_may_collide(void **state) {
    struct bench *b = *state;
    term x = input(b, 256);
    term y = input(b, 256);
    assume(b, term_lt(b->tt, x, y));
    term same = term_eq(b->tt, term_extract(b->tt, keccak(b, x, x), 0, 160),
                        term_extract(b->tt, keccak(b, y, y), 0, 160));
    assert_int_equal(ask(b, same, EFFORT_BRIEF, NULL), ANSWER_UNKNOWN);
}

static void powers_are_spelled_out(void **state) {
    struct bench *b = *state;
    term decimals = input(b, 8);
    term unit = term_exp(b->tt, number(b, 10), decimals);
    assert_found(b, term_eq(b->tt, unit, wad(b)), EFFORT_FAIR);
    assume(b, term_le(b->tt, decimals, number(b, 18)));
    assert_int_equal(ask(b, term_lt(b->tt, wad(b), unit), EFFORT_FAIR, NULL), ANSWER_UNSAT);
}

static void shifts_past_the_width_need_no_search(void **state) {
    struct bench *b = *state;
    term x = input(b, 256);
    term count = input(b, 256);
    assume(b, term_le(b->tt, number(b, 255), count));
    assert_found(b, term_eq(b->tt, term_shr(b->tt, x, count), number(b, 1)), EFFORT_FAIR);
    assume(b, term_le(b->tt, number(b, 256), count));
    term differs =
        term_not(b->tt, term_eq(b->tt, term_shl(b->tt, x, count), term_shr(b->tt, x, count)));
    assert_int_equal(ask(b, differs, EFFORT_BRIEF, NULL), ANSWER_UNSAT);
}

static void shrinking_keeps_a_model_and_makes_it_small(void **state) {
    struct bench *b = *state;
    term size = input(b, 32);
    term x = input(b, 256);
    term y = input(b, 256);
    struct model *model;
    assume(b, term_lt(b->tt, number(b, 36), size));
    assume(b, term_lt(b->tt, x, y));
    assert_int_equal(
        ask(b, term_and(b->tt, term_lt(b->tt, wad(b), x), term_lt(b->tt, number(b, 99999), size)),
            EFFORT_BRIEF, &model),
        ANSWER_SAT);
    model = solver_shrink(b->solver, b->path, b->length, &size, 1, model);
    assert_int_equal(u256_clamp64(model_value(model, size)), 37);
    assert_int_equal(u256_clamp64(model_value(model, x)), 0);
    assert_int_equal(u256_clamp64(model_value(model, y)), 1);
    model_free(model);
}

#define ON_BENCH(test) cmocka_unit_test_setup_teardown(test, open_bench, close_bench)

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BENCH(swaps_keep_the_product_and_gain_nothing),
        ON_BENCH(vault_round_trips_gain_nothing),
        ON_BENCH(a_round_trip_needs_no_look_at_the_interest_before_it),
        ON_BENCH(monotony_passes_through_a_chain_of_roundings),
        ON_BENCH(a_round_trip_loses_one_only_above_par),
        ON_BENCH(remainders_distribute),
        ON_BENCH(equal_keys_are_transitive),
        ON_BENCH(a_lost_race_leaves_no_answer_and_no_process),
        ON_BENCH(two_deposits_buy_no_more_than_one),
        ON_BENCH(capped_terms_need_no_cases),
        ON_BENCH(equal_keys_read_equal_balances),
        ON_BENCH(many_applications_are_related_on_demand),
        ON_BENCH(variables_follow_hashes),
        ON_BENCH(hashes_land_far_away),
        ON_BENCH(preimages_are_remembered_and_never_invented),
        ON_BENCH(truncated_hashes_may_collide),
        ON_BENCH(powers_are_spelled_out),
        ON_BENCH(shifts_past_the_width_need_no_search),
        ON_BENCH(shrinking_keeps_a_model_and_makes_it_small),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
