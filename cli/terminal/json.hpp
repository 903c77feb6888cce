#pragma once

#include <nlohmann/json.hpp>

#include "cli/terminal/key_arguments.hpp"
#include "cli/terminal/report.hpp"

namespace terminal {

using Json = nlohmann::ordered_json;

/// Formats JSON as printable ASCII, with U+FFFD for bytes that are not UTF-8. An indent of -1 makes
/// one line.
[[nodiscard]] inline std::string json_text(const Json& value, int indent) {
    return value.dump(indent, ' ', true, Json::error_handler_t::replace);
}

inline void print_json(const Json& value) {
    print_verbatim(json_text(value, 2) + "\n");
}

/// An array that is printed a row at a time. It is closed even if an error ends the command.
class JsonRows {
public:
    JsonRows() = default;
    JsonRows(const JsonRows&) = delete;
    JsonRows& operator=(const JsonRows&) = delete;
    ~JsonRows() {
        if (started_) print_verbatim("\n]\n");
    }

    /// Returns false if it could not be written.
    bool print(const Json& row) {
        return print_verbatim((std::exchange(started_, true) ? ",\n  " : "[\n  ") +
                              json_text(row, -1));
    }

private:
    bool started_ = false;
};

}  // namespace terminal
