#include "schemes/generic/iterated_sum.hpp"

#include <algorithm>
#include <cmath>

#include "schemes/generic/compositions.hpp"

namespace fsig::detail {
namespace {

constexpr std::string_view leaves_stage = "making leaf keys";

/// The public nodes that a key holds at one leaf. Copies share them.
class Nodes {
public:
    /// The nodes at leaf 0, taken from the finished sweep of the whole tree.
    Nodes(unsigned depth, const Sweep& whole) : depth_(depth), leaf_(0) {
        for (unsigned h = 0; h < depth; ++h) rows_.push_back(whole.kept(h));
        for (unsigned low = 0; low < depth; low += layer_height)
            next_.push_back(next_sweep(low, 0));
    }

    Nodes(unsigned depth, std::uint64_t leaf, Reader& in) : depth_(depth), leaf_(leaf) {
        for (unsigned h = 0; h < depth; ++h) {
            std::vector<Digest> row(std::size_t{1} << (layer_top(h, depth) - h));
            for (Digest& node : row) node = in.array<sizeof(Digest)>("the secret");
            rows_.push_back(std::make_shared<const std::vector<Digest>>(std::move(row)));
        }
        for (unsigned low = 0; low < depth; low += layer_height) {
            if (auto& sweep = next_.emplace_back(next_sweep(low, leaf)))
                sweep->read(leaf % sweep->size(), in);
        }
    }

    /// The most that `write` writes. The rows are what a sweep of the whole tree keeps.
    static double largest_bytes(unsigned depth) {
        double bytes = Sweep::largest_bytes(depth, 0);
        for (unsigned low = 0; low + layer_height < depth; low += layer_height)
            bytes += Sweep::largest_bytes(low + layer_height, low);
        return bytes;
    }

    void write(SecretWriter& out) const {
        for (const auto& row : rows_) {
            for (const Digest& node : *row) out.bytes(node);
        }
        for (const auto& sweep : next_) {
            if (sweep) sweep->write(out);
        }
    }

    [[nodiscard]] std::uint64_t leaf() const { return leaf_; }

    /// The leaf's siblings, from the bottom up.
    void write_path(Writer& out) const {
        for (unsigned h = 0; h < depth_; ++h)
            out.bytes((*rows_[h])[((leaf_ >> h) ^ 1) % rows_[h]->size()]);
    }

    /// The nodes at a later leaf. `leaves` has the seeds of all the leaves that follow the current
    /// one.
    [[nodiscard]] Nodes at(std::uint64_t target, Leaves leaves, const Progress& progress) const {
        struct Task {
            Sweep* sweep;
            std::uint64_t done;
        };
        std::vector<Task> tasks;
        Nodes later = *this;
        later.leaf_ = target;
        std::vector<std::optional<Sweep>> entered(next_.size());
        for (unsigned layer = 0; layer < next_.size(); ++layer) {
            const unsigned low = layer * layer_height;
            const unsigned top = layer_top(low, depth_);
            std::optional<Sweep>& next = later.next_[layer];
            if (const std::uint64_t steps = (target >> top) - (leaf_ >> top); steps != 0) {
                // A jump skips the subtrees in between.
                entered[layer] = steps == 1 ? *next : Sweep(top, target >> top, low);
                tasks.push_back({&*entered[layer], entered[layer]->size()});
                next = next_sweep(low, target);
            }
            if (next) tasks.push_back({&*next, target % next->size()});
        }

        const KeyWork work(progress, leaves_stage, [&] {
            double count = 0;
            for (const Task& task : tasks)
                count += static_cast<double>(task.done - task.sweep->done());
            return count * leaves.scheme.estimate().keygen_seconds;
        });
        for (const auto& [sweep, done] : tasks) sweep->advance(done, leaves);
        for (unsigned h = 0; h < depth_; ++h) {
            if (const auto& sweep = entered[h / layer_height]) later.rows_[h] = sweep->kept(h);
        }
        return later;
    }

private:
    /// A new sweep of the subtree that follows the one above `leaf`, in the layer that starts at
    /// height `low`. Returns nothing if there is no later subtree.
    [[nodiscard]] std::optional<Sweep> next_sweep(unsigned low, std::uint64_t leaf) const {
        const unsigned top = layer_top(low, depth_);
        const std::uint64_t index = (leaf >> top) + 1;
        if (index >> (depth_ - top) != 0) return std::nullopt;
        return Sweep(top, index, low);
    }

    unsigned depth_;
    std::uint64_t leaf_;
    std::vector<std::shared_ptr<const std::vector<Digest>>> rows_;  // by height
    std::vector<std::optional<Sweep>> next_;                        // by layer
};

class IteratedSumKey final : public KeyState {
public:
    IteratedSumKey(const IteratedSum& scheme, ByteView root, SeedTree seeds, Nodes nodes, Part part)
        : scheme_(scheme),
          root_(root.begin(), root.end()),
          seeds_(std::move(seeds)),
          nodes_(std::move(nodes)),
          part_(std::move(part)),
          proof_(proof_of(part_, nodes_)) {}

    std::vector<Bytes> sign(std::span<const ByteView> messages, ByteView randomness) override {
        return part_.sign(messages, randomness, proof_);
    }

    void advance_to(Period target, const Progress& progress) override {
        const Scheme& a = scheme_.leaf();
        const std::uint64_t leaf = target.value / a.periods().value;
        const Period inner{target.value % a.periods().value};
        if (leaf == nodes_.leaf()) return part_.advance_to(inner, progress);

        Nodes nodes = nodes_.at(leaf, {a, seeds_}, progress);
        Part part = Part::derive(a, seeds_.seed_of(0, leaf).view(), inner, progress);
        Bytes proof = proof_of(part, nodes);
        seeds_ = seeds_.after(leaf);  // the last step that can fail
        nodes_ = std::move(nodes);
        part_ = std::move(part);
        proof_ = std::move(proof);
    }

    [[nodiscard]] bool matches_public_key() const override {
        const ByteView path = ByteView(proof_).subspan(part_.public_key.size());
        return std::ranges::equal(root_from_path(nodes_.leaf(), part_.public_key, path), root_) &&
               part_.secret->matches_public_key();
    }

    [[nodiscard]] std::size_t cached_bytes() const override { return part_.secret->cached_bytes(); }

    [[nodiscard]] SecretBuffer save() const override {
        SecretWriter out;
        nodes_.write(out.bytes(seeds_.saved()));
        part_.write_secret(out.bytes(part_.public_key));
        return out.take();
    }

private:
    static Bytes proof_of(const Part& part, const Nodes& nodes) {
        Writer out;
        nodes.write_path(out.bytes(part.public_key));
        return out.take();
    }

    const IteratedSum& scheme_;
    Bytes root_;
    SeedTree seeds_;
    Nodes nodes_;
    Part part_;
    Bytes proof_;  // what follows the leaf's signature
};

class IteratedSumVerifier final : public VerifierState {
public:
    IteratedSumVerifier(const IteratedSum& scheme, ByteView root)
        : scheme_(scheme), root_(root.begin(), root.end()) {}

    [[nodiscard]] std::vector<bool> verify(std::span<const Claim> claims) const override {
        const Scheme& a = scheme_.leaf();
        std::vector<Link> links;
        std::vector<bool> rooted;
        for (const auto& [period, message, signature] : claims) {
            const Period inner{period.value % a.periods().value};
            Reader in(signature);
            const ByteView own = in.bytes(a.signature_bytes(inner), "the signature");
            const ByteView key = in.bytes(a.public_key_bytes(), "the signature");
            const ByteView path = in.bytes(scheme_.depth() * sizeof(Digest), "the signature");
            links.push_back({key, {inner, message, own}});
            rooted.push_back(std::ranges::equal(
                root_from_path(period.value / a.periods().value, key, path), root_));
        }
        return both(rooted, verify_links(a, links));
    }

private:
    const IteratedSum& scheme_;
    Bytes root_;
};

}  // namespace

IteratedSum::IteratedSum(unsigned depth, SchemePtr leaf)
    : Composition({formatted("isum({},{})", depth, leaf->name()),
                   capped_product(capped_power_of_two(depth), leaf->periods().value),
                   leaf->single_sign(),
                   leaf->weakness(),
                   sizeof(Digest),
                   {(std::exp2(depth) + 1) * leaf->estimate().keygen_seconds,
                    leaf->estimate().largest_signature_bytes +
                        static_cast<double>(leaf->public_key_bytes() + depth * sizeof(Digest))},
                   static_cast<double>(depth * seed_bytes + leaf->public_key_bytes()) +
                       Nodes::largest_bytes(depth) + largest_part_bytes(*leaf),
                   leaf->post_quantum()}),
      depth_(depth),
      leaf_(std::move(leaf)) {}

std::size_t IteratedSum::signature_bytes(Period period) const {
    return leaf_->signature_bytes(Period{period.value % leaf_->periods().value}) +
           leaf_->public_key_bytes() + depth_ * sizeof(Digest);
}

double IteratedSum::move_seconds(Period from, Period to) const {
    const std::uint64_t a = leaf_->periods().value;
    const std::uint64_t start = from.value / a;
    const std::uint64_t target = to.value / a;
    const Period inner{to.value % a};
    if (start == target) return leaf_->move_seconds(Period{from.value % a}, inner);

    // Count the leaves that `Nodes::at` makes, layer by layer.
    double leaves = 0;
    for (unsigned low = 0; low < depth_; low += layer_height) {
        const unsigned top = layer_top(low, depth_);
        const std::uint64_t size = std::uint64_t{1} << top;
        const std::uint64_t steps = (target >> top) - (start >> top);
        if (steps != 0) leaves += static_cast<double>(steps == 1 ? size - start % size : size);
        if (((target >> top) + 1) >> (depth_ - top) == 0) {
            leaves += static_cast<double>(steps == 0 ? target - start : target % size);
        }
    }
    return leaves * leaf_->estimate().keygen_seconds + derive_seconds(*leaf_, inner);
}

void IteratedSum::advance(Sweep& sweep, std::uint64_t done, ByteView seed,
                          const Progress& progress) const {
    const KeyWork work(progress, leaves_stage, [&] {
        return static_cast<double>(done - sweep.done()) * leaf_->estimate().keygen_seconds;
    });
    sweep.advance(done, {*leaf_, SeedTree(depth_, seed)});
}

Scheme::KeyPair IteratedSum::finish(Sweep sweep, ByteView seed, const Progress& progress) const {
    advance(sweep, sweep.size(), seed, progress);
    const SeedTree seeds(depth_, seed);
    Part part = Part::derive(*leaf_, seeds.seed_of(0, 0).view(), Period{0}, progress);
    return {{sweep.root().begin(), sweep.root().end()},
            std::make_unique<IteratedSumKey>(*this, sweep.root(), seeds.after(0),
                                             Nodes(depth_, sweep), std::move(part))};
}

Scheme::KeyPair IteratedSum::derive(ByteView seed, const Progress& progress) const {
    return finish(start(), seed, progress);
}

Bytes IteratedSum::derive_public(ByteView seed) const {
    Sweep sweep(depth_, 0, depth_);
    advance(sweep, sweep.size(), seed, {});
    return {sweep.root().begin(), sweep.root().end()};
}

std::unique_ptr<KeyState> IteratedSum::load(ByteView public_key, Period period,
                                            ByteView secret) const {
    const std::uint64_t a = leaf_->periods().value;
    Reader in(secret);
    SeedTree seeds = SeedTree::read(depth_, period.value / a, in);
    Nodes nodes(depth_, period.value / a, in);
    Part part = Part::read(*leaf_, Period{period.value % a}, in);
    in.finish();
    return std::make_unique<IteratedSumKey>(*this, public_key, std::move(seeds), std::move(nodes),
                                            std::move(part));
}

std::unique_ptr<VerifierState> IteratedSum::verifier(ByteView public_key) const {
    return std::make_unique<IteratedSumVerifier>(*this, public_key);
}

SchemePtr make_iterated_sum(unsigned depth, SchemePtr a) {
    return std::make_shared<const IteratedSum>(depth, std::move(a));
}

}  // namespace fsig::detail
