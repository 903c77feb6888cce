#include <thread>

#include "tests/support/capi.hpp"

namespace capi_test {

TEST_CASE("C: a setup is written, read, audited, and stopped", "[capi]") {
    const Folder folder;
    const Path file = folder / "p";
    Options options;
    Parameters parameters;
    expect(fsig_setup("paper", 16, nullptr, parameters.out()), FSIG_WEAK);
    expect(fsig_options_set_flags(options, FSIG_ALLOW_WEAK | FSIG_DOUBLE_CHECK));
    expect(fsig_options_set_checkpoint(options, (folder / "work").c_str()));
    expect(fsig_setup("paper", 16, options, parameters.out()));
    CHECK(exists(folder / "work"));
    expect(fsig_parameters_write(parameters, file.c_str(), nullptr));
    expect(fsig_parameters_write(parameters, file.c_str(), nullptr), FSIG_EXISTS, file.string());
    expect(fsig_options_set_flags(options, FSIG_OVERWRITE));
    expect(fsig_parameters_write(parameters, file.c_str(), options));

    expect(fsig_parameters_read(file.c_str(), parameters.out()));
    CHECK(number(fsig_parameters_periods, parameters) == 14);
    CHECK(digest(fsig_parameters_fingerprint, parameters) ==
          fsig::read_parameters(file).fingerprint());
    expect(fsig_audit(parameters, nullptr));

    int calls = 0;
    expect(fsig_options_new(options.out()));
    expect(fsig_options_set_progress(options, stop, &calls));
    expect(fsig_setup(nullptr, 1 << 20, options, parameters.out()), FSIG_STOPPED, "callback");
    CHECK(calls == 1);
    CHECK(static_cast<fsig_parameters*>(parameters) == nullptr);
    expect(fsig_options_set_progress(options, nullptr, nullptr));
    expect(fsig_setup("rsa2048", 16, options, parameters.out()));
}

TEST_CASE("C: only a signature to be trusted gives FSIG_OK", "[capi]") {
    Parameters parameters;
    expect(fsig_parameters_read(FSIG_VECTORS "/rsa2048.params", parameters.out()));
    Key alice("hw-ro", nullptr, parameters);
    Options options;
    expect(fsig_options_set_namespace(options, "release"));
    expect(fsig_options_set_comment(options, "version 1"));
    expect(fsig_update(alice.signer));
    expect(fsig_advance_to(alice.signer, 7, nullptr));
    expect(fsig_advance_to(alice.signer, 6, nullptr), FSIG_PERIOD_PASSED);
    Signature signature;
    expect(fsig_sign(alice.signer, &alice.data, options, signature.out()));

    const std::string signature_text = text(fsig_signature_text, signature);
    const std::string key_text = text(fsig_public_key_text, alice.key);
    expect(fsig_signature_parse(signature_text.data(), 40, signature.out()), FSIG_MALFORMED,
           "truncated");
    expect(fsig_signature_parse(signature_text.data(), signature_text.size(), signature.out()));
    expect(fsig_public_key_parse(key_text.data(), key_text.size(), alice.key.out()));
    CHECK(text(fsig_signature_comment, signature) == "version 1");
    CHECK(text(fsig_public_key_scheme, alice.key) == "hw-ro");
    CHECK(text(fsig_signature_namespace, signature) == "release");
    CHECK(number(fsig_signature_period, signature) == 7);
    const fsig::Digest fingerprint = fsig::parse_signature(signature_text).fingerprint;
    CHECK(digest(fsig_public_key_fingerprint, alice.key) == fingerprint);
    CHECK(digest(fsig_signature_fingerprint, signature) == fingerprint);

    expect(alice.verdict(signature, options));
    CHECK(alice.period == 7);
    expect(alice.verdict(signature), FSIG_OTHER_NAMESPACE);
    expect(Key("ed25519").verdict(signature, options), FSIG_OTHER_KEY);
    expect(fsig_options_set_before(options, 7));
    expect(alice.verdict(signature, options), FSIG_AFTER_CUTOFF);
    expect(fsig_hash_bytes(nullptr, 0, &alice.data));
    expect(alice.verdict(signature, options), FSIG_INVALID_SIGNATURE, "BAD signature");

    expect(fsig_erase(alice.signer));
    expect(fsig_sign(alice.signer, &alice.data, nullptr, signature.out()), FSIG_KEY_SPENT);
}

TEST_CASE("C: a key with a passphrase, a ratchet, a schedule and a recovery key", "[capi]") {
    Key safe("ed25519");
    const std::int64_t start = fsig::now().time_since_epoch().count() - 5400;
    Options options;
    expect(fsig_options_set_passphrase(options, "secret", 6));
    expect(fsig_options_set_ratchet(options, (safe.folder / "ratchet").c_str()));
    expect(fsig_options_set_schedule(options, start, 3600));
    expect(fsig_options_set_recovery(options, safe.key));
    Key alice("mmm(ed25519)", options);
    Signature signature;
    expect(fsig_sign(alice.signer, &alice.data, nullptr, signature.out()));
    CHECK(number(fsig_signer_period, alice.signer) == 1);
    std::uint64_t period = 0;
    expect(fsig_public_key_period_at(alice.key, start + 7200, &period));
    CHECK(period == 2);
    CHECK(fsig::read_secret_key_info(alice.secret_file).ratchet == safe.folder / "ratchet");

    const char* const file = alice.secret_file.c_str();
    expect(fsig_signer_open(file, nullptr, alice.signer.out()), FSIG_WRONG_PASSPHRASE);
    expect(fsig_inspect_key(file, &period, alice.key.out()));
    CHECK(period == 1);
    expect(fsig_signer_open(file, options, alice.signer.out()));
    expect(fsig_change_passphrase(alice.signer, "", 0), FSIG_INVALID_ARGUMENT, "empty");
    expect(fsig_change_passphrase(alice.signer, nullptr, 0));
    expect(fsig_signer_open(file, nullptr, alice.signer.out()));

    const Path revoked = safe.folder / "revoked";
    Revocation revocation;
    expect(fsig_revoke(safe.signer, alice.key, 1, safe.key, nullptr, revocation.out()));
    expect(fsig_revocation_write(revocation, (safe.folder / "k.pub").c_str(), nullptr),
           FSIG_EXISTS);
    expect(fsig_revocation_write(revocation, revoked.c_str(), nullptr));
    expect(fsig_revocation_read(revoked.c_str(), revocation.out()));
    const std::string saved = text(fsig_revocation_text, revocation);
    expect(fsig_revocation_parse(saved.data(), saved.size(), revocation.out()));
    CHECK(number(fsig_revocation_cutoff, revocation) == 1);
    CHECK(digest(fsig_revocation_fingerprint, revocation) ==
          digest(fsig_public_key_fingerprint, alice.key));
    CHECK(digest(fsig_revocation_successor, revocation) ==
          digest(fsig_public_key_fingerprint, safe.key));
    expect(alice.verdict(signature, options));
    expect(fsig_options_add_revocation(options, revocation));
    expect(alice.verdict(signature, options), FSIG_AFTER_CUTOFF);
    expect(fsig_verifier_new(safe.key, options, Verifier().out()), FSIG_BAD_REVOCATION);

    expect(fsig_options_set_passphrase(options, nullptr, 0));
    expect(fsig_options_set_ratchet(options, nullptr));
    expect(fsig_options_set_recovery(options, nullptr));
    const auto plain = fsig::read_secret_key_info(Key("mmm(ed25519)", options).secret_file);
    CHECK((!plain.has_passphrase && !plain.ratchet && !plain.public_key.recovery()));
}

TEST_CASE("C: mistakes are named, for each thread its own, and spend no period", "[capi]") {
    Key key("isum(1,wots-sha256)");
    Options options;
    Signature signature;
    expect(fsig_sign(key.signer, &key.data, nullptr, nullptr), FSIG_INVALID_ARGUMENT,
           "`out` is NULL");
    expect(fsig_sign(key.signer, nullptr, nullptr, signature.out()), FSIG_INVALID_ARGUMENT,
           "`data`");
    expect(fsig_revoke(key.signer, key.key, 0, nullptr, nullptr, nullptr), FSIG_INVALID_ARGUMENT);
    CHECK(number(fsig_signer_period, key.signer) == 0);

    expect(fsig_update(reinterpret_cast<fsig_signer*>(static_cast<fsig_options*>(options))),
           FSIG_INVALID_ARGUMENT, "not a handle of that type");
    expect(fsig_hash_file(nullptr, &key.data), FSIG_INVALID_ARGUMENT, "`path`");
    expect(fsig_options_set_flags(options, 1U << 20), FSIG_UNSUPPORTED);
    expect(fsig_options_set_schedule(options, INT64_MIN, 0), FSIG_INVALID_ARGUMENT);
    expect(fsig_hash_file(std::string(3000, '/').c_str(), &key.data), FSIG_STORAGE, "///");
    expect(fsig_hash_file("\033[2J\xff", &key.data), FSIG_STORAGE, R"(\x1b[2J\xff)");
    expect(fsig_options_set_progress(
        options, [](void*, const char*, std::uint64_t, std::uint64_t) -> int { throw 1; },
        nullptr));
    expect(fsig_setup(nullptr, 1 << 20, options, Parameters().out()), FSIG_INTERNAL, "threw");

    fsig_status elsewhere = FSIG_OK;
    std::thread([&] { elsewhere = fsig_set_threads(1 << 20); }).join();
    expect(elsewhere, FSIG_INVALID_ARGUMENT, "threw");
    CHECK((fsig_secret_memory_locked() != 0) == fsig::secret_memory_locked());
    CHECK(fsig_version() == fsig::version());
}

TEST_CASE("C: the sequencer's roots are those of the definition", "[capi]") {
    static constexpr std::array<std::uint8_t, 7> e{0, 3, 7, 11, 13, 17, 19};
    static constexpr std::uint8_t n = 251;
    const auto raised = [](unsigned value, std::initializer_list<std::size_t> indices) {
        for (const std::size_t index : indices) {
            const unsigned base = std::exchange(value, 1);
            for (unsigned i = 0; i < e.at(index); ++i) value = value * base % n;
        }
        return static_cast<std::uint8_t>(value);
    };
    const auto roots = [](const fsig_sequencer* sequencer) {
        Bytes bytes(8);
        std::size_t size = bytes.size();
        expect(fsig_sequencer_current(sequencer, bytes.data(), &size));
        bytes.resize(size);
        return bytes;
    };
    bool broken = false;
    fsig_sequence sequence{{&n, 1}, 6, nullptr, &broken, 0, {}};
    sequence.exponent = [](void* fails, std::uint64_t index, fsig_integer* out) {
        *out = {&e.at(index), 1};
        return *static_cast<bool*>(fails) ? 1 : 0;
    };
    std::uint8_t v = 6;
    const fsig_integer value{&v, 1};
    Sequencer sequencer;
    expect(fsig_sequencer_setup(&sequence, &value, 1, nullptr, sequencer.out()));
    CHECK(roots(sequencer) == Bytes{raised(6, {2, 3, 4, 5, 6})});
    expect(fsig_sequencer_update(sequencer));
    broken = true;
    expect(fsig_sequencer_jump_to(sequencer, 4, nullptr), FSIG_STOPPED);
    broken = false;
    CHECK(number(fsig_sequencer_index, sequencer) == 2);
    expect(fsig_sequencer_jump_to(sequencer, 4, nullptr));

    const std::array<fsig_integer, 2> shifts{{{&e[1], 1}, {&e[2], 1}}};
    Sequencer other;
    expect(fsig_sequencer_shift(sequencer, shifts.data(), 2, other.out()));
    CHECK(roots(other) == Bytes{raised(6, {1, 1, 2, 3, 5, 6}), raised(6, {2, 1, 2, 3, 5, 6})});
    Bytes result(1);
    std::size_t size = 1;
    expect(fsig_sequencer_product(other, shifts.data(), 2, result.data(), &size));
    CHECK(result[0] == raised(roots(other)[0], {1}) * raised(roots(other)[1], {2}) % n);
    const Folder folder;
    const std::string file = folder / "state";
    Sequencer kept;
    expect(fsig_sequencer_randomize(other, 2, kept.out()));
    expect(fsig_sequencer_keep_in(kept, file.c_str()));
    expect(fsig_sequencer_spend(kept, shifts.data(), 2, result.data(), &size));
    const Bytes next_roots = roots(kept);
    expect(fsig_sequencer_open(&sequence, file.c_str(), kept.out()));
    CHECK((number(fsig_sequencer_index, kept) == 5 && roots(kept) == next_roots));
    v = raised(6, {1, 2, 3});
    expect(fsig_sequencer_program(&sequence, &value, 1, 4, nullptr, other.out()));
    CHECK(roots(other) == roots(sequencer));

    const auto hash = fsig::PrimeHash::random(64);
    sequence = {{&n, 1}, 6, nullptr, nullptr, 64, {hash.key().data(), hash.key().size()}};
    expect(fsig_sequencer_setup(&sequence, &value, 1, nullptr, other.out()));
    const auto same = fsig::Sequencer::setup({{n}, 6, fsig::Sequencer::hash_to_primes(hash)},
                                             std::array{ByteView(&v, 1)});
    CHECK(roots(other) == copy_of(same.current()[0]));
}

TEST_CASE("C: proofs are made, stored and checked", "[capi]") {
    const Folder folder;
    Parameters parameters;
    Proof proof;
    expect(fsig_setup_with_proof("rsa2048", 30, nullptr, parameters.out(), proof.out()));
    CHECK(digest(fsig_proof_fingerprint, proof) == digest(fsig_parameters_fingerprint, parameters));
    expect(fsig_proof_write(proof, (folder / "first").c_str(), nullptr));
    expect(fsig_prove(parameters, nullptr, proof.out()));
    expect(fsig_proof_write(proof, (folder / "second").c_str(), nullptr));
    CHECK(read_text(folder / "first") == read_text(folder / "second"));

    const Options options;
    expect(fsig_options_set_checkpoint(options, (folder / "work").c_str()));
    expect(fsig_proof_read((folder / "first").c_str(), proof.out()));
    expect(fsig_audit_with_proof(parameters, proof, options));
    CHECK(exists(folder / "work/chunk-000000000000015"));

    fsig::SetupProof changed = fsig::read_setup_proof(folder / "first");
    changed.elements.back().back() ^= 1;
    fsig::write_file(folder / "changed", fsig::to_text(changed));
    expect(fsig_proof_read((folder / "changed").c_str(), proof.out()));
    expect(fsig_audit_with_proof(parameters, proof, nullptr), FSIG_UNSOUND, "fails for g");
    expect(fsig_builtin_proof(parameters, proof.out()), FSIG_INVALID_ARGUMENT, "not built in");
    int builtin = 1;
    expect(fsig_parameters_are_builtin(parameters, &builtin));
    CHECK(builtin == 0);

    expect(fsig_setup_with_proof("paper", 30, nullptr, parameters.out(), proof.out()), FSIG_WEAK);
    CHECK((parameters == nullptr && proof == nullptr));
    expect(fsig_setup_with_proof(nullptr, 30, nullptr, parameters.out(), nullptr),
           FSIG_INVALID_ARGUMENT, "`proof`");
}

TEST_CASE("C: built-in parameters, and a sequencer from them that is saved", "[capi]") {
    Parameters parameters;
    expect(fsig_builtin_parameters(1 << 25, parameters.out()), FSIG_INVALID_ARGUMENT, "longest");
    expect(fsig_builtin_parameters(1000, parameters.out()));
    CHECK(number(fsig_parameters_periods, parameters) == 65534);
    int builtin = 0;
    expect(fsig_parameters_are_builtin(parameters, &builtin));
    CHECK(builtin == 1);
    Proof proof;
    expect(fsig_builtin_proof(parameters, proof.out()));
    CHECK(digest(fsig_proof_fingerprint, proof) == digest(fsig_parameters_fingerprint, parameters));

    const auto bytes = [](auto get, const auto&... arguments) {
        std::size_t size = 0;
        expect(get(arguments..., nullptr, &size), FSIG_SHORT_BUFFER);
        Bytes buffer(size);
        expect(get(arguments..., buffer.data(), &size));
        return buffer;
    };
    const auto integer = [](ByteView view) { return fsig::detail::integer_from_var(view); };
    Sequencer shared;
    Sequencer own;
    const Bytes u(256, 7);
    const fsig_integer exponent{u.data(), u.size()};
    expect(fsig_sequencer_from_parameters(parameters, shared.out()));
    expect(fsig_sequencer_shift(shared, &exponent, 1, own.out()));
    const Bytes published = bytes(fsig_sequencer_public_values, own);
    expect(fsig_sequencer_jump_to(own, 9, nullptr));
    Bytes saved = bytes(fsig_sequencer_save, own);

    fsig_sequence sequence{};
    expect(fsig_parameters_sequence(parameters, &sequence));
    expect(fsig_sequencer_load(&sequence, saved.data(), saved.size(), own.out()));
    expect(fsig_sequencer_update(own));
    CHECK(power(integer(bytes(fsig_sequencer_current, own)),
                integer(bytes(fsig_sequence_exponent, &sequence, std::uint64_t{10})),
                integer({sequence.modulus.bytes, sequence.modulus.size})) == integer(published));
    saved[100] ^= 1;
    expect(fsig_sequencer_load(&sequence, saved.data(), saved.size(), own.out()), FSIG_MALFORMED,
           "damaged");
}

TEST_CASE("C: many keys are made in one call", "[capi]") {
    const Folder folder;
    Parameters parameters;
    expect(fsig_parameters_read(FSIG_VECTORS "/rsa2048.params", parameters.out()));
    const std::array paths{folder / "a", folder / "b", folder / "a.pub", folder / "b.pub"};
    const std::array secrets{paths[0].c_str(), paths[1].c_str()};
    std::array<const char*, 2> publics{paths[2].c_str(), nullptr};
    expect(fsig_keygen_many("hw-ro", parameters, secrets.data(), publics.data(), 2, nullptr),
           FSIG_INVALID_ARGUMENT, "public_files");
    publics[1] = paths[3].c_str();
    expect(fsig_keygen_many("hw-ro", parameters, secrets.data(), publics.data(), 2, nullptr));
    CHECK(fsig::Signer::open(paths[1]).public_key().raw() == fsig::read_public_key(paths[3]).raw());
    CHECK(fsig::read_public_key(paths[2]).raw() != fsig::read_public_key(paths[3]).raw());
}

}  // namespace capi_test
