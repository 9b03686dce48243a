#include "front/contract/contract.h"

#include "base/each.h"
#include "base/json.h"
#include "explore/sequence/script_recipe.h"
#include "front/contract/monitor.h"
#include "front/contract/watch.h"
#include "run/key.h"

#include <string.h>

/* What the jobs of one run share. */
struct run_of_checks {
    struct build build;
    struct checks checks;
    struct annotations *annotations;
    /* If the annotations need markers, the build that is verified. Otherwise it is zeroed. */
    struct build marked;
    struct checks marked_checks;
    char *marking_failure;
    unsigned kinds;
    struct sequence_options options;
};

/* One job's. It has a goal or a check. */
struct assignment {
    const struct run_of_checks *run;
    const struct deployment *deployment;
    const GArray *goals; /* all those of the deployment */
    const struct goal *goal;
    const struct check *check;
};

static void run_free(void *data) {
    struct run_of_checks *run = data;
    if (run->checks.all != NULL)
        checks_clear(&run->checks);
    if (run->marked_checks.all != NULL)
        checks_clear(&run->marked_checks);
    g_clear_pointer(&run->annotations, annotations_free);
    build_clear(&run->marked);
    build_clear(&run->build);
    g_free(run->marking_failure);
    g_free(run);
}

/* ---- Verifying ---- */

static bool is_precondition(const struct goal *goal) {
    return goal->subject->kind == SUBJECT_FUNCTION && goal->annotation != NULL &&
           goal->annotation->kind == ANNOTATION_PRECONDITION;
}

static bool binds_outsiders(const struct goal *goal) {
    json_object *function = goal->subject->node;
    return is_precondition(goal) && json_get(function, "body") != NULL &&
           (ast_says(function, "kind", "constructor") ||
            ast_says(function, "visibility", "public") ||
            ast_says(function, "visibility", "external"));
}

/* Why the job cannot be done, or NULL. */
static const char *obstacle_to(const struct assignment *job, const struct place **place) {
    FOR_EACH(struct goal, goal, job->goals) {
        if (goal != job->goal && !binds_outsiders(goal))
            continue;
        *place = &goal->place;
        if (goal->obstacle != NULL)
            return goal->obstacle;
        if (goal->subject->kind != SUBJECT_CONTRACT && goal->subject->kind != SUBJECT_EVENT &&
            job->run->marking_failure != NULL)
            return job->run->marking_failure;
    }
    if (job->check == NULL || job->check->wrapping == 0 || !job->deployment->build->is_optimised)
        return NULL;
    *place = &job->check->place;
    return "unchecked arithmetic in code that compiles only with the optimiser";
}

/* Gives a place in a marked source its line as the user wrote it. */
static void restore_line(const struct run_of_checks *run, struct place *place) {
    FOR_EACH_POINTER(const struct source_unit, unit, run->build.compilation->units) {
        if (run->marked.compilation == NULL || g_strcmp0(unit->name, place->file) != 0)
            continue;
        const char *line = unit->text;
        for (unsigned i = 1; i < place->line && strchr(line, '\n') != NULL; i++)
            line = strchr(line, '\n') + 1;
        source_place(unit, (size_t)(line - unit->text), place);
    }
}

static void state_assumptions(const struct assignment *job, struct result *result) {
    restore_line(job->run, &result->reason.place);
    FOR_EACH(struct bound, bound, result->bounds)
        restore_line(job->run, &bound->place);
    if (result->verdict != VERDICT_PROVED && result->verdict != VERDICT_BOUNDED)
        return;
    FOR_EACH(struct goal, goal, job->goals)
        if (binds_outsiders(goal))
            g_ptr_array_add(result->assumptions,
                            g_strdup_printf("outsiders call %s only under its %s",
                                            ast_name(goal->subject->node), goal->annotation->text));
    if (job->run->marked.compilation != NULL)
        g_ptr_array_add(result->assumptions, g_strdup(MARKED_ASSUMPTION));
}

static void verify_under_monitor(const struct assignment *job, const struct property *check,
                                 struct worker *worker, struct result *result) {
    struct monitor monitor;
    monitor_init(&monitor, job->run->annotations, job->deployment, job->goals, job->goal, check);
    prove_sequences(&job->deployment->scene, &monitor.property, &job->run->options, worker, result);
    if (monitor.obstacle != NULL && result->verdict != VERDICT_VIOLATED)
        result_give_up(result, REASON_UNSUPPORTED, &monitor.property.place, "not supported: %s",
                       monitor.obstacle);
    state_assumptions(job, result);
    monitor_clear(&monitor);
}

/* A project's own source is imported, so that the test passes once that is fixed. */
static void complete_recipe(const struct deployment *deployment, json_object *recipe) {
    const struct scene *scene = &deployment->scene;
    const char *version = contract_compiler_version(scene->contract);
    scene_say_start(scene, recipe);
    if (deployment->build->root != NULL && version != NULL && g_str_has_prefix(version, "0.8.")) {
        recipe_import(recipe, scene->contract);
        return;
    }
    g_autoptr(GByteArray) code = data_concrete(deployment->evm.tt, scene->creation_code);
    recipe_say(recipe_part(recipe, RECIPE_CODE), "return %b;", code);
}

static void decide(const struct assignment *job, struct worker *worker, struct result *result) {
    const struct place *place = NULL;
    const char *obstacle = obstacle_to(job, &place);
    if (obstacle != NULL) {
        result_give_up(result, REASON_UNSUPPORTED, place, "not supported: %s", obstacle);
        return;
    }
    if (job->goal != NULL) {
        verify_under_monitor(job, NULL, worker, result);
        /* Forge sees nothing of an annotation that is broken. */
        if (result->counterexample != NULL)
            g_clear_pointer(&result->counterexample->recipe, json_release);
        return;
    }
    struct check_watch watch;
    check_watch_init(&watch, job->deployment, job->check, worker);
    if (job->goals->len > 0)
        verify_under_monitor(job, &watch.property, worker, result);
    else
        prove_sequences(&job->deployment->scene, &watch.property, &job->run->options, worker,
                        result);
    if (result->counterexample != NULL)
        complete_recipe(job->deployment, result->counterexample->recipe);
    check_watch_clear(&watch);
}

static void verify(const void *data, struct worker *worker, struct result *result) {
    const struct assignment *job = data;
    decide(job, worker, result);
    if (job->deployment->has_transient && result->verdict != VERDICT_VIOLATED)
        g_ptr_array_add(result->assumptions, g_strdup(SINGLE_CALLS));
}

/* ---- Planning ---- */

/* An assert that nothing calls has no code, but is still a result. */
static bool belongs_to(const struct deployment *deployment, const struct check *check) {
    /* An optimised source map may have lost the assertion of a library or a free function. */
    if (check->kind == CHECK_ASSERT && deployment->build->is_optimised &&
        g_strcmp0(json_text(check->owner, "contractKind"), "contract") != 0)
        return true;
    FOR_EACH(struct member, member, deployment->members)
        if (member_has_span(member, check->span) ||
            (check->kind == CHECK_ASSERT &&
             contract_inherits(build_definition(deployment->build, member->contract),
                               check->owner)))
            return true;
    return false;
}

/* What a result is named after. */
struct title {
    const char *owner;    /* another contract, whose code it is in; or NULL */
    const char *function; /* may be NULL */
    const struct place *place;
    const char *kind; /* NULL for an assert */
};

static const char *stranger(const struct build *build, const struct contract *contract,
                            json_object *owner) {
    return owner == NULL || contract_inherits(build_definition(build, contract), owner)
               ? NULL
               : json_text(owner, "name");
}

/* "Vault.withdraw:41", or "Vault/Pool.quit:12:overflow" in another contract's code. */
static char *name_for(const struct contract *contract, struct title title, GHashTable *taken) {
    GString *name = g_string_new(contract->name);
    if (title.owner != NULL)
        g_string_append_printf(name, "/%s", title.owner);
    if (title.function != NULL) {
        const char *suffix = strstr(title.function, MARKED_SUFFIX);
        g_string_append_c(name, '.');
        g_string_append_len(name, title.function, suffix != NULL ? suffix - title.function : -1);
    }
    g_string_append_printf(name, ":%u", title.place->line);
    if (title.kind != NULL)
        g_string_append_printf(name, ":%s", title.kind);
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(taken, name->str)) + 1;
    g_hash_table_insert(taken, g_strdup(name->str), GUINT_TO_POINTER(count));
    if (count > 1)
        g_string_append_printf(name, ":%u", count);
    return g_string_free(name, false);
}

static char *key_of(const struct deployment *deployment) {
    struct key key = key_start();
    key_add_number(&key, deployment->build->fork);
    FOR_EACH(struct member, member, deployment->members) {
        const struct bytecode *code = &member->contract->code[CODE_CREATION];
        key_add_bytes(&key, code->bytes, code->size);
        key_add_text(&key, contract_metadata_text(member->contract));
    }
    return key_finish(key);
}

static void plan_job(struct assignment assignment, struct title title, GHashTable *taken,
                     struct plan *plan) {
    g_autofree char *name = name_for(assignment.deployment->scene.contract, title, taken);
    if (!plan_wants(plan, name))
        return;
    struct job job = {.name = g_steal_pointer(&name),
                      .verify = verify,
                      .subject = g_memdup2(&assignment, sizeof assignment),
                      .free_subject = g_free,
                      .key = key_of(assignment.deployment)};
    place_copy(&job.place, title.place);
    plan_add(plan, job);
}

/* With markers if there are any, and then with the original beside it. */
static struct deployment *deploy(const struct run_of_checks *run, const struct contract *contract,
                                 struct plan *plan, GError **error) {
    struct deployment *original = deployment_new(&run->build, &run->checks, contract, error);
    if (original != NULL)
        plan_keep(plan, original, (GDestroyNotify)deployment_free);
    if (original == NULL || run->marked.compilation == NULL)
        return original;
    g_autofree char *name = g_strconcat(contract->path, ":", contract->name, NULL);
    contract = compilation_contract(run->marked.compilation, name, error);
    struct deployment *marked =
        contract != NULL ? deployment_new(&run->marked, &run->marked_checks, contract, error)
                         : NULL;
    if (marked == NULL)
        return NULL;
    plan_keep(plan, marked, (GDestroyNotify)deployment_free);
    marked->scene.original = &original->scene;
    /* A marker for an array in calldata is assembly that says where that lies. */
    marked->scene.reads_raw_calldata = original->scene.reads_raw_calldata;
    return marked;
}

static bool plan_contract(const struct run_of_checks *run, const struct contract *contract,
                          GHashTable *taken, struct plan *plan, GError **error) {
    struct deployment *deployment = deploy(run, contract, plan, error);
    GArray *goals = deployment != NULL ? goals_of(run->annotations, deployment, error) : NULL;
    if (goals == NULL)
        return false;
    plan_keep(plan, goals, (GDestroyNotify)g_array_unref);
    deployment->scene.needs_preimages = goals->len > 0;
    if (goals->len > 0)
        history_begin(deployment->start);
    FOR_EACH(struct goal, goal, goals) {
        const struct subject *subject = goal->subject;
        FOR_EACH(struct annotation, annotation, subject->annotations)
            deployment->scene.reads_raw_calldata |= strstr(annotation->text, "msg.data") != NULL;
        struct title title = {
            stranger(&run->build, contract, subject->contract),
            ast_name(subject->kind == SUBJECT_EVENT ? subject->node : subject->function),
            &goal->place, goal->keyword};
        plan_job((struct assignment){run, deployment, goals, goal, NULL}, title, taken, plan);
    }
    FOR_EACH(struct check, check, deployment->checks->all) {
        struct title title = {stranger(deployment->build, deployment->scene.contract, check->owner),
                              check->function, &check->place,
                              check->kind != CHECK_ASSERT ? check_table[check->kind].name : NULL};
        if (run->kinds >> check->kind & 1 && belongs_to(deployment, check))
            plan_job((struct assignment){run, deployment, goals, NULL, check}, title, taken, plan);
    }
    return true;
}

static void mark(struct run_of_checks *run, const struct contract_options *options) {
    g_autoptr(GHashTable) sources = annotations_mark(run->annotations);
    g_autoptr(GError) failure = NULL;
    if (g_hash_table_size(sources) == 0)
        return;
    if (!build_open(&run->marked, options->path, options->solc, sources, &failure)) {
        run->marking_failure = g_strconcat(
            "code that does not compile with markers for its annotations: ", failure->message,
            NULL);
        return;
    }
    checks_init(&run->marked_checks, &run->marked);
    FOR_EACH(struct check, check, run->marked_checks.all)
        restore_line(run, &check->place);
}

bool contract_plan(const struct contract_options *options, struct plan *plan, GError **error) {
    struct run_of_checks *run = g_new0(struct run_of_checks, 1);
    plan_keep(plan, run, run_free);
    run->options = options->sequences;
    if (!checks_parse(options->checks, &run->kinds, error) ||
        !build_open(&run->build, options->path, options->solc, NULL, error) ||
        (run->annotations = annotations_read(run->build.compilation, false, error)) == NULL)
        return false;
    plan->root = run->build.root;
    checks_init(&run->checks, &run->build);
    mark(run, options);
    g_autoptr(GPtrArray) contracts = build_contracts(&run->build, options->contract, error);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; contracts != NULL && i < contracts->len; i++)
        if (!plan_contract(run, contracts->pdata[i], taken, plan, error))
            return false;
    if (contracts != NULL && g_hash_table_size(taken) == 0)
        return fail_with(error, "nothing to verify: there is no `assert` or annotation in %s%s",
                         options->contract != NULL ? options->contract : options->path,
                         options->checks == NULL ? "; --checks all adds the compiler's checks"
                                                 : "");
    return contracts != NULL;
}
