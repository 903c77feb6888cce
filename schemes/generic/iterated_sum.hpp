#pragma once

#include "schemes/generic/composition.hpp"
#include "schemes/generic/sweep.hpp"

namespace fsig::detail {

/// isum(d,A): a Merkle tree over 2^d keys of A (Malkin, Micciancio and Miner).
///
/// A key holds the current subtree of each layer (see sweep.hpp). For every leaf that it uses, it
/// also builds one leaf of each layer's next subtree, so that no update takes long. Those
/// unfinished subtrees store no seeds. They use the key's own seeds, which yield only later leaves.
class IteratedSum final : public Composition {
public:
    IteratedSum(unsigned depth, SchemePtr leaf);

    [[nodiscard]] std::size_t signature_bytes(Period period) const override;
    [[nodiscard]] double move_seconds(Period from, Period to) const override;
    [[nodiscard]] std::vector<Period> slow_steps(Period last) const override {
        return slow_steps_of_tree(*leaf_, last);
    }
    [[nodiscard]] KeyPair derive(ByteView seed, const Progress& progress) const override;
    [[nodiscard]] Bytes derive_public(ByteView seed) const override;
    [[nodiscard]] std::unique_ptr<KeyState> load(ByteView public_key, Period period,
                                                 ByteView secret) const override;
    [[nodiscard]] std::unique_ptr<VerifierState> verifier(ByteView public_key) const override;

    /// These three do the work of `derive` in instalments: `start` begins a sweep of the whole
    /// tree, `advance` builds more of its leaves, and `finish` builds the rest and returns the key.
    [[nodiscard]] Sweep start() const { return {depth_, 0, 0}; }
    void advance(Sweep& sweep, std::uint64_t done, ByteView seed, const Progress& progress) const;
    [[nodiscard]] KeyPair finish(Sweep sweep, ByteView seed, const Progress& progress) const;

    [[nodiscard]] unsigned depth() const { return depth_; }
    [[nodiscard]] const Scheme& leaf() const { return *leaf_; }

private:
    unsigned depth_;
    SchemePtr leaf_;
};

}  // namespace fsig::detail
