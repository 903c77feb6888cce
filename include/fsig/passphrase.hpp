#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "fsig/secret.hpp"

namespace fsig {

class Passphrase;

namespace detail {
struct Stretching;
SecretBuffer stretch(const Passphrase& passphrase, const Stretching& stretching);
}  // namespace detail

/// The work that Argon2id spends on each guess. The default is the second of RFC 9106's choices,
/// in one lane.
struct FSIG_API PassphraseCost {
    static constexpr std::uint32_t max_passes = 10;
    static constexpr std::uint32_t min_memory_kib = 8;
    static constexpr std::uint32_t max_memory_kib = 1 << 20;

    std::uint32_t passes = 3;
    std::uint32_t memory_kib = 64 << 10;

    /// Errors: `too_large`; `invalid_argument` if either is too small.
    void check() const;

    friend bool operator==(const PassphraseCost&, const PassphraseCost&) = default;
};

/// A passphrase in secret memory. Its copies share that, and its last stretched form, so opening a
/// key again is quick. Both are wiped with the last copy. Threads may share one.
class FSIG_API Passphrase {
public:
    static constexpr std::size_t max_bytes = 1024;

    /// These very bytes. `cost` is for keys that it encrypts; a stored key names its own.
    /// Errors: `invalid_argument` if it is empty; `too_large`.
    explicit Passphrase(ByteView bytes, PassphraseCost cost = {});

    /// A file's contents, less one final LF or CRLF. A byte order mark is dropped too, and UTF-16
    /// after one is read as the same text in UTF-8. Errors: also `storage`, `malformed`.
    [[nodiscard]] static Passphrase read(const std::filesystem::path& path,
                                         PassphraseCost cost = {});

    /// In constant time, for passphrases of one length.
    [[nodiscard]] bool operator==(const Passphrase& other) const;

    /// Why it is probably not what its owner meant, such as "is only white space". Warn of this
    /// before a key gets it.
    [[nodiscard]] std::optional<std::string> likely_mistake() const;

    [[nodiscard]] PassphraseCost cost() const noexcept;

private:
    friend SecretBuffer detail::stretch(const Passphrase&, const detail::Stretching&);

    struct Shared;
    std::shared_ptr<Shared> shared_;
};

}  // namespace fsig
