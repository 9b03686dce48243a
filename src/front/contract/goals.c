#include "front/contract/goals.h"

#include "base/each.h"

#include <string.h>

char *declared_signature(const struct annotations *annotations, json_object *declaration) {
    struct types types = {pool_new(), annotations->declarations, NULL};
    GString *signature = g_string_append_c(g_string_new(ast_name(declaration)), '(');
    bool is_known = true;
    AST_EACH(parameter, ast_parameters(declaration, "parameters")) {
        const struct type *type = type_of_syntax(&types, json_get(parameter, "typeName"));
        is_known &= type != NULL;
        g_string_append_printf(signature, "%s%s", parameter_index > 0 ? "," : "",
                               type != NULL ? type->abi : "");
    }
    pool_free(types.pool);
    return g_string_free(g_string_append_c(signature, ')'), !is_known);
}

bool event_topic(const struct annotations *annotations, json_object *event, u256 *topic) {
    g_autofree char *signature = declared_signature(annotations, event);
    if (signature == NULL || json_flag(event, "anonymous"))
        return false;
    *topic = hash_bytes(HASH_KECCAK, (const uint8_t *)signature, strlen(signature));
    return true;
}

GArray *event_topics(const struct annotations *annotations, const char *name) {
    g_autoptr(GArray) topics = g_array_new(false, false, sizeof(u256));
    FOR_EACH_POINTER(const struct declaration, declaration, annotations->declarations->all) {
        u256 topic;
        if (!g_str_equal(declaration->kind, "EventDefinition") ||
            !g_str_equal(declaration->name, name))
            continue;
        if (!event_topic(annotations, declaration->node, &topic))
            return NULL;
        g_array_append_val(topics, topic);
    }
    return g_steal_pointer(&topics);
}

/* ---- Listing ---- */

struct listing {
    const struct annotations *annotations;
    const struct deployment *deployment;
    GArray *goals;
    GError *mistake;
};

static void obstruct(struct goal *goal, const char *obstacle) {
    if (goal->obstacle == NULL)
        goal->obstacle = g_strdup(obstacle);
}

static void check_listed_event(struct listing *listing, struct goal *goal,
                               const struct syntax *name) {
    g_autoptr(GArray) topics = event_topics(listing->annotations, name->text);
    if (topics == NULL)
        obstruct(goal, "anonymous events");
    else if (topics->len == 0 || (name->kind != SYNTAX_NAME && name->kind != SYNTAX_MEMBER))
        fail_in_source(&listing->mistake, goal->subject->unit, name->offset,
                       "there is no event `%s`", name->text);
}

static void check(struct listing *listing, struct goal *goal, const struct annotation *annotation) {
    if (annotation->kind == ANNOTATION_EMITS)
        check_listed_event(listing, goal, annotation->syntax);
    FOR_EACH(struct member, member, listing->deployment->members) {
        if (listing->mistake != NULL ||
            !subject_applies(listing->annotations, goal->subject, member->contract))
            continue;
        struct complaint complaint = {0};
        rehearse((struct setting){.annotations = listing->annotations,
                                  .subject = goal->subject,
                                  .contract = member->contract,
                                  .immutable_names = listing->deployment->checks->names},
                 annotation, &complaint);
        if (complaint.is_unsupported)
            obstruct(goal, complaint.error->message);
        else
            listing->mistake = g_steal_pointer(&complaint.error);
        g_clear_error(&complaint.error);
    }
}

static const char *failure_of(const struct subject *subject, enum goal_kind kind,
                              enum annotation_kind said) {
    if (kind == GOAL_CHANGES)
        return "the function changes something that it does not list";
    if (kind == GOAL_EVENTS)
        return "the function emits an event that it does not list";
    if (kind == GOAL_TRACKING)
        return "tracked data changes without the event, or the event comes without a write to it";
    if (subject->kind == SUBJECT_FUNCTION && said == ANNOTATION_PRECONDITION)
        return "the contract's own code calls the function while this is false";
    return "this is false";
}

/* Without the optimiser, a marker is missing only from code that nothing calls. */
static bool has_lost_markers(const struct deployment *deployment, const struct subject *subject) {
    unsigned found = 0;
    FOR_EACH(struct member, member, deployment->members)
        for (unsigned exit = 0; exit < 2; exit++)
            found |= (unsigned)marker_is_in(member->contract, 2 * subject->index + exit) << exit;
    return deployment->build->is_optimised && deployment->scene.original != NULL &&
           subject_is_marked(subject) && found != (subject->kind == SUBJECT_LOOP ? 1 : 3);
}

/* Its annotations are those of one kind, or for GOAL_CONDITION the one given. */
static void add_goal(struct listing *listing, const struct subject *subject, enum goal_kind kind,
                     enum annotation_kind said, const struct annotation *only) {
    struct goal goal = {.kind = kind, .subject = subject, .keyword = annotation_keyword(said)};
    FOR_EACH(struct annotation, annotation, subject->annotations) {
        if (only != NULL ? annotation != only : annotation->kind != said)
            continue;
        goal.annotation = goal.annotation != NULL ? goal.annotation : annotation;
        check(listing, &goal, annotation);
    }
    if (goal.annotation != NULL)
        place_copy(&goal.place, &goal.annotation->place);
    else
        source_place(subject->unit, ast_range(subject->node).start, &goal.place);
    const char *failure = failure_of(subject, kind, said);
    goal.failure = only != NULL ? g_strconcat(failure, ": ", only->text, NULL) : g_strdup(failure);
    if (subject->kind == SUBJECT_FUNCTION && json_get(subject->node, "body") == NULL)
        obstruct(&goal, "an annotation on a function without a body");
    if (subject->kind == SUBJECT_EVENT &&
        !event_topic(listing->annotations, subject->node, &(u256){0}))
        obstruct(&goal, "anonymous events");
    if (has_lost_markers(listing->deployment, subject))
        obstruct(&goal, "code whose markers the optimiser has removed");
    g_array_append_val(listing->goals, goal);
}

static bool tracks_anything(const struct listing *listing, const struct subject *event) {
    FOR_EACH_POINTER(const struct declaration, declaration, listing->annotations->declarations->all)
        if (json_flag(declaration->node, "stateVariable") &&
            ast_says(declaration->node, "mutability", "mutable") &&
            contract_inherits(event->contract, declaration->owner->node) &&
            subject_tracks(event, declaration->name))
            return true;
    FOR_EACH(struct annotation, annotation, event->annotations)
        if (annotation->kind == ANNOTATION_TRACKS)
            return true;
    return false;
}

static void add_goals(struct listing *listing, const struct subject *subject) {
    FOR_EACH(struct annotation, annotation, subject->annotations)
        if (annotation->kind <= ANNOTATION_SPECIFICATION)
            add_goal(listing, subject, GOAL_CONDITION, annotation->kind, annotation);
    if (subject->limits_changes)
        add_goal(listing, subject, GOAL_CHANGES, ANNOTATION_MODIFIES, NULL);
    if (subject->limits_events)
        add_goal(listing, subject, GOAL_EVENTS, ANNOTATION_EMITS, NULL);
    if (subject->kind == SUBJECT_EVENT && tracks_anything(listing, subject))
        add_goal(listing, subject, GOAL_TRACKING, ANNOTATION_TRACKS, NULL);
}

static void goal_clear(void *data) {
    struct goal *goal = data;
    place_clear(&goal->place);
    g_free(goal->failure);
    g_free(goal->obstacle);
}

static int by_place(const void *first, const void *second) {
    const struct place *a = &((const struct goal *)first)->place;
    const struct place *b = &((const struct goal *)second)->place;
    int order = strcmp(a->file, b->file);
    return order != 0 ? order : (int)a->line - (int)b->line;
}

GArray *goals_of(const struct annotations *annotations, const struct deployment *deployment,
                 GError **error) {
    g_autoptr(GArray) goals = g_array_new(false, false, sizeof(struct goal));
    g_array_set_clear_func(goals, goal_clear);
    struct listing listing = {annotations, deployment, goals, NULL};
    FOR_EACH_POINTER(const struct subject, subject, annotations->subjects) {
        bool applies = false;
        FOR_EACH(struct member, member, deployment->members)
            applies |= subject_applies(annotations, subject, member->contract);
        if (applies && listing.mistake == NULL)
            add_goals(&listing, subject);
    }
    g_array_sort(goals, by_place);
    if (listing.mistake == NULL)
        return g_steal_pointer(&goals);
    g_propagate_error(error, listing.mistake);
    return NULL;
}
