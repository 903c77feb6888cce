#include "formats/armor_reader.hpp"
#include "formats/secret_key_format.hpp"
#include "formats/store_format.hpp"
#include "sequencer/setup/proof/claims.hpp"
#include "sequencer/setup/work/checkpoint.hpp"
#include "src/encoding/codec.hpp"
#include "src/encoding/text.hpp"
#include "src/hash/hash.hpp"
#include "src/hash/kdf.hpp"
#include "tests/fuzz/targets.hpp"

using namespace fsig;
using namespace fsig::detail;

namespace {

SecretBuffer squeezed(ByteView text) {
    return without_white_space(decode_text(SecretBuffer::copy_of(text)));
}

template <class T>
std::optional<T> round_trip(ByteView input) {
    auto value = fuzz::accepted([&] { return T::decode(input); });
    if (value) fuzz::require_same(value->encode(), input);
    return value;
}

}  // namespace

void fuzz::armor(ByteView input) {
    // Each block that is accepted has one spelling, once its white space and quoting are gone.
    accepted([&] {
        const SecretBuffer text = squeezed(input);
        std::string bare;
        for (std::size_t at = 0; at < text.size(); ++at) {
            const std::string_view pair = text_of(text.view()).substr(at, 2);
            if (pair == "\\n" || pair == "\\r") {
                ++at;
            } else if (text.data()[at] != '>') {
                bare += static_cast<char>(text.data()[at]);
            }
        }
        unarmor_each(SecretBuffer::copy_of(input), {}, [&](const Unarmored& block) {
            const SecretBuffer again =
                squeezed(detail::armor(block.label, block.payload.view()).view());
            require(bare.find(text_of(again.view())) != std::string::npos, "a block encodes back");
        });
        return true;
    });
    accepted([&] { return detail::kind_at(SecretBuffer::copy_of(input)).has_value(); });

    const SecretBuffer text = detail::armor(Kind::log_checkpoint, input);
    require_same(unarmor(SecretBuffer::copy_of(text.view()), {}).payload.view(), input);
    if (const auto checkpoint =
            accepted([&] { return parse_log_checkpoint(text_of(text.view())); }))
        require_same(bytes_of(to_text(*checkpoint)), text.view());
}

void fuzz::parameters(ByteView input) {
    round_trip<Parameters>(input);
}

void fuzz::setup_proof(ByteView input) {
    const auto proof = round_trip<SetupProof>(input);
    if (!proof) return;
    // What an audit does with the elements, without its search.
    static const Claims claims(toy_parameters());
    accepted([&] {
        return claims.powers(
            {claims.quotients_in(*proof), std::vector<PublicInteger>(claims.count(), 1)});
    });
}

void fuzz::sequencer(ByteView input) {
    std::array<std::uint8_t, 16> checksum{};
    blake2b(checksum, {input});
    const Bytes saved = Writer().bytes(input).bytes(checksum).take();
    static const auto definition = Sequencer::definition_of(toy_parameters().domain());
    auto loaded = accepted([&] { return Sequencer::load(definition, saved); });
    if (!loaded) return;
    require_same(loaded->save().view(), saved);
    accepted([&] { return loaded->update(), true; });
}

void fuzz::public_key(ByteView input) {
    if (const auto key = accepted([&] { return PublicKey::decode(input); }))
        require_same(key->encoding(), input);
}

void fuzz::signature(ByteView input) {
    round_trip<Signature>(input);
}

void fuzz::revocation(ByteView input) {
    if (const auto revocation = round_trip<Revocation>(input))
        accepted([&] { return revocation->check(revocation->signer, true), true; });
}

void fuzz::secret_key(ByteView input) {
    // A header of version 1 has no encoder, but what it says must survive in version 2.
    if (const auto old = accepted([&] { return StoredKey::decode(input, 1); })) {
        KeyHeader header = old->header;
        header.stretching.reset();
        header.ratchet.reset();
        const SecretBuffer again = unarmor(secret_key_text(header, {}), {}).payload;
        const KeyHeader now = StoredKey::decode(again.view(), 2).header;
        require(now.period == header.period && now.log == header.log &&
                    now.manual == header.manual && now.signed_in_period == header.signed_in_period,
                "an old key keeps its use");
    }
    const unsigned version = accepted([&] { return StoredKey::decode(input, 3); }) ? 3 : 2;
    const auto stored = accepted([&] { return StoredKey::decode(input, version); });
    if (!stored) return;
    const KeyHeader& header = stored->header;
    if (header.stretching || header.ratchet) {
        const ByteView lock = bytes_of("any");
        const Locks locks{header.stretching ? lock : ByteView(),
                          header.ratchet ? lock : ByteView()};
        require(!accepted([&] { return stored->secret(locks); }), "a wrong lock does not open it");
        const SecretBuffer again = unarmor(secret_key_text(header, {}, locks), {}).payload;
        return require_same(StoredKey::decode(again.view(), version).header_bytes,
                            stored->header_bytes);
    }
    const auto body = accepted([&] { return KeyBody::decode(header, stored->stored_secret); });
    if (!body) return;
    const PublicKey& open = header.public_key;
    const auto key = accepted(
        [&] { return SecretKey::load(open.scheme(), open.raw(), header.period, body->raw); });
    if (!key) return;
    const SecretBuffer again = KeyBody{key->save().view(), body->last_seal}.encode(header);
    require_same(unarmor(secret_key_text(header, again.view()), {}).payload.view(), input);
    accepted([&] { return key->check(), true; });
}

/// A counter, and then changes to make to a file that has it: each an offset and a byte.
void fuzz::ratchet(ByteView input) {
    accepted([&] { return describe_ratchet(input); });
    if (input.size() < 8) return;
    Reader in(input);
    const std::uint64_t counter = in.u64("");
    SecretBuffer file = new_ratchet_file({7}, {{counter}, SecretBuffer(32)});
    require(describe_ratchet(file.view()).value().changes == counter, "a whole file is read");
    for (std::size_t left = (input.size() - 8) / 3; left > 0; --left) {
        const std::size_t at = in.u16("") % file.size();
        file.span()[at] ^= in.u8("");
    }
    if (const auto info = accepted([&] { return describe_ratchet(file.view()); }); info && *info)
        require((*info)->changes == counter && (*info)->fingerprint == Digest{7},
                "damage is not misread");
}

void fuzz::store(ByteView input) {
    std::array<std::uint8_t, 16> checksum{};
    blake2b(checksum, {input});
    const Bytes file = Writer().bytes(input).bytes(checksum).take();
    auto store = accepted([&] { return StoreContents::parse(file); });
    if (!store) return;
    const ByteView secret = bytes_of("any");
    require(!accepted([&] { return store->decrypt(file, secret), true; }),
            "a wrong secret does not open it");
    for (StoreEntry& entry : store->entries) entry.value.secret = SecretBuffer(store_secret_bytes);
    const std::size_t clear =
        input.size() - store->entries.size() * store_secret_bytes - encryption_overhead_bytes;
    require_same(store->encode(secret).view().first(clear), input.first(clear));
}

void fuzz::chunk(ByteView input) {
    const Bytes file = Writer().bytes(input).bytes(sha256({input})).take();
    const auto record = accepted([&] { return Checkpoint::Record::decode(file).value(); });
    if (!record) return;
    require_same(record->encode(), file);
    if (record->body.size() < 12) return;
    Reader in(record->body);
    const IndexRange range{in.u64(""), in.u32("") % SearchJob::max_range};
    if (const auto attempts = accepted([&] { return Checkpoint::decode(range, record->body); }))
        require_same(Checkpoint::encode(range, *attempts), record->body);
}

void fuzz::cardano(ByteView input) {
    const auto decoded = accepted([&] { return squeezed(input); });
    std::string text(decoded ? text_of(decoded->view()) : "");
    for (char& c : text) c = c >= 'A' && c <= 'F' ? static_cast<char>(c - 'A' + 'a') : c;
    const auto require_inside = [&](ByteView key) {
        require(text.find(to_hex(key) + '"') != std::string::npos, "the key encodes back");
    };
    const Path file = file_with(input);
    if (const auto key = accepted([&] { return fsig::cardano::read_verification_key(file); }))
        require_inside(key->raw());
    // Reading a key builds its tree, which takes long for a deep one.
    if (text.size() > 1500) return;
    if (const auto key = accepted([&] { return fsig::cardano::read_signing_key(file); }))
        require_inside(key->save().view());
}
