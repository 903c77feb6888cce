#include "bindings/python/core/parts.hpp"

namespace fsig::python {
namespace {

const Schedule& schedule_of(const PublicKey& key) {
    if (const auto& schedule = key.schedule()) return *schedule;
    throw Error(Errc::invalid_argument,
                "the key counts its periods, and is not bound to the clock");
}

void bind_public_key(nb::module_& module) {
    file_class<PublicKey, parse_public_key, read_public_key>(
        module, "PublicKey", {"fingerprint", "scheme"},
        "A public key, which stays the same in every period. It is all that a verifier needs.")
        .def_static("read_all", file_reader(read_public_keys), "path"_a,
                    "Reads a file of one or more keys.")
        .def_prop_ro("fingerprint", &PublicKey::fingerprint,
                     "The hash by which signatures name this key.")
        .def_prop_ro(
            "scheme", [](const PublicKey& self) { return self.scheme()->name(); },
            "The scheme's full name.")
        .def_prop_ro(
            "raw",
            [](const PublicKey& self) { return Bytes(self.raw().begin(), self.raw().end()); },
            "The bare scheme's public key, as `fsig.raw` takes it.")
        .def_prop_ro(
            "periods", [](const PublicKey& self) { return self.scheme()->periods(); },
            "The number of periods in the key's life.")
        .def_prop_ro(
            "period_length",
            [](const PublicKey& self) {
                const auto& schedule = self.schedule();
                return schedule ? std::optional(schedule->length) : std::nullopt;
            },
            "How long each period lasts, or None if the key is not bound to the clock.")
        .def_prop_ro("recovery", &PublicKey::recovery,
                     "The fingerprint of the key that may revoke this one, if there is one.")
        .def(
            "period_at",
            [](const PublicKey& self, const DateTime& time) {
                return schedule_of(self).period_at(time_of(time, "time"));
            },
            "time"_a, "Returns the period that contains `time`, or None if period 0 starts later.")
        .def(
            "start_of",
            [](const PublicKey& self, const Integer& period) {
                return schedule_of(self).start_of(period_of(period));
            },
            "period"_a, "Returns when `period` starts, or None if that is after the year 9999.");
}

}  // namespace

void bind_public_files(nb::module_& module) {
    bind_public_key(module);

    file_class<Signature, parse_signature, read_signature>(
        module, "Signature", {"fingerprint", "period", "namespace"},
        "A signature. Trust none of its properties until a Verifier has accepted it.")
        .def_ro("fingerprint", &Signature::fingerprint, "The fingerprint of the signer's key.")
        .def_ro("scheme", &Signature::scheme)
        .def_ro("period", &Signature::period)
        .def_ro("raw", &Signature::raw, "The bare scheme's signature, on `statement`.")
        .def(
            "statement",
            [](const Signature& self, const BytesLike& digest) {
                return self.statement(digest_of(Buffer(digest).view(), "digest"));
            },
            "digest"_a, "Returns the bytes that were signed, given the SHA-256 of the data.")
        .def_prop_ro(
            "namespace", [](const Signature& self) { return self.labels.name_space; },
            "What the signature is for.")
        .def_prop_ro(
            "comment", [](const Signature& self) { return self.labels.comment; },
            "Signed text of any kind, so escape it before showing it.");

    file_class<Revocation, parse_revocation, read_revocation>(
        module, "Revocation", {"fingerprint", "cutoff"},
        R"(A signed statement that a key is to be trusted only for periods before a cutoff.

Trust none of its properties until a Verifier has been made with it.)")
        .def_static("read_all", file_reader(read_revocations), "path"_a,
                    "Reads a file of one or more revocations.")
        .def_ro("fingerprint", &Revocation::fingerprint, "The fingerprint of the revoked key.")
        .def_ro("cutoff", &Revocation::cutoff, "The first period that is not trusted.")
        .def_ro("successor", &Revocation::successor,
                "The fingerprint of a key to use from now on, if it names one.")
        .def_ro("comment", &Revocation::comment);

    record_class<SecretKeyInfo>(module, "SecretKeyInfo",
                                "The header of a secret key file. None of it is secret.")
        .def_static("read", file_reader(read_secret_key_info), "path"_a,
                    "Reads the header. This needs no passphrase, and takes no lock.")
        .def_ro("public_key", &SecretKeyInfo::public_key)
        .def_ro("period", &SecretKeyInfo::period)
        .def_ro("has_passphrase", &SecretKeyInfo::has_passphrase)
        .def_ro("ratchet", &SecretKeyInfo::ratchet,
                "The absolute path of its ratchet file, or 'tpm', if it has a ratchet.")
        .def_prop_ro(
            "bound", [](const SecretKeyInfo& info) { return info.ratchet == in_tpm; },
            "Whether its ratchet is under this machine's TPM.")
        .def_ro("log", &SecretKeyInfo::log, "Whether the key was made to seal a log.")
        .def_ro("manual", &SecretKeyInfo::manual, "Whether the key moves only when it is told to.")
        .def_ro("unprotected", &SecretKeyInfo::unprotected,
                "Whether the key may have signed in the period that it is still in.");
}

}  // namespace fsig::python
