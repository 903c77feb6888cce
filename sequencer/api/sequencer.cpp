#include "fsig/sequencer.hpp"

#include <algorithm>
#include <bit>

#include "sequencer/api/saved_state.hpp"
#include "sequencer/parameters/defects.hpp"
#include "src/access.hpp"
#include "src/fail.hpp"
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
    if (!hash) fail(Errc::invalid_argument, "the sequencer has no hash");
    if (const auto* primes = hash.target<HashToPrimes>()) return prime_exponents(primes->hash);
    return [hash](std::span<const std::uint64_t> indices) {
        std::vector<PublicInteger> exponents;
        for (const std::uint64_t index : indices) {
            exponents.push_back(integer_from_var(ByteView(hash(index))));
            if (exponents.back() == 0) fail(Errc::invalid_argument, "H({}) is zero", index);
        }
        return exponents;
    };
}

SequencerState::Shared sequence_of(const Sequencer::Definition& definition) {
    const PublicInteger n = integer_from_var(ByteView(definition.modulus));
    const std::size_t bits = bit_length_var(limbs_of(n));
    if (n % 2 == 0 || bits > Sequencer::max_modulus_bits) {
        fail(Errc::invalid_argument, "N must be odd and have at most {} bits",
             Sequencer::max_modulus_bits);
    }
    const auto levels = static_cast<unsigned>(std::popcount(definition.indices));
    if (levels < 1 || levels > Sequencer::max_levels || definition.indices != indices_for(levels)) {
        fail(Errc::invalid_argument, "T is {}, which is not 2^(levels + 1) - 2 for 1 to {} levels",
             definition.indices, Sequencer::max_levels);
    }
    return std::make_shared<const Sequence>(
        Sequence{Modulus(limbs_of(n), bits, Secrecy::open), levels, exponents_of(definition.hash)});
}

/// Secret integers at one width, that of the longest and at least `min_limbs`.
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

void check_index(std::uint64_t index, std::uint64_t lowest, const Sequence& sequence) {
    if (const std::uint64_t end = indices_for(sequence.levels) + 1; index < lowest || index > end) {
        fail(Errc::invalid_argument, "index {} is not from {} to {}", index, lowest, end);
    }
}

void check_has_roots(const SequencerState& state) {
    if (state.index() > indices_for(state.sequence().levels))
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
    return Sequencer(
        SequencerState::from_blocks(inside(data.domain).sequence, data.state.blocks(), 1));
}

Sequencer Sequencer::load(const Definition& definition, ByteView saved) {
    const ScrubOnExit scrub;
    return Sequencer(load_state(sequence_of(definition), saved));
}

Sequencer Sequencer::setup(const Definition& definition, std::span<const ByteView> values,
                           const Progress& progress) {
    return program(definition, values, 1, progress);
}

Sequencer Sequencer::program(const Definition& definition, std::span<const ByteView> values,
                             std::uint64_t start, const Progress& progress) {
    const ScrubOnExit scrub;
    const auto sequence = sequence_of(definition);
    check_index(start, 1, *sequence);
    return Sequencer(SequencerState::program(sequence, import_residues(sequence->modulus, values),
                                             start, progress));
}

void Sequencer::update() {
    jump_to(index() + 1);
}

void Sequencer::jump_to(std::uint64_t target, const Progress& progress) {
    const ScrubOnExit scrub;
    check_index(target, index(), state_->sequence());
    state_->jump_to(target, progress);
}

std::vector<SecretBuffer> Sequencer::current() const {
    check_has_roots(*state_);
    return state_->exported(0);
}

Sequencer Sequencer::shifted(std::span<const ByteView> exponents) const {
    const ScrubOnExit scrub;
    if (len() != 1 && exponents.size() != len()) {
        fail(Errc::invalid_argument, "{} exponents were given for {} values", exponents.size(),
             len());
    }
    const Numbers numbers = import_all(exponents, 1);
    return Sequencer(state_->shifted(numbers.views(), 64 * numbers.width()));
}

std::vector<Bytes> Sequencer::public_values() const {
    const ScrubOnExit scrub;
    check_has_roots(*state_);
    const Sequence& sequence = state_->sequence();
    const PublicInteger e = sequence.exponents(std::array{index()}).at(0);
    Numbers raised = state_->raised_roots(limbs_of(e), Secrecy::open);
    declassify(raised.raw_bytes());  // The caller asks for them in order to publish them.
    std::vector<Bytes> values;
    for (const LimbView value : raised.views())
        values.push_back(public_bytes(value, sequence.modulus.bytes()));
    return values;
}

SecretBuffer Sequencer::save() const {
    const ScrubOnExit scrub;
    return save_state(*state_);
}

std::uint64_t Sequencer::index() const noexcept {
    return state_->index();
}

std::size_t Sequencer::len() const noexcept {
    return state_->len();
}

}  // namespace fsig
