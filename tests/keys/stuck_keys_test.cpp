// Keys that could be made and then not used: too large, half made, or on an awkward file system.

#include <sys/stat.h>

#include "schemes/base/own_scheme.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/key.hpp"

namespace stuck_keys_test {

using namespace test;
using fsig::Signer;
using Call = hooks::DiskCall;
using DiskHook = hooks::Set<decltype(hooks::disk)>;
namespace fs = std::filesystem;

TEST_CASE("a key that could outgrow the limit is refused before any work", "[stuck_keys]") {
    const auto check = [](const std::string& shape, const char* profile) {
        std::string name;
        for (const char c : shape) name += c == 'H' ? "hw-std(256)" : std::string(1, c);
        fsig::KeySettings{}.check(
            *fsig::preview_scheme(name, fsig::Profile::named(profile), fsig::PeriodCount{1 << 16}),
            true);
    };
    const std::string five = "product(product(H,H),product(H,product(H,H)))";
    for (const std::string& name :
         std::vector<std::string>{five, "sum(ed25519," + five + ")", "isum(1," + five + ")"})
        CHECK_ERROR(too_large, "could grow to", check(name, "rsa3072"));
    CHECK_NOTHROW(check(five, "rsa2048"));
    CHECK_NOTHROW(check("sum(H,product(H,product(H,H)))", "rsa3072"));
}

TEST_CASE("periods beyond the 2^64th do not count towards a key's size", "[stuck_keys]") {
    const auto scheme = fsig::make_scheme("iprod(5,mmm(ed25519))");
    CHECK_NOTHROW(fsig::KeySettings{}.check(*scheme, false));
    auto key = fsig::SecretKey::generate(scheme);
    key.advance_to(Period{1000});
    const auto grown = static_cast<double>(key.save().size());
    const double lowest = fsig::detail::largest_secret_bytes_of(*fsig::make_scheme("mmm(ed25519)"));
    CHECK(fsig::detail::largest_secret_bytes_of(*scheme) >= std::max(grown, lowest));
}

TEST_CASE("the bound on a secret's size is close to the largest that it has", "[stuck_keys]") {
    for (const char* name : {"hw-std", "sum(ed25519,product(hw-ro,hw-std))", "isum(10,ed25519)",
                             "bmtree(3,hw-ro)", "kes-sum(3)", "product(ed25519,isum(2,hw-std))"}) {
        INFO(name);
        auto key = fsig::SecretKey::generate(fsig::make_scheme(name, toy_parameters(6)));
        std::size_t largest = 0;
        for (; !key.spent(); key.update()) largest = std::max(largest, key.save().size());
        const double bound = fsig::detail::largest_secret_bytes_of(*key.scheme());
        CHECK(static_cast<double>(largest) <= bound);
        CHECK(static_cast<double>(largest) >= 0.95 * bound);
    }
}

TEST_CASE("a folder that cannot be synced is no obstacle", "[stuck_keys]") {
    const int refusal = GENERATE(EINVAL, ENOTSUP);
    int refused = 0;
    const DiskHook hook(hooks::disk, [&](const Call& call) {
        if (call.kind != Call::Kind::sync || !fs::is_directory(call.path())) return 0;
        ++refused;
        return refusal;
    });
    const Folder token;
    const StoredKey key("isum(2,wots-sha256)", {.ratchet = token / "r"});
    fsig::write_file(key.folder / "s", fsig::to_text(Signer::open(key.path).sign(some_data)));
    CHECK(key.verify(fsig::read_signature(key.folder / "s")));
    CHECK(key.stored_period() == 1);
    CHECK(refused > 0);
}

TEST_CASE("a next state that is the only key is explained, and never wiped", "[stuck_keys]") {
    const Folder token;
    const StoredKey key("mmm(ed25519)", {.ratchet = token / "r"});
    const Path next = key.folder / "k.key.fsig-new";
    {
        // As on NFS, where the rename first moves its open target aside, and can then fail.
        const DiskHook hook(hooks::disk, [&](const Call& call) {
            if (call.kind != Call::Kind::rename) return 0;
            fs::rename(key.path, key.folder / ".nfs0001");
            return EIO;
        });
        CHECK_ERROR(storage, "cannot replace it", Signer::open(key.path).update());
    }
    if (GENERATE(false, true)) write_text(key.path, read_text(next).substr(0, 100));
    fs::create_symlink("k.key", key.folder / "link");
    const std::string saved = read_text(next);
    const std::string words = "k.key.fsig-new is the only copy";
    CHECK_ERROR(storage, words, Signer::open(key.path));
    CHECK_ERROR(storage, words, Signer::open(key.folder / "link"));
    CHECK_ERROR(storage, words, fsig::read_any(key.path));
    for (const auto overwrite : {fsig::Overwrite::no, fsig::Overwrite::yes}) {
        CHECK_ERROR(storage, words,
                    fsig::generate_key_files(key.path, key.folder / "k.pub", {},
                                             {"ed25519", false, overwrite}));
    }
    REQUIRE(read_text(next) == saved);
    fs::rename(next, key.path);
    CHECK(key.verify(Signer::open(key.path).sign(some_data)) == Period{1});
}

TEST_CASE("nor is it wiped when a backup has been put in the key's place", "[stuck_keys]") {
    const Folder token;
    const StoredKey key("mmm(ed25519)", {.ratchet = token / "r"});
    const Path next = key.folder / "k.key.fsig-new";
    fs::copy_file(key.path, token / "backup");
    Signer::open(key.path).update();
    fs::rename(key.path, next);
    fs::copy_file(token / "backup", key.path);
    CHECK_ERROR(rolled_back, "may be the latest key", Signer::open(key.path));
    fs::rename(next, key.path);
    CHECK(key.verify(Signer::open(key.path).sign(some_data)) == Period{1});
}

TEST_CASE("a keygen that meets a full disk changes nothing, and leaves no lock file",
          "[stuck_keys]") {
    const Folder token;
    const StoredKey old("mmm(ed25519)", {.ratchet = token / "r"});
    const int writes_that_fit = GENERATE(0, 1, 2);
    for (const std::string name : {"k", "other"}) {
        int writes = 0;
        const DiskHook full(hooks::disk, [&](const Call& call) {
            return call.kind == Call::Kind::write && writes++ >= writes_that_fit ? ENOSPC : 0;
        });
        const fsig::KeygenOptions options{
            .scheme = "ed25519",
            .overwrite = fsig::Overwrite::yes,
            .settings = {.ratchet = token / (name == "k" ? "r" : "r2")}};
        CHECK_ERROR(storage, "No space",
                    fsig::generate_key_files(old.folder / (name + ".key"),
                                             old.folder / (name + ".pub"), {}, options));
    }
    CHECK(old.folder.names() == "k.key k.key.lock k.pub");
    CHECK(token.names() == "r");
    CHECK(old.verify(Signer::open(old.path).sign(some_data)));
}

TEST_CASE("a draft that is the key's second name is no obstacle", "[stuck_keys]") {
    const StoredKey key("mmm(ed25519)");
    fs::create_hard_link(key.path, key.folder / "k.key.fsig-gen");
    CHECK(key.verify(Signer::open(key.path).sign(some_data)));
    CHECK(key.folder.names() == "k.key k.key.lock k.pub");
}

}  // namespace stuck_keys_test
