#pragma once

#include <cstddef>
#include <memory>

#include "cli/searchers/gpu_candidates.hpp"

/// The GPU's search for each index's prime has three stages: a sieve, a base-2 test and a Lucas
/// test. Each stage has a list of indices, and runs one thread for each. A thread puts its index on
/// the list of the stage that it needs next, so the lists stay dense and the warps full.
namespace gpu {

enum Stage : unsigned { sieve, fermat, lucas, stages };

/// Candidates are sieved this many at a time.
inline constexpr Word run_length = 16;

/// The progress of the search for one index's prime. Its candidates are numbered by *attempt*.
struct Scan {
    Limb index;
    Word attempt;  ///< the attempt tested last; at the end, the one that gave the prime
    Word run_end;  ///< the first attempt that has not been sieved
};

/// A batch of indices, in the device's memory. Each list holds *places*, which are positions in
/// `scans`.
struct Batch {
    Scan* scans;
    Word* untested;  ///< for each scan, a bit per candidate that is sieved but untested
    Word* lists[stages];
    Word* lengths;  ///< of each list
};

FSIG_SHARED void enlist(const Batch& batch, Stage stage, Word place) {
#ifdef __CUDA_ARCH__
    const Word at = atomicAdd(&batch.lengths[stage], 1);
#else
    const Word at = batch.lengths[stage]++;
#endif
    batch.lists[stage][at] = place;
}

template <Stage Which>
FSIG_SHARED void run_stage(const Constants& k, Table table, const Batch& batch, Word place) {
    Scan& scan = batch.scans[place];
    Word untested = Which == sieve ? 0 : batch.untested[place];
    if constexpr (Which == sieve) {
        for (Word i = 0; i < run_length; ++i)
            untested |=
                (has_small_factor(k, candidate(k, table, scan.index, scan.run_end + i)) ? 0U : 1U)
                << i;
        scan.run_end += run_length;
    } else if constexpr (Which == fermat) {
        Word lowest = 0;
        while ((untested >> lowest & 1) == 0) ++lowest;
        untested &= untested - 1;
        scan.attempt = scan.run_end - run_length + lowest;
        if (passes_base_2(candidate(k, table, scan.index, scan.attempt), k.bits)) {
            batch.untested[place] = untested;
            return enlist(batch, lucas, place);
        }
    } else if (passes_lucas(candidate(k, table, scan.index, scan.attempt), k.bits)) {
        return;
    }
    batch.untested[place] = untested;
    if (untested == 0) return enlist(batch, sieve, place);
    enlist(batch, fermat, place);
}

/// What runs the stages: a GPU, or in tests a loop.
class Device {
public:
    Device() = default;
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;
    virtual ~Device() = default;

    /// Allocates memory on the device, which is freed when this object is destroyed.
    [[nodiscard]] virtual void* allocate(std::size_t bytes) = 0;
    /// `to` and `from` may each be in the device's memory. The copy starts after all earlier work,
    /// and has finished when this returns.
    virtual void copy(void* to, const void* from, std::size_t bytes) = 0;

    /// Starts the scans of `count` indices at `place` in the batch, and puts them on the sieve's
    /// list at that same place.
    virtual void begin(const Batch& batch, Word place, Limb first, Word count) = 0;
    /// Calls `run_stage` for each of `count` places. `table` has 256 entries.
    virtual void run(Stage stage, const Constants& k, const Word* table, const Batch& batch,
                     const Word* places, Word count) = 0;
    /// out[i] = scan i's attempt.
    virtual void collect(const Batch& batch, Word* out, Word count) = 0;
};

/// The first CUDA device that the process can see.
/// Errors: `unsupported` if there is none, or this build has no CUDA.
[[nodiscard]] std::shared_ptr<Device> open_cuda_device();

FSIG_SHARED void begin_scan(const Batch& batch, Word place, Limb index) {
    batch.scans[place] = {index, 0, 0};
    batch.lists[sieve][place] = place;
}

}  // namespace gpu
