#include "fsig/parameter_checks.hpp"

#include <chrono>

#include "fsig/builtin.hpp"
#include "fsig/files.hpp"
#include "sequencer/parameters/known.hpp"
#include "sequencer/parameters/parameters.hpp"
#include "src/access.hpp"
#include "src/fail.hpp"
#include "src/os/key_work.hpp"

namespace fsig {

using namespace detail;

namespace {

/// A proof that is damaged, or is for other parameters, counts as none.
std::optional<SetupProof> proof_beside_their_file(const Parameters& parameters) try {
    const auto& file = inside(parameters).history->file;
    if (!file || !holds_setup_proof(proof_beside(*file))) return std::nullopt;
    SetupProof proof = read_setup_proof(proof_beside(*file));
    if (proof.fingerprint != parameters.fingerprint()) return std::nullopt;
    return proof;
} catch (const Error&) {
    return std::nullopt;
}

/// Passes an audit's progress on. Once a stage has run for long enough to show its speed, this
/// stops the audit if that stage would take too long.
class TimeLimit {
public:
    TimeLimit(const Progress& progress, bool has_proof)
        : progress_(progress), has_proof_(has_proof) {}

    void operator()(const ProgressReport& report) {
        constexpr double trial_seconds = 2;
        constexpr double most_seconds = 60;
        if (progress_) progress_(report);
        if (report.stage != stage_) {
            stage_ = report.stage;
            began_ = Steady::now();
            decided_ = false;
        }
        const double seconds = std::chrono::duration<double>(Steady::now() - began_).count();
        if (seconds < trial_seconds || report.done == 0 || std::exchange(decided_, true)) return;
        const double whole =
            seconds * static_cast<double>(report.total) / static_cast<double>(report.done);
        if (whole <= most_seconds) return;
        fail(Errc::unaudited,
             "these parameters have not been checked here, and an audit{} would take about {}. To "
             "use them, give the fingerprint that their publisher announced, or audit them first",
             has_proof_ ? "" : " without their proof", describe_seconds(whole));
    }

private:
    using Steady = std::chrono::steady_clock;

    const Progress& progress_;
    bool has_proof_;
    std::string stage_;
    Steady::time_point began_ = Steady::now();
    bool decided_ = false;
};

}  // namespace

void check_identity(const Parameters& parameters, const std::optional<Digest>& expected) {
    if (expected && *expected != parameters.fingerprint()) {
        fail(Errc::unsound, "these parameters have the fingerprint {}, not the one given{}",
             to_hex(parameters.fingerprint()),
             *expected == parameters.domain().fingerprint()
                 ? ", which is their `domain` and covers only part of them"
                 : "");
    }
    if (is_builtin(parameters.domain()) && !is_builtin(parameters))
        fail(Errc::unsound, "these are built-in parameters that somebody has changed");
}

void check_parameters(const Parameters& parameters, const std::optional<Digest>& expected,
                      const Progress& progress) {
    std::atomic<bool>& is_accepted = inside(parameters).history->is_accepted;
    if (is_accepted && !expected) return;
    check_identity(parameters, expected);
    if (!expected && !is_known_to_be_right(parameters) && !is_builtin(parameters)) {
        const std::optional<SetupProof> proof = proof_beside_their_file(parameters);
        TimeLimit limit(given_or_scoped(progress), proof.has_value());
        if (proof) {
            audit_with_proof(parameters, *proof, {std::ref(limit)});
        } else {
            full_audit(parameters, std::ref(limit));
        }
    }
    is_accepted = true;
}

void audit(const Parameters& parameters, const Progress& progress) {
    check_identity(parameters);
    if (const auto proof = builtin_proof(parameters))
        return audit_with_proof(parameters, *proof, {progress});
    full_audit(parameters, progress);
}

}  // namespace fsig
