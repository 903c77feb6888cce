#include "capi/handles.hpp"
#include "src/scrub.hpp"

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
    std::vector<ByteView> views;
    for (const fsig_integer& integer : std::span(given(integers, name), count))
        views.push_back(view_of(integer, name));
    return views;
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

}  // namespace

fsig_status fsig_sequencer_setup(const fsig_sequence* sequence, const fsig_integer* values,
                                 size_t len, const fsig_options* options, fsig_sequencer** out) {
    return guard_new(out, [&] {
        return Sequencer::setup(definition_of(sequence), views_of(values, len, "values"),
                                options_of(options).progress);
    });
}

fsig_status fsig_sequencer_program(const fsig_sequence* sequence, const fsig_integer* values,
                                   size_t len, uint64_t start, const fsig_options* options,
                                   fsig_sequencer** out) {
    return guard_new(out, [&] {
        return Sequencer::program(definition_of(sequence), views_of(values, len, "values"), start,
                                  options_of(options).progress);
    });
}

fsig_status fsig_sequencer_shift(const fsig_sequencer* sequencer, const fsig_integer* exponents,
                                 size_t count, fsig_sequencer** out) {
    return guard_new(out, [&] {
        return held(sequencer, "sequencer").shifted(views_of(exponents, count, "exponents"));
    });
}

fsig_status fsig_sequencer_update(fsig_sequencer* sequencer) {
    return guard([&] { held(sequencer, "sequencer").update(); });
}

fsig_status fsig_sequencer_jump_to(fsig_sequencer* sequencer, uint64_t index,
                                   const fsig_options* options) {
    return guard(
        [&] { held(sequencer, "sequencer").jump_to(index, options_of(options).progress); });
}

fsig_status fsig_sequencer_index(const fsig_sequencer* sequencer, uint64_t* out) {
    return guard([&] { *given(out, "out") = held(sequencer, "sequencer").index(); });
}

fsig_status fsig_sequencer_current(const fsig_sequencer* sequencer, uint8_t* buffer, size_t* size) {
    return guard([&] {
        const detail::ScrubOnExit scrub;
        const std::vector<SecretBuffer> roots = held(sequencer, "sequencer").current();
        std::uint8_t* next = room(buffer, size, roots.size() * roots.at(0).size()).data();
        for (const SecretBuffer& root : roots) next = std::ranges::copy(root.view(), next).out;
    });
}

void fsig_sequencer_free(fsig_sequencer* sequencer) {
    destroy(sequencer);
}
