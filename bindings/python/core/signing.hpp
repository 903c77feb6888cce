#pragma once

#include "bindings/python/core/arguments.hpp"

namespace fsig::python {

/// New signatures, and the warning that they call for, if any.
struct Signed {
    std::vector<Signature> signatures;
    std::optional<std::string> warning{};

    /// Needs the GIL.
    std::vector<Signature> after_warning() && {
        if (!warning) return std::move(signatures);
        const nb::object category =
            nb::module_::import_("fsig.exceptions").attr("UnprotectedWarning");
        if (PyErr_WarnEx(category.ptr(), warning->c_str(), 1) != 0) throw nb::python_error();
        return std::move(signatures);
    }
};

/// Signs with any of the three kinds of signer.
template <class AnySigner>
Signed sign_all(AnySigner& signer, const std::vector<Digest>& hashes, const Labels& labels) {
    Signed made{signer.sign_many(hashes, labels)};
    if (!hashes.empty() && stays_in_last_period(signer.public_key(), made.signatures[0].period))
        made.warning = describe_exposure(signer.public_key(), made.signatures[0].period);
    return made;
}

/// Gives one of the three kinds of signer the methods `sign` and `sign_many`, so that a program can
/// use any of them. `sign(self, hashes, labels, callback)` returns a `Signed`.
template <class T, class Sign>
void add_signing(nb::class_<T>& bound, Sign sign, const char* sign_doc, const char* sign_many_doc) {
    bound.def(
        "sign",
        [sign](T& self, const Data& data, const std::string& name_space, const std::string& comment,
               const Callback& callback) {
            std::vector<Signature> made =
                sign(self, {hash_of(data.object, callback)}, {name_space, comment}, callback)
                    .after_warning();
            return Signature(std::move(made.front()));
        },
        "data"_a, nb::kw_only(), "namespace"_a = "", "comment"_a = "", "progress"_a = nb::none(),
        sign_doc);
    bound.def(
        "sign_many",
        [sign](T& self, const ManyData& items, const std::string& name_space,
               const std::string& comment, const Callback& callback) {
            return sign(self, hashes_of(items, callback), {name_space, comment}, callback)
                .after_warning();
        },
        "items"_a, nb::kw_only(), "namespace"_a = "", "comment"_a = "", "progress"_a = nb::none(),
        sign_many_doc);
}

}  // namespace fsig::python
