#include "bindings/c/handles.hpp"

using namespace fsig;
using namespace fsig::capi;

namespace {

/// In the order of `LogStatus`.
constexpr std::array log_statuses{FSIG_LOG_TAMPERED,
                                  FSIG_OTHER_KEY,
                                  FSIG_LOG_BEGINNING_MISSING,
                                  FSIG_LOG_FILE_NOT_GIVEN,
                                  FSIG_LOG_STRAY_FILE,
                                  FSIG_AFTER_CUTOFF,
                                  FSIG_LOG_CUT_SHORT,
                                  FSIG_FROM_FUTURE,
                                  FSIG_LOG_STALE,
                                  FSIG_LOG_LINES_LOST,
                                  FSIG_LOG_UNSEALED_TAIL,
                                  FSIG_OK,
                                  FSIG_OK};
static_assert(log_statuses.size() == static_cast<std::size_t>(LogStatus::intact) + 1);

/// Stores the report if the caller wants it, and then throws unless the log is to be trusted.
void conclude(const LogReport& found, fsig_log_report** report) {
    if (report != nullptr) *report = handle_for<fsig_log_report>(found).release();
    const fsig_status status = log_statuses.at(static_cast<std::size_t>(found.status));
    if (status != FSIG_OK) throw Refusal{status, found.explanation()};
}

Keyring keyring_for(fsig_public_key* const* keys, size_t count, const Options& options) {
    return count == 0 && options.keyring ? *options.keyring : Keyring(keys_of(keys, count));
}

fsig_status verify_with(decltype(verify_seals) verify, const char* const* files, size_t file_count,
                        fsig_public_key* const* keys, size_t key_count, const fsig_options* options,
                        fsig_log_report** report) {
    if (report != nullptr) *report = nullptr;
    return guard(options, [&](const Options& chosen) {
        LogVerifyOptions all = chosen.log_verifier;
        all.trust = chosen.trust();
        conclude(verify(paths_of(files, file_count), keyring_for(keys, key_count, chosen), all),
                 report);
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

void give_span(const std::optional<TimeSpan>& span, int64_t* after, int64_t* before) {
    const TimeSpan known = span.value_or(TimeSpan{Time{}, Time{}});
    *given(after, "after") = known.after ? known.after->time_since_epoch().count() : -1;
    *given(before, "before") = known.before.time_since_epoch().count();
}

unsigned flag_if(bool is_set, unsigned flag) {
    return is_set ? flag : 0;
}

fsig_listed_seal as_c(const ListedSeal& seal) {
    const LineRange lines = seal.lines.value_or(LineRange{0, 0});
    return {seal.file.c_str(),
            seal.period.value,
            seal.time.time_since_epoch().count(),
            lines.first,
            lines.last,
            seal.bytes,
            flag_if(seal.recovered, FSIG_LOG_RECOVERED) |
                flag_if(seal.ends_mid_line, FSIG_LOG_LACKS_END) |
                flag_if(seal.opens, FSIG_LOG_OPENS) | flag_if(seal.closes, FSIG_LOG_CLOSES) |
                flag_if(seal.clock_stepped, FSIG_LOG_CLOCK_STEPPED) |
                flag_if(seal.follows_a_gap, FSIG_LOG_AFTER_GAP)};
}

fsig_log_record as_c(const LogRecord& record) {
    return {record.bytes.data(),
            record.bytes.size(),
            record.line.value_or(0),
            record.period.value,
            record.time.time_since_epoch().count(),
            flag_if(record.recovered, FSIG_LOG_RECOVERED) |
                flag_if(record.lacks_start, FSIG_LOG_LACKS_START) |
                flag_if(record.start_unproven, FSIG_LOG_START_UNPROVEN) |
                flag_if(record.lacks_end, FSIG_LOG_LACKS_END) |
                flag_if(record.continued, FSIG_LOG_CONTINUED) |
                flag_if(record.continues, FSIG_LOG_CONTINUES)};
}

}  // namespace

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

fsig_status fsig_log_report_losses(const fsig_log_report* report, uint64_t* out) {
    return guard([&] { *given(out, "out") = held(report, "report").loss_count; });
}

fsig_status fsig_log_report_complete(const fsig_log_report* report, int64_t* after,
                                     int64_t* before) {
    return guard([&] { give_span(held(report, "report").complete, after, before); });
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

fsig_status fsig_log_list(const char* const* files, size_t file_count, fsig_use_seal use,
                          void* context) {
    return guard([&] {
        static_cast<void>(given(use, "use"));
        list_seals(paths_of(files, file_count), [&](const ListedSeal& seal) {
            const fsig_listed_seal for_c = as_c(seal);
            stop_unless_zero(use(context, &for_c));
        });
    });
}

fsig_status fsig_log_extract(const char* log, uint64_t* first, uint64_t* last, const char* output,
                             const fsig_options* options) {
    return guard(options, [&](const Options& chosen) {
        const LineRange wanted{*given(first, "first"), *given(last, "last")};
        const Extraction made =
            extract_log(given(log, "log"), wanted, given(output, "output"), chosen.overwrite);
        *first = made.lines.first;
        *last = made.lines.last;
    });
}

fsig_status fsig_log_extract_span(const char* const* files, size_t file_count, int64_t* since,
                                  int64_t* until, const char* output, const fsig_options* options) {
    return guard(options, [&](const Options& chosen) {
        const Extraction made = extract_log(
            paths_of(files, file_count), Time(Duration(*given(since, "since"))),
            Time(Duration(*given(until, "until"))), given(output, "output"), chosen.overwrite);
        give_span(made.complete, since, until);
    });
}

fsig_status fsig_log_verify_excerpt(const char* path, fsig_public_key* const* keys,
                                    size_t key_count, const fsig_options* options,
                                    fsig_use_record use, void* context, fsig_log_report** report) {
    if (report != nullptr) *report = nullptr;
    return guard(options, [&](const Options& chosen) {
        const LogExcerpt excerpt = LogExcerpt::verify(
            given(path, "path"), keyring_for(keys, key_count, chosen), chosen.trust());
        conclude(excerpt.report(), report);
        if (use == nullptr) return;
        excerpt.for_each_record([&](const LogRecord& record) {
            const fsig_log_record for_c = as_c(record);
            stop_unless_zero(use(context, &for_c));
        });
    });
}
