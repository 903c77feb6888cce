// Readers beside a rotating writer. The writer's steps are replayed between the reader's looks at
// the folder, so that a seed decides each race.

#include <fstream>
#include <sstream>

#include "tests/support/hooks.hpp"
#include "tests/support/log.hpp"

namespace log_race_test {

using namespace test;
using fsig::LogStatus;

namespace {

/// Does to a folder what the writer of a log did, one call at a time.
class Replay {
public:
    struct Step {
        std::string file;
        std::string added{};
        std::string new_name{};
    };

    /// Each of the log's files has one record, and one seal after its opening seal.
    static std::vector<Step> steps_of(const SealedLog& log) {
        std::vector<Step> steps;
        for (const Path& file : log.files()) {
            std::istringstream seals(read_text(Path(file) += ".seals"));
            const auto add_line = [&] {
                std::string line;
                std::getline(seals, line);
                steps.push_back({"log.seals", line + "\n"});
            };
            steps.push_back({"log"});
            add_line();
            add_line();
            steps.push_back({"log", read_text(file)});
            add_line();
            if (file == log.path) break;
            steps.push_back({.file = "log", .new_name = file.filename()});
            steps.push_back({.file = "log.seals", .new_name = file.filename() += ".seals"});
        }
        return steps;
    }

    explicit Replay(std::span<const Step> steps) : steps_(steps) {}

    void take(std::uint64_t count) {
        for (; count != 0 && !steps_.empty(); --count, steps_ = steps_.subspan(1)) {
            const Step& step = steps_.front();
            if (step.new_name.empty()) {
                std::ofstream(folder / step.file, std::ios::app) << step.added;
            } else {
                std::filesystem::rename(folder / step.file, folder / step.new_name);
            }
        }
    }

    [[nodiscard]] std::vector<Path> names() const {
        return {std::filesystem::directory_iterator(folder / ""), {}};
    }

    Folder folder;

private:
    std::span<const Step> steps_;
};

}  // namespace

TEST_CASE("no step of a rotation makes a reader fail, or report tampering", "[log_race]") {
    SealedLog log("isum(4,ed25519)");
    log.options.rotate_bytes = 10;
    {
        fsig::LogWriter writer = log.open();
        for (int i = 0; i < 5; ++i) writer.append(fsig::bytes_of(fmt::format("the line {}\n", i)));
        append_and_seal(writer, "end\n");
    }
    const auto steps = Replay::steps_of(log);
    const fsig::Keyring keys({&log.key.public_key, 1});
    const fsig::LogVerifyOptions how{.allow_truncated = true, .trust = {.allow_weak = true}};

    // A list of files that a rotation has made stale is the caller's to renew.
    const auto judge = [](const fsig::LogReport& report) {
        const bool is_stale = report.status == LogStatus::file_not_given ||
                              report.status == LogStatus::beginning_missing;
        return is_stale || report.status >= LogStatus::unsealed_tail ? "" : report.problem;
    };
    const auto list = [](const std::vector<Path>& names) {
        int count = 0;
        fsig::list_seals(names, [&](const fsig::ListedSeal& /*seal*/) { ++count; });
        return count == 0 ? "no seal was listed" : "";
    };
    const auto extract = [](const Path& file) -> std::string {
        try {
            fsig::extract_log(file, {1, 1}, [](std::string_view /*text*/) {});
        } catch (const fsig::Error& error) {
            if (std::string_view(error.what()).find("is not sealed") == std::string::npos) throw;
        }
        return "";
    };
    const std::vector<std::function<std::string(const Replay&)>> readers{
        [&](const Replay& now) { return list(now.names()); },
        [&](const Replay& now) { return list({now.folder / "log"}); },
        [&](const Replay& now) { return judge(fsig::verify_log(now.names(), keys, how)); },
        [&](const Replay& now) { return judge(fsig::verify_seals(now.names(), keys, how)); },
        [&](const Replay& now) { return extract(now.folder / "log"); }};

    std::vector<std::string> faults;
    // The writer has taken `start` steps, and takes `pace()` more after each look.
    const auto race = [&](std::uint64_t number, std::uint64_t start, const auto& pace) {
        Replay replay(steps);
        replay.take(start);
        const hooks::Set hook(hooks::look_or_sleep,
                              [&](bool is_sleep) { replay.take(is_sleep ? 1 : pace()); });
        std::string fault;
        try {
            fault = readers[number % readers.size()](replay);
        } catch (const fsig::Error& error) {
            fault = error.what();
        }
        if (!fault.empty()) faults.push_back(fmt::format("race {}: {}", number, fault));
    };
    SECTION("the writer goes on at random") {
        for (std::uint64_t seed = 0; seed < 1500; ++seed) {
            Random random(seed);
            const std::uint64_t calm = 1 + random.below(16);
            race(seed, 5 + random.below(7),
                 [&] { return random.below(calm) == 0 ? 1 + random.below(5) : 0; });
        }
    }
    SECTION("the writer fills, seals and renames an empty log between two looks") {
        for (std::uint64_t number = 0; number < 80 * readers.size(); ++number) {
            std::uint64_t looks = 0;
            race(number, 10, [&] { return looks++ == number / readers.size() ? 3U : 0U; });
        }
    }
    CHECK(faults == std::vector<std::string>{});
}

}  // namespace log_race_test
