#include "front/equiv/equiv.h"

#include "base/each.h"
#include "base/error.h"
#include "front/bytecode/selectors.h"
#include "front/equiv/comparison.h"
#include "run/key.h"

static void pair_free(void *data) {
    struct pair_of_targets *pair = data;
    for (int i = 0; i < 2; i++)
        g_clear_pointer(&pair->sides[i], target_free);
    g_array_unref(pair->selectors);
    g_free(pair->key);
    g_free(pair);
}

/* Later calls are only known to get equal answers if the earlier ones are equal. */
static bool can_be_ignored(int aspect) {
    return aspect != ASPECT_CALLS && aspect != ASPECT_SUCCESS;
}

static bool read_ignored(const char *text, unsigned *ignored, GError **error) {
    g_auto(GStrv) names = g_strsplit_set(text != NULL ? text : "", ", ", -1);
    for (char **name = names; *name != NULL; name++) {
        g_autoptr(GString) choices = g_string_new(NULL);
        unsigned found = 0;
        for (int i = 0; i < ASPECT_COUNT; i++) {
            if (!can_be_ignored(i))
                continue;
            found |= (unsigned)(g_ascii_strcasecmp(*name, aspect_table[i].name) == 0) << i;
            g_string_append_printf(choices, "%s%s", choices->len > 0 ? ", " : "",
                                   aspect_table[i].name);
        }
        if (found == 0 && **name != '\0')
            return fail_with(error, "--ignore: '%s' is not one of %s", *name, choices->str);
        *ignored |= found;
    }
    return true;
}

static bool open_pair(struct pair_of_targets *pair, const struct equiv_options *options,
                      GError **error) {
    if (!read_ignored(options->ignore, &pair->ignored, error))
        return false;
    /* What init code returns is the runtime code, which is compared by running it. */
    pair->ignored |= (unsigned)options->create << ASPECT_RETURN_DATA;
    for (int i = 0; i < 2; i++) {
        pair->sides[i] =
            target_open(options->sides[i], options->create ? CODE_CREATION : CODE_RUNTIME,
                        options->solc, pair->sides[0], error);
        if (pair->sides[i] == NULL)
            return false;
        if (options->create)
            continue;
        if (!target_expect_runtime(
                pair->sides[i],
                "give the deployed code, or compare the two creations with --create", error))
            return false;
        target_selectors(pair->sides[i], pair->selectors);
    }
    return true;
}

static char *key_of(const struct pair_of_targets *pair) {
    struct key key = key_start();
    for (int i = 0; i < 2; i++) {
        const struct target *side = pair->sides[i];
        key_add_text(&key, side->label);
        key_add_bytes(&key, side->code->data, side->code->len);
        key_add_text(&key, side->contract != NULL ? contract_metadata_text(side->contract) : NULL);
        FOR_EACH(struct immutable, immutable, side->immutables) {
            key_add_text(&key, immutable->name);
            key_add_number(&key, immutable->offset);
        }
    }
    key_add_bytes(&key, pair->selectors->data, pair->selectors->len * sizeof(uint32_t));
    return key_finish(key);
}

static void add_job(const struct pair_of_targets *pair, struct opening opening, const char *name,
                    struct plan *plan) {
    struct comparison comparison = {pair, opening};
    if (plan_wants(plan, name))
        plan_add(plan, (struct job){.name = g_strdup(name),
                                    .verify = comparison_verify,
                                    .subject = g_memdup2(&comparison, sizeof comparison),
                                    .free_subject = g_free,
                                    .key = g_strdup(pair->key)});
}

static void add_selector_job(const struct pair_of_targets *pair, uint32_t selector,
                             const char *signature, struct plan *plan) {
    const struct abi_entry *function = pair_function(pair, selector);
    u256_text number = u256_hex(u256_from(selector), 2 * SELECTOR_BYTES);
    add_job(pair, (struct opening){true, selector, NULL},
            function != NULL    ? function->signature
            : signature != NULL ? signature
                                : number.text,
            plan);
}

/* A name alone stands for each overload that an ABI has. */
static bool add_chosen(const struct pair_of_targets *pair, const char *text, struct plan *plan,
                       GError **error) {
    bool found = false;
    FOR_EACH(uint32_t, selector, pair->selectors) {
        const struct abi_entry *function = pair_function(pair, *selector);
        if (function != NULL && g_str_equal(function->name, text)) {
            add_selector_job(pair, *selector, NULL, plan);
            found = true;
        }
    }
    uint32_t selector;
    if (found)
        return true;
    if (!selector_parse(text, &selector, NULL))
        return fail_with(
            error,
            "--function: '%s' is not a selector, a signature or the name of a function in an ABI",
            text);
    if (!selectors_include(pair->selectors, selector))
        return fail_with(error, "--function: neither side has the function %s", text);
    add_selector_job(pair, selector, text, plan);
    return true;
}

bool equiv_plan(const struct equiv_options *options, struct plan *plan, GError **error) {
    struct pair_of_targets *pair = g_new0(struct pair_of_targets, 1);
    pair->selectors = g_array_new(false, false, sizeof(uint32_t));
    pair->loop_bound = options->loop_bound;
    plan_keep(plan, pair, pair_free);
    if (!open_pair(pair, options, error))
        return false;
    pair->key = key_of(pair);
    for (int i = 0; i < 2; i++)
        if (pair->sides[i]->contract != NULL && !options->create)
            plan_cover(plan, pair->sides[i]->contract);
    for (const char *const *text = options->functions; text != NULL && *text != NULL; text++)
        if (!add_chosen(pair, *text, plan, error))
            return false;
    if (options->functions != NULL)
        return true;
    FOR_EACH(uint32_t, selector, pair->selectors)
        add_selector_job(pair, *selector, NULL, plan);
    add_job(pair, (struct opening){.others = pair->selectors},
            options->create            ? "constructor"
            : pair->selectors->len > 0 ? "other calldata"
                                       : "any calldata",
            plan);
    return true;
}
