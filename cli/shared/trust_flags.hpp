#pragma once

#include "cli/shared/command.hpp"

namespace cli {

/// The keys that are trusted, and what is known about them.
struct Trust {
    std::vector<fsig::PublicKey> keys;
    fsig::VerifyOptions options;
    std::optional<fsig::Keyring> keyring;

    /// The key's name in the keyring, if it has one.
    [[nodiscard]] std::optional<std::string> name_of(const fsig::Digest& fingerprint) const;
};

/// The flags that say which keys to trust, and up to which period.
struct TrustFlags {
    std::vector<std::string> keys;
    std::optional<std::string> keyring;
    std::optional<std::string> signer;
    std::vector<std::string> revocations;
    std::optional<std::string> before;
    bool allow_weak = false;

    void add_to(FlagSet& flags);

    /// How many of the files are standard input.
    [[nodiscard]] std::ptrdiff_t piped_inputs() const;

    /// Reads and checks the files, and reports any successor that a --revocation names.
    [[nodiscard]] Trust load() const;
};

}  // namespace cli
