#include "fsig/sequencer.hpp"

#include <algorithm>
#include <bit>

#include "sequencer/algorithms.hpp"
#include "sequencer/api/saved_state.hpp"
#include "sequencer/parameters/defects.hpp"
#include "sequencer/primes/exponents.hpp"
#include "src/access.hpp"
#include "src/fail.hpp"
#include "src/os/key_work.hpp"
#include "src/secret/declassify.hpp"
#include "src/secret/scrub.hpp"

namespace fsig {

using namespace detail;

namespace {

struct HashToPrimes {
    PrimeHash hash;

    Bytes operator()(std::uint64_t index) const { return hash.prime(index); }
};

Exponents exponents_of(const Sequencer::Hash& hash) {
    if (!hash) fail(Errc::invalid_argument, "the sequencer's definition has no hash function H");
    if (const auto* primes = hash.target<HashToPrimes>()) return prime_exponents(primes->hash);
    return [hash](std::span<const std::uint64_t> indices) {
        std::vector<PublicInteger> exponents;
        for (const std::uint64_t index : indices) {
            exponents.push_back(integer_from_var(ByteView(hash(index))));
            if (exponents.back() == 0)
                fail(Errc::invalid_argument, "H({}) is zero, but every exponent must be positive",
                     index);
        }
        return exponents;
    };
}

SharedInputs inputs_of(const Sequencer::Definition& definition) {
    const PublicInteger n = integer_from_var(ByteView(definition.modulus));
    const std::size_t bits = bit_length_var(limbs_of(n));
    if (n % 2 == 0 || bits > Sequencer::max_modulus_bits) {
        fail(Errc::invalid_argument, "N must be odd and have at most {} bits",
             Sequencer::max_modulus_bits);
    }
    const auto levels = static_cast<unsigned>(std::popcount(definition.indices));
    if (levels < 1 || levels > Sequencer::max_levels || definition.indices != indices_for(levels)) {
        fail(Errc::invalid_argument,
             "T is {}, but must be 2^(levels + 1) - 2, such as 6 or 14, with 1 to {} levels",
             definition.indices, Sequencer::max_levels);
    }
    return std::make_shared<const PublicInputs>(PublicInputs{
        Modulus(limbs_of(n), bits, Secrecy::open), levels, exponents_of(definition.hash)});
}

/// Imports secret integers at a common width: that of the longest, but at least `min_limbs`.
Numbers import_all(std::span<const ByteView> integers, std::size_t min_limbs) {
    if (integers.empty()) fail(Errc::invalid_argument, "a sequencer needs at least one value");
    std::size_t limbs = min_limbs;
    for (const ByteView integer : integers) limbs = std::max(limbs, limbs_for(8 * integer.size()));
    Numbers numbers(integers.size(), limbs, Secrecy::secret);
    for (std::size_t i = 0; i < integers.size(); ++i) from_big_endian(numbers[i], integers[i]);
    return numbers;
}

Numbers import_residues(const Modulus& modulus, std::span<const ByteView> values) {
    const Numbers wide = import_all(values, modulus.limbs());
    std::vector<Limb> n(wide.width());
    std::ranges::copy(modulus.value(), n.begin());
    Numbers residues = modulus.residues(values.size(), Secrecy::secret);
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (!less(wide[i], n)) fail(Errc::invalid_argument, "value {} is not below N", i + 1);
        std::ranges::copy(wide[i].first(modulus.limbs()), residues[i].begin());
    }
    return residues;
}

void check_index(std::uint64_t index, std::uint64_t lowest, const PublicInputs& inputs) {
    if (const std::uint64_t end = indices_for(inputs.levels) + 1; index < lowest || index > end) {
        fail(Errc::invalid_argument, "index {} is out of range: use {} to {}", index, lowest, end);
    }
}

void check_has_roots(const SequencerState& state) {
    if (state.index > indices_for(state.inputs->levels))
        fail(Errc::invalid_argument, "the sequencer is past its last index");
}

}  // namespace

Sequencer::Sequencer(SequencerState state)
    : state_(std::make_unique<SequencerState>(std::move(state))) {}
Sequencer::Sequencer(Sequencer&& other) noexcept = default;
Sequencer& Sequencer::operator=(Sequencer&& other) noexcept = default;
Sequencer::~Sequencer() = default;

Sequencer::Hash Sequencer::hash_to_primes(PrimeHash hash) {
    return HashToPrimes{std::move(hash)};
}

Sequencer::Definition Sequencer::definition_of(const Domain& domain) {
    return {domain.modulus(), domain.periods().value, hash_to_primes(domain.prime_hash())};
}

Sequencer Sequencer::from_parameters(const Parameters& parameters) {
    const ParametersData& data = inside(parameters);
    check_squares_var(data);
    return Sequencer(seq_setup_from_blocks(inside(data.domain).inputs, blocks_of(data.state), 1));
}

Sequencer Sequencer::load(const Definition& definition, ByteView saved) {
    const ScrubOnExit scrub;
    return Sequencer(load_state(inputs_of(definition), saved));
}

Sequencer Sequencer::setup(const Definition& definition, std::span<const ByteView> values) {
    const ScrubOnExit scrub;
    const auto inputs = inputs_of(definition);
    return Sequencer(
        seq_setup(inputs, import_residues(inputs->modulus, values), scoped_progress()));
}

Sequencer Sequencer::program(const Definition& definition, std::span<const ByteView> values,
                             std::uint64_t start) {
    const ScrubOnExit scrub;
    const auto inputs = inputs_of(definition);
    check_index(start, 1, *inputs);
    return Sequencer(
        seq_program(inputs, import_residues(inputs->modulus, values), start, scoped_progress()));
}

void Sequencer::update() {
    jump_to(index() + 1);
}

void Sequencer::jump_to(std::uint64_t target) {
    const ScrubOnExit scrub;
    check_index(target, index(), *state_->inputs);
    seq_update(*state_, target, scoped_progress());
}

std::vector<SecretBuffer> Sequencer::current() const {
    check_has_roots(*state_);
    const ScrubOnExit scrub;
    std::vector<SecretBuffer> roots;
    for (std::size_t j = 0; j < len(); ++j)
        to_big_endian(roots.emplace_back(state_->inputs->modulus.bytes()).span(),
                      seq_current(*state_, j));
    return roots;
}

Sequencer Sequencer::shifted(std::span<const ByteView> exponents) const {
    const ScrubOnExit scrub;
    if (len() != 1 && exponents.size() != len()) {
        fail(Errc::invalid_argument,
             "{} exponents were given for {} values; give one exponent for each value",
             exponents.size(), len());
    }
    const Numbers numbers = import_all(exponents, 1);
    return Sequencer(seq_shift(*state_, numbers.views(), 64 * numbers.width()));
}

std::vector<Bytes> Sequencer::public_values() const {
    const ScrubOnExit scrub;
    check_has_roots(*state_);
    const PublicInputs& inputs = *state_->inputs;
    const PublicInteger e = inputs.exponents(std::array{index()}).at(0);
    Numbers raised = raise_current(*state_, limbs_of(e), Secrecy::open);
    declassify(raised.raw_bytes());  // The caller asks for them in order to publish them.
    std::vector<Bytes> values;
    for (const LimbView value : raised.views())
        values.push_back(public_bytes(value, inputs.modulus.bytes()));
    return values;
}

SecretBuffer Sequencer::save() const {
    const ScrubOnExit scrub;
    return save_state(*state_);
}

std::uint64_t Sequencer::index() const noexcept {
    return state_->index;
}

std::size_t Sequencer::len() const noexcept {
    return state_->len;
}

}  // namespace fsig
