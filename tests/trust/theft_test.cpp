// A thief has the key file from period 10, and is bound by none of the signer's rules.

#include "tests/support/key.hpp"

namespace theft_test {

using namespace test;
using fsig::Revocation;
using fsig::Signer;
using fsig::Verdict;

namespace {

constexpr Period stolen_in{10};

struct Theft {
    StoredKey recovery{"mmm(ed25519)"};
    StoredKey key;
    fsig::Signature early;
    fsig::SignerOptions options;
    Bytes loot;

    explicit Theft(const char* scheme) : key(scheme, {.recovery = recovery.public_key}) {
        Signer signer = Signer::open(key.path);
        signer.advance_to(Period{9});
        early = signer.sign(some_data);
        signer.advance_to(stolen_in);
        loot = copy_of(signer.secret_key().save());
    }

    /// In the period of the theft, whatever the message claims.
    [[nodiscard]] Bytes forge(ByteView message) const {
        const fsig::PublicKey& open = key.public_key;
        return fsig::SecretKey::load(open.scheme(), open.raw(), stolen_in, loot).sign(message);
    }

    [[nodiscard]] fsig::Signature signature_claiming(Period period) const {
        fsig::Signature signature = early;
        signature.period = period;
        signature.raw = forge(signature.statement(some_data));
        return signature;
    }

    [[nodiscard]] Revocation revocation(Period cutoff, Period period,
                                        std::optional<fsig::Digest> successor = {}) const {
        Revocation made{
            key.public_key.fingerprint(), cutoff, successor, "", key.public_key, period, {}};
        made.raw = forge(made.statement());
        return made;
    }

    [[nodiscard]] Verdict verdict(const fsig::Signature& signature,
                                  std::vector<Revocation> revocations) const {
        return fsig::Verifier(key.public_key,
                              {.allow_weak = true, .revocations = std::move(revocations)})
            .verify(some_data, signature)
            .verdict;
    }
};

}  // namespace

TEST_CASE("a thief can neither sign nor revoke before the theft", "[theft]") {
    const Theft theft(GENERATE("hw-ro", "hw-std", "hw-hybrid", "mmm(ed25519)", "bmtree(4,ed25519)",
                               "kes-sum(4)", "frog"));
    for (std::uint64_t p = 0; p < stolen_in.value; ++p) {
        const Period past{p};
        CHECK(theft.verdict(theft.signature_claiming(past), {}) == Verdict::invalid);
        CHECK_ERROR(bad_revocation, "does not verify",
                    theft.verdict(theft.early, {theft.revocation(past, past)}));
        CHECK_ERROR(bad_revocation, "cannot disown",
                    theft.verdict(theft.early, {theft.revocation(past, stolen_in)}));
    }
    CHECK_ERROR(period_passed, "only a recovery key",
                Signer::open(theft.key.path).revoke(theft.key.public_key, Period{9}));
    CHECK_ERROR(
        bad_revocation, "successor",
        theft.verdict(theft.early, {theft.revocation(stolen_in, stolen_in, fsig::Digest{})}));
    // The most that the thief can do leaves the past good.
    CHECK(theft.verdict(theft.early, {theft.revocation(stolen_in, stolen_in)}) == Verdict::good);
}

TEST_CASE("the recovery key's cutoff rejects the thief and keeps the past", "[theft]") {
    const Theft theft(GENERATE("hw-ro", "mmm(ed25519)", "frog"));
    const fsig::PublicKey& key = theft.key.public_key;
    const fsig::Signature forged = theft.signature_claiming(stolen_in);
    CHECK(theft.verdict(forged, {}) == Verdict::good);

    const StoredKey next("ed25519");
    Signer recovery = Signer::open(theft.recovery.path);
    const Revocation revocation = fsig::parse_revocation(
        fsig::to_text(recovery.revoke(key, stolen_in, {next.public_key.fingerprint(), "stolen"})));
    const Revocation lenient = theft.revocation(Period{20}, stolen_in);
    for (const auto& both : {std::vector{revocation, lenient}, std::vector{lenient, revocation}}) {
        CHECK(theft.verdict(forged, both) == Verdict::after_cutoff);
        CHECK(theft.verdict(theft.early, both) == Verdict::good);
    }
    CHECK(theft.verdict(theft.early, {recovery.revoke(key, Period{0})}) == Verdict::after_cutoff);

    const fsig::Signature later = Signer::open(next.path).sign(some_data);
    CHECK(theft.verdict(later, {revocation}) == Verdict::other_key);
    const fsig::Verifier both(std::array{next.public_key, key},
                              {.allow_weak = true, .revocations = {revocation}});
    CHECK(both.verify(some_data, later).good());
    CHECK(both.verify(some_data, forged).verdict == Verdict::after_cutoff);
    CHECK(both.find(key.fingerprint())->successors == std::vector{next.public_key.fingerprint()});
}

TEST_CASE("no byte of a revocation can be changed, and no stranger can make one", "[theft]") {
    const Theft theft("mmm(ed25519)");
    const fsig::PublicKey& key = theft.key.public_key;
    const Bytes encoding =
        Signer::open(theft.recovery.path).revoke(key, stolen_in, {fsig::Digest{}, "why"}).encode();
    for (std::size_t i = 0; i < encoding.size(); ++i) {
        Bytes changed = encoding;
        changed[i] ^= 1;
        CHECK_THROWS_AS(Revocation::decode(changed).check(key), fsig::Error);
    }

    const Theft stranger("mmm(ed25519)");
    Revocation theirs{key.fingerprint(), stolen_in, {}, "", stranger.key.public_key, stolen_in, {}};
    theirs.raw = stranger.forge(theirs.statement());
    CHECK_ERROR(bad_revocation, "neither", theirs.check(key));
    CHECK_ERROR(bad_revocation, "another key",
                stranger.verdict(theft.early, {Revocation::decode(encoding)}));
    CHECK_ERROR(invalid_argument, "neither",
                Signer::open(stranger.key.path).revoke(key, stolen_in));
    CHECK_ERROR(invalid_argument, "only once",
                StoredKey("ed25519", {.recovery = StoredKey("frog").public_key}));
}

TEST_CASE("a key revokes itself from its own period, whatever the clock", "[theft]") {
    const fsig::Schedule hourly{fsig::parse_time("2030-01-01"), std::chrono::hours(1)};
    const StoredKey key("mmm(ed25519)", {.schedule = hourly});
    const fsig::Time time = fsig::parse_time(GENERATE("2000-01-01", "2090-01-01"));
    const Revocation revocation =
        Signer::open(key.path, {.clock = [&] { return time; }}).revoke(key.public_key, Period{0});
    CHECK_NOTHROW(revocation.check(key.public_key));
    CHECK(key.stored_period() == 0);
}

}  // namespace theft_test
