#include "fsig/parameter_checks.hpp"

#include <chrono>

#include "formats/helpers.hpp"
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

/// The proof beside the file that the parameters were read from, or else a built-in one. A proof
/// that is damaged, or is for other parameters, counts as none.
std::optional<SetupProof> known_proof_of(const Parameters& parameters) try {
    const auto& file = inside(parameters).history->file;
    auto proof = file ? read_proof_beside(*file, parameters, [](const auto&) {}) : std::nullopt;
    return proof ? proof : builtin_proof(parameters);
} catch (const Error&) {
    return builtin_proof(parameters);
}

/// Passes an audit's progress on. Once a stage has run for long enough to show its speed, this
/// stops the audit if that stage would take too long.
class TimeLimit {
public:
    explicit TimeLimit(bool has_proof) : has_proof_(has_proof) {}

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

    Progress progress_ = scoped_progress();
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

void check_parameters(const Parameters& parameters, const std::optional<Digest>& expected) {
    std::atomic<bool>& is_accepted = inside(parameters).history->is_accepted;
    if (is_accepted && !expected) return;
    check_identity(parameters, expected);
    if (!expected && !is_known_to_be_right(parameters) && !is_builtin(parameters)) {
        const std::optional<SetupProof> proof = known_proof_of(parameters);
        const ProgressScope limit(TimeLimit{proof.has_value()});
        proof ? audit_with_proof(parameters, *proof) : full_audit(parameters);
    }
    is_accepted = true;
}

void audit(const Parameters& parameters) {
    check_identity(parameters);
    const std::optional<SetupProof> proof = known_proof_of(parameters);
    proof ? audit_with_proof(parameters, *proof) : full_audit(parameters);
}

}  // namespace fsig
