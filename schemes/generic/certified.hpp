#pragma once

#include "schemes/generic/composition.hpp"
#include "schemes/generic/iterated_sum.hpp"

namespace fsig::detail {

/// The base class of product, iprod and mmm. A key's periods are divided into *epochs*. Each epoch
/// has its own *lower key*, which signs the messages. A single *upper key* certifies the lower
/// keys: it signs epoch i's in its own period i. The upper key moves on as soon as it has signed,
/// or else a thief could certify a new lower key and forge signatures for past periods.
///
/// The public key is the upper key's.
class Certified : public Composition {
public:
    struct Place {
        std::uint64_t epoch;
        Period period;  ///< the lower key's own period
    };

    /// `epochs` must not exceed the number of periods of `upper`.
    Certified(Facts facts, SchemePtr upper, std::uint64_t epochs)
        : Composition(std::move(facts)), upper_(std::move(upper)), epochs_(epochs) {}

    [[nodiscard]] const Scheme& upper() const { return *upper_; }
    [[nodiscard]] std::uint64_t epochs() const { return epochs_; }

    [[nodiscard]] virtual Place locate(Period period) const = 0;
    [[nodiscard]] virtual const Scheme& lower(std::uint64_t epoch) const = 0;

    /// For a scheme that builds the next epoch's tree during the current epoch, as mmm does: that
    /// tree, and how many of its leaves should be done by now. Otherwise `tree` is null.
    struct Preparation {
        const IteratedSum* tree = nullptr;
        std::uint64_t leaves_done = 0;
    };
    [[nodiscard]] virtual Preparation preparation(Place /*place*/) const { return {}; }

    [[nodiscard]] std::size_t signature_bytes(Period period) const final;
    [[nodiscard]] double move_seconds(Period from, Period to) const final;
    [[nodiscard]] std::vector<Period> slow_steps(Period last) const final;
    [[nodiscard]] KeyPair derive(ByteView seed, const Progress& progress) const final;
    [[nodiscard]] Bytes derive_public(ByteView seed) const final;
    [[nodiscard]] std::unique_ptr<KeyState> load(ByteView public_key, Period period,
                                                 ByteView secret) const final;
    [[nodiscard]] std::unique_ptr<VerifierState> verifier(ByteView public_key) const final;

    /// What the upper key signs.
    [[nodiscard]] static Bytes certificate_message(std::uint64_t epoch, ByteView lower_key) {
        return Writer().field("fsig certificate v1").u64(epoch).bytes(lower_key).take();
    }

protected:
    /// The properties of a scheme in which `upper` certifies lower keys. `first` is the scheme of
    /// the lower key that keygen makes, and `largest` that of the largest lower key.
    /// `prepared_bytes` is the most that a key holds of the next epoch's tree.
    [[nodiscard]] static Facts facts_of(std::string name, std::uint64_t periods,
                                        const Scheme& upper, const Scheme& first,
                                        const Scheme& largest, double prepared_bytes = 0);

    /// For epochs that are each twice as long as the one before.
    [[nodiscard]] static Place locate_in_doubling_epochs(Period period,
                                                         std::uint64_t first_periods);

private:
    SchemePtr upper_;
    std::uint64_t epochs_;
};

}  // namespace fsig::detail
