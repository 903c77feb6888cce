#include "keys/agent/service.hpp"

#include <algorithm>
#include <cmath>

#include "src/fail.hpp"

namespace fsig::detail {

wire::Reply AgentService::answer(const wire::Request& request, const std::string& client) {
    if (const auto* asked = std::get_if<wire::SignRequest>(&request)) return sign(*asked, client);
    if (std::holds_alternative<wire::AppendRequest>(request))
        fail(Errc::wrong_use, "this is an agent's socket, and not a log's");
    KeyStatus status = signer_.status();
    if (!status.problem) status.problem = journal_.problem();
    const double pace = std::min<double>(std::ceil(status.periods_per_minute), UINT32_MAX);
    AgentStatus own{signer_.public_key(), status, options_.namespaces,
                    static_cast<std::uint32_t>(pace)};
    if (std::get<wire::StatusRequest>(request).full) return wire::FullStatus{std::move(own)};
    return own;
}

std::vector<wire::Signed> AgentService::sign(const wire::SignRequest& request,
                                             const std::string& client) {
    const auto& [fingerprint, labels, digests] = request;
    const PublicKey& key = signer_.public_key();
    if (fingerprint != key.fingerprint())
        fail(Errc::key_mismatch, "the agent holds another key, {}", to_hex(key.fingerprint()));
    check_namespace(labels.name_space);
    // A signature that cannot be logged is not sent, and must not use a period up.
    if (const auto problem = journal_.problem()) throw Error(*problem);

    std::vector<wire::Signed> made;
    std::vector<std::string> lines;
    for (Signature& signature : signer_.sign_many(digests, labels)) {
        // The client's own text comes last, and with its length, so that it cannot pass for a
        // field.
        lines.push_back(formatted(
            "signed {} in period {} for {}, with namespace ({} bytes) '{}' and comment '{}'",
            to_hex(digests[made.size()]), signature.period.value, client, labels.name_space.size(),
            labels.name_space, labels.comment));
        made.push_back({signature.period, std::move(signature.raw)});
    }
    if (const auto failure = journal_.write(std::move(lines))) throw Error(*failure);
    return made;
}

void AgentService::check_namespace(const std::string& name_space) const {
    const std::vector<std::string>& allowed = options_.namespaces;
    if (allowed.empty() || std::ranges::count(allowed, name_space) != 0) return;
    std::string names;
    for (const std::string& name : allowed) names += (names.empty() ? "'" : ", '") + name + "'";
    fail(Errc::wrong_use, "the namespace '{}' is not allowed; the agent signs only for {}",
         name_space, names.c_str());
}

void AgentService::log_change(const KeyStatus& before, const KeyStatus& now) {
    if (now.period != before.period) {
        journal_.post(
            formatted("moved from period {} to period {}", before.period.value, now.period.value));
    }
    if (now.problem) {
        journal_.post(formatted("cannot sign: {}", now.problem->what()));
    } else if (before.problem) {
        journal_.post("can sign again");
    }
}

}  // namespace fsig::detail
