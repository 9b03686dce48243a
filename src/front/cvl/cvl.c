#include "front/cvl/cvl.h"

#include "base/each.h"
#include "front/cvl/verdict.h"
#include "run/key.h"

enum {
    SHELF_BYTES = 1 << 28
};

/* The metadata has the compiler's settings and the hash of every source. */
static char *key_of(const struct conf *conf, const GPtrArray *texts,
                    const struct specification *spec) {
    struct key key = key_start();
    key_add_text(&key, json_compact(conf->json));
    key_add_text(&key, conf->spec);
    FOR_EACH_POINTER(const char, text, texts)
        key_add_text(&key, text);
    FOR_EACH_POINTER(const struct instance, instance, spec->instances) {
        key_add_text(&key, contract_metadata_text(instance->contract));
        key_add_bytes(&key, instance->code[CODE_CREATION],
                      instance->contract->code[CODE_CREATION].size);
    }
    return key_finish(key);
}

static unsigned accepted_rounds(const struct conf *conf) {
    const char *rounds = conf_text(conf, "loop_iter");
    return conf_flag(conf, "optimistic_loop")
               ? MAX(1, rounds != NULL ? (unsigned)g_ascii_strtoull(rounds, NULL, 10) : 1)
               : 0;
}

bool cvl_plan(const char *conf_path, unsigned loop_bound, struct plan *plan, GError **error) {
    struct pool *pool = pool_new();
    plan_keep(plan, pool, (GDestroyNotify)pool_free);
    struct specification *spec = POOL_NEW(
        pool, struct specification, .tt = pool_keep(pool, terms_new(), (GDestroyNotify)terms_free));
    struct conf *conf = pool_array(pool, 1, sizeof *conf);
    struct contracts *contracts = pool_array(pool, 1, sizeof *contracts);
    GPtrArray *texts = pool_list(pool);
    const GPtrArray *nodes =
        conf_read(conf, pool, conf_path, error) ? cvl_parse(pool, conf->spec, texts, error) : NULL;
    const GPtrArray *tasks = nodes != NULL && contracts_open(contracts, conf, spec, error)
                                 ? cvl_check(spec, contracts, nodes, error)
                                 : NULL;
    if (tasks == NULL)
        return false;
    if (conf->ignored != NULL)
        g_printerr("note: these keys have no effect here: %s\n", conf->ignored);
    const struct cvl_setting *setting =
        POOL_NEW(pool, struct cvl_setting, spec, contracts, loop_bound, accepted_rounds(conf),
                 pool_keep(pool, shelf_new(SHELF_BYTES), (GDestroyNotify)shelf_free));
    FOR_EACH_POINTER(const struct instance, instance, spec->instances)
        plan_cover(plan, instance->contract);
    g_autofree char *key = key_of(conf, texts, spec);
    FOR_EACH_POINTER(const struct task, task, tasks) {
        if (!plan_wants(plan, task->name))
            continue;
        struct job job = {.name = g_strdup(task->name),
                          .verify = cvl_verify,
                          .subject = POOL_NEW(pool, struct cvl_job, setting, task),
                          .key = g_strdup(key)};
        place_at(&job.place, task->origin);
        plan_add(plan, job);
    }
    return true;
}
