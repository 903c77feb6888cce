#pragma once

#include "cli/shared/setup_flags.hpp"

namespace cli {

/// All that is needed to make a key, checked before any long work.
struct KeyPlan {
    std::optional<fsig::Parameters> parameters;
    std::optional<fsig::SetupOptions> private_setup;
    fsig::KeySettings settings;

    /// If the key needs a private setup, runs it to get `parameters`.
    void run_private_setup();
};

/// The flags that describe a new key, for `fsig keygen` and `fsig agent --ephemeral`.
struct NewKeyFlags {
    std::string scheme = "hw-ro";
    std::optional<std::string> parameters;
    bool builtin = false;
    std::optional<std::string> fingerprint;
    Sizes sizes;
    std::optional<std::string> every;
    std::optional<std::string> start;
    std::optional<std::string> recovery;
    bool allow_weak = false;

    /// Returns the flags, except for --allow-weak.
    std::vector<DeclaredFlag> add_to(FlagSet& flags);

    /// If the parameters do not have the fingerprint that the user gave, it prints why and returns
    /// nothing.
    [[nodiscard]] std::optional<KeyPlan> start_plan() const;
    /// Adds the rest, and refuses a key that cannot or should not be made. Errors call the key
    /// `name`. Unless it is `quiet`, it prints the parameters' fingerprint. If the parameters fail
    /// their audit, it prints why and returns false.
    [[nodiscard]] bool finish_plan(KeyPlan& plan, const std::string& name, bool quiet) const;
};

}  // namespace cli
