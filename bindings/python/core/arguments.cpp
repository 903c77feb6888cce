#include "bindings/python/core/arguments.hpp"

#include "bindings/python/core/parts.hpp"

namespace fsig::python {
namespace {

constexpr std::size_t block_bytes = std::size_t{256} << 10;

Digest hash_of_bytes(ByteView bytes, const Callback& callback) {
    // Releasing the GIL is not worth it for a few microseconds.
    if (bytes.size() <= 4096) return hash_bytes(bytes);
    return without_gil(callback, [&](const Progress& progress) {
        Hasher hasher;
        for (std::size_t done = 0; done < bytes.size();) {
            const std::size_t count = std::min(block_bytes, bytes.size() - done);
            hasher.update(bytes.subspan(done, count));
            progress({"hashing", done += count, bytes.size()});
        }
        return hasher.finish();
    });
}

Digest hash_of_stream(nb::handle stream, const Callback& callback) {
    Hasher hasher;
    Reporter report(callback);
    for (std::uint64_t done = 0;;) {
        const nb::object block = stream.attr("read")(block_bytes);
        if (PyObject_CheckBuffer(block.ptr()) == 0)
            throw nb::type_error("`data` must be opened in binary mode, and must block on reading");
        const Buffer bytes(block);
        if (bytes.view().empty()) return hasher.finish();
        without_gil({}, [&] { hasher.update(bytes.view()); });
        report({"hashing", done += bytes.view().size()});
    }
}

Digest hash_of_path(const Path& path, const Callback& callback) {
    std::error_code ignored;
    if (!std::filesystem::is_other(path, ignored))
        return without_gil(callback, [&] { return hash_file(path); });
    // A pipe or a device may never end, and only Python's own reading of it stops on Ctrl-C.
    nb::object stream;
    try {
        stream = nb::module_::import_("io").attr("FileIO")(path);
    } catch (const nb::python_error& error) {
        if (!error.matches(PyExc_OSError)) throw;
        throw Error(Errc::storage, nb::str(error.value()).c_str());
    }
    const auto close = [](PyObject* file) {
        Py_XDECREF(PyObject_CallMethod(file, "close", nullptr));
    };
    const std::unique_ptr<PyObject, decltype(close)> closing(stream.ptr());
    return hash_of_stream(stream, callback);
}

}  // namespace

Digest hash_of(nb::handle data, const Callback& callback) {
    if (PyObject_CheckBuffer(data.ptr()) != 0) return hash_of_bytes(Buffer(data).view(), callback);
    if (nb::isinstance<Prehashed>(data)) return nb::cast<const Prehashed&>(data).digest;
    if (nb::isinstance<nb::str>(data)) {
        throw nb::type_error(
            "`data` is a str, which could mean text or a file's name; give text.encode() or "
            "pathlib.Path(name)");
    }
    if (Path path; nb::try_cast(data, path)) return hash_of_path(path, callback);
    if (nb::hasattr(data, "read")) return hash_of_stream(data, callback);
    wrong_type("data", "bytes, a Path, a binary file or a Prehashed", data);
}

std::vector<Digest> hashes_of(const ManyData& data, const Callback& callback) {
    // A file would be taken for its lines, and bytes for their numbers.
    if (nb::hasattr(data, "read") || nb::isinstance<nb::str>(data) ||
        PyObject_CheckBuffer(data.ptr()) != 0)
        wrong_type("items", "an iterable of data, such as a list", data);
    std::vector<Digest> hashes;
    for (const nb::handle item : data) {
        hashes.push_back(hash_of(item, callback));
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
    }
    return hashes;
}

std::optional<Passphrase> passphrase_of(const AnyPassphrase& passphrase) {
    if (!passphrase) return std::nullopt;
    const nb::object& given = *passphrase;
    if (nb::isinstance<Passphrase>(given)) return nb::cast<Passphrase>(given);
    if (PyObject_CheckBuffer(given.ptr()) != 0) return Passphrase(Buffer(given).view());
    if (!nb::isinstance<nb::str>(given))
        wrong_type("passphrase", "a str, bytes or a Passphrase", given);
    const auto encoded =
        nb::steal(PyUnicode_AsEncodedString(given.ptr(), "utf-8", "surrogateescape"));
    // Python's own exception would carry the passphrase.
    PyErr_Clear();
    if (!encoded.is_valid()) wrong_value("passphrase", "is not valid Unicode");
    return Passphrase(Buffer(encoded).view());
}

SignerOptions signer_options(const AnyPassphrase& passphrase, const std::optional<Path>& ratchet,
                             Seconds lock_wait) {
    return {.lock_wait = milliseconds_of(lock_wait, "lock_wait"),
            .passphrase = passphrase_of(passphrase),
            .ratchet = ratchet};
}

std::vector<Path> paths_of(const OneOrMany<Path>& files) {
    return all_of(files, "files", "one or more paths");
}

Keyring keyring_of(const AnyKeys& keys) {
    if (nb::isinstance<Keyring>(keys)) return nb::cast<Keyring>(keys);
    return all_of(nb::borrow<OneOrMany<PublicKey>>(keys), "keys",
                  "one or more PublicKeys, or a Keyring");
}

VerifyOptions verify_options(const Cutoff& before, const OneOrMany<Revocation>& revocations,
                             bool allow_weak, bool allow_stale, const std::string& name_space) {
    return {name_space, before ? std::optional(moment_of(*before, "before")) : std::nullopt,
            allow_weak, all_of(revocations, "revocations", "one or more Revocations"),
            {},         allow_stale};
}

void bind_arguments(nb::module_& module) {
    record_class<Prehashed>(module, "Prehashed",
                            "Stands in for data whose SHA-256 hash you already have.")
        .def(
            "__init__",
            [](Prehashed* self, const Bytes& digest) {
                new (self) Prehashed{digest_of(digest, "digest")};
            },
            "digest"_a)
        .def_ro("digest", &Prehashed::digest);

    nb::class_<Passphrase> passphrase(
        module, "Passphrase", nb::is_final(),
        R"(A passphrase in locked memory, which is wiped when this object is freed.

Calls also take a passphrase as a str or as bytes, but Python cannot wipe those.)");
    passphrase.def_static(
        "read", file_reader([](const Path& path) { return Passphrase::read(path); }), "path"_a,
        "Reads a passphrase from a file, as the command's --passphrase-file does.");
    forbid_copies(passphrase);
}

}  // namespace fsig::python
