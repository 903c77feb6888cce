#include "cli/shared/setup_flags.hpp"

#include "cli/searchers/gpu_search.hpp"
#include "cli/searchers/mpi.hpp"

namespace cli {

namespace {

fsig::Searcher local_searcher(bool on_gpu, unsigned turn = 0) {
    if (on_gpu)
        return fsig::with_context("--gpu",
                                  [&] { return gpu::searcher_on(gpu::open_cuda_device(turn)); });
    return {[](fsig::SearchJob& job) {
        while (const auto range = job.take()) job.deliver(*range, fsig::search(job.hash(), *range));
    }};
}

}  // namespace

fsig::SetupOptions Sizes::options(bool allow_weak) const {
    fsig::Profile sizes = profile ? fsig::Profile::named(*profile) : fsig::Profile{};
    if (modulus_bits) sizes.modulus_bits = parse_small_number("--modulus-bits", *modulus_bits);
    if (prime_bits) {
        sizes.prime_bits = parse_small_number("--prime-bits", *prime_bits);
        sizes.challenge_bits = sizes.prime_bits - 1;
    }
    if (challenge_bits) {
        sizes.challenge_bits = parse_small_number("--challenge-bits", *challenge_bits);
    }
    const fsig::PeriodCount wanted{parse_number("--periods", periods)};
    return {sizes, fsig::with_context("--periods", [&] { return fsig::setup_periods(wanted); }),
            allow_weak};
}

fsig::Parameters Sizes::builtin() const {
    const fsig::PeriodCount wanted{parse_number("--periods", periods)};
    return fsig::with_context("--periods", [&] { return fsig::builtin_parameters(wanted); });
}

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
    return static_cast<Exit>(
        ::mpi::run(lead, [&](unsigned turn) { return local_searcher(gpu, turn); }));
}

fsig::Bytes read_and_show_modulus(const std::string& file, bool to_stderr) {
    fsig::Bytes n = fsig::read_modulus(input_path(file));
    const fsig::ModulusSummary summary = fsig::summarize_modulus(n);
    const std::string line = fmt::format("{}: a modulus of {} bits, {} (in hexadecimal, {})", file,
                                         summary.bits, summary.decimal, summary.hexadecimal);
    if (to_stderr) {
        print_problem(line);
    } else {
        print_line(line);
    }
    if (!summary.usual_size) {
        // A miscopied number nearly always has a small factor, and then gets an error instead.
        fsig::with_context(fmt::format("{}: {} bits is an unusual size, so it may be miscopied",
                                       file, summary.bits),
                           [&] { fsig::check_modulus(n); });
        complain(
            "warning: {}: {} bits is an unusual size for a modulus; check that no digit was lost "
            "or added",
            file, summary.bits);
    }
    return n;
}

}  // namespace cli
