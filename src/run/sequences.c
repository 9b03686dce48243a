#include "run/sequences.h"

#include "base/each.h"
#include "explore/sequence/inference.h"
#include "explore/sequence/unroller.h"
#include "explore/sequence/witness.h"
#include "run/sequence_record.h"

enum {
    FUZZING_SLICE = 125000, /* instructions */
    SLICES_IN_A_TURN = 12,
    CHAIN_SLOWDOWN = 100,
    FIRST_SAMPLES = 96,
    WIDENINGS = 3,
    FIRST_LOOP_BOUND = 4,
    LAST_LOOP_BOUND = 40,

    TURN_MICROSECONDS = 50000,
    EXPLORING_MICROSECONDS = 400000,
    /* Once no proof is in sight, the search for a violation goes on until this much CPU time. */
    PATIENCE_SECONDS = 10,
};

enum method {
    METHOD_PROOF,
    METHOD_FUZZING,
    METHOD_UNROLLING,
    METHOD_HELPING,
    METHOD_COUNT,
};

/* The ways to treat loops in a proof. A summary of a loop covers any number of rounds, but may lose
 * what a few of them have in common. */
enum {
    TRACK_SUMMARISED,
    TRACK_DEEP,
    TRACK_SHALLOW,
    TRACK_COUNT,
};

struct track {
    bool is_open;
    struct summary *summary;
    struct inference *inference;
    unsigned setbacks;
    int64_t scalars_tried;   /* how long after the start they last were */
    uint64_t failed_guesses; /* see struct summary_options */
};

struct decider {
    const struct scene *scene;
    const struct property *property;
    const struct sequence_options *options;
    struct worker *worker;
    struct result *result;
    struct solver *solver;
    int64_t start;
    int64_t deadline;
    int64_t spent[METHOD_COUNT];
    bool is_over[METHOD_COUNT];
    bool is_decided;
    bool is_aside; /* its result is not the worker's */

    struct fuzzer *fuzzer;
    unsigned helped; /* how many of its states have had the solver's help */
    uint64_t calls_fuzzed;
    clock_t fuzzing_clock;
    struct unroller *unroller;
    bool has_false_lead; /* a script did not break the property with real attackers */

    struct samples *samples;
    unsigned sample_rounds;
    unsigned setbacks; /* of the best track */
    struct track tracks[TRACK_COUNT];
    bool has_partial_proof; /* the result is that of a proof with gaps */
};

/* An exploration cannot be resumed, so one that runs late gets much more time at its next turn. */
static int64_t turn_deadline(const struct decider *decider, enum method method) {
    return MIN(decider->deadline,
               g_get_monotonic_time() + EXPLORING_MICROSECONDS + 2 * decider->spent[method]);
}

/* ---- Refuting ---- */

static void confirm(struct decider *decider, const struct scene *scene, GPtrArray *script) {
    if (decider->options->only_proves)
        g_clear_pointer(&script, g_ptr_array_unref);
    if (script == NULL)
        return;
    int64_t now = g_get_monotonic_time();
    int64_t enough =
        decider->has_false_lead ? now + TURN_MICROSECONDS : (now + decider->deadline) / 2;
    decider->is_decided =
        witness_confirm(scene, decider->property, script, enough,
                        worker_recording(decider->worker)->graph, decider->result);
    decider->has_false_lead = !decider->is_decided;
    if (decider->is_decided)
        g_ptr_array_set_size(decider->result->invariants, 0);
    g_ptr_array_unref(script);
}

/* On a chain, each new slot costs a request. */
static uint64_t fuzzing_turn(const struct decider *decider, uint64_t instructions) {
    return decider->scene->start->world.chain != NULL ? instructions / CHAIN_SLOWDOWN
                                                      : instructions;
}

/* A turn ends early once a slice of it finds nothing new. */
static void fuzz(struct decider *decider) {
    uint64_t calls = fuzzer_calls(decider->fuzzer);
    clock_t start = clock();
    GPtrArray *script = NULL;
    bool is_finding = true;
    for (int slice = 0; script == NULL && is_finding && slice < SLICES_IN_A_TURN; slice++) {
        unsigned states = fuzzer_state_count(decider->fuzzer);
        script = fuzzer_run(decider->fuzzer, fuzzing_turn(decider, FUZZING_SLICE));
        is_finding = fuzzer_state_count(decider->fuzzer) > states;
    }
    /* It counts as a turn all the same, or the fuzzer would get the next ones too. */
    if (!is_finding)
        decider->spent[METHOD_FUZZING] = MAX(decider->spent[METHOD_FUZZING], TURN_MICROSECONDS / 2);
    decider->fuzzing_clock += clock() - start;
    decider->calls_fuzzed += fuzzer_calls(decider->fuzzer) - calls;
    confirm(decider, decider->scene, script);
}

static void advance(struct decider *decider, struct unroller *unroller, int64_t deadline) {
    g_autoptr(GPtrArray) scripts =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    solver_set_deadline(decider->solver, deadline);
    unroller_advance(unroller, deadline, scripts);
    solver_set_deadline(decider->solver, decider->deadline);
    for (unsigned i = 0; i < scripts->len && !decider->is_decided; i++)
        confirm(decider, decider->scene, fuzzer_offer(decider->fuzzer, scripts->pdata[i]));
}

static bool breaks(const struct scene *scene, const struct property *property,
                   const GPtrArray *script) {
    struct player player;
    unsigned played;
    player_init(&player, scene, property, NULL);
    state_free(player_run(&player, script, &played));
    player_clear(&player);
    return player.broken;
}

/* A script may break the property only with the arbitrary values that its model gives to hooks. */
static void confirm_with_choices(void *context, const GPtrArray *script, struct model *model) {
    struct decider *decider = context;
    struct scene scene = *decider->scene;
    if (decider->is_decided || breaks(&scene, decider->property, script))
        return;
    struct state *start = scene.open_start != NULL ? scene.start_under(scene.context, model) : NULL;
    scene.start = scene.open_start != NULL ? start : scene.start;
    scene.choices = model;
    if (scene.start != NULL && breaks(&scene, decider->property, script))
        confirm(decider, &scene, script_copy(script));
    state_free(start);
}

static struct unrolling unrolling_of(struct decider *decider) {
    unsigned chosen = decider->options->loop_bound;
    return (struct unrolling){.scene = decider->scene,
                              .property = decider->property,
                              .solver = decider->solver,
                              .loop_bound = chosen != 0 ? chosen : FIRST_LOOP_BOUND,
                              .loop_bound_chosen = chosen != 0,
                              .on_model =
                                  decider->scene->has_outsiders ? NULL : confirm_with_choices,
                              .context = decider};
}

/* One symbolic transaction from a state that the fuzzer has kept. */
static void help_fuzzer(struct decider *decider) {
    unsigned count = fuzzer_state_count(decider->fuzzer);
    /* Steps of a large prime visit old and new states alike. */
    unsigned index =
        count > 0 ? count - 1 - (unsigned)((uint64_t)decider->helped++ * 7919 % count) : 0;
    g_autoptr(GPtrArray) prefix = count > 0 ? fuzzer_script(decider->fuzzer, index) : script_new();
    struct unrolling unrolling = unrolling_of(decider);
    unrolling.prefix = prefix;
    unrolling.fuzzer = decider->fuzzer;
    struct unroller *unroller = unroller_new(&unrolling);
    advance(decider, unroller, turn_deadline(decider, METHOD_HELPING));
    unroller_free(unroller);
}

static bool is_deep_enough(const struct decider *decider) {
    return decider->options->depth != 0 &&
           unroller_depth(decider->unroller) >= (int)decider->options->depth;
}

static void unroll(struct decider *decider) {
    int depth = unroller_depth(decider->unroller);
    advance(decider, decider->unroller, turn_deadline(decider, METHOD_UNROLLING));
    decider->is_over[METHOD_UNROLLING] =
        is_deep_enough(decider) || !unroller_can_deepen(decider->unroller);
    if (decider->is_decided || decider->has_partial_proof ||
        unroller_depth(decider->unroller) <= MAX(depth, 0))
        return;
    unroller_conclude(decider->unroller, is_deep_enough(decider), decider->result);
    worker_send_partial(decider->worker, decider->result);
}

/* ---- Proving ---- */

static void close_track(struct track *track) {
    g_clear_pointer(&track->inference, inference_free);
    g_clear_pointer(&track->summary, summary_free);
    track->is_open = false;
}

/* The open one that has had the fewest setbacks, or NULL. */
static struct track *best_track(struct decider *decider) {
    struct track *best = NULL;
    for (struct track *track = decider->tracks; track < decider->tracks + TRACK_COUNT; track++)
        if (track->is_open && (best == NULL || track->setbacks < best->setbacks))
            best = track;
    return best;
}

static void gather_samples(struct decider *decider, unsigned round) {
    while (decider->sample_rounds <= round)
        samples_gather(decider->samples, decider->scene, decider->property, decider->fuzzer,
                       FIRST_SAMPLES << (decider->sample_rounds++ / 2));
}

static void summarise(struct decider *decider, struct track *track) {
    struct unrolling limits = unrolling_of(decider);
    bool is_deep = track == &decider->tracks[TRACK_DEEP];
    gather_samples(decider, 0);
    struct summary_options options = {
        .scene = decider->scene,
        .property = decider->property,
        .solver = decider->solver,
        .samples = decider->samples,
        .deadline = is_deep ? turn_deadline(decider, METHOD_PROOF)
                            : MAX(turn_deadline(decider, METHOD_PROOF),
                                  (g_get_monotonic_time() + decider->deadline) / 2),
        .loop_bound = is_deep ? LAST_LOOP_BOUND : limits.loop_bound,
        .loop_bound_chosen = limits.loop_bound_chosen,
        .failed_guesses = track->failed_guesses,
        .summarizes_loops = track == &decider->tracks[TRACK_SUMMARISED]};
    track->summary = summary_new(&options);
    if (track->summary != NULL && decider->samples->heads_sampled < decider->samples->heads->len)
        samples_gather(decider->samples, decider->scene, decider->property, decider->fuzzer,
                       FIRST_SAMPLES);
    if (track->summary != NULL)
        track->inference = inference_new(track->summary, decider->samples, decider->solver);
}

static void conclude_whole_proof(struct decider *decider, const struct summary *summary) {
    /* The fuzzer's helper goes on looking for a deployment that succeeds. */
    if (summary->deploys && fuzzer_state_count(decider->fuzzer) == 0)
        help_fuzzer(decider);
    if (decider->is_decided)
        return;
    if (summary->deploys && fuzzer_state_count(decider->fuzzer) == 0)
        result_give_up(decider->result, REASON_NOT_REPLAYED, NULL,
                       "could not tell whether the contract can be deployed at all");
    else
        result_conclude(decider->result, summary->deploys ? VERDICT_PROVED : VERDICT_VACUOUS);
    decider->is_decided = true;
}

/* A proof that rests on a guess which it could not show has to start again. */
static bool drop_failed_guesses(struct track *track, const GArray *gaps) {
    uint64_t known = track->failed_guesses;
    FOR_EACH(struct gap, gap, gaps)
        track->failed_guesses |= gap->guess;
    if (track->failed_guesses == known)
        return false;
    close_track(track);
    track->is_open = true;
    return true;
}

static void conclude_proof(struct decider *decider, struct track *track) {
    struct result *result = decider->result;
    g_autoptr(GArray) gaps = inference_gaps(track->inference);
    if (drop_failed_guesses(track, gaps))
        return;
    g_ptr_array_set_size(result->invariants, 0);
    if (gaps->len == 0) {
        inference_describe(track->inference, result->invariants);
        conclude_whole_proof(decider, track->summary);
        return;
    }
    bool is_bounded = gaps_conclude(gaps, result);
    if (is_bounded)
        inference_describe(track->inference, result->invariants);
    decider->has_partial_proof = true;
    decider->is_decided = is_bounded && result_passes(result, false);
    if (!decider->is_aside)
        worker_send_partial(decider->worker, result);
    struct track *deep = &decider->tracks[TRACK_DEEP];
    deep->is_open |= is_bounded && decider->options->loop_bound == 0 && deep->setbacks == 0;
    /* A shallower proof could add nothing. */
    for (struct track *done = track; done < decider->tracks + TRACK_COUNT; done++) {
        if (done != deep || track == deep) {
            done->setbacks = WIDENINGS + 1;
            close_track(done);
        }
    }
}

/* After each setback, and whenever the search has since taken three times as long. */
static bool try_scalars(struct decider *decider, struct track *track, bool is_stuck) {
    int64_t now = g_get_monotonic_time();
    /* Unrolling the loops is the likelier cure, so that comes first. */
    if (track->setbacks == 0 && (!is_stuck || track->summary->has_summarised_loop))
        return false;
    if (!is_stuck && now - decider->start < 3 * track->scalars_tried)
        return false;
    int64_t share = (2 * TURN_MICROSECONDS << track->setbacks) + (now - decider->start) / 2;
    bool helps =
        inference_try_scalars(track->inference, now + MIN(share, (decider->deadline - now) / 4));
    solver_set_deadline(decider->solver, decider->deadline);
    track->scalars_tried = g_get_monotonic_time() - decider->start;
    return helps;
}

static void suffer_setback(struct decider *decider, struct track *track) {
    if (track->summary->has_summarised_loop && track->setbacks == 0)
        decider->tracks[TRACK_SHALLOW].is_open = decider->tracks[TRACK_DEEP].is_open = true;
    if (++track->setbacks > WIDENINGS)
        close_track(track);
    else
        inference_widen(track->inference);
}

static void seek_proof(struct decider *decider) {
    struct track *track = best_track(decider);
    if (track->summary == NULL)
        summarise(decider, track);
    if (track->summary == NULL) {
        track->setbacks += track != &decider->tracks[TRACK_SHALLOW];
        decider->tracks[TRACK_SHALLOW].is_open |= decider->tracks[TRACK_SHALLOW].setbacks == 0;
        return;
    }
    gather_samples(decider, MIN(track->setbacks, WIDENINGS));
    enum inferred inferred =
        inference_advance(track->inference, TURN_MICROSECONDS + decider->spent[METHOD_PROOF] / 2);
    if (inferred == INFERRED_PROOF)
        conclude_proof(decider, track);
    else if (!try_scalars(decider, track, inferred == INFERRED_NOT_ENOUGH) &&
             inferred == INFERRED_NOT_ENOUGH)
        suffer_setback(decider, track);
    track = best_track(decider);
    decider->is_over[METHOD_PROOF] = track == NULL;
    decider->setbacks = track != NULL ? track->setbacks : 0;
}

/* ---- Taking turns ---- */

static const struct {
    void (*take_turn)(struct decider *decider);
    int64_t share;
} methods[METHOD_COUNT] = {
    [METHOD_PROOF] = {seek_proof, 12},
    [METHOD_FUZZING] = {fuzz, 3},
    [METHOD_UNROLLING] = {unroll, 2},
    [METHOD_HELPING] = {help_fuzzer, 1},
};

/* A proof that has had to start again is less likely to come. */
static enum method next_method(const struct decider *decider) {
    if (decider->options->only_proves)
        return METHOD_PROOF;
    enum method next = METHOD_FUZZING;
    int64_t least = INT64_MAX;
    for (enum method method = 0; method < METHOD_COUNT; method++) {
        unsigned setbacks = method == METHOD_PROOF ? decider->setbacks : 0;
        int64_t due =
            (decider->spent[method] + TURN_MICROSECONDS) * (1 + setbacks) / methods[method].share;
        if (!decider->is_over[method] && due < least) {
            next = method;
            least = due;
        }
    }
    return next;
}

static bool should_go_on(const struct decider *decider) {
    int64_t start = decider->start;
    int64_t now = g_get_monotonic_time();
    if (decider->is_decided || now > decider->deadline - (decider->deadline - start) / 32)
        return false;
    if (!decider->is_over[METHOD_PROOF] || decider->options->only_proves)
        return !decider->is_over[METHOD_PROOF] &&
               !(decider->options->only_proves && decider->setbacks > 0);
    return decider->options->depth != 0 && !decider->is_over[METHOD_UNROLLING]
               ? true
               : !is_deep_enough(decider) && clock() < PATIENCE_SECONDS * CLOCKS_PER_SEC;
}

static void explain_indecision(struct decider *decider) {
    struct result *result = decider->result;
    if (decider->has_false_lead)
        result_give_up(result, REASON_NOT_REPLAYED, &decider->property->place,
                       "the sequences found do otherwise with real attackers and gas");
    else if (result->verdict == VERDICT_UNKNOWN && result->reason.message == NULL)
        result_give_up(result, decider->is_over[METHOD_PROOF] ? REASON_TOO_HARD : REASON_TIMEOUT,
                       &decider->property->place,
                       "found neither invariants that prove this nor transactions that break it");
}

static void decider_init(struct decider *decider, const struct scene *scene,
                         const struct property *property, const struct sequence_options *options,
                         struct worker *worker, struct result *result) {
    struct solver_options solver_options = worker_solver_options(worker);
    *decider = (struct decider){.scene = scene,
                                .property = property,
                                .options = options,
                                .worker = worker,
                                .result = result,
                                .solver = solver_new(scene->evm->tt, &solver_options),
                                .start = g_get_monotonic_time(),
                                .deadline = worker_deadline(worker),
                                .fuzzer = fuzzer_new(scene, property, options->seed),
                                .samples = samples_new()};
    struct unrolling unrolling = unrolling_of(decider);
    decider->tracks[options->loop_bound != 0 ? TRACK_SHALLOW : TRACK_SUMMARISED].is_open = true;
    decider->unroller = unroller_new(&unrolling);
    /* Invariants speak of all contracts and all their slots, which a chain does not list. */
    decider->is_over[METHOD_PROOF] = scene->start->world.chain != NULL || scene->open_start != NULL;
}

static void take_turns(struct decider *decider) {
    if (!decider->is_decided)
        fuzz(decider);
    while (should_go_on(decider)) {
        enum method method = next_method(decider);
        int64_t before = g_get_monotonic_time();
        methods[method].take_turn(decider);
        decider->spent[method] += g_get_monotonic_time() - before;
    }
}

static void decider_clear(struct decider *decider) {
    for (int i = 0; i < TRACK_COUNT; i++)
        close_track(&decider->tracks[i]);
    samples_free(decider->samples);
    unroller_free(decider->unroller);
    fuzzer_free(decider->fuzzer);
    solver_free(decider->solver);
}

void prove_sequences(const struct scene *scene, const struct property *property,
                     const struct sequence_options *options, struct worker *worker,
                     struct result *result) {
    struct decider decider;
    decider_init(&decider, scene, property, options, worker, result);
    /* A retry asks about one node of the record, and not about the property. */
    decider.is_decided = worker_recording(worker)->retry != NULL;
    take_turns(&decider);
    if (!decider.is_decided)
        explain_indecision(&decider);
    result_count(result, "calls fuzzed", decider.calls_fuzzed);
    result_count(result, "CPU microseconds fuzzing",
                 (uint64_t)decider.fuzzing_clock * G_USEC_PER_SEC / CLOCKS_PER_SEC);
    worker_record_statistics(worker, decider.solver, result);
    record_sequences(unrolling_of(&decider), decider.fuzzer, worker, result);
    decider_clear(&decider);
}

bool sequences_hold(const struct scene *scene, const struct property *property, uint64_t seed,
                    struct worker *worker) {
    struct result *result = result_new("");
    struct decider decider;
    struct sequence_options options = {.seed = seed, .only_proves = true};
    decider_init(&decider, scene, property, &options, worker, result);
    decider.is_aside = true;
    decider.deadline = (decider.start + decider.deadline) / 2;
    solver_set_deadline(decider.solver, decider.deadline);
    take_turns(&decider);
    bool holds = result->verdict == VERDICT_PROVED;
    decider_clear(&decider);
    result_free(result);
    return holds;
}
