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

/// The interfaces that a forward-secure (key-evolving) signature scheme implements. To add a
/// scheme, implement `Scheme`, `KeyState` and `VerifierState`, as examples/ed448.hpp does.
///
/// To use a scheme, see `fsig/raw.hpp`. The classes there enforce the rules that all schemes share,
/// so an implementation may rely on the preconditions that are stated here.
namespace fsig {

/// The length of the seed that a key is derived from, and of the randomness for signing.
inline constexpr std::size_t seed_bytes = 32;

/// A signature to verify, with the period and the message that it is claimed to be for.
struct Claim {
    Period period;
    ByteView message;
    ByteView signature;
};

/// A secret key in one of its scheme's periods. An implementation keeps its secrets in
/// `SecretBuffer`s.
class FSIG_API KeyState {
public:
    KeyState() = default;
    KeyState(const KeyState&) = delete;
    KeyState& operator=(const KeyState&) = delete;
    virtual ~KeyState() = default;

    /// Signs each message in the current period. A single-sign scheme is given only one message in
    /// each period. It is given that message again, with the same `randomness`, only if the move
    /// that followed the first signature failed.
    ///
    /// `randomness` is `seed_bytes` long, and an implementation must use no other source of
    /// randomness. The value may repeat or become known, so derive any nonce by hashing it together
    /// with the secret and the message.
    [[nodiscard]] virtual std::vector<Bytes> sign(std::span<const ByteView> messages,
                                                  ByteView randomness) = 0;

    /// Moves the key to `target`, which is one of the scheme's later periods, and wipes everything
    /// that could sign for earlier periods. If this throws, it must leave the key unchanged.
    virtual void advance_to(Period target, const Progress& progress) = 0;

    /// May do the work of the next step ahead of time. It changes nothing that a caller can see.
    virtual void prepare_update(const Progress& /*progress*/) {}

    /// Returns whether this key's signatures in the current period would verify under its public
    /// key.
    [[nodiscard]] virtual bool matches_public_key() const = 0;

    /// Returns everything that `Scheme::load` needs to restore this key, apart from the public key
    /// and the period.
    [[nodiscard]] virtual SecretBuffer save() const = 0;

    /// Returns how many bytes the key holds in memory, beyond what `save` returns, to make its
    /// moves faster. The benchmark counts them in the key's size.
    [[nodiscard]] virtual std::size_t cached_bytes() const { return 0; }
};

/// A public key that is ready to verify, with any precomputed data that is worth keeping for it.
///
/// Threads: may share one, so `verify` must be safe to call concurrently.
class FSIG_API VerifierState {
public:
    VerifierState() = default;
    VerifierState(const VerifierState&) = delete;
    VerifierState& operator=(const VerifierState&) = delete;
    virtual ~VerifierState() = default;

    /// Returns whether each claim's signature is valid. The caller has already checked that each
    /// claim's period is one of the scheme's, and that its signature has the right length for that
    /// period.
    [[nodiscard]] virtual std::vector<bool> verify(std::span<const Claim> claims) const = 0;
};

/// A signature scheme with all its parameters fixed. The `KeyState`s and `VerifierState`s that it
/// makes may refer back to it, because their owners keep the scheme alive.
///
/// Threads: may share one, so it must be immutable.
class FSIG_API Scheme {
public:
    struct KeyPair {
        Bytes public_key;
        std::unique_ptr<KeyState> secret;  ///< the secret key, in period 0
    };

    Scheme() = default;
    Scheme(const Scheme&) = delete;
    Scheme& operator=(const Scheme&) = delete;
    virtual ~Scheme() = default;

    /// Returns the scheme's full name, with aliases expanded and defaults filled in. For example,
    /// "hw-std" gives "hw-std(8)".
    [[nodiscard]] virtual std::string name() const = 0;
    /// Returns the number of periods that a key has.
    [[nodiscard]] virtual PeriodCount periods() const = 0;
    /// Returns whether the scheme is *single-sign*: whether it allows only one signature in each
    /// period.
    [[nodiscard]] virtual bool single_sign() const = 0;
    /// Returns the reason why the scheme is too weak for real use, or `nullopt` if it is not.
    [[nodiscard]] virtual std::optional<std::string> weakness() const = 0;
    /// Returns whether the scheme is meant to resist a quantum computer.
    [[nodiscard]] virtual bool post_quantum() const { return false; }

    /// Returns the exact length of every public key.
    [[nodiscard]] virtual std::size_t public_key_bytes() const = 0;
    /// Returns the exact length of every signature in `period`.
    [[nodiscard]] virtual std::size_t signature_bytes(Period period) const = 0;

    /// Rough costs, which do not depend on the machine. fsig uses them to refuse schemes that are
    /// impractically slow or large, and to divide work among threads.
    struct Estimate {
        double keygen_seconds;  ///< the time to generate a key on one core
        double largest_signature_bytes;
    };
    /// Returns the scheme's rough costs. The default suits a fast scheme whose signatures all have
    /// the same size.
    [[nodiscard]] virtual Estimate estimate() const {
        return {1e-4, static_cast<double>(signature_bytes(Period{0}))};
    }

    /// Estimates how many seconds one core needs to move a key from period `from` to period `to`.
    /// Both are periods of the scheme, and `from` <= `to`.
    [[nodiscard]] virtual double move_seconds(Period /*from*/, Period /*to*/) const { return 0; }
    /// Returns a few of the periods from 1 to `last`, among which is the one that takes longest to
    /// step into. The default is the powers of two, which suits a binary tree.
    [[nodiscard]] virtual std::vector<Period> slow_steps(Period last) const {
        std::vector<Period> periods;
        for (std::uint64_t power = 1; power != 0 && power <= last.value; power *= 2)
            periods.emplace_back(power);
        return periods;
    }

    /// Derives a key pair from `seed`, which is `seed_bytes` long. The same seed must always give
    /// the same key pair.
    [[nodiscard]] virtual KeyPair derive(ByteView seed, const Progress& progress) const = 0;
    /// Returns only the public key that `derive` would give. A tree-based scheme calls this for
    /// every one of its leaves, so override it if the public key alone is cheaper to compute.
    [[nodiscard]] virtual Bytes derive_public(ByteView seed) const {
        return derive(seed, {}).public_key;
    }

    /// Restores a secret key from what `KeyState::save` returned. The caller has already checked
    /// that `public_key` has the right length, and that `period` is one of the scheme's.
    /// Errors: `malformed`.
    [[nodiscard]] virtual std::unique_ptr<KeyState> load(ByteView public_key, Period period,
                                                         ByteView secret) const = 0;
    /// Makes a verifier for `public_key`. The caller has already checked the key's length.
    /// Errors: `malformed`.
    [[nodiscard]] virtual std::unique_ptr<VerifierState> verifier(ByteView public_key) const = 0;
};

using SchemePtr = std::shared_ptr<const Scheme>;

}  // namespace fsig
