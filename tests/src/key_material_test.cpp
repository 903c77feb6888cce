// No error repeats a key that was passed in place of a name or a setting.

#include "fsig/cardano.hpp"
#include "fsig/fsig.h"
#include "tests/support/key.hpp"

namespace key_material_test {

using namespace test;

TEST_CASE("no function quotes a key that it was given as text", "[key_material]") {
    const StoredKey key("ed25519");
    const std::string text = read_text(key.path);
    const std::string body = text.substr(35, 64) + text.substr(100, 64) + text.substr(165, 56);
    const std::array spellings{text, body, fsig::to_hex(payload_of(text)).substr(40)};
    const std::string& given = spellings.at(GENERATE(0U, 1U, 2U));
    const Path free = key.folder / "free";
    const fsig::KeygenOptions plain{.scheme = "ed25519"};
    const std::vector<std::function<void()>> calls{
        [&] { static_cast<void>(fsig::Signer::open(given)); },
        [&] { static_cast<void>(fsig::read_any(given)); },
        [&] { static_cast<void>(fsig::read_public_keys(given)); },
        [&] { static_cast<void>(fsig::read_modulus(given)); },
        [&] { static_cast<void>(fsig::hash_file(given)); },
        [&] { static_cast<void>(fsig::Passphrase::read(given)); },
        [&] { static_cast<void>(fsig::cardano::read_signing_key(given)); },
        [&] { static_cast<void>(fsig::LogWriter::open(given, free)); },
        [&] { static_cast<void>(fsig::make_scheme(given)); },
        [&] { static_cast<void>(fsig::Profile::named(given)); },
        [&] { fsig::set_backend(given); },
        [&] { fsig::write_file(given + "/", ""); },
        [&] { fsig::generate_key_files(given + "/k", free, {}, plain); }};
    for (std::size_t i = 0; i < calls.size(); ++i) {
        CAPTURE(i);
        try {
            calls[i]();
            FAIL("it did not fail");
        } catch (const fsig::Error& error) {
            const std::string message = error.what();
            for (std::size_t at = 0; at + 16 <= given.size(); ++at)
                REQUIRE(message.find(given.substr(at, 16)) == std::string::npos);
        }
    }
    fsig_signer* signer = nullptr;
    CHECK(fsig_signer_open(given.c_str(), nullptr, &signer) == FSIG_STORAGE);
    CHECK(std::string(fsig_message()) == fsig::key_given_as_argument);
}

TEST_CASE("every random key's body is recognised, and nearly every single line", "[key_material]") {
    Random random(1);
    int lines_missed = 0;
    for (int round = 0; round < 2000; ++round) {
        const auto text = fsig::detail::armor(fsig::detail::Kind::secret_key, random.bytes(96));
        const std::string line(fsig::text_of(text.view()).substr(35, 64));
        const std::string next(fsig::text_of(text.view()).substr(100, 64));
        REQUIRE(fsig::looks_like_key_material(line + next));
        lines_missed += fsig::looks_like_key_material(line) ? 0 : 1;
    }
    CHECK(lines_missed <= 2);
}

}  // namespace key_material_test
