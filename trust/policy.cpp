#include "trust/policy.hpp"

#include <sstream>

#include "formats/helpers.hpp"
#include "src/fail.hpp"

// toml++ is compiled in. Its assertions would end the process on some faulty input, for which it
// otherwise goes on to report an error.
#undef NDEBUG
#undef TOML_HEADER_ONLY
#undef TOML_SHARED_LIB
#define TOML_ASSERT(claim) static_cast<void>(0)
#define TOML_MAX_NESTED_VALUES 8
#include <toml++/toml.h>

namespace fsig::detail {
namespace {

[[noreturn]] void refuse_at(const toml::source_region& place, std::string_view problem) {
    fail(Errc::malformed, "line {}: {}", place.begin.line, problem);
}

/// Runs `parse`, and puts the node's line before its error.
template <class Parse>
auto at_line_of(const toml::node& node, Parse parse) try {
    return parse();
} catch (const Error& error) {
    refuse_at(node.source(), error.what());
}

template <class Type>
const auto& node_as(const toml::node& node, std::string_view setting, std::string_view wanted) {
    const auto* typed = node.as<Type>();
    if (typed == nullptr) refuse_at(node.source(), formatted("`{}` must be {}", setting, wanted));
    return *typed;
}

std::vector<std::string> texts_in(const toml::node& node, std::string_view setting) {
    constexpr std::string_view wanted = R"(a list of strings, such as ["a", "b"])";
    std::vector<std::string> texts;
    for (const toml::node& item : node_as<toml::array>(node, setting, wanted))
        texts.push_back(node_as<std::string>(item, setting, wanted).get());
    return texts;
}

std::uint64_t number_in(const toml::node& node, std::string_view setting, std::int64_t least) {
    const std::string wanted = formatted("a whole number from {} up, without quotes", least);
    const std::int64_t number = node_as<std::int64_t>(node, setting, wanted).get();
    if (number < least) refuse_at(node.source(), formatted("`{}` must be {}", setting, wanted));
    return static_cast<std::uint64_t>(number);
}

Period cutoff_in(const toml::node& node, const PublicKey& key) {
    if (!key.schedule() || node.is_number()) return Period{number_in(node, "before", 0)};
    std::ostringstream time;
    if (const auto* text = node.as_string()) time << text->get();
    if (const auto* date = node.as_date()) time << date->get();
    if (const auto* date = node.as_date_time()) time << date->get();
    return at_line_of(node, [&] { return key.period_of(parse_time(time.str())); });
}

std::optional<Duration> life_in(const toml::node& node) {
    const std::string& text =
        node_as<std::string>(node, "current_for", R"(a string, such as "1y")").get();
    if (text == "ever") return std::nullopt;
    if (text.ends_with('m') && text.find_first_not_of("0123456789") == text.size() - 1)
        refuse_at(
            node.source(),
            "that may be meant as months, and would be minutes; write it in days, or with 'min'");
    return at_line_of(node, [&] {
        if (!text.ends_with('y') || text.find_first_not_of("0123456789") != text.size() - 1)
            return parse_duration(text);
        const Duration days = parse_duration(text.substr(0, text.size() - 1) + "d");
        return parse_duration(to_text(365 * days));  // which applies the limit
    });
}

[[noreturn]] void refuse_unknown(const toml::key& setting, std::string_view known) {
    refuse_at(setting.source(),
              formatted("'{}' is no setting here; there are {}", setting.str(), known));
}

KeyRules rules_in(const toml::table& table, const PublicKey& key) {
    KeyRules rules;
    for (const auto& [setting, value] : table) {
        const std::string_view name = setting.str();
        const toml::node& node = value;
        if (name == "namespaces") {
            rules.namespaces = texts_in(node, name);
        } else if (name == "emails") {
            rules.emails = texts_in(node, name);
        } else if (name == "member") {
            rules.member = node_as<std::string>(node, name, "a string").get();
        } else if (name == "before") {
            rules.before = cutoff_in(node, key);
        } else if (name == "trust_recovery") {
            rules.trust_recovery = node_as<bool>(node, name, "true or false").get();
        } else if (name == "vouched") {
            for (const std::string& text : texts_in(node, name))
                rules.vouched.push_back(at_line_of(node, [&] { return parse_digest(text); }));
        } else if (name == "keepers" || name == "threshold" || name == "current_for") {
            refuse_at(setting.source(),
                      formatted("`{}` must come before the first [key.NAME]", name));
        } else {
            refuse_unknown(setting,
                           "namespaces, emails, member, before, vouched and trust_recovery");
        }
    }
    return rules;
}

toml::table parse_toml(std::string_view text) try {
    // toml++ would follow a long dotted name until the stack ran out.
    constexpr std::size_t max_dots = 1000;
    for (std::size_t dots = 0; const char c : text) {
        dots = c == '\n' ? 0 : dots + (c == '.' ? 1 : 0);
        if (dots > max_dots)
            fail(Errc::too_large, "a line has over {} dots; break its list up", max_dots);
    }
    return toml::parse(text);
} catch (const toml::parse_error& error) {
    const bool has_curly_quotes = text.find("\u201c") != std::string_view::npos;
    refuse_at(error.source(),
              formatted("this is not TOML: {}{}", error.description(),
                        has_curly_quotes ? "; it has curly quotes, and needs straight ones" : ""));
}

toml::array list_of(const std::vector<std::string>& texts) {
    toml::array list;
    for (const std::string& text : texts) list.push_back(text);
    return list;
}

}  // namespace

KeyringPolicy parse_policy(std::string_view text, std::span<const NamedKey> keys) {
    std::map<std::string_view, const PublicKey*> by_name;
    for (const auto& [name, key] : keys) by_name.emplace(name, &key);
    // A mistyped name must not leave a cutoff unapplied.
    const auto key_named = [&](std::string_view name, const toml::source_region& place) {
        const auto found = by_name.find(name);
        if (found == by_name.end() && name.ends_with(".pub"))
            refuse_at(place, "a key's name has no .pub");
        if (found == by_name.end())
            refuse_at(
                place,
                formatted(
                    "the keyring has no key {}.pub; a name with a dot or a slash needs quotes",
                    name));
        return found->second;
    };
    KeyringPolicy policy;
    const toml::table all = parse_toml(text);
    for (const auto& [setting, node] : all) {
        if (setting == "keepers") {
            for (const std::string& name : texts_in(node, "keepers"))
                policy.keepers.push_back(key_named(name, node.source())->fingerprint());
        } else if (setting == "threshold") {
            const std::uint64_t threshold = number_in(node, "threshold", 1);
            if (threshold > KeyringPolicy::max_keepers)
                refuse_at(node.source(), "the threshold is more than there can be keepers");
            policy.threshold = static_cast<unsigned>(threshold);
        } else if (setting == "current_for") {
            policy.current_for = life_in(node);
        } else if (setting == "key") {
            constexpr std::string_view wanted = "a table for each key, such as [key.alice]";
            for (const auto& [name, rules] : node_as<toml::table>(node, "key", wanted)) {
                const PublicKey& key = *key_named(name.str(), name.source());
                policy.rules[key.fingerprint()] =
                    rules_in(node_as<toml::table>(rules, "key", wanted), key);
            }
        } else {
            refuse_unknown(setting,
                           "keepers, threshold, current_for and tables such as [key.alice]");
        }
    }
    return policy;
}

std::string policy_text(const Keyring& keyring) {
    const KeyringPolicy& policy = keyring.policy().value();
    std::vector<std::string> keepers;
    for (const Digest& keeper : policy.keepers) keepers.push_back(keyring.find(keeper)->name);
    std::ranges::sort(keepers);
    std::string life = policy.current_for ? to_text(*policy.current_for) : "ever";
    if (life.ends_with('m')) life += "in";
    toml::table all{{"keepers", list_of(keepers)}, {"current_for", life}};
    // A majority is left unsaid, so that it stays one when keepers join.
    if (!keepers.empty() && policy.threshold != keepers.size() / 2 + 1)
        all.insert("threshold", policy.threshold);
    toml::table tables;
    for (const auto& [name, key] : keyring.keys()) {
        const KeyRules& rules = *keyring.rules_of(key.fingerprint());
        std::vector<std::string> vouched;
        for (const Digest& each : rules.vouched) vouched.push_back(to_hex(each));
        toml::table table;
        if (!rules.namespaces.empty()) table.insert("namespaces", list_of(rules.namespaces));
        if (!rules.emails.empty()) table.insert("emails", list_of(rules.emails));
        if (rules.member != name) table.insert("member", rules.member);
        if (rules.before)
            table.insert("before", static_cast<std::int64_t>(
                                       std::min<std::uint64_t>(rules.before->value, INT64_MAX)));
        if (!vouched.empty()) table.insert("vouched", list_of(vouched));
        if (!rules.trust_recovery) table.insert("trust_recovery", false);
        if (!table.empty()) tables.insert(name, std::move(table));
    }
    if (!tables.empty()) all.insert("key", std::move(tables));
    std::ostringstream text;
    text << toml::toml_formatter(all, toml::format_flags::allow_unicode_strings |
                                          toml::format_flags::indent_array_elements)
         << '\n';
    return text.str();
}

}  // namespace fsig::detail
