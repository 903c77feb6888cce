#pragma once

#include "fsig/git_history.hpp"
#include "trust/signed_keyring.hpp"

/// The versions of a signed keyring that a repository holds. What does not verify under the
/// source's pin counts as not being there.
namespace fsig::detail {

/// It is empty in a bare repository, and within git's own folder.
[[nodiscard]] std::optional<Path> top_of_work_tree();

/// Keeps the newest version that it has been shown. Errors: `bad_keyring` if two of them fork.
class NewestKeyring {
public:
    /// `source` must have a pin. This starts with the version that `keep` last kept.
    explicit NewestKeyring(const git::KeyringSource& source);

    void add(VerifiedChain chain);
    /// Adds the source's own file if its path is absolute, and what HEAD has.
    void add_servers();
    /// Adds those in a commit's tree: at the source's path if that is relative, and otherwise in
    /// any file. Returns the number of each, by its path.
    std::map<std::string, std::uint64_t> add_from(const std::string& commit);
    /// Adds the newest that these commits or their ancestors have at the source's path, and returns
    /// its number, or 0.
    std::uint64_t add_from_history(const std::vector<std::string>& tips);

    /// Errors: `bad_keyring` if there is none.
    [[nodiscard]] const VerifiedChain& get() const;
    /// Keeps it in git's folder, unless a newer one is there.
    void keep();

private:
    /// Returns its number, or 0 unless it verifies and is newer than `least`.
    std::uint64_t add_text(std::string_view text, std::uint64_t least = 0);
    void add_kept();

    const git::KeyringSource& source_;
    Path kept_file_;
    std::uint64_t kept_ = 0;
    std::optional<VerifiedChain> newest_;
};

/// The keyring by which to judge `tips`, which may be none.
[[nodiscard]] Keyring keyring_for(const git::KeyringSource& source,
                                  const std::vector<std::string>& tips);

}  // namespace fsig::detail
