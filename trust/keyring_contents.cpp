#include "trust/keyring_contents.hpp"

#include <set>

#include "formats/key_reader.hpp"
#include "formats/secret_key_format.hpp"
#include "fsig/signature.hpp"
#include "src/encoding/codec.hpp"
#include "src/encoding/text.hpp"
#include "src/messages.hpp"

namespace fsig::detail {
namespace {

constexpr std::size_t max_text_bytes = 255;

template <class Item>
void settle_list(std::vector<Item>& list, const std::string& name) {
    std::ranges::sort(list);
    list.erase(std::ranges::unique(list).begin(), list.end());
    if (list.size() > KeyringPolicy::max_list_items)
        fail(Errc::too_large, "{} has a list of {} items; the limit is {}", name, list.size(),
             KeyringPolicy::max_list_items);
}

void check_text(std::string_view text, std::size_t max_bytes = max_text_bytes) {
    if (text.size() > max_bytes || !is_utf_8(text) || text.find('\0') != std::string_view::npos)
        fail(Errc::malformed, "'{}' is not UTF-8 text of at most {} bytes", text, max_bytes);
}

void settle_rules(KeyRules& rules, const std::string& name) {
    if (rules.member.empty()) rules.member = name;
    for (std::string& email : rules.emails) {
        if (email.empty() || email.find_first_of("<> \t\n") != std::string::npos)
            fail(Errc::malformed, "{}: '{}' is not a bare address, such as alice@example.org", name,
                 email);
        email = in_small_letters(email);
    }
    for (auto* list : {&rules.namespaces, &rules.emails}) {
        settle_list(*list, name);
        for (const std::string& text : *list) check_text(text);
    }
    settle_list(rules.vouched, name);
}

/// A keeper that could not sign would end the keyring for good.
void check_keeper(const NamedKey& keeper, const KeyRules& rules) {
    if (!counts_and_signs_often(keeper.key) || !keeper.key.is_keeper())
        fail(Errc::malformed, "{} cannot be a keeper: its key was not made with `keygen --keeper`",
             keeper.name);
    if (!rules.namespaces.empty() || rules.before)
        fail(Errc::malformed,
             "{} is a keeper, whose key signs nothing else, so it takes no namespaces or cutoff",
             keeper.name);
}

/// Unpacking must make this very file, within its folder, and not under a hidden name.
void check_name(std::string_view name) {
    constexpr std::size_t max_part_bytes = 240;
    check_text(name, 2048);
    std::size_t depth = 0;
    for (std::size_t start = 0; start <= name.size(); ++depth) {
        const std::string_view part = name.substr(start, name.find('/', start) - start);
        if (part.empty() || part[0] == '.' || part.size() > max_part_bytes ||
            depth > Keyring::max_depth)
            fail(Errc::malformed, "'{}' cannot be the name of a key in a signed keyring", name);
        start += part.size() + 1;
    }
}

std::size_t read_count(Reader& in, std::string_view what, std::size_t most) {
    const std::uint32_t count = in.u32(what);
    if (count > most)
        fail(Errc::too_large, "the keyring has {} {}; the limit is {}", count, what, most);
    return count;
}

KeyRules read_rules(Reader& in) {
    constexpr std::string_view what = "items in a key's rules";
    KeyRules rules{.member = std::string(text_of(in.field(what)))};
    for (auto* list : {&rules.namespaces, &rules.emails}) {
        for (auto left = read_count(in, what, KeyringPolicy::max_list_items); left > 0; --left)
            list->emplace_back(text_of(in.field(what)));
    }
    if (in.u8(what) != 0) rules.before = Period{in.u64(what)};
    for (auto left = read_count(in, what, KeyringPolicy::max_list_items); left > 0; --left)
        rules.vouched.push_back(in.array<sizeof(Digest)>(what));
    rules.trust_recovery = in.u8(what) != 0;
    return rules;
}

}  // namespace

void KeyringContents::order_keys() {
    if (keys.empty()) fail(Errc::malformed, "the keyring holds no public key");
    std::ranges::sort(keys, {}, [](const NamedKey& named) {
        return std::tie(named.key.fingerprint(), named.name);
    });
    // Otherwise a member could take the credit for another's signatures, by adding a copy of their
    // key.
    const auto twin = std::ranges::adjacent_find(
        keys, {}, [](const NamedKey& named) { return named.key.fingerprint(); });
    if (twin != keys.end())
        fail(Errc::malformed,
             "{} and {} are the same key, so its signatures would have two names; remove one",
             twin->name, std::next(twin)->name);
}

void KeyringContents::settle() {
    // Kubernetes shows each file under several names.
    std::map<std::pair<Digest, Bytes>, Revocation> ordered;
    for (Revocation& each : revocations) {
        std::pair place(each.fingerprint, each.encode());
        if (heeds(each)) ordered.emplace(std::move(place), std::move(each));
    }
    revocations.clear();
    for (auto& [place, each] : ordered) revocations.push_back(std::move(each));
    if (!policy) return;

    settle_list(policy->keepers, "the policy");
    const std::size_t keepers = policy->keepers.size();
    if (keepers > KeyringPolicy::max_keepers || keys.size() > KeyringPolicy::max_keys)
        fail(Errc::too_large, "a keyring with a policy has at most {} keepers and {} keys",
             KeyringPolicy::max_keepers, KeyringPolicy::max_keys);
    if (policy->threshold == 0 && keepers != 0)
        policy->threshold = static_cast<unsigned>(keepers / 2 + 1);
    if (policy->threshold > keepers)
        fail(Errc::malformed, "the threshold is {}, and there {}", policy->threshold,
             keepers == 1 ? "is only one keeper" : formatted("are only {} keepers", keepers));
    std::size_t keepers_found = 0;
    for (const NamedKey& named : keys) {
        KeyRules& rules = policy->rules[named.key.fingerprint()];
        settle_rules(rules, named.name);
        if (!std::ranges::binary_search(policy->keepers, named.key.fingerprint())) continue;
        check_keeper(named, rules);
        ++keepers_found;
    }
    if (keepers_found != keepers) fail(Errc::malformed, "a keeper's key is not in the keyring");
}

Bytes encode_contents(const Keyring& keyring) {
    Writer out;
    out.u32(keyring.keys().size());
    std::set<std::string_view> names;
    for (const auto& [name, key] : keyring.keys()) {
        check_name(name);
        if (!names.insert(name).second) fail(Errc::malformed, "two keys are named '{}'", name);
        const KeyRules& rules = *keyring.rules_of(key.fingerprint());
        check_text(rules.member, 2048);
        out.field(name).field(key.encoding()).field(rules.member);
        for (const auto* list : {&rules.namespaces, &rules.emails}) {
            out.u32(list->size());
            for (const std::string& text : *list) out.field(text);
        }
        out.u8(rules.before ? 1 : 0);
        if (rules.before) out.u64(rules.before->value);
        out.u32(rules.vouched.size());
        for (const Digest& each : rules.vouched) out.bytes(each);
        out.u8(rules.trust_recovery ? 1 : 0);
    }
    out.u32(keyring.revocations().size());
    for (const Revocation& revocation : keyring.revocations()) out.field(revocation.encode());
    return out.take();
}

Keyring decode_contents(ByteView encoding, KeyringPolicy policy, const KeyringVersion& version) {
    KeyReader reader;
    Reader in(encoding);
    const auto contents = std::make_shared<KeyringContents>();
    for (auto left = read_count(in, "keys", KeyringPolicy::max_keys); left > 0; --left) {
        NamedKey named{std::string(text_of(in.field("a key's name"))),
                       reader.decode(in.field("a key"))};
        policy.rules[named.key.fingerprint()] = read_rules(in);
        contents->keys.push_back(std::move(named));
    }
    contents->order_keys();
    contents->policy = std::move(policy);
    contents->version = version;
    const Keyring keyring(contents);
    for (auto left = read_count(in, "revocations", Keyring::max_files); left > 0; --left)
        keyring.check(
            contents->revocations.emplace_back(Revocation::decode(in.field("a revocation"))),
            /*allow_weak=*/true);
    in.finish();
    contents->settle();
    if (!std::ranges::equal(encode_contents(keyring), encoding))
        fail(Errc::malformed, "the keyring's contents are not in their one accepted form");
    return keyring;
}

}  // namespace fsig::detail
