// What a thief can derive from a composed key. Every BLAKE2b call is watched as it happens, so
// nothing is assumed about the derivations' shape.

#include <map>
#include <set>

#include "fsig/hazmat.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/nestings.hpp"
#include "tests/support/probe.hpp"

namespace secrecy_test {

using namespace test;

namespace {

/// 32 bytes: a seed, or the start of a hash.
using Value = std::string;

/// Which values have been hashed into which. For one thread.
class Derivations {
public:
    explicit Derivations(ByteView root) { children_[Value(fsig::text_of(root))]; }

    void absorb(ByteView input) { input_ += fsig::text_of(input); }

    void finish(ByteView output) {
        const Value child(fsig::text_of(output).substr(0, fsig::seed_bytes));
        for (const Value& parent : values_in(std::exchange(input_, {})))
            children_[parent].insert(child);
        children_[child];
    }

    /// The values that stand anywhere in `secret`, and all that has ever been derived from them.
    [[nodiscard]] std::set<Value> reach(ByteView secret) const {
        std::vector<Value> waiting = values_in(fsig::text_of(secret));
        std::set<Value> reached;
        while (!waiting.empty()) {
            const auto [value, fresh] = reached.insert(waiting.back());
            waiting.pop_back();
            const auto& children = children_.at(*value);
            if (fresh) waiting.insert(waiting.end(), children.begin(), children.end());
        }
        return reached;
    }

private:
    [[nodiscard]] std::vector<Value> values_in(std::string_view bytes) const {
        std::vector<Value> found;
        for (; bytes.size() >= fsig::seed_bytes; bytes.remove_prefix(1)) {
            const auto at = children_.find(bytes.substr(0, fsig::seed_bytes));
            if (at != children_.end()) found.push_back(at->first);
        }
        return found;
    }

    std::string input_;
    std::map<Value, std::set<Value>, std::less<>> children_;
};

void check_forward_secrecy(const fsig::SchemePtr& scheme, probe::Watch& watch, Random& random) {
    INFO(scheme->name());
    const std::uint64_t periods = std::min<std::uint64_t>(scheme->periods().value, 40);
    const Bytes seed = random.bytes(fsig::seed_bytes);
    Derivations derivations(seed);
    const hooks::Set inputs(hooks::hash_input, [&](ByteView in) { derivations.absorb(in); });
    const hooks::Set outputs(hooks::hash_output, [&](ByteView out) { derivations.finish(out); });

    // A whole life, step by step, shows from which period on each leaf must be out of reach.
    std::map<Value, std::uint64_t> gone_from;
    std::map<Value, std::string> signed_by;
    std::uint64_t now = 0;
    watch.on_sign = [&](ByteView leaf, ByteView bytes) {
        const Value value(fsig::text_of(leaf));
        const std::string message(fsig::text_of(bytes));
        // Once it has certified, a leaf signs nothing else, whichever way the key gets there.
        REQUIRE(signed_by.emplace(value, message).first->second == message);
        gone_from.emplace(value, now);
    };
    std::vector<std::pair<Period, Bytes>> stolen;
    auto key = fsig::hazmat::Chosen::key(scheme, seed);
    while (now < periods) {
        stolen.emplace_back(key.period(), copy_of(key.save()));
        ++now;
        static_cast<void>(key.sign(fsig::bytes_of(std::to_string(now))));
        key.advance_to(Period{now});
    }
    for (int round = 0; round < 6; ++round) {
        key = fsig::hazmat::Chosen::key(scheme, seed);
        for (std::uint64_t to = random.below(periods); to < periods;
             to += 1 + random.below(periods)) {
            key.advance_to(Period{to});
            stolen.emplace_back(key.period(), copy_of(key.save()));
        }
    }
    watch.on_sign = {};

    // The future must be within reach, which shows that the derivations were all seen.
    for (const auto& [period, secret] : stolen) {
        INFO("period " << period.value);
        const std::set<Value> reached = derivations.reach(secret);
        std::size_t wrong = 0;
        for (const auto& [leaf, gone] : gone_from) {
            if (reached.contains(leaf) != (period.value < gone)) ++wrong;
        }
        REQUIRE(wrong == 0);
    }
    REQUIRE(gone_from.size() >= periods);
}

}  // namespace

TEST_CASE("a key derives no earlier leaf and no spent certifier, and none certifies twice",
          "[secrecy]") {
    probe::Watch watch;
    const WithThreads one(1);
    Random random(1);
    for (const char* name :
         {"sum(probe,probe)", "isum(5,probe)", "isum(9,probe-once)", "bmtree(5,probe)",
          "product(isum(2,probe),isum(3,probe))", "iprod(2,probe)", "mmm(probe)", "mmm(probe-once)",
          "mmm(sum(probe,probe))"}) {
        check_forward_secrecy(fsig::make_scheme(name), watch, random);
    }
    for (int round = 0; round < 40; ++round) {
        const auto scheme = fsig::make_scheme(random_nesting(random, 3, {"probe", "probe-once"}));
        if (scheme->estimate().keygen_seconds > 100 * probe::keygen_seconds) continue;
        check_forward_secrecy(scheme, watch, random);
    }
}

}  // namespace secrecy_test
