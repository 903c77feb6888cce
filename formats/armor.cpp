#include "formats/armor.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "formats/pasted_text.hpp"
#include "src/encoding/codec.hpp"
#include "src/hash/kdf.hpp"
#include "src/sodium.hpp"

namespace fsig::detail {
namespace {

struct KindName {
    Kind kind;
    std::string_view label;
    std::string_view described;
};

constexpr std::array<KindName, 8> kind_names{
    {{Kind::parameters, "PARAMETERS", "a parameter file"},
     {Kind::public_key, "PUBLIC KEY", "a public key"},
     {Kind::secret_key, "SECRET KEY", "a secret key"},
     {Kind::signature, "SIGNATURE", "a signature"},
     {Kind::revocation, "REVOCATION", "a revocation"},
     {Kind::log_checkpoint, "LOG CHECKPOINT", "a log checkpoint"},
     {Kind::setup_proof, "SETUP PROOF", "a setup's proof"},
     {Kind::log_excerpt, "LOG EXCERPT", "a log excerpt"}}};

const KindName& name_of(Kind kind) {
    return *std::ranges::find(kind_names, kind, &KindName::kind);
}

std::string without_spaces(std::string text) {
    std::erase(text, ' ');
    return text;
}

void checksum(std::span<std::uint8_t> out, Label label, ByteView payload) {
    blake2b(out, {Writer().field(label_of(label)).view(), payload});
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

std::optional<Kind> take_kind(std::string_view& text) {
    for (const KindName& name : kind_names) {
        if (take_prefix(text, without_spaces(std::string(name.label)) + "V")) return name.kind;
    }
    return std::nullopt;
}

void drop_last_line(std::string_view& text, Label label) {
    const std::string last = bare_end_line(label);
    if (!text.ends_with(last)) fail_for_lack_of_an_end();
    text.remove_suffix(last.size());
}

Unarmored decode_block(const PastedText& file, std::size_t number, std::optional<Kind> expected) {
    const SecretBuffer text = file.block(number);
    std::string_view rest = text_of(text.view());
    const Label label = take_first_line(rest, expected);
    drop_last_line(rest, label);

    SecretBuffer body(rest.size() / 4 * 3 + 1);
    const auto decoded = decode_base64(body.span(), rest);
    if (!decoded) fail(Errc::malformed, "the file is damaged: its body is not base64");
    std::size_t size = *decoded;
    if (size < armor_checksum_bytes)
        fail(Errc::malformed, "the file is damaged: its body is missing");
    size -= armor_checksum_bytes;
    SecretBuffer wanted(armor_checksum_bytes);
    checksum(wanted.span(), label, body.view().first(size));
    if (sodium_memcmp(wanted.data(), body.data() + size, armor_checksum_bytes) != 0) {
        fail(Errc::malformed, "the file is damaged: its checksum does not match");
    }
    body.resize(size);
    // An update rewrites the whole file, so anything else in it would be lost.
    if (label.kind == Kind::secret_key && file.count() == 1 && !file.is_bare()) {
        fail(Errc::malformed,
             "a secret key must be alone in its file, with no other text, no quoting and no "
             "escaped line ends");
    }
    return {label, std::move(body)};
}

PastedText find_blocks(SecretBuffer text, std::optional<Kind> expected) {
    PastedText file(std::move(text));
    if (file.is_blank()) fail(Errc::malformed, "the file is empty");
    if (file.count() == 0) fail_for_lack_of_a_block(expected);
    file.check_nothing_is_skipped();
    return file;
}

std::string blocks_in(const PastedText& file) {
    return file.count() == 2 ? "two blocks" : formatted("{} blocks", file.count());
}

void decode_blocks(const PastedText& file, std::optional<Kind> expected,
                   const std::function<void(const Unarmored&)>& use) {
    for (std::size_t number = 0; number < file.count(); ++number) {
        try {
            use(decode_block(file, number, expected));
        } catch (const Error& error) {
            if (file.count() == 1) throw;
            fail(error.code(), "in the block at line {}: {}", file.line_of_block(number),
                 error.what());
        }
    }
}

}  // namespace

std::string label_of(Label label) {
    return formatted("FSIG {} V{}", name_of(label.kind).label, label.version);
}

std::string boundary_line(std::string_view word, std::string_view label) {
    return formatted("-----{} {}-----\n", word, label);
}

std::string bare_end_line(Label label) {
    return without_spaces("-----END" + label_of(label) + "-----");
}

Label take_first_line(std::string_view& text, std::optional<Kind> expected) {
    text.remove_prefix(begin_mark.size());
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
    const Label label(*kind, static_cast<unsigned>(std::stoul(std::string(version))));
    if (const unsigned newest = Label(*kind).version; label.version > newest) {
        fail(Errc::unsupported,
             "format version {} needs a newer fsig; this one reads versions up to {}", version,
             newest);
    }
    return label;
}

void fail_for_lack_of_a_block(std::optional<Kind> expected) {
    fail(Errc::malformed, "not {}: its -----BEGIN FSIG line is missing or damaged",
         expected ? name_of(*expected).described : "an fsig file");
}

void fail_for_lack_of_an_end() {
    fail(Errc::malformed, "the file is truncated: its END line is missing or damaged");
}

void write_base64_lines(std::span<std::uint8_t> text, ByteView body) {
    char* out = reinterpret_cast<char*>(text.data());
    for (std::size_t at = 0; at < body.size(); at += base64_line_bytes) {
        const std::size_t count = std::min(base64_line_bytes, body.size() - at);
        const std::size_t size = sodium_base64_encoded_len(count, sodium_base64_VARIANT_ORIGINAL);
        sodium_bin2base64(out, size, body.data() + at, count, sodium_base64_VARIANT_ORIGINAL);
        out += size;
        out[-1] = '\n';  // over the terminator
    }
}

SecretBuffer armor(Label label, ByteView payload) {
    SecretBuffer body(payload.size() + armor_checksum_bytes);
    std::ranges::copy(payload, body.data());
    checksum(body.span().last(armor_checksum_bytes), label, payload);

    return base64_block(label_of(label), body.view());
}

SecretBuffer base64_block(std::string_view label, ByteView body) {
    const std::string first = boundary_line("BEGIN", label);
    const std::string last = boundary_line("END", label);
    SecretBuffer text(first.size() + base64_lines_size(body.size()) + last.size());
    std::ranges::copy(bytes_of(first), text.data());
    write_base64_lines(text.span().subspan(first.size()), body);
    std::ranges::copy(bytes_of(last), text.span().last(last.size()).begin());
    return text;
}

std::optional<std::size_t> decode_base64(std::span<std::uint8_t> out, std::string_view text) {
    // libsodium must not be given a null buffer.
    if (out.empty()) return text.empty() ? std::optional<std::size_t>(0) : std::nullopt;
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
    const PastedText file = find_blocks(std::move(text), expected);
    if (file.count() == 1) return decode_block(file, 0, expected);
    decode_blocks(file, std::nullopt, [](const Unarmored&) {});  // report any damage first
    fail(Errc::malformed,
         "it holds {}, and only one is wanted here; the first two start at lines {} and {}",
         blocks_in(file), file.line_of_block(0), file.line_of_block(1));
}

void unarmor_each(SecretBuffer text, std::optional<Kind> expected,
                  const std::function<void(const Unarmored&)>& use) {
    const PastedText file = find_blocks(std::move(text), expected);
    if (const auto line = expected && file.count() > 1 ? file.line_of_other_text() : std::nullopt) {
        fail(Errc::malformed,
             "it holds {}, so it may hold nothing else but blank lines and # comments, and "
             "line {} is quoted or is other text; keep only the blocks that you trust",
             blocks_in(file), *line);
    }
    decode_blocks(file, expected, use);
}

std::optional<Kind> kind_at(SecretBuffer start) try {
    const PastedText file(std::move(start));
    if (file.count() == 0) return std::nullopt;
    const SecretBuffer block = file.block(0);
    std::string_view text = text_of(block.view()).substr(begin_mark.size());
    return take_kind(text);
} catch (const Error&) {
    return std::nullopt;  // It is not text.
}

}  // namespace fsig::detail
