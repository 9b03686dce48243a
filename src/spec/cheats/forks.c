/* Forks of real chains. Each has a note, which holds its state while another is selected. The notes
 * of persistent accounts, which go along from fork to fork, have their address. */
#include "spec/cheats/call.h"

#include "evm/chain.h"
#include "explore/link.h"
#include "solidity/forge.h"

#include <string.h>

enum {
    NEVER_SELECTED = FIRST_OWN_FLAG,
};

/* ---- Nodes ---- */

char *cheats_node_url(struct cheats *cheats, const struct state *state, const char *given,
                      GError **error) {
    if (given != NULL && strstr(given, "://") != NULL)
        return g_strdup(given);
    g_autofree char *pattern =
        forge_node_url(project_settings(cheats->project)->root, given, error);
    return pattern != NULL ? cheats_expand_variables(cheats, state, pattern, error) : NULL;
}

static void note_use(struct cheats *cheats, struct chain *chain) {
    cheats->read_outside = true;
    if (cheats->chains_used == NULL)
        cheats->chains_used = g_ptr_array_new();
    if (!g_ptr_array_find(cheats->chains_used, chain, NULL))
        g_ptr_array_add(cheats->chains_used, chain);
}

static bool give_up(const struct cheat_call *call, const GError *error) {
    call->cheats->read_outside = true;
    call->cheats->node_trouble = g_intern_string(error->message);
    return evm_unsupported(call->state, "%s", error->message);
}

void forks_review(const struct cheats *cheats, struct result *result) {
    if (cheats->node_trouble != NULL && result->verdict == VERDICT_UNKNOWN)
        result_give_up(result, REASON_NODE, &result->reason.place, "%s", cheats->node_trouble);
    for (unsigned i = 0; cheats->chains_used != NULL && i < cheats->chains_used->len; i++)
        chain_review(cheats->chains_used->pdata[i], result);
    chains_hide_keys(cheats->chains, result);
}

static bool read_url(const struct cheat_call *call, char **url) {
    g_autofree char *given = cheat_known_text(call, 0);
    g_autoptr(GError) error = NULL;
    call->cheats->read_outside = true;
    *url = given != NULL ? cheats_node_url(call->cheats, call->state, given, &error) : NULL;
    return *url != NULL || (given != NULL && give_up(call, error));
}

static bool get_url(const struct cheat_call *call) {
    g_autofree char *url = NULL;
    return read_url(call, &url) && cheat_return_text(call, url);
}

static bool read_block(const struct cheat_call *call, unsigned index, uint64_t *block) {
    struct word number = cheat_word(call, index);
    if (!word_is_concrete(number))
        return evm_unsupported(call->state, "a fork at a symbolic block");
    *block = MIN(u256_clamp64(number.value), LATEST_BLOCK - 1);
    return true;
}

/* ---- Persistent accounts ---- */

static unsigned persistent_index(const struct state *state, struct word address) {
    unsigned index = 0;
    while (index < notes_count(state, NOTE_PERSISTENT) &&
           !word_same(note_at(state, NOTE_PERSISTENT, index)->address, address))
        index++;
    return index;
}

/* Forge's own accounts, the test contract, its sender and its libraries. */
static GArray *persistent_accounts(struct state *state) {
    const struct frame *outermost = outermost_frame(state);
    const u256 always[] = {cheat_vm_address(),
                           cheat_svm_address(),
                           cheat_create2_deployer(),
                           library_deployer,
                           outermost->message.sender.value,
                           outermost->message.recipient.value};
    GArray *accounts =
        g_array_append_vals(g_array_new(false, false, sizeof(u256)), always, G_N_ELEMENTS(always));
    cheat_list_libraries(state, accounts);
    for (unsigned i = 0; i < notes_count(state, NOTE_PERSISTENT); i++)
        g_array_append_val(accounts, note_at(state, NOTE_PERSISTENT, i)->address.value);
    return accounts;
}

static void mark(struct state *state, struct word address, bool persists) {
    unsigned index = persistent_index(state, address);
    if (index < notes_count(state, NOTE_PERSISTENT))
        notes_remove(state, NOTE_PERSISTENT, index);
    if (persists)
        notes_add(state, NOTE_PERSISTENT, (struct note){.address = address});
}

static bool set_persistence(const struct cheat_call *call) {
    bool is_list = cheat_type(call, 0)->kind == ABI_ARRAY;
    uint64_t count = cheat_arity(call);
    if (is_list && !cheat_length(call, 0, &count))
        return false;
    for (uint64_t i = 0; i < count; i++) {
        struct word address = is_list ? cheat_word_at(call, word_plus(call->tt, cheat_word(call, 0),
                                                                      (i + 1) * U256_BYTES))
                                      : cheat_word(call, (unsigned)i);
        if (!word_is_concrete(address))
            return evm_unsupported(call->state, "making a symbolic address persistent");
        mark(call->state, word_address(call->tt, address), call->variant);
    }
    return true;
}

static bool is_persistent(const struct cheat_call *call) {
    g_autoptr(GArray) accounts = persistent_accounts(call->state);
    term listed = TERM_FALSE;
    for (unsigned i = 0; i < accounts->len; i++)
        listed = term_or(
            call->tt, listed,
            word_eq(call->tt, cheat_word(call, 0), word_of(g_array_index(accounts, u256, i))));
    return cheat_return(call, word_from_term(call->tt, listed));
}

/* ---- Moving between forks ---- */

struct move {
    struct state *state;
    const struct world *from;
    struct world *to;
};

static void carry(const struct move *move, u256 key) {
    struct word address = account_address(key);
    world_put_account(move->to, key, world_account(move->from, key));
    store_write(
        &move->to->balances, address,
        store_read(move->state->evm->tt, move->state->path, &move->from->balances, address));
}

static bool carry_if_created(void *move, u256 key, const void *activity) {
    if (((const struct activity *)activity)->created)
        carry(move, key);
    return true;
}

static struct saved_state *fresh_fork(const struct state *state, struct chain *chain, unsigned id) {
    struct state scratch = {.world = {.fork_number = id + 1}};
    memcpy(scratch.environment, state->environment, sizeof scratch.environment);
    chain_enter(chain, &scratch);
    struct saved_state *saved = state_save(&scratch);
    world_clear(&scratch.world);
    store_clear(&scratch.block_hashes);
    return saved;
}

static void replace_fork(struct state *state, unsigned id, struct saved_state *saved,
                         unsigned flags) {
    notes_remove(state, NOTE_FORK, id);
    notes_insert(state, NOTE_FORK, id, (struct note){.saved = saved, .flags = flags});
}

/* What the transaction has created in `origin` comes along too. That may be NULL. */
static void move_to(struct state *state, const struct saved_state *fork,
                    const struct world *origin) {
    struct world world = world_copy(&fork->world);
    if (origin != NULL)
        trie_each(origin->activity, carry_if_created, &(struct move){state, origin, &world});
    g_autoptr(GArray) accounts = persistent_accounts(state);
    for (unsigned i = 0; i < accounts->len; i++)
        carry(&(struct move){state, &state->world, &world}, g_array_index(accounts, u256, i));
    trie_unref(world.activity);
    world.activity = trie_ref(state->world.activity);
    world_clear(&state->world);
    state->world = world;
    world_clear(&state->committed);
    state->committed = world_copy(&world);
    for (int i = 0; i < ENV_COUNT; i++)
        if (i != ENV_ORIGIN && i != ENV_GAS_PRICE)
            state->environment[i] = fork->environment[i];
    chain_give_hashes(world.chain, state);
}

static void select_fork(struct state *state, unsigned id) {
    if (state->world.fork_number > 0)
        replace_fork(state, state->world.fork_number - 1, state_save(state), 0);
    else
        notes_add(state, NOTE_BEFORE_FORKS, (struct note){.saved = state_save(state)});
    const struct note *fork = note_at(state, NOTE_FORK, id);
    bool inherits = fork->flags & NEVER_SELECTED && notes_count(state, NOTE_BEFORE_FORKS) > 0;
    move_to(state, fork->saved,
            inherits ? &note_at(state, NOTE_BEFORE_FORKS, 0)->saved->world : NULL);
}

void cheats_start_on(struct cheats *cheats, struct state *state, struct chain *chain) {
    note_use(cheats, chain);
    chain_enter(chain, state);
    state->world.fork_number = 1;
    notes_add(state, NOTE_FORK, (struct note){.saved = state_save(state)});
}

/* ---- Cheatcodes ---- */

/* A revert would take us back to the old fork, where Forge stays on the new one. */
static bool may_move(const struct cheat_call *call) {
    return call->state->frame->depth == 1 ||
           evm_unsupported(call->state, "changing forks within a call that the test makes");
}

static bool create_fork(const struct cheat_call *call) {
    struct state *state = call->state;
    uint64_t block = LATEST_BLOCK;
    g_autofree char *url = NULL;
    if ((call->variant && !may_move(call)) ||
        (cheat_arity(call) > 1 && !read_block(call, 1, &block)) || !read_url(call, &url))
        return false;
    g_autoptr(GError) error = NULL;
    struct chain *chain = chains_open(call->cheats->chains, url, block, &error);
    if (chain == NULL)
        return give_up(call, error);
    note_use(call->cheats, chain);
    unsigned id = notes_count(state, NOTE_FORK);
    notes_add(state, NOTE_FORK,
              (struct note){.saved = fresh_fork(state, chain, id), .flags = NEVER_SELECTED});
    if (call->variant)
        select_fork(state, id);
    return cheat_return(call, word_small(id));
}

static bool use_fork(const struct cheat_call *call) {
    struct word id = cheat_word(call, 0);
    if (!may_move(call) || !evm_pin(call->state, &id, "the id of a fork"))
        return false;
    if (u256_clamp64(id.value) >= notes_count(call->state, NOTE_FORK))
        return cheat_refuse(call, "there is no such fork");
    select_fork(call->state, (unsigned)id.value.limb[0]);
    return true;
}

static bool active_fork(const struct cheat_call *call) {
    unsigned number = call->state->world.fork_number;
    return number > 0 ? cheat_return(call, word_small(number - 1))
                      : cheat_refuse(call, "no active fork");
}

static bool roll_fork(const struct cheat_call *call) {
    struct state *state = call->state;
    struct word given =
        cheat_arity(call) > 1 ? cheat_word(call, 0) : word_small(state->world.fork_number - 1);
    uint64_t block = 0;
    if (!may_move(call) || !evm_pin(state, &given, "the id of a fork") ||
        !read_block(call, cheat_arity(call) - 1, &block))
        return false;
    if (u256_clamp64(given.value) >= notes_count(state, NOTE_FORK))
        return cheat_refuse(call, "there is no such fork");
    unsigned id = (unsigned)given.value.limb[0];
    g_autoptr(GError) error = NULL;
    struct chain *chain =
        chain_at_block(note_at(state, NOTE_FORK, id)->saved->world.chain, block, &error);
    if (chain == NULL)
        return give_up(call, error);
    note_use(call->cheats, chain);
    replace_fork(state, id, fresh_fork(state, chain, id), NEVER_SELECTED);
    if (state->world.fork_number == id + 1)
        move_to(state, note_at(state, NOTE_FORK, id)->saved, &state->world);
    return true;
}

const struct cheat fork_cheats[] = {
    {"createFork(string,uint256?)(uint256)", create_fork, false},
    {"createSelectFork(string,uint256?)(uint256)", create_fork, true},
    {"selectFork(uint256)", use_fork, 0},
    {"activeFork()(uint256)", active_fork, 0},
    {"rollFork(uint256,uint256?)", roll_fork, 0},
    {"makePersistent(address,address?,address?)", set_persistence, true},
    {"makePersistent(address[])", set_persistence, true},
    {"revokePersistent(address|address[])", set_persistence, false},
    {"isPersistent(address)(bool)", is_persistent, 0},
    {"allowCheatcodes(address)", cheat_do_nothing, 0},
    {"rpcUrl(string)(string)", get_url, 0},
    {NULL, NULL, 0},
};
