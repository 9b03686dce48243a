#define _GNU_SOURCE
#include "solidity/tools.h"

#include "base/file.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

char *tool_find(const char *name, GError **error) {
    char *path = g_find_program_in_path(name);
    if (path)
        return path;
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *installed = g_build_filename(self ? self : "/", "../../lib/assay/bin", NULL);
    const char *const folders[] = {installed, ASSAY_TOOLS_DIR};
    for (size_t i = 0; i < G_N_ELEMENTS(folders) && !path; i++) {
        g_autofree char *folder = g_canonicalize_filename(folders[i], NULL);
        g_autofree char *candidate = g_build_filename(folder, name, NULL);
        path = g_find_program_in_path(candidate);
    }
    if (!path)
        fail_with(error, "cannot find %s: put it on PATH, or run `make` in assay's folder", name);
    return path;
}

enum {
    STREAMS = 3,
    SHOWN_BYTES = 1 << 16,
};

/* The standard streams are files in memory, which need no thread, as pipes do, and no disk. */
static bool open_streams(int streams[STREAMS], const char *input, GError **error) {
    for (int i = 0; i < STREAMS; i++) {
        streams[i] = memfd_create("assay", MFD_CLOEXEC);
        if (streams[i] < 0)
            return fail_with(error, "cannot start a program: %s", g_strerror(errno));
    }
    if (input && pwrite(streams[STDIN_FILENO], input, strlen(input), 0) != (ssize_t)strlen(input))
        return fail_with(error, "there is no room for a program's input");
    return true;
}

static char *read_stream(int stream) {
    GMappedFile *file = g_mapped_file_new_from_fd(stream, false, NULL);
    const char *contents = file ? g_mapped_file_get_contents(file) : NULL;
    char *text = contents ? g_strndup(contents, g_mapped_file_get_length(file)) : g_strdup("");
    g_clear_pointer(&file, g_mapped_file_unref);
    return text;
}

static bool has_line_with(const char *text, const char *start) {
    g_autofree char *later = g_strconcat("\n", start, NULL);
    return g_str_has_prefix(text, start) || strstr(text, later);
}

static void set_limit(GPid child, int resource, rlim_t most) {
    if (most)
        prlimit(child, resource, &(struct rlimit){most, most}, NULL);
}

static char *run_with(const struct tool_call *call, const int streams[STREAMS], GError **error) {
    GPid child = 0;
    if (!g_spawn_async_with_fds(call->directory, (char **)call->arguments, call->environment,
                                G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &child, streams[0],
                                streams[1], streams[2], error))
        return NULL;
    set_limit(child, RLIMIT_FSIZE, call->output_limit);
    set_limit(child, RLIMIT_CPU, call->seconds);
    set_limit(child, RLIMIT_DATA, call->memory);
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    g_autofree char *name = g_path_get_basename(call->arguments[0]);
    g_autofree char *title = g_strjoin(" ", name, call->arguments[1], NULL);
    if (call->output_limit &&
        lseek(streams[STDOUT_FILENO], 0, SEEK_END) >= (off_t)call->output_limit) {
        fail_with(error, "the output of `%s` is larger than the limit of %zu MiB", title,
                  call->output_limit / MEBIBYTE);
        return NULL;
    }
    if (call->seconds && WIFSIGNALED(status)) {
        fail_with(error, "`%s` was killed: it may take %u s of CPU time and %zu MiB", title,
                  call->seconds, call->memory / MEBIBYTE);
        return NULL;
    }
    g_autofree char *output = read_stream(streams[STDOUT_FILENO]);
    if (call->end) {
        *call->end = (struct tool_end){WIFEXITED(status) ? WEXITSTATUS(status) : -1,
                                       read_stream(streams[STDERR_FILENO])};
        return g_steal_pointer(&output);
    }
    g_autofree char *complaint = g_strstrip(read_stream(streams[STDERR_FILENO]));
    if (status == 0 && !(call->failure_mark && has_line_with(complaint, call->failure_mark)))
        return g_steal_pointer(&output);
    fail_with(error, "`%s` %s:\n%.*s", title, WIFSIGNALED(status) ? "was killed" : "failed",
              SHOWN_BYTES, *complaint ? complaint : g_strstrip(output));
    return NULL;
}

char *tool_run(const struct tool_call *call, GError **error) {
    int streams[STREAMS] = {-1, -1, -1};
    char *output =
        open_streams(streams, call->input, error) ? run_with(call, streams, error) : NULL;
    for (int i = 0; i < STREAMS && streams[i] >= 0; i++)
        close(streams[i]);
    return output;
}
