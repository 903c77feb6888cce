#include <sstream>

#include "src/fail.hpp"
#include "trust/git/held_keyring.hpp"
#include "trust/git/repository.hpp"
#include "trust/git/walk.hpp"

namespace fsig {

using namespace detail;

namespace {

/// One line of a pre-receive hook's input, for a ref that is not being deleted.
struct Update {
    std::optional<std::string> before;
    std::string after, ref;
};

std::vector<Update> updates_in(std::string_view text) {
    std::vector<Update> updates;
    std::istringstream lines{std::string(text)};
    for (std::string line; std::getline(lines, line);) {
        const std::size_t digits = line.find(' ');
        if ((digits != 40 && digits != 64) || line.size() < 2 * digits + 3 ||
            line.find_first_not_of("0123456789abcdef") != digits ||
            line.find_first_not_of("0123456789abcdef", digits + 1) != 2 * digits + 1)
            fail(Errc::malformed,
                 "a push is given as a pre-receive hook gets it, in lines of OLD NEW REF");
        const auto hash_at = [&](std::size_t at) {
            const std::string hash = line.substr(at, digits);
            return hash == std::string(digits, '0') ? std::nullopt : std::optional(hash);
        };
        if (const auto after = hash_at(digits + 1))
            updates.push_back({hash_at(0), *after, line.substr(2 * digits + 2)});
    }
    return updates;
}

/// Takes in the keyrings that an update brings, and refuses one that goes back on what it builds
/// on.
void check_keyrings(NewestKeyring& newest, const Update& update,
                    const std::optional<std::string>& head) {
    const auto commit =
        ask_git({"rev-parse", "--verify", "--quiet", update.after + "^{commit}"}, {}, 1);
    if (commit.empty()) return;
    const auto numbers = newest.add_from(commit[0]);
    std::uint64_t most = 0;
    for (const auto& [path, number] : numbers) most = std::max(most, number);
    auto bases = head ? ask_git({"merge-base", "--all", commit[0], *head}, {}, 1)
                      : std::vector<std::string>();
    if (update.before) bases.push_back(*update.before);
    for (const std::string& base : bases) {
        for (const auto& [path, had] : newest.add_from(base)) {
            // It may have been given another name.
            const std::uint64_t number = numbers.contains(path) ? numbers.at(path) : most;
            if (number < had)
                fail(Errc::bad_keyring,
                     "{}: the push would replace version {} of the keyring with {}", update.ref,
                     had,
                     number == 0 ? "one that does not verify, or remove it"
                                 : formatted("the older version {}", number));
        }
    }
}

}  // namespace

git::History git::verify_push(const KeyringSource& source, std::string_view updates,
                              const HistoryOptions& options) {
    const std::vector<Update> all = updates_in(updates);
    const auto since = beginning_of(options);
    const auto head = head_commit();
    std::optional<NewestKeyring> newest;
    if (source.pin) newest.emplace(source).add_servers();

    // Another branch may hold what was pushed before a cutoff. So whatever is new to a ref is
    // judged, unless the main branch has it.
    Selection selection;
    const std::vector<std::string> judged_before =
        head ? std::vector{'^' + *head} : std::vector<std::string>();
    std::vector<std::string> new_refs = judged_before;
    std::vector<std::string> tips;
    for (const Update& update : all) {
        constexpr std::string_view tags = "refs/tags/";
        if (update.ref.starts_with("refs/notes/"))
            continue;  // Git never signs those, and they are no history.
        if (update.ref.starts_with("refs/replace/"))
            fail(Errc::invalid_argument, "{}: would make git show one object in place of another",
                 update.ref);
        if (update.ref.starts_with(tags)) {
            selection.tags.push_back({update.ref.substr(tags.size()), update.after});
        } else if (commit_named(update.after) != update.after) {
            fail(Errc::invalid_argument, "{}: only a tag may lead to anything but a commit",
                 update.ref);
        }
        tips.push_back(update.after);
        std::vector<std::string> range = judged_before;
        (update.before ? range : new_refs).push_back(update.after);
        if (update.before) {
            range.push_back('^' + *update.before);
            selection.add(range, since);
        }
        if (newest) check_keyrings(*newest, update, head);
    }
    selection.add(new_refs, since);

    // The first push brings an existing history, in which keys have come and gone. Refs other than
    // branches and tags, such as a forge's for pull requests, may hold commits that nobody has
    // judged.
    if (!ask_git({"for-each-ref", "--count=1", "refs/heads", "refs/tags"}).empty()) {
        for (std::string& commit :
             ask_git({"rev-list", "--stdin", "--not", "--branches", "--tags"}, as_lines(tips)))
            selection.pushed.insert(std::move(commit));
        for (const auto& tag : selection.tags) selection.pushed.insert(tag.object);
    }
    History history =
        judge_selection(newest ? newest->get().newest() : source.read(), selection, options);
    if (newest && history.good()) newest->keep();
    return history;
}

}  // namespace fsig
