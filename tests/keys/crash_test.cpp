// Every write, sync and rename of a key change is stopped or failed in turn, on a disk that then
// may lose whatever was not synced.

#include <set>

#include "tests/support/disk.hpp"
#include "tests/support/key.hpp"

namespace crash_test {

using namespace test;
using fsig::Signer;
using Fault = FaultyDisk::Fault;

namespace {

constexpr unsigned no_call = ~0U;

/// A single-sign key on a faulty disk, and all that it has released.
struct Trial {
    Folder token;
    StoredKey key;
    FaultyDisk disk{{key.folder / "", token / ""}};
    std::set<std::uint64_t> released;
    std::string spent_copy;  // a key file from which a signature has been released

    Trial(bool ratchet, const fsig::Parameters& unused)
        : key("isum(3,wots-sha256-w4)",
              {.ratchet = ratchet ? std::optional(token / "ratchet") : std::nullopt}, unused) {}

    bool sign(Fault fault, unsigned call) {
        return disk.run(fault, call, [&] {
            const std::string before = read_text(key.path);
            const fsig::Signature signature = Signer::open(key.path).sign(some_data);
            if (disk.dead()) return;
            REQUIRE(released.insert(signature.period.value).second);
            spent_copy = before;
        });
    }

    /// The key opens and signs in a new period, and with a ratchet a spent copy does not.
    void check(bool ratchet) {
        if (ratchet && !spent_copy.empty()) {
            REQUIRE_FALSE(decrypts(read_text(token / "ratchet"), spent_copy));
            const std::string latest = read_text(key.path);
            write_text(key.path, spent_copy);
            CHECK_ERROR(rolled_back, "old copy", Signer::open(key.path));
            write_text(key.path, latest);
        }
        sign(Fault::once, no_call);
        REQUIRE(key.folder.names() == "k.key k.key.lock k.pub");
    }
};

/// `keygen` on a faulty disk, perhaps over an old key.
struct KeygenTrial {
    Folder token;
    Folder folder;
    Path key = folder / "k.key";
    fsig::KeygenOptions options{.scheme = "ed25519"};
    std::optional<FaultyDisk> disk;

    KeygenTrial(bool replaces, bool ratchet) {
        if (ratchet) options.settings.ratchet = token / "ratchet";
        if (replaces) {
            make();
            options.overwrite = fsig::Overwrite::yes;
        }
        disk.emplace(std::vector{folder / "", token / ""});
    }

    void make() const { fsig::generate_key_files(key, folder / "k.pub", {}, options); }

    /// Whether the key opens. If it does, it must sign for the public key beside it.
    [[nodiscard]] bool opens() const {
        std::optional<fsig::Signature> signature;
        try {
            signature = Signer::open(key).sign(some_data);
        } catch (const fsig::Error&) {
            return false;
        }
        REQUIRE(fsig::Verifier(fsig::read_public_key(folder / "k.pub"))
                    .verify(some_data, *signature)
                    .good());
        return true;
    }

    /// Without --force, the same call is refused once it has made a key.
    bool attempt(Fault fault, unsigned call) {
        return (options.overwrite == fsig::Overwrite::yes || !opens()) &&
               disk->run(fault, call, [&] { make(); });
    }

    void finish() {
        if (!opens()) attempt(Fault::once, no_call);
        REQUIRE(opens());
    }
};

}  // namespace

TEST_CASE("after any one fault the key opens, and no period is released twice", "[crash]") {
    const bool ratchet = GENERATE(false, true);
    const Fault fault = GENERATE(Fault::stop, Fault::once, Fault::full);
    const auto parameters = stored_parameters("toy");
    Random random(1);
    unsigned call = 0;
    for (bool reached = true; reached; ++call) {
        // The first outcome is that the machine stays up.
        for (int outcome = 0; outcome < 12; ++outcome) {
            INFO("ratchet " << ratchet << ", fault " << static_cast<int>(fault) << ", call "
                            << call);
            Trial trial(ratchet, parameters);
            reached = trial.sign(fault, call);
            if (outcome > 0) trial.disk.lose_power(random);
            trial.check(ratchet);
        }
    }
    CHECK(call > (ratchet ? 12U : 6U));
}

TEST_CASE("nor after a second fault, while the first is being mended", "[crash]") {
    const bool ratchet = GENERATE(false, true);
    const Fault fault = GENERATE(Fault::stop, Fault::once);
    const auto parameters = stored_parameters("toy");
    Random random(2);
    bool first_reached = true;
    for (unsigned first = 0; first_reached; ++first) {
        bool second_reached = true;
        for (unsigned second = 0; second_reached; ++second) {
            INFO("ratchet " << ratchet << ", calls " << first << " and " << second);
            Trial trial(ratchet, parameters);
            first_reached = trial.sign(fault, first);
            second_reached = trial.sign(Fault::stop, second);
            trial.disk.lose_power(random);
            trial.check(ratchet);
        }
    }
}

TEST_CASE("a change of passphrase that is cut off leaves the old one or the new", "[crash]") {
    const auto old_one = cheap_passphrase("old");
    const auto new_one = cheap_passphrase("new");
    Random random(3);
    bool reached = true;
    for (unsigned call = 0; reached; ++call) {
        const Folder token;
        const StoredKey key("ed25519", {old_one, token / "ratchet"});
        FaultyDisk disk({key.folder / "", token / ""});
        reached = disk.run(Fault::stop, call, [&] {
            Signer::open(key.path, {.passphrase = old_one}).set_passphrase(new_one);
        });
        disk.lose_power(random);
        try {
            Signer signer = Signer::open(key.path, {.passphrase = new_one});
            CHECK(key.verify(signer.sign(some_data)));
        } catch (const fsig::Error& error) {
            CHECK((reached && error.code() == Errc::wrong_passphrase));
            CHECK(key.verify(Signer::open(key.path, {.passphrase = old_one}).sign(some_data)));
        }
    }
}

TEST_CASE("after any fault in keygen there is a whole key, or the same call makes one", "[crash]") {
    const bool replaces = GENERATE(false, true);
    const bool ratchet = GENERATE(false, true);
    const Fault fault = GENERATE(Fault::stop, Fault::once, Fault::full);
    Random random(4);
    unsigned call = 0;
    for (bool reached = true; reached; ++call) {
        for (int outcome = 0; outcome < 4; ++outcome) {
            CAPTURE(replaces, ratchet, fault, call, outcome);
            KeygenTrial trial(replaces, ratchet);
            reached = trial.attempt(fault, call);
            if (outcome > 0) trial.disk->lose_power(random);
            trial.finish();
        }
    }
    CHECK(call > (ratchet ? 12U : 8U));
}

TEST_CASE("the same holds if that call is cut off too", "[crash]") {
    const bool replaces = GENERATE(false, true);
    Random random(5);
    bool first_reached = true;
    for (unsigned first = 0; first_reached; ++first) {
        bool second_reached = true;
        for (unsigned second = 0; second_reached; ++second) {
            CAPTURE(replaces, first, second);
            KeygenTrial trial(replaces, true);
            first_reached = trial.attempt(Fault::stop, first);
            second_reached = trial.attempt(Fault::stop, second);
            if (random.below(2) == 0) trial.disk->lose_power(random);
            trial.finish();
        }
    }
}

TEST_CASE("a replaced key's backup never opens, wherever keygen was cut off", "[crash]") {
    const bool new_ratchet = GENERATE(false, true);
    bool reached = true;
    for (unsigned call = 0; reached; ++call) {
        CAPTURE(new_ratchet, call);
        KeygenTrial trial(true, true);
        const Folder backups;
        std::filesystem::copy_file(trial.key, backups / "old.key");
        trial.options.settings.ratchet =
            new_ratchet ? std::optional(trial.token / "another") : std::nullopt;
        const std::string old_key = read_text(trial.key);
        reached = trial.attempt(Fault::stop, call);
        if (read_text(trial.key) == old_key) trial.attempt(Fault::once, no_call);
        REQUIRE(trial.opens());
        trial.disk.reset();
        CHECK_THROWS_AS(Signer::open(backups / "old.key"), fsig::Error);
    }
}

TEST_CASE("a kept sequencer opens after any fault, and never spends an index twice", "[crash]") {
    const Fault fault = GENERATE(Fault::stop, Fault::once, Fault::full);
    const auto parameters = stored_parameters("toy");
    const auto sequence = fsig::Sequencer::definition_of(parameters.domain());
    const Bytes one{1};
    Random random(3);
    unsigned call = 0;
    for (bool reached = true; reached; ++call) {
        const Folder folder;
        fsig::Sequencer::from_parameters(parameters).randomized().keep_in(folder / "s");
        FaultyDisk disk({folder / ""});
        bool is_spent = false;
        reached = disk.run(fault, call, [&] {
            auto sequencer = fsig::Sequencer::open(sequence, folder / "s");
            try {
                static_cast<void>(sequencer.spend(std::array{ByteView(one)}));
                is_spent = !disk.dead();
            } catch (const fsig::Error&) {
                CHECK_ERROR(storage, "open it again", sequencer.current());
            }
        });
        disk.lose_power(random);
        REQUIRE(fsig::Sequencer::open(sequence, folder / "s").index() >= (is_spent ? 2U : 1U));
        CHECK_ERROR(exists, "", fsig::Sequencer::from_parameters(parameters).keep_in(folder / "s"));
        CHECK_ERROR(storage, "sequencer", fsig::write_file(folder / "s", "", fsig::Overwrite::yes));
        std::filesystem::rename(folder / "s", folder / "s.fsig-new");
        CHECK_ERROR(storage, "only copy",
                    fsig::Sequencer::from_parameters(parameters).keep_in(folder / "s"));
    }
    CHECK(call > 5);
}

}  // namespace crash_test
