// Publishing a keyring through crashes and thefts, and verifying by it in C++ and C.

#include <fmt/format.h>

#include <sstream>

#include "formats/keyring_format.hpp"
#include "tests/support/capi.hpp"
#include "tests/support/disk.hpp"
#include "tests/support/key.hpp"
#include "trust/git/repository.hpp"
#include "trust/signed_keyring.hpp"

namespace keeper_test {

using namespace test;
using namespace std::chrono_literals;
using fsig::Keyring;
using fsig::detail::KeyringChain;
using fsig::detail::VerifiedChain;

namespace {

struct Team {
    StoredKey safe;
    StoredKey alice{"mmm(ed25519)"};
    Folder folder;
    Folder published;
    Path file = published / "keyring";

    explicit Team(const char* scheme = "mmm(ed25519)") : safe(scheme, {.keeper = true}) {
        write_text(folder / "safe.pub", fsig::to_text(safe.public_key));
        write_text(folder / "alice.pub", fsig::to_text(alice.public_key));
        cut_off_at(100);
    }

    void cut_off_at(int period) const {
        write_text(
            folder / "policy.toml",
            fmt::format("keepers = ['safe']\n[key.alice]\nnamespaces = ['']\nbefore = {}", period));
    }

    [[nodiscard]] fsig::KeyringVersion publish(const fsig::Clock& clock = {}) const {
        return *fsig::publish_keyring(folder / "", safe.path, file,
                                      {.key = {.clock = clock}, .allow_weak = true})
                    .file.newest->version();
    }
};

/// What a thief gets from an unprotected key file.
fsig::SecretKey stolen(const StoredKey& key) {
    const Bytes payload = payload_of(read_text(key.path));
    const auto file = fsig::detail::StoredKey::decode(payload, 2);
    return fsig::SecretKey::load(key.public_key.scheme(), key.public_key.raw(), file.header.period,
                                 file.stored_secret);
}

}  // namespace

TEST_CASE("a stolen keeper's key can make no earlier version again", "[keeper]") {
    const Team team(GENERATE("mmm(ed25519)", "hw-ro"));
    constexpr std::uint64_t versions = 5;
    std::vector<KeyringChain> past;
    while (past.size() < versions) {
        static_cast<void>(team.publish());
        past.push_back(VerifiedChain::read(team.file, {}, true).chain());
    }
    fsig::SecretKey key = stolen(team.safe);
    const auto forged = [&](KeyringChain chain) {
        auto& header = chain.versions.back();
        header.date += 1s;
        header.signatures.at(0).raw =
            key.sign(header.statement(team.safe.public_key.fingerprint()));
        return VerifiedChain(std::move(chain), {}, true).number();
    };
    for (const KeyringChain& chain : past) {
        CHECK_ERROR(bad_keyring, "does not verify", forged(chain));
        CHECK_THROWS(key.advance_to(Period{chain.versions.size()}));
    }
    // The same forgery works for the next version, which nothing can prevent.
    static_cast<void>(team.publish());
    CHECK(forged(VerifiedChain::read(team.file, {}, true).chain()) == versions + 1);
}

TEST_CASE("publishing that is stopped at any step is completed by running it again", "[keeper]") {
    const bool is_first = GENERATE(true, false);
    Random random(28);
    bool reached = true;
    unsigned call = 0;
    for (; reached; ++call) {
        for (const bool loses_power : {false, true}) {
            INFO("first " << is_first << ", call " << call << ", power " << loses_power);
            const Team team;
            if (!is_first) static_cast<void>(team.publish());
            const std::uint64_t wanted = is_first ? 1 : 2;
            team.cut_off_at(50);
            FaultyDisk disk({team.safe.folder / "", team.published / ""});
            reached =
                disk.run(FaultyDisk::Fault::stop, call, [&] { static_cast<void>(team.publish()); });
            std::optional<VerifiedChain> released;
            if (std::filesystem::exists(team.file))
                released = VerifiedChain::read(team.file, {}, true);
            if (loses_power) disk.lose_power(random);

            const bool was_done = team.safe.stored_period() > wanted;
            const fsig::KeyringVersion version = team.publish();
            REQUIRE(version.number == wanted + (was_done ? 1 : 0));
            REQUIRE(team.safe.stored_period() == version.number + 1);
            REQUIRE(Keyring::read(team.file, version.pin)
                        .cutoff_of(team.alice.public_key.fingerprint()) == Period{50});
            if (released) released->check_agrees_with(VerifiedChain::read(team.file, {}, true));
        }
    }
    CHECK(call > 12);
}

TEST_CASE("a verifier that lives on notices that its keyring has expired", "[keeper]") {
    const Team team;
    const fsig::KeyringVersion version = team.publish();
    const fsig::Signature signature = fsig::Signer::open(team.alice.path).sign(some_data);
    fsig::Time time = version.date + std::chrono::days(365) - 1s;
    const fsig::Verifier verifier(Keyring::read(team.file, version.pin),
                                  {.clock = [&] { return time; }});
    CHECK(verifier.verify(some_data, signature).good());
    time += 1s;
    CHECK(verifier.verify(some_data, signature).verdict == fsig::Verdict::stale_keyring);
}

TEST_CASE("a clock-bound period cannot end before that of an ancestor began", "[keeper]") {
    using fsig::detail::ask_git;
    const Folder repository;
    const Path before = std::filesystem::current_path();
    std::filesystem::current_path(repository / "");
    const std::shared_ptr<void> back(
        nullptr, [&](void* /*nothing*/) { std::filesystem::current_path(before); });
    static_cast<void>(ask_git({"init", "--quiet", "--bare", "--object-format=sha1"}));

    const fsig::Time start = fsig::now() - 48h;
    std::vector<fsig::PublicKey> keys;
    std::string head;
    const auto commit_at = [&](fsig::Duration later) {
        const StoredKey key("mmm(ed25519)", {.schedule = fsig::Schedule{start, 1h}});
        keys.push_back(key.public_key);
        const std::string who = "A <a@b> 1 +0000\n";
        const std::string headers = "tree " + ask_git({"mktree"}).at(0) +
                                    (head.empty() ? "" : "\nparent " + head) + "\nauthor " + who +
                                    "committer " + who;
        std::string block = "gpgsig";
        std::istringstream lines(fsig::git::to_text(
            fsig::Signer::open(key.path, {.clock = [&] { return start + later; }})
                .sign(fsig::hash_bytes(fsig::bytes_of(headers + "\nx\n")), {"git"})));
        for (std::string line; std::getline(lines, line);) block += ' ' + line + '\n';
        head =
            ask_git({"hash-object", "-tcommit", "-w", "--stdin"}, headers + block + "\nx\n").at(0);
        return fsig::git::verify_history(keys, {&head, 1}).status;
    };
    CHECK(commit_at(5h + 59min) == fsig::git::Status::good);
    CHECK(commit_at(5h) == fsig::git::Status::good);
    CHECK(commit_at(4h + 59min) == fsig::git::Status::out_of_order);
}

TEST_CASE("C: a signed keyring brings its policy and its expiry", "[keeper]") {
    using capi_test::expect;
    using capi_test::Owned;
    using CKeyring = Owned<fsig_keyring, fsig_keyring_free>;
    const Path fixtures = FSIG_VECTORS "/../fixtures/keyring-v1";
    const Path file = fixtures / "team.keyring";
    const OwnState state;
    fsig_digest pin{};
    CKeyring keyring;
    expect(fsig_keyring_read_signed(file.c_str(), &pin, nullptr, keyring.out()), FSIG_BAD_KEYRING,
           "pin");
    std::ranges::copy(std::get<fsig::KeyringInfo>(fsig::read_any(file)).pin, pin.bytes);
    expect(fsig_keyring_read_signed(file.c_str(), &pin, nullptr, keyring.out()));
    std::uint64_t number = 0;
    std::int64_t date = 0;
    std::int64_t expires = 0;
    expect(fsig_keyring_version(keyring, &number, &date, &expires));
    CHECK((number == 2 && expires == date + 1));

    capi_test::Options options;
    capi_test::PublicKey key;
    expect(fsig_keyring_select(keyring, "audit", options, key.out()), FSIG_INVALID_ARGUMENT,
           "policy");
    CKeyring one;
    expect(fsig_keyring_only(keyring, "audit", one.out()));
    expect(fsig_options_set_keyring(options, one));
    const Path log = fixtures / "log";
    const char* const name = log.c_str();
    expect(fsig_options_set_flags(options, FSIG_ALLOW_TRUNCATED));
    expect(fsig_log_verify(&name, 1, nullptr, 0, options, nullptr), FSIG_LOG_STALE, "expired");
    expect(fsig_options_set_flags(options, FSIG_ALLOW_TRUNCATED | FSIG_ALLOW_STALE));
    expect(fsig_log_verify(&name, 1, nullptr, 0, options, nullptr));
}

}  // namespace keeper_test
