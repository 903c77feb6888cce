#pragma once

#include "cli/shared/command.hpp"

/// What the commands say about keys and their periods.
namespace cli {

/// Reads a cutoff for `key`, given as a period or a time. For a time, it warns which one is safe.
[[nodiscard]] fsig::Period cutoff_of(std::string_view flag, const std::string& text,
                                     const fsig::PublicKey& key);

/// Such as "period 7". For a key that is bound to the clock, it adds when the period starts and
/// ends.
[[nodiscard]] std::string describe_period(const fsig::PublicKey& key, fsig::Period period);

/// Words to follow a period: " of 1000", or ", with no practical limit".
[[nodiscard]] std::string out_of_periods(const fsig::PublicKey& key);

void announce_public_key(const std::string& file, const fsig::PublicKey& key);
/// For NAME.key and NAME.pub.
void announce_keys(const std::string& name, const fsig::PublicKey& key, fsig::Period period);

/// Warns if the key is weak or nearly used up, or if its memory could not be locked.
void warn_about_key(const std::string& file, const fsig::PublicKey& key, fsig::Period period,
                    bool allow_weak);

/// For a command that has handled secrets. It warns only once.
void warn_if_memory_unlocked();

}  // namespace cli
