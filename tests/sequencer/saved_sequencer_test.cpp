#include "src/encoding/codec.hpp"
#include "src/hash/kdf.hpp"
#include "tests/support/parameters.hpp"

namespace saved_sequencer_test {

using namespace test;
using namespace fsig::detail;
using fsig::Sequencer;

namespace {

Integer first_root(const Sequencer& sequencer) {
    return integer_from_var(sequencer.current().at(0).view());
}

Sequencer shifted_toy(const fsig::Parameters& parameters) {
    const Bytes u{1, 2, 3};
    const Bytes v{4, 5};
    return Sequencer::from_parameters(parameters).shifted(std::array{ByteView(u), ByteView(v)});
}

}  // namespace

TEST_CASE("the sequencer of some parameters is SeqSetup's for their g", "[saved_sequencer]") {
    const fsig::Parameters parameters = stored_parameters("toy");
    const Bytes g = parameters.generator();
    const Integer n = modulus_of(parameters);
    Sequencer quick = Sequencer::from_parameters(parameters);
    Sequencer slow =
        Sequencer::setup(Sequencer::definition_of(parameters.domain()), std::array{ByteView(g)});
    const Integer y = integers_of(inside(parameters).y())[0];
    for (std::uint64_t index = 1; index <= 30; ++index, quick.update(), slow.update()) {
        CHECK(copy_of(quick.save()) == copy_of(slow.save()));
        const Integer e = integer_from_var(ByteView(parameters.domain().prime_hash().prime(index)));
        CHECK(power(first_root(quick), e, n) == y);
        CHECK(integer_from_var(ByteView(quick.public_values().at(0))) == y);
    }
    CHECK_ERROR(invalid_argument, "past its last", quick.public_values());
    CHECK(Sequencer::from_parameters(parameters).index() == 1);
}

TEST_CASE("a sequencer that is saved and loaded at every index goes on alike",
          "[saved_sequencer]") {
    const fsig::Parameters parameters = stored_parameters("toy");
    const auto definition = Sequencer::definition_of(parameters.domain());
    Sequencer kept = shifted_toy(parameters);
    Sequencer reloaded = shifted_toy(parameters);
    for (std::uint64_t index = 1; index <= 30; ++index, kept.update(), reloaded.update()) {
        reloaded = Sequencer::load(definition, reloaded.save().view());
        REQUIRE((reloaded.index() == index && reloaded.len() == 2));
        CHECK(copy_of(reloaded.current()[1]) == copy_of(kept.current()[1]));
    }
    CHECK(Sequencer::load(definition, reloaded.save().view()).index() == 31);
}

TEST_CASE("a saved sequencer is refused if it is damaged, or for another definition",
          "[saved_sequencer]") {
    const fsig::Parameters parameters = stored_parameters("toy");
    const auto definition = Sequencer::definition_of(parameters.domain());
    const Bytes good = copy_of(shifted_toy(parameters).save());
    for (std::size_t at = 0; at < good.size(); at += 19) {
        Bytes changed = good;
        changed[at] ^= 1;
        CHECK_ERROR(malformed, "", Sequencer::load(definition, changed));
        CHECK_ERROR(malformed, "", Sequencer::load(definition, ByteView(good).first(at)));
    }
    const auto with = [&](std::size_t at, ByteView bytes) {
        Bytes changed = good;
        std::ranges::copy(bytes, &changed[at]);
        blake2b(std::span(changed).last(16), {ByteView(changed).first(changed.size() - 16)});
        return Sequencer::load(definition, changed);
    };
    constexpr std::size_t index_at = 18 + 32;
    CHECK_ERROR(unsupported, "newer", with(16, Bytes{'2'}));
    CHECK_ERROR(malformed, "out of range", with(index_at, Writer().u64(0).view()));
    CHECK_ERROR(malformed, "out of range", with(index_at, Writer().u64(32).view()));
    CHECK_ERROR(malformed, "out of range", with(index_at + 8, Writer().u32(0).view()));
    CHECK_ERROR(malformed, "stray", with(index_at + 8, Writer().u32(1).view()));
    CHECK_ERROR(malformed, "ends inside", with(index_at + 8, Bytes(4, 255)));
    CHECK_ERROR(malformed, "not below", with(index_at + 12, definition.modulus));

    std::vector others(3, definition);
    others[0].modulus.back() ^= 2;
    others[1].indices = 62;
    others[2].hash = Sequencer::hash_to_primes(fsig::PrimeHash::random(128));
    for (const auto& other : others)
        CHECK_ERROR(malformed, "another N, T or H", Sequencer::load(other, good));
}

TEST_CASE("the saved sequencer among the fixtures still opens", "[saved_sequencer]") {
    const fsig::Parameters parameters = stored_parameters("toy");
    const std::string saved = read_text(FSIG_VECTORS "/../fixtures/sequencer-v1/state");
    Sequencer loaded =
        Sequencer::load(Sequencer::definition_of(parameters.domain()), fsig::bytes_of(saved));
    Sequencer again = shifted_toy(parameters);
    CHECK(loaded.index() == 5);
    loaded.jump_to(29);
    again.jump_to(29);
    CHECK(copy_of(loaded.current()[1]) == copy_of(again.current()[1]));
}

}  // namespace saved_sequencer_test
