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

/// The hash chains of one key. They are independent, so several are hashed at once. Only one thread
/// may use an object at a time.
class WotsChains {
public:
    /// The chains overwrite the last three words of their copy of `address`.
    [[nodiscard]] static std::unique_ptr<WotsChains> make(WotsHash hash, const Digest& public_seed,
                                                          const Digest& address);
    WotsChains() = default;
    WotsChains(const WotsChains&) = delete;
    WotsChains& operator=(const WotsChains&) = delete;
    virtual ~WotsChains() = default;

    /// Writes the value of each chain i at position `to[i]`. Position 0 is its secret start.
    void derive(std::span<std::uint8_t> values, ByteView secret_seed, std::span<const unsigned> to);
    /// Hashes the value of each chain i onward, from position `from[i]` to position `to`.
    void walk(std::span<std::uint8_t> values, std::span<const unsigned> from, unsigned to);

protected:
    static constexpr std::size_t group_size = 16;

    struct Walk {
        std::uint32_t chain;
        unsigned from;
        unsigned steps;
    };
    /// At most `group_size` walks, the longest first. Each has a *slot* for its value.
    using Group = std::span<const Walk>;

private:
    void run(std::span<std::uint8_t> values, ByteView secret_seed, std::vector<Walk> walks);

    virtual void set(std::size_t slot, ByteView value) = 0;
    virtual void get(std::size_t slot, std::span<std::uint8_t> value) const = 0;
    virtual void start(Group group, ByteView secret_seed) = 0;
    /// Takes the step that comes after `done` steps of each walk.
    virtual void step(Group group, unsigned done) = 0;
};

}  // namespace fsig::detail
