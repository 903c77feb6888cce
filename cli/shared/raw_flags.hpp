#pragma once

#include "cli/shared/command.hpp"

namespace cli {

/// The flags that `fsig raw verify` and `fsig raw vector` share.
struct RawFlags {
    std::string scheme;
    std::optional<std::string> parameters;
    std::string period;
    std::string message;
    bool allow_weak = false;

    void add_to(FlagSet& flags);
    [[nodiscard]] fsig::SchemePtr make_scheme() const;
};

}  // namespace cli
