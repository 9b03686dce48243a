#include "explore/coverage.h"
#include "run/job.h"

struct kept {
    void *data;
    GDestroyNotify free_data;
};

static void clear_job(void *data) {
    struct job *job = data;
    if (job->free_subject)
        job->free_subject(job->subject);
    g_free(job->name);
    g_free(job->key);
    place_clear(&job->place);
}

void plan_init(struct plan *plan, const GRegex *match) {
    *plan = (struct plan){
        .jobs = g_array_new(false, false, sizeof(struct job)),
        .sources = g_ptr_array_new_with_free_func(g_free),
        .match = match,
        .listed = g_hash_table_new(NULL, NULL),
    };
    g_array_set_clear_func(plan->jobs, clear_job);
}

void plan_clear(struct plan *plan) {
    g_array_unref(plan->jobs);
    for (unsigned i = plan->sources->len; i-- > 0;) {
        const struct kept *kept = plan->sources->pdata[i];
        kept->free_data(kept->data);
    }
    g_ptr_array_unref(plan->sources);
    g_hash_table_unref(plan->listed);
}

bool plan_wants(struct plan *plan, const char *name) {
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    bool wanted = (!plan->match || g_regex_match(plan->match, valid, 0, NULL)) &&
                  (!plan->only || g_strv_contains(plan->only, valid));
    plan->passed_over += !wanted;
    return wanted;
}

void plan_add(struct plan *plan, struct job job) {
    g_array_append_val(plan->jobs, job);
}

void plan_cover(struct plan *plan, const struct contract *contract) {
    if (plan->coverage && g_hash_table_add(plan->listed, (void *)contract))
        coverage_write_unreached(contract, plan->coverage);
}

void plan_keep(struct plan *plan, void *data, GDestroyNotify free_data) {
    struct kept kept = {data, free_data};
    g_ptr_array_add(plan->sources, g_memdup2(&kept, sizeof kept));
}
