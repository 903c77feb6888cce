#include "sequencer/setup/no_trapdoor.hpp"

#include "sequencer/setup/work/chains.hpp"
#include "sequencer/setup/work/resumable.hpp"
#include "src/hash/hash.hpp"

namespace fsig::detail {
namespace {

/// Computes each level's w, from the top level down. On reaching level i, the *spine* is g raised
/// to the primes of all higher levels. Raising a copy of it to the primes of all lower levels gives
/// w_i. Meanwhile the spine is raised to level i's own primes, which number two more than those of
/// all the lower levels together.
class Descent final : public Resumable {
public:
    Descent(const DomainData& domain, LimbView g)
        : domain_(domain),
          level_(domain.inputs->levels),
          values_(domain.modulus().residues(level_ + 1, Secrecy::open)),
          subject_(sha256({domain.encoding, public_bytes(g, domain.modulus().bytes())})) {
        for (const std::size_t i : {0U, level_}) std::ranges::copy(g, values_[i].begin());
    }

    [[nodiscard]] Numbers blocks() const {
        Numbers blocks = domain_.modulus().residues(values_.size() - 1, Secrecy::open);
        for (std::size_t i = 0; i < blocks.size(); ++i)
            std::ranges::copy(values_[i + 1], blocks[i].begin());
        return blocks;
    }

private:
    /// The number of primes to which the spine has still to be raised.
    [[nodiscard]] std::uint64_t left() const override { return indices_for(level_) - 2 - done_; }

    std::uint64_t step() override {
        const std::uint64_t size = std::uint64_t{1} << level_;
        const std::uint64_t lower_done = std::min(done_, size - 2);
        std::array chains{Chain{values_[0], {size - 1 + done_, size - done_}},
                          Chain{values_[level_], {1 + lower_done, size - 2 - lower_done}}};
        const std::uint64_t length = advance_chains(domain_, chains);
        if (done_ += length; done_ == size) {
            done_ = 0;
            std::ranges::copy(values_[0], values_[--level_].begin());
        }
        return length;
    }

    [[nodiscard]] Bytes save() const override {
        Writer out;
        out.bytes(subject_).u8(level_).u64(done_);
        domain_.write_residues(out, values_);
        return out.take();
    }

    void load(ByteView saved) override {
        Reader in(saved);
        if (in.array<sizeof(Digest)>("the checkpoint") != subject_)
            fail(Errc::malformed,
                 "the setup checkpoint was made on another modulus, or at other sizes; use a new "
                 "folder");
        level_ = in.u8("the checkpoint");
        done_ = in.u64("the checkpoint");
        if (level_ < 1 || level_ >= values_.size() || done_ >> level_ != 0 ||
            (level_ == 1 && done_ != 0))
            fail(Errc::malformed,
                 "the position saved in the setup checkpoint is out of range; use a new folder");
        values_ = domain_.read_residues(in, values_.size(), Secrecy::open, "the checkpoint");
        in.finish();
    }

    const DomainData& domain_;
    unsigned level_;
    std::uint64_t done_ = 0;  // how many of this level's primes the spine has been raised to
    Numbers values_;          // the spine, and then each level's w
    Digest subject_;
};

}  // namespace

PrimeHash hashed_prime_key(const PublicInteger& n, unsigned levels, unsigned prime_bits) {
    Writer subject;
    subject.field("fsig prime key v1").u8(levels).u16(prime_bits);
    subject.field(public_bytes(limbs_of(n), bytes_for(bit_length_var(limbs_of(n)))));
    Bytes key(PrimeHash::key_bytes(prime_bits));
    shake256(key, {subject.view()});
    return {prime_bits, key};
}

Numbers hashed_generator(const DomainData& domain) {
    Bytes root(domain.modulus().bytes() + 16);
    shake256(root, {Writer().field("fsig generator v1").field(domain.encoding).view()});
    const PublicInteger value = integer_from_var(ByteView(root));
    Numbers g = domain.modulus().residues(1, Secrecy::open);
    assign_var(g[0], value * value % integer_from_var(domain.modulus().value()));
    return g;
}

Numbers blocks_without_trapdoor(const DomainData& domain, LimbView g,
                                const Checkpoint* checkpoint) {
    Descent descent(domain, g);
    descent.run(checkpoint, Checkpoint::Powers::blocks, "raising g to each prime");
    return descent.blocks();
}

}  // namespace fsig::detail
