#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fsig/public_key.hpp"
#include "fsig/signature.hpp"

namespace fsig {

struct VerifyOptions {
    /// The only namespace to accept.
    std::string name_space{};
    /// Trust only earlier periods. After a theft, set it to the period that was in the key file.
    std::optional<Period> before{};
    bool allow_weak = false;
};

enum class Verdict {
    invalid,          ///< not a signature by this key on this data
    other_key,        ///< it names another key
    other_namespace,  ///< genuine, but made for another purpose
    after_cutoff,     ///< genuine, but not from before `VerifyOptions::before`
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

/// Verifies under one key, and keeps what it precomputes for it. Threads may share one.
class FSIG_API Verifier {
public:
    /// Errors: `weak`.
    explicit Verifier(PublicKey key, VerifyOptions options = {});

    [[nodiscard]] Verification verify(const Digest& data, const Signature& signature) const;

    /// Each item's own result, at less cost for each.
    [[nodiscard]] std::vector<Verification> verify_many(std::span<const SignedData> items) const;

private:
    PublicKey key_;
    VerifyOptions options_;
};

}  // namespace fsig
