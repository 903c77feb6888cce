#include <nanobind/stl/variant.h>

#include "bindings/python/core/parts.hpp"

namespace fsig::python {
namespace {

using Fingerprint = std::optional<Hinted<"bytes | str">>;

std::optional<Digest> fingerprint_of(const Fingerprint& given) {
    if (!given) return std::nullopt;
    if (nb::isinstance<nb::str>(*given)) {
        // A digest that was pasted may have white space around it.
        const auto bare = nb::cast<std::string>(given->attr("strip")());
        return digest_of(with_context("`fingerprint`", [&] { return from_hex(bare); }),
                         "fingerprint");
    }
    if (!nb::isinstance<nb::bytes>(*given))
        wrong_type("fingerprint", "bytes, or a str of hexadecimal digits", *given);
    return digest_of(Buffer(*given).view(), "fingerprint");
}

std::optional<Schedule> schedule_from(const std::optional<Seconds>& period_length,
                                      const std::optional<DateTime>& start) {
    if (!period_length) {
        if (start) wrong_value("start", "needs a `period_length`");
        return std::nullopt;
    }
    const Duration length = whole_seconds_of(*period_length, "period_length");
    return start ? Schedule{time_of(*start, "start"), length} : Schedule::around(now(), length);
}

/// The arguments that all the calls for making keys share.
struct KeyRequest {
    std::optional<Parameters> parameters;
    KeygenOptions options;
    Callback callback;
};

/// Adds such a call to a module or a class. It takes `make`'s own arguments, which `extra` names,
/// and then those of a `KeyRequest`.
template <class Result, class... Own>
void add_keygen(nb::handle scope, const char* name, Result (*make)(KeyRequest&, Own...),
                const auto&... extra) {
    nb::cpp_function_def(
        [make](Own... own, const std::string& scheme, const std::optional<Parameters>& parameters,
               const std::optional<Seconds>& period_length, const std::optional<DateTime>& start,
               const std::optional<PublicKey>& recovery, bool manual,
               const Fingerprint& fingerprint, bool allow_weak, const Callback& callback) {
            KeyRequest request{parameters,
                               {.scheme = scheme,
                                .allow_weak = allow_weak,
                                .settings = {.schedule = schedule_from(period_length, start),
                                             .recovery = recovery,
                                             .manual = manual},
                                .fingerprint = fingerprint_of(fingerprint)},
                               callback};
            std::vector<std::string> warnings;
            request.options.settings.warn = [&](const std::string& text) {
                warnings.push_back(text);
            };
            Result made = make(request, own...);
            for (const std::string& warning : warnings) warn_of(warning);
            return made;
        },
        nb::scope(scope), nb::name(name), extra..., "scheme"_a = "hw-ro",
        "parameters"_a = nb::none(), "period_length"_a = nb::none(), "start"_a = nb::none(),
        "recovery"_a = nb::none(), "manual"_a = false, "fingerprint"_a = nb::none(),
        "allow_weak"_a = false, "progress"_a = nb::none());
}

using RatchetChoice = std::optional<std::variant<bool, Path>>;

void choose(KeySettings& settings, const RatchetChoice& ratchet) {
    if (!ratchet) return;
    if (const auto* const place = std::get_if<Path>(&*ratchet)) {
        settings.ratchet = *place;
    } else if (std::get<bool>(*ratchet)) {
        wrong_value("ratchet", "must be 'tpm', a file's path, False or None");
    }
    settings.no_ratchet = !settings.ratchet;
}

PublicKey make_key_files(KeyRequest& request, const Path& secret_file, const Path& public_file,
                         const AnyPassphrase& passphrase, const RatchetChoice& ratchet,
                         bool for_recovery, bool log, bool overwrite) {
    request.options.settings.passphrase = passphrase_of(passphrase);
    choose(request.options.settings, ratchet);
    request.options.settings.for_recovery = for_recovery;
    request.options.settings.log = log;
    request.options.overwrite = Overwrite{overwrite};
    return without_gil(request.callback, [&] {
        return generate_key_files(secret_file, public_file, request.parameters, request.options);
    });
}

std::vector<PublicKey> make_many_key_files(KeyRequest& request,
                                           const std::vector<std::pair<Path, Path>>& files,
                                           const AnyPassphrase& passphrase,
                                           const RatchetChoice& ratchet, bool log, bool overwrite) {
    choose(request.options.settings, ratchet);
    request.options.settings.passphrase = passphrase_of(passphrase);
    request.options.settings.log = log;
    request.options.overwrite = Overwrite{overwrite};
    std::vector<KeyFileNames> names;
    for (const auto& [secret_file, public_file] : files)
        names.push_back({secret_file, public_file});
    return without_gil(request.callback, [&] {
        return generate_many_key_files(names, request.parameters, request.options);
    });
}

Exclusive<Signer> make_key_in_memory(KeyRequest& request) {
    return Exclusive<Signer>(without_gil(
        request.callback, [&] { return generate_signer(request.parameters, request.options); }));
}

}  // namespace

void bind_keygen(nb::module_& module) {
    add_keygen(module, "keygen", make_key_files, "secret_file"_a, "public_file"_a, nb::kw_only(),
               "passphrase"_a = nb::none(), "ratchet"_a = nb::none(), "for_recovery"_a = false,
               "log"_a = false, "overwrite"_a = false,
               R"(Makes a key in period 0, writes its two files, and returns the public key.

scheme: a name such as 'hw-ro', 'mmm(ed25519)' or 'frog'.
parameters: what a scheme whose name has 'hw-' is made from. Without them, a setup is run for this
    key alone, which takes a few seconds. They are audited first, unless they are built in, have
    the `fingerprint`, or were made or audited by this user.
fingerprint: what the parameters' publisher announced. Any other parameters are refused.
manual: makes a key that moves only on `update`, and not each time that it signs.
passphrase: encrypts the secret file.
ratchet: where to keep a changing secret that encrypts the secret file too, so that old copies of
    that file no longer open. By default it is in the TPM if this user can use one, and otherwise a
    RuntimeWarning says why not. Give 'tpm' to insist, a path for a new ratchet file, or False.
for_recovery: makes a key to give as another's `recovery`. It is for backing up, so it is not bound.
period_length: binds the key to the clock. Period 0 begins at `start`, or else contains the present.
recovery: a second key, which can revoke this one from any period.
log: makes a key that seals one log, and signs nothing else.)");
    add_keygen(
        module, "keygen_many", make_many_key_files, "files"_a, nb::kw_only(),
        "passphrase"_a = nb::none(), "ratchet"_a = nb::none(), "log"_a = false,
        "overwrite"_a = false,
        R"(Like `keygen`, but makes many independent keys, and returns their public keys in order.

files: the secret file and the public file of each key.
ratchet: these keys are for handing out, so they are bound to the TPM only if this is 'tpm'.

For a scheme such as 'hw-ro', this is much faster than calling `keygen` for each. If one key fails,
the keys before it are complete.)");
    add_keygen(nb::type<Exclusive<Signer>>(), "generate", make_key_in_memory, nb::kw_only(),
               "Makes a key as `keygen` does, but only in memory. Closing it loses the key.");
}

}  // namespace fsig::python
