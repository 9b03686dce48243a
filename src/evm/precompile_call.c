/* A call to a precompile. On symbolic input the hashes and the identity are exact. The rest are
 * uninterpreted functions, of which a replay teaches the true values. */
#include "evm/precompile_call.h"

#include "evm/instructions.h"
#include "evm/precompile.h"
#include "evm/signature.h"

enum {
    /* A call that costs more runs out of gas, metered or not. */
    COST_BITS = 40,
    /* Longer input, and input of symbolic size, gets arbitrary output instead of a function's. */
    ARGUMENT_LIMIT = 64,
    OUTPUT_LIMIT = 1024,
    P256_INPUT_SIZE = 160,
    EXPONENT_BITS = 17,
    KNOWN_KEY = 0xa11ce,
};

static const char recovery_name[] = "ecrecover";
static const char key_address_name[] = "address of key";

term recovered_signer(struct terms *tt, const struct word arguments[4]) {
    term terms[4];
    for (int i = 0; i < 4; i++)
        terms[i] = word_term(tt, arguments[i]);
    return term_apply(tt, ADDRESS_BITS, recovery_name, terms, 4);
}

term address_of_key(struct terms *tt, term key) {
    return term_apply(tt, ADDRESS_BITS, key_address_name, &key, 1);
}

bool is_signer(const struct terms *tt, term t) {
    return term_op(tt, t) == OP_APPLY && (g_str_equal(term_name(tt, t), recovery_name) ||
                                          g_str_equal(term_name(tt, t), key_address_name));
}

static void load_words(struct terms *tt, struct data input, struct word *words, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        words[i] = data_load(tt, input, word_small((uint64_t)i * U256_BYTES));
}

static bool return_word(struct state *state, struct word word) {
    struct data output = {0};
    data_append_word(state->evm->tt, &output, word, U256_BYTES);
    frame_halt(state->frame, OUTCOME_RETURNED, output);
    return true;
}

term is_curve_scalar(struct terms *tt, struct word word) {
    return term_and(tt, word_nonzero(tt, word),
                    word_lt(tt, word, word_of(signature_group_order())));
}

void assume_one_digest(struct state *state, const struct word arguments[4]) {
    struct terms *tt = state->evm->tt;
    struct word order = word_of(signature_group_order());
    struct word digest = arguments[0];
    term in_range = word_lt(tt, digest, order);
    if (!word_is_concrete(digest) && term_op(tt, digest.symbol) == OP_HASH)
        evm_assume(state, in_range);
    else
        digest = word_ite(tt, in_range, digest, word_sub(tt, digest, order));
    term signer = recovered_signer(tt, arguments);
    term signature[] = {signer, word_term(tt, arguments[1]), word_term(tt, arguments[2]),
                        word_term(tt, arguments[3])};
    term signed_digest = term_apply(tt, SORT_WORD, "digest of signature", signature, 4);
    evm_assume(state, term_or(tt, term_is_zero(tt, signer),
                              term_eq(tt, signed_digest, word_term(tt, digest))));
}

static bool recover_symbolically(struct state *state) {
    struct terms *tt = state->evm->tt;
    struct word words[4];
    load_words(tt, state->frame->message.input, words, 4);
    struct word signer = word_from_term(tt, recovered_signer(tt, words));
    term needs[] = {
        term_or(tt, word_eq(tt, words[1], word_small(FIRST_V)),
                word_eq(tt, words[1], word_small(FIRST_V + 1))),
        is_curve_scalar(tt, words[2]),
        is_curve_scalar(tt, words[3]),
        word_nonzero(tt, signer),
    };
    state->evm->approximated = true;
    bool recovers;
    if (!evm_decide(state, term_all(tt, needs, G_N_ELEMENTS(needs)), &recovers))
        return false;
    if (recovers)
        assume_one_digest(state, words);
    return recovers ? return_word(state, signer) : halt(state, OUTCOME_RETURNED);
}

static bool has_few_words(struct data input) {
    return word_is_concrete(input.size) &&
           u256_clamp64(input.size.value) <= (uint64_t)ARGUMENT_LIMIT * U256_BYTES;
}

/* Word `part` of the output, or with part -1 whether the call succeeds. */
static term uninterpreted(struct state *state, const struct precompile *precompile, int part) {
    struct terms *tt = state->evm->tt;
    struct data input = state->frame->message.input;
    term_sort sort = part < 0 ? SORT_BOOL : SORT_WORD;
    if (!has_few_words(input)) {
        g_autofree char *name = g_strdup_printf("%s#%" G_GUINT64_FORMAT ".%d", precompile->name,
                                                state->frame->serial, part);
        return term_var(tt, sort, name);
    }
    unsigned size = (unsigned)input.size.value.limb[0];
    unsigned count = MAX(1, (size + U256_BYTES - 1) / U256_BYTES);
    term arguments[ARGUMENT_LIMIT];
    for (unsigned i = 0; i < count; i++)
        arguments[i] =
            bytes_term(tt, input.bytes, word_small((uint64_t)i * U256_BYTES), U256_BYTES);
    g_autofree char *name = g_strdup_printf("%s/%u.%d", precompile->name, size, part);
    return term_apply(tt, sort, name, arguments, count);
}

/* The lengths in its header fix what modexp costs and returns. */
static bool size_modexp(struct state *state, const struct precompile *precompile, uint64_t *size,
                        term *succeeds) {
    struct word lengths[3];
    load_words(state->evm->tt, state->frame->message.input, lengths, 3);
    for (int i = 0; i < 3; i++) {
        if (!evm_pin(state, &lengths[i], "a length given to modexp"))
            return false;
        if (u256_clamp64(lengths[i].value) > OUTPUT_LIMIT)
            return evm_unsupported(state, "%s on symbolic numbers of more than %d bytes",
                                   precompile->name, OUTPUT_LIMIT);
    }
    *size = lengths[2].value.limb[0];
    *succeeds = TERM_TRUE;
    return true;
}

/* Exact by squaring, for words and a short constant exponent. TERM_NONE for any other input. */
static term small_power(struct terms *tt, struct data input) {
    enum {
        BASE = 3,
        EXPONENT,
        MODULUS,
        WORDS
    };
    struct word words[WORDS];
    load_words(tt, input, words, WORDS);
    u256 exponent = words[EXPONENT].value;
    for (int i = 0; i < BASE; i++)
        if (!word_is(words[i], U256_BYTES))
            return TERM_NONE;
    if (!word_is_concrete(words[EXPONENT]) || u256_bit_length(exponent) > EXPONENT_BITS)
        return TERM_NONE;
    term base = word_term(tt, words[BASE]);
    term modulus = word_term(tt, words[MODULUS]);
    if (u256_clamp64(exponent) < 2)
        return term_mod(tt, u256_is_zero(exponent) ? term_small(tt, SORT_WORD, 1) : base, modulus);
    term power = base;
    for (unsigned bit = u256_bit_length(exponent) - 1; bit-- > 0;) {
        power = term_mulmod(tt, power, power, modulus);
        if (u256_bit(exponent, bit))
            power = term_mulmod(tt, power, base, modulus);
    }
    return power;
}

static bool approximate(struct state *state, const struct precompile *precompile) {
    struct terms *tt = state->evm->tt;
    struct frame *frame = state->frame;
    state->evm->approximated = true;
    uint64_t size = precompile->output_size;
    term succeeds = uninterpreted(state, precompile, -1);
    if (precompile->address == PRECOMPILE_MODEXP &&
        !size_modexp(state, precompile, &size, &succeeds))
        return false;
    if (precompile->address == PRECOMPILE_LAST)
        succeeds = term_and(tt, succeeds,
                            word_eq(tt, frame->message.input.size, word_small(P256_INPUT_SIZE)));
    bool succeeded;
    if (!evm_decide(state, succeeds, &succeeded))
        return false;
    /* P256VERIFY alone answers bad input with empty output. */
    bool verifies = precompile->address == PRECOMPILE_LAST;
    if (!succeeded)
        return halt(state, verifies ? OUTCOME_RETURNED : OUTCOME_FAULT);
    if (verifies)
        return return_word(state, word_small(1));
    struct data output = {0};
    for (uint64_t done = 0; done < size; done += U256_BYTES) {
        term part = uninterpreted(state, precompile, (int)(done / U256_BYTES));
        data_append_word(tt, &output, word_from_term(tt, part),
                         (unsigned)MIN(U256_BYTES, size - done));
    }
    frame_halt(frame, OUTCOME_RETURNED, output);
    return true;
}

static bool run_symbolically(struct state *state, const struct precompile *precompile) {
    struct data input = state->frame->message.input;
    switch (precompile->address) {
    case PRECOMPILE_ECRECOVER:
        return recover_symbolically(state);
    case PRECOMPILE_SHA256:
        return return_word(state, evm_hash(state, HASH_SHA256, input));
    case PRECOMPILE_RIPEMD160:
        return return_word(state, evm_hash(state, HASH_RIPEMD160, input));
    case PRECOMPILE_IDENTITY:
        frame_halt(state->frame, OUTCOME_RETURNED, data_ref(input));
        return true;
    default:
        break;
    }
    term power =
        precompile->address == PRECOMPILE_MODEXP ? small_power(state->evm->tt, input) : TERM_NONE;
    return power != TERM_NONE ? return_word(state, word_from_term(state->evm->tt, power))
                              : approximate(state, precompile);
}

static void teach_signature(struct evm *evm, u256 digest, struct signature made, u256 signer) {
    struct word words[] = {word_of(digest), word_of(made.v), word_of(made.r), word_of(made.s)};
    evm_learn(evm, recovered_signer(evm->tt, words), signer);
}

void teach_signatures(struct evm *evm, u256 key, u256 digest) {
    u256 signer;
    struct signature made;
    if (!signature_address_of_key(key, &signer) || !signature_sign(key, digest, &made))
        return;
    teach_signature(evm, digest, made, signer);
    struct signature mirrored = {u256_sub(u256_from(2 * FIRST_V + 1), made.v), made.r,
                                 u256_sub(signature_group_order(), made.s)};
    teach_signature(evm, digest, mirrored, signer);
    if (signature_sign_again(key, digest, &made))
        teach_signature(evm, digest, made, signer);
}

term recovers_known_signer(struct terms *tt, term application) {
    u256 signer;
    if (term_op(tt, application) != OP_APPLY ||
        !g_str_equal(term_name(tt, application), recovery_name) ||
        term_is_const(tt, term_arg(tt, application, 2)) ||
        !signature_address_of_key(u256_from(KNOWN_KEY), &signer))
        return TERM_TRUE;
    return term_eq(tt, application, term_const(tt, ADDRESS_BITS, signer));
}

static void teach(struct state *state, const struct precompile *precompile, bool succeeded,
                  const GByteArray *output) {
    struct evm *evm = state->evm;
    struct data input = state->frame->message.input;
    if (precompile->address == PRECOMPILE_ECRECOVER) {
        struct word words[4];
        load_words(evm->tt, input, words, 4);
        evm_learn(evm, recovered_signer(evm->tt, words),
                  u256_from_bytes(output->data, output->len));
        teach_signatures(evm, u256_from(KNOWN_KEY), words[0].value);
    } else if (precompile->address >= PRECOMPILE_MODEXP && has_few_words(input)) {
        evm_learn(evm, uninterpreted(state, precompile, -1),
                  u256_from(succeeded && output->len > 0));
        for (unsigned done = 0; succeeded && done < output->len; done += U256_BYTES)
            evm_learn(evm, uninterpreted(state, precompile, (int)(done / U256_BYTES)),
                      u256_from_bytes(output->data + done, MIN(U256_BYTES, output->len - done)));
    }
}

/* The cost may depend on any byte. */
static bool pin_input(struct state *state) {
    struct terms *tt = state->evm->tt;
    struct data *input = &state->frame->message.input;
    uint64_t size = input->size.value.limb[0];
    for (uint64_t done = 0; done < size; done += U256_BYTES) {
        unsigned part = (unsigned)MIN(U256_BYTES, size - done);
        struct word word = bytes_load(tt, input->bytes, word_small(done), part);
        if (!evm_pin(state, &word, "the input of a precompile"))
            return false;
        bytes_store(tt, &input->bytes, word_small(done), word, part);
    }
    return true;
}

bool run_precompile(struct state *state) {
    struct evm *evm = state->evm;
    const struct message *message = &state->frame->message;
    const struct precompile *precompile = precompile_at(evm->fork, message->code_address.value);
    g_autoptr(GByteArray) input = data_concrete(evm->tt, message->input);
    if (input == NULL)
        return evm->metered ? pin_input(state) : run_symbolically(state, precompile);
    uint64_t cost = precompile->cost(evm->fork, input->data, input->len);
    if (cost >> COST_BITS != 0)
        return halt(state, OUTCOME_OUT_OF_GAS);
    if (!charge(state, cost))
        return false;
    /* The hashes go the symbolic way even so, which remembers their preimages. */
    if (precompile->address > PRECOMPILE_ECRECOVER && precompile->address < PRECOMPILE_MODEXP)
        return run_symbolically(state, precompile);
    g_autoptr(GByteArray) output = g_byte_array_new();
    bool succeeded = precompile->run(evm->fork, input->data, input->len, output);
    if (evm->replay != NULL)
        teach(state, precompile, succeeded, output);
    if (!succeeded)
        return halt(state, OUTCOME_FAULT);
    frame_halt(state->frame, OUTCOME_RETURNED, data_new(output->data, output->len));
    return true;
}
