#include "trust/signed_keyring.hpp"

#include "formats/armor_reader.hpp"
#include "src/fail.hpp"
#include "src/state/record.hpp"
#include "trust/keyring_contents.hpp"

namespace fsig {

using namespace detail;

static_assert(max_versions == KeyringVersion::max_number &&
              max_keepers == KeyringPolicy::max_keepers);

namespace {

std::vector<PublicKey> keepers_of(const KeyringHeader& header, bool allow_weak) {
    std::vector<PublicKey> keys;
    for (const Bytes& encoding : header.keepers->keys) {
        const PublicKey& key = keys.emplace_back(PublicKey::decode(encoding));
        if (keys.size() > 1 && keys[keys.size() - 2].fingerprint() >= key.fingerprint())
            fail(Errc::malformed, "version {} of the keyring has a keeper twice, or out of order",
                 header.number);
        if (const auto weakness = key.scheme()->weakness(); weakness && !allow_weak)
            fail(Errc::weak, "a keeper of version {} has a weak key: {}", header.number, *weakness);
    }
    return keys;
}

void check_against(const KeyringChain& chain, const StateRecord& record,
                   const StateRecord::Value& seen) {
    if (seen.number > chain.versions.size())
        fail(Errc::bad_keyring,
             "it is version {} of the keyring, and version {} has been seen here, so it may lack a "
             "cutoff; get the newest version",
             chain.versions.size(), seen.number);
    if (seen.number != 0 && chain.versions[seen.number - 1].hash() != seen.hash)
        fail(Errc::bad_keyring,
             "it has another version {} than the one that has been seen here, so the keyring has "
             "been "
             "forked; ask its keepers, and only if they stand by this one, remove {}",
             seen.number, record.path().string());
}

}  // namespace

VerifiedChain::VerifiedChain(KeyringChain decoded, const std::optional<Digest>& pin,
                             bool allow_weak)
    : chain_(std::move(decoded)) {
    // Its own pin is left unsaid, so that nobody is tempted to take it from here.
    if (pin && chain_.pin() != *pin)
        fail(Errc::bad_keyring, "it is another keyring than the one with this pin");
    std::shared_ptr<const Keepers> known;
    std::vector<PublicKey> keepers;
    const auto verify = [&](const KeyringHeader& header) {
        const KeyringHeader& signers = chain_.signers_of(header);
        if (std::exchange(known, signers.keepers) != signers.keepers)
            keepers = keepers_of(signers, allow_weak);
        for (const auto& [place, raw] : header.signatures) {
            const PublicKey& key = keepers.at(place);
            if (!key.raw_verifier().verify(Period{header.number},
                                           header.statement(key.fingerprint()), raw))
                fail(Errc::bad_keyring, "a keeper's signature on version {} does not verify",
                     header.number);
        }
    };
    for (const KeyringHeader& header : chain_.versions) verify(header);
    if (chain_.draft) verify(chain_.draft->header);
}

KeyringChain detail::chain_in(std::string_view text) {
    ArmorReader armor(source_of(bytes_of(text)), Keyring::max_signed_bytes);
    armor.next_block(Kind::keyring);
    Bytes payload(text.size());
    payload.resize(armor.read(payload));
    armor.finish();
    return KeyringChain::decode(payload);
}

VerifiedChain VerifiedChain::parse(std::string_view text, const std::optional<Digest>& pin,
                                   bool allow_weak) {
    return {chain_in(text), pin, allow_weak};
}

VerifiedChain VerifiedChain::read(const Path& file, const std::optional<Digest>& pin,
                                  bool allow_weak) {
    if (std::error_code ignored; is_directory(file, ignored))
        fail(Errc::invalid_argument, "{}: is a folder, and only a signed keyring's file has a pin",
             file.string());
    const SecretBuffer text = File::for_reading(file).read_to_end(Keyring::max_signed_bytes);
    return with_context(file.native(),
                        [&] { return parse(text_of(text.view()), pin, allow_weak); });
}

Keyring VerifiedChain::contents_of(const KeyringHeader& header, ByteView contents) const {
    KeyringPolicy policy{.threshold = header.threshold, .current_for = std::nullopt};
    if (header.expires) policy.current_for = *header.expires - header.date;
    for (const PublicKey& key : keepers_of(header, /*allow_weak=*/true))
        policy.keepers.push_back(key.fingerprint());
    return decode_contents(contents, policy,
                           {chain_.pin(), header.number, header.date, header.expires});
}

Keyring VerifiedChain::newest() const {
    if (chain_.versions.empty())
        fail(Errc::bad_keyring, "it is only a draft, which too few of its keepers have signed");
    return contents_of(chain_.versions.back(), chain_.contents);
}

SignedKeyring VerifiedChain::open() const {
    SignedKeyring all;
    if (number() != 0) all.newest = newest();
    if (!chain_.draft) return all;
    const auto& [header, contents] = *chain_.draft;
    SignedKeyring::Draft draft{
        contents_of(header, contents), {}, chain_.signers_of(header).threshold};
    const Keyring& signers = all.newest ? *all.newest : draft.keyring;
    for (const auto& each : header.signatures)
        draft.signed_by.push_back(
            signers.find(signers.policy().value().keepers.at(each.keeper))->name);
    all.draft = draft;
    return all;
}

std::string VerifiedChain::text() const {
    std::string text;
    ArmorWriter out(Kind::keyring, [&](ByteView more) { text += text_of(more); });
    out.write(chain_.encode());
    out.finish();
    if (text.size() > Keyring::max_signed_bytes)
        fail(Errc::too_large, "the keyring would have {} bytes; the limit is {} MiB", text.size(),
             Keyring::max_signed_bytes >> 20);
    return text;
}

void VerifiedChain::check_agrees_with(const VerifiedChain& other) const {
    const std::uint64_t common = std::min(number(), other.number());
    if (common == 0 ||
        chain_.versions[common - 1].hash() == other.chain_.versions[common - 1].hash())
        return;
    fail(Errc::bad_keyring, "{}",
         chain_.pin() != other.chain_.pin()
             ? "they are different keyrings, with different pins"
             : formatted("they differ in version {}, so the keyring has been forked", common));
}

void VerifiedChain::check_against_state() const {
    const StateRecord record(StateRecord::Kind::keyring, chain_.pin());
    check_against(chain_, record, record.value());
}

void VerifiedChain::remember() const {
    StateRecord record(StateRecord::Kind::keyring, chain_.pin());
    const StateRecord::Value seen = record.value();
    check_against(chain_, record, seen);
    if (seen.number == number()) return;
    StateRecord::Change change(record);
    check_against(chain_, record, change.value());
    change.raise_to(number(), chain_.versions.back().hash());
}

Keyring Keyring::read(const Path& file, const Digest& pin, bool allow_weak) {
    const VerifiedChain chain = VerifiedChain::read(file, pin, allow_weak);
    return with_context(file.native(), [&] {
        const Keyring keyring = chain.newest();
        chain.remember();
        return keyring;
    });
}

SignedKeyring SignedKeyring::read(const Path& file, const std::optional<Digest>& pin,
                                  bool allow_weak) {
    const VerifiedChain chain = VerifiedChain::read(file, pin, allow_weak);
    return with_context(file.native(), [&] {
        SignedKeyring all = chain.open();
        if (pin) chain.remember();
        return all;
    });
}

}  // namespace fsig
