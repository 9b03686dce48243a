#include "term/walk.h"

#include "term/facts.h"

#include <string.h>

static void visit_once(GArray *cone, uint64_t *seen, term t) {
    uint64_t bit = UINT64_C(1) << (t % 64);
    if (!(seen[t / 64] & bit))
        g_array_append_val(cone, t);
    seen[t / 64] |= bit;
}

GArray *term_cone(const struct terms *tt, const term *roots, size_t count) {
    GArray *cone = g_array_new(false, false, sizeof(term));
    size_t words = tt->count / 64 + 1;
    g_autofree uint64_t *seen = g_new0(uint64_t, words);
    for (size_t i = 0; i < count; i++)
        visit_once(cone, seen, roots[i]);
    for (guint next = 0; next < cone->len; next++) {
        const struct node *node = node_of(tt, g_array_index(cone, term, next));
        for (unsigned i = 0; i < node->arity; i++)
            visit_once(cone, seen, node->args[i]);
    }
    /* Rising handles put arguments first. */
    guint filled = 0;
    for (size_t word = 0; word < words; word++)
        for (uint64_t bits = seen[word]; bits != 0; bits &= bits - 1)
            g_array_index(cone, term, filled++) = word * 64 + __builtin_ctzll(bits);
    return cone;
}

/* ---- Substitution ---- */

struct substitution {
    struct terms *tt;
    GHashTable *images;
    GArray *pending;
    GArray *args;
    symbol_map *map;
    void *context;
};

struct substitution *substitution_new(struct terms *tt) {
    struct substitution *substitution = g_new(struct substitution, 1);
    *substitution = (struct substitution){tt,
                                          g_hash_table_new(NULL, NULL),
                                          g_array_new(false, false, sizeof(term)),
                                          g_array_new(false, false, sizeof(term)),
                                          NULL,
                                          NULL};
    return substitution;
}

void substitution_free(struct substitution *substitution) {
    if (!substitution)
        return;
    g_hash_table_unref(substitution->images);
    g_array_unref(substitution->pending);
    g_array_unref(substitution->args);
    g_free(substitution);
}

void substitution_bind(struct substitution *substitution, term from, term to) {
    g_hash_table_insert(substitution->images, GUINT_TO_POINTER(from), GUINT_TO_POINTER(to));
}

void substitution_map_symbols(struct substitution *substitution, symbol_map *map, void *context) {
    substitution->map = map;
    substitution->context = context;
}

static bool is_mapped(const struct substitution *substitution, const struct node *node) {
    return substitution->map != NULL && (node->op == OP_VAR || node->op == OP_APPLY);
}

static term image_of(const struct substitution *substitution, term t) {
    term image = GPOINTER_TO_UINT(g_hash_table_lookup(substitution->images, GUINT_TO_POINTER(t)));
    const struct node *node = node_of(substitution->tt, t);
    return image == TERM_NONE && node->arity == 0 && !is_mapped(substitution, node) ? t : image;
}

/* Binds `t` if its arguments have their images, and otherwise pushes those that do not. */
static bool try_to_map(struct substitution *substitution, term t) {
    const struct node *node = node_of(substitution->tt, t);
    term *images = (term *)(void *)g_array_set_size(substitution->args, node->arity)->data;
    guint height = substitution->pending->len;
    for (unsigned i = 0; i < node->arity; i++) {
        images[i] = image_of(substitution, node->args[i]);
        if (images[i] == TERM_NONE)
            g_array_append_val(substitution->pending, node->args[i]);
    }
    if (substitution->pending->len > height)
        return false;
    substitution_bind(substitution, t,
                      is_mapped(substitution, node)
                          ? substitution->map(substitution->context, t, images)
                          : term_rebuild(substitution->tt, t, images));
    return true;
}

term substitution_apply(struct substitution *substitution, term t) {
    GArray *pending = g_array_append_val(substitution->pending, t);
    while (pending->len > 0) {
        term top = g_array_index(pending, term, pending->len - 1);
        if (image_of(substitution, top) != TERM_NONE || try_to_map(substitution, top))
            g_array_set_size(pending, pending->len - 1);
    }
    return image_of(substitution, t);
}

/* ---- Terms with few values ---- */

enum {
    FEW_VALUES_STEPS = 4096,
    FEW_VALUES_DEPTH = 2, /* of sums within sums */
};

struct value_set {
    u256 *values; /* in rising order */
    unsigned count;
    unsigned limit;
};

static bool add_value(struct value_set *set, u256 value) {
    unsigned place = set->count;
    while (place > 0 && u256_lt(value, set->values[place - 1]))
        place--;
    if (place > 0 && u256_eq(value, set->values[place - 1]))
        return true;
    if (set->count == set->limit)
        return false;
    memmove(set->values + place + 1, set->values + place, (set->count++ - place) * sizeof(u256));
    set->values[place] = value;
    return true;
}

/* Counts through the unknown bits from the low end of the arc, for as long as it is in the arc. */
static bool add_by_facts(const struct terms *tt, term t, struct value_set *set) {
    const struct term_facts *facts = facts_of(tt, t);
    u256 known = u256_or(facts->zeros, facts->ones);
    u256 value = facts->ones;
    struct arc arc = arc_of(tt, t);
    unsigned unknown = 0;
    for (int i = 0; i < U256_LIMBS; i++)
        unknown += __builtin_popcountll(~known.limb[i]);
    unsigned stride = u256_trailing_zeros(u256_not(known));
    uint64_t steps = u256_clamp64(u256_shr(arc.span, stride));
    bool by_arc = unknown >= 64 || steps < UINT64_C(1) << unknown;
    uint64_t last = by_arc ? steps : (UINT64_C(1) << unknown) - 1;
    if (last >= MAX(FEW_VALUES_STEPS, set->limit))
        return false;
    if (by_arc)
        value = u256_add(arc.start, cut_to(u256_sub(facts->ones, arc.start), stride));
    for (uint64_t i = 0; i <= last; i++) {
        value = cut_to(value, sort_of(tt, t));
        if (u256_eq(u256_and(value, known), facts->ones) && arc_holds(arc, sort_of(tt, t), value) &&
            u256_le(facts->min, value) && u256_le(value, facts->max) && !add_value(set, value))
            return false;
        u256 carried = u256_add(u256_or(value, known), u256_from(1));
        value = by_arc ? u256_add(value, u256_shl(u256_from(1), stride))
                       : u256_or(u256_and(carried, u256_not(known)), facts->ones);
    }
    return true;
}

static bool add_by_leaves(const struct terms *tt, term root, struct value_set *set, unsigned depth);

/* Takes the addends as independent, so some of the values may not occur. */
static bool add_by_addends(const struct terms *tt, const struct node *sum, struct value_set *set,
                           unsigned depth) {
    g_autofree u256 *room = g_new(u256, 3 * (size_t)set->limit);
    struct value_set totals = {room, 0, set->limit};
    struct value_set next = {room + set->limit, 0, set->limit};
    bool fits = add_value(&totals, value_of(tt, sum->args[0]));
    for (unsigned i = 1; fits && i < sum->arity; i += 2) {
        struct value_set factors = {room + 2 * (size_t)set->limit, 0, set->limit};
        fits = add_by_leaves(tt, sum->args[i + 1], &factors, depth);
        for (unsigned k = 0; fits && k < totals.count * factors.count; k++) {
            u256 addend = u256_mul(value_of(tt, sum->args[i]), factors.values[k % factors.count]);
            fits = add_value(&next,
                             cut_to(u256_add(totals.values[k / factors.count], addend), sum->sort));
        }
        struct value_set spare = {totals.values, 0, set->limit};
        totals = next;
        next = spare;
    }
    for (unsigned i = 0; fits && i < totals.count; i++)
        fits = add_value(set, totals.values[i]);
    return fits;
}

static bool add_by_leaves(const struct terms *tt, term root, struct value_set *set,
                          unsigned depth) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(term));
    g_array_append_val(pending, root);
    for (guint next = 0; next < pending->len; next++) {
        term t = g_array_index(pending, term, next);
        const struct node *node = node_of(tt, t);
        if (!g_hash_table_add(seen, GUINT_TO_POINTER(t)))
            continue;
        if (node->op == OP_ITE)
            g_array_append_vals(pending, node->args + 1, 2);
        else if (!(node->op == OP_SUM && depth > 0 && add_by_addends(tt, node, set, depth - 1)) &&
                 !add_by_facts(tt, t, set))
            return false;
    }
    return true;
}

unsigned term_few_values(struct terms *tt, term t, u256 *values, unsigned limit) {
    struct value_set set = {values, 0, limit};
    return add_by_leaves(tt, t, &set, FEW_VALUES_DEPTH) ? set.count : 0;
}

/* ---- Showing ---- */

static const char *const op_names[OP_COUNT] = {
    [OP_HASH] = "hash",
    [OP_NOT] = "not",
    [OP_AND] = "and",
    [OP_ITE] = "ite",
    [OP_EQ] = "eq",
    [OP_LT] = "lt",
    [OP_SLT] = "slt",
    [OP_MUL_OVERFLOWS] = "mul_overflows",
    [OP_SMUL_OVERFLOWS] = "smul_overflows",
    [OP_SUM] = "sum",
    [OP_MUL] = "mul",
    [OP_DIV] = "div",
    [OP_MOD] = "mod",
    [OP_SDIV] = "sdiv",
    [OP_SMOD] = "smod",
    [OP_ADDMOD] = "addmod",
    [OP_MULMOD] = "mulmod",
    [OP_MULDIV] = "muldiv",
    [OP_MUL_HIGH] = "mul_high",
    [OP_EXP] = "exp",
    [OP_BIT_NOT] = "bit_not",
    [OP_BIT_AND] = "bit_and",
    [OP_BIT_OR] = "bit_or",
    [OP_BIT_XOR] = "bit_xor",
    [OP_SHL] = "shl",
    [OP_SHR] = "shr",
    [OP_SAR] = "sar",
    [OP_CONCAT] = "concat",
    [OP_EXTRACT] = "extract",
    [OP_SIGN_EXTEND] = "sign_extend",
    [OP_TO_INT] = "to_int",
    [OP_FROM_INT] = "from_int",
};

static void show_constant(const struct node *node, GString *text) {
    if (node->sort == SORT_BOOL) {
        g_string_append(text, u256_is_zero(*node->value) ? "false" : "true");
    } else if (node->sort == SORT_INT) {
        g_autofree char *digits = g_malloc(mpz_sizeinbase(node->integer, 10) + 2);
        g_string_append(text, mpz_get_str(digits, 10, node->integer));
    } else {
        bool negative = u256_fits64(u256_not(*node->value));
        u256 value = negative ? u256_neg(*node->value) : *node->value;
        g_string_append_printf(text, "%s%s", negative ? "-" : "",
                               u256_fits64(value) ? u256_decimal(value).text
                                                  : u256_hex(value, 1).text);
        if (node->sort != SORT_WORD)
            g_string_append_printf(text, ":%u", node->sort);
    }
}

static void show_head(const struct node *node, GString *text) {
    g_string_append_printf(text, "(%s", node->op == OP_APPLY ? node->name : op_names[node->op]);
    if (node->op == OP_EXTRACT)
        g_string_append_printf(text, " %u", node->detail);
    if (node->op == OP_EXTRACT || node->op == OP_SIGN_EXTEND || node->op == OP_FROM_INT)
        g_string_append_printf(text, " %u", node->sort);
}

char *term_show(const struct terms *tt, term t, unsigned depth) {
    GString *text = g_string_new(NULL);
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(term));
    const term closing = TERM_NONE;
    unsigned level = 0;
    for (g_array_append_val(pending, t); pending->len > 0;) {
        t = g_array_index(pending, term, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        if (t == closing) {
            g_string_append_c(text, ')');
            level--;
            continue;
        }
        const struct node *node = node_of(tt, t);
        g_string_append(text, level > 0 ? " " : "");
        if (node->op == OP_CONST) {
            show_constant(node, text);
        } else if (node->op == OP_VAR) {
            g_string_append(text, node->name);
        } else if (level == depth) {
            g_string_append_printf(text, "#%u", t);
        } else {
            show_head(node, text);
            level++;
            g_array_append_val(pending, closing);
            for (unsigned i = node->arity; i-- > 0;)
                g_array_append_val(pending, node->args[i]);
        }
    }
    return g_string_free(text, false);
}
