#include "explore/sequence/attacker.h"

#include "base/each.h"

enum {
    LABEL_BYTES = 3,
    /* The code starts with GAS. */
    GAS_BEFORE_READING = 2,
    GIFT_SIZE = 1 + ADDRESS_BYTES + 1,
};

/* One call that an attacker answers. An accomplice answers by making `relayed`. */
struct cue {
    u256 address;
    const struct reply *reply;
    const struct call *relayed;
    bool is_static;
    bool is_guest;   /* it runs in its caller's account */
    unsigned key_at; /* in the code */
    bool rehearsed;
};

struct attacker {
    u256 address;
    u256 funds;
    GByteArray *code;
};

struct attackers {
    GArray *cues;
    GArray *accounts; /* struct attacker */
    bool assembled;
};

static void attacker_clear(void *attacker) {
    g_byte_array_unref(((struct attacker *)attacker)->code);
}

struct attackers *attackers_new(void) {
    struct attackers *attackers = g_new0(struct attackers, 1);
    attackers->cues = g_array_new(false, false, sizeof(struct cue));
    attackers->accounts = g_array_new(false, false, sizeof(struct attacker));
    g_array_set_clear_func(attackers->accounts, attacker_clear);
    return attackers;
}

void attackers_free(struct attackers *attackers) {
    g_array_unref(attackers->cues);
    g_array_unref(attackers->accounts);
    g_free(attackers);
}

static struct attacker *attacker_at(const struct attackers *attackers, u256 address) {
    FOR_EACH(struct attacker, attacker, attackers->accounts)
        if (u256_eq(attacker->address, address))
            return attacker;
    return NULL;
}

void attackers_add(struct attackers *attackers, u256 address) {
    if (attacker_at(attackers, address) == NULL)
        g_array_append_vals(attackers->accounts,
                            &(struct attacker){.address = address, .code = g_byte_array_new()}, 1);
}

static bool is_possible(const struct cue *cue, const struct call *call) {
    return !cue->is_static || (call->kind == CALL_ENTRY && u256_is_zero(call->value));
}

static bool is_own(const struct cue *cue, const struct call *call) {
    return !cue->is_guest && (call->kind == CALL_GIFT || u256_eq(call->sender, cue->address));
}

void attackers_cue(struct attackers *attackers, const struct reply *reply,
                   const struct message *message) {
    struct cue cue = {
        .address = message->code_address.value,
        .reply = reply,
        .is_static = message->is_static,
        .is_guest = message_borrows_code(message),
    };
    attackers_add(attackers, cue.address);
    g_array_append_val(attackers->cues, cue);
}

/* ---- Assembling ---- */

static void emit(GByteArray *code, uint8_t opcode) {
    g_byte_array_append(code, &opcode, 1);
}

static void write_operand(uint8_t *operand, u256 value, unsigned size) {
    uint8_t word[U256_BYTES];
    u256_to_bytes(value, word);
    memcpy(operand, word + U256_BYTES - size, size);
}

/* Returns where the operand is. */
static unsigned push(GByteArray *code, u256 value, unsigned size) {
    emit(code, (uint8_t)(EVM_PUSH0 + size));
    g_byte_array_set_size(code, code->len + size);
    write_operand(code->data + code->len - size, value, size);
    return code->len - size;
}

static void push_number(GByteArray *code, u256 value) {
    push(code, value, (u256_bit_length(value) + 7) / 8);
}

/* Leaves the size and the offset on the stack. */
static void lay_out(GByteArray *code, const uint8_t *data, size_t size) {
    for (size_t at = 0; at < size; at += U256_BYTES) {
        size_t part = MIN(U256_BYTES, size - at);
        push_number(code, u256_shl(u256_from_bytes(data + at, part), 8 * (U256_BYTES - part)));
        push_number(code, u256_from(at));
        emit(code, EVM_MSTORE);
    }
    push_number(code, u256_from(size));
    emit(code, EVM_PUSH0);
}

static void write_gift(uint8_t init[GIFT_SIZE], u256 target) {
    init[0] = EVM_PUSH0 + ADDRESS_BYTES;
    write_operand(init + 1, target, ADDRESS_BYTES);
    init[GIFT_SIZE - 1] = EVM_SELFDESTRUCT;
}

struct data gift_code(u256 target) {
    uint8_t init[GIFT_SIZE];
    write_gift(init, target);
    return data_new(init, sizeof init);
}

static void emit_call(GByteArray *code, u256 target, u256 value, const uint8_t *input,
                      size_t size) {
    emit(code, EVM_PUSH0);
    emit(code, EVM_PUSH0);
    lay_out(code, input, size);
    push_number(code, value);
    push_number(code, target);
    emit(code, EVM_GAS);
    emit(code, EVM_CALL);
    emit(code, EVM_POP);
}

static void emit_own_call(struct attacker *attacker, const struct call *call) {
    attacker->funds = u256_add(attacker->funds, call->value);
    if (call->kind != CALL_GIFT) {
        emit_call(attacker->code, call->entry.target, call->value, call->input->data,
                  call->input->len);
        return;
    }
    uint8_t init[GIFT_SIZE];
    write_gift(init, call->entry.target);
    lay_out(attacker->code, init, sizeof init);
    push_number(attacker->code, call->value);
    emit(attacker->code, EVM_CREATE);
    emit(attacker->code, EVM_POP);
}

static void emit_reply(struct attacker *attacker, const struct cue *cue) {
    GByteArray *code = attacker->code;
    const struct reply *reply = cue->reply;
    if (cue->relayed != NULL)
        emit_own_call(attacker, cue->relayed);
    if (reply == NULL) {
        emit(code, EVM_STOP);
        return;
    }
    if (reply->stores && cue->is_guest && !cue->is_static) {
        push_number(code, reply->stored);
        push_number(code, reply->slot);
        emit(code, EVM_SSTORE);
    }
    for (unsigned i = 0; i < reply->calls->len; i++) {
        const struct call *call = reply->calls->pdata[i];
        if (is_possible(cue, call) && is_own(cue, call))
            emit_own_call(attacker, call);
        else if (is_possible(cue, call))
            emit_call(code, call->sender, u256_from(0), NULL, 0);
    }
    lay_out(code, reply->output->data, reply->output->len);
    emit(code, reply->fails ? EVM_REVERT : EVM_RETURN);
}

static bool does_something(const struct cue *cue) {
    return cue->reply != NULL || cue->relayed != NULL;
}

static void assemble(struct attackers *attackers, struct attacker *attacker) {
    /* gas + keccak256(calldata) */
    static const uint8_t key[] = {EVM_GAS,   EVM_CALLDATASIZE, EVM_PUSH0,
                                  EVM_PUSH0, EVM_CALLDATACOPY, EVM_CALLDATASIZE,
                                  EVM_PUSH0, EVM_KECCAK256,    EVM_ADD};
    GByteArray *code = g_byte_array_append(attacker->code, key, sizeof key);
    FOR_EACH(struct cue, cue, attackers->cues) {
        if (!u256_eq(cue->address, attacker->address) || !does_something(cue))
            continue;
        cue->key_at = push(code, u256_from(0), U256_BYTES);
        emit(code, EVM_DUP1 + 1);
        emit(code, EVM_SUB);
        unsigned label_at = push(code, u256_from(0), LABEL_BYTES);
        emit(code, EVM_JUMPI);
        emit_reply(attacker, cue);
        write_operand(code->data + label_at, u256_from(code->len), LABEL_BYTES);
        emit(code, EVM_JUMPDEST);
    }
}

static void add_accomplices(struct attackers *attackers) {
    for (unsigned i = 0, count = attackers->cues->len; i < count; i++) {
        struct cue cue = g_array_index(attackers->cues, struct cue, i);
        for (unsigned j = 0; cue.reply != NULL && j < cue.reply->calls->len; j++) {
            const struct call *call = cue.reply->calls->pdata[j];
            if (!is_possible(&cue, call) || is_own(&cue, call))
                continue;
            attackers_add(attackers, call->sender);
            g_array_append_vals(attackers->cues,
                                &(struct cue){.address = call->sender, .relayed = call}, 1);
        }
    }
}

static void set_code(struct state *state, const struct attacker *attacker) {
    world_set_code(&state->world, attacker->address,
                   code_from_bytes(state->evm->tt, attacker->code->data, attacker->code->len));
}

void attackers_install(struct attackers *attackers, struct state *state) {
    if (!attackers->assembled)
        add_accomplices(attackers);
    FOR_EACH(struct attacker, attacker, attackers->accounts) {
        if (!attackers->assembled)
            assemble(attackers, attacker);
        set_code(state, attacker);
        give_ether(state, word_of(attacker->address), word_of(attacker->funds));
    }
    attackers->assembled = true;
}

void attackers_rehearse(struct attackers *attackers, struct state *state) {
    const struct frame *frame = state->frame;
    struct attacker *attacker = attacker_at(attackers, frame->message.code_address.value);
    if (attacker == NULL || message_creates(&frame->message) || frame->caller == NULL)
        return;
    bool is_relay = attacker_at(attackers, frame->caller->message.code_address.value) != NULL;
    FOR_EACH(struct cue, cue, attackers->cues) {
        if (cue->rehearsed || !u256_eq(cue->address, attacker->address) ||
            is_relay != (cue->relayed != NULL))
            continue;
        cue->rehearsed = true;
        u256 key = u256_add(evm_hash(state, HASH_KECCAK, frame->message.input).value,
                            u256_from(frame->gas - GAS_BEFORE_READING));
        if (does_something(cue))
            u256_to_bytes(key, attacker->code->data + cue->key_at);
        break;
    }
    set_code(state, attacker);
}
