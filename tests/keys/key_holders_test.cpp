// Signers whose key is not in a file.

#include <sys/wait.h>
#include <unistd.h>

#include <semaphore>
#include <thread>

#include "keys/store/key_holder.hpp"
#include "src/os/timer.hpp"
#include "tests/support/key.hpp"

namespace key_holders_test {

using namespace test;
using fsig::PublicKey;
using fsig::SecretKey;
using fsig::Signer;

namespace {

Signer new_in_memory(const char* scheme, std::optional<fsig::Schedule> schedule = {},
                     fsig::Clock clock = {}) {
    SecretKey key = SecretKey::generate(fsig::make_scheme(scheme));
    PublicKey public_key(scheme, std::nullopt, key.public_key(), schedule);
    return Signer::in_memory(std::move(key), std::move(public_key), std::move(clock));
}

/// Implements only what a holder must, for a key that it does not own, as a client of
/// another process would. It records the statements that it is asked to sign.
class DistantKey final : public fsig::detail::KeyHolder {
public:
    DistantKey(SecretKey& far, std::vector<Bytes>& asked)
        : KeyHolder("far away"),
          far_(far),
          asked_(asked),
          public_key_(far.scheme()->name(), std::nullopt, far.public_key()) {}

    [[nodiscard]] const PublicKey& public_key() const override { return public_key_; }
    [[nodiscard]] Period period() const override { return far_.period(); }
    void check_signable(std::size_t count) const override { far_.check_signable(count); }
    [[nodiscard]] std::vector<Bytes> sign_many(std::span<const ByteView> statements) override {
        for (const ByteView each : statements) asked_.emplace_back(each.begin(), each.end());
        return far_.sign_many(statements);
    }
    [[nodiscard]] double seconds_to(Period /*target*/) const override { return 0; }
    void advance_to(Period target, const fsig::Progress& /*progress*/) override {
        far_.advance_to(target);
    }

private:
    SecretKey& far_;
    std::vector<Bytes>& asked_;
    PublicKey public_key_;
};

}  // namespace

TEST_CASE("a key in memory signs, moves and revokes like one in a file", "[key_holders]") {
    Signer signer = new_in_memory("isum(2,wots-sha256)");
    const fsig::Verifier verifier(signer.public_key());
    CHECK(verifier.verify(some_data, signer.sign(some_data)).period == Period{0});
    signer.update();
    CHECK_ERROR(period_passed, "cannot go back", signer.advance_to(Period{1}));
    CHECK_NOTHROW(signer.revoke(signer.public_key(), Period{3}).check(signer.public_key()));
    CHECK(verifier.verify(some_data, signer.sign(some_data)).period == Period{3});
    CHECK_ERROR(key_spent, "used up", signer.sign(some_data));
    CHECK_ERROR(key_spent, "used up", signer.update());
}

TEST_CASE("a key in memory follows the clock", "[key_holders]") {
    const fsig::Schedule hourly{fsig::parse_time("2030-01-01"), std::chrono::hours(1)};
    Signer signer =
        new_in_memory("mmm(ed25519)", hourly, [&] { return hourly.start + 5 * hourly.length; });
    CHECK(signer.sign(some_data).period == Period{5});
}

TEST_CASE("a key in memory has no way out, even by fork", "[key_holders]") {
    Signer signer = new_in_memory("mmm(ed25519)");
    CHECK_ERROR(wrong_use, "exported", signer.secret_key());
    CHECK_ERROR(wrong_use, "no key file", signer.set_passphrase(std::nullopt));
    const pid_t child = fork();
    if (child == 0) {
        try {
            static_cast<void>(signer.sign(some_data));
        } catch (const fsig::Error& error) {
            _exit(error.code() == Errc::key_in_use ? 0 : 1);
        }
        _exit(1);
    }
    int status = -1;
    REQUIRE(waitpid(child, &status, 0) == child);
    CHECK(status == 0);
}

TEST_CASE("a fork waits for a signer's timer, so that the child can wipe its key",
          "[key_holders]") {
    using fsig::detail::Timer;
    std::binary_semaphore has_begun(0);
    const auto tick = [&] {
        has_begun.release();
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        return std::chrono::hours(1);
    };
    const Timer timer({}, tick, Timer::Forks::wait);
    has_begun.acquire();
    const pid_t child = fork();
    if (child == 0) _exit(timer.is_torn() ? 1 : 0);
    int status = -1;
    REQUIRE(waitpid(child, &status, 0) == child);
    CHECK(status == 0);
}

TEST_CASE("a key in memory must match its public key", "[key_holders]") {
    const auto new_key = [] { return SecretKey::generate(fsig::make_scheme("isum(1,ed25519)")); };
    CHECK_ERROR(key_mismatch, "does not belong",
                Signer::in_memory(new_key(), {"isum(1,ed25519)", {}, new_key().public_key()}));
    SecretKey key = new_key();
    const PublicKey of_another_scheme("isum(2,ed25519)", {}, key.public_key());
    CHECK_ERROR(key_mismatch, "does not belong",
                Signer::in_memory(std::move(key), of_another_scheme));
}

TEST_CASE("a signer needs no more of its key than signatures on statements", "[key_holders]") {
    SecretKey far = SecretKey::generate(fsig::make_scheme("mmm(ed25519)"));
    std::vector<Bytes> asked;
    Signer signer(std::make_unique<DistantKey>(far, asked), {});
    signer.update();
    const fsig::Signature signature = signer.sign(some_data, {"release", ""});
    const fsig::Revocation revocation = signer.revoke(signer.public_key(), Period{2});
    CHECK(asked == std::vector{signature.statement(some_data), revocation.statement()});
    const fsig::Verifier verifier(signer.public_key(),
                                  {.name_space = "release", .revocations = {revocation}});
    CHECK(verifier.verify(some_data, signature).good());
    CHECK(signature.period == Period{1});
}

}  // namespace key_holders_test
