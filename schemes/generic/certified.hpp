#pragma once

#include "schemes/generic/composition.hpp"
#include "schemes/generic/iterated_sum.hpp"

namespace fsig::detail {

/// A scheme whose life is a run of *epochs*. Each has its own lower key, which signs the messages,
/// and is certified by one upper key in the period of the epoch's number. The upper key moves on as
/// soon as it has certified, or a thief could certify a new lower key and sign the past.
///
/// The public key is the upper key's.
class Certified : public Composition {
public:
    struct Place {
        std::uint64_t epoch;
        Period period;  ///< of the lower key
    };

    /// There are no more `epochs` than `upper` has periods.
    Certified(Facts facts, SchemePtr upper, std::uint64_t epochs)
        : Composition(std::move(facts)), upper_(std::move(upper)), epochs_(epochs) {}

    [[nodiscard]] const Scheme& upper() const { return *upper_; }
    [[nodiscard]] std::uint64_t epochs() const { return epochs_; }

    [[nodiscard]] virtual Place locate(Period period) const = 0;
    [[nodiscard]] virtual const Scheme& lower(std::uint64_t epoch) const = 0;

    /// The next epoch's key, where that is a tree to be built during this one.
    struct Preparation {
        const IteratedSum* tree = nullptr;
        std::uint64_t leaves_done = 0;
    };
    [[nodiscard]] virtual Preparation preparation(Place /*place*/) const { return {}; }

    [[nodiscard]] std::size_t signature_bytes(Period period) const final;
    [[nodiscard]] double move_seconds(Period from, Period to) const final;
    [[nodiscard]] KeyPair derive(ByteView seed, const Progress& progress) const final;
    [[nodiscard]] Bytes derive_public(ByteView seed) const final;
    [[nodiscard]] std::unique_ptr<KeyState> load(ByteView public_key, Period period,
                                                 ByteView secret) const final;
    [[nodiscard]] std::unique_ptr<VerifierState> verifier(ByteView public_key) const final;

    /// What the upper key signs.
    [[nodiscard]] static Bytes certificate_message(std::uint64_t epoch, ByteView lower_key) {
        return Writer().field("fsig certificate v1").u64(epoch).bytes(lower_key).take();
    }

private:
    SchemePtr upper_;
    std::uint64_t epochs_;
};

}  // namespace fsig::detail
