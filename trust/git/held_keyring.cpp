#include "trust/git/held_keyring.hpp"

#include <fcntl.h>

#include "src/fail.hpp"
#include "src/os/locked_file.hpp"
#include "src/os/staged_file.hpp"
#include "trust/git/repository.hpp"

namespace fsig::detail {

std::optional<Path> top_of_work_tree() {
    const auto lines = ask_git({"rev-parse", "--is-inside-work-tree", "--show-cdup"});
    if (lines.at(0) != "true") return std::nullopt;
    return std::filesystem::weakly_canonical(std::filesystem::current_path() / lines.at(1));
}

NewestKeyring::NewestKeyring(const git::KeyringSource& source)
    : source_(source),
      kept_file_(Path(ask_git({"rev-parse", "--git-common-dir"}).at(0)) /
                 ("fsig-" + to_hex(source.pin.value()) + ".keyring")) {
    add_kept();
}

void NewestKeyring::add_kept() {
    if (!name_is_taken(kept_file_)) return;
    VerifiedChain chain = VerifiedChain::read(kept_file_, source_.pin, source_.allow_weak);
    kept_ = chain.number();
    add(std::move(chain));
}

void NewestKeyring::add(VerifiedChain chain) {
    if (newest_)
        with_context("two copies of the keyring", [&] { newest_->check_agrees_with(chain); });
    if (chain.number() > (newest_ ? newest_->number() : 0)) newest_ = std::move(chain);
}

std::uint64_t NewestKeyring::add_text(std::string_view text, std::uint64_t least) {
    std::optional<VerifiedChain> found;
    try {
        if (KeyringChain chain = chain_in(text); chain.versions.size() > least)
            found.emplace(std::move(chain), source_.pin, source_.allow_weak);
    } catch (const Error&) {
        return 0;
    }
    if (!found) return 0;
    const std::uint64_t number = found->number();
    add(std::move(*found));
    return number;
}

void NewestKeyring::add_servers() {
    if (source_.path.is_absolute())
        add(VerifiedChain::read(source_.path, source_.pin, source_.allow_weak));
    if (const auto head = head_commit()) add_from(*head);
}

std::map<std::string, std::uint64_t> NewestKeyring::add_from(const std::string& commit) {
    std::vector<std::string> names{commit + ':' + source_.path.string()};
    if (source_.path.is_absolute())
        names = ask_git(
            {"grep", "-l", "-z", "--full-name", "-F", "-e", "-----BEGIN FSIG KEYRING V", commit},
            {}, 1, '\0');
    std::erase_if(names,
                  [](const std::string& name) { return name.find('\n') != std::string::npos; });
    GitObjects objects(as_lines(names));
    std::map<std::string, std::uint64_t> numbers;
    for (const std::string& name : names) {
        if (const std::uint64_t number = add_text(objects.next().text))
            numbers[name.substr(commit.size())] = number;
    }
    return numbers;
}

std::uint64_t NewestKeyring::add_from_history(const std::vector<std::string>& tips) {
    if (tips.empty()) return 0;
    std::vector<std::string> names =
        ask_git({"rev-list", "--full-history", "--simplify-merges", "--stdin", "--",
                 ":(top,literal)" + source_.path.string()},
                as_lines(tips));
    for (std::string& name : names) name += ':' + source_.path.string();
    GitObjects objects(as_lines(names));
    std::uint64_t most = 0;
    for (std::size_t left = names.size(); left > 0; --left)
        most = std::max(most, add_text(objects.next().text, most));
    return most;
}

const VerifiedChain& NewestKeyring::get() const {
    if (!newest_)
        fail(Errc::bad_keyring, "{}: the repository has no finished keyring with this pin there",
             source_.path.string());
    return *newest_;
}

void NewestKeyring::keep() {
    if (get().number() == kept_) return;
    const LockedFile folder(File(folder_of(kept_file_), O_RDONLY | O_DIRECTORY),
                            std::chrono::seconds(30),
                            kept_file_.string() + ": another program has locked its folder");
    add_kept();
    if (get().number() > kept_)
        StagedFile::open_to_all(kept_file_, bytes_of(get().text())).commit(true);
}

Keyring keyring_for(const git::KeyringSource& source, const std::vector<std::string>& tips) {
    const Path& path = source.path;
    if (!source.pin && path.is_relative())
        fail(Errc::invalid_argument,
             "fsig.keyring must be an absolute path unless fsig.pin is set, and is '{}'",
             path.string());
    if (!source.pin) return Keyring::read(path);
    const auto top = top_of_work_tree();
    if (top && path.is_absolute()) return Keyring::read(path, *source.pin, source.allow_weak);

    NewestKeyring newest(source);
    if (!top) newest.add_servers();
    // A commit from before the keyring lacks it.
    if (top && name_is_taken(*top / path)) {
        VerifiedChain own = VerifiedChain::read(*top / path, source.pin, source.allow_weak);
        const std::uint64_t number = own.number();
        newest.add(std::move(own));
        const auto head = tips.empty() ? std::nullopt : head_commit();
        if (const std::uint64_t had = head ? newest.add_from_history({*head}) : 0; had > number)
            fail(
                Errc::bad_keyring,
                "{}: has been taken back to the older version {}, since its history has version {}",
                path.string(), number, had);
    }
    if (path.is_relative()) newest.add_from_history(tips);
    with_context(path.native(), [&] { newest.get().remember(); });
    try {
        newest.keep();
    } catch (const Error& error) {
        if (error.code() != Errc::storage) throw;  // It may be another user's repository.
    }
    return newest.get().newest();
}

}  // namespace fsig::detail
