#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "fsig/secret.hpp"

/// Passphrases, which encrypt secret key files. A passphrase is *stretched* into an encryption key
/// with Argon2id, which makes each guess expensive.
namespace fsig {

class Passphrase;

namespace detail {
struct Stretching;
SecretBuffer stretch(const Passphrase& passphrase, const Stretching& stretching);
}  // namespace detail

/// The work that Argon2id does for each guess at a passphrase. The default is RFC 9106's second
/// recommended setting, but with one lane.
struct FSIG_API PassphraseCost {
    static constexpr std::uint32_t max_passes = 10;
    static constexpr std::uint32_t min_memory_kib = 8;
    static constexpr std::uint32_t max_memory_kib = 1 << 20;

    std::uint32_t passes = 3;
    std::uint32_t memory_kib = 64 << 10;

    /// Checks that `passes` and `memory_kib` are within the limits above.
    /// Errors: `too_large` if either is too large; `invalid_argument` if either is too small.
    void check() const;

    friend bool operator==(const PassphraseCost&, const PassphraseCost&) = default;
};

/// A passphrase, held in secret memory. Copies of this object share that memory. They also share
/// the most recent result of stretching, so opening the same key again is quick. The passphrase and
/// that result are wiped when the last copy is destroyed.
///
/// Threads: may share one.
class FSIG_API Passphrase {
public:
    static constexpr std::size_t max_bytes = 1024;

    /// Uses `bytes` exactly as they are given. `cost` applies when this passphrase encrypts a key.
    /// Opening a key uses the cost that is stored in the key's file.
    /// Errors: `invalid_argument` if `bytes` is empty; `too_large` if it exceeds `max_bytes`.
    explicit Passphrase(ByteView bytes, PassphraseCost cost = {});

    /// Reads a passphrase from a file, dropping one final LF or CRLF. A leading byte order mark is
    /// dropped too, and if it marks the file as UTF-16, the text is converted to UTF-8.
    /// Errors: those of the constructor; `storage`; `malformed`.
    [[nodiscard]] static Passphrase read(const std::filesystem::path& path,
                                         PassphraseCost cost = {});

    /// Compares two passphrases.
    /// Timing: constant, for passphrases of the same length.
    [[nodiscard]] bool operator==(const Passphrase& other) const;

    /// If the passphrase is probably not what its owner meant, returns the reason, such as "is only
    /// white space". Show the reason as a warning before encrypting a key with this passphrase.
    [[nodiscard]] std::optional<std::string> likely_mistake() const;

    [[nodiscard]] PassphraseCost cost() const noexcept;

private:
    friend SecretBuffer detail::stretch(const Passphrase&, const detail::Stretching&);

    struct Shared;
    std::shared_ptr<Shared> shared_;
};

}  // namespace fsig
