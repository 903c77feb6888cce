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
    FlagSet& flags;
    Text scheme = flags.text("--scheme", "NAME",
                             "hw-ro (default), or any other scheme that `fsig keygen --help` lists",
                             {.fallback = "hw-ro"});
    Toggle builtin = flags.toggle(
        "--builtin", "Use the smallest built-in parameters that have enough --periods");
    OptionalText parameters =
        flags.value("--params", "FILE", "Use this parameter file (default: run a private setup)",
                    {.excludes = {"--periods", "--builtin"}});
    OptionalText fingerprint = flags.value(
        "--fingerprint", "HEX", "Take only parameters with this fingerprint, and skip their audit");
    Sizes sizes{flags};
    OptionalText every =
        flags.value("--every", "DURATION",
                    "Bind the key to the clock, with periods this long, such as 90m or 1d");
    OptionalText start =
        flags.value("--start", "TIME", "When period 0 starts (default: now, rounded down)");
    OptionalText recovery = flags.value(
        "--recovery", "FILE", "A public key whose owner may revoke the new key from any period");
    Toggle allow_weak = flags.toggle("--allow-weak", "Allow sizes that are too small for real use");

    explicit NewKeyFlags(FlagSet& set) : flags(set) {
        flags.group("--profile", "--challenge-bits", "Private setup", {"--params", "--builtin"});
    }

    /// Refuses parameters that do not have the fingerprint that the user gave.
    [[nodiscard]] KeyPlan start_plan() const;
    /// Adds the rest, and refuses a key that cannot or should not be made. Errors call the key
    /// `name`. Unless it is `quiet`, it prints the parameters' fingerprint.
    void finish_plan(KeyPlan& plan, const std::string& name, bool quiet) const;
};

}  // namespace cli
