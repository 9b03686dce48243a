#include "solve/session.h"

#include "solve/lower.h"
#include "solve/smt.h"

struct session {
    struct solver *solver;
    struct terms *tt;
    struct smt *smt;
    Z3_solver z3;
    struct lowering *lowering; /* NULL if Z3 gets the terms as they are */
    unsigned defined;          /* how many of its definitions are asserted */
    unsigned defined_at_push;
    GHashTable *encoded; /* term -> what Z3 gets for it */
    GHashTable *seen;    /* the terms under those */
    GArray *leaves;      /* among the seen terms, arguments first */
    GHashTable *core;    /* Z3_ast */
    GHashTable *proxies; /* the assumptions that have one, to whether it came after a push */
    bool is_pushed;
    struct model *model;
};

static void note_leaves(struct session *session, term root) {
    g_autoptr(GArray) found = list_of(&root, 1);
    for (guint next = 0; next < found->len;) {
        term t = list_at(found, next);
        if (!g_hash_table_add(session->seen, term_key(t))) {
            g_array_remove_index_fast(found, next);
            continue;
        }
        for (unsigned k = 0; k < term_arity(session->tt, t); k++)
            list_add(found, term_arg(session->tt, t, k));
        next++;
    }
    list_sort(found);
    for (guint i = 0; i < found->len; i++) {
        enum term_op op = term_op(session->tt, list_at(found, i));
        if (op == OP_VAR || op == OP_APPLY)
            list_add(session->leaves, list_at(found, i));
    }
}

static Z3_ast encode(struct session *session, term t) {
    term encoded = table_get(session->encoded, t);
    if (!encoded) {
        encoded = session->lowering ? lowering_term(session->lowering, t) : t;
        table_put(session->encoded, t, encoded);
        note_leaves(session, encoded);
    }
    return smt_term(session->smt, encoded);
}

static void assert_definitions(struct session *session) {
    const GArray *definitions = session->lowering ? lowering_definitions(session->lowering) : NULL;
    for (; definitions && session->defined < definitions->len; session->defined++) {
        term definition = list_at(definitions, session->defined);
        note_leaves(session, definition);
        Z3_solver_assert(smt_context(session->smt), session->z3,
                         smt_term(session->smt, definition));
    }
}

/* On integers, given the terms that it will mostly see. */
static struct session *open_session(struct solver *solver, term base, const GArray *on_integers) {
    struct session *session = g_new0(struct session, 1);
    session->solver = solver;
    session->tt = solver_terms(solver);
    session->smt = solver_smt(solver);
    session->z3 = smt_solver(session->smt, SMT_INCREMENTAL);
    session->encoded = g_hash_table_new(NULL, NULL);
    session->seen = g_hash_table_new(NULL, NULL);
    session->core = g_hash_table_new(NULL, NULL);
    session->proxies = g_hash_table_new(NULL, NULL);
    session->leaves = list_new();
    session->model = model_new(session->tt);
    if (on_integers != NULL) {
        session->lowering = lowering_new(session->tt);
        lowering_prepare(session->lowering, list_items(on_integers), on_integers->len);
    }
    session_assert(session, base);
    return session;
}

struct session *session_new(struct solver *solver, term base, const term *typical, size_t count) {
    g_autoptr(GArray) roots = list_of(typical, count);
    list_add(roots, base);
    struct census census = census_take(solver_terms(solver), roots);
    /* Z3's nonlinear integers can overrun any budget. */
    bool lowers = !census_prefers_bits(&census) && (census.nonlinear == 0 || census.integers > 0);
    return open_session(solver, base, lowers ? roots : NULL);
}

enum answer session_decide(struct solver *solver, const GArray *conjuncts, enum effort effort,
                           struct model *model) {
    struct terms *tt = solver_terms(solver);
    struct session *session =
        open_session(solver, term_all(tt, list_items(conjuncts), conjuncts->len), conjuncts);
    enum answer answer = session_check(session, NULL, 0, effort);
    g_autoptr(GArray) cone = list_cone(tt, conjuncts);
    for (guint i = 0; answer == ANSWER_SAT && i < cone->len; i++) {
        term t = list_at(cone, i);
        if (term_op(tt, t) == OP_VAR || term_op(tt, t) == OP_APPLY)
            model_set_integer(model, t, model_integer(session->model, t));
    }
    session_free(session);
    return answer == ANSWER_SAT && !formula_holds(model, conjuncts) ? ANSWER_UNKNOWN : answer;
}

void session_free(struct session *session) {
    if (!session)
        return;
    Z3_solver_dec_ref(smt_context(session->smt), session->z3);
    g_clear_pointer(&session->lowering, lowering_free);
    g_hash_table_unref(session->encoded);
    g_hash_table_unref(session->seen);
    g_hash_table_unref(session->core);
    g_hash_table_unref(session->proxies);
    g_array_unref(session->leaves);
    model_free(session->model);
    g_free(session);
}

void session_assert(struct session *session, term condition) {
    Z3_solver_assert(smt_context(session->smt), session->z3, encode(session, condition));
}

void session_push(struct session *session) {
    assert_definitions(session);
    session->defined_at_push = session->defined;
    session->is_pushed = true;
    Z3_solver_push(smt_context(session->smt), session->z3);
}

static gboolean came_after_push(void *assumption, void *flag, void *context) {
    (void)assumption;
    (void)context;
    return flag != NULL;
}

void session_pop(struct session *session) {
    g_hash_table_foreach_remove(session->proxies, came_after_push, NULL);
    session->is_pushed = false;
    Z3_solver_pop(smt_context(session->smt), session->z3, 1);
    session->defined = session->defined_at_push;
}

/* A variable that implies the assumption. Older versions of Z3 leave other formulas out of cores.
 */
static Z3_ast proxy_for(struct session *session, term assumption) {
    Z3_context z = smt_context(session->smt);
    char name[24];
    g_snprintf(name, sizeof name, "assumed!%u", assumption);
    Z3_ast proxy = Z3_mk_const(z, Z3_mk_string_symbol(z, name), Z3_mk_bool_sort(z));
    if (!g_hash_table_contains(session->proxies, term_key(assumption))) {
        table_put(session->proxies, assumption, session->is_pushed);
        Z3_solver_assert(z, session->z3, Z3_mk_implies(z, proxy, encode(session, assumption)));
    }
    return proxy;
}

static void read_core(struct session *session) {
    Z3_context z = smt_context(session->smt);
    Z3_ast_vector core = Z3_solver_get_unsat_core(z, session->z3);
    Z3_ast_vector_inc_ref(z, core);
    g_hash_table_remove_all(session->core);
    for (unsigned i = 0; i < Z3_ast_vector_size(z, core); i++)
        g_hash_table_add(session->core, Z3_ast_vector_get(z, core, i));
    Z3_ast_vector_dec_ref(z, core);
}

/* False if the model gets a bitwise operator wrong, which is then refined. */
static bool read_model(struct session *session) {
    smt_read_model(session->smt, session->z3, session->leaves, session->model);
    if (!session->lowering)
        return true;
    lowering_read_model(session->lowering, session->model);
    return !lowering_refine(session->lowering, session->model);
}

enum answer session_check(struct session *session, const term *assumptions, size_t count,
                          enum effort effort) {
    g_autofree Z3_ast *assumed = g_new(Z3_ast, count + 1);
    for (size_t i = 0; i < count; i++)
        assumed[i] = proxy_for(session, assumptions[i]);
    uint64_t work = solver_work(EFFORT_BRIEF);
    while (work <= solver_work(effort) && !solver_is_late(session->solver)) {
        assert_definitions(session);
        solver_count(session->solver, "incremental queries", 1);
        enum answer answer =
            smt_check(session->smt, session->z3, SMT_INCREMENTAL, assumed, (unsigned)count, work);
        if (answer == ANSWER_UNSAT)
            read_core(session);
        if (answer == ANSWER_UNKNOWN)
            work *= 2;
        else if (answer == ANSWER_UNSAT || read_model(session))
            return answer;
    }
    return ANSWER_UNKNOWN;
}

struct model *session_model(struct session *session) {
    return session->model;
}

bool session_needed(struct session *session, term assumption) {
    return g_hash_table_contains(session->core, proxy_for(session, assumption));
}
