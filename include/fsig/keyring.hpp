#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fsig/revocation.hpp"

/// A *keyring* is the keys that a verifier trusts, with their revocations. On disk it is a folder,
/// with one key to a file.
namespace fsig {

struct NamedKey {
    /// The path of its file within the keyring, without the ".pub", such as "alice" or "ci/linux".
    /// It is empty for a key that came from no folder.
    std::string name;
    PublicKey key;
};

/// Every call that verifies takes one of these, and a key or a list of keys converts to one. It is
/// immutable, and threads may share one.
class FSIG_API Keyring {
public:
    static constexpr std::size_t max_files = 100'000;
    static constexpr unsigned max_depth = 8;  ///< of folders within folders
    /// For a file of any sort, after gzip. Each is searched to its end for a revocation.
    static constexpr std::size_t max_file_bytes = std::size_t{1} << 30;

    // NOLINTBEGIN(*-explicit-*)
    Keyring(const PublicKey& key) : Keyring(&key, 1) {}
    /// Errors: `invalid_argument` if there are no keys.
    Keyring(const PublicKey* keys, std::size_t count);
    template <std::convertible_to<std::span<const PublicKey>> Keys>
    Keyring(const Keys& keys) : Keyring(std::data(keys), std::size(keys)) {}
    // NOLINTEND(*-explicit-*)
    /// Copies share their contents. Moving one copies it, and so leaves it usable.
    Keyring(const Keyring&) = default;
    Keyring& operator=(const Keyring&) = default;

    /// Reads the folder and its subfolders, following symbolic links.
    ///
    /// It passes over revocations of keys that are not in the keyring, fsig's other public files,
    /// and files that are not fsig's. Under a name that starts with a dot, only revocations count.
    /// Whatever may be a revocation is applied or is an error; docs/commands.md has the rules.
    ///
    /// Errors: `storage`, `unsupported`, `too_large`, `bad_revocation`; `malformed`, also for a
    ///         secret key, for a key that is not the only one in a file NAME.pub, for a key that is
    ///         there twice, and for a keyring with no key.
    [[nodiscard]] static Keyring read(const std::filesystem::path& folder);

    /// Sorted by fingerprint.
    [[nodiscard]] std::span<const NamedKey> keys() const noexcept { return keys_; }
    /// Each has been checked against its key.
    [[nodiscard]] std::span<const Revocation> revocations() const noexcept { return revocations_; }

    /// Returns null if no key has this fingerprint.
    [[nodiscard]] const NamedKey* find(const Digest& fingerprint) const;
    /// `name` may end in ".pub". Errors: `invalid_argument` if no key has that name.
    [[nodiscard]] const NamedKey& named(std::string_view name) const;

    /// A keyring that trusts only that key, under its revocations. Errors: those of `named`.
    [[nodiscard]] Keyring only(std::string_view name) const;
    /// The keyring as it was before any `only`.
    [[nodiscard]] Keyring whole() const { return Keyring(contents_); }

    /// Checks a revocation from elsewhere, which must be about a key of the `whole` keyring.
    /// Errors: those of `Revocation::check`.
    void check(const Revocation& revocation, bool allow_weak) const;

private:
    struct Contents;
    explicit Keyring(std::shared_ptr<const Contents> contents);

    std::shared_ptr<const Contents> contents_;
    std::span<const NamedKey> keys_;
    std::span<const Revocation> revocations_;
};

}  // namespace fsig
