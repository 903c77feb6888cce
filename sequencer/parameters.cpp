#include "sequencer/parameters.hpp"

#include <algorithm>

#include "sequencer/prime_search.hpp"
#include "src/arith/powers.hpp"
#include "src/hash.hpp"

namespace fsig {

using namespace detail;

namespace {

/// The maker's claim about where N came from. One value is defined: the setup made it and
/// erased its factors.
constexpr std::uint8_t origin_own_modulus = 0;

/// Y = g^(product of all the primes).
Numbers y_of(const ParametersData& data) {
    const DomainData& domain = data.domain.data();
    Numbers y = domain.modulus().residues(1, Secrecy::open);
    powers(domain.modulus(), y, std::array{data.state.root(0)},
           limbs_of(domain.hash.search().prime_var(1)));
    return y;
}

bool same_var(const Numbers& a, const Numbers& b) {
    return std::ranges::equal(a.views(), b.views(), std::ranges::equal);
}

}  // namespace

Bytes Parameters::encode() const {
    const DomainData& domain = data_->domain.data();
    Writer out;
    out.field(domain.encoding).u8(origin_own_modulus);
    domain.write_residues(out, data_->g);
    domain.write_residues(out, y_of(*data_));
    domain.write_residues(out, data_->state.values());
    return out.take();
}

Parameters Parameters::decode(ByteView encoding) {
    Reader in(encoding);
    const Domain domain = Domain::decode(in.field("the domain"));
    if (in.u8("the modulus's origin") != origin_own_modulus) {
        fail(Errc::unsupported, "the parameters were made in a way that needs a newer fsig");
    }
    const auto read = [&](std::size_t count, std::string_view what) {
        Numbers elements = domain.data().read_residues(in, count, Secrecy::open, what);
        static_cast<void>(domain.data().checked_inverses_var(elements, what));
        return elements;
    };
    const auto& sequence = domain.data().sequence;
    Numbers g = read(1, "the generator");
    const Numbers y = read(1, "Y");
    SequencerState state(sequence, 1, 1, read(covers_at(sequence->levels, 1).size(), "the state"));
    in.finish();

    ParametersData data{domain, std::move(g), std::move(state)};
    const auto rebuilt = SequencerState::from_blocks(sequence, data.state.blocks(), 1);
    if (!same_var(rebuilt.values(), data.state.values()) || !same_var(y_of(data), y)) {
        fail(Errc::malformed, "the parameters' values do not agree with each other");
    }
    return Parameters(std::make_shared<const ParametersData>(std::move(data)));
}

Digest Parameters::fingerprint() const {
    return sha256({Writer().field("fsig parameters v1").field(encode()).view()});
}

const Domain& Parameters::domain() const noexcept {
    return data_->domain;
}

Bytes Parameters::generator() const {
    return public_bytes(data_->g[0], domain().data().modulus().bytes());
}

}  // namespace fsig
