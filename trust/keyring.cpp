#include "fsig/keyring.hpp"

#include <algorithm>
#include <set>

#include "fsig/files.hpp"
#include "src/fail.hpp"
#include "trust/keyring_files.hpp"

namespace fsig {

using namespace detail;

namespace {

std::string_view without_pub(std::string_view name) {
    return name.substr(0, name.size() - (name.ends_with(".pub") ? 4 : 0));
}

const Digest& fingerprint_of_named(const NamedKey& named) {
    return named.key.fingerprint();
}

}  // namespace

struct Keyring::Contents {
    std::vector<NamedKey> keys;
    std::vector<Revocation> revocations;  // sorted by the keys that they revoke
};

Keyring::Keyring(std::shared_ptr<const Contents> contents)
    : contents_(std::move(contents)),
      keys_(contents_->keys),
      revocations_(contents_->revocations) {}

Keyring::Keyring(const PublicKey* keys, std::size_t count) {
    if (count == 0) fail(Errc::invalid_argument, "there is no key to trust");
    std::vector<NamedKey> all;
    for (const PublicKey& key : std::span(keys, count)) all.push_back({"", key});
    std::ranges::sort(all, {}, fingerprint_of_named);
    all.erase(std::ranges::unique(all, {}, fingerprint_of_named).begin(), all.end());
    contents_ = std::make_shared<const Contents>(Contents{std::move(all), {}});
    keys_ = contents_->keys;
}

Keyring Keyring::read(const Path& folder) {
    std::vector<KeyringFile> files = read_keyring_files(folder);
    const auto contents = std::make_shared<Contents>();
    std::vector<NamedKey>& keys = contents->keys;
    for (KeyringFile& file : files) {
        if (file.key) keys.push_back({std::string(without_pub(file.name)), std::move(*file.key)});
    }
    if (keys.empty()) fail(Errc::malformed, "{}: the keyring holds no public key", folder.string());
    std::ranges::sort(keys, {}, [](const NamedKey& named) {
        return std::tie(named.key.fingerprint(), named.name);
    });
    // Otherwise a member could take the credit for another's signatures, by adding a copy of their
    // key.
    if (const auto twin = std::ranges::adjacent_find(keys, {}, fingerprint_of_named);
        twin != keys.end()) {
        fail(Errc::malformed,
             "{}: {} and {} are the same key, so its signatures would have two names; remove one",
             folder.string(), twin->name, std::next(twin)->name);
    }

    const Keyring ring{std::shared_ptr<const Contents>(contents)};
    std::set<std::string> seen;
    for (KeyringFile& file : files) {
        for (Revocation& revocation : file.revocations) {
            const NamedKey* revoked = ring.find(revocation.fingerprint);
            if (revoked == nullptr) continue;
            with_context(file.path.native(),
                         [&] { revocation.check(revoked->key, /*allow_weak=*/true); });
            // Kubernetes shows each file under several names.
            if (seen.insert(to_text(revocation)).second)
                contents->revocations.push_back(std::move(revocation));
        }
    }
    std::ranges::stable_sort(contents->revocations, {}, &Revocation::fingerprint);
    return ring.whole();
}

const NamedKey* Keyring::find(const Digest& fingerprint) const {
    const auto found = std::ranges::lower_bound(keys_, fingerprint, {}, fingerprint_of_named);
    return found != keys_.end() && found->key.fingerprint() == fingerprint ? &*found : nullptr;
}

const NamedKey& Keyring::named(std::string_view name) const {
    for (const std::string_view wanted : {name, without_pub(name)}) {
        if (const auto found = std::ranges::find(keys_, wanted, &NamedKey::name);
            found != keys_.end())
            return *found;
    }
    fail(Errc::invalid_argument, "the keyring has no key named '{}'", name);
}

Keyring Keyring::only(std::string_view name) const {
    Keyring one = *this;
    one.keys_ = {&named(name), 1};
    one.revocations_ = std::ranges::equal_range(revocations_, one.keys_[0].key.fingerprint(), {},
                                                &Revocation::fingerprint);
    return one;
}

void Keyring::check(const Revocation& revocation, bool allow_weak) const {
    const NamedKey* revoked = whole().find(revocation.fingerprint);
    if (revoked == nullptr)
        fail(Errc::bad_revocation, "it revokes another key, {}, which is not {}",
             to_hex(revocation.fingerprint), keys_[0].name.empty() ? "trusted" : "in the keyring");
    revocation.check(revoked->key, allow_weak || find(revocation.fingerprint) == nullptr);
}

}  // namespace fsig
