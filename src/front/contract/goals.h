/* What the annotations of a deployment's contracts claim. Each goal is one result. */
#pragma once

#include "front/annotations/evaluation.h"
#include "front/contract/deployment.h"

enum goal_kind {
    GOAL_CONDITION, /* an invariant, a precondition, a postcondition or a specification */
    GOAL_CHANGES,   /* all that a function says it modifies */
    GOAL_EVENTS,    /* all that it says it emits */
    GOAL_TRACKING,  /* an event is emitted if and only if its data has been written */
};

struct goal {
    enum goal_kind kind;
    const struct subject *subject;
    /* The first of those that it rests on. NULL for a function that lists nothing. */
    const struct annotation *annotation;
    const char *keyword;
    struct place place;
    char *failure;
    char *obstacle; /* why it cannot be checked, or NULL */
};

/* An array of struct goal that owns them. NULL after a mistake in an annotation. */
GArray *goals_of(const struct annotations *annotations, const struct deployment *deployment,
                 GError **error);

/* The first topic of the events of this name, as an array of u256. NULL if one is anonymous. */
GArray *event_topics(const struct annotations *annotations, const char *name);
/* False if it has none. */
bool event_topic(const struct annotations *annotations, json_object *event, u256 *topic);
/* Of a function or an event. NULL if a parameter's type is not known. The caller frees it. */
char *declared_signature(const struct annotations *annotations, json_object *declaration);
