#include "trust.hpp"

#include <algorithm>

#include "keys.hpp"
#include "report.hpp"

namespace cli {

std::ptrdiff_t Trust::piped_inputs() const {
    return std::ranges::count(keys, standard_stream) +
           std::ranges::count(revocations, standard_stream);
}

Trust::Loaded Trust::load() const {
    Loaded loaded{{}, {.allow_weak = allow_weak}};
    if (before) loaded.options.before = parse_moment("--before", *before);
    for (const std::string& file : keys) {
        const auto& key = loaded.keys.emplace_back(fsig::read_public_key(input_path(file)));
        about(file, [&] {
            static_cast<void>(fsig::Verifier(key, {.allow_weak = allow_weak}));
            if (before) static_cast<void>(cutoff_of("--before", *before, key));
        });
    }
    for (const std::string& file : revocations) {
        const fsig::Revocation revocation = fsig::read_revocation(input_path(file));
        about(file, [&] {
            static_cast<void>(fsig::Verifier(
                loaded.keys, {.allow_weak = allow_weak, .revocations = {revocation}}));
        });
        if (revocation.successor) {
            complain("note: {} names a successor, {}, which is trusted only if it is given with -p",
                     file, fsig::to_hex(*revocation.successor));
        }
        loaded.options.revocations.push_back(revocation);
    }
    return loaded;
}

fsig::Verifier Trust::verifier(const std::string& name_space) const {
    Loaded loaded = load();
    loaded.options.name_space = name_space;
    return fsig::Verifier(loaded.keys, loaded.options);
}

}  // namespace cli
