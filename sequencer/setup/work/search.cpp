#include "sequencer/setup/work/search.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <numeric>
#include <set>

#include "sequencer/engine/layout.hpp"
#include "sequencer/primes/prime_search.hpp"
#include "src/access.hpp"
#include "src/fail.hpp"
#include "src/os/parallel.hpp"
#include "src/os/signals.hpp"
#include "src/secret/random.hpp"
#include "src/secret/scrub.hpp"

namespace fsig {

using namespace detail;

namespace {

/// Indices are searched this many at a time, and primes folded this many.
constexpr std::size_t portion = 4096;
constexpr std::size_t fold_portion = 16384;
constexpr std::size_t max_waiting_chunks = 64;

/// Finding one such prime takes as long as finding a whole portion of short ones.
bool has_slow_primes(const PrimeHash& hash) {
    return hash.prime_bits() > max_tested_bits;
}

void search_into(std::span<std::uint32_t> out, const PrimeHash& hash, std::uint64_t first) {
    std::vector<std::uint64_t> indices(out.size());
    std::iota(indices.begin(), indices.end(), first);
    std::ranges::transform(inside(hash).find_var(indices), out.begin(), &CandidateId::attempt);
}

class Search final : public SearchJob {
public:
    Search(const PrimeHash& hash, unsigned levels, const Checkpoint* checkpoint,
           const TakeChunk& take_chunk)
        : hash_(hash),
          last_(indices_for(levels)),
          checkpoint_(checkpoint),
          take_chunk_(take_chunk) {}

    void run(const Searcher& searcher, std::string_view stage) {
        const std::uint64_t stored = checkpoint_ == nullptr ? 0 : take_stored();
        if (stored == last_) return;
        ProgressMeter meter(stage, last_ - stored);
        std::exception_ptr failure;
        std::jthread outside;
        if (searcher.run) {
            const DeferSignals it_takes_no_signals;
            searching_ = true;
            scrub();  // A new thread would inherit any secrets in our vector registers.
            outside = std::jthread([&] {
                try {
                    searcher.run(*this);
                } catch (...) {
                    failure = std::current_exception();
                    set(abandoned_, true);
                }
                set(searching_, false);
            });
        }
        parallel_for(threads_at_hand(), [&](std::size_t) {
            try {
                work(searcher.with_own_threads || !searcher.run, meter);
            } catch (...) {
                set(abandoned_, true);
                throw;
            }
        });
        if (outside.joinable()) outside.join();
        if (failure) std::rethrow_exception(failure);
        if (take() || !taken_.empty())
            fail(Errc::internal, "the searcher left some of its work undone");
        meter.add(0);
    }

    [[nodiscard]] bool caught_wrong() const { return caught_wrong_; }
    [[nodiscard]] const PrimeHash& hash() const override { return hash_; }
    [[nodiscard]] bool abandoned() const override { return abandoned_; }

    std::optional<IndexRange> take() override {
        const std::scoped_lock lock(mutex_);
        while (next_ <= last_ && !abandoned_) {
            const IndexRange chunk = chunk_at(next_);
            next_ += chunk.count;
            if (std::ranges::binary_search(stored_, chunk.first)) continue;
            taken_.insert(chunk.first);
            return chunk;
        }
        return std::nullopt;
    }

    void deliver(IndexRange range, Attempts attempts) override {
        std::unique_lock lock(mutex_);
        if (taken_.erase(range.first) == 0 || range != chunk_at(range.first) ||
            attempts.size() != range.count) {
            fail(Errc::internal,
                 "the searcher answered for {} indices from {}, which it was not asked for",
                 attempts.size(), range.first);
        }
        changed_.wait(lock, [&] { return waiting_.size() < max_waiting_chunks || abandoned_; });
        if (!abandoned_) waiting_.emplace_back(range, std::move(attempts));
        changed_.notify_all();
    }

private:
    void set(std::atomic<bool>& flag, bool value) {
        const std::scoped_lock lock(mutex_);
        flag = value;
        changed_.notify_all();
    }

    /// Passes on the chunks that the checkpoint has stored, and returns how many indices they hold.
    std::uint64_t take_stored() {
        stored_ = checkpoint_->chunks();
        std::atomic<std::uint64_t> indices{0};
        ProgressMeter meter("reading the checkpoint", stored_.size());
        parallel_for(stored_.size(), [&](std::size_t i) {
            const IndexRange chunk = chunk_at(stored_[i]);
            const bool in_place = chunk.first == stored_[i] && chunk.first <= last_;
            const auto attempts = checkpoint_->load(in_place ? chunk : IndexRange{stored_[i], 0});
            if (attempts && in_place) {
                take_chunk_(chunk, *attempts);
                indices += chunk.count;
            } else {
                stored_[i] = 0;
            }
            meter.add(1);
        });
        std::erase(stored_, 0);
        return indices;
    }

    void work(bool may_search, ProgressMeter& meter) {
        while (!abandoned_) {
            std::unique_lock lock(mutex_);
            if (!waiting_.empty()) {
                const auto [chunk, attempts] = std::move(waiting_.front());
                waiting_.pop_front();
                changed_.notify_all();
                lock.unlock();
                accept(chunk, attempts);
                meter.add(chunk.count);
            } else if (may_search) {
                lock.unlock();
                may_search = search_one(meter);
            } else if (searching_) {
                changed_.wait_for(lock, std::chrono::milliseconds(50));
                lock.unlock();
                meter.add(0);
            } else {
                return;
            }
        }
    }

    bool search_one(ProgressMeter& meter) {
        const auto chunk = take();
        if (!chunk) return false;
        Attempts attempts(chunk->count);
        const std::size_t step = has_slow_primes(hash_) ? 1 : portion;
        for (std::size_t at = 0; at < attempts.size(); at += step) {
            if (abandoned_) return false;
            const auto some = std::span(attempts).subspan(at, std::min(step, attempts.size() - at));
            search_into(some, hash_, chunk->first + at);
            meter.add(some.size());
        }
        accept(*chunk, attempts);
        const std::scoped_lock lock(mutex_);
        taken_.erase(chunk->first);
        return true;
    }

    /// Stores a chunk and passes it on, after checking one random answer in it against GMP. That
    /// check catches a searcher that is broken, but not a single wrong result.
    void accept(IndexRange chunk, const Attempts& attempts) {
        const std::uint32_t sample = random_below(static_cast<std::uint32_t>(chunk.count));
        if (inside(hash_).find_with_gmp_var(chunk.first + sample).attempt != attempts[sample]) {
            caught_wrong_ = true;
            fail(Errc::internal,
                 "the search found the wrong prime for index {}, so none of its work is kept",
                 chunk.first + sample);
        }
        if (checkpoint_ != nullptr) checkpoint_->store(chunk, attempts);
        take_chunk_(chunk, attempts);
    }

    const PrimeHash& hash_;
    std::uint64_t last_;
    const Checkpoint* checkpoint_;
    const TakeChunk& take_chunk_;
    std::vector<std::uint64_t> stored_;  // the first index of each chunk that was in the checkpoint

    std::mutex mutex_;  // guards changes to what follows
    std::condition_variable changed_;
    std::uint64_t next_ = 1;
    std::set<std::uint64_t> taken_;  // the chunks that are handed out and not yet answered
    std::deque<std::pair<IndexRange, Attempts>> waiting_;
    std::atomic<bool> caught_wrong_{false};
    std::atomic<bool> searching_{false};
    std::atomic<bool> abandoned_{false};
};

}  // namespace

Attempts search(const PrimeHash& hash, IndexRange range) {
    const std::size_t each = has_slow_primes(hash) ? 1 : 512;
    Attempts attempts(range.count);
    parallel_for((range.count + each - 1) / each, [&](std::size_t i) {
        search_into(std::span(attempts).subspan(i * each, std::min(each, range.count - i * each)),
                    hash, range.first + i * each);
    });
    return attempts;
}

TakeChunk detail::as_primes(const PrimeHash& hash, Absorb absorb) {
    return [hash, absorb = std::move(absorb)](IndexRange chunk, const Attempts& attempts) {
        std::vector<CandidateId> ids(std::min(fold_portion, chunk.count));
        for (std::size_t at = 0; at < chunk.count; at += ids.size()) {
            for (std::size_t i = 0; i < ids.size(); ++i)
                ids[i] = {chunk.first + at + i, attempts[at + i]};
            absorb(level_of(chunk.first), inside(hash).values(ids));
        }
    };
}

void detail::search_all(const PrimeHash& hash, unsigned levels, const Checkpoint* checkpoint,
                        const Searcher& searcher, std::string_view stage,
                        const TakeChunk& take_chunk) {
    Search job(hash, levels, checkpoint, take_chunk);
    try {
        job.run(searcher, stage);
    } catch (...) {
        // A searcher that is only sometimes wrong may have passed many spot checks before it was
        // caught, so no stored chunk can be trusted.
        if (job.caught_wrong() && checkpoint != nullptr) {
            for (const std::uint64_t first : checkpoint->chunks()) checkpoint->discard({first});
        }
        throw;
    }
}

}  // namespace fsig
