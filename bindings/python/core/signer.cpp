#include "bindings/python/core/arguments.hpp"
#include "bindings/python/core/classes.hpp"
#include "bindings/python/core/errors.hpp"
#include "bindings/python/core/parts.hpp"
#include "bindings/python/core/signing.hpp"

namespace fsig::python {
namespace {

using OpenSigner = Exclusive<Signer>;
using Fingerprint = std::optional<Hinted<"bytes | str">>;

std::optional<Digest> fingerprint_of(const Fingerprint& given) {
    if (!given) return std::nullopt;
    if (nb::isinstance<nb::str>(given->object)) {
        // A digest that was pasted may have white space around it.
        const auto bare = nb::cast<std::string>(given->object.attr("strip")());
        return digest_of(with_context("`fingerprint`", [&] { return from_hex(bare); }),
                         "fingerprint");
    }
    if (!nb::isinstance<nb::bytes>(given->object))
        wrong_type("fingerprint", "bytes, or a str of hexadecimal digits", given->object);
    const auto bytes = nb::cast<nb::bytes>(given->object);
    return digest_of(bytes_of(std::string_view(bytes.c_str(), bytes.size())), "fingerprint");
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

PublicKey make_key_files(const Path& secret_file, const Path& public_file,
                         const std::string& scheme, const std::optional<Parameters>& parameters,
                         const AnyPassphrase& passphrase, const std::optional<Path>& ratchet,
                         const std::optional<Seconds>& period_length,
                         const std::optional<DateTime>& start,
                         const std::optional<PublicKey>& recovery, bool log, bool manual,
                         const Fingerprint& fingerprint, bool allow_weak, bool overwrite,
                         const Callback& callback) {
    const KeygenOptions options{
        .scheme = scheme,
        .allow_weak = allow_weak,
        .overwrite = Overwrite{overwrite},
        .settings = {passphrase_of(passphrase), ratchet, schedule_from(period_length, start),
                     recovery, log, manual},
        .fingerprint = fingerprint_of(fingerprint)};
    return without_gil(callback, [&] {
        return generate_key_files(secret_file, public_file, parameters, options);
    });
}

std::vector<PublicKey> make_many_key_files(
    const std::vector<std::pair<Path, Path>>& files, const std::string& scheme,
    const std::optional<Parameters>& parameters, const AnyPassphrase& passphrase,
    const std::optional<Seconds>& period_length, const std::optional<DateTime>& start,
    const std::optional<PublicKey>& recovery, bool log, bool manual, const Fingerprint& fingerprint,
    bool allow_weak, bool overwrite, const Callback& callback) {
    const KeygenOptions options{
        .scheme = scheme,
        .allow_weak = allow_weak,
        .overwrite = Overwrite{overwrite},
        .settings = {passphrase_of(passphrase), std::nullopt, schedule_from(period_length, start),
                     recovery, log, manual},
        .fingerprint = fingerprint_of(fingerprint)};
    std::vector<KeyFileNames> names;
    for (const auto& [secret_file, public_file] : files)
        names.push_back({secret_file, public_file});
    return without_gil(callback,
                       [&] { return generate_many_key_files(names, parameters, options); });
}

OpenSigner make_key_in_memory(const std::string& scheme,
                              const std::optional<Parameters>& parameters,
                              const std::optional<Seconds>& period_length,
                              const std::optional<DateTime>& start,
                              const std::optional<PublicKey>& recovery, bool manual,
                              const Fingerprint& fingerprint, bool allow_weak,
                              const Callback& callback) {
    const KeygenOptions options{.scheme = scheme,
                                .allow_weak = allow_weak,
                                .settings = {.schedule = schedule_from(period_length, start),
                                             .recovery = recovery,
                                             .manual = manual},
                                .fingerprint = fingerprint_of(fingerprint)};
    return OpenSigner(without_gil(callback, [&] { return generate_signer(parameters, options); }));
}

OpenSigner open_signer(const Path& secret_file, const AnyPassphrase& passphrase,
                       const std::optional<Path>& ratchet, Seconds lock_wait,
                       const Callback& callback) {
    const SignerOptions options = signer_options(passphrase, ratchet, lock_wait);
    return OpenSigner(without_gil(callback, [&] { return Signer::open(secret_file, options); }));
}

void close_signer(OpenSigner& self) {
    self.close_with([](Signer signer) { signer.close(); });
}

/// The properties that say when the key moves.
void bind_pace(nb::class_<OpenSigner>& bound) {
    bound
        .def_prop_rw(
            "manual", [](OpenSigner& self) { return self.use(&Signer::manual); },
            [](OpenSigner& self, bool manual) {
                self.use([&](Signer& signer) { signer.set_manual(manual); });
            },
            "Whether the key moves only when it is told to. The key's file keeps this.")
        .def_prop_ro(
            "periods_per_minute",
            [](OpenSigner& self) { return self.use(&Signer::periods_per_minute); },
            "The rate at which the pace allows moves. It is 0 for a clock-bound or manual key.")
        .def(
            "set_pace",
            [](OpenSigner& self, const Integer& periods_per_minute) {
                const unsigned rate = small_count_of(periods_per_minute, "periods_per_minute");
                self.use([&](Signer& signer) { signer.set_periods_per_minute(rate); });
            },
            "periods_per_minute"_a,
            "Sets the rate of the pace by hand, until the signer is closed.");
}

void bind_moves(nb::class_<OpenSigner>& bound) {
    bound.def(
        "update",
        [](OpenSigner& self, bool confirm, const Callback& callback) {
            return self.use(
                [&](Signer& signer) {
                    signer.update(Confirmed{confirm});
                    return signer.period();
                },
                callback);
        },
        nb::kw_only(), "confirm"_a = false, "progress"_a = nb::none(),
        R"(Moves the key on, erases its ability to sign for earlier periods, and returns its period.

A key that is bound to the clock moves to the clock's period, and any other key to its next period.
TooFar means that the clock may be wrong. If it is right, give `confirm=True`.)");

    bound.def(
        "advance_to",
        [](OpenSigner& self, const PeriodOrTime& target, bool confirm, const Callback& callback) {
            const Moment moment = moment_of(target, "target");
            return self.use(
                [&](Signer& signer) {
                    signer.advance_to(signer.public_key().period_of(moment), Confirmed{confirm});
                    return signer.period();
                },
                callback);
        },
        "target"_a, nb::kw_only(), "confirm"_a = false, "progress"_a = nb::none(),
        R"(Moves the key to a period, or to the period of a time, and returns that period.

This cannot be undone, so a long move raises TooFar unless you `confirm` it.)");
    bound.def(
        "erase", [](OpenSigner& self) { self.use(&Signer::erase); },
        "Ends the key's life: it erases the whole secret, for good.");

    bound.def(
        "revoke",
        [](OpenSigner& self, const PublicKey& revoked, const PeriodOrTime& cutoff,
           const std::optional<PublicKey>& successor, const std::string& comment) {
            const Period period = revoked.period_of(moment_of(cutoff, "cutoff"));
            RevokeOptions options{.comment = comment};
            if (successor) options.successor = successor->fingerprint();
            return self.use(
                [&](Signer& signer) { return signer.revoke(revoked, period, options); });
        },
        "revoked"_a, nb::kw_only(), "cutoff"_a, "successor"_a = nb::none(), "comment"_a = "",
        R"(Signs a statement that `revoked` is to be trusted only for periods before `cutoff`.

A key can revoke itself from its current period or a later one. Its recovery key can give any
cutoff, and can name a `successor`.)");
}

}  // namespace

void bind_keygen_and_signer(nb::module_& module) {
    module.def(
        "keygen_many", &make_many_key_files, "files"_a, nb::kw_only(), "scheme"_a = "hw-ro",
        "parameters"_a = nb::none(), "passphrase"_a = nb::none(), "period_length"_a = nb::none(),
        "start"_a = nb::none(), "recovery"_a = nb::none(), "log"_a = false, "manual"_a = false,
        "fingerprint"_a = nb::none(), "allow_weak"_a = false, "overwrite"_a = false,
        "progress"_a = nb::none(),
        R"(Like `keygen`, but makes many independent keys, and returns their public keys in order.

files: the secret file and the public file of each key.

For a scheme such as 'hw-ro', this is much faster than calling `keygen` for each. If one key fails,
the keys before it are complete.)");
    module.def("keygen", &make_key_files, "secret_file"_a, "public_file"_a, nb::kw_only(),
               "scheme"_a = "hw-ro", "parameters"_a = nb::none(), "passphrase"_a = nb::none(),
               "ratchet"_a = nb::none(), "period_length"_a = nb::none(), "start"_a = nb::none(),
               "recovery"_a = nb::none(), "log"_a = false, "manual"_a = false,
               "fingerprint"_a = nb::none(), "allow_weak"_a = false, "overwrite"_a = false,
               "progress"_a = nb::none(),
               R"(Makes a key in period 0, writes its two files, and returns the public key.

scheme: a name such as 'hw-ro', 'mmm(ed25519)' or 'frog'.
parameters: what a scheme whose name has 'hw-' is made from. Without them, a setup is run for this
    key alone, which takes a few seconds. They are audited first, unless they are built in, have
    the `fingerprint`, or were made or audited by this user.
fingerprint: what the parameters' publisher announced. Any other parameters are refused.
manual: makes a key that moves only on `update`, and not each time that it signs.
passphrase: encrypts the secret file.
ratchet: where to make a small file whose changing secret encrypts the secret file too, so that old
    copies of that file no longer open.
period_length: binds the key to the clock. Period 0 begins at `start`, or else contains the present.
recovery: a second key, which can revoke this one from any period.
log: makes a key that seals one log, and signs nothing else.)");

    auto bound = closable_class<OpenSigner>(
        module, "Signer",
        R"(Signs with a secret key. Use it in a `with` statement, since it locks the key's file.

A call that changes the key returns only once the new state is on disk. After a burst of up to 1,000
moves, the key keeps to a pace at which it lasts ten years, and calls share a period. An idle signer
stays in its period, so a program that runs for long should hand it to a RunningSigner.)",
        &close_signer,
        "Makes any move that the pace has put off, wipes the secret, and unlocks the file.");
    bound
        .def_static("open", &open_signer, "secret_file"_a, nb::kw_only(),
                    "passphrase"_a = nb::none(), "ratchet"_a = nb::none(),
                    "lock_wait"_a = Seconds(SignerOptions{}.lock_wait).count(),
                    "progress"_a = nb::none(),
                    "Opens and locks a key's file. Give `ratchet` only if that file has moved.")
        .def_static("generate", &make_key_in_memory, nb::kw_only(), "scheme"_a = "hw-ro",
                    "parameters"_a = nb::none(), "period_length"_a = nb::none(),
                    "start"_a = nb::none(), "recovery"_a = nb::none(), "manual"_a = false,
                    "fingerprint"_a = nb::none(), "allow_weak"_a = false, "progress"_a = nb::none(),
                    "Makes a key as `keygen` does, but only in memory. Closing it loses the key.")
        .def(
            "set_passphrase",
            [](OpenSigner& self, const AnyPassphrase& passphrase) {
                const std::optional<Passphrase> chosen = passphrase_of(passphrase);
                self.use([&](Signer& signer) { signer.set_passphrase(chosen); });
            },
            "passphrase"_a.none(),
            "Encrypts the key's file under a new passphrase, or under none.");
    add_signing(bound);
    bind_pace(bound);
    bind_moves(bound);
}

}  // namespace fsig::python
