#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "src/hash/hash.hpp"

/// The hash chains of WOTS+, as RFC 8391 (3.1) has them for n = 32, with the chains' starts as in
/// NIST SP 800-208.
namespace fsig::detail {

enum class WotsHash { sha256, shake256 };

inline constexpr std::size_t wots_value_bytes = 32;
using WotsValue = std::span<std::uint8_t, wots_value_bytes>;

/// The hash of public data, with 32 bytes of output.
[[nodiscard]] Digest wots_hash(WotsHash hash, Pieces pieces);

/// RFC 8391's toByte(x, 32), which starts each hash with the number of its role.
enum class WotsRole : std::uint8_t { step = 0, message = 2, prf = 3, start = 4 };
[[nodiscard]] constexpr Digest wots_prefix(WotsRole role) {
    Digest prefix{};
    prefix.back() = static_cast<std::uint8_t>(role);
    return prefix;
}

/// The digest's digits in base w, which is 4 or 16, and then its checksum's: one for each chain.
[[nodiscard]] std::vector<unsigned> wots_digits(const Digest& digest, unsigned w);

/// The hash chains of one key. Only one thread may use an object at a time.
class WotsChains {
public:
    static constexpr unsigned max_w = 16;

    /// The chains overwrite the last three words of their copy of `address`. Only `start` needs
    /// `secret_seed`, which must outlive this.
    [[nodiscard]] static std::unique_ptr<WotsChains> make(WotsHash hash, const Digest& public_seed,
                                                          const Digest& address,
                                                          ByteView secret_seed = {});
    WotsChains() = default;
    WotsChains(const WotsChains&) = delete;
    WotsChains& operator=(const WotsChains&) = delete;
    virtual ~WotsChains() = default;

    /// Sets `value` to the secret start of a chain, which is its position 0.
    virtual void start(WotsValue value, std::uint32_t chain) = 0;
    /// Hashes `value` along a chain from position `from` to position `to`. `to` must be below
    /// `max_w`.
    virtual void walk(WotsValue value, std::uint32_t chain, unsigned from, unsigned to) = 0;
};

}  // namespace fsig::detail
