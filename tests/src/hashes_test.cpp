// Our SHAKE256 and our SHA-256 compressions, against OpenSSL's.

#include <endian.h>
#include <openssl/evp.h>

#include <cstring>

#include "src/hash/hash.hpp"
#include "src/hash/sha256_blocks.hpp"
#include "src/hash/shake_lanes.hpp"
#include "src/openssl.hpp"
#include "tests/support/support.hpp"

namespace hashes_test {

using namespace test;
using namespace fsig::detail;

namespace {

Bytes openssl_shake256(ByteView message, std::size_t size) {
    const Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(EVP_MD_CTX_new());
    Bytes out(size);
    REQUIRE(EVP_DigestInit_ex(context.get(), EVP_shake256(), nullptr) == 1);
    REQUIRE(EVP_DigestUpdate(context.get(), message.data(), message.size()) == 1);
    REQUIRE(EVP_DigestFinalXOF(context.get(), out.data(), size) == 1);
    return out;
}

Sha256Words words_of(ByteView bytes) {
    Sha256Words words{};
    std::memcpy(words.data(), bytes.data(), sizeof words);
    for (std::uint32_t& word : words) word = be32toh(word);
    return words;
}

}  // namespace

TEST_CASE("SHAKE256 agrees at every length across three blocks, however the input is cut",
          "[hashes]") {
    Random random(1);
    for (std::size_t size = 0; size <= 3 * 136 + 1; ++size) {
        const Bytes message = random.bytes(size);
        const std::size_t cut = random.below(size + 1);
        Bytes out(3 * 136 + 2 - size);
        shake256(out, {ByteView(message).first(cut), {}, ByteView(message).subspan(cut)});
        REQUIRE(out == openssl_shake256(message, out.size()));
    }
}

TEST_CASE("SHAKE256 agrees in each lane, for every size of vector", "[hashes]") {
    Random random(2);
    const Shake256Lanes hash = shake256_lanes(GENERATE(1U, 4U, 8U));
    for (std::size_t words = 0; words <= 16; ++words) {
        const std::size_t count = 1 + words % keccak_lanes;
        std::vector<KeccakWord> messages(words);
        std::vector<Bytes> expected;
        for (std::size_t lane = 0; lane < count; ++lane) {
            const Bytes message = random.bytes(8 * words);
            for (std::size_t i = 0; i < message.size(); ++i)
                messages[i / 8][lane] |= std::uint64_t{message[i]} << 8 * (i % 8);
            expected.push_back(openssl_shake256(message, 32));
        }
        std::array<KeccakWord, 4> out{};
        hash(out, messages, count);
        std::vector<Bytes> found(count, Bytes(32));
        for (std::size_t i = 0; i < 32 * count; ++i)
            found[i / 32][i % 32] =
                static_cast<std::uint8_t>(out[i % 32 / 8][i / 32] >> 8 * (i % 8));
        REQUIRE(found == expected);
    }
}

TEST_CASE("SHA-256's compressions agree, alone, in pairs and in lanes, and in place", "[hashes]") {
    Random random(3);
    const Sha256Steps compress = sha256_steps(GENERATE(1U, 4U, 8U), GENERATE(false, true));
    constexpr Sha256Words padding{1U << 31, 0, 0, 0, 0, 0, 0, 256};
    for (std::size_t count = 0; count <= 40; ++count) {
        std::vector<Sha256Words> values(count);
        std::vector<Sha256Words> expected;
        std::vector<Sha256Step> steps;
        for (Sha256Words& value : values) {
            const Bytes message = random.bytes(32);
            value = words_of(message);
            expected.push_back(words_of(sha256({message})));
            steps.push_back({&value, &sha256_first_state(), &value, &padding});
        }
        compress(steps);
        CHECK(values == expected);
    }
}

}  // namespace hashes_test
