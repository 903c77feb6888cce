#pragma once

#include <unordered_set>

#include "fsig/git_history.hpp"

namespace fsig::detail {

/// What is to be judged of a repository. Every object is given by its hash.
struct Selection {
    struct Tag {
        std::string name;  ///< without refs/tags/
        std::string object;
    };

    std::vector<std::string> tips;            ///< from which all of `commits` can be reached
    std::unordered_set<std::string> commits;  ///< their ancestors only show what came before them
    std::unordered_set<std::string> pushed;   ///< the commits and tags that a push adds
    std::vector<Tag> tags;

    /// Adds the commits that `git rev-list` gives for these lines, apart from those up to `since`.
    void add(std::vector<std::string> revisions, const std::optional<std::string>& since);
};

/// The hash of the commit that the options, or else the settings, accept as a beginning.
[[nodiscard]] std::optional<std::string> beginning_of(const git::HistoryOptions& options);

[[nodiscard]] git::History judge_selection(const Keyring& keyring, const Selection& selection,
                                           const git::HistoryOptions& options);

}  // namespace fsig::detail
