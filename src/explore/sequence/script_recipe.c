#include "explore/sequence/script_recipe.h"

#include "base/each.h"
#include "explore/sequence/player.h"

/* What one transaction adds to the recipe, if it succeeds or breaks the property. */
struct draft {
    json_object *recipe;  /* the steps that must come first, and the replies */
    json_object *failure; /* how to tell, if it reverts */
    bool uses_transient;
    /* The first frame that broke the property by ending. */
    GByteArray *broken_input;
    u256 broken_account;
    bool broke_within; /* rather than in the probe */
};

struct teller {
    const struct property *property;
    struct player player;
    struct draft draft;
    struct trie *attackers;
};

/* ---- Watching the player ---- */

static term note_ending(struct teller *teller, const struct state *state, term broken) {
    struct draft *draft = &teller->draft;
    if (broken == TERM_TRUE && draft->broken_input == NULL) {
        draft->broken_input = data_concrete(state->evm->tt, state->frame->message.input);
        draft->broken_account = state->frame->message.recipient.value;
    }
    draft->broke_within |= broken == TERM_TRUE;
    return broken;
}

static term at_return(void *context, struct state *state) {
    struct teller *teller = context;
    return note_ending(teller, state,
                       teller->property->at_return(teller->property->context, state));
}

static term after_call(void *context, struct state *state) {
    struct teller *teller = context;
    const struct property *property = teller->property;
    bool returned =
        state->request.stop == STOP_FINISHED && state->frame->outcome == OUTCOME_RETURNED;
    if (teller->player.nesting == 0 && !returned)
        recipe_say_failure(teller->draft.failure, state);
    return note_ending(teller, state,
                       property->after_call != NULL ? property->after_call(property->context, state)
                                                    : TERM_FALSE);
}

static term at_instruction(void *context, struct state *state) {
    struct teller *teller = context;
    term broken = teller->property->at_instruction(teller->property->context, state);
    teller->draft.broke_within |= broken == TERM_TRUE;
    return broken;
}

static void begin_probe(void *context, struct state *state, uint64_t gas) {
    const struct property *property = ((struct teller *)context)->property;
    property->begin_probe(property->context, state, gas);
}

static term after_probe(void *context, struct state *state) {
    const struct property *property = ((struct teller *)context)->property;
    return property->after_probe(property->context, state);
}

static void on_code_seen(void *context, u256 address) {
    struct teller *teller = context;
    trie_add(&teller->attackers, address);
}

static void on_instruction(void *context, const struct state *state) {
    struct teller *teller = context;
    if (frame_opcode(state->frame) != EVM_BLOCKHASH) {
        teller->draft.uses_transient = true;
        return;
    }
    u256 number = stack_top(state)->value;
    if (teller->player.scene->has_outsiders && state->world.chain == NULL &&
        u256_lt(number, state->environment[ENV_NUMBER].value))
        recipe_say(recipe_part(teller->draft.recipe, RECIPE_STEPS),
                   "vm.setBlockhash(%n, keccak256(abi.encode(%n)));", number, number);
}

/* ---- Calls ---- */

static void say_gift(json_object *part, const struct call *call) {
    recipe_say(part, "give(%a, %n);", call->entry.target, call->value);
}

static void on_reply(void *context, const struct reply *reply, const struct state *state) {
    struct teller *teller = context;
    const struct message *message = &state->frame->message;
    on_code_seen(teller, message->code_address.value);
    json_object *part = recipe_add_turn(teller->draft.recipe, RECIPE_REPLIES);
    if (reply == NULL)
        return;
    if (reply->stores && message_borrows_code(message) && !message->is_static)
        recipe_say(part, "vm.store(address(this), %w, %w);", reply->slot, reply->stored);
    for (unsigned i = 0; i < reply->calls->len; i++) {
        const struct call *call = reply->calls->pdata[i];
        if (!u256_is_zero(call->value) && message->is_static)
            continue;
        if (call->kind == CALL_GIFT)
            say_gift(part, call);
        else
            recipe_say(part, "send(%a, tx.origin, %a, %n, %b);", call->sender, call->entry.target,
                       call->value, call->input);
    }
    recipe_say(part, "return Outcome(%s, %b);", reply->fails ? "false" : "true", reply->output);
}

static void say_transaction(json_object *part, const struct call *call, u256 origin) {
    if (call->kind == CALL_GIFT)
        say_gift(part, call);
    else if (call->kind == CALL_DEPLOY)
        recipe_say(part, "last = deploy(%a, %a, %a, %n, abi.encodePacked(creationCode(), %b));",
                   call->sender, origin, call->entry.target, call->value, call->input);
    else
        recipe_say(part, "last = send(%a, %a, %a, %n, %b);", call->sender, origin,
                   call->entry.target, call->value, call->input);
}

static void append_all(json_object *to, json_object *from) {
    for (size_t i = 0; i < json_length(from); i++)
        json_object_array_add(to, json_object_get(json_object_array_get_idx(from, i)));
}

/* A failure that a caller has caught shows only in Forge's record of calls, and arithmetic that
 * wraps only in the transaction's not reverting. */
static void say_draft(json_object *recipe, const struct draft *draft, const struct call *call,
                      u256 origin) {
    json_object *steps = recipe_part(recipe, RECIPE_STEPS);
    bool is_caught = draft->broken_input != NULL && json_length(draft->failure) == 0;
    append_all(steps, json_get(draft->recipe, RECIPE_STEPS));
    append_all(recipe_part(recipe, RECIPE_REPLIES), json_get(draft->recipe, RECIPE_REPLIES));
    if (is_caught)
        recipe_say(steps, "vm.startStateDiffRecording();");
    say_transaction(steps, call, origin);
    if (is_caught)
        recipe_say(steps, "failOnInnerRevert(%a, %b);", draft->broken_account, draft->broken_input);
    else if (json_length(draft->failure) > 0)
        append_all(steps, draft->failure);
    else if (draft->broke_within)
        recipe_say(steps, "failOnSuccess(last);");
    if (draft->uses_transient)
        json_set_flag(recipe, "isolates", true);
}

static void draft_clear(struct draft *draft) {
    json_object_put(draft->recipe);
    json_object_put(draft->failure);
    g_clear_pointer(&draft->broken_input, g_byte_array_unref);
}

static struct draft draft_new(void) {
    return (struct draft){.recipe = json_object_new_object(), .failure = json_object_new_array()};
}

/* Takes over the state, and returns the one to go on from. */
static struct state *tell_transaction(struct teller *teller, json_object *recipe,
                                      struct state *state, struct call *call, unsigned number) {
    struct state *next = state_fork(state);
    draft_clear(&teller->draft);
    teller->draft = draft_new();
    if (!player_transact(&teller->player, next, call) && !teller->player.broken) {
        state_free(next);
        return state;
    }
    json_object *steps = recipe_part(recipe, RECIPE_STEPS);
    recipe_say(steps, "// transaction %n", u256_from(number));
    recipe_say_block(steps, state->environment, next->environment);
    say_draft(recipe, &teller->draft, call, next->environment[ENV_ORIGIN].value);
    state_free(state);
    return next;
}

static bool say_attacker(void *part, u256 address, const void *unused) {
    (void)unused;
    recipe_say(part, "placeAttacker(%a, type(Attacker).runtimeCode);", address);
    return true;
}

json_object *script_recipe(const struct scene *scene, const struct property *property,
                           const GPtrArray *script) {
    json_object *recipe = json_object_new_object();
    struct teller teller = {.property = property, .draft = draft_new()};
    struct property watched = *property;
    watched.context = &teller;
    watched.own_invariants = 0; /* they need their own context, and Forge cannot check them */
    watched.at_return = property->at_return != NULL ? at_return : NULL;
    watched.at_instruction = at_instruction;
    watched.after_call = after_call;
    watched.begin_probe = property->begin_probe != NULL ? begin_probe : NULL;
    watched.after_probe = after_probe;
    struct audience audience = {
        .context = &teller,
        .on_reply = on_reply,
        .on_code_seen = on_code_seen,
        .on_instruction = on_instruction,
        .opcodes = {[EVM_BLOCKHASH] = true, [EVM_TSTORE] = true, [EVM_SELFDESTRUCT] = true}};
    player_init(&teller.player, scene, &watched, &audience);
    struct state *state = state_fork_onto(scene->start, &teller.player.evm);
    if (scene->contract == NULL)
        player_probe(&teller.player, state);
    for (unsigned i = 0; i < script->len && !teller.player.broken; i++)
        state = tell_transaction(&teller, recipe, state, script->pdata[i], i + 1);
    json_set_flag(recipe, "ends_in_probe", !teller.draft.broke_within);
    trie_each(teller.attackers, say_attacker, recipe_part(recipe, RECIPE_ATTACKERS));
    state_free(state);
    player_clear(&teller.player);
    draft_clear(&teller.draft);
    trie_unref(teller.attackers);
    return recipe;
}

void scene_say_start(const struct scene *scene, json_object *recipe) {
    const struct state *start = scene->start;
    json_object *part = recipe_part(recipe, RECIPE_SET_UP);
    recipe_say_chain(part, start->world.chain);
    if (start->world.chain != NULL)
        return;
    recipe_say_block(part, NULL, start->environment);
    g_autoptr(GArray) contracts = world_contracts(&start->world);
    FOR_EACH(u256, address, contracts) {
        g_autoptr(GByteArray) code =
            data_concrete(scene->evm->tt, world_account(&start->world, *address)->code->data);
        recipe_say(part, "place(%a, %b);", *address, code);
    }
}
