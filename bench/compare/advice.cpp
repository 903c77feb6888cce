#include <algorithm>
#include <map>

#include "bench/compare/candidates.hpp"
#include "bench/compare/output.hpp"
#include "bench/timing/describe.hpp"
#include "src/messages.hpp"

namespace bench {
namespace {

/// Cronin et al. describe these in words (their section 3.3.2); the numbers are ours.
const std::map<std::string, Job>& presets() {
    static const std::map<std::string, Job> all{
        // Certificates that are each checked thousands of times; an update a day, for ten years.
        {"ca", {5000, 10, 3650, 3650}},
        // Each cheque is checked once and followed by an update; nobody knows how many there will
        // be.
        {"chequebook", {1, 1, 4096, 255}},
        // A busy shop's receipts, which are seldom checked; an update at the close of business.
        {"receipts", {0.01, 1000, 3650, 1825}}};
    return all;
}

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
    job.most_signature_bytes = command.most_signature_bytes;
    job.most_update_seconds = command.most_update_seconds;
    job.post_quantum = command.post_quantum;
    job.no_trusted_setup = command.no_trusted_setup;
    job.cached = command.cached;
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
    Json excluded = Json::array();
    for (const Candidate& candidate : ranking.candidates) {
        if (!candidate.objection.empty()) {
            excluded.push_back({{"scheme", candidate.name}, {"reason", candidate.objection}});
            continue;
        }
        const Projection& costs = candidate.costs;
        Json row{{"scheme", candidate.name},
                 {"cost_us", microseconds(candidate.seconds)},
                 {"overhead", candidate.seconds / ranking.plain_seconds}};
        for (const auto& [name, figure] :
             {std::pair<std::string, Figure>{"keygen", costs.keygen},
              {"update", costs.update},
              {"update_worst", costs.worst_update},
              {"sign", costs.sign},
              {"verify", job.cached ? costs.verify_cached : costs.verify}}) {
            add_figure(row, name, figure);
        }
        row.update({{"signature_bytes", costs.signature_bytes},
                    {"command", keygen_line(candidate, common.profile)}});
        ranked.push_back(row);
    }
    return {{"machine", machine()},
            {"job",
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
    std::vector<TextRow> refused{{"Left out", "Because"}};
    for (const Candidate& candidate : ranking.candidates) {
        const Projection& costs = candidate.costs;
        if (candidate.objection.empty()) {
            rows.push_back({candidate.name, fsig::describe_seconds(candidate.seconds),
                            fmt::format("{:.2f}", candidate.seconds / ranking.plain_seconds),
                            marked(costs.keygen), marked(costs.update), marked(costs.worst_update),
                            marked(costs.sign),
                            marked(job.cached ? costs.verify_cached : costs.verify),
                            std::to_string(costs.signature_bytes)});
        } else {
            refused.push_back({candidate.name, candidate.objection});
        }
    }
    for (const auto* table : {&rows, &refused}) {
        if (table->size() == 1) continue;
        terminal::say("");
        print_rows(*table);
    }
    if (rows.size() == 1) return;
    const Candidate& best = ranking.candidates.front();
    terminal::say("");
    if (best.setup_periods)
        terminal::say(
            "The command below runs a private setup, which the cost leaves out. To use shared "
            "parameters instead, give --params or --builtin.");
    terminal::say("{}", keygen_line(best, common.profile));
}

}  // namespace

std::vector<std::string> preset_names() {
    std::vector<std::string> names;
    for (const auto& [name, job] : presets()) names.push_back(name);
    return names;
}

void Advice::run(const Common& common) const {
    const Job job = job_of(*this);
    const Ranking ranking = rank(job, schemes, common);
    common.finished();
    const Json data = data_of(job, ranking, common);
    if (common.format == Format::text) print_text(job, ranking, common);
    if (common.format == Format::csv) print_csv(data["ranking"]);
    if (common.format == Format::json) terminal::print_json(data);
    warn_of_noise(data);
    if (!ranking.candidates.front().objection.empty())
        terminal::wrong_usage("no scheme meets all the limits");
}

}  // namespace bench
