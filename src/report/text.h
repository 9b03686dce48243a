/* Results as text for people. The terminal, the explorer, JUnit and SARIF all use this wording. */
#pragma once

#include "report/run.h"

/* The page lists these too, in this order. */
enum style {
    STYLE_PLAIN,
    STYLE_FAINT,
    STYLE_BOLD,
    STYLE_GOOD,
    STYLE_BAD,
    STYLE_DOUBTFUL,
    STYLE_COUNT,
};

struct text {
    GString *out;
    bool colour; /* with ANSI escapes */
};

/* By the convention of NO_COLOR. */
bool colour_is_allowed(void);
enum style verdict_style(enum verdict verdict);

/* Control characters (line ends too), marks that reorder text, and bytes that are not UTF-8 come
 * out as \x1b or \u202e, so that users' text cannot act on a terminal or break XML. */
void text_add(struct text *text, enum style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Steps over the escapes that text_add has put at `at`, and notes the style that they set. */
const char *text_skip_style(const char *at, enum style *style);
void text_end_line(struct text *text);
/* As text_add, but keeping the line ends. */
void text_add_lines(struct text *text, const char *lines);

/* One line: the verdict, the name and the time. */
void text_add_heading(struct text *text, const struct result *result);
/* All else that the result holds, each line after `indent`. */
void text_add_details(struct text *text, const struct result *result, const char *indent);
/* "3 proved, 1 violated", with no line end. */
void text_add_tally(struct text *text, const struct run *run);
void text_add_statistics(struct text *text, const GArray *statistics, const char *indent);
