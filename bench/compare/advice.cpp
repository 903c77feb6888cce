#include <algorithm>

#include "bench/compare/candidates.hpp"
#include "bench/compare/output.hpp"
#include "bench/compare/plugins.hpp"

namespace bench {
namespace {

Job job_of(const Advice& command) {
    if (!command.preset && !(command.verifications && (command.needed || command.expected))) {
        terminal::wrong_usage("give --preset, or --verifications-per-signature and --periods");
    }
    Job job = command.preset ? presets().at(*command.preset)
                             : Job{.verifications = 0, .signatures = 1, .needed = 0, .expected = 0};
    if (command.signatures) job.every = nullptr;
    job.verifications = command.verifications.value_or(job.verifications);
    job.signatures = command.signatures.value_or(job.signatures);
    job.expected = command.expected.value_or(command.needed.value_or(job.expected));
    job.needed = command.needed.value_or(std::max(job.needed, job.expected));
    if (job.expected > job.needed) {
        terminal::wrong_usage("--expected-periods is {}, which is more than the {} of --periods",
                              job.expected, job.needed);
    }
    return job;
}

/// Whether the key must be told not to move each time that it signs.
bool must_share_periods(const Candidate& candidate, const Job& job) {
    return !candidate.single_sign && job.signatures > 1;
}

std::string keygen_line(const Candidate& candidate, const Job& job) {
    // A name that has been parsed holds no quotation mark.
    std::string line = fmt::format("fsig keygen -o NAME --scheme '{}'", candidate.name);
    if (candidate.setup_periods)
        line += fmt::format(" --periods {}", candidate.setup_periods->value);
    if (candidate.setup_periods && candidate.profile != fsig::Profile{})
        line += fmt::format(" --profile {}", candidate.profile.name());
    if (must_share_periods(candidate, job))
        line += job.every != nullptr ? fmt::format(" --every {}", job.every) : " --manual";
    return line;
}

/// What choosing the candidate costs besides time.
std::vector<std::string> notes_on(const Candidate& candidate, const Job& job,
                                  const Advice& command) {
    std::vector<std::string> notes;
    if (candidate.single_sign) {
        notes.emplace_back(
            "It is single-sign: each signature uses a period, and it cannot follow the clock. A "
            "restored backup would sign twice in a period, which lets anyone forge there.");
    }
    if (must_share_periods(candidate, job)) {
        notes.push_back(
            fmt::format("A key moves each time that it signs, unless it is told otherwise. This "
                        "one shares a period among {} "
                        "signatures, which are not protected until something runs `fsig update`.",
                        job.signatures));
    }
    if (candidate.caches)
        notes.emplace_back(
            "Its times are those of a key that stays open, as in an agent. One that is loaded for "
            "each command can take milliseconds longer to update.");
    if (candidate.is_weaker())
        notes.emplace_back(
            "Its 2048-bit modulus gives about 112 bits of security, where the others give 128.");
    if (candidate.setup_periods) {
        const std::string time = fsig::describe_seconds(candidate.setup_seconds);
        notes.push_back(
            command.no_trusted_setup
                ? fmt::format("Its keygen and its cost include a private setup of {}, so nobody "
                              "has to be trusted.",
                              time)
                : fmt::format("Its command runs a private setup of {}, which the cost leaves out. "
                              "To use shared parameters instead, give --params or --builtin.",
                              time));
    }
    if (has_loaded_part(candidate.name))
        notes.emplace_back(
            "The fsig command does not know it, so make its keys in a program that registers it.");
    return notes;
}

Json identity_of(const Candidate& candidate) {
    return {{"scheme", candidate.name},
            {"profile", candidate.setup_periods ? Json(candidate.profile.name()) : Json()}};
}

Json data_of(const Job& job, const Ranking& ranking, const Advice& command) {
    Json ranked = Json::array();
    for (const Candidate& candidate : ranking.suitable) {
        Json row = identity_of(candidate);
        row.update({{"tied", candidate.tied},
                    {"single_sign", candidate.single_sign},
                    {"cost_us", microseconds(candidate.seconds)},
                    {"overhead", candidate.seconds / ranking.plain_seconds}});
        add_figure(row, "keygen", candidate.costs.keygen);
        add_figure(row, "update", candidate.costs.update);
        add_figure(row, "update_worst", candidate.costs.worst_update);
        add_figure(row, "sign", candidate.costs.sign);
        add_figure(row, "verify", candidate.costs.verify);
        row.update({{"signature_bytes", candidate.costs.signature_bytes},
                    {"command",
                     has_loaded_part(candidate.name) ? Json() : Json(keygen_line(candidate, job))},
                    {"notes", notes_on(candidate, job, command)}});
        ranked.push_back(row);
    }
    Json excluded = Json::array();
    for (const auto& [candidate, reason] : ranking.excluded)
        excluded.emplace_back(identity_of(candidate))["reason"] = reason;
    return {{"job",
             {{"verifications_per_signature", job.verifications},
              {"signatures_per_update", job.signatures},
              {"periods", job.needed},
              {"expected_periods", job.expected}}},
            {"plain",
             {{"scheme", ranking.plain_name}, {"cost_us", microseconds(ranking.plain_seconds)}}},
            {"ranking", ranked},
            {"excluded", excluded}};
}

void print_text(const Job& job, const Ranking& ranking, const Advice& command) {
    terminal::say("{}", machine_line());
    terminal::say(
        "{} verifications per signature, {} signatures per update; {} periods, of which {} are "
        "used. The updates shown are those, and --max-update-ms covers them all.",
        job.verifications, job.signatures, job.needed, job.expected);
    terminal::say(
        "Cost is the signer's and verifiers' total time, per verification (Cronin et al.'s M3*). "
        "Plain {}, with no forward security, costs {}.",
        ranking.plain_name, fsig::describe_seconds(ranking.plain_seconds));
    terminal::say("{}", marks_legend);
    std::vector<TextRow> rows{{"Scheme", "Cost", "Over plain", "Keygen", "Update", "Worst update",
                               "Sign", "Verify", "Signature", "Single-sign"}};
    for (const Candidate& candidate : ranking.suitable) {
        const Projection& costs = candidate.costs;
        rows.push_back({candidate.label(),
                        fsig::describe_seconds(candidate.seconds) + (candidate.tied ? " =" : ""),
                        fmt::format("{:.2f}", candidate.seconds / ranking.plain_seconds),
                        marked(costs.keygen), marked(costs.update), marked(costs.worst_update),
                        marked(costs.sign), marked(costs.verify),
                        std::to_string(costs.signature_bytes),
                        candidate.single_sign ? "yes" : "no"});
    }
    std::vector<TextRow> refused{{"Left out", "Because"}};
    for (const auto& [candidate, reason] : ranking.excluded)
        refused.push_back({candidate.label(), reason});
    for (const auto* table : {&rows, &refused}) {
        if (table->size() == 1) continue;
        terminal::say("");
        print_rows(*table);
    }
    if (ranking.suitable.empty()) return;
    const Candidate& best = ranking.suitable.front();
    terminal::say("");
    if (best.tied) {
        terminal::say(
            "The schemes marked = are within {:.0f}% of the cheapest, so they count as tied, and "
            "the stronger and then the shorter signature wins.",
            100 * (tie_ratio - 1));
    }
    terminal::say("The choice is {}.", best.label());
    for (const std::string& note : notes_on(best, job, command)) terminal::say("{}", note);
    if (!has_loaded_part(best.name)) terminal::say("{}", keygen_line(best, job));
}

}  // namespace

/// Cronin et al. describe these in words (their section 3.3.2); the numbers are ours.
const std::map<std::string, Job>& presets() {
    static const std::map<std::string, Job> all{
        // Certificates that are each checked thousands of times; an update a day, for ten years.
        {"ca", {5000, 10, 3650, 3650, "1d"}},
        // Each cheque is checked once and followed by an update; their number is not known.
        {"chequebook", {1, 1, 4096, 255}},
        // A busy shop's receipts, which are seldom checked; an update at the close of business.
        {"receipts", {0.01, 1000, 3650, 1825, "1d"}}};
    return all;
}

void Advice::run(const Common& common) const {
    const Job job = job_of(*this);
    const Ranking ranking = terminal::with_progress([&] { return rank(job, *this, common); });
    print_results(common.format, data_of(job, ranking, *this), "ranking",
                  [&] { print_text(job, ranking, *this); });
    if (ranking.suitable.empty()) terminal::wrong_usage("no scheme meets all the limits");
}

}  // namespace bench
