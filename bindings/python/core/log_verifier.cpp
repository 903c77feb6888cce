#include "bindings/python/core/arguments.hpp"
#include "bindings/python/core/classes.hpp"
#include "bindings/python/core/errors.hpp"
#include "bindings/python/core/parts.hpp"

namespace fsig::python {
namespace {

const char* class_for(LogStatus status) {
    switch (status) {
    case LogStatus::after_cutoff:
        return "AfterCutoff";
    case LogStatus::cut_short:
        return "CutShort";
    case LogStatus::from_future:
        return "FromFuture";
    case LogStatus::stale:
        return "Stale";
    case LogStatus::unsealed_tail:
        return "UnsealedTail";
    case LogStatus::tampered:
    case LogStatus::recovered:
    case LogStatus::intact:
        break;
    }
    return "Tampered";
}

void add_log_check(nb::module_& module, const char* name, decltype(verify_seals) verify,
                   const char* doc) {
    module.def(
        name,
        [verify](const OneOrMany<Path>& files, const AnyKeys& keys,
                 const std::optional<Seconds>& max_age, const OneOrMany<LogCheckpoint>& checkpoints,
                 bool allow_truncated, bool allow_unsealed_tail,
                 const std::optional<LogCheckpoint>& start, const Cutoff& before,
                 const OneOrMany<Revocation>& revocations, bool allow_weak,
                 const Callback& callback) {
            const std::vector<Path> paths = paths_of(files);
            const Trust trust = Trust::for_log(keys, before, revocations, allow_weak);
            LogVerifyOptions options{
                max_age ? std::optional(whole_seconds_of(*max_age, "max_age")) : std::nullopt,
                all_of(checkpoints, "checkpoints", "one or more LogCheckpoints"), allow_truncated,
                start, trust.options};
            LogDetails details = without_gil(callback, [&](const Progress& progress) {
                options.progress = progress;
                return verify(paths, trust.keys, options);
            });
            if (details.status <
                (allow_unsealed_tail ? LogStatus::unsealed_tail : LogStatus::recovered))
                raise_for_log(details);
            return details;
        },
        "files"_a, "keys"_a, nb::kw_only(), "max_age"_a = nb::none(), "checkpoints"_a = nb::none(),
        "allow_truncated"_a = false, "allow_unsealed_tail"_a = false, "start"_a = nb::none(),
        "before"_a = nb::none(), "revocations"_a = nb::none(), "allow_weak"_a = false,
        "progress"_a = nb::none(), doc);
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

    using Step = LogReport::ClockStep;
    with_pickling(record_class<Step>(module, "LogClockStep",
                                     "A jump of the writer's clock between two seals."),
                  &Step::period, &Step::from, &Step::to)
        .def_ro("period", &Step::period, "The period of the later seal.")
        .def_ro("before", &Step::from)
        .def_ro("after", &Step::to);
}

}  // namespace

void raise_for_log(const LogDetails& details) {
    const nb::object exception = exception_named(class_for(details.status), details.explanation());
    exception.attr("report") = LogDetails(details);
    raise(exception);
}

void bind_log_verifier(nb::module_& module) {
    file_class<LogCheckpoint, parse_log_checkpoint, read_log_checkpoint>(
        module, "LogCheckpoint", {"fingerprint", "period"},
        "Records one seal. Kept out of a thief's reach, it shows that the log reached that seal.")
        .def_ro("fingerprint", &LogCheckpoint::fingerprint, "The fingerprint of the log's key.")
        .def_ro("period", &LogCheckpoint::period);
    bind_parts_of_report(module);

    with_pickling(record_class<LogDetails>(module, "LogReport", "What verifying a log found."),
                  &LogDetails::files, &LogDetails::covered, &LogDetails::last_good,
                  &LogDetails::past_cutoff, &LogDetails::damage, &LogDetails::split_record,
                  &LogDetails::unsealed_bytes, &LogDetails::continues,
                  &LogDetails::beginning_missing, &LogDetails::file_not_given,
                  &LogDetails::stray_file, &LogDetails::recoveries, &LogDetails::recovery_count,
                  &LogDetails::clock_steps, &LogDetails::clock_step_count, &LogDetails::warnings)
        .def_ro("files", &LogDetails::files, "The log's files, oldest first.")
        .def_ro("covered", &LogDetails::covered,
                "The trusted part: the seals before any damage and any cutoff.")
        .def_ro("checkpoint", &LogDetails::last_good, "A checkpoint for the last trusted seal.")
        .def_ro("past_cutoff", &LogDetails::past_cutoff,
                "The seals that are genuine, but were made in or after the cutoff period.")
        .def_ro("damage", &LogDetails::damage, "The lines that were tampered with.")
        .def_ro("split_record", &LogDetails::split_record,
                "The line within which `covered` ends. Only its start is trusted.")
        .def_ro("unsealed_bytes", &LogDetails::unsealed_bytes)
        .def_ro("continues", &LogDetails::continues,
                "Whether a rotation closed the last file, so that the log goes on in another.")
        .def_ro("beginning_missing", &LogDetails::beginning_missing,
                "Whether earlier files, or a `start`, are needed.")
        .def_ro("file_not_given", &LogDetails::file_not_given,
                "Whether a rotated file is there, but was left out.")
        .def_ro("stray_file", &LogDetails::stray_file,
                "Whether `damage` names a file that has no seals and is not needed.")
        .def_ro("recoveries", &LogDetails::recoveries, "The first 100 of `recovery_count`.")
        .def_ro("recovery_count", &LogDetails::recovery_count)
        .def_ro("clock_steps", &LogDetails::clock_steps, "The first 100 of `clock_step_count`.")
        .def_ro("clock_step_count", &LogDetails::clock_step_count)
        .def_ro("warnings", &LogDetails::warnings, "What you should know besides the verdict.");

    add_log_check(
        module, "verify_log", verify_log_in_detail,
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
