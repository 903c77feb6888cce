#include "schemes/generic/kes.hpp"

#include <algorithm>
#include <cmath>

#include "schemes/generic/composition.hpp"
#include "schemes/generic/sweep.hpp"
#include "schemes/leaves/leaf.hpp"
#include "src/hash/kdf.hpp"
#include "src/sodium.hpp"

namespace fsig::detail {
namespace {

constexpr std::size_t value_bytes = 32;
constexpr std::size_t leaf_signature_bytes = 64;

/// A node's two children's values.
using Pair = std::array<std::uint8_t, 2 * value_bytes>;

void split(std::span<std::uint8_t> child, ByteView parent, unsigned /*height*/,
           std::uint64_t index) {
    blake2b(child, {std::array{static_cast<std::uint8_t>(1 + index % 2)}, parent});
}

Digest join(ByteView left, ByteView right) {
    Digest value{};
    blake2b(value, {left, right});
    return value;
}

Digest leaf_value(std::uint64_t /*index*/, ByteView public_key) {
    return Reader(public_key).array<value_bytes>("a leaf's key");
}

ByteView half(ByteView pair, std::uint64_t index) {
    return pair.subspan(index % 2 * value_bytes, value_bytes);
}

/// Whether `pairs`, listed from the bottom up, are a valid Merkle path for `leaf`. The top pair
/// must hash to `root`, and every other pair to its half of the pair above.
bool leads_down(ByteView root, std::uint64_t leaf, ByteView pairs) {
    bool good = true;
    for (auto level = static_cast<unsigned>(pairs.size() / sizeof(Pair)); level-- > 0;) {
        const ByteView pair = pairs.subspan(level * sizeof(Pair), sizeof(Pair));
        good = std::ranges::equal(join(pair, {}), root) && good;
        root = half(pair, leaf >> level);
    }
    return good;
}

/// Takes the leaves' values of a subtree from left to right, and gives its root's.
class Joiner {
public:
    void operator()(Digest node) {
        for (std::uint64_t place = done_++; place % 2 == 1; place /= 2) {
            node = join(waiting_.back(), node);
            waiting_.pop_back();
        }
        waiting_.push_back(node);
    }
    [[nodiscard]] const Digest& root() const { return waiting_.back(); }

private:
    std::uint64_t done_ = 0;
    std::vector<Digest> waiting_;
};

/// The values of the leaves of one small subtree. They are public, and a key keeps them in memory
/// so that it need not recompute them at each update within that subtree.
struct Neighbours {
    std::uint64_t first = 0;
    std::vector<Digest> values;

    [[nodiscard]] bool has(std::uint64_t leaf) const { return leaf - first < values.size(); }

    [[nodiscard]] Digest value_of(unsigned height, std::uint64_t index) const {
        const auto leaves = std::span(values).subspan((index << height) - first, 1UL << height);
        return std::ranges::for_each(leaves, Joiner()).fun.root();
    }
};

class Kes final : public Composition {
public:
    Kes(KesForm form, unsigned depth, const SchemePtr& ed25519)
        : Composition({formatted("kes-{}({})", form == KesForm::sum ? "sum" : "compact", depth),
                       capped_power_of_two(depth),
                       false,
                       std::nullopt,
                       value_bytes,
                       {std::exp2(depth) * ed25519->estimate().keygen_seconds,
                        static_cast<double>(size_of(form, depth))},
                       static_cast<double>(kes_secret_bytes(depth))}),
          form_(form),
          depth_(depth),
          leaf_(ed25519) {}

    [[nodiscard]] KesForm form() const { return form_; }
    [[nodiscard]] unsigned depth() const { return depth_; }
    [[nodiscard]] const Scheme& leaf() const { return *leaf_; }

    [[nodiscard]] double seconds_for(double leaves) const {
        return leaves * leaf_->estimate().keygen_seconds;
    }

    /// The value of the node (height, index), whose seeds are all in `seeds`.
    [[nodiscard]] Digest value_of(const SeedTree& seeds, unsigned height,
                                  std::uint64_t index) const {
        Joiner joiner;
        hash_leaves({*leaf_, seeds}, index << height, std::uint64_t{1} << height, leaf_value,
                    std::ref(joiner));
        return joiner.root();
    }

    [[nodiscard]] std::size_t signature_bytes(Period /*period*/) const override {
        return size_of(form_, depth_);
    }
    [[nodiscard]] double move_seconds(Period from, Period to) const override {
        if (from == to) return 0;
        // A key that has just been loaded also makes its `Neighbours`, which takes a moment.
        const unsigned height = parting_height(from.value, to.value);
        return seconds_for(height < layer_height ? 1 : std::exp2(height));
    }
    [[nodiscard]] KeyPair derive(ByteView seed, const Progress& progress) const override;
    [[nodiscard]] std::unique_ptr<KeyState> load(ByteView public_key, Period period,
                                                 ByteView secret) const override;
    [[nodiscard]] std::unique_ptr<VerifierState> verifier(ByteView public_key) const override;

private:
    static std::size_t size_of(KesForm form, unsigned depth) {
        return leaf_signature_bytes +
               (form == KesForm::sum ? depth * sizeof(Pair) : (depth + 1) * value_bytes);
    }

    KesForm form_;
    unsigned depth_;
    SchemePtr leaf_;
};

class KesKey final : public KeyState {
public:
    /// Makes a new key, in period 0.
    KesKey(const Kes& scheme, ByteView seed, const Progress& progress)
        : scheme_(scheme),
          seeds_(scheme.depth(), seed, split),
          pairs_(scheme.depth() * sizeof(Pair)) {
        advance_to(Period{0}, progress);
        root_ = pairs_.empty() ? leaf_value(0, part_.public_key)
                               : join(ByteView(pairs_).last(sizeof(Pair)), {});
    }

    KesKey(const Kes& scheme, ByteView root, Period period, ByteView secret)
        : scheme_(scheme), root_(leaf_value(0, root)), leaf_(period.value), seeds_(0, {}) {
        Reader in(secret);
        const ByteView leaf_seed = in.bytes(seed_bytes, "the secret");
        SecretWriter seeds;
        Writer pairs;
        for (unsigned level = 0; level < scheme.depth(); ++level) {
            seeds.bytes(in.bytes(seed_bytes, "the secret"));
            pairs.bytes(in.bytes(sizeof(Pair), "the secret"));
        }
        in.finish();
        Reader saved(seeds.view());
        seeds_ = SeedTree::read(scheme.depth(), leaf_, saved, split);
        pairs_ = pairs.take();
        const ByteView key = pairs_.empty() ? root : half(pairs_, leaf_);
        part_ = {
            {key.begin(), key.end()}, Period{0}, scheme.leaf().load(key, Period{0}, leaf_seed)};
    }

    [[nodiscard]] const Digest& root() const { return root_; }

    [[nodiscard]] std::size_t cached_bytes() const override {
        return neighbours_.values.size() * sizeof(Digest);
    }

    [[nodiscard]] SecretBuffer save() const override {
        SecretWriter out;
        out.bytes(part_.secret->save().view());
        for (std::size_t level = 0; level < scheme_.depth(); ++level) {
            out.bytes(seeds_.saved().subspan(level * seed_bytes, seed_bytes)).bytes(pair_at(level));
        }
        return out.take();
    }

    std::vector<Bytes> sign(std::span<const ByteView> messages, ByteView randomness) override {
        if (scheme_.form() == KesForm::sum) return part_.sign(messages, randomness, pairs_);
        Writer path;
        path.bytes(part_.public_key);
        for (unsigned level = 0; level < scheme_.depth(); ++level)
            path.bytes(half(pair_at(level), ~(leaf_ >> level)));
        return part_.sign(messages, randomness, path.view());
    }

    /// Rebuilds the levels below the highest node above the target that is still only a seed.
    void advance_to(Period target, const Progress& progress) override {
        const std::uint64_t leaf = target.value;
        const unsigned top = seeds_.holder_of(leaf);
        const KeyWork work(progress, "making leaf keys",
                           [&] { return scheme_.seconds_for(std::exp2(top)); });
        Part part = Part::derive(scheme_.leaf(), seeds_.seed_of(0, leaf).view(), Period{0}, {});
        Bytes pairs = pairs_;
        Digest node = leaf_value(leaf, part.public_key);
        const unsigned low = std::min(top, layer_height);
        if (!neighbours_.has(leaf)) neighbours_ = neighbours_of(leaf, node, low);
        for (unsigned level = 0; level < top; ++level) {
            const std::uint64_t index = leaf >> level;
            std::uint8_t* pair = &pairs[level * sizeof(Pair)];
            std::ranges::copy(node, pair + index % 2 * value_bytes);
            std::ranges::copy(level < low ? neighbours_.value_of(level, index ^ 1)
                                          : scheme_.value_of(seeds_, level, index ^ 1),
                              pair + (index ^ 1) % 2 * value_bytes);
            node = join({pair, sizeof(Pair)}, {});
        }
        seeds_ = seeds_.after(leaf);  // the last step that can fail
        leaf_ = leaf;
        pairs_ = std::move(pairs);
        part_ = std::move(part);
    }

    [[nodiscard]] bool matches_public_key() const override {
        return std::ranges::equal(pairs_.empty() ? ByteView(root_) : half(pairs_, leaf_),
                                  part_.public_key) &&
               leads_down(root_, leaf_, pairs_) && part_.secret->matches_public_key();
    }

    /// Whether each seed that is kept for later periods yields the node value that is stored for
    /// it.
    [[nodiscard]] bool future_matches(const Progress& progress) const {
        const KeyWork work(progress, "checking leaf keys", [&] {
            return scheme_.seconds_for(static_cast<double>(scheme_.periods().value - 1 - leaf_));
        });
        for (unsigned level = 0; level < scheme_.depth(); ++level) {
            const std::uint64_t index = leaf_ >> level;
            if (index % 2 == 0 && !std::ranges::equal(scheme_.value_of(seeds_, level, index + 1),
                                                      half(pair_at(level), 1))) {
                return false;
            }
        }
        return true;
    }

private:
    /// The leaf values of the subtree of this height above `leaf`. `value` is that of `leaf`
    /// itself.
    [[nodiscard]] Neighbours neighbours_of(std::uint64_t leaf, const Digest& value,
                                           unsigned height) const {
        Neighbours made{leaf >> height << height, {}};
        const auto take = [&](const Digest& next) { made.values.push_back(next); };
        const Leaves leaves{scheme_.leaf(), seeds_};
        hash_leaves(leaves, made.first, leaf - made.first, leaf_value, take);
        take(value);
        hash_leaves(leaves, leaf + 1, (1UL << height) - made.values.size(), leaf_value, take);
        return made;
    }

    [[nodiscard]] ByteView pair_at(std::size_t level) const {
        return ByteView(pairs_).subspan(level * sizeof(Pair), sizeof(Pair));
    }

    const Kes& scheme_;
    Digest root_{};
    std::uint64_t leaf_ = 0;
    SeedTree seeds_;
    Bytes pairs_;  // from the bottom up
    Part part_;
    Neighbours neighbours_;
};

class KesVerifier final : public VerifierState {
public:
    KesVerifier(const Kes& scheme, ByteView root) : scheme_(scheme), root_(leaf_value(0, root)) {}

    [[nodiscard]] std::vector<bool> verify(std::span<const Claim> claims) const override {
        std::vector<Link> links;
        std::vector<bool> rooted;
        for (const auto& [period, message, signature] : claims) {
            const ByteView path = signature.subspan(leaf_signature_bytes);
            const bool compact = scheme_.form() == KesForm::compact;
            const ByteView key = compact        ? half(path, 0)
                                 : path.empty() ? ByteView(root_)
                                                : half(path, period.value);
            links.push_back({key, {Period{0}, message, signature.first(leaf_signature_bytes)}});
            rooted.push_back(compact ? climb(period.value, path) == root_
                                     : leads_down(root_, period.value, path));
        }
        return both(rooted, verify_links(scheme_.leaf(), links));
    }

private:
    /// Computes the root. `path` is the leaf's value, followed by its siblings from the bottom up.
    static Digest climb(std::uint64_t index, ByteView path) {
        Digest node = leaf_value(index, path);
        for (std::size_t at = value_bytes; at < path.size(); at += value_bytes, index /= 2) {
            const ByteView sibling = path.subspan(at, value_bytes);
            node = index % 2 == 0 ? join(node, sibling) : join(sibling, node);
        }
        return node;
    }

    const Kes& scheme_;
    Digest root_;
};

Scheme::KeyPair Kes::derive(ByteView seed, const Progress& progress) const {
    auto key = std::make_unique<KesKey>(*this, seed, progress);
    return {{key->root().begin(), key->root().end()}, std::move(key)};
}

std::unique_ptr<KeyState> Kes::load(ByteView public_key, Period period, ByteView secret) const {
    return std::make_unique<KesKey>(*this, public_key, period, secret);
}

std::unique_ptr<VerifierState> Kes::verifier(ByteView public_key) const {
    return std::make_unique<KesVerifier>(*this, public_key);
}

}  // namespace

SchemePtr make_kes(KesForm form, unsigned depth) {
    return std::make_shared<const Kes>(form, depth, make_ed25519());
}

SecretKey recover_kes_key(KesForm form, unsigned depth, ByteView secret) {
    const auto scheme = std::make_shared<const Kes>(form, depth, make_ed25519());
    check_keygen(*scheme);
    // Work out the period. A level's seed is erased exactly when the key's path takes the
    // right-hand branch at that level.
    Period period;
    for (unsigned level = 0; level < depth; ++level) {
        if (sodium_is_zero(&secret[kes_secret_bytes(level)], seed_bytes) == 1)
            period.value |= std::uint64_t{1} << level;
    }
    const Digest root = depth == 0 ? leaf_value(0, scheme->leaf().derive_public(secret))
                                   : join(secret.last(sizeof(Pair)), {});
    if (const KesKey key(*scheme, root, period, secret);
        !key.matches_public_key() || !key.future_matches(scoped_progress())) {
        fail(Errc::key_mismatch,
             "the key is damaged: its seeds do not match the Merkle tree that it stores");
    }
    return SecretKey::load(scheme, root, period, secret);
}

}  // namespace fsig::detail
