#include "evm/world.h"

#include "evm/chain.h"

static void account_retain(void *value) {
    struct account *account = value;
    code_ref(account->code);
    account->storage = store_copy(&account->storage);
}

static void account_release(void *value) {
    struct account *account = value;
    code_unref(account->code);
    store_clear(&account->storage);
}

static void activity_retain(void *value) {
    struct activity *activity = value;
    activity->transient = store_copy(&activity->transient);
    trie_ref(activity->warm_slots);
}

static void activity_release(void *value) {
    struct activity *activity = value;
    store_clear(&activity->transient);
    trie_unref(activity->warm_slots);
}

static const struct trie_type account_type = {sizeof(struct account), account_retain,
                                              account_release};
static const struct trie_type activity_type = {sizeof(struct activity), activity_retain,
                                               activity_release};

static void logs_unref(struct log_list *logs) {
    while (logs != NULL && --logs->references == 0) {
        struct log_list *older = logs->older;
        data_clear(&logs->log.data);
        g_free(logs);
        logs = older;
    }
}

struct world world_copy(const struct world *world) {
    struct world copy = *world;
    trie_ref(copy.accounts);
    trie_ref(copy.activity);
    copy.balances = store_copy(&world->balances);
    if (copy.logs != NULL)
        copy.logs->references++;
    return copy;
}

void world_clear(struct world *world) {
    trie_unref(world->accounts);
    trie_unref(world->activity);
    store_clear(&world->balances);
    logs_unref(world->logs);
    *world = (struct world){0};
}

/* No address reaches the top limb, so a term's handle there cannot be taken for one. */
u256 account_key(struct word address) {
    return word_is_concrete(address) ? address.value : (u256){{0, 0, 0, address.symbol}};
}

struct word account_address(u256 key) {
    return key.limb[3] == 0 ? word_of(key) : (struct word){.symbol = (term)key.limb[3]};
}

const struct account *world_account(const struct world *world, u256 key) {
    static const struct account absent;
    const struct account *account = trie_find(world->accounts, key);
    if (account == NULL && world->chain != NULL)
        return chain_account(world->chain, key);
    return account != NULL ? account : &absent;
}

const struct activity *world_activity(const struct world *world, u256 key) {
    static const struct activity absent;
    const struct activity *activity = trie_find(world->activity, key);
    return activity != NULL ? activity : &absent;
}

struct account *world_edit_account(struct world *world, u256 key) {
    world->has_symbolic_address |= !word_is_concrete(account_address(key));
    if (world->chain != NULL && trie_find(world->accounts, key) == NULL)
        world_put_account(world, key, chain_account(world->chain, key));
    return trie_edit(&world->accounts, &account_type, key);
}

void world_put_account(struct world *world, u256 key, const struct account *account) {
    world->has_symbolic_address |= !word_is_concrete(account_address(key));
    struct account *own = trie_edit(&world->accounts, &account_type, key);
    account_release(own);
    *own = *account;
    account_retain(own);
}

struct activity *world_edit_activity(struct world *world, u256 key) {
    return trie_edit(&world->activity, &activity_type, key);
}

void world_set_code(struct world *world, u256 key, struct code *code) {
    struct account *account = world_edit_account(world, key);
    code_unref(account->code);
    account->code = code;
}

void world_add_log(struct world *world, const struct log *log) {
    struct log_list *logs = g_new(struct log_list, 1);
    *logs = (struct log_list){*log, world->logs, 1};
    data_ref(log->data);
    world->logs = logs;
}

bool world_warm_account(struct world *world, u256 key) {
    if (world_activity(world, key)->warm)
        return false;
    world_edit_activity(world, key)->warm = true;
    return true;
}

bool world_warm_slot(struct world *world, u256 key, u256 slot) {
    if (trie_find(world_activity(world, key)->warm_slots, slot) != NULL)
        return false;
    trie_add(&world_edit_activity(world, key)->warm_slots, slot);
    return true;
}

static bool remove_if_destroyed(void *context, u256 key, const void *value) {
    struct world *world = context;
    if (((const struct activity *)value)->destroyed) {
        struct account *account = world_edit_account(world, key);
        account_release(account);
        *account = (struct account){0};
        store_write(&world->balances, account_address(key), word_small(0));
    }
    return true;
}

void world_end_transaction(struct world *world) {
    trie_each(world->activity, remove_if_destroyed, world);
    trie_unref(g_steal_pointer(&world->activity));
    logs_unref(g_steal_pointer(&world->logs));
    world->refund = 0;
}

/* ---- Joining ---- */

struct pair {
    const struct world *a;
    const struct world *b;
    struct terms *tt;
    term guard;
    struct world *joined;
};

static bool accounts_match(void *context, u256 key, const void *value) {
    (void)value;
    const struct pair *pair = context;
    const struct account *a = trie_find(pair->a->accounts, key);
    const struct account *b = trie_find(pair->b->accounts, key);
    if (pair->a->chain != NULL && !pair->a->has_symbolic_address &&
        !pair->b->has_symbolic_address) {
        a = world_account(pair->a, key);
        b = world_account(pair->b, key);
    }
    return a != NULL && b != NULL && a->code == b->code && a->nonce == b->nonce &&
           a->storage.start == b->storage.start;
}

static bool activities_match(void *context, u256 key, const void *value) {
    (void)value;
    const struct pair *pair = context;
    const struct activity *a = world_activity(pair->a, key);
    const struct activity *b = world_activity(pair->b, key);
    return a->created == b->created && a->destroyed == b->destroyed &&
           a->transient.start == b->transient.start;
}

bool world_can_join(const struct world *a, const struct world *b) {
    struct pair pair = {.a = a, .b = b};
    return a->logs == b->logs && a->fork_number == b->fork_number &&
           a->balances.start == b->balances.start &&
           trie_each_difference(a->accounts, b->accounts, accounts_match, &pair) &&
           trie_each_difference(a->activity, b->activity, activities_match, &pair);
}

static void join_stores(const struct pair *pair, struct store *joined, const struct store *a,
                        const struct store *b) {
    store_clear(joined);
    *joined = store_copy(a);
    store_join(pair->tt, pair->guard, joined, b);
}

static bool join_storage(void *context, u256 key, const void *value) {
    (void)value;
    const struct pair *pair = context;
    join_stores(pair, &world_edit_account(pair->joined, key)->storage,
                &world_account(pair->a, key)->storage, &world_account(pair->b, key)->storage);
    return true;
}

static bool join_transient(void *context, u256 key, const void *value) {
    (void)value;
    const struct pair *pair = context;
    join_stores(pair, &world_edit_activity(pair->joined, key)->transient,
                &world_activity(pair->a, key)->transient, &world_activity(pair->b, key)->transient);
    return true;
}

void world_join(struct terms *tt, term guard, struct world *a, const struct world *b) {
    struct world before = world_copy(a);
    struct pair pair = {&before, b, tt, guard, a};
    trie_each_difference(before.accounts, b->accounts, join_storage, &pair);
    trie_each_difference(before.activity, b->activity, join_transient, &pair);
    store_join(tt, guard, &a->balances, &b->balances);
    world_clear(&before);
}
