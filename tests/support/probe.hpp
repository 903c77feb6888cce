#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

#include "fsig/bytes.hpp"

/// Leaves with no security, which cost next to nothing and tell a test what is asked of them.
/// "probe" signs any number of messages, and "probe-once" is single-sign. The secret is the seed.
namespace test::probe {

inline constexpr std::size_t public_key_bytes = 8;
inline constexpr std::size_t signature_bytes = 8;
inline constexpr double keygen_seconds = 1e-6;

struct Watch {
    std::atomic<std::uint64_t> keygens{0};
    /// Called before each keygen, signature and verification. They may throw.
    std::function<void(fsig::ByteView seed)> on_keygen;
    std::function<void(fsig::ByteView seed, fsig::ByteView message)> on_sign;
    std::function<void()> on_verify;

    /// Registers both leaves, and watches them until it is destroyed.
    Watch();
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();
};

}  // namespace test::probe
