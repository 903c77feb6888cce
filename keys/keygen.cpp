#include "fsig/keygen.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <set>

#include "formats/secret_key_format.hpp"
#include "fsig/parameter_checks.hpp"
#include "fsig/scheme_name.hpp"
#include "keys/new_key.hpp"
#include "keys/ratchet/ratchet_file.hpp"
#include "keys/store/helpers.hpp"
#include "keys/store/key_file.hpp"
#include "keys/store/outputs.hpp"
#include "keys/tpm/tpm.hpp"
#include "schemes/base/own_scheme.hpp"
#include "src/fail.hpp"
#include "src/os/file.hpp"
#include "src/os/key_work.hpp"
#include "src/os/staged_file.hpp"
#include "src/secret/scrub.hpp"

namespace fsig {

using namespace detail;

namespace {

/// The ratchet of the key in `secret_file`, unless that is a file which is no longer at its path.
std::optional<RatchetLink> ratchet_of(const Path& secret_file) try {
    const auto header = header_of_key_file(secret_file);
    if (!header || !header->ratchet) return std::nullopt;
    const RatchetLink& link = *header->ratchet;
    return link.tag || RatchetFile::serves(link.path, header->public_key.fingerprint())
               ? header->ratchet
               : std::nullopt;
} catch (const Error&) {
    return std::nullopt;
}

bool has_ratchet_file(const Path& secret_file, const Path& ratchet) {
    const auto link = ratchet_of(secret_file);
    return link && !link->tag && link->path == absolute_path(ratchet);
}

/// A TPM that is out of reach must not stop a new key. The entry can be dropped later.
void erase_entry(const RatchetLink& link, const Path& secret_file, const Warn& warn) try {
    erase_bound_ratchet(link, secret_file, warn);
} catch (const Error& error) {
    if (warn) warn(formatted("the former key's ratchet could not be erased: {}", error.what()));
}

/// Whether `public_file` holds the public key of the secret key in `secret_file`.
bool is_public_key_of(const Path& public_file, const Path& secret_file) try {
    std::error_code ignored;
    return holds_secret_key(secret_file) &&
           std::filesystem::is_regular_file(public_file, ignored) &&
           read_public_key(public_file).fingerprint() ==
               read_secret_key_info(secret_file).public_key.fingerprint();
} catch (const Error&) {
    return false;
}

/// Removes what an earlier attempt left. The draft is the evidence that the other files belong to a
/// key that was never used, so it is removed last.
void remove_unfinished_key(const Path& secret_file, const Path& public_file) {
    const Path draft = KeyFile::draft_of(secret_file);
    const auto remove = [](const Path& path) {
        if (unlink(path.c_str()) != 0) fail_on(path, "remove it");
        sync_folder_of(path);
    };
    if (const auto link = ratchet_of(draft))
        link->tag ? erase_entry(*link, secret_file, {}) : remove(link->path);
    if (is_public_key_of(public_file, draft)) remove(public_file);
    erase_leftover(draft);
}

/// Gives a new key's files their names, so that after a crash at any step either the key is
/// complete, or the same call can be made again.
///
/// All are written before any is named, so a full disk changes nothing. The secret key is named
/// last. Until then its draft keeps signers away from the old key, whose other files may be gone.
void install_files(KeyFile& file, const Path& secret_file, ByteView secret, const Path& public_file,
                   const PublicKey& public_key, Overwrite overwrite,
                   std::optional<NewRatchet>& ratchet, const Warn& warn) {
    std::optional<RatchetLink> old_link = ratchet_of(secret_file);
    std::optional<File> old_ratchet;
    if (old_link && !old_link->tag) old_ratchet.emplace(old_link->path, O_RDWR);
    // A backup of the old key opens for as long as its ratchet does. That must go before
    // the new key is named, because afterwards nothing says where it is.
    const auto erase_old_ratchet = [&] {
        if (old_link && old_link->tag) erase_entry(*std::exchange(old_link, {}), secret_file, warn);
        if (!old_ratchet) return;
        old_ratchet->wipe();
        if (old_ratchet->is_at(old_ratchet->path())) unlink(old_ratchet->path().c_str());
        old_ratchet.reset();
    };

    StagedFile draft = file.write_draft(secret);
    StagedFile open = StagedFile::open_to_all(public_file, bytes_of(to_text(public_key)));
    sync_folder_of(secret_file);
    if (ratchet) {
        ratchet->create(public_key.fingerprint(),
                        old_ratchet && old_ratchet->is_at(ratchet->link().path),
                        [&] { draft.keep(); });
        erase_old_ratchet();
    }
    open.rename(overwrite == Overwrite::yes);
    draft.keep();
    erase_old_ratchet();
    try {
        sync_folder_of(public_file);
    } catch (const Error&) {
        file.install(draft);  // The two stay a pair, and the secret key holds the public one too.
        throw;
    }
    file.install(draft);
}

/// A ratchet file may be replaced only together with its key, which cannot be opened without it.
void check_ratchet_output(const Path& ratchet, const Path& secret_file, Overwrite overwrite) {
    const bool unfinished = has_ratchet_file(KeyFile::draft_of(secret_file), ratchet);
    if (!check_place(ratchet, unfinished ? Overwrite::yes : overwrite) || unfinished ||
        has_ratchet_file(secret_file, ratchet))
        return;
    fail(Errc::storage,
         "{}: exists, and is not the ratchet file of a key that is being replaced; remove it if no "
         "key needs it",
         ratchet.string());
}

/// Prepares the ratchet that the settings call for. Returns why a key that should have been bound
/// could not be.
std::optional<std::string> choose_ratchet(std::optional<NewRatchet>& ratchet,
                                          const Path& secret_file, const Scheme& scheme,
                                          const KeySettings& settings) {
    if (settings.ratchet) {
        with_context(secret_file.string() + ": cannot be bound",
                     [&] { ratchet.emplace(*settings.ratchet, secret_file); });
    } else if (!settings.no_ratchet && !settings.for_recovery && !settings.keeper &&
               scheme.periods().value > 1) {
        try {
            ratchet.emplace(in_tpm, secret_file);
        } catch (const Error& error) {
            return error.what();
        }
    }
    return std::nullopt;
}

KeyHeader header_for(const SecretKey& key, const std::optional<Parameters>& parameters,
                     const KeySettings& settings) {
    KeyHeader header{public_key_for(key, parameters, settings), key.period()};
    if (parameter_use(key.scheme()->name()) == ParameterUse::for_life) header.embedded = parameters;
    if (settings.passphrase) header.stretching = choose_stretching(*settings.passphrase);
    if (settings.log && key.period() != Period{0})
        fail(Errc::invalid_argument, "a key for a log must start in period 0");
    header.log = settings.log;
    header.manual = settings.manual;
    return header;
}

}  // namespace

void check_key_outputs(const Path& secret_file, const Path& public_file, Overwrite overwrite,
                       const std::optional<Path>& ratchet) {
    check_key_is_not_stranded(secret_file);
    // These are the checks of `check_output`, but a new secret key may replace an old one.
    if (check_place(secret_file, overwrite)) {
        check_holds_nothing_but(secret_file, FileKind::secret_key);
        check_is_no_log(secret_file);
    }
    const bool unfinished = is_public_key_of(public_file, KeyFile::draft_of(secret_file));
    check_output(public_file, unfinished ? Overwrite::yes : overwrite, FileKind::public_key);
    const bool is_file = ratchet && *ratchet != in_tpm;
    if (is_file) check_ratchet_output(*ratchet, secret_file, overwrite);
    if (ratchet && !is_file)
        with_context(secret_file.string() + ": cannot be bound", tpm_connection);
    const Path secret = absolute_path(secret_file);
    const Path open = absolute_path(public_file);
    if (secret == open) {
        fail(Errc::invalid_argument, "{}: cannot hold both the secret and the public key",
             secret_file.string());
    }
    for (const Path& taken : {secret, open, Path(secret) += KeyFile::lock_suffix}) {
        if (is_file && absolute_path(*ratchet) == taken)
            fail(Errc::invalid_argument, "{}: the key itself needs that name", ratchet->string());
    }
}

void check_many_key_outputs(std::span<const KeyFileNames> names, Overwrite overwrite,
                            const std::optional<Path>& ratchet) {
    if (ratchet && *ratchet != in_tpm && names.size() > 1) {
        fail(Errc::invalid_argument,
             "{}: a ratchet file serves only one key, so make such keys one at a time",
             ratchet->string());
    }
    std::set<Path> taken;
    for (const auto& [secret_file, public_file] : names) {
        check_key_outputs(secret_file, public_file, overwrite, ratchet);
        for (const Path& file : {secret_file, public_file}) {
            if (!taken.insert(absolute_path(file)).second)
                fail(Errc::invalid_argument, "{}: is named for two of the keys", file.string());
        }
    }
}

PublicKey generate_key_files(const Path& secret_file, const Path& public_file,
                             const std::optional<Parameters>& parameters,
                             const KeygenOptions& options) {
    const auto [scheme, used] = prepare_keys(parameters, options, [&] {
        check_key_outputs(secret_file, public_file, options.overwrite, options.settings.ratchet);
    });
    return write_key_files(secret_file, public_file, SecretKey::generate(scheme), used,
                           options.overwrite, options.settings);
}

PublicKey write_key_files(const Path& secret_file, const Path& public_file, const SecretKey& key,
                          const std::optional<Parameters>& parameters, Overwrite overwrite,
                          const KeySettings& settings) {
    const ScrubOnExit scrub;
    settings.check(*key.scheme(), true);
    check_key_outputs(secret_file, public_file, overwrite, settings.ratchet);
    KeyHeader header = header_for(key, parameters, settings);
    const PublicKey& public_key = header.public_key;
    if (public_key.domain()) check_parameters(*parameters);
    check_parameters_of(key);
    SecretBuffer stretched;
    if (const auto& s = header.stretching) stretched = stretch(*settings.passphrase, *s);
    const SecretBuffer body = with_context(secret_file.native(), [&] {
        const SecretBuffer secret = key.save();
        // Load and check the key just as a signer will. That also shows that `parameters` are the
        // key's own.
        SecretKey::load(public_key.scheme(), key.public_key(), key.period(), secret.view()).check();
        return KeyBody{secret.view()}.encode(header);
    });

    KeyFile file(secret_file, KeyFile::Presence::optional, SignerOptions{}.lock_wait);
    check_key_outputs(secret_file, public_file, overwrite, settings.ratchet);  // again, now locked
    // The caller's function may throw, so it hears nothing until the key is complete.
    std::vector<std::string> warnings;
    const Warn collect = [&](const std::string& warning) { warnings.push_back(warning); };
    std::optional<NewRatchet> ratchet;
    try {
        remove_unfinished_key(secret_file, public_file);
        if (const auto why = choose_ratchet(ratchet, secret_file, *key.scheme(), settings))
            collect(formatted("old copies of {} will go on working, because {}",
                              secret_file.string(), *why));
        if (ratchet) header.ratchet = ratchet->link();
        const SecretBuffer text = with_context(secret_file.native(), [&] {
            return secret_key_text(header, body.view(),
                                   {stretched.view(), ratchet ? ratchet->secret() : ByteView()});
        });
        install_files(file, secret_file, text.view(), public_file, public_key, overwrite, ratchet,
                      collect);
    } catch (const Error& error) {
        if (!status_of(KeyFile::draft_of(secret_file))) throw;
        fail(error.code(), "{}; the key is not finished, and the same command will make it again",
             error.what());
    }
    if (ratchet) ratchet->warn_if_useless(collect);
    if (settings.warn) std::ranges::for_each(warnings, settings.warn);
    warn_about_recovery_key(settings);
    return public_key;
}

std::vector<PublicKey> generate_many_key_files(
    std::span<const KeyFileNames> names, const std::optional<Parameters>& parameters,
    const KeygenOptions& options, const std::function<void(const PublicKey&)>& written) {
    const KeySource source = prepare_keys(parameters, options, [&] {
        check_many_key_outputs(names, options.overwrite, options.settings.ratchet);
    });
    const SchemePtr& scheme = source.scheme;
    const KeyWork work(
        scoped_progress(), names.size() == 1 ? "making the key" : "making the keys",
        [&] { return static_cast<double>(names.size()) * scheme->estimate().keygen_seconds; });
    // Keys that wait to be written take locked memory, so large ones are made a few at a time.
    constexpr double most_waiting_bytes = 1 << 20;
    const auto at_once = std::clamp<std::size_t>(
        static_cast<std::size_t>(most_waiting_bytes / (largest_secret_bytes_of(*scheme) + 1)), 1,
        keys_at_once);
    KeySettings settings = options.settings;
    const bool are_for_handing_out = names.size() > 1 && !settings.ratchet && !settings.no_ratchet;
    settings.no_ratchet = settings.no_ratchet || are_for_handing_out;
    std::vector<PublicKey> made;
    try {
        while (made.size() < names.size()) {
            const std::size_t count = std::min(at_once, names.size() - made.size());
            for (SecretKey& waiting : SecretKey::generate_many(scheme, count)) {
                KeyWork::pulse();
                const auto& [secret_file, public_file] = names[made.size()];
                // Once its file can be updated, no copy of a key may linger here.
                made.push_back(write_key_files(secret_file, public_file,
                                               SecretKey(std::move(waiting)), source.parameters,
                                               options.overwrite, settings));
                if (written) written(made.back());
            }
        }
    } catch (const Error& error) {
        if (made.empty()) throw;
        fail(error.code(),
             "{}; the first {} of the {} keys are complete, so leave those out when you try again",
             error.what(), made.size(), names.size());
    }
    if (are_for_handing_out && settings.warn)
        settings.warn(
            "old copies of these keys will go on working, because keys that are made together are "
            "for handing out; each holder can bind theirs with `fsig ratchet --tpm`");
    return made;
}

}  // namespace fsig
