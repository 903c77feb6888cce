#include "keys/file_key.hpp"

#include <algorithm>
#include <utility>

#include "formats/armor_reader.hpp"
#include "fsig/scheme_name.hpp"
#include "keys/store/outputs.hpp"
#include "src/secret/scrub.hpp"
#include "src/secret/withheld.hpp"

namespace fsig::detail {
namespace {

/// Returns `path`. If it is a regular file but not a secret key, this throws the reader's error,
/// before a lock file is created beside it.
Path if_secret_key(const Path& path) {
    if (std::error_code ignored;
        std::filesystem::is_regular_file(path, ignored) && !holds_secret_key(path)) {
        static_cast<void>(read_secret_key_info(path));
    }
    return path;
}

SecretKey load(const KeyHeader& header, ByteView secret) {
    const PublicKey& public_key = header.public_key;
    const SchemePtr scheme = header.embedded
                                 ? make_scheme(public_key.scheme()->name(), *header.embedded)
                                 : public_key.scheme();
    SecretKey key = SecretKey::load(scheme, public_key.raw(), header.period, secret);
    try {
        key.check();
    } catch (const Error& error) {
        // A key that this system can't use must still be erasable. Every other use checks the key
        // again.
        if (error.code() != Errc::unsupported) throw;
    }
    return key;
}

/// A long move's first stretch has `first_stretch` periods, and a stretch grows by a factor of
/// `stretch_growth` at a time.
constexpr std::uint64_t first_stretch = 256;
constexpr std::uint64_t stretch_growth = 4;

/// Where a long move should next save the key, about `stretch` periods on.
///
/// Reaching a stop must save at least 1/`most_waste` as much later work as it costs. In a tree or a
/// product, stopping in a part that the move would otherwise skip only adds work, perhaps years of
/// it.
Period next_stop(const Scheme& scheme, Period from, Period target, std::uint64_t stretch) {
    constexpr double most_waste = 32;
    const std::uint64_t left = target.value - from.value;
    // A short last stretch would cost more than its share. The other stretches end at a round
    // index, where the sequencer's lower levels are cheapest to rebuild.
    for (; stretch <= left / 2;
         stretch = stretch < left / stretch_growth ? stretch * stretch_growth : left) {
        const Period stop{from.value + stretch - (from.value + 1) % stretch};
        const double gain = scheme.move_seconds(from, target) - scheme.move_seconds(stop, target);
        if (gain * most_waste >= scheme.move_seconds(from, stop)) return stop;
    }
    return target;
}

/// Moves `key` to `target`, and calls `save` there and at stops on the way. The stretches between
/// stops grow until one takes about `save_interval`. Progress is counted in periods.
void move_in_stretches(SecretKey& key, Period target, std::chrono::milliseconds save_interval,
                       const Progress& progress, const std::function<void()>& save) {
    const std::uint64_t start = key.period().value;
    const bool only_erases = target == key.scheme()->periods().end();
    std::uint64_t stretch = only_erases ? target.value - start : first_stretch;
    std::uint64_t reported = 0;
    // In a slow move over few periods, a count of periods would hardly change, so the scheme's own
    // progress reports are passed on instead.
    const bool few_and_slow =
        progress && target.value - start < 100 && key.seconds_to(target) > 0.2;
    while (key.period() < target) {
        const std::uint64_t from = key.period().value;
        const std::uint64_t left = target.value - from;
        const std::uint64_t length =
            next_stop(*key.scheme(), key.period(), target, stretch).value - from;
        const auto began = std::chrono::steady_clock::now();
        const Progress in_periods = [&](const ProgressReport& report) {
            if (few_and_slow) return progress(report);
            if (!progress || report.total == 0) return;
            const auto part = static_cast<std::uint64_t>(static_cast<unsigned __int128>(length) *
                                                         report.done / report.total);
            // A composed key works in stages, each of which counts its progress from zero.
            reported = std::max(reported, from - start + part);
            progress({"moving the key", reported, target.value - start});
        };
        {
            const ProgressScope scope(in_periods);
            key.advance_to(Period{from + length});
        }
        const auto took = std::chrono::steady_clock::now() - began;
        save();
        if (took * stretch_growth < save_interval) {
            stretch *= stretch < left / stretch_growth ? stretch_growth : 1;
        }
    }
}

}  // namespace

FileKey::FileKey(const Path& path, const SignerOptions& options)
    : KeyHolder(path),
      save_interval_(options.save_interval),
      clock_(options.clock),
      file_(if_secret_key(path), KeyFile::Presence::required, options.lock_wait) {
    const ScrubOnExit scrub;
    SecretBuffer text = file_.read(path);
    try {
        with_context(path.native(), [&] {
            const auto [label, payload, line] = unarmor(text, Kind::secret_key);
            unlock(StoredKey::decode(payload.view(), label.version), options);
        });
    } catch (const Error& error) {
        if (error.code() == Errc::wrong_passphrase && options.passphrase) {
            if (const auto mistake = options.passphrase->likely_mistake())
                throw Error(error.code(),
                            formatted("{}; the one given {}", error.what(), *mistake));
        }
        if (error.code() != Errc::rolled_back) throw;
        throw Error(error.code(), error.what() + file_.advice_on_unfinished_change());
    }
    file_.erase_unfinished_change();
    if (!header_->retired) return;
    try {
        erase_retired_ratchet(*header_->retired, public_key().fingerprint(), {});
    } catch (const Error&) {
        return;  // The key does not need that ratchet, and the next to open it will try again.
    }
    commit_ratchets(header_->ratchet, std::nullopt);
}

void FileKey::unlock(const StoredKey& stored, const SignerOptions& options) {
    KeyHeader& header = header_.emplace(stored.header);
    RatchetValue value;
    if (header.ratchet) {
        ratchet_ = open_ratchet(*header.ratchet, public_key().fingerprint(), file_.path(), options);
        header.ratchet->path = ratchet_->path();
        value = ratchet_->value_at(header.ratchet->position);
    } else if (options.ratchet) {
        fail(Errc::invalid_argument, "the key has no ratchet; `fsig ratchet` can give it one");
    }
    if (const auto& stretching = header.stretching) {
        if (!options.passphrase) fail(Errc::wrong_passphrase, "the key needs its passphrase");
        stretched_ = stretch(*options.passphrase, *stretching);
    }
    const SecretBuffer secret = stored.secret({stretched_.view(), value.secret.view()});
    // Decryption has shown that the key file, which is already durable, is encrypted under this
    // value. Only now is it safe to erase the ratchet's other value.
    if (ratchet_) ratchet_->settle(value, Step::ordinary);
    const KeyBody body = KeyBody::decode(header, secret.view());
    key_ = load(header, body.raw);
    last_seal_ = SecretBuffer::copy_of(body.last_seal);
}

void FileKey::check_usable() const {
    KeyHolder::check_usable();
    if (unfinished_ || key_->period() != header_->period)
        fail(Errc::storage, "{}: an earlier change of the key failed; open it again", name());
}

void FileKey::check_signable(std::size_t count) const {
    with_context(name(), [&] { key_->check_signable(count); });
}

std::vector<Bytes> FileKey::sign_many(std::span<const ByteView> statements) {
    check_usable();
    Withheld made(with_context(name(), [&] { return key_->sign_many(statements); }));
    save_if_moved();
    return made.release();
}

double FileKey::seconds_to(Period target) const {
    return with_context(name(), [&] { return key_->seconds_to(target); });
}

void FileKey::advance_to(Period target, const Progress& progress) {
    check_usable();
    with_context(name(), [&] { key_->check_target(target); });
    move_in_stretches(*key_, target, save_interval_, progress, [&] { save_if_moved(); });
}

Bytes FileKey::sign_seal(ByteView statement, const SealEncoder& encode) {
    check_usable();
    const Period next{key_->period().value + 1};
    Withheld made(key_->sign_many({&statement, 1}));
    key_->advance_to(next);  // A single-sign key is there already.
    last_seal_ = encode(made.signatures.front());
    commit(*header_, stretched_.view());
    return std::move(made.release().front());
}

void FileKey::save_if_moved() {
    if (key_->period() != header_->period) commit(*header_, stretched_.view());
}

void FileKey::change(bool KeyHeader::*field, bool value) {
    check_usable();
    if ((*header_).*field == value) return;
    KeyHeader header = *header_;
    header.*field = value;
    commit(std::move(header), stretched_.view());
}

void FileKey::set_passphrase(const std::optional<Passphrase>& passphrase) {
    check_usable();
    KeyHeader header = *header_;
    header.stretching.reset();
    SecretBuffer stretched;
    if (passphrase) {
        const Stretching& stretching = header.stretching.emplace(choose_stretching(*passphrase));
        stretched = stretch(*passphrase, stretching);
    }
    commit(std::move(header), stretched.view(), Step::last);
    stretched_ = std::move(stretched);
}

// The key file always names the ratchet that it does not use: first the new one, and then the old.
// So wherever this is cut off, opening the key erases that one.
void FileKey::set_ratchet(const std::optional<Path>& place, const Warn& warn) {
    check_usable();
    const ScrubOnExit scrub;
    // The caller's function may throw, so it hears nothing until the change is complete.
    std::vector<std::string> warnings;
    const Warn collect = [&](const std::string& warning) { warnings.push_back(warning); };
    const auto erase_retired = [&] {
        if (!header_->retired) return;
        with_context(
            name() + ": its former ratchet could not be erased, so old copies may open",
            [&] { erase_retired_ratchet(*header_->retired, public_key().fingerprint(), collect); });
        commit_ratchets(header_->ratchet, std::nullopt);
    };
    erase_retired();
    if (header_->info().ratchet == (place && *place != in_tpm ? absolute_path(*place) : place))
        return;

    std::optional<NewRatchet> made;
    std::optional<RatchetLink> link;
    std::unique_ptr<Ratchet> opened;
    if (place) {
        if (*place != in_tpm) check_new_ratchet_file(*place);
        with_context(name() + ": cannot be bound",
                     [&] { made.emplace(*place, file_.path(), !ratchet_); });
        link = made->link();
        commit_ratchets(header_->ratchet, link);
        made->create(public_key().fingerprint(), false, [] {});
        opened = open_ratchet(*link, public_key().fingerprint(), file_.path(), {.clock = clock_});
    }
    ratchet_ = std::move(opened);
    commit_ratchets(link, header_->ratchet);
    erase_retired();
    keep_up();
    if (made) made->warn_if_useless(collect);
    if (warn) std::ranges::for_each(warnings, warn);
}

void FileKey::commit_ratchets(const std::optional<RatchetLink>& ratchet,
                              const std::optional<RatchetLink>& retired) {
    KeyHeader header = *header_;
    header.ratchet = ratchet;
    header.retired = retired;
    commit(std::move(header), stretched_.view(), Step::none);
}

void FileKey::keep_up() {
    if (ratchet_) ratchet_->keep_up();
}

void FileKey::commit(KeyHeader header, ByteView stretched, Step step) {
    const ScrubOnExit scrub;
    const DeferSignals until_the_old_key_is_gone;
    unfinished_ = true;
    if (header.period != key_->period()) header.signed_in_period = false;
    header.period = key_->period();
    if (header.period == public_key().scheme()->periods().end()) step = std::max(step, Step::last);
    RatchetValue next;
    if (ratchet_) {
        with_context(name(), [&] { ratchet_->check_can_change(step); });
        next = ratchet_->value_at(header.ratchet->position).next();
        header.ratchet->position = next.position;
    }
    file_.replace(with_context(name(), [&] {
                      key_->check();
                      const SecretBuffer body =
                          KeyBody{key_->save().view(), last_seal_.view()}.encode(header);
                      return secret_key_text(header, body.view(), {stretched, next.secret.view()});
                  }).view());
    try {
        if (ratchet_) ratchet_->settle(next, step);
    } catch (const Error& error) {
        fail(error.code(), "{}: the key has changed, but old copies may still open: {}", name(),
             error.what());
    }
    // Assign field by field, since callers hold references to the public key.
    header_->period = header.period;
    header_->manual = header.manual;
    header_->signed_in_period = header.signed_in_period;
    header_->stretching = header.stretching;
    header_->ratchet = std::move(header.ratchet);
    header_->retired = std::move(header.retired);
    unfinished_ = false;
}

}  // namespace fsig::detail
