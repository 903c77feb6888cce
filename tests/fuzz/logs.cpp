#include <cstring>

#include "formats/armor_reader.hpp"
#include "formats/excerpt_format.hpp"
#include "formats/seals_reader.hpp"
#include "log/record_splitter.hpp"
#include "src/encoding/text.hpp"
#include "tests/fuzz/targets.hpp"

using namespace fsig;
using namespace fsig::detail;

namespace {

void add_to(Bytes& all, ByteView more) {
    all.insert(all.end(), more.begin(), more.end());
}

/// The fingerprint and the seals up to the first damaged one, as fsig writes them.
std::string good_lines_of(const Path& file, Compression compression) {
    SealsReader reader({file, compression});
    if (!reader.key()) return "";
    std::string lines = to_hex(*reader.key()) + '\n';
    for (auto batch = reader.next(3); !batch.empty(); batch = reader.next(3)) {
        for (const auto& seal : batch) {
            if (!seal) return lines;
            lines += seal->line();
        }
    }
    return lines;
}

Bytes streamed_payload_of(ByteView text) {
    ArmorReader armor(source_of(text), max_excerpt_text_bytes);
    armor.next_block(Kind::log_excerpt);
    Bytes payload(text.size());
    payload.resize(armor.read(payload));
    armor.finish();
    return payload;
}

/// Parses a payload, and encodes it again. The records must join up to the seals' bytes.
Bytes encoded_again(ByteView payload) {
    ExcerptReader reader(source_of(payload));
    Bytes again = reader.head().encode();
    Bytes sealed;
    Bytes joined;
    const std::function<void(const LogRecord&)> join = [&](const LogRecord& record) {
        add_to(joined, record.bytes);
        if (!record.lacks_end && !record.continues) joined.push_back('\n');
    };
    RecordSplitter splitter(LineStart::whole, join);
    while (const auto seal = reader.next_seal()) {
        add_to(again, encode_for_excerpt(*seal));
        reader.read_bytes([&](ByteView bytes) {
            add_to(again, bytes);
            add_to(sealed, bytes);
            splitter.add(*seal, bytes);
        });
    }
    splitter.finish();
    fuzz::require_same(joined, sealed);
    return again;
}

}  // namespace

void fuzz::seals(ByteView input) {
    if (const auto seal = accepted([&] { return Seal::decode(input); })) {
        require_same(seal->encode(seal->raw).view(), input);
        require(Seal::from_line(seal->line()).value().line() == seal->line(), "its line is read");
    }
    const Path file = file_with(input);
    accepted([&] { return good_lines_of(file, Compression::gzip); });
    const auto lines = accepted([&] { return good_lines_of(file, Compression::none); });
    const auto text = accepted([&] { return decode_text(SecretBuffer::copy_of(input)); });
    if (!lines || !text) return;
    const auto bare = [](ByteView bytes) {
        return std::string(text_of(without_white_space(SecretBuffer::copy_of(bytes)).view()));
    };
    require(lines->empty() || bare(text->view())
                                  .substr(std::strlen("FSIGSEALSV1"))
                                  .starts_with(bare(bytes_of(*lines))),
            "the good seals encode back");
}

/// The input is taken both as an excerpt's text and as its payload.
void fuzz::log_excerpt(ByteView input) {
    const auto whole =
        accepted([&] { return unarmor(SecretBuffer::copy_of(input), Kind::log_excerpt); });
    const auto streamed = accepted([&] { return streamed_payload_of(input); });
    require(whole.has_value() == streamed.has_value(), "buffers of any size agree");
    if (whole && streamed) require_same(*streamed, whole->payload.view());

    Bytes text;
    ArmorWriter writer(Kind::log_excerpt, [&](ByteView more) { add_to(text, more); });
    writer.write(input);
    writer.finish();
    require_same(text, detail::armor(Kind::log_excerpt, input).view());
    require_same(streamed_payload_of(text), input);
    if (const auto again = accepted([&] { return encoded_again(input); }))
        require_same(*again, input);

    // Nothing but what the fixture's key has sealed is ever given out as a record.
    static const PublicKey key =
        read_public_key(FSIG_VECTORS "/../fixtures/log-excerpt-v1/log.pub");
    static const std::string log(
        text_of(File::for_reading(FSIG_VECTORS "/../fixtures/log-excerpt-v1/log")
                    .read_to_end(4096)
                    .view()));
    const SecretBuffer first_version = detail::armor({Kind::log_excerpt, 1}, input);
    const auto excerpt = accepted([&] {
        return LogExcerpt::verify(file_with(first_version.view()), {&key, 1});
    });
    if (!excerpt || !excerpt->good()) return;
    excerpt->for_each_record([&](const LogRecord& record) {
        require(log.find(text_of(record.bytes)) != std::string::npos, "the record was sealed");
    });
}
