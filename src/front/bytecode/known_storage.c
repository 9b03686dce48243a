/* Any sequence of transactions, from the chain's storage or from none. */
#include "front/bytecode/entrance.h"

#include "base/each.h"
#include "evm/chain.h"
#include "explore/sequence/script_recipe.h"

struct watch {
    const struct entrance *entrance;
    bool met_foreign_revert;
    bool is_tainted; /* in a concrete run: a foreign Panic(1) may be on its way up */
};

static term starts_with(struct terms *tt, struct data input, uint32_t selector) {
    return term_and(tt, word_lt(tt, word_small(SELECTOR_BYTES - 1), input.size),
                    word_eq(tt, bytes_load(tt, input.bytes, word_small(0), SELECTOR_BYTES),
                            word_small(selector)));
}

static term is_opening(struct terms *tt, const struct opening *opening, struct data input) {
    if (opening->has_selector)
        return starts_with(tt, input, opening->selector);
    term is_other = TERM_TRUE;
    FOR_EACH(uint32_t, selector, opening->others)
        is_other = term_and(tt, is_other, term_not(tt, starts_with(tt, input, *selector)));
    return is_other;
}

/* A call from outside counts, even one that re-enters. */
static term at_return(void *context, struct state *state) {
    struct watch *watch = context;
    struct terms *tt = state->evm->tt;
    const struct frame *frame = state->frame;
    struct word self = word_of(watch->entrance->code->address);
    term fails = frame_fails(tt, frame);
    if (frame_is_foreign_revert(frame)) {
        watch->met_foreign_revert = true;
        watch->is_tainted |= state->evm->metered && fails == TERM_TRUE;
        if (!state->evm->metered)
            evm_assume(state, term_not(tt, fails));
        return TERM_FALSE;
    }
    bool is_tainted = watch->is_tainted;
    watch->is_tainted &= frame->caller != NULL;
    if (fails == TERM_FALSE || is_tainted || !word_same(frame->message.recipient, self) ||
        (frame->caller != NULL && word_same(frame->caller->message.recipient, self)))
        return TERM_FALSE;
    return term_and(tt, fails, is_opening(tt, &watch->entrance->opening, frame->message.input));
}

static const struct contract *contract_with_code(void *context, enum code_kind kind,
                                                 const uint8_t *bytes, size_t size) {
    const struct checked_code *code = context;
    return kind == CODE_RUNTIME && contract_has_code(code->view, kind, bytes, size) ? code->view
                                                                                    : NULL;
}

static GArray *entries_of(const struct checked_code *code) {
    GArray *entries = g_array_new(false, false, sizeof(struct entry));
    FOR_EACH(uint32_t, selector, code->selectors)
        g_array_append_vals(
            entries,
            &(struct entry){code->address, code->view, contract_function(code->view, *selector)},
            1);
    return g_array_append_vals(entries, &(struct entry){code->address, code->view, NULL}, 1);
}

static struct state *starting_state(const struct checked_code *code, struct evm *evm) {
    struct state *state = scene_genesis(evm);
    if (code->chain != NULL)
        chain_enter(code->chain, state);
    struct account *account = world_edit_account(&state->world, code->address);
    if (code->chain == NULL) {
        account->nonce = 1;
        account->code = target_code(code->target, evm, (struct data){0});
    }
    return state;
}

void entrance_decide_sequences(const struct entrance *entrance, struct worker *worker,
                               struct result *result) {
    const struct checked_code *code = entrance->code;
    struct evm evm = {.tt = code->tt, .fork = FORK_OSAKA, .metered = true};
    evm.runs_newer_code =
        code->target->contract != NULL && contract_is_newer(code->target->contract, evm.fork);
    struct state *start = starting_state(code, &evm);
    g_autoptr(GArray) entries = entries_of(code);
    struct scene scene = {.evm = &evm,
                          .naming = &(struct naming){.context = (void *)code,
                                                     .contract_with_code = contract_with_code},
                          .start = start,
                          .entries = entries,
                          .adds_created = true,
                          .has_outsiders = true,
                          .time_passes = true,
                          .reads_raw_calldata = true,
                          .has_unchecked_lengths = target_may_set_lengths(code->target)};
    struct watch watch = {.entrance = entrance};
    struct property property = {.context = &watch,
                                .failure = "the call ends in Panic(0x01) or INVALID",
                                .at_return = at_return};
    prove_sequences(&scene, &property, &code->sequences, worker, result);
    if (result->counterexample != NULL)
        scene_say_start(&scene, result->counterexample->recipe);
    else if (watch.met_foreign_revert)
        g_ptr_array_add(result->assumptions, g_strdup(FOREIGN_PANICS));
    state_free(start);
    evm_clear(&evm);
}
