#include "solve/purify.h"

#include "term/hashes.h"

enum {
    SPELLED_OUT_POWERS = 4, /* of a base that is not constant */
    EAGER_PAIRS = 300,
};

struct purification {
    struct terms *tt;
    struct substitution *substitution;
    GHashTable *original_of; /* variable -> term, until the variable is seen in a conjunct */
    GArray *conjuncts;
    GArray *live;      /* the replaced terms whose variables occur in the conjuncts */
    size_t pairs_left; /* that may still be related before a model asks for it */
    GArray *digests;   /* remembered ones that are near a constant of the formula */
};

static bool is_opaque(enum term_op op) {
    return op == OP_APPLY || op == OP_HASH || op == OP_EXP;
}

static term pure(struct purification *p, term t) {
    return substitution_apply(p->substitution, t);
}

static void require(struct purification *p, term fact) {
    if (fact != TERM_TRUE)
        list_add(p->conjuncts, fact);
}

static bool lands_far(const struct terms *tt, term t) {
    return term_op(tt, t) != OP_HASH || term_hash_kind(tt, t) != HASH_RIPEMD160;
}

/* The distance is 2^bits or more, either way round. */
static term apart(struct terms *tt, term a, term b, unsigned bits) {
    term distance = term_sub(tt, a, b);
    return term_and(tt, term_le(tt, term_const(tt, SORT_WORD, u256_pow2(bits)), distance),
                    term_le(tt, distance, term_const(tt, SORT_WORD, u256_neg(u256_pow2(bits)))));
}

/* `other` is a hash or a remembered digest. term_eq compares those by their inputs. */
static void relate_hashes(struct purification *p, term hash, term other) {
    struct terms *tt = p->tt;
    term a = pure(p, hash);
    term b = pure(p, other);
    term equal = term_eq(tt, a, b);
    bool far = lands_far(tt, hash) && lands_far(tt, other);
    term differ = far ? apart(tt, a, b, HASH_FAR_BITS) : term_not(tt, equal);
    term same_inputs = pure(p, term_eq(tt, hash, other));
    require(p, term_implies(tt, same_inputs, equal));
    require(p, term_or(tt, same_inputs, differ));
}

static void describe_hash(struct purification *p, term hash) {
    struct terms *tt = p->tt;
    term variable = pure(p, hash);
    if (!lands_far(tt, hash)) {
        require(p, term_le(tt, variable, term_const(tt, SORT_WORD, u256_mask(HASH_SMALL_BITS))));
        return;
    }
    require(p, apart(tt, variable, term_small(tt, SORT_WORD, 0), HASH_SMALL_BITS));
    for (guint i = 0; i < p->digests->len; i++)
        relate_hashes(p, hash, list_at(p->digests, i));
    for (unsigned k = 0; k < term_arity(tt, hash); k++) {
        term piece = term_arg(tt, hash, k);
        if (term_is_const(tt, piece) && term_sort_of(tt, piece) == SORT_WORD &&
            u256_bit_length(term_value(tt, piece)) > HASH_SMALL_BITS)
            require(p, apart(tt, variable, piece, HASH_FAR_BITS));
    }
}

static void describe_power(struct purification *p, term power) {
    struct terms *tt = p->tt;
    term_sort width = term_sort_of(tt, power);
    term result = pure(p, power);
    term base = pure(p, term_arg(tt, power, 0));
    term exponent = pure(p, term_arg(tt, power, 1));
    term one = term_small(tt, width, 1);

    bool cheap = term_is_const(tt, base) || term_is_const(tt, exponent);
    uint64_t last = MIN(u256_clamp64(term_facts(tt, exponent).max),
                        cheap ? U256_BITS : (uint64_t)SPELLED_OUT_POWERS);
    term product = one;
    for (uint64_t n = 0; n <= last; n++, product = term_mul(tt, product, base))
        require(p, term_implies(tt, term_eq(tt, exponent, term_small(tt, width, n)),
                                term_eq(tt, result, product)));

    term positive = term_not(tt, term_is_zero(tt, exponent));
    require(p, term_implies(tt, term_and(tt, positive, term_le(tt, base, one)),
                            term_eq(tt, result, base)));
    if (width > 1)
        require(p, term_implies(tt, term_eq(tt, base, term_small(tt, width, 2)),
                                term_eq(tt, result, term_shl(tt, one, exponent))));
    term odd = term_extract(tt, base, 0, 1);
    require(p, term_implies(tt, positive, term_eq(tt, term_extract(tt, result, 0, 1), odd)));
    term vanishes =
        term_and(tt, term_is_zero(tt, odd), term_le(tt, term_small(tt, width, width), exponent));
    require(p, term_implies(tt, vanishes, term_is_zero(tt, result)));
}

static bool relate_applications(struct purification *p, term a, term b) {
    struct terms *tt = p->tt;
    term same = TERM_TRUE;
    for (unsigned k = 0; k < term_arity(tt, a) && same != TERM_FALSE; k++)
        same = term_and(tt, same, term_eq(tt, term_arg(tt, a, k), term_arg(tt, b, k)));
    if (same == TERM_FALSE)
        return false;
    require(p, term_implies(tt, pure(p, same), term_eq(tt, pure(p, a), pure(p, b))));
    return true;
}

static void describe(struct purification *p, term t) {
    struct terms *tt = p->tt;
    enum term_op op = term_op(tt, t);
    if (op == OP_HASH)
        describe_hash(p, t);
    if (op == OP_EXP)
        describe_power(p, t);
    for (guint i = 0; i < p->live->len; i++) {
        term other = list_at(p->live, i);
        if (term_op(tt, other) != op || term_sort_of(tt, other) != term_sort_of(tt, t))
            continue;
        if (op == OP_HASH)
            relate_hashes(p, t, other);
        else if (op == OP_EXP)
            relate_applications(p, t, other);
        else if (p->pairs_left > 0 && term_name(tt, t) == term_name(tt, other))
            p->pairs_left -= relate_applications(p, t, other);
    }
    list_add(p->live, t);
}

/* A hash that only selects a slot never becomes live: comparing two slots compares its inputs. */
static void describe_live_terms(struct purification *p, guint from) {
    while (from < p->conjuncts->len && g_hash_table_size(p->original_of) > 0) {
        g_autoptr(GArray) cone =
            term_cone(p->tt, list_items(p->conjuncts) + from, p->conjuncts->len - from);
        from = p->conjuncts->len;
        for (guint i = 0; i < cone->len; i++) {
            term original = table_get(p->original_of, list_at(cone, i));
            if (original) {
                g_hash_table_remove(p->original_of, term_key(list_at(cone, i)));
                describe(p, original);
            }
        }
    }
    list_sort(p->live);
}

static void note_digest(struct purification *p, u256 value) {
    struct preimage preimage;
    if (u256_bit_length(value) <= HASH_SMALL_BITS || !terms_find_preimage(p->tt, value, &preimage))
        return;
    term digest = term_const(p->tt, SORT_WORD, preimage.digest);
    if (list_find(p->digests, digest) == p->digests->len)
        list_add(p->digests, digest);
}

static void replace_opaque_terms(struct purification *p, const GArray *conjuncts) {
    struct terms *tt = p->tt;
    g_autoptr(GArray) cone = list_cone(tt, conjuncts);
    bool has_hash = false;
    for (guint i = 0; i < cone->len; i++) {
        term t = list_at(cone, i);
        if (!is_opaque(term_op(tt, t)))
            continue;
        char name[32];
        g_snprintf(name, sizeof name, "value!%u", t);
        term variable = term_var(tt, term_sort_of(tt, t), name);
        substitution_bind(p->substitution, t, variable);
        table_put(p->original_of, variable, t);
        has_hash |= term_op(tt, t) == OP_HASH;
    }
    for (guint i = 0; has_hash && i < cone->len; i++) {
        term t = list_at(cone, i);
        if (term_is_const(tt, t) && term_sort_of(tt, t) == SORT_WORD) {
            note_digest(p, term_value(tt, t));
            note_digest(p, u256_neg(term_value(tt, t)));
        }
    }
}

static struct purification *purify_within(struct terms *tt, const GArray *conjuncts, size_t pairs) {
    struct purification *p = g_new(struct purification, 1);
    *p = (struct purification){
        .tt = tt,
        .substitution = substitution_new(tt),
        .original_of = g_hash_table_new(NULL, NULL),
        .conjuncts = list_new(),
        .live = list_new(),
        .pairs_left = pairs,
        .digests = list_new(),
    };
    replace_opaque_terms(p, conjuncts);
    for (guint i = 0; i < conjuncts->len; i++)
        require(p, pure(p, list_at(conjuncts, i)));
    describe_live_terms(p, 0);
    return p;
}

/* Where not all pairs fit, some of them would only be ballast. */
struct purification *purify(struct terms *tt, const GArray *conjuncts) {
    struct purification *p = purify_within(tt, conjuncts, EAGER_PAIRS);
    if (p->pairs_left > 0)
        return p;
    purification_free(p);
    return purify_within(tt, conjuncts, 0);
}

void purification_free(struct purification *p) {
    substitution_free(p->substitution);
    g_hash_table_unref(p->original_of);
    g_array_unref(p->conjuncts);
    g_array_unref(p->live);
    g_array_unref(p->digests);
    g_free(p);
}

const GArray *purification_conjuncts(const struct purification *p) {
    return p->conjuncts;
}

static bool agrees(struct purification *p, struct model *model, term t) {
    return formula_value(p->tt, model, t) == formula_value(p->tt, model, pure(p, t));
}

void purification_extend(struct purification *p, struct model *model) {
    /* Setting one function can move the point at which an earlier application reads another. */
    bool changed = true;
    for (int pass = 0; pass < 3 && changed; pass++) {
        changed = false;
        for (guint i = 0; i < p->live->len; i++) {
            term t = list_at(p->live, i);
            if (term_op(p->tt, t) == OP_APPLY && !agrees(p, model, t)) {
                formula_assign(p->tt, model, t, pure(p, t));
                changed = true;
            }
        }
    }
}

static term point_of(struct purification *p, struct model *model, term application);

/* A hash that only selects a slot has no value in the pure model, so it gets its real one. */
static term slot_value(struct purification *p, struct model *model, term t) {
    enum term_op op = term_op(p->tt, t);
    bool has_hash = op == OP_HASH;
    for (unsigned k = 0; op == OP_SUM && k < term_arity(p->tt, t); k++)
        has_hash |= term_op(p->tt, term_arg(p->tt, t, k)) == OP_HASH;
    return has_hash ? point_of(p, model, t) : formula_value(p->tt, model, pure(p, t));
}

/* The application at the values that its arguments have in the pure model. */
static term point_of(struct purification *p, struct model *model, term application) {
    g_autoptr(GArray) args = list_new();
    for (unsigned k = 0; k < term_arity(p->tt, application); k++)
        list_add(args, slot_value(p, model, term_arg(p->tt, application, k)));
    return term_rebuild(p->tt, application, list_items(args));
}

bool purification_refine(struct purification *p, struct model *model) {
    g_autoptr(GHashTable) last_at = g_hash_table_new(NULL, NULL);
    guint known = p->conjuncts->len;
    for (guint i = 0; p->pairs_left == 0 && i < p->live->len; i++) {
        term t = list_at(p->live, i);
        if (term_op(p->tt, t) != OP_APPLY)
            continue;
        term point = point_of(p, model, t);
        term other = table_get(last_at, point);
        table_put(last_at, point, t);
        if (other &&
            formula_value(p->tt, model, pure(p, t)) != formula_value(p->tt, model, pure(p, other)))
            relate_applications(p, t, other);
    }
    describe_live_terms(p, known);
    for (guint i = known; i < p->conjuncts->len; i++)
        if (!model_holds(model, list_at(p->conjuncts, i)))
            return true;
    return false;
}

static bool has_real_inputs(struct purification *p, struct model *model, term t) {
    g_autoptr(GArray) cone = term_cone(p->tt, &t, 1);
    for (guint i = 0; i < p->live->len && list_at(p->live, i) < t; i++) {
        term inner = list_at(p->live, i);
        if (term_op(p->tt, inner) != OP_APPLY && list_find(cone, inner) < cone->len &&
            !agrees(p, model, inner))
            return false;
    }
    return true;
}

bool purification_pin(struct purification *p, struct model *model, GArray *pins) {
    struct terms *tt = p->tt;
    guint known = p->conjuncts->len;
    bool found = false;
    for (guint i = 0; i < p->live->len; i++) {
        term t = list_at(p->live, i);
        if (term_op(tt, t) == OP_APPLY || agrees(p, model, t) || !has_real_inputs(p, model, t))
            continue;
        term pin = TERM_TRUE;
        for (unsigned k = 0; k < term_arity(tt, t); k++) {
            term input = term_arg(tt, t, k);
            pin = term_and(tt, pin, pure(p, term_eq(tt, input, formula_value(tt, model, input))));
        }
        list_add(pins, pin);
        require(p, term_implies(tt, pin, term_eq(tt, pure(p, t), formula_value(tt, model, t))));
        found = true;
    }
    describe_live_terms(p, known);
    return found;
}

bool purification_has_hashes(const struct purification *p) {
    for (guint i = 0; i < p->live->len; i++)
        if (term_op(p->tt, list_at(p->live, i)) == OP_HASH)
            return true;
    return false;
}

bool purification_is_lazy(const struct purification *p) {
    return p->pairs_left == 0;
}
