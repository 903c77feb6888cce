#pragma once

#include "cli/shared/command.hpp"

namespace cli {

/// The keys that are trusted, and what is known about them.
struct Trust {
    fsig::Keyring keys;
    fsig::VerifyOptions options;
};

[[nodiscard]] inline OptionalText pin_flag(FlagSet& flags, FlagRules rules = {}) {
    return flags.value("--pin", "HEX", "The signed keyring's pin, from a place that you trust",
                       rules);
}

[[nodiscard]] inline std::optional<fsig::Digest> pin_in(OptionalText pin) {
    return pin ? std::optional(parse_digest("--pin", *pin)) : std::nullopt;
}

[[nodiscard]] inline Toggle stale_flag(FlagSet& flags) {
    return flags.toggle("--allow-stale",
                        "Accept a signed keyring that has expired, as for an archive");
}

/// The flags that say which keys to trust, and up to which period.
struct TrustFlags {
    FlagSet& flags;
    Texts keys =
        flags.values("-p,--public-key", "FILE", "A file of public keys to trust; may be repeated");
    OptionalText keyring = flags.value("--keyring", "DIR|FILE",
                                       "A folder of public keys to trust, or a signed keyring",
                                       {.excludes = {"--public-key"}});
    OptionalText pin = pin_flag(flags, {.excludes = {"--public-key"}});
    Toggle allow_stale = stale_flag(flags);
    OptionalText signer =
        flags.value("--signer", "NAME", "Trust only the keyring's key or member NAME",
                    {.excludes = {"--public-key"}});
    OptionalText before =
        flags.value("--before", "PERIOD|TIME",
                    "Trust only what was signed before this period, as after a theft");
    Texts revocations =
        flags.values("--revocation", "FILE", "A file of revocations to apply; may be repeated");
    Toggle allow_weak = flags.toggle("--allow-weak", "Accept a key that is too small for real use");

    /// Reads and checks the files, and reports any successor that a --revocation names.
    /// `other_piped_inputs` is how many of the command's other files are standard input.
    [[nodiscard]] Trust load(std::ptrdiff_t other_piped_inputs) const;
};

}  // namespace cli
