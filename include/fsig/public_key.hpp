#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>

#include "fsig/parameters.hpp"
#include "fsig/raw.hpp"
#include "fsig/time.hpp"

/// Public keys, in the form that fsig's files hold and that `Verifier` takes.
namespace fsig {

namespace detail {
class KeyReader;
}

/// A self-contained public key. It holds everything that a verifier needs, so there is nothing else
/// to look up.
///
/// Threads: may share one, since it is immutable.
class FSIG_API PublicKey {
public:
    /// Builds a public key from its parts, which the accessors below describe. `domain` is required
    /// if the scheme is or contains a Hohenberger-Waters (HW) scheme, and must be empty otherwise.
    /// Errors: `invalid_argument` if the name, the domain or the schedule is wrong; `malformed` if
    ///         `raw` is not a public key of that scheme.
    PublicKey(std::string_view scheme_name, std::optional<Domain> domain, ByteView raw,
              std::optional<Schedule> schedule = {}, std::optional<Digest> recovery = {});

    // A move is a copy, so that no key is ever empty.
    PublicKey(const PublicKey&) = default;
    PublicKey& operator=(const PublicKey&) = default;
    // NOLINTNEXTLINE(performance-move-constructor-init,cert-oop11-cpp)
    PublicKey(PublicKey&& other) noexcept : data_(other.data_) {}
    PublicKey& operator=(PublicKey&& other) noexcept { return *this = other; }
    ~PublicKey() = default;

    /// Parses bytes that `encoding` returned.
    /// Errors: `malformed`, `unsupported`, `too_large`.
    [[nodiscard]] static PublicKey decode(ByteView encoding);
    [[nodiscard]] const Bytes& encoding() const noexcept { return data_->encoding; }

    /// Returns the key's *fingerprint*, which is the hash of its whole encoding. A signature names
    /// its key by this fingerprint.
    [[nodiscard]] const Digest& fingerprint() const noexcept { return data_->fingerprint; }

    [[nodiscard]] const SchemePtr& scheme() const noexcept { return data_->scheme; }
    /// Returns the part of the HW parameters that a verifier needs, or `nullopt` if the scheme uses
    /// no parameters.
    [[nodiscard]] const std::optional<Domain>& domain() const noexcept { return data_->domain; }
    /// Returns the *raw* public key: the scheme's own bytes, as `SecretKey::public_key` gives them.
    [[nodiscard]] const Bytes& raw() const noexcept { return data_->raw; }
    /// Returns the times of the periods, if the key is *clock-bound*. Returns `nullopt` for a
    /// *counting key*, whose periods are just numbers.
    [[nodiscard]] const std::optional<Schedule>& schedule() const noexcept {
        return data_->schedule;
    }
    /// Returns the fingerprint of the *recovery key*, a second key that may revoke this one, if
    /// there is one.
    [[nodiscard]] const std::optional<Digest>& recovery() const noexcept { return data_->recovery; }
    /// Whether the key was made to sign a keyring's versions; see `KeySettings::keeper`. Its
    /// `recovery` is then `keeper_mark`, which is no key's fingerprint.
    [[nodiscard]] bool is_keeper() const { return recovery() == keeper_mark(); }
    [[nodiscard]] static Digest keeper_mark();
    /// Converts `moment` to a period. A period is returned unchanged. A time gives the period that
    /// contains it, or period 0 if the time is before the schedule starts. The result may be beyond
    /// the key's last period.
    /// Errors: `invalid_argument` if `moment` is a time and this is a counting key.
    [[nodiscard]] Period period_of(const Moment& moment) const;
    /// Returns the verifier for this key's raw signatures. All copies of this key share that
    /// verifier, and whatever it has precomputed.
    /// Errors: `malformed`, only for a key from a keyring, whose raw bytes are checked when first
    /// used.
    [[nodiscard]] const RawVerifier& raw_verifier() const;

private:
    friend class detail::KeyReader;

    struct Data {
        std::optional<Domain> domain;
        SchemePtr scheme;
        Bytes raw;
        std::optional<Schedule> schedule;
        std::optional<Digest> recovery;
        Bytes encoding;
        Digest fingerprint;
        mutable std::mutex mutex{};  // guards the making of `verifier`
        mutable std::atomic<bool> has_verifier{false};
        mutable std::optional<RawVerifier> verifier{};
    };

    PublicKey(SchemePtr scheme, std::optional<Domain> domain, ByteView raw,
              std::optional<Schedule> schedule, std::optional<Digest> recovery);

    std::shared_ptr<const Data> data_;
};

}  // namespace fsig
