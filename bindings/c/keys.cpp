#include "bindings/c/handles.hpp"

using namespace fsig;
using namespace fsig::capi;

namespace {

KeygenOptions keygen_options(const char* scheme, const Options& chosen) {
    return {given(scheme, "scheme"), chosen.allow_weak, chosen.overwrite, chosen.key,
            chosen.fingerprint};
}

}  // namespace

fsig_status fsig_keygen(const char* scheme, const fsig_parameters* parameters,
                        const char* secret_file, const char* public_file,
                        const fsig_options* options) {
    return guard(options, [&](const Options& chosen) {
        generate_key_files(given(secret_file, "secret_file"), given(public_file, "public_file"),
                           held_or_none(parameters, "parameters"), keygen_options(scheme, chosen));
    });
}

fsig_status fsig_keygen_many(const char* scheme, const fsig_parameters* parameters,
                             const char* const* secret_files, const char* const* public_files,
                             size_t count, const fsig_options* options) {
    return guard(options, [&](const Options& chosen) {
        const auto secrets = array_of(secret_files, count, "secret_files");
        const auto publics = array_of(public_files, count, "public_files");
        std::vector<KeyFileNames> names;
        for (std::size_t i = 0; i < count; ++i)
            names.push_back(
                {given(secrets[i], "secret_files[i]"), given(publics[i], "public_files[i]")});
        generate_many_key_files(names, held_or_none(parameters, "parameters"),
                                keygen_options(scheme, chosen));
    });
}

fsig_status fsig_signer_generate(const char* scheme, const fsig_parameters* parameters,
                                 const fsig_options* options, fsig_signer** out) {
    return guard_new(out, options, [&](const Options& chosen) {
        KeygenOptions keygen = keygen_options(scheme, chosen);
        keygen.settings = {.schedule = keygen.settings.schedule,
                           .recovery = keygen.settings.recovery,
                           .manual = keygen.settings.manual,
                           .warn = keygen.settings.warn};
        return std::make_unique<Signer>(
            generate_signer(held_or_none(parameters, "parameters"), keygen));
    });
}

fsig_status fsig_inspect_ratchet(const char* secret_file, char* buffer, size_t* size) {
    return guard([&] {
        const SecretKeyInfo info = read_secret_key_info(given(secret_file, "secret_file"));
        give_text(info.ratchet.value_or("").native(), buffer, size);
    });
}

fsig_status fsig_inspect_key(const char* secret_file, uint64_t* period, fsig_public_key** out) {
    return guard_new(out, [&] {
        const SecretKeyInfo info = read_secret_key_info(given(secret_file, "secret_file"));
        *given(period, "period") = info.period.value;
        return info.public_key;
    });
}
