#include "bindings/python/core/parts.hpp"

namespace fsig::python {
namespace {

/// A record with its own copy of the bytes.
struct KeptRecord : LogRecord {
    explicit KeptRecord(const LogRecord& record)
        : LogRecord(record), data(record.bytes.begin(), record.bytes.end()) {
        bytes = {};
    }

    Bytes data;
};

void bind_listing(nb::module_& module) {
    record_class<ListedSeal>(module, "ListedSeal", "What one seal says of itself, unverified.")
        .def_ro("file", &ListedSeal::file)
        .def_ro("period", &ListedSeal::period)
        .def_ro("time", &ListedSeal::time)
        .def_prop_ro(
            "lines",
            [](const ListedSeal& self) {
                return self.lines ? std::optional(std::pair(self.lines->first, self.lines->last))
                                  : std::nullopt;
            },
            "Its first and last lines. None for a seal of no bytes, or after a missing seal.")
        .def_ro("size", &ListedSeal::bytes, "The number of bytes that it covers.")
        .def_ro("opens", &ListedSeal::opens, "Whether it is the first seal of its file.")
        .def_ro("closes", &ListedSeal::closes, "Whether it was made for a rotation.")
        .def_ro("recovered", &ListedSeal::recovered, "Whether a crash left its bytes unsealed.")
        .def_ro("clock_stepped", &ListedSeal::clock_stepped)
        .def_ro("ends_mid_line", &ListedSeal::ends_mid_line)
        .def_ro("follows_a_gap", &ListedSeal::follows_a_gap);

    module.def(
        "list_seals",
        [](const OneOrMany<Path>& files, const Callback& callback) {
            const std::vector<Path> paths = paths_of(files);
            return without_gil(callback, [&](const Progress& progress) {
                std::vector<ListedSeal> seals;
                list_seals(paths, [&](const ListedSeal& seal) {
                    seals.push_back(seal);
                    progress({"listing the seals", seals.size()});
                });
                return seals;
            });
        },
        "files"_a, nb::kw_only(), "progress"_a = nb::none(),
        "Returns the seals of a log's files, oldest first. This verifies nothing.");
}

void bind_extraction(nb::module_& module) {
    record_class<Extraction>(module, "Extraction", "What an excerpt discloses.")
        .def_ro("first_period", &Extraction::first)
        .def_ro("last_period", &Extraction::last)
        .def_prop_ro(
            "lines",
            [](const Extraction& self) { return std::pair(self.lines.first, self.lines.last); },
            "The first and last lines, which may be more than were asked for.")
        .def_ro("files", &Extraction::files, "`lines` run from the first of these to the last.")
        .def_ro("complete", &Extraction::complete, "None if the writer's clock jumped.")
        .def_ro("size", &Extraction::bytes, "The number of the log's bytes.")
        .def_ro("starts_mid_line", &Extraction::starts_mid_line)
        .def_ro("start_unproven", &Extraction::start_unproven)
        .def_ro("ends_mid_line", &Extraction::ends_mid_line);

    module.def(
        "extract_log",
        [](const Path& log, const Path& output, const std::pair<Integer, Integer>& lines,
           bool overwrite, const Callback& callback) {
            const LineRange range{count_of(lines.first, "lines"), count_of(lines.second, "lines")};
            return without_gil(
                callback, [&] { return extract_log(log, range, output, Overwrite{overwrite}); });
        },
        "log"_a, "output"_a, nb::kw_only(), "lines"_a, "overwrite"_a = false,
        "progress"_a = nb::none(),
        R"(Writes an excerpt: the fewest whole seals that cover `lines`, with their bytes.

`lines` are the first and the last, counted from 1. A third party can check the excerpt with
`verify_excerpt`, without the rest of the log.)");
    module.def(
        "extract_log",
        [](const OneOrMany<Path>& log, const Path& output, const DateTime& since,
           const DateTime& until, bool overwrite, const Callback& callback) {
            const std::vector<Path> files = paths_of(log);
            const std::pair span(time_of(since, "since"), time_of(until, "until"));
            return without_gil(callback, [&] {
                return extract_log(files, span.first, span.second, output, Overwrite{overwrite});
            });
        },
        "log"_a, "output"_a, nb::kw_only(), "since"_a, "until"_a, "overwrite"_a = false,
        "progress"_a = nb::none(),
        R"(Writes one excerpt of all that was logged from `since` to `until`, by the writer's clock.

`log` is the log's files. If they do not cover that span, the result's `complete` shows it.)");
}

LogExcerpt verify_excerpt(const Path& path, const AnyKeys& keys, const Cutoff& before,
                          const OneOrMany<Revocation>& revocations, bool allow_weak,
                          bool allow_stale, const Callback& callback) {
    const Keyring keyring = keyring_of(keys);
    const VerifyOptions trust = verify_options(before, revocations, allow_weak, allow_stale);
    LogExcerpt excerpt =
        without_gil(callback, [&] { return LogExcerpt::verify(path, keyring, trust); });
    if (!excerpt.good()) raise_for_log(excerpt.report());
    return excerpt;
}

void bind_excerpt(nb::module_& module) {
    record_class<KeptRecord>(module, "LogRecord",
                             "One line of an excerpt. A line of over 1 MiB comes in pieces.")
        .def_ro("data", &KeptRecord::data, "Its bytes, without the line feed.")
        .def_prop_ro(
            "whole",
            [](const KeptRecord& self) {
                return !(self.lacks_start || self.start_unproven || self.lacks_end ||
                         self.continued || self.continues);
            },
            "Whether it is known to be a whole line. A part of a line may mislead.")
        .def_ro("first_period", &KeptRecord::first_period,
                "The period of the seal that covers its first byte.")
        .def_ro("line", &KeptRecord::line, "Its number, or None if the excerpt cannot prove that.")
        .def_ro("period", &KeptRecord::period, "The period of the seal that covers its last byte.")
        .def_ro("time", &KeptRecord::time, "The time of that seal, as the writer claims it.")
        .def_ro("recovered", &KeptRecord::recovered, "Whether a crash left it unsealed for a time.")
        .def_ro("lacks_start", &KeptRecord::lacks_start, "Whether it starts before the excerpt.")
        .def_ro("start_unproven", &KeptRecord::start_unproven,
                "Whether it is a file's first line, which an earlier file may have begun.")
        .def_ro("lacks_end", &KeptRecord::lacks_end, "Whether it ends after the excerpt.")
        .def_ro("continued", &KeptRecord::continued, "Whether a piece of it came before.")
        .def_ro("continues", &KeptRecord::continues, "Whether another piece of it follows.");

    nb::class_<LogExcerpt>(module, "LogExcerpt", nb::is_final(),
                           "An excerpt that is to be trusted.")
        .def_prop_ro("report", [](const LogExcerpt& self) { return self.report(); })
        .def(
            "records",
            [](const LogExcerpt& self) {
                return without_gil({}, [&](const Progress& progress) {
                    std::vector<KeptRecord> records;
                    self.for_each_record([&](const LogRecord& record) {
                        records.emplace_back(record);
                        progress({"reading the records", records.size()});
                    });
                    return records;
                });
            },
            "Returns all the records. Check that each is `whole`.")
        .def(
            "for_each_record",
            [](const LogExcerpt& self,
               const Hinted<"collections.abc.Callable[[fsig._core.LogRecord], object]">& use) {
                self.for_each_record([&](const LogRecord& record) {
                    use(KeptRecord(record));
                    if (PyErr_CheckSignals() != 0) throw nb::python_error();
                });
            },
            "use"_a, "Calls `use` with each record, for an excerpt that is too large for a list.");

    module.def("verify_excerpt", &verify_excerpt, "path"_a, "keys"_a, nb::kw_only(),
               "before"_a = nb::none(), "revocations"_a = nb::none(), "allow_weak"_a = false,
               "allow_stale"_a = false, "progress"_a = nb::none(),
               "Returns an excerpt, or raises a VerificationError unless it is to be trusted.");
}

}  // namespace

void bind_log_parts(nb::module_& module) {
    bind_listing(module);
    bind_extraction(module);
    bind_excerpt(module);
}

}  // namespace fsig::python
