#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fsig/keyring.hpp"
#include "fsig/signature.hpp"

/// Verifies signatures, and decides whether a genuine signature is to be trusted.
///
/// A thief who steals a key can sign for its current period and all later ones. So after a theft,
/// verifiers give the key a *cutoff*: the first period that they do not trust.
namespace fsig {

/// How far a signer's clock may be ahead of a verifier's.
inline constexpr Duration max_clock_skew = std::chrono::minutes(5);

struct VerifyOptions {
    /// The only namespace to accept; see `Labels::name_space`.
    std::string name_space{};
    /// A cutoff for every key: only signatures from earlier periods are trusted. After a theft, set
    /// it to the period that the stolen key file was in, or to the time of the last update that is
    /// known to have come before the theft.
    std::optional<Moment> before{};
    /// Whether to accept keys whose sizes are too small for real use.
    bool allow_weak = false;
    /// Revocations to apply. Each must be valid, and must be about one of the keyring's keys. If a
    /// key gets several cutoffs, the earliest applies.
    std::vector<Revocation> revocations{};
    /// The clock by which `Verdict::from_future` is judged. The default is the system's clock.
    Clock clock{};
    /// Whether to accept a signed keyring that has expired, and so may lack a cutoff.
    bool allow_stale = false;
};

/// The result of verifying. Only `good` means that the signature is to be trusted.
enum class Verdict {
    invalid,          ///< the signature is not a valid one by its key on this data
    other_key,        ///< the signature names a key that is not among the trusted keys
    other_namespace,  ///< the signature is genuine, but was made for another namespace
    not_allowed,   ///< the signature is genuine, but the policy does not give its key the namespace
    after_cutoff,  ///< the signature is genuine, but its period is not before the cutoff
    from_future,   ///< the signature is genuine, but by the clock its period has not begun
    stale_keyring,  ///< the signature is genuine, but the keyring has expired
    good,           ///< the signature is genuine, and is to be trusted
};

/// The verdict's name in the command's JSON, such as "after-cutoff".
[[nodiscard]] FSIG_API std::string_view name_of(Verdict verdict);

struct Verification {
    Verdict verdict = Verdict::invalid;
    /// The period in which the signature was made, if it is genuine. A stolen key can sign for any
    /// period from the theft onwards, so this matters as much as the verdict.
    std::optional<Period> period{};
    /// Identifies a genuine signature, with its data, in `KeyRules::vouched`. It is set only if the
    /// key is from a keyring's folder or file.
    std::optional<Digest> vouch{};

    [[nodiscard]] bool good() const noexcept { return verdict == Verdict::good; }
};

/// One item for `Verifier::verify_many`: the hash of some data, and a signature on that data.
struct SignedData {
    Digest data;
    Signature signature;
};

/// A key that a `Verifier` trusts, with what the options and revocations say about it.
struct TrustedKey {
    PublicKey key;
    std::optional<Period> cutoff{};  ///< the first period that is not trusted, if there is one
    /// The fingerprints of the keys that this key's recovery key has named as its successors. Being
    /// named does not make those keys trusted.
    std::vector<Digest> successors{};
    std::string name{};  ///< as in `NamedKey`
};

/// Verifies signatures under one or more trusted keys. It keeps what it precomputes for those keys,
/// so reusing a verifier is faster than making a new one.
///
/// Threads: may share one.
class FSIG_API Verifier {
public:
    /// Makes a verifier that trusts one key, several, or those of a keyring under its revocations.
    /// Errors: `weak`, `bad_revocation`; `invalid_argument` if `options.before` is a time and a key
    ///         is not clock-bound.
    explicit Verifier(const Keyring& keys, const VerifyOptions& options = {});

    /// Returns the trusted key that has this fingerprint, or null if there is none.
    [[nodiscard]] const TrustedKey* find(const Digest& fingerprint) const;

    /// Verifies `signature`. `data` is the hash of the signed data, such as `hash_file` returns.
    /// Errors: `malformed` if it names a key that `Keyring::check_keys` would refuse.
    [[nodiscard]] Verification verify(const Digest& data, const Signature& signature) const;

    /// Returns, for each item, the result that `verify` would give. This is faster than calling
    /// `verify` for each.
    [[nodiscard]] std::vector<Verification> verify_many(std::span<const SignedData> items) const;

    /// Says in one line what `verdict` means for this signature. It may quote the signature's
    /// namespace and a key's name, so escape it before showing it.
    [[nodiscard]] std::string explain(const Signature& signature, Verdict verdict) const;
    /// The same, and for a signature past the keyring's cutoff, it adds the value to vouch for.
    [[nodiscard]] std::string explain(const Signature& signature, const Verification& result) const;

    [[nodiscard]] const Keyring& keyring() const noexcept { return keyring_; }
    /// Says why the keyring is no longer to be trusted, if it has expired.
    [[nodiscard]] std::optional<std::string> staleness() const;

    /// Returns the fingerprint of the key whose recovery key has named this one as its successor.
    [[nodiscard]] std::optional<Digest> predecessor_of(const Digest& fingerprint) const;

private:
    [[nodiscard]] std::string explain_other_key(const Signature& signature) const;
    [[nodiscard]] Verdict judge(const TrustedKey& trusted, const Signature& genuine,
                                const std::optional<Digest>& vouch) const;
    [[nodiscard]] bool is_past_given_cutoff(const TrustedKey& trusted, Period period) const;

    std::vector<TrustedKey> keys_;
    Keyring keyring_;
    VerifyOptions options_;
};

}  // namespace fsig
