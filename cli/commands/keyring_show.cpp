#include <fmt/ranges.h>

#include "cli/commands/all.hpp"
#include "cli/shared/describe.hpp"
#include "cli/shared/trust_flags.hpp"

namespace cli {
namespace {

Json json_of_key(const fsig::Keyring& keyring, const fsig::NamedKey& named) {
    const fsig::Digest& fingerprint = named.key.fingerprint();
    const auto& policy = keyring.policy();
    const fsig::KeyRules* const given = keyring.rules_of(fingerprint);
    const fsig::KeyRules rules = given != nullptr ? *given : fsig::KeyRules{.member = named.name};
    const auto cutoff = keyring.cutoff_of(fingerprint);
    const auto& schedule = named.key.schedule();
    const auto until =
        schedule ? schedule->start_of(cutoff.value_or(named.key.scheme()->periods().end()))
                 : std::nullopt;
    Json vouched = Json::array();
    for (const fsig::Digest& each : rules.vouched) vouched.push_back(fsig::to_hex(each));
    return {{"name", named.name},
            {"member", rules.member},
            {"fingerprint", fsig::to_hex(fingerprint)},
            {"scheme", named.key.scheme()->name()},
            {"keeper", policy && std::ranges::binary_search(policy->keepers, fingerprint)},
            {"namespaces", policy ? Json(rules.namespaces) : Json()},
            {"emails", rules.emails},
            {"cutoff", cutoff ? Json(cutoff->value) : Json()},
            {"until", until ? Json(fsig::to_text(*until)) : Json()},
            {"vouched", vouched},
            {"trust_recovery", rules.trust_recovery}};
}

Json json_of_keyring(const fsig::Keyring& keyring) {
    keyring.check_keys();
    std::vector<fsig::NamedKey> keys(keyring.keys().begin(), keyring.keys().end());
    std::ranges::sort(keys, {}, &fsig::NamedKey::name);
    const auto& version = keyring.version();
    const auto& policy = keyring.policy();
    Json fields = version ? description_of(*version) : Json{{"pin", nullptr}, {"version", nullptr}};
    fields["threshold"] = policy ? Json(policy->threshold) : Json();
    fields["keys"] = Json::array();
    for (const fsig::NamedKey& key : keys) fields["keys"].push_back(json_of_key(keyring, key));
    return fields;
}

void print_key(const Json& key) {
    const auto text = [&](const char* field) { return key[field].get<std::string>(); };
    const auto list = [&](const char* field) { return key[field].get<std::vector<std::string>>(); };
    say("{}: {}", text("name"), text("fingerprint"));
    if (key["keeper"].get<bool>()) return say("  is a keeper");
    if (key["member"] != key["name"]) say("  is a key of {}", text("member"));
    if (key["namespaces"].is_array() && key["namespaces"].empty()) return say("  may sign nothing");
    say("  may sign for {}{}{}",
        key["namespaces"].is_null() ? "any namespace"
                                    : fmt::format("'{}'", fmt::join(list("namespaces"), "', '")),
        key["cutoff"].is_null() ? ", with no cutoff" : ", before period " + key["cutoff"].dump(),
        key["until"].is_null() ? "" : ", until " + text("until"));
    if (!key["emails"].empty()) say("  commits as {}", fmt::join(list("emails"), ", "));
    if (!key["vouched"].empty())
        say("  has {} vouched for", fsig::counted(key["vouched"].size(), "signature"));
    if (!key["trust_recovery"].get<bool>()) say("  its recovery key is not trusted");
}

struct KeyringShow final : Command {
    static constexpr Help help{"show", "List who is trusted, for what and until when",
                               R"(  fsig keyring show team
  fsig keyring show team.keyring --pin "$pin"

Without --pin, it shows what a file claims, and anyone could have made that file.)"};

    Text path =
        flags.argument("KEYRING", "A keyring's folder, or a signed keyring's file", required);
    OptionalText pin = pin_flag(flags);
    Toggle allow_stale = stale_flag(flags);
    Toggle allow_weak = flags.toggle("--allow-weak", "Accept keys that are too small for real use");
    Toggle json = flags.json();

    [[nodiscard]] Exit run() const override {
        std::error_code ignored;
        const fsig::SignedKeyring all =
            !pin && std::filesystem::is_directory(path, ignored)
                ? fsig::SignedKeyring{fsig::Keyring::read(path)}
                : fsig::SignedKeyring::read(path, pin_in(pin), allow_weak);
        const auto version = all.newest ? all.newest->version() : std::nullopt;
        const bool is_stale = version && version->is_stale_at(fsig::now());
        Json fields =
            all.newest
                ? json_of_keyring(*all.newest)
                : Json{{"pin", fsig::to_hex(all.draft.value().keyring.version().value().pin)},
                       {"version", 0},
                       {"keys", Json::array()}};
        fields.update({{"pinned", pin.has_value()}, {"stale", is_stale}, {"draft", nullptr}});
        if (const auto& draft = all.draft) {
            fields["draft"] = {{"version", draft->keyring.version().value().number},
                               {"signed_by", draft->signed_by},
                               {"threshold", draft->threshold},
                               {"changes", fsig::changes_between(all.newest, draft->keyring)}};
        }
        json ? print_json(fields) : print(all, fields);
        if (!pin && !fields["pin"].is_null())
            complain("note: {} was not checked against a pin, so anyone could have made it", path);
        if (!is_stale || allow_stale) return Exit::done;
        complain("{}: has expired, so it may lack a cutoff; get a newer version", path);
        return Exit::untrusted;
    }

private:
    void print(const fsig::SignedKeyring& all, const Json& fields) const {
        if (const auto version = all.newest ? all.newest->version() : std::nullopt)
            say("{}: {}, current {}", path, version->text(),
                version->expires ? "until " + fsig::to_text(*version->expires) : "for ever");
        if (!fields["pin"].is_null()) say("pin: {}", fields["pin"].get<std::string>());
        if (const auto policy = all.newest ? all.newest->policy() : std::nullopt;
            policy && !policy->keepers.empty())
            say("the next version needs {} of its {}", policy->threshold,
                fsig::counted(policy->keepers.size(), "keeper"));
        for (const Json& key : fields["keys"]) print_key(key);
        if (!all.draft) return;
        say("a draft of version {} needs {} signatures, and has those of {}:",
            fields["draft"]["version"].dump(), all.draft->threshold,
            fmt::join(all.draft->signed_by, ", "));
        for (const Json& change : fields["draft"]["changes"])
            say("  {}", change.get<std::string>());
    }
};

}  // namespace

const CommandEntry keyring_show_command = entry_for<KeyringShow>();

}  // namespace cli
