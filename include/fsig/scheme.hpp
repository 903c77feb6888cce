#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fsig/bytes.hpp"
#include "fsig/export.h"
#include "fsig/period.hpp"
#include "fsig/progress.hpp"
#include "fsig/secret.hpp"

/// What a key-evolving signature scheme implements. To use one, see `fsig/raw.hpp`: its classes
/// enforce the rules that all schemes share, so an implementation may rely on them.
namespace fsig {

inline constexpr std::size_t seed_bytes = 32;

/// A signature, and what it is said to be a signature of.
struct Claim {
    Period period;
    ByteView message;
    ByteView signature;
};

/// A secret key in one of its scheme's periods. Its secrets live in `SecretBuffer`s.
class FSIG_API KeyState {
public:
    KeyState() = default;
    KeyState(const KeyState&) = delete;
    KeyState& operator=(const KeyState&) = delete;
    virtual ~KeyState() = default;

    /// Signs each message in the current period. A single-sign scheme gets one message in a period,
    /// and gets it again, with the same `randomness`, only if the move that followed it failed.
    ///
    /// `randomness` is `seed_bytes` long, and the result depends on no other source of chance. It
    /// may repeat or become known, so a nonce must also hash the secret and the message.
    [[nodiscard]] virtual std::vector<Bytes> sign(std::span<const ByteView> messages,
                                                  ByteView randomness) = 0;

    /// Moves to a later period of the scheme and wipes all that could sign in earlier ones.
    /// If it throws, nothing has changed.
    virtual void advance_to(Period target, const Progress& progress) = 0;

    /// Whether this key's signatures verify under its public key in the current period.
    [[nodiscard]] virtual bool matches_public_key() const = 0;

    /// All that `Scheme::load` needs besides the public key and the period.
    [[nodiscard]] virtual SecretBuffer save() const = 0;
};

/// A public key, with whatever it pays to keep for it. Threads may share one.
class FSIG_API VerifierState {
public:
    VerifierState() = default;
    VerifierState(const VerifierState&) = delete;
    VerifierState& operator=(const VerifierState&) = delete;
    virtual ~VerifierState() = default;

    /// Each claim has a period of the scheme, and a signature of the right length for it.
    [[nodiscard]] virtual std::vector<bool> verify(std::span<const Claim> claims) const = 0;
};

/// A scheme with all its parameters fixed. It is immutable, and threads may share it. What it
/// makes may refer to it, since their owners keep it alive.
class FSIG_API Scheme {
public:
    struct KeyPair {
        Bytes public_key;
        std::unique_ptr<KeyState> secret;  ///< in period 0
    };

    Scheme() = default;
    Scheme(const Scheme&) = delete;
    Scheme& operator=(const Scheme&) = delete;
    virtual ~Scheme() = default;

    /// With aliases expanded and defaults filled in.
    [[nodiscard]] virtual std::string name() const = 0;
    [[nodiscard]] virtual PeriodCount periods() const = 0;
    /// Whether a period allows only one signature.
    [[nodiscard]] virtual bool single_sign() const = 0;
    /// Why it is unfit for real use, if it is.
    [[nodiscard]] virtual std::optional<std::string> weakness() const = 0;

    [[nodiscard]] virtual std::size_t public_key_bytes() const = 0;
    [[nodiscard]] virtual std::size_t signature_bytes(Period period) const = 0;

    /// Rough figures that don't depend on the machine, by which hopeless schemes are refused and
    /// work is shared among threads. The default suits a quick scheme whose signatures have one
    /// size.
    struct Estimate {
        double keygen_seconds;  ///< on one core
        double largest_signature_bytes;
    };
    [[nodiscard]] virtual Estimate estimate() const {
        return {1e-4, static_cast<double>(signature_bytes(Period{0}))};
    }

    /// Roughly what one core needs to move a key between two of its periods, `from` <= `to`.
    [[nodiscard]] virtual double move_seconds(Period /*from*/, Period /*to*/) const { return 0; }

    /// The one key pair that `seed`, of `seed_bytes`, stands for.
    [[nodiscard]] virtual KeyPair derive(ByteView seed, const Progress& progress) const = 0;
    /// Its public half. A tree asks this of every leaf, so it pays to do no more.
    [[nodiscard]] virtual Bytes derive_public(ByteView seed) const {
        return derive(seed, {}).public_key;
    }

    /// `public_key` has the right length and `period` is one of the scheme's.
    /// Errors: `malformed`.
    [[nodiscard]] virtual std::unique_ptr<KeyState> load(ByteView public_key, Period period,
                                                         ByteView secret) const = 0;
    /// `public_key` has the right length. Errors: `malformed`.
    [[nodiscard]] virtual std::unique_ptr<VerifierState> verifier(ByteView public_key) const = 0;
};

using SchemePtr = std::shared_ptr<const Scheme>;

}  // namespace fsig
