#include "fsig/files.hpp"

#include "formats/armor_reader.hpp"
#include "formats/blocks.hpp"
#include "formats/excerpt_format.hpp"
#include "formats/helpers.hpp"
#include "formats/keyring_format.hpp"
#include "formats/secret_key_format.hpp"
#include "sequencer/parameters/parameters.hpp"
#include "src/access.hpp"
#include "src/encoding/codec.hpp"
#include "src/encoding/text.hpp"
#include "src/fail.hpp"
#include "src/os/file.hpp"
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

AnyFile decode_block(const Unarmored& block, KeyReader* keys) {
    const auto& [label, payload, line] = block;
    switch (label.kind) {
    case Kind::parameters:
        return Parameters::decode(payload.view());
    case Kind::setup_proof:
        return SetupProof::decode(payload.view());
    case Kind::public_key:
        return keys != nullptr ? keys->decode(payload.view()) : PublicKey::decode(payload.view());
    case Kind::secret_key:
        return StoredKey::decode(payload.view(), label.version).header.info();
    case Kind::log_checkpoint:
        return decode_checkpoint(payload.view());
    case Kind::log_excerpt:
        return describe_excerpt(source_of(payload.view()));
    case Kind::keyring:
        return KeyringChain::decode(payload.view()).info();
    case Kind::revocation:
        return Revocation::decode(payload.view());
    case Kind::signature:
        break;
    }
    return Signature::decode(payload.view());
}

std::vector<AnyFile> parse_blocks(std::string_view text, Kind expected,
                                  Blocks blocks = Blocks::one) {
    if (text.size() > max_public_file_bytes)
        fail(Errc::too_large, "too large: the limit is {} MiB", max_public_file_bytes >> 20);
    return decode_blocks(SecretBuffer::copy_of(bytes_of(text)), expected, blocks);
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

std::vector<AnyFile> detail::decode_blocks(const SecretBuffer& text, std::optional<Kind> expected,
                                           Blocks blocks, KeyReader* keys) {
    if (const auto ratchet = describe_ratchet(text.view())) {
        if (expected) fail(Errc::malformed, "this is a ratchet file");
        return {*ratchet};
    }
    if (blocks == Blocks::one) return {decode_block(unarmor(text, expected), keys)};
    std::vector<AnyFile> all;
    unarmor_each(text, expected,
                 [&](const Unarmored& block) { all.push_back(decode_block(block, keys)); });
    return all;
}

std::vector<AnyFile> detail::read_blocks(const Path& path, std::optional<Kind> expected,
                                         Blocks blocks) {
    const ScrubOnExit scrub;
    for (int attempts_left = 100;; --attempts_left) {
        File file = File::for_reading(path);
        const bool may_be_key = file.path() == path && S_ISREG(file.status().st_mode) &&
                                expected.value_or(Kind::secret_key) == Kind::secret_key;
        const SecretBuffer text =
            file.read_to_end(may_be_key ? max_secret_file_bytes : max_public_file_bytes);
        // A signer replaces its key and then wipes the old file, perhaps while we were reading it.
        if (may_be_key && attempts_left > 0 && !file.is_at(path)) continue;
        return with_context(file.path().native(),
                            [&] { return decode_blocks(text, expected, blocks); });
    }
}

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
    return the_one<Parameters>(parse_blocks(text, Kind::parameters));
}

SetupProof parse_setup_proof(std::string_view text) {
    return the_one<SetupProof>(parse_blocks(text, Kind::setup_proof));
}

PublicKey parse_public_key(std::string_view text) {
    return the_one<PublicKey>(parse_blocks(text, Kind::public_key));
}

Signature parse_signature(std::string_view text) {
    return the_one<Signature>(parse_blocks(text, Kind::signature));
}

Revocation parse_revocation(std::string_view text) {
    return the_one<Revocation>(parse_blocks(text, Kind::revocation));
}

LogCheckpoint parse_log_checkpoint(std::string_view text) {
    return the_one<LogCheckpoint>(parse_blocks(text, Kind::log_checkpoint));
}

Parameters read_parameters(const Path& path) {
    const auto parameters = the_one<Parameters>(read_blocks(path, Kind::parameters));
    // `check_parameters` looks for their proof there, perhaps after a change of folder.
    inside(parameters).history->file = anchored(path);
    return parameters;
}

SetupProof read_setup_proof(const Path& path) {
    return the_one<SetupProof>(read_blocks(path, Kind::setup_proof));
}

PublicKey read_public_key(const Path& path) {
    return the_one<PublicKey>(read_blocks(path, Kind::public_key));
}

Signature read_signature(const Path& path) {
    return the_one<Signature>(read_blocks(path, Kind::signature));
}

Revocation read_revocation(const Path& path) {
    return the_one<Revocation>(read_blocks(path, Kind::revocation));
}

LogCheckpoint read_log_checkpoint(const Path& path) {
    return the_one<LogCheckpoint>(read_blocks(path, Kind::log_checkpoint));
}

std::vector<PublicKey> parse_public_keys(std::string_view text) {
    return each_one<PublicKey>(parse_blocks(text, Kind::public_key, Blocks::several));
}

std::vector<Revocation> parse_revocations(std::string_view text) {
    return each_one<Revocation>(parse_blocks(text, Kind::revocation, Blocks::several));
}

std::vector<PublicKey> read_public_keys(const Path& path) {
    return each_one<PublicKey>(read_blocks(path, Kind::public_key, Blocks::several));
}

std::vector<Revocation> read_revocations(const Path& path) {
    return each_one<Revocation>(read_blocks(path, Kind::revocation, Blocks::several));
}

Bytes read_bytes(const Path& path, std::size_t max_bytes) {
    const SecretBuffer content = File::for_reading(path).read_to_end(max_bytes);
    return {content.view().begin(), content.view().end()};
}

Digest parse_digest(std::string_view text) {
    std::string digits(text_of(without_white_space(SecretBuffer::copy_of(bytes_of(text))).view()));
    std::erase(digits, ':');
    if (digits.starts_with("sha256") || digits.starts_with("SHA256")) digits.erase(0, 6);
    const Bytes bytes = from_hex(digits);
    if (bytes.size() != sizeof(Digest))
        fail(Errc::invalid_argument, "it has {} digits, and a whole one has 64", digits.size());
    return Reader(bytes).array<sizeof(Digest)>("the hash");
}

std::string signature_beside(const std::string& file) {
    std::string path = file + ".fsig";
    std::error_code ignored;
    const auto status = std::filesystem::status(path, ignored);
    if (!std::filesystem::exists(status) && file.ends_with(".fsig"))
        fail(Errc::invalid_argument, "{}: give the file that was signed, not its signature", file);
    if (std::filesystem::is_other(status))
        fail(Errc::invalid_argument, "{}: not a regular file", path);
    return path;
}

std::optional<SetupProof> read_proof_beside(const Path& parameter_file,
                                            const Parameters& parameters,
                                            const std::function<void(const std::string&)>& warn) {
    const Path file = proof_beside(parameter_file);
    if (!holds_setup_proof(file)) {
        if (std::error_code ignored; std::filesystem::exists(file, ignored))
            warn(file.string() + ": is not a setup's proof");
        return std::nullopt;
    }
    SetupProof proof = read_setup_proof(file);
    if (proof.fingerprint == parameters.fingerprint()) return proof;
    warn(formatted("{}: is the proof of other parameters, with the fingerprint {}, and not of {}",
                   file.string(), to_hex(proof.fingerprint), parameter_file.string()));
    return std::nullopt;
}

Bytes read_hex(const Path& path) {
    File file = File::for_reading(path);
    SecretBuffer text = file.read_to_end(max_public_file_bytes);
    return with_context(file.path().native(), [&] {
        return from_hex(text_of(without_white_space(decode_text(std::move(text))).view()));
    });
}

bool holds_setup_proof(const Path& path) {
    const ScrubOnExit scrub;
    return kind_at(start_of_file(path)) == Kind::setup_proof;
}

}  // namespace fsig
