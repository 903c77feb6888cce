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

Keyring Keyring::read(const Path& folder) {
    std::vector<KeyringFile> files = read_keyring_files(folder);
    Keyring ring;
    for (KeyringFile& file : files) {
        if (file.key)
            ring.keys_.push_back({std::string(without_pub(file.name)), std::move(*file.key)});
    }
    if (ring.keys_.empty())
        fail(Errc::malformed, "{}: the keyring holds no public key", folder.string());
    std::ranges::sort(ring.keys_, {}, [](const NamedKey& named) {
        return std::tie(named.key.fingerprint(), named.name);
    });
    // Otherwise a member could take the credit for another's signatures, by adding a copy of their
    // key.
    if (const auto twin = std::ranges::adjacent_find(ring.keys_, {}, fingerprint_of_named);
        twin != ring.keys_.end()) {
        fail(Errc::malformed,
             "{}: {} and {} are the same key, so its signatures would have two names; remove one",
             folder.string(), twin->name, std::next(twin)->name);
    }

    std::set<std::string> seen;
    for (KeyringFile& file : files) {
        for (Revocation& revocation : file.revocations) {
            const NamedKey* revoked = ring.find(revocation.fingerprint);
            if (revoked == nullptr) continue;
            with_context(file.path.native(),
                         [&] { revocation.check(revoked->key, /*allow_weak=*/true); });
            // Kubernetes shows each file under several names.
            if (seen.insert(to_text(revocation)).second)
                ring.revocations_.push_back(std::move(revocation));
        }
    }
    return ring;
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
    Keyring one;
    const Digest& fingerprint = one.keys_.emplace_back(named(name)).key.fingerprint();
    std::ranges::copy_if(revocations_, std::back_inserter(one.revocations_),
                         [&](const Revocation& each) { return each.fingerprint == fingerprint; });
    return one;
}

Verifier Keyring::verifier(VerifyOptions options) const {
    std::vector<PublicKey> keys;
    keys.reserve(keys_.size());
    for (const auto& [name, key] : keys_) {
        if (const auto weakness = key.scheme()->weakness(); weakness && !options.allow_weak)
            fail(Errc::weak, "{}: the key is weak: {}", name, *weakness);
        keys.push_back(key);
    }
    options.revocations.insert(options.revocations.end(), revocations_.begin(), revocations_.end());
    return Verifier(keys, options);
}

}  // namespace fsig
