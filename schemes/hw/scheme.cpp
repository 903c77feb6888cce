#include "schemes/hw/scheme.hpp"

#include <algorithm>
#include <cmath>

#include "schemes/base/residues.hpp"
#include "sequencer/parameters/defects.hpp"
#include "sequencer/primes/prime_search.hpp"
#include "src/access.hpp"
#include "src/hash/hash.hpp"
#include "src/os/parallel.hpp"
#include "src/secret/declassify.hpp"

namespace fsig::detail {

void for_each_portion(std::size_t count, const std::function<void(std::size_t, std::size_t)>& run) {
    // A batch too short to give every thread a portion is spread further down, by its powers.
    constexpr std::size_t portion = 4 * max_lanes;
    if (count == 0) return;
    if (count < 2 * portion * threads_at_hand()) return run(0, count);
    parallel_for((count + portion - 1) / portion, [&](std::size_t number) {
        run(number * portion, std::min(portion, count - number * portion));
    });
}

HwPublicKey::HwPublicKey(const HwScheme& scheme, ByteView encoding) {
    const DomainData& domain = scheme.domain();
    Reader in(encoding);
    elements = domain.read_residues(in, scheme.len(), Secrecy::open, "the public key");
    in.finish();
    inverses = domain.checked_inverses_var(elements, "the public key");
    Writer named;
    named.field("fsig hw key v1").field(scheme.name()).field(domain.encoding).field(encoding);
    id = sha256({named.view()});
}

Scheme::Estimate HwScheme::estimate() const {
    // A long power for each level, which takes about 4 ms at 3072 bits; components share squarings.
    const double power = 4e-3 * std::pow(static_cast<double>(modulus().bits()) / 3072, 3);
    return {power * domain().sequence->levels * (0.7 + 0.3 * static_cast<double>(len_)),
            static_cast<double>(signature_bytes({}))};
}

double HwScheme::largest_secret_bytes() const {
    // The root, and two tuples for each level but one, which has at most one.
    return 2.0 * domain().sequence->levels * static_cast<double>(public_key_bytes());
}

double HwScheme::move_seconds(Period from, Period to) const {
    // A short power takes about 0.13 ms at 3072 bits.
    const double power = 1.3e-4 * std::pow(static_cast<double>(modulus().bits()) / 3072, 2);
    const unsigned levels = domain().sequence->levels;
    const Plan plan(covers_at(levels, from.value + 1), covers_at(levels, to.value + 1));
    return power * static_cast<double>(len_) * static_cast<double>(plan.cost());
}

Scheme::KeyPair HwScheme::derive(ByteView seed, const Progress& progress) const {
    if (!setting_.parameters) {
        fail(Errc::invalid_argument, "making a key of {} needs the whole parameters", name());
    }
    check_squares_var(inside(*setting_.parameters));
    // Each u is in [1, N]. With the parameters it yields every period's root, so it ends here.
    Numbers u = modulus().residues(len_, Secrecy::secret);
    derive_residues(u.spans(), modulus().value(), "fsig hw keygen v1",
                    {seed, bytes_of(name()), domain().encoding});
    for (const LimbSpan each : u.spans()) increment(each);
    const auto seconds = [this] { return estimate().keygen_seconds; };
    const KeyWork work(progress, "making the key", seconds);
    SequencerState state = inside(*setting_.parameters)
                               .state.shifted(u.views(), modulus().bits(), KeyWork::share(seconds));

    // U = Y^u is the public key. As the first root to the e_1, it is a short power.
    const PublicInteger e_1 = inside(domain().hash).prime_var(1);
    Writer out;
    domain().write_residues(out, state.raised_roots(limbs_of(e_1), Secrecy::open));
    declassify(out.view());
    HwPublicKey public_key(*this, out.view());
    check_squares_var(modulus(), public_key.elements, "the new public key holds");
    auto secret = make_key(std::move(public_key), std::move(state));
    return {out.take(), std::move(secret)};
}

std::unique_ptr<KeyState> HwScheme::load(ByteView public_key, Period period,
                                         ByteView secret) const {
    const auto& sequence = domain().sequence;
    const std::uint64_t index = period.value + 1;
    Reader in(secret);
    Numbers values = domain().read_residues(in, covers_at(sequence->levels, index).size() * len_,
                                            Secrecy::secret, "the secret");
    in.finish();
    return make_key(HwPublicKey(*this, public_key), {sequence, index, len_, std::move(values)});
}

HwSignatures HwScheme::blank_signatures(std::size_t count) const {
    return {modulus().residues(count, Secrecy::open),
            {count, limbs_for(sigma2_bits_), Secrecy::open}};
}

std::vector<Bytes> HwScheme::encode(const HwSignatures& signatures) const {
    std::vector<Bytes> encodings;
    for (std::size_t i = 0; i < signatures.sigma1.size(); ++i) {
        const std::span bytes(encodings.emplace_back(signature_bytes({})));
        to_big_endian(bytes.first(modulus().bytes()), signatures.sigma1[i]);
        to_big_endian(bytes.subspan(modulus().bytes()), signatures.sigma2[i]);
        declassify(bytes);
    }
    return encodings;
}

void HwKey::advance_to(Period target, const Progress& progress) {
    const auto seconds = [&] { return scheme_.move_seconds(period(), target); };
    const KeyWork work(progress, "moving the key", seconds);
    state_.jump_to(target.value + 1, KeyWork::share(seconds));
    prime_.reset();
}

LimbView HwKey::prime() const {
    if (!prime_) prime_ = inside(scheme_.domain().hash).prime_var(state_.index());
    return limbs_of(*prime_);
}

SecretBuffer HwKey::root_bytes() const {
    SecretBuffer bytes(scheme_.modulus().bytes());
    to_big_endian(bytes.span(), root(0));
    return bytes;
}

bool HwKey::matches_public_key() const {
    const Numbers elements = state_.raised_roots(prime(), Secrecy::secret);
    return std::ranges::equal(elements.views(), public_key_.elements.views(),
                              [](LimbView a, LimbView b) { return declassified(equal(a, b)); });
}

SecretBuffer HwKey::save() const {
    SecretWriter out;
    scheme_.domain().write_residues(out, state_.values());
    return out.take();
}

std::vector<bool> HwVerifier::verify(std::span<const Claim> claims) const {
    std::vector<std::uint8_t> answers(claims.size());
    for_each_portion(claims.size(), [&](std::size_t first, std::size_t size) {
        verify_portion(claims.subspan(first, size), std::span(answers).subspan(first, size));
    });
    return {answers.begin(), answers.end()};
}

void HwVerifier::verify_portion(std::span<const Claim> claims,
                                std::span<std::uint8_t> answers) const {
    std::vector<std::uint64_t> indices;
    for (const Claim& claim : claims) indices.push_back(claim.period.value + 1);
    std::ranges::sort(indices);
    indices.erase(std::ranges::unique(indices).begin(), indices.end());
    const Numbers primes = inside(scheme_.domain().hash).primes_var(indices);

    const Modulus& modulus = scheme_.modulus();
    auto [sigma1, sigma2] = scheme_.blank_signatures(claims.size());
    std::vector<Parsed> parsed;
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < claims.size(); ++i) {
        const auto& [period, message, signature] = claims[i];
        from_big_endian(sigma1[i], signature.first(modulus.bytes()));
        from_big_endian(sigma2[i], signature.subspan(modulus.bytes()));
        if (bit_length_var(sigma1[i]) == 0 || !less(sigma1[i], modulus.value()) ||
            bit_length_var(sigma2[i]) > scheme_.sigma2_bits()) {
            continue;
        }
        const auto at = std::ranges::lower_bound(indices, period.value + 1) - indices.begin();
        parsed.push_back(
            {period, message, sigma1[i], sigma2[i], primes[static_cast<std::size_t>(at)]});
        places.push_back(i);
    }
    const std::vector<bool> good = check(parsed);
    for (std::size_t j = 0; j < places.size(); ++j) answers[places[j]] = good[j] ? 1 : 0;
}

}  // namespace fsig::detail
