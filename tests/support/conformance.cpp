#include "tests/support/conformance.hpp"

#include "fsig/hazmat.hpp"
#include "schemes/base/own_scheme.hpp"

namespace test {
namespace {

using fsig::SecretKey;

class Conformance {
public:
    Conformance(fsig::SchemePtr scheme, Random& random)
        : scheme_(std::move(scheme)),
          random_(random),
          end_(scheme_->periods().value),
          seed_(random.bytes(fsig::seed_bytes)),
          key_(fsig::hazmat::Chosen::key(scheme_, seed_)),
          verifier_(scheme_, key_.public_key()) {}

    void run(std::uint64_t most_periods) {
        REQUIRE(key_.public_key().size() == scheme_->public_key_bytes());
        REQUIRE(scheme_->derive_public(seed_) == key_.public_key());
        while (key_.period().value < std::min(end_, most_periods)) live_one_period();
        if (!key_.spent() && key_.seconds_to(Period{end_ - 1}) < 0.5) {
            key_.advance_to(Period{end_ - 1});
            live_one_period();
        }
        check_jumps();
        check_batch();
        check_end();
    }

private:
    struct Record {
        Period period;
        Bytes secret, message, signature;
    };

    [[nodiscard]] SecretKey load(Period period, ByteView secret) const {
        return SecretKey::load(scheme_, key_.public_key(), period, secret);
    }

    void live_one_period() {
        const Period now = key_.period();
        INFO("period " << now.value);
        const Bytes secret = copy_of(key_.save());
        if (knows_its_size_)
            REQUIRE(static_cast<double>(secret.size()) <=
                    fsig::detail::largest_secret_bytes_of(*scheme_));
        SecretKey loaded = load(now, secret);
        REQUIRE(copy_of(loaded.save()) == secret);
        loaded.check();
        CHECK_ERROR(malformed, "", load(now, ByteView(secret).first(secret.size() - 1)));

        const Bytes message = random_.bytes(random_.below(70));
        const Bytes randomness = random_.bytes(fsig::seed_bytes);
        const Bytes signature = fsig::hazmat::Chosen::signature(key_, message, randomness);
        REQUIRE(fsig::hazmat::Chosen::signature(loaded, message, randomness) == signature);
        REQUIRE(key_.period().value == now.value + (scheme_->single_sign() ? 1 : 0));
        check_signature(records_.emplace_back(Record{now, secret, message, signature}));

        for (SecretKey* key : {&key_, &loaded}) key->advance_to(Period{now.value + 1});
        REQUIRE(copy_of(loaded.save()) == copy_of(key_.save()));
        if (!key_.spent()) CHECK_ERROR(period_passed, "cannot go back", key_.advance_to(now));
    }

    void check_signature(const Record& record) {
        const auto& [period, secret, message, signature] = record;
        REQUIRE(signature.size() == scheme_->signature_bytes(period));
        REQUIRE(static_cast<double>(signature.size()) <=
                scheme_->estimate().largest_signature_bytes);
        REQUIRE(verifier_.verify(period, message, signature));

        // The verifier now remembers all that it can of the true signature.
        const std::uint64_t p = period.value;
        for (const std::uint64_t other :
             {p - 1, p + 1, p ^ 2, random_.below(end_), end_, p + end_}) {
            if (other != p) REQUIRE_FALSE(verifier_.verify(Period{other}, message, signature));
        }
        Bytes longer = message;
        longer.push_back(0);
        REQUIRE_FALSE(verifier_.verify(period, longer, signature));
        Bytes changed = signature;
        changed[random_.below(changed.size())] ^= static_cast<std::uint8_t>(1U << random_.below(8));
        REQUIRE_FALSE(verifier_.verify(period, message, changed));
        changed = signature;
        changed.push_back(0);
        REQUIRE_FALSE(verifier_.verify(period, message, changed));
    }

    void check_jumps() {
        for (std::size_t round = 0; round < std::min<std::size_t>(records_.size() - 1, 12);
             ++round) {
            const std::size_t to = 1 + random_.below(records_.size() - 1);
            const Record& start = records_[round == 0 ? 0 : random_.below(to)];
            INFO("jump from " << start.period.value << " to " << records_[to].period.value);
            SecretKey key = load(start.period, start.secret);
            REQUIRE(key.seconds_to(records_[to].period) >= 0);
            key.advance_to(records_[to].period);
            REQUIRE(copy_of(key.save()) == records_[to].secret);
        }
    }

    /// Each signature, at its own period and at another's, to a new verifier in one call.
    void check_batch() {
        std::vector<fsig::Claim> claims;
        std::vector<bool> expected;
        for (const Record& record : records_) {
            for (const Period period :
                 {record.period, records_[random_.below(records_.size())].period}) {
                claims.push_back({period, record.message, record.signature});
                expected.push_back(period == record.period);
            }
        }
        REQUIRE(fsig::RawVerifier(scheme_, key_.public_key()).verify_many(claims) == expected);
    }

    void check_end() {
        key_.advance_to(Period{end_});
        for (SecretKey key = load(Period{end_}, {}); SecretKey * spent : {&key_, &key}) {
            REQUIRE(spent->spent());
            REQUIRE(spent->save().empty());
            CHECK_ERROR(key_spent, "used up", spent->sign({}));
            CHECK_ERROR(key_spent, "used up", spent->update());
        }
        CHECK_ERROR(malformed, "spent", load(Period{end_}, records_.back().secret));
    }

    fsig::SchemePtr scheme_;
    /// The library cannot know how large the secret of a registered scheme is.
    // A registered scheme cannot say how large its secret gets.
    bool knows_its_size_ = scheme_->name().find("probe") == std::string::npos &&
                           !scheme_->name().starts_with("first(");
    Random& random_;
    std::uint64_t end_;
    Bytes seed_;
    SecretKey key_;
    fsig::RawVerifier verifier_;
    std::vector<Record> records_;
};

}  // namespace

void check_conformance(const fsig::SchemePtr& scheme, Random& random, std::uint64_t most_periods) {
    INFO(scheme->name());
    Conformance(scheme, random).run(most_periods);
}

}  // namespace test
