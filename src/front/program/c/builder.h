/* What the files that turn C into an automaton share.
 *
 * A value is a term for each cell of its type: an integer or a floating-point number is one cell,
 * and a pointer is three. A value speaks of the state at the current location, so it must be copied
 * to a temporary if it is to outlast a side effect. Calls are inlined. */
#pragma once

#include "front/program/c/syntax.h"

/* A pointer is an object, which allocation if that is the heap, and a byte offset. */
enum role {
    ROLE_OBJECT,
    ROLE_INSTANCE,
    ROLE_OFFSET,
    ROLE_NUMBER,
};

enum {
    OBJECT_SORT = 24,
    INSTANCE_SORT = 64,
    OFFSET_SORT = 64,
    POINTER_CELLS = 3,
    MOST_CELLS_IN_A_VALUE = 4096,
};

/* The objects of variables and of functions follow these. */
enum {
    OBJECT_NULL,
    OBJECT_INVALID,
    OBJECT_HEAP,
    OBJECT_ZEROED_HEAP,
    OBJECT_FIRST_VARIABLE,
};

struct cell {
    uint64_t offset;
    enum role role;
    term_sort sort;
    const struct c_type *type; /* of the scalar that it is, or is a part of */
    const char *suffix;        /* such as "[2].next" */
};

struct value {
    const struct c_type *type;
    term *cells; /* lives as long as the builder */
};

struct lvalue {
    const struct c_type *type;
    term *pointer;
    unsigned low_bit;
    unsigned bit_width; /* 0 unless it is a bit-field */
};

/* A call that is being inlined. */
struct frame {
    struct frame *caller;
    const struct c_function *function;
    unsigned entry;
    unsigned exit;
    struct value result;
    unsigned first_temporary;
    term return_site;            /* 0, or which recursive call is to be returned to */
    GArray *returns;             /* for each of those, the location that restores its caller */
    GHashTable *labels;          /* name -> location + 1 */
    const struct c_type *wanted; /* what the caller takes a returned `void *` to point to */
};

/* Where `break`, `continue` and `case` belong. */
struct targets {
    unsigned on_break;
    unsigned on_continue;
    struct dispatch *dispatch;
};

struct builder {
    const struct c_unit *unit;
    struct automaton *automaton;
    struct terms *tt;
    struct memory *memory;
    unsigned at;
    struct source_line line;
    term context;        /* under which an operand with no side effects is evaluated */
    GHashTable *pending; /* variable -> its value after the next commit */
    GArray *pending_order;
    GArray *temporaries; /* term; those in use */
    GHashTable *layouts; /* type -> GArray of struct cell */
    GPtrArray *owned;
    struct frame *frame;
    struct targets targets;
    const struct c_node *discarded; /* an expression whose value is not used */
    const struct c_type *wanted;    /* what the enclosing cast takes a `void *` to point to */
    unsigned depth;
    bool is_too_large;
};

/* ---- builder.c: edges and variables ---- */

unsigned new_location(struct builder *b);
/* Adds an edge from the current location, and stays there. */
void add_exit(struct builder *b, unsigned target, term guard);
/* Goes to the target. What follows is unreachable until a label. */
void jump(struct builder *b, unsigned target);
/* Goes to the target, and goes on from there. */
void fall_into(struct builder *b, unsigned target);
void assume(struct builder *b, term condition);
/* Ends the run in the error. */
void fail(struct builder *b, const char *message);
/* Runs in which the condition is false end in trouble. */
void require(struct builder *b, term condition, const char *trouble);
/* Every run ends in trouble. Returns a value of the type to go on with. */
struct value give_up(struct builder *b, const struct c_type *type, const char *what);

/* The state variable of this name and sort, which is added if it is new. */
term new_variable(struct builder *b, term_sort sort, enum variable_kind kind, const char *name);
/* The same, with a value from the start of the run. */
term new_counter(struct builder *b, const char *name, term first);
/* Assignments wait, and take effect together at the commit. */
void set(struct builder *b, term variable, term value);
term pending_value(const struct builder *b, term variable);
void commit(struct builder *b);
/* The same, with no line in a trace. */
void commit_quietly(struct builder *b);

/* Temporaries last until the statement ends. */
term new_temporary(struct builder *b, term_sort sort, bool is_signed);
struct value temporary_value(struct builder *b, const struct c_type *type);
void set_value(struct builder *b, struct value variables, struct value value);
/* A copy in temporaries, as of the next commit. */
struct value saved(struct builder *b, struct value value);

/* ---- layout.c: values ---- */

/* Past MOST_CELLS_IN_A_VALUE it stops counting. */
uint64_t cell_count(const struct c_type *type);
const GArray *cells_of(struct builder *b, const struct c_type *type);
/* Whether a value of the type covers all of it but padding. */
bool is_all_cells(const struct c_type *type);
/* As for one type under different qualifiers. */
bool same_layout(struct builder *b, const struct c_type *one, const struct c_type *other);
/* Whether an array of the type has a cell like this one at the offset. */
term has_cell(struct builder *b, const struct c_type *type, term offset, const struct cell *cell);
struct label label_of(const struct c_type *type, const char *name);
struct float_format format_of(const struct c_type *type);
struct value zero_value(struct builder *b, const struct c_type *type);
struct value scalar(struct builder *b, const struct c_type *type, term t);
term *pointer_to(struct builder *b, unsigned object);
term *pointer_plus(struct builder *b, const term *pointer, term bytes);
/* Fresh inputs, shown under the name. A pointer among them points nowhere. */
struct value any_value(struct builder *b, const struct c_type *type, const char *name,
                       bool is_incidental);

/* ---- memory.c ---- */

struct memory *memory_new(struct builder *b);
void memory_free(struct memory *memory);
struct lvalue variable_place(struct builder *b, const struct c_variable *variable);
struct value load(struct builder *b, struct lvalue from);
/* These three take effect at the next commit. */
void store(struct builder *b, struct lvalue to, struct value value);
void clear_variable(struct builder *b, const struct c_variable *variable, bool to_zero);
term *allocate(struct builder *b, const struct c_type *element, term bytes, bool zeroed);
void release(struct builder *b, const term *pointer);
/* As `store` after a copy or a zeroing of bytes, which padding takes part in. NULL zeroes. */
void store_padding(struct builder *b, struct lvalue to, const term *from);
/* At the next commit, the function's locals begin or end their lives. */
void set_running(struct builder *b, const struct c_function *function, bool is_running);
/* Whether two pointers to different objects may yet hold the same address. */
term may_coincide(struct builder *b, struct value one, struct value other);
/* Appends the state variables of the function's locals. False if they cannot be moved to a stack.
 */
bool list_locals(struct builder *b, const struct c_function *function, GArray *variables);

/* ---- operators.c ---- */

term truth_of(struct builder *b, struct value value);
struct value convert(struct builder *b, struct value value, const struct c_type *type);
bool is_comparison(const char *sign);
term compare(struct builder *b, const char *sign, struct value left, struct value right);
/* Arithmetic on numbers of the result's type, on pointers, or a shift. */
struct value compute(struct builder *b, const char *sign, struct value left, struct value right,
                     const struct c_type *type);
/* An integer as a signed count of bytes. */
term as_offset(struct builder *b, struct value value);

/* ---- expression.c, call.c, initialiser.c and statement.c ---- */

struct value evaluate(struct builder *b, const struct c_node *node);
/* Makes a proof say so, if it depends on the order in which the operands are evaluated. */
void note_order(struct builder *b, const struct c_node *node);
term evaluate_condition(struct builder *b, const struct c_node *node);
void evaluate_for_effects(struct builder *b, const struct c_node *node);
struct lvalue member_place(struct builder *b, struct lvalue record, struct c_field field);
term *function_pointer(struct builder *b, const struct c_function *function);
struct value call(struct builder *b, const struct c_node *node);
/* `arguments` has a struct value for each parameter at least. */
struct value call_defined(struct builder *b, const struct c_function *function,
                          const GArray *arguments);
void initialise(struct builder *b, const struct c_variable *variable);
void execute(struct builder *b, const struct c_node *node);
struct value evaluate_block(struct builder *b, const struct c_node *node);

/* ---- builtins.c ---- */

struct builtin_call {
    const struct c_node *node;
    const char *name;
    const GArray *arguments; /* struct value */
    bool is_used;
};

/* Whether calling a function of this name is the error, whatever its body. */
bool is_failure(const char *name);
/* For a function that the program does not define. False if it has no special meaning. */
bool call_builtin(struct builder *b, const struct builtin_call *call, struct value *result);
