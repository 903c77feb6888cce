// A counting key leaves its period as it signs, as fast as its pace allows.

#include <future>
#include <set>
#include <thread>

#include "keys/pace.hpp"
#include "keys/store/helpers.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/key.hpp"

namespace moves_test {

using namespace test;
using namespace std::chrono_literals;
using fsig::RunningSigner;
using fsig::Signer;
using fsig::detail::Pace;

namespace {

/// Its burst is three moves.
constexpr const char* short_scheme = "isum(5,ed25519)";

struct Stopped : std::exception {};

/// Whether `action` reports that it is waiting. It is stopped if it does.
bool waits(const std::function<void()>& action) try {
    const fsig::ProgressScope scope([](const fsig::ProgressReport& report) {
        if (report.stage.starts_with("waiting")) throw Stopped();
    });
    action();
    return false;
} catch (const Stopped&) {
    return true;
}

std::uint64_t sign_times(auto& signer, int times) {
    std::uint64_t period = 0;
    while (times-- > 0) period = signer.sign(some_data).period.value;
    return period;
}

}  // namespace

TEST_CASE("each call is one period, which the key has left when it returns", "[moves]") {
    const std::string scheme = GENERATE(as<std::string>{}, "hw-ro", "mmm(ed25519)", "kes-sum(6)");
    const StoredKey key(scheme);
    Signer in_file = Signer::open(key.path);
    Signer in_memory = fsig::generate_signer(stored_parameters("toy"), {scheme, true});
    for (Signer* signer : {&in_file, &in_memory}) {
        CHECK(signer->sign(some_data).period == Period{0});
        CHECK(signer->sign_many({}).empty());
        const auto many = signer->sign_many(std::vector(600, some_data));
        CHECK((many.front().period == Period{1} && many.back().period == Period{1}));
        CHECK((signer->period() == Period{2} && !signer->unprotected()));
    }
    CHECK(key.stored_period() == 2);
}

TEST_CASE("a thief who copies the key after a signature cannot sign in its period", "[moves]") {
    const StoredKey key("hw-ro");
    const fsig::Signature genuine = Signer::open(key.path).sign(some_data);
    const OwnState thiefs_machine;
    Signer thief = Signer::open(key.path);
    CHECK_ERROR(period_passed, "cannot go back", thief.advance_to(genuine.period));
    const fsig::Verifier verifier(key.public_key, {.before = Period{1}, .allow_weak = true});
    CHECK(verifier.verify(some_data, genuine).good());
    CHECK_FALSE(verifier.verify(some_data, thief.sign(some_data)).good());
}

TEST_CASE("no signature is released unless the move is saved", "[moves]") {
    const StoredKey key(short_scheme);
    {
        Signer signer = Signer::open(key.path);
        const hooks::Set<decltype(hooks::disk)> full(hooks::disk,
                                                     [](const auto&) { return ENOSPC; });
        CHECK_ERROR(storage, "No space", signer.sign(some_data));
    }
    CHECK(Signer::open(key.path).sign(some_data).period == Period{0});
}

TEST_CASE("a manual key stays, and says that its signatures are not protected", "[moves]") {
    const StoredKey key(short_scheme, {.manual = true});
    const auto stored = [&] { return fsig::read_secret_key_info(key.path); };
    CHECK((stored().manual && !stored().unprotected));
    {
        RunningSigner signer(Signer::open(key.path));
        CHECK(sign_times(signer, 3) == 0);
        CHECK(signer.status().unprotected);
    }
    CHECK((stored().period == Period{0} && stored().unprotected));

    Signer signer = Signer::open(key.path);
    signer.update();
    CHECK((stored().manual && !stored().unprotected));
    signer.set_manual(false);
    CHECK((sign_times(signer, 1) == 1 && stored().period == Period{2} && !stored().manual));

    Signer in_memory =
        fsig::generate_signer({}, {.scheme = short_scheme, .settings = {.manual = true}});
    CHECK((sign_times(in_memory, 2) == 0 && in_memory.unprotected()));
    in_memory.update();
    CHECK_FALSE(in_memory.unprotected());
}

TEST_CASE("only a counting key that signs many times can be manual", "[moves]") {
    const fsig::Schedule hourly{fsig::now(), 1h};
    CHECK_ERROR(invalid_argument, "cannot be manual", StoredKey("hw-std", {.manual = true}));
    CHECK_ERROR(invalid_argument, "cannot be manual",
                StoredKey("hw-ro", {.schedule = hourly, .manual = true}));
    CHECK_ERROR(invalid_argument, "cannot be manual",
                StoredKey("hw-ro", {.log = true, .manual = true}));
    const StoredKey key("hw-std");
    CHECK_ERROR(invalid_argument, "cannot be manual", Signer::open(key.path).set_manual(true));
}

TEST_CASE("signing never takes a key out of its last period", "[moves]") {
    const StoredKey key("isum(1,ed25519)");
    for (const unsigned period : {0U, 1U, 1U})
        CHECK(key.verify(Signer::open(key.path).sign(some_data)) == Period{period});
    CHECK(fsig::read_secret_key_info(key.path).unprotected);
    CHECK((fsig::stays_in_last_period(key.public_key, Period{1}) &&
           !fsig::stays_in_last_period(key.public_key, Period{0})));
    Signer::open(key.path).update();
    CHECK_FALSE(fsig::read_secret_key_info(key.path).unprotected);
}

TEST_CASE("a revocation leaves the file of a key that signs many times alone", "[moves]") {
    const StoredKey recovery("mmm(ed25519)");
    const StoredKey key("ed25519", {.recovery = recovery.public_key});
    const std::string before = read_text(recovery.path);
    Signer::open(recovery.path).revoke(key.public_key, Period{0}).check(key.public_key);
    CHECK(read_text(recovery.path) == before);
}

TEST_CASE("the budget is a burst, refilled so that the key lasts ten years", "[moves]") {
    const Pace::Clock::time_point start;
    constexpr std::uint64_t left = 1 << 20;
    Pace pace(left, start);
    CHECK(pace.take(5000, left, start) == 1000);
    CHECK(pace.take(1, left, start + 300s) == 0);
    CHECK(pace.take(5, left, start + 302s) == 1);
    CHECK(pace.take(5000, left, start + 24h * 365) == 1000);

    pace.set_per_minute(60);
    pace.borrow(10);
    CHECK(pace.time_to_next(left).count() > 10.99);
    CHECK(pace.take(5, left, start + 24h * 365 + 12s) == 2);

    CHECK(Pace(4094, start).take(5000, 4094, start) == 409);
    CHECK(Pace(3, start).take(5000, 3, start) == 1);
    Pace endless(UINT64_MAX, start);
    CHECK(endless.take(5000, UINT64_MAX, start) == 1000);
    CHECK(endless.take(5000, UINT64_MAX, start + 1us) == 1000);
}

TEST_CASE("past the budget calls share a period, which closing ends", "[moves]") {
    const StoredKey key(short_scheme);
    Signer signer = Signer::open(key.path);
    CHECK(sign_times(signer, 50) == 3);
    signer.catch_up();
    CHECK((key.stored_period() == 3 && fsig::read_secret_key_info(key.path).unprotected));
    SECTION("by a call") {
        signer.close();
        signer.close();
        CHECK_ERROR(invalid_argument, "closed", signer.period());
    }
    SECTION("by its end") {
        const Signer last(std::move(signer));
    }
    SECTION("or an update does") {
        signer.update();  // NOLINT(bugprone-use-after-move): each section starts afresh
        signer.close();
    }
    CHECK((key.stored_period() == 4 && !fsig::read_secret_key_info(key.path).unprotected));
}

TEST_CASE("a running signer makes the move as soon as the budget allows", "[moves]") {
    const StoredKey key(short_scheme);
    Signer paced = Signer::open(key.path);
    paced.set_periods_per_minute(60);
    RunningSigner signer(std::move(paced));
    Period shared{};
    while (!signer.status().unprotected) shared = signer.sign(some_data).period;
    for (int i = 0; i < 6000 && signer.status().unprotected; ++i) std::this_thread::sleep_for(10ms);
    CHECK(key.stored_period() == shared.value + 1);
}

TEST_CASE("a running signer makes the move that a killed signer still owed", "[moves]") {
    const StoredKey key(short_scheme);
    std::string at_the_kill;
    {
        Signer signer = Signer::open(key.path);
        CHECK(sign_times(signer, 4) == 3);
        at_the_kill = read_text(key.path);
    }
    write_text(key.path, at_the_kill);
    CHECK(Signer::open(key.path).unprotected());
    CHECK(key.stored_period() == 3);  // Only looking at it changes nothing.
    const RunningSigner signer(Signer::open(key.path));
    CHECK((key.stored_period() == 4 && !signer.status().problem));
}

TEST_CASE("a single-sign key's callers wait, and a wait can be stopped", "[moves]") {
    const auto new_signer = [] { return fsig::generate_signer({}, {"isum(5,wots-sha256-w4)"}); };
    SECTION("in a server") {
        RunningSigner signer(new_signer());
        CHECK(waits([&] { static_cast<void>(signer.sign_many(std::vector(4, some_data))); }));
        CHECK(sign_times(signer, 3) == 2);  // The stopped call has used nothing.
        CHECK(waits([&] { sign_times(signer, 1); }));
        CHECK(signer.status().period == Period{3});
    }
    SECTION("but the owner of a short key may use all of it") {
        Signer signer = new_signer();
        CHECK_FALSE(waits([&] { sign_times(signer, 32); }));
        CHECK_ERROR(key_spent, "used up", signer.sign(some_data));
    }
    SECTION("and the owner's long batch makes only later calls wait") {
        Signer signer = new_signer();
        signer.set_periods_per_minute(1);
        CHECK(signer.sign_many(std::vector(20, some_data)).size() == 20);
        CHECK(waits([&] { sign_times(signer, 1); }));
        CHECK_FALSE(
            waits([&] { static_cast<void>(signer.revoke(signer.public_key(), Period{21})); }));
    }
    SECTION("a long key is paced for its owner too") {
        Signer signer = fsig::generate_signer({}, {"bmtree(16,wots-sha256-w4)"});
        CHECK(signer.sign_many(std::vector(1000, some_data)).size() == 1000);
        CHECK(waits([&] { sign_times(signer, 1); }));
    }
}

TEST_CASE("threads that share a paced single-sign key all get their turns", "[moves]") {
    Signer paced = fsig::generate_signer({}, {"isum(5,wots-sha256-w4)"});
    paced.set_periods_per_minute(6000);
    RunningSigner signer(std::move(paced));
    std::vector<std::future<Period>> callers;
    while (callers.size() < 20) {
        callers.push_back(
            std::async(std::launch::async, [&] { return signer.sign(some_data).period; }));
    }
    std::set<Period> periods;
    for (auto& caller : callers) periods.insert(caller.get());
    CHECK(periods.size() == 20);
}

}  // namespace moves_test
