#include "fsig/files.hpp"

#include <fcntl.h>

#include <algorithm>

#include "signer/formats/armor.hpp"
#include "signer/formats/seal.hpp"
#include "signer/formats/secret_key_format.hpp"
#include "signer/store/key_file.hpp"
#include "signer/store/outputs.hpp"
#include "src/encoding/codec.hpp"
#include "src/encoding/text.hpp"
#include "src/os/in_file.hpp"
#include "src/secret/scrub.hpp"

namespace fsig {

using namespace detail;

namespace {

std::string public_text(Kind kind, ByteView payload) {
    return std::string(text_of(armor(kind, payload).view()));
}

LogCheckpoint decode_checkpoint(ByteView payload) {
    Reader in(payload);
    const LogCheckpoint checkpoint{in.array<sizeof(Digest)>("the fingerprint"),
                                   Period{in.u64("the period")},
                                   in.array<sizeof(Digest)>("the seal's hash")};
    in.finish();
    return checkpoint;
}

AnyFile decode(const Unarmored& block) {
    const auto& [kind, payload] = block;
    switch (kind) {
    case Kind::parameters:
        return Parameters::decode(payload.view());
    case Kind::setup_proof:
        return SetupProof::decode(payload.view());
    case Kind::public_key:
        return PublicKey::decode(payload.view());
    case Kind::secret_key:
        return StoredKey::decode(payload.view()).header.info();
    case Kind::log_checkpoint:
        return decode_checkpoint(payload.view());
    case Kind::revocation:
        return Revocation::decode(payload.view());
    case Kind::signature:
        break;
    }
    return Signature::decode(payload.view());
}

enum class Blocks { one, several };

std::vector<AnyFile> decode(SecretBuffer text, std::optional<Kind> expected, Blocks blocks) {
    if (const auto ratchet = Ratchet::describe(text.view())) {
        if (expected) fail(Errc::malformed, "this is a ratchet file");
        return {*ratchet};
    }
    if (blocks == Blocks::one) return {decode(unarmor(std::move(text), expected))};
    std::vector<AnyFile> all;
    unarmor_each(std::move(text), expected,
                 [&](const Unarmored& block) { all.push_back(decode(block)); });
    return all;
}

std::vector<AnyFile> parse(std::string_view text, Kind expected, Blocks blocks = Blocks::one) {
    if (text.size() > max_public_file_bytes) {
        fail(Errc::too_large, "too large: the limit is {} MiB", max_public_file_bytes >> 20);
    }
    return decode(SecretBuffer::copy_of(bytes_of(text)), expected, blocks);
}

std::vector<AnyFile> read_as(const Path& path, std::optional<Kind> expected,
                             Blocks blocks = Blocks::one) {
    const ScrubOnExit scrub;
    for (int attempts_left = 100;; --attempts_left) {
        File file = File::for_reading(path);
        const bool may_be_key = file.path() == path && S_ISREG(file.status().st_mode) &&
                                expected.value_or(Kind::secret_key) == Kind::secret_key;
        SecretBuffer text =
            file.read_to_end(may_be_key ? max_secret_file_bytes : max_public_file_bytes);
        // A signer replaces its key and then wipes the old file, perhaps while we were reading it.
        if (may_be_key && attempts_left > 0 && !file.is_at(path)) continue;
        return in_file(file.path(), [&] { return decode(std::move(text), expected, blocks); });
    }
}

/// For a path that may be a secret key's, whose loss has a better explanation than the reader's.
std::vector<AnyFile> read_possible_key(const Path& path, std::optional<Kind> expected,
                                       Blocks blocks) try {
    return read_as(path, expected, blocks);
} catch (const Error&) {
    check_is_no_secret_itself(path);
    check_key_is_not_stranded(path);
    throw;
}

std::vector<AnyFile> read_any_kind(const Path& path, std::size_t known_kinds, Blocks blocks) {
    // Seals can be of any length, so only their start is read.
    if (holds_seals(path)) {
        if (const auto key = key_of_seals(File(path, O_RDONLY))) return {SealsInfo{*key}};
    }
    std::vector<AnyFile> all = read_possible_key(path, std::nullopt, blocks);
    if (std::ranges::any_of(all, [&](const AnyFile& each) { return each.index() >= known_kinds; }))
        fail(Errc::unsupported, "{}: this kind of file is newer than this program", path.string());
    return all;
}

template <class T>
T the_one(std::vector<AnyFile> all) {
    return std::get<T>(std::move(all.front()));
}

template <class T>
std::vector<T> each_one(std::vector<AnyFile> all) {
    std::vector<T> objects;
    for (AnyFile& each : all) objects.push_back(std::get<T>(std::move(each)));
    return objects;
}

}  // namespace

std::string to_text(const Parameters& parameters) {
    return public_text(Kind::parameters, parameters.encode());
}

std::string to_text(const SetupProof& proof) {
    return public_text(Kind::setup_proof, proof.encode());
}

std::string to_text(const PublicKey& key) {
    return public_text(Kind::public_key, key.encoding());
}

std::string to_text(const Signature& signature) {
    return public_text(Kind::signature, signature.encode());
}

std::string to_text(const Revocation& revocation) {
    return public_text(Kind::revocation, revocation.encode());
}

std::string to_text(const LogCheckpoint& checkpoint) {
    return public_text(Kind::log_checkpoint, Writer()
                                                 .bytes(checkpoint.fingerprint)
                                                 .u64(checkpoint.period.value)
                                                 .bytes(checkpoint.seal)
                                                 .view());
}

Parameters parse_parameters(std::string_view text) {
    return the_one<Parameters>(parse(text, Kind::parameters));
}

SetupProof parse_setup_proof(std::string_view text) {
    return the_one<SetupProof>(parse(text, Kind::setup_proof));
}

PublicKey parse_public_key(std::string_view text) {
    return the_one<PublicKey>(parse(text, Kind::public_key));
}

Signature parse_signature(std::string_view text) {
    return the_one<Signature>(parse(text, Kind::signature));
}

Revocation parse_revocation(std::string_view text) {
    return the_one<Revocation>(parse(text, Kind::revocation));
}

LogCheckpoint parse_log_checkpoint(std::string_view text) {
    return the_one<LogCheckpoint>(parse(text, Kind::log_checkpoint));
}

Parameters read_parameters(const Path& path) {
    return the_one<Parameters>(read_as(path, Kind::parameters));
}

SetupProof read_setup_proof(const Path& path) {
    return the_one<SetupProof>(read_as(path, Kind::setup_proof));
}

PublicKey read_public_key(const Path& path) {
    return the_one<PublicKey>(read_as(path, Kind::public_key));
}

Signature read_signature(const Path& path) {
    return the_one<Signature>(read_as(path, Kind::signature));
}

Revocation read_revocation(const Path& path) {
    return the_one<Revocation>(read_as(path, Kind::revocation));
}

LogCheckpoint read_log_checkpoint(const Path& path) {
    return the_one<LogCheckpoint>(read_as(path, Kind::log_checkpoint));
}

SecretKeyInfo read_secret_key_info(const Path& path) {
    return the_one<SecretKeyInfo>(read_possible_key(path, Kind::secret_key, Blocks::one));
}

std::vector<PublicKey> parse_public_keys(std::string_view text) {
    return each_one<PublicKey>(parse(text, Kind::public_key, Blocks::several));
}

std::vector<Revocation> parse_revocations(std::string_view text) {
    return each_one<Revocation>(parse(text, Kind::revocation, Blocks::several));
}

std::vector<PublicKey> read_public_keys(const Path& path) {
    return each_one<PublicKey>(read_as(path, Kind::public_key, Blocks::several));
}

std::vector<Revocation> read_revocations(const Path& path) {
    return each_one<Revocation>(read_as(path, Kind::revocation, Blocks::several));
}

Bytes read_hex(const Path& path) {
    File file = File::for_reading(path);
    SecretBuffer text = file.read_to_end(max_public_file_bytes);
    return in_file(file.path(), [&] {
        return from_hex(text_of(without_white_space(decode_text(std::move(text))).view()));
    });
}

std::vector<AnyFile> read_every_block(const Path& path, std::size_t known_kinds) {
    return read_any_kind(path, known_kinds, Blocks::several);
}

AnyFile read_any(const Path& path, std::size_t known_kinds) {
    return read_any_kind(path, known_kinds, Blocks::one).front();
}

/// The function that programs compiled against release 1.0 call. They know eight kinds.
FSIG_API AnyFile read_any(const Path& path) {  // NOLINT(misc-use-internal-linkage)
    return read_any(path, 8);
}

}  // namespace fsig
