/* Finds a cheatcode's row by its selector. */
#include "spec/cheats/call.h"

#include <string.h>

#define LIST_TABLE(name) name,
static const struct cheat *const tables[] = {EACH_CHEAT_TABLE(LIST_TABLE)};

static const char *const console_patterns[] = {
    "log(int256|bytes?)",
    "log(string,int256)",
#define COMMON "uint256|string|bool|address"
    "log(" COMMON ")",
    "log(" COMMON "," COMMON ")",
    "log(" COMMON "," COMMON "," COMMON "," COMMON "?)",
};

struct known_cheat {
    const struct cheat *row;
    struct abi_entry *function; /* parsed on first use */
    char signature[];
};

struct cheat_table {
    GHashTable *cheats; /* selector -> struct known_cheat */
    GHashTable *logs;   /* the same for console.log; empty until a trace needs it */
};

static void known_cheat_free(void *data) {
    struct known_cheat *cheat = data;
    g_clear_pointer(&cheat->function, abi_entry_free);
    g_free(cheat);
}

struct expansion {
    GHashTable *known;
    const struct cheat *row;
    GString *signature; /* so far */
};

/* `rest` is the closing bracket, and any results. */
static void add_signature(const struct expansion *expansion, const char *rest) {
    const GString *start = expansion->signature;
    size_t size = start->len + strlen(rest) + 1;
    struct known_cheat *cheat = g_malloc0(sizeof *cheat + size);
    cheat->row = expansion->row;
    memcpy(cheat->signature, start->str, start->len);
    cheat->signature[start->len] = ')';
    uint32_t selector = hash_selector(cheat->signature);
    g_strlcpy(cheat->signature + start->len, rest, size - start->len);
    g_hash_table_insert(expansion->known, GUINT_TO_POINTER(selector), cheat);
}

static const char *end_of_parameter(const char *pattern) {
    for (int depth = 0; depth > 0 || strchr(",)?", *pattern) == NULL; pattern++)
        depth += (*pattern == '(') - (*pattern == ')');
    return pattern;
}

/* Goes through the choices for the name, or for the parameter, at the start of `pattern`. */
static void expand(const struct expansion *expansion, const char *pattern) {
    GString *signature = expansion->signature;
    size_t length = signature->len;
    if (*pattern == ')') {
        add_signature(expansion, pattern);
        return;
    }
    const char *end = length == 0 ? strchr(pattern, '(') : end_of_parameter(pattern);
    const char *next = end + strspn(end, "?");
    next += *next != ')';
    if (*end == '?')
        expand(expansion, next);
    for (const char *choice = pattern; choice < end;) {
        size_t size = MIN(strcspn(choice, "|"), (size_t)(end - choice));
        if (length > 0 && signature->str[length - 1] != '(')
            g_string_append_c(signature, ',');
        g_string_append_len(signature, choice, (gssize)size);
        if (length == 0)
            g_string_append_c(signature, '(');
        expand(expansion, next);
        g_string_truncate(signature, length);
        choice += size + 1;
    }
}

static void add_pattern(GHashTable *known, const struct cheat *row, const char *pattern) {
    g_autoptr(GString) signature = g_string_new(NULL);
    expand(&(struct expansion){known, row, signature}, pattern);
}

struct cheat_table *cheat_table_new(void) {
    struct cheat_table *table = g_new(struct cheat_table, 1);
    table->cheats = g_hash_table_new_full(NULL, NULL, NULL, known_cheat_free);
    table->logs = g_hash_table_new_full(NULL, NULL, NULL, known_cheat_free);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const struct cheat *row = tables[i]; row->signature != NULL; row++)
            add_pattern(table->cheats, row, row->signature);
    return table;
}

void cheat_table_free(struct cheat_table *table) {
    g_hash_table_unref(table->cheats);
    g_hash_table_unref(table->logs);
    g_free(table);
}

static const struct cheat *look_up(GHashTable *known, uint32_t selector,
                                   const struct abi_entry **function) {
    struct known_cheat *cheat = g_hash_table_lookup(known, GUINT_TO_POINTER(selector));
    if (cheat == NULL)
        return NULL;
    if (cheat->function == NULL)
        cheat->function = abi_entry_parse(cheat->signature, NULL);
    *function = cheat->function;
    return cheat->row;
}

const struct cheat *cheat_with_selector(struct cheat_table *table, uint32_t selector,
                                        const struct abi_entry **function) {
    return look_up(table->cheats, selector, function);
}

const struct abi_entry *console_function(struct cheat_table *table, uint32_t selector) {
    if (g_hash_table_size(table->logs) == 0) {
        for (size_t i = 0; i < G_N_ELEMENTS(console_patterns); i++)
            add_pattern(table->logs, NULL, console_patterns[i]);
        for (unsigned size = 1; size <= U256_BYTES; size++) {
            g_autofree char *signature = g_strdup_printf("log(bytes%u)", size);
            add_pattern(table->logs, NULL, signature);
        }
    }
    const struct abi_entry *function = NULL;
    look_up(table->logs, selector, &function);
    return function;
}
