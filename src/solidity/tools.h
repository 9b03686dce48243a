/* Finding and running other programs. No shell is involved, and no thread is left behind. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The path of a program such as "forge" or "solc": the user's own on PATH, or else the one that
 * set-up installed. The caller frees it. */
char *tool_find(const char *name, GError **error);

struct tool_end {
    int status;      /* -1 after a signal */
    char *complaint; /* its standard error, which the caller frees */
};

struct tool_call {
    const char *const *arguments; /* the program's path first; ends with NULL */
    const char *directory;        /* NULL for the current one */
    char **environment;           /* NULL for this process's */
    const char *input;            /* NULL for none */
    /* For a program whose launcher may lose its exit status: it has failed too if a line of its
     * standard error starts with this. May be NULL. */
    const char *failure_mark;
    size_t output_limit;  /* in bytes, for each file that it writes; 0 for none */
    struct tool_end *end; /* if not NULL, it is filled in, and no status is a failure */
    unsigned seconds;     /* of CPU time; 0 for no limit */
    size_t memory;        /* in bytes; 0 for no limit */
};

/* Runs a program to its end, and returns its standard output, which the caller frees. If it fails,
 * the error holds what it printed. */
char *tool_run(const struct tool_call *call, GError **error);
