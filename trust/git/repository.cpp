#include "trust/git/repository.hpp"

#include <charconv>

#include "fsig/git_history.hpp"
#include "src/fail.hpp"

namespace fsig {

using namespace detail;

std::unique_ptr<Child> detail::start_git(std::vector<std::string> arguments,
                                         std::string_view input) {
    arguments.insert(arguments.begin(), {"git", "--no-replace-objects"});
    return std::make_unique<Child>(std::move(arguments), input);
}

std::vector<std::string> detail::ask_git(std::vector<std::string> arguments, std::string_view input,
                                         int most, char line_end) {
    const auto git = start_git(std::move(arguments), input);
    std::vector<std::string> lines;
    while (auto line = git->next(line_end)) lines.push_back(std::move(*line));
    git->finish(most);
    return lines;
}

std::vector<std::string> detail::resolve_revision(const std::string& revision) {
    if (revision.starts_with('-')) fail(Errc::invalid_argument, "'{}' is not a revision", revision);
    const auto git = start_git({"-c", "core.warnAmbiguousRefs=true", "-c",
                                "advice.graftFileDeprecated=false", "rev-parse", revision, "--"});
    std::vector<std::string> hashes;
    while (auto line = git->next()) {
        if (line != "--") hashes.push_back(std::move(*line));
    }
    const bool has_failed = git->finish(255) != 0;
    if (const std::string said = git->complaint(); has_failed || hashes.empty() || !said.empty())
        fail(Errc::invalid_argument,
             "'{}' does not name one thing in this repository; git says: {}", revision, said);
    return hashes;
}

std::string detail::as_lines(const std::vector<std::string>& lines) {
    std::string text;
    for (const std::string& line : lines) text.append(line) += '\n';
    return text;
}

std::optional<std::string> detail::head_commit() {
    // Plain HEAD could be a stranger's tag while the branch has no commit.
    const auto branch = ask_git({"symbolic-ref", "--quiet", "HEAD"}, {}, 1);
    const auto found =
        branch.empty()
            ? ask_git({"rev-parse", "HEAD"})
            : ask_git({"for-each-ref", "--count=1", "--format=%(objectname)", branch[0]});
    return found.empty() ? std::nullopt : std::optional(found[0]);
}

bool detail::is_shallow() {
    return ask_git({"rev-parse", "--is-shallow-repository"}).at(0) == "true";
}

bool detail::is_whole_hash(std::string_view text) {
    return (text.size() == 40 || text.size() == 64) &&
           text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string detail::commit_named(const std::string& name) {
    const auto found = resolve_revision(name + "^{commit}");
    if (found.size() != 1 || found[0].starts_with('^'))
        fail(Errc::invalid_argument, "'{}' is not one commit", name);
    return found[0];
}

GitObject GitObjects::next() {
    const auto line = git_->next();
    if (!line) git_->finish();
    const std::string head = line.value_or("");
    const std::size_t last_gap = head.rfind(' ');
    std::size_t size = 0;
    if (std::from_chars(head.data() + last_gap + 1, head.data() + head.size(), size).ec !=
        std::errc{})
        return {};
    const std::size_t gap = head.find(' ');
    GitObject object{head.substr(0, gap), head.substr(gap + 1, last_gap - gap - 1), {}};
    if (size > git::max_object_bytes)
        fail(Errc::too_large, "{} {} has {} bytes; the limit is {} MiB", object.type, object.hash,
             size, git::max_object_bytes >> 20);
    object.text = git_->take(size);
    if (git_->take(1).empty()) {
        git_->finish();
        fail(Errc::storage, "git stopped within {}", object.hash);
    }
    return object;
}

std::optional<std::string> git::setting(const std::string& name, bool is_path) {
    const auto values =
        ask_git({"config", "--null", is_path ? "--path" : "--no-type", "--get", name}, {}, 1, '\0');
    return values.empty() || values[0].empty() ? std::nullopt : std::optional(values[0]);
}

}  // namespace fsig
