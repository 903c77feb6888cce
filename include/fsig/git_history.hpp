#pragma once

#include "fsig/git.hpp"
#include "fsig/verifier.hpp"

/// Judges git's commits and tags by a keyring. docs/releases.md is the guide.
///
/// The calls that need a repository run `git`, and so use the one that git finds from the current
/// folder and the environment. Errors: `storage` if git fails; `too_large` for an object.
namespace fsig::git {

inline constexpr std::size_t max_object_bytes = std::size_t{64} << 20;

/// The verdict on a commit, a tag or a history. Of several, the first that is listed here is given.
enum class Status {
    not_signed,       ///< it has no signature, or one that is not fsig's
    invalid,          ///< as in `Verdict`
    other_key,        ///< as in `Verdict`
    other_namespace,  ///< as in `Verdict`
    not_allowed,      ///< as in `Verdict`
    other_address,    ///< the address of its committer or tagger does not belong to the key
    other_name,       ///< the tag was signed under another name
    out_of_order,     ///< it was signed before one of its ancestors
    after_cutoff,     ///< as in `Verdict`
    key_cut_off,      ///< a push adds it, and its key has a cutoff
    from_future,      ///< as in `Verdict`
    stale_keyring,    ///< as in `Verdict`
    good,
};

/// The status's name in the command's JSON, such as "out-of-order".
[[nodiscard]] FSIG_API std::string_view name_of(Status status);

struct Finding {
    Status status = Status::not_signed;
    std::string explanation{};  ///< one line, which may quote a stranger's text
    /// These two are set if the signature is genuine.
    std::string signer{};
    std::optional<Period> period{};
    /// What to put in `KeyRules::vouched`, if that would make the object good.
    std::optional<Digest> vouch{};
};

/// Judges one commit or tag, without its ancestors. `payload` is the object without its signature,
/// and `verifier` must be for `name_space`.
[[nodiscard]] FSIG_API Finding judge(const Verifier& verifier, std::string_view payload,
                                     const Signature& signature);

/// The value of one of git's settings, if it is set. A leading "~/" is expanded if `is_path`.
[[nodiscard]] FSIG_API std::optional<std::string> setting(const std::string& name,
                                                          bool is_path = false);

/// Where a repository's keyring is. A folder must lie outside the work tree, where no commit can
/// change it. A signed keyring may have a relative path, which starts at the top of the work tree.
struct FSIG_API KeyringSource {
    std::filesystem::path path;
    std::optional<Digest> pin{};
    bool allow_weak = false;

    /// From the settings fsig.keyring and fsig.pin. Errors: `invalid_argument` if the first is not
    /// set.
    [[nodiscard]] static KeyringSource from_settings();
    /// From a path that starts at the current folder. In a bare repository, one that leads to no
    /// file is a path within the commits. Errors: `invalid_argument` for a folder in the work tree.
    [[nodiscard]] static KeyringSource at(const std::filesystem::path& path,
                                          const std::optional<Digest>& pin);

    /// If a signed keyring lies in the repository, git's folder keeps the newest version that has
    /// been read or pushed, and that serves for an older commit too. Errors: those of
    /// `Keyring::read`.
    [[nodiscard]] Keyring read() const;
};

struct SetupOptions {
    KeyringSource keyring;
    std::string program = "fsig-git";  ///< as git should run it
    /// A key file or an agent's socket. With one, git signs every commit and tag.
    std::optional<std::filesystem::path> signing_key{};
    std::optional<std::filesystem::path> passphrase_file{};
    std::optional<std::string> since{};  ///< as in `HistoryOptions`
};

/// Writes the repository's own settings, so that git signs and verifies with fsig, and accepts no
/// other kind of signature. Returns them. It first reads the keyring, and writes nothing if that
/// fails.
FSIG_API std::vector<std::pair<std::string, std::string>> set_up(const SetupOptions& options);

struct HistoryOptions {
    /// This commit and its ancestors are accepted as they are. The default is the setting
    /// fsig.since.
    std::optional<std::string> since{};
    bool all_tags = false;  ///< for `verify_history`: also judge every tag, and its history
    bool allow_stale = false;
    bool allow_weak = false;
    Clock clock{};
};

struct History {
    static constexpr std::size_t max_problems = 10'000;

    struct Problem {
        std::string object;  ///< its hash
        std::string tag;     ///< its name, if it is a tag
        Finding finding;
    };

    /// What one key has signed that is good. A cutoff after `last_period` keeps all of that.
    struct Tally {
        std::uint64_t objects = 0;
        Period last_period{};
    };

    Keyring keyring;  ///< by which it was judged
    Status status = Status::good;
    std::uint64_t commits = 0, tags = 0;  ///< that were judged
    std::uint64_t problem_count = 0;
    std::vector<Problem> problems{};  ///< the first `max_problems`, ancestors first
    std::map<std::string, Tally> signers{};
    /// How many parents are not in this repository, as in a shallow clone. They were not judged.
    std::uint64_t missing_parents = 0;

    [[nodiscard]] bool good() const noexcept { return status == Status::good; }
};

/// Judges the commits that `revisions` select, as `git log` would take them, such as "main" or
/// "v1..v2". One that is just the name of a tag selects that tag too, which must then be signed.
/// Errors: also `invalid_argument` for a revision that git does not know.
[[nodiscard]] FSIG_API History verify_history(const Keyring& keyring,
                                              std::span<const std::string> revisions,
                                              const HistoryOptions& options = {});

/// The same, by the newest keyring that the source gives or, if it lies in the work tree, that
/// those commits or their ancestors hold. Errors: also `bad_keyring` if the work tree has an older
/// keyring than its own history.
[[nodiscard]] FSIG_API History verify_history(const KeyringSource& source,
                                              std::span<const std::string> revisions,
                                              const HistoryOptions& options = {});

/// Judges a push, given the lines that a pre-receive hook reads. It goes by the newest keyring that
/// the repository has or that the push brings, and keeps that one if the push is good.
/// Errors: also `bad_keyring` if the push takes a branch's keyring back, removes it or forks it;
///         `invalid_argument` for a ref under refs/replace.
[[nodiscard]] FSIG_API History verify_push(const KeyringSource& source, std::string_view updates,
                                           const HistoryOptions& options = {});

}  // namespace fsig::git
