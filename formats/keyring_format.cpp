#include "formats/keyring_format.hpp"

#include "formats/statement.hpp"
#include "fsig/scheme_name.hpp"
#include "src/hash/hash.hpp"

namespace fsig::detail {
namespace {

void write_fields(Writer& out, const KeyringHeader& header) {
    const auto seconds = [](Time time) {
        return static_cast<std::uint64_t>(time.time_since_epoch().count());
    };
    out.u64(header.number).bytes(header.previous).bytes(header.contents).u64(seconds(header.date));
    out.u64(seconds(header.expires.value_or(Time{}))).u8(header.threshold);
}

void write_keepers(Writer& out, const std::vector<Bytes>& keepers) {
    out.u8(keepers.size());
    for (const Bytes& key : keepers) out.field(key);
}

void write_header(Writer& out, const KeyringHeader& header, const KeyringHeader* previous) {
    write_fields(out, header);
    write_keepers(out, previous != nullptr && previous->keepers->hash == header.keepers->hash
                           ? std::vector<Bytes>{}
                           : header.keepers->keys);
    out.u8(header.signatures.size());
    for (const auto& [keeper, raw] : header.signatures) out.u8(keeper).field(raw);
}

void require_form(bool holds, std::uint64_t number, std::string_view problem) {
    if (!holds) fail(Errc::malformed, "version {} of the keyring {}", number, problem);
}

Bytes copy_of_field(Reader& in, std::string_view what, std::size_t max_bytes) {
    const ByteView field = in.field(what, max_bytes);
    return {field.begin(), field.end()};
}

std::shared_ptr<const Keepers> read_keepers(Reader& in, std::uint64_t number,
                                            const KeyringHeader* previous) {
    std::vector<Bytes> keepers(in.u8("the keepers"));
    if (keepers.empty() && previous != nullptr) return previous->keepers;
    require_form(!keepers.empty() && keepers.size() <= max_keepers, number,
                 "has too few or too many keepers");
    for (Bytes& key : keepers) key = copy_of_field(in, "a keeper's key", max_public_file_bytes);
    require_form(previous == nullptr || keepers != previous->keepers->keys, number,
                 "repeats its keepers");
    return std::make_shared<const Keepers>(std::move(keepers));
}

KeyringHeader read_header(Reader& in, const KeyringHeader* previous, bool is_draft) {
    constexpr std::string_view what = "a version's header";
    const auto time = [&] {
        const std::uint64_t seconds = in.u64(what);
        if (std::cmp_greater(seconds, max_time.time_since_epoch().count()))
            fail(Errc::malformed, "a time in the keyring is out of range");
        return Time(Duration(seconds));
    };
    KeyringHeader header{in.u64(what), in.array<sizeof(Digest)>(what),
                         in.array<sizeof(Digest)>(what), time()};
    if (const Time expires = time(); expires != Time{}) header.expires = expires;
    header.threshold = in.u8(what);
    const std::uint64_t number = previous != nullptr ? previous->number + 1 : 1;
    header.keepers = read_keepers(in, number, previous);
    require_form(header.number == number &&
                     header.previous == (previous != nullptr ? previous->hash() : Digest{}),
                 number, "does not follow the one before it");
    require_form(header.threshold != 0 && header.threshold <= header.keepers->keys.size() &&
                     (!header.expires || (*header.expires > header.date &&
                                          *header.expires - header.date <= max_duration)),
                 number, "has a threshold or an expiry that is out of range");

    const KeyringHeader& signers = previous != nullptr ? *previous : header;
    header.signatures.resize(in.u8(what));
    for (std::size_t least = 0; auto& [keeper, raw] : header.signatures) {
        keeper = in.u8(what);
        raw = copy_of_field(in, "a keeper's signature", max_signature_bytes);
        require_form(
            std::exchange(least, keeper + 1U) <= keeper && keeper < signers.keepers->keys.size(),
            number, "names a keeper twice, or one that it lacks");
    }
    const std::size_t count = header.signatures.size();
    require_form(is_draft ? count != 0 && count < signers.threshold : count == signers.threshold,
                 number, "has the wrong number of signatures");
    return header;
}

Bytes read_contents(Reader& in, const KeyringHeader& header) {
    Bytes contents = copy_of_field(in, "the contents", UINT32_MAX);
    require_form(sha256({contents}) == header.contents, header.number,
                 "has other contents than were signed");
    return contents;
}

}  // namespace

Keepers::Keepers(std::vector<Bytes> encodings) : keys(std::move(encodings)) {
    Writer out;
    write_keepers(out, keys);
    hash = sha256({out.view()});
}

Digest KeyringHeader::hash() const {
    Writer out;
    write_fields(out.field("fsig keyring header v1"), *this);
    return sha256({out.view(), keepers->hash});
}

Bytes KeyringHeader::statement(const Digest& keeper) const {
    return statement_of("fsig keyring statement v1", keeper, Period{number}, {}, hash());
}

KeyringChain KeyringChain::decode(ByteView payload) {
    Reader in(payload);
    KeyringChain chain;
    const auto last = [&] { return chain.versions.empty() ? nullptr : &chain.versions.back(); };
    const std::uint32_t count = in.u32("the number of versions");
    if (count > max_versions)
        fail(Errc::too_large, "the keyring has {} versions; the limit is {}", count, max_versions);
    while (chain.versions.size() < count) chain.versions.push_back(read_header(in, last(), false));
    if (count != 0) chain.contents = read_contents(in, chain.versions.back());
    const std::uint8_t has_draft = in.u8("the draft");
    if (has_draft > 1 || count + has_draft == 0)
        fail(Errc::malformed, "the keyring has no version");
    if (has_draft != 0) {
        const KeyringHeader header = read_header(in, last(), true);
        chain.draft = {header, read_contents(in, header)};
    }
    in.finish();
    return chain;
}

Bytes KeyringChain::encode() const {
    Writer out;
    out.u32(versions.size());
    const KeyringHeader* previous = nullptr;
    for (const KeyringHeader& header : versions)
        write_header(out, header, std::exchange(previous, &header));
    if (!versions.empty()) out.field(contents);
    out.u8(draft ? 1 : 0);
    if (draft) {
        write_header(out, draft->header, previous);
        out.field(draft->contents);
    }
    return out.take();
}

}  // namespace fsig::detail
