#pragma once

#include "cli/shared/command.hpp"

/// What the commands say about keys and their periods.
namespace cli {

/// Reads a cutoff for `key`, given as a period or a time. For a time, it warns that this must be
/// the time of the last update before the theft.
[[nodiscard]] fsig::Period cutoff_of(std::string_view flag, const std::string& text,
                                     const fsig::PublicKey& key);

/// Words to follow a period: " of 1000", or ", with no practical limit".
[[nodiscard]] std::string out_of_periods(const fsig::PublicKey& key);

/// Runs a move of the key with a progress bar. If Ctrl-C stops it, it says which period the key is
/// in.
void move_key(const std::string& file, const fsig::Signer& signer,
              const std::function<void()>& move);

void announce_public_key(const std::string& file, const fsig::PublicKey& key);
/// Prints a line each for the new files NAME.key and NAME.pub.
void announce_keys(const std::string& name, const fsig::PublicKey& key, fsig::Period period);

/// Says where the key's ratchet is, if it has one.
void announce_ratchet(const std::string& file);

/// For the library's calls that take a `Warn`.
void print_warning(const std::string& warning);

/// Warns if the key is weak or nearly used up, if the TPM is failing it, or if its memory could not
/// be locked.
void warn_about_key(const std::string& file, const fsig::PublicKey& key, fsig::Period period,
                    bool allow_weak);

/// Warns, at most once, if secret memory could not be locked. Call it after handling secrets.
void warn_if_memory_unlocked();

/// Warns that the key has signed in `period`, and is still there.
void warn_of_exposure(const std::string& file, const fsig::PublicKey& key, fsig::Period period);

/// Gives the warnings that are due after any signer has made `last`.
void warn_after_signing(const std::string& name, const fsig::AnySigner& signer,
                        const fsig::Signature& last, bool allow_weak);

}  // namespace cli
