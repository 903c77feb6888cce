#include <algorithm>

#include "schemes/generic/composition.hpp"
#include "schemes/generic/compositions.hpp"
#include "schemes/generic/seed_tree.hpp"
#include "src/hash/kdf.hpp"

namespace fsig::detail {
namespace {

/// bmtree(d,A): a tree with a key of A at every node. An inner key signs once, in its period 0,
/// over both its children's public keys, and is erased; the right child is kept as a seed until it
/// is needed.
class BellareMiner final : public Composition {
public:
    BellareMiner(unsigned depth, SchemePtr a)
        : Composition({formatted("bmtree({},{})", depth, a->name()),
                       capped_product(capped_power_of_two(depth), a->periods().value),
                       a->single_sign(),
                       a->weakness(),
                       a->public_key_bytes(),
                       {(3 * depth + 1) * a->estimate().keygen_seconds,
                        (depth + 1) * a->estimate().largest_signature_bytes +
                            2.0 * depth * static_cast<double>(a->public_key_bytes())},
                       static_cast<double>(depth * (seed_bytes + level_bytes_of(*a))) +
                           largest_part_bytes(*a),
                       a->post_quantum()}),
          depth_(depth),
          level_bytes_(level_bytes_of(*a)),
          a_(std::move(a)) {}

    [[nodiscard]] unsigned depth() const { return depth_; }
    [[nodiscard]] const Scheme& node() const { return *a_; }
    [[nodiscard]] std::uint64_t leaf_of(Period period) const {
        return period.value / a_->periods().value;
    }
    [[nodiscard]] Period within_leaf(Period period) const {
        return Period{period.value % a_->periods().value};
    }

    /// A level of the chain is both children's public keys, then their parent's signature.
    [[nodiscard]] std::size_t level_bytes() const { return level_bytes_; }

    [[nodiscard]] std::size_t signature_bytes(Period period) const override {
        return a_->signature_bytes(within_leaf(period)) + depth_ * level_bytes();
    }

    [[nodiscard]] std::vector<Period> slow_steps(Period last) const override {
        return slow_steps_of_tree(*a_, last);
    }

    [[nodiscard]] double move_seconds(Period from, Period to) const override {
        if (leaf_of(from) == leaf_of(to))
            return a_->move_seconds(within_leaf(from), within_leaf(to));
        // Each level takes two keys and a signature.
        return 3 * parting_height(leaf_of(from), leaf_of(to)) * a_->estimate().keygen_seconds +
               derive_seconds(*a_, within_leaf(to));
    }

    /// Adds a link for each level of `chain`, from the root down, and returns the leaf's public
    /// key. `messages` owns the signed messages, to which the links point.
    ByteView add_links(std::vector<Link>& links, std::vector<Bytes>& messages, ByteView root,
                       std::uint64_t leaf, ByteView chain) const {
        const std::size_t key_bytes = a_->public_key_bytes();
        ByteView key = root;
        for (unsigned height = depth_; height > 0; --height) {
            const ByteView level = chain.subspan((height - 1) * level_bytes(), level_bytes());
            messages.push_back(
                children_message(height, ancestor(leaf, height), level.first(2 * key_bytes)));
            links.push_back({key, {Period{0}, messages.back(), level.subspan(2 * key_bytes)}});
            key = level.subspan(ancestor(leaf, height - 1) % 2 * key_bytes, key_bytes);
        }
        return key;
    }

    static Bytes children_message(unsigned height, std::uint64_t index, ByteView children) {
        return Writer()
            .field("fsig bmtree children v1")
            .u8(height)
            .u64(index)
            .bytes(children)
            .take();
    }

    /// Derives the seed of a node's key. The key cannot use the node's seed itself, because that
    /// also yields the children's seeds.
    static SecretBuffer key_seed(ByteView node_seed) {
        SecretBuffer seed(seed_bytes);
        kdf(seed.span(), "fsig bmtree key v1", {node_seed});
        return seed;
    }

    [[nodiscard]] KeyPair derive(ByteView seed, const Progress& progress) const override;
    [[nodiscard]] Bytes derive_public(ByteView seed) const override {
        return derive_public_part(*a_, key_seed(seed).view());
    }
    [[nodiscard]] std::unique_ptr<KeyState> load(ByteView public_key, Period period,
                                                 ByteView secret) const override;
    [[nodiscard]] std::unique_ptr<VerifierState> verifier(ByteView public_key) const override;

private:
    static std::size_t level_bytes_of(const Scheme& a) {
        return 2 * a.public_key_bytes() + a.signature_bytes(Period{0});
    }

    unsigned depth_;
    std::size_t level_bytes_;
    SchemePtr a_;
};

class BellareMinerKey final : public KeyState {
public:
    /// Makes a new key, in period 0.
    BellareMinerKey(const BellareMiner& scheme, ByteView seed, const Progress& progress)
        : scheme_(scheme),
          root_(scheme.derive_public(seed)),
          seeds_(scheme.depth(), seed),
          chain_(scheme.depth() * scheme.level_bytes()) {
        descend(Period{0}, progress);
    }

    BellareMinerKey(const BellareMiner& scheme, ByteView root, Period period, Reader& in)
        : scheme_(scheme),
          root_(root.begin(), root.end()),
          leaf_(scheme.leaf_of(period)),
          seeds_(SeedTree::read(scheme.depth(), leaf_, in)) {
        const ByteView chain = in.bytes(scheme.depth() * scheme.level_bytes(), "the secret");
        chain_.assign(chain.begin(), chain.end());
        const std::size_t size = root.size();
        part_ = Part::read(scheme.node(), scheme.within_leaf(period), in,
                           chain.empty() ? root : chain.subspan(leaf_ % 2 * size, size));
    }

    [[nodiscard]] const Bytes& root() const { return root_; }

    [[nodiscard]] std::size_t cached_bytes() const override { return part_.secret->cached_bytes(); }

    [[nodiscard]] SecretBuffer save() const override {
        SecretWriter out;
        part_.write_secret(out.bytes(seeds_.saved()).bytes(chain_));
        return out.take();
    }

    std::vector<Bytes> sign(std::span<const ByteView> messages, ByteView randomness) override {
        return part_.sign(messages, randomness, chain_);
    }

    void advance_to(Period target, const Progress& progress) override {
        if (scheme_.leaf_of(target) != leaf_) return descend(target, progress);
        part_.advance_to(scheme_.within_leaf(target), progress);
    }

    [[nodiscard]] bool matches_public_key() const override {
        std::vector<Link> links;
        std::vector<Bytes> messages;
        return std::ranges::equal(scheme_.add_links(links, messages, root_, leaf_, chain_),
                                  part_.public_key) &&
               std::ranges::all_of(verify_links(scheme_.node(), links), std::identity{}) &&
               part_.secret->matches_public_key();
    }

private:
    /// Goes down to the target's leaf from the highest node above it that is still only a seed.
    /// That node's public key is already certified by the higher levels of the chain.
    void descend(Period target, const Progress& progress) {
        const Scheme& a = scheme_.node();
        const std::uint64_t leaf = scheme_.leaf_of(target);
        const auto seed_at = [&](unsigned height, std::uint64_t index) {
            return BellareMiner::key_seed(seeds_.seed_of(height, index).view());
        };
        Bytes chain = chain_;
        unsigned height = seeds_.holder_of(leaf);
        SecretBuffer seed = seed_at(height, ancestor(leaf, height));
        Part node = Part::derive(a, seed.view(), Period{0}, progress);
        for (; height > 0; --height) {
            const std::uint64_t index = ancestor(leaf, height - 1);
            SecretBuffer child_seed = seed_at(height - 1, index);
            Part child = Part::derive(a, child_seed.view(), Period{0}, progress);
            const Bytes other = derive_public_part(a, seed_at(height - 1, index ^ 1).view());

            Writer level;
            level.bytes(index % 2 == 0 ? child.public_key : other)
                .bytes(index % 2 == 0 ? other : child.public_key);
            level.bytes(node.certify(
                BellareMiner::children_message(height, index / 2, level.view()), seed.view()));
            std::ranges::copy(level.view(), &chain[(height - 1) * scheme_.level_bytes()]);
            node = std::move(child);
            seed = std::move(child_seed);
        }
        node.advance_to(scheme_.within_leaf(target), progress);
        seeds_ = seeds_.after(leaf);  // the last step that can fail
        leaf_ = leaf;
        chain_ = std::move(chain);
        part_ = std::move(node);
    }

    const BellareMiner& scheme_;
    Bytes root_;
    std::uint64_t leaf_ = 0;
    SeedTree seeds_;
    Bytes chain_;  // the levels of the certificate chain, from the bottom up
    Part part_;
};

class BellareMinerVerifier final : public VerifierState {
public:
    BellareMinerVerifier(const BellareMiner& scheme, ByteView root)
        : scheme_(scheme), root_(root.begin(), root.end()) {
        static_cast<void>(scheme.node().verifier(root));
    }

    [[nodiscard]] std::vector<bool> verify(std::span<const Claim> claims) const override {
        std::vector<Link> links;
        std::vector<Bytes> messages;
        for (const auto& [period, message, signature] : claims) {
            const Period inner = scheme_.within_leaf(period);
            const std::size_t own = scheme_.node().signature_bytes(inner);
            const ByteView key = scheme_.add_links(links, messages, root_, scheme_.leaf_of(period),
                                                   signature.subspan(own));
            links.push_back({key, {inner, message, signature.first(own)}});
        }
        const std::vector<bool> answers = verify_links(scheme_.node(), links);
        std::vector<bool> good(claims.size(), true);
        for (std::size_t i = 0; i < answers.size(); ++i) {
            if (!answers[i]) good[i / (scheme_.depth() + 1)] = false;
        }
        return good;
    }

private:
    const BellareMiner& scheme_;
    Bytes root_;
};

Scheme::KeyPair BellareMiner::derive(ByteView seed, const Progress& progress) const {
    auto key = std::make_unique<BellareMinerKey>(*this, seed, progress);
    return {key->root(), std::move(key)};
}

std::unique_ptr<KeyState> BellareMiner::load(ByteView public_key, Period period,
                                             ByteView secret) const {
    Reader in(secret);
    auto key = std::make_unique<BellareMinerKey>(*this, public_key, period, in);
    in.finish();
    return key;
}

std::unique_ptr<VerifierState> BellareMiner::verifier(ByteView public_key) const {
    return std::make_unique<BellareMinerVerifier>(*this, public_key);
}

}  // namespace

SchemePtr make_bellare_miner(unsigned depth, SchemePtr a) {
    return std::make_shared<const BellareMiner>(depth, std::move(a));
}

}  // namespace fsig::detail
