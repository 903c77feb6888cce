#include "cli/shared/trust_flags.hpp"

#include <algorithm>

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

Trust TrustFlags::load() const {
    if (keys.empty() && !keyring) wrong_usage("--public-key is required, or else --keyring");
    fsig::VerifyOptions options{.allow_weak = allow_weak};
    if (before) options.before = parse_moment("--before", *before);
    // Each key and revocation is checked as it is read, so that an error can name its file.
    std::vector<fsig::PublicKey> given;
    for (const std::string& file : keys) {
        for_each_in(file, fsig::read_public_keys, [&](const fsig::PublicKey& key) {
            if (before) static_cast<void>(cutoff_of("--before", *before, key));
            static_cast<void>(fsig::Verifier(given.emplace_back(key), options));
        });
    }
    fsig::Keyring trusted = keyring ? fsig::Keyring::read(*keyring) : given;
    if (signer) trusted = trusted.only(*signer);
    if (const auto& [name, key] = trusted.keys().front(); before && keyring)
        static_cast<void>(cutoff_of(name + ": --before", *before, key));
    for (const std::string& file : revocations) {
        for_each_in(file, fsig::read_revocations, [&](const fsig::Revocation& revocation) {
            trusted.check(options.revocations.emplace_back(revocation), allow_weak);
            if (revocation.successor && trusted.find(revocation.fingerprint) != nullptr)
                complain(
                    "note: {} names a successor, {}, which is trusted only if it is given with -p "
                    "or is in the keyring",
                    file, fsig::to_hex(*revocation.successor));
        });
    }
    return {trusted, options};
}

}  // namespace cli
