#include "fsig/signer.hpp"

#include <algorithm>

#include "fsig/scheme_name.hpp"
#include "signer/armor.hpp"
#include "signer/in_file.hpp"
#include "signer/key_file.hpp"
#include "signer/outputs.hpp"
#include "signer/secret_key_format.hpp"
#include "src/scrub.hpp"
#include "src/withheld.hpp"

namespace fsig {

using namespace detail;

namespace {

/// A long move's first stretch is this many periods, and each is this many times the last.
constexpr std::uint64_t first_stretch = 256;
constexpr std::uint64_t stretch_growth = 4;

/// Where a long move should next save the key, about `stretch` periods on.
///
/// A stop must bring the target nearer by a fair part of what it costs. In a tree or a product, one
/// that is passed over later would only add work, perhaps years of it.
Period next_stop(const Scheme& scheme, Period from, Period target, std::uint64_t stretch) {
    constexpr double most_waste = 32;
    const std::uint64_t left = target.value - from.value;
    // A short last stretch would cost more than its share. The others end at a round index, where
    // the sequencer's lower levels are cheapest to rebuild.
    for (; stretch <= left / 2;
         stretch = stretch < left / stretch_growth ? stretch * stretch_growth : left) {
        const Period stop{from.value + stretch - (from.value + 1) % stretch};
        const double gain = scheme.move_seconds(from, target) - scheme.move_seconds(stop, target);
        if (gain * most_waste >= scheme.move_seconds(from, stop)) return stop;
    }
    return target;
}

struct Keys {
    PublicKey public_key;
    std::optional<Parameters> embedded;
    SecretKey secret;
};

Keys load_keys(const Path& path, SecretBuffer text) {
    return in_file(path, [&] {
        const Unarmored file = unarmor(std::move(text), Kind::secret_key);
        const auto [info, embedded, secret] = decode_secret_key(file.payload.view());
        const PublicKey& public_key = info.public_key;
        const SchemePtr scheme =
            embedded ? make_scheme(public_key.scheme()->name(), *embedded) : public_key.scheme();
        Keys keys{public_key, embedded,
                  SecretKey::load(scheme, public_key.raw(), info.period, secret)};
        try {
            keys.secret.check();
        } catch (const Error& error) {
            // A key that this system can't use must still be erasable. All else checks it again.
            if (error.code() != Errc::unsupported) throw;
        }
        return keys;
    });
}

}  // namespace

class Signer::State {
public:
    State(const Path& path, const SignerOptions& options)
        : path_(path),
          options_(options),
          file_(path, KeyFile::Presence::required, options.lock_wait),
          keys_(load_keys(path, file_.read())),
          saved_(keys_.secret.period()) {}

    [[nodiscard]] const PublicKey& public_key() const { return keys_.public_key; }
    [[nodiscard]] Period period() const { return saved_; }

    std::vector<Signature> sign(std::span<const Digest> data, const Labels& labels) {
        labels.check();
        SecretKey& key = usable_key();
        const Scheme& scheme = *key.scheme();
        std::vector<Signature> signatures;
        std::vector<Bytes> statements;
        for (std::size_t i = 0; i < data.size(); ++i) {
            const Period period{key.period().value + (scheme.single_sign() ? i : 0)};
            signatures.push_back({public_key().fingerprint(), scheme.name(), period, labels, {}});
            statements.push_back(signatures.back().statement(data[i]));
        }
        const std::vector<ByteView> messages(statements.begin(), statements.end());
        Withheld made(in_file(path_, [&] { return key.sign_many(messages); }));
        save();
        std::vector<Bytes> raw = made.release();
        for (std::size_t i = 0; i < raw.size(); ++i) signatures[i].raw = std::move(raw[i]);
        return signatures;
    }

    void check_signable(std::size_t count) {
        const SecretKey& key = usable_key();
        in_file(path_, [&] { key.check_signable(count); });
    }

    void update() {
        SecretKey& key = usable_key();
        in_file(path_, [&] { key.update(); });
        save();
    }

    void advance_to(Period target, const Progress& progress) {
        SecretKey& key = usable_key();
        in_file(path_, [&] { key.check_target(target); });
        const std::uint64_t start = key.period().value;
        const bool only_erases = target == key.scheme()->periods().end();
        std::uint64_t stretch = only_erases ? target.value - start : first_stretch;
        std::uint64_t reported = 0;
        while (key.period() < target) {
            const std::uint64_t from = key.period().value;
            const std::uint64_t left = target.value - from;
            const std::uint64_t length =
                next_stop(*key.scheme(), key.period(), target, stretch).value - from;
            const auto began = std::chrono::steady_clock::now();
            key.advance_to(Period{from + length}, [&](const ProgressReport& report) {
                if (!progress || report.total == 0) return;
                const auto part = static_cast<std::uint64_t>(
                    static_cast<unsigned __int128>(length) * report.done / report.total);
                // A composed key works in stages, each of which starts from nothing.
                reported = std::max(reported, from - start + part);
                progress({"moving the key", reported, target.value - start});
            });
            const auto took = std::chrono::steady_clock::now() - began;
            save();
            if (took * stretch_growth < options_.save_interval) {
                stretch *= stretch < left / stretch_growth ? stretch_growth : 1;
            }
        }
    }

    /// The key in memory is ahead of the file only if a change has failed.
    SecretKey& usable_key() {
        if (keys_.secret.period() != saved_) {
            fail(Errc::storage, "{}: an earlier change of the key failed; open it again",
                 path_.string());
        }
        return keys_.secret;
    }

private:
    void save() {
        const SecretKey& key = keys_.secret;
        if (key.period() == saved_) return;
        const ScrubOnExit scrub;
        in_file(path_, [&] { key.check(); });
        file_.replace(in_file(path_, [&] {
                          return secret_key_text(public_key(), key, keys_.embedded);
                      }).view());
        saved_ = key.period();
    }

    Path path_;
    SignerOptions options_;
    KeyFile file_;
    Keys keys_;
    Period saved_;
};

Signer::Signer(std::unique_ptr<State> state) : state_(std::move(state)) {}
Signer::Signer(Signer&& other) noexcept = default;
Signer& Signer::operator=(Signer&& other) noexcept = default;
Signer::~Signer() = default;

Signer Signer::open(const Path& secret_file, const SignerOptions& options) {
    const ScrubOnExit scrub;
    // Some other file gets the reader's verdict, and no lock file beside it.
    if (std::error_code ignored;
        std::filesystem::is_regular_file(secret_file, ignored) && !holds_secret_key(secret_file)) {
        static_cast<void>(read_secret_key_info(secret_file));
    }
    return Signer(std::make_unique<State>(secret_file, options));
}

Signer::State& Signer::state() const {
    if (!state_) fail(Errc::invalid_argument, "this signer has been moved from");
    return *state_;
}

const PublicKey& Signer::public_key() const {
    return state().public_key();
}

const SecretKey& Signer::secret_key() const {
    return state().usable_key();
}

Period Signer::period() const {
    return state().period();
}

Signature Signer::sign(const Digest& data, const Labels& labels) {
    return std::move(sign_many({&data, 1}, labels).front());
}

std::vector<Signature> Signer::sign_many(std::span<const Digest> data, const Labels& labels) {
    return state().sign(data, labels);
}

void Signer::check_signable(std::size_t count) const {
    state().check_signable(count);
}

void Signer::update() {
    state().update();
}

void Signer::advance_to(Period target, const Progress& progress) {
    state().advance_to(target, progress);
}

}  // namespace fsig
