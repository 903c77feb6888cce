// Keys that are bound to a simulated TPM: its budget of writes, faults of the disk, and the APIs.
// tests/cli/test_tpm.py has the faults of the TPM itself.

#include <set>

#include "keys/ratchet/stores.hpp"
#include "tests/support/capi.hpp"
#include "tests/support/disk.hpp"
#include "tests/support/key.hpp"
#include "tests/support/simulator.hpp"

namespace tpm_test {

using namespace test;
using namespace std::chrono_literals;
using capi_test::expect;
using fsig::Signer;
using fsig::Time;
using fsig::detail::pay_for_step;
using fsig::detail::Step;
using Fault = FaultyDisk::Fault;

namespace {

constexpr std::chrono::days one_day{1};

fsig::RatchetStatus ratchet_of(const StoredKey& key) {
    return fsig::read_ratchet_status(key.path).value();
}

/// Each call is a day later, so that the budget always allows a step.
fsig::SignerOptions a_day_later() {
    static Time time = fsig::now();
    return {.clock = [when = time += one_day] { return when; }};
}

bool opens(const Path& key) try {
    static_cast<void>(Signer::open(key));
    return true;
} catch (const fsig::Error&) {
    return false;
}

}  // namespace

TEST_CASE("the budget allows 24 steps a day through a year of seals, whatever the clock does",
          "[tpm]") {
    const Step kind = GENERATE(Step::ordinary, Step::last);
    const Time start{1'800'000'000s};
    Time paid{};
    int steps = 0;
    for (Time time = start; time < start + 365 * one_day; time += 10s) {
        if (const auto after = pay_for_step(paid, time, kind)) {
            paid = *after;
            ++steps;
        }
    }
    CHECK(steps == 365 * 24 + (kind == Step::last ? 19 : 9));
    // A clock that was a year ahead costs one more step, and no longer wait than usual.
    paid = pay_for_step(paid, start, Step::ordinary).value();
    CHECK_FALSE(pay_for_step(paid, start + 59min, Step::ordinary));
    CHECK(pay_for_step(paid, start + 1h, Step::ordinary));
}

TEST_CASE("the TPM counts no more writes than the budget in a simulated year", "[tpm]") {
    if (!Simulator::is_possible()) return;
    const Simulator tpm;
    const StoredKey key("mmm(ed25519)");
    const Time start = fsig::now();
    Time time = start + one_day;
    Signer signer = Signer::open(key.path, {.clock = [&] { return time; }});

    // A busy day, with a change every two minutes.
    const std::size_t before = tpm.writes();
    for (; time < start + 2 * one_day; time += 2min) signer.update();
    CHECK(tpm.writes() - before == 10 + 23);
    CHECK(ratchet_of(key).step_put_off);
    signer.catch_up();
    CHECK_FALSE(ratchet_of(key).step_put_off);
    CHECK(ratchet_of(key).old_copies_dead_since == time);

    // The rest of the year has a change in each fortnight, and an idle key costs nothing.
    for (int day = 2; day < 365; ++day) {
        time += one_day;
        day % 14 == 0 ? signer.update() : signer.catch_up();
    }
    CHECK(tpm.writes() - before == 10 + 24 + 26);
}

TEST_CASE("the end of a key's life does not wait for the budget", "[tpm]") {
    if (!Simulator::is_possible()) return;
    const Simulator tpm;
    const StoredKey key("mmm(ed25519)");
    Signer signer = Signer::open(key.path);
    for (int change = 0; change < 10; ++change) signer.update();
    REQUIRE(ratchet_of(key).step_put_off);
    signer.erase();
    CHECK_FALSE(ratchet_of(key).step_put_off);
}

TEST_CASE("an open signer outlasts a TPM that is away, but not by more than a day", "[tpm]") {
    if (!Simulator::is_possible()) return;
    const Simulator tpm;
    const StoredKey key("mmm(ed25519)");
    Time time = fsig::now();
    Signer signer = Signer::open(key.path, {.clock = [&] { return time; }});
    Simulator::unplug();
    CHECK(key.verify(signer.sign(some_data)));
    CHECK(ratchet_of(key).problem.value().find("there is no TPM") != std::string::npos);
    time += 25h;
    CHECK_ERROR(storage, "ratchet --remove", signer.sign(some_data));
    CHECK(key.stored_period() == 1);
}

TEST_CASE("of two open copies of a key, only the first to change goes on", "[tpm]") {
    if (!Simulator::is_possible()) return;
    const Simulator tpm;
    const StoredKey key("mmm(ed25519)");
    std::filesystem::copy_file(key.path, key.folder / "copy.key");
    {
        Signer first = Signer::open(key.path);
        Signer second = Signer::open(key.folder / "copy.key");
        first.update();
        CHECK_ERROR(rolled_back, "another copy", second.update());
    }
    CHECK(opens(key.path));
    CHECK_FALSE(opens(key.folder / "copy.key"));
}

TEST_CASE("after any fault of the disk a bound key opens, and its step is finished", "[tpm]") {
    if (!Simulator::is_possible()) return;
    const Fault fault = GENERATE(Fault::stop, Fault::once);
    const Simulator tpm;
    const StoredKey key("mmm(ed25519)");
    Random random(1);
    unsigned call = 0;
    for (bool reached = true; reached; ++call) {
        INFO("fault " << static_cast<int>(fault) << ", call " << call);
        const Path store = ratchet_of(key).file;
        const std::string old_store = read_text(store);
        const std::uint64_t period = key.stored_period();
        FaultyDisk disk({key.folder / "", tpm.stores()});
        reached = disk.run(fault, call, [&] { Signer::open(key.path, a_day_later()).update(); });
        disk.lose_power(random);
        REQUIRE_NOTHROW(Signer::open(key.path, a_day_later()));
        REQUIRE_FALSE(ratchet_of(key).step_put_off);
        if (key.stored_period() == period) continue;
        const std::string latest = read_text(store);
        write_text(store, old_store);
        CHECK_ERROR(rolled_back, "erased the secret", Signer::open(key.path));
        write_text(store, latest);
    }
    CHECK(call > 20);
}

TEST_CASE("a change of ratchet that is cut off leaves a key that opens, and one ratchet", "[tpm]") {
    if (!Simulator::is_possible()) return;
    const auto [from, to] = GENERATE(table<std::string, std::string>(
        {{"", "old"}, {"old", "new"}, {"old", ""}, {"old", "tpm"}, {"tpm", "new"}}));
    const Simulator tpm;
    Random random(2);
    // Every fault in turn takes long with a TPM, whose changes of the store repeat the same calls.
    const unsigned stride = from == "tpm" || to == "tpm" ? 3 : 1;
    unsigned call = 0;
    for (bool reached = true; reached; call += stride) {
        INFO(from << " to " << to << ", call " << call);
        const Folder token;
        const auto place = [&](const std::string& name) -> std::optional<Path> {
            if (name.empty()) return std::nullopt;
            return name == "tpm" ? Path(name) : token / name;
        };
        const StoredKey key("mmm(ed25519)", {.ratchet = place(from), .no_ratchet = from.empty()});
        FaultyDisk disk({key.folder / "", token / "", tpm.stores()});
        reached = disk.run(Fault::stop, call,
                           [&, &to = to] { Signer::open(key.path).set_ratchet(place(to)); });
        disk.lose_power(random);

        Signer signer = Signer::open(key.path);
        const auto now = fsig::read_secret_key_info(key.path).ratchet;
        REQUIRE((now == place(to) || (reached && now == place(from))));
        for (const char* name : {"old", "new"})
            REQUIRE(exists(token / name) == (now == token / name));
        REQUIRE(token.names().find("fsig-old") == std::string::npos);
        REQUIRE(fsig::detail::is_bound_here(key.public_key.fingerprint()) == (now == "tpm"));
        REQUIRE(key.verify(signer.sign(some_data)));
    }
    CHECK(call > 15);
}

TEST_CASE("a damaged store is named as such", "[tpm]") {
    if (!Simulator::is_possible()) return;
    const Simulator tpm;
    const StoredKey key("mmm(ed25519)");
    const Path store = ratchet_of(key).file;
    std::string bytes = read_text(store);
    bytes[50] ^= 1;
    write_text(store, bytes);
    CHECK_ERROR(malformed, "damaged", Signer::open(key.path));
}

TEST_CASE("C binds a key by default, and says when it cannot", "[tpm]") {
    if (!Simulator::is_possible()) return;
    const Simulator tpm;
    const Folder folder;
    const std::string key = folder / "k.key";
    std::vector<std::string> warnings;
    const auto ratchet_after = [&](unsigned flags) {
        fsig_options* options = nullptr;
        expect(fsig_options_new(&options));
        expect(fsig_options_set_flags(options, FSIG_OVERWRITE | flags));
        expect(fsig_options_set_warn(
            options,
            [](void* all, const char* text) {
                static_cast<decltype(&warnings)>(all)->emplace_back(text);
            },
            &warnings));
        expect(
            fsig_keygen("mmm(ed25519)", nullptr, key.c_str(), (folder / "k.pub").c_str(), options));
        fsig_options_free(options);
        std::array<char, 8> place{};
        std::size_t size = place.size();
        expect(fsig_inspect_ratchet(key.c_str(), place.data(), &size));
        return std::string(place.data());
    };
    CHECK(ratchet_after(FSIG_NO_RATCHET).empty());
    CHECK(ratchet_after(FSIG_FOR_RECOVERY).empty());
    CHECK(ratchet_after(0) == "tpm");
    fsig_signer* signer = nullptr;
    expect(fsig_signer_open(key.c_str(), nullptr, &signer));
    expect(fsig_change_ratchet(signer, nullptr, nullptr));
    fsig_signer_free(signer);
    CHECK(fsig::list_stores().at(0).keys.empty());
    CHECK(warnings.empty());
    Simulator::unplug();
    CHECK(ratchet_after(0).empty());
    CHECK(warnings.at(0).find("will go on working") != std::string::npos);
}

}  // namespace tpm_test
