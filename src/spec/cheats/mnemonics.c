/* Keys from a mnemonic phrase, by BIP-39 and BIP-32. The words are not looked up, so a phrase with
 * a wrong checksum gives a key too. */
#include "spec/cheats/keys.h"

#include "evm/signature.h"

#include <nettle/hmac.h>
#include <nettle/pbkdf2.h>
#include <string.h>

#define USUAL_PATH "m/44'/60'/0'/0"

enum {
    SEED_ROUNDS = 2048,
    INDEX_BYTES = 4,
    EVEN_POINT = 2, /* the first byte of a compressed public key */
    KEY_LIMIT = 1 << 10,
};

struct extended_key {
    u256 key;
    uint8_t chain[U256_BYTES];
};

/* Adds the first half of a digest to the key, and makes the second its chain code. */
static void extend(struct extended_key *key, const uint8_t *secret, size_t secret_size,
                   const uint8_t *text, size_t size) {
    struct hmac_sha512_ctx context;
    uint8_t digest[SHA512_DIGEST_SIZE];
    hmac_sha512_set_key(&context, secret_size, secret);
    hmac_sha512_update(&context, size, text);
    hmac_sha512_digest(&context, sizeof digest, digest);
    key->key = u256_addmod(key->key, u256_from_bytes(digest, U256_BYTES), signature_group_order());
    memcpy(key->chain, digest + U256_BYTES, U256_BYTES);
}

static struct extended_key master_key(const char *phrase) {
    static const uint8_t salt[] = "mnemonic";
    static const uint8_t domain[] = "Bitcoin seed";
    uint8_t seed[SHA512_DIGEST_SIZE];
    pbkdf2_hmac_sha512(strlen(phrase), (const uint8_t *)phrase, SEED_ROUNDS, sizeof salt - 1, salt,
                       sizeof seed, seed);
    struct extended_key key = {0};
    extend(&key, domain, sizeof domain - 1, seed, sizeof seed);
    return key;
}

static struct extended_key child_key(struct extended_key key, uint32_t index) {
    uint8_t text[1 + U256_BYTES + INDEX_BYTES] = {0};
    struct public_key point = {.x = key.key};
    if (index <= INT32_MAX && signature_public_key(key.key, &point))
        text[0] = EVEN_POINT + u256_bit(point.y, 0);
    u256_to_bytes(point.x, text + 1);
    memcpy(text + 1 + U256_BYTES, &(uint32_t){GUINT32_TO_BE(index)}, INDEX_BYTES);
    extend(&key, key.chain, sizeof key.chain, text, sizeof text);
    return key;
}

static bool follow_path(struct extended_key *key, const char *path) {
    g_auto(GStrv) steps = g_strsplit(path, "/", -1);
    for (char **step = steps; *step != NULL; step++) {
        if (g_str_equal(*step, "m") || (**step == '\0' && step[1] == NULL))
            continue;
        bool is_hardened = g_str_has_suffix(*step, "'") || g_str_has_suffix(*step, "h");
        (*step)[strlen(*step) - is_hardened] = '\0';
        guint64 index;
        if (!g_ascii_string_to_unsigned(*step, 10, 0, INT32_MAX, &index, NULL))
            return false;
        *key = child_key(*key, (uint32_t)index + (is_hardened ? (uint32_t)INT32_MAX + 1 : 0));
    }
    return true;
}

/* The number is the first argument that is no text. False after a refusal or a request. */
static bool read_parent(const struct cheat_call *call, struct extended_key *parent,
                        uint32_t *number) {
    g_auto(GStrv) texts = cheat_known_texts(call);
    if (texts == NULL)
        return false;
    struct word word = cheat_word(call, g_strv_length(texts));
    if (!evm_pin(call->state, &word, "the index of a derived key"))
        return false;
    *number = (uint32_t)word.value.limb[0];
    if (strchr(texts[0], ' ') == NULL)
        return evm_unsupported(call->state,
                               "a mnemonic that is not words with spaces between them");
    *parent = master_key(texts[0]);
    return follow_path(parent, texts[1] != NULL ? texts[1] : USUAL_PATH) ||
           !cheat_refuse(call, "not a derivation path");
}

static bool derive_key(const struct cheat_call *call) {
    struct extended_key parent = {0};
    uint32_t index = 0;
    return read_parent(call, &parent, &index)
               ? cheat_return(call, word_of(child_key(parent, index).key))
               : cheat_is_answered(call);
}

static bool remember_keys(const struct cheat_call *call) {
    struct extended_key parent = {0};
    uint32_t count = 0;
    if (!read_parent(call, &parent, &count))
        return cheat_is_answered(call);
    if (count > KEY_LIMIT)
        return evm_unsupported(call->state, "remembering more than %d keys", KEY_LIMIT);
    struct tuple *addresses = tuple_new(call->tt);
    for (uint32_t i = 0; i < count; i++)
        tuple_add_word(addresses, key_remember(call->state, word_of(child_key(parent, i).key)));
    return cheat_return_tuple(call, tuple_add_array(tuple_new(call->tt), addresses));
}

const struct cheat mnemonic_cheats[] = {
    {"deriveKey(string,string?,uint32,string?)", derive_key, 0},
    {"rememberKeys(string,string,string?,uint32)", remember_keys, 0},
    {NULL, NULL, 0},
};
