#pragma once

#include "bindings/c/guard.hpp"
#include "fsig/agent.hpp"
#include "fsig/keygen.hpp"
#include "fsig/keyring.hpp"
#include "fsig/log.hpp"
#include "fsig/sequencer.hpp"
#include "fsig/signer.hpp"
#include "fsig/verifier.hpp"

namespace fsig::capi {

struct Options {
    bool allow_weak = false;
    Overwrite overwrite = Overwrite::no;
    bool double_check = false;
    Confirmed confirmed = Confirmed::no;
    Progress progress;
    std::optional<std::filesystem::path> checkpoint;
    KeySettings key;
    std::optional<Digest> fingerprint;
    Labels labels;
    std::optional<Moment> before;
    std::vector<Revocation> revocations;
    std::optional<std::chrono::milliseconds> timeout;
    LogWriterOptions log_writer;    // without its `key`
    LogVerifyOptions log_verifier;  // without its `trust`

    [[nodiscard]] VerifyOptions trust() const {
        return {labels.name_space, before, allow_weak, revocations};
    }
    [[nodiscard]] SignerOptions signer() const {
        return {.lock_wait = timeout.value_or(SignerOptions{}.lock_wait),
                .passphrase = key.passphrase,
                .ratchet = key.ratchet};
    }
};

/// A warning waits here until the caller has offered a buffer that is long enough.
struct OpenLog {
    LogWriter writer;
    std::string warning{};
};

/// Returns the handle's options, or the defaults if `options` is NULL.
[[nodiscard]] const Options& options_of(const fsig_options* options);

/// Gives the progress of the calls in its scope to the caller's callback.
struct Reporting : ProgressScope {
    explicit Reporting(const fsig_options* options) : ProgressScope(options_of(options).progress) {}
};

/// Errors: `wrong_use` for a running signer or an agent's client.
[[nodiscard]] Signer& own_signer(fsig_signer* signer);

[[nodiscard]] inline Digest digest_of(const fsig_digest* data) {
    return std::to_array(given(data, "data")->bytes);
}

[[nodiscard]] std::vector<Digest> digests_of(const fsig_digest* data, std::size_t count);
[[nodiscard]] std::vector<PublicKey> keys_of(fsig_public_key* const* keys, std::size_t count);
[[nodiscard]] std::vector<std::filesystem::path> paths_of(const char* const* files,
                                                          std::size_t count);

/// Stores the report if the caller wants it, and then throws unless the log is to be trusted.
void conclude(const LogReport& found, fsig_log_report** report);

[[nodiscard]] inline std::optional<Passphrase> passphrase_of(const void* bytes, std::size_t size) {
    if (bytes == nullptr && size == 0) return std::nullopt;
    return Passphrase(view(bytes, size, "passphrase"));
}

inline void give(const Digest& digest, fsig_digest* out) {
    std::ranges::copy(digest, given(out, "out")->bytes);
}

template <class T>
void write_text(const T& object, const char* path, const fsig_options* options) {
    write_file(given(path, "path"), to_text(object), options_of(options).overwrite);
}

}  // namespace fsig::capi

struct fsig_options : fsig::capi::Handle<fsig::capi::Options, 0xf5190001> {};
struct fsig_parameters : fsig::capi::Handle<fsig::Parameters, 0xf5190002> {};
struct fsig_public_key : fsig::capi::Handle<fsig::PublicKey, 0xf5190003> {};
struct fsig_signer : fsig::capi::Handle<std::unique_ptr<fsig::AnySigner>, 0xf5190004> {};
struct fsig_signature : fsig::capi::Handle<fsig::Signature, 0xf5190005> {};
struct fsig_verifier : fsig::capi::Handle<fsig::Verifier, 0xf5190006> {};
struct fsig_sequencer : fsig::capi::Handle<fsig::Sequencer, 0xf5190007> {};
struct fsig_revocation : fsig::capi::Handle<fsig::Revocation, 0xf5190008> {};
struct fsig_proof : fsig::capi::Handle<fsig::SetupProof, 0xf5190009> {};
struct fsig_hasher : fsig::capi::Handle<fsig::Hasher, 0xf519000a> {};
struct fsig_keyring : fsig::capi::Handle<fsig::Keyring, 0xf519000d> {};
struct fsig_log_writer : fsig::capi::Handle<fsig::capi::OpenLog, 0xf519000e> {};
struct fsig_log_checkpoint : fsig::capi::Handle<fsig::LogCheckpoint, 0xf519000f> {};
struct fsig_log_report : fsig::capi::Handle<fsig::LogReport, 0xf5190010> {};
