#include "src/encoding/codec.hpp"
#include "src/messages.hpp"
#include "tests/support/support.hpp"

namespace encoding_test {

using namespace test;
using namespace fsig::detail;

TEST_CASE("the reader takes what the writer wrote, and no more", "[encoding]") {
    const Bytes bytes = Writer().u8(1).u16(0x203).u64(0x405060708090a0b).field("hi").take();
    CHECK(fsig::to_hex(bytes) == "0102030405060708090a0b000000026869");
    const auto read = [](ByteView input, std::size_t limit) {
        Reader in(input);
        in.u8("a");
        in.u16("b");
        const std::uint64_t c = in.u64("c");
        const std::string d(fsig::text_of(in.field("d", limit)));
        in.finish();
        return std::to_string(c) + d;
    };
    CHECK(read(bytes, 2) == std::to_string(0x405060708090a0b) + "hi");
    for (std::size_t size = 0; size < bytes.size(); ++size) {
        CHECK_ERROR(malformed, "ends inside", read(ByteView(bytes).first(size), 2));
    }
    CHECK_ERROR(too_large, "d has 2 bytes", read(bytes, 1));
    CHECK_ERROR(malformed, "stray", read(Writer().bytes(bytes).u8(0).view(), 2));
    CHECK_ERROR(too_large, "256", Writer().u8(256));
}

TEST_CASE("hexadecimal", "[encoding]") {
    CHECK(fsig::from_hex("00fFa0") == Bytes{0, 255, 160});
    CHECK(fsig::from_hex("").empty());
    CHECK_ERROR(malformed, "odd number", fsig::from_hex("abc"));
    CHECK_ERROR(malformed, "character 2", fsig::from_hex("0x12"));
}

TEST_CASE("a time is described with three figures and a unit", "[encoding]") {
    CHECK(fsig::describe_seconds(0.0125) == "12.5 ms");
    CHECK(fsig::describe_seconds(0.9996) == "1 s");
    CHECK(fsig::describe_seconds(3 * 86400) == "3 days");
}

TEST_CASE("an error gets its context, unless that would quote a key", "[encoding]") {
    const auto failing = [] { throw fsig::Error(Errc::malformed, "it is empty"); };
    CHECK_ERROR(malformed, "a.pub: it is empty", fsig::with_context("a.pub", failing));
    CHECK_ERROR(malformed, "not shown", fsig::with_context(std::string(200, '7'), failing));
    CHECK(fsig::with_context("a.pub", [] { return 3; }) == 3);
}

}  // namespace encoding_test
