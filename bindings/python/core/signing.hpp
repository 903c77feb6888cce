#pragma once

#include "bindings/python/core/arguments.hpp"
#include "bindings/python/core/exclusive.hpp"
#include "keys/store/helpers.hpp"

namespace fsig::python {

/// Like `Exclusive::use`. An agent's `key_in_use` is no lock: it had no room for the request.
template <class T, class Action>
auto use_signer(Exclusive<T>& self, Action action, const Callback& callback = {}) {
    return self.use(
        [&](T& signer) {
            try {
                return std::invoke(action, signer);
            } catch (const Error& error) {
                if (!std::is_same_v<T, AgentClient> || error.code() != Errc::key_in_use) throw;
                throw NamedError("AgentBusy", error.code(), error.what());
            }
        },
        callback);
}

template <class T>
std::vector<Signature> sign_and_warn(Exclusive<T>& self, const std::vector<Digest>& hashes,
                                     const Labels& labels, const Callback& callback) {
    std::string warning;
    const auto sign = [&](AnySigner& signer) {
        std::vector<Signature> made = signer.sign_many(hashes, labels);
        if (!made.empty() && stays_in_last_period(signer.public_key(), made.back().period))
            warning = describe_exposure(signer.public_key(), made.back().period);
        return made;
    };
    std::vector<Signature> signatures = use_signer(self, sign, callback);
    if (warning.empty()) return signatures;
    const nb::object category = nb::module_::import_("fsig.exceptions").attr("UnprotectedWarning");
    if (PyErr_WarnEx(category.ptr(), warning.c_str(), 1) != 0) throw nb::python_error();
    return signatures;
}

/// Gives one of the three kinds of signer what `AnySigner` has, so that a program can use any.
template <class T>
void add_signing(nb::class_<Exclusive<T>>& bound) {
    using Self = Exclusive<T>;
    bound.def_prop_ro("public_key", [](Self& self) { return use_signer(self, &T::public_key); })
        .def_prop_ro(
            "period", [](Self& self) { return use_signer(self, &T::period); },
            "The earliest period that the key can still sign in.")
        .def_prop_ro(
            "unprotected", [](Self& self) { return use_signer(self, &T::unprotected); },
            "Whether the key has signed in the period that it is still in.")
        .def(
            "sign",
            [](Self& self, const Data& data, const std::string& name_space,
               const std::string& comment, const Callback& callback) {
                return Signature(std::move(sign_and_warn(self, {hash_of(data.object, callback)},
                                                         {name_space, comment}, callback)
                                               .front()));
            },
            "data"_a, nb::kw_only(), "namespace"_a = "", "comment"_a = "",
            "progress"_a = nb::none(),
            R"(Signs bytes, the file at a Path, the rest of an open binary file, or a Prehashed.

A verifier accepts only the `namespace` that it expects. A key that is bound to the clock first
moves to the clock's period. Any other key moves to its next period as it signs, unless it is manual,
in its last period or past its pace. A key that signs only once in a period waits for its pace.)")
        .def(
            "sign_many",
            [](Self& self, const ManyData& items, const std::string& name_space,
               const std::string& comment, const Callback& callback) {
                return sign_and_warn(self, hashes_of(items, callback), {name_space, comment},
                                     callback);
            },
            "items"_a, nb::kw_only(), "namespace"_a = "", "comment"_a = "",
            "progress"_a = nb::none(),
            "Signs each item as `sign` does, but faster, and all in one period if it can.");
}

}  // namespace fsig::python
