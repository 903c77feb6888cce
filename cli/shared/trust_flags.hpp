#pragma once

#include "cli/shared/command.hpp"

namespace cli {

/// The flags that say which keys to trust, and up to which period.
struct TrustFlags {
    std::vector<std::string> keys;
    std::vector<std::string> revocations;
    std::optional<std::string> before;
    bool allow_weak = false;

    void add_to(FlagSet& flags);

    /// How many of the files are standard input.
    [[nodiscard]] std::ptrdiff_t piped_inputs() const;

    struct Loaded {
        std::vector<fsig::PublicKey> keys;
        fsig::VerifyOptions options;
    };
    /// Reads and checks the files, and reports any successor.
    [[nodiscard]] Loaded load() const;
};

}  // namespace cli
