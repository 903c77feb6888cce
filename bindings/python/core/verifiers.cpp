#include "bindings/python/core/parts.hpp"
#include "formats/helpers.hpp"

namespace fsig::python {
namespace {

nb::object refusal_of(const Verifier& verifier, const Signature& signature,
                      const Verification& result) {
    nb::object exception =
        exception_for(name_of(result.verdict), verifier.explain(signature, result));
    if (result.period) exception.attr("period") = result.period->value;
    if (result.vouch && result.verdict == Verdict::after_cutoff)
        exception.attr("vouch") = *result.vouch;
    return exception;
}

Period verify_one(const Verifier& self, const Signature& signature, const Data& data,
                  const Callback& callback) {
    const Digest hash = hash_of(data, callback);
    const Verification result = without_gil({}, [&] { return self.verify(hash, signature); });
    if (!result.good()) raise(refusal_of(self, signature, result));
    return signature.period;
}

std::vector<Period> verify_all(const Verifier& self,
                               const nb::typed<nb::iterable, std::pair<Signature, Data>>& pairs,
                               const Callback& callback) {
    std::vector<SignedData> items;
    for (const nb::handle pair : pairs) {
        std::pair<Signature, Data> item;
        if (!nb::try_cast(pair, item)) wrong_type("pairs[i]", "a (Signature, data) tuple", pair);
        items.push_back({hash_of(item.second, callback), std::move(item.first)});
    }
    const auto results = without_gil(callback, [&](const Progress& progress) {
        return in_slices(items, "verifying", progress,
                         [&](auto slice) { return self.verify_many(slice); });
    });
    std::vector<Period> periods;
    nb::dict failures;
    for (std::size_t i = 0; i < items.size(); ++i) {
        periods.push_back(items[i].signature.period);
        if (!results[i].good())
            failures[nb::int_(i)] = refusal_of(self, items[i].signature, results[i]);
    }
    raise_if_any(failures, items.size());
    return periods;
}

std::vector<Path> verify_listed(const Verifier& self, const Path& list,
                                const OneOrMany<Path>& files, const std::optional<Path>& signature,
                                const Callback& callback) {
    const std::vector<Path> named = paths_of(files);
    const ListReport report = without_gil(callback, [&] {
        return verify_list(self, list, {signature, {named.begin(), named.end()}});
    });
    if (!report.verification.good()) raise(refusal_of(self, report.signature, report.verification));
    for (const std::string& warning : report.warnings) warn_of(warning);
    std::vector<Path> checked;
    nb::dict failures;
    for (const auto& [path, verdict, problem] : report.files) {
        checked.emplace_back(path);
        if (verdict == FileVerdict::good) continue;
        failures[nb::cast(checked.back())] = verdict == FileVerdict::error
                                                 ? exception_for(Error(Errc::storage, problem))
                                                 : exception_for(name_of(verdict), problem);
    }
    raise_if_any(failures, checked.size());
    return checked;
}

void bind_keyring(nb::module_& module) {
    record_class<KeyringVersion>(module, "KeyringVersion", "One version of a signed keyring.")
        .def_ro("pin", &KeyringVersion::pin)
        .def_ro("number", &KeyringVersion::number)
        .def_ro("date", &KeyringVersion::date)
        .def_ro("expires", &KeyringVersion::expires, "None if it never does.");

    nb::class_<Keyring>(module, "Keyring", nb::is_final(),
                        R"(What a folder of trusted keys and of revocations held when it was read.

Give it to a Verifier, or to `verify_log`, in place of keys. Its revocations and policy then apply.)")
        .def_static(
            "read",
            [](const Path& folder, const std::optional<Hinted<"str | bytes">>& pin,
               bool allow_weak) {
                if (!pin) return without_gil({}, [&] { return Keyring::read(folder); });
                const Digest wanted =
                    nb::isinstance<nb::str>(*pin)
                        ? with_context("`pin`",
                                       [&] { return parse_digest(nb::cast<std::string>(*pin)); })
                        : digest_of(Buffer(*pin).view(), "pin");
                return without_gil({}, [&] { return Keyring::read(folder, wanted, allow_weak); });
            },
            "folder"_a, nb::kw_only(), "pin"_a = nb::none(), "allow_weak"_a = false,
            R"(Reads a folder and its subfolders or, with its `pin`, a signed keyring's file.

It raises BadKeyring if that file is forged, or is older than one that this user has seen.)")
        .def_prop_ro(
            "version", [](const Keyring& self) { return self.version(); },
            "None unless the keyring is signed.")
        .def_prop_ro(
            "keys",
            [](const Keyring& self) {
                nb::typed<nb::dict, nb::str, PublicKey> keys;
                for (const auto& [name, key] : self.keys()) keys[nb::cast(name)] = PublicKey(key);
                return keys;
            },
            R"(The keys by name. The name of alice.pub is 'alice'.

A key by itself carries no revocations and no policy, so verify with the keyring or with `only`.)")
        .def_prop_ro("revocations",
                     [](const Keyring& self) {
                         return std::vector(self.revocations().begin(), self.revocations().end());
                     })
        .def(
            "name_of",
            [](const Keyring& self, const Bytes& fingerprint) {
                const NamedKey* found = self.find(digest_of(fingerprint, "fingerprint"));
                return found != nullptr ? std::optional(found->name) : std::nullopt;
            },
            "fingerprint"_a, "Returns the name of the key with this fingerprint, or None.")
        .def(
            "only", [](const Keyring& self, const std::string& name) { return self.only(name); },
            "name"_a, "Returns a keyring of only that key, or that member's keys.");
}

}  // namespace

void bind_verifiers(nb::module_& module) {
    nb::class_<Verifier>(module, "Verifier", nb::is_final(),
                         "Verifies signatures under trusted keys. It gets faster as it is reused.")
        .def(
            "__init__",
            [](Verifier* self, const AnyKeys& keys, const std::string& name_space,
               const Cutoff& before, const OneOrMany<Revocation>& revocations, bool allow_weak,
               bool allow_stale) {
                const Keyring keyring = keyring_of(keys);
                const auto options =
                    verify_options(before, revocations, allow_weak, allow_stale, name_space);
                without_gil({}, [&] { new (self) Verifier(keyring, options); });
            },
            "keys"_a, nb::kw_only(), "namespace"_a = "", "before"_a = nb::none(),
            "revocations"_a = nb::none(), "allow_weak"_a = false, "allow_stale"_a = false,
            R"(Trusts one key, several or a Keyring, for signatures that were made for `namespace`.

`before` is a cutoff: only signatures from earlier periods are trusted. After a theft, give the
period that the stolen key was in. Each of `revocations` gives a cutoff for one key.
`allow_stale` accepts a signed keyring that has expired.)")
        .def(
            "verify", &verify_one, "signature"_a, "data"_a, nb::kw_only(),
            "progress"_a = nb::none(),
            R"(Returns the period of signing, or raises a VerificationError if the signature is not to be trusted.

`data` is bytes, the Path of a file, an open binary file or a Prehashed.)")
        .def(
            "verify_many", &verify_all, "pairs"_a, nb::kw_only(), "progress"_a = nb::none(),
            R"(Verifies (signature, data) pairs faster than `verify` would, and returns their periods.

Unless all are to be trusted, it raises BatchFailed, which says which ones are not.)")
        .def(
            "verify_list", &verify_listed, "list"_a, "files"_a = nb::none(), nb::kw_only(),
            "signature"_a = nb::none(), "progress"_a = nb::none(),
            R"(Verifies a signed list of hashes, such as sha256sum writes, and returns the files checked.

It checks every listed file, or only `files`. The signature is LIST.fsig by default. If that is to be
trusted and a file is not, it raises BatchFailed, which says which files failed.)");
    bind_keyring(module);
}

}  // namespace fsig::python
