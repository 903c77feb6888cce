#include "schemes/generic/composition.hpp"

#include <algorithm>
#include <map>

#include "src/hash/hash.hpp"
#include "src/hash/kdf.hpp"
#include "src/os/parallel.hpp"
#include "src/secret/withheld.hpp"

namespace fsig::detail {

std::optional<std::string> either_weakness(const Scheme& a, const Scheme& b) {
    auto weakness = a.weakness();
    return weakness ? weakness : b.weakness();
}

void add_slow_steps(std::vector<Period>& steps, const Scheme& part, std::uint64_t start,
                    Period last) {
    if (start > last.value) return;
    if (start != 0) steps.emplace_back(start);
    const Period own_last{std::min(last.value - start, part.periods().value - 1)};
    if (own_last.value == 0) return;
    for (const Period period : part.slow_steps(own_last)) steps.emplace_back(start + period.value);
}

std::vector<Period> slow_steps_of_tree(const Scheme& leaf, Period last) {
    std::vector<Period> steps;
    add_slow_steps(steps, leaf, 0, last);
    const std::uint64_t each = leaf.periods().value;
    for (std::uint64_t power = 1; power != 0 && power <= last.value / each; power *= 2)
        steps.emplace_back(power * each);
    return steps;
}

Part Part::derive(const Scheme& scheme, ByteView seed, Period period, const Progress& progress) {
    auto [public_key, secret] = scheme.derive(seed, progress);
    count_keys_made(scheme);
    Part part{std::move(public_key), Period{0}, std::move(secret)};
    part.advance_to(period, progress);
    return part;
}

Part Part::read(const Scheme& scheme, Period period, Reader& in,
                std::optional<ByteView> public_key) {
    const ByteView key =
        public_key ? *public_key : in.bytes(scheme.public_key_bytes(), "the secret");
    return {{key.begin(), key.end()}, period, scheme.load(key, period, in.field("the secret"))};
}

void Part::advance_to(Period target, const Progress& progress) {
    if (target != period) secret->advance_to(target, progress);
    period = target;
}

std::vector<Bytes> Part::sign(std::span<const ByteView> messages, ByteView randomness,
                              ByteView suffix) const {
    const Withheld inner(secret->sign(messages, randomness));
    std::vector<Bytes> signatures;
    for (const Bytes& start : inner.signatures) {
        Bytes& signature = signatures.emplace_back(start.size() + suffix.size());
        std::ranges::copy(suffix, std::ranges::copy(start, signature.begin()).out);
    }
    return signatures;
}

Bytes Part::certify(ByteView message, ByteView seed) const {
    SecretBuffer randomness(seed_bytes);
    kdf(randomness.span(), "fsig certificate randomness v1", {seed});
    return std::move(secret->sign({&message, 1}, randomness.view()).at(0));
}

std::unique_ptr<VerifierState> verifier_or_null(const Scheme& scheme, ByteView public_key) {
    try {
        return scheme.verifier(public_key);
    } catch (const Error& error) {
        if (error.code() != Errc::malformed) throw;
        return nullptr;
    }
}

std::vector<bool> both(std::vector<bool> a, const std::vector<bool>& b) {
    for (std::size_t i = 0; i < a.size(); ++i) a[i] = a[i] && b[i];
    return a;
}

std::vector<bool> verify_links(const Scheme& scheme, std::span<const Link> links) {
    if (links.size() == 1) {
        const auto verifier = verifier_or_null(scheme, links[0].public_key);
        return {verifier && verifier->verify({&links[0].claim, 1}).at(0)};
    }
    // Links that have the same public key are verified as one batch.
    std::map<std::string_view, std::vector<std::size_t>> by_key;
    for (std::size_t i = 0; i < links.size(); ++i)
        by_key[text_of(links[i].public_key)].push_back(i);
    std::vector<const std::vector<std::size_t>*> batches;
    for (const auto& [key, places] : by_key) batches.push_back(&places);

    std::vector<std::uint8_t> good(links.size());
    parallel_if_many(batches.size(), [&](std::size_t b) {
        const std::vector<std::size_t>& places = *batches[b];
        std::vector<Claim> claims;
        for (const std::size_t i : places) claims.push_back(links[i].claim);
        const auto verifier = verifier_or_null(scheme, links[places[0]].public_key);
        if (!verifier) return;
        const std::vector<bool> answers = verifier->verify(claims);
        for (std::size_t j = 0; j < places.size(); ++j) good[places[j]] = answers.at(j) ? 1 : 0;
    });
    return {good.begin(), good.end()};
}

Digest leaf_hash(std::uint64_t index, ByteView public_key) {
    return sha256({Writer().field("fsig tree leaf v1").u64(index).view(), public_key});
}

Digest node_hash(unsigned height, std::uint64_t index, ByteView left, ByteView right) {
    return sha256({Writer()
                       .field("fsig tree node v1")
                       .u8(height)
                       .u64(index)
                       .bytes(left)
                       .bytes(right)
                       .view()});
}

Digest root_from_path(std::uint64_t index, ByteView public_key, ByteView siblings) {
    Digest node = leaf_hash(index, public_key);
    for (unsigned height = 1; !siblings.empty(); ++height, index /= 2) {
        const ByteView sibling = siblings.first(node.size());
        siblings = siblings.subspan(node.size());
        node = index % 2 == 0 ? node_hash(height, index / 2, node, sibling)
                              : node_hash(height, index / 2, sibling, node);
    }
    return node;
}

}  // namespace fsig::detail
