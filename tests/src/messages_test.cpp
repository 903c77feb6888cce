// No error repeats a key that was passed in place of a name or a setting.

#include "src/messages.hpp"
#include "fsig/cardano.hpp"
#include "fsig/fsig.h"
#include "tests/support/key.hpp"

namespace messages_test {

using namespace test;

TEST_CASE("no function quotes a key that it was given as text", "[messages]") {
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
    CHECK(std::string(fsig_message()).find("not shown") != std::string::npos);
}

TEST_CASE("a name is quoted unless the rule says otherwise", "[messages]") {
    const Folder folder;
    const std::string line(64, 'Q');
    write_text(folder / line, "");
    for (const std::string& name :
         {std::string("/media/card/DCIM/100CANON/IMG_20300131_120000_HDR_BURST001_COVER.CR3"),
          std::string(40, 'A'), "blobs/sha256/" + std::string(64, 'a'), std::string(59, 'Q'),
          std::string(150, '.'), (folder / line).string(), (folder / line).string() + ".fsig"})
        CHECK(fsig::quotable(name) == name);
    for (const std::string& text :
         {std::string(60, 'Q'), "5820" + std::string(64, 'a'), std::string(151, '_')}) {
        CHECK(fsig::quotable(text) ==
              "(" + std::to_string(text.size()) + " bytes, not shown in case they are a key)");
        CHECK(fsig::quotable((folder / text).string()) == (folder / fsig::quotable(text)).string());
    }
    CHECK(fsig::quotable("kes_sk1qq").find("exposed") != std::string::npos);
}

}  // namespace messages_test
