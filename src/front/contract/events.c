/* The monitor's goals about events. An event's earlier state is the one just before the first write
 * to its data since the frame began, or since an event last reported that data. */
#include "front/contract/monitor.h"

#include "base/each.h"
#include "explore/sequence/canonical.h"

#include <string.h>

static unsigned topic_count(const struct state *state) {
    return frame_opcode(state->frame) - EVM_LOG0;
}

static term is_listed(const struct monitor *monitor, const struct state *state) {
    struct terms *tt = state->evm->tt;
    term listed = TERM_FALSE;
    FOR_EACH(u256, topic, monitor->topics)
        if (topic_count(state) > 0)
            listed = term_or(tt, listed, word_eq(tt, stack_top(state)[-2], word_of(*topic)));
    return listed;
}

/* The bit of a variable among those that the goal's event tracks, or 0. The last bit is shared. */
static uint64_t bit_of(const struct setting *setting, const char *variable) {
    const struct layout *layout = contract_layout(setting->contract);
    uint64_t bit = 1;
    for (size_t i = 0; layout != NULL && i < layout->root.field_count; i++) {
        const char *name = layout->root.fields[i].name;
        if (!subject_tracks(setting->subject, name))
            continue;
        if (g_str_equal(name, variable))
            return bit;
        bit = MAX(bit, bit << 1);
    }
    return 0;
}

/* Those of them that an event tracks. */
static uint64_t bits_of(const struct setting *setting, const struct subject *event) {
    const struct layout *layout = contract_layout(setting->contract);
    uint64_t bits = 0;
    for (size_t i = 0; layout != NULL && i < layout->root.field_count; i++)
        if (subject_tracks(event, layout->root.fields[i].name))
            bits |= bit_of(setting, layout->root.fields[i].name);
    return bits;
}

/* A write counts for each variable in its slot, and for all if the layout does not explain it. */
static void at_write(const struct setting *setting) {
    struct state *state = setting->state;
    struct terms *tt = state->evm->tt;
    const struct layout *layout = contract_layout(setting->contract);
    term slot = slot_canonical(&(struct slot_owner){state->evm, layout, NULL},
                               word_term(tt, *stack_top(state)), NULL);
    g_autoptr(GArray) fields = cell_fields(tt, layout, slot, NULL, NULL);
    uint64_t written = fields->len == 0 ? bits_of(setting, setting->subject) : 0;
    FOR_EACH(struct field, field, fields) {
        g_autofree char *variable = g_strndup(field->name, strcspn(field->name, ".["));
        written |= bit_of(setting, variable);
    }
    const struct memo *change = history_find(state, MEMO_CHANGE, NULL);
    if ((written & ~(change != NULL ? change->written : 0)) == 0)
        return;
    struct world before = world_copy(change != NULL ? &change->snapshot.world : &state->world);
    if (change != NULL) {
        written |= change->written;
        history_pop(state, MEMO_CHANGE);
    }
    struct memo *memo = history_push(state, MEMO_CHANGE, setting->subject);
    world_clear(&memo->snapshot.world);
    memo->snapshot.world = before;
    memo->written = written;
}

/* Any event that tracks the data reports its change. */
static void at_other_event(struct monitor *monitor, const struct setting *setting) {
    struct state *state = setting->state;
    FOR_EACH_POINTER(const struct subject, event, monitor->annotations->subjects) {
        const struct memo *change = history_find(state, MEMO_CHANGE, NULL);
        u256 topic;
        if (change == NULL || event->kind != SUBJECT_EVENT || topic_count(state) == 0 ||
            !subject_applies(monitor->annotations, event, setting->contract) ||
            !event_topic(monitor->annotations, event->node, &topic) ||
            !word_same(stack_top(state)[-2], word_of(topic)))
            continue;
        uint64_t reported = change->written & bits_of(setting, event);
        if (reported != 0 && reported != change->written && monitor->obstacle == NULL)
            monitor->obstacle = g_strdup_printf(
                "`%s` reports only a part of what this event tracks", ast_name(event->node));
        if (reported != 0)
            history_pop(state, MEMO_CHANGE);
    }
}

/* Fills in those that the annotations name. False if the log has too few topics for the event. */
static bool read_arguments(const struct setting *setting, struct word *words) {
    struct terms *tt = setting->state->evm->tt;
    const struct word *top = stack_top(setting->state);
    struct types types = {pool_new(), setting->annotations->declarations, NULL};
    struct word offset = top[0];
    unsigned topics = 1;
    AST_EACH(parameter, ast_parameters(setting->subject->node, "parameters")) {
        struct word word = bytes_load(tt, setting->state->frame->memory, offset, U256_BYTES);
        if (!json_flag(parameter, "indexed"))
            offset = word_plus(tt, offset,
                               type_of_syntax(&types, json_get(parameter, "typeName"))->head_size);
        else if (topics++ < topic_count(setting->state))
            word = *(top - 1 - topics);
        if (g_ptr_array_find(setting->subject->variables, parameter, NULL))
            *words++ = word;
    }
    pool_free(types.pool);
    return topics == topic_count(setting->state);
}

static term at_event(struct monitor *monitor, struct setting setting) {
    struct state *state = setting.state;
    const struct goal *goal = monitor->goal;
    term listed = path_simplify(state->evm->tt, state->path, is_listed(monitor, state));
    struct word words[MARKER_WORDS];
    if (listed == TERM_FALSE || !read_arguments(&setting, words)) {
        at_other_event(monitor, &setting);
        return TERM_FALSE;
    }
    if (listed != TERM_TRUE)
        return listed;
    const struct memo *change = history_find(state, MEMO_CHANGE, NULL);
    struct snapshot now = {.world = state->world};
    setting.old = change != NULL ? &change->snapshot : &now;
    setting.words = words;
    setting.word_count = setting.subject->variables->len;
    term broken = term_bool(change == NULL);
    FOR_EACH(struct annotation, annotation, setting.subject->annotations)
        broken = annotation->kind == ANNOTATION_UNPROMPTED ? TERM_FALSE : broken;
    if (goal->kind == GOAL_CONDITION) {
        struct complaint complaint = {0};
        setting.is_in_the_past = goal->annotation->kind == ANNOTATION_PRECONDITION;
        term holds = annotation_holds(&setting, goal->annotation->syntax, &complaint);
        broken =
            monitor_judge(monitor, state, (struct verdict_terms){holds, TERM_FALSE}, &complaint);
    }
    if (change != NULL)
        history_pop(state, MEMO_CHANGE);
    return monitor->obstacle == NULL ? broken : TERM_FALSE;
}

term events_at_instruction(struct monitor *monitor, struct state *state) {
    const struct subject *subject = monitor->goal->subject;
    if (monitor->goal->kind == GOAL_EVENTS)
        return history_find(state, MEMO_CALL, subject) != NULL
                   ? term_not(state->evm->tt, is_listed(monitor, state))
                   : TERM_FALSE;
    struct setting setting = monitor_setting(monitor, state, subject);
    if (setting.contract == NULL)
        return TERM_FALSE;
    uint8_t opcode = frame_opcode(state->frame);
    if (opcode == EVM_SSTORE)
        at_write(&setting);
    else if (opcode != EVM_DELEGATECALL)
        return at_event(monitor, setting);
    else if (monitor->obstacle == NULL)
        monitor->obstacle = g_strdup("tracking what a DELEGATECALL or a linked library writes");
    return TERM_FALSE;
}

term events_at_return(struct monitor *monitor, struct state *state) {
    const struct memo *change = history_find(state, MEMO_CHANGE, NULL);
    if (change == NULL)
        return TERM_FALSE;
    term broken = TERM_FALSE;
    if (monitor->goal->kind == GOAL_TRACKING && state->frame->outcome == OUTCOME_RETURNED &&
        !message_creates(&state->frame->message)) {
        struct setting setting = monitor_setting(monitor, state, change->subject);
        struct complaint complaint = {0};
        setting.old = &change->snapshot;
        broken =
            monitor_judge(monitor, state, evaluate_stillness(&setting, &complaint), &complaint);
    }
    history_pop(state, MEMO_CHANGE);
    return broken;
}
