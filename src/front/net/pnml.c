#include "front/net/pnml.h"

#include "base/suggest.h"
#include "front/net/xml.h"

#include <string.h>

#define AMBIGUOUS UINT32_MAX

static const char *const kind_names[] = {"place", "transition"};

/* The elements of all pages. */
struct parts {
    GPtrArray *nodes[NODE_KIND_COUNT];
    GPtrArray *arcs;
    GPtrArray *references;
    GHashTable *by_id; /* nodes and references */
};

bool parse_tokens(const char *text, tokens least, tokens *value, GError **error) {
    return g_ascii_string_to_signed(text, 10, least, TOKEN_LIMIT, value, NULL) ||
           fail_with(error, "expected a whole number from %s to 10^18, not `%s`",
                     least < 0 ? "-10^18"
                     : least   ? "1"
                               : "0",
                     text);
}

static bool look_up(const struct pnml *pnml, enum node_kind kind, const char *name,
                    uint32_t *number) {
    void *found = NULL;
    bool known = g_hash_table_lookup_extended(pnml->numbers[kind], name, NULL, &found);
    *number = GPOINTER_TO_UINT(found);
    return known;
}

bool pnml_find(const struct pnml *pnml, enum node_kind kind, const char *name, uint32_t *number,
               GError **error) {
    if (look_up(pnml, kind, name, number))
        return *number != AMBIGUOUS ||
               fail_with(error, "several %ss are named `%s`: use an id", kind_names[kind], name);
    if (!error)
        return false;
    struct suggestion suggestion = suggestion_for(name);
    g_autofree void **names = g_hash_table_get_keys_as_array(pnml->numbers[kind], NULL);
    for (void **other = names; *other; other++)
        suggestion_consider(&suggestion, *other);
    if (suggestion.best)
        return fail_with(error, "the net has no %s `%s`; did you mean `%s`?", kind_names[kind],
                         name, suggestion.best);
    return fail_with(error, "the net has no %s `%s`", kind_names[kind], name);
}

/* Tools write a label as an attribute, or as a child with the value in one of several places. */
static const char *label(const struct element *element, const char *name) {
    const struct element *child = element_child(element, name);
    if (!child)
        return element_attribute(element, name);
    EACH_CHILD(inner, child)
        if (element_is(inner, "text") || element_is(inner, "value"))
            return inner->text;
    const char *value = element_attribute(child, "value");
    return value ? value : child->text;
}

static bool is_one_of(const char *word, const char *const *words) {
    for (; *words; words++)
        if (g_ascii_strcasecmp(word, *words) == 0)
            return true;
    return false;
}

#define IS_ONE_OF(word, ...) is_one_of(word, (const char *const[]){__VA_ARGS__, NULL})

/* Leaves `value` as it is if there is no text. */
static bool read_count(const struct element *element, const char *text, tokens least, tokens *value,
                       GError **error) {
    if (!text)
        return true;
    /* PIPE names the one kind of token of a plain net. */
    if (g_str_has_prefix(text, "Default,"))
        text += strlen("Default,");
    if (parse_tokens(text, least, value, error))
        return true;
    g_prefix_error(error, "%s:%u: in <%s>: ", element->file, element->line, element->name);
    return false;
}

static bool refuse_colours(const struct element *element, GError **error) {
    return element_fail(element, error,
                        "this is a coloured net; unfold it to a place/transition net first");
}

static bool check_plain(const struct element *element, GError **error) {
    EACH_CHILD(child, element)
        if (IS_ONE_OF(child->name, "hlinitialMarking", "hlinscription", "condition") ||
            (element_is(child, "type") && element_child(child, "structure")))
            return refuse_colours(child, error);
    const char *capacity = label(element, "capacity");
    if (capacity && !IS_ONE_OF(capacity, "0", ""))
        return element_fail(element, error, "capacities of places are not supported");
    const char *invariant = element_attribute(element, "invariant");
    if ((invariant && !IS_ONE_OF(invariant, "< inf", "<inf")) || element_child(element, "delay"))
        return element_fail(element, error, "timed nets are not supported");
    return true;
}

static bool collect_node(struct parts *parts, const struct element *node, GPtrArray *list,
                         GError **error) {
    const char *id = element_attribute(node, "id");
    if (!id || !*id)
        return element_fail(node, error, "<%s> has no id", node->name);
    const struct element *other = g_hash_table_lookup(parts->by_id, id);
    if (other)
        return element_fail(node, error, "line %u has the id `%s` already", other->line, id);
    g_hash_table_insert(parts->by_id, (void *)id, (void *)node);
    g_ptr_array_add(list, (void *)node);
    return check_plain(node, error);
}

static bool collect(struct parts *parts, const struct element *page, GError **error) {
    bool ok = true;
    for (const struct element *child = page->children; child && ok; child = child->next) {
        if (element_is(child, "page"))
            ok = collect(parts, child, error);
        else if (element_is(child, "place"))
            ok = collect_node(parts, child, parts->nodes[NODE_PLACE], error);
        else if (element_is(child, "transition"))
            ok = collect_node(parts, child, parts->nodes[NODE_TRANSITION], error);
        else if (IS_ONE_OF(child->name, "referencePlace", "referenceTransition"))
            ok = collect_node(parts, child, parts->references, error);
        else if (element_is(child, "arc") || g_str_has_suffix(child->name, "Arc") ||
                 element_attribute(child, "source"))
            g_ptr_array_add(parts->arcs, (void *)child);
    }
    return ok;
}

static void add_name(struct pnml *pnml, enum node_kind kind, const char *name, uint32_t number) {
    g_hash_table_insert(pnml->numbers[kind], g_strdup(name), GUINT_TO_POINTER(number));
}

static bool labels_differ(const struct element *one, const struct element *other,
                          const char *name) {
    return g_strcmp0(label(one, name), label(other, name)) != 0;
}

static bool read_nodes(struct pnml *pnml, const struct parts *parts, GError **error) {
    struct net *net = pnml->net;
    for (uint32_t p = 0; p < net->place_count; p++) {
        const struct element *place = parts->nodes[NODE_PLACE]->pdata[p];
        net->places[p].id = g_strdup(element_attribute(place, "id"));
        add_name(pnml, NODE_PLACE, net->places[p].id, p);
        /* PNML's first drafts had the shorter name. */
        const char *initial = label(place, "initialMarking");
        if (!read_count(place, initial ? initial : label(place, "marking"), 0, &net->initial[p],
                        error))
            return false;
    }
    for (uint32_t t = 0; t < net->transition_count; t++) {
        void **transitions = parts->nodes[NODE_TRANSITION]->pdata;
        net->transitions[t].id = g_strdup(element_attribute(transitions[t], "id"));
        add_name(pnml, NODE_TRANSITION, net->transitions[t].id, t);
        /* In a stochastic net, immediate transitions go before timed ones. */
        if (labels_differ(transitions[t], transitions[0], "priority") ||
            labels_differ(transitions[t], transitions[0], "timed"))
            return element_fail(transitions[t], error, "priorities are not supported");
    }
    return true;
}

/* A reference node stands for a node on another page, perhaps through further references. */
static bool read_references(struct pnml *pnml, const struct parts *parts, GError **error) {
    for (guint i = 0; i < parts->references->len; i++) {
        const struct element *reference = parts->references->pdata[i];
        enum node_kind kind =
            element_is(reference, "referencePlace") ? NODE_PLACE : NODE_TRANSITION;
        const struct element *at = reference;
        uint32_t number;
        for (guint hops = 0; !look_up(pnml, kind, element_attribute(at, "id"), &number); hops++) {
            const char *id = element_attribute(at, "ref");
            at = id ? g_hash_table_lookup(parts->by_id, id) : NULL;
            if (!at || hops > parts->references->len)
                return element_fail(reference, error, "the reference leads to no %s",
                                    kind_names[kind]);
        }
        add_name(pnml, kind, element_attribute(reference, "id"), number);
    }
    return true;
}

static bool read_arc_type(const struct element *arc, bool *inhibits, GError **error) {
    *inhibits = element_is(arc, "inhibitorArc");
    if (!*inhibits && !IS_ONE_OF(arc->name, "arc", "inputArc", "outputArc"))
        return element_fail(arc, error, "unknown kind of arc <%s>", arc->name);
    const char *types[] = {element_attribute(arc, "type"), label(arc, "type"),
                           label(arc, "arctype"), label(arc, "arcType")};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (types[i] && IS_ONE_OF(types[i], "inhibitor", "tapnInhibitor"))
            *inhibits = true;
        else if (types[i] && !IS_ONE_OF(types[i], "normal", "timed"))
            return element_fail(arc, error, "unknown arc type `%s`", types[i]);
    }
    return true;
}

/* TAPAAL writes an interval of time where PNML has the weight. */
static bool read_weight(const struct element *arc, tokens *weight, GError **error) {
    const char *inscription = label(arc, "inscription");
    if (inscription && strcmp(inscription, "[0,inf)") == 0)
        inscription = NULL;
    if (inscription && (*inscription == '[' || *inscription == '('))
        return element_fail(arc, error, "timed nets are not supported");
    *weight = 1;
    return read_count(arc, inscription, 1, weight, error) &&
           read_count(arc, label(arc, "weight"), 1, weight, error);
}

/* Arcs between the same nodes add up, so `inputs` gathers a transition's before they are guards. */
static bool read_arc(struct pnml *pnml, const struct element *arc, GPtrArray *inputs,
                     GError **error) {
    bool inhibits;
    tokens weight = 1;
    if (!check_plain(arc, error) || !read_arc_type(arc, &inhibits, error) ||
        !read_weight(arc, &weight, error))
        return false;
    const char *source = element_attribute(arc, "source");
    const char *target = element_attribute(arc, "target");
    if (!source || !target)
        return element_fail(arc, error, "the arc has no %s", source ? "target" : "source");
    uint32_t p;
    uint32_t t;
    bool is_input = look_up(pnml, NODE_PLACE, source, &p);
    if (!look_up(pnml, NODE_PLACE, is_input ? source : target, &p) ||
        !look_up(pnml, NODE_TRANSITION, is_input ? target : source, &t))
        return element_fail(arc, error,
                            "the arc from `%s` to `%s` does not join a place and a transition",
                            source, target);
    struct transition *transition = &pnml->net->transitions[t];
    if (inhibits) {
        transition_add_guard(transition, p, -weight);
        return is_input || element_fail(arc, error, "an inhibitor arc must start at a place");
    }
    return (vector_add(transition->effects, p, is_input ? -weight : weight) &&
            (!is_input || vector_add(inputs->pdata[t], p, weight))) ||
           element_fail(arc, error, "the arcs between these nodes weigh more than 10^18");
}

static bool read_arcs(struct pnml *pnml, const struct parts *parts, GError **error) {
    struct net *net = pnml->net;
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (uint32_t t = 0; t < net->transition_count; t++)
        g_ptr_array_add(inputs, vector_new());
    for (guint i = 0; i < parts->arcs->len; i++)
        if (!read_arc(pnml, parts->arcs->pdata[i], inputs, error))
            return false;
    for (uint32_t t = 0; t < net->transition_count; t++)
        EACH_ENTRY(input, (GArray *)inputs->pdata[t])
            transition_add_guard(&net->transitions[t], input->index, input->value);
    net_index(net);
    return true;
}

/* After the arcs, which know only ids. */
static void add_display_names(struct pnml *pnml, const struct parts *parts, enum node_kind kind) {
    for (uint32_t i = 0; i < parts->nodes[kind]->len; i++) {
        const char *name = label(parts->nodes[kind]->pdata[i], "name");
        uint32_t other;
        if (name && !g_hash_table_contains(parts->by_id, name))
            add_name(pnml, kind, name, look_up(pnml, kind, name, &other) ? AMBIGUOUS : i);
    }
}

static const struct element *find_net(const struct element *root, GError **error) {
    const struct element *net = element_child(root, "net");
    if (!net) {
        element_fail(root, error, "the file has no <net>");
        return NULL;
    }
    EACH_CHILD(child, root) {
        if (child != net && element_is(child, "net")) {
            element_fail(child, error, "the file has more than one <net>");
            return NULL;
        }
    }
    const char *type = element_attribute(net, "type");
    if (type && g_regex_match_simple("symmetricnet|highlevel|hlpn", type, G_REGEX_CASELESS, 0)) {
        refuse_colours(net, error);
        return NULL;
    }
    return net;
}

static bool read_net(struct pnml *pnml, const struct element *root, GError **error) {
    g_autoptr(GPtrArray) places = g_ptr_array_new();
    g_autoptr(GPtrArray) transitions = g_ptr_array_new();
    g_autoptr(GPtrArray) arcs = g_ptr_array_new();
    g_autoptr(GPtrArray) references = g_ptr_array_new();
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    struct parts parts = {{places, transitions}, arcs, references, by_id};
    const struct element *net = find_net(root, error);
    if (!net || !collect(&parts, net, error))
        return false;
    pnml->net = net_new(places->len, transitions->len);
    if (!read_nodes(pnml, &parts, error) || !read_references(pnml, &parts, error) ||
        !read_arcs(pnml, &parts, error))
        return false;
    add_display_names(pnml, &parts, NODE_PLACE);
    add_display_names(pnml, &parts, NODE_TRANSITION);
    return true;
}

struct pnml *pnml_read(const char *path, GError **error) {
    struct document *document = document_read(path, "pnml", error);
    if (!document)
        return NULL;
    struct pnml *pnml = g_new0(struct pnml, 1);
    pnml->digest = g_strdup(document->digest);
    for (int kind = 0; kind < NODE_KIND_COUNT; kind++)
        pnml->numbers[kind] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!read_net(pnml, document->root, error))
        g_clear_pointer(&pnml, pnml_free);
    document_free(document);
    return pnml;
}

void pnml_free(struct pnml *pnml) {
    net_free(pnml->net);
    for (int kind = 0; kind < NODE_KIND_COUNT; kind++)
        g_hash_table_unref(pnml->numbers[kind]);
    g_free(pnml->digest);
    g_free(pnml);
}
