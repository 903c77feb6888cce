#include <bit>

#include "commands.hpp"
#include "progress_bar.hpp"
#include "searchers/gpu_search.hpp"
#include "searchers/mpi.hpp"

namespace cli {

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
    return {sizes, about("--periods", [&] { return fsig::setup_periods(wanted); }), allow_weak};
}

fsig::Parameters generate_parameters(fsig::SetupOptions options) {
    ProgressBar bar;
    options.progress = bar.callback();
    fsig::Parameters parameters = fsig::Parameters::generate(options);
    stop_if_interrupted();
    return parameters;
}

namespace {

fsig::SetupOptions options_of(const Setup& command) {
    fsig::SetupOptions options = command.sizes.options(command.allow_weak);
    options.checkpoint = command.checkpoint;
    options.double_check = command.double_check;
    if (command.gpu && options.profile.prime_bits > gpu::max_prime_bits)
        wrong_usage("--gpu takes primes of at most {} bits", gpu::max_prime_bits);
    if (!command.modulus) return options;

    const fsig::Bytes& n =
        options.modulus.emplace(fsig::read_modulus(input_path(*command.modulus)));
    const auto bits =
        static_cast<unsigned>(8 * n.size()) - static_cast<unsigned>(std::countl_zero(n[0]));
    if (const auto smaller = fsig::Profile::named("rsa2048");
        command.sizes == Sizes{.periods = command.sizes.periods} && bits == smaller.modulus_bits)
        options.profile = smaller;
    if (!command.sizes.modulus_bits && !command.sizes.profile) options.profile.modulus_bits = bits;
    return options;
}

Exit run_setup(const Setup& command, const fsig::Searcher& searcher) {
    fsig::SetupOptions options = options_of(command);
    options.searcher = searcher;
    const std::string& output = command.output;
    check_destination(output, command.force);
    const fsig::Parameters parameters = generate_parameters(options);
    warn_if_memory_unlocked();
    if (!save_or_print(output, fsig::to_text(parameters), command.force)) return Exit::bad_input;
    if (output == standard_stream) return Exit::done;
    say("{}: parameters for {} periods, profile {}", output, parameters.domain().periods().value,
        options.profile.name());
    say("{}: fingerprint {}", output, fsig::to_hex(parameters.fingerprint()));
    if (!command.double_check)
        say("One fault in a setup can break half of every key's life. Before you publish it, run "
            "`fsig audit`{}.",
            command.modulus ? "" : ", or set up with --double-check");
    return Exit::done;
}

fsig::Searcher local_searcher(const Setup& command) {
    if (command.gpu)
        return about("--gpu", [] { return gpu::searcher_on(gpu::open_cuda_device()); });
    return {[](fsig::SearchJob& job) {
        while (const auto range = job.take()) job.deliver(*range, fsig::search(job.hash(), *range));
    }};
}

}  // namespace

Exit Setup::run() const {
    if (!mpi) return run_setup(*this, gpu ? local_searcher(*this) : fsig::Searcher{});
    const auto lead = [&](const fsig::Searcher& others, int count) {
        try {
            if (gpu && count == 0)
                wrong_usage("--gpu with --mpi needs two ranks or more: rank 0 uses no GPU");
            return static_cast<int>(run_setup(*this, others));
        } catch (const fsig::Error& error) {
            return static_cast<int>(report(error));
        }
    };
    return static_cast<Exit>(::mpi::run(lead, [&] { return local_searcher(*this); }));
}

}  // namespace cli
