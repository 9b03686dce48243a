#include "front/contract/watch.h"

#include "base/each.h"
#include "run/sequences.h"
#include "solidity/decode.h"

enum {
    PANIC_SIZE = SELECTOR_BYTES + U256_BYTES,
};

static unsigned span_at(struct check_watch *watch, const struct frame *frame, size_t pc) {
    if (frame->code != watch->code) {
        enum code_kind kind = message_creates(&frame->message) ? CODE_CREATION : CODE_RUNTIME;
        const struct member *member = deployment_member(
            watch->deployment, naming_contract(&watch->deployment->naming, kind, frame->code));
        code_unref(watch->code);
        watch->code = code_ref(frame->code);
        watch->spans = member != NULL ? member->spans[kind] : NULL;
        watch->size = member != NULL ? member->contract->code[kind].size : 0;
    }
    return pc < watch->size ? watch->spans[pc] : 0;
}

/* ---- Panics ---- */

static term panics_with(struct terms *tt, struct data output, unsigned code) {
    if (!word_is(output.size, PANIC_SIZE) ||
        !word_is(bytes_load(tt, output.bytes, word_small(0), SELECTOR_BYTES), PANIC_SELECTOR))
        return TERM_FALSE;
    return word_eq(tt, data_load(tt, output, word_small(SELECTOR_BYTES)), word_small(code));
}

static bool is_of_my_kind(const struct check_watch *watch, unsigned span) {
    return span != 0 && span != SPAN_OTHER &&
           g_array_index(watch->deployment->checks->kinds, unsigned, span) >> watch->check->kind &
               1;
}

/* The check that led to the compiler's shared code for a panic, or 0. Unoptimised code leaves the
 * way back on the stack. */
static unsigned span_of_panic(struct check_watch *watch, const struct frame *frame) {
    struct site site = site_of(frame);
    bool uses_branches = watch->deployment->build->is_optimised;
    unsigned span = 0;
    for (unsigned i = 0; i < site.count && !is_of_my_kind(watch, span); i++)
        if (uses_branches || frame->code->instructions[site.candidates[i]] != EVM_JUMPI)
            span = span_at(watch, frame, site.candidates[i]);
    site_clear(&site);
    return is_of_my_kind(watch, span) ? span : 0;
}

/* An old compiler pastes in pieces of assembly, such as the one that pops a byte, which have no
 * place in the source. They belong to the code around them. */
static unsigned span_around(struct check_watch *watch, const struct frame *frame) {
    unsigned span = span_at(watch, frame, frame->pc);
    for (size_t pc = frame->pc; span == 0 && pc < watch->size; pc++)
        span = watch->spans[pc];
    return span;
}

static term at_return(void *context, struct state *state) {
    struct check_watch *watch = context;
    const struct frame *frame = state->frame;
    struct terms *tt = state->evm->tt;
    unsigned code = check_table[watch->check->kind].panic;
    bool is_optimised = watch->deployment->build->is_optimised;
    term panics = frame->outcome == OUTCOME_REVERTED ? panics_with(tt, frame->output, code)
                                                     : term_bool(frame->outcome == OUTCOME_INVALID);
    if (panics == TERM_FALSE || frame->code == NULL)
        return TERM_FALSE;
    if (watch->check->marker != 0)
        return frame->outcome == OUTCOME_REVERTED
                   ? term_and(tt, panics,
                              word_eq(tt, *stack_top(state), word_small(watch->check->marker)))
                   : TERM_FALSE;
    /* An old compiler's INVALID is the check's own. So is a revert that it does not share, and one
     * that passes on a callee's panic belongs to the call. */
    unsigned own = frame->outcome == OUTCOME_INVALID ? span_around(watch, frame)
                                                     : span_at(watch, frame, frame->pc);
    if (!is_optimised && (own != 0 || frame->outcome == OUTCOME_INVALID))
        return own == watch->check->span ? panics : TERM_FALSE;
    unsigned span = span_of_panic(watch, frame);
    bool is_passed_on = span == 0 && panics_with(tt, frame->return_data, code) == TERM_TRUE;
    /* A proof has to exclude whatever may be this check's. */
    bool may_be_mine = !state->evm->metered && !is_passed_on && (span == 0 || is_optimised);
    return span == watch->check->span || may_be_mine ? panics : TERM_FALSE;
}

/* ---- Arithmetic that wraps ---- */

/* A power exceeds the limit just if, for some n, the exponent is at least n and the base is above
 * the limit's nth root. */
static term power_exceeds(struct terms *tt, term base, term exponent, u256 limit) {
    term exceeds = TERM_FALSE;
    mpz_t whole;
    mpz_t root;
    mpz_inits(whole, root, NULL);
    u256_to_mpz(limit, whole);
    u256 last = u256_from(0);
    for (unsigned n = 2; !u256_eq(last, u256_from(1)); n++) {
        mpz_root(root, whole, n);
        if (u256_eq(last, u256_from_mpz(root)))
            continue;
        last = u256_from_mpz(root);
        exceeds =
            term_or(tt, exceeds,
                    term_and(tt, term_le(tt, term_small(tt, SORT_WORD, n), exponent),
                             term_lt(tt, term_const(tt, term_sort_of(tt, base), last), base)));
    }
    mpz_clears(whole, root, NULL);
    return exceeds;
}

static term power_wraps(struct terms *tt, const struct check *check, term base, term exponent) {
    if (!check->is_signed)
        return power_exceeds(tt, base, exponent, u256_mask(check->bits));
    term is_negative = term_slt(tt, base, term_small(tt, check->bits, 0));
    term size = term_ite(tt, is_negative, term_neg(tt, base), base);
    term is_odd = term_not(tt, term_is_zero(tt, term_extract(tt, exponent, 0, 1)));
    return term_ite(tt, term_and(tt, is_negative, is_odd),
                    power_exceeds(tt, size, exponent, u256_pow2(check->bits - 1)),
                    power_exceeds(tt, size, exponent, u256_mask(check->bits - 1)));
}

/* The operands are whole words, whose bits above the type's may be anything. */
static term wraps(struct terms *tt, const struct check *check, term first, term second) {
    term a = term_extract(tt, first, 0, check->bits);
    term b = term_extract(tt, second, 0, check->bits);
    if (check->wrapping == EVM_EXP)
        return power_wraps(tt, check, a, second);
    if (check->wrapping == EVM_SDIV)
        return term_and(tt, term_eq(tt, a, term_const(tt, check->bits, u256_pow2(check->bits - 1))),
                        term_eq(tt, b, term_const(tt, check->bits, u256_mask(check->bits))));
    if (check->wrapping == EVM_MUL)
        return (check->is_signed ? term_smul_overflows : term_mul_overflows)(tt, a, b);
    if (!check->is_signed)
        return check->wrapping == EVM_ADD ? term_lt(tt, term_add(tt, a, b), a) : term_lt(tt, a, b);
    term (*operation)(struct terms *, term, term) =
        check->wrapping == EVM_ADD ? term_add : term_sub;
    term exact = operation(tt, term_to_signed_int(tt, a), term_to_signed_int(tt, b));
    return term_not(tt, term_eq(tt, exact, term_to_signed_int(tt, operation(tt, a, b))));
}

/* Storing a packed result multiplies too, after the operation itself. */
static bool is_the_operation(struct check_watch *watch, const struct frame *frame) {
    unsigned span = watch->check->span;
    if (span_at(watch, frame, frame->pc) != span)
        return false;
    for (size_t pc = frame->pc; pc-- > 0;) {
        unsigned earlier = span_at(watch, frame, pc);
        if (earlier != 0 && earlier != span)
            break;
        if (earlier == span && frame->code->instructions[pc] == watch->check->wrapping)
            return false;
    }
    return true;
}

static term at_instruction(void *context, struct state *state) {
    struct check_watch *watch = context;
    struct terms *tt = state->evm->tt;
    if (!is_the_operation(watch, state->frame))
        return TERM_FALSE;
    const struct word *top = stack_top(state);
    return wraps(tt, watch->check, word_term(tt, top[0]), word_term(tt, top[-1]));
}

static bool concerns(void *context, const struct contract *contract) {
    const struct check_watch *watch = context;
    FOR_EACH(struct member, member, watch->deployment->members)
        if (creation_can_run(watch->deployment, contract, member) &&
            member_has_span(member, watch->check->span))
            return true;
    return watch->deployment->build->is_optimised;
}

/* A creator may make several calls in one transaction, which only transient storage can tell. And
 * alone, a proxy would never meet the code that it runs. */
static bool prove_alone(const struct check_watch *watch, const struct contract *contract) {
    struct deployment *alone =
        deployment_new(watch->deployment->build, watch->deployment->checks, contract, NULL);
    if (alone == NULL)
        return false;
    struct check_watch inner;
    check_watch_init(&inner, alone, watch->check, watch->worker);
    bool holds = !alone->has_transient && !(alone->traits & TRAIT_DELEGATES) &&
                 sequences_hold(&alone->scene, &inner.property, 0, watch->worker);
    check_watch_clear(&inner);
    deployment_free(alone);
    return holds;
}

static bool holds_alone(void *context, const struct contract *contract) {
    struct check_watch *watch = context;
    if (!g_hash_table_contains(watch->alone, contract))
        g_hash_table_insert(watch->alone, (void *)contract,
                            GINT_TO_POINTER(prove_alone(watch, contract)));
    return g_hash_table_lookup(watch->alone, contract) != NULL;
}

void check_watch_init(struct check_watch *watch, const struct deployment *deployment,
                      const struct check *check, struct worker *worker) {
    *watch = (struct check_watch){.deployment = deployment,
                                  .check = check,
                                  .worker = worker,
                                  .alone = g_hash_table_new(NULL, NULL)};
    watch->property = (struct property){.context = watch,
                                        .failure = check_table[check->kind].failure,
                                        .place = check->place,
                                        .at_return = check->wrapping == 0 ? at_return : NULL,
                                        .at_instruction = at_instruction,
                                        .concerns = concerns,
                                        .holds_alone = holds_alone};
    watch->property.opcodes[check->wrapping] = check->wrapping != 0;
}

void check_watch_clear(struct check_watch *watch) {
    g_hash_table_unref(watch->alone);
    code_unref(watch->code);
}
