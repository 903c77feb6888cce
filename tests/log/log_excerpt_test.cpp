#include "formats/armor_reader.hpp"
#include "formats/excerpt_format.hpp"
#include "src/encoding/codec.hpp"
#include "tests/support/log.hpp"

namespace log_excerpt_test {

using namespace test;
using fsig::LogExcerpt;
using fsig::LogRecord;
using fsig::LogStatus;
using fsig::detail::ExcerptHead;
using fsig::detail::Kind;
using fsig::detail::Seal;

namespace {

struct ExcerptedLog : SealedLog {
    Folder elsewhere;
    Path excerpt = elsewhere / "x";

    explicit ExcerptedLog(const std::vector<std::string>& texts,
                          const char* scheme = "isum(6,ed25519)")
        : SealedLog(scheme) {
        fsig::LogWriter writer = open();
        for (const std::string& text : texts) append_and_seal(writer, text);
    }

    [[nodiscard]] fsig::Extraction extract(std::uint64_t first, std::uint64_t last) const {
        std::string text;
        const auto made =
            fsig::extract_log(path, {first, last}, [&](std::string_view more) { text += more; });
        write_text(excerpt, text);
        return made;
    }

    [[nodiscard]] LogExcerpt check(const fsig::Clock& clock = {}) const {
        return LogExcerpt::verify(excerpt, {&key.public_key, 1},
                                  {.allow_weak = true, .clock = clock});
    }

    [[nodiscard]] LogExcerpt check_payload(fsig::ByteView payload) const {
        write_text(excerpt, std::string(fsig::text_of(
                                fsig::detail::armor({Kind::log_excerpt, 1}, payload).view())));
        return check();
    }

    [[nodiscard]] Seal seal(std::size_t period) const {
        const std::string lines = read_text(fsig::detail::seals_path(path));
        std::size_t at = 0;
        for (std::size_t i = 0; i <= period; ++i) at = lines.find('\n', at) + 1;
        return Seal::from_line(lines.substr(at, lines.find('\n', at) - at)).value();
    }

    /// The payload of an excerpt of any choice of the log's seals.
    [[nodiscard]] Bytes payload(std::optional<std::size_t> before,
                                std::initializer_list<std::size_t> periods) const {
        fsig::detail::Writer out;
        out.bytes(ExcerptHead{key.public_key.fingerprint(), periods.size(),
                              before ? std::optional(seal(*before)) : std::nullopt}
                      .encode());
        for (const std::size_t period : periods) {
            const Seal each = seal(period);
            out.bytes(fsig::detail::encode_for_excerpt(each));
            out.bytes(fsig::bytes_of(text().substr(each.start, each.end - each.start)));
        }
        return out.take();
    }
};

}  // namespace

TEST_CASE("an excerpt has the fewest seals that cover its lines", "[log_excerpt]") {
    Random random(GENERATE(1U, 2U, 3U, 4U));
    std::vector<std::string> texts(12);
    // For each byte of the log, its line and its seal.
    std::vector<std::pair<std::uint64_t, std::uint64_t>> places;
    std::uint64_t line = 1;
    for (std::size_t i = 0; i < texts.size(); ++i) {
        for (auto left = random.below(4); left > 0; --left) {
            places.emplace_back(line, i + 1);
            texts[i] += random.below(2) == 0 ? '\n' : static_cast<char>('a' + i);
            line += texts[i].back() == '\n' ? 1U : 0U;
        }
    }
    const ExcerptedLog log(texts);
    const std::string text = log.text();
    const std::uint64_t lines = places.back().first;
    const auto offset_of = [&](auto member, std::uint64_t least) {
        return static_cast<std::size_t>(std::ranges::lower_bound(places, least, {}, member) -
                                        places.begin());
    };
    using Place = decltype(places)::value_type;
    for (std::uint64_t first = 1; first <= lines; ++first) {
        for (std::uint64_t last = first; last <= lines; ++last) {
            const fsig::Extraction made = log.extract(first, last);
            REQUIRE(made.first.value == places[offset_of(&Place::first, first)].second);
            REQUIRE(made.last.value == places[offset_of(&Place::first, last + 1) - 1].second);
            const std::size_t start = offset_of(&Place::second, made.first.value);
            const std::size_t end = offset_of(&Place::second, made.last.value + 1);
            REQUIRE((made.lines.first == places[start].first &&
                     made.lines.last == places[end - 1].first));

            std::size_t at = start;
            log.check().for_each_record([&](const LogRecord& record) {
                REQUIRE(record.line ==
                        (start == 0 ? std::optional(places[at].first) : std::nullopt));
                REQUIRE(record.lacks_start == (at != 0 && text[at - 1] != '\n'));
                REQUIRE(record.first_period.value == places[at].second);
                const std::string whole =
                    std::string(fsig::text_of(record.bytes)) + (record.lacks_end ? "" : "\n");
                REQUIRE(whole == text.substr(at, whole.size()));
                at += whole.size();
                REQUIRE(record.period.value == places[at - 1].second);
            });
            REQUIRE(at == end);
        }
    }
    CHECK_ERROR(invalid_argument, "not sealed", log.extract(1, lines + 1));
}

TEST_CASE("a long line comes in pieces, under any scheme", "[log_excerpt]") {
    const std::string most(LogRecord::max_bytes, 'x');
    const ExcerptedLog log({most, "\n" + most + "y\n"}, GENERATE("hw-ro", "frog"));
    static_cast<void>(log.extract(1, 2));
    std::vector<std::tuple<std::size_t, std::uint64_t, bool, bool>> pieces;
    log.check().for_each_record([&](const LogRecord& record) {
        pieces.emplace_back(record.bytes.size(), *record.line, record.continued, record.continues);
    });
    CHECK(pieces == decltype(pieces){{most.size(), 1, false, false},
                                     {most.size(), 2, false, true},
                                     {1, 2, true, false}});
}

TEST_CASE("no byte of an excerpt can be changed", "[log_excerpt]") {
    const ExcerptedLog log({"do not ", "pay\n", "bob\n"}, "isum(2,ed25519)");
    const Bytes honest = log.payload(1, {2, 3});
    REQUIRE(log.check_payload(honest).good());
    for (std::size_t i = 0; i < honest.size(); ++i) {
        Bytes changed = honest;
        changed[i] ^= 1;
        try {
            const LogExcerpt excerpt = log.check_payload(changed);
            // The first bytes name the key.
            CHECK(excerpt.report().status <= LogStatus::other_key);
        } catch (const fsig::Error& error) {
            CHECK((error.code() == Errc::malformed || error.code() == Errc::too_large));
        }
    }
}

TEST_CASE("genuine seals can't be put together to say something else", "[log_excerpt]") {
    const ExcerptedLog log({"one\n", "do not ", "pay\n", "bob\n"});
    // The first two would hide that "pay" is only the end of a line.
    CHECK_ERROR(malformed, "the seal before", log.check_payload(log.payload({}, {3})));
    for (const Bytes& payload : {log.payload(1, {3}), log.payload(0, {1, 3}),
                                 log.payload(2, {4, 3}), log.payload(0, {1, 1})}) {
        const LogExcerpt excerpt = log.check_payload(payload);
        CHECK((excerpt.report().status == LogStatus::tampered && !excerpt.report().covered));
        CHECK_ERROR(invalid_argument, "not to be trusted",
                    excerpt.for_each_record([](const LogRecord&) {}));
    }
    CHECK(log.check_payload(log.payload({}, {0, 1})).good());
    CHECK(log.check([] { return fsig::now() - std::chrono::hours(1); }).report().status ==
          LogStatus::from_future);
}

TEST_CASE("the seals of an empty file don't show that the next line is whole", "[log_excerpt]") {
    const ExcerptedLog log({"", "one\n"});
    const auto is_unproven = [&](const Bytes& payload) {
        bool unproven = false;
        log.check_payload(payload).for_each_record(
            [&](const LogRecord& record) { unproven = record.start_unproven; });
        return unproven;
    };
    CHECK(is_unproven(log.payload(1, {2})));
    CHECK(!is_unproven(log.payload(0, {1, 2})));
    CHECK(!log.extract(1, 1).start_unproven);
}

TEST_CASE("an excerpt's records are those that were verified", "[log_excerpt]") {
    const ExcerptedLog log({"one\n"});
    static_cast<void>(log.extract(1, 1));
    const LogExcerpt excerpt = log.check();
    write_text(log.excerpt, "changed");
    std::string text;
    excerpt.for_each_record([&](const LogRecord& record) { text += fsig::text_of(record.bytes); });
    CHECK(text == "one");
}

TEST_CASE("the parser of excerpts keeps to its limits", "[log_excerpt]") {
    using fsig::detail::Writer;
    const ExcerptedLog log({"one\n"});
    const auto head = [&](std::uint64_t seals) {
        return ExcerptHead{log.key.public_key.fingerprint(), seals, log.seal(0)}.encode();
    };
    Seal huge = log.seal(1);
    huge.end = fsig::detail::max_excerpt_bytes;
    CHECK_ERROR(malformed, "no seals", log.check_payload(head(0)));
    CHECK_ERROR(too_large, "1000000", log.check_payload(head(1'000'001)));
    CHECK_ERROR(too_large, "a seal has",
                log.check_payload(Writer().bytes(head(1)).u32(Seal::max_bytes + 1).view()));
    CHECK_ERROR(too_large, "16 GiB",
                log.check_payload(
                    Writer().bytes(head(1)).bytes(fsig::detail::encode_for_excerpt(huge)).view()));
    CHECK_ERROR(malformed, "stray",
                log.check_payload(Writer().bytes(log.payload(0, {1})).u8(0).view()));

    static_cast<void>(log.extract(1, 1));
    const std::string block = read_text(log.excerpt);
    const std::string most(fsig::detail::ArmorReader::max_outer_bytes, 'x');
    write_text(log.excerpt, most + block.substr(0, block.size() - 1) + most);
    CHECK(log.check().good());
    const std::string too_much = most + "x";
    const std::array texts{too_much + block, block + too_much};
    for (const std::string& text : texts) {
        write_text(log.excerpt, text);
        CHECK_ERROR(too_large, "4 MiB", log.check());
    }
}

TEST_CASE("text is decoded the same wherever its blocks end", "[log_excerpt]") {
    const ExcerptedLog log({std::string(9000, 'x') + "\n"});
    static_cast<void>(log.extract(1, 1));
    const std::string block = read_text(log.excerpt);
    // A stream's first block has 4096 bytes.
    for (std::size_t at = 4092; at <= 4096; ++at) {
        for (const char* filler : {"\\n", "\xc2\xa0", "\xef\xbb\xbf", "\r\n"}) {
            write_text(log.excerpt, std::string(block).insert(at, filler));
            CHECK(log.check().good());
        }
        std::u16string wide = u"\ufeff" + std::u16string(at / 2 - 1, u'x') + u"\U0001f600";
        wide.append(block.begin(), block.end());
        write_text(log.excerpt, {reinterpret_cast<const char*>(wide.data()), 2 * wide.size()});
        CHECK(log.check().good());
    }
}

}  // namespace log_excerpt_test
