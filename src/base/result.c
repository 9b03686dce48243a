#include "base/result.h"

#include <json-c/json_object.h>
#include <string.h>

static const struct {
    const char *name;
    const char *meaning;
} verdicts[VERDICT_COUNT] = {
    [VERDICT_UNKNOWN] = {"unknown", "The property was neither proved nor violated."},
    [VERDICT_PROVED] = {"proved", "The property holds for every input and every execution."},
    [VERDICT_VIOLATED] = {"violated", "A counterexample was replayed, and the property failed."},
    [VERDICT_BOUNDED] = {"bounded", "No violation within bounds that cut off real executions."},
    [VERDICT_VACUOUS] = {"vacuous", "No execution completes, so the property says nothing."},
};

const char *verdict_name(enum verdict verdict) {
    return verdicts[verdict].name;
}

const char *verdict_meaning(enum verdict verdict) {
    return verdicts[verdict].meaning;
}

static const struct {
    const char *name;
    const char *advice;
} reasons[REASON_COUNT] = {
    [REASON_NONE] = {"none", NULL},
    [REASON_TIMEOUT] = {"timeout", "raise --timeout, or split the property into smaller ones"},
    [REASON_MEMORY] = {"memory", "raise --memory, or split the property into smaller ones"},
    [REASON_CRASH] = {"crash", "this is a fault in assay: please report it with the input"},
    [REASON_INTERRUPTED] = {"interrupted", "run the command again to go on"},
    [REASON_UNSUPPORTED] = {"unsupported", "state the property without this construct"},
    [REASON_TOO_HARD] = {"too-hard", "narrow the inputs, or split the property into smaller ones"},
    [REASON_NOT_REPLAYED] = {"not-replayed", "constrain the inputs that the witness depends on"},
    [REASON_LIMIT] = {"limit", "make the input smaller"},
    [REASON_NODE] = {"node", "run again, or use a node that keeps the state of that block"},
};

const char *reason_name(enum reason_kind kind) {
    return reasons[kind].name;
}

const char *reason_advice(const struct reason *reason) {
    return reason->advice ? reason->advice : reasons[reason->kind].advice;
}

void place_set(struct place *place, const char *file, unsigned line, const char *text) {
    struct place copy = {g_strdup(file), line, g_strdup(text)};
    place_clear(place);
    *place = copy;
}

void place_copy(struct place *place, const struct place *from) {
    if (from)
        place_set(place, from->file, from->line, from->text);
    else
        place_clear(place);
}

void place_clear(struct place *place) {
    g_free(place->file);
    g_free(place->text);
    *place = (struct place){0};
}

static void clear_bound(void *data) {
    struct bound *bound = data;
    g_free(bound->what);
    g_free(bound->limit);
    place_clear(&bound->place);
}

static void clear_binding(void *data) {
    struct binding *binding = data;
    g_free(binding->name);
    g_free(binding->type);
    g_free(binding->value);
}

static void clear_trace_line(void *data) {
    g_free(((struct trace_line *)data)->text);
}

static void clear_statistic(void *data) {
    g_free(((struct statistic *)data)->name);
}

static GArray *owning_array(size_t element_size, GDestroyNotify clear) {
    GArray *array = g_array_new(false, false, element_size);
    g_array_set_clear_func(array, clear);
    return array;
}

static void counterexample_free(struct counterexample *counterexample) {
    g_free(counterexample->failure);
    place_clear(&counterexample->place);
    g_array_unref(counterexample->inputs);
    g_array_unref(counterexample->storage);
    g_array_unref(counterexample->trace);
    json_object_put(counterexample->recipe);
    g_free(counterexample);
}

GArray *bindings_new(void) {
    return owning_array(sizeof(struct binding), clear_binding);
}

static void drop_counterexample(struct result *result) {
    g_clear_pointer(&result->counterexample, counterexample_free);
    g_clear_pointer(&result->witness, counterexample_free);
}

void reason_clear(struct reason *reason) {
    g_free(reason->message);
    g_free(reason->advice);
    place_clear(&reason->place);
    *reason = (struct reason){0};
}

struct result *result_new(const char *name) {
    struct result *result = g_new0(struct result, 1);
    result->name = g_strdup(name);
    result->bounds = owning_array(sizeof(struct bound), clear_bound);
    result->invariants = g_ptr_array_new_with_free_func(g_free);
    result->assumptions = g_ptr_array_new_with_free_func(g_free);
    result->statistics = owning_array(sizeof(struct statistic), clear_statistic);
    return result;
}

void result_free(struct result *result) {
    if (!result)
        return;
    g_free(result->name);
    place_clear(&result->place);
    reason_clear(&result->reason);
    drop_counterexample(result);
    g_array_unref(result->bounds);
    g_ptr_array_unref(result->invariants);
    g_ptr_array_unref(result->assumptions);
    g_array_unref(result->statistics);
    json_object_put(result->record);
    g_free(result);
}

/* The arguments of this function and the next may point into what they replace. */
void result_give_up(struct result *result, enum reason_kind kind, const struct place *place,
                    const char *format, ...) {
    struct reason reason = {.kind = kind};
    va_list arguments;
    va_start(arguments, format);
    reason.message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    place_copy(&reason.place, place);
    reason_clear(&result->reason);
    drop_counterexample(result);
    result->reason = reason;
    result->verdict = VERDICT_UNKNOWN;
}

struct counterexample *result_violate(struct result *result, const char *failure,
                                      const struct place *place) {
    struct counterexample *counterexample = g_new0(struct counterexample, 1);
    counterexample->failure = g_strdup(failure);
    place_copy(&counterexample->place, place);
    counterexample->inputs = bindings_new();
    counterexample->storage = bindings_new();
    g_array_set_size(result->bounds, 0);
    counterexample->trace = owning_array(sizeof(struct trace_line), clear_trace_line);
    reason_clear(&result->reason);
    drop_counterexample(result);
    result->counterexample = counterexample;
    result->verdict = VERDICT_VIOLATED;
    return counterexample;
}

struct counterexample *result_witness(struct result *result, const char *summary) {
    result_violate(result, summary, NULL);
    result->verdict = VERDICT_PROVED;
    result->witness = g_steal_pointer(&result->counterexample);
    return result->witness;
}

void result_assume(struct result *result, const char *assumption, bool is_used) {
    unsigned index;
    if (g_ptr_array_find_with_equal_func(result->assumptions, assumption, g_str_equal, &index))
        g_ptr_array_remove_index(result->assumptions, index);
    if (is_used)
        g_ptr_array_add(result->assumptions, g_strdup(assumption));
}

void result_conclude(struct result *result, enum verdict verdict) {
    reason_clear(&result->reason);
    g_array_set_size(result->bounds, 0);
    result->verdict = verdict;
}

void result_add_bound(struct result *result, const char *what, const char *limit, bool chosen,
                      const struct place *place) {
    struct bound bound = {.what = g_strdup(what), .limit = g_strdup(limit), .chosen = chosen};
    place_copy(&bound.place, place);
    g_array_append_val(result->bounds, bound);
}

void result_count(struct result *result, const char *name, uint64_t value) {
    for (unsigned i = 0; i < result->statistics->len; i++) {
        struct statistic *statistic = &g_array_index(result->statistics, struct statistic, i);
        if (strcmp(statistic->name, name) == 0) {
            statistic->value += value;
            return;
        }
    }
    struct statistic statistic = {g_strdup(name), value};
    g_array_append_val(result->statistics, statistic);
}

void result_count_time(struct result *result, const char *name, int64_t *clock) {
    int64_t now = g_get_monotonic_time();
    result_count(result, name, (uint64_t)(now - *clock));
    *clock = now;
}

bool result_passes(const struct result *result, bool allow_bounded) {
    if (result->verdict != VERDICT_BOUNDED)
        return result->verdict == VERDICT_PROVED;
    bool all_chosen = result->bounds->len > 0;
    for (unsigned i = 0; i < result->bounds->len; i++)
        all_chosen &= g_array_index(result->bounds, struct bound, i).chosen;
    return all_chosen || allow_bounded;
}

void bindings_add(GArray *bindings, const char *name, const char *type, const char *value) {
    struct binding binding = {g_strdup(name), g_strdup(type), g_strdup(value)};
    g_array_append_val(bindings, binding);
}

void trace_add(GArray *trace, unsigned depth, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    struct trace_line line = {depth, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_array_append_val(trace, line);
}
