/* The explorer takes both arms of a branch without asking whether it can. So each visit is kept
 * with its path, and afterwards paths are tried until one is feasible. */
#include "explore/coverage.h"

#include "evm/evm.h"
#include "solidity/tokens.h"

#include <string.h>

enum {
    MAX_VISITS = 1 << 22
};

enum reached {
    REACHED = 1,
    FELL_THROUGH = 2,
    JUMPED = 4,
};

/* One contract, however often it was deployed. */
struct body {
    const struct contract *contract;
    struct visit *latest; /* by pc, to skip repeats */
    GArray *visits;
};

struct visit {
    struct path *path;
    uint32_t pc;
    uint8_t reached;
};

struct coverage {
    const struct naming *naming;
    GHashTable *listed;
    GHashTable *bodies; /* struct contract -> struct body */
    GHashTable *codes;  /* struct code -> its body, or NULL if it has no source */
    unsigned visits;
};

static void clear_visit(void *visit) {
    path_unref(((struct visit *)visit)->path);
}

static void body_free(void *data) {
    struct body *body = data;
    g_free(body->latest);
    g_array_unref(body->visits);
    g_free(body);
}

struct coverage *coverage_new(const struct naming *naming, GHashTable *listed) {
    struct coverage *coverage = g_new0(struct coverage, 1);
    coverage->naming = naming;
    coverage->listed = listed;
    coverage->bodies = g_hash_table_new_full(NULL, NULL, NULL, body_free);
    coverage->codes = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)code_unref, NULL);
    return coverage;
}

void coverage_free(struct coverage *coverage) {
    g_hash_table_unref(coverage->codes);
    g_hash_table_unref(coverage->bodies);
    g_free(coverage);
}

static struct body *body_of(struct coverage *coverage, struct code *code) {
    void *known = NULL;
    if (g_hash_table_lookup_extended(coverage->codes, code, NULL, &known))
        return known;
    const struct contract *contract = naming_contract(coverage->naming, CODE_RUNTIME, code);
    struct body *body = g_hash_table_lookup(coverage->bodies, contract);
    if (contract != NULL && body == NULL) {
        body = g_new(struct body, 1);
        *body = (struct body){contract, g_new0(struct visit, contract->code[CODE_RUNTIME].size),
                              g_array_new(false, false, sizeof(struct visit))};
        g_array_set_clear_func(body->visits, clear_visit);
        g_hash_table_insert(coverage->bodies, (void *)contract, body);
    }
    g_hash_table_insert(coverage->codes, code_ref(code), body);
    return body;
}

/* A branch that the path has not settled yet runs again once it has. */
static uint8_t direction(const struct state *state) {
    const struct frame *frame = state->frame;
    if (frame->code->instructions[frame->pc] != EVM_JUMPI)
        return 0;
    struct terms *tt = state->evm->tt;
    term taken = path_simplify(tt, state->path, word_nonzero(tt, frame->stack[frame->height - 2]));
    return taken == TERM_TRUE ? JUMPED : taken == TERM_FALSE ? FELL_THROUGH : 0;
}

void coverage_step(struct coverage *coverage, const struct state *state) {
    const struct frame *frame = state->frame;
    if (message_creates(&frame->message) || frame->pc >= frame->code->scanned ||
        coverage->visits >= MAX_VISITS)
        return;
    struct body *body = body_of(coverage, frame->code);
    if (body == NULL || frame->pc >= body->contract->code[CODE_RUNTIME].size)
        return;
    struct visit visit = {state->path, (uint32_t)frame->pc, REACHED | direction(state)};
    struct visit *latest = &body->latest[frame->pc];
    if (latest->path == visit.path)
        visit.reached |= latest->reached;
    if (latest->path == visit.path && latest->reached == visit.reached)
        return;
    *latest = visit;
    path_ref(visit.path);
    g_array_append_val(body->visits, visit);
    coverage->visits++;
}

/* ---- From instructions to source ---- */

static bool is_measured(const char *path) {
    return !is_test_library(path) && !g_str_has_prefix(path, "test/") &&
           !g_str_has_suffix(path, ".t.sol") && !g_str_has_suffix(path, ".s.sol");
}

static bool starts_with_any(const char *text, const char *const *words) {
    for (; *words != NULL; words++)
        if (g_str_has_prefix(text, *words) && !is_name_character(text[strlen(*words)]))
            return true;
    return false;
}

/* Whether the user wrote this branch. The compiler's own checks are mapped to other constructs. */
static bool is_written_branch(const struct source_place *place) {
    static const char *const keywords[] = {"if",  "for",    "while",  "do",   "require",
                                           "try", "assert", "switch", "case", NULL};
    if (starts_with_any(place->text, keywords))
        return true;
    int depth = 0;
    for (const char *c = place->text; c < place->text + place->text_size && *c != '{'; c++) {
        depth += (*c == '(' || *c == '[') - (*c == ')' || *c == ']');
        if (depth == 0 && (*c == '?' || g_str_has_prefix(c, "&&") || g_str_has_prefix(c, "||")))
            return true;
    }
    return false;
}

/* The words before a definition's body, if they declare something public. */
static GStrv public_header(const struct source_place *place) {
    const char *body = memchr(place->text, '{', place->text_size);
    g_autofree char *header =
        g_strndup(place->text, body != NULL ? (size_t)(body - place->text) : place->text_size);
    if (strstr(header, "public") == NULL && strstr(header, "external") == NULL)
        return NULL;
    g_auto(GStrv) words = g_strsplit_set(header, " \t\r\n()", -1);
    bool is_public = g_strv_contains((const char *const *)words, "public") ||
                     g_strv_contains((const char *const *)words, "external");
    return is_public ? g_steal_pointer(&words) : NULL;
}

static const char *function_name(char **words) {
    char **name = words + g_str_equal(words[0], "function");
    while (**name == '\0')
        name++;
    return *name;
}

static void note(json_object *file, const char *kind, const char *key, bool reached) {
    json_object *counts = json_ensure_object(file, kind);
    json_set_count(counts, key, reached || json_count(counts, key) > 0);
}

static void write_instruction(const struct source_place *place, bool is_branch, uint8_t reached,
                              json_object *files) {
    static const char *const definitions[] = {"function", "fallback", "receive", NULL};
    g_auto(GStrv) header = public_header(place);
    bool is_getter = header != NULL && !starts_with_any(place->text, definitions);
    if (is_getter)
        return;
    json_object *file = json_ensure_object(files, place->path);
    char line[sizeof "4294967295"];
    g_snprintf(line, sizeof line, "%u", place->line);
    note(file, "lines", line, reached != 0);
    if (header != NULL) {
        g_autofree char *key = g_strdup_printf("%u,%s", place->line, function_name(header));
        note(file, "functions", key, reached != 0);
    }
    for (int arm = 0; is_branch && arm < 2 && is_written_branch(place); arm++) {
        g_autofree char *key =
            g_strdup_printf("%u,%zu,%d", place->line, place->offset + place->text_size, arm);
        note(file, "branches", key, reached & (arm == 0 ? FELL_THROUGH : JUMPED));
    }
}

/* `reached` has an entry for each byte of the code. */
static void write_contract(const struct contract *contract, const uint8_t *reached,
                           bool only_reached, json_object *files) {
    const struct bytecode *code = &contract->code[CODE_RUNTIME];
    struct source_place last = {0};
    bool is_wanted = false;
    bool was_reached = false;
    for (size_t pc = 0; pc < code->size; pc += 1 + opcode_immediate_size(code->bytes[pc])) {
        struct source_place place;
        if ((only_reached && !reached[pc]) || !contract_locate(contract, CODE_RUNTIME, pc, &place))
            continue;
        if (place.path != last.path)
            is_wanted = is_measured(place.path);
        /* Most instructions add nothing to the one before. */
        bool is_branch = code->bytes[pc] == EVM_JUMPI;
        if (is_wanted && (is_branch || place.text != last.text ||
                          place.text_size != last.text_size || (reached[pc] && !was_reached)))
            write_instruction(&place, is_branch, reached[pc], files);
        last = place;
        was_reached = reached[pc] != 0;
    }
}

void coverage_write_unreached(const struct contract *contract, json_object *files) {
    g_autofree uint8_t *reached = g_malloc0(contract->code[CODE_RUNTIME].size);
    write_contract(contract, reached, false, files);
}

void coverage_write(const struct coverage *coverage,
                    bool (*is_feasible)(void *context, struct path *path), void *context,
                    json_object *files) {
    g_autoptr(GList) bodies = g_hash_table_get_values(coverage->bodies);
    for (const GList *item = bodies; item != NULL; item = item->next) {
        const struct body *body = item->data;
        const struct contract *contract = body->contract;
        g_autofree uint8_t *reached = g_malloc0(contract->code[CODE_RUNTIME].size);
        for (unsigned i = 0; i < body->visits->len; i++) {
            const struct visit *visit = &g_array_index(body->visits, struct visit, i);
            struct source_place place;
            if ((visit->reached & ~reached[visit->pc]) != 0 &&
                contract_locate(contract, CODE_RUNTIME, visit->pc, &place) &&
                is_measured(place.path) && is_feasible(context, visit->path))
                reached[visit->pc] |= visit->reached;
        }
        write_contract(
            contract, reached,
            coverage->listed != NULL && g_hash_table_contains(coverage->listed, contract), files);
    }
}
