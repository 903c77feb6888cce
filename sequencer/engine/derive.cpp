#include "sequencer/engine/derive.hpp"

#include <algorithm>

#include "src/arith/powers.hpp"
#include "src/os/parallel.hpp"

namespace fsig::detail {
namespace {

/// A step multiplies up to this many exponents into one longer exponent, which allows a larger
/// window in the exponentiation.
constexpr std::uint64_t max_round_length = 32;

/// Runs a plan in rounds. In each, every step whose input is ready takes the same number of
/// exponents, so that the round is one batch of equally long powers.
class Derivation {
public:
    Derivation(const PublicInputs& inputs, Plan plan, const Numbers& sources, std::size_t len)
        : inputs_(inputs),
          plan_(std::move(plan)),
          len_(len),
          targets_(inputs.modulus.residues(plan_.outputs.size() * len, sources.secrecy())),
          homes_(plan_.steps.size()),
          latest_(plan_.source_count + plan_.steps.size()) {
        for (std::size_t i = 0; i < plan_.source_count; ++i) latest_[i] = sources[i * len].data();

        // A step that makes a target writes straight into that target's memory.
        for (std::size_t t = 0; t < plan_.outputs.size(); ++t) {
            if (plan_.outputs[t] < plan_.source_count) continue;
            homes_[plan_.outputs[t] - plan_.source_count] = targets_[t * len].data();
        }
        const auto homeless = static_cast<std::size_t>(std::ranges::count(homes_, nullptr));
        between_ = inputs.modulus.residues(homeless * len, sources.secrecy());
        std::size_t used = 0;
        for (Limb*& home : homes_) {
            if (home == nullptr) home = between_[len * used++].data();
        }
    }

    Numbers run(const Progress& progress) {
        ProgressMeter meter(progress, "moving the sequencer", plan_.cost());
        for (auto ready = ready_steps(); !ready.empty(); ready = ready_steps()) {
            meter.add(run_round(ready));
        }
        for (std::size_t t = 0; t < plan_.outputs.size(); ++t) {
            const Limb* value = latest_[plan_.outputs[t]];
            Limb* target = targets_[t * len_].data();
            if (value != target) std::copy_n(value, len_ * targets_.width(), target);
        }
        return std::move(targets_);
    }

private:
    [[nodiscard]] std::vector<std::size_t> ready_steps() const {
        std::vector<std::size_t> ready;
        for (std::size_t s = 0; s < plan_.steps.size(); ++s) {
            const auto& [from, raise] = plan_.steps[s];
            const bool input_done =
                from < plan_.source_count || plan_.steps[from - plan_.source_count].raise.empty();
            if (input_done && !raise.empty()) ready.push_back(s);
        }
        return ready;
    }

    /// Returns how many exponents were used up.
    std::uint64_t run_round(const std::vector<std::size_t>& ready) {
        std::uint64_t length = max_round_length;
        for (const std::size_t s : ready) length = std::min(length, plan_.steps[s].raise.size());
        std::vector<std::uint64_t> indices;
        for (const std::size_t s : ready) plan_.steps[s].raise.take_lowest(length, indices);
        std::vector<PublicInteger> exponents = inputs_.exponents(indices);

        const std::size_t limbs = targets_.width();
        std::vector<LimbSpan> results;
        std::vector<Factor> factors;
        for (std::size_t i = 0; i < ready.size(); ++i) {
            PublicInteger& product = exponents[i * length];
            for (std::size_t j = 1; j < length; ++j) product *= exponents[i * length + j];

            const std::size_t s = ready[i];
            const Limb*& latest = latest_[plan_.source_count + s];
            const Limb* input = latest != nullptr ? latest : latest_[plan_.steps[s].from];
            for (std::size_t j = 0; j < len_; ++j) {
                factors.push_back({{input + j * limbs, limbs}, limbs_of(product)});
                results.emplace_back(homes_[s] + j * limbs, limbs);
            }
            latest = homes_[s];
        }
        products_of_powers(inputs_.modulus, results, factors);
        return indices.size();
    }

    const PublicInputs& inputs_;
    Plan plan_;
    std::size_t len_;
    Numbers targets_;
    Numbers between_;                  // the nodes that are not targets
    std::vector<Limb*> homes_;         // where each step writes
    std::vector<const Limb*> latest_;  // each node's components so far; null before its first round
};

}  // namespace

Numbers derive(const PublicInputs& inputs, Plan plan, const Numbers& sources, std::size_t len,
               const Progress& progress) {
    return Derivation(inputs, std::move(plan), sources, len).run(progress);
}

}  // namespace fsig::detail
