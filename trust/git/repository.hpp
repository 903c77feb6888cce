#pragma once

#include "src/os/child.hpp"

/// Asks git about the current repository. Errors: `storage` if git fails.
namespace fsig::detail {

/// Starts git so that it shows objects as they are stored, whatever has been put in their place.
[[nodiscard]] std::unique_ptr<Child> start_git(std::vector<std::string> arguments,
                                               std::string_view input = {});

/// The lines that git prints. An exit code up to `most` is no failure.
[[nodiscard]] std::vector<std::string> ask_git(std::vector<std::string> arguments,
                                               std::string_view input = {}, int most = 0,
                                               char line_end = '\n');

/// The hashes that a user's revision stands for, with a ^ before each that it excludes.
/// Errors: `invalid_argument`, also if it is ambiguous, as a stranger's tag can make it.
[[nodiscard]] std::vector<std::string> resolve_revision(const std::string& revision);

/// It is empty while the branch has no commit.
[[nodiscard]] std::optional<std::string> head_commit();
[[nodiscard]] bool is_shallow();
[[nodiscard]] bool is_whole_hash(std::string_view text);

/// The same for what must be one commit.
[[nodiscard]] std::string commit_named(const std::string& name);

[[nodiscard]] std::string as_lines(const std::vector<std::string>& lines);

struct GitObject {
    std::string hash, type, text;
};

/// Reads many objects through one git.
class GitObjects {
public:
    /// `names` has one to a line.
    explicit GitObjects(std::string_view names)
        : git_(start_git({"cat-file", "--batch", "--buffer"}, names)) {}

    /// Its `type` is empty if there is no such object. Errors: `too_large`.
    [[nodiscard]] GitObject next();

private:
    std::unique_ptr<Child> git_;
};

}  // namespace fsig::detail
