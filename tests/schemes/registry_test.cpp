// A program's own schemes, and the list of all schemes.

#include <set>

#include "schemes/registry.hpp"
#include "tests/support/conformance.hpp"
#include "tests/support/key.hpp"

namespace registry_test {

using namespace test;
using namespace fsig::detail;
using fsig::make_scheme;
using fsig::register_scheme_family;
using fsig::SchemeArguments;
using fsig::SchemePtr;

namespace {

/// The first periods of another scheme, under a name of the caller's choice.
class FirstPeriods final : public fsig::Scheme {
public:
    FirstPeriods(std::string name, std::uint64_t count, SchemePtr whole)
        : name_(std::move(name)), count_(count), whole_(std::move(whole)) {}

    [[nodiscard]] std::string name() const override { return name_; }
    [[nodiscard]] fsig::PeriodCount periods() const override {
        return std::min(count_, whole_->periods());
    }
    [[nodiscard]] bool single_sign() const override { return whole_->single_sign(); }
    [[nodiscard]] std::optional<std::string> weakness() const override {
        return whole_->weakness();
    }
    [[nodiscard]] std::size_t public_key_bytes() const override {
        return whole_->public_key_bytes();
    }
    [[nodiscard]] std::size_t signature_bytes(Period period) const override {
        return whole_->signature_bytes(period);
    }
    [[nodiscard]] Estimate estimate() const override { return whole_->estimate(); }
    [[nodiscard]] KeyPair derive(ByteView seed, const fsig::Progress& progress) const override {
        return whole_->derive(seed, progress);
    }
    [[nodiscard]] std::unique_ptr<fsig::KeyState> load(ByteView public_key, Period period,
                                                       ByteView secret) const override {
        return whole_->load(public_key, period, secret);
    }
    [[nodiscard]] std::unique_ptr<fsig::VerifierState> verifier(ByteView key) const override {
        return whole_->verifier(key);
    }

private:
    std::string name_;
    fsig::PeriodCount count_;
    SchemePtr whole_;
};

SchemePtr first_periods(const SchemeArguments& given) {
    return std::make_shared<FirstPeriods>(
        fmt::format("first({},{})", given.numbers.at(0), given.parts.at(0)->name()),
        given.numbers[0], given.parts[0]);
}

void register_first() {
    [[maybe_unused]] static const bool once =
        (register_scheme_family("first(n, A)", first_periods), true);
}

}  // namespace

TEST_CASE("no built-in name can be registered", "[registry]") {
    for (const char* word : {"ed25519", "hw-std", "frog", "isum", "wots-shake256-w4"}) {
        const auto scheme = std::make_shared<FirstPeriods>(word, 3, make_scheme("mmm(ed25519)"));
        CHECK_ERROR(invalid_argument, "already", register_scheme(scheme));
    }
}

TEST_CASE("a registered family composes, and its keys live in files", "[registry]") {
    register_first();
    Random random(1);
    const SchemePtr nested = make_scheme("sum(first(3, frog), first(2,first(9,frog)))");
    CHECK(nested->name() == "sum(first(3,mmm(wots-sha256)),first(2,first(9,mmm(wots-sha256))))");
    CHECK(nested->periods().value == 5);
    check_conformance(make_scheme("first(5,isum(3,ed25519))"), random);

    // The library cannot know when a family makes its parts' keys.
    CHECK(fsig::parameter_use("first(2,hw-ro)") == fsig::ParameterUse::for_life);
    const test::StoredKey key("isum(1,first(1,hw-ro))");
    fsig::Signer::open(key.path).update();
    CHECK(key.verify(fsig::Signer::open(key.path).sign(some_data)) == Period{1});
}

TEST_CASE("mistakes in a family, and in its use, are named", "[registry]") {
    register_first();
    for (const char* name : {"first", "first(3)", "first(ed25519,3)", "first(3,ed25519,4)"})
        CHECK_ERROR(invalid_argument, "write first(n,A)", make_scheme(name));
    CHECK_ERROR(invalid_argument, "no periods", make_scheme("first(0,ed25519)"));

    for (const char* usage : {"odd", "odd(AB)", "odd(3)", "odd(_)", "odd(A(B))"})
        CHECK_ERROR(invalid_argument, "one letter", register_scheme_family(usage, first_periods));
    CHECK_ERROR(invalid_argument, "cannot be", register_scheme_family("Odd(A)", first_periods));
    CHECK_ERROR(invalid_argument, "already", register_scheme_family("mmm(A)", first_periods));
    CHECK_ERROR(invalid_argument, "no function", register_scheme_family("odd(A)", {}));

    register_scheme_family("misnamed(n,A)", first_periods);
    CHECK_ERROR(invalid_argument, "with that name", make_scheme("misnamed(1,ed25519)"));
    register_scheme_family("nothing(n)", [](const SchemeArguments&) { return SchemePtr(); });
    CHECK_ERROR(invalid_argument, "with that name", make_scheme("nothing(1)"));
}

TEST_CASE("every scheme in the list can be made", "[registry]") {
    register_first();
    std::set<std::string> listed;
    for (const auto& [usage, summary] : fsig::list_schemes()) listed.insert(usage);
    CHECK((listed.contains("wots-sha256-w4") && listed.contains("first(n,A)")));
    for (const SchemeEntry& entry : builtin_schemes()) {
        INFO(entry.usage());
        CHECK((listed.contains(entry.usage()) && !entry.summary.empty()));
        std::string name = entry.word;
        for (const char letter : entry.letters)
            name.append(name == entry.word ? "(" : ",").append(letter >= 'a' ? "4" : "ed25519");
        CHECK_NOTHROW(fsig::preview_scheme(entry.letters.empty() ? name : name + ")", {},
                                           fsig::PeriodCount{30}));
    }
}

}  // namespace registry_test
