#include "front/foundry/written.h"

#include "base/each.h"
#include "base/file.h"
#include "front/annotations/guesses.h"
#include "solidity/project.h"
#include "solidity/sources.h"

static bool has_written_invariant(const struct workspace *workspace, json_object *metadata) {
    JSON_EACH(source, json_get(metadata, "sources")) {
        if (g_hash_table_contains(workspace->plain_sources, json_key(source)))
            continue;
        g_autofree char *path =
            g_canonicalize_filename(json_key(source), project_settings(workspace->project)->root);
        g_autofree char *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL) && annotations_are_in(text, true))
            return true;
        g_hash_table_add(workspace->plain_sources, g_strdup(json_key(source)));
    }
    return false;
}

/* As Forge compiled the contract, but with the solc at hand. */
static struct compilation *compile_again(const struct suite *suite, json_object *metadata,
                                         GHashTable *overrides, GError **error) {
    const struct project_settings *project = project_settings(suite->workspace->project);
    json_object *settings = json_get(metadata, "settings");
    json_object *optimizer = json_get(settings, "optimizer");
    return compile_solidity(
        &(struct compile_options){.files = (const char *[]){suite->contract->path, NULL},
                                  .directory = project->root,
                                  .remappings = (const char *const *)project->remappings,
                                  .overrides = overrides,
                                  .evm_version = json_text(settings, "evmVersion"),
                                  .optimize = json_flag(optimizer, "enabled"),
                                  .optimizer_runs = json_count(optimizer, "runs"),
                                  .via_ir = json_flag(settings, "viaIR"),
                                  .ast = overrides == NULL},
        error);
}

static bool find_mistakes(const struct written *written, GError **error) {
    FOR_EACH_POINTER(const struct subject, loop, written->annotations->subjects) {
        FOR_EACH_POINTER(const struct contract, contract, written->original->contracts) {
            FOR_EACH(struct annotation, annotation, loop->annotations) {
                struct complaint complaint = {0};
                if (contract->code[CODE_RUNTIME].size > 0 &&
                    subject_applies(written->annotations, loop, contract))
                    rehearse((struct setting){.annotations = written->annotations,
                                              .subject = loop,
                                              .contract = contract},
                             annotation, &complaint);
                if (complaint.error != NULL && !complaint.is_unsupported) {
                    g_propagate_error(error, complaint.error);
                    return false;
                }
                g_clear_error(&complaint.error);
            }
        }
    }
    return true;
}

static void make_copy(struct written *written, const struct suite *suite, json_object *metadata,
                      GError **error) {
    g_autoptr(GHashTable) sources = annotations_mark(written->annotations);
    g_autofree char *name = g_strconcat(suite->contract->path, ":", suite->contract->name, NULL);
    written->marked = compile_again(suite, metadata, sources, error);
    const struct contract *contract =
        written->marked != NULL ? compilation_contract(written->marked, name, error) : NULL;
    written->suite =
        contract != NULL ? suite_new(suite->workspace, contract, suite->preparations, error) : NULL;
}

bool written_read(struct suite *suite, GError **error) {
    const char *text = contract_metadata_text(suite->contract);
    g_autoptr(json_object) metadata = text != NULL ? json_parse(text, "metadata", NULL) : NULL;
    if (!has_written_invariant(suite->workspace, metadata))
        return true;
    g_autoptr(GError) failure = NULL;
    struct written *written = suite->written = g_new0(struct written, 1);
    written->original = compile_again(suite, metadata, NULL, &failure);
    if (written->original != NULL) {
        written->annotations = annotations_read(written->original, true, error);
        if (written->annotations == NULL || !find_mistakes(written, error))
            return false;
        make_copy(written, suite, metadata, &failure);
    }
    written->failure = failure != NULL ? g_strdup(failure->message) : NULL;
    return true;
}

void written_free(struct written *written) {
    g_clear_pointer(&written->suite, suite_free);
    compilation_free(written->marked);
    g_clear_pointer(&written->annotations, annotations_free);
    compilation_free(written->original);
    g_free(written->failure);
    g_free(written);
}

static const struct contract *marked_contract(void *marked, enum code_kind kind,
                                              const uint8_t *code, size_t size) {
    return compilation_contract_with_code(marked, kind, code, size);
}

static void guess(void *context, const struct state *entry, const struct state *state,
                  GArray *guesses) {
    (void)entry;
    const struct written *written = context;
    const struct frame *frame = state->frame;
    struct marker_reader reader;
    const struct subject *loop = loop_ahead(written->annotations, state, &reader);
    struct naming naming = {.context = written->marked, .contract_with_code = marked_contract};
    const struct contract *contract = naming_contract(
        &naming, message_creates(&frame->message) ? CODE_CREATION : CODE_RUNTIME, frame->code);
    if (loop == NULL || contract == NULL)
        return;
    struct setting setting = {.annotations = written->annotations,
                              .subject = loop,
                              .contract = contract,
                              .state = state_fork(state),
                              .account = frame->account,
                              .keeping = SLOTS_REAL_ONLY,
                              .words = reader.words,
                              .word_count = reader.count};
    guess_invariants(&setting, guesses);
    state_free(setting.state);
}

struct loop_advisor written_advisor(const struct written *written) {
    return (struct loop_advisor){.context = (void *)written, .guess = guess};
}

void written_explain(const struct written *written, bool were_used, struct result *result) {
    if (result->verdict == VERDICT_PROVED && were_used)
        g_ptr_array_add(result->assumptions, g_strdup(MARKED_ASSUMPTION));
    if (result->verdict != VERDICT_BOUNDED || written->failure == NULL ||
        result->reason.message != NULL)
        return;
    result->reason.kind = REASON_UNSUPPORTED;
    result->reason.message =
        g_strconcat("the written loop invariants could not be used: ", written->failure, NULL);
}
