#include <set>

#include "fsig/keygen.hpp"
#include "keys/new_key.hpp"
#include "schemes/base/own_scheme.hpp"
#include "src/fail.hpp"
#include "src/os/file.hpp"

namespace fsig {

using namespace detail;

void check_many_key_outputs(std::span<const KeyFileNames> names, Overwrite overwrite,
                            const std::optional<Path>& ratchet) {
    if (ratchet && names.size() > 1) {
        fail(Errc::invalid_argument,
             "{}: a ratchet file serves only one key, so make such keys one at a time",
             ratchet->string());
    }
    std::set<Path> taken;
    for (const auto& [secret_file, public_file] : names) {
        check_key_outputs(secret_file, public_file, overwrite, ratchet);
        for (const Path& file : {secret_file, public_file}) {
            if (!taken.insert(absolute_path(file)).second)
                fail(Errc::invalid_argument, "{}: is named for two of the keys", file.string());
        }
    }
}

std::vector<PublicKey> generate_many_key_files(
    std::span<const KeyFileNames> names, const std::optional<Parameters>& parameters,
    const KeygenOptions& options, const std::function<void(const PublicKey&)>& written) {
    const KeySource source = prepare_keys(parameters, options, [&] {
        check_many_key_outputs(names, options.overwrite, options.settings.ratchet);
    });
    const SchemePtr& scheme = source.scheme;
    const KeyWork work(
        scoped_progress(), names.size() == 1 ? "making the key" : "making the keys",
        [&] { return static_cast<double>(names.size()) * scheme->estimate().keygen_seconds; });
    // Keys that wait to be written take locked memory, so large ones are made a few at a time.
    constexpr double most_waiting_bytes = 1 << 20;
    const auto at_once = std::clamp<std::size_t>(
        static_cast<std::size_t>(most_waiting_bytes / (largest_secret_bytes_of(*scheme) + 1)), 1,
        keys_at_once);
    std::vector<PublicKey> made;
    try {
        while (made.size() < names.size()) {
            const std::size_t count = std::min(at_once, names.size() - made.size());
            for (SecretKey& waiting : SecretKey::generate_many(scheme, count)) {
                KeyWork::pulse();
                const auto& [secret_file, public_file] = names[made.size()];
                // Once its file can be updated, no copy of a key may linger here.
                made.push_back(write_key_files(secret_file, public_file,
                                               SecretKey(std::move(waiting)), source.parameters,
                                               options.overwrite, options.settings));
                if (written) written(made.back());
            }
        }
    } catch (const Error& error) {
        if (made.empty()) throw;
        fail(error.code(),
             "{}; the first {} of the {} keys are complete, so leave those out when you try again",
             error.what(), made.size(), names.size());
    }
    return made;
}

}  // namespace fsig
