/* `assay model` on C programs and automata, from end to end. */
#include "support/harness.h"

#define FOLDER "front/program"

static void expect_all(const char *folder) {
    g_autofree char *path = g_build_filename(ASSAY_SOURCE_DIR, "tests", folder, NULL);
    g_autoptr(GPtrArray) files = list_files(path);
    assert_true(files->len > 0);
    for (unsigned i = 0; i < files->len; i++)
        expect_verdicts(folder, files->pdata[i], ARGUMENTS("model", files->pdata[i]));
}

static void language_is_exact(void **state) {
    (void)state;
    expect_all(FOLDER "/language");
}

static void loops_are_decided(void **state) {
    (void)state;
    expect_all(FOLDER "/loops");
}

static void automata_are_decided(void **state) {
    (void)state;
    expect_all(FOLDER "/automata");
}

static char *sample(const char *name) {
    g_autofree char *path = g_build_filename(ASSAY_SOURCE_DIR, "tests", FOLDER, name, NULL);
    char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

/* Writes the text to a file of that name, and expects the status and a part of the output. */
static void expect_output(const char *name, const char *text, const char *option, int status,
                          const char *part) {
    g_autofree char *folder = scratch_folder("model");
    g_autofree char *path = scratch_file(folder, name, text);
    struct outcome outcome = run_assay(folder, ARGUMENTS("model", name, "--no-cache", option));
    assert_contains(status == 2 ? outcome.err : outcome.out, part);
    assert_int_equal(outcome.status, status);
    outcome_clear(&outcome);
}

/* A translation that lost runs would prove these too. */
static void runs_reach_the_end_of_proved_programs(void **state) {
    (void)state;
    static const char *const names[] = {"integers", "control", "aggregates",
                                        "pointers", "floats",  "corners"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *name = g_strdup_printf("language/%s.c", names[i]);
        g_autofree char *text = sample(name);
        *strrchr(text, '}') = '\0';
        g_autofree char *mutant = g_strconcat(text, "reach_error(); }", NULL);
        expect_output("mutant.c", mutant, NULL, 1, "reach_error() is called");
    }
}

/* A plain reading of each proves it, but C allows a run that fails. */
static void what_c_leaves_open_is_not_proved(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"void f(int first) { if (!first) goto in; int x = 5; in: assert(x == 5); }"
         "int main() { f(1); f(0); }",
         "violated"},
        {"int main() { int n = 0; { int x = 5; in: assert(x == 5); } if (!n++) goto in; }",
         "violated"},
        {"int main() { for (int k = 0; k < 2; k++) switch (k) { int x; case 0: x = 1; break; case "
         "1: assert(x == 1); } }",
         "violated"},
        {"int main() { for (int k = 0; k < 2; k++) { int x = k ? x : 1; assert(x == 1); } }",
         "violated"},
        {"union { struct { char a; int b; } s; char raw[8]; } u, v;"
         "int main() { u.raw[1] = 7; u.s = v.s; assert(u.raw[1] == 7); }",
         "violated"},
        {"int *f() { int x = 1; return &x; } int main() { assert(*f() == 1); }", "invalid pointer"},
        {"int main() { char *a = \"x\"; *a = 1; assert(*a == 1); }", "invalid pointer"},
        {"int main() { char *a = \"x\", *b = \"x\"; assert(a != b); }", "where objects lie"},
        {"int a[1], b[1]; int main() { assert(a + 1 != b); }", "where objects lie"},
        {"int x; int main() { assert((int *)__VERIFIER_nondet_int() != &x); }",
         "where objects lie"},
        {"int main() { int *p = malloc(4); free(p); int *q = malloc(4); assert(p != q); }",
         "where objects lie"},
        {"int a; extern int b __attribute__((alias(\"a\"))); int main() { b = 2; assert(!a); }",
         "alias"},
        {"int a; extern int b __asm__(\"a\"); int main() { b = 2; assert(!a); }", "attributes"},
        {"int main() { int n = 1; typedef int row[n++]; assert(n == 1); }", "side effect"},
        {"int main() { int n = 1; int(*p)[n++]; assert(n == 1); }", "side effect"},
        {"int main() { int n = 1; (int(*)[n++])0; assert(n == 1); }", "side effect"},
        {"int n = 1; void f(int a[n++]) {} int main() { f(0); assert(n == 1); }", "side effect"},
        {"int main() { int n = 0; printf(\"ab%n\", &n); assert(n == 0); }", "%n"},
        {"int main() { assert(__VERIFIER_nondet_double() != 0.5); }", "without a declaration"},
        {"int main() { trap(); assert(0); }", "no body"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_output("a.c", cases[i][0], NULL, g_str_equal(cases[i][1], "violated") ? 1 : 3,
                      cases[i][1]);
    expect_output("a.c", "int x; int f() { return x = 1; } int main() { assert(x + f() == 1); }",
                  NULL, 0, "assumes: operands are evaluated from left to right");
}

static void text_without_directives_is_preprocessed_where_it_matters(void **state) {
    (void)state;
    expect_output("a.c", "int main() { int x = 1; x +\\\n= 2; assert(x != 3); }", NULL, 1,
                  "violated");
    expect_output("a.c", "int main() { assert(__FLT_MIN_EXP__ != -125); }", NULL, 1, "violated");
}

/* The first line, then `count` lines that each know their number and the one before, then the last.
 */
static char *repeated(const char *first, const char *line, unsigned count, const char *last) {
    GString *text = g_string_new(first);
    for (unsigned i = 1; i <= count; i++) {
        g_autofree char *own = g_strdup_printf("%u", i);
        g_autofree char *before = g_strdup_printf("%u", i - 1);
        g_autoptr(GString) next = g_string_new(line);
        g_string_replace(next, "$", own, 0);
        g_string_replace(next, "@", before, 0);
        g_string_append(text, next->str);
    }
    return g_string_free(g_string_append(text, last), false);
}

static void monsters_are_refused(void **state) {
    (void)state;
    g_autofree char *wide = repeated("struct s0 {};", "struct s$ { struct s@ a, b; };", 60,
                                     "int main() { struct s60 v; assert(1); }");
    expect_output("a.c", wide, NULL, 2, "limit of 10000");
    g_autofree char *deep = repeated("struct s0 {};", "struct s$ { struct s@ a; };", 300,
                                     "int main() { struct s300 v; assert(1); }");
    expect_output("a.c", deep, NULL, 2, "limit of 256");
    g_autofree char *squares =
        repeated("var x : int main process p { init loc a error loc b a -> b { x := 3",
                 " x := x * x", 20, "} }");
    expect_output("a.cfa", squares, NULL, 3, "more than 65536 bits");
}

static void many_edges_may_leave_one_location(void **state) {
    (void)state;
    g_autoptr(GString) text =
        g_string_new("var x : int main process p { init loc a loc b error loc c");
    for (unsigned i = 0; i < 256; i++)
        g_string_append_printf(text, " a -> b { x := %u }", i);
    g_autofree char *last = g_strconcat(text->str, " b -> c { assume x = 255 } }", NULL);
    g_autofree char *none = g_strconcat(text->str, " b -> c { assume x > 255 } }", NULL);
    expect_output("a.cfa", last, NULL, 1, "violated");
    expect_output("a.cfa", none, NULL, 0, "proved");
}

static void a_violation_names_inputs_and_lines(void **state) {
    (void)state;
    const char *text = "int main(void) {\n"
                       "  int x = __VERIFIER_nondet_int();\n"
                       "  if (x == -41) reach_error();\n"
                       "}\n";
    expect_output("a.c", text, NULL, 1, "__VERIFIER_nondet_int() at line 2 = -41");
    expect_output("a.c", text, NULL, 1, "a.c:3");
    expect_output("a.c", text, NULL, 1, "2: int x = __VERIFIER_nondet_int();   → x = -41");
}

static void a_proof_prints_its_invariant(void **state) {
    (void)state;
    g_autofree char *text = sample("loops/wrapping_pair.c");
    expect_output("a.c", text, NULL, 0, "3 * x");
    expect_output("a.c", text, "--engine=houdini", 0, "invariant: at line ");
}

static void an_open_search_does_not_pass(void **state) {
    (void)state;
    g_autofree char *text = sample("loops/wrapping_pair.c");
    g_autofree char *folder = scratch_folder("model");
    g_autofree char *path = scratch_file(folder, "a.c", text);
    struct outcome outcome =
        run_assay(folder, ARGUMENTS("model", "a.c", "--engine=unrolling", "--timeout=0.3"));
    assert_int_equal(outcome.status, 3);
    outcome_clear(&outcome);
}

static void options_reach_the_compiler(void **state) {
    (void)state;
    g_autofree char *text = sample("loops/ilp32_size.c");
    expect_output("a.c", text, "--data-model=lp64", 0, "proved");
    const char *limited = "int main(void) { if (LIMIT > 3) reach_error(); }";
    expect_output("a.c", limited, "--define=LIMIT=3", 0, "proved");
    expect_output("a.c", limited, "--define=LIMIT=4", 1, "violated");
}

static void files_are_read_as_people_save_them(void **state) {
    (void)state;
    expect_output("my file.C", "\xef\xbb\xbfint main() {\r\n\r\n reach_error(); }\r\n", NULL, 1,
                  "my file.C:3");
    expect_output("é \"q\".c",
                  "\xef\xbb\xbf#define X 1\r\nint main() {\r\n if (X) reach_error(); }", NULL, 1,
                  "é \"q\".c:3");
    expect_output("a.CFA",
                  "\xef\xbb\xbfmain process p {\r\ninit loc a\r\nerror loc b\r\na -> b\r\n}", NULL,
                  1, "a.CFA:4");
}

static void faults_are_refused_with_their_place(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"a.c", "int main() {\n return x; }", "a.c:2: use of undeclared identifier"},
        {"a.c", "int main() {\n if (1) {\n", "a.c:2"},
        {"a.c", "\n#include \"missing.h\"\n", "a.c:2"},
        {"a.c", "int other() { return 0; }", "no function `main`"},
        {"a.c", "int main() { ERROR: return 1; }", "nothing to verify"},
        {"a.txt", "", "a model's name ends in"},
        {"a.cfa", "", "there is no `main process`"},
        {"a.cfa", "main process p {\n init loc a }", "no `error loc`"},
        {"a.cfa", "main process p { init loc a error loc b\n a -> c }",
         "a.cfa:2: the location `c`"},
        {"a.cfa", "main process p { init loc a error loc b a -> b {\n assume 1 + true } }",
         "a.cfa:2: expected a value of type int"},
        {"a.cfa", "main process p { init loc a error loc b\n a -> b { assume", "a.cfa:2: expected"},
        {"a.cfa", "\n/* open", "a.cfa:2: this comment does not end"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_output(cases[i][0], cases[i][1], NULL, 2, cases[i][2]);
    g_autofree char *open = g_strnfill(10000, '(');
    g_autofree char *deep =
        g_strconcat("main process p { init loc a error loc b a -> b { assume ", open, "} }", NULL);
    expect_output("a.cfa", deep, NULL, 2, "nested too deeply");
}

static void the_drawing_marks_the_witness(void **state) {
    (void)state;
    g_autofree char *folder = scratch_folder("model");
    g_autofree char *text = sample("automata/overlap.cfa");
    g_autofree char *path = scratch_file(folder, "a.cfa", text);
    struct outcome outcome = run_assay(folder, ARGUMENTS("model", "a.cfa", "--dot", "a.dot"));
    assert_int_equal(outcome.status, 1);
    outcome_clear(&outcome);
    g_autofree char *drawing_path = g_build_filename(folder, "a.dot", NULL);
    g_autofree char *drawing = NULL;
    assert_true(g_file_get_contents(drawing_path, &drawing, NULL, NULL));
    assert_contains(drawing, "label=\"loop\"");
    assert_contains(drawing, "x := 0\\nstep 2\", color=red");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(language_is_exact),
        cmocka_unit_test(loops_are_decided),
        cmocka_unit_test(automata_are_decided),
        cmocka_unit_test(runs_reach_the_end_of_proved_programs),
        cmocka_unit_test(what_c_leaves_open_is_not_proved),
        cmocka_unit_test(text_without_directives_is_preprocessed_where_it_matters),
        cmocka_unit_test(monsters_are_refused),
        cmocka_unit_test(many_edges_may_leave_one_location),
        cmocka_unit_test(a_violation_names_inputs_and_lines),
        cmocka_unit_test(a_proof_prints_its_invariant),
        cmocka_unit_test(an_open_search_does_not_pass),
        cmocka_unit_test(options_reach_the_compiler),
        cmocka_unit_test(files_are_read_as_people_save_them),
        cmocka_unit_test(faults_are_refused_with_their_place),
        cmocka_unit_test(the_drawing_marks_the_witness),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
