#pragma once

#include <memory>
#include <span>
#include <vector>

#include "fsig/scheme.hpp"

/// The *raw* interface, which offers each scheme as its paper states it. Keys live in memory, and
/// signatures are bare bytes on plain messages, with no file format around them. For keys in files,
/// see `fsig/signer.hpp`.
///
/// A *single-sign* scheme allows only one signature in each period, so its key moves to the next
/// period whenever it signs.
namespace fsig {

namespace hazmat {
struct Chosen;
}

/// The longest estimated time, on one core, for which fsig agrees to generate a key.
inline constexpr double max_keygen_seconds = 3600;

/// Throws `too_large` if `scheme` estimates that generating a key would take more than
/// `max_keygen_seconds`.
FSIG_API void check_keygen(const Scheme& scheme);

/// A secret key of any scheme. It can only move forward through its periods. It cannot be copied,
/// because a copy could still sign for the periods that the original has erased.
///
/// Timing: may depend on periods, messages and signatures, but never on secrets.
/// Threads: needs exclusive access.
/// Warning: `fork` does copy the key, so the child process must destroy its copy or call `exec`. In
///          the child, a single-sign key refuses to sign, with `key_in_use`.
class FSIG_API SecretKey {
public:
    /// Makes a new key in period 0, from the system's randomness.
    /// Errors: those of `check_keygen`.
    [[nodiscard]] static SecretKey generate(SchemePtr scheme);

    /// Makes `count` independent keys. For a Hohenberger-Waters scheme, this is much faster than
    /// calling `generate` for each.
    /// Errors: those of `check_keygen`, for one key.
    [[nodiscard]] static std::vector<SecretKey> generate_many(const SchemePtr& scheme,
                                                              std::size_t count);

    /// Restores a key from the values that its `public_key()`, `period()` and `save()` returned.
    /// Errors: `malformed`.
    [[nodiscard]] static SecretKey load(SchemePtr scheme, ByteView public_key, Period period,
                                        ByteView secret);

    SecretKey(SecretKey&&) noexcept = default;
    SecretKey& operator=(SecretKey&& other) noexcept;
    ~SecretKey() = default;

    [[nodiscard]] const SchemePtr& scheme() const noexcept { return scheme_; }
    /// Returns the raw public key, which `RawVerifier` takes.
    [[nodiscard]] const Bytes& public_key() const noexcept { return public_key_; }
    [[nodiscard]] Period period() const noexcept { return period_; }
    /// Returns whether the key holds no secret, because it has left its last period or because this
    /// object was the source of a `std::move`.
    [[nodiscard]] bool spent() const noexcept { return state_ == nullptr; }

    /// Signs `message` in the current period. A single-sign key has moved to the next period by the
    /// time this returns.
    /// Errors: `key_spent`.
    [[nodiscard]] Bytes sign(ByteView message);

    /// Signs each message, which is faster than calling `sign` for each. A single-sign key uses one
    /// period for each message, in order.
    ///
    /// If a single-sign key fails part-way, no signature is returned, and the periods that it used
    /// are lost. If the key signed in a period and then failed to leave it, it refuses to sign,
    /// with `period_passed`, until it has been moved.
    ///
    /// Errors: `key_spent` if the key has too few periods left, in which case nothing has changed.
    [[nodiscard]] std::vector<Bytes> sign_many(std::span<const ByteView> messages);

    /// Throws the error that `sign_many` would throw for `count` messages, without signing.
    void check_signable(std::size_t count) const;

    /// Moves the key to the next period.
    /// Errors: `key_spent`.
    void update();
    /// Does as much of the next `update` as it can ahead of time, so that the update is quick.
    void prepare_update();

    /// Moves the key to `target`, and erases its ability to sign for earlier periods. Moving to the
    /// current period does nothing. Moving to `scheme()->periods().end()` erases the whole secret
    /// at once.
    /// Errors: `period_passed`, `out_of_range`, `key_spent`. After any exception, the key is
    ///         unchanged.
    void advance_to(Period target);

    /// Throws the error that `advance_to(target)` would, without moving the key.
    void check_target(Period target) const;

    /// Estimates how many seconds `advance_to(target)` would take on one core. In a tree-based
    /// scheme, a jump must build the part of the tree that it lands in, which can take years.
    /// Errors: those of `advance_to`.
    [[nodiscard]] double seconds_to(Period target) const;

    /// Checks that the secret matches the public key in the current period.
    /// Errors: `key_mismatch` if the key would make signatures that don't verify.
    void check() const;

    /// Returns the secret, for `load`. The result is empty if the key is spent.
    /// Warning: for as long as a saved secret exists, it can sign for its period and all later
    ///          ones.
    [[nodiscard]] SecretBuffer save() const;
    /// Returns how much more the key holds in memory, to make its moves faster.
    [[nodiscard]] std::size_t cached_bytes() const;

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
    bool period_used_ = false;  // a single-sign key has signed, and then failed to move
};

/// Verifies raw signatures under one public key. It keeps what it precomputes, so it gets faster as
/// it is used.
///
/// Threads: may share one.
class FSIG_API RawVerifier {
public:
    /// Errors: `malformed` if `public_key` is not a public key of `scheme`.
    RawVerifier(SchemePtr scheme, ByteView public_key);

    /// Returns whether `signature` is a valid signature on `message` for `period`.
    [[nodiscard]] bool verify(Period period, ByteView message, ByteView signature) const;

    /// Returns, for each claim, exactly the answer that `verify` would give. This is faster than
    /// calling `verify` for each.
    [[nodiscard]] std::vector<bool> verify_many(std::span<const Claim> claims) const;

private:
    struct Shared;
    std::shared_ptr<const Shared> shared_;
};

}  // namespace fsig
