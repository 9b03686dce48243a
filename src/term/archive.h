/* Carries terms, and the data around them, to another table in a fork of the same program. Each
 * function writes its item to an archive that is being written, and sets it from one that is being
 * read, so one routine describes a structure for both. Reading trusts the bytes. */
#pragma once

#include "term/term.h"

#include <glib.h>

struct archive;

struct archive *archive_to_write(struct terms *tt);
/* The mark goes before the name of each variable and function, so that none is taken for one of the
 * table's own. */
struct archive *archive_to_read(struct terms *tt, GBytes *bytes, const char *mark);
/* Frees the archive, and gives its bytes. */
GBytes *archive_close(struct archive *archive);

/* Data without pointers. */
void archive_plain(struct archive *archive, void *item, size_t size);
/* May be NULL, and is read as an interned string. */
void archive_text(struct archive *archive, const char **text);
/* May be TERM_NONE. The preimages of the digests in it go along. */
void archive_term(struct archive *archive, term *t);
/* The length of the array, whose elements are the caller's to carry. */
void archive_length(struct archive *archive, GArray *array);
/* An array of term. */
void archive_terms(struct archive *archive, GArray *list);
