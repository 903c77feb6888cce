#include <fcntl.h>

#include "src/os/file.hpp"
#include "tests/support/capi.hpp"

namespace capi_test {
namespace {

/// Three hashes, and room for their signatures.
struct Batch {
    Batch() = default;
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;
    ~Batch() { std::ranges::for_each(signatures, fsig_signature_free); }

    fsig_status verify(const fsig_verifier* verifier) {
        return fsig_verify_many(verifier, data.data(), signatures.data(), data.size(),
                                statuses.data(), periods.data());
    }

    std::array<fsig_digest, 3> data{{{{1}}, {{2}}, {{3}}}};
    std::array<fsig_signature*, 3> signatures{};
    std::array<fsig_status, 3> statuses{};
    std::array<std::uint64_t, 3> periods{};
};

}  // namespace

TEST_CASE("C: pieces, a stream and the whole have the same hash", "[capi_servers]") {
    const fsig::Digest wanted = fsig::hash_bytes(fsig::bytes_of("abc"));
    Owned<fsig_hasher, fsig_hasher_free> hasher;
    expect(fsig_hasher_new(hasher.out()));
    fsig_digest got;
    for (int round = 0; round < 2; ++round) {
        expect(fsig_hasher_update(hasher, "a", 1));
        expect(fsig_hasher_update(hasher, nullptr, 0));
        expect(fsig_hasher_finish(hasher, nullptr), FSIG_INVALID_ARGUMENT, "`out`");
        expect(fsig_hasher_update(hasher, "bc", 2));
        expect(fsig_hasher_finish(hasher, &got));
        CHECK(std::to_array(got.bytes) == wanted);
    }
    const Folder folder;
    write_text(folder / "data", "abc");
    const fsig::detail::File file(folder / "data", O_RDONLY);
    got = {};
    expect(fsig_hash_stream(file.descriptor(), &got));
    CHECK(std::to_array(got.bytes) == wanted);
    expect(fsig_hash_stream(-1, &got), FSIG_STORAGE);
}

TEST_CASE("C: a key in memory signs a batch, all or nothing", "[capi_servers]") {
    Signer signer;
    expect(fsig_signer_generate("hw-rho", nullptr, nullptr, signer.out()), FSIG_INVALID_ARGUMENT);
    expect(fsig_signer_generate("isum(2,wots-sha256)", nullptr, nullptr, signer.out()));
    Batch batch;
    expect(fsig_sign_many(signer, batch.data.data(), 3, nullptr, batch.signatures.data()));
    Batch more;
    expect(fsig_sign_many(signer, more.data.data(), 3, nullptr, more.signatures.data()),
           FSIG_KEY_SPENT);
    CHECK((more.signatures == decltype(more.signatures){} &&
           number(fsig_signer_period, signer) == 3));

    PublicKey key;
    expect(fsig_signer_public_key(signer, key.out()));
    Key other("mmm(ed25519)");
    const std::array<fsig_public_key*, 2> keys{other.key, key};
    Verifier verifier;
    expect(fsig_verifier_new_many(keys.data(), 2, nullptr, verifier.out()));
    expect(batch.verify(verifier));
    CHECK(batch.periods == decltype(batch.periods){0, 1, 2});

    Options options;
    expect(fsig_options_set_before(options, 2));
    expect(fsig_verifier_new(key, options, verifier.out()));
    batch.data[1].bytes[0] ^= 1;
    expect(batch.verify(verifier), FSIG_INVALID_SIGNATURE);
    CHECK(batch.statuses == std::array{FSIG_OK, FSIG_INVALID_SIGNATURE, FSIG_AFTER_CUTOFF});
    expect(batch.verify(nullptr), FSIG_INVALID_ARGUMENT);
    CHECK(std::ranges::count(batch.statuses, FSIG_INVALID_ARGUMENT) == 3);
    expect(fsig_verifier_new_many(nullptr, 0, nullptr, verifier.out()), FSIG_INVALID_ARGUMENT);
}

TEST_CASE("C: a key moves as it signs, unless it is manual or past its pace", "[capi_servers]") {
    Options options;
    expect(fsig_options_set_flags(options, FSIG_MANUAL));
    Key key("isum(4,ed25519)", options);
    const auto sign = [&] {
        Signature signature;
        expect(fsig_sign(key.signer, &key.data, nullptr, signature.out()));
        int unprotected = -1;
        expect(fsig_signer_unprotected(key.signer, &unprotected));
        return std::pair(number(fsig_signer_period, key.signer), unprotected);
    };
    using Standing = std::pair<std::uint64_t, int>;
    CHECK(sign() == Standing{0, 1});
    std::filesystem::copy_file(key.secret_file, key.folder / "backup");
    expect(fsig_signer_set_manual(key.signer, 0));
    expect(fsig_signer_set_pace(key.signer, 0), FSIG_INVALID_ARGUMENT);
    CHECK(sign() == Standing{1, 0});
    CHECK(sign() == Standing{1, 1});
    expect(fsig_signer_close(key.signer));
    CHECK(fsig::read_secret_key_info(key.secret_file).period == Period{2});

    expect(fsig_signer_open((key.folder / "backup").c_str(), nullptr, key.signer.out()));
    expect(fsig_sign(key.signer, &key.data, nullptr, Signature().out()), FSIG_ROLLED_BACK,
           "period 2");

    Signer in_memory;
    expect(fsig_signer_generate("mmm(ed25519)", nullptr, options, in_memory.out()));
    expect(fsig_sign(in_memory, &key.data, nullptr, Signature().out()));
    CHECK(number(fsig_signer_period, in_memory) == 0);
}

TEST_CASE("C: keygen takes a fingerprint, and a built-in audit is quick", "[capi_servers]") {
    Parameters parameters;
    expect(fsig_builtin_parameters(1, parameters.out()));
    fsig_digest announced;
    expect(fsig_parameters_fingerprint(parameters, &announced));
    Options options;
    expect(fsig_options_set_fingerprint(options, &announced));
    expect(fsig_signer_generate("hw-ro", parameters, options, Signer().out()));
    announced.bytes[0] ^= 1;
    expect(fsig_options_set_fingerprint(options, &announced));
    expect(fsig_signer_generate("hw-ro", parameters, options, Signer().out()), FSIG_UNSOUND,
           "not the one given");

    // Only a full audit has this stage.
    const fsig_progress refuse_full = [](void*, const char* stage, std::uint64_t, std::uint64_t) {
        return std::string_view(stage) == "auditing" ? 1 : 0;
    };
    expect(fsig_options_set_progress(options, refuse_full, nullptr));
    expect(fsig_audit(parameters, options));
}

TEST_CASE("C: a running signer moves on, and a keyring names its key", "[capi_servers]") {
    Key key("mmm(ed25519)");
    Signer running;
    expect(fsig_running_signer_new(key.signer, running.out()));
    expect(fsig_update(key.signer), FSIG_INVALID_ARGUMENT);
    expect(fsig_erase(running), FSIG_WRONG_USE);
    expect(fsig_signer_check(running));
    Batch batch;
    expect(fsig_sign_many(running, batch.data.data(), 3, nullptr, batch.signatures.data()));
    CHECK(number(fsig_signer_period, running) == 1);
    Options options;
    expect(fsig_options_set_timeout(options, 0));
    expect(fsig_signer_open(key.secret_file.c_str(), options, Signer().out()), FSIG_KEY_IN_USE);
    expect(fsig_options_set_timeout(options, -1), FSIG_INVALID_ARGUMENT, "negative");

    const Folder folder;
    expect(fsig_public_key_write(key.key, (folder / "alice.pub").c_str(), nullptr));
    Owned<fsig_keyring, fsig_keyring_free> keyring;
    expect(fsig_keyring_read((folder / "").c_str(), keyring.out()));
    Verifier verifier;
    expect(fsig_keyring_verifier(keyring, nullptr, verifier.out()));
    expect(batch.verify(verifier));
    fsig_digest fingerprint;
    expect(fsig_signature_fingerprint(batch.signatures[0], &fingerprint));
    std::array<char, 16> name{};
    std::size_t size = name.size();
    expect(fsig_keyring_name(keyring, &fingerprint, name.data(), &size));
    CHECK(std::string_view(name.data()) == "alice");
    expect(fsig_keyring_name(keyring, &key.data, name.data(), &size), FSIG_OTHER_KEY);

    Key revoked("mmm(ed25519)");
    Revocation revocation;
    expect(fsig_revoke(revoked.signer, revoked.key, 0, nullptr, nullptr, revocation.out()));
    expect(fsig_revocation_write(revocation, (folder / "bob.revocation").c_str(), nullptr));
    expect(fsig_public_key_write(revoked.key, (folder / "bob.pub").c_str(), nullptr));
    expect(fsig_keyring_read((folder / "").c_str(), keyring.out()));
    Signature late;
    expect(fsig_sign(revoked.signer, &revoked.data, nullptr, late.out()));
    expect(fsig_keyring_select(keyring, "alice", options, key.key.out()));
    expect(key.verdict(late, options), FSIG_OTHER_KEY);
    expect(fsig_keyring_select(keyring, "bob", options, key.key.out()));
    expect(key.verdict(late, options), FSIG_AFTER_CUTOFF);
    expect(fsig_signer_public_key(running, key.key.out()));
    CHECK(digest(fsig_public_key_fingerprint, key.key) == std::to_array(fingerprint.bytes));
    expect(fsig_options_set_before_time(options, 0));
    expect(fsig_keyring_verifier(keyring, options, verifier.out()), FSIG_INVALID_ARGUMENT, "clock");
}

TEST_CASE("C: a client signs through an agent", "[capi_servers]") {
    const Folder folder;
    const Path socket = folder / "s";
    Signer client;
    expect(fsig_agent_client_new(socket.c_str(), nullptr, nullptr, client.out()));
    std::uint64_t period = 0;
    expect(fsig_signer_period(client, &period), FSIG_STORAGE);

    const fsig::Agent agent(fsig::generate_signer({}, {.scheme = "mmm(ed25519)"}), socket);
    Options options;
    expect(fsig_options_set_namespace(options, "release"));
    Batch batch;
    expect(fsig_sign_many(client, batch.data.data(), 3, options, batch.signatures.data()));
    expect(fsig_signer_period(client, &period));
    CHECK(period == 1);
    PublicKey key;
    expect(fsig_signer_public_key(client, key.out()));
    Verifier verifier;
    expect(fsig_verifier_new(key, options, verifier.out()));
    expect(batch.verify(verifier));

    const Key other("ed25519");
    expect(fsig_agent_client_new(socket.c_str(), other.key, nullptr, client.out()));
    expect(fsig_signer_period(client, &period), FSIG_KEY_MISMATCH);
}

}  // namespace capi_test
