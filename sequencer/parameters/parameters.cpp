#include "sequencer/parameters/parameters.hpp"

#include "sequencer/primes/prime_search.hpp"
#include "src/access.hpp"
#include "src/hash/hash.hpp"

namespace fsig {

using namespace detail;

Numbers ParametersData::y() const {
    return raise_current(state, limbs_of(inside(domain.prime_hash()).prime_var(1)), Secrecy::open);
}

Bytes Parameters::encode() const {
    const DomainData& domain = inside(data_->domain);
    Writer out;
    out.field(domain.encoding).u8(static_cast<std::uint8_t>(data_->origin));
    domain.write_residues(out, data_->g);
    domain.write_residues(out, data_->y());
    domain.write_residues(out, data_->state.values);
    return out.take();
}

Parameters Parameters::decode(ByteView encoding) {
    Reader in(encoding);
    const Domain domain = Domain::decode(in.field("the domain"));
    const Origin origin{in.u8("the modulus's origin")};
    if (origin > Origin::given_modulus) {
        fail(Errc::unsupported, "the parameters were made in a way that needs a newer fsig");
    }
    const auto read = [&](std::size_t count, std::string_view what) {
        Numbers elements = inside(domain).read_residues(in, count, Secrecy::open, what);
        static_cast<void>(inside(domain).checked_inverses_var(elements, what));
        return elements;
    };
    const auto& inputs = inside(domain).inputs;
    Numbers g = read(1, "the generator");
    const Numbers y = read(1, "Y");
    SequencerState state{inputs, 1, 1, read(covers_at(inputs->levels, 1).size(), "the state")};
    in.finish();

    ParametersData data{domain, std::move(g), std::move(state), origin};
    const auto rebuilt = seq_setup_from_blocks(inputs, blocks_of(data.state), 1);
    for (std::size_t slot = 0; slot < rebuilt.values.size(); ++slot) {
        if (!equal(rebuilt.values[slot], data.state.values[slot]))
            fail(Errc::unsound, "level {} is wrong: its values do not agree with each other",
                 slot / 2 + 1);
    }
    if (!equal(data.y()[0], y[0]))
        fail(Errc::unsound, "the parameters' value Y and level 1 do not agree");
    return Access::wrap<Parameters>(std::move(data));
}

Digest Parameters::fingerprint() const {
    return sha256({Writer().field("fsig parameters v1").field(encode()).view()});
}

const Domain& Parameters::domain() const noexcept {
    return data_->domain;
}

Origin Parameters::origin() const noexcept {
    return data_->origin;
}

Bytes Parameters::generator() const {
    return public_bytes(data_->g[0], inside(domain()).modulus().bytes());
}

}  // namespace fsig
