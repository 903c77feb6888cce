#pragma once

#include <memory>
#include <span>
#include <vector>

#include "fsig/scheme.hpp"

/// Schemes as the papers state them: keys in memory, and signatures on plain messages.
/// For keys in files, see `fsig/signer.hpp`.
namespace fsig {

namespace hazmat {
struct Chosen;
}

inline constexpr double max_keygen_seconds = 3600;

/// Errors: `too_large` if the scheme estimates its keygen at over `max_keygen_seconds`.
FSIG_API void check_keygen(const Scheme& scheme);

/// A secret key of any scheme. It only moves forward, and it cannot be copied, since a copy would
/// keep old periods alive.
///
/// Timing: may depend on periods, messages and signatures, never on secrets.
/// Threads: needs exclusive access.
/// Warning: `fork` does copy it. The child must destroy its copy, or `exec`. There, a single-sign
///          key refuses to sign, with `key_in_use`.
class FSIG_API SecretKey {
public:
    /// A new key in period 0, from the system's randomness. Errors: as `check_keygen`.
    [[nodiscard]] static SecretKey generate(SchemePtr scheme, const Progress& progress = {});

    /// The key that gave this `public_key()`, `period()` and `save()`. Errors: `malformed`.
    [[nodiscard]] static SecretKey load(SchemePtr scheme, ByteView public_key, Period period,
                                        ByteView secret);

    SecretKey(SecretKey&&) noexcept = default;
    SecretKey& operator=(SecretKey&& other) noexcept;
    ~SecretKey() = default;

    [[nodiscard]] const SchemePtr& scheme() const noexcept { return scheme_; }
    [[nodiscard]] const Bytes& public_key() const noexcept { return public_key_; }
    [[nodiscard]] Period period() const noexcept { return period_; }
    /// Whether the key has left its last period, or been moved from, and so holds no secret.
    [[nodiscard]] bool spent() const noexcept { return state_ == nullptr; }

    /// Signs in the current period. A single-sign key has moved to the next when this returns.
    /// Errors: `key_spent`.
    [[nodiscard]] Bytes sign(ByteView message);

    /// Signs each message, at less cost for each. A single-sign key takes a period for each, in
    /// order. Errors: `key_spent` if it has too few left; nothing has changed.
    ///
    /// If a single-sign key fails part-way, no signature is returned and the periods used are gone.
    /// Should it be stuck in one that it has used, it refuses with `period_passed` until it moves.
    [[nodiscard]] std::vector<Bytes> sign_many(std::span<const ByteView> messages);

    /// What `sign_many` would refuse for `count` messages, without signing.
    void check_signable(std::size_t count) const;

    /// Moves to the next period. Errors: `key_spent`.
    void update();

    /// Moves to `target` and erases the ability to sign for earlier periods. Moving to the current
    /// period does nothing, and moving to `periods().end()` erases the whole secret at once.
    /// Errors: `period_passed`, `out_of_range`. After any exception, nothing has changed.
    void advance_to(Period target, const Progress& progress = {});

    /// Throws the error that `advance_to(target)` would, without moving the key.
    void check_target(Period target) const;

    /// Roughly what one core needs for `advance_to(target)`. A jump in a tree must build the part
    /// that it lands in, which can take years. Errors: as `advance_to`.
    [[nodiscard]] double seconds_to(Period target) const;

    /// Errors: `key_mismatch` if the key would make signatures that don't verify.
    void check() const;

    /// The secret; empty once spent.
    /// Warning: for as long as a saved secret exists, it signs for its period and all later ones.
    [[nodiscard]] SecretBuffer save() const;

private:
    friend struct hazmat::Chosen;

    SecretKey(SchemePtr scheme, Scheme::KeyPair pair, Period period);
    void check_unspent() const;
    std::vector<Bytes> sign_with(std::span<const ByteView> messages, ByteView randomness);

    SchemePtr scheme_;
    Bytes public_key_;
    Period period_;
    std::unique_ptr<KeyState> state_;
    std::uint64_t process_;
    bool period_used_ = false;  // by a single-sign key, which has then failed to move
};

/// Verifies under one public key, and gets faster as it is used. Threads may share one.
class FSIG_API RawVerifier {
public:
    /// Errors: `malformed` if `public_key` is not one of this scheme.
    RawVerifier(SchemePtr scheme, ByteView public_key);

    [[nodiscard]] bool verify(Period period, ByteView message, ByteView signature) const;

    /// Each claim's own answer, as exact as `verify`'s, at less cost for each.
    [[nodiscard]] std::vector<bool> verify_many(std::span<const Claim> claims) const;

private:
    struct Shared;
    std::shared_ptr<const Shared> shared_;
};

}  // namespace fsig
