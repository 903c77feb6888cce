#include "bindings/c/handles.hpp"

using namespace fsig;
using namespace fsig::capi;

namespace {

std::optional<std::filesystem::path> path_or_none(const char* path) {
    return path != nullptr ? std::optional<std::filesystem::path>(path) : std::nullopt;
}

}  // namespace

const Options& capi::options_of(const fsig_options* options) {
    static const Options defaults;
    return options != nullptr ? held(options, "options") : defaults;
}

fsig_status fsig_options_new(fsig_options** out) {
    return guard_new(out, [] { return Options{}; });
}

void fsig_options_free(fsig_options* options) {
    destroy(options);
}

fsig_status fsig_options_set_flags(fsig_options* options, unsigned flags) {
    return guard([&] {
        if (flags > (FSIG_ALLOW_WEAK | FSIG_OVERWRITE | FSIG_DOUBLE_CHECK))
            detail::fail(Errc::unsupported, "the flags {:#x} need a newer fsig", flags);
        Options& chosen = held(options, "options");
        chosen.allow_weak = (flags & FSIG_ALLOW_WEAK) != 0;
        chosen.overwrite = Overwrite{(flags & FSIG_OVERWRITE) != 0};
        chosen.double_check = (flags & FSIG_DOUBLE_CHECK) != 0;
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
    return guard([&] {
        held(options, "options").key.recovery =
            key != nullptr ? std::optional(held(key, "key")) : std::nullopt;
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
