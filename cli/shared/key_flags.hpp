#pragma once

#include "cli/shared/command.hpp"

namespace cli {

/// The flags that open an existing secret key.
struct KeyFlags {
    std::string file;
    std::optional<std::string> passphrase_file;
    std::optional<std::string> ratchet;

    /// Adds --key, which it returns, and the flags of `add_unlocking_to`.
    DeclaredFlag add_to(FlagSet& flags, const char* help = "The secret key's file");
    void add_unlocking_to(FlagSet& flags);

    /// Without its passphrase the key is lost, so no output may replace that file.
    void check_is_not_passphrase_file(const std::string& output) const;

    /// Gets the passphrase, if the key has one, without holding the key's lock. With
    /// `input_is_data`, it refuses to read the passphrase from standard input.
    [[nodiscard]] fsig::SignerOptions options(bool input_is_data = false) const;
    [[nodiscard]] fsig::Signer open() const { return fsig::Signer::open(file, options()); }
};

/// The flags that give a key a new passphrase, or none.
struct NewPassphrase {
    std::optional<std::string> file;
    bool none = false;

    /// If neither flag was given, it asks twice on the terminal. `file_flag` is the name of the
    /// flag that sets `file`, for errors.
    [[nodiscard]] std::optional<fsig::Passphrase> choose(
        const std::string& key, std::string_view file_flag = "--passphrase-file") const;
};

/// Adds the flags that protect a new key: its passphrase and its ratchet file.
void add_protection_flags(FlagSet& flags, NewPassphrase& passphrase,
                          std::optional<std::string>& ratchet);

void add_manual_flag(FlagSet& flags, bool& manual);

}  // namespace cli
