#define _GNU_SOURCE
#include "front/contract/deployment.h"

#include "base/each.h"
#include "base/error.h"
#include "explore/link.h"
#include "solidity/layout.h"

#include <string.h>

/* Whether `outer` has the creation code of `inner` in its own. */
static bool contract_can_create(const struct contract *outer, const struct contract *inner) {
    const struct bytecode *whole = &outer->code[CODE_CREATION];
    const struct bytecode *part = &inner->code[CODE_CREATION];
    return part->size > 0 && part->size < whole->size &&
           memmem(whole->bytes, whole->size, part->bytes, part->size) != NULL;
}

const struct member *deployment_member(const struct deployment *deployment,
                                       const struct contract *contract) {
    FOR_EACH(struct member, member, deployment->members)
        if (member->contract == contract)
            return member;
    return NULL;
}

bool member_has_span(const struct member *member, unsigned span) {
    for (int kind = CODE_CREATION; kind <= CODE_RUNTIME; kind++)
        for (size_t pc = 0; pc < member->contract->code[kind].size; pc++)
            if (member->spans[kind][pc] == span)
                return true;
    return false;
}

/* A library's code runs for whoever calls it. */
static bool brings_along(const struct deployment *deployment, const struct contract *contract,
                         const struct member *member) {
    return member->contract == contract || contract_can_create(contract, member->contract) ||
           (contract->code[CODE_CREATION].link_count > 0 &&
            member != (struct member *)deployment->members->data);
}

bool creation_can_run(const struct deployment *deployment, const struct contract *contract,
                      const struct member *member) {
    FOR_EACH(struct member, other, deployment->members)
        if ((other == member || other->traits & TRAIT_DELEGATES) &&
            brings_along(deployment, contract, other))
            return true;
    return false;
}

static void add_member(struct deployment *deployment, const struct contract *contract) {
    if (deployment_member(deployment, contract) != NULL)
        return;
    struct member member = {.contract = contract};
    for (int kind = CODE_CREATION; kind <= CODE_RUNTIME; kind++) {
        const struct bytecode *code = &contract->code[kind];
        member.spans[kind] = g_new0(unsigned, code->size + 1);
        for (size_t pc = 0; pc < code->size; pc++) {
            struct source_place place;
            if (!contract_locate(contract, kind, pc, &place))
                continue;
            unsigned span = checks_span(deployment->checks, &place);
            member.spans[kind][pc] = span != 0 ? span : SPAN_OTHER;
            deployment->has_transient |= code->bytes[pc] == EVM_TSTORE;
            member.traits |= checks_traits(deployment->checks, &place);
        }
    }
    deployment->traits |= member.traits;
    deployment->scene.reads_raw_calldata = deployment->traits & TRAIT_READS_RAW_CALLDATA;
    deployment->scene.has_unchecked_lengths |=
        deployment->checks->resizes_bytes ||
        (deployment->checks->resizes_arrays && contract_layout(contract) == NULL);
    const struct layout *transient = contract_transient_layout(contract);
    deployment->has_transient |= transient != NULL && transient->root.field_count > 0;
    g_array_append_val(deployment->members, member);
    const GPtrArray *all = deployment->build->compilation->contracts;
    for (unsigned i = 0; i < all->len; i++)
        if (contract_can_create(contract, all->pdata[i]))
            add_member(deployment, all->pdata[i]);
}

static const struct contract *contract_with_code(void *context, enum code_kind kind,
                                                 const uint8_t *code, size_t size) {
    const struct deployment *deployment = context;
    FOR_EACH(struct member, member, deployment->members)
        if (contract_has_code(member->contract, kind, code, size))
            return member->contract;
    return NULL;
}

/* So that a call to an attacker is shown by the interface that it was made through. */
static const struct abi_entry *function_at(void *context, u256 address, uint32_t selector) {
    (void)address;
    const GPtrArray *all = ((struct deployment *)context)->build->compilation->contracts;
    const struct abi_entry *function = NULL;
    for (unsigned i = 0; function == NULL && i < all->len; i++)
        function = contract_function(all->pdata[i], selector);
    return function;
}

static const char *immutable_name(void *context, const struct contract *contract, size_t offset) {
    const struct deployment *deployment = context;
    return g_hash_table_lookup(deployment->checks->names, contract_immutable_at(contract, offset));
}

static const struct contract *find_library(void *context, const struct link_reference *link,
                                           uint64_t *nonce, GError **error) {
    (void)nonce;
    const struct contract *library = compilation_library(context, link);
    if (library == NULL)
        fail_with(error, "the library %s was not compiled", link->name);
    return library;
}

static void deploy_libraries(struct deployment *deployment, const GArray *libraries) {
    struct state *state = deployment->start;
    FOR_EACH(struct linked, library, libraries) {
        add_member(deployment, library->contract);
        library_deploy(state, library);
    }
}

static void member_clear(void *member) {
    g_free(((struct member *)member)->spans[CODE_CREATION]);
    g_free(((struct member *)member)->spans[CODE_RUNTIME]);
}

struct deployment *deployment_new(const struct build *build, const struct checks *checks,
                                  const struct contract *contract, GError **error) {
    struct deployment *deployment = g_new(struct deployment, 1);
    *deployment = (struct deployment){
        .build = build,
        .checks = checks,
        .members = g_array_new(false, false, sizeof(struct member)),
        .evm = {.tt = terms_new(),
                .fork = build->fork,
                .runs_newer_code = contract_is_newer(contract, build->fork),
                .metered = true},
        .naming = {deployment, contract_with_code, NULL, function_at},
    };
    g_array_set_clear_func(deployment->members, member_clear);
    deployment->start = scene_genesis(&deployment->evm);
    deployment->scene = (struct scene){
        .evm = &deployment->evm,
        .naming = &deployment->naming,
        .start = deployment->start,
        .contract = contract,
        .address = evm_create_address(deployment->start, word_small(FIRST_USER), 0).value,
        .has_outsiders = true,
        .time_passes = true,
        .context = deployment,
        .immutable_name = immutable_name,
    };
    add_member(deployment, contract);
    g_autoptr(GArray) libraries = libraries_new();
    if (link_contract(deployment->evm.tt, contract, find_library, build->compilation, libraries,
                      &deployment->scene.creation_code, error))
        deploy_libraries(deployment, libraries);
    else
        g_clear_pointer(&deployment, deployment_free);
    return deployment;
}

void deployment_free(struct deployment *deployment) {
    data_clear(&deployment->scene.creation_code);
    state_free(deployment->start);
    evm_clear(&deployment->evm);
    terms_free(deployment->evm.tt);
    g_array_unref(deployment->members);
    g_free(deployment);
}
