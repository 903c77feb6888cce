#include "tests/support/capi.hpp"

namespace capi_test {
namespace {

using Checkpoint = Owned<fsig_log_checkpoint, fsig_log_checkpoint_free>;

/// Seal 1 has the lines "one" and "two", and seal 2 has "three".
struct Log {
    Log() {
        expect(fsig_options_set_flags(options, FSIG_FOR_LOG | FSIG_ALLOW_TRUNCATED));
        expect(fsig_keygen("mmm(ed25519)", nullptr, (folder / "k.key").c_str(),
                           (folder / "k.pub").c_str(), options));
        expect(fsig_public_key_read((folder / "k.pub").c_str(), key.out()));
        expect(fsig_options_set_seal_bytes(options, 8));
        expect(fsig_options_set_seal_times(options, 3'600'000, 7'200'000));
        expect(fsig_log_open((folder / "k.key").c_str(), path.c_str(), options, writer.out()));
        expect(fsig_log_append(writer, "one\ntwo\nthree\n", 14));
        expect(fsig_log_finish(writer));
    }

    fsig_status verify(const fsig_options* how, decltype(fsig_log_verify) call = fsig_log_verify) {
        const char* const file = path.c_str();
        fsig_public_key* const keys = key;
        return call(&file, 1, &keys, 1, how, report.out());
    }

    [[nodiscard]] fsig_log_span covered() const {
        fsig_log_span span;
        expect(fsig_log_report_covered(report, &span));
        return span;
    }

    Folder folder;
    Path path = folder / "log";
    Options options;
    PublicKey key;
    Owned<fsig_log_writer, fsig_log_writer_free> writer;
    Owned<fsig_log_report, fsig_log_report_free> report;
};

int keep_record(void* all, const fsig_log_record* record) {
    *static_cast<std::string*>(all) += std::to_string(record->line) + ":" +
                                       std::string(fsig::text_of({record->bytes, record->size})) +
                                       " ";
    return 0;
}

}  // namespace

TEST_CASE("C: a client sends to a writer, and a span of the log is extracted", "[capi_logs]") {
    Log log;
    const Path socket = log.folder / "s";
    Owned<fsig_log_client, fsig_log_client_free> client;
    expect(fsig_log_listen(log.writer, socket.c_str()));
    expect(fsig_log_connect(socket.c_str(), nullptr, client.out()));
    expect(fsig_log_client_note_lost(client, 2));
    expect(fsig_log_send(client, "four", 4));
    expect(fsig_log_note_lost(log.writer, 1));
    expect(fsig_log_append_records(log.writer, "five", 4));
    expect(fsig_log_finish(log.writer));
    CHECK(
        read_text(log.path).ends_with("three\nfsig: 2 records were lost before this line\nfour\n"
                                      "fsig: 1 record was lost before this line\nfive\n"));

    const Path excerpt = log.folder / "excerpt";
    const char* const file = log.path.c_str();
    fsig_public_key* const keys = log.key;
    std::int64_t since = 0;
    std::int64_t until = fsig::now().time_since_epoch().count();
    expect(fsig_log_extract_span(&file, 1, &since, &until, excerpt.c_str(), nullptr));
    expect(fsig_log_verify_excerpt(excerpt.c_str(), &keys, 1, nullptr, nullptr, nullptr,
                                   log.report.out()));
    std::int64_t after = 0;
    std::int64_t before = 0;
    expect(fsig_log_report_complete(log.report, &after, &before));
    CHECK((since == -1 && after == -1 && before == until && before == log.covered().last_time));
    CHECK(log.covered().records == 7);
}

TEST_CASE("C: only a log that is wholly sealed and trusted gives FSIG_OK", "[capi_logs]") {
    Log log;
    expect(log.verify(nullptr), FSIG_INVALID_ARGUMENT, "quiet");
    CHECK(log.report == nullptr);
    expect(log.verify(log.options));
    CHECK((log.covered().records == 3 && log.covered().seals == 3));

    Checkpoint seen;
    expect(fsig_log_report_checkpoint(log.report, seen.out()));
    expect(fsig_log_checkpoint_write(seen, (log.folder / "seen").c_str(), nullptr));
    expect(fsig_log_checkpoint_read((log.folder / "seen").c_str(), seen.out()));
    const std::string saved = text(fsig_log_checkpoint_text, seen);
    expect(fsig_log_checkpoint_parse(saved.data(), saved.size(), seen.out()));
    CHECK(number(fsig_log_checkpoint_period, seen) == 2);
    Options strict;
    expect(fsig_options_add_log_checkpoint(strict, seen));
    expect(fsig_options_set_max_age(strict, 3600));

    expect(fsig_log_append(log.writer, "4\n", 2));
    expect(log.verify(strict), FSIG_LOG_UNSEALED_TAIL, "2 unsealed bytes");
    CHECK(number(fsig_log_report_unsealed_bytes, log.report) == 2);
    expect(fsig_log_seal(log.writer));

    expect(fsig_options_set_before(log.options, 2));
    expect(log.verify(log.options), FSIG_AFTER_CUTOFF);
    fsig_log_span late;
    expect(fsig_log_report_past_cutoff(log.report, &late));
    CHECK((log.covered().records == 2 && late.first_period == 2 && late.records == 2));

    write_text(log.path, "one\ntwo\nTHREE\n4\n");
    expect(log.verify(strict, fsig_log_verify_seals));
    expect(log.verify(strict), FSIG_LOG_TAMPERED, "log, line 3");
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    std::array<char, 4096> file{};
    std::size_t size = file.size();
    expect(fsig_log_report_damage(log.report, &first, &last, file.data(), &size));
    CHECK((first == 3 && last == 3 && file.data() == log.path));

    const std::string seals = read_text(log.folder / "log.seals");
    std::size_t cut = 0;
    for (int line = 0; line < 3; ++line) cut = seals.find('\n', cut) + 1;
    write_text(log.folder / "log.seals", seals.substr(0, cut));
    expect(log.verify(strict), FSIG_LOG_CUT_SHORT);
}

TEST_CASE("C: a rotated log needs its start, and a failed rotation warns once", "[capi_logs]") {
    Log log;
    expect(fsig_log_rotate(log.writer));
    CHECK(number(fsig_log_writer_period, log.writer) == 5);
    expect(log.verify(log.options), FSIG_LOG_BEGINNING_MISSING, "beginning is missing");
    Checkpoint start;
    expect(fsig_log_report_checkpoint(log.report, start.out()), FSIG_INVALID_ARGUMENT);
    log.path = log.folder / "log.0000000003";
    expect(log.verify(log.options));
    expect(fsig_log_report_checkpoint(log.report, start.out()));
    expect(fsig_options_set_log_start(log.options, start));
    expect(fsig_options_set_before(log.options, 100));
    log.path = log.folder / "log";
    expect(log.verify(log.options));
    CHECK(text(fsig_log_report_warnings, log.report).find("the cutoff is period 100") !=
          std::string::npos);
    CHECK(number(fsig_log_report_recoveries, log.report) == 0);

    expect(fsig_options_set_rotate_bytes(log.options, 1));
    expect(fsig_log_open((log.folder / "k.key").c_str(), log.path.c_str(), log.options,
                         log.writer.out()));
    write_text(log.folder / "log.0000000005", "in the way");
    expect(fsig_log_append(log.writer, "x\n", 2));
    std::array<char, 4096> warning{};
    std::size_t size = 1;
    expect(fsig_log_take_warning(log.writer, warning.data(), &size), FSIG_SHORT_BUFFER);
    expect(fsig_log_take_warning(log.writer, warning.data(), &size));
    CHECK(std::string_view(warning.data()).starts_with("not rotated"));
    expect(fsig_log_take_warning(log.writer, warning.data(), &size));
    CHECK(size == 1);
}

TEST_CASE("C: seals are listed, and an excerpt gives only trusted records", "[capi_logs]") {
    Log log;
    const char* const file = log.path.c_str();
    std::vector<std::pair<std::uint64_t, unsigned>> rows;
    const auto keep_row = [](void* all, const fsig_listed_seal* seal) {
        static_cast<decltype(rows)*>(all)->emplace_back(seal->last_line, seal->flags);
        return 0;
    };
    expect(fsig_log_list(&file, 1, keep_row, &rows));
    CHECK(rows == decltype(rows){{0, FSIG_LOG_OPENS}, {2, 0}, {3, 0}});
    expect(fsig_log_list(
               &file, 1, [](void*, const fsig_listed_seal*) { return 1; }, nullptr),
           FSIG_STOPPED);

    const Path excerpt = log.folder / "x";
    std::uint64_t first = 2;
    std::uint64_t last = 2;
    expect(fsig_log_extract(file, &first, &last, excerpt.c_str(), nullptr));
    CHECK((first == 1 && last == 2));
    fsig_public_key* const keys = log.key;
    std::string records;
    expect(fsig_options_set_before(log.options, 1));
    expect(fsig_log_verify_excerpt(excerpt.c_str(), &keys, 1, log.options, keep_record, &records,
                                   nullptr),
           FSIG_AFTER_CUTOFF);
    expect(fsig_log_verify_excerpt(excerpt.c_str(), &keys, 1, nullptr, keep_record, &records,
                                   log.report.out()));
    CHECK((records == "1:one 2:two " && log.covered().records == 2));
}

}  // namespace capi_test
