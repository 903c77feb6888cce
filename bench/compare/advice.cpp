#include <algorithm>

#include "bench/compare/candidates.hpp"
#include "bench/compare/output.hpp"

namespace bench {
namespace {

Job job_of(const Advice& command) {
    if (!command.preset &&
        !(command.verifications && command.signatures && (command.needed || command.expected))) {
        terminal::wrong_usage(
            "give --preset, or --verifications-per-signature, --signatures-per-update and "
            "--periods");
    }
    Job job = command.preset ? presets().at(*command.preset) : Job{};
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

std::string keygen_line(const Candidate& candidate, const fsig::Profile& profile) {
    // A name that has been parsed holds no quotation mark.
    std::string line = fmt::format("fsig keygen -o NAME --scheme '{}'", candidate.name);
    if (candidate.setup_periods)
        line += fmt::format(" --periods {}", candidate.setup_periods->value);
    if (candidate.setup_periods && profile != fsig::Profile{})
        line += fmt::format(" --profile {}", profile.name());
    return line;
}

Json data_of(const Job& job, const Ranking& ranking, const Common& common) {
    Json ranked = Json::array();
    for (const Candidate& candidate : ranking.suitable) {
        Json row{{"scheme", candidate.name},
                 {"cost_us", microseconds(candidate.seconds)},
                 {"overhead", candidate.seconds / ranking.plain_seconds}};
        add_figure(row, "keygen", candidate.costs.keygen);
        add_figure(row, "update", candidate.costs.update);
        add_figure(row, "update_worst", candidate.costs.worst_update);
        add_figure(row, "sign", candidate.costs.sign);
        add_figure(row, "verify", candidate.costs.verify);
        row.update({{"signature_bytes", candidate.costs.signature_bytes},
                    {"command", keygen_line(candidate, common.profile)}});
        ranked.push_back(row);
    }
    Json excluded = Json::array();
    for (const auto& [name, reason] : ranking.excluded)
        excluded.push_back({{"scheme", name}, {"reason", reason}});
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

void print_text(const Job& job, const Ranking& ranking, const Common& common) {
    terminal::say("{}", machine_line());
    terminal::say(
        "{} verifications per signature, {} signatures per update; {} periods, of which {} are "
        "used.",
        job.verifications, job.signatures, job.needed, job.expected);
    terminal::say(
        "Cost is the signer's and verifiers' total time, per verification (Cronin et al.'s M3*). "
        "Plain {}, with no forward security, costs {}.",
        ranking.plain_name, fsig::describe_seconds(ranking.plain_seconds));
    terminal::say("{}", marks_legend);
    std::vector<TextRow> rows{{"Scheme", "Cost", "Over plain", "Keygen", "Update", "Worst update",
                               "Sign", "Verify", "Signature"}};
    for (const auto& [name, setup_periods, costs, seconds] : ranking.suitable) {
        rows.push_back({name, fsig::describe_seconds(seconds),
                        fmt::format("{:.2f}", seconds / ranking.plain_seconds),
                        marked(costs.keygen), marked(costs.update), marked(costs.worst_update),
                        marked(costs.sign), marked(costs.verify),
                        std::to_string(costs.signature_bytes)});
    }
    std::vector<TextRow> refused{{"Left out", "Because"}};
    for (const auto& [name, reason] : ranking.excluded) refused.push_back({name, reason});
    for (const auto* table : {&rows, &refused}) {
        if (table->size() == 1) continue;
        terminal::say("");
        print_rows(*table);
    }
    if (ranking.suitable.empty()) return;
    const Candidate& best = ranking.suitable.front();
    terminal::say("");
    if (best.setup_periods)
        terminal::say(
            "The command below runs a private setup, which the cost leaves out. To use shared "
            "parameters instead, give --params or --builtin.");
    terminal::say("{}", keygen_line(best, common.profile));
}

}  // namespace

/// Cronin et al. describe these in words (their section 3.3.2); the numbers are ours.
const std::map<std::string, Job>& presets() {
    static const std::map<std::string, Job> all{
        // Certificates that are each checked thousands of times; an update a day, for ten years.
        {"ca", {5000, 10, 3650, 3650}},
        // Each cheque is checked once and followed by an update; their number is not known.
        {"chequebook", {1, 1, 4096, 255}},
        // A busy shop's receipts, which are seldom checked; an update at the close of business.
        {"receipts", {0.01, 1000, 3650, 1825}}};
    return all;
}

void Advice::run(const Common& common) const {
    const Job job = job_of(*this);
    const Ranking ranking = terminal::with_progress([&] { return rank(job, *this, common); });
    print_results(common.format, data_of(job, ranking, common), "ranking",
                  [&] { print_text(job, ranking, common); });
    if (ranking.suitable.empty()) terminal::wrong_usage("no scheme meets all the limits");
}

}  // namespace bench
