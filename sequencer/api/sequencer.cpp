#include "fsig/sequencer.hpp"

#include <algorithm>
#include <bit>

#include "sequencer/algorithms.hpp"
#include "sequencer/api/storage.hpp"
#include "sequencer/engine/residue_codec.hpp"
#include "sequencer/parameters/defects.hpp"
#include "sequencer/primes/exponents.hpp"
#include "src/access.hpp"
#include "src/arith/powers.hpp"
#include "src/arith/secret_powers.hpp"
#include "src/fail.hpp"
#include "src/hash/hash.hpp"
#include "src/hash/kdf.hpp"
#include "src/os/key_work.hpp"
#include "src/secret/declassify.hpp"
#include "src/secret/random.hpp"
#include "src/secret/scrub.hpp"
#include "src/sodium.hpp"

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

// docs/format.md has the format of a saved sequencer.
constexpr std::string_view saved_state_line = "FSIG SEQUENCER V1\n";
constexpr std::size_t saved_state_checksum_bytes = 16;

/// A hash that identifies N, T and H. A function cannot be hashed, so H is represented by H(1).
Digest inputs_id(const PublicInputs& inputs) {
    const PublicInteger e_1 = inputs.exponents(std::array<std::uint64_t, 1>{1}).at(0);
    Writer out;
    out.field("fsig sequence v1").u8(inputs.levels);
    for (const LimbView number : {inputs.modulus.value(), limbs_of(e_1)})
        out.field(public_bytes(number, bytes_for(bit_length_var(number))));
    return sha256({out.view()});
}

/// What lies between the first line and the checksum.
ByteView checked_body(ByteView saved) {
    if (!text_of(saved).starts_with(saved_state_kind) ||
        saved.size() < saved_state_line.size() + saved_state_checksum_bytes)
        fail(Errc::malformed, "this is not a saved sequencer");
    if (!text_of(saved).starts_with(saved_state_line))
        fail(Errc::unsupported, "this version of saved sequencer needs a newer fsig");
    const ByteView content = saved.first(saved.size() - saved_state_checksum_bytes);
    SecretBuffer wanted(saved_state_checksum_bytes);
    blake2b(wanted.span(), {content});
    // The result reveals nothing, since the checksum matches for every state that we saved.
    if (!declassified(sodium_memcmp(wanted.data(), &saved[content.size()], wanted.size()) == 0))
        fail(Errc::malformed, "the saved sequencer is damaged: its checksum does not match");
    return content.subspan(saved_state_line.size());
}

SecretBuffer saved_bytes_of(const SequencerState& state) {
    SecretWriter out;
    out.bytes(bytes_of(saved_state_line)).bytes(inputs_id(*state.inputs));
    out.u64(state.index).u32(state.len);
    write_residues(out, state.inputs->modulus, state.values);
    const std::size_t content_bytes = out.view().size();
    const std::span checksum = out.extend(saved_state_checksum_bytes);
    blake2b(checksum, {out.view().first(content_bytes)});
    return out.take();
}

Numbers product_of_roots(const SequencerState& state, std::span<const ByteView> exponents) {
    check_has_roots(state);
    if (exponents.size() != state.len) {
        fail(Errc::invalid_argument,
             "{} exponents were given for {} values; give one exponent for each value",
             exponents.size(), state.len);
    }
    const Modulus& modulus = state.inputs->modulus;
    const Numbers numbers = import_all(exponents, 1);
    std::vector<LimbView> roots;
    for (std::size_t j = 0; j < state.len; ++j) roots.push_back(seq_current(state, j));
    Numbers raised = modulus.residues(state.len, Secrecy::secret);
    secret_powers(modulus, raised.spans(), roots, numbers.views(), 64 * numbers.width());
    std::vector<Factor> factors;
    for (const LimbView power : raised.views()) factors.push_back({power, exponent_one});
    Numbers result = modulus.residues(1, Secrecy::secret);
    product_of_powers(modulus, result[0], factors);
    return result;
}

Bytes released(Numbers result, const SequencerState& state) {
    declassify(result.raw_bytes());  // The caller asks for it in order to publish it.
    return public_bytes(result[0], state.inputs->modulus.bytes());
}

}  // namespace

bool detail::is_saved_sequencer(ByteView saved) try {
    return !checked_body(saved).empty();
} catch (const Error& error) {
    return error.code() != Errc::malformed;
}

Sequencer::Sequencer(SequencerState state)
    : state_(std::make_unique<SequencerState>(std::move(state))) {}
Sequencer::Sequencer(Sequencer&& other) noexcept = default;
Sequencer& Sequencer::operator=(Sequencer&& other) noexcept = default;
Sequencer::~Sequencer() = default;

void Sequencer::Definition::check() const {
    const SharedInputs inputs = inputs_of(*this);
    if (inputs->modulus.bits() < 2) fail(Errc::invalid_argument, "N must be above 1");
    static_cast<void>(inputs->exponents(std::array<std::uint64_t, 1>{1}));
}

const SequencerState& Sequencer::usable_state() const {
    if (storage_) storage_->check_usable();
    return *state_;
}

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
    SharedInputs inputs = inputs_of(definition);
    Reader in(checked_body(saved));
    if (in.array<sizeof(Digest)>("the sequence's id") != inputs_id(*inputs))
        fail(Errc::malformed, "the sequencer was saved with another N, T or H");
    const std::uint64_t index = in.u64("the index");
    const std::size_t len = in.u32("the number of values");
    if (index < 1 || index > indices_for(inputs->levels) + 1 || len < 1)
        fail(Errc::malformed, "the saved sequencer's index or number of values is out of range");
    Numbers values =
        read_residues(in, inputs->modulus, covers_at(inputs->levels, index).size() * len,
                      Secrecy::secret, "the saved sequencer");
    in.finish();
    return Sequencer(SequencerState{std::move(inputs), index, len, std::move(values)});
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
    check_index(target, index(), *usable_state().inputs);
    if (target == index()) return;
    seq_update(*state_, target, scoped_progress());
    if (!storage_) return;
    storage_->begin_change();
    storage_->replace(saved_bytes_of(*state_).view());
}

std::vector<SecretBuffer> Sequencer::current() const {
    check_has_roots(usable_state());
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
    return Sequencer(seq_shift(usable_state(), numbers.views(), 64 * numbers.width()));
}

Sequencer Sequencer::randomized(std::size_t count) const {
    constexpr std::size_t most_values = 4096;
    if (count > most_values)
        fail(Errc::invalid_argument, "{} values are too many; the limit is {}", count, most_values);
    // With 128 bits more than N has, an exponent is as good as uniform modulo the group's order.
    const std::size_t size = state_->inputs->modulus.bytes() + 16;
    const SecretBuffer random = random_secret(count * size);
    std::vector<ByteView> exponents;
    for (std::size_t j = 0; j < count; ++j)
        exponents.push_back(random.view().subspan(j * size, size));
    return shifted(exponents);
}

Bytes Sequencer::product(std::span<const ByteView> exponents) const {
    const ScrubOnExit scrub;
    return released(product_of_roots(usable_state(), exponents), *state_);
}

Bytes Sequencer::spend(std::span<const ByteView> exponents) {
    const ScrubOnExit scrub;
    Numbers result = product_of_roots(usable_state(), exponents);
    update();
    return released(std::move(result), *state_);
}

std::vector<Bytes> Sequencer::public_values() const {
    const ScrubOnExit scrub;
    check_has_roots(usable_state());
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
    return saved_bytes_of(usable_state());
}

std::uint64_t Sequencer::index() const noexcept {
    return state_->index;
}

std::size_t Sequencer::modulus_bytes() const noexcept {
    return state_->inputs->modulus.bytes();
}

std::size_t Sequencer::len() const noexcept {
    return state_->len;
}

}  // namespace fsig
