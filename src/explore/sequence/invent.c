#include "explore/sequence/invent.h"

#include "base/each.h"

enum {
    USERS = 2,
    ATTACKERS = 2,
    ACTOR_SPACING = 0x10000,
    VALUE_BITS = 100,
    WAIT_BITS = 30,
    SECONDS_PER_BLOCK = 12,
    SECONDS_PER_DAY = 86400,
    REENTRY_DEPTH = 2,
    LOW_SLOTS = 8,
};

void inventor_init(struct inventor *inventor, const struct scene *scene, uint64_t seed) {
    *inventor = (struct inventor){.scene = scene};
    values_init(&inventor->values, seed);
    inventor->senders = g_array_new(false, false, sizeof(u256));
    if (scene->senders != NULL)
        g_array_append_vals(inventor->senders, scene->senders->data, scene->senders->len);
    for (uint64_t i = 0; i <= USERS + ATTACKERS; i++) {
        u256 actor =
            i < USERS + ATTACKERS ? u256_from(FIRST_USER + i * ACTOR_SPACING) : scene->owner;
        if (!u256_is_zero(actor))
            values_add_address(&inventor->values, actor);
        if (scene_allows_sender(scene, &scene->start->world, actor))
            g_array_append_val(inventor->senders, actor);
    }
    FOR_EACH(u256, sender, inventor->senders)
        values_add_address(&inventor->values, *sender);
}

void inventor_clear(struct inventor *inventor) {
    values_clear(&inventor->values);
    g_array_unref(inventor->senders);
}

/* One party often has to do several things in a row. */
static u256 choose_sender(struct inventor *inventor) {
    struct values *values = &inventor->values;
    if (inventor->senders->len == 0 || one_in(values, 64))
        return random_address(values);
    if (u256_is_zero(inventor->last_sender) || one_in(values, 3))
        inventor->last_sender =
            g_array_index(inventor->senders, u256, random_below(values, inventor->senders->len));
    return inventor->last_sender;
}

static void set_wait(struct call *call, u256 seconds) {
    call->environment[ENV_TIMESTAMP] = seconds;
    call->environment[ENV_NUMBER] =
        u256_div(u256_add(seconds, u256_from(SECONDS_PER_BLOCK - 1)), u256_from(SECONDS_PER_BLOCK));
}

static void choose_block(struct inventor *inventor, struct call *call) {
    struct values *values = &inventor->values;
    if (inventor->scene->time_passes && one_in(values, 3))
        set_wait(call, one_in(values, 2)
                           ? random_number(values, WAIT_BITS)
                           : u256_from((uint64_t)SECONDS_PER_DAY << random_below(values, 9)));
    if (!inventor->scene->has_outsiders)
        return;
    call->environment[ENV_PREVRANDAO] = random_number(values, U256_BITS);
    if (scene_has_attacker_at(inventor->scene, call->sender) && one_in(values, 4))
        call->environment[ENV_ORIGIN] = u256_from(FIRST_USER);
}

static void choose_value(struct inventor *inventor, struct call *call) {
    call->value = random_number(&inventor->values, VALUE_BITS);
    values_remember(&inventor->values, call->value);
}

static const struct entry *any_entry(struct inventor *inventor) {
    return &g_array_index(inventor->entries, struct entry,
                          random_below(&inventor->values, inventor->entries->len));
}

static void choose_input(struct inventor *inventor, struct call *call) {
    struct values *values = &inventor->values;
    /* A fallback may pass its input on to another contract. */
    const struct abi_entry *function =
        entry_is_fallback(&call->entry) ? any_entry(inventor)->function : call->entry.function;
    g_byte_array_set_size(call->input, 0);
    if (function != NULL && function->kind == ABI_FUNCTION)
        random_calldata(values, function, call->input);
    if ((entry_is_fallback(&call->entry) || inventor->scene->reads_raw_calldata) &&
        one_in(values, 4))
        bytes_append_word(call->input, random_number(values, U256_BITS));
}

struct call *invent_deployment(struct inventor *inventor) {
    const struct scene *scene = inventor->scene;
    struct call *call = call_new(CALL_DEPLOY, deployment_entry(scene));
    const struct abi_entry *constructor = call->entry.function;
    call->sender = choose_sender(inventor);
    if (constructor != NULL)
        random_encoding(&inventor->values, constructor->inputs, call->input);
    if (constructor != NULL && constructor->mutability == ABI_PAYABLE)
        choose_value(inventor, call);
    return call;
}

static bool only_reads(const struct entry *entry) {
    return entry->function != NULL && entry->function->mutability <= ABI_VIEW;
}

static struct call *invent_message(struct inventor *inventor) {
    const struct entry *entry = any_entry(inventor);
    for (int tries = 0; tries < 2 && only_reads(entry); tries++)
        entry = any_entry(inventor);
    bool is_gift = inventor->scene->has_outsiders && one_in(&inventor->values, 24);
    struct call *call = call_new(is_gift ? CALL_GIFT : CALL_ENTRY, *entry);
    call->sender = choose_sender(inventor);
    if (is_gift || entry_takes_ether(entry))
        choose_value(inventor, call);
    if (!is_gift)
        choose_input(inventor, call);
    return call;
}

struct call *invent_call(struct inventor *inventor) {
    struct call *call = invent_message(inventor);
    choose_block(inventor, call);
    return call;
}

/* Most callees are to return true, a number, or the selector that they were called with. */
static void choose_output(struct values *values, const struct state *state, GByteArray *output) {
    struct data input = state->frame->message.input;
    unsigned style = random_below(values, 8);
    if (word_is(input.size, 0) || style == 0)
        return;
    u256 selector = bytes_load(state->evm->tt, input.bytes, word_small(0), SELECTOR_BYTES).value;
    if (style <= 2)
        bytes_append_word(output, u256_shl(selector, U256_BITS - 8 * SELECTOR_BYTES));
    else if (style <= 4)
        bytes_append_word(output, u256_from(1));
    for (unsigned i = 0; style > 4 && i < (style == 7 ? 6U : 1U); i++)
        bytes_append_word(output, random_number(values, U256_BITS));
}

void invent_reply(struct inventor *inventor, struct call *call, const struct state *state,
                  unsigned nesting) {
    struct values *values = &inventor->values;
    const struct message *message = &state->frame->message;
    struct reply *reply = call_add_reply(call);
    reply->fails = one_in(values, 16);
    choose_output(values, state, reply->output);
    reply->stores = message->kind == EVM_DELEGATECALL;
    reply->slot = u256_from(random_below(values, LOW_SLOTS));
    reply->stored = one_in(values, 2) ? random_address(values) : random_number(values, U256_BITS);
    bool can_call = nesting < REENTRY_DEPTH && inventor->entries != NULL;
    while (can_call && inventor->entries->len > 0 && one_in(values, 2 + 2 * nesting)) {
        bool repeats = call->kind == CALL_ENTRY && one_in(values, 4);
        struct call *nested =
            repeats ? call_new(CALL_ENTRY, call->entry) : invent_message(inventor);
        if (repeats)
            g_byte_array_append(nested->input, call->input->data, call->input->len);
        if (!scene_has_attacker_at(inventor->scene, nested->sender) || !one_in(values, 4))
            nested->sender = message->code_address.value;
        g_ptr_array_add(reply->calls, nested);
    }
}

static unsigned word_count(const struct call *call) {
    return (call->input->len - MIN(call->input->len, call_head(call))) / U256_BYTES;
}

void vary_call(struct inventor *inventor, struct call *call) {
    struct values *values = &inventor->values;
    unsigned choice = random_below(values, 8);
    if (choice == 0)
        call->sender = choose_sender(inventor);
    else if (choice == 1)
        choose_block(inventor, call);
    else if (choice == 2 && !u256_is_zero(call->value))
        choose_value(inventor, call);
    else if (choice == 3)
        g_ptr_array_set_size(call->replies, 0);
    else if (choice <= 5 && word_count(call) > 0)
        u256_to_bytes(random_number(values, U256_BITS),
                      call->input->data + call_head(call) +
                          (size_t)U256_BYTES * random_below(values, word_count(call)));
}

/* Where a one-word argument lies in the input, or NULL. */
static uint8_t *argument_at(const struct call *call, size_t index) {
    const struct abi_type *inputs = call->entry.function->inputs;
    size_t offset = call_head(call);
    for (size_t i = 0; i < index; i++)
        offset += inputs->components[i]->head_size;
    return inputs->components[index]->kind <= ABI_FIXED_BYTES &&
                   offset + U256_BYTES <= call->input->len
               ? call->input->data + offset
               : NULL;
}

void borrow_arguments(struct inventor *inventor, struct call *call, const struct call *earlier) {
    if (call->entry.function == NULL || earlier->entry.function == NULL)
        return;
    const struct abi_type *own = call->entry.function->inputs;
    const struct abi_type *other = earlier->entry.function->inputs;
    if (one_in(&inventor->values, 2))
        call->sender = earlier->sender;
    for (size_t i = 0, next = 0; i < own->count; i++) {
        size_t j = next;
        while (j < other->count &&
               !g_str_equal(own->components[i]->text, other->components[j]->text))
            j++;
        if (j == other->count || argument_at(call, i) == NULL || argument_at(earlier, j) == NULL)
            continue;
        next = j + 1;
        if (!one_in(&inventor->values, 8))
            memcpy(argument_at(call, i), argument_at(earlier, j), U256_BYTES);
    }
}

/* ---- Steering ---- */

struct steering {
    struct values *values;
    u256 had;
    u256 wanted;
    bool replaced;
    uint8_t *fallback; /* one of the words, at random */
    unsigned words;
};

static void steer_words(struct steering *steering, GByteArray *bytes, unsigned start) {
    for (unsigned at = start; at + U256_BYTES <= bytes->len; at += U256_BYTES) {
        if (one_in(steering->values, ++steering->words))
            steering->fallback = bytes->data + at;
        if (u256_eq(u256_from_bytes(bytes->data + at, U256_BYTES), steering->had) &&
            !(steering->replaced && one_in(steering->values, 2))) {
            u256_to_bytes(steering->wanted, bytes->data + at);
            steering->replaced = true;
        }
    }
}

static void steer_inputs(void *context, struct call *call) {
    struct steering *steering = context;
    steer_words(steering, call->input, call_head(call));
    for (unsigned i = 0; i < call->replies->len; i++)
        steer_words(steering, ((struct reply *)call->replies->pdata[i])->output, 0);
    bool takes_ether = call->entry.function != NULL && entry_takes_ether(&call->entry);
    if (takes_ether && u256_eq(call->value, steering->had) &&
        u256_bit_length(steering->wanted) <= VALUE_BITS) {
        call->value = steering->wanted;
        steering->replaced = true;
    }
    if (u256_eq(call->sender, steering->had) && u256_clamp64(steering->wanted) >= FIRST_USER) {
        call->sender = steering->wanted;
        steering->replaced = true;
    }
}

static bool steer_clock(struct call *call, const struct state *state, enum environment_field clock,
                        const struct steering *steering) {
    u256 before = state->environment[clock].value;
    if (!u256_eq(u256_add(before, call->environment[clock]), steering->had) ||
        u256_lt(steering->wanted, before) || u256_bit_length(steering->wanted) > 2 * WAIT_BITS)
        return false;
    u256 step = u256_sub(steering->wanted, before);
    set_wait(call, clock == ENV_NUMBER ? u256_mul(step, u256_from(SECONDS_PER_BLOCK)) : step);
    return true;
}

void steer_call(struct inventor *inventor, struct call *call, const struct state *state, u256 had,
                u256 wanted) {
    struct values *values = &inventor->values;
    struct steering steering = {.values = values, .had = had, .wanted = wanted};
    if (inventor->scene->time_passes && (steer_clock(call, state, ENV_TIMESTAMP, &steering) ||
                                         steer_clock(call, state, ENV_NUMBER, &steering)))
        return;
    call_visit(call, steer_inputs, &steering);
    if (steering.replaced)
        return;
    /* The input may have been added to something, or mixed with it, before it was compared. */
    u256 shift = u256_sub(wanted, had);
    if (steering.fallback != NULL) {
        u256 word = u256_from_bytes(steering.fallback, U256_BYTES);
        u256_to_bytes(one_in(values, 2) ? u256_add(word, shift)
                                        : u256_xor(word, u256_xor(wanted, had)),
                      steering.fallback);
    } else if (!u256_is_zero(call->value)) {
        call->value = u256_and(u256_add(call->value, shift), u256_mask(VALUE_BITS));
    } else if (u256_bit_length(shift) <= WAIT_BITS) {
        set_wait(call, u256_add(call->environment[ENV_TIMESTAMP], shift));
    }
}
