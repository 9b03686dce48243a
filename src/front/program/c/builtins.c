/* The functions of SV-COMP's conventions and of the C library that have no body. */
#include "front/program/c/builder.h"

enum {
    MOST_ELEMENTS_AT_ONCE = 256,
};

static bool is_among(const char *name, const char *const *names) {
    return g_strv_contains(names, name);
}

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

bool is_failure(const char *name) {
    return is_among(name, NAMES("reach_error", "__VERIFIER_error", "__assert_fail"));
}

static struct value argument(const struct builtin_call *call, unsigned index) {
    return g_array_index(call->arguments, struct value, index);
}

/* `kinds` has an `i` for each integer and a `p` for each pointer. */
static bool takes(const struct builtin_call *call, const char *kinds) {
    bool matches = call->arguments->len == strlen(kinds);
    for (unsigned i = 0; matches && kinds[i]; i++)
        matches = argument(call, i).type->kind == (kinds[i] == 'i' ? C_INTEGER : C_POINTER);
    return matches;
}

static struct value keep(struct builder *b, struct value value) {
    value = saved(b, value);
    commit(b);
    return value;
}

static struct value choose(struct builder *b, const struct builtin_call *call) {
    const struct c_type *type = call->node->type;
    if (type->kind != C_INTEGER && type->kind != C_FLOAT)
        return give_up(b, type, intern_printf("an arbitrary `%s`", type->name));
    const struct c_type *drawn = g_str_has_suffix(call->name, "_bool") ? b->unit->bool_type : type;
    return keep(b, convert(b, any_value(b, drawn, intern_printf("%s()", call->name), false), type));
}

static void check(struct builder *b, term holds) {
    unsigned next = new_location(b);
    add_exit(b, next, holds);
    assume(b, term_not(b->tt, holds));
    fail(b, "an assertion fails");
    b->at = next;
}

static struct value allocate_for(struct builder *b, const struct builtin_call *call, bool zeroed) {
    term bytes = as_offset(b, argument(call, 0));
    if (zeroed)
        bytes = term_mul(b->tt, bytes, as_offset(b, argument(call, 1)));
    struct value pointer = {b->unit->pointer_type, allocate(b, b->wanted, bytes, zeroed)};
    return convert(b, keep(b, pointer), call->node->type);
}

/* What an argument points to before it is cast to `void *`. */
static const struct c_type *pointee_of(const struct c_node *node) {
    while (node->form == C_CAST && c_child(node, 0)->type->element)
        node = c_child(node, 0);
    const struct c_type *type = node->type->element;
    while (type && type->kind == C_ARRAY)
        type = type->element;
    return type;
}

/* Copies or zeroes a few whole elements with no loop. Other calls go to the library. */
static bool move_elements(struct builder *b, const struct builtin_call *call, bool copies) {
    struct terms *tt = b->tt;
    const struct c_type *type = pointee_of(c_child(call->node, 1));
    term size = argument(call, 2).cells[0];
    if (!type || type->size == 0 || !term_is_const(tt, size) ||
        (!copies && term_is_zero(tt, argument(call, 1).cells[0]) != TERM_TRUE))
        return false;
    uint64_t bytes = u256_clamp64(term_value(tt, size));
    if (bytes % type->size != 0 || bytes / type->size > MOST_ELEMENTS_AT_ONCE ||
        !is_all_cells(type))
        return false;
    for (uint64_t done = 0; done < bytes; done += type->size) {
        term offset = term_small(tt, OFFSET_SORT, done);
        struct lvalue to = {.type = type,
                            .pointer = pointer_plus(b, argument(call, 0).cells, offset)};
        struct lvalue from = {.type = type};
        if (copies)
            from.pointer = pointer_plus(b, argument(call, 1).cells, offset);
        store(b, to, copies ? load(b, from) : zero_value(b, type));
        store_padding(b, to, from.pointer);
    }
    return true;
}

static bool call_memory(struct builder *b, const struct builtin_call *call, const char *name,
                        struct value *result) {
    if (is_among(name, NAMES("malloc", "alloca")) && takes(call, "i")) {
        *result = allocate_for(b, call, false);
    } else if (strcmp(name, "calloc") == 0 && takes(call, "ii")) {
        *result = allocate_for(b, call, true);
    } else if (strcmp(name, "free") == 0 && takes(call, "p")) {
        release(b, argument(call, 0).cells);
        commit(b);
    } else if ((strcmp(name, "memset") == 0 && takes(call, "pii") &&
                move_elements(b, call, false)) ||
               (is_among(name, NAMES("memcpy", "memmove")) && takes(call, "ppi") &&
                move_elements(b, call, true))) {
        *result = convert(b, keep(b, argument(call, 0)), call->node->type);
    } else {
        return false;
    }
    return true;
}

static bool may_write_count(const struct builtin_call *call) {
    if (call->arguments->len < 2)
        return false;
    const struct c_node *format = c_child(call->node, 1);
    while (format->form == C_CAST)
        format = c_child(format, 0);
    if (format->form != C_NAME || !format->variable->is_string)
        return true;
    g_autoptr(GString) text = g_string_new(NULL);
    FOR_EACH_POINTER(const struct c_node, byte, format->variable->initialiser->children)
        g_string_append_c(text, (char)byte->bits);
    return g_regex_match_simple("%[^a-zA-Z%]*[hljztqL]*n", text->str, G_REGEX_RAW, 0);
}

bool call_builtin(struct builder *b, const struct builtin_call *call, struct value *result) {
    const char *name = call->name;
    if (g_str_has_prefix(name, "__builtin_"))
        name += strlen("__builtin_");
    bool is_unary = call->arguments->len == 1;
    if (g_str_has_prefix(name, "__VERIFIER_nondet_"))
        *result = choose(b, call);
    else if (is_among(name, NAMES("__VERIFIER_assume", "assume_abort_if_not")) && is_unary)
        assume(b, truth_of(b, argument(call, 0)));
    else if (is_among(name, NAMES("__VERIFIER_assert", "assert")) && is_unary)
        check(b, truth_of(b, argument(call, 0)));
    else if (is_among(name, NAMES("abort", "exit", "_exit", "_Exit")) ||
             strcmp(call->name, "__builtin_trap") == 0)
        assume(b, TERM_FALSE);
    else if (strcmp(call->name, "__builtin_expect") == 0 && takes(call, "ii"))
        *result = convert(b, argument(call, 0), call->node->type);
    else if (strcmp(name, "printf") == 0 && may_write_count(call))
        give_up(b, call->node->type, "a format that may hold %n");
    else if (!is_among(name, NAMES("printf", "puts", "putchar", "__VERIFIER_atomic_begin",
                                   "__VERIFIER_atomic_end")) ||
             (call->is_used && call->node->type->kind != C_VOID))
        return call_memory(b, call, name, result);
    return true;
}
