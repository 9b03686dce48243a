#include "evm/chain.h"

#include "base/each.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/rpc.h"

#include <string.h>

#define CACHE_FORMAT "v1"

enum {
    ADDRESS_DIGITS = ADDRESS_BITS / 4,
    WORD_DIGITS = U256_BITS / 4,
    ENTRY_LIMIT = 16 * MEBIBYTE,
};

struct node {
    struct chains *chains;
    unsigned number; /* from 1 */
    struct rpc *rpc;
    u256 id;
    bool is_editable;   /* a node for development, whose state can change within a block */
    uint64_t latest;    /* LATEST_BLOCK until it is asked for */
    GHashTable *blocks; /* uint64_t -> struct chain */
};

/* One of a chain's maps from words to words. */
struct remote_map {
    struct store_source source;
    struct chain *chain;
    enum {
        MAP_STORAGE,
        MAP_BALANCES,
        MAP_BLOCK_HASHES,
    } kind;
    u256 address;
    struct trie *values;
};

struct remote_account {
    struct account account;
    struct remote_map storage;
};

struct chain {
    struct node *node;
    uint64_t block;
    const char *name;
    u256 environment[ENV_COUNT];
    char *folder;         /* of its cache, or NULL */
    GHashTable *accounts; /* the key in hexadecimal -> struct remote_account */
    struct remote_map balances;
    struct remote_map block_hashes;
    GError *failure;
};

struct chains {
    struct terms *tt;
    bool reads_cache;
    GHashTable *nodes;  /* URL -> struct node */
    GPtrArray *clients; /* struct rpc, of nodes that did not answer too */
};

/* ---- Asking ---- */

static bool is_word(const char *text) {
    u256 value;
    return g_str_has_prefix(text, "0x") && u256_parse(text, &value);
}

static bool is_code(const char *text) {
    g_autoptr(GByteArray) code = json_hex_bytes(text);
    return g_str_has_prefix(text, "0x") && code != NULL;
}

struct question {
    const char *method;
    const char
        *member; /* of the result, or NULL for all of it; of a list, the first entry counts */
    bool (*is_valid)(const char *text);
};

static char *ask_node(struct node *node, struct question question, const char *parameters,
                      GError **error) {
    g_autoptr(json_object) result = rpc_call(node->rpc, question.method, parameters, error);
    json_object *part = question.member != NULL ? json_get(result, question.member) : result;
    if (question.member != NULL && json_object_is_type(part, json_type_array))
        part = json_object_array_get_idx(part, 0);
    const char *text = json_object_get_string(part);
    if (text != NULL && question.is_valid(text))
        return g_strdup(text);
    if (result != NULL)
        fail_with(error, "%s gave a malformed answer to %s", rpc_origin(node->rpc),
                  question.method);
    return NULL;
}

static u256_text digest_of(const char *text) {
    return u256_hex(hash_bytes(HASH_KECCAK, (const uint8_t *)text, strlen(text)), WORD_DIGITS);
}

/* An entry is the answer and a line break, so a part of one is not taken for the whole. */
static char *read_entry(const char *path, struct question question) {
    g_autofree char *text = file_read_text(path, ENTRY_LIMIT, NULL);
    bool is_whole =
        text != NULL && g_str_has_suffix(text, "\n") && question.is_valid(g_strchomp(text));
    return is_whole ? g_steal_pointer(&text) : NULL;
}

/* NULL once the chain has failed. */
static char *ask(struct chain *chain, struct question question, const char *parameters) {
    g_autofree char *request = g_strconcat(question.method, parameters, NULL);
    g_autofree char *path = chain->folder != NULL
                                ? g_build_filename(chain->folder, digest_of(request).text, NULL)
                                : NULL;
    char *answer =
        path != NULL && chain->node->chains->reads_cache ? read_entry(path, question) : NULL;
    if (answer != NULL || chain->failure != NULL)
        return answer;
    answer = ask_node(chain->node, question, parameters, &chain->failure);
    if (answer != NULL && path != NULL) {
        g_autofree char *entry = g_strconcat(answer, "\n", NULL);
        file_write(path, entry, strlen(entry), NULL);
    }
    return answer;
}

/* `slot` may be NULL. */
static char *ask_about(struct chain *chain, struct question question, u256 address,
                       const u256 *slot) {
    g_autoptr(GString) parameters = g_string_new(NULL);
    g_string_printf(parameters, "[\"%s\",", u256_hex(address, ADDRESS_DIGITS).text);
    if (slot != NULL)
        g_string_append_printf(parameters, "\"%s\",", u256_hex(*slot, WORD_DIGITS).text);
    g_string_append_printf(parameters, "\"%s\"]", u256_hex(u256_from(chain->block), 0).text);
    return ask(chain, question, parameters->str);
}

/* Takes over the answer. */
static u256 word_in(char *answer) {
    u256 value = u256_from(0);
    if (answer != NULL)
        u256_parse(answer, &value);
    g_free(answer);
    return value;
}

static char *block_parameters(uint64_t block) {
    return g_strdup_printf("[\"%s\",false]",
                           block == LATEST_BLOCK ? "latest" : u256_hex(u256_from(block), 0).text);
}

/* ---- Maps and accounts ---- */

static u256 fetch_entry(const struct remote_map *map, u256 key) {
    struct chain *chain = map->chain;
    if (map->kind == MAP_STORAGE)
        return word_in(ask_about(chain, (struct question){"eth_getStorageAt", NULL, is_word},
                                 map->address, &key));
    if (map->kind == MAP_BALANCES)
        return word_in(
            ask_about(chain, (struct question){"eth_getBalance", NULL, is_word}, key, NULL));
    if (u256_clamp64(key) > chain->block)
        return u256_from(0);
    g_autofree char *parameters = block_parameters(key.limb[0]);
    return word_in(
        ask(chain, (struct question){"eth_getBlockByNumber", "hash", is_word}, parameters));
}

static u256 read_map(struct store_source *source, u256 key) {
    static const struct trie_type word_type = {.value_size = sizeof(u256)};
    struct remote_map *map = (struct remote_map *)source;
    const u256 *known = trie_find(map->values, key);
    if (known != NULL)
        return *known;
    u256 value = fetch_entry(map, key);
    *(u256 *)trie_edit(&map->values, &word_type, key) = value;
    return value;
}

static struct remote_map map_of(struct chain *chain, int kind, const char *what, u256 address) {
    g_autofree char *name = g_strconcat(what, " on ", chain->name, NULL);
    return (struct remote_map){{g_intern_string(name), read_map}, chain, kind, address, NULL};
}

static void lay_over(struct store *store, struct remote_map *map) {
    store->start = map->source.name;
    store->source = &map->source;
}

static void fetch_account(struct chain *chain, u256 address, struct remote_account *remote) {
    g_autofree char *text =
        ask_about(chain, (struct question){"eth_getCode", NULL, is_code}, address, NULL);
    g_autoptr(GByteArray) code = text != NULL ? json_hex_bytes(text) : NULL;
    struct account *account = &remote->account;
    account->nonce = u256_clamp64(word_in(ask_about(
        chain, (struct question){"eth_getTransactionCount", NULL, is_word}, address, NULL)));
    if (code != NULL && code->len > 0)
        account->code = code_from_bytes(chain->node->chains->tt, code->data, code->len);
    /* Nothing can have written to the storage of any other account. */
    if (account->code != NULL || account->nonce != 0)
        lay_over(&account->storage, &remote->storage);
}

const struct account *chain_account(struct chain *chain, u256 key) {
    u256_text digits = u256_hex(key, 0);
    struct remote_account *remote = g_hash_table_lookup(chain->accounts, digits.text);
    if (remote != NULL)
        return &remote->account;
    remote = g_new0(struct remote_account, 1);
    g_hash_table_insert(chain->accounts, g_strdup(digits.text), remote);
    g_autofree char *what = g_strconcat("storage of ", digits.text, NULL);
    remote->storage = map_of(chain, MAP_STORAGE, what, key);
    remote->account.is_unknown = !word_is_concrete(account_address(key));
    if (remote->account.is_unknown)
        remote->account.storage.start = remote->storage.source.name;
    else
        fetch_account(chain, key, remote);
    return &remote->account;
}

static void remote_account_free(void *data) {
    struct remote_account *remote = data;
    code_unref(remote->account.code);
    trie_unref(remote->storage.values);
    g_free(remote);
}

/* ---- Blocks ---- */

static const struct {
    enum environment_field field;
    const char *member;
    bool is_required;
} header_fields[] = {
    {ENV_NUMBER, "number", true},       {ENV_TIMESTAMP, "timestamp", true},
    {ENV_GAS_LIMIT, "gasLimit", true},  {ENV_COINBASE, "miner", false},
    {ENV_PREVRANDAO, "mixHash", false}, {ENV_BASE_FEE, "baseFeePerGas", false},
};

static void chain_free(void *data) {
    struct chain *chain = data;
    g_hash_table_unref(chain->accounts);
    trie_unref(chain->balances.values);
    trie_unref(chain->block_hashes.values);
    g_clear_error(&chain->failure);
    g_free(chain->folder);
    g_free(chain);
}

static bool read_header(struct chain *chain, json_object *header, uint64_t wanted) {
    for (size_t i = 0; i < G_N_ELEMENTS(header_fields); i++)
        if (!json_word(json_get(header, header_fields[i].member),
                       &chain->environment[header_fields[i].field]) &&
            header_fields[i].is_required)
            return false;
    chain->block = u256_clamp64(chain->environment[ENV_NUMBER]);
    u256 hash;
    if (!json_word(json_get(header, "hash"), &hash) || chain->block == LATEST_BLOCK ||
        (wanted != LATEST_BLOCK && wanted != chain->block))
        return false;
    const struct node *node = chain->node;
    /* By its hash, so that a block which was replaced leaves nothing stale. */
    g_autofree char *folder =
        g_strconcat(u256_decimal(node->id).text, "-", u256_hex(hash, WORD_DIGITS).text, NULL);
    if (!node->is_editable)
        chain->folder =
            g_build_filename(g_get_user_cache_dir(), "assay", "chains", CACHE_FORMAT, folder, NULL);
    return true;
}

/* How the fee follows from the header changes between forks, so the node is asked. One that does
 * not answer leaves it zero, and can still serve all the code that never reads it. */
static u256 fetch_blob_fee(struct chain *chain, json_object *header) {
    u256 excess;
    if (!json_word(json_get(header, "excessBlobGas"), &excess) || u256_is_zero(excess))
        return u256_from(1);
    g_autofree char *parameters =
        g_strdup_printf("[\"0x1\",\"%s\",[]]", u256_hex(u256_from(chain->block), 0).text);
    u256 fee = word_in(
        ask(chain, (struct question){"eth_feeHistory", "baseFeePerBlobGas", is_word}, parameters));
    g_clear_error(&chain->failure);
    return fee;
}

/* Terms are named after a chain, so two nodes must not give one name. */
static const char *unique_name(const struct chain *chain) {
    const struct node *node = chain->node;
    g_autoptr(GString) name = g_string_new(NULL);
    g_string_printf(name, "chain %s at block %" G_GUINT64_FORMAT, u256_decimal(node->id).text,
                    chain->block);
    if (node->number > 1)
        g_string_append_printf(name, " (node %u)", node->number);
    return g_intern_string(name->str);
}

static struct chain *open_block(struct node *node, uint64_t block, GError **error) {
    uint64_t wanted = block == LATEST_BLOCK ? node->latest : block;
    struct chain *chain = g_hash_table_lookup(node->blocks, &wanted);
    if (chain != NULL)
        return chain;
    g_autofree char *parameters = block_parameters(wanted);
    g_autoptr(json_object) header = rpc_call(node->rpc, "eth_getBlockByNumber", parameters, error);
    if (header == NULL && block != LATEST_BLOCK)
        g_prefix_error(error, "block %" G_GUINT64_FORMAT ": ", block);
    if (header == NULL)
        return NULL;
    chain = g_new0(struct chain, 1);
    chain->node = node;
    chain->accounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, remote_account_free);
    if (!read_header(chain, header, wanted)) {
        chain_free(chain);
        fail_with(error, "%s gave a malformed block", rpc_origin(node->rpc));
        return NULL;
    }
    chain->environment[ENV_BLOB_BASE_FEE] = fetch_blob_fee(chain, header);
    chain->name = unique_name(chain);
    chain->balances = map_of(chain, MAP_BALANCES, "balance", u256_from(0));
    chain->block_hashes = map_of(chain, MAP_BLOCK_HASHES, "block hash", u256_from(0));
    if (block == LATEST_BLOCK)
        node->latest = chain->block;
    if (g_hash_table_contains(node->blocks, &chain->block))
        chain_free(chain);
    else
        g_hash_table_insert(node->blocks, &chain->block, chain);
    return open_block(node, block, error);
}

struct chain *chain_at_block(const struct chain *chain, uint64_t block, GError **error) {
    return open_block(chain->node, block, error);
}

void chain_give_hashes(struct chain *chain, struct state *state) {
    store_clear(&state->block_hashes);
    lay_over(&state->block_hashes, &chain->block_hashes);
}

void chain_enter(struct chain *chain, struct state *state) {
    state->world.chain = chain;
    lay_over(&state->world.balances, &chain->balances);
    chain_give_hashes(chain, state);
    for (size_t i = 0; i < G_N_ELEMENTS(header_fields); i++)
        state->environment[header_fields[i].field] =
            word_of(chain->environment[header_fields[i].field]);
    state->environment[ENV_CHAIN_ID] = word_of(chain->node->id);
    if (!u256_is_zero(chain->environment[ENV_BLOB_BASE_FEE]))
        state->environment[ENV_BLOB_BASE_FEE] = word_of(chain->environment[ENV_BLOB_BASE_FEE]);
}

/* ---- Nodes ---- */

static void node_free(void *data) {
    struct node *node = data;
    g_hash_table_unref(node->blocks);
    g_free(node);
}

static struct node *open_node(struct chains *chains, const char *url, GError **error) {
    struct rpc *rpc = rpc_new(url, error);
    if (rpc == NULL)
        return NULL;
    g_ptr_array_add(chains->clients, rpc);
    struct node *node = g_new(struct node, 1);
    *node = (struct node){.chains = chains,
                          .number = g_hash_table_size(chains->nodes) + 1,
                          .rpc = rpc,
                          .latest = LATEST_BLOCK,
                          .blocks =
                              g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, chain_free)};
    char *id = ask_node(node, (struct question){"eth_chainId", NULL, is_word}, "[]", error);
    if (id == NULL) {
        node_free(node);
        return NULL;
    }
    node->id = word_in(id);
    g_autoptr(json_object) client = rpc_call(rpc, "web3_clientVersion", "[]", NULL);
    node->is_editable =
        client != NULL && g_regex_match_simple("anvil|hardhat|ganache|tenderly",
                                               json_object_get_string(client), G_REGEX_CASELESS, 0);
    g_hash_table_insert(chains->nodes, g_strdup(url), node);
    return node;
}

struct chains *chains_new(struct terms *tt, bool reads_cache) {
    struct chains *chains = g_new(struct chains, 1);
    *chains = (struct chains){tt, reads_cache,
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, node_free),
                              g_ptr_array_new_with_free_func((GDestroyNotify)rpc_free)};
    return chains;
}

void chains_free(struct chains *chains) {
    g_hash_table_unref(chains->nodes);
    g_ptr_array_unref(chains->clients);
    g_free(chains);
}

struct chain *chains_open(struct chains *chains, const char *url, uint64_t block, GError **error) {
    struct node *node = g_hash_table_lookup(chains->nodes, url);
    if (node == NULL)
        node = open_node(chains, url, error);
    return node != NULL ? open_block(node, block, error) : NULL;
}

/* ---- Results ---- */

const char *chain_name(const struct chain *chain) {
    return chain->name;
}

uint64_t chain_block(const struct chain *chain) {
    return chain->block;
}

const char *chain_failure(const struct chain *chain) {
    return chain->failure != NULL ? chain->failure->message : NULL;
}

void chain_review(const struct chain *chain, struct result *result) {
    const struct rpc *rpc = chain->node->rpc;
    result->fleeting = true;
    g_ptr_array_add(result->assumptions, g_strdup_printf("the state of %s, as %s gives it",
                                                         chain->name, rpc_origin(rpc)));
    if (u256_is_zero(chain->environment[ENV_BLOB_BASE_FEE]))
        result_assume(result, "nothing depends on block.blobbasefee, which the node does not give",
                      true);
    if (chain->failure != NULL)
        result_give_up(result, REASON_NODE, NULL, "%s", chain->failure->message);
}

void chains_hide_keys(const struct chains *chains, struct result *result) {
    struct counterexample *counterexample = result->counterexample;
    for (unsigned i = 0; i < chains->clients->len; i++) {
        const struct rpc *rpc = chains->clients->pdata[i];
        rpc_hide_key(rpc, &result->reason.place.text);
        if (counterexample == NULL)
            continue;
        rpc_hide_key(rpc, &counterexample->failure);
        rpc_hide_key(rpc, &counterexample->place.text);
        FOR_EACH(struct trace_line, line, counterexample->trace)
            rpc_hide_key(rpc, &line->text);
    }
}

bool block_parse(const char *text, uint64_t *block, GError **error) {
    u256 number;
    *block = LATEST_BLOCK;
    if (text == NULL || g_ascii_strcasecmp(text, "latest") == 0)
        return true;
    if (!u256_parse(text, &number) || u256_clamp64(number) == LATEST_BLOCK)
        return fail_with(error, "--fork-block: '%s' is not the number of a block", text);
    *block = number.limb[0];
    return true;
}
