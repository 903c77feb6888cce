#pragma once

#include <nlohmann/json.hpp>

#include "report.hpp"

namespace cli {

using Json = nlohmann::ordered_json;

/// As printable ASCII, with U+FFFD for bytes that are not UTF-8.
inline void print_json(const Json& value) {
    print_verbatim(value.dump(2, ' ', true, Json::error_handler_t::replace) + "\n");
}

}  // namespace cli
