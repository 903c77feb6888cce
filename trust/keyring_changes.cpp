#include <fmt/ranges.h>

#include <algorithm>

#include "fsig/error.hpp"
#include "fsig/keyring.hpp"

namespace fsig {

namespace {

/// What a keyring says, as a value for each subject and aspect.
using Facts = std::map<std::pair<std::string, std::string>, std::string>;

std::string quoted_list(const std::vector<std::string>& texts) {
    return texts.empty() ? "" : fmt::format("'{}'", fmt::join(texts, "', '"));
}

Facts facts_of(const Keyring& keyring) {
    const KeyringPolicy& policy = keyring.policy().value();
    Facts facts{{{"", "threshold"}, std::to_string(policy.threshold)},
                {{"", "current for"}, policy.current_for ? to_text(*policy.current_for) : "ever"}};
    for (const auto& [name, key] : keyring.keys()) {
        const KeyRules& rules = *keyring.rules_of(key.fingerprint());
        const auto cutoff = keyring.cutoff_of(key.fingerprint());
        const bool is_keeper = std::ranges::binary_search(policy.keepers, key.fingerprint());
        for (const auto& [aspect, value] :
             std::initializer_list<std::pair<const char*, std::string>>{
                 {"key", to_hex(key.fingerprint())},
                 {"role", is_keeper ? "keeper" : ""},
                 {"namespaces", quoted_list(rules.namespaces)},
                 {"emails", quoted_list(rules.emails)},
                 {"member", rules.member == name ? "" : rules.member},
                 {"cutoff", cutoff ? fmt::format("period {}", cutoff->value) : ""},
                 {"recovery key", rules.trust_recovery ? "" : "not trusted"}}) {
            if (!value.empty()) facts[{name, aspect}] = value;
        }
        for (const Digest& each : rules.vouched) facts[{name, "vouch for " + to_hex(each)}] = "";
    }
    for (const Revocation& each : keyring.revocations())
        facts[{keyring.find(each.fingerprint)->name,
               fmt::format("revocation from period {}", each.cutoff.value)}] = "";
    return facts;
}

}  // namespace

std::vector<std::string> changes_between(const std::optional<Keyring>& before,
                                         const Keyring& after) {
    if (!after.policy() || (before && !before->policy()))
        throw Error(Errc::invalid_argument, "only keyrings that have a policy can be compared");
    const Facts old = before ? facts_of(*before) : Facts();
    const Facts fresh = facts_of(after);
    Facts all = fresh;
    all.insert(old.begin(), old.end());
    std::vector<std::string> lines;
    for (const auto& [topic, value] : all) {
        const auto was = old.find(topic);
        const bool stays = was != old.end() && fresh.contains(topic);
        if (stays && was->second == value) continue;
        lines.push_back(fmt::format("{} {}{}{}{}{}",
                                    stays              ? '~'
                                    : was == old.end() ? '+'
                                                       : '-',
                                    topic.first.empty() ? "" : topic.first + ": ", topic.second,
                                    value.empty() ? "" : " ", value,
                                    stays ? ", was " + was->second : ""));
    }
    return lines;
}

}  // namespace fsig
