#pragma once

#include "cli/shared/command.hpp"
#include "cli/terminal/json.hpp"

/// How the result of verifying a log, or a part of one, is shown.
namespace cli {

/// As in "line 7" or "lines 7 to 9".
[[nodiscard]] std::string text_of(fsig::LineRange lines);

/// The fields that a log and an excerpt both have.
[[nodiscard]] Json json_of_coverage(const fsig::LogReport& report);
[[nodiscard]] Json json_of(const fsig::LogReport& report);

/// These print the lines that follow the verdict. `signer` is the key's name in a keyring.
void print_coverage(const fsig::LogReport& report, const std::optional<std::string>& signer);
void print_details(const fsig::LogReport& report);

}  // namespace cli
