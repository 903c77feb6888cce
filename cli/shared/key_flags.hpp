#pragma once

#include "cli/shared/command.hpp"

namespace cli {

/// The flags that open an existing secret key.
struct KeyFlags {
    FlagSet& flags;
    Text file;
    OptionalText passphrase_file = flags.value(
        "--passphrase-file", "FILE", "Read the key's passphrase from this file (default: ask)");
    OptionalText ratchet = flags.value("--ratchet", "FILE",
                                       "Where the key's ratchet file is now, if you have moved it");

    /// Adds them, with --key for the file. `rules` and `help` are those of --key.
    static KeyFlags add_to(FlagSet& set, FlagRules rules = {},
                           const char* help = "The secret key's file") {
        return {set, set.text("-k,--key", "FILE", help, rules)};
    }

    /// Without its passphrase the key is lost, so no output may replace that file.
    void check_is_not_passphrase_file(const std::string& output) const;

    /// Gets the passphrase, if the key has one, without holding the key's lock. With
    /// `input_is_data`, it refuses to read the passphrase from standard input.
    [[nodiscard]] fsig::SignerOptions options(bool input_is_data = false) const;
    [[nodiscard]] fsig::Signer open() const { return fsig::Signer::open(file, options()); }
};

/// The flags that give a key a new passphrase, or none.
struct NewPassphrase {
    std::string_view file_flag;  ///< the name of the flag that sets `file`, for errors
    OptionalText file;
    Toggle none;

    /// If neither flag was given, it asks twice on the terminal.
    [[nodiscard]] std::optional<fsig::Passphrase> choose(const std::string& key) const;
};

/// The flags that say how a new key file is protected, and when the key moves.
struct ProtectionFlags {
    FlagSet& flags;
    NewPassphrase passphrase{
        "--passphrase-file",
        flags.value("--passphrase-file", "FILE",
                    "Read the new key's passphrase from this file (default: ask)"),
        flags.toggle("--no-passphrase", "Give the key no passphrase")};
    OptionalText ratchet =
        flags.value("--ratchet", "FILE",
                    "Stop old copies from opening with this new ratchet file, or insist on `tpm`");
    Toggle no_ratchet =
        flags.toggle("--no-ratchet", "Do not bind the key to the TPM, so that any copy of it opens",
                     {.excludes = {"--ratchet"}});
    Toggle manual =
        flags.toggle("--manual", "Move the key only on `fsig update`, and not when it signs");
};

}  // namespace cli
