#include "front/net/net.h"

#include "front/net/condition.h"
#include "front/net/dot.h"
#include "front/net/verdict.h"
#include "run/key.h"

#include <string.h>

struct property {
    const struct net *net;
    struct reach_options options;
    bool statistics;
    struct claim claim; /* with no goal, if the formula has an element that is unsupported */
    char *unsupported;
    struct place unsupported_at;
    char *drawing; /* a path, or NULL */
};

struct planner {
    const struct net_options *options;
    const struct pnml *pnml;
    struct plan *plan;
    struct property blank;
    GHashTable *names;
};

static void property_free(void *data) {
    struct property *property = data;
    goal_unref(property->claim.goal);
    g_free(property->unsupported);
    place_clear(&property->unsupported_at);
    g_free(property->drawing);
    g_free(property);
}

static void verify_property(const void *subject, struct worker *worker, struct result *result) {
    const struct property *property = subject;
    if (property->unsupported) {
        result_give_up(result, REASON_UNSUPPORTED, &property->unsupported_at,
                       "<%s> is not supported here", property->unsupported);
        result->reason.advice = g_strdup(
            "state a condition on one marking, under exists-path finally or all-paths globally");
        return;
    }
    struct solver_options solving = worker_solver_options(worker);
    struct reach_outcome outcome =
        reach_decide(property->net, property->claim.goal, &property->options, &solving);
    net_conclude(property->net, &property->claim, &outcome, result);
    if (property->statistics)
        net_record_statistics(&outcome, result);
    if (property->drawing) {
        g_autofree char *title =
            g_strdup_printf("%s: %s", result->name, verdict_name(result->verdict));
        g_autoptr(GError) error = NULL;
        if (!net_draw(property->net, title, &outcome, property->drawing, &error))
            g_printerr("assay: %s\n", error->message);
    }
    reach_outcome_clear(&outcome);
}

/* Takes over the claim. `source` is all the text that it came from, or a digest of that. */
static void add_job(struct planner *planner, const char *name, struct claim claim,
                    const char *source, const struct element *stated,
                    const struct element *unsupported) {
    struct property *property = g_memdup2(&planner->blank, sizeof *property);
    property->claim = claim;
    if (unsupported) {
        property->unsupported = g_strdup(unsupported->name);
        place_set(&property->unsupported_at, unsupported->file, unsupported->line, NULL);
    }
    struct key key = key_start();
    key_add_text(&key, planner->pnml->digest);
    key_add_text(&key, source);
    struct job job = {.name = g_strdup(name),
                      .verify = verify_property,
                      .subject = property,
                      .free_subject = property_free,
                      .key = planner->options->dot ? NULL : key_finish(key)};
    if (stated)
        place_set(&job.place, stated->file, stated->line, NULL);
    else
        place_set(&job.place, planner->options->file, 0, NULL);
    plan_add(planner->plan, job);
}

static bool add_property(struct planner *planner, const struct element *property,
                         const char *digest, GError **error) {
    const struct element *id = element_child(property, "id");
    const struct element *formula = element_child(property, "formula");
    if (!id || !*id->text || !formula)
        return element_fail(property, error, "the property has no <%s>",
                            formula ? "id" : "formula");
    if (!g_hash_table_add(planner->names, g_strdup(id->text)))
        return element_fail(id, error, "another property has the id `%s`", id->text);
    if (!plan_wants(planner->plan, id->text))
        return true;
    struct claim claim;
    const struct element *unsupported;
    if (!formula_read(planner->pnml, formula, &claim, &unsupported, error))
        return false;
    add_job(planner, id->text, claim, digest, property, unsupported);
    return true;
}

static bool add_files(struct planner *planner, const char *const *paths, GError **error) {
    bool ok = true;
    for (; ok && paths && *paths; paths++) {
        struct document *document = document_read(*paths, "property-set", error);
        if (!document)
            return false;
        EACH_CHILD(child, document->root)
            if (ok && element_is(child, "property"))
                ok = add_property(planner, child, document->digest, error);
        document_free(document);
    }
    return ok;
}

static bool add_typed(struct planner *planner, const char *option, const char *const *texts,
                      struct goal *(*parse)(const struct pnml *, const char *, GError **),
                      bool reachable, GError **error) {
    for (; texts && *texts; texts++) {
        g_autofree char *name = g_strdup_printf("%s %s", option, *texts);
        if (!g_hash_table_add(planner->names, g_strdup(name)) || !plan_wants(planner->plan, name))
            continue;
        struct goal *goal = parse(planner->pnml, *texts, error);
        if (!goal) {
            g_prefix_error(error, "--%s ", option);
            return false;
        }
        add_job(planner, name, (struct claim){reachable ? goal : goal_not(goal), reachable}, *texts,
                NULL, NULL);
    }
    return true;
}

/* The bare net is drawn now, which shows that the file can be written. Each of several properties
 * has a file of its own beside it, numbered from 1. */
static bool plan_drawings(const struct planner *planner, GError **error) {
    const char *path = planner->options->dot;
    GArray *jobs = planner->plan->jobs;
    int stem = (int)(strlen(path) - (g_str_has_suffix(path, ".dot") ? strlen(".dot") : 0));
    for (guint i = 0; i < jobs->len; i++) {
        struct property *property = g_array_index(jobs, struct job, i).subject;
        property->drawing =
            jobs->len == 1 ? g_strdup(path) : g_strdup_printf("%.*s-%u.dot", stem, path, i + 1);
    }
    return net_draw(planner->pnml->net, "", NULL, path, error);
}

static unsigned position_among(const char *choices, const char *word) {
    g_auto(GStrv) words = g_strsplit(choices, "|", -1);
    unsigned position = 0;
    while (g_ascii_strcasecmp(words[position], word) != 0)
        position++;
    return position;
}

bool net_plan(const struct net_options *options, struct plan *plan, GError **error) {
    struct pnml *pnml = pnml_read(options->file, error);
    if (!pnml)
        return false;
    plan_keep(plan, pnml, (GDestroyNotify)pnml_free);
    if (!options->property_files && !options->reach && !options->always && !options->markings)
        return fail_with(error,
                         "nothing to verify: give --properties, --reach, --always or --marking");
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct planner planner = {
        options, pnml, plan, {.net = pnml->net, .statistics = options->statistics}, names};
    planner.blank.options.order = position_among(NET_ORDERS, options->order);
    for (const char *const *word = options->without; word && *word; word++)
        planner.blank.options.without[position_among(NET_TECHNIQUES, *word)] = true;
    return add_files(&planner, options->property_files, error) &&
           add_typed(&planner, "reach", options->reach, condition_parse, true, error) &&
           add_typed(&planner, "always", options->always, condition_parse, false, error) &&
           add_typed(&planner, "marking", options->markings, marking_parse, true, error) &&
           (!options->dot || plan_drawings(&planner, error));
}
