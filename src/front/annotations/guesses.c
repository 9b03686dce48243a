#include "front/annotations/guesses.h"

#include "base/each.h"

enum {
    STEP_LIMIT = 1000,
};

void syntax_conjuncts(const struct syntax *syntax, GPtrArray *parts) {
    if (syntax->kind != SYNTAX_OPERATOR || !g_str_equal(syntax->text, "&&")) {
        g_ptr_array_add(parts, (void *)syntax);
        return;
    }
    syntax_conjuncts(syntax_operand(syntax, 0), parts);
    syntax_conjuncts(syntax_operand(syntax, 1), parts);
}

struct lookahead {
    struct marker_reader *reader;
    bool found;
};

/* Code that branches, or touches anything but the stack, is not on the way to the marker. */
static bool look(void *context, struct state *state) {
    struct lookahead *lookahead = context;
    uint8_t opcode = state->frame->code->instructions[state->frame->pc];
    lookahead->found = opcode == MARKER_OPCODE && marker_read(lookahead->reader, state->frame);
    bool is_harmless = opcode == MARKER_OPCODE || opcode == EVM_POP || opcode == EVM_MLOAD ||
                       opcode == EVM_CODESIZE || opcode == EVM_JUMP || opcode == EVM_JUMPDEST ||
                       opcode_computes(opcode) || (opcode >= EVM_PUSH0 && opcode <= EVM_SWAP16);
    return (!lookahead->found && is_harmless && state->evm->steps < STEP_LIMIT) ||
           evm_stop(state, STOP_DISCARDED, NULL);
}

const struct subject *loop_ahead(const struct annotations *annotations, const struct state *state,
                                 struct marker_reader *reader) {
    struct lookahead lookahead = {reader, false};
    struct evm_observer observer = {.context = &lookahead, .before = look};
    memset(observer.opcodes, true, sizeof observer.opcodes);
    struct evm evm = {.tt = state->evm->tt, .fork = state->evm->fork, .observer = &observer};
    struct state *fork = state_fork(state);
    fork->evm = &evm;
    *reader = (struct marker_reader){0};
    evm_run(fork, (int)fork->frame->depth - 1);
    state_free(fork);
    evm_clear(&evm);
    const struct subject *subject = lookahead.found ? marker_subject(annotations, reader) : NULL;
    return subject != NULL && subject->kind == SUBJECT_LOOP ? subject : NULL;
}

void guess_invariants(const struct setting *setting, GArray *guesses) {
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    FOR_EACH(struct annotation, annotation, setting->subject->annotations)
        syntax_conjuncts(annotation->syntax, parts);
    FOR_EACH_POINTER(const struct syntax, part, parts) {
        struct complaint complaint = {0};
        term guess = annotation_holds(setting, part, &complaint);
        g_array_append_val(guesses, guess);
        g_clear_error(&complaint.error);
    }
}
