#pragma once

#include "schemes/generic/composition.hpp"
#include "schemes/generic/sweep.hpp"

namespace fsig::detail {

/// isum(d,A): a Merkle tree over 2^d keys of A (Malkin, Micciancio and Miner).
///
/// A key holds one whole subtree of each layer, and builds the next of each by a leaf for every
/// leaf that it uses, so no update stalls. The builders keep no seeds of their own: they borrow
/// the key's, which reach only later leaves.
class IteratedSum final : public Composition {
public:
    IteratedSum(unsigned depth, SchemePtr leaf);

    [[nodiscard]] std::size_t signature_bytes(Period period) const override;
    [[nodiscard]] double move_seconds(Period from, Period to) const override;
    [[nodiscard]] KeyPair derive(ByteView seed, const Progress& progress) const override;
    [[nodiscard]] Bytes derive_public(ByteView seed) const override;
    [[nodiscard]] std::unique_ptr<KeyState> load(ByteView public_key, Period period,
                                                 ByteView secret) const override;
    [[nodiscard]] std::unique_ptr<VerifierState> verifier(ByteView public_key) const override;

    /// `derive` in instalments: a sweep of the whole tree, to be advanced bit by bit and finished.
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
