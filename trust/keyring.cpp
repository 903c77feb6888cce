#include "fsig/keyring.hpp"

#include <algorithm>

#include "formats/armor_reader.hpp"
#include "fsig/files.hpp"
#include "src/encoding/text.hpp"
#include "src/fail.hpp"
#include "src/messages.hpp"
#include "trust/keyring_contents.hpp"
#include "trust/keyring_files.hpp"
#include "trust/policy.hpp"

namespace fsig {

using namespace detail;

namespace {

std::string_view without_pub(std::string_view name) {
    return name.substr(0, name.size() - (name.ends_with(".pub") ? 4 : 0));
}

const Digest& fingerprint_of_named(const NamedKey& named) {
    return named.key.fingerprint();
}

/// Without its policy a keyring trusts every key for everything, so a near miss is an error.
const KeyringFile* policy_among(const std::vector<KeyringFile>& files, const Path& folder) {
    const auto found = std::ranges::find(files, policy_file_name, &KeyringFile::name);
    const bool has_policy = found != files.end();
    if (!has_policy && name_is_taken(folder / policy_file_name))
        fail(Errc::malformed, "{}: is not a regular file", (folder / policy_file_name).string());
    for (const KeyringFile& file : files) {
        const std::string name = in_small_letters(file.path.filename());
        const bool is_misplaced =
            !file.is_hidden && name == policy_file_name && file.name != policy_file_name;
        const bool is_misnamed =
            file.has_rules || (!file.is_hidden && name.starts_with(policy_file_name));
        if (is_misplaced || (is_misnamed && !has_policy))
            fail(Errc::malformed,
                 "{}: a policy counts only if it is named {}, and lies at the top of the keyring",
                 file.path.string(), policy_file_name);
        if (file.is_signed_keyring && !has_policy)
            fail(Errc::malformed,
                 "{}: is a signed keyring, whose cutoffs would be missed here; give that file and "
                 "its pin",
                 file.path.string());
    }
    return has_policy ? &*found : nullptr;
}

}  // namespace

std::string KeyringVersion::text() const {
    return formatted("version {} of {}", number, to_text(date));
}

Keyring::Keyring(std::shared_ptr<const KeyringContents> contents)
    : whole_(std::move(contents)), chosen_(whole_) {}

Keyring::Keyring(const PublicKey* keys, std::size_t count) {
    if (count == 0) fail(Errc::invalid_argument, "there is no key to trust");
    std::vector<NamedKey> all;
    for (const PublicKey& key : std::span(keys, count)) all.push_back({"", key});
    std::ranges::sort(all, {}, fingerprint_of_named);
    all.erase(std::ranges::unique(all, {}, fingerprint_of_named).begin(), all.end());
    chosen_ = whole_ = std::make_shared<const KeyringContents>(KeyringContents{std::move(all)});
}

Keyring Keyring::read(const Path& folder) {
    if (std::error_code ignored;
        is_regular_file(folder, ignored) &&
        kind_at(start_of_file(folder)).value_or(Kind::keyring) == Kind::keyring)
        throw MendableError(
            Errc::invalid_argument, MendableError::Remedy::pin,
            folder.string() +
                ": is not a folder, and a signed keyring is trusted only with its pin");
    std::vector<KeyringFile> files = read_keyring_files(folder);
    const KeyringFile* const policy = policy_among(files, folder);
    const auto contents = std::make_shared<KeyringContents>();
    for (KeyringFile& file : files) {
        if (file.key) contents->keys.push_back({std::string(without_pub(file.name)), *file.key});
    }
    with_context(folder.native(), [&] { contents->order_keys(); });

    const Keyring ring(contents);
    for (KeyringFile& file : files) {
        for (Revocation& revocation : file.revocations) {
            const NamedKey* revoked = ring.find(revocation.fingerprint);
            if (revoked == nullptr) continue;
            with_context(file.path.native(),
                         [&] { revocation.check(revoked->key, /*allow_weak=*/true); });
            contents->revocations.push_back(std::move(revocation));
        }
    }
    SecretBuffer saved;
    if (policy != nullptr)
        saved = File::for_reading(policy->path).read_to_end(max_public_file_bytes);
    with_context((policy != nullptr ? policy->path : folder).native(), [&] {
        if (policy != nullptr) {
            const SecretBuffer text = decode_text(std::move(saved));
            contents->policy = parse_policy(text_of(text.view()), contents->keys);
        }
        contents->settle();
    });
    return ring;
}

std::span<const NamedKey> Keyring::keys() const noexcept {
    return chosen_->keys;
}

void Keyring::check_keys() const {
    for (const NamedKey& named : keys())
        with_context(named.name, [&] { return &named.key.raw_verifier(); });
}

std::span<const Revocation> Keyring::revocations() const noexcept {
    return chosen_->revocations;
}

const std::optional<KeyringPolicy>& Keyring::policy() const noexcept {
    return whole_->policy;
}

const std::optional<KeyringVersion>& Keyring::version() const noexcept {
    return whole_->version;
}

const NamedKey* Keyring::find(const Digest& fingerprint) const {
    const auto found = std::ranges::lower_bound(keys(), fingerprint, {}, fingerprint_of_named);
    return found != keys().end() && found->key.fingerprint() == fingerprint ? &*found : nullptr;
}

const NamedKey& Keyring::named(std::string_view name) const {
    for (const std::string_view wanted : {name, without_pub(name)}) {
        if (const auto found = std::ranges::find(keys(), wanted, &NamedKey::name);
            found != keys().end())
            return *found;
    }
    fail(Errc::invalid_argument, "the keyring has no key named '{}'", name);
}

const KeyRules* Keyring::rules_of(const Digest& fingerprint) const {
    const auto& given = policy();
    if (!given) return nullptr;
    const auto found = given->rules.find(fingerprint);
    return found == given->rules.end() ? nullptr : &found->second;
}

std::optional<Period> Keyring::cutoff_of(const Digest& fingerprint) const {
    const KeyRules* const rules = rules_of(fingerprint);
    std::optional<Period> cutoff = rules != nullptr ? rules->before : std::nullopt;
    for (const Revocation& each :
         std::ranges::equal_range(whole_->revocations, fingerprint, {}, &Revocation::fingerprint))
        cutoff = std::min(each.cutoff, cutoff.value_or(each.cutoff));
    return cutoff;
}

bool Keyring::heeds(const Revocation& revocation) const {
    return whole_->heeds(revocation);
}

Keyring Keyring::only(std::string_view name) const {
    KeyringContents some;
    const auto is_of = [&](const NamedKey& each, std::string_view member) {
        const KeyRules* const rules = rules_of(each.key.fingerprint());
        return each.name == member || (rules != nullptr && rules->member == member);
    };
    const bool is_known =
        std::ranges::any_of(keys(), [&](const NamedKey& each) { return is_of(each, name); });
    const std::string member = is_known ? std::string(name) : named(name).name;
    for (const NamedKey& each : keys()) {
        if (!is_of(each, member)) continue;
        some.keys.push_back(each);
        std::ranges::copy(std::ranges::equal_range(revocations(), each.key.fingerprint(), {},
                                                   &Revocation::fingerprint),
                          std::back_inserter(some.revocations));
    }
    Keyring one = *this;
    one.chosen_ = std::make_shared<const KeyringContents>(std::move(some));
    return one;
}

void Keyring::check(const Revocation& revocation, bool allow_weak) const {
    const NamedKey* revoked = whole().find(revocation.fingerprint);
    if (revoked == nullptr)
        fail(Errc::bad_revocation, "it revokes another key, {}, which is not {}",
             to_hex(revocation.fingerprint), keys()[0].name.empty() ? "trusted" : "in the keyring");
    revocation.check(revoked->key, allow_weak || find(revocation.fingerprint) == nullptr);
}

}  // namespace fsig
