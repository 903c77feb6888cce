#pragma once

#include "cli/shared/command.hpp"

/// Git's side of signing: it runs this program as it would run gpgsm.
namespace cli {

/// The lines by which git learns the result, in the form that GnuPG defined.
struct StatusLines {
    int descriptor = 0;  ///< 1 or 2, or 0 for none

    /// The line is escaped, so no name in it can start another line.
    void print(std::string_view line) const;
};

/// Signs the commit or tag on standard input. `key` is a key file or an agent's socket.
[[nodiscard]] Exit sign_git_object(const std::string& key, const StatusLines& status);

[[nodiscard]] Exit verify_git_object(const std::string& signature_file,
                                     const std::string& object_file, const StatusLines& status);

}  // namespace cli
