#pragma once

#include "cli/shared/command.hpp"

namespace cli {

/// The keys that are trusted, and what is known about them.
struct Trust {
    fsig::Keyring keys;
    fsig::VerifyOptions options;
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
