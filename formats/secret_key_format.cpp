#include "formats/secret_key_format.hpp"

#include <fcntl.h>

#include <cmath>

#include "formats/armor_reader.hpp"
#include "formats/helpers.hpp"
#include "fsig/scheme_name.hpp"
#include "schemes/base/own_scheme.hpp"
#include "src/encoding/codec.hpp"
#include "src/hash/kdf.hpp"
#include "src/secret/random.hpp"
#include "src/secret/scrub.hpp"
#include "src/sodium.hpp"

namespace fsig::detail {
namespace {

constexpr std::size_t nonce_bytes = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES;
static_assert(encryption_overhead_bytes == nonce_bytes + crypto_aead_xchacha20poly1305_ietf_ABYTES);

enum class Use : std::uint8_t { files, log, manual };

bool is_encrypted(const KeyHeader& header) {
    return header.stretching || header.ratchet;
}

SecretBuffer cipher_key(const KeyHeader& header, const Locks& locks) {
    if (header.stretching.has_value() == locks.stretched.empty() ||
        header.ratchet.has_value() == locks.ratchet.empty()) {
        fail(Errc::internal,
             "the passphrase and ratchet secrets do not match what the key's header requires");
    }
    SecretBuffer key(crypto_aead_xchacha20poly1305_ietf_KEYBYTES);
    kdf(key.span(), "fsig key file v1", {locks.stretched, locks.ratchet});
    return key;
}

unsigned version_for(const KeyHeader& header) {
    return header.retired || (header.ratchet && header.ratchet->tag) ? 3 : 2;
}

Bytes encode(const std::optional<RatchetLink>& link) {
    if (!link) return {};
    Writer out;
    out.u64(link->position.counter).bytes(link->position.salt).field(link->path.native());
    if (link->tag) out.bytes(*link->tag);
    return out.take();
}

Bytes encode(const KeyHeader& header) {
    Writer stretching;
    if (const auto& s = header.stretching)
        stretching.u32(s->cost.passes).u32(s->cost.memory_kib).bytes(s->salt);
    const Use use = header.log ? Use::log : header.manual ? Use::manual : Use::files;

    Writer out;
    out.field(header.public_key.encoding()).u64(header.period.value);
    out.field(stretching.view()).field(encode(header.ratchet));
    if (version_for(header) == 3) out.field(encode(header.retired));
    out.u8(static_cast<std::uint8_t>(use)).u8(header.signed_in_period ? 1 : 0);
    return out.field(header.embedded ? header.embedded->encode() : Bytes()).take();
}

/// Reads a field that is either empty or wholly taken by `read`.
template <class Read>
auto optional_field(Reader& outer, std::string_view what, Read read) {
    const ByteView field = outer.field(what);
    Reader in(field);
    auto value = field.empty() ? std::nullopt : std::optional(read(in, what));
    in.finish();
    return value;
}

Stretching read_stretching(Reader& in, std::string_view what) {
    const Stretching stretching{{in.u32(what), in.u32(what)}, in.array<16>(what)};
    as_malformed([&] { stretching.cost.check(); });
    return stretching;
}

RatchetLink read_ratchet(Reader& in, std::string_view what) {
    const RatchetPosition position{in.u64(what), in.array<16>(what)};
    const std::string_view path = text_of(in.field(what, max_path_bytes));
    if (!path.starts_with('/') || path.find('\0') != std::string_view::npos)
        fail(Errc::malformed, "the ratchet file's path is not an absolute one");
    return {path, position,
            in.at_end() ? std::nullopt : std::optional(in.array<sizeof(RatchetTag)>(what))};
}

Use read_use(Reader& in, std::string_view what, Use last) {
    const Use use{in.u8(what)};
    if (use > last) fail(Errc::unsupported, "a key for an unknown use needs a newer fsig");
    return use;
}

/// Reads what the key is for, and whether it has signed in its period.
void read_standing(Reader& in, KeyHeader& header, unsigned version) {
    const PeriodCount periods = header.public_key.scheme()->periods();
    const bool may_stay = counts_and_signs_often(header.public_key);
    const bool is_spent = header.period == periods.end();
    if (version == 1) {
        const auto use = optional_field(in, "the key's use", [](Reader& field, auto what) {
            return read_use(field, what, Use::log);
        });
        if (use == Use::files) fail(Errc::malformed, "the key's use is out of range");
        header.log = use.has_value();
        header.manual = may_stay && !header.log && periods < fewest_unplanned_periods;
        // This version does not say, so the key may have signed.
        header.signed_in_period = may_stay && !header.log && !is_spent;
        return;
    }
    const Use use = read_use(in, "the key's use", Use::manual);
    const std::uint8_t has_signed = in.u8("the key's use");
    header.log = use == Use::log;
    header.manual = use == Use::manual;
    header.signed_in_period = has_signed != 0;
    if ((header.manual && !may_stay) || has_signed > (may_stay && !header.log && !is_spent ? 1 : 0))
        fail(Errc::malformed, "the key's use does not fit its scheme and its period");
}

KeyHeader read_header(Reader& in, unsigned version) {
    KeyHeader header{PublicKey::decode(in.field("the public key")), Period{in.u64("the period")},
                     optional_field(in, "the passphrase's cost", read_stretching),
                     optional_field(in, "the ratchet's place", read_ratchet)};
    if (version == 3) header.retired = optional_field(in, "the old ratchet's place", read_ratchet);
    if ((version == 3) != (version_for(header) == 3))
        fail(Errc::malformed, "the key's ratchet does not fit its version");
    read_standing(in, header, version);
    const PublicKey& key = header.public_key;
    if (const PeriodCount periods = key.scheme()->periods(); header.period > periods.end()) {
        fail(Errc::malformed, "the key is in period {}, but has only {}", header.period.value,
             periods.value);
    }
    if (const ByteView bytes = in.field("the parameters"); !bytes.empty())
        header.embedded = Parameters::decode(bytes);
    const auto& embedded = header.embedded;
    if (embedded.has_value() != (parameter_use(key.scheme()->name()) == ParameterUse::for_life) ||
        (embedded && embedded->domain().fingerprint() != key.domain()->fingerprint())) {
        fail(Errc::malformed, "the key does not hold exactly the parameters that its scheme needs");
    }
    return header;
}

}  // namespace

SecretKeyInfo KeyHeader::info() const {
    return {public_key,
            period,
            stretching.has_value(),
            ratchet ? std::optional(ratchet->tag ? Path(in_tpm) : ratchet->path) : std::nullopt,
            log,
            manual,
            signed_in_period};
}

Bytes encrypted(ByteView secret, ByteView clear, ByteView key) {
    Bytes sealed(secret.size() + encryption_overhead_bytes);
    fill_random(std::span(sealed).first(nonce_bytes));
    crypto_aead_xchacha20poly1305_ietf_encrypt(&sealed[nonce_bytes], nullptr, secret.data(),
                                               secret.size(), clear.data(), clear.size(), nullptr,
                                               sealed.data(), key.data());
    return sealed;
}

std::optional<SecretBuffer> decrypted(ByteView sealed, ByteView clear, ByteView key) {
    SecretBuffer plain(sealed.size() - encryption_overhead_bytes);
    if (crypto_aead_xchacha20poly1305_ietf_decrypt(
            plain.data(), nullptr, nullptr, &sealed[nonce_bytes], sealed.size() - nonce_bytes,
            clear.data(), clear.size(), sealed.data(), key.data()) != 0)
        return std::nullopt;
    return plain;
}

SecretBuffer KeyBody::encode(const KeyHeader& header) const {
    SecretWriter out;
    if (header.log) out.field(last_seal);
    return out.bytes(raw).take();
}

KeyBody KeyBody::decode(const KeyHeader& header, ByteView secret) {
    if (!header.log) return {secret};
    const ByteView seal = Reader(secret).field("the last seal");
    return {secret.subspan(4 + seal.size()), seal};
}

SecretBuffer secret_key_text(const KeyHeader& header, ByteView secret, const Locks& locks) {
    const Bytes clear = encode(header);
    SecretWriter out;
    out.bytes(clear);
    if (is_encrypted(header)) {
        out.field(encrypted(secret, clear, cipher_key(header, locks).view()));
    } else {
        out.field(secret);
    }
    SecretBuffer text = armor({Kind::secret_key, version_for(header)}, out.view());
    if (text.size() > max_secret_file_bytes) {
        fail(Errc::too_large, "the key would have {} bytes; the limit is {} MiB", text.size(),
             max_secret_file_bytes >> 20);
    }
    return text;
}

void check_key_always_fits(const Scheme& scheme, bool log) {
    // Room for the embedded parameters, a ratchet file's path, the encryption and the small fields.
    constexpr double header_bytes = 128 << 10;
    constexpr double text_per_byte = 65.0 / 48;
    const double bytes =
        text_per_byte *
        (header_bytes + static_cast<double>(scheme.public_key_bytes()) +
         largest_secret_bytes_of(scheme) + (log ? scheme.estimate().largest_signature_bytes : 0));
    if (bytes <= max_secret_file_bytes) return;
    fail(Errc::too_large,
         "a key of {} could grow to {:.1f} MiB during its life, and could then never be updated, "
         "since the limit is {} MiB; choose a scheme with fewer or smaller parts",
         scheme.name(), std::ceil(bytes * 10 / (1 << 20)) / 10, max_secret_file_bytes >> 20);
}

StoredKey StoredKey::decode(ByteView payload, unsigned version) {
    Reader in(payload);
    KeyHeader header = read_header(in, version);
    const ByteView secret = in.field("the secret");
    in.finish();
    if (is_encrypted(header) && secret.size() < encryption_overhead_bytes)
        fail(Errc::malformed, "the encrypted secret is too short");
    return {std::move(header), payload.first(payload.size() - secret.size() - 4), secret};
}

SecretBuffer StoredKey::secret(const Locks& locks) const {
    if (!is_encrypted(header)) return SecretBuffer::copy_of(stored_secret);
    if (auto plain = decrypted(stored_secret, header_bytes, cipher_key(header, locks).view()))
        return std::move(*plain);
    if (header.stretching) fail(Errc::wrong_passphrase, "wrong passphrase");
    fail(Errc::key_mismatch,
         "its ratchet does not open it: the key file or the ratchet has been changed");
}

std::optional<KeyHeader> header_of_key_file(const Path& path) {
    const ScrubOnExit scrub;
    std::error_code error;
    const auto type = status(path, error).type();
    // A file that we may not look at is not missing, and reading it says why.
    if (type != std::filesystem::file_type::regular && error != std::errc::permission_denied)
        return std::nullopt;
    const SecretBuffer text = read_replaceable(path, max_secret_file_bytes);
    if (kind_at(text) != Kind::secret_key) return std::nullopt;
    const auto [label, payload, line] = unarmor(text, Kind::secret_key);
    return StoredKey::decode(payload.view(), label.version).header;
}

bool holds_secret_key(const Path& path) {
    const ScrubOnExit scrub;
    return kind_at(start_of_file(path)) == Kind::secret_key;
}

}  // namespace fsig::detail

std::optional<fsig::KeyLocks> fsig::glance_at_key(const std::filesystem::path& path) try {
    using namespace detail;
    const ScrubOnExit scrub;
    if (std::error_code ignored; !is_regular_file(path, ignored)) return std::nullopt;
    File file(path, O_RDONLY | O_NONBLOCK);
    constexpr std::size_t piece_bytes = 960;  // Small secret buffers are the quickest to get.
    ArmorReader armor(std::bind_front(&File::read_full, &file), max_secret_file_bytes, piece_bytes);
    armor.next_block(Kind::secret_key);
    // Passes over some bytes of the header and the field after them, and returns that field's size.
    const auto skip_field = [&](std::size_t before) {
        // A damaged size may lead into the secret, so this stays on the stack, which is scrubbed.
        std::array<std::uint8_t, 512> piece{};
        const auto read = [&](std::size_t size) {
            return armor.read(std::span(piece).first(std::min(size, piece.size())));
        };
        Reader in(ByteView(piece).first(read(before + sizeof(std::uint32_t))));
        in.bytes(before, "the header");
        const std::size_t size = in.u32("the header");
        std::size_t left = size;
        while (const std::size_t got = left == 0 ? 0 : read(left)) left -= got;
        return size - left;
    };
    skip_field(0);
    return KeyLocks{skip_field(sizeof(std::uint64_t)) != 0, skip_field(0) != 0};
} catch (const Error&) {
    return std::nullopt;
}
