#include "sequencer/parameters/domain.hpp"

#include "sequencer/primes/exponents.hpp"
#include "src/access.hpp"
#include "src/hash/hash.hpp"

namespace fsig {

using namespace detail;

Domain detail::make_domain(const Profile& profile, unsigned levels, LimbView n,
                           const PrimeHash& hash) {
    Writer out;
    out.u16(profile.modulus_bits).u16(profile.prime_bits).u16(profile.challenge_bits).u8(levels);
    to_big_endian(out.extend(bytes_for(profile.modulus_bits)), n);
    out.bytes(hash.key());
    auto inputs = std::make_shared<const PublicInputs>(PublicInputs{
        Modulus(n, profile.modulus_bits, Secrecy::open), levels, prime_exponents(hash)});
    return Access::wrap<Domain>(DomainData{profile, hash, std::move(inputs), out.take()});
}

Domain detail::stand_in_domain(const Profile& profile, PeriodCount periods) {
    profile.check();
    const PublicInteger n = (PublicInteger(1) << profile.modulus_bits) - 1;
    return make_domain(profile, static_cast<unsigned>(std::popcount(setup_periods(periods).value)),
                       limbs_of(n),
                       {profile.prime_bits, Bytes(PrimeHash::key_bytes(profile.prime_bits))});
}

Numbers DomainData::checked_inverses_var(const Numbers& elements, std::string_view what) const {
    // Montgomery's trick: one inversion, of the product of them all.
    const PublicInteger n = integer_from_var(modulus().value());
    std::vector<PublicInteger> values;
    std::vector<PublicInteger> products;  // products[i] is the product of values 0 to i
    for (const LimbView element : elements.views()) {
        const PublicInteger& value = values.emplace_back(integer_from_var(element));
        if (value <= 1 || value == n - 1) fail(Errc::malformed, "{} holds 0, 1 or -1", what);
        products.push_back(products.empty() ? value : PublicInteger(products.back() * value % n));
    }
    PublicInteger inverse;
    if (mpz_invert(inverse.get_mpz_t(), products.back().get_mpz_t(), n.get_mpz_t()) == 0) {
        fail(Errc::malformed, "{} holds a number that shares a factor with the modulus", what);
    }
    Numbers inverses = modulus().residues(elements.size(), Secrecy::open);
    for (std::size_t i = elements.size() - 1; i > 0; --i) {
        assign_var(inverses[i], inverse * products[i - 1] % n);
        inverse = inverse * values[i] % n;
    }
    assign_var(inverses[0], inverse);
    return inverses;
}

Domain Domain::decode(ByteView encoding) {
    Reader in(encoding);
    const Profile profile{in.u16("the sizes"), in.u16("the sizes"), in.u16("the sizes")};
    as_malformed([&] { profile.check(); });
    const unsigned levels = in.u8("the number of levels");
    if (levels < 1 || levels > max_setup_levels) {
        fail(Errc::malformed, "{} levels are out of range: there must be 1 to {}", levels,
             max_setup_levels);
    }
    const PublicInteger n =
        integer_from_var(in.bytes(bytes_for(profile.modulus_bits), "the modulus"));
    if (n % 2 == 0 || bit_length_var(limbs_of(n)) != profile.modulus_bits) {
        fail(Errc::malformed, "the modulus is not an odd number of {} bits", profile.modulus_bits);
    }
    const PrimeHash hash(profile.prime_bits, in.bytes(PrimeHash::key_bytes(profile.prime_bits),
                                                      "the prime hash's key"));
    in.finish();
    return make_domain(profile, levels, limbs_of(n), hash);
}

ByteView Domain::encoding() const noexcept {
    return data_->encoding;
}

const Profile& Domain::profile() const noexcept {
    return data_->profile;
}

PeriodCount Domain::periods() const noexcept {
    return PeriodCount{indices_for(data_->inputs->levels)};
}

Bytes Domain::modulus() const {
    return public_bytes(data_->modulus().value(), data_->modulus().bytes());
}

const PrimeHash& Domain::prime_hash() const noexcept {
    return data_->hash;
}

Digest Domain::fingerprint() const {
    return sha256({Writer().field("fsig domain v1").field(encoding()).view()});
}

}  // namespace fsig
