#include "front/foundry/retelling.h"

#include "explore/sequence/player.h"
#include "front/foundry/recipes.h"

/* How many values have been made. */
struct mark {
    unsigned created;
    unsigned answers;
};

struct retelling {
    const struct property *property;
    struct rig rig;
    struct mark kept;  /* the later ones are from a call that the recipe may leave out */
    GByteArray *check; /* the input of the last probe */
};

static struct mark mark_of(const struct cheats *cheats) {
    return (struct mark){cheats->created->len, cheats->answers->len};
}

static term after_call(void *context, struct state *state) {
    struct retelling *retelling = context;
    const struct property *property = retelling->property;
    if (state->request.stop == STOP_FINISHED && state->frame->outcome == OUTCOME_RETURNED)
        retelling->kept = mark_of(&retelling->rig.cheats);
    return property->after_call != NULL ? property->after_call(property->context, state)
                                        : TERM_FALSE;
}

static void begin_probe(void *context, struct state *state, uint64_t gas) {
    struct retelling *retelling = context;
    retelling->property->begin_probe(retelling->property->context, state, gas);
    g_clear_pointer(&retelling->check, g_byte_array_unref);
    retelling->check = data_concrete(state->evm->tt, state->frame->message.input);
}

static term after_probe(void *context, struct state *state) {
    const struct property *property = ((struct retelling *)context)->property;
    return property->after_probe(property->context, state);
}

/* The recipe has neither the transactions that revert nor the probes that find nothing. */
static void play(struct retelling *retelling, const struct scene *scene, const GPtrArray *script) {
    struct cheats *cheats = &retelling->rig.cheats;
    const struct property watched = {.context = retelling,
                                     .after_call = after_call,
                                     .begin_probe = begin_probe,
                                     .after_probe = after_probe};
    struct player player;
    player_init(&player, scene, &watched, NULL);
    player.evm.inputs_read = g_steal_pointer(&retelling->rig.evm.inputs_read);
    struct state *state = state_fork_onto(scene->start, &player.evm);
    retelling->kept = mark_of(cheats);
    player_probe(&player, state);
    for (unsigned i = 0; i < script->len && !player.broken; i++) {
        g_array_set_size(cheats->created, retelling->kept.created);
        g_ptr_array_set_size(cheats->answers, (int)retelling->kept.answers);
        struct state *next = state_fork(state);
        bool succeeded = player_transact(&player, next, script->pdata[i]);
        state_free(succeeded ? state : next);
        state = succeeded ? next : state;
    }
    state_free(state);
    retelling->rig.evm.inputs_read = g_steal_pointer(&player.evm.inputs_read);
    player_clear(&player);
}

void invariant_amend(const struct property *property, const struct scene *scene,
                     const GPtrArray *script, struct counterexample *counterexample) {
    const struct test *test = property->context;
    struct retelling retelling = {.property = property};
    struct rig *rig = &retelling.rig;
    struct model *model = scene_choices(scene);
    rig_init(rig, test->suite, model);
    struct scene own = *scene;
    struct state *start = replay_set_up(rig, INT64_MAX);
    own.evm = &rig->evm;
    own.start = start;
    rig->cheats.lengths = &test->settings.lengths;
    if (start != NULL) {
        play(&retelling, &own, script);
        rig_list_values(rig, counterexample->inputs);
        invariant_complete_recipe(test, rig, retelling.check, counterexample->recipe);
        g_byte_array_unref(retelling.check);
    } else {
        /* A file or a program has given set-up another answer this time. */
        g_clear_pointer(&counterexample->recipe, json_object_put);
    }
    state_free(start);
    rig_clear(rig);
    model_free(model);
}
