#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fsig/revocation.hpp"

/// A *keyring* is the keys that a verifier trusts, with their revocations, and perhaps a policy. On
/// disk it is a folder with one key to a file, or else one file that its *keepers* have signed.
/// docs/keyrings.md is the guide, and fsig/keeper.hpp makes such files.
namespace fsig {

namespace detail {
struct KeyringContents;
}

struct NamedKey {
    /// The path of its file within the keyring, without the ".pub", such as "alice" or "ci/linux".
    /// It is empty for a key that came from no folder.
    std::string name;
    PublicKey key;
};

/// What a policy says of one key. Each list is sorted.
struct KeyRules {
    /// The only namespaces that it may sign in. A log's seals have the empty namespace.
    std::vector<std::string> namespaces{};
    /// The addresses under which it may commit, in small letters. If there are none, it may use any
    /// that is not another member's.
    std::vector<std::string> emails{};
    std::string member{};            ///< whose key it is; by default, its own name
    std::optional<Period> before{};  ///< a cutoff
    /// Single signatures that are trusted though they are past a cutoff; see `Verification::vouch`.
    std::vector<Digest> vouched{};
    bool trust_recovery = true;  ///< whether its recovery key's revocations count

    friend bool operator==(const KeyRules&, const KeyRules&) = default;
};

/// What a keyring's policy.toml says.
struct KeyringPolicy {
    static constexpr std::size_t max_keepers = 16;
    static constexpr std::size_t max_keys = 10'000;
    static constexpr std::size_t max_list_items = 10'000;  ///< in each list of a key's rules

    /// The fingerprints of the keys that sign the keyring's next version, sorted.
    std::vector<Digest> keepers{};
    unsigned threshold = 0;  ///< how many of them must
    /// How long a version is current. It is empty if that is for ever.
    std::optional<Duration> current_for = std::chrono::days(365);
    std::map<Digest, KeyRules> rules{};  ///< for every key, by its fingerprint
};

/// One version of a signed keyring.
struct KeyringVersion {
    static constexpr std::uint64_t max_number = 10'000;

    Digest pin{};              ///< identifies the keyring, through all its versions
    std::uint64_t number = 0;  ///< from 1
    Time date{};
    std::optional<Time> expires{};

    [[nodiscard]] bool is_stale_at(Time time) const { return expires && time >= *expires; }
    /// As in "version 3 of 2030-01-31T12:00:00Z".
    [[nodiscard]] FSIG_API std::string text() const;
};

/// Every call that verifies takes one of these, and a key or a list of keys converts to one. It is
/// immutable, and threads may share one.
class FSIG_API Keyring {
public:
    static constexpr std::size_t max_files = 100'000;
    static constexpr unsigned max_depth = 8;  ///< of folders within folders
    /// For a file of any sort, after gzip. Each is searched to its end for a revocation.
    static constexpr std::size_t max_file_bytes = std::size_t{1} << 30;
    static constexpr std::size_t max_signed_bytes = std::size_t{16} << 20;

    // NOLINTBEGIN(*-explicit-*)
    Keyring(const PublicKey& key) : Keyring(&key, 1) {}
    /// Errors: `invalid_argument` if there are no keys.
    Keyring(const PublicKey* keys, std::size_t count);
    template <std::convertible_to<std::span<const PublicKey>> Keys>
    Keyring(const Keys& keys) : Keyring(std::data(keys), std::size(keys)) {}
    // NOLINTEND(*-explicit-*)
    /// This constructor is for the library's own use.
    explicit Keyring(std::shared_ptr<const detail::KeyringContents> contents);
    /// Copies share their contents. Moving one copies it, and so leaves it usable.
    Keyring(const Keyring&) = default;
    Keyring& operator=(const Keyring&) = default;

    /// Reads the folder and its subfolders, following symbolic links, and any policy.toml at its
    /// top.
    ///
    /// It passes over revocations of keys that are not in the keyring, fsig's other public files,
    /// and files that are not fsig's. Under a name that starts with a dot, only revocations count.
    /// Whatever may be a revocation is applied or is an error; docs/keyrings.md has the rules.
    ///
    /// Errors: `storage`, `unsupported`, `too_large`, `bad_revocation`; `malformed`, also for a
    ///         secret key, for a key that is not the only one in a file NAME.pub, for a key that is
    ///         there twice, and for a keyring with no key; `invalid_argument` for a signed keyring,
    ///         which needs its pin.
    [[nodiscard]] static Keyring read(const std::filesystem::path& folder);

    /// Reads the newest version in a signed keyring's file, and notes its number in this user's
    /// state folder. Whether it has expired is judged at each verification.
    /// Errors: `bad_keyring` if the file has another pin or lacks its keepers' signatures, or if
    ///         this user has seen a newer version, or one that it forks from; `weak` for a keeper's
    ///         key; `storage`, `malformed`, `unsupported`, `too_large`; `invalid_argument` for a
    ///         folder.
    [[nodiscard]] static Keyring read(const std::filesystem::path& file, const Digest& pin,
                                      bool allow_weak = false);

    /// Sorted by fingerprint.
    [[nodiscard]] std::span<const NamedKey> keys() const noexcept;
    /// Checks that every key is a valid key of its scheme. Otherwise a key is checked when it is
    /// first used, so that a large keyring opens quickly.
    /// Errors: `malformed`.
    void check_keys() const;
    /// Each has been checked against its key. Those that the policy distrusts are left out.
    [[nodiscard]] std::span<const Revocation> revocations() const noexcept;
    [[nodiscard]] const std::optional<KeyringPolicy>& policy() const noexcept;
    /// It is empty unless the keyring is signed.
    [[nodiscard]] const std::optional<KeyringVersion>& version() const noexcept;

    /// Returns null if no key has this fingerprint.
    [[nodiscard]] const NamedKey* find(const Digest& fingerprint) const;
    /// `name` may end in ".pub". Errors: `invalid_argument` if no key has that name.
    [[nodiscard]] const NamedKey& named(std::string_view name) const;
    /// Returns null if there is no policy, or no such key.
    [[nodiscard]] const KeyRules* rules_of(const Digest& fingerprint) const;
    /// The earliest of the cutoffs that the policy and the revocations give that key.
    [[nodiscard]] std::optional<Period> cutoff_of(const Digest& fingerprint) const;
    /// Whether a revocation counts, as each does unless the policy distrusts its recovery key.
    [[nodiscard]] bool heeds(const Revocation& revocation) const;

    /// A keyring that trusts only the key of that name, and any others of the member of that name.
    /// Errors: `invalid_argument` if there is none.
    [[nodiscard]] Keyring only(std::string_view name) const;
    /// The keyring as it was before any `only`.
    [[nodiscard]] Keyring whole() const { return Keyring(whole_); }

    /// Checks a revocation from elsewhere, which must be about a key of the `whole` keyring.
    /// Errors: those of `Revocation::check`.
    void check(const Revocation& revocation, bool allow_weak) const;

private:
    std::shared_ptr<const detail::KeyringContents> whole_;
    std::shared_ptr<const detail::KeyringContents> chosen_;  // only its keys and revocations count
};

/// Says what `after` changes of `before`, one line for each change. Both must have a policy. The
/// lines quote names, so escape them.
[[nodiscard]] FSIG_API std::vector<std::string> changes_between(
    const std::optional<Keyring>& before, const Keyring& after);

/// All that a signed keyring's file holds.
struct FSIG_API SignedKeyring {
    /// The next version, which too few keepers have signed so far. Verifiers ignore it.
    struct Draft {
        Keyring keyring;
        std::vector<std::string> signed_by;  ///< the keepers' names
        unsigned threshold = 0;
    };

    std::optional<Keyring> newest{};  ///< empty while version 1 is a draft
    std::optional<Draft> draft{};

    /// With a `pin`, this makes the checks of `Keyring::read`. Without one, it checks only that the
    /// file is consistent, and anyone could have made it, so use the result only to display it.
    [[nodiscard]] static SignedKeyring read(const std::filesystem::path& file,
                                            const std::optional<Digest>& pin,
                                            bool allow_weak = false);
};

/// Writes a keyring as a new folder, from which `Keyring::read` gets the same keys and policy.
/// Errors: `storage`, also if the name is taken; `invalid_argument` if it has no policy.
FSIG_API void unpack_keyring(const Keyring& keyring, const std::filesystem::path& folder);

}  // namespace fsig
