#pragma once

#include <nlohmann/json.hpp>

#include "fsig/public_key.hpp"
#include "report.hpp"

namespace cli {

using Json = nlohmann::ordered_json;

/// As printable ASCII, with U+FFFD for bytes that are not UTF-8. An indent of -1 makes one line.
[[nodiscard]] inline std::string json_text(const Json& value, int indent) {
    return value.dump(indent, ' ', true, Json::error_handler_t::replace);
}

[[nodiscard]] inline Json time_or_null(const std::optional<fsig::Time>& time) {
    return time ? Json(fsig::to_text(*time)) : Json();
}

/// No fields for a key that counts.
[[nodiscard]] inline Json period_bounds(const fsig::PublicKey& key, fsig::Period period) {
    const auto& schedule = key.schedule();
    if (!schedule || period >= key.scheme()->periods().end()) return Json::object();
    return {{"period_start", time_or_null(schedule->start_of(period))},
            {"period_end", time_or_null(schedule->start_of(fsig::Period{period.value + 1}))}};
}

inline void print_json(const Json& value) {
    print_verbatim(json_text(value, 2) + "\n");
}

}  // namespace cli
