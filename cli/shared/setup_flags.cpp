#include "cli/commands.hpp"
#include "cli/searchers/gpu_search.hpp"
#include "cli/searchers/mpi.hpp"

namespace cli {
namespace {

fsig::Searcher local_searcher(bool on_gpu) {
    if (on_gpu)
        return fsig::with_context("--gpu",
                                  [] { return gpu::searcher_on(gpu::open_cuda_device()); });
    return {[](fsig::SearchJob& job) {
        while (const auto range = job.take()) job.deliver(*range, fsig::search(job.hash(), *range));
    }};
}

}  // namespace

void SearchFlags::check(const fsig::Profile& profile) const {
    if (gpu && profile.prime_bits > gpu::max_prime_bits)
        wrong_usage("--gpu takes primes of at most {} bits", gpu::max_prime_bits);
}

Exit SearchFlags::run(const std::function<Exit(const fsig::Searcher&)>& work) const {
    if (!mpi) return work(gpu ? local_searcher(true) : fsig::Searcher{});
    const auto lead = [&](const fsig::Searcher& others, int count) {
        try {
            if (gpu && count == 0)
                wrong_usage("--gpu with --mpi needs two ranks or more: rank 0 uses no GPU");
            return static_cast<int>(work(others));
        } catch (const fsig::Error& error) {
            return static_cast<int>(report(error));
        }
    };
    return static_cast<Exit>(::mpi::run(lead, [&] { return local_searcher(gpu); }));
}

}  // namespace cli
