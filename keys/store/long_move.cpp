#include "keys/store/long_move.hpp"

#include <algorithm>

#include "src/os/key_work.hpp"

namespace fsig::detail {
namespace {

/// A long move's first stretch has `first_stretch` periods, and a stretch grows by a factor of
/// `stretch_growth` at a time.
constexpr std::uint64_t first_stretch = 256;
constexpr std::uint64_t stretch_growth = 4;

/// Where a long move should next save the key, about `stretch` periods on.
///
/// Reaching a stop must save at least 1/`most_waste` as much later work as it costs. In a tree or a
/// product, stopping in a part that the move would otherwise skip only adds work, perhaps years of
/// it.
Period next_stop(const Scheme& scheme, Period from, Period target, std::uint64_t stretch) {
    constexpr double most_waste = 32;
    const std::uint64_t left = target.value - from.value;
    // A short last stretch would cost more than its share. The other stretches end at a round
    // index, where the sequencer's lower levels are cheapest to rebuild.
    for (; stretch <= left / 2;
         stretch = stretch < left / stretch_growth ? stretch * stretch_growth : left) {
        const Period stop{from.value + stretch - (from.value + 1) % stretch};
        const double gain = scheme.move_seconds(from, target) - scheme.move_seconds(stop, target);
        if (gain * most_waste >= scheme.move_seconds(from, stop)) return stop;
    }
    return target;
}

}  // namespace

void move_in_stretches(SecretKey& key, Period target, std::chrono::milliseconds save_interval,
                       const Progress& progress, const std::function<void()>& save) {
    const std::uint64_t start = key.period().value;
    const bool only_erases = target == key.scheme()->periods().end();
    std::uint64_t stretch = only_erases ? target.value - start : first_stretch;
    std::uint64_t reported = 0;
    // In a slow move over few periods, a count of periods would hardly change, so the scheme's own
    // progress reports are passed on instead.
    const bool few_and_slow =
        progress && target.value - start < 100 && key.seconds_to(target) > 0.2;
    while (key.period() < target) {
        const std::uint64_t from = key.period().value;
        const std::uint64_t left = target.value - from;
        const std::uint64_t length =
            next_stop(*key.scheme(), key.period(), target, stretch).value - from;
        const auto began = std::chrono::steady_clock::now();
        const Progress in_periods = [&](const ProgressReport& report) {
            if (few_and_slow) return progress(report);
            if (!progress || report.total == 0) return;
            const auto part = static_cast<std::uint64_t>(static_cast<unsigned __int128>(length) *
                                                         report.done / report.total);
            // A composed key works in stages, each of which counts its progress from zero.
            reported = std::max(reported, from - start + part);
            progress({"moving the key", reported, target.value - start});
        };
        {
            const ProgressScope scope(in_periods);
            key.advance_to(Period{from + length});
        }
        const auto took = std::chrono::steady_clock::now() - began;
        save();
        if (took * stretch_growth < save_interval) {
            stretch *= stretch < left / stretch_growth ? stretch_growth : 1;
        }
    }
}

}  // namespace fsig::detail
