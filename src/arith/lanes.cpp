#include "src/arith/lanes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "src/os/parallel.hpp"

namespace fsig::detail {
namespace {

using Wide = unsigned __int128;

std::size_t divide_up(std::size_t a, std::size_t b) {
    return (a + b - 1) / b;
}

PerLane<const Modulus*> repeat(const Modulus& modulus) {
    PerLane<const Modulus*> moduli{};
    moduli.fill(&modulus);
    return moduli;
}

/// How many groups to run on the wide kernel. Each job left over runs alone on the narrow kernel.
std::size_t best_wide_groups(const Arithmetic& arithmetic, std::size_t count) {
    const std::size_t lanes = arithmetic.wide->lanes;
    const std::size_t team = threads_at_hand();
    const std::size_t most = divide_up(count, lanes);
    std::size_t best = most;
    std::pair<double, double> best_cost{std::numeric_limits<double>::infinity(), 0};
    for (std::size_t wide = most - std::min(most, team); wide <= most; ++wide) {
        const auto narrow = static_cast<double>(count - std::min(count, wide * lanes));
        const double work = static_cast<double>(wide) * arithmetic.wide_cost + narrow;
        const double time = std::max(
            {static_cast<double>(divide_up(wide, team)) * arithmetic.wide_cost,
             work / static_cast<double>(team), std::ceil(narrow / static_cast<double>(team))});
        if (std::pair{time, work} < best_cost) {
            best_cost = {time, work};
            best = wide;
        }
    }
    return best;
}

}  // namespace

Lanes::Lanes(const Modulus& modulus, std::size_t count, Secrecy secrecy)
    : Lanes(std::span<const Modulus* const>(repeat(modulus)).first(count), secrecy) {}

Lanes::Lanes(std::span<const Modulus* const> moduli, Secrecy secrecy) : count_(moduli.size()) {
    const Arithmetic& arithmetic = moduli[0]->arithmetic();
    kernel_ = count_ == 1 ? arithmetic.narrow : arithmetic.wide;
    digit_bits_ = arithmetic.digit_bits;
    digits_ = arithmetic.digits;
    row_limbs_ = divide_up(digits_ * stride(), kernel_->vector_limbs) * kernel_->vector_limbs;

    const std::size_t modulus_rows = divide_up(kernel_->modulus_limbs(digits_), row_limbs_);
    const std::size_t scratch_rows = divide_up(kernel_->scratch_limbs(digits_), row_limbs_);
    memory_ = rows(own_rows + modulus_rows + scratch_rows, secrecy);
    modulus_ = memory_[own_rows].data();
    scratch_ = memory_[own_rows + modulus_rows].data();

    // A spare lane has a modulus of zero, under which zero stays zero.
    PerLane<Limb> inverses{};
    for (std::size_t lane = 0; lane < count_; ++lane) {
        moduli_[lane] = moduli[lane];
        inverses[lane] = moduli[lane]->inverse();
        split(memory_[temporary], lane, moduli[lane]->value());
        split(memory_[r_squared], lane, moduli[lane]->r_squared());
        memory_[unit][lane] = 1;
    }
    kernel_->prepare(modulus_, memory_[temporary].data(), inverses.data(), digits_, scratch_);
}

void Lanes::split(LimbSpan row, std::size_t lane, LimbView number) const {
    const Limb mask = ~Limb{0} >> (64 - digit_bits_);
    const std::size_t step = stride();
    for (std::size_t i = 0, position = 0; i < digits_; ++i, position += digit_bits_) {
        const std::size_t at = position / 64;
        const Limb low = at < number.size() ? number[at] : 0;
        const Limb high = at + 1 < number.size() ? number[at + 1] : 0;
        row[i * step + lane] = static_cast<Limb>((Wide{high} << 64 | low) >> position % 64) & mask;
    }
}

void Lanes::join(LimbSpan number, LimbView row, std::size_t lane) const {
    std::ranges::fill(number, 0);
    const std::size_t step = stride();
    for (std::size_t i = 0, position = 0; i < digits_; ++i, position += digit_bits_) {
        const std::size_t at = position / 64;
        const Wide digit = Wide{row[i * step + lane]} << position % 64;
        if (at < number.size()) number[at] |= static_cast<Limb>(digit);
        if (at + 1 < number.size()) number[at + 1] |= static_cast<Limb>(digit >> 64);
    }
}

void Lanes::load(LimbSpan row, const PerLane<LimbView>& residues) const {
    for (std::size_t lane = 0; lane < count_; ++lane) split(row, lane, residues[lane]);
}

void Lanes::enter(LimbSpan row, const PerLane<LimbView>& numbers) {
    load(row, numbers);
    multiply(row, row, memory_[r_squared]);
}

void Lanes::enter_one(LimbSpan row) {
    multiply(row, memory_[unit], memory_[r_squared]);
}

void Lanes::leave(const PerLane<LimbSpan>& residues, LimbView row) {
    if (kernel_->leave != nullptr) {
        kernel_->leave(memory_[temporary].data(), row.data(), modulus_, digits_, scratch_);
    } else {
        multiply(memory_[temporary], row, memory_[unit]);
    }
    for (std::size_t lane = 0; lane < count_; ++lane) {
        // The number is now at most n, and n itself must become 0.
        const LimbView n = moduli_[lane]->value();
        join(residues[lane], memory_[temporary], lane);
        subtract_mod(residues[lane], residues[lane], n, n);
    }
}

void Lanes::settle(LimbSpan row) const {
    Limb carry = 0;
    for (Limb& digit : row) {
        carry += digit;
        digit = carry & ((Limb{1} << digit_bits_) - 1);
        carry >>= digit_bits_;
    }
}

// A product is below 2n, so a shifted one is below 2^(2^w) n. Its square comes out below 2n again
// if R is at least 2^(2^(w + 1)) n.
unsigned Lanes::shift_window() const {
    if (kernel_ != moduli_[0]->arithmetic().wide) return 0;
    const std::size_t spare_bits = digits_ * digit_bits_ - moduli_[0]->bits();
    unsigned window = 0;
    while ((4U << window) <= spare_bits && (2U << window) <= digit_bits_) ++window;
    return window;
}

void Lanes::shift(LimbSpan row, const PerLane<Limb>& counts) const {
    const std::size_t step = stride();
    const std::size_t end = digits_ * step;
    Limb* const digits = row.data();
    const Limb mask = (Limb{1} << digit_bits_) - 1;
    for (std::size_t lane = 0; lane < count_; ++lane) {
        const Limb up = counts[lane];
        const Limb down = digit_bits_ - up;
        Limb carry = 0;
        for (std::size_t i = lane; i < end; i += step)
            carry = std::exchange(digits[i], (digits[i] << up & mask) | carry) >> down;
    }
}

void Lanes::fill_powers(Numbers& table, std::size_t first, std::size_t count,
                        const PerLane<LimbView>& bases) {
    enter_one(table[first]);
    enter(table[first + 1], bases);
    for (std::size_t i = 2; i < count; ++i) {
        if (i % 2 == 0) {
            square(table[first + i], table[first + i / 2]);
        } else {
            multiply(table[first + i], table[first + i - 1], table[first + 1]);
        }
    }
}

void Lanes::gather(LimbSpan out, const PerLane<const Limb*>& from, std::size_t stride) const {
    const std::size_t step = this->stride();
    const std::size_t digits = digits_;
    for (std::size_t lane = 0; lane < count_; ++lane) {
        const Limb* source = from[lane];
        for (std::size_t i = 0; i < digits; ++i) out[i * step + lane] = source[i * stride];
    }
}

void for_each_group(const Arithmetic& arithmetic, std::size_t count,
                    const std::function<void(std::size_t, std::size_t)>& run) {
    const std::size_t lanes = arithmetic.wide->lanes;
    const std::size_t wide = best_wide_groups(arithmetic, count);
    const std::size_t in_wide = std::min(count, wide * lanes);
    parallel_for(wide + count - in_wide, [&](std::size_t group) {
        if (group >= wide) return run(in_wide + group - wide, 1);
        run(group * lanes, std::min(lanes, count - group * lanes));
    });
}

}  // namespace fsig::detail
