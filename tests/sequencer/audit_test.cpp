#include "tests/support/parameters.hpp"

namespace audit_test {

using namespace test;
using namespace fsig::detail;
using fsig::Parameters;

namespace {

Integer prime_from(Integer start) {
    mpz_nextprime(start.get_mpz_t(), start.get_mpz_t());
    return start;
}

Parameters on_modulus(const Integer& n) {
    const auto bits = static_cast<unsigned>(bit_length_var(limbs_of(n)));
    return Parameters::generate({.profile = {bits, 64, 63},
                                 .periods = fsig::PeriodCount{30},
                                 .allow_weak = true,
                                 .modulus = public_bytes(limbs_of(n), bytes_for(bits))});
}

}  // namespace

TEST_CASE("an audit passes every good setup", "[audit]") {
    on_each_backend([] {
        for (const std::uint64_t periods : {2U, 6U, 14U, 2046U})
            CHECK_NOTHROW(fsig::audit(toy_parameters(periods)));
    });
    for (const char* name : {"rsa3072", "k1", "paper"})
        CHECK_NOTHROW(fsig::audit(stored_parameters(name)));
}

TEST_CASE("an audit names the level of any changed element", "[audit]") {
    const Parameters good = toy_parameters(126);
    const Integer n = integer_from_var(ByteView(good.domain().modulus()));
    const Bytes encoding = good.encode();
    constexpr std::size_t slots = 12;
    for (std::size_t element = 0; element < slots + 2; ++element) {
        Bytes changed = encoding;
        const auto bytes = std::span(changed).last(64 * (slots + 2 - element)).first(64);
        std::ranges::copy(
            public_bytes(limbs_of(Integer(integer_from_var(ByteView(bytes)) * 4 % n)), 64),
            bytes.begin());
        const std::string words = element == 0   ? "from g"
                                  : element == 1 ? "Y"
                                                 : fmt::format("level {} is wrong", element / 2);
        CHECK_ERROR(unsound, words, fsig::audit(Parameters::decode(changed)));
    }

    // A whole level at once, so that the file still reads well.
    for (unsigned level = 1; level <= slots / 2; ++level) {
        std::vector<Integer> blocks = blocks_of(good);
        blocks[level - 1] = n - blocks[level - 1];
        const Parameters read = parameters_with(good.domain(), generator_of(good), blocks);
        CHECK_ERROR(unsound, fmt::format("level {} is wrong", level), fsig::audit(read));
    }
}

TEST_CASE("a bad modulus is refused by a setup and by an audit", "[audit]") {
    Random random(1);
    const Integer p = prime_from(random_odd(random, 200));
    const Integer q = prime_from(random_odd(random, 200));
    CHECK_ERROR(unsound, "even", on_modulus(2 * p * q));
    for (const auto& bad :
         std::vector<std::pair<Integer, const char*>>{{prime_from(p * q), "is prime"},
                                                      {p * p * p, "perfect power"},
                                                      {p * q * 1048573, "small factor 1048573"},
                                                      {p * prime_from(p), "close together"}}) {
        CHECK_ERROR(unsound, bad.second, on_modulus(bad.first));
        const auto bits = static_cast<unsigned>(bit_length_var(limbs_of(bad.first)));
        const fsig::Domain domain =
            make_domain({bits, 64, 63}, 2, limbs_of(bad.first), fsig::PrimeHash::random(64));
        Numbers g = inside(domain).modulus().residues(1, Secrecy::open);
        g[0][0] = 4;
        auto state = seq_setup(inside(domain).inputs, g, {});
        const auto parameters =
            Access::wrap<Parameters>(ParametersData{domain, std::move(g), std::move(state)});
        CHECK_ERROR(unsound, bad.second, fsig::audit(parameters));
    }
    for (const Integer& n :
         {Integer(p * q), Integer(p * prime_from(2 * q))}) {  // One has an odd size.
        const Parameters made = Parameters::decode(on_modulus(n).encode());
        CHECK(made.origin() == fsig::Origin::given_modulus);
        CHECK_NOTHROW(fsig::audit(made));
        CHECK(made.encode() == on_modulus(n).encode());
    }
}

TEST_CASE("a maker who chose K and g cannot claim a given modulus", "[audit]") {
    const Parameters made = toy_parameters(6);
    Bytes encoding = made.encode();
    encoding[4 + made.domain().encoding().size()] = 1;
    CHECK_ERROR(unsound, "K and g", fsig::audit(Parameters::decode(encoding)));
}

}  // namespace audit_test
