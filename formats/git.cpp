#include "fsig/git.hpp"

#include "formats/armor_reader.hpp"
#include "fsig/files.hpp"
#include "src/encoding/codec.hpp"
#include "src/encoding/text.hpp"

namespace fsig::git {

using namespace detail;

namespace {

constexpr std::string_view git_label = "SIGNED MESSAGE";
/// The decoded bytes start with this. Those of an X.509 signature start with 0x30.
constexpr std::string_view any_version = "FSIG GIT SIGNATURE V";
constexpr std::string_view this_version = "FSIG GIT SIGNATURE V1\n";

}  // namespace

std::string to_text(const Signature& signature) {
    Writer body;
    body.bytes(bytes_of(this_version)).bytes(signature.encode());
    return std::string(text_of(base64_block(git_label, body.view()).view()));
}

std::optional<Signature> parse_signature(std::string_view text) {
    if (text.size() > max_public_file_bytes)
        fail(Errc::too_large, "too large: the limit is {} MiB", max_public_file_bytes >> 20);
    const SecretBuffer bare = without_white_space(SecretBuffer::copy_of(bytes_of(text)));
    constexpr std::string_view opening = "-----BEGINSIGNEDMESSAGE-----";
    std::string_view base64 = text_of(bare.view());
    if (!base64.starts_with(opening))
        fail(Errc::malformed, "it does not start with a BEGIN SIGNED MESSAGE line");
    base64.remove_prefix(opening.size());
    base64 = base64.substr(0, base64.find('-'));

    // An X.509 signature may have headers before its base64, so only the start tells whose it is.
    Bytes body(base64.size());
    const auto start = decode_base64(body, base64.substr(0, 28));
    if (!start || !text_of(body).starts_with(any_version)) return std::nullopt;
    const auto size = decode_base64(body, base64);
    if (!size) fail(Errc::malformed, "the signature is damaged: its body is not base64");
    body.resize(*size);
    if (!text_of(body).starts_with(this_version))
        fail(Errc::unsupported, "this version of git signature needs a newer fsig");
    Signature signature = Signature::decode(ByteView(body).subspan(this_version.size()));
    if (git::to_text(signature) != text)
        fail(Errc::malformed,
             "the signature is not exactly one block as fsig writes it, with no other text");
    return signature;
}

}  // namespace fsig::git
