#pragma once

#include <set>

#include "formats/seal.hpp"
#include "tests/support/key.hpp"

namespace test {

/// A key for a log, and that log in a folder of its own.
struct SealedLog {
    StoredKey key;
    Folder folder;
    Path path = folder / "log";
    fsig::LogWriterOptions options;

    explicit SealedLog(const std::string& scheme = "isum(6,ed25519)",
                       const fsig::KeySettings& settings = {.log = true})
        : key(scheme, settings) {}

    [[nodiscard]] fsig::LogWriter open() const {
        return fsig::LogWriter::open(key.path, path, options);
    }

    /// Oldest first.
    [[nodiscard]] std::vector<Path> files() const {
        std::set<Path> rotated;
        for (const auto& entry : std::filesystem::directory_iterator(folder / "")) {
            if (entry.path().extension().string().starts_with(".0")) rotated.insert(entry.path());
        }
        std::vector<Path> all(rotated.begin(), rotated.end());
        all.push_back(path);
        return all;
    }

    [[nodiscard]] fsig::LogReport verify(fsig::LogVerifyOptions how = {.allow_truncated = true},
                                         const std::vector<Path>& only = {}) const {
        how.trust.allow_weak = true;
        return fsig::verify_log(only.empty() ? files() : only, {&key.public_key, 1}, how);
    }

    /// Signs `seal` as well as a thief of the key file can: in the seal's period, or else in the
    /// key's.
    [[nodiscard]] Bytes signature_on(const fsig::detail::Seal& seal) const {
        const Bytes payload = payload_of(read_text(key.path));
        const fsig::PublicKey& open = key.public_key;
        const auto file = fsig::detail::StoredKey::decode(payload, 2);
        auto stolen = fsig::SecretKey::load(
            open.scheme(), open.raw(), file.header.period,
            fsig::detail::KeyBody::decode(file.header, file.stored_secret).raw);
        stolen.advance_to(std::max(seal.period, file.header.period));
        return stolen.sign(seal.statement(open.fingerprint()));
    }

    [[nodiscard]] std::string text() const {
        std::string all;
        for (const Path& file : files()) all += read_text(file);
        return all;
    }
};

inline void append_and_seal(fsig::LogWriter& writer, std::string_view text) {
    writer.append(fsig::bytes_of(text));
    writer.seal();
}

}  // namespace test
