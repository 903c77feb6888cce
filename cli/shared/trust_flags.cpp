#include "cli/shared/trust_flags.hpp"

#include <algorithm>
#include <map>

#include "cli/shared/key_flags.hpp"
#include "cli/terminal/report.hpp"

namespace cli {
namespace {

/// Calls `use` with each object that `read` finds in the file, and says which one an error is
/// about.
template <class Read, class Use>
void for_each_in(const std::string& file, Read read, Use use) {
    const auto objects = read(input_path(file));
    for (std::size_t i = 0; i < objects.size(); ++i) {
        fsig::with_context(objects.size() == 1 ? file : fmt::format("{}: block {}", file, i + 1),
                           [&] { use(objects[i]); });
    }
}

}  // namespace

std::ptrdiff_t Trust::piped_inputs() const {
    return std::ranges::count(keys, standard_stream) +
           std::ranges::count(revocations, standard_stream);
}

Trust::Loaded Trust::load() const {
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
            // Against any other key, the check says that it is about another.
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
