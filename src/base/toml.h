/* Reads TOML into json-c's trees. A date, and a number that JSON lacks, becomes a string. */
#pragma once

#include "base/json.h"

/* An error names the origin or file, and the line. */
json_object *toml_parse(const char *text, const char *origin, GError **error);
json_object *toml_read_file(const char *path, GError **error);
