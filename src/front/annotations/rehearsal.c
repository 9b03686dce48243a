/* Evaluates annotations once, in an empty state, for the sake of their mistakes. */
#include "front/annotations/evaluation.h"

static void rehearse_in(struct setting setting, const struct annotation *annotation,
                        struct complaint *complaint) {
    const struct subject *subject = setting.subject;
    bool is_before = annotation->kind == ANNOTATION_PRECONDITION;
    if (subject->kind == SUBJECT_CONTRACT || (subject->kind == SUBJECT_LOOP && !subject->outer))
        setting.old = NULL;
    setting.is_in_the_past = is_before;
    if (annotation->kind == ANNOTATION_MODIFIES)
        evaluate_changes(&setting, complaint);
    else if (annotation->kind == ANNOTATION_TRACKS)
        evaluate_stillness(&setting, complaint);
    else if (annotation->kind != ANNOTATION_EMITS)
        annotation_holds(&setting, annotation->syntax, complaint);
}

void rehearse(struct setting setting, const struct annotation *annotation,
              struct complaint *complaint) {
    static const struct snapshot nothing;
    static const struct word zeros[MARKER_WORDS];
    const struct bytecode *compiled = &setting.contract->code[CODE_RUNTIME];
    struct evm evm = {.tt = terms_new(), .fork = FORK_OSAKA};
    struct data code = data_new(compiled->bytes, compiled->size);
    setting.state = state_new(&evm);
    setting.keeping = SLOTS_REAL;
    setting.old = &nothing;
    setting.words = zeros;
    setting.word_count = MARKER_WORDS;
    if (!ast_says(setting.subject->function, "kind", "constructor") ||
        annotation->kind == ANNOTATION_POSTCONDITION)
        world_set_code(&setting.state->world, setting.account, code_new(evm.tt, code));
    state_begin(setting.state, (struct message){.kind = EVM_CALL});
    rehearse_in(setting, annotation, complaint);
    state_free(setting.state);
    data_clear(&code);
    evm_clear(&evm);
    terms_free(evm.tt);
}
