#pragma once

#include <vector>

#include "cli/terminal/values.hpp"
#include "fsig/verifier.hpp"

namespace cli {

/// The flags that say which keys to trust, and how far.
struct Trust {
    std::vector<std::string> keys;
    std::vector<std::string> revocations;
    Flag before;
    bool allow_weak = false;

    [[nodiscard]] std::ptrdiff_t piped_inputs() const;

    struct Loaded {
        std::vector<fsig::PublicKey> keys;
        fsig::VerifyOptions options;
    };
    /// Reads and checks the files, and reports any successor.
    [[nodiscard]] Loaded load() const;
};

}  // namespace cli
