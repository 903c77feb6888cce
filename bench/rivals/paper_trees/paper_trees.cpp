#include "bench/rivals/paper_trees/paper_trees.hpp"

#include <cmath>

#include "bench/rivals/linear/linear.hpp"
#include "schemes/generic/certified.hpp"
#include "schemes/generic/compositions.hpp"

namespace rivals::paper_trees {

using namespace fsig;
using namespace fsig::detail;

namespace {

class PaperSum final : public Composition {
public:
    explicit PaperSum(std::shared_ptr<const IteratedSum> ours)
        : Composition({formatted("isum-paper({},{})", ours->depth(), ours->leaf().name()),
                       ours->periods().value,
                       ours->single_sign(),
                       ours->weakness(),
                       ours->public_key_bytes(),
                       {std::exp2(ours->depth()) * ours->leaf().estimate().keygen_seconds,
                        ours->estimate().largest_signature_bytes},
                       static_cast<double>(ours->depth() * (seed_bytes + sizeof(Digest)) +
                                           ours->leaf().public_key_bytes()) +
                           largest_part_bytes(ours->leaf()),
                       ours->post_quantum()}),
          ours_(std::move(ours)) {}

    [[nodiscard]] const IteratedSum& ours() const { return *ours_; }
    [[nodiscard]] unsigned depth() const { return ours_->depth(); }
    [[nodiscard]] const Scheme& leaf() const { return ours_->leaf(); }
    [[nodiscard]] std::uint64_t leaf_of(Period period) const {
        return period.value / leaf().periods().value;
    }
    [[nodiscard]] Period within_leaf(Period period) const {
        return Period{period.value % leaf().periods().value};
    }

    [[nodiscard]] std::size_t signature_bytes(Period period) const override {
        return ours_->signature_bytes(period);
    }
    [[nodiscard]] double move_seconds(Period from, Period to) const override {
        if (leaf_of(from) == leaf_of(to))
            return leaf().move_seconds(within_leaf(from), within_leaf(to));
        const double others = std::exp2(parting_height(leaf_of(from), leaf_of(to))) - 1;
        return others * leaf().estimate().keygen_seconds + derive_seconds(leaf(), within_leaf(to));
    }
    [[nodiscard]] std::vector<Period> slow_steps(Period last) const override {
        return ours_->slow_steps(last);
    }
    [[nodiscard]] KeyPair derive(ByteView seed, const Progress& progress) const override;
    [[nodiscard]] Bytes derive_public(ByteView seed) const override {
        return ours_->derive_public(seed);
    }
    [[nodiscard]] std::unique_ptr<KeyState> load(ByteView public_key, Period period,
                                                 ByteView secret) const override;
    [[nodiscard]] std::unique_ptr<VerifierState> verifier(ByteView public_key) const override {
        return ours_->verifier(public_key);
    }

private:
    std::shared_ptr<const IteratedSum> ours_;
};

class PaperSumKey final : public KeyState {
public:
    PaperSumKey(const PaperSum& scheme, ByteView seed, const Progress& progress)
        : scheme_(scheme), seeds_(scheme.depth(), seed), path_(scheme.depth() * sizeof(Digest)) {
        enter(Period{0}, scheme.depth(), progress);
        root_ = root_from_path(0, part_.public_key, path_);
    }

    PaperSumKey(const PaperSum& scheme, ByteView root, Period period, Reader& in)
        : scheme_(scheme),
          root_(Reader(root).array<sizeof(Digest)>("the public key")),
          leaf_(scheme.leaf_of(period)),
          seeds_(SeedTree::read(scheme.depth(), leaf_, in)),
          path_(Writer().bytes(in.bytes(scheme.depth() * sizeof(Digest), "the secret")).take()),
          part_(Part::read(scheme.leaf(), scheme.within_leaf(period), in)) {}

    [[nodiscard]] const Digest& root() const { return root_; }

    std::vector<Bytes> sign(std::span<const ByteView> messages, ByteView randomness) override {
        return part_.sign(messages, randomness,
                          Writer().bytes(part_.public_key).bytes(path_).view());
    }

    void advance_to(Period target, const Progress& progress) override {
        const std::uint64_t leaf = scheme_.leaf_of(target);
        if (leaf == leaf_) return part_.advance_to(scheme_.within_leaf(target), progress);
        enter(target, parting_height(leaf_, leaf), progress);
    }

    [[nodiscard]] bool matches_public_key() const override {
        return root_from_path(leaf_, part_.public_key, path_) == root_ &&
               part_.secret->matches_public_key();
    }

    [[nodiscard]] SecretBuffer save() const override {
        SecretWriter out;
        part_.write_secret(out.bytes(seeds_.saved()).bytes(path_).bytes(part_.public_key));
        return out.take();
    }
    [[nodiscard]] std::size_t cached_bytes() const override { return part_.secret->cached_bytes(); }

private:
    /// Builds the subtree of height `top` that holds the target's leaf.
    void enter(Period target, unsigned top, const Progress& progress) {
        const Scheme& a = scheme_.leaf();
        const std::uint64_t leaf = scheme_.leaf_of(target);
        const KeyWork work(progress, "making leaf keys",
                           [&] { return std::exp2(top) * a.estimate().keygen_seconds; });
        Bytes path = path_;
        const auto put = [&](unsigned height, const Digest& node) {
            std::ranges::copy(node, &path[height * sizeof(Digest)]);
        };
        for (unsigned height = 0; height < top; ++height) {
            Sweep sibling(height, (leaf >> height) ^ 1, height);
            sibling.advance(sibling.size(), {a, seeds_});
            put(height, sibling.root());
        }
        // The subtree that the key leaves becomes the new one's sibling.
        if (top < scheme_.depth())
            put(top, root_from_path(leaf_, part_.public_key,
                                    ByteView(path_).first(top * sizeof(Digest))));
        Part part =
            Part::derive(a, seeds_.seed_of(0, leaf).view(), scheme_.within_leaf(target), progress);
        seeds_ = seeds_.after(leaf);  // the last step that can fail
        leaf_ = leaf;
        path_ = std::move(path);
        part_ = std::move(part);
    }

    const PaperSum& scheme_;
    Digest root_{};
    std::uint64_t leaf_ = 0;
    SeedTree seeds_;
    Bytes path_;  // the leaf's siblings, from the bottom up
    Part part_;
};

Scheme::KeyPair PaperSum::derive(ByteView seed, const Progress& progress) const {
    auto key = std::make_unique<PaperSumKey>(*this, seed, progress);
    return {{key->root().begin(), key->root().end()}, std::move(key)};
}

std::unique_ptr<KeyState> PaperSum::load(ByteView public_key, Period period,
                                         ByteView secret) const {
    Reader in(secret);
    auto key = std::make_unique<PaperSumKey>(*this, public_key, period, in);
    in.finish();
    return key;
}

class PaperMmm final : public Certified {
public:
    PaperMmm(std::string name, const SchemePtr& upper, std::vector<SchemePtr> trees,
             std::uint64_t each)
        : Certified(
              facts_of(std::move(name), capped_product(max_count >> (64 - trees.size()), each),
                       *upper, *trees.front(), *trees.back()),
              upper, trees.size()),
          each_(each),
          trees_(std::move(trees)) {}

    [[nodiscard]] Place locate(Period period) const override {
        return locate_in_doubling_epochs(period, each_);
    }
    [[nodiscard]] const Scheme& lower(std::uint64_t epoch) const override { return *trees_[epoch]; }

private:
    std::uint64_t each_;  // the periods of a leaf
    std::vector<SchemePtr> trees_;
};

}  // namespace

SchemePtr make_isum(std::uint64_t depth, const SchemePtr& a) {
    if (depth > max_merkle_depth)
        fail(Errc::invalid_argument, "in isum-paper(d,A), d is at most {}", max_merkle_depth);
    return std::make_shared<const PaperSum>(
        std::make_shared<const IteratedSum>(static_cast<unsigned>(depth), a));
}

const IteratedSum* our_form_of(const Scheme& scheme) {
    const auto* paper = dynamic_cast<const PaperSum*>(&scheme);
    return paper == nullptr ? nullptr : &paper->ours();
}

SchemePtr make_mmm(std::uint64_t upper_depth, const SchemePtr& a) {
    if (upper_depth > mmm_upper_depth)
        fail(Errc::invalid_argument, "in mmm-paper(u,A), u is at most {}", mmm_upper_depth);
    std::vector<SchemePtr> trees;
    while (trees.size() < std::size_t{1} << upper_depth)
        trees.push_back(make_isum(trees.size(), a));
    return std::make_shared<const PaperMmm>(formatted("mmm-paper({},{})", upper_depth, a->name()),
                                            make_isum(upper_depth, a), std::move(trees),
                                            a->periods().value);
}

SchemePtr make_flat_frog(const SchemePtr& a) {
    return make_mmm_under(formatted("frog-flat({})", a->name()),
                          linear::make_trivial(mmm_upper_depth, a), a);
}

}  // namespace rivals::paper_trees
