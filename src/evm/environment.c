#include "evm/environment.h"

#include "evm/instructions.h"

#define ROW(field, opcode, name, bits, is_free) {EVM_##opcode, name, bits, is_free},

const struct environment_info environment_table[ENV_COUNT] = {EACH_ENVIRONMENT_FIELD(ROW)};

enum environment_field environment_field_of(uint8_t opcode) {
    enum environment_field field = 0;
    while (field < ENV_COUNT && environment_table[field].opcode != opcode)
        field++;
    return field;
}

bool read_environment(struct state *state, struct word *top) {
    enum environment_field field = environment_field_of(frame_opcode(state->frame));
    if (field == ENV_COUNT)
        return evm_unsupported(state, "the opcode %s",
                               opcode_table[frame_opcode(state->frame)].name);
    top[1] = state->environment[field];
    return true;
}
