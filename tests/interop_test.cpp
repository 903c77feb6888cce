// Other implementations' vectors, which are not part of this repository; see tests/meson.build.

#include <nlohmann/json.hpp>
#include <sstream>

#include "fsig/hazmat.hpp"
#include "tests/support/support.hpp"

using namespace test;
using fsig::make_scheme;
using nlohmann::json;

namespace {

std::vector<json> rows_of(const char* file, std::size_t count) {
    std::istringstream lines(read_text(Path(FSIG_INTEROP_VECTORS) / file));
    std::vector<json> rows;
    for (std::string line; std::getline(lines, line);) rows.push_back(json::parse(line));
    REQUIRE(rows.size() == count);
    return rows;
}

Bytes hex(const json& row, const char* field) {
    return fsig::from_hex(row.at(field).get<std::string>());
}

}  // namespace

TEST_CASE("KES keys and signatures are cardano-base's", "[interop]") {
    int signatures = 0;
    for (const json& row : rows_of("kes-interop.jsonl", 10)) {
        const auto scheme = make_scheme((row["scheme"] == "sum" ? "kes-sum(" : "kes-compact(") +
                                        row["depth"].dump() + ")");
        const Period period{row["period"].get<std::uint64_t>()};
        INFO(scheme->name() << " in period " << period.value);
        auto key = fsig::hazmat::Chosen::key(scheme, hex(row, "seed"));
        while (key.period() < period) key.update();
        CHECK(key.public_key() == hex(row, "public_key"));
        CHECK(copy_of(key.save()) == hex(row, "secret_key"));
        if (!row.contains("signature")) continue;
        CHECK(key.sign(hex(row, "message")) == hex(row, "signature"));
        CHECK(fsig::RawVerifier(scheme, key.public_key())
                  .verify(period, hex(row, "message"), hex(row, "signature")));
        ++signatures;
    }
    CHECK(signatures == 4);
}

TEST_CASE("real Cardano headers verify, each at its own period only", "[interop]") {
    for (const json& row : rows_of("cardano-headers.jsonl", 60)) {
        INFO(row["block_hash"]);
        const Bytes message = hex(row, "message");
        const Bytes signature = hex(row, "signature");
        std::vector<fsig::Claim> claims;
        std::vector<bool> expected;
        for (std::uint64_t period = 0; period < 130; ++period) {
            claims.push_back({Period{period}, message, signature});
            expected.push_back(row["period"] == period);
        }
        CHECK(fsig::RawVerifier(make_scheme("kes-sum(6)"), hex(row, "public_key"))
                  .verify_many(claims) == expected);
    }
}
