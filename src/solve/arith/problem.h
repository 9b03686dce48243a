/* An integer formula as clauses over bounds in a relaxation. */
#pragma once

#include "solve/arith/relaxation.h"
#include "solve/clauses.h"
#include "solve/span.h"

enum {
    LITERAL_TRUE = 0,
    LITERAL_FALSE = 1,
};

/* Its positive literal says `variable <= value`. */
struct atom {
    uint32_t variable;
    literal holds;
    mpz_t value;
};

/* `equal` holds exactly if both of the others do. They are only decided where it must be false. */
struct equality {
    literal equal;
    literal at_most;
    literal at_least;
};

struct problem {
    struct terms *tt;
    int64_t work;
    struct ring *ring;
    struct relaxation relaxation;
    struct clauses *clauses;
    GPtrArray *atoms;    /* for each propositional variable, its atom or NULL */
    GPtrArray *ladders;  /* for each variable of the simplex, its atoms in rising order, or NULL */
    GArray *equalities;  /* struct equality */
    GHashTable *literal; /* Boolean term -> literal */
    GHashTable *poly;    /* integer term -> polynomial */
    GArray *hunches;     /* literals that may well follow by unit propagation alone */
    GHashTable *gated;   /* polynomial -> GArray of struct gate */
    GArray *variables;   /* the terms that a model must set */
};

/* The conjuncts are as solve/lower.h makes them, and `spans` hold in all their models. */
struct problem *problem_new(struct terms *tt, const GArray *conjuncts, struct spans *spans);
void problem_free(struct problem *p);

/* The literal that says `claim >= 0`. */
literal problem_claim(struct problem *p, const struct sparse *claim);
/* The literal that says `variable <= value`. */
literal problem_at_most(struct problem *p, uint32_t variable, mpz_srcptr value);

static inline const struct atom *problem_atom(const struct problem *p, literal l) {
    return l / 2 < p->atoms->len ? g_ptr_array_index(p->atoms, l / 2) : NULL;
}

/* Sets the formula's variables from the current assignment, rounding fractions down. */
void problem_read_model(struct problem *p, struct model *model);
