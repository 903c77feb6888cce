#include "cli/shared/trust_flags.hpp"

#include "cli/shared/files.hpp"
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

Trust TrustFlags::load(std::ptrdiff_t other_piped_inputs) const {
    if (other_piped_inputs + count_piped(keys) + count_piped(revocations) > 1)
        refuse_second_piped_input();
    if (keys.empty() && !keyring) wrong_usage("--public-key is required, or else --keyring");
    fsig::VerifyOptions options{.allow_weak = allow_weak, .allow_stale = allow_stale};
    if (before) options.before = parse_moment("--before", *before);
    // Each key and revocation is checked as it is read, so that an error can name its file.
    std::vector<fsig::PublicKey> given;
    for (const std::string& file : keys) {
        for_each_in(file, fsig::read_public_keys, [&](const fsig::PublicKey& key) {
            if (before) static_cast<void>(cutoff_of("--before", *before, key));
            static_cast<void>(fsig::Verifier(given.emplace_back(key), options));
        });
    }
    fsig::Keyring trusted =
        !keyring ? given
        : pin    ? fsig::Keyring::read(*keyring, parse_digest("--pin", *pin), allow_weak)
                 : fsig::Keyring::read(*keyring);
    if (signer) trusted = trusted.only(*signer);
    if (const auto& [name, key] = trusted.keys().front();
        before && keyring && (signer || !trusted.policy()))
        static_cast<void>(cutoff_of(name + ": --before", *before, key));
    for (const std::string& file : revocations) {
        for_each_in(file, fsig::read_revocations, [&](const fsig::Revocation& revocation) {
            trusted.check(options.revocations.emplace_back(revocation), allow_weak);
            if (!trusted.heeds(revocation))
                return complain(
                    "warning: {} is ignored, since the keyring's policy does not trust the "
                    "recovery key that signed it",
                    file);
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
