#include "sequencer/setup/proof/public_prover.hpp"

#include "sequencer/setup/work/chains.hpp"
#include "sequencer/setup/work/resumable.hpp"
#include "src/arith/powers.hpp"

namespace fsig::detail {
namespace {

/// Long division of each claim's E by 2l, with the quotient kept in the exponent.
///
/// Let P be the product of the primes so far. Then Q = base^floor(P / 2l) and r = P mod 2l. For the
/// next factor e, floor(P e / 2l) = e floor(P / 2l) + floor(r e / 2l), which gives the next Q.
class LongDivision final : public Resumable {
public:
    explicit LongDivision(const Claims& claims)
        : claims_(claims),
          quotients_(claims.domain().modulus().residues(claims.count(), Secrecy::open)),
          remainders_(claims.count(), 1) {
        for (const LimbSpan quotient : quotients_.spans()) quotient[0] = 1;
    }

    [[nodiscard]] Divisions take() { return {std::move(quotients_), std::move(remainders_)}; }

private:
    static constexpr std::size_t remainder_bytes = bytes_for(Claims::challenge_bits + 1);

    /// The top level's claim has the most primes.
    [[nodiscard]] std::uint64_t longest() const { return level_block(claims_.levels()).size(); }
    [[nodiscard]] std::uint64_t left() const override { return longest() - done_; }

    std::uint64_t step() override {
        std::vector<Chain> chains;
        for (std::size_t claim = 0; claim < claims_.count(); ++claim)
            chains.push_back({quotients_[claim], claims_.indices(claim, done_)});
        const Stride stride = take_stride(claims_.domain(), chains);

        std::vector<PublicInteger> digits(stride.chains.size());
        std::vector<LimbSpan> results;
        std::vector<Factor> factors;
        for (std::size_t i = 0; i < stride.chains.size(); ++i) {
            const std::size_t claim = stride.chains[i];
            const PublicInteger dividend = remainders_[claim] * stride.exponents[i];
            digits[i] = dividend / claims_.divisor();
            remainders_[claim] = dividend % claims_.divisor();
            results.push_back(quotients_[claim]);
            factors.push_back({quotients_[claim], limbs_of(stride.exponents[i])});
            factors.push_back({claims_.base(claim), limbs_of(digits[i])});
        }
        products_of_powers(claims_.domain().modulus(), results, factors, Secrecy::open);
        done_ += stride.length;
        return stride.length;
    }

    [[nodiscard]] Bytes save() const override {
        Writer out;
        out.bytes(claims_.fingerprint()).u64(done_);
        claims_.domain().write_residues(out, quotients_);
        for (const PublicInteger& r : remainders_)
            out.bytes(public_bytes(limbs_of(r), remainder_bytes));
        return out.take();
    }

    void load(ByteView saved) override {
        constexpr std::string_view what = "the checkpoint";
        Reader in(saved);
        if (in.array<sizeof(Digest)>(what) != claims_.fingerprint())
            fail(Errc::malformed,
                 "the checkpoint is from a proof of other parameters; use a new folder");
        done_ = in.u64(what);
        if (done_ > longest())
            fail(Errc::malformed,
                 "the proof's position saved in the checkpoint is out of range; use a new folder");
        quotients_ = claims_.domain().read_residues(in, claims_.count(), Secrecy::open, what);
        for (PublicInteger& r : remainders_) r = integer_from_var(in.bytes(remainder_bytes, what));
        in.finish();
    }

    const Claims& claims_;
    // How many of each claim's primes are done. A claim with fewer primes than this is finished.
    std::uint64_t done_ = 0;
    Numbers quotients_;
    std::vector<PublicInteger> remainders_;
};

}  // namespace

Divisions prove_without_trapdoor(const Claims& claims, const Checkpoint* checkpoint) {
    LongDivision division(claims);
    division.run(checkpoint, Checkpoint::Powers::proof, "making the proof");
    return division.take();
}

}  // namespace fsig::detail
