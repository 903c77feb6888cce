#include <fmt/format.h>

#include "bindings/python/core/parts.hpp"

namespace fsig::python {
namespace {

using OpenWriter = Exclusive<LogWriter>;

/// Runs on the writer's own thread, which must not wait for the GIL.
void report_timed_failure(const std::optional<Error>& failure) {
    if (!failure) return;
    static_cast<void>(std::fputs(
        fmt::format("fsig: the log is not being sealed: {:?}\n", std::string_view(failure->what()))
            .c_str(),
        stderr));
}

/// A seal that is stopped leaves the writer unusable, so Ctrl-C stops only one that is slow.
template <class Action>
auto sealing(OpenWriter& self, Action action) {
    return self.use([&](LogWriter& writer, const Progress& progress) {
        using Clock = std::chrono::steady_clock;
        const ProgressScope scope([&, began = Clock::now()](const ProgressReport& report) {
            if (Clock::now() - began >= std::chrono::seconds(2)) progress(report);
        });
        return std::invoke(action, writer);
    });
}

OpenWriter open_writer(const Path& secret_file, const Path& log, const AnyPassphrase& passphrase,
                       const std::optional<Path>& ratchet, Seconds lock_wait, Seconds seal_after,
                       Seconds heartbeat, const Integer& seal_bytes,
                       const std::optional<Integer>& rotate_bytes) {
    const LogWriterOptions options{
        signer_options(passphrase, ratchet, lock_wait),
        milliseconds_of(seal_after, "seal_after"),
        milliseconds_of(heartbeat, "heartbeat"),
        count_of(seal_bytes, "seal_bytes"),
        rotate_bytes ? std::optional(count_of(*rotate_bytes, "rotate_bytes")) : std::nullopt,
        report_timed_failure};
    LogWriter writer = without_gil({}, [&] { return LogWriter::open(secret_file, log, options); });
    warn_of(writer.take_warning());
    return OpenWriter(std::move(writer));
}

}  // namespace

void bind_log_writer(nb::module_& module) {
    const LogWriterOptions defaults;
    closable_class<OpenWriter>(
        module, "LogWriter",
        R"(Appends to a log and seals it. Use it in a `with` statement, whose end makes the last seal.

A seal is a signature on the previous seal, the bytes added since, and the time. The key moves on
after each seal, so a thief who steals it cannot change what was sealed earlier.

In a nested scheme a seal can take minutes. Ctrl-C abandons one that has taken over two seconds. You
must then open the log again, which seals those records as recovered.)",
        [](OpenWriter& self) { self.close_with([](LogWriter writer) { writer.finish(); }); },
        "Seals whatever is unsealed, and unlocks the log and its key.")
        .def_static("open", &open_writer, "secret_file"_a, "log"_a, nb::kw_only(),
                    "passphrase"_a = nb::none(), "ratchet"_a = nb::none(),
                    "lock_wait"_a = Seconds(defaults.key.lock_wait).count(),
                    "seal_after"_a = Seconds(defaults.seal_after).count(),
                    "heartbeat"_a = Seconds(defaults.heartbeat).count(),
                    "seal_bytes"_a = defaults.seal_bytes, "rotate_bytes"_a = nb::none(),
                    R"(Opens and locks a log, and a key that `keygen` made with `log=True`.

A thread of its own seals when a record has been unsealed for `seal_after`, when `seal_bytes` are unsealed, and
after each `heartbeat` of idleness. With `rotate_bytes`, the log is rotated at that size.)")
        .def(
            "append",
            [](OpenWriter& self, const Bytes& data) {
                warn_of(sealing(self, [&](LogWriter& writer) {
                    writer.append(data);
                    return writer.take_warning();
                }));
            },
            "data"_a, "Appends any bytes. End each record with b'\\n'.")
        .def(
            "seal", [](OpenWriter& self) { sealing(self, &LogWriter::seal); },
            "Makes a seal now, which also makes the records durable.")
        .def(
            "rotate", [](OpenWriter& self) { return sealing(self, &LogWriter::rotate); },
            "Closes the log's file with a seal, goes on in a new one, and returns the old one's "
            "path.")
        .def_prop_ro("public_key", OpenWriter::method(&LogWriter::public_key))
        .def_prop_ro("period", OpenWriter::method(&LogWriter::period),
                     "The period in which the next seal will be signed.")
        .def_prop_ro("recovered_bytes", OpenWriter::method(&LogWriter::recovered_bytes),
                     "How many bytes a crash had left unsealed when the log was opened.");
}

}  // namespace fsig::python
