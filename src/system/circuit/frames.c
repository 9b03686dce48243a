#include "system/circuit/frames.h"

#include "system/circuit/state_signals.h"

enum {
    TOLERATED_STALE_LEMMAS = 200
};

static const double ACTIVITY_GROWTH = 1.01;
static const double ACTIVITY_CEILING = 1e100;

struct frame {
    GPtrArray *lemmas; /* those that reach no further */
    struct sat *sat;   /* made when needed */
    unsigned stale;    /* how many of its clauses have been subsumed */
};

struct ranked {
    double activity;
    aig_lit lit;
};

struct frames {
    const struct circuit *circuit;
    struct state_signals signals;
    struct interrupt interrupt;
    bool stopped;
    struct aig_cover *cover;
    GArray *frames;
    unsigned lowest_changed;
    struct sat *lifter;
    struct sat *last; /* holds the latest state */
    double *activity; /* by node */
    double bump;
    /* Room for a literal of each node, and one more. */
    aig_lit *assumptions;
    aig_lit *clause;
    struct ranked *ranking;
};

struct cube *cube_new(const aig_lit *lits, size_t size) {
    struct cube *cube = g_malloc(sizeof *cube + size * sizeof(aig_lit));
    cube->signature = 0;
    cube->size = (uint32_t)size;
    for (size_t i = 0; i < size; i++) {
        cube->lits[i] = lits[i];
        cube->signature |= (uint64_t)1 << (lits[i] * 0x9e3779b1U >> 26);
    }
    return cube;
}

struct cube *cube_copy(const struct cube *cube) {
    return cube_new(cube->lits, cube->size);
}

static int compare_literals(const void *a, const void *b) {
    return (int)*(const aig_lit *)a - (int)*(const aig_lit *)b;
}

bool cube_has(const struct cube *cube, aig_lit lit) {
    return bsearch(&lit, cube->lits, cube->size, sizeof lit, compare_literals) != NULL;
}

/* Whether `whole` has every literal of `part`. */
static bool cube_is_part(const struct cube *part, const struct cube *whole) {
    if (part->signature & ~whole->signature || part->size > whole->size)
        return false;
    uint32_t found = 0;
    for (uint32_t i = 0;
         i < whole->size && found < part->size && whole->lits[i] <= part->lits[found]; i++)
        found += whole->lits[i] == part->lits[found];
    return found == part->size;
}

static struct frame *frame_at(const struct frames *frames, unsigned level) {
    return &g_array_index(frames->frames, struct frame, level);
}

struct frames *frames_new(const struct circuit *circuit, bool with_gates,
                          struct interrupt interrupt) {
    struct frames *frames = g_new0(struct frames, 1);
    size_t room = circuit->aig->count + 1;
    frames->circuit = circuit;
    frames->interrupt = interrupt;
    frames->signals = state_signals_new(circuit, with_gates);
    frames->cover = aig_cover_new(frames->signals.aig);
    frames->frames = g_array_new(false, false, sizeof(struct frame));
    frames->lowest_changed = 1;
    frames->lifter = sat_new(frames->cover, SAT_LIGHT, interrupt);
    frames->activity = g_new0(double, room);
    frames->bump = 1;
    frames->assumptions = g_new(aig_lit, room);
    frames->clause = g_new(aig_lit, room);
    frames->ranking = g_new(struct ranked, room);
    frames_extend(frames);
    return frames;
}

void frames_free(struct frames *frames) {
    for (unsigned level = 0; level <= frames_top(frames); level++) {
        g_ptr_array_unref(frame_at(frames, level)->lemmas);
        sat_free(frame_at(frames, level)->sat);
    }
    g_array_unref(frames->frames);
    sat_free(frames->lifter);
    aig_cover_free(frames->cover);
    state_signals_clear(&frames->signals);
    g_free(frames->activity);
    g_free(frames->assumptions);
    g_free(frames->clause);
    g_free(frames->ranking);
    g_free(frames);
}

bool frames_are_stopped(const struct frames *frames) {
    return frames->stopped;
}

unsigned frames_top(const struct frames *frames) {
    return frames->frames->len - 1;
}

void frames_extend(struct frames *frames) {
    struct frame frame = {.lemmas = g_ptr_array_new_with_free_func(g_free)};
    g_array_append_val(frames->frames, frame);
}

/* ---- Literals ---- */

static bool contradicts_reset(const struct frames *frames, aig_lit lit) {
    return frames->signals.of[aig_index(lit)].reset == aig_is_negated(lit);
}

static aig_lit next_of(const struct frames *frames, aig_lit lit) {
    return aig_not_if(frames->signals.of[aig_index(lit)].next, aig_is_negated(lit));
}

bool frames_meet_reset(const struct frames *frames, const struct cube *cube) {
    for (uint32_t i = 0; i < cube->size; i++)
        if (contradicts_reset(frames, cube->lits[i]))
            return false;
    return true;
}

/* Shell's sort: the lists are short, and this is hot. */
void frames_sort_by_activity(struct frames *frames, aig_lit *lits, size_t count) {
    struct ranked *ranking = frames->ranking;
    for (size_t i = 0; i < count; i++)
        ranking[i] = (struct ranked){frames->activity[aig_index(lits[i])], lits[i]};
    for (size_t gap = count / 4 + 1; gap > 0; gap = gap == 2 ? 1 : gap / 3) {
        for (size_t i = gap; i < count; i++) {
            struct ranked moved = ranking[i];
            size_t j = i;
            for (; j >= gap && ranking[j - gap].activity < moved.activity; j -= gap)
                ranking[j] = ranking[j - gap];
            ranking[j] = moved;
        }
    }
    for (size_t i = 0; i < count; i++)
        lits[i] = ranking[i].lit;
}

static void bump_activity(struct frames *frames, const struct cube *cube) {
    for (uint32_t i = 0; i < cube->size; i++)
        frames->activity[aig_index(cube->lits[i])] += frames->bump;
    frames->bump *= ACTIVITY_GROWTH;
    if (frames->bump < ACTIVITY_CEILING)
        return;
    for (uint32_t node = 0; node < frames->circuit->aig->count; node++)
        frames->activity[node] /= ACTIVITY_CEILING;
    frames->bump /= ACTIVITY_CEILING;
}

/* ---- Queries ---- */

static const aig_lit *negate(struct frames *frames, const struct cube *cube) {
    for (uint32_t i = 0; i < cube->size; i++)
        frames->clause[i] = aig_not(cube->lits[i]);
    return frames->clause;
}

static struct sat *new_solver(struct frames *frames, unsigned level) {
    const struct circuit *circuit = frames->circuit;
    struct sat *sat = sat_new(frames->cover, SAT_LIGHT, frames->interrupt);
    sat_assert(sat, circuit->constraint);
    for (uint32_t i = 0; level == 0 && i < circuit->latch_count; i++)
        if (circuit->latches[i].reset != AIG_NONE)
            sat_assert(sat, aig_not_if(aig_literal(circuit_latch_node(circuit, i)),
                                       circuit->latches[i].reset == AIG_FALSE));
    for (unsigned later = level; level > 0 && later <= frames_top(frames); later++) {
        const GPtrArray *lemmas = frame_at(frames, later)->lemmas;
        for (unsigned i = 0; i < lemmas->len; i++) {
            const struct cube *lemma = g_ptr_array_index(lemmas, i);
            sat_add_clause(sat, negate(frames, lemma), lemma->size);
        }
    }
    return sat;
}

static struct sat *solver_at(struct frames *frames, unsigned level) {
    struct frame *frame = frame_at(frames, level);
    if (frame->stale > TOLERATED_STALE_LEMMAS + frame->lemmas->len) {
        g_clear_pointer(&frame->sat, sat_free);
        frame->stale = 0;
    }
    if (!frame->sat)
        frame->sat = new_solver(frames, level);
    return frames->last = frame->sat;
}

static bool is_satisfiable(struct frames *frames, struct sat *sat, struct sat_query query) {
    enum answer answer = frames->stopped ? ANSWER_UNKNOWN : sat_solve(sat, query);
    frames->stopped = answer == ANSWER_UNKNOWN;
    return answer != ANSWER_UNSAT;
}

bool frames_reach_bad(struct frames *frames) {
    return is_satisfiable(
        frames, solver_at(frames, frames_top(frames)),
        (struct sat_query){.assumptions = &frames->circuit->bad, .assumption_count = 1});
}

static struct cube *needed_part(struct frames *frames, const struct cube *cube) {
    aig_lit guard = AIG_NONE; /* keeps the reset states out, if no needed literal does */
    for (uint32_t i = 0; i < cube->size; i++) {
        aig_lit lit = cube->lits[i];
        if (!contradicts_reset(frames, lit))
            continue;
        if (sat_needed(frames->last, next_of(frames, lit))) {
            guard = lit;
            break;
        }
        if (guard == AIG_NONE ||
            frames->activity[aig_index(lit)] > frames->activity[aig_index(guard)])
            guard = lit;
    }
    size_t size = 0;
    for (uint32_t i = 0; i < cube->size; i++)
        if (cube->lits[i] == guard || sat_needed(frames->last, next_of(frames, cube->lits[i])))
            frames->clause[size++] = cube->lits[i];
    return cube_new(frames->clause, size);
}

bool frames_reach(struct frames *frames, unsigned level, const struct cube *cube,
                  struct cube **core) {
    struct sat *sat = solver_at(frames, level - 1);
    aig_lit *assumptions = memcpy(frames->assumptions, cube->lits, cube->size * sizeof(aig_lit));
    frames_sort_by_activity(frames, assumptions, cube->size);
    for (uint32_t i = 0; i < cube->size; i++)
        assumptions[i] = next_of(frames, assumptions[i]);
    if (is_satisfiable(
            frames, sat,
            (struct sat_query){assumptions, cube->size, negate(frames, cube), cube->size, 0}))
        return true;
    *core = needed_part(frames, cube);
    return false;
}

bool frames_state_has(const struct frames *frames, aig_lit lit) {
    return sat_value(frames->last, lit) == AIG_TRUE;
}

/* Appends the literal that the latest state gives to the node, if any. */
static void read_state(struct frames *frames, uint32_t node, size_t *count) {
    aig_lit value = sat_value(frames->last, aig_literal(node));
    if (value != AIG_NONE)
        frames->assumptions[(*count)++] = aig_not_if(aig_literal(node), value == AIG_FALSE);
}

struct cube *frames_lift(struct frames *frames, const struct cube *target, GArray *inputs) {
    const struct circuit *circuit = frames->circuit;
    size_t input_count = 0;
    for (uint32_t i = 0; i < circuit->input_count; i++)
        read_state(frames, circuit_input_node(i), &input_count);
    size_t count = input_count;
    for (unsigned i = frames->signals.nodes->len; i-- > 0;)
        read_state(frames, aig_list_items(frames->signals.nodes)[i], &count);
    for (size_t i = 0; inputs && i < input_count; i++)
        if (!aig_is_negated(frames->assumptions[i]))
            aig_list_add(inputs, frames->assumptions[i]);
    size_t clause_size = 0;
    frames->clause[clause_size++] = aig_not(circuit->constraint);
    if (!target)
        frames->clause[clause_size++] = aig_not(circuit->bad);
    for (uint32_t i = 0; target && i < target->size; i++)
        frames->clause[clause_size++] = aig_not(next_of(frames, target->lits[i]));
    aig_lit *state = frames->assumptions + input_count;
    frames_sort_by_activity(frames, state, count - input_count);
    bool failed = is_satisfiable(
        frames, frames->lifter,
        (struct sat_query){frames->assumptions, count, frames->clause, clause_size, 0});
    size_t size = 0;
    for (size_t i = 0; i < count - input_count; i++)
        if (failed || sat_needed(frames->lifter, state[i]))
            state[size++] = state[i];
    qsort(state, size, sizeof *state, compare_literals);
    return cube_new(state, size);
}

/* ---- Lemmas ---- */

const struct cube *frames_find_lemma(const struct frames *frames, unsigned level,
                                     const struct cube *cube) {
    const GPtrArray *lemmas = frame_at(frames, level)->lemmas;
    for (unsigned i = 0; i < lemmas->len; i++)
        if (cube_is_part(g_ptr_array_index(lemmas, i), cube))
            return g_ptr_array_index(lemmas, i);
    return NULL;
}

/* Adds a lemma that the frames before `first` already have. */
static void extend_lemma(struct frames *frames, unsigned first, unsigned level, struct cube *cube) {
    unsigned subsumed = 0;
    for (unsigned earlier = level; earlier >= first; earlier--) {
        struct frame *frame = frame_at(frames, earlier);
        for (unsigned i = frame->lemmas->len; i-- > 0;) {
            if (cube_is_part(cube, g_ptr_array_index(frame->lemmas, i))) {
                g_ptr_array_remove_index_fast(frame->lemmas, i);
                subsumed++;
            }
        }
        frame->stale += subsumed;
        if (frame->sat)
            sat_add_clause(frame->sat, negate(frames, cube), cube->size);
    }
    g_ptr_array_add(frame_at(frames, level)->lemmas, cube);
    frames->lowest_changed = MIN(frames->lowest_changed, first);
}

void frames_add_lemma(struct frames *frames, unsigned level, struct cube *cube) {
    bump_activity(frames, cube);
    extend_lemma(frames, 1, level, cube);
}

static int compare_sizes(const void *a, const void *b) {
    return (int)(*(struct cube *const *)a)->size - (int)(*(struct cube *const *)b)->size;
}

static void propagate_frame(struct frames *frames, unsigned level) {
    GPtrArray *lemmas = frame_at(frames, level)->lemmas;
    g_autoptr(GPtrArray) waiting = g_ptr_array_new_full(lemmas->len, g_free);
    for (unsigned i = 0; i < lemmas->len; i++)
        g_ptr_array_add(waiting, cube_copy(g_ptr_array_index(lemmas, i)));
    g_ptr_array_sort(waiting, compare_sizes);
    for (unsigned i = 0; i < waiting->len && !frames->stopped; i++) {
        const struct cube *lemma = g_ptr_array_index(waiting, i);
        const struct cube *present = frames_find_lemma(frames, level, lemma);
        struct cube *core = NULL;
        if (!present || frames_reach(frames, level + 1, lemma, &core))
            continue;
        bool unchanged = core->size == lemma->size && present->size == lemma->size;
        if (unchanged)
            g_ptr_array_remove_fast(lemmas, (void *)present);
        extend_lemma(frames, unchanged ? level + 1 : 1, level + 1, core);
    }
}

static GArray *clauses_after(struct frames *frames, unsigned level) {
    GArray *clauses = aig_list_new();
    while (++level <= frames_top(frames)) {
        const GPtrArray *lemmas = frame_at(frames, level)->lemmas;
        for (unsigned i = 0; i < lemmas->len; i++) {
            const struct cube *lemma = g_ptr_array_index(lemmas, i);
            g_array_append_vals(clauses, negate(frames, lemma), lemma->size);
            aig_list_add(clauses, AIG_NONE);
        }
    }
    return clauses;
}

GArray *frames_propagate(struct frames *frames) {
    for (unsigned level = frames->lowest_changed; level < frames_top(frames); level++) {
        propagate_frame(frames, level);
        if (frame_at(frames, level)->lemmas->len == 0)
            return clauses_after(frames, level);
    }
    frames->lowest_changed = frames_top(frames);
    return NULL;
}
