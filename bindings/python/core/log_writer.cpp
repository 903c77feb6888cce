#include <fmt/format.h>

#include "bindings/python/core/parts.hpp"
#include "src/messages.hpp"

namespace fsig::python {
namespace {

/// All that it takes to open a log again, which a `LogHandler` may have to.
struct Opener {
    Path secret_file, log;
    LogWriterOptions options;
};

struct OpenWriter {
    Exclusive<LogWriter> writer;
    std::optional<Opener> opener;  // until it is closed

    template <class Member>
    static auto method(Member member) {
        return [member](OpenWriter& self) { return self.writer.use(member); };
    }
};

using OpenSender = Exclusive<LogClient>;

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
    return self.writer.use([&](LogWriter& writer, const Progress& progress) {
        using Clock = std::chrono::steady_clock;
        const ProgressScope scope([&, began = Clock::now()](const ProgressReport& report) {
            if (Clock::now() - began >= std::chrono::seconds(2)) progress(report);
        });
        return std::invoke(action, writer);
    });
}

OpenWriter open_with(const Opener& opener) {
    LogWriter writer = without_gil(
        {}, [&] { return LogWriter::open(opener.secret_file, opener.log, opener.options); });
    warn_of(writer.take_warning());
    // The process may change its folder before it opens the log again.
    Opener again{absolute(opener.secret_file), absolute(opener.log), opener.options};
    if (auto& ratchet = again.options.key.ratchet; ratchet && *ratchet != in_tpm)
        ratchet = absolute(*ratchet);
    return {Exclusive(std::move(writer)), std::move(again)};
}

/// Makes a method that appends its argument through `append`.
auto appending(void (LogWriter::*append)(ByteView, std::size_t*)) {
    return [append](OpenWriter& self, const Bytes& data) {
        warn_of(sealing(self, [&](LogWriter& writer) {
            (writer.*append)(data, nullptr);
            return writer.take_warning();
        }));
    };
}

void bind_log_client(nb::module_& module) {
    closable_class<OpenSender>(
        module, "LogClient",
        R"(Sends records to a log's writer that listens on a socket, such as `fsig log append --socket`.

It connects when it has to, so it outlives a restart of the writer, and a forked child may go on
using it.)",
        &OpenSender::close, "Closes the connection.")
        .def(
            "__init__",
            [](OpenSender* self, const Path& socket, Seconds wait) {
                new (self)
                    OpenSender([path = absolute(socket), time = milliseconds_of(wait, "wait")] {
                        return LogClient(path, time);
                    });
            },
            "socket"_a, nb::kw_only(), "wait"_a = Seconds(LogClient::default_wait).count(),
            "`wait` is how long `send` waits for a writer that is not there.")
        .def(
            "send",
            [](OpenSender& self, const Bytes& records) {
                self.use([&](LogClient& client) { client.send(records); });
            },
            "records"_a,
            R"(Returns once these lines are in the log's file. It adds a line feed unless they end with one.

Lines that a dying writer did not acknowledge are sent again, and so may be in the log twice.)")
        .def(
            "note_lost",
            [](OpenSender& self, const Integer& records) {
                self.use([count = count_of(records, "records")](LogClient& client) {
                    client.note_lost(count);
                });
            },
            "records"_a, "Has the next `send` log that you gave up on so many records.");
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
    return open_with({secret_file, log, options});
}

}  // namespace

void bind_log_writer(nb::module_& module) {
    bind_log_client(module);
    module.def(
        "_escaped", [](const Bytes& text) { return fsig::escaped(text_of(text)); }, "text"_a);
    nb::class_<Opener> opener_class(module, "_LogOpener");

    const LogWriterOptions defaults;
    closable_class<OpenWriter>(
        module, "LogWriter",
        R"(Appends to a log and seals it. Use it in a `with` statement, whose end makes the last seal.

A seal is a signature on the previous seal, the bytes added since, and the time. The key moves on
after each seal, so a thief who steals it cannot change what was sealed earlier.

In a nested scheme a seal can take minutes. Ctrl-C abandons one that has taken over two seconds. You
must then open the log again, which seals those records as recovered.)",
        [](OpenWriter& self) {
            self.opener.reset();
            self.writer.close_with([](LogWriter writer) { writer.finish(); });
        },
        "Stops listening, seals whatever is unsealed, and unlocks the log and its key.")
        .def_static("open", &open_writer, "secret_file"_a, "log"_a, nb::kw_only(),
                    "passphrase"_a = nb::none(), "ratchet"_a = nb::none(),
                    "lock_wait"_a = Seconds(defaults.key.lock_wait).count(),
                    "seal_after"_a = Seconds(defaults.seal_after).count(),
                    "heartbeat"_a = Seconds(defaults.heartbeat).count(),
                    "seal_bytes"_a = defaults.seal_bytes, "rotate_bytes"_a = nb::none(),
                    R"(Opens and locks a log, and a key that `keygen` made with `log=True`.

A thread of its own seals when a record has been unsealed for `seal_after`, when `seal_bytes` are unsealed, and
after each `heartbeat` of idleness. With `rotate_bytes`, the log is rotated at that size.)")
        .def("append", appending(&LogWriter::append), "data"_a,
             "Appends any bytes. End each record with b'\\n'.")
        .def("append_records", appending(&LogWriter::append_records), "records"_a,
             R"(Appends whole lines. Use this one while the writer listens.

It first ends a line that a crash has left unfinished, and adds a line feed unless `records` ends
with one.)")
        .def(
            "note_lost",
            [](OpenWriter& self, const Integer& records) {
                sealing(self, [count = count_of(records, "records")](LogWriter& writer) {
                    writer.note_lost(count);
                });
            },
            "records"_a,
            "Logs that so many records were lost. A writer that has failed leaves that to the "
            "next.")
        .def(
            "listen",
            [](OpenWriter& self, const Path& socket, bool any_user) {
                self.writer.use([&](LogWriter& writer) {
                    writer.listen(socket, any_user ? LogSenders::any_user : LogSenders::this_user);
                });
            },
            "socket"_a, nb::kw_only(), "any_user"_a = false,
            R"(From now on, also takes records from each `LogClient` of `socket`.

Only this user and root may send. With `any_user`, so may anyone who can reach the socket's folder.)")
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
                     "How many bytes a crash had left unsealed when the log was opened.")
        .def_ro("_opener", &OpenWriter::opener, nb::rv_policy::copy);
    opener_class.def_ro("secret_file", &Opener::secret_file).def("open", [](Opener opener) {
        opener.options.key.lock_wait = {};
        return open_with(opener);
    });
}

}  // namespace fsig::python
