#include "bindings/c/handles.hpp"

using namespace fsig;
using namespace fsig::capi;

namespace {

/// Keeps a length of time within the range that the clocks' arithmetic can take.
template <class Unit>
Unit length_of(std::int64_t count, std::string_view name) {
    if (count < 0 || count > Unit(max_duration).count())
        detail::fail(Errc::invalid_argument, "`{}` is negative, or more than 100 years", name);
    return Unit(count);
}

}  // namespace

fsig_status fsig_options_new(fsig_options** out) {
    return guard_new(out, [] { return Options{}; });
}

fsig_status fsig_options_set_flags(fsig_options* options, unsigned flags) {
    return guard([&] {
        if (flags > (FSIG_ALLOW_WEAK | FSIG_OVERWRITE | FSIG_DOUBLE_CHECK | FSIG_FOR_LOG |
                     FSIG_ALLOW_TRUNCATED | FSIG_MANUAL | FSIG_CONFIRMED | FSIG_ALLOW_STALE |
                     FSIG_NO_RATCHET | FSIG_FOR_RECOVERY))
            detail::fail(Errc::unsupported, "the flags {:#x} need a newer fsig", flags);
        Options& chosen = held(options, "options");
        chosen.allow_weak = (flags & FSIG_ALLOW_WEAK) != 0;
        chosen.allow_stale = (flags & FSIG_ALLOW_STALE) != 0;
        chosen.overwrite = Overwrite{(flags & FSIG_OVERWRITE) != 0};
        chosen.double_check = (flags & FSIG_DOUBLE_CHECK) != 0;
        chosen.confirmed = Confirmed{(flags & FSIG_CONFIRMED) != 0};
        chosen.key.log = (flags & FSIG_FOR_LOG) != 0;
        chosen.key.no_ratchet = (flags & FSIG_NO_RATCHET) != 0;
        chosen.key.for_recovery = (flags & FSIG_FOR_RECOVERY) != 0;
        chosen.key.manual = (flags & FSIG_MANUAL) != 0;
        chosen.log_verifier.allow_truncated = (flags & FSIG_ALLOW_TRUNCATED) != 0;
    });
}

fsig_status fsig_options_set_keyring(fsig_options* options, const fsig_keyring* keyring) {
    return guard([&] {
        held(options, "options").keyring =
            keyring != nullptr ? std::optional(held(keyring, "keyring")) : std::nullopt;
    });
}

fsig_status fsig_options_set_progress(fsig_options* options, fsig_progress progress,
                                      void* context) {
    return guard([&] {
        Progress& chosen = held(options, "options").progress = {};
        if (progress == nullptr) return;
        chosen = [progress, context](const ProgressReport& report) {
            if (progress(context, std::string(report.stage).c_str(), report.done, report.total) !=
                0)
                throw Refusal{FSIG_STOPPED, "the progress callback asked to stop"};
        };
    });
}

fsig_status fsig_options_set_warn(fsig_options* options, fsig_warn warn, void* context) {
    return guard([&] {
        Warn& chosen = held(options, "options").key.warn = {};
        if (warn != nullptr)
            chosen = [warn, context](const std::string& text) { warn(context, text.c_str()); };
    });
}

fsig_status fsig_options_set_checkpoint(fsig_options* options, const char* folder) {
    return guard([&] { held(options, "options").checkpoint = path_or_none(folder); });
}

fsig_status fsig_options_set_passphrase(fsig_options* options, const void* passphrase,
                                        size_t size) {
    return guard(
        [&] { held(options, "options").key.passphrase = passphrase_of(passphrase, size); });
}

fsig_status fsig_options_set_ratchet(fsig_options* options, const char* path) {
    return guard([&] { held(options, "options").key.ratchet = path_or_none(path); });
}

fsig_status fsig_options_set_schedule(fsig_options* options, int64_t start,
                                      int64_t period_seconds) {
    return guard([&] {
        const Schedule schedule{Time(Duration(start)), Duration(period_seconds)};
        schedule.check();
        held(options, "options").key.schedule = schedule;
    });
}

fsig_status fsig_options_set_recovery(fsig_options* options, const fsig_public_key* key) {
    return guard([&] { held(options, "options").key.recovery = held_or_none(key, "key"); });
}

fsig_status fsig_options_set_fingerprint(fsig_options* options, const fsig_digest* fingerprint) {
    return guard([&] {
        held(options, "options").fingerprint =
            fingerprint != nullptr ? std::optional(digest_of(fingerprint)) : std::nullopt;
    });
}

fsig_status fsig_options_set_namespace(fsig_options* options, const char* text) {
    return guard([&] { held(options, "options").labels.name_space = text != nullptr ? text : ""; });
}

fsig_status fsig_options_set_comment(fsig_options* options, const char* text) {
    return guard([&] { held(options, "options").labels.comment = text != nullptr ? text : ""; });
}

fsig_status fsig_options_set_before(fsig_options* options, uint64_t period) {
    return guard([&] { held(options, "options").before = Period{period}; });
}

fsig_status fsig_options_add_revocation(fsig_options* options, const fsig_revocation* revocation) {
    return guard(
        [&] { held(options, "options").revocations.push_back(held(revocation, "revocation")); });
}

fsig_status fsig_options_set_before_time(fsig_options* options, int64_t time) {
    return guard([&] { held(options, "options").before = Time(Duration(time)); });
}

fsig_status fsig_options_set_timeout(fsig_options* options, int64_t milliseconds) {
    return guard([&] {
        held(options, "options").timeout =
            length_of<std::chrono::milliseconds>(milliseconds, "milliseconds");
    });
}

fsig_status fsig_options_set_seal_times(fsig_options* options, int64_t seal_after_milliseconds,
                                        int64_t heartbeat_milliseconds) {
    return guard([&] {
        using Unit = std::chrono::milliseconds;
        const auto seal_after = length_of<Unit>(seal_after_milliseconds, "seal_after_milliseconds");
        LogWriterOptions& writer = held(options, "options").log_writer;
        writer.heartbeat = length_of<Unit>(heartbeat_milliseconds, "heartbeat_milliseconds");
        writer.seal_after = seal_after;
    });
}

fsig_status fsig_options_set_seal_bytes(fsig_options* options, uint64_t bytes) {
    return guard([&] { held(options, "options").log_writer.seal_bytes = bytes; });
}

fsig_status fsig_options_set_rotate_bytes(fsig_options* options, uint64_t bytes) {
    return guard([&] {
        held(options, "options").log_writer.rotate_bytes =
            bytes != 0 ? std::optional(bytes) : std::nullopt;
    });
}

fsig_status fsig_options_set_max_age(fsig_options* options, int64_t seconds) {
    return guard([&] {
        held(options, "options").log_verifier.max_age = length_of<Duration>(seconds, "seconds");
    });
}

fsig_status fsig_options_add_log_checkpoint(fsig_options* options,
                                            const fsig_log_checkpoint* checkpoint) {
    return guard([&] {
        held(options, "options").log_verifier.checkpoints.push_back(held(checkpoint, "checkpoint"));
    });
}

fsig_status fsig_options_set_log_start(fsig_options* options,
                                       const fsig_log_checkpoint* checkpoint) {
    return guard([&] {
        held(options, "options").log_verifier.start = held_or_none(checkpoint, "checkpoint");
    });
}
