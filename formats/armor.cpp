#include "formats/armor.hpp"

#include <openssl/evp.h>

#include <algorithm>

#include "src/format.hpp"
#include "src/sodium.hpp"

namespace fsig::detail {

namespace {

/// In the order of `FileKind`: each kind's word in a label, and its name in a message.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kind_names{
    {{"PARAMETERS", "a parameter file"},
     {"PUBLIC KEY", "a public key"},
     {"SECRET KEY", "a secret key"},
     {"SIGNATURE", "a signature"},
     {"REVOCATION", "a revocation"},
     {"LOG CHECKPOINT", "a log checkpoint"},
     {"SETUP PROOF", "a setup's proof"},
     {"LOG EXCERPT", "a log excerpt"},
     {"KEYRING", "a signed keyring"}}};

constexpr std::size_t base64_line_bytes = 48;  // 64 characters

std::string boundary_line(std::string_view word, std::string_view label) {
    return formatted("-----{} {}-----\n", word, label);
}

std::size_t base64_lines_size(std::size_t bytes) {
    return (bytes + 2) / 3 * 4 + (bytes + base64_line_bytes - 1) / base64_line_bytes;
}

/// `text` must have room for `base64_lines_size(body.size())` bytes.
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

}  // namespace

std::string Label::text() const {
    return formatted("FSIG {} V{}", kind_names.at(static_cast<std::size_t>(kind)).first, version);
}

Blake2b Label::start_checksum() const {
    Blake2b checksum(armor_checksum_bytes);
    checksum.update_field(bytes_of(text()));
    return checksum;
}

std::string_view described(Kind kind) {
    return kind_names.at(static_cast<std::size_t>(kind)).second;
}

SecretBuffer armor(Label label, ByteView payload) {
    SecretBuffer body(payload.size() + armor_checksum_bytes);
    std::ranges::copy(payload, body.data());
    Blake2b checksum = label.start_checksum();
    checksum.update(payload);
    checksum.finish(body.data() + payload.size());
    return base64_block(label.text(), body.view());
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

ArmorWriter::ArmorWriter(Label label, ByteSink sink) : label_(label), sink_(std::move(sink)) {
    sink_(bytes_of(boundary_line("BEGIN", label_.text())));
}

void ArmorWriter::write(ByteView payload) {
    checksum_.update(payload);
    waiting_.insert(waiting_.end(), payload.begin(), payload.end());
    if (waiting_.size() >= 65536) encode(waiting_.size() / base64_line_bytes * base64_line_bytes);
}

void ArmorWriter::finish() {
    waiting_.resize(waiting_.size() + armor_checksum_bytes);
    checksum_.finish(&waiting_[waiting_.size() - armor_checksum_bytes]);
    encode(waiting_.size());
    sink_(bytes_of(boundary_line("END", label_.text())));
}

void ArmorWriter::encode(std::size_t count) {
    Bytes text(base64_lines_size(count));
    std::uint8_t* out = text.data();
    // OpenSSL's encoder is several times faster than libsodium's, and this payload is no secret.
    for (std::size_t at = 0; at < count; at += base64_line_bytes) {
        out += EVP_EncodeBlock(out, &waiting_[at],
                               static_cast<int>(std::min(base64_line_bytes, count - at)));
        *out++ = '\n';  // over the terminator
    }
    sink_(text);
    waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<std::ptrdiff_t>(count));
}

}  // namespace fsig::detail
