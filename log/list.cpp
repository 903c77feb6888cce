#include "fsig/error.hpp"
#include "fsig/log.hpp"
#include "log/chain.hpp"
#include "log/finder.hpp"

namespace fsig {

using namespace detail;

void list_seals(std::span<const Path> files, const std::function<void(const ListedSeal&)>& use) {
    SealChain chain;
    std::optional<Error> damage;
    for (const LogFile& file : LogFinder(files, LogFinder::Needed::seals_and_names).find()) {
        bool in_file = false;
        bool lines_are_known = false;
        const auto list = [&](const Digest& /*key*/, const Seal& seal) {
            ListedSeal listed{.file = file.records,
                              .period = seal.period,
                              .time = seal.time,
                              .bytes = seal.end - seal.start,
                              .opens = seal.opens,
                              .closes = seal.closes,
                              .recovered = seal.recovered,
                              .clock_stepped = seal.clock_stepped,
                              .ends_mid_line = seal.mid_line};
            const auto& last = chain.last();
            listed.follows_a_gap = last && seal.period.value != last->period.value + 1;
            lines_are_known = in_file ? lines_are_known && !listed.follows_a_gap : seal.opens;
            in_file = true;
            if (lines_are_known && listed.bytes != 0) {
                const auto [first_line, last_line] = chain.lines_of(seal);
                listed.lines = {first_line, last_line};
            }
            chain.add(seal, {});
            use(listed);
            return true;
        };
        try {
            for_each_seal(file, list, AtDamage::fail_at_the_end);
        } catch (const Error& error) {
            if (error.code() != Errc::malformed) throw;
            if (!damage) damage = error;
        }
    }
    if (damage) throw Error(*damage);
}

}  // namespace fsig
