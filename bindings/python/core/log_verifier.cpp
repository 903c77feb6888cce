#include "bindings/python/core/parts.hpp"

namespace fsig::python {
namespace {

void add_log_check(nb::module_& module, const char* name, decltype(verify_seals) verify,
                   const char* doc) {
    module.def(
        name,
        [verify](const OneOrMany<Path>& files, const AnyKeys& keys,
                 const std::optional<Seconds>& max_age, const OneOrMany<LogCheckpoint>& checkpoints,
                 bool allow_truncated, bool allow_unsealed_tail,
                 const std::optional<LogCheckpoint>& start, const Cutoff& before,
                 const OneOrMany<Revocation>& revocations, bool allow_weak, bool allow_stale,
                 const Callback& callback) {
            const std::vector<Path> paths = paths_of(files);
            const Keyring keyring = keyring_of(keys);
            const LogVerifyOptions options{
                max_age ? std::optional(whole_seconds_of(*max_age, "max_age")) : std::nullopt,
                all_of(checkpoints, "checkpoints", "one or more LogCheckpoints"), allow_truncated,
                start, verify_options(before, revocations, allow_weak, allow_stale)};
            LogReport report =
                without_gil(callback, [&] { return verify(paths, keyring, options); });
            if (report.status <
                (allow_unsealed_tail ? LogStatus::unsealed_tail : LogStatus::recovered))
                raise_for_log(report);
            return report;
        },
        "files"_a, "keys"_a, nb::kw_only(), "max_age"_a = nb::none(), "checkpoints"_a = nb::none(),
        "allow_truncated"_a = false, "allow_unsealed_tail"_a = false, "start"_a = nb::none(),
        "before"_a = nb::none(), "revocations"_a = nb::none(), "allow_weak"_a = false,
        "allow_stale"_a = false, "progress"_a = nb::none(), doc);
}

void bind_parts_of_report(nb::module_& module) {
    using Lines = LogReport::Lines;
    with_pickling(
        record_class<Lines>(module, "LogLines", "A range of lines in one file, counted from 1."),
        &Lines::file, &Lines::first, &Lines::last)
        .def_ro("file", &Lines::file)
        .def_ro("first", &Lines::first)
        .def_ro("last", &Lines::last, "None if the range runs to the end of the file.");

    using Span = LogReport::Span;
    with_pickling(
        record_class<Span>(
            module, "LogSpan",
            "A run of seals, and how much they cover. The times are the writer's claims."),
        &Span::first, &Span::last, &Span::first_time, &Span::last_time, &Span::records,
        &Span::bytes)
        .def_ro("first_period", &Span::first)
        .def_ro("last_period", &Span::last)
        .def_ro("first_time", &Span::first_time)
        .def_ro("last_time", &Span::last_time)
        .def_ro("records", &Span::records, "The number of whole lines.")
        .def_ro("size", &Span::bytes, "The number of bytes.");

    using Recovery = LogReport::Recovery;
    with_pickling(record_class<Recovery>(
                      module, "LogRecovery",
                      "A seal of lines that a crash left unsealed, and so open to change."),
                  &Recovery::period, &Recovery::lines)
        .def_ro("period", &Recovery::period)
        .def_ro("lines", &Recovery::lines);

    using Loss = LogReport::Loss;
    with_pickling(
        record_class<Loss>(
            module, "LogLoss",
            "The end of a file that was copied too early, as by logrotate's copytruncate."),
        &Loss::lines, &Loss::missing_records, &Loss::missing_bytes)
        .def_ro("lines", &Loss::lines, "The lines that are missing, or cannot be checked.")
        .def_ro("missing_records", &Loss::missing_records)
        .def_ro("missing_bytes", &Loss::missing_bytes);

    with_pickling(record_class<TimeSpan>(
                      module, "TimeSpan",
                      "The time of which an excerpt leaves nothing out, by the writer's clock."),
                  &TimeSpan::after, &TimeSpan::before)
        .def_ro("after", &TimeSpan::after, "None if the excerpt starts where the log does.")
        .def_ro("before", &TimeSpan::before);

    using Step = LogReport::ClockStep;
    with_pickling(record_class<Step>(module, "LogClockStep",
                                     "A jump of the writer's clock between two seals."),
                  &Step::period, &Step::from, &Step::to)
        .def_ro("period", &Step::period, "The period of the later seal.")
        .def_ro("before", &Step::from)
        .def_ro("after", &Step::to);
}

}  // namespace

void raise_for_log(const LogReport& report) {
    const nb::object exception = exception_for(name_of(report.status), report.explanation());
    exception.attr("report") = LogReport(report);
    raise(exception);
}

void bind_log_verifier(nb::module_& module) {
    file_class<LogCheckpoint, parse_log_checkpoint, read_log_checkpoint>(
        module, "LogCheckpoint", {"fingerprint", "period"},
        "Records one seal. Kept out of a thief's reach, it shows that the log reached that seal.")
        .def_ro("fingerprint", &LogCheckpoint::fingerprint, "The fingerprint of the log's key.")
        .def_ro("period", &LogCheckpoint::period);
    bind_parts_of_report(module);

    with_pickling(record_class<LogReport>(module, "LogReport", "What verifying a log found."),
                  &LogReport::files, &LogReport::covered, &LogReport::last_good,
                  &LogReport::past_cutoff, &LogReport::damage, &LogReport::split_record,
                  &LogReport::unsealed_bytes, &LogReport::continues, &LogReport::status,
                  &LogReport::problem, &LogReport::recoveries, &LogReport::recovery_count,
                  &LogReport::clock_steps, &LogReport::clock_step_count, &LogReport::warnings,
                  &LogReport::losses, &LogReport::loss_count, &LogReport::complete)
        .def_ro("files", &LogReport::files, "The log's files, oldest first.")
        .def_ro("covered", &LogReport::covered,
                "The trusted part: the seals before any damage and any cutoff.")
        .def_ro("checkpoint", &LogReport::last_good, "A checkpoint for the last trusted seal.")
        .def_ro("past_cutoff", &LogReport::past_cutoff,
                "The seals that are genuine, but were made in or after the cutoff period.")
        .def_ro("damage", &LogReport::damage, "Where verifying stopped.")
        .def_ro("split_record", &LogReport::split_record,
                "The line within which `covered` ends. Only its start is trusted.")
        .def_ro("unsealed_bytes", &LogReport::unsealed_bytes)
        .def_ro("continues", &LogReport::continues,
                "Whether a rotation closed the last file, so that the log goes on in another.")
        .def_prop_ro(
            "status", [](const LogReport& self) { return name_of(self.status); },
            "As in the command's JSON, such as 'intact' or 'stray-file'.")
        .def_ro("recoveries", &LogReport::recoveries, "The first 100 of `recovery_count`.")
        .def_ro("recovery_count", &LogReport::recovery_count)
        .def_ro("clock_steps", &LogReport::clock_steps, "The first 100 of `clock_step_count`.")
        .def_ro("clock_step_count", &LogReport::clock_step_count)
        .def_ro("losses", &LogReport::losses, "The first 100 of `loss_count`.")
        .def_ro("loss_count", &LogReport::loss_count)
        .def_ro("complete", &LogReport::complete,
                "For an excerpt, unless the writer's clock jumped in it.")
        .def_ro("warnings", &LogReport::warnings, "What you should know besides the verdict.");

    add_log_check(
        module, "verify_log", verify_log,
        R"(Returns a report on a log, or raises a VerificationError unless all of it is to be trusted.

`files` are the log's files, in any order. A log whose end was cut off looks like a quiet one, so
give at least one of the first three options.

max_age: the last seal must be no older than this.
checkpoints: the log must contain these seals, which earlier reports gave.
allow_truncated: the log may end anywhere.
allow_unsealed_tail: unsealed bytes may follow the last seal, as they do while a log is written.
start: the log may start right after this seal, because its oldest files have been deleted.
before, revocations: cutoffs, as for a Verifier.)");
    add_log_check(module, "verify_seals", verify_seals,
                  "Like `verify_log`, for a witness that has only the seals. It checks no bytes.");
}

}  // namespace fsig::python
