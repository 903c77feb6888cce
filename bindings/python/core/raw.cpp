#include <fmt/format.h>
#include <nanobind/stl/tuple.h>

#include "bindings/python/core/parts.hpp"
#include "fsig/hazmat.hpp"

namespace fsig::python {
namespace {

struct NamedScheme {
    SchemePtr scheme;
};

using OpenKey = Exclusive<SecretKey>;
using RawClaim = std::tuple<Bytes, Bytes, Integer>;

nb::object invalid_raw_signature(Period period) {
    return exception_named(
        "InvalidSignature",
        fmt::format("the signature does not verify for period {}", period.value));
}

void bind_scheme(nb::module_& module) {
    record_class<NamedScheme>(module, "Scheme", "A signature scheme, with all its sizes fixed.")
        .def(
            "__init__",
            [](NamedScheme* self, const std::string& name,
               const std::optional<Parameters>& parameters) {
                new (self)
                    NamedScheme{parameters ? make_scheme(name, *parameters) : make_scheme(name)};
            },
            "name"_a, "parameters"_a = nb::none(),
            "`name` is like 'hw-ro' or 'isum(10,ed25519)'. One that has 'hw-' needs `parameters`.")
        .def_prop_ro("name", [](const NamedScheme& self) { return self.scheme->name(); })
        .def_prop_ro("periods", [](const NamedScheme& self) { return self.scheme->periods(); })
        .def_prop_ro(
            "single_sign", [](const NamedScheme& self) { return self.scheme->single_sign(); },
            "Whether it allows only one signature in each period, so that signing moves the key.")
        .def_prop_ro(
            "weakness", [](const NamedScheme& self) { return self.scheme->weakness(); },
            "Why it is too weak for real use, or None.")
        .def_prop_ro("public_key_bytes",
                     [](const NamedScheme& self) { return self.scheme->public_key_bytes(); })
        .def(
            "signature_bytes",
            [](const NamedScheme& self, const Integer& number) {
                const Period period = period_of(number);
                if (period >= self.scheme->periods().end())
                    throw Error(Errc::out_of_range, "the scheme has no such period");
                return self.scheme->signature_bytes(period);
            },
            "period"_a = 0, "Returns the length of every signature in `period`.");

    module.def(
        "list_schemes",
        [] {
            nb::typed<nb::dict, nb::str, nb::str> summaries;
            for (const auto& [usage, summary] : list_schemes()) summaries[usage.c_str()] = summary;
            return summaries;
        },

        R"(Returns how to write each scheme's name, with a summary of the scheme.

In the brackets, a lower-case letter stands for a number, and a capital for another scheme.)");
}

std::vector<Bytes> sign_raw_batch(OpenKey& self, const std::vector<Bytes>& messages,
                                  const Callback& callback) {
    const std::vector<ByteView> views(messages.begin(), messages.end());
    return self.use(
        [&](SecretKey& key, const Progress& progress) {
            key.check_signable(views.size());
            return in_slices(views, "signing", progress,
                             [&](auto slice) { return key.sign_many(slice); });
        },
        callback);
}

void bind_secret_key(nb::module_& module) {
    closable_class<OpenKey>(
        module, "SecretKey",
        "A key in locked memory, which can only move forward through its periods.", &OpenKey::close,
        "Wipes the secret.")
        .def_static(
            "generate",
            [](const NamedScheme& scheme, const Callback& callback) {
                return OpenKey(
                    without_gil(callback, [&] { return SecretKey::generate(scheme.scheme); }));
            },
            "scheme"_a, nb::kw_only(), "progress"_a = nb::none(), "Makes a key in period 0.")
        .def_static(
            "generate_many",
            [](const NamedScheme& scheme, std::size_t count, const Callback& callback) {
                std::vector<OpenKey> keys;
                for (SecretKey& key : without_gil(
                         callback, [&] { return SecretKey::generate_many(scheme.scheme, count); }))
                    keys.emplace_back(std::move(key));
                return keys;
            },
            "scheme"_a, "count"_a, nb::kw_only(), "progress"_a = nb::none(),
            "Makes independent keys. For a scheme such as 'hw-ro', this is faster than one by one.")
        .def_prop_ro("scheme",
                     [](OpenKey& self) { return NamedScheme{self.use(&SecretKey::scheme)}; })
        .def_prop_ro("public_key", OpenKey::method(&SecretKey::public_key))
        .def_prop_ro("period", OpenKey::method(&SecretKey::period))
        .def_prop_ro("spent", OpenKey::method(&SecretKey::spent),
                     "Whether the key has left its last period, and so holds no secret.")
        .def_prop_ro(
            "secret_bytes",
            [](OpenKey& self) {
                return self.use([](SecretKey& key) { return key.save().size(); });
            },
            "The size of the secret in the current period.")
        .def(
            "sign",
            [](OpenKey& self, const Bytes& message) {
                return self.use([&](SecretKey& key) { return key.sign(message); });
            },
            "message"_a, "Signs in the current period. A single-sign key then moves to the next.")
        .def("sign_many", &sign_raw_batch, "messages"_a, nb::kw_only(), "progress"_a = nb::none(),
             "Signs each message as `sign` does, but faster.")
        .def(
            "update",
            [](OpenKey& self, const Callback& callback) { self.use(&SecretKey::update, callback); },
            nb::kw_only(), "progress"_a = nb::none(), "Moves the key to its next period.")
        .def(
            "advance_to",
            [](OpenKey& self, const Integer& period, const Callback& callback) {
                const Period target = period_of(period);
                self.use([&](SecretKey& key) { key.advance_to(target); }, callback);
            },
            "period"_a, nb::kw_only(), "progress"_a = nb::none(),
            "Moves the key to `period`. If the call is stopped, the key is unchanged.");
}

std::vector<Period> verify_raw_batch(const RawVerifier& self, const std::vector<RawClaim>& triples,
                                     const Callback& callback) {
    std::vector<Claim> claims;
    std::vector<Period> periods;
    for (const auto& [signature, message, period] : triples)
        claims.push_back({periods.emplace_back(period_of(period)), message, signature});
    const std::vector<bool> valid = without_gil(callback, [&](const Progress& progress) {
        return in_slices(claims, "verifying", progress,
                         [&](auto slice) { return self.verify_many(slice); });
    });
    nb::dict failures;
    for (std::size_t i = 0; i < claims.size(); ++i)
        if (!valid[i]) failures[nb::int_(i)] = invalid_raw_signature(periods[i]);
    raise_if_any(failures, claims.size());
    return periods;
}

void bind_raw_verifier(nb::module_& module) {
    nb::class_<RawVerifier>(
        module, "RawVerifier", nb::is_final(),
        "Verifies bare signatures under one key. It gets faster as it is reused.")
        .def(
            "__init__",
            [](RawVerifier* self, const NamedScheme& scheme, const Bytes& public_key) {
                new (self) RawVerifier(scheme.scheme, public_key);
            },
            "scheme"_a, "public_key"_a)
        .def(
            "verify",
            [](const RawVerifier& self, const Bytes& signature, const Bytes& message,
               const Integer& number) {
                const Period period = period_of(number);
                if (!without_gil({}, [&] { return self.verify(period, message, signature); }))
                    raise(invalid_raw_signature(period));
                return period;
            },
            "signature"_a, "message"_a, "period"_a,
            "Returns `period` if the signature is valid for it, or raises InvalidSignature.")
        .def(
            "verify_many", &verify_raw_batch, "claims"_a, nb::kw_only(), "progress"_a = nb::none(),

            R"(Verifies (signature, message, period) tuples faster than `verify` would, and returns the periods.

Unless all are valid, it raises BatchFailed, which says which ones are not.)");
}

void bind_hazards(nb::module_& module) {
    module.def(
        "derive_key",
        [](const NamedScheme& scheme, const BytesLike& seed, const Callback& callback) {
            const Buffer bytes(seed);
            return OpenKey(without_gil(callback, [&] {
                return hazmat::Chosen::key(scheme.scheme,
                                           SecretBuffer::copy_of(bytes.view()).view());
            }));
        },
        "scheme"_a, "seed"_a, nb::kw_only(), "progress"_a = nb::none(),
        R"(Derives a key in period 0 from a seed of 32 bytes.

Whoever keeps the seed can sign for every period. Use a seed with only one scheme.)");
    module.def(
        "sign_with_randomness",
        [](OpenKey& key, const Bytes& message, const Bytes& randomness) {
            return key.use([&](SecretKey& own) {
                return hazmat::Chosen::signature(own, message, randomness);
            });
        },
        "key"_a, "message"_a, "randomness"_a,
        "Signs with 32 given bytes in place of random ones, for test vectors.");
    module.def("save_key", &saved_secret<SecretKey>, "key"_a,
               R"(Returns a key's secret, for `load_key`.

The copy can sign for the key's current period and all later ones, until you overwrite it.)");
    module.def(
        "load_key",
        [](const NamedScheme& scheme, const Bytes& public_key, const Integer& number,
           const BytesLike& secret) {
            const Period period = period_of(number);
            const SecretBuffer copy = SecretBuffer::copy_of(Buffer(secret).view());
            return OpenKey(without_gil({}, [&] {
                SecretKey key = SecretKey::load(scheme.scheme, public_key, period, copy.view());
                key.check();
                return key;
            }));
        },
        "scheme"_a, "public_key"_a, "period"_a, "secret"_a,
        "Restores a key that `save_key` saved in `period`, and checks it against `public_key`.");
}

}  // namespace

void bind_raw(nb::module_& module) {
    bind_scheme(module);
    bind_secret_key(module);
    bind_raw_verifier(module);
    bind_hazards(module);
}

}  // namespace fsig::python
