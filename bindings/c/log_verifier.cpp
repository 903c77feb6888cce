#include "bindings/c/handles.hpp"

using namespace fsig;
using namespace fsig::capi;

namespace {

fsig_status status_for(LogStatus status) {
    switch (status) {
    case LogStatus::intact:
    case LogStatus::recovered:
        return FSIG_OK;
    case LogStatus::unsealed_tail:
        return FSIG_LOG_UNSEALED_TAIL;
    case LogStatus::stale:
        return FSIG_LOG_STALE;
    case LogStatus::from_future:
        return FSIG_FROM_FUTURE;
    case LogStatus::cut_short:
        return FSIG_LOG_CUT_SHORT;
    case LogStatus::after_cutoff:
        return FSIG_AFTER_CUTOFF;
    case LogStatus::stray_file:
        return FSIG_LOG_STRAY_FILE;
    case LogStatus::file_not_given:
        return FSIG_LOG_FILE_NOT_GIVEN;
    case LogStatus::beginning_missing:
        return FSIG_LOG_BEGINNING_MISSING;
    case LogStatus::other_key:
        return FSIG_OTHER_KEY;
    case LogStatus::tampered:
        break;
    }
    return FSIG_LOG_TAMPERED;
}

fsig_status verify_with(decltype(verify_seals) verify, const char* const* files, size_t file_count,
                        fsig_public_key* const* keys, size_t key_count, const fsig_options* options,
                        fsig_log_report** report) {
    if (report != nullptr) *report = nullptr;
    return guard([&] {
        const Reporting reporting(options);
        const Options& chosen = options_of(options);
        LogVerifyOptions all = chosen.log_verifier;
        all.trust = chosen.trust();
        conclude(verify(paths_of(files, file_count), keys_of(keys, key_count), all), report);
    });
}

fsig_log_span span_of(const std::optional<LogReport::Span>& span) {
    if (!span) return {};
    return {span->last.value - span->first.value + 1,
            span->first.value,
            span->last.value,
            span->first_time.time_since_epoch().count(),
            span->last_time.time_since_epoch().count(),
            span->records,
            span->bytes};
}

}  // namespace

std::vector<std::filesystem::path> capi::paths_of(const char* const* files, std::size_t count) {
    std::vector<std::filesystem::path> paths;
    for (const char* file : array_of(files, count, "files"))
        paths.emplace_back(given(file, "files[i]"));
    return paths;
}

void capi::conclude(const LogReport& found, fsig_log_report** report) {
    if (report != nullptr) *report = new fsig_log_report{{fsig_log_report::own_tag, found}};
    const fsig_status status = status_for(found.status);
    if (status != FSIG_OK) throw Refusal{status, found.explanation()};
}

fsig_status fsig_log_verify(const char* const* files, size_t file_count,
                            fsig_public_key* const* keys, size_t key_count,
                            const fsig_options* options, fsig_log_report** report) {
    return verify_with(verify_log, files, file_count, keys, key_count, options, report);
}

fsig_status fsig_log_verify_seals(const char* const* files, size_t file_count,
                                  fsig_public_key* const* keys, size_t key_count,
                                  const fsig_options* options, fsig_log_report** report) {
    return verify_with(verify_seals, files, file_count, keys, key_count, options, report);
}

fsig_status fsig_log_report_covered(const fsig_log_report* report, fsig_log_span* out) {
    return guard([&] { *given(out, "out") = span_of(held(report, "report").covered); });
}

fsig_status fsig_log_report_past_cutoff(const fsig_log_report* report, fsig_log_span* out) {
    return guard([&] { *given(out, "out") = span_of(held(report, "report").past_cutoff); });
}

fsig_status fsig_log_report_unsealed_bytes(const fsig_log_report* report, uint64_t* out) {
    return guard([&] { *given(out, "out") = held(report, "report").unsealed_bytes; });
}

fsig_status fsig_log_report_recoveries(const fsig_log_report* report, uint64_t* out) {
    return guard([&] { *given(out, "out") = held(report, "report").recovery_count; });
}

fsig_status fsig_log_report_damage(const fsig_log_report* report, uint64_t* first, uint64_t* last,
                                   char* buffer, size_t* size) {
    return guard([&] {
        const auto damage = held(report, "report").damage.value_or(LogReport::Lines{{}, 0});
        *given(first, "first") = damage.first;
        *given(last, "last") = damage.last.value_or(0);
        give_text(damage.file.native(), buffer, size);
    });
}

fsig_status fsig_log_report_warnings(const fsig_log_report* report, char* buffer, size_t* size) {
    return guard([&] {
        std::string text;
        for (const std::string& warning : held(report, "report").warnings) text += warning + '\n';
        give_text(text, buffer, size);
    });
}

fsig_status fsig_log_report_checkpoint(const fsig_log_report* report, fsig_log_checkpoint** out) {
    return guard_new(out, [&] {
        const auto& checkpoint = held(report, "report").last_good;
        if (!checkpoint) detail::fail(Errc::invalid_argument, "no seal of the log is trusted");
        return *checkpoint;
    });
}

void fsig_log_report_free(fsig_log_report* report) {
    destroy(report);
}

fsig_status fsig_log_checkpoint_read(const char* path, fsig_log_checkpoint** out) {
    return guard_new(out, [&] { return read_log_checkpoint(given(path, "path")); });
}

fsig_status fsig_log_checkpoint_parse(const char* text, size_t size, fsig_log_checkpoint** out) {
    return guard_new(out, [&] { return parse_log_checkpoint(text_of(view(text, size, "text"))); });
}

fsig_status fsig_log_checkpoint_write(const fsig_log_checkpoint* checkpoint, const char* path,
                                      const fsig_options* options) {
    return guard([&] { write_text(held(checkpoint, "checkpoint"), path, options); });
}

fsig_status fsig_log_checkpoint_text(const fsig_log_checkpoint* checkpoint, char* buffer,
                                     size_t* size) {
    return guard([&] { give_text(to_text(held(checkpoint, "checkpoint")), buffer, size); });
}

fsig_status fsig_log_checkpoint_period(const fsig_log_checkpoint* checkpoint, uint64_t* out) {
    return guard([&] { *given(out, "out") = held(checkpoint, "checkpoint").period.value; });
}

void fsig_log_checkpoint_free(fsig_log_checkpoint* checkpoint) {
    destroy(checkpoint);
}
