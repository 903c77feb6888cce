#include "formats/blocks.hpp"
#include "formats/armor_reader.hpp"
#include "formats/excerpt_format.hpp"
#include "formats/secret_key_format.hpp"
#include "src/encoding/codec.hpp"
#include "src/secret/scrub.hpp"

namespace fsig::detail {

namespace {

LogCheckpoint decode_checkpoint(ByteView payload) {
    Reader in(payload);
    const LogCheckpoint checkpoint{in.array<sizeof(Digest)>("the fingerprint"),
                                   Period{in.u64("the period")},
                                   in.array<sizeof(Digest)>("the seal's hash")};
    in.finish();
    return checkpoint;
}

AnyFile decode(const Unarmored& block) {
    const auto& [label, payload, line] = block;
    switch (label.kind) {
    case Kind::parameters:
        return Parameters::decode(payload.view());
    case Kind::setup_proof:
        return SetupProof::decode(payload.view());
    case Kind::public_key:
        return PublicKey::decode(payload.view());
    case Kind::secret_key:
        return StoredKey::decode(payload.view(), label.version).header.info();
    case Kind::log_checkpoint:
        return decode_checkpoint(payload.view());
    case Kind::log_excerpt:
        return describe_excerpt(source_of(payload.view()));
    case Kind::revocation:
        return Revocation::decode(payload.view());
    case Kind::signature:
        break;
    }
    return Signature::decode(payload.view());
}

std::vector<AnyFile> decode(const SecretBuffer& text, std::optional<Kind> expected, Blocks blocks) {
    if (const auto ratchet = describe_ratchet(text.view())) {
        if (expected) fail(Errc::malformed, "this is a ratchet file");
        return {*ratchet};
    }
    if (blocks == Blocks::one) return {decode(unarmor(text, expected))};
    std::vector<AnyFile> all;
    unarmor_each(text, expected, [&](const Unarmored& block) { all.push_back(decode(block)); });
    return all;
}

}  // namespace

std::vector<AnyFile> parse_blocks(std::string_view text, Kind expected, Blocks blocks) {
    if (text.size() > max_public_file_bytes) {
        fail(Errc::too_large, "too large: the limit is {} MiB", max_public_file_bytes >> 20);
    }
    return decode(SecretBuffer::copy_of(bytes_of(text)), expected, blocks);
}

std::vector<AnyFile> read_blocks(const Path& path, std::optional<Kind> expected, Blocks blocks) {
    const ScrubOnExit scrub;
    for (int attempts_left = 100;; --attempts_left) {
        File file = File::for_reading(path);
        const bool may_be_key = file.path() == path && S_ISREG(file.status().st_mode) &&
                                expected.value_or(Kind::secret_key) == Kind::secret_key;
        const SecretBuffer text =
            file.read_to_end(may_be_key ? max_secret_file_bytes : max_public_file_bytes);
        // A signer replaces its key and then wipes the old file, perhaps while we were reading it.
        if (may_be_key && attempts_left > 0 && !file.is_at(path)) continue;
        return with_context(file.path().native(), [&] { return decode(text, expected, blocks); });
    }
}

std::vector<AnyFile> decode_any_blocks(const SecretBuffer& saved) {
    return decode(saved, std::nullopt, Blocks::several);
}

}  // namespace fsig::detail
