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
    flags.values("-p,--public-key", "FILE", keys, "A file of public keys to trust; may be repeated")
        .required();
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

TrustFlags::Loaded TrustFlags::load() const {
    Loaded loaded{{}, {.allow_weak = allow_weak}};
    if (before) loaded.options.before = parse_moment("--before", *before);
    std::map<fsig::Digest, fsig::PublicKey> by_fingerprint;
    for (const std::string& file : keys) {
        for_each_in(file, fsig::read_public_keys, [&](const fsig::PublicKey& key) {
            static_cast<void>(fsig::Verifier(key, {.allow_weak = allow_weak}));
            if (before) static_cast<void>(cutoff_of("--before", *before, key));
            if (by_fingerprint.emplace(key.fingerprint(), key).second) loaded.keys.push_back(key);
        });
    }
    for (const std::string& file : revocations) {
        for_each_in(file, fsig::read_revocations, [&](const fsig::Revocation& revocation) {
            // If the revoked key was not given, check against the first key. That fails, with an
            // error that names the revoked key.
            const auto found = by_fingerprint.find(revocation.fingerprint);
            revocation.check(found != by_fingerprint.end() ? found->second : loaded.keys.front(),
                             allow_weak);
            if (revocation.successor) {
                complain(
                    "note: {} names a successor, {}, which is trusted only if it is given with -p",
                    file, fsig::to_hex(*revocation.successor));
            }
            loaded.options.revocations.push_back(revocation);
        });
    }
    return loaded;
}

}  // namespace cli
