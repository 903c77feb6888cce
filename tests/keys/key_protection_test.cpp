// What stands between a key file and its secret: modes, passphrases and the ratchet.

#include <sys/wait.h>
#include <unistd.h>

#include "keys/store/helpers.hpp"
#include "tests/support/key.hpp"

namespace key_protection_test {

using namespace test;
using fsig::Signer;
namespace detail = fsig::detail;
namespace fs = std::filesystem;

namespace {

void store(const Path& path, ByteView payload) {
    write_text(path, fsig::text_of(detail::armor({detail::Kind::secret_key, 2}, payload).view()));
}

}  // namespace

TEST_CASE("a key of any scheme lives its life under a passphrase and a ratchet",
          "[key_protection]") {
    const std::string scheme =
        GENERATE("hw-ro", "hw-std", "hw-hybrid", "product(isum(1,ed25519),hw-ro)", "mmm(ed25519)",
                 "kes-sum(3)", "frog");
    const Folder token;
    const fsig::SignerOptions options{.passphrase = cheap_passphrase("right")};
    const StoredKey key(scheme, {options.passphrase, token / "r"});
    Signer::open(key.path, options).advance_to(Period{5});
    CHECK(key.verify(Signer::open(key.path, options).sign(some_data)) == Period{5});

    const Bytes secret = copy_of(Signer::open(key.path, options).secret_key().save());
    const Bytes payload = payload_of(read_text(key.path));
    CHECK(std::ranges::search(payload, ByteView(secret).first(16)).empty());
    CHECK_ERROR(wrong_passphrase, "needs its passphrase", Signer::open(key.path));
    CHECK_ERROR(wrong_passphrase, "k.key: wrong passphrase",
                Signer::open(key.path, {.passphrase = cheap_passphrase("wrong")}));

    const std::string last = read_text(key.path);
    Signer::open(key.path, options).erase();
    CHECK_ERROR(key_spent, "used up", Signer::open(key.path, options).sign(some_data));
    write_text(key.path, last);
    CHECK_ERROR(rolled_back, "old copy", Signer::open(key.path, options));
}

TEST_CASE("no byte of an encrypted key can be changed, and no change harms its ratchet",
          "[key_protection]") {
    const Folder token;
    const fsig::SignerOptions options{.passphrase = cheap_passphrase("right")};
    const StoredKey key("ed25519", {options.passphrase, token / "r"});
    const Bytes payload = payload_of(read_text(key.path));
    const std::string ratchet = read_text(token / "r");
    for (std::size_t i = 0; i < payload.size(); ++i) {
        Bytes changed = payload;
        changed[i] ^= 1;
        store(key.path, changed);
        CHECK_THROWS_AS(Signer::open(key.path, options), fsig::Error);
    }
    CHECK(read_text(token / "r") == ratchet);
}

TEST_CASE("a passphrase's cost is bounded before it is paid", "[key_protection]") {
    const StoredKey key("ed25519", {cheap_passphrase("right")});
    const Bytes payload = payload_of(read_text(key.path));
    const auto with_cost = [&](fsig::PassphraseCost cost) {
        detail::KeyHeader header = detail::StoredKey::decode(payload, 2).header;
        header.stretching->cost = cost;
        const Bytes any(32);
        write_text(key.path, fsig::text_of(detail::secret_key_text(header, any, {any}).view()));
        return Signer::open(key.path, {.passphrase = cheap_passphrase("right")});
    };
    CHECK_ERROR(too_large, "limits are 10", with_cost({11, 8}));
    CHECK_ERROR(too_large, "1048576 KiB", with_cost({1, ~0U}));
    CHECK_ERROR(malformed, "at least", with_cost({0, 8}));
}

TEST_CASE("a passphrase file means the same however it was saved", "[key_protection]") {
    using namespace std::string_view_literals;
    const Folder folder;
    const auto read = [&](std::string_view text) {
        write_text(folder / "p", text);
        return fsig::Passphrase::read(folder / "p");
    };
    const auto wanted = cheap_passphrase("\xc3\xa9 \xe2\x82\xac\xf0\x9f\x94\x91");
    for (const std::string_view text : {"\xc3\xa9 \xe2\x82\xac\xf0\x9f\x94\x91\n"sv,
                                        "\xef\xbb\xbf\xc3\xa9 \xe2\x82\xac\xf0\x9f\x94\x91\r\n"sv,
                                        "\xff\xfe\xe9\0 \0\xac\x20\x3d\xd8\x11\xdd\r\0\n\0"sv,
                                        "\xfe\xff\0\xe9\0 \x20\xac\xd8\x3d\xdd\x11"sv}) {
        CHECK(read(text) == wanted);
    }
    CHECK(read("a \n\n") == cheap_passphrase("a \n"));
    CHECK_FALSE(read("a\r") == cheap_passphrase("a"));
    CHECK_ERROR(invalid_argument, "p: the passphrase is empty", read("\r\n"));
    CHECK_ERROR(too_large, "1024", read(std::string(1025, 'x')));
    CHECK_ERROR(malformed, "UTF-16", read("\xff\xfe\x3d\xd8"));
}

TEST_CASE("the ratchet's file holds nothing that opens an old copy", "[key_protection]") {
    const Folder token;
    const StoredKey key("hw-ro", {.ratchet = token / "r"});
    const std::string old_key = read_text(key.path);
    CHECK(decrypts(read_text(token / "r"), old_key));
    Signer::open(key.path).update();
    CHECK_FALSE(decrypts(read_text(token / "r"), old_key));

    fsig::generate_key_files(key.path, key.folder / "k.pub", {},
                             {"ed25519", false, fsig::Overwrite::yes});
    CHECK(token.names().empty());
}

TEST_CASE("a ratchet serves one key, and one line of its copies", "[key_protection]") {
    const Folder token;
    const StoredKey key("hw-std", {.ratchet = token / "r"});
    const Path copy = key.folder / "copy";
    fs::copy_file(key.path, copy);
    const std::string first = read_text(token / "r");
    {
        Signer signer = Signer::open(key.path);
        CHECK_ERROR(key_in_use, "another copy", Signer::open(copy, {std::chrono::milliseconds(5)}));
        signer.update();
    }
    // As if that change had been cut off before the ratchet moved, and the copy had then been used.
    write_text(token / "r", first);
    static_cast<void>(Signer::open(copy).sign_many(std::vector(3, some_data)));
    CHECK_ERROR(rolled_back, "old copy", Signer::open(key.path));

    Signer::open(copy).update();
    const std::string latest = read_text(token / "r");
    write_text(token / "r", first);
    CHECK_ERROR(rolled_back, "it is at change 0", Signer::open(copy));
    write_text(token / "r", latest.substr(0, 5000));
    CHECK_ERROR(malformed, "damaged", Signer::open(copy));
    write_text(token / "r", latest);

    const StoredKey other("ed25519", {.ratchet = token / "other"});
    CHECK_ERROR(storage, "is not the ratchet file of a key that is being replaced",
                fsig::check_key_outputs(other.path, other.folder / "k.pub", fsig::Overwrite::yes,
                                        token / "r"));
    CHECK_ERROR(storage, "a key needs", fsig::write_file(token / "r", "", fsig::Overwrite::yes));

    fs::copy_file(token / "r", token / "moved");
    CHECK_ERROR(storage, "still its ratchet", Signer::open(copy, {.ratchet = token / "moved"}));
    fs::remove(token / "r");
    CHECK_ERROR(key_mismatch, "another key", Signer::open(copy, {.ratchet = token / "other"}));
    CHECK_ERROR(storage, "the key's ratchet file", Signer::open(copy));
    Signer::open(copy, {.ratchet = token / "moved"}).update();
    CHECK(Signer::open(copy).period() == Period{5});
}

TEST_CASE("a key or a ratchet that others can read is refused", "[key_protection]") {
    const Folder token;
    const StoredKey key("ed25519", {.ratchet = token / "it's"});
    fs::permissions(token / "it's", fs::perms::others_read, fs::perm_options::add);
    CHECK_ERROR(storage, R"(it'"'"'s')", Signer::open(key.path));
    fs::permissions(key.path, fs::perms::group_read, fs::perm_options::add);
    CHECK_ERROR(storage, "chmod 600 " + key.path.string(), Signer::open(key.path));
}

TEST_CASE("a forked child can't sign, and neither takes nor keeps the lock", "[key_protection]") {
    const StoredKey key(GENERATE("hw-ro", "frog"));
    std::optional<Signer> signer = Signer::open(key.path);
    auto raw = fsig::SecretKey::generate(fsig::make_scheme("wots-sha256"));
    const auto refuses = [](const auto& action) {
        try {
            action();
        } catch (const fsig::Error& error) {
            return error.code() == Errc::key_in_use;
        }
        return false;
    };
    const pid_t child = fork();
    if (child == 0) {
        const bool all = refuses([&] { static_cast<void>(signer->sign(some_data)); }) &&
                         refuses([&] { signer->update(); }) &&
                         refuses([&] { static_cast<void>(raw.sign({})); });
        signer.reset();
        _exit(all ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
    CHECK_ERROR(key_in_use, "in use", Signer::open(key.path, {std::chrono::milliseconds(5)}));
    CHECK(key.verify(signer->sign(some_data)) == Period{0});

    const pid_t sleeper = fork();
    if (sleeper == 0) {
        for (;;) pause();
    }
    signer.reset();
    CHECK_NOTHROW(Signer::open(key.path, {std::chrono::milliseconds(5)}));
    kill(sleeper, SIGKILL);
    waitpid(sleeper, nullptr, 0);
}

}  // namespace key_protection_test
