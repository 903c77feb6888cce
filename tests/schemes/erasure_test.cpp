// A child process uses the library and dumps all its memory, and this one searches that. The child
// hands its secrets over by writing them to files from where they lie, so it makes no copy.

#include <fcntl.h>
#include <malloc.h>
#include <sodium.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include <atomic>

#include "fsig/hazmat.hpp"
#include "schemes/base/residues.hpp"
#include "schemes/leaves/wots_chains.hpp"
#include "sequencer/setup/proof/claims.hpp"
#include "sequencer/setup/work/level_products.hpp"
#include "src/arith/lanes.hpp"
#include "src/hash/kdf.hpp"
#include "src/os/file.hpp"
#include "src/secret/random.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/integers.hpp"
#include "tests/support/key.hpp"
#include "tests/support/memory_image.hpp"
#include "tests/support/simulator.hpp"

namespace erasure_test {

using namespace test;
using namespace fsig::detail;
using fsig::Signer;
using Found = std::set<std::string>;

namespace {

bool can_dump() {
    if (sanitized) skip("a sanitizer's memory is too large to dump");
    return !sanitized;
}

void in_child(const std::function<void()>& action) {
    malloc_trim(0);  // Our own freed blocks would only make the child's dump longer.
    const pid_t child = fork();
    if (child == 0) {
        // Meson has freed blocks overwritten, which would do our wiping for us.
        mallopt(M_PERTURB, 0);  // NOLINT(concurrency-mt-unsafe)
        try {
            action();
        } catch (...) {
            _exit(1);
        }
        _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    REQUIRE(status == 0);
}

void hand_over(const Path& path, ByteView bytes) {
    const File file(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    if (write(file.descriptor(), bytes.data(), bytes.size()) < 0) _exit(1);
}

/// Sets a hook to hand over the first 32 bytes of all that it sees.
void record(std::function<void(ByteView)>& hook, const Path& path) {
    hook = [path](ByteView bytes) {
        if (bytes.size() >= 32) hand_over(path, bytes.first(32));
    };
}

std::vector<Bytes> pieces_of(const Path& path, std::size_t size) {
    const std::string all = read_text(path);
    std::vector<Bytes> pieces;
    for (std::size_t at = 0; at + size <= all.size(); at += size)
        pieces.emplace_back(&all[at], &all[at] + size);
    return pieces;
}

mpz_class number_of(ByteView bytes) {
    return integer_from_var(bytes);
}

/// The factor of N among the candidates that these seeds were stretched into, or 0.
mpz_class factor_from(const std::vector<Bytes>& seeds, const mpz_class& n) {
    const std::size_t bytes = mpz_size(n.get_mpz_t()) * 4;
    Bytes drawn(128 * bytes);
    for (const Bytes& seed : seeds) {
        randombytes_buf_deterministic(drawn.data(), drawn.size(), seed.data());
        for (std::size_t at = 0; at < drawn.size(); at += bytes) {
            drawn[at] |= 7;
            drawn[at + bytes - 1] |= 0xc0;
            mpz_class candidate;
            mpz_import(candidate.get_mpz_t(), bytes, -1, 1, 0, 0, &drawn[at]);
            if (n % candidate == 0) return candidate;
        }
    }
    return 0;
}

/// What the trapdoor prover holds. Any one of these gives the order away.
void add_prover_secrets(Needles& needles, const fsig::Parameters& parameters,
                        const mpz_class& order) {
    const Claims claims(parameters);
    const mpz_class modulus = order * mpz_class(fsig::detail::check_prime);
    needles.add_number("the checked order", modulus, 504);  // Its top half is public.
    mpz_class inverse;
    mpz_invert(inverse.get_mpz_t(), claims.divisor().get_mpz_t(), modulus.get_mpz_t());
    needles.add_number("the divisor's inverse", inverse, 1024);
    for (std::size_t claim = 0; claim < claims.count(); ++claim) {
        std::vector<std::uint64_t> indices;
        claims.indices(claim).take_lowest(claims.indices(claim).size(), indices);
        mpz_class e = 1;
        for (const Bytes& prime : parameters.domain().prime_hash().primes(indices))
            e *= number_of(prime);
        if (e / claims.divisor() < modulus) continue;  // It is never reduced, and so stays public.
        needles.add_number("a folded product", e % modulus, 1024);
        needles.add_number("a proof's exponent", e / claims.divisor() % modulus, 1024);
    }
}

/// Keygen, signatures alone and in a batch, a step and a jump, through a key's files.
struct Life {
    Folder folder;
    Bytes seed;

    Life(const char* scheme, bool guarded) {
        const auto parameters = stored_parameters("rsa2048");
        in_child([&] {
            record(hooks::randomness, folder / "random");
            record(hooks::hash_output, folder / "hashes");
            fsig::SignerOptions options;
            fsig::KeySettings settings;
            if (guarded) {
                options.passphrase = fsig::Passphrase(random_secret(32).view(), {1, 8});
                settings = {options.passphrase, folder / "ratchet"};
            }
            fsig::generate_key_files(folder / "key", folder / "pub", parameters,
                                     {scheme, true, {}, settings});
            dump_memory(folder / "after keygen");
            Signer signer = Signer::open(folder / "key", options);
            options = {};
            settings = {};
            for (const Period next : {Period{1}, Period{13}}) {
                if (guarded)
                    hand_over(folder / "ratchets",
                              File(folder / "ratchet", O_RDONLY).read_to_end(1 << 20).view());
                const std::size_t count = next.value == 1 ? 1 : 9;
                for (const auto& signature : signer.sign_many(std::vector(count, some_data)))
                    hand_over(folder / "signatures", signature.raw);
                // As a running signer does. The step uses the result, and the jump discards it.
                const_cast<fsig::SecretKey&>(signer.secret_key()).prepare_update();
                if (next.value == 1) dump_memory(folder / "after sign");
                signer.advance_to(next);
            }
            dump_memory(folder / "after update");
            hand_over(folder / "state", signer.secret_key().save().view());
        });
        // A twin from the same seed shows every state that the key went through, or skipped.
        seed = pieces_of(folder / "random", 32).at(guarded ? 1 : 0);
        auto twin = fsig::hazmat::Chosen::key(fsig::make_scheme(scheme, parameters), seed);
        for (; twin.period() < Period{13}; twin.update())
            hand_over(folder / "old states", twin.save().view());
        REQUIRE(fsig::text_of(twin.save().view()) == read_text(folder / "state"));
    }

    /// The pieces of one file that stand anywhere in the old states, and nowhere in the last.
    [[nodiscard]] std::vector<Bytes> erased(const char* file, std::size_t size) const {
        const std::string old = read_text(folder / "old states");
        const std::string last = read_text(folder / "state");
        std::vector<Bytes> pieces = pieces_of(folder / file, size);
        std::erase_if(pieces, [&](const Bytes& piece) {
            return old.find(fsig::text_of(piece)) == std::string::npos ||
                   last.find(fsig::text_of(piece)) != std::string::npos;
        });
        return pieces;
    }
};

}  // namespace

TEST_CASE("after a setup, its factors and their order are nowhere", "[erasure]") {
    if (!can_dump()) return;
    const WithThreads threads(GENERATE(1U, 3U));
    const bool with_proof = GENERATE(false, true);
    on_each_backend([&] {
        const Folder folder;
        in_child([&] {
            record(hooks::randomness, folder / "random");
            const auto dump_once = [&, done = false](const fsig::ProgressReport& report) mutable {
                const bool due =
                    with_proof ? report.stage == "making the proof" : report.total != 0;
                if (due && !std::exchange(done, true)) dump_memory(folder / "during");
            };
            const fsig::SetupOptions options{{1024, 128, 127}, fsig::PeriodCount{1024}, true};
            const fsig::ProgressScope scope(dump_once);
            const auto parameters = with_proof ? fsig::generate_with_proof(options).parameters
                                               : fsig::Parameters::generate(options);
            dump_memory(folder / "after");
            hand_over(folder / "parameters", parameters.encode());
        });
        const auto parameters =
            fsig::Parameters::decode(fsig::bytes_of(read_text(folder / "parameters")));
        const mpz_class n = number_of(parameters.domain().modulus());
        const mpz_class p = factor_from(pieces_of(folder / "random", 32), n);
        REQUIRE(p != 0);
        const mpz_class q = n / p;
        Needles needles;
        for (const mpz_class& prime : {p, q}) {
            needles.add_number("a factor", prime, 512);
            needles.add_number("half a factor", prime / 2, 512);
        }
        // Their top halves are N's.
        needles.add_number("phi", (p - 1) * (q - 1), 504);
        needles.add_number("the order", (p - 1) * (q - 1) / 4, 504);
        add_prover_secrets(needles, parameters, (p - 1) * (q - 1) / 4);
        const Found during = needles.found_in(folder / "during");
        CHECK(during.contains(with_proof ? "the checked order, limbs" : "the order, limbs"));
        CHECK(needles.found_in(folder / "after") == Found{});
    });
}

TEST_CASE("an HW key leaves no seed, u, nonce or earlier root", "[erasure]") {
    if (!can_dump()) return;
    const std::string scheme = GENERATE("hw-ro", "hw-std(4)");
    const WithThreads threads(GENERATE(1U, 3U));
    on_each_backend([&] {
        const Life life(scheme.c_str(), false);
        const fsig::PublicKey key = fsig::read_public_key(life.folder / "pub");
        const mpz_class n = number_of(key.domain()->modulus());
        const Bytes& seed = life.seed;
        const std::vector<Bytes> erased = life.erased("old states", 256);

        Needles needles;
        needles.add_bytes("the seed", seed);
        Numbers u(key.raw().size() / 256, 32, Secrecy::open);
        derive_residues(u.spans(), limbs_of(n), "fsig hw keygen v1",
                        {seed, fsig::bytes_of(scheme), key.domain()->encoding()});
        for (const LimbView each : u.views())
            needles.add_number("u", integer_from_var(each) + 1, 2048);
        // That these are the key's shows in its first root: the parameters' own, raised to u.
        const Bytes parameters = stored_parameters("rsa2048").encode();
        const mpz_class root = number_of(ByteView(parameters).last(8UL * 256).first(256));
        REQUIRE(power(root, integer_from_var(u[0]) + 1, n) == number_of(erased.front()));
        CHECK(needles.found_in(life.folder / "after keygen") == Found{});

        // r = sigma_1 / s^sigma_2, with the root s of period 0 for the first, and of 1 for the
        // rest.
        const auto signatures =
            pieces_of(life.folder / "signatures", key.scheme()->signature_bytes({}));
        const auto old = pieces_of(life.folder / "old states", 256);
        for (std::size_t i = 0; scheme == "hw-ro" && i < signatures.size(); ++i) {
            const mpz_class s = number_of(old[i == 0 ? 0 : 8]);
            REQUIRE(power(s, number_of(key.domain()->prime_hash().prime(i == 0 ? 1 : 2)), n) ==
                    number_of(key.raw()));
            const ByteView sigma = signatures[i];
            needles.add_residue(
                "a nonce",
                power(s, -number_of(sigma.subspan(256)), n) * number_of(sigma.first(256)) % n, n);
        }
        CHECK(needles.found_in(life.folder / "after sign") == Found{});

        for (const Bytes& value : erased)
            needles.add_residue("an earlier root", number_of(value), n);
        CHECK(needles.found_in(life.folder / "after keygen") == Found{});  // No signer is open.
        CHECK(needles.found_in(life.folder / "after update") == Found{});
        CHECK(needles.found_in(life.folder / "after sign").contains("an earlier root, limbs"));
    });
}

TEST_CASE("keys that were made together leave no seed, u or root once they are written",
          "[erasure]") {
    if (!can_dump()) return;
    const WithThreads threads(2);
    on_each_backend([&] {
        const Folder folder;
        const auto parameters = stored_parameters("rsa2048");
        std::vector<fsig::KeyFileNames> names;
        for (const std::string name : {"a", "b", "c"})
            names.push_back({folder / name, folder / (name + ".pub")});
        in_child([&] {
            hooks::randomness = [path = folder / "random"](ByteView bytes) {
                hand_over(path, bytes);
            };
            fsig::generate_many_key_files(names, parameters, {}, [&](const auto&) {
                if (!exists(folder / "after one")) dump_memory(folder / "after one");
            });
            dump_memory(folder / "dump");
        });
        const mpz_class n = number_of(parameters.domain().modulus());
        Needles needles;
        for (std::size_t i = 0; i < names.size(); ++i) {
            const Bytes seed = pieces_of(folder / "random", 32).at(i);
            const auto twin =
                fsig::hazmat::Chosen::key(fsig::make_scheme("hw-ro", parameters), seed);
            REQUIRE(twin.public_key() == fsig::read_public_key(names[i].public_file).raw());
            needles.add_bytes("a seed", seed);
            Numbers u(1, 32, Secrecy::open);
            derive_residues(u.spans(), limbs_of(n), "fsig hw keygen v1",
                            {seed, fsig::bytes_of("hw-ro"), parameters.domain().encoding()});
            needles.add_number("u", integer_from_var(u[0]) + 1, 2048);
            const Bytes state = copy_of(twin.save());
            for (std::size_t at = 0; at < state.size(); at += 256)
                needles.add_residue("a root", number_of(ByteView(state).subspan(at, 256)), n);
            CHECK(needles.found_in(folder / "after one").empty() == (i == 0));
        }
        CHECK(needles.found_in(folder / "dump") == Found{});
    });
}

TEST_CASE("a WOTS+ key leaves neither the seed of its chains nor their starts", "[erasure]") {
    if (!can_dump()) return;
    const std::string name = GENERATE("wots-sha256", "wots-shake256");
    on_each_backend([&] {
        const Folder folder;
        in_child([&] {
            record(hooks::randomness, folder / "random");
            hand_over(folder / "signature",
                      fsig::SecretKey::generate(fsig::make_scheme(name)).sign({}));
            dump_memory(folder / "dump");
        });
        Bytes seeds(64);
        kdf(seeds, "fsig wots keygen v1",
            {pieces_of(folder / "random", 32).at(0), fsig::bytes_of(name)});
        const std::string signature = read_text(folder / "signature");
        REQUIRE(signature.starts_with(fsig::text_of(ByteView(seeds).last(32))));
        fsig::Digest public_seed{};
        std::ranges::copy(ByteView(seeds).last(32), public_seed.begin());
        Bytes secrets(67 * wots_value_bytes);
        WotsChains::make(name == "wots-sha256" ? WotsHash::sha256 : WotsHash::shake256, public_seed,
                         {})
            ->derive(secrets, ByteView(seeds).first(32), std::vector<unsigned>(67, 0));
        secrets.insert(secrets.end(), seeds.begin(), seeds.begin() + 32);

        Needles needles;
        for (std::size_t at = 0; at < secrets.size(); at += 32) {
            const std::span value = std::span(secrets).subspan(at, 32);
            if (signature.find(fsig::text_of(value)) != std::string::npos)
                continue;  // a digit of 0
            needles.add_bytes("a secret", value);
            for (auto word = value.begin(); word != value.end(); word += 4)
                std::reverse(word, word + 4);
            needles.add_bytes("a secret as SHA-256's words", value);
        }
        CHECK(needles.found_in(folder / "dump") == Found{});
    });
}

TEST_CASE("a tree leaves no earlier seed, and its files no passphrase or old ratchet",
          "[erasure]") {
    if (!can_dump()) return;
    const WithThreads threads(3);
    const Life life(GENERATE("mmm(ed25519)", "bmtree(4,ed25519)", "isum(4,wots-sha256)",
                             "isum(4,wots-shake256)", "hw-hybrid"),
                    true);
    Needles needles;
    const std::vector<Bytes> seeds = life.erased("hashes", 32);
    REQUIRE(seeds.size() >= 2);
    for (const Bytes& seed : seeds) {
        needles.add_bytes("an earlier seed", seed);
        Bytes expanded(crypto_hash_sha512_BYTES);
        crypto_hash_sha512(expanded.data(), seed.data(), seed.size());
        needles.add_bytes("an earlier Ed25519 scalar", expanded);
    }
    const std::vector<Bytes> random = pieces_of(life.folder / "random", 32);
    needles.add_bytes("the passphrase", random.at(0));
    needles.add_bytes("the first seed", life.seed);
    const std::vector<Bytes> ratchets = pieces_of(life.folder / "ratchets", 3UL * 4096);
    REQUIRE(ratchets.size() == 2);
    const std::vector<Bytes> hashes = pieces_of(life.folder / "hashes", 32);
    for (const std::size_t change : {0U, 1U}) {
        const ByteView value = ByteView(ratchets[change]).subspan(4096 * (1 + change) + 24, 32);
        REQUIRE(std::ranges::count(change == 0 ? random : hashes,
                                   Bytes(value.begin(), value.end())) > 0);
        needles.add_bytes("an old ratchet value", value);
    }
    CHECK(needles.found_in(life.folder / "after keygen") == Found{"the passphrase, bytes"});
    CHECK(needles.found_in(life.folder / "after update") == Found{});
}

TEST_CASE("a bound key leaves no old secret of the TPM's, and no old ratchet", "[erasure]") {
    if (!can_dump() || !Simulator::is_possible()) return;
    const Simulator tpm;
    const Folder folder;
    in_child([&] {
        record(hooks::randomness, folder / "random");
        fsig::generate_key_files(folder / "key", folder / "pub", {}, {"mmm(ed25519)"});
        Signer signer = Signer::open(folder / "key");
        for (int change = 0; change < 3; ++change) signer.update();
        dump_memory(folder / "open");
        signer.close();
        dump_memory(folder / "closed");
    });
    // After the seed come the ratchet's first value, the indices' password, and R_0 to R_5.
    // The store is now under R_4. The password is in every copy of the store, and so is no old
    // secret.
    const std::vector<Bytes> random = pieces_of(folder / "random", 32);
    REQUIRE(random.size() == 9);
    Needles needles;
    for (const std::size_t i : {1U, 3U, 4U, 5U, 6U, 7U, 8U})
        needles.add_bytes("secret " + std::to_string(i), random[i]);
    CHECK(needles.found_in(folder / "open") == Found{"secret 7, bytes"});
    CHECK(needles.found_in(folder / "closed") == Found{});
}

TEST_CASE("a compressed secret key that a keyring refuses is nowhere", "[erasure]") {
    if (!can_dump()) return;
    const char* const mode = GENERATE("wb0", "wb9");  // The first stores the text as it is.
    const Folder folder;
    const Folder keyring;
    in_child([&] {
        fsig::generate_key_files(folder / "key", folder / "pub", {}, {"isum(2,ed25519)"});
        gzFile file = gzopen((keyring / "key.gz").c_str(), mode);
        gzputs(file, read_text(folder / "key").c_str());
        gzclose(file);
    });
    in_child([&] {
        try {
            static_cast<void>(fsig::Keyring::read(keyring / ""));
        } catch (const fsig::Error& error) {
            dump_memory(folder / "dump");
            write_text(folder / "error", error.what());
        }
    });
    CHECK(read_text(folder / "error").find("this is a secret key") != std::string::npos);
    const std::string text = read_text(folder / "key");
    Needles needles;
    needles.add_bytes("its text", fsig::bytes_of(text).subspan(text.size() * 2 / 3, 32));
    CHECK(needles.found_in(folder / "dump") == Found{});
}

TEST_CASE("a planted copy is found in each form", "[erasure]") {
    if (!can_dump()) return;
    const std::size_t lane_count = GENERATE(1U, 2U);
    on_each_backend([&] {
        const Folder folder;
        const mpz_class n = number_of(stored_parameters("rsa2048").domain().modulus());
        const Modulus modulus(limbs_of(n), 2048, Secrecy::open);
        in_child([&] {
            Numbers secret = modulus.residues(1, Secrecy::secret);
            fill_random(secret.raw_bytes().first(255));
            fsig::SecretBuffer bytes(256);
            to_big_endian(bytes.span(), secret[0]);
            hand_over(folder / "secret", bytes.view());
            const Path dump = folder / "dump";
            std::vector<Bytes> fences(2);  // so that the freed blocks are not given back
            {
                Lanes lanes(modulus, std::min(lane_count, modulus.arithmetic().wide->lanes));
                Numbers row = lanes.rows(1, Secrecy::open);
                lanes.enter(row[0], {secret[0], secret[0]});
                const Bytes copy = copy_of(bytes);
                for (Bytes& fence : fences) fence.resize(1 << 16);
                secret = {};
                bytes = {};
            }
            dump_memory(dump);
        });
        Needles needles;
        needles.add_residue("it", number_of(fsig::bytes_of(read_text(folder / "secret"))), n);
        const Found found = needles.found_in(folder / "dump");
        CHECK(found.contains("it, bytes"));
        CHECK(found.contains("it in Montgomery form, digits"));
    });
}

TEST_CASE("a running agent holds no seed, passphrase or earlier root", "[erasure]") {
    if (!can_dump()) return;
    const bool ephemeral = GENERATE(false, true);
    const auto parameters = stored_parameters("rsa2048");
    const fsig::SchemePtr scheme = fsig::make_scheme("hw-ro", parameters);
    const Folder folder;
    in_child([&] {
        const fsig::Schedule hourly{fsig::parse_time("2020-01-01"), std::chrono::hours(1)};
        std::atomic<int> hours{0};
        const fsig::Clock clock = [&] { return hourly.start + hours.load() * hourly.length; };
        const auto make_signer = [&] {
            record(hooks::randomness, folder / "random");
            fsig::SecretKey key = fsig::SecretKey::generate(scheme);
            const fsig::Passphrase passphrase(random_secret(32).view(), {1, 8});
            hooks::randomness = nullptr;
            const fsig::PublicKey open("hw-ro", parameters.domain(), key.public_key(), hourly);
            if (ephemeral) return Signer::in_memory(std::move(key), open, clock);
            fsig::write_key_files(folder / "key", folder / "pub", key, parameters, {},
                                  {passphrase, {}, hourly});
            return Signer::open(folder / "key", {.passphrase = passphrase, .clock = clock});
        };
        const fsig::Agent agent(make_signer(), folder / "socket");
        fsig::AgentClient client(folder / "socket");
        // One move is made for a request, on a client's thread, and one by the clock's thread.
        for (hours = 0; hours < 2; ++hours) {
            static_cast<void>(client.sign_many(std::vector(9, some_data)));
            if (hours == 0) dump_memory(folder / "before");
        }
        while (client.status().key.period != Period{2}) usleep(10000);
        dump_memory(folder / "after");
    });

    const std::vector<Bytes> random = pieces_of(folder / "random", 32);
    const mpz_class n = number_of(parameters.domain().modulus());
    Needles needles;
    needles.add_bytes("the seed", random.at(0));
    needles.add_bytes("the passphrase", random.at(1));
    auto twin = fsig::hazmat::Chosen::key(scheme, random.at(0));
    for (; twin.period() < Period{2}; twin.update())
        needles.add_residue(fmt::format("root {}", twin.period().value),
                            number_of(twin.save().view().first(256)), n);
    CHECK(needles.found_in(folder / "before").contains("root 0, limbs"));
    CHECK(needles.found_in(folder / "after") == Found{});
}

}  // namespace erasure_test
