/* As much of Solidity's lexical rules as it takes to find one's way in a source text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool is_name_character(char c);
/* The end of the comment, string, word or single character at `at`. */
const char *source_token_end(const char *at);
/* The first offset from `offset` on that is neither white space nor in a comment. */
size_t source_skip_blanks(const char *text, size_t offset);
/* From 1. `column` may be NULL. */
unsigned source_line(const char *text, size_t offset, unsigned *column);
