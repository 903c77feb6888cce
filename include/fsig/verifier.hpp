#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fsig/public_key.hpp"
#include "fsig/revocation.hpp"
#include "fsig/signature.hpp"

namespace fsig {

/// How far a signer's clock may be ahead of a verifier's.
inline constexpr Duration max_clock_skew = std::chrono::minutes(5);

struct VerifyOptions {
    /// The only namespace to accept.
    std::string name_space{};
    /// Trust only earlier periods, of every key. After a theft, set it to the period that was in
    /// the key file, or to the time of the last update known to precede the theft.
    std::optional<Moment> before{};
    bool allow_weak = false;
    /// Each must be valid, and about a trusted key. The earliest cutoff wins.
    std::vector<Revocation> revocations{};
    Clock clock{};
};

enum class Verdict {
    invalid,          ///< not a signature by this key on this data
    other_key,        ///< it names no trusted key
    other_namespace,  ///< genuine, but made for another purpose
    after_cutoff,     ///< genuine, but not from before the key's cutoff
    from_future,      ///< genuine, but its period has not begun
    good,
};

struct Verification {
    Verdict verdict = Verdict::invalid;
    /// When it was signed, if it is genuine. A stolen key can sign for any later period, so this
    /// matters as much as the verdict.
    std::optional<Period> period{};

    [[nodiscard]] bool good() const noexcept { return verdict == Verdict::good; }
};

struct SignedData {
    Digest data;
    Signature signature;
};

struct TrustedKey {
    PublicKey key;
    std::optional<Period> cutoff{};
    /// Those that its recovery key has named. They are not trusted.
    std::vector<Digest> successors{};
};

/// Verifies under some trusted keys, and keeps what it precomputes for them. Threads may share one.
class FSIG_API Verifier {
public:
    /// Errors: `weak`, `bad_revocation`; `invalid_argument` for a time, if a key counts.
    explicit Verifier(const PublicKey& key, const VerifyOptions& options = {});
    explicit Verifier(std::span<const PublicKey> keys, const VerifyOptions& options = {});

    /// Null if no trusted key has this fingerprint.
    [[nodiscard]] const TrustedKey* find(const Digest& fingerprint) const;

    [[nodiscard]] Verification verify(const Digest& data, const Signature& signature) const;

    /// Each item's own result, at less cost for each.
    [[nodiscard]] std::vector<Verification> verify_many(std::span<const SignedData> items) const;

private:
    [[nodiscard]] Verdict judge(const TrustedKey& trusted, const Signature& genuine) const;

    std::vector<TrustedKey> keys_;
    std::string name_space_;
    Clock clock_;
};

}  // namespace fsig
