#pragma once

#include "bindings/python/core/calls.hpp"

/// The arguments that several calls take: data to sign, passphrases, and what to trust.
namespace fsig::python {

struct Prehashed {
    Digest digest;
};

using Data = Hinted<
    "bytes | bytearray | memoryview | os.PathLike[str] | _typeshed.SupportsRead[bytes] | "
    "fsig._core.Prehashed">;
using ManyData = nb::typed<nb::iterable, Data>;

[[nodiscard]] Digest hash_of(nb::handle data, const Callback& callback);
[[nodiscard]] std::vector<Digest> hashes_of(const ManyData& data, const Callback& callback);

using AnyPassphrase = std::optional<Hinted<"str | bytes | bytearray | fsig._core.Passphrase">>;

[[nodiscard]] std::optional<Passphrase> passphrase_of(const AnyPassphrase& passphrase);
[[nodiscard]] SignerOptions signer_options(const AnyPassphrase& passphrase,
                                           const std::optional<Path>& ratchet, Seconds lock_wait);

using Cutoff = std::optional<PeriodOrTime>;

/// `wanted` names `T` for an error's message.
template <class T>
[[nodiscard]] std::vector<T> all_of(const OneOrMany<T>& given, const char* name,
                                    const char* wanted) {
    std::vector<T> all;
    const auto add = [&](nb::handle item) {
        nb::detail::make_caster<T> caster;
        const bool converts = !item.is_none() && caster.from_python(item, 0, nullptr);
        if (converts) all.push_back(nb::cast<T>(item));
        return converts;
    };
    if (given.is_none() || add(given)) return all;
    if (nb::isinstance<nb::str>(given) || !nb::hasattr(given, "__iter__"))
        wrong_type(name, wanted, given);
    for (const nb::handle item : given)
        if (!add(item)) wrong_type(name, wanted, item);
    return all;
}

[[nodiscard]] std::vector<Path> paths_of(const OneOrMany<Path>& files);

using AnyKeys = Hinted<
    "fsig._core.PublicKey | collections.abc.Iterable[fsig._core.PublicKey] | fsig._core.Keyring">;

[[nodiscard]] Keyring keyring_of(const AnyKeys& keys);

[[nodiscard]] VerifyOptions verify_options(const Cutoff& before,
                                           const OneOrMany<Revocation>& revocations,
                                           bool allow_weak, bool allow_stale,
                                           const std::string& name_space = "");

}  // namespace fsig::python
