#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fsig/verifier.hpp"

/// A *keyring* is a folder of trusted public keys, one to a file, and of revocations.
namespace fsig {

struct NamedKey {
    /// The path of its file within the keyring, without the ".pub", such as "alice" or "ci/linux".
    std::string name;
    PublicKey key;
};

/// What a keyring held when it was read. It is immutable, and threads may share one.
class FSIG_API Keyring {
public:
    static constexpr std::size_t max_files = 100'000;
    static constexpr unsigned max_depth = 8;  ///< of folders within folders
    /// For a file of any sort, after gzip. Each is searched to its end for a revocation.
    static constexpr std::size_t max_file_bytes = std::size_t{1} << 30;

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

    /// A keyring of that one key and its revocations. Errors: those of `named`.
    [[nodiscard]] Keyring only(std::string_view name) const;

    /// A verifier that trusts every key, under the keyring's revocations and any in `options`.
    /// Errors: those of `Verifier`.
    [[nodiscard]] Verifier verifier(VerifyOptions options = {}) const;

private:
    Keyring() = default;

    std::vector<NamedKey> keys_;
    std::vector<Revocation> revocations_;
};

}  // namespace fsig
