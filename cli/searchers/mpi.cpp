#include "cli/searchers/mpi.hpp"

#include <mpi.h>

#include <chrono>
#include <cstdlib>
#include <thread>

#include "fsig/error.hpp"

namespace mpi {
namespace {

using Message = std::vector<std::uint32_t>;

enum Tag : int {
    job,     // to a worker: the primes' size and K's bytes, or nothing at the end
    ask,     // from a worker: a request for a range
    range,   // in answer: a count and a first index in two words, or nothing
    result,  // from a worker: the attempts, and then that first index
    done,    // from a worker, which has no more for this job
};

void send(int rank, Tag tag, const Message& message = {}) {
    MPI_Send(message.data(), static_cast<int>(message.size()), MPI_UINT32_T, rank, tag,
             MPI_COMM_WORLD);
}

struct Received {
    int rank;
    int tag;
    Message message;
};

/// Waits for a message. It sleeps between polls, since MPI's own wait would keep a core busy.
std::optional<Received> receive(int rank, const std::function<bool()>& give_up = {}) {
    MPI_Status status;
    for (int arrived = 0, looks = 0;; ++looks) {
        if (give_up && give_up()) return std::nullopt;
        MPI_Iprobe(rank, MPI_ANY_TAG, MPI_COMM_WORLD, &arrived, &status);
        if (arrived != 0) break;
        looks = std::min(looks, 40);
        std::this_thread::sleep_for(std::chrono::microseconds(25 * looks));
    }
    int size = 0;
    MPI_Get_count(&status, MPI_UINT32_T, &size);
    Message message(static_cast<std::size_t>(size));
    MPI_Recv(message.data(), size, MPI_UINT32_T, status.MPI_SOURCE, status.MPI_TAG, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    return Received{status.MPI_SOURCE, status.MPI_TAG, std::move(message)};
}

void push_index(Message& message, std::uint64_t index) {
    message.insert(message.end(),
                   {static_cast<std::uint32_t>(index), static_cast<std::uint32_t>(index >> 32)});
}

std::uint64_t pop_index(Message& message) {
    const std::uint64_t index =
        std::uint64_t{message.at(message.size() - 1)} << 32 | message.at(message.size() - 2);
    message.resize(message.size() - 2);
    return index;
}

/// Rank 0's job, as a worker sees it.
class RemoteJob final : public fsig::SearchJob {
public:
    explicit RemoteJob(const Message& message)
        : hash_(message.at(0), fsig::Bytes(message.begin() + 1, message.end())) {}

    [[nodiscard]] const fsig::PrimeHash& hash() const override { return hash_; }
    [[nodiscard]] bool abandoned() const override { return false; }

    std::optional<fsig::IndexRange> take() override {
        send(0, ask);
        Message answer = receive(0)->message;
        if (answer.empty()) return std::nullopt;
        const std::uint64_t first = pop_index(answer);
        return fsig::IndexRange{first, answer.at(0)};
    }

    void deliver(fsig::IndexRange taken, fsig::Attempts attempts) override {
        push_index(attempts, taken.first);
        send(0, result, attempts);
    }

private:
    fsig::PrimeHash hash_;
};

/// Hands out the job's ranges to the workers, and collects their results. Returns whether every
/// worker has finished the job.
bool share_out(fsig::SearchJob& work, int workers) {
    Message opening{work.hash().prime_bits()};
    for (const std::uint8_t byte : work.hash().key()) opening.push_back(byte);
    for (int rank = 1; rank <= workers; ++rank) send(rank, job, opening);
    while (workers > 0) {
        auto heard = receive(MPI_ANY_SOURCE, [&] { return work.abandoned(); });
        if (!heard) return false;
        auto& [rank, tag, message] = *heard;
        if (tag == result) {
            const std::uint64_t first = pop_index(message);
            const fsig::IndexRange taken{first, message.size()};
            work.deliver(taken, std::move(message));
        } else if (tag == ask) {
            if (const auto next = work.take()) {
                message = {static_cast<std::uint32_t>(next->count)};
                push_index(message, next->first);
            }
            send(rank, range, message);
        } else {
            --workers;
        }
    }
    return true;
}

/// Every rank must call this, including rank 0, which is not a worker.
unsigned workers_before_on_this_node(int rank) {
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, rank == 0 ? MPI_UNDEFINED : MPI_COMM_TYPE_SHARED, rank,
                        MPI_INFO_NULL, &node);
    int before = 0;
    if (node != MPI_COMM_NULL) {
        MPI_Comm_rank(node, &before);
        MPI_Comm_free(&node);
    }
    return static_cast<unsigned>(before);
}

}  // namespace

int run(const std::function<int(const fsig::Searcher& others, int count)>& lead,
        const std::function<fsig::Searcher(unsigned turn)>& local) {
    // No rank may read rank 0's memory, which Open MPI would otherwise do to save a copy.
    // NOLINTBEGIN(concurrency-mt-unsafe): no other thread has started yet
    setenv("OMPI_MCA_btl_vader_single_copy_mechanism", "none", 0);
    setenv("OMPI_MCA_smsc", "^cma,knem,xpmem", 0);
    setenv("UCX_TLS", "^cma,knem,xpmem", 0);
    // UCX would open shared memory through /proc, which a process that is not dumpable forbids.
    setenv("UCX_POSIX_USE_PROC_LINK", "n", 0);
    // NOLINTEND(concurrency-mt-unsafe)
    int threading = 0;
    int rank = 0;
    int size = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading);
    if (threading < MPI_THREAD_SERIALIZED)
        throw fsig::Error(fsig::Errc::unsupported, "this MPI cannot be used from threads");
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const unsigned turn = workers_before_on_this_node(rank);

    int code = 0;
    if (rank == 0) {
        bool in_order = true;
        code = lead({[&](fsig::SearchJob& work) {
                        in_order = false;  // stays false if share_out throws
                        in_order = share_out(work, size - 1);
                    }},
                    size - 1);
        if (!in_order) return code;
        for (int worker = 1; worker < size; ++worker) send(worker, job);
    } else {
        const fsig::Searcher searcher = local(turn);
        for (Message opening; !(opening = receive(0)->message).empty(); send(0, done)) {
            RemoteJob work(opening);
            searcher.run(work);
        }
    }
    MPI_Finalize();
    return code;
}

}  // namespace mpi
