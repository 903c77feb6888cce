#pragma once

#include <nlohmann/json.hpp>

#include "report.hpp"

namespace cli {

using Json = nlohmann::ordered_json;

/// As printable ASCII, with U+FFFD for bytes that are not UTF-8. An indent of -1 makes one line.
[[nodiscard]] inline std::string json_text(const Json& value, int indent) {
    return value.dump(indent, ' ', true, Json::error_handler_t::replace);
}

inline void print_json(const Json& value) {
    print_verbatim(json_text(value, 2) + "\n");
}

}  // namespace cli
