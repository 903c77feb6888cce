#pragma once

#include "sequencer/parameters/parameters.hpp"
#include "sequencer/setup/work/checkpoint.hpp"
#include "sequencer/setup/work/search.hpp"
#include "src/access.hpp"
#include "tests/support/integers.hpp"

/// Parameters that no honest setup gives.
namespace test {

inline Integer modulus_of(const fsig::Parameters& parameters) {
    return fsig::detail::integer_from_var(ByteView(parameters.domain().modulus()));
}

inline Integer generator_of(const fsig::Parameters& parameters) {
    return fsig::detail::integer_from_var(ByteView(parameters.generator()));
}

/// Each level's w.
inline std::vector<Integer> blocks_of(const fsig::Parameters& parameters) {
    return integers_of(blocks_of(fsig::detail::inside(parameters).state));
}

/// With this g and these blocks, as a reader would get them from a file.
inline fsig::Parameters parameters_with(const fsig::Domain& domain, const Integer& g,
                                        const std::vector<Integer>& blocks) {
    using namespace fsig::detail;
    const unsigned bits = domain.profile().modulus_bits;
    return fsig::Parameters::decode(
        Access::wrap<fsig::Parameters>(
            ParametersData{
                domain, numbers_of({g}, bits),
                seq_setup_from_blocks(inside(domain).inputs, numbers_of(blocks, bits), 1)})
            .encode());
}

/// Parameters of 14 periods whose state truly follows from this N and g.
inline fsig::Parameters parameters_on(const Integer& n, const Integer& g,
                                      const fsig::PrimeHash& hash = {64, Bytes(40)}) {
    using namespace fsig::detail;
    const fsig::Domain domain =
        make_domain({bits_of(n), hash.prime_bits(), 16}, 3, limbs_of(n), hash);
    const auto state = seq_setup(inside(domain).inputs, numbers_of({g}, bits_of(n)), {});
    return parameters_with(domain, g, integers_of(blocks_of(state)));
}

/// Puts one wrong prime in a setup's checkpoint, in a chunk whose checksum is good.
inline void plant_wrong_prime(const Path& folder, unsigned prime_bits, unsigned levels,
                              std::uint64_t index) {
    const fsig::detail::Checkpoint checkpoint(folder, prime_bits, levels);
    const fsig::IndexRange range = fsig::detail::chunk_at(index);
    fsig::Attempts attempts = checkpoint.load(range).value();
    ++attempts[index - range.first];
    checkpoint.store(range, attempts);
}

}  // namespace test
