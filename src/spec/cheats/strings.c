/* Operations on concrete strings, as Rust has them. */
#include "spec/cheats/call.h"

#include <string.h>

/* Unlike GLib's own, it does not depend on the locale. */
static bool change_case(const struct cheat_call *call) {
    g_autofree char *text = cheat_known_text(call, 0);
    if (text == NULL)
        return false;
    if (!g_str_is_ascii(text))
        return evm_unsupported(call->state, "%s of text that is not ASCII", call->function->name);
    g_autofree char *changed = (call->variant ? g_ascii_strup : g_ascii_strdown)(text, -1);
    return cheat_return_text(call, changed);
}

static bool trim(const struct cheat_call *call) {
    g_autofree char *text = cheat_known_text(call, 0);
    if (text == NULL)
        return false;
    g_autoptr(GRegex) ends = g_regex_new("\\A[\\h\\v]+|[\\h\\v]+\\z", 0, 0, NULL);
    g_autofree char *trimmed = g_regex_replace_literal(ends, text, -1, 0, "", 0, NULL);
    return cheat_return_text(call, trimmed);
}

/* An empty delimiter is found at both ends, and between any two characters. */
static char **parts_of(const char *text, const char *delimiter) {
    if (delimiter[0] != '\0' && text[0] != '\0')
        return g_strsplit(text, delimiter, -1);
    GPtrArray *parts = g_ptr_array_new();
    g_ptr_array_add(parts, g_strdup(""));
    for (; *text != '\0'; text = g_utf8_next_char(text))
        g_ptr_array_add(parts, g_utf8_substring(text, 0, 1));
    if (delimiter[0] == '\0')
        g_ptr_array_add(parts, g_strdup(""));
    g_ptr_array_add(parts, NULL);
    return (char **)g_ptr_array_free(parts, false);
}

static bool split(const struct cheat_call *call) {
    g_auto(GStrv) texts = cheat_known_texts(call);
    if (texts == NULL)
        return false;
    g_auto(GStrv) parts = parts_of(texts[0], texts[1]);
    return cheat_return_parsed(call, cheat_result_type(call), (const char **)parts);
}

static bool replace(const struct cheat_call *call) {
    g_auto(GStrv) texts = cheat_known_texts(call);
    if (texts == NULL)
        return false;
    g_auto(GStrv) parts = parts_of(texts[0], texts[1]);
    g_autofree char *joined = g_strjoinv(texts[2], parts);
    return cheat_return_text(call, joined);
}

/* The variant gives the place. */
static bool find(const struct cheat_call *call) {
    g_auto(GStrv) texts = cheat_known_texts(call);
    if (texts == NULL)
        return false;
    const char *found = strstr(texts[0], texts[1]);
    if (!call->variant)
        return cheat_return(call, word_small(found != NULL));
    return cheat_return(call, found != NULL ? word_small(found - texts[0])
                                            : word_of(u256_mask(U256_BITS)));
}

/* The variant has the alphabet for URLs. */
static bool to_base64(const struct cheat_call *call) {
    g_autoptr(GByteArray) bytes = cheat_known_bytes(call, 0);
    if (bytes == NULL)
        return false;
    g_autofree char *text = g_base64_encode(bytes->data, bytes->len);
    if (call->variant)
        g_strdelimit(g_strdelimit(text, "+", '-'), "/", '_');
    return cheat_return_text(call, text);
}

const struct cheat string_cheats[] = {
    {"toLowercase(string)", change_case, false},
    {"toUppercase(string)", change_case, true},
    {"trim(string)", trim, 0},
    {"split(string,string)(string[])", split, 0},
    {"replace(string,string,string)", replace, 0},
    {"contains(string,string)", find, false},
    {"indexOf(string,string)", find, true},
    {"toBase64(bytes|string)", to_base64, false},
    {"toBase64URL(bytes|string)", to_base64, true},
    {NULL, NULL, 0},
};
