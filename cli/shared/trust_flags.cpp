#include "cli/shared/trust_flags.hpp"

#include <algorithm>
#include <map>

#include "cli/shared/key_messages.hpp"

namespace cli {

namespace {

/// Calls `use` with each object that `read` finds in the file, and says which one an error is
/// about.
template <class Read, class Use>
void for_each_in(const std::string& file, Read read, Use use) {
    const auto objects = read(input_path(file));
    for (std::size_t i = 0; i < objects.size(); ++i) {
        fsig::with_context(file, [&] {
            if (objects.size() == 1) return use(objects[i]);
            fsig::with_context(fmt::format("block {}", i + 1), [&] { use(objects[i]); });
        });
    }
}

}  // namespace

void TrustFlags::add_to(FlagSet& flags) {
    const DeclaredFlag files = flags.values("-p,--public-key", "FILE", keys,
                                            "A file of public keys to trust; may be repeated");
    flags
        .value("--keyring", "DIR", keyring,
               "A folder of public keys to trust, one to a file, and of revocations")
        .excludes({files});
    flags.value("--signer", "NAME", signer, "Trust only the keyring's key NAME.pub")
        .excludes({files});
    flags.value("--before", "PERIOD|TIME", before,
                "Trust only what was signed before this period, as after a theft");
    flags.values("--revocation", "FILE", revocations,
                 "A file of revocations to apply; may be repeated");
    flags.toggle("--allow-weak", allow_weak, "Accept a key that is too small for real use");
}

std::ptrdiff_t TrustFlags::piped_inputs() const {
    return std::ranges::count(keys, standard_stream) +
           std::ranges::count(revocations, standard_stream);
}

std::optional<std::string> Trust::name_of(const fsig::Digest& fingerprint) const {
    const fsig::NamedKey* found = keyring ? keyring->find(fingerprint) : nullptr;
    return found != nullptr ? std::optional(found->name) : std::nullopt;
}

Trust TrustFlags::load() const {
    if (keys.empty() && !keyring) wrong_usage("--public-key is required, or else --keyring");
    Trust loaded{{}, {.allow_weak = allow_weak}, {}};
    if (before) loaded.options.before = parse_moment("--before", *before);
    std::map<fsig::Digest, fsig::PublicKey> by_fingerprint;
    const auto add = [&](const fsig::PublicKey& key) {
        static_cast<void>(fsig::Verifier(key, {.allow_weak = allow_weak}));
        // This warns about a time, which is worth doing only once for a whole keyring.
        if (before && (!keyring || loaded.keys.empty()))
            static_cast<void>(cutoff_of("--before", *before, key));
        if (before) static_cast<void>(key.period_of(*loaded.options.before));
        if (by_fingerprint.emplace(key.fingerprint(), key).second) loaded.keys.push_back(key);
    };
    for (const std::string& file : keys) for_each_in(file, fsig::read_public_keys, add);
    if (keyring) {
        const fsig::Keyring& ring = loaded.keyring.emplace(fsig::Keyring::read(*keyring));
        for (const fsig::NamedKey& member :
             signer ? std::span(&ring.named(*signer), 1) : ring.keys())
            fsig::with_context(member.name, [&] { add(member.key); });
        for (const fsig::Revocation& revocation : ring.revocations()) {
            if (by_fingerprint.contains(revocation.fingerprint))
                loaded.options.revocations.push_back(revocation);
        }
    }
    for (const std::string& file : revocations) {
        for_each_in(file, fsig::read_revocations, [&](const fsig::Revocation& revocation) {
            const auto found = by_fingerprint.find(revocation.fingerprint);
            if (found == by_fingerprint.end() && loaded.keyring) {
                const fsig::NamedKey* member = loaded.keyring->find(revocation.fingerprint);
                if (member != nullptr) return revocation.check(member->key, /*allow_weak=*/true);
                throw fsig::Error(fsig::Errc::bad_revocation,
                                  fmt::format("it revokes the key {}, which is not in the keyring",
                                              fsig::to_hex(revocation.fingerprint)));
            }
            // If the revoked key was not given, check against the first key. That fails, with an
            // error that names the revoked key.
            revocation.check(found != by_fingerprint.end() ? found->second : loaded.keys.front(),
                             allow_weak);
            if (revocation.successor) {
                complain(
                    "note: {} names a successor, {}, which is trusted only if it is given with -p "
                    "or is in the keyring",
                    file, fsig::to_hex(*revocation.successor));
            }
            loaded.options.revocations.push_back(revocation);
        });
    }
    return loaded;
}

}  // namespace cli
