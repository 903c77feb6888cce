#include "fsig/cardano.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "keys/store/key_file.hpp"
#include "schemes/generic/compositions.hpp"
#include "schemes/generic/kes.hpp"
#include "schemes/name.hpp"
#include "src/encoding/codec.hpp"
#include "src/encoding/text.hpp"
#include "src/fail.hpp"
#include "src/os/file.hpp"
#include "src/secret/scrub.hpp"
#include "src/sodium.hpp"

namespace fsig::cardano {

using namespace detail;

namespace {

constexpr std::size_t max_file_bytes = std::size_t{1} << 20;
constexpr int max_json_depth = 16;

struct Role {
    std::string_view type;  // without the depth that ends it
    std::string_view description;
};

constexpr Role signing{"KesSigningKey_ed25519_kes_2^", "KES Signing Key"};
constexpr Role verification{"KesVerificationKey_ed25519_kes_2^", "KES Verification Key"};

/// What comes before a CBOR string of 24 to 65535 bytes.
Bytes cbor_head(std::size_t size) {
    return size < 256 ? Writer().u8(0x58).u8(size).take() : Writer().u8(0x59).u16(size).take();
}

struct Envelope {
    unsigned depth;
    SecretBuffer key;
};

unsigned depth_in(const std::string& redacted, const Role& role) {
    const auto shallow = [](int depth, nlohmann::json::parse_event_t, const nlohmann::json&) {
        if (depth > max_json_depth)
            fail(Errc::too_large, "its JSON is nested more than {} deep", max_json_depth);
        return true;
    };
    const auto json = nlohmann::json::parse(redacted, shallow, false);
    if (!json.is_object() || !json.contains("type") || !json["type"].is_string() ||
        !json.contains("cborHex") || json["cborHex"] != nlohmann::json("")) {
        fail(Errc::malformed,
             "not a cardano-cli key file: it is not JSON with a type and a cborHex");
    }
    const auto type = json["type"].get<std::string>();
    for (unsigned depth = 0; depth <= max_merkle_depth; ++depth) {
        if (type == formatted("{}{}", role.type, depth)) return depth;
    }
    fail(Errc::malformed, "not a {}: its type is '{}'", role.description, type.substr(0, 80));
}

SecretBuffer decode_cbor_string(std::string_view hex) {
    SecretBuffer cbor(hex.size() / 2 + 1);
    std::size_t size = 0;
    if (sodium_hex2bin(cbor.data(), cbor.size(), hex.data(), hex.size(), nullptr, &size, nullptr) !=
        0) {
        fail(Errc::malformed, "its cborHex is not hexadecimal");
    }
    Reader in(cbor.view().first(size));
    const std::uint8_t head = in.u8("its cborHex");
    if (head != 0x58 && head != 0x59) fail(Errc::malformed, "its cborHex is not a byte string");
    const std::size_t length = head == 0x58 ? in.u8("its cborHex") : in.u16("its cborHex");
    SecretBuffer key = SecretBuffer::copy_of(in.bytes(length, "its cborHex"));
    in.finish();
    return key;
}

/// The JSON parser would leave copies of a key on the heap, so it is given the text with the key
/// cut out.
Envelope open_envelope(SecretBuffer text, const Role& role) {
    constexpr std::string_view marker = R"("cborHex":")";
    text = without_white_space(decode_text(std::move(text)));
    const std::string_view all = text_of(text.view());
    for (const std::string_view prefix : {"kes_sk1", "kes_vk1", "KES_SK1", "KES_VK1"}) {
        if (!all.starts_with(prefix)) continue;
        fail(Errc::malformed,
             "this key is in bech32 form, and fsig reads only cardano-cli's JSON form, the text "
             "envelope, which has a type and a cborHex");
    }
    const std::size_t at = all.find(marker);
    const std::size_t end = at == std::string_view::npos ? at : all.find('"', at + marker.size());
    if (end == std::string_view::npos) {
        fail(Errc::malformed,
             "not a cardano-cli key file, or a truncated one: it has no whole cborHex");
    }
    const std::size_t start = at + marker.size();
    const unsigned depth =
        depth_in(std::string(all.substr(0, start)).append(all.substr(end)), role);
    return {depth, decode_cbor_string(all.substr(start, end - start))};
}

SecretBuffer seal_envelope(const Role& role, const Scheme& scheme, ByteView key) {
    const Name name = Name::parse(scheme.name());
    if (name.word != "kes-sum" && name.word != "kes-compact") {
        fail(Errc::invalid_argument,
             "a key of {} has no cardano-cli form; only kes-sum and kes-compact do", scheme.name());
    }
    SecretWriter out;
    out.bytes(bytes_of(formatted(
        "{{\n    \"type\": \"{}{}\",\n    \"description\": \"{}\",\n    \"cborHex\": \"{}",
        role.type, name.arguments[0].word, role.description, to_hex(cbor_head(key.size())))));
    const auto hex = out.extend(2 * key.size() + 1);
    sodium_bin2hex(reinterpret_cast<char*>(hex.data()), hex.size(), key.data(), key.size());
    hex.back() = '"';
    return out.bytes(bytes_of("\n}\n")).take();
}

KesForm kes_form(Form form) {
    return form == Form::sum ? KesForm::sum : KesForm::compact;
}

}  // namespace

SecretKey read_signing_key(const Path& path, Form form) {
    const ScrubOnExit scrub;
    check_is_no_secret_itself(path);
    SecretBuffer text = File(path, O_RDONLY).read_to_end(max_file_bytes);
    return with_context(path.native(), [&] {
        const auto [depth, key] = open_envelope(std::move(text), signing);
        if (key.size() != kes_secret_bytes(depth)) {
            const auto fitting = static_cast<unsigned>(key.size() / 96);
            fail(Errc::malformed,
                 "its type and its length disagree: the type says 2^{} periods, which take {} "
                 "bytes, but the key has {}{}",
                 depth, kes_secret_bytes(depth), key.size(),
                 key.size() == kes_secret_bytes(fitting)
                     ? formatted(", the length for 2^{}", fitting)
                     : "");
        }
        return recover_kes_key(kes_form(form), depth, key.view());
    });
}

PublicKey read_verification_key(const Path& path, Form form) {
    const ScrubOnExit scrub;
    SecretBuffer text = File(path, O_RDONLY).read_to_end(max_file_bytes);
    return with_context(path.native(), [&] {
        const auto [depth, key] = open_envelope(std::move(text), verification);
        return PublicKey(make_kes(kes_form(form), depth)->name(), std::nullopt, key.view());
    });
}

void write_signing_key(const Path& path, const SecretKey& key, Overwrite overwrite) {
    const ScrubOnExit scrub;
    key.check_signable(1);
    const SecretBuffer text = seal_envelope(signing, *key.scheme(), key.save().view());
    check_output(path, overwrite, FileKind::secret_key);
    KeyFile file(path, KeyFile::Presence::optional, {});
    // Another process may have created it meanwhile.
    check_output(path, overwrite, FileKind::secret_key);
    file.replace(text.view());
}

void check_erasable(const Path& path) {
    std::error_code error;
    const Path file = std::filesystem::canonical(path, error);
    if (error || !std::filesystem::is_regular_file(file, error))
        fail(Errc::storage, "{}: not a regular file, so it cannot be erased", path.string());
    check_folder_writable(file, "remove it from its folder");
    if (status_of(file).value().st_uid != geteuid() &&
        faccessat(AT_FDCWD, file.c_str(), W_OK, AT_EACCESS) != 0)
        fail_on(path, "overwrite it");
}

void erase_signing_key(const Path& path, const SecretKey& imported) {
    const ScrubOnExit scrub;
    check_erasable(path);
    const Path file = std::filesystem::canonical(path);
    File source(file, O_RDONLY);
    const SecretKey now_there = read_signing_key(file);
    if (now_there.public_key() != imported.public_key() ||
        now_there.period() != imported.period() || !source.is_at(file))
        fail(Errc::key_mismatch, "{}: no longer holds the key that was imported", path.string());

    const DeferSignals until_it_is_gone;
    // Cardano's guides make keys read-only. If this fails, so does opening it, with the reason.
    fchmod(source.descriptor(), (source.status().st_mode & 0777) | S_IWUSR);
    File(file, O_RDWR).wipe();
    if (unlink(file.c_str()) != 0) fail_on(file, "remove it");
    sync_folder_of(file);
}

void write_verification_key(const Path& path, const PublicKey& key, Overwrite overwrite) {
    write_file(path, text_of(seal_envelope(verification, *key.scheme(), key.raw()).view()),
               overwrite);
}

}  // namespace fsig::cardano
