#pragma once

#include "bindings/c/guard.hpp"
#include "fsig/fsig.hpp"

namespace fsig::capi {

struct Options {
    bool allow_weak = false;
    bool allow_stale = false;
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
    std::optional<Keyring> keyring;
    std::optional<std::chrono::milliseconds> timeout;
    LogWriterOptions log_writer;    // without its `key`
    LogVerifyOptions log_verifier;  // without its `trust`

    [[nodiscard]] VerifyOptions trust() const {
        return {labels.name_space, before, allow_weak, revocations, {}, allow_stale};
    }
    [[nodiscard]] SignerOptions signer() const {
        return {.lock_wait = timeout.value_or(SignerOptions{}.lock_wait),
                .passphrase = key.passphrase,
                .ratchet = key.ratchet};
    }
};

/// A warning waits here until the caller has offered a buffer that is long enough.
struct WriterAndWarning {
    LogWriter writer;
    std::string warning{};
};

/// Returns the handle's options, or the defaults if `options` is NULL.
[[nodiscard]] const Options& options_of(const fsig_options* options);

/// An entry point for a long call. `action` gets the options, and its progress goes to the caller's
/// callback.
template <class Action>
[[nodiscard]] fsig_status guard(const fsig_options* options, Action action) noexcept {
    return guard([&] {
        const ProgressScope scope(options_of(options).progress);
        action(options_of(options));
    });
}

/// The same for a long call that makes a handle.
template <class H, class Make>
[[nodiscard]] fsig_status guard_new(H** out, const fsig_options* options, Make make) noexcept {
    return guard_new(out, [&] {
        const ProgressScope scope(options_of(options).progress);
        return make(options_of(options));
    });
}

[[nodiscard]] inline Digest digest_of(const fsig_digest* data) {
    return std::to_array(given(data, "data")->bytes);
}

[[nodiscard]] inline std::optional<std::filesystem::path> path_or_none(const char* path) {
    return path != nullptr ? std::optional<std::filesystem::path>(path) : std::nullopt;
}

[[nodiscard]] std::vector<PublicKey> keys_of(fsig_public_key* const* keys, std::size_t count);
[[nodiscard]] std::vector<std::filesystem::path> paths_of(const char* const* files,
                                                          std::size_t count);

[[nodiscard]] inline std::optional<Passphrase> passphrase_of(const void* bytes, std::size_t size) {
    if (bytes == nullptr && size == 0) return std::nullopt;
    return Passphrase(view(bytes, size, "passphrase"));
}

inline void give(const Digest& digest, fsig_digest* out) {
    std::ranges::copy(digest, given(out, "out")->bytes);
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
struct fsig_log_writer : fsig::capi::Handle<fsig::capi::WriterAndWarning, 0xf519000e> {};
struct fsig_log_checkpoint : fsig::capi::Handle<fsig::LogCheckpoint, 0xf519000f> {};
struct fsig_log_report : fsig::capi::Handle<fsig::LogReport, 0xf5190010> {};
struct fsig_log_client : fsig::capi::Handle<fsig::LogClient, 0xf5190011> {};
