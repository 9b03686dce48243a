#include "solidity/tokens.h"

#include <glib.h>
#include <string.h>

bool is_name_character(char c) {
    return g_ascii_isalnum(c) || c == '_' || c == '$';
}

const char *source_token_end(const char *at) {
    if (at[0] == '/' && at[1] == '/')
        return at + strcspn(at, "\n");
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    const char *end = at;
    if (*at == '"' || *at == '\'') {
        for (end++; *end && *end != *at; end++)
            end += end[0] == '\\' && end[1];
        return *end ? end + 1 : end;
    }
    while (is_name_character(*end))
        end++;
    return end > at ? end : at + 1;
}

size_t source_skip_blanks(const char *text, size_t offset) {
    const char *at = text + offset;
    while (g_ascii_isspace(*at) || (at[0] == '/' && (at[1] == '/' || at[1] == '*')))
        at = source_token_end(at);
    return (size_t)(at - text);
}

unsigned source_line(const char *text, size_t offset, unsigned *column) {
    const char *start = text;
    unsigned line = 1;
    for (const char *end; (end = strchr(start, '\n')) != NULL && end < text + offset; line++)
        start = end + 1;
    if (column != NULL)
        *column = (unsigned)g_utf8_strlen(start, text + offset - start) + 1;
    return line;
}
