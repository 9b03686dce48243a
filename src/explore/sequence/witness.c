#include "explore/sequence/witness.h"

#include "base/each.h"
#include "explore/sequence/attacker.h"
#include "explore/sequence/script_recipe.h"
#include "explore/sequence/shrink.h"
#include "explore/stepper.h"
#include "explore/trace.h"

enum {
    REPLAY_GAS = 1 << 30,
    /* Each transaction has a gas limit of its own, by which attackers tell them apart. */
    GAS_SPACING = 1 << 16,
};

struct replay {
    const struct scene *scene;
    const struct property *property;
    const GPtrArray *script;
    struct attackers *attackers;
    bool rehearses;
    struct evm evm;
    struct evm_observer observer;
    struct naming naming;
    struct trace *trace;
    GArray *parties; /* struct binding: the names given to accounts, and their addresses */
    unsigned counts[2];
    struct counterexample story;
    bool broken;
    GString *effects; /* what each transaction returned and left in storage */
};

/* ---- Names ---- */

static const char *party_named(const struct replay *replay, u256 address) {
    FOR_EACH(struct binding, party, replay->parties)
        if (g_str_equal(party->value, decode_address(address).text))
            return party->name;
    return NULL;
}

static const char *label(void *context, u256 address) {
    const struct replay *replay = context;
    const struct naming *naming = replay->scene->naming;
    const char *own = naming->label != NULL ? naming->label(naming->context, address) : NULL;
    return own != NULL ? own : party_named(replay, address);
}

static const struct contract *contract_with_code(void *context, enum code_kind kind,
                                                 const uint8_t *code, size_t size) {
    const struct naming *naming = ((struct replay *)context)->scene->naming;
    return naming->contract_with_code(naming->context, kind, code, size);
}

static const struct abi_entry *function_at(void *context, u256 address, uint32_t selector) {
    const struct naming *naming = ((struct replay *)context)->scene->naming;
    return naming->function_at != NULL ? naming->function_at(naming->context, address, selector)
                                       : NULL;
}

static void name_party(struct replay *replay, u256 address, bool has_code) {
    if (label(replay, address) != NULL)
        return;
    g_autofree char *name =
        g_strdup_printf("%s%u", has_code ? "attacker" : "user", ++replay->counts[has_code]);
    bindings_add(replay->parties, name, "address", decode_address(address).text);
}

/* ---- Casting ---- */

static void cast_code(void *context, u256 address) {
    struct replay *replay = context;
    attackers_add(replay->attackers, address);
    name_party(replay, address, true);
}

static void cast_reply(void *context, const struct reply *reply, const struct state *state) {
    struct replay *replay = context;
    attackers_cue(replay->attackers, reply, &state->frame->message);
    name_party(replay, state->frame->message.code_address.value, true);
    for (unsigned i = 0; reply != NULL && i < reply->calls->len; i++) {
        const struct call *nested = reply->calls->pdata[i];
        if (nested->kind != CALL_GIFT)
            name_party(replay, nested->sender, true);
    }
}

/* Finds out what the attackers have to do, and how many of the transactions are needed. */
static unsigned cast(struct replay *replay) {
    struct audience audience = {
        .context = replay, .on_reply = cast_reply, .on_code_seen = cast_code};
    struct player player;
    player_init(&player, replay->scene, replay->property, &audience);
    unsigned played;
    struct state *last = player_run(&player, replay->script, &played);
    g_autoptr(GArray) contracts = world_contracts(&last->world);
    FOR_EACH(u256, address, contracts) {
        g_autofree char *name = scene_name_of(replay->scene, &last->world, *address);
        if (label(replay, *address) == NULL &&
            naming_contract(replay->scene->naming, CODE_RUNTIME,
                            world_account(&last->world, *address)->code))
            bindings_add(replay->parties, name, "address", decode_address(*address).text);
    }
    state_free(last);
    player_clear(&player);
    for (unsigned i = 0; i < played; i++) {
        const struct call *call = replay->script->pdata[i];
        name_party(replay, call->sender, false);
        if (!u256_is_zero(call->environment[ENV_ORIGIN]))
            name_party(replay, call->environment[ENV_ORIGIN], false);
    }
    return played;
}

/* ---- Running ---- */

static bool entering(void *context, struct state *state) {
    struct replay *replay = context;
    if (replay->rehearses)
        attackers_rehearse(replay->attackers, state);
    return scene_entering(replay->scene, state);
}

static bool leaving(void *context, struct state *state) {
    struct replay *replay = context;
    const struct property *property = replay->property;
    if (property->at_return != NULL)
        replay->broken |= property->at_return(property->context, state) == TERM_TRUE;
    return scene_leaving(replay->scene, state);
}

static bool before(void *context, struct state *state) {
    struct replay *replay = context;
    const struct property *property = replay->property;
    uint8_t opcode = frame_opcode(state->frame);
    if (opcode == EVM_BLOCKHASH && replay->scene->has_outsiders)
        invent_block_hash(state);
    if (property->opcodes[opcode])
        replay->broken |= property->at_instruction(property->context, state) == TERM_TRUE;
    return true;
}

static char *heading(struct replay *replay, const struct call *call, const struct state *state) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "from %s", label(replay, call->sender));
    if (call->kind == CALL_GIFT)
        g_string_append_printf(text, ", who forces in %s wei", u256_decimal(call->value).text);
    for (int i = 0; i < ENV_COUNT; i++) {
        bool starts_clock = call->kind == CALL_DEPLOY && (i == ENV_TIMESTAMP || i == ENV_NUMBER);
        if (u256_is_zero(call->environment[i]) && !starts_clock)
            continue;
        u256 value = state->environment[i].value;
        g_string_append_printf(text, ", %s = %s", environment_table[i].name,
                               i == ENV_ORIGIN ? label(replay, value) : u256_decimal(value).text);
    }
    return g_string_free(text, false);
}

/* Adds what the trace has seen under a heading. Returns the first line. */
static char *tell(struct replay *replay, const char *title) {
    GArray *lines = replay->story.trace;
    trace_add(lines, 0, "%s", title);
    unsigned first = lines->len;
    trace_render(replay->trace, lines);
    trace_restart(replay->trace);
    for (unsigned i = first; i < lines->len; i++)
        g_array_index(lines, struct trace_line, i).depth++;
    return first < lines->len ? g_array_index(lines, struct trace_line, first).text : "";
}

static void locate_failure(struct replay *replay, const struct state *state) {
    struct site own = site_of(state->frame);
    bool reverted =
        state->request.stop == STOP_FINISHED && state->frame->outcome != OUTCOME_RETURNED;
    site_locate(reverted ? trace_failure_site(replay->trace) : &own, &replay->naming,
                &replay->story.place);
    site_clear(&own);
    if (state->request.stop != STOP_FAILED)
        return;
    g_free(replay->story.failure);
    replay->story.failure = g_strdup(state->request.detail);
}

static void probe(struct replay *replay, struct state *state) {
    const struct property *property = replay->property;
    replay->broken |= property_invariant_fails(property, state) == TERM_TRUE;
    if (property->begin_probe == NULL || replay->broken)
        return;
    struct state *fork = state_fork(state);
    property->begin_probe(property->context, fork, REPLAY_GAS);
    enum stop stop = evm_finish(fork);
    replay->broken |= (stop == STOP_FINISHED || stop == STOP_FAILED) &&
                      property->after_probe(property->context, fork) == TERM_TRUE;
    if (replay->broken) {
        locate_failure(replay, fork);
        tell(replay, "the check");
    }
    trace_restart(replay->trace);
    state_free(fork);
}

static void note_slot(void *effects, u256 slot, struct word value) {
    g_string_append_printf(effects, " %s=%s", u256_decimal(slot).text,
                           u256_decimal(value.value).text);
}

static void note_effects(struct replay *replay, const struct state *state) {
    const struct frame *frame = state->frame;
    g_autoptr(GByteArray) output =
        message_creates(&frame->message) ? NULL : data_concrete(replay->evm.tt, frame->output);
    g_string_append_printf(
        replay->effects, "\n%d %s", frame->outcome,
        output != NULL ? u256_decimal(hash_bytes(HASH_KECCAK, output->data, output->len)).text
                       : "");
    g_autoptr(GArray) contracts = world_contracts(&state->world);
    FOR_EACH(u256, address, contracts) {
        note_slot(replay->effects, *address,
                  store_read(replay->evm.tt, NULL, &state->world.balances, word_of(*address)));
        store_each_concrete(&world_account(&state->world, *address)->storage, note_slot,
                            replay->effects);
    }
}

static bool transact(struct replay *replay, struct state *state, unsigned index) {
    const struct call *call = replay->script->pdata[index];
    uint64_t gas = REPLAY_GAS + (uint64_t)index * GAS_SPACING;
    call_enter_block(replay->scene, call, state);
    g_autofree char *sender = heading(replay, call, state);
    if (call->kind == CALL_GIFT) {
        give_ether(state, word_of(call->sender), word_of(call->value));
        state_begin(state, (struct message){.kind = EVM_CREATE2,
                                            .sender = word_of(call->sender),
                                            .value = word_of(call->value),
                                            .salt = word_small(index),
                                            .input = gift_code(call->entry.target),
                                            .gas = gas});
    } else {
        call_begin(replay->scene, call, state, gas, false);
    }
    bool succeeded = call_finish(replay->property, state, &replay->broken);
    if (replay->broken && replay->story.place.line == 0)
        locate_failure(replay, state);
    note_effects(replay, state);
    state_end_transaction(state);
    g_autofree char *name = g_strdup_printf("transaction %u", index + 1);
    g_autofree char *title = g_strconcat(name, ", ", sender, NULL);
    if (call->kind == CALL_GIFT)
        trace_restart(replay->trace);
    const char *first = tell(replay, title);
    g_autofree char *summary = g_strconcat(first, *first != '\0' ? " " : "", sender, NULL);
    bindings_add(replay->story.inputs, name, NULL, summary);
    return succeeded;
}

static void run(struct replay *replay, unsigned count) {
    struct state *state = state_fork_onto(replay->scene->start, &replay->evm);
    attackers_install(replay->attackers, state);
    replay->broken = false;
    g_string_truncate(replay->effects, 0);
    if (replay->scene->contract == NULL)
        probe(replay, state);
    for (unsigned i = 0; i < count && !replay->broken; i++) {
        struct state *next = state_fork(state);
        bool succeeded = transact(replay, next, i);
        state_free(succeeded ? state : next);
        state = succeeded ? next : state;
        if (succeeded)
            probe(replay, state);
    }
    state_free(state);
}

static bool replay_script(const struct scene *scene, const struct property *property,
                          const GPtrArray *script, bool wants_steps, struct result *result,
                          GString *effects);

static bool original_agrees(const struct replay *replay, unsigned count) {
    static const struct property nothing = {.failure = ""};
    if (replay->scene->original == NULL)
        return true;
    g_autoptr(GPtrArray) played = g_ptr_array_new();
    for (unsigned i = 0; i < count; i++)
        g_ptr_array_add(played, replay->script->pdata[i]);
    g_autoptr(GString) effects = g_string_new(NULL);
    replay_script(replay->scene->original, &nothing, played, false, NULL, effects);
    return g_string_equal(effects, replay->effects);
}

static void rehearse_and_run(struct replay *replay, bool wants_steps, struct result *result) {
    unsigned count = cast(replay);
    struct result *draft = result_new("");
    struct stepper *stepper = NULL;
    for (int pass = 0; pass < 2; pass++) {
        replay->rehearses = pass == 0;
        if (wants_steps && !replay->rehearses)
            stepper = stepper_new(&replay->evm, &replay->naming);
        struct counterexample *story =
            result_violate(draft, replay->property->failure, &replay->property->place);
        replay->story = *story;
        run(replay, count);
        *story = replay->story;
    }
    replay->broken = replay->broken && original_agrees(replay, count);
    if (replay->broken) {
        struct counterexample *story = draft->counterexample;
        FOR_EACH(struct binding, party, replay->parties)
            bindings_add(story->inputs, party->name, party->type, party->value);
        draft->counterexample = result_violate(result, "", NULL);
        result->counterexample = story;
        story->recipe = script_recipe(replay->scene, replay->property, replay->script);
        if (replay->property->amend != NULL)
            replay->property->amend(replay->property, replay->scene, replay->script, story);
        stepper_write(stepper, result);
    }
    stepper_free(stepper);
    result_free(draft);
}

static bool replay_script(const struct scene *scene, const struct property *property,
                          const GPtrArray *script, bool wants_steps, struct result *result,
                          GString *effects) {
    struct replay replay = {.scene = scene,
                            .effects = effects,
                            .property = property,
                            .script = script,
                            .attackers = attackers_new(),
                            .evm = scene_evm(scene),
                            .naming = {&replay, contract_with_code, label, function_at},
                            .parties = bindings_new()};
    replay.observer = (struct evm_observer){.context = &replay, .before = before};
    memcpy(replay.observer.opcodes, property->opcodes, sizeof property->opcodes);
    replay.observer.opcodes[EVM_BLOCKHASH] = true;
    replay.evm.metered = true;
    replay.evm.replay = scene_choices(scene);
    replay.evm.observer = &replay.observer;
    replay.evm.hooks = (struct evm_hooks){&replay, entering, leaving, NULL};
    replay.trace = trace_new(&replay.evm, &replay.naming);
    rehearse_and_run(&replay, wants_steps, result);
    trace_free(replay.trace);
    model_free(replay.evm.replay);
    evm_clear(&replay.evm);
    g_array_unref(replay.parties);
    attackers_free(replay.attackers);
    return replay.broken;
}

bool witness_confirm(const struct scene *scene, const struct property *property,
                     const GPtrArray *script, int64_t deadline, bool wants_steps,
                     struct result *result) {
    g_autoptr(GPtrArray) shrunk = script_shrink(scene, property, script, deadline);
    g_autoptr(GString) effects = g_string_new(NULL);
    return replay_script(scene, property, shrunk, wants_steps, result, effects) ||
           replay_script(scene, property, script, wants_steps, result, effects);
}
