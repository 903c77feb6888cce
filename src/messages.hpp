#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "fsig/error.hpp"

/// Wording that the library shares with our own programs. This header is not installed.
namespace fsig {

/// An error that one of the caller's choices would mend. Its message names no flag, so that each
/// program can add its own name for that choice.
class FSIG_API MendableError : public Error {
public:
    enum class Remedy { choose_signer, judge_end, seals_only, log_key, pin, later_cutoff };

    MendableError(Errc error_code, Remedy what_to_do, const std::string& message)
        : Error(error_code, message), remedy(what_to_do) {}

    Remedy remedy;
};

/// Returns UTF-8 text unchanged, but with backslash escapes for control, invisible and unassigned
/// characters, for unusual spaces, and for bytes that are not UTF-8.
[[nodiscard]] FSIG_API std::string escaped(std::string_view text);

[[nodiscard]] FSIG_API bool is_utf_8(std::string_view text);

/// Whether `text` has the label of a secret key: ours, PEM's or Cardano's.
[[nodiscard]] FSIG_API bool has_secret_label(std::string_view text);

/// Returns `text` as a message may quote it. It may be a key that was given in place of a name. So
/// whatever follows the longest start of it that names a file is left out if it has a secret key's
/// label, over 150 bytes, or 60 base64 digits in a row that are not a SHA-256 or SHA-512 hash.
[[nodiscard]] FSIG_API std::string quotable(std::string_view text);

/// What stands in a message for text that is left out.
[[nodiscard]] FSIG_API std::string not_shown(std::string_view text);

/// Returns a file's name as one word of a shell's command line, for a message that gives a command.
[[nodiscard]] FSIG_API std::string shell_word(const std::string& file);

/// As in "1 line" or "2 lines".
[[nodiscard]] inline std::string counted(std::uint64_t count, std::string_view thing) {
    return std::to_string(count) + ' ' + std::string(thing) + (count == 1 ? "" : "s");
}

/// Formats a measured or estimated time with three significant figures and a unit, such as "12.5
/// ms" or "3 days".
[[nodiscard]] FSIG_API std::string describe_seconds(double seconds);

}  // namespace fsig
