#include "bindings/c/handles.hpp"

using namespace fsig;
using namespace fsig::capi;

namespace {

std::optional<Parameters> parameters_or_none(const fsig_parameters* parameters) {
    return parameters != nullptr ? std::optional(held(parameters, "parameters")) : std::nullopt;
}

KeygenOptions keygen_options(const char* scheme, const fsig_options* options) {
    const Options& chosen = options_of(options);
    return {given(scheme, "scheme"), chosen.allow_weak, chosen.overwrite, chosen.key,
            chosen.fingerprint};
}

}  // namespace

fsig_status fsig_keygen(const char* scheme, const fsig_parameters* parameters,
                        const char* secret_file, const char* public_file,
                        const fsig_options* options) {
    return guard([&] {
        const Reporting reporting(options);
        generate_key_files(given(secret_file, "secret_file"), given(public_file, "public_file"),
                           parameters_or_none(parameters), keygen_options(scheme, options));
    });
}

fsig_status fsig_keygen_many(const char* scheme, const fsig_parameters* parameters,
                             const char* const* secret_files, const char* const* public_files,
                             size_t count, const fsig_options* options) {
    return guard([&] {
        const Reporting reporting(options);
        const auto secrets = array_of(secret_files, count, "secret_files");
        const auto publics = array_of(public_files, count, "public_files");
        std::vector<KeyFileNames> names;
        for (std::size_t i = 0; i < count; ++i)
            names.push_back(
                {given(secrets[i], "secret_files[i]"), given(publics[i], "public_files[i]")});
        generate_many_key_files(names, parameters_or_none(parameters),
                                keygen_options(scheme, options));
    });
}

fsig_status fsig_signer_generate(const char* scheme, const fsig_parameters* parameters,
                                 const fsig_options* options, fsig_signer** out) {
    return guard_new(out, [&] {
        const Reporting reporting(options);
        KeygenOptions keygen = keygen_options(scheme, options);
        keygen.settings = {.schedule = keygen.settings.schedule,
                           .recovery = keygen.settings.recovery,
                           .manual = keygen.settings.manual};
        return std::make_unique<Signer>(generate_signer(parameters_or_none(parameters), keygen));
    });
}

fsig_status fsig_inspect_key(const char* secret_file, uint64_t* period, fsig_public_key** out) {
    return guard_new(out, [&] {
        const SecretKeyInfo info = read_secret_key_info(given(secret_file, "secret_file"));
        *given(period, "period") = info.period.value;
        return info.public_key;
    });
}

fsig_status fsig_public_key_read(const char* path, fsig_public_key** out) {
    return guard_new(out, [&] { return read_public_key(given(path, "path")); });
}

fsig_status fsig_public_key_parse(const char* text, size_t size, fsig_public_key** out) {
    return guard_new(out, [&] { return parse_public_key(text_of(view(text, size, "text"))); });
}

fsig_status fsig_public_key_write(const fsig_public_key* key, const char* path,
                                  const fsig_options* options) {
    return guard([&] { write_text(held(key, "key"), path, options); });
}

fsig_status fsig_public_key_text(const fsig_public_key* key, char* buffer, size_t* size) {
    return guard([&] { give_text(to_text(held(key, "key")), buffer, size); });
}

fsig_status fsig_public_key_scheme(const fsig_public_key* key, char* buffer, size_t* size) {
    return guard([&] { give_text(held(key, "key").scheme()->name(), buffer, size); });
}

fsig_status fsig_public_key_periods(const fsig_public_key* key, uint64_t* out) {
    return guard([&] { *given(out, "out") = held(key, "key").scheme()->periods().value; });
}

fsig_status fsig_public_key_period_at(const fsig_public_key* key, int64_t time, uint64_t* out) {
    return guard(
        [&] { *given(out, "out") = held(key, "key").period_of(Time(Duration(time))).value; });
}

fsig_status fsig_public_key_fingerprint(const fsig_public_key* key, fsig_digest* out) {
    return guard([&] { give(held(key, "key").fingerprint(), out); });
}

void fsig_public_key_free(fsig_public_key* key) {
    destroy(key);
}
