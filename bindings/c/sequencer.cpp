#include "bindings/c/handles.hpp"
#include "src/secret/scrub.hpp"

using namespace fsig;
using namespace fsig::capi;

namespace {

ByteView view_of(const fsig_integer& integer, std::string_view name) {
    return view(integer.bytes, integer.size, name);
}

Bytes copy_of(const fsig_integer& integer, std::string_view name) {
    const ByteView bytes = view_of(integer, name);
    return {bytes.begin(), bytes.end()};
}

std::vector<ByteView> views_of(const fsig_integer* integers, std::size_t count,
                               std::string_view name) {
    return converted(std::span(given(integers, name), count),
                     [&](const fsig_integer& integer) { return view_of(integer, name); });
}

Sequencer::Hash hash_of(const fsig_sequence& sequence) {
    if (sequence.exponent == nullptr)
        return Sequencer::hash_to_primes(
            PrimeHash(sequence.prime_bits, view_of(sequence.prime_key, "prime_key")));
    return [exponent = sequence.exponent, context = sequence.context](std::uint64_t index) {
        fsig_integer e{};
        if (exponent(context, index, &e) != 0)
            throw Refusal{FSIG_STOPPED, "the exponent callback failed"};
        return copy_of(e, "exponent");
    };
}

Sequencer::Definition definition_of(const fsig_sequence* pointer) {
    const fsig_sequence& sequence = *given(pointer, "sequence");
    return {copy_of(sequence.modulus, "modulus"), sequence.indices, hash_of(sequence)};
}

/// Copies equally long numbers into the caller's buffer, one after another.
void give_all(const auto& numbers, std::uint8_t* buffer, std::size_t* size) {
    std::uint8_t* next = room(buffer, size, numbers.size() * numbers.at(0).size()).data();
    for (const auto& number : numbers) next = std::copy_n(number.data(), number.size(), next);
}

}  // namespace

fsig_status fsig_parameters_sequence(const fsig_parameters* parameters, fsig_sequence* out) {
    return guard([&] {
        const Domain& domain = held(parameters, "parameters").domain();
        // The domain's encoding ends with N and K.
        const ByteView key = domain.prime_hash().key();
        const std::size_t modulus_bytes = domain.modulus().size();
        const ByteView modulus = domain.encoding().last(modulus_bytes + key.size());
        *given(out, "out") = {
            {modulus.data(), modulus_bytes}, domain.periods().value,  nullptr, nullptr,
            domain.profile().prime_bits,     {key.data(), key.size()}};
    });
}

fsig_status fsig_sequence_exponent(const fsig_sequence* sequence, uint64_t index, uint8_t* buffer,
                                   size_t* size) {
    return guard(
        [&] { give_all(std::array{hash_of(*given(sequence, "sequence"))(index)}, buffer, size); });
}

fsig_status fsig_sequencer_from_parameters(const fsig_parameters* parameters,
                                           fsig_sequencer** out) {
    return guard_new(out,
                     [&] { return Sequencer::from_parameters(held(parameters, "parameters")); });
}

fsig_status fsig_sequencer_load(const fsig_sequence* sequence, const uint8_t* saved, size_t size,
                                fsig_sequencer** out) {
    return guard_new(
        out, [&] { return Sequencer::load(definition_of(sequence), view(saved, size, "saved")); });
}

fsig_status fsig_sequencer_setup(const fsig_sequence* sequence, const fsig_integer* values,
                                 size_t len, const fsig_options* options, fsig_sequencer** out) {
    return guard_new(out, options, [&](const Options&) {
        return Sequencer::setup(definition_of(sequence), views_of(values, len, "values"));
    });
}

fsig_status fsig_sequencer_program(const fsig_sequence* sequence, const fsig_integer* values,
                                   size_t len, uint64_t start, const fsig_options* options,
                                   fsig_sequencer** out) {
    return guard_new(out, options, [&](const Options&) {
        return Sequencer::program(definition_of(sequence), views_of(values, len, "values"), start);
    });
}

fsig_status fsig_sequencer_shift(const fsig_sequencer* sequencer, const fsig_integer* exponents,
                                 size_t count, fsig_sequencer** out) {
    return guard_new(out, [&] {
        return held(sequencer, "sequencer").shifted(views_of(exponents, count, "exponents"));
    });
}

fsig_status fsig_sequencer_randomize(const fsig_sequencer* sequencer, size_t count,
                                     fsig_sequencer** out) {
    return guard_new(out, [&] { return held(sequencer, "sequencer").randomized(count); });
}

fsig_status fsig_sequencer_keep_in(fsig_sequencer* sequencer, const char* path) {
    return guard([&] { held(sequencer, "sequencer").keep_in(given(path, "path")); });
}

fsig_status fsig_sequencer_open(const fsig_sequence* sequence, const char* path,
                                fsig_sequencer** out) {
    return guard_new(out,
                     [&] { return Sequencer::open(definition_of(sequence), given(path, "path")); });
}

fsig_status fsig_sequencer_product(const fsig_sequencer* sequencer, const fsig_integer* exponents,
                                   size_t count, uint8_t* buffer, size_t* size) {
    return guard([&] {
        give_all(
            std::array{
                held(sequencer, "sequencer").product(views_of(exponents, count, "exponents"))},
            buffer, size);
    });
}

fsig_status fsig_sequencer_spend(fsig_sequencer* sequencer, const fsig_integer* exponents,
                                 size_t count, uint8_t* buffer, size_t* size) {
    return guard([&] {
        Sequencer& own = held(sequencer, "sequencer");
        const auto out = room(buffer, size, own.modulus_bytes());
        std::ranges::copy(own.spend(views_of(exponents, count, "exponents")), out.begin());
    });
}

fsig_status fsig_sequencer_update(fsig_sequencer* sequencer) {
    return guard([&] { held(sequencer, "sequencer").update(); });
}

fsig_status fsig_sequencer_jump_to(fsig_sequencer* sequencer, uint64_t index,
                                   const fsig_options* options) {
    return guard(options, [&](const Options&) { held(sequencer, "sequencer").jump_to(index); });
}

fsig_status fsig_sequencer_index(const fsig_sequencer* sequencer, uint64_t* out) {
    return guard([&] { *given(out, "out") = held(sequencer, "sequencer").index(); });
}

fsig_status fsig_sequencer_current(const fsig_sequencer* sequencer, uint8_t* buffer, size_t* size) {
    return guard([&] {
        const detail::ScrubOnExit scrub;
        give_all(held(sequencer, "sequencer").current(), buffer, size);
    });
}

fsig_status fsig_sequencer_public_values(const fsig_sequencer* sequencer, uint8_t* buffer,
                                         size_t* size) {
    return guard([&] { give_all(held(sequencer, "sequencer").public_values(), buffer, size); });
}

fsig_status fsig_sequencer_save(const fsig_sequencer* sequencer, uint8_t* buffer, size_t* size) {
    return guard([&] {
        const detail::ScrubOnExit scrub;
        give_all(std::array{held(sequencer, "sequencer").save()}, buffer, size);
    });
}
