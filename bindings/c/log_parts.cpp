#include "bindings/c/handles.hpp"
#include "fsig/log_excerpt.hpp"

using namespace fsig;
using namespace fsig::capi;

namespace {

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

fsig_status fsig_log_list(const char* const* files, size_t file_count, fsig_use_seal use,
                          void* context) {
    return guard([&] {
        static_cast<void>(given(use, "use"));
        list_seals(paths_of(files, file_count), [&](const ListedSeal& seal) {
            const fsig_listed_seal converted = as_c(seal);
            stop_unless_zero(use(context, &converted));
        });
    });
}

fsig_status fsig_log_extract(const char* log, uint64_t* first, uint64_t* last, const char* output,
                             const fsig_options* options) {
    return guard([&] {
        const Reporting reporting(options);
        const Options& chosen = options_of(options);
        const LineRange wanted{*given(first, "first"), *given(last, "last")};
        const Extraction made =
            extract_log(given(log, "log"), wanted, given(output, "output"), chosen.overwrite);
        *first = made.lines.first;
        *last = made.lines.last;
    });
}

fsig_status fsig_log_verify_excerpt(const char* path, fsig_public_key* const* keys,
                                    size_t key_count, const fsig_options* options,
                                    fsig_use_record use, void* context, fsig_log_report** report) {
    if (report != nullptr) *report = nullptr;
    return guard([&] {
        const Reporting reporting(options);
        const Options& chosen = options_of(options);
        const LogExcerpt excerpt =
            LogExcerpt::verify(given(path, "path"), keys_of(keys, key_count), chosen.trust());
        conclude(excerpt.report(), report);
        if (use == nullptr) return;
        excerpt.for_each_record([&](const LogRecord& record) {
            const fsig_log_record converted = as_c(record);
            stop_unless_zero(use(context, &converted));
        });
    });
}
