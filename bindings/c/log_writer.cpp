#include "bindings/c/handles.hpp"

using namespace fsig;
using namespace fsig::capi;

fsig_status fsig_log_open(const char* secret_file, const char* log, const fsig_options* options,
                          fsig_log_writer** out) {
    return guard_new(out, [&] {
        LogWriterOptions chosen = options_of(options).log_writer;
        chosen.key = options_of(options).signer();
        return WriterAndWarning{
            LogWriter::open(given(secret_file, "secret_file"), given(log, "log"), chosen)};
    });
}

fsig_status fsig_log_append(fsig_log_writer* writer, const void* bytes, size_t size) {
    return guard([&] { held(writer, "writer").writer.append(view(bytes, size, "bytes")); });
}

fsig_status fsig_log_append_records(fsig_log_writer* writer, const void* records, size_t size) {
    return guard(
        [&] { held(writer, "writer").writer.append_records(view(records, size, "records")); });
}

fsig_status fsig_log_note_lost(fsig_log_writer* writer, uint64_t records) {
    return guard([&] { held(writer, "writer").writer.note_lost(records); });
}

fsig_status fsig_log_listen(fsig_log_writer* writer, const char* socket) {
    return guard([&] { held(writer, "writer").writer.listen(given(socket, "socket")); });
}

fsig_status fsig_log_seal(fsig_log_writer* writer) {
    return guard([&] { held(writer, "writer").writer.seal(); });
}

fsig_status fsig_log_rotate(fsig_log_writer* writer) {
    return guard([&] { held(writer, "writer").writer.rotate(); });
}

fsig_status fsig_log_take_warning(fsig_log_writer* writer, char* buffer, size_t* size) {
    return guard([&] {
        WriterAndWarning& log = held(writer, "writer");
        if (log.warning.empty()) log.warning = log.writer.take_warning().value_or("");
        give_text(log.warning, buffer, size);
        log.warning.clear();
    });
}

fsig_status fsig_log_writer_period(const fsig_log_writer* writer, uint64_t* out) {
    return guard([&] { *given(out, "out") = held(writer, "writer").writer.period().value; });
}

fsig_status fsig_log_finish(fsig_log_writer* writer) {
    return guard([&] { held(writer, "writer").writer.finish(); });
}

fsig_status fsig_log_connect(const char* socket, const fsig_options* options,
                             fsig_log_client** out) {
    return guard_new(out, [&] {
        return LogClient(given(socket, "socket"),
                         options_of(options).timeout.value_or(LogClient::default_wait));
    });
}

fsig_status fsig_log_send(fsig_log_client* client, const void* records, size_t size) {
    return guard([&] { held(client, "client").send(view(records, size, "records")); });
}

fsig_status fsig_log_client_note_lost(fsig_log_client* client, uint64_t records) {
    return guard([&] { held(client, "client").note_lost(records); });
}
