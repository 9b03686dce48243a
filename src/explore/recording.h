/* What a run is asked to record: see explore/recorder.h. */
#pragma once

#include <glib.h>
#include <json-c/json_types.h>
#include <stdbool.h>

struct recording {
    bool coverage;
    GHashTable *listed; /* contracts whose unreached code the run knows of already; may be NULL */
    bool graph;         /* with the steps of a counterexample */
    json_object *retry; /* if not NULL, the graph's "attempt" and a "node" to decide, alone */
};

enum {
    /* What writing a record may take, beyond the property's own time. */
    RECORDING_SECONDS = 5,
};
