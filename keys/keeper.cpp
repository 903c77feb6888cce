#include "fsig/keeper.hpp"

#include <fcntl.h>

#include "fsig/verifier.hpp"
#include "keys/file_key.hpp"
#include "keys/store/mark.hpp"
#include "src/fail.hpp"
#include "src/hash/hash.hpp"
#include "src/os/key_work.hpp"
#include "src/state/record.hpp"
#include "trust/keyring_contents.hpp"
#include "trust/signed_keyring.hpp"

namespace fsig {

using namespace detail;

namespace {

/// A folder that has fallen behind must not quietly trust a thief again.
void check_keeps_cutoffs(const Keyring& before, const Keyring& after) {
    for (const auto& [name, key] : after.keys()) {
        const Digest& fingerprint = key.fingerprint();
        const KeyRules* const rules = before.rules_of(fingerprint);
        if (rules == nullptr) continue;
        std::optional<Period> kept = rules->before;
        for (const Revocation& each : before.revocations()) {
            if (each.fingerprint == fingerprint && after.heeds(each))
                kept = std::min(each.cutoff, kept.value_or(each.cutoff));
        }
        const auto cutoff = after.cutoff_of(fingerprint);
        if (kept && (!cutoff || *cutoff > *kept))
            throw MendableError(
                Errc::invalid_argument, MendableError::Remedy::later_cutoff,
                formatted(
                    "the folder would lift the cutoff of {}, which is period {} in version {}",
                    name, kept->value, before.version().value().number));
    }
}

/// Whether two headers say the same, apart from their dates.
bool is_alike(const KeyringHeader& a, const KeyringHeader& b) {
    const auto life = [](const KeyringHeader& header) {
        return header.expires.value_or(header.date) - header.date;
    };
    return a.contents == b.contents && a.keepers->hash == b.keepers->hash &&
           a.threshold == b.threshold && life(a) == life(b);
}

/// A keeper's key, and the newest version of its keyring that it knows of.
class Keeper {
public:
    /// `trusted` are the other keepers that this one knows of.
    Keeper(const Path& secret_file, Path file, const PublishOptions& options,
           std::vector<Bytes> trusted = {})
        : options_(options),
          key_(secret_file, options.key),
          file_(std::move(file)),
          copy_(std::filesystem::weakly_canonical(secret_file) += ".keyring") {
        if (!key_.public_key().is_keeper())
            fail(Errc::wrong_use,
                 "{}: the key was not made for a keeper; make one with `keygen --keeper`",
                 key_.name());
        const auto given = read_if_there(file_);
        const auto kept = read_if_there(copy_);
        if (given && kept)
            with_context(formatted("{} and {}", file_.string(), copy_.string()),
                         [&] { given->check_agrees_with(*kept); });
        newest_ = kept && (!given || kept->number() > given->number()) ? kept : given;
        is_file_behind_ = number() > (given ? given->number() : 0);
        is_copy_behind_ = number() > (kept ? kept->number() : 0);
        if (newest_) with_context(file_.native(), [&] { newest_->check_against_state(); });
        trusted.push_back(key_.public_key().encoding());
        if (!kept && !options.pin && number() != 0) check_is_known(trusted);
        if (!newest_ && options.pin)
            fail(Errc::storage, "{}: there is no such file, to have that pin", file_.string());
    }

    Publication publish(const Keyring& keyring) {
        const Bytes contents = encode_contents(keyring);
        KeyringHeader header = header_for(keyring, contents);
        KeyringChain chain = newest_ ? newest_->chain() : KeyringChain{};
        const auto before = number() != 0 ? std::optional(newest_.value().newest()) : std::nullopt;
        Publication result;
        result.changes = changes_between(before, keyring);
        if (options_.dry_run) return result;
        // Only a renewal is left to do, and that is not what a keeper who lags has come for.
        if (before && is_alike(header, chain.versions.back()) &&
            !(chain.draft && is_alike(header, chain.draft->header)) &&
            (is_file_behind_ || key_.period().value <= number())) {
            catch_up(/*writes_file=*/is_file_behind_);
            return {.file = newest_.value().open()};
        }
        if (before && !options_.allow_later_cutoffs) check_keeps_cutoffs(*before, keyring);

        // A cosigner takes the first signer's date, unless that would stretch the version's life,
        // or has used up half of it.
        const Duration life =
            header.expires ? *header.expires - header.date : std::chrono::days(365);
        if (const auto& draft = chain.draft; draft && is_alike(header, draft->header) &&
                                             draft->header.date <= header.date + max_clock_skew &&
                                             header.date - draft->header.date <= life / 2) {
            header = draft->header;
        } else {
            result.replaced_a_draft = draft.has_value();
        }
        const KeyringHeader signers = chain.signers_of(header);
        sign(header, signers);
        const bool is_finished = header.signatures.size() == signers.threshold;
        chain.draft.reset();
        if (is_finished) {
            chain.versions.push_back(header);
            chain.contents = contents;
        } else {
            chain.draft = {header, contents};
        }
        // It is read back as a verifier would, before the key gives up the means to sign it again.
        newest_ = VerifiedChain::parse(VerifiedChain(chain, {}, options_.allow_weak).text(),
                                       options_.pin, options_.allow_weak);
        result.file = newest_->open();
        is_copy_behind_ |= is_finished;
        catch_up(/*writes_file=*/true);

        result.step = is_finished ? Publication::Step::finished : Publication::Step::drafted;
        const Keyring& named = before ? *before : keyring;
        for (const Digest& other : named.policy().value().keepers) {
            if (is_finished && before && other != key_.public_key().fingerprint())
                result.others.push_back(named.find(other)->name);
        }
        return result;
    }

    /// Saves the newest version, and only then moves the key past it.
    void catch_up(bool writes_file) {
        const VerifiedChain& newest = newest_.value();
        if (number() != 0) check_has_been_a_keeper();
        if (is_copy_behind_) write_file(copy_, newest.text(), Overwrite::yes);
        is_copy_behind_ = false;
        if (writes_file) write_file(file_, newest.text(), Overwrite::yes);
        if (number() == 0) return;
        newest.remember();
        move_to(number() + 1);
        mark_.note_left(Period{number()});
    }

    [[nodiscard]] Keyring newest() const {
        return with_context(file_.native(), [&] { return newest_.value().newest(); });
    }

private:
    [[nodiscard]] std::uint64_t number() const { return newest_ ? newest_->number() : 0; }

    [[nodiscard]] std::optional<VerifiedChain> read_if_there(const Path& path) const {
        if (!name_is_taken(path)) return std::nullopt;
        return VerifiedChain::read(path, options_.pin, options_.allow_weak);
    }

    [[nodiscard]] KeyringHeader header_for(const Keyring& keyring, ByteView contents) const {
        const KeyringPolicy& policy = keyring.policy().value();
        if (number() == max_versions)
            fail(Errc::too_large,
                 "the keyring has {} versions, which is the limit; start a new one", max_versions);
        std::vector<Bytes> keepers;
        std::size_t lasting = 0;
        for (const Digest& fingerprint : policy.keepers) {
            const PublicKey& key = keyring.find(fingerprint)->key;
            keepers.push_back(key.encoding());
            if (key.scheme()->periods().value > number() + 2) ++lasting;
        }
        if (lasting < policy.threshold)
            fail(Errc::key_spent,
                 "the keepers' keys have too few periods to sign version {}; name new keepers now",
                 number() + 2);
        const Time date = now(options_.key.clock);
        return {
            .number = number() + 1,
            .previous = number() != 0 ? newest_.value().chain().versions.back().hash() : Digest{},
            .contents = sha256({contents}),
            .date = date,
            .expires =
                policy.current_for ? std::optional(date + *policy.current_for) : std::nullopt,
            .threshold = static_cast<std::uint8_t>(policy.threshold),
            .keepers = std::make_shared<const Keepers>(std::move(keepers))};
    }

    /// Adds this key's signature, unless the header has it already.
    void sign(KeyringHeader& header, const KeyringHeader& signers) {
        const auto& keys = signers.keepers->keys;
        const auto own = std::ranges::find(keys, key_.public_key().encoding());
        if (own == keys.end())
            fail(Errc::wrong_use, "{}: is not one of the keepers of {}, who sign version {}",
                 key_.name(),
                 header.number == 1 ? "the folder's policy" : formatted("version {}", number()),
                 header.number);
        if (key_.period().value > header.number)
            fail(Errc::rolled_back,
                 "{}: has moved past version {}, and so cannot sign it again; get the newest {} "
                 "from wherever it was published",
                 key_.name(), header.number, file_.string());
        mark_.check(Period{header.number});
        const auto place = static_cast<std::uint8_t>(own - keys.begin());
        const auto at =
            std::ranges::lower_bound(header.signatures, place, {}, &KeyringHeader::Signed::keeper);
        if (at != header.signatures.end() && at->keeper == place) return;
        if (number() != 0) catch_up(/*writes_file=*/false);
        move_to(header.number);
        const Bytes statement = header.statement(key_.public_key().fingerprint());
        const ByteView message = statement;
        header.signatures.insert(at, {place, key_.sign_many({&message, 1}).at(0)});
    }

    /// Anyone can name this key as a keeper of a long keyring, which would use its periods up.
    void check_is_known(const std::vector<Bytes>& trusted) const {
        const KeyringChain& chain = newest_.value().chain();
        if (StateRecord(StateRecord::Kind::keyring, chain.pin()).read() != 0) return;
        for (const KeyringHeader& header : chain.versions) {
            for (const auto& each : header.signatures) {
                if (std::ranges::count(trusted,
                                       chain.signers_of(header).keepers->keys.at(each.keeper)) != 0)
                    return;
            }
        }
        throw MendableError(Errc::invalid_argument, MendableError::Remedy::pin,
                            formatted("{}: nothing shows that this is the keyring of {}",
                                      file_.string(), key_.name()));
    }

    void check_has_been_a_keeper() const {
        for (const KeyringHeader& header : newest_.value().chain().versions) {
            if (std::ranges::count(header.keepers->keys, key_.public_key().encoding()) != 0) return;
        }
        fail(Errc::wrong_use, "{}: has never been a keeper of {}", key_.name(), file_.string());
    }

    void move_to(std::uint64_t period) {
        const Period target = std::min(Period{period}, key_.public_key().scheme()->periods().end());
        if (key_.period() < target) key_.advance_to(target, scoped_progress());
    }

    const PublishOptions& options_;
    FileKey key_;
    Mark mark_{key_};
    Path file_, copy_;
    std::optional<VerifiedChain> newest_;
    bool is_file_behind_ = false, is_copy_behind_ = false;
};

}  // namespace

Publication publish_keyring(const Path& folder, const Path& secret_file, const Path& file,
                            const PublishOptions& options) {
    const Keyring keyring = Keyring::read(folder);
    keyring.check_keys();
    if (!keyring.policy() || keyring.policy()->keepers.empty())
        fail(Errc::invalid_argument,
             R"({}: needs a policy.toml that names its keepers, as in keepers = ["NAME"])",
             folder.string());
    // A keyring with one weak key would be refused by every verifier.
    static_cast<void>(Verifier(keyring, {.allow_weak = options.allow_weak}));
    check_output(file, Overwrite::yes, FileKind::keyring);
    const LockedFile one_at_a_time(File(folder_of(file), O_RDONLY | O_DIRECTORY),
                                   options.key.lock_wait,
                                   file.string() + ": another program has locked its folder");
    std::vector<Bytes> keepers;
    for (const Digest& each : keyring.policy()->keepers)
        keepers.push_back(keyring.find(each)->key.encoding());
    return Keeper(secret_file, file, options, keepers).publish(keyring);
}

KeyringVersion catch_up_keeper(const Path& secret_file, const Path& file,
                               const PublishOptions& options) {
    static_cast<void>(File::for_reading(file));  // A mistyped name must not pass for news.
    Keeper keeper(secret_file, file, options);
    const KeyringVersion version = keeper.newest().version().value();
    keeper.catch_up(/*writes_file=*/false);
    return version;
}

}  // namespace fsig
