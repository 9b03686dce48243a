#include "front/annotations/annotations.h"

#include "base/each.h"

#include <string.h>

static const struct {
    const char *keyword;
    unsigned subjects; /* a bit for each kind that may have it */
    const char *where;
} kinds[ANNOTATION_KIND_COUNT] = {
    [ANNOTATION_INVARIANT] = {"invariant", 1 << SUBJECT_CONTRACT | 1 << SUBJECT_LOOP,
                              "a contract or a loop"},
    [ANNOTATION_PRECONDITION] = {"precondition", 1 << SUBJECT_FUNCTION | 1 << SUBJECT_EVENT,
                                 "a function or an event"},
    [ANNOTATION_POSTCONDITION] = {"postcondition", 1 << SUBJECT_FUNCTION | 1 << SUBJECT_EVENT,
                                  "a function or an event"},
    [ANNOTATION_SPECIFICATION] = {"specification", 1 << SUBJECT_FUNCTION, "a function"},
    [ANNOTATION_MODIFIES] = {"modifies", 1 << SUBJECT_FUNCTION, "a function"},
    [ANNOTATION_EMITS] = {"emits", 1 << SUBJECT_FUNCTION, "a function"},
    [ANNOTATION_TRACKS] = {"tracks-changes-in", 1 << SUBJECT_EVENT, "an event"},
    [ANNOTATION_UNPROMPTED] = {"allow-no-change-emit", 1 << SUBJECT_EVENT, "an event"},
};

static const char tag[] = "@notice";

/* An annotation in a comment. */
struct note {
    enum annotation_kind kind;
    struct range range; /* from its keyword */
    size_t next;        /* where the code after the comment starts */
    struct subject *subject;
};

struct reading {
    struct annotations *annotations;
    const struct source_unit *unit;
    bool only_loops;
    char *bare; /* the unit's text, with the decoration of doc comments blanked */
    GArray *notes;
};

const char *annotation_keyword(enum annotation_kind kind) {
    return kinds[kind].keyword;
}

/* ---- Comments ---- */

static bool starts_with_word(const char *text, const char *word) {
    return strncmp(text, word, strlen(word)) == 0 && !is_name_character(text[strlen(word)]);
}

static enum annotation_kind kind_at(const char *text) {
    enum annotation_kind kind = 0;
    while (kind < ANNOTATION_KIND_COUNT && !starts_with_word(text, kinds[kind].keyword))
        kind++;
    return kind;
}

static bool starts_loop(const char *text) {
    return starts_with_word(text, "for") || starts_with_word(text, "while") ||
           starts_with_word(text, "do");
}

static void find_notes(struct reading *reading, struct range comment) {
    const char *text = reading->bare;
    size_t next = source_skip_blanks(reading->unit->text, comment.start);
    for (size_t at = comment.start; at < comment.end; at++) {
        if (text[at] != tag[0] || !starts_with_word(text + at, tag))
            continue;
        size_t start = at + strlen(tag) + strspn(text + at + strlen(tag), " \t\r\n");
        size_t end = start;
        while (end < comment.end && (text[end] != '@' || !g_ascii_isspace(text[end - 1])))
            end++;
        struct note note = {kind_at(text + start), {start, end}, next, NULL};
        if (start < end && note.kind != ANNOTATION_KIND_COUNT &&
            (!reading->only_loops || starts_loop(text + next)))
            g_array_append_val(reading->notes, note);
    }
}

/* Each of the next two blanks a doc comment's decoration, and returns where its content ends. */

static size_t strip_lines(char *text, size_t at) {
    size_t end;
    do {
        memset(text + at, ' ', strlen("///"));
        end = at + strcspn(text + at, "\n");
        at = end + strspn(text + end, " \t\r\n");
    } while (g_str_has_prefix(text + at, "///"));
    return end;
}

static size_t strip_block(char *text, size_t at) {
    const char *close = strstr(text + at + 2, "*/");
    size_t end = close != NULL ? (size_t)(close - text) : strlen(text);
    for (bool leads = true; at < end; at++) {
        if (leads && (text[at] == '*' || text[at] == '/'))
            text[at] = ' ';
        leads = text[at] == '\n' || (leads && g_ascii_isspace(text[at]));
    }
    while (text[end - 1] == '*')
        end--;
    return end;
}

static void scan(struct reading *reading) {
    char *text = reading->bare;
    for (size_t at = 0; text[at] != '\0';) {
        size_t start = at;
        if (strncmp(text + at, "///", 3) == 0) {
            at = strip_lines(text, at);
            find_notes(reading, (struct range){start, at});
        } else if (strncmp(text + at, "/**", 3) == 0 && text[at + 3] != '/') {
            at = strip_block(text, at);
            find_notes(reading, (struct range){start, at});
            at += strspn(text + at, "*");
            at += text[at] == '/';
        } else {
            at = (size_t)(source_token_end(text + at) - text);
        }
    }
}

bool annotations_are_in(const char *text, bool only_loops) {
    bool has_keyword = false;
    for (const char *at = text; !has_keyword && (at = strstr(at, tag)) != NULL;) {
        at += strlen(tag);
        has_keyword = kind_at(at + strspn(at, " \t\r\n/*")) != ANNOTATION_KIND_COUNT;
    }
    if (!has_keyword)
        return false;
    g_autofree char *bare = g_strdup(text);
    g_autoptr(GArray) notes = g_array_new(false, false, sizeof(struct note));
    scan(&(struct reading){NULL, &(struct source_unit){.text = (char *)text}, only_loops, bare,
                           notes});
    return notes->len > 0;
}

/* ---- Subjects ---- */

static enum subject_kind kind_of(json_object *node) {
    if (ast_is(node, "ContractDefinition"))
        return SUBJECT_CONTRACT;
    if (ast_is(node, "FunctionDefinition"))
        return SUBJECT_FUNCTION;
    if (ast_is(node, "EventDefinition"))
        return SUBJECT_EVENT;
    bool is_loop = ast_is(node, "ForStatement") || ast_is(node, "WhileStatement") ||
                   ast_is(node, "DoWhileStatement");
    return is_loop ? SUBJECT_LOOP : SUBJECT_OTHER;
}

static void add_variables(GPtrArray *variables, json_object *list) {
    AST_EACH(variable, list)
        if (!ast_says(variable, "name", ""))
            g_ptr_array_add(variables, variable);
}

/* Adds what a node declares for the code at `offset` within it. */
static void add_scope(struct subject *subject, json_object *node, size_t offset) {
    if (ast_is(node, "FunctionDefinition") || ast_is(node, "ModifierDefinition"))
        subject->function = node;
    if (ast_is(node, "ContractDefinition"))
        subject->contract = node;
    add_variables(subject->variables, ast_parameters(node, "parameters"));
    add_variables(subject->variables, ast_parameters(node, "returnParameters"));
    add_variables(subject->variables,
                  json_get(json_get(node, "initializationExpression"), "declarations"));
    AST_EACH(statement, json_get(node, "statements"))
        if (ast_range(statement).start < offset)
            add_variables(subject->variables, json_get(statement, "declarations"));
}

static void annotation_clear(void *data) {
    struct annotation *annotation = data;
    place_clear(&annotation->place);
    g_free(annotation->text);
}

static void subject_free(void *data) {
    struct subject *subject = data;
    g_ptr_array_unref(subject->variables);
    g_array_unref(subject->annotations);
    g_free(subject);
}

static struct subject *add_subject(struct reading *reading, json_object *node,
                                   const GPtrArray *parents) {
    GPtrArray *subjects = reading->annotations->subjects;
    struct subject *subject = g_new(struct subject, 1);
    *subject = (struct subject){.kind = kind_of(node),
                                .index = subjects->len,
                                .unit = reading->unit,
                                .node = node,
                                .variables = g_ptr_array_new(),
                                .annotations = g_array_new(false, true, sizeof(struct annotation))};
    g_array_set_clear_func(subject->annotations, annotation_clear);
    for (unsigned i = 0; i <= parents->len; i++)
        add_scope(subject, i < parents->len ? parents->pdata[i] : node, ast_range(node).start);
    g_ptr_array_add(subjects, subject);
    return subject;
}

static void visit(void *context, json_object *node, const GPtrArray *parents) {
    struct reading *reading = context;
    enum subject_kind kind = kind_of(node);
    struct subject *subject = kind == SUBJECT_FUNCTION ? add_subject(reading, node, parents) : NULL;
    FOR_EACH(struct note, note, reading->notes) {
        if (kind == SUBJECT_OTHER || note->next != ast_range(node).start)
            continue;
        note->subject = subject = subject != NULL ? subject : add_subject(reading, node, parents);
    }
}

static bool parse_note(struct parser *parser, struct annotation *annotation) {
    bool modifies = annotation->kind == ANNOTATION_MODIFIES;
    if (annotation->kind != ANNOTATION_UNPROMPTED && (!modifies || !parse_accept(parser, "*"))) {
        annotation->syntax =
            (annotation->kind == ANNOTATION_SPECIFICATION ? parse_cases : parse_expression)(parser);
        if (annotation->syntax == NULL)
            return false;
    }
    if (modifies && parse_accept(parser, "if") &&
        (annotation->condition = parse_expression(parser)) == NULL)
        return false;
    return parse_end(parser);
}

static char *on_one_line(const char *text, struct range range) {
    GString *line = g_string_new(NULL);
    for (size_t i = range.start; i < range.end; i++)
        if (!g_ascii_isspace(text[i]) || !g_ascii_isspace(text[i - 1]))
            g_string_append_c(line, g_ascii_isspace(text[i]) ? ' ' : text[i]);
    return g_strchomp(g_string_free(line, false));
}

static bool attach(const struct reading *reading, const struct note *note, GError **error) {
    const struct source_unit *unit = reading->unit;
    const char *keyword = kinds[note->kind].keyword;
    if (note->subject == NULL || !(kinds[note->kind].subjects >> note->subject->kind & 1))
        return fail_in_source(error, unit, note->range.start, "`%s` belongs just before %s",
                              keyword, kinds[note->kind].where);
    struct annotation annotation = {.kind = note->kind};
    struct parser parser = {.unit = unit,
                            .text = reading->bare,
                            .range = {note->range.start + strlen(keyword), note->range.end},
                            .nodes = reading->annotations->syntax,
                            .error = error};
    if (!parse_note(&parser, &annotation))
        return false;
    annotation.text = on_one_line(reading->bare, note->range);
    place_set(&annotation.place, unit->name, source_line(unit->text, note->range.start, NULL),
              annotation.text);
    g_array_append_val(note->subject->annotations, annotation);
    return true;
}

static bool read_unit(struct annotations *annotations, const struct source_unit *unit,
                      bool only_loops, GError **error) {
    g_autofree char *bare = g_strdup(unit->text);
    g_autoptr(GArray) notes = g_array_new(false, false, sizeof(struct note));
    struct reading reading = {annotations, unit, only_loops, bare, notes};
    scan(&reading);
    ast_walk(unit->ast, visit, &reading);
    FOR_EACH(struct note, note, notes)
        if (!attach(&reading, note, error))
            return false;
    return true;
}

/* ---- What each subject needs ---- */

static bool names(const struct syntax *syntax, const char *name, bool as_prefix) {
    if (syntax == NULL)
        return false;
    bool found = syntax->kind == SYNTAX_NAME && (as_prefix ? g_str_has_prefix(syntax->text, name)
                                                           : g_str_equal(syntax->text, name));
    for (unsigned i = 0; !found && i < syntax->operands->len; i++)
        found = names(syntax_operand(syntax, i), name, as_prefix);
    return found;
}

bool subject_names(const struct subject *subject, const char *name, bool as_prefix) {
    FOR_EACH(struct annotation, annotation, subject->annotations)
        if (names(annotation->syntax, name, as_prefix) ||
            names(annotation->condition, name, as_prefix))
            return true;
    return false;
}

static void keep_named_variables(struct subject *subject) {
    g_autoptr(GHashTable) inner = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = subject->variables->len; i-- > 0;) {
        json_object *variable = subject->variables->pdata[i];
        if (!subject_names(subject, ast_name(variable), false) ||
            !g_hash_table_add(inner, (void *)ast_name(variable)))
            g_ptr_array_remove_index(subject->variables, i);
        else if (ast_range(variable).end <= ast_range(json_get(subject->node, "parameters")).end)
            subject->parameter_count++;
    }
}

bool contract_inherits(json_object *contract, json_object *base) {
    AST_EACH(id, json_get(contract, "linearizedBaseContracts"))
        if (base != NULL && json_object_get_uint64(id) == json_count(base, "id"))
            return true;
    return false;
}

bool subject_applies(const struct annotations *annotations, const struct subject *subject,
                     const struct contract *contract) {
    if (subject->kind != SUBJECT_CONTRACT &&
        (subject->contract == NULL || ast_says(subject->contract, "contractKind", "library")))
        return true;
    const struct declaration *declaration =
        declaration_of_contract(annotations->declarations, contract->name, contract->path);
    return declaration != NULL && contract_inherits(declaration->node, subject->contract);
}

/* Once a contract says of one function what it modifies or emits, the silence of another counts. */
static void limit(struct subject *function, const struct subject *other) {
    json_object *node = function->node;
    bool is_entry =
        (ast_says(node, "visibility", "public") || ast_says(node, "visibility", "external")) &&
        !ast_says(node, "kind", "constructor") && json_get(node, "body") != NULL &&
        g_str_has_suffix(json_text(node, "stateMutability"), "payable");
    if (function != other && !(is_entry && function->contract == other->contract))
        return;
    FOR_EACH(struct annotation, annotation, other->annotations) {
        function->limits_changes |= annotation->kind == ANNOTATION_MODIFIES;
        function->limits_events |= annotation->kind == ANNOTATION_EMITS;
    }
}

static bool settle(struct annotations *annotations, GError **error) {
    const GPtrArray *all = annotations->subjects;
    for (unsigned i = 0; i < all->len; i++) {
        struct subject *subject = all->pdata[i];
        keep_named_variables(subject);
        unsigned width = 0;
        FOR_EACH_POINTER(json_object, variable, subject->variables)
            width += marker_width(variable);
        if (width > MARKER_WORDS)
            return fail_in_source(error, subject->unit, ast_range(subject->node).start,
                                  "its annotations name too many variables");
        for (unsigned j = 0; subject->annotations->len > 0 && j < all->len; j++) {
            struct subject *function = all->pdata[j];
            if (function->kind != SUBJECT_FUNCTION)
                continue;
            limit(function, subject);
            if (subject->kind == SUBJECT_LOOP && subject->function == function->node &&
                subject_names(subject, "__verifier_old_", true)) {
                subject->outer = function;
                function->is_looked_back_on = true;
            }
        }
    }
    return true;
}

struct annotations *annotations_read(const struct compilation *compilation, bool only_loops,
                                     GError **error) {
    struct annotations *annotations = g_new(struct annotations, 1);
    *annotations = (struct annotations){compilation, g_ptr_array_new_with_free_func(subject_free),
                                        syntax_nodes_new(), declarations_new(compilation)};
    const GPtrArray *units = compilation->units;
    bool has_any = false;
    for (unsigned i = 0; i < units->len; i++)
        has_any |= annotations_are_in(((struct source_unit *)units->pdata[i])->text, only_loops);
    bool is_sound = true;
    for (unsigned i = 0; has_any && is_sound && i < units->len; i++)
        is_sound = read_unit(annotations, units->pdata[i], only_loops, error);
    if (!is_sound || !settle(annotations, error))
        g_clear_pointer(&annotations, annotations_free);
    return annotations;
}

void annotations_free(struct annotations *annotations) {
    g_ptr_array_unref(annotations->subjects);
    g_ptr_array_unref(annotations->syntax);
    declarations_free(annotations->declarations);
    g_free(annotations);
}

/* ---- Markers ---- */

bool subject_is_marked(const struct subject *subject) {
    return json_get(subject->node, "body") != NULL &&
           (subject->annotations->len > 0 || subject->limits_changes || subject->limits_events ||
            subject->is_looked_back_on);
}

const struct subject *marker_subject(const struct annotations *annotations,
                                     const struct marker_reader *reader) {
    return reader->id / 2 < annotations->subjects->len
               ? annotations->subjects->pdata[reader->id / 2]
               : NULL;
}

GHashTable *annotations_mark(const struct annotations *annotations) {
    struct marking *marking = marking_new(annotations->compilation);
    for (unsigned i = 0; i < annotations->subjects->len; i++) {
        const struct subject *subject = annotations->subjects->pdata[i];
        if (!subject_is_marked(subject))
            continue;
        g_autoptr(GPtrArray) parameters = g_ptr_array_copy(subject->variables, NULL, NULL);
        g_ptr_array_set_size(parameters, (int)subject->parameter_count);
        if (subject->kind == SUBJECT_LOOP)
            mark_loop(marking, subject->unit, subject->node,
                      (struct marker){2 * i, subject->variables});
        else
            mark_function(marking, subject->unit, subject->node, (struct marker){2 * i, parameters},
                          (struct marker){2 * i + 1, subject->variables});
    }
    GHashTable *texts = marking_apply(marking);
    marking_free(marking);
    return texts;
}
