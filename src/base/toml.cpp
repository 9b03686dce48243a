#include <glib.h>
#include <gmp.h>
#include <json-c/json.h>

extern "C" {
#include "base/file.h"
#include "base/toml.h"
}

#define TOML_EXCEPTIONS 0
#include <algorithm>
#include <sstream>
#include <toml++/toml.h>

static json_object *convert(const toml::node &node);

/* toml++ sorts a table, and here its keys stay as they were written. */
static json_object *convert_table(const toml::table &table) {
    std::vector<const toml::key *> keys;
    for (const auto &member : table)
        keys.push_back(&member.first);
    std::sort(keys.begin(), keys.end(), [](const toml::key *a, const toml::key *b) {
        return a->source().begin < b->source().begin;
    });
    json_object *object = json_object_new_object();
    for (const toml::key *key : keys)
        json_object_object_add(object, key->data(), convert(*table.get(*key)));
    return object;
}

static json_object *convert(const toml::node &node) {
    if (node.is_table())
        return convert_table(*node.as_table());
    if (node.is_array()) {
        json_object *array = json_object_new_array();
        for (const toml::node &element : *node.as_array())
            json_object_array_add(array, convert(element));
        return array;
    }
    if (node.is_string())
        return json_object_new_string(node.as_string()->get().c_str());
    if (node.is_integer())
        return json_object_new_int64(node.as_integer()->get());
    if (node.is_boolean())
        return json_object_new_boolean(node.as_boolean()->get());
    if (node.is_floating_point() && std::isfinite(node.as_floating_point()->get()))
        return json_object_new_double(node.as_floating_point()->get());
    std::ostringstream text;
    text << toml::toml_formatter(node);
    return json_object_new_string(text.str() == "nan" ? "NaN" : text.str().c_str());
}

json_object *toml_parse(const char *text, const char *origin, GError **error) {
    const toml::parse_result result = toml::parse(std::string_view(text));
    if (!result) {
        fail_with(error, "%s:%u: %s", origin, result.error().source().begin.line,
                  std::string(result.error().description()).c_str());
        return nullptr;
    }
    return convert(result.table());
}

json_object *toml_read_file(const char *path, GError **error) {
    g_autofree char *text = file_read_text(path, MEBIBYTE, error);
    return text != nullptr ? toml_parse(text, path, error) : nullptr;
}
