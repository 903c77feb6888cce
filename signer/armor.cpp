#include "signer/armor.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "src/codec.hpp"
#include "src/kdf.hpp"
#include "src/sodium.hpp"

namespace fsig::detail {
namespace {

constexpr std::string_view format_version = "1";
constexpr std::size_t checksum_bytes = 16;
constexpr std::size_t line_bytes = 48;         // 64 characters
constexpr std::uint8_t no_break_space = 0xa0;  // which web pages and mail make of spaces

struct KindName {
    Kind kind;
    std::string_view label;
    std::string_view described;
};

constexpr std::array<KindName, 7> kind_names{
    {{Kind::parameters, "PARAMETERS", "a parameter file"},
     {Kind::public_key, "PUBLIC KEY", "a public key"},
     {Kind::secret_key, "SECRET KEY", "a secret key"},
     {Kind::signature, "SIGNATURE", "a signature"},
     {Kind::revocation, "REVOCATION", "a revocation"},
     {Kind::log_checkpoint, "LOG CHECKPOINT", "a log's checkpoint"},
     {Kind::setup_proof, "SETUP PROOF", "a setup's proof"}}};

const KindName& name_of(Kind kind) {
    return *std::ranges::find(kind_names, kind, &KindName::kind);
}

std::string label_of(Kind kind) {
    return fmt::format("FSIG {} V{}", name_of(kind).label, format_version);
}

std::string without_spaces(std::string text) {
    std::erase(text, ' ');
    return text;
}

void checksum(std::span<std::uint8_t> out, Kind kind, ByteView payload) {
    blake2b(out, {Writer().field(label_of(kind)).view(), payload});
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

constexpr std::string_view opening = "-----BEGINFSIG";

std::optional<Kind> take_kind(std::string_view& text) {
    for (const KindName& name : kind_names) {
        if (take_prefix(text, without_spaces(std::string(name.label)) + "V")) return name.kind;
    }
    return std::nullopt;
}

Kind take_first_line(std::string_view& text, std::optional<Kind> expected) {
    if (text.empty()) fail(Errc::malformed, "the file is empty");
    if (!take_prefix(text, opening)) {
        fail(Errc::malformed, "not {}: it does not start with -----BEGIN FSIG",
             expected ? name_of(*expected).described : "an fsig file");
    }
    const std::string_view head = text.substr(0, 64);
    if (head.find("-----") == std::string_view::npos) {
        fail(Errc::malformed, "the first line is cut short or damaged");
    }
    const auto kind = take_kind(text);
    if (!kind) fail(Errc::unsupported, "an unknown kind of file; a newer fsig may read it");
    if (expected && kind != expected) {
        fail(Errc::malformed, "this is {}, not {}", name_of(*kind).described,
             name_of(*expected).described);
    }
    const std::string_view version = text.substr(0, std::min(text.find('-'), std::size_t{9}));
    text.remove_prefix(version.size());
    if (version.empty() || version[0] == '0' ||
        version.find_first_not_of("0123456789") != std::string_view::npos ||
        !take_prefix(text, "-----")) {
        fail(Errc::malformed, "the first line is damaged");
    }
    if (version != format_version) {
        fail(Errc::unsupported, "format version {} needs a newer fsig; this one reads version {}",
             version, format_version);
    }
    return *kind;
}

void drop_last_line(std::string_view& text, Kind kind) {
    const std::string last = without_spaces("-----END" + label_of(kind) + "-----");
    const std::size_t at = text.rfind(last);
    if (at == std::string_view::npos) {
        fail(Errc::malformed, "the file is truncated: its last line is missing or damaged");
    }
    if (at + last.size() != text.size()) fail(Errc::malformed, "text follows the last line");
    text.remove_suffix(last.size());
}

}  // namespace

void squeeze(SecretBuffer& buffer, Spaces spaces) {
    const std::span text = buffer.span();
    const auto starts = [&](std::string_view prefix) { return text_of(text).starts_with(prefix); };
    const bool marked_16 = starts("\xff\xfe") || starts("\xfe\xff");
    const bool big_endian_16 = starts("\xfe\xff") || (text.size() >= 2 && text[0] == 0);
    const bool utf_16 = marked_16 || big_endian_16 || (text.size() >= 2 && text[1] == 0);

    std::size_t kept = 0;
    const std::size_t step = utf_16 ? 2 : 1;
    const std::size_t start = marked_16 ? 2 : starts("\xef\xbb\xbf") ? 3 : 0;
    for (std::size_t i = start; i < text.size(); i += step) {
        std::uint8_t c = 0xff;
        if (!utf_16) {
            c = text[i];
            if (c == 0xc2 && i + 1 < text.size() && text[i + 1] == no_break_space) {
                c = ' ';
                ++i;
            }
        } else if (i + 1 < text.size() && text[big_endian_16 ? i : i + 1] == 0) {
            c = text[big_endian_16 ? i + 1 : i];
            if (c == no_break_space) c = ' ';
        }
        // Every base64 digit takes the first branch.
        if (c > ' ' || (c != ' ' && c != '\t' && c != '\r' && c != '\n')) {
            text[kept++] = c;
        } else if (spaces == Spaces::keep && kept > 0 && text[kept - 1] != ' ') {
            text[kept++] = ' ';
        }
    }
    buffer.resize(kept);
}

SecretBuffer armor(Kind kind, ByteView payload) {
    SecretBuffer body(payload.size() + checksum_bytes);
    std::ranges::copy(payload, body.data());
    checksum(body.span().last(checksum_bytes), kind, payload);

    const std::string first = "-----BEGIN " + label_of(kind) + "-----\n";
    const std::string last = "-----END " + label_of(kind) + "-----\n";
    const std::size_t lines = (body.size() + line_bytes - 1) / line_bytes;
    SecretBuffer text(first.size() + (body.size() + 2) / 3 * 4 + lines + last.size());
    char* out = std::ranges::copy(first, reinterpret_cast<char*>(text.data())).out;
    for (std::size_t at = 0; at < body.size(); at += line_bytes) {
        const std::size_t count = std::min(line_bytes, body.size() - at);
        const std::size_t size = sodium_base64_encoded_len(count, sodium_base64_VARIANT_ORIGINAL);
        sodium_bin2base64(out, size, body.data() + at, count, sodium_base64_VARIANT_ORIGINAL);
        out += size;
        out[-1] = '\n';  // over the terminator
    }
    std::ranges::copy(last, out);
    return text;
}

std::optional<std::size_t> decode_base64(std::span<std::uint8_t> out, std::string_view text) {
    // libsodium 1.0.18 takes any byte above 127 for '/'.
    unsigned all_bits = 0;
    for (const std::uint8_t c : bytes_of(text)) all_bits |= c;
    std::size_t size = 0;
    if (all_bits > 127 ||
        sodium_base642bin(out.data(), out.size(), text.data(), text.size(), nullptr, &size, nullptr,
                          sodium_base64_VARIANT_ORIGINAL) != 0) {
        return std::nullopt;
    }
    return size;
}

Unarmored unarmor(SecretBuffer text, std::optional<Kind> expected) {
    squeeze(text);
    std::string_view rest = text_of(text.view());
    const Kind kind = take_first_line(rest, expected);
    drop_last_line(rest, kind);

    SecretBuffer body(rest.size() / 4 * 3 + 1);
    const auto decoded = decode_base64(body.span(), rest);
    if (!decoded) fail(Errc::malformed, "the file is damaged: its body is not base64");
    std::size_t size = *decoded;
    if (size < checksum_bytes) fail(Errc::malformed, "the file is damaged: its body is missing");
    size -= checksum_bytes;
    SecretBuffer wanted(checksum_bytes);
    checksum(wanted.span(), kind, body.view().first(size));
    if (sodium_memcmp(wanted.data(), body.data() + size, checksum_bytes) != 0) {
        fail(Errc::malformed, "the file is damaged: its checksum does not match");
    }
    body.resize(size);
    return {kind, std::move(body)};
}

bool starts_like(Kind kind, SecretBuffer start) {
    squeeze(start);
    std::string_view text = text_of(start.view());
    return take_prefix(text, opening) && take_kind(text) == kind;
}

}  // namespace fsig::detail
