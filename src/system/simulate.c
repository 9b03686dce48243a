/* Random runs of two kinds: from the start, of lengths that share the time evenly, and short ones
 * from states seen before, which reach what needs a rare sequence of inputs. */
#include "system/engine.h"
#include "system/walker.h"

enum {
    SHORT_RUN = 8,
    LONGEST_SHIFT = 17,
    MOST_CHECKPOINTS = 50000,
    STEPS_PER_LOOK = 16, /* at the clock */
};

struct simulation {
    struct walker *walker;
    unsigned kept; /* the steps that checkpoints need */
    unsigned runs;
    unsigned steps_left; /* in a run that the end of a turn interrupted */
};

static void *start(struct search *search) {
    struct simulation *simulation = g_new0(struct simulation, 1);
    simulation->walker = walker_new(search->system, model_new(search->tt));
    walker_remember(simulation->walker, search->live);
    return simulation;
}

static void stop(void *state) {
    struct simulation *simulation = state;
    walker_free(simulation->walker);
    g_free(simulation);
}

static bool starts_afresh(const struct simulation *simulation) {
    return simulation->runs % 4 == 0;
}

static void begin_run(struct simulation *simulation) {
    struct walker *walker = simulation->walker;
    simulation->runs++;
    bool afresh = starts_afresh(simulation);
    unsigned which = afresh ? 0 : g_rand_int(walker->random) % walker->checkpoints->len;
    walker_forget(walker, simulation->kept);
    walker_return(walker, which);
    walker_shuffle(walker);
    simulation->steps_left =
        SHORT_RUN << (afresh ? MIN(g_bit_nth_lsf(simulation->runs / 4, -1), LONGEST_SHIFT) : 0);
}

static bool run(void *state, struct search *search) {
    struct simulation *simulation = state;
    struct walker *walker = simulation->walker;
    for (unsigned steps = 1; steps % STEPS_PER_LOOK != 0 || !search_is_late(search); steps++) {
        if (simulation->steps_left == 0)
            begin_run(simulation);
        simulation->steps_left--;
        if (!walker_step(walker)) {
            simulation->steps_left = 0;
        } else if (machine_location(walker->machine) == LOCATION_ERROR) {
            search_refute(search, walker_witness(walker));
            return false;
        } else if (!starts_afresh(simulation) && walker->checkpoints->len < MOST_CHECKPOINTS &&
                   walker_remember(walker, search->live)) {
            simulation->kept = walker->position;
        }
    }
    return true;
}

const struct method simulation_method = {start, run, stop};
