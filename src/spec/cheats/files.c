/* The cheatcodes that read files and run programs. The note of a file that readLine has open has
 * its path as its data, and how far it has been read as its count. */
#include "spec/cheats/call.h"

#include "base/file.h"
#include "base/json.h"
#include "solidity/tools.h"

#include <string.h>

enum {
    FILE_LIMIT = 64 * MEBIBYTE,
    STATUS_OF_SIGNAL = 69, /* as Forge has it */
};

/* ---- Files ---- */

/* With links resolved, if it exists. */
static char *real_path(const char *path, const char *root) {
    g_autofree char *absolute = g_canonicalize_filename(path, root);
    char *real = realpath(absolute, NULL);
    char *copy = g_strdup(real != NULL ? real : absolute);
    free(real);
    return copy;
}

/* The deepest folder of fs_permissions that holds the path decides. */
static bool may_read(const struct project_settings *settings, const char *path) {
    g_autofree char *inner = g_strconcat(path, "/", NULL);
    size_t longest = 0;
    bool allowed = false;
    for (char **rule = settings->permissions; *rule != NULL; rule++) {
        g_autofree char *folder = real_path(*rule + 1, settings->root);
        g_autofree char *outer = g_build_filename(folder, "/", NULL);
        bool grants = **rule == '+';
        if (g_str_has_prefix(inner, outer) && strlen(outer) + grants > longest) {
            longest = strlen(outer);
            allowed = grants;
        }
    }
    return allowed;
}

char *cheat_readable_path(const struct cheat_call *call, const char *given) {
    const struct project_settings *settings = project_settings(call->cheats->project);
    g_autofree char *path = real_path(given, settings->root);
    call->cheats->read_outside = true;
    if (may_read(settings, path))
        return g_steal_pointer(&path);
    evm_unsupported(call->state, "reading %s, which fs_permissions in foundry.toml does not allow",
                    given);
    return NULL;
}

static char *readable_path(const struct cheat_call *call) {
    g_autofree char *given = cheat_known_text(call, 0);
    return given != NULL ? cheat_readable_path(call, given) : NULL;
}

/* NULL after refusing the call. */
static char *content_of(const struct cheat_call *call, const char *path, size_t *size) {
    g_autoptr(GError) error = NULL;
    char *content = file_read_bytes(path, FILE_LIMIT, size, &error);
    if (content == NULL)
        cheat_refuse(call, error->message);
    return content;
}

static bool read_file(const struct cheat_call *call) {
    g_autofree char *path = readable_path(call);
    size_t size = 0;
    g_autofree char *content = path != NULL ? content_of(call, path, &size) : NULL;
    return content != NULL ? cheat_return_bytes(call, data_new((const uint8_t *)content, size))
                           : cheat_is_answered(call);
}

/* Returns how far the file had been read. */
static uint64_t close_path(struct state *state, struct data path) {
    for (unsigned i = 0; i < notes_count(state, NOTE_OPEN_FILE); i++) {
        const struct note *note = note_at(state, NOTE_OPEN_FILE, i);
        uint64_t position = note->count;
        if (cheat_data_equal(state, note->data, path) == TERM_TRUE) {
            notes_remove(state, NOTE_OPEN_FILE, i);
            return position;
        }
    }
    return 0;
}

static bool close_file(const struct cheat_call *call) {
    g_autofree char *path = readable_path(call);
    if (path == NULL)
        return false;
    struct data name = data_new((const uint8_t *)path, strlen(path));
    close_path(call->state, name);
    data_clear(&name);
    return true;
}

static bool read_line(const struct cheat_call *call) {
    g_autofree char *path = readable_path(call);
    size_t size = 0;
    g_autofree char *content = path != NULL ? content_of(call, path, &size) : NULL;
    if (content == NULL)
        return cheat_is_answered(call);
    struct data name = data_new((const uint8_t *)path, strlen(path));
    uint64_t start = close_path(call->state, name);
    const char *line = content + MIN(start, size);
    const char *feed = memchr(line, '\n', content + size - line);
    const char *next = feed != NULL ? feed + 1 : content + size;
    const char *end = feed != NULL ? feed - (feed > line && feed[-1] == '\r') : next;
    notes_add(call->state, NOTE_OPEN_FILE, (struct note){.data = name, .count = next - content});
    return cheat_return_bytes(call, data_new((const uint8_t *)line, end - line));
}

static bool test_file(const struct cheat_call *call) {
    g_autofree char *path = readable_path(call);
    return path != NULL && cheat_return(call, word_small(g_file_test(path, call->variant)));
}

static bool project_root(const struct cheat_call *call) {
    call->cheats->read_outside = true;
    return cheat_return_text(call, project_settings(call->cheats->project)->root);
}

static bool test_path(const struct cheat_call *call) {
    return cheat_return_text(call, call->cheats->test->path);
}

/* ---- Programs ---- */

/* NULL after a refusal or a request. */
static char **read_command(const struct cheat_call *call) {
    uint64_t count;
    if (!cheat_length(call, 0, &count))
        return NULL;
    g_auto(GStrv) words = g_new0(char *, count + 1);
    for (uint64_t i = 0; i < count; i++) {
        words[i] = cheat_text_at(call, cheat_element(call, 0, i));
        if (words[i] == NULL) {
            evm_unsupported(call->state, "vm.%s with a symbolic command", call->function->name);
            return NULL;
        }
    }
    if (count == 0) {
        cheat_refuse(call, "can't execute empty command");
        return NULL;
    }
    char *found = strchr(words[0], '/') == NULL ? g_find_program_in_path(words[0]) : NULL;
    if (found != NULL) {
        g_free(words[0]);
        words[0] = found;
    }
    return g_steal_pointer(&words);
}

/* The variant reports a failure, where the other reverts. */
static bool run_program(const struct cheat_call *call) {
    call->cheats->read_outside = true;
    if (!call->cheats->allows_ffi)
        return evm_unsupported(call->state, "vm.%s, unless --ffi or foundry.toml turns it on",
                               call->function->name);
    g_auto(GStrv) words = read_command(call);
    if (words == NULL)
        return cheat_is_answered(call);
    struct tool_end end = {0};
    g_autoptr(GError) error = NULL;
    g_autofree char *output =
        tool_run(&(struct tool_call){.arguments = (const char **)words,
                                     .directory = project_settings(call->cheats->project)->root,
                                     .end = call->variant ? &end : NULL},
                 &error);
    g_autofree char *complaint = end.complaint;
    if (output == NULL)
        return cheat_refuse(call, error->message);
    g_autoptr(GByteArray) bytes = json_hex_bytes(g_strstrip(output));
    struct data answer = bytes != NULL ? data_new(bytes->data, bytes->len)
                                       : data_new((const uint8_t *)output, strlen(output));
    if (!call->variant)
        return cheat_return_bytes(call, answer);
    struct tuple *members = tuple_new(call->tt);
    tuple_add_word(members, word_small(end.status >= 0 ? end.status : STATUS_OF_SIGNAL));
    tuple_add_text(tuple_add_bytes(members, answer), complaint);
    return cheat_return_tuple(call, tuple_add_struct(tuple_new(call->tt), members));
}

const struct cheat file_cheats[] = {
    {"readFile|readFileBinary(string)", read_file, 0},
    {"readLine(string)", read_line, 0},
    {"closeFile(string)", close_file, 0},
    {"exists(string)", test_file, G_FILE_TEST_EXISTS},
    {"isFile(string)", test_file, G_FILE_TEST_IS_REGULAR},
    {"isDir(string)", test_file, G_FILE_TEST_IS_DIR},
    {"projectRoot()", project_root, 0},
    {"currentFilePath()", test_path, 0},
    {"ffi(string[])", run_program, false},
    {"tryFfi(string[])", run_program, true},
    {"sleep(uint256)", cheat_do_nothing, 0},
    {NULL, NULL, 0},
};
