#pragma once

#include <memory>

#include "cli/searchers/gpu_candidates.hpp"
#include "cli/searchers/gpu_primality.hpp"
#include "cli/searchers/gpu_sieve.hpp"

/// The GPU's search for each index's prime has three stages: a sieve, a base-2 test and a Lucas
/// test. An index goes back and forth between them a random number of times, but the threads of a
/// warp must all do the same work. So each warp searches for several times as many indices as it
/// has threads, keeps a queue of them for each stage, and always serves the longest queue.
namespace gpu {

enum Stage : unsigned { sieve, fermat, lucas, stages };

/// Candidates are sieved this many at a time.
inline constexpr Word run_length = 8;
/// Only a broken device gets this far. The scan then ends with an answer that no check accepts.
inline constexpr Word max_attempts = Word{1} << 20;

/// The ranges of indices that the device searches in one go. Laid end to end, they give each index
/// a *place*.
struct Batch {
    static constexpr Word max_ranges = 64;
    static constexpr Word max_places = Word{1} << 23;

    Word ranges;
    Limb first[max_ranges];      ///< each range's first index
    Word start[max_ranges + 1];  ///< each range's first place, and then the number of places

    [[nodiscard]] FSIG_SHARED Word places() const { return start[ranges]; }

    [[nodiscard]] FSIG_SHARED Limb index_at(Word place) const {
        Word range = 0;
        for (Word step = max_ranges / 2; step > 0; step /= 2)
            range += range + step < ranges && start[range + step] <= place ? step : 0;
        return first[range] + (place - start[range]);
    }
};

/// What all the warps of a batch write to.
struct Results {
    Word places_taken;                 ///< must start as 0
    Word attempts[Batch::max_places];  ///< for each place, which candidate is its prime
};

/// The progress of the search for one index's prime. Its candidates are numbered by *attempt*.
struct Scan {
    Limb index;
    Word place;
    Word run_end;   ///< the first attempt that has not been sieved
    Word untested;  ///< a bit for each candidate of the last run that may still be the prime
};

/// The memory of one warp.
struct Workspace {
    /// With this many, some queue can fill the warp until the batch runs out of places.
    static constexpr Word scan_count = stages * lanes;
    /// A queue is a ring, with room for every scan and for the entries that are being read.
    static constexpr Word ring_length = scan_count + lanes;

    Scan scans[scan_count];
    std::uint8_t queues[stages][ring_length];
    Word tails[stages];
};

FSIG_SHARED Word next_number(Word& counter) {
#ifdef __CUDA_ARCH__
    return atomicAdd(&counter, 1);
#else
    return counter++;
#endif
}

/// One warp's share of a batch.
struct Warp {
    const Constants& k;
    const Word* tables;  ///< as `Tables` lays them out
    const Batch& batch;
    Results& results;
    Workspace& own;

    /// Searches until the batch has no places left. `in_lanes(count, work)` must call `work(lane)`
    /// for each lane below `count`, after all that came before it and before all that follows.
    template <class InLanes>
    FSIG_SHARED void run(const InLanes& in_lanes) const {
        in_lanes(stages, [&](Word stage) { own.tails[stage] = 0; });
        in_lanes(lanes, [&](Word lane) {
            FSIG_LOOP_ON_DEVICE
            for (Word i = lane; i < Workspace::scan_count; i += lanes) enqueue(begin(i), i);
        });
        for (Word heads[stages] = {};;) {
            Stage stage = sieve;
            Word head = 0;
            Word count = 0;
            FSIG_UNROLL_ON_DEVICE
            for (unsigned other = 0; other < stages; ++other) {
                const Word length = static_cast<volatile Word&>(own.tails[other]) - heads[other];
                if (length <= count) continue;
                stage = Stage{other};
                head = heads[other];
                count = length;
            }
            if (count == 0) return;
            if (count > lanes) count = lanes;
            in_lanes(count, [&](Word lane) {
                const Word i = own.queues[stage][(head + lane) % Workspace::ring_length];
                enqueue(step(stage, {tables, lane}, i), i);
            });
            FSIG_UNROLL_ON_DEVICE
            for (unsigned other = 0; other < stages; ++other)
                heads[other] += other == stage ? count : 0;
        }
    }

private:
    FSIG_SHARED void enqueue(Stage stage, Word i) const {
        if (stage == stages) return;
        own.queues[stage][next_number(own.tails[stage]) % Workspace::ring_length] =
            static_cast<std::uint8_t>(i);
    }

    /// Gives scan `i` a new index. Returns the stage that it needs, or `stages` if none was left.
    [[nodiscard]] FSIG_SHARED Stage begin(Word i) const {
        const Word place = next_number(results.places_taken);
        if (place >= batch.places()) return stages;
        own.scans[i] = {batch.index_at(place), place, 0, 0};
        return sieve;
    }

    /// Takes scan `i` through `stage`, and returns the stage that it needs next.
    [[nodiscard]] FSIG_SHARED Stage step(Stage stage, Tables lookup, Word i) const {
        Scan& scan = own.scans[i];
        const Limb index = scan.index;
        const Word run_end = scan.run_end;
        Word untested = scan.untested;
        if (stage == sieve) {
            if (run_end == max_attempts) return finish(i, run_end);
            FSIG_LOOP_ON_DEVICE
            for (Word j = 0; j < run_length; ++j)
                untested |= (has_small_factor(candidate(k, lookup, index, run_end + j)) ? 0U : 1U)
                            << j;
            scan.run_end = run_end + run_length;
        } else {
            const Word attempt = run_end - run_length + trailing_zeros(untested);
            const Wide n = candidate(k, lookup, index, attempt);
            if (stage == fermat ? passes_base_2(n, k.bits) : passes_lucas(n, k.bits))
                return stage == fermat ? lucas : finish(i, attempt);
            untested &= untested - 1;
        }
        scan.untested = untested;
        return untested == 0 ? sieve : fermat;
    }

    [[nodiscard]] FSIG_SHARED Stage finish(Word i, Word attempt) const {
        results.attempts[own.scans[i].place] = attempt;
        return begin(i);
    }
};

/// What runs the warps: a GPU, or in tests a loop.
class Device {
public:
    /// How many batches can be under way at once, each in its own *slot*.
    static constexpr unsigned slots = 2;

    Device() = default;
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;
    virtual ~Device() = default;

    /// Begins to search a batch, and may return at once.
    virtual void start(unsigned slot, const Constants& k, const Batch& batch) = 0;
    /// Waits for the slot's batch, and returns the attempt for each of its places. They last until
    /// the slot is started again.
    [[nodiscard]] virtual const Word* finish(unsigned slot) = 0;
};

/// Opens one of the CUDA devices that the process can see: the one whose number is `turn` modulo
/// their count.
/// Errors: `unsupported` if there is none, or this build has no CUDA.
[[nodiscard]] std::shared_ptr<Device> open_cuda_device(unsigned turn = 0);

}  // namespace gpu
