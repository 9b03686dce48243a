#include "explore/sequence/player.h"

enum {
    TRANSACTION_GAS = 1 << 24,
    /* Unoptimised code is large, and a test's check is not a transaction. */
    AMPLE_GAS = 1 << 28,
    STIPEND_GAS = 2300,
    /* Roughly what an attacker's own code costs. */
    REPLY_GAS = 200,
    NESTING_LIMIT = 8,
};

/* Runs a call on a state that has no frame, and leaves it with none. */
static bool play(struct player *player, struct state *state, struct call *call, uint64_t gas,
                 bool is_static) {
    bool pays = !u256_is_zero(call->value);
    u256 room =
        u256_sub(u256_mask(ETHER_BITS), evm_balance(state, word_of(call->entry.target)).value);
    if ((pays && (is_static || gas <= STIPEND_GAS || u256_lt(room, call->value))) ||
        (call->kind != CALL_DEPLOY &&
         world_account(&state->world, call->entry.target)->code == NULL))
        return false;
    if (!scene_allows_sender(player->scene, &state->world, call->sender))
        return false;
    if (call->kind == CALL_GIFT) {
        give_ether(state, word_of(call->entry.target), word_of(call->value));
        return true;
    }

    struct call *outer = player->call;
    unsigned outer_replies = player->replies_used;
    player->call = call;
    player->replies_used = 0;
    player->calls++;
    call_begin(player->scene, call, state, gas, is_static);
    bool succeeded = call_finish(player->property, state, &player->broken);
    state_drop_frames(state);
    player->call = outer;
    player->replies_used = outer_replies;
    return succeeded;
}

/* ---- Untrusted code ---- */

static enum boundary boundary_of(const struct frame *frame) {
    if (frame->message.is_static)
        return BOUNDARY_STATIC;
    return frame->gas <= STIPEND_GAS ? BOUNDARY_STIPEND : BOUNDARY_CALL;
}

static void call_back(struct player *player, struct state *state, const struct reply *reply) {
    const struct audience *audience = &player->audience;
    struct frame *frame = g_steal_pointer(&state->frame);
    struct world committed = world_copy(&state->committed);
    struct world at_call = world_copy(&state->world);
    unsigned count = reply != NULL && player->nesting < NESTING_LIMIT ? reply->calls->len : 0;
    uint64_t gas = frame->gas - MIN(frame->gas, frame->gas / 8 + REPLY_GAS);
    player->nesting++;
    for (unsigned i = 0; i <= count; i++) {
        if (audience->on_boundary != NULL)
            audience->on_boundary(audience->context, boundary_of(frame), &at_call, state);
        struct call *call = i < count ? reply->calls->pdata[i] : NULL;
        /* The stipend does not pay for a call through an accomplice. */
        if (call != NULL &&
            (gas > STIPEND_GAS || u256_eq(call->sender, frame->message.code_address.value)))
            play(player, state, call, gas, frame->message.is_static);
    }
    player->nesting--;
    world_clear(&at_call);
    world_clear(&state->committed);
    state->committed = committed;
    state->frame = frame;
    state->request = (struct request){0};
}

static const struct reply *next_reply(struct player *player, const struct state *state) {
    const struct audience *audience = &player->audience;
    struct call *call = player->call;
    if (call != NULL && player->replies_used == call->replies->len && audience->improvise != NULL)
        audience->improvise(audience->context, call, state);
    const struct reply *reply = call != NULL && player->replies_used < call->replies->len
                                    ? call->replies->pdata[player->replies_used++]
                                    : NULL;
    if (audience->on_reply != NULL)
        audience->on_reply(audience->context, reply, state);
    return reply;
}

static void act_as_attacker(struct player *player, struct state *state) {
    struct frame *frame = state->frame;
    const struct message *message = &frame->message;
    const struct reply *reply = next_reply(player, state);
    frame->checkpoint = world_copy(&state->world);
    frame->has_checkpoint = true;
    if (message->kind == EVM_CALL)
        evm_transfer(state, message->sender, message->recipient, message->value);
    bool is_guest = message_borrows_code(message);
    if (reply != NULL && reply->stores && is_guest && !message->is_static)
        evm_store(state, message->recipient.value, word_of(reply->slot), word_of(reply->stored));
    call_back(player, state, reply);
    frame_halt(frame, reply != NULL && reply->fails ? OUTCOME_REVERTED : OUTCOME_RETURNED,
               reply != NULL ? data_new(reply->output->data, reply->output->len)
                             : (struct data){0});
}

static bool is_attacker(const struct player *player, const struct state *state, u256 address) {
    return scene_has_attacker_at(player->scene, address) &&
           world_account(&state->world, address)->code == NULL &&
           world_account(&state->world, address)->nonce == 0;
}

static bool entering(void *context, struct state *state) {
    struct player *player = context;
    if (!scene_entering(player->scene, state))
        return false;
    const struct message *message = &state->frame->message;
    player->created |= message_creates(message);
    if (!message_creates(message) && is_attacker(player, state, message->code_address.value) &&
        (message->kind == EVM_DELEGATECALL ||
         u256_le(message->value.value, evm_balance(state, message->sender).value)))
        act_as_attacker(player, state);
    return true;
}

static bool leaving(void *context, struct state *state) {
    struct player *player = context;
    const struct property *property = player->property;
    if (property->at_return != NULL)
        player->broken |= property->at_return(property->context, state) == TERM_TRUE;
    return scene_leaving(player->scene, state);
}

static bool reads_surroundings(unsigned opcode) {
    return opcode == EVM_BALANCE || opcode == EVM_SELFBALANCE || opcode == EVM_EXTCODEHASH ||
           opcode == EVM_BLOCKHASH || environment_field_of((uint8_t)opcode) != ENV_COUNT;
}

static bool before(void *context, struct state *state) {
    struct player *player = context;
    const struct property *property = player->property;
    const struct audience *audience = &player->audience;
    uint8_t opcode = frame_opcode(state->frame);
    if (player->reach != NULL && player->reach->is_probing)
        player->reach->goes_beyond_storage |= reads_surroundings(opcode);
    if (audience->opcodes[opcode])
        audience->on_instruction(audience->context, state);
    if (property->opcodes[opcode])
        player->broken |= property->at_instruction(property->context, state) == TERM_TRUE;
    if (opcode == EVM_BLOCKHASH && player->scene->has_outsiders)
        invent_block_hash(state);
    if (opcode != EVM_EXTCODESIZE && opcode != EVM_EXTCODEHASH)
        return true;
    u256 address = u256_and(stack_top(state)->value, u256_mask(ADDRESS_BITS));
    if (!is_attacker(player, state, address))
        return true;
    if (audience->on_code_seen != NULL)
        audience->on_code_seen(audience->context, address);
    return evm_answer(state, word_small(1));
}

static struct word place(void *context, struct state *state, u256 account, struct word slot) {
    struct probe_reach *reach = ((struct player *)context)->reach;
    if (reach == NULL)
        return slot;
    bool *is_read =
        &reach->slots[(u256_hash(slot.value) + account.limb[0]) % G_N_ELEMENTS(reach->slots)];
    const struct frame *frame = state->frame;
    bool only_reads =
        frame != NULL && frame->phase == PHASE_RUN && frame_opcode(frame) == EVM_SLOAD;
    *is_read |= reach->is_probing;
    reach->was_touched |= *is_read && !only_reads;
    return slot;
}

/* ---- Transactions ---- */

void player_init(struct player *player, const struct scene *scene, const struct property *property,
                 const struct audience *audience) {
    *player = (struct player){.scene = scene, .property = property, .evm = scene_evm(scene)};
    if (audience != NULL)
        player->audience = *audience;
    player->evm.metered = true;
    player->evm.replay = scene_choices(scene);
    player->evm.hooks = (struct evm_hooks){player, entering, leaving, NULL};
    player->evm.observer = &player->observer;
    player->observer = (struct evm_observer){.context = player, .before = before, .place = place};
    bool *opcodes = player->observer.opcodes;
    for (unsigned i = 0; i < G_N_ELEMENTS(property->opcodes); i++)
        opcodes[i] = property->opcodes[i] || player->audience.opcodes[i] || reads_surroundings(i);
    opcodes[EVM_EXTCODESIZE] = opcodes[EVM_EXTCODEHASH] = opcodes[EVM_BLOCKHASH] = true;
}

void player_clear(struct player *player) {
    model_free(player->evm.replay);
    evm_clear(&player->evm);
}

void player_probe(struct player *player, struct state *state) {
    const struct property *property = player->property;
    player->broken |= property_invariant_fails(property, state) == TERM_TRUE;
    if (property->begin_probe == NULL)
        return;
    struct state *probe = state_fork(state);
    if (player->reach != NULL)
        player->reach->is_probing = true;
    property->begin_probe(property->context, probe, AMPLE_GAS);
    enum stop stop = evm_finish(probe);
    if (stop == STOP_FINISHED || stop == STOP_FAILED)
        player->broken |= property->after_probe(property->context, probe) == TERM_TRUE;
    state_free(probe);
    if (player->reach != NULL)
        player->reach->is_probing = false;
}

bool player_transact(struct player *player, struct state *state, struct call *call) {
    struct probe_reach *reach = player->reach;
    if (reach != NULL)
        reach->was_touched = reach->goes_beyond_storage || call->kind == CALL_DEPLOY;
    call_enter_block(player->scene, call, state);
    bool succeeded =
        play(player, state, call, call->kind == CALL_DEPLOY ? AMPLE_GAS : TRANSACTION_GAS, false);
    state_end_transaction(state);
    bool may_differ = reach == NULL || reach->was_touched || player->created ||
                      player->property->own_invariants > 0;
    if (succeeded && !player->broken && may_differ)
        player_probe(player, state);
    return succeeded;
}

struct state *player_run(struct player *player, const GPtrArray *script, unsigned *played) {
    struct state *state = state_fork_onto(player->scene->start, &player->evm);
    player->broken = false;
    if (player->scene->contract == NULL)
        player_probe(player, state);
    for (*played = 0; *played < script->len && !player->broken; ++*played) {
        struct state *next = state_fork(state);
        bool succeeded = player_transact(player, next, script->pdata[*played]);
        state_free(succeeded ? state : next);
        state = succeeded ? next : state;
    }
    return state;
}
