/* One contract as the scene of a check: its libraries, what it can create, and where in all that
 * code each check lies. */
#pragma once

#include "explore/sequence/scene.h"
#include "front/contract/checks.h"

enum {
    /* An instruction from the user's source that is not a check. */
    SPAN_OTHER = UINT_MAX,
};

/* The code of one contract that can come to run. */
struct member {
    const struct contract *contract;
    /* By enum code_kind, then by pc: the span of a check, SPAN_OTHER, or 0 for generated code. */
    unsigned *spans[2];
    unsigned traits; /* a union of enum trait */
};

/* It must stay where it is made. */
struct deployment {
    const struct build *build;
    const struct checks *checks;
    GArray *members;    /* struct member; the first is the contract itself */
    unsigned traits;    /* those of any member */
    bool has_transient; /* some member writes transient storage */
    struct evm evm;
    struct naming naming;
    struct state *start;
    struct scene scene;
};

struct deployment *deployment_new(const struct build *build, const struct checks *checks,
                                  const struct contract *contract, GError **error);
void deployment_free(struct deployment *deployment);

/* NULL if the contract is not one. */
const struct member *deployment_member(const struct deployment *deployment,
                                       const struct contract *contract);
bool member_has_span(const struct member *member, unsigned span);
/* Whether creating the contract can lead to the member's code being run by an account that this
 * brings about. A proxy can run anyone's. */
bool creation_can_run(const struct deployment *deployment, const struct contract *contract,
                      const struct member *member);
