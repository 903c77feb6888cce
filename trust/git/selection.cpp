#include "src/fail.hpp"
#include "trust/git/held_keyring.hpp"
#include "trust/git/repository.hpp"
#include "trust/git/walk.hpp"

namespace fsig {

using namespace detail;

namespace {

/// Their objects, by their names.
std::map<std::string, std::string> tags_where(const std::vector<std::string>& conditions) {
    std::vector<std::string> arguments{"for-each-ref", "--format=%(objectname) %(refname:strip=2)",
                                       "refs/tags"};
    arguments.insert(arguments.end(), conditions.begin(), conditions.end());
    std::map<std::string, std::string> tags;
    for (const std::string& line : ask_git(arguments))
        tags[line.substr(line.find(' ') + 1)] = line.substr(0, line.find(' '));
    return tags;
}

Selection selection_of(std::span<const std::string> revisions, const git::HistoryOptions& options) {
    const auto since = beginning_of(options);
    const auto all_tags = tags_where({});
    std::map<std::string, std::string> tags;
    if (options.all_tags) tags = since ? tags_where({"--no-merged", *since}) : all_tags;
    std::vector<std::string> hashes;
    for (const std::string& revision : revisions) {
        const std::vector<std::string> resolved = resolve_revision(revision);
        const std::size_t start = revision.starts_with("refs/tags/") ? 10
                                  : revision.starts_with("tags/")    ? 5
                                                                     : 0;
        if (const auto tag = all_tags.find(revision.substr(start));
            tag != all_tags.end() && resolved == std::vector{tag->second}) {
            tags.insert(*tag);
            continue;
        }
        for (const std::string& hash : resolved)
            hashes.push_back(hash.starts_with('^') ? '^' + commit_named(hash.substr(1))
                                                   : commit_named(hash));
    }
    Selection selection;
    for (const auto& [name, object] : tags) {
        selection.tags.push_back({name, object});
        hashes.push_back(object);
    }
    selection.add(hashes, since);
    return selection;
}

}  // namespace

void Selection::add(std::vector<std::string> revisions, const std::optional<std::string>& since) {
    std::ranges::copy_if(revisions, std::back_inserter(tips),
                         [](const std::string& each) { return !each.starts_with('^'); });
    if (since) revisions.push_back('^' + *since);
    for (std::string& commit : ask_git({"rev-list", "--stdin"}, as_lines(revisions)))
        commits.insert(std::move(commit));
}

std::optional<std::string> detail::beginning_of(const git::HistoryOptions& options) {
    const auto since = options.since ? options.since : git::setting("fsig.since");
    // A shallow clone may not reach back that far.
    if (!since ||
        (is_whole_hash(*since) && GitObjects(*since + '\n').next().type.empty() && is_shallow()))
        return std::nullopt;
    return commit_named(*since);
}

git::History git::verify_history(const Keyring& keyring, std::span<const std::string> revisions,
                                 const HistoryOptions& options) {
    return judge_selection(keyring, selection_of(revisions, options), options);
}

git::History git::verify_history(const KeyringSource& source,
                                 std::span<const std::string> revisions,
                                 const HistoryOptions& options) {
    const Selection selection = selection_of(revisions, options);
    return judge_selection(keyring_for(source, selection.tips), selection, options);
}

}  // namespace fsig
