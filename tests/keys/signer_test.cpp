#include <cerrno>
#include <fstream>
#include <thread>

#include "formats/secret_key_format.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/key.hpp"

namespace signer_test {

using namespace test;
using fsig::Signer;
namespace fs = std::filesystem;

namespace {

/// `watcher` sees the file of each fsync before it happens, and returns false to make it fail.
class WatchSyncs {
public:
    explicit WatchSyncs(const std::function<bool(const Path&)>& watcher)
        : hook_(hooks::disk, [watcher](const hooks::DiskCall& call) {
              return call.kind != hooks::DiskCall::Kind::sync || watcher(call.path()) ? 0 : EIO;
          }) {}

private:
    hooks::Set<decltype(hooks::disk)> hook_;
};

constexpr const fsig::Digest& data = some_data;
using Key = StoredKey;

/// Keeps a file in view after its name has gone to another.
class OldFile {
public:
    explicit OldFile(const Path& path)
        : stream_(path, std::ios::binary), size_(fs::file_size(path)) {}

    bool wiped() {
        std::string content(size_, 'x');
        stream_.seekg(0).read(content.data(), std::ssize(content));
        return content == std::string(size_, '\0');
    }

private:
    std::ifstream stream_;
    std::size_t size_;
};

bool is_in_state_folder(const Path& path) {
    const char* const home = std::getenv("XDG_STATE_HOME");  // NOLINT(concurrency-mt-unsafe)
    return home != nullptr && (path / "").native().starts_with(home);
}

}  // namespace

TEST_CASE("a key is written, synced, renamed, and only then is the old one wiped", "[signer]") {
    const Key key(GENERATE(as<std::string>{}, "hw-std", "hw-ro"));
    OldFile old(key.path);
    Signer signer = Signer::open(key.path);
    std::vector<std::string> seen;
    const WatchSyncs watch([&](const Path& synced) {
        if (is_in_state_folder(synced)) return true;
        seen.push_back((fs::is_directory(synced) ? "folder" : synced.filename().string()) +
                       ", period " + std::to_string(key.stored_period()) +
                       (old.wiped() ? ", wiped" : ""));
        return true;
    });
    CHECK(key.verify(signer.sign(data)) == Period{0});
    CHECK(seen == std::vector<std::string>{"k.key.fsig-new, period 0", "folder, period 1",
                                           "k.key (deleted), period 1, wiped"});
    CHECK(fs::status(key.path).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
    CHECK(key.folder.names() == "k.key k.key.lock k.pub");
}

TEST_CASE("if any sync fails, no signature is released and the key still opens", "[signer]") {
    const int failing = GENERATE(1, 2, 3);
    const Key key("hw-std");
    {
        Signer signer = Signer::open(key.path);
        int count = 0;
        const WatchSyncs watch(
            [&](const Path& synced) { return is_in_state_folder(synced) || ++count != failing; });
        CHECK_ERROR(
            storage,
            failing == 1 ? "k.key: cannot sync it" : "the key has changed, but its old secret",
            signer.sign(data));
        CHECK_ERROR(storage, "open it again", signer.sign(data));
        CHECK_ERROR(storage, "open it again", signer.update());
    }
    CHECK(key.folder.names() == "k.key k.key.lock k.pub");
    CHECK(key.verify(Signer::open(key.path).sign(data)) == Period{failing == 1 ? 0U : 1U});
}

TEST_CASE("a single-sign key takes a period for each signature, and hw-ro one for all",
          "[signer]") {
    const std::vector<fsig::Digest> three(3, data);
    const Key single("hw-std");
    const auto signatures = Signer::open(single.path).sign_many(three);
    for (std::uint64_t i = 0; i < 3; ++i) CHECK(single.verify(signatures[i]) == Period{i});
    CHECK(single.stored_period() == 3);

    const Key many("hw-ro");
    for (const auto& signature : Signer::open(many.path).sign_many(three)) {
        CHECK(many.verify(signature) == Period{0});
    }
    CHECK(many.stored_period() == 1);
}

TEST_CASE("a refusal leaves the key file as it was, and the signer usable", "[signer]") {
    const Key key("hw-std");
    Signer signer = Signer::open(key.path);
    signer.advance_to(Period{28});
    const std::string before = read_text(key.path);
    CHECK_ERROR(period_passed, "k.key: the key is in period 28", signer.advance_to(Period{3}));
    CHECK_ERROR(out_of_range, "no period 31", signer.advance_to(Period{31}));
    CHECK_ERROR(key_spent, "2 left", signer.sign_many(std::vector<fsig::Digest>(3)));
    CHECK_ERROR(too_large, "comment", signer.sign(data, {"", std::string(4097, 'x')}));
    CHECK_ERROR(too_large, "namespace", signer.sign(data, {std::string(256, 'x'), ""}));
    CHECK(read_text(key.path) == before);

    CHECK(key.verify(signer.sign_many(std::vector(2, data))[1]) == Period{29});
    CHECK(key.stored_period() == 30);
    CHECK(read_text(key.path).size() < read_text(key.folder / "k.pub").size() + 64);
    CHECK_ERROR(key_spent, "used up", signer.sign(data));
}

TEST_CASE("a long move saves as it goes, and can be stopped and resumed", "[signer]") {
    const Key key("hw-ro", {}, toy_parameters(4094));
    Signer signer = Signer::open(key.path);
    std::uint64_t reported = 0;
    const auto stop = [&](const fsig::ProgressReport& report) {
        REQUIRE((report.done >= reported && report.total == 4000));
        reported = report.done;
        if (reported > 2000) throw std::range_error("");
    };
    CHECK_THROWS_AS(reporting_to(stop, [&] { signer.advance_to(Period{4000}); }), std::range_error);
    CHECK((key.stored_period() > 0 && key.stored_period() <= reported));
    const Period stored{key.stored_period()};
    CHECK(key.verify(signer.sign(data)) == stored);
    signer.advance_to(Period{4000});
    CHECK(key.stored_period() == 4000);
    CHECK(key.verify(signer.sign(data)) == Period{4000});
}

TEST_CASE("no period number ends a key, and erasing does no other work", "[signer]") {
    const Key key("hw-ro", {}, toy_parameters(4094));
    Signer signer = Signer::open(key.path);
    int saves = 0;
    const WatchSyncs watch([&](const Path& synced) {
        saves += fs::is_directory(synced) ? 1 : 0;
        return true;
    });
    CHECK_ERROR(out_of_range, "no period 4094",
                signer.advance_to(Period{4094}, fsig::Confirmed::yes));
    reporting_to([](const auto&) { FAIL("it did some work"); }, [&] { signer.erase(); });
    CHECK(saves == 1);
    CHECK(key.stored_period() == 4094);
}

TEST_CASE("a new root that does not match the public key is not saved", "[signer]") {
    const Key key("hw-ro");
    fsig::SecretKey secret =
        fsig::SecretKey::generate(fsig::make_scheme("hw-ro", stored_parameters("toy")));
    const fsig::PublicKey public_key("hw-ro", key.public_key.domain(), secret.public_key());
    const auto store_with_fault_at = [&](std::size_t byte) {
        Bytes state = copy_of(secret.save());
        state[byte] ^= 1;
        const auto faulty = fsig::SecretKey::load(secret.scheme(), secret.public_key(), {}, state);
        write_text(key.path,
                   fsig::text_of(
                       fsig::detail::secret_key_text({public_key}, faulty.save().view()).view()));
    };
    store_with_fault_at(100);  // in the tuple that becomes the next root
    const std::string before = read_text(key.path);
    CHECK_ERROR(key_mismatch, "period 1", Signer::open(key.path).update());
    CHECK(read_text(key.path) == before);

    store_with_fault_at(10);
    CHECK_ERROR(key_mismatch, "k.key: the secret for period 0", Signer::open(key.path));
}

TEST_CASE("one signer holds a key at a time, by any name and across changes", "[signer]") {
    const Key key("hw-ro");
    const Path link = key.folder / "link";
    fs::create_symlink(key.path, link);
    const fsig::SignerOptions impatient{.lock_wait = std::chrono::milliseconds(10)};
    std::optional<Signer> first = Signer::open(link);
    first->update();
    CHECK((fs::is_symlink(link) && key.stored_period() == 1));
    CHECK_ERROR(key_in_use, "in use", Signer::open(key.path, impatient));
    CHECK_ERROR(key_in_use, "in use", Signer::open(link, impatient));

    std::thread finisher([&] {
        first->update();
        first.reset();
    });
    const Signer second = Signer::open(key.path, {.lock_wait = std::chrono::seconds(60)});
    finisher.join();
    CHECK(second.period() == Period{2});
}

TEST_CASE("a key with a second hard link is refused, at opening and at a change", "[signer]") {
    const Key key("hw-ro");
    {
        Signer signer = Signer::open(key.path);
        fs::create_hard_link(key.path, key.folder / "backup");
        CHECK_ERROR(storage, "hard link", signer.update());
    }
    CHECK_ERROR(storage, "hard link", Signer::open(key.path));
    CHECK(key.stored_period() == 0);
}

TEST_CASE("opening wipes a leftover temporary file, but not what one links to", "[signer]") {
    const Key key("hw-ro");
    const Path leftover = key.folder / "k.key.fsig-new";
    fs::copy_file(key.path, leftover);
    OldFile old(leftover);
    static_cast<void>(Signer::open(key.path));
    CHECK(old.wiped());

    fs::create_hard_link(key.path, leftover);
    CHECK(Signer::open(key.path).period() == Period{0});
    fs::create_symlink(key.path, leftover);
    CHECK(Signer::open(key.path).period() == Period{0});
    CHECK(key.folder.names() == "k.key k.key.lock k.pub");
}

TEST_CASE("a reader beside a signer never sees a half-changed key", "[signer]") {
    const Key key("hw-ro", {}, toy_parameters(254));
    std::thread writer([&] {
        Signer signer = Signer::open(key.path);
        for (int i = 0; i < 200; ++i) signer.update();
    });
    int failures = 0;
    for (std::uint64_t period = 0; period < 200 && failures == 0;) {
        try {
            period = key.stored_period();
        } catch (const fsig::Error&) {
            ++failures;
        }
    }
    writer.join();
    CHECK(failures == 0);
}

TEST_CASE("keygen replaces a key only when told to, and then wipes it", "[signer]") {
    const Key key("hw-ro");
    OldFile old(key.path);
    const auto generate = [&](const char* secret, const char* open,
                              const fsig::KeygenOptions& options) {
        return fsig::generate_key_files(key.folder / secret, key.folder / open,
                                        stored_parameters("toy"), options);
    };
    CHECK_ERROR(exists, "k.key", generate("k.key", "new.pub", {"hw-ro", true}));
    CHECK_ERROR(exists, "k.pub", generate("new.key", "k.pub", {"hw-ro", true}));
    CHECK_ERROR(invalid_argument, "both", generate("new", "./new", {"hw-ro", true}));
    CHECK_ERROR(weak, "510 bits", generate("new.key", "new.pub", {}));
    CHECK(key.folder.names() == "k.key k.key.lock k.pub");
    CHECK_FALSE(old.wiped());

    const auto fresh = generate("k.key", "k.pub", {"hw-ro", true, fsig::Overwrite::yes});
    CHECK(old.wiped());
    CHECK(fresh.fingerprint() != key.public_key.fingerprint());
    CHECK(Signer::open(key.path).public_key().fingerprint() == fresh.fingerprint());
    CHECK(fsig::read_public_key(key.folder / "k.pub").fingerprint() == fresh.fingerprint());
}

TEST_CASE("whichever sync fails in keygen, the two files stay a pair", "[signer]") {
    const int failing = GENERATE(range(1, 6));
    const Key key("hw-ro");
    int count = 0;
    const WatchSyncs watch([&](const Path&) { return ++count != failing; });
    CHECK_ERROR(storage, "Input/output error",
                fsig::generate_key_files(key.path, key.folder / "k.pub", stored_parameters("toy"),
                                         {"hw-ro", true, fsig::Overwrite::yes}));
    CHECK(fsig::read_secret_key_info(key.path).public_key.fingerprint() ==
          fsig::read_public_key(key.folder / "k.pub").fingerprint());
    CHECK(key.folder.names() == "k.key k.key.lock k.pub");
}

}  // namespace signer_test
