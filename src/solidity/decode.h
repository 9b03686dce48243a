/* Concrete ABI data as text like Solidity's. Every function appends to `out`, and accepts any
 * bytes: what does not decode is shown in hexadecimal. Strings are escaped, so the text holds no
 * control character. */
#pragma once

#include "base/u256.h"
#include "solidity/abi.h"

enum {
    PANIC_SELECTOR = 0x4e487b71,
};

/* What the caller knows about the data. The struct, and each callback, may be NULL. */
struct decoder {
    /* A name for an address, or NULL. */
    const char *(*label)(void *context, u256 address);
    /* The custom error with this selector, or NULL. */
    const struct abi_entry *(*find_error)(void *context, uint32_t selector);
    void *context;
};

/* A value of a one-word type, as the ABI lays it in a word. */
void decode_word(GString *out, const struct decoder *decoder, const struct abi_type *type,
                 u256 word);
/* Component `index` of an encoded tuple. False, with nothing appended, if it is malformed. */
bool decode_component(GString *out, const struct decoder *decoder, const struct abi_type *tuple,
                      size_t index, const uint8_t *data, size_t size);
/* An encoded tuple without brackets, such as return data or a constructor's arguments: `1, true`.
 */
void decode_values(GString *out, const struct decoder *decoder, const struct abi_type *tuple,
                   const uint8_t *data, size_t size);
/* Calldata with its selector: `transfer(0x12.., 5)`. `function` is NULL if it is not known. */
void decode_call(GString *out, const struct decoder *decoder, const struct abi_entry *function,
                 const uint8_t *data, size_t size);
/* `Transfer(from: 0x12.., to: 0x34.., value: 5)`. `event` is NULL if it is not known. */
void decode_event(GString *out, const struct decoder *decoder, const struct abi_entry *event,
                  const u256 *topics, unsigned topic_count, const uint8_t *data, size_t size);
/* `Error("reason")`, `Panic(0x11): arithmetic overflow or underflow` or a custom error. Nothing
 * for empty data. */
void decode_revert(GString *out, const struct decoder *decoder, const uint8_t *data, size_t size);

/* With 0x. */
void decode_hex(GString *out, const uint8_t *data, size_t size);
/* As a Solidity literal, in quotes. */
void decode_string(GString *out, const uint8_t *data, size_t size);
/* With the checksum of EIP-55, which Solidity demands of a literal. */
u256_text decode_address(u256 address);
