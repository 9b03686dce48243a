/* Makes a call by putting its state and arguments in the place of an outline's inputs. */
#include "spec/outline.h"

#include "explore/sequence/canonical.h"

#include <string.h>

enum {
    /* A call's veils are related to those of this many earlier calls. */
    RELATED_USES = 4,
    /* Of a short array after some loops of pushes. */
    GROWN_LENGTH_BITS = 72,
};

struct use {
    struct evaluator *evaluator;
    const struct outline *outline;
    struct world world; /* before the call */
    GArray *words;
    const char *arguments;
    const char *suffix;  /* for the names of the outline's own symbols */
    GPtrArray *contents; /* the struct bytes of each result that has some */
    bool is_caught;
};

struct placing {
    struct use *use;
    const char *suffix;
    const struct path *path;
};

static const char *drafted_name(const struct terms *tt, term symbol) {
    return term_name(tt, symbol) + strlen(OUTLINE_MARK);
}

static term symbol_named(struct terms *tt, term like, const char *name, const term *args) {
    return term_op(tt, like) == OP_VAR
               ? term_var(tt, term_sort_of(tt, like), name)
               : term_apply(tt, term_sort_of(tt, like), name, args, term_arity(tt, like));
}

/* The draft may not have known that a constant slot is a hash. */
static term place_in(const struct use *use, unsigned store, term key) {
    return store % 2 == 1
               ? slot_canonical(&(struct slot_owner){.evm = use->evaluator->evm}, key, NULL)
               : key;
}

static term place_symbol(void *context, term symbol, const term *args) {
    const struct placing *placing = context;
    struct use *use = placing->use;
    struct terms *tt = use->evaluator->tt;
    const char *name = drafted_name(tt, symbol);
    int word = outline_number(name, OUTLINE_WORD);
    int store = outline_number(name, OUTLINE_STORE);
    if (word >= 0)
        return term_extract(tt, list_at(use->words, word), 0, term_sort_of(tt, symbol));
    if (store >= 0)
        return word_term(tt, store_read(tt, placing->path,
                                        store_numbered(use->evaluator, &use->world, store),
                                        word_from_term(tt, place_in(use, store, args[0]))));
    if (outline_is_constant(use->outline, symbol))
        return symbol_named(tt, symbol, name, args);
    g_autofree char *own = g_str_has_prefix(name, OUTLINE_ARGUMENTS)
                               ? g_strconcat(use->arguments, name + strlen(OUTLINE_ARGUMENTS), NULL)
                               : g_strconcat(name, placing->suffix, NULL);
    return symbol_named(tt, symbol, own, args);
}

/* It lives as long as the evaluator, and the path as long as it is used. */
static struct substitution *placement(struct use *use, const char *suffix,
                                      const struct path *path) {
    struct pool *pool = use->evaluator->valuer.pool;
    struct substitution *substitution =
        pool_keep(pool, substitution_new(use->evaluator->tt), (GDestroyNotify)substitution_free);
    substitution_map_symbols(substitution, place_symbol,
                             POOL_NEW(pool, struct placing, use, suffix, path));
    return substitution;
}

static const char *fresh_suffix(struct terms *tt) {
    return term_name(tt, term_fresh(tt, SORT_BOOL, " in call"));
}

static struct use *use_new(const struct state *state, const struct outline *outline,
                           const struct outer_call *call, const struct message *message) {
    struct evaluator *evaluator = notes_of(state)->evaluator;
    struct terms *tt = evaluator->tt;
    struct pool *pool = evaluator->valuer.pool;
    struct use *use = POOL_NEW(pool, struct use, evaluator, outline, world_copy(&state->world),
                               pool_vector(pool, sizeof(term)), call->arguments, fresh_suffix(tt),
                               pool_list(pool), call->is_caught);
    pool_keep(pool, &use->world, (GDestroyNotify)world_clear);
    list_add(use->words, word_term(tt, message->sender));
    list_add(use->words, word_term(tt, message->value));
    for (unsigned i = 0; i < ENV_COUNT; i++)
        list_add(use->words, word_term(tt, state->environment[i]));
    for (size_t at = 0; call->arguments == NULL && at < call->method->inputs->head_size;
         at += U256_BYTES)
        list_add(use->words, word_term(tt, data_load(tt, message->input,
                                                     word_small(SELECTOR_BYTES_COUNT + at))));
    return use;
}

/* ---- Whether the call is one that the draft stood for ---- */

static bool has_first_code(const struct evaluator *evaluator, const struct world *world) {
    for (unsigned i = 0; i < evaluator->spec->instances->len; i++) {
        u256 key = account_of(evaluator, i);
        if (world_account(world, key)->code != world_account(&evaluator->start->world, key)->code)
            return false;
    }
    return true;
}

/* Lets the facts of a term show what the path knows of a read. */
static term narrowed(void *context, term symbol, const term *args) {
    (void)args;
    const struct state *state = context;
    struct terms *tt = state->evm->tt;
    return term_sort_of(tt, symbol) == SORT_WORD &&
                   u256_bit_length(path_range_of(tt, state->path, symbol).max) <= INDEX_BITS
               ? index_of(tt, symbol)
               : symbol;
}

/* Arrays are assumed to be short, but that must not hide a length that the rule has made wrap. */
static bool is_short(struct state *state, struct use *use, struct substitution *placed,
                     term length) {
    struct terms *tt = state->evm->tt;
    unsigned number = outline_number(drafted_name(tt, length), OUTLINE_STORE);
    term place = place_in(use, number, substitution_apply(placed, term_arg(tt, length, 0)));
    assume_array_starts_short(state, store_numbered(use->evaluator, &use->world, number),
                              word_from_term(tt, place));
    struct substitution *narrowing = substitution_new(tt);
    substitution_map_symbols(narrowing, narrowed, state);
    term held = substitution_apply(narrowing, substitution_apply(placed, length));
    substitution_free(narrowing);
    return u256_bit_length(term_facts(tt, held).max) <= GROWN_LENGTH_BITS;
}

static bool fits(struct state *state, struct use *use, struct substitution *placed) {
    FOR_EACH(term, callee, use->outline->callees)
        if (may_be_known_callee(state, substitution_apply(placed, *callee)))
            return false;
    FOR_EACH(term, length, use->outline->lengths)
        if (!is_short(state, use, placed, *length))
            return false;
    return true;
}

/* ---- Veils ---- */

/* Holds at least where the two differ. A later read is mostly the earlier one under writes that it
 * may hit, and whether it does is far simpler than what they wrote. */
static term may_differ(struct terms *tt, term earlier, term later) {
    term hits = TERM_FALSE;
    for (; later != earlier && term_op(tt, later) == OP_ITE; later = term_arg(tt, later, 2))
        hits = term_or(tt, hits, term_arg(tt, later, 0));
    return term_or(tt, hits, term_not(tt, term_eq(tt, earlier, later)));
}

/* Implies that the two calls have the same behind the veil. It must hold whatever the round. */
static term have_same_inputs(struct use *later, struct use *earlier, const struct veil *veil) {
    struct terms *tt = later->evaluator->tt;
    if (!veil->is_determined)
        return TERM_FALSE;
    const char *suffix = fresh_suffix(tt);
    struct substitution *before = placement(earlier, suffix, NULL);
    g_autoptr(GArray) differences = list_new();
    FOR_EACH(term, input, veil->inputs) {
        /* What its key is made of are inputs too, so one key serves for both calls. */
        g_autoptr(GArray) key = list_new();
        for (unsigned i = 0; i < term_arity(tt, *input); i++)
            list_add(key, substitution_apply(before, term_arg(tt, *input, i)));
        term now = place_symbol(&(struct placing){later, suffix, NULL}, *input, list_items(key));
        list_add(differences, may_differ(tt, substitution_apply(before, *input), now));
    }
    g_autoptr(GArray) cone = list_cone(tt, differences);
    g_autoptr(GHashTable) rounds = g_hash_table_new(NULL, NULL);
    FOR_EACH(term, t, cone)
        if (term_op(tt, *t) == OP_VAR && g_str_has_suffix(term_name(tt, *t), suffix))
            g_hash_table_add(rounds, term_key(*t));
    formula_weaken(tt, differences, rounds);
    return term_not(tt, term_any(tt, list_items(differences), differences->len));
}

static GPtrArray *earlier_uses(const struct use *use) {
    const GPtrArray *all = use->evaluator->outline_uses;
    GPtrArray *uses = g_ptr_array_new();
    for (unsigned i = all->len; i-- > 0 && uses->len < RELATED_USES;)
        if (((const struct use *)all->pdata[i])->outline == use->outline)
            g_ptr_array_add(uses, all->pdata[i]);
    return uses;
}

static const char *veil_name(const struct use *use, const struct veil *veil) {
    return pool_printf(use->evaluator->valuer.pool, "%s%s", veil->name, use->suffix);
}

/* Calls that are not caught meet all conditions anyway. */
static void relate_conditions(struct state *state, struct use *use) {
    struct terms *tt = state->evm->tt;
    g_autoptr(GPtrArray) uses = earlier_uses(use);
    FOR_EACH_POINTER(struct use, other, uses)
        FOR_EACH(struct veil, veil, use->outline->conditions)
            if (use->is_caught || other->is_caught)
                evm_assume(state,
                           term_implies(tt, have_same_inputs(use, other, veil),
                                        term_eq(tt, term_var(tt, SORT_BOOL, veil_name(use, veil)),
                                                term_var(tt, SORT_BOOL, veil_name(other, veil)))));
}

static struct bytes *next_content(struct use *use) {
    struct evaluator *evaluator = use->evaluator;
    unsigned index = use->contents->len;
    const struct veil *veil = &g_array_index(use->outline->contents, struct veil, index);
    struct bytes *content = bytes_arbitrary(veil_name(use, veil), NULL, 0);
    g_autoptr(GPtrArray) uses = earlier_uses(use);
    FOR_EACH_POINTER(struct use, other, uses) {
        term same = have_same_inputs(use, other, veil);
        if (same != TERM_FALSE)
            bytes_join(evaluator->tt, term_not(evaluator->tt, same), &content,
                       other->contents->pdata[index]);
    }
    g_ptr_array_add(use->contents, content);
    return pool_keep(evaluator->valuer.pool, content, (GDestroyNotify)bytes_unref);
}

/* ---- The call ---- */

static struct value next_result(struct use *use, struct substitution *placed,
                                const struct type *type, unsigned *count) {
    const struct valuer *valuer = &use->evaluator->valuer;
    if (type_has_members(type)) {
        struct value *members = pool_array(valuer->pool, type->count, sizeof *members);
        for (size_t i = 0; i < type->count; i++)
            members[i] = next_result(use, placed, type_member(type, i), count);
        return (struct value){.type = type, .members = members};
    }
    term first = substitution_apply(placed, list_at(use->outline->results, (*count)++));
    if (type_is_scalar(type))
        return value_of_term(type, first);
    term size = substitution_apply(placed, list_at(use->outline->results, (*count)++));
    struct value value = value_of_bytes(
        valuer, type,
        data_slice(valuer->tt, next_content(use), word_small(0), word_from_term(valuer->tt, size)));
    value.term = first;
    return value;
}

static void write_all(struct state *state, const struct use *use, struct substitution *placed) {
    struct evaluator *evaluator = use->evaluator;
    FOR_EACH(struct outline_write, write, use->outline->writes) {
        struct store_entry entry = write->entry;
        term *terms[STORE_ENTRY_TERMS];
        store_entry_terms(&entry, terms);
        for (unsigned i = 0; i < STORE_ENTRY_TERMS; i++)
            if (*terms[i] != TERM_NONE)
                *terms[i] = substitution_apply(placed, *terms[i]);
        entry.key = place_in(use, write->store, entry.key);
        if (entry.table.key != TERM_NONE)
            entry.table.key = place_in(use, write->store, entry.table.key);
        if (entry.function != NULL)
            entry.function =
                pool_printf(evaluator->valuer.pool, "%s%s", entry.function, use->suffix);
        store_add_entry(evaluator->tt, store_numbered(evaluator, &state->world, write->store),
                        entry);
    }
}

static bool may_share(const struct evaluator *evaluator, const struct state *state,
                      const struct outer_call *call) {
    const struct exploration *exploration = &evaluator->setup.exploration;
    if (evaluator->setup.shelf == NULL || exploration->sketch == NULL ||
        !exploration->summarizes_loops || exploration->sketch->detail == SHARES_NOTHING ||
        evaluator->call != NULL || quantifiers_are_open(evaluator->quantifiers) ||
        evaluator->start == NULL || (call->arguments == NULL && call->method->inputs->is_dynamic))
        return false;
    return has_first_code(evaluator, &state->world) &&
           (exploration->sketch->detail == SHARES_ALL ||
            call->method->entry->mutability <= ABI_VIEW);
}

static void note_use(struct use *use, const struct method *method) {
    struct evaluator *evaluator = use->evaluator;
    struct sketch *sketch = evaluator->setup.exploration.sketch;
    g_ptr_array_add(evaluator->outline_uses, use);
    FOR_EACH(const char *, assumption, use->outline->assumptions)
        evaluator_assume(evaluator, *assumption);
    sketch->is_used = evaluator->evm->approximated = true;
    sketch->has_long_loop |= use->outline->has_long_loop;
    if (sketch->finer_detail != SHARES_VIEWS)
        sketch->finer_detail =
            method->entry->mutability <= ABI_VIEW ? SHARES_NOTHING : SHARES_VIEWS;
}

bool call_by_outline(struct flow *flow, const struct outer_call *call,
                     const struct message *message, const struct type *outputs,
                     struct value *result, struct state **reverted) {
    struct evaluator *evaluator = flow->evaluator;
    struct state *state = flow->state;
    const struct outline *outline =
        may_share(evaluator, state, call)
            ? outline_find(evaluator,
                           (struct outline_key){call->method, outputs, call->has_environment,
                                                call->arguments != NULL})
            : NULL;
    if (outline == NULL)
        return false;
    struct use *use = use_new(state, outline, call, message);
    struct substitution *placed = placement(
        use, use->suffix,
        pool_keep(evaluator->valuer.pool, path_ref(state->path), (GDestroyNotify)path_unref));
    if (!fits(state, use, placed))
        return false;
    evm_assume(state, evaluator->setup.exploration.sketch->is_loose);
    relate_conditions(state, use);
    term returns = substitution_apply(placed, outline->returns);
    struct flow failing = {.evaluator = evaluator,
                           .state = call->is_caught ? state_fork(state) : NULL};
    flow_assume(&failing, term_not(evaluator->tt, returns));
    *reverted = failing.state;
    *result = next_result(use, placed, outputs, &(unsigned){0});
    write_all(state, use, placed);
    note_use(use, call->method);
    flow_assume(flow, returns);
    return true;
}
