#pragma once

#include <optional>
#include <string>

#include "cli/terminal/values.hpp"
#include "fsig/fsig.hpp"

/// What the commands that make or open a secret key share.
namespace cli {

/// The flags that lead to a secret key.
struct KeyAccess {
    std::string file;
    Flag passphrase_file;
    Flag ratchet;

    /// Gets the passphrase, if the key has one, without holding its lock. `input_is_data` keeps it
    /// from being read from standard input.
    [[nodiscard]] fsig::SignerOptions options(bool input_is_data = false) const;
    [[nodiscard]] fsig::Signer open() const { return fsig::Signer::open(file, options()); }
};

/// The flags that say what will guard a key.
struct NewPassphrase {
    Flag file;
    bool none = false;

    /// Asks twice, if neither flag was given. `file_flag` is that of `file`.
    [[nodiscard]] std::optional<fsig::Passphrase> choose(
        const std::string& key, std::string_view file_flag = "--passphrase-file") const;
};

/// Reads a period or a time of `key`'s as a cutoff, and warns of what a time must be.
[[nodiscard]] fsig::Period cutoff_of(std::string_view flag, const std::string& text,
                                     const fsig::PublicKey& key);

/// "period 7", and for a key that is bound to the clock its bounds.
[[nodiscard]] std::string describe_period(const fsig::PublicKey& key, fsig::Period period);

/// " of 1000" to follow a period, or the words for a key that nobody could use up.
[[nodiscard]] std::string out_of_periods(const fsig::PublicKey& key);

/// The clock's period, unless the move there would have to be confirmed and is not.
[[nodiscard]] fsig::Period clock_target(const fsig::Signer& signer, bool confirmed);

/// With a progress bar, and a word on where the key is if Ctrl-C stops it.
void move_key(const std::string& file, fsig::Signer& signer, fsig::Period target);

/// What the owner of a key should hear after using it.
void warn_about_key(const std::string& file, const fsig::PublicKey& key, fsig::Period period,
                    bool allow_weak);

}  // namespace cli
