#pragma once

#include <mutex>
#include <vector>

#include "fsig/proof.hpp"
#include "sequencer/parameters/parameters.hpp"

/// What a proof of a setup states, and how it is checked. The method is that of Wesolowski,
/// "Efficient Verifiable Delay Functions", 2019.
///
/// Let E_i be the product of level i's primes, w_i the value that covers its block, and L the
/// number of levels. There are L + 1 *claims* of the form base^E = result. The first L are
/// w_i^E_i = Y, and the last is g^(E_1 ... E_(L-1)) = w_L. For each claim, the proof holds
/// Q = base^floor(E / 2l). A verifier works out only r = E mod 2l, and checks that
/// Q^(2l) * base^r = result.
///
/// The divisor is 2l, where Wesolowski has l. With l alone, -Q would prove a level whose sign was
/// changed, and half the keys made from those parameters would break at that level.
namespace fsig::detail {

/// The quotient element Q and the remainder r of each claim.
struct Divisions {
    Numbers quotients;
    std::vector<PublicInteger> remainders;
};

class Claims {
public:
    static constexpr unsigned challenge_bits = 256;

    explicit Claims(const Parameters& parameters);

    [[nodiscard]] const DomainData& domain() const;
    [[nodiscard]] const Digest& fingerprint() const { return fingerprint_; }
    [[nodiscard]] unsigned levels() const { return domain().inputs->levels; }
    [[nodiscard]] std::size_t count() const { return levels() + 1; }

    [[nodiscard]] LimbView base(std::size_t claim) const;
    [[nodiscard]] LimbView result(std::size_t claim) const;
    /// The indices whose primes make up the claim's E, without the lowest `skipped`.
    [[nodiscard]] IndexSet indices(std::size_t claim, std::uint64_t skipped = 0) const;

    /// The challenge prime l. It is derived from the parameters' fingerprint, so it is not known
    /// until every claim is fixed.
    [[nodiscard]] const PublicInteger& challenge() const { return challenge_; }
    /// 2l.
    [[nodiscard]] const PublicInteger& divisor() const { return divisor_; }

    /// The proof that holds each claim's Q, or N - Q if that is smaller.
    /// Errors: `unsound` if it would not pass with these remainders.
    [[nodiscard]] SetupProof checked_proof(const Divisions& divisions) const;
    /// Throws the error that `checked_proof` does.
    [[noreturn]] static void refuse_own_proof();
    /// Reads each claim's Q from `proof`.
    /// Errors: `unsound` if a Q is not in the form that `checked_proof` gives.
    [[nodiscard]] Numbers quotients_in(const SetupProof& proof) const;

    /// Q^(2l) * base^r for each claim, which for an honest Q is base^E.
    [[nodiscard]] Numbers powers(const Divisions& divisions) const;
    /// The claims whose result is not the one in `powers`.
    [[nodiscard]] std::vector<std::size_t> failures(const Numbers& powers) const;

private:
    Parameters parameters_;
    Digest fingerprint_;
    Numbers blocks_;
    Numbers y_;
    PublicInteger challenge_;
    PublicInteger divisor_;
};

/// Multiplies the public primes into each claim's r.
class Remainders {
public:
    /// It also keeps each E modulo `extra`, which is odd.
    explicit Remainders(const Claims& claims, Limb extra = 1)
        : challenge_(claims.challenge()),
          modulus_(challenge_ * extra),
          levels_(claims.levels(), 1) {}

    /// Multiplies in some of the primes of `level`'s block. Calls may come in any order and from
    /// any thread.
    void absorb(unsigned level, const Numbers& primes);

    /// Each claim's r. Call this only after every prime has been absorbed.
    [[nodiscard]] std::vector<PublicInteger> of_claims() const;
    /// Each claim's E modulo `divisor`, which is l or `extra`.
    [[nodiscard]] std::vector<PublicInteger> of_claims_modulo(const PublicInteger& divisor) const;

private:
    PublicInteger challenge_;
    PublicInteger modulus_;              // l times `extra`
    std::vector<PublicInteger> levels_;  // each level's product mod that
    std::mutex mutex_;
};

}  // namespace fsig::detail
