#include "src/secret/secret_memory.hpp"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <limits>
#include <map>
#include <mutex>
#include <new>
#include <utility>

#include "fsig/secret.hpp"
#include "src/secret/poison.hpp"
#include "src/sodium.hpp"

namespace fsig::detail {
namespace {

constexpr std::size_t page_bytes = 4096;
/// libsodium puts a canary before a block and a guard page right after it. A block this much
/// short of whole pages has room for the canary, and starts on a 64-byte boundary.
constexpr std::size_t headroom_bytes = 64;
constexpr std::size_t smallest_slot_bytes = 64;
constexpr std::size_t largest_slot_bytes = 2048;
constexpr std::size_t largest_spare_bytes = std::size_t{256} << 10;

std::atomic<bool> all_locked{true};

/// Each call costs six system calls, and four of the process's 65,530 memory mappings.
std::uint8_t* new_pages(std::size_t capacity) {
    start_sodium();
    void* block = sodium_malloc(capacity);
    if (block == nullptr) throw std::bad_alloc();
    // sodium_malloc has tried to lock the block, but does not say whether it could.
    if (sodium_mlock(block, capacity) != 0) all_locked = false;
    std::memset(block, 0, capacity);
    ASAN_POISON_MEMORY_REGION(block, capacity);
    return static_cast<std::uint8_t*>(block);
}

void free_pages(std::uint8_t* block, [[maybe_unused]] std::size_t capacity) {
    ASAN_UNPOISON_MEMORY_REGION(block, capacity);
    sodium_free(block);
}

/// Small secrets share pages. A *slab* is a few pages, cut into up to 63 *slots* of one size.
class Slabs {
public:
    std::uint8_t* take(std::size_t slot_bytes) {
        Shelf& open = open_shelf(slot_bytes);
        if (open.empty()) {
            // A process with few secrets should fit in the 64 KiB that some systems let it lock.
            const std::size_t most =
                full_.size() < 8 ? std::max(page_bytes, 8 * slot_bytes) : 8 * page_bytes;
            const std::size_t bytes = std::min(64 * slot_bytes, most) - headroom_bytes;
            const std::uint64_t all = (std::uint64_t{1} << bytes / slot_bytes) - 1;
            open.emplace(new_pages(bytes), Slab{bytes, all, all});
        }
        auto& [start, slab] = *open.begin();
        std::uint8_t* slot =
            start + slot_bytes * static_cast<unsigned>(std::countr_zero(slab.free));
        slab.free &= slab.free - 1;
        if (slab.free == 0) full_.insert(open.extract(open.begin()));
        return slot;
    }

    /// This only moves slabs between maps, which allocates nothing and so cannot fail.
    void give_back(std::uint8_t* slot, std::size_t slot_bytes) {
        Shelf& open = open_shelf(slot_bytes);
        if (const auto full = find(full_, slot); full != full_.end())
            open.insert(full_.extract(full));
        Shelf& shelf = find(inherited_, slot) != inherited_.end() ? inherited_ : open;
        const auto found = find(shelf, slot);
        auto& [start, slab] = *found;
        slab.free |= std::uint64_t{1} << static_cast<std::size_t>(slot - start) / slot_bytes;
        // Locked memory is scarce, so an empty slab stays only if its shelf has few others.
        if (slab.free == slab.all && (&shelf == &inherited_ || open.size() > 3)) {
            free_pages(start, slab.bytes);
            shelf.erase(found);
        }
    }

    /// Puts no new secret in any slab that exists now.
    void retire_all() {
        inherited_.merge(full_);
        for (Shelf& open : open_) inherited_.merge(open);
    }

private:
    struct Slab {
        std::size_t bytes;
        std::uint64_t all;   // a bit for each slot
        std::uint64_t free;  // a bit for each slot that is not in use
    };
    /// A *shelf* is a set of slabs, sorted by start address from the highest down.
    using Shelf = std::map<std::uint8_t*, Slab, std::greater<>>;

    static Shelf::iterator find(Shelf& shelf, std::uint8_t* slot) {
        const auto below = shelf.lower_bound(slot);
        return below != shelf.end() && std::less()(slot, below->first + below->second.bytes)
                   ? below
                   : shelf.end();
    }

    Shelf& open_shelf(std::size_t slot_bytes) {
        return open_[static_cast<unsigned>(std::countr_zero(slot_bytes / smallest_slot_bytes))];
    }

    /// For each size of slot, the slabs that have a free one.
    std::array<Shelf, std::bit_width(largest_slot_bytes / smallest_slot_bytes)> open_;
    Shelf full_;
    Shelf inherited_;
};

/// Larger blocks that have been given back, and are kept for reuse: a new one costs as much as a
/// signature.
class Spares {
public:
    std::uint8_t* take(std::size_t capacity) {
        for (std::size_t i = count_; i-- > 0;) {
            if (blocks_[i].capacity != capacity) continue;
            total_bytes_ -= capacity;
            return std::exchange(blocks_[i], blocks_[--count_]).data;
        }
        return nullptr;
    }

    bool keep(std::uint8_t* data, std::size_t capacity) {
        if (capacity > largest_spare_bytes || count_ == blocks_.size() ||
            total_bytes_ + capacity > max_total_bytes) {
            return false;
        }
        blocks_[count_++] = {data, capacity};
        total_bytes_ += capacity;
        return true;
    }

private:
    struct Block {
        std::uint8_t* data;
        std::size_t capacity;
    };
    static constexpr std::size_t max_total_bytes = std::size_t{2} << 20;

    std::array<Block, 128> blocks_{};
    std::size_t count_ = 0;
    std::size_t total_bytes_ = 0;
};

struct Heap {
    static Heap& instance() {
        // Never destroyed, so that a static SecretBuffer may outlive every other static.
        static Heap& heap = *new Heap;
        return heap;
    }

    Heap() {
        pthread_atfork([] { instance().mutex.lock(); }, [] { instance().mutex.unlock(); },
                       [] { instance().start_afresh(); });
    }

    /// Runs in a forked child, which inherits the pages but not their memory locks.
    void start_afresh() {
        slabs.retire_all();
        spares = {};
        if (blocks_in_use != 0) all_locked = false;
        mutex.unlock();
    }

    std::mutex mutex;  // guards the slabs and the spares
    Slabs slabs;
    Spares spares;
    std::atomic<std::size_t> blocks_in_use{0};
};

}  // namespace

std::size_t secret_capacity_for(std::size_t size_bytes) {
    if (size_bytes <= largest_slot_bytes)
        return std::max(smallest_slot_bytes, std::bit_ceil(size_bytes));
    if (size_bytes > std::numeric_limits<std::size_t>::max() / 2) throw std::bad_alloc();
    const std::size_t pages = (size_bytes + headroom_bytes + page_bytes - 1) / page_bytes;
    const bool reusable = pages * page_bytes <= largest_spare_bytes;
    return (reusable ? std::bit_ceil(pages) : pages) * page_bytes - headroom_bytes;
}

std::uint8_t* take_secret_block(std::size_t capacity) {
    Heap& heap = Heap::instance();
    std::unique_lock lock(heap.mutex);
    std::uint8_t* block =
        capacity <= largest_slot_bytes ? heap.slabs.take(capacity) : heap.spares.take(capacity);
    lock.unlock();
    if (block == nullptr) block = new_pages(capacity);
    ++heap.blocks_in_use;
    return block;
}

void give_back_secret_block(std::uint8_t* block, std::size_t capacity) noexcept {
    Heap& heap = Heap::instance();
    --heap.blocks_in_use;
    std::unique_lock lock(heap.mutex);
    if (capacity <= largest_slot_bytes) return heap.slabs.give_back(block, capacity);
    if (heap.spares.keep(block, capacity)) return;
    lock.unlock();
    free_pages(block, capacity);
}

}  // namespace fsig::detail

bool fsig::secret_memory_locked() noexcept {
    return detail::all_locked;
}
