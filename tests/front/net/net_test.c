/* `assay net` as users run it. */
#include "base/file.h"
#include "support/harness.h"

#define NET(body) "<pnml><net id='n'>\n" body "</net></pnml>"
#define P_AND_T "<place id='p' initialMarking='1'/><place id='q'/><transition id='t'/>\n"
#define ONLY_CEGAR                                                                       \
    "--without=reductions", "--without=walks", "--without=search", "--without=diagrams", \
        "--without=equation", "--without=traps"

struct files {
    char *formats, *strategies, *scratch;
};

static int set_up(void **state) {
    struct files files = {stage("front/net/formats"), stage("front/net/strategies"),
                          scratch_folder("net")};
    *state = g_memdup2(&files, sizeof files);
    return 0;
}

static int tear_down(void **state) {
    struct files *files = *state;
    g_free(files->formats);
    g_free(files->strategies);
    g_free(files->scratch);
    g_free(files);
    return 0;
}

/* Checks the one result's verdict and a part of its JSON. Returns how many solutions CEGAR tried.
 */
static unsigned expect_one(const char *folder, const char *const *arguments, const char *verdict,
                           const char *part) {
    struct outcome outcome = run_assay(folder, arguments);
    json_object *result = outcome_result(&outcome, "*");
    assert_string_equal(json_text(result, "verdict"), verdict);
    assert_contains(json_compact(result), part);
    unsigned solutions =
        json_count(json_member(result, "statistics", json_type_object), "solutions tried by CEGAR");
    outcome_clear(&outcome);
    return solutions;
}

#define EXPECT(folder, verdict, part, ...)                                                        \
    expect_one(folder, ARGUMENTS("net", __VA_ARGS__, "--json", "--stats", "--no-cache"), verdict, \
               part)

/* Writes net.pnml, and returns its folder. */
static const char *write_net(void **state, const char *text) {
    const struct files *files = *state;
    g_free(scratch_file(files->scratch, "net.pnml", text));
    return files->scratch;
}

static void reads_the_contests_formulas(G_GNUC_UNUSED void **state) {
    expect_verdicts("front/net/formats", "mutex.xml",
                    ARGUMENTS("net", "mutex.pnml", "--properties", "mutex.xml"));
}

static void reads_typed_conditions(void **state) {
    const char *folder = ((struct files *)*state)->formats;
    EXPECT(folder, "proved", "rounds=2", "mutex.pnml", "--reach", "lock + 2*rounds == 5");
    EXPECT(folder, "proved", "", "mutex.pnml", "--always", "idle-1+busy1 = 1 AND -(idle-2-1) >= 0");
    EXPECT(folder, "proved", "", "mutex.pnml", "--always",
           "!fireable(enter1, enter2) || (\"lock\") > 0");
    EXPECT(folder, "violated", "crash", "mutex.pnml", "--always", "not deadlock or false");
    EXPECT(folder, "proved", "reach idle-1=1 rounds=4", "mutex.pnml", "--marking",
           "rounds=4, idle-1");
    EXPECT(folder, "violated", "", "mutex.pnml", "--marking", "rounds=4");
}

static void a_name_with_a_hyphen_is_one_name(void **state) {
    const char *folder =
        write_net(state, NET("<place id='up' initialMarking='1'/><place id='not-up'/>"
                             "<place id='2-up'><marking><value>7</value></marking></place>"));
    EXPECT(folder, "violated", "", "net.pnml", "--always", "not-up >= 1");
    EXPECT(folder, "proved", "", "net.pnml", "--always", "2-up = 7 && 2 - up = 1 && not -up >= 1");
}

static void refuses_bad_conditions(void **state) {
    static const char *const cases[][3] = {
        {"--reach", "lock + ronds > 1",
         "column 8: the net has no place `ronds`; did you mean `rounds`?"},
        {"--reach", "lock", "expected a comparison"},
        {"--reach", "lock * rounds > 1", "not linear"},
        {"--reach", "(lock > 1", "column 10: expected `)`"},
        {"--reach", "lock > 1 > 0", "unexpected `> 0`"},
        {"--reach", "1 + (lock > 1) > 0", "expected a number"},
        {"--reach", "lock > 18446744073709551617", "from 0 to 10^18"},
        {"--reach", "4294967296 * lock > 0", "limit of 10^9"},
        {"--marking", "lock=1, lock=0", "given twice"},
        {"--properties", "mutex.pnml", "mutex.pnml:3: expected <property-set>"},
        {"--jobs", "1", "nothing to verify"},
    };
    const char *folder = ((struct files *)*state)->formats;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_refusal(folder, ARGUMENTS("net", "mutex.pnml", cases[i][0], cases[i][1]),
                       cases[i][2]);
    g_autofree char *deep = g_strnfill(100000, '(');
    expect_refusal(folder, ARGUMENTS("net", "mutex.pnml", "--reach", deep), "nested more than");
}

static void reads_each_spelling_of_an_inhibitor_arc(void **state) {
    static const char *const nets[] = {
        NET(P_AND_T "<arc source='p' target='t' type='inhibitor'/>"),
        NET(P_AND_T "<arc source='p' target='t'><type value='inhibitor'/></arc>"),
        NET(P_AND_T "<arc source='p' target='t'><type><text>Inhibitor</text></type></arc>"),
        "\xef\xbb\xbf" NET(P_AND_T
                           "\r\n<inhibitorArc source='p' target='t' inscription='[0,inf)'/>"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(nets); i++)
        EXPECT(write_net(state, nets[i]), "proved", "", "net.pnml", "--always", "deadlock");
}

static void refuses_bad_nets(void **state) {
    static const char *const cases[][2] = {
        {"", "net.pnml:1: the file is empty"},
        {"<pnml><net>\n<place id='p'>\n<initialMar", "net.pnml:3:12: bad XML"},
        {"<pnml/>", "net.pnml:1: the file has no <net>"},
        {"<pnml><net/>\n<net/></pnml>", "net.pnml:2: the file has more than one <net>"},
        {"<pnml><net type='x/grammar/symmetricnet'/></pnml>", "coloured"},
        {NET("<place id='p'><hlinitialMarking/></place>"), "net.pnml:2: this is a coloured net"},
        {NET(P_AND_T "<arc source='p' target='t' type='reset'/>"), ":3: unknown arc type `reset`"},
        {NET(P_AND_T "<transportArc source='p' target='q'/>"), ":3: unknown kind of arc"},
        {NET(P_AND_T "<inputArc source='p' target='t' inscription='[1,2]'/>"), ":3: timed nets"},
        {NET(P_AND_T "<inhibitorArc source='t' target='p'/>"), "must start at a place"},
        {NET(P_AND_T "<arc source='p' target='q'/>"), ":3: the arc from `p` to `q` does not join"},
        {NET(P_AND_T "<arc source='p' target='t' weight='0'/>"), "from 1 to 10^18, not `0`"},
        {NET(P_AND_T "<place id='t'/>"), ":3: line 2 has the id `t` already"},
        {NET("<place id='p' initialMarking='-1'/>"), ":2: in <place>: expected a whole number"},
        {NET("<transition id='t'><timed>true</timed></transition><transition "
             "id='u'><timed>false</timed></transition>"),
         "priorities"},
        {NET("<place id='p' capacity='2'/>"), "capacities"},
        {NET("<referencePlace id='p' ref='p'/>"), ":2: the reference leads to no place"},
        {"<!DOCTYPE pnml [<!ENTITY a 'aa'><!ENTITY b '&a;&a;'>]><pnml>&b;</pnml>", "XML entity"},
        {"<!DOCTYPE pnml [<!ENTITY a SYSTEM 'part.xml'>]><pnml>&a;</pnml>", "XML entity"},
        {"<!DOCTYPE pnml [<!ENTITY % a SYSTEM 'part.dtd'>%a;]><pnml/>", "XML entity"},
        {"<!DOCTYPE pnml SYSTEM 'part.dtd'><pnml>&a;</pnml>", "Entity 'a' not defined"},
    };
    const char *folder = ((struct files *)*state)->scratch;
    g_free(scratch_file(folder, "part.xml", "<net/>"));
    g_free(scratch_file(folder, "part.dtd", "<!ENTITY a '<net/>'>"));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_refusal(write_net(state, cases[i][0]),
                       ARGUMENTS("net", "net.pnml", "--reach", "true"), cases[i][1]);
    g_autoptr(GString) deep = g_string_new(NULL);
    while (deep->len < 100000)
        g_string_append(deep, "<page>");
    expect_refusal(write_net(state, deep->str), ARGUMENTS("net", "net.pnml", "--reach", "true"),
                   "nested more than");
}

static void names_the_line_of_a_bad_formula(void **state) {
    const char *folder = write_net(state, NET(P_AND_T));
    g_free(scratch_file(folder, "bad.xml",
                        "<property-set><property><id>x</id><formula><exists-path><finally>\n"
                        "<is-fireable><transition>jump</transition></is-fireable>"
                        "</finally></exists-path></formula></property></property-set>"));
    expect_refusal(folder, ARGUMENTS("net", "net.pnml", "--properties", "bad.xml"),
                   "bad.xml:2: the net has no transition `jump`");
}

static void counts_never_wrap(void **state) {
    const char *folder =
        write_net(state, NET("<place id='p' initialMarking='6000000000000'/><place id='q'/>"
                             "<transition id='t'/><arc source='p' target='t'/>"
                             "<arc source='t' target='q' weight='4294967296'/>"));
    EXPECT(folder, "proved", "fire t*3", "net.pnml", "--reach", "q = 3 * 4294967296");
    EXPECT(folder, "violated", "", "net.pnml", "--reach", "q = 0 && p < 6000000000000");
    /* It is reachable, but only by passing the limit. */
    EXPECT(folder, "unknown", "10^18", "net.pnml", "--reach", "p = 0", "--without=walks",
           "--without=search", "--without=cegar", "--timeout=300");
}

static void draws_the_witness(void **state) {
    const char *folder =
        write_net(state, NET(P_AND_T "<place id='a\"&amp;\\'/><arc source='p' target='t'/>"
                                     "<arc source='t' target='q' weight='2'/>"
                                     "<inhibitorArc source='q' target='t'/>"));
    EXPECT(folder, "proved", "", "net.pnml", "--reach", "q > 0", "--dot", "out/net.dot");
    g_autofree char *path = g_build_filename(folder, "out", "net.dot", NULL);
    g_autofree char *drawing = file_read_text(path, MEBIBYTE, NULL);
    assert_contains(drawing, "label=\"t\\nstep 1\", style=filled");
    assert_contains(drawing, "label=\"q\\n0 → 2\"");
    assert_contains(drawing, "p1 -> t0 [arrowhead=odot];");
    assert_contains(drawing, "t0 -> p1 [label=\"2\"];");
    assert_contains(drawing, "label=\"a\\\"&amp;\\\\\"");
}

static void cegar_needs_each_extension(void **state) {
    static const char *const cases[][4] = {
        {"predicate.pnml", "--reach=small + 2*large >= 6", "--without=predicates", "make_large*3"},
        {"inhibitor.pnml", "--marking=open guard", "--without=inhibitors", "leave enter return"},
        {"distant.pnml", "--marking=lifted near far", "--without=distant", "approach"},
    };
    const char *folder = ((struct files *)*state)->strategies;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        EXPECT(folder, "proved", cases[i][3], cases[i][0], cases[i][1], ONLY_CEGAR);
        EXPECT(folder, "unknown", "gave up", cases[i][0], cases[i][1], cases[i][2], ONLY_CEGAR);
    }
    /* There are only two hands, so the search for distant invariants must stop. */
    EXPECT(folder, "unknown", "distant increments", "hopeless.pnml", "--marking=lifted near far",
           ONLY_CEGAR);
    EXPECT(folder, "proved", "", "predicate.pnml", "--marking=large=3", "--without=predicates",
           ONLY_CEGAR);
}

static unsigned solutions_in_order(const char *folder, const char *order) {
    return EXPECT(folder, "proved", "unlock", "order.pnml",
                  "--marking=done pool hook0 hook1 hook2 hook3 hook4", "--order", order,
                  ONLY_CEGAR);
}

static void the_hybrid_order_tries_fewest_solutions(void **state) {
    const char *folder = ((struct files *)*state)->strategies;
    unsigned hybrid = solutions_in_order(folder, "hybrid");
    assert_true(2 * hybrid < solutions_in_order(folder, "depth"));
    assert_true(2 * hybrid < solutions_in_order(folder, "breadth"));
}

static void the_equation_learns_what_it_lacks(void **state) {
    const char *folder = ((struct files *)*state)->strategies;
    EXPECT(folder, "violated", "state equation", "trap.pnml", "--reach=left + right = 0",
           "--without=reductions", "--without=search", "--without=diagrams");
    EXPECT(folder, "unknown", "gave up", "trap.pnml", "--reach=left + right = 0", ONLY_CEGAR);
    EXPECT(folder, "violated", "state equation", "dead.pnml", "--reach=prize > 0",
           "--without=reductions", "--without=search", "--without=diagrams");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_contests_formulas),
        cmocka_unit_test(reads_typed_conditions),
        cmocka_unit_test(a_name_with_a_hyphen_is_one_name),
        cmocka_unit_test(refuses_bad_conditions),
        cmocka_unit_test(reads_each_spelling_of_an_inhibitor_arc),
        cmocka_unit_test(refuses_bad_nets),
        cmocka_unit_test(names_the_line_of_a_bad_formula),
        cmocka_unit_test(counts_never_wrap),
        cmocka_unit_test(draws_the_witness),
        cmocka_unit_test(cegar_needs_each_extension),
        cmocka_unit_test(the_hybrid_order_tries_fewest_solutions),
        cmocka_unit_test(the_equation_learns_what_it_lacks),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
