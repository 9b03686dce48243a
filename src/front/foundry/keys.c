#include "front/foundry/keys.h"

#include "base/each.h"
#include "run/key.h"

/* Creation code holds that of every contract that it creates, and the metadata holds the hashes of
 * all the sources, with their comments, lines and names. */
static void add_contract(struct key *key, const struct contract *contract) {
    key_add_bytes(key, contract->code[CODE_CREATION].bytes, contract->code[CODE_CREATION].size);
    key_add_text(key, contract_metadata_text(contract));
}

char *suite_key(const struct suite *suite) {
    if (suite->rig.cheats.read_outside || contract_metadata_text(suite->contract) == NULL)
        return NULL;
    struct key key = key_start();
    key_add_text(&key, project_settings(suite->workspace->project)->summary);
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(suite->workspace->options.file), (GCompareFunc)g_strcmp0);
    for (const GList *name = names; name != NULL; name = name->next) {
        key_add_text(&key, name->data);
        key_add_text(&key, g_hash_table_lookup(suite->workspace->options.file, name->data));
    }
    add_contract(&key, suite->contract);
    FOR_EACH(struct linked, library, suite->libraries) {
        add_contract(&key, library->contract);
        key_add_number(&key, library->nonce);
    }
    return key_finish(key);
}
