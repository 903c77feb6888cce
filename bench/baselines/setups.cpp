#include <utility>

#include "bench/baselines/contest.hpp"

namespace bench {
namespace {

/// Runs `action` on that many threads, or with 0 on all cores.
Entrant on_threads(unsigned threads, std::function<void()> action) {
    return {.run = std::move(action), .prepare = [threads] { fsig::set_threads(threads); }};
}

/// The search for safe primes takes a random time of some seconds, which would hide the difference
/// that is being measured. So its time is not counted.
Entrant setup_of(const fsig::SetupOptions& options, bool with_proof) {
    const auto safe_prime_seconds = std::make_shared<double>(0);
    Entrant entrant = on_threads(0, [=] {
        const Stopwatch watch;
        double ended = 0;
        const fsig::ProgressScope scope([&](const fsig::ProgressReport& report) {
            if (report.total == 0) ended = watch.seconds();
        });
        const fsig::Parameters made = with_proof ? fsig::generate_with_proof(options).parameters
                                                 : fsig::Parameters::generate(options);
        require(made.domain().periods() == fsig::setup_periods(options.periods));
        *safe_prime_seconds += ended;
    });
    entrant.take_uncounted_seconds = [=] { return std::exchange(*safe_prime_seconds, 0); };
    return entrant;
}

}  // namespace

Contests setup_contests(const fsig::SetupOptions& options) {
    const fsig::ProvenParameters made = fsig::generate_with_proof(options);
    const auto audit_on = [made](unsigned threads) {
        return on_threads(threads, [made] { fsig::audit_with_proof(made.parameters, made.proof); });
    };
    const auto audit = [=] { return audit_on(0); };
    const auto search_alone = [domain = made.parameters.domain()] {
        return on_threads(0, [domain] {
            require(!fsig::search(domain.prime_hash(), {1, domain.periods().value}).empty());
        });
    };
    const auto full_audit = [made] {
        return on_threads(0, [made] { fsig::full_audit(made.parameters); });
    };
    return {
        {"audit with a proof", "the search alone", 1.2, search_alone, audit},
        {"audit with a proof, all cores", "one thread", 0, [=] { return audit_on(1); }, audit},
        {"audit with a proof, against a full one", "a full audit", 1.0 / 30, full_audit, audit, 1},
        {"setup with its proof", "the search alone", 1.05, search_alone,
         [=] { return setup_of(options, true); }},
        {"setup without a proof", "the search alone", 0, search_alone,
         [=] { return setup_of(options, false); }}};
}

}  // namespace bench
